"""A Stop hook that can repeat is a warning, unless its structure shows that it is meant to."""

import pytest

BLOCK = '{ echo "Go on" >&2; exit 2; }'
STATE = '"$CLAUDE_PROJECT_DIR/.claude/loop.md"'
CONTEXT = """echo '{"hookSpecificOutput": {"hookEventName": "Stop", "additionalContext": "Go on"}}'"""
SEEN = 'input=$(cat)\nif [ "$(jq -r .stop_hook_active <<<"$input")" = true ]; then\n'


def levels(project, text, suffix=".sh"):
    findings = project.script(text + "\n", suffix, event="Stop").findings()
    return [(each.severity, bool(each.fix)) for each in findings if each.rule == "missing-stop-guard"]


@pytest.mark.parametrize(
    "text",
    [
        f"[ -f {STATE} ] || exit 0\n{BLOCK}",
        f"grep -q 'active: true' {STATE} && {BLOCK}\nexit 0",
        f'{SEEN}  jq -r .last_assistant_message <<<"$input" | grep -q INCOMPLETE || {BLOCK}\nfi\nexit 0',
    ],
)
def test_a_loop_that_is_switched_on_or_insists_is_a_note_without_a_fix(project, text):
    assert levels(project, text) == [("note", False)]


@pytest.mark.parametrize(
    "text",
    [
        f"[ -f {STATE} ] && exit 0\n{BLOCK}",
        f"[ -f {STATE} ] || exit 0\nnpm test >&2 || exit 2",
        f"[ -f {STATE} ] || exit 0\n{CONTEXT}",
        f'[ -f "$CLAUDE_PROJECT_DIR/.claude/settings.json" ] || exit 0\n{BLOCK}',
        f"[ -f {STATE} ] && {BLOCK}\nnpm test >&2 || exit 2",
        f"{SEEN}  {BLOCK}\nfi",
    ],
)
def test_a_loop_in_ordinary_conditions_is_a_warning(project, text):
    assert [level for level, _ in levels(project, text)] == ["warning"]


def test_a_state_file_under_the_inputs_folder(project):
    text = """import json, os, sys
path = os.path.join(json.load(sys.stdin)["cwd"], "state", "loop.json")
if os.path.exists(path) and json.load(open(path))["active"]:
    print(json.dumps({"decision": "block", "reason": "Go on"}))"""
    assert levels(project, text, ".py") == [("note", False)]
    project.write({"state/loop.json": '{"active": true}'})
    assert levels(project, text, ".py") == [("warning", False)]


def test_a_state_file_that_the_hook_keeps_up_switches_the_loop_on(project):
    text = """import json, os
path = os.environ["CLAUDE_PROJECT_DIR"] + "/mission.json"
if os.path.exists(path):
    state = json.load(open(path))
    if state["phase"] == "done":
        json.dump({"phase": "idle"}, open(path, "w"))
    elif state["busy"]:
        print(json.dumps({"decision": "block", "reason": "Go on"}))"""
    assert levels(project.write({"mission.json": '{"phase": "idle"}'}), text, ".py") == [("note", False)]


@pytest.mark.parametrize(
    ("test", "log", "is_reported"), [("-z", "notes.md", False), ("-z", "hook.log", True), ("-n", "notes.md", True)]
)
def test_a_hook_that_waits_for_a_change_and_makes_one(project, test, log, is_reported):
    text = f"""if [ {test} "$(git status --porcelain)" ]; then
  date >>"$CLAUDE_PROJECT_DIR/{log}"; echo "Not done yet" >&2; exit 2
fi
"""
    project.write({".gitignore": "*.log\n"}).script(text, event="Stop").commit()
    assert ("missing-stop-guard" in project.failing()) == is_reported


@pytest.mark.parametrize(("name", "is_reported"), [("gate-$id.env", False), ("settings.env", True)])
def test_a_counter_in_a_sourced_file_of_the_session(project, name, is_reported):
    text = f"""id=$(jq -r .session_id); tries=0
[ -f "/tmp/{name}" ] && . "/tmp/{name}"
[ "$tries" -ge 3 ] && exit 0
echo "tries=$((tries + 1))" >"${{TMPDIR:-/tmp}}/gate-$id.env"
make test >&2 || exit 2
"""
    assert ("missing-stop-guard" in project.script(text, event="Stop").failing()) == is_reported


@pytest.mark.parametrize(("field", "is_reported"), [("count", False), ("runs", True)])
def test_a_counter_that_is_laid_over_the_state(project, field, is_reported):
    text = f"""const fs = require("fs");
const state = JSON.parse(fs.readFileSync("/tmp/state.json", "utf8"));
if (state.count >= 3) process.exit(0);
state.last = Date.now();
fs.writeFileSync("/tmp/state.json", JSON.stringify({{ ...state, {field}: state.{field} + 1 }}));
console.log(JSON.stringify({{ decision: "block", reason: "Go on" }}));
"""
    assert ("missing-stop-guard" in project.script(text, ".js", event="Stop").rules()) == is_reported
