"""Edits to scripts that more than one rule needs. Each gives None where it cannot be sure of the syntax."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from hooklint.core.bundle import EVENT_NAME, NESTED
from hooklint.core.edits import Edit, Repair
from hooklint.core.source import Span
from hooklint.scripts.analysis import HOLE, Analysis, FileText, Object, Piped, Reply

_TOKEN = r'''"""[\s\S]*?"""|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`|[][(){},;\n]|#|//'''


def enclosing_function(span: Span) -> str | None:
    """The name of the function whose body holds the span, going by indentation."""
    header = (
        r"(?m)^([ \t]*)(?:(?:export |async )*(?:def|function) +(\w+)"
        r"|([\w-]+) *\(\) *\{|(?:export )?const (\w+) = (?:async )?\()"
    )
    before = span.source.text[: span.start]
    for found in reversed(list(re.finditer(header, before))):
        *lines, own = before[found.end() :].split("\n")
        inside = (not line.strip() or re.match(rf"{found[1]}(?:[ \t]|\))", line) for line in [*lines[1:], f"{own}x"])
        if not lines or all(inside):
            return found[2] or found[3] or found[4]
    return None


def to_stderr(writes: Sequence[Span], analysis: Analysis) -> Repair | None:
    """Not for a write that on some call goes into a pipe or a file."""
    if not {*analysis.places(Piped), *analysis.places(FileText)}.isdisjoint(writes):
        return None
    edits = [analysis.edits_at(span).to_stderr(span) for span in writes]
    return Repair("Print it to stderr", [edit for each in edits for edit in each or ()]) if all(edits) else None


def _extent(start: Span, closers: str) -> Span | None:
    """From `start` to the last character before one of `closers` outside any brackets."""
    text, depth = start.source.text, 0
    for token in re.compile(_TOKEN).finditer(text, start.start):
        if token[0] == "#" or (token[0] == "//" and "javascript" in start.source.parsed):
            return None
        if depth == 0 and token[0] in closers:
            return Span(start.source, start.start, len(text[: token.start()].rstrip()))
        depth += (token[0] in "([{") - (token[0] in ")]}")
    return None


def _styled(key: Span) -> tuple[str, str]:
    """The quotes around keys and around strings, as the neighbouring key has them."""
    quote = key.text[0] if key.text[0] in "\"'" else ""
    return quote, quote or (
        "'" if "javascript" in key.source.parsed and key.source.text.count("'") > key.source.text.count('"') else '"'
    )


def _is_member(key: Span) -> bool:
    return key.source.text[: key.start].rstrip().endswith(("{", ","))


def add_event_name(reply: Reply, event: str) -> Repair | None:
    nested = reply.get(NESTED)
    first = next(iter(nested.keys.values()), None) if type(nested) is Object else None
    if not first or not first.source.text[: first.start].rstrip().endswith("{"):
        return None
    key, quote = _styled(first)
    gap = f"\n{first.indent}" if first.line.start + len(first.indent) == first.start else " "
    return Repair(f"Add `{EVENT_NAME}`", [Edit(first.before, f"{key}{EVENT_NAME}{key}: {quote}{event}{quote},{gap}")])


def nest(reply: Reply, names: list[str], event: str) -> Repair | None:
    """Moves top-level fields into `hookSpecificOutput`."""
    title = f"Move it into `{NESTED}`"
    keys = [reply.key_span(name) for name in reply.value.fields if name in names or name == EVENT_NAME]
    key, quote = _styled(keys[0])
    opening = "{" if EVENT_NAME in reply.value.fields else f"{{{key}{EVENT_NAME}{key}: {quote}{event}{quote}, "
    if not _is_member(keys[0]):
        edits = _nest_assignment(reply, keys[0], opening) if len(keys) == 1 else None
        return Repair(title, edits) if edits else None
    members = [_extent(each, ",}") for each in keys]
    spans = [member for member in members if member]
    if len(spans) < len(keys) or any(
        one.source is not other.source or one.source.text[one.end : other.start].strip() != ","
        for one, other in pairwise(spans)
    ):
        return None
    block = spans[0]._replace(end=spans[-1].end)
    if NESTED not in reply.value.fields:
        return Repair(title, [Edit(block.before, f"{key}{NESTED}{key}: {opening}"), Edit(block.after, "}")])
    inner = reply.get(f"{NESTED}.{EVENT_NAME}") and _extent(reply.key_span(f"{NESTED}.{EVENT_NAME}"), ",}")
    comma = re.search(r",\s*$", block.source.text[: block.start])
    if (
        not inner
        or not comma
        or HOLE in block.text
        or EVENT_NAME in reply.value.fields
        or inner.source is not block.source
    ):
        return None
    return Repair(title, [Edit(inner.after, f", {block.text}"), Edit(block._replace(start=comma.start()), "")])


def _nest_assignment(reply: Reply, key: Span, opening: str) -> list[Edit] | None:
    """`reply.key = value` or `reply["key"] = value`."""
    quote, _ = _styled(key)
    sign = re.match(r"\]? = ", key.source.text[key.end :])
    if not sign:
        return None
    if NESTED in reply.value.fields:
        is_earlier = reply.key_span(NESTED).source is key.source and reply.key_span(NESTED).start < key.start
        return [Edit(key.before, f"{quote}{NESTED}{quote}][" if quote else f"{NESTED}.")] if is_earlier else None
    value = _extent(Span(key.source, key.end + sign.end(), key.end), ";\n")
    if not value or key.source.text.count(key.text.strip(quote or " ")) > 1:
        return None
    return [Edit(key, f"{quote}{NESTED}{quote}"), Edit(value.before, f"{opening}{key.text}: "), Edit(value.after, "}")]


def lift(reply: Reply, names: list[str]) -> Repair | None:
    """Replaces a `hookSpecificOutput` that holds only top-level fields by those fields."""
    nested = reply.get(NESTED)
    if type(nested) is not Object or list(nested.fields) not in (names, [EVENT_NAME, *names]):
        return None
    whole, first, last = (
        _extent(reply.key_span(NESTED), ",}"),
        nested.keys[names[0]],
        _extent(nested.keys[names[-1]], ",}"),
    )
    if (
        not whole
        or not last
        or not _is_member(whole)
        or first.source is not whole.source
        or not whole.start < first.start < whole.end
    ):
        return None
    return Repair(
        "Move it to the top level",
        [Edit(whole._replace(end=first.start), ""), Edit(whole._replace(start=last.end), "")],
    )
