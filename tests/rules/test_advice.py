"""A finding points at the line to edit, claims no more than is known, and gives advice that mends the fault."""

import json

import pytest

from tests.projects import SETTINGS, group

COMMAND = "command=$(jq -r .tool_input.command)\n"
MANIFEST = ".claude-plugin/plugin.json"


def only(project, rule):
    [finding] = [each for each in project.findings() if each.rule == rule]
    return finding


@pytest.mark.parametrize("name, event", [("notification", "Notification"), ("directory", "EVENT")])
def test_a_text_under_an_unknown_event_needs_more_than_a_new_name(project, name, event):
    project.write({SETTINGS: json.dumps({"hooks": {name: "echo done"}})})
    assert project.rules() == ["unknown-event"]
    assert f'{{"{event}": [{{"hooks"' in only(project, "unknown-event").help


def test_a_failure_with_nothing_on_stderr_also_needs_a_reason(project):
    text = COMMAND + "if [[ $command == *publish* ]]; then {} exit 1; fi\n"
    assert only(project.script(text.format("echo Use CI >&2;")), "exit-1-does-not-block").help == "use exit 2"
    silent = project.script(text.format('echo Use CI >> "$HOME/log";'))
    assert only(silent, "exit-1-does-not-block").help == "use exit 2, and print the reason to stderr"


def test_a_plugins_bare_agent_name_is_kept_beside_the_full_one(project):
    hooks = {"hooks": {"SubagentStop": [group("date", matcher="critic|Plan")]}}
    agent = "---\nname: critic\ndescription: Reviews\n---\n"
    project.write({MANIFEST: '{"name": "kit"}', "hooks/hooks.json": json.dumps(hooks), "agents/critic.md": agent})
    finding = only(project, "dead-matcher")
    assert (finding.severity, finding.help) == ("warning", "write `^(kit:)?(critic|Plan)$`")
    project.write({"hooks/hooks.json": json.dumps(hooks).replace("critic|Plan", "^(kit:)?(critic|Plan)$")})
    assert project.rules() == []


def test_no_field_has_the_status_of_a_command(project):
    project.script('[ "$CLAUDE_TOOL_EXIT_CODE" = 0 ] || echo failed >> "$HOME/log"\n', event="PostToolUse")
    assert only(project, "unknown-env-var").help == "a failed call fires PostToolUseFailure instead"


def test_a_line_that_every_run_prints_is_not_the_lost_reason(project):
    text = """import subprocess, sys
print("Checking the project")
def main():
    failed = [name for name in ("ruff", "mypy") if subprocess.run([name, "."], capture_output=True).returncode]
    print("=" * 9)
    if failed:
        print("Fix these:", failed)
        if "ruff" in failed:
            return 2
    return 0
if __name__ == "__main__":
    sys.exit(main())
"""
    assert only(project.script(text, ".py", event="PostToolUse"), "block-reason-on-stdout").line == 7


@pytest.mark.parametrize("start, is_reported", [("/d/code/shop", False), ("/srv/shop", True)])
def test_a_path_on_a_windows_drive_needs_no_execute_bit(project, start, is_reported):
    project.write({".claude/hooks/note.sh": "#!/bin/sh\ndate\n"}).hook(f"{start}/.claude/hooks/note.sh")
    project.executables.clear()
    (project.root / ".claude/hooks/note.sh").chmod(0o644)
    assert ("script-not-executable" in project.commit().rules()) is is_reported


def test_a_loop_that_a_plugins_own_data_switches_on_is_a_note(project):
    command = '[ -f "$CLAUDE_PLUGIN_DATA/running" ] || exit 0; echo Go on >&2; exit 2'
    project.write({MANIFEST: '{"name": "kit"}', "hooks/hooks.json": json.dumps({"hooks": {"Stop": [group(command)]}})})
    assert only(project, "missing-stop-guard").severity == "note"
