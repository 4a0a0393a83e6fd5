"""Finds the groups and handlers that an author meant, even in a shape that the client refuses.

They are checked like any other, so that mending the structure uncovers no further findings.
"""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator
from typing import Any

from hooklint.core.validation import KeyPath

Written = tuple[KeyPath, dict[str, Any] | str]  # a string is a bare command
OPAQUE = ("headers", "input", "env")  # the client looks for no hooks below these


def numbered(value: Any) -> Iterator[tuple[Any, Any]]:
    return enumerate(value if isinstance(value, list) else ())


def members(value: Any) -> Iterable[tuple[Any, Any]]:
    return value.items() if isinstance(value, dict) else numbered(value)


def is_group(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("hooks"), list)


def has_handlers(value: Any) -> bool:
    return is_group(value) and bool(value["hooks"])


def holds_a_group(key: str | int, value: Any, depth: int, events: Container[object]) -> bool:
    """Within `depth` levels, and not under an event."""
    if not depth or key in events or key in OPAQUE:
        return False
    return has_handlers(value) or any(holds_a_group(name, each, depth - 1, events) for name, each in members(value))


def _is_entry(value: Any) -> bool:
    """A string that names no script may be a comment."""
    return isinstance(value, dict) or (
        isinstance(value, str) and bool(re.search(r"/[\w-]+\.(?:sh|py|\w?[jt]s)\b", value))
    )


def records_in(hooks: Any) -> Iterator[tuple[int, str, dict[str, Any]]]:
    """The index, event name and content of each entry, where `hooks` is a list and the event a field."""
    for index, record in numbered(hooks):
        if isinstance(record, dict) and isinstance(record.get("event"), str):
            yield index, record["event"], record


def groups_in(value: Any) -> Iterator[Written]:
    """What stands under an event: a list of groups, a lone group, or commands by tool."""
    entries: list[Written]
    if isinstance(value, list):
        entries = [((index,), each) for index, each in enumerate(value)]
    elif isinstance(value, dict) and value.keys().isdisjoint(("hooks", "command", "type")):
        entries = [((tool,), each) for tool, each in value.items() if isinstance(each, str)]
    else:
        entries = [((), value)]
    return (entry for entry in entries if _is_entry(entry[1]))


def handlers_in(group: dict[str, Any] | str) -> Iterator[Written]:
    if isinstance(group, str) or ("hooks" not in group and ("command" in group or "type" in group)):
        yield (), group
    else:
        inner = group.get("hooks")
        entries: list[Written] = [(("hooks", index), each) for index, each in numbered(inner)]
        entries += [(("hooks",), inner)] if inner and not entries else []
        yield from (entry for entry in entries if _is_entry(entry[1]))
