"""Reading the parts of a partly known value: `.key`, `.[from:to]` and `.[]`."""

from __future__ import annotations

from collections.abc import Sequence

from hooklint.core.source import Span
from hooklint.scripts.domain.choices import one_of
from hooklint.scripts.domain.values import (
    ABSENT,
    FALSE,
    TRUE,
    Const,
    Input,
    List,
    Object,
    Unknown,
    Value,
    known_text,
)
from hooklint.scripts.interpreter.environment import variable
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import input_field, with_key
from hooklint.scripts.languages.jq.kinds import bare, for_each_arm, kind, may_be_null
from hooklint.scripts.languages.jq.streams import NO_OUTPUT, Output, Stream, failure, one

ENVIRONMENT = Unknown(kind="object", truthy=True)


def index(m: Machine, holder: Value, key: Value, span: Span) -> Stream:
    name, holder_kind, key_kind = known_text(key), kind(holder), kind(key)
    if holder is ENVIRONMENT and name is not None:
        return one(m.map(variable(m, name, span), bare))
    if holder_kind == "null" and key_kind in ("string", "number"):
        return one(Const(None, None, holder.sources | key.sources))
    if type(holder) is Object and name is not None:
        if name not in holder.fields and holder.rest:
            return for_each_arm(
                m, [holder.rest], lambda rest: one(index(m, rest[0], key, span).only or m.derive(*rest))
            )
        return one(holder.fields.get(name, Const(None, None, key.sources)))
    if type(holder) is List and holder.filled is None and type(key) is Const and type(key.value) is int:
        is_inside = -len(holder.items) <= key.value < len(holder.items)
        return one(holder.items[key.value] if is_inside else Const(None, None, holder.sources))
    fits = (holder_kind, key_kind) in (("object", "string"), ("array", "number"))
    if type(holder) is Input and name is not None:
        return one(input_field(m, holder, key, span), None if fits else holder.sources)
    is_sure = holder_kind and key_kind in ("string", "number", "boolean", "null")
    if is_sure and not fits and not may_be_null(holder) and not may_be_null(key):
        return failure(span)
    result = with_key(m, holder, key, m.derive(holder, key), span)
    return one(result, None if fits else result.sources)


def sliced(m: Machine, holder: Value, start: Value, end: Value, span: Span) -> Stream:
    bounds = [each.value or 0 if kind(each) == "number" else None for each in (start, end) if type(each) is Const]
    is_plain = len(bounds) == 2 and {kind(start), kind(end)} <= {"null", "number"} and float not in map(type, bounds)
    text = known_text(holder)
    if kind(holder) == "null":
        return one(holder)
    if kind(holder) in ("boolean", "number", "object") and not may_be_null(holder):
        return failure(span)
    if is_plain and all(bound is None or type(bound) is int for bound in bounds):
        if text is not None:
            return one(Const(text[slice(*bounds)], None, holder.sources))
        if type(holder) is List and holder.filled is None:
            return one(List(holder.items[slice(*bounds)]))
    result = m.derive(holder, start, end, kind=kind(holder))
    return one(result, None if is_plain and kind(holder) in ("string", "array") else result.sources)


def iterate(m: Machine, holder: Value, span: Span) -> Stream:
    if type(holder) is List:
        if holder.filled is None:
            return Stream([Output(item) for item in holder.items])
        return Stream([Output(one_of(holder.items or [m.derive(holder)]), m.truth(holder.filled), is_many=True)])
    if type(holder) is Object and not holder.rest:
        present = [
            (field, m.map(field, lambda each: FALSE if each is ABSENT else TRUE)) for field in holder.fields.values()
        ]
        return Stream([Output(field, when) for field, when in present])
    is_container = kind(holder) in ("array", "object")
    if kind(holder) and not is_container:
        return failure(span)
    sample = Output(m.derive(holder), m.truth(m.derive(holder)), is_many=True)
    return Stream([sample], doubt=None if is_container else holder.sources)


def access(m: Machine, holder: Value, keys: Sequence[Value], span: Span, is_optional: bool = False) -> Stream:
    def read(values: list[Value]) -> Stream:
        if len(keys) == 2:
            stream = sliced(m, values[0], values[1], values[2], span)
        else:
            stream = index(m, values[0], values[1], span) if keys else iterate(m, values[0], span)
        if not is_optional:
            return stream
        if stream.stop is not ABSENT:
            return NO_OUTPUT
        if stream.doubt is None or not keys or type(values[0]) is Input:
            return Stream(stream.outputs)
        return Stream([Output(stream.outputs[0].value, m.truth(Unknown(stream.doubt)))])

    return for_each_arm(m, [holder, *keys], read)
