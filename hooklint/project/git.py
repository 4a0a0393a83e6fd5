"""What git knows about a work tree."""

from __future__ import annotations

import os
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property

from hooklint.project.files import Files, ancestors, is_within

_EMPTY_FILE = ("e69de29bb2d1d643", "473a0f4c3be8a936")  # in SHA-1 and SHA-256


def find_top(path: str, files: Files) -> str | None:
    return next((folder for folder in ancestors(path) if files.exists(folder + "/.git")), None)


def up_to_top(path: str, files: Files) -> Iterator[str]:
    """The path and the folders above it, as far as the top of its repository."""
    for folder in ancestors(path):
        yield folder
        if files.exists(folder + "/.git"):
            return


def _mode_and_id(entry: str) -> list[str]:
    mode, object_id, stage = entry.split()
    is_settled = stage == "0" and not object_id.startswith(_EMPTY_FILE)  # no conflict, and no `git add -N`
    return [mode if is_settled else "", object_id]


class Repository:
    """Git does not look for untracked files in folders with a name in `skipped`."""

    def __init__(self, top: str, skipped: Iterable[str] = ()) -> None:
        self.top = top
        self._exclusions = [f"--exclude={name}/" for name in skipped]
        self._entries: dict[str, list[str]] = {}
        self._ignored: dict[str, bool] = {}
        self.of_interest: set[str] = set()  # paths that may be asked about, so that one run of git answers for all

    def run(self, *arguments: str, stdin: bytes | None = None) -> bytes | None:
        """Git's output, or None if it fails. The repository's configuration gets no chance to start a program."""
        import subprocess

        safe = ["-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}"]
        try:
            done = subprocess.run(
                ["git", "-C", self.top, *safe, *arguments],
                env=self._environment(),
                input=stdin,
                stdin=None if stdin else subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        except (OSError, ValueError):
            return None
        return done.stdout if done.returncode in (0, 1) else None  # 1: nothing was found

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
    def _parts(self) -> tuple[set[bytes], list[bytes]]:
        """The untracked paths, and the tracked entries."""
        listing = self.listing or b"\0"
        first = re.search(rb"\0\d{6} \w+ \d\t", listing)
        border = first.start() if first else len(listing) - 1
        return set(listing[:border].split(b"\0")), listing[border + 1 :].split(b"\0")[:-1]

    def _name(self, path: str) -> bytes:
        """Empty for a path that no file in this work tree can have."""
        try:
            return os.fsencode(path[len(self.top) + 1 :]) if is_within(path, self.top) and "\0" not in path else b""
        except UnicodeError:
            return b""

    def index_entry(self, path: str) -> list[str]:
        """The mode and object id of a tracked file; empty for any other. The mode is blank if it is not settled."""
        if path not in self._entries:
            name, index = self._name(path), self._parts[1]
            at = bisect_left(index, name, key=lambda entry: entry.partition(b"\t")[2])
            head, _, found = b"".join(index[at : at + 1]).partition(b"\t")
            self._entries[path] = _mode_and_id(head.decode()) if name and found == name else []
        return self._entries[path]

    def _may_be_ignored(self, path: str) -> bool:
        name = self._name(path)
        return bool(name) and not self.index_entry(path) and name not in self._parts[0]

    def ignores(self, path: str) -> bool:
        if path not in self._ignored and self._may_be_ignored(path):
            others = {each for each in self.of_interest if each not in self._ignored and self._may_be_ignored(each)}
            self.of_interest.clear()
            self._ignored |= self._check_ignore({path, *others}) or self._check_ignore({path}) or {path: False}
        return self._ignored.get(path, False)

    def _check_ignore(self, paths: set[str]) -> dict[str, bool]:
        """Empty if git refuses one of them, as it does a path through a link or into a submodule."""
        names = {path: b"./" + self._name(path) for path in paths}
        output = self.run("check-ignore", "-z", "--stdin", stdin=b"\0".join(names.values()))
        ignored = set((output or b"").split(b"\0"))
        return {} if output is None else {path: name in ignored for path, name in names.items()}

    def mark_executable(self, paths: Iterable[str]) -> None:
        """Changes the modes in the index, and nothing else there."""
        ids = {self._name(path): entry[1] for path in paths if (entry := self.index_entry(path))[:1] == ["100644"]}
        if not ids:
            return
        tags = {entry[2:]: entry[:1] for entry in (self.run("ls-files", "-z", "-v") or b"").split(b"\0")}
        changes = b"".join(b"100755 %s\t%s\0" % (ids[name].encode(), name) for name in ids)
        self.run("update-index", "-z", "--index-info", stdin=changes)
        for flag, having in (("--skip-worktree", (b"S", b"s")), ("--assume-unchanged", (b"h", b"s"))):  # were cleared
            if names := [name for name in ids if tags.get(name) in having]:
                self.run("update-index", flag, "-z", "--stdin", stdin=b"\0".join(names))
