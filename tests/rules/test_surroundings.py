"""What lies around a hook, in the repository or in its command, changes what is true of it."""

import json

import pytest

from tests.projects import HOOKS, SETTINGS, settings
from tests.rules.test_advice import MANIFEST, only

GATE = """set -e
jq -r .tool_input.command | grep -q 'git commit' || exit 0
npm run check >&2
if [ $? -ne 0 ]; then echo "Fix that first" >&2; exit 2; fi
"""
FIND_THE_ROOT = """import sys
from pathlib import Path
def root():
    for folder in ({}):
        if (folder / "CLAUDE.md").exists():
            return folder
    return Path.cwd()
tasks = root() / "TASKS.md"
if tasks.exists() and "OPEN" in tasks.read_text():
    print("Close the tasks", file=sys.stderr)
    sys.exit(2)
"""


def test_a_claude_folder_inside_the_claude_folder_makes_no_stray_of_the_settings(project):
    project.script("exit 0\n").write({".claude/.claude/state.json": "{}"})
    assert project.rules() == []


@pytest.mark.parametrize("beside, severity", [("CLAUDE.md", "note"), ("package.json", "error")])
def test_a_script_that_an_installer_brings_to_a_folder_of_settings(project, beside, severity):
    files = {f"kit/{SETTINGS}": settings('bash "$CLAUDE_PROJECT_DIR"/bin/check.sh'), "core/bin/check.sh": "exit 0\n"}
    assert only(project.write({**files, f"kit/{beside}": "{}"}).commit(), "missing-script").severity == severity


def test_settings_that_are_commented_out_whole(project):
    assert only(project.write({SETTINGS: '// {\n//   "model": "opus"\n// }\n'}), "invalid-json").severity == "note"
    assert only(project.write({SETTINGS: '// Ours\n{"model": "opus"}\n'}), "invalid-json").severity == "error"


def test_a_manifest_keeps_its_own_hooks_file(project):
    project.write({MANIFEST: '{"name": "kit", "hooks": "config/hooks.json"}', "config/hooks.json": '{"hooks": {}}'})
    assert only(project, "invalid-structure").help == "write `./config/hooks.json`"


@pytest.mark.parametrize("path", ["C:\\Apps\\shop\\**", "C:/Apps/shop/**", "//C:/Apps/shop/**"])
def test_a_rule_for_a_windows_drive(project, path):
    project.write({SETTINGS: json.dumps({"permissions": {"deny": [f"Edit({path})"]}})})
    assert only(project, "invalid-permission-rule").help == "write `Edit(//c/Apps/shop/**)`"


@pytest.mark.parametrize("checker, rules", [("tsc --noEmit", []), ("eslint .", ["exit-1-does-not-block"])])
def test_set_e_passes_on_the_status_of_a_packages_script(project, checker, rules):
    assert project.write({"package.json": json.dumps({"scripts": {"check": checker}})}).script(GATE).failing() == rules


def test_a_build_tools_wrapper_is_that_tool(project):
    project.write(
        {"gradlew": '#!/bin/sh\ndie() { echo "$*" >&2; exit 1; }\ncommand -v java || die No Java\njava "$@"\n'}
    )
    text = """cd "$CLAUDE_PROJECT_DIR"\n./gradlew compileJava >&2 || { echo "Kaputt" >&2; exit 1; }\n"""
    finding = only(project.script(text, event="PostToolUse", matcher="Edit"), "exit-1-does-not-block")
    assert (finding.path.rpartition("/")[2], finding.line) == ("hook.sh", 2)
    (project.root / "gradlew").chmod(0o644)
    assert "script-not-executable" in project.rules()


def test_a_reason_whose_stderr_would_be_discarded(project):
    project.write({".claude/hooks/no.sh": 'grep -q publish && { echo "Use CI"; exit 2; }\nexit 0\n'})
    finding = only(project.hook(f"bash {HOOKS}/no.sh 2>/dev/null"), "block-reason-on-stdout")
    assert "discards stderr" in finding.help and not finding.fix


@pytest.mark.parametrize(
    "folders, rules", [("Path.cwd(), Path(__file__).parents[2]", []), ("Path.cwd(),", ["relative-state-path"])]
)
def test_a_root_that_is_sought_in_several_folders(project, folders, rules):
    project.write({"CLAUDE.md": "", "TASKS.md": ""})
    assert project.script(FIND_THE_ROOT.format(folders), ".py").failing() == rules


@pytest.mark.parametrize("test, rules", [('grep -qF "$id" ~/ours', []), ('[ -n "$id" ]', ["hook-starts-itself"])])
def test_a_child_session_is_not_in_the_hooks_records(project, test, rules):
    text = f'id=$(jq -r .session_id)\n{test} || exit 0\nclaude -p "Sum up" >> ~/journal.md\n'
    assert project.script(text, event="Stop").failing() == rules


