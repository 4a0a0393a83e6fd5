"""Reading and changing objects, lists and modules."""

from __future__ import annotations

import posixpath
from collections.abc import Callable

from hooklint.core.source import Span
from hooklint.scripts.domain.choices import MAX_SAMPLES, one_of
from hooklint.scripts.domain.process import Closure, Namespace, Stream
from hooklint.scripts.domain.state import Ending
from hooklint.scripts.domain.trace import Comparison
from hooklint.scripts.domain.values import (
    ABSENT,
    ARGUMENTS,
    EVENT_DATA,
    FALSE,
    MISSING,
    TRUE,
    ZERO,
    Cell,
    Choice,
    Const,
    External,
    Input,
    Json,
    List,
    Object,
    Question,
    Read,
    Unknown,
    Value,
    Variable,
    constant,
    known_text,
    reads,
    unknown_module,
)
from hooklint.scripts.interpreter.machine import Machine, Thunk

CLASS = "__class__"


def member(m: Machine, holder: Value, key: Value, span: Span) -> Value:
    if type(key) is not Const:
        key = m.look(key)
    elif type(holder) is not Choice and type(holder) is not Cell:
        return _member(m, holder, holder, key, span)
    if type(key) is Choice and type(holder) is Input and not holder.path and m.loops:
        return m.derive(holder, key)  # the steps of a dotted path: only the first is a field of the input
    if type(key) is Choice and key.size <= 12:
        return m.map(key, lambda each: member(m, holder, each, each_span(each, span)))
    return m.map(holder, lambda content: _member(m, holder, content, key, span))


def fill_absent(m: Machine, value: Value, default: Thunk) -> Value:
    """A value that may be a mutable object stays as it is, since mapping would copy that."""
    if any(type(leaf) is Cell for leaf in m.leaves(value)):
        return value
    return m.map(value, lambda each: default() if each is ABSENT else each)


def each_span(key: Value, otherwise: Span) -> Span:
    return getattr(key, "span", None) or otherwise


def _member(m: Machine, holder: Value, content: Value, key: Value, span: Span) -> Value:
    if type(content) is External:
        return _attribute(m, content, key, span)
    if type(content) is Object:
        return _field(m, holder, content, key, span)
    known = constant(key)
    name = known.value if known else None
    if type(content) is Namespace and isinstance(name, str):
        cell = content.find(name)
        if cell is None and (exports := content.find("module")):
            return member(m, member(m, m.state.get(exports), Const("exports"), span), key, span)
        found = m.state.get(cell) if cell else unknown_module()
        takes_class = type(found) is Closure and found.function.binds_self and content.bases is not None
        return _bound(m, found, content, span) if takes_class else found
    if name == "length":
        return length(m, content)
    if type(content) is Input and isinstance(name, str) and content.kind in (None, "object"):
        return m.host.input((*content.path, name), each_span(key, span), m.state.facts)
    if type(content) is List:
        if content.filled is None and type(name) is int:
            return (
                content.items[name] if -len(content.items) <= name < len(content.items) else _beyond(m, content, span)
            )
        return one_of(content.items) if content.items and not isinstance(name, str) else m.derive(content, key)
    if (text := known_text(content)) is not None and name in _PATH_PARTS:
        return _path_part(text, name, content)
    if type(content) is Const and (name == "value" or content.value is MISSING):
        return content if name == "value" else Const(MISSING, None, content.sources)
    if name in ("value", "href", "pathname") and m.process.language != "jq" and type(content) is not Unknown:
        return content
    return m.derive(content, key)


_PATH_PARTS = ("parent", "parents", "name", "stem", "suffix", "href", "pathname")


def _path_part(text: str, name: str, path: Value) -> Value:
    """Paths and URLs are modelled as their text."""
    base = posixpath.basename(text)
    if name == "parents":
        steps = text.split("/")
        return List(Const("/".join(steps[:end]) or "/", None, path.sources) for end in range(len(steps) - 1, 0, -1))
    stem, suffix = posixpath.splitext(base)
    parts = {"parent": posixpath.dirname(text) or ".", "name": base, "stem": stem, "suffix": suffix, "href": text}
    return Const(parts.get(name, text.removeprefix("file://")), None, path.sources)


