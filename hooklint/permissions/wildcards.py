"""Patterns whose only wildcard is `*`. They are matched in one pass, since their text comes from the project."""

from __future__ import annotations

from collections.abc import Sequence


def pieces_match(pieces: Sequence[str], text: str) -> bool:
    """Whether `text` is these pieces, in order, with anything between them."""
    if len(pieces) == 1:
        return text == pieces[0]
    first, *middle, last = pieces
    if not text.startswith(first):
        return False
    position = len(first)
    for piece in middle:
        position = text.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return text.endswith(last, position)


def wildcard_matches(pattern: str, text: str) -> bool:
    return pieces_match(pattern.split("*"), text)
