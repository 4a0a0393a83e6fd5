"""Refusals that no run reaches, since the checker's status that they wait for is gone."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from hooklint.rules.helpers.advice import with_loop_guard
from hooklint.rules.helpers.checkers import checkers_in, is_checker, only_judges
from hooklint.rules.helpers.evidence import reads_of_status_0, refusal_grounds, refusal_sites
from hooklint.rules.registry import Problem
from hooklint.scripts.analysis import (
    Analysis,
    FileChange,
    FileRead,
    InstalledRun,
    ProgramRun,
    StatusHidden,
    StatusRead,
    Tag,
    World,
    reads,
    wording,
)

_MAX_SUSPECTS = 20  # each costs another analysis


class _Suspect(NamedTuple):
    problem: Problem
    checkers: list[InstalledRun]
    world: World  # in which the status is kept


def unreached_refusals(analysis: Analysis) -> Iterator[Problem]:
    suspects = list(islice(_suspects(analysis), _MAX_SUSPECTS)) if analysis.is_complete else []
    if not suspects:
        return
    heeded = {run.span for run in checkers_in(analysis, refusal_grounds(analysis))}
    reached = {site.span.in_file() for site in refusal_sites(analysis)}
    written = {wording(change.path) for change in analysis.trace.every(FileChange)}
    may_read_a_log = any(wording(read.path) in written for read in analysis.trace.every(FileRead))
    for problem, checkers, world in suspects:
        unheeded = {run.span for run in checkers if only_judges(run)} - heeded
        meant = refusal_sites(analysis.supposing(world)) if unheeded else []
        for site in (site for site in meant if Tag.FAILURE not in site.tests):
            is_shared = site.span.in_file() in reached  # with other checkers, as through a list of complaints
            is_own = any(read.span in unheeded for read in reads(site.last_test, "program"))
            if not is_shared or (is_own and not may_read_a_log):
                yield problem._replace(
                    help=with_loop_guard(problem.help, analysis), related=[(site.span, "this is the refusal")]
                )
                break


def _suspects(analysis: Analysis) -> Iterator[_Suspect]:
    for pipeline in analysis.effects(StatusHidden):
        if checkers := checkers_in(analysis, pipeline.dropped):
            message = "a pipeline has its last command's status, so this checker's failure never leads to the refusal"
            cure = "run it alone, as in `status=0; output=$(checker 2>&1) || status=$?`, and shorten the output later"
            yield _Suspect(Problem(pipeline.span, message, cure), checkers, World(pipefail=pipeline.span))
    for read in reads_of_status_0(analysis):
        if checker := _checker_before(analysis, read):
            message = "this status is not the checker's and is always 0, so a failure never leads to the refusal"
            cure = "take it at once, as in `status=0; output=$(checker) || status=$?`"
            yield _Suspect(Problem(read.span, message, cure), [checker], World(failed_at=read.span))


def _checker_before(analysis: Analysis, read: StatusRead) -> InstalledRun | None:
    """If no other program has run since, and no status has been read."""
    run = next((each for each in reversed(analysis.trace.every(InstalledRun)) if each.order < read.order), None)
    if not (run and is_checker(run)) or run.span.source is not read.span.source:
        return None
    between = (*analysis.trace.every(StatusRead), *analysis.trace.every(ProgramRun))
    return None if any(run.order < each.order < read.order for each in between) else run
