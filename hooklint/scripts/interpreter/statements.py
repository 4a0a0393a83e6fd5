"""The meaning of the plain nodes of the statement language."""

from __future__ import annotations

from functools import partial
from typing import cast

from hooklint.core.source import Span
from hooklint.scripts import ir
from hooklint.scripts.domain.choices import without_false
from hooklint.scripts.domain.effects import PayloadStored
from hooklint.scripts.domain.scopes import Closure, Scope
from hooklint.scripts.domain.values import ABSENT, Cell, Choice, Const, Input, List, Object, Value
from hooklint.scripts.interpreter.defaults import fallback
from hooklint.scripts.interpreter.machine import Machine, evaluates
from hooklint.scripts.interpreter.objects import each_span, member, note_change


@evaluates(ir.Name)
def _name(m: Machine, node: ir.Name) -> Value:
    cell = m.scope.find(node.name)
    return m.get(cell) if cell else m.language.lookup(m, node.name, node.span)


@evaluates(ir.Member)
def _member(m: Machine, node: ir.Member) -> Value:
    return member(m, m.run(node.holder), m.run(node.key), node.span)


@evaluates(ir.Op)
def _op(m: Machine, node: ir.Op) -> Value:
    values = [m.run(argument) for argument in node.arguments]
    return cast("Value", node.operation(m, node.span, *values)) if m.state.alive else ABSENT


@evaluates(ir.Form)
def _form(m: Machine, node: ir.Form) -> Value:
    return cast("Value", node.operation(m, node.span, *node.operands))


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
    outer = m.scope
    value: Value = ABSENT
    if node.scoped:
        m.scope = Scope(outer, is_function=False)
    for statement in node.body:
        value = m.run(statement)
        if not m.state.alive:
            break
    m.scope = outer
    return value


@evaluates(ir.Branch)
def _branch(m: Machine, node: ir.Branch) -> Value:
    return m.branch(m.run(node.test), partial(_run_if_true, m, node), lambda: m.run(node.otherwise))


def _run_if_true(m: Machine, node: ir.Branch) -> Value:
    """Under `if name`, the name holds no false constant. Facts cannot say that of a choice among many tests."""
    cell = m.scope.find(node.test.name) if type(node.test) is ir.Name else None
    whole = m.state.get(cell) if cell else None
    if not cell or type(whole) is not Choice or whole.depth < 2 or (m.watch and m.watch.is_older(cell)):
        return m.run(node.then)
    m.set(cell, narrowed := without_false(whole) or whole)
    value = m.run(node.then)
    if m.state.alive and m.state.get(cell) is narrowed:
        m.set(cell, whole)
    return value


@evaluates(ir.Jump)
def _jump(m: Machine, node: ir.Jump) -> Value:
    value = m.run(node.value)
    if node.kind == "throw":
        return m.each(value, lambda error: throw(m, error, node.span))
    return m.leave(node.kind, value)


def throw(m: Machine, error: Value, span: Span) -> Value:
    """An exception object remembers where it was thrown."""
    content = m.look(error)
    if type(content) is Object:
        content = Object(content.fields, content.keys, content.rest, span)
    return m.leave("throw", content)


@evaluates(ir.Assign)
def _assign(m: Machine, node: ir.Assign) -> Value:
    value = m.run(node.value)
    if m.state.alive:
        bind(m, node.target, value, node.declare)
    return value


def bind(m: Machine, target: ir.Node | None, value: Value, declare: bool) -> None:
    if type(target) is ir.Name:
        m.language.assign(m, target.name, value, declare)
        if type(value) is Input and not value.path:
            m.note(PayloadStored(target.span, is_text=False))
    elif type(target) is ir.Member:
        holder, key = m.run(target.holder), m.run(target.key)
        note_change(m, holder, key)
        m.language.set_member(m, holder, key, value, target.span)
    elif type(target) is ir.Unpack:
        _unpack(m, target, value, declare)
    elif type(target) is ir.Form:
        target.operation(m, target.span, *target.operands, value)


def _unpack(m: Machine, target: ir.Unpack, value: Value, declare: bool) -> None:
    keys: list[Value] = []
    for key, inner, default in target.parts:
        if key is None:
            part = _remainder(m, value, keys, is_last=len(keys) + 1 == len(target.parts))
        else:
            keys.append(m.run(key))
            part = member(m, value, keys[-1], each_span(keys[-1], target.span))
        if default is not None:
            part = fallback(m, part, partial(m.run, default), "absent")
        bind(m, inner, part, declare)


def _remainder(m: Machine, value: Value, taken: list[Value], is_last: bool) -> Value:
    whole = m.look(value)
    names = [key.value if type(key) is Const else None for key in taken]
    if type(whole) is List and whole.filled is None and is_last and names == list(range(len(names))):
        return Cell(List(whole.items[len(names) :]))
    if type(whole) is Object and None not in names:
        fields = {name: field for name, field in whole.fields.items() if name not in names}
        return Cell(Object(fields, whole.keys, whole.rest, whole.span))
    return m.derive(value)
