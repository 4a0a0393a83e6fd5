"""Pairs of hooks that differ in one fact, which decides whether they are at fault."""

import json

import pytest

from tests.projects import SETTINGS, WEAK_GUARD, group, settings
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
    "a crash handler after tests of the call": (
        "exit-1-does-not-block",
        "PostToolUse Edit",
        f"""{READ_PY}import re
try:
    path = event["tool_input"]["file_path"]
    if not path.endswith(".md"):
        sys.exit()
    if re.search("TODO", open(path).read()):
        @
except Exception as error:
    print(f"Error formatting: {{error}}", file=sys.stderr)
    sys.exit(1)""",
        ('open(path, "a").write("Draft")', 'sys.exit("A TODO is left")'),
    ),
    "the message that an exit prints itself": (
        "exit-1-does-not-block",
        "PreToolUse Bash",
        f"""{READ_PY}line = event["tool_input"]["command"]
if "push" in line:
    sys.exit(2)
if "tag" in line:
    sys.exit("@")""",
        ("warning: tags are slow", "Blocked: tag from CI"),
    ),
    "a failing command after a message": (
        "exit-1-does-not-block",
        "PreToolUse Bash",
        f'{LINE}if [[ $line == *tag* ]]; then echo "@" >&2; false; fi',
        ("Tags are slow", "Blocked: tag from CI"),
    ),
    "a failure that is told once": (
        "exit-1-does-not-block",
        "Stop",
        'mark=/tmp/told-$(jq -r .session_id)\n@\n[ -f "$mark" ] && exit 0\necho 1 >"$mark"\n'
        'echo "Die Suite ist rot" >&2; exit 1',
        ("[ -d /srv/suite ] && exit 0", "/srv/suite/run >&2 && exit 0"),
    ),
    "a subshell that signals the script": (
        "masked-exit-code",
        "PreToolUse Bash",
        f"{LINE}trap 'exit 2' TERM\n"
        'echo "$line" | while read -r l; do [[ $l == *tag* ]] && { echo Blocked >&2; @; exit 2; }; done\nexit 0',
        ("kill -TERM $$", "kill -0 $$"),
    ),
    "a refusal for a setting or for a way out": (
        "exit-1-does-not-block",
        "PreToolUse Bash",
        f"{LINE}[[ $line == *push* ]] && exit 2\n[[ $line == *tag* ]] || exit 0\n"
        'if [ -z "$LOGS" ]; then echo "I am refusing to go on" >&2; exit 1; fi\n@',
        ('date >>"$LOGS/tags"', "exit 0"),
    ),
    "a marker before or after the work": (
        "exit-1-does-not-block",
        "Stop",
        "@ >&2; exit 1; }",
        (
            "[ -f /tmp/told ] && exit 0; date >/tmp/told; notify-send done || { echo Notification failed",
            "npx tsc --noEmit >/tmp/told; [ -s /tmp/told ] && { echo Type errors",
        ),
    ),
    "a lost exit before another test": (
        "masked-exit-code",
        "PreToolUse Bash",
        f'{LINE}(if [[ $line == *tag* ]]; then echo "Blocked: a tag" >&2; exit 2; fi) @\n'
        'if [[ $line == *.env* ]]; then echo "Blocked: a secret" >&2; exit 2; fi',
        ("|| exit 2", ""),
    ),
    "a checker in the user's folder": (
        "masked-exit-code",
        "PostToolUse Edit",
        'out=$(~/.local/bin/ruff check . @) || { echo "$out" >&2; exit 2; }',
        ("2>&1", "| tail"),
    ),
    "a gate that says that it blocks": (
        "refusal-exits-0",
        "Stop",
        'npm test >&2 || echo "@" >&2',
        ("The tests fail", "STOP BLOCKED: the tests fail"),
    ),
    "a Stop guard the wrong way round": (
        "missing-stop-guard",
        "Stop",
        '[ "$(jq -r .stop_hook_active)" @ true ] && exit 0\nnpm test >&2 || exit 2',
        ("=", "!="),
    ),
    "a status from PIPESTATUS": (
        "exit-1-does-not-block",
        "PostToolUse Edit",
        'set @\npytest | tail >&2\nstatus=${PIPESTATUS[0]}\nif [ "$status" != 0 ]; then exit 2; fi',
        ("-e", "-eo pipefail"),
    ),
    "a backslash that no quantifier follows": (
        "dead-pattern",
        "PreToolUse Bash",
        f"{LINE}grep -qE -- @ <<<$line && exit 2\nexit 0",
        (r"'-m\s'", r"-m\s"),
    ),
    "a refusal that is captured and passed on": (
        "masked-exit-code",
        "PreToolUse Bash",
        f'{LINE}scan() {{ case $1 in *tag*) echo "Blocked: $1"@; exit 2;; esac; }}\nout=$(scan "$line")\n'
        'case $out in Blocked*) echo "$out" >&2; exit 2;; esac',
        ("", " >&2"),
    ),
    "a Stop hook that refuses its own next step": (
        "refusal-exits-0",
        "Stop",
        'if npm test >&2; then @; else echo "Refusing: the tests fail" >&2; fi',
        ("git push", "exit 0"),
    ),
    "a variable that is empty, or that does not match": (
        "exit-1-does-not-block",
        "PreToolUse Bash",
        '@ || { echo "Das geht nicht" >&2; exit 1; }',
        ('[ -n "$CLAUDE_TOOL_INPUT" ]', "[[ $CLAUDE_TOOL_INPUT == *safe* ]]"),
    ),
    "a threshold that a child's session does not reach": (
        "hook-starts-itself",
        "Stop",
        f"""{READ_PY}import subprocess
entry = json.loads(open(event["transcript_path"]).readlines()[-1])
if @:
    subprocess.run(["claude", "-p", "Sum up"], capture_output=True)""",
        ('entry["tokens"] > 90000', 'entry["tokens"]'),
    ),
    "a refusal behind a way out": (
        "exit-1-does-not-block",
        "PreToolUse Edit",
        '[ "$(git branch --show-current)" = main ] || exit 0\n[ -f "$HOME/.off" ] && exit 0\necho "@" >&2; exit 1',
        ("Cannot edit the log: .off not found", "Cannot edit files on main"),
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


def test_a_tool_in_an_array_keeps_its_options(project):
    reply = {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny"}}
    text = f'{LINE}run=(grep -q); [ -f /srv/loose ] && run+=(-i)\n"${{run[@]}}" tag <<<$line || exit 0\n'
    assert project.script(f"{text}echo '{json.dumps(reply)}'\n").failing() == []


def test_an_approval_that_answers_a_prompt(project):
    reply = {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}}
    rules = {"allow": ["Bash"], "ask": ["Bash(git push *)"]}
    project.script(f"echo '{json.dumps(reply)}'\n", event="PermissionRequest", matcher="Bash", permissions=rules)
    assert "blanket-allow" in project.failing()


def test_a_dropped_status_behind_a_helper_that_catches(project):
    text = """import subprocess, sys
def run():
    try:
        return subprocess.run(["ruff", "check"], capture_output=True, text=True)
    except OSError:
        return None
def main():
    done = run()
    if done is None or done.returncode == 0:
        return 0
    sys.stderr.write(done.stdout)
    return 2
main()
"""
    assert project.script(text, ".py", event="PostToolUse").failing() == ["masked-exit-code"]


@pytest.mark.parametrize(("program", "rules"), [("git", ["exit-1-does-not-block"]), ("$TOOL", [])])
def test_a_command_in_an_array_keeps_its_program(project, program, rules):
    text = f"{LINE}run=(git); [[ $line == cd* ]] && run=({program} -C web)\n[[ $line == *commit* ]] || exit 0\n"
    assert project.script(text + '"${run[@]}" status; echo "Blocked: not now" >&2; exit 1\n').failing() == rules


@pytest.mark.parametrize(("allowed", "level"), [(["Edit", "Write"], "note"), (["Edit", "Write(docs/**)"], "warning")])
def test_an_approval_of_what_the_rules_approve(project, allowed, level):
    reply = {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}
    project.script(f"{EDITED}[[ $file == *.pem ]] && exit 2\necho '{json.dumps(reply)}'\n", matcher="Edit|Write")
    project.write({SETTINGS: json.dumps(json.loads(project.read(SETTINGS)) | {"permissions": {"allow": allowed}})})
    assert [each.severity for each in project.findings() if each.rule == "blanket-allow"] == [level]


def plugin(project, command, folder=""):
    hooks = {"hooks": {"Notification": [{"hooks": [{"type": "command", "command": command}]}]}}
    files = {".claude-plugin/plugin.json": '{"name": "tell"}', "hooks/tell.js": "let done;\n"}
    return project.write(files | {f"{folder}hooks/hooks.json": json.dumps(hooks)})


@pytest.mark.parametrize(("path", "rules"), [("'/mnt/' + r[0] + r.slice(2)", []), ("r + '/..'", ["missing-script"])])
def test_a_plugins_folder_that_is_spelt_anew(project, path, rules):
    text = f"let r = process.env.CLAUDE_PLUGIN_ROOT; if (/^[a-z]:/.test(r)) r = {path}; "
    text += "require('child_process').execFileSync('node', [r + '/hooks/tell.js'])"
    assert plugin(project, f'node -e "{text}"').failing() == rules


def test_the_manifests_folder_is_no_plugin(project):
    plugin(project, 'node "${CLAUDE_PLUGIN_ROOT}/hooks/tell.js"', ".claude-plugin/")
    assert project.failing() == ["misplaced-hooks"]


def test_a_look_at_the_first_brace_reads_no_field(project):
    text = """const raw = require("fs").readFileSync(0, "utf8");
const input = raw.trim().startsWith("{") ? JSON.parse(raw) : {};
if (/publish/.test(input.tool_params?.command)) { console.error("Use CI"); process.exit(2); }
"""
    assert project.script(text, ".js").failing() == ["unknown-input-field"]


def test_kinds_of_exception_without_brackets(project):
    text = "import json, sys\ntry:\n    event = json.load(sys.stdin)\nexcept OSError, json.JSONDecodeError:\n"
    text += '    sys.exit(0)\nif "publish" in event["tool_input"]["cmd"]:\n    sys.exit("Use CI")\n'
    found = [(each.line, each.column) for each in project.script(text, ".py").findings() if "cmd" in each.message]
    assert found == [(6, 37)]


def test_a_pattern_for_urls_is_no_secret(project):
    project.script(f"{LINE}grep -qE 'db://[^:\\s]+:[^@\\s]+@' <<<$line && {{ echo No >&2; exit 2; }}\nexit 0\n")
    assert ["*" in each.message for each in project.findings() if each.rule == "dead-pattern"] == [False]


def test_an_invalid_reply_is_described_for_its_plainest_run(project):
    reply = {"hookSpecificOutput": {"hookEventName": "PreCompact"}, "systemMessage": "Saved"}
    text = f"echo '{json.dumps(reply)}'\nif [ -f /srv/hold ]; then exit 2; fi\n"
    messages = [
        each.message for each in project.script(text, event="PreCompact").findings() if each.severity == "error"
    ]
    assert [each.rpartition(": ")[2] for each in messages] == ["the client drops this reply as a hook error"]


@pytest.mark.parametrize(("said", "rules"), [("Blocked: tag from CI", ["exit-1-does-not-block"]), ("Note: slow", [])])
def test_a_message_after_the_exit_code_is_set(project, said, rules):
    text = f"""const line = JSON.parse(require("fs").readFileSync(0, "utf8")).tool_input.command;
if (line.includes("push")) {{ console.error("Use CI"); process.exit(2); }}
if (line.includes("tag")) {{ process.exitCode = 1; console.error("{said}"); }}
"""
    assert project.script(text, ".js").failing() == rules


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("bash hooks/guard.sh", "relative-script-path"),
        ("bash '${CLAUDE_PLUGIN_ROOT}/hooks/guard.sh'", "unexpanded-variable"),
        ('bash "$CLAUDE_PROJECT_DIR"/hooks/guard.sh', "missing-script"),
    ],
)
def test_a_script_behind_a_wrong_path_is_analysed(project, command, rule):
    files = {"hooks/guard.sh": 'source "$(dirname "$0")/checks.sh"\n', "hooks/checks.sh": WEAK_GUARD}
    project.write(files | {".claude-plugin/plugin.json": '{"name": "guard"}', "hooks/hooks.json": settings(command)})
    assert sorted(project.failing()) == ["exit-1-does-not-block", rule]


