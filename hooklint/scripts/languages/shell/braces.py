"""Brace expansion: `{a,b}` and `{1..9}`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from hooklint.scripts.domain.values import Const
from hooklint.scripts.ir import Node
from hooklint.scripts.languages.shell.nodes import WordNode
from hooklint.scripts.languages.shell.words import excerpt

Tokens = list[tuple[Node, bool]]

_MAX_WORDS = 1000


def has_braces(word: WordNode) -> bool:
    return any(type(node) is Const and not is_quoted and "{" in node.value for node, is_quoted in word.parts)


def expand_braces(word: WordNode) -> list[WordNode] | None:
    """None if that makes too many words."""
    tokens: Tokens = []
    for node, is_quoted in word.parts:
        if type(node) is Const and not is_quoted:
            tokens += ((excerpt(node, *found.span()), False) for found in re.finditer(r"[{,}]|[^{,}]+", node.value))
        else:
            tokens.append((node, is_quoted))
    made = list(islice(_expansions(tokens), _MAX_WORDS + 1))
    if made == [tokens]:
        return [word]
    return [WordNode(each, word.span) for each in made] if len(made) <= _MAX_WORDS else None


def _bare(token: tuple[Node, bool]) -> str:
    node, is_quoted = token
    return node.value if type(node) is Const and not is_quoted else ""


def _expansions(tokens: Tokens) -> Iterator[Tokens]:
    for start, token in enumerate(tokens):
        if _bare(token) == "{" and (group := _group(tokens, start)):
            alternatives, end = group
            for alternative in alternatives:
                for rest in _expansions([*alternative, *tokens[end + 1 :]]):
                    yield [*tokens[:start], *rest]
            return
    yield tokens


def _group(tokens: Tokens, start: int) -> tuple[list[Tokens], int] | None:
    """The alternatives of the brace at `start`, and where it closes."""
    alternatives: list[Tokens] = [[]]
    depth = 0
    for at in range(start + 1, len(tokens)):
        text = _bare(tokens[at])
        if text == "}" and not depth:
            if len(alternatives) == 1:
                alternatives = _sequence(_bare(tokens[start + 1])) if at == start + 2 else []
            return (alternatives, at) if alternatives else None
        depth += (text == "{") - (text == "}")
        if text == "," and not depth:
            alternatives.append([])
        else:
            alternatives[-1].append(tokens[at])
    return None


def _sequence(text: str) -> list[Tokens]:
    found = re.fullmatch(r"(?:(-?\d{1,9})\.\.(-?\d{1,9})|([A-Za-z])\.\.([A-Za-z]))(?:\.\.-?(\d{1,9}))?", text, re.ASCII)
    if not found:
        return []
    first, last = (int(found[1]), int(found[2])) if found[1] else (ord(found[3]), ord(found[4]))
    direction = 1 if first <= last else -1
    numbers = range(first, last + direction, direction * (int(found[5] or 1) or 1))[: _MAX_WORDS + 1]
    if not found[1]:
        return [[(Const(chr(number)), True)] for number in numbers]
    is_padded = any(re.match(r"-?0\d", end) for end in found.group(1, 2))
    width = max(map(len, found.group(1, 2))) if is_padded else 0
    return [[(Const(str(number).zfill(width)), False)] for number in numbers]
