"""What a hook does, as typed facts. Each has the `Cause` under which it happens.

Writes and endings stand in the log of each path, since they decide the verdict. All others stand in the `Trace`.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Literal

from hooklint.core.record import record
from hooklint.core.source import Span
from hooklint.scripts.domain.origins import Sources
from hooklint.scripts.domain.values import Anchoring, Cause, Const, Pattern, Question, Value, identity

# The log of a path


@record
class Write:
    channel: Literal["stdout", "stderr"]
    value: Value
    span: Span
    cause: Cause
    through: Sequence[Cause] = ()  # under which its value was worked out, innermost last; only in an outcome

    def saying(self, value: Value, through: Sequence[Cause] = ()) -> Write:
        return self if value is self.value else Write(self.channel, value, self.span, self.cause, through)


# `exit` is written out; `errexit` is by `set -e`, and `unset` by `set -u`; `throw` is an exception that nothing
# catches; `last` is the end of the text. Two end no process: by `return` a shell function gives a status, and a status
# from `main()` is `dropped`. `ended` is the status that a script's caller gets, however it came about.
How = Literal["exit", "errexit", "unset", "throw", "last", "return", "dropped", "ended"]


@record
class Ending:
    how: How
    status: Value
    span: Span
    cause: Cause
    depth: int = 0  # of the process: 1 is the hook's command
    through: Sequence[Cause] = ()  # as for a write


@record
class Fork:
    """A part of the log that depends on the path taken."""

    question: Question
    arms: list[tuple[int, list[Entry]]]


Entry = Write | Ending | Fork

# The trace


class _Noted:
    """The machine fills these in. `order` counts up, so of two effects on one path the lower came first."""

    __slots__ = ("cause", "order")
    cause: Cause
    order: int


@record
class Effect(_Noted):
    span: Span


# Programs

Start = Literal["direct", "interpreter", "source"]


@record
class Launch(Effect):
    """A script is started or sourced. `path` is virtual (see host.py); `real` is None outside the project."""

    path: str
    real: str | None
    how: Start
    program: str  # the interpreter's name
    sources: Sources
    in_command: bool  # started by the hook's command, not by a script
    is_tried: bool  # its failure is handled


@record
class ProgramRun(Effect):
    """Any program starts: a script, a wrapper, a tool that we model or one that we do not."""

    words: Sequence[Value]
    folder: Value
    environment: dict[str, Value]  # the variables that the hook has set for it
    in_background: bool
    is_tried: bool  # its failure is handled
    stdout: Value


@record
class InstalledRun(Effect):
    """A program that is neither the project's own nor modelled."""

    words: Sequence[Value]
    in_background: bool
    inherits_stdin: bool  # the client's, which it may use up
    output: Value


@record
class ProgramTest(Effect):
    """The hook asks whether a program is installed."""

    name: str


@record
class ModuleImport(Effect):
    """Of a module that is not the project's own."""

    name: str
    is_tried: bool


@record
class Sleep(Effect):
    seconds: float


@record
class StatusRead(Effect):
    """`$?` and its kin. With `is_strict`, a failure just before it would have ended the script."""

    status: Value
    is_strict: bool = False


@record
class StatusHidden(Effect):
    """A pipeline ends with its last command's status, and drops those of the programs before it."""

    dropped: Sources


@record
class Predicate(Effect):
    """A command of the shell whose status 1 means "no", and not that it has failed."""

    kind: Literal["test", "arithmetic"]


# The input


@record
class StdinRead(Effect):
    """Of the client's stream. `earlier` is a read that has used it up on every path."""

    earlier: Span | None
    may_be_empty: bool  # it only drains the stream, or asks for the next piece


@record
class InputCapped(Effect):
    """Only the first `size` bytes are kept, which is all of a usual input."""

    size: int


class StdinHoldsProgram(Effect):
    """A program that was read from stdin looks for its input there."""


class EarlyRead(Effect):
    """Node's `stdin.read()` before anything has been buffered."""


@record
class PayloadStored(Effect):
    """The whole input is put in the variable at `span`: as text, or else parsed."""

    is_text: bool


@record
class InputChanged(Effect):
    name: str | None  # of the field, if it is known


@record
class DefaultEncoding(Effect):
    """Text passes a standard stream in the encoding of the locale."""

    direction: Literal["read", "write"]
    text: Value


@record
class LostOutput(Effect):
    """The process ends at `span` without flushing this text, which was meant for stdout."""

    text: Value
    written_at: Span
    goes_on: bool  # as another program


