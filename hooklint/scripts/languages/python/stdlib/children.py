"""`subprocess`, and the functions of `os` that start programs."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from hooklint.core.source import Span
from hooklint.scripts.domain.effects import InstalledRun
from hooklint.scripts.domain.origins import reads
from hooklint.scripts.domain.process import NOWHERE, Arguments, Stream, Word
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    NEWLINE,
    NULL,
    TRUE,
    Const,
    External,
    List,
    Object,
    Unknown,
    Value,
    concat,
    span_of,
)
from hooklint.scripts.interpreter.environment import with_variables
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.streams import stream_at, unfollowed
from hooklint.scripts.languages.python.attributes import bound_method
from hooklint.scripts.languages.python.errors import fail
from hooklint.scripts.languages.python.files import file_on, stream_of
from hooklint.scripts.languages.python.formatting import as_text
from hooklint.scripts.languages.python.iteration import items_of
from hooklint.scripts.languages.python.known import is_set
from hooklint.scripts.languages.python.printing import check_buffer, lose_buffer
from hooklint.scripts.languages.python.program import at_exit
from hooklint.scripts.languages.python.runtime import FUNCTIONS, METHODS, PROPERTIES, Model, does_nothing, invoke_method
from hooklint.scripts.languages.python.values import (
    Native,
    bare_text,
    family,
    field,
    for_arms,
    is_none,
    make_bytes,
    set_field,
    settled,
    type_name,
)
from hooklint.scripts.launch.children import DEFAULT_SHELL, run_child

_STREAMS = ("stdin", "stdout", "stderr")


def _words(m: Machine, a: Arguments) -> list[Word]:
    command = bare_text(m, a.get(0, "args"))
    if family(m, command) in ("list", "tuple") or (family(m, command) is None and not is_set(m, a, "shell")):
        found = items_of(m, command, a.span)
        texts = [as_text(m, bare_text(m, item), a.span) for item in found.items]
        words = [Word(text, span_of(text) or a.span) for text in texts]
        if found.filled:
            words[1:] = [Word(m.derive(found, kind="string"), a.span, is_open=True)]
    else:
        words = [Word(as_text(m, command, a.span), span_of(command) or a.span)]
    if not is_set(m, a, "shell"):
        return words
    return [Word(a.keywords.get("executable", DEFAULT_SHELL), a.span), Word(Const("-c"), a.span), *words]


def _streams(m: Machine, a: Arguments) -> dict[int, Value]:
    streams: dict[int, Value] = {}
    for descriptor, name in enumerate(_STREAMS):
        target = settled(m, a.keywords.get(name, NULL))
        special = target.name if type(target) is External else None
        if special == "subprocess.PIPE" or (descriptor and is_set(m, a, "capture_output")):
            streams[descriptor] = Stream("pipe")
        elif special == "subprocess.STDOUT":
            streams[2] = streams.get(1) or stream_at(m, 1)
        elif type_name(m, target) == "file":
            streams[descriptor] = for_arms(m, target, partial(stream_of, m))
        elif not is_none(target):
            streams[descriptor] = NOWHERE if special else Stream("pipe", EMPTY if descriptor else m.derive(target))
    if not is_none(given := a.keywords.get("input", NULL)):
        streams[0] = Stream("pipe", bare_text(m, given))
    return streams


def _environment(m: Machine, given: Value) -> with_variables:
    content = m.look(given)
    if is_none(content) or type_name(m, content) == "environ":
        return with_variables(m, {})
    if type(content) is not Object:
        return with_variables(m, {}, m.derive(content, kind="string") if m.host.is_exact else None)
    return with_variables(m, dict(content.fields), None if content.rest else ABSENT)


def _start(m: Machine, a: Arguments, in_background: bool = False) -> Native:
    """Runs a child to its end."""
    words, streams, departures = _words(m, a), _streams(m, a), len(m.trace.every(InstalledRun))
    if 1 not in streams:
        check_buffer(m, a.span)
    with _environment(m, a.keywords.get("env", NULL)):
        done = run_child(m, words, streams, bare_text(m, a.keywords.get("cwd", ABSENT)), a.span, in_background)
    is_certain = type(done.status) is Const and done.status.value not in (126, 127) and "cwd" not in a.keywords
    if not (m.host.is_exact and is_certain and len(m.trace.every(InstalledRun)) == departures):
        m.risk()  # it may be missing, or time out
    is_text = any(is_set(m, a, name) for name in ("text", "universal_newlines", "encoding", "errors"))
    is_merged = getattr(a.keywords.get("stderr"), "name", "") == "subprocess.STDOUT"
    outputs = [
        NULL if text is ABSENT else text if is_text else make_bytes(text)
        for text in (done.stdout, ABSENT if is_merged else _with_unknown(m, done.stderr, done.status))
    ]
    return Native("completed", returncode=done.status, stdout=outputs[0], stderr=outputs[1], args=a.get(0, "args"))


def _with_unknown(m: Machine, stderr: Value, status: Value) -> Value:
    """What an installed program says on stderr is not written down."""
    is_installed = stderr is not ABSENT and any(reads(status.sources, "program"))
    return concat([stderr, m.derive(status, kind="string")]) if is_installed else stderr


@METHODS("completed.check_returncode")
def _check(m: Machine, done: Value, a: Arguments) -> Value:
    status = field(m, done, "returncode")
    if not (m.context.in_try or m.host.is_exact) and isinstance(status, Unknown):
        return done  # any program can fail, which tells the rules nothing
    outputs = {name: field(m, done, name) for name in ("returncode", "stdout", "stderr")}
    message = Unknown(status.sources, "string", truthy=True)

    def refuse() -> Value:
        return fail(m, "subprocess.CalledProcessError", a.span, message, output=outputs["stdout"], **outputs)

    return m.branch(status, refuse, lambda: done)


@FUNCTIONS("subprocess.run")
def _run(m: Machine, a: Arguments) -> Value:
    done = _start(m, a)
    return _check(m, done, a) if is_set(m, a, "check") else done


def _with_options(a: Arguments, **options: Value) -> Arguments:
    return Arguments(a.values, a.keywords | options, a.span, a.is_open)


def _giving(name: str, **options: Value) -> Model:
    return lambda m, a: field(m, _run(m, _with_options(a, **options)), name)


def _status_and_output(m: Machine, a: Arguments) -> List:
    done = _start(m, _with_options(a, shell=TRUE, text=TRUE, stdout=_PIPE, stderr=External("subprocess.STDOUT")))
    return List(
        [field(m, done, "returncode"), invoke_method(m, field(m, done, "stdout"), "removesuffix", a.span, NEWLINE)]
    )


_PIPE = External("subprocess.PIPE")
FUNCTIONS.add("subprocess.call", _giving("returncode"))
FUNCTIONS.add("subprocess.check_call", _giving("returncode", check=TRUE))
FUNCTIONS.add("subprocess.check_output", _giving("stdout", check=TRUE, stdout=_PIPE))
FUNCTIONS.add("subprocess.getstatusoutput", _status_and_output)
FUNCTIONS.add("subprocess.getoutput", lambda m, a: _status_and_output(m, a).items[1])
FUNCTIONS.add(
    "os.popen", lambda m, a: file_on(Stream("pipe", _giving("stdout", shell=TRUE, text=TRUE, stdout=_PIPE)(m, a)))
)


@FUNCTIONS("os.system")
def _system(m: Machine, a: Arguments) -> Value:
    """It gives the status as `wait` does, of which an exit keeps nothing."""
    status = _giving("returncode", shell=TRUE)(m, a)
    return m.map(
        status,
        lambda each: (
            Const(each.value * 256, None, each.sources) if type(each) is Const else m.derive(each, kind="number")
        ),
    )


def _replacing(is_listed: bool) -> Model:
    def replace(m: Machine, a: Arguments) -> Value:
        given = List(a.values[1:], TRUE if a.is_open else None) if is_listed else items_of(m, a.get(1), a.span)
        command = List([a.get(0), *given.items[1:]], given.filled)
        lose_buffer(m, a.span, goes_on=True)
        done = _start(m, Arguments([command], {} if is_listed else {"env": a.get(2, "env", NULL)}, a.span))
        return m.leave("exit", field(m, done, "returncode"))

    return replace


FUNCTIONS.add("os.execv os.execvp os.execve os.execvpe", _replacing(is_listed=False))
FUNCTIONS.add("os.execl os.execlp", _replacing(is_listed=True))


@FUNCTIONS("subprocess.Popen")
def _open_process(m: Machine, a: Arguments) -> Value:
    """A child that is fed through a pipe is run once the script waits for it, or else when the script ends."""
    process = Native("Popen", call=External("<call>", a), pid=Unknown(kind="number", truthy=True))
    is_piped = [getattr(a.keywords.get(name), "name", "") == _PIPE.name for name in _STREAMS]
    if is_piped[0]:
        is_binary = not any(is_set(m, a, name) for name in ("text", "universal_newlines", "encoding", "errors"))
        set_field(m, process, "stdin", file_on(NOWHERE, is_binary, **{"<text>": EMPTY}))
        at_exit(m, bound_method(process, "Popen.<abandon>"))
    else:
        set_field(m, process, "done", _start(m, a, in_background=not any(is_piped)))
    return process


def _finished(m: Machine, process: Value, given: Value = NULL, in_background: bool = False) -> Value:
    def run() -> Value:
        started, written = field(m, process, "call"), field(m, field(m, process, "stdin"), "<text>")
        if type(started) is not External:
            return unfollowed(m, m.host.hook.words[0].whole, "a child process was lost track of")
        text = written if is_none(given) else concat([written, bare_text(m, given)])
        done = _start(m, _with_options(started.detail, input=text), in_background)
        set_field(m, process, "done", done)
        return done

    return m.each(field(m, process, "done"), lambda done: run() if done is ABSENT else done)


@METHODS("Popen.communicate")
def _communicate(m: Machine, process: Value, a: Arguments) -> Value:
    done = _finished(m, process, a.get(0, "input", NULL))
    return List([field(m, done, "stdout"), field(m, done, "stderr")])


def _output(name: str) -> Callable[[Machine, Value, Span], Value]:
    def read(m: Machine, process: Value, span: Span) -> Value:
        text = field(m, _finished(m, process), name)
        return NULL if is_none(text) else file_on(Stream("pipe", bare_text(m, text)), type_name(m, text) == "bytes")

    return read


METHODS.add("Popen.wait", lambda m, process, a: field(m, _finished(m, process), "returncode"))
METHODS.add("Popen.<abandon>", lambda m, process, a: _finished(m, process, in_background=True))
METHODS.add("Popen.kill Popen.terminate", does_nothing)
PROPERTIES.add("Popen.returncode", lambda m, process, span: field(m, _finished(m, process), "returncode"))
PROPERTIES.add("Popen.stdout", _output("stdout"))
PROPERTIES.add("Popen.stderr", _output("stderr"))
