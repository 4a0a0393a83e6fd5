"""What hooks would answer to one known input, found without running them."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from typing import Any

from hooklint.core.bundle import Json
from hooklint.core.source import Span
from hooklint.core.validation import Violation, violations
from hooklint.permissions.decision import SILENCE, VERDICTS, HookReply
from hooklint.permissions.firing import Selection
from hooklint.permissions.policy import Policy
from hooklint.project.hook import Hook
from hooklint.scripts.analysis import Analysis, Outcome, Platform, Sleep, World, as_data, span_of

_PLATFORMS: dict[str, Platform] = {"darwin": "macos", "win32": "windows"}
_PLAIN = World()


def invalid_rewrite(hook: Hook, payload: Json, updated: Any) -> Violation | None:
    """The client blocks a call whose new input does not fit the tool."""
    schema = hook.event.bundle.tools.get(payload.get("tool_name", ""), {}).get("input")
    return next(iter(violations(schema, updated)), None) if schema and updated is not None else None


def any_reply(span: Span, doubt: str, may_rewrite: bool) -> list[HookReply]:
    verdicts = ("block", "ask", "allow", "proceed")
    return [HookReply(verdict, span, None, doubt, may_rewrite and verdict != "block") for verdict in verdicts]


def replies_of(policy: Policy, selection: Selection, world: World = _PLAIN) -> list[HookReply]:
    """Every way in which one hook may answer. `world` has the user's variables and the limits."""
    hook = selection.hook
    if hook.is_async or (selection.why_not and selection.is_sure):
        return list(SILENCE)
    replies = _evaluated(policy, selection, world) if hook.words else _of_other_handler(hook)
    if not selection.is_sure:
        replies.append(HookReply(span=hook.span, doubt="it is not known whether this hook fires for the call"))
    elif hook.rewakes:
        replies.append(HookReply(span=hook.span, doubt="only print mode waits for a hook with `asyncRewake`"))
    return replies


def _of_other_handler(hook: Hook) -> list[HookReply]:
    if hook.type not in hook.event.bundle.client["modelHandlers"]:
        return any_reply(hook.span, f"the answer of this `{hook.type}` handler cannot be foreseen", may_rewrite=True)
    if hook.event.exit2 == "ignored":  # and so is a model's objection
        return list(SILENCE)
    doubt = f"a model answers for this `{hook.type}` handler"
    return [HookReply("block", hook.span, doubt=doubt), HookReply(span=hook.span, doubt=doubt)]


def _evaluated(policy: Policy, selection: Selection, world: World) -> list[HookReply]:
    hook, own = selection.hook, selection.hook.project.env
    platforms = (_PLATFORMS.get(sys.platform, "linux"),)
    variables = frozenset([*world.variables, *policy.env])
    analysis = Analysis(
        hook, world._replace(payload=selection.payload, folder=policy.root, variables=variables, platforms=platforms)
    )
    for gap in analysis.trace.gaps:
        is_private = gap.span.source.private or hook.document.source.private
        doubt = "a hook is not followed in full" + ("" if is_private else f": {gap.reason}")
        return any_reply(gap.span, doubt, may_rewrite=True)
    if analysis.trace.reads_stdin and _has_windows_path(hook, selection.payload):
        doubt = "what a hook makes of a path with backslashes is not modelled; `hooklint run` shows it"
        return any_reply(hook.span, doubt, may_rewrite=True)
    for name in (name for name, value in own.items() if policy.env.get(name) != value):
        for read in analysis.reads_of("env", name):
            return any_reply(read.span, "another layer of settings decides a variable of this hook", may_rewrite=True)
    limit = hook.timeout or hook.event.bundle.client["timeouts"]["command"]
    if sum(pause.seconds for pause in analysis.effects(Sleep)) >= limit:
        return any_reply(hook.span, "this hook may time out", may_rewrite=False)
    replies = _distinct(reply for outcome in analysis.outcomes for reply in _of_outcome(outcome, selection.payload))
    doubt = "this hook's answer depends on more than the call, such as a file, the environment or another program"
    return [each._replace(doubt=each.doubt or doubt) for each in replies] if len(replies) > 1 else replies


def _has_windows_path(hook: Hook, payload: Json) -> bool:
    """The languages' path functions are modelled as they are on POSIX systems."""
    subject = hook.event.bundle.tools.get(payload.get("tool_name", ""), {}).get("pattern", {})
    if sys.platform != "win32" or subject.get("kind") != "path":
        return False
    return "\\" in str(payload["tool_input"].get(subject["field"]))


def _of_outcome(outcome: Outcome, payload: Json) -> Iterator[HookReply]:
    verdict, hook = outcome.verdict, outcome.hook
    if outcome.stdout.goes_async:
        yield HookReply()
        return
    span = _deciding_span(outcome)
    if verdict.decision == "block":
        yield HookReply("block", span)
        return
    if outcome.stdout.may_hold_reply or (verdict.is_unsure and outcome.status is not None):
        yield from any_reply(span, "what this hook prints is not known", may_rewrite=True)
        return
    if outcome.status is None and (hook.event.exit2 == "block" or hook.fails_closed):
        yield HookReply("block", span, doubt="the exit status of this hook is not known")
    holes: set[tuple[Any, ...]] = set()
    updated = as_data(verdict.effects["rewrite-input"], holes) if "rewrite-input" in verdict.effects else None
    if holes or (updated is not None and not isinstance(updated, dict)):
        yield HookReply(verdict.decision or "proceed", span, None, "the input that this hook writes is not known", True)
    elif invalid_rewrite(hook, payload, updated):
        yield HookReply("block", span)
    else:
        yield HookReply(verdict.decision or "proceed", span, updated)


def _deciding_span(outcome: Outcome) -> Span:
    verdict = outcome.verdict
    if verdict.reply and verdict.because not in ("", "status", "onFailure"):
        return verdict.reply.key_span(verdict.because)
    return span_of(outcome.status_value) or (outcome.ending.span if outcome.ending else outcome.hook.span)


def _distinct(replies: Iterable[HookReply]) -> list[HookReply]:
    found: dict[str, HookReply] = {}
    for reply in replies:
        key = repr((reply.verdict, reply.updated_input, reply.may_rewrite))
        if key not in found or (reply.doubt and not found[key].doubt):
            found[key] = reply
    return list(found.values())


def together(each_hook: Iterable[list[HookReply]]) -> list[HookReply]:
    """The ways in which several hooks may answer. The strongest verdict wins, and so does any one new input."""
    combined = list(SILENCE)
    for replies in each_hook:
        combined = _distinct(both for first in combined for second in replies for both in _joined(first, second))
    return combined


def _joined(first: HookReply, second: HookReply) -> Iterator[HookReply]:
    stronger = min(first, second, key=lambda each: VERDICTS.index(each.verdict))
    doubter = first if first.doubt else second
    if stronger.verdict == "block":
        yield stronger
        return
    inputs = [each.updated_input for each in (first, second) if each.updated_input is not None]
    is_race = len(inputs) == 2 and inputs[0] != inputs[1]
    doubt = "two hooks rewrite the call, and the slower one wins" if is_race else doubter.doubt
    span = doubter.span if doubter.doubt and stronger.verdict == "proceed" else stronger.span or second.span
    for updated in inputs or [None]:  # type: ignore[list-item]
        yield HookReply(stronger.verdict, span, updated, doubt, first.may_rewrite or second.may_rewrite)
