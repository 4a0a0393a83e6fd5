"""Changes to source text."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from typing import NamedTuple

from hooklint.core.source import Embedded, Quoting, Source, Span


class Edit(NamedTuple):
    span: Span
    text: str


class Repair(NamedTuple):
    """What a rule proposes. A safe repair keeps what a working hook does and wakes no dormant one."""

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


def apply_edits(text: str, edits: Iterable[tuple[int, int, str]]) -> str:
    """Applies (start, end, replacement) triples that do not overlap."""
    parts, position = [], 0
    for start, end, replacement in sorted(edits, key=lambda edit: edit[:2]):
        parts += [text[position:start], replacement]
        position = end
    return "".join(parts) + text[position:]
