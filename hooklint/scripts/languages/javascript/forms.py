"""Operators and statements that only JavaScript has."""

from __future__ import annotations

from hooklint.core.source import Span
from hooklint.scripts import ir
from hooklint.scripts.domain.values import ABSENT, Const, Pattern, Unknown, Value, known_text
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.operations import transform, type_of


def in_function_scope(m: Machine, span: Span, declaration: ir.Node) -> Value:
    block = m.scope
    known = set(block.names)
    value = m.run(declaration)
    for name in block.names.keys() - known if block is not block.function else ():
        cell = block.names.pop(name)
        m.set(block.function.names.setdefault(name, cell), m.get(cell))
    return value


def breakable(m: Machine, span: Span, body: ir.Node) -> Value:
    return m.until("break", lambda: m.run(body))


def regex(m: Machine, span: Span, pattern: Value, flags: Value) -> Value:
    return Pattern(pattern, "javascript", "" if flags is ABSENT else known_text(flags), span)


def counted(m: Machine, span: Span, old: Value, up: Const) -> Value:
    return Unknown(old.sources, "number", truthy=up.value)


def typeof(m: Machine, span: Span, value: Value) -> Value:
    return transform(m, type_of(m, value), lambda name: "object" if name in ("array", "null") else name)
