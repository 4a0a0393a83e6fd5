"""`process`: its arguments, its streams, its listeners and its end."""

from __future__ import annotations

import re
from functools import partial

from hooklint.core.source import Span
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.state import State
from hooklint.scripts.domain.values import (
    ABSENT,
    NEWLINE,
    TRUE,
    ZERO,
    Cell,
    Choice,
    Const,
    External,
    Unknown,
    Value,
    known_text,
    lasting,
    span_of,
)
from hooklint.scripts.interpreter.calls import callback
from hooklint.scripts.interpreter.environment import change_folder
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import argument_list, member
from hooklint.scripts.interpreter.operations import to_text
from hooklint.scripts.interpreter.streams import write
from hooklint.scripts.languages.javascript.buffers import Buffer
from hooklint.scripts.languages.javascript.emitters import Emitter
from hooklint.scripts.languages.javascript.errors import fail
from hooklint.scripts.languages.javascript.globals import define_constants
from hooklint.scripts.languages.javascript.loop import due_tasks, run_apart, schedule
from hooklint.scripts.languages.javascript.printing import as_written
from hooklint.scripts.languages.javascript.runtime import LIBRARY, inexact, singleton
from hooklint.scripts.languages.javascript.values import (
    SETTER,
    Native,
    is_function,
    is_nullish,
    is_undefined,
    kind_of,
    map_arms,
    no_value,
)
from hooklint.scripts.launch.termination import crash


def process_events(m: Machine) -> Emitter:
    events = singleton(m, "process", Emitter)
    assert isinstance(events, Emitter)
    return events


def _on(method: str, m: Machine, a: Arguments) -> Value:
    m.language.call_method(m, process_events(m), method, a)
    if known_text(a.get(0)) == "exit":
        m.set(m.process.traps["EXIT"], singleton(m, "exit", lambda: Native(_run_exit_listeners)))
    return External("process")


def _run_exit_listeners(m: Machine, a: Arguments) -> Value:
    return run_apart(m, lambda: process_events(m).emit(m, "exit", a.span, a.get(0)), a.span)


def _uncaught(events: tuple[str, ...], m: Machine, a: Arguments) -> Value:
    """The first of these events that has a listener gets the error."""
    error = a.get(0)
    if not m.host.is_exact and isinstance(error, Unknown) and Tag.FAILURE in error.sources:
        m.state = State(alive=False)  # any program can crash, which tells the rules nothing
        return ABSENT
    if not events:
        return crash(m, m.look(error), a.span)

    def tell() -> Value:
        _, (thrown,) = m.collect(("throw",), lambda: process_events(m).emit(m, events[0], a.span, error))
        if any(m.host.is_exact or Tag.FAILURE not in again.sources for _, again in thrown):
            m.gap(a.span, "the handler of last resort fails")
        return ABSENT

    is_heard = process_events(m).has_listener(m, events[0])
    return m.branch(is_heard, tell, partial(_uncaught, events[1:], m, a), is_test=False)


def _status_of(m: Machine, code: Value) -> Value:
    def status(each: Value) -> Value:
        if is_nullish(each):
            return ZERO
        if type(each) is Const and type(each.value) is int:
            return each
        if re.fullmatch(r"[0-9]{1,9}", text := known_text(each) or ""):
            return Const(int(text), span_of(each), each.sources)
        return each if isinstance(each, Unknown) else m.derive(each, kind="number")  # versions differ on the rest

    return m.map(code, status)


def _exit(m: Machine, a: Arguments) -> Value:
    if m.host.is_exact and any(task.phase == "child" for task in due_tasks(m)):
        m.gap(a.span, "a child process is still running")
    if a.values and any(map(is_undefined, m.leaves(a.get(0)))) and m.get(m.process.status) is not ZERO:
        inexact(m, a.span, "versions differ on whether `undefined` replaces the exit code")
    status = m.map(a.get(0), lambda each: m.get(m.process.status) if is_undefined(each) else each)
    return m.exit(_status_of(m, status), a.span)


def _set_exit_code(m: Machine, a: Arguments) -> Value:
    status = _status_of(m, a.get(0))
    m.set(m.process.status, status)
    m.ending("exit", status, a.span)
    return ABSENT


