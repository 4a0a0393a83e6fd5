"""Reading and setting attributes."""

from __future__ import annotations

import builtins

from hooklint.core.source import Span
from hooklint.scripts import ir
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.scopes import Closure, Namespace
from hooklint.scripts.domain.values import ABSENT, NULL, Choice, Const, External, List, Object, Unknown, Value, lasting
from hooklint.scripts.interpreter.calls import callback
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import CLASS, member
from hooklint.scripts.languages.python.errors import exception_names, fail, required
from hooklint.scripts.languages.python.functions import OPEN_SCOPE
from hooklint.scripts.languages.python.runtime import BASES, METHODS, PROPERTIES, VARIABLES, invoke_method, python
from hooklint.scripts.languages.python.values import (
    Class,
    Native,
    class_of,
    family,
    field,
    for_arms,
    is_absent,
    set_field,
    type_name,
    usable,
)
from hooklint.scripts.library.common import unknown_module

# Bases that give their subclasses nothing that a hook could notice.
_INERT = ("object", "abc.ABC", "typing.Generic", "typing.Protocol")
_SYNONYMS = {
    **dict.fromkeys(("IOError", "EnvironmentError", "os.error", "socket.error", "select.error"), "OSError"),
    **dict.fromkeys(("socket.timeout", "asyncio.TimeoutError"), "TimeoutError"),
    "json.decoder": "json",
    "re.PatternError": "re.error",
    "posixpath": "os.path",
    "os.sys": "sys",
    "typing_extensions": "typing",
    **{f"cchooks.{name}": "cchooks" for name in ("contexts", "exceptions", "output_utils", "utils", "types")},
}
_BUILT_IN_TYPES = ("str", "bytes", "list", "tuple", "dict", "set", "frozenset", "int", "float", "bool")


def library_name(m: Machine, dotted: str, span: Span) -> Value:
    """What a dotted name of the library holds on this path."""
    dotted = dotted.removeprefix("builtins.")
    dotted = _SYNONYMS.get(dotted, dotted)

    def original(each: Value) -> Value:
        if each is not ABSENT:
            return each
        return VARIABLES[dotted](m, span) if dotted in VARIABLES else External(dotted)

    return for_arms(m, m.get(python(m).cells[dotted]), original)


def attribute(m: Machine, span: Span, holder: Value, key: Const) -> Value:
    found = find_attribute(m, usable(m, holder), key.value, key.span or span)
    return required(m, found, "AttributeError", span) if type(found) in (Const, Choice) else found


def find_attribute(m: Machine, holder: Value, name: str, span: Span) -> Value:
    """Absent if there is none."""
    if type(holder) is Choice:
        if all(_is_stored(m, leaf, name) for leaf in m.leaves(holder)):
            return field(m, holder, name)
        return m.each(holder, lambda each: find_attribute(m, each, name, span))
    if type(holder) is External and holder.name != "os.environ":
        if name == "__name__":
            return Const(holder.name.rpartition(".")[2])
        return library_name(m, f"{holder.name}.{name}", span)
    if type(holder) is Namespace:
        return _of_module(m, holder, name, span)
    if type(holder) is Class:
        return Const(holder.name) if name == "__name__" else inherited(m, holder, holder, name, span)
    if kind := class_of(m, holder):
        return _of_instance(m, holder, kind, name, span)
    if type(holder) is Closure:
        own = m.get(python(m).cells[holder.function, holder.scope, name])
        if name.startswith("__") and own is ABSENT:
            return Const(holder.function.name) if name == "__name__" else Unknown()
        return own
    return _of_library_object(m, holder, name, span)


def _is_stored(m: Machine, holder: Value, name: str) -> bool:
    content = m.look(holder)
    return type(content) is Object and class_of(m, holder) is not None and name in content.fields


def _of_module(m: Machine, module: Namespace, name: str, span: Span) -> Value:
    names = module.scope.names
    if name in names:
        return m.get(names[name])
    if "__getattr__" in names:
        return callback(m, m.get(names["__getattr__"]), span, Const(name))
    return unknown_module() if OPEN_SCOPE in names or name.startswith("__") else ABSENT


def _of_instance(m: Machine, holder: Value, kind: Value, name: str, span: Span) -> Value:
    content = m.look(holder)
    if type(content) is not Object:
        return m.derive(content, kind)
    if name == "__dict__":
        return own_fields(content, span)

    def from_class(own: Value) -> Value:
        if own is not ABSENT:
            return own
        found = inherited(m, kind, holder, name, span) if type(kind) is Class else Unknown(content.sources)
        if found is ABSENT and content.rest:
            return member(m, content.rest, Const(name, span), span)
        if found is ABSENT and has_method(m, holder, "__getattr__") and not name.startswith("__"):
            return invoke_method(m, holder, "__getattr__", span, Const(name, span))
        return found

    own = content.fields.get(name, ABSENT)
    return m.each(own, from_class) if ABSENT in m.leaves(own) else own


def own_fields(instance: Object, span: Span) -> Object:
    """As a dictionary, which cannot be changed."""
    fields = {name: value for name, value in instance.fields.items() if name != CLASS and name[:1] != "<"}
    return Object(fields, {name: instance.keys.get(name, span) for name in fields}, instance.rest, span)


