import json

import pytest

from tests.lsp_client import Editor
from tests.projects import GUARD, HOOKS, SETTINGS, WEAK_GUARD, Project, settings

SCRIPT = ".claude/hooks/hook.sh"
EXIT_1 = "exit-1-does-not-block"


@pytest.fixture
def editor(project):
    project.script(GUARD)
    started = Editor(project.root)
    yield started
    assert started.close() == 0


def applied(text, edits):
    lines = text.split("\n")
    for edit in sorted(edits, key=lambda each: tuple(each["range"]["start"].values()), reverse=True):
        start, end = edit["range"]["start"], edit["range"]["end"]
        changed = lines[start["line"]][: start["character"]] + edit["newText"] + lines[end["line"]][end["character"] :]
        lines[start["line"] : end["line"] + 1] = [changed]
    return "\n".join(lines)


def test_unsaved_script_gets_a_diagnostic_and_a_quick_fix(editor):
    editor.open(SCRIPT)
    assert editor.rules(SCRIPT) == []
    editor.change(SCRIPT, WEAK_GUARD)
    assert editor.rules(SCRIPT) == [EXIT_1]
    [diagnostic] = editor.diagnostics[editor.uri(SCRIPT)]
    assert diagnostic["relatedInformation"][0]["location"]["uri"] == editor.uri(SETTINGS)
    fix, ignore = editor.actions(SCRIPT, 3)
    assert applied(WEAK_GUARD, fix["edit"]["changes"][editor.uri(SCRIPT)]) == GUARD
    editor.change(SCRIPT, applied(WEAK_GUARD, ignore["edit"]["changes"][editor.uri(SCRIPT)]))
    assert editor.rules(SCRIPT) == []


def test_closing_goes_back_to_the_disk(editor):
    editor.open(SCRIPT, WEAK_GUARD)
    assert editor.rules(SCRIPT) == [EXIT_1]
    editor.tell("didClose", SCRIPT)
    assert editor.rules(SCRIPT) == []


def test_registration_and_script_update_each_other(editor):
    command = f"bash {HOOKS}/hook.sh"
    editor.open(SCRIPT, WEAK_GUARD)
    editor.open(SETTINGS)
    editor.change(SETTINGS, settings({"type": "command", "command": command, "onFailure": "block"}))
    assert editor.rules(SCRIPT) == []
    editor.change(SETTINGS, settings(f"{command} || true"))
    assert editor.rules(SETTINGS) == []
    editor.change(SCRIPT, GUARD)
    assert editor.rules(SETTINGS) == ["masked-exit-code"]


def test_a_moved_handler_keeps_exact_positions(editor):
    text = settings("bash $CLAUDE_PROJECT_DIR/.claude/hooks/hook.sh")
    editor.open(SETTINGS, text)
    editor.rules(SETTINGS)
    before = editor.diagnostics[editor.uri(SETTINGS)][0]["range"]["start"]
    editor.change(SETTINGS, "\n\n" + text)
    editor.rules(SETTINGS)
    assert editor.diagnostics[editor.uri(SETTINGS)][0]["range"]["start"] == before | {"line": before["line"] + 2}


def test_a_library_is_checked(project, editor):
    project.script('. "$(dirname "$0")/lib.sh"\nif grep -q publish; then deny; fi\n')
    editor.open(".claude/hooks/lib.sh", 'deny() {\n  echo "Denied" >&2\n  exit 1\n}\n')
    assert editor.rules(".claude/hooks/lib.sh") == [EXIT_1]


def test_columns_count_utf_16_units(editor):
    editor.open(SCRIPT, 'if grep -q x; then echo "\U0001f6ab Blocked" >&2; exit 1; fi\n')
    editor.rules(SCRIPT)
    assert editor.diagnostics[editor.uri(SCRIPT)][0]["range"]["start"] == {"line": 0, "character": 42}


def test_creating_deleting_and_chmod_are_noticed_without_a_watcher(project, editor):
    project.hook(f"{HOOKS}/new.sh")
    editor.open(SETTINGS)
    assert editor.rules(SETTINGS) == ["missing-script"]
    project.write({".claude/hooks/new.sh": GUARD})
    editor.wait_for(SETTINGS, [])
    (project.root / ".claude/hooks/new.sh").chmod(0o644)
    editor.wait_for(SETTINGS, ["script-not-executable"])
    command = editor.actions(SETTINGS, 8)[0]["command"]
    editor.request("workspace/executeCommand", command=command["command"], arguments=command["arguments"])
    assert editor.rules(SETTINGS) == []
    (project.root / ".claude/hooks/new.sh").unlink()
    editor.notify("workspace/didChangeWatchedFiles", changes=[{"uri": editor.uri(".claude/hooks/new.sh"), "type": 3}])
    assert editor.rules(SETTINGS) == ["missing-script"]


