"""Running a program's text as a process, in whichever language."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from importlib import import_module
from typing import Any

from hooklint.core.errors import LimitError
from hooklint.core.source import Source, Span
from hooklint.scripts.domain.process import Language, Process
from hooklint.scripts.domain.template import HOLE
from hooklint.scripts.domain.values import Value, known_text
from hooklint.scripts.interpreter.calls import unfollowed
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.ir import ParseError, Program

_MAX_PROCESS_DEPTH = 8


@cache
def front_end(language: Language) -> Any:
    """A language's package, loaded on first use. Those that run as a process have `parse` and `main`."""
    return import_module(f"hooklint.scripts.languages.{language}")


def load(m: Machine, source: Source, language: Language) -> Program | None:
    """The lowered program; None, with a gap, if it cannot be parsed."""
    if language not in source.parsed:
        try:
            source.parsed[language] = front_end(language).parse(source)
        except ParseError as error:
            source.parsed[language] = error
    program = source.parsed[language]
    if isinstance(program, ParseError):
        m.gap(program.span, f"it cannot be parsed: {program}")
        if program.certain and HOLE not in source.text:
            m.trace.remark("syntax-error", program.span, (language, str(program)))
        return None
    assert isinstance(program, Program)
    return program


def script_source(m: Machine, path: str, span: Span) -> Source | None:
    try:
        source = m.host.source(path)
    except LimitError as limit:
        m.trace.remark("limit", span, str(limit))
        m.gap(span, str(limit))
        return None
    if source is None:
        m.gap(span, "the file is not part of the project")
    else:
        m.trace.scripts[source.path] = source
    return source


def run_process(
    m: Machine,
    language: Language,
    source: Source,
    script: Value,
    arguments: list[Value],
    span: Span,
    flags: Iterable[str] = (),
    holes: Sequence[Value] = (),
) -> Value:
    """Returns the exit status. `script` is the path of the file, or a name for a program given as text."""
    program = load(m, source, language)
    if program and (source in m.calls or m.process.depth >= _MAX_PROCESS_DEPTH):
        m.gap(span, "the script starts itself, or processes nest too deeply")
        program = None
    if program is None:
        return unfollowed(m, span)
    process = Process(language, m.process, script, arguments, m.look(m.process.cwd))
    process.flags, process.holes = set(flags), list(holes)
    path = known_text(m.look(m.resolve(script))) if "/" in (known_text(script) or "") else None
    process.in_command &= source.path == m.host.hook.document.source.path
    process.globals.path = path or ""
    m.calls.append(source)
    status = m.isolate(lambda: _inside(m, process, lambda: front_end(language).main(m, program, source)))
    m.calls.pop()
    return status


def _inside(m: Machine, process: Process, action: Callable[[], Value]) -> Value:
    outer = m.process, m.scope, m.in_try, m.unarmed, m.in_condition, m.loops
    m.process, m.scope, m.in_try, m.unarmed, m.in_condition, m.loops = process, process.globals, False, False, False, 0
    result = action()
    m.process, m.scope, m.in_try, m.unarmed, m.in_condition, m.loops = outer
    return result
