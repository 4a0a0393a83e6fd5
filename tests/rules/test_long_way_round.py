"""Faults and look-alikes that are reached through launchers, fallbacks and redirections."""

import json

import pytest

from tests.projects import HOOKS, SETTINGS, group, handler, settings
from tests.rules.test_false_alarms import READ_JS, READ_PY

NAMELESS = 'console.log(JSON.stringify({ hookSpecificOutput: { permissionDecision: "deny" } }));\n'
READ_SH = 'input=$(cat)\ntool=$(jq -r .tool_name <<<"$input")\nline=$(jq -r .tool_input.command <<<"$input")\n'


def test_a_path_that_may_be_null_is_no_missing_script(project):
    text = """const fs = require("fs");
function locate(path) {
  if (fs.existsSync(path)) return path;
  try { const other = require.resolve("fmt"); return fs.existsSync(other) ? other : null; } catch { return null; }
}
const root = process.env.CLAUDE_PROJECT_DIR;
const tool = locate(root + "/node_modules/fmt/cli.js");
if (tool) require("child_process").spawnSync(process.execPath, [tool], { cwd: root });
"""
    assert project.script(text, ".js").rules() == []


@pytest.mark.parametrize("default", ['""', "0"])
def test_jq_prints_or_else_its_fallback_does(project, default):
    text = f"""number=$(tracker list | jq -r .id || echo {default})
echo "{{\\"systemMessage\\": \\"Ticket $number\\"}}"
"""
    assert project.script(text).rules() == []


@pytest.mark.parametrize("keys", [("output", "error"), ("output", "text", "content", "body", "error")])
def test_keys_that_are_tried_in_turn(project, keys):
    text = f"{READ_PY}for key in {keys}:\n    if key in event:\n        open('log', 'a').write(event[key])\n"
    assert project.script(text, ".py", event="PostToolUseFailure").rules() == []


def test_a_tool_that_has_a_refusal_of_its_own(project):
    text = f"""{READ_SH}if [[ $tool = Bash && $line =~ ^sudo ]]; then echo "No sudo" >&2; exit 2; fi
if [[ $tool = Edit && ! -f plan.md ]]; then echo "Plan first" >&2; exit 2; fi
"""
    assert project.script(text, matcher="Edit|Bash").failing() == []


def test_the_redirection_is_blamed_for_joined_output(project):
    project.write({".claude/hooks/setup.sh": "echo Ready >&2\n"})
    project.script(f"""bash {HOOKS}/setup.sh 2>&1\necho '{{"systemMessage": "Hello"}}'\n""")
    (finding,) = project.findings()
    assert (finding.rule, finding.path.rpartition("/")[2], finding.line) == ("polluted-json", "hook.sh", 1)
    assert (finding.help, finding.fix) == ("remove this redirection", None)


def test_a_helpers_progress_is_not_the_reason(project):
    project.write({".claude/hooks/setup.sh": "echo Ready\n"})
    assert project.script(f"bash {HOOKS}/setup.sh\n[ -f plan.md ] || exit 2\n").rules() == []


def test_one_refusal_is_one_finding(project):
    text = "echo Report\nif [ -f extra ]; then echo Extra; fi\nif [ -f bad ]; then echo Blocked; exit 2; fi\n"
    assert project.script(text).rules() == ["block-reason-on-stdout"]


@pytest.mark.parametrize(("other", "rules"), [("finder", []), ("Grep", ["dead-tool-check"])])
def test_lower_case_names_of_another_agent(project, other, rules):
    text = f'{READ_JS}if (["Read", "glob", "{other}"].includes(input.tool_name)) process.exit(0);\n'
    assert project.script(text, ".js", matcher="*").rules() == rules


@pytest.mark.parametrize(("files", "rules"), [({"pyproject.toml": ""}, []), ({}, ["unresolved-import"])])
def test_a_package_that_may_be_installed(project, files, rules):
    project.write({"kit/__init__.py": "", "kit/log.py": "", "kit/hook.py": "import kit.log\n", **files})
    assert project.hook('python3 "$CLAUDE_PROJECT_DIR"/kit/hook.py').rules() == rules


@pytest.mark.parametrize(("second", "severity"), [("git commit", "note"), ("git push", "warning")])
def test_rewrites_of_different_commands(project, second, severity):
    reply = {"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": {"command": "date"}}}
    for name, start in (("a", "git push"), ("b", second)):
        text = f"{READ_SH}if [[ $line == '{start}'* ]]; then echo '{json.dumps(reply)}'; fi\n"
        project.write({f".claude/hooks/{name}.sh": text})
    (finding,) = project.hook(f"bash {HOOKS}/a.sh", f"bash {HOOKS}/b.sh").findings()
    assert (finding.rule, finding.severity) == ("competing-updated-input", severity)


