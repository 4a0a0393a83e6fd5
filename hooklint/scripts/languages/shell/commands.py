"""Simple commands and functions."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import cast

from hooklint.core.source import Span
from hooklint.scripts.domain.effects import LiteralVariable
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.process import Word, list_of_words
from hooklint.scripts.domain.scopes import Closure, Scope
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    FALSE,
    ZERO,
    Cell,
    Const,
    List,
    Unknown,
    Value,
    concat,
    known_text,
    lasting,
    span_of,
    wording,
)
from hooklint.scripts.interpreter.environment import with_variables
from hooklint.scripts.interpreter.invoking import invoke
from hooklint.scripts.interpreter.machine import Machine, Thunk, evaluates
from hooklint.scripts.interpreter.streams import unfollowed
from hooklint.scripts.ir import Node
from hooklint.scripts.languages.shell import nodes
from hooklint.scripts.languages.shell.assignments import perform, scalar_of
from hooklint.scripts.languages.shell.declarations import run_declarer
from hooklint.scripts.languages.shell.fields import Purpose, is_whole_array, with_fields, with_items
from hooklint.scripts.languages.shell.processes import finish, run_trap, status_after
from hooklint.scripts.languages.shell.redirections import redirected
from hooklint.scripts.languages.shell.registry import BASH_BUILTINS, BUILTINS
from hooklint.scripts.languages.shell.runtime import (
    UNSEEN_FUNCTIONS,
    bashism,
    complain,
    function_cell,
    is_dash,
    lose_track,
    option,
    shell,
    with_state,
)
from hooklint.scripts.languages.shell.variables import lookup
from hooklint.scripts.languages.shell.words import text_of
from hooklint.scripts.launch.commands import start
from hooklint.scripts.launch.interpreters import INTERPRETERS
from hooklint.scripts.launch.wrappers import WRAPPERS
from hooklint.scripts.library.paths import flatten

_Redirecting = Callable[[Thunk], Value]
_PRINTERS = frozenset(("echo", "printf", "eval"))


@evaluates(nodes.Command)
def _command(m: Machine, node: nodes.Command) -> Value:
    return finish(m, _run_command(m, node), node.span)


@evaluates(nodes.Redirected)
def _redirected(m: Machine, node: nodes.Redirected) -> Value:
    if type(node.body) is nodes.Command:
        return finish(m, unchecked(m, node), node.body.span)
    return redirected(m, node, lambda: m.run(node.body))


def unchecked(m: Machine, node: Node) -> Value:
    """The status of a command. If it is a simple one, `set -e` and traps are left to the caller."""
    if type(node) is nodes.Command:
        return _run_command(m, node)
    if type(node) is nodes.Redirected and type(node.body) is nodes.Command:
        return _run_command(m, node.body, partial(redirected, m, node))
    return status_after(m, node)


def _run_command(m: Machine, node: nodes.Command, redirecting: _Redirecting = operator.call) -> Value:
    """The words are expanded before the redirections are made. So are the assignments, except in dash."""

    def with_settings(action: Thunk) -> Value:
        if not node.settings:
            return redirecting(action)
        values = None if is_dash(m) else _expand_settings(m, node)
        return redirecting(lambda: _with_settings(m, values or _expand_settings(m, node), action))

    def only_assign() -> Value:
        if is_dash(m):
            return redirecting(partial(_assign_all, m, node))
        status = _assign_all(m, node)
        return redirecting(lambda: status)

    if not node.words:
        return only_assign()
    if node.name in nodes.DECLARERS:
        return redirecting(partial(run_declarer, m, node))
    words = cast("Sequence[nodes.WordNode]", node.words)
    function = function_cell(m, node.name)
    closure = m.look(function) if function and len(words) == 2 else None
    if type(closure) is Closure and is_whole_array(words[1]):
        return with_items(m, words[1:], lambda items: with_settings(partial(_call, m, closure, items, node.span)))

    def run(fields: list[Word]) -> Value:
        if not fields:
            return only_assign()
        first = fields[0]
        if (
            type(first.value) is Const
            and first.span.start >= words[0].span.end
            and first.span.source is node.span.source
        ):
            # The first word came out empty. A test may have ruled that out in a way that the facts have not kept.
            guessed = Const(first.value.value, first.value.span, first.value.sources | {Tag.GUESSED})
            fields = [Word(guessed, first.span), *fields[1:]]
        if node.name not in _PRINTERS:
            _note_literal_variables(m, fields)
        return with_settings(partial(run_words, m, fields, node.span))

    is_taken_apart = node.name == "set" or type(closure) is Closure
    purpose: Purpose = "printed" if node.name in _PRINTERS else "listed" if is_taken_apart else "arguments"
    return with_fields(m, words, purpose, run)


def _assign_all(m: Machine, node: nodes.Command) -> Value:
    captured = Cell(ZERO)
    with with_state(m, captured=captured):
        for setting in node.settings:
            perform(m, setting, scalar_of(m, setting))
    return m.state.take(captured)


def _expand_settings(m: Machine, node: nodes.Command) -> dict[str, Value]:
    """Each sees the ones before it."""
    outer = m.scope
    values: dict[str, Value] = {}
    for setting in node.settings:
        value = text_of(m, scalar_of(m, setting) or Unknown(), setting.span)
        before = text_of(m, lookup(m, setting.name, setting.span), setting.span) if setting.appends else EMPTY
        values[setting.name] = concat([before, value]) if setting.appends else value
        m.scope = _scope_with(outer, values)
    m.scope = outer
    return values


def _scope_with(outer: Scope, values: dict[str, Value]) -> Scope:
    scope = Scope(outer, is_function=False)
    scope.names.update((name, Cell(value)) for name, value in values.items())
    return scope


def _with_settings(m: Machine, values: dict[str, Value], action: Thunk) -> Value:
    """The assignments in front of a command hold for it alone."""
    outer, m.scope = m.scope, _scope_with(m.scope, values)
    with with_variables(m, values):
        status = action()
    m.scope = outer
    return status


def _note_literal_variables(m: Machine, words: list[Word]) -> None:
    """One after `-c` or `-e` is a program's text, and one after `grep` is a pattern. Beside `=`, it is looked for."""
    for before, word, after in zip([words[0], *words], words, [*words[1:], words[0]], strict=False):
        text = known_text(word.value) or ""
        found = re.fullmatch(r"\$\{?(\w+)\}?(?:/\S*)?", text) if text[:1] == "$" else None
        place = span_of(word.value) if found and found[1] in m.host.bundle.variables else None
        is_written_here = place and place.source is word.span.source and word.span.start <= place.start < word.span.end
        if not found or not is_written_here or re.fullmatch(r"-\w*[ce]|grep", wording(before.value)):
            continue
        if {known_text(before.value), known_text(after.value)}.isdisjoint(("=", "==", "!=")):
            m.note(LiteralVariable(word.span, found[1]))


