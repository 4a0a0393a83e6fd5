"""What the models of programs share: their options and their status."""

from __future__ import annotations

from collections.abc import Sequence

from hooklint.core.source import Span
from hooklint.scripts.domain.choices import yes_or_no
from hooklint.scripts.domain.origins import Sources
from hooklint.scripts.domain.process import Word
from hooklint.scripts.domain.values import (
    FALSE,
    ZERO,
    Const,
    Input,
    Question,
    Unknown,
    Value,
    concat,
    known_text,
    sources_of,
)
from hooklint.scripts.interpreter.comparisons import is_payload
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.streams import read_stdin
from hooklint.scripts.library import disk


def status_of(m: Machine, test: Value, span: Span) -> Value:
    return m.choose(test, ZERO, Const(1, span))


def input_of(m: Machine, operands: list[Word], span: Span) -> Value:
    """The named files, or else stdin."""
    if not operands:
        return read_stdin(m, span)
    return concat(
        read_stdin(m, span) if known_text(word.value) == "-" else disk.read(m, word.value, span) for word in operands
    )


def may_fail(m: Machine, sources: Sources) -> Value:
    """Whether a step fails that usually works. It is taken to work, unless the script asks or the run is known."""
    if not (m.context.in_condition or m.host.is_exact):
        return FALSE
    return yes_or_no(Question(), Question.OTHER, sources)


def unreadable(m: Machine, files: Sequence[Word], contents: Sequence[Value]) -> Value:
    """Whether one of the files that gave these contents was not there to be read."""
    pairs = zip(files, contents, strict=False)
    unseen = [
        content
        for file, content in pairs
        if known_text(file.value) not in ("-", "/dev/stdin") and type(content) is Unknown
    ]
    return may_fail(m, sources_of(unseen)) if unseen else FALSE


def is_within_a_line(part: Value) -> bool:
    """The client's input is one line, and so is a field of it that is not free text."""
    if type(part) is Input:
        return not part.raw and part.kind in ("string", "number", "boolean")
    return "\n" not in part.value if type(part) is Const else is_payload(part)
