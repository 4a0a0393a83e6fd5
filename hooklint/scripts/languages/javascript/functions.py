"""Calls, `new`, and classes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from hooklint.core.record import record
from hooklint.core.source import Span
from hooklint.scripts import ir
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.scopes import Closure, Scope
from hooklint.scripts.domain.values import (
    ABSENT,
    FALSE,
    Cell,
    Choice,
    Const,
    External,
    List,
    Object,
    Unknown,
    Value,
    known_text,
)
from hooklint.scripts.interpreter.calls import (
    call,
    call_closure,
    callback,
    evaluate_arguments,
    foreign_call,
    opaque_call,
)
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import CLASS, combine, elements, member, note_change, update
from hooklint.scripts.interpreter.widening import hand_over
from hooklint.scripts.languages.javascript.containers import Sequencer
from hooklint.scripts.languages.javascript.errors import ERROR_TYPES, error_fields, fail
from hooklint.scripts.languages.javascript.promises import promise_of, promise_of_call
from hooklint.scripts.languages.javascript.properties import (
    INHERITED_NAMES,
    SKIPPED,
    Link,
    is_cut_short,
    properties_of,
    prototype_of,
    read_property,
    require_object,
    tied,
    with_getters_run,
)
from hooklint.scripts.languages.javascript.runtime import (
    LIBRARY,
    METHODS,
    Position,
    inexact,
    may_fail,
    node,
    while_busy,
)
from hooklint.scripts.languages.javascript.values import (
    HIDDEN,
    HOLDS_CODE,
    Awaited,
    Class,
    Handle,
    Native,
    Routine,
    is_function,
    is_nullish,
    kind_of,
    map_arms,
    new_array,
    some_object,
    without_arms,
)
from hooklint.scripts.library.common import unknown_module

# Parts of the standard library that print, exit or run code, and have no model.
_NOISY = (
    *("console.", "process.abort", "process.reallyExit", "process.binding", "process.dlopen", "process.execve"),
    *("vm.", "worker_threads.", "cluster.", "repl.", "test", "module.", "child_process.", "stream.", "stream/"),
    *(
        "eval",
        "Function",
        "Proxy",
        "Reflect.apply",
        "Reflect.construct",
        "Bun.$",
        "Deno.std",
        "Deno.Command",
        "Deno.run",
    ),
)
_CHANGING_METHODS = frozenset(("add", "push", "unshift", "set", "pop", "shift", "splice", "delete", "clear"))
_LOOSE_THIS = Unknown()  # of a plain call: undefined in strict code, and else the global object
_DATE_METHODS = ("getTime", "toISOString", "toJSON", "toString", "toLocale", "toDateString", "toUTCString", "get")


@record
class CallSite:
    """For a method, `callee` is its object and `key` its name."""

    callee: ir.Node
    key: ir.Node | None
    arguments: ir.Call
    link: Link  # between the object and the name
    call_link: Link  # between the function and its arguments
    position: Position
    is_awaited: bool


def run_call(m: Machine, span: Span, site: CallSite) -> Value:
    callee = m.run(site.callee)
    is_skipped = is_cut_short(m, callee, site.link if site.key else site.call_link)
    if is_skipped is FALSE:
        return _complete_call(m, span, site, callee)
    rest = partial(_complete_call, m, span, site, without_arms(callee, is_nullish))
    return m.branch(is_skipped, lambda: SKIPPED, rest, is_test=False)


def _complete_call(m: Machine, span: Span, site: CallSite, callee: Value) -> Value:
    name = None
    if site.key:
        callee, key = require_object(m, callee, span), m.run(site.key)
        name = known_text(key)
        if name is None or (site.call_link == "optional" and not isinstance(callee, Unknown)):
            found = read_property(m, span, callee, key)
            if site.call_link == "optional" and is_nullish(m.look(found)):
                return SKIPPED
            if name is None:
                callee = map_arms(m, found, partial(tied, this=callee))
    arguments = evaluate_arguments(m, site.arguments)
    if not m.state.alive:
        return ABSENT
    if name in _CHANGING_METHODS:
        note_change(m, callee)
    if site.is_awaited:
        arguments = Awaited(arguments.values, {}, span, arguments.is_open)
    callers = node(m).callers
    callers.append(site.position)
    value = call_value(m, callee, arguments) if name is None else call_named(m, callee, name, arguments)
    callers.pop()
    return value


def call_value(m: Machine, callee: Value, a: Arguments) -> Value:
    if type(callee) is Choice:
        return call(m, require_object(m, callee, a.span), a) if m.state.alive else ABSENT
    if not m.state.alive:
        return ABSENT
    if type(callee) is Closure:
        return _call_routine(m, callee, a)
    if type(callee) is Native:
        return callee.run(m, a)
    if type(callee) is External:
        return _call_library(m, callee, a)
    if isinstance(callee, Unknown) or (type(callee) is Cell and isinstance(m.look(callee), Unknown)):
        return call_unmodelled(m, m.look(callee), a)
    if isinstance(callee, Handle) and (method := callee.method("apply")):
        return method(m, a)
    return fail(m, "TypeError", a.span)


def _call_routine(m: Machine, closure: Closure, a: Arguments) -> Value:
    routine = closure.function
    assert isinstance(routine, Routine)
    names: dict[str, Value] = {}
    if routine.binds_self:
        names["this"] = closure.this or (ABSENT if closure.scope.find("<class>") else _LOOSE_THIS)
    if routine.is_generator:
        inexact(m, a.span, "a generator is run to its end at once")
        names["<yielded>"] = yielded = new_array([])
        call_closure(m, closure, a, names)
        return Sequencer(yielded)
    # An `await` would only unwrap the promise again, and merging its outcomes would lose what led to each.
    if routine.is_async and (type(a) is not Awaited or m.host.is_exact):
        return promise_of_call(m, partial(call_closure, m, closure, a, names), a.span)
    return call_closure(m, closure, a, names)


def _call_library(m: Machine, callee: External, a: Arguments) -> Value:
    m.context.unarmed |= m.host.is_exact
    if function := LIBRARY.functions.get(callee.name):
        if a.is_open:  # the models take their arguments by position
            a = Arguments([m.derive(*a.values)] * 2, {}, a.span, is_open=True)
        return function(m, a) if callee.detail is None else function(m, a, callee.detail)
    if callee.name.startswith(_NOISY):
        return foreign_call(m, callee, a, f"`{callee.name}` has no model")
    if callee.name.startswith(("Object.", "Reflect.")):
        hand_over(m, a.get(0))
    if callee.name.startswith(("fs.", "Bun.", "Deno.", "process.")):
        inexact(m, a.span, f"`{callee.name}` has no model")
    return call_unmodelled(m, callee, a)


def call_unmodelled(m: Machine, callee: Value, a: Arguments) -> Value:
    if any(type(value) is Closure or type(value) is Native for value in a.values):
        node(m).lost_callbacks += 1
        inexact(m, a.span, "a library decides when this function runs")
    m.context.unarmed |= m.host.is_exact
    if Tag.CODE in callee.sources:
        return foreign_call(m, callee, a, "a call into code that was not followed")
    result = while_busy(m, lambda: opaque_call(m, callee, a))
    return Unknown(result.sources - HOLDS_CODE)


# Methods


def call_named(m: Machine, receiver: Value, name: str, a: Arguments) -> Value:
    """Strings in a choice are handled together. Every other arm takes a path of its own."""
    if type(receiver) is Choice:
        kinds = {kind_of(leaf) for leaf in m.leaves(receiver)}
        if (
            kinds <= {"string", None}
            and name in METHODS["string"]
            and (kinds == {"string"} or name not in METHODS["array"])
        ):
            return METHODS["string"][name](m, receiver, a)
        if kinds in ({"regexp"}, {"number"}) and name in METHODS[kind := str(kinds.pop())]:
            return METHODS[kind][name](m, receiver, a)
        return m.each(receiver, lambda each: call_named(m, each, name, a))
    content = m.look(receiver)
    if isinstance(content, Unknown):
        return _call_on_unknown(m, receiver, content, name, a)
    if isinstance(content, Handle) and content not in node(m).properties and (method := content.method(name)):
        return method(m, a)
    if name in ("call", "apply", "bind") and is_function(content):
        return _call_indirectly(m, content, name, a)
    if type(content) is Choice and name in METHODS["array"] and "array" in map(kind_of, m.leaves(content)):
        return METHODS["array"][name](m, receiver, a)
    if builtin := METHODS.get(kind_of(content) or "", {}).get(name) if kind_of(content) != "object" else None:
        return builtin(m, receiver, a)
    found = read_property(m, a.span, receiver, Const(name, a.span.find(name)))
    if type(found) is External and ".prototype." in found.name:
        return _call_inherited(m, receiver, name, a)
    if isinstance(content, Handle) and isinstance(found, Unknown):
        inexact(m, a.span, f"`{name}` has no model")
    return call_value(m, map_arms(m, found, partial(tied, this=receiver)), a)


def _call_inherited(m: Machine, receiver: Value, name: str, a: Arguments) -> Value:
    if name in METHODS["object"]:
        return METHODS["object"][name](m, receiver, a)
    hand_over(m, receiver)
    return call_unmodelled(m, m.derive(receiver, kind="string"), a)


def _call_on_unknown(m: Machine, receiver: Value, content: Unknown, name: str, a: Arguments) -> Value:
    kind = kind_of(content)
    if kind == "string" and name not in INHERITED_NAMES[kind] and Tag.EVENT_DATA in content.sources:
        return fail(m, "TypeError", a.span)
    if name in ("then", "catch", "finally"):
        return call_named(m, promise_of(m, content, a.span), name, a)
    if Tag.CLOCK in content.sources and name.startswith(_DATE_METHODS):
        return Unknown(content.sources, "number" if name.startswith("get") else "string", truthy=name.startswith("to"))
    if not {Tag.CODE, Tag.UNFOLLOWED} <= content.sources:
        for table in METHODS if kind in (None, "object") else (kind, "object"):
            if method := METHODS.get(table or "", {}).get(name):
                if kind is None and m.host.is_exact:
                    may_fail(m)
                return method(m, receiver, a)
    return call_unmodelled(m, content, a)


def _call_indirectly(m: Machine, function: Value, how: str, a: Arguments) -> Value:
    this, rest = a.get(0), Arguments(a.values[1:], {}, a.span, a.is_open)
    if how == "apply":
        given = List([]) if is_nullish(a.get(1)) else elements(m, a.get(1))
        rest = Arguments(list(given.items), {}, a.span, given.filled is not None)

    def run(m: Machine, more: Arguments) -> Value:
        arguments = Arguments([*rest.values, *more.values], {}, more.span, rest.is_open or more.is_open)
        if type(function) is not External or ".prototype." not in function.name:
            return call_value(m, tied(function, this), arguments)
        kind, _, name = function.name.split(".", 2)
        if function.name == "Object.prototype.toString":
            return m.derive(this, kind="string")
        return _call_inherited(m, this, name, arguments) if kind == "Object" else call_named(m, this, name, arguments)

    return Native(run) if how == "bind" else run(m, Arguments([], {}, a.span))


# Classes


class ClassMember(NamedTuple):
    key: ir.Node
    value: ir.Node
    is_static: bool


def define_class(
    m: Machine, span: Span, name: str, parent: ir.Node | None, methods: Sequence[ClassMember], *setters: ir.Node
) -> Value:
    """`setters` are two functions, which set the fields of an instance and the static ones."""
    made = Class(name, m.look(m.run(parent)) if parent else None)
    outer, m.scope = m.scope, Scope(m.scope, is_function=False)
    m.scope.names = {name: Cell(made), "<class>": Cell(made)}
    prototype: dict[str, Value] = {CLASS: made.parent} if made.parent else {}
    statics: dict[str, Value] = {}
    for method in methods:
        key = known_text(m.look(m.run(method.key)))
        if key == "constructor":
            made.constructor = m.run(method.value)
        elif key is not None:
            (statics if method.is_static else prototype)[key] = m.run(method.value)
    properties_of(m, made).initial = Object({**statics, f"{HIDDEN}prototype": Cell(Object(prototype))})
    made.fields, set_statics = map(m.run, setters)
    m.scope = outer
    callback(m, tied(set_statics, made), span)
    return made


def run_new(m: Machine, span: Span, site: ir.Call) -> Value:
    kind = m.run(site.callee)
    a = evaluate_arguments(m, site)
    return while_busy(m, lambda: m.each(kind, lambda each: _construct(m, each, a)))


def _construct(m: Machine, kind: Value, a: Arguments) -> Value:
    if type(kind) is not Class and type(kind) is not Closure:
        made = call_value(m, kind, a)
        return some_object(made.sources) if isinstance(made, Unknown) else made
    this = Cell(Object({CLASS: kind}, span=a.span))
    result = _initialise(m, kind, this, a)
    return map_arms(m, result, lambda each: each if type(each) is Cell else this)


def _initialise(m: Machine, kind: Value, this: Value, a: Arguments) -> Value:
    if type(kind) is Closure:
        return call_value(m, tied(kind, this), a)
    if type(kind) is not Class:
        if type(kind) is External and kind.name in ERROR_TYPES:
            inherited = Object(error_fields(m, a.get(0), a.get(1), a.span))
        else:
            inexact(m, a.span, "a class of the library is extended")
            inherited = Object({}, rest=m.derive(call_value(m, kind, a)))
        update(m, this, lambda content: combine(m, content, inherited))
    elif kind.constructor is None or kind.parent is None:
        _start_instance(m, kind, this, a)
    return call_value(m, tied(kind.constructor, this), a) if type(kind) is Class and kind.constructor else ABSENT


def _start_instance(m: Machine, kind: Class, this: Value, a: Arguments) -> Value:
    if kind.parent:
        _initialise(m, kind.parent, this, a)
    return callback(m, tied(kind.fields or ABSENT, this), a.span)


def super_value(m: Machine, span: Span, kind: Value, this: Value, key: Value = ABSENT) -> Value:
    """The function `super`, or `super[key]`."""
    if type(kind) is not Class or kind.parent is None:
        return unknown_module()
    if key is ABSENT:
        return Native(lambda m, a: _start_instance(m, kind, this, a))
    found = member(m, kind.parent if type(this) is Class else prototype_of(m, kind.parent, span), key, span)
    return tied(with_getters_run(m, found, this, span), this)
