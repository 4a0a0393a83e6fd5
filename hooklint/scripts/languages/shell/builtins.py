"""The commands that are part of the shell."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from hooklint.core.source import Span
from hooklint.scripts.domain.choices import one_of, yes_or_no
from hooklint.scripts.domain.process import Word
from hooklint.scripts.domain.values import (
    ABSENT,
    ARGUMENTS,
    AVAILABLE,
    EMPTY,
    SPACE,
    TRUE,
    ZERO,
    Cell,
    Const,
    Json,
    List,
    Question,
    Unknown,
    Value,
    concat,
    known_text,
    parts_of,
    wording,
)
from hooklint.scripts.interpreter.calls import unfollowed
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.operations import trim
from hooklint.scripts.ir import Program
from hooklint.scripts.languages.shell.conditions import status_of, test_words
from hooklint.scripts.languages.shell.nodes import Setting, WordNode
from hooklint.scripts.languages.shell.words import assign, cell_for, expand, number, setting_value
from hooklint.scripts.launch.commands import embedded, locate, start
from hooklint.scripts.launch.programs import load
from hooklint.scripts.library.paths import flatten

Builtin = Callable[[Machine, list[Word], Span], Value]
BUILTINS: dict[str, Builtin] = {}
_OPTION = re.compile(r"--?[A-Za-z0-9][\w=,.-]*")
_ALWAYS_INSTALLED = ("jq", "python3", "node", "bash", "git", "grep", "sed")


def builtin(*names: str, table: dict[str, Builtin] = BUILTINS) -> Callable[[Builtin], Builtin]:
    def register(function: Builtin) -> Builtin:
        table.update(dict.fromkeys(names, function))
        return function

    return register


def split_options(words: list[Word], valued: Sequence[str] = ()) -> tuple[dict[str, Value], list[Word]]:
    """Options, with short ones taken apart, and operands."""
    options: dict[str, Value] = {}
    operands: list[Word] = []
    remaining = iter(words)
    for word in remaining:
        text = known_text(word.value) or ""
        if text == "--":
            operands += remaining
        elif text[:1] == "-" and _OPTION.fullmatch(text):
            names = [text] if text[1] == "-" else [f"-{letter}" for letter in text[1:]]
            options |= dict.fromkeys(names, TRUE)
            if names[-1] in valued:
                options[names[-1]] = next(remaining, Word(EMPTY, word.span)).value
        else:
            operands.append(word)
    return options, operands


def run_program(m: Machine, program: Program) -> Value:
    for kind, span, detail in program.remarks:
        if kind != "bashism" or "sh" in m.process.flags:
            m.trace.remark(kind, span, detail)
    return m.run(program.body)


def run_text(m: Machine, text: Value, span: Span) -> Value:
    """Runs text in the current shell, as `eval` and traps do."""
    source, holes = embedded(text, span)
    is_literal = any(type(part) is Const for part in parts_of(text)) and source not in m.calls and len(m.calls) < 30
    program = load(m, source, "shell") if is_literal else None
    if program is None:
        m.process.flags.add("incomplete")
        m.gap(span, "`eval` runs computed text")
        return unfollowed(m, span)
    outer, m.process.holes = m.process.holes, holes
    m.calls.append(source)
    run_program(m, program)
    m.calls.pop()
    m.process.holes = outer
    return m.state.get(m.process.status)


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
            m.process.folded.add(variable)
            value = value and m.derive(value, kind="string")
        if is_local and variable not in m.scope.names:
            m.scope.names[variable] = Cell(value or ABSENT)
        elif value:
            assign(m, variable, value, word.span)
        if (name == "export" or "x" in options) and (value or m.scope.find(variable)):
            m.process.environment[variable] = cell_for(m, variable, word.span)
    return ZERO


def _status_argument(m: Machine, words: list[Word]) -> Value:
    return number(m, words[0].value) if words else m.state.get(m.process.status)


BUILTINS["exit"] = lambda m, words, span: m.exit(_status_argument(m, words), span)
BUILTINS["return"] = lambda m, words, span: m.leave("return", _status_argument(m, words))
BUILTINS["test"] = lambda m, words, span: _test(m, words, span)
BUILTINS["["] = lambda m, words, span: _test(m, words[:-1], span)
BUILTINS["false"] = lambda m, words, span: Const(1, span)
BUILTINS["eval"] = lambda m, words, span: m.each(
    flatten(m, concat(part for word in words for part in (word.value, SPACE))),
    lambda text: run_text(m, text, span),
)
BUILTINS |= dict.fromkeys((":", "true", "disown", "umask", "ulimit", "let"), lambda *_: ZERO)


def _test(m: Machine, words: list[Word], span: Span) -> Value:
    test = test_words(m, words, span)
    m.trace.tested |= test.sources
    return status_of(m, test, span)


@builtin("break", "continue")
def _leave_loop(m: Machine, words: list[Word], span: Span) -> Value:
    m.state.set(m.process.status, ZERO)
    return m.leave("break" if span.text.startswith("break") else "continue")


@builtin("exec")
def _exec(m: Machine, words: list[Word], span: Span) -> Value:
    status = start(m, words, span)
    if trap := m.process.traps.get("EXIT"):
        m.state.set(trap, ABSENT)
    return m.exit(status, span, "last")


@builtin("source", ".")
def _source(m: Machine, words: list[Word], span: Span) -> Value:
    def include(path: Value) -> Value:
        name = wording(path)
        if re.search(r"(?:^|/)\.env\b|\.(?:env|conf)$|/activate$|/nvm\.sh$", name):  # sets variables, and no more
            m.process.flags.add("sourced-variables")
            return ZERO
        source = locate(m, Word(path, words[0].span), "source", "source")
        program = load(m, source, "shell") if source and source not in m.calls else None
        if source is None or program is None:
            m.process.flags.add("incomplete")
            return Unknown()
        m.process.sourced[source.path] = path
        m.calls.append(source)
        m.until("return", lambda: run_program(m, program))
        m.calls.pop()
        return ZERO

    return m.each(flatten(m, words[0].value), include) if words else ZERO


@builtin("cd", "pushd")
def _cd(m: Machine, words: list[Word], span: Span) -> Value:
    _, operands = split_options(words)
    target = operands[0].value if operands else Unknown()
    if (known_text(target) or "").startswith("~/"):
        m.trace.remark("quoted-tilde", operands[0].span)
    m.trace.used |= target.sources
    if known_text(target) != "":
        m.state.set(m.process.cwd, m.resolve(flatten(m, target)) if known_text(target) != "-" else Unknown())
    return _print_folders(m, words, span) if span.text.startswith("pushd") else ZERO


@builtin("set")
def _set(m: Machine, words: list[Word], span: Span) -> Value:
    texts = [known_text(word.value) or "" for word in words]
    for index, text in enumerate(texts):
        if text == "--":
            m.state.set(m.process.arguments, List(word.value for word in words[index + 1 :]))
            break
        if re.fullmatch(r"[-+][a-zA-Z]+", text):
            names = {"errexit"} if "e" in text else set()
            if "C" in text or "noclobber" in texts:
                m.trace.remark("lock", span)
            names |= set(texts[index + 1 : index + 2]) if "o" in text else set()
            m.process.flags = m.process.flags | names if text[0] == "-" else m.process.flags - names
    return ZERO


@builtin("shift")
def _shift(m: Machine, words: list[Word], span: Span) -> Value:
    count = known_text(words[0].value) if words else "1"
    given = m.look(m.process.arguments)
    if type(given) is List and given.filled is None and count and count.isdecimal() and not m.loops:
        m.state.set(m.process.arguments, List(given.items[int(count[:6]) :]))
    else:
        m.state.set(m.process.arguments, List([m.derive(given, tags=[ARGUMENTS])], m.derive(given)))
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
            m.set_trap("ERR" if signal == "ERR" else "EXIT", words[0].value)
    return ZERO


@builtin("shopt")
def _shopt(m: Machine, words: list[Word], span: Span) -> Value:
    if " -s " in span.text:
        m.process.flags = m.process.flags | {wording(word.value) for word in words} & {"nocasematch", "lastpipe"}
    return ZERO


@builtin("wait")
def _wait(m: Machine, words: list[Word], span: Span) -> Value:
    return one_of(m.process.jobs[-8:] or [Unknown(kind="number")]) if words else ZERO


@builtin("popd")
def _print_folders(m: Machine, words: list[Word], span: Span) -> Value:
    m.write(1, Const("(the folder stack)\n"), span)
    return ZERO


@builtin("getopts")
def _getopts(m: Machine, words: list[Word], span: Span) -> Value:
    given = m.look(m.process.arguments)
    if len(words) != 2 or (type(given) is List and not given.items):
        return Const(1, span)
    for name in (wording(words[1].value), "OPTARG"):
        assign(m, name, m.derive(given, tags=[ARGUMENTS]), span)
    return ZERO


@builtin("read", "mapfile", "readarray")
def _read(m: Machine, words: list[Word], span: Span) -> Value:
    _, operands = split_options(words, ("-d", "-n", "-p", "-u", *(("-t",) if "read " in span.text else ())))
    content = trim(m, m.read_stdin(span))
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
    found: Value = TRUE
    if known_text(name) not in _ALWAYS_INSTALLED and f"{known_text(name)}()" not in m.process.globals.names:
        found = yes_or_no(m.host.question((AVAILABLE, wording(name))), ~Question.FALSY, frozenset([AVAILABLE]))
    m.trace.probed.add(known_text(m.look(m.resolve(name))) or "")
    m.write(1, m.choose(found, name, EMPTY), span)
    return m.choose(found, ZERO, Const(1))