def test_a_module_under_one_of_two_roots(project):
    text = """const root = require("fs").existsSync("/opt/kit") ? "/opt/kit" : __dirname;
require(require("path").join(root, "guard.js"));
"""
    assert project.write({".claude/hooks/guard.js": NAMELESS}).script(text, ".js").rules() == ["invalid-output"]


def test_a_files_text_cannot_replace_a_tools_output(project):
    reply = '{hookSpecificOutput: {hookEventName: "PostToolUse", updatedToolOutput: $text}}'
    project.script(f"jq -n --rawfile text summary.txt '{reply}'\n", event="PostToolUse")
    assert project.rules() == ["invalid-output"]


def test_a_failed_permission_hook_allows_nothing(project):
    (finding,) = project.hook(f"{HOOKS}/gone.sh", event="PermissionRequest").findings()
    assert finding.message.endswith("the hook never runs")


@pytest.mark.parametrize(
    "text",
    [
        'const build = input.build_id || input.buildNumber || "unknown";\nif (build !== "unknown") log(build);',
        "for (const each of [input.plan, input.roadmap, input.agenda, input.extra?.plan]) if (each) log(each);",
    ],
)
def test_probes_for_optional_fields(project, text):
    assert project.script(READ_JS + "function log() {}\n" + text, ".js").rules() == []


def test_an_absent_field_with_a_working_fallback(project):
    text = f"""{READ_PY}response = event["tool_response"]
status = response.get("exit_code")
if status is not None:
    if status != 0:
        sys.exit(0)
elif "committed" not in response.get("stdout", ""):
    sys.exit(0)
print(json.dumps({{"systemMessage": "Committed"}}))
"""
    assert project.script(text, ".py", event="PostToolUse").failing() == []


def test_a_variable_that_guards_the_scripts_own_recursion(project):
    text = """import os, subprocess, sys
if os.environ.get("CLAUDE_STOP_HOOK_ACTIVE"):
    sys.exit(0)
os.environ["CLAUDE_STOP_HOOK_ACTIVE"] = "1"
subprocess.run(["make", "test"], capture_output=True)
"""
    assert project.script(text, ".py", event="Stop").rules() == []


def test_a_table_of_several_hosts_variables(project):
    text = """import os
names = ("CLAUDE_CODE_SESSION_ID", "CLAUDE_SESSION_ID", "OTHER_AGENT_SESSION")
print(next((os.environ[name] for name in names if os.environ.get(name)), "none"))
"""
    assert project.script(text, ".py", event="SessionStart").rules() == []


def test_an_installed_tool_in_a_dotfiles_home(project):
    assert project.write({".zshrc": ""}).hook("bash /Users/me/.claude/hooks/from-installer.sh").rules() == []


def test_an_approval_after_early_returns(project):
    text = f"""{READ_JS}const opensReview = (line) => /^tracker review new/.test(line);
function decide() {{
  if (input.tool_name !== "Bash") return {{}};
  if (!opensReview(input.tool_input.command)) return {{}};
  return {{ hookSpecificOutput: {{ hookEventName: "PreToolUse", permissionDecision: "allow" }} }};
}}
console.log(JSON.stringify(decide()));
"""
    assert project.script(text, ".js").rules() == []


def test_a_tool_that_is_matched_under_its_former_name_for_a_budget(project):
    text = f"""{READ_SH}if [[ $tool = Task && -f spent ]]; then echo "No more agents" >&2; exit 2; fi
if [[ $line =~ ^sudo ]]; then echo "No sudo" >&2; exit 2; fi
"""
    assert project.script(text, matcher="Task|Bash").rules() == ["dead-tool-check"]


def test_a_count_with_a_fallback_never_trips_errexit(project):
    parts = "".join(f'if [ -f {name} ]; then found="$found$(cat {name})"; else found=$(ls); fi\n' for name in "abcdef")
    assert project.script(f'set -e\n{parts}count=$(echo "$found" | grep -c . || echo 0)\n').rules() == []


def test_a_scoped_package_is_no_script(project):
    assert (
        "not part of the project" not in project.script("npx @acme/format --write\n").cli("check", "--verbose").stdout
    )


