"""jq's operators and built-in functions on fully known values. Each gives one value."""

from __future__ import annotations

import base64
import math
import re
import string
from collections.abc import Callable
from functools import reduce
from itertools import groupby, pairwise
from typing import NamedTuple, TypeVar

from hooklint.scripts.languages.jq.data import (
    Data,
    Failed,
    NotCovered,
    as_text,
    computed,
    documents,
    dumped,
    kind_of,
    number,
    order,
)

LONGEST_RESULT = 400_000
_Compute = TypeVar("_Compute", bound=Callable[..., Data])


class Function(NamedTuple):
    """`takes` has the kinds that the input and each argument may be, and any other is an error."""

    compute: Callable[..., Data]
    takes: list[list[str]]
    gives: str | None
    is_total: bool  # whether it never fails on those kinds

    def accepts(self, position: int, kind: str | None) -> bool:
        return self.takes[position] == ["any"] or kind in self.takes[position]


FUNCTIONS: dict[tuple[str, int], Function] = {}


def function(name: str, signature: str) -> Callable[[_Compute], _Compute]:
    """A signature reads `input argument... -> result`, with a last `!` if the function can fail all the same."""

    def register(compute: _Compute) -> _Compute:
        given, gives = signature.removesuffix("!").split(" -> ")
        takes = [kinds.split("|") for kinds in given.split()]
        FUNCTIONS[name, len(takes) - 1] = Function(
            compute, takes, None if gives == "any" else gives, is_total=not signature.endswith("!")
        )
        return compute

    return register


# Operators. The left side stands where a function has its input.

function("==", "any any -> boolean")(lambda left, right: order(left) == order(right))
function("!=", "any any -> boolean")(lambda left, right: order(left) != order(right))
function("<", "any any -> boolean")(lambda left, right: order(left) < order(right))
function("<=", "any any -> boolean")(lambda left, right: order(left) <= order(right))
function(">", "any any -> boolean")(lambda left, right: order(left) > order(right))
function(">=", "any any -> boolean")(lambda left, right: order(left) >= order(right))
function("_negate", "number -> number")(lambda value: computed(-float(value)))


@function("+", "any any -> any!")
def _plus(left: Data, right: Data) -> Data:
    if left is None or right is None:
        return right if left is None else left
    kind = kind_of(left)
    if kind != kind_of(right) or kind == "boolean":
        raise Failed
    if kind == "number":
        return computed(left + right)
    if len(left) + len(right) > LONGEST_RESULT:
        raise NotCovered
    return left | right if kind == "object" else left + right


@function("-", "number|array number|array -> any!")
def _minus(left: Data, right: Data) -> Data:
    if kind_of(left) != kind_of(right):
        raise Failed
    if isinstance(left, list):
        unwanted = [order(item) for item in right]
        return [item for item in left if order(item) not in unwanted]
    return computed(left - right)


@function("*", "number|string|object number|string|object -> any!")
def _times(left: Data, right: Data) -> Data:
    kinds = {kind_of(left), kind_of(right)}
    if kinds == {"number"}:
        return computed(float(left) * right)
    if kinds == {"object"}:
        nested = [key for key in right if isinstance(left.get(key), dict) and isinstance(right[key], dict)]
        return left | right | {key: _times(left[key], right[key]) for key in nested}
    if kinds != {"number", "string"}:
        raise Failed
    text, times = (left, right) if isinstance(left, str) else (right, left)
    if type(times) is not int or times < 1 or times * len(text) > LONGEST_RESULT:
        raise NotCovered
    return text * times


@function("/", "number|string number|string -> any!")
def _divide(left: Data, right: Data) -> Data:
    if kind_of(left) != kind_of(right):
        raise Failed
    if right == 0:
        raise NotCovered  # jq 1.6 may refuse to compile it
    return _split(left, right) if isinstance(left, str) else computed(left / right)


@function("%", "number number -> number!")
def _remainder(left: float, right: float) -> Data:
    if int(computed(right)) == 0:
        raise Failed
    return int(math.fmod(int(computed(left)), int(right)))


# Any value

function("type", "any -> string")(kind_of)
function("tostring", "any -> string")(as_text)
function("tojson", "any -> string")(dumped)


