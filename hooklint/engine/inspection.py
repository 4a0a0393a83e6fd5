"""Runs every enabled rule on one project."""

from __future__ import annotations

from collections.abc import Container, Hashable, Iterable, Iterator
from typing import Any

from hooklint.core.edits import Edit, in_files
from hooklint.core.finding import Severity
from hooklint.core.observation import Record, digest
from hooklint.core.source import Span
from hooklint.engine.memory import Memory
from hooklint.engine.studying import Pace, Studying
from hooklint.project.hook import Hook
from hooklint.project.options import Options
from hooklint.project.project import Project
from hooklint.project.setting_commands import SettingCommand
from hooklint.rules import RULES
from hooklint.rules.own import crash_problem
from hooklint.rules.registry import Problem, Rule, Survey
from hooklint.rules.setting_commands import LAUNCH_RULES, for_setting
from hooklint.rules.study import Study, users_by_script

Raised = tuple[Rule, Problem, Hook | None]


class Located:
    """A problem at its place in a file, with every registration that has it."""

    def __init__(self, project: Project, rule: Rule, problem: Problem) -> None:
        self.project = project
        self.rule = rule
        self.problem = problem
        self.span = problem.span.in_file()
        self.hooks: list[Hook] = []
        self.edits = _edits(problem)
        configured: Any = project.options.levels.get(rule.name)
        self.severity: Severity = configured if configured not in (None, "off") else problem.level or rule.level


def _edits(problem: Problem) -> list[Edit] | None:
    return in_files(problem.repair.edits) if problem.repair else None


def enabled_rules(options: Options) -> list[Rule]:
    def is_enabled(rule: Rule) -> bool:
        is_selected = (
            rule.name in options.select
            if options.select is not None
            else rule.is_default or rule.name in options.levels
        )
        is_off = rule.name in options.ignore or options.levels.get(rule.name) == "off"
        return (is_selected or rule.name in options.extend_select) and not is_off

    return [part for rule in RULES.values() if is_enabled(rule) for part in rule.parts]


