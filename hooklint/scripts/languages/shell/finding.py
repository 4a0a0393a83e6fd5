"""`command`, `type`, `which` and `hash`."""

from __future__ import annotations

from typing import Literal

from hooklint.core.source import Span
from hooklint.scripts.domain.effects import ProgramTest
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.process import Word
from hooklint.scripts.domain.values import (
    EMPTY,
    FALSE,
    NEWLINE,
    TRUE,
    ZERO,
    Const,
    Unknown,
    Value,
    concat,
    identity,
    known_text,
)
from hooklint.scripts.interpreter.comparisons import ask, negate
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.streams import write
from hooklint.scripts.languages.shell.commands import run_without_functions
from hooklint.scripts.languages.shell.declarations import is_function
from hooklint.scripts.languages.shell.registry import BUILTINS, builtin, leading_options
from hooklint.scripts.languages.shell.runtime import inexact, is_dash
from hooklint.scripts.launch.installed import Located
from hooklint.scripts.library import disk
from hooklint.scripts.library.paths import flatten


@builtin("command", "builtin")
def _command(m: Machine, words: list[Word], span: Span) -> Value:
    options, operands = leading_options(words)
    if "v" in options or "V" in options:
        return _look_for(m, operands, span, "name" if "v" in options else "sentence")
    return run_without_functions(m, operands, span) if operands else ZERO


@builtin("type")
def _type(m: Machine, words: list[Word], span: Span) -> Value:
    options, operands = leading_options(words)
    return _look_for(
        m, operands, span, "kind" if "t" in options else "path" if options.keys() & {"p", "P"} else "sentence"
    )


BUILTINS["which"] = lambda m, words, span: _look_for(m, leading_options(words)[1], span, "path")
BUILTINS["hash"] = lambda m, words, span: _look_for(m, leading_options(words)[1], span, "nothing")

Answer = Literal["name", "path", "kind", "sentence", "nothing"]


def _look_for(m: Machine, names: list[Word], span: Span, answer: Answer) -> Value:
    found = [m.each(flatten(m, name.value), lambda each: _find(m, each, span, answer)) for name in names]
    missing = m.any_of(negate(m, span, each) for each in found)
    if len(names) > 1 and answer == "name":
        inexact(m, span, "shells differ on several names")
    return m.choose(missing, Const(127 if is_dash(m) and answer != "path" else 1), ZERO)


def _find(m: Machine, word: Value, span: Span, answer: Answer) -> Value:
    name = known_text(word)
    is_own = FALSE if answer == "path" or name is None else is_function(m, name)
    is_builtin = name in BUILTINS and answer != "path" and name != "which"
    found: Value = TRUE
    if name is None:
        found = ask(m, ("installed", identity(word)), word.sources | {Tag.AVAILABLE})
    elif "/" in name:
        found = disk.exists(m, word, span, "executable")
    elif is_own is not TRUE and not is_builtin:
        m.note(ProgramTest(span, name))
        found = m.choose(is_own, TRUE, m.host.has_program(name))
    said: Value = Unknown(kind="string", truthy=True)
    if answer == "kind":
        said = m.choose(is_own, Const("function"), Const("builtin" if is_builtin else "file"))
    elif answer != "sentence" and name is not None:
        said = word if is_own is TRUE or is_builtin or "/" in name else Located(name)
    if answer != "nothing":
        write(m, 1, m.choose(found, concat([said, NEWLINE]), EMPTY), span)
    return found
