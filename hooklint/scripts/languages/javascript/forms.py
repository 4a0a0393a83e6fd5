"""Statements and expressions whose meaning the shared nodes do not give."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from hooklint.core.source import Span
from hooklint.scripts import ir
from hooklint.scripts.domain.choices import consequences
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.scopes import Scope
from hooklint.scripts.domain.state import State
from hooklint.scripts.domain.values import ABSENT, TRUE, Cell, Choice, Const, Object, Question, Unknown, Value, constant
from hooklint.scripts.interpreter.defaults import fallback
from hooklint.scripts.interpreter.exceptions import finally_run
from hooklint.scripts.interpreter.loops import catching, iterate
from hooklint.scripts.interpreter.machine import End, Machine
from hooklint.scripts.interpreter.objects import combine, elements, note_change
from hooklint.scripts.interpreter.statements import bind
from hooklint.scripts.interpreter.streams import unfollowed
from hooklint.scripts.languages.javascript.bindings import iterated
from hooklint.scripts.languages.javascript.containers import Collection
from hooklint.scripts.languages.javascript.errors import fail
from hooklint.scripts.languages.javascript.operators import BINARY, as_primitive, calculate, equals, to_number
from hooklint.scripts.languages.javascript.primitives import string_of
from hooklint.scripts.languages.javascript.properties import as_object, is_getter, read_property, write_property
from hooklint.scripts.languages.javascript.runtime import Position, in_position, inexact
from hooklint.scripts.languages.javascript.values import as_field, is_nullish, no_value, without_arms
from hooklint.scripts.library.lists import extend


def breakable(m: Machine, span: Span, body: ir.Node) -> Value:
    return catching(m, "break", lambda: m.run(body))


class _ByTruth(Question):
    __slots__ = ()


def tested_variable(m: Machine, span: Span, name: ir.Name) -> Value:
    """Regroups a nested choice by its truth, since a test of it could not otherwise rule out the other arms."""
    cell, value = m.scope.find(name.name), m.run(name)
    if cell is None or type(value) is not Choice or all(type(arm) is not Choice for _, arm in value.arms):
        return value
    if isinstance(value.question, _ByTruth):
        return value
    if_true, if_false = consequences(m.truth(value), m.state.facts)
    is_false = [type(leaf) is Const and not leaf.value for leaf in m.leaves(value)]
    if if_true is None or if_false is None or not any(is_false) or all(is_false):
        return value
    when_true = without_arms(value, lambda arm: type(arm) is Const and not arm.value)
    when_false = without_arms(value, lambda arm: type(arm) is not Choice and m.decided(arm) is True)
    regrouped = Choice(_ByTruth([if_true, if_false]), ((1, when_true), (2, when_false)), value.sources)
    m.set(cell, regrouped)
    return regrouped


def run_switch(
    m: Machine, span: Span, subject: ir.Node, cases: Sequence[tuple[ir.Node | None, ir.Node, Span]]
) -> Value:
    """Each body runs once, for the paths that match its case together with those that fall through."""
    value, mark = m.run(subject), m.state.mark()
    entering: dict[int, list[End]] = {}
    for index, (test, _, place) in enumerate(cases):
        if test is not None and m.state.alive:
            is_match = equals(m, place, value, m.run(test))
            _, (entering[index],) = m.collect(
                ("break",), partial(m.branch, is_match, lambda: m.leave("break"), no_value)
            )
    default = next((index for index, case in enumerate(cases) if case[0] is None), len(cases))
    entering[default], m.state = [(m.state, ABSENT)], State(alive=False)
    for index, body in enumerate([*(case[1] for case in cases), None]):
        m.join(mark, [(m.state, ABSENT), *entering.get(index, [])])
        m.run(body)
    return ABSENT


def loop_over(m: Machine, span: Span, target: ir.Node | None, source: ir.Node, body: ir.Node) -> Value:
    """`for (target of source)`."""
    value = m.run(source)
    holder = value.members if isinstance(value, Collection) else value
    before = m.look(holder)

    def one_round(item: Value) -> Value:
        outer, m.scope = m.scope, Scope(m.scope, is_function=False)
        bind(m, target, item, False)
        m.run(body)
        m.scope = outer
        if m.state.alive and m.look(holder) is not before:
            inexact(m, span, "the loop changes what it goes through")
        return ABSENT

    items = iterated(m, span, value)
    return iterate(m, items, one_round) if m.state.alive else ABSENT


def own_variables(m: Machine, span: Span, body: ir.Node) -> Value:
    """A round of `for (let ...)`, whose functions keep the values that this round had."""
    outer = m.scope
    m.scope = inner = Scope(outer, is_function=False)
    inner.names = {name: Cell(m.get(cell)) for name, cell in outer.names.items()}

    def copy_back() -> Value:
        for name, cell in outer.names.items():
            m.set(cell, m.get(inner.names[name]))
        return ABSENT

    finally_run(m, lambda: m.run(body), copy_back)
    m.scope = outer
    return ABSENT


def object_literal(m: Machine, span: Span, *entries: tuple[ir.Node | None, ir.Node]) -> Value:
    """Each entry is a key and a value; without a key the value is spread."""
    made: Value = Object({}, None, None, span)
    fields: dict[str, Value] = {}
    keys: dict[str, Span] = {}
    for key_node, value_node in entries:
        key, value = m.look(m.run(key_node)), m.run(value_node)
        if key_node is not None and (known := constant(as_primitive(m, key, span))):
            name = string_of(known.value)
            fields[name], keys[name] = as_field(m, value), known.span or span
            continue
        more = Object({}, rest=m.derive(key, value)) if key_node else m.map(value, partial(as_object, m))
        if type(more) is Object and any(map(is_getter, more.fields.values())):
            inexact(m, span, "a getter is copied")
        made = combine(m, combine(m, made, Object(fields, keys)), more)
        fields, keys = {}, {}
    return Cell(combine(m, made, Object(fields, keys)))


def update_target(m: Machine, span: Span, target: ir.Node, change: Callable[[Value], Value]) -> tuple[Value, Value]:
    """Gives the old value and the new one. The object and the key of a member are evaluated once."""
    if type(target) is ir.Member:
        holder, key = m.run(target.holder), m.run(target.key)
        old = read_property(m, target.span, holder, key)
        new = change(old)
        if m.state.alive and new is not old:
            note_change(m, holder, key)
            write_property(m, holder, key, as_field(m, new), span)
    else:
        old = m.run(target)
        new = change(old)
        if m.state.alive and new is not old:
            bind(m, target, new, False)
    return old, new


def assign_with(m: Machine, span: Span, target: ir.Node, symbol: str, right: ir.Node) -> Value:
    """`+=` and its kin."""

    def change(old: Value) -> Value:
        if symbol == "&&":
            return m.branch(old, lambda: m.run(right), lambda: old)
        if symbol in ("||", "??"):
            return fallback(m, old, lambda: m.run(right), "null" if symbol == "??" else "falsy")
        return BINARY[symbol](m, span, old, m.run(right))

    return update_target(m, span, target, change)[1]


def step_by_one(m: Machine, span: Span, target: ir.Node, symbol: str, gives_old: bool) -> Value:
    old, new = update_target(m, span, target, lambda value: calculate(symbol, m, span, value, Const(1)))
    return to_number(m, span, old) if gives_old else new


def delete_member(m: Machine, span: Span, holder: Value, key: Value) -> Value:
    if not is_nullish(holder):
        note_change(m, holder, key)
        write_property(m, holder, key, ABSENT, span)
    return TRUE


def chain_start(m: Machine, span: Span, promise: ir.Node, position: Position) -> Value:
    """The promise in front of `.then` and its kin, whose caller is that of the whole chain."""
    return in_position(m, position, lambda: m.run(promise))


def with_handler(m: Machine, span: Span, promise: ir.Node) -> Value:
    """The promise in front of `.catch`, whose failures are as much expected as those in a `try`."""
    context = m.context
    outer = context.in_try, context.unarmed
    context.in_try = context.unarmed = True
    value = m.run(promise)
    context.in_try, context.unarmed = outer
    return value


def yield_items(m: Machine, span: Span, yielded: Value, items: Value) -> Value:
    extend(m, yielded, elements(m, items))
    return Unknown()


def used_too_early(m: Machine, span: Span) -> Value:
    return fail(m, "ReferenceError", span)


def unsupported(m: Machine, span: Span) -> Value:
    return m.derive(unfollowed(m, span, "this syntax has no model"), tags=[Tag.CODE])
