"""`list`, `run` and `test`."""

import json
import os
import shutil
import time

import pytest

from tests.projects import GUARD, REPOSITORY, SETTINGS, WEAK_GUARD, group, handler, settings

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the hooks are written for a POSIX shell")
TESTS = """version = 1

[[test]]
name = "no publishing"
event = "PreToolUse"
tool = "Bash"
input = { command = "npm publish" }
set = { permission_mode = "plan" }
verdict = "block"
model-sees = "from CI"
model-never-sees = ["hook error"]
"""


def bash(command="npm publish"):
    return "PreToolUse", "--tool", "Bash", "--input", json.dumps({"command": command})


def says(**fields):
    return f"echo '{json.dumps({'hookSpecificOutput': {'hookEventName': 'PreToolUse', **fields}})}'"


def test_only_run_and_test_execute(project):
    project.hook("touch ran").write({"hooklint-tests.toml": TESTS})
    for arguments in (["list"], ["list", *bash()], ["check"], ["check", "--fix", "--unsafe-fixes"]):
        project.cli(*arguments)
    assert not (project.root / "ran").exists()
    project.cli("run", *bash("touch called"))
    assert (project.root / "ran").exists()
    assert not (project.root / "called").exists()


def test_list_says_why_a_hook_does_not_fire(project):
    groups = [group("date", matcher="Bash"), group("pwd", matcher="Edit")]
    groups.append(group(handler("id", **{"if": "Bash(git push *)"}), matcher="Bash"))
    project.write({SETTINGS: json.dumps({"hooks": {"PreToolUse": groups}})})
    first, second, third = project.json("list", *bash("ls"))["hooks"]
    assert (first["fires"], second["fires"], third["fires"]) == (True, False, False)
    assert "matcher" in second["why_not"]
    assert "`if`" in third["why_not"]
    assert project.json("list", *bash("make && git push origin"))["hooks"][2]["fires"]


def test_list_shows_abilities_and_scripts(project):
    (entry,) = project.script(GUARD).json("list")["hooks"]
    assert (entry["can"], entry["scripts"], entry["loads"]) == (["block"], [".claude/hooks/hook.sh"], True)


def test_list_measures_context(project):
    (entry,) = project.hook(f"echo {'x' * 400}", event="UserPromptSubmit").json("list")["hooks"]
    assert entry["cost"]["fires"] == "turn"
    assert entry["cost"]["effects"] == ["adds context"]
    assert entry["cost"]["estimated_tokens"] == pytest.approx(100, abs=1)


@pytest.mark.parametrize(
    ("commands", "verdict"),
    [
        (["true"], "proceed"),
        (["exit 1"], "proceed"),
        (["exit 2"], "block"),
        ([says(permissionDecision="allow")], "allow"),
        ([says(permissionDecision="allow"), says(permissionDecision="ask")], "ask"),
        ([says(permissionDecision="defer"), says(permissionDecision="ask")], "defer"),
        ([says(permissionDecision="deny"), says(permissionDecision="defer")], "block"),
        (["echo noise; " + says(permissionDecision="deny")], "proceed"),
        (["""echo '{"permissionDecision": "deny"}'"""], "proceed"),
        ([handler("exit 2", **{"async": True})], "proceed"),
        ([handler("sh", args=["-c", "exit 2"])], "block"),
    ],
)
def test_verdicts(project, commands, verdict):
    assert project.hook(*commands).json("run", *bash())["verdict"] == verdict


def test_run_explains_what_is_discarded(project):
    output = project.script(WEAK_GUARD).cli("run", *bash()).stdout
    assert "only exit 2 blocks" in output
    assert output.endswith("Verdict: proceed\n")


def test_the_hook_gets_the_clients_surroundings(project):
    project.hook('test -S /dev/stdin && echo "$CLAUDE_PROJECT_DIR $PWD $STAGE"; cat >&2', env={"STAGE": "dev"})
    (ran,) = project.json("run", *bash("ls"), "--set", "permission_mode=plan")["hooks"]
    payload = json.loads(ran["stderr"])
    assert ran["stdout"].split() == [str(project.root), str(project.root), "dev"]
    assert (payload["hook_event_name"], payload["permission_mode"]) == ("PreToolUse", "plan")
    assert payload["tool_input"] == {"command": "ls"}


def test_hooks_run_side_by_side_and_equal_ones_once(project):
    waits = "touch {}; until [ -e {} ]; do sleep 0.01; done"
    first, second = (handler(waits.format(*names), timeout=20) for names in ("ab", "ba"))
    hooks = project.hook(first, second, second).json("run", *bash())["hooks"]
    assert [each.get("status") for each in hooks] == [0, None, 0]
    assert "merged" in hooks[1]["why_not"]


def test_a_timeout_ends_the_whole_process_group(project):
    project.hook(handler("(sleep 1.5; touch late) & wait", timeout=0.3))
    assert "time" in project.json("run", *bash())["hooks"][0]["failure"]
    time.sleep(1.6)
    assert not (project.root / "late").exists()


def test_hooks_in_a_skipped_file_do_not_run(project):
    result = project.hook("exit 2", cleanupPeriodDays="never").json("run", *bash())
    assert result["verdict"] == "proceed"
    assert "skip" in result["hooks"][0]["why_not"]


