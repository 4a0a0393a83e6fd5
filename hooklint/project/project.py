"""A folder that the client loads hooks from: a project with a .claude folder, a plugin, or a user's settings."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, Literal

from hooklint.core.bundle import Bundle
from hooklint.core.errors import MAX_CONFIG_BYTES, LimitError
from hooklint.core.programs import distrust
from hooklint.core.source import Source, per_source
from hooklint.project.discovery import CLAUDE, MANIFEST_FOLDER, PLUGIN_HOOKS, Discovery
from hooklint.project.document import Document, Kind, Unreadable
from hooklint.project.files import absolute, is_within, user_folder
from hooklint.project.frontmatter import load_frontmatter, may_declare_hooks
from hooklint.project.git import Repository
from hooklint.project.hook import Hook
from hooklint.project.json_document import load_json
from hooklint.project.options import Options
from hooklint.project.strays import stray_files
from hooklint.project.structure import Contents

Scope = Literal["project", "plugin", "user"]
MANIFEST = f"{MANIFEST_FOLDER}/plugin.json"
_CONFIGURATION = frozenset(["settings.json", "settings.local.json", "skills", "commands", "agents"])
_DOTFILES = frozenset(
    [".zshrc", ".bashrc", ".bash_profile", ".vimrc", ".tmux.conf", ".gitconfig", ".zshenv", ".stow-local-ignore"]
)


def _is_ours(stray: Contents) -> bool:
    """Other agents' hook files have a `version`."""
    return bool(stray.hooks) and "version" not in stray.document.data


@per_source
def _data_in(source: Source) -> dict[str, Any]:
    return load_json(source, "settings").data


