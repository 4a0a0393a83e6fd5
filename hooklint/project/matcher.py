"""The client's matcher semantics."""

from __future__ import annotations

import re
from functools import cache, cached_property
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from hooklint.core.bundle import Bundle
from hooklint.core.errors import MAX_MATCHER_CHARACTERS

_MAX_BACKTRACKING = 3_000_000


class Branch(NamedTuple):
    text: str
    start: int


class Matcher:
    """`kind` is `unchecked` for a pattern that could hang the regex engine, which cannot be interrupted."""

    def __init__(self, text: str, narrow: bool = False, as_regex: bool = False) -> None:
        self.text = text
        self.narrow = narrow
        self.problem = ""
        self._regex: Any = None
        self.kind: Literal["all", "list", "regex", "invalid", "unchecked"] = "regex"
        if text in ("", "*"):
            self.kind = "all"
        elif not as_regex and re.fullmatch(r"[\w|]+" if narrow else r"[\w|, -]+", text, re.ASCII):
            self.kind = "list"
        elif len(text) > MAX_MATCHER_CHARACTERS or text.count("(") > 200:
            self.kind = "unchecked"
        else:
            self._compile()

    def _compile(self) -> None:
        from regress import Regex, RegressError

        try:
            self._regex = Regex(_well_formed(self.text))
        except RegressError as error:
            self.kind, self.problem = "invalid", str(error).lower()
        else:
            self.kind = "regex" if _is_safe(self.text) else "unchecked"

    @cached_property
    def branches(self) -> list[Branch]:
        """The names of a list, or the top-level alternatives of a regex."""
        if self.kind == "list":
            return [Branch(name[0], name.start()) for name in re.finditer(r"[^|, ](?:[^|,]*[^|, ])?", self.text)]
        branches, depth, start = [], 0, 0
        for token in re.finditer(r"\\.|\[(?:\\.|[^\]\\])*\]|[()|]|\Z", self.text, re.DOTALL):
            depth += {"(": 1, ")": -1}.get(token[0], 0)
            if (token[0] == "|" and depth == 0) or not token[0]:
                branches.append(Branch(self.text[start : token.start()], start))
                start = token.end()
        return branches

    @cached_property
    def _names(self) -> frozenset[str]:
        return frozenset(branch.text for branch in self.branches)

    def matches(self, value: str) -> bool:
        if self.kind == "list":
            return value in self._names
        if self.kind == "regex":
            return self._regex.find(_well_formed(value)) is not None
        return self.kind != "invalid"

    @property
    def matches_everything(self) -> bool:
        return self.kind == "all" or (self.kind == "regex" and self.matches("q") and self.matches("Z9"))

    def branch_matcher(self, branch: Branch) -> Matcher:
        return parse_matcher(branch.text, self.narrow, self.kind != "list")


parse_matcher = cache(Matcher)


@cache
def matched_tools(matcher: Matcher, bundle: Bundle) -> tuple[str, ...]:
    """The built-in tools that a matcher selects, under their present or former names."""
    names = (*bundle.tools, *bundle.former_names)
    return tuple(dict.fromkeys(bundle.current_name(name) for name in names if matcher.matches(name)))


def _well_formed(text: str) -> str:
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)


def _as_one_letter(group: re.Match[str]) -> str:
    """Where no name starts with another, at most one of them fits at any place."""
    names = sorted(group[1].split("|"))
    return group[0] if any(later.startswith(name) for name, later in pairwise(names)) else "x"


def _is_safe(pattern: str) -> bool:
    """A rough upper bound on backtracking over a short name."""
    pattern = re.sub(r"(?<!\\)\((?:\?:)?(\w[\w|]*+)\)(?=[*+{])", _as_one_letter, pattern)
    costs, branches, closed = [1], [0], 0
    for token in re.finditer(r"\\.|\[(?:\\.|[^\]\\])*\]|\(\?<?[:=!]?|\{[\d,]+\}\??|[*+?]\??|.", pattern, re.DOTALL):
        first, inner, closed = token[0][0], closed, 0
        if first == "(":
            costs.append(1)
            branches.append(0)
        elif first == "|":
            branches[-1] += costs[-1]
            costs[-1] = 1
        elif first == ")" and len(costs) > 1:
            closed = costs.pop() + branches.pop()
            costs[-1] *= closed
        elif first in "*+{":
            if inner > 1 or re.search(r"\d{4}", token[0]):
                return False
            costs[-1] *= 30
        elif first == "?":
            costs[-1] *= 2
    return costs[-1] + branches[-1] <= _MAX_BACKTRACKING
