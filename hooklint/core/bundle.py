"""Access to schemas/, the only place that knows the client."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any

from hooklint.core.installation import BUNDLE_FOLDER
from hooklint.core.text import respelling, squash

Json = dict[str, Any]
NESTED = "hookSpecificOutput"
EVENT_NAME = "hookEventName"


def field_name(place: str) -> str:
    return place.rpartition(".")[2]


def is_outer(place: str) -> bool:
    """Whether a reply's field stands at the top level or directly in the nested object."""
    return place.rpartition(".")[0] in ("", NESTED)


class Event:
    """One entry of events.json; schemas/README.md explains its keys."""

    def __init__(self, name: str, facts: Json, bundle: Bundle) -> None:
        self.name = name
        self.bundle = bundle
        self.facts = facts
        self.matcher: Json = facts["matcher"] or {}
        self.exit2: str = facts["exit2"]
        self.fields: dict[str, str] = facts["fields"]
        self.action: str = facts.get("action", "the action")
        self.stdout: str = facts.get("stdout", "dropped")
        self.loop_guard: str | None = facts.get("loopGuard")
        self.is_guard: bool = facts.get("guard", False)
        self.has_tool: bool = self.matcher.get("domain") == "tool"
        self._by_effect = {does: name for name, does in reversed(self.fields.items())}

    def field_for(self, effect: str) -> str | None:
        """The dotted name of an output field that has this effect here."""
        return self._by_effect.get(effect)

    @property
    def has_permission_decision(self) -> bool:
        """Unlike an event that answers a prompt, it can also ask for one."""
        return f"{NESTED}.permissionDecision" in self.fields

    @property
    def tells_user(self) -> bool:
        """Whether `systemMessage` is shown."""
        return self.field_for("notice") is not None

    @cached_property
    def context_field(self) -> str | None:
        """The field that adds text to the model's context, whatever else it does."""
        names = (name for name, does in self.fields.items() if does in ("context", "continue") and "." in name)
        return next(names, None)

    @cached_property
    def outer_places(self) -> set[str]:
        """The keys of a reply, at the top level and one below it, that mean something here."""
        places = (*self.fields, f"{NESTED}.{EVENT_NAME}")
        return {".".join(place.split(".")[:depth]) for place in places for depth in (1, 2)}

    @cached_property
    def input_schema(self) -> Json:
        return self.bundle.schema(f"input/{self.name}")

    @cached_property
    def common_input(self) -> frozenset[str]:
        """The fields that every event sends."""
        return frozenset(self.bundle.schema("input/common")["properties"])

    @cached_property
    def own_input(self) -> list[str]:
        return [name for name in self.input_schema["properties"] if name not in (*self.common_input, "hook_event_name")]

    @cached_property
    def output_schema(self) -> Json:
        return self.bundle.schema(f"output/{self.name}")


class Bundle:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._files: dict[str, Json] = {}
        self._schemas: dict[str, Json] = {}
        self.client = self.file("client.json")
        self.version: str = self.client["version"]
        self.events = {name: Event(name, facts, self) for name, facts in self.file("events.json").items()}
        self.call_event: str = self.client["decidingEvents"]["call"]  # whose hooks come before the permission rules
        self.prompt_event: str = self.client["decidingEvents"]["prompt"]  # whose hooks can answer a prompt
        self.tool_table = self.file("tools.json")
        self.tools: dict[str, Json] = self.tool_table["tools"]
        self.former_names: dict[str, str] = self.tool_table["formerNames"]
        self.environment = self.file("environment.json")
        self.programs = self.file("programs.json")
        self.input_roles: dict[str, list[str]] = self.client["inputRoles"]
        self.variables: dict[str, Json] = self.environment["variables"]

    def file(self, name: str) -> Json:
        if name not in self._files:
            with open(os.path.join(self.folder, name), "rb") as handle:
                self._files[name] = json.load(handle)
        return self._files[name]

    def schema_names(self) -> list[str]:
        per_event = [f"{side}/{event}" for side in ("input", "output") for event in self.events]
        return ["settings", "hooks", "plugin-hooks", "plugin", "input", "output", *per_event]

    def schema(self, name: str) -> Json:
        """The schema `file` or `file/definition`, with every reference written out."""
        if name not in self._schemas:
            stem, _, definition = name.partition("/")
            pointer = f"#/$defs/{definition}" if definition else ""
            self._schemas[name] = self._inline({"$ref": f"{stem}.schema.json{pointer}"}, "")
        return self._schemas[name]

    def _inline(self, node: Any, file: str) -> Any:
        if isinstance(node, list):
            return [self._inline(each, file) for each in node]
        if not isinstance(node, dict):
            return node
        own = {key: self._inline(value, file) for key, value in node.items() if key not in ("$ref", "$defs")}
        if isinstance(own.get("$schema"), str):
            del own["$schema"]
        if "$ref" not in node:
            return own
        target_file, _, pointer = node["$ref"].partition("#")
        target = self.file(target_file or file)
        for step in pointer.split("/")[1:]:
            target = target[step]
        base = self._inline(target, target_file or file)
        merged = base | own
        if "properties" in base and "properties" in own:
            merged["properties"] = base["properties"] | own["properties"]
        if "required" in base and "required" in own:
            merged["required"] = base["required"] + own["required"]
        return merged

    @property
    def platforms(self) -> dict[str, Json]:
        """What each platform lacks."""
        return self.file("platforms.json")

    @property
    def settings(self) -> dict[str, Json]:
        """The schema of each top-level setting."""
        properties: dict[str, Json] = self.file("settings.schema.json")["properties"]
        return properties

    def settings_in(self, path: Sequence[str]) -> dict[str, Json]:
        """The schema of each key that a table of settings takes; none if it takes any key."""
        known = self.settings
        for key in path:
            schema = known.get(key, {})
            known = (self.schema(f"settings/{key}") if "$ref" in schema else schema).get("properties", {})
        return known

    @property
    def permissions(self) -> Json:
        """The tables behind the client's decision on a tool call."""
        return self.file("permissions.json")

    @cached_property
    def handler_fields(self) -> dict[str, Json]:
        """The fields of each handler type."""
        definitions = self.file("hooks.schema.json")["$defs"]
        common = definitions["handler"]["properties"]
        return {kind: common | definitions[kind]["properties"] for kind in common["type"]["enum"]}

    @cached_property
    def output_fields(self) -> dict[str, str]:
        """The dotted place of every output field of any event, by its last name."""
        places = {EVENT_NAME: f"{NESTED}.{EVENT_NAME}", NESTED: NESTED}
        for event in self.events.values():
            for place in event.fields:
                places.setdefault(field_name(place), place)
        return places

    def event_meant_by(self, name: str) -> str | None:
        """The event that people are after when they invent this name."""
        mistaken: dict[str, str] = self.client["mistakenEvents"] | {event: event for event in self.events}
        return mistaken.get(respelling(squash(name).removesuffix("hook").removeprefix("on"), mistaken) or "")

    def current_name(self, tool: str) -> str:
        return self.former_names.get(tool, tool)


@cache
def default_bundle() -> Bundle:
    return Bundle(BUNDLE_FOLDER)
