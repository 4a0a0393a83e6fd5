"""A finding is an error or a warning only where the hook is sure to do something else than was meant."""

import json

import pytest

from tests.projects import HOOKS, group, handler

REFUSE = "{ echo No >&2; exit 2; }"
COMMAND = "command=$(jq -r .tool_input.command)\n"
NODE = 'const input = JSON.parse(require("fs").readFileSync(0, "utf8"));\n'


def levels(project, rule):
    return [(each.severity, each.line) for each in project.findings() if each.rule == rule]


@pytest.mark.parametrize(
    "text, wanted",
    [
        (f"[ -f .claude/on ] || exit 0\n{REFUSE}", ("warning", 1)),
        (f"[ -f .claude/off ] && exit 0\n{REFUSE}", ("note", 1)),
        (f"[ -f .claude/off ] && exit 0\n[ -f .claude/on ] || exit 0\n{REFUSE}", ("warning", 2)),
        (f"[ -f .claude/settings.json ] && exit 0\n{REFUSE}", ("warning", 1)),
    ],
)
def test_a_relative_file_that_switches_the_guard_on_or_is_there(project, text, wanted):
    assert levels(project.script(text + "\n"), "relative-state-path") == [wanted]


def test_a_dead_pattern_that_decides_nothing(project):
    search = 'grep -q "draft|wip" "$CLAUDE_PROJECT_DIR/notes"'
    assert levels(project.script(f"{search} && {REFUSE}\n"), "dead-pattern") == [("warning", 1)]
    beside = f"{search} && echo Draft\n{COMMAND}[[ $command == *publish* ]] && {REFUSE}\n"
    assert levels(project.script(beside), "dead-pattern") == [("note", 1)]


def test_a_former_tool_name_that_changes_nothing(project):
    text = f'tool=$(jq -r .tool_name)\n[ "$tool" = Task ] && exit 0\n[ "$tool" = Bash ] && {REFUSE}\nexit 0\n'
    assert levels(project.script(text, matcher="*"), "dead-tool-check") == [("note", 2)]
    assert levels(project.script(text.replace("= Bash", "!= Read"), matcher="*"), "dead-tool-check") == [("warning", 2)]


def test_a_wrong_field_whose_right_name_would_give_nothing_either(project):
    text = NODE + 'if (input.tool_result?.{}) process.exit(0);\nconsole.error("Done");\n'
    for part, level in (("error", "note"), ("stdout", "error")):
        project.script(text.format(part), ".js", event="PostToolUse")
        assert levels(project, "unknown-input-field") == [(level, 2)]


def test_a_wrong_field_that_the_guard_cannot_do_without(project):
    text = f"""{NODE}function taken(given) {{
  if (!given.filePath) return null;
  return {{ text: given.content, path: given.filePath }};
}}
const change = taken(input.tool_input);
if (change && change.text.includes("secret")) {{ console.error("No"); process.exit(2); }}
"""
    assert levels(project.script(text, ".js", matcher="Write"), "unknown-input-field") == [("error", 3)]


def test_the_right_field_elsewhere_excuses_a_wrong_one_only_if_the_hook_works(project):
    start = 'input=$(cat)\njq -r .tool_input.command <<< "$input" >> "$HOME/log"\n'
    wrong = f'jq -r .tool_params.command <<< "$input" | grep -q publish && {REFUSE}\n'
    assert levels(project.script(start + wrong), "unknown-input-field") == [("error", 3)]
    assert levels(project.script(start + wrong + wrong.replace("params", "input")), "unknown-input-field") == []


def test_a_tools_own_status_2_is_no_stop_loop(project):
    text = 'set -e\nbump() { jq ".count += 1" "$HOME/a" > "$HOME/b" && mv "$HOME/b" "$HOME/a"; }\nbump\n'
    assert project.script(text, event="Stop").failing() == []


def test_a_batch_file_is_not_read_as_a_shell_script(project):
    project.write({".claude/hooks/run.cmd": ":: Wrapper\n@echo off\nfor %%p in (a b) do (\n  echo %%p\n)\n"})
    assert "script-syntax-error" not in project.hook(f"{HOOKS}/run.cmd").rules()