def test_a_masked_refusal_is_one_finding(project):
    project.write({".claude/hooks/no.sh": """grep -q publish && { echo '{"ok": false}'; exit 2; }\nexit 0\n"""})
    assert project.hook(f"bash {HOOKS}/no.sh || true").failing() == ["masked-exit-code"]


def test_a_guard_that_works_keeps_a_test_for_another_agents_tool(project):
    text = """import json, sys
event = json.load(sys.stdin)
path = event["tool_input"].get("file_path")
if not path and event["tool_name"] == "apply_patch":
    path = event["tool_input"].get("command")
if path and path.endswith(".lock"):
    print("Generated", file=sys.stderr)
    sys.exit(2)
"""
    assert project.script(text, ".py", matcher="Edit|Write").failing() == []


def test_a_form_for_another_agent_that_is_picked_where_we_cannot_follow(project):
    text = """input=$(cat)
./prepare >&2
form=$(jq -r '.toolName // .tool_name' <<<"$input" | cksum)
jq -r .tool_input.command <<<"$input" | grep -q publish || exit 0
if [ "$form" = other ]; then echo '{"permissionDecision": "deny"}'; exit 0; fi
echo "Use CI" >&2
exit 2
"""
    assert "misplaced-output-field" not in project.script(text).rules()
    assert "misplaced-output-field" in project.script(text.replace(".toolName // ", "")).rules()


def test_a_librarys_own_trouble_is_no_refusal(project):
    text = """set -e
need() { [ -n "$state" ] || { echo "load must be called before need" >&2; return 1; }; }
state=$(cat "$CLAUDE_PROJECT_DIR/.claude/state")
need
"""
    assert project.script(text, event="TaskCompleted").failing() == []


def test_a_child_session_has_no_mark_of_being_done_either(project):
    text = 'id=$(jq -r .session_id)\n[ -f ~/notes/"$id" ] && exit 0\nclaude -p "Sum up" >> ~/journal.md\n'
    assert project.script(text, event="Stop").failing() == ["hook-starts-itself"]


def test_a_search_in_the_home_folder_finds_no_root(project):
    text = """for file in .claude/config ~/.claude/config; do [ -f "$file" ] && break; done
if [ -f .claude/freeze ]; then echo Frozen >&2; exit 2; fi
"""
    assert project.script(text).failing() == ["relative-state-path"]


def test_a_temporary_files_name_does_not_stand_for_stdin(project):
    helper = (
        """if [ "$1" = - ]; then data=$(cat); else data=$(cat "$1"); fi\njq -e '.mode == "a"' <<<"$data" || exit 2\n"""
    )
    project.write({".claude/hooks/read.sh": helper})
    assert project.script(f'file=$(mktemp)\ndate > "$file"\nbash {HOOKS}/read.sh "$file" >&2\n').failing() == []


def test_an_unread_file_that_needs_more_than_a_move(project):
    project.write({".claude/hooks.json": '{"hooks": [{"event": "PreToolUse", "command": "date"}]}'})
    assert "in the form" in only(project, "misplaced-hooks").help
    assert (
        only(project.write({".claude/hooks.json": settings("date")}), "misplaced-hooks").help
        == f"move them to {SETTINGS}"
    )


@pytest.mark.parametrize("event", ["UserPromptSubmit", "SubagentStop"])
@pytest.mark.parametrize("option, rules", [("--notify", ["input-not-in-arguments"]), ("--chat", [])])
def test_an_option_that_the_scripts_parser_does_not_know(project, event, option, rules):
    text = 'import argparse\nparser = argparse.ArgumentParser()\nparser.add_argument("--chat", action="store_true")\n'
    project.write({".claude/hooks/log.py": text + "parser.parse_args()\n"})
    assert project.hook(f"python3 {HOOKS}/log.py {option}", event=event).failing() == rules


@pytest.mark.parametrize(
    "declaration, rules",
    [
        ('parser.add_argument("mode", type=lambda word: word.lower(), choices=["pre"])', []),
        ('parser.add_argument("mode"); parser.add_argument("--m", required=True).required = False', []),
        ('parser.add_argument("mode"); parser.add_argument("--m").required = True', ["input-not-in-arguments"]),
        ("parser.error = lambda message: None", []),
    ],
)
def test_a_parser_that_the_script_adjusts(project, declaration, rules):
    text = f"import argparse\nparser = argparse.ArgumentParser()\n{declaration}\nparser.parse_args()\n"
    assert project.write({".claude/hooks/log.py": text}).hook(f"python3 {HOOKS}/log.py PRE").failing() == rules
