"""The behaviour that a language has unless it says otherwise."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from typing import Generic, TypeVar, cast

from hooklint.core.source import Span
from hooklint.scripts.domain.choices import yes_or_no
from hooklint.scripts.domain.edits import Edits
from hooklint.scripts.domain.effects import InputChanged
from hooklint.scripts.domain.origins import NOTHING, Tag
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.scopes import Closure, Namespace
from hooklint.scripts.domain.values import (
    ABSENT,
    MISSING,
    TRUE,
    Cell,
    Const,
    External,
    Input,
    Json,
    List,
    Object,
    Question,
    Unknown,
    Value,
    Variable,
    known_text,
    lasting,
)
from hooklint.scripts.interpreter.calls import call, call_closure, callback, opaque_call
from hooklint.scripts.interpreter.environment import variable
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import (
    CLASS,
    each_span,
    elements,
    field_of,
    freeze,
    input_field,
    item_of,
    member,
    update,
    with_member,
)
from hooklint.scripts.interpreter.widening import hand_over
from hooklint.scripts.library.lists import entries

Method = Callable[[Machine, Value, Arguments], Value]
Kept = TypeVar("Kept")


class Library:
    """A language's built-in functions and attributes, by dotted name, and the methods of its own types."""

    def __init__(self, attributes: Mapping[str, Callable[[Machine, Span], Value]] | None = None) -> None:
        self.functions: dict[str, Callable[..., Value]] = {}
        self.attributes = dict(attributes or {})
        self.methods: dict[str, Method] = {}

    def define(self, names: str, function: Callable[..., Value]) -> None:
        self.functions.update(dict.fromkeys(names.split(), function))

    def method(self, *names: str) -> Callable[[Method], Method]:
        def register(function: Method) -> Method:
            self.methods.update(dict.fromkeys(names, function))
            return function

        return register


class Runtime(Generic[Kept]):
    """Finds what a language keeps for the current process, and makes it on first use."""

    def __init__(self, kind: type[Kept]) -> None:
        self.kind = kind

    def __call__(self, m: Machine) -> Kept:
        if m.process.runtime is None:
            m.process.runtime = self.kind()
        return cast("Kept", m.process.runtime)


class Common:
    nothing = ABSENT
    syntax_error_status = 1
    edits = Edits()
    library = Library()

    def truth(self, m: Machine, content: Value) -> Value:
        if type(content) is External and content.name not in self.library.functions and content.detail is None:
            return yes_or_no(m.host.question(content.name), ~Question.FALSY, NOTHING) if "." in content.name else TRUE
        return TRUE

    def text(self, m: Machine, content: Value, span: Span) -> Value:
        if type(content) is Const:
            text = "" if content.value is MISSING else json.dumps(content.value)
            return Const(text, content.span, content.sources)
        if type(content) is Object or type(content) is Input:
            return Json(freeze(m, content), span)
        return m.derive(content, kind="string")

    def elements(self, m: Machine, content: Value) -> List:
        if type(content) is Object and not content.rest:
            return elements(m, entries(m, content, lambda key, value: key))
        if type(content) is Const and not content.value:
            return List([])
        return List([m.derive(content)], content if isinstance(content, Unknown) else m.derive(content))

    def lookup(self, m: Machine, name: str, span: Span) -> Value:
        return self.member(m, _GLOBALS, _GLOBALS, Const(name), span)

    def assign(self, m: Machine, name: str, value: Value, declare: bool) -> None:
        if cell := m.scope.names.get(name) if declare else m.scope.find(name):
            m.set(cell, value)
        else:
            m.scope.names[name] = Cell(value)

    def member(self, m: Machine, holder: Value, content: Value, key: Value, span: Span) -> Value:
        if type(content) is Object:
            return field_of(m, content, key, span)
        if type(content) is Input:
            return input_field(m, content, key, span)
        name = known_text(key)
        if type(content) is List and name is None:
            return item_of(m, content, key, span)
        if type(content) is External and name is not None:
            dotted = f"{content.name}.{name}" if content.name else name
            attribute = self.library.attributes.get(dotted)
            return attribute(m, span) if attribute else External(dotted, content.detail)
        if type(content) is Namespace and name is not None and (cell := content.find(name)):
            return m.get(cell)
        if type(content) is Const and content.value is MISSING:
            return Const(MISSING, None, content.sources)
        return m.derive(content, key)

    def set_member(self, m: Machine, holder: Value, key: Value, value: Value, span: Span) -> None:
        key = m.look(key)
        name = known_text(key)
        if type(holder) is Namespace and name:
            m.set(holder.scope.names.setdefault(name, lasting(ABSENT)), value)
        elif type(holder) is Input:
            m.note(InputChanged(span, name))
        else:
            update(m, holder, lambda content: with_member(m, content, key, value, each_span(key, span)))

    def call(self, m: Machine, callee: Value, arguments: Arguments) -> Value:
        if type(callee) is Closure:
            return call_closure(m, callee, arguments)
        if type(callee) is External and (function := self.library.functions.get(callee.name)):
            return function(m, arguments) if callee.detail is None else function(m, arguments, callee.detail)
        return ABSENT if type(callee) is Const else opaque_call(m, callee, arguments)

    def call_method(self, m: Machine, receiver: Value, name: str, arguments: Arguments) -> Value:
        if any(self.defines(m.look(leaf), name) for leaf in m.leaves(receiver)):
            key = Const(name, arguments.span.find(name))
            return m.each(receiver, lambda each: call(m, member(m, each, key, arguments.span), arguments))
        is_lost_code = isinstance(receiver, Unknown) and Tag.CODE in receiver.sources
        if name in self.library.methods and not is_lost_code:
            return self.library.methods[name](m, receiver, arguments)
        looked = m.look(receiver)
        if type(looked) is Const and looked.value is MISSING:
            return looked
        for leaf in m.leaves(receiver):  # a method that we do not know may change its object
            hand_over(m, leaf)
        return opaque_call(m, looked, arguments)

    def defines(self, content: Value, name: str) -> bool:
        """Whether the method is the object's own, and not one of its type."""
        if type(content) is Object:
            kind = content.fields.get(CLASS)
            return isinstance(kind, Namespace) and (kind.find(name) is not None or name in content.fields)
        return type(content) is Namespace or type(content) is External

    def catches(self, m: Machine, kinds: Value | None, error: Value) -> bool | None:
        return True if kinds is None else None


_GLOBALS = External("")


def environment_member(m: Machine, key: Value, span: Span) -> Value:
    """A member of `os.environ` and its kin."""
    if name := known_text(key):
        return variable(m, name, each_span(key, span))
    value = Variable(key.sources, "string")
    value.question = Question(unusual=True)
    return value


def bound(m: Machine, found: Value, this: Value, span: Span) -> Value:
    """A method, tied to its object. A property is read at once."""
    if type(found) is not Closure or not found.function.binds_self:
        return found
    method = Closure(found.function, found.scope, this)
    return callback(m, method, span) if found.function.is_property else method


def descriptor_of(file: Value) -> int | None:
    """Of a number, or of a standard stream under one of its names."""
    if type(file) is External:
        return next((at for at, name in enumerate(("stdin", "stdout", "stderr")) if name in file.name), None)
    return file.value if type(file) is Const and type(file.value) is int else None


def unknown_module() -> Unknown:
    return Unknown(frozenset([Tag.UNFOLLOWED, Tag.CODE]))
