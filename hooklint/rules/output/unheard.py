"""Messages that go where the model never reads."""

from __future__ import annotations

from collections.abc import Iterator

from hooklint.core.bundle import NESTED, Event
from hooklint.rules.helpers.advice import where_text_goes, with_loop_guard
from hooklint.rules.helpers.checkers import checkers_in, is_formatter, only_judges, only_looks, reports_on_stdout
from hooklint.rules.helpers.intent import announces_refusal, is_a_sentence, says
from hooklint.rules.helpers.project_files import looks_of
from hooklint.rules.helpers.sites import Site, has_just_matched, needs_a_match
from hooklint.rules.registry import Problem, family
from hooklint.scripts.analysis import (
    Analysis,
    FileChange,
    InstalledRun,
    Outcome,
    Reply,
    Sources,
    Tag,
    Write,
    reads,
    sources_of,
    wording,
)

rule = family("Output")
_WHY = f"{NESTED}.permissionDecisionReason"


@rule("note")
def message_misses_model(analysis: Analysis) -> Iterator[Problem]:
    """Text that is meant for the model goes where the model never reads.

    That is plain stdout on most events, stderr with exit 0, `systemMessage`, and the `reason` of an approval. The rule
    goes by structure: a checker's complaints, a warning about the call or the project, or a text that is all that the
    hook produces. Progress and log lines are left alone.

    Bad (script on PostToolUse Edit):
        echo "Claude: run make proto after editing a schema."
    Good:
        echo "Claude: run make proto after editing a schema." >&2
        exit 2
    """
    event = analysis.event
    is_briefing = event.matcher.get("domain") == "agent" and not event.loop_guard  # context is all that it can give
    if not event.context_field or not ("decision" in event.fields or event.stdout == "context" or is_briefing):
        return
    cure = (
        "print it to stdout"
        if event.stdout == "context" and not analysis.replies
        else f"put it in `{event.context_field}`"
    )
    cure = with_loop_guard(cure + ", which continues the turn" * bool(event.loop_guard), analysis)
    silent = [each for each in analysis.usual if each.status == 0 and not (each.has_failure or _is_heard(each))]
    addressed = (_addressed_text(analysis, outcome, cure, is_briefing) for outcome in silent)
    remarks = (find(analysis, outcome) for find in (_warning_in, _sole_product) for outcome in silent)
    if problem := next(filter(None, addressed), None):
        yield problem
    elif write := next(filter(None, remarks), None):
        yield Problem(
            write.span, f"{_never_read(event, write)}, and the user only in the debug log", where_text_goes(analysis)
        )


def _is_heard(outcome: Outcome) -> bool:
    return bool(outcome.verdict.decision) or "context" in outcome.verdict.effects


def _addressed_text(analysis: Analysis, outcome: Outcome, cure: str, is_briefing: bool) -> Problem | None:
    for write in _dropped(outcome):
        if _is_for_the_model(analysis, write) or (is_briefing and _is_a_text(analysis, write)):
            return Problem(write.span, _never_read(analysis.event, write), cure)
    if report := _complaints_of_a_checker(analysis, outcome):
        return Problem(report.span, "with exit 0 the model never reads what the checker found", cure)
    reply = outcome.verdict.reply
    return _unread_field(analysis.event, reply, cure) if reply and not analysis.hook.is_async else None


def _never_read(event: Event, write: Write) -> str:
    where = "stderr with exit 0" if write.channel == "stderr" else f"plain stdout on {event.name}"
    return f"the model never reads {where}"


def _dropped(outcome: Outcome) -> list[Write]:
    return [*(outcome.stdout.texts if not outcome.stdout.replies else ()), *outcome.stderr.texts]


def _warning_in(analysis: Analysis, outcome: Outcome) -> Write | None:
    """A warning about the call or the project, and not about the hook's own work."""
    for write in _dropped(outcome) if not outcome.verdict.effects else ():
        text, test = wording(write.value), Site(write.span, write).last_test
        if says(text, "warning") and _is_a_remark(analysis, text) and _is_a_finding(analysis, test, text):
            return write
    return None


def _is_a_finding(analysis: Analysis, test: Sources, text: str) -> bool:
    """Whether the test is of the call or the project, and not of a crash, a missing program or the hook's own state."""
    if not test.isdisjoint({Tag.FAILURE, Tag.AVAILABLE}) or (says(text, "failure") and not checkers_in(analysis, test)):
        return False
    places = {read.span for read in reads(test, "file")}
    own = {wording(change.path) for change in analysis.trace.every(FileChange)}
    is_of_the_project = any(look.span in places and wording(look.path) not in own for look in looks_of(analysis))
    return is_of_the_project or Tag.JUDGED in test or (Tag.COMMAND in test and not places)