def test_an_imagined_tool_name_is_one_of_the_matchers(project):
    text = 'case "$CLAUDE_TOOL_NAME" in Bash) echo Blocked >&2; exit 1 ;; esac\n'
    assert project.script(text, matcher="Write").failing() == ["unknown-env-var"]
    assert project.script(text, matcher="Bash").failing() == ["unknown-env-var", "exit-1-does-not-block"]


def test_a_placeholder_that_is_looked_for(project):
    text = """[ "$CLAUDE_PROJECT_DIR" = '${CLAUDE_PROJECT_DIR}' ] && exit 0\n"""
    assert project.script(text).failing() == []
    assert project.script("[ -d '${CLAUDE_PROJECT_DIR}' ] && exit 0\n").failing() == ["unexpanded-variable"]


def test_an_events_name_inside_a_longer_text(project):
    text = """read -r event command < <(jq -r '.hook_event_name + " " + .tool_input.command')
case "$event:$command" in
  PreToolUse:*) echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "additionalContext": "Hi"}}' ;;
  PostToolUse:*) echo '{"hookSpecificOutput": {"hookEventName": "Stop", "additionalContext": "Hi"}}' ;;
esac
"""
    assert levels(project.script(text), "invalid-output") == []
    assert levels(project.script(text, event="PostToolUse"), "invalid-output") == [("error", 4)]


def test_a_helper_that_refuses_its_set_up(project):
    text = 'set -e\nfolder() { [ -z "$VAULT" ] || { echo "refusing VAULT" >&2; return 1; }; }\nfolder\n'
    assert project.script(text, event="PreCompact").failing() == []


def test_a_loop_guard_shows_that_a_failure_is_meant_to_block(project):
    gate = 'pnpm gate > /dev/null || { echo "门禁失败" >&2; exit 1; }\n'
    assert project.script(gate, event="Stop").failing() == []
    guard = '[ "$(jq -r .stop_hook_active)" = true ] && exit 0\n'
    assert project.script(guard + gate, event="Stop").failing() == ["exit-1-does-not-block"]


def test_an_imagined_variable_that_switches_the_whole_guard_off(project):
    text = (
        f'input=$(cat)\n[ "$TOOL_NAME" = Bash ] || exit 0\necho "$input" | tr a-z A-Z | grep -q PUBLISH && {REFUSE}\n'
    )
    assert project.script(text).failing() == ["unknown-env-var"]


@pytest.mark.parametrize("start", ["conda run --no-capture-output -n shop python", "python3"])
def test_a_script_behind_conda_that_reaches_sys_through_os(project, start):
    text = 'import json, os\nif "publish" in json.load(os.sys.stdin)["tool_params"]["command"]:\n    os.sys.exit(2)\n'
    project.write({".claude/hooks/guard.py": text}).hook(f"{start} {HOOKS}/guard.py")
    assert project.failing() == ["unknown-input-field"]


def test_two_wrong_fields_that_one_helper_reads(project):
    helper = "field() { python3 -c \"import json, sys; print(json.load(sys.stdin).get('$1'))\"; }\n"
    guards = {
        f"{name}.sh": f'source {HOOKS}/lib.sh\n[ "$(field {name})" = x ] && {REFUSE}\n' for name in ("tool", "toolName")
    }
    project.write({f".claude/hooks/{name}": text for name, text in {"lib.sh": helper, **guards}.items()})
    project.hook(*(f"bash {HOOKS}/{name}" for name in guards))
    assert project.failing() == ["unknown-input-field"] * 2


def test_a_class_in_a_glob(project):
    text = f'{COMMAND}case "$command" in *[[:space:]]git\\ push*) {REFUSE} ;; esac\n'
    assert project.script(text).failing() == []


def test_a_relative_prefix_beside_a_search_for_the_same_name(project):
    text = """import json, sys
path = json.load(sys.stdin)["tool_input"]["file_path"]
if not any(path.startswith(each) or f"/{each}" in path for each in ["tests/", ".env.example", "docs/", "vendor/"]):
    print("No", file=sys.stderr)
    sys.exit(2)
"""
    assert project.script(text, ".py", matcher="Write").failing() == []


