"""Settings whose value is valid, and names nothing or is not read as it was meant."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from hooklint.core.source import Span
from hooklint.core.text import code, nearest, respelling, squash
from hooklint.permissions.names import Definition, definitions, server_in_rules, skills
from hooklint.permissions.policy import Entry, entries_in, policy_of, strings_at, value_at
from hooklint.project.structure import Contents
from hooklint.rules.permissions.permission_rules import is_sound
from hooklint.rules.registry import Problem, family, replace

rule = family("Configuration")


def _near_miss(name: str, known: Iterable[str]) -> str | None:
    """A name that only adds to a known one, such as `db-dev` or `db2`, is another thing's."""
    names = list(known)
    if name in names or not names:
        return None
    if same := respelling(name, names):
        return same
    close = nearest(name, names, 0.85)
    if close is None or re.sub(r"\d", "", name) == re.sub(r"\d", "", close):
        return None
    return close if abs(len(squash(close)) - len(squash(name))) <= 1 else None


def _meant(name: str, defined: list[Definition], built_in: Iterable[str] = ()) -> str | None:
    names = [*(each.name for each in defined), *built_in]
    by_file = next((each.name for each in defined if each.file_name == name.removesuffix(".md")), None)
    return None if name in names else by_file or _near_miss(name, names)


def _misnamed(span: Span, kind: str, name: str, meant: str, has_fix: bool = True) -> Problem:
    at = span.find(name)
    repair = replace(at, meant) if has_fix and at.text == name else None
    return Problem(
        span,
        f"there is no {kind} {code(name)} in this project, so this has no effect",
        f"did you mean {code(meant)}?",
        repair,
    )


@rule("warning")
def unknown_name(contents: Contents) -> Iterator[Problem]:
    """A setting names an MCP server, agent, skill, output style or plugin that is nearly one of the project's.

    An agent or a style goes by the `name` in its frontmatter, and a plugin by `NAME@MARKETPLACE`. A name that resembles
    none is left alone, since it may come from the user's own set-up; where it cannot, it is a note.

    Bad (.claude/settings.json):
        {"enabledPlugins": {"formatter": true}}
    Good:
        {"enabledPlugins": {"formatter@team-tools": true}}
    """
    if not contents.document.is_settings or contents.unread:
        return
    entries = list(entries_in(contents))
    for entry in entries:
        if (found := _misnamed_in_rule(entry, contents)) and is_sound(entry, contents.project):
            kind, name, meant = found
            if not any(each.kind == entry.kind and each.text == entry.text.replace(name, meant, 1) for each in entries):
                yield _misnamed(entry.document.string(entry.path).whole, kind, name, meant, has_fix=False)
    yield from _misnamed_in_values(contents)
    yield from _misnamed_plugins(contents)


def _misnamed_in_rule(entry: Entry, contents: Contents) -> tuple[str, str, str] | None:
    project, tool, name = contents.project, entry.rule.tool, entry.pattern.removeprefix("/")
    meant = None
    if tool.startswith("mcp__"):
        servers = [server_in_rules(each) for each in project.mcp_servers]
        if "*" in (name := tool.split("__")[1]) or any(f"{tool}__".startswith(f"mcp__{each}__") for each in servers):
            return None
        joined = next((each for each in servers if tool.startswith(f"mcp__{each}_") and tool.count("__") == 1), None)
        if joined and name.count("_") > joined.count("_") + 1:
            return "MCP server", name, f"{joined}_{name[len(joined) :]}"
        kind, meant = "MCP server", _near_miss(name, servers)
    elif tool == "Agent" and re.fullmatch(r"[\w. -]+", name):
        kind, meant = (
            "agent",
            _meant(name, definitions(project, "agents"), project.bundle.permissions["tools"]["builtInAgents"]),
        )
    elif tool == "Skill" and re.fullmatch(r"[\w.-]+", name):
        kind, meant = (
            "skill",
            _near_miss(name, (text for each in skills(project) for text in (each.file_name, each.name))),
        )
    return (kind, name, meant) if meant else None


def _misnamed_in_values(contents: Contents) -> Iterator[Problem]:
    project, document = contents.project, contents.document
    for key, kind, folder in (("agent", "agent", "agents"), ("outputStyle", "output style", "output-styles")):
        name = document.data.get(key)
        meant = _meant(name, definitions(project, folder)) if isinstance(name, str) else None
        if isinstance(name, str) and meant and not (key == "outputStyle" and meant.lower() == name.lower()):
            yield _misnamed(document.string((key,)).whole, kind, name, meant)
    for key in ("enabledMcpjsonServers", "disabledMcpjsonServers"):
        for path, name in strings_at(document, key):
            if name in project.mcp_servers or not project.mcp_servers:
                continue
            span = document.string(path).whole
            if meant := _near_miss(name, project.mcp_servers):
                yield _misnamed(span, "MCP server", name, meant, has_fix=key.startswith("disabled"))
            else:
                yield Problem(
                    span,
                    f"`.mcp.json` has no server {code(name)}",
                    "give a server's exact name, or remove it",
                    level="note",
                )


