"""The commands that are part of the shell."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from copy import copy

from hooklint.core.source import Span
from hooklint.scripts.domain.choices import one_of
from hooklint.scripts.domain.effects import Bashism, FileTest, ProgramTest, QuotedTilde
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.process import Word
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    SPACE,
    TRUE,
    ZERO,
    Cell,
    Const,
    Json,
    List,
    Unknown,
    Value,
    concat,
    known_text,
    parts_of,
    wording,
)
from hooklint.scripts.interpreter.environment import change_folder, export, resolve
from hooklint.scripts.interpreter.machine import Machine, Program, Thunk, Tool
from hooklint.scripts.interpreter.operations import trim
from hooklint.scripts.interpreter.streams import peek_stdin, read_stdin, unfollowed, write
from hooklint.scripts.languages.shell.conditions import test_words
from hooklint.scripts.languages.shell.nodes import Setting, WordNode
from hooklint.scripts.languages.shell.runtime import is_sh, set_option, shell
from hooklint.scripts.languages.shell.words import assign, cell_for, expand, number, setting_value
from hooklint.scripts.launch.commands import start
from hooklint.scripts.launch.options import split_options, status_of
from hooklint.scripts.launch.programs import embedded, load, locate
from hooklint.scripts.library.paths import flatten

BUILTINS: dict[str, Tool] = {}


def builtin(*names: str, table: dict[str, Tool] = BUILTINS) -> Callable[[Tool], Tool]:
    def register(function: Tool) -> Tool:
        table.update(dict.fromkeys(names, function))
        return function

    return register


def run_program(m: Machine, program: Program) -> Value:
    for note in program.notes:
        if type(note) is not Bashism or is_sh(m):
            m.note(copy(note))
    return m.run(program.body)


def run_for_status(m: Machine, body: Thunk) -> Value:
    body()
    return m.get(m.process.status)


def evaluate_text(m: Machine, text: Value, span: Span) -> Value:
    """Runs text in the current shell, as `eval` and traps do."""
    source, holes = embedded(text, span)
    is_literal = any(type(part) is Const for part in parts_of(text)) and source not in m.running and len(m.running) < 30
    program = load(m, source, "shell") if is_literal else None
    if program is None:
        set_option(m, "incomplete")
        return unfollowed(m, span, "`eval` runs computed text")
    outer, m.process.holes = m.process.holes, holes
    m.running.append(source)
    run_program(m, program)
    m.running.pop()
    m.process.holes = outer
    return m.get(m.process.status)


def declare(m: Machine, words: Sequence[WordNode | Setting]) -> Value:
    name = words[0].span.text
    options = "".join(word.span.text for word in words if word.span.text.startswith("-"))
    is_local = name in ("local", "declare", "typeset") and m.scope is not m.process.globals and "g" not in options
    for word in words[1:]:
        value = setting_value(m, word) if isinstance(word, Setting) else None
        variable = word.name if isinstance(word, Setting) else word.span.text
        if not variable.isidentifier():
            if isinstance(word, WordNode) and not variable.startswith("-"):
                expand(m, word)
            continue
        if name != "export" and re.search("[lu]", options):
            shell(m).folded.add(variable)
            value = value and m.derive(value, kind="string")
        if is_local and variable not in m.scope.names:
            m.scope.names[variable] = Cell(value or ABSENT)
        elif value:
            assign(m, variable, value, word.span)
        if (name == "export" or "x" in options) and (value or m.scope.find(variable)):
            export(m, variable, cell_for(m, variable, word.span))
    return ZERO


def _status_argument(m: Machine, words: list[Word]) -> Value:
    return number(m, words[0].value) if words else m.get(m.process.status)


BUILTINS["exit"] = lambda m, words, span: m.exit(_status_argument(m, words), span)
BUILTINS["test"] = lambda m, words, span: _test(m, words, span)
BUILTINS["["] = lambda m, words, span: _test(m, words[:-1], span)
BUILTINS["false"] = lambda m, words, span: Const(1, span)
BUILTINS["eval"] = lambda m, words, span: m.each(
    flatten(m, concat(part for word in words for part in (word.value, SPACE))),
    lambda text: evaluate_text(m, text, span),
)
BUILTINS |= dict.fromkeys((":", "true", "disown", "umask", "ulimit", "let"), lambda *_: ZERO)


def _test(m: Machine, words: list[Word], span: Span) -> Value:
    test = test_words(m, words, span)
    m.trace.tested |= test.sources
    return status_of(m, test, span)


@builtin("return")
def _return(m: Machine, words: list[Word], span: Span) -> Value:
    status = _status_argument(m, words)
    if words:
        m.ending("return", status, span)
    return m.leave("return", status)


@builtin("break", "continue")
def _leave_loop(m: Machine, words: list[Word], span: Span) -> Value:
    m.set(m.process.status, ZERO)
    return m.leave("break" if span.text.startswith("break") else "continue")


@builtin("exec")
def _exec(m: Machine, words: list[Word], span: Span) -> Value:
    status = start(m, words, span)
    m.set(m.process.traps["EXIT"], ABSENT)
    return m.exit(status, span, "last")


@builtin("source", ".")
def _source(m: Machine, words: list[Word], span: Span) -> Value:
    def include(path: Value) -> Value:
        name = wording(path)
        if re.search(r"(?:^|/)\.env\b|\.(?:env|conf)$|/activate$|/nvm\.sh$", name):  # sets variables, and no more
            set_option(m, "sourced-variables")
            return ZERO
        source = locate(m, Word(path, words[0].span), "source", "source")
        program = load(m, source, "shell") if source and source not in m.running else None
        if source is None or program is None:
            set_option(m, "incomplete")
            return Unknown()
        shell(m).sourced[source.path] = path
        m.running.append(source)
        status = m.until("return", lambda: run_for_status(m, lambda: run_program(m, program)))
        m.running.pop()
        return status

    return m.each(flatten(m, words[0].value), include) if words else ZERO


@builtin("cd", "pushd")
def _cd(m: Machine, words: list[Word], span: Span) -> Value:
    _, operands = split_options(words)
    target = operands[0].value if operands else Unknown()
    if (known_text(target) or "").startswith("~/"):
        m.note(QuotedTilde(operands[0].span))
    m.trace.used |= target.sources
    if known_text(target) != "":
        change_folder(m, flatten(m, target) if known_text(target) != "-" else Unknown(), span)
    return _print_folders(m, words, span) if span.text.startswith("pushd") else ZERO


@builtin("set")
def _set(m: Machine, words: list[Word], span: Span) -> Value:
    texts = [known_text(word.value) or "" for word in words]
    for index, text in enumerate(texts):
        if text == "--":
            m.set(m.process.arguments, List(word.value for word in words[index + 1 :]))
            break
        if re.fullmatch(r"[-+][a-zA-Z]+", text):
            names = {"errexit"} if "e" in text else set()
            names |= {"noclobber"} if "C" in text else set()
            names |= set(texts[index + 1 : index + 2]) if "o" in text else set()
            for name in names:
                set_option(m, name, text[0] == "-")
    return ZERO


@builtin("shift")
def _shift(m: Machine, words: list[Word], span: Span) -> Value:
    count = known_text(words[0].value) if words else "1"
    given = m.look(m.process.arguments)
    if type(given) is List and given.filled is None and count and count.isdecimal():
        m.set(m.process.arguments, List(given.items[int(count[:6]) :]))
    else:
        m.set(m.process.arguments, List([m.derive(given, tags=[Tag.ARGUMENTS])], m.derive(given)))
    return ZERO


@builtin("unset")
def _unset(m: Machine, words: list[Word], span: Span) -> Value:
    for word in split_options(words)[1]:
        assign(m, known_text(word.value) or "", ABSENT, span)
    return ZERO


@builtin("trap")
def _trap(m: Machine, words: list[Word], span: Span) -> Value:
    for word in words[1:]:
        signal = (known_text(word.value) or "").upper()
        if signal in ("EXIT", "0", "ERR"):
            m.set(m.process.traps["ERR" if signal == "ERR" else "EXIT"], words[0].value)
    return ZERO


@builtin("shopt")
def _shopt(m: Machine, words: list[Word], span: Span) -> Value:
    options, names = split_options(words)
    for name in names if options.keys() & {"-s", "-u"} else ():
        set_option(m, wording(name.value), "-s" in options)
    return ZERO


@builtin("wait")
def _wait(m: Machine, words: list[Word], span: Span) -> Value:
    return one_of(shell(m).jobs[-8:] or [Unknown(kind="number")]) if words else ZERO


@builtin("popd")
def _print_folders(m: Machine, words: list[Word], span: Span) -> Value:
    write(m, 1, Const("(the folder stack)\n"), span)
    return ZERO


@builtin("getopts")
def _getopts(m: Machine, words: list[Word], span: Span) -> Value:
    given = m.look(m.process.arguments)
    if len(words) != 2 or (type(given) is List and not given.items):
        return Const(1, span)
    for name in (wording(words[1].value), "OPTARG"):
        assign(m, name, m.derive(given, tags=[Tag.ARGUMENTS]), span)
    return ZERO


@builtin("read", "mapfile", "readarray")
def _read(m: Machine, words: list[Word], span: Span) -> Value:
    _, operands = split_options(words, ("-d", "-n", "-p", "-u", *(("-t",) if "read " in span.text else ())))
    content = trim(m, read_stdin(m, span, rest=m.derive(peek_stdin(m), kind="string")))
    is_whole = len(operands) == 1 and type(content) is Json
    for word in operands:
        assign(m, known_text(word.value) or "", content if is_whole else m.derive(content, kind="string"), span)
    return ZERO if is_whole else m.choose(m.derive(content), ZERO, Const(1))


@builtin("command", "type", "which", "hash")
def _command(m: Machine, words: list[Word], span: Span) -> Value:
    first = wording(words[0].value) if words else ":"
    if span.text.startswith("command") and first not in ("-v", "-V"):
        return (
            BUILTINS[first](m, words[1:], span) if first in BUILTINS and first != "command" else start(m, words, span)
        )
    names = split_options(words)[1]
    name = names[0].value if names else EMPTY
    found = TRUE if f"{known_text(name)}()" in m.process.globals.names else m.host.has_program(wording(name))
    m.note(ProgramTest(span, wording(name)))
    m.note(FileTest(span, m.look(resolve(m, name)), "executable"))
    write(m, 1, m.choose(found, name, EMPTY), span)
    return m.choose(found, ZERO, Const(1))
