"""The start and the end of a Python process."""

from __future__ import annotations

import re

from hooklint.core.source import Source, Span
from hooklint.scripts.domain.effects import SyntaxFault
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.state import State
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    NEWLINE,
    ZERO,
    Const,
    External,
    List,
    Object,
    Unknown,
    Value,
    concat,
    known_text,
)
from hooklint.scripts.interpreter.calls import callback
from hooklint.scripts.interpreter.environment import resolve
from hooklint.scripts.interpreter.loops import iterate
from hooklint.scripts.interpreter.machine import Machine, Program
from hooklint.scripts.interpreter.objects import elements
from hooklint.scripts.interpreter.operations import joined_lists
from hooklint.scripts.interpreter.streams import write
from hooklint.scripts.languages.python.distributions import provided_modules
from hooklint.scripts.languages.python.errors import STATUS, attempt, inherits, is_exit_message
from hooklint.scripts.languages.python.formatting import as_text
from hooklint.scripts.languages.python.imports import name_module
from hooklint.scripts.languages.python.printing import flush, lose_buffer
from hooklint.scripts.languages.python.runtime import FUNCTIONS, does_nothing, python
from hooklint.scripts.languages.python.search_path import search_path
from hooklint.scripts.languages.python.statements import caught
from hooklint.scripts.languages.python.values import Native, class_of, for_arms, underlying

AT_EXIT = "<at exit>"


def run_main(m: Machine, program: Program, source: Source) -> Value:
    end, process = source.whole.after, m.process
    name_module(process.globals, "__main__", _main_file(m), _main_package(m))
    search_path(m, end)
    python(m).provided = provided_modules(m, source)
    if undecodable := _undecodable(source):
        m.note(SyntaxFault(undecodable, "the file is not UTF-8, and declares no encoding", 1))
    _, (thrown,) = m.collect(("throw",), lambda: m.run(program.body))
    _finish(m, ZERO, end)
    for m.state, error in thrown:
        is_supposed = isinstance(error, Unknown) and Tag.FAILURE in error.sources
        if m.host.is_exact or not is_supposed:  # any program can crash, which tells the rules nothing
            m.each(error, lambda each: _finish(m, _uncaught(m, each, end), end))
    m.state = State(alive=False)
    return ABSENT


def _main_file(m: Machine) -> Value | None:
    invocation = m.process.invocation
    return m.look(resolve(m, invocation.script)) if invocation.source in ("file", "module") else None


def _main_package(m: Machine) -> str:
    invocation = m.process.invocation
    if invocation.source != "module":
        return ""
    name = invocation.switches[-1]
    return name if m.process.globals.path.endswith("/__main__.py") else name.rpartition(".")[0]


def _undecodable(source: Source) -> Span | None:
    if source.data is None or source.encoding != "utf-8" or source.text.isascii():
        return None
    found = re.search("[\udc80-\udcff]", source.text)
    is_declared = re.match(r"(?:.*\n)?[ \t]*#.*coding[:=]", source.text)
    return Span(source, *found.span()) if found and not is_declared else None


def _uncaught(m: Machine, error: Value, end: Span, may_be_hooked: bool = True) -> Value:
    """Reports an exception, and gives the exit status."""
    span = getattr(error, "span", None) or end
    if type(error) is Object and STATUS in error.fields:
        message = for_arms(
            m,
            error.fields["code"],
            lambda code: concat([as_text(m, code, span), NEWLINE]) if is_exit_message(m, code) else EMPTY,
        )
        if known_text(message) != "":
            write(m, 2, message, span)
        return error.fields[STATUS]

    def report(hook: Value) -> Value:
        if hook is ABSENT:
            write(m, 2, concat([Unknown(kind="string"), as_text(m, error, span)]), span)
        else:
            callback(m, hook, span, class_of(m, error) or Unknown(), caught(m, error), Unknown())
        kind = class_of(m, error)
        status = Unknown() if kind and inherits(m, kind, External("KeyboardInterrupt")) else Const(1)
        m.ending("throw", status, span)
        return status

    def report_again() -> Value:
        return m.each(m.context.handling or Unknown(), lambda inner: _uncaught(m, inner, end, may_be_hooked=False))

    hook = m.get(python(m).cells["sys.excepthook"]) if may_be_hooked else ABSENT
    return report(hook) if hook is ABSENT else attempt(m, lambda: m.each(hook, report), None, report_again, span)


def _finish(m: Machine, status: Value, end: Span) -> Value:
    """What an exit function raises is printed, and does not change the status."""
    listeners = m.look(python(m).cells[AT_EXIT])
    if m.state.alive and listeners is not ABSENT:

        def run(listener: Value) -> Value:
            return attempt(m, lambda: callback(m, listener, end), None, does_nothing, end)

        m.each(listeners, lambda each: ABSENT if each is ABSENT else iterate(m, each, run))
    if m.host.is_exact:
        flush(m)
    return m.leave("exit", status)


def at_exit(m: Machine, listener: Value) -> None:
    cell = python(m).cells[AT_EXIT]
    m.set(cell, m.map(cell, lambda earlier: joined_lists(m, List([listener]), elements(m, earlier))))


@FUNCTIONS("atexit.register")
def _register(m: Machine, a: Arguments) -> Value:
    at_exit(m, Native("partial", func=a.get(0), args=List(a.values[1:]), keywords=Object(a.keywords)))
    return a.get(0)


@FUNCTIONS("os._exit")
def _exit_at_once(m: Machine, a: Arguments) -> Value:
    lose_buffer(m, a.span)
    return m.exit(underlying(m, a.get(0)), a.span)
