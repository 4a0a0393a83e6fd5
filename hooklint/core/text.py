"""Wording helpers, and making project text safe to print."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

_TOKENS = (
    r"sk-(?:ant-|proj-)[\w-]{20,} sk-[A-Za-z0-9]{32,} gh[pousr]_[A-Za-z0-9]{30,} github_pat_\w{40,} glpat-[\w-]{20,} "
    r"xox[abprs]-[A-Za-z0-9-]{20,} A[KS]IA[A-Z0-9]{16} AIza[\w-]{35} sk_live_\w{20,} rk_live_\w{20,} "
    r"npm_[A-Za-z0-9]{36} hf_[A-Za-z0-9]{30,} pypi-[\w-]{50,} eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,} "
    r"hooks\.slack\.com/services/T\w+/B\w+/\w{20,} discord(?:app)?\.com/api/webhooks/\d+/[\w-]{40,}"
)
# The start of a word is tested after its first letter, since a search that leads with literals is four times as fast.
SECRET = "|".join(rf"{token[0]}(?<![\w-].){token[1:]}" for token in _TOKENS.split())
# Values of no known shape that their label gives away. They are masked, but not reported.
_LABELLED = (
    r"""(?i)(?:(?:token|secret|password|passwd|api[_-]?key)\\?["']?\s*[:=]\s*\\?["']?|bearer |basic )([\w+/=.-]{12,})"""
    r"""|(?:(?:token|secret|passw|credential|_key)[\w-]{0,30}\\?["']?\s*[:=]\s*"""
    r"""|--(?:pass|token|secret|api)[\w-]{0,30} """
    r"""|(?:-u|--user) \\?["']?[\w.@-]{1,60}:)\\?["']?(?=[^\s"'$\\]{0,200}\d)([\w+/=.!@#%^&*~-]{8,})"""
    r"|://[^\s/:@]{1,100}:([^\s/@$]{1,200})@"
)
_CONTROL = "[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"


def mask_secrets(text: str) -> str:
    """Hides secrets without moving any column."""

    def hide(found: re.Match[str]) -> str:
        kept = found.start(found.lastindex or 0) - found.start()
        length = len(found[found.lastindex or 0])
        return found[0][:kept] + "*" * length + found[0][kept + length :]

    return re.sub(_LABELLED, hide, re.sub(SECRET, hide, text))


def printable(text: str) -> str:
    """One line in which no character can steer a terminal."""
    return text if text.isprintable() else re.sub(_CONTROL, lambda found: ascii(found[0])[1:-1], text)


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
