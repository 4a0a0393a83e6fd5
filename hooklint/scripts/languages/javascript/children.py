"""Node's child_process."""

from __future__ import annotations

from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.process import NOWHERE, Arguments, Stream, Word
from hooklint.scripts.domain.scopes import Closure
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    FALSE,
    NULL,
    TRUE,
    Cell,
    Const,
    External,
    List,
    Object,
    Unknown,
    Value,
    known_text,
    wording,
)
from hooklint.scripts.interpreter.calls import callback, opaque_call
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import member
from hooklint.scripts.interpreter.operations import to_text
from hooklint.scripts.interpreter.streams import stream_at, write_to
from hooklint.scripts.languages.javascript.events import defer
from hooklint.scripts.launch.children import command_words, run_child, shell_words
from hooklint.scripts.library.common import descriptor_of

_EVENTS = ("stdout", "stderr", "end", "exit", "close", "callback")  # in the order in which they fire


class Child:
    """Its progress is kept in cells, since only some paths may start it or listen to it."""

    def __init__(self, m: Machine, a: Arguments, takes_line: bool = False, shares_stderr: bool = False) -> None:
        has_list = not takes_line and type(m.look(a.get(1))) is List
        self.span, self.options = a.span, a.get(2 if has_list else 1)
        self.words = shell_words(m, a.get(0), a.span) if takes_line else [Word(to_text(m, a.get(0), a.span), a.span)]
        self.words += command_words(m, a.get(1), a.span) if has_list else []
        self.streams = self._connect(m, shares_stderr)
        self.is_waiting, self.result = Cell(FALSE), Cell(ABSENT)
        self.listeners: list[tuple[str, Cell]] = []  # each with one of _EVENTS
        self.is_detached = bool(getattr(self.option(m, "detached"), "value", True))

    def add_listener(self, m: Machine, event: str, listener: Value) -> None:
        self.listeners.append((event, Cell(ABSENT)))
        m.set(self.listeners[-1][1], listener)
        self.finish_later(m)  # again, since a promise has a queue of its own

    def finish_later(self, m: Machine) -> None:
        defer(m, External("<child>.finish", self), "child")

    def option(self, m: Machine, name: str) -> Value:
        return ABSENT if type(self.options) is Closure else m.look(member(m, self.options, Const(name), self.span))

    def _connect(self, m: Machine, shares_stderr: bool) -> dict[int, Value]:
        modes, given = self.option(m, "stdio"), self.option(m, "input")
        streams: dict[int, Value] = {}
        for descriptor, mode in enumerate([*modes.items, *[ABSENT] * 3][:3] if type(modes) is List else [modes] * 3):
            if (target := descriptor_of(mode)) is not None:
                streams[descriptor] = stream_at(m, target)
            elif known_text(mode) == "ignore":
                streams[descriptor] = NOWHERE
            elif wording(mode) != "inherit" and not (descriptor == 2 and shares_stderr and modes is ABSENT):
                text = EMPTY if descriptor else to_text(m, m.choose(given, given, EMPTY), self.span)
                streams[descriptor] = Stream("pipe", text)
        return streams

    def run(self, m: Machine, raises: bool = False, in_background: bool = False) -> Object:
        done = run_child(m, self.words, self.streams, self.option(m, "cwd"), self.span, in_background)
        if raises and m.context.in_try:
            m.branch(done.status, lambda: m.leave("throw", m.derive(done.status, tags=[Tag.COMMAND])), lambda: ABSENT)
        else:
            m.risk()
        fields = {"status": done.status, "exitCode": done.status, "stdout": done.stdout, "stderr": done.stderr}
        return Object(fields, rest=Unknown())


def output_of(m: Machine, a: Arguments, takes_line: bool = False) -> Value:
    return Child(m, a, takes_line, shares_stderr=True).run(m, raises=True).fields["stdout"]


def spawn_and_wait(m: Machine, a: Arguments) -> Value:
    return Child(m, a).run(m).with_field("error", ABSENT, a.span)


def spawn(m: Machine, a: Arguments) -> Value:
    child = Child(m, a)
    output = getattr(child.streams.get(1) or stream_at(m, 1), "kind", "stdout")
    if output not in ("null", "file") and not (child.is_detached and output == "pipe"):
        return _start_later(m, child)
    result = child.run(m, in_background=True)
    m.set(child.result, Object(dict.fromkeys(result.fields, m.derive(result, tags=[Tag.UNFOLLOWED]))))
    return External("<child>", child)


def execute(m: Machine, a: Arguments, takes_line: bool = False) -> Value:
    child = Child(m, a, takes_line)
    for listener in (value for value in a.values if type(value) is Closure):
        child.add_listener(m, "callback", listener)
    return _start_later(m, child)


def _start_later(m: Machine, child: Child) -> Value:
    """By then its input is written, and its listeners are known."""
    m.set(child.is_waiting, TRUE)
    child.finish_later(m)
    return External("<child>", child)


def feed(m: Machine, a: Arguments, child: Child) -> Value:
    has_text = 0 in child.streams and a.values
    return write_to(m, child.streams[0], to_text(m, a.get(0), a.span), a.span) if has_text else ABSENT


def on_output(m: Machine, a: Arguments, child: Child, stream: str) -> Value:
    """`on(event, listener)` or `pipe(target)`."""
    event = known_text(a.get(0))
    if event in ("data", "end", "close"):
        child.add_listener(m, stream if event == "data" else "end", a.get(1))
    elif type(target := a.get(0)) is External:
        child.add_listener(m, stream, External(f"{target.name}.write", target.detail))
    elif event != "error":
        opaque_call(m, ABSENT, a)
    return External(f"<child>.{stream}", child)


def on_end(m: Machine, a: Arguments, child: Child) -> Value:
    if (event := known_text(a.get(0))) in ("exit", "close"):
        child.add_listener(m, str(event), a.get(1))
    return External("<child>", child)


def finish(m: Machine, child: Child) -> Value:
    """Runs the child if it is still waiting, and then each listener that has not been called yet."""

    def run() -> Value:
        m.set(child.is_waiting, FALSE)
        outer, m.context.in_condition = m.context.in_condition, "callback" in dict(child.listeners)
        result = child.run(m, in_background=child.is_detached)
        m.context.in_condition = outer
        m.set(child.result, result)
        return ABSENT

    m.branch(m.get(child.is_waiting), run, lambda: ABSENT, is_test=False)
    for event, cell in sorted(child.listeners, key=lambda each: _EVENTS.index(each[0])):
        if (listener := m.get(cell)) is not ABSENT:
            m.set(cell, ABSENT)
            callback(m, listener, child.span, *_arguments_of(m, event, child))
    return ABSENT


def _arguments_of(m: Machine, event: str, child: Child) -> list[Value]:
    status, out, error = (member(m, child.result, Const(name), child.span) for name in ("status", "stdout", "stderr"))
    if event == "callback":
        return [m.choose(status, Unknown(status.sources | {Tag.COMMAND}, truthy=True), NULL), out, error]
    return {"stdout": [out], "stderr": [error], "end": []}.get(event, [status, NULL])
