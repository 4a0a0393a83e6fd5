"""JSON, and what `console` prints."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from hooklint.core.source import Span
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.scopes import Closure
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    MISSING,
    NEWLINE,
    SPACE,
    Choice,
    Const,
    Json,
    List,
    Object,
    Pattern,
    Text,
    Unknown,
    Value,
    concat,
    constant,
    known_text,
    parts_of,
    span_of,
)
from hooklint.scripts.interpreter.calls import callback
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import CLASS, member
from hooklint.scripts.interpreter.operations import parse_json, to_text
from hooklint.scripts.interpreter.streams import write
from hooklint.scripts.languages.javascript.containers import Collection
from hooklint.scripts.languages.javascript.errors import fail
from hooklint.scripts.languages.javascript.primitives import (
    code_points,
    integer_of,
    is_number,
    normal_number,
    string_of,
)
from hooklint.scripts.languages.javascript.properties import enumerable
from hooklint.scripts.languages.javascript.runtime import LIBRARY, is_node, node
from hooklint.scripts.languages.javascript.values import (
    HIDDEN,
    HOLDS_CODE,
    SPARSE,
    is_function,
    is_undefined,
    kind_of,
    map_arms,
)
from hooklint.scripts.library.known import NotKnown, lifted, plain

_MAX_DEPTH = 12
_LINE = 71  # Node puts no more than this in a line that it does not break

# JSON


def snapshot(m: Machine, value: Value, span: Span, depth: int = _MAX_DEPTH) -> Value:
    """The data that JSON sees in a value, with no mutable part left."""

    def copy(content: Value) -> Value:
        m.steps += 1
        if type(content) is List and depth:
            return List([snapshot(m, item, span, depth - 1) for item in content.items], content.filled)
        if type(content) is Object and depth and type(member(m, content, Const("toJSON"), span)) is not Closure:
            own = enumerable(content)
            fields = {name: snapshot(m, field, span, depth - 1) for name, field in own.fields.items()}
            return Object(fields, own.keys, own.rest, own.span)
        if type(content) is Closure and not content.function.is_property:
            return ABSENT
        if type(content) is Pattern or isinstance(content, Collection):
            return Object({})
        return content if isinstance(content, Const | Unknown | Json | Text) else Unknown(content.sources - HOLDS_CODE)

    return m.map(value, copy)


def _json_text(data: Any, step: str, indent: str = "\n") -> str:
    if type(data) is str:
        return re.sub(
            "[\ud800-\udfff]", lambda lone: f"\\u{ord(lone[0]):x}", json.dumps(code_points(data), ensure_ascii=False)
        )
    if type(data) not in (list, dict):
        return "null" if data is MISSING or (is_number(data) and not math.isfinite(data)) else string_of(data)
    inner = indent + step if step else ""
    if type(data) is list:
        brackets, parts = "[]", [_json_text(item, step, inner) for item in data]
    else:
        colon = ": " if step else ":"
        brackets, parts = (
            "{}",
            [_json_text(name, "") + colon + _json_text(field, step, inner) for name, field in data.items()],
        )
    return brackets[0] + inner + f",{inner}".join(parts) + (indent if step else "") + brackets[1] if parts else brackets


def stringify(m: Machine, span: Span, value: Value, spacing: Value = ABSENT) -> Value:
    """Where the input is not known, an object stays one, so that the rules know where each part was written."""

    def convert(content: Value) -> Value:
        if is_undefined(content):
            return content
        try:
            if not m.host.is_exact and not constant(content):
                raise NotKnown
            step = plain(m, spacing)
            step = step[:10] if type(step) is str else " " * min(integer_of(step), 10)
            return Const(_json_text(plain(m, content), step), None, content.sources)
        except NotKnown:
            return Json(content, span)

    return m.map(snapshot(m, value, span), convert)


def _stringify(m: Machine, a: Arguments) -> Value:
    if type(a.get(1)) is not Const:  # a replacer
        return Json(m.derive(snapshot(m, a.get(0), a.span), kind="object"), a.span)
    return stringify(m, a.span, a.get(0), a.get(2))


def _refuse(word: str) -> None:
    raise ValueError(word)


def _number(digits: str) -> float:
    return normal_number(float(digits))


def json_value(m: Machine, span: Span, value: Value) -> Value:
    text = m.look(to_text(m, value, span))
    known = known_text(text)
    if known is None:
        return parse_json(m, text, span)
    m.trace.used |= text.sources
    try:
        data = json.loads(known, parse_constant=_refuse, parse_int=_number, parse_float=_number)
    except ValueError:
        return fail(m, "SyntaxError", span)
    return lifted(data, text.sources) if m.host.is_exact else parse_json(m, text, span)


def _parse(m: Machine, a: Arguments) -> Value:
    parsed = json_value(m, a.span, a.get(0))
    return m.derive(parsed) if is_function(a.get(1)) else parsed


# The console


def _inspect(m: Machine, value: Value, depth: int = 0) -> str:
    """As Node shows a value that fits in one line. Raises NotKnown."""
    content = m.look(value)
    if known := constant(content):
        if type(known.value) is not str:
            return "-0" if repr(known.value) == "-0.0" else string_of(known.value)
        if not re.fullmatch(r"[ -&(-\[\]-~]*", known.value):
            raise NotKnown
        return f"'{known.value}'"
    if depth > 2 or value in node(m).properties or not is_node(m):
        raise NotKnown
    if type(content) is List and content.filled is None and len(content.items) <= 6 and SPARSE not in content.items:
        brackets, parts = "[]", [_inspect(m, item, depth + 1) for item in content.items]
    elif type(content) is Object and not content.rest and CLASS not in content.fields:
        fields = enumerable(content).fields.items()
        names = {
            name: name if re.fullmatch(r"[A-Za-z_][A-Za-z_0-9]*", name) else _inspect(m, Const(name))
            for name, _ in fields
        }
        brackets, parts = "{}", [f"{names[name]}: {_inspect(m, field, depth + 1)}" for name, field in fields]
    else:
        raise NotKnown
    line = f"{brackets[0]} {', '.join(parts)} {brackets[1]}" if parts else brackets
    if len(line) + 2 * depth > _LINE:
        raise NotKnown
    return line


def _shown(m: Machine, span: Span, value: Value) -> Value:
    def show(each: Value) -> Value:
        content = m.look(each)
        if type(content) is Choice:
            return m.map(content, show)
        if kind_of(content) == "string" or (not m.host.is_exact and type(content) is Const):
            return to_text(m, content, span)
        if type(content) is Object and f"{HIDDEN}stack" in content.fields:
            return content.fields[f"{HIDDEN}stack"]
        try:
            if type(content) is Object and not m.host.is_exact:
                raise NotKnown
            return Const(_inspect(m, each), None, content.sources)
        except NotKnown:
            if type(content) is Object:
                return Json(snapshot(m, content, span), span, is_json=False)
            return to_text(m, content, span) if isinstance(content, Unknown) else m.derive(content, kind="string")

    return map_arms(m, value, show)


def _placeholder(m: Machine, letter: str, value: Value, span: Span) -> Value:
    if letter == "j":
        return to_text(m, stringify(m, span, value), span)
    if letter in "dif":
        name = {"d": "Number", "i": "parseInt", "f": "parseFloat"}[letter]
        return _shown(m, span, LIBRARY.functions[name](m, Arguments([value], {}, span)))
    content = m.look(value)
    is_flat = kind_of(content) != "string" if letter != "s" else type(content) not in (Object, List)
    if letter != "c" and m.host.is_exact and (letter == "o" or not is_flat):
        return m.derive(value, kind="string")
    return EMPTY if letter == "c" else _shown(m, span, value)


def format_values(m: Machine, a: Arguments) -> Value:
    """`util.format`."""
    values = a.values[1:]
    parts: list[Value] = []
    first = m.look(a.get(0))
    if values and kind_of(first) == "string":
        for part in parts_of(first):
            text = known_text(part) or ""
            if "%" not in text:
                parts.append(part)
                continue
            for index, piece in enumerate(re.split(r"(%[sdifjoOc%])", text)):
                if index % 2 and piece != "%%" and values:
                    parts.append(_placeholder(m, piece[1], values.pop(0), a.span))
                else:
                    parts.append(
                        Const("%" if index % 2 and piece == "%%" else piece, getattr(part, "span", None), part.sources)
                    )
    elif a.values:
        parts.append(_shown(m, a.span, a.get(0)))
    return concat([*parts, *(part for value in values for part in (SPACE, _shown(m, a.span, value)))])


def as_written(m: Machine, text: Value) -> Value:
    """Half of a pair of surrogates has no UTF-8."""
    known = known_text(text)
    if known is None or known.isascii() or code_points(known, "replace") == known:
        return text
    return Const(code_points(known, "replace"), span_of(text), text.sources)


def _console(descriptor: int, text_for: Callable[[Machine, Arguments], Value], m: Machine, a: Arguments) -> Value:
    line = concat([text_for(m, a), NEWLINE])
    replaced = node(m).patched.get(f"process.{'stdout' if descriptor == 1 else 'stderr'}.write")
    if replaced:
        callback(m, m.get(replaced), a.span, line)
    else:
        write(m, descriptor, as_written(m, line), a.span)
    return ABSENT


def _somehow(m: Machine, a: Arguments) -> Value:
    return m.derive(*a.values, kind="string")


def _inspected(m: Machine, a: Arguments) -> Value:
    return _shown(m, a.span, a.get(0)) if len(a.values) == 1 and kind_of(a.get(0)) != "string" else _somehow(m, a)


LIBRARY.define("JSON.parse", _parse)
LIBRARY.define("JSON.stringify", _stringify)
LIBRARY.define("console.log console.info console.debug", partial(_console, 1, format_values))
LIBRARY.define("console.error console.warn console.trace", partial(_console, 2, format_values))
LIBRARY.define("console.dir", partial(_console, 1, _inspected))
LIBRARY.define("console.table", partial(_console, 1, _somehow))
LIBRARY.define("util.format", format_values)
LIBRARY.define("util.inspect", _inspected)
