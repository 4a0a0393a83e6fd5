"""Changing a value at paths whose keys are known. Each function gives None where it cannot tell."""

from __future__ import annotations

from collections.abc import Sequence

from hooklint.core.source import Span
from hooklint.scripts.domain.values import NULL, Const, Input, List, Object, Value, known_text
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.languages.jq.kinds import kind
from hooklint.scripts.languages.jq.parts import access

Path = Sequence[Const]
_MAX_PADDING = 100


def value_at(m: Machine, holder: Value, path: Path, span: Span) -> Value | None:
    value: Value | None = holder
    for key in path:
        value = value and access(m, value, [key], span).only
    return value


def keys_of(holder: Value) -> list[Const] | None:
    if type(holder) is List and holder.filled is None:
        return [Const(at) for at in range(len(holder.items))]
    if type(holder) is Object and not holder.rest:
        return [Const(name, holder.keys.get(name)) for name in holder.fields]
    return None


def with_value(m: Machine, holder: Value, path: Path, value: Value, span: Span) -> Value | None:
    if not path:
        return value
    key, holder = path[0], m.look(holder)
    old = value_at(m, holder, [key], span) if len(path) > 1 else NULL
    new = old and with_value(m, old, path[1:], value, span)
    if new is None:
        return None
    if (name := known_text(key)) is not None:
        if kind(holder) == "null" or type(holder) is Input:
            holder = Object({}, None, holder if type(holder) is Input else None, span)
        return holder.with_field(name, new, key.span or span) if type(holder) is Object else None
    holder = List([]) if kind(holder) == "null" else holder
    if type(holder) is not List or holder.filled or type(key.value) is not int:
        return None
    if not -len(holder.items) <= key.value < len(holder.items) + _MAX_PADDING:
        return None
    items = [*holder.items, *[NULL] * (key.value + 1 - len(holder.items))]
    items[key.value] = new
    return List(items)


def without(m: Machine, holder: Value, paths: Sequence[Path]) -> Value | None:
    holder = m.look(holder)
    if not all(paths):
        return NULL
    if not paths or kind(holder) == "null":
        return holder
    keys = keys_of(holder)
    wanted_type = str if type(holder) is Object else int
    if keys is None or any(type(path[0].value) is not wanted_type for path in paths):
        return None
    children = list(holder.fields.values() if type(holder) is Object else getattr(holder, "items", ()))
    kept: dict[str | int, Value] = {}
    for key, child in zip(keys, children, strict=True):
        spellings = (key.value, key.value - len(keys)) if wanted_type is int else (key.value,)
        below = [path[1:] for path in paths if path[0].value in spellings]
        if all(below):
            rest = without(m, child, below)
            if rest is None:
                return None
            kept[key.value] = rest
    if type(holder) is Object:
        return Object({str(name): field for name, field in kept.items()}, holder.keys, None, holder.span)
    return List(kept.values())
