"""Working shell hooks, each beside the fault that it resembles."""

import pytest

from tests.projects import HOOKS
from tests.rules.test_other_callers import on_events

READ = 'input=$(cat)\nfile=$(jq -r .tool_input.file_path <<<"$input")\n'
COMMAND = "line=$(jq -r .tool_input.command)\n"
REPLY = """echo '{"systemMessage": "Mind this"}'"""


@pytest.mark.parametrize(
    ("one", "other", "rules"),
    [
        ("[[ $file == *.py ]]", "[[ $file == *.ts ]]", []),
        ("[[ $file =~ ^/src ]]", "[[ $file =~ ^/docs ]]", []),
        ('[ "$(basename "$file")" = go.mod ]', '[ "$(basename "$file")" = go.sum ]', []),
        ("[ ! -f /tmp/notes ]", "[ -s /tmp/notes ]", []),
        ("[[ $file == *test* ]]", "[[ $file == *.ts ]]", ["polluted-json"]),
        ("[[ $file == *.py ]]", "[[ $file == *.py ]]", ["polluted-json"]),
        ("[[ $file == *.py ]]", "[ -f /tmp/notes ]", ["polluted-json"]),
    ],
)
def test_two_replies_under_tests_that_may_exclude_each_other(project, one, other, rules):
    text = f"{READ}if {one}; then {REPLY}; fi\nif {other}; then {REPLY}; fi\n"
    assert project.script(text, event="PostToolUse", matcher="Write").failing() == rules


@pytest.mark.parametrize(
    ("finding", "rules"),
    [
        (r"""name=$(sed -n 's/.*"hook_event_name" *: *"\([^"]*\)".*/\1/p'); name=${name:-SessionStart}""", []),
        ("""name=$(grep -o '"hook_event_name":"[^"]*"' | cut -d'"' -f4); name=${name:-SessionStart}""", []),
        ("""name=SessionStart; grep -q '"hook_event_name":"UserPromptSubmit"' && name=UserPromptSubmit""", []),
        ("""name=SessionStart; grep -q '"hook_event_name":"Prompt"' && name=UserPromptSubmit""", ["invalid-output"]),
    ],
)
def test_the_events_name_is_dug_out_of_the_raw_input(project, finding, rules):
    text = f"""{finding}\njq -n --arg name "$name" '{{hookSpecificOutput: {{hookEventName: $name}}}}'\n"""
    assert on_events(project, text, ".sh", "SessionStart", "UserPromptSubmit").failing() == rules


@pytest.mark.parametrize(
    ("before", "rules"),
    [
        ("cp -n env.example env/activate", []),
        ("python3 -m venv env", []),
        ("python3 -m venv other", ["missing-script"]),
        ("chmod +x env/activate", ["missing-script"]),
    ],
)
def test_a_library_that_the_hook_has_made(project, before, rules):
    text = f'cd "$CLAUDE_PROJECT_DIR"\n{before}\nsource env/activate\n'
    assert project.script(text, event="SessionStart").failing() == rules


@pytest.mark.parametrize("message", [r"\033[33mWarning:\033[0m a push", "push: warning: a push"])
def test_a_warning_after_a_colour_or_a_name(project, message):
    text = f'{COMMAND}if [[ $line == *push* ]]; then echo -e "{message}" >&2; exit 1; fi\n'
    assert project.script(text).failing() == []


