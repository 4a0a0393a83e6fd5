"""JSON replies with a misplaced or invalid field."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import Any

from hooklint.core.bundle import EVENT_NAME, NESTED, Event, field_name, is_outer
from hooklint.core.source import Span
from hooklint.core.validation import Violation
from hooklint.rules.helpers.advice import alone_on_stdout
from hooklint.rules.helpers.intent import refuses
from hooklint.rules.helpers.sites import Site, needs_a_match
from hooklint.rules.output.cures import cure_for_place, cure_for_violation, has_fields
from hooklint.rules.registry import Problem, family
from hooklint.scripts.analysis import (
    NOTHING,
    Analysis,
    Const,
    Object,
    Outcome,
    Reply,
    Tag,
    Text,
    Value,
    describe_violation,
    reads,
    reply_violations,
    span_of,
)

rule = family("Output")
_NO_APPROVAL = "leave `allow` out, which would skip the permission prompt"


@cache
def _right_places(event: Event) -> dict[str, str]:
    right: dict[str, str] = {}
    for field in event.fields:
        right.setdefault(field_name(field), field)
        right |= {field.split(".")[1]: field.rpartition(".")[0]} if field.count(".") == 2 else {}
    return right


def misplaced(event: Event, reply: Reply) -> dict[str, str]:
    """The right place of each field that this event knows at another depth."""
    found, right = {}, _right_places(event)
    for place in reply.places():
        target = right.get(field_name(place))
        if target and target != place and is_outer(place) and reply.get(target) is None:
            is_shaped = field_name(place) != "decision" or (type(reply.get(place)) is Object) == ("." in target)
            if (
                is_shaped
                and _asks_for_something(reply, place)
                and (field_name(place) != "message" or reply.get("behavior"))
            ):
                found[place] = target
    return found


def _asks_for_something(reply: Reply, place: str) -> bool:
    name, value = field_name(place), reply.plain(place)
    if name in ("reason", "permissionDecisionReason"):
        verdicts = [
            reply.plain(each) for each in reply.places() if field_name(each) in ("decision", "permissionDecision")
        ]
        has_other = any(
            field_name(each) in ("reason", "permissionDecisionReason") and each != place for each in reply.places()
        )
        return not has_other and any(each in ("block", "deny", "ask") for each in verdicts)
    if name in ("decision", "permissionDecision") and value in ("block", "deny"):
        return not (reply.plain("decision") == "block" or reply.plain(f"{NESTED}.permissionDecision") == "deny")
    if name == "decision" and isinstance(value, str):
        return value == "ask" or refuses(value.upper())
    if (name, value) == ("permissionDecision", "allow"):
        return bool(reply.plain("decision") != "approve")
    return value != "" and (name, value) not in (("continue", True), ("suppressOutput", False))


@rule("error")
def misplaced_output_field(analysis: Analysis) -> Iterator[Problem]:
    """An output field stands at the wrong depth, such as `additionalContext` at the top level.

    The client ignores it without a word. `additionalContext`, `permissionDecision` and `updatedInput` belong inside
    `hookSpecificOutput`, next to `hookEventName`; `decision`, `reason` and `systemMessage` belong outside. A misplaced
    `allow` that only says "no objection" is a note: in its place, it would skip the permission prompt.

    Bad (script on SessionStart):
        echo '{"additionalContext": "Amounts are in cents."}'
    Good:
        echo '{"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "Amounts are in cents."}}'
    """
    event = analysis.event
    for outcome, reply in _replies_for_the_client(analysis):
        found = misplaced(event, reply)
        if not found or outcome.objects_on_stderr:
            continue
        place, target = min(found.items(), key=lambda pair: event.fields.get(pair[1]) == "reason")
        cost = {"context": "the model never sees it", "continue": "the turn ends", "block": "nothing is blocked"}
        is_all = outcome.verdict.reply is reply and not outcome.verdict.objects  # or else something makes up for it
        effect = cost.get(event.fields.get(target, "") if is_all else "", "it has no effect")
        cure, repair = cure_for_place(analysis, reply, found, place)
        if event.fields.get(target) == "continue" and reply.plain("decision") == "approve":
            effect = "it has no effect"
        if len(found) > 1 and _approves_in_passing(analysis, reply):
            cure, repair = f"{cure}, and {_NO_APPROVAL}", None
        where = "at the top level" if "." not in place else f"inside `{NESTED}`"
        message = f"the client ignores `{field_name(place)}` {where}: {effect}"
        if list(map(reply.plain, found)) == ["allow"] and _only_has_no_objection(analysis, reply):
            yield Problem(reply.key_span(place), message, "to let the call go on, print nothing", level="note")
        else:
            yield Problem(reply.key_span(place), message, alone_on_stdout(cure, outcome), repair)


def has_found_nothing(reply: Reply) -> bool:
    """The reply is for a call in which no test has found a match."""
    site = Site(reply.write.span, reply.write)
    is_of_the_call = Tag.EVENT_DATA in site.last_test and Tag.COMMAND not in site.last_test
    return is_of_the_call and not reads(site.last_test, "file") and not needs_a_match(site.facts)


def _is_an_early_exit(reply: Reply) -> bool:
    """The call is none of the hook's business. To pick a tool, though, is to find something."""
    looked_at = reads(Site(reply.write.span, reply.write).last_test, "input")
    return has_found_nothing(reply) and all(read.name != ("tool_name",) for read in looked_at)


