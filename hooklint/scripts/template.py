"""Text with holes, read as JSON or as a program."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from hooklint.core.errors import MAX_NESTING
from hooklint.core.source import Embedded, Piece, Source, Span
from hooklint.scripts.values import Const, Json, List, Object, Unknown, Value, concat, parts_of

HOLE = "_hooklint_hole_"


class Parsed(NamedTuple):
    value: Value | None
    error: str = ""
    pasted: Sequence[Value] = ()  # holes that stand inside a JSON string


def embed(text: Value, span: Span) -> tuple[Source, list[Value]]:
    """A source for a program that is given as text. Each hole becomes a name, and its value is listed."""
    holes: list[Value] = []
    pieces, words, length = [], [], 0
    for part in parts_of(text):
        if type(part) is Const:
            word = str(part.value)
            pieces.append(Piece(length, part.span or span, part.quoting if part.span else "bare"))
        else:
            word = f"{HOLE}{len(holes)}_"
            holes.append(part)
            pieces.append(Piece(length, span, "bare"))
        words.append(word)
        length += len(word)
    return Embedded(span.source.path, "".join(words), lambda: pieces or [Piece(0, span, "bare")]), holes


def parse_template(parts: Sequence[Value], span: Span) -> Parsed:
    """Reads text as JSON. A hole outside a string is taken for a whole value."""
    source, holes = embed(concat(parts), span)
    inside: list[Value] = []

    def quote(token: re.Match[str]) -> str:
        if token[0].startswith('"'):
            inside.extend(holes[int(index)] for index in re.findall(rf"{HOLE}(\d+)_", token[0]) if int(index) < len(holes))
            return token[0]
        return f'"\\u0000{token[0]}"'

    text = re.sub(rf'"[^"\\]*(?:\\.[^"\\]*)*"|{HOLE}\d+_', quote, source.text, flags=re.DOTALL) if holes else source.text
    try:
        if text.count("[") + text.count("{") > 20 * MAX_NESTING:
            return Parsed(None)
        data = json.loads(text)
    except ValueError as error:
        # A hole outside a string may bring its own commas and keys.
        certain = "\\u0000" + HOLE not in text or "control character" in str(error)
        return Parsed(None, getattr(error, "msg", "a bad number") if certain else "")
    return Parsed(_Reader(source, holes).value(data), "", inside)


class _Reader:
    """Turns parsed JSON into values, finding each key's place by reading along."""

    def __init__(self, source: Source, holes: list[Value]) -> None:
        self.source = source
        self.holes = holes
        self.position = 0

    def place(self, text: str) -> Span:
        span = Span(self.source, self.position, len(self.source.text)).find(text)
        if span.text == text:
            self.position = span.end
        return span

    def value(self, data: Any) -> Value:
        if isinstance(data, dict):
            start = self.place("{")
            keys, fields = {}, {}
            for name, inner in data.items():
                keys[name] = self.place(f'"{name}"')
                fields[name] = self.value(inner)
            rest = Unknown() if any(HOLE in name for name in data) else None
            fields = {name: value for name, value in fields.items() if HOLE not in name}
            return Object(fields, keys, rest, Span(self.source, start.start, self.place("}").end))
        if isinstance(data, list):
            return List(map(self.value, data))
        if not isinstance(data, str) or HOLE not in data:
            return Const(data, self.place(json.dumps(data, ensure_ascii=False)))
        pieces = re.split(rf"{HOLE}(\d+)_", data)
        parts = [self.hole(int(piece)) if at % 2 else Const(piece) for at, piece in enumerate(pieces)]
        if data.startswith("\0"):
            return parts[1].value if type(parts[1]) is Json else Unknown(parts[1].sources)
        return concat(parts)

    def hole(self, index: int) -> Value:
        return self.holes[index] if index < len(self.holes) else Unknown()