class Inspection:
    """`record` has what it asked of the disk, besides what its studies asked."""

    def __init__(self, project: Project, memory: Memory, pace: Pace, rules: list[Rule] | None = None) -> None:
        self.project = project
        self.pace = pace
        self.record: Record = {}
        self.rules: dict[str, list[Rule]] = {}
        for rule in enabled_rules(project.options) if rules is None else rules:
            self.rules.setdefault(rule.subject, []).append(rule)
        self.rule_names = [rule.name for each in self.rules.values() for rule in each]
        self._selection = digest(" ".join(self.rule_names).encode())
        recalled = memory.recall(project, project.files.observer.into(self.record, self._keyed_hooks))
        self.studies = {study.hook: study for study in recalled.values()}
        self._of_files: list[Raised] | None = None
        self._problems: list[Located] | None = None

    def _keyed_hooks(self) -> dict[bytes, Hook]:
        """A key is equal in another version of the project if a study can be passed on."""
        hooks = [*(hook for hook in self.project.hooks if hook.words), *self.project.setting_commands]
        circumstances = digest(self.project.circumstances.encode()) if hooks else b""
        keyed: dict[bytes, Hook] = {}
        twins: dict[bytes, int] = {}
        for hook in hooks:
            key = digest(circumstances + hook.definition.encode())
            twins[key] = twins.get(key, 0) + 1
            keyed[key + b"%d" % twins[key]] = hook
        return keyed

    def start_over(self, study: Study) -> None:
        """For a study whose record no longer holds."""
        study.start_over()
        self._problems = None

    def problems(self) -> list[Located]:
        if self._problems is None:
            self._problems = self.project.files.observer.into(self.record, self._find_problems)
        return self._problems

    def _find_problems(self) -> list[Located]:
        waiting = [study for study in self.studies.values() if self._selection not in study.answers]
        Studying(waiting, self._examine, self._rehearse).run(self.pace)
        if self._of_files is None:
            self._of_files = list(self._check_files())
        of_scripts = [
            (RULES[name], problem, study.hook)
            for study in self.studies.values()
            for name, problem in self._examine(study)
        ]
        return self._merge([*self._of_files, *of_scripts, *self._compare(self.studies.values())])

    def _examine(self, study: Study) -> list[tuple[str, Problem]]:
        return study.remember(self._selection, lambda: list(self._check_script(study)))

    def _check_script(self, study: Study) -> Iterator[tuple[str, Problem]]:
        hook = study.hook
        if not isinstance(hook, SettingCommand):
            yield from ((rule.name, problem) for rule, problem, _ in self._run("Analysis", [(study.analyse(), hook)]))
            return
        for kind, subject in (("Hook", hook), ("Analysis", study.analyse())):
            for rule, problem, _ in self._run(kind, [(subject, hook)], LAUNCH_RULES):
                if adapted := for_setting(rule, problem, hook):
                    yield rule.name, adapted

    def _compare(self, studies: Iterable[Study]) -> Iterator[Raised]:
        of_hooks = [study for study in studies if not isinstance(study.hook, SettingCommand)]
        return self._run("Survey", [(Survey(self.project, of_hooks), None)])

    def _rehearse(self, studies: list[Study]) -> object:
        """What the rules ask of these studies on their own, they mostly ask of them among all."""
        return list(self._compare(studies)), [(study.outline, study.places) for study in studies]

    def _check_files(self) -> Iterator[Raised]:
        for contents in self.project.contents:
            yield from self._run("Contents", [(contents, None)])
            yield from self._run("Group", [(group, next(iter(group.hooks), None)) for group in contents.groups])
            yield from self._run("Hook", [(hook, hook) for hook in contents.hooks])
        yield from self._run("Project", [(self.project, None)])

    def _run(
        self, kind: str, subjects: list[tuple[Any, Hook | None]], only: Container[str] = RULES
    ) -> Iterator[Raised]:
        for rule in self.rules.get(kind, ()):
            for subject, hook in subjects if rule.name in only else ():
                try:
                    for problem in rule.check(subject):
                        yield rule, problem, problem.hook or hook
                except Exception as error:  # one rule's bug must not hide the other findings
                    document = getattr(subject, "document", None) or self.project.contents[0].document
                    span = hook.span if hook else document.source.first_line
                    yield RULES["internal-error"], crash_problem(error, span), hook

    def _merge(self, raised: Iterable[Raised]) -> list[Located]:
        merged: dict[tuple[str, Span, Hashable], Located] = {}
        for rule, problem, hook in raised:
            located = Located(self.project, rule, problem)
            first = merged.setdefault((rule.name, located.span, problem.topic if hook else problem.message), located)
            if first.edits != located.edits:
                first.edits = None
            if hook and hook not in first.hooks[-1:]:
                first.hooks.append(hook)
        users = users_by_script(self.studies.values())
        return self._once_for_each_file([each for each in merged.values() if _holds_for_all(each, users)])

    def _once_for_each_file(self, found: list[Located]) -> list[Located]:
        """Hooks may reach one script both by its own path and through a link."""

        def identity(each: Located, path: str) -> Hashable:
            return path, each.span.start, each.rule.name, each.problem.message

        direct = {identity(each, each.span.source.path) for each in found}
        targets = ((each, self.project.files.real(each.span.source.path)) for each in found)
        return [each for each, real in targets if real == each.span.source.path or identity(each, real) not in direct]


def _holds_for_all(located: Located, users: dict[str, list[Study]]) -> bool:
    """Drops a fix that would change what another registration does, and says whether the finding itself stands."""
    repair, own = located.problem.repair, set(located.hooks)

    def others(span: Span) -> list[Study]:
        return [study for study in users.get(span.source.path, ()) if study.hook not in own]

    if located.edits and repair and not repair.safe and located.rule.subject != "Survey":
        places = [located.span, *(edit.span for edit in located.edits)]
        if any(other.outline.gaps or other.depends_on(span) for span in places for other in others(span)):
            located.edits = None
    return not (located.problem.unless_shared and any(other.depends_on(located.span) for other in others(located.span)))
