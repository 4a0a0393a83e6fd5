"""`value or default`, in its several meanings."""

from __future__ import annotations

import re
from typing import Literal

from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.values import (
    ABSENT,
    FALSE,
    MISSING,
    TRUE,
    Const,
    Input,
    List,
    Object,
    Unknown,
    Value,
    Variable,
    known_text,
)
from hooklint.scripts.interpreter.machine import Machine, Thunk

Lacking = Literal["falsy", "null", "absent"]  # `null` takes in `absent`


def fallback(m: Machine, value: Value, default: Thunk, when: Lacking = "falsy") -> Value:
    looked = m.look(value)
    if not known_text(looked):
        m.trace.defaulted |= value.sources
    if type(looked) is Variable or (type(looked) is Input and (when == "falsy" or looked.kind != "boolean")):
        test = m.truth(looked)
        if type(test) is not Const:
            return _default_of(m, looked, test, default)
    keep = value if when == "falsy" else m.map(value, lambda each: _is_there(m, each, when))
    otherwise = default if when == "falsy" else lambda: _unless_there(m, value, default())
    result = m.branch(keep, lambda: value, otherwise, is_test=False)
    stays_empty = type(looked) is Const and looked.sources and known_text(result) == ""
    return Const("", None, looked.sources | result.sources) if stays_empty else result


def _is_there(m: Machine, value: Value, when: Lacking) -> Value:
    if type(value) is Const:
        return FALSE if value.value is MISSING or (value.value is None and when == "null") else TRUE
    if not isinstance(value, Unknown):
        return TRUE
    if type(value) is Unknown and value.kind is not None:
        return TRUE
    return m.truth(value)


def _unless_there(m: Machine, false: Value, default: Value) -> Value:
    """An unknown value that is false may be there all the same. That matters only if the default is not blank."""

    def either(each: Value) -> Value:
        may_be_there = type(each) is Unknown or (type(each) is Input and each.kind == "boolean")
        return m.choose(Unknown(each.sources - {Tag.EVENT_DATA}), each, default) if may_be_there else default

    return default if _is_blank(m.look(default)) and not m.host.is_exact else m.map(false, either)


def _is_blank(content: Value) -> bool:
    is_empty = (type(content) is Object and not content.fields) or (type(content) is List and not content.items)
    return is_empty or (type(content) is Const and not content.value and not content.sources)


def _default_of(m: Machine, value: Unknown, test: Value, default: Thunk) -> Value:
    """A variable of the user's own is taken to be unset, unless it is a switch: its default is a short word."""
    sides: list[Value] = []

    def otherwise() -> Value:
        sides.append(default())
        return sides[0]

    merged = m.branch(test, lambda: value, otherwise, is_test=False)
    other = m.look(sides[0]) if sides else ABSENT
    if _is_blank(other):
        return value
    is_switch = type(other) is Const and re.fullmatch(r"\w{1,12}", str(other.value))
    if type(value) is Variable and sides and not is_switch:
        return Const(other.value, other.span, other.sources | value.sources) if type(other) is Const else sides[0]
    return merged
