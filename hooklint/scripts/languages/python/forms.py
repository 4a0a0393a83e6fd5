"""Operators and statements that only Python has."""

from __future__ import annotations

import re

from hooklint.core.source import Span
from hooklint.scripts import ir
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.process import NOWHERE, Arguments
from hooklint.scripts.domain.scopes import Closure
from hooklint.scripts.domain.values import (
    ABSENT,
    NEWLINE,
    ZERO,
    Cell,
    Const,
    External,
    List,
    Object,
    Text,
    Unknown,
    Value,
    concat,
    known_text,
    span_of,
)
from hooklint.scripts.interpreter.calls import call
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import CLASS, combine
from hooklint.scripts.interpreter.operations import template, to_text
from hooklint.scripts.interpreter.streams import connected, stream_at, write
from hooklint.scripts.library.paths import join_path


def divide(m: Machine, span: Span, left: Value, right: Value) -> Value:
    is_path = any(
        known_text(leaf) is not None or type(leaf) is Text for side in (left, right) for leaf in m.leaves(side)
    )
    return join_path(m, span, left, right) if is_path else m.derive(left, right)


def times(m: Machine, span: Span, left: Value, right: Value) -> Value:
    text, count = known_text(left), getattr(right, "value", None)
    if text is not None and type(count) is int and len(text) * count < 200_000:
        return Const(text * count, span_of(left), left.sources)
    return m.derive(left, right)


def percent(m: Machine, span: Span, left: Value, right: Value) -> Value:
    layout, given = known_text(left), m.look(right)
    if layout is None:
        return m.derive(left, right)
    values = iter(given.items if type(given) is List else [given])
    pieces = re.split(r"(%[-\d.]*[sdrf])", layout)
    parts = (next(values, Unknown()) if at % 2 else Const(piece, span_of(left)) for at, piece in enumerate(pieces))
    return template(m, span, *parts)


def union(m: Machine, span: Span, left: Value, right: Value) -> Value:
    is_mapping = type(m.look(left)) is Object or type(m.look(right)) is Object
    return Cell(combine(m, left, right)) if is_mapping else m.derive(left, right)


def redirected(m: Machine, span: Span, target: ir.Node, body: ir.Node) -> Value:
    to_stderr = getattr(m.run(target), "name", "") == "sys.stderr"
    with connected(m, {1: stream_at(m, 2) if to_stderr else NOWHERE}):
        m.run(body)
    return ABSENT


def run_generator(m: Machine, span: Span, body: ir.Node, yielded: ir.Node) -> Value:
    m.until("return", lambda: m.run(body))
    return m.leave("return", m.run(yielded))


def outer_names(m: Machine, span: Span, names: list[str]) -> Value:
    m.scope.function.outer += tuple(names)
    return ABSENT


def decorate(m: Machine, span: Span, decorator: Value, function: Value) -> Value:
    """A decorator from a library is taken to keep what the function does."""
    if getattr(decorator, "name", "") == "functools.cached_property" and type(function) is Closure:
        return _cached_property(function, span)
    if getattr(decorator, "name", "").endswith("cache") and type(function) is Closure:
        return External("<cached>", (function, Cell(ABSENT)))
    is_followed = type(decorator) is Closure or getattr(decorator, "name", "") == "atexit.register"
    return call(m, decorator, Arguments([function], {}, span)) if is_followed else function


def _cached_property(getter: Closure, span: Span) -> Closure:
    """A property that stores its value in the object, where the next read finds it first."""
    this = ir.Name("self", span)
    stored = ir.Assign(ir.Member(this, Const(getter.function.name), span), ir.Call(getter.function, [this], [], span))
    function = ir.Function(
        lambda: (ir.Unpack([(Const("self"), this, None)], span), ir.Jump("return", stored, span)), span, True
    )
    function.is_property = True
    return Closure(function, getter.scope)


def exit_with(m: Machine, status: Value, span: Span) -> Value:
    """`sys.exit` prints anything but a number, and then gives 1."""

    def convert(each: Value) -> Value:
        if is_message(each):
            return Const(1, span)
        if type(each) is Const:
            return Const(int(each.value), each.span, each.sources) if each.value else ZERO
        return each

    def is_message(each: Value) -> bool:
        return type(each) is Text or (type(each) is Const and isinstance(each.value, str | float))

    message = m.map(status, lambda each: concat([to_text(m, each, span), NEWLINE]) if is_message(each) else Const(""))
    if known_text(message) != "":
        write(m, 2, message, span)
    code = m.map(status, convert)
    m.ending("exit", code, span)
    return m.leave("throw", Object({"code": code, CLASS: External("SystemExit")}))


def raise_error(m: Machine, span: Span, error: Value | None = None) -> Value:
    def leave(each: Value) -> Value:
        each = m.look(each)
        if type(each) is External and each.name == "SystemExit":
            return exit_with(m, ZERO, span)
        if type(each) is not Object:
            return m.leave("throw", each if Tag.FAILURE in each.sources else m.derive(each, tags=[Tag.FAILURE]))
        if getattr(each.fields.get(CLASS), "name", "") == "SystemExit":
            return exit_with(m, each.fields["code"], span) if error else m.leave("throw", each)
        return m.leave("throw", Object(each.fields, each.keys, each.rest, span))

    return m.each(error or m.context.handling or Unknown(), leave)
