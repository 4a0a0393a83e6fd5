"""Parses the text of an arithmetic expression."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Literal, NamedTuple

_TOKEN = r"\0\d+\0|\d[\w#@]*|[A-Za-z_]\w*|\+\+|--|\*\*|&&|\|\||(?:<<|>>|[-+*/%&|^<>=!])=?|\S"
_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %", "**")
_PRECEDENCE = {name: level for level, names in enumerate(_LEVELS) for name in names.split()}
_ASSIGNMENTS = frozenset(("=", "+=", "-=", "*=", "/=", "%=", "<<=", ">>=", "&=", "|=", "^="))


class Expression(NamedTuple):
    """`text` is an operator, a variable's name, or the digits of a number or of a hole's index."""

    kind: Literal["number", "hole", "variable", "prefix", "postfix", "binary", "assignment", "conditional"]
    text: str
    operands: tuple[Expression, ...] = ()


def hole(index: int) -> str:
    """Stands in the text for a value that is not known."""
    return f"\0{index}\0"


@lru_cache(1024)
def parse_expression(text: str) -> Expression | None:
    """None if it is not valid."""
    parser = _Parser(re.findall(_TOKEN, text.replace("10#\0", "\0").replace('"', ""), re.ASCII) or ["0"])
    try:
        expression = parser.sequence()
    except ValueError:
        return None
    return None if parser.tokens else expression


def integer(text: str) -> int | None:
    """A literal in any base up to 36, with its sign."""
    found = re.fullmatch(r"\s*([-+]?)(?:(\d{1,2})#|(0[xX])|(?=(0)|\d))([\da-zA-Z]{1,64})\s*", text, re.ASCII)
    if not found:
        return None
    try:
        return int(found[1] + found[5], int(found[2] or 0) or (16 if found[3] else 8 if found[4] else 10))
    except ValueError:
        return None


class _Parser:
    def __init__(self, tokens: list[str]) -> None:
        self.tokens = tokens[::-1]

    def peek(self) -> str:
        return self.tokens[-1] if self.tokens else ""

    def take(self, *wanted: str) -> str:
        return self.tokens.pop() if self.peek() in wanted else ""

    def closed(self, closing: str) -> Expression:
        inner = self.sequence()
        if not self.take(closing):
            raise ValueError
        return inner

    def sequence(self) -> Expression:
        left = self.assignment()
        while self.take(","):
            left = Expression("binary", ",", (left, self.assignment()))
        return left

    def assignment(self) -> Expression:
        left = self.binary(0)
        if self.take("?"):
            return Expression("conditional", "?", (left, self.closed(":"), self.assignment()))
        if left.kind == "variable" and self.peek() in _ASSIGNMENTS:
            return Expression("assignment", self.tokens.pop()[:-1], (left, self.assignment()))
        return left

    def binary(self, least: int) -> Expression:
        left = self.unary()
        while True:
            if doubled := self.take("++", "--"):  # after a number, these are two signs
                self.tokens += doubled
            if _PRECEDENCE.get(self.peek(), -1) < least:
                return left
            name = self.tokens.pop()
            left = Expression("binary", name, (left, self.binary(_PRECEDENCE[name] + (name != "**"))))

    def unary(self) -> Expression:
        if sign := self.take("++", "--", "!", "~", "+", "-"):
            operand = self.unary()
            if len(sign) == 1:
                return Expression("prefix", sign, (operand,))
            is_variable = operand.kind == "variable"
            return Expression("assignment", sign[0], (operand, Expression("number", "1"))) if is_variable else operand
        operand = self.primary()
        if operand.kind == "variable" and (step := self.take("++", "--")):
            return Expression("postfix", step[0], (operand,))
        return operand

    def primary(self) -> Expression:
        token = self.tokens.pop() if self.tokens else ""
        if token == "(":
            return self.closed(")")
        if len(token) > 2 and token[0] == "\0":
            return Expression("hole", token[1:-1])
        if token.isidentifier():
            return Expression("variable", token, (self.closed("]"),) if self.take("[") else ())
        if (value := integer(token)) is None:
            raise ValueError
        return Expression("number", str(value))
