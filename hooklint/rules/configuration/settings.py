"""The rest of settings.json, where one bad value can switch off every hook."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from hooklint.core.bundle import field_name
from hooklint.core.secrets import SECRET
from hooklint.core.source import Span
from hooklint.core.text import code, plural
from hooklint.core.validation import KeyPath
from hooklint.permissions.wildcards import wildcard_matches
from hooklint.project.project import Project
from hooklint.project.structure import Contents, Defect
from hooklint.rules.configuration.files import retyped, what_is_lost
from hooklint.rules.registry import Problem, Survey, family
from hooklint.scripts.analysis import Analysis

rule = family("Configuration")


@rule("warning")
def hooks_disabled(project: Project) -> Iterator[Problem]:
    """A setting switches off hooks that the same project declares.

    That is `disableAllHooks`, or an `allowedHttpHookUrls` list that leaves out a hook's URL.

    Bad (.claude/settings.json):
        {"disableAllHooks": true, "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "date"}]}]}}
    Good:
        {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "date"}]}]}}
    """
    document, disabled = project.setting("disableAllHooks") or (None, None)
    if document and disabled is True and project.hooks:
        message = f"`disableAllHooks` switches off this project's {plural(len(project.hooks), 'hook')}"
        yield Problem(document.key(("disableAllHooks",)), message, "remove it, or the hooks")
    allowed = project.setting_list("allowedHttpHookUrls")
    for hook in project.hooks if allowed is not None else ():
        url = hook.text("url")
        if hook.type == "http" and url and not any(_covers_url(each, url) for each in allowed or ()):
            message = "this URL is not in `allowedHttpHookUrls`, so the client never calls it"
            yield Problem(hook.value("url"), message, "add a pattern for it to that list", hook=hook)


def _covers_url(pattern: str, url: str) -> bool:
    """The host ignores case, and an entry without a path covers every path."""
    (origin, path), (given_origin, given_path) = _split_url(pattern), _split_url(url)
    if not path and wildcard_matches(origin, given_origin):
        return True
    return wildcard_matches(origin + path, given_origin + given_path)


def _split_url(url: str) -> tuple[str, str]:
    origin = re.match(r"(?:[^/]*//)?[^/?#]*", url)
    end = origin.end() if origin else 0
    return url[:end].lower(), url[end:]


def _cost(contents: Contents, defect: Defect) -> str:
    if defect.loss == "file":
        return what_is_lost(contents)
    if contents.document.kind == "managed" and defect.path[0] in contents.bundle.permissions["settings"]["failClosed"]:
        return "the client enforces its strictest value instead"
    return f"the client drops all of `{defect.path[0]}`" if defect.loss == "key" else "the client ignores this value"


@rule("error")
def invalid_setting(contents: Contents) -> Iterator[Problem]:
    """A setting has a value that makes the client skip the whole file.

    One boolean in quotes is enough to switch off every hook and deny rule beside it. A bad value that the client
    tolerates is a note. In managed settings only the top-level key is lost.

    Bad (.claude/settings.json):
        {"includeCoAuthoredBy": "false"}
    Good:
        {"includeCoAuthoredBy": false}
    """
    for defect in contents.defects:
        if defect.kind == "setting" and defect.violation:
            is_fatal = defect.loss != "nothing"
            cost = _cost(contents, defect)
            span, repair = contents.document.value(defect.path), retyped(contents.document, defect.violation)
            cure = "add it" if defect.violation.keyword == "required" else f"make it {defect.violation.wanted}"
            if defect.violation.keyword == "enum" and not repair:
                cure += f" (as of client {contents.bundle.version})"
            yield Problem(span, f"{defect.violation}: {cost}", cure, repair, None if is_fatal else "note")


def _strings(path: KeyPath, value: Any) -> Iterator[tuple[KeyPath, str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _strings((*path, key), inner)


@rule("warning")
def hardcoded_secret(contents: Contents) -> Iterator[Problem]:
    """A token of a well-known shape stands in a shared command, header, permission rule or `env`.

    hooklint masks the token in everything that it prints.

    Bad (.claude/settings.json):
        {"env": {"DEPLOY_KEY": "glpat-m4Zq7Lw2Rc9Xb5Vt8Nd3"}}
    Good (.claude/settings.local.json):
        {"env": {"DEPLOY_KEY": "glpat-m4Zq7Lw2Rc9Xb5Vt8Nd3"}}
    """
    document, repository = contents.document, contents.project.repository
    if not re.search(SECRET, document.source.text):
        return
    if document.kind in ("local", "user") and not (repository and repository.tracks(document.source.path)):
        return
    keys = ("hooks", "env", "permissions", *contents.bundle.client["settingCommands"])
    for path, text in _strings((), {key: document.data.get(key) for key in keys}):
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
    uses += (use for study in survey.studies for use in study.ask_all(_reply_fields))
    for span, what, version in uses:
        if version and _number(version) > [*_number(oldest), 10**6, 10**6][:3]:
            yield Problem(
                span,
                f"{what} needs client {version} or later, not {oldest}",
                "do without it, or raise `client-version`",
            )


def _reply_fields(analysis: Analysis) -> Iterator[tuple[Span, str, str | None]]:
    since = analysis.event.bundle.client["since"]["outputFields"]
    for _, reply in analysis.replies:
        for place in reply.places():
            yield reply.key_span(place), f"`{field_name(place)}`", since.get(field_name(place))
