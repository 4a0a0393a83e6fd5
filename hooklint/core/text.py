"""Wording helpers, and making project text safe to print."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from hooklint.core.secrets import mask_secrets

# What moves a terminal's cursor or reorders text. Tabs and line ends are layout.
_CONTROL = "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]|\r(?!\n)"
# Python counts these as printable, but they show nothing: fillers and variation selectors, which can carry a message.
_BLANK = "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u3164\ufe00-\ufe0d\uffa0\U000e0100-\U000e01ef]"


def _escaped(character: str) -> str:
    return ascii(character)[1:-1]


def without_controls(text: str) -> str:
    """Lines in which no character can steer a terminal."""
    return text if text.replace("\n", "").isprintable() else re.sub(_CONTROL, lambda found: _escaped(found[0]), text)


def printable(text: str) -> str:
    """One line in which every character can be seen, and none can steer a terminal."""
    if not text.isprintable():
        text = "".join(each if each.isprintable() else _escaped(each) for each in text)
    return text if text.isascii() else re.sub(_BLANK, lambda found: _escaped(found[0]), text)


def displayable(text: str, credentials: Collection[str] = ()) -> str:
    """What any wording that may hold project text goes through before a user or a program gets it."""
    return printable(mask_secrets(text, credentials))


def code(text: object, limit: int = 60) -> str:
    """Project text, quoted for a message."""
    shown = mask_secrets(str(text)[: limit + 400])
    return f"`{shown if len(shown) <= limit else shown[: limit - 3] + '...'}`"


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def series(words: Iterable[str], conjunction: str = "and") -> str:
    *first, last = words
    return f"{', '.join(first)} {conjunction} {last}" if first else last


@lru_cache(4096)
def squash(name: str) -> str:
    """A name without letter case or separators."""
    return re.sub(r"[\W_]", "", name).lower()


def respelling(name: str, known: Iterable[str]) -> str | None:
    """The known name that differs from this one only in letter case or separators."""
    squashed = squash(name)
    return next((each for each in known if squash(each) == squashed), None)


def nearest(name: str, known: Iterable[str], cutoff: float = 0.8) -> str | None:
    from difflib import get_close_matches

    by_squash = {squash(each): each for each in known}
    close = get_close_matches(squash(name[:200]), by_squash, 1, cutoff)
    return by_squash[close[0]] if close else None


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of an error message about an unknown name."""
    close = nearest(name, known, 0.6)
    return f"; did you mean `{close}`?" if close else ""
