"""Operators, text and JSON, shared by all languages."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from typing import Any

from hooklint.core.source import Span
from hooklint.scripts import ir
from hooklint.scripts.domain.choices import has_items, sampled
from hooklint.scripts.domain.template import HOLE, HOLE_NAME, parse_template
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    MISSING,
    TRUE,
    Cell,
    Choice,
    Const,
    External,
    Input,
    Json,
    List,
    Object,
    Text,
    Unknown,
    Value,
    concat,
    constant,
    is_serialised_text,
    known_text,
    parts_of,
)
from hooklint.scripts.interpreter.comparisons import tainted
from hooklint.scripts.interpreter.defaults import fallback
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import combine, elements, freeze

_MAX_ITEMS = 2000


def either(m: Machine, span: Span, left: ir.Node, right: ir.Node, only_null: bool = False) -> Value:
    return fallback(m, m.run(left), lambda: m.run(right), "null" if only_null else "falsy")


def both(m: Machine, span: Span, left: ir.Node, right: ir.Node) -> Value:
    first = m.run(left)
    return m.branch(first, lambda: m.run(right), lambda: first if type(first) is Const else _falsy(first))


def _falsy(value: Value) -> Value:
    return Const(MISSING, None, value.sources) if isinstance(value, Unknown) else value


def opaque(m: Machine, span: Span, *values: Value) -> Value:
    return m.derive(*values)


def to_text(m: Machine, value: Value, span: Span) -> Value:
    """The value as the current language would print it."""
    if type(value) in (Text, Unknown) or (type(value) is Const and type(value.value) is str):
        return value

    def convert(content: Value) -> Value:
        is_text = type(content.value) is str if type(content) is Const else isinstance(content, Text | Unknown | Json)
        is_object = type(content) is Input and content.kind == "object"
        return content if is_text and not is_object else m.language.text(m, content, span)

    return m.map(value, convert)


def template(m: Machine, span: Span, *parts: Value) -> Value:
    return concat([to_text(m, part, span) for part in parts])


def literal_text(text: str, span: Span) -> ir.Node:
    """A string literal, which may hold values that a shell pasted into the program."""
    if HOLE not in text:
        return Const(text, span)
    pieces = re.split(HOLE_NAME, text)
    parts = [ir.Form(pasted, (int(piece),), span) if at % 2 else Const(piece, span) for at, piece in enumerate(pieces)]
    return ir.Op(template, parts, span)


def pasted(m: Machine, span: Span, index: int) -> Value:
    value = m.process.holes[index] if index < len(m.process.holes) else Unknown()
    return m.map(value, lambda each: _unquoted(m, each)) if value.depth else value


def _unquoted(m: Machine, pasted: Value) -> Value:
    """A JSON string that is pasted into a program is a literal there, and loses its quotes."""
    return m.derive(pasted, kind="string") if is_serialised_text(pasted) else pasted


def add(m: Machine, span: Span, left: Value, right: Value) -> Value:
    first, second = m.look(left), m.look(right)
    samples = [m.look(leaf) for side in (first, second) for leaf in m.leaves(side)[:4]]
    if any(type(each) in (Text, Json) or known_text(each) is not None for each in samples):
        return template(m, span, first, second)
    if type(first) is List and type(second) is List:
        return Cell(joined_lists(m, first, second))
    if any(type(each) is Object for each in samples):
        return combine(m, first, second)
    if type(first) is Const and type(second) is Const and type(first.value) is type(second.value) is int:
        return Const(first.value + second.value, None, first.sources | second.sources)
    result = m.derive(first, second)
    result.truthy = type(second) is Const and type(second.value) is int and second.value > 0
    result.kind = "number" if result.truthy else None
    return result


def joined_lists(m: Machine, first: List, second: List) -> List:
    items = first.items + second.items
    if first.filled is None and second.filled is None and len(items) <= _MAX_ITEMS:
        return List(items)
    return sampled(list(dict.fromkeys(items)), m.any_of([has_items(second), has_items(first)]))


def make_list(m: Machine, span: Span, *nodes: ir.Node) -> Value:
    return Cell(make_tuple(m, span, *nodes))


def make_tuple(m: Machine, span: Span, *nodes: ir.Node) -> List:
    items: list[Value] = []
    filled = None
    for node in nodes:
        if type(node) is ir.Spread:
            found = elements(m, m.run(node.value))
            items += found.items
            filled = filled or found.filled
        else:
            items.append(m.run(node))
    return List(items, filled and (TRUE if any(type(node) is not ir.Spread for node in nodes) else filled))


def make_object(m: Machine, span: Span, *entries: tuple[ir.Node | None, ir.Node]) -> Value:
    """Each entry is a key and a value; without a key the value is spread."""
    blank = Object({}, None, None, span)
    made: Value = blank
    fields: dict[str, Value] = {}
    keys: dict[str, Span] = {}
    for key_node, value_node in entries:
        key, value = m.look(m.run(key_node)), m.run(value_node)
        known = constant(key) if key_node is not None else None
        if known:
            fields[str(known.value)], keys[str(known.value)] = value, known.span or span
        else:
            made = combine(m, made, Object(fields, keys, None if key_node is None else m.derive(key, value)))
            made = combine(m, made, value) if key_node is None else made
            fields, keys = {}, {}
    return Cell(Object(fields, keys, None, span) if made is blank else combine(m, made, Object(fields, keys)))


def serialise(m: Machine, value: Value, span: Span) -> Value:
    def convert(content: Value) -> Value:
        if type(content) is Const and type(content.value) is not str:
            return Const(
                json.dumps(content.value or None if content.value is MISSING else content.value), None, content.sources
            )
        return Json(content, span)

    return m.map(freeze(m, value), convert)


def parse_json(m: Machine, text: Value, span: Span) -> Value:
    def convert(content: Value) -> Value:
        parts = [part for part in parts_of(content) if (known_text(part) or "x").strip()]
        if len(parts) == 1 and type(parts[0]) is Json and parts[0].is_json:
            return thaw(parts[0].value)
        if len(parts) == 1 and type(parts[0]) is Choice:
            return parse_json(m, parts[0], span)
        m.trace.used |= content.sources
        parsed = parse_template(parts, span).value if parts and type(parts[0]) is Const else None
        if parsed is None:
            m.risk()
        return thaw(parsed) if parsed else m.derive(content)

    return m.map(text, convert)


def thaw(value: Value) -> Value:
    if type(value) is Object:
        return Cell(
            Object({name: thaw(field) for name, field in value.fields.items()}, value.keys, value.rest, value.span)
        )
    return Cell(List(map(thaw, value.items), value.filled)) if type(value) is List else value


def transform(m: Machine, value: Value, change: Callable[[str], Any], *others: Value) -> Value:
    """A string function, computed where the text is known."""

    def convert(content: Value) -> Value:
        text = known_text(content)
        if text is None:
            return m.derive(content, *others, kind="string")
        return Const(change(text), getattr(content, "span", None), content.sources)

    return m.map(value, convert)


def trim(m: Machine, value: Value, characters: str | None = None) -> Value:
    """Without blank space at both ends, or without `characters` at the end. Holes keep their identity."""

    def convert(content: Value) -> Value:
        if type(content) is Const and type(content.value) is not str:
            return content
        parts = list(parts_of(content))
        for at in (-1,) if characters else (-1, 0):
            while parts and type(part := parts[at]) is Const:
                text = part.value.rstrip(characters) if at else part.value.lstrip()
                if text:
                    parts[at] = part if text == part.value else Const(text, part.span, part.sources, part.quoting)
                    break
                del parts[at]
        if parts and type(parts[-1]) is Choice:
            parts[-1] = trim(m, parts[-1], characters)
            if 1 < len(parts) < 5 and any(known_text(leaf) == "" for leaf in m.leaves(parts[-1])):
                return m.map(parts[-1], lambda last: trim(m, concat([*parts[:-1], last]), characters))
        return concat(parts) if parts else tainted(EMPTY, content)

    return m.map(value, convert)


def type_of(m: Machine, value: Value) -> Value:
    """The JSON Schema name of a value's type, where it is known."""

    def name(content: Value) -> Value:
        if type(content) is Const:
            names = {str: "string", bool: "boolean", int: "number", float: "number", type(None): "null"}
            return Const(names.get(type(content.value), "undefined"), None, content.sources)
        if isinstance(content, Unknown | External):
            kind = getattr(content, "kind", None)
            return Const(kind, None, content.sources) if kind else m.derive(content)
        return Const({Object: "object", List: "array", Text: "string", Json: "string"}.get(type(content), "function"))

    return m.map(value, name)


def nothing(m: Machine, *_: Any) -> Value:
    return ABSENT


def discard(m: Machine, span: Span, value: Value) -> Value:
    """Notes a blocking status that a main function returns to nobody."""
    if m.scope.function.parent is None and any(getattr(leaf, "value", None) == 2 for leaf in m.leaves(value)):
        m.ending("dropped", value, span)
    return ABSENT
