"""Working scripts that also serve another event, another agent or the command line."""

import json

import pytest

from tests.projects import HOOKS, INTERPRETERS, SETTINGS, group
from tests.rules.test_false_alarms import ALLOW, READ_JS, READ_PY

PUBLISHES = READ_PY + 'import os, re\nif "publish" in event["tool_input"]["command"]:\n'
REFUSE = 'print("Blocked: use CI", file=sys.stderr)'


def on_events(project, text, suffix, *events):
    hooks = {event: [group(f"{INTERPRETERS[suffix]} {HOOKS}/hook{suffix}")] for event in events}
    return project.script(text, suffix).write({SETTINGS: json.dumps({"hooks": hooks})})


@pytest.mark.parametrize(
    "test",
    [
        'event.get("cursor_version") or event.get("conversation_id")',
        'any(key in event for key in ("cursor_version", "conversation_id"))',
        'os.environ.get("CURSOR") or os.environ.get("WINDSURF")',
        'isinstance(event.get("cursor_version"), str)',
        'event.get("sessionId")',
        '"toolName" in event',
        'event["hook_event_name"] == "preToolUse"',
    ],
)
def test_a_reply_for_another_agent(project, test):
    text = f"{PUBLISHES}    if {test}:\n        print(json.dumps({{'permission': 'deny'}}))\n"
    text += f"    else:\n        {REFUSE}\n        sys.exit(2)\n"
    assert project.script(text, ".py").failing() == []


@pytest.mark.parametrize(
    ("name", "events"),
    [
        (
            'typeof input.prompt === "string" ? "UserPromptSubmit" : "SessionStart"',
            ("UserPromptSubmit", "SessionStart"),
        ),
        ('input.tool_response || input.tool_output ? "PostToolUse" : "PreToolUse"', ("PostToolUse", "PreToolUse")),
    ],
)
def test_the_event_is_told_by_its_fields(project, name, events):
    text = f"{READ_JS}const hookEventName = {name};\n"
    text += 'console.log(JSON.stringify({ hookSpecificOutput: { hookEventName, additionalContext: "Hi" } }));\n'
    assert "invalid-output" not in on_events(project, text, ".js", *events).failing()


def test_a_field_that_is_false_is_still_there(project):
    text = f"""{READ_PY}if "stop_hook_active" not in event:
    print(json.dumps({{"hookSpecificOutput": {{"hookEventName": "SessionStart", "additionalContext": "Hi"}}}}))
"""
    assert on_events(project, text, ".py", "Stop", "SessionStart").failing() == []


def test_no_match_in_a_field_of_another_event(project):
    text = f"""{READ_PY}if "publish" in event.get("tool_input", {{}}).get("command", "").lower():
    print(json.dumps({{"hookSpecificOutput": {{"hookEventName": "PreToolUse", "permissionDecision": "deny"}}}}))
"""
    assert on_events(project, text, ".py", "PreToolUse", "Stop").failing() == []


@pytest.mark.parametrize(
    ("status", "rules"),
    [
        ('1 if os.environ.get("CI") else 2', []),
        ('{"block": 2, "warn": 1}.get(os.environ.get("MODE", "block"), 2)', []),
        ('2 if os.environ.get("STRICT") else 1', ["exit-1-does-not-block"]),
    ],
)
def test_one_refusal_with_a_status_for_each_mode(project, status, rules):
    assert project.script(f"{PUBLISHES}    {REFUSE}\n    sys.exit({status})\n", ".py").failing() == rules


def test_the_reason_goes_to_stdout_only_for_another_agent(project):
    text = f"{PUBLISHES}    print('Use CI', file=sys.stdout if os.environ.get('CURSOR') else sys.stderr)\n    exit(2)\n"
    assert project.script(text, ".py").failing() == []


@pytest.mark.parametrize(
    ("test", "rules"),
    [
        ('re.sub("^npm ", "pnpm ", line) != line', []),
        ('event["permission_mode"] == "bypassPermissions"', []),
        ('all(part.startswith("ls") for part in line.split(";"))', []),
        ("True", ["blanket-allow"]),
    ],
)
def test_an_approval_is_tried_on_an_ordinary_call(project, test, rules):
    text = f"{PUBLISHES}    {REFUSE}\n    exit(2)\nline = event['tool_input']['command']\n"
    assert project.script(f"{text}if {test}:\n    print('{ALLOW}')\n", ".py").failing() == rules


@pytest.mark.parametrize(
    "reading",
    [
        "text = sys.stdin.read(9999)\nif sys.stdin.read(1):\n    exit(0)",
        "text = line = sys.stdin.readline()\nwhile line:\n    line = sys.stdin.readline()",
        "try:\n    text = sys.stdin.read() + open('notes').read()\nexcept OSError:\n    text = sys.stdin.read()",
    ],
)
def test_a_later_read_that_may_find_nothing(project, reading):
    assert project.script(f"import sys\n{reading}\n", ".py").failing() == []


def test_a_device_that_fails_leads_to_the_descriptor(project):
    text = """const fs = require("fs");
let text;
try { text = fs.readFileSync("/dev/stdin", "utf8"); }
catch { text = fs.readFileSync(0, "utf8"); }
if (/publish/.test(text)) { console.error("Use CI"); process.exit(2); }
"""
    assert project.script(text, ".js").failing() == []


def test_a_childs_feedback_is_handed_on_as_context(project):
    project.write({".claude/hooks/child.sh": 'if grep -q TODO; then echo "Blocked: a TODO" >&2; exit 2; fi\n'})
    text = f"""said=$(bash {HOOKS}/child.sh 2>&1) ||
  jq -n --arg said "$said" '{{hookSpecificOutput: {{hookEventName: "PostToolUse", additionalContext: $said}}}}'
"""
    assert project.script(text, event="PostToolUse").failing() == []


@pytest.mark.parametrize(
    ("event", "matcher", "text"),
    [
        ("PreToolUse", "Bash", 'if "chmod +x" in event["tool_input"]["command"]:\n    exit(2)'),
        ("PreToolUse", "Bash", 'import os\nEXPORTS = os.environ.get("CLAUDE_ENV_FILE")'),
        (
            "PreToolUse",
            "Write",
            """from pathlib import Path
path = event["tool_input"]["file_path"]
for name in ("*.pem", "yarn.lock"):
    if path.endswith(name) or Path(path).match(name):
        exit(2)""",
        ),
        (
            "Stop",
            None,
            """import sqlite3
seen = sqlite3.connect("/tmp/seen.db")
if not seen.execute("select 1 from seen where id = ?", [event["session_id"]]).fetchone():
    seen.execute("insert into seen values (?)", [event["session_id"]])
    exit(2)""",
        ),
        (
            "UserPromptSubmit",
            None,
            """from dataclasses import asdict, dataclass
@dataclass
class Reply:
    systemMessage: str
    decision: str = None
print(json.dumps(asdict(Reply("Hi"), dict_factory=lambda pairs: {k: v for k, v in pairs if v})))""",
        ),
    ],
)
def test_working_python(project, event, matcher, text):
    assert project.script(f"{READ_PY}{text}\n", ".py", event=event, matcher=matcher).failing() == []
