"""What jq's operators and common functions do. `empty` is the absent value."""

from __future__ import annotations

from hooklint.core.source import Span
from hooklint.scripts import ir
from hooklint.scripts.domain.effects import Operator
from hooklint.scripts.domain.scopes import Scope
from hooklint.scripts.domain.values import (
    ABSENT,
    FALSE,
    MISSING,
    TRUE,
    Cell,
    Const,
    External,
    List,
    Object,
    Pattern,
    Unknown,
    Value,
)
from hooklint.scripts.interpreter.comparisons import judge, negate
from hooklint.scripts.interpreter.defaults import fallback
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import length, member, with_member
from hooklint.scripts.interpreter.operations import add, parse_json, serialise, to_text, transform, type_of
from hooklint.scripts.library.patterns import matches

_TESTS: dict[str, Operator] = {"startswith": "prefix", "endswith": "suffix", "contains": "contains", "has": "contains"}


def with_name(m: Machine, name: str, value: Value, body: ir.Node) -> Value:
    outer, m.scope = m.scope, Scope(m.scope)
    m.scope.names[name] = Cell(value)
    result = m.run(body)
    m.scope = outer
    return result


def piped(m: Machine, span: Span, name: str, left: ir.Node, right: ir.Node) -> Value:
    value = m.run(left)
    present = m.map(value, lambda each: FALSE if each is ABSENT else TRUE)
    return m.branch(present, lambda: with_name(m, name, value, right), lambda: ABSENT)


def is_true(m: Machine, span: Span, value: Value) -> Value:
    def test(each: Value) -> Value:
        if type(each) is Const:
            return Const(not any(each.value is no for no in (False, None, MISSING)), None, each.sources)
        return m.truth(each) if isinstance(each, Unknown) else TRUE

    return m.map(value, test)


def alternative(m: Machine, span: Span, left: ir.Node, right: ir.Node) -> Value:
    value = m.run(left)
    if isinstance(m.look(value), Unknown):
        return fallback(m, value, lambda: m.run(right))
    return m.branch(is_true(m, span, value), lambda: value, lambda: m.run(right), is_test=False)


def several(m: Machine, span: Span, *values: Value) -> Value:
    return m.derive(*values)


def array(m: Machine, span: Span, *values: Value) -> Value:
    return m.derive(*values, kind="array") if values else List([])


def assigned(m: Machine, span: Span, target: ir.Node, operator: str, source: ir.Node) -> Value:
    whole = m.run(ir.Name(".", span))
    keys = []
    node = target
    while type(node) is ir.Member and type(node.key) is Const:
        keys.append(node.key)
        node = node.holder
    if type(node) is not ir.Name or operator not in ("=", "+=", "|="):
        return m.derive(whole, m.run(source))
    value = with_name(m, ".", m.run(target), source) if operator == "|=" else m.run(source)
    return _set(m, whole, keys, add(m, span, m.run(target), value) if operator == "+=" else value, span)


def _set(m: Machine, holder: Value, keys: list[Const], value: Value, span: Span) -> Value:
    if not keys:
        return value
    *inner, key = keys

    def change(content: Value) -> Value:
        content = Object({}, None, None, span) if type(content) is Const else content
        old = member(m, content, key, span) if inner else ABSENT
        return with_member(m, content, key, _set(m, old, inner, value, span), key.span or span)

    return m.map(holder, change)


def define(m: Machine, span: Span, name: str, parameters: list[str], body: ir.Node, rest: ir.Node) -> Value:
    return with_name(m, name, External("<definition>", (parameters, body, m.scope)), rest)


def _call_defined(m: Machine, definition: External, subject: Value, arguments: list[ir.Node]) -> Value:
    parameters, body, home = definition.detail
    scope = Scope(home)
    for name, argument in zip(parameters, arguments, strict=False):
        is_value = name.startswith("$")
        scope.names[name] = Cell(m.run(argument) if is_value else External("<definition>", ([], argument, m.scope)))
    outer, m.scope = m.scope, scope
    result = with_name(m, ".", subject, body)
    m.scope = outer
    return result


def function(m: Machine, span: Span, name: str, arguments: list[ir.Node]) -> Value:
    subject = m.run(ir.Name(".", span))
    if (defined := m.scope.find(name)) and type(defined.initial) is External:
        return _call_defined(m, defined.initial, subject, arguments)
    if name == "select" and arguments:
        return m.branch(is_true(m, span, m.run(arguments[0])), lambda: subject, lambda: ABSENT)
    if name == "test" and len(arguments) == 1:
        return matches(m, subject, Pattern(m.run(arguments[0]), "oniguruma", "", span), span)
    if name in _TESTS and len(arguments) == 1:
        return judge(m, _TESTS[name], subject, m.run(arguments[0]), span)
    match name:
        case "@sh" if arguments:  # each value becomes one quoted word, which is what a hole is to the shell
            return m.run(arguments[0])
        case "empty":
            return ABSENT
        case "env":
            return External("process.env")
        case "not":
            return negate(m, span, is_true(m, span, subject))
        case "length":
            return length(m, subject)
        case "type":
            return type_of(m, subject)
        case "tostring" | "@text":
            return to_text(m, subject, span)
        case "tojson" | "@json":
            return serialise(m, subject, span)
        case "fromjson":
            return parse_json(m, subject, span)
        case "ascii_downcase":
            return transform(m, subject, str.lower)
        case "strings" | "objects" | "values":
            return subject
    is_mapped = name in ("map", "any", "all", "with_entries", "map_values", "sort_by", "walk", "del")
    inner = m.derive(subject) if is_mapped else subject
    return m.derive(subject, *(with_name(m, ".", inner, argument) for argument in arguments))
