"""What git knows about a work tree."""

from __future__ import annotations

import os
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property

from hooklint.core.errors import MAX_GIT_SECONDS
from hooklint.core.programs import ProgramError, ask, distrust
from hooklint.project.files import Files, ancestors, is_within

_EMPTY_FILE = ("e69de29bb2d1d643", "473a0f4c3be8a936")  # in SHA-1 and SHA-256
# The ways in which a repository's configuration could start a program from the commands that hooklint uses:
# a file monitor, a hook, and the fetch of an object that a partial clone lacks. For filters, see `_without_filters`.
_SAFE_SETTINGS = ("-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")
_SAFE_VARIABLES = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none", "GIT_OPTIONAL_LOCKS": "0"}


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
    """Git does not look for untracked files in the `skipped` folders, and lists the `wanted` ones even if ignored."""

    def __init__(self, top: str, skipped: Iterable[str] = (), wanted: Iterable[str] = ()) -> None:
        self.top = top
        self._exclusions = [*(f"--exclude={name}/" for name in skipped), *(f"--exclude=!{name}" for name in wanted)]
        self._entries: dict[str, list[str]] = {}
        self._ignored: dict[str, bool] = {}
        self.of_interest: set[str] = set()  # paths that may be asked about, so that one run of git answers for all
        self.failure: str | None = None  # why git gave no listing
        distrust(top)

    def run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        """Git's output. Raises ProgramError."""
        words = ["git", "-C", self.top, *_SAFE_SETTINGS, *arguments]
        answer = ask(words, stdin=stdin, env=self._environment() | _SAFE_VARIABLES, seconds=MAX_GIT_SECONDS)
        if answer.status not in (0, 1):  # 1: nothing was found
            complaint = answer.stderr.strip().partition("\n")[0].removeprefix("fatal: ").replace(self.top + "/", "")
            raise ProgramError(f"git refused: {complaint.rstrip('.') or f'status {answer.status}'}")
        return answer.stdout

    def _environment(self) -> dict[str, str]:
        # Inside a git hook these describe the repository being committed to, which may not be this one.
        local = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
        if not any(name in os.environ for name in local) or os.path.samefile(self.top, "."):
            return dict(os.environ)
        return {name: value for name, value in os.environ.items() if name not in local}

    @cached_property
    def listing(self) -> bytes | None:
        """Untracked paths, then tracked entries (`mode id stage<TAB>path`), each between NUL characters."""
        try:
            return b"\0" + self.run("ls-files", "-z", "--stage", "--others", "--exclude-standard", *self._exclusions)
        except ProgramError as error:
            self.failure = str(error)
            return None

    def _tags(self) -> dict[bytes, bytes]:
        """For each tracked name: `S` if it has skip-worktree, else `H`; in lower case if it is assumed unchanged."""
        return {entry[2:]: entry[:1] for entry in self.run("ls-files", "-z", "-v").split(b"\0")}

    def not_checked_out(self) -> list[str]:
        """The tracked files that a sparse checkout may have left out."""
        folder = f"{self.top}/.git"
        if os.path.isdir(folder) and not os.path.exists(f"{folder}/info/sparse-checkout"):
            return []
        try:
            return [f"{self.top}/{os.fsdecode(name)}" for name, tag in self._tags().items() if tag in (b"S", b"s")]
        except ProgramError:  # which the listing reports
            return []

    @cached_property
    def _parts(self) -> tuple[set[bytes], list[bytes]]:
        """The untracked paths, and the tracked entries."""
        listing = self.listing or b"\0"
        first = re.search(rb"\0\d{6} \w+ \d\t", listing)
        border = first.start() if first else len(listing) - 1
        return set(listing[:border].split(b"\0")), listing[border + 1 :].split(b"\0")[:-1]

    def _name(self, path: str) -> bytes:
        """Empty for a path that no file in this work tree can have."""
        below = path[len(self.top) :].lstrip("/")  # the root of a drive ends in a slash already
        try:
            return os.fsencode(below) if is_within(path, self.top) and "\0" not in path else b""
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

    def shares_crlf(self, path: str) -> bool:
        """Whether a checkout on Linux has CRLF in this file: it is committed so, or .gitattributes asks for that."""
        if not self.index_entry(path):
            return False
        try:
            entry = self.run("--literal-pathspecs", "ls-files", "--eol", "--", os.fsdecode(self._name(path)))
        except ProgramError:
            return False
        return not {b"i/crlf", b"i/mixed", b"eol=crlf"}.isdisjoint(entry.partition(b"\t")[0].split())

    def _may_be_ignored(self, path: str) -> bool:
        name = self._name(path)
        is_plainly_untracked = name in self._parts[0] and b".claude/" not in name  # there it may be one of the `wanted`
        return bool(name and self.listing) and not self.index_entry(path) and not is_plainly_untracked

    def ignores(self, path: str) -> bool:
        if path not in self._ignored and self._may_be_ignored(path):
            others = {each for each in self.of_interest if each not in self._ignored and self._may_be_ignored(each)}
            self.of_interest.clear()
            self._ignored |= self._check_ignore({path, *others}) or self._check_ignore({path}) or {path: False}
        return self._ignored.get(path, False)

    def _check_ignore(self, paths: set[str]) -> dict[str, bool]:
        """Empty if git refuses one of them, as it does a path through a link or into a submodule."""
        names = {path: b"./" + self._name(path) for path in paths}
        try:
            ignored = set(self.run("check-ignore", "-z", "--stdin", stdin=b"\0".join(names.values())).split(b"\0"))
        except ProgramError:
            return {}
        return {path: name in ignored for path, name in names.items()}

    def mark_executable(self, paths: Iterable[str]) -> None:
        """Changes the modes in the index, and nothing else there. Raises ProgramError, as for a locked index."""
        ids = {self._name(path): entry[1] for path in paths if (entry := self.index_entry(path))[:1] == ["100644"]}
        if not ids:
            return
        tags, update = self._tags(), [*self._without_filters(), "update-index", "-z"]
        changes = b"".join(b"100755 %s\t%s\0" % (ids[name].encode(), name) for name in ids)
        self.run(*update, "--index-info", stdin=changes)
        for flag, having in (("--skip-worktree", (b"S", b"s")), ("--assume-unchanged", (b"h", b"s"))):  # were cleared
            if names := [name for name in ids if tags.get(name) in having]:
                self.run(*update, flag, "--stdin", stdin=b"\0".join(names))

    def _without_filters(self) -> Iterator[str]:
        """Arguments that switch off every filter. Git runs them on recently changed files as it writes the index."""
        for key in self.run("config", "-z", "--name-only", "--get-regexp", r"^filter\.").split(b"\0")[:-1]:
            if b"=" in key:
                raise ProgramError("git has a filter with `=` in its name, which cannot be switched off")
            yield from ("-c", f"{os.fsdecode(key)}=")
