"""The values that only JavaScript has, and what kind of thing any value is."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache

from hooklint.core.source import Span
from hooklint.scripts import ir
from hooklint.scripts.domain.choices import spread
from hooklint.scripts.domain.origins import NOTHING, Sources, Tag
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.scopes import Closure
from hooklint.scripts.domain.values import (
    ABSENT,
    MISSING,
    Cell,
    Choice,
    Const,
    External,
    Json,
    List,
    Missing,
    Pattern,
    Text,
    Unknown,
    Value,
)
from hooklint.scripts.interpreter.machine import Machine, evaluates

HIDDEN = "\0"  # starts the name of a field that is not enumerable
SETTER = f"{HIDDEN}set "
UNDEFINED = Const(MISSING)  # as the value of a field that exists; ABSENT is for one that does not
SPARSE = Const(MISSING)  # a hole in an array
NO_PROTOTYPE = f"{HIDDEN}no prototype"  # a field of `Object.create(null)`
HOLDS_CODE: Sources = frozenset([Tag.CODE])


class Routine(ir.Function):
    __slots__ = ("is_async", "is_generator")
    is_async: bool
    is_generator: bool


@evaluates(Routine)
def _routine(m: Machine, routine: Routine) -> Value:
    m.closures += 1
    return Closure(routine, m.scope)


class Native(Value):
    """A function that the library has made, such as the `resolve` of a promise."""

    __slots__ = ("run",)

    def __init__(self, run: Callable[[Machine, Arguments], Value]) -> None:
        self.run = run
        self.sources = HOLDS_CODE


class Class(Value):
    """Its static members and its prototype are its properties. `fields` is a function that sets those of `this`."""

    __slots__ = ("name", "parent", "constructor", "fields")

    def __init__(self, name: str, parent: Value | None) -> None:
        self.name = name
        self.parent = parent
        self.constructor: Value | None = None
        self.fields: Value | None = None
        self.sources = HOLDS_CODE


class Count(Unknown):
    """A whole number that is not negative."""

    __slots__ = ()


class Awaited(Arguments):
    """Those of a call that stands directly after `await`."""

    __slots__ = ()


class Handle(Value):
    """An object of the library's. A method `setEncoding` is `do_set_encoding`, and a property `size` is `get_size`."""

    type_name = ""  # for `instanceof`
    sources = NOTHING

    def method(self, name: str) -> Callable[[Machine, Arguments], Value] | None:
        return getattr(self, f"do_{_snake_case(name)}", None)

    def attribute(self, m: Machine, name: str, span: Span) -> Value:
        if getter := getattr(self, f"get_{_snake_case(name)}", None):
            found: Value = getter(m)
            return found
        method = self.method(name)
        return Native(method) if method else Unknown(self.sources)

    def items(self, m: Machine, span: Span) -> List:
        """What a loop over it gets."""
        return List([Unknown(self.sources)], Unknown(self.sources))

    def text(self, m: Machine) -> Value:
        return m.derive(self, kind="string")


@cache
def _snake_case(name: str) -> str:
    return re.sub(r"[A-Z]+", r"_\g<0>", name).lower()


_KINDS: dict[type, str] = {Text: "string", Json: "string", List: "array", Pattern: "regexp"}
_KINDS |= dict.fromkeys((Closure, Native, Class), "function")
_PRIMITIVES: dict[type, str] = {str: "string", bool: "boolean", type(None): "null", Missing: "undefined"}


def kind_of(content: Value) -> str | None:
    """Like `typeof`, but with `null`, `array` and `regexp`. None if it is not known."""
    if type(content) is Const:
        return _PRIMITIVES.get(type(content.value), "number")
    if isinstance(content, Unknown):
        return "number" if content.kind == "integer" else content.kind
    return None if type(content) is External else _KINDS.get(type(content), "object")


def is_nullish(value: Value) -> bool:
    return type(value) is Const and (value.value is None or value.value is MISSING)


def is_undefined(value: Value) -> bool:
    return type(value) is Const and value.value is MISSING


def is_function(value: Value) -> bool:
    return type(value) in (Closure, Native, Class, External)


def map_arms(m: Machine, value: Value, change: Callable[[Value], Value]) -> Value:
    """Like `m.map`, but a mutable object is passed as itself, and not as its content."""
    return spread(value, change, m.state.facts) if type(value) is Choice else change(value)


def without_arms(value: Value, is_unwanted: Callable[[Value], bool]) -> Value:
    """For a path that cannot have taken these arms. If all are unwanted, one is left."""
    if type(value) is not Choice:
        return value
    arms = [(mask, without_arms(arm, is_unwanted)) for mask, arm in value.arms]
    kept = [(mask, arm) for mask, arm in arms if not is_unwanted(arm)] or arms[:1]
    if len(kept) == 1:
        return kept[0][1]
    return value if tuple(kept) == value.arms else Choice(value.question, tuple(kept), value.sources)


def as_field(m: Machine, value: Value) -> Value:
    return map_arms(m, value, lambda each: UNDEFINED if each is ABSENT else each)


def new_array(items: list[Value], filled: Value | None = None) -> Cell:
    return Cell(List(items, filled))


def some_object(sources: Sources = NOTHING) -> Unknown:
    return Unknown(sources, "object", truthy=True)


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def no_value(*_: object) -> Value:
    return ABSENT
