"""Changes to source text."""

from __future__ import annotations

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from hooklint.core.source import Embedded, Quoting, Source, Span

Change = tuple[int, int, str]  # start, end and replacement, in characters of one text


class Edit(NamedTuple):
    span: Span
    text: str


class Repair(NamedTuple):
    """What a rule proposes. `safe` claims that a working hook does the same after it, which the gate then tests."""

    title: str
    edits: Iterable[Edit] = ()
    safe: bool = False
    make_executable: str | None = None


def in_files(edits: Iterable[Edit]) -> list[Edit] | None:
    """The same edits with every layer of quoting applied, or None if one cannot be written where it belongs."""
    by_source: dict[Source, list[Edit]] = {}
    for edit in edits:
        by_source.setdefault(edit.span.source, []).append(edit)
    result = []
    for source, group in by_source.items():
        if isinstance(source, Embedded):
            lifted = _lift(source, group)
            if lifted is None or (lifted := in_files(lifted)) is None:
                return None
            result += lifted
        else:
            result += (Edit(span, re.sub(r"\r?\n", source.newline, text)) for span, text in group)
    return result


def _lift(source: Embedded, edits: list[Edit]) -> list[Edit] | None:
    whole, quoting = source.outer(source.whole)
    if quoting == "yaml-plain":
        changed = apply_edits(source.text, ((span.start, span.end, text) for span, text in edits))
        if re.search(r"""^["'[{*&!|>%@`]|: | #""", changed):  # no longer a plain scalar
            return [Edit(whole, "'" + changed.replace("'", "''") + "'")]
    lifted = []
    for edit in edits:
        span, quoting = source.outer(edit.span)
        quoted = _quote(edit.text, quoting, span)
        if quoted is None:
            return None
        lifted.append(Edit(span, quoted))
    return lifted


def _quote(text: str, quoting: Quoting | None, at: Span) -> str | None:
    match quoting:
        case "none":
            return text
        case "json":
            return json.dumps(text, ensure_ascii=False)[1:-1]
        case "block":
            return text.replace("\n", "\n" + at.indent)
        case "yaml-single" if "\n" not in text:
            return text.replace("'", "''")
        case "yaml-plain" if "\n" not in text:
            return text
        case "single" if "'" not in text:
            return text
        case "double":
            return re.sub(r'(["$`\\])', r"\\\1", text)
        case "heredoc":
            return re.sub(r"([$`\\])", r"\\\1", text)
        case "bare" if re.fullmatch(r"[\w./-]*", text):
            return text
    return None


def apply_edits(text: str, edits: Iterable[Change]) -> str:
    """The changes must not overlap."""
    parts, position = [], 0
    for start, end, replacement in sorted(edits, key=lambda edit: edit[:2]):
        parts += [text[position:start], replacement]
        position = end
    return "".join(parts) + text[position:]


class Shift:
    """Where the parts of a text stand once it has been changed."""

    def __init__(self, changes: Iterable[Change]) -> None:
        self.changes = sorted(changes, key=lambda change: change[:2])
        self._starts = [start for start, _, _ in self.changes]
        self._ends = [end for _, end, _ in self.changes]
        self._growth = list(accumulate((len(text) - (end - start) for start, end, text in self.changes), initial=0))

    def moved(self, start: int, end: int) -> tuple[int, int]:
        """A range takes in the whole of each change that it touches."""
        first, last = bisect_left(self._ends, start), bisect_right(self._starts, end)
        if first < last:
            start, end = min(start, self._starts[first]), max(end, self._ends[last - 1])
        return start + self._growth[first], end + self._growth[last]


def compose(first: list[Change], between: str, second: list[Change]) -> list[Change]:
    """The changes that do the work of `first`, which gave the text `between`, and then of `second`."""
    stretches: list[tuple[int, int, int, Change | None]] = []  # of `between`: how much each grew, and its next change
    growth = 0
    for start, end, text in sorted(first, key=lambda change: change[:2]):
        grown = len(text) - (end - start)
        stretches.append((start + growth, start + growth + len(text), grown, None))
        growth += grown
    stretches += ((change[0], change[1], 0, change) for change in second)
    stretches.sort(key=lambda stretch: stretch[:2])
    stretches.reverse()
    composed: list[Change] = []
    growth = 0
    while stretches:
        start = end = stretches[-1][0]
        old_start, inner = start - growth, []
        while stretches and stretches[-1][0] <= end:
            _, stretch_end, grown, change = stretches.pop()
            end, growth = max(end, stretch_end), growth + grown
            if change:
                inner.append((change[0] - start, change[1] - start, change[2]))
        composed.append((old_start, end - growth, apply_edits(between[start:end], inner)))
    return composed
