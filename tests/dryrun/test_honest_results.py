"""`list` sees what `check` sees, and neither `run` nor `test` passes what went wrong."""

import pytest

from tests.projects import GUARD, SETTINGS, Project, handler, settings

CASE = '[[test]]\nevent = "PreToolUse"\ntool = "Bash"\nverdict = "proceed"\n'
CALL = ("PreToolUse", "--tool", "Bash")


@pytest.fixture
def mixed(project):
    Project(project.root / "web").script(GUARD)
    plugin = {".claude-plugin/plugin.json": '{"name": "p"}', "hooks/hooks.json": settings("exit 2")}
    return project.hook("true").write({**plugin, f"tests/a/{SETTINGS}": "{}"})


def test_list_has_every_hook_that_check_counts(mixed):
    listed = mixed.json("list")
    assert [each["only_in"] for each in listed["hooks"]] == [None, "plugin p", "project at web"]
    assert " in 3 hooks " in mixed.cli("check").stdout
    assert [each["path"] for each in listed["unchecked"]] == ["tests/a"]


def test_only_the_sessions_hooks_run(mixed):
    result = mixed.json("run", *CALL)
    assert ([each["ran"] for each in result["hooks"]], result["verdict"]) == ([True, False, False], "proceed")
    assert "--plugin-dir" in result["hooks"][1]["why_not"]
    assert mixed.json("run", *CALL, "--plugin-dir", ".")["verdict"] == "block"


@pytest.mark.parametrize(
    "hook",
    ["exit 1", "no-such-program", "kill -9 $$", handler("sleep 9", timeout=0.1), handler("./absent", args=[])],
    ids=["status", "missing", "killed", "timeout", "no-start"],
)
def test_a_failed_hook_fails_the_case_unless_expected(project, hook):
    cases = [CASE, CASE + "hook-fails = true\n", CASE + 'user-sees = "hook error"\n']
    results = project.hook(hook).write({"hooklint-tests.toml": "".join(cases)}).json("test")["tests"]
    assert [each["passed"] for each in results] == [False, True, True]


def test_an_expected_failure_must_happen(project):
    [result] = project.hook("true").write({"hooklint-tests.toml": CASE + "hook-fails = true"}).json("test")["tests"]
    assert result["mismatches"] == ["no hook fails"]


def denial(megabytes):
    return f"""printf '{{"decision": "block", "reason": "no"%{megabytes}000000s}}' ''"""


def test_a_long_reply_counts(project):
    assert project.hook(denial(5)).cli("run", *CALL).stdout.endswith("Verdict: block\n")


def test_a_reply_past_the_limit_gets_no_verdict(project):
    done = project.hook(denial(40)).cli("run", *CALL)
    assert (done.returncode, done.stdout, "32 MiB" in done.stderr) == (2, "", True)


def test_a_key_labels_its_value(project):
    result = project.hook("true").json(
        "run", "PreToolUse", "--tool", "mcp__a__b", "--input", '{"password": "swordfish"}'
    )
    assert result["payload"]["tool_input"] == {"password": "*********"}
