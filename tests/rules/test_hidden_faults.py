"""A fault behind another is reported at once, so that mending the first uncovers nothing."""

import json

import pytest

from tests.projects import HOOKS, SETTINGS, WEAK_GUARD, handler

COMMAND = f"{HOOKS}/guard.sh"


@pytest.mark.parametrize(
    "hooks",
    [
        {"PreToolUse": COMMAND},
        {"PreToolUse": [COMMAND]},
        {"PreToolUse": {"Bash": COMMAND}},
        {"PreToolUse": handler(COMMAND)},
        {"PreToolUse": {"matcher": "Bash", "hooks": [handler(COMMAND)]}},
        {"PreToolUse": [{"matcher": "Bash", "hooks": [COMMAND]}]},
        {"PreToolUse": [{"matcher": "Bash", "hooks": handler(COMMAND)}]},
        [handler(COMMAND, event="PreToolUse")],
        [{"event": "PreToolUse", "hooks": [handler(COMMAND)]}],
    ],
)
def test_a_script_behind_a_wrong_structure(project, hooks):
    project.write({SETTINGS: json.dumps({"hooks": hooks}), ".claude/hooks/guard.sh": WEAK_GUARD})
    assert project.rules() == ["exit-1-does-not-block", "invalid-structure"]
    assert project.json("run", "PreToolUse", "--tool", "Bash")["hooks"][0]["ran"] is False


def test_a_bare_command_is_fixed_in_place(project):
    project.write({SETTINGS: '{"hooks": {"Stop": "$CLAUDE_PROJECT_DIR/a.sh"}}', "a.sh": "#!/bin/sh\n"})
    project.cli("check", "--fix")
    assert json.loads(project.read(SETTINGS)) == {"hooks": {"Stop": '"$CLAUDE_PROJECT_DIR"/a.sh'}}


def test_a_remark_under_an_event_is_no_command(project):
    assert project.write({SETTINGS: json.dumps({"hooks": {"Stop": ["don't (yet"]}})}).rules() == ["invalid-structure"]


def test_an_invented_event_in_a_list_of_records(project):
    project.write({SETTINGS: json.dumps({"hooks": [handler("date", event="BeforeCommand")]})})
    structure, event = project.findings()
    assert (structure.rule, event.rule) == ("invalid-structure", "unknown-event")
    assert "`BeforeCommand`" in event.message


@pytest.mark.parametrize(
    ("text", "event", "cause"),
    [
        ('tool="$1"\nif [ "$tool" = Bash ]; then echo Blocked >&2; exit 1; fi', "PreToolUse", "input-not-in-arguments"),
        ('if [ "$(jq -r .tool_name)" = Edit ]; then echo Blocked >&2; exit 1; fi', "Stop", "unknown-input-field"),
        ("""[ -f plan.md ] || { echo '{"outcome": "block"}'; exit 1; }""", "Stop", "unknown-output-field"),
    ],
)
def test_exit_1_behind_another_fault(project, text, event, cause):
    assert sorted(project.script(text + "\n", event=event).failing()) == ["exit-1-does-not-block", cause]


def test_a_placeholder_behind_an_invented_event(project):
    project.write({SETTINGS: json.dumps({"hooks": {"preEditHook": {"command": "fmt", "args": ["${file}"]}}})})
    assert project.rules() == ["unknown-event", "unexpanded-variable"]


def test_a_search_of_the_whole_input_judges_it(project):
    text = """import json, sys
if "verdict: pass" not in json.dumps(json.load(sys.stdin)).lower():
    print("The verifier gave no verdict", file=sys.stderr)
    sys.exit(1)
"""
    assert project.script(text, ".py", event="SubagentStop").failing() == ["exit-1-does-not-block"]


@pytest.mark.parametrize(("name", "is_reported"), [('"hookEventName": "PostToolUse", ', True), ("", False)])
def test_a_reply_that_names_the_event_is_checked_behind_another_fault(project, name, is_reported):
    text = f"""[ "$(jq -r .tool_result.code)" = 0 ] || exit 0\necho '{{{name}"additionalContext": "Commit"}}'\n"""
    assert ("misplaced-output-field" in project.script(text, event="PostToolUse").rules()) == is_reported
