"""What hooks and permission rules refuse, so that no fix makes it less."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from hooklint.core.bundle import Bundle
from hooklint.core.source import Span
from hooklint.core.validation import KeyPath
from hooklint.engine.gate.draft import Draft
from hooklint.project.condition import MCP_TOOL, parse_rule
from hooklint.project.hook import Hook
from hooklint.project.matcher import matched_tools
from hooklint.project.structure import Contents
from hooklint.scripts.analysis import Analysis, Outcome

_ASKS, _OBJECTS = 1, 2


class _Refusal(NamedTuple):
    site: Span  # the exit or the reply that decides
    strength: int
    tools: tuple[str, ...]


def is_loaded(contents: Contents) -> bool:
    return not (contents.skipped or contents.unread)


def is_heard(hook: Hook, contents: Contents) -> bool:
    """Whether the client runs the hook and waits for its verdict."""
    _, is_disabled = hook.project.setting("disableAllHooks") or (None, False)
    return is_loaded(contents) and not (hook.dropped or hook.is_async or is_disabled is True)


def may_refuse(hook: Hook, analysis: Analysis | None) -> bool:
    """A handler that is not a command, or is not analysed in full, may."""
    if analysis and any(_refusals(analysis)):
        return True
    is_open = analysis is None or not analysis.is_complete
    return is_open and hook.event.exit2 != "ignored"


def is_narrower(old: Hook, new: Hook) -> bool:
    """Whether some call that reached the old hook does not reach the new."""
    bundle = old.event.bundle
    if old.event is not new.event or (new.data.get("once") is True and old.data.get("once") is not True):
        return True
    if old.fails_closed and not new.fails_closed:
        return True
    if old.text("if") != new.text("if") and new.text("if") and _may_match(old.text("if"), bundle, as_condition=True):
        return True
    before, after = old.group.matcher, new.group.matcher
    if before.text == after.text or not old.event.matcher or after.matches_everything:
        return False
    if before.matches_everything:
        return True
    if old.event.has_tool:
        if not set(matched_tools(before, bundle)) <= set(matched_tools(after, bundle)):
            return True
        values = [*_mcp_tools(old), *old.project.options.extra_tools]
    else:
        values = old.event.matcher.get("values", [])
    return any(before.matches(value) and not after.matches(value) for value in values)


def _mcp_tools(hook: Hook) -> list[str]:
    """Those that the matcher names. The tools of a plugin's own servers never arrive under the bare name."""
    own_servers = hook.project.mcp_servers if hook.project.is_plugin else []
    names = (branch.text for branch in hook.group.matcher.branches if re.fullmatch(MCP_TOOL, branch.text))
    return [name for name in names if name.split("__")[1] not in own_servers]


def _refusals(analysis: Analysis) -> Iterator[_Refusal]:
    for outcome in analysis.outcomes:
        if outcome.verdict.objects_or_asks:
            strength = _OBJECTS if outcome.verdict.objects else _ASKS
            # An unusual outcome may rest on an input field that never comes, and then says nothing about tools.
            tools = () if outcome.is_unusual else analysis.tools_of(outcome)
            yield _Refusal(_site(outcome, analysis.hook), strength, tools)


def _site(outcome: Outcome, hook: Hook) -> Span:
    verdict = outcome.verdict
    if verdict.reply and verdict.because not in ("status", "onFailure"):
        return verdict.reply.write.span
    return outcome.ending.span if outcome.ending else hook.span


def lost_refusals(before: Draft, old: Analysis, after: Draft, new: Analysis) -> Iterator[Span | None]:
    """Each refusal must still be given, at its place and to its tools. None stands for those that a gap may hide."""
    loses_script = not set(before.files_of(old.hook)) <= set(after.files_of(new.hook))
    was_open = not old.is_complete and _has_open_verdict(old) and any(before.files_of(old.hook))
    if loses_script or (was_open and not _has_open_verdict(new) and not any(_refusals(new))):
        yield None
    kept = {(after.place(each.site), each.strength, each.tools) for each in _refusals(new)}
    # The tools of a hook whose matcher or condition was dead are only supposed, and `is_narrower` compares the rest.
    compared = set(old.hook.tools) & set(new.hook.tools)
    for refusal in set(_refusals(old)):
        place = before.place(refusal.site).moved(after.shifts)
        heirs = [tools for site, strength, tools in kept if strength >= refusal.strength and site.meets(place)]
        if not heirs or not compared.intersection(refusal.tools) <= set().union(*heirs):
            yield refusal.site


def _has_open_verdict(analysis: Analysis) -> bool:
    return any(outcome.verdict.is_unsure for outcome in analysis.outcomes)


def _may_match(text: str | None, bundle: Bundle, as_condition: bool = False) -> bool:
    """False only for a form of rule that is sure to match nothing. It does not rest on the rule that found fault."""
    if text is None:
        return True
    rule = parse_rule(text, bundle)
    if rule is None or rule.tool != rule.tool.strip():
        return False
    if rule.tool.startswith("mcp__"):
        is_regex = rule.tool.endswith(("__.*", ":*"))
        return not is_regex and (rule.is_bare or rule.parameter is not None)
    if bundle.current_name(rule.tool) not in bundle.tools and "*" not in rule.tool:
        return False
    if as_condition or rule.is_bare or rule.parameter:
        return True
    return rule.tool not in bundle.client["permissionRules"]["pathRulesUse"]


def _rules(contents: Contents, kind: str) -> dict[str, KeyPath]:
    permissions = contents.document.data.get("permissions")
    is_in_force = contents.document.is_settings and is_loaded(contents) and isinstance(permissions, dict)
    entries = permissions.get(kind) if is_in_force and permissions else None
    if not isinstance(entries, list):
        return {}
    return {entry: ("permissions", kind, at) for at, entry in enumerate(entries) if isinstance(entry, str)}


def lost_rules(old: Contents, new: Contents | None) -> Iterator[Span]:
    """The `deny` and `ask` rules that may have refused something, and that nothing in the new file covers."""
    standing: set[str] = set()
    for kind in ("deny", "ask"):  # a denial covers a question
        standing.update(_rules(new, kind) if new else ())
        for text, path in _rules(old, kind).items():
            whole_tool = text.partition("(")[0]
            if standing.isdisjoint((text, whole_tool)) and _may_match(text, old.bundle):
                yield old.document.value(path)
