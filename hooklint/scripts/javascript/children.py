"""Node's child_process."""

from __future__ import annotations

from hooklint.scripts.calls import callback
from hooklint.scripts.children import command_words, run_child, shell_words
from hooklint.scripts.javascript.events import defer
from hooklint.scripts.machine import Machine
from hooklint.scripts.objects import member
from hooklint.scripts.operations import to_text
from hooklint.scripts.process import NOWHERE, Arguments, Closure, Stream, Word, descriptor_of
from hooklint.scripts.values import (
    ABSENT,
    COMMAND,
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


class Child:
    """Its progress is kept in cells, since only some paths may start it or listen to it."""

    def __init__(self, m: Machine, a: Arguments, takes_line: bool = False, shares_stderr: bool = False) -> None:
        has_list = not takes_line and type(m.look(a.get(1))) is List
        self.span, self.options = a.span, a.get(2 if has_list else 1)
        self.words = shell_words(m, a.get(0), a.span) if takes_line else [Word(to_text(m, a.get(0), a.span), a.span)]
        self.words += command_words(m, a.get(1), a.span) if has_list else []
        self.streams = self._connect(m, shares_stderr)
        self.is_waiting, self.result = Cell(FALSE), Cell(ABSENT)
        self.readers = {1: Cell(ABSENT), 2: Cell(ABSENT)}
        self.on_end = Cell(ABSENT)
        self.reports_output = False  # to the listener, as `exec` does

    def option(self, m: Machine, name: str) -> Value:
        return ABSENT if type(self.options) is Closure else m.look(member(m, self.options, Const(name), self.span))

    def _connect(self, m: Machine, shares_stderr: bool) -> dict[int, Stream]:
        modes, given = self.option(m, "stdio"), self.option(m, "input")
        streams = {}
        for descriptor, mode in enumerate([*modes.items, *[ABSENT] * 3][:3] if type(modes) is List else [modes] * 3):
            if (target := descriptor_of(mode)) is not None:
                streams[descriptor] = m.process.streams.get(target, NOWHERE)
            elif known_text(mode) == "ignore":
                streams[descriptor] = NOWHERE
            elif wording(mode) != "inherit" and not (descriptor == 2 and shares_stderr and modes is ABSENT):
                text = EMPTY if descriptor else to_text(m, m.choose(given, given, EMPTY), self.span)
                streams[descriptor] = Stream("pipe", text)
        return streams

    def run(self, m: Machine, raises: bool = False) -> Object:
        return run_child(m, self.words, self.streams, self.option(m, "cwd"), raises, self.span)


def output_of(m: Machine, a: Arguments, takes_line: bool = False) -> Value:
    return Child(m, a, takes_line, shares_stderr=True).run(m, raises=True).fields["stdout"]


def spawn_and_wait(m: Machine, a: Arguments) -> Value:
    return Child(m, a).run(m).with_field("error", ABSENT, a.span)


def spawn(m: Machine, a: Arguments) -> Value:
    child = Child(m, a)
    if (m.process.streams | child.streams)[1].kind not in ("null", "file"):
        return _start_later(m, child)
    outer, m.in_background = m.in_background, True
    result = child.run(m)
    m.in_background = outer
    m.state.set(child.result, Object(dict.fromkeys(result.fields, m.derive(result, tags=[COMMAND]))))
    return External("<child>", child)


def execute(m: Machine, a: Arguments, takes_line: bool = False) -> Value:
    child = Child(m, a, takes_line)
    child.reports_output = True
    m.state.set(child.on_end, next((value for value in a.values if type(value) is Closure), ABSENT))
    return _start_later(m, child)


def _start_later(m: Machine, child: Child) -> Value:
    """By then its input is written, and its listeners are known."""
    m.state.set(child.is_waiting, TRUE)
    defer(m, External("<child>.finish", child), "child")
    return External("<child>", child)


def feed(m: Machine, a: Arguments, child: Child) -> Value:
    has_text = 0 in child.streams and a.values
    return m.write_to(child.streams[0], to_text(m, a.get(0), a.span), a.span) if has_text else ABSENT


def listen(m: Machine, a: Arguments, child: Child, descriptor: int) -> Value:
    """`on("data", reader)` or `pipe(stream)`."""
    if known_text(a.get(0)) == "data":
        m.state.set(child.readers[descriptor], a.get(1))
    elif len(a.values) == 1 and type(target := a.get(0)) is External:
        m.state.set(child.readers[descriptor], External(f"{target.name}.write", target.detail))
    return Unknown(truthy=True)


def on_end(m: Machine, a: Arguments, child: Child) -> Value:
    if known_text(a.get(0)) in ("exit", "close"):
        m.state.set(child.on_end, a.get(1))
        defer(m, External("<child>.finish", child), "child")  # a promise has a queue of its own
    return External("<child>", child)


def finish(m: Machine, a: Arguments, child: Child) -> Value:
    def field(name: str) -> Value:
        return member(m, child.result, Const(name), child.span)

    def run() -> Value:
        m.state.set(child.is_waiting, FALSE)
        result = child.run(m)
        m.state.set(child.result, result)
        for descriptor, name in ((1, "stdout"), (2, "stderr")):
            callback(m, m.state.get(child.readers[descriptor]), child.span, field(name))
        return ABSENT

    m.branch(m.state.get(child.is_waiting), run, lambda: ABSENT, is_test=False)
    listener, status = m.state.get(child.on_end), field("status")
    m.state.set(child.on_end, ABSENT)
    if not child.reports_output:
        return callback(m, listener, child.span, status, NULL)
    error = m.choose(status, Unknown(status.sources | {COMMAND}, truthy=True), NULL)
    return callback(m, listener, child.span, error, field("stdout"), field("stderr"))
