"""JavaScript's numbers and strings, as plain Python data. A whole number is an int, and any other a float."""

from __future__ import annotations

import math
import re
from typing import Any

from hooklint.scripts.domain.values import MISSING

BLANKS = " \t\n\v\f\r\xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200B)))
DECIMAL = r"[+-]?(?:Infinity|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)"
MAX_SAFE_INTEGER = 2**53 - 1


class _NotANumber(float):
    def __bool__(self) -> bool:
        return False


NAN = _NotANumber("nan")


def is_number(data: object) -> bool:
    return type(data) is int or isinstance(data, float)


def normal_number(number: float) -> float:
    if type(number) is int and abs(number) <= MAX_SAFE_INTEGER:
        return number
    try:
        number = float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf
    if math.isnan(number):
        return NAN
    is_minus_zero = number == 0 and math.copysign(1, number) < 0
    return int(number) if number.is_integer() and abs(number) <= MAX_SAFE_INTEGER and not is_minus_zero else number


def number_of(data: Any) -> float:
    if data is MISSING:
        return NAN
    if data is None or type(data) is bool:
        return int(bool(data))
    if is_number(data):
        return normal_number(data)
    text = string_of(data).strip(BLANKS)
    if re.fullmatch(r"0(?:[xX][0-9a-fA-F]+|[oO][0-7]+|[bB][01]+)", text):
        return normal_number(int(text, 0))
    if re.fullmatch(DECIMAL, text):
        return normal_number(float(text))
    return NAN if text else 0


def integer_of(data: Any, default: int = 0) -> int:
    """An index or a count."""
    if data is MISSING:
        return default
    number = number_of(data)
    return 0 if math.isnan(number) else int(max(-MAX_SAFE_INTEGER, min(number, MAX_SAFE_INTEGER)))


def int32_of(data: Any) -> int:
    number = number_of(data)
    return (int(number) + 2**31) % 2**32 - 2**31 if math.isfinite(number) else 0


def string_of(data: Any) -> str:
    if type(data) is str:
        return data
    if is_number(data):
        return _number_text(data)
    if type(data) is list:
        return ",".join("" if item is None or item is MISSING else string_of(item) for item in data)
    if type(data) is dict:
        return "[object Object]"
    return {None: "null", True: "true", False: "false", MISSING: "undefined"}[data]


def _number_text(number: float) -> str:
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else "Infinity" if number > 0 else "-Infinity"
    if abs(number) <= MAX_SAFE_INTEGER and number == int(number):
        return str(int(number))
    from decimal import Decimal  # slow to load

    shortest = Decimal(repr(float(number))).normalize()
    return format(shortest, "f" if 1e-6 <= abs(number) < 1e21 else "e")


def code_units(text: str) -> str:
    """The text with one character for each UTF-16 unit, which is what indexes and lengths count."""
    return text if text.isascii() else re.sub("[\U00010000-\U0010ffff]", _surrogate_pair, text)


def _surrogate_pair(found: re.Match[str]) -> str:
    high, low = divmod(ord(found[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)


def code_points(text: str, errors: str = "surrogatepass") -> str:
    """Undoes `code_units`."""
    return text if text.isascii() else text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", errors)


def is_index(name: str) -> bool:
    return name.isascii() and name.isdigit() and len(name) < 10 and (name == "0" or name[0] != "0")


def are_identical(one: Any, other: Any) -> bool:
    """`===` of two primitives."""
    return bool(one == other) and (type(one) is bool) == (type(other) is bool)


def are_alike(one: Any, other: Any) -> bool:
    """`==` of two primitives."""
    are_nullish = [each is None or each is MISSING for each in (one, other)]
    if any(are_nullish):
        return all(are_nullish)
    return one == other if type(one) is type(other) is str else number_of(one) == number_of(other)
