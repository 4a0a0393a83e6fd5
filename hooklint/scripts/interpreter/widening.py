"""Giving up precision, honestly: what stands for the result of code that runs an unknown number of times, or unseen."""

from __future__ import annotations

from hooklint.scripts.domain.choices import has_items, sampled, spread
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    Cell,
    Choice,
    Const,
    Input,
    Json,
    List,
    Object,
    Sample,
    Text,
    Unknown,
    Value,
    concat,
    has_words,
    parts_of,
    wording,
)
from hooklint.scripts.interpreter.machine import Machine


def widened(m: Machine, before: Value, after: Value) -> Value:
    """What a cell may hold after more rounds like the one that took it from `before` to `after`."""
    if after is before:
        return after
    old = m.leaves(before)

    def widen(new: Value) -> Value:
        if any(new is each for each in old):
            return new
        if type(new) is List and type(before) is List and _has_same_slots(before, new):
            return List(widened(m, *pair) for pair in zip(before.items, new.items, strict=True))
        if type(new) is List:
            return sampled([m.map(each, _any_count) for each in dict.fromkeys(new.items)], _may_have_items(m, old, new))
        if type(new) is Object:
            was = before.fields if type(before) is Object else {}
            fields = {name: widened(m, was.get(name, ABSENT), field) for name, field in new.fields.items()}
            return Object(fields, new.keys, new.rest, new.span)
        if type(new) is Text:
            return _longer_text(m, before, new)
        if type(new) is Input:  # a walk down the input, of a depth that we do not know
            return Unknown(new.sources)
        if type(new) is not Const or new.span or not isinstance(new.value, str | int | float):
            return new  # unknown already, or one of the few values that the code spells out
        return _other_constant(old, new)

    return spread(after, widen, m.state.facts) if type(after) is Choice else widen(after)


def _any_count(item: Value) -> Value:
    """A number that a round has worked out stands for those of later rounds."""
    is_count = type(item) is Const and type(item.value) is int and not item.span
    return Unknown(item.sources, "number") if is_count else item


def _has_same_slots(before: List, after: List) -> bool:
    """Only numbers have changed, each in its place."""
    if before.filled is not None or after.filled is not None or len(before.items) != len(after.items):
        return False
    pairs = zip(before.items, after.items, strict=True)
    return all(old is new or (type(old) is Const and type(old.value) is int) for old, new in pairs)


def _may_have_items(m: Machine, old: list[Value], new: List) -> Value:
    has_shrunk = any(type(each) is List and len(each.items) > len(new.items) for each in old)
    return m.derive(new, kind="boolean") if has_shrunk else has_items(new)


def _longer_text(m: Machine, before: Value, text: Text) -> Value:
    """The input, gathered in chunks, is all of the input."""
    parts = text.parts
    if any(type(part) is Json and type(part.value) is Input for part in parts):
        return text
    start = len(parts_of(before))
    start = start if parts[:start] == parts_of(before) else 0
    added = concat(parts[start:])
    return concat([*parts[:start], m.map(added, lambda each: _more_of(m, each))])


def _more_of(m: Machine, text: Value) -> Value:
    words = wording(text).lstrip()
    if not has_words(words) or words.startswith(("{", "[", '"', ",")):  # it may add up to JSON
        return m.choose(text, Unknown(text.sources, "string", truthy=True), EMPTY)
    return m.choose(text, Sample(text), EMPTY)


def _other_constant(old: list[Value], new: Const) -> Value:
    if type(new.value) is bool:
        return new
    if type(new.value) is str:
        return Unknown(new.sources, "string")
    numbers = [each.value for each in old if type(each) is Const and type(each.value) in (int, float)]
    return Unknown(new.sources, "number", truthy=new.value > 0 and all(each < new.value for each in numbers))


def hand_over(m: Machine, value: Value) -> None:
    """Code that we do not run may change an object that it is given."""

    def loosen(content: Value) -> Value:
        if type(content) is List:
            return sampled([*content.items, Unknown()], Unknown(content.sources))
        if type(content) is not Object:
            return content
        fields = {name: _loose(field) for name, field in content.fields.items()}
        return Object(fields, content.keys, Unknown(content.sources), content.span)

    for leaf in m.leaves(value):
        if type(leaf) is Cell:
            m.set(leaf, m.map(leaf, loosen))


def _loose(field: Value) -> Value:
    return field if Tag.CODE in field.sources else Unknown(field.sources)
