"""The programs that read, change and name files."""

from __future__ import annotations

import posixpath
from collections.abc import Callable

from hooklint.core.source import Span
from hooklint.project.paths import ancestors
from hooklint.scripts.domain.effects import Change, FileChange, FileKind
from hooklint.scripts.domain.process import Word
from hooklint.scripts.domain.values import EMPTY, ZERO, Const, Value, concat, known_text, sources_of
from hooklint.scripts.interpreter.environment import resolve
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.operations import transform
from hooklint.scripts.interpreter.streams import may_be, read_stdin, write, write_to
from hooklint.scripts.languages.tools.common import Command, say, tool
from hooklint.scripts.languages.tools.exact.arguments import NotCovered, Syntax
from hooklint.scripts.languages.tools.exact.lines import base_name, folder_name
from hooklint.scripts.launch.options import input_of, may_fail, status_of, unreadable
from hooklint.scripts.library import disk
from hooklint.scripts.library.paths import flatten


@tool("cat", Syntax("u"))
def _cat(m: Machine, command: Command) -> Value:
    files, span = command.operands, command.span
    if command.texts == ["/dev/stdin"] and may_be(m, 1, "null") and m.context.in_condition and not m.host.is_exact:
        files = []  # it only drains the input, and the hook goes on if it cannot
    contents = [input_of(m, [file], span) for file in files]
    fails = unreadable(m, files, contents)
    text = concat(contents) if files else read_stdin(m, span, may_be_empty=may_be(m, 1, "null"))
    write(m, 1, m.choose(fails, m.derive(text, kind="string") if len(files) > 1 else EMPTY, text), span)
    return m.choose(fails, Const(1, span), ZERO)


@tool("tee", Syntax("ai", long={"append": "a"}))
def _tee(m: Machine, command: Command) -> Value:
    content, span = read_stdin(m, command.span), command.span
    status = _status(m, command, lambda path: known_text(path) == "/dev/null" or _can_create(m, path, span))
    for word in command.operands:
        stream = disk.open_for_writing(m, word.value, span, "append" if command.arguments.has("a") else "write")
        write_to(m, stream, content, span)
    write(m, 1, content, span)
    return status


# Changes


def _is(m: Machine, path: Value, span: Span, kind: FileKind = "any") -> bool | None:
    return m.decided(disk.exists(m, path, span, kind))


def _can_create(m: Machine, path: Value, span: Span) -> bool:
    return _is(m, transform(m, path, folder_name), span, "folder") is True and _is(m, path, span, "folder") is False


def _status(m: Machine, command: Command, is_sure: Callable[[Value], bool] = lambda path: False) -> Value:
    """Only the analysis of one known run can be sure that a change will work, so only that asks."""
    paths = [word.value for word in command.operands]
    if m.host.is_exact and paths and all(map(is_sure, paths)):
        return ZERO
    return m.choose(may_fail(m, sources_of(paths)), Const(1, command.span), ZERO)


def _change_all(m: Machine, words: list[Word], span: Span, how: Change) -> None:
    for word in words:
        disk.change(m, word.value, span, how)


@tool("mkdir", Syntax("p", "m", {"parents": "p"}))
def _mkdir(m: Machine, command: Command) -> Value:
    operands, span = command.operands, command.span
    makes_parents = command.arguments.has("p")
    if operands and m.context.in_condition and not makes_parents:
        return disk.lock(m, operands[0].value, span)

    def is_sure(path: Value) -> bool:
        name = known_text(m.look(resolve(m, path)))
        for folder in [name, *ancestors(name)] if name and makes_parents else []:
            if (is_there := _is(m, Const(folder), span)) is not False:
                return bool(is_there and _is(m, Const(folder), span, "folder"))
        return False

    status = _status(m, command, is_sure)
    if m.host.is_exact:  # later tests must not rest on the folder's absence
        _change_all(m, [word for word in operands if not _is(m, word.value, span, "folder")], span, "write")
    return status


