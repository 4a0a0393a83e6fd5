"""The event loop: listeners, timers and promises."""

from __future__ import annotations

from collections.abc import Iterable

from hooklint.core.source import Span
from hooklint.scripts.domain.effects import Sleep
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.scopes import Closure
from hooklint.scripts.domain.values import ABSENT, ZERO, Cell, Const, External, List, Unknown, Value, wording
from hooklint.scripts.interpreter.calls import callback
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import elements, fill_absent, member
from hooklint.scripts.interpreter.streams import read_stdin, unfollowed
from hooklint.scripts.languages.javascript.runtime import node

STDIN = External("process.stdin")
_MAX_ROUNDS = 6
_SOON = 250  # milliseconds; a longer timer is a fallback for input that never comes


def defer(m: Machine, listener: Value, event: str) -> None:
    m.set(node(m).deferred, List([*elements(m, node(m).deferred).items, List([listener, Const(event)])]))


def _events_of(m: Machine, waiting: Iterable[Value], span: Span) -> list[str]:
    return [wording(member(m, each, Const(1), span)) for each in waiting]


def on_stdin(m: Machine, a: Arguments) -> Value:
    """Listeners run once the code that registers them is done: those for data first."""
    event = wording(a.get(0))
    waiting = elements(m, node(m).deferred).items
    if event in ("data", "line", "readable"):
        m.set(node(m).deferred, List([List([a.get(1), Const(event)]), *waiting]))
    elif event in ("end", "close") and "end" not in _events_of(m, waiting, a.span):
        defer(m, a.get(1), "end")
    return STDIN


def set_timeout(m: Machine, a: Arguments) -> Value:
    delay = getattr(a.get(1, default=ZERO), "value", None)
    if type(delay) is int and type(a.get(0)) is External and not m.context.in_background:
        m.note(Sleep(a.span, delay / 1000))
    if type(delay) is int and delay <= _SOON and not node(m).in_promise:
        defer(m, a.get(0), "timer")
    return Unknown(truthy=True)


def run_deferred(m: Machine, span: Span) -> Value:
    for _ in range(_MAX_ROUNDS):
        waiting = elements(m, node(m).deferred).items
        if not waiting:
            return ABSENT
        m.set(node(m).deferred, List([]))
        node(m).has_waited = True
        events = _events_of(m, waiting, span)
        for each, event in zip(waiting, events, strict=True):
            listener = member(m, each, ZERO, span)
            place = listener.function.span if type(listener) is Closure else span
            if event != "timer" or "end" not in events:
                chunk = (
                    [read_stdin(m, place)]
                    if event in ("data", "line") and events.index(event) == waiting.index(each)
                    else []
                )
                callback(m, listener, span, *chunk or [Unknown()] * (event != "end"))
    if any(event != "timer" for event in _events_of(m, elements(m, node(m).deferred).items, span)):
        unfollowed(m, span, "callbacks nest too deeply")
    return ABSENT


def promise(m: Machine, a: Arguments) -> Value:
    """Promises are taken to settle at once."""
    result = Cell(ABSENT)
    outer = node(m).deferred, node(m).in_promise
    node(m).deferred, node(m).in_promise = Cell(List([])), True
    callback(m, a.get(0), a.span, External("<resolve>", result), External("<reject>"))
    run_deferred(m, a.span)
    node(m).deferred, node(m).in_promise = outer
    return fill_absent(m, m.get(result), Unknown)


def settle_promise(m: Machine, a: Arguments, result: Cell) -> Value:
    if m.get(result) is ABSENT:
        m.set(result, a.get(0))
    return ABSENT
