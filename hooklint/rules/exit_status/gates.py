"""Hooks that run a checker, and leave its status or its report as it comes."""

from __future__ import annotations

from collections.abc import Iterator

from hooklint.core.finding import Severity
from hooklint.rules.helpers.advice import effect_of_exit_2, step, with_loop_guard
from hooklint.rules.helpers.checkers import (
    checkers_in,
    fails_with_2,
    is_formatter,
    may_fail_with_2,
    only_judges,
    reports_on_stdout,
)
from hooklint.rules.helpers.sites import Site, deciding_site, matches_the_call
from hooklint.rules.registry import Problem
from hooklint.scripts.analysis import Analysis, InstalledRun, Outcome, Tag, reads, sources_of


def passed_on_status(analysis: Analysis, outcome: Outcome, site: Site) -> Iterator[Problem]:
    """For an outcome that ends at `site` with a status which the author has not spelt out."""
    is_gate = analysis.event.exit2 == "block" and bool(analysis.hook.condition or matches_the_call(site))
    is_feedback = analysis.event.exit2 != "block" and outcome.status is None
    if not (is_gate or is_feedback) or analysis.can_object_or_ask or not outcome.ending:
        return
    sources = outcome.ending.status.sources if outcome.status is None else site.last_test
    runs = (run for run in checkers_in(analysis, sources) if not is_formatter(run))
    for run in [run for run in runs if outcome.status or not fails_with_2(analysis, run)][:1]:
        is_sure = outcome.status is not None or not may_fail_with_2(analysis, run)
        is_meant = only_judges(run) and (is_gate or outcome.ending.how == "exit")
        level: Severity | None = None if is_sure and is_meant else "note"
        status = "which is not 2, so" if is_sure else "and unless that is 2,"
        message = f"the hook ends with this checker's status, {status} {effect_of_exit_2(analysis)}"
        cure = with_loop_guard(step("gate", analysis, run.span), analysis)
        yield Problem(run.span, message, cure, level=level, is_habit=bool(level))


def lost_reports(analysis: Analysis) -> Iterator[Problem]:
    """The hook refuses for a checker's failure, and tells the model no more than that."""
    for outcome in analysis.usual:
        site = deciding_site(outcome) if outcome.objects_on_stderr else None
        if not site:
            continue
        told = sources_of(write.value for write in outcome.stderr.writes)
        if told.isdisjoint({Tag.COMMAND, Tag.UNFOLLOWED}) and not reads(told, "file"):
            for run in checkers_in(analysis, site.last_test):
                if reports_on_stdout(analysis, run) and _is_on_stdout(run, outcome):
                    message = "with exit 2 the client drops stdout, so the model does not learn what this checker found"
                    yield Problem(run.span, message, "send its output to stderr", level="note", is_habit=True)


def _is_on_stdout(run: InstalledRun, outcome: Outcome) -> bool:
    return any(write.span == run.span or write.value is run.output for write in outcome.stdout.writes)
