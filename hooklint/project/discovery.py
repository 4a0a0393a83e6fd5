"""Finds the folders that the client would load hooks from."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from hooklint.project.files import Files, is_within
from hooklint.project.git import Repository, find_top
from hooklint.project.globs import glob_matcher

CLAUDE = ".claude"
MANIFEST_FOLDER = ".claude-plugin"
PLUGIN_HOOKS = "hooks/hooks.json"

# Below these lie copies that no session starts in, or another agent's files.
_SKIPPED = frozenset(
    [
        "node_modules",
        ".git",
        ".venv",
        "venv",
        "site-packages",
        "__pycache__",
        ".tox",
        "vendor",
        "third_party",
        "fixtures",
        "fixture",
        "__fixtures__",
        "testdata",
        "test-data",
        "test_data",
        "test-fixtures",
        "test_fixtures",
        "__snapshots__",
        "tests",
        "test",
        "__tests__",
        "template",
        "templates",
        "_templates",
        "skeleton",
        "scaffold",
        "scaffolds",
        ".cursor",
        ".codex",
        ".gemini",
        ".github",
        ".windsurf",
        ".kiro",
        ".opencode",
        ".factory",
        ".qwen",
        ".codebuddy",
        ".copilot",
        ".agents",
    ]
)
_INSIDE_CLAUDE = ("/.claude/worktrees/", "/.claude/plugins/cache/", "/.claude/plugins/marketplaces/")


class Discovery:
    def __init__(self, files: Files) -> None:
        self.files = files
        self.repositories: dict[str, Repository] = {}

    def repository(self, path: str) -> Repository | None:
        top = find_top(path, self.files)
        if top and top not in self.repositories:
            self.repositories[top] = Repository(top, _SKIPPED)
            self.files.stat(f"{top}/.git/index")  # so that a later change is noticed
        return self.repositories.get(top or "")

    def repositories_in(self, folder: str) -> list[str]:
        """The repositories directly inside a folder that is not itself in one."""
        names = self.files.names(folder) - _SKIPPED if not find_top(folder, self.files) else frozenset()
        paths = (f"{folder.rstrip('/')}/{name}" for name in sorted(names) if ".gitignore" not in names)
        return [path for path in paths if self.files.exists(f"{path}/.git") and not os.path.islink(path)]

    def roots(self, folder: str, apart: frozenset[str] = frozenset()) -> list[str]:
        """Every folder from `folder` down, but not in `apart`, that has a .claude folder or looks like a plugin."""
        found = {folder, *(self._walk(folder, apart) if apart else self._search(folder))}
        return sorted(root for root in found if not _is_skipped(root[len(folder) :]) and self.is_root(root))

    def is_reached(self, root: str) -> bool:
        """Whether a check of the whole repository would come to this folder."""
        top = find_top(root, self.files)
        return top is None or not _is_skipped(root[len(top) :])

    def is_root(self, folder: str) -> bool:
        marks = [f"{folder}/{mark}" for mark in (CLAUDE, MANIFEST_FOLDER, PLUGIN_HOOKS)]
        return any(map(self.files.exists, marks)) or any(is_within(path, marks[0]) for path in self.files.overlay)

    def _search(self, folder: str) -> Iterator[str]:
        repository = self.repository(folder)
        if repository and not self.is_reached(folder):
            repository = Repository(repository.top)
        listing = repository.listing if repository else None
        if not repository or listing is None or (folder != repository.top and repository.ignores(folder + "/")):
            yield from self._walk(folder, frozenset())
            return
        for marks in (rb"\.claude(?:-plugin)?[/\0]", rb"hooks/hooks\.json\0"):
            roots = (f"{repository.top}/{start}" for start in _paths_before(listing, marks))
            yield from (root[:-1] for root in roots if root.endswith("/") and is_within(root, folder))
        submodules = re.findall(rb"\x00160000 [^\t]*\t([^\0]*)", listing) if b"\x00160000 " in listing else []
        for entry in {*map(os.fsdecode, submodules), *_paths_before(listing, rb"/\0")}:
            nested = f"{repository.top}/{entry}"
            wanted = nested != folder and is_within(nested, folder) and not _is_skipped(nested[len(folder) :])
            if wanted and self.files.exists(nested + "/.git"):
                yield nested
                yield from self._search(nested)

    def _walk(self, folder: str, apart: frozenset[str]) -> Iterator[str]:
        pending: list[tuple[str, list[tuple[str, Callable[[str], bool]]]]] = [(folder, [])]
        while pending:
            current, ignores = pending.pop()
            try:
                entries = {entry.name: entry for entry in os.scandir(current)}
            except OSError:
                continue
            if not entries.keys().isdisjoint((CLAUDE, MANIFEST_FOLDER, "hooks")):
                yield current
            if ".git" in entries and current != folder:
                yield from self._search(current)
                continue
            if ".gitignore" in entries and entries[".gitignore"].is_file():
                with suppress(OSError, ValueError), open(current + "/.gitignore", encoding="utf-8-sig") as handle:
                    ignores = [*ignores, (current, glob_matcher(tuple(handle)))]
            for name, entry in entries.items():
                path = f"{current.rstrip('/')}/{name}"
                wanted = name not in _SKIPPED and path not in apart and entry.is_dir(follow_symlinks=False)
                if wanted and not any(ignored(path[len(base) + 1 :] + "/") for base, ignored in ignores):
                    pending.append((path, ignores))


def _is_skipped(below: str) -> bool:
    copied = any(part in below for part in _INSIDE_CLAUDE) or any(mark in below for mark in ("{{", "/template-"))
    return copied or not _SKIPPED.isdisjoint(below.split("/"))


def _paths_before(listing: bytes, pattern: bytes) -> Iterator[str]:
    """The start of each path, up to a match in it. One search of the whole keeps large repositories fast."""
    ends = [found.start() for found in re.finditer(pattern, listing)]
    return map(os.fsdecode, {listing[listing.rindex(b"\0", 0, end) + 1 : end].rpartition(b"\t")[2] for end in ends})
