import json
import os
import re
import stat

import pytest

import hooklint
from hooklint.engine import fixer
from hooklint.engine.gate.keeper import Keeper
from hooklint.engine.targets import Setup, Target, Workspace
from hooklint.project.paths import absolute
from tests.projects import GUARD, HOOKS, SETTINGS, WEAK_GUARD, Project, group, handler, settings
from tests.test_conformance import CASES

SCRIPT = ".claude/hooks/hook.sh"
SKILL = (
    "---\nhooks:\n  PreToolUse:\n    - matcher: Bash\n      hooks:\n"
    "        - type: command\n          command: {}\n---\n"
)
NESTED = '"hookSpecificOutput": {"hookEventName": "PreToolUse", "additionalContext": "x"}'


def fix(root, unsafe=True):
    return fixer.fix_target(Workspace(Setup()), Target.at(absolute(root)), unsafe, write=True)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_fixes_converge_and_add_no_finding(case, monkeypatch):
    with case.project(case.variants[0]) as root, monkeypatch.context() as patch:
        patch.chdir(root)
        before = hooklint.check()
        report = fix(root)
        assert bool(report.fixed) == any(each.fix for each in before)
        assert {each.rule for each in report.findings if each.severity != "note"} <= {each.rule for each in before}
        assert list(report.findings) == hooklint.check()
        assert fix(root).fixed == 0


def test_safe_fixes_wake_nothing(project):
    project.write({SCRIPT: WEAK_GUARD}).hook(
        "$CLAUDE_PROJECT_DIR/.claude/hooks/hook.sh", "bash ./.claude/hooks/hook.sh"
    )
    done = project.cli("check", "--fix")
    assert project.read(SETTINGS) == settings(f"{HOOKS}/hook.sh", f"bash {HOOKS}/hook.sh")
    assert project.read(SCRIPT) == WEAK_GUARD
    assert re.search(r"^--fix --unsafe-fixes .* 1\.$", done.stdout, re.MULTILINE)
    assert "2 fixed" in done.stdout


def test_diff_writes_nothing_and_is_a_patch(project):
    done = project.script(WEAK_GUARD).commit().cli("check", "--diff", "--unsafe-fixes")
    assert (done.returncode, project.read(SCRIPT)) == (1, WEAK_GUARD)
    project.write({"fix.patch": done.stdout}).git("apply", "fix.patch")
    assert project.read(SCRIPT) == GUARD


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("$CLAUDE_PROJECT_DIR/.claude/hooks/hook.sh", f"'{HOOKS}/hook.sh'"),
        ("bash $CLAUDE_PROJECT_DIR/.claude/hooks/hook.sh", f"bash {HOOKS}/hook.sh"),
        ('"$CLAUDE_PROJECT_DIR/.claude/hooks/hook.sh"', json.dumps(f"{HOOKS}/hook.sh")),
        ("'echo ''a'' >&2; .claude/hooks/hook.sh'", f"'echo ''a'' >&2; {HOOKS}/hook.sh'"),
        (
            ">-\n            bash\n            .claude/hooks/hook.sh",
            f">-\n            bash\n            {HOOKS}/hook.sh",
        ),
    ],
)
def test_frontmatter_quoting(project, before, after):
    project.write({SCRIPT: GUARD, ".claude/skills/a/SKILL.md": SKILL.format(before)})
    assert fix(project.root, unsafe=False).findings == ()
    assert project.read(".claude/skills/a/SKILL.md") == SKILL.format(after)


