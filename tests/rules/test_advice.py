"""A finding points at the line to edit, claims no more than is known, and gives advice that mends the fault."""

import json

import pytest

from tests.projects import HOOKS, SETTINGS, group

COMMAND = "command=$(jq -r .tool_input.command)\n"
AFTER_COMPACTION = "give the model text from a SessionStart hook with the matcher `compact`"
MANIFEST = ".claude-plugin/plugin.json"


def only(project, rule):
    [finding] = [each for each in project.findings() if each.rule == rule]
    return finding


@pytest.mark.parametrize("name, event", [("notification", "Notification"), ("directory", "EVENT")])
def test_a_text_under_an_unknown_event_needs_more_than_a_new_name(project, name, event):
    project.write({SETTINGS: json.dumps({"hooks": {name: "echo done"}})})
    assert project.rules() == ["unknown-event"]
    assert f'{{"{event}": [{{"hooks"' in only(project, "unknown-event").help


def test_a_failure_with_nothing_on_stderr_also_needs_a_reason(project):
    text = COMMAND + "if [[ $command == *publish* ]]; then {} exit 1; fi\n"
    assert only(project.script(text.format("echo Use CI >&2;")), "exit-1-does-not-block").help == "use exit 2"
    silent = project.script(text.format('echo Use CI >> "$HOME/log";'))
    assert only(silent, "exit-1-does-not-block").help == "print the whole reason to stderr, and use exit 2"


def test_a_plugins_bare_agent_name_is_kept_beside_the_full_one(project):
    hooks = {"hooks": {"SubagentStop": [group("date", matcher="critic|Plan")]}}
    agent = "---\nname: critic\ndescription: Reviews\n---\n"
    project.write({MANIFEST: '{"name": "kit"}', "hooks/hooks.json": json.dumps(hooks), "agents/critic.md": agent})
    finding = only(project, "dead-matcher")
    assert (finding.severity, finding.help) == ("warning", "write `^(kit:)?(critic|Plan)$`")
    project.write({"hooks/hooks.json": json.dumps(hooks).replace("critic|Plan", "^(kit:)?(critic|Plan)$")})
    assert project.rules() == []


def test_no_field_has_the_status_of_a_command(project):
    project.script('[ "$CLAUDE_TOOL_EXIT_CODE" = 0 ] || echo failed >> "$HOME/log"\n', event="PostToolUse")
    assert only(project, "unknown-env-var").help == "a failed call fires PostToolUseFailure instead"


def test_a_line_that_every_run_prints_is_not_the_lost_reason(project):
    text = """import subprocess, sys
print("Checking the project")
def main():
    failed = [name for name in ("ruff", "mypy") if subprocess.run([name, "."], capture_output=True).returncode]
    print("=" * 9)
    if failed:
        print("Fix these:", failed)
        if "ruff" in failed:
            return 2
    return 0
if __name__ == "__main__":
    sys.exit(main())
"""
    assert only(project.script(text, ".py", event="PostToolUse"), "block-reason-on-stdout").line == 7


@pytest.mark.parametrize("start, is_reported", [("/d/code/shop", False), ("/srv/shop", True)])
def test_a_path_on_a_windows_drive_needs_no_execute_bit(project, start, is_reported):
    project.write({".claude/hooks/note.sh": "#!/bin/sh\ndate\n"}).hook(f"{start}/.claude/hooks/note.sh")
    project.executables.clear()
    (project.root / ".claude/hooks/note.sh").chmod(0o644)
    assert ("script-not-executable" in project.commit().rules()) is is_reported


def test_a_loop_that_a_plugins_own_data_switches_on_is_a_note(project):
    command = '[ -f "$CLAUDE_PLUGIN_DATA/running" ] || exit 0; echo Go on >&2; exit 2'
    project.write({MANIFEST: '{"name": "kit"}', "hooks/hooks.json": json.dumps({"hooks": {"Stop": [group(command)]}})})
    assert only(project, "missing-stop-guard").severity == "note"