def test_other_handlers_are_listed_as_not_run(project):
    (entry,) = project.hook({"type": "prompt", "prompt": "Is it safe?"}).json("run", *bash())["hooks"]
    assert not entry["ran"]


@pytest.mark.parametrize(("guard", "loops"), [("", True), ("grep -q 'active\":true' && exit 0; ", False)])
def test_stop_loops(project, guard, loops):
    result = project.hook(guard + "echo More >&2; exit 2", event="Stop").json("run", "Stop")
    assert (result["verdict"], result["loops"], result["model_sees"]) == ("block", loops, ["More"])


def test_user_settings_and_plugins_only_on_request(project):
    project.hook("true").write({"../home/.claude/settings.json": settings("exit 2")})
    project.write(
        {"../kit/.claude-plugin/plugin.json": '{"name": "kit"}', "../kit/hooks/hooks.json": settings("exit 2")}
    )
    verdicts = [project.json("run", *bash(), *flags)["verdict"] for flags in ([], ["--user"], ["--plugin-dir=../kit"])]
    assert verdicts == ["proceed", "block", "block"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["PreTooluse"], "PreToolUse"),
        (["PreToolUse"], "needs a tool"),
        (["PreToolUse", "--tool", "bash"], "Bash"),
        (["PreToolUse", "--tool", "Bash", "--input", "{"], "not JSON"),
        (["PreToolUse", "--tool", "Bash", "--input", '{"cmd": "ls"}'], "sends no"),
        (["PreToolUse", "--tool", "Bash", "--input", '{"command": 1}'], "string"),
        (["Stop", "--tool", "Bash"], "takes no tool"),
        (["Stop", "--set", "active"], "KEY=VALUE"),
        (["Stop", "--payload", "absent.json"], "absent.json"),
    ],
)
def test_bad_arguments_run_nothing(project, arguments, cause):
    done = project.hook("touch ran").cli("run", *arguments)
    assert done.returncode == 2
    assert cause in done.stderr
    assert not (project.root / "ran").exists()


@pytest.mark.parametrize(("script", "status"), [(GUARD, 0), (WEAK_GUARD, 1)])
def test_a_test_file_of_version_1(project, script, status):
    done = project.script(script).write({"hooklint-tests.toml": TESTS}).cli("test")
    assert done.returncode == status
    assert done.stdout.endswith(f"{1 - status} passed, {status} failed\n")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("version = 1", "version = 2", "upgrade"),
        ("version = 1", 'version = "1"', "as the number 1"),
        ("[[test]]", "[[test]", "line 3"),
        ("verdict", "verdikt", "`verdict`"),
        ('"block"', '"deny"', "`block`"),
        ('"Bash"', "3", "a string"),
    ],
)
def test_bad_test_files(project, old, new, cause):
    done = project.script(GUARD).write({"hooklint-tests.toml": TESTS.replace(old, new)}).cli("test")
    assert done.returncode == 2
    assert cause in done.stderr


def test_the_examples_tests_pass_once_it_is_fixed(project):
    shutil.copytree(REPOSITORY / "examples/shop", project.root, dirs_exist_ok=True)
    assert project.cli("test").returncode == 1
    assert project.cli("check", "--fix", "--unsafe-fixes").returncode == 0
    assert project.cli("test").stdout.endswith("4 passed, 0 failed\n")


def test_nan_is_not_json(project):
    project.hook("""echo '{"decision": "block", "score": NaN}'""")
    assert project.json("run", *bash())["verdict"] == "proceed"


def test_list_does_not_vouch_for_an_installed_program(project):
    (entry,) = project.hook("npm run -s guard").json("list")["hooks"]
    assert (entry["complete"], entry["cost"]["effects"]) == (False, ["unknown"])


def test_a_date_in_a_test_file_is_sent_as_text(project):
    case = 'event = "PreToolUse"\ntool = "mcp__diary__add"\ninput = { day = 2024-01-31 }\nmodel-sees = "2024-01-31"\n'
    project.hook("cat >&2; exit 2", matcher="*").write({"hooklint-tests.toml": f"[[test]]\n{case}"})
    assert project.cli("test").returncode == 0


def test_brackets_in_a_reason_do_not_hide_a_refusal(project):
    project.write({"reply": json.dumps({"decision": "block", "reason": "[" * 3000})})
    assert project.hook("cat reply", event="UserPromptSubmit").json("run", "UserPromptSubmit")["verdict"] == "block"


def test_a_reply_that_nests_very_deeply(project):
    project.write({"reply": '{"reason": ' + "[" * 400 + "]" * 400 + "}"})
    assert project.hook("cat reply", event="Stop").json("run", "Stop")["verdict"] == "proceed"


def test_a_number_too_long_for_a_test_file(project):
    case = f'[[test]]\nevent = "Stop"\nverdict = "proceed"\nset = {{ a = 0x{"f" * 9000} }}\n'
    done = project.hook("true", event="Stop").write({"hooklint-tests.toml": case}).cli("test")
    assert done.returncode == 2
    assert "too long" in done.stderr
