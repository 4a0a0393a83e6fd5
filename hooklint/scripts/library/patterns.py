"""Tests against a pattern, which is run where the text is known."""

from __future__ import annotations

import re

from hooklint.core.source import Span
from hooklint.scripts.client.host import VIRTUAL
from hooklint.scripts.domain.effects import PatternTest
from hooklint.scripts.domain.values import (
    FALSE,
    TRUE,
    Anchoring,
    Dialect,
    Pattern,
    Unknown,
    Value,
    known_text,
)
from hooklint.scripts.interpreter.comparisons import (
    ask,
    for_each_tool,
    for_pairs,
    is_payload,
    specimen_for,
    tainted,
    test_of_lost_event,
    test_sources,
)
from hooklint.scripts.interpreter.machine import Machine


def matches(m: Machine, subject: Value, pattern: Pattern, span: Span, anchoring: Anchoring = "search") -> Value:
    """Whether the pattern is found in the text. A glob has to be given the anchoring `whole`."""

    def test(text: Value, source: Value) -> Value:
        one = pattern if source is pattern.text else Pattern(source, pattern.dialect, pattern.flags, pattern.span)
        return _matches(m, text, one, span, anchoring)

    return for_pairs(m, subject, pattern.text, test)


def _matches(m: Machine, subject: Value, pattern: Pattern, span: Span, anchoring: Anchoring) -> Value:
    test = PatternTest(span, subject, pattern, anchoring, m.context.in_try)
    m.note(test)
    if pattern.dialect in ("glob", "fnmatch") and known_text(pattern.text) == "*":
        return TRUE
    spelling = known_text(pattern.text) or ""
    text = specimen_for(m, subject, spelling) or known_text(subject)
    if text is not None and (answer := run_pattern(pattern, text, anchoring)) is not None:
        return tainted(TRUE if answer else FALSE, *([pattern] if is_payload(subject) else [subject, pattern]))
    if isinstance(subject, Unknown) and subject.question is m.host.tool:
        for_others = m.truth(m.derive(subject))
        if by_tool := for_each_tool(m, subject, lambda name: run_pattern(pattern, name, anchoring), for_others):
            return by_tool
    if lost := test_of_lost_event(m, subject, spelling):
        return lost
    sources = test_sources(m, subject, pattern.text, span)
    return ask(m, test.key, sources, _ends(spelling, pattern.dialect, anchoring))


def _ends(spelling: str, dialect: str, anchoring: Anchoring) -> tuple[str, str] | None:
    """How a text must start and end to match, if the pattern says that in plain letters."""
    if dialect in ("glob", "fnmatch"):
        found = re.fullmatch(r"([\w ./-]*)\*(?:.*\*)?([\w ./-]*)", spelling)
        return (found[1], found[2]) if found else None
    if anchoring != "search":
        return None
    if found := re.fullmatch(r"\^([\w /-]+)|((?:[\w /-]|\\\.)+)\$", spelling):
        return found[1] or "", (found[2] or "").replace("\\", "")
    return None if re.search(r"^\(?\^(?!\|)|(?<!\|)\$\)?$", spelling) else ("", "")


def run_pattern(pattern: Pattern, text: str, anchoring: Anchoring = "search") -> bool | None:
    """None if the pattern is not known, cannot be run here, or is rejected by the real program."""
    source = known_text(pattern.text)
    if source is None or pattern.flags is None:
        return None
    from hooklint.scripts.library.regexes import Regex, Undecided, compile_pattern  # slow to load

    compiled = compile_pattern(source, pattern.dialect, pattern.flags.replace("g", ""))
    try:
        is_found = compiled.is_found(text, anchoring) if isinstance(compiled, Regex) else None
    except Undecided:
        return None
    is_open = anchoring != "whole" or _ends(source, pattern.dialect, anchoring) == ("", "")
    may_be_in_the_real_folder = not is_found and VIRTUAL in text and VIRTUAL not in source and is_open
    return None if may_be_in_the_real_folder else is_found


def rejection_of(source: str, dialect: Dialect, flags: str) -> str | None:
    """Why the real program rejects a pattern, if it does."""
    from hooklint.scripts.library.regexes import Invalid, compile_pattern  # slow to load

    compiled = compile_pattern(source, dialect, flags.replace("g", ""))
    return compiled.reason if isinstance(compiled, Invalid) else None
