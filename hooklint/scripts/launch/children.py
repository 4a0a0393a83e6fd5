"""Child processes started from a language other than the shell."""

from __future__ import annotations

from typing import NamedTuple

from hooklint.core.source import Span
from hooklint.scripts.domain.process import Stream, Word
from hooklint.scripts.domain.values import ABSENT, Const, Value, span_of
from hooklint.scripts.interpreter.environment import in_folder
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import elements
from hooklint.scripts.interpreter.operations import to_text
from hooklint.scripts.interpreter.streams import connected
from hooklint.scripts.launch.commands import start

DEFAULT_SHELL = Const("sh")


class Finished(NamedTuple):
    status: Value
    stdout: Value  # absent unless it went into a pipe
    stderr: Value


def command_words(m: Machine, command: Value, span: Span) -> list[Word]:
    found = elements(m, command)
    words = [Word(to_text(m, item, span), span_of(item) or span) for item in found.items]
    if found.filled is None:
        return words
    return [*words[:1], Word(m.derive(command, kind="string"), span, is_open=True)]


def _start(m: Machine, words: list[Word], span: Span) -> Value:
    """cmd.exe has no model, so it is the default shell only for a line that no other platform gets."""

    def in_the_shell(line: Value) -> Value:
        shell = ("cmd", "/c") if m.host.platforms_in(m.state.facts) == ["windows"] else ("sh", "-c")
        return start(m, [*(Word(Const(each), span) for each in shell), Word(line, words[2].span), *words[3:]], span)

    is_a_line = len(words) > 2 and words[0].value is DEFAULT_SHELL
    return m.each(words[2].value, in_the_shell) if is_a_line else start(m, words, span)


def run_child(
    m: Machine, words: list[Word], streams: dict[int, Value], cwd: Value, span: Span, in_background: bool = False
) -> Finished:
    """`cwd` is a constant that is not true where the child stays in our folder."""
    outer = m.language, m.context.in_background
    m.language, m.context.in_background = m.installed.language("shell"), outer[1] or in_background
    with connected(m, streams), in_folder(m, None if type(cwd) is Const and not cwd.value else cwd):
        status = _start(m, words, span)
    m.language, m.context.in_background = outer
    pipes = [streams.get(descriptor) for descriptor in (1, 2)]
    out, error = (m.get(pipe.buffer) if type(pipe) is Stream and pipe.kind == "pipe" else ABSENT for pipe in pipes)
    return Finished(status, out, error)
