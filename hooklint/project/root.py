"""A folder that the client loads hooks from, with all that a hook may ask about it: its bounds, settings and names."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, Literal

from hooklint.core.bundle import Bundle
from hooklint.core.errors import MAX_CONFIG_BYTES, MAX_FOLDERS, LimitError
from hooklint.core.source import Source, per_source
from hooklint.core.unchecked import Unchecked
from hooklint.project.discovery import Discovery
from hooklint.project.document import FRONTMATTER_KINDS, Document, Kind, Unreadable
from hooklint.project.frontmatter import load_frontmatter, may_declare_hooks
from hooklint.project.git import Repository
from hooklint.project.json_document import load_json
from hooklint.project.landmarks import CLAUDE, MANIFEST
from hooklint.project.managed import managed_files
from hooklint.project.marketplace import Listing
from hooklint.project.options import Options
from hooklint.project.paths import is_users_own, is_within

Scope = Literal["project", "plugin", "user", "managed"]
_CONFIGURATION = frozenset(["settings.json", "settings.local.json", "skills", "commands", "agents"])
_DOTFILES = (
    ".zshrc",
    ".bashrc",
    ".bash_profile",
    ".vimrc",
    ".tmux.conf",
    ".gitconfig",
    ".zshenv",
    ".stow-local-ignore",
)


@per_source
def _data_in(source: Source) -> dict[str, Any]:
    return load_json(source, "settings").data


class Root:
    """A project with a .claude folder, a plugin, a user's or managed settings. `Project` adds the hooks themselves.

    For the scope `user`, `root` stands for ~/.claude and `only` may name its one settings file; likewise
    for `managed` and the system's folder. With a `listing`,
    this is just what a marketplace's entry adds to a plugin. `owner` is the project whose files led to this folder:
    its bounds then apply, since the way may go through a link.
    """

    def __init__(
        self,
        root: str,
        scope: Scope,
        discovery: Discovery,
        options: Options,
        bundle: Bundle,
        only: str | None = None,
        listing: Listing | None = None,
        owner: Root | None = None,
    ) -> None:
        self.root = root
        self.scope = scope
        self.discovery = discovery
        self.files = discovery.files
        self.options = options
        self.bundle = bundle
        self.only = only
        self.listing = listing
        self.owner = owner
        self.is_plugin = scope == "plugin"
        self.folder = f"{root}/{CLAUDE}" if scope == "project" else root
        self.watched: set[str] = set()  # every file that loading looked at
        self.passed_over: list[Unchecked] = []
        self.files.distrust(root)

    @property
    def identity(self) -> tuple[object, ...]:
        return self.root, self.scope, self.only, self.listing and (self.listing.document.source.path, self.listing.path)

    @property
    def circumstances(self) -> str:
        """All that the study of a hook may learn of its project, other than by asking `files` or the repository."""
        bounds = (self.identity, self.top, self.repository is None, self._readable, self._writable, self.has_files)
        options = (self.options.extra_tools, self.options.platforms, self.options.client_version)
        return ascii([bounds, options, self.name, self.is_personal, self.env, self.private_env])

    @cached_property
    def repository(self) -> Repository | None:
        return self.discovery.repository(self.root)

    @property
    def top(self) -> str:
        """The top of the repository, or else the root. Scripts are read anywhere below it."""
        return self.repository.top if self.repository else self.root

    @cached_property
    def _writable(self) -> list[str]:
        return self.owner._writable if self.owner else [self.files.real(self.root), self.files.real(self.top)]

    @cached_property
    def _readable(self) -> list[str]:
        """A .claude folder that is a link to elsewhere is read as well, but its text is not shown."""
        if self.owner:
            return self.owner._readable
        files, folders = self.files, list(self._writable)
        linked = files.real(self.folder)
        is_elsewhere = not files.lies_in(self.folder, folders) and not is_within(files.real(self.root), linked)
        if is_elsewhere and not _CONFIGURATION.isdisjoint(files.names(self.folder)):
            folders.append(linked)
            files.hide(linked)
        if self.scope == "user" and is_users_own(self.root):  # asked for by name, and often linked from dotfiles
            settings = files.real(self.only or f"{self.root}/settings.json")
            folders += [os.path.dirname(settings), files.real(f"{self.root}/hooks")]
        return folders

    def may_read(self, path: str) -> bool:
        return self.files.lies_in(path, self._readable)

    def may_write(self, path: str) -> bool:
        return self.files.lies_in(path, self._writable)

    def named_file(self, name: str) -> str:
        """The file that a manifest names. It may lie outside the plugin."""
        return self.files.resolve(name, self.root)

    def named_hooks_files(self) -> list[str]:
        """Those that a manifest in this folder names."""
        named = self.read_data(f"{self.root}/{MANIFEST}").get("hooks")
        names = named if isinstance(named, list) else [named]
        return [self.named_file(name) for name in names if isinstance(name, str)]

    def pass_over(self, path: str, reason: str) -> None:
        self.passed_over.append(Unchecked(path, 1, reason))

    def load(self, path: str, kind: Kind) -> Document | None:
        """None for a file that is absent or passed over, and for Markdown without hooks."""
        self.watched.add(path)
        is_markdown = kind in FRONTMATTER_KINDS
        if reason := self.files.why_absent(path):
            self.pass_over(path, reason)
            return None
        if not self.files.may_exist(path):
            return None
        source, is_outside = Source(path, ""), not self.may_read(path)
        try:
            if is_markdown and not may_declare_hooks(self.files.head(path)):
                return None
            source = self.files.read(path, MAX_CONFIG_BYTES)
            source.private |= is_outside
            return load_frontmatter(source, kind, list(self.bundle.events)) if is_markdown else load_json(source, kind)
        except LimitError as limit:
            error = Unreadable("limit", source.whole.before, str(limit), "split or simplify the file")
        except (OSError, UnicodeError) as failure:
            message = f"the file cannot be read ({getattr(failure, 'strerror', None) or 'its bytes are not text'})"
            if is_markdown:  # which may have no hooks at all
                self.pass_over(path, message)
                return None
            error = Unreadable("json", source.whole, message, "make it readable UTF-8")
        source.private |= is_outside
        return Document(source, kind, error=error)

    def read_text(self, path: str) -> str:
        """The text of a file that hooklint consults but does not check; empty if there is none to be had."""
        source = self._consult(path)
        return source.text if source else ""

    def _consult(self, path: str) -> Source | None:
        if not self.files.is_file(path) or not self.may_read(path):
            return None
        try:
            return self.files.read(path, MAX_CONFIG_BYTES)
        except (OSError, UnicodeError, LimitError):
            return None

    def read_data(self, path: str) -> dict[str, Any]:
        """The object in such a file, if it is JSON."""
        source = self._consult(path)
        try:
            return _data_in(source) if source else {}
        except LimitError:
            return {}

    def names_in(self, folder: str) -> list[str]:
        """The sorted names in a folder that hooks are loaded from."""
        names = self.files.names(folder)
        if obstacle := self.files.why_unlisted(folder):
            self.pass_over(folder, f"the folder cannot be read ({obstacle})")
        return sorted(names)

    def markdown_files(self, top: str) -> Iterator[str]:
        """At any depth. A folder that several links lead to is entered once."""
        pending, seen = [top], set[str]()
        while pending:
            folder = pending.pop()
            if self.files.real(folder) in seen:
                continue
            seen.add(self.files.real(folder))
            if len(seen) > MAX_FOLDERS:
                self.pass_over(top, f"only the first {MAX_FOLDERS:,} folders in it are read")
                return
            for name in self.names_in(folder):
                path = f"{folder}/{name}"
                if not self.files.is_folder(path):
                    if name.endswith(".md"):
                        yield path
                elif name == "node_modules":
                    self.pass_over(path, "folders named `node_modules` are passed over")
                elif name != ".git":
                    pending.append(path)

    @cached_property
    def settings(self) -> list[Document]:
        """The settings files, the weakest first."""
        if self.is_plugin or (self.only or "").endswith(".md"):
            return []
        places: list[tuple[str, Kind]] = [(self.only or f"{self.folder}/settings.json", "user")]
        if self.scope == "project":
            places = [(f"{self.folder}/settings.json", "settings"), (f"{self.folder}/settings.local.json", "local")]
        elif self.scope == "managed":
            places = [
                (path, "managed") for path in ([self.only] if self.only else managed_files(self.root, self.files))
            ]
        documents = (self.load(path, kind) for path, kind in places)
        return [each for each in documents if each and not self.options.excludes(each.source.path)]

    def setting(self, name: str) -> tuple[Document, Any] | None:
        """The value in force and its file: local settings override shared ones."""
        return next(((each, each.data[name]) for each in reversed(self.settings) if name in each.data), None)

    def setting_list(self, name: str) -> list[str] | None:
        """A list setting, which adds up across files; None if no file has it."""
        given = [each.data[name] for each in self.settings if isinstance(each.data.get(name), list)]
        return [entry for each in given for entry in each if isinstance(entry, str)] if given else None

    @cached_property
    def env(self) -> dict[str, str]:
        return env_of(self.settings)

    @cached_property
    def private_env(self) -> dict[str, str]:
        """The part that comes from outside the project, and must not get into a message."""
        return env_of(each for each in self.settings if each.source.private)

    @property
    def has_files(self) -> bool:
        """Not so a plugin that a marketplace fetches from elsewhere."""
        return self.listing is None or self.listing.folder is not None

    @cached_property
    def manifest(self) -> dict[str, Any]:
        """A plugin's own, laid over its entry in a marketplace."""
        own = self.read_data(f"{self.root}/{MANIFEST}") if self.is_plugin and self.has_files else {}
        return self.listing.data | own if self.listing else own

    @property
    def name(self) -> str:
        return str(self.manifest.get("name") or posixpath.basename(self.root))

    @cached_property
    def mcp_servers(self) -> list[str]:
        declared = self.read_data(f"{self.root}/.mcp.json")
        tables = (declared.get("mcpServers", declared), self.manifest.get("mcpServers"))
        return [name for table in tables if isinstance(table, dict) for name in table]

    @cached_property
    def agents(self) -> list[str]:
        names = []
        for path in filter(self.may_read, self.markdown_files(f"{self.folder}/agents")):
            named = re.search(r"""(?m)^name:\s*["']?([\w:.-]+)""", self.read_text(path))
            names.append(named[1] if named else posixpath.basename(path)[:-3])
        return names

    @cached_property
    def is_personal(self) -> bool:
        """Whether this is one person's configuration, such as a dotfiles repository, and no shared project."""
        steps = self.root[len(os.path.dirname(self.top)) :].lower().split("/")
        is_named = any(step.endswith("dotfiles") for step in steps)
        return (
            self.scope == "user" or is_named or any(self.files.is_present(f"{self.root}/{name}") for name in _DOTFILES)
        )


def env_of(documents: Iterable[Document]) -> dict[str, str]:
    tables = (each.data.get("env") for each in documents)
    pairs = (pair for table in tables if isinstance(table, dict) for pair in table.items())
    return {name: as_text(value) for name, value in pairs}


def as_text(value: Any) -> str:
    """As JavaScript's `String` has it."""
    if isinstance(value, dict):
        return "[object Object]"
    if isinstance(value, list):
        return ",".join("" if each is None else as_text(each) for each in value)
    if value is None:
        return "null"
    return str(value).lower() if isinstance(value, bool) else str(value)
