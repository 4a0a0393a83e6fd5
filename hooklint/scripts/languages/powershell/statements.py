"""Assignments, `switch` and `exit`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from hooklint.core.source import Span
from hooklint.scripts import ir
from hooklint.scripts.domain.effects import PayloadStored
from hooklint.scripts.domain.values import FALSE, TRUE, Cell, Const, External, Input, List, Value
from hooklint.scripts.interpreter.comparisons import is_payload
from hooklint.scripts.interpreter.loops import iterate
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import item_of, with_member
from hooklint.scripts.interpreter.operations import to_text
from hooklint.scripts.interpreter.statements import bind
from hooklint.scripts.ir import Node
from hooklint.scripts.languages.powershell.blocks import run_inline
from hooklint.scripts.languages.powershell.conversions import exit_status, items_of, make_array
from hooklint.scripts.languages.powershell.errors import cast_to
from hooklint.scripts.languages.powershell.members import (
    get_item,
    get_property,
    listed,
    pair,
    set_key,
    set_property,
    spelling,
)
from hooklint.scripts.languages.powershell.operators import binary_operator
from hooklint.scripts.languages.powershell.output import collect, unwrapped
from hooklint.scripts.languages.powershell.runtime import VOID, ScriptBlock, each_arm, is_null, or_null
from hooklint.scripts.languages.powershell.variables import declare_type, declared_type, with_item


class Clause(NamedTuple):
    test: Node
    span: Span
    body: Node


def assignment(m: Machine, span: Span, target: Node, source: Node) -> Value:
    value = m.run(source)
    return assign(m, target, value, span) if m.state.alive else VOID


def assign(m: Machine, target: Node, value: Value, span: Span) -> Value:
    """The target is the expression that would read it."""
    if type(target) is ir.Name:
        if kind := declared_type(m, target.name):
            value = cast_to(m, span, value, Const(kind))
        if is_payload(value):
            m.note(PayloadStored(target.span, is_text=True))
        bind(m, target, value, False)
    elif type(target) is ir.Op:
        _assign_through(m, target, value, span)
    elif type(target) is not Const:  # `$null = ...` discards
        m.gap(span, "it is not known what this assigns to")
    return value


def _assign_through(m: Machine, target: ir.Op, value: Value, span: Span) -> None:
    if target.operation is make_array:
        _unpack(m, target.arguments, value, span)
    elif target.operation is cast_to:
        inner, kind = target.arguments
        assert type(kind) is Const
        if type(inner) is ir.Name:
            declare_type(m, inner.name, kind.value)
        assign(m, inner, value, span)
    elif target.operation in (get_property, get_item):
        place = target.arguments[0]
        holder, key = m.run(place), m.run(target.arguments[1])
        if type(holder) is External and holder.name == "console":
            return
        setter = set_property if target.operation is get_property else set_key
        if type(holder) is List or (type(holder) is Input and holder.path and type(place) is ir.Name):
            # These have no cell, so the changed copy takes the place of the old one.
            changed = with_member(m, holder, spelling(m, holder, key) if type(holder) is Input else key, value, span)
            assign(m, place, Cell(changed) if type(holder) is Input else changed, span)
            if type(holder) is List and m.host.is_exact:
                m.gap(span, "another variable may hold the same array")
        setter(m, holder, key, value, target.span)
    else:
        m.gap(span, "it is not known what this assigns to")


def _unpack(m: Machine, targets: Sequence[Node], value: Value, span: Span) -> None:
    """The last target takes all that is left."""
    items = items_of(m, value)
    for position, target in enumerate(targets):
        if items.filled is not None:
            part: Value = m.derive(items)
        elif position == len(targets) - 1:
            part = unwrapped(m, List(items.items[position:]))
        else:
            part = item_of(m, items, Const(position), span)
        assign(m, target, or_null(m, part), span)


def step(m: Machine, span: Span, target: Node, sign: str, gives_old: bool) -> Value:
    """`++` and `--`."""
    old = m.run(target)
    new = assign(m, target, binary_operator(sign)(m, span, old, Const(1)), span)
    return old if gives_old else new


def loop_items(m: Machine, span: Span, value: Value) -> Value:
    """`foreach` passes over `$null`, unlike a pipeline."""
    content = m.look(value)
    if type(content) is External and content.name == "properties":
        return items_of(m, listed(m, content.detail, pair))
    return items_of(m, each_arm(m, value, lambda each: VOID if is_null(each) else each))


def run_switch(
    m: Machine, span: Span, subject: Node, operator: str, clauses: list[Clause], default: Node | None
) -> Value:
    """Every clause that fits is run, for each item of the subject."""

    def fits(item: Value, clause: Clause) -> Value:
        test = m.run(clause.test)
        if type(test) is ScriptBlock:
            return unwrapped(m, collect(m, lambda: run_inline(m, test, item)))
        return binary_operator(operator)(m, clause.span, to_text(m, item, span), to_text(m, test, span))

    def visit(item: Value) -> Value:
        has_fitted = Cell(FALSE)

        def take(clause: Clause) -> Value:
            m.set(has_fitted, TRUE)
            return m.run(clause.body)

        with with_item(m, item):
            for clause in clauses:
                if m.state.alive:
                    m.branch(fits(item, clause), partial(take, clause), lambda: VOID)
            if default and m.state.alive:
                m.branch(m.state.take(has_fitted), lambda: VOID, lambda: m.run(default))
        return VOID

    value = m.run(subject)
    is_array = any(type(m.look(leaf)) is List for leaf in m.leaves(m.look(value)))
    return iterate(m, items_of(m, value) if is_array else List([value]), visit)


def run_exit(m: Machine, span: Span, value: Value) -> Value:
    return m.exit(exit_status(m, value), span)
