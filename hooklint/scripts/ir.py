"""The one statement language that every front end lowers to. A constant is its own node."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Literal

from hooklint.core.record import record
from hooklint.core.source import Span

Node = Any
Exit = Literal["return", "break", "continue", "throw", "exit"]


@record
class Name:
    name: str
    span: Span


@record
class Member:
    holder: Node
    key: Node
    span: Span


@record
class Unpack:
    """A target that takes a value apart: (key, target, default) each. A key of None takes what is left."""

    parts: Sequence[tuple[Node | None, Node, Node | None]]
    span: Span


@record
class Assign:
    target: Node
    value: Node
    declare: bool = False


@record
class Call:
    callee: Node
    arguments: Sequence[Node]
    keywords: Sequence[tuple[str | None, Node]]
    span: Span


@record
class Op:
    """A primitive: `function(machine, span, *values)`."""

    function: Callable[..., Any]
    arguments: Sequence[Node]
    span: Span


@record
class Form:
    """A primitive that evaluates its own operands: `function(machine, span, *operands)`."""

    function: Callable[..., Any]
    operands: Sequence[Any]
    span: Span


@record
class Spread:
    value: Node


@record
class Block:
    body: Sequence[Node]
    scoped: bool = False


@record
class Branch:
    test: Node
    then: Node | None
    otherwise: Node | None


@record
class Loop:
    """Runs `body` for each of `items`, or, without a target, while `items` is true."""

    target: Node | None
    items: Node
    body: Node


@record
class Handler:
    names: tuple[str, ...]  # the exception classes; empty for all
    target: Node | None
    body: Node
    catches_exit: bool = False


@record
class Try:
    body: Node
    handlers: Sequence[Handler]
    otherwise: Node | None = None
    final: Node | None = None


@record
class Jump:
    kind: Exit
    value: Node | None
    span: Span


class Function:
    """Its body is lowered on the first call, since most of a library is never called."""

    __slots__ = ("_lowered", "span", "binds_self", "is_property", "is_cached")

    def __init__(self, lower: Callable[[], tuple[Unpack, Node]], span: Span, binds_self: bool = False) -> None:
        self._lowered: Callable[[], tuple[Unpack, Node]] | tuple[Unpack, Node] = lower
        self.span = span
        self.binds_self = binds_self
        self.is_property = self.is_cached = False

    @property
    def lowered(self) -> tuple[Unpack, Node]:
        """The parameters and the body."""
        if callable(self._lowered):
            self._lowered = self._lowered()
        return self._lowered


@record
class Program:
    body: Node
    remarks: Sequence[tuple[str, Span, str]] = ()  # (kind, where, detail), for the trace


class ParseError(Exception):
    """`certain` says that the real interpreter rejects the program too."""

    def __init__(self, span: Span, message: str, certain: bool) -> None:
        super().__init__(message)
        self.span = span
        self.certain = certain
