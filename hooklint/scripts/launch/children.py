"""Child processes started from Python and JavaScript."""

from __future__ import annotations

from hooklint.core.source import Span
from hooklint.scripts.domain.process import Stream, Word
from hooklint.scripts.domain.values import ABSENT, COMMAND, Cell, Const, Object, Unknown, Value, span_of
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import elements
from hooklint.scripts.interpreter.operations import to_text
from hooklint.scripts.launch.commands import start


def command_words(m: Machine, command: Value, span: Span) -> list[Word]:
    found = elements(m, command)
    items = found.items if found.filled is None else [*found.items[:1], m.derive(command)]
    return [Word(to_text(m, item, span), span_of(item) or span) for item in items]


def shell_words(m: Machine, line: Value, span: Span) -> list[Word]:
    return [Word(value, span) for value in (Const("bash"), Const("-c"), to_text(m, line, span))]


def run_child(
    m: Machine, words: list[Word], streams: dict[int, Stream], cwd: Value, raises: bool, span: Span
) -> Object:
    """The result has the fields of both languages. `raises` throws it after a failure, if anything can catch that."""
    process = m.process
    outer = process.streams, process.cwd, process.language
    process.streams, process.language = outer[0] | streams, "shell"
    if type(cwd) is not Const or cwd.value:
        process.cwd = Cell(m.resolve(cwd))
    status = start(m, words, span)
    process.streams, process.cwd, process.language = outer
    out, error = (m.state.get(streams[at].buffer) if at in streams else ABSENT for at in (1, 2))
    result = Object(
        {"returncode": status, "status": status, "exitCode": status, "stdout": out, "stderr": error}, rest=Unknown()
    )
    if raises and m.in_try:
        m.branch(status, lambda: m.leave("throw", m.derive(status, tags=[COMMAND])), lambda: ABSENT)
    else:
        m.risk()
    return result
