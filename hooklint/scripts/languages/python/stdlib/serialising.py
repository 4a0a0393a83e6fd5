"""`json`."""

from __future__ import annotations

import json
from typing import Any

from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.values import (
    NULL,
    TRUE,
    Const,
    External,
    Json,
    List,
    Object,
    Text,
    Unknown,
    Value,
    known_text,
)
from hooklint.scripts.interpreter.calls import callback
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.operations import parse_json
from hooklint.scripts.languages.python.calling import unmodelled_call
from hooklint.scripts.languages.python.errors import fail
from hooklint.scripts.languages.python.known import computed, known_or
from hooklint.scripts.languages.python.printing import write_text
from hooklint.scripts.languages.python.runtime import FUNCTIONS, Body, invoke_method, python
from hooklint.scripts.languages.python.values import (
    bare_text,
    family,
    for_arms,
    is_absent,
    is_none,
    make_bytes,
    original_key,
    settled,
    type_name,
    underlying,
    usable,
)
from hooklint.scripts.library.known import NotKnown

_MAX_DEPTH = 10
_LAYOUT = ("indent", "separators", "sort_keys", "ensure_ascii", "allow_nan")


def as_json_data(m: Machine, value: Value, convert: Body, depth: int = _MAX_DEPTH) -> Value:
    """The value as it is now, in JSON's types. `convert` gets what has no counterpart."""

    def copy(each: Value) -> Value:
        each = underlying(m, each)
        kind = type_name(m, each)
        m.steps += 1
        if isinstance(each, Const | Unknown | Json | Text):
            return each
        if not depth or kind is None:
            return m.derive(each)
        if kind in ("list", "tuple") or family(m, each) == "dict":
            return m.map(each, copy_content)
        return as_json_data(m, convert(each), convert, depth - 1)

    def copy_content(content: Value) -> Value:
        if type(content) is List:
            return List([as_json_data(m, item, convert, depth - 1) for item in content.items], content.filled)
        if type(content) is not Object:
            return content
        fields = {
            _key(m, content, name): as_json_data(m, each, convert, depth - 1) for name, each in content.fields.items()
        }
        return Object(fields, content.keys, content.rest, content.span)

    return for_arms(m, value, copy)


def _key(m: Machine, holder: Object, name: str) -> str:
    key = known_or(m, underlying(m, original_key(m, holder, name)), name)
    return key if type(key) is str else json.dumps(key, default=str)


@FUNCTIONS("json.dumps")
def dumps(m: Machine, a: Arguments) -> Value:
    default, refused = a.keywords.get("default", NULL), []

    def convert(value: Value) -> Value:
        if not is_none(default):
            return callback(m, default, a.span, value)
        refused.append(value)
        return m.derive(value, kind="string")

    data = as_json_data(m, a.get(0, "obj"), convert)
    if refused and "cls" not in a.keywords and _is_certain(m, a.get(0, "obj"), refused):
        return fail(m, "TypeError", a.span)
    if refused:
        m.risk()
    layout = {name: value for name, value in a.keywords.items() if name in _LAYOUT}
    is_plain = not a.keywords.keys() - {*_LAYOUT, "default"}

    def text(content: Value) -> Value:
        # The rules need an object as such, with the places of its keys.
        if is_plain and (m.host.is_exact or (type(content) is Const and type(content.value) is not str)):
            exact = computed(m, _dumps, Arguments([content], layout, a.span), "string")
            if type(exact) is Const:
                return Const(exact.value, None, exact.sources)
        made = Json(content, a.span)
        if m.decided(layout.get("ensure_ascii", TRUE)) is not True:
            python(m).unescaped.add(made)
        return made

    return m.map(data, text)


def _is_certain(m: Machine, value: Value, refused: list[Value], depth: int = _MAX_DEPTH) -> bool:
    """Whether one of the refused values is a part of this one on every path."""
    value = settled(m, value)
    content = m.look(value)
    parts = content.fields.values() if type(content) is Object else ()
    inner = content.items if type(content) is List and not content.filled else parts
    return value in refused or (depth > 0 and any(_is_certain(m, each, refused, depth - 1) for each in inner))


def _dumps(data: Any, **layout: Any) -> str:
    if type(layout.get("indent")) is int and layout["indent"] > 100:
        raise NotKnown
    return json.dumps(data, **layout)


@FUNCTIONS("json.loads orjson.loads")
def loads(m: Machine, a: Arguments) -> Value:
    given = usable(m, a.get(0, "s"))
    if type_name(m, given) not in ("str", "bytes", None) and not is_absent(given):
        return fail(m, "TypeError", a.span)
    text = bare_text(m, given)
    if a.keywords.keys() - {"s", "strict"}:
        return unmodelled_call(m, External("json.loads"), a)
    known = known_text(text)
    if known is not None and (m.host.is_exact or (known.strip() and not _is_json(known))):
        return computed(m, json.loads, Arguments([text], a.keywords, a.span))
    return parse_json(m, text, a.span)


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


@FUNCTIONS("json.load")
def load_file(m: Machine, a: Arguments) -> Value:
    text = invoke_method(m, a.get(0, "fp"), "read", a.span)
    return loads(m, Arguments([text], {name: each for name, each in a.keywords.items() if name != "fp"}, a.span))


@FUNCTIONS("json.dump")
def _dump(m: Machine, a: Arguments) -> Value:
    options = {name: each for name, each in a.keywords.items() if name != "fp"}
    return write_text(m, a.get(1, "fp"), dumps(m, Arguments(a.values[:1], options, a.span)), a.span)


@FUNCTIONS("orjson.dumps")
def _dump_bytes(m: Machine, a: Arguments) -> Value:
    return make_bytes(m.map(as_json_data(m, a.get(0), m.derive), lambda content: Json(content, a.span)))
