"""`Object`, `Number`, `Math` and the other small built-ins."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from hooklint.core.source import Span
from hooklint.scripts.domain.effects import InputChanged
from hooklint.scripts.domain.origins import Sources, Tag
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.scopes import Closure
from hooklint.scripts.domain.values import (
    ABSENT,
    FALSE,
    MISSING,
    TRUE,
    ZERO,
    Cell,
    Choice,
    Const,
    External,
    Input,
    List,
    Object,
    Unknown,
    Value,
    constant,
    known_text,
)
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import combine, elements, freeze, member, update
from hooklint.scripts.interpreter.operations import thaw, to_text
from hooklint.scripts.languages.javascript.bindings import iterated
from hooklint.scripts.languages.javascript.operators import calculate, to_number
from hooklint.scripts.languages.javascript.primitives import (
    BLANKS,
    DECIMAL,
    MAX_SAFE_INTEGER,
    NAN,
    int32_of,
    integer_of,
    is_number,
    normal_number,
    number_of,
    string_of,
)
from hooklint.scripts.languages.javascript.properties import (
    as_object,
    has_property,
    is_getter,
    require_object,
    write_property,
)
from hooklint.scripts.languages.javascript.runtime import LIBRARY, METHODS, node
from hooklint.scripts.languages.javascript.values import (
    HIDDEN,
    NO_PROTOTYPE,
    Routine,
    as_field,
    is_nullish,
    new_array,
    some_object,
    without_arms,
)
from hooklint.scripts.library.known import NotKnown, compute
from hooklint.scripts.library.lists import entries

_CLOCK: Sources = frozenset([Tag.CLOCK])

# Objects


def _listed(m: Machine, span: Span, holder: Value, pick: Callable[[Value, Value], Value]) -> Value:
    def listing(content: Value) -> Value:
        found = entries(m, as_object(m, content), pick)
        if type(found) is List:
            return found
        return List([pick(m.derive(content, kind="string"), m.derive(content))], m.derive(content, kind="boolean"))

    return Cell(m.map(holder, listing))


def own_keys(m: Machine, span: Span, holder: Value) -> Value:
    return _listed(m, span, holder, lambda key, value: key)


def _lister(pick: Callable[[Value, Value], Value]) -> Callable[[Machine, Arguments], Value]:
    def run(m: Machine, a: Arguments) -> Value:
        holder = require_object(m, a.get(0), a.span)
        return _listed(m, a.span, holder, lambda key, value: pick(key, _without_getter(m, value)))

    return run


def _without_getter(m: Machine, value: Value) -> Value:
    return Unknown() if is_getter(value) else without_arms(value, lambda each: each is ABSENT)


def _assign(m: Machine, a: Arguments) -> Value:
    target = a.get(0)
    if type(target) is Input:
        m.note(InputChanged(a.span, None))
    for source in a.values[1:]:
        extra = m.map(source, partial(as_object, m))
        if type(m.look(target)) is not Object and type(extra) is Object and not extra.rest:
            for name, value in extra.fields.items():
                write_property(m, target, Const(name), value, a.span)
        else:
            update(m, target, partial(combine, m, extra=extra))
    return target


def _from_entries(m: Machine, a: Arguments) -> Value:
    pairs = elements(m, iterated(m, a.span, a.get(0)))
    made = Cell(Object({}, None, m.derive(*pairs.items) if pairs.filled else None, a.span))
    for pair in () if pairs.filled else pairs.items:
        key, value = (member(m, pair, Const(at), a.span) for at in (0, 1))
        write_property(m, made, key, as_field(m, value), a.span)
    return made


def _define_property(m: Machine, a: Arguments) -> Value:
    value, getter, is_listed = (member(m, a.get(2), Const(name), a.span) for name in ("value", "get", "enumerable"))
    if type(getter) is Closure:
        routine = getter.function
        as_getter = Routine(lambda: routine.lowered, routine.span, routine.binds_self)
        as_getter.is_property, as_getter.is_async, as_getter.is_generator = True, False, False
        value = Closure(as_getter, getter.scope)
    name = known_text(a.get(1))
    is_hidden = (
        name is not None
        and not m.decided(is_listed)
        and m.decided(has_property(m, a.get(0), a.get(1), a.span)) is False
    )
    write_property(m, a.get(0), Const(f"{HIDDEN}{name}") if is_hidden else a.get(1), as_field(m, value), a.span)
    return a.get(0)


def _create(m: Machine, a: Arguments) -> Value:
    if is_nullish(a.get(0)):
        return Cell(Object({NO_PROTOTYPE: TRUE}, span=a.span))
    return Cell(Object({}, rest=m.derive(*a.values), span=a.span))


def _freeze(m: Machine, a: Arguments) -> Value:
    if type(a.get(0)) is Cell:
        node(m).frozen.add(a.get(0))
    return a.get(0)


def _has_own(m: Machine, holder: Value, a: Arguments) -> Value:
    return has_property(m, holder, a.get(0), a.span, only_own=True)


def _clone(m: Machine, a: Arguments) -> Value:
    return thaw(freeze(m, a.get(0))) if type(m.look(a.get(0))) is not Choice else m.derive(a.get(0))


LIBRARY.define("Object", lambda m, a: m.derive(*a.values, kind="object"))
LIBRARY.define("Object.keys", _lister(lambda key, value: key))
LIBRARY.define("Object.values", _lister(lambda key, value: value))
LIBRARY.define("Object.entries", _lister(lambda key, value: new_array([key, value])))
LIBRARY.define("Object.getOwnPropertyNames", _lister(lambda key, value: key))
LIBRARY.define("Object.assign", _assign)
LIBRARY.define("Object.fromEntries", _from_entries)
LIBRARY.define("Object.defineProperty", _define_property)
LIBRARY.define("Object.freeze", _freeze)
LIBRARY.define("Object.create", _create)
LIBRARY.define("Object.hasOwn", lambda m, a: has_property(m, a.get(0), a.get(1), a.span, only_own=True))
LIBRARY.define("structuredClone", _clone)
METHODS["object"] |= {"hasOwnProperty": _has_own, "toString": lambda m, value, a: to_text(m, value, a.span)}

# Numbers


def _computed(function: Callable[..., Any], kind: str) -> Callable[[Machine, Arguments], Value]:
    def apply(*arguments: Any) -> Any:
        result = function(*arguments)
        return normal_number(result) if is_number(result) else result

    return lambda m, a: compute(m, apply, a.get(0), *a.values[1:], kind=kind)


def _parse_int(data: Any, radix: Any = MISSING, *_: Any) -> float:
    found = re.match(r"([+-]?)(0[xX])?(.*)", string_of(data).lstrip(BLANKS), re.DOTALL)
    assert found
    base = int32_of(radix) or (16 if found[2] else 10)
    digits = re.match(
        f"[{'0123456789abcdefghijklmnopqrstuvwxyz'[: max(base, 2)]}]+",
        found[3].lower() if base == 16 or not found[2] else "0",
    )
    if not digits or not 2 <= base <= 36:
        return NAN
    if len(digits[0]) > 15:
        raise NotKnown
    return int(found[1] + digits[0], base)


def _parse_float(data: Any, *_: Any) -> float:
    found = re.match(DECIMAL, string_of(data).lstrip(BLANKS))
    return float(found[0]) if found else NAN


def _rounding(function: Callable[[float], float]) -> Callable[..., float]:
    def rounded(data: Any, *_: Any) -> float:
        number = number_of(data)
        return math.copysign(function(number), number) if math.isfinite(number) else number

    return rounded


def _extreme(pick: Callable[..., float], empty: float, m: Machine, a: Arguments) -> Value:
    def apply(values: list[Any]) -> float:
        numbers = list(map(number_of, values))
        return NAN if any(map(math.isnan, numbers)) else pick(numbers, default=empty)

    return compute(m, apply, List(a.values), kind="number")


def _to_fixed(number: Any, digits: Any = 0, *_: Any) -> str:
    from decimal import ROUND_HALF_UP, Decimal  # slow to load

    if not is_number(number) or not abs(number) < 1e15 or not 0 <= integer_of(digits) <= 10:
        raise NotKnown
    return format(Decimal(number or 0).quantize(Decimal(10) ** -integer_of(digits), ROUND_HALF_UP), "f")


def _in_base(number: Any, radix: Any = 10, *_: Any) -> str:
    if radix in (10, MISSING):
        return string_of(number)
    if type(number) is not int or radix not in (2, 8, 16):
        raise NotKnown
    return format(number, {2: "b", 8: "o", 16: "x"}[radix])


def _escaped(safe: str, data: Any, *_: Any) -> str:
    from urllib.parse import quote  # slow to load

    try:
        return quote(string_of(data), safe=safe)
    except UnicodeError:
        raise NotKnown from None


def _unescaped(m: Machine, a: Arguments) -> Value:
    from urllib.parse import unquote  # slow to load

    known = constant(m.look(a.get(0)))
    if known and not re.search(r"%(?![0-7][0-9a-fA-F])", string_of(known.value)):
        return Const(unquote(string_of(known.value)), None, known.sources)
    m.risk()
    return m.derive(a.get(0), kind="string")


_NUMERIC: dict[str, Callable[..., float]] = {
    "parseInt Number.parseInt": _parse_int,
    "parseFloat Number.parseFloat": _parse_float,
    "Math.floor": _rounding(math.floor),
    "Math.ceil": _rounding(math.ceil),
    "Math.trunc": _rounding(math.trunc),
    "Math.round": _rounding(lambda number: math.floor(number) + (number - math.floor(number) >= 0.5)),
    "Math.abs": lambda data, *_: abs(number_of(data)),
    "Math.sqrt": lambda data, *_: math.sqrt(number_of(data)) if number_of(data) >= 0 else NAN,
}
_PREDICATES: dict[str, Callable[..., bool]] = {
    "isNaN": lambda data, *_: math.isnan(number_of(data)),
    "isFinite": lambda data, *_: math.isfinite(number_of(data)),
    "Number.isNaN": lambda data, *_: is_number(data) and math.isnan(data),
    "Number.isFinite": lambda data, *_: is_number(data) and math.isfinite(data),
    "Number.isInteger": lambda data, *_: is_number(data) and float(data).is_integer(),
    "Number.isSafeInteger": lambda data, *_: type(data) is int,
}
for _names, _number in _NUMERIC.items():
    LIBRARY.define(_names, _computed(_number, "number"))
for _names, _predicate in _PREDICATES.items():
    LIBRARY.define(_names, _computed(_predicate, "boolean"))
LIBRARY.define("Number", lambda m, a: to_number(m, a.span, a.get(0, default=ZERO)))
LIBRARY.define("Boolean", lambda m, a: m.choose(a.get(0), TRUE, FALSE))
LIBRARY.define("Math.max", partial(_extreme, max, -math.inf))
LIBRARY.define("Math.min", partial(_extreme, min, math.inf))
LIBRARY.define("Math.pow", lambda m, a: calculate("**", m, a.span, a.get(0), a.get(1)))
LIBRARY.define("encodeURIComponent", _computed(partial(_escaped, "!'()*"), "string"))
LIBRARY.define("encodeURI", _computed(partial(_escaped, "!'()*;/?:@&=+$,#"), "string"))
LIBRARY.define("decodeURIComponent", _unescaped)
LIBRARY.define("Date", lambda m, a: some_object(m.derive(*a.values).sources | _CLOCK))
LIBRARY.define("Date.now Math.random performance.now", lambda m, a: Unknown(_CLOCK, "number", truthy=True))
METHODS["number"] |= {
    "toFixed": lambda m, number, a: compute(m, _to_fixed, number, *a.values, kind="string"),
    "toString": lambda m, number, a: compute(m, _in_base, number, *a.values, kind="string"),
}


def define_constants(values: dict[str, Value]) -> None:
    for name, value in values.items():
        LIBRARY.attributes[name] = partial(lambda fixed, m, span: fixed, value)


define_constants(
    {
        **dict.fromkeys(("NaN", "Number.NaN"), Const(NAN)),
        **dict.fromkeys(("Infinity", "Number.POSITIVE_INFINITY"), Const(math.inf)),
        **dict.fromkeys(("global", "globalThis"), External("")),
        "Number.MAX_SAFE_INTEGER": Const(MAX_SAFE_INTEGER),
        "Math.PI": Const(math.pi),
    }
)
