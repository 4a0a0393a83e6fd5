"""Pairs of hooks that differ in one fact, which decides whether they are at fault."""

import pytest

from tests.rules.test_false_alarms import READ_PY

EDITED = "file=$(jq -r .tool_input.file_path)\n"
LINE = "line=$(jq -r .tool_input.command)\n"
QUOTING = """printf '{"decision": "block", "reason": "Not %s"}' "$line"\n"""
CONTEXT = 'print(json.dumps({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "Hi"}}))'
TICKET = """id=$(jq -r .prompt | grep -oE 'AB-[0-9]+') || exit 0
[ -f "/srv/$id.md" ] || { echo "No copy of $id" >&2; exit 1; }
"""
PAIRS = {
    "a known word needs no escaping": (
        "unescaped-json-output",
        "PreToolUse Bash",
        f"{LINE}case $line in @) {QUOTING};; esac",
        ('"npm ci"|"npm i"', "npm*"),
    ),
    "nor does a validated one": (
        "unescaped-json-output",
        "PreToolUse Bash",
        f"{LINE}[[ $line =~ @ ]] || exit 0\n{QUOTING}",
        ("^[a-z-]+$", "^[a-z-]+"),
    ),
    "nor one without quotes": (
        "unescaped-json-output",
        "PreToolUse Bash",
        f"{LINE}case $line in @) exit 0;; esac\n{QUOTING}",
        (r"*[\"\\[:cntrl:]]*", r"*\"*"),
    ),
    "but grep validates only one line": (
        "unescaped-json-output",
        "PreToolUse Bash",
        f"{LINE}@ || exit 0\n{QUOTING}",
        ("[[ $line =~ ^ls$ ]]", 'grep -q "^ls$" <<<"$line"'),
    ),
    "a number may end an escape": (
        "malformed-json-output",
        "UserPromptSubmit",
        r"""printf '{"decision": "block", "reason": "\\u@"}' "$RANDOM" """,
        ("%04x", "x%d"),
    ),
    "a step of the hook's own fails": (
        "exit-1-does-not-block",
        "PreToolUse Bash",
        f'{LINE}[[ $line == *reset* ]] || exit 0\n@ >/dev/null || {{ echo "git failed" >&2; exit 1; }}',
        ("git stash create", "git diff --cached --check"),
    ),
    "a briefing lacks its file": (
        "exit-1-does-not-block",
        "UserPromptSubmit",
        f"{TICKET}@",
        ('echo "Ticket: $(cat "/srv/$id.md")"', "echo Hello"),
    ),
    "feedback on what a search has found": (
        "exit-1-does-not-block",
        "PostToolUse Edit",
        f'{EDITED}[[ $file == *.ts ]] || exit 0\nif @; then echo "Odd output" >&2; exit 1; fi',
        ("! indexer ping >/dev/null", "git diff | grep -q console.log"),
    ),
    "a later line of a briefing refuses nothing": (
        "refusal-exits-0",
        "UserPromptSubmit",
        'if jq -r .prompt | grep -q status; then @; echo "Blocked: 2"; fi',
        ('echo "Done: 4"', "echo ====="),
    ),
    "a file's name does not rule out its content": (
        "polluted-json",
        "PostToolUse Edit",
        f"""{EDITED}if [[ $file == *.ts ]]; then [ -f .prettierrc ] && echo Formatting; fi
if @; then echo '{{"decision": "block", "reason": "No"}}'; fi""",
        ("[[ $file == *.py ]]", 'grep -q console.log "$file"'),
    ),
    "only the copy that is passed on needs a cap": (
        "input-in-argv-or-env",
        "PostToolUse Edit",
        'event=$(cat)\n@\ncurl -s --data "$event" http://localhost:4000 >/dev/null',
        ('event=$(head -c 65536 <<<"$event")', 'head -c 65536 <<<"$event" >>/tmp/log'),
    ),
    "a bar before a filter is the shell's pipe": (
        "dead-pattern",
        "PreToolUse Bash",
        "if jq -r .tool_input.command | grep -q 'printenv|@'; then echo No >&2; exit 2; fi",
        ("sort", "export"),
    ),
    "another agent's spelling of the event": (
        "dead-tool-check",
        "SessionStart",
        f'{READ_PY}if event["hook_event_name"] == "sessionStart":\n    print("Hi")\nelse:\n    @',
        (CONTEXT, "pass"),
    ),
    "another agent's spelling of a field": (
        "unknown-input-field",
        "SessionStart",
        f'{READ_PY}if @event.get("sessionId"):\n    sys.exit()\n{CONTEXT}',
        ("", "not "),
    ),
    "a search of all the arguments": (
        "unknown-input-field",
        "PreToolUse Bash|Read",
        f"""{READ_PY}given = event["tool_input"]
if given.get("file_path", "").endswith(".pem")@:
    print("Secret", file=sys.stderr)
    sys.exit(2)""",
        (' or ".env" in " ".join(map(str, given.values()))', ""),
    ),
}


@pytest.mark.parametrize(("rule", "place", "text", "variants"), PAIRS.values(), ids=PAIRS)
def test_pair(project, rule, place, text, variants):
    event, _, matcher = place.partition(" ")
    suffix = ".py" if text.startswith(READ_PY) else ".sh"
    scripts = (text.replace("@", variant) + "\n" for variant in variants)
    found = [rule in project.script(each, suffix, event=event, matcher=matcher or None).failing() for each in scripts]
    assert found == [False, True]


@pytest.mark.parametrize(("ending", "level"), [('execv("/bin/true", ["true"])', "note"), ("_exit(0)", "warning")])
def test_a_librarys_text_is_lost(project, ending, level):
    project.write({".claude/hooks/helper.py": 'def speak():\n    print("Repaired")\n'})
    project.script(f"import os, helper\nhelper.speak()\nos.{ending}\n", ".py", event="SessionStart")
    assert [each.severity for each in project.findings() if each.rule == "ignored-output"] == [level]


@pytest.mark.parametrize(("test", "level"), [("true", "error"), ("[ -f /srv/verbose ]", "warning")])
def test_two_prints_that_may_not_meet(project, test, level):
    project.script(f"{LINE}if {test}; then echo Checking; fi\nif [[ $line == ls ]]; then {QUOTING}fi\n")
    assert [each.severity for each in project.findings() if each.rule == "polluted-json"] == [level]


@pytest.mark.parametrize(("marker", "level"), [(".claude/freeze", "warning"), (".freeze", "note")])
def test_a_marker_that_the_root_does_not_have(project, marker, level):
    project.script(f"if [ -f {marker} ]; then echo Frozen >&2; exit 2; fi\n")
    assert [each.severity for each in project.findings() if each.rule == "relative-state-path"] == [level]
