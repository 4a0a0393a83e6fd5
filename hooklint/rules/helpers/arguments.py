"""Scripts that wait for the event's data in an argument."""

from __future__ import annotations

import re

from hooklint.rules.helpers.evidence import tested_before
from hooklint.rules.helpers.sites import deeds_of, text_tests
from hooklint.scripts.analysis import Analysis, InstalledRun, KeyRead, Read, RejectedArguments, World, reads, wording


def awaited_argument(analysis: Analysis) -> Read | None:
    """Where a script that never reads stdin takes the event's data from an argument that is not passed."""
    trace = analysis.trace
    wanted = [read for read in reads(trace.reads, "argument") if read in trace.tested or read in trace.used]
    if not wanted or trace.reads_stdin or not analysis.is_complete:
        return None
    given = analysis.supposing(World(gives_arguments=True))
    now, then = deeds_of(analysis), deeds_of(given)
    is_stuck = not now[then.main] or (bool(now.objections) and all(each.verdict.objects for each in analysis.usual))
    for read in wanted:
        if any(read in key.holder and not reads(key.holder, "file") for key in given.trace.every(KeyRead)):
            return read  # it is parsed as JSON
        if _is_event_data(given, read) and (
            is_stuck or then.objections - now.objections or _is_passed_empty(analysis, read)
        ):
            return read
    return None


def rejected_arguments(analysis: Analysis) -> RejectedArguments | None:
    """Where every run ends, since the script's parser does not take what the command passes."""
    for rejection in analysis.effects(RejectedArguments)[:1] if analysis.is_complete else ():
        if not tested_before(rejection.cause) and all(each.status == 2 for each in analysis.usual):
            return rejection
    return None


def _is_event_data(given: Analysis, read: Read) -> bool:
    """Whether an argument is used like a command, a path or a tool's name, and not like an option or a subcommand."""
    for test in text_tests(given):
        literal = str(test.literal.value)
        is_word = test.op == "equals" and re.fullmatch(r"[\w:-]*", literal) and literal not in given.host.bundle.tools
        if read in test.subject.sources and not is_word and not literal.startswith("-"):
            return True
    return read in given.trace.used and given.event.has_tool


def _is_passed_empty(analysis: Analysis, read: Read) -> bool:
    words = (word for run in analysis.trace.every(InstalledRun) for word in run.words)
    return any(read in word.sources and not wording(word) for word in words)
