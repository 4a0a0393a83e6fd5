"""Cmdlets that write to a stream, or make text."""

from __future__ import annotations

from hooklint.scripts.domain.process import NOWHERE, Arguments
from hooklint.scripts.domain.values import EMPTY, NEWLINE, SPACE, Const, List, Sample, Unknown, Value, concat
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.operations import to_text
from hooklint.scripts.interpreter.streams import write
from hooklint.scripts.languages.powershell.binding import Call
from hooklint.scripts.languages.powershell.blocks import for_each_item
from hooklint.scripts.languages.powershell.cmdlets.table import Model, cmdlet
from hooklint.scripts.languages.powershell.conversions import as_array, lines_of
from hooklint.scripts.languages.powershell.dotnet.console import read_line
from hooklint.scripts.languages.powershell.errors import error_record, report, with_action
from hooklint.scripts.languages.powershell.operators import joined
from hooklint.scripts.languages.powershell.output import (
    DEBUG,
    INFORMATION,
    VERBOSE,
    WARNINGS,
    as_one,
    routed,
    shown,
    tell,
    unwrapped,
)
from hooklint.scripts.languages.powershell.runtime import TABLES, VOID, is_void, is_windows_powershell, kind_of, or_null
from hooklint.scripts.languages.powershell.serialising import from_json, to_json
from hooklint.scripts.languages.powershell.variables import preference


def _all_given(call: Call, name: str) -> Value:
    """The parameter, with any further arguments."""
    if not call.rest:
        return call.input(name)
    return List([*([call.named[name]] if name in call.named else []), *(each.as_value for each in call.rest)])


@cmdlet("write-output echo write", "inputobject ...", switches="noenumerate")
def _write_output(m: Machine, call: Call) -> Value:
    value = _all_given(call, "inputobject")
    return as_one(m, value) if call.has("noenumerate") else value


@cmdlet("write-host", "object|message|msg ...", "separator foregroundcolor backgroundcolor", "nonewline")
def _write_host(m: Machine, call: Call) -> Value:
    def line(value: Value) -> Value:
        is_table = kind_of(m.look(value)) in TABLES
        text = shown(m, value, call.span) if is_table else joined(m, call.span, value, call.get("separator", SPACE))
        tell(m, INFORMATION, text, call.span, end=EMPTY if call.has("nonewline") else NEWLINE)
        return VOID

    return line(_all_given(call, "object")) if call.piped is None else for_each_item(m, call.piped, line)


@cmdlet(
    "write-error",
    "message|msg|exception|errorrecord",
    "category errorid targetobject recommendedaction categoryactivity categoryreason",
)
def _write_error(m: Machine, call: Call) -> Value:
    return report(m, call.input("message"), call.span, call.named.get("erroraction"))


def _message(stream: int, name: str, label: str) -> Model:
    def model(m: Machine, call: Call) -> Value:
        def act(action: str) -> Value:
            text = to_text(m, call.input("message"), call.span)
            if action == "stop":
                return m.leave("throw", error_record(m, text, call.span))
            if action == "continue":
                tell(m, stream, text, call.span, label)
            return VOID

        given = Const("Continue") if call.has(name) else call.named.get(f"{name}action")
        return with_action(m, given or preference(m, f"{name}preference"), act, call.span)

    return model


cmdlet("write-warning", "message|msg")(_message(WARNINGS, "warning", "WARNING: "))
cmdlet("write-verbose", "message|msg")(_message(VERBOSE, "verbose", "VERBOSE: "))
cmdlet("write-debug", "message|msg")(_message(DEBUG, "debug", "DEBUG: "))
cmdlet("write-information", "message|messagedata|msg tags")(_message(INFORMATION, "information", ""))


@cmdlet("out-null write-progress", "...")
def _out_null(m: Machine, call: Call) -> Value:
    return VOID


@cmdlet("out-host out-default oh", named="inputobject")
def _out_host(m: Machine, call: Call) -> Value:
    return write(m, 1, shown(m, call.input("inputobject"), call.span), call.span)


@cmdlet("out-string", named="inputobject width", switches="stream nonewline")
def _out_string(m: Machine, call: Call) -> Value:
    value = call.input("inputobject")
    if call.has("nonewline"):
        return joined(m, call.span, value)
    text = shown(m, value, call.span)
    if call.has("stream"):
        return lines_of(m, text)
    return m.map(text, lambda each: Unknown(each.sources, "string", each.raw) if type(each) is Unknown else each)


@cmdlet("format-table ft format-list fl format-wide", "...")
def _format(m: Machine, call: Call) -> Value:
    value = call.input("inputobject")
    return m.choose(value, Sample(concat([Const("----"), m.derive(value, kind="string")])), VOID)


@cmdlet("convertto-json", "inputobject", "depth escapehandling", "compress asarray enumsasstrings")
def _to_json(m: Machine, call: Call) -> Value:
    def convert(value: Value) -> Value:
        if is_void(value) and call.piped is not None:
            return VOID
        with routed(m, {WARNINGS: NOWHERE} if "warningaction" in call.named else {}):
            whole = as_array(m, value) if call.has("asarray") else or_null(m, value)
            return to_json(m, whole, call.named.get("depth"), call.span)

    value = call.get("inputobject") if call.piped is None else unwrapped(m, call.piped)
    return m.each(value, convert) if any(map(is_void, m.leaves(value))) else convert(value)


@cmdlet("convertfrom-json", "inputobject", "depth datekind", "ashashtable noenumerate")
def _from_json(m: Machine, call: Call) -> Value:
    text = joined(m, call.span, call.input("inputobject"), NEWLINE)
    value = from_json(m, text, call.has("ashashtable"), call.span)
    return as_one(m, value) if call.has("noenumerate") or is_windows_powershell(m) else value


@cmdlet("read-host", "prompt")
def _read_host(m: Machine, call: Call) -> Value:
    m.gap(call.span, "`Read-Host` fails in a session that is not interactive, and else prints what it reads")
    return read_line(m, Arguments([], {}, call.span))
