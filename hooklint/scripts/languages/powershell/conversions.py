"""Truth, text, numbers and items of a value, and casts."""

from __future__ import annotations

import re
from typing import Any

from hooklint.core.source import Span
from hooklint.scripts.domain.choices import has_items, sampled
from hooklint.scripts.domain.values import (
    EMPTY,
    FALSE,
    MISSING,
    SPACE,
    TRUE,
    ZERO,
    Cell,
    Choice,
    Const,
    External,
    Input,
    List,
    Object,
    Unknown,
    Value,
    concat,
    constant,
    known_text,
    span_of,
)
from hooklint.scripts.interpreter.comparisons import tainted
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import CLASS, each_span, with_member
from hooklint.scripts.interpreter.operations import to_text, trim
from hooklint.scripts.languages.powershell.runtime import (
    HASHTABLE,
    ORDERED,
    REGEX,
    TABLES,
    TEXT,
    VOID,
    each_arm,
    is_null,
    is_void,
    kind_of,
    library_object,
    or_null,
    own_fields,
    powershell,
)
from hooklint.scripts.library.known import NotKnown, compute
from hooklint.scripts.library.lists import join_items
from hooklint.scripts.library.paths import flatten, home_path

_NUMBER = re.compile(r"[-+]?(?:\d{1,18}|(\d+\.\d*|\.\d+))")
_INTEGERS = {"int": 31, "int32": 31, "long": 63, "int64": 63}  # and their bits
_FLOATS = ("double", "float", "single", "decimal")
_GROWING = ("arraylist", "list", "hashset")
_TYPE_NAMES = {HASHTABLE: "System.Collections.Hashtable", ORDERED: "System.Collections.Specialized.OrderedDictionary"}


class Failure(Exception):
    """The real operation fails for certain."""


def truth_of(m: Machine, content: Value) -> Value:
    """An array of one item is as true as that item."""
    if type(content) is not List:
        return TRUE
    if content.filled is None and len(content.items) == 1:
        return m.truth(content.items[0])
    return m.truth(has_items(content))


def as_boolean(m: Machine, value: Value) -> Value:
    return tainted(m.choose(value, TRUE, FALSE), value)


def plain_text(data: Any) -> str:
    if data is None or data is MISSING:
        return ""
    if type(data) is float:
        return f"{data:.15G}"
    if isinstance(data, list | dict):
        raise NotKnown
    return str(data)


def text_of(m: Machine, content: Value, span: Span) -> Value:
    if type(content) is Const:
        return Const(plain_text(content.value), content.span, content.sources)
    if type(content) is List:
        return join_items(m, content, SPACE, span)
    if type(content) is Object and TEXT in content.fields:
        return to_text(m, content.fields[TEXT], span)
    if type(content) is Object and (kind := kind_of(content)) in _TYPE_NAMES:
        assert type(kind) is External
        return Const(_TYPE_NAMES[kind], span)
    if type(content) is Object and kind_of(content) is None and not content.rest:
        return _properties_as_text(m, content, span)
    if type(content) is Input:
        return concat([Const("@{", span), m.derive(content, kind="string")])
    return Unknown(m.derive(content, kind="string").sources, "string", truthy=type(content) is Object)


def _properties_as_text(m: Machine, content: Object, span: Span) -> Value:
    def shallow(field: Value) -> Value:
        return m.derive(field, kind="string") if type(field) in (Object, List) else to_text(m, field, span)

    fields = own_fields(content)
    parts = [part for name in fields for part in (Const("; "), Const(f"{name}="), m.map(fields[name], shallow))]
    return concat([Const("@{", span), *parts[1:], Const("}")]) if parts else EMPTY


def plain_number(data: Any) -> int | float:
    """Raises Failure or NotKnown."""
    if data is None or data is MISSING or type(data) is bool:
        return int(bool(data))
    if type(data) is int or type(data) is float:
        return data
    if type(data) is not str:
        raise NotKnown
    text = data.strip() or "0"
    if found := _NUMBER.fullmatch(text):
        return float(text) if found[1] else int(text)
    if text[0].isalpha() and not text.lower().startswith(("nan", "inf")):
        raise Failure
    raise NotKnown


def whole_number(m: Machine, value: Value) -> int | None:
    known = constant(m.look(value))
    try:
        return round(plain_number(known.value)) if known else None
    except (Failure, NotKnown):
        return None


def may_be_many(content: Value) -> bool:
    """Whether an unknown value may be an array, or nothing at all."""
    if type(content) is Input:
        return content.kind == "array"
    return type(content) is Unknown and content.kind in (None, "array")


def items_of(m: Machine, value: Value) -> List:
    """What a pipeline gets from the value."""
    content = m.look(value)
    if type(content) is List:
        return content
    if is_void(content):
        return List([])
    if may_be_many(content):
        return List([m.derive(content)], content)
    arms = m.leaves(content)
    if type(content) is not Choice or not any(_is_not_one(m.look(arm)) for arm in arms):
        return List([value])
    lists = [items_of(m, arm) for arm in arms]
    filled = m.map(content, lambda each: has_items(items_of(m, each)))
    return sampled(list(dict.fromkeys(item for each in lists for item in each.items)), filled)


