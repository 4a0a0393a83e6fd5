"""Sets, maps and iterators."""

from __future__ import annotations

from collections.abc import Callable

from hooklint.core.source import Span
from hooklint.scripts.domain.choices import has_items, one_of, sampled
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.values import (
    ABSENT,
    FALSE,
    TRUE,
    ZERO,
    Cell,
    Const,
    List,
    Object,
    Unknown,
    Value,
    constant,
    known_text,
)
from hooklint.scripts.interpreter.calls import callback
from hooklint.scripts.interpreter.comparisons import judge, tainted
from hooklint.scripts.interpreter.loops import iterate
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import elements, length, member, update, with_member
from hooklint.scripts.languages.javascript.bindings import iterated
from hooklint.scripts.languages.javascript.operators import equals
from hooklint.scripts.languages.javascript.primitives import NAN
from hooklint.scripts.languages.javascript.properties import item_at
from hooklint.scripts.languages.javascript.runtime import LIBRARY, METHODS, while_busy
from hooklint.scripts.languages.javascript.values import Handle, as_field, is_nullish, new_array
from hooklint.scripts.library.known import NotKnown, plain
from hooklint.scripts.library.lists import extend

_MAX_COMPARED = 24  # items that an unknown value is compared with one by one


def _is_nan(value: Value) -> bool:
    return type(value) is Const and value.value is NAN


def holds_item(m: Machine, found: List, item: Value, span: Span) -> Value:
    if found.filled or (len(found.items) > _MAX_COMPARED and not constant(m.look(item))):
        return judge(m, "contains", sampled(found.items, has_items(found)) if found.filled else found, item, span)
    if _is_nan(item):
        return m.any_of(m.map(each, lambda arm: Const(_is_nan(arm))) for each in found.items)
    return tainted(m.any_of(equals(m, span, item, each) for each in found.items), item, found)


class Sequencer(Handle):
    """An iterator, with the items that it has left."""

    type_name = "Iterator"

    def __init__(self, remaining: Cell) -> None:
        self.remaining = remaining
        self.sources = remaining.initial.sources

    def items(self, m: Machine, span: Span) -> List:
        found = elements(m, self.remaining)
        if found.filled is None:
            m.set(self.remaining, List([]))
        return found

    def get_length(self, m: Machine) -> Value:
        return ABSENT

    def do_next(self, m: Machine, a: Arguments) -> Value:
        is_done = m.choose(has_items(elements(m, self.remaining)), FALSE, TRUE)
        return Cell(Object({"value": as_field(m, METHODS["array"]["shift"](m, self.remaining, a)), "done": is_done}))


