"""The methods of arrays."""

from __future__ import annotations

from collections.abc import Callable
from functools import cmp_to_key, partial

from hooklint.core.source import Span
from hooklint.scripts.domain.choices import has_items, sampled
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.scopes import Closure
from hooklint.scripts.domain.values import (
    ABSENT,
    FALSE,
    MISSING,
    TRUE,
    Cell,
    Const,
    List,
    Object,
    Unknown,
    Value,
    constant,
)
from hooklint.scripts.interpreter.calls import callback
from hooklint.scripts.interpreter.comparisons import tainted
from hooklint.scripts.interpreter.loops import iterate
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import elements, item_of, member
from hooklint.scripts.interpreter.operations import joined_lists, to_text
from hooklint.scripts.languages.javascript.bindings import iterated
from hooklint.scripts.languages.javascript.containers import Sequencer, holds_item
from hooklint.scripts.languages.javascript.errors import fail
from hooklint.scripts.languages.javascript.operators import equals, joined_text
from hooklint.scripts.languages.javascript.primitives import code_units, integer_of, number_of, string_of
from hooklint.scripts.languages.javascript.properties import item_at, tied
from hooklint.scripts.languages.javascript.runtime import LIBRARY, METHODS, inexact, while_busy
from hooklint.scripts.languages.javascript.values import (
    SPARSE,
    UNDEFINED,
    Count,
    is_undefined,
    kind_of,
    new_array,
    no_value,
)
from hooklint.scripts.library.common import Method
from hooklint.scripts.library.known import NotKnown, compute, plain
from hooklint.scripts.library.lists import extend, slice_of

_MAX_LENGTH = 2000
_MAX_SORTED = 200
Edit = Callable[[Machine, list[Value], Arguments], Value]


def _known_items(m: Machine, array: Value) -> list[Value]:
    content = m.look(array)
    if type(content) is not List or content.filled is not None:
        raise NotKnown
    return list(content.items)


def _shuffled(m: Machine, array: Value, may_shrink: bool = False) -> List:
    """Its items, in some order."""
    found = elements(m, array)
    filled = has_items(found)
    return sampled(found.items, m.choose(filled, m.derive(filled, kind="boolean"), FALSE) if may_shrink else filled)


def _some_item(m: Machine, array: Value, span: Span) -> Value:
    return item_at(m, elements(m, array), Unknown(), span)


# Methods that take a function


def visit_items(
    m: Machine, array: Value, a: Arguments, use: Callable[[Value, Value, Value], Value], *first: Cell
) -> Value:
    """Passes each item, its index and the function's answer to `use`, which may leave by `break`."""
    function, found = tied(a.get(0), a.get(1)) if not first else a.get(0), elements(m, array)
    if type(function) is Const:
        return fail(m, "TypeError", a.span)
    indexes: list[Value] = [Count(kind="number") if found.filled else Const(at) for at in range(len(found.items))]
    are_distinct = len(set(found.items)) == len(found.items)
    index_of = dict(zip(found.items, indexes, strict=True))

    def visit(item: Value) -> Value:
        index = index_of.get(item) if are_distinct or found.filled else next(remaining, None)
        index = index or Count(kind="number")
        if item is SPARSE or (type(before) is List and m.look(array) is not before):
            inexact(m, a.span, "the array has holes, or changes on the way")
        return use(item, index, callback(m, function, a.span, *map(m.get, first), item, index, array))

    remaining, before = iter(indexes if m.host.is_exact else ()), m.look(array)
    while_busy(m, lambda: iterate(m, found, visit))
    return ABSENT


def _searching(
    stops_at: bool, give: Callable[[Value, Value], Value], otherwise: Value, from_end: bool = False
) -> Method:
    def search(m: Machine, array: Value, a: Arguments) -> Value:
        result = Cell(otherwise)

        def use(item: Value, index: Value, answer: Value) -> Value:
            def stop() -> Value:
                m.set(result, give(item, index))
                return ABSENT if from_end else m.leave("break")

            return m.branch(answer, *((stop, no_value) if stops_at else (no_value, stop)))

        visit_items(m, array, a, use)
        return m.get(result)

    return search


