"""Fields of groups and handlers that load, and then do not do what they say."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hooklint.core.text import code, plural, series
from hooklint.project.hook import Hook
from hooklint.project.matcher import matched_tools
from hooklint.project.project import Project
from hooklint.rules.configuration.files import invalid_structure
from hooklint.rules.registry import Problem, also, family, replace

rule = family("Configuration")


@rule("error")
def unsupported_handler(hook: Hook) -> Iterator[Problem]:
    """A handler type that this event does not run, or whose answer it ignores.

    SessionStart, for one, runs no `http`, `prompt` or `agent` handler, and no `mcp_tool` handler at start-up. On
    PermissionRequest a `prompt` handler's answer changes nothing.

    Bad (handler on SessionStart):
        {"type": "prompt", "prompt": "Run the tests with make check."}
    Good:
        {"type": "command", "command": "echo 'Run the tests with make check.'"}
    """
    event, facts = hook.event, hook.event.facts
    if hook.type in facts["handlers"]:
        excluded = [
            value for value in facts.get("handlerExcludes", {}).get(hook.type, ()) if hook.group.matcher.matches(value)
        ]
        if excluded:
            message = f"{event.name} does not run `{hook.type}` handlers for {series(map(code, excluded))}"
            yield Problem(hook.value("type"), message, "use a command handler, or a matcher for the other values")
    elif hook.type in event.bundle.handler_fields:
        working = [kind for kind in facts["handlers"] if kind not in facts.get("handlerExcludes", {})]
        cure = f"use {series(map(code, working), 'or')}, or another event"
        yield Problem(hook.value("type"), f"`{hook.type}` handlers have no effect on {event.name}", cure)


@also(invalid_structure)
def _unscoped_server(hook: Hook) -> Iterator[Problem]:
    """A plugin's `mcp_tool` handler names the plugin's own server by its bare key."""
    project, server = hook.project, hook.text("server")
    if hook.type == "mcp_tool" and project.is_plugin and server in project.mcp_servers:
        span, scoped = hook.string("server").whole, f"plugin:{project.name}:{server}"
        message = "a plugin's own server goes by a longer name, so this handler calls nothing"
        yield Problem(span, message, f"write {code(scoped)}", replace(span, scoped))


@rule("warning")
def ineffective_field(hook: Hook) -> Iterator[Problem]:
    """A real field in a place where it has no effect.

    `once` works only in a skill, `shell` is ignored beside `args`, and `onFailure` is ignored with `async` and on the
    events that end a turn or a task.

    Bad (handler on PreToolUse Bash):
        {"type": "command", "command": "date", "once": true}
    Good:
        {"type": "command", "command": "date"}
    """
    if hook.data.get("once") is True and hook.document.kind not in ("skill", "command"):
        is_rare = hook.event.facts["fires"] == "session"
        message = "`once` works only in a skill's frontmatter: this hook runs every time"
        yield Problem(hook.key("once"), message, "remove it, or keep a marker file", level="note" if is_rare else None)
    if hook.is_exec_form and "shell" in hook.data:
        yield Problem(hook.key("shell"), "`shell` is ignored beside `args`: no shell runs", "remove one of the two")
    has_field = "onFailure" in hook.event.bundle.handler_fields.get(hook.type, ())
    if has_field and hook.data.get("onFailure") == "block" and not hook.fails_closed:
        where = "with `async`" if hook.is_async else f"on {hook.event.name}"
        yield Problem(
            hook.key("onFailure"),
            f"`onFailure` is ignored {where}: a failure blocks nothing",
            "remove it" + " or `async`" * hook.is_async,
        )


@rule("warning", hardens=True)
def timeout_units(hook: Hook) -> Iterator[Problem]:
    """A timeout that was meant as milliseconds.

    `timeout` counts seconds, so a hung hook with 5000 holds the session for 83 minutes. Round numbers of minutes,
    such as 1800, are taken as meant.

    Bad (handler on PreToolUse Bash):
        {"type": "command", "command": "date", "timeout": 5000}
    Good:
        {"type": "command", "command": "date", "timeout": 5}
    """
    timeout = hook.timeout
    if timeout and timeout >= 1000 and (timeout % 60 or not timeout % 1000):
        seconds = f"{timeout / 1000:g}"
        length = (
            plural(round(timeout / 60), "minute")
            if timeout < 7200
            else plural(round(timeout / 3600), "hour")
            if timeout < 1e8
            else "years"
        )
        message = f"`timeout` counts seconds: this allows the hook {length}"
        repair = replace(hook.value("timeout"), seconds) if timeout < 1e6 else None
        yield Problem(hook.value("timeout"), message, f"for {timeout:g} milliseconds, write `{seconds}`", repair)


@rule("warning", hardens=True)
def duplicate_handler(project: Project) -> Iterator[Problem]:
    """A repeated handler whose later options replace the earlier ones.

    Handlers with the same command and `if` run once, with the options of the last. A later `async` copy disarms a
    guard. Of HTTP handlers with one URL only one is sent, whatever their headers.

    Bad (group on PreToolUse):
        {"hooks": [{"type": "command", "command": "date"}, {"type": "command", "command": "date", "async": true}]}
    Good:
        {"hooks": [{"type": "command", "command": "date"}]}
    """
    seen: dict[tuple[object, str], list[Hook]] = {}
    for hook in (hook for hook in project.hooks if not hook.dropped):
        copies = seen.setdefault((hook.document.is_settings or hook.document, hook.identity), [])
        for earlier in copies[-10:]:
            fields = ("async", "asyncRewake", "timeout", "onFailure", "headers")
            changed = [field for field in fields if (earlier.data.get(field) or None) != (hook.data.get(field) or None)]
            if changed and overlap(earlier, hook):
                message = f"the client merges this handler with an earlier copy, and this copy's `{changed[0]}` wins"
                cure = "give each its own URL" if changed == ["headers"] else "give both the same options"
                yield Problem(hook.span, message, f"keep one copy, or {cure}", related=[(earlier.span, "replaced")])
                break
        copies.append(hook)


def overlap(first: Hook, second: Hook) -> bool:
    """Whether one occurrence of their event can match both hooks."""
    one, other, event = first.group.matcher, second.group.matcher, first.event
    if not event.matcher or one.text == other.text or one.matches_everything or other.matches_everything:
        return True
    if event.has_tool:
        return not set(matched_tools(one, event.bundle)).isdisjoint(matched_tools(other, event.bundle))
    return any(one.matches(value) and other.matches(value) for value in event.matcher.get("values", ()))


@rule("error")
def header_variable_not_allowed(hook: Hook) -> Iterator[Problem]:
    """A header's variable will be sent empty.

    A name must be in the handler's `allowedEnvVars`, and in the setting `httpHookAllowedEnvVars` if that exists.

    Bad (handler on Stop):
        {"type": "http", "url": "https://example.com", "headers": {"X-Team": "$TEAM"}}
    Good:
        {"type": "http", "url": "https://example.com", "headers": {"X-Team": "$TEAM"}, "allowedEnvVars": ["TEAM"]}
    """
    headers, own = hook.data.get("headers"), hook.data.get("allowedEnvVars", [])
    if hook.type != "http" or not isinstance(headers, dict) or not isinstance(own, list):
        return
    policy = hook.project.setting_list("httpHookAllowedEnvVars")
    for header in (name for name, value in headers.items() if isinstance(value, str)):
        text = hook.string("headers", header)
        for found in re.finditer(r"\$\{([A-Z_][A-Z0-9_]*)\}|\$([A-Z_][A-Z0-9_]*)", text.text):
            name = found[1] or found[2]
            lacking = (
                "allowedEnvVars"
                if name not in own
                else policy is not None and name not in policy and "httpHookAllowedEnvVars"
            )
            if lacking:
                message = f"{code(name)} is not in `{lacking}`, so the header is sent without its value"
                yield Problem(text.whole.part(*found.span()), message, f"add {code(name)} to `{lacking}`")
