import json
import os
import shutil
import subprocess
import sys

import pytest

import hooklint
from hooklint.cli import feedback, hook
from tests.needs import POSIX, require
from tests.projects import GUARD, HOOKS, REPOSITORY, SETTINGS, WEAK_GUARD, settings

SCRIPT = ".claude/hooks/hook.sh"


def edit(project, name, text):
    """Writes the file, and gives the client's payload for that."""
    path = project.root / name
    before = project.read(name).replace("\r\n", "\n") if path.exists() else None
    project.write({name: text})
    call = {"tool_name": "Write", "tool_input": {"file_path": str(path), "content": text}}
    return {
        "hook_event_name": "PostToolUse",
        "cwd": str(project.root),
        **call,
        "tool_response": {"originalFile": before},
    }


def reply(project, payload, *arguments, **options):
    done = project.cli(
        "hook", *arguments, input=payload if isinstance(payload, str) else json.dumps(payload), **options
    )
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout) if done.stdout else None


def told(project, name, text):
    answer = reply(project, edit(project, name, text))
    assert answer is None or list(answer) == ["hookSpecificOutput"]
    return answer and answer["hookSpecificOutput"]["additionalContext"]


def test_the_model_is_told_of_a_new_fault_with_its_cure(project):
    assert reply(project.script(GUARD), edit(project, SCRIPT, WEAK_GUARD)) == {
        "hookSpecificOutput": {
            "hookEventName": "PostToolUse",
            "additionalContext": "hooklint: this edit brought 1 fault into Claude Code's hooks or settings.\n"
            f"{SCRIPT}:4: warning[exit-1-does-not-block] the tool call goes ahead anyway: only exit 2 blocks "
            "PreToolUse. Cure: use exit 2",
        }
    }


@pytest.mark.parametrize("mark, newline", [("", "\n"), ("", "\r\n"), ("\ufeff", "\n")])
def test_an_old_fault_is_not_repeated(project, mark, newline):
    project.script(mark + WEAK_GUARD.replace("\n", newline))
    assert told(project, SCRIPT, mark + WEAK_GUARD.replace("if ", "# Why\nif ").replace("\n", newline)) is None
    assert told(project, SETTINGS, "\n\n" + project.read(SETTINGS)) is None


def test_of_two_equal_faults_the_new_one_is_named(project):
    start = "#!/bin/bash\ncommand=$(jq -r .tool_input.command)\n"
    old, new = (f"if [[ $command == *{word}* ]]; then\n  echo Blocked >&2\n  exit 1\nfi\n" for word in ("old", "new"))
    words = told(project.script(start + old), SCRIPT, start + new + old)
    assert f"{SCRIPT}:5:" in words
    assert "1 fault" in words


def test_a_library_and_a_registration_count(project):
    project.write({"lib/check.sh": GUARD}).script('source "$CLAUDE_PROJECT_DIR"/lib/check.sh\n')
    assert "lib/check.sh:4" in told(project, "lib/check.sh", WEAK_GUARD)
    assert "dead-matcher" in told(project, SETTINGS, project.read(SETTINGS).replace('"Bash"', '"bash"'))
    assert "invalid-json" in told(project, SETTINGS, "{,}")


def test_new_files(project):
    require(POSIX)
    assert told(project, "README.md", "Text") is None
    assert "missing-script" in told(project, SETTINGS, settings(f"{HOOKS}/hook.sh"))
    assert "script-not-executable" in told(project, SCRIPT, GUARD.removeprefix("#!/bin/bash"))
    skill = "---\nhooks:\n  Stopp: [{hooks: [{type: command, command: date}]}]\n---\n"
    assert "unknown-event" in told(project, ".claude/skills/a/SKILL.md", skill)
    assert "invalid-json" in told(project, "app/.claude/settings.json", "{,}")


def test_the_users_own_settings(project):
    assert "invalid-json" in told(project, "../home/.claude/settings.json", "{,}")


def test_an_edit_without_the_old_text_is_undone(project):
    project.script("# Note\n" + WEAK_GUARD)
    given = {"file_path": SCRIPT, "old_string": "# Old", "new_string": "# Note"}
    assert reply(project, {"tool_input": given}) is None
    assert reply(project, {"tool_input": given | {"old_string": "exit 2", "new_string": "exit 1"}})


