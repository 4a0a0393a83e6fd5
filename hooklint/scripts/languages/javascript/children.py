"""Child processes."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from hooklint.core.source import Span
from hooklint.scripts.domain.choices import yes_or_no
from hooklint.scripts.domain.effects import InstalledRun, Sleep
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.process import NOWHERE, Arguments, Stream, Word
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    FALSE,
    NULL,
    SPACE,
    TRUE,
    Cell,
    Choice,
    Const,
    External,
    List,
    Object,
    Question,
    Unknown,
    Value,
    concat,
    known_text,
    span_of,
)
from hooklint.scripts.interpreter.calls import callback
from hooklint.scripts.interpreter.environment import with_variables
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import combine, elements
from hooklint.scripts.interpreter.operations import joined_lists, to_text
from hooklint.scripts.interpreter.streams import stream_at, write_to
from hooklint.scripts.languages.javascript.buffers import Buffer, as_read
from hooklint.scripts.languages.javascript.emitters import Emitter, Readable, Stdin
from hooklint.scripts.languages.javascript.errors import new_error
from hooklint.scripts.languages.javascript.files import option_of
from hooklint.scripts.languages.javascript.loop import due_tasks, schedule
from hooklint.scripts.languages.javascript.promises import promise_of_task
from hooklint.scripts.languages.javascript.properties import enumerable
from hooklint.scripts.languages.javascript.runtime import LIBRARY, inexact, while_busy
from hooklint.scripts.languages.javascript.values import (
    Native,
    is_function,
    is_nullish,
    is_undefined,
    kind_of,
    no_value,
    some_object,
)
from hooklint.scripts.launch.children import DEFAULT_SHELL, Finished, command_words, run_child
from hooklint.scripts.library.common import descriptor_of

_CANNOT_START = (126, 127)
_PATIENT = 1000  # milliseconds within which a child of the project's own has ended


class Command:
    """What is to be run, from the arguments of `spawn` and its kin."""

    def __init__(self, m: Machine, a: Arguments, has_shell: bool = False, shares_stderr: bool = False) -> None:
        kinds = {kind_of(m.look(leaf)) for leaf in m.leaves(m.look(a.get(1)))}
        has_list = not has_shell and ("array" in kinds or (kinds == {None} and len(a.values) > 2))
        self.span, self.options = a.span, a.get(2 if has_list or (is_nullish(a.get(1)) and not has_shell) else 1)
        program = to_text(m, a.get(0), a.span)
        self.words = [Word(program, span_of(program) or a.span), *(self._arguments(m, a.get(1)) if has_list else [])]
        shell = self.option(m, "shell")
        # A shell that is asked for on Windows alone is cmd.exe, which has no model.
        self.has_shell = has_shell or m.decided(shell) is True
        if self.has_shell:
            line = concat([part for word in self.words for part in (SPACE, word.value)][1:])
            self.words = [
                Word(value, a.span) for value in (shell if known_text(shell) else DEFAULT_SHELL, Const("-c"), line)
            ]
        self.streams = self._connect(m, shares_stderr)

    def _arguments(self, m: Machine, given: Value) -> list[Word]:
        found = elements(m, given)
        if found.filled is None:
            return command_words(m, found, self.span)
        return [Word(m.derive(found, kind="string"), self.span, is_open=True)]

    def option(self, m: Machine, name: str) -> Value:
        return option_of(m, self.options, name, self.span)

    def _connect(self, m: Machine, shares_stderr: bool) -> dict[int, Value]:
        modes, given = self.option(m, "stdio"), self.option(m, "input")
        streams: dict[int, Value] = {}
        for descriptor, mode in enumerate([*modes.items, *[ABSENT] * 3][:3] if type(modes) is List else [modes] * 3):
            mode = m.look(mode)
            target = 0 if isinstance(mode, Stdin) else descriptor_of(mode)
            if descriptor == 0 and not is_nullish(given):
                streams[0] = Stream("pipe", to_text(m, m.choose(given, given, EMPTY), self.span))
            elif target is not None:
                streams[descriptor] = stream_at(m, target)
            elif known_text(mode) == "ignore" or (isinstance(mode, Unknown) and mode.truthy):  # or an open file
                streams[descriptor] = NOWHERE
            elif known_text(mode) != "inherit" and not (descriptor == 2 and shares_stderr and is_undefined(modes)):
                if not is_nullish(mode) and known_text(mode) != "pipe":
                    inexact(m, self.span, "it is not known where the child's streams lead")
                streams[descriptor] = Stream("pipe")
        return streams

    def _environment(self, m: Machine) -> with_variables:
        given = self.option(m, "env")
        if is_nullish(given) or type(given) is External:
            return with_variables(m, {})
        if type(given) is not Object:
            return with_variables(m, {}, m.derive(given, kind="string") if m.host.is_exact else None)
        values = {
            name: m.map(value, lambda each: each if is_undefined(each) else to_text(m, each, self.span))
            for name, value in enumerable(given).fields.items()
        }
        if type(given.rest) is External or (given.rest and not m.host.is_exact):
            return with_variables(m, values)
        return with_variables(m, values, m.derive(given.rest, kind="string") if given.rest else ABSENT)

    def run(self, m: Machine, in_background: bool = False, is_tested: bool = True) -> Finished:
        outer, m.context.in_condition = m.context.in_condition, is_tested
        delays = len(m.trace.every(Sleep))
        with self._environment(m):
            done = run_child(m, self.words, self.streams, self.option(m, "cwd"), self.span, in_background)
        m.context.in_condition = outer
        if not self.has_shell and getattr(done.status, "value", 0) in _CANNOT_START:
            inexact(m, self.span, "the program may not have started")
        if len(m.trace.every(Sleep)) > delays and not is_undefined(self.option(m, "timeout")):
            inexact(m, self.span, "the child may run out of time")
        return done

    def output(self, m: Machine, text: Value, default: Value = ABSENT) -> Value:
        encoding = self.option(m, "encoding")
        return NULL if text is ABSENT else as_read(m, text, default if is_undefined(encoding) else encoding)

    def error(self, m: Machine, done: Finished, status_name: str, encoding: Value = ABSENT) -> Value:
        outputs = {"stdout": self.output(m, done.stdout, encoding), "stderr": self.output(m, done.stderr, encoding)}
        message = Unknown(done.status.sources | {Tag.COMMAND}, "string", truthy=True)
        error = new_error(m, "Error", self.span, message, **{status_name: done.status}, **outputs, signal=NULL)
        if isinstance(done.status, Unknown):  # it may also not have started, or have been killed
            error.initial = combine(m, Object({}, rest=m.derive(done.status)), error.initial)
        return error


def _output_of(has_shell: bool, m: Machine, a: Arguments) -> Value:
    command = Command(m, a, has_shell, shares_stderr=True)
    done = command.run(m, is_tested=False)
    _check(m, command, done, "status")
    return command.output(m, done.stdout)


def _check(m: Machine, command: Command, done: Finished, status_name: str, encoding: Value = ABSENT) -> None:
    """That an installed program fails where nothing catches it is like any other crash, and tells the rules nothing."""
    if m.context.in_try or m.host.is_exact or not any(isinstance(leaf, Unknown) for leaf in m.leaves(done.status)):
        m.branch(done.status, lambda: m.leave("throw", command.error(m, done, status_name, encoding)), no_value)


def _result(m: Machine, command: Command, done: Finished) -> Object:
    outputs = {"stdout": command.output(m, done.stdout), "stderr": command.output(m, done.stderr)}
    error: Value = ABSENT
    if isinstance(done.status, Unknown) and not command.has_shell:
        cannot_start = yes_or_no(Question(unusual=True), Question.OTHER, frozenset([Tag.FAILURE]))
        error = m.choose(cannot_start, some_object(cannot_start.sources), ABSENT)
    return Object({"status": done.status, "signal": NULL, "error": error, **outputs}, rest=Unknown())


def _spawn_and_wait(m: Machine, a: Arguments) -> Value:
    command = Command(m, a)
    return Cell(_result(m, command, command.run(m, is_tested=False)))


class _Output(Readable):
    def __init__(self, child: Child, descriptor: int) -> None:
        super().__init__()
        self.child, self.descriptor = child, descriptor

    def start(self, m: Machine, span: Span) -> None:
        """The child hands over its text when it ends."""

    def fetch(self, m: Machine, span: Span) -> Value:
        self.child.finish(m)
        stream = self.child.command.streams.get(self.descriptor)
        return m.get(stream.buffer) if type(stream) is Stream else EMPTY


class _Feed(Emitter):
    def __init__(self, stream: Value) -> None:
        super().__init__()
        self.stream = stream

    def do_write(self, m: Machine, a: Arguments) -> Value:
        if a.values and not is_function(a.get(0)):
            write_to(m, self.stream, to_text(m, a.get(0), a.span), a.span)
        if a.values and is_function(a.values[-1]):
            schedule(m, "tick", partial(callback, m, a.values[-1], a.span), a.span)
        return TRUE

    do_end = do_write


class Child(Emitter):
    """It runs in a later turn, when its input is written and its listeners are known."""

    def __init__(self, m: Machine, command: Command) -> None:
        super().__init__()
        self.command = command
        self.status, self.is_waiting = Cell(NULL), Cell(TRUE)
        self.is_released = Cell(m.truth(command.option(m, "detached")))
        pipes = {at: stream for at, stream in command.streams.items() if getattr(stream, "kind", "") == "pipe"}
        self.stdin = _Feed(pipes[0]) if 0 in pipes else NULL
        self.outputs = {at: _Output(self, at) for at in (1, 2) if at in pipes}
        if all(command.streams.get(at) is NOWHERE for at in (0, 1)):  # nothing ties it to the script, which may exit
            self.finish(m)
        schedule(m, "child", partial(self.report, m), command.span)

    def finish(self, m: Machine) -> Value:
        def run() -> Value:
            is_heard = any(each.event in ("exit", "close") for each in self.listeners)
            is_silent = self.command.streams.get(1) is NOWHERE
            in_background = not is_heard and (is_silent or m.decided(m.get(self.is_released)) is True)
            delays = len(m.trace.every(Sleep)) + len(m.trace.every(InstalledRun))
            m.set(self.status, self.command.run(m, in_background, is_tested=is_heard).status)
            is_slow = len(m.trace.every(Sleep)) + len(m.trace.every(InstalledRun)) > delays
            if any(task.phase == "timer" and (is_slow or task.time < _PATIENT) for task in due_tasks(m)):
                inexact(m, self.command.span, "it is not certain that the child ends before a timer fires")
            return ABSENT

        is_waiting = m.get(self.is_waiting)
        m.set(self.is_waiting, FALSE)
        m.branch(is_waiting, run, no_value, is_test=False)
        return m.get(self.status)

    def report(self, m: Machine) -> Value:
        status, span = self.finish(m), self.command.span
        for output in self.outputs.values():
            text = output.fetch(m, span)
            send = partial(output.emit, m, "data", span, as_read(m, text, m.get(output.encoding)))
            while_busy(m, partial(m.branch, text, send, no_value, is_test=False))
            output.emit(m, "end", span)
        self.emit(m, "exit", span, status, NULL)
        return self.emit(m, "close", span, status, NULL)

    def attribute(self, m: Machine, name: str, span: Span) -> Value:
        streams = {"stdin": self.stdin, "stdout": self.outputs.get(1, NULL), "stderr": self.outputs.get(2, NULL)}
        if name == "exited":  # Bun's
            return promise_of_task(m, Arguments([], {}, span), partial(self.finish, m), "child")
        return m.get(self.status) if name == "exitCode" else streams.get(name) or super().attribute(m, name, span)

    def do_unref(self, m: Machine, a: Arguments) -> Value:
        m.set(self.is_released, TRUE)
        self.finish(m)
        inexact(m, a.span, "the script does not wait for its child")
        return ABSENT


_UTF8 = Const("utf8")


def _execute(has_shell: bool, m: Machine, a: Arguments) -> Value:
    child = Child(m, Command(m, a, has_shell))

    def answer(m: Machine, given: Arguments) -> Value:
        done = Finished(
            given.get(0), *(child.outputs[at].fetch(m, a.span) if at in child.outputs else EMPTY for at in (1, 2))
        )
        error = m.choose(done.status, child.command.error(m, done, "code", _UTF8), NULL)
        outputs = (child.command.output(m, text, _UTF8) for text in (done.stdout, done.stderr))
        return callback(m, a.values[-1], a.span, error, *outputs)

    if a.values and is_function(a.values[-1]):
        child.listen(m, "close", Native(answer), a.span)
    return child


def _execute_with_promise(has_shell: bool, m: Machine, a: Arguments) -> Value:
    command = Command(m, a, has_shell)

    def run() -> Value:
        done = command.run(m, is_tested=False)
        _check(m, command, done, "code", _UTF8)
        return Cell(
            Object({"stdout": command.output(m, done.stdout, _UTF8), "stderr": command.output(m, done.stderr, _UTF8)})
        )

    return promise_of_task(m, a, run, "child")


def _fork(m: Machine, a: Arguments) -> Value:
    has_list = kind_of(m.look(a.get(1))) == "array"
    words = joined_lists(m, List([a.get(0)]), elements(m, a.get(1)) if has_list else List([]))
    options = a.get(2 if has_list else 1)
    mode = m.choose(option_of(m, options, "silent", a.span), Const("pipe"), Const("inherit"))
    options = combine(m, Object({"stdio": mode}), options)
    return Child(m, Command(m, Arguments([Const("node"), words, options], {}, a.span)))


def _bun_command(m: Machine, a: Arguments) -> Command:
    is_list = kind_of(m.look(a.get(0))) == "array"
    options = a.get(1 if is_list else 0)
    words = elements(m, a.get(0) if is_list else option_of(m, options, "cmd", a.span))
    modes = [option_of(m, options, name, a.span) for name in ("stdin", "stdout", "stderr")]
    fields: dict[str, Value] = {"input": modes[0]} if isinstance(modes[0], Buffer) else {}
    defaults = (Const("ignore"), Const("pipe"), Const("inherit"))
    fields["stdio"] = List(
        default if is_undefined(mode) else mode for mode, default in zip(modes, defaults, strict=True)
    )
    inexact(m, a.span, "Bun's child processes are only roughly followed")
    program = words.items[0] if words.items and words.filled is None else m.derive(words, kind="string")
    return Command(
        m, Arguments([program, List(words.items[1:], words.filled), combine(m, Object(fields), options)], {}, a.span)
    )


def _bun_spawn_and_wait(m: Machine, a: Arguments) -> Value:
    command = _bun_command(m, a)
    done = command.run(m, is_tested=False)
    return combine(
        m, _result(m, command, done), Object({"exitCode": done.status, "success": m.choose(done.status, FALSE, TRUE)})
    )


def _define(names: str, function: Callable[[Machine, Arguments], Value]) -> None:
    """A program and its arguments are often chosen together, so each choice takes a path of its own."""

    def run(m: Machine, a: Arguments) -> Value:
        def with_list(given: Value) -> Value:
            return function(m, type(a)([a.get(0), given, *a.values[2:]], {}, a.span))

        return m.each(a.get(1), with_list) if type(a.get(1)) is Choice else function(m, a)

    LIBRARY.define(names, run)


for _name, _has_shell in (("exec", True), ("execFile", False)):
    _define(f"child_process.{_name}", partial(_execute, _has_shell))
    _define(f"child_process.{_name}Sync", partial(_output_of, _has_shell))
    _define(f"child_process.{_name}.promise", partial(_execute_with_promise, _has_shell))
_define("child_process.spawnSync", _spawn_and_wait)
_define("child_process.spawn", lambda m, a: Child(m, Command(m, a)))
_define("child_process.fork", _fork)
LIBRARY.define("Bun.spawn bun.spawn", lambda m, a: Child(m, _bun_command(m, a)))
LIBRARY.define("Bun.spawnSync bun.spawnSync", _bun_spawn_and_wait)
