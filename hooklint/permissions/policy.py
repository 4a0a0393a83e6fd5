"""The layers of settings as one: the rules in force, the mode and the working folders."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any, Literal, NamedTuple

from hooklint.core.source import Span
from hooklint.core.text import code
from hooklint.core.validation import KeyPath
from hooklint.permissions.wildcards import wildcard_matches
from hooklint.project.condition import ToolRule, parse_rule
from hooklint.project.document import SETTINGS_KINDS, Document
from hooklint.project.paths import absolute, is_within
from hooklint.project.root import Root, env_of
from hooklint.project.structure import Contents

ListName = Literal["deny", "ask", "allow"]
LISTS: tuple[ListName, ...] = ("deny", "ask", "allow")  # the strongest first
GUARDS = LISTS[:2]


class Entry(NamedTuple):
    """One permission rule, where it is written. `rule` has the tool's present name."""

    kind: ListName
    text: str
    rule: ToolRule
    document: Document
    position: int

    @property
    def path(self) -> KeyPath:
        return ("permissions", self.kind, self.position)

    @property
    def span(self) -> Span:
        return self.document.value(self.path)

    @property
    def pattern(self) -> str:
        return self.rule.pattern or ""

    @property
    def is_guard(self) -> bool:
        return self.kind != "allow"

    @property
    def label(self) -> str:
        if self.document.source.private:
            return f"a private `{self.kind}` rule"
        return f"the `{self.kind}` rule {code(self.text)}"


def value_at(document: Document, *path: str) -> Any:
    """None if there is no such setting."""
    value: Any = document.data
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def strings_at(document: Document, *path: str) -> Iterator[tuple[KeyPath, str]]:
    """The strings in a list setting, each with its place."""
    values = value_at(document, *path)
    for index, value in enumerate(values if isinstance(values, list) else ()):
        if isinstance(value, str):
            yield (*path, index), value


def entries_in(contents: Contents) -> Iterator[Entry]:
    """The rules of one file that have the form `Tool` or `Tool(pattern)`."""
    bundle, document = contents.bundle, contents.document
    for kind in LISTS if document.is_settings and not contents.unread else ():
        for path, text in strings_at(document, "permissions", kind):
            if rule := parse_rule(text, bundle):
                yield Entry(kind, text, rule._replace(tool=bundle.current_name(rule.tool)), document, int(path[-1]))


class Policy:
    """The permissions of a session that starts in `root`, a trusted folder. `mode` overrides the settings."""

    def __init__(self, projects: Sequence[Root], root: str, mode: str | None = None) -> None:
        self.projects = projects
        self.root = root
        self.home = absolute(os.path.expanduser("~"))
        self.bundle = projects[0].bundle
        self.files = projects[0].files
        self.tables = self.bundle.permissions
        every = (Contents(project, document) for project in projects for document in project.settings)
        loaded = [each for each in every if not each.skipped]
        self.layers = sorted(loaded, key=lambda each: SETTINGS_KINDS.index(each.document.kind))
        self._given_mode = mode

    def setting(self, *path: str, kinds: Sequence[str] = SETTINGS_KINDS) -> Any:
        """The value in force, among the files of these kinds."""
        for layer in reversed(self.layers):
            if layer.document.kind not in kinds:
                continue
            if path[0] not in layer.lost_keys and (value := value_at(layer.document, *path)) is not None:
                return value
            if path[0] in layer.lost_keys and path[0] in self.tables["settings"]["failClosed"]:
                return True
        return None

    @cached_property
    def env(self) -> dict[str, str]:
        """The variables that settings give to hooks and commands."""
        found, reserved = {}, self.tables["settings"]["userOnlyVariables"]
        for layer in self.layers:
            is_projects = layer.document.kind in ("settings", "local")
            for name, value in env_of([] if "env" in layer.lost_keys else [layer.document]).items():
                if not (is_projects and any(wildcard_matches(pattern, name) for pattern in reserved)):
                    found[name] = value
        return found

    @cached_property
    def entries(self) -> list[Entry]:
        only_managed = self.setting("allowManagedPermissionRulesOnly", kinds=["managed"]) is True
        layers = (each for each in self.layers if each.document.kind == "managed" or not only_managed)
        return [entry for layer in layers if "permissions" not in layer.lost_keys for entry in entries_in(layer)]

    @cached_property
    def _by_list(self) -> dict[tuple[str, str], list[Entry]]:
        found: dict[tuple[str, str], list[Entry]] = {}
        for entry in self.entries:
            if not entry.rule.is_bare:
                found.setdefault((entry.kind, entry.rule.tool), []).append(entry)
        return found

    def with_pattern(self, kind: ListName, tool: str) -> list[Entry]:
        """The rules of one list that give this tool a pattern, in the order of the layers."""
        return self._by_list.get((kind, tool), [])

    @cached_property
    def mode(self) -> str:
        facts = self.tables["modes"]
        mode = self._given_mode or self.setting("permissions", "defaultMode")
        if mode in facts["userOnly"] and not self._given_mode:
            mode = self.setting("permissions", "defaultMode", kinds=["user", "managed"])
        if mode == "bypassPermissions" and self.setting("permissions", "disableBypassPermissionsMode"):
            mode = None
        if mode == "auto" and (self.setting("permissions", "disableAutoMode") or self.setting("disableAutoMode")):
            mode = None
        return str(facts["aliases"].get(mode, mode or "default"))

    def resolve(self, path: str, folder: str | None = None) -> str:
        """A path as the client reads it, from the working folder."""
        if path == "~" or path.startswith("~/"):
            path = self.home + path[1:]
        return self.files.resolve(path, folder or self.root)

    @cached_property
    def folders(self) -> list[str]:
        """The working folder, then the additional ones."""
        lists = (strings_at(each.document, "permissions", "additionalDirectories") for each in self.layers)
        named = (self.resolve(text) for each in lists for _, text in each if not text.startswith("//"))
        return [self.root, *filter(self.files.is_folder, named)]

    def local_marketplaces(self) -> Iterator[tuple[str, str]]:
        """The name and folder of each that lies inside the project."""
        tables = (layer.document.data.get("extraKnownMarketplaces") for layer in self.layers)
        for name in dict.fromkeys(name for table in tables if isinstance(table, dict) for name in table):
            source, path = (self.setting("extraKnownMarketplaces", name, "source", key) for key in ("source", "path"))
            folder = self.files.resolve(path, self.root) if source == "directory" and isinstance(path, str) else None
            if folder and self.files.lies_in(folder, [self.files.real(self.root)]):
                yield name, folder

    def is_inside(self, path: str) -> bool:
        """Whether a path, with its links followed, lies in a working folder."""
        return any(is_within(self.files.real(path), self.files.real(folder)) for folder in self.folders)


@lru_cache(1)
def policy_of(project: Root) -> Policy:
    """One project's own permissions. A user's or an organisation's settings are tried in an empty project."""
    return Policy([project], project.root if project.scope == "project" else absolute("/@/project"))