def test_unrelated_files_get_nothing(editor):
    for name in ("src/main.py", "package.json", "README.md", "main.rs"):
        editor.open(name, "exit 1 {")
    assert editor.rules("src/main.py") == []
    assert editor.diagnostics == {}


def test_half_typed_settings_give_one_finding(editor):
    text = settings("date")
    editor.open(SETTINGS)
    for length in range(1, len(text) - 2, 7):
        editor.change(SETTINGS, text[:length])
        assert editor.rules(SETTINGS) == ["invalid-json"]


def test_a_new_skill_is_checked_before_it_is_saved(editor):
    name = ".claude/skills/new/SKILL.md"
    editor.open(SETTINGS)
    editor.open(name, "---\nhooks:\n  stop:\n    - hooks:\n        - type: command\n          command: date\n---\n")
    assert editor.rules(name) == ["unknown-event"]
    assert "Stop" in [item["label"] for item in editor.at("completion", name, 2, 3)]


def test_fix_all_applies_only_safe_fixes(editor):
    text = settings("bash $CLAUDE_PROJECT_DIR/.claude/hooks/hook.sh", "bash .claude/hooks/hook.sh x", matcher="bash")
    editor.open(SETTINGS, text)
    [action] = editor.actions(SETTINGS, 0, only=["source.fixAll"])
    editor.change(SETTINGS, applied(text, action["edit"]["changes"][editor.uri(SETTINGS)]))
    assert editor.rules(SETTINGS) == ["dead-matcher"]


def test_ignoring_in_json_writes_an_option(project, editor):
    editor.open(SETTINGS, settings("date", matcher="bash"))
    create, edit = editor.actions(SETTINGS, 4)[-1]["edit"]["documentChanges"]
    assert create["uri"] == editor.uri("hooklint.toml")
    project.write({"hooklint.toml": edit["edits"][0]["newText"]})
    editor.wait_for(SETTINGS, [])


def test_bad_options_are_shown_once_and_can_be_mended(project, editor):
    project.write({"hooklint.toml": 'ignor = ["dead-matcher"]'})
    editor.open(SCRIPT, WEAK_GUARD)
    editor.tell("didSave", SCRIPT)
    assert editor.rules(SCRIPT) == []
    assert len(editor.messages) == 1 and "did you mean `ignore`" in editor.messages[0]
    project.write({"hooklint.toml": ""})
    editor.wait_for(SCRIPT, [EXIT_1])


@pytest.mark.parametrize(
    ("typed", "present", "absent"),
    [
        ('{"hooks": {"Pre', "PreToolUse", "matcher"),
        ('{"hooks": {"PreToolUse": [{"', "matcher", "command"),
        ('{"hooks": {"PreToolUse": [{"matcher": "Edit|', "Write", "startup"),
        ('{"hooks": {"SessionStart": [{"matcher": "', "startup", "Write"),
        ('{"hooks": {"SessionStart": [{"hooks": [{"type": "', "command", "prompt"),
        ('{"hooks": {"Stop": [{"hooks": [{"type": "command", "', "timeout", "matcher"),
        ('{"', "permissions", "Stop"),
    ],
)
def test_completion(editor, typed, present, absent):
    editor.open(SETTINGS, typed)
    labels = [item["label"] for item in editor.at("completion", SETTINGS, 0, len(typed))]
    assert present in labels
    assert absent not in labels


def test_hover_and_definition(editor):
    editor.open(SETTINGS)
    shown = json.dumps(editor.at("hover", SETTINGS, 2, 8))
    assert all(word in shown for word in ("Can block", "tool_input", "permissionDecision"))
    assert [each["uri"] for each in editor.at("definition", SETTINGS, 8, 50)] == [editor.uri(SCRIPT)]


def test_a_script_that_is_opened_by_the_path_behind_its_link(project):
    project.write({"shared/guard.sh": WEAK_GUARD}).hook(f"{HOOKS}/guard.sh")
    (project.root / ".claude/hooks").symlink_to("../shared")
    editor = Editor(project.root)
    editor.open("shared/guard.sh")
    assert editor.rules("shared/guard.sh") == ["exit-1-does-not-block"]
    editor.change("shared/guard.sh", GUARD)
    assert editor.rules("shared/guard.sh") == []
    editor.close()


@pytest.mark.parametrize("name", [".gitignore", ".claude/.gitignore", ".git/info/exclude"])
def test_a_new_gitignore_entry_is_noticed(project, editor, name):
    project.git("init", "-q")
    project.git("add", SETTINGS)
    editor.open(SETTINGS)
    assert editor.rules(SETTINGS) == []
    project.write({name: "*.sh\n"})
    editor.wait_for(SETTINGS, ["untracked-script"])