@pytest.mark.parametrize(("other", "level"), [("Bash(*| sh*)", "note"), ("Bash(*| zsh*)", "error")])
def test_a_pipe_without_spaces_beside_one_with_them(project, other, level):
    project.write({SETTINGS: json.dumps({"permissions": {"deny": [other, "Bash(*|sh*)"]}})})
    assert [each.severity for each in project.findings() if each.rule == "invalid-permission-rule"] == [level]


@pytest.mark.parametrize(("value", "rules"), [("$RUN_ID", []), ("$(date +%s)", ["unknown-env-var"])])
def test_an_export_that_only_passes_a_variable_on(project, value, rules):
    writer = f'[ -n "{value}" ] && echo "export RUN_ID={value}" >>"$CLAUDE_ENV_FILE"; exit 0'
    reader = '[ -n "$RUN_ID" ] && touch /tmp/done; exit 0'
    project.write({SETTINGS: json.dumps({"hooks": {"SessionStart": [group(writer)], "Stop": [group(reader)]}})})
    assert project.failing() == rules


@pytest.mark.parametrize(
    ("reply", "is_misplaced"),
    [
        ({"decision": "approve", "permissionDecision": "allow"}, False),
        ({"decision": "approve", "permissionDecision": "ask"}, True),
        ({"hookSpecificOutput": {"hookEventName": "PreToolUse", "decision": "go_on"}}, False),
        ({"hookSpecificOutput": {"hookEventName": "PreToolUse", "decision": "block"}}, True),
        ({"hookSpecificOutput": {"hookEventName": "PreToolUse", "decision": "reject"}}, True),
    ],
)
def test_a_misplaced_field_that_asks_for_nothing(project, reply, is_misplaced):
    project.script(f"{LINE}[[ $line == ls* ]] && echo '{json.dumps(reply)}'\nexit 0\n")
    assert ("misplaced-output-field" in project.failing()) == is_misplaced


