"""The table of the commands that are part of the shell, and what they share."""

from __future__ import annotations

from collections.abc import Callable

from hooklint.core.source import Span
from hooklint.scripts.domain.process import Word
from hooklint.scripts.domain.values import ABSENT, TRUE, Const, Value, known_text
from hooklint.scripts.interpreter.machine import Machine, Tool
from hooklint.scripts.languages.shell.arithmetic import decimal
from hooklint.scripts.languages.shell.runtime import complain, inexact, is_dash, is_sh

BUILTINS: dict[str, Tool] = {}

# What bash has and dash lacks.
BASH_BUILTINS = frozenset(
    ("source", "declare", "typeset", "mapfile", "readarray", "shopt", "pushd", "popd", "let", "dirs")
)


def builtin(*names: str) -> Callable[[Tool], Tool]:
    def register(function: Tool) -> Tool:
        BUILTINS.update(dict.fromkeys(names, function))
        return function

    return register


def leading_options(words: list[Word], valued: str = "") -> tuple[dict[str, Value], list[Word]]:
    """A builtin's options, by letter, and its operands."""
    options: dict[str, Value] = {}
    rest = list(words)
    while rest and (text := known_text(rest[0].value) or "").startswith("-") and text != "-":
        del rest[0]
        if text == "--":
            break
        for end, letter in enumerate(text[1:], 2):
            if letter in valued:
                options[letter] = Const(text[end:]) if text[end:] or not rest else rest.pop(0).value
                break
            options[letter] = TRUE
    return options, rest


def count_of(m: Machine, value: Value) -> int | None:
    number = m.look(decimal(m, value))
    return number.value if type(number) is Const and number is not ABSENT else None


def fatal_in_sh(m: Machine, span: Span, status: int) -> Value:
    """An error in a special builtin gives bash this status, and ends dash."""
    if is_dash(m):
        return m.exit(complain(m, span, 2), span, "last")
    if is_sh(m):
        inexact(m, span, "whether this error ends the script depends on the shell")
    return complain(m, span, status)
