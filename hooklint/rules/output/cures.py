"""How to mend a reply, so that it then does what it was meant to."""

from __future__ import annotations

from hooklint.core.bundle import EVENT_NAME, NESTED, Event, field_name
from hooklint.core.edits import Repair
from hooklint.core.source import Span
from hooklint.core.text import respelling
from hooklint.core.validation import Violation
from hooklint.rules.helpers.advice import (
    how_to_refuse,
    how_to_tell_the_model,
    permission_reply,
    where_text_goes,
    with_loop_guard,
)
from hooklint.rules.helpers.evidence import tests_field
from hooklint.rules.helpers.rewrites import add_event_name, lift, nest
from hooklint.rules.registry import replace
from hooklint.scripts.analysis import Analysis, Const, Reply, reply_violations, span_of

Cure = tuple[str, Repair | None]
_VERDICT_FIELDS = ("decision", "permissionDecision", "behavior")
_VERDICT_WORDS = {"block": "deny", "approve": "allow", "deny": "block", "allow": "approve"}


def has_fields(reply: Reply) -> bool:
    return any(place.startswith(f"{NESTED}.") for place in reply.places())


def cure_for_place(analysis: Analysis, reply: Reply, found: dict[str, str], place: str) -> Cure:
    """`found` has the right place of each misplaced field."""
    event, target, names = analysis.event, found[place], list(map(field_name, found))
    verdict = reply.plain(place) if field_name(place) in _VERDICT_FIELDS else None
    if (target, verdict) in (("decision", "deny"), ("decision", "ask")) or ("." in target and verdict == "block"):
        return cure_for_verdict(analysis, verdict), None
    if target == "systemMessage" and not event.tells_user:
        return f"remove it: {event.name} shows none", None
    if "." not in target:
        is_notice = target == "systemMessage" and event.context_field
        cure = "move it to the top level" + (f", for the user; {how_to_tell_the_model(analysis)}" if is_notice else "")
        return cure, lift(reply, names) if all("." in each for each in found) else None
    cure = f'move it into `{target.rpartition(".")[0]}`, with `"{EVENT_NAME}": "{event.name}"`'
    if event.fields.get(target) == "continue":
        is_approval = reply.plain("decision") == "approve"
        return "to tell the user, write `systemMessage`" if is_approval else _continues_the_turn(cure, analysis), None
    can_nest = all(each == f"{NESTED}.{name}" for name, each in found.items())
    return cure, nest(reply, names, event.name) if can_nest else None


def _continues_the_turn(cure: str, analysis: Analysis) -> str:
    return with_loop_guard(f"to tell the user, write `systemMessage`. To continue the turn, {cure}", analysis)


def cure_for_verdict(analysis: Analysis, word: object) -> str:
    """For a verdict that has no effect as it is written."""
    event, word = analysis.event, str(word).lower()
    has_permission = bool(event.field_for("permission")) and not analysis.hook.is_async
    if word in ("deny", "block"):
        return how_to_refuse(analysis)
    if word == "ask" and has_permission:
        return permission_reply(event, "ask") if "decision" in event.fields else "print nothing, and the user is asked"
    if word == "ask":
        return f"{event.name} cannot ask; {where_text_goes(analysis)}"
    if word in ("allow", "approve") and has_permission:
        return f"leave the field out; or, to skip the permission prompt, {permission_reply(event, 'allow')}"
    go_on = f"to let the {'turn end' if event.loop_guard else 'action go on'}, leave the field out"
    return go_on if word in ("allow", "approve") else f"{go_on}; {how_to_refuse(analysis)}"


def cure_for_violation(analysis: Analysis, reply: Reply, violation: Violation, place: str) -> Cure:
    event, stray = analysis.event, reply.plain(f"{NESTED}.permissionDecision")
    if violation.keyword == "absent":
        has_text = reply.get(f"{NESTED}.additionalContext") is not None
        return f"remove it; {how_to_tell_the_model(analysis) if has_text else where_text_goes(analysis)}", None
    is_about_the_name = violation.expected == EVENT_NAME or violation.keyword == "const"
    has_other_use = any(each.startswith(f"{NESTED}.") and each in event.fields for each in reply.places())
    is_foreign = stray and not event.has_permission_decision and not has_other_use
    if is_foreign and (is_about_the_name or violation.keyword == "required"):
        return f"{event.name} has no `permissionDecision`: {cure_for_verdict(analysis, stray)}", None
    if is_about_the_name:
        return _cure_for_name(analysis, reply, violation, place)
    if violation.keyword == "required":
        return f"add `{violation.expected}`", None
    if violation.value is None:
        return "leave the field out instead", None
    if field_name(place) in _VERDICT_FIELDS and isinstance(violation.value, str):
        return _cure_for_word(analysis, reply, violation, place)
    return f"make it {violation.wanted}", None


def _cure_for_name(analysis: Analysis, reply: Reply, violation: Violation, place: str) -> Cure:
    event = analysis.event
    nested = [each for each in reply.places() if each.startswith(f"{NESTED}.") and not each.endswith(EVENT_NAME)]
    if violation.keyword == "const":
        word = _written_word(reply, place)
        cure = f"write `{event.name}`, or copy `hook_event_name` from the input"
        repair = replace(word, event.name) if word and all(each in event.fields for each in nested) else None
    else:
        cure = f'add `"{EVENT_NAME}": "{event.name}"`'
        repair = add_event_name(reply, event.name) if len(reply_violations(event, reply)) == 1 else None
    if event.loop_guard and event.context_field in nested and reply.plain("decision") != "block":
        return _continues_the_turn(cure, analysis), repair if tests_field(analysis, event.loop_guard) else None
    if nested and not any(_is_known(event, each) for each in nested):
        cure += f". Its other fields have no effect on {event.name} in that place"
    return cure, None if event.loop_guard and violation.keyword != "const" else repair


def _is_known(event: Event, place: str) -> bool:
    return any(field == place or field.startswith(f"{place}.") for field in event.fields)


def _cure_for_word(analysis: Analysis, reply: Reply, violation: Violation, place: str) -> Cure:
    allowed = violation.expected if violation.keyword == "enum" else ()
    meant = respelling(violation.value, allowed) or _VERDICT_WORDS.get(violation.value.lower())
    works = place in analysis.event.fields and not analysis.hook.is_async
    if works and meant is None and place == analysis.event.field_for("permission") and "ask" in allowed:
        return "write `ask` or `deny`; to leave the call to the usual checks, leave the field out", None
    if not works or meant not in allowed or meant in ("allow", "approve"):
        return cure_for_verdict(analysis, violation.value), None
    assert meant
    cure, word = f"write `{meant}`", _written_word(reply, place)
    if place == "decision" and reply.get("message") and not reply.get("reason"):
        cure += ", and put the text in `reason`"
    return with_loop_guard(cure, analysis), replace(word, meant) if word else None


def _written_word(reply: Reply, place: str) -> Span | None:
    value = reply.get(place)
    if type(value) is not Const or not isinstance(value.value, str) or not (literal := span_of(value)):
        return None
    word = literal.find(value.value)
    return word if word.text == value.value else None
