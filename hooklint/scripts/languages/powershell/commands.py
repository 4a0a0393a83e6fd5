"""Pipelines, and what their commands stand for: a function, a cmdlet, a script or a program."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from typing import Literal, NamedTuple

from hooklint.core.source import Span
from hooklint.scripts.domain.effects import Change, LiteralVariable, Start
from hooklint.scripts.domain.process import NOWHERE, Stream, Word
from hooklint.scripts.domain.values import (
    FALSE,
    ZERO,
    Const,
    External,
    List,
    Object,
    Value,
    known_text,
    span_of,
    wording,
)
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.operations import template, to_text
from hooklint.scripts.interpreter.streams import stream_at, unfollowed
from hooklint.scripts.interpreter.widening import hand_over
from hooklint.scripts.ir import Node
from hooklint.scripts.languages.powershell.binding import Argument, bind_arguments, signature_of
from hooklint.scripts.languages.powershell.blocks import call_block, run_block
from hooklint.scripts.languages.powershell.cmdlets import cmdlet_named, run_cmdlet
from hooklint.scripts.languages.powershell.conversions import as_path, items_of, lines_of
from hooklint.scripts.languages.powershell.output import ERRORS, HOST, SUCCESS, collect, emit, routed, shown, sink_of
from hooklint.scripts.languages.powershell.runtime import VOID, Collector, ScriptBlock, is_null, own_fields, powershell
from hooklint.scripts.languages.powershell.scripts import run_script, set_exit_code
from hooklint.scripts.languages.powershell.statements import loop_items
from hooklint.scripts.languages.powershell.variables import function_named
from hooklint.scripts.launch.children import run_child
from hooklint.scripts.library import disk
from hooklint.scripts.library.paths import flatten

_CMDLET_NAME = re.compile(
    "(?:add|clear|close|compare|compress|confirm|connect|convert|convertfrom|convertto|copy|disable|disconnect|enable"
    "|enter|exit|expand|export|find|format|get|group|import|initialize|install|invoke|join|measure|move|new|open|out"
    "|pop|push|read|receive|register|remove|rename|reset|resolve|restart|save|search|select|send|set|show|sort|split"
    "|start|stop|test|unregister|update|use|wait|where|write)-[a-z0-9]+"
)
_PLACEHOLDER = re.compile(r"\$\{?(?:env:)?(CLAUDE_\w+)")


class Written(NamedTuple):
    """An argument as it stands in the text."""

    name: str | None
    value: Node | None
    span: Span
    is_splat: bool = False


class Redirection(NamedTuple):
    streams: Sequence[int]
    target: Node | None  # None merges them into the output
    appends: bool
    span: Span


class Stage(NamedTuple):
    """Without an operator, `head` is an expression. Otherwise it names the command, and is the first argument too."""

    operator: Literal["&", "."] | None
    head: Node
    arguments: list[Written]
    redirections: list[Redirection]
    span: Span


def run_pipeline(m: Machine, span: Span, *stages: Stage) -> Value:
    """Each stage runs to its end before the next begins. It fails if any of them does."""
    piped: Value | None = None
    failure: Value = ZERO
    log = m.state.log
    for stage in stages[:-1]:
        piped = collect(m, partial(_run_stage, m, stage, piped, stage.span))
        status = m.get(m.process.status)
        failure = m.choose(status, status, failure)
    has_printed, log = m.state.log is not log, m.state.log
    _run_stage(m, stages[-1], piped, span)
    if m.host.is_exact and has_printed and m.state.log is not log and type(m.look(piped or VOID)) is List:
        m.gap(span, "the stages of this pipeline print in turns")
    if failure is not ZERO:
        status = m.get(m.process.status)
        m.set(m.process.status, m.choose(status, status, failure))
    return VOID


def _run_stage(m: Machine, stage: Stage, piped: Value | None, span: Span) -> None:
    if not m.state.alive:
        return
    head = m.run(stage.head)
    arguments = [each for written in stage.arguments[1:] for each in _evaluated(m, written)]
    with routed(m, _sinks(m, stage.redirections)):
        if not m.state.alive:
            return
        m.set(m.process.status, ZERO)
        if stage.operator is None:
            is_listing = type(head) is External and head.name == "properties"
            emit(m, loop_items(m, span, head) if is_listing else head, span)
        else:
            name = Word(head, stage.arguments[0].span)
            _note_literal(m, name.value, name.span)
            m.each(flatten(m, head), lambda each: _dispatch(m, stage, Word(each, name.span), arguments, piped, span))


def _evaluated(m: Machine, written: Written) -> list[Argument]:
    value = m.run(written.value) if written.value else None
    if not written.is_splat or value is None:
        return [Argument(written.name, value, written.span)]
    content = m.look(value)
    if type(content) is Object and not content.rest:
        return [Argument(name, field, written.span) for name, field in own_fields(content).items()]
    items = items_of(m, content)
    if items.filled is not None or type(content) is Object:
        return [Argument(None, m.derive(content), written.span, is_open=True)]
    return [Argument(None, item, written.span) for item in items.items]


def _note_literal(m: Machine, path: Value, span: Span) -> None:
    """Single quotes have kept one of the client's folders from being expanded."""
    found = _PLACEHOLDER.match(known_text(path) or "")
    if found and "path" in m.host.bundle.variables.get(found[1], {}):
        m.note(LiteralVariable(span, found[1]))


