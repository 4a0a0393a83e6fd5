"""One handler, with everything that decides when and how it runs."""

from __future__ import annotations

import posixpath
from functools import cached_property
from typing import Any

from hooklint.core.bundle import Event
from hooklint.core.source import Embedded, Source, Span
from hooklint.core.text import code
from hooklint.core.validation import KeyPath
from hooklint.project.condition import ToolRule, parse_rule
from hooklint.project.document import Document
from hooklint.project.matcher import Matcher, matched_tools, parse_matcher
from hooklint.project.root import Root


class Group:
    def __init__(self, project: Root, document: Document, path: KeyPath, event: Event, data: dict[str, Any]) -> None:
        self.project = project
        self.document = document
        self.path = path
        self.event = event
        self.data = data
        self.hooks: list[Hook] = []
        text = data.get("matcher")
        self.matcher: Matcher = parse_matcher(text if isinstance(text, str) else "", "narrow" in event.matcher)

    @cached_property
    def matcher_source(self) -> Source:
        return self.document.string((*self.path, "matcher"))


class Hook:
    def __init__(self, group: Group, path: KeyPath, written: dict[str, Any] | str) -> None:
        self.is_bare = isinstance(written, str)  # a command where a handler belongs
        data: dict[str, Any] = {"command": written} if isinstance(written, str) else written
        self.group = group
        self.project = group.project
        self.document = group.document
        self.event = group.event
        self.path = path
        self.data = data
        self.siblings: list[Hook] = []  # all hooks of its project, itself included
        self.dropped = True  # until it is known to have no error in itself, its group or its event
        self.type: str = str(data.get("type", "command"))
        self.is_exec_form = isinstance(data.get("args"), list)
        self.rewakes = self.type == "command" and data.get("asyncRewake") is True
        self.is_async = self.type == "command" and data.get("async") is True and not self.rewakes

    def text(self, field: str) -> str | None:
        value = self.data.get(field)
        return value if isinstance(value, str) else None

    def value(self, *field: str | int) -> Span:
        return self.document.value((*self.path, *field))

    def key(self, field: str) -> Span:
        return self.document.key((*self.path, field))

    def string(self, *field: str | int) -> Embedded:
        return self.document.string(self.path if self.is_bare else (*self.path, *field))

    @property
    def command(self) -> str | None:
        return self.text("command") if self.type == "command" else None

    @cached_property
    def words(self) -> list[Embedded]:
        """The command, and in exec form each argument."""
        if self.command is None:
            return []
        arguments = enumerate(self.data["args"] if self.is_exec_form else [])
        return [self.string("command"), *(self.string("args", at) for at, word in arguments if isinstance(word, str))]

    @property
    def summary(self) -> str:
        """What the handler runs, in one line."""
        if self.command is not None:
            return " ".join(word.text for word in self.words)
        return " ".join(filter(None, map(self.text, ("url", "server", "tool", "prompt"))))

    @property
    def span(self) -> Span:
        return self.value(next((field for field in ("command", "url", "prompt", "tool") if field in self.data), "type"))

    @property
    def label(self) -> str:
        matcher = self.group.matcher
        specific = self.event.matcher and not matcher.matches_everything
        return f"{self.event.name} on {code(matcher.text, 40)}" if specific else self.event.name

    @property
    def timeout(self) -> float | None:
        value = self.data.get("timeout")
        return value if isinstance(value, int | float) and not isinstance(value, bool) else None

    @property
    def fails_closed(self) -> bool:
        honoured = self.event.facts.get("onFailure") != "ignored" and not self.is_async
        return honoured and self.data.get("onFailure") == "block"

    @property
    def identity(self) -> str:
        """Handlers with the same identity run once."""
        return repr([self.event.name, self.type, self.summary, self.is_exec_form, self.text("if") or ""])

    @property
    def definition(self) -> str:
        """Equal for handlers that are written alike in one file, wherever they stand in it."""
        document, group = self.document, {key: value for key, value in self.group.data.items() if key != "hooks"}
        place = (document.source.path, document.kind, document.source.private, self.event.name)
        return ascii([place, group, self.group.matcher.text, self.data, self.dropped, self.is_bare])

    @property
    def plugin_root(self) -> str | None:
        """A skill's hooks get the skill's folder."""
        if self.project.is_plugin:
            return self.project.root if self.project.has_files else None
        return posixpath.dirname(self.document.source.path) if self.document.kind == "skill" else None

    def is_given(self, variable: str) -> bool:
        """Whether the client sets this environment variable for this hook."""
        known = self.event.bundle.variables.get(variable)
        if known is None or self.event.name not in known.get("events", [self.event.name]):
            return False
        if self.document.kind == "skill" and known.get("pluginOnly"):
            return bool(known.get("inSkills"))
        return not known.get("pluginOnly") or self.project.is_plugin

    @property
    def placeholders(self) -> list[str]:
        """The variables that the client itself replaces in exec form."""
        variables = self.event.bundle.variables.items()
        return [name for name, known in variables if "path" in known and "events" not in known and self.is_given(name)]

    @property
    def condition(self) -> ToolRule | None:
        return parse_rule(self.text("if") or "", self.event.bundle) if "if" in self.data else None

    @cached_property
    def tools(self) -> tuple[str, ...]:
        """The built-in tools whose calls reach this hook; all of them if its matcher is dead."""
        if not self.event.has_tool:
            return ()
        bundle = self.event.bundle
        possible, tools = self.event.matcher.get("values"), matched_tools(self.group.matcher, bundle)
        tools = tuple(tool for tool in tools if tool in possible) if possible else tools
        if self.condition and (named := bundle.current_name(self.condition.tool)) in tools:
            return (named,)
        return tools if tools or "mcp" in self.group.matcher.text else tuple(possible or bundle.tools)

    @cached_property
    def sees_other_tools(self) -> bool:
        """Whether tools that the bundle does not describe, such as MCP tools, may reach this hook."""
        if not self.event.has_tool or (self.condition and len(self.tools) == 1):
            return False
        matcher, extra = self.group.matcher, self.project.options.extra_tools
        if matcher.kind != "list" and (matcher.kind != "regex" or "_" in matcher.text):
            return True
        return "mcp" in matcher.text or len(self.tools) > 20 or any(map(matcher.matches, extra))
