"""The functions that need no import, apart from those for files."""

from __future__ import annotations

import builtins
import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from hooklint.core.source import Span
from hooklint.scripts.client.host import VIRTUAL
from hooklint.scripts.domain.choices import one_of
from hooklint.scripts.domain.effects import Sleep
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.template import HOLE, HOLE_NAME
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    NULL,
    TRUE,
    ZERO,
    Cell,
    Const,
    External,
    List,
    Object,
    Text,
    Unknown,
    Value,
    known_text,
)
from hooklint.scripts.interpreter.calls import callback
from hooklint.scripts.interpreter.comparisons import negate
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import each_span, elements, is_present, item_of, length
from hooklint.scripts.interpreter.operations import pasted
from hooklint.scripts.interpreter.widening import hand_over
from hooklint.scripts.languages.python.attributes import find_attribute, has_method, library_name, set_attribute
from hooklint.scripts.languages.python.calling import unmodelled_call
from hooklint.scripts.languages.python.containers import in_order, make_set, merged_arguments
from hooklint.scripts.languages.python.errors import exit_with, fail, inherits, is_exception_class, required
from hooklint.scripts.languages.python.formatting import as_text, formatted, represented
from hooklint.scripts.languages.python.functions import OPEN_SCOPE, make_generator, or_default
from hooklint.scripts.languages.python.instances import is_instance
from hooklint.scripts.languages.python.iteration import first_of, for_each, items_of
from hooklint.scripts.languages.python.known import after_first, computed, is_set, known_or, with_first
from hooklint.scripts.languages.python.operators import binary, calculate
from hooklint.scripts.languages.python.runtime import FUNCTIONS, METHODS, Body, Model, does_nothing, invoke_method
from hooklint.scripts.languages.python.subscripts import splice
from hooklint.scripts.languages.python.values import (
    Class,
    Native,
    afresh,
    class_of,
    container,
    family,
    for_arms,
    is_absent,
    is_none,
    type_name,
    underlying,
    usable,
)
from hooklint.scripts.library.common import unknown_module
from hooklint.scripts.library.known import NotKnown

_MAX_RANGE = 2000
_TYPES = ("str", "int", "float", "bool", "list", "tuple", "dict", "set", "frozenset", "bytes", "NoneType")


def global_name(m: Machine, name: str, span: Span) -> Value:
    """A name that no scope has."""
    if hole := re.fullmatch(HOLE_NAME, name):
        return m.derive(pasted(m, span, int(hole[1])))
    if hasattr(builtins, name) or name in ("exit", "quit", "WindowsError", "PythonFinalizationError"):
        return library_name(m, name, span)
    if m.scope.find(OPEN_SCOPE) or HOLE in name or name.startswith("__"):
        return unknown_module()
    return fail(m, "NameError", span, Const(f"name '{name}' is not defined"))


def _converting(function: Callable[..., Any]) -> Model:
    def convert(m: Machine, a: Arguments) -> Value:
        value = underlying(m, a.get(0))
        if function is int and type(value) is Const and type(value.value) is int:
            return value
        if is_absent(value) and a.values and not m.host.is_exact:
            return m.derive(value, kind="number")
        result = computed(m, function, with_first(value, after_first(a)) if a.values else a, "number")
        if any(isinstance(leaf, Unknown | Text) and getattr(leaf, "kind", "") != "number" for leaf in m.leaves(value)):
            m.risk()
        return result

    return convert


def _pure(function: Callable[..., Any], kind: str | None) -> Model:
    return lambda m, a: computed(m, function, a, kind)


def _round(number: float, ndigits: int | None = None) -> float:
    if ndigits and abs(ndigits) > 100:
        raise NotKnown
    return round(number, ndigits)


@FUNCTIONS("str")
def _str(m: Machine, a: Arguments) -> Value:
    if a.values[1:] or a.keywords:
        return m.language.call_method(m, a.get(0), "decode", after_first(a))
    return as_text(m, a.get(0, default=EMPTY), a.span)


@FUNCTIONS("bytes")
def _bytes(m: Machine, a: Arguments) -> Value:
    return m.language.call_method(m, a.get(0), "encode", after_first(a)) if a.values[1:] else m.derive(*a.values)


@FUNCTIONS("len")
def _len(m: Machine, a: Arguments) -> Value:
    value = underlying(m, usable(m, a.get(0)))
    kind = type_name(m, value)
    if kind in ("instance", "type"):
        return invoke_method(m, value, "__len__", a.span)
    if kind in ("NoneType", "int", "float", "bool", "Path", "iterator", "function") and not is_absent(value):
        return fail(m, "TypeError", a.span)
    if kind == "bytes" or VIRTUAL in (known_text(value) or ""):
        return computed(m, len, a, "number")
    return length(m, value)


def _given(m: Machine, a: Arguments, any_order: bool = False) -> List:
    return items_of(m, a.get(0), a.span, any_order) if a.values else List([])


def make_iterator(m: Machine, items: Iterable[Value], filled: Value | None) -> Value:
    return container("iterator", List(items, filled))


