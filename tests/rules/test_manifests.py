"""Wrong shapes in manifests and tables of events, and what the client loses by them."""

import json

import pytest

from tests.projects import SETTINGS, group, handler, settings

FAILS = "the whole plugin fails to load"


@pytest.mark.parametrize(
    ("hooks", "cost"),
    [
        (True, FAILS),
        ([[]], FAILS),
        ("./hooks/", FAILS),
        ("./hooks/tell.sh", FAILS),
        ([{"matcher": "Bash", "hooks": [handler("date")]}], FAILS),
        ([{"event": "Stop", "script": "hooks/tell.sh"}], "the client drops this handler"),
        ([handler("date")], "the client drops this handler"),
        ([{"name": "tell", "path": "./hooks/tell.sh"}], "the client drops this handler"),
    ],
)
def test_one_mistake_is_one_finding(project, hooks, cost):
    manifest = json.dumps({"name": "tell", "hooks": hooks})
    project.write({".claude-plugin/plugin.json": manifest, "hooks/tell.sh": "date\n"})
    found = [(each.rule, each.message.rpartition(": ")[2]) for each in project.findings()]
    assert found == [("invalid-structure", cost)]


@pytest.mark.parametrize(
    ("fields", "is_refused"),
    [
        ({"agents": "./agents/"}, True),
        ({"agents": ["./agents/tell.md"]}, False),
        ({"skills": ["skills"]}, True),
        ({"skills": "."}, False),
        ({"commands": "../commands"}, True),
        ({"commands": {"tell": {"source": "./tell.md"}}}, False),
        ({"mcpServers": ".mcp.json"}, True),
        ({"mcpServers": {"tell": {"command": "date"}}}, False),
        ({"version": 1}, True),
        ({"components": {"hooks": ["Stop"]}}, True),
        ({"metadata": {"hooks": ["Stop"]}}, False),
    ],
)
def test_another_part_of_the_manifest(project, fields, is_refused):
    manifest = json.dumps({"name": "tell", **fields})
    project.write({".claude-plugin/plugin.json": manifest, "hooks/hooks.json": settings("date", event="Stop")})
    assert [each.message.rpartition(": ")[2] for each in project.findings()] == [FAILS] * is_refused


@pytest.mark.parametrize(
    ("data", "rules"),
    [
        ({"oldHooks": [group("date")]}, ["invalid-structure"]),
        ({"oldHooks": [{"matcher": "Bash", "hooks": []}]}, []),
        ({"notes": {"a": {"b": {"c": group("date")}}}}, []),
        ({"hooks": {"enabled": True}}, []),
        ({"hooks": {"enabled": False}}, ["unknown-event"]),
        ({"hooks": {"preToolUse": group("date")}}, ["unknown-event"]),
        ({"hooks": {"matcher": "Bash", "preToolUse": [group("date")]}}, ["unknown-event"] * 2),
    ],
)
def test_a_group_out_of_place(project, data, rules):
    assert project.write({SETTINGS: json.dumps(data)}).failing() == rules