@function("length", "null|number|string|array|object -> number")
def _length(data: Data) -> Data:
    if isinstance(data, float):
        raise NotCovered
    return abs(data) if isinstance(data, int) else len(data or "")


@function("fromjson", "string -> any!")
def _fromjson(text: str) -> Data:
    found = list(documents(text))
    if len(found) != 1:
        raise Failed
    return found[0]


@function("tonumber", "number|string -> number!")
def _tonumber(data: Data) -> Data:
    if not isinstance(data, str):
        return data
    if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", data):
        return number(data)
    raise NotCovered if re.search(r"(?i)[0-9]|nan|inf", data) else Failed


@function("contains", "any any -> boolean!")
def _contains(whole: Data, part: Data) -> bool:
    if kind_of(whole) != kind_of(part) or (isinstance(whole, bool) and whole != part):
        raise Failed
    return _holds(whole, part)


def _holds(whole: Data, part: Data) -> bool:
    if kind_of(whole) != kind_of(part):
        return False
    if isinstance(whole, dict):
        return all(key in whole and _holds(whole[key], part[key]) for key in part)
    if isinstance(whole, list):
        return all(any(_holds(item, wanted) for item in whole) for wanted in part)
    if isinstance(whole, str) and "\0" in whole + part:
        raise NotCovered
    return part in whole if isinstance(whole, str) else order(whole) == order(part)


function("floor", "number -> number")(lambda value: computed(math.floor(computed(value))))
function("ceil", "number -> number")(lambda value: computed(math.copysign(math.ceil(computed(value)), value)))
function("round", "number -> number")(lambda value: computed(math.copysign(int(abs(computed(value)) + 0.5), value)))

# Arrays and objects

function("sort", "array -> array")(lambda items: sorted(items, key=order))
function("add", "array|object -> any!")(lambda data: reduce(_plus, _values(data), None))


@function("keys_unsorted", "array|object -> array")
def _keys(data: Data) -> list[Data]:
    return list(data if isinstance(data, dict) else range(len(data)))


function("keys", "array|object -> array")(lambda data: sorted(_keys(data)))


def _values(data: Data) -> list[Data]:
    return list(data.values() if isinstance(data, dict) else data)


@function("has", "null|array|object any -> boolean!")
def _has(data: Data, key: Data) -> bool:
    if data is None or isinstance(key, float):
        raise NotCovered
    if kind_of(key) != ("string" if isinstance(data, dict) else "number"):
        raise Failed
    return key in _keys(data)


@function("to_entries", "array|object -> array")
def _to_entries(data: Data) -> Data:
    return [{"key": key, "value": data[key]} for key in _keys(data)]


@function("from_entries", "array|object -> object!")
def _from_entries(entries: Data) -> Data:
    made = {}
    for entry in _values(entries):
        if not isinstance(entry, dict) or "value" not in entry or not isinstance(entry.get("key"), str):
            raise NotCovered  # versions take different other spellings
        made[entry["key"]] = entry["value"]
    return made


@function("reverse", "any -> array!")
def _reverse(items: Data) -> Data:
    if not isinstance(items, list):
        raise NotCovered
    return items[::-1]


@function("flatten", "array|object number -> array")
def _flatten(data: Data, depth: float) -> list[Data]:
    if depth < 0:
        raise Failed
    flat = []
    for item in _values(data):
        flat += _flatten(item, depth - 1) if isinstance(item, list) and depth >= 1 else [item]
    return flat


@function("_group_by", "array array -> array")
def _group_by(items: list[Data], keys: list[Data]) -> list[list[Data]]:
    pairs = sorted(zip(map(order, keys), items, strict=True), key=lambda pair: pair[0])
    return [[item for _, item in group] for _, group in groupby(pairs, key=lambda pair: pair[0])]


function("_sort_by", "array array -> array")(lambda items, keys: _flatten(_group_by(items, keys), 1))


@function("indices", "any any -> any!")
def _indices(whole: Data, part: Data) -> list[int] | None:
    if whole is None and isinstance(part, str):
        return None
    if isinstance(whole, list):
        whole, part = (
            [order(item) for item in whole],
            [order(item) for item in (part if isinstance(part, list) else [part])],
        )
    elif not (isinstance(whole, str) and isinstance(part, str) and whole.isascii()):
        raise NotCovered
    found = [at for at in range(len(whole)) if whole[at : at + len(part)] == part]
    if not part or (len(part) > 1 and any(at + len(part) > after for at, after in pairwise(found))):
        raise NotCovered  # versions differ on matches that overlap
    return found