def _sole_product(analysis: Analysis, outcome: Outcome) -> Write | None:
    """A sentence from a hook that would do nothing at all without it."""
    texts = [each for each in _dropped(outcome) if is_a_sentence(each.value)]
    if not texts or not analysis.is_complete or analysis.trace.every(FileChange):
        return None
    if any(each.status or each.verdict.effects or each.verdict.decision for each in analysis.usual):
        return None
    told = sources_of(write.value for each in analysis.usual for write in each.writes) | analysis.trace.tested
    asked = {read.span for read in reads(told, "program")}
    if not all(run.span in asked and only_looks(run) for run in analysis.trace.every(InstalledRun)):
        return None
    return next((write for write in texts if _is_a_remark(analysis, wording(write.value))), None)


def _is_a_remark(analysis: Analysis, text: str) -> bool:
    """And neither about the hook's own work, nor a refusal, which has its own rule."""
    return not (
        says(text, "trouble") or says(text, "log line") or (analysis.event.exit2 == "block" and announces_refusal(text))
    )


def _is_for_the_model(analysis: Analysis, write: Write) -> bool:
    text = wording(write.value)
    if says(text, "to the model") or says(text, "advice"):
        return True
    site = Site(write.span, write)
    is_answer = Tag.JUDGED in site.last_test and needs_a_match(write.cause.learned)
    if is_answer and analysis.event.exit2 == "feedback" and _is_a_text(analysis, write):
        return True
    if not (is_a_sentence(write.value) and _only_talks(analysis, site)):
        return False
    return _is_a_remark(analysis, text)


def _only_talks(analysis: Analysis, site: Site) -> bool:
    """The hook has found something in the call, and has no effect at all but what it prints."""
    if not has_just_matched(site) or not analysis.is_complete:
        return False
    if analysis.trace.every(FileChange) or any(each.status or each.verdict.effects for each in analysis.usual):
        return False
    consulted = {read.span for read in reads(site.tests, "program")}
    runs = analysis.trace.every(InstalledRun)
    return not analysis.can_object_or_ask and all(only_judges(run) and run.span in consulted for run in runs)


def _is_a_text(analysis: Analysis, write: Write) -> bool:
    """A sentence on stdout, from a hook that does no work for it to report on."""
    site = Site(write.span, write)
    work = (*analysis.trace.every(InstalledRun), *analysis.trace.every(FileChange))
    return write.channel == "stdout" and is_a_sentence(write.value) and not any(map(site.allows, work))


def _complaints_of_a_checker(analysis: Analysis, outcome: Outcome) -> Write | None:
    """The hook prints a checker's output, and does nothing about a failure."""
    if analysis.event.exit2 not in ("feedback", "continue") or outcome.stdout.replies or analysis.can_object:
        return None
    always_succeeds = all(each.status == 0 for each in analysis.usual)
    for write in outcome.writes:
        runs = [run for run in checkers_in(analysis, write.value.sources) if not is_formatter(run)]
        is_relayed = all(run.span != write.span for run in runs)
        has_failed = is_relayed and checkers_in(analysis, Site(write.span, write).last_test)
        reports = (only_judges(run) and (write.channel == "stderr" or reports_on_stdout(analysis, run)) for run in runs)
        if runs and (has_failed or (always_succeeds and any(reports))):
            return write
    return None


def _unread_field(event: Event, reply: Reply, cure: str) -> Problem | None:
    notice, reason = reply.get("systemMessage"), reply.get("reason")
    if notice and says(wording(notice), "to the model"):
        return Problem(reply.key_span("systemMessage"), "`systemMessage` is shown to the user, not to the model", cure)
    if (
        reply.plain(f"{NESTED}.permissionDecision") == "allow"
        and (why := reply.get(_WHY))
        and says(wording(why), "advice")
    ):
        return Problem(reply.key_span(_WHY), "the model is not told the reason of an `allow`", cure)
    if event.loop_guard and reply.plain("decision") == "approve" and is_a_sentence(reason):
        return Problem(reply.key_span("reason"), "nobody reads the `reason` of an approval", cure)
    return None