def test_the_index_of_a_linked_worktree_is_watched(project):
    project.write({SCRIPT: GUARD}).hook(f"{HOOKS}/hook.sh").commit().git("worktree", "add", "-q", "../linked")
    linked = Project(project.root.with_name("linked"))
    editor = Editor(linked.root)
    editor.open(SETTINGS)
    assert editor.rules(SETTINGS) == []
    linked.git("update-index", "--chmod=-x", SCRIPT)
    editor.wait_for(SETTINGS, ["script-not-executable"])
    editor.close()


def fixes(editor, name, line):
    actions = editor.actions(name, line, only=["quickfix"])
    return [action for action in actions if not action["title"].startswith("Ignore")]


@pytest.mark.parametrize("character", ["\f", "\x85", "\u2028"])
def test_typing_after_a_character_that_ends_no_line(project, editor, character):
    text = f"# a{character}b\ntrue\nbash $CLAUDE_PROJECT_DIR/other.sh\n"
    project.write({"other.sh": "true\n"})
    editor.open(SCRIPT, text)
    place = {"line": 2, "character": 0}
    change = {"range": {"start": place, "end": place}, "text": "timeout 5 "}
    editor.notify(
        "textDocument/didChange", textDocument={"uri": editor.uri(SCRIPT), "version": 1}, contentChanges=[change]
    )
    [action] = editor.actions(SCRIPT, 2, only=["source.fixAll"])
    fixed = applied(text.replace("bash", "timeout 5 bash"), action["edit"]["changes"][editor.uri(SCRIPT)])
    assert fixed.split("\n")[2] == 'timeout 5 bash "$CLAUDE_PROJECT_DIR"/other.sh'


def test_a_byte_order_mark_in_the_buffer_moves_no_edit(editor):
    text = "\ufeff" + json.dumps(json.loads(settings("bash .claude/hooks/hook.sh")))
    editor.open(SETTINGS, text)
    [action] = fixes(editor, SETTINGS, 0)
    fixed = applied(text, action["edit"]["changes"][editor.uri(SETTINGS)])
    assert json.loads(fixed[1:]) == json.loads(settings(f"bash {HOOKS}/hook.sh"))


def test_only_a_safe_fix_is_preferred(editor):
    editor.open(SCRIPT, WEAK_GUARD)
    editor.open(SETTINGS, settings("bash .claude/hooks/hook.sh"))
    assert [action["isPreferred"] for action in fixes(editor, SETTINGS, 8) + fixes(editor, SCRIPT, 3)] == [True, False]


def test_a_fix_that_the_gate_holds_back_is_not_offered(editor):
    editor.open(SCRIPT, """echo '{"permissionDecision": "allow"}'\n""")
    assert editor.rules(SCRIPT) == ["misplaced-output-field"]
    assert fixes(editor, SCRIPT, 0) == []


def test_the_gate_judges_unsaved_text(editor):
    editor.open(SETTINGS, settings("bash .claude/hooks/hook.sh"))
    assert len(editor.actions(SETTINGS, 8, only=["source.fixAll"])) == 1
    editor.open(".claude/hooks/lib.sh", GUARD)
    editor.open(SCRIPT, '. "$CLAUDE_PROJECT_DIR/$(dirname "$0")/lib.sh"\n')
    assert editor.actions(SETTINGS, 8, only=["source.fixAll"]) == []
    assert fixes(editor, SETTINGS, 8) == []


def test_a_locked_index_is_reported(project, editor):
    project.write({SCRIPT: GUARD.partition("\n")[2]}).hook(f"{HOOKS}/hook.sh").commit().write({".git/index.lock": ""})
    editor.open(SETTINGS)
    command = fixes(editor, SETTINGS, 8)[0]["command"]
    editor.request("workspace/executeCommand", command=command["command"], arguments=command["arguments"])
    assert "git's index was not changed" in editor.messages[0]
    assert "script-not-executable" in editor.rules(SETTINGS)


def test_an_open_file_in_a_folder_that_check_passes_over(project, editor):
    project.git("init", "-q")
    Project(project.root / "packages/test").script(WEAK_GUARD)
    editor.open("packages/test/main.py", "")
    assert editor.rules(f"packages/test/{SCRIPT}") == []
    editor.open(f"packages/test/{SCRIPT}")
    assert editor.rules(f"packages/test/{SCRIPT}") == [EXIT_1]


@pytest.mark.parametrize("params", [{}, {"textDocument": 3}, {"textDocument": {"uri": "a"}, "position": {"line": -1}}])
def test_a_request_with_bad_parameters_is_answered(editor, params):
    with pytest.raises(AssertionError, match="-32602"):
        editor.request("textDocument/hover", **params)
    assert editor.rules(SCRIPT) == []


def test_a_comment_is_not_put_inside_a_string(editor):
    editor.open(SCRIPT, 'if grep -q x; then echo "Blocked:\nno" >&2; exit 1; fi\n')
    assert "documentChanges" in editor.actions(SCRIPT, 1)[-1]["edit"]