def argument_list(m: Machine, before: list[Value], span: Span) -> Value:
    """The program's arguments. Its sources mark every read past their end."""
    given = m.look(m.process.arguments)
    assert isinstance(given, List)
    made = List([*before, *given.items], given.filled)
    if m.process.parent and m.process.parent.in_command:
        made.sources |= {ARGUMENTS if given.items else Read("argument", ("*",), span)}
    return made


def _beyond(m: Machine, items: List, span: Span) -> Value:
    if any(read.name == ("*",) for read in reads(items.sources, "argument")):
        sources = m.host.note_read(Read("argument", ("1",), span), m.state.facts)
        return Unknown(sources | {EVENT_DATA}, "string") if m.host.gives_arguments else Const(MISSING, None, sources)
    return ABSENT


def _attribute(m: Machine, external: External, key: Value, span: Span) -> Value:
    name = known_text(key)
    attributes = m.process.library.attributes
    if external.name in ("os.environ", "process.env"):
        return m.variable(name, each_span(key, span)) if name else _some_variable(key)
    if name is None:
        return m.derive(key)
    dotted = f"{external.name}.{name}" if external.name else name
    if name == "stdin":
        m.process.stdin_span = span
    if dotted in m.process.patched:
        return m.state.get(m.process.patched[dotted])
    return attributes[dotted](m, span) if dotted in attributes else External(dotted, external.detail)


def _some_variable(key: Value) -> Value:
    value = Variable(key.sources, "string")
    value.question = Question(unusual=True)
    return value


def _field(m: Machine, holder: Value, content: Object, key: Value, span: Span) -> Value:
    known = constant(key)
    if known is None:
        options = [value for name, value in content.fields.items() if name != CLASS]
        if content.rest or not options or len(options) > MAX_SAMPLES:
            return m.derive(content, key)
        if type(key) is Input and key.question:  # a table of handlers by tool
            for name, value in content.fields.items():
                if type(value) is Closure and name in content.keys:
                    m.trace.comparisons.append(Comparison("equals", key, Const(name, content.keys[name]), span))
            masks = [key.question.bit(name) for name in content.fields if name != CLASS]
            return Choice(key.question, (*zip(masks, options, strict=True), (~sum(set(masks)), ABSENT)), key.sources)
        return m.choose(m.derive(key), one_of(options), ABSENT)
    name = str(known.value)
    kind = content.fields.get(CLASS)
    if name == "__dict__":
        return Object({key: value for key, value in content.fields.items() if key != CLASS}, content.keys, None, span)
    if name in content.fields:
        found = content.fields[name]
        return _bound(m, found, holder, span) if m.process.language == "javascript" else found
    if isinstance(kind, Namespace) and (cell := kind.find(name)):
        return _bound(m, m.state.get(cell), holder, span)
    if content.rest:
        return member(m, content.rest, key, span)
    return Unknown(content.sources) if kind else Const(MISSING, None, key.sources) if key.sources else ABSENT


def _bound(m: Machine, found: Value, this: Value, span: Span) -> Value:
    if type(found) is not Closure or not found.function.binds_self:
        return found
    bound = Closure(found.function, found.scope, this)
    if found.function.is_property and type(this) is not Choice:
        from hooklint.scripts.interpreter.calls import callback

        return callback(m, bound, span)
    return bound


def update(m: Machine, holder: Value, change: Callable[[Value], Value]) -> None:
    """Replaces the content of a mutable object."""

    def apply(cell: Value) -> Value:
        if type(cell) is Cell:
            m.state.set(cell, m.map(cell, change))
        return ABSENT

    m.each(holder, apply)


def set_member(m: Machine, holder: Value, key: Value, value: Value, span: Span) -> None:
    name = known_text(m.look(key))
    if type(holder) is External:
        if holder.name in ("os.environ", "process.env") and name:
            m.process.environment[name] = Cell(value)
        elif (holder.name, name) == ("process", "exitCode"):
            m.state.set(m.process.status, value)
            m.state.record(Ending("exit", value, span, m.state.cause))
        elif (holder.name, name) == ("sys", "stdout"):
            m.process.streams[1] = m.process.streams[2 if getattr(value, "name", "") == "sys.stderr" else 1]
        elif (holder.name, name) == ("sys", "stdin") and isinstance(stream := getattr(value, "detail", None), Stream):
            m.process.streams[0] = stream
        elif (holder.name, name) == ("sys", "excepthook"):
            m.set_trap("ERR", value)
        elif holder.name == "console" and name:
            m.state.set(m.process.patched.setdefault(f"console.{name}", Cell(External(f"console.{name}"))), value)
    elif type(holder) is Namespace and name:
        m.state.set(holder.scope.names.setdefault(name, Cell(ABSENT)), value)
    elif type(holder) is Input and name:
        m.trace.remark("assigned-input", span, name)
    else:
        update(m, holder, lambda content: with_member(m, content, name, value, each_span(key, span)))


