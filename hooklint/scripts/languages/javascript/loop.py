"""The event loop.

The evaluator cannot put a function aside, so an `await` runs the loop from within until it may go on. First it runs the
rest of each file whose top level led to it. That is the true order unless a caller had other work left, or two
functions wait at once. Those cases, and races between timers and input, are gaps in a known run.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import get_args

from hooklint.core.source import Span
from hooklint.scripts import ir
from hooklint.scripts.domain.effects import Sleep
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.scopes import Scope
from hooklint.scripts.domain.values import ABSENT, FALSE, TRUE, ZERO, Cell, Const, External, Value, constant
from hooklint.scripts.interpreter.calls import callback
from hooklint.scripts.interpreter.machine import Context, End, Machine, Thunk
from hooklint.scripts.interpreter.streams import unfollowed
from hooklint.scripts.languages.javascript.primitives import MAX_SAFE_INTEGER, integer_of
from hooklint.scripts.languages.javascript.runtime import (
    LIBRARY,
    Phase,
    Position,
    Remainder,
    Task,
    depend_on_registrations,
    inexact,
    node,
    note_registration,
)
from hooklint.scripts.languages.javascript.values import Handle, no_value

_PHASES = get_args(Phase)
_MICROTASKS = ("tick", "microtask", "rejection")
_MAX_TURNS = 300
_INPUT_TIME = 100  # milliseconds within which input and files have arrived
_TIMER_SLACK = 5


def schedule(m: Machine, phase: Phase, run: Thunk, span: Span, when: Value = TRUE, time: float = 0) -> Task:
    task = Task(phase, run, span, Cell(FALSE), Cell(TRUE), time)
    m.set(task.is_due, when)
    node(m).tasks.append(task)
    note_registration(m)
    return task


def due_tasks(m: Machine) -> list[Task]:
    depend_on_registrations(m)
    waiting = ((task, m.get(task.is_due)) for task in node(m).tasks)
    return [task for task, is_due in waiting if is_due is not FALSE and m.decided(is_due) is not False]


def has_microtasks(m: Machine) -> bool:
    return any(task.phase in _MICROTASKS for task in due_tasks(m))


def run_until(m: Machine, is_over: Cell, span: Span) -> Value:
    """Runs tasks until the cell is true, or none is left."""
    last: Phase = "microtask" if node(m).waiting else "tick"
    for _ in range(_MAX_TURNS):
        tasks = due_tasks(m) if m.state.alive and not m.decided(m.get(is_over)) else []
        if not tasks:
            return ABSENT
        # Promises that have started to run go on before any `nextTick`.
        task = min(
            tasks, key=lambda each: (not each.phase == last == "microtask", _PHASES.index(each.phase), each.time)
        )
        if m.decided(m.get(is_over)) is None:
            return m.branch(m.get(is_over), no_value, partial(run_until, m, is_over, span), is_test=False)
        _take_turn(m, task, [other for other in tasks if other is not task])
        last = task.phase
    return unfollowed(m, span, f"the event loop turns more than {_MAX_TURNS} times", is_limit=True)


def _take_turn(m: Machine, task: Task, others: list[Task]) -> None:
    is_due = m.get(task.is_due)
    if m.get(task.is_referenced) is not TRUE:
        keepers = [m.choose(m.get(other.is_due), m.get(other.is_referenced), FALSE) for other in others]
        is_due = m.choose(m.any_of([m.get(task.is_referenced), *keepers]), is_due, FALSE)
    m.set(task.is_due, FALSE)

    def run() -> Value:
        if task.phase not in _MICROTASKS:
            m.set(node(m).has_waited, TRUE)
            if any(_may_overtake(m, other, task) for other in others):
                inexact(m, task.span, "it is not certain which event comes first")
        return run_apart(m, task.run, task.span)

    m.branch(is_due, run, no_value, is_test=False)


def _may_overtake(m: Machine, other: Task, task: Task) -> bool:
    if other.phase != "timer":
        return task.phase == other.phase if other.phase == "child" else task.phase == "io"
    if task.phase == "timer":
        is_older = node(m).tasks.index(other) < node(m).tasks.index(task)
        return is_older and other.time - task.time < _TIMER_SLACK
    return other.time - present_time(m) < (_TIMER_SLACK if task.phase == "immediate" else _INPUT_TIME)


def present_time(m: Machine) -> float:
    """How long timers have made the process wait."""
    times = [leaf.value for leaf in m.leaves(m.get(node(m).clock)) if type(leaf) is Const]
    return float(max(times, default=0))


def run_apart(m: Machine, action: Thunk, span: Span) -> Value:
    """Runs code that has no caller, so that nothing catches what it throws."""
    state, mark = node(m), m.state.mark()
    outer = m.scope, m.context, state.callers
    m.context, state.callers = Context(m.context.in_background, unarmed=m.host.is_exact), []
    _, (thrown,) = m.collect(("throw",), action)
    ends: list[End] = [(m.state, ABSENT)]
    for m.state, error in thrown:
        m.each(error, lambda each: callback(m, External("<uncaught>"), span, each))
        ends.append((m.state, ABSENT))
    m.scope, m.context, state.callers = outer
    return m.join(mark, ends)


# Waiting


def run_top_level(
    m: Machine, span: Span, statements: Sequence[ir.Node], detachable: frozenset[int], start: int = 0
) -> Value:
    """A file's statements. One that is `detachable` may call an async function without waiting for it."""
    value: Value = ABSENT
    scope, callers = m.scope, node(m).callers
    for index in range(start, len(statements)):
        if index not in detachable or index == len(statements) - 1:
            value = m.run(statements[index])
            continue
        rest = Remainder(
            partial(_run_in, m, scope, partial(run_top_level, m, span, statements, detachable, index + 1)), Cell(FALSE)
        )
        callers.append(rest)
        m.run(statements[index])
        callers.pop()
        if m.state.alive and m.get(rest.is_done) is not FALSE:
            return m.branch(m.get(rest.is_done), no_value, rest.run, is_test=False)
    return value


