"""Objects that have listeners: the streams that a script reads, and `readline`."""

from __future__ import annotations

import re
from functools import partial

from hooklint.core.record import record
from hooklint.core.source import Span
from hooklint.scripts.domain.effects import EarlyRead
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    FALSE,
    NULL,
    TRUE,
    ZERO,
    Cell,
    Const,
    External,
    List,
    Value,
    known_text,
    lasting,
)
from hooklint.scripts.interpreter.calls import callback
from hooklint.scripts.interpreter.comparisons import is_payload
from hooklint.scripts.interpreter.loops import iterate
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import elements, member
from hooklint.scripts.interpreter.operations import to_text
from hooklint.scripts.interpreter.streams import read_stdin, unfollowed
from hooklint.scripts.languages.javascript.buffers import as_read
from hooklint.scripts.languages.javascript.errors import throw_value
from hooklint.scripts.languages.javascript.loop import schedule
from hooklint.scripts.languages.javascript.printing import json_value
from hooklint.scripts.languages.javascript.promises import Promise, await_value, promise_of_task
from hooklint.scripts.languages.javascript.properties import tied
from hooklint.scripts.languages.javascript.runtime import (
    LIBRARY,
    depend_on_registrations,
    inexact,
    is_node,
    node,
    note_registration,
    singleton,
    while_busy,
)
from hooklint.scripts.languages.javascript.values import Awaited, Handle, Native, new_array, no_value, some_object


@record
class _Listener:
    event: str
    function: Value
    is_once: bool
    is_attached: Cell


class Emitter(Handle):
    def __init__(self) -> None:
        self.listeners: list[_Listener] = []

    def listen(self, m: Machine, event: str, function: Value, span: Span, is_once: bool = False) -> Value:
        self.listeners.append(_Listener(event, function, is_once, Cell(FALSE)))
        m.set(self.listeners[-1].is_attached, TRUE)
        note_registration(m)
        return self

    def has_listener(self, m: Machine, event: str) -> Value:
        return m.any_of(m.get(each.is_attached) for each in self.listeners if each.event == event)

    def emit(self, m: Machine, event: str, span: Span, *values: Value) -> Value:
        depend_on_registrations(m)
        waiting = [(each, m.get(each.is_attached)) for each in self.listeners if each.event == event]
        for listener, is_attached in waiting:
            if listener.is_once:
                m.set(listener.is_attached, FALSE)
            run = partial(callback, m, tied(listener.function, self), span, *values)
            if m.state.alive:
                m.branch(
                    is_attached,
                    run if listener is waiting[-1][0] else partial(while_busy, m, run),
                    no_value,
                    is_test=False,
                )
        return ABSENT

    def do_on(self, m: Machine, a: Arguments, is_once: bool = False) -> Value:
        def add(event: Value) -> Value:
            if known_text(event) is None:
                m.gap(a.span, "the event's name is computed")
            return self.listen(m, known_text(event) or "", a.get(1), a.span, is_once)

        return m.each(a.get(0), add)

    def do_once(self, m: Machine, a: Arguments) -> Value:
        return self.do_on(m, a, is_once=True)

    def do_off(self, m: Machine, a: Arguments) -> Value:
        for each in self.listeners:
            if (not a.values or each.event == known_text(a.get(0))) and a.get(1) in (ABSENT, each.function):
                m.set(each.is_attached, FALSE)
        return self

    def do_emit(self, m: Machine, a: Arguments) -> Value:
        event = known_text(a.get(0))
        if event is None:
            return unfollowed(m, a.span, "the event's name is computed")
        is_heard = self.has_listener(m, event)
        while_busy(m, lambda: self.emit(m, event, a.span, *a.values[1:]))
        if event == "error":
            m.branch(is_heard, no_value, lambda: throw_value(m, a.span, a.get(1)), is_test=False)
        return is_heard

    do_add_listener = do_on
    do_remove_listener = do_remove_all_listeners = do_off


