"""The hooks that a session in one folder would have, and which of them fire for a call."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hooklint.core.bundle import Json
from hooklint.core.errors import UsageError
from hooklint.core.text import code, suggestion
from hooklint.dryrun.conditions import condition_holds
from hooklint.dryrun.payload import Call, build_payload
from hooklint.engine.publish import place
from hooklint.engine.targets import Setup, Workspace
from hooklint.project.discovery import CLAUDE, MANIFEST
from hooklint.project.files import absolute, user_folder
from hooklint.project.hook import Hook
from hooklint.project.project import Project
from hooklint.project.structure import Contents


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
        is_home = f"{self.root}/{CLAUDE}" == user_folder()
        own = workspace.project(self.root, "project")
        skills = (f"{own.folder}/skills/{name}" for name in sorted(workspace.files.names(f"{own.folder}/skills")))
        roots = [*(each for each in skills if workspace.files.exists(f"{each}/{MANIFEST}")), *map(absolute, plugins)]
        roots += [self.root] * (not workspace.files.exists(own.folder))
        self.projects: list[Project] = [workspace.project(user_folder(), "user")] * (user or is_home) + [own] * (
            not is_home
        )
        self.projects += (workspace.project(root, "plugin") for root in dict.fromkeys(roots))
        self.contents = [each for project in self.projects for each in project.contents]
        self.hooks = [hook for each in self.contents for hook in each.hooks]
        self._holder = {hook: each for each in self.contents for hook in each.hooks}
        self.settings = [each.document.data for each in self.contents if each.document.is_settings and not each.skipped]

    @property
    def env(self) -> dict[str, str]:
        return {name: value for project in self.projects for name, value in project.env.items()}

    def unreadable(self) -> Iterator[Contents]:
        return (each for each in self.contents if each.document.error)

    def why_not_loaded(self, hook: Hook) -> str | None:
        contents = self._holder[hook]
        if contents.unread:
            return contents.unread
        plugin_fails = hook.project.is_plugin and any(
            each.fails_plugin for each in self.contents if each.project is hook.project
        )
        is_unnamed = hook.document.kind == "agent" and not (
            hook.document.data.get("name") and hook.document.data.get("description")
        )
        if contents.skipped or plugin_fails or is_unnamed:
            return f"an error makes the client skip this {'plugin' if plugin_fails else 'file'}"
        if hook.dropped:
            return "an error makes the client drop it"
        if next((each["disableAllHooks"] for each in reversed(self.settings) if "disableAllHooks" in each), False):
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
        chosen = [self._select(hook, call, payload) for hook in self.hooks if hook.event.name == call.event]
        last = {_merge_key(each.hook): each.hook for each in chosen if each.why_not is None}
        for index, each in enumerate(chosen):
            if each.why_not is None and (winner := last[_merge_key(each.hook)]) is not each.hook:
                chosen[index] = each._replace(why_not=f"it is merged with the same handler at {location(winner)}")
        return chosen

    def _select(self, hook: Hook, call: Call, payload: Json) -> Selection:
        if reason := self.why_not_loaded(hook):
            return Selection(hook, reason, payload)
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
