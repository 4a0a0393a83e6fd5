"""Operators, and the conversions that they make."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from hooklint.core.source import Span
from hooklint.scripts.domain.choices import settle
from hooklint.scripts.domain.effects import Operator
from hooklint.scripts.domain.origins import Tag, reads
from hooklint.scripts.domain.values import (
    EMPTY,
    FALSE,
    TRUE,
    Const,
    External,
    Input,
    Json,
    List,
    Object,
    Pattern,
    Text,
    Unknown,
    Value,
    Variable,
    concat,
    constant,
    identity,
    known_text,
)
from hooklint.scripts.interpreter.comparisons import ask, for_pairs, judge, negate, tainted, test_sources
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import CLASS, freeze, is_never_sent, member
from hooklint.scripts.interpreter.operations import both, template, to_text
from hooklint.scripts.ir import Node
from hooklint.scripts.languages.javascript.errors import ERROR_TYPES
from hooklint.scripts.languages.javascript.primitives import (
    NAN,
    are_alike,
    are_identical,
    code_units,
    int32_of,
    is_number,
    normal_number,
    number_of,
    string_of,
)
from hooklint.scripts.languages.javascript.properties import enumerable, has_property
from hooklint.scripts.languages.javascript.runtime import LIBRARY
from hooklint.scripts.languages.javascript.values import (
    HIDDEN,
    HOLDS_CODE,
    Class,
    Count,
    Handle,
    is_function,
    is_nullish,
    kind_of,
    map_arms,
    no_value,
)
from hooklint.scripts.library.known import NotKnown, compute
from hooklint.scripts.library.lists import join_items

_MAX_PAIRS = 16
_PRIMITIVE_KINDS = ("string", "number", "boolean", "null", "undefined")
_NAMESPACES = ("", "process", "process.env", "console", "JSON", "Math", "Bun", "Deno")


def text_of(m: Machine, content: Value, span: Span) -> Value:
    """`String(value)`. Where the input is not known, an object stays one, so that a rule can name its fields."""
    if is_nullish(content):  # likely tested for
        return Const("null" if kind_of(content) == "null" else "undefined", None, content.sources | {Tag.GUESSED})
    if type(content) is Const:
        return Const(string_of(content.value), content.span, content.sources)
    if type(content) is List:
        return joined_text(m, content, Const(","), span)
    if isinstance(content, Handle):
        return content.text(m)
    if type(content) is Pattern and content.flags is not None:
        return concat(
            [Const("/"), member(m, content, Const("source"), span), Const("/" + "".join(sorted(content.flags)))]
        )
    if type(content) is Object and type(member(m, content, Const("toString"), span)) is External:
        if f"{HIDDEN}message" in content.fields:
            name, message = (to_text(m, member(m, content, Const(key), span), span) for key in ("name", "message"))
            return concat([name, EMPTY if known_text(message) == "" else Const(": "), message])
        if type(member(m, content, Const("valueOf"), span)) is External:
            return Const("[object Object]") if m.host.is_exact else Json(freeze(m, enumerable(content)), span, False)
    return Json(content, span, is_json=False) if type(content) is Input else m.derive(content, kind="string")


def joined_text(m: Machine, items: List, separator: Value, span: Span) -> Value:
    texts = [map_arms(m, item, lambda each: EMPTY if is_nullish(each) else each) for item in items.items]
    return join_items(m, List(texts, items.filled), separator, span)


def as_string(m: Machine, span: Span, *parts: Value) -> Value:
    """`String(value)`, and a template."""

    def convert(text: Value) -> Value:
        if not isinstance(text, Unknown) or text.kind in ("string", None):
            return text
        return Unknown(text.sources - HOLDS_CODE, "string", truthy=text.kind in ("number", "boolean"))

    return m.map(template(m, span, *parts), convert)


def as_primitive(m: Machine, value: Value, span: Span) -> Value:
    return m.map(value, lambda each: to_text(m, each, span) if type(each) in (List, Object) else each)


def _as_data(value: Value) -> Value:
    """A part of the library that has no model may be anything."""
    is_unknown = type(value) is External and "." in value.name and value.name not in (*_NAMESPACES, *ERROR_TYPES)
    return Unknown() if is_unknown and getattr(value, "name", "") not in LIBRARY.functions else value


def type_name(m: Machine, span: Span, value: Value) -> Value:
    def name(content: Value) -> Value:
        kind = kind_of(content)
        if type(content) is External and _as_data(content) is content:
            kind = (
                "object" if content.name in _NAMESPACES else "function" if content.name in LIBRARY.functions else None
            )
        if type(content) is Variable:
            return m.choose(content, Const("string"), Const("undefined"))
        if kind is None:
            some = Unknown(content.sources - HOLDS_CODE, "string", truthy=True)
            return m.choose(content, some, Const("undefined")) if is_never_sent(content) else some
        return Const("object" if kind in ("array", "null", "regexp") else kind, None, content.sources - HOLDS_CODE)

    return m.map(value, name)


def logical_and(m: Machine, span: Span, left: Node, right: Node) -> Value:
    if not m.host.is_exact:
        return both(m, span, left, right)
    first = m.run(left)
    return m.branch(first, lambda: m.run(right), lambda: first)


# Equality


def equals(m: Machine, span: Span, left: Value, right: Value, is_strict: bool = True) -> Value:
    if left.size * right.size > 200:
        return m.truth(m.derive(left, right, kind="boolean"))
    left, right = settle(left, m.state.facts), settle(right, m.state.facts)
    return map_arms(m, left, lambda one: map_arms(m, right, lambda other: _equals(m, one, other, is_strict, span)))


def _is_reference(value: Value) -> bool:
    return not isinstance(value, Const | Text | Json | Unknown)


def _equals(m: Machine, one: Value, other: Value, is_strict: bool, span: Span) -> Value:
    if type(one) is External and type(other) is External and one.name == other.name:
        return TRUE
    one, other = _as_data(one), _as_data(other)
    if _is_reference(other) or (type(one) is Const and isinstance(other, Unknown)):
        one, other = other, one
    if _is_reference(one):
        if isinstance(other, Unknown) and other.kind not in _PRIMITIVE_KINDS:
            return m.truth(m.derive(one, other, kind="boolean"))
        if is_strict or _is_reference(other) or is_nullish(other):
            return TRUE if one is other else FALSE
        return equals(m, span, to_text(m, one, span), other, is_strict)
    is_open = type(one) is Unknown or type(one) is Count or type(one) is Text
    if is_open and type(other) is Const and not constant(one) and (answer := _against(m, one, other, is_strict, span)):
        return answer
    return judge(m, "equals", one, other, span, are_identical if is_strict else are_alike)


def _against(m: Machine, unknown: Value, literal: Const, is_strict: bool, span: Span) -> Value | None:
    """An unknown value that is false need not be this very constant."""
    kind = kind_of(unknown)
    if type(unknown) is Count and is_number(literal.value) and literal.value < 0:
        return FALSE
    if kind == kind_of(literal) or (literal.value and kind is None):
        return None
    if kind is not None and not reads(unknown.sources, "env") and (is_strict or is_nullish(literal)):
        return tainted(FALSE, unknown)
    is_equal = ask(m, (identity(unknown), identity(literal), is_strict), test_sources(m, unknown, literal, span))
    return m.choose(unknown, FALSE, is_equal) if is_strict or is_nullish(literal) else is_equal


def _order(op: Operator, if_unordered: bool, one: Any, other: Any) -> bool:
    if type(one) is type(other) is str:
        one, other = code_units(one), code_units(other)
    else:
        one, other = number_of(one), number_of(other)
        if math.isnan(one) or math.isnan(other):
            return if_unordered
    return bool(one < other if op == "less" else one > other)


def _compare(op: Operator, is_negated: bool, m: Machine, span: Span, left: Value, right: Value) -> Value:
    def test(one: Value, other: Value) -> Value:
        bound = other.value if type(other) is Const and is_number(other.value) else 1
        if type(one) is Count and (bound < 0 or (bound == 0 and op == "less")):
            return FALSE if op == "less" else TRUE
        return judge(m, op, one, other, span, partial(_order, op, is_negated))

    answer = for_pairs(m, as_primitive(m, left, span), as_primitive(m, right, span), test)
    return negate(m, span, answer) if is_negated else answer


def instance_of(m: Machine, span: Span, value: Value, wanted: Value) -> Value:
    name = wanted.name if type(wanted) is External else None

    def test(content: Value) -> Value:
        kind = kind_of(content)
        if kind in _PRIMITIVE_KINDS:
            return FALSE
        if isinstance(content, Unknown | External) or not is_function(wanted):
            return m.derive(content, kind="boolean")
        if type(content) is Object and CLASS in content.fields and name != "Object":
            return _descends(m, content.fields[CLASS], wanted)
        builtin = {"array": "Array", "regexp": "RegExp", "function": "Function"}.get(kind or "", "")
        own = content.type_name if isinstance(content, Handle) else builtin
        return Unknown(kind="boolean") if isinstance(content, Handle) and not own else Const(name in ("Object", own))

    return m.map(value, test)


def _descends(m: Machine, kind: Value | None, wanted: Value) -> Value:
    while type(kind) is Class and kind is not wanted:
        kind = kind.parent
    if kind is wanted or kind is None:
        return FALSE if kind is None else TRUE
    if type(kind) is External and kind.name in ERROR_TYPES:
        return Const(type(wanted) is External and wanted.name in ("Error", kind.name))
    return m.derive(kind, kind="boolean")


# Arithmetic


def _divide(one: float, other: float) -> float:
    if other != 0:
        return one / other
    return NAN if one == 0 or math.isnan(one) else math.copysign(math.inf, one) * math.copysign(1, other)


def _power(base: float, exponent: float) -> float:
    if type(base) is not int or type(exponent) is not int or not 0 <= exponent <= 64 or abs(base**exponent) > 2**64:
        raise NotKnown  # engines round it in their own ways
    return int(base**exponent)


ARITHMETIC: dict[str, Callable[[Any, Any], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": lambda one, other: float(one) * other,
    "/": _divide,
    "%": lambda one, other: math.fmod(one, other) if other != 0 and math.isfinite(one) else NAN,
    "**": _power,
    "&": lambda one, other: int32_of(one) & int32_of(other),
    "|": lambda one, other: int32_of(one) | int32_of(other),
    "^": lambda one, other: int32_of(one) ^ int32_of(other),
    "<<": lambda one, other: int32_of((int32_of(one) << (int32_of(other) & 31)) % 2**32),
    ">>": lambda one, other: int32_of(one) >> (int32_of(other) & 31),
    ">>>": lambda one, other: int32_of(one) % 2**32 >> (int32_of(other) & 31),
}


def calculate(symbol: str, m: Machine, span: Span, left: Value, right: Value) -> Value:
    def apply(one: Any, other: Any) -> float:
        return normal_number(ARITHMETIC[symbol](number_of(one), number_of(other)))

    left, right = m.look(left), m.look(right)
    if left.size * right.size <= _MAX_PAIRS:
        result = m.map(right, lambda other: compute(m, apply, left, other, kind="number"))
        if not isinstance(result, Unknown):
            return result
    # A count that has gone up is not zero. That it may have been negative matters only in a known run.
    has_grown = symbol == "+" and type(right) is Const and type(right.value) is int and right.value > 0
    return Unknown(m.derive(left, right, kind="number").sources, "number", truthy=has_grown and not m.host.is_exact)


def plus(m: Machine, span: Span, left: Value, right: Value) -> Value:
    sides = [{kind_of(m.look(leaf)) for leaf in m.leaves(m.look(side))} for side in (left, right)]
    numeric = {"number", "boolean", "null", "undefined"}
    if sides[0] | sides[1] <= numeric:
        return calculate("+", m, span, left, right)
    if any(kinds.isdisjoint({*numeric, None}) for kinds in sides):
        return as_string(m, span, left, right)
    if 1 < left.size * right.size <= _MAX_PAIRS:
        return m.map(left, lambda one: m.map(right, lambda other: plus(m, span, one, other)))
    return m.derive(left, right)


def to_number(m: Machine, span: Span, value: Value) -> Value:
    return m.map(value, lambda each: each if kind_of(each) == "number" else compute(m, number_of, each, kind="number"))


BINARY: dict[str, Callable[[Machine, Span, Value, Value], Value]] = {
    **{symbol: partial(calculate, symbol) for symbol in ARITHMETIC},
    "+": plus,
    "===": equals,
    "==": partial(equals, is_strict=False),
    "!==": lambda m, span, left, right: negate(m, span, equals(m, span, left, right)),
    "!=": lambda m, span, left, right: negate(m, span, equals(m, span, left, right, is_strict=False)),
    "<": partial(_compare, "less", False),
    ">": partial(_compare, "greater", False),
    "<=": partial(_compare, "greater", True),
    ">=": partial(_compare, "less", True),
    "in": lambda m, span, key, holder: has_property(m, holder, key, span),
    "instanceof": instance_of,
}
UNARY: dict[str, Callable[[Machine, Span, Value], Value]] = {
    "!": negate,
    "+": to_number,
    "-": lambda m, span, value: calculate("*", m, span, value, Const(-1)),
    "~": lambda m, span, value: calculate("^", m, span, value, Const(-1)),
    "typeof": type_name,
    "void": no_value,
}