class StderrDiscarded(Effect):
    """What is written here reaches the client, but would not if it went to stderr."""


# Tests

Operator = Literal["equals", "less", "greater", "contains", "prefix", "suffix"]


@record
class Comparison(Effect):
    op: Operator
    subject: Value
    literal: Const

    @property
    def key(self) -> Hashable:
        """That of its question, if it is not decided."""
        return self.op, identity(self.subject), identity(self.literal)


@record
class PatternTest(Effect):
    subject: Value
    pattern: Pattern
    anchoring: Anchoring
    is_tried: bool = False

    @property
    def key(self) -> Hashable:
        """That of its question, if it is not decided."""
        return self.anchoring, identity(self.subject), identity(self.pattern)


@record
class RawSearch(Effect):
    """A pattern or a sed program is run on the input's JSON text."""

    program: Value


@record
class RefusedOption(Effect):
    """A tool stops at a word that it takes for an option and does not know."""

    tool: str
    word: Value


@record
class RejectedArguments(Effect):
    """A script's own parser of arguments ends it with status 2."""

    reason: str


class TwoNumbers(Effect):
    """A test that would hold for 0 gets two numbers on two lines."""


# Files. A path is absolute where it is known.

FileKind = Literal["any", "file", "folder", "executable"]


@record
class Sourced(Effect):
    """The shell runs a file as part of the script, also if its name is only partly known."""

    path: Value


@record
class FileTest(Effect):
    path: Value
    kind: FileKind


@record
class FileRead(Effect):
    path: Value


# A `lock` creates something that must not exist yet, which works only once.
Change = Literal["write", "append", "remove", "lock", "mode"]


@record
class FileChange(Effect):
    path: Value
    how: Change


@record
class FileText(Effect):
    """The write at `span` goes into a file."""

    path: Value
    text: Value


class Piped(Effect):
    """The write at `span` goes into a pipe."""


@record
class KeyRead(Effect):
    """A field is taken from data that we do not know."""

    holder: Sources
    name: str


@record
class KeyChange(Effect):
    """Such data is changed. `names` are the fields on the way to the change; none if they are not known."""

    holder: Sources
    names: Sequence[str]


@record
class FolderChange(Effect):
    path: Value


@record
class DeviceOpen(Effect):
    """A stream of the client's, or the terminal, is opened by name."""

    name: str
    has_fallback: bool  # its failure is handled


# Code that does not load


@record
class SyntaxFault(Effect):
    reason: str
    status: int  # with which the interpreter ends


@record
class ImportFault(Effect):
    reason: str
    cure: str
    path: str | None  # of the file that is missing


@record
class ModuleTypeFault(Effect):
    word: str  # what the other kind of module has, such as `require` or `import`
    kind: Literal["module", "commonjs"]
    is_tried: bool = False  # a `try` is around it


# Slips of the shell


@record
class Bashism(Effect):
    what: str


@record
class NeedsBash4(Effect):
    """Something that bash 3.2 lacks or misreads."""

    what: str


@record
class Backticks(Effect):
    """A command in backticks, inside double quotes or a here-document that also hold other text."""

    words: Sequence[str]  # of the command, as they are written
    is_function: bool  # the first names a function or a builtin


@record
class Expansion(Effect):
    """A variable that the script has not assigned is expanded, inside double quotes or a here-document."""

    name: str


class BadSubstitution(Effect):
    """A `${...}` that the shell rejects."""


@record
class EchoOfJson(Effect):
    """The `echo` of sh gets JSON."""

    is_one_text: bool  # and no option or further word, which `printf` would treat otherwise


class ParsedPipe(Effect):
    """JSON from a pipe is parsed."""


@record
class StrayOutput(Effect):
    """What is written at `span` reaches stdout as a side effect."""

    cure: str


@record
class SplitPath(Effect):
    """One of the client's folders is expanded without quotes."""

    variables: list[str]
    is_direct: bool  # the expansion names the variable, or asks git
    has_words: bool  # beside the path, so that it is meant to be split


class SplitAgain(Effect):
    """A folder that the outer shell has expanded stands without quotes in an inner one."""


class SplitInput(Effect):
    """A path from the input is split at blanks."""


class QuotedTilde(Effect):
    """A path starts with a `~` that was not expanded."""


@record
class LiteralVariable(Effect):
    """An argument spells one of the client's variables, which was not expanded."""

    name: str
