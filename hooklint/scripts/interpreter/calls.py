"""Calls: of functions that we can follow, of classes, and of code that we cannot see."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from hooklint.core.source import Span
from hooklint.scripts import ir
from hooklint.scripts.domain.process import Arguments, Closure, Namespace, Scope
from hooklint.scripts.domain.state import changed_cells
from hooklint.scripts.domain.values import (
    ABSENT,
    CODE,
    MISSING,
    NOTHING,
    NULL,
    SKIPPED,
    UNFOLLOWED,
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
from hooklint.scripts.interpreter.machine import Machine, Thunk, evaluates
from hooklint.scripts.interpreter.objects import CLASS, member, update
from hooklint.scripts.interpreter.operations import make_tuple
from hooklint.scripts.interpreter.relevance import skip_if_irrelevant
from hooklint.scripts.interpreter.statements import bind

Method = Callable[[Machine, Value, Arguments], Value]
METHODS: dict[str, Method] = {}  # filled by methods.py
_MAX_CALL_DEPTH = 24
_CHEAP_FUNCTION = 150  # steps, over all calls so far
_SHORT_SCRIPT = 500  # steps in which every function is run


@evaluates(ir.Call)
def _call(m: Machine, node: ir.Call) -> Value:
    is_method = type(node.callee) is ir.Member
    callee = m.run(node.callee.holder if is_method else node.callee)
    name = m.run(node.callee.key) if is_method else ABSENT
    is_spread = ir.Spread in map(type, node.arguments)
    values = list(make_tuple(m, node.span, *node.arguments).items if is_spread else map(m.run, node.arguments))
    keywords: dict[str, Value] = {}
    for keyword, inner in node.keywords:
        value = m.run(inner)
        if keyword is not None:
            keywords[keyword] = value
        elif type(looked := m.look(value)) is Object:
            keywords |= looked.fields
    arguments = Arguments(values, keywords, node.span)
    if not m.state.alive:
        return ABSENT
    if not is_method:
        return call(m, callee, arguments)
    text = known_text(name)
    if text is None:
        return call(m, member(m, callee, name, node.span), arguments)
    return call_method(m, callee, text, arguments)


def call(m: Machine, callee: Value, arguments: Arguments) -> Value:
    if type(callee) is not Choice:
        return _call_one(m, callee, arguments)
    return m.each(callee, lambda each: _call_one(m, each, arguments))


def call_method(m: Machine, receiver: Value, name: str, arguments: Arguments) -> Value:
    if any(_defines(m.look(leaf), name) for leaf in m.leaves(receiver)):
        key = Const(name, arguments.span.find(name))
        return m.each(receiver, lambda each: call(m, member(m, each, key, arguments.span), arguments))
    if name in METHODS and CODE not in receiver.sources:
        return METHODS[name](m, receiver, arguments)
    looked = m.look(receiver)
    if type(looked) is Const and looked.value is MISSING:
        return looked
    return opaque_call(m, looked, arguments)


def _defines(content: Value, name: str) -> bool:
    if type(content) is Object:
        kind = content.fields.get(CLASS)
        own = name in content.fields and not isinstance(content.fields[name], Const | Cell)
        return (own and name not in ("get", "items")) or (isinstance(kind, Namespace) and kind.find(name) is not None)
    if type(content) is External:
        return content.name not in ("os.environ", "<regex>") or name not in METHODS
    return type(content) is Namespace


def callback(m: Machine, function: Value, span: Span, *values: Value) -> Value:
    return call(m, function, Arguments(list(values), {}, span))


def _call_one(m: Machine, callee: Value, arguments: Arguments) -> Value:
    if type(callee) is Closure:
        return _call_closure(m, callee, arguments)
    if type(callee) is Namespace and callee.bases is not None:
        return _instantiate(m, callee, arguments)
    if type(callee) is External:
        if function := m.process.library.functions.get(callee.name):
            return function(m, arguments) if callee.detail is None else function(m, arguments, callee.detail)
        if callee.name.endswith(("Error", "Exception")):
            return Object({"message": arguments.get(0), CLASS: callee})
    if type(callee) is Const:
        return ABSENT
    return opaque_call(m, callee, arguments)


def opaque_call(m: Machine, callee: Value, arguments: Arguments) -> Value:
    """A call of something that is not modelled: it may fail, and it may change the objects that it gets."""
    m.risk()
    values = [*arguments.values, *arguments.keywords.values()]
    result = m.derive(callee, *values)
    if CODE in callee.sources:
        m.gap(arguments.span, "a call into code that was not followed")
        unfollowed(m, arguments.span)
        for value in values:
            _escape(m, value)
    for text in [value.function.span.text for value in values if type(value) is Closure]:
        if re.search(r"\.exit\(|console\.(?!error|warn)|print\(", text):
            m.gap(arguments.span, "a callback that is run by a library")
            unfollowed(m, arguments.span)
        elif "console." in text:
            m.write(2, Unknown(frozenset([UNFOLLOWED])), arguments.span)
    return result


def unfollowed(m: Machine, span: Span) -> Unknown:
    """Code runs that may print anything."""
    anything, effects = Unknown(frozenset([UNFOLLOWED])), m.effects
    m.write(1, anything, span)
    m.blind_writes += m.effects - effects
    m.write(2, anything, span)
    return Unknown(anything.sources)


def _escape(m: Machine, value: Value) -> None:
    """Code that we do not run may change what it is given."""
    content = m.look(value)
    if type(value) is Cell and type(content) is List:
        m.state.set(value, List([*content.items, Unknown()], Unknown(content.sources)))


def _instantiate(m: Machine, kind: Namespace, arguments: Arguments) -> Value:
    fields: dict[str, Value] = {CLASS: kind}
    instance = Cell(Object(fields))
    if constructor := next(filter(kind.find, ("__init__", "constructor")), None):
        call(m, member(m, instance, Const(constructor), arguments.span), arguments)
    else:
        declared = getattr(m.look(member(m, kind, Const("__fields__"), arguments.span)), "items", ())
        names = [known_text(name) or "" for name in declared] or ["message"]
        instance.initial = Object(fields | dict(zip(names, arguments.values, strict=False)) | arguments.keywords)
    return instance


def _call_closure(m: Machine, closure: Closure, arguments: Arguments) -> Value:
    function = closure.function
    scope = Scope(closure.scope)
    values = arguments.values
    if closure.this is not None and m.process.language == "python":
        values = [closure.this, *values]
    elif closure.this is not None:
        scope.names["this"] = Cell(closure.this)

    def body() -> Value:
        parameters, statements = function.lowered
        _bind_parameters(m, parameters, values, arguments.keywords)
        m.run(statements)
        return NULL if m.process.language == "python" else ABSENT

    def skipped() -> Value:
        for value in values:
            _escape(m, value)
            if function in m.calls and re.search(r"\bdel(?:ete)? ", function.span.text):  # it prunes a tree
                update(m, value, lambda content: m.derive(content, kind="object"))
        return m.derive(*values, *arguments.keywords.values())

    if m.steps > _SHORT_SCRIPT and (sources := skip_if_irrelevant(m, closure, values)) is not None:
        return Unknown(skipped().sources | sources | {SKIPPED})
    if not function.is_cached or arguments.values:
        return invoke(m, function, scope, body, skipped)
    memory = closure.scope.names.setdefault(f"<cache {function.span.start}>", Cell(ABSENT))
    if ABSENT in (remembered := m.leaves(m.state.get(memory))):
        earlier = [leaf for leaf in remembered if leaf is not ABSENT]
        result = earlier[0] if earlier else invoke(m, function, scope, body, skipped)
        m.state.set(memory, result)
    return m.state.get(memory)


class _Cost:
    """What the calls of one function have done so far."""

    def __init__(self) -> None:
        self.steps = 0
        self.speaks = False  # to the client: by stdout, by exiting, or by reading its input
        self.is_blind = False  # it runs code that is not followed
        self.logs = False
        self.sources = NOTHING
        self.changed: set[Cell] = set()


def invoke(m: Machine, function: ir.Function, scope: Scope, body: Thunk, skipped: Thunk) -> Value:
    """Runs a function's body in `scope`. To keep the cost linear, a dear one that is silent is not run again."""
    cost = m.costs.get(function) or m.costs.setdefault(function, _Cost())
    if function in m.calls or len(m.calls) >= _MAX_CALL_DEPTH or (cost.steps > _CHEAP_FUNCTION and not cost.speaks):
        if function not in m.calls and (cost.speaks or not cost.steps):
            m.gap(function.span, "calls nest too deeply")
        result = Unknown(skipped().sources | cost.sources | {SKIPPED})
        for cell in cost.changed:
            m.state.set(cell, Unknown(result.sources))
        if cost.is_blind:
            result.sources |= unfollowed(m, function.span).sources
        elif cost.logs:
            m.write(2, Unknown(result.sources), function.span)
        return result
    outer, steps, effects, logs, closures, mark = m.scope, m.steps, m.effects, m.logs, m.closures, m.state.mark()
    blind_writes, m.scope = m.blind_writes, scope
    m.calls.append(function)
    returned = m.until("return", body)
    m.calls.pop()
    m.scope = outer
    for cell in scope.names.values() if m.closures == closures else ():  # nothing can see them any more
        m.state.take(cell)
    cost.steps += m.steps - steps
    cost.speaks |= m.effects - effects > m.blind_writes - blind_writes
    cost.is_blind |= m.blind_writes > blind_writes
    cost.logs |= m.logs > logs
    cost.sources |= returned.sources
    if not cost.speaks and m.state.journal is not mark.journal:
        own = {*scope.names.values(), *(stream.buffer for stream in m.process.streams.values())}
        changed = changed_cells([m.state], mark) - own
        cost.changed |= {cell for cell in changed if cell in m.state.store and type(cell.initial) is not Object}
    return returned


def _bind_parameters(m: Machine, parameters: ir.Unpack, values: list[Value], keywords: dict[str, Value]) -> None:
    keywords, position = dict(keywords), 0
    for key, target, default in parameters.parts:
        value: Any
        if key is None:
            value, position = Cell(List(values[position:])), len(values)
        elif key.value == "**":
            value = Cell(Object(keywords, dict.fromkeys(keywords, parameters.span)))
        elif position < len(values):
            value, position = values[position], position + 1
        else:
            value = keywords.pop(key.value, ABSENT)
        if default is not None and type(value) is Const and value.value is MISSING:
            value = m.run(default)
        bind(m, target, value, True)
