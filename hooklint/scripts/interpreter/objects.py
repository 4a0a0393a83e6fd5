"""Reading and changing objects and lists."""

from __future__ import annotations

from collections.abc import Callable

from hooklint.core.source import Span
from hooklint.scripts.domain.choices import MAX_SAMPLES, has_items, one_of, sampled, spread
from hooklint.scripts.domain.effects import Comparison, KeyChange, KeyRead
from hooklint.scripts.domain.origins import Read, Tag, reads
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
    Input,
    Json,
    List,
    Object,
    Text,
    Unknown,
    Value,
    Variable,
    constant,
    known_text,
)
from hooklint.scripts.interpreter.machine import Machine, Thunk
from hooklint.scripts.interpreter.renewal import another

CLASS = "__class__"
_MAX_KEYS = 24


def member(m: Machine, holder: Value, key: Value, span: Span) -> Value:
    if type(key) is not Const:
        key = m.look(key)
    elif type(holder) is not Choice and type(holder) is not Cell:
        return _member(m, holder, holder, key, span)
    if type(key) is Choice and key.size <= _MAX_KEYS:
        return m.map(key, lambda each: member(m, holder, each, each_span(each, span)))
    if type(holder) is Choice and holder.has_cells:  # a method is bound to one of the objects, not to the choice
        return spread(holder, lambda each: member(m, each, key, span), m.state.facts)
    return m.map(holder, lambda content: _member(m, holder, content, key, span))


def _member(m: Machine, holder: Value, content: Value, key: Value, span: Span) -> Value:
    return with_key(m, content, key, m.language.member(m, holder, content, key, span), span)


def with_key(m: Machine, content: Value, key: Value, found: Value, span: Span) -> Value:
    """A field of unknown data remembers its name. An input that we have lost track of most likely names its event."""
    if (
        type(content) in (Unknown, Variable)
        and type(found) is Unknown
        and found is not content
        and (name := known_text(key))
    ):
        m.note(KeyRead(span, content.sources, name))
        found.sources |= {Read("key", (name,), span)}
        if name == "hook_event_name" and Tag.PAYLOAD in content.sources and not reads(content.sources, "file"):
            return m.presume(("event", content), Const(m.host.event.name, None, found.sources), found)
    return found


def note_change(m: Machine, holder: Value, key: Value | None = None) -> None:
    """Unknown data has no cell to change, but a rule may ask which of its fields were."""
    for leaf in m.leaves(holder):
        if type(leaf) is Unknown and reads(leaf.sources, "file"):
            outer = [read.name[0] for read in reads(leaf.sources, "key")]
            name = known_text(key) if key else None
            m.note(KeyChange(m.host.hook.words[0].whole, leaf.sources, [*outer, name] if name else outer))


def fill_absent(m: Machine, value: Value, default: Thunk) -> Value:
    def fill(each: Value) -> Value:
        return default() if each is ABSENT else each

    return spread(value, fill, m.state.facts) if type(value) is Choice else fill(value)


def each_span(key: Value, otherwise: Span) -> Span:
    return getattr(key, "span", None) or otherwise


def field_of(m: Machine, content: Object, key: Value, span: Span) -> Value:
    """An object's own field; absent if it has none."""
    known = constant(key)
    if known is None:
        return _some_field(m, content, key, span)
    if (name := str(known.value)) in content.fields:
        return content.fields[name]
    if content.rest:
        return member(m, content.rest, key, span)
    return Const(MISSING, None, key.sources) if key.sources else ABSENT


def _some_field(m: Machine, content: Object, key: Value, span: Span) -> Value:
    fields = {name: value for name, value in content.fields.items() if name != CLASS}
    if content.rest or not fields or len(fields) > MAX_SAMPLES:
        return m.derive(content, key, *fields.values())
    if type(key) is not Input or not key.question:
        return m.choose(m.derive(key), one_of(list(fields.values())), ABSENT)
    for name, value in fields.items():  # a table of handlers by tool
        if type(value) is Closure and name in content.keys:
            m.note(Comparison(span, "equals", key, Const(name, content.keys[name])))
    arms = [(key.question.bit(name), value) for name, value in fields.items()]
    return Choice(key.question, (*arms, (~sum({mask for mask, _ in arms}), ABSENT)), key.sources)


def item_of(m: Machine, content: List, index: Value, span: Span) -> Value:
    """A negative index counts from the end."""
    position = index.value if type(index) is Const and type(index.value) is int else None
    if position is None or content.filled is not None:
        if not content.items:
            return m.derive(content, index)
        is_another = position != 0 and all(type(item) is Unknown for item in content.items)
        item = one_of(content.items)
        return m.choose(has_items(content), another(m, item) if is_another else item, ABSENT)
    if -len(content.items) <= position < len(content.items):
        return content.items[position]
    if not any(read.name == ("*",) for read in reads(content.sources, "argument")):
        return ABSENT
    sources = m.host.note_read(Read("argument", ("1",), span), m.state.facts)
    if m.host.world.gives_arguments:
        return Unknown(sources | {Tag.EVENT_DATA}, "string")
    return Const(MISSING, None, sources)


def input_field(m: Machine, content: Input, key: Value, span: Span) -> Value:
    name = known_text(key)
    if name is None or content.kind not in (None, "object"):
        return m.derive(content, key)
    return m.host.input((*content.path, name), each_span(key, span), m.state.facts)