def test_pythons_own_exception_is_no_refusal(project):
    text = 'import json, sys\nif ".py" in json.load(sys.stdin)["tool_input"]["file_path"]:\n    {}["python"]\n'
    assert project.script(text, ".py", event="PostToolUse", matcher="Write").failing() == []


def test_an_argument_after_a_tested_program_is_no_script(project):
    text = """find_tool() {
  if go tool "$1" &> /dev/null; then echo "go tool $1"
  elif command -v "$1" &> /dev/null; then echo "$1"
  else echo ""; fi
}
tool=$(find_tool checker)
if [ -n "$tool" ]; then found=$($tool ./... 2>&1); fi
"""
    assert project.script(text, event="SessionStart").failing() == []


def test_a_syntax_error_in_an_embedded_program_costs_only_that_program(project):
    [finding] = project.script("python3 -c 'if' || true\n").findings()
    assert finding.message.endswith("this embedded program never runs")


def test_a_comparison_with_a_relative_path_names_all_of_it(project):
    text = 'if [ "$(jq -r .tool_input.file_path)" = db/schema.sql ]; then echo No >&2; exit 2; fi\n'
    messages = [each.message for each in project.script(text, matcher="Write").findings()]
    assert "`file_path` is absolute, so it never equals `db/schema.sql`" in messages


def test_a_field_that_a_schema_declares_is_not_renamed_at_its_use(project):
    read = 'JSON.parse(require("fs").readFileSync(0, "utf8"))'
    checked = f'require("zod").z.object({{ message: require("zod").z.string().default("") }}).parse({read})'
    for event, has_fix in ((read, True), (checked, False)):
        text = f'const event = {event};\nif (event.message === "x") {{ console.error("No"); process.exit(2); }}\n'
        findings = project.script(text, ".js", event="UserPromptSubmit").findings()
        assert [bool(each.fix) for each in findings if each.rule == "unknown-input-field"] == [has_fix]


def test_a_syntax_error_in_a_sourced_file_costs_the_rest_of_it(project):
    project.write({".claude/hooks/lib.sh": "for f in logs/* 2>/dev/null; do :; done\n"})
    [found] = project.script('. "$(dirname "$0")/lib.sh"\nexit 0\n').findings()
    assert (
        found.message == "syntax error (the list of a `for` takes no redirection): the rest of this file is not loaded"
    )


@pytest.mark.parametrize(
    ("use", "level"), [("", "note"), ("if (/publish/.test(JSON.stringify(input))) process.exit(2);", "warning")]
)
def test_a_failed_read_of_an_input_that_is_not_used(project, use, level):
    text = (
        f'let input;\ntry {{ input = JSON.parse(require("fs").readFileSync("/dev/stdin", "utf8")); }} catch {{}}\n{use}'
    )
    assert levels(project.script(text, ".js"), "stdio-device-path") == [(level, 2)]


@pytest.mark.parametrize(("then", "level"), [("true", "note"), ("exit 2", "warning")])
def test_a_long_prompt_as_an_argument_matters_in_a_guard(project, then, level):
    project.script(f'input=$(cat)\nif scan "$input"; then {then}; fi\n', event="UserPromptSubmit")
    assert levels(project, "input-in-argv-or-env") == [(level, 2)]


@pytest.mark.parametrize(("test", "level"), [('[ -z "$command" ]', "note"), ("[[ $command == *npm* ]]", "warning")])
def test_a_lost_message_matters_if_something_was_found(project, test, level):
    project.script(f"""{COMMAND}if {test}; then echo '{{"message": "Checked"}}'; fi\n""")
    assert levels(project, "unknown-output-field") == [(level, 2)]


def test_a_reason_on_stdout_of_a_hook_that_rewakes(project):
    project.hook(handler('npm test >/dev/null || { echo "It fails"; exit 2; }', asyncRewake=True), event="PostToolUse")
    assert [level for level, _ in levels(project, "block-reason-on-stdout")] == ["note"]


def test_a_variable_that_stands_behind_a_copy_of_the_input(project):
    text = """cat > /tmp/event.json
tool=$(jq -r .tool_name /tmp/event.json)
[ -z "$tool" ] && tool=$CLAUDE_TOOL_NAME
echo "$tool" >> /tmp/tools.log
"""
    assert levels(project.script(text), "unknown-env-var") == []


