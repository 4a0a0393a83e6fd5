"""Messages that go where the model never reads."""

from __future__ import annotations

from collections.abc import Iterator

from hooklint.core.bundle import NESTED, Event
from hooklint.rules.helpers.advice import where_text_goes, with_loop_guard
from hooklint.rules.helpers.checkers import checkers_in, is_formatter, only_judges, reports_on_stdout
from hooklint.rules.helpers.intent import is_a_sentence, says
from hooklint.rules.helpers.sites import Site
from hooklint.rules.output.remarks import is_a_warning, is_for_the_model, is_sole_product, reports_no_work
from hooklint.rules.registry import Problem, family
from hooklint.scripts.analysis import (
    Analysis,
    Outcome,
    Reply,
    Write,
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
    is_plain = event.stdout == "context" and not analysis.replies
    cure = "print it to stdout" if is_plain else f"put it in `{event.context_field}`"
    cure = with_loop_guard(cure + ", which continues the turn" * bool(event.loop_guard), analysis)
    silent = [each for each in analysis.usual if each.status == 0 and not (each.has_failure or _is_heard(each))]
    addressed = (_addressed_text(analysis, outcome, cure, is_briefing) for outcome in silent)
    if problem := next(filter(None, addressed), None) or _remark(analysis, silent):
        yield problem


def _remark(analysis: Analysis, silent: list[Outcome]) -> Problem | None:
    """A text that may as well be for the user."""
    writes = {id(write): write for each in silent if not each.verdict.effects for write in _dropped(each)}.values()
    found = (write for is_one in (is_a_warning, is_sole_product) for write in writes if is_one(analysis, write))
    if write := next(found, None):
        message = f"{_never_read(analysis.event, write)}, and the user only in the debug log"
        return Problem(write.span, message, where_text_goes(analysis))
    return None


def _is_heard(outcome: Outcome) -> bool:
    return outcome.verdict.decision not in (None, "allow") or "context" in outcome.verdict.effects


def _addressed_text(analysis: Analysis, outcome: Outcome, cure: str, is_briefing: bool) -> Problem | None:
    for write in _dropped(outcome):
        if is_for_the_model(analysis, write) or (is_briefing and reports_no_work(analysis, write)):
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
    why = reply.get(_WHY) if reply.plain(f"{NESTED}.permissionDecision") == "allow" else None
    if why and says(wording(why), "advice"):
        return Problem(reply.key_span(_WHY), "the model is not told the reason of an `allow`", cure)
    if event.loop_guard and reply.plain("decision") == "approve" and is_a_sentence(reason):
        return Problem(reply.key_span("reason"), "nobody reads the `reason` of an approval", cure)
    return None
