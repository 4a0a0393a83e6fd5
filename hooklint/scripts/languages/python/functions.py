"""Names, and defining and calling the script's own functions."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence

from hooklint.core.record import record
from hooklint.core.source import Span
from hooklint.scripts import ir
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.scopes import Closure, Scope
from hooklint.scripts.domain.values import (
    ABSENT,
    MISSING,
    NULL,
    Cell,
    Choice,
    Const,
    External,
    List,
    Object,
    Unknown,
    Value,
    lasting,
)
from hooklint.scripts.interpreter.comparisons import tainted
from hooklint.scripts.interpreter.defaults import fallback
from hooklint.scripts.interpreter.invoking import invoke
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import member
from hooklint.scripts.languages.python.errors import fail
from hooklint.scripts.languages.python.known import with_first
from hooklint.scripts.languages.python.runtime import Body, does_nothing
from hooklint.scripts.languages.python.values import (
    CODE,
    Native,
    afresh,
    container,
    field,
    for_arms,
    is_absent,
    settled,
    type_name,
    without,
)

UNBOUND = Const(MISSING)
OPEN_SCOPE = "*"  # in a scope that may have got names in a way that was not followed
SPREAD = "**"  # the keyword under which a call passes its `**mapping`
_CONSUMER = "<consumer>"


class Definition(ir.Function):
    """`is_generator` and `has_finally` are known once the body is lowered."""

    __slots__ = ("parameters", "defaults", "is_async", "is_generator", "has_finally")
    parameters: ast.arguments
    defaults: dict[str, ir.Node]
    is_async: bool
    is_generator: bool
    has_finally: bool


class ClassScope(Scope):
    """The body of a class. Functions in it see `inner`, which holds `__class__`, and not each other."""

    __slots__ = ("inner",)
    inner: Scope


def assign(m: Machine, name: str, value: Value, declare: bool) -> None:
    scope = m.scope if declare else m.scope.function
    if name in scope.outer:
        enclosing = list(scope.chain())[1:] or [scope]
        is_global = f"global {name}" in scope.outer
        scope = enclosing[-1] if is_global else next((each for each in enclosing if name in each.names), scope)
    if name in scope.names:
        m.set(scope.names[name], value)
    else:
        scope.names[name] = Cell(value) if scope is m.scope or scope is m.scope.function else lasting(value)


def declare_outer(m: Machine, span: Span, names: list[str], is_global: bool) -> Value:
    m.scope.function.outer += (*names, *(f"global {name}" for name in names if is_global))
    return ABSENT


def declare_unbound(m: Machine, span: Span, names: list[str]) -> Value:
    """Local variables that the text reads before it assigns them."""
    for name in names:
        m.scope.names[name] = Cell(UNBOUND)
    return ABSENT


def bound_local(m: Machine, span: Span, value: Value) -> Value:
    if type(value) is Choice:
        return without(m, value, lambda each: each is UNBOUND) or Unknown()
    is_certain = value is UNBOUND and (m.host.is_exact or not m.context.loops)
    return fail(m, "UnboundLocalError", span) if is_certain else Unknown() if value is UNBOUND else value


def define(m: Machine, span: Span, definition: Definition) -> Value:
    """Defaults are computed now, and kept in a scope around the function."""
    scope = m.scope.inner if type(m.scope) is ClassScope else m.scope
    defaults = {name: m.run(node) for name, node in definition.defaults.items() if type(node) is not Const}
    if defaults:
        scope = Scope(scope, is_function=False)
        scope.names = {f"<{name}>": Cell(value) for name, value in defaults.items()}
    m.closures += 1
    return Closure(definition, scope)


def spread_keywords(m: Machine, a: Arguments) -> Arguments:
    """Turns the known part of a `**mapping` into keywords. What is not known stays under `SPREAD`."""
    keywords = dict(a.keywords)
    mapping = m.look(keywords.pop(SPREAD))
    if type(mapping) is Object:
        keywords |= {name: value for name, value in mapping.fields.items() if not is_absent(settled(m, value))}
    rest = mapping.rest if type(mapping) is Object else mapping
    return Arguments(a.values, keywords | ({SPREAD: rest} if rest else {}), a.span, a.is_open)


def match_arguments(
    m: Machine, positional: Sequence[str], by_keyword: Sequence[str], default_of: Callable[[str], Value], a: Arguments
) -> tuple[dict[str, Value], list[Value], dict[str, Value]] | None:
    """The value of each parameter, and the arguments and keywords that are left. None if they do not fit."""
    left = dict(a.keywords)
    mapping = left.pop(SPREAD, None)
    given = dict(zip(positional, a.values, strict=False))
    if a.is_open and given:  # the last value may be a sample
        given[positional[len(given) - 1]] = afresh(given[positional[len(given) - 1]])
    for name in dict.fromkeys([*positional, *by_keyword]):
        if name in left and name in by_keyword:
            if name in given and not a.is_open:
                return None
            value = left.pop(name)
            given[name] = or_default(m, value, default_of(name)) if type(value) is Choice else value
        elif name in given:
            continue
        elif mapping:
            given[name] = or_default(m, member(m, mapping, Const(name), a.span), default_of(name))
        elif a.is_open:
            given[name] = m.derive(*a.values, default_of(name))
        elif (default := default_of(name)) is not ABSENT:
            given[name] = default
        else:
            return None
    return given, a.values[len(positional) :], left


def or_default(m: Machine, found: Value, default: Value) -> Value:
    """What `dict.get` gives."""
    if type(default) is Const and not default.value and not default.sources:
        return for_arms(m, found, lambda each: tainted(default, each) if is_absent(each) else each)
    return fallback(m, found, lambda: default, "absent")


def _bind(m: Machine, closure: Closure, definition: Definition, a: Arguments) -> dict[str, Value] | None:
    def default_of(name: str) -> Value:
        node = definition.defaults.get(name, ABSENT)
        return node if type(node) is Const else closure.scope.names[f"<{name}>"].initial

    parameters = definition.parameters
    positional = [each.arg for each in parameters.posonlyargs + parameters.args]
    by_keyword = [each.arg for each in parameters.args + parameters.kwonlyargs]
    matched = match_arguments(m, positional, by_keyword, default_of, a)
    if matched is None:
        return None
    given, values, keywords = matched
    if parameters.vararg:
        given[parameters.vararg.arg] = List(values, m.derive(*a.values) if a.is_open else None)
    elif values and not a.is_open:
        return None
    if parameters.kwarg:
        given[parameters.kwarg.arg] = Cell(keyword_object(keywords, a))
    return None if keywords and not parameters.kwarg else given


def keyword_object(keywords: dict[str, Value], a: Arguments) -> Object:
    fields = {name: value for name, value in keywords.items() if name != SPREAD}
    return Object(fields, {name: a.span.find(name) for name in fields}, a.keywords.get(SPREAD), a.span)


def call_function(m: Machine, closure: Closure, a: Arguments) -> Value:
    definition = closure.function
    assert isinstance(definition, Definition)
    given = _bind(m, closure, definition, a if closure.this is None else with_first(closure.this, a))
    if given is None:
        return fail(m, "TypeError", a.span)
    statements = definition.lowered[1]

    def run(consume: Body | None = None) -> Value:
        def body(values: list[Value]) -> Value:
            m.scope.names = {name: Cell(value) for name, value in zip(given, values, strict=False)}
            if consume:
                m.scope.names[_CONSUMER] = Cell(External(_CONSUMER, consume))
            m.run(statements)
            return NULL

        unique = [Unknown()] if consume else []  # no summary holds for another consumer
        return invoke(m, definition, closure.scope, [*given.values(), *unique], body, a.span)

    if definition.is_generator:
        return make_generator(m, run, a.span, definition.has_finally)
    return Native("coroutine", run=External("<run>", run), function=closure) if definition.is_async else run()


@record
class Generator:
    """It is run by whoever loops over it: each `yield` calls the loop's body."""

    run: Callable[[Body], Value]
    span: Span
    has_finally: bool


def make_generator(m: Machine, run: Callable[[Body], Value], span: Span, has_finally: bool = False) -> Value:
    content = External("<generator>", Generator(run, span, has_finally))
    content.sources = CODE
    return container("iterator", content)


def consumer(m: Machine) -> Body:
    cell = m.scope.find(_CONSUMER)
    consume: Body = cell.initial.detail if cell and type(cell.initial) is External else does_nothing
    return consume


def yield_value(m: Machine, span: Span, value: Value) -> Value:
    consumer(m)(value)
    return NULL


def await_value(m: Machine, span: Span, value: Value) -> Value:
    def finish(each: Value) -> Value:
        run = field(m, each, "run") if type_name(m, each) == "coroutine" else None
        result: Value = run.detail() if type(run) is External else each
        return result

    return m.each(value, finish)


def delete_name(m: Machine, span: Span, name: str) -> Value:
    """The scope is shared between paths, so the name goes only where no path has forked off."""
    names = m.scope.function.names
    if name in names and not m.forks:
        del names[name]
    elif name in names:
        m.set(names[name], Unknown())
    return ABSENT