@pytest.mark.parametrize(
    ("suffix", "options", "text"),
    [
        (".sh", {"event": "UserPromptSubmit"}, "trap 'echo Error at $LINENO >&2; exit 1' ERR\nlint-prompt\n"),
        (".sh", {"event": "SubagentStop"}, """echo '{"status": "recorded", "stop_reason": "done"}'\n"""),
        (
            ".sh",
            {"matcher": "Write"},
            """path=$(jq -r .tool_input.file_path)
for name in a.lock b.lock c.lock d.lock; do
  if [[ $path == *"/$name" || $path == "$name" ]]; then echo Blocked >&2; exit 2; fi
done
""",
        ),
        (
            ".js",
            {"matcher": "Write|NotebookEdit"},
            f"""{READ_JS}const given = input.tool_input;
const path = typeof given.file_path === "string" ? given.file_path : given.notebook_path;
if (/secret/.test(path)) {{ console.error("No secrets"); process.exit(2); }}
""",
        ),
    ],
    ids=["an ERR trap", "a status report", "a bare name beside its suffix", "typeof between tools"],
)
def test_look_alike(project, suffix, options, text):
    assert project.script(text, suffix, **options).rules() == []


def test_the_lost_reason_is_the_callers(project):
    project.write({".claude/hooks/save.sh": '[ -f state ] || { echo "No state"; exit 1; }\n'})
    (finding,) = project.script(f'bash {HOOKS}/save.sh\necho "Review first"\nexit 2\n').findings()
    assert (finding.rule, finding.excerpt) == ("block-reason-on-stdout", 'echo "Review first"')


@pytest.mark.parametrize(("command", "severity"), [("guard", "note"), ("other", "error")])
def test_a_group_for_a_removed_tool_beside_its_successor(project, command, severity):
    groups = [group("guard", matcher="Edit"), group(command, matcher="MultiEdit")]
    (finding,) = project.write({SETTINGS: json.dumps({"hooks": {"PreToolUse": groups}})}).findings()
    assert (finding.rule, finding.severity) == ("dead-matcher", severity)


def test_a_field_without_which_the_hook_always_refuses(project):
    text = 'slug=$(jq -r ".slug // empty")\n[ -n "$slug" ] || { echo "No slug" >&2; exit 1; }\necho "/tmp/$slug"\n'
    assert project.script(text, event="WorktreeCreate").failing() == ["unknown-input-field"]


def test_a_condition_that_starts_like_a_regular_expression(project):
    assert project.hook(handler("date") | {"if": "Bash(.*--force.*)"}).rules() == ["dead-condition"]


def test_a_refusal_after_a_state_file_was_read(project):
    text = """const fs = require("fs");
function job() { try { return JSON.parse(fs.readFileSync("job.json", "utf8")); } catch { return null; } }
const current = job();
if (!current) process.exit(0);
if (fs.existsSync(`locks/${current.name}`)) { console.error("Blocked: the job is locked"); process.exit(1); }
"""
    assert project.script(text, ".js").rules() == ["exit-1-does-not-block"]


def test_a_root_that_is_found_by_walking_up(project):
    command = 'top=$PWD; while [ ! -f "$top/shop.toml" ] && [ "$top" != / ]; do top=${top%/*}; done; bash "$top/a.sh"'
    assert project.write({"a.sh": "date\n"}).hook(command).rules() == []


def test_gits_dot_before_a_wildcard(project):
    assert project.write({SETTINGS: json.dumps({"permissions": {"deny": ["Bash(git restore .*)"]}})}).rules() == []


def test_a_plugins_settings_template(project):
    template = settings("bash hooks/a.sh")
    project.write({".claude-plugin/plugin.json": '{"name": "a"}', "settings.json": template, "hooks/a.sh": "date\n"})
    assert project.rules() == ["misplaced-hooks"]


def test_an_argument_that_is_only_piped_to_jq(project):
    text = 'input=$1\nline=$(echo "$input" | jq -r .command)\n[[ $line == *sudo* ]] && exit 2\nexit 0\n'
    assert project.script(text).rules() == ["input-not-in-arguments"]


def test_an_approval_of_whatever_is_not_questioned(project):
    reply = """jq -n --arg d "$d" '{hookSpecificOutput: {hookEventName: "PreToolUse", permissionDecision: $d}}'"""
    text = f"if jq -r .tool_input.content | grep -q TOKEN; then d=ask; {reply}; else d=allow; {reply}; fi\n"
    assert project.script(text, matcher="Write").failing() == ["blanket-allow"]


def test_a_serialised_part_of_the_input_reads_no_other_field(project):
    text = READ_JS + 'if (/sudo/.test(JSON.stringify(input.toolInput))) { console.error("No"); process.exit(2); }\n'
    assert project.script(text, ".js").rules() == ["unknown-input-field"]


