"""What a value was computed from. That tells a rule whether a test was about the call, a file or a program."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum
from typing import Literal, NamedTuple

from hooklint.core.source import Span

# A `key` is read from data that is not the input, such as a file's.
ReadKind = Literal["input", "env", "argument", "file", "program", "key"]
_MAX_READS = 200


class Tag(Enum):
    JUDGED = "a test of the input's content"
    EVENT_DATA = "something about this very event, and not the session"
    PAYLOAD = "the whole input, or a part of it that we lost track of"
    COMMAND = "a program's status or output"
    AVAILABLE = "a test for an installed program"
    FAILURE = "an exception that we only suppose"
    CWD = "the working directory"
    OWN_PATH = "the path by which the script was started"
    GUESSED = "a path that may lie elsewhere"
    ARGUMENTS = "the words that the command gave"
    PLATFORM = "the operating system"
    CLOCK = "the time, or chance"
    UNFOLLOWED = "code that was not followed"
    CODE = "a function, class or module: to call what is left of one is to lose the thread"

    __hash__ = object.__hash__  # an Enum's own is written in Python


class Read(NamedTuple):
    """A place where the hook takes in something. `name` is a key path for input, else one name, or "" if unknown."""

    kind: ReadKind
    name: tuple[str, ...]
    span: Span


Origin = Tag | Read
Sources = frozenset[Origin]
NOTHING: Sources = frozenset()


def reads(sources: Iterable[Origin], kind: ReadKind) -> list[Read]:
    """In the order of the text."""
    found = [each for each in sources if type(each) is Read and each.kind == kind]
    if len(found) > 1:
        found.sort(key=lambda read: (read.span.source.path, read.span.start, read.name))
    return found


def condensed(sources: Sources) -> Sources:
    """Very many reads of one kind, other than of the input, become one read of an unknown name."""
    if len(sources) <= _MAX_READS:
        return sources
    others = {each.kind: each for each in sources if type(each) is Read and each.kind != "input"}
    kept = [each for each in sources if type(each) is not Read or each.kind == "input"]
    return frozenset([*kept, *(read._replace(name=("",)) for read in others.values())])
