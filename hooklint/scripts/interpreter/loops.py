"""Loops. Rounds are run one by one, exactly, for as long as they decide every test.

Once rounds start to fork, the cells that one round hands to the next are widened, and one more round stands for all the
rest. So a loop costs a few rounds, however long it may run.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from itertools import islice

from hooklint.core.errors import MAX_ROUNDS
from hooklint.core.source import Span
from hooklint.scripts import ir
from hooklint.scripts.domain.choices import one_of
from hooklint.scripts.domain.scopes import Scope
from hooklint.scripts.domain.state import State, changed_cells
from hooklint.scripts.domain.values import ABSENT, Choice, Const, Input, List, Unknown, Value
from hooklint.scripts.interpreter.machine import End, Machine, Thunk, evaluates
from hooklint.scripts.interpreter.objects import elements
from hooklint.scripts.interpreter.renewal import another
from hooklint.scripts.interpreter.statements import bind
from hooklint.scripts.interpreter.widening import widened

_FORKING_ROUNDS = 4  # of a `while` whose own test is decided, such as a walk up the folders
_SHORT_LIST = 3


@evaluates(ir.Each)
def _each(m: Machine, node: ir.Each) -> Value:
    def body(item: Value) -> Value:
        outer = m.scope
        if node.declare:
            m.scope = Scope(outer, is_function=False)
        bind(m, node.target, item, node.declare)
        m.run(node.body)
        m.scope = outer
        return ABSENT

    return iterate(m, m.run(node.items), body, lambda: m.run(node.otherwise))


@evaluates(ir.While)
def _while(m: Machine, node: ir.While) -> Value:
    return repeat(m, node, lambda: m.run(node.test))


def _nothing() -> Value:
    return ABSENT


def catching(m: Machine, kind: ir.Exit, action: Thunk) -> Value:
    """Like `until`, but a jump out of several loops goes on outward."""
    mark, departures = m.state.mark(), m.departures
    _, (jumps,) = m.collect((kind,), action)
    ends: list[End] = []
    for state, levels in jumps:
        if type(levels) is Const and levels.value and levels.value > 1:
            m.release(kind, [(state, Const(levels.value - 1))])
        else:
            ends.append((state, ABSENT))
    return m.join(mark, [*ends, (m.state, ABSENT)], m.departures > departures) if ends else ABSENT


class _Round:
    """Runs one round, and tells what it hands to the next."""

    def __init__(self, m: Machine, action: Thunk) -> None:
        mark, forks = m.state.mark(), m.forks
        self.watch = watch = m.watching(action)
        self.has_forked = m.forks > forks
        changed = changed_cells([m.state], mark) - {m.process.status} if m.state.alive else ()
        self.changed = [
            cell for cell in changed if watch.is_older(cell) and m.state.get(cell) is not watch.at_start(cell)
        ]
        self.carried = [cell for cell in self.changed if cell in watch.read]

    def widen(self, m: Machine) -> None:
        for cell in self.changed:
            if cell in self.watch.read or cell in self.watch.grown:
                m.set(cell, widened(m, self.watch.at_start(cell), m.state.get(cell)))

    def needs_another(self, m: Machine) -> bool:
        """Either the next round starts from other values, or two rounds can set what no single one sets together."""
        flags = filter(None, (_as_flag(self.watch.at_start(cell), m.state.get(cell)) for cell in self.changed))
        return bool(self.carried) or len(set(map(_tests_behind, flags))) > 1


def _as_flag(before: Value, after: Value) -> Value | None:
    """What tells whether a round has set a variable or filled a list, if only some rounds do."""
    if type(after) is List and type(before) is List and not before.items:
        return after.filled if type(after.filled) is Choice else None
    was_blank = type(before) is Const and before is not ABSENT and not before.value
    return after if type(after) is Choice and (after.is_constant or was_blank) else None


def _tests_behind(flag: Value) -> Hashable:
    if type(flag) is not Choice:
        return type(flag) is not Const or bool(flag.value)
    return (flag.question, *((mask, _tests_behind(arm)) for mask, arm in flag.arms))


def _in_any_order(m: Machine, items: Sequence[Value], visit: Callable[[Value], Value]) -> Value:
    """One round or more, each for any of the items."""
    if not m.state.alive:
        return ABSENT
    first = _Round(m, lambda: visit(one_of(items)))
    first.widen(m)
    if not first.needs_another(m):
        return ABSENT

    def further() -> Value:
        _Round(m, lambda: visit(another(m, one_of(items)))).widen(m)
        return ABSENT

    return m.branch(Unknown(), further, _nothing, is_test=False)


def iterate(m: Machine, items: Value, body: Callable[[Value], Value], otherwise: Thunk = _nothing) -> Value:
    """Runs `body` for each item, and then `otherwise` unless the loop was broken."""
    found, known, log = elements(m, items), len(m.trace.reads), m.state.log

    def visit(item: Value) -> Value:
        return catching(m, "continue", partial(body, item))

    def whole() -> Value:
        is_nested = m.context.loops > 0
        m.context.loops += 1
        if found.filled is None:
            _in_turn(m, found.items, visit, is_nested)
        else:
            _maybe_in_any_order(m, found.filled, found.items or [m.derive(items)], visit)
        m.context.loops -= 1
        return otherwise()

    catching(m, "break", whole)
    if sum(type(item) is Input for item in found.items) > 1:
        m.trace.alternatives.append(found.sources)
    if len(m.trace.reads) > known + 1 and m.state.log is log:  # the items may be keys that are tried in turn
        places = {item.span for item in found.items if type(item) is Const}
        tried = [read for read in islice(m.trace.reads, known, None) if read.span in places]
        m.trace.alternatives.append(frozenset(tried))
    return ABSENT


def _in_turn(m: Machine, items: Sequence[Value], visit: Callable[[Value], Value], is_nested: bool) -> None:
    spared = len(items) if m.host.is_exact else 2 if is_nested else _SHORT_LIST
    for index, item in enumerate(items):
        if not m.state.alive:
            return
        if len(items) - index <= spared:
            visit(item)
        elif (last := _Round(m, partial(visit, item))).has_forked:
            last.widen(m)
            _in_any_order(m, items[index + 1 :], visit)
            return


def _maybe_in_any_order(m: Machine, filled: Value, items: Sequence[Value], visit: Callable[[Value], Value]) -> None:
    rounds = _Round(m, lambda: m.branch(filled, lambda: _in_any_order(m, items, visit), _nothing))
    for cell in rounds.carried:
        if type(rounds.watch.at_start(cell)) is Input:  # a walk down the input, of a depth that we do not know
            m.set(cell, m.derive(cell))


def repeat(m: Machine, loop: ir.While, test: Thunk) -> Value:
    """Runs a `while` loop. A path whose test fails leaves it as if by `break`."""
    is_decided = True

    def finish() -> Value:
        m.run(loop.otherwise)
        return m.leave("break")

    def check() -> Value:
        nonlocal is_decided
        answer = test()
        is_decided = m.decided(answer) is not None
        return m.branch(answer, _nothing, finish)

    def one_round() -> Value:
        if loop.tests_first:
            check()
        catching(m, "continue", lambda: m.run(loop.body))
        m.run(loop.step)
        return ABSENT if loop.tests_first or not m.state.alive else check()

    def whole() -> Value:
        departures, patience = m.departures, 1 if m.context.loops else _FORKING_ROUNDS
        m.context.loops += 1
        for _ in range(MAX_ROUNDS):
            last = _Round(m, one_round)
            patience -= last.has_forked
            if not (last.carried and is_decided and patience):
                break
        last.widen(m)
        if m.state.alive and last.needs_another(m):
            _Round(m, one_round).widen(m)
        m.context.loops -= 1
        if type(loop.test) is not Const:
            return finish()
        return _end_endless(m, loop.span, m.departures > departures)

    return catching(m, "break", whole)


def _end_endless(m: Machine, span: Span, has_exit: bool) -> Value:
    """A path that goes round again ends like one of those that have left."""
    if has_exit:
        m.state = State(alive=False)
    else:
        m.gap(span, "no way out of this loop was found")
    return ABSENT