def is_never_sent(value: Value) -> bool:
    """An input field that is there only in an unusual run."""
    return type(value) is Input and value.ask().unusual


def argument_list(m: Machine, before: list[Value], span: Span) -> Value:
    """The program's arguments. Its sources mark every read past their end."""

    def listed(given: Value) -> Value:
        if type(given) is not List:
            return given
        made = List([*before, *given.items], given.filled and (TRUE if before else given.filled))
        if m.process.parent and m.process.parent.in_command:
            made.sources |= {Tag.ARGUMENTS if given.items else Read("argument", ("*",), span)}
        return made

    return m.map(m.process.arguments, listed)


def update(m: Machine, holder: Value, change: Callable[[Value], Value]) -> None:
    """Replaces the content of a mutable object."""

    def apply(cell: Value) -> Value:
        if type(cell) is Cell:
            m.set(cell, m.map(cell, change))
        return ABSENT

    m.each(holder, apply)


def with_member(m: Machine, content: Value, key: Value, value: Value, span: Span) -> Value:
    """The content with one field or item replaced."""
    known = constant(key)
    if type(content) is List:
        return _with_item(m, content, known, value)
    if type(content) is Input and known:
        return Object({str(known.value): value}, {str(known.value): span}, content)
    if type(content) is not Object:
        return content if type(content) is Const else m.derive(content, value)
    if known:
        return content.with_field(str(known.value), value, span)
    if value is ABSENT:
        return m.derive(content, kind="object")
    is_from_data = isinstance(key, Unknown) and not reads(key.sources, "input")
    fields = _under(m, content.fields, m.derive(key, value)) if is_from_data else content.fields
    return Object(fields, content.keys, m.derive(key, value, content.rest or ABSENT), content.span)


def _under(m: Machine, fields: dict[str, Value], more: Value | None) -> dict[str, Value]:
    """The fields once unknown ones are laid over them. The input has none of an author's own names."""
    if more is None or type(more) is Input:
        return fields

    def covered(field: Value) -> Value:
        is_data = Tag.CODE not in field.sources
        return m.choose(Unknown(more.sources - {Tag.EVENT_DATA}), m.derive(more), field) if is_data else field

    return {name: field if name == CLASS else covered(field) for name, field in fields.items()}


def _with_item(m: Machine, content: List, index: Const | None, value: Value) -> Value:
    items = list(content.items)
    if index and type(index.value) is int and content.filled is None and -len(items) <= index.value <= len(items):
        position = index.value % len(items) if index.value < 0 else index.value
        items[position : position + 1] = [value]
        return List(items)
    return sampled([*items, value], TRUE)


def combine(m: Machine, base: Value, extra: Value) -> Value:
    """The fields of `extra` laid over those of `base`."""

    def both(first: Value, second: Value) -> Value:
        if type(second) is Const:
            return first
        left = first if type(first) is Object else Object({}, None, None if type(first) is Const else first)
        if type(second) is not Object:
            return Object(_under(m, left.fields, second), left.keys, second, left.span)
        below = _under(m, left.fields, second.rest)
        fields = below | {name: _over(m, below.get(name), value) for name, value in second.fields.items()}
        return Object(fields, left.keys | second.keys, second.rest or left.rest, left.span or second.span)

    return m.map(base, lambda first: m.map(extra, lambda second: both(first, second)))


def _over(m: Machine, old: Value | None, new: Value) -> Value:
    return fill_absent(m, new, lambda: old) if old and type(new) is Choice else new


def elements(m: Machine, value: Value) -> List:
    """What a loop over the value gets."""
    content = m.look(value)
    if type(content) is List:
        return content
    if type(content) is not Choice:
        return m.language.elements(m, content)
    lists = [elements(m, leaf) for leaf in m.leaves(content)]
    return sampled(list(dict.fromkeys(item for each in lists for item in each.items)), m.truth(length(m, content)))


def length(m: Machine, value: Value) -> Value:
    def measure(content: Value) -> Value:
        if (text := known_text(content)) is not None:
            return Const(len(text), None, content.sources)
        if type(content) is Const:
            return ZERO
        filled = content
        if type(content) is List:
            if content.filled is None:
                return Const(len(content.items), None, content.sources)
            filled = content.filled
        elif type(content) is Object:
            present = [is_present(m, field) for name, field in content.fields.items() if name != CLASS]
            if not content.rest and all(type(each) is Const for each in present):
                return Const(present.count(TRUE))
            filled = m.any_of([*present, content.rest or FALSE])
        return m.choose(filled, Unknown(content.sources - {Tag.CODE}, "number", truthy=True), ZERO)

    return m.map(value, measure)


def is_present(m: Machine, field: Value) -> Value:
    def test(each: Value) -> Value:
        return FALSE if type(each) is Const and each.value is MISSING else TRUE

    return spread(field, test, m.state.facts) if type(field) is Choice else test(field)


def freeze(m: Machine, value: Value, depth: int = 8) -> Value:
    """The value as it is now, with no mutable part left."""

    def copy(content: Value) -> Value:
        m.steps += 1
        if type(content) is List and depth:
            return List([freeze(m, item, depth - 1) for item in content.items], content.filled)
        if type(content) is Object and depth:
            fields = {name: freeze(m, field, depth - 1) for name, field in content.fields.items() if name != CLASS}
            return Object(fields, content.keys, content.rest, content.span)
        return content if isinstance(content, Const | Unknown | Json | Text) else Unknown(content.sources)

    return m.map(value, copy)
