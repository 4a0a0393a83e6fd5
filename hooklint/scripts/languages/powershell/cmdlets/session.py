"""Cmdlets about the session, other code, and the world outside."""

from __future__ import annotations

from hooklint.scripts.domain.effects import InstalledRun, ProgramTest, Sleep
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.process import Word
from hooklint.scripts.domain.values import NULL, Const, Unknown, Value, known_text, wording
from hooklint.scripts.interpreter.comparisons import is_payload
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.operations import to_text
from hooklint.scripts.interpreter.streams import unfollowed
from hooklint.scripts.languages.powershell.binding import Call
from hooklint.scripts.languages.powershell.blocks import run_inline
from hooklint.scripts.languages.powershell.cmdlets.table import cmdlet, cmdlet_named
from hooklint.scripts.languages.powershell.conversions import whole_number
from hooklint.scripts.languages.powershell.errors import report
from hooklint.scripts.languages.powershell.output import HOST, SUCCESS, sink_of
from hooklint.scripts.languages.powershell.runtime import OTHER, VOID, is_void, library_object
from hooklint.scripts.languages.powershell.scripts import import_module, script_of
from hooklint.scripts.languages.powershell.variables import (
    STRICT,
    find,
    forget_variables,
    function_named,
    store,
    write_variable,
)
from hooklint.scripts.launch.interpreters import program_name
from hooklint.scripts.launch.programs import embedded, load
from hooklint.scripts.library import disk


def _given(call: Call) -> list[Value]:
    return [*call.named.values(), *(each.as_value for each in call.rest), call.piped or VOID]


@cmdlet("set-strictmode", named="version", switches="off")
def _set_strict_mode(m: Machine, call: Call) -> Value:
    version = whole_number(m, call.get("version"))
    store(m, STRICT, Const(3 if version is None else version))
    return VOID


@cmdlet("set-variable sv new-variable nv", "name value", "scope option", "force")
def _set_variable(m: Machine, call: Call) -> Value:
    name, scope = known_text(m.look(call.get("name"))), wording(call.get("scope", Const("local"))).lower()
    if name is None or scope not in ("local", "script", "global"):
        m.gap(call.span, "it is not known which variable this sets")
    else:
        write_variable(m, f"{scope}:{name}", call.input("value"))
    return VOID


@cmdlet("import-module ipmo", "name", "scope", "force global disablenamechecking")
def _import_module(m: Machine, call: Call) -> Value:
    name = Word(call.get("name"), call.places.get("name", call.span))
    outer, m.context.in_condition = m.context.in_condition, "erroraction" in call.named
    import_module(m, name, call.span)
    m.context.in_condition = outer
    return VOID


@cmdlet("export-modulemember add-type set-executionpolicy remove-module unblock-file clear-host cls", "...")
def _quiet(m: Machine, call: Call) -> Value:
    return VOID


@cmdlet("invoke-expression iex", "command")
def _invoke_expression(m: Machine, call: Call) -> Value:
    text = m.look(to_text(m, call.input("command"), call.span))
    m.trace.used |= text.sources
    if known_text(text) is None:
        forget_variables(m)
        return unfollowed(m, call.span, "the text that is run is computed")
    source, _ = embedded(text, call.span)
    program = load(m, source, "powershell")
    if program is None or source in m.running:
        return unfollowed(m, call.span, "the text keeps running itself" if program else None)
    m.running.append(source)
    run_inline(m, script_of(m, program), find(m, "_", lambda: NULL))
    m.running.pop()
    return VOID


@cmdlet("get-command gcm", "name", "commandtype|type")
def _get_command(m: Machine, call: Call) -> Value:
    name = known_text(m.look(call.get("name")))
    if name is None:
        return m.derive(call.get("name"), tags=[Tag.AVAILABLE])
    found = library_object(OTHER, Const(name), Name=Const(name), Source=Const(name), Path=Const(name))
    if not is_void(m.look(function_named(m, name))) or cmdlet_named(m, name.lower()):
        return found
    m.note(ProgramTest(call.span, program_name(name)))
    action = call.named.get("erroraction")
    is_there = m.host.has_program(program_name(name))
    return m.branch(is_there, lambda: found, lambda: report(m, Unknown(), call.span, action), is_test=False)


@cmdlet("start-sleep sleep", "seconds|s", "milliseconds|ms|m duration")
def _sleep(m: Machine, call: Call) -> Value:
    seconds = whole_number(m, call.get("seconds")) or (whole_number(m, call.get("milliseconds")) or 0) / 1000
    m.note(Sleep(call.span, seconds))
    return VOID


@cmdlet("get-random", "...")
def _chance(m: Machine, call: Call) -> Value:
    return m.derive(*_given(call), tags=[Tag.CLOCK])


@cmdlet("get-date new-guid new-timespan get-uptime", "...")
def _clock(m: Machine, call: Call) -> Value:
    is_text = any(each.name and each.name.lower() in ("format", "uformat", "f") for each in call.rest)
    text = Unknown(_chance(m, call).sources, "string", truthy=True)
    return text if is_text else library_object(OTHER, text)


@cmdlet(
    "invoke-restmethod irm invoke-webrequest iwr get-process gps ps get-service get-ciminstance get-wmiobject"
    " get-module get-nettcpconnection test-netconnection test-connection get-psdrive get-culture new-temporaryfile",
    "...",
)
def _ask_outside(m: Machine, call: Call) -> Value:
    m.risk()
    result = m.derive(*_given(call), tags=[Tag.COMMAND])
    m.trace.used |= result.sources
    if any(map(is_payload, _given(call))) and sink_of(m, SUCCESS) is HOST:
        m.gap(call.span, "a server gets the input, and may answer for the hook")
    return result


@cmdlet("stop-process kill expand-archive compress-archive set-itemproperty", "...")
def _change_outside(m: Machine, call: Call) -> Value:
    disk.change(m, m.derive(*_given(call), kind="string"), call.span)
    return VOID


@cmdlet(
    "start-process saps start",
    "filepath argumentlist|args",
    "workingdirectory windowstyle verb redirectstandardoutput redirectstandarderror redirectstandardinput",
    "wait nonewwindow passthru",
)
def _start_process(m: Machine, call: Call) -> Value:
    """Its arguments are joined and split again by rules of the platform, so the program is not followed."""
    words = [to_text(m, call.get("filepath"), call.span), m.derive(call.get("argumentlist"), kind="string")]
    m.risk()
    m.note(InstalledRun(call.span, words, not call.has("wait"), inherits_stdin=False, output=NULL))
    result = m.derive(*words, tags=[Tag.COMMAND])
    m.trace.used |= result.sources
    if call.has("wait") or m.host.is_exact:
        result = m.derive(result, unfollowed(m, call.span, "the program that `Start-Process` runs is not followed"))
    return result if call.has("passthru") else VOID
