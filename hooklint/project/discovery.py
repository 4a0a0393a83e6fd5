"""Finds the folders that the client would load hooks from, and notes those that a check passes over."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from hooklint.core.errors import MAX_CONFIG_BYTES, LimitError
from hooklint.core.text import code
from hooklint.core.unchecked import Unchecked
from hooklint.project.dependencies import View
from hooklint.project.files import Files
from hooklint.project.git import Repository
from hooklint.project.globs import glob_matcher
from hooklint.project.landmarks import (
    CLAUDE,
    CLIENTS_COPIES,
    DEPENDENCIES,
    DROP_INS,
    MANAGED,
    MANIFEST,
    MANIFEST_FOLDER,
    PLUGIN_HOOKS,
    find_top,
    is_root,
)
from hooklint.project.managed import has_managed_settings
from hooklint.project.paths import is_within

# Below these lie copies that no session starts in, or another agent's files.
_SAMPLES = frozenset([
    "fixtures", "fixture", "__fixtures__", "testdata", "test-data", "test_data", "test_fixtures",
    "__snapshots__", "tests", "test", "__tests__", "template", "templates", "_templates", "skeleton", "scaffold",
    "scaffolds",
])  # fmt: skip
_OTHER_AGENTS = frozenset([
    ".cursor", ".codex", ".gemini", ".github", ".windsurf", ".kiro", ".opencode", ".factory", ".qwen", ".codebuddy",
    ".copilot", ".agents", ".codex-plugin", ".cursor-plugin",
])  # fmt: skip
_COLLECTIONS = ("/plugins", "/packages", "/apps")  # in which `test` or `scaffold` is a name like any other
_MARKS = (CLAUDE, MANIFEST_FOLDER, "hooks", MANAGED, DROP_INS)


class Discovery(View):
    def __init__(self, files: Files) -> None:
        super().__init__(files)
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
        return self.repository_at(top) if top else None

    def repositories_in(self, folder: str) -> list[str]:
        """The repositories directly inside a folder that is not itself in one."""
        if find_top(folder, self.files) or ".gitignore" in self.files.names(folder):
            return []
        names = (
            name for name in sorted(self.files.names(folder)) if not self._skipped_step(f"{folder}/{name}", folder)
        )
        paths = (f"{folder.rstrip('/')}/{name}" for name in names)
        return [path for path in paths if self.files.exists(f"{path}/.git") and not self.files.is_link(path)]

    def roots(self, folder: str, apart: frozenset[str] = frozenset()) -> list[str]:
        """Every folder from `folder` down, but not in `apart`, that has a .claude folder or looks like a plugin."""
        roots = []
        for root in sorted({folder, *(self._walk(folder, apart) if apart else self._search(folder))}):
            below = root[len(folder) :]
            if not (is_root(root, self.files) or has_managed_settings(root, self.files)) or _is_clients_copy(below):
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
            is_sample = (name in _SAMPLES or name.endswith("-fixtures") or is_variant) and not is_in_collection
            is_foreign = name in DEPENDENCIES or name in _OTHER_AGENTS
            if is_sample or is_foreign or "{{" in name or self._is_hidden_copy(folder, root):
                return name
        return None

    def _is_hidden_copy(self, folder: str, root: str) -> bool:
        """A project in a hidden folder of another, such as a backup. A plugin works from any folder."""
        parent, _, name = folder.rpartition("/")
        if not name.startswith(".") or name == CLAUDE or not self.files.exists(f"{root}/{CLAUDE}"):
            return False
        return self.files.exists(f"{parent}/{CLAUDE}") and not self.files.exists(f"{root}/{MANIFEST_FOLDER}")

    def _search(self, folder: str) -> Iterator[str]:
        repository = self.repository(folder)
        found = repository.landmarks(_is_unsearched(folder[len(repository.top) :])) if repository else ""
        if not repository or isinstance(found, str) or (folder != repository.top and repository.ignores(folder + "/")):
            yield from self._walk(folder, frozenset())
            return
        roots, repositories = found
        yield from (root for root in roots if is_within(root, folder))
        for nested in repositories:
            wanted = nested != folder and is_within(nested, folder) and not _is_unsearched(nested[len(folder) :])
            if wanted and self.files.exists(nested + "/.git") and not self.files.is_link(nested):
                yield nested
                yield from self._search(nested)

    def _walk(self, folder: str, apart: frozenset[str]) -> Iterator[str]:
        pending: list[tuple[str, list[tuple[str, Callable[[str], bool]]]]] = [(folder, [])]
        while pending:
            current, ignores = pending.pop()
            found = self.files.survey(current, (*_MARKS, ".git", ".gitignore"))
            if isinstance(found, str):
                self.pass_over(current, f"the folder cannot be read ({found})")
                continue
            folders, entries = found
            if not entries.isdisjoint(_MARKS):
                yield current
            if ".git" in entries and current != folder:
                yield from self._search(current)
                continue
            if ".gitignore" in entries:
                with suppress(OSError, ValueError, LimitError):
                    lines = self.files.read(f"{current}/.gitignore", MAX_CONFIG_BYTES).text.split("\n")
                    ignores = [*ignores, (current, glob_matcher(tuple(lines)))]
            for name in folders:
                path = f"{current.rstrip('/')}/{name}"
                if path in apart or _is_unsearched(path[len(folder) :]):
                    continue
                if not any(ignored(path[len(base) + 1 :] + "/") for base, ignored in ignores):
                    pending.append((path, ignores))


def _is_clients_copy(below: str) -> bool:
    return any(part in below + "/" for part in CLIENTS_COPIES)


def _is_unsearched(below: str) -> bool:
    return _is_clients_copy(below) or not DEPENDENCIES.isdisjoint(below.split("/"))
