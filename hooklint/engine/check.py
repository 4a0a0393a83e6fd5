"""One pass over one target: the function that every front end calls."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from threading import RLock
from typing import NamedTuple, TypeVar

from hooklint.core.errors import MAX_PYTHON_FRAMES
from hooklint.core.finding import SEVERITIES, Finding, Related
from hooklint.core.text import printable
from hooklint.engine.baseline import Baseline, baseline_for
from hooklint.engine.inspection import Inspection, Located
from hooklint.engine.publish import place, publish
from hooklint.engine.suppress import Suppressor
from hooklint.engine.targets import Target, Workspace
from hooklint.project.files import absolute
from hooklint.scripts.domain.trace import Gap
from hooklint.scripts.library.disk import SCRIPT_SUFFIXES

Result = TypeVar("Result")
_ROOM = RLock()  # all threads share one limit


class Report(NamedTuple):
    """`fails` says whether any finding is at or above its project's `fail-on` level."""

    findings: tuple[Finding, ...] = ()
    fails: bool = False
    hooks: frozenset[tuple[str, int]] = frozenset()  # each by its file and a number
    scripts: tuple[str, ...] = ()
    gaps: tuple[Related, ...] = ()
    suppressed: int = 0
    baselined: int = 0
    fixed: int = 0
    diffs: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()
    roots: frozenset[str] = frozenset()  # of the projects


def with_room(action: Callable[[], Result]) -> Result:
    """Runs `action` with room to recurse."""
    with _ROOM:
        before = sys.getrecursionlimit()
        sys.setrecursionlimit(max(before, MAX_PYTHON_FRAMES))
        try:
            return action()
        finally:
            sys.setrecursionlimit(before)


# CPython maps and unmaps 16 KB whenever the call depth crosses the end of a block of frames, which the evaluator does
# all the time. One oversized frame makes it map a single block that is large enough for all the frames above it.
with_room.__code__ = with_room.__code__.replace(co_stacksize=2**17)


def _covers_any(workspace: Workspace, target: Target, paths: Iterable[str]) -> bool:
    """A hook may name through a link what the user has named by its real path."""
    return any(target.covers(path) or target.covers(workspace.files.real(path)) for path in paths)


def surviving(
    workspace: Workspace, inspections: list[Inspection], target: Target
) -> tuple[list[tuple[Located, Finding]], int, int]:
    """What is left after suppressions and the baseline, and how many findings each of those took."""
    problems = [located for inspection in inspections for located in inspection.problems()]
    suppressor = Suppressor(inspections)
    problems = list(filter(suppressor.keeps, problems))
    problems += filter(suppressor.keeps, list(suppressor.unused(inspections, target)))
    analyses = {hook: analysis for each in inspections for hook, analysis in each.analyses.items()}

    names_script = any(path.endswith(SCRIPT_SUFFIXES) for path in target.paths)

    def concerns_target(located: Located) -> bool:
        paths = [located.span.source.path]
        for hook in located.hooks if not target.covers(paths[0]) else ():
            paths += [hook.document.source.path, *(analyses[hook].trace.scripts if hook in analyses else ())]
        hides_hooks = names_script and located.rule.name == "invalid-json"  # which may be those that run the target
        return hides_hooks or _covers_any(workspace, target, [located.project.root, *paths])

    cwd = absolute(".")
    pairs = sorted(
        ((each, publish(each, cwd)) for each in problems if concerns_target(each)), key=lambda pair: _order(pair[1])
    )
    paths = {
        each.project: baseline_for(each.project.options, each.project.root, workspace.files)
        for each in inspections
        if workspace.setup.use_baseline
    }
    baselines = {path: Baseline(path, workspace.files) for path in set(paths.values()) if path}
    new = [pair for pair in pairs if not (path := paths.get(pair[0].project)) or not baselines[path].absorbs(pair[1])]
    return new, suppressor.count, len(pairs) - len(new)


def check_target(workspace: Workspace, target: Target) -> Report:
    inspections = with_room(lambda: [Inspection(project) for project in workspace.projects(target)])
    pairs, suppressed, baselined = with_room(lambda: surviving(workspace, inspections, target))
    cwd = absolute(".")
    hooks: set[tuple[str, int]] = set()
    scripts: list[str] = []
    gaps: list[Gap] = []
    for inspection in inspections:
        for number, hook in enumerate(inspection.project.hooks):
            trace = inspection.analyses[hook].trace if hook in inspection.analyses else None
            paths = (hook.project.root, hook.document.source.path, *(trace.scripts if trace else ()))
            if _covers_any(workspace, target, paths):
                hooks.add((hook.document.source.path, number))
                scripts += trace.scripts if trace else ()
                gaps += {gap.span: gap for gap in trace.gaps}.values() if trace and workspace.setup.lists_gaps else ()
    listed = tuple(Related(printable(gap.reason), *place(gap.span.in_file(), cwd)) for gap in gaps)
    fails = any(_fails(located) for located, _ in pairs)
    return Report(
        tuple(finding for _, finding in pairs),
        fails,
        frozenset(hooks),
        tuple(set(scripts)),
        listed,
        suppressed,
        baselined,
        roots=frozenset(inspection.project.root for inspection in inspections),
    )


def _fails(located: Located) -> bool:
    threshold = located.project.options.fail_on
    return threshold in SEVERITIES and SEVERITIES.index(located.severity) <= SEVERITIES.index(threshold)


def _order(finding: Finding) -> tuple[str, int, int, str, str]:
    return finding.path, finding.line, finding.column, finding.rule, finding.message


def combine(reports: Iterable[Report]) -> Report:
    """Targets may overlap, so equal findings count once."""
    every = list(reports)
    findings = {_order(finding): finding for report in every for finding in report.findings}
    return Report(
        tuple(findings[key] for key in sorted(findings)),
        any(report.fails for report in every),
        frozenset().union(*(report.hooks for report in every)),
        tuple(sorted({script for report in every for script in report.scripts})),
        tuple(sorted({gap for report in every for gap in report.gaps}, key=lambda gap: gap[1:])),
        sum(report.suppressed for report in every),
        sum(report.baselined for report in every),
        sum(report.fixed for report in every),
        tuple(sorted(diff for report in every for diff in report.diffs)),
        tuple(sorted(notice for report in every for notice in report.notices)),
        frozenset().union(*(report.roots for report in every)),
    )
