"""The commands that settings start outside hooks, such as `statusLine`, in the form of a hook."""

from __future__ import annotations

from collections.abc import Iterator

from hooklint.core.bundle import Bundle, Event, Json
from hooklint.project.document import Document
from hooklint.project.hook import Group, Hook
from hooklint.project.root import Root


class _Occasion(Event):
    """Stands for the event: nothing is known of the input, and no status or output decides anything."""

    def __init__(self, name: str, facts: Json, bundle: Bundle) -> None:
        super().__init__(name, {"matcher": None, "exit2": "ignored", "fields": {}, **facts}, bundle)
        self.input_schema = {"type": "object", "properties": {}, "required": [], "additionalProperties": {}}
        self.output_schema = {"type": "object", "properties": {"hookSpecificOutput": True}}


class SettingCommand(Hook):
    def __init__(self, project: Root, document: Document, key: str, facts: Json) -> None:
        group = Group(project, document, (key,), _Occasion(key, facts, project.bundle), {})
        super().__init__(group, (key,), document.data[key])
        self.dropped = False

    def is_given(self, variable: str) -> bool:
        return variable not in self.event.facts.get("lacks", ()) and super().is_given(variable)


def setting_commands(project: Root, document: Document) -> Iterator[SettingCommand]:
    for key, facts in project.bundle.client["settingCommands"].items():
        value = document.data.get(key)
        command = value.get("command") if isinstance(value, dict) else value
        if isinstance(command, str) and command.strip() and isinstance(value, dict) == facts.get("isTable", False):
            yield SettingCommand(project, document, key, facts)
