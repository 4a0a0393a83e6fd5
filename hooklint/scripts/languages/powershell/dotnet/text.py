"""Strings, patterns, numbers and the parts of a path."""

from __future__ import annotations

import math
import posixpath
import re
from collections.abc import Callable
from typing import Any

from hooklint.scripts.domain.choices import has_items
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.values import NULL, ZERO, List, Pattern, Value, known_text
from hooklint.scripts.interpreter.comparisons import negate
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.operations import to_text, trim
from hooklint.scripts.languages.powershell.conversions import items_of, whole_number
from hooklint.scripts.languages.powershell.dotnet.calls import METHODS, Static, static
from hooklint.scripts.languages.powershell.operators import formatted, joined
from hooklint.scripts.languages.powershell.regular import group_object, match_objects, regex, replaced, split_by
from hooklint.scripts.library.known import NotKnown, compute
from hooklint.scripts.library.paths import join_path
from hooklint.scripts.library.patterns import matches

_REGEX_OPTIONS = {"ignorecase": (1, "i"), "multiline": (2, "m"), "singleline": (16, "s"), "compiled": (8, "")}
_MATH: dict[str, Callable[..., Any]] = {
    "min": min,
    "max": max,
    "abs": abs,
    "floor": math.floor,
    "ceiling": math.ceil,
    "round": lambda number: round(number),  # not to a number of digits, where .NET rounds otherwise
}


@static("string.isnullorempty")
def _is_empty(m: Machine, arguments: Arguments) -> Value:
    return negate(m, arguments.span, to_text(m, arguments.get(0), arguments.span))


@static("string.isnullorwhitespace")
def _is_blank(m: Machine, arguments: Arguments) -> Value:
    return negate(m, arguments.span, trim(m, to_text(m, arguments.get(0), arguments.span)))


@static("string.join")
def _join(m: Machine, arguments: Arguments) -> Value:
    items = arguments.get(1) if len(arguments.values) == 2 else List(arguments.values[1:])
    return joined(m, arguments.span, items, arguments.get(0))


@static("string.format")
def _format(m: Machine, arguments: Arguments) -> Value:
    items = arguments.get(1) if len(arguments.values) == 2 else List(arguments.values[1:])
    return formatted(m, arguments.span, arguments.get(0), items)


def _pattern(m: Machine, arguments: Arguments, options_at: int) -> Pattern:
    options = m.look(arguments.get(options_at, default=ZERO))
    number, names = whole_number(m, options), re.findall(r"\w+", (known_text(options) or "?").lower())
    flags: str | None = None
    if number is not None and not number & ~sum(bit for bit, _ in _REGEX_OPTIONS.values()):
        flags = "".join(flag for bit, flag in _REGEX_OPTIONS.values() if number & bit)
    elif names and all(name in _REGEX_OPTIONS for name in names):
        flags = "".join(_REGEX_OPTIONS[name][1] for name in names)
    return regex(m, arguments.get(1), flags, arguments.span)


@static("regex.ismatch")
def _is_match(m: Machine, arguments: Arguments) -> Value:
    return matches(m, to_text(m, arguments.get(0), arguments.span), _pattern(m, arguments, 2), arguments.span)


@static("regex.matches")
def _matches(m: Machine, arguments: Arguments) -> Value:
    return match_objects(m, arguments.span, arguments.get(0), _pattern(m, arguments, 2))


@static("regex.match")
def _match(m: Machine, arguments: Arguments) -> Value:
    found = items_of(m, _matches(m, arguments))
    return m.choose(has_items(found), found.items[0] if found.items else NULL, group_object(None, found.sources))


@static("regex.replace")
def _replace(m: Machine, arguments: Arguments) -> Value:
    return replaced(m, arguments.span, arguments.get(0), _pattern(m, arguments, 3), arguments.get(2))


@static("regex.split")
def _split(m: Machine, arguments: Arguments) -> Value:
    return split_by(m, arguments.span, arguments.get(0), _pattern(m, arguments, 2))


def _escaped(text: str) -> str:
    names = {"\n": "n", "\r": "r", "\t": "t", "\f": "f"}
    return re.sub(r"[\\*+?|{[()^$.# \n\r\t\f]", lambda found: "\\" + names.get(found[0], found[0]), text)


def _of_text(function: Callable[[str], Any], kind: str = "string") -> Static:
    return lambda m, arguments: compute(m, function, to_text(m, arguments.get(0), arguments.span), kind=kind)


def _of_numbers(function: Callable[..., Any]) -> Static:
    def apply(*numbers: Any) -> Any:
        if len(numbers) > 2 or any(type(number) not in (int, float) for number in numbers):
            raise NotKnown
        try:
            return function(*numbers)
        except TypeError:
            raise NotKnown from None

    return lambda m, arguments: compute(m, apply, arguments.get(0), *arguments.values[1:], kind="number")


def _on_one_platform(function: Callable[[str], Any]) -> Callable[[str], Any]:
    """Only Windows takes a backslash for a separator here."""

    def apply(path: str) -> Any:
        if "\\" in path or path.endswith((".", "/")):
            raise NotKnown
        return function(path)

    return apply


def extension_of(path: str) -> str:
    _, dot, extension = posixpath.basename(path).rpartition(".")
    return dot and dot + extension


def stem_of(path: str) -> str:
    return posixpath.basename(path).removesuffix(extension_of(path))


METHODS["regex.escape"] = _of_text(_escaped)
METHODS |= {f"math.{name}": _of_numbers(function) for name, function in _MATH.items()}
METHODS["path.getextension"] = _of_text(_on_one_platform(extension_of))
METHODS["path.getfilename"] = _of_text(_on_one_platform(posixpath.basename))
METHODS["path.getfilenamewithoutextension"] = _of_text(_on_one_platform(stem_of))
METHODS["path.getdirectoryname"] = _of_text(_on_one_platform(posixpath.dirname))
METHODS["path.ispathrooted"] = _of_text(_on_one_platform(posixpath.isabs), "boolean")
METHODS["path.combine"] = lambda m, arguments: join_path(m, arguments.span, *arguments.values)
