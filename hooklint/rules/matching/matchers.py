"""Matchers that select nothing, or not what they seem to."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from hooklint.core.bundle import NESTED, Event
from hooklint.core.source import Span
from hooklint.core.text import code, nearest, respelling, series
from hooklint.project.condition import MCP_TOOL
from hooklint.project.hook import Group, Hook
from hooklint.project.matcher import Branch, matched_tools, parse_matcher
from hooklint.rules.helpers.flaws import Flaw
from hooklint.rules.helpers.tool_rules import is_tool, unknown_tool
from hooklint.rules.registry import Problem, Survey, also, family, replace
from hooklint.scripts.analysis import Analysis

rule = family("Matching")
_WATCH_PATHS = f"{NESTED}.watchPaths"
_USE_IF = "a matcher sees only the tool's name; test a command or a path with `if`, and other arguments in the script"


@rule("error")
def dead_matcher(group: Group) -> Iterator[Problem]:
    """A matcher that no value of its event can match.

    A matcher of letters, digits, `_`, `-`, spaces, commas and bars is a list of exact, case-sensitive names. Anything
    else is a JavaScript regular expression. It is compared with one value, such as the tool's name, and never with
    arguments or paths. A misspelt branch beside live ones is a warning.

    On FileChanged the matcher is also the list of files to watch. So `*`, a pattern or no matcher works only for the
    files that some hook adds with `watchPaths`.

    Bad (group on PreToolUse):
        {"matcher": "Bash(git push *)", "hooks": [{"type": "command", "command": "date"}]}
    Good:
        {"matcher": "Bash", "hooks": [{"type": "command", "if": "Bash(git push *)", "command": "date"}]}
    """
    if group.hooks and not _is_about_files(group):
        yield from _dead_branches(group)


@also(dead_matcher)
def _of_watched_files(survey: Survey) -> Iterator[Problem]:
    groups = (group for contents in survey.project.contents for group in contents.groups if group.hooks)
    able = (study for study in survey.studies if _WATCH_PATHS in study.hook.event.fields)
    watching = list(filter(_is_about_files, groups))
    if watching and not any(study.ask(_may_add_watched_files) for study in able):
        for group in watching:
            problems = _watches_nothing(group) if group.matcher.kind == "all" else _dead_branches(group)
            yield from (problem._replace(hook=group.hooks[0]) for problem in problems)


def _is_about_files(group: Group) -> bool:
    return group.event.matcher.get("domain") == "file"


def _may_add_watched_files(analysis: Analysis) -> bool:
    outputs = [outcome.stdout for outcome in analysis.outcomes]
    is_unsure = not analysis.is_complete or any(output.may_hold_reply for output in outputs)
    return is_unsure or any(reply.get(_WATCH_PATHS) for output in outputs for reply in output.replies)


def _watches_nothing(group: Group) -> Iterator[Problem]:
    """Such a group still fires for the files that the other groups name."""
    others = (hook.group for hook in group.hooks[0].siblings if hook.event is group.event)
    if all(other.matcher.kind == "all" for other in others):
        span = group.matcher_source.whole if group.matcher.text else group.hooks[0].span
        message = f"{group.event.name} watches only the files that a matcher names, so these hooks never run"
        yield Problem(span, message, "list the names in the matcher, joined by `|`", level="warning")


def _dead_branches(group: Group) -> Iterator[Problem]:
    matcher, domain = group.matcher, group.event.matcher.get("domain")
    if matcher.kind == "invalid" and group.event.has_tool:
        yield from _permission_rule(group)
    if not domain or matcher.kind not in ("list", "regex"):
        return
    source = group.matcher_source
    if (
        matcher.kind == "regex"
        and matcher.matches_everything
        and re.search(r"\w\w", matcher.text)
        and re.search(r"\|\||^\||\|$", matcher.text)
    ):
        cure = "remove the stray `|`" if "==" not in matcher.text else "write the names alone, joined by one `|`"
        yield Problem(
            source.whole, "an empty branch makes this regular expression match everything", cure, level="warning"
        )
        return
    yield from _bare_agents(group)
    flaws = [(branch, _flaw(group, branch)) for branch in matcher.branches[:300]]
    dead = [(branch, flaw) for branch, flaw in flaws if flaw]
    if len(dead) == len(flaws):
        flaw = next((flaw for _, flaw in dead if flaw.twins), dead[0][1] if dead else Flaw("it is blank", "remove it"))
        spellings = [each.twins[0] for _, each in dead if each.twins]
        repair = replace(source.whole, "|".join(spellings)) if dead and len(spellings) == len(dead) else None
        is_open = domain in ("open", "agent", "command", "server") and flaw.is_unsure
        yield Problem(
            source.whole,
            f"this matcher never matches, so its hooks never run: {flaw.what}",
            f"write {code('|'.join(spellings), 200)}" if repair and len(dead) > 1 else flaw.cure,
            repair,
            "note" if is_open or _is_left_over(group) else None,
        )
        return
    for branch, flaw in dead:
        is_covered = all(matcher.matches(name) for twin in flaw.twins[:1] for name in twin.split("|"))
        if (flaw.twins and not is_covered) or flaw.cure == _USE_IF:
            span = Span(source, branch.start, branch.start + len(branch.text))
            repair = replace(span, flaw.twins[0]) if flaw.twins else None
            yield Problem(span, f"this part of the matcher never matches: {flaw.what}", flaw.cure, repair, "warning")


def _names_own_agent(group: Group, branch: Branch) -> bool:
    project = group.project
    is_own = project.is_plugin and group.event.matcher["domain"] == "agent" and branch.text in project.agents
    return is_own and not group.matcher.matches(f"{project.name}:{branch.text}")


def _bare_agents(group: Group) -> Iterator[Problem]:
    """The bare name still matches a copy of the agent in the user's project, so the cure keeps it."""
    branches, plugin = group.matcher.branches, group.project.name
    if bare := [branch.text for branch in branches if _names_own_agent(group, branch)]:
        names = (respelling(branch.text, group.event.matcher.get("values", ())) or branch.text for branch in branches)
        span, right = group.matcher_source.whole, f"^({plugin}:)?({'|'.join(names)})$"
        message = f"this matcher misses the plugin's own agent, whose type is {code(f'{plugin}:{bare[0]}')}"
        yield Problem(span, message, f"write {code(right, 200)}", replace(span, right), "warning")


