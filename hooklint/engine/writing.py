"""The one way in which hooklint writes a file."""

from __future__ import annotations

import errno
import os
import signal
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from hooklint.core.errors import UsageError
from hooklint.project.files import Files
from hooklint.project.landmarks import find_top
from hooklint.project.paths import absolute, ancestors, is_within, shown


def refuse_escape(path: str, checked: Iterable[str]) -> None:
    """Raises UsageError if a link in a repository, in the current folder or in a `checked` one takes the path out."""
    files, named = Files(), [absolute("."), *checked]
    for link in filter(os.path.islink, ancestors(path)):
        if any(is_within(each, link) for each in named):  # the user's own way to the project
            continue
        # Each link answers to the project that it stands in, and not to a repository that it leads to.
        top = find_top(os.path.dirname(link), files)
        homes = [top] if top else [home for home in named if is_within(link, home)]
        if homes and not files.lies_in(link, map(files.real, homes)):
            raise UsageError(f"{shown(path)}: not written, since a link leads out of the project; name the real path")


def write_atomically(path: str, data: bytes) -> None:
    """Changes the content alone: links of both kinds, mode, owner and extended attributes stay. Raises OSError.

    A reader sees the old content or the new, unless only writing in place can keep all of those. That is always so on
    Windows, where a new file would lose the old one's access list, attributes and named streams.
    """
    old = os.stat(path) if os.path.exists(path) else None
    if old and not stat.S_ISREG(old.st_mode):  # such as /dev/stdout
        with open(path, "wb") as stream:
            stream.write(data)
        return
    if old and not old.st_mode & stat.S_IWUSR:
        raise PermissionError(errno.EACCES, "it is read-only", path)
    try:
        with signals_held():
            if old is None:
                _replace(os.path.realpath(path), data, None)
            elif old.st_nlink != 1 or sys.platform == "win32":
                _overwrite(path, data)
            else:
                try:
                    _replace(os.path.realpath(path), data, old)
                except PermissionError:  # the folder is closed to us, or the file is someone else's
                    _overwrite(path, data)
    except OSError as error:
        raise OSError(error.errno, error.strerror, shown(path)) from None


@contextmanager
def signals_held() -> Iterator[None]:
    """Puts off the signals that end a process."""
    if sys.platform == "win32":
        with _handled_later((signal.SIGINT, signal.SIGBREAK)):
            yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT))
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def _handled_later(numbers: Iterable[int]) -> Iterator[None]:
    """For a system that cannot block signals. They interrupt only the main thread, and only it may set handlers."""
    import threading

    received: list[int] = []
    handlers = {}
    if threading.current_thread() is threading.main_thread():
        handlers = {number: signal.signal(number, lambda sent, _: received.append(sent)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if received:
            signal.raise_signal(received[0])


def _overwrite(path: str, data: bytes) -> None:
    """Grows the file first, so that a full disk is met while the old content is still whole."""
    with open(path, "r+b", buffering=0) as handle:
        size = handle.seek(0, os.SEEK_END)
        try:
            _write_all(handle, data[size:])
        except OSError:
            handle.truncate(size)
            raise
        handle.seek(0)
        _write_all(handle, data[:size])
        handle.truncate(len(data))


def _write_all(handle: BinaryIO, data: bytes) -> None:
    while data:
        data = data[handle.write(data) :]
    os.fsync(handle.fileno())


def _replace(path: str, data: bytes, old: os.stat_result | None) -> None:
    from shutil import copystat

    temporary = os.path.join(os.path.dirname(path), f".hooklint-{os.urandom(6).hex()}")
    mode = 0o600 if old else 0o666
    try:
        if not _create_unseen(temporary, data, mode):
            with open(temporary, "xb", buffering=0, opener=lambda name, flags: os.open(name, flags, mode)) as handle:
                _write_all(handle, data)
        if old:
            new = os.stat(temporary)
            if sys.platform != "win32" and (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):
                os.chown(temporary, old.st_uid, old.st_gid)
            copystat(path, temporary)
            os.utime(temporary)
        os.replace(temporary, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(temporary)


def _create_unseen(path: str, data: bytes, mode: int) -> bool:
    """Where the system can, names the file only once it is whole, so that even SIGKILL leaves no half of it."""
    if sys.platform != "linux":
        return False
    try:
        descriptor = os.open(os.path.dirname(path), os.O_TMPFILE | os.O_WRONLY, mode)
        with open(descriptor, "wb", buffering=0) as handle:
            _write_all(handle, data)
            # With a folder's descriptor, which an absolute path ignores, Python calls linkat and follows the link.
            os.link(f"/proc/self/fd/{descriptor}", path, src_dir_fd=descriptor)
    except OSError:
        return False
    return True
