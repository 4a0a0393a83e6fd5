"""The builtins that run other code, look for programs or change the folder."""

from __future__ import annotations

from typing import Literal

from hooklint.core.errors import LimitError
from hooklint.core.source import Source, Span, per_source
from hooklint.scripts.domain.choices import MAX_SAMPLES, one_of
from hooklint.scripts.domain.effects import ProgramTest, QuotedTilde
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.process import Word, list_of_words
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    FALSE,
    NEWLINE,
    SPACE,
    TRUE,
    ZERO,
    Cell,
    Const,
    List,
    Unknown,
    Value,
    concat,
    identity,
    known_text,
)
from hooklint.scripts.interpreter.comparisons import ask, negate
from hooklint.scripts.interpreter.environment import change_folder, resolve, with_variables
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.operations import joined_lists
from hooklint.scripts.interpreter.streams import write
from hooklint.scripts.ir import ParseError
from hooklint.scripts.languages.shell.arithmetic import calculate
from hooklint.scripts.languages.shell.arrays import as_list
from hooklint.scripts.languages.shell.commands import run_without_functions
from hooklint.scripts.languages.shell.conditions import run_test
from hooklint.scripts.languages.shell.declarations import is_function
from hooklint.scripts.languages.shell.nodes import Command, Setting
from hooklint.scripts.languages.shell.parser import Parser
from hooklint.scripts.languages.shell.processes import evaluate_text, run_program
from hooklint.scripts.languages.shell.redirections import Substituted
from hooklint.scripts.languages.shell.registry import BUILTINS, builtin, fatal_in_sh, leading_options
from hooklint.scripts.languages.shell.runtime import (
    UNSEEN_FUNCTIONS,
    UNSEEN_VARIABLES,
    complain,
    inexact,
    is_dash,
    is_sh,
    lose_track,
    needs_bash_4,
    set_option,
    shell,
    with_state,
)
from hooklint.scripts.languages.shell.variables import assign, lookup
from hooklint.scripts.languages.shell.words import text_of
from hooklint.scripts.launch.commands import start
from hooklint.scripts.launch.installed import Located
from hooklint.scripts.launch.options import status_of
from hooklint.scripts.launch.programs import load, locate
from hooklint.scripts.library import disk
from hooklint.scripts.library.folders import is_folder
from hooklint.scripts.library.paths import flatten

BUILTINS.update(dict.fromkeys((":", "true", "disown", "unalias"), lambda *_: ZERO))
BUILTINS["false"] = lambda m, words, span: Const(1, span)
BUILTINS["test"] = run_test


@builtin("[")
def _bracket(m: Machine, words: list[Word], span: Span) -> Value:
    if not words or known_text(words[-1].value) not in ("]", None):
        return complain(m, span, 2)
    return run_test(m, words[:-1], span)


@builtin("let")
def _let(m: Machine, words: list[Word], span: Span) -> Value:
    results = [calculate(m, [word.value], word.span) for word in words]
    return status_of(m, results[-1] if results else FALSE, span)


@builtin("umask", "ulimit")
def _limits(m: Machine, words: list[Word], span: Span) -> Value:
    if not leading_options(words)[1]:
        write(m, 1, Unknown(kind="string", truthy=True), span)
    return ZERO


@builtin("alias")
def _alias(m: Machine, words: list[Word], span: Span) -> Value:
    """Bash expands none in a script."""
    return lose_track(m, span, "aliases are not followed") if is_sh(m) else ZERO


@builtin("coproc")
def _coproc(m: Machine, words: list[Word], span: Span) -> Value:
    needs_bash_4(m, span.find("coproc"), "`coproc`")
    return lose_track(m, span, "a coprocess is not followed")


@builtin("kill")
def _kill(m: Machine, words: list[Word], span: Span) -> Value:
    if any(word.value is shell(m).pid for word in words) and known_text(words[0].value) != "-0":
        m.gap(span, "the script sends itself a signal")
    return start(m, [Word(Const("kill"), span), *words], span)


@builtin("wait")
def _wait(m: Machine, words: list[Word], span: Span) -> Value:
    if "n" in leading_options(words)[0]:
        needs_bash_4(m, span, "`wait -n`")
    jobs = shell(m).jobs
    some_job = one_of(list(jobs.values())) if 0 < len(jobs) <= MAX_SAMPLES else Unknown(kind="number")
    return m.map(words[-1].value, lambda job: jobs.get(job, some_job)) if words else ZERO


@builtin("eval")
def _eval(m: Machine, words: list[Word], span: Span) -> Value:
    text = concat([part for word in words for part in (SPACE, word.value)][1:])
    return m.each(flatten(m, text), lambda each: evaluate_text(m, each, span))


@builtin("exec")
def _exec(m: Machine, words: list[Word], span: Span) -> Value:
    options, command = leading_options(words, "a")
    if not command:
        return ZERO
    with with_variables(m, {}, ABSENT if "c" in options else None):
        status = start(m, command, span)
    m.set(m.process.traps["EXIT"], ABSENT)
    return m.exit(status, span, "last")


