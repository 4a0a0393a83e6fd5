"""What becomes of a call, given the rules, the mode and what its hooks answer."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from hooklint.core.bundle import Json
from hooklint.core.source import Span
from hooklint.permissions.policy import Entry, Policy
from hooklint.permissions.ruling import Need, Ruling
from hooklint.permissions.tools import call_ruling, whole_tool_rule

Answer = Literal["allow", "ask", "deny", "unknown"]


class Decision(NamedTuple):
    """`span` is the rule, or the line of a hook, that decides."""

    answer: Answer
    reason: str
    span: Span | None = None
    entry: Entry | None = None


class HookReply(NamedTuple):
    """One way in which the hooks of an event may answer together."""

    verdict: str = "proceed"
    span: Span | None = None
    updated_input: Json | None = None
    doubt: str = ""  # why it is only one of several ways
    may_rewrite: bool = False  # to an input that is not known


VERDICTS = ("block", "defer", "ask", "allow", "proceed")  # the first that any hook gives wins
SILENCE = (HookReply(),)


def decide(policy: Policy, tool: str, given: Json, replies: Sequence[HookReply] = SILENCE) -> Decision:
    """`replies` are those of the PreToolUse hooks. The answer is known if every possibility leads to the same one."""
    removal = whole_tool_rule(policy, "deny", tool)
    if removal and tool != "EndConversation":
        return Decision("deny", f"{removal.label} removes the tool", removal.span, removal)
    possible = [_after(policy, tool, given, reply) for reply in replies]
    if len({each.answer for each in possible}) == 1:
        return next((each for each in possible if each.entry), possible[0])
    doubter = next((reply for reply in replies if reply.doubt), replies[0])
    otherwise = _after(policy, tool, given, HookReply())
    if otherwise.answer == "unknown":
        return otherwise
    return Decision("unknown", f"{doubter.doubt}; without hooks it is `{otherwise.answer}`", doubter.span)


def _after(policy: Policy, tool: str, given: Json, reply: HookReply) -> Decision:
    if reply.verdict == "block":
        return Decision("deny", "a PreToolUse hook blocks the call", reply.span)
    if reply.verdict == "defer":
        return Decision("unknown", "a PreToolUse hook defers the call", reply.span)
    if reply.may_rewrite:
        return Decision("unknown", reply.doubt, reply.span)
    ruling = call_ruling(policy, tool, given if reply.updated_input is None else reply.updated_input)
    outcomes = list(_outcomes(policy, tool, ruling, reply))
    return outcomes[0] if len({each.answer for each in outcomes}) == 1 else Decision("unknown", ruling.doubt)


def _outcomes(policy: Policy, tool: str, ruling: Ruling, reply: HookReply) -> Iterator[Decision]:
    for need in range(ruling.least, ruling.most + 1):
        decision = _outcome(policy, tool, ruling._replace(least=Need(need)), reply)
        if reply.updated_input is not None:
            decision = decision._replace(reason=f"{decision.reason}, after a hook has rewritten the call")
        yield decision


def _outcome(policy: Policy, tool: str, ruling: Ruling, reply: HookReply) -> Decision:
    need, entry, mode = ruling.least, ruling.entry, policy.mode
    reason, span = ruling.reason or ruling.doubt, entry.span if entry else None
    if need is Need.REFUSAL:
        return Decision("deny", reason, span, entry)
    if reply.verdict == "ask" and need <= Need.APPROVAL:
        return Decision("ask", "a PreToolUse hook asks", reply.span)
    if need is Need.NOTHING:
        if mode == "auto" and tool == "Agent":
            return _by_classifier(mode)
        return Decision("allow", reason, span, entry)
    if need < Need.CONSENT:
        is_read = tool in policy.tables["tools"]["reads"]
        if mode == "bypassPermissions":
            return Decision("allow", "the mode `bypassPermissions` skips the prompt")
        if mode in ("auto", "plan") and not (is_read and reply.verdict == "allow"):
            return _by_classifier(mode)
    if need is Need.APPROVAL:
        if whole := whole_tool_rule(policy, "allow", tool):
            return Decision("allow", f"{whole.label} covers the whole tool", whole.span, whole)
        if reply.verdict == "allow":
            return Decision("allow", "a PreToolUse hook approves the call", reply.span)
    return _prompt(policy, tool, Decision("ask", reason, span, entry))


def _by_classifier(mode: str) -> Decision:
    return Decision("unknown", f"in the mode `{mode}` a model may judge the call in place of a prompt")


def _prompt(policy: Policy, tool: str, asking: Decision) -> Decision:
    is_by_pattern = asking.entry is not None and asking.entry.kind == "ask" and not asking.entry.rule.is_bare
    is_sandboxed = (
        policy.setting("sandbox", "enabled") and policy.setting("sandbox", "autoAllowBashIfSandboxed") is not False
    )
    if tool == "Bash" and is_sandboxed and not is_by_pattern:
        return Decision("unknown", f"{asking.reason}, but a working sandbox may approve the command")
    if policy.mode in ("auto", "plan") and tool == "Bash" and not is_by_pattern:
        return _by_classifier(policy.mode)
    if policy.mode == "dontAsk":
        return asking._replace(answer="deny", reason=f"{asking.reason}, and the mode `dontAsk` refuses what would ask")
    if policy.setting("permissions", "denyInsteadOfPrompting", kinds=["user", "managed"]):
        return Decision("unknown", f"{asking.reason}, and hooklint does not model `denyInsteadOfPrompting`")
    return asking