def test_a_function_that_fails_in_silence_after_other_prints(project):
    text = """said=$(jq -r .last_assistant_message)
[[ $said == *done* ]] && echo "Ein langer Tag ist vorbei"
bell() { date; if [ -n "$1" ]; then if ! notify-send "$1"; then return 1; fi; fi; }
if [ -f /srv/bell ]; then bell "$said"; fi
"""
    assert project.script(text, event="Stop").failing() == []


def test_a_command_in_a_variable_needs_a_function(project):
    project.write({"tell.js": "let done;\n"}).script('run="node $CLAUDE_PROJECT_DIR/tell.js"\n$run\n', event="Stop")
    helps = [each.help for each in project.findings() if each.rule == "unquoted-path-variable"]
    assert helps == ["make the command a function, with the path in double quotes"]


def test_mode_stands_for_the_permission_mode(project):
    project.script('[ "$(jq -r .mode)" = plan ] && echo "Plan first"\nexit 0\n', event="UserPromptSubmit")
    assert [each.help for each in project.findings() if each.severity == "error"] == ["read `permission_mode`"]


def test_a_variable_for_data_that_the_event_lacks(project):
    project.script('[ -n "$CLAUDE_FILE_PATH" ] && echo "One file"\nexit 0\n', event="Stop")
    helps = [each.help for each in project.findings() if each.rule == "unknown-env-var"]
    assert helps == ["the input of Stop has no `tool_input.file_path` here either: get the value in another way"]


@pytest.mark.parametrize(("first", "rules"), [("tell.sh", []), ("other.sh", ["missing-script"])])
def test_a_second_place_for_an_installed_script(project, first, rules):
    project.hook(f'bash "$HOME"/.tell/{first} || bash "$CLAUDE_PROJECT_DIR"/.tell/tell.sh', event="Stop")
    assert project.failing() == rules


def test_the_form_of_newer_python_is_left_as_it_is_in_a_text(project):
    text = 'advice = """\nexcept OSError, KeyError:\n"""\nif "(" in advice:\n    print({"decision": "block"})\n'
    assert project.script(text, ".py").failing() == []
