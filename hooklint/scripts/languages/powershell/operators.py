"""The operators."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable
from functools import cache, partial, reduce
from typing import Any

from hooklint.core.source import Span
from hooklint.scripts.domain.values import (
    EMPTY,
    FALSE,
    NULL,
    TRUE,
    ZERO,
    Cell,
    Choice,
    Const,
    External,
    Json,
    List,
    Object,
    Text,
    Unknown,
    Value,
    concat,
    known_text,
    span_of,
)
from hooklint.scripts.interpreter.comparisons import for_pairs, negate, tainted
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import combine
from hooklint.scripts.interpreter.operations import either, joined_lists, template, to_text, type_of
from hooklint.scripts.ir import Node
from hooklint.scripts.languages.powershell.comparing import ORDERS, Binary, comparison_operator, membership_operator
from hooklint.scripts.languages.powershell.conversions import (
    Failure,
    as_boolean,
    cast,
    items_of,
    may_be_many,
    plain_number,
    whole_number,
)
from hooklint.scripts.languages.powershell.errors import fail
from hooklint.scripts.languages.powershell.regular import regex, replaced, split_by
from hooklint.scripts.languages.powershell.runtime import HASHTABLE, TABLES, is_null, is_void, kind_of
from hooklint.scripts.library.known import NotKnown, compute
from hooklint.scripts.library.lists import join_items

_MAX_LENGTH = 2000  # of a range, or of a text that is repeated
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda left, right: left // right if left % right == 0 else left / right,
    "%": lambda left, right: type(left + right)(math.fmod(left, right)),
    "-band": lambda left, right: round(left) & round(right),
    "-bor": lambda left, right: round(left) | round(right),
    "-bxor": lambda left, right: round(left) ^ round(right),
}
_TYPES = {
    "string": ("string",),
    "boolean": ("bool", "boolean", "valuetype"),
    "array": ("array", "object[]", "ilist", "icollection"),
    "object": ("pscustomobject", "psobject"),
    "table": ("hashtable", "idictionary", "icollection"),
    "null": (),
}
_PLACEHOLDER = re.compile(r"(\{\{|\}\})|\{(\d+)([,:][^{}]*)?\}")


def _rewriting(name: str, heeds_case: bool) -> Binary:
    def rewrite(m: Machine, span: Span, left: Value, right: Value) -> Value:
        operands = m.look(right)
        first, *more = operands.items if type(operands) is List and operands.items else (right,)
        pattern = regex(m, first, None if more[1:] else "" if heeds_case else "i", span)

        def one(subject: Value) -> Value:
            if name == "split":
                return split_by(m, span, subject, pattern, *more[:1])
            return replaced(m, span, subject, pattern, more[0] if more else EMPTY)

        def of_arm(content: Value) -> Value:
            if type(content) is not List:
                return one(content)
            results = [one(item) for item in content.items]
            if name == "replace":
                return List(results, content.filled)
            whole = reduce(partial(joined_lists, m), (items_of(m, each) for each in results), List([]))
            return whole if content.filled is None else List(whole.items, content.filled)

        return m.map(left, of_arm)

    return rewrite


def _arithmetic(name: str) -> Binary:
    def calculate(left: Any, right: Any) -> Any:
        if name == "*" and type(left) is str and len(left) * plain_number(right) <= _MAX_LENGTH:
            return left * round(plain_number(right))
        if name not in _ARITHMETIC or (name == "*" and type(left) not in (int, float)):
            raise NotKnown
        result = _ARITHMETIC[name](plain_number(left), plain_number(right))
        if abs(result) >= 2**53:
            raise NotKnown
        return result

    def of_arms(m: Machine, left: Value, right: Value) -> Value:
        is_repetition = name == "*" and (type(left) is List or _is_text(left))
        result = compute(m, calculate, left, right, kind=None if is_repetition else "number")
        if type(result) is Unknown and m.host.is_exact:
            m.risk()
        return result

    def apply(m: Machine, span: Span, left: Value, right: Value) -> Value:
        try:
            return for_pairs(m, left, right, partial(of_arms, m))
        except (Failure, ZeroDivisionError, ValueError):
            is_certain = Choice not in (type(m.look(left)), type(m.look(right)))
            return fail(m, span) if is_certain else m.derive(left, right, kind="number")

    return apply


_SUM = _arithmetic("+")


def _is_text(content: Value) -> bool:
    is_unknown_text = isinstance(content, Unknown) and content.kind == "string"
    return is_unknown_text or type(content) in (Text, Json) or known_text(content) is not None


def plus(m: Machine, span: Span, left: Value, right: Value) -> Value:
    """The left side's type decides what is meant."""
    arms = [m.look(leaf) for leaf in m.leaves(m.look(left))]
    if all(map(_is_text, arms)):
        return template(m, span, left, right)
    if all(type(arm) is Const and type(arm.value) in (int, float) for arm in arms):
        return _counted(m, _SUM(m, span, left, right), right)

    def add(content: Value) -> Value:
        if is_null(content):
            return right
        if type(content) is List:
            return joined_lists(m, content, items_of(m, right))
        if kind_of(content) in TABLES:
            return Cell(combine(m, content, right))
        if _is_text(content) or (isinstance(content, Unknown) and content.kind != "number" and _is_text(right)):
            return template(m, span, content, right)
        return _counted(m, m.derive(content, right, kind=getattr(content, "kind", None)), right)

    return m.map(left, add)