@pytest.mark.parametrize(
    "text",
    [
        'set -- $line\n[ "${2:-}" = push ] || exit 0',
        'set -- $line\nshift\n[ "$1" = push ] || exit 0',
        'is_push() { [ "${2:-}" = push ]; }\nis_push $line || exit 0',
    ],
)
def test_a_command_that_the_shell_splits_has_later_words(project, text):
    assert project.script(f'{READ_SH}{text}\necho "Use CI" >&2\nexit 1\n').rules() == ["exit-1-does-not-block"]


def test_a_checker_that_is_spelt_for_each_platform(project):
    text = """const runner = process.platform === "win32" ? "pnpm.cmd" : "pnpm";
if (require("child_process").spawnSync(runner, ["typecheck"]).status !== 0) {
  console.error("The types are wrong");
  process.exit(1);
}
"""
    assert project.script(text, ".js", event="Stop").failing() == ["exit-1-does-not-block"]


@pytest.mark.parametrize("launcher", ["pyw", "pythonw"])
def test_pythons_launchers_without_a_console(project, launcher):
    project.write({".claude/hooks/guard.py": f"{READ_PY}if 'publish' in event['command']:\n    sys.exit(2)\n"})
    assert project.hook(f"{launcher} {HOOKS}/guard.py").failing() == ["unknown-input-field"]


@pytest.mark.parametrize(
    ("text", "is_lost"),
    [
        ("npm test 2>&1 | tail -5 >&2 || exit 2", True),
        ('out=$(npm test 2>&1 | head)\nif [ $? -ne 0 ]; then echo "$out" >&2; exit 2; fi', True),
        ("if ! (cd web && npx tsc --noEmit) | sed 's/^/  /' >&2; then exit 2; fi", True),
        ("set -o pipefail\nnpm test 2>&1 | tail -5 >&2 || exit 2", False),
        ("npm test | grep FAIL >&2 && exit 2\nexit 0", False),
        ('npm test | tail >&2\n[ "${PIPESTATUS[0]}" = 0 ] || exit 2', False),
        ("set -e\nnpx tsc | tail", False),
        ("set -e\ntrap 'echo Crashed >&2; exit 2' ERR\nnpm test | tail -5 >/dev/null", False),
        ('n=$(mypy . | wc -l) || exit 2\n[ "$n" -gt 0 ] && { echo Types >&2; exit 2; }\nexit 0', False),
        ('out=$(npm test 2>&1) || { echo "$out" >&2; exit 2; }\n[ $? = 0 ] || exit 2', False),
        ("version=$(ruff --version | cut -c6-) || exit 2\nruff check . >&2 || exit 2", False),
        ('out=$(npm test 2>&1) || true\n[ $? = 0 ] || { echo "$out" >&2; exit 2; }', True),
        ('out=$(npm test 2>&1) || true\n[ "${PIPESTATUS[0]}" = 0 ] || { echo "$out" >&2; exit 2; }', True),
        ('check() { local out=$(npm test 2>&1); [ $? = 0 ] || { echo "$out" >&2; exit 2; }; }\ncheck', True),
        ('out=$(npm test 2>&1) && status=$? || status=$?\n[ $status = 0 ] || { echo "$out" >&2; exit 2; }', False),
        ('out=$(npm test 2>&1; echo "status $?")\n[[ $out == *"status 0" ]] || { echo "$out" >&2; exit 2; }', False),
        ("npm test >&2 || true\njq . package.json >/dev/null\n[ $? = 0 ] || exit 2", False),
    ],
)
def test_a_checkers_status_that_is_gone(project, text, is_lost):
    project.script(f'[ "$(jq -r .stop_hook_active)" = true ] && exit 0\n{text}\n', event="Stop")
    assert project.failing() == ["masked-exit-code"] * is_lost


def test_a_gate_whose_command_comes_from_a_file(project):
    text = f"""{READ_PY}import os, subprocess
command = open(os.environ["CLAUDE_PROJECT_DIR"] + "/test-command").read()
if "git commit" not in event["tool_input"]["command"]:
    sys.exit(0)
if subprocess.run(command, shell=True, capture_output=True).returncode:
    print("The tests fail, so the commit is blocked", file=sys.stderr)
    sys.exit(1)
"""
    assert project.script(text, ".py").failing() == ["exit-1-does-not-block"]


