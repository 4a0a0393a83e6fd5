"""Making lists, sets and dictionaries, and their methods."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from hooklint.core.source import Span
from hooklint.scripts.domain.effects import InputChanged
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.values import (
    ABSENT,
    FALSE,
    NULL,
    TRUE,
    ZERO,
    Cell,
    Const,
    Input,
    List,
    Object,
    Unknown,
    Value,
    known_text,
)
from hooklint.scripts.interpreter.calls import callback
from hooklint.scripts.interpreter.comparisons import negate
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import combine, elements, update
from hooklint.scripts.interpreter.operations import joined_lists
from hooklint.scripts.languages.python.comparisons import contains, equals
from hooklint.scripts.languages.python.errors import fail, required
from hooklint.scripts.languages.python.functions import OPEN_SCOPE, keyword_object, or_default
from hooklint.scripts.languages.python.iteration import for_each, items_of, pairs_of
from hooklint.scripts.languages.python.known import computed_from, known_or, with_first
from hooklint.scripts.languages.python.runtime import FUNCTIONS, METHODS, invoke_method
from hooklint.scripts.languages.python.subscripts import entry, set_item, set_variable, splice, subscript
from hooklint.scripts.languages.python.values import (
    CODE,
    container,
    family,
    is_none,
    settled,
    stored_key,
    type_name,
    underlying,
)
from hooklint.scripts.library.common import Method
from hooklint.scripts.library.lists import extend


def make_set(m: Machine, span: Span, items: Value, kind: str = "set") -> Value:
    return container(kind, _distinct(m, items_of(m, items, span, any_order=True)))


def _distinct(m: Machine, found: List) -> List:
    """Items that are not known may be equal, so then the length is not known either."""
    by_key: dict[object, Value] = {}
    for item in found.items:
        name = known_text(stored_key(m, settled(m, item)))
        by_key.setdefault(item if name is None else name, item)
    is_known = len(by_key) < 2 or all(type(key) is str for key in by_key)
    return List(by_key.values(), found.filled or (None if is_known else TRUE))


def make_dictionary(m: Machine, span: Span, given: Value) -> Value:
    """From a mapping, or from pairs."""
    if family(m, given) in ("dict", "environ", None):
        return Cell(combine(m, Object({}, None, None, span), given))
    made = Cell(Object({}, None, None, span))

    def add(pair: Value) -> Value:
        return set_item(m, made, subscript(m, span, pair, ZERO), subscript(m, span, pair, Const(1)), span)

    for_each(m, given, add, span)
    return made


def collected(m: Machine, span: Span, items: Value) -> Value:
    return Cell(items_of(m, items, span))


def dictionary_key(m: Machine, span: Span, key: Value) -> Value:
    return stored_key(m, key)


@METHODS("list.copy set.copy dict.copy environ.copy")
def shallow_copy(m: Machine, holder: Value, a: Arguments) -> Value:
    kind, content = type_name(m, holder), m.look(holder)
    if kind == "environ" or type(content) is Input:
        return make_dictionary(m, a.span, holder)
    if type(holder) is not Cell:
        return Cell(content) if kind == "dict" else holder
    made = Cell(holder.initial)
    m.set(made, content)
    made.label = holder.label
    return made


@METHODS("list.clear set.clear dict.clear")
def _clear(m: Machine, holder: Value, a: Arguments) -> Value:
    update(m, holder, lambda content: Object({}, None, None, a.span) if family(m, holder) == "dict" else List([]))
    return NULL


# Lists


@METHODS("list.append")
def _append(m: Machine, holder: Value, a: Arguments) -> Value:
    extend(m, holder, List([a.get(0)]))
    return NULL


@METHODS("list.extend")
def _extend(m: Machine, holder: Value, a: Arguments) -> Value:
    extend(m, holder, items_of(m, a.get(0), a.span))
    return NULL


@METHODS("list.insert")
def _insert(m: Machine, holder: Value, a: Arguments) -> Value:
    at = known_or(m, a.get(0))
    return splice(m, holder, slice(at, at) if type(at) is int else None, List([a.get(1)]))


@METHODS("list.pop")
def _pop(m: Machine, holder: Value, a: Arguments) -> Value:
    index = a.get(0, default=Const(-1))
    taken = subscript(m, a.span, holder, index)
    set_item(m, holder, index, ABSENT, a.span)
    return taken


def _positions(m: Machine, holder: Value, item: Value, span: Span) -> list[int] | None:
    """Where the item stands, if that is known."""
    found = elements(m, holder)
    answers = [m.decided(equals(m, span, each, item)) for each in found.items]
    return None if found.filled or None in answers else [at for at, answer in enumerate(answers) if answer]


@METHODS("list.index tuple.index")
def _index(m: Machine, holder: Value, a: Arguments) -> Value:
    positions, start = _positions(m, holder, a.get(0), a.span), known_or(m, a.get(1, default=ZERO))
    if positions is None or a.values[2:] or type(start) is not int or start < 0:
        m.risk()
        return m.derive(holder, *a.values, kind="number")
    later = [at for at in positions if at >= start]
    return Const(later[0], None, m.derive(holder, kind="number").sources) if later else fail(m, "ValueError", a.span)


@METHODS("list.count tuple.count")
def _count(m: Machine, holder: Value, a: Arguments) -> Value:
    positions, unknown = _positions(m, holder, a.get(0), a.span), m.derive(holder, *a.values, kind="number")
    return unknown if positions is None else Const(len(positions), None, unknown.sources)


@METHODS("list.remove")
def _remove(m: Machine, holder: Value, a: Arguments) -> Value:
    return set_item(m, holder, _index(m, holder, a), ABSENT, a.span)


@METHODS("list.reverse")
def _reverse(m: Machine, holder: Value, a: Arguments) -> Value:
    update(m, holder, lambda content: List(content.items[::-1], content.filled) if type(content) is List else content)
    return NULL


def in_order(m: Machine, found: List, a: Arguments) -> List:
    """Sorted as the keywords `key` and `reverse` say."""
    by = a.keywords.get("key", NULL)
    keys = [underlying(m, item if is_none(by) else callback(m, by, a.span, item)) for item in found.items]
    if len(keys) < 2 or found.filled:
        return found

    def order(plain: tuple[Any, ...], reverse: bool) -> list[int]:
        return sorted(range(len(plain)), key=plain.__getitem__, reverse=reverse)

    positions = known_or(m, computed_from(m, order, a.span, List(keys), a.keywords.get("reverse", FALSE)))
    return List(found.items, TRUE) if positions is None else List(found.items[at] for at in positions)


@METHODS("list.sort")
def _sort(m: Machine, holder: Value, a: Arguments) -> Value:
    ordered = in_order(m, elements(m, holder), a)
    update(m, holder, lambda _: ordered)
    return NULL


METHODS.add("list.popleft", lambda m, holder, a: _pop(m, holder, Arguments([ZERO], {}, a.span)))
METHODS.add("list.appendleft", lambda m, holder, a: _insert(m, holder, with_first(ZERO, a)))


# Sets


def _set_operation(name: str, changes: bool) -> Method:
    def run(m: Machine, holder: Value, a: Arguments) -> Value:
        found = items_of(m, holder, a.span, any_order=True)
        for other in a.values:
            found = _combined(m, name, found, items_of(m, other, a.span, any_order=True), a.span)
        if changes:
            update(m, holder, lambda _: found)
        return NULL if changes else container("frozenset" if type_name(m, holder) == "frozenset" else "set", found)

    return run


def _combined(m: Machine, name: str, one: List, other: List, span: Span) -> List:
    if name == "union":
        return _distinct(m, joined_lists(m, one, other))
    if name == "symmetric_difference":
        halves = _combined(m, "difference", one, other, span), _combined(m, "difference", other, one, span)
        return joined_lists(m, *halves)
    tests = [contains(m, span, item, other) for item in one.items]
    tests = tests if name == "intersection" else [negate(m, span, test) for test in tests]
    answers = [m.decided(test) for test in tests]
    kept = [item for item, answer in zip(one.items, answers, strict=True) if answer is not False]
    made = List(
        kept, m.derive(one, other, *tests, kind="boolean") if kept and (one.filled or None in answers) else None
    )
    made.sources |= (one.sources | other.sources) - CODE
    return made


for _name in ("union", "intersection", "difference", "symmetric_difference"):
    METHODS.add(f"set.{_name}", _set_operation(_name, changes=False))
    METHODS.add("set.update" if _name == "union" else f"set.{_name}_update", _set_operation(_name, changes=True))


def _is_empty(m: Machine, name: str, one: Value, other: Value, span: Span) -> Value:
    sides = (items_of(m, each, span, any_order=True) for each in (one, other))
    return negate(m, span, _combined(m, name, next(sides), next(sides), span))


@METHODS("set.remove")
def _remove_member(m: Machine, holder: Value, a: Arguments) -> Value:
    required(m, m.choose(contains(m, a.span, a.get(0), holder), TRUE, ABSENT), "KeyError", a.span, a.get(0))
    return invoke_method(m, holder, "discard", a.span, a.get(0))


METHODS.add("set.add", lambda m, holder, a: invoke_method(m, holder, "update", a.span, List(a.values)))
METHODS.add("set.discard", lambda m, holder, a: invoke_method(m, holder, "difference_update", a.span, List(a.values)))
METHODS.add("set.issubset", lambda m, holder, a: _is_empty(m, "difference", holder, a.get(0), a.span))
METHODS.add("set.issuperset", lambda m, holder, a: _is_empty(m, "difference", a.get(0), holder, a.span))
METHODS.add("set.isdisjoint", lambda m, holder, a: _is_empty(m, "intersection", holder, a.get(0), a.span))


# Dictionaries


@METHODS("dict.get environ.get")
def _get(m: Machine, holder: Value, a: Arguments) -> Value:
    key, content = a.get(0, "key"), m.look(holder)
    found = entry(m, holder, key, a.span)
    is_own = type(content) is Object and known_text(key) in content.fields and isinstance(found, Unknown)
    return found if is_own else or_default(m, found, a.get(1, "default", NULL))


@METHODS("dict.setdefault environ.setdefault")
def _setdefault(m: Machine, holder: Value, a: Arguments) -> Value:
    value = _get(m, holder, a)
    set_item(m, holder, a.get(0), value, a.span)
    return value


@METHODS("dict.pop environ.pop")
def _pop_entry(m: Machine, holder: Value, a: Arguments) -> Value:
    taken = _get(m, holder, a) if a.values[1:] else subscript(m, a.span, holder, a.get(0))
    if type(holder) is not Input:
        set_item(m, holder, a.get(0), ABSENT, a.span)
    return taken


def merged_arguments(m: Machine, a: Arguments) -> Value:
    """The content of `dict(...)`."""
    given = make_dictionary(m, a.span, a.get(0)) if a.values else NULL
    return combine(m, given, keyword_object(a.keywords, a))


@METHODS("dict.update")
def _update(m: Machine, holder: Value, a: Arguments) -> Value:
    if type(holder) is Input:
        m.note(InputChanged(a.span, None))
    if type(holder) is Object or type_name(m, holder) == "Counter":
        m.gap(a.span, "this update is not followed")
        m.scope.function.names.setdefault(OPEN_SCOPE, Cell(TRUE))
    more = merged_arguments(m, a)
    update(m, holder, lambda content: combine(m, content, more))
    return NULL


@METHODS("environ.update")
def _update_environment(m: Machine, holder: Value, a: Arguments) -> Value:
    for pair in pairs_of(m, merged_arguments(m, a), lambda key, value: List([key, value])).items:
        key, value = elements(m, pair).items
        set_variable(m, key, value, a.span)
    return NULL


def _view(pick: Callable[[Value, Value], Value]) -> Method:
    return lambda m, holder, a: container("view", pairs_of(m, holder, pick))


METHODS.add("dict.keys environ.keys", _view(lambda key, value: key))
METHODS.add("dict.values environ.values", _view(lambda key, value: value))
METHODS.add("dict.items environ.items", _view(lambda key, value: List([key, value])))
FUNCTIONS.add(
    "dict.fromkeys",
    lambda m, a: make_dictionary(m, a.span, _paired(items_of(m, a.get(0), a.span), a.get(1, default=NULL))),
)


def _paired(keys: List, value: Value) -> List:
    return List((List([key, value]) for key in keys.items), keys.filled)