def _counted(m: Machine, total: Value, added: Value) -> Value:
    """A counter that has gone up is not zero."""
    if type(total) is Unknown and type(added) is Const and type(added.value) is int and added.value > 0:
        total.truthy = not m.host.is_exact
    return total


def formatted(m: Machine, span: Span, pattern: Value, given: Value) -> Value:
    text, values = known_text(m.look(pattern)), m.look(given)
    items = values.items if type(values) is List else (given,)
    if text is None or (type(values) is List and values.filled is not None) or (may_be_many(values) and "{1" in text):
        return m.derive(pattern, given, kind="string")
    if re.search("[{}]", _PLACEHOLDER.sub("", text)):
        return fail(m, span)
    parts: list[Value] = []
    position = 0
    for found in _PLACEHOLDER.finditer(text):
        parts.append(Const(text[position : found.start()] + (found[1] or "")[:1], span_of(pattern), pattern.sources))
        position = found.end()
        if found[2] and int(found[2]) >= len(items):
            return fail(m, span)
        if found[2]:
            item = items[int(found[2])]
            parts.append(m.derive(item, kind="string") if found[3] else to_text(m, item, span))
    return concat([*parts, Const(text[position:], span_of(pattern))])


def _range(m: Machine, span: Span, left: Value, right: Value) -> Value:
    first, last = whole_number(m, left), whole_number(m, right)
    if first is None or last is None or abs(first - last) > _MAX_LENGTH:
        return List([m.derive(left, right, kind="number")], TRUE)
    direction = 1 if last >= first else -1
    return List(map(Const, range(first, last + direction, direction)))


def joined(m: Machine, span: Span, items: Value, separator: Value = EMPTY) -> Value:
    between = to_text(m, separator, span)

    def join(content: Value) -> Value:
        return join_items(m, content, between, span) if type(content) is List else to_text(m, content, span)

    return m.map(items, join)


def _is(m: Machine, span: Span, value: Value, kind: Value) -> Value:
    name = kind.name if type(kind) is External else None

    def test(content: Value) -> Value:
        own = "null" if is_void(content) else known_text(type_of(m, content))
        if type(content) is Object and kind_of(content) is not None:
            own = "table" if kind_of(content) is HASHTABLE else None
        if own == "number" and name in ("string", "array", "hashtable", "bool"):
            return FALSE
        is_doubtful = (type(content) is List and content.filled is not None) or (
            name in _TYPES["object"] and own != "object"
        )
        if own not in _TYPES or is_doubtful or not any(name in names for names in _TYPES.values()):
            return m.truth(m.derive(content, kind="boolean"))
        return tainted(TRUE if name in _TYPES[own] else FALSE, content)

    return m.map(value, test)


def _as(m: Machine, span: Span, value: Value, kind: Value) -> Value:
    if type(kind) is not External or kind.name in ("hashtable", "scriptblock"):
        return m.derive(value)
    try:
        return cast(m, value, kind.name, span)
    except Failure:
        return NULL


_OTHERS: dict[str, Binary] = {
    "+": plus,
    "-f": formatted,
    "..": _range,
    "-join": joined,
    "-is": _is,
    "-isnot": lambda m, span, value, kind: negate(m, span, _is(m, span, value, kind)),
    "-as": _as,
    "-xor": lambda m, span, left, right: m.choose(left, negate(m, span, right), as_boolean(m, right)),
}


@cache
def binary_operator(written: str) -> Binary:
    if written in _OTHERS:
        return _OTHERS[written]
    has_prefix = written[1:2] in ("i", "c") and written not in ("-in", "-contains")
    name, heeds_case = written[1 + has_prefix :], has_prefix and written[1] == "c"
    if name in ORDERS or name.endswith(("like", "match")):
        return comparison_operator(name, heeds_case)
    if name in ("contains", "notcontains", "in", "notin"):
        return membership_operator(name, heeds_case)
    return _rewriting(name, heeds_case) if name in ("replace", "split") else _arithmetic(written)


def _and(m: Machine, span: Span, left: Node, right: Node) -> Value:
    first = m.run(left)
    return m.branch(first, lambda: as_boolean(m, m.run(right)), lambda: tainted(FALSE, first))


def _or(m: Machine, span: Span, left: Node, right: Node) -> Value:
    first = m.run(left)
    return m.branch(first, lambda: tainted(TRUE, first), lambda: as_boolean(m, m.run(right)))


def _words(m: Machine, span: Span, value: Value) -> Value:
    return compute(m, lambda text: tuple(text.split() or [""]), to_text(m, value, span))


SHORT_CIRCUITS: dict[str, Callable[..., Value]] = {"-and": _and, "-or": _or, "??": partial(either, only_null=True)}
UNARY_OPERATORS: dict[str, Callable[[Machine, Span, Value], Value]] = {
    **dict.fromkeys(("!", "-not"), negate),
    **dict.fromkeys(("-split", "-isplit", "-csplit"), _words),
    "-join": joined,
    "-bnot": lambda m, span, value: m.derive(value, kind="number"),
    "-": lambda m, span, value: binary_operator("-")(m, span, ZERO, value),
    "+": lambda m, span, value: _SUM(m, span, ZERO, value),
}
