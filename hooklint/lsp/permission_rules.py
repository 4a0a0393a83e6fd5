"""Completion and hover inside the lists `allow`, `ask` and `deny`."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from hooklint.core.source import Span
from hooklint.lsp.cursor import Cursor
from hooklint.permissions.explanation import explain
from hooklint.permissions.names import definitions, server_in_rules, skills
from hooklint.permissions.policy import LISTS, Entry, ListName, policy_of
from hooklint.permissions.tools import tests_a_real_parameter
from hooklint.project.condition import parse_rule
from hooklint.project.document import Document
from hooklint.project.root import Root
from hooklint.rules.helpers.tool_rules import permission_flaw
from hooklint.rules.permissions.dead_commands import command_miss

_USUAL = {
    "allow": ["Bash(git commit *)", "Edit(/src/**)", "Read(~/notes/**)", "WebFetch(domain:example.com)"],
    "ask": ["Bash(git push *)", "Edit(/.github/**)"],
    "deny": ["Read(.env)", "Read(.env.*)", "Read(~/.ssh/**)", "Bash(sudo *)", "WebFetch(domain:example.com)"],
}


def list_at(cursor: Cursor, document: Document) -> ListName | None:
    is_in_a_list = document.is_settings and not cursor.in_value and cursor.keys[:-1] == ["permissions"]
    return next((kind for kind in LISTS if is_in_a_list and cursor.keys[-1] == kind), None)


def whole_string(cursor: Cursor) -> Cursor:
    """The cursor with all the text between its quotes as its word. The closing quote may be missing yet."""
    line, at = cursor.word.line, cursor.word.start
    for found in re.finditer(r'"((?:[^"\\]|\\.)*)"?', line.text) if cursor.is_quoted else ():
        inside = line.part(*found.span(1))
        if inside.start <= at <= inside.end:
            is_closed = found.end() > found.end(1)
            return cursor._replace(word=inside if is_closed else Span(inside.source, inside.start, cursor.word.end))
    return cursor


def rule_choices(kind: ListName, project: Root, document: Document) -> dict[str, str]:
    """Rules that may stand at the cursor, each with what it means."""
    texts = [*project.bundle.tools, *_USUAL[kind], *_own_rules(kind, project)]
    choices = {text: _described(kind, text, project, document) for text in texts if not _needs_escapes(text)}
    return {text: meaning for text, meaning in choices.items() if meaning}


def describe_rule(kind: ListName, cursor: Cursor, project: Root, document: Document) -> str:
    try:
        text = json.loads(f'"{cursor.word.text}"')
    except ValueError:
        return ""
    flaw = permission_flaw(text, kind, project)
    return f"**Has no effect:** {flaw.what}." if flaw else _described(kind, text, project, document)


def _needs_escapes(text: str) -> bool:
    return json.dumps(text, ensure_ascii=False) != f'"{text}"'


def _own_rules(kind: ListName, project: Root) -> Iterator[str]:
    """For the project's scripts, servers, agents and skills. `ask` takes the last two by parameter only."""
    scripts = project.read_data(f"{project.root}/package.json").get("scripts")
    yield from (f"Bash(npm run {name} *)" for name in (scripts if isinstance(scripts, dict) else ()))
    yield from (f"mcp__{server_in_rules(name)}" for name in project.mcp_servers)
    agent, skill = ("subagent_type:", "skill:") if kind == "ask" else ("", "")
    agents = [
        *project.bundle.permissions["tools"]["builtInAgents"],
        *(each.name for each in definitions(project, "agents")),
    ]
    yield from (f"Agent({agent}{name})" for name in agents)
    yield from (f"Skill({skill}{each.file_name})" for each in skills(project))


def _described(kind: ListName, text: str, project: Root, document: Document) -> str:
    rule = parse_rule(text, project.bundle)
    if rule is None or text.startswith(("//", "#", "_")):
        return ""
    entry = Entry(kind, text, rule._replace(tool=project.bundle.current_name(rule.tool)), document, 0)
    is_command = entry.rule.tool == "Bash" and not tests_a_real_parameter(entry.rule, project.bundle)
    miss = command_miss(entry.pattern, entry.is_guard, project) if is_command else None
    return explain(policy_of(project), entry) + (f"\n\nTake care: {miss.what}." if miss else "")
