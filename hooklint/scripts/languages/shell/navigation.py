"""`cd`, and the stack of folders."""

from __future__ import annotations

from hooklint.core.source import Span
from hooklint.scripts.domain.effects import QuotedTilde
from hooklint.scripts.domain.process import Word
from hooklint.scripts.domain.values import EMPTY, NEWLINE, TRUE, ZERO, Const, List, Unknown, Value, concat, known_text
from hooklint.scripts.interpreter.environment import change_folder, resolve
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.operations import joined_lists
from hooklint.scripts.interpreter.streams import write
from hooklint.scripts.languages.shell.arrays import as_list
from hooklint.scripts.languages.shell.registry import builtin, leading_options
from hooklint.scripts.languages.shell.runtime import complain, inexact, is_dash, shell
from hooklint.scripts.languages.shell.variables import assign, lookup
from hooklint.scripts.languages.shell.words import text_of
from hooklint.scripts.library import disk
from hooklint.scripts.library.folders import is_folder
from hooklint.scripts.library.paths import flatten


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