@pytest.mark.parametrize(
    "entry, wanted",
    [
        ("Write **/dist/**", "write `Edit(**/dist/**)`"),
        ("Read /etc/ssl/**", "write `Read(//etc/ssl/**)`"),
        ("Bash(curl * | bash:*)", "write `Bash(curl * | bash)`, and the same with ` *` at its end"),
        ("Bash(npm run db:*:*)", "write `Bash(npm run db:**)`"),
        ("Bash(git push origin :*)", "end it with `:**`"),
        ("Bash(sudo *:*)", "write `Bash(sudo *)`"),
        ("Bash(: > /etc/*:*)", "use an `Edit` rule for the file"),
        ("bash(dd if=:*)", "write `Bash(dd if=*)`"),
        ("Read Edit", "write one `Tool(pattern)` in each rule"),
    ],
)
def test_advice_on_a_permission_rule_leads_to_a_sound_one(project, entry, wanted):
    project.write({SETTINGS: json.dumps({"permissions": {"deny": [entry]}})})
    assert only(project, "invalid-permission-rule").help == wanted
    if wanted.startswith("write `"):
        assert project.write({SETTINGS: json.dumps({"permissions": {"deny": [wanted.split("`")[1]]}})}).failing() == []


@pytest.mark.parametrize(
    "present, is_offered",
    [("migraton_validator.py", True), ("migration-validator.sh", True), ("css_verbatim_validator.py", False)],
)
def test_only_a_slip_of_spelling_suggests_another_script(project, present, is_offered):
    project.write({f".claude/hooks/{present}": ""}).hook(f"python3 {HOOKS}/migration_validator.py")
    assert (present in only(project, "missing-script").help) is is_offered


@pytest.mark.parametrize(
    "event, matcher, field, wanted",
    [
        ("SubagentStop", None, "agent_name", "read `agent_type`"),
        ("PreToolUse", "Edit", "agent_name", "read `agent_type`"),
        ("Stop", None, "agent_name", "beside the common fields, it may have `stop_hook_active`"),
        ("PreToolUse", "Agent", "tool_input.permissionMode", "read `tool_input.mode`"),
        (
            "PreToolUse",
            "Agent|Bash|Edit",
            "prompt",
            "read `tool_input.prompt` for Agent; other tools have other fields",
        ),
        (
            "PreToolUse",
            "Edit|Write",
            "tool_input.new_content",
            "read `tool_input.new_string` for Edit, `content` for Write",
        ),
        ("PreToolUse", "Bash", "tool.input.command", "read `tool_input.command`"),
        ("PostToolUse", "Bash", "tool_output", "read `tool_response`, which is an object"),
        ("Stop", None, "transcript", "read the file of JSON lines"),
    ],
)
def test_the_field_that_is_offered_for_a_wrong_one(project, event, matcher, field, wanted):
    project.script(
        f'[ "$(jq -r .{field})" = one ] && {{ echo No >&2; exit 2; }}\nexit 0\n', event=event, matcher=matcher
    )
    assert only(project, "unknown-input-field").help.startswith(wanted)


def test_a_field_that_is_read_only_for_another_agent(project):
    text = """input=$(cat)
if [ -n "$(jq -r '.hookEventName // empty' <<< "$input")" ]; then
  said=$(jq -r .toolResult <<< "$input")
else
  said=$(jq -r .tool_output <<< "$input")
fi
[[ $said == *secret* ]] && { echo "Rotate it" >&2; exit 2; }
exit 0
"""
    found = project.script(text, event="PostToolUse").findings()
    assert [each.line for each in found if each.severity != "note"] == [5]


def test_a_notice_is_advised_only_where_the_client_shows_it(project):
    reply = """echo '{"hookSpecificOutput": {"additionalContext": "Read the plan"}}'\n"""
    assert only(project.script(reply, event="PostCompact"), "invalid-output").help == f"remove it; {AFTER_COMPACTION}"
    block = project.script("echo Save first >&2; exit 2\n", event="PreCompact")
    assert only(block, "unconditional-block").help == "block only under a test"


