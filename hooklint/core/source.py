"""Text with positions: files, and programs embedded in them."""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property, partial
from itertools import accumulate
from typing import Any, Literal, NamedTuple, TypeVar

Result = TypeVar("Result")
Quoting = Literal["none", "json", "yaml-single", "yaml-plain", "block", "single", "double", "heredoc", "bare"]
_PLAIN = re.compile(r"[^\\'\r\n]{1,200}")


class Source:
    """The text of one file."""

    def __init__(self, path: str, text: str, encoding: str = "utf-8", data: bytes | None = None) -> None:
        self.path = path
        self.text = text
        self.encoding = encoding
        self.data = data
        self.private = False  # lies outside the project, so its content is never printed
        self.parsed: dict[str, Any] = {}

    @classmethod
    def decode(cls, path: str, data: bytes) -> Source:
        encoding = json.detect_encoding(data)
        return cls(path, data.decode(encoding, "surrogateescape"), encoding, data)

    @cached_property
    def line_starts(self) -> list[int]:
        return list(accumulate([len(line) + 1 for line in self.text.split("\n")[:-1]], initial=0))

    @cached_property
    def newline(self) -> str:
        return "\r\n" if "\r\n" in self.text else "\n"

    def position(self, offset: int) -> tuple[int, int]:
        """Line and column, both from 1."""
        line = bisect_right(self.line_starts, offset)
        return line, offset - self.line_starts[line - 1] + 1

    def line(self, number: int) -> Span:
        start = self.line_starts[number - 1]
        end = self.line_starts[number] - 1 if number < len(self.line_starts) else len(self.text)
        return Span(self, start, end - (end > start and self.text[end - 1] == "\r"))

    @property
    def first_line(self) -> Span:
        """Needs no table of all the lines."""
        return new_span((self, 0, len(self.text.partition("\n")[0].removesuffix("\r"))))

    @property
    def whole(self) -> Span:
        return new_span((self, 0, len(self.text)))


def per_source(work: Callable[[Source], Result]) -> Callable[[Source], Result]:
    """Caches a function's result for as long as the source lives."""

    def cached(source: Source) -> Result:
        if work.__name__ not in source.parsed:
            source.parsed[work.__name__] = work(source)
        result: Result = source.parsed[work.__name__]
        return result

    return cached


class Span(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> Span:
        """The whole line on which this span starts."""
        return self.source.line(self.source.position(self.start)[0])

    @property
    def indent(self) -> str:
        line = self.line.text
        return line[: len(line) - len(line.lstrip(" \t"))]

    @property
    def before(self) -> Span:
        return Span(self.source, self.start, self.start)

    @property
    def after(self) -> Span:
        return new_span((self.source, self.end, self.end))

    def part(self, start: int, end: int) -> Span:
        return Span(self.source, self.start + start, self.start + end)

    def find(self, text: str) -> Span:
        """The first place of `text` in this span, or else all of it."""
        start = self.source.text.find(text, self.start, self.end)
        return Span(self.source, start, start + len(text)) if start >= 0 and text else self

    def in_file(self) -> Span:
        span = self
        while isinstance(span.source, Embedded):
            span = span.source.outer(span)[0]
        return span


# For the parsers' inner loops: twice as fast as the class's own constructor.
new_span: Callable[[tuple[Source, int, int]], Span] = partial(tuple.__new__, Span)


class Piece(NamedTuple):
    """Where the embedded text from `offset` on was written. Equal lengths mean a verbatim copy."""

    offset: int
    span: Span
    quoting: Quoting


class Embedded(Source):
    """Text that was decoded from another source, such as a command in a JSON string."""

    def __init__(self, path: str, text: str, pieces: Callable[[], list[Piece]]) -> None:
        super().__init__(path, text)
        self._find_pieces = pieces

    @cached_property
    def _pieces(self) -> list[Piece]:
        return self._find_pieces()

    def outer(self, span: Span) -> tuple[Span, Quoting | None]:
        """The span one level out, and how text is quoted there (None if that varies, or the span is only close)."""
        first, start, exact_start = self._map(span.start, at_end=False)
        last, end, exact_end = self._map(span.end, at_end=True) if span.end > span.start else (first, start, True)
        if last.span.source is not first.span.source or end < start:
            return first.span, None
        is_exact = exact_start and exact_end and first.quoting == last.quoting
        return Span(first.span.source, start, end), first.quoting if is_exact else None

    def _map(self, offset: int, at_end: bool) -> tuple[Piece, int, bool]:
        pieces = self._pieces
        index = max(bisect_right(pieces, offset - at_end, key=lambda piece: piece.offset) - 1, 0)
        piece = pieces[index]
        limit = pieces[index + 1].offset if index + 1 < len(pieces) else len(self.text)
        if limit - piece.offset == piece.span.end - piece.span.start:
            return piece, piece.span.start + offset - piece.offset, True
        return piece, piece.span.end if at_end or offset >= limit else piece.span.start, offset in (piece.offset, limit)


def rewrite(span: Span, pattern: str, replace: Callable[[re.Match[str]], str], quoting: Quoting = "none") -> Embedded:
    """The span's text with each match replaced, still knowing where every character came from."""
    parts: list[str] = []
    pieces: list[Piece] = []
    raw, position, length = span.text, 0, 0
    for found in [*re.finditer(pattern, raw), None]:
        start, end = found.span() if found else (len(raw), len(raw))
        for text, origin in ((raw[position:start], (position, start)), (found and replace(found), (start, end))):
            if text:
                pieces.append(Piece(length, span.part(*origin), quoting))
                parts.append(text)
                length += len(text)
        position = end
    return Embedded(span.source.path, "".join(parts), lambda: pieces or [Piece(0, span, quoting)])


def align(raw: Span, decoded: str, quoting: Quoting) -> list[Piece]:
    """Pairs a JSON or YAML string's value with the text that spells it."""
    text, position = raw.text, 0
    if text == decoded or not decoded:
        return [Piece(0, raw, quoting)]
    escape = re.compile(r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\x\w\w|\\[^\r\n]")
    pieces, offset = [], 0
    while offset < len(decoded):
        character, length = decoded[offset], 1
        while position < len(text):
            if quoting == "json" and (escaped := escape.match(text, position)):
                length = len(escaped[0])
            elif quoting == "yaml-single" and text.startswith("''", position):
                length = 2
            elif text[position] != character and not (character == " " and text[position] == "\n"):
                position += 1
                continue
            break
        plain = _PLAIN.match(text, position)
        copied = len(plain[0]) if plain and decoded.startswith(plain[0], offset) else 0
        length = copied or length
        pieces.append(Piece(offset, raw.part(min(position, len(text)), min(position + length, len(text))), quoting))
        position, offset = position + length, offset + (copied or 1)
    return pieces