class Collection(Handle):
    """`members` lists the keys, and `values` what belongs to each."""

    def __init__(self) -> None:
        self.members, self.values = new_array([]), new_array([])

    def position(self, m: Machine, key: Value, span: Span) -> int:
        """Of the key, or -1. Raises NotKnown."""
        found = elements(m, self.members)
        if found.filled or (found.items and isinstance(key, Unknown)):
            raise NotKnown
        if _is_nan(key):
            return next((at for at, each in enumerate(found.items) if _is_nan(each)), -1)
        if (text := known_text(key)) is not None and None not in (texts := list(map(known_text, found.items))):
            return texts.index(text) if text in texts else -1
        return next((at for at, each in enumerate(found.items) if plain(m, equals(m, span, key, each))), -1)

    def put(self, m: Machine, key: Value, value: Value, span: Span) -> Value:
        filled = None
        try:
            at = self.position(m, key, span)
        except NotKnown:
            at, filled = -1, TRUE
        if at < 0:
            extend(m, self.members, List([key], filled))
            extend(m, self.values, List([value], filled))
        else:
            update(m, self.values, lambda values: with_member(m, values, Const(at), value, span))
        return self

    def pairs(self, m: Machine, pick: Callable[[Value, Value], Value]) -> List:
        keys, values = elements(m, self.members), elements(m, self.values)
        if keys.filled is None and values.filled is None:
            return List(map(pick, keys.items, values.items))
        return List([pick(one_of(keys.items), one_of(values.items))] if keys.items else [], has_items(keys))

    def get_size(self, m: Machine) -> Value:
        return length(m, self.members)

    def get_length(self, m: Machine) -> Value:
        return ABSENT

    def do_has(self, m: Machine, a: Arguments) -> Value:
        return holds_item(m, elements(m, self.members), a.get(0), a.span)

    def do_delete(self, m: Machine, a: Arguments) -> Value:
        had = self.do_has(m, a)
        try:
            place: Value = Const(self.position(m, a.get(0), a.span))
        except NotKnown:
            place = Unknown()
        for array in (self.members, self.values) if m.decided(had) is not False else ():
            if type(place) is Const:
                METHODS["array"]["splice"](m, array, Arguments([place, Const(1)], {}, a.span))
            else:
                m.set(array, List(elements(m, array).items, m.derive(had, kind="boolean")))
        return had

    def do_clear(self, m: Machine, a: Arguments) -> Value:
        m.set(self.members, List([]))
        m.set(self.values, List([]))
        return ABSENT

    def do_keys(self, m: Machine, a: Arguments) -> Value:
        return Sequencer(Cell(elements(m, self.members)))

    def do_values(self, m: Machine, a: Arguments) -> Value:
        return Sequencer(Cell(elements(m, self.values)))

    def do_entries(self, m: Machine, a: Arguments) -> Value:
        return Sequencer(Cell(self.pairs(m, _pair)))

    def do_for_each(self, m: Machine, a: Arguments) -> Value:
        def visit(pair: Value) -> Value:
            return callback(m, a.get(0), a.span, *(member(m, pair, Const(at), a.span) for at in (1, 0)), self)

        return while_busy(m, lambda: iterate(m, self.pairs(m, _pair), visit))


def _pair(key: Value, value: Value) -> Value:
    return new_array([key, value])


class JsSet(Collection):
    type_name = "Set"

    def items(self, m: Machine, span: Span) -> List:
        return elements(m, self.members)

    def do_add(self, m: Machine, a: Arguments) -> Value:
        return self.put(m, a.get(0), a.get(0), a.span)


class JsMap(Collection):
    type_name = "Map"

    def items(self, m: Machine, span: Span) -> List:
        return self.pairs(m, _pair)

    def do_set(self, m: Machine, a: Arguments) -> Value:
        return self.put(m, a.get(0), a.get(1), a.span)

    def do_get(self, m: Machine, a: Arguments) -> Value:
        keys, values = elements(m, self.members), elements(m, self.values)
        try:
            at = self.position(m, a.get(0), a.span)
        except NotKnown:
            names = list(map(known_text, keys.items))
            if keys.filled or values.filled or None in names:
                return m.choose(self.do_has(m, a), item_at(m, List(values.items, TRUE), ZERO, a.span), ABSENT)
            return member(m, Object(dict(zip(map(str, names), values.items, strict=True))), a.get(0), a.span)
        return ABSENT if at < 0 else item_at(m, values, Const(at), a.span)


def _fill(made: Collection, m: Machine, a: Arguments) -> Value:
    given = List([]) if is_nullish(a.get(0)) else elements(m, iterated(m, a.span, a.get(0)))
    keys = values = given.items
    if type(made) is JsMap:
        keys, values = (tuple(member(m, pair, Const(at), a.span) for pair in given.items) for at in (0, 1))
    if given.filled or len(set(map(known_text, keys)) - {None}) == len(keys):
        made.members.initial, made.values.initial = List(keys, given.filled), List(values, given.filled)
    else:
        for key, value in zip(keys, values, strict=True):
            made.put(m, key, value, a.span)
    made.sources = given.sources
    return made


LIBRARY.define("Set WeakSet", lambda m, a: _fill(JsSet(), m, a))
LIBRARY.define("Map WeakMap", lambda m, a: _fill(JsMap(), m, a))
