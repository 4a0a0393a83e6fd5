"""What a check of one target has covered, and what it has not."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from hooklint.core.text import displayable
from hooklint.core.unchecked import Unchecked
from hooklint.engine.inspection import Inspection
from hooklint.engine.targets import Target, Workspace
from hooklint.project.hook import Hook
from hooklint.project.landmarks import roots_around
from hooklint.project.paths import absolute, is_within, relative
from hooklint.project.project import Project
from hooklint.rules.study import Study


def scripts_of(study: Study | None) -> Collection[str]:
    """The files that the analysis entered."""
    return study.outline.scripts if study else ()


def _gaps_of(hook: Hook, study: Study | None) -> Iterator[Unchecked]:
    for gap in study.outline.gaps if study else ():
        span = gap.span
        is_private = span.source.private or hook.document.source.private  # a reason may quote either
        reason = "code from outside the project is not followed in full" if is_private else gap.reason
        yield Unchecked(span.source.path, span.source.position(span.start)[0], reason)


def published(entries: Iterable[Unchecked]) -> tuple[Unchecked, ...]:
    cwd = absolute(".")
    return tuple(sorted(Unchecked(relative(path, cwd), line, displayable(why)) for path, line, why in set(entries)))


class Coverage:
    def __init__(self, workspace: Workspace, target: Target, inspections: list[Inspection]) -> None:
        self.workspace = workspace
        self.target = target
        self.hooks: set[tuple[str, str]] = set()  # each by its file and its place there
        self.scripts: set[str] = set()
        self.examined: set[str] = set()  # every file in which a finding would have been seen
        self.unchecked: set[Unchecked] = set()
        self.fails = False
        self._roots = [each.project.root for each in inspections]
        for inspection in inspections:
            self._add_project(inspection)
        for entry in (*filter(self._was_passed_over, workspace.discovery.unchecked()), *self._named_in_vain()):
            self._add(entry, None)

    def _was_passed_over(self, entry: Unchecked) -> bool:
        """Not if it lies beside the target, or was named and so checked after all."""
        target = self.target
        is_near = target.covers(entry.path) or any(is_within(path, entry.path) for path in target.paths)
        is_named = entry.path in self.examined or any(is_within(entry.path, path) for path in target.named_inside)
        return is_near and not is_named

    def _add_project(self, inspection: Inspection) -> None:
        project = inspection.project
        is_whole = self.workspace.covers_any(self.target, [project.root])
        files = {each.document.source.path for each in project.contents}
        for hook in project.hooks:
            study, path = inspection.studies.get(hook), hook.document.source.path
            files.update(scripts_of(study))
            if is_whole or self.workspace.covers_any(self.target, [path, *scripts_of(study)]):
                self.hooks.add((path, repr(hook.path)))
                self.scripts.update(scripts_of(study))
                for gap in _gaps_of(hook, study):
                    self._add(gap, project)
        for command in project.setting_commands:
            files.update(scripts_of(inspection.studies.get(command)))
        if not (project.only or "").endswith(".md"):  # else any Markdown that is named would count as a skill
            files |= project.watched
        if project.options.source:
            files.add(project.options.source.path)
        self.examined |= {path for path in files if project.files.exists(path) and not project.options.excludes(path)}
        for entry in project.unchecked():
            self.examined.discard(entry.path)
            if is_whole or self.target.names_script or self.target.covers(entry.path):
                self._add(entry, project)

    def _add(self, entry: Unchecked, project: Project | None) -> None:
        """What a team has excluded is left out on purpose, unless it is then named."""
        options = project.options if project else self.workspace.options_around(entry.path, self.target)
        path = entry.path + "/" * self.workspace.files.is_folder(entry.path)
        if entry.path in self.target.paths or not options.excludes(path):
            self.unchecked.add(entry)
            self.fails |= options.fail_on_unchecked

    def _named_in_vain(self) -> Iterator[Unchecked]:
        files = self.workspace.files
        known = {*self.examined, *(each.path for each in self.unchecked)}
        for path in self.target.paths:
            if path in known or path in self._roots or files.real(path) in map(files.real, known):
                continue
            is_folder = files.is_folder(path)
            if self.workspace.options_around(path, self.target).excludes(path + "/" * is_folder):
                yield Unchecked(path, 1, "the option `exclude` leaves it out")
            elif not is_folder:
                yield Unchecked(path, 1, "no hook that hooklint found is declared in this file or known to run it")
            elif not self.hooks and not any(is_within(root, path) for root in self._roots):
                for root in roots_around(path, files):
                    yield Unchecked(root, 1, "this project lies above the folder that was checked")
