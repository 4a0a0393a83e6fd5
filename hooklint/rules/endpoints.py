"""Handlers that call a server: the names, placeholders and URLs that never reach it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import Any

from hooklint.core.text import code
from hooklint.core.validation import KeyPath
from hooklint.project.hook import Hook
from hooklint.rules.registry import Problem, replace
from hooklint.scripts.analysis import input_schema


def unscoped_servers(hooks: Iterable[Hook]) -> Iterator[Problem]:
    """A plugin's `mcp_tool` handlers that name its own server by the bare key."""
    for hook in hooks:
        project, server = hook.project, hook.text("server")
        if hook.type == "mcp_tool" and project.is_plugin and server and server in project.mcp_servers:
            span, scoped = hook.string("server").whole, f"plugin:{project.name}:{server}"
            message = "a plugin's own server goes by a longer name, so this handler calls nothing"
            yield Problem(span, message, f"write {code(scoped)}", replace(span, scoped), hook=hook)


def empty_placeholders(hooks: Iterable[Hook]) -> Iterator[Problem]:
    """Placeholders in the input of `mcp_tool` handlers for fields that the event never has."""
    for hook in (hook for hook in hooks if hook.type == "mcp_tool"):
        tools = [None] if hook.sees_other_tools or not hook.tools else hook.tools
        for place in _strings_in(hook.data.get("input"), ("input",)):
            text = hook.string(*place)
            for found in re.finditer(r"\$\{([a-z_][\w.]*+)\}", text.text):
                field = tuple(found[1].split("."))
                if field[0] != "user_config" and all(input_schema(hook.event, tool, field) is None for tool in tools):
                    message = f"{hook.label} never sends {code(found[1])}, so the tool gets an empty string"
                    cure = f"see `hooklint schema input/{hook.event.name}` for the fields"
                    yield Problem(text.whole.part(*found.span(1)), message, cure, hook=hook)


def _strings_in(value: Any, place: KeyPath) -> Iterator[KeyPath]:
    if isinstance(value, str):
        yield place
    elif isinstance(value, dict):
        for key, member in value.items():
            yield from _strings_in(member, (*place, key))


def is_allowed_url(url: str, entries: Iterable[str]) -> bool:
    """By `allowedHttpHookUrls`. An entry with no path covers every path, and hosts ignore case."""
    origin, path = _split(url)
    return any(_fits(origin, host) and (not rest or _fits(path or "/", rest)) for host, rest in map(_split, entries))


def _split(url: str) -> tuple[str, str]:
    scheme, mark, rest = url.partition("://")
    host, slash, path = rest.partition("/")
    return f"{scheme}{mark}{host}".lower(), slash + path


def _fits(text: str, pattern: str) -> bool:
    return fnmatchcase(text, re.sub(r"[?[]", r"[\g<0>]", pattern))
