"""Loads every file that the client takes a project's or a plugin's hooks from."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping
from functools import cached_property

from hooklint.core.bundle import Bundle
from hooklint.core.text import code
from hooklint.core.unchecked import Unchecked
from hooklint.project.discovery import Discovery
from hooklint.project.document import Kind
from hooklint.project.hook import Hook
from hooklint.project.landmarks import CLAUDE, MANIFEST, MANIFEST_FOLDER, MARKETPLACE, PLUGIN_HOOKS, has_claude_folder
from hooklint.project.managed import has_managed_settings
from hooklint.project.marketplace import listings
from hooklint.project.options import Options
from hooklint.project.paths import ancestors, is_within
from hooklint.project.root import Root
from hooklint.project.setting_commands import SettingCommand, setting_commands
from hooklint.project.strays import stray_files
from hooklint.project.structure import Contents


class Project(Root):
    @cached_property
    def contents(self) -> list[Contents]:
        loaded = [each for each in self._load_all() if not self.options.excludes(each.document.source.path)]
        hooks = [hook for each in loaded for hook in each.hooks]
        for hook in hooks:
            hook.siblings = hooks
        return loaded

    @cached_property
    def hooks(self) -> list[Hook]:
        return [hook for each in self.contents for hook in each.hooks]

    @cached_property
    def setting_commands(self) -> list[SettingCommand]:
        return [command for document in self.settings for command in setting_commands(self, document)]

    def loads(self, path: str) -> bool:
        return any(each.document.source.path == path for each in self.contents) or path in self.watched

    def unchecked(self) -> list[Unchecked]:
        """The configuration that is there, but whose hooks were not read."""
        found = []
        for contents in self.contents:
            document, source = contents.document, contents.document.source
            if document.error:
                why = "it lies outside the project" if source.private else document.error.message
                found.append(Unchecked(source.path, 1, f"its hooks are not read: {why}"))
            for path in contents.extra_events:
                line = source.position(document.key(path).start)[0]
                found.append(Unchecked(source.path, line, "hooks under an event from `extra-events` are not read"))
        return [*found, *self.passed_over]

    def _load_all(self) -> list[Contents]:
        if self.listing:
            self.watched.add(self.listing.document.source.path)
            entry = Contents(self, self.listing.document, base=self.listing.path)
            return [entry, *self._load_skills(self._named_skills(self.listing.data.get("skills")))]
        if self.only and self.only.endswith(".md"):
            return list(self._load(self.only, "skill"))
        if self.only and self.only.endswith(MARKETPLACE):  # as a whole; each entry is a project of its own
            return [each for each in self._load(self.only, "marketplace") if each.document.error]
        loaded = list(self._load_plugin()) if self.is_plugin else [Contents(self, each) for each in self.settings]
        if self.only or self.scope == "managed":
            return loaded
        loaded += self._load_markdown()
        taken = {each.document.source.path for each in loaded}
        for path, reason in stray_files(self):
            if path not in taken:
                kind: Kind = "skill" if path.endswith(".md") else "plugin-hooks"
                loaded += filter(_is_ours, self._load(path, kind, reason))
        return loaded

    def _load(self, path: str, kind: Kind, unread: str | None = None) -> Iterator[Contents]:
        if document := self.load(path, kind):
            yield Contents(self, document, unread)

    def _load_plugin(self) -> Iterator[Contents]:
        paths = [f"{self.root}/{PLUGIN_HOOKS}"]
        for manifest in self._load(f"{self.root}/{MANIFEST}", "manifest"):
            names = map(manifest.document.get, manifest.named_files)
            paths += (self.named_file(name) for name in names if name.endswith(".json"))
            if "hooks" in manifest.document.source.text or self.files.exists(paths[0]):
                yield manifest
        for path in dict.fromkeys(paths):
            if is_within(path, self.root):
                yield from self._load(path, "plugin-hooks")
            else:
                self.pass_over(f"{self.root}/{MANIFEST}", "it names a hooks file outside the plugin, which is not read")

    def _load_markdown(self) -> Iterator[Contents]:
        skills = []
        # In a .claude folder the project loads these, whether or not the folder is a plugin too.
        has_own = not (self.is_plugin and self.root.endswith(f"/{CLAUDE}"))
        if has_own:
            skills += self._skills_in(f"{self.folder}/skills")
        if self.is_plugin:
            skills += self._named_skills(self.manifest.get("skills"))
            if not posixpath.dirname(self.root).endswith(f"/{CLAUDE}/skills"):
                skills.append(self.root)
        yield from self._load_skills(skills)
        kinds: tuple[Kind, ...] = ("command", "agent") if has_own else ()
        for kind in kinds:
            reason = f"the client ignores hooks in a plugin's {kind}s" if self.is_plugin else None
            for path in self.markdown_files(f"{self.folder}/{kind}s"):
                yield from self._load(path, kind, reason)

    def _skills_in(self, folder: str) -> list[str]:
        return [f"{folder}/{name}" for name in self.names_in(folder)]

    def _named_skills(self, names: object) -> Iterator[str]:
        """`skills` is one path or a list. Each is a skill's folder, or holds such folders."""
        for name in names if isinstance(names, list) else [names]:
            if isinstance(name, str) and self.has_files and is_within(folder := self.named_file(name), self.root):
                yield from [folder] if "SKILL.md" in self.files.names(folder) else self._skills_in(folder)

    def _load_skills(self, folders: Iterator[str] | list[str]) -> Iterator[Contents]:
        for folder in dict.fromkeys(folders):
            if "SKILL.md" in self.names_in(folder):
                yield from self._load(f"{folder}/SKILL.md", "skill")


