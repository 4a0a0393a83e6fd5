"""Refusals that no run reaches, since the checker's status that they wait for is gone."""

from __future__ import annotations

from collections.abc import Iterator

from hooklint.rules.helpers.checkers import checkers_in, is_checker, only_judges
from hooklint.rules.helpers.sites import deeds_of
from hooklint.rules.registry import Problem
from hooklint.scripts.analysis import (
    Analysis,
    Const,
    InstalledRun,
    ProgramRun,
    StatusHidden,
    StatusRead,
    World,
)


def unreached_refusals(analysis: Analysis) -> Iterator[Problem]:
    for problem, world in _suspects(analysis) if analysis.is_complete else ():
        if missed := deeds_of(analysis.supposing(world)).objections - deeds_of(analysis).objections:
            refusal = min(missed, key=lambda span: span.start)
            yield problem._replace(related=[(refusal, "this refusal is never reached")])


def _suspects(analysis: Analysis) -> Iterator[tuple[Problem, World]]:
    """Each with the world in which the status is kept."""
    for pipeline in analysis.effects(StatusHidden):
        if any(map(only_judges, checkers_in(analysis, pipeline.dropped))):
            message = "a pipeline has its last command's status, so this checker's failure never leads to the refusal"
            cure = "use `set -o pipefail`, or keep the output in a variable and shorten it later"
            yield Problem(pipeline.span, message, cure), World(pipefail=pipeline.span)
    for read in analysis.effects(StatusRead):
        if _is_always_0(analysis, read) and _follows_a_checker(analysis, read):
            message = "this status is not the checker's and is always 0, so a failure never leads to the refusal"
            cure = "take it at once, as in `status=0; output=$(checker) || status=$?`"
            yield Problem(read.span, message, cure), World(failed_at=read.span)


def _is_always_0(analysis: Analysis, read: StatusRead) -> bool:
    statuses = (each.status for each in analysis.trace.every(StatusRead) if each.span == read.span)
    return all(type(status) is Const and status.value == 0 for status in statuses)


def _follows_a_checker(analysis: Analysis, read: StatusRead) -> bool:
    """No other program has run since, and no status has been read."""
    run = next((each for each in reversed(analysis.trace.every(InstalledRun)) if each.order < read.order), None)
    if not (run and is_checker(run) and only_judges(run)) or run.span.source is not read.span.source:
        return False
    between = (*analysis.trace.every(StatusRead), *analysis.trace.every(ProgramRun))
    return not any(run.order < each.order < read.order for each in between)
