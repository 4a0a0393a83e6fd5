"""The syntax tree of a jq program. Names are resolved by the parser, so a node points at what it names."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from hooklint.core.record import record
from hooklint.core.source import Span


@record
class Node:
    span: Span


@record
class Binding:
    """A variable, or a parameter of a function."""

    name: str


@record
class Definition:
    name: str
    parameters: Sequence[Binding]
    body: Node


@record
class Program:
    body: Node
    free_variables: Sequence[Variable]  # which the command line has to define
    is_portable: bool  # whether every jq from 1.6 to 1.8 compiles it
    reads_inputs: bool


class Identity(Node):
    pass


@record
class Literal(Node):
    value: Any


@record
class Pasted(Node):
    """Unknown text that the shell has put into a string of the program."""

    index: int


@record
class String(Node):
    """Each part gives text."""

    parts: Sequence[Node]


@record
class Variable(Node):
    name: str
    binding: Binding | None  # None for one from the command line


@record
class Call(Node):
    """Operators are calls too, of names such as `+`."""

    name: str
    arguments: Sequence[Node] = ()
    target: Definition | Binding | None = None  # None for a function that is written in Python


@record
class Access(Node):
    """`.[]` with no keys, `.[key]` with one and `.[from:to]` with two."""

    holder: Node
    keys: Sequence[Node]
    is_optional: bool = False


@record
class Pipe(Node):
    left: Node
    right: Node


@record
class Comma(Node):
    parts: Sequence[Node]


@record
class If(Node):
    test: Node
    then: Node
    otherwise: Node


@record
class Alternative(Node):
    left: Node
    right: Node


@record
class Try(Node):
    body: Node
    handler: Node | None


@record
class ArrayOf(Node):
    body: Node


@record
class ObjectOf(Node):
    entries: Sequence[tuple[Node, Node]]


@record
class Bind(Node):
    source: Node
    binding: Binding
    body: Node


@record
class Fold(Node):
    """`reduce`, or `foreach` if it has something to extract."""

    source: Node
    binding: Binding
    start: Node
    update: Node
    extract: Node | None


class Unfollowed(Node):
    """Valid jq that has no model, or that versions read differently."""
