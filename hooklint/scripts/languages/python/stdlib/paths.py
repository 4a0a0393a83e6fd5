"""`pathlib`, `os.path`, and the functions that look at or change files."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

from hooklint.core.source import Span
from hooklint.scripts.client.host import VIRTUAL
from hooklint.scripts.domain.effects import Change, FileKind
from hooklint.scripts.domain.origins import Read, Tag
from hooklint.scripts.domain.process import Arguments, Stream
from hooklint.scripts.domain.values import (
    FALSE,
    NULL,
    TRUE,
    Cell,
    Const,
    List,
    Unknown,
    Value,
    concat,
    known_text,
    sources_of,
    span_of,
    wording,
)
from hooklint.scripts.interpreter.environment import resolve, variable
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.languages.python.errors import fail
from hooklint.scripts.languages.python.files import check_file, file_on, open_file
from hooklint.scripts.languages.python.functions import or_default
from hooklint.scripts.languages.python.known import after_first, computed_from, is_set, known_or, with_first
from hooklint.scripts.languages.python.runtime import FUNCTIONS, METHODS, PROPERTIES, Model, invoke_method, singleton
from hooklint.scripts.languages.python.values import (
    Native,
    bare_text,
    is_absent,
    make_path,
    type_name,
    unknown_list,
    usable,
)
from hooklint.scripts.library import disk
from hooklint.scripts.library.common import Method
from hooklint.scripts.library.known import NotKnown
from hooklint.scripts.library.paths import flatten, home_path, join_path

_OF_TEXT = "basename dirname normpath normcase splitext split isabs commonpath commonprefix"
_TESTS: dict[str, FileKind] = {"exists": "any", "is_file": "file", "is_dir": "folder"}
_EXCLUSIVE, _APPENDING, _WRITING = 128, 1024, 3  # the flags of `os.open`, as `system` numbers them


def _text(m: Machine, value: Value) -> Value:
    return flatten(m, bare_text(m, usable(m, value)))


def _on_texts(
    m: Machine, function: Callable[..., Any], span: Span, *paths: Value, kind: str | None = "string"
) -> Value:
    return computed_from(m, function, span, *(_text(m, path) for path in paths), kind=kind)


def _joined(m: Machine, a: Arguments, exactly: Callable[..., str]) -> Value:
    steps = [_text(m, value) for value in a.values]
    if any(type_name(m, step) not in ("str", None) and not is_absent(step) for step in steps):
        return fail(m, "TypeError", a.span)
    if a.is_open:
        return m.derive(*steps, kind="string")
    if all(known_text(step) is not None for step in steps):
        place = span_of(steps[-1]) if steps and not m.context.loops else None
        return Const(exactly(*map(known_text, steps)), place, sources_of(steps))
    if len(steps) == 1:
        return m.map(
            steps[0],
            lambda step: step if known_text(step) is None else _joined(m, Arguments([step], {}, a.span), exactly),
        )
    if m.host.is_exact and any(known_text(step) is None for step in steps[1:]):  # one of them may be absolute
        return m.derive(*steps, kind="string")
    return join_path(m, a.span, *steps)


def _normalised(*steps: str) -> str:
    return str(PurePosixPath(*steps))


@FUNCTIONS("Path PurePath PurePosixPath PosixPath", prefix="pathlib.")
def _path(m: Machine, a: Arguments) -> Value:
    return make_path(_joined(m, a, _normalised))


def _absolute(m: Machine, path: Value, span: Span, follows_links: bool) -> Value:
    def absolute(text: Value) -> Value:
        if known_text(text) is None:
            return m.derive(text, kind="string") if m.host.is_exact else text
        found = m.look(resolve(m, text if known_text(text) else Const(".")))
        name = known_text(found)
        if follows_links and m.host.is_exact and name and os.path.realpath(name) != name:
            return m.derive(found, kind="string")
        return found

    return m.map(_text(m, path), absolute)


def _relative(m: Machine, a: Arguments) -> Value:
    ends = (_absolute(m, each, a.span, False) for each in (a.get(0), a.get(1, "start", Const("."))))
    return _on_texts(m, posixpath.relpath, a.span, *ends)


def _expand_variables(m: Machine, a: Arguments) -> Value:
    text = known_text(_text(m, a.get(0)))
    if text is None:
        return m.derive(a.get(0), kind="string")
    parts: list[Value] = []
    for at, piece in enumerate(re.split(r"(\$\w+|\$\{[^}]*\})", text)):
        written = Const(piece, None, a.get(0).sources)
        parts.append(or_default(m, variable(m, piece.strip("${}"), a.span), written) if at % 2 else written)
    return concat(parts)


def _of_text(function: Callable[..., Any], kind: str | None) -> Model:
    def run(m: Machine, a: Arguments) -> Value:
        found = m.look(a.get(0))
        given = List([_text(m, item) for item in found.items], found.filled) if type(found) is List else a.get(0)
        return _on_texts(m, function, a.span, given, kind=kind)

    return run


for _name in _OF_TEXT.split():
    _kind = None if _name.startswith("split") else "boolean" if _name == "isabs" else "string"
    FUNCTIONS.add(f"os.path.{_name}", _of_text(getattr(posixpath, _name), _kind))
FUNCTIONS.add("os.path.join", lambda m, a: _joined(m, a, posixpath.join))
FUNCTIONS.add("os.path.abspath", lambda m, a: _absolute(m, a.get(0), a.span, follows_links=False))
FUNCTIONS.add("os.path.realpath", lambda m, a: _absolute(m, a.get(0), a.span, follows_links=True))
FUNCTIONS.add("os.path.relpath", _relative)
FUNCTIONS.add("os.path.expanduser", lambda m, a: _home(m, a.get(0), a.span))
FUNCTIONS.add("os.path.expandvars", _expand_variables)
FUNCTIONS.add("os.fspath", lambda m, a: bare_text(m, a.get(0)))
FUNCTIONS.add("pathlib.Path.cwd", lambda m, a: make_path(m.get(m.process.cwd)))
FUNCTIONS.add("pathlib.Path.home", lambda m, a: make_path(Const(m.host.home)))


def _home(m: Machine, path: Value, span: Span) -> Value:
    return m.map(
        _text(m, path),
        lambda text: text if known_text(text) is None and not m.host.is_exact else home_path(m, text, span),
    )


# The parts of a path


def _part(name: str) -> Callable[[Machine, Value, Span], Value]:
    def get(text: str) -> Any:
        found = getattr(PurePosixPath(text), name)
        return tuple(map(str, found)) if name == "parents" else str(found) if name == "parent" else found

    def read(m: Machine, path: Value, span: Span) -> Value:
        if name != "parents":
            found = _on_texts(m, get, span, path, kind=None if name in ("parts", "suffixes") else "string")
            return make_path(found) if name == "parent" else found
        return m.map(_on_texts(m, get, span, path, kind=None), lambda found: _paths(m, found))

    return read


def _paths(m: Machine, texts: Value) -> List:
    if type(texts) is List:
        return List(map(make_path, texts.items))
    return List([make_path(m.derive(texts, kind="string"))], m.derive(texts))


def _derived(name: str, gives_path: bool) -> Method:
    def run(text: str, *values: Any) -> Any:
        if len({VIRTUAL in each for each in (text, *values) if each.startswith("/")}) > 1:
            raise NotKnown
        found = getattr(PurePosixPath(text), name)(*values)
        return str(found) if gives_path else found

    def method(m: Machine, path: Value, a: Arguments) -> Value:
        found = _on_texts(m, run, a.span, path, *a.values, kind="string" if gives_path else "boolean")
        if a.keywords:
            found = m.derive(found)
        if name == "relative_to" and type(found) is not Const:
            m.risk()
        return make_path(found) if gives_path else found

    return method


for _name in ("parent", "parents", "name", "stem", "suffix", "suffixes", "parts", "anchor", "root"):
    PROPERTIES.add(f"Path.{_name}", _part(_name))
for _name in ("with_name", "with_suffix", "with_stem", "relative_to"):
    METHODS.add(f"Path.{_name}", _derived(_name, gives_path=True))
for _name in ("is_absolute", "is_relative_to", "match"):
    METHODS.add(f"Path.{_name}", _derived(_name, gives_path=False))
METHODS.add("Path.joinpath", lambda m, path, a: _path(m, with_first(path, a)))
METHODS.add("Path.as_posix Path.__str__ Path.__fspath__", lambda m, path, a: bare_text(m, path))
METHODS.add("Path.resolve", lambda m, path, a: make_path(_absolute(m, path, a.span, follows_links=True)))
METHODS.add("Path.absolute", lambda m, path, a: _path(m, Arguments([m.get(m.process.cwd), path], {}, a.span)))
METHODS.add("Path.expanduser", lambda m, path, a: make_path(_home(m, path, a.span)))


# Looking at files


def _test(kind: FileKind) -> Method:
    return lambda m, path, a: disk.exists(m, _text(m, path), a.span, kind)


def _status(m: Machine, path: Value, a: Arguments) -> Value:
    check_file(m, _text(m, path), a.span)
    m.risk()
    return m.derive(path, _consulted(m, path, a.span))


def _consulted(m: Machine, path: Value, span: Span) -> Value:
    name = known_text(m.look(resolve(m, _text(m, path))))
    disk.exists(m, _text(m, path), span)
    return Unknown(frozenset([Read("file", (name or "",), span)]))


def _is_link(m: Machine, path: Value, a: Arguments) -> Value:
    return m.derive(path, _consulted(m, path, a.span), kind="boolean")


def _access(m: Machine, a: Arguments) -> Value:
    mode = known_or(m, a.get(1))
    is_there = disk.exists(m, _text(m, a.get(0)), a.span, "executable" if mode == 1 else "any")
    return is_there if mode in (0, 1, 4) else m.choose(is_there, m.derive(is_there, kind="boolean"), FALSE)


def _listing(m: Machine, folder: Value, a: Arguments) -> Value:
    return Cell(_paths(m, disk.listing(m, _text(m, folder), a.span)))


def _read(mode: str) -> Method:
    def read(m: Machine, path: Value, a: Arguments) -> Value:
        return invoke_method(m, open_file(m, path, Arguments([Const(mode)], {}, a.span)), "read", a.span)

    return read


def _write(mode: str) -> Method:
    def write_all(m: Machine, path: Value, a: Arguments) -> Value:
        file = open_file(m, path, Arguments([Const(mode)], {}, a.span))
        return invoke_method(m, file, "write", a.span, a.get(0, "data"))

    return write_all


def _as_function(method: Method) -> Model:
    return lambda m, a: method(m, a.get(0, "path", Const(".")), after_first(a))


for _name, _file_kind in _TESTS.items():
    METHODS.add(f"Path.{_name}", _test(_file_kind))
    FUNCTIONS.add(f"os.path.{_name.replace('_', '')}", _as_function(_test(_file_kind)))
METHODS.add("Path.stat Path.lstat", _status)
FUNCTIONS.add("os.stat os.lstat os.path.getmtime os.path.getctime os.path.getsize", _as_function(_status))
METHODS.add("Path.is_symlink", _is_link)
FUNCTIONS.add("os.path.islink os.path.lexists", _as_function(_is_link))
FUNCTIONS.add("os.access", _access)
METHODS.add("Path.iterdir Path.glob Path.rglob", _listing)
FUNCTIONS.add(
    "os.listdir os.scandir os.walk glob.glob glob.iglob",
    _as_function(lambda m, path, a: unknown_list(m, disk.listing(m, _text(m, path), a.span))),
)
METHODS.add("Path.open", open_file)
METHODS.add("Path.read_text", _read("r"))
METHODS.add("Path.read_bytes", _read("rb"))
METHODS.add("Path.write_text", _write("w"))
METHODS.add("Path.write_bytes", _write("wb"))


# Changing files


def _changing(how: Change) -> Method:
    def change(m: Machine, path: Value, a: Arguments) -> Value:
        if how != "append" and not (a.keywords or a.values):
            check_file(m, _text(m, path), a.span)
        disk.change(m, _text(m, path), a.span, how)
        return NULL

    return change


def _make_folder(m: Machine, path: Value, a: Arguments) -> Value:
    text = _text(m, path)
    if is_set(m, a, "exist_ok") or a.values[1:]:
        if not (m.host.is_exact and m.decided(disk.exists(m, text, a.span, "folder"))):
            disk.change(m, text, a.span)
    elif m.host.is_exact and m.decided(disk.exists(m, text, a.span)):
        fail(m, "FileExistsError", a.span)
    else:
        disk.lock(m, text, a.span)
    return NULL


def _touch(m: Machine, path: Value, a: Arguments) -> Value:
    if m.decided(a.get(1, "exist_ok", TRUE)):
        disk.change(m, _text(m, path), a.span, "append")
    else:
        disk.lock(m, _text(m, path), a.span)
    return NULL


def _move(m: Machine, path: Value, a: Arguments) -> Value:
    disk.change(m, _text(m, path), a.span, "remove")
    return _copy(m, path, a)


def _copy(m: Machine, path: Value, a: Arguments) -> Value:
    m.risk()
    disk.change(m, _text(m, a.get(0, "dst")), a.span)
    return m.derive(a.get(0))


@FUNCTIONS("os.open")
def _open_descriptor(m: Machine, a: Arguments) -> Value:
    path, flags = _text(m, a.get(0)), known_or(m, a.get(1, "flags"), _EXCLUSIVE | _WRITING)
    if flags & _EXCLUSIVE:
        disk.lock(m, path, a.span)
    if not flags & _WRITING:
        return Native("descriptor", stream=Stream("pipe", disk.read(m, path, a.span)))
    return Native(
        "descriptor", stream=disk.open_for_writing(m, path, a.span, "append" if flags & _APPENDING else "write")
    )


def _temporary_path() -> Value:
    return Unknown(frozenset([Tag.CLOCK]), "string", truthy=True)


@FUNCTIONS("tempfile.NamedTemporaryFile tempfile.TemporaryFile")
def _temporary_file(m: Machine, a: Arguments) -> Value:
    m.risk()
    path = _temporary_path()
    return file_on(
        Stream("file", Unknown(kind="string"), path), "b" in wording(a.get(0, "mode", Const("b"))), name=path
    )


@FUNCTIONS("tempfile.mkstemp")
def _temporary_descriptor(m: Machine, a: Arguments) -> Value:
    m.risk()
    path = _temporary_path()
    return List([Native("descriptor", stream=Stream("file", path=path)), path])


FUNCTIONS.add("tempfile.gettempdir", lambda m, a: singleton(m, "tempdir", lambda: Unknown(kind="string", truthy=True)))
for _methods, _functions, _model in (
    ("unlink rmdir", "os.remove os.unlink os.rmdir shutil.rmtree", _changing("remove")),
    ("chmod", "os.chmod", _changing("mode")),
    ("mkdir", "os.mkdir os.makedirs", _make_folder),
    ("touch", "os.utime", _touch),
    ("rename replace", "os.rename os.replace shutil.move", _move),
    ("", "shutil.copy shutil.copy2 shutil.copyfile shutil.copytree os.symlink os.link", _copy),
):
    METHODS.add(_methods, _model, prefix="Path.")
    FUNCTIONS.add(_functions, _as_function(_model))
