"""The kinds of partly known values, and the way between them and known JSON."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod

from hooklint.scripts.domain.origins import NOTHING, Sources
from hooklint.scripts.domain.values import (
    MISSING,
    TRUE,
    Choice,
    Const,
    Json,
    List,
    Object,
    Text,
    Unknown,
    Value,
)
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.languages.jq import data
from hooklint.scripts.languages.jq.data import Data
from hooklint.scripts.languages.jq.streams import Stream, merged
from hooklint.scripts.library.known import plain

_MAX_COMBINATIONS = 64


def kind(value: Value) -> str | None:
    """What `may_be_null` has this kind only when it is there."""
    if type(value) is Const:
        return "null" if value.value is MISSING else data.kind_of(value.value)
    if isinstance(value, Unknown):
        return "number" if value.kind == "integer" else value.kind
    return {Text: "string", Json: "string", List: "array", Object: "object"}.get(type(value))


def may_be_null(value: Value) -> bool:
    """A field of the input or a variable of the environment, of which the analysis only asks whether it is set."""
    if not isinstance(value, Unknown) or value.truthy:
        return False
    return type(value) is not Unknown or value.kind is None


def as_string(m: Machine, text: Value) -> Value:
    """Text from the shell is a string, even when it is empty."""
    return m.map(text, lambda each: Text((each,)) if isinstance(each, Unknown) else each)


def is_true(m: Machine, value: Value) -> Value:
    def test(each: Value) -> Value:
        if type(each) is Const:
            return Const(kind(each) != "null" and each.value is not False, None, each.sources)
        return m.truth(each) if may_be_null(each) or kind(each) in ("boolean", None) else TRUE

    return m.map(value, test)


def known(m: Machine, value: Value) -> Data:
    """Raises NotKnown."""
    return _without_missing(plain(m, value))


def _without_missing(content: Data) -> Data:
    if isinstance(content, dict):
        return {name: _without_missing(field) for name, field in content.items()}
    if isinstance(content, list):
        return [_without_missing(item) for item in content]
    return None if content is MISSING else content


def lifted(content: Data, sources: Sources = NOTHING) -> Value:
    if isinstance(content, dict):
        return Object({name: lifted(field, sources) for name, field in content.items()})
    if isinstance(content, list):
        return List(lifted(item, sources) for item in content)
    return Const(content, None, sources)


def for_each_arm(m: Machine, values: Sequence[Value], action: Callable[[list[Value]], Stream]) -> Stream:
    """`action` gets no choices, and must not branch."""
    values = [m.look(value) for value in values]
    if prod(value.size for value in values) > _MAX_COMBINATIONS:
        values = [m.derive(value) if type(value) is Choice else value for value in values]

    def spread(arms: list[Value]) -> Value:
        if len(arms) == len(values):
            return action(arms)
        return m.map(values[len(arms)], lambda arm: spread([*arms, arm]))

    return merged(m, spread([]))


def bare(value: Value) -> Value:
    """As the machine's tests want it: null for what is absent, and without the wrapping of `as_string`."""
    if type(value) is Const and value.value is MISSING:
        return Const(None, None, value.sources)
    return value.parts[0] if type(value) is Text and len(value.parts) == 1 else value
