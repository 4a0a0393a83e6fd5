"""The nodes that only shells have."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from hooklint.core.source import Span
from hooklint.scripts.ir import Node

DECLARERS = frozenset(("local", "declare", "typeset", "readonly", "export"))


class WordNode(NamedTuple):
    parts: Sequence[tuple[Node, bool]]  # each with whether it is quoted
    span: Span


class Parameter(NamedTuple):
    """`$name`, or `${name[index] operator operand}`. The operator `length` stands for `${#name}`."""

    name: str
    span: Span
    subscript: str | None = None
    operator: str = ""
    operand: WordNode | None = None


class Setting(NamedTuple):
    """`name=value`; a list of words makes an array."""

    name: str
    value: WordNode | list[WordNode]
    appends: bool
    span: Span


class Command(NamedTuple):
    settings: Sequence[Setting]
    words: Sequence[WordNode | Setting]
    span: Span


class Redirect:
    """The target of a here-document is filled in at the end of its line."""

    def __init__(self, descriptor: int | None, operator: str, target: WordNode, span: Span) -> None:
        self.descriptor = descriptor
        self.operator = operator
        self.target = target
        self.span = span


class Redirected(NamedTuple):
    body: Node
    redirects: Sequence[Redirect]


class Subshell(NamedTuple):
    body: Node
    span: Span
    background: bool = False


class Capture(NamedTuple):
    """`$(body)`, or `<(body)` if `as_file`."""

    body: Node
    span: Span
    as_file: bool = False


class Pipeline(NamedTuple):
    stages: Sequence[Node]
    span: Span


class Succeeds(NamedTuple):
    """A command as a condition."""

    body: Node


class Status(NamedTuple):
    """A condition as a command."""

    test: Node
    span: Span
    checked: bool = True  # by `set -e`


class Test(NamedTuple):
    operator: str
    operands: Sequence[WordNode]
    span: Span


class Arithmetic(NamedTuple):
    text: str
    inner: Sequence[Node]
    span: Span


class For(NamedTuple):
    name: str
    words: Sequence[WordNode]
    body: Node


class While(NamedTuple):
    test: Node
    body: Node


class Case(NamedTuple):
    subject: WordNode
    arms: Sequence[tuple[Sequence[WordNode], Node]]


class Definition(NamedTuple):
    name: str
    function: Node
