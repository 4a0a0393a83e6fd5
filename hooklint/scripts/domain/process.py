"""A running program: its streams, arguments, variables and functions."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Literal

from hooklint.core.record import record
from hooklint.core.source import Span
from hooklint.scripts.domain.values import ABSENT, EMPTY, NOTHING, ZERO, Cell, Const, External, List, Value
from hooklint.scripts.ir import Function

Language = Literal["shell", "python", "javascript", "jq"]


class Stream:
    """`buffer` holds the text of a pipe, or the path of a file."""

    __slots__ = ("kind", "buffer", "read_at", "joined_at")

    def __init__(self, kind: Literal["stdin", "stdout", "stderr", "pipe", "file", "null"], content: Value = EMPTY):
        self.kind = kind
        self.buffer = Cell(content)
        self.read_at = Cell(ABSENT)  # a constant with the span of the first read
        self.joined_at: Span | None = None  # the `2>&1` that is to blame for what arrives here


NOWHERE = Stream("null")


class Scope:
    __slots__ = ("names", "parent", "_function", "outer", "path")

    def __init__(self, parent: Scope | None, is_function: bool = True, path: str = "") -> None:
        self.names: dict[str, Cell] = {}
        self.parent = parent
        self._function: Scope | None = None if is_function or not parent else parent.function  # None: itself
        self.outer: tuple[str, ...] = ()  # Python's global and nonlocal names
        self.path: str = path or (parent.path if parent else "")  # the file that the code is in

    @property
    def function(self) -> Scope:
        return self._function or self

    def find(self, name: str) -> Cell | None:
        scope: Scope | None = self
        while scope:
            if name in scope.names:
                return scope.names[name]
            scope = scope.parent
        return None


class Closure(Value):
    __slots__ = ("function", "scope", "this")

    def __init__(self, function: Function, scope: Scope, this: Value | None = None) -> None:
        self.function = function
        self.scope = scope
        self.this = this
        self.sources = NOTHING


class Namespace(Value):
    """A module, or a class with the `bases` that it inherits from."""

    __slots__ = ("scope", "name", "bases")

    def __init__(self, scope: Scope, name: str = "", bases: list[Value] | None = None) -> None:
        self.scope = scope
        self.name = name
        self.bases = bases
        self.sources = NOTHING

    def find(self, name: str) -> Cell | None:
        inherited = (base.find(name) for base in self.bases or () if isinstance(base, Namespace))
        return self.scope.names.get(name) or next(filter(None, inherited), None)


@record
class Arguments:
    values: list[Value]
    keywords: dict[str, Value]
    span: Span

    def get(self, index: int, keyword: str = "", default: Value = ABSENT) -> Value:
        return self.values[index] if 0 <= index < len(self.values) else self.keywords.get(keyword, default)


@record
class Word:
    """One argument of a program, and where it was written."""

    value: Value
    span: Span


@record
class Library:
    """A language's built-in functions and attributes, by dotted name."""

    functions: dict[str, Callable[..., Value]]
    attributes: Mapping[str, Callable[..., Value]]

    def define(self, names: str, function: Callable[..., Value]) -> None:
        self.functions.update(dict.fromkeys(names.split(), function))


def descriptor_of(file: Value) -> int | None:
    """Of a number, or of a standard stream under one of its names."""
    if type(file) is External:
        return next((at for at, name in enumerate(("stdin", "stdout", "stderr")) if name in file.name), None)
    return file.value if type(file) is Const and type(file.value) is int else None


_NO_LIBRARY, _NO_CALLS = Library({}, {}), List([])


class Process:
    def __init__(
        self, language: Language, parent: Process | None, script: Value, arguments: list[Value], cwd: Value
    ) -> None:
        self.language = language
        self.parent = parent
        self.script = script
        self.arguments = Cell(List(arguments))
        self.streams: dict[int, Stream] = dict(parent.streams) if parent else {}
        self.library = _NO_LIBRARY
        self.globals = Scope(None)
        self.cwd = Cell(cwd)
        self.status = Cell(ZERO)
        self.environment: dict[str, Cell] = {}  # what this process passes on, over its parent's
        self.modules: dict[str, Namespace] = {}
        self.search_path: list[str | None] = []
        self.flags: set[str] = set()  # shell options, and `sh` for a shell that is not bash
        self.traps: dict[str, Cell] = {}
        self.deferred = Cell(_NO_CALLS)
        self.holes: list[Value] = []  # values that a shell pasted into this program's text
        self.depth: int = parent.depth + 1 if parent else 0
        self.in_command: bool = parent.in_command if parent else True
        self.jobs: list[Value] = []  # the statuses of background jobs
        self.folded: set[str] = set()  # shell variables that change their letter case
        self.patched: dict[str, Cell] = {}  # what the script has put in the place of library functions
        self.handling: Value | None = None  # the exception that a handler is dealing with
        self.log_levels: Sequence[str] = ()  # those of Python's logging that reach `log_stream`
        self.log_stream = 2
        self.sourced: dict[str, Value] = {}  # how each sourced file was named
        self.in_function = False
        self.captured: Value = ZERO  # the status of the last command substitution
        self.stdin_span: Span | None = None