def _permission_rule(group: Group) -> Iterator[Problem]:
    """Escaping it, which is all that `invalid-matcher-regex` asks for, would leave it dead."""
    span, found = group.matcher_source.whole, re.fullmatch(r"(\w+)\(([^()]*)\)", group.matcher.text)
    if found and is_tool(found[1], group.project):
        repair = replace(span, found[1]) if found[2] == "*" else None
        cure = f"write {code(found[1])}" if repair else _USE_IF
        yield Problem(span, "this is a permission rule, which a matcher cannot be", cure, repair)


def _is_left_over(group: Group) -> bool:
    """The group is for a tool that is gone, and its successor's group has the same hooks."""
    successor = group.event.bundle.tool_table["removed"].get(group.matcher.text)
    running = _commands_for(group.hooks[0].siblings[0], group.event, successor) if successor else ()
    return all(hook.summary in running for hook in group.hooks)


@lru_cache(4)
def _commands_for(first: Hook, event: Event, tool: str) -> set[str]:
    return {hook.summary for hook in first.siblings if hook.event is event and hook.group.matcher.matches(tool)}


def _flaw(group: Group, branch: Branch) -> Flaw | None:
    facts, text = group.event.matcher, branch.text
    if facts["domain"] == "tool" and "values" not in facts:
        return _tool_flaw(group, branch)
    if facts["domain"] == "file":
        is_literal = not re.search(r"[*?\\^$(){}[\]]|, ?\S|/", text)
        return None if is_literal else Flaw("only literal file names are watched", "list the names, joined by `|`")
    if _names_own_agent(group, branch):
        return None
    known = _known_values(group)
    alone = group.matcher.branch_matcher(branch)
    if any(map(alone.matches, known)):
        return None
    if facts["domain"] == "model":
        if alone.kind != "list" or facts["prefix"] in text or text.lower() not in facts["aliases"]:
            return None
        pattern = f"{facts['prefix']}.*{text.lower()}"
        return Flaw("it is compared with the model's full id, not an alias", f"write `{pattern}`", (pattern,))
    if facts["domain"] == "command" and text.startswith("/"):
        return Flaw("a command's name has no slash", "remove the slash", (text[1:],))
    is_closed = facts["domain"] in ("values", "tool")
    slip = respelling(text, known) or (nearest(text, known, 0.8) if is_closed or facts["domain"] == "open" else None)
    if slip:
        return Flaw(
            f"{group.event.name} never has the {facts['field']} {code(text)}", f"did you mean {code(slip)}?", (slip,)
        )
    if is_closed or (facts["domain"] == "open" and alone.kind == "list"):
        what = f"in client {group.event.bundle.version}, {group.event.name} never has the {facts['field']} {code(text)}"
        owner = next(
            (
                each.name
                for each in group.event.bundle.events.values()
                if text in each.matcher.get("values", ())
                and each.facts["fires"] == group.event.facts["fires"] == "session"
            ),
            None,
        )
        return Flaw(
            what,
            f"use {series(map(code, known), 'or')}" + f", or move the hooks to {owner}" * bool(owner),
            is_unsure=True,
        )
    if facts["domain"] == "agent" and is_tool(text, group.project) and text not in known:
        return Flaw("it is compared with the agent's type, not a tool", "name an agent, or remove the matcher")
    return None


