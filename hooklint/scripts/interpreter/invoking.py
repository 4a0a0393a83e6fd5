"""Running a function's body. Every call is run, with three exceptions that keep the cost linear:

- A call for which a summary holds is replayed (summaries.py).
- A recursion that depends on something unknown is run once more with general arguments, which covers all deeper calls.
- A function that has used up its budget is not entered again. That is a gap.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from hooklint.core.errors import MAX_CALL_DEPTH, MAX_FUNCTION_STEPS
from hooklint.core.source import Span
from hooklint.scripts.domain.effects import FileChange
from hooklint.scripts.domain.scopes import Scope
from hooklint.scripts.domain.state import changed_cells
from hooklint.scripts.domain.values import (
    Value,
    serials,
)
from hooklint.scripts.interpreter.history import Activation, History
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.streams import unfollowed
from hooklint.scripts.interpreter.summaries import holds, is_about_the_event, key_of, replay, summarise
from hooklint.scripts.interpreter.widening import hand_over, widened
from hooklint.scripts.ir import Function

Body = Callable[[list[Value]], Value]
_WORTH_A_SUMMARY = 600  # steps, over all calls so far


def invoke(m: Machine, function: Function, parent: Scope, arguments: list[Value], body: Body, span: Span) -> Value:
    """Runs `body(arguments)` in a new scope below `parent`. `arguments` must be all that the caller passes."""
    history = m.calls.get(function) or m.calls.setdefault(function, History())
    if history.active and history.steps <= MAX_FUNCTION_STEPS:
        return _recurse(m, function, history, parent, arguments, body, span)
    run = partial(_outermost, m, history, parent, body)
    if history.steps < _WORTH_A_SUMMARY:
        return run(arguments)
    key = key_of(m, parent, arguments) if history.is_quiet and not is_about_the_event(arguments) else None
    if (summary := history.summaries.get(key)) and holds(m, summary):
        return replay(m, summary, arguments)
    if history.steps > MAX_FUNCTION_STEPS:
        return _give_up(m, arguments, function.span, f"calls of one function take over {MAX_FUNCTION_STEPS:,} steps")
    return summarise(m, history, key, arguments, run) if key else run(arguments)


def _enter(m: Machine, history: History, parent: Scope, call: Activation, body: Body) -> Value:
    outer, closures = m.scope, m.closures
    m.scope = scope = Scope(parent)
    history.active.append(call)
    result = m.until("return", lambda: body(call.arguments))
    history.active.pop()
    m.scope = outer
    if m.closures == closures:  # nothing can see its variables any more
        for cell in scope.names.values():
            m.state.take(cell)
    return result


def _outermost(m: Machine, history: History, parent: Scope, body: Body, arguments: list[Value]) -> Value:
    steps, mark, start = m.steps, m.state.mark(), next(serials)
    exits, changes = len(m.pending["exit"]), len(m.trace.every(FileChange))
    result = _enter(m, history, parent, Activation(arguments, m.forks, False), body)
    history.steps += m.steps - steps
    has_spoken = (m.state.alive and m.state.log is not mark.log) or len(m.pending["exit"]) > exits
    history.is_quiet &= not has_spoken and len(m.trace.every(FileChange)) == changes
    if history.was_cut:
        history.was_cut = False
        for cell in changed_cells([m.state], mark):
            if cell.serial < start and cell is not m.process.status:
                m.set(cell, widened(m, cell.initial, m.get(cell)))
    return result


def _recurse(
    m: Machine, function: Function, history: History, parent: Scope, arguments: list[Value], body: Body, span: Span
) -> Value:
    caller = history.active[-1]
    if caller.is_general:
        history.was_cut = True
        for value in arguments:
            hand_over(m, value)
        return m.derive(*arguments)
    if m.forks == caller.forks:
        if len(history.active) >= MAX_CALL_DEPTH:
            history.steps += MAX_FUNCTION_STEPS + 1  # or each level would try again
            return _give_up(m, arguments, span, f"a function calls itself more than {MAX_CALL_DEPTH} deep")
        return _enter(m, history, parent, Activation(arguments, m.forks, False), body)
    same = [*caller.arguments, *[None] * len(arguments)]
    general = [value if value is old else m.derive(value) for value, old in zip(arguments, same, strict=False)]
    for value, passed in zip(arguments, general, strict=True):
        if value is not passed:
            hand_over(m, value)
    return _enter(m, history, parent, Activation(general, m.forks, True), body)


def _give_up(m: Machine, arguments: list[Value], span: Span, reason: str) -> Value:
    for value in arguments:
        hand_over(m, value)
    return m.derive(unfollowed(m, span, reason, is_limit=True), *arguments)