def _is_not_one(content: Value) -> bool:
    return type(content) in (List, Choice) or is_void(content) or may_be_many(content)


def as_array(m: Machine, value: Value) -> Value:
    return each_arm(m, value, lambda each: items_of(m, each))


def make_array(m: Machine, span: Span, *items: Value) -> Value:
    return List(or_null(m, item) for item in items)


def make_table(m: Machine, span: Span, *entries: Value) -> Value:
    """The entries are keys and values in turn."""
    table: Value = Object({CLASS: HASHTABLE}, None, None, span)
    for key, value in zip(entries[::2], entries[1::2], strict=True):
        table = with_member(m, table, m.look(key), or_null(m, value), each_span(key, span))
    return Cell(table)


def new_collection(m: Machine, kind: str, items: Value) -> Value:
    made = Cell(as_array(m, items))
    powershell(m).collections[made] = kind
    return made


def cast(m: Machine, value: Value, kind: str, span: Span) -> Value:
    """Raises Failure."""
    if kind == "string":
        return to_text(m, value, span)
    if kind in ("bool", "boolean", "switch"):
        return as_boolean(m, value)
    if kind == "void":
        return VOID
    if kind in _INTEGERS or kind in _FLOATS:
        return _as_number(m, value, kind)
    if kind == "array" or (kind.endswith("[]") and kind not in ("char[]", "byte[]")):
        return each_arm(m, value, lambda each: each if is_null(each) else _as_array_of(m, each, kind[:-2], span))
    if kind in ("ordered", "pscustomobject"):
        return each_arm(m, value, lambda each: _as_object(m, each, ORDERED if kind == "ordered" else None))
    if kind in _GROWING:
        return new_collection(m, kind, value)
    if kind == "regex":
        return library_object(REGEX, to_text(m, value, span), Options=ZERO)
    if kind == "char":
        return compute(m, _character, value, kind="string")
    if kind in ("object", "psobject", "hashtable", "idictionary", "scriptblock"):
        return value
    m.risk()
    return m.derive(value)


def _character(data: Any) -> str:
    if type(data) is int and 0 <= data < 0xD800:
        return chr(data)
    if type(data) is str and len(data) == 1:
        return data
    raise NotKnown


def _as_number(m: Machine, value: Value, kind: str) -> Value:
    is_only = type(m.look(value)) is not Choice

    def convert(content: Value) -> Value:
        known = constant(content)
        if isinstance(content, Unknown) and content.kind in ("number", "integer"):
            return content
        try:
            number = plain_number(known.value) if known else None
        except NotKnown:
            number = None
        except Failure:
            if is_only:
                raise
            number = None
        if known is None or number is None or abs(number) >= 2 ** _INTEGERS.get(kind, 1000):
            return m.derive(content, kind="number")
        return Const(round(number) if kind in _INTEGERS else float(number), known.span, known.sources)

    result = m.map(value, convert)
    if type(result) is Unknown and result is not value:
        m.risk()
    return result


def _as_array_of(m: Machine, value: Value, kind: str, span: Span) -> Value:
    items = items_of(m, value)
    if kind == "string":
        return List([to_text(m, item, span) for item in items.items], items.filled)
    return List([_as_number(m, item, kind) for item in items.items], items.filled) if kind in _INTEGERS else items


def _as_object(m: Machine, value: Value, kind: External | None) -> Value:
    content = m.look(value)
    if type(content) is not Object or kind_of(content) not in TABLES:
        return value
    fields = {name: field for name, field in content.fields.items() if name != CLASS}
    return Cell(Object({**fields, CLASS: kind} if kind else fields, content.keys, content.rest, content.span))


def as_path(m: Machine, value: Value, span: Span) -> Value:
    """PowerShell takes backslashes on every platform, and expands `~`."""
    text = flatten(m, to_text(m, value, span))

    def convert(content: Value) -> Value:
        known = known_text(content)
        if known is None:
            return content
        return home_path(m, Const(known.replace("\\", "/"), span_of(content), content.sources), span)

    return m.map(text, convert)


def lines_of(m: Machine, text: Value) -> Value:
    """A text as a program's output arrives: void, one line, or a list of them."""

    def split(content: Value) -> Value:
        known = known_text(content)
        if known is None:
            return _unknown_lines(m, content)
        lines = re.split(r"\r\n|[\r\n]", known)
        items = [Const(line, span_of(content), content.sources) for line in (lines if lines[-1] else lines[:-1])]
        return List(items) if len(items) > 1 else items[0] if items else Const(MISSING, None, content.sources)

    return m.map(text, split)


def _unknown_lines(m: Machine, text: Value) -> Value:
    """JSON, and text with a wording, stay whole: they are of no use to the rules in pieces."""
    if type(text) is Unknown:
        return Unknown(text.sources, raw=text.raw)
    return trim(m, text, "\r\n")


def exit_status(m: Machine, value: Value) -> Value:
    """What is no number counts as 0."""

    def status(content: Value) -> Value:
        known = constant(content)
        if known is None and m.decided(content):
            return Unknown(content.sources, "number", truthy=True)
        if known is None:
            return content if isinstance(content, Unknown) else m.derive(content, kind="number")
        number = whole_number(m, known) or 0
        return content if number is known.value else Const(number, known.span, known.sources)

    return m.map(value, status)
