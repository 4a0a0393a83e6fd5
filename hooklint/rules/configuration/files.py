"""Whether the client reads a file at all, and what it keeps of it."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from hooklint.core.bundle import Bundle
from hooklint.core.edits import Edit, Repair
from hooklint.core.finding import Severity
from hooklint.core.source import Source, per_source
from hooklint.core.text import code, nearest, plural, respelling
from hooklint.core.validation import KeyPath, Violation
from hooklint.project.document import Document
from hooklint.project.json_errors import is_all_comments
from hooklint.project.landmarks import MANIFEST, PLUGIN_HOOKS
from hooklint.project.structure import Contents, Defect, Loss
from hooklint.rules.registry import Problem, family, replace

rule = family("Configuration")


@per_source
def _seen_in(source: Source) -> tuple[int, bool]:
    """How many handlers a broken file seems to have, and whether it has deny rules."""
    live = re.sub(r"(?m)^[ \t]*(?://|#).*", "", source.text)
    handlers = re.findall(r'\btype"?\s*:\s*"?(?:command|http|prompt|agent|mcp_tool)', live)
    lookalikes = re.findall(r'"(?:\w*[sS]tatusLine|fileSuggestion)"\s*:\s*\{', live)  # have a `type` too
    return max(len(handlers) - len(lookalikes), 0), bool(re.search(r'"deny"\s*:\s*\[\s*"', source.text))


def what_is_lost(contents: Contents, loss: Loss = "file") -> str:
    document = contents.document
    if loss != "file":
        return "the client ignores all hooks in this file" if loss == "hooks" else f"the client drops this {loss}"
    written, seems_to_deny = _seen_in(document.source)
    count = len(contents.hooks) or written
    hooks = f"its {plural(count, 'hook')}" if count else "its hooks"
    if document.kind == "agent":
        return "the client does not load this agent"
    if document.is_frontmatter:
        return f"the client loads this {document.kind} without {hooks}"
    if document.kind == "marketplace" and document.error:
        return "the client loads no plugin from this marketplace"
    if not document.is_settings:
        return f"the client does not load {hooks}" if document.error else "the whole plugin fails to load"
    permissions = document.data.get("permissions")
    denies = permissions.get("deny") if isinstance(permissions, dict) else seems_to_deny
    lost = [hooks] * bool(count) + ["its deny rules"] * bool(denies)
    verb = "is" if count == 1 and not denies else "are"
    return "the client skips this whole file" + (f", so {' and '.join(lost)} {verb} off" if lost else "")


def _unreadable(contents: Contents, cause: str) -> Iterator[Problem]:
    error = contents.document.error
    if error and error.cause == cause:
        message = f"{error.message}: {what_is_lost(contents)}"
        if cause == "json" and is_all_comments(contents.document.source):
            yield Problem(error.span, message, "to keep it switched off, write `{}`, or rename the file", level="note")
        else:
            yield Problem(error.span, message, error.help, error.repair)


@rule("error")
def invalid_json(contents: Contents) -> Iterator[Problem]:
    """A configuration file is not strict JSON, or has an encoding that the client does not read.

    The client skips such a file without a word in `-p` mode: its hooks and its deny rules vanish together. Settings
    may have a byte-order mark or be UTF-16 LE; a plugin's files may not. A file that is commented out whole is a note.

    Bad (.claude/settings.json):
        {"permissions": {"deny": ["Bash(rm *)",]}}
    Good:
        {"permissions": {"deny": ["Bash(rm *)"]}}
    """
    return _unreadable(contents, "json")


@rule("error")
def duplicate_key(contents: Contents) -> Iterator[Problem]:
    """A repeated key discards hooks or permission rules.

    Only the last of two equal keys counts. This is the usual result of pasting two snippets together.

    Bad (.claude/settings.json):
        {"permissions": {"deny": ["Bash(rm *)"], "deny": ["Read(.env)"]}}
    Good:
        {"permissions": {"deny": ["Bash(rm *)", "Read(.env)"]}}
    """
    document = contents.document
    for path, first, last in document.layout.repeats if document.has_repeats else ():
        discarded = re.sub(r"\s", "", first.value.text)
        matters = path[0] in ("hooks", "permissions") and discarded not in (
            "[]",
            "{}",
            re.sub(r"\s", "", last.value.text),
        )
        if matters and first.key and last.key and not str(path[-1]).startswith(("_", "/", "comment", "description")):
            message = f"{code(path[-1])} appears twice, and the client discards the first one"
            yield Problem(last.key, message, "merge the two into one", related=[(first.key, "discarded")])


@rule("error")
def invalid_frontmatter(contents: Contents) -> Iterator[Problem]:
    """Frontmatter with hooks that the client cannot read, cuts short or refuses.

    The client mends odd one-line values at the top level, but not inside `hooks`. It ends the frontmatter at the
    first `---`, even inside a line, and loads no agent that lacks a `name` or a `description`.

    Bad (.claude/skills/release/SKILL.md):
        ---
        hooks:
          Stop:
            - hooks:
                - type: command
                  command: logger stopped: release
        ---
    Good:
        ---
        hooks:
          Stop:
            - hooks:
                - type: command
                  command: 'logger stopped: release'
        ---
    """
    document = contents.document
    yield from _unreadable(contents, "frontmatter")
    if not document.is_frontmatter or document.error or contents.unread:
        return
    missing = [key for key in ("name", "description") if document.kind == "agent" and not document.data.get(key)]
    if missing:
        yield Problem(document.source.first_line, f"`{missing[0]}` is missing: {what_is_lost(contents)}", "add it")
    for hook in contents.hooks:
        command, span = hook.command or "", hook.value("command")
        is_cut = re.match(r"\s+#", document.source.text[span.end : span.line.end])
        if (
            is_cut
            and document.place((*hook.path, "command")).quoting == "yaml-plain"
            and (command.count('"') % 2 or command.count("'") % 2)
        ):
            yield Problem(span, "` #` starts a YAML comment, which cuts this command short", "quote the whole command")


@rule("error")
def misplaced_hooks(contents: Contents) -> Iterator[Problem]:
    """Hooks stand in a file, or at a depth, where the client does not look.

    Events belong directly under `hooks`; a plugin manifest's `hooks` takes them with no second wrapper. A guard event
    anywhere else makes the client skip the whole file. Files such as `.claude/hooks.json` are never read, nor is
    one that only a marketplace entry names.

    Bad (.claude/settings.json):
        {"Stop": [{"hooks": [{"type": "command", "command": "date"}]}]}
    Good:
        {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "date"}]}]}}
    """
    document = contents.document
    if contents.unread:
        home = "the plugin's hooks/hooks.json" if contents.project.is_plugin else ".claude/settings.json"
        home = "skills/NAME/SKILL.md" if document.kind == "skill" and "/skills/" in document.source.path else home
        if contents.groups or document.data.get("hooks"):
            key = document.key(("hooks",) if "hooks" in document.data else contents.groups[0].path[:1])
            cure = f"move them to {home}"
            if any(defect.loss in ("file", "hooks") for defect in contents.defects):
                cure += f", in the form {_registration('EVENT')}; as they are, the client would refuse them there"
            if document.kind == "agent":
                cure = f"move the agent to .claude/agents; or {cure}, and test `agent_type` in each"
            elif document.kind == "command":
                cure = "make the command a skill: skills/NAME/SKILL.md"
            yield Problem(key, f"{contents.unread}, so these hooks do not run", cure)
        return
    if document.kind == "marketplace":
        yield from _named_in_marketplace(contents)
    by_holder: dict[KeyPath, list[Defect]] = {}
    for defect in _defects(contents, "misplaced"):
        by_holder.setdefault(defect.path[:-1], []).append(defect)
    for holder, defects in by_holder.items():
        fatal = next((defect for defect in defects if defect.loss == "file"), None)
        if fatal or not re.search(r"(?i)disabled|^_|example|backup", str(holder[-1:] and holder[-1])):
            path = (fatal or defects[0]).path
            cost = what_is_lost(contents) if fatal else "the client never runs its hooks"
            message = f"{code(path[-1])} is not directly under `hooks`: {cost}"
            yield Problem(document.key(path), message, "move it there, or delete it", _wrapper(document, defects))


def _named_in_marketplace(contents: Contents) -> Iterator[Problem]:
    plugin, document = contents.project, contents.document
    if not plugin.has_files:  # its own manifest may name the same file
        return
    loaded_anyway = [plugin.named_file(PLUGIN_HOOKS), *plugin.named_hooks_files()]
    for defect in _defects(contents, "unread-file"):
        if plugin.named_file(document.get(defect.path)) not in loaded_anyway:
            message = "the client loads no hooks file that a marketplace entry names, so these hooks do not run"
            yield Problem(document.value(defect.path), message, f"name the file in the plugin's {MANIFEST}")


def _wrapper(document: Document, defects: list[Defect]) -> Repair | None:
    if document.is_frontmatter or [defect.path for defect in defects] != [(key,) for key in document.data]:
        return None
    whole = document.value(())
    return Repair("Wrap the events in `hooks`", [Edit(whole.before, '{"hooks": '), Edit(whole.after, "}")])


def _defects(contents: Contents, kind: str) -> Iterator[Defect]:
    return (defect for defect in contents.defects if defect.kind == kind and not contents.unread)


@rule("error")
def unknown_event(contents: Contents) -> Iterator[Problem]:
    """A misspelt or invented event name.

    Names are case-sensitive. An event that is newer than hooklint's bundle can be listed under `extra-events`.
    `"enabled": true`, which changes nothing, is a note.

    Bad (.claude/settings.json):
        {"hooks": {"sessionStart": [{"hooks": [{"type": "command", "command": "date"}]}]}}
    Good:
        {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "date"}]}]}}
    """
    bundle, document = contents.bundle, contents.document
    for defect in (defect for defect in contents.defects if defect.kind == "unknown-event"):
        name, span, value = str(defect.path[-1]), document.key(defect.path), document.get(defect.path)
        if name == "event" and str(value) not in bundle.events and isinstance(document.get(defect.path[:-2]), list):
            name, span = value, document.value(defect.path)
        is_label = re.match(r"[_/$#]|comment|description|note", name) and defect.loss != "file"
        if is_label or value in ([], None):
            continue
        spelling = respelling(name, bundle.events) or nearest(name, bundle.events, 0.9)
        cost = what_is_lost(contents) if defect.loss == "file" and not contents.unread else "its hooks never run"
        if not isinstance(value, list | dict | str) or (name in bundle.settings and defect.loss != "file"):
            cost = "it has no effect here"
        holder = document.get(defect.path[:-1]) if name != defect.path[-1] else value
        cure = _cure_for_event(bundle, name, spelling, holder)
        level: Severity | None = "note" if (name, value) == ("enabled", True) else None  # as it is without the key
        is_free = spelling and isinstance(value, list) and spelling not in document.get(defect.path[:-1])
        repair = replace(span.find(name), spelling) if spelling and is_free else None
        yield Problem(span, f"client {bundle.version} has no event {code(name)}: {cost}", cure, repair, level)


def _cure_for_event(bundle: Bundle, name: str, spelling: str | None, value: Any) -> str:
    meant = spelling or bundle.event_meant_by(name)
    if name in bundle.settings:
        return "this is a setting: move it out of `hooks`"
    if isinstance(value, str):  # a new name alone would not mend it
        return f"remove it, or register a command: {_registration(meant or 'EVENT')}"
    if not isinstance(value, list | dict):
        return "remove it"
    escape = "if your client is newer and has this event, list it under `extra-events`"
    if meant and not spelling:
        return (
            f"use `{meant}`" + ", narrowed by a matcher or an `if`" * bundle.events[meant].has_tool + f"; or, {escape}"
        )
    return f"did you mean `{meant}`?" if meant else f"see `hooklint schema events`; or, {escape}"


def _registration(event: str) -> str:
    return f'`{{"{event}": [{{"hooks": [{{"type": "command", ...}}]}}]}}`'


@rule("error")
def invalid_structure(contents: Contents) -> Iterator[Problem]:
    """A wrong type, a missing field or a refused value in the hook configuration.

    Under PreToolUse, PermissionRequest and PreSkillShellCommand one such error makes the client skip the whole file.
    Under other events it drops the handler or the group. A plugin's `mcp_tool` handler must call its own server
    `plugin:NAME:SERVER`. A `hooks` list under an unknown key costs the whole file too, and a bad path to any of a
    plugin's parts costs the plugin.

    Bad (group on PreToolUse):
        {"matcher": "Bash", "type": "command", "command": "date"}
    Good:
        {"matcher": "Bash", "hooks": [{"type": "command", "command": "date"}]}
    """
    document, project = contents.document, contents.project
    for defect in _defects(contents, "structure"):
        assert defect.violation
        what, cure, repair = _explain(contents, defect.violation)
        span = document.value(defect.path)
        is_whole = defect.violation.keyword == "required" or isinstance(defect.violation.value, dict | list | None)
        place = (
            (document.key(defect.path) if isinstance(defect.path[-1:] and defect.path[-1], str) else span)
            if is_whole
            else span
        )
        yield Problem(place, f"{what}: {what_is_lost(contents, defect.loss)}", cure, repair)
    for path in contents.named_files:
        if not contents.skipped and not project.files.exists(project.named_file(document.get(path))):
            yield Problem(
                document.value(path), "this hooks file does not exist, so none of its hooks load", "mend the path"
            )


def _explain(contents: Contents, violation: Violation) -> tuple[str, str, Repair | None]:
    document, (path, keyword, expected, value) = contents.document, violation
    field = path[-1] if path else ""
    if keyword == "stray":
        return f"{code(field)} holds a `hooks` list outside the events", "move it under its event, or delete it", None
    if keyword == "events":
        cure = f"put it under its event: {_registration('EVENT')}"
        return "a group or a handler stands where the names of events belong", cure, None
    if keyword == "required" and expected == "hooks":
        cure = 'put the handlers in a list: `{"matcher": ..., "hooks": [{"type": "command", ...}]}`'
        if "command" in value or "type" in value:
            return "a handler stands where a group with a `hooks` list belongs", cure, _wrap_handler(document, path)
        return "this group has no `hooks` list", cure, None
    if keyword == "required":
        adds_type = expected == "type" and isinstance(value.get("command"), str) and not document.is_frontmatter
        edit = Edit(document.key((*path, "command")).before, '"type": "command", ')
        return str(violation), f"add `{expected}`", Repair("Add the type", [edit]) if adds_type else None
    if keyword == "pattern" and field == "url":
        return "`url` must be absolute, and variables in it are not expanded", "write the whole URL", None
    if keyword == "pattern" and field == "name":
        return "a plugin's name must be one word", "use hyphens for spaces", None
    if keyword == "pattern":
        is_bare = re.match(r"\w|\.\w", value) and re.search(expected, f"./{value}")
        repair = Repair("Add `./`", [Edit(document.string(path).whole.before, "./")]) if is_bare else None
        if path[0] == "agents":
            return "an agent's path must start with `./` and end with `.md`", "list each agent's file", repair
        if path[0] != "hooks":
            return f"a path under {code(path[0])} must start with `./`", "write it from the plugin's root", repair
        cure = f"write {code(f'./{value}', 90)}" if is_bare else "name the file from the plugin's root"
        return "a hooks path must start with `./` and end with `.json`", cure, repair
    if field == "matcher" and isinstance(value, list) and value and all(isinstance(each, str) for each in value):
        return str(violation), "join the names with `|`", replace(document.value(path), json.dumps("|".join(value)))
    return str(violation), f"make it {violation.wanted}", retyped(document, violation)


def retyped(document: Document, violation: Violation) -> Repair | None:
    """Mends a number or a boolean in quotes, or a word in the wrong case."""
    path, keyword, expected, value = violation
    right: Any = None
    if isinstance(value, str) and keyword == "enum":
        right = respelling(value, [each for each in expected if isinstance(each, str)])
    elif isinstance(value, str) and keyword == "type":
        right = {"true": True, "false": False}.get(value) if expected == "boolean" else None
        right = int(value) if expected in ("number", "integer") and re.fullmatch(r"[1-9]\d{0,2}", value) else right
    return None if right is None else replace(document.value(path), json.dumps(right))


def _wrap_handler(document: Document, path: KeyPath) -> Repair | None:
    handler = document.get(path)
    keys = list(handler)
    inner = [key for key in keys if key != "matcher"]
    if "matcher" in keys[1:-1] or not isinstance(handler.get("command", handler.get("prompt")), str):
        return None
    first, last = document.key((*path, inner[0])), document.value((*path, inner[-1]))
    if not document.is_frontmatter:
        opening = '"hooks": [{' + ('"type": "command", ' if "type" not in keys else "")
        return Repair("Wrap the handler in a `hooks` list", [Edit(first.before, opening), Edit(last.after, "}]")])
    if document.value(path).text.startswith("{") or "type" not in keys:
        return None
    indent = " " * (first.start - first.line.start)
    body = first._replace(end=last.end)
    edits = [Edit(body.part(found.end(), found.end()), "    ") for found in re.finditer(r"\n(?=[ \t]*\S)", body.text)]
    return Repair("Wrap the handler in a `hooks` list", [Edit(first.before, f"hooks:\n{indent}  - "), *edits])
