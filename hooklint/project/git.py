"""What git knows about a work tree."""

from __future__ import annotations

import os
from bisect import bisect_left

from hooklint.core.errors import MAX_GIT_SECONDS
from hooklint.core.observation import Observer, observed
from hooklint.core.programs import ProgramError, ask, distrust
from hooklint.project.landmarks import (
    CLAUDE,
    CLIENTS_COPIES,
    DEPENDENCIES,
    DROP_INS,
    MANAGED,
    MANIFEST_FOLDER,
    PLUGIN_HOOKS,
)
from hooklint.project.paths import ancestors, is_within, normal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

_EMPTY_FILE = ("e69de29bb2d1d643", "473a0f4c3be8a936")  # in SHA-1 and SHA-256
# The ways in which a repository's configuration could start a program from the commands that hooklint uses:
# a file monitor, a hook, and the fetch of an object that a partial clone lacks. For filters, see `_without_filters`.
_SAFE_SETTINGS = ("-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")
_SAFE_VARIABLES = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none", "GIT_OPTIONAL_LOCKS": "0"}
_UNSEARCHED = (*sorted(DEPENDENCIES), *(f"**{each[:-1]}" for each in CLIENTS_COPIES))
# The client loads a sub-project's settings whether or not git ignores them.
_NEVER_IGNORED = (CLAUDE, f"**/{CLAUDE}/settings.json", f"**/{CLAUDE}/settings.local.json")
_EXCLUSIONS = (*(f"--exclude={name}/" for name in _UNSEARCHED), *(f"--exclude=!{name}" for name in _NEVER_IGNORED))
# What a project's folder holds, each with what may follow it in a listing.
_MARKS = {CLAUDE: b"/\0", MANIFEST_FOLDER: b"/\0", PLUGIN_HOOKS: b"\0", MANAGED: b"\0", DROP_INS: b"/"}
_SUBMODULE = b"\x00160000 "


