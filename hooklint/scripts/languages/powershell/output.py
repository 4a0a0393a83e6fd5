"""PowerShell's six streams of objects, and how the host prints them."""

from __future__ import annotations

from collections.abc import Callable

from hooklint.core.source import Span
from hooklint.scripts.domain.choices import choice, consequences
from hooklint.scripts.domain.effects import Piped, StrayOutput
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.process import NOWHERE
from hooklint.scripts.domain.values import (
    EMPTY,
    NEWLINE,
    Cell,
    Choice,
    Const,
    External,
    Input,
    Json,
    List,
    Object,
    Question,
    Sample,
    Unknown,
    Value,
    concat,
    has_words,
    known_text,
    wording,
)
from hooklint.scripts.interpreter.comparisons import is_payload
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import freeze, is_present
from hooklint.scripts.interpreter.operations import joined_lists, to_text
from hooklint.scripts.interpreter.streams import write, write_to
from hooklint.scripts.ir import Node
from hooklint.scripts.languages.powershell.conversions import items_of, may_be_many
from hooklint.scripts.languages.powershell.runtime import (
    BUILDER,
    ERROR,
    FILE,
    TABLES,
    VOID,
    Collector,
    each_arm,
    is_null,
    is_void,
    kind_of,
    powershell,
)

SUCCESS, ERRORS, WARNINGS, VERBOSE, DEBUG, INFORMATION = range(1, 7)
HOST = External("host")  # the sink of a stream that is merged into an output which nothing captures
SEVERAL = Const(True)  # a list that is filled with this has more than one item
_ONE_OR_MORE = Const(True, None, frozenset([Tag.GUESSED]))
INDEX = Const("0")  # stands for a number that is sure to be printed
DISCARD = "discard it, with `$null = ...` or `| Out-Null`"


class routed:
    """Sends streams elsewhere for the length of a `with` block."""

    def __init__(self, m: Machine, sinks: dict[int, Value]) -> None:
        self.state = powershell(m)
        self.outer = self.state.sinks
        self.state.sinks = self.outer | sinks

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self.state.sinks = self.outer


def sink_of(m: Machine, stream: int) -> Value:
    return powershell(m).sinks.get(stream, HOST)


def collect(m: Machine, action: Callable[[], object]) -> Value:
    """What `action` writes: void, one object, or a list of them."""
    collector = Collector(m.context.loops)
    with routed(m, {SUCCESS: collector}):
        action()
    return m.state.take(collector.content)


def unwrapped(m: Machine, written: Value) -> Value:
    """The value that an assignment gets from these objects."""

    def convert(content: Value) -> Value:
        if type(content) is not List:
            return content
        if content.filled is SEVERAL:
            return content
        if content.filled is not None:
            return m.choose(content.filled, List(content.items, _ONE_OR_MORE), VOID)
        return content if len(content.items) > 1 else content.items[0] if content.items else VOID

    return _void_first(m, each_arm(m, written, convert))


def _void_first(m: Machine, value: Value) -> Value:
    """Makes it one question whether there is a value at all, so that a test of the result settles that."""
    if type(value) is not Choice or not any(type(arm) is Choice for _, arm in value.arms):
        return value
    is_there = is_present(m, value)
    if_there, if_void = consequences(is_there, m.state.facts)
    present = _without_void(value)
    if if_there is None or if_void is None or present is None:
        return value
    return choice(Question([if_there, if_void]), [(1, present), (2, VOID)], is_there.sources)


def _without_void(value: Value) -> Value | None:
    if type(value) is not Choice:
        return None if is_void(value) else value
    arms = [(mask, kept) for mask, arm in value.arms if (kept := _without_void(arm))]
    return choice(value.question, arms, value.sources) if arms else None


def may_be_one(items: List) -> bool:
    """Whether these are a pipeline's results, which are no array if there is only one."""
    return items.filled is not None and Tag.GUESSED in items.filled.sources


def captured(m: Machine, span: Span, body: Node) -> Value:
    return unwrapped(m, collect(m, lambda: m.run(body)))


