"""The meaning of each node of the statement language."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import islice

from hooklint.core.source import Span
from hooklint.scripts import ir
from hooklint.scripts.domain.choices import one_of
from hooklint.scripts.domain.process import Closure, Scope
from hooklint.scripts.domain.state import Mark, changed_cells
from hooklint.scripts.domain.values import (
    ABSENT,
    TRUE,
    Cell,
    Const,
    External,
    Input,
    List,
    Object,
    Value,
)
from hooklint.scripts.interpreter.machine import End, Machine, Thunk, evaluates
from hooklint.scripts.interpreter.objects import CLASS, each_span, elements, member, set_member

_GLOBALS = External("")


@evaluates(ir.Name)
def _name(m: Machine, node: ir.Name) -> Value:
    cell = m.scope.find(node.name)
    return m.state.store.get(cell, cell.initial) if cell else member(m, _GLOBALS, Const(node.name), node.span)


@evaluates(ir.Member)
def _member(m: Machine, node: ir.Member) -> Value:
    return member(m, m.run(node.holder), m.run(node.key), node.span)


@evaluates(ir.Op)
def _op(m: Machine, node: ir.Op) -> Value:
    result: Value = node.function(m, node.span, *[m.run(argument) for argument in node.arguments])
    return result


@evaluates(ir.Form)
def _form(m: Machine, node: ir.Form) -> Value:
    result: Value = node.function(m, node.span, *node.operands)
    return result


@evaluates(ir.Spread)
def _spread(m: Machine, node: ir.Spread) -> Value:
    """Outside a call or a list."""
    return m.derive(m.run(node.value))


@evaluates(ir.Function)
def _function(m: Machine, node: ir.Function) -> Value:
    m.closures += 1
    return Closure(node, m.scope)


@evaluates(ir.Block)
def _block(m: Machine, node: ir.Block) -> Value:
    outer, value = m.scope, ABSENT
    if node.scoped:
        m.scope = Scope(outer, is_function=False)
    for statement in node.body:
        value = m.run(statement)  # type: ignore[assignment]
        if not m.state.alive:
            break
    m.scope = outer
    return value


@evaluates(ir.Branch)
def _branch(m: Machine, node: ir.Branch) -> Value:
    return m.branch(m.run(node.test), lambda: m.run(node.then), lambda: m.run(node.otherwise))


@evaluates(ir.Jump)
def _jump(m: Machine, node: ir.Jump) -> Value:
    value = m.run(node.value)
    if node.kind == "throw":
        value = m.map(value, lambda error: _located(error, node.span))
    return m.leave(node.kind, value)


def _located(error: Value, span: Span) -> Value:
    return Object(error.fields, error.keys, error.rest, span) if type(error) is Object else error


@evaluates(ir.Assign)
def _assign(m: Machine, node: ir.Assign) -> Value:
    value = m.run(node.value)
    bind(m, node.target, value, node.declare)
    return value


def bind(m: Machine, target: ir.Node, value: Value, declare: bool) -> None:
    if type(target) is ir.Name:
        _bind_name(m, target.name, value, declare)
        if type(value) is Input and not value.path:
            m.trace.remark("payload", target.span)
    elif type(target) is ir.Member:
        set_member(m, m.run(target.holder), m.run(target.key), value, target.span)
    elif type(target) is ir.Unpack:
        for index, (key, inner, default) in enumerate(target.parts):
            if key is not None:
                part = member(m, value, m.run(key), each_span(key, target.span))
            elif type(whole := m.look(value)) is List and whole.filled is None and _is_tail(target, index):
                part = List(whole.items[index:])
            else:
                part = m.derive(value)
            if default is not None:
                part = m.fallback(part, lambda default=default: m.run(default), only_null=True)  # type: ignore[misc]
            bind(m, inner, part, declare)
    elif target is not None:
        m.run(ir.Form(target.function, (*target.operands, value), target.span))


def _is_tail(target: ir.Unpack, index: int) -> bool:
    """Whether this part comes last, after one for each earlier item."""
    keys = [key.value if type(key) is Const else None for key, _, _ in target.parts[:-1]]
    return keys == list(range(index))


def _bind_name(m: Machine, name: str, value: Value, declare: bool) -> None:
    scope = m.scope
    if m.process.language == "python" and not declare and name not in (function := scope.function).outer:
        scope = function
        cell = scope.names.get(name)
    else:
        cell = scope.names.get(name) if declare else scope.find(name)
    if cell:
        m.state.set(cell, value)
    else:
        scope.names[name] = Cell(value)


@evaluates(ir.Loop)
def _loop(m: Machine, node: ir.Loop) -> Value:
    if node.target is None:
        return repeat(m, m.run(node.items), lambda: m.run(node.body), forever=node.items is TRUE)

    def body(item: Value) -> Value:
        bind(m, node.target, item, m.process.language == "javascript")
        return m.run(node.body)

    return iterate(m, m.run(node.items), body)


def iterate(m: Machine, items: Value, body: Callable[[Value], Value]) -> Value:
    """Runs the body once, for an item that stands for all of them. A very short list is run item by item."""
    found, known, effects = elements(m, items), len(m.trace.reads), m.effects
    result = _visit_items(m, items, found, body)
    if len(m.trace.reads) > known + 1 and m.effects == effects:  # the items may be keys that are tried in turn
        places = {item.span for item in found.items if type(item) is Const}
        m.trace.alternatives.append(
            frozenset(read for read in islice(m.trace.reads, known, None) if read.span in places)
        )
    return result


def _visit_items(m: Machine, items: Value, found: List, body: Callable[[Value], Value]) -> Value:
    if found.filled is None and len(found.items) <= (3 if m.loops == 0 else 1):

        def in_turn() -> Value:
            for item in found.items:
                m.loops += len(found.items) > 1
                m.until("continue", lambda item=item: body(item))  # type: ignore[misc]
                m.loops -= len(found.items) > 1
            return ABSENT

        return m.until("break", in_turn)
    if sum(type(item) is Input for item in found.items) > 1:
        m.trace.alternatives.append(found.sources)
    before, mark = m.state.fork(), m.state.mark()
    result = repeat(m, found.filled or TRUE, lambda: body(one_of(found.items or [m.derive(items)])))
    for cell in changed_cells([m.state], mark):
        if type(before.get(cell)) is Input:  # a walk down the input, of a depth that we do not know
            m.state.set(cell, m.derive(cell))
    return result


def repeat(m: Machine, test: Value, body: Thunk, forever: bool = False) -> Value:
    def once() -> Value:
        m.loops += 1
        m.until("continue", body)
        m.loops -= 1
        return ABSENT

    def whole() -> Value:
        m.branch(test, once, lambda: ABSENT)
        if forever and m.pending["break"]:  # a path that goes round again ends like one that broke out
            m.state.alive = False
        return ABSENT

    return m.until("break", whole)


@evaluates(ir.Try)
def _try(m: Machine, node: ir.Try) -> Value:
    if node.final is None:
        return _attempt(m, node)
    mark = m.state.mark()
    kinds: tuple[ir.Exit, ...] = ("return", "throw", "exit") if m.process.language == "python" else ("return", "throw")
    value, caught = m.collect(kinds, lambda: _attempt(m, node))
    normal = m.state
    for kind, ends in zip(kinds, caught, strict=True):
        if ends:
            result = m.join(mark, ends)
            m.run(node.final)
            m.leave(kind, result)
    m.state = normal
    m.run(node.final)
    return value


def _attempt(m: Machine, node: ir.Try) -> Value:
    if not node.handlers:
        return m.run(node.body)
    mark, scope, outer = m.state.mark(), m.scope, (m.in_try, m.unarmed)
    m.in_try = m.unarmed = True
    on_exit = next((handler for handler in node.handlers if handler.catches_exit), None)
    value, caught = m.collect(("throw", "exit") if on_exit else ("throw",), lambda: m.run(node.body))
    m.in_try, m.unarmed = outer
    m.scope = scope
    m.run(node.otherwise)
    ends = [(m.state, value)]
    routed: dict[int, list[End]] = {}
    for state, error in caught[0]:
        chosen = _handlers_for(error, node.handlers)
        for index in chosen:
            routed.setdefault(index, []).append((state.fork(), error))
        if not chosen:
            m.pending["throw"].append((state, error))
    for index, thrown in routed.items():
        ends.append(_handle(m, mark, node.handlers[index], thrown, False))
    if on_exit and caught[1]:
        ends.append(_handle(m, mark, on_exit, caught[1], True))
    return m.join(mark, ends, keep_cause=False)


def _handlers_for(error: Value, handlers: Sequence[ir.Handler]) -> list[int]:
    kind = error.fields.get(CLASS) if type(error) is Object else None
    if kind is None:
        return [index for index, each in enumerate(handlers) if each.names != ("SystemExit",)]
    names = {*_class_names(kind), "Exception", "BaseException"}
    return [index for index, each in enumerate(handlers) if not each.names or names.intersection(each.names)][:1]


def _class_names(kind: Value) -> list[str]:
    own = getattr(kind, "name", "").rpartition(".")[2]
    return [own, *(name for base in getattr(kind, "bases", None) or () for name in _class_names(base))]


def _handle(m: Machine, mark: Mark, handler: ir.Handler, thrown: list[End], is_exit: bool) -> End:
    error = m.join(mark, thrown)
    if is_exit:
        error = Object({"code": error, CLASS: External("SystemExit")})
    elif len(thrown) > 1:
        m.state.assume({}, m.state.cause.sources | error.sources)
    bind(m, handler.target, error, True)
    outer = m.process.handling
    m.process.handling = error
    value = m.run(handler.body)
    m.process.handling = outer
    return m.state, value