class Project:
    """For the scope `user`, `root` stands for ~/.claude and `only` may name its one settings file."""

    def __init__(
        self, root: str, scope: Scope, discovery: Discovery, options: Options, bundle: Bundle, only: str | None = None
    ) -> None:
        self.root = root
        self.scope = scope
        self.discovery = discovery
        self.files = discovery.files
        self.options = options
        self.bundle = bundle
        self.only = only
        self.is_plugin = scope == "plugin"
        self.folder = f"{root}/{CLAUDE}" if scope == "project" else root
        self.watched: set[str] = set()  # every file that loading looked at
        distrust(root)

    @cached_property
    def contents(self) -> list[Contents]:
        loaded = list(self._load_plugin() if self.is_plugin else self._load_settings())
        if self.only is None:
            loaded += self._load_markdown()
            taken = {each.document.source.path for each in loaded}
            for path, reason in stray_files(self):
                kind: Kind = "skill" if path.endswith(".md") else "plugin-hooks"
                loaded += (each for each in self._load(path, kind, reason) if path not in taken and _is_ours(each))
        return [each for each in loaded if not self.options.excludes(each.document.source.path)]

    @cached_property
    def hooks(self) -> list[Hook]:
        return [hook for each in self.contents for hook in each.hooks]

    def _load_settings(self) -> Iterator[Contents]:
        path = self.only or f"{self.folder}/settings.json"
        yield from self._load(path, "skill" if path.endswith(".md") else "user" if self.scope == "user" else "settings")
        if self.scope == "project":
            yield from self._load(f"{self.folder}/settings.local.json", "local")

    def _load_plugin(self) -> Iterator[Contents]:
        paths = [f"{self.root}/{PLUGIN_HOOKS}"]
        for manifest in self._load(f"{self.root}/{MANIFEST}", "manifest"):
            paths += (self.named_file(manifest.document.get(path)) for path in manifest.named_files)
            if "hooks" in manifest.document.source.text or self.files.exists(paths[0]):
                yield manifest
        for path in dict.fromkeys(paths):
            if is_within(path, self.root):
                yield from self._load(path, "plugin-hooks")

    def named_file(self, name: str) -> str:
        return absolute(os.path.join(self.root, name))

    def _load_markdown(self) -> Iterator[Contents]:
        for name in sorted(self.files.names(f"{self.folder}/skills")):
            if "SKILL.md" in self.files.names(f"{self.folder}/skills/{name}"):
                yield from self._load(f"{self.folder}/skills/{name}/SKILL.md", "skill")
        kinds: tuple[Kind, ...] = ("command", "agent")
        for kind in kinds:
            reason = f"the client ignores hooks in a plugin's {kind}s" if self.is_plugin else None
            for path in self.markdown_files(f"{self.folder}/{kind}s"):
                yield from self._load(path, kind, reason)

    def markdown_files(self, folder: str, depth: int = 4) -> Iterator[str]:
        for name in sorted(self.files.names(folder)):
            if name.endswith(".md"):
                yield f"{folder}/{name}"
            elif depth and "." not in name:
                yield from self.markdown_files(f"{folder}/{name}", depth - 1)

    def _load(self, path: str, kind: Kind, unread: str | None = None) -> Iterator[Contents]:
        self.watched.add(path)
        if not self.files.may_exist(path):
            return
        is_markdown = kind in ("skill", "command", "agent")
        source, document = Source(path, ""), None
        try:
            if is_markdown and not may_declare_hooks(self.files.head(path, 4096)):
                return
            source = self.files.read(path, MAX_CONFIG_BYTES)
            if not is_markdown:
                document = load_json(source, kind)
            else:
                document = load_frontmatter(source, kind, list(self.bundle.events))
        except LimitError as limit:
            error = Unreadable("limit", source.whole.before, str(limit), "split or simplify the file")
            document = Document(source, kind, error=error)
        except (OSError, UnicodeError) as failure:
            reason = getattr(failure, "strerror", None) or "its bytes are not text"
            error = Unreadable("json", source.whole, f"the file cannot be read ({reason})", "make it readable UTF-8")
            document = None if is_markdown else Document(source, kind, error=error)
        if document:
            source.private = not self.may_read(path)
            yield Contents(self, document, unread)

    @cached_property
    def repository(self) -> Repository | None:
        return self.discovery.repository(self.root)

    @cached_property
    def boundaries(self) -> list[str]:
        """The real folders whose files belong to this project. A linked .claude folder counts."""
        folders = [self.root, self.repository.top if self.repository else self.root]
        is_around = is_within(self.files.real(self.root), self.files.real(self.folder))
        if not is_around and not _CONFIGURATION.isdisjoint(self.files.names(self.folder)):
            folders.append(self.folder)
        if self.scope == "user":  # asked for by name, and often linked from a dotfiles folder
            named = (self.only or f"{self.root}/settings.json", f"{self.root}/hooks")
            folders += [os.path.dirname(self.files.real(named[0])), named[1]] * (self.root == user_folder())
        return [self.files.real(folder) for folder in folders]

    def may_read(self, path: str) -> bool:
        return self.files.lies_in(path, self.boundaries)

    def may_write(self, path: str) -> bool:
        return self.files.lies_in(path, self.boundaries[:2])

    def loads(self, path: str) -> bool:
        return any(each.document.source.path == path for each in self.contents) or path in self.watched

    def read_data(self, path: str) -> dict[str, Any]:
        """The object in a JSON file that hooklint consults but does not check."""
        if not self.files.is_file(path) or not self.may_read(path):
            return {}
        try:
            return _data_in(self.files.read(path, MAX_CONFIG_BYTES))
        except (OSError, UnicodeError, LimitError):
            return {}

    def setting(self, name: str) -> tuple[Document, Any] | None:
        """The value in force and its file: local settings override shared ones."""
        documents = [each.document for each in self.contents if each.document.is_settings and not each.unread]
        return next(((each, each.data[name]) for each in reversed(documents) if name in each.data), None)

    def setting_list(self, name: str) -> list[str] | None:
        """A list setting, which adds up across files; None if no file has it."""
        lists = [each.document.data.get(name) for each in self.contents if each.document.is_settings]
        given = [each for each in lists if isinstance(each, list)]
        return [entry for each in given for entry in each if isinstance(entry, str)] if given else None

    def _env_of(self, documents: Iterable[Document]) -> dict[str, str]:
        tables = (each.data.get("env") for each in documents if each.is_settings)
        pairs = (pair for table in tables if isinstance(table, dict) for pair in table.items())
        return {name: str(value).lower() if isinstance(value, bool) else str(value) for name, value in pairs}

    @cached_property
    def env(self) -> dict[str, str]:
        return self._env_of(each.document for each in self.contents)

    @cached_property
    def private_env(self) -> dict[str, str]:
        """The part that comes from outside the project, and must not get into a message."""
        return self._env_of(each.document for each in self.contents if each.document.source.private)

    @cached_property
    def manifest(self) -> dict[str, Any]:
        return self.read_data(f"{self.root}/{MANIFEST}") if self.is_plugin else {}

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
            try:
                named = re.search(r"""(?m)^name:\s*["']?([\w:.-]+)""", self.files.read(path, MAX_CONFIG_BYTES).text)
            except (OSError, UnicodeError, LimitError):
                continue
            names.append(named[1] if named else posixpath.basename(path)[:-3])
        return names

    @cached_property
    def is_personal(self) -> bool:
        """Whether this is one person's configuration, such as a dotfiles repository, and no shared project."""
        top = self.repository.top if self.repository else self.root
        named = "dotfiles" in self.root[len(os.path.dirname(top)) :].lower()
        return self.scope == "user" or named or not _DOTFILES.isdisjoint(self.files.names(self.root))


def projects_at(root: str, discovery: Discovery, options: Options, bundle: Bundle) -> Iterator[Project]:
    """A folder may be a project and a plugin at once."""
    files = discovery.files
    if files.exists(f"{root}/{CLAUDE}") or any(path.startswith(f"{root}/{CLAUDE}/") for path in files.overlay):
        yield Project(root, "project", discovery, options, bundle)
    plugin = Project(root, "plugin", discovery, options, bundle)
    if files.exists(f"{root}/{MANIFEST}"):
        yield plugin
    elif f"/{CLAUDE}/" not in root + "/":
        text = str(plugin.read_data(f"{root}/{PLUGIN_HOOKS}"))
        if "CLAUDE_PLUGIN_ROOT" in text and not any(name.endswith("-plugin") for name in _other_hosts(plugin)):
            yield plugin


def _other_hosts(plugin: Project) -> list[str]:
    return [name for name in plugin.files.names(plugin.root) if name.startswith(".") and name != MANIFEST_FOLDER]
