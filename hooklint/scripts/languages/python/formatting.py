"""`str`, `repr` and the three ways of filling a template."""

from __future__ import annotations

import re
from collections.abc import Iterable

from hooklint.core.source import Span
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.values import (
    EMPTY,
    NULL,
    Cell,
    Const,
    External,
    Json,
    List,
    Text,
    Unknown,
    Value,
    concat,
    known_text,
    span_of,
)
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import freeze, member
from hooklint.scripts.languages.python.attributes import has_method
from hooklint.scripts.languages.python.errors import fail, inherits, is_exception_class, required
from hooklint.scripts.languages.python.functions import SPREAD, keyword_object, spread_keywords
from hooklint.scripts.languages.python.known import all_of, computed_from, fail_like, to_python
from hooklint.scripts.languages.python.runtime import METHODS, invoke_method
from hooklint.scripts.languages.python.values import (
    Class,
    class_of,
    field,
    for_arms,
    is_none,
    style_of,
    type_name,
    underlying,
)
from hooklint.scripts.library.known import NotKnown

_PLACEHOLDER = r"%(?:\(([^)]*)\))?([-+ #0]*\d*(?:\.\d+)?[a-zA-Z%])"
_MAX_DEPTH = 4


def as_text(m: Machine, value: Value, span: Span) -> Value:
    """`str(value)`."""
    if type(value) in (Text, Unknown) or (type(value) is Const and type(value.value) is str):
        return value
    return for_arms(m, value, lambda each: _as_text(m, each, span))


def _as_text(m: Machine, value: Value, span: Span) -> Value:
    name, kind = type_name(m, value), class_of(m, value)
    if name == "str" or (isinstance(value, Unknown) and name != "dict"):
        return value
    if name == "Path":
        return field(m, value, "text")
    if has_method(m, value, "__str__"):
        return invoke_method(m, value, "__str__", span)
    if kind and is_exception_class(kind):
        return _message(m, value, kind, span)
    if type(kind) is Class and kind.style == "enum":
        if {"enum.StrEnum", "enum.IntEnum"} & {*kind.library_bases}:
            return as_text(m, field(m, value, "value"), span)
        return concat([Const(f"{kind.name}."), field(m, value, "name")])
    return represented(m, value, span)


def _message(m: Machine, error: Value, kind: Value, span: Span) -> Value:
    given = field(m, error, "args")
    if type(given) is not List or given.filled or len(given.items) > 1:
        return m.derive(given, kind="string")
    if not given.items:
        return EMPTY
    return (represented if inherits(m, kind, External("KeyError")) else as_text)(m, given.items[0], span)


def represented(m: Machine, value: Value, span: Span, depth: int = _MAX_DEPTH) -> Value:
    """`repr(value)`."""
    return for_arms(m, value, lambda each: _represented(m, each, span, depth))


def _represented(m: Machine, value: Value, span: Span, depth: int) -> Value:
    name, kind, content = type_name(m, value), class_of(m, value), m.look(value)
    if is_none(value):  # where it matters, it has most likely been tested for
        return Const("None", None, value.sources | {Tag.GUESSED})
    if name != "dict" or m.host.is_exact:
        try:
            return Const(repr(to_python(m, value)), span_of(value) if type(value) is Const else None, content.sources)
        except NotKnown:
            pass
    if name == "dict":
        return m.map(freeze(m, value), lambda each: Json(each, span, is_json=False))
    if has_method(m, value, "__repr__"):
        return invoke_method(m, value, "__repr__", span)
    if depth and name == "list" and type(content) is List and content.filled is None:
        return _listed("[", [represented(m, item, span, depth - 1) for item in content.items], "]")
    if depth and type(kind) is Class and kind.style in ("dataclass", "tuple"):
        shown = (
            concat([Const(f"{key}="), represented(m, field(m, value, key), span, depth - 1)]) for key in kind.fields
        )
        return _listed(f"{kind.name}(", shown, ")")
    unknown = m.derive(value, kind="string")
    unknown.truthy = True
    return unknown


def _listed(opening: str, items: Iterable[Value], closing: str) -> Value:
    parts = [part for item in items for part in (Const(", "), item)]
    return concat([Const(opening), *parts[1:], Const(closing)])