def _run_in(m: Machine, scope: Scope, action: Thunk) -> Value:
    outer, m.scope = m.scope, scope
    m.until("return", action)
    m.scope = outer
    return ABSENT


def let_callers_finish(m: Machine, span: Span) -> None:
    is_dropped = False
    callers: list[Position | Remainder] = node(m).callers[::-1]
    for caller in callers:
        if isinstance(caller, Remainder):
            is_done = m.get(caller.is_done)
            m.set(caller.is_done, TRUE)
            m.branch(is_done, no_value, partial(run_apart, m, caller.run, span), is_test=False)
        elif caller == "busy" or (caller == "awaited" and is_dropped):
            node(m).has_run_ahead = True
            inexact(m, span, "other code runs while this waits, in an order that is not followed")
            return
        is_dropped = is_dropped or caller == "dropped"


# Timers


class Timer(Handle):
    def __init__(
        self, m: Machine, phase: Phase, action: Thunk, delay: Value, span: Span, repeats: bool = False
    ) -> None:
        self.action, self.span, self.repeats = action, span, repeats
        self.phase = phase
        self.is_referenced, self.is_set = Cell(TRUE), Cell(TRUE)
        known = constant(m.look(delay))
        if known is None:
            inexact(m, span, "the delay is not known")
        self.delay = max(integer_of(known.value), 1) if known else None
        self.tasks: list[Task] = []
        self.start(m)

    def start(self, m: Machine) -> None:
        time = present_time(m) + (self.delay or MAX_SAFE_INTEGER) if self.phase == "timer" else 0
        task = schedule(m, self.phase, partial(self.fire, m, time), self.span, m.get(self.is_set), time)
        task.is_referenced = self.is_referenced
        self.tasks.append(task)

    def fire(self, m: Machine, time: float) -> Value:
        if self.phase == "timer" and self.delay:
            m.set(node(m).clock, Const(time))
            if not m.context.in_background:
                m.note(Sleep(self.span, self.delay / 1000))
        forks = m.forks
        self.action()
        if self.repeats and m.state.alive and m.decided(m.get(self.is_set)) is not False:
            if m.forks == forks or len(self.tasks) < 2:
                self.start(m)
            elif m.decided(m.get(self.is_referenced)) is not False:
                m.gap(self.span, "it is not known how often this timer fires")
        return ABSENT

    def do_close(self, m: Machine, a: Arguments) -> Value:
        for cell in (self.is_set, *(task.is_due for task in self.tasks)):
            m.set(cell, FALSE)
        return self

    def do_unref(self, m: Machine, a: Arguments) -> Value:
        m.set(self.is_referenced, FALSE)
        return self

    def do_ref(self, m: Machine, a: Arguments) -> Value:
        m.set(self.is_referenced, TRUE)
        return self


def _later(m: Machine, a: Arguments, skipped: int = 1) -> Thunk:
    return partial(callback, m, a.get(0), a.span, *a.values[skipped:])


def _clear(m: Machine, a: Arguments) -> Value:
    m.each(a.get(0), lambda timer: timer.do_close(m, a) if isinstance(timer, Timer) else ABSENT)
    return ABSENT


def _soon(phase: Phase, m: Machine, a: Arguments) -> Value:
    schedule(m, phase, _later(m, a), a.span)
    return ABSENT


LIBRARY.define("setTimeout timers.setTimeout", lambda m, a: Timer(m, "timer", _later(m, a, 2), a.get(1), a.span))
LIBRARY.define("setInterval", lambda m, a: Timer(m, "timer", _later(m, a, 2), a.get(1), a.span, repeats=True))
LIBRARY.define("setImmediate", lambda m, a: Timer(m, "immediate", _later(m, a), ZERO, a.span))
LIBRARY.define("clearTimeout clearInterval clearImmediate timers.clearTimeout", _clear)
LIBRARY.define("process.nextTick", partial(_soon, "tick"))
LIBRARY.define("queueMicrotask", partial(_soon, "microtask"))
