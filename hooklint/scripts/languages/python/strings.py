"""The methods of texts and bytes. Each gets the whole value, which may be a choice."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from hooklint.scripts.domain.effects import Operator
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.values import EMPTY, Cell, Const, List, Unknown, Value, known_text, wording
from hooklint.scripts.interpreter.comparisons import is_payload, judge, tainted
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import elements
from hooklint.scripts.interpreter.operations import trim
from hooklint.scripts.languages.python.errors import fail
from hooklint.scripts.languages.python.iteration import items_of
from hooklint.scripts.languages.python.known import MAX_SIZE, computed, known_or, with_first
from hooklint.scripts.languages.python.runtime import FUNCTIONS, METHODS, invoke_method
from hooklint.scripts.languages.python.values import (
    CODE,
    bare_text,
    is_absent,
    make_bytes,
    type_name,
    underlying,
    usable,
)
from hooklint.scripts.library.common import Method
from hooklint.scripts.library.known import NotKnown
from hooklint.scripts.library.lists import join_items

_BY_RESULT = {
    "string": """lower upper casefold title capitalize swapcase replace removeprefix removesuffix strip lstrip rstrip
        center ljust rjust zfill expandtabs translate""",
    "boolean": "isalnum isalpha isascii isdecimal isdigit isidentifier islower isnumeric isprintable isspace isupper",
    "number": "find rfind index rindex count",
    "array": "split rsplit splitlines partition rpartition",
}
_WIDENING = ("center", "ljust", "rjust", "zfill", "expandtabs")


def _python_method(name: str) -> Callable[..., Any]:
    def run(text: Any, *values: Any, **keywords: Any) -> Any:
        given = [*values, *keywords.values()]
        if name in _WIDENING and any(type(each) is int and each > 1000 for each in given):
            raise NotKnown
        if name == "replace" and len(given) > 1 and (text.count(given[0]) * len(given[1])) > MAX_SIZE:
            raise NotKnown
        return getattr(text, name)(*values, **keywords)

    return run


def _computing(name: str, kind: str) -> Method:
    function = _python_method(name)

    def run(m: Machine, text: Value, a: Arguments) -> Value:
        result = computed(m, function, with_first(text, a), kind)
        if type(result) is Unknown and name in ("index", "rindex"):
            m.risk()
        if name.endswith("partition") and type(result) is Cell:
            return List(m.derive(result, kind="string") for _ in range(3))
        return result

    return run


for _kind, _names in _BY_RESULT.items():
    for _name in _names.split():
        METHODS.add(f"str.{_name}", _computing(_name, _kind))


def _stripping(name: str) -> Method:
    """Where the input is not known, blank space is not worth the loss of a text's identity."""
    exactly = METHODS[f"str.{name}"]

    def run(m: Machine, text: Value, a: Arguments) -> Value:
        if m.host.is_exact or (a.values and (known_text(a.get(0)) or "x").strip()) or known_text(text) is not None:
            return exactly(m, text, a)
        return trim(m, text, known_text(a.get(0)) or " \t\r\n") if name == "rstrip" else trim(m, text)

    return run


def _testing(name: str, op: Operator) -> Method:
    def run(m: Machine, text: Value, a: Arguments) -> Value:
        wanted = underlying(m, a.get(0))
        if a.values[1:] or type_name(m, wanted) not in ("str", "tuple", None):
            return m.truth(computed(m, _python_method(name), with_first(text, a), "boolean"))
        if type_name(m, wanted) != "tuple":
            return judge(m, op, text, wanted, a.span)
        options = elements(m, wanted)
        found = m.any_of(judge(m, op, text, option, a.span) for option in options.items)
        return m.truth(m.derive(found, options, kind="boolean")) if options.filled else tainted(found, text)

    return run


for _name in ("strip", "lstrip", "rstrip"):
    METHODS.add(f"str.{_name}", _stripping(_name))
METHODS.add("str.startswith", _testing("startswith", "prefix"))
METHODS.add("str.endswith", _testing("endswith", "suffix"))


@METHODS("str.join")
def _join(m: Machine, separator: Value, a: Arguments) -> Value:
    found = items_of(m, a.get(0), a.span)
    items = [underlying(m, usable(m, item)) for item in found.items]
    if not found.filled and any(type_name(m, item) not in ("str", None) and not is_absent(item) for item in items):
        return fail(m, "TypeError", a.span)
    if found.filled and not any(wording(item).strip("\u2026") or is_payload(item) for item in items):
        return m.choose(found.filled, Unknown(found.sources - CODE, "string"), EMPTY)
    return join_items(m, List(items, found.filled), separator, a.span)


def _is_utf8(m: Machine, a: Arguments) -> bool:
    return str(known_or(m, a.get(0, "encoding", Const("utf8")))).lower().replace("-", "") == "utf8"


@METHODS("str.encode")
def _encode(m: Machine, text: Value, a: Arguments) -> Value:
    if _is_utf8(m, a):
        return make_bytes(text)
    return _recoded(m, "encode", text, a)


@METHODS("bytes.decode")
def _decode(m: Machine, data: Value, a: Arguments) -> Value:
    text = bare_text(m, data)
    if known_text(text) is None and (_is_utf8(m, a) or not m.host.is_exact):
        return text
    return _recoded(m, "decode", data, a)


def _recoded(m: Machine, name: str, value: Value, a: Arguments) -> Value:
    encoding = str(known_or(m, a.get(0, "encoding", Const("utf-8")))).lower()
    if encoding not in ("utf-8", "utf8", "utf-8-sig", "ascii", "latin-1", "latin1", "cp1252"):
        m.risk()
        return m.derive(value)
    return computed(m, _python_method(name), with_first(value, a))


def _of_bytes(name: str, kind: str) -> Method:
    def run(m: Machine, data: Value, a: Arguments) -> Value:
        text = bare_text(m, data)
        if known_text(text) is not None and name != "join":
            return computed(m, _python_method(name), with_first(data, a))
        if name == "join":
            found = items_of(m, a.get(0), a.span)
            return make_bytes(
                join_items(m, List([bare_text(m, each) for each in found.items], found.filled), text, a.span)
            )
        result = invoke_method(m, text, name, a.span, *(bare_text(m, value) for value in a.values))
        return make_bytes(result) if kind == "string" else result

    return run


for _kind, _names in (("string", "strip lstrip rstrip lower upper replace join"), ("", "split splitlines startswith")):
    for _name in _names.split():
        METHODS.add(f"bytes.{_name}", _of_bytes(_name, _kind))
FUNCTIONS.add("str.maketrans", lambda m, a: computed(m, str.maketrans, a))
