"""`echo` and `printf`."""

from __future__ import annotations

import re

from hooklint.core.source import Span
from hooklint.scripts.domain.effects import Bashism, EchoOfJson
from hooklint.scripts.domain.process import Word
from hooklint.scripts.domain.values import (
    EMPTY,
    NEWLINE,
    SPACE,
    ZERO,
    Const,
    Json,
    Value,
    concat,
    known_text,
    parts_of,
    wording,
)
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.streams import may_be, write
from hooklint.scripts.languages.shell.builtins import builtin
from hooklint.scripts.languages.shell.runtime import is_sh
from hooklint.scripts.languages.shell.scanner import unescape
from hooklint.scripts.languages.shell.words import assign


def _unescaped(value: Value, quotes: str = "") -> Value:
    def convert(part: Value) -> Value:
        if type(part) is not Const or "\\" not in part.value:
            return part
        return Const(unescape(part.value, quotes), part.span, part.sources, part.quoting)

    return concat(map(convert, _coalesced(value)))


def _coalesced(value: Value) -> list[Value]:
    """Joins a trailing backslash to the constant after it, so that an escape is read as one."""
    parts: list[Value] = []
    for part in parts_of(value):
        last = parts[-1] if parts else None
        if type(last) is Const and type(part) is Const and last.value.endswith("\\"):
            parts[-1] = Const(last.value + part.value, last.span, last.sources | part.sources, last.quoting)
        else:
            parts.append(part)
    return parts


@builtin("echo")
def _echo(m: Machine, words: list[Word], span: Span) -> Value:
    options = ""
    while words and (first := known_text(words[0].value) or "")[:1] == "-" and re.fullmatch(r"-[neE]+", first):
        options += first
        words = words[1:]
    text = concat([part for word in words for part in (SPACE, word.value)][1:])
    if is_sh(m) and not may_be(m, 1, "stderr"):
        if any(type(part) is Json for part in parts_of(text)):
            m.note(EchoOfJson(span.find("echo")))
        if "e" in options:
            m.note(Bashism(span.find("echo -e"), "`echo -e`"))
    if "e" in options or is_sh(m):
        text = _unescaped(text)
    write(m, 1, text if "n" in options else concat([text, NEWLINE]), span)
    return ZERO


@builtin("printf")
def _printf(m: Machine, words: list[Word], span: Span) -> Value:
    variable = wording(words[1].value) if len(words) > 1 and known_text(words[0].value) == "-v" else None
    values = [word.value for word in words[2 if variable else 0 :]]
    values = values[1:] if values and known_text(values[0]) == "--" else values
    layout, arguments = parts_of(_unescaped(values[0], '"')) if values else (), values[1:]
    parts: list[Value] = []
    while True:
        waiting = len(arguments)
        for part in layout:
            pieces = re.split(r"(%[-+ #0-9.*]*[a-zA-Z%])", part.value) if type(part) is Const else []
            parts += [part] if len(pieces) < 2 else _formatted(m, part, pieces, arguments)
        if not arguments or len(arguments) == waiting:
            break
    if variable:
        assign(m, variable, concat(parts), span)
    else:
        write(m, 1, concat(parts), span)
    return ZERO


def _formatted(m: Machine, layout: Value, pieces: list[str], arguments: list[Value]) -> list[Value]:
    assert isinstance(layout, Const)
    parts: list[Value] = []
    offset, verbatim = 0, layout.span is not None and layout.span.text.count("%") == layout.value.count("%")
    raw = re.split(r"(%[-+ #0-9.*]*[a-zA-Z%])", layout.span.text) if layout.span and verbatim else []
    for index, piece in enumerate(pieces):
        width = len(raw[index]) if len(raw) == len(pieces) else 0
        place = layout.span.part(offset, offset + width) if layout.span and width else layout.span
        offset += width
        if index % 2 == 0 or piece == "%%":
            parts.append(Const(piece if index % 2 == 0 else "%", place, layout.sources, layout.quoting))
        else:
            value = arguments.pop(0) if arguments else EMPTY
            is_plain = piece in ("%s", "%b") or (piece == "%d" and known_text(value))
            parts.append(value if is_plain else m.derive(value, kind="string"))
    return parts