def with_member(m: Machine, content: Value, name: str | None, value: Value, span: Span) -> Value:
    if type(content) is Object:
        if name is None and value is ABSENT:
            return m.derive(content, kind="object")
        if name is None:
            return Object(content.fields, content.keys, m.derive(value, content.rest or ABSENT), content.span)
        return content.with_field(name, value, span)
    if type(content) is List:
        return List([*content.items[:MAX_SAMPLES], value], content.filled or TRUE)
    return Object({name: value}, {name: span}, content) if type(content) is Input and name else content


def combine(m: Machine, base: Value, extra: Value) -> Value:
    """The fields of `extra` laid over those of `base`."""

    def both(first: Value, second: Value) -> Value:
        if type(second) is Const:
            return first
        left = first if type(first) is Object else Object({}, None, None if type(first) is Const else first)
        if type(second) is not Object:
            replaced: dict[str, Value] = {name: m.derive(field, second) for name, field in left.fields.items()}
            return Object(left.fields if type(second) is Input else replaced, left.keys, second, left.span)
        fields = left.fields | {name: _over(m, left.fields.get(name), value) for name, value in second.fields.items()}
        return Object(fields, left.keys | second.keys, second.rest or left.rest, left.span or second.span)

    return m.map(base, lambda first: m.map(extra, lambda second: both(first, second)))


def _over(m: Machine, old: Value | None, new: Value) -> Value:
    return m.map(new, lambda each: old if each is ABSENT else each) if old and type(new) is Choice else new


def elements(m: Machine, value: Value) -> List:
    """What a loop over the value gets."""
    content = m.look(value)
    if type(content) is List:
        return content
    if type(content) is Object and not content.rest:
        return List(Const(name, content.keys.get(name)) for name in content.fields if name != CLASS)
    if type(content) is External and content.name in ("sys.stdin", "process.stdin"):
        return List([m.read_stdin(m.process.stdin_span or m.host.hook.words[0].whole)])
    if type(content) is Choice:
        lists = [elements(m, leaf) for leaf in m.leaves(content) if type(leaf) is not Const]
        samples = list(dict.fromkeys(item for each in lists for item in each.items))[:MAX_SAMPLES]
        return List(samples, m.truth(length(m, content)))
    if type(content) is Const and not content.value:
        return List([])
    return List([m.derive(content)], content if isinstance(content, Unknown) else m.derive(content))


def length(m: Machine, value: Value) -> Value:
    def measure(content: Value) -> Value:
        if (text := known_text(content)) is not None:
            return Const(len(text), None, content.sources)
        if type(content) is List and content.filled is None:
            return Const(len(content.items), None, content.sources)
        if type(content) is Const:
            return ZERO
        filled = content.filled if type(content) is List else content
        if type(content) is Object:
            filled = Unknown(content.sources) if content.fields or content.rest else FALSE
        assert filled is not None
        return m.choose(filled, Unknown(content.sources, "number", truthy=True), ZERO)

    return m.map(value, measure)


def freeze(m: Machine, value: Value, depth: int = 6) -> Value:
    """The value as it is now, with no mutable part left."""

    def copy(content: Value) -> Value:
        m.steps += 1
        if type(content) not in (Object, List):
            return content if isinstance(content, Const | Unknown | Json) or hasattr(content, "parts") else Unknown()
        if not depth:
            return Unknown(content.sources)
        if type(content) is List:
            return List([freeze(m, item, min(depth - 1, 1)) for item in content.items[:8]], content.filled)
        assert type(content) is Object
        fields = {name: freeze(m, field, depth - 1) for name, field in content.fields.items() if name != CLASS}
        return Object(fields, content.keys, content.rest, content.span)

    return m.map(value, copy)