def _is_ours(stray: Contents) -> bool:
    """Other agents' hook files have a `version`."""
    return bool(stray.hooks) and "version" not in stray.document.data


def projects_at(root: str, discovery: Discovery, options: Options, bundle: Bundle) -> Iterator[Project]:
    """A folder may be a project, a plugin and a marketplace at once."""
    if has_claude_folder(root, discovery.files):
        yield Project(root, "project", discovery, options, bundle)
    if has_managed_settings(root, discovery.files) and not root.endswith(f"/{CLAUDE}"):  # where it is a stray
        yield Project(root, "managed", discovery, options, bundle)
    plugin = Project(root, "plugin", discovery, options, bundle)
    listed = list(_listed_in(plugin))
    yield from listed
    if _is_plugin(plugin):
        yield plugin
    elif _has_our_hooks_file(plugin) and not has_claude_folder(root, discovery.files) and not listed:
        reason = f"nothing shows that the folder is a plugin; add {code(MANIFEST)}, or name this file to check it"
        discovery.pass_over(f"{root}/{PLUGIN_HOOKS}", reason)


def _listed_in(market: Project) -> Iterator[Project]:
    """What the entries of a marketplace add to their plugins, and the plugins that nothing else marks as such."""
    path, shared = f"{market.root}/{MARKETPLACE}", (market.discovery, market.options, market.bundle)
    if not market.files.may_exist(path):
        return
    whole = Project(market.root, "plugin", *shared, only=path)
    yield whole
    document = whole.load(path, "marketplace")
    seen = set()
    for listing in listings(document, market.root) if document else ():
        if "hooks" in listing.data or "skills" in listing.data:
            yield Project(listing.folder or market.root, "plugin", *shared, listing=listing, owner=market)
        if listing.folder and listing.folder not in seen:
            seen.add(listing.folder)
            plugin = Project(listing.folder, "plugin", *shared, owner=market)
            if market.files.is_folder(listing.folder) and not _is_plugin(plugin) and not _is_for_others(plugin):
                yield plugin


def _is_plugin(plugin: Project) -> bool:
    """A plugin needs no manifest, but a hooks/hooks.json may also be a sample of what to put into settings."""
    if plugin.files.may_exist(f"{plugin.root}/{MANIFEST}"):
        return True
    if not _has_our_hooks_file(plugin) or _is_inside_a_plugin(plugin):
        return False
    text = plugin.read_text(f"{plugin.root}/{PLUGIN_HOOKS}")
    if "CLAUDE_PLUGIN_" in text:
        return True
    is_for_settings = f"{CLAUDE}/" in text or "CLAUDE_PROJECT_DIR" in text
    return not is_for_settings and not has_claude_folder(plugin.root, plugin.files)


def _is_inside_a_plugin(folder: Project) -> bool:
    around = (each for each in ancestors(folder.root)[1:] if is_within(each, folder.top))
    return any(folder.files.is_file(f"{each}/{MANIFEST}") for each in around)


def _has_our_hooks_file(plugin: Project) -> bool:
    """By its text, since it may not be valid JSON."""
    path = f"{plugin.root}/{PLUGIN_HOOKS}"
    text = plugin.read_text(path)
    if not text or f"/{CLAUDE}/" in path or plugin.root.endswith(f"/{MANIFEST_FOLDER}") or _is_for_others(plugin):
        return False
    has_event = any(key in plugin.bundle.events for key in re.findall(r'"(\w+)"\s*:', text))
    return "CLAUDE_PLUGIN_" in text or (has_event and not _names_another_format(plugin.read_data(path)))


def _names_another_format(data: Mapping[str, object]) -> bool:
    return "version" in data or "claude" not in str(data.get("$schema", "claude")).lower()


def _is_for_others(plugin: Project) -> bool:
    """Other agents' plugins have a hooks/hooks.json too, and manifests of their own."""
    names = plugin.files.names(plugin.root)
    manifests = (name for name in names if re.fullmatch(r"\..+-plugin|.+-extension\.json", name))
    return MANIFEST_FOLDER not in names and any(manifests)
