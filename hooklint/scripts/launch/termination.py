"""The end of a Python or JavaScript program: exit listeners and exceptions that nothing catches."""

from __future__ import annotations

from hooklint.core.source import Span
from hooklint.scripts.domain.values import (
    ABSENT,
    FAILURE,
    Const,
    Object,
    Unknown,
    Value,
)
from hooklint.scripts.interpreter.calls import callback
from hooklint.scripts.interpreter.machine import Machine, Thunk
from hooklint.scripts.interpreter.operations import to_text


def _notify(m: Machine, kind: str, span: Span, *values: Value) -> None:
    listener = m.state.get(m.process.traps[kind]) if kind in m.process.traps else ABSENT
    callback(m, listener, span, *values)


def run_to_exit(m: Machine, body: Thunk, end: Span) -> Value:
    """Runs a Python or JavaScript program, through its exit listener."""
    process, mark = m.process, m.state.mark()
    _, (exits,) = m.collect(("exit",), lambda: _run_unguarded(m, body, end))
    if "EXIT" not in process.traps:
        m.pending["exit"] += exits
        return ABSENT
    status = m.join(mark, exits, keep_cause=False)
    m.state.set(process.status, status)
    _notify(m, "EXIT", end, status)
    return m.leave("exit", m.state.get(process.status))


def _run_unguarded(m: Machine, body: Thunk, end: Span) -> Value:
    """An exception that the program raises and never catches ends it with 1."""
    _, (thrown,) = m.collect(("throw",), lambda: m.until("return", body))
    m.exit(m.state.get(m.process.status), end, "last")
    for m.state, error in thrown:
        if FAILURE in error.sources or type(looked := m.look(error)) is not Object:
            continue
        if "ERR" not in m.process.traps:
            m.write(2, to_text(m, looked, end), looked.span or end)
        elif m.process.language == "python":
            _notify(m, "ERR", end, Unknown(), looked, Unknown())
        else:
            _notify(m, "ERR", end, looked)
            m.exit(m.state.get(m.process.status), end, "last")
        m.exit(Const(1), looked.span or end, "throw")
    m.state.alive = False
    return ABSENT
