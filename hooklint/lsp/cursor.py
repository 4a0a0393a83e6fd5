"""Where a cursor stands in a document that may be half typed."""

from __future__ import annotations

import re
from typing import NamedTuple

from hooklint.core.source import Source, Span


class Cursor(NamedTuple):
    keys: list[str]  # the keys around it, outermost first; in a value, the last is that value's own
    in_value: bool
    word: Span
    is_quoted: bool


def locate(source: Source, offset: int, is_yaml: bool) -> Cursor:
    line = Span(source, offset, offset).line
    words = (line.part(*found.span()) for found in re.finditer(r"[\w$-]*", line.text))
    word = next(
        (each for each in words if each.start <= offset <= each.end and each.text != "-"), Span(source, offset, offset)
    )
    return _in_yaml(source, word) if is_yaml else _in_json(source, word)


def _in_json(source: Source, word: Span) -> Cursor:
    stack: list[str | None] = []
    key, string, is_open = None, "", False
    for token in re.finditer(r'"((?:[^"\\\n]|\\.)*)("?)|[][{}:,]', source.text[: word.start]):
        is_open = token[0][0] == '"' and not token[2] and token.end() == word.start
        if token[0] in "{[":
            stack.append(key)
        elif token[0] in "}]" and stack:
            stack.pop()
        if token[0][0] == '"':
            string = token[1]
        else:
            key = string if token[0] == ":" else None
    keys = [each for each in (*stack, key) if each is not None]
    return Cursor(keys, key is not None, word, is_open)


def _in_yaml(source: Source, word: Span) -> Cursor:
    *above, current = source.text[: word.start].split("\n")
    own = re.match(r"[\s-]*(\w+):", current)
    keys, depth = [own[1]] if own else [], len(current) - len(current.lstrip(" \t-"))
    for line in reversed(above):
        if (found := re.match(r"([\s-]*)(\w+):\s*$", line)) and len(found[1]) < depth:
            keys.insert(0, found[2])
            depth = len(found[1])
        elif line.startswith("---"):
            break
    return Cursor(keys, bool(own), word, is_quoted=True)
