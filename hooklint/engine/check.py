"""One pass over one target: the function that every front end calls."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from functools import partial
from threading import RLock
from typing import NamedTuple, TypeVar

from hooklint.core.errors import MAX_PYTHON_FRAMES
from hooklint.core.finding import SEVERITIES, Finding
from hooklint.core.observation import Record
from hooklint.core.unchecked import Unchecked
from hooklint.engine.baseline import Baseline, Stale, baseline_for, is_checked
from hooklint.engine.coverage import Coverage, published, scripts_of
from hooklint.engine.inspection import Inspection, Located
from hooklint.engine.publish import publish
from hooklint.engine.repeats import folded
from hooklint.engine.suppress import Suppressor
from hooklint.engine.targets import Target, Workspace
from hooklint.project.options import Options
from hooklint.project.paths import absolute

Result = TypeVar("Result")
_ROOM = RLock()  # all threads share one limit


class Report(NamedTuple):
    """`fails` says whether any finding is at or above its project's `fail-on` level, or `fail-on-unchecked` applies."""

    findings: tuple[Finding, ...] = ()
    fails: bool = False
    hooks: frozenset[tuple[str, str]] = frozenset()  # each by its file and its place there
    scripts: tuple[str, ...] = ()
    unchecked: tuple[Unchecked, ...] = ()
    suppressed: int = 0
    baselined: int = 0
    fixed: int = 0
    diffs: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()
    roots: frozenset[str] = frozenset()  # of the projects
    examined: frozenset[str] = frozenset()  # the files in which a finding would have been seen
    fails_unchecked: bool = False
    stale: frozenset[Stale] = frozenset()
    records: tuple[Record, ...] = ()  # of all that it depends on, if a cache is in use


class Survivors(NamedTuple):
    """What is left after suppressions and the baselines, and how many findings each of those took."""

    pairs: list[tuple[Located, Finding]]
    suppressed: int
    baselined: int
    baselines: dict[Baseline, set[str]]  # each with the rules that ran against it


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


def surviving(workspace: Workspace, inspections: list[Inspection], target: Target) -> Survivors:
    problems = [located for inspection in inspections for located in inspection.problems()]
    suppressor = Suppressor(inspections)
    problems = folded(list(filter(suppressor.keeps, problems)))
    problems += filter(suppressor.keeps, list(suppressor.unused(inspections, target)))
    studies = {hook: study for each in inspections for hook, study in each.studies.items()}

    names_script = target.names_script

    def concerns_target(located: Located) -> bool:
        paths = [located.span.source.path]
        for hook in located.hooks if not target.covers(paths[0]) else ():
            paths += [hook.document.source.path, *scripts_of(studies.get(hook))]
        hides_hooks = names_script and located.rule.name == "invalid-json"  # which may be those that run the target
        return hides_hooks or workspace.covers_any(target, [located.project.root, *paths])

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
    rules: dict[Baseline, set[str]] = {each: set() for each in baselines.values()}
    for inspection in inspections:
        if path := paths.get(inspection.project):
            rules[baselines[path]].update(inspection.rule_names)
    return Survivors(new, suppressor.count, len(pairs) - len(new), rules)


def check_target(workspace: Workspace, target: Target) -> Report:
    inspections = with_room(lambda: workspace.inspect(workspace.projects(target)))
    pairs, suppressed, baselined, baselines = with_room(lambda: surviving(workspace, inspections, target))
    coverage = Coverage(workspace, target, inspections)
    workspace.memory.save()
    was_checked = partial(is_checked, workspace.files, target.paths, coverage.examined)
    stale = (entry for baseline, rules in baselines.items() for entry in baseline.stale(was_checked, rules))
    return Report(
        tuple(finding for _, finding in pairs),
        coverage.fails or any(is_failure(finding, located.project.options) for located, finding in pairs),
        frozenset(coverage.hooks),
        tuple(coverage.scripts),
        published(coverage.unchecked),
        suppressed,
        baselined,
        roots=frozenset(inspection.project.root for inspection in inspections),
        examined=frozenset(coverage.examined),
        fails_unchecked=coverage.fails,
        stale=frozenset(stale),
    )


def is_failure(finding: Finding, options: Options) -> bool:
    threshold = options.fail_on
    return threshold in SEVERITIES and SEVERITIES.index(finding.severity) <= SEVERITIES.index(threshold)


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
        tuple(sorted({entry for report in every for entry in report.unchecked})),
        sum(report.suppressed for report in every),
        sum(report.baselined for report in every),
        sum(report.fixed for report in every),
        tuple(sorted(diff for report in every for diff in report.diffs)),
        tuple(sorted(notice for report in every for notice in report.notices)),
        frozenset().union(*(report.roots for report in every)),
        frozenset().union(*(report.examined for report in every)),
        any(report.fails_unchecked for report in every),
        frozenset().union(*(report.stale for report in every)),
        tuple(record for report in every for record in report.records),
    )