def _sinks(m: Machine, redirections: list[Redirection]) -> dict[int, Value]:
    sinks: dict[int, Value] = {}
    for redirection in redirections:
        if redirection.target is not None:
            target, span = m.run(redirection.target), redirection.span
            how: Change = "append" if redirection.appends else "write"
            sink = NOWHERE if is_null(target) else disk.open_for_writing(m, as_path(m, target, span), span, how)
            sinks |= dict.fromkeys(redirection.streams, sink)
    merged = [stream for each in redirections if each.target is None for stream in each.streams]
    return sinks | dict.fromkeys(merged, sinks.get(SUCCESS) or sink_of(m, SUCCESS))


def _dispatch(
    m: Machine, stage: Stage, name: Word, arguments: list[Argument], piped: Value | None, span: Span
) -> Value:
    def run(code: Value) -> Value:
        if type(code) is not ScriptBlock:
            return _run_named(m, stage, name, arguments, piped, span)
        if stage.operator == ".":
            return run_block(m, code, bind_arguments(signature_of(code), arguments, span, piped))
        return call_block(m, code, arguments, piped, span)

    text = known_text(name.value)
    return m.each(function_named(m, text), run) if text else run(name.value)


def _run_named(
    m: Machine, stage: Stage, name: Word, arguments: list[Argument], piped: Value | None, span: Span
) -> Value:
    path = m.look(as_path(m, name.value, name.span))
    text = (known_text(path) or "").lower()
    if cmdlet := cmdlet_named(m, text):
        return run_cmdlet(m, cmdlet, arguments, piped, span)
    if wording(path).lower().endswith(".ps1") or (stage.operator == "." and not text):
        how: Start = "source" if stage.operator == "." else "interpreter"
        return run_script(m, Word(path, name.span), arguments, piped, span, how)
    if _CMDLET_NAME.fullmatch(text):
        m.risk()
        result = unfollowed(m, span, "this command is not known")
        for argument in arguments:
            hand_over(m, argument.as_value)
        emit(m, m.derive(result, piped or VOID, *(argument.as_value for argument in arguments)), span)
        return VOID
    return _run_program(m, [Word(path, name.span), *program_words(m, arguments)], piped, span)


def program_words(m: Machine, arguments: Sequence[Argument]) -> list[Word]:
    """An array is passed item by item, and `$null` not at all."""
    words = []
    for argument in arguments:
        span = argument.span
        if argument.name and argument.value:
            words.append(Word(template(m, span, Const(f"-{argument.name}:"), argument.value), span))
        elif type(content := m.look(argument.as_value)) is List and content.filled is None:
            words += [Word(to_text(m, item, span), span_of(item) or span) for item in content.items]
        elif not is_null(content):
            is_open = argument.is_open or type(content) is List
            words.append(
                Word(m.derive(content, kind="string") if is_open else to_text(m, content, span), span, is_open)
            )
            _note_literal(m, content, span)
    return words


def _run_program(m: Machine, words: list[Word], piped: Value | None, span: Span) -> Value:
    streams: dict[int, Value] = {} if piped is None else {0: Stream("pipe", shown(m, piped, span))}
    out, errors = sink_of(m, SUCCESS), sink_of(m, ERRORS)
    if out is not HOST:
        streams[1] = Stream("pipe") if type(out) is Collector else out
    if ERRORS in powershell(m).sinks:
        streams[2] = (streams.get(1) or stream_at(m, 1)) if errors is out or type(errors) is not Stream else errors
        if m.host.is_exact and errors is HOST:
            m.gap(span, "how a merged error is printed depends on the terminal")
    if not m.host.is_exact:
        m.risk()  # it may not be installed
    finished = run_child(m, words, streams, FALSE, span)
    if type(out) is Collector:
        emit(m, lines_of(m, finished.stdout), span)
    return set_exit_code(m, finished.status)
