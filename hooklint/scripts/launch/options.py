"""What the models of programs share: their options and their status."""

from __future__ import annotations

import re
from collections.abc import Sequence

from hooklint.core.source import Span
from hooklint.scripts.domain.process import Word
from hooklint.scripts.domain.values import EMPTY, TRUE, ZERO, Const, Value, concat, known_text
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.streams import read_stdin
from hooklint.scripts.library import disk

_OPTION = re.compile(r"--?[A-Za-z0-9][\w=,.-]*")


def split_options(words: list[Word], valued: Sequence[str] = ()) -> tuple[dict[str, Value], list[Word]]:
    """Options, with short ones taken apart, and operands."""
    options: dict[str, Value] = {}
    operands: list[Word] = []
    remaining = iter(words)
    for word in remaining:
        text = known_text(word.value) or ""
        if text == "--":
            operands += remaining
        elif text[:1] == "-" and _OPTION.fullmatch(text):
            names = [text] if text[1] == "-" else [f"-{letter}" for letter in text[1:]]
            options |= dict.fromkeys(names, TRUE)
            if names[-1] in valued:
                options[names[-1]] = next(remaining, Word(EMPTY, word.span)).value
        else:
            operands.append(word)
    return options, operands


def status_of(m: Machine, test: Value, span: Span) -> Value:
    return m.choose(test, ZERO, Const(1, span))


def input_of(m: Machine, operands: list[Word], span: Span) -> Value:
    """The named files, or else stdin."""
    if not operands:
        return read_stdin(m, span)
    return concat(
        read_stdin(m, span) if known_text(word.value) == "-" else disk.read(m, word.value, span) for word in operands
    )
