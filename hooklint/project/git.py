"""What git knows about a work tree."""

from __future__ import annotations

import os
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property

from hooklint.project.files import Files, ancestors


def find_top(path: str, files: Files) -> str | None:
    return next((folder for folder in ancestors(path) if files.exists(folder + "/.git")), None)


def up_to_top(path: str, files: Files) -> Iterator[str]:
    """The path and the folders above it, as far as the top of its repository."""
    for folder in ancestors(path):
        yield folder
        if files.exists(folder + "/.git"):
            return


class Repository:
    """Git does not look for untracked files in folders with a name in `skipped`."""

    def __init__(self, top: str, skipped: Iterable[str] = ()) -> None:
        self.top = top
        self._exclusions = [f"--exclude={name}/" for name in skipped]
        self._entries: dict[str, list[str]] = {}

    def run(self, *arguments: str) -> bytes | None:
        """Git's output, or None if it fails. The repository's configuration gets no chance to start a program."""
        import subprocess

        safe = ["-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}"]
        try:
            done = subprocess.run(
                ["git", "-C", self.top, *safe, *arguments],
                env=self._environment(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        except (OSError, ValueError):
            return None
        return done.stdout if done.returncode == 0 else None

    def _environment(self) -> dict[str, str] | None:
        # Inside a git hook these describe the repository being committed to, which may not be this one.
        local = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
        if not any(name in os.environ for name in local) or os.path.samefile(self.top, "."):
            return None
        return {name: value for name, value in os.environ.items() if name not in local}

    @cached_property
    def listing(self) -> bytes | None:
        """Untracked paths, then tracked entries (`mode id stage<TAB>path`), each between NUL characters."""
        output = self.run("ls-files", "-z", "--stage", "--others", "--exclude-standard", *self._exclusions)
        return None if output is None else b"\0" + output

    @cached_property
    def _index(self) -> list[bytes]:
        first = re.search(rb"\0\d{6} \w+ \d\t", self.listing or b"")
        return first.string[first.start() + 1 : -1].split(b"\0") if first else []

    def index_entry(self, path: str) -> list[str]:
        """The mode and object id of a tracked file; empty for any other."""
        if path not in self._entries:
            name = os.fsencode(path[len(self.top) + 1 :])
            at = bisect_left(self._index, name, key=lambda entry: entry.partition(b"\t")[2])
            head, _, found = b"".join(self._index[at : at + 1]).partition(b"\t")
            self._entries[path] = head.decode().split()[:2] if found == name else []
        return self._entries[path]

    def ignores(self, path: str) -> bool:
        name = path[len(self.top) + 1 :]
        if self.index_entry(path) or os.fsencode(f"\0{name}\0") in (self.listing or b""):
            return False
        return self.run("check-ignore", "-q", "--", name) is not None

    def mark_executable(self, path: str) -> None:
        """Changes the mode in the index and stages no content."""
        if entry := self.index_entry(path):
            self.run("update-index", "--cacheinfo", "100755", entry[1], path[len(self.top) + 1 :])
