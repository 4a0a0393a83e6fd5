"""Finds the folders that the client would load hooks from, and notes those that a check passes over."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from hooklint.core.errors import MAX_CONFIG_BYTES, LimitError
from hooklint.core.text import code
from hooklint.core.unchecked import Unchecked
from hooklint.project.files import Files, is_within
from hooklint.project.git import Repository, find_top
from hooklint.project.globs import glob_matcher
from hooklint.project.managed import DROP_INS, MANAGED, has_managed_settings

CLAUDE = ".claude"
MANIFEST_FOLDER = ".claude-plugin"
MANIFEST = f"{MANIFEST_FOLDER}/plugin.json"
MARKETPLACE = f"{MANIFEST_FOLDER}/marketplace.json"
PLUGIN_HOOKS = "hooks/hooks.json"

# Below these lie copies that no session starts in, or another agent's files. Dependencies are not even searched.
DEPENDENCIES = frozenset(
    ["node_modules", ".git", ".venv", "venv", "site-packages", "__pycache__", ".tox", "vendor", "third_party"]
)
_SAMPLES = frozenset([
    "fixtures", "fixture", "__fixtures__", "testdata", "test-data", "test_data", "test-fixtures", "test_fixtures",
    "__snapshots__", "tests", "test", "__tests__", "template", "templates", "_templates", "skeleton", "scaffold",
    "scaffolds",
])  # fmt: skip
_OTHER_AGENTS = frozenset([
    ".cursor", ".codex", ".gemini", ".github", ".windsurf", ".kiro", ".opencode", ".factory", ".qwen", ".codebuddy",
    ".copilot", ".agents", ".codex-plugin", ".cursor-plugin",
])  # fmt: skip
_COLLECTIONS = ("/plugins", "/packages", "/apps")  # in which `test` or `scaffold` is a name like any other
_CLIENTS_COPIES = (f"/{CLAUDE}/worktrees/", f"/{CLAUDE}/plugins/cache/", f"/{CLAUDE}/plugins/marketplaces/")
# The client loads a sub-project's settings whether or not git ignores them.
_NEVER_IGNORED = (CLAUDE, f"**/{CLAUDE}/settings.json", f"**/{CLAUDE}/settings.local.json")
_MARKS = (rb"\.claude(?:-plugin)?[/\0]", rb"hooks/hooks\.json\0", rb"managed-settings\.(?:json\0|d/)")


class Discovery:
    def __init__(self, files: Files) -> None:
        self.files = files
        self.repositories: dict[str, Repository] = {}
        self._passed_over: set[Unchecked] = set()

    def pass_over(self, path: str, reason: str) -> None:
        self._passed_over.add(Unchecked(path, 1, reason))

    def unchecked(self) -> list[Unchecked]:
        """All that the searches so far have passed over."""
        lost = "so files are found without it, and their modes in the index and ignore rules are not checked"
        failed = (each for each in self.repositories.values() if each.failure)
        return [*self._passed_over, *(Unchecked(each.top, 1, f"{each.failure}, {lost}") for each in failed)]

    def repository(self, path: str) -> Repository | None:
        top = find_top(path, self.files)
        if top and top not in self.repositories:
            unsearched = [*DEPENDENCIES, *(f"**{each[:-1]}" for each in _CLIENTS_COPIES)]
            self.repositories[top] = Repository(top, unsearched, _NEVER_IGNORED)
            self.files.not_checked_out.update(self.repositories[top].not_checked_out())
            self.files.stat(f"{top}/.git/index")  # so that a later change is noticed
        return self.repositories.get(top or "")

    def repositories_in(self, folder: str) -> list[str]:
        """The repositories directly inside a folder that is not itself in one."""
        if find_top(folder, self.files) or ".gitignore" in self.files.names(folder):
            return []
        names = (
            name for name in sorted(self.files.names(folder)) if not self._skipped_step(f"{folder}/{name}", folder)
        )
        paths = (f"{folder.rstrip('/')}/{name}" for name in names)
        return [path for path in paths if self.files.exists(f"{path}/.git") and not os.path.islink(path)]

    def roots(self, folder: str, apart: frozenset[str] = frozenset()) -> list[str]:
        """Every folder from `folder` down, but not in `apart`, that has a .claude folder or looks like a plugin."""
        roots = []
        for root in sorted({folder, *(self._walk(folder, apart) if apart else self._search(folder))}):
            below = root[len(folder) :]
            if not (self.is_root(root) or has_managed_settings(root, self.files)) or _is_clients_copy(below):
                continue
            step = self._skipped_step(root, folder)
            if step is None:
                roots.append(root)
            elif step not in _OTHER_AGENTS or self.files.exists(f"{root}/{MANIFEST_FOLDER}"):
                self.pass_over(root, f"folders named {code(step)} are passed over; name this one to check it")
        for path in self.files.not_checked_out:
            holder = re.match(r".*/(?:\.claude(?:-plugin)?(?=/)|hooks/hooks\.json$)", path)
            if holder and is_within(holder[0], folder) and self.files.is_left_out(path):
                self.pass_over(holder[0], "this sparse checkout lacks files of it")
        return roots

    def is_reached(self, root: str) -> bool:
        """Whether a check of the whole repository would come to this folder."""
        top = find_top(root, self.files)
        return top is None or not (self._skipped_step(root, top) or _is_clients_copy(root[len(top) :]))

    def _skipped_step(self, root: str, start: str) -> str | None:
        """The name on the way from `start` down to `root` that makes a check pass over it."""
        folder = start.rstrip("/")
        for name in filter(None, root[len(start) :].split("/")):
            is_in_collection = folder.endswith(_COLLECTIONS)
            folder += f"/{name}"
            plugin_marks = (f"{folder}/{MANIFEST}", f"{folder}/{PLUGIN_HOOKS}")
            is_variant = name.startswith("template-") and not any(map(self.files.exists, plugin_marks))
            is_sample = (name in _SAMPLES or is_variant) and not is_in_collection
            if is_sample or name in DEPENDENCIES or name in _OTHER_AGENTS or "{{" in name:
                return name
        return None

    def has_claude_folder(self, root: str) -> bool:
        folder = f"{root}/{CLAUDE}"
        return os.path.lexists(folder) or any(is_within(path, folder) for path in self.files.overlay)

    def is_root(self, folder: str) -> bool:
        marks = (f"{folder}/{MANIFEST_FOLDER}", f"{folder}/{PLUGIN_HOOKS}")
        return self.has_claude_folder(folder) or any(map(self.files.exists, marks))

    def _search(self, folder: str) -> Iterator[str]:
        repository = self.repository(folder)
        if repository and _is_unsearched(folder[len(repository.top) :]):
            repository = Repository(repository.top)
        listing = repository.listing if repository else None
        if not repository or listing is None or (folder != repository.top and repository.ignores(folder + "/")):
            yield from self._walk(folder, frozenset())
            return
        for marks in _MARKS:
            roots = (f"{repository.top}/{start}" for start in _paths_before(listing, marks))
            yield from (root[:-1] for root in roots if root.endswith("/") and is_within(root, folder))
        submodules = re.findall(rb"\x00160000 [^\t]*\t([^\0]*)", listing) if b"\x00160000 " in listing else []
        for entry in {*map(os.fsdecode, submodules), *_paths_before(listing, rb"/\0")}:
            nested = f"{repository.top}/{entry}"
            wanted = nested != folder and is_within(nested, folder) and not _is_unsearched(nested[len(folder) :])
            if wanted and self.files.exists(nested + "/.git") and not os.path.islink(nested):
                yield nested
                yield from self._search(nested)

    def _walk(self, folder: str, apart: frozenset[str]) -> Iterator[str]:
        pending: list[tuple[str, list[tuple[str, Callable[[str], bool]]]]] = [(folder, [])]
        while pending:
            current, ignores = pending.pop()
            try:
                entries = {entry.name: entry for entry in os.scandir(current)}
            except OSError as error:
                self.pass_over(current, f"the folder cannot be read ({error.strerror})")
                continue
            if not entries.keys().isdisjoint((CLAUDE, MANIFEST_FOLDER, "hooks", MANAGED, DROP_INS)):
                yield current
            if ".git" in entries and current != folder:
                yield from self._search(current)
                continue
            if ".gitignore" in entries:
                with suppress(OSError, ValueError, LimitError):
                    lines = self.files.read(f"{current}/.gitignore", MAX_CONFIG_BYTES).text.split("\n")
                    ignores = [*ignores, (current, glob_matcher(tuple(lines)))]
            for name, entry in entries.items():
                path = f"{current.rstrip('/')}/{name}"
                if not entry.is_dir(follow_symlinks=False) or path in apart or _is_unsearched(path[len(folder) :]):
                    continue
                if not any(ignored(path[len(base) + 1 :] + "/") for base, ignored in ignores):
                    pending.append((path, ignores))


def _is_clients_copy(below: str) -> bool:
    return any(part in below + "/" for part in _CLIENTS_COPIES)


def _is_unsearched(below: str) -> bool:
    return _is_clients_copy(below) or not DEPENDENCIES.isdisjoint(below.split("/"))


def _paths_before(listing: bytes, pattern: bytes) -> Iterator[str]:
    """The start of each path, up to a match in it. One search of the whole keeps large repositories fast."""
    ends = [found.start() for found in re.finditer(pattern, listing)]
    return map(os.fsdecode, {listing[listing.rindex(b"\0", 0, end) + 1 : end].rpartition(b"\t")[2] for end in ends})
