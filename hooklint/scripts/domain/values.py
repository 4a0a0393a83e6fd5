"""Partly known values.

A value never changes. What can change is a `Cell`, whose content each state records for itself. Where runs differ, a
`Question` names the difference, and a `Choice` has an arm for each of its answers.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import count
from typing import Any, Literal, TypeGuard

from hooklint.core.errors import MAX_SCRIPT_BYTES
from hooklint.core.record import record
from hooklint.core.source import Quoting, Span
from hooklint.scripts.domain.origins import NOTHING, Sources, condensed
from hooklint.scripts.ir import Node

Dialect = Literal[
    "fixed", "basic", "extended", "perl", "python", "javascript", "oniguruma", "dotnet", "glob", "fnmatch"
]
Anchoring = Literal["search", "start", "whole"]
MAX_TEXT_PARTS = 600
MAX_TEXT_CHOICES = 24
MAX_TEXT_LENGTH = 2 * MAX_SCRIPT_BYTES


class Missing:
    """JavaScript's undefined, an unset variable, an absent key, jq's empty."""

    def __bool__(self) -> bool:
        return False


MISSING = Missing()


class Question:
    """Something that differs between runs. Each possible answer is one bit of a mask.

    A question about a value has a bit for each constant that it was compared with. A question that asks which of
    several paths was taken has a bit for each path, and `implies` holds what was known on it.
    """

    __slots__ = (
        "options", "implies", "unusual", "judges", "compares", "is_state", "is_guess", "causes", "prints",
        "test", "ends",
    )  # fmt: skip
    OTHER, FALSY = 1, 2

    def __init__(self, implies: list[Facts] | None = None, unusual: bool = False) -> None:
        self.options: dict[Any, int] = {}
        self.implies = implies
        self.unusual = unusual  # a truthy answer takes a crash, or an environment variable of the user's own
        self.causes: Sequence[Cause] = ()  # of each path that was merged
        self.test: Value | None = None  # a tree of tests, which holds if the answer is truthy
        self.prints = False  # one of those paths wrote to stdout
        self.judges = False  # a truthy answer means that the input matched something
        self.compares = False  # so does an answer that is one of its constants
        self.ends: tuple[str, str] | None = None  # all that its test asks of how a text starts and ends
        self.is_state = False  # a truthy answer means that some file exists
        self.is_guess = False  # its answer is the same on every run, but we lost track of it

    def bit(self, constant: Any) -> int:
        return self.options.setdefault(constant, 4 << len(self.options)) if constant else self.FALSY


Facts = dict[Question, int]
MATCHED = Question()  # known to be true on a path once any test has found a match in the input
UNUSUAL = Question(unusual=True)  # likewise once anything unusual has happened, also if it is not known which


@record
class Cause:
    """A test that the path has passed through, and the ones before it. A merge is not a `tested` cause."""

    earlier: Cause | None
    depth: int
    learned: Facts
    sources: Sources
    tested: bool

    def chain(self) -> Iterator[Cause]:
        """From this one back to the start."""
        cause: Cause | None = self
        while cause:
            yield cause
            cause = cause.earlier


NO_CAUSE = Cause(None, 0, {}, NOTHING, False)


class Value:
    __slots__ = ("sources",)
    sources: Sources
    size = 1
    depth = 0


class Const(Value, Node):
    """`span` is where it was written, if it was."""

    __slots__ = ("value", "span", "quoting")
    __match_args__ = ("value",)

    def __init__(
        self, value: Any, span: Span | None = None, sources: Sources = NOTHING, quoting: Quoting = "none"
    ) -> None:
        self.value = value
        self.span = span
        self.sources = sources
        self.quoting = quoting


TRUE, FALSE, NULL, ABSENT, EMPTY, ZERO = map(Const, (True, False, None, MISSING, "", 0))
NEWLINE, SPACE = Const("\n"), Const(" ")


class Unknown(Value):
    """`raw` marks text that may hold quotes and line ends; `length` is a lower bound."""

    __slots__ = ("kind", "raw", "truthy", "length", "question")

    def __init__(
        self, sources: Sources = NOTHING, kind: str | None = None, raw: bool = False, truthy: bool = False
    ) -> None:
        self.sources = sources
        self.kind = kind  # a JSON Schema type
        self.raw = raw
        self.truthy = truthy
        self.length = 0
        self.question: Question | None = None

    def ask(self) -> Question:
        if self.question is None:
            self.question = Question()
        return self.question


class Input(Unknown):
    """The part of the hook's input at `path`."""

    __slots__ = ("path",)
    path: tuple[str, ...]