function("index", "any any -> any!")(lambda whole, part: min(_indices(whole, part) or [], default=None))
function("rindex", "any any -> any!")(lambda whole, part: max(_indices(whole, part) or [], default=None))


@function("paths", "any -> array")
def paths_in(data: Data) -> list[list[Data]]:
    keys = _keys(data) if isinstance(data, list | dict) else []
    return [[key, *path] for key in keys for path in [[], *paths_in(data[key])]]


# Text

function("startswith", "string string -> boolean")(str.startswith)
function("endswith", "string string -> boolean")(str.endswith)
function("explode", "string -> array")(lambda text: [ord(character) for character in text])
function("utf8bytelength", "string -> number")(lambda text: len(text.encode()))
_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_UPPER = str.maketrans(string.ascii_lowercase, string.ascii_uppercase)
function("ascii_downcase", "string -> string")(lambda text: text.translate(_LOWER))
function("ascii_upcase", "string -> string")(lambda text: text.translate(_UPPER))


def _trimmer(remove: Callable[[str, str], str]) -> Callable[[Data, Data], str]:
    def trim(text: Data, part: Data) -> str:
        if not (isinstance(text, str) and isinstance(part, str)):
            raise NotCovered  # an error from jq 1.8 on
        if not part and remove is str.removesuffix:
            raise NotCovered  # jq 1.8 leaves nothing
        return remove(text, part)

    return trim


function("ltrimstr", "any any -> string")(_trimmer(str.removeprefix))
function("rtrimstr", "any any -> string")(_trimmer(str.removesuffix))


@function("split", "string string -> array")
def _split(text: str, separator: str) -> list[str]:
    return text.split(separator) if text and separator else list(text)


def _cell(data: Data) -> str:
    if isinstance(data, list | dict):
        raise Failed
    return "" if data is None else as_text(data)


@function("join", "array|object any -> string!")
def _join(items: Data, separator: Data) -> str:
    if not isinstance(separator, str):
        raise NotCovered
    return separator.join(map(_cell, _values(items)))


@function("@sh", "null|boolean|number|string|array -> string")
def _shell_words(data: Data) -> str:
    def word(item: Data) -> str:
        return "'" + item.replace("'", r"'\''") + "'" if isinstance(item, str) else _cell(item) or "null"

    return " ".join(map(word, data if isinstance(data, list) else [data]))


@function("@tsv", "array -> string!")
def _tsv(row: list[Data]) -> str:
    escapes = str.maketrans({"\\": r"\\", "\t": r"\t", "\n": r"\n", "\r": r"\r"})
    return "\t".join(_cell(item).translate(escapes) for item in row)


@function("@csv", "array -> string!")
def _csv(row: list[Data]) -> str:
    return ",".join('"' + item.replace('"', '""') + '"' if isinstance(item, str) else _cell(item) for item in row)


@function("@uri", "any -> string")
def _uri(data: Data) -> str:
    if set(as_text(data)) & set("!*'()"):
        raise NotCovered  # jq 1.6 leaves these
    return re.sub(rb"[^\w.~-]", lambda byte: b"%%%02X" % byte[0][0], as_text(data).encode()).decode()


function("@base64", "any -> string")(lambda data: base64.b64encode(as_text(data).encode()).decode())


def _not_computed(*_: Data) -> Data:
    raise NotCovered


# Of these, only the kinds are modelled.
function("todateiso8601", "number|array -> string")(_not_computed)
function("fromdateiso8601", "string -> number!")(_not_computed)
function("strftime", "number|array string -> string")(_not_computed)
function("strflocaltime", "number|array string -> string")(_not_computed)
function("gmtime", "number -> array")(_not_computed)
function("localtime", "number -> array")(_not_computed)
function("isnan", "number -> boolean")(_not_computed)
function("isinfinite", "number -> boolean")(_not_computed)
function("sqrt", "number -> number")(_not_computed)
function("pow", "any number number -> number")(_not_computed)
function("implode", "array -> string!")(_not_computed)
function("@base64d", "any -> string!")(_not_computed)
function("@html", "any -> string")(_not_computed)
