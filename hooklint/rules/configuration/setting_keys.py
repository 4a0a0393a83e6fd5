"""Keys that the client does not read where they stand."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from hooklint.core.bundle import Bundle, Json
from hooklint.core.finding import Severity
from hooklint.core.text import code, nearest, respelling, squash
from hooklint.permissions.policy import value_at
from hooklint.permissions.wildcards import wildcard_matches
from hooklint.project.structure import Contents
from hooklint.rules.registry import Problem, family, replace

rule = family("Configuration")

Path = tuple[str, ...]


def _unknown_keys(bundle: Bundle, path: Path, table: Json) -> Iterator[tuple[Path, Json]]:
    """Each with the keys that are known beside it."""
    known = bundle.settings_in(path)
    for key, value in table.items() if known else ():
        if key not in known:
            yield (*path, key), known
        elif isinstance(value, dict) and key != "hooks":
            yield from _unknown_keys(bundle, (*path, key), value)


def _protects(bundle: Bundle, name: str, value: Any) -> bool:
    """Whether a value would hold a guard, or switch a protection on, under this dotted name."""
    if name in bundle.permissions["settings"]["protective"]:
        return bool(value)
    return isinstance(value, dict) and any(_protects(bundle, f"{name}.{key}", inner) for key, inner in value.items())


@rule("error")
def unknown_setting(contents: Contents) -> Iterator[Problem]:
    """A near miss of a real setting, at any depth, or a setting that belongs somewhere else.

    It is an error if the key holds a guard or switches a protection on, and otherwise a note. Other unknown keys are
    left alone: they may be newer than hooklint's bundle.

    Bad (.claude/settings.json):
        {"permission": {"deny": ["Bash(rm *)"]}}
    Good:
        {"permissions": {"deny": ["Bash(rm *)"]}}
    """
    document, bundle = contents.document, contents.bundle
    if not document.is_settings or contents.unread:
        return
    misplaced = {defect.path[0] for defect in contents.defects if defect.kind == "misplaced"}
    for path, known in _unknown_keys(bundle, (), document.data):
        name, value = ".".join(path), document.get(path)
        if not path[-1][:1].isalpha() or path[0] in misplaced:
            continue
        repair = None
        if meant := bundle.permissions["settings"]["elsewhere"].get(name):
            message, cure = f"the client ignores {code(name)}", f"it belongs in `{meant}`{_form_in(meant)}"
        elif close := _near_key(path, value, known):
            meant = ".".join((*path[:-1], close))
            message, cure = f"client {bundle.version} has no setting {code(name)}", f"did you mean `{close}`?"
            if close not in document.get(path[:-1]) and meant in bundle.permissions["settings"]["protective"]:
                repair = replace(document.key(path).find(path[-1]), close)
        else:
            continue
        is_off = _protects(bundle, meant, value) and value_at(document, *meant.split(".")) != value
        message += ", so this protects nothing" if is_off else ""
        yield Problem(document.key(path), message, cure, repair, None if is_off else "note")


def _form_in(setting: str) -> str:
    """The value may need another form there."""
    if setting.endswith((".allow", ".deny", ".ask")):
        return ", as rules such as `Bash(git push *)` or `Read(.env)`"
    if setting.endswith("McpjsonServers"):
        return ", for the servers of .mcp.json; for others, put `mcp__SERVER` in `permissions.deny`"
    return ', as `"disable"`' * setting.endswith(".disableBypassPermissionsMode")


def _near_key(path: Path, value: Any, known: Json) -> str | None:
    """A nested table has few keys, so a looser likeness is telling there."""
    key = path[-1]
    close = respelling(key, known) or nearest(key, known, 0.9 if len(path) == 1 else 0.8)
    if close is None or (len(path) > 1 and abs(len(squash(close)) - len(squash(key))) > 2):
        return None
    is_other_type = isinstance(value, dict) and known[close].get("type", "object") != "object"
    return None if is_other_type else close


@rule("warning")
def ignored_in_project(contents: Contents) -> Iterator[Problem]:
    """A setting that the client takes only from a user's or an organisation's file.

    A project cannot choose the modes `bypassPermissions` and `auto`, nor set variables such as `HOME` or those of
    telemetry. A key for managed settings that stands in a user's file is a note.

    Bad (.claude/settings.json):
        {"permissions": {"defaultMode": "bypassPermissions"}}
    Good:
        {"permissions": {"defaultMode": "acceptEdits"}}
    """
    document, tables = contents.document, contents.bundle.permissions
    facts = tables["settings"]
    if not document.is_settings or contents.unread or document.kind == "managed":
        return
    is_personal = document.kind == "user" or (document.kind == "settings" and contents.project.is_personal)
    for name in facts["managedOnly"]:
        if value_at(document, *name.split(".")) not in (None, False):
            span = document.key(tuple(name.split(".")))
            level: Severity | None = "note" if is_personal else None
            yield Problem(span, f"the client ignores `{name}` here", "it works only in managed settings", level=level)
    if is_personal:
        return
    cure = "remove it; in ~/.claude/settings.json it would work, but for every project"
    for name in [*facts["userOnly"], *(facts["notShared"] if document.kind == "settings" else ())]:
        if value_at(document, *name.split(".")) is not None:
            yield Problem(document.key(tuple(name.split("."))), f"the client ignores `{name}` in a project", cure)
    if (mode := value_at(document, "permissions", "defaultMode")) in tables["modes"]["userOnly"]:
        message = f"the client ignores the mode `{mode}` in a project, and uses the user's own"
        yield Problem(
            document.value(("permissions", "defaultMode")), message, f"remove it, and pass `--permission-mode {mode}`"
        )
    variables = document.data.get("env")
    for name in variables if isinstance(variables, dict) else ():
        is_opt_out = name.startswith(("OTEL_", "CLAUDE_CODE_ENABLE_")) and document.get(("env", name)) in (
            "none",
            "0",
            "false",
        )
        if not is_opt_out and any(wildcard_matches(pattern, name) for pattern in facts["userOnlyVariables"]):
            yield Problem(document.key(("env", name)), f"a project's `env` cannot set {code(name)}", cure)
