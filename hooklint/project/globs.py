"""Patterns in the style of .gitignore."""

from collections.abc import Callable
from functools import cache


@cache
def glob_matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """Raises ValueError for a malformed pattern."""
    if not patterns:
        return lambda path: False
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(each[1:] if each.startswith("./") else each for each in patterns).match_file