def _collecting(add: Callable[[Machine, Cell, Value, Value], Value]) -> Method:
    def collect(m: Machine, array: Value, a: Arguments) -> Value:
        result = new_array([])
        visit_items(m, array, a, lambda item, _, answer: add(m, result, item, answer))
        return result

    return collect


def _flattened(m: Machine, value: Value, depth: int = 1) -> List:
    """The items that a value adds to an array."""
    kinds = {kind_of(m.look(leaf)) for leaf in m.leaves(m.look(value))}
    if not depth or kinds.isdisjoint(("array", None)):
        return List([value])
    if kinds != {"array"}:
        return List([m.derive(value)], m.derive(value, kind="boolean"))
    found, whole = elements(m, value), List([])
    if depth == 1:
        return found
    for item in found.items:
        whole = joined_lists(m, whole, _flattened(m, item, depth - 1))
    return whole if found.filled is None else sampled(whole.items, m.derive(found, kind="boolean"))


def _flat(m: Machine, array: Value, a: Arguments) -> Value:
    depth = constant(a.get(0))
    return Cell(
        m.derive(array, kind="array")
        if depth is None
        else _flattened(m, array, min(max(integer_of(depth.value, 1), 0), 8) + 1)
    )


def _concat(m: Machine, array: Value, a: Arguments) -> Value:
    whole = elements(m, array)
    for value in a.values:
        whole = joined_lists(m, whole, _flattened(m, value))
    return Cell(sampled(whole.items, m.derive(whole, kind="boolean")) if a.is_open else whole)


def _reduce(m: Machine, array: Value, a: Arguments) -> Value:
    total = Cell(a.get(1))
    if len(a.values) < 2:
        found = elements(m, array)
        if not found.items:
            return fail(m, "TypeError", a.span)
        total.initial, array = found.items[0], found if found.filled else List(found.items[1:])
        if type(function := a.get(0)) is not Closure or len(function.function.lowered[0].parts) > 2:
            inexact(m, a.span, "the indexes of this `reduce` are not followed")

    def keep(item: Value, index: Value, answer: Value) -> Value:
        m.set(total, answer)
        return ABSENT

    visit_items(m, array, a, keep, total)
    return m.get(total)


# Methods that change the array


def _editing(
    edit: Edit, otherwise: Callable[[Machine, Value, Arguments], tuple[List, Value]], copies: bool = False
) -> Method:
    """`edit` changes a list of known items. Where it cannot, `otherwise` gives the new content and the result."""

    def method(m: Machine, array: Value, a: Arguments) -> Value:
        target = Cell(m.look(array)) if copies or type(array) is not Cell else array
        try:
            if a.is_open:
                raise NotKnown
            items = _known_items(m, array)
            result = edit(m, items, a)
            content = List(items)
            content.sources |= m.look(array).sources
        except NotKnown:
            content, result = otherwise(m, array, a)
        m.set(target, content)
        return target if result is _ITSELF or copies else result

    return method


_ITSELF = Unknown()


def _integer(m: Machine, value: Value, default: int = 0) -> int:
    return integer_of(plain(m, value), default)


def _splice(m: Machine, items: list[Value], a: Arguments) -> Value:
    start = slice(_integer(m, a.get(0)), None).indices(len(items))[0]
    end = start + (max(_integer(m, a.get(1)), 0) if len(a.values) != 1 else len(items))
    removed, items[start:end] = items[start:end], a.values[2:]
    return new_array(removed)


def _unshift(m: Machine, items: list[Value], a: Arguments) -> Value:
    items[:0] = a.values
    return Const(len(items))


