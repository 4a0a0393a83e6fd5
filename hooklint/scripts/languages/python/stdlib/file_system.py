"""The functions and the methods of paths that look at files or change them."""

from __future__ import annotations

from hooklint.core.source import Span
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
    wording,
)
from hooklint.scripts.interpreter.environment import resolve
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.languages.python.errors import fail
from hooklint.scripts.languages.python.files import file_on
from hooklint.scripts.languages.python.known import after_first, is_set, known_or
from hooklint.scripts.languages.python.opening import check_file, open_file
from hooklint.scripts.languages.python.runtime import FUNCTIONS, METHODS, Model, invoke_method, singleton
from hooklint.scripts.languages.python.stdlib.paths import path_text
from hooklint.scripts.languages.python.values import Native, make_path, unknown_list
from hooklint.scripts.library import disk
from hooklint.scripts.library.common import Method

_TESTS: dict[str, FileKind] = {"exists": "any", "is_file": "file", "is_dir": "folder"}
_EXCLUSIVE, _APPENDING, _WRITING = 128, 1024, 3  # the flags of `os.open`, as `system` numbers them


# Looking at files


def _test(kind: FileKind) -> Method:
    return lambda m, path, a: disk.exists(m, path_text(m, path), a.span, kind)


def _status(m: Machine, path: Value, a: Arguments) -> Value:
    check_file(m, path_text(m, path), a.span)
    m.risk()
    return m.derive(path, _consulted(m, path, a.span))


def _consulted(m: Machine, path: Value, span: Span) -> Value:
    name = known_text(m.look(resolve(m, path_text(m, path))))
    disk.exists(m, path_text(m, path), span)
    return Unknown(frozenset([Read("file", (name or "",), span)]))


def _is_link(m: Machine, path: Value, a: Arguments) -> Value:
    return m.derive(path, _consulted(m, path, a.span), kind="boolean")


def _access(m: Machine, a: Arguments) -> Value:
    mode = known_or(m, a.get(1))
    is_there = disk.exists(m, path_text(m, a.get(0)), a.span, "executable" if mode == 1 else "any")
    return is_there if mode in (0, 1, 4) else m.choose(is_there, m.derive(is_there, kind="boolean"), FALSE)


def _listing(m: Machine, folder: Value, a: Arguments) -> Value:
    text = path_text(m, folder)
    names = disk.listing(m, text, a.span)
    inside = concat([text, Const("/"), m.derive(names, kind="string")])
    is_here = known_text(text) == "."  # whose name a path leaves out
    return Cell(List([make_path(m.derive(names, kind="string") if is_here else inside)], names))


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
    _as_function(lambda m, path, a: unknown_list(m, disk.listing(m, path_text(m, path), a.span))),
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
            check_file(m, path_text(m, path), a.span)
        disk.change(m, path_text(m, path), a.span, how)
        return NULL

    return change


def _make_folder(m: Machine, path: Value, a: Arguments) -> Value:
    text = path_text(m, path)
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
        disk.change(m, path_text(m, path), a.span, "append")
    else:
        disk.lock(m, path_text(m, path), a.span)
    return NULL


def _move(m: Machine, path: Value, a: Arguments) -> Value:
    disk.change(m, path_text(m, path), a.span, "remove")
    return _copy(m, path, a)


def _copy(m: Machine, path: Value, a: Arguments) -> Value:
    m.risk()
    disk.change(m, path_text(m, a.get(0, "dst")), a.span)
    return m.derive(a.get(0))


@FUNCTIONS("os.open")
def _open_descriptor(m: Machine, a: Arguments) -> Value:
    path, flags = path_text(m, a.get(0)), known_or(m, a.get(1, "flags"), _EXCLUSIVE | _WRITING)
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


@FUNCTIONS("sqlite3.connect shelve.open dbm.open")
def _database(m: Machine, a: Arguments) -> Value:
    """Whatever is asked of it rests on the file, which it may also change."""
    path = path_text(m, a.get(0, "database"))
    return m.derive(disk.read(m, path, a.span), disk.change(m, path, a.span, "append"))
