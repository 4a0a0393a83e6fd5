"""From text to Python's syntax tree, and back from the tree to places in the text."""

from __future__ import annotations

import ast
import io
import re
import warnings
from bisect import bisect_left
from itertools import accumulate
from typing import Any

from hooklint.core.source import Source, Span, new_span
from hooklint.scripts.ir import ParseError
from hooklint.scripts.library.syntax import parse_tree

# Python 3.14 needs no brackets here. Putting them in moves no other place in the text. `except A, e` is Python 2.
_BARE_KINDS = r"(?m)^([ \t]*except) ([\w.]+), (?![a-z_]+:)([\w.]+(?:, [\w.]+)*):"


def parse_module(source: Source) -> tuple[ast.Module, Places]:
    """Raises ParseError."""
    text = source.text.encode(errors="replace").decode()  # without lone surrogates
    try:
        with warnings.catch_warnings(action="ignore"):
            try:
                return ast.parse(text), Places(source, text)
            except SyntaxError:
                text = re.sub(_BARE_KINDS, r"\1(\2,\3):", text)
                return ast.parse(text), Places(source, text)
    except (SyntaxError, ValueError) as error:
        if "too many" in str(error):
            raise RecursionError from None
        raise _parse_error(source, error) from None
    except MemoryError:  # how the parser says that its stack is full
        raise RecursionError from None


def _parse_error(source: Source, error: Any) -> ParseError:
    """The script may be for a newer Python than ours, so a grammar that knows all versions must agree."""
    markers = [re.search(rf"(?m)^{sign}{{7}}(?: |\r?$)", source.text) for sign in "<=>"]
    if markers[0] and all(markers):
        return ParseError(
            Span(source, markers[0].start(), markers[0].start() + 7), "a merge conflict is left in it", True
        )
    line = source.line(min(getattr(error, "lineno", None) or 1, len(source.line_starts)))
    start = min(max((getattr(error, "offset", None) or 1) - 1, 0), max(len(line.text) - 1, 0))
    message = getattr(error, "msg", str(error))
    is_old_error = isinstance(error, IndentationError) or "Missing parentheses" in message
    certain = is_old_error or ("f-string" not in message and parse_tree("python", source.text).has_error)
    message += "" if certain else "; it may need a newer Python than the one that runs hooklint"
    return ParseError(line.part(start, min(start + 1, len(line.text))), message, certain)


class Places:
    def __init__(self, source: Source, text: str) -> None:
        self.source = source
        self.lines = ["", *io.StringIO(text, newline=""), ""]  # numbered from 1
        self.starts = [0, *accumulate(map(len, self.lines))]
        self.offsets: dict[int, list[int]] = {}  # of each character, in lines that are not ASCII

    def column(self, line: int, offset: int) -> int:
        """The tree counts bytes."""
        if line not in self.offsets:
            self.offsets[line] = list(accumulate(map(len, map(str.encode, self.lines[line])), initial=0))
        return bisect_left(self.offsets[line], offset)

    def span(self, node: Any) -> Span:
        first, last, start, end = node.lineno, node.end_lineno, node.col_offset, node.end_col_offset
        if not (self.lines[first].isascii() and self.lines[last].isascii()):
            start, end = self.column(first, start), self.column(last, end)
        return new_span((self.source, self.starts[first] + start, self.starts[last] + end))
