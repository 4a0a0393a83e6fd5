"""Changes to source text."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from typing import NamedTuple

from hooklint.core.source import Embedded, Quoting, Span


class Edit(NamedTuple):
    span: Span
    text: str

    def in_file(self) -> Edit | None:
        """The same edit with every layer of quoting applied, or None if it cannot be written there."""
        span, text = self
        while isinstance(span.source, Embedded):
            span, quoting = span.source.outer(span)
            quoted = _quote(text, quoting, span)
            if quoted is None:
                return None
            text = quoted
        return Edit(span, re.sub(r"\r?\n", span.source.newline, text))


class Repair(NamedTuple):
    """What a rule proposes. A safe repair keeps what a working hook does and wakes no dormant one."""

    title: str
    edits: Iterable[Edit] = ()
    safe: bool = False
    make_executable: str | None = None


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
        case "yaml-plain" if not re.search(r": | #|\n", text):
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


def apply_edits(text: str, edits: Iterable[tuple[int, int, str]]) -> str:
    """Applies (start, end, replacement) triples that do not overlap."""
    parts, position = [], 0
    for start, end, replacement in sorted(edits, key=lambda edit: edit[:2]):
        parts += [text[position:start], replacement]
        position = end
    return "".join(parts) + text[position:]