def captured_array(m: Machine, span: Span, body: Node) -> Value:
    return each_arm(m, collect(m, lambda: m.run(body)), lambda each: written_items(m, each))


def written_items(m: Machine, written: Value) -> List:
    """A list that can grow is one object here, since it would have been taken apart when it was written."""
    return List([written]) if type(written) is Cell else items_of(m, written)


def emit_result(m: Machine, span: Span, value: Value) -> Value:
    emit(m, value, span)
    return VOID


def emit(m: Machine, value: Value, span: Span, stream: int = SUCCESS) -> None:
    """Writes a value, an array item by item."""
    sink = sink_of(m, stream)
    if is_void(value) or sink is NOWHERE or not m.state.alive:
        return
    if type(sink) is Collector:
        m.note(Piped(span))
        m.grow(sink.content, lambda earlier: _appended(m, earlier, value, m.context.loops > sink.loops))
        return
    text = shown(m, value, span)
    if sink is not HOST:
        write_to(m, sink, text, span)
    elif known_text(text) != "":
        if any(_is_by_product(m.look(leaf)) for leaf in m.leaves(value)):
            m.note(StrayOutput(span, DISCARD))
        write(m, 1, text, span)


def _is_by_product(content: Value) -> bool:
    """What a command such as `New-Item`, or a method such as `Add`, gives besides doing its work."""
    is_computed = type(content) is Const and type(content.value) in (int, bool) and content.span is None
    return is_computed or kind_of(content) in (FILE, BUILDER) or (type(content) is Sample and content.text is INDEX)


def _appended(m: Machine, earlier: Value, value: Value, in_loop: bool) -> Value:
    """One object stands alone, so that it merges as a choice. In a loop it takes a list, which can be widened."""

    def first(new: Value) -> Value:
        content = m.look(new)
        return items_of(m, new) if type(content) is List or (in_loop and not is_void(content)) else new

    def longer(old: Value) -> Value:
        if is_void(old):
            return each_arm(m, value, first)
        return joined_lists(m, written_items(m, old), items_of(m, value))

    return each_arm(m, earlier, longer)


def shown(m: Machine, value: Value, span: Span) -> Value:
    """The lines that the host, a file or `Out-String` makes of a value."""

    def lines(content: Value) -> Value:
        if is_null(content):
            return Const("", None, content.sources)
        if type(content) is List:
            text = concat([shown(m, item, span) for item in content.items])
            if content.filled is None or is_payload(text):
                return text
            return m.choose(content.filled, Sample(text) if has_words(wording(text)) else m.derive(text), EMPTY)
        if may_be_many(content):
            return content
        if type(content) is Object and kind_of(content) is not ERROR:
            return _table(m, content, span)
        if type(content) is Input and content.kind == "object":
            return Json(content, span, is_json=False)
        return concat([to_text(m, content, span), NEWLINE])

    return m.map(value, lines)


def _table(m: Machine, content: Object, span: Span) -> Value:
    if kind_of(content) in (None, *TABLES):
        return Json(freeze(m, content), span, is_json=False)
    return Sample(concat([Const("Name ", span), m.derive(content, kind="string")]))


def tell(m: Machine, stream: int, text: Value, span: Span, label: str = "", end: Value = NEWLINE) -> None:
    """Writes a message. The host prints errors on stderr and all others on stdout, those with a label in colour."""
    if sink_of(m, stream) is not HOST:
        emit(m, text, span, stream)
        return
    colour = Unknown(kind="string") if label and m.host.is_exact else EMPTY
    line = concat([colour, Const(label, span), text, colour, end])
    if stream == ERRORS and ERRORS in powershell(m).sinks:
        m.gap(span, "where a merged error is printed depends on how PowerShell was started")
    write(m, 2 if stream == ERRORS else 1, line, span)


def as_one(m: Machine, value: Value) -> Value:
    """What to write so that the value arrives whole, even if it is an array."""
    return List([value]) if type(m.look(value)) is List else value
