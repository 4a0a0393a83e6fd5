"""`holder[key]` and `holder[start:end]`: reading, setting and deleting."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from functools import partial

from hooklint.core.source import Span
from hooklint.scripts import ir
from hooklint.scripts.domain.choices import has_items, sampled
from hooklint.scripts.domain.effects import InputChanged
from hooklint.scripts.domain.values import (
    ABSENT,
    FALSE,
    NULL,
    TRUE,
    Cell,
    Choice,
    Const,
    External,
    Input,
    List,
    Object,
    Unknown,
    Value,
    known_text,
)
from hooklint.scripts.interpreter.calls import callback
from hooklint.scripts.interpreter.environment import export
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import (
    each_span,
    is_present,
    item_of,
    member,
    note_change,
    update,
    with_member,
)
from hooklint.scripts.languages.python.errors import fail, required
from hooklint.scripts.languages.python.functions import OPEN_SCOPE
from hooklint.scripts.languages.python.iteration import items_of
from hooklint.scripts.languages.python.known import computed_from, known_or
from hooklint.scripts.languages.python.runtime import invoke_method
from hooklint.scripts.languages.python.values import (
    Class,
    afresh,
    class_of,
    container,
    factory_of,
    family,
    for_arms,
    is_absent,
    stored_key,
    type_name,
    underlying,
    unknown_list,
    usable,
)

_NO_ITEMS = ("NoneType", "int", "float", "bool", "function", "Path", "set")


def entry(m: Machine, holder: Value, key: Value, span: Span) -> Value:
    """What a dictionary holds under a key; absent if nothing."""
    return member(m, holder, stored_key(m, key), span)


def subscript(m: Machine, span: Span, holder: Value, key: Value) -> Value:
    holder = underlying(m, usable(m, holder))
    kind = family(m, holder)
    if type(holder) is Choice and kind not in ("dict", "str", "tuple", "list"):
        return m.each(holder, lambda each: subscript(m, span, each, key))
    if kind in _NO_ITEMS:
        return holder if is_absent(holder) and not m.host.is_exact else fail(m, "TypeError", span)
    if kind in ("str", "bytes"):
        if type(holder) is Input and known_text(key):  # a field of a text: the rules are to see that read
            return member(m, holder, key, span)
        result = computed_from(m, operator.getitem, span, holder, key, kind="string" if kind == "str" else "number")
        if type(result) is Unknown:
            m.risk()
        return result
    if kind in ("list", "tuple", "view"):
        return _item(m, holder, underlying(m, key), span)
    if type(holder) is External and kind is None:  # `list[str]`
        return holder if holder.name not in ("typing.Optional", "typing.Union") else _alternatives(key, holder.name)
    if kind not in ("dict", "environ", None):
        is_generic = type(holder) is Class and holder.style != "enum"
        return holder if is_generic else invoke_method(m, holder, "__getitem__", span, key)
    found = entry(m, holder, key, span)
    if factory := factory_of(holder):
        is_there = Unknown() if type(found) is Unknown and isinstance(key, Unknown) else is_present(m, found)
        return m.branch(is_there, lambda: found, lambda: _made_up(m, holder, factory, key, span), is_test=False)
    if isinstance(found, Unknown) and not (found.truthy and (kind == "environ" or type(found) is Input)):
        content = m.look(holder)
        if type(content) is not Object or known_text(key) not in content.fields:
            m.risk()
    return required(m, found, "KeyError", span, key)


def _alternatives(key: Value, name: str) -> Value:
    return List([key, NULL]) if name == "typing.Optional" else key


def _made_up(m: Machine, holder: Value, factory: Value, key: Value, span: Span) -> Value:
    value = callback(m, factory, span)
    if type_name(m, holder) == "defaultdict":
        set_item(m, holder, key, value, span)
    return value


def _item(m: Machine, holder: Value, index: Value, span: Span) -> Value:
    if type_name(m, index) in ("str", "float", "NoneType") and not is_absent(index):
        return fail(m, "TypeError", span)

    def pick(content: Value, position: Value) -> Value:
        if type(content) is not List:
            return m.derive(content, position)
        if type(position) is Const and type(position.value) is bool:
            position = Const(int(position.value))
        found = item_of(m, content, position, span)
        return for_arms(m, found, afresh) if content.filled else found

    contents = [m.look(leaf) for leaf in m.leaves(m.look(holder))]
    is_sure = all(type(each) is List and not each.filled for each in contents) and type(index) in (Const, Choice)
    if not is_sure:
        m.risk()
    found = m.map(holder, lambda content: m.map(index, partial(pick, content)))
    message = Const(f"{type_name(m, holder)} index out of range") if type_name(m, holder) in ("list", "tuple") else None
    return required(m, found, "IndexError", span, message)


def _bounds(m: Machine, bounds: Sequence[Value]) -> slice | None:
    ends = [known_or(m, bound, "") for bound in bounds]
    return slice(*ends) if all(end is None or type(end) is int for end in ends) and ends[2] != 0 else None


def sliced(m: Machine, span: Span, holder: Value, *bounds: Value) -> Value:
    cut = _bounds(m, bounds)

    def part(each: Value) -> Value:
        kind, content = type_name(m, each), m.look(each)
        if kind == "bytes" or known_text(each) is not None:
            return computed_from(m, lambda text, *ends: text[slice(*ends)], span, each, *bounds, kind="string")
        if kind == "version_info":
            return each
        if type(content) is not List:
            is_text = kind == "str"
            rest = Unknown(m.derive(each, *bounds).sources, "string" if is_text else None, getattr(each, "raw", False))
            return unknown_list(m, rest) if kind == "list" else rest
        if cut and content.filled is None:
            made = List(content.items[cut])
            made.sources = content.sources
        else:
            made = List(content.items, m.choose(has_items(content), m.derive(content, kind="boolean"), FALSE))
        return made if kind == "tuple" else container(kind or "list", made)

    holder = underlying(m, usable(m, holder))
    if family(m, holder) in (*_NO_ITEMS, "dict") and not is_absent(holder):
        return fail(m, "TypeError", span)
    if class_of(m, holder):
        return invoke_method(m, holder, "__getitem__", span, m.derive(*bounds))
    return for_arms(m, holder, part)


def assign_item(m: Machine, span: Span, holder: ir.Node, key: ir.Node, value: Value) -> Value:
    return set_item(m, m.run(holder), m.run(key), value, span)


def set_item(m: Machine, holder: Value, key: Value, value: Value, span: Span) -> Value:
    """An absent value deletes the item."""

    def store(each: Value) -> Value:
        kind, name = family(m, each), known_text(m.look(key))
        if type(each) is Input:
            m.note(InputChanged(span, name))
        elif isinstance(each, Unknown):
            note_change(m, each, key)
        elif kind == "environ":
            set_variable(m, key, value, span)
        elif kind == "instance":
            method, values = ("__delitem__", [key]) if value is ABSENT else ("__setitem__", [key, value])
            invoke_method(m, each, method, span, *values)
        elif kind == "list":
            _set_in_list(m, each, key, value, span)
        elif type(each) is Cell:
            m.each(stored_key(m, key), lambda stored: _set_in_dictionary(m, each, stored, value, span))
        elif kind == "dict" and type(each) is Object:
            m.gap(span, "variables or attributes are set through their dictionary")
            m.scope.function.names.setdefault(OPEN_SCOPE, Cell(TRUE))
        elif kind in (*_NO_ITEMS, "str", "tuple"):
            fail(m, "TypeError", span)
        return NULL

    return m.each(usable(m, holder), store)


def set_variable(m: Machine, key: Value, value: Value, span: Span) -> None:
    if type_name(m, value) not in ("str", None) and not is_absent(value):
        fail(m, "TypeError", span)
    elif name := known_text(m.look(key)):
        export(m, name, value)
    elif m.host.is_exact:
        m.gap(span, "an environment variable with a computed name is set")


def _set_in_dictionary(m: Machine, holder: Cell, key: Value, value: Value, span: Span) -> Value:
    name = known_text(key)

    def changed(content: Value) -> Value:
        if value is ABSENT and type(content) is Object and name is not None and not content.rest:
            fields = {other: each for other, each in content.fields.items() if other != name}
            return Object(fields, content.keys, None, content.span)
        return with_member(m, content, key, value, each_span(key, span))

    update(m, holder, changed)
    return NULL


def _set_in_list(m: Machine, holder: Value, key: Value, value: Value, span: Span) -> None:
    index = known_or(m, key)
    _item(m, holder, key, span)
    cut = slice(index, index + 1 or None) if type(index) is int else None
    splice(m, holder, cut, List([] if value is ABSENT else [value]))


def splice(m: Machine, holder: Value, cut: slice | None, new: List) -> Value:
    """Replaces a stretch of a list. None stands for a stretch that is not known."""

    def changed(content: Value) -> Value:
        if type(content) is not List:
            return m.derive(content, new, kind="array")
        if cut is None or cut.step or content.filled or new.filled:
            filled = TRUE if new.items and not new.filled else m.derive(content, kind="boolean")
            return sampled([*new.items, *content.items], filled)
        items = list(content.items)
        items[cut] = new.items
        return List(items)

    update(m, holder, changed)
    return NULL


def assign_slice(m: Machine, span: Span, holder: ir.Node, bounds: Sequence[ir.Node], value: Value) -> Value:
    new = List([]) if value is ABSENT else items_of(m, value, span)
    return splice(m, m.run(holder), _bounds(m, [m.run(bound) for bound in bounds]), new)


def delete_item(m: Machine, span: Span, holder: Value, key: Value) -> Value:
    if family(m, holder) in ("dict", "environ"):
        subscript(m, span, holder, key)
    return set_item(m, holder, key, ABSENT, span)