@FUNCTIONS("range")
def _range(m: Machine, a: Arguments) -> Value:
    def numbers(*bounds: int) -> tuple[int, ...]:
        if len(range(*bounds)[: _MAX_RANGE + 1]) > _MAX_RANGE:
            raise NotKnown
        return tuple(range(*bounds))

    found = computed(m, numbers, a)
    if type(found) is not List:
        found = List([m.derive(*a.values, kind="number")], m.derive(*a.values, kind="boolean"))
    return container("view", found)


@FUNCTIONS("enumerate")
def _enumerate(m: Machine, a: Arguments) -> Value:
    found, start = _given(m, a), known_or(m, a.get(1, "start", ZERO))
    is_known = type(start) is int and not found.filled
    numbers = [Const(start + at) if is_known else Unknown(kind="number") for at in range(len(found.items))]
    return make_iterator(m, map(List, zip(numbers, found.items, strict=True)), found.filled)


@FUNCTIONS("zip")
def _zip(m: Machine, a: Arguments) -> Value:
    lists = [items_of(m, value, a.span) for value in a.values]
    if a.is_open or any(each.filled for each in lists):
        row = List([one_of(each.items) if each.items else Unknown() for each in lists], TRUE if a.is_open else None)
        return make_iterator(m, [row], m.derive(*lists, kind="boolean"))
    if is_set(m, a, "strict") and len({len(each.items) for each in lists}) > 1:
        m.gap(a.span, "`zip` fails part of the way")
    return make_iterator(m, map(List, zip(*(each.items for each in lists), strict=False)), None)


@FUNCTIONS("map")
def _map(m: Machine, a: Arguments) -> Value:
    rows = _zip(m, after_first(a))
    m.closures += 1

    def run(consume: Body) -> Value:
        return for_each(m, rows, lambda row: consume(callback(m, a.get(0), a.span, *elements(m, row).items)), a.span)

    return make_generator(m, run, a.span)


@FUNCTIONS("filter")
def _filter(m: Machine, a: Arguments) -> Value:
    def visit(consume: Body, item: Value) -> Value:
        test = item if is_none(a.get(0)) else callback(m, a.get(0), a.span, item)
        return m.branch(test, lambda: consume(item), does_nothing)

    return make_generator(m, lambda consume: for_each(m, a.get(1), partial(visit, consume), a.span), a.span)


@FUNCTIONS("iter")
def _iter(m: Machine, a: Arguments) -> Value:
    if a.values[1:]:
        return container("iterator", unmodelled_call(m, External("iter"), a))
    return a.get(0) if type_name(m, a.get(0)) == "iterator" else container("iterator", _given(m, a))


@FUNCTIONS("reversed")
def _reversed(m: Machine, a: Arguments) -> Value:
    found = _given(m, a)
    return make_iterator(m, found.items[::-1], found.filled)


@FUNCTIONS("next")
def _next(m: Machine, a: Arguments) -> Value:
    items, content = a.get(0), m.look(a.get(0))
    if type_name(m, items) in ("instance", "file"):
        found = invoke_method(m, items, "__next__", a.span)
    elif type(content) is List and content.filled is None:
        found = content.items[0] if content.items else ABSENT
        splice(m, items, slice(1), List([]))
    else:
        found = first_of(m, items, a.span)
    if a.values[1:]:
        return for_arms(m, found, lambda each: a.get(1) if each is ABSENT else each)
    return required(m, found, "StopIteration", a.span)


@FUNCTIONS("sum")
def _sum(m: Machine, a: Arguments) -> Value:
    found, total = _given(m, a, any_order=True), a.get(1, "start", ZERO)
    if found.filled:
        return m.derive(found, total, kind=None if family(m, total) == "list" else "number")
    for item in found.items:
        total = binary(m, a.span, Const("add"), total, item)
    return total


def _extreme(is_greatest: bool) -> Model:
    def pick(m: Machine, a: Arguments) -> Value:
        found = List(a.values) if a.values[1:] else _given(m, a, any_order="key" not in a.keywords)
        ordered = in_order(m, found, Arguments([], {**a.keywords, "reverse": Const(is_greatest)}, a.span))
        default = a.keywords.get("default", ABSENT)
        first = for_arms(m, item_of(m, ordered, ZERO, a.span), afresh)
        return required(m, for_arms(m, first, lambda each: default if each is ABSENT else each), "ValueError", a.span)

    return pick


@FUNCTIONS("type")
def _type(m: Machine, a: Arguments) -> Value:
    def kind_of(value: Value) -> Value:
        name = type_name(m, value)
        return class_of(m, value) or (External(str(name)) if name in _TYPES else m.derive(value))

    return unknown_module() if a.values[1:] else for_arms(m, a.get(0), kind_of)


@FUNCTIONS("issubclass")
def _issubclass(m: Machine, a: Arguments) -> Value:
    answer = inherits(m, a.get(0), a.get(1)) if is_exception_class(a.get(0)) or type(a.get(0)) is Class else None
    return Unknown(kind="boolean") if answer is None else Const(answer)


