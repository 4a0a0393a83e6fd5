"""The one statement language that every front end lowers to. A constant is its own node."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple

from hooklint.core.source import Span

Node = Any
Exit = Literal["return", "break", "continue", "throw", "exit"]


class Name(NamedTuple):
    name: str
    span: Span


class Member(NamedTuple):
    holder: Node
    key: Node
    span: Span


class Unpack(NamedTuple):
    """A target that takes a value apart: (key, target, default) each. A key of None takes what is left."""

    parts: Sequence[tuple[Node | None, Node, Node | None]]
    span: Span


class Assign(NamedTuple):
    target: Node
    value: Node
    declare: bool = False


class Call(NamedTuple):
    callee: Node
    arguments: Sequence[Node]
    keywords: Sequence[tuple[str | None, Node]]
    span: Span


class Op(NamedTuple):
    """A primitive: `function(machine, span, *values)`."""

    function: Callable[..., Any]
    arguments: Sequence[Node]
    span: Span


class Form(NamedTuple):
    """A primitive that evaluates its own operands: `function(machine, span, *operands)`."""

    function: Callable[..., Any]
    operands: Sequence[Any]
    span: Span


class Spread(NamedTuple):
    value: Node


class Block(NamedTuple):
    body: Sequence[Node]
    scoped: bool = False


class Branch(NamedTuple):
    test: Node
    then: Node | None
    otherwise: Node | None


class Loop(NamedTuple):
    """Runs `body` for each of `items`, or, without a target, while `items` is true."""

    target: Node | None
    items: Node
    body: Node


class Handler(NamedTuple):
    names: tuple[str, ...]  # the exception classes; empty for all
    target: Node | None
    body: Node
    catches_exit: bool = False


class Try(NamedTuple):
    body: Node
    handlers: Sequence[Handler]
    otherwise: Node | None = None
    final: Node | None = None


class Jump(NamedTuple):
    kind: Exit
    value: Node | None
    span: Span


class Function:
    """Its body is lowered on the first call, since most of a library is never called."""

    def __init__(self, lower: Callable[[], tuple[Unpack, Node]], span: Span, binds_self: bool = False) -> None:
        self._lower = lower
        self.span = span
        self.binds_self = binds_self
        self.is_property = self.is_cached = False

    @cached_property
    def lowered(self) -> tuple[Unpack, Node]:
        """The parameters and the body."""
        return self._lower()


class Program(NamedTuple):
    body: Node
    remarks: Sequence[tuple[str, Span, str]] = ()  # (kind, where, detail), for the trace


class ParseError(Exception):
    """`certain` says that the real interpreter rejects the program too."""

    def __init__(self, span: Span, message: str, certain: bool) -> None:
        super().__init__(message)
        self.span = span
        self.certain = certain
