"""Keys of groups and handlers that the client ignores."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from hooklint.core.text import code, nearest, squash
from hooklint.project.hook import Group
from hooklint.rules.helpers.tool_rules import condition_flaw
from hooklint.rules.registry import Problem, family

rule = family("Configuration")

_INVENTED = {
    "enabled disabled active": "remove it, or the hook if it should not run",
    "blocking background runinbackground": 'remove it; a hook that is not to be awaited takes `"async": true`',
    "env": "set the variables in the command, as in `NAME=value COMMAND`",
    "cwd workingdirectory": "start the command with `cd FOLDER &&`",
    "condition conditions when filter pattern patterns paths files filepatterns": "make this test in the script",
    "tool tools toolname": "name the tools in the group's `matcher`",
    "continueonerror failonerror": "remove it: exit 2 blocks, and other failures do not",
    "matchers": "remove it",
    "priority order": "remove it: hooks run side by side",
}
_CURES = {key: cure for keys, cure in _INVENTED.items() for key in keys.split()}
_AS_WITHOUT = (("enabled", True), ("active", True), ("disabled", False), ("blocking", True), ("continueonerror", True))


@rule("warning")
def unknown_field(group: Group) -> Iterator[Problem]:
    """A key that looks meaningful, and that the client ignores.

    There is no `enabled`; `matcher` belongs on the group, and `if` and `timeout` on the handler. Comments and labels
    such as `description` are left alone.

    Bad (group on PreToolUse):
        {"matcher": "Bash", "if": "Bash(git *)", "hooks": [{"type": "command", "command": "date"}]}
    Good:
        {"matcher": "Bash", "hooks": [{"type": "command", "if": "Bash(git *)", "command": "date"}]}
    """
    kinds = group.event.bundle.handler_fields
    holders = [(group.path, group.data, "")] if "hooks" in group.data else []
    holders += (
        (hook.path, hook.data, hook.type) for hook in group.hooks if hook.type in kinds and hook.path != group.path
    )
    for path, data, kind in holders:
        real = list(kinds[kind]) if kind else ["matcher", "hooks"]
        for key, value in data.items():
            if key not in real and (cure := _misplaced(group, kind, key, value) or _invented(key, value, real)):
                is_harmless = _changes_nothing(key, value) or (key == "matcher" and value == group.data.get("matcher"))
                message = f"the client ignores {code(key)} on a {'handler' if kind else 'group'}"
                yield Problem(group.document.key((*path, key)), message, cure, level="note" if is_harmless else None)


def _changes_nothing(key: str, value: Any) -> bool:
    is_blank = value in ("", "*", ".*", False) and squash(key) not in ("enabled", "active", "blocking")
    return is_blank or (squash(key), value) in _AS_WITHOUT


def _misplaced(group: Group, kind: str, key: str, value: Any) -> str | None:
    """The cure for a real key on the wrong holder. `kind` is the handler's type, and empty for the group."""
    if key == "matcher":
        is_free = len(group.hooks) == 1 and not group.matcher.text
        return (
            "move it up to the group"
            if is_free
            else "only a group has one: give this handler its own group, or an `if`"
        )
    if not any(key in fields for fields in group.event.bundle.handler_fields.values()) or key == "type":
        return None
    if kind:
        return f"{kind} handlers have no such field"
    if key == "if" and not group.event.facts.get("condition"):
        return "remove it: this event has no tool call to test"
    if key == "if" and (not isinstance(value, str) or condition_flaw(value, group.project)):
        return "give each handler an `if` with one `Tool(pattern)`, or make the test in the script"
    return "move it into each handler"


def _invented(key: str, value: Any, real: list[str]) -> str | None:
    if key.startswith(("_", "$", "/")):
        return None
    if squash(key).startswith("timeout"):
        return "give the handler a `timeout`, in seconds"
    meant = nearest(key, real, 0.85)
    if meant == "matcher" and not isinstance(value, str):
        return "write one `matcher`, with the names joined by `|`"
    return f"did you mean `{meant}`?" if meant else _CURES.get(squash(key))
