"""`fs`, in its three styles, and the files of Bun and Deno."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from hooklint.core.source import Span
from hooklint.scripts.domain.effects import Change, FileKind
from hooklint.scripts.domain.origins import Read
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.values import (
    ABSENT,
    FALSE,
    NULL,
    TRUE,
    ZERO,
    Cell,
    Const,
    Unknown,
    Value,
    known_text,
    lasting,
)
from hooklint.scripts.interpreter.calls import callback
from hooklint.scripts.interpreter.environment import resolve
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import member
from hooklint.scripts.interpreter.operations import to_text
from hooklint.scripts.interpreter.streams import read_stdin, stream_at, write_to
from hooklint.scripts.languages.javascript.buffers import Buffer, as_read, byte_length
from hooklint.scripts.languages.javascript.emitters import Readable
from hooklint.scripts.languages.javascript.errors import fail
from hooklint.scripts.languages.javascript.paths import Url, path_of_url
from hooklint.scripts.languages.javascript.promises import Promise, promise_of_task
from hooklint.scripts.languages.javascript.properties import require_object
from hooklint.scripts.languages.javascript.runtime import LIBRARY, inexact, singleton
from hooklint.scripts.languages.javascript.values import Count, Handle, is_undefined, kind_of, new_array, no_value
from hooklint.scripts.library import disk
from hooklint.scripts.library.paths import flatten

Operation = Callable[[Machine, Arguments], Value]


def option_of(m: Machine, options: Value, name: str, span: Span) -> Value:
    return (
        ABSENT
        if kind_of(options) in ("string", "function", "number")
        else m.look(member(m, options, Const(name), span))
    )


def _path(m: Machine, a: Arguments, at: int = 0) -> Value:
    path = require_object(m, a.get(at), a.span)
    return path_of_url(m, path, a.span) if isinstance(path, Url) else flatten(m, path)


def _descriptor(file: Value) -> int | None:
    return file.value if type(file) is Const and type(file.value) is int else None


def _require_file(m: Machine, path: Value, span: Span) -> None:
    """In a known run, whether a file is there may be known."""
    if m.host.is_exact and m.state.alive and not (known_text(path) or "").startswith(("/dev/", "/proc/")):
        m.branch(disk.exists(m, path, span), no_value, lambda: fail(m, "Error", span, code=Const("ENOENT")))


def _read_text(m: Machine, a: Arguments) -> Value:
    def read(file: Value) -> Value:
        if _descriptor(file) == 0:
            return read_stdin(m, a.span)
        _require_file(m, file, a.span)
        return disk.read(m, file, a.span) if m.state.alive else ABSENT

    return m.each(_path(m, a), read)


def _read_file(m: Machine, a: Arguments) -> Value:
    encoding = a.get(1) if kind_of(a.get(1)) == "string" else option_of(m, a.get(1), "encoding", a.span)
    return as_read(m, _read_text(m, a), encoding)


def _read_into(m: Machine, a: Arguments) -> Value:
    """The input is taken to arrive in one read."""
    buffer = a.get(1)
    if _descriptor(a.get(0)) != 0 or not isinstance(buffer, Buffer):
        m.risk()
        return Count(a.get(0).sources, "number")
    inexact(m, a.span, "a read of a given size is not followed")
    is_drained = singleton(m, "descriptor 0", lambda: lasting(FALSE))
    assert type(is_drained) is Cell

    def fill() -> Value:
        m.set(is_drained, TRUE)
        m.set(buffer.content, read_stdin(m, a.span))
        return Count(kind="number", truthy=True)

    return m.branch(m.get(is_drained), lambda: ZERO, fill, is_test=False)


def _open_stream(m: Machine, a: Arguments, flag: Value, how: Change) -> Value:
    path, letters = _path(m, a), known_text(flag) or ""
    if (descriptor := _descriptor(path)) is not None:
        return stream_at(m, descriptor)
    if "x" in letters:
        disk.lock(m, path, a.span)
    return disk.open_for_writing(m, path, a.span, "append" if "a" in letters else how)


def _write_file(how: Change, m: Machine, a: Arguments) -> Value:
    if isinstance(file := a.get(0), File):
        a = Arguments([file.path, *a.values[1:]], {}, a.span)
    stream = _open_stream(m, a, option_of(m, a.get(2), "flag", a.span), how)
    return write_to(m, stream, to_text(m, a.get(1), a.span), a.span)


def _write(m: Machine, a: Arguments) -> Value:
    """To a descriptor. One that is not known was opened by the script."""
    text = to_text(m, a.get(1), a.span)
    m.each(a.get(0), lambda file: write_to(m, stream_at(m, at), text, a.span) if (at := _descriptor(file)) else ABSENT)
    return byte_length(m, text)


def _open(m: Machine, a: Arguments) -> Value:
    if is_undefined(a.get(1)) or known_text(a.get(1)) == "r":
        if known_text(a.get(0)) == "/dev/stdin" and disk.device(m, a.get(0), a.span):
            return ZERO
        return Unknown(_read_text(m, a).sources, truthy=True)
    stream = _open_stream(m, a, a.get(1), "write")
    return next((Const(at) for at in (1, 2) if stream is stream_at(m, at)), Unknown(truthy=True))


def _exists(m: Machine, a: Arguments) -> Value:
    return disk.exists(m, _path(m, a) if isinstance(a.get(0), Url) else flatten(m, a.get(0)), a.span)


class Stats(Handle):
    def __init__(self, m: Machine, path: Value, span: Span) -> None:
        self.path = path
        self.sources = path.sources | {Read("file", (known_text(m.look(resolve(m, path))) or "",), span)}

    def is_a(self, m: Machine, kind: FileKind, span: Span) -> Value:
        return disk.exists(m, self.path, span, kind)

    def do_is_file(self, m: Machine, a: Arguments) -> Value:
        return self.is_a(m, "file", a.span)

    def do_is_directory(self, m: Machine, a: Arguments) -> Value:
        return self.is_a(m, "folder", a.span)


def _stat(m: Machine, a: Arguments) -> Value:
    path = _path(m, a)
    is_there = disk.exists(m, path, a.span)
    if m.decided(option_of(m, a.get(1), "throwIfNoEntry", a.span)) is False and not is_undefined(
        option_of(m, a.get(1), "throwIfNoEntry", a.span)
    ):
        return m.choose(is_there, Stats(m, path, a.span), ABSENT)
    if m.host.is_exact or m.context.in_try:
        m.branch(is_there, no_value, lambda: fail(m, "Error", a.span, code=Const("ENOENT")))
    return Stats(m, path, a.span)


def _access(m: Machine, a: Arguments) -> Value:
    _stat(m, Arguments([a.get(0)], {}, a.span))
    if len(a.values) > 1:
        m.risk()
    return ABSENT


def _change(how: Change, at: int, m: Machine, a: Arguments) -> Value:
    disk.change(m, _path(m, a, at), a.span, how)
    return ABSENT


def _rename(m: Machine, a: Arguments) -> Value:
    _change("remove", 0, m, a)
    return _change("write", 1, m, a)


def _make_folder(m: Machine, a: Arguments) -> Value:
    path = _path(m, a)
    if m.decided(option_of(m, a.get(1), "recursive", a.span)) is False and m.context.in_try:
        disk.lock(m, path, a.span)
    elif m.host.is_exact and not m.decided(disk.exists(m, path, a.span, "folder")):
        disk.change(m, path, a.span)
    return Unknown()


def _real_path(m: Machine, a: Arguments) -> Value:
    path = resolve(m, _path(m, a))
    if not m.host.is_exact:
        m.risk()
        return path
    _require_file(m, path, a.span)
    real = m.host.real(known_text(m.look(path)) or "")
    return Const(m.host.project.files.real(real)) if real else m.derive(path, kind="string")


def _read_folder(m: Machine, a: Arguments) -> Value:
    names = disk.listing(m, _path(m, a), a.span)
    return new_array([m.derive(names, kind=None if a.values[1:] else "string")], m.derive(names, kind="boolean"))


def _with_promise(operation: Operation, m: Machine, a: Arguments) -> Value:
    return promise_of_task(m, a, partial(operation, m, a))


def _with_callback(operation: Operation, m: Machine, a: Arguments) -> Value:
    done = promise_of_task(m, Arguments([], {}, a.span), partial(operation, m, Arguments(a.values[:-1], {}, a.span)))
    assert isinstance(done, Promise)
    function = a.get(len(a.values) - 1)
    return done.when_settled(
        m,
        lambda m, value: callback(m, function, a.span, NULL, value),
        lambda m, error: callback(m, function, a.span, error),
    )


class File(Readable):
    """`Bun.file`, and a stream that reads a file."""

    def __init__(self, path: Value) -> None:
        super().__init__()
        self.path = path

    def fetch(self, m: Machine, span: Span) -> Value:
        return _read_text(m, Arguments([self.path], {}, span))

    def do_exists(self, m: Machine, a: Arguments) -> Value:
        return promise_of_task(m, a, lambda: disk.exists(m, self.path, a.span))


def _read_stream(m: Machine, a: Arguments) -> Value:
    descriptor, encoding = (option_of(m, a.get(1), name, a.span) for name in ("fd", "encoding"))
    file = File(a.get(0) if is_undefined(descriptor) else descriptor)
    file.encoding.initial = a.get(1) if kind_of(a.get(1)) == "string" else encoding
    return file


_OPERATIONS: dict[str, Operation] = {
    "readFile": _read_file,
    "writeFile": partial(_write_file, "write"),
    "appendFile": partial(_write_file, "append"),
    "read": _read_into,
    "write": _write,
    "open": _open,
    "close": no_value,
    "fsync": no_value,
    "stat": _stat,
    "lstat": _stat,
    "access": _access,
    "readdir": _read_folder,
    "realpath": _real_path,
    "mkdir": _make_folder,
    "rename": _rename,
    **dict.fromkeys(("unlink", "rm", "rmdir"), partial(_change, "remove", 0)),
    **dict.fromkeys(("copyFile", "cp", "link", "symlink"), partial(_change, "write", 1)),
    **dict.fromkeys(("truncate", "utimes"), partial(_change, "write", 0)),
    "chmod": partial(_change, "mode", 0),
}
for _name, _operation in _OPERATIONS.items():
    LIBRARY.define(f"fs.{_name}Sync", _operation)
    LIBRARY.define(f"fs.{_name}", partial(_with_callback, _operation))
    LIBRARY.define(f"fs.promises.{_name}", partial(_with_promise, _operation))
LIBRARY.define("fs.existsSync", _exists)
LIBRARY.define("fs.realpathSync.native", _real_path)
LIBRARY.define("fs.createReadStream Bun.file", _read_stream)
LIBRARY.define("Bun.write Deno.writeTextFile", partial(_with_promise, _OPERATIONS["writeFile"]))
LIBRARY.define("Deno.readTextFile", partial(_with_promise, _read_text))
LIBRARY.define("Deno.readTextFileSync", _read_text)
