"""No text of a file outside the project gets into the output."""

import json
import os

import pytest

from hooklint.engine.baseline import DEFAULT_NAME as BASELINE
from tests.projects import HOOKS, WEAK_GUARD, Project, settings


def test_nothing_outside_the_project_is_printed(project):
    outside = Project(project.root.parent / "outside")
    outside.write(
        {
            "a.sh": WEAK_GUARD.replace("exit 1", "exit 1 # private"),
            "b.json": "private {",
            "c.md": "---\nhooks:\n  private: [1]\n---\n",
        }
    )
    project.hook(f"bash {outside.root}/a.sh", 'bash "$CLAUDE_PROJECT_DIR/../outside/a.sh"', f"bash {HOOKS}/link.sh")
    project.write({".claude/hooks/x": "", ".claude/agents/x": ""})
    for target, link in (("a.sh", "hooks/link.sh"), ("b.json", "settings.local.json"), ("c.md", "agents/a.md")):
        os.symlink(outside.root / target, f".claude/{link}")
    for arguments in (["check", "-v"], ["check", "--format", "sarif"], ["check", "--diff", "--unsafe-fixes"], ["list"]):
        assert "private" not in project.cli(*arguments).stdout


@pytest.mark.parametrize(
    ("link", "text"),
    [
        ("package.json", '{"scripts": {"x": "bash ./private.sh"}}'),
        (".claude/settings.local.json", settings("./private.sh")),
        (".claude/settings.local.json", settings({"type": "private"}, matcher="private")),
        (".claude/settings.local.json", settings(f"bash {HOOKS}/start.sh private")),
        (".claude/settings.local.json", '{"env": {"FOLDER": "private"}}'),
        (".claude/agents/a.md", "---\nhooks: *private\n---\n"),
        (".claude/agents/a.md", "---\nname: private\nhooks: {Stop: [{hooks: [{type: command, command: id}]}]}\n---\n"),
        (BASELINE, '{"version": 1, "findings": [{"path": "", "rule": "", "fingerprint": "", "count": "private"}]}'),
    ],
    ids=range(8),
)
def test_no_word_comes_from_a_linked_file_outside(project, link, text):
    outside = Project(project.root.parent / "outside").write({"file": text})
    project.hook("npm run x", "$FOLDER/a.sh")
    project.write({".claude/agents/x": "", ".claude/hooks/start.sh": 'bash "$CLAUDE_PROJECT_DIR/$1"\n'})
    os.symlink(outside.root / "file", link)
    for arguments in ("check -v", "list", "list --format json", "list PreToolUse --tool Bash"):
        done = project.cli(*arguments.split())
        assert "private" not in done.stdout + done.stderr


def test_a_claude_folder_that_links_upwards_opens_nothing(project):
    above = Project(project.root.parent).write({"a.sh": WEAK_GUARD.replace("exit 1", "exit 1 # private")})
    above.write({"settings.json": settings('bash "$CLAUDE_PROJECT_DIR"/.claude/a.sh')})
    os.symlink("..", ".claude")
    assert "private" not in project.cli("check", "-v").stdout


@pytest.mark.parametrize("pattern", ["link/*", "../notes"])
def test_the_option_user_settings_opens_nothing(project, pattern):
    Project(project.root.parent).write({"notes": "private", "other/notes": "private"})
    os.symlink("../other", "link")
    project.write({"hooklint.toml": f'user-settings = ["{pattern}"]'})
    assert project.findings() == []


@pytest.mark.parametrize("text", ['{"private": 1, // private\n}', settings(f"bash {HOOKS}/a.sh private")])
def test_a_linked_claude_folder_is_checked_but_not_shown(project, text):
    script = WEAK_GUARD.replace("exit 1", "exit 1 # private")
    outside = Project(project.root.parent / "outside").write({"settings.json": text, "hooks/a.sh": script})
    os.symlink(outside.root, ".claude")
    assert project.cli("check").returncode == 1
    for arguments in ("check -v", "check --format sarif", "check --diff --unsafe-fixes", "list --format json"):
        assert "private" not in project.cli(*arguments.split()).stdout


@pytest.mark.parametrize("link", ["plugin", ".claude/skills/a"])
def test_a_linked_plugin_is_not_shown(project, link):
    outside = Project(project.root.parent / "outside")
    outside.write({".claude-plugin/plugin.json": '{"name": "private"}', "hooks/hooks.json": settings("./private.sh")})
    listing = '{"name": "m", "plugins": [{"name": "a", "source": "./plugin"}]}'
    project.write({".claude-plugin/marketplace.json": listing, ".claude/skills/x": ""})
    os.symlink(outside.root, link)
    for arguments in ("check -v", "list", "list --format json"):
        assert "private" not in project.cli(*arguments.split()).stdout


def test_linked_options_are_not_shown(project):
    text = 'suppress = [{rule = "dead-matcher", file = "x", reason = "private"}]'
    os.symlink(Project(project.root.parent / "outside").write({"a": text}).root / "a", "hooklint.toml")
    output = project.hook("true").cli("check").stdout
    assert "unused-suppression" in output
    assert "private" not in output


@pytest.mark.parametrize("name", ["./../outside.json", "./..\\outside.json"])
def test_a_manifest_opens_nothing_outside(project, name):
    text = settings("./private.sh", matcher="bash")
    outside = Project(project.root.parent).write({"outside.json": text})
    project.write({".claude-plugin/plugin.json": json.dumps({"name": "a", "hooks": name})})
    assert "private" not in project.cli("check", "-v", "--fix", "--unsafe-fixes").stdout
    assert outside.read("outside.json") == text
