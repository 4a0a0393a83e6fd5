"""From the paths that a user names to the projects that must be loaded."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from hooklint.core.bundle import Bundle, default_bundle
from hooklint.core.errors import UsageError
from hooklint.core.text import code
from hooklint.engine.inspection import Inspection
from hooklint.engine.memory import Memory
from hooklint.engine.store import Store
from hooklint.engine.studying import Pace
from hooklint.project.discovery import Discovery
from hooklint.project.files import Files
from hooklint.project.landmarks import CLAUDE, find_top, is_root, roots_around
from hooklint.project.managed import managed_folder_of
from hooklint.project.options import Options, OptionsFinder
from hooklint.project.paths import absolute, ancestors, config_folder, is_within, user_folder
from hooklint.project.project import Project, projects_at
from hooklint.project.root import Scope
from hooklint.project.structure import Contents
from hooklint.rules import RULES


class Target(NamedTuple):
    """Files or folders that are checked in one pass. The folders in `apart` are targets of their own."""

    paths: frozenset[str]
    apart: frozenset[str] = frozenset()
    looks_up: bool = True  # at the project around it
    named_inside: frozenset[str] = frozenset()  # paths in it that other targets of the same run check

    @classmethod
    def at(cls, path: str) -> Target:
        return cls(frozenset([path]))

    @property
    def names_script(self) -> bool:
        return any(not path.endswith((".json", ".md")) and not os.path.isdir(path) for path in self.paths)

    def covers(self, path: str) -> bool:
        if len(self.paths) == 1:
            return is_within(path, *self.paths)
        return not self.paths.isdisjoint(ancestors(path))


class Setup(NamedTuple):
    """What a run is configured with; `flags` has the keys of the options file."""

    flags: Mapping[str, Any] = MappingProxyType({})
    config: str | None = None
    use_baseline: bool = True
    follows_exclude: bool = True  # the client does not
    use_options: bool = True
    store: Store | None = None
    pace: Pace = Pace()


class Workspace:
    """One view of the disk."""

    def __init__(self, setup: Setup, files: Files | None = None, bundle: Bundle | None = None) -> None:
        self.setup = setup
        self.files = files or Files()
        self.bundle = bundle or default_bundle()
        self.discovery = Discovery(self.files)
        self.memory = Memory(setup.store)
        self.forget_options()

    def viewing(self, files: Files) -> Workspace:
        """For these files with edits laid over them. It starts from what is known here, and adds nothing to that."""
        other = Workspace(self.setup, files, self.bundle)
        other.memory, other.discovery.repositories = self.memory.branch(), self.discovery.repositories
        return other

    def inspect(self, projects: Iterable[Project]) -> list[Inspection]:
        return [Inspection(project, self.memory, self.setup.pace) for project in projects]

    def forget_options(self) -> None:
        self.finder = OptionsFinder(self.files, RULES, self.setup.flags, self.setup.config)

    def options_for(self, folder: str) -> Options:
        options = self.finder.options_for(folder) if self.setup.use_options else Options(folder)
        return options if self.setup.follows_exclude else options._replace(exclude=())

    def options_around(self, path: str, target: Target) -> Options:
        """Those of the checked folder that holds the path, so that nothing is loaded from a folder passed over."""
        return self._options_at(next((each for each in target.paths if is_within(path, each)), path))

    def covers_any(self, target: Target, paths: Iterable[str]) -> bool:
        """A hook may name through a link what the user has named by its real path."""
        return any(target.covers(path) or target.covers(self.files.real(path)) for path in paths)

    def targets(self, paths: Iterable[str | os.PathLike[str]], user: bool = False) -> list[Target]:
        named = list(paths)
        for path in named:
            if not self.files.exists(absolute(path)):
                raise UsageError(f"{code(os.fspath(path), 200)} does not exist")
        targets: list[Target] = []
        parts: dict[tuple[str, ...], list[str]] = {}  # of one project, which is then analysed once
        starts = list(dict.fromkeys(map(absolute, named or ["."])))
        inside: dict[str, set[str]] = {path: set() for path in starts}
        for path in starts:
            for folder in filter(inside.__contains__, ancestors(path)[1:]):
                inside[folder].add(path)
        for path in starts:
            inner = self.discovery.repositories_in(path) if self.files.is_folder(path) else []
            around = () if inner or not named or is_root(path, self.files) else tuple(roots_around(path, self.files))
            if around:
                parts.setdefault(around, []).append(path)
            else:
                looks_up = bool(named) or f"/{CLAUDE}/" in path + "/"
                targets += [Target(frozenset([path]), frozenset(inner), looks_up, frozenset(inside[path]))]
                targets += map(Target.at, inner)
        targets += (Target(frozenset(group)) for group in parts.values())
        return targets + [Target.at(config_folder())] * (user and self.files.exists(config_folder()))

    def projects(self, target: Target) -> list[Project]:
        paths = sorted(target.paths)
        roots = dict.fromkeys(root for path in paths for root in self._roots_for(path, target))
        found = [project for root in roots for project in self.projects_rooted_at(root)]
        found = self.with_user_settings(found, paths)
        for folder in dict.fromkeys(filter(None, map(managed_folder_of, paths))):
            if not folder.endswith(f"/{CLAUDE}") and not any(
                each.scope == "managed" and each.root == folder for each in found
            ):
                found.append(self.project(folder, "managed"))
        for path in paths:
            is_configuration = path.endswith((".json", ".md")) and not self.files.is_folder(path)
            if is_configuration and not any(each.loads(path) for each in found):
                found += self._on_its_own(path)
        return found

    def with_user_settings(self, found: list[Project], paths: list[str]) -> list[Project]:
        """Adds the user's own if one of the paths lies there, and the files that the option `user-settings` names."""
        found = list(found)
        is_in_config = any(is_within(path, config_folder()) for path in paths)
        if is_in_config and not any(each.folder == config_folder() for each in found):
            found.append(self.project(config_folder(), "user"))
        for extra in sorted({extra for path in paths for extra in self._user_settings_for(path)}):
            found = [each for each in found if f"{each.folder}/settings.json" != extra or each.is_plugin]
            only = None if extra.endswith("/settings.json") else extra
            found.append(self.project(posixpath.dirname(extra), "user", only))
        return found

    def _options_at(self, path: str) -> Options:
        return self.options_for(self.files.folder_at(path))

    def _roots_for(self, path: str, target: Target) -> list[str]:
        roots = self.discovery.roots(path, target.apart) if self.files.is_folder(path) else []
        if target.looks_up and path not in roots:
            roots += roots_around(path, self.files)
        options = self._options_at(path)
        return [root for root in roots if not options.excludes(root + "/")]

    def _user_settings_for(self, path: str) -> list[str]:
        options = self._options_at(path)
        base = _glob_escape(options.folder)
        patterns = (os.path.join(base, os.path.expanduser(each)) for each in options.user_settings)
        extras = (absolute(name) for pattern in patterns for name in self.files.matching(pattern))
        near = [extra for extra in extras if is_within(extra, path) or is_within(path, posixpath.dirname(extra))]
        return [extra for extra in near if self._is_own(posixpath.dirname(extra), path, options)]

    def _is_own(self, folder: str, named: str, options: Options) -> bool:
        """A project's options must not open a folder elsewhere, by a link or by `..`."""
        homes = (self.files.folder_at(named), options.folder, find_top(named, self.files), user_folder())
        return any(is_within(self.files.real(folder), self.files.real(home)) for home in homes if home)

    def projects_rooted_at(self, root: str) -> Iterable[Project]:
        if f"{root}/{CLAUDE}" == user_folder():
            return [self.project(user_folder(), "user")]
        return projects_at(root, self.discovery, self.options_for(root), self.bundle)

    def project(self, root: str, scope: Scope, only: str | None = None, owner: Project | None = None) -> Project:
        return Project(root, scope, self.discovery, self.options_for(root), self.bundle, only, owner=owner)

    def _on_its_own(self, path: str) -> list[Project]:
        """A file that was named, but stands where the client would not find it."""
        folder, name = posixpath.split(path)
        if name == "hooks.json" and folder.endswith("/hooks"):
            return [self.project(posixpath.dirname(folder), "plugin")]
        project = self.project(folder, "managed" if "managed-settings" in name else "user", path)
        is_foreign = re.search(r"/\.(?!claude)[a-z]+$", folder)
        is_settings = name.endswith(".md") or any(map(_looks_like_settings, project.contents))
        return [project] if is_settings and not is_foreign else []


def _looks_like_settings(contents: Contents) -> bool:
    """Other programs have files with `settings` in their names too, but with keys of their own."""
    document = contents.document
    is_named_so = "settings" in posixpath.basename(document.source.path)
    if document.error:
        opening = r'"hooks"\s*:\s*\{\s*"[A-Z]|"permissions"\s*:\s*\{\s*"(?:allow|deny|ask)"'
        return is_named_so or bool(re.search(opening, document.source.text))
    if is_named_so and not document.data:
        return True
    telling_keys = [*contents.bundle.settings, *contents.bundle.events] if is_named_so else ["hooks", "permissions"]
    return any(key in document.data for key in telling_keys)


def _glob_escape(path: str) -> str:
    return re.sub(r"([*?[])", r"[\1]", path)
