"""From the paths that a user names to the projects that must be loaded."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from hooklint.core.bundle import Bundle, default_bundle
from hooklint.core.errors import UsageError
from hooklint.core.text import code
from hooklint.project.discovery import CLAUDE, Discovery
from hooklint.project.files import Files, absolute, is_within, user_folder
from hooklint.project.git import up_to_top
from hooklint.project.options import Options, OptionsFinder
from hooklint.project.project import Project, Scope, projects_at
from hooklint.rules import RULES


class Target(NamedTuple):
    """A file or a folder to check. The folders in `apart` are targets of their own."""

    path: str
    apart: frozenset[str] = frozenset()
    looks_up: bool = True  # at the project around it


class Setup(NamedTuple):
    """What a run is configured with; `flags` has the keys of the options file."""

    flags: Mapping[str, Any] = MappingProxyType({})
    config: str | None = None
    use_baseline: bool = True
    lists_gaps: bool = False
    follows_exclude: bool = True  # the client does not


class Workspace:
    """One view of the disk."""

    def __init__(self, setup: Setup, files: Files | None = None, bundle: Bundle | None = None) -> None:
        self.setup = setup
        self.files = files or Files()
        self.bundle = bundle or default_bundle()
        self.discovery = Discovery(self.files)
        self.forget_options()

    def forget_options(self) -> None:
        self.finder = OptionsFinder(self.files, RULES, self.setup.flags, self.setup.config)

    def options_for(self, folder: str) -> Options:
        options = self.finder.options_for(folder)
        return options if self.setup.follows_exclude else options._replace(exclude=())

    def targets(self, paths: Iterable[str | os.PathLike[str]], user: bool = False) -> list[Target]:
        named = list(paths)
        for path in named:
            if not self.files.exists(absolute(path)):
                raise UsageError(f"{code(os.fspath(path), 200)} does not exist")
        targets = []
        for path in dict.fromkeys(map(absolute, named or ["."])):
            inner = self.discovery.repositories_in(path) if self.files.is_folder(path) else []
            targets += [Target(path, frozenset(inner), bool(named) or f"/{CLAUDE}/" in path + "/"), *map(Target, inner)]
        return targets + [Target(user_folder())] * (user and self.files.exists(user_folder()))

    def projects(self, target: Target) -> list[Project]:
        path = target.path
        is_folder = self.files.is_folder(path)
        options = self.options_for(path if is_folder else posixpath.dirname(path))
        roots = self.discovery.roots(path, target.apart) if is_folder else []
        if target.looks_up and path not in roots:
            roots += self.roots_around(path)
        found = [
            project for root in roots if not options.excludes(root + "/") for project in self.projects_rooted_at(root)
        ]
        patterns = (
            os.path.join(_glob_escape(options.folder), os.path.expanduser(each)) for each in options.user_settings
        )
        for extra in sorted({absolute(name) for pattern in patterns for name in _glob(pattern)}):
            if is_within(extra, path) or is_within(path, posixpath.dirname(extra)):
                found = [each for each in found if f"{each.folder}/settings.json" != extra or each.is_plugin]
                found.append(
                    self.project(posixpath.dirname(extra), "user", None if extra.endswith("/settings.json") else extra)
                )
        if path.endswith((".json", ".md")) and not is_folder and not any(each.loads(path) for each in found):
            found += self._on_its_own(path)
        return found

    def roots_around(self, path: str) -> Iterator[str]:
        """Up to the top of the repository. The home folder counts only for paths inside its .claude folder."""
        for folder in up_to_top(path, self.files):
            is_home = f"{folder}/{CLAUDE}" == user_folder() and not is_within(path, user_folder())
            if folder != path and not is_home and self.discovery.is_root(folder):
                yield folder

    def projects_rooted_at(self, root: str) -> Iterable[Project]:
        if f"{root}/{CLAUDE}" == user_folder():
            return [self.project(user_folder(), "user")]
        return projects_at(root, self.discovery, self.options_for(root), self.bundle)

    def project(self, root: str, scope: Scope, only: str | None = None) -> Project:
        return Project(root, scope, self.discovery, self.options_for(root), self.bundle, only)

    def _on_its_own(self, path: str) -> list[Project]:
        """A file that was named, but stands where the client would not find it."""
        folder, name = posixpath.split(path)
        if name == "hooks.json" and folder.endswith("/hooks"):
            return [self.project(posixpath.dirname(folder), "plugin")]
        project = self.project(folder, "user", path)
        is_foreign = re.search(r"/\.(?!claude)[a-z]+$", folder)
        is_settings = (
            "settings" in name
            or name.endswith(".md")
            or not {"hooks", "permissions"}.isdisjoint(project.read_data(path))
        )
        return [project] if is_settings and not is_foreign else []


def _glob_escape(path: str) -> str:
    return re.sub(r"([*?[])", r"[\1]", path)


def _glob(pattern: str) -> list[str]:
    from glob import glob

    return glob(pattern, recursive=True, include_hidden=True)
