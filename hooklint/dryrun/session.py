"""The hooks that a session in one folder would have, and which of them fire for a call."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from hooklint.core.bundle import Json
from hooklint.core.errors import UsageError
from hooklint.core.text import code, suggestion
from hooklint.core.unchecked import Unchecked
from hooklint.dryrun.conditions import condition_holds
from hooklint.dryrun.payload import Call, build_payload
from hooklint.engine.coverage import published
from hooklint.engine.publish import place
from hooklint.engine.targets import Setup, Target, Workspace
from hooklint.project.discovery import CLAUDE, MANIFEST
from hooklint.project.files import absolute, config_folder, shown, user_folder
from hooklint.project.hook import Hook
from hooklint.project.project import Project
from hooklint.project.structure import Contents

_SCOPES = {"user": "settings", "managed": "managed settings"}


class Selection(NamedTuple):
    hook: Hook
    why_not: str | None
    payload: Json


def location(hook: Hook) -> str:
    path, line, *_ = place(hook.span, absolute("."))
    return f"{path}:{line}"


def owner_name(hook: Hook) -> str:
    """The name of the skill, command or agent that declares a frontmatter hook."""
    folder, name = posixpath.split(hook.document.source.path)
    declared = None if hook.document.source.private else hook.document.data.get("name")
    return str(declared or (posixpath.basename(folder) if name == "SKILL.md" else name[:-3]))


def _quoted(hook: Hook, text: str | None, if_private: str) -> str:
    return if_private if hook.document.source.private else code(text)


class Session:
    def __init__(self, folder: str, user: bool = False, plugins: Sequence[str] = ()) -> None:
        self.workspace = workspace = Workspace(Setup(follows_exclude=False))
        for each in (folder, *plugins):
            if not workspace.files.is_folder(absolute(each)):
                raise UsageError(f"{code(each, 200)} is not a folder")
        start = absolute(folder)
        self.root = start if workspace.discovery.is_root(start) else next(workspace.roots_around(start), start)
        self._is_home = f"{self.root}/{CLAUDE}" == user_folder()
        own = workspace.project(self.root, "project")
        self.projects: list[Project] = []
        if user or self._is_home:
            self.projects.append(workspace.project(config_folder(), "user"))
        if not self._is_home and not (user and own.folder == config_folder()):
            self.projects.append(own)
        named = list(map(absolute, plugins))
        if not workspace.files.exists(own.folder):
            named.append(self.root)
        for name in own.names_in(f"{own.folder}/skills"):
            skill = f"{own.folder}/skills/{name}"
            if workspace.files.exists(f"{skill}/{MANIFEST}") and skill not in named:
                self.projects.append(workspace.project(skill, "plugin", owner=None if self._is_home else own))
        self.projects += (workspace.project(root, "plugin") for root in dict.fromkeys(named))
        self.contents = [each for project in self.projects for each in project.contents]
        self.hooks = [hook for each in self.contents for hook in each.hooks]
        self.settings = [each.document.data for each in self.contents if each.document.is_settings and not each.skipped]

    @property
    def env(self) -> dict[str, str]:
        return {name: value for project in self.projects for name, value in project.env.items()}

    @cached_property
    def _others(self) -> list[Project]:
        """What a check of the root finds besides: plugins and sub-projects that this session would not load."""
        if self._is_home:
            return []
        own = {(each.folder, each.is_plugin) for each in self.projects}
        found = self.workspace.projects(Target(frozenset([self.root]), looks_up=False))
        return [each for each in found if each.listing or each.only or (each.folder, each.is_plugin) not in own]

    @cached_property
    def _all_contents(self) -> list[Contents]:
        return [*self.contents, *(each for project in self._others for each in project.contents)]

    @cached_property
    def _holder(self) -> dict[Hook, Contents]:
        return {hook: each for each in self._all_contents for hook in each.hooks}

    @property
    def all_hooks(self) -> list[Hook]:
        """The session's own, and then all others that `check` sees."""
        return list(self._holder)

    def only_in(self, hook: Hook) -> str | None:
        """Where a hook is in force, unless that is always in this session."""
        if hook.document.is_frontmatter:
            return f"{hook.document.kind} {owner_name(hook)}"
        return self._elsewhere(hook)

    def _elsewhere(self, hook: Hook) -> str | None:
        project = hook.project
        if project in self.projects:
            return None
        if project.is_plugin and not hook.document.source.private:
            return f"plugin {project.name}"
        return f"{_SCOPES.get(project.scope, project.scope)} at {shown(project.root)}"

    def unreadable(self) -> Iterator[Contents]:
        return (each for each in self._all_contents if each.document.error)

    def passed_over(self) -> tuple[Unchecked, ...]:
        """Places that may hold more hooks, besides the files that are `unreadable`."""
        broken = {each.document.source.path for each in self.unreadable()}
        entries = [entry for project in (*self.projects, *self._others) for entry in project.unchecked()]
        return published(each for each in (*entries, *self.workspace.discovery.unchecked()) if each.path not in broken)

    def why_not_loaded(self, hook: Hook) -> str | None:
        contents = self._holder[hook]
        if contents.unread:
            return contents.unread
        plugin_fails = hook.project.is_plugin and any(
            each.fails_plugin for each in self._all_contents if each.project is hook.project
        )
        is_unnamed = hook.document.kind == "agent" and not (
            hook.document.data.get("name") and hook.document.data.get("description")
        )
        if contents.skipped or plugin_fails or is_unnamed:
            return f"an error makes the client skip this {'plugin' if plugin_fails else 'file'}"
        if hook.dropped:
            return "an error makes the client drop it"
        settings = self.settings if hook.project in self.projects else [each.data for each in hook.project.settings]
        if next((each["disableAllHooks"] for each in reversed(settings) if "disableAllHooks" in each), False):
            return "`disableAllHooks` is set"
        return (
            None
            if hook.type in hook.event.facts["handlers"]
            else f"{hook.event.name} does not run {_quoted(hook, hook.type, 'such')} handlers"
        )

    def payload(self, call: Call) -> Json:
        names = [owner_name(hook) for hook in self.hooks if hook.document.is_frontmatter]
        files = (each.document for each in self.contents if each.document.is_frontmatter)
        for name in call.active:
            if name not in names and not any(f"/{name}" in each.source.path for each in files):
                raise UsageError(f"no skill, command or agent {code(name)} has hooks{suggestion(name, names)}")
        return build_payload(call, self.workspace.bundle, self.root, self.projects[0].options)

    def select(self, call: Call, payload: Json) -> list[Selection]:
        """Every hook of the call's event. Of several equal handlers the last one runs."""
        chosen = [self._select(hook, call, payload) for hook in self.all_hooks if hook.event.name == call.event]
        last = {_merge_key(each.hook): each.hook for each in chosen if each.why_not is None}
        for index, each in enumerate(chosen):
            if each.why_not is None and (winner := last[_merge_key(each.hook)]) is not each.hook:
                chosen[index] = each._replace(why_not=f"it is merged with the same handler at {location(winner)}")
        return chosen

    def _select(self, hook: Hook, call: Call, payload: Json) -> Selection:
        if reason := self.why_not_loaded(hook):
            return Selection(hook, reason, payload)
        if elsewhere := self._elsewhere(hook):
            flag = "--plugin-dir" if hook.project.is_plugin else "--project"
            return Selection(hook, f"the {elsewhere} is not part of this session (see {flag})", payload)
        if hook.document.is_frontmatter and owner_name(hook) not in call.active:
            return Selection(
                hook, f"the {hook.document.kind} {code(owner_name(hook))} is not in use (see --active)", payload
            )
        selection = self._match(hook, payload)
        recast = hook.event.facts.get("recasts", {}).get(payload.get("tool_name"))
        if selection.why_not and recast and "command" in payload["tool_input"]:
            return self._match(
                hook, payload | {"tool_name": recast, "tool_input": {"command": payload["tool_input"]["command"]}}
            )
        return selection

    def _match(self, hook: Hook, payload: Json) -> Selection:
        facts, matcher, bundle = hook.event.matcher, hook.group.matcher, hook.event.bundle
        value = str(payload.get(facts["field"], "")) if facts else ""
        value = posixpath.basename(value) if facts.get("domain") == "file" else value
        names = [value, *(old for old, new in bundle.former_names.items() if new == value and hook.event.has_tool)]
        reason = None
        if facts and matcher.kind in ("invalid", "unchecked"):
            reason = (
                f"its matcher is {'not a regular expression' if matcher.kind == 'invalid' else 'too complex to try'}"
            )
        elif facts and not any(matcher.matches(name[:200]) for name in names):
            reason = f"its matcher {_quoted(hook, matcher.text, '(not shown)')} does not match {code(value)}"
        elif not condition_holds(hook, payload, self.root):
            reason = f"its `if` {_quoted(hook, hook.text('if'), '(not shown)')} does not hold"
        return Selection(hook, reason, payload)


def _merge_key(hook: Hook) -> tuple[object, str]:
    return hook.project if hook.project.is_plugin else hook.document.is_frontmatter and hook.document, hook.identity
