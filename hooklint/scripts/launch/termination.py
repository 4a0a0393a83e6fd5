"""The end of a program that has exceptions."""

from __future__ import annotations

from collections.abc import Callable

from hooklint.core.source import Span
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.state import State
from hooklint.scripts.domain.values import ABSENT, Const, Unknown, Value, concat
from hooklint.scripts.interpreter.calls import callback
from hooklint.scripts.interpreter.machine import Machine, Thunk
from hooklint.scripts.interpreter.operations import to_text
from hooklint.scripts.interpreter.streams import write


def run_to_exit(m: Machine, body: Thunk, end: Span, uncaught: Callable[[Value], Value]) -> Value:
    """Runs a program through its `EXIT` trap. `uncaught` gets an exception that nothing catches, and has to exit."""
    process, mark = m.process, m.state.mark()
    _, (exits,) = m.collect(("exit",), lambda: _run_unguarded(m, body, end, uncaught))
    trap = process.traps["EXIT"]
    if all(state.get(trap) is ABSENT for state, _ in exits):
        m.release("exit", exits)
        return ABSENT
    status = m.join(mark, exits, keep_cause=False)
    m.set(process.status, status)
    m.each(m.get(trap), lambda listener: ABSENT if listener is ABSENT else callback(m, listener, end, status))
    return m.leave("exit", m.get(process.status))


def _run_unguarded(m: Machine, body: Thunk, end: Span, uncaught: Callable[[Value], Value]) -> Value:
    _, (thrown,) = m.collect(("throw",), lambda: m.until("return", body))
    m.exit(m.get(m.process.status), end, "last")
    for m.state, error in thrown:
        is_supposed = isinstance(error, Unknown) and Tag.FAILURE in error.sources
        if m.host.is_exact or not is_supposed:  # any program can crash, which tells the rules nothing
            m.each(error, uncaught)
    m.state = State(alive=False)
    return ABSENT


def crash(m: Machine, error: Value, end: Span) -> Value:
    """Prints an exception, with a trace that we do not know, and exits 1."""
    span = getattr(error, "span", None) or end
    write(m, 2, concat([Unknown(kind="string"), to_text(m, error, span)]), span)
    return m.exit(Const(1), span, "throw")
