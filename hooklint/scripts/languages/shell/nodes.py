"""The nodes that only shells have."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from hooklint.core.record import record
from hooklint.core.source import Source, Span
from hooklint.scripts.domain.effects import Effect
from hooklint.scripts.ir import Function, Node

# Syntax on which dash gives up, with status 2.
ARRAY, HERE_STRING, SUBSTITUTION, COUNTING_LOOP = "an array", "`<<<`", "process substitution", "`for (( ))`"
DASH_REJECTS = frozenset((ARRAY, HERE_STRING, SUBSTITUTION, COUNTING_LOOP, "`|&`", "`;&`", "`;;&`"))

NAMED_DESCRIPTOR = 1000  # stands for `{name}>`, where the shell picks the number
DECLARERS = frozenset(("local", "declare", "typeset", "readonly", "export"))


@record
class WordNode(Node):
    parts: Sequence[tuple[Node, bool]]  # each with whether it is quoted
    span: Span


@record
class Parameter(Node):
    """`$name`, or `${prefix name[subscript] operator operand}`. One that the shell rejects has no name."""

    name: str
    span: Span
    in_quotes: bool = False
    subscript: WordNode | Literal["@", "*"] | None = None
    operator: str = ""
    operand: WordNode | None = None
    prefix: str = ""  # `#` or `!`


@record
class Setting(Node):
    """`name[subscript]=value`. A list makes an array, and in it a setting without a name is `[subscript]=value`."""

    name: str
    value: WordNode | list[WordNode | Setting]
    appends: bool
    span: Span
    subscript: WordNode | None = None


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
    """`$(body)`. With `as_file`, it is `<(body)`, or `>(body)` if it also `reads`."""

    body: Node
    span: Span
    as_file: bool = False
    reads: bool = False
    spelling: Sequence[str] = ()  # the words of a command in backticks that stands amid quoted text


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
    """Its parts are expanded, and the resulting text is evaluated."""

    parts: Sequence[Node]
    span: Span


@record
class BashOnly(Node):
    """A command that dash does not have, such as `[[`."""

    body: Node
    what: str
    span: Span


@record
class Loop(Node):
    """`while`, `until` and `for (( ))`."""

    test: Node
    body: Node
    span: Span
    step: Node | None = None


@record
class For(Node):
    name: str
    words: Sequence[WordNode]
    body: Node
    span: Span
    is_menu: bool = False  # `select`


@record
class Arm(Node):
    patterns: Sequence[WordNode]
    body: Node
    ending: str  # `;;`, `;&` or `;;&`


@record
class Case(Node):
    subject: WordNode
    arms: Sequence[Arm]


@record
class Remarks(Node):
    """What the parser saw in the next line. A shell parses a whole line, or compound command, before it runs any."""

    notes: Sequence[Effect]


@record
class Unparsed(Node):
    """The rest of a text, from the line that cannot be parsed."""

    reason: str
    source: Source
    span: Span


@record
class Definition(Node):
    name: str
    function: Function