def inherited(m: Machine, kind: Class, holder: Value, name: str, span: Span, after: Value | None = None) -> Value:
    """What a class gives to `holder`, which is the class itself or one of its instances."""
    if cell := kind.find(name, after):
        return m.each(m.get(cell), lambda found: _described(m, found, kind, holder, span))
    for base in kind.library_bases:
        if (base_name := "Exception" if exception_names(base) else base) and f"{base_name}.{name}" in METHODS:
            return bound_method(holder, f"{base_name}.{name}")
        if exception_names(base) and hasattr(getattr(builtins, base, Exception), name) and name[:2] != "__":
            return Unknown()
    if not is_closed(kind):
        return unknown_module()
    if name in ("__doc__", "__module__", "__qualname__", "__annotations__", "__dataclass_fields__", "__dict__"):
        return Unknown()
    return bound_method(holder, f"object.{name}") if f"object.{name}" in METHODS else ABSENT


def is_closed(kind: Class) -> bool:
    """Whether we know all that its bases give it."""
    is_mixed_in = kind.style == "enum"
    return all(base in _INERT or base in BASES or exception_names(base) or is_mixed_in for base in kind.library_bases)


def _described(m: Machine, found: Value, kind: Class, holder: Value, span: Span) -> Value:
    if type(found) is Native and f"{found.kind}.__get__" in METHODS:
        return METHODS[f"{found.kind}.__get__"](m, found, Arguments([holder, kind], {}, span))
    if has_method(m, found, "__get__"):
        return invoke_method(m, found, "__get__", span, NULL if holder is kind else holder, kind)
    return tied(found, holder) if type(found) is Closure and holder is not kind and found.this is None else found


def tied(function: Value, first: Value) -> Value:
    """A function with its first argument given."""
    if type(function) is Closure and function.this is None:
        return Closure(function.function, function.scope, first)
    return Native("partial", func=function, args=List([first]), keywords=Object({}))


def bound_method(receiver: Value, model: str) -> Value:
    return Native("method", receiver=receiver, model=Const(model))


def has_method(m: Machine, value: Value, name: str) -> bool:
    """Whether one of the script's own classes defines it for this instance."""
    kind = class_of(m, value)
    return type(kind) is Class and kind.find(name) is not None


def _of_library_object(m: Machine, holder: Value, name: str, span: Span) -> Value:
    kind = family(m, holder)
    if kind is None:
        return m.derive(holder)
    if f"{kind}.{name}" in PROPERTIES:
        return PROPERTIES[f"{kind}.{name}"](m, holder, span)
    if type(holder) is Native and (own := field(m, holder, name)) is not ABSENT:
        return own
    if f"{kind}.{name}" in METHODS:
        return bound_method(holder, f"{kind}.{name}")
    if f"{kind}.__getattr__" in METHODS:
        return METHODS[f"{kind}.__getattr__"](m, holder, Arguments([Const(name, span)], {}, span))
    if name == CLASS:
        return External(kind)
    exact = type_name(m, holder)
    if exact == "NoneType":
        return Unknown(holder.sources) if is_absent(holder) and not m.host.is_exact else ABSENT
    if exact in _BUILT_IN_TYPES and not hasattr(getattr(builtins, str(exact)), name):
        return ABSENT
    return bound_method(holder, f"?.{name}") if exact in _BUILT_IN_TYPES else m.derive(holder)


def assign_attribute(m: Machine, span: Span, holder: ir.Node, key: Const, value: Value) -> Value:
    return set_attribute(m, m.run(holder), key.value, value, key.span or span)


def set_attribute(m: Machine, holder: Value, name: str, value: Value, span: Span) -> Value:
    def store(each: Value) -> Value:
        kind = class_of(m, each)
        if type(each) is External:
            m.set(python(m).cells[f"{each.name}.{name}".removeprefix("builtins.")], value)
        elif isinstance(each, Namespace | Class):
            m.set(each.scope.names.setdefault(name, lasting(value)), value)
        elif type(each) is Closure:
            m.set(python(m).cells[each.function, each.scope, name], value)
        elif type(kind) is Class:
            return _set_on_instance(m, each, kind, name, value, span)
        elif kind or type(each) is Native:
            set_field(m, each, name, value)
        elif type_name(m, each) in (*_BUILT_IN_TYPES, "NoneType"):
            return fail(m, "AttributeError", span)
        return NULL

    return m.each(usable(m, holder), store)


def _set_on_instance(m: Machine, holder: Value, kind: Class, name: str, value: Value, span: Span) -> Value:
    if kind.is_frozen:
        return fail(m, "dataclasses.FrozenInstanceError" if kind.style == "dataclass" else "AttributeError", span)
    if kind.find("__setattr__"):
        return invoke_method(m, holder, "__setattr__", span, Const(name, span), value)
    described = m.get(cell) if (cell := kind.find(name)) else ABSENT
    if type_name(m, described) == "property":
        return callback(m, required(m, field(m, described, "fset"), "AttributeError", span), span, holder, value)
    if has_method(m, described, "__set__"):
        return invoke_method(m, described, "__set__", span, holder, value)
    return set_field(m, holder, name, value)
