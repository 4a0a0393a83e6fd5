"""A running program. All of it that a branch can change is held in cells, and so forks with the state."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Generic, Literal, NamedTuple, TypeVar

from hooklint.core.record import record
from hooklint.core.source import Span
from hooklint.scripts.domain.origins import NOTHING
from hooklint.scripts.domain.scopes import Scope
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    FALSE,
    MISSING,
    TRUE,
    ZERO,
    Cell,
    Const,
    List,
    Unknown,
    Value,
    lasting,
    serials,
    sources_of,
)

LanguageName = Literal["shell", "python", "javascript", "jq", "powershell"]
StreamKind = Literal["stdin", "stdout", "stderr", "pipe", "file", "null"]  # the first three are the client's
Key = TypeVar("Key")
INHERITED = Const(MISSING)  # an environment variable that the hook has left as the client gave it


class Cells(dict[Key, Cell], Generic[Key]):
    """A table that has a cell for every key: its own, one of the table below it, or a new one that holds `default`."""

    __slots__ = ("default", "below", "serial")

    def __init__(self, default: Value, below: Cells[Key] | None = None) -> None:
        self.default = default
        self.below = below
        self.serial = next(serials)  # a dictionary cannot be a key itself

    def __missing__(self, key: Key) -> Cell:
        self[key] = cell = lasting(self.default) if self.below is None else self.below[key]
        return cell

    def overlaid(self, values: dict[Key, Value]) -> Cells[Key]:
        """A table in which these keys have new cells."""
        table = Cells(self.default, self)
        for key, value in values.items():
            table[key] = Cell(value)
        return table

    def keys_in_use(self) -> set[Key]:
        return {*self, *(() if self.below is None else self.below.keys_in_use())}


class SharedCell(Cell):
    """Part of the world, so a change outlives the process that made it."""

    __slots__ = ()


class Stream(Value):
    """`buffer` holds the text that waits in a pipe or on stdin."""

    __slots__ = ("kind", "buffer", "path", "read_at", "joined_at")

    def __init__(self, kind: StreamKind, content: Value = EMPTY, path: Value = ABSENT) -> None:
        self.kind = kind
        self.buffer = SharedCell(content)
        self.path = path  # of a file
        self.read_at = SharedCell(ABSENT)  # a constant with the span of the read that used it up
        self.joined_at: Span | None = None  # the `2>&1` that is to blame for what arrives here
        self.sources = NOTHING


NOWHERE = Stream("null")


@record
class Arguments:
    """Those of a function. With `is_open`, a sequence of unknown length was spread into them."""

    values: list[Value]
    keywords: dict[str, Value]
    span: Span
    is_open: bool = False

    def get(self, index: int, keyword: str = "", default: Value = ABSENT) -> Value:
        return self.values[index] if 0 <= index < len(self.values) else self.keywords.get(keyword, default)


@record
class Word:
    """One argument of a program, and where it was written. With `is_open`, it stands for any number of them."""

    value: Value
    span: Span
    is_open: bool = False


class Invocation(NamedTuple):
    """How an interpreter was started."""

    program: str  # such as `bash`, `sh`, `node` or `bun`
    script: Value  # the path of the file as it was given, or else `$0`
    arguments: Sequence[Word] = ()
    switches: tuple[str, ...] = ()  # the interpreter's own options, with their values
    source: Literal["file", "text", "stdin", "module"] = "file"
    holes: Sequence[Value] = ()  # values that a shell pasted into the program's text
    runner: str = ""  # a wrapper that provides its packages, such as `uv`


class Process:
    """A child shares its parent's cells. `Machine.isolate` undoes what it changes in them."""

    def __init__(self, invocation: Invocation, parent: Process | None, cwd: Cell) -> None:
        self.invocation = invocation
        self.parent = parent
        self.depth: int = parent.depth + 1 if parent else 0
        self.in_command: bool = parent.in_command if parent else True  # its text stands in the hook's own file
        self.streams: Cells[int] = parent.streams if parent else Cells(NOWHERE)
        self.environment: Cells[str] = parent.environment if parent else Cells(INHERITED)
        self.cwd = cwd
        self.arguments = Cell(list_of_words(invocation.arguments))
        self.status = Cell(ZERO)
        self.options: Cells[str] = Cells(FALSE)
        self.traps: Cells[str] = Cells(ABSENT)  # what runs at the end (`EXIT`), or after a failure (`ERR`)
        self.globals = Scope(None)
        self.holes = invocation.holes
        self.runtime: object = None  # whatever else its language keeps


def list_of_words(words: Sequence[Word]) -> List:
    values = [word.value for word in words]
    if not any(word.is_open for word in words):
        return List(values)
    return List(values, Unknown(sources_of(values)) if all(word.is_open for word in words) else TRUE)