class Readable(Emitter):
    """All of its text arrives in one chunk, and its end in a later turn."""

    def __init__(self) -> None:
        super().__init__()
        self.encoding = lasting(ABSENT)
        self.is_flowing, self.is_started = lasting(FALSE), lasting(FALSE)
        self.is_drained, self.has_ended = lasting(FALSE), lasting(FALSE)
        self.buffered = lasting(NULL)  # what `read` gives

    def fetch(self, m: Machine, span: Span) -> Value:
        raise NotImplementedError

    def take(self, m: Machine, span: Span) -> Value:
        """All that is left. A second read of the input has its own rule, and gets the input unless the run is known."""
        is_drained = m.get(self.is_drained) if m.host.is_exact else FALSE
        m.set(self.is_drained, TRUE)
        return m.branch(is_drained, lambda: EMPTY, lambda: self.fetch(m, span), is_test=False)

    def start(self, m: Machine, span: Span) -> None:
        m.set(self.is_flowing, TRUE)
        schedule(m, "io", partial(self.deliver, m, span), span, m.choose(m.get(self.is_started), FALSE, TRUE))
        m.set(self.is_started, TRUE)

    def deliver(self, m: Machine, span: Span) -> Value:
        def flow() -> Value:
            text = self.take(m, span)
            chunk = as_read(m, text, m.get(self.encoding))
            schedule(m, "io", partial(self.end, m, span), span)
            m.set(self.buffered, m.choose(text, chunk, NULL))
            self.emit(m, "readable", span)
            return m.branch(text, lambda: self.emit(m, "data", span, chunk), no_value, is_test=False)

        m.set(self.is_started, m.get(self.is_flowing))
        return m.branch(m.get(self.is_flowing), flow, no_value, is_test=False)

    def end(self, m: Machine, span: Span) -> Value:
        def finish() -> Value:
            m.set(self.has_ended, TRUE)
            schedule(m, "io", partial(self.emit, m, "close", span), span, self.has_listener(m, "close"))
            return self.emit(m, "end", span)

        if m.decided(self.has_listener(m, "readable")):
            m.set(self.buffered, NULL)
            self.emit(m, "readable", span)
        return m.branch(m.get(self.is_flowing), finish, no_value, is_test=False)

    def listen(self, m: Machine, event: str, function: Value, span: Span, is_once: bool = False) -> Value:
        if event in ("data", "readable"):
            self.start(m, span)
        return super().listen(m, event, function, span, is_once)

    def items(self, m: Machine, span: Span) -> List:
        text = self.take(m, span)
        m.set(self.has_ended, TRUE)
        return List([as_read(m, text, m.get(self.encoding))], None if m.decided(text) else m.truth(text))

    def get_readable_ended(self, m: Machine) -> Value:
        return m.get(self.has_ended)

    get_destroyed = get_readable_ended

    def do_set_encoding(self, m: Machine, a: Arguments) -> Value:
        m.set(self.encoding, a.get(0))
        return self

    def do_resume(self, m: Machine, a: Arguments) -> Value:
        self.start(m, a.span)
        return self

    def do_pause(self, m: Machine, a: Arguments) -> Value:
        m.set(self.is_flowing, FALSE)
        return self

    do_destroy = do_pause

    def do_read(self, m: Machine, a: Arguments) -> Value:
        if a.values:
            inexact(m, a.span, "a read of a given size is not followed")
        chunk = m.get(self.buffered)
        m.set(self.buffered, NULL)
        return chunk

    def do_pipe(self, m: Machine, a: Arguments) -> Value:
        def forward(name: str) -> Value:
            return Native(
                lambda m, given: m.language.call_method(m, a.get(0), name, Arguments(given.values, {}, a.span))
            )

        self.listen(m, "data", forward("write"), a.span)
        if type(a.get(0)) is not External:
            self.listen(m, "end", forward("end"), a.span)
        return a.get(0)

    # As Bun and the web have it

    def do_text(self, m: Machine, a: Arguments) -> Value:
        return promise_of_task(m, a, lambda: self.take(m, a.span))

    def do_json(self, m: Machine, a: Arguments) -> Value:
        return promise_of_task(m, a, lambda: json_value(m, a.span, self.take(m, a.span)))

    def do_to_array(self, m: Machine, a: Arguments) -> Value:
        return promise_of_task(m, a, lambda: Cell(self.items(m, a.span)))

    def do_stream(self, m: Machine, a: Arguments) -> Value:
        return self

    do_unref = do_ref = do_stream


