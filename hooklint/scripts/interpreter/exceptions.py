"""`try`, with its handlers and its final part."""

from __future__ import annotations

from hooklint.scripts import ir
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.state import Mark, State
from hooklint.scripts.domain.values import Const, External, Object, Value, identity
from hooklint.scripts.interpreter.machine import End, Machine, Thunk, evaluates
from hooklint.scripts.interpreter.objects import CLASS
from hooklint.scripts.interpreter.statements import bind

_DEPARTURES: tuple[ir.Exit, ...] = ("return", "throw", "break", "continue")  # an exit runs no final part


@evaluates(ir.Try)
def _try(m: Machine, node: ir.Try) -> Value:
    if node.final is None:
        return _attempt(m, node)
    return finally_run(m, lambda: _attempt(m, node), lambda: m.run(node.final))


def finally_run(m: Machine, body: Thunk, final: Thunk) -> Value:
    """Runs `final` after `body`, also on the paths that jump out of it."""
    mark, scope = m.state.mark(), m.scope
    value, caught = m.collect(_DEPARTURES, body)
    normal, m.scope = m.state, scope
    for kind, ends in zip(_DEPARTURES, caught, strict=True):
        for group in [ends] if kind == "return" else _alike(ends):
            result = m.join(mark, group)
            if m.state.alive:
                final()
            m.leave(kind, result)
    m.state = normal
    if normal.alive:
        final()
    return value


def _alike(ends: list[End]) -> list[list[End]]:
    """Paths that the next handler or loop treats alike."""
    groups: dict[object, list[End]] = {}
    for state, value in ends:
        kind = value.fields.get(CLASS) if type(value) is Object else identity(value) if type(value) is Const else None
        groups.setdefault(kind.name if type(kind) is External else kind, []).append((state, value))
    return list(groups.values())


def _attempt(m: Machine, node: ir.Try) -> Value:
    if not node.handlers:
        return m.run(node.body)
    mark, scope, context, departures = m.state.mark(), m.scope, m.context, m.departures
    outer = context.in_try, context.unarmed
    context.in_try = context.unarmed = True
    value, (thrown,) = m.collect(("throw",), lambda: m.run(node.body))
    context.in_try, context.unarmed = outer
    m.scope = scope
    m.run(node.otherwise)
    ends = [(m.state, value)]
    taken: set[State] = set()
    for handler in node.handlers:
        caught, thrown = _sort_out(m, handler, thrown)
        taken.update(state for state, _ in caught)
        if caught:
            ends.append(_handle(m, mark, handler, [(state.fork(), error) for state, error in caught]))
    # A failure that we only suppose has served its purpose once a handler has had it.
    is_wanted = context.in_try or m.host.is_exact
    m.release("throw", [end for end in thrown if is_wanted or end[0] not in taken or Tag.FAILURE not in end[1].sources])
    return m.join(mark, ends, keep_cause=m.departures > departures and len(ends) == 1)


def _sort_out(m: Machine, handler: ir.Handler, thrown: list[End]) -> tuple[list[End], list[End]]:
    """The paths that the handler may take, and those that it may let pass."""
    caught, passed = [], []
    for end in thrown:
        m.state = end[0]
        answer = m.language.catches(m, m.run(handler.kinds) if handler.kinds else None, end[1])
        if answer is not False:
            caught.append((m.state, end[1]))
        if answer is not True:
            passed.append((m.state, end[1]))
    return caught, passed


def _handle(m: Machine, mark: Mark, handler: ir.Handler, thrown: list[End]) -> End:
    error = m.join(mark, thrown)
    if len(thrown) > 1:
        m.state.assume({}, m.state.cause.sources | error.sources)
    bind(m, handler.target, error, True)
    outer, m.context.handling = m.context.handling, error
    value = m.run(handler.body)
    m.context.handling = outer
    return m.state, value
