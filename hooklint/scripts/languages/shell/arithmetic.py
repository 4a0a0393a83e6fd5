"""The shell's arithmetic, on signed 64-bit integers."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Sequence
from functools import partial

from hooklint.core.source import Span
from hooklint.scripts.domain.effects import TwoNumbers
from hooklint.scripts.domain.values import (
    ABSENT,
    FALSE,
    TRUE,
    ZERO,
    Choice,
    Const,
    Input,
    Unknown,
    Value,
    Variable,
    identity,
    known_text,
    parts_of,
    span_of,
    wording,
)
from hooklint.scripts.interpreter.comparisons import COMPARISONS, tainted
from hooklint.scripts.interpreter.machine import Machine, evaluates
from hooklint.scripts.languages.shell.arithmetic_syntax import Expression, hole, integer, parse_expression
from hooklint.scripts.languages.shell.arrays import item_at, with_item
from hooklint.scripts.languages.shell.nodes import Arithmetic
from hooklint.scripts.languages.shell.runtime import ONE, inexact
from hooklint.scripts.languages.shell.variables import assign, attributes, lookup, require_set
from hooklint.scripts.languages.shell.words import text_of
from hooklint.scripts.library.paths import flatten

_MAX_DEPTH = 8  # of variables that hold expressions
_MAX_PAIRS = 24


def _divide(left: int, right: int) -> int:
    quotient = abs(left) // abs(right)
    return quotient if (left < 0) == (right < 0) else -quotient


_OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "%": lambda left, right: left - right * _divide(left, right),
    "**": lambda left, right: pow(left, right, 2**64),
    "<<": lambda left, right: left << right % 64,
    ">>": lambda left, right: left >> right % 64,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
}


def as_number(m: Machine, value: Value) -> Value:
    """An unknown text as a number. Whether that is 0 is another question than whether the text is empty."""
    if type(value) in (Input, Variable) or (type(value) is Unknown and value.kind == "number"):
        return value
    number = Unknown(value.sources, "number")
    number.question = m.host.question(("number", identity(value)))
    return m.choose(value, number, value) if type(value) is Unknown and value.kind is None else number


def _is_two_lines(m: Machine, text: Value) -> bool:
    """As from `grep -c x || echo 0`. Whatever is not known is taken for a number."""
    is_plain = all(type(part) is not Choice for part in parts_of(text))
    return is_plain and not m.host.is_exact and bool(re.fullmatch(r"[\d\u2026]+\n\d+", wording(text)))


def _for_each_text(m: Machine, value: Value, convert: Callable[[Value], Value]) -> Value:
    return m.map(value, lambda text: m.map(flatten(m, text), convert))


def has_two_numbers(m: Machine, value: Value) -> Value:
    return _for_each_text(m, value, lambda text: TRUE if _is_two_lines(m, text) else FALSE)


def note_two_zeros(m: Machine, value: Value, span: Span) -> None:
    are_zeros = _for_each_text(m, value, lambda text: TRUE if known_text(text) == "0\n0" else FALSE)
    if m.decided(are_zeros) is not False:
        m.note(TwoNumbers(span))


def decimal(m: Machine, value: Value) -> Value:
    """As `test` and `exit` read a number; `ABSENT` where the text is none."""

    def convert(each: Value) -> Value:
        if type(each) is Const and type(each.value) is int:
            return each
        text = known_text(each)
        if text is None:
            return ABSENT if _is_two_lines(m, each) else as_number(m, each)
        is_number = re.fullmatch(r"\s*[-+]?\d{1,18}[ \t]*", text, re.ASCII)
        return Const(int(text), span_of(each), each.sources) if is_number else ABSENT

    return _for_each_text(m, value, convert)


@evaluates(Arithmetic)
def _arithmetic(m: Machine, node: Arithmetic) -> Value:
    return calculate(m, [text_of(m, m.run(part), node.span) for part in node.parts], node.span)


def calculate(m: Machine, texts: Sequence[Value], span: Span, depth: int = 0) -> Value:
    """The value of the expression that these texts spell."""
    holes: list[Value] = []
    spelling = ""
    for part in (m.look(part) for text in texts for part in parts_of(text)):
        known = known_text(part)
        if known is None or (part.sources and integer(known) is not None and not spelling[-1:].isalnum()):
            is_decimal = spelling.endswith("10#")
            spelling += hole(len(holes))
            holes.append(decimal(m, part) if is_decimal else part)
        else:
            spelling += known
    expression = parse_expression(spelling) if depth < _MAX_DEPTH else None
    if expression is None:
        inexact(m, span, "this arithmetic may be an error")
        return m.derive(*texts, kind="number")
    return _Calculation(m, holes, span, depth).value(expression)


class _Calculation:
    def __init__(self, m: Machine, holes: list[Value], span: Span, depth: int) -> None:
        self.m = m
        self.holes = holes
        self.span = span
        self.depth = depth

    def value(self, node: Expression) -> Value:
        m, kind, operands = self.m, node.kind, node.operands
        if kind == "number":
            return Const(_wrapped(int(node.text)), self.span.find(node.text))
        if kind == "hole":
            return self.number(self.holes[int(node.text)])
        if kind == "variable":
            return self.load(node, self.key(node))
        if kind == "prefix":
            return self.signed(node.text, self.value(operands[0]))
        if kind == "conditional":
            return m.branch(self.value(operands[0]), lambda: self.value(operands[1]), lambda: self.value(operands[2]))
        if kind == "binary":
            return self.binary(node.text, *operands)
        key = self.key(operands[0])
        old = self.load(operands[0], key) if node.text else ZERO
        given = ONE if kind == "postfix" else self.value(operands[1])
        new = self.combine(node.text, old, given) if node.text else given
        self.store(operands[0].text, key, new)
        return old if kind == "postfix" else new

    def number(self, value: Value) -> Value:
        """A variable's text is itself an expression."""
        m = self.m

        def convert(each: Value) -> Value:
            if type(each) is Const and type(each.value) is not str:
                return each if type(each.value) is int else Const(0, None, each.sources)
            text = known_text(each)
            if text is None:
                return as_number(m, each)
            literal = integer(text.strip() or "0")
            if literal is None:
                return calculate(m, [each], self.span, self.depth + 1) if each is value else m.derive(each)
            return Const(_wrapped(literal), span_of(each), each.sources)

        value = flatten(m, value)
        return _for_each_text(m, value, convert)

    def key(self, variable: Expression) -> Value | None:
        if not variable.operands:
            return None
        m, index = self.m, variable.operands[0]
        if "A" not in attributes(m, variable.text):
            return self.value(index)
        if index.kind == "hole":
            return self.holes[int(index.text)]
        if index.operands:
            return m.derive(*self.holes, kind="string")
        return Const(index.text)

    def load(self, variable: Expression, key: Value | None) -> Value:
        m, span = self.m, self.span.find(variable.text)
        value = m.map(lookup(m, variable.text, span), lambda each: item_at(m, each, key or ZERO, span))
        if key is None:
            require_set(m, variable.text, value, span)
        return self.number(value)

    def store(self, name: str, key: Value | None, value: Value) -> None:
        m, span = self.m, self.span
        if key is not None:
            item = value
            value = m.map(lookup(m, name, span), lambda each: with_item(m, each, m.look(key), item, span))
        assign(m, name, value, span)

    def signed(self, sign: str, value: Value) -> Value:
        if sign == "!":
            return self.m.choose(value, ZERO, ONE)
        return value if sign == "+" else self.combine("-", ZERO if sign == "-" else Const(-1), value)

    def binary(self, name: str, left: Expression, right: Expression) -> Value:
        m, first = self.m, self.value(left)
        if name == "&&":
            return m.branch(first, lambda: m.choose(self.value(right), ONE, ZERO), lambda: ZERO)
        if name == "||":
            return m.branch(first, lambda: ONE, lambda: m.choose(self.value(right), ONE, ZERO))
        second = self.value(right)
        if name in COMPARISONS:
            truth = COMPARISONS[name](m, self.span, first, second)
            return tainted(m.choose(truth, ONE, ZERO), truth)
        return second if name == "," else self.combine(name, first, second)

    def combine(self, name: str, left: Value, right: Value) -> Value:
        m = self.m
        left, right = m.look(left), m.look(right)
        if left.size * right.size > (_MAX_PAIRS if m.host.is_exact else 1):
            return self.vague(name, left, right)
        return m.map(left, lambda one: m.map(right, partial(self.operate, name, one)))

    def operate(self, name: str, left: Value, right: Value) -> Value:
        if type(left) is not Const or type(right) is not Const:
            return self.vague(name, left, right)
        if (name in "/%" and not right.value) or (name == "**" and right.value < 0):
            inexact(self.m, self.span, "this arithmetic is an error")
            return self.vague(name, left, right)
        return Const(_wrapped(_OPERATIONS[name](left.value, right.value)), None, left.sources | right.sources)

    def vague(self, name: str, left: Value, right: Value) -> Value:
        """A count that goes up is not 0."""
        result = self.m.derive(left, right, kind="number")
        is_count = all(type(leaf) is not Const or leaf.value >= 0 for leaf in self.m.leaves(left))
        result.truthy = name == "+" and is_count and type(right) is Const and right.value > 0
        return result


def _wrapped(number: int) -> int:
    return (number + 2**63) % 2**64 - 2**63