@pytest.mark.parametrize(
    ("suffix", "before", "after"),
    [
        (".sh", """echo '{"additionalContext": "x"}'""", f"echo '{{{NESTED}}}'"),
        (".sh", r'echo "{\"additionalContext\": \"x\"}"', "echo " + json.dumps(f"{{{NESTED}}}")),
        (".sh", """printf '{"additionalContext": "x"}\\n'""", f"printf '{{{NESTED}}}\\n'"),
        (".py", """print('{"additionalContext": "x"}')""", f"print('{{{NESTED}}}')"),
        (
            ".sh",
            """python3 -c "import json; print(json.dumps({'additionalContext': 'x'}))\"""",
            (
                """python3 -c "import json; print(json.dumps({'hookSpecificOutput': """
                """{'hookEventName': 'PreToolUse', 'additionalContext': 'x'}}))\""""
            ),
        ),
        (
            ".ts",
            "const additionalContext: string = 'x';\nconsole.log(JSON.stringify({ additionalContext }));",
            (
                "const additionalContext: string = 'x';\nconsole.log(JSON.stringify({ hookSpecificOutput: "
                "{hookEventName: 'PreToolUse', additionalContext} }));"
            ),
        ),
    ],
)
def test_nesting_in_each_language(project, suffix, before, after):
    fix(project.script(before + "\n", suffix).root)
    assert project.read(f".claude/hooks/hook{suffix}") == after + "\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_encoding_line_ends_mode_and_links_stay(project, encoding):
    def saved(timeout):
        return (
            settings(handler("echo caf\u00e9", timeout=timeout))
            .replace("\\u00e9", "\u00e9")
            .replace("\n", "\r\n")
            .encode(encoding)
        )

    real = project.write({"shared/settings.json": saved(5000), ".claude/x": ""}).root / "shared/settings.json"
    real.chmod(0o640)
    os.symlink(real, SETTINGS)
    fix(project.root)
    assert (real.read_bytes(), stat.S_IMODE(real.stat().st_mode), os.path.islink(SETTINGS)) == (saved(5), 0o640, True)
    assert os.listdir("shared") == ["settings.json"]


def test_writes_never_leave_the_project(project):
    outside = Project(project.root.parent / "outside").script(WEAK_GUARD)
    os.symlink(outside.root / ".claude", ".claude")
    assert [each.fix for each in fix(project.root).findings] == [None]
    assert outside.read(SCRIPT) == WEAK_GUARD


def test_a_file_that_changed_meanwhile_is_skipped(project, monkeypatch):
    project.script(WEAK_GUARD)
    admit = Keeper.admit

    def interrupted(self, unsafe):
        admit(self, unsafe)
        project.write({SCRIPT: WEAK_GUARD + "# edited\n"})

    monkeypatch.setattr(Keeper, "admit", interrupted)
    assert "changed in the meantime" in fix(project.root).notices[0]
    assert project.read(SCRIPT) == WEAK_GUARD + "# edited\n"


def test_a_helper_with_other_callers_is_not_changed(project):
    text = (
        'die() {\n  echo "$1" >&2\n  exit 1\n}\ncommand -v jq >/dev/null || die "no jq"\n'
        'jq -r .tool_input.command | grep -q rm && die "Blocked"\nexit 0\n'
    )
    [finding] = project.script(text).findings()
    assert (finding.rule, finding.fix) == ("exit-1-does-not-block", None)


def test_a_reply_shared_by_two_events_is_not_nested(project):
    entry = [group(f"bash {HOOKS}/hook.sh")]
    project.write(
        {
            SCRIPT: """echo '{"additionalContext": "x"}'\n""",
            SETTINGS: json.dumps({"hooks": {"SessionStart": entry, "PostToolUse": entry}}),
        }
    )
    [finding] = project.findings()
    assert (len(finding.related), finding.fix) == (2, None)


def test_the_execute_bit_is_set_on_disk_and_in_the_index(project):
    project.write({SCRIPT: GUARD}).hook(f"{HOOKS}/hook.sh")
    os.chmod(SCRIPT, 0o644)
    project.commit().write({"staged": ""})
    fix(project.root)
    assert project.findings() == []
    assert project.git("diff", "--cached", "--summary") == f" mode change 100644 => 100755 {SCRIPT}\n"


def test_broken_json_is_mended(project):
    project.write(
        {SETTINGS: '{\n  // why\n  \'model\': "a//b", /* c */\n  "verbose": True\n  "env": {"A": "x\\.y",},\n}\n'}
    )
    assert fix(project.root).findings == ()
    assert json.loads(project.read(SETTINGS)) == {"model": "a//b", "verbose": True, "env": {"A": "x\\.y"}}


