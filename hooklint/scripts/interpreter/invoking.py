"""Running a function's body. Every call is run, with three exceptions that keep the cost linear:

- A call whose summary holds is replayed. That is exact.
- A recursion that depends on something unknown is run once more with general arguments, which covers all deeper calls.
- A function that has used up its budget is not entered again. That is a gap.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable

from hooklint.core.errors import MAX_CALL_DEPTH, MAX_FUNCTION_STEPS
from hooklint.core.source import Span
from hooklint.scripts.domain.scopes import Scope
from hooklint.scripts.domain.state import changed_cells
from hooklint.scripts.domain.values import (
    Cell,
    Choice,
    Const,
    Json,
    List,
    Object,
    Pattern,
    Text,
    Unknown,
    Value,
    identity,
    serials,
)
from hooklint.scripts.interpreter.history import Activation, History, Summary
from hooklint.scripts.interpreter.machine import Machine, Thunk
from hooklint.scripts.interpreter.reasoning import Watch
from hooklint.scripts.interpreter.streams import unfollowed
from hooklint.scripts.interpreter.widening import hand_over, widened
from hooklint.scripts.ir import Function

Body = Callable[[list[Value]], Value]
_WORTH_A_SUMMARY = 60  # steps, over all calls so far


def invoke(m: Machine, function: Function, parent: Scope, arguments: list[Value], body: Body, span: Span) -> Value:
    """Runs `body(arguments)` in a new scope below `parent`. `arguments` must be all that the caller passes."""
    history = m.calls.get(function) or m.calls.setdefault(function, History())
    if history.active and history.steps <= MAX_FUNCTION_STEPS:
        return _recurse(m, function, history, parent, arguments, body, span)
    if history.steps < _WORTH_A_SUMMARY:
        return _outermost(m, history, parent, arguments, body)
    key = _key(m, parent, arguments)
    summary = history.summaries.get(key)
    if summary and _holds(m, summary):
        for cell, value in summary.written.items():
            m.set(cell, value)
        return summary.result
    if history.steps > MAX_FUNCTION_STEPS:
        return _give_up(m, arguments, function.span, f"calls of one function take over {MAX_FUNCTION_STEPS:,} steps")
    return _summarise(m, history, key, lambda: _outermost(m, history, parent, arguments, body))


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


def _outermost(m: Machine, history: History, parent: Scope, arguments: list[Value], body: Body) -> Value:
    steps, mark, start = m.steps, m.state.mark(), next(serials)
    result = _enter(m, history, parent, Activation(arguments, m.forks, False), body)
    history.steps += m.steps - steps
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


# Summaries


def _key(m: Machine, parent: Scope, arguments: list[Value]) -> Hashable:
    """All that a call can depend on, apart from cells and facts. A new name in a scope may hide another."""
    process, context = m.process, m.context
    return (
        tuple((identity(value), value.span) if type(value) is Const else value for value in arguments),
        tuple((scope, len(scope.names)) for scope in parent.chain()),
        (process, process.cwd, process.streams[0], process.streams[1], process.streams[2]),
        process.environment.serial,
        (context.in_try, context.unarmed, context.in_condition, context.in_background, context.handling),
        m.trace.world_changes,
    )


def _holds(m: Machine, summary: Summary) -> bool:
    facts = m.state.facts
    return all(m.get(cell) is value for cell, value in summary.read.items()) and not any(
        facts.get(question, -1) & ~mask for question, mask in summary.facts.items()
    )


def _summarise(m: Machine, history: History, key: Hashable, run: Thunk) -> Value:
    mark, facts, departures = m.state.mark(), m.state.facts.copy(), m.departures
    results: list[Value] = []
    watch = m.watching(lambda: results.append(run()))
    if m.state.alive and m.state.log is mark.log and m.departures == departures:
        written = {cell: m.state.get(cell) for cell in changed_cells([m.state], mark) if watch.is_older(cell)}
        if not any(_holds_new_object(value, watch) for value in (*results, *written.values())):
            unchanged = {cell: watch.at_start(cell) for cell in written}  # some path may have left it as it was
            history.summaries[key] = Summary(unchanged | watch.grown | watch.read, facts, written, results[0])
    return results[0]


def _holds_new_object(value: Value, watch: Watch) -> bool:
    """Two calls must not share an object that each of them makes."""
    if type(value) is Cell:
        return not watch.is_older(value)
    if type(value) is Choice:
        return any(_holds_new_object(arm, watch) for _, arm in value.arms)
    if type(value) is List:
        return any(_holds_new_object(item, watch) for item in value.items)
    if type(value) is Object:
        return any(_holds_new_object(field, watch) for field in value.fields.values())
    return not isinstance(value, Const | Text | Unknown | Json | Pattern)