def _known_values(group: Group) -> list[str]:
    project, facts = group.project, group.event.matcher
    values = list(facts.get("values", ()))
    if facts["domain"] == "agent":
        values += (f"{project.name}:{name}" if project.is_plugin else name for name in project.agents)
    return values


def _tool_flaw(group: Group, branch: Branch) -> Flaw | None:
    project, text = group.project, branch.text
    alone = group.matcher.branch_matcher(branch)
    if matched_tools(alone, project.bundle) or any(map(alone.matches, project.options.extra_tools)):
        return None
    if "mcp_" in text.lower() or "__" in text:
        return _mcp_flaw(group, text, alone.kind == "list")
    words = [word for word in re.split(r"[\s;,{}/]+", text) if word]
    if words and words != [text] and all(matched_tools(parse_matcher(word), project.bundle) for word in words):
        joined = "|".join(words)
        return Flaw("spaces and other separators count as part of a name", f"write {code(joined)}", (joined,))
    if re.fullmatch(r"[a-z][\w-]*\$", text) and not respelling(text[:-1], project.bundle.tools):
        return None  # it may be the end of an MCP tool's name
    if re.fullmatch(r"\^?[\w-]+\$?", text):
        return unknown_tool(text.strip("^$"), project)
    goes_on = re.match(r"\^?(\w+)\.[*+].*\w", text)  # from a tool's name into its arguments
    if re.search(r"[A-Z]\w{1,80} ?[(:]|\\\.|\.\w+\$?$|==|/|\s|^!", text) or (goes_on and is_tool(goes_on[1], project)):
        return Flaw("no tool has such a name", _USE_IF)
    lowered = [tool for tool in project.bundle.tools if alone.matches(tool.lower())]
    if 0 < len(lowered) < 5 and not text.startswith(".*"):
        return Flaw("names are case-sensitive", f"write {code('|'.join(lowered))}", ("|".join(lowered),))
    if re.match(r"[\^(]*(?:\\A)?[A-Z{]", text):  # anything else may be meant for part of an MCP tool's name
        return unknown_tool(text, project)._replace(twins=(), is_unsure=True)
    return None


