"""The one statement language that every front end lowers to. A constant is its own node."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Literal

from hooklint.core.record import record
from hooklint.core.source import Span

Exit = Literal["return", "break", "continue", "throw", "exit"]
Operation = Callable[..., object]  # gives a value; its name is the operation's


class Node:
    __slots__ = ()
    __match_args__: tuple[str, ...] = ()


@record
class Name(Node):
    name: str
    span: Span


@record
class Member(Node):
    holder: Node
    key: Node
    span: Span


Part = tuple[Node | None, Node | None, Node | None]


@record
class Unpack(Node):
    """A target that takes a value apart: (key, target, default) each. A key of None takes what is left."""

    parts: Sequence[Part]
    span: Span


@record
class Assign(Node):
    """A `Form` as the target gets the value as its last operand."""

    target: Node | None
    value: Node
    declare: bool = False


@record
class Call(Node):
    callee: Node
    arguments: Sequence[Node]
    keywords: Sequence[tuple[str | None, Node]]
    span: Span


@record
class Op(Node):
    """A primitive: `operation(machine, span, *values)`."""

    operation: Operation
    arguments: Sequence[Node]
    span: Span


@record
class Form(Node):
    """A primitive that evaluates its own operands: `operation(machine, span, *operands)`."""

    operation: Operation
    operands: Sequence[object]
    span: Span


@record
class Spread(Node):
    value: Node


@record
class Block(Node):
    body: Sequence[Node | None]
    scoped: bool = False


@record
class Branch(Node):
    test: Node
    then: Node | None
    otherwise: Node | None


@record
class Each(Node):
    """Runs `body` for each of `items`, and then `otherwise` unless the loop was broken."""

    target: Node | None
    items: Node
    body: Node
    otherwise: Node | None = None
    declare: bool = False


@record
class While(Node):
    """`step` runs after each round, also after `continue`. Without `tests_first`, the first round is certain."""

    test: Node
    body: Node
    span: Span
    step: Node | None = None
    otherwise: Node | None = None
    tests_first: bool = True


@record
class Handler(Node):
    kinds: Node | None  # what it catches, for the language to judge; None for everything
    target: Node | None
    body: Node | None


@record
class Try(Node):
    body: Node
    handlers: Sequence[Handler]
    otherwise: Node | None = None
    final: Node | None = None


@record
class Jump(Node):
    """The value of `break` and `continue` is the number of loops to leave, if that is more than one."""

    kind: Exit
    value: Node | None
    span: Span


class Function(Node):
    """Its body is lowered on the first call, since most of a library is never called."""

    __slots__ = ("_lowered", "span", "name", "binds_self", "is_property")
    __match_args__ = ("name", "lowered")

    def __init__(
        self, lower: Callable[[], tuple[Unpack, Node]], span: Span, binds_self: bool = False, name: str = ""
    ) -> None:
        self._lowered: Callable[[], tuple[Unpack, Node]] | tuple[Unpack, Node] = lower
        self.span = span
        self.name = name
        self.binds_self = binds_self
        self.is_property = False

    @property
    def lowered(self) -> tuple[Unpack, Node]:
        """The parameters and the body."""
        if callable(self._lowered):
            self._lowered = self._lowered()
        return self._lowered


class ParseError(Exception):
    """`certain` says that the real interpreter rejects the program too."""

    def __init__(self, span: Span, message: str, certain: bool) -> None:
        super().__init__(message)
        self.span = span
        self.certain = certain


def _contents(item: object) -> Iterator[object]:
    """The fields of a node, with sequences flattened and spans left out."""
    fields = [getattr(item, name) for name in item.__match_args__] if isinstance(item, Node) else item
    assert isinstance(fields, list | tuple)
    for field in fields:
        if type(field) in (list, tuple):
            yield from _contents(field)
        elif type(field) is not Span:
            yield field


def walk(node: Node) -> Iterator[Node]:
    """The node and all below it."""
    yield node
    for field in _contents(node):
        if isinstance(field, Node):
            yield from walk(field)


def show(node: Node, indent: str = "") -> str:
    """The tree as text, a node to a line."""
    fields = [field for field in _contents(node) if field is not None]
    labels = [getattr(field, "__name__", None) or repr(field) for field in fields if not isinstance(field, Node)]
    below = (show(field, f"{indent}  ") for field in fields if isinstance(field, Node))
    return "\n".join([" ".join([indent + type(node).__name__, *labels]), *below])
