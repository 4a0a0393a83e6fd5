"""Reading and writing through a process's descriptors."""

from __future__ import annotations

from hooklint.core.source import Span
from hooklint.scripts.domain.effects import FileText, Piped, StderrDiscarded, StdinHoldsProgram, StdinRead, Write
from hooklint.scripts.domain.origins import Sources, Tag
from hooklint.scripts.domain.process import NOWHERE, Stream, StreamKind
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    Choice,
    Const,
    Unknown,
    Value,
    concat,
    identity,
    known_text,
    span_of,
)
from hooklint.scripts.interpreter.machine import Machine

_UNFOLLOWED: Sources = frozenset([Tag.UNFOLLOWED])


def stream_at(m: Machine, descriptor: int) -> Value:
    """A stream, or a choice of them."""
    return m.look(m.process.streams[descriptor])


def streams_at(m: Machine, descriptor: int) -> list[Stream]:
    return [leaf for leaf in m.leaves(stream_at(m, descriptor)) if type(leaf) is Stream]


def may_be(m: Machine, descriptor: int, *kinds: StreamKind) -> bool:
    return any(stream.kind in kinds for stream in streams_at(m, descriptor))


def redirect(m: Machine, descriptor: int, stream: Value) -> None:
    """For the rest of this path, as `exec` does."""
    m.set(m.process.streams[descriptor], stream)


class connected:
    """Lays streams over the process's own for the length of a `with` block."""

    def __init__(self, m: Machine, streams: dict[int, Value]) -> None:
        self.process, self.outer = m.process, m.process.streams
        self.process.streams = self.outer.overlaid(streams)

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self.process.streams = self.outer


def write(m: Machine, descriptor: int, text: Value, span: Span) -> Value:
    return write_to(m, m.get(m.process.streams[descriptor]), text, span)


def write_to(m: Machine, stream: Value, text: Value, span: Span) -> Value:
    if type(stream) is Choice:
        return m.each(stream, lambda each: write_to(m, each, text, span))
    if type(stream) is not Stream:
        m.gap(span, "it is not known where this is written")
    elif stream.kind == "stdout" or stream.kind == "stderr":
        m.state.record(Write(stream.kind, text, stream.joined_at or span, m.state.cause))
        if stream_at(m, 2) is NOWHERE:
            m.note(StderrDiscarded(span))
    elif stream.kind == "pipe":
        m.note(Piped(span))
        m.grow(stream.buffer, lambda earlier: concat([earlier, text]))
    elif stream.kind == "file":
        m.note(FileText(span, stream.path, text))
        if whole := m.written.get(identity(stream.path)):
            m.grow(whole, lambda earlier: concat([earlier, text]) if known_text(earlier) == "" else ABSENT)
    return ABSENT


def peek_stdin(m: Machine) -> Value:
    """What a read would get."""
    return m.map(stream_at(m, 0), lambda stream: m.get(stream.buffer) if type(stream) is Stream else Unknown())


def read_stdin(m: Machine, span: Span, rest: Value = EMPTY, may_be_empty: bool = False) -> Value:
    """Gives all that waits on descriptor 0, and leaves `rest` there."""
    if _held_the_program(m) and known_text(peek_stdin(m)) == "":
        m.note(StdinHoldsProgram(span))
        return EMPTY if m.host.is_exact else Unknown()
    return m.each(stream_at(m, 0), lambda stream: read_from(m, stream, span, rest, may_be_empty))


def _held_the_program(m: Machine) -> bool:
    parent = m.process.parent
    if m.process.invocation.source != "stdin" or parent is None:
        return False
    return may_be(m, 0, "pipe") and stream_at(m, 0) is m.look(parent.streams[0])


def read_from(m: Machine, stream: Value, span: Span, rest: Value = EMPTY, may_be_empty: bool = False) -> Value:
    if type(stream) is not Stream:
        return m.derive(stream, kind="string")
    content = m.get(stream.buffer)
    if stream.kind == "stdin":
        earlier = m.leaves(m.state.get(stream.read_at))
        is_used_up = bool(earlier) and all(map(span_of, earlier))
        m.note(StdinRead(span, span_of(earlier[0]) if is_used_up else None, may_be_empty))
        if rest is EMPTY:
            m.set(stream.read_at, Const("read", span))
        if not m.host.is_exact:  # a second read has its own rule, and the rest is analysed as it was meant
            return content
    if stream.kind != "null":
        m.set(stream.buffer, rest)
    return content


def is_unheard(m: Machine) -> bool:
    """Whether nothing that runs here can reach the client."""
    return m.context.in_background and not any(may_be(m, at, "stdout", "stderr") for at in (1, 2))


def unfollowed(m: Machine, span: Span, reason: str | None, is_limit: bool = False) -> Unknown:
    """Code runs that may print or write anything. `reason` is None only if its gap has been recorded already."""
    if reason and not is_unheard(m):
        m.gap(span, reason, is_limit)
    for whole in m.written.values():
        m.set(whole, ABSENT)
    for descriptor in (1, 2):
        write(m, descriptor, Unknown(_UNFOLLOWED), span)
    return Unknown(_UNFOLLOWED)
