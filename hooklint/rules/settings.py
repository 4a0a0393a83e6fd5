"""The rest of settings.json, where one bad value can switch off every hook."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from hooklint.core.bundle import field_name
from hooklint.core.secrets import SECRET
from hooklint.core.source import Span
from hooklint.core.text import code, nearest, plural
from hooklint.core.validation import KeyPath
from hooklint.project.structure import Contents
from hooklint.rules.files import retyped, what_is_lost
from hooklint.rules.registry import Problem, Survey, family, replace
from hooklint.rules.tool_rules import permission_flaw

rule = family("Configuration")


@rule("warning")
def hooks_disabled(survey: Survey) -> Iterator[Problem]:
    """A setting switches off hooks that the same project declares.

    That is `disableAllHooks`, or an `allowedHttpHookUrls` list that leaves out a hook's URL.

    Bad (.claude/settings.json):
        {"disableAllHooks": true, "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "date"}]}]}}
    Good:
        {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "date"}]}]}}
    """
    project = survey.project
    document, disabled = project.setting("disableAllHooks") or (None, None)
    if document and disabled is True and project.hooks:
        message = f"`disableAllHooks` switches off this project's {plural(len(project.hooks), 'hook')}"
        yield Problem(document.key(("disableAllHooks",)), message, "remove it, or the hooks")
    allowed = project.setting_list("allowedHttpHookUrls")
    for hook in project.hooks if allowed is not None else ():
        url = hook.text("url")
        if (
            hook.type == "http"
            and url
            and not any(fnmatchcase(url, re.sub(r"[?[]", r"[\g<0>]", each)) for each in allowed or ())
        ):
            message = "this URL is not in `allowedHttpHookUrls`, so the client never calls it"
            yield Problem(hook.value("url"), message, "add a pattern for it to that list", hook=hook)


@rule("error")
def invalid_setting(contents: Contents) -> Iterator[Problem]:
    """A setting has a value that makes the client skip the whole file.

    One boolean in quotes is enough to switch off every hook and deny rule beside it. A bad value that the client
    tolerates is a note.

    Bad (.claude/settings.json):
        {"includeCoAuthoredBy": "false"}
    Good:
        {"includeCoAuthoredBy": false}
    """
    for defect in contents.defects:
        if defect.kind == "setting" and defect.violation:
            is_fatal = defect.loss == "file"
            cost = what_is_lost(contents) if is_fatal else "the client ignores this value"
            span, repair = contents.document.value(defect.path), retyped(contents.document, defect.violation)
            cure = "add it" if defect.violation.keyword == "required" else f"make it {defect.violation.wanted}"
            if defect.violation.keyword == "enum" and not repair:
                cure += f" (as of client {contents.bundle.version})"
            yield Problem(span, f"{defect.violation}: {cost}", cure, repair, None if is_fatal else "note")


@rule("note")
def unknown_setting(contents: Contents) -> Iterator[Problem]:
    """A near miss of a real setting, or a setting that belongs in another file.

    Other unknown keys are left alone: they may be newer than hooklint's bundle.

    Bad (.claude/settings.json):
        {"permission": {"deny": ["Bash(rm *)"]}}
    Good:
        {"permissions": {"deny": ["Bash(rm *)"]}}
    """
    document, bundle = contents.document, contents.bundle
    facts = bundle.client["settings"]
    misplaced = {defect.path[0] for defect in contents.defects if defect.kind == "misplaced"}
    for key in document.data if document.is_settings and not contents.unread else ():
        message = f"the client ignores {code(key)} here"
        if key in facts["managedOnly"]:
            yield Problem(document.key((key,)), message, "it works only in managed settings")
        elif key in facts["elsewhere"]:
            yield Problem(document.key((key,)), message, f"it belongs in `{facts['elsewhere'][key]}`")
        elif (
            key not in bundle.settings
            and key not in misplaced
            and key[:1].isalpha()
            and (meant := nearest(key, bundle.settings, 0.9))
        ):
            if isinstance(document.data[key], dict) and bundle.settings[meant].get("type", "object") != "object":
                continue
            yield Problem(
                document.key((key,)), f"client {bundle.version} has no setting {code(key)}", f"did you mean `{meant}`?"
            )


@rule("error")
def invalid_permission_rule(contents: Contents) -> Iterator[Problem]:
    """A `deny` or `ask` rule that is dropped or can never match.

    File rules are written with `Edit` and `Read`, which also cover the other file tools. Patterns are not regular
    expressions. In `allow`, or beside a rule that does the job, the same mistake is a note.

    Bad (.claude/settings.json):
        {"permissions": {"deny": ["Write(migrations/**)"]}}
    Good:
        {"permissions": {"deny": ["Edit(migrations/**)"]}}
    """
    document = contents.document
    permissions = document.data.get("permissions") if document.is_settings and not contents.unread else None
    for kind in ("deny", "ask", "allow") if isinstance(permissions, dict) else ():
        entries = permissions.get(kind) if isinstance(permissions, dict) else None
        written = {entry for entry in entries if isinstance(entry, str)} if isinstance(entries, list) else set()
        for index, entry in enumerate(entries if isinstance(entries, list) else ()):
            if flaw := permission_flaw(entry, kind, contents.project):
                path = ("permissions", kind, index)
                is_covered = not written.isdisjoint(flaw.twins)
                is_minor = kind == "allow" or is_covered or flaw.is_unsure
                repair = replace(document.string(path).whole, flaw.twins[0]) if flaw.twins and not is_minor else None
                cure = "remove it: another rule here does the job" if is_covered else flaw.cure
                yield Problem(
                    document.value(path),
                    f"this `{kind}` rule has no effect: {flaw.what}",
                    cure,
                    repair,
                    "note" if is_minor else None,
                )


def _strings(path: KeyPath, value: Any) -> Iterator[tuple[KeyPath, str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _strings((*path, key), inner)


@rule("warning")
def hardcoded_secret(contents: Contents) -> Iterator[Problem]:
    """A token of a well-known shape stands in a shared command, header or `env`.

    hooklint masks the token in everything that it prints.

    Bad (.claude/settings.json):
        {"env": {"DEPLOY_KEY": "glpat-m4Zq7Lw2Rc9Xb5Vt8Nd3"}}
    Good (.claude/settings.local.json):
        {"env": {"DEPLOY_KEY": "glpat-m4Zq7Lw2Rc9Xb5Vt8Nd3"}}
    """
    document, repository = contents.document, contents.project.repository
    if not re.search(SECRET, document.source.text):
        return
    if document.kind in ("local", "user") and not (repository and repository.index_entry(document.source.path)):
        return
    for path, text in _strings((), {key: document.data.get(key) for key in ("hooks", "env")}):
        for found in re.finditer(SECRET, text):
            if len(set(found[0][-16:])) > 7 and not re.search(
                r"(?i)example|your|placeholder|xxxx|123456|abcdef|redacted", found[0]
            ):
                span = Span(document.string(path), *found.span())
                yield Problem(
                    span, "a secret is stored in a shared file", "revoke it, and take it from the environment instead"
                )


def _number(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]


@rule("warning")
def needs_newer_client(survey: Survey) -> Iterator[Problem]:
    """An event, a field or a syntax is newer than the `client-version` in the options.

    Without that option this rule says nothing. The examples assume `client-version = "2.1.50"`.

    Bad (handler on PreToolUse Bash):
        {"type": "command", "command": "date", "if": "Bash(git *)"}
    Good:
        {"type": "command", "command": "date"}
    """
    oldest, since = survey.project.options.client_version, survey.project.bundle.client["since"]
    if not oldest:
        return
    uses: list[tuple[Span, str, str | None]] = []
    for hook in survey.project.hooks:
        group, document = hook.group, hook.document
        uses.append((document.key(group.path[:-1]), f"the event {hook.event.name}", hook.event.facts.get("since")))
        uses.append((hook.value("type"), f"the handler type {code(hook.type)}", since["handlerTypes"].get(hook.type)))
        uses += (
            (hook.key(field), f"`{field}`", version)
            for field, version in since["handlerFields"].items()
            if field in hook.data
        )
        if document.is_frontmatter:
            uses.append((document.key(("hooks",)), "`hooks` in frontmatter", since["frontmatterHooks"]))
        if group.matcher.kind == "list" and "," in group.matcher.text:
            uses.append((group.matcher_source.whole, "a comma in a matcher", since["matcherCommas"]))
    for analysis in survey.analyses:
        for _, reply in analysis.replies:
            names = ((place, field_name(place)) for place in reply.places())
            uses += ((reply.key_span(place), f"`{name}`", since["outputFields"].get(name)) for place, name in names)
    for span, what, version in uses:
        if version and _number(version) > [*_number(oldest), 10**6, 10**6][:3]:
            yield Problem(
                span,
                f"{what} needs client {version} or later, not {oldest}",
                "do without it, or raise `client-version`",
            )
