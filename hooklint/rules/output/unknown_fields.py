"""JSON replies whose meaning rests on a key that the client does not know."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from hooklint.core.bundle import EVENT_NAME, NESTED, Event, field_name, is_outer
from hooklint.core.text import code, nearest, respelling
from hooklint.rules.helpers.advice import alone_on_stdout, how_to_refuse, where_text_goes
from hooklint.rules.helpers.intent import is_a_sentence, says
from hooklint.rules.helpers.sites import Site, deeds_of, matches_the_call
from hooklint.rules.output.replies import does_something, has_found_nothing, misplaced
from hooklint.rules.registry import Problem, family
from hooklint.scripts.analysis import (
    Analysis,
    Const,
    FileChange,
    Input,
    InputChanged,
    Object,
    Outcome,
    Reply,
    Value,
    known_text,
    reply_violations,
    wording,
)

rule = family("Output")
_TEXT_FIELDS = {"additionalContext", "permissionDecisionReason", "reason", "stopReason"}
_ALSO_INVENTED = {"message", "action", "content"}  # real fields somewhere, but also what authors make up


@rule("warning")
def unknown_output_field(analysis: Analysis) -> Iterator[Problem]:
    """A reply whose meaning rests on an invented or misspelt key.

    The client ignores keys that it does not know, snake_case ones included. Extra keys in a reply that works are left
    alone. A message that brings no news is a note: a status record, a fixed `message` beside the hook's real work, or,
    on an event that blocks, the answer to a call in which nothing was found. So is a text in a reply that has no
    known key at all.

    Bad (script on UserPromptSubmit):
        echo '{"block": true, "message": "No customer data"}'
    Good:
        echo '{"decision": "block", "reason": "No customer data"}'
    """
    event = analysis.event
    found: dict[bool, list[Problem]] = {True: [], False: []}
    yield from _echoed_input(analysis)
    for outcome, reply in analysis.replies:
        yield from _reason_under_another_key(analysis, outcome, reply)
        if reply.value.rest or _is_heard_anyway(event, outcome, reply) or _has_another_fault(event, reply):
            continue
        meanings = [(place, _meaning(analysis, reply, place)) for place in reply.places()]
        for place, (refuses, cure) in sorted(
            ((place, each) for place, each in meanings if each), key=lambda pair: not pair[1][0]
        )[:1]:
            found[refuses].append(
                Problem(
                    reply.key_span(place),
                    f"the client does not know {code(field_name(place))}, so it has no effect",
                    alone_on_stdout(cure, outcome),
                    level="note" if not refuses and _is_no_news(analysis, reply, place) else None,
                    is_habit=not refuses,
                )
            )
    yield from _wholly_unknown(analysis) if not any(found.values()) else ()
    yield from found[True] or sorted(found[False], key=lambda each: each.level is not None)


def _is_heard_anyway(event: Event, outcome: Outcome, reply: Reply) -> bool:
    """An exit 2 counts also if it is masked, which is another rule's. Beside plain text, a reply is context too."""
    exits_2 = outcome.status == 2 or any(getattr(ending.status, "value", 0) == 2 for ending in outcome.endings)
    return exits_2 or does_something(event, reply) or (event.stdout == "context" and bool(outcome.stdout.texts))


def _has_another_fault(event: Event, reply: Reply) -> bool:
    return bool(misplaced(event, reply) or reply_violations(event, reply))


def _reason_under_another_key(analysis: Analysis, outcome: Outcome, reply: Reply) -> Iterator[Problem]:
    """The block works, but says nothing."""
    is_block = outcome.verdict.reply is reply and outcome.verdict.because == "decision" and outcome.verdict.objects
    is_silent = is_block and not outcome.verdict.reason and not outcome.stderr.writes and not reply.value.rest
    if is_silent and reply.get("message") and _TEXT_FIELDS.isdisjoint(map(field_name, reply.places())):
        message = "the client does not know `message`, so this block comes with no reason"
        yield Problem(reply.key_span("message"), message, "write `reason`", is_habit=True)


