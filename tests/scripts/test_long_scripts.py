"""A long script gives what a short one does."""

import pytest

from tests.projects import HOOKS

NOTE = "a helper with a long description " * 6
PADDING = {".py": "pad = len('a')\n" * 400, ".js": "String('a');\n" * 400}


@pytest.fixture(params=[False, True], ids=["short", "long"])
def padding(request):
    return PADDING if request.param else dict.fromkeys(PADDING, "")


def test_a_helper_extends_the_search_path(project, padding):
    script = f"""import os, sys
{padding[".py"]}
def prepare():
    '{NOTE}'
    sys.path.insert(0, os.path.join(os.path.dirname(__file__), "lib"))
prepare()
import policy
"""
    assert project.write({".claude/hooks/lib/policy.py": ""}).script(script, ".py").rules() == []


def test_a_helper_changes_the_folder(project, padding):
    script = f"""import os, subprocess
{padding[".py"]}
def enter():
    '{NOTE}'
    os.chdir(os.environ["CLAUDE_PROJECT_DIR"])
enter()
subprocess.run(["bash", ".claude/hooks/other.sh"])
"""
    assert project.write({".claude/hooks/other.sh": "true\n"}).script(script, ".py").rules() == []


def test_a_helper_reads_the_subcommand(project, padding):
    script = f"""{padding[".js"]}
function action() {{
  // {NOTE}
  return process.argv[2];
}}
const name = action() === "start" ? "SessionStart" : "UserPromptSubmit";
console.log(JSON.stringify({{ hookSpecificOutput: {{ hookEventName: name, additionalContext: "Hello" }} }}));
"""
    project.write({".claude/hooks/hook.js": script}).hook(f"node {HOOKS}/hook.js start", event="SessionStart")
    assert project.rules() == []


def test_a_helper_answers_from_a_variable_of_the_client(project, padding):
    script = f"""{padding[".js"]}
function eventName() {{
  // {NOTE}
  return process.env.CLAUDE_PROJECT_DIR ? "SessionStart" : "sessionStart";
}}
const name = eventName() === "SessionStart" ? "SessionStart" : "other";
console.log(JSON.stringify({{ hookSpecificOutput: {{ hookEventName: name, additionalContext: "Hello" }} }}));
"""
    assert project.script(script, ".js", event="SessionStart").rules() == []


def test_a_helper_picks_by_the_event(project, padding):
    script = f"""{padding[".js"]}
function isStart(event) {{
  // {NOTE}
  return event.startsWith("Session");
}}
const input = JSON.parse(require("fs").readFileSync(0, "utf8"));
const name = isStart(input.hook_event_name) ? "SessionStart" : "UserPromptSubmit";
console.log(JSON.stringify({{ hookSpecificOutput: {{ hookEventName: name, additionalContext: "Hello" }} }}));
"""
    assert project.script(script, ".js", event="SessionStart").rules() == []


def test_a_helper_picks_by_the_subcommand(project, padding):
    script = f"""import json, sys
{padding[".py"]}
def is_start(action):
    '{NOTE}'
    return action in ("start", "begin")
name = "SessionStart" if is_start(sys.argv[1]) else "UserPromptSubmit"
print(json.dumps({{"hookSpecificOutput": {{"hookEventName": name, "additionalContext": "Hello"}}}}))
"""
    project.write({".claude/hooks/hook.py": script}).hook(f"python3 {HOOKS}/hook.py start", event="SessionStart")
    assert project.rules() == []


def test_a_helper_sets_a_variable_for_a_child(project, padding):
    script = f"""import json, os, subprocess, sys
{padding[".py"]}
def export(command):
    '{NOTE}'
    os.environ["TOOL_INPUT"] = command
export(json.load(sys.stdin)["tool_input"]["command"])
sys.exit(subprocess.run(["bash", os.environ["CLAUDE_PROJECT_DIR"] + "/guard.sh"]).returncode)
"""
    guard = 'if [ "$TOOL_INPUT" = reboot ]; then echo Blocked >&2; exit 2; fi\n'
    assert project.write({"guard.sh": guard}).script(script, ".py").rules() == []


def test_a_tree_of_calls_into_unknown_code_ends_in_a_gap_and_keeps_the_finding(project):
    levels = "".join(f"def f{n}(data):\n" + f"    f{n - 1}(data)\n" * 3 for n in range(1, 15))
    script = f"""import json, sys, claude_framework
def f0(data):
    claude_framework.note(data)
{levels}data = json.load(sys.stdin)
f14(data)
print(json.dumps({{"hookSpecificOutput": {{"permissionDecision": "deny"}}}}))
"""
    assert project.script(script, ".py").rules() == ["limit-exceeded", "invalid-output"]