@pytest.mark.parametrize(("end", "found"), [("1", []), ("2", ["stdin-read-twice"])])
def test_a_script_that_is_started_again_under_another_name(project, end, found):
    script = f"{READ_PY}if event['prompt'] == 'wipe':\n    print('No', file=sys.stderr)\n    sys.exit({end})\n"
    project.write({".claude/hooks/hook.py": script})
    project.hook(f"python3 {HOOKS}/hook.py || python {HOOKS}/hook.py", event="UserPromptSubmit")
    assert [rule for rule in project.failing() if rule != "exit-1-does-not-block"] == found


def test_an_early_reply_is_not_forgotten_in_a_long_script(project):
    reply = """echo '{"systemMessage": "Done"}'"""
    exits = "".join(f"[[ $line == *word{number}* ]] && exit 0\n" for number in range(20))
    assert project.script(f"{READ_SH}[[ $line == ls* ]] && {reply} && exit 0\n{exits}{reply}\n").failing() == []


@pytest.mark.parametrize(
    ("test", "found"), [('[ "$n" -ge 3 ]', []), ('[[ "$n" -ge 3 ]]', []), ("true", ["malformed-json-output"])]
)
def test_a_doubled_zero_is_no_number(project, test, found):
    text = f"""n=$(grep -c open "$CLAUDE_PROJECT_DIR/todo" || echo 0)
if {test}; then echo "{{\\"systemMessage\\": \\"$n open\\"}}"; fi
"""
    assert project.script(text, event="SessionStart").failing() == found


def test_an_inline_helpers_own_status_2(project):
    text = """if ! rules=$(python3 -c '
import os, sys
text = open(os.environ["CLAUDE_PROJECT_DIR"] + "/rules.md").read()
if not text:
    print("Leer", file=sys.stderr)
    sys.exit(2)
print(text)'); then exit 0; fi
echo "$rules"
"""
    assert project.script(text, event="UserPromptSubmit").failing() == []


def test_feedback_on_a_files_text_with_an_exception_by_name(project):
    text = """file=$(jq -r .tool_input.file_path)
grep -q raw_client "$file" || exit 0
case $file in */client.py) ;; *) echo "BLOCKED: use the scoped client" >&2; exit 2;; esac
"""
    assert project.script(text, event="PostToolUse", matcher="Edit").failing() == []


def test_the_first_of_two_wrong_names_is_reported(project):
    text = f"{READ_PY}if event.get('file_path', event.get('path', '')).endswith('.lock'):\n    sys.exit(2)\n"
    [finding] = project.script(text, ".py", matcher="Edit").findings()
    assert finding.help == "read `tool_input.file_path`"


def test_a_warning_that_says_in_the_middle_that_it_does_not_block(project):
    lines = "Warning: policy violation\\nThis is non-blocking for now\\nSee the guide"
    text = (
        f'{READ_SH}[[ $line == *wipe* ]] && exit 2\nif [[ $line == *push* ]]; then printf "{lines}" >&2; exit 1; fi\n'
    )
    assert project.script(text).failing() == []


def test_advice_for_before_proceeding_does_not_go_ahead(project):
    text = 'npm test || { echo "Review the failures before proceeding."; exit 1; }\n'
    assert project.script(text, event="PostToolUse", matcher="Edit").failing() == ["exit-1-does-not-block"]


@pytest.mark.parametrize("name", ["$(mktemp)", "/tmp/input.json", "/tmp/input.$$"])
@pytest.mark.parametrize(
    ("between", "field", "rules"),
    [
        ("", "command", []),
        ("", "cmd", ["unknown-input-field"]),
        ('normalise "$file" >/dev/null', "cmd", []),
        ('sed -i.bak s/command/cmd/ "$file"', "cmd", []),
        ('echo "{}" >> "$file"', "cmd", []),
    ],
)
def test_the_input_is_followed_through_a_file_until_that_changes(project, name, between, field, rules):
    text = f"""file={name}
cat > "$file"
{between}
if [ "$(jq -r .tool_input.{field} "$file")" = publish ]; then echo "Use CI" >&2; exit 2; fi
"""
    assert project.script(text).failing() == rules


def test_a_guard_that_acts_only_in_a_worktree(project):
    text = """[[ $(pwd) == */.claude/worktrees/* ]] || exit 0
if jq -r .tool_input.command | grep -q merge; then echo "Blocked: merge from the root" >&2; exit 1; fi
"""
    assert project.script(text).failing() == ["exit-1-does-not-block"]


def test_an_input_without_its_carriage_returns_is_the_same(project):
    text = """input=$(cat)\ninput="${input//$'\\r'/}"\n"""
    text += """if jq -r .tool_params.command <<<"$input" | grep -q publish; then echo "Use CI" >&2; exit 2; fi\n"""
    assert project.script(text).failing() == ["unknown-input-field"]
