"""What works on macOS and goes wrong on Linux."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from hooklint.rules.helpers.audience import Lack, happens_on, reported
from hooklint.rules.helpers.evidence import arguments_of, program_of
from hooklint.rules.registry import Problem, Survey, family
from hooklint.scripts.analysis import Analysis, ProgramRun

rule = family("Platforms")


@rule("note")
def bsd_stat_first(survey: Survey) -> Iterator[Problem]:
    """`stat -f FORMAT` is tried first, and on Linux spoils the answer of its fallback.

    To GNU stat, `-f` asks about the file system. It prints several lines on that before it fails, so the value that the
    fallback gives comes after them. The other order works on both systems.

    Bad (script on SessionStart):
        echo "The notes have $(stat -f %z NOTES.md 2> /dev/null || stat -c %s NOTES.md) bytes."
    Good:
        echo "The notes have $(stat -c %s NOTES.md 2> /dev/null || stat -f %z NOTES.md) bytes."
    """
    return reported(survey, "linux", _spoilt_fallbacks)


def _spoilt_fallbacks(analysis: Analysis) -> Iterator[Lack]:
    runs = [run for run in analysis.effects(ProgramRun) if program_of(run) == "stat"]
    for first, second in pairwise(runs):
        is_fallback = (
            first.is_tried and first.stdout is second.stdout and first.span.line == second.span.line and _is_gnu(second)
        )
        if is_fallback and arguments_of(first)[:1] == ["-f"] and happens_on("linux", first, analysis):
            message = "on Linux this prints a report on the file system before it fails, ahead of the fallback's answer"
            yield Lack("stat", first.span, message, "try `stat -c` first")


def _is_gnu(stat: ProgramRun) -> bool:
    return any(each.startswith(("-c", "--format", "--printf")) for each in arguments_of(stat))