def _reverse(m: Machine, items: list[Value], a: Arguments) -> Value:
    items.reverse()
    return _ITSELF


def _fill(m: Machine, items: list[Value], a: Arguments) -> Value:
    for index in range(len(items))[_integer(m, a.get(1)) : _integer(m, a.get(2), len(items))]:
        items[index] = a.get(0)
    return _ITSELF


def _sort(m: Machine, items: list[Value], a: Arguments) -> Value:
    def compare(one: Value, other: Value) -> int:
        answer = plain(m, callback(m, a.get(0), a.span, one, other))
        if type(answer) is bool:  # not a consistent order, so the result depends on the engine's method
            raise NotKnown
        return (number_of(answer) > 0) - (number_of(answer) < 0)

    if len(items) > _MAX_SORTED or any(map(is_undefined, items)):
        raise NotKnown
    if is_undefined(a.get(0)):
        items.sort(key=lambda item: code_units(string_of(plain(m, item))))
    else:
        items.sort(key=cmp_to_key(compare))
    return _ITSELF


def _reordered(m: Machine, array: Value, a: Arguments) -> tuple[List, Value]:
    return _shuffled(m, array), _ITSELF


def _shrunk(m: Machine, array: Value, a: Arguments) -> tuple[List, Value]:
    return _shuffled(m, array, may_shrink=True), _some_item(m, array, a.span)


def _rewritten(m: Machine, array: Value, a: Arguments) -> tuple[List, Value]:
    content = sampled([*elements(m, array).items, *a.values], m.derive(array, *a.values, kind="boolean"))
    return content, Cell(content)


def _grown(m: Machine, array: Value, a: Arguments) -> tuple[List, Value]:
    return sampled([*a.values, *elements(m, array).items], TRUE), Count(kind="number")


def _push(m: Machine, array: Value, a: Arguments) -> Value:
    extend(m, array, List(a.values, m.derive(*a.values, kind="boolean") if a.is_open else None))
    content = m.state.get(array) if type(array) is Cell else array  # not a read, on which a loop would depend
    return Const(len(content.items)) if type(content) is List and content.filled is None else Count(kind="number")


# Methods that only read


def _includes(m: Machine, array: Value, a: Arguments) -> Value:
    found = elements(m, array)
    if len(a.values) > 1:
        return m.derive(array, *a.values, kind="boolean")
    return holds_item(m, found, a.get(0), a.span)


def _position(from_end: bool, m: Machine, array: Value, a: Arguments) -> Value:
    try:
        items = _known_items(m, array)
        start = slice(_integer(m, a.get(1)), None).indices(len(items))[0]
        if from_end and len(a.values) > 1:
            raise NotKnown
        places = [at for at in range(start, len(items)) if plain(m, equals(m, a.span, items[at], a.get(0)))]
    except NotKnown:
        return m.choose(
            _includes(m, array, a), Count(m.derive(array, *a.values, kind="number").sources, "number"), Const(-1)
        )
    return Const(places[-1 if from_end else 0] if places else -1, None, a.get(0).sources)


def _at(m: Machine, array: Value, a: Arguments) -> Value:
    try:
        return item_of(m, List(_known_items(m, array)), Const(_integer(m, a.get(0))), a.span)
    except NotKnown:
        return _some_item(m, array, a.span)


def _slice(m: Machine, array: Value, a: Arguments) -> Value:
    bounds = [compute(m, lambda data: data if data is MISSING else integer_of(data), a.get(at)) for at in (0, 1)]
    return Cell(m.map(slice_of(m, a.span, array, *bounds), lambda content: content))


def _join(m: Machine, array: Value, a: Arguments) -> Value:
    separator = Const(",") if is_undefined(a.get(0)) else to_text(m, a.get(0), a.span)
    return m.map(
        array,
        lambda items: (
            joined_text(m, items, separator, a.span) if type(items) is List else m.derive(items, kind="string")
        ),
    )


