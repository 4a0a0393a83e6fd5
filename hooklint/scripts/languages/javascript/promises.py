"""Promises and `await`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from hooklint.core.source import Span
from hooklint.scripts.domain.choices import settle
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.scopes import Scope
from hooklint.scripts.domain.values import ABSENT, FALSE, TRUE, Cell, Const, External, Object, Unknown, Value
from hooklint.scripts.interpreter.calls import callback
from hooklint.scripts.interpreter.machine import End, Machine, Thunk
from hooklint.scripts.interpreter.objects import elements
from hooklint.scripts.interpreter.operations import discard
from hooklint.scripts.languages.javascript.bindings import iterated
from hooklint.scripts.languages.javascript.errors import throw_value
from hooklint.scripts.languages.javascript.loop import (
    Timer,
    due_tasks,
    has_microtasks,
    let_callers_finish,
    run_until,
    schedule,
)
from hooklint.scripts.languages.javascript.runtime import LIBRARY, Phase, Remainder, inexact, node
from hooklint.scripts.languages.javascript.values import (
    Awaited,
    Handle,
    Native,
    as_field,
    new_array,
    no_value,
    without_arms,
)

_PENDING = Unknown()  # the value and the error of a promise that has none


class Promise(Handle):
    type_name = "Promise"

    def __init__(self, span: Span) -> None:
        self.span = span
        self.dropped_at: tuple[Span, Scope] | None = None  # the statement that ignores its value
        self.is_claimed = Cell(FALSE)  # `resolve` or `reject` has been called
        self.is_settled, self.is_rejected, self.is_handled = Cell(FALSE), Cell(FALSE), Cell(FALSE)
        self.value, self.error = Cell(_PENDING), Cell(_PENDING)
        self.reactions: list[tuple[Cell, Thunk]] = []  # each with the paths on which it waits

    def claim(self, m: Machine, action: Callable[[Machine, Value], Value], value: Value) -> Value:
        """Only the first answer counts."""
        is_claimed = m.get(self.is_claimed)
        m.set(self.is_claimed, TRUE)
        return m.branch(is_claimed, no_value, lambda: action(m, value), is_test=False)

    def resolvers(self) -> tuple[Value, Value]:
        return (
            Native(lambda m, a: self.claim(m, self.resolve, a.get(0))),
            Native(lambda m, a: self.claim(m, self.reject, a.get(0))),
        )

    def resolve(self, m: Machine, value: Value) -> Value:
        def follow(each: Value) -> Value:
            if not isinstance(each, Promise):
                return self.settle(m, self.value, each)
            m.set(each.is_handled, TRUE)
            schedule(m, "microtask", lambda: each.when_settled(m, self.resolve, self.reject), self.span)
            return ABSENT

        return m.each(value, follow) if _may_be_promise(m, value) else self.settle(m, self.value, value)

    def reject(self, m: Machine, error: Value) -> Value:
        def report() -> Value:
            return callback(m, External("<unhandled>"), self.span, self.result(m, self.error))

        m.set(self.is_rejected, TRUE)
        schedule(m, "rejection", lambda: m.branch(m.get(self.is_handled), no_value, report, is_test=False), self.span)
        return self.settle(m, self.error, error)

    def settle(self, m: Machine, cell: Cell, value: Value) -> Value:
        if self.dropped_at and cell is self.value:
            outer, (span, m.scope) = m.scope, self.dropped_at
            discard(m, span, value)
            m.scope = outer
        m.set(cell, value)
        m.set(self.is_settled, TRUE)
        for is_waiting, reaction in self.reactions:
            schedule(m, "microtask", reaction, self.span, m.get(is_waiting))
        return ABSENT

    def result(self, m: Machine, cell: Cell) -> Value:
        return without_arms(settle(m.get(cell), m.state.facts), lambda each: each is _PENDING)

    def by_outcome(self, m: Machine, fulfilled: Reaction, rejected: Reaction) -> Value:
        def after_failure() -> Value:
            error = self.result(m, self.error)
            is_supposed = all(type(leaf) is Unknown and Tag.FAILURE in leaf.sources for leaf in m.leaves(error))
            m.state.assume({}, frozenset([Tag.FAILURE]) if is_supposed else error.sources | m.state.cause.sources)
            return rejected(m, error)

        is_rejected = m.get(self.is_rejected)
        return m.branch(is_rejected, after_failure, lambda: fulfilled(m, self.result(m, self.value)), is_test=False)

    def subscribe(self, m: Machine, reaction: Thunk) -> Value:
        is_settled, is_waiting = m.get(self.is_settled), Cell(FALSE)
        m.set(self.is_handled, TRUE)
        m.set(is_waiting, m.choose(is_settled, FALSE, TRUE))
        self.reactions.append((is_waiting, reaction))
        schedule(m, "microtask", reaction, self.span, is_settled)
        return ABSENT

    def when_settled(self, m: Machine, fulfilled: Reaction, rejected: Reaction) -> Value:
        return self.subscribe(m, partial(self.by_outcome, m, fulfilled, rejected))

    def adopt(self, m: Machine, action: Thunk) -> Value:
        """Settles with what `action` returns or throws."""
        mark, scope, departures = m.state.mark(), m.scope, m.departures
        value, (thrown,) = m.collect(("throw",), action)
        m.scope = scope
        if m.state.alive:
            self.resolve(m, value)
        ends: list[End] = [(m.state, ABSENT)]
        error = m.join(mark, thrown)
        if m.state.alive:
            self.reject(m, error)
        return m.join(mark, [*ends, (m.state, ABSENT)], m.departures > departures)

    def chained(self, m: Machine, on_value: Value, on_error: Value, span: Span) -> Promise:
        following = Promise(span)

        def react(handler: Value, otherwise: Reaction, m: Machine, value: Value) -> Value:
            if type(handler) is Const:
                return otherwise(m, value)
            if following.reactions:
                node(m).callers.append("awaited")
                m.context.in_try = m.context.unarmed = handler is on_value
            return following.adopt(m, lambda: callback(m, handler, span, value))

        self.when_settled(m, partial(react, on_value, following.resolve), partial(react, on_error, following.reject))
        return following

    def do_then(self, m: Machine, a: Arguments) -> Value:
        return self.chained(m, a.get(0), a.get(1), a.span)

    def do_catch(self, m: Machine, a: Arguments) -> Value:
        return self.chained(m, ABSENT, a.get(0), a.span)

    def do_finally(self, m: Machine, a: Arguments) -> Value:
        def after(go_on: Reaction) -> Value:
            def run(m: Machine, given: Arguments) -> Value:
                done = promise_of(m, callback(m, a.get(0), a.span), a.span)
                return done.chained(m, Native(lambda m, _: go_on(m, given.get(0))), ABSENT, a.span)

            return Native(run)

        return self.chained(m, after(_give), after(_rethrow), a.span)


Reaction = Callable[[Machine, Value], Value]


def _give(m: Machine, value: Value) -> Value:
    return value


def _rethrow(m: Machine, error: Value) -> Value:
    return m.leave("throw", error)


def _may_be_promise(m: Machine, value: Value) -> bool:
    return any(isinstance(leaf, Promise) for leaf in m.leaves(value))


def promise_of(m: Machine, value: Value, span: Span) -> Promise:
    return value if isinstance(value, Promise) else promise_of_call(m, lambda: value, span)


def promise_of_call(m: Machine, action: Thunk, span: Span) -> Promise:
    promise = Promise(span)
    promise.adopt(m, action)
    return promise


def promise_of_task(m: Machine, a: Arguments, action: Thunk, phase: Phase = "io") -> Value:
    """Of work that the library does in the background. Where it is awaited at once, nothing can come between."""
    if type(a) is Awaited and not (m.host.is_exact and due_tasks(m)):
        let_callers_finish(m, a.span)
        m.set(node(m).has_waited, TRUE)
        return action() if m.state.alive else ABSENT
    promise, scope, in_try = Promise(a.span), m.scope, m.context.in_try

    def run() -> Value:
        m.scope, m.context.in_try = scope, in_try
        m.context.unarmed |= in_try
        return promise.adopt(m, action)

    schedule(m, phase, run, a.span)
    return promise


def await_value(m: Machine, span: Span, value: Value) -> Value:
    if _may_be_promise(m, value):
        return m.each(value, lambda each: _await(m, span, each))
    return _await(m, span, value)


def _await(m: Machine, span: Span, value: Value) -> Value:
    state = node(m)
    has_remainder = any(isinstance(caller, Remainder) and m.get(caller.is_done) is not TRUE for caller in state.callers)
    if not isinstance(value, Promise) and not has_remainder and not has_microtasks(m):
        let_callers_finish(m, span)
        return value
    promise, may_go_on = promise_of(m, value, span), Cell(FALSE)

    def resume() -> Value:
        if state.waiting[-1:] != [may_go_on]:
            inexact(m, span, "two functions wait at once, in an order that is not followed")
        m.set(may_go_on, TRUE)
        return ABSENT

    def never() -> Value:
        inexact(m, span, "nothing is known to settle this promise")
        return Unknown()

    promise.subscribe(m, resume)
    state.waiting.append(may_go_on)
    let_callers_finish(m, span)
    run_until(m, may_go_on, span)
    state.waiting.pop()
    if not m.state.alive:
        return ABSENT
    return m.branch(m.get(may_go_on), lambda: promise.by_outcome(m, _give, _rethrow), never, is_test=False)


def drop_result(m: Machine, span: Span, value: Value) -> Value:
    """A statement that calls a function and ignores its result, or that of its promise."""
    if isinstance(value, Promise):
        value.dropped_at = span, m.scope
        discard(m, span, value.result(m, value.value))
    else:
        discard(m, span, value)
    return value


def _construct(m: Machine, a: Arguments) -> Value:
    promise, lost = Promise(a.span), node(m).lost_callbacks
    resolve, reject = promise.resolvers()
    mark = m.state.mark()
    _, (thrown,) = m.collect(("throw",), lambda: callback(m, a.get(0), a.span, resolve, reject))
    ends: list[End] = [(m.state, ABSENT)]
    error = m.join(mark, thrown)
    if m.state.alive:
        promise.claim(m, promise.reject, error)
    m.join(mark, [*ends, (m.state, ABSENT)])
    if node(m).lost_callbacks > lost and m.state.alive:  # a library that has no model will answer
        schedule(m, "io", lambda: promise.claim(m, promise.resolve, Unknown()), a.span)
    return promise


def _gather(how: str, m: Machine, a: Arguments) -> Value:
    """`Promise.all`, `allSettled` and `race`."""
    given, whole = elements(m, iterated(m, a.span, a.get(0))), Promise(a.span)
    results = [Cell(_PENDING) for _ in given.items]
    arrived = [Cell(FALSE) for _ in given.items]

    def finish() -> Value:
        items = new_array([whole.result(m, cell) for cell in results], given.filled)
        return whole.claim(m, whole.resolve, items)

    def arrive(index: int, is_rejected: bool, m: Machine, value: Value) -> Value:
        if how == "race" or (is_rejected and how == "all"):
            return whole.claim(m, whole.reject if is_rejected else whole.resolve, value)
        if how == "allSettled":
            status, field = ("rejected", "reason") if is_rejected else ("fulfilled", "value")
            value = Cell(Object({"status": Const(status), field: as_field(m, value)}))
        m.set(results[index], value)
        m.set(arrived[index], TRUE)
        is_waiting = m.any_of(m.choose(m.get(cell), FALSE, TRUE) for cell in arrived)
        return m.branch(is_waiting, no_value, finish, is_test=False)

    for index, item in enumerate(given.items):
        promise_of(m, item, a.span).when_settled(m, partial(arrive, index, False), partial(arrive, index, True))
    if not given.items and how != "race":
        finish()
    return whole


def _sleep(m: Machine, a: Arguments) -> Value:
    promise = Promise(a.span)
    Timer(m, "timer", lambda: promise.resolve(m, a.get(1)), a.get(0), a.span)
    return promise


def _promisify(m: Machine, a: Arguments) -> Value:
    function = a.get(0)
    if type(function) is External and f"{function.name}.promise" in LIBRARY.functions:
        return External(f"{function.name}.promise")

    def run(m: Machine, given: Arguments) -> Value:
        promise = Promise(given.span)

        def done(m: Machine, b: Arguments) -> Value:
            return m.branch(b.get(0), lambda: promise.reject(m, b.get(0)), lambda: promise.resolve(m, b.get(1)))

        callback(m, function, given.span, *given.values, Native(done))
        return promise

    return Native(run)


LIBRARY.define("Promise", _construct)
LIBRARY.define("Promise.resolve", lambda m, a: promise_of(m, a.get(0), a.span))
LIBRARY.define("Promise.reject", lambda m, a: promise_of_call(m, lambda: throw_value(m, a.span, a.get(0)), a.span))
for _how in ("all", "allSettled", "race"):
    LIBRARY.define(f"Promise.{_how}", partial(_gather, _how))
LIBRARY.define("timers/promises.setTimeout setTimeout.promise Bun.sleep", _sleep)
LIBRARY.define("util.promisify", _promisify)
