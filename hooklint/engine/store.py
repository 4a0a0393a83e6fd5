"""The cache's folder. Whatever is wrong with it or with an entry, the result is only that the entry is absent."""

from __future__ import annotations

import marshal
import os
import sys
import zlib

from hooklint.core import programs
from hooklint.core.installation import BUNDLE_FOLDER, PACKAGE_FOLDER
from hooklint.core.observation import digest
from hooklint.project.files import Files
from hooklint.project.landmarks import find_top
from hooklint.project.paths import absolute, config_folder, is_within, user_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

# Entries are spread over folders that each keep their own bound, so that a write need not look at all of them.
_FOLDERS = 64
_FOLDER_BYTES = 4 * 2**20
_FOLDER_ENTRIES = 64


class Store:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._setting = repr([sys.version, user_folder(), config_folder(), *map(_identity, _our_files())]).encode()

    def _place(self, key: object) -> tuple[str, bytes]:
        """The entry's file, and what its seal must cover besides its content."""
        name = digest(ascii((sys.prefix, key)).encode())
        return f"{self.folder}/{name[0] % _FOLDERS:02}/{name.hex()}", name + self._setting

    def load(self, key: object) -> Any:
        path, context = self._place(key)
        try:
            with open(path, "rb", buffering=0, opener=_without_waiting) as handle:
                seal, body = handle.read(16), handle.read(min(os.fstat(handle.fileno()).st_size, _FOLDER_BYTES))
        except OSError:
            return None
        return marshal.loads(zlib.decompress(body)) if body and seal == digest(context + body) else None

    def save(self, key: object, value: Any) -> None:
        """`value` is plain data. A reader finds the old entry or the new, also while other runs write."""
        path, context = self._place(key)
        body = zlib.compress(marshal.dumps(value), 1)
        if len(body) > _FOLDER_BYTES:
            return
        try:
            os.makedirs(self.folder, 0o700, exist_ok=True)
            os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
            _make_room(os.path.dirname(path), len(body))
            with open(f"{path}.{os.urandom(4).hex()}", "xb") as handle:
                handle.write(digest(context + body) + body)
            os.replace(handle.name, path)
        except OSError:
            return


def open_store(checked: Iterable[str]) -> Store | None:
    """None if a project could have written there, or another user."""
    files, folder = Files(), _cache_folder()
    if not os.path.isabs(folder):
        return None
    folder, home = absolute(folder), files.real(os.path.dirname(user_folder()))
    for path in {files.real(absolute(each)) for each in checked if "\0" not in each}:
        top = find_top(path, files)
        is_project = top or not is_within(home, path)
        if is_project and any(is_within(each, top or path) for each in (folder, files.real(folder))):
            return None
    return Store(folder) if _is_own(folder) else None


def _cache_folder() -> str:
    usual = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    usual = os.environ.get("LOCALAPPDATA", usual) if sys.platform == "win32" else usual
    named = os.environ.get("XDG_CACHE_HOME", "")
    return os.path.join(named if os.path.isabs(named) else os.path.expanduser(usual), "hooklint")


def _is_own(folder: str) -> bool:
    if sys.platform == "win32":
        return True
    try:
        info = os.stat(folder)
    except OSError:
        return True
    return info.st_uid == os.geteuid() and not info.st_mode & 0o022


def _without_waiting(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NONBLOCK", 0))


def _our_files() -> Iterator[str]:
    """All that makes this hooklint what it is: main has one version number for many commits."""
    yield from (folder for folder in sys.path if folder.endswith("-packages"))  # which any installation changes
    suffix = ".exe" if os.name == "nt" else ""
    candidates = (f"{folder}/{name}{suffix}" for folder in os.get_exec_path() for name in programs.NAMES)
    yield from filter(os.path.exists, candidates)
    pending = sorted({PACKAGE_FOLDER, BUNDLE_FOLDER})
    while pending:
        folder = pending.pop()
        for name in sorted(os.listdir(folder)):
            if name.endswith((".py", ".json")):
                yield f"{folder}/{name}"
            elif "." not in name and name != "__pycache__":
                pending.append(f"{folder}/{name}")


def _identity(path: str) -> tuple[int, ...]:
    try:
        info = os.stat(path)
    except OSError:
        return ()
    return info.st_ino, info.st_size, info.st_mtime_ns


def _make_room(folder: str, size: int) -> None:
    """Keeps the newest entries that fit beside one of this size."""
    entries = sorted(os.scandir(folder), key=lambda entry: -entry.stat().st_mtime_ns)
    for count, entry in enumerate(entries, 2):
        size += entry.stat().st_size
        if size > _FOLDER_BYTES or count > _FOLDER_ENTRIES:
            os.unlink(entry.path)
