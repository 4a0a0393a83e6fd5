"""Which hooks the client loads, and which of those fire for one input."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hooklint.core.bundle import Json
from hooklint.core.text import code
from hooklint.permissions.conditions import condition_holds
from hooklint.permissions.policy import Policy
from hooklint.project.hook import Hook
from hooklint.project.structure import Contents


class Selection(NamedTuple):
    hook: Hook
    why_not: str | None
    payload: Json
    is_sure: bool = True  # not where the client may run it only to be safe


def _quoted(hook: Hook, text: str | None, if_private: str = "(not shown)") -> str:
    return if_private if hook.document.source.private else code(text)


def why_not_loaded(hook: Hook, files: Sequence[Contents], policy: Policy) -> str | None:
    """`files` has those of the hook's own project."""
    contents = next(each for each in files if each.document is hook.document and each.project is hook.project)
    if contents.unread:
        return contents.unread
    plugin_fails = hook.project.is_plugin and any(each.fails_plugin for each in files if each.project is hook.project)
    data = hook.document.data
    is_unnamed = hook.document.kind == "agent" and not (data.get("name") and data.get("description"))
    if contents.skipped or plugin_fails or is_unnamed:
        return f"an error makes the client skip this {'plugin' if plugin_fails else 'file'}"
    if hook.dropped:
        return "an error makes the client drop it"
    if setting := _switched_off_by(hook, policy):
        return f"`{setting}` is set"
    if hook.type not in hook.event.facts["handlers"]:
        return f"{hook.event.name} does not run {_quoted(hook, hook.type, 'such')} handlers"
    return None


def _switched_off_by(hook: Hook, policy: Policy) -> str | None:
    """Only managed settings can switch off managed hooks, and those of the plugins that they enable."""
    is_managed = hook.document.kind == "managed"
    if policy.setting("disableAllHooks", kinds=["managed"]) if is_managed else policy.setting("disableAllHooks"):
        return "disableAllHooks"
    forced = policy.setting("enabledPlugins", kinds=["managed"]) or {}
    is_forced = hook.project.is_plugin and any(
        on and key.startswith(f"{hook.project.name}@") for key, on in forced.items()
    )
    if policy.setting("allowManagedHooksOnly", kinds=["managed"]) and not is_managed and not is_forced:
        return "allowManagedHooksOnly"
    locked = policy.setting("strictPluginOnlyCustomization", kinds=["managed"])
    is_locked = locked is True or (isinstance(locked, list) and "hooks" in locked)
    return "strictPluginOnlyCustomization" if is_locked and not is_managed and not hook.project.is_plugin else None


def select(policy: Policy, hook: Hook, payload: Json) -> Selection:
    """By its matcher and its `if`. Some tools' calls also reach the hooks of another tool."""
    selection = _match(policy, hook, payload)
    recast = hook.event.facts.get("recasts", {}).get(payload.get("tool_name"))
    if selection.why_not and recast and "command" in payload["tool_input"]:
        command = payload["tool_input"]["command"]
        return _match(policy, hook, payload | {"tool_name": recast, "tool_input": {"command": command}})
    return selection


def _match(policy: Policy, hook: Hook, payload: Json) -> Selection:
    facts, matcher, bundle = hook.event.matcher, hook.group.matcher, hook.event.bundle
    if facts:
        value = str(payload.get(facts["field"], ""))
        value = posixpath.basename(value) if facts.get("domain") == "file" else value
        names = [value, *(old for old, new in bundle.former_names.items() if new == value and hook.event.has_tool)]
        if matcher.kind == "invalid":
            return Selection(hook, "its matcher is not a regular expression", payload)
        if matcher.kind == "unchecked":
            return Selection(hook, "its matcher is too complex to try", payload, is_sure=False)
        if not any(matcher.matches(name[:200]) for name in names):
            return Selection(hook, f"its matcher {_quoted(hook, matcher.text)} does not match {code(value)}", payload)
    holds = condition_holds(policy, hook, payload)
    if holds is False:
        return Selection(hook, f"its `if` {_quoted(hook, hook.text('if'))} does not hold", payload)
    return Selection(hook, None, payload, is_sure=holds is True)


def merged_away(hooks: Iterable[Hook]) -> dict[Hook, Hook]:
    """Of several equal handlers that fire, the last one runs. Gives it for each of the others."""
    keys = {hook: _merge_key(hook) for hook in hooks}
    last = {key: hook for hook, key in keys.items()}
    return {hook: last[key] for hook, key in keys.items() if last[key] is not hook}


def _merge_key(hook: Hook) -> tuple[object, str]:
    return hook.project if hook.project.is_plugin else hook.document.is_frontmatter and hook.document, hook.identity
