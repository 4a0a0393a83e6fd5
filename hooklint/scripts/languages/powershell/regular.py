"""Regular expressions and wildcards."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from hooklint.core.source import Span
from hooklint.scripts.domain.origins import Sources, Tag
from hooklint.scripts.domain.values import (
    NULL,
    TRUE,
    ZERO,
    Const,
    List,
    Object,
    Pattern,
    Unknown,
    Value,
    known_text,
    span_of,
    wording,
)
from hooklint.scripts.interpreter.comparisons import mentioned_fields
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import CLASS
from hooklint.scripts.interpreter.operations import to_text
from hooklint.scripts.languages.powershell.conversions import plain_text
from hooklint.scripts.languages.powershell.runtime import HASHTABLE, MATCH, OTHER, library_object
from hooklint.scripts.languages.powershell.variables import find, store
from hooklint.scripts.library.known import NotKnown, compute
from hooklint.scripts.library.patterns import matches

if TYPE_CHECKING:
    from hooklint.scripts.library.regexes import Found

_SUBSTITUTION = re.compile(r"\$(?:(\d+)|\{(\w+)\}|([$&`'+_]))")


def regex(m: Machine, text: Value, flags: str | None, span: Span) -> Pattern:
    return Pattern(to_text(m, text, span), "dotnet", flags, span_of(text) or span)


def like(m: Machine, span: Span, subject: Value, wildcard: Value, flags: str) -> Value:
    """A wildcard is Python's fnmatch, but for its backtick and for having no negated class."""
    text = to_text(m, wildcard, span)
    differs = re.search(r"`|\[[!^]", wording(text))
    pattern = Pattern(text, "fnmatch", None if differs else flags, span_of(wildcard) or span)
    return matches(m, to_text(m, subject, span), pattern, span, "whole")


def all_matches(pattern: Pattern, text: str) -> list[Found]:
    """Raises NotKnown."""
    from hooklint.scripts.library.regexes import Regex, Undecided, compile_pattern  # slow to load

    source = known_text(pattern.text)
    compiled = None if source is None or pattern.flags is None else compile_pattern(source, "dotnet", pattern.flags)
    if not isinstance(compiled, Regex):
        raise NotKnown
    try:
        return compiled.find_all(text)
    except Undecided:
        raise NotKnown from None


def groups_of(found: Found) -> dict[str, str | None]:
    """.NET numbers the named groups after all others."""
    named = set(found.names.values())
    numbered = (group for at, group in enumerate(found.groups) if at not in named)
    by_name = {name: found.groups[at] for name, at in found.names.items()}
    return {str(number): group for number, group in enumerate(numbered)} | by_name


def match_and_keep(m: Machine, span: Span, subject: Value, source: Value, flags: str) -> Value:
    """`-match` on one value, which sets `$Matches` if it holds."""
    text, pattern = to_text(m, subject, span), regex(m, source, flags, span)
    answer = matches(m, text, pattern, span)
    if type(answer) is Const and not answer.value:
        return answer

    def table(content: Value) -> Value:
        known = known_text(content)
        try:
            found = all_matches(pattern, known) if known is not None else []
        except NotKnown:
            found = []
        if not found:
            return Unknown((content.sources | answer.sources) - {Tag.JUDGED}, "object", truthy=True)
        groups = {name: group for name, group in groups_of(found[0]).items() if group is not None}
        return Object({CLASS: HASHTABLE, **{name: Const(each, None, content.sources) for name, each in groups.items()}})

    store(m, "matches", m.choose(answer, m.map(text, table), find(m, "matches", lambda: NULL)))
    return answer


def replaced(m: Machine, span: Span, subject: Value, pattern: Pattern, replacement: Value) -> Value:
    def substitute(text: str, template: Any) -> str:
        pieces: list[str] = []
        position = 0
        for found in all_matches(pattern, text):
            pieces += text[position : found.start], _expanded(plain_text(template), groups_of(found))
            position = found.end
        return "".join(pieces) + text[position:]

    text = to_text(m, subject, span)
    result = compute(m, substitute, text, replacement, kind="string")
    if fields := mentioned_fields(m, text, pattern.text, span):
        return m.derive(result, kind="string", tags=fields)
    return result


def _expanded(template: str, groups: dict[str, str | None]) -> str:
    def expand(found: re.Match[str]) -> str:
        name = found[1] or found[2] or found[3].replace("&", "0")
        if name == "$":
            return name
        if name not in groups:
            raise NotKnown
        return groups[name] or ""

    return _SUBSTITUTION.sub(expand, template)


def split_by(m: Machine, span: Span, subject: Value, pattern: Pattern, limit: Value = ZERO) -> Value:
    def split(text: str, most: Any) -> tuple[str, ...]:
        if type(most) is not int or most < 0:
            raise NotKnown
        pieces: list[str] = []
        position = 0
        for found in all_matches(pattern, text)[: most - 1 if most else None]:
            pieces += [text[position : found.start], *(group for group in found.groups[1:] if group is not None)]
            position = found.end
        return (*pieces, text[position:])

    return pieces_of(m, compute(m, split, to_text(m, subject, span), limit))


def pieces_of(m: Machine, split: Value) -> Value:
    """A text that is split has at least one piece."""
    return m.map(split, lambda each: List([m.derive(each, kind="string")], TRUE) if type(each) is Unknown else each)


def match_objects(m: Machine, span: Span, subject: Value, pattern: Pattern) -> Value:
    """What `[regex]::Matches` gives."""
    text = m.look(to_text(m, subject, span))
    answer = matches(m, text, pattern, span)
    known = known_text(text)
    try:
        if known is not None:
            return List(_match_object(found, text.sources) for found in all_matches(pattern, known))
    except NotKnown:
        pass
    some = Unknown((text.sources | answer.sources) - {Tag.JUDGED}, "string")
    return List([library_object(MATCH, some, Success=TRUE, Value=some)], answer)


def group_object(text: str | None, sources: Sources, **more: Value) -> Object:
    value = Const(text or "", None, sources)
    return library_object(MATCH, value, Success=Const(text is not None, None, sources), Value=value, **more)


def _match_object(found: Found, sources: Sources) -> Value:
    groups: dict[str, Value] = {name: group_object(text, sources) for name, text in groups_of(found).items()}
    return group_object(found.groups[0], sources, Groups=Object({**groups, CLASS: OTHER}, rest=Unknown(sources)))
