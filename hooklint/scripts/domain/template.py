"""Text with holes, read as JSON or as a program."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from hooklint.core.source import Embedded, Piece, Quoting, Source, Span
from hooklint.project.json_document import is_too_deep
from hooklint.project.json_errors import STRING
from hooklint.scripts.domain.values import Const, Json, List, Object, Unknown, Value, concat, parts_of

HOLE = "_hooklint_hole_"
HOLE_NAME = rf"{HOLE}(\d{{1,6}})_"
_MAX_CONTAINERS = 2000
_QUOTES: dict[str, Quoting] = {"'": "single", '"': "double"}


class Parsed(NamedTuple):
    value: Value | None
    error: str = ""
    pasted: Sequence[Value] = ()  # holes that stand inside a JSON string


def embed(text: Value, span: Span) -> tuple[Source, list[Value]]:
    """A source for a program that is given as text. Each hole becomes a name, and its value is listed."""
    holes: list[Value] = []
    words = []
    for part in parts_of(text):
        words.append(str(part.value) if type(part) is Const else f"{HOLE}{len(holes)}_")
        holes += [part] * (type(part) is not Const)

    def pieces() -> list[Piece]:
        found: list[Piece] = []
        for part, word, offset in zip(parts_of(text), words, accumulate(map(len, words), initial=0), strict=False):
            found += _pieces(word, offset, part) if type(part) is Const and part.span else [Piece(offset, span, "bare")]
        return found or [Piece(0, span, "bare")]

    return Embedded(span.source.path, "".join(words), pieces), holes


def _pieces(text: str, offset: int, literal: Const) -> Iterator[Piece]:
    """Each stretch that stands in the source as it is; between them lie escapes, or a string literal's quotes."""
    assert literal.span
    rest = literal.span
    if rest.end - rest.start == len(text):
        yield Piece(offset, rest, literal.quoting)
        return
    quoting = _QUOTES.get(rest.text[-1:], "bare") if literal.quoting == "none" else literal.quoting
    for stretch in re.finditer(r"""[^\n\t"'\\]+|.""", text, re.DOTALL):
        found = rest.find(stretch[0])
        is_here = found.text == stretch[0] and (len(stretch[0]) > 1 or found.start - rest.start < 3)
        escaped = is_here and found.start > rest.start and found.source.text[found.start - 1] == "\\"
        place = Span(found.source, found.start - escaped, found.end) if is_here else rest.before
        yield Piece(offset + stretch.start(), place, quoting if is_here or stretch[0] in "\n\t" else "bare")
        rest = Span(rest.source, place.end, rest.end)


def parse_template(parts: Sequence[Value], span: Span) -> Parsed:
    """Reads text as JSON. A hole outside a string is taken for a whole value."""
    source, holes = embed(concat(parts), span)
    inside: list[Value] = []

    def quote(token: re.Match[str]) -> str:
        if token[0].startswith('"'):
            inside.extend(holes[int(index)] for index in re.findall(HOLE_NAME, token[0]) if int(index) < len(holes))
            return token[0]
        return f'"\\u0000{token[0]}"'

    text = re.sub(rf"(?s){STRING}|{HOLE_NAME}", quote, source.text) if holes else source.text
    try:
        if len(text) > _MAX_CONTAINERS and sum(map(re.sub(STRING, "", text).count, "[{")) > _MAX_CONTAINERS:
            return Parsed(None)
        data = json.loads(text, parse_constant=int)  # which refuses NaN and Infinity
    except RecursionError:
        return Parsed(None)
    except ValueError as error:
        # A hole outside a string may bring its own commas and keys.
        certain = "\\u0000" + HOLE not in text or "control character" in str(error)
        certain &= not re.search(rf"\\u[0-9a-fA-F]{{0,3}}{HOLE}", text)  # or may end an escape
        return Parsed(None, getattr(error, "msg", "a bad number") if certain else "")
    return Parsed(None) if is_too_deep(data) else Parsed(_Reader(source, holes).value(data), "", inside)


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
        pieces = re.split(HOLE_NAME, data)
        parts = [self.hole(int(piece)) if at % 2 else Const(piece) for at, piece in enumerate(pieces)]
        if data.startswith("\0"):
            return parts[1].value if type(parts[1]) is Json else Unknown(parts[1].sources)
        return concat(parts)

    def hole(self, index: int) -> Value:
        return self.holes[index] if index < len(self.holes) else Unknown()