class Variable(Unknown):
    """An environment variable that only the user could have set."""

    __slots__ = ()


class Sample(Unknown):
    """Some of the lines of `text`: good for its wording, but not for its length or shape."""

    __slots__ = ("text",)

    def __init__(self, text: Value) -> None:
        super().__init__(text.sources, "string", truthy=True)
        self.text = text


class Text(Value):
    """Text with holes. `known` is all of it if there are none."""

    __slots__ = ("parts", "known", "depth", "truth")

    def __init__(self, parts: tuple[Value, ...]) -> None:
        self.parts = parts
        self.truth: Value | None = None
        sources, depth = NOTHING, 0
        for part in parts:
            if type(part) is Const:
                self.truth = TRUE
            elif part.depth >= depth:
                depth = part.depth + 1
            if part.sources and not part.sources <= sources:
                sources = sources | part.sources if sources else part.sources
        self.sources, self.depth = sources, depth
        self.known = None if depth else "".join([part.value for part in parts])  # type: ignore[attr-defined]


class Json(Value):
    """A value turned into text: as JSON, or else as the language prints objects."""

    __slots__ = ("value", "span", "is_json", "depth")

    def __init__(self, value: Value, span: Span, is_json: bool = True) -> None:
        self.value = value
        self.span = span
        self.is_json = is_json
        self.sources = value.sources
        self.depth = value.depth + 1


class Object(Value):
    """`rest` is what was spread into it, if that is not fully known. `keys` says where each key was written."""

    __slots__ = ("fields", "keys", "rest", "span", "depth")

    def __init__(
        self,
        fields: dict[str, Value],
        keys: dict[str, Span] | None = None,
        rest: Value | None = None,
        span: Span | None = None,
    ) -> None:
        self.fields = fields
        self.keys = keys or {}
        self.rest = rest
        self.span = span
        self.sources, self.depth = _summary(fields.values(), rest)

    def with_field(self, name: str, value: Value, span: Span) -> Object:
        return Object({**self.fields, name: value}, {**self.keys, name: span}, self.rest, self.span)


class List(Value):
    """With `filled`, the items are only samples, and `filled` says whether there are any."""

    __slots__ = ("items", "filled", "depth", "is_led")

    def __init__(self, items: Iterable[Value], filled: Value | None = None) -> None:
        self.items = tuple(items)
        self.filled = filled
        self.is_led = False  # the first sample is surely the first item, as with a command that may get options
        self.sources, self.depth = _summary(self.items, filled)


class Choice(Value):
    """One of several values, depending on the answer to a question."""

    __slots__ = ("question", "arms", "size", "depth", "has_cells", "is_constant")
    has_cells: bool
    is_constant: bool

    def __init__(self, question: Question, arms: tuple[tuple[int, Value], ...], sources: Sources) -> None:
        self.question = question
        self.arms = arms
        size = depth = 0
        has_cells, is_constant = False, True
        for _, value in arms:
            if type(value) is Const:
                size += 1
            else:
                size += value.size
                depth = depth if depth > value.depth else value.depth
                if type(value) is Choice:
                    has_cells, is_constant = has_cells or value.has_cells, is_constant and value.is_constant
                else:
                    has_cells, is_constant = has_cells or type(value) is Cell, False
            if value.sources and value.sources is not sources and not value.sources <= sources:
                sources |= value.sources
        self.size, self.depth, self.sources = size, depth + 1, sources
        self.has_cells, self.is_constant = has_cells, is_constant


serials = count(1)


class Cell(Value):
    """A variable or a mutable object. A state only records the cells that have changed."""

    __slots__ = ("initial", "serial", "label")

    def __init__(self, initial: Value) -> None:
        self.initial = initial
        self.label: object = None  # a language's mark for the kind of object, such as a set
        self.serial = next(serials)  # tells a call or a loop which cells are older than it
        self.sources = NOTHING


def lasting(initial: Value, kind: type[Cell] = Cell) -> Cell:
    """A cell that is made on first use, for something that was there from the start."""
    cell = kind(initial)
    cell.serial = 0
    return cell


