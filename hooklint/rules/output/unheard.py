"""Messages that go where the model never reads."""

from __future__ import annotations

from collections.abc import Iterator

from hooklint.core.bundle import Event
from hooklint.rules.helpers.advice import with_loop_guard
from hooklint.rules.helpers.checkers import checkers_in, only_judges
from hooklint.rules.helpers.intent import announces_refusal, says
from hooklint.rules.helpers.sites import Site, has_just_matched, needs_a_match
from hooklint.rules.registry import Problem, family
from hooklint.scripts.analysis import (
    Analysis,
    FileChange,
    InstalledRun,
    Outcome,
    Reply,
    Tag,
    Write,
    reads,
    wording,
)

rule = family("Output")
_SENTENCE = 20  # characters of literal text


@rule("note")
def message_misses_model(analysis: Analysis) -> Iterator[Problem]:
    """Text that is meant for the model goes where the model never reads.

    That is plain stdout on most events, stderr with exit 0, `systemMessage`, and the `reason` of an approval. The rule
    goes by structure: a checker's complaints, or a sentence that is all that the hook does about a call. Progress and
    log lines are left alone.

    Bad (script on PostToolUse Edit):
        echo "Claude: run make proto after editing a schema."
    Good:
        echo "Claude: run make proto after editing a schema." >&2
        exit 2
    """
    event, hook = analysis.event, analysis.hook
    is_briefing = event.matcher.get("domain") == "agent" and not event.loop_guard  # context is all that it can give
    if not event.context_field or not ("decision" in event.fields or event.stdout == "context" or is_briefing):
        return
    cure = "print it to stdout" if event.stdout == "context" else f"put it in `{event.context_field}`"
    cure = with_loop_guard(cure + ", which continues the turn" * bool(event.loop_guard), analysis)
    for outcome in analysis.usual:
        verdict = outcome.verdict
        if outcome.status != 0 or outcome.has_failure or verdict.decision or "context" in verdict.effects:
            continue
        for write in (*(outcome.stdout.texts if not outcome.stdout.replies else ()), *outcome.stderr.texts):
            if _is_for_the_model(analysis, write) or (is_briefing and _is_a_text(analysis, write)):
                where = "stderr with exit 0" if write.channel == "stderr" else f"plain stdout on {event.name}"
                yield Problem(write.span, f"the model never reads {where}", cure)
                return
        if write := _complaints_of_a_checker(analysis, outcome):
            yield Problem(write.span, "with exit 0 the model never reads what the checker found", cure)
            return
        if verdict.reply and not hook.is_async and (problem := _unread_field(event, verdict.reply, cure)):
            yield problem
            return


def _is_for_the_model(analysis: Analysis, write: Write) -> bool:
    text = wording(write.value)
    if says(text, "to the model") or says(text, "advice"):
        return True
    site = Site(write.span, write)
    is_answer = Tag.JUDGED in site.last_test and needs_a_match(write.cause.learned)
    if is_answer and analysis.event.exit2 == "feedback" and _is_a_text(analysis, write):
        return True
    if not (_is_a_sentence(write) and _only_talks(analysis, site)):
        return False
    is_a_refusal = analysis.event.exit2 == "block" and announces_refusal(text)  # which has its own rule
    return not (is_a_refusal or says(text, "trouble"))


def _only_talks(analysis: Analysis, site: Site) -> bool:
    """The hook has found something in the call, and has no effect at all but what it prints."""
    if not has_just_matched(site) or not analysis.is_complete:
        return False
    if analysis.trace.every(FileChange) or any(each.status or each.verdict.effects for each in analysis.usual):
        return False
    consulted = {read.span for read in reads(site.tests, "program")}
    runs = analysis.trace.every(InstalledRun)
    return not analysis.can_object_or_ask and all(only_judges(run) and run.span in consulted for run in runs)


def _is_a_sentence(write: Write) -> bool:
    return len(wording(write.value).replace("\u2026", "").strip()) >= _SENTENCE


def _is_a_text(analysis: Analysis, write: Write) -> bool:
    """A sentence on stdout, from a hook that does no work for it to report on."""
    site = Site(write.span, write)
    work = (*analysis.trace.every(InstalledRun), *analysis.trace.every(FileChange))
    return write.channel == "stdout" and _is_a_sentence(write) and not any(map(site.allows, work))


def _complaints_of_a_checker(analysis: Analysis, outcome: Outcome) -> Write | None:
    """The hook has captured a checker's output, found that it failed, and prints that output."""
    if analysis.event.exit2 not in ("feedback", "continue") or outcome.stdout.replies or analysis.can_object:
        return None
    for write in outcome.writes:
        runs = checkers_in(analysis, write.value.sources)
        is_relayed = all(run.span != write.span for run in runs)
        if runs and is_relayed and checkers_in(analysis, Site(write.span, write).last_test):
            return write
    return None


def _unread_field(event: Event, reply: Reply, cure: str) -> Problem | None:
    notice, reason = reply.get("systemMessage"), reply.get("reason")
    if notice and says(wording(notice), "to the model"):
        return Problem(reply.key_span("systemMessage"), "`systemMessage` is shown to the user, not to the model", cure)
    if event.loop_guard and reason and reply.plain("decision") == "approve" and len(wording(reason)) >= _SENTENCE:
        return Problem(reply.key_span("reason"), "nobody reads the `reason` of an approval", cure)
    return None
