"""All reading of the disk, so that an editor or a fixer can lay unsaved text over it."""

from __future__ import annotations

import errno
import os
import re
import stat
from collections.abc import Iterable

from hooklint.core.errors import LimitError
from hooklint.core.source import Source


def absolute(path: str | os.PathLike[str]) -> str:
    """The one spelling of a path that hooklint uses: absolute, with forward slashes, and in the disk's letter case.

    Windows hands on the current folder and arguments as they were typed, while git gives names as they are.
    """
    written = _normal(path)
    if os.name != "nt" or _share(written):
        return written
    on_disk = _normal(os.path.realpath(written))
    return on_disk if on_disk.lower() == written.lower() else written


def _normal(path: str | os.PathLike[str]) -> str:
    whole = os.path.abspath(path)
    if os.name != "nt":
        return whole
    whole = re.sub(r"^//\?/(?=\w:)|(?<=^//)\?/UNC/", "", whole.replace(os.sep, "/"))  # the form for long paths
    return whole[0].upper() + whole[1:]


def native(path: str) -> str:
    """A path from a hook or a command, as this system names it. On Windows, Git Bash's `/c/data` is `C:/data`."""
    if os.name != "nt":
        return path
    path = path.replace(os.sep, "/")
    drive = re.match(r"/([A-Za-z])(?:/|$)|([a-z]):/", path)
    return f"{(drive[1] or drive[2]).upper()}:/{path[drive.end() :]}" if drive else path


def is_native(path: str) -> bool:
    """Whether it is an absolute path of this system. On Windows only Git Bash knows where `/usr/bin` lies."""
    return os.path.isabs(native(path)) and (os.name != "nt" or bool(os.path.splitdrive(native(path))[0]))


def _share(path: str) -> str:
    """The `//server/share` of a Windows network path; empty for any other."""
    return os.path.splitdrive(path)[0].lower() if path.startswith("//") else ""


def user_folder() -> str:
    return absolute(os.path.expanduser("~/.claude"))


def config_folder() -> str:
    """Where the client looks for the user's settings."""
    return absolute(os.environ.get("CLAUDE_CONFIG_DIR") or user_folder())


def is_users_own(folder: str) -> bool:
    return folder in (user_folder(), config_folder())


def is_within(path: str, folder: str) -> bool:
    end = len(folder)
    return path[:end] == folder and (path[end : end + 1] in "/" or folder[-1:] == "/")


def relative(path: str, folder: str) -> str:
    if path.startswith(folder + "/"):
        return path[len(folder) + 1 :]
    try:
        return os.path.relpath(path, folder).replace(os.sep, "/")
    except ValueError:  # on another drive
        return path


def shown(path: str) -> str:
    """A path as users see it: from the current folder."""
    return relative(path, absolute("."))


def ancestors(path: str) -> list[str]:
    """The path itself, then each folder above it."""
    parent = os.path.dirname(path)
    return [path] if parent == path else [path, *ancestors(parent)]