class Pattern(Value):
    """A regular expression or a glob. `flags` are letters: i, m, s, x, u, and JavaScript's g and y."""

    __slots__ = ("text", "dialect", "flags", "span")

    def __init__(self, text: Value, dialect: Dialect, flags: str | None, span: Span) -> None:
        self.text = text
        self.dialect = dialect
        self.flags = flags  # None if they are not known
        self.span = span
        self.sources = text.sources


class External(Value):
    """Something from the language's library, by dotted name; `detail` is what it was made from."""

    __slots__ = ("name", "detail")

    def __init__(self, name: str, detail: Any = None) -> None:
        self.name = name
        self.detail = detail
        self.sources = NOTHING


def sources_of(values: Iterable[Value]) -> Sources:
    return _summary(values, None)[0]


def _summary(members: Iterable[Value], extra: Value | None) -> tuple[Sources, int]:
    """The sources and the depth of a container."""
    sources, depth = extra.sources if extra else NOTHING, 0
    for member in members:
        if member.sources and not member.sources <= sources:
            sources = sources | member.sources if sources else member.sources
        if member.depth > depth:
            depth = member.depth
    return sources, depth + 1


def constant(value: Value) -> Const | None:
    if type(value) is Const:
        return value
    if type(value) is Text and value.known is not None:
        return Const(value.known, span_of(value), value.sources)
    return None


def is_serialised_text(value: Value) -> TypeGuard[Json]:
    """Whether it is a text of the input, with the quotes that serialising has put around it."""
    return type(value) is Json and type(value.value) is Input and value.value.kind == "string"


def known_text(value: Value) -> str | None:
    if type(value) is Const:
        return value.value if type(value.value) is str else None
    return value.known if type(value) is Text else None


def span_of(value: Value) -> Span | None:
    spans = (getattr(part, "span", None) for part in parts_of(value))
    return next(filter(None, spans), None)


def parts_of(value: Value) -> tuple[Value, ...]:
    if type(value) is Text:
        return value.parts
    return () if type(value) is Const and value.value == "" else (value,)


def concat(values: Iterable[Value]) -> Value:
    """Joins values that are already text."""
    parts: list[Value] = []
    of_blanks = NOTHING
    for value in values:
        if type(value) is Text:
            parts += value.parts
        elif type(value) is not Const or value.value != "":
            parts.append(value)
        elif value.sources:
            of_blanks |= value.sources
    if of_blanks and parts and type(last := parts[-1]) is Const:  # so that an empty value can be traced to its use
        parts[-1] = Const(last.value, last.span, last.sources | of_blanks, last.quoting)
    if len(parts) <= 1:
        return parts[0] if parts else Const("", None, of_blanks)
    text = Text(tuple(parts))
    if len(text.known or "") > MAX_TEXT_LENGTH or text.depth > 40:
        return Unknown(condensed(text.sources), "string")
    if len(parts) > MAX_TEXT_PARTS and text.known is not None:
        return Const(text.known, span_of(text), text.sources)
    if len(parts) > MAX_TEXT_CHOICES and _is_too_long(parts):
        return Text((parts[0], Unknown(condensed(text.sources), "string")))
    return text


def _is_too_long(parts: list[Value]) -> bool:
    return len(parts) > MAX_TEXT_PARTS or sum(type(part) is Choice for part in parts) > MAX_TEXT_CHOICES


def wording(value: Value, depth: int = 3) -> str:
    """The literal words in a value, with an ellipsis for each hole."""
    if type(value) is Const:
        return value.value if type(value.value) is str else ""
    if type(value) is Text and depth:
        return "".join(wording(part, depth - 1) for part in value.parts)
    if type(value) is Choice and depth:
        return " ".join(wording(arm, depth - 1) for _, arm in value.arms)
    return f"\u2026{wording(value.text, depth)}" if type(value) is Sample else "\u2026"


def has_words(text: str) -> bool:
    """Whether a `wording` holds more than holes and blanks."""
    return bool(text.strip("\u2026 \n"))


def least_length(text: Value) -> int:
    return sum(len(known_text(part) or "") + getattr(part, "length", 0) for part in parts_of(text))


def identity(value: Value) -> Hashable:
    """Equal for values that are sure to be equal."""
    if type(value) is Const:
        return (value.value,) if type(value.value) is str else repr(value.value)
    if type(value) is Text:
        return (value.known,) if value.known is not None else tuple(map(identity, value.parts))
    if type(value) is Pattern:
        return identity(value.text), value.dialect, value.flags
    return value.ask() if isinstance(value, Unknown) else value
