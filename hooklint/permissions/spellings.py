"""Plain spellings of one call, which a guard should treat alike. Deliberate evasion is not among them."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hooklint.core.bundle import Bundle, Json
from hooklint.core.text import code


class ToolCall(NamedTuple):
    tool: str
    input: Json

    @property
    def label(self) -> str:
        if "command" in self.input:
            return code(self.input["command"])
        if "file_path" in self.input:
            return f"{self.tool} of {code(self.input['file_path'].rpartition('/')[2])}"
        return f"{self.tool} {code(json.dumps(self.input))}"


def bash(command: str) -> ToolCall:
    return ToolCall("Bash", {"command": command})


def command_spellings(bundle: Bundle, examples: Sequence[str] = ()) -> Iterator[tuple[str, list[list[ToolCall]]]]:
    """For each row of the table, its telling word and its lists of calls.

    The calls of a list do the same, and its usual spelling comes first. An example adds a list for its own operands.
    """
    for row in bundle.permissions["spellings"]:
        starts = [f"{row['command']} {flag} " for flag in row["flags"]]
        own = (each.removeprefix(start) for each in examples for start in starts if each.startswith(start))
        yield row["word"], [_spellings(row, operands) for operands in dict.fromkeys([*row["operands"], *own])]


def _spellings(row: Json, operands: str) -> list[ToolCall]:
    commands = [f"{row['command']} {flag} {operands}".strip() for flag in row["flags"]]
    if row.get("flagMayTrail"):
        commands += (f"{row['command']} {operands} {flag}" for flag in row["flags"])
    return list(map(bash, commands))


def change_spellings(path: str, text: str) -> list[ToolCall]:
    """Edit and Write, putting the same text into a file."""
    return [
        ToolCall("Edit", {"file_path": path, "old_string": "old", "new_string": text}),
        ToolCall("Write", {"file_path": path, "content": text}),
    ]
