"""The patterns of `Read` and `Edit` rules: an anchor, then the syntax of .gitignore as the client has it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Literal, NamedTuple

from hooklint.project.condition import unescape

Anchor = Literal["//", "~/", "/", ""]
_ANCHORS: tuple[Anchor, ...] = ("//", "~/", "/")


class PathPattern(NamedTuple):
    anchor: Anchor
    steps: tuple[str, ...]  # in lower case; `**` stands for any number of folders
    is_exception: bool
    needs_folder: bool

    def matches(self, names: Sequence[str], is_folder: bool) -> bool:
        """Whether it names this very path, given by its names below the anchor."""
        if not self.steps or (self.needs_folder and not is_folder):
            return False
        reached = {0}
        for step in self.steps:
            if step == "**":
                reached = set(range(min(reached), len(names) + 1))
            else:
                reached = {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], step)}
            if not reached:
                return False
        return len(names) in reached


@lru_cache(4096)
def path_pattern(text: str, is_guard: bool) -> PathPattern:
    text = unescape(text).lower().rstrip(" ")
    anchor: Anchor = next((each for each in _ANCHORS if text.startswith(each)), "")
    is_exception = is_guard and text.startswith("!")
    if anchor:
        text = text[len(anchor) - 1 :]
    elif is_exception:
        text = text[1:]
    else:
        text = text.removeprefix("./")
    text = re.sub("/{2,}", "/", text)
    if text.endswith(":*"):  # the client skips such a rule
        return PathPattern(anchor, (), False, False)
    is_whole_folder = text.endswith("/**") and text != "/**"
    text = text.removesuffix("/**") if is_whole_folder else text
    is_anchored = "/" in text.rstrip("/") or (is_whole_folder and not is_guard)
    steps = [_as_fnmatch(step) for step in text.strip("/").split("/")]
    if steps[:2] == ["**", "**"]:
        steps[0] = "*"
    return PathPattern(anchor, tuple(steps if is_anchored else ["**", *steps]), is_exception, text.endswith("/"))


def _as_fnmatch(step: str) -> str:
    """A backslash makes the next character literal, and a class cannot be negated."""

    def translate(found: re.Match[str]) -> str:
        if found[1] is None:
            return f"[{found[2]}!]"
        return f"[{found[1]}]" if found[1] in "*?[" else found[1]

    return re.sub(r"\\(.)|\[!([^]]*)\]", translate, step)


def deciding_pattern(patterns: Sequence[PathPattern], path: str) -> int | None:
    """The index of the pattern that covers a path below their common anchor. A covered folder takes no exception."""
    names = path.lower().split("/")
    for depth in range(1, len(names) + 1):
        matching = (
            at for at in reversed(range(len(patterns))) if patterns[at].matches(names[:depth], depth < len(names))
        )
        last = next(matching, None)
        if last is not None and not patterns[last].is_exception:
            return last
    return None