def _misnamed_plugins(contents: Contents) -> Iterator[Problem]:
    project, document = contents.project, contents.document
    enabled, declared = document.data.get("enabledPlugins"), document.data.get("extraKnownMarketplaces")
    markets = list(declared) if isinstance(declared, dict) else []
    for key in enabled if isinstance(enabled, dict) else ():
        span = document.key(("enabledPlugins", key))
        plugin, _, market = key.partition("@")
        if not market:
            if key[:1].isalnum():
                example = f"{plugin}@{markets[0] if len(markets) == 1 else 'MARKETPLACE'}"
                yield Problem(
                    span, f"the client finds no plugin by the name {code(key)} alone", f"write {code(example)}"
                )
            continue
        folder = value_at(document, "extraKnownMarketplaces", market, "source", "path")
        is_local = value_at(document, "extraKnownMarketplaces", market, "source", "source") == "directory"
        path = policy_of(project).resolve(f"{folder}/.claude-plugin/marketplace.json")
        catalogue = project.read_data(path) if is_local else {}
        listed = catalogue.get("plugins")
        plugins = (
            [str(each.get("name")) for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []
        )
        if meant := _near_miss(market, markets):
            yield _misnamed(span, "marketplace", market, meant, has_fix=False)
        elif catalogue.get("name", market) != market:
            message = f"this plugin is not loaded: its marketplace calls itself {code(catalogue['name'])}"
            yield Problem(span, message, "use that name here and in `extraKnownMarketplaces`")
        elif meant := _near_miss(plugin, plugins):
            yield _misnamed(span, "plugin", plugin, meant, has_fix=False)
        elif plugins and plugin not in plugins:
            yield Problem(
                span, f"the marketplace {code(market)} has no plugin {code(plugin)}", "remove it", level="note"
            )


@rule("warning")
def ineffective_setting(contents: Contents) -> Iterator[Problem]:
    """A valid value is not read as it was meant.

    `additionalDirectories` takes folders, not globs. `claudeMdExcludes` is compared with absolute paths. In the
    sandbox's lists a bare command matches only itself without arguments, and `/x` is not in the project.

    Bad (.claude/settings.json):
        {"sandbox": {"enabled": true, "excludedCommands": ["docker"]}}
    Good:
        {"sandbox": {"enabled": true, "excludedCommands": ["docker *"]}}
    """
    document = contents.document
    if not document.is_settings or contents.unread:
        return
    for path, text in strings_at(document, "permissions", "additionalDirectories"):
        if "*" in text and "$" not in text:
            folder = re.split(r"/?[^/]*\*", text)[0] or "."
            yield Problem(
                document.value(path), "this adds no folder: globs are not expanded here", f"write {code(folder)}"
            )
        elif text.startswith("//") and not re.match(r"//(?:wsl|\w/)", text):
            yield Problem(
                document.value(path), "this adds no folder: `//` is for rules only", f"write {code(text[1:])}"
            )
    for path, text in strings_at(document, "claudeMdExcludes"):
        if not re.match(r"\*\*|[/~${!]|[A-Za-z]:", text):
            mended = "**/" + text.removeprefix("./")
            message = "this excludes nothing: it is compared with absolute paths"
            yield Problem(
                document.value(path), message, f"write {code(mended)}", replace(document.string(path).whole, mended)
            )
    memory = document.data.get("autoMemoryDirectory")
    if isinstance(memory, str) and not re.match(r"/|~[/\\]|[A-Za-z]:|\$|$", memory):
        yield Problem(
            document.value(("autoMemoryDirectory",)),
            "the client ignores a relative folder here",
            "start with `/` or `~/`",
        )
    for key, cost in (("deniedMcpServers", "denies no server"), ("allowedMcpServers", "allows no server")):
        for path, text in strings_at(document, key):
            yield Problem(
                document.value(path), f"a plain string here {cost}", f'write `{{"serverName": ...}}` for {code(text)}'
            )
    yield from _in_sandbox(contents)


def _in_sandbox(contents: Contents) -> Iterator[Problem]:
    document, project = contents.document, contents.project
    commands = dict(strings_at(document, "sandbox", "excludedCommands"))
    for path, text in commands.items():
        if wrapped := re.fullmatch(r"Bash\((.*)\)", text):
            yield Problem(
                document.value(path), "this excludes nothing: the list takes bare patterns", f"write {code(wrapped[1])}"
            )
        elif re.fullmatch(r"[\w.-]+", text) and not {f"{text} *", f"{text}:*", f"{text}*"} & set(commands.values()):
            message = f"this excludes only {code(text)} with no arguments from the sandbox"
            yield Problem(document.value(path), message, f"write {code(text + ' *')}")
    facts = project.bundle.permissions["patterns"]
    of_the_system = ("", "bin", "lib", "dev", "private", *facts["systemFolders"], *facts["systemOrProjectFolders"])
    for key in ("denyRead", "denyWrite", "allowRead", "allowWrite"):
        for path, text in strings_at(document, "sandbox", "filesystem", key):
            first = text.split("/")[1] if text.startswith("/") else ""
            if (
                first not in of_the_system
                and project.scope == "project"
                and project.files.exists(f"{project.root}/{first}")
            ):
                message = "this misses the project's files: here one slash is the root of the file system"
                yield Problem(document.value(path), message, f"write {code('.' + text)}")
            elif key == "denyWrite" and "*" in text.removesuffix("/**"):
                yield Problem(
                    document.value(path), "on Linux a glob here protects nothing", "list the paths", level="note"
                )
    sandbox = document.data.get("sandbox")
    is_undecided = isinstance(sandbox, dict) and not any(key.lower().startswith("enabl") for key in sandbox)
    if sandbox and is_undecided and policy_of(project).setting("sandbox", "enabled") is None:
        message = "these settings do nothing until a user switches the sandbox on"
        yield Problem(document.key(("sandbox",)), message, 'add `"enabled": true`', level="note")