def _approves_in_passing(analysis: Analysis, reply: Reply) -> bool:
    verdicts = (reply.plain(place) for place in reply.places() if field_name(place) == "permissionDecision")
    return "allow" in verdicts and analysis.event.is_guard and _only_has_no_objection(analysis, reply)


def _only_has_no_objection(analysis: Analysis, given: Reply) -> bool:
    """The hook passes no call in silence, and it refuses some, or means to, or leaves early with this `allow`."""
    if any(each.status == 0 and not each.writes for each in analysis.usual):
        return False
    words = (reply.plain(place) for _, reply in analysis.replies for place in reply.places())
    return analysis.can_object or any(word in ("deny", "block") for word in words) or _is_an_early_exit(given)


@rule("error")
def invalid_output(analysis: Analysis) -> Iterator[Problem]:
    """A reply fails the client's validation, so all of it is dropped.

    `hookSpecificOutput` needs the `hookEventName` of the running event. `decision` is `block` or `approve`, and
    `permissionDecision` is `allow`, `deny`, `ask` or `defer`. No field may be null.

    Bad (script on PreToolUse Bash):
        echo '{"hookSpecificOutput": {"permissionDecision": "ask"}}'
    Good:
        echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "ask"}}'
    """
    event = analysis.event
    for outcome, reply in sorted(_replies_for_the_client(analysis), key=_plainest_first):
        if outcome.objects_on_stderr:
            continue
        replacement = (
            event.field_for("replace-output") if event.has_tool and not analysis.hook.sees_other_tools else None
        )
        if replacement and all(
            _lacks_shape(reply.get(replacement), event.bundle.tools[tool]) for tool in analysis.hook.tools
        ):
            message = (
                "a built-in tool's output is replaced only by an object of its full shape: the client drops this one"
            )
            yield Problem(reply.key_span(replacement), message, "copy `tool_response`, and change its fields")
        for violation in reply_violations(event, reply):
            place = _place_of(violation)
            if violation.keyword == "const" and (
                _is_for_another_host(analysis, reply, place) or _is_misregistered(analysis, violation.value)
            ):
                continue
            if violation.value is None and _is_library_null(reply, place):
                continue
            if _may_be_ruled_out(analysis, reply, place):
                continue
            if place in misplaced(event, reply) or (
                violation.expected == EVENT_NAME and not has_fields(reply) and reply.get(EVENT_NAME)
            ):
                continue
            cure, repair = cure_for_violation(analysis, reply, violation, place)
            if violation.expected == EVENT_NAME and _approves_in_passing(analysis, reply):
                cure, repair = f"{cure}, and {_NO_APPROVAL}", None
            if violation.keyword == "const" and _is_in_a_library(analysis, reply.key_span(place)):
                repair = None  # it may serve the other event for callers that we do not know
            message = f"{describe_violation(event, violation)}: {_fate(outcome, reply)}"
            yield Problem(reply.key_span(place), message, alone_on_stdout(cure, outcome), repair)


def _plainest_first(given: tuple[Outcome, Reply]) -> tuple[bool, bool, bool]:
    """A place is reported once, and should be for a run in which nothing else goes on."""
    outcome, reply = given
    return outcome.is_unusual, outcome.verdict.objects, outcome.verdict.reply is not reply


