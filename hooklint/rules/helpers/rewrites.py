"""Edits to scripts that more than one rule needs. Each gives None where it cannot be sure of the syntax."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from hooklint.core.bundle import EVENT_NAME, NESTED
from hooklint.core.edits import Edit, Repair
from hooklint.core.source import Span
from hooklint.scripts.analysis import HOLE, Analysis, FileText, Launch, Object, Piped, Reply

_TOKEN = r'''"""[\s\S]*?"""|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`|[][(){},;\n]|#|//'''
_POWERSHELL_TOKEN = r"""@(["'])\s[\s\S]*?\n\1@|"(?:`.|[^"`])*"|'[^']*'|[`|,+]\s*\n|[][(){};\n]|#"""


class _Notation(NamedTuple):
    """How a language writes out an object."""

    opening: str
    after_key: str
    comma: str
    enders: str  # of a member
    token: str


_BRACES = _Notation("{", ": ", ",", ",}", _TOKEN)
_HASHTABLE = _Notation("@{", " = ", ";", ";\n}", _POWERSHELL_TOKEN)


def _notation(key: Span) -> _Notation:
    return _HASHTABLE if "powershell" in key.source.parsed else _BRACES


def enclosing_function(span: Span) -> str | None:
    """The name of the function whose body holds the span, going by indentation."""
    header = (
        r"(?m)^([ \t]*)(?:(?:export |async )*(?:def|[fF]unction) +([\w-]+)"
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


def anchor_in_powershell(launch: Launch, variable: str) -> Repair | None:
    """Makes a relative path start at one of the client's folders."""
    span = launch.span
    found = re.fullmatch(r"""(["']?)(?:\.[/\\])?([\w.][\w./\\ -]*)\1""", span.text)
    before = span.source.text[: span.start]
    if not found or re.search(r"(?i)\b(?:cd|\w+-Location) ", before):
        return None
    starts_statement = re.search(r"(?:^|[;|{(\n])\s*\Z", before)
    path = f'"$env:{variable}/{found[2]}"'.replace("\\", "/")
    return Repair(f"Start the path with `$env:{variable}/`", [Edit(span, f"& {path}" if starts_statement else path)])


def _extent(start: Span, closers: str = "") -> Span | None:
    """From `start` to the last character before one of `closers` outside any brackets; by default, of a member."""
    text, depth, closers = start.source.text, 0, closers or _notation(start).enders
    for token in re.compile(_notation(start).token).finditer(text, start.start):
        if token[0] == "#" or (token[0] == "//" and "javascript" in start.source.parsed):
            return None
        if depth == 0 and token[0] in closers:
            return Span(start.source, start.start, len(text[: token.start()].rstrip()))
        depth += (token[0] in "([{") - (token[0] in ")]}")
    return None


def _styled(key: Span) -> tuple[str, str]:
    """The quotes around keys and around strings, as the neighbouring key has them."""
    quote = key.text[0] if key.text[0] in "\"'" else ""
    if _notation(key) is _HASHTABLE:
        return quote, quote or "'"
    return quote, quote or (
        "'" if "javascript" in key.source.parsed and key.source.text.count("'") > key.source.text.count('"') else '"'
    )


def _is_member(key: Span) -> bool:
    before = key.source.text[: key.start]
    if _notation(key) is _HASHTABLE:
        return before.rstrip(" \t").endswith(("{", ";", "\n"))
    return before.rstrip().endswith(("{", ","))


def _event_member(neighbour: Span, event: str) -> str:
    key, quote = _styled(neighbour)
    return f"{key}{EVENT_NAME}{key}{_notation(neighbour).after_key}{quote}{event}{quote}"


def _are_neighbours(one: Span, other: Span) -> bool:
    between = one.source.text[one.end : other.start].strip()
    return one.source is other.source and between in (("", ";") if _notation(one) is _HASHTABLE else (",",))


def add_event_name(reply: Reply, event: str) -> Repair | None:
    nested = reply.get(NESTED)
    first = next(iter(nested.keys.values()), None) if type(nested) is Object else None
    if not first or not first.source.text[: first.start].rstrip().endswith("{"):
        return None
    notation, starts_line = _notation(first), first.line.start + len(first.indent) == first.start
    comma = "" if starts_line and notation is _HASHTABLE else notation.comma
    gap = f"\n{first.indent}" if starts_line else " "
    return Repair(f"Add `{EVENT_NAME}`", [Edit(first.before, _event_member(first, event) + comma + gap)])


def nest(reply: Reply, names: list[str], event: str) -> Repair | None:
    """Moves top-level fields into `hookSpecificOutput`."""
    title = f"Move it into `{NESTED}`"
    keys = [reply.key_span(name) for name in reply.value.fields if name in names or name == EVENT_NAME]
    key, notation = _styled(keys[0])[0], _notation(keys[0])
    opening = notation.opening
    if EVENT_NAME not in reply.value.fields:
        opening += f"{_event_member(keys[0], event)}{notation.comma} "
    if not _is_member(keys[0]):
        edits = _nest_assignment(reply, keys[0], opening) if len(keys) == 1 else None
        return Repair(title, edits) if edits else None
    members = [_extent(each) for each in keys]
    spans = [member for member in members if member]
    if len(spans) < len(keys) or not all(_are_neighbours(*pair) for pair in pairwise(spans)):
        return None
    block = spans[0]._replace(end=spans[-1].end)
    if NESTED not in reply.value.fields:
        return Repair(
            title, [Edit(block.before, f"{key}{NESTED}{key}{notation.after_key}{opening}"), Edit(block.after, "}")]
        )
    inner = reply.get(f"{NESTED}.{EVENT_NAME}") and _extent(reply.key_span(f"{NESTED}.{EVENT_NAME}"))
    comma = re.search(r"(?:;|\r?\n)\s*\Z" if notation is _HASHTABLE else r",\s*$", block.source.text[: block.start])
    if (
        not inner
        or not comma
        or HOLE in block.text
        or EVENT_NAME in reply.value.fields
        or inner.source is not block.source
    ):
        return None
    return Repair(
        title, [Edit(inner.after, f"{notation.comma} {block.text}"), Edit(block._replace(start=comma.start()), "")]
    )


def _nest_assignment(reply: Reply, key: Span, opening: str) -> list[Edit] | None:
    """`reply.key = value` or `reply["key"] = value`."""
    quote, _ = _styled(key)
    sign = re.match(r"\]? = ", key.source.text[key.end :])
    if not sign:
        return None
    if NESTED in reply.value.fields:
        is_earlier = reply.key_span(NESTED).source is key.source and reply.key_span(NESTED).start < key.start
        return [Edit(key.before, f"{quote}{NESTED}{quote}][" if quote else f"{NESTED}.")] if is_earlier else None
    value = _extent(Span(key.source, key.end + sign.end(), key.end), ";\n}")
    if not value or key.source.text.count(key.text.strip(quote or " ")) > 1:
        return None
    return [
        Edit(key, f"{quote}{NESTED}{quote}"),
        Edit(value.before, f"{opening}{key.text}{_notation(key).after_key}"),
        Edit(value.after, "}"),
    ]


def lift(reply: Reply, names: list[str]) -> Repair | None:
    """Replaces a `hookSpecificOutput` that holds only top-level fields by those fields."""
    nested = reply.get(NESTED)
    if type(nested) is not Object or list(nested.fields) not in (names, [EVENT_NAME, *names]):
        return None
    whole, first, last = (
        _extent(reply.key_span(NESTED)),
        nested.keys[names[0]],
        _extent(nested.keys[names[-1]]),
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
