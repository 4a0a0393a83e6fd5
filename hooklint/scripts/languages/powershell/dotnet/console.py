"""The console, and the process."""

from __future__ import annotations

from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    NEWLINE,
    NULL,
    Const,
    External,
    List,
    Value,
    known_text,
    span_of,
)
from hooklint.scripts.interpreter.comparisons import is_payload
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import each_span
from hooklint.scripts.interpreter.operations import template, to_text, trim
from hooklint.scripts.interpreter.streams import peek_stdin, read_stdin, streams_at, write
from hooklint.scripts.languages.powershell.conversions import exit_status, whole_number
from hooklint.scripts.languages.powershell.dotnet.calls import METHODS, Static, static
from hooklint.scripts.languages.powershell.members import set_key
from hooklint.scripts.languages.powershell.operators import formatted
from hooklint.scripts.languages.powershell.runtime import TEXT, VOID, powershell
from hooklint.scripts.languages.powershell.variables import environment_variable


@static("console.in.readtoend")
def _read_all(m: Machine, arguments: Arguments) -> Value:
    return read_stdin(m, arguments.span)


@static("console.in.readline console.readline host.ui.readline")
def read_line(m: Machine, arguments: Arguments) -> Value:
    """The input is one line, so a second read finds its end."""
    waiting = m.look(peek_stdin(m))
    text = known_text(waiting)
    if text is not None:
        line, _, rest = text.partition("\n")
        read_stdin(m, arguments.span, Const(rest) if rest else EMPTY, may_be_empty=not text)
        return Const(line.removesuffix("\r"), None, waiting.sources) if text else NULL
    used_up = [span_of(m.look(m.get(stream.read_at))) for stream in streams_at(m, 0)]
    if arguments.span in used_up:
        return NULL
    return trim(m, read_stdin(m, arguments.span), "\r\n")


@static("console.in.peek")
def _peek(m: Machine, arguments: Arguments) -> Value:
    if not m.host.is_exact and any(m.look(m.get(stream.read_at)) is not ABSENT for stream in streams_at(m, 0)):
        return Const(-1)
    waiting = m.look(peek_stdin(m))
    text = "{" if is_payload(waiting) else known_text(waiting)
    return m.derive(waiting, kind="number") if text is None else Const(ord(text[0]) if text else -1)


def _writer(descriptor: int, end: Value) -> Static:
    def model(m: Machine, arguments: Arguments) -> Value:
        value, span = arguments.get(0), arguments.span
        if type(value) is External and value.name == "bytes":
            value = value.detail
        elif arguments.values[1:]:
            is_format = known_text(m.look(value)) is not None
            value = formatted(m, span, value, List(arguments.values[1:])) if is_format else m.derive(value)
        elif type(m.look(value)) is List:
            value = m.derive(value, kind="string")
        return write(m, descriptor, template(m, span, value, end), span)

    return model


for _owner, _descriptor in {"console": 1, "console.out": 1, "console.error": 2, "host.ui": 1}.items():
    METHODS[f"{_owner}.write"] = _writer(_descriptor, EMPTY)
    METHODS[f"{_owner}.writeline"] = _writer(_descriptor, NEWLINE)
METHODS["host.ui.writeerrorline"] = _writer(2, NEWLINE)
METHODS["console.openstandardinput"] = lambda m, arguments: External("console.in")
METHODS["console.openstandardoutput"] = lambda m, arguments: External("console.out")
METHODS["console.openstandarderror"] = lambda m, arguments: External("console.error")
# Bytes are modelled as the text that they encode.
METHODS["encoding.utf8.getbytes"] = lambda m, arguments: External("bytes", to_text(m, arguments.get(0), arguments.span))


@static("environment.exit")
def _exit(m: Machine, arguments: Arguments) -> Value:
    status = exit_status(m, arguments.get(0))
    if type(status) is Const:  # a value of its own, by which a called script knows to pass it on
        status = Const(whole_number(m, status), span_of(status), status.sources)
    powershell(m).final_statuses.append(status)
    return m.exit(status, arguments.span)


@static("host.setshouldexit")
def _exit_later(m: Machine, arguments: Arguments) -> Value:
    status = exit_status(m, arguments.get(0))
    m.ending("exit", status, arguments.span)
    m.set(powershell(m).promised_status, status)
    return VOID


@static("console.in.copyto")
def _copy_input(m: Machine, arguments: Arguments) -> Value:
    set_key(m, arguments.get(0), Const(TEXT), read_stdin(m, arguments.span), arguments.span)
    return VOID


@static("encoding.utf8.getstring")
def _decode(m: Machine, arguments: Arguments) -> Value:
    data = arguments.get(0)
    is_whole = type(data) is External and data.name == "bytes" and not arguments.values[1:]
    return data.detail if is_whole and type(data) is External else m.derive(*arguments.values, kind="string")


@static("environment.getenvironmentvariable")
def _variable(m: Machine, arguments: Arguments) -> Value:
    name = known_text(m.look(arguments.get(0)))
    if name is None or arguments.values[1:]:
        return m.derive(*arguments.values, kind="string")
    return environment_variable(m, name, each_span(arguments.get(0), arguments.span))
