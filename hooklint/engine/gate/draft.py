"""Projects with edits laid over them in memory."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from hooklint.core.edits import Change, Shift, apply_edits, compose
from hooklint.core.finding import Finding
from hooklint.core.source import Source, Span
from hooklint.engine.check import surviving
from hooklint.engine.coverage import scripts_of
from hooklint.engine.gate.places import Place
from hooklint.engine.inspection import Inspection, Located
from hooklint.engine.targets import Target, Workspace
from hooklint.project.hook import Hook
from hooklint.project.project import Project
from hooklint.project.structure import Contents
from hooklint.rules import RULES
from hooklint.rules.study import Study

Loader = Callable[[Workspace], Iterable[Project]]


class Proposal:
    """A fix, with each finding that asks for it. A comment that an editor adds has none."""

    def __init__(self, edits: tuple[tuple[Place, str], ...], executable: str | None) -> None:
        self.edits = edits
        self.executable = executable  # the real path of a file that is to get the execute bit
        self.findings: list[tuple[Located, Finding]] = []

    @property
    def claims_safety(self) -> bool:
        return all(finding.fix and finding.fix.safe for _, finding in self.findings)

    @property
    def paths(self) -> set[str]:
        return {place.path for place, _ in self.edits} | ({self.executable} if self.executable else set())


class EditedFile(NamedTuple):
    original: Source
    changes: list[Change]  # to the original
    text: str


class Draft:
    """Never changes. Its properties analyse scripts, so they need `with_room`."""

    def __init__(
        self, workspace: Workspace, target: Target, load: Loader, inspections: list[Inspection] | None = None
    ) -> None:
        self.workspace = workspace
        self.files = workspace.files
        self.target = target
        self.load = load
        self.inspections = inspections or workspace.inspect(load(workspace))
        self.edited: dict[str, EditedFile] = {}  # by real path
        self.shifts: dict[str, Shift] = {}  # from the draft before this one

    def place(self, span: Span) -> Place:
        span = span.in_file()
        return Place(self.files.real(span.source.path), span.start, span.end)

    def after(self, proposals: list[Proposal]) -> Draft:
        """The next draft. The proposals are this one's, and do not overlap."""
        changes: dict[str, list[Change]] = {}
        for proposal in proposals:
            for place, text in proposal.edits:
                changes.setdefault(place.path, []).append((place.start, place.end, text))
        edited = dict(self.edited)
        for path, own in changes.items():
            source = self.sources[path]
            original, earlier, text = self.edited.get(path) or (source, [], source.text)
            edited[path] = EditedFile(original, compose(earlier, text, own), apply_edits(text, own))
        executable = self.files.made_executable | {each.executable for each in proposals if each.executable}
        files = self.files.with_texts({path: edited[path].text for path in changes})
        files.made_executable = executable
        draft = Draft(self.workspace.viewing(files), self.target, self.load)
        draft.edited, draft.shifts = edited, {path: Shift(own) for path, own in changes.items()}
        return draft

    @cached_property
    def findings(self) -> list[tuple[Located, Finding]]:
        """What the user is shown."""
        return surviving(self.workspace, self.inspections, self.target).pairs

    @cached_property
    def proposals(self) -> list[Proposal]:
        found: dict[object, Proposal] = {}
        for located, finding in self.findings:
            if finding.fix and (repair := located.problem.repair):
                edits = tuple((self.place(span), text) for span, text in located.edits or ())
                executable = repair.make_executable and self.files.real(repair.make_executable)
                found.setdefault((edits, executable), Proposal(edits, executable)).findings.append((located, finding))
        return list(found.values())

    @cached_property
    def sources(self) -> dict[str, Source]:
        """The files that some proposal edits."""
        spans = (edit.span for located, _ in self.findings for edit in located.edits or ())
        return {self.files.real(span.source.path): span.source for span in spans}

    @cached_property
    def problems(self) -> list[Located]:
        """Also those that options, comments or a baseline keep from the user: a silent harm is still one."""
        return [located for each in self.inspections for located in (*each.problems(), *self._switched_off(each))]

    def _switched_off(self, inspection: Inspection) -> list[Located]:
        enabled = set(inspection.rule_names)
        rules = [rule for rule in RULES.values() if rule.is_default and rule.name not in enabled]
        return (
            Inspection(inspection.project, self.workspace.memory.branch(), inspection.pace, rules).problems()
            if rules
            else []
        )

    @cached_property
    def studies(self) -> dict[Hook, Study]:
        return {hook: study for each in self.inspections for hook, study in each.studies.items()}

    @cached_property
    def contents(self) -> dict[tuple[str, str, str], list[Contents]]:
        """By a key that the next draft has too."""
        found: dict[tuple[str, str, str], list[Contents]] = {}
        for project in (inspection.project for inspection in self.inspections):
            for each in project.contents:
                found.setdefault((project.root, project.scope, each.document.source.path), []).append(each)
        return found

    def files_of(self, hook: Hook) -> Iterator[str]:
        """The real paths of the scripts that a hook runs."""
        yield from map(self.files.real, scripts_of(self.studies.get(hook)))
