"""What the languages' lists and dictionaries have in common."""

from __future__ import annotations

from collections.abc import Callable

from hooklint.core.source import Span
from hooklint.scripts.domain.choices import has_items
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    FALSE,
    Cell,
    Const,
    List,
    Object,
    Sample,
    Unknown,
    Value,
    concat,
    constant,
    known_text,
)
from hooklint.scripts.interpreter.comparisons import is_payload
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import CLASS
from hooklint.scripts.interpreter.operations import joined_lists, to_text


def extend(m: Machine, holder: Value, more: List) -> Value:
    def longer(content: Value) -> Value:
        return joined_lists(m, content, more) if type(content) is List else m.derive(content, more)

    def apply(cell: Value) -> Value:
        if type(cell) is Cell:
            m.grow(cell, lambda content: m.map(content, longer))
        return ABSENT

    return m.each(holder, apply)


def join_items(m: Machine, items: Value, separator: Value, span: Span) -> Value:
    def joined(content: Value) -> Value:
        if type(content) is not List:
            return m.derive(content, kind="string")
        texts = [to_text(m, item, span) for item in content.items]
        if content.filled and any(map(is_payload, texts)):  # the input, gathered in chunks
            return next(filter(is_payload, texts))
        parts = [part for text in texts for part in (separator, text)][1:]
        return m.choose(content.filled, Sample(concat(parts)), EMPTY) if content.filled else concat(parts)

    return m.map(items, joined)


def entries(m: Machine, holder: Value, pick: Callable[[Value, Value], Value]) -> Value:
    """A list of `pick(key, value)` for each field."""
    content = m.look(holder)
    if type(content) is not Object or content.rest:
        return m.derive(content, kind="array")
    fields = [(name, value) for name, value in content.fields.items() if name != CLASS and value is not ABSENT]
    items = [pick(Const(name, content.keys.get(name)), value) for name, value in fields]
    varies = any(leaf is ABSENT for _, value in fields for leaf in m.leaves(value))
    return List(items, m.derive(content, kind="boolean") if varies else None)


def slice_of(m: Machine, span: Span, holder: Value, *bounds: Value) -> Value:
    known = [constant(m.look(bound)) for bound in bounds]
    ends = [each.value if each and type(each.value) is int else None for each in known]
    is_known = all(known) and 0 not in ends[2:]

    def cut(content: Value) -> Value:
        if type(content) is List and is_known and content.filled is None:
            made = List(content.items[slice(*ends)])
            made.sources = content.sources
            return Cell(made)
        if type(content) is List:
            return Cell(List(content.items, m.choose(has_items(content), m.derive(content, kind="boolean"), FALSE)))
        if (text := known_text(content)) is not None and is_known:
            return Const(text[slice(*ends)], None, content.sources)
        return Unknown(content.sources, getattr(content, "kind", None), getattr(content, "raw", False))

    return m.map(holder, cut)
