"""The nodes that only shells have."""

from __future__ import annotations

from collections.abc import Sequence

from hooklint.core.record import record
from hooklint.core.source import Span
from hooklint.scripts.ir import Function, Node

DECLARERS = frozenset(("local", "declare", "typeset", "readonly", "export"))


@record
class WordNode(Node):
    parts: Sequence[tuple[Node, bool]]  # each with whether it is quoted
    span: Span


@record
class Parameter(Node):
    """`$name`, or `${name[index] operator operand}`. The operator `length` stands for `${#name}`."""

    name: str
    span: Span
    subscript: str | None = None
    operator: str = ""
    operand: WordNode | None = None


@record
class Setting(Node):
    """`name=value`; a list of words makes an array."""

    name: str
    value: WordNode | list[WordNode]
    appends: bool
    span: Span


@record
class Command(Node):
    name: str  # the first word, as written
    settings: Sequence[Setting]
    words: Sequence[WordNode | Setting]
    span: Span


@record
class Redirect(Node):
    """The target of a here-document is filled in at the end of its line."""

    descriptor: int | None
    operator: str
    target: WordNode
    span: Span


@record
class Redirected(Node):
    body: Node
    redirects: Sequence[Redirect]


@record
class Subshell(Node):
    body: Node
    span: Span
    background: bool = False


@record
class Capture(Node):
    """`$(body)`, or `<(body)` if `as_file`."""

    body: Node
    span: Span
    as_file: bool = False


@record
class Pipeline(Node):
    stages: Sequence[Node]
    span: Span


@record
class Succeeds(Node):
    """A command as a condition."""

    body: Node


@record
class Status(Node):
    """A condition as a command."""

    test: Node
    span: Span
    checked: bool = True  # by `set -e`


@record
class Test(Node):
    operator: str
    operands: Sequence[WordNode]
    span: Span


@record
class Arithmetic(Node):
    text: str
    inner: Sequence[Node]
    span: Span


@record
class For(Node):
    name: str
    words: Sequence[WordNode]
    body: Node


@record
class Case(Node):
    subject: WordNode
    arms: Sequence[tuple[Sequence[WordNode], Node]]


@record
class Definition(Node):
    name: str
    function: Function
