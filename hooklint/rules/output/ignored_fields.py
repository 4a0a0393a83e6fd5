"""Valid fields of a reply that have no effect on this event."""

from __future__ import annotations

from collections.abc import Iterator

from hooklint.core.bundle import Event, field_name, is_outer
from hooklint.rules.helpers.advice import how_to_tell_the_model
from hooklint.rules.helpers.intent import says
from hooklint.rules.output.cures import cure_for_verdict
from hooklint.rules.output.replies import does_something, misplaced
from hooklint.rules.registry import Problem, family
from hooklint.scripts.analysis import Analysis, Json, LostOutput, Reply, parts_of, reply_violations

rule = family("Output")
_ACTING_FIELDS = ("permissionDecision", "additionalContext", "updatedInput", "updatedToolOutput")


@rule("warning")
def ignored_output(analysis: Analysis) -> Iterator[Problem]:
    """A valid decision that has no effect where it is given.

    Each event acts on its own fields only, and JSON on stderr is never parsed. On PreToolUse, `"continue": false` ends
    the turn only after the tool has run. On Stop, exit 2 is ignored when stderr says "no such file" or "can't open".
    Python's `os._exit` drops what has not been flushed; a library's text before `os.exec` is only a note.

    Bad (script on UserPromptSubmit):
        echo '{"hookSpecificOutput": {"hookEventName": "UserPromptSubmit", "permissionDecision": "deny"}}'
    Good:
        echo '{"decision": "block", "reason": "Not today"}'
    """
    event = analysis.event
    for lost in analysis.effects(LostOutput):
        is_reply = type(next(iter(parts_of(lost.text)), None)) is Json
        if is_reply or event.stdout == "context":
            message = "this ends the process without flushing stdout, so what it has printed is lost"
            related = [(lost.written_at, "printed here")]
            is_aside = lost.goes_on and not is_reply and lost.written_at.source is not lost.span.source
            yield Problem(lost.span, message, "flush stdout first", level="note" if is_aside else None, related=related)
    blocks = (outcome for outcome in analysis.usual if outcome.objects_on_stderr)
    beside_a_block = {reply.write.span for outcome in blocks for reply in outcome.stdout.replies}
    for outcome in analysis.usual:
        verdict = outcome.verdict
        if verdict.objects_or_asks or verdict.too_late:
            continue
        if outcome.status == 2 and outcome.ending and event.exit2 != "ignored":
            message = "the client takes this reason for a missing script, and lets the turn end"
            yield Problem(outcome.ending.span, message, 'reword it, or answer `"decision": "block"` in JSON')
        for reply in outcome.stderr.replies if not outcome.stdout.replies and outcome.status is not None else ():
            if does_something(event, reply) or any(
                reply.plain(place) in ("deny", "block")
                for place in reply.places()
                if field_name(place).lower().endswith("decision")
            ):
                yield Problem(
                    reply.write.span,
                    "the client never parses JSON on stderr, so this reply has no effect",
                    "print it to stdout"
                    + ", and mend its fields" * bool(reply_violations(event, reply) or misplaced(event, reply)),
                )
        taken = None if verdict.violations else verdict.reply
        if taken and taken.write.span not in beside_a_block and not misplaced(event, taken):
            yield from _foreign_fields(analysis, taken)


def _foreign_fields(analysis: Analysis, reply: Reply) -> Iterator[Problem]:
    event = analysis.event
    for place in reply.places():
        name, value, effect = field_name(place), reply.plain(place), event.fields.get(place)
        span = reply.key_span(place)
        if place == "continue" and value is False and effect in (None, "stop-later"):
            if effect is None and (event.context_field or event.is_guard):
                yield Problem(
                    span,
                    f'{event.name} ignores `"continue": false`',
                    "remove it, or use another event",
                    unless_shared=True,
                )
            elif effect and not says(str(reply.plain("stopReason")), "limit"):
                yield Problem(
                    span,
                    '`"continue": false` does not keep the tool from running',
                    f"set `{event.field_for('permission')}` to `deny`",
                )
        elif (
            place == "continue" and value is False and event.exit2 == "continue" and reply.plain("decision") == "block"
        ):
            message = '`"continue": false` outranks the block, so the model never acts on the reason'
            yield Problem(span, message, "remove it; or to halt, give a `stopReason` in place of the block")
        elif place == "reason" and effect and reply.places() == [place] and event.exit2 == "feedback":
            yield Problem(span, "a `reason` without a block is ignored", 'add `"decision": "block"`')
        elif place == "reason" and event.loop_guard and reply.plain("continue") is True and not reply.get("decision"):
            message = '`"continue": true` does not keep the turn going, and a `reason` without a block is ignored'
            yield Problem(span, message, 'to keep it going, add `"decision": "block"`', level="note")
        elif effect is None and name in _ACTING_FIELDS and value not in ("allow", "") and _is_foreign(event, place):
            cure = (
                how_to_tell_the_model(analysis) if name == "additionalContext" else "use an event that has this field"
            )
            cure = cure_for_verdict(analysis, value or "deny") if name == "permissionDecision" else cure
            yield Problem(span, f"{event.name} ignores `{name}`", cure, unless_shared=True)


def _is_foreign(event: Event, place: str) -> bool:
    return is_outer(place) and all(field_name(field) != field_name(place) for field in event.fields)


@rule("note")
def deprecated_output(analysis: Analysis) -> Iterator[Problem]:
    """An output field that still works, but has a successor.

    Bad (script on PreToolUse Bash):
        echo '{"decision": "block", "reason": "Not today"}'
    Good:
        echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny"}}'
    """
    for old, new in analysis.event.facts.get("deprecated", {}).items():
        for _, reply in analysis.replies:
            if reply.get(old) and not reply.get(new) and not reply_violations(analysis.event, reply):
                yield Problem(
                    reply.key_span(old),
                    f"`{field_name(old)}` is deprecated on {analysis.event.name}",
                    f"use `{new}`",
                    unless_shared=True,
                )
                return
