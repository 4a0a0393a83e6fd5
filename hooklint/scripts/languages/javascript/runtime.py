"""What a JavaScript process keeps besides its variables, and the tables that the models fill."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

from hooklint.core.record import record
from hooklint.core.source import Span
from hooklint.scripts.domain.values import ABSENT, FALSE, ZERO, Cell, Unknown, Value, lasting
from hooklint.scripts.interpreter.machine import Machine, Thunk
from hooklint.scripts.library.common import Library, Method, Runtime

LIBRARY = Library()
METHODS: dict[str, dict[str, Method]] = {kind: {} for kind in ("string", "array", "number", "regexp", "object")}

# What the code around a call does with its result: it goes on with more work, waits for it, drops it as its last act,
# or hands it to its own caller.
Position = Literal["busy", "awaited", "dropped", "returned"]
# In the order in which they get their turn.
Phase = Literal["tick", "microtask", "rejection", "io", "immediate", "child", "timer"]


@record
class Task:
    """Tasks are listed for all paths together. `is_due` says on which of them this one is waiting."""

    phase: Phase
    run: Thunk
    span: Span
    is_due: Cell
    is_referenced: Cell  # it keeps the process alive
    time: float = 0  # of a timer, in milliseconds from the start


@record
class Remainder:
    """The statements of a file that follow the running one."""

    run: Thunk
    is_done: Cell


class NodeState:
    def __init__(self) -> None:
        self.modules: dict[str, Cell] = {}
        self.main_module = lasting(ABSENT)
        self.patched: dict[str, Cell] = {}  # what the script has put in the place of the library's own
        self.properties: dict[Value, Cell] = {}  # of functions, arrays and patterns
        self.singletons: dict[str, Value] = {}
        self.frozen: set[Value] = set()
        self.tasks: list[Task] = []
        self.registrations = lasting(ABSENT)
        self.clock = lasting(ZERO)
        self.has_waited = lasting(FALSE)  # for input or a timer
        self.callers: list[Position | Remainder] = []  # of the running code, within this turn of the event loop
        self.waiting: list[Cell] = []  # for each `await` that is under way, whether it may go on
        self.has_run_ahead = False  # code after an `await` has run before its caller was done
        self.lost_callbacks = 0  # how many functions have been given to code without a model


node = Runtime(NodeState)


def is_node(m: Machine) -> bool:
    """And not Bun, Deno or a loader for TypeScript."""
    return m.process.invocation.program in ("node", "nodejs")


def singleton(m: Machine, name: str, make: Callable[[], Value]) -> Value:
    known = node(m).singletons
    if name not in known:
        known[name] = make()
    return known[name]


def note_registration(m: Machine) -> None:
    """A summary cannot replay a call that adds to one of the runtime's own lists, so this spoils it."""
    m.grow(node(m).registrations, lambda _: Unknown())


def depend_on_registrations(m: Machine) -> None:
    m.get(node(m).registrations)


def inexact(m: Machine, span: Span, reason: str) -> None:
    """A detail that no rule rests on, but that the answer for one known run might."""
    if m.host.is_exact:
        m.gap(span, reason)


def may_fail(m: Machine) -> None:
    """In a known run each failure counts, and not only the first in a `try`."""
    m.context.unarmed |= m.host.is_exact
    m.risk()


def while_busy(m: Machine, action: Thunk) -> Value:
    """Runs the script's code for a caller that has more to do afterwards."""
    return in_position(m, "busy", action)


def in_position(m: Machine, position: Position, action: Thunk) -> Value:
    callers = node(m).callers
    callers.append(position)
    value = action()
    callers.pop()
    return value


def define_methods(kind: str, names: str, method: Method) -> None:
    METHODS[kind].update(dict.fromkeys(names.split(), method))
