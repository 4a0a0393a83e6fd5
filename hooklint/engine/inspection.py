"""Runs every enabled rule on one project."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from typing import Any

from hooklint.core.edits import Edit, in_files
from hooklint.core.finding import Severity
from hooklint.core.source import Span
from hooklint.project.hook import Hook
from hooklint.project.options import Options
from hooklint.project.project import Project
from hooklint.rules import RULES
from hooklint.rules.own import crash_problem
from hooklint.rules.registry import Problem, Rule, Survey
from hooklint.rules.setting_commands import LAUNCH_RULES, for_setting
from hooklint.scripts.analysis import Analysis, users_by_script

Raised = tuple[Rule, Problem, Hook | None]
_BATCH = 32  # hooks; one rule on many of them is faster than many rules on one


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
    """Keeps what it has worked out, so that an editor can have one changed script looked at again."""

    def __init__(self, project: Project, earlier: Inspection | None = None) -> None:
        self.project = project
        self.rules: dict[str, list[Rule]] = {}
        for rule in enabled_rules(project.options):
            self.rules.setdefault(rule.subject, []).append(rule)
        self.analyses: dict[Hook, Analysis] = {}
        self._of_scripts: dict[Hook, list[Raised]] = {}
        self._of_files: list[Raised] | None = None
        if earlier and (earlier.project.env, earlier.rules) == (project.env, self.rules):
            self._take_over(earlier)

    def _take_over(self, earlier: Inspection) -> None:
        """Keeps the analyses of the handlers that an edit of their file has only moved."""
        kept = {hook.definition: hook for hook in earlier.analyses}
        for hook in self.project.hooks:
            if old := kept.pop(hook.definition, None):
                self.analyses[hook] = earlier.analyses[old]
                self.analyses[hook].move_to(hook)
                if earlier._of_scripts.get(old) == []:
                    self._of_scripts[hook] = []

    def forget(self, path: str) -> bool:
        """Drops the analyses that looked at a file, and says whether there were any."""
        stale = [hook for hook, analysis in self.analyses.items() if path in analysis.trace.touched]
        for hook in stale:
            del self.analyses[hook]
            self._of_scripts.pop(hook, None)
        return bool(stale)

    def problems(self) -> list[Located]:
        hooks = [hook for hook in self.project.hooks if hook.words]
        waiting = [hook for hook in hooks if hook not in self._of_scripts]
        for start in range(0, len(waiting), _BATCH):
            self._check_scripts(waiting[start : start + _BATCH])
        if self._of_files is None:
            self._of_files = list(self._check_files())
        survey = Survey(self.project, [self.analyses[hook] for hook in hooks])
        raised = [*self._of_files, *(each for hook in hooks for each in self._of_scripts[hook])]
        return self._merge([*raised, *self._check_setting_commands(), *self._run("Survey", [(survey, None)])])

    def _check_scripts(self, hooks: list[Hook]) -> None:
        self.analyses |= {hook: Analysis(hook) for hook in hooks if hook not in self.analyses}
        self._of_scripts |= {hook: [] for hook in hooks}
        for raised in self._run("Analysis", [(self.analyses[hook], hook) for hook in hooks]):
            assert raised[2]
            self._of_scripts[raised[2]].append(raised)

    def _check_setting_commands(self) -> Iterator[Raised]:
        for command in self.project.setting_commands:
            if command not in self.analyses:
                self.analyses[command] = Analysis(command)
            for kind, subject in (("Hook", command), ("Analysis", self.analyses[command])):
                for rule, problem, hook in self._run(kind, [(subject, command)], LAUNCH_RULES):
                    if adapted := for_setting(rule, problem, command):
                        yield rule, adapted, hook

    def _check_files(self) -> Iterator[Raised]:
        for contents in self.project.contents:
            yield from self._run("Contents", [(contents, None)])
            yield from self._run("Group", [(group, next(iter(group.hooks), None)) for group in contents.groups])
            yield from self._run("Hook", [(hook, hook) for hook in contents.hooks])

    def _run(
        self, kind: str, subjects: list[tuple[Any, Hook | None]], only: Container[str] = RULES
    ) -> Iterator[Raised]:
        for rule in (each for each in self.rules.get(kind, ()) if each.name in only):
            check = rule.check
            for subject, hook in subjects:
                try:
                    for problem in check(subject):
                        yield rule, problem, problem.hook or hook
                except Exception as error:  # one rule's bug must not hide the other findings
                    document = getattr(subject, "document", None) or self.project.contents[0].document
                    span = hook.span if hook else document.source.first_line
                    yield RULES["internal-error"], crash_problem(error, span), hook

    def _merge(self, raised: Iterable[Raised]) -> list[Located]:
        merged: dict[tuple[str, Span, str], Located] = {}
        for rule, problem, hook in raised:
            located = Located(self.project, rule, problem)
            first = merged.setdefault((rule.name, located.span, "" if hook else problem.message), located)
            if first.edits != located.edits:
                first.edits = None
            if hook and hook not in first.hooks[-1:]:
                first.hooks.append(hook)
        users = users_by_script(self.analyses.values())
        return [located for located in merged.values() if _holds_for_all(located, users)]


def _holds_for_all(located: Located, users: dict[str, list[Analysis]]) -> bool:
    """Drops a fix that would change what another registration does, and says whether the finding itself stands."""
    repair, own = located.problem.repair, set(located.hooks)

    def others(span: Span) -> list[Analysis]:
        return [analysis for analysis in users.get(span.source.path, ()) if analysis.hook not in own]

    if located.edits and repair and not repair.safe and located.rule.subject != "Survey":
        places = [located.span, *(edit.span for edit in located.edits)]
        if any(not other.is_complete or other.depends_on(span) for span in places for other in others(span)):
            located.edits = None
    return not (located.problem.unless_shared and any(other.depends_on(located.span) for other in others(located.span)))
