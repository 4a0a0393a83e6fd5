"""All reading of the disk, so that it is observed, and so that an editor or a fixer can lay unsaved text over it."""

from __future__ import annotations

import errno
import os
import stat

from hooklint.core.errors import LimitError
from hooklint.core.observation import Observer, digest, note_mishap, observed
from hooklint.core.programs import distrust
from hooklint.project.paths import ancestors, is_within, native, normal, share_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from hooklint.core.source import Source

_HEAD_BYTES = 4096


class Files:
    """The disk is asked once for each fact, until `forget`. A caller gets facts only through an `observed` method."""

    address = ""

    def __init__(self) -> None:
        self.observer = Observer()
        self.overlay: dict[str, str] = {}
        self._edits: dict[str, str | None] = {}  # by real path; None for a file that is taken not to exist
        self._removed: set[str] = set()
        self.made_executable: set[str] = set()
        self.not_checked_out: set[str] = set()  # files of a sparse checkout, which exist but cannot be read
        self._obstacles: dict[str, str] = {}
        self._hidden: set[str] = set()
        self._foreign_shares: set[str] = set()
        self._stats: dict[str, os.stat_result | None] = {}
        self._links: dict[str, bool] = {}
        self._listings: dict[str, frozenset[str]] = {}
        self._real: dict[str, str] = {}
        self._heads: dict[str, bytes] = {}
        self._contents: dict[str, tuple[bytes, bytes | None]] = {}  # a file's version, and its bytes on disk
        self._sources: dict[str, tuple[bytes, Source]] = {}  # kept for as long as the version is the same

    def with_texts(self, texts: dict[str, str | None]) -> Files:
        """Another view, with other text in these real paths. It shares what is known of the disk and of other files."""
        other = Files()
        vars(other).update(vars(self))
        other._edits = self._edits | texts
        other._removed = {path for path, text in other._edits.items() if text is None}
        other._contents = {path: each for path, each in self._contents.items() if self._followed(path) not in texts}
        other._sources = {**self._sources}
        return other

    def forget(self, path: str, and_folders: bool = False) -> None:
        self._heads.pop(path, None)
        self._contents.pop(path, None)
        for each in ancestors(path) if and_folders else [path]:
            for known in (self._stats, self._links, self._listings, self._real):
                known.pop(each, None)

    def resolve(self, name: str, folder: str) -> str:
        """The path that a project's text names, from a folder of that project.

        If it lies on another network share, nothing there is looked at: Windows would log in to that server.
        """
        path = normal(os.path.join(folder, native(name)))
        if share_of(path) not in ("", share_of(folder)):
            self._foreign_shares.add(share_of(path))
        return path

    @observed
    def distrust(self, folder: str) -> None:
        """No program is taken from there, also while a record is tested."""
        distrust(folder)

    def _is_foreign(self, path: str) -> bool:
        is_foreign = bool(self._foreign_shares) and share_of(path) in self._foreign_shares
        if is_foreign:
            note_mishap()  # or a later run would look there, to see whether the answer holds
        return is_foreign

    def _refuse_foreign_share(self, path: str) -> None:
        if self._is_foreign(path):
            raise PermissionError(errno.EACCES, "it lies on another network share")

    def _stat(self, path: str) -> os.stat_result | None:
        if path not in self._stats or self._is_foreign(path):
            self._obstacles.pop(path, None)
            try:
                self._refuse_foreign_share(path)
                self._stats[path] = os.stat(path)
            except (OSError, ValueError) as error:
                self._stats[path] = None
                self._note_obstacle(path, error)
        return None if self._removed and self._followed(path) in self._removed else self._stats[path]

    def _note_obstacle(self, path: str, error: Exception) -> None:
        if isinstance(error, OSError) and error.errno in (errno.EACCES, errno.ELOOP):
            self._obstacles[path] = str(error.strerror)

    def is_stale(self, path: str) -> bool:
        """Whether the file has changed on disk since it was last looked at."""
        before = self._stat(path)
        del self._stats[path]
        return _identity(before) != _identity(self._stat(path))

    # What is there

    @observed
    def _type(self, path: str) -> int:
        """Such as S_IFREG; 0 if there is nothing to be seen."""
        info = self._stat(path)
        return stat.S_IFREG if path in self.overlay else stat.S_IFMT(info.st_mode) if info else 0

    @observed
    def obstacle(self, path: str) -> str | None:
        """Why a path that may well exist cannot be reached."""
        self._stat(path)
        return self._obstacles.get(path)

    @observed
    def why_unlisted(self, folder: str) -> str | None:
        self._names(folder)
        return self._obstacles.get(f"{folder}/.")

    @observed
    def is_link(self, path: str) -> bool:
        return self._is_link(path)

    def _is_link(self, path: str) -> bool:
        if path not in self._links:
            self._links[path] = not self._is_foreign(path) and os.path.islink(path)
        return self._links[path]

    @observed
    def is_present(self, path: str) -> bool:
        """Also a link to nothing, and a folder that only unsaved files are in."""
        return bool(self._stat(path)) or self._is_link(path) or any(is_within(each, path) for each in self.overlay)

    def exists(self, path: str) -> bool:
        return self._type(path) != 0

    def may_exist(self, path: str) -> bool:
        return self.exists(path) or self.obstacle(path) is not None or path in self.not_checked_out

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
            if not self.may_exist(link) and self.is_link(link):
                return f"{subject} is a link to nothing"
        return None

    def is_file(self, path: str) -> bool:
        return self._type(path) == stat.S_IFREG or self.is_left_out(path)

    def is_folder(self, path: str) -> bool:
        return self._type(path) == stat.S_IFDIR

    def folder_at(self, path: str) -> str:
        """The folder itself, or the one that holds a file."""
        return path if self.is_folder(path) else os.path.dirname(path)

    @observed
    def is_executable(self, path: str) -> bool:
        info = self._stat(path)
        return os.name == "nt" or info is None or bool(info.st_mode & stat.S_IXUSR) or path in self.made_executable

    @observed
    def is_read_only(self, path: str) -> bool:
        info = self._stat(path)
        return info is not None and not info.st_mode & stat.S_IWUSR

    # Where it leads

    @observed
    def real(self, path: str) -> str:
        return self._followed(path)

    def _followed(self, path: str) -> str:
        if path not in self._real:
            if self._is_foreign(path):
                return path
            folder, name = os.path.split(path)
            # Windows also has junctions, short names and two separators, which only the system can resolve.
            if name in ("", ".", "..") or os.name == "nt" or self._is_link(path):
                self._real[path] = normal(os.path.realpath(path))
            else:
                self._real[path] = f"{self._followed(folder).rstrip('/')}/{name}"
        return self._real[path]

    def lies_in(self, path: str, real_folders: Iterable[str]) -> bool:
        """The test for all reading and writing: where a path really leads. Git's own files lie in no project."""
        real = self.real(path)
        return "/.git/" not in real.lower() + "/" and any(is_within(real, folder) for folder in real_folders)

    def hide(self, real_folder: str) -> None:
        """The text of the files in this folder is never shown."""
        self._hidden.add(real_folder)
        for path, (_, source) in self._sources.items():
            source.private |= self.lies_in(path, [real_folder])

    # Folders

    @observed
    def names(self, folder: str) -> frozenset[str]:
        return self._names(folder)

    def _names(self, folder: str) -> frozenset[str]:
        if folder not in self._listings:
            names = {
                path[len(folder) + 1 :].partition("/")[0] for path in self.overlay if path.startswith(folder + "/")
            }
            self._obstacles.pop(f"{folder}/.", None)
            try:
                self._refuse_foreign_share(folder)
                names.update(os.listdir(folder))
            except (OSError, ValueError) as error:
                self._note_obstacle(f"{folder}/.", error)
            self._stat(folder)  # so that a later change is noticed
            self._listings[folder] = frozenset(names)
        gone = {os.path.basename(path) for path in self._removed if os.path.dirname(path) == self._followed(folder)}
        return self._listings[folder] - gone if gone else self._listings[folder]

    @observed
    def survey(self, folder: str, sought: tuple[str, ...]) -> tuple[frozenset[str], frozenset[str]] | str:
        """For a search of a tree: the folders in one that are no links, and the `sought` names. Or else why not."""
        try:
            entries = list(os.scandir(folder))
        except OSError as error:
            return str(error.strerror)
        folders = frozenset(each.name for each in entries if each.is_dir(follow_symlinks=False))
        return folders, frozenset(each.name for each in entries if each.name in sought)

    @observed
    def matching(self, pattern: str) -> tuple[str, ...]:
        from glob import glob

        return tuple(sorted(glob(pattern, recursive=True, include_hidden=True)))

    def true_spelling(self, path: str, root: str) -> str | None:
        """The existing path below `root` that equals this one if letter case is ignored."""
        found = root
        for step in path[len(root) :].split("/")[1:]:
            name = self._spelling(found, step)
            if name is None:
                return None
            found += "/" + name
        return found

    @observed
    def _spelling(self, folder: str, name: str) -> str | None:
        names = self._names(folder)
        return name if name in names else min((each for each in names if each.lower() == name.lower()), default=None)

    # Content

    def read(self, path: str, limit: int) -> Source:
        """Raises OSError, UnicodeError or LimitError. Pipes and devices are never opened."""
        self.version(path, limit)
        version, data = self._content(path, limit)
        if path not in self._sources or self._sources[path][0] != version:
            self._sources[path] = version, self._decoded(path, data)
        return self._sources[path][1]

    def _decoded(self, path: str, data: bytes | None) -> Source:
        from hooklint.core.source import Source

        source, text = Source(path, "") if data is None else Source.decode(path, data), self._unsaved(path)
        if text is not None:
            source = Source(path, text, source.encoding, source.data)
        source.private = bool(self._hidden) and self.lies_in(path, self._hidden)
        return source

    @observed
    def version(self, path: str, limit: int) -> bytes | str:
        """Equal for equal text. For a file that cannot be read, the reason."""
        try:
            return self._content(path, limit)[0]
        except (OSError, LimitError) as error:
            return str(error)

    def _content(self, path: str, limit: int) -> tuple[bytes, bytes | None]:
        info, text = self._stat(path), self._unsaved(path)
        is_on_disk = info is not None and stat.S_ISREG(info.st_mode)
        if info is None and path in self.not_checked_out and path not in self.overlay:
            raise OSError(0, "it is not in this sparse checkout")
        if not is_on_disk and path not in self.overlay:
            raise OSError(0, self._obstacles.get(path, "not a regular file"))
        if max(info.st_size if info else 0, len(text or "")) > limit:
            raise LimitError(f"the file is larger than {limit // 2**20} MiB")
        if path not in self._contents:
            data = _first_bytes(path, info.st_size) if info and is_on_disk else None
            start = (data or b"")[:2]  # which tells the encoding that unsaved text will get
            body = (data or b"") if text is None else text.encode("utf-8", "surrogatepass")
            self._contents[path] = digest(start + body), data
        return self._contents[path]

    def head(self, path: str) -> bytes | None:
        """The first bytes of a regular file with no unsaved text over it. Raises OSError."""
        self._head_version(path)
        return self._head(path)

    @observed
    def _head_version(self, path: str) -> bytes | str | None:
        try:
            head = self._head(path)
        except OSError as error:
            return str(error)
        return head and digest(head)

    def _head(self, path: str) -> bytes | None:
        info = self._stat(path)
        if info is None or not stat.S_ISREG(info.st_mode) or self._unsaved(path) is not None:
            return None
        if path not in self._heads:
            self._heads[path] = _first_bytes(path, _HEAD_BYTES)
        return self._heads[path]

    def _unsaved(self, path: str) -> str | None:
        if not self.overlay and not self._edits:
            return None
        real = self._followed(path)
        return self._edits[real] if real in self._edits else self.overlay.get(path, self.overlay.get(real))


def _first_bytes(path: str, size: int) -> bytes:
    with open(path, "rb", buffering=0) as handle:
        return handle.read(size)


def _identity(info: os.stat_result | None) -> tuple[int, ...]:
    return (info.st_mtime_ns, info.st_size, info.st_mode, info.st_ino) if info else ()
