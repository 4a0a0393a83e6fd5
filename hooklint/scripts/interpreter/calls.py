"""Calls: of functions that we can follow, and of code that we cannot see."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from hooklint.core.source import Span
from hooklint.scripts import ir
from hooklint.scripts.domain.effects import Entry, Fork, Write
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.scopes import Closure
from hooklint.scripts.domain.values import (
    ABSENT,
    MISSING,
    Cell,
    Choice,
    Const,
    List,
    Object,
    Question,
    Unknown,
    Value,
    known_text,
)
from hooklint.scripts.interpreter.defaults import fallback
from hooklint.scripts.interpreter.invoking import invoke
from hooklint.scripts.interpreter.machine import Machine, evaluates
from hooklint.scripts.interpreter.objects import member, note_change
from hooklint.scripts.interpreter.operations import make_tuple
from hooklint.scripts.interpreter.statements import bind
from hooklint.scripts.interpreter.streams import is_unheard, unfollowed
from hooklint.scripts.interpreter.widening import hand_over

_CHANGING_METHODS = frozenset(
    ("append", "extend", "insert", "add", "push", "unshift", "update", "setdefault", "set", "pop", "shift", "splice",
     "remove", "discard", "delete", "clear")
)  # fmt: skip


@evaluates(ir.Call)
def _call(m: Machine, node: ir.Call) -> Value:
    method = node.callee if type(node.callee) is ir.Member else None
    callee = m.run(method.holder if method else node.callee)
    name = m.run(method.key) if method else ABSENT
    arguments = evaluate_arguments(m, node)
    if not m.state.alive:
        return ABSENT
    if not method:
        return call(m, callee, arguments)
    text = known_text(name)
    if text is None:
        return call(m, member(m, callee, name, node.span), arguments)
    if text in _CHANGING_METHODS:
        note_change(m, callee)
    return m.language.call_method(m, callee, text, arguments)


def evaluate_arguments(m: Machine, node: ir.Call) -> Arguments:
    if ir.Spread in map(type, node.arguments):
        spread_out = make_tuple(m, node.span, *node.arguments)
        arguments = Arguments(list(spread_out.items), {}, node.span, spread_out.filled is not None)
    else:
        arguments = Arguments([m.run(each) for each in node.arguments], {}, node.span)
    for keyword, inner in node.keywords:
        value = m.run(inner)
        if keyword is not None:
            arguments.keywords[keyword] = value
        elif type(looked := m.look(value)) is Object and not looked.rest:
            arguments.keywords |= looked.fields
        else:
            arguments.is_open = True
    return arguments


def call(m: Machine, callee: Value, arguments: Arguments) -> Value:
    if type(callee) is not Choice:
        return m.language.call(m, callee, arguments)
    return m.each(callee, lambda each: m.language.call(m, each, arguments))


def callback(m: Machine, function: Value, span: Span, *values: Value) -> Value:
    return call(m, function, Arguments(list(values), {}, span))


def call_closure(m: Machine, closure: Closure, arguments: Arguments, names: dict[str, Value] | None = None) -> Value:
    """Binds the parameters and runs the body. `names` are further variables of the call, such as `this`."""
    function, names = closure.function, names or {}
    positional, named = len(arguments.values), len(arguments.values) + len(arguments.keywords)

    def body(values: list[Value]) -> Value:
        parameters, statements = function.lowered
        for name, value in zip(names, values[named:], strict=False):
            m.scope.names[name] = Cell(value)
        keywords = dict(zip(arguments.keywords, values[positional:named], strict=True))
        _bind_parameters(m, parameters, Arguments(values[:positional], keywords, arguments.span, arguments.is_open))
        m.run(statements)
        return m.language.nothing

    passed = [*arguments.values, *arguments.keywords.values(), *names.values()]
    passed += map(Const, arguments.keywords)  # so that calls with other keywords are told apart
    if arguments.is_open:
        passed.append(Unknown())
    return invoke(m, function, closure.scope, passed, body, arguments.span)


def _bind_parameters(m: Machine, parameters: ir.Unpack, given: Arguments) -> None:
    values, keywords, position = given.values, given.keywords, 0
    further = m.derive(*values) if given.is_open else None
    for key, target, default in parameters.parts:
        value: Value
        name = key.value if type(key) is Const else None
        if key is None:
            value, position = Cell(List(values[position:], further)), len(values)
        elif name == "**":
            keys = {keyword: given.span.find(keyword) for keyword in keywords}
            value = Cell(Object(keywords, keys, further, given.span))
        elif position < len(values):
            value, position = values[position], position + 1
        else:
            value = keywords.pop(str(name), further or ABSENT)
        if default is not None and any(type(leaf) is Const and leaf.value is MISSING for leaf in m.leaves(value)):
            value = fallback(m, value, partial(m.run, default), "absent")
        bind(m, target, value, True)


def opaque_call(m: Machine, callee: Value, arguments: Arguments) -> Value:
    """A call of something that has no model: it may fail, and it may run the functions that it is given.

    Unless it is what is left of the script's own code, it is taken to be a part of the standard library, which neither
    prints nor exits. Those that do must have a model, or be passed to `foreign_call`.
    """
    if Tag.CODE in callee.sources:
        return foreign_call(m, callee, arguments, "a call into code that was not followed")
    m.risk()
    values = [*arguments.values, *arguments.keywords.values()]
    answers = [_maybe_call(m, value, arguments.span, values) for value in values if type(value) is Closure]
    return m.derive(callee, *(value for value in values if type(value) is not Closure), *answers)


def foreign_call(m: Machine, callee: Value, arguments: Arguments, reason: str) -> Value:
    """A call that may do anything: print, exit, and change the objects that it gets."""
    m.risk()
    values = [*arguments.values, *arguments.keywords.values()]
    result = m.derive(callee, *values, unfollowed(m, arguments.span, reason))
    for value in values:
        hand_over(m, value)
    return result


def _maybe_call(m: Machine, closure: Closure, span: Span, others: list[Value]) -> Value:
    """We do not know when a library runs a function, so that is a gap if the client would notice."""
    given = m.derive(*(value for value in others if type(value) is not Closure))
    log, departures = m.state.log, m.departures
    run: Callable[[], Value] = partial(m.language.call, m, closure, Arguments([given], {}, span, is_open=True))
    is_run = Unknown()
    is_run.question = Question(unusual=True)
    answer = m.branch(is_run, run, Unknown, is_test=False)
    if (m.departures > departures or _has_printed(m.state.entries(log))) and not is_unheard(m):
        m.gap(span, "a library decides when this function runs")
    return answer


def _has_printed(entries: list[Entry]) -> bool:
    return any(
        any(_has_printed(inner) for _, inner in entry.arms)
        if type(entry) is Fork
        else type(entry) is Write and entry.channel == "stdout"
        for entry in entries
    )