def test_a_windows_variable_is_not_respelt_as_one_that_is_never_set(project):
    assert "stdin" in only(project.hook("logger %CLAUDE_AGENT_ID%"), "unexpanded-variable").help
    assert "${CLAUDE_PROJECT_DIR}" in only(project.hook("logger %CLAUDE_PROJECT_DIR%"), "unexpanded-variable").help


PYTHON_FLAG = """flag=$(python3 -c 'import json, sys; print(json.load(sys.stdin)["stop_hook_active"])')\n"""
PYTHON_GATE = """import json, subprocess, sys
if json.load(sys.stdin)["stop_hook_active"] == "true":
    sys.exit()
if subprocess.run(["pytest"]).returncode:
    sys.exit(2)
"""


@pytest.mark.parametrize(
    "text, suffix, wanted",
    [
        (PYTHON_FLAG + '[ "$flag" = true ] && exit 0\nnpm test >&2 || exit 2\n', ".sh", "the text `True`"),
        (PYTHON_GATE, ".py", "a boolean"),
    ],
)
def test_a_stop_guard_that_waits_for_another_spelling_of_true(project, text, suffix, wanted):
    assert only(project.script(text, suffix, event="Stop"), "missing-stop-guard").help == f"compare it with {wanted}"


def test_the_echoes_of_json_in_one_file_are_one_finding(project):
    text = """#!/bin/sh\ninput=$(cat)\nlogger "$(echo "$input" | jq -r .cwd)"\n"""
    text += """logger "$(echo "$input" | jq .tool_name)"\n"""
    project.write({".claude/hooks/log.sh": text}).hook(f"{HOOKS}/log.sh")
    assert only(project, "bashism-in-sh").line == 3
    project.cli("check", "--fix", "--unsafe-fixes")
    assert project.read(".claude/hooks/log.sh").count("printf") == 2


def test_a_comment_silences_only_its_own_echo_of_json(project):
    echo = """logger "$(echo "$input" | jq -r .cwd)"{}\n"""
    text = "#!/bin/sh\ninput=$(cat)\n" + echo.format("  # hooklint: ignore[bashism-in-sh]") + echo.format("") * 2
    project.write({".claude/hooks/log.sh": text}).hook(f"{HOOKS}/log.sh")
    finding = only(project, "bashism-in-sh")
    assert (finding.line, finding.related[0].line) == (4, 5)
    project.cli("check", "--fix", "--unsafe-fixes")
    assert project.read(".claude/hooks/log.sh").count("printf") == 2


def test_a_stop_reply_gets_its_name_only_where_the_loop_is_guarded(project):
    reply = """echo '{"hookSpecificOutput": {"additionalContext": "Run the tests."}}'\n"""
    guard = '[ "$(jq -r .stop_hook_active)" = true ] && exit 0\n'
    assert only(project.script(guard + reply, event="Stop"), "invalid-output").fix
    assert not only(project.script(reply, event="Stop"), "invalid-output").fix


@pytest.mark.parametrize(
    "entry, advice",
    [
        ("Read only", "write one `Tool(pattern)` in each rule"),
        ("Read .env", "write `Read(.env)`"),
        ("Read secrets", "write `Read(secrets)`"),
        ("Bash sudo", "write `Bash(sudo)`"),
    ],
)
def test_prose_after_a_tools_name_is_not_taken_for_a_path(project, entry, advice):
    project.write({SETTINGS: json.dumps({"permissions": {"deny": [entry]}}), "secrets/key": ""})
    assert only(project, "invalid-permission-rule").help == advice


def test_a_field_is_not_offered_for_words_that_it_never_holds(project):
    text = """[ "$(jq -r .event_type)" = {} ] && say Done\nexit 0\n"""
    finding = only(project.script(text.format("task_complete"), event="Notification"), "unknown-input-field")
    assert "`notification_type`" in finding.help and not finding.fix
    finding = only(project.script(text.format("Notification"), event="Notification"), "unknown-input-field")
    assert finding.help == "read `hook_event_name`"


def test_a_matcher_that_goes_on_into_a_tools_arguments(project):
    assert "`if`" in only(project.hook("date", matcher="Skill.*deploy"), "dead-matcher").help