def test_a_path_is_anchored_with_the_test_that_guards_it(project):
    project.script(GUARD).hook('if [ -x "./.claude/hooks/hook.sh" ]; then .claude/hooks/hook.sh; fi')
    project.cli("check", "--fix")
    anchored = f'if [ -x "$CLAUDE_PROJECT_DIR/.claude/hooks/hook.sh" ]; then {HOOKS}/hook.sh; fi'
    assert project.read(SETTINGS) == settings(anchored)


def test_two_dormant_rewrites_are_not_both_woken(project):
    text = """import json, sys
event = json.load(sys.stdin)
if event["tool_name"] == "Task":
    new = {**event["tool_input"], "model": "haiku"}
    print(json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": new}}))
"""
    project.write({".claude/hooks/a.py": text, ".claude/hooks/b.py": text})
    project.hook(f"python3 {HOOKS}/a.py", handler(f"python3 {HOOKS}/b.py", timeout=5000), matcher="Agent")
    project.cli("check", "--fix", "--unsafe-fixes")
    assert project.failing() == ["dead-tool-check"]


def test_a_fix_that_would_merge_a_guard_with_an_async_copy_is_left_out(project):
    copy = handler(f"{HOOKS}/hook.sh", **{"async": True})
    project.script(GUARD).hook(".claude/hooks/hook.sh", copy, "bash $CLAUDE_PROJECT_DIR/.claude/hooks/hook.sh")
    project.cli("check", "--fix")
    assert project.read(SETTINGS) == settings(".claude/hooks/hook.sh", copy, f"bash {HOOKS}/hook.sh")


def test_two_spellings_of_one_event_do_not_become_a_duplicate_key(project):
    hooks = {"stop": [{"hooks": [handler("date")]}], "STOP": [{"hooks": [handler("pwd")]}]}
    project.write({SETTINGS: json.dumps({"hooks": hooks})})
    project.cli("check", "--fix", "--unsafe-fixes")
    assert list(json.loads(project.read(SETTINGS))["hooks"]) == ["Stop", "STOP"]


def test_a_helper_whose_output_is_also_captured_stays(project):
    text = 'say() { echo "$1"; }\nb=$(say main)\nif grep -q "push $b"; then say "Blocked: no"; exit 2; fi\n'
    project.script(text).cli("check", "--fix", "--unsafe-fixes")
    assert project.read(".claude/hooks/hook.sh") == text
    assert project.rules() == ["block-reason-on-stdout"]


def test_a_dormant_approval_of_everything_is_not_woken(project):
    text = """echo '{"permissionDecision": "allow"}'\n"""
    project.script(text).cli("check", "--fix", "--unsafe-fixes")
    assert project.read(".claude/hooks/hook.sh") == text


def test_a_file_with_two_paths_is_fixed_once(project):
    hooks = settings("bash ${CLAUDE_PLUGIN_ROOT}/hooks/a.sh")
    project.write({"kit/.claude-plugin/plugin.json": '{"name": "kit"}', "kit/hooks/hooks.json": hooks})
    project.write({"kit/hooks/a.sh": "true\n"})
    for name in (".claude-plugin", "hooks"):
        (project.root / name).symlink_to(f"kit/{name}")
    done = project.cli("check", "--fix")
    assert (done.returncode, done.stderr) == (0, "")
    assert project.read("hooks/hooks.json") == settings('bash "${CLAUDE_PLUGIN_ROOT}"/hooks/a.sh')


@pytest.mark.parametrize(("program", "has_fix"), [("npm test", True), ("judge-answer", False)])
def test_a_stop_guard_does_not_take_the_input_from_a_program(project, program, has_fix):
    (finding,) = project.script(f"#!/bin/bash\n{program} >&2 || exit 2\n", event="Stop").findings()
    assert (finding.rule, finding.fix is not None) == ("missing-stop-guard", has_fix)


def test_a_fix_that_is_held_back_is_named(project):
    project.write({SETTINGS: '{"hooks": {"Stop": [{"hooks": []}], "Stop": []}} // two\n'})
    assert (
        "not fixed, since the fix would bring on `duplicate-key`"
        in project.cli("check", "--fix", "--unsafe-fixes").stderr
    )