class Stdin(Readable):
    def fetch(self, m: Machine, span: Span) -> Value:
        return read_stdin(m, span)

    def attribute(self, m: Machine, name: str, span: Span) -> Value:
        return {"fd": ZERO, "isTTY": ABSENT, "readable": self}.get(name) or super().attribute(m, name, span)

    def do_read(self, m: Machine, a: Arguments) -> Value:
        if m.decided(m.get(self.is_started)) and m.decided(m.get(node(m).has_waited)):
            return super().do_read(m, a)
        if is_node(m) and m.decided(m.get(node(m).has_waited)) is False:
            m.note(EarlyRead(a.span))
            if m.host.is_exact:
                return NULL
        inexact(m, a.span, "it is not known whether the input has been buffered")
        is_drained = m.get(self.is_drained)  # from here on it is analysed as it was meant
        return m.branch(is_drained, lambda: NULL, lambda: self.take(m, a.span), is_test=False)


def stdin_stream(m: Machine, span: Span) -> Value:
    return singleton(m, "stdin", Stdin)


class Lines(Emitter):
    """An interface of `readline`. The client's input is one line."""

    def __init__(self, m: Machine, source: Readable, span: Span) -> None:
        super().__init__()
        self.source, self.span = source, span
        self.is_closed = Cell(FALSE)
        source.listen(m, "data", Native(self.receive), span)
        source.listen(m, "end", Native(self.do_close), span)

    def split(self, m: Machine, chunk: Value) -> List:
        text = m.look(to_text(m, chunk, self.span))
        known = known_text(text)
        if known is None:
            return List([text]) if is_payload(text) else List([m.derive(text, kind="string")], m.truth(text))
        lines = re.split(r"\r\n|\r|\n", known)
        return List(Const(line) for line in (lines if lines[-1] else lines[:-1]))

    def receive(self, m: Machine, a: Arguments) -> Value:
        return iterate(m, self.split(m, a.get(0)), lambda line: self.emit(m, "line", self.span, line))

    def items(self, m: Machine, span: Span) -> List:
        m.set(self.source.is_flowing, FALSE)
        return self.split(m, self.source.take(m, self.span))

    def do_close(self, m: Machine, a: Arguments) -> Value:
        is_closed = m.get(self.is_closed)
        m.set(self.is_closed, TRUE)
        return m.branch(is_closed, no_value, lambda: self.emit(m, "close", self.span), is_test=False)


def _create_interface(m: Machine, a: Arguments) -> Value:
    source = a.get(0) if isinstance(a.get(0), Readable) else m.look(member(m, a.get(0), Const("input"), a.span))
    return Lines(m, source, a.span) if isinstance(source, Readable) else some_object(m.derive(source).sources)


def await_stream(m: Machine, span: Span, source: Value) -> Value:
    """What `for await` goes through."""
    if not isinstance(source, Emitter):
        return source
    stream = source.source if isinstance(source, Lines) else source
    if isinstance(stream, Readable):
        m.set(stream.is_flowing, FALSE)
    items = promise_of_task(m, Awaited([], {}, span), lambda: source.items(m, span))
    return elements(m, await_value(m, span, items))


def _once(m: Machine, a: Arguments) -> Value:
    promise = Promise(a.span)
    resolve = Native(lambda m, given: promise.resolve(m, new_array(given.values)))
    m.language.call_method(m, a.get(0), "once", Arguments([a.get(1), resolve], {}, a.span))
    return promise


def _consumer(name: str, m: Machine, a: Arguments) -> Value:
    return m.language.call_method(m, a.get(0), name, type(a)([], {}, a.span))


LIBRARY.attributes |= dict.fromkeys(("process.stdin", "Bun.stdin", "Deno.stdin"), stdin_stream)
LIBRARY.define("events events.EventEmitter", lambda m, a: Emitter())
LIBRARY.define("events.once", _once)
LIBRARY.define("readline.createInterface readline/promises.createInterface", _create_interface)
LIBRARY.define("stream/consumers.text Bun.readableStreamToText", partial(_consumer, "text"))
LIBRARY.define("stream/consumers.json Bun.readableStreamToJSON", partial(_consumer, "json"))
LIBRARY.define("Response", lambda m, a: a.get(0) if isinstance(a.get(0), Readable) else m.derive(*a.values))