# Sourced files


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
    if _take_local_settings(m, file):
        return ZERO
    source = locate(m, file, "source", "source")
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


# Folders


@builtin("cd")
def _cd(m: Machine, words: list[Word], span: Span) -> Value:
    operands = leading_options(words)[1]
    target = flatten(m, operands[0].value) if operands else Const(m.host.home)
    if (known_text(target) or "").startswith("~/"):
        m.note(QuotedTilde(operands[0].span))
    if operands[1:]:
        inexact(m, span, "shells differ on a second folder")
    m.trace.used |= target.sources
    if known_text(target) == "-":
        target = text_of(m, lookup(m, "OLDPWD", span), span)
        write(m, 1, concat([target, NEWLINE]), span)
    return ZERO if known_text(target) == "" else _enter(m, target, span)


def _enter(m: Machine, target: Value, span: Span) -> Value:
    """For the rules a folder is there, unless the script asks."""

    def is_there(path: Value) -> Value:
        if not m.host.is_exact and (not m.context.in_condition or is_folder(m, known_text(path) or "")):
            return TRUE
        return disk.exists(m, path, span, "folder")

    def go() -> Value:
        assign(m, "OLDPWD", m.get(m.process.cwd), span)
        change_folder(m, target, span)
        return ZERO

    return m.branch(m.map(resolve(m, target), is_there), go, lambda: complain(m, span, 2 if is_dash(m) else 1))


@builtin("pushd")
def _pushd(m: Machine, words: list[Word], span: Span) -> Value:
    stack, here = shell(m).folders, m.get(m.process.cwd)
    status = _cd(m, words, span) if words else _enter(m, Unknown(kind="string"), span)

    def push() -> Value:
        m.set(stack, m.map(stack, lambda each: joined_lists(m, as_list(each), List([here]))))
        return _dirs(m, [], span)

    return m.branch(status, lambda: status, push, is_test=False)


@builtin("popd")
def _popd(m: Machine, words: list[Word], span: Span) -> Value:
    stack = as_list(m.look(shell(m).folders))
    if not stack.items:
        return complain(m, span, 1)
    change_folder(m, m.derive(stack, kind="string") if stack.filled or words else stack.items[-1], span)
    m.set(shell(m).folders, stack if stack.filled else List(stack.items[:-1]))
    return _dirs(m, [], span)


@builtin("dirs")
def _dirs(m: Machine, words: list[Word], span: Span) -> Value:
    write(m, 1, concat([Const("/") if not m.host.is_exact else EMPTY, Unknown(kind="string"), NEWLINE]), span)
    return ZERO


# Looking for programs


@builtin("command", "builtin")
def _command(m: Machine, words: list[Word], span: Span) -> Value:
    options, operands = leading_options(words)
    if "v" in options or "V" in options:
        return _look_for(m, operands, span, "name" if "v" in options else "sentence")
    return run_without_functions(m, operands, span) if operands else ZERO


@builtin("type")
def _type(m: Machine, words: list[Word], span: Span) -> Value:
    options, operands = leading_options(words)
    return _look_for(
        m, operands, span, "kind" if "t" in options else "path" if options.keys() & {"p", "P"} else "sentence"
    )


BUILTINS["which"] = lambda m, words, span: _look_for(m, leading_options(words)[1], span, "path")
BUILTINS["hash"] = lambda m, words, span: _look_for(m, leading_options(words)[1], span, "nothing")

Answer = Literal["name", "path", "kind", "sentence", "nothing"]


def _look_for(m: Machine, names: list[Word], span: Span, answer: Answer) -> Value:
    found = [m.each(flatten(m, name.value), lambda each: _find(m, each, span, answer)) for name in names]
    missing = m.any_of(negate(m, span, each) for each in found)
    if len(names) > 1 and answer == "name":
        inexact(m, span, "shells differ on several names")
    return m.choose(missing, Const(127 if is_dash(m) and answer != "path" else 1), ZERO)


def _find(m: Machine, word: Value, span: Span, answer: Answer) -> Value:
    name = known_text(word)
    is_own = FALSE if answer == "path" or name is None else is_function(m, name)
    is_builtin = name in BUILTINS and answer != "path" and name != "which"
    found: Value = TRUE
    if name is None:
        found = ask(m, ("installed", identity(word)), word.sources | {Tag.AVAILABLE})
    elif "/" in name:
        found = disk.exists(m, word, span, "executable")
    elif is_own is not TRUE and not is_builtin:
        m.note(ProgramTest(span, name))
        found = m.choose(is_own, TRUE, m.host.has_program(name))
    said: Value = Unknown(kind="string", truthy=True)
    if answer == "kind":
        said = m.choose(is_own, Const("function"), Const("builtin" if is_builtin else "file"))
    elif answer != "sentence" and name is not None:
        said = word if is_own is TRUE or is_builtin or "/" in name else Located(name)
    if answer != "nothing":
        write(m, 1, m.choose(found, concat([said, NEWLINE]), EMPTY), span)
    return found
