"""Refusals that are announced, and not made."""

from __future__ import annotations

from collections.abc import Iterator

from hooklint.core.source import Span
from hooklint.rules.helpers.advice import step, with_loop_guard
from hooklint.rules.helpers.checkers import checkers_in, is_checker
from hooklint.rules.helpers.intent import announces_refusal, has_letters, says
from hooklint.rules.helpers.sites import Site, matches_the_call
from hooklint.rules.registry import Problem, family
from hooklint.scripts.analysis import (
    Analysis,
    InstalledRun,
    Outcome,
    Sample,
    Tag,
    Write,
    parts_of,
    wording,
)

rule = family("Exit status")


@rule("warning")
def refusal_exits_0(analysis: Analysis) -> Iterator[Problem]:
    """A guard announces that it has blocked, and then exits 0 with no decision.

    The action goes ahead, and neither the model nor the user sees the message.

    Bad (script on PreToolUse Bash):
        if jq -r .tool_input.command | grep -q 'rm -rf'; then
          echo "Blocked: no recursive deletes" >&2
        fi
    Good:
        if jq -r .tool_input.command | grep -q 'rm -rf'; then
          echo "Blocked: no recursive deletes" >&2
          exit 2
        fi
    """
    is_gate = analysis.event.exit2 == "continue" and analysis.is_complete and not analysis.can_object
    if (analysis.event.exit2 != "block" and not is_gate) or analysis.hook.is_async:
        return
    announced: dict[Span, bool] = {}
    for outcome in analysis.usual if any(map(_is_idle, analysis.usual)) else ():
        for write in (*outcome.stdout.texts, *outcome.stderr.texts):
            is_briefing = analysis.event.stdout == "context" and _follows_other_lines(outcome, write)
            if announced.get(write.span, True) and not is_briefing and _announces_a_block(analysis, write):
                announced[write.span] = _is_idle(outcome)
    message = f"the script says that it blocks, but exits 0: {analysis.event.action} goes ahead"
    for span in (span for span, is_idle in announced.items() if is_idle):
        yield Problem(
            span, message, with_loop_guard(f"print it {step('stderr', analysis, span)}, and exit 2", analysis)
        )


def _follows_other_lines(outcome: Outcome, write: Write) -> bool:
    """Under the same test, and apart from rulers."""
    beside = (each for each in outcome.stdout.texts if each.cause is write.cause)
    lines = (each for each in beside if has_letters(wording(each.value)))
    return write.channel == "stdout" and next(lines, write) is not write


def _is_idle(outcome: Outcome) -> bool:
    stdout = outcome.stdout
    return outcome.status == 0 and not (outcome.has_failure or stdout.replies or stdout.may_hold_reply)


def _announces_a_block(analysis: Analysis, write: Write) -> bool:
    text = "".join(wording(part) for part in parts_of(write.value) if type(part) is not Sample)  # may lack any line
    if write.channel == "stdout" and analysis.event.stdout == "context":  # a briefing may speak of anything
        text = text.strip().partition("\n")[0]
    if not announces_refusal(text) or says(text, "notice"):
        return False
    if write.through and analysis.can_object:  # a test that we have lost may keep this message for the real refusal
        return False
    site = Site(write.span, write)
    if analysis.event.exit2 == "continue":
        checkers = checkers_in(analysis, site.last_test)
        later = (run for run in analysis.trace.every(InstalledRun) if checkers and run.order > checkers[0].order)
        return bool(checkers) and all(map(is_checker, later))  # or else it may refuse its own next step
    return Tag.JUDGED in site.last_test or (matches_the_call(site) and Tag.FAILURE not in site.last_test)
