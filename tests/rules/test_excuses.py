"""Each excuse for a look-alike has its limit: the fault beside it is still found, and working code still passes."""

import json

import pytest

from tests.projects import HOOKS, SETTINGS, WEAK_GUARD, group
from tests.rules.test_shell_look_alikes import READ as FILE

BASH = "input=$(cat)\nline=$(jq -r .tool_input.command <<<$input)\n"
DENY = """echo '{"decision": "block", "reason": "No"}'"""
START = '"hookEventName": "SessionStart", "additionalContext": "Hi"'
CASES = {
    "text behind a test for emptiness": (
        "PreToolUse Bash",
        f'{BASH}[ -n "$line" ] && echo Checking\nif [[ $line == "git push"* ]]; then {DENY}; fi',
        ["polluted-json"],
    ),
    "text behind a shorter start": (
        "PreToolUse Bash",
        f'{BASH}if [[ $line =~ ^git ]]; then echo Seen; fi\nif [[ $line == "git push"* ]]; then {DENY}; fi',
        ["polluted-json"],
    ),
    "text behind a shorter end": (
        "PreToolUse Write",
        f"{FILE}if [[ $file == *.ts ]]; then echo Seen; fi\nif [[ $file == *.gen.ts ]]; then {DENY}; fi",
        ["polluted-json"],
    ),
    "text behind another end": (
        "PreToolUse Write",
        f"{FILE}if [[ $file == *.js ]]; then echo Seen; fi\nif [[ $file == *.json ]]; then {DENY}; fi",
        [],
    ),
    "a progress line is no reason": (
        "PreToolUse Bash",
        f'{BASH}[ -z "$line" ] && exit 0\necho Checking >&2\nif [[ $line == *sudo* ]]; then echo No; exit 2; fi',
        ["block-reason-on-stdout"],
    ),
    "a test for an empty input searches nothing": (
        "PreToolUse Read|Grep",
        f'{FILE}[ -z "$input" ] && exit 0\nif [[ $file == *.env ]]; then echo No >&2; exit 2; fi',
        ["unknown-input-field"],
    ),
    "a warning that says it blocks": (
        "PreToolUse Bash",
        f'{BASH}if [[ $line == *sudo* ]]; then echo "SECURITY WARNING: command blocked" >&2; fi',
        ["refusal-exits-0"],
    ),
    "a briefing under a rule of signs": (
        "UserPromptSubmit",
        "if jq -r .prompt | grep -q deploy; then printf '=====\\nBLOCKED COMMANDS: destroy\\n'; fi",
        [],
    ),
    "a reason on the way to a further test": (
        "PreToolUse Bash",
        f'{BASH}[[ $line == *push* ]] || exit 0\necho "Blocked: use CI" >&2\n'
        "if [[ $line == *force* ]]; then echo Logged; exit 2; fi\nexit 2",
        [],
    ),
    "a log that has the whole input": (
        "PostToolUse Bash",
        'input=$(cat)\necho "$input $(jq -r .tool_output <<<$input)" >> /tmp/log',
        [],
    ),
    "a log line undoes nothing": (
        "PostToolUse Write",
        f'{FILE}if [[ $file == *.env ]]; then logger "saw $file"; echo "BLOCKED: no .env" >&2; exit 2; fi',
        ["event-cannot-block"],
    ),
    "a file that each package has": (
        "Stop",
        "if [ -f package.json ]; then bash .claude/hooks/other.sh; fi",
        ["relative-script-path"],
    ),
    "a notifier's own trouble": (
        "Stop",
        '[ "$(jq -r .stop_hook_active)" = true ] && exit 0\nnotify-send Done || { echo "Failed to send" >&2; exit 1; }',
        [],
    ),
    "an input that is appended to a file": (
        "PreToolUse Bash",
        'copy=$(mktemp); cat >> "$copy"; line=$(jq -r .tool_input.command "$copy")\n'
        "if [[ ${line:-$CLAUDE_TOOL_INPUT_COMMAND} == *sudo* ]]; then echo No >&2; exit 2; fi",
        [],
    ),
    "a flat reply for another agent": (
        "SessionStart",
        f"""if [ -n "$OTHER" ]; then echo '{{{START}}}'; else echo '{{"hookSpecificOutput": {{{START}}}}}'; fi""",
        [],
    ),
    "context that the transcript then holds": (
        "Stop",
        """grep -q store_memory "$(jq -r .transcript_path)" && exit 0
echo '{"hookSpecificOutput": {"hookEventName": "Stop", "additionalContext": "Call store_memory"}}'""",
        [],
    ),
}
COMMANDS = {
    "a subshell that does more than try an option": (
        "(set -o pipefail; npm test | tail >&2) || exit 2",
        "bashism-in-sh",
    ),
    "a script after a switch of uv": (f"uv run --script {HOOKS}/weak", "exit-1-does-not-block"),
    "a misspelt script after a switch of Python": (f"python3 -u {HOOKS}/gaurd", "missing-script"),
    "a module's name after a switch of Node": (f"node --no-warnings {HOOKS}/broken", "script-syntax-error"),
    "a folder that a checker is given": (f"npx eslint {HOOKS} >&2 && node {HOOKS}/chek.js", "missing-script"),
    "a script's own message is no relay": (f"{HOOKS}/telling || true", "masked-exit-code"),
}


