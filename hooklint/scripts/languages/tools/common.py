"""The table of tools, and how their models read a command line that is only partly known."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from hooklint.core.source import Span
from hooklint.scripts.domain.effects import RefusedOption
from hooklint.scripts.domain.process import NOWHERE, Word
from hooklint.scripts.domain.values import NEWLINE, ZERO, Const, Unknown, Value, concat, known_text, parts_of
from hooklint.scripts.interpreter.machine import Machine, Tool
from hooklint.scripts.interpreter.streams import connected, write
from hooklint.scripts.languages.tools.exact.arguments import (
    UNKNOWN,
    Argument,
    Arguments,
    NotCovered,
    Refused,
    Syntax,
    UnknownOption,
)
from hooklint.scripts.launch.installed import run_installed

TOOLS: dict[str, Tool] = {}


class Command:
    """One start of a tool. Raises NotCovered at an option that the syntax does not know."""

    def __init__(self, m: Machine, words: list[Word], span: Span, syntax: Syntax) -> None:
        self.m = m
        self.words = words
        self.span = span
        self.texts = [_marked(m.look(word.value)) for word in words]
        self.arguments: Arguments = syntax.read(self.texts)

    def word(self, argument: Argument) -> Word:
        word = self.words[argument.position]
        if argument.text == self.texts[argument.position]:
            return word
        if UNKNOWN in argument.text:
            return Word(self.m.derive(word.value, kind="string"), word.span)
        return Word(Const(argument.text, word.span, word.value.sources), word.span)

    @property
    def operands(self) -> list[Word]:
        return [self.word(operand) for operand in self.arguments.operands]


Model = Callable[[Machine, Command], Value]


def _marked(value: Value) -> str:
    return "".join(UNKNOWN if (text := known_text(part)) is None else text for part in parts_of(value))


def tool(names: str, syntax: Syntax) -> Callable[[Model], Model]:
    """Given an option that it does not know, a tool is like any other installed program.

    A model may raise NotCovered too, but only before it has had any effect.
    """

    def register(model: Model) -> Model:
        for name in names.split():
            TOOLS[name] = partial(_run, name, syntax, model)
        return model

    return register


def _run(name: str, syntax: Syntax, model: Model, m: Machine, words: list[Word], span: Span) -> Value:
    if syntax.other_long:
        _note_unknown_options(m, name, syntax, words, span)
    try:
        return model(m, Command(m, words, span, syntax))
    except Refused:
        write(m, 2, concat([Const(f"{name}: "), Unknown(kind="string"), NEWLINE]), span)
        return Const(syntax.refusal_status, span)
    except NotCovered:
        command = [Word(Const(name), span), *words]
    if any(known_text(word.value) in ("--version", "--help") for word in words):
        with connected(m, {0: NOWHERE}):
            return run_installed(m, command, span)
    return run_installed(m, command, span)


def _note_unknown_options(m: Machine, name: str, syntax: Syntax, words: list[Word], span: Span) -> None:
    """Also where only some of a word's values are one, as in a loop over patterns."""
    for position, word in enumerate(words):
        for arm in (arm for arm in m.leaves(word.value) if (known_text(arm) or "").startswith("--")):
            with suppress(NotCovered, Refused):
                try:
                    syntax.read([*(_marked(m.look(each.value)) for each in words[:position]), _marked(arm)])
                except UnknownOption:
                    m.note(RefusedOption(span, name, arm))


def say(m: Machine, text: Value, span: Span) -> Value:
    write(m, 1, concat([text, NEWLINE]), span)
    return ZERO
