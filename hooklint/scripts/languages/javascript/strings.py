"""The methods of strings that take no pattern."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from hooklint.scripts.domain.effects import Operator
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.values import (
    EMPTY,
    MAX_TEXT_LENGTH,
    MISSING,
    ZERO,
    Const,
    Json,
    List,
    Pattern,
    Unknown,
    Value,
    constant,
    known_text,
)
from hooklint.scripts.interpreter.comparisons import is_payload, judge
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.operations import template, to_text, transform, trim
from hooklint.scripts.languages.javascript.errors import fail
from hooklint.scripts.languages.javascript.operators import as_string
from hooklint.scripts.languages.javascript.primitives import (
    BLANKS,
    NAN,
    code_points,
    code_units,
    int32_of,
    integer_of,
    string_of,
)
from hooklint.scripts.languages.javascript.runtime import LIBRARY, METHODS, define_methods
from hooklint.scripts.languages.javascript.values import Count, is_undefined, kind_of
from hooklint.scripts.library.common import Method
from hooklint.scripts.library.known import NotKnown, compute

_ROOMY = 2**16  # characters: a cap on the input's size that no ordinary input meets


def on_code_units(function: Callable[..., Any], kind: str | None) -> Method:
    """A method that is computed where the text and the arguments are known."""

    def apply(text: Any, *arguments: Any) -> Any:
        if type(text) is not str:
            raise NotKnown
        result = function(code_units(text), *(code_units(each) if type(each) is str else each for each in arguments))
        return code_points(result) if type(result) is str else result

    return lambda m, text, a: (
        m.derive(text, *a.values, kind=kind) if a.is_open else compute(m, apply, text, *a.values, kind=kind)
    )


def _slice(text: str, start: Any = MISSING, end: Any = MISSING, *_: Any) -> str:
    return text[integer_of(start) : integer_of(end, len(text))]


def _substring(text: str, start: Any = MISSING, end: Any = MISSING, *_: Any) -> str:
    first, last = sorted((max(integer_of(start), 0), max(integer_of(end, len(text)), 0)))
    return text[first:last]


def _substr(text: str, start: Any = MISSING, count: Any = MISSING, *_: Any) -> str:
    return text[integer_of(start) :][: max(integer_of(count, len(text)), 0)]


def _char_at(text: str, index: Any = 0, *_: Any) -> str:
    return text[integer_of(index) : integer_of(index) + 1] if integer_of(index) >= 0 else ""


def _char_code_at(text: str, index: Any = 0, *_: Any) -> float:
    return ord(character) if (character := _char_at(text, index)) else NAN


def _at(text: str, index: Any = 0, *_: Any) -> Any:
    return text[integer_of(index)] if -len(text) <= integer_of(index) < len(text) else MISSING


def _repeat(text: str, count: Any = 0, *_: Any) -> str:
    if not 0 <= integer_of(count) * (len(text) or 1) <= MAX_TEXT_LENGTH:
        raise NotKnown
    return text * integer_of(count)


def _pad(at_start: bool, text: str, width: Any = 0, filler: Any = MISSING, *_: Any) -> str:
    missing = max(integer_of(width) - len(text), 0)
    padding = _repeat(" " if filler is MISSING else string_of(filler), missing)[:missing]
    return padding + text if at_start else text + padding


def _index_of(text: str, part: Any = MISSING, start: Any = 0, *_: Any) -> int:
    return text.find(string_of(part), min(max(integer_of(start), 0), len(text)))


def _last_index_of(text: str, part: Any = MISSING, start: Any = MISSING, *_: Any) -> int:
    return text.rfind(string_of(part), 0, max(integer_of(start, len(text)), 0) + len(string_of(part)))


def _locale_compare(text: str, other: Any = MISSING, *options: Any) -> int:
    if options or not re.fullmatch(r"[a-z0-9]*", text + string_of(other)):
        raise NotKnown
    return (text > string_of(other)) - (text < string_of(other))


def _if_ascii(text: str, *_: Any) -> str:
    if not text.isascii():
        raise NotKnown
    return text


def _cutting(function: Callable[..., str]) -> Method:
    computed = on_code_units(function, "string")

    def cut(m: Machine, text: Value, a: Arguments) -> Value:
        start, end = (getattr(constant(m.look(a.get(at))), "value", None) for at in (0, 1))
        keeps_all = start == 0 and (end is MISSING or (type(end) is int and end >= _ROOMY))

        def one(content: Value) -> Value:
            if known_text(content) is not None:
                return computed(m, content, a)
            if keeps_all and is_payload(content):
                return content
            return Unknown(
                m.derive(content, *a.values, kind="string").sources, kind_of(content), getattr(content, "raw", False)
            )

        return m.map(text, one)

    return cut


def _trimming(strip: Callable[[str, str], str]) -> Method:
    def one(m: Machine, content: Value) -> Value:
        if known_text(content) is not None:
            return transform(m, content, lambda text: strip(text, BLANKS))
        return m.derive(content, kind="string") if m.host.is_exact else trim(m, content)

    return lambda m, text, a: m.map(text, partial(one, m))


def _testing(op: Operator) -> Method:
    def test(m: Machine, text: Value, a: Arguments) -> Value:
        if type(m.look(a.get(0))) is Pattern:
            return fail(m, "TypeError", a.span)
        if not is_undefined(a.get(1)):
            bounds = [ZERO, a.get(1)] if op == "suffix" else [a.get(1)]
            text = on_code_units(_substring, "string")(m, text, Arguments(bounds, {}, a.span))
        is_text = all(kind_of(leaf) == "string" for leaf in m.leaves(text))
        return judge(m, op, text, to_text(m, a.get(0), a.span) if is_text else a.get(0), a.span)

    return test


def _searching(function: Callable[..., int]) -> Method:
    computed = on_code_units(function, "number")

    def search(m: Machine, text: Value, a: Arguments) -> Value:
        found = computed(m, text, a)
        if not isinstance(found, Unknown) or len(a.values) != 1:
            return found
        return m.choose(judge(m, "contains", text, a.get(0), a.span), Count(found.sources, "number"), Const(-1))

    return search


def _code_at(m: Machine, text: Value, a: Arguments) -> Value:
    if type(text) is Json and is_payload(text) and getattr(a.get(0, default=ZERO), "value", None) == 0:
        return Const(ord("{"))
    return on_code_units(_char_code_at, "number")(m, text, a)


def _to_string(m: Machine, value: Value, a: Arguments) -> Value:
    """The receiver may be of any kind, if it is not known."""
    is_plain = not a.values or known_text(a.get(0)) in ("utf8", "utf-8") or kind_of(m.look(value)) == "string"
    return as_string(m, a.span, value) if is_plain else m.derive(value, kind="string")


METHODS["string"] |= {
    "slice": _cutting(_slice),
    "substring": _cutting(_substring),
    "substr": _cutting(_substr),
    "charAt": on_code_units(_char_at, "string"),
    "charCodeAt": _code_at,
    "at": on_code_units(_at, None),
    "repeat": on_code_units(_repeat, "string"),
    "padStart": on_code_units(partial(_pad, True), "string"),
    "padEnd": on_code_units(partial(_pad, False), "string"),
    "localeCompare": on_code_units(_locale_compare, "number"),
    "normalize": on_code_units(_if_ascii, "string"),
    "indexOf": _searching(_index_of),
    "lastIndexOf": _searching(_last_index_of),
    "includes": _testing("contains"),
    "startsWith": _testing("prefix"),
    "endsWith": _testing("suffix"),
    "trim": _trimming(str.strip),
    "toString": _to_string,
    "valueOf": lambda m, text, a: text,
    "concat": lambda m, text, a: template(m, a.span, text, *a.values) if kind_of(text) else m.derive(text, *a.values),
}
define_methods("string", "trimStart trimLeft", _trimming(str.lstrip))
define_methods("string", "trimEnd trimRight", _trimming(str.rstrip))
define_methods("string", "toLowerCase toLocaleLowerCase", lambda m, text, a: transform(m, text, str.lower))
define_methods("string", "toUpperCase toLocaleUpperCase", lambda m, text, a: transform(m, text, str.upper))
LIBRARY.define("String", lambda m, a: as_string(m, a.span, a.get(0, default=EMPTY)))
LIBRARY.define(
    "String.fromCharCode",
    lambda m, a: compute(
        m,
        lambda codes: code_points("".join(chr(int32_of(code) % 2**16) for code in codes)),
        List(a.values),
        kind="string",
    ),
)
