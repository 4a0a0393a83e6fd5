"""PowerShell's own kinds of value, and what its process keeps besides variables.

An array is a bare `List`, and a list that can grow is a cell. An object's `CLASS` is one of the kinds below; without
one it is a PSCustomObject. `$null` is None, and `VOID` is what a command gives that writes nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from hooklint.core.source import Source, Span
from hooklint.scripts import ir
from hooklint.scripts.domain.choices import settle, spread
from hooklint.scripts.domain.origins import NOTHING, Tag
from hooklint.scripts.domain.scopes import Scope
from hooklint.scripts.domain.values import (
    ABSENT,
    MISSING,
    Cell,
    Choice,
    Const,
    External,
    List,
    Object,
    Unknown,
    Value,
    lasting,
)
from hooklint.scripts.interpreter.machine import Machine, evaluates
from hooklint.scripts.interpreter.objects import CLASS
from hooklint.scripts.ir import Node
from hooklint.scripts.library.common import Runtime

VOID = ABSENT
HASHTABLE, ORDERED, DICTIONARY = External("hashtable"), External("ordered"), External("dictionary")
TABLES = (HASHTABLE, ORDERED, DICTIONARY)  # only a dictionary's keys heed case
FILE, ERROR, BUILDER, MATCH, REGEX, OTHER = map(External, ("file", "error", "builder", "match", "regex", "other"))
TEXT = "<text>"  # the field that holds what an object turns into in a string


class Attribute(NamedTuple):
    values: list[Any]
    named: dict[str, Any]


class Parameter(NamedTuple):
    name: str
    kind: str | None
    default: Node | None
    attributes: dict[str, Attribute]
    span: Span

    def setting(self, name: str) -> Any:
        """An argument of `[Parameter(...)]`."""
        return self.attributes["parameter"].named.get(name) if "parameter" in self.attributes else None


class ScriptBlock(Value, Node):
    """A script, a function or `{...}`. It captures nothing: it sees the variables of whoever runs it."""

    __slots__ = ("parameters", "begin", "process", "end", "span", "is_advanced", "input_at", "needs_7", "function")
    __match_args__ = ("begin", "process", "end")

    def __init__(
        self, parameters: Sequence[Parameter], begin: Node, process: Node | None, end: Node | None, span: Span
    ) -> None:
        self.parameters = parameters
        self.begin = begin
        self.process = process
        self.end = end
        self.span = span
        self.is_advanced = False  # it takes the common parameters, and no others than its own
        self.input_at: Span | None = None  # where it mentions `$input`
        self.needs_7: Span | None = None  # an operator that Windows PowerShell 5.1 lacks
        self.function = ir.Function(lambda: (ir.Unpack((), span), self), span)  # what the machine knows its calls by
        self.sources = frozenset([Tag.CODE])


@evaluates(ScriptBlock)
def _script_block(m: Machine, block: ScriptBlock) -> Value:
    return block


class Collector(Value):
    """Takes the objects that commands write. `content` is void, one object, or a list of them."""

    __slots__ = ("content", "loops")

    def __init__(self, loops: int) -> None:
        self.content = Cell(VOID)
        self.loops = loops  # how many were running when it was made
        self.sources = NOTHING


class PowerShellState:
    """`sinks` and `script_scope` follow the nesting of the code, and so are the same on every path through it."""

    def __init__(self) -> None:
        self.sinks: dict[int, Value] = {}  # where each redirected stream goes
        self.script_scope: Scope | None = None
        self.paths: dict[Source, str] = {}  # of the scripts that have been started
        self.collections: dict[Cell, str] = {}  # the type of each list that can grow
        self.empty_inputs: list[Span] = []  # reads of `$input` in a script that nothing was piped into
        self.modules: dict[Source, Scope] = {}  # in which the functions of each file run
        self.classes: set[str] = set()  # that the script declares
        self.final_statuses: list[Value] = []  # those with which the whole process ends, and not only a script
        self.promised_status = lasting(VOID)  # by `$Host.SetShouldExit`
        self.folders = lasting(List([]))  # the stack of `Push-Location`


powershell = Runtime(PowerShellState)


def is_windows_powershell(m: Machine) -> bool:
    """Whether this is version 5.1."""
    return m.process.invocation.program == "powershell"


def each_arm(m: Machine, value: Value, change: Callable[[Value], Value]) -> Value:
    """Like `m.map`, but a mutable object stays itself."""
    if type(value) is Choice:
        value = settle(value, m.state.facts)
    if type(value) is not Choice:
        return change(value)
    m.steps += value.size // 4
    return spread(value, change, m.state.facts)


def is_null(content: Value) -> bool:
    return type(content) is Const and (content.value is None or content.value is MISSING)


def is_void(content: Value) -> bool:
    return type(content) is Const and content.value is MISSING


def or_null(m: Machine, value: Value) -> Value:
    """`$null` for what is absent."""
    return each_arm(m, value, lambda each: Const(None, None, each.sources) if is_void(each) else each)


def kind_of(content: Value) -> Value | None:
    return content.fields.get(CLASS) if type(content) is Object else None


def own_fields(content: Object) -> dict[str, Value]:
    return {name: field for name, field in content.fields.items() if name not in (CLASS, TEXT) and not is_void(field)}


def library_object(kind: External, text: Value, **fields: Value) -> Object:
    """An object of .NET's, of which only these properties are known."""
    return Object({**fields, TEXT: text, CLASS: kind}, rest=Unknown(text.sources))


def short_type(name: str) -> str:
    """A type without its namespace and its generic arguments: `list` or `string[]`."""
    base, bracket, rest = name.lower().strip().removeprefix("[").partition("[")
    is_array = bracket and rest.startswith("]")
    return base.rstrip("]").rpartition(".")[2].partition("`")[0] + ("[]" if is_array else "")
