import json
import os
import subprocess
import sys

import pytest

import hooklint
from tests.projects import GUARD, REPOSITORY, SETTINGS, WEAK_GUARD, Project, settings

SCRIPT = ".claude/hooks/hook.sh"
EXIT_1 = "exit-1-does-not-block"


def test_text_output(project):
    done = project.script(WEAK_GUARD).cli()
    assert done.returncode == 1
    assert done.stdout == (
        "warning[exit-1-does-not-block]: the tool call goes ahead anyway: only exit 2 blocks PreToolUse\n"
        "  --> .claude/hooks/hook.sh:4:3\n"
        "   |\n"
        " 4 |   exit 1\n"
        "   |   ^^^^^^\n"
        "  ::: .claude/settings.json:9:24  registered here for PreToolUse on `Bash`\n"
        "help: use exit 2\n"
        "\n"
        "--fix --unsafe-fixes can try 1.\n"
        "1 finding (1 warning) in 1 hook and 1 script.\n"
    )


def test_json_output(project):
    data = project.script(WEAK_GUARD).json("check")
    [finding] = data["findings"]
    assert data["version"] == 1
    assert [finding[key] for key in ("rule", "severity", "path", "line", "column", "end_line", "end_column")] == [
        EXIT_1,
        "warning",
        SCRIPT,
        4,
        3,
        4,
        9,
    ]
    assert finding["related"][0]["path"] == SETTINGS


def test_the_fast_path_and_typer_agree(project):
    project.script(WEAK_GUARD)
    assert project.cli("check", ".", "--format", "json").stdout == project.cli("check", "--format=json", ".").stdout


def test_exit_statuses(project):
    empty = project.cli()
    assert (empty.returncode, empty.stdout) == (0, "No findings; no hooks were found.\n")
    assert project.script(GUARD).cli().returncode == 0
    for arguments in (
        ["check", "nowhere"],
        ["check", "--format", "xml"],
        ["explain", "exit-one"],
        ["schema", "x"],
        ["frobnicate"],
    ):
        assert project.cli(*arguments).returncode == 2


def test_information_commands(project):
    assert hooklint.__version__ in project.cli("--version").stdout
    assert "missing-stop-guard" in project.cli("rules").stdout
    assert "Only exit 2 blocks" in project.cli("explain", EXIT_1).stdout
    assert "stop_hook_active" in json.loads(project.cli("schema", "input/Stop").stdout)["properties"]
    assert "$ref" not in project.cli("schema", "settings").stdout
    assert all("EXECUTES" in project.cli(command, "--help").stdout for command in ("run", "test"))


def test_the_example_has_the_five_headline_faults():
    rules = {finding.rule for finding in hooklint.check(REPOSITORY / "examples/shop")}
    assert rules == {"dead-matcher", "misplaced-output-field", EXIT_1, "missing-stop-guard", "relative-script-path"}


def test_colour_and_progress_only_on_a_terminal(project):
    pty = pytest.importorskip("pty")
    project.script(WEAK_GUARD)
    ours, theirs = pty.openpty()
    subprocess.run(
        [sys.executable, "-m", "hooklint"], stdout=theirs, env={**os.environ, "NO_COLOR": "", "TERM": "xterm"}
    )
    assert b"\x1b[1;33mwarning" in os.read(ours, 4096)
    assert "\x1b" not in project.cli().stdout


def test_a_closed_pipe_is_no_error(project):
    project.script(WEAK_GUARD)
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([sys.executable, "-m", "hooklint"], stdout=writer, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (1, b"")


def test_standard_input_stands_in_for_a_file(project):
    done = project.script(GUARD).cli("check", "--stdin-filename", SCRIPT, "--format", "concise", input=WEAK_GUARD)
    assert (
        done.stdout
        == f"{SCRIPT}:4:3: warning[{EXIT_1}] the tool call goes ahead anyway: only exit 2 blocks PreToolUse\n"
    )
    assert done.returncode == 1


def test_a_plain_check_imports_nothing_heavy(project):
    done = project.script(WEAK_GUARD).cli("check", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "hooklint.engine.check" in imported
    heavy = {
        "typer",
        "rich",
        "pydantic",
        "pygls",
        "jsonschema",
        "ruamel.yaml",
        "tomli",
        "tree_sitter",
        "regress",
        "pathspec",
        "dataclasses",
    }
    assert not heavy & imported


def test_checking_executes_nothing(project):
    marker = project.root / "ran"
    project.script(f"touch {marker}\nif then fi (\n").commit()
    project.write({"bash": f"#!/bin/sh\ntouch {marker}\n", "monitor": f"#!/bin/sh\ntouch {marker}\n"})
    project.git("config", "core.fsmonitor", str(project.root / "monitor"))
    for command in (["check", "--fix", "--unsafe-fixes"], ["list"]):
        project.cli(*command, env={"PATH": f".{os.pathsep}{os.environ['PATH']}"})
    assert not marker.exists()


def test_many_repositories_in_one_call(project):
    for number in range(8):
        Project(project.root / f"r{number}").script(WEAK_GUARD).commit()
    Project(project.root / "plain").write({SETTINGS: "{"})
    together = project.json("check")["findings"]
    assert len(together) == 9
    assert together == project.json("check", *sorted(os.listdir()))["findings"]


def test_python_api(project):
    project.script(GUARD)
    assert hooklint.check() == []
    assert [each.rule for each in hooklint.check(SCRIPT, unsaved={SCRIPT: WEAK_GUARD})] == [EXIT_1]
    assert (
        hooklint.check(unsaved={SETTINGS: settings("date", matcher="bash")}, options={"ignore": ["dead-matcher"]}) == []
    )
    with pytest.raises(hooklint.UsageError, match="does not exist"):
        hooklint.check("nowhere")


def test_overlapping_paths_count_a_hook_once(project):
    assert " in 1 hook " in project.hook("date").cli("check", ".", ".claude/settings.json").stdout


def test_without_standard_output(project):
    assert project.script(WEAK_GUARD).cli("check", preexec_fn=lambda: os.close(1)).returncode == 1


@pytest.mark.parametrize(("level", "status"), [("note", 1), ("warning", 0)])
def test_standard_input_obeys_fail_on(project, level, status):
    flags = ["--stdin-filename", SETTINGS, "--fail-on", level]
    assert project.cli("check", *flags, input='{"permission": {}}').returncode == status


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("arguments", [["check"], ["rules"], ["--help"]])
def test_a_full_disk_is_named(project, arguments):
    with open("/dev/full", "w") as full:
        done = subprocess.run([sys.executable, "-m", "hooklint", *arguments], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr.count(b"\n"), b"No space left" in done.stderr) == (2, 1, True)


def test_a_pyproject_whose_tool_is_no_table(project):
    assert project.write({"pyproject.toml": "tool = 3  # tool.hooklint"}).cli("check").returncode == 0


def test_a_status_line_is_not_counted_as_a_hook(project):
    [finding] = project.write({SETTINGS: '{"statusLine": {"type": "command", "command": 3}}'}).findings()
    assert finding.message.endswith("the client skips this whole file")