def test_a_helper_that_refuses_a_variable_after_other_tests(project):
    text = """vault() { [[ $VAULT == /* ]] || { echo "refusing a relative VAULT" >&2; return 1; }; }
set -e
git rev-parse HEAD >/dev/null || exit 0
vault
"""
    assert levels(project.script(text, event="PreCompact"), "exit-1-does-not-block") == []


@pytest.mark.parametrize(("last", "found"), [("Ask the owner", 1), ("Continuing anyway", 0)])
def test_a_long_message_gives_its_verdict_first_or_last(project, last, found):
    lines = f"BLOCKED: the schema is frozen\\nTo edit it anyway, write a plan\\n{last}"
    project.script(f'{COMMAND}if [[ $command == *migrate* ]]; then printf "{lines}" >&2; exit 1; fi\n')
    assert len(levels(project, "exit-1-does-not-block")) == found


@pytest.mark.parametrize(("matcher", "found"), [("Bash", 1), ("Read|Glob", 0)])
def test_only_a_command_can_be_long_or_take_a_prefix(project, matcher, found):
    text = """input=$(cat)
[ "$ALLOW" = 1 ] && exit 0
if git check-attr "$input"; then echo "To go on: ALLOW=1 npm publish" >&2; exit 2; fi
"""
    project.script(text, matcher=matcher)
    assert [len(levels(project, rule)) for rule in ("input-in-argv-or-env", "unreachable-bypass")] == [found, found]


def test_a_missing_formatter_that_is_told_once(project):
    text = """[[ $(jq -r .tool_input.file_path) == *.go ]] || exit 0
command -v gofumpt >/dev/null && exit 0
[ -e /tmp/told ] && exit 0
echo "gofumpt is not installed. Run make setup." >&2
exit 1
"""
    assert levels(project.script(text, event="PostToolUse", matcher="Edit"), "exit-1-does-not-block") == []


@pytest.mark.parametrize(("name", "level"), [("study.ipynb", "warning"), ("study.py", "note")])
def test_a_guard_that_is_blind_to_notebooks(project, name, level):
    text = f"[[ $(jq -r .tool_input.file_path) == */generated/* ]] && {REFUSE}\nexit 0\n"
    project.write({name: "{}"}).script(text, matcher="Edit|NotebookEdit").commit()
    assert levels(project, "unknown-input-field") == [(level, 1)]


def test_messages_under_one_wrong_key_are_one_finding(project):
    lines = (f"""[[ $command == *{word}* ]] && echo '{{"message": "{word}"}}' && exit 0\n""" for word in ("npm", "pip"))
    [finding] = project.script(f"{COMMAND}{''.join(lines)}exit 0\n").findings()
    assert (finding.rule, finding.line, finding.related[0].line) == ("unknown-output-field", 2, 3)


def test_a_wrong_field_without_which_every_run_fails(project):
    text = f"""{NODE}if (!input.tool_params) {{
  console.error("Bad input");
  process.exit(input.tool_name === "Bash" ? 2 : 1);
}}
if (/publish/.test(input.tool_input.command)) {{ console.error("No"); process.exit(2); }}
"""
    assert levels(project.script(text, ".js", matcher="Bash|Write"), "unknown-input-field")[0] == ("error", 2)


@pytest.mark.parametrize("work, level", [("", "warning"), ('date >> "$HOME/starts"\n', "note")])
def test_a_fixed_message_beside_the_hooks_real_work(project, work, level):
    project.script("""echo '{"message": "Loaded"}'\n""" + work, event="SessionStart")
    assert levels(project, "unknown-output-field") == [(level, 1)]


def test_a_helper_that_gives_up_refuses_nothing(project):
    text = """set -e
speak() {
  if grep -q cloud "$CLAUDE_PROJECT_DIR/voice"; then echo "That voice is for later" >&2; return 1; fi
}
speak
"""
    assert project.script(text, event="Stop").failing() == []