def run_words(m: Machine, words: list[Word], span: Span) -> Value:
    def dispatch(first: Value) -> Value:
        command = [Word(first, words[0].span, words[0].is_open), *words[1:]]
        cell = function_cell(m, known_text(first) or "")
        if cell is None:
            return run_without_functions(m, command, span)
        return m.each(m.get(cell), lambda function: _call_or_run(m, function, command, span))

    return m.each(flatten(m, words[0].value), dispatch)


def _call_or_run(m: Machine, function: Value, words: list[Word], span: Span) -> Value:
    if type(function) is Closure:
        return _call(m, function, list_of_words(words[1:]), span)
    if function is not ABSENT:
        return lose_track(m, span, "it is not known which function this is")
    return run_without_functions(m, words, span)


def run_without_functions(m: Machine, words: list[Word], span: Span) -> Value:
    name = known_text(words[0].value) or ""
    if name in BASH_BUILTINS and bashism(m, words[0].span, f"`{name}`", is_modelled=True):
        return complain(m, span, 127)
    if name in BUILTINS:
        return BUILTINS[name](m, words[1:], span)
    if name and option(m, UNSEEN_FUNCTIONS) is not FALSE and not m.installed.tool(name):
        is_program = name in m.host.bundle.programs["ordinary"] or name in INTERPRETERS or name in WRAPPERS
        if not is_program and "/" not in name:
            return unfollowed(m, span, "this may be a function of a file that was not followed")
    return start(m, words, span)


@evaluates(nodes.Definition)
def _definition(m: Machine, node: nodes.Definition) -> Value:
    cell = m.process.globals.names.setdefault(f"{node.name}()", lasting(ABSENT))
    m.set(cell, Closure(node.function, m.process.globals))
    m.set(m.process.status, ZERO)
    return ABSENT


def _call(m: Machine, closure: Closure, arguments: List, span: Span) -> Value:
    """A function sees its caller's variables, but not the ERR trap."""
    process, function = m.process, closure.function

    on_return = process.traps["RETURN"]
    trap_before = m.get(on_return)

    def body(values: list[Value]) -> Value:
        is_as_given = tuple(values[: len(arguments.items)]) == arguments.items
        given = arguments if is_as_given else List(values[: len(arguments.items)], arguments.filled)
        outer, process.arguments = process.arguments, Cell(given)
        with with_state(m, functions=[*shell(m).functions, function.name], may_return=True, loops=0):
            status = m.until("return", partial(status_after, m, function.lowered[1]))
            if m.get(on_return) is not trap_before:  # one that was set earlier is not inherited
                run_trap(m, on_return, status, span)
        process.arguments = outer
        return status

    traps = process.traps
    if m.get(traps["ERR"]) is not ABSENT and option(m, "errtrace") is FALSE:
        process.traps = traps.overlaid({"ERR": ABSENT})
    passed = [*arguments.items, arguments.filled] if arguments.filled else list(arguments.items)
    status = invoke(m, function, m.scope, passed, body, span)
    process.traps = traps
    return status