class Repository:
    def __init__(self, top: str, observer: Observer) -> None:
        self.top = self.address = top
        self.observer = observer
        self.of_interest: set[str] = set()  # paths that may be asked about, so that one run of git answers for all
        self.failure: str | None = None  # why git gave no listing
        self._listings: dict[tuple[str, ...], bytes | None] = {}
        self._tracked: list[bytes] | None = None
        self._ignored: dict[str, bool] = {}
        self._left_out: tuple[str, ...] | None = None
        self._own_files: list[str] | None = None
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

    def _listing(self, *options: str) -> bytes | None:
        """Any untracked paths, then tracked entries (`mode id stage<TAB>path`), each between NUL characters."""
        if options not in self._listings:
            try:
                self._listings[options] = b"\0" + self.run("ls-files", "-z", "--stage", *options)
            except ProgramError as error:
                self._listings[options], self.failure = None, str(error)
        return self._listings[options]

    @observed
    def landmarks(self, in_dependencies: bool) -> tuple[frozenset[str], frozenset[str]] | str:
        """The folders that may be projects, and the repositories inside this one. Or else why git does not say."""
        listing = self._listing("--others", "--exclude-standard", *(() if in_dependencies else _EXCLUSIONS))
        if listing is None:
            return str(self.failure)
        ends = [
            at
            for mark, following in _MARKS.items()
            for at in _places(listing, mark.encode())
            if listing[at + len(mark)] in following and listing[at - 1] in b"/\t\0"
        ]
        inner = [*_places(listing, b"/\0"), *(listing.index(b"\0", at + 1) for at in _places(listing, _SUBMODULE))]
        return self._folders_before(listing, ends), self._folders_before(listing, inner)

    def _folders_before(self, listing: bytes, ends: list[int]) -> frozenset[str]:
        starts = {listing[listing.rindex(b"\0", 0, end) + 1 : end].rpartition(b"\t")[2] for end in ends}
        return frozenset(f"{self.top}/{os.fsdecode(start)}".rstrip("/") for start in starts)

    def inputs(self) -> set[str]:
        """The files from which git has taken its answers so far, for whoever waits for a change."""
        if self._own_files is None:
            try:
                names = self.run("rev-parse", "--git-path", "index", "--git-path", "info/exclude").splitlines()
            except ProgramError:
                names = [b".git/index"]
            self._own_files = [normal(os.path.join(self.top, os.fsdecode(name))) for name in names]
        folders = {folder for path in self._ignored for folder in ancestors(path)[1:] if is_within(folder, self.top)}
        return {*self._own_files, *(f"{folder}/.gitignore" for folder in folders)}

    def _tags(self) -> dict[bytes, bytes]:
        """For each tracked name: `S` if it has skip-worktree, else `H`; in lower case if it is assumed unchanged."""
        return {entry[2:]: entry[:1] for entry in self.run("ls-files", "-z", "-v").split(b"\0")}

    @observed
    def not_checked_out(self) -> tuple[str, ...]:
        """The tracked files that a sparse checkout may have left out."""
        folder = f"{self.top}/.git"
        if os.path.isdir(folder) and not os.path.exists(f"{folder}/info/sparse-checkout"):
            return ()
        if self._left_out is None:
            try:
                names = [name for name, tag in self._tags().items() if tag in (b"S", b"s")]
            except ProgramError:  # which the listing reports
                names = []
            self._left_out = tuple(f"{self.top}/{os.fsdecode(name)}" for name in names)
        return self._left_out

    def _index(self) -> list[bytes]:
        """The tracked entries, from any listing that is at hand."""
        if self._tracked is None:
            listing = next(iter(self._listings.values())) if self._listings else self._listing()
            entries = (listing or b"").split(b"\0")[1:-1]
            self._tracked = entries[bisect_left(entries, True, key=_is_tracked) :]
        return self._tracked

    def _name(self, path: str) -> bytes:
        """Empty for a path that no file in this work tree can have."""
        below = path[len(self.top) :].lstrip("/")  # the root of a drive ends in a slash already
        try:
            return os.fsencode(below) if is_within(path, self.top) and "\0" not in path else b""
        except UnicodeError:
            return b""

    def _entry(self, path: str) -> list[str]:
        """The mode and object id of a tracked file; empty for any other. The mode is blank if it is not settled."""
        name, index = self._name(path), self._index()
        at = bisect_left(index, name, key=lambda entry: entry.partition(b"\t")[2])
        head, _, found = b"".join(index[at : at + 1]).partition(b"\t")
        return _mode_and_id(head.decode()) if name and found == name else []

    @observed
    def tracks(self, path: str) -> bool:
        return bool(self._entry(path))

    @observed
    def tracks_any(self, suffix: str) -> bool:
        return any(entry.endswith(suffix.encode()) for entry in self._index())

    @observed
    def lacks_execute_bit(self, path: str) -> bool:
        return self._entry(path)[:1] == ["100644"]

    @observed
    def is_submodule(self, path: str) -> bool:
        return self._entry(path)[:1] == ["160000"]

    @observed
    def shares_crlf(self, path: str) -> bool:
        """Whether a checkout on Linux has CRLF in this file: it is committed so, or .gitattributes asks for that."""
        if not self._entry(path):
            return False
        try:
            entry = self.run("--literal-pathspecs", "ls-files", "--eol", "--", os.fsdecode(self._name(path)))
        except ProgramError:
            return False
        return not {b"i/crlf", b"i/mixed", b"eol=crlf"}.isdisjoint(entry.partition(b"\t")[0].split())

    def _may_be_ignored(self, path: str) -> bool:
        return bool(self._name(path)) and not self._entry(path) and not self.failure

    @observed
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
        ids = {self._name(path): self._entry(path)[1] for path in paths if self.lacks_execute_bit(path)}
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


def _places(listing: bytes, text: bytes) -> Iterator[int]:
    """One search of the whole keeps large repositories fast."""
    at = listing.find(text)
    while at >= 0:
        yield at
        at = listing.find(text, at + 1)


def _is_tracked(entry: bytes) -> bool:
    return entry[:6].isdigit() and entry.find(b"\t") in (49, 73)  # after an id of SHA-1 or SHA-256


def _mode_and_id(entry: str) -> list[str]:
    mode, object_id, stage = entry.split()
    is_settled = stage == "0" and not object_id.startswith(_EMPTY_FILE)  # no conflict, and no `git add -N`
    return [mode if is_settled else "", object_id]