def test_a_handler_of_the_hooks_own_error_refuses_nothing(project):
    text = """import json, os, sys
def archive(path):
    if not os.path.isfile(path):
        raise ValueError(path)
try:
    archive(json.load(sys.stdin)["transcript_path"])
except ValueError as error:
    print(f"The archive failed; refusing to move on: {error}", file=sys.stderr)
    sys.exit(1)
"""
    assert project.script(text, ".py", event="PreCompact").failing() == []


@pytest.mark.parametrize("test, level", [("grep -q todo QUEUE.md", "note"), ("! npm test >&2", "warning")])
def test_a_skill_that_works_through_a_queue(project, test, level):
    command = f"cd $HOME; if {test}; then echo Go on >&2; exit 2; fi"
    project.write({".claude/skills/sweep/SKILL.md": f"---\nhooks: {json.dumps({'Stop': [group(command)]})}\n---\n"})
    assert levels(project, "missing-stop-guard") == [(level, 2)]


@pytest.mark.parametrize("test, level", [("false", "warning"), ("grep -q publish", "note")])
def test_a_hook_that_answers_every_prompt(project, test, level):
    answer = """echo '{"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "%s"}}}'"""
    project.script(f"if {test}; then {answer % 'deny'}; else {answer % 'allow'}; fi\n", event="PermissionRequest")
    assert levels(project, "blanket-allow") == [(level, 1)]


def test_status_1_ends_the_loop_of_a_hook_that_can_block(project):
    text = """again=$(jq -r .stop_hook_active)
if ! npm test >&2; then
  if [ "$again" = true ]; then echo "Blocked once: mend the tests" >&2; exit 1; fi
  exit 2
fi
"""
    assert project.script(text, event="Stop").failing() == []


def test_context_reaches_the_model_whatever_the_status(project):
    reply = json.dumps({"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": "Split the file"}})
    text = f"if jq -r .tool_input.content | grep -q TODO; then echo '{reply}'; exit 1; fi\n"
    assert project.script(text, event="PostToolUse", matcher="Write").failing() == []


def test_a_matched_tool_that_has_no_field_of_the_kind(project):
    project.script(f"jq -r .tool_input.url | grep -q paste && {REFUSE}\nexit 0\n", matcher="WebFetch|WebSearch")
    assert levels(project, "unknown-input-field") == [("note", 1)]


@pytest.mark.parametrize("mode, level", [("default", "warning"), ("acceptEdits", "note")])
def test_an_approval_of_edits_that_the_mode_accepts(project, mode, level):
    reply = json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}})
    text = f"jq -r .tool_input.file_path | grep -q lock && {REFUSE}\necho '{reply}'\n"
    project.script(text, matcher="Edit|Write", permissions={"defaultMode": mode})
    assert levels(project, "blanket-allow") == [(level, 2)]


@pytest.mark.parametrize("copy, level", [("other.sh", "warning"), ("templates/lib/common.sh", "note")])
def test_an_ignored_library_that_an_installer_copies(project, copy, level):
    project.write({".gitignore": ".claude/lib/\n", ".claude/lib/common.sh": ":\n", copy: ":\n"})
    project.script('source "$CLAUDE_PROJECT_DIR/.claude/lib/common.sh"\n').commit()
    assert levels(project, "untracked-script") == [(level, 1)]


@pytest.mark.parametrize(
    "before, inside, count",
    [('"$(cat ~/tool)" --version', ":", 1), (":", '"$(cat ~/tool)"', 0)],
)
def test_code_that_was_not_followed_may_have_refused(project, before, inside, count):
    text = f"{COMMAND}{before}\nif [[ $command == *publish* ]]; then {inside}; echo Blocked >&2; exit 1; fi\n"
    assert len(levels(project.script(text), "exit-1-does-not-block")) == count


@pytest.mark.parametrize("word, count", [("continue", 0), ("block", 1)])
def test_a_verdict_on_stderr_that_says_all_is_well(project, word, count):
    project.script(f"""echo '{{"decision": "{word}", "reason": "Checked"}}' >&2\n""", event="PostToolUse")
    assert len(levels(project, "ignored-output")) == count


def test_a_script_that_is_found_from_the_working_directory_runs_only_in_the_root(project):
    project.write({"audit.sh": f"[ -f .claude/settings.json ] || {REFUSE}\n"}).script("bash audit.sh\n")
    assert levels(project, "relative-state-path") == []