def _wholly_unknown(analysis: Analysis) -> Iterator[Problem]:
    """A hook that prints nothing but a record with a sentence in it, under keys of its own."""
    known = {NESTED, *analysis.event.bundle.output_fields} - _ALSO_INVENTED
    replies = [reply for _, reply in analysis.replies]
    if not analysis.is_complete or analysis.can_object or not analysis.event.context_field:
        return
    if any(reply.value.rest or not known.isdisjoint(reply.places()) for reply in replies):
        return
    texts = ((reply, place) for reply in replies for place in reply.places() if is_a_sentence(reply.get(place)))
    for reply, place in islice(texts, 1):
        message = "the client knows none of this reply's keys, so nobody gets its text"
        yield Problem(reply.key_span(place), message, where_text_goes(analysis), level="note")


def _is_no_news(analysis: Analysis, reply: Reply, place: str) -> bool:
    if _is_a_status_record(analysis, reply) or (analysis.event.exit2 == "block" and has_found_nothing(reply)):
        return True
    is_fixed = (
        field_name(place) == "message"
        and isinstance(reply.plain(place), str)
        and not says(reply.plain(place), "instruction")
    )
    has_other_work = analysis.can_object or bool(analysis.trace.every(FileChange))
    return is_fixed and has_other_work and not matches_the_call(Site(reply.write.span, reply.write))


def _is_a_status_record(analysis: Analysis, reply: Reply) -> bool:
    """One print reports on every run of a hook that does other work, and the text is one of several fields in it."""
    own = [place for place in reply.places() if field_name(place) not in (NESTED, EVENT_NAME)]
    printed = (
        {each.write.span for each in outcome.stdout.replies} for outcome in analysis.usual if outcome.status == 0
    )
    return len(own) > 2 and all(reply.write.span in spans for spans in printed) and bool(deeds_of(analysis).actions)


def _echoed_input(analysis: Analysis) -> Iterator[Problem]:
    """The hook changes its input and prints all of it, as if the client went on with that."""
    field, changes = analysis.event.field_for("rewrite-input"), analysis.effects(InputChanged)
    for _, reply in analysis.replies if field and changes else ():
        rest, site = reply.value.rest, Site(reply.write.span, reply.write)
        if type(rest) is Input and not rest.path and not does_something(analysis.event, reply):
            for change in filter(site.allows, changes):
                message = "the client ignores an input that is printed back, so this change has no effect"
                yield Problem(change.span, message, f"return the new `tool_input` in `{field}`")
                return


def _is_envelope(event: Event, value: Value | None) -> bool:
    inner = value.fields if type(value) is Object else {}
    return NESTED in inner or ("decision" in event.fields and known_text(inner.get("decision", Const(""))) == "block")


def _meaning(analysis: Analysis, reply: Reply, place: str) -> tuple[bool, str] | None:
    """Whether an unknown key tries to refuse, and the cure; None if it means nothing to us."""
    event = analysis.event
    known, name, value = event.bundle.output_fields, field_name(place), reply.plain(place)
    if place in event.fields or not is_outer(place) or (name in known and name not in _ALSO_INVENTED):
        return None
    if "." not in place and _is_envelope(event, reply.get(place)):
        return True, "print what it holds, without the envelope"
    refuses = (name in ("block", "blocked", "deny", "denied") and value is True) or value in (
        "block",
        "deny",
        "blocked",
        "denied",
        "reject",
    )
    refuses |= value is False and bool(re.fullmatch(r"approved?|allow(?:ed)?|ok|proceed|permit|valid", name))
    own = [field_name(field) for field in (*event.fields, NESTED)]
    spelling = respelling(name, own) or nearest(name, own, 0.87)
    is_idle = spelling == "stopReason" and reply.get("continue") is None  # even if it were spelt right
    if spelling and spelling != name and value is not True and not is_idle:
        return refuses, f"did you mean `{known[spelling]}`?"
    if refuses and event.exit2 == "ignored" and not event.field_for("permission"):
        return None if value is False else (False, f"{how_to_refuse(analysis)}; {where_text_goes(analysis)}")
    if refuses:
        return True, how_to_refuse(analysis) + "; to warn only, write `systemMessage`" * event.tells_user
    if (
        re.fullmatch(r"(?i)(?:user_?|system_?)?(?:message|feedback|context|warning|reminder)s?", name)
        and wording(reply.get(place) or Const("")).strip()
    ):
        return False, where_text_goes(analysis)
    return None