class Files:
    def __init__(self) -> None:
        self.overlay: dict[str, str] = {}
        self.made_executable: set[str] = set()
        self.obstacles: dict[str, str] = {}  # why a path that may well exist cannot be reached
        self.not_checked_out: set[str] = set()  # files of a sparse checkout, which exist but cannot be read
        self._hidden: set[str] = set()
        self._foreign_shares: set[str] = set()
        self._sources: dict[str, Source] = {}
        self._stats: dict[str, os.stat_result | None] = {}
        self._listings: dict[str, frozenset[str]] = {}
        self._real: dict[str, str] = {}

    def forget(self, path: str, and_folders: bool = False) -> None:
        self._sources.pop(path, None)
        for each in ancestors(path) if and_folders else [path]:
            self._stats.pop(each, None)
            self._listings.pop(each, None)
            self._real.pop(each, None)

    def resolve(self, name: str, folder: str) -> str:
        """The path that a project's text names, from a folder of that project.

        If it lies on another network share, nothing there is looked at: Windows would log in to that server.
        """
        path = _normal(os.path.join(folder, native(name)))
        if _share(path) not in ("", _share(folder)):
            self._foreign_shares.add(_share(path))
        return path

    def _refuse_foreign_share(self, path: str) -> None:
        if _share(path) in self._foreign_shares:
            raise PermissionError(errno.EACCES, "it lies on another network share")

    def stat(self, path: str) -> os.stat_result | None:
        if path not in self._stats:
            self.obstacles.pop(path, None)
            try:
                self._refuse_foreign_share(path)
                self._stats[path] = os.stat(path)
            except (OSError, ValueError) as error:
                self._stats[path] = None
                self._note_obstacle(path, error)
        return self._stats[path]

    def _note_obstacle(self, path: str, error: Exception) -> None:
        if isinstance(error, OSError) and error.errno in (errno.EACCES, errno.ELOOP):
            self.obstacles[path] = str(error.strerror)

    def is_stale(self, path: str) -> bool:
        """Whether the file has changed on disk since it was last looked at."""
        before = self.stat(path)
        del self._stats[path]
        return _identity(before) != _identity(self.stat(path))

    def exists(self, path: str) -> bool:
        return path in self.overlay or self.stat(path) is not None

    def may_exist(self, path: str) -> bool:
        return self.exists(path) or path in self.obstacles or self.is_left_out(path)

    def is_left_out(self, path: str) -> bool:
        """Whether the repository has this file, but a sparse checkout does not."""
        return path in self.not_checked_out and not self.exists(path)

    def why_absent(self, path: str) -> str | None:
        """The reason why a file that is meant to be there is not."""
        if self.is_left_out(path):
            return "it is not in this sparse checkout"
        if self.may_exist(path):
            return None
        for link, subject in ((path, "it"), (os.path.dirname(path), "its folder")):
            if not self.may_exist(link) and os.path.islink(link):
                return f"{subject} is a link to nothing"
        return None

    def is_file(self, path: str) -> bool:
        if path in self.overlay:
            return True
        info = self.stat(path)
        return stat.S_ISREG(info.st_mode) if info else path in self.not_checked_out

    def is_folder(self, path: str) -> bool:
        return bool((info := self.stat(path)) and stat.S_ISDIR(info.st_mode))

    def folder_at(self, path: str) -> str:
        """The folder itself, or the one that holds a file."""
        return path if self.is_folder(path) else os.path.dirname(path)

    def is_executable(self, path: str) -> bool:
        info = self.stat(path)
        return os.name == "nt" or info is None or bool(info.st_mode & stat.S_IXUSR) or path in self.made_executable

    def real(self, path: str) -> str:
        if path not in self._real:
            if _share(path) in self._foreign_shares:
                return path
            folder, name = os.path.split(path)
            # Windows also has junctions, short names and two separators, which only the system can resolve.
            plain = name not in ("", ".", "..") and os.name != "nt" and not os.path.islink(path)
            self._real[path] = f"{self.real(folder).rstrip('/')}/{name}" if plain else _normal(os.path.realpath(path))
        return self._real[path]

    def lies_in(self, path: str, real_folders: Iterable[str]) -> bool:
        """The test for all reading and writing: where a path really leads. Git's own files lie in no project."""
        real = self.real(path)
        return "/.git/" not in real.lower() + "/" and any(is_within(real, folder) for folder in real_folders)

    def hide(self, real_folder: str) -> None:
        """The text of the files in this folder is never shown."""
        self._hidden.add(real_folder)
        for path, source in self._sources.items():
            source.private |= self.lies_in(path, [real_folder])

    def names(self, folder: str) -> frozenset[str]:
        if folder not in self._listings:
            names = {
                path[len(folder) + 1 :].partition("/")[0] for path in self.overlay if path.startswith(folder + "/")
            }
            try:
                self._refuse_foreign_share(folder)
                names.update(os.listdir(folder))
            except (OSError, ValueError) as error:
                self._note_obstacle(folder, error)
            self._listings[folder] = frozenset(names)
        return self._listings[folder]

    def true_spelling(self, path: str, root: str) -> str | None:
        """The existing path below `root` that equals this one if letter case is ignored."""
        found = root
        for step in path[len(root) :].split("/")[1:]:
            names = self.names(found)
            name = step if step in names else next((each for each in names if each.lower() == step.lower()), None)
            if name is None:
                return None
            found += "/" + name
        return found

    def read(self, path: str, limit: int) -> Source:
        """Raises OSError, UnicodeError or LimitError. Pipes and devices are never opened."""
        if path not in self._sources:
            self._sources[path] = self._load(path, limit)
            self._sources[path].private = bool(self._hidden) and self.lies_in(path, self._hidden)
        return self._sources[path]

    def head(self, path: str, size: int) -> bytes | None:
        """The first bytes of a regular file with no unsaved text over it. Raises OSError."""
        if not self.is_file(path) or self._unsaved(path) is not None:
            return None
        with open(path, "rb", buffering=0) as handle:
            return handle.read(size)

    def _unsaved(self, path: str) -> str | None:
        return self.overlay.get(path, self.overlay.get(_normal(os.path.realpath(path)))) if self.overlay else None

    def _load(self, path: str, limit: int) -> Source:
        info = self.stat(path)
        if self.is_left_out(path):
            raise OSError(0, "it is not in this sparse checkout")
        if not self.is_file(path):
            raise OSError(0, self.obstacles.get(path, "not a regular file"))
        text = self._unsaved(path)
        if max(info.st_size if info else 0, len(text or "")) > limit:
            raise LimitError(f"the file is larger than {limit // 2**20} MiB")
        source = Source(path, "")
        if info and stat.S_ISREG(info.st_mode):
            with open(path, "rb", buffering=0) as handle:
                source = Source.decode(path, handle.read(info.st_size))
        return source if text is None else Source(path, text, source.encoding, source.data)


def _identity(info: os.stat_result | None) -> tuple[int, ...]:
    return (info.st_mtime_ns, info.st_size, info.st_mode, info.st_ino) if info else ()
