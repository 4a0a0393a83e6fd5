"""What git knows about a work tree."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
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
    def __init__(self, top: str) -> None:
        self.top = top
        self._by_prefix: dict[str, dict[str, str]] = {}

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
    def listing(self) -> str | None:
        """Tracked entries (`mode id stage<TAB>path`) and untracked paths, each between NUL characters."""
        output = self.run("ls-files", "-z", "--stage", "--others", "--exclude-standard")
        return None if output is None else "\0" + os.fsdecode(output)

    def _tracked_under(self, prefix: str) -> dict[str, str]:
        """The listing is sorted, so the entries with one prefix can be read without the rest."""
        if prefix not in self._by_prefix:
            listing, mark = self.listing or "", f"\t{prefix}"
            start, end = listing.rfind("\0", 0, listing.find(mark)), listing.find("\0", listing.rfind(mark))
            entries = re.findall("\0(\\d{6} \\w+) \\d\t([^\0]*)", listing[start:end]) if mark in listing else []
            self._by_prefix[prefix] = {path: entry for entry, path in entries}
        return self._by_prefix[prefix]

    def index_entry(self, path: str) -> list[str]:
        """The mode and object id of a tracked file; empty for any other."""
        name = path[len(self.top) + 1 :]
        return self._tracked_under(name.partition("/")[0]).get(name, "").split()

    def ignores(self, path: str) -> bool:
        name = path[len(self.top) + 1 :]
        if self.index_entry(path) or f"\0{name}\0" in (self.listing or ""):
            return False
        return self.run("check-ignore", "-q", "--", name) is not None

    def mark_executable(self, path: str) -> None:
        """Changes the mode in the index and stages no content."""
        if entry := self.index_entry(path):
            self.run("update-index", "--cacheinfo", "100755", entry[1], path[len(self.top) + 1 :])
