import json

import pytest

from tests.lsp_client import Editor
from tests.projects import SETTINGS


@pytest.fixture
def editor(project):
    project.write({SETTINGS: "{}", ".mcp.json": '{"mcpServers": {"prod.db": {}}}'})
    project.write({"package.json": '{"scripts": {"lint": "a"}}', ".claude/skills/ship/SKILL.md": "Ship it."})
    started = Editor(project.root)
    yield started
    assert started.close() == 0


def completions(editor, typed):
    editor.open(SETTINGS, typed)
    return {item["label"]: item for item in editor.at("completion", SETTINGS, 0, len(typed))}


def test_rules_are_completed_from_the_project_and_replace_the_whole_string(editor):
    typed = '{"permissions": {"allow": ["Read", "Bash(npm r'
    items = completions(editor, typed)
    assert {"WebSearch", "mcp__prod_db", "Skill(ship)", "Agent(Explore)"} <= items.keys()
    assert items["Bash(npm run lint *)"]["textEdit"]["range"]["start"]["character"] == typed.index("Bash")


def test_ask_gets_the_form_that_asks(editor):
    items = completions(editor, '{"permissions": {"ask": [')
    assert items["Skill(skill:ship)"]["textEdit"]["newText"] == '"Skill(skill:ship)"'
    assert "Skill(ship)" not in items


@pytest.mark.parametrize(
    ("typed", "label"), [('{"permissions": {"', "deny"), ('{"permissions": {"defaultMode": "', "acceptEdits")]
)
def test_nested_settings_are_completed(editor, typed, label):
    assert label in completions(editor, typed)


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("Bash(git push:*)", ["Runs with no prompt", "`git push` alone", "`Bash(git *)` beats it"]),
        ("Read(/secrets/**)", ["Refuses", "the project's root", "not a script"]),
        ("Write(docs/**)", ["Has no effect", "never checked"]),
        ("Bash(dd if=:*)", ["needs a space"]),
    ],
)
def test_hover_explains_a_rule(editor, rule, words):
    denied = ["Bash(git *)", "Read(/secrets/**)", "Write(docs/**)", "Bash(dd if=:*)"]
    text = json.dumps({"permissions": {"allow": ["Bash(git push:*)"], "deny": denied}})
    editor.open(SETTINGS, text)
    shown = editor.at("hover", SETTINGS, 0, text.index(rule) + 8)["contents"]["value"]
    assert [each for each in words if each not in shown] == []