WORKING = {
    "a formatter's trouble": (
        "PostToolUse",
        "Write",
        READ + 'prettier --write "$file" || { echo "Could not format it" >&2; exit 1; }',
    ),
    "feedback that speaks of preventing": (
        "PostToolUse",
        "Write",
        READ + 'if [[ $file == *.proto ]]; then echo "Run make to prevent stale stubs" >&2; exit 2; fi',
    ),
    "an edit that is undone": (
        "PostToolUse",
        "Write",
        READ + 'if [[ $file == *.lock ]]; then git checkout -- "$file"; echo "Edit blocked" >&2; exit 2; fi',
    ),
    "a briefing that speaks of blocking": (
        "UserPromptSubmit",
        None,
        r'if jq -r .prompt | grep -q review; then printf "Label each remark:\n- Blocking: fix it\n"; fi',
    ),
    "a summary after the reason": (
        "PreToolUse",
        "Bash",
        """failed=0
if [ ! -f /tmp/plan ]; then echo "Write a plan" >&2; failed=1; fi
if [ $failed = 1 ]; then echo "One check failed"; exit 2; fi""",
    ),
    "a terminal that is tried first": (
        "Notification",
        None,
        r"if { : >/dev/tty; } 2>/dev/null; then printf '\a' >/dev/tty; fi",
    ),
    "a device that only macOS opens": ("Notification", None, '[ "$(uname)" = Darwin ] || exit 0\nsay </dev/stdin'),
    "a marker that is tested by removing it": (
        "Stop",
        None,
        'rm /tmp/dirty 2>/dev/null || exit 0\necho "Review your edits" >&2; exit 2',
    ),
    "a counter in a file that is sourced": (
        "Stop",
        None,
        """count=0
[ -f /tmp/state.env ] && . /tmp/state.env
[ "$count" -ge 1 ] && exit 0
echo "count=$((count + 1))" > /tmp/state.env
npm test >&2 || exit 2""",
    ),
    "a loop on a state file": (
        "Stop",
        None,
        'jq -e .done "$CLAUDE_PROJECT_DIR/.claude/work.json" >/dev/null || { echo "Go on" >&2; exit 2; }',
    ),
    "a wide matcher for the sake of a log": (
        "PreToolUse",
        "Bash|Write",
        """input=$(tee -a /tmp/calls.log)
line=$(jq -r .tool_input.command <<<"$input")
if [ "$(jq -r .tool_name <<<"$input")" = Bash ] && [[ $line == *publish* ]]; then echo "Use CI" >&2; exit 2; fi""",
    ),
    "a child that keeps no transcript": (
        "SessionEnd",
        None,
        '[ -f "$(jq -r .transcript_path)" ] || exit 0\nclaude -p --no-session-persistence "Sum up" >> /tmp/journal &',
    ),
    "a diff's header": (
        "PreToolUse",
        "Bash",
        """if git diff --cached | grep -v '^[+]++' | grep -q TODO; then echo "Remove the TODO" >&2; exit 2; fi""",
    ),
}


@pytest.mark.parametrize("shape", WORKING)
def test_working_script(project, shape):
    event, matcher, text = WORKING[shape]
    project.write({".claude/work.json": '{"done": true}'})
    assert project.script(f"{text}\n", event=event, matcher=matcher).failing() == []


def test_bash_gets_the_input_where_powershell_is_missing(project):
    project.write({".claude/hooks/log.ps1": "[Console]::In.ReadToEnd() | Out-Null\n", ".claude/hooks/log.sh": COMMAND})
    project.hook(f"pwsh -File {HOOKS}/log.ps1 || bash {HOOKS}/log.sh")
    assert "stdin-read-twice" not in project.rules()


@pytest.mark.parametrize(
    ("before", "level"),
    [
        ("grep -q publish && exit 2", "note"),
        ("", "error"),
        (f"{COMMAND}case $line in *publish*) exit 2;; *push*) exit 0;; esac", "error"),
    ],
)
def test_a_guards_misplaced_allow_only_means_no_objection(project, before, level):
    project.script(f"""{before}\necho '{{"permissionDecision": "allow"}}'\n""")
    assert [each.severity for each in project.findings() if each.rule == "misplaced-output-field"] == [level]


def test_a_helper_that_exits_for_several_checks_is_the_one_place_to_mend(project):
    text = """fail() { echo "Failed: $1"; exit 2; }
cd "$CLAUDE_PROJECT_DIR" || exit 0
echo "Linting"; npm run lint || fail lint
echo "Testing"; npm test || fail tests
"""
    assert [(each.rule, each.line) for each in project.script(text).findings() if each.severity != "note"] == [
        ("block-reason-on-stdout", 1)
    ]
