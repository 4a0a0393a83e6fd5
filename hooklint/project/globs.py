"""Patterns in the style of .gitignore.

They come from the project, so they are matched name by name: as one regular expression, a pattern with many stars
would backtrack without bound.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

_ANY_FOLDERS = "**"


class _Pattern(NamedTuple):
    steps: list[str]
    is_negated: bool
    is_for_folders: bool

    def ends(self, names: list[str]) -> set[int]:
        """Each number of leading names that the pattern matches."""
        ends = {0}
        for step in self.steps:
            if step == _ANY_FOLDERS:
                ends = set(range(min(ends), len(names) + 1))
            else:
                ends = {at + 1 for at in ends if at < len(names) and fnmatchcase(names[at], step)}
            if not ends:
                break
        return ends


def _parse(line: str) -> _Pattern | None:
    line = line.rstrip("\r\n")
    text = line if line.endswith("\\ ") else line.rstrip()
    text = text[1:] if text.startswith("./") else text
    if text.startswith("#") or not text.strip("/"):
        return None
    is_negated, text = text.startswith("!"), text.removeprefix("!")
    if not text or re.sub(r"\\.", "", text).endswith("\\"):
        raise ValueError(f"{line!r} is incomplete")
    steps = [_for_fnmatch(step) for step in text.split("/") if step]
    if "/" not in text.removesuffix("/"):
        steps.insert(0, _ANY_FOLDERS)
    if steps[-1:] == [_ANY_FOLDERS]:  # all that is inside
        steps.append("*")
    return _Pattern(steps, is_negated, text.endswith("/"))


def _for_fnmatch(step: str) -> str:
    """fnmatch has no backslash, and negates a class with `!` only."""

    def respelled(found: re.Match[str]) -> str:
        if found[1] is None:
            return "[!"
        return f"[{found[1]}]" if found[1] in "*?[" else found[1]

    return re.sub(r"\\(.)|\[\^", respelled, step)


@cache
def glob_matcher(lines: tuple[str, ...]) -> Callable[[str], bool]:
    """The matcher takes a relative path, with a slash after a folder's. Raises ValueError for a malformed pattern.

    The last pattern that matches decides, except that to let a folder in again does not undo a pattern for the file.
    """
    patterns = list(filter(None, map(_parse, lines)))

    def matches(path: str) -> bool:
        names = path.removesuffix("/").split("/")
        folders = len(names) if path.endswith("/") else len(names) - 1
        is_matched = is_by_file = False
        for pattern in patterns:
            ends = pattern.ends(names)
            if len(names) > folders and len(names) in ends and not pattern.is_for_folders:
                is_matched, is_by_file = not pattern.is_negated, True
            elif any(0 < end <= folders for end in ends) and not (pattern.is_negated and is_by_file):
                is_matched, is_by_file = not pattern.is_negated, False
        return is_matched

    return matches
