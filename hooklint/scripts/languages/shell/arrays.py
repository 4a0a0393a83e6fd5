"""Arrays. An indexed one is a `List` with `ABSENT` in its holes, and an associative one is an `Object`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import permutations

from hooklint.core.source import Span
from hooklint.scripts.domain.choices import one_of, sampled
from hooklint.scripts.domain.values import (
    ABSENT,
    MISSING,
    TRUE,
    Choice,
    Const,
    List,
    Object,
    Unknown,
    Value,
    known_text,
    span_of,
)
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import field_of, is_present, item_of

_MAX_INDEX = 2000
_MAX_SHUFFLED = 4  # items whose every order is tried, in a known run


def is_array(value: Value) -> bool:
    return type(value) is List or type(value) is Object


def as_list(content: Value) -> List:
    """Text is an array of one item."""
    if type(content) is List:
        return content
    if type(content) is Const and content.value is MISSING:
        return List([])
    if type(content) is Unknown and content.kind is None:  # it may be what is left of an array
        return List([content], content)
    return List([content])


def _presence(m: Machine, items: Sequence[Value]) -> Value | None:
    """None if every item is there on every path, and else whether any is."""
    present = [is_present(m, item) for item in items]
    return None if all(each is TRUE for each in present) else m.any_of(present)


def _listed(m: Machine, content: Value, pick: Callable[[Value, Value], Value], is_ordered: bool) -> Value:
    """`pick(key, item)` for each item that is there."""
    keys: Sequence[Value]
    if type(content) is Object:
        keys = [Const(name, content.keys.get(name)) for name in content.fields]
        items, filled = list(content.fields.values()), content.rest and m.derive(content, kind="boolean")
        if content.rest:
            keys, items = [*keys, m.derive(content, kind="string")], [*items, content.rest]
    else:
        whole = as_list(content)
        items, filled = list(whole.items), whole.filled
        keys = [Unknown(kind="number") if filled else Const(str(at)) for at in range(len(items))]
    pairs = [(key, item) for key, item in zip(keys, items, strict=True) if item is not ABSENT]
    filled = filled or _presence(m, [item for _, item in pairs])
    picked = [pick(key, item) for key, item in pairs]
    if filled or type(content) is not Object or not is_ordered or len(picked) < 2:
        return List(picked, filled)
    if m.host.is_exact and len(picked) <= _MAX_SHUFFLED:  # the order is that of a hash table
        return one_of([List(order) for order in permutations(picked)])
    return List(picked, TRUE)


def items_of(m: Machine, content: Value, is_ordered: bool = True) -> Value:
    if type(content) is List and not any(item is ABSENT or type(item) is Choice for item in content.items):
        return content
    return _listed(m, content, lambda key, item: item, is_ordered)


def keys_of(m: Machine, content: Value) -> Value:
    return _listed(m, content, lambda key, item: key, is_ordered=True)


def item_at(m: Machine, content: Value, key: Value, span: Span) -> Value:
    """`key` is text for an associative array, and else a number."""
    if type(content) is Object:
        return m.map(key, lambda each: field_of(m, content, each, span))
    if not is_array(content) and type(key) is Const and key.value == 0:
        return content
    return m.map(key, lambda each: item_of(m, as_list(content), each, span))


def with_item(m: Machine, content: Value, key: Value, value: Value, span: Span) -> Value:
    """`ABSENT` as the value removes the item."""
    if type(content) is Object:
        if (name := known_text(key)) is not None:
            return content.with_field(name, value, span_of(key) or span)
        fields = {name: one_of([field, value]) for name, field in content.fields.items()}
        return Object(fields, content.keys, m.derive(key, value, content.rest or ABSENT, kind="string"), content.span)
    whole = as_list(content)
    items = list(whole.items)
    if whole.filled or type(key) is not Const or not -len(items) <= key.value <= _MAX_INDEX:
        return sampled([*items, value], m.derive(whole, kind="boolean") if value is ABSENT else TRUE)
    items += [ABSENT] * (key.value + 1 - len(items))
    items[key.value] = value
    while items and items[-1] is ABSENT:
        items.pop()
    return List(items)