@tool("touch", Syntax("acm", "drt"))
def _touch(m: Machine, command: Command) -> Value:
    status = _status(m, command, lambda path: not command.arguments.options and _can_create(m, path, command.span))
    _change_all(m, command.operands, command.span, "write")
    return status


@tool("rm", Syntax("Rdfr", long={"force": "f", "recursive": "r"}))
@tool("rmdir unlink", Syntax("p"))
def _remove(m: Machine, command: Command) -> Value:
    span, is_forced = command.span, command.arguments.has("f")
    paths = [word.value for word in command.operands]
    if m.host.is_exact and not is_forced and any(_is(m, path, span) is False for path in paths):
        status: Value = Const(1, span)
    elif m.context.in_condition and not (m.host.is_exact or is_forced) and len(paths) == 1:
        status = status_of(m, disk.exists(m, paths[0], span), span)
    else:
        status = _status(m, command, lambda path: is_forced and _is(m, path, span, "folder") is False)
    _change_all(m, command.operands, span, "remove")
    return status


@tool("mv cp ln truncate", Syntax("PRTafnprsu", long={"force": "f", "recursive": "r"}))
def _copy(m: Machine, command: Command) -> Value:
    _change_all(m, command.operands, command.span, "write")
    return _status(m, command)


@tool("chmod", Syntax("Rfrwx"))
def _chmod(m: Machine, command: Command) -> Value:
    _change_all(m, command.operands[0 if command.arguments.has("rwx") else 1 :], command.span, "mode")
    return _status(m, command)


# Names


def _name_each(m: Machine, command: Command, paths: list[Word], change: Callable[[Value], Value]) -> Value:
    if not paths:
        return Const(1, command.span)
    for path in paths:
        say(m, change(flatten(m, path.value)), command.span)
    return ZERO


@tool("dirname", Syntax())
def _dirname(m: Machine, command: Command) -> Value:
    return _name_each(m, command, command.operands, lambda path: transform(m, path, folder_name))


@tool("basename", Syntax(ends_at_operand=True))
def _basename(m: Machine, command: Command) -> Value:
    paths, others = command.operands[:1], command.operands[1:]
    suffix = known_text(m.look(others[0].value)) if others else ""
    if suffix is None or len(others) > 1:
        raise NotCovered
    return _name_each(m, command, paths, lambda path: transform(m, path, lambda text: base_name(text, suffix)))


@tool("realpath", Syntax("Pemqs", long={"canonicalize-missing": "m"}))
def _realpath(m: Machine, command: Command) -> Value:
    if not m.host.is_exact:
        _name_each(m, command, command.operands, lambda path: resolve(m, path))
        is_known = all(known_text(m.look(word.value)) for word in command.operands)
        return ZERO if is_known or command.arguments.has("m") else _status(m, command)
    found = [_real_path(m, command, word.value) for word in command.operands]
    return _name_each(m, command, [Word(path, command.span) for path in found], lambda path: path)


def _real_path(m: Machine, command: Command, path: Value) -> Value:
    """Where a path leads now, if that is inside the project."""
    text, folder, files = known_text(m.look(path)), known_text(m.look(m.process.cwd)), m.host.project.files
    if not text or not folder or command.arguments.has("s") or m.trace.every(FileChange):
        raise NotCovered
    whole = posixpath.join(folder, text)
    needed = {"e": whole, "m": None}.get(
        command.arguments.options[-1][0] if command.arguments.options else "", folder_name(whole)
    )
    if not m.host.may_read(whole) or (needed and not files.exists(needed)):
        raise NotCovered
    return Const(files.real(whole), None, path.sources)


@tool("readlink", Syntax("efm", long={"canonicalize": "f"}))
def _readlink(m: Machine, command: Command) -> Value:
    if not command.arguments.options:
        raise NotCovered
    return _realpath(m, command)


@tool("pwd", Syntax("LP"))
def _pwd(m: Machine, command: Command) -> Value:
    folder = m.get(m.process.cwd)
    is_physical = m.host.is_exact and command.arguments.has("P")
    return say(m, _real_path(m, command, folder) if is_physical else folder, command.span)