@pytest.mark.parametrize("name", ["src/app.py", "notes.md", "manifest.json", ".claude/hooks/unused.sh"])
def test_an_unrelated_edit_is_silent_and_needs_no_engine(project, name):
    project.script(WEAK_GUARD).write({name: ""}).commit()
    assert told(project, name, '{"permissions": ["tabs"]}') is None
    project.write({SCRIPT: GUARD})
    assert told(project, name, "") is None
    payload = json.dumps(edit(project, name, WEAK_GUARD))
    done = project.cli("hook", input=payload, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.stdout == ""
    assert "hooklint.engine.reach" in done.stderr
    assert "hooklint.engine.check" not in done.stderr


def test_a_file_that_a_hook_has_come_to_reach_counts(project):
    project.script(GUARD).write({"lib.sh": GUARD})
    assert told(project, "lib.sh", WEAK_GUARD) is None
    project.write({SCRIPT: 'source "$CLAUDE_PROJECT_DIR"/lib.sh\n', "lib.sh": GUARD})
    assert "lib.sh:4" in told(project, "lib.sh", WEAK_GUARD)


def test_notes_options_baselines_and_fixtures_keep_it_quiet(project):
    project.script(WEAK_GUARD).commit().cli("--write-baseline")
    project.script(GUARD)
    assert told(project, SCRIPT, WEAK_GUARD) is None
    assert told(project, SCRIPT, GUARD.replace("publish", "'rm -rf'")) is None
    assert told(project, "tests/bad/.claude/settings.json", "{,}") is None
    project.write({"hooklint.toml": 'ignore = ["dead-matcher"]'})
    assert told(project, SETTINGS, project.read(SETTINGS).replace('"Bash"', '"bash"')) is None


def test_many_faults_take_few_words(project):
    commands = (f"cat $CLAUDE_PROJECT_DIR/{number}" for number in range(500))
    assert len(told(project, SETTINGS, settings(*commands))) < 700


def test_nothing_is_executed_or_changed(project):
    project.script(GUARD).commit()
    assert told(project, SCRIPT, WEAK_GUARD.replace("if ", 'touch "$CLAUDE_PROJECT_DIR/ran"\nif '))
    assert project.git("status", "--porcelain") == f" M {SCRIPT}\n"


@pytest.mark.parametrize(
    "payload, cause",
    [
        ("", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("[]", "not that of PostToolUse"),
        ({"hook_event_name": "PreToolUse", "tool_input": {}}, "not that of PostToolUse"),
        ({"tool_input": 1}, "no `tool_input`"),
        ({"tool_input": {"file_path": 1}}, "not a path"),
        ({"tool_input": {"file_path": "a\0"}}, "not a path"),
    ],
    ids=range(7),
)
def test_bad_input_is_a_notice_for_the_user(project, payload, cause):
    [(key, notice)] = reply(project, payload).items()
    assert key == "systemMessage"
    assert cause in notice


def test_bad_options_and_flags_are_notices(project):
    payload = edit(project.script(GUARD), SCRIPT, WEAK_GUARD)
    assert "no argument" in reply(project, payload, "--fix")["systemMessage"]
    assert "unknown option" in reply(project.write({"hooklint.toml": "ignor = []"}), payload)["systemMessage"]


def test_a_call_that_edits_no_file_is_silent(project):
    assert reply(project.script(WEAK_GUARD), {"tool_name": "Bash", "tool_input": {"command": "ls"}}) is None


@pytest.mark.parametrize(
    "name, value, cause", [("MAX_FEEDBACK_SECONDS", -1, "take over"), ("brought_by_edit", None, "a bug in hooklint")]
)
def test_a_failure_of_its_own_is_a_notice(project, monkeypatch, capsys, name, value, cause):
    payload = edit(project.hook("date", "true"), SCRIPT, GUARD)
    monkeypatch.setattr(hook, "_payload", lambda: payload)
    monkeypatch.setattr(feedback, name, value)
    assert hook.run_hook([]) == 0
    assert cause in json.loads(capsys.readouterr().out)["systemMessage"]


def test_the_plugin_passes_our_own_check():
    assert hooklint.check([REPOSITORY / "plugin", REPOSITORY / ".claude-plugin/marketplace.json"]) == []
    assert json.loads((REPOSITORY / "plugin/.claude-plugin/plugin.json").read_text())["version"] == hooklint.__version__


def test_the_plugin_says_once_how_to_install(project, tmp_path):
    require(POSIX)
    programs = tmp_path / "bin"
    programs.mkdir()
    for name in ("cat", "mkdir", "rmdir"):
        (programs / name).symlink_to(shutil.which(name))

    def after_edit():
        command = [shutil.which("sh"), REPOSITORY / "plugin/hooks/after-edit.sh"]
        env = os.environ | {"PATH": str(programs), "CLAUDE_PLUGIN_DATA": str(tmp_path / "data")}
        done = subprocess.run(command, input=payload, env=env, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    payload = json.dumps(edit(project.script(GUARD), SCRIPT, WEAK_GUARD))
    assert "pipx install git+" in json.loads(after_edit())["systemMessage"]
    assert after_edit() == ""
    (programs / "hooklint").write_text(f'#!/bin/sh\nexec "{sys.executable}" -m hooklint "$@"\n')
    (programs / "hooklint").chmod(0o755)
    assert "exit-1-does-not-block" in after_edit()
    (programs / "hooklint").unlink()
    assert "pipx" in after_edit()


def test_a_touched_line_or_command_does_not_bring_its_old_fault(project):
    project.script(WEAK_GUARD, matcher="bash")
    assert told(project, SCRIPT, WEAK_GUARD.replace("exit 1", "exit 1  # refuse")) is None
    assert told(project, SETTINGS, project.read(SETTINGS).replace("hook.sh", "hook.sh --verbose")) is None


def test_a_faulty_script_on_another_event_is_a_new_fault(project):
    text = "grep -q publish && { echo Blocked >&2; exit 1; }\nexit 0\n"
    hooks = json.loads(project.script(text).read(SETTINGS))["hooks"]
    both = hooks | {"UserPromptSubmit": [{"hooks": hooks["PreToolUse"][0]["hooks"]}]}
    assert "exit-1-does-not-block" in told(project, SETTINGS, json.dumps({"hooks": both}))
    assert told(project, SETTINGS, json.dumps({"hooks": hooks})) is None


def test_a_script_that_a_sub_project_shares(project):
    project.write({"tools/guard.sh": GUARD, f"app/{SETTINGS}": settings('"$CLAUDE_PROJECT_DIR"/../tools/guard.sh')})
    assert "tools/guard.sh:4" in told(project.commit(), "tools/guard.sh", WEAK_GUARD)


def test_a_project_that_is_named_through_a_link(project):
    link = project.root.with_name("link")
    link.symlink_to(project.root)
    answer = reply(project, edit(project.script(GUARD), SCRIPT, WEAK_GUARD), env={"CLAUDE_PROJECT_DIR": str(link)})
    assert "1 fault" in answer["hookSpecificOutput"]["additionalContext"]


def test_bad_options_do_not_matter_to_an_unrelated_edit(project):
    assert told(project.script(GUARD).write({"hooklint.toml": "["}), "README.md", "Text") is None
