"""The hooks that a session in one folder would have, and which of them fire for a call."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterator, Sequence
from functools import cached_property

from hooklint.core.bundle import Json
from hooklint.core.errors import UsageError
from hooklint.core.text import code, suggestion
from hooklint.core.unchecked import Unchecked
from hooklint.dryrun.payload import Call, build_payload, find_event
from hooklint.engine.check import with_room
from hooklint.engine.coverage import published
from hooklint.engine.publish import place
from hooklint.engine.targets import Setup, Target, Workspace
from hooklint.permissions.decision import Decision, HookReply
from hooklint.permissions.firing import Selection, merged_away, select, why_not_loaded
from hooklint.permissions.forecast import Forecast
from hooklint.permissions.policy import Policy, policy_of
from hooklint.project.hook import Hook
from hooklint.project.landmarks import CLAUDE, MANAGED, MANIFEST, is_root, roots_around
from hooklint.project.managed import has_managed_settings, managed_folder_of, system_folder
from hooklint.project.paths import absolute, config_folder, shown, user_folder
from hooklint.project.project import Project
from hooklint.project.structure import Contents
from hooklint.scripts.analysis import World

_SCOPES = {"user": "settings", "managed": "managed policy"}


def location(hook: Hook) -> str:
    path, line, *_ = place(hook.span, absolute("."))
    return f"{path}:{line}"


def owner_name(hook: Hook) -> str:
    """The name of the skill, command or agent that declares a frontmatter hook."""
    folder, name = posixpath.split(hook.document.source.path)
    declared = None if hook.document.source.private else hook.document.data.get("name")
    return str(declared or (posixpath.basename(folder) if name == "SKILL.md" else name[:-3]))


class Session:
    def __init__(
        self, folder: str, user: bool = False, plugins: Sequence[str] = (), managed: str | None = None
    ) -> None:
        self.workspace = workspace = Workspace(Setup(follows_exclude=False))
        for each in (folder, *plugins):
            if not workspace.files.is_folder(absolute(each)):
                raise UsageError(f"{code(each, 200)} is not a folder")
        start = absolute(folder)
        self.root = (
            start if is_root(start, workspace.files) else next(iter(roots_around(start, workspace.files)), start)
        )
        self._is_home = f"{self.root}/{CLAUDE}" == user_folder()
        own = workspace.project(self.root, "project")
        self.projects: list[Project] = []
        if user or self._is_home:
            self.projects.append(workspace.project(config_folder(), "user"))
        if not self._is_home and not (user and own.folder == config_folder()):
            self.projects.append(own)
        if managed or (user and has_managed_settings(system_folder(), workspace.files)):
            self.projects.append(self._managed(managed or system_folder()))
        named = list(map(absolute, plugins))
        if not workspace.files.exists(own.folder):
            named.append(self.root)
        for name in own.names_in(f"{own.folder}/skills"):
            skill = f"{own.folder}/skills/{name}"
            if workspace.files.exists(f"{skill}/{MANIFEST}") and skill not in named:
                self.projects.append(workspace.project(skill, "plugin", owner=None if self._is_home else own))
        self.projects += (workspace.project(root, "plugin") for root in dict.fromkeys(named))
        self.projects += (each for each in self._enabled_plugins() if each.root not in named)
        self.contents = [each for project in self.projects for each in project.contents]
        self.hooks = [hook for each in self.contents for hook in each.hooks]
        self.policy = Policy(self.projects, self.root)

    def _enabled_plugins(self) -> list[Project]:
        """Those that settings enable from a marketplace in a folder. Any other has to be named."""
        policy = Policy(self.projects, self.root)
        return [
            plugin
            for market, folder in policy.local_marketplaces()
            for plugin in self.workspace.projects(Target(frozenset([folder]), looks_up=False))
            if plugin.is_plugin and policy.setting("enabledPlugins", f"{plugin.name}@{market}") is True
        ]

    def _managed(self, given: str) -> Project:
        """A folder or `managed-settings.json` stands for the whole policy, and any other file for itself."""
        path, files = absolute(given), self.workspace.files
        if files.is_file(path) and not path.endswith(f"/{MANAGED}"):
            return self.workspace.project(posixpath.dirname(path), "managed", only=path)
        folder = managed_folder_of(path) or path
        if not files.exists(path) or not has_managed_settings(folder, files):
            raise UsageError(f"{code(given, 200)} holds no managed settings")
        return self.workspace.project(folder, "managed")

    @cached_property
    def _others(self) -> list[Project]:
        """What a check of the root finds besides: plugins and sub-projects that this session would not load."""
        if self._is_home:
            return []
        own = {(each.folder, each.is_plugin) for each in self.projects}
        found = self.workspace.projects(Target(frozenset([self.root]), looks_up=False))
        listed = {each.root for each in self.projects if each.listing}
        others = (each for each in found if each.root not in listed or not each.is_plugin)
        return [each for each in others if each.listing or each.only or (each.folder, each.is_plugin) not in own]

    @cached_property
    def _all_contents(self) -> list[Contents]:
        return [*self.contents, *(each for project in self._others for each in project.contents)]

    @property
    def all_hooks(self) -> list[Hook]:
        """The session's own, and then all others that `check` sees."""
        return [hook for each in self._all_contents for hook in each.hooks]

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
        if hook.project in self.projects:
            return why_not_loaded(hook, self.contents, self.policy)
        return why_not_loaded(hook, self._all_contents, policy_of(hook.project))

    def payload(self, call: Call) -> Json:
        names = [owner_name(hook) for hook in self.hooks if hook.document.is_frontmatter]
        files = (each.document for each in self.contents if each.document.is_frontmatter)
        for name in call.active:
            if name not in names and not any(f"/{name}" in each.source.path for each in files):
                raise UsageError(f"no skill, command or agent {code(name)} has hooks{suggestion(name, names)}")
        mode = call.fields.get("permission_mode", self.policy.mode)
        if mode not in (
            modes := self.workspace.bundle.schema("settings/permissions")["properties"]["defaultMode"]["enum"]
        ):
            raise UsageError(f"unknown mode {code(mode)}{suggestion(str(mode), modes)}")
        if "permission_mode" in find_event(call.event, self.workspace.bundle).input_schema["properties"]:
            call = call._replace(fields=call.fields | {"permission_mode": self._policy_in(str(mode)).mode})
        return build_payload(call, self.workspace.bundle, self.root, self.projects[0].options)

    def select(self, call: Call, payload: Json) -> list[Selection]:
        """Every hook of the call's event. Of several equal handlers the last one runs."""
        chosen = [self._select(hook, call, payload) for hook in self.all_hooks if hook.event.name == call.event]
        repeated = merged_away(each.hook for each in chosen if each.why_not is None)
        for index, each in enumerate(chosen):
            if winner := repeated.get(each.hook):
                chosen[index] = each._replace(why_not=f"it is merged with the same handler at {location(winner)}")
        return chosen

    def _select(self, hook: Hook, call: Call, payload: Json) -> Selection:
        reason = self._why_idle(hook, call)
        return Selection(hook, reason, payload) if reason else select(self.policy, hook, payload)

    def _why_idle(self, hook: Hook, call: Call) -> str | None:
        if reason := self.why_not_loaded(hook):
            return reason
        if elsewhere := self._elsewhere(hook):
            flag = {"plugin": "--plugin-dir", "managed": "--managed"}.get(hook.project.scope, "--project")
            return f"the {elsewhere} is not part of this session (see {flag})"
        if hook.document.is_frontmatter and owner_name(hook) not in call.active:
            return f"the {hook.document.kind} {code(owner_name(hook))} is not in use (see --active)"
        return None

    def _policy_in(self, mode: str) -> Policy:
        return self.policy if mode == self.policy.mode else Policy(self.projects, self.root, mode)

    def decision(self, call: Call, payload: Json, replies: Sequence[HookReply] | None = None) -> Decision:
        """What becomes of the call in a PreToolUse payload. Without `replies`, the hooks are evaluated."""
        for contents in self.contents:
            error = contents.document.error
            if error and error.cause == "limit":
                return Decision("unknown", "hooklint cannot read a file that the client may well load", error.span)
        hooks = [hook for hook in self.hooks if not self._why_idle(hook, call)]
        forecast = Forecast(
            self._policy_in(payload["permission_mode"]),
            hooks,
            World(variables=frozenset([*os.environ, *dict(call.env)])),
        )
        decision = with_room(lambda: forecast.decision(payload, replies))
        if call.active and decision.answer == "ask" and decision.span is None:
            return Decision("unknown", f"{decision.reason}, but a skill or agent in use may bring its own permissions")
        return decision
