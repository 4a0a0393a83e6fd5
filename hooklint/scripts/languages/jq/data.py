"""Fully known JSON, as jq reads, orders and prints it."""

import json
import re
from collections.abc import Iterator
from typing import Any

Data = Any
KINDS = ("null", "boolean", "number", "string", "array", "object")  # in jq's order
_LARGEST_EXACT = 2**53


class NotCovered(Exception):
    """The model cannot say what jq does, or its versions differ."""


class Failed(Exception):
    """jq raises an error. Its words differ between versions."""


class Spelled(float):
    """A number such as `1.0`, which jq 1.6 prints in its shortest form and later versions as it was written."""


def kind_of(data: Data) -> str:
    if data is None:
        return "null"
    if isinstance(data, bool):
        return "boolean"
    if isinstance(data, int | float):
        return "number"
    if isinstance(data, str):
        return "string"
    return "array" if isinstance(data, list) else "object"


def computed(value: float) -> int | float:
    """The result of arithmetic: whole numbers are ints."""
    if not abs(value) < _LARGEST_EXACT or str(value) == "-0.0":
        raise NotCovered
    return int(value) if value == int(value) else float(value)


def number(written: str) -> int | float:
    value = float(written)
    if abs(value) < _LARGEST_EXACT and written != "-0":
        plain = int(value) if value.is_integer() else value
        if str(plain) == written and "e" not in written:
            return plain
    return Spelled(value)


def order(data: Data) -> tuple[Any, ...]:
    """A key that sorts and compares as jq does."""
    rank = KINDS.index(kind_of(data))
    if isinstance(data, list):
        return rank, [order(item) for item in data]
    if isinstance(data, dict):
        return rank, sorted(data), [order(data[key]) for key in sorted(data)]
    if isinstance(data, float) and abs(data) >= _LARGEST_EXACT:
        raise NotCovered  # later versions compare all the digits
    return rank, data


def documents(text: str) -> Iterator[Data]:
    """Each value in a stream of JSON. Raises `Failed` at one that every version refuses."""
    decoder = json.JSONDecoder(parse_float=number, parse_int=number, parse_constant=_uncovered)
    rest = text.lstrip(" \t\r\n")
    while rest:
        try:
            data, end = decoder.raw_decode(rest)
        except RecursionError:
            raise NotCovered from None
        except json.JSONDecodeError as error:
            # jq also takes `nan`, `.5`, `01`, a byte order mark and, in some versions, control characters in a string.
            near = rest[max(error.pos - 1, 0) : error.pos + 3]
            is_lenient = "control" in error.msg or re.search(r"(?i)[-+.0-9\ufeff\x1e\0]|nan|inf", near)
            raise (NotCovered if is_lenient else Failed) from None
        if not isinstance(data, str | list | dict) and rest[end : end + 1] not in ("", " ", "\t", "\r", "\n"):
            raise NotCovered
        if re.search("[\ud800-\udfff]", json.dumps(data, ensure_ascii=False)):
            raise NotCovered  # half a surrogate pair
        yield data
        rest = rest[end:].lstrip(" \t\r\n")


def _uncovered(_: str) -> Data:
    raise NotCovered


def dumped(data: Data, indent: str | None = None, sorts: bool = False, is_ascii: bool = False) -> str:
    _check_numbers(data)
    separators = (",", ":" if indent is None else ": ")
    text = json.dumps(data, indent=indent, separators=separators, sort_keys=sorts, ensure_ascii=is_ascii)
    return text.replace("\x7f", r"\u007f")


def _check_numbers(data: Data) -> None:
    if isinstance(data, list | dict):
        for inner in data.values() if isinstance(data, dict) else data:
            _check_numbers(inner)
    elif kind_of(data) == "number" and (type(data) is Spelled or type(number(str(data))) is Spelled):
        raise NotCovered


def as_text(data: Data) -> str:
    return data if isinstance(data, str) else dumped(data)