def _kill(m: Machine, a: Arguments) -> Value:
    if getattr(a.get(1), "value", None) != 0:
        inexact(m, a.span, "a signal is sent")
    m.risk()
    return TRUE


def _write(descriptor: int, m: Machine, a: Arguments) -> Value:
    content = m.look(a.get(0))
    if (
        not isinstance(content, Buffer | Unknown | Choice)
        and kind_of(content) != "string"
        and (m.host.is_exact or type(content) is Const)
    ):
        return fail(m, "TypeError", a.span)
    write(m, descriptor, as_written(m, to_text(m, a.get(0), a.span)), a.span)
    if len(a.values) > 1 and is_function(a.values[-1]):
        schedule(m, "tick", partial(callback, m, a.values[-1], a.span), a.span)
    return TRUE


def _arguments(m: Machine, span: Span) -> Value:
    def make() -> Value:
        script = [Const(m.process.globals.path)] if m.process.globals.path else []
        return lasting(argument_list(m, [_executable(m, span), *script], span))

    return singleton(m, "argv", make)


def _executable(m: Machine, span: Span) -> Value:
    program = m.process.invocation.program
    return Const(program if program in ("bun", "deno") else "node")


def _get_variable(m: Machine, a: Arguments) -> Value:
    return member(m, External("process.env"), a.get(0), a.span)


def _platform(m: Machine, *_: object) -> Value:
    return m.host.by_platform(Const("linux"), Const("darwin"), Const("win32"))


def _some_text(m: Machine, *_: object) -> Value:
    return Unknown(kind="string", truthy=True)


LIBRARY.attributes |= {
    **dict.fromkeys(("process.argv", "Bun.argv"), _arguments),
    **dict.fromkeys(("process.version", "process.arch", "process.versions.node"), _some_text),
    **dict.fromkeys(("process.pid", "process.ppid"), lambda m, span: Unknown(kind="number", truthy=True)),
    "process.execPath": _executable,
    "process.platform": _platform,
    "process.exitCode": lambda m, span: map_arms(
        m, m.get(m.process.status), lambda each: ABSENT if each is ZERO else each
    ),
    "os.EOL": lambda m, span: m.host.by_platform(NEWLINE, NEWLINE, Const("\r\n")),
    "Deno.args": lambda m, span: Cell(argument_list(m, [], span)),
}
define_constants({"Bun.env": External("process.env"), "Bun.stdout": Const(1), "Bun.stderr": Const(2)})
for _descriptor, _stream in enumerate(("process.stdout", "process.stderr"), 1):
    define_constants({f"{_stream}.fd": Const(_descriptor), f"{_stream}.isTTY": ABSENT, f"{_stream}.columns": ABSENT})
    LIBRARY.define(f"{_stream}.write", partial(_write, _descriptor))
    LIBRARY.define(f"{_stream}.end", partial(lambda at, m, a: _write(at, m, a) if a.values else ABSENT, _descriptor))
    LIBRARY.define(f"{_stream}.on {_stream}.once {_stream}.setDefaultEncoding", no_value)  # neither fails nor fills up
for _method in ("on", "once", "off", "addListener", "removeListener", "removeAllListeners"):
    LIBRARY.define(f"process.{_method}", partial(_on, _method))
LIBRARY.define("<uncaught>", partial(_uncaught, ("uncaughtException",)))
LIBRARY.define("<unhandled>", partial(_uncaught, ("unhandledRejection", "uncaughtException")))
LIBRARY.functions[f"{SETTER}process.exitCode"] = _set_exit_code
LIBRARY.define("process.exit Deno.exit", _exit)
LIBRARY.define("process.kill", _kill)
LIBRARY.define("process.cwd Deno.cwd", lambda m, a: m.get(m.process.cwd))
LIBRARY.define("process.chdir", lambda m, a: change_folder(m, a.get(0), a.span))
LIBRARY.define("Deno.env.get", _get_variable)
LIBRARY.define("os.platform", _platform)
LIBRARY.define("os.homedir", lambda m, a: Const(m.host.home))
LIBRARY.define("os.tmpdir os.hostname crypto.randomUUID", _some_text)
