"""`source` and `.`."""

from __future__ import annotations

from hooklint.core.errors import LimitError
from hooklint.core.source import Source, Span, per_source
from hooklint.scripts.domain.effects import Sourced
from hooklint.scripts.domain.process import Word, list_of_words
from hooklint.scripts.domain.values import ZERO, Cell, Const, Unknown, Value, known_text
from hooklint.scripts.interpreter.environment import resolve
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.ir import ParseError
from hooklint.scripts.languages.shell.nodes import Command, Setting
from hooklint.scripts.languages.shell.parser import Parser
from hooklint.scripts.languages.shell.processes import evaluate_text, run_program
from hooklint.scripts.languages.shell.redirections import Substituted
from hooklint.scripts.languages.shell.registry import builtin, fatal_in_sh
from hooklint.scripts.languages.shell.runtime import (
    UNSEEN_FUNCTIONS,
    UNSEEN_VARIABLES,
    complain,
    inexact,
    is_dash,
    is_sh,
    set_option,
    shell,
    with_state,
)
from hooklint.scripts.languages.shell.variables import assign
from hooklint.scripts.launch.programs import load, locate, supposed_failure
from hooklint.scripts.library import disk
from hooklint.scripts.library.paths import flatten


@builtin("source", ".")
def _source(m: Machine, words: list[Word], span: Span) -> Value:
    if not words:
        return complain(m, span, 2)
    return m.each(flatten(m, words[0].value), lambda path: _include(m, Word(path, words[0].span), words[1:], span))


def _include(m: Machine, file: Word, arguments: list[Word], span: Span) -> Value:
    if type(file.value) is Substituted:
        return m.each(file.value.content, lambda text: evaluate_text(m, text, span))
    if m.host.is_exact and m.decided(disk.exists(m, file.value, span)) is False:
        return fatal_in_sh(m, span, 1)
    if is_sh(m) and "/" not in (known_text(file.value) or "/"):
        inexact(m, span, "sh looks for this file in PATH")
    m.note(Sourced(span, m.look(resolve(m, file.value))))
    if _take_local_settings(m, file):
        return ZERO
    source = locate(m, file, "source", "source")
    if failure := supposed_failure(m):
        if is_sh(m):  # any sh ends here, and dash does so with 2
            return m.exit(m.host.by_platform(Const(2), Const(failure), Const(failure)), span, "last")
        return complain(m, span, failure)
    program = load(m, source, "shell") if source and m.running.count(source) < 2 else None
    if source is None or program is None:
        if source:
            m.gap(span, "the file keeps including itself")
        set_option(m, UNSEEN_VARIABLES)
        set_option(m, UNSEEN_FUNCTIONS)
        return Unknown() if m.host.is_exact or m.context.in_condition else ZERO
    shell(m).sourced[source.path] = file.value
    outer = m.process.arguments
    if arguments and not is_dash(m):
        m.process.arguments = Cell(list_of_words(arguments))
    with with_state(m, may_return=True):
        status = m.until("return", lambda: run_program(m, program, source))
    m.process.arguments = outer
    return status


def _take_local_settings(m: Machine, file: Word) -> bool:
    """A file that git ignores and that only sets variables holds other values on each machine, and often secrets."""
    path, repository = known_text(m.look(resolve(m, file.value))) or "", m.host.project.repository
    try:
        source = m.host.source(path) if repository and not m.host.is_exact else None
    except LimitError:
        return False
    names = _assigned_names(source) if source else None
    if not (names is not None and source and repository and repository.ignores(source.path)):
        return False
    for name in names:
        assign(m, name, Unknown(kind="string"), file.span)
    set_option(m, UNSEEN_VARIABLES)
    return True


@per_source
def _assigned_names(source: Source) -> list[str] | None:
    """None unless the text consists of assignments."""
    parser, names = Parser(source, []), []
    try:
        while line := parser.line():
            for command in line:
                if type(command) is not Command or command.name not in ("", "export"):
                    return None
                names += [each.name for each in (*command.settings, *command.words) if type(each) is Setting]
    except ParseError:
        return None
    return names