def _mcp_flaw(group: Group, text: str, is_name: bool) -> Flaw | None:
    project = group.project
    server = re.match(r"\^?mcp__([\w-]+?)(?:__|$)", text)
    own = [re.sub(r"[^\w-]", "_", name) for name in project.mcp_servers] if project.is_plugin else []
    if server and server[1] in own and f"plugin_{project.name}_" not in group.matcher.text:
        scoped = text.replace("mcp__", f"mcp__plugin_{project.name}_", 1) + "__.*" * (text == f"mcp__{server[1]}")
        return Flaw("the tools of a plugin's own server carry the plugin's name", f"write {code(scoped)}", (scoped,))
    if is_name and not re.fullmatch(MCP_TOOL, text):
        if not server:
            return Flaw(f"there is no tool {code(text)}", "MCP tools are named `mcp__SERVER__TOOL`")
        pattern = f"mcp__{server[1]}__.*"
        twins = (pattern,) if "," not in group.matcher.text and " " not in group.matcher.text else ()
        return Flaw("a plain name is compared whole, and this one names only a server", f"write {code(pattern)}", twins)
    if "__*__" in text:
        return Flaw("`*` repeats the character before it", "write `.*`", (text.replace("__*__", "__.*__"),))
    return Flaw("no tool's name has a space", "remove the space", (text.strip(),)) if text != text.strip() else None


@rule("error")
def invalid_matcher_regex(group: Group) -> Iterator[Problem]:
    """A matcher that is not a JavaScript regular expression.

    The client notes it in the debug log only, and the hooks never run. File globs and Python's `(?i)` are the usual
    causes.

    Bad (group on PostToolUse):
        {"matcher": "*.py", "hooks": [{"type": "command", "command": "date"}]}
    Good:
        {"matcher": "Edit", "hooks": [{"type": "command", "if": "Edit(*.py)", "command": "date"}]}
    """
    matcher, domain = group.matcher, group.event.matcher.get("domain")
    if matcher.kind != "invalid" or not domain or not group.hooks:
        return
    span, text = group.matcher_source.whole, matcher.text
    cure, repair = "escape or balance the special characters", None
    if text.startswith("(?i)"):
        names = [respelling(word, group.event.bundle.tools) for word in text[4:].split("|")]
        right = "|".join(filter(None, names)) if all(names) and group.event.has_tool else f"(?i:{text[4:]})"
        cure, repair = f"write {code(right)}", replace(span, right)
    elif "(?P<" in text:
        cure, repair = "write a named group as `(?<name>...)`", replace(span, text.replace("(?P<", "(?<"))
    elif "*" in text:
        cure = (
            _USE_IF if group.event.has_tool and re.search(r"[.(/]", text) else "a matcher is no glob: any text is `.*`"
        )
        cure = "write the tool's name alone" if re.fullmatch(r"\w+\(\*\)", text) else cure
        cure = "list literal file names, joined by `|`" if domain == "file" else cure
    yield Problem(span, f"this is not a regular expression ({matcher.problem}), so its hooks never run", cure, repair)


@rule("warning")
def ignored_matcher(group: Group) -> Iterator[Problem]:
    """A specific matcher on an event that takes none.

    The hooks run every time. To react to some prompts only, test the prompt in the script.

    Bad (group on UserPromptSubmit):
        {"matcher": "deploy", "hooks": [{"type": "command", "command": "echo 'See the checklist.'"}]}
    Good:
        {"hooks": [{"type": "command", "command": "if grep -q deploy; then echo 'See the checklist.'; fi"}]}
    """
    if (
        not group.event.matcher
        and group.hooks
        and not group.matcher.matches_everything
        and group.matcher.text.strip("*")
    ):
        message = f"{group.event.name} ignores matchers: these hooks run every time"
        is_label = group.matcher.text.lower() in (group.event.name.lower(), "always", "all")
        yield Problem(
            group.matcher_source.whole,
            message,
            "to react to tools, use PreToolUse or PostToolUse; to run every time, remove it"
            if matched_tools(group.matcher, group.event.bundle)
            else "remove it, and test the input in the script",
            level="note" if is_label else None,
        )