def _fate(outcome: Outcome, reply: Reply) -> str:
    if outcome.verdict.objects and outcome.verdict.because == "status":
        return "the client drops this reply, though exit 2 still counts"
    if outcome.verdict.objects:
        return "this part of the reply is lost, though a block still counts"
    return f"the client {'drops' if outcome.verdict.reply is reply else 'would drop'} this reply as a hook error"


def _replies_for_the_client(analysis: Analysis) -> list[tuple[Outcome, Reply]]:
    """Also those on an unusual path, if the author has named the event in them. Others may be for another agent."""

    def is_named(reply: Reply, place: str) -> bool:
        name = reply.get(place)
        return type(name) is Const and name.value == analysis.event.name and not reads(name.sources, "input")

    nested = f"{NESTED}.{EVENT_NAME}"
    knows_the_shape = any(reply.get(nested) for _, reply in analysis.replies)
    places = [nested] if knows_the_shape else [nested, EVENT_NAME]
    unusual = (each for each in analysis.outcomes if each.is_unusual and each.stdout.replies and not each.is_guess)
    others = ((outcome, reply) for outcome in unusual for reply in outcome.stdout.replies)
    own = (pair for pair in analysis.replies if not _is_picked_by_a_foreign_field(analysis, pair[1]))
    return [*own, *(pair for pair in others if any(is_named(pair[1], place) for place in places))]


def _is_picked_by_a_foreign_field(analysis: Analysis, reply: Reply) -> bool:
    """A hook that can refuse has chosen this form by a word that we lost, made from a field which is never sent."""
    if analysis.is_complete or not analysis.can_object:
        return False
    test, sent = Site(reply.write.span, reply.write).innermost, analysis.event.input_schema["properties"]
    is_mixed = {read.name[0] in sent for read in reads(test.sources, "input") if read.name} == {True, False}
    return is_mixed and any(question.compares for question in test.learned)


def _lacks_shape(value: Value | None, tool: dict[str, Any]) -> bool:
    if "response" not in tool:
        return False
    if type(value) is Object and not value.rest:
        return any(name not in value.fields for name in tool["response"].get("required", ()))
    return type(value) in (Const, Text) or getattr(value, "kind", None) == "string"


def _is_for_another_host(analysis: Analysis, reply: Reply, place: str) -> bool:
    """The same reply also goes out with the right name, and this name is none of the client's."""
    twins = (other for _, other in analysis.replies if other.write.span == reply.write.span)
    return reply.plain(place) not in analysis.event.bundle.events and any(
        other.plain(place) == analysis.event.name for other in twins
    )


def _is_misregistered(analysis: Analysis, name: object) -> bool:
    """The matcher belongs to the event that the reply names, so the fault is the registration's: it never fires."""

    def fires_on(event: Event | None) -> bool:
        return bool(event and any(map(analysis.hook.group.matcher.matches, event.matcher.get("values", ()))))

    has_values = analysis.event.matcher.get("domain") == "values"
    return has_values and fires_on(analysis.event.bundle.events.get(str(name))) and not fires_on(analysis.event)


def _may_be_ruled_out(analysis: Analysis, reply: Reply, place: str) -> bool:
    """The same print, after the same test, is right on another run. That test may well keep the wrong value away."""
    cause = reply.write.cause
    test = next((each.sources for each in cause.chain() if each.tested), NOTHING)
    if test.isdisjoint({Tag.JUDGED, Tag.COMMAND}) and not reads(test, "key"):
        return False
    alike = (other for _, other in analysis.replies if other.value.span == reply.value.span)
    twins = (other for other in alike if other.write.cause is cause)
    return any(place not in map(_place_of, reply_violations(analysis.event, twin)) for twin in twins)


def _place_of(violation: Violation) -> str:
    return ".".join(map(str, violation.path))


def _is_library_null(reply: Reply, place: str) -> bool:
    """A library's null means "none", and the caller's test for that is often too far away to follow."""
    value = reply.get(place)
    written = span_of(value) if value else None
    return written is not None and written.source is not reply.key_span(place).source


def _is_in_a_library(analysis: Analysis, span: Span) -> bool:
    path = span.in_file().source.path
    return path in analysis.trace.scripts and all(launch.real != path for launch in analysis.trace.launches)


def does_something(event: Event, reply: Reply) -> bool:
    effective = (
        place
        for place in event.fields
        if reply.get(place) is not None and event.fields[place] not in ("reason", "other")
    )
    return any(reply.plain(place) not in (True, "approve", "allow", "continue") for place in effective)
