"""Properties and items. Their names ignore case."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial, reduce

from hooklint.core.source import Span
from hooklint.scripts.client.host import input_schema
from hooklint.scripts.domain.choices import has_items
from hooklint.scripts.domain.effects import InputChanged
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.values import (
    MISSING,
    NULL,
    Const,
    External,
    Input,
    Json,
    List,
    Object,
    Text,
    Unknown,
    Value,
    constant,
    known_text,
)
from hooklint.scripts.interpreter.comparisons import for_pairs, judge
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import (
    each_span,
    field_of,
    input_field,
    item_of,
    length,
    member,
    note_change,
    update,
    with_member,
)
from hooklint.scripts.interpreter.operations import joined_lists
from hooklint.scripts.languages.powershell.conversions import as_boolean, items_of, plain_text, whole_number
from hooklint.scripts.languages.powershell.errors import fail
from hooklint.scripts.languages.powershell.output import unwrapped
from hooklint.scripts.languages.powershell.runtime import (
    BUILDER,
    DICTIONARY,
    HASHTABLE,
    MATCH,
    ORDERED,
    OTHER,
    TABLES,
    TEXT,
    VOID,
    is_null,
    is_void,
    kind_of,
    library_object,
    or_null,
    own_fields,
)
from hooklint.scripts.languages.powershell.variables import strictness, write_variable
from hooklint.scripts.library.lists import entries

_SIZES = ("count", "length")
_BY_PLATFORM = {"environment.newline": ("\n", "\r\n"), "path.directoryseparatorchar": ("/", "\\")}
_CONSTANTS = {
    "string.empty": "",
    "console.isinputredirected": True,
    "console.isoutputredirected": True,
    "console.iserrorredirected": True,
    "path.altdirectoryseparatorchar": "/",
    "int.maxvalue": 2**31 - 1,
    "regexoptions.none": 0,
    "regexoptions.ignorecase": 1,
    "regexoptions.multiline": 2,
    "regexoptions.singleline": 16,
}
_OBJECTS = ("console.in", "console.out", "console.error", "host.ui", "encoding.utf8")
_ENUMERATIONS = ("stringcomparison", "stringsplitoptions")


def type_named(m: Machine, span: Span, name: Const) -> Value:
    return External(name.value)


def reference_to(m: Machine, span: Span, name: Const) -> Value:
    """`[ref]$name`. Whoever gets it may set the variable to anything."""
    write_variable(m, name.value, Unknown())
    return Unknown()


def spelling(m: Machine, content: Value, key: Value) -> Value:
    """The key as the object spells it."""
    known = constant(key)
    if known is None or kind_of(content) is DICTIONARY:
        return key
    written = plain_text(known.value)
    names: Iterable[str] = ()
    if type(content) is Object and written not in content.fields:
        names = content.fields
    elif type(content) is Input:
        schemas = (input_schema(m.host.event, tool, content.path) or {} for tool in m.host.hook.tools or [None])
        names = (name for schema in schemas for name in schema.get("properties", ()))
    name = next((name for name in names if name.lower() == written.lower()), written)
    return Const(name, known.span, known.sources)


def has_key(m: Machine, holder: Value, key: Value, span: Span) -> Value:
    def test(content: Value, name: Value) -> Value:
        if type(content) not in (Object, Input):
            return m.truth(m.derive(content, name, kind="boolean"))
        if type(content) is Input:
            return m.truth(input_field(m, content, spelling(m, content, name), span))
        assert type(content) is Object
        return judge(m, "contains", _without_kind(content), spelling(m, content, name), span)

    return for_pairs(m, holder, key, test)


def _without_kind(content: Object) -> Object:
    return Object(own_fields(content), content.keys, content.rest, content.span)


def listed(m: Machine, holder: Value, pick: Callable[[Value, Value], Value]) -> Value:
    """A list of `pick(key, value)`. A plain hashtable has no order that we could know."""

    def of_arm(content: Value) -> Value:
        items = entries(m, content, pick)
        is_shuffled = kind_of(content) is HASHTABLE and type(items) is List and len(items.items) > 1
        return List(items.items, has_items(items)) if is_shuffled and type(items) is List else items

    return m.map(holder, of_arm)


def pair(key: Value, value: Value) -> Value:
    return library_object(OTHER, Unknown(kind="string"), Key=key, Name=key, Value=value)


def property_of(m: Machine, holder: Value, content: Value, key: Value, span: Span) -> Value:
    """Void if there is none."""
    name = (known_text(key) or "").lower()
    if name == "psobject" and not is_null(content):
        return External("psobject", holder)
    if type(content) is Object:
        return _of_object(m, content, key, name, span)
    if type(content) is External:
        return _of_external(m, content, key, name, span)
    if name in _SIZES:
        return _size(m, content, name)
    if type(content) is Input:
        return input_field(m, content, spelling(m, content, key), span)
    if type(content) is List:
        return _of_each(m, content, key, span)
    if name == "ispresent":
        return as_boolean(m, content)
    if type(content) in (Const, Text, Json) and name:
        return Const(MISSING, None, content.sources)
    return m.derive(content, key)


def _of_object(m: Machine, content: Object, key: Value, name: str, span: Span) -> Value:
    key, kind = spelling(m, content, key), kind_of(content)
    if known_text(key) not in content.fields:
        if kind in TABLES and name in ("keys", "values"):
            return listed(m, content, lambda key, value: key if name == "keys" else value)
        if name == "count" and (kind in TABLES or not content.rest):
            return length(m, content) if kind in TABLES else Const(1)
        if kind in (BUILDER, MATCH) and name == "length":
            return m.map(content.fields[TEXT], lambda text: _size(m, text, name))
    return field_of(m, content, key, span)


def _size(m: Machine, content: Value, name: str) -> Value:
    text = known_text(content)
    if text is not None and name == "length":
        return Const(len(text.encode("utf-16-le", "replace")) // 2, None, content.sources)
    is_one = type(content) in (Const, Text, Json) and not is_null(content)
    if is_one and (name == "count" or type(content) is Const):
        return Const(1, None, content.sources)
    return length(m, content)


def _of_each(m: Machine, content: List, key: Value, span: Span) -> Value:
    """An array gives the property of each item."""
    found = [member(m, item, key, span) for item in content.items]
    whole = reduce(partial(joined_lists, m), (items_of(m, each) for each in found), List([]))
    return unwrapped(m, whole if content.filled is None else List(whole.items, content.filled))


def _of_external(m: Machine, content: External, key: Value, name: str, span: Span) -> Value:
    if content.name == "psobject":
        return External("properties", content.detail) if name == "properties" else m.derive(content.detail)
    if content.name == "properties":
        if name == "name" and type(m.look(content.detail)) is Input:
            return External("keys", content.detail)
        return member(m, listed(m, content.detail, pair), key, span)
    if content.detail is not None:
        return m.derive(content.detail)
    dotted = f"{content.name}.{name}"
    if dotted in _BY_PLATFORM:
        others, windows = map(Const, _BY_PLATFORM[dotted])
        return m.host.by_platform(others, others, windows) if m.host.is_exact else others
    if dotted in _CONSTANTS:
        return Const(_CONSTANTS[dotted])
    if dotted == "environment.currentdirectory":
        return m.host.start_folder
    if dotted in _OBJECTS or content.name in _ENUMERATIONS:
        return External(dotted)
    return m.derive(tags=[Tag.CLOCK] if name in ("now", "utcnow", "today", "tickcount") else [])


def _is_missing(m: Machine, value: Value) -> bool:
    return is_void(m.look(value))


def get_property(m: Machine, span: Span, holder: Value, key: Value) -> Value:
    value = member(m, holder, key, span)
    is_size = (known_text(key) or "").lower() in _SIZES
    if m.host.is_exact and is_size and type(m.look(holder)) not in (List, Object) and strictness(m) > 1:
        is_text = known_text(m.look(holder)) is not None and (known_text(key) or "").lower() == "length"
        if not is_text:
            m.gap(span, "in strict mode only a collection has a size")
    if _is_missing(m, value) and strictness(m) > 1:
        return fail(m, span)
    return or_null(m, value)


def get_item(m: Machine, span: Span, holder: Value, index: Value, is_optional: Const) -> Value:
    if is_null(m.look(holder)):
        return NULL if is_optional.value else fail(m, span)

    def read(content: Value, key: Value) -> Value:
        if type(key) is List:
            return _slice(m, content, key, span)
        if type(content) is External and content.name == "properties":
            value = member(m, content.detail, key, span)
            return m.choose(has_key(m, content.detail, key, span), pair(key, value), NULL)
        return _item(m, content, key, span)

    value = for_pairs(m, holder, index, read)
    if _is_missing(m, value) and type(m.look(holder)) is List and m.host.is_exact and strictness(m) > 2:
        return fail(m, span)
    return or_null(m, value)


def _item(m: Machine, content: Value, key: Value, span: Span) -> Value:
    position = whole_number(m, key)
    if type(content) is List:
        return item_of(m, content, key if position is None else Const(position), span)
    if type(content) is Object and kind_of(content) is ORDERED and type(getattr(key, "value", None)) is int:
        return m.derive(content)
    if type(content) is Object and kind_of(content) in (*TABLES, OTHER):
        return field_of(m, content, spelling(m, content, key), span)
    if type(content) is Input and position is None:
        return input_field(m, content, spelling(m, content, key), span)
    text = known_text(content)
    if text is not None and text.isascii() and position is not None:
        return Const(text[position], None, content.sources) if -len(text) <= position < len(text) else VOID
    if type(content) in (Object, Const) and text is None and constant(key):
        return content if position in (0, -1) else VOID
    return m.derive(content, key)


def _slice(m: Machine, content: Value, indices: List, span: Span) -> Value:
    if type(content) is not List or content.filled is not None or indices.filled is not None:
        return List(items_of(m, content).items, m.derive(content, indices, kind="boolean"))
    found = (_item(m, content, index, span) for index in indices.items)
    return List(item for item in found if not is_void(item))


def set_key(m: Machine, holder: Value, key: Value, value: Value, span: Span) -> None:
    key = m.look(key)
    note_change(m, holder, key)
    for leaf in m.leaves(holder):
        if type(leaf) is Input:
            m.note(InputChanged(span, known_text(key)))

    def change(content: Value) -> Value:
        own = key if type(content) is List else spelling(m, content, key)
        return with_member(m, content, own, value, each_span(key, span))

    update(m, holder, change)


def set_property(m: Machine, holder: Value, key: Value, value: Value, span: Span) -> None:
    """A PSCustomObject gets no new property this way."""
    content = m.look(holder)
    name = known_text(spelling(m, content, m.look(key)))
    is_closed = type(content) is Object and kind_of(content) is None and not content.rest
    if is_null(content) or (is_closed and type(content) is Object and name and name not in content.fields):
        fail(m, span)
    else:
        set_key(m, holder, key, or_null(m, value), span)