def _listing(pick: Callable[[Value, Value], Value]) -> Method:
    def method(m: Machine, array: Value, a: Arguments) -> Value:
        found = elements(m, array)
        items = [pick(Count(kind="number") if found.filled else Const(at), item) for at, item in enumerate(found.items)]
        return Sequencer(new_array(items, found.filled))

    return method


def _of_length(m: Machine, size: Value, filler: Value = UNDEFINED) -> List:
    known = constant(m.look(size))
    if known and type(known.value) is int and 0 <= known.value <= _MAX_LENGTH:
        return List([filler] * known.value)
    return List([m.derive(size)], m.derive(size, kind="boolean"))


def _construct(m: Machine, a: Arguments) -> Value:
    return (
        Cell(_of_length(m, a.get(0), SPARSE))
        if len(a.values) == 1 and kind_of(a.get(0)) != "string"
        else new_array(a.values)
    )


def _from(m: Machine, a: Arguments) -> Value:
    if type(m.look(a.get(0))) is Object:
        array = Cell(_of_length(m, member(m, a.get(0), Const("length"), a.span)))
    else:
        array = Cell(iterated(m, a.span, a.get(0)))
    return METHODS["array"]["map"](m, array, Arguments(a.values[1:], {}, a.span)) if a.values[1:] else array


def _is_array(m: Machine, a: Arguments) -> Value:
    def test(content: Value) -> Value:
        if kind_of(content) is None:
            return m.choose(content, m.derive(content, kind="boolean"), FALSE)
        return tainted(TRUE if kind_of(content) == "array" else FALSE, content)

    return m.map(a.get(0), test)


METHODS["array"] |= {
    "forEach": lambda m, array, a: visit_items(m, array, a, no_value),
    "some": _searching(True, lambda item, index: TRUE, FALSE),
    "every": _searching(False, lambda item, index: FALSE, TRUE),
    "find": _searching(True, lambda item, index: item, ABSENT),
    "findIndex": _searching(True, lambda item, index: index, Const(-1)),
    "findLast": _searching(True, lambda item, index: item, ABSENT, from_end=True),
    "findLastIndex": _searching(True, lambda item, index: index, Const(-1), from_end=True),
    "map": _collecting(lambda m, result, item, answer: extend(m, result, List([answer]))),
    "flatMap": _collecting(lambda m, result, item, answer: extend(m, result, _flattened(m, answer))),
    "filter": _collecting(
        lambda m, result, item, answer: m.branch(answer, lambda: extend(m, result, List([item])), no_value)
    ),
    "reduce": _reduce,
    "flat": _flat,
    "concat": _concat,
    "push": _push,
    "pop": _editing(lambda m, items, a: items.pop() if items else ABSENT, _shrunk),
    "shift": _editing(lambda m, items, a: items.pop(0) if items else ABSENT, _shrunk),
    "unshift": _editing(_unshift, _grown),
    "splice": _editing(_splice, _rewritten),
    "fill": _editing(_fill, _rewritten),
    "reverse": _editing(_reverse, _reordered),
    "sort": _editing(_sort, _reordered),
    "toReversed": _editing(_reverse, _reordered, copies=True),
    "toSorted": _editing(_sort, _reordered, copies=True),
    "includes": _includes,
    "indexOf": partial(_position, False),
    "lastIndexOf": partial(_position, True),
    "at": _at,
    "slice": _slice,
    "join": _join,
    "toString": lambda m, array, a: to_text(m, array, a.span),
    "entries": _listing(lambda index, item: new_array([index, item])),
    "keys": _listing(lambda index, item: index),
    "values": _listing(lambda index, item: item),
}
LIBRARY.define("Array", _construct)
LIBRARY.define("Array.of", lambda m, a: new_array(a.values))
LIBRARY.define("Array.from", _from)
LIBRARY.define("Array.isArray", _is_array)