@FUNCTIONS("callable")
def _callable(m: Machine, a: Arguments) -> Value:
    def test(value: Value) -> Value:
        kind = type_name(m, value)
        if kind is None:
            return TRUE if type(value) is External and value.name in FUNCTIONS else Unknown(kind="boolean")
        return Const(kind in ("function", "type") or f"{kind}.__call__" in METHODS or has_method(m, value, "__call__"))

    return for_arms(m, a.get(0), test)


def _named_attribute(m: Machine, a: Arguments) -> Value:
    def find(key: Value) -> Value:
        name = known_text(key)
        return m.derive(a.get(0), key) if name is None else find_attribute(m, a.get(0), name, each_span(key, a.span))

    return m.each(a.get(1), find)


@FUNCTIONS("getattr")
def _getattr(m: Machine, a: Arguments) -> Value:
    found = _named_attribute(m, a)
    return or_default(m, found, a.get(2)) if a.values[2:] else required(m, found, "AttributeError", a.span)


@FUNCTIONS("hasattr")
def _hasattr(m: Machine, a: Arguments) -> Value:
    def test(found: Value) -> Value:
        is_guess = type(found) is Unknown or (type(found) is External and found.name not in FUNCTIONS)
        return m.truth(m.derive(found, kind="boolean")) if is_guess else is_present(m, found)

    return for_arms(m, _named_attribute(m, a), test)


@FUNCTIONS("setattr delattr")
def _setattr(m: Machine, a: Arguments) -> Value:
    def store(key: Value) -> Value:
        if (name := known_text(key)) is not None:
            return set_attribute(m, a.get(0), name, a.get(2), a.span)
        if type_name(m, a.get(0)) != "instance":
            m.gap(a.span, "an attribute with a computed name is set")
        hand_over(m, a.get(0))
        return NULL

    return m.each(a.get(1), store)


@FUNCTIONS("vars")
def _vars(m: Machine, a: Arguments) -> Value:
    return find_attribute(m, a.get(0), "__dict__", a.span) if a.values else unknown_module()


@FUNCTIONS("globals")
def _globals(m: Machine, a: Arguments) -> Value:
    *_, module = m.scope.chain()
    return Object({name: m.get(cell) for name, cell in module.names.items()})


FUNCTIONS.update(
    int=_converting(int),
    float=_converting(float),
    abs=_pure(abs, "number"),
    round=_pure(_round, "number"),
    divmod=_pure(divmod, None),
    pow=_pure(partial(calculate, "pow"), "number"),
    ord=_pure(ord, "number"),
    chr=_pure(chr, "string"),
    hex=_pure(hex, "string"),
    oct=_pure(oct, "string"),
    bin=_pure(bin, "string"),
    ascii=_pure(ascii, "string"),
    min=_extreme(is_greatest=False),
    max=_extreme(is_greatest=True),
)
FUNCTIONS.add("bool", lambda m, a: for_arms(m, m.truth(a.get(0)), lambda each: _as_boolean(each)))
FUNCTIONS.add("repr", lambda m, a: represented(m, a.get(0), a.span))
FUNCTIONS.add("format", lambda m, a: formatted(m, a.span, a.get(0), NULL, a.get(1, default=EMPTY)))
FUNCTIONS.add("list", lambda m, a: Cell(_given(m, a)))
FUNCTIONS.add("tuple", _given)
FUNCTIONS.add("set", lambda m, a: make_set(m, a.span, a.get(0, default=List([]))))
FUNCTIONS.add("frozenset", lambda m, a: make_set(m, a.span, a.get(0, default=List([])), "frozenset"))
FUNCTIONS.add("dict", lambda m, a: Cell(merged_arguments(m, a)))
FUNCTIONS.add("sorted", lambda m, a: Cell(in_order(m, _given(m, a, any_order="key" not in a.keywords), a)))
FUNCTIONS.add("any", lambda m, a: first_of(m, a.get(0), a.span, lambda item: item))
FUNCTIONS.add("all", lambda m, a: negate(m, a.span, first_of(m, a.get(0), a.span, partial(negate, m, a.span))))
FUNCTIONS.add("isinstance", lambda m, a: is_instance(m, a.get(0), a.get(1), a.span))
FUNCTIONS.add("id hash", lambda m, a: m.derive(*a.values, kind="number"))
FUNCTIONS.add("object", lambda m, a: Native("sentinel"))
FUNCTIONS.add("exit quit sys.exit", lambda m, a: exit_with(m, a.get(0, default=NULL), a.span))


def _as_boolean(value: Value) -> Value:
    if type(value) is not Const or type(value.value) is bool:
        return value
    return Const(bool(value.value), None, value.sources)


def sleep(m: Machine, a: Arguments) -> Value:
    seconds = known_or(m, a.get(0))
    if isinstance(seconds, int | float) and not m.context.in_background:
        m.note(Sleep(a.span, seconds))
    return NULL