@pytest.mark.parametrize("name", CASES)
def test_script(project, name):
    (event, *matcher), text, rules = CASES[name][0].split(), *CASES[name][1:]
    project.write({".claude/hooks/other.sh": "date\n"})
    assert project.script(f"{text}\n", event=event, matcher=next(iter(matcher), None)).failing() == rules


@pytest.mark.parametrize("name", COMMANDS)
def test_command(project, name):
    command, rule = COMMANDS[name]
    telling = """#!/bin/bash\nif grep -q sudo; then echo '{"systemMessage": "Blocked sudo"}'; exit 2; fi\n"""
    files = {"weak": WEAK_GUARD, "broken.js": "if (\n", "telling": telling}
    project.write({f".claude/hooks/{name}": text for name, text in files.items()})
    assert rule in project.hook(command).failing()


def test_an_inner_shell_may_be_given_its_dollar_0(project):
    assert project.hook("""bash -c 'exec python3 "$0"' /opt/acme/guard.py""").failing() == []


def test_a_copied_event_name_shows_nothing_about_a_shared_script(project):
    text = """import json, sys
event = json.load(sys.stdin)
if event.get("prompt"):
    print(json.dumps({"hookSpecificOutput": {"hookEventName": event["hook_event_name"], "additionalContext": "Hi"}}))
"""
    hooks = {event: [group(f"python3 {HOOKS}/hook.py")] for event in ("UserPromptSubmit", "SessionEnd")}
    assert project.write({".claude/hooks/hook.py": text, SETTINGS: json.dumps({"hooks": hooks})}).failing() == []


@pytest.mark.parametrize(("switch", "rules"), [("", []), ("--stats", ["unknown-output-field"])])
def test_a_switch_that_node_parses(project, switch, rules):
    text = """const { values } = require("util").parseArgs({ options: { stats: { type: "boolean" } } });
if (values.stats) console.log(JSON.stringify({ message: "No figures" }));
"""
    project.write({".claude/hooks/hook.js": text}).hook(f"node {HOOKS}/hook.js {switch}", event="Stop")
    assert project.failing() == rules


@pytest.mark.parametrize(
    ("schema", "rules"), [({"$schema": "https://example.com/a.json"}, []), ({}, ["misplaced-hooks"])]
)
def test_a_hooks_file_that_names_another_format(project, schema, rules):
    project.write({"extension/hooks/hooks.json": json.dumps({**schema, "SessionStart": [group("date")]})})
    assert project.failing() == rules


@pytest.mark.parametrize(("status", "rules"), [(2, []), (0, ["ignored-output"])])
def test_a_stop_beside_a_block_that_a_trap_may_spoil(project, status, rules):
    text = f"""set -e
trap '[ -f /tmp/report ] && rm /tmp/report; test -d /tmp/work' EXIT
if grep -q push; then echo "Review first" >&2; echo '{{"continue": false}}'; exit {status}; fi
"""
    assert [rule for rule in project.script(text).failing() if rule == "ignored-output"] == rules


def test_context_beside_an_approved_stop_is_for_the_user(project):
    project.script("""echo '{"decision": "approve", "additionalContext": "Done"}'\n""", event="Stop")
    assert "to tell the user, write `systemMessage`" in [each.help for each in project.findings()]


def test_a_look_at_the_inputs_first_sign_judges_nothing(project):
    text = 'import sys\nif sys.stdin.read().lstrip()[:1] != "{":\n    sys.exit("The input is not JSON")\n'
    assert project.script(text, ".py", event="PostToolUse").failing() == []


def test_a_search_for_the_event_and_for_more(project):
    text = """if grep -qE '"hook_event_name": ?"PreToolUse".*sudo'; then echo No >&2; exit 1; fi\n"""
    assert project.script(text).failing() == ["exit-1-does-not-block"]


@pytest.mark.parametrize(
    "command",
    [
        f"""bash -c 'if [[ $1 == *.py ]]; then exec python3 "$1"; fi; exec bash "$1"' - {HOOKS}/log.sh""",
        f"go build -o {HOOKS}/guard ./guard >&2; {HOOKS}/guard",
        f"python3 -uX utf8 {HOOKS}/log.py",
        'notify-send Claude "${NOTIFICATION_MESSAGE:-Claude needs you}"',
    ],
)
def test_working_command(project, command):
    project.write({".claude/hooks/log.sh": "if true; then date >> /tmp/log; fi\n", ".claude/hooks/log.py": "pass\n"})
    assert project.hook(command, event="Notification").failing() == []