def _is_modest(layout: str) -> bool:
    return not re.search(r"\d{6}|\*[sd]", layout)


def formatted(m: Machine, span: Span, value: Value, conversion: Value = NULL, layout: Value = EMPTY) -> Value:
    """One field of an f-string."""
    letter = known_text(conversion)
    if letter == "a":
        value = computed_from(m, ascii, span, value, kind="string")
    elif letter:
        value = as_text(m, value, span) if letter == "s" else represented(m, value, span)
    elif has_method(m, value, "__format__"):
        return invoke_method(m, value, "__format__", span, layout)
    elif type(value) is Cell and style_of(m, value) == "enum" and (plain := underlying(m, value)) is not value:
        if known_text(as_text(m, value, span)) != known_text(as_text(m, plain, span)):
            return m.derive(value, kind="string")  # it changed in Python 3.11
        value = plain
    if known_text(layout) == "":
        return as_text(m, value, span)
    return computed_from(m, _format, span, value, layout, kind="string")


def _format(value: object, layout: str) -> str:
    if not _is_modest(layout):
        raise NotKnown
    return format(value, layout)


def joined_parts(m: Machine, span: Span, *parts: Value) -> Value:
    return concat(parts)


def percent(m: Machine, span: Span, template: Value, given: Value) -> Value:
    """`template % given`. What is known of the text keeps its place."""
    layout, content = known_text(template), m.look(underlying(m, given))
    is_tuple = type_name(m, underlying(m, given)) == "tuple"
    is_open = is_tuple and (type(content) is not List or content.filled)
    if layout is None or is_open or not _is_modest(layout) or "%" in re.sub(_PLACEHOLDER, "", layout):
        m.risk()
        return m.derive(template, given, kind="string")
    values = list(content.items) if is_tuple and type(content) is List else [given]
    pieces = re.split(_PLACEHOLDER, layout)
    parts: list[Value] = [Const(pieces[0], span_of(template), template.sources)]
    for key, style, after in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        if style == "%":
            parts.append(Const("%"))
        elif key is not None:
            parts.append(_converted(m, style, required(m, member(m, given, Const(key), span), "KeyError", span), span))
        elif values or type_name(m, given) is None:
            parts.append(_converted(m, style, values.pop(0) if values else m.derive(given), span))
        else:
            return fail(m, "TypeError", span)
        parts.append(Const(after, span_of(template)))
    if values and type_name(m, given) in ("tuple", "str", "int"):
        return fail(m, "TypeError", span)
    return concat(parts)


def _converted(m: Machine, style: str, value: Value, span: Span) -> Value:
    if style[-1] in "sr":
        value = as_text(m, value, span) if style[-1] == "s" else represented(m, value, span)
        style = style[:-1] + "s"
    return value if style == "s" else computed_from(m, lambda plain: f"%{style}" % (plain,), span, value, kind="string")


@METHODS("str.format")
def _format_method(m: Machine, template: Value, a: Arguments) -> Value:
    from string import Formatter  # slow to load

    layout = known_text(m.look(template))
    if layout is None or a.is_open:
        m.risk()
        return m.derive(template, *all_of(a), kind="string")
    try:
        pieces = list(Formatter().parse(layout))
    except ValueError as error:
        return fail_like(m, error, a.span)
    parts: list[Value] = []
    position = 0
    for literal, name, style, conversion in pieces:
        parts.append(Const(literal, span_of(template), template.sources))
        if name is None:
            continue
        if re.search(r"[.[]", name) or "{" in (style or ""):
            m.risk()
            parts.append(m.derive(*all_of(a), kind="string"))
            continue
        if name and not name.isdecimal():
            found = member(m, keyword_object(a.keywords, a), Const(name), a.span)
            value = required(m, found, "KeyError", a.span, Const(name))
        else:
            value = required(m, a.get(int(name[:9]) if name else position), "IndexError", a.span)
            position += 1
        parts.append(formatted(m, a.span, value, Const(conversion), Const(style)))
    return concat(parts)


METHODS.add(
    "str.format_map",
    lambda m, text, a: _format_method(m, text, spread_keywords(m, Arguments([], {SPREAD: a.get(0)}, a.span))),
)
