"""Working commands and settings, in which a word could be taken for a script or a rule for a dead one."""

import json

import pytest

from tests.projects import GUARD, HOOKS, SETTINGS, group, handler

FILES = {
    ".claude/hooks/guard.py": "pass\n",
    ".claude/hooks/guard.ts": "\n",
    ".claude/hooks/guard.sh": "exit 0\n",
    ".claude/hooks/package/__main__.py": "pass\n",
    ".claude/hooks/needs.txt": "rich\n",
}


@pytest.mark.parametrize(
    "command",
    [
        f"uv run --with-requirements {HOOKS}/needs.txt {HOOKS}/guard.py",
        f"uv run --index-url https://example.invalid/simple {HOOKS}/guard.py",
        f"npx --prefix {HOOKS} checker",
        "npx github:owner/checker",
        f"poetry run -C {HOOKS} checker",
        f"bun run --cwd {HOOKS} guard.ts",
        "bun run lint.fix",
        f"node --disable-warning ExperimentalWarning {HOOKS}/guard.ts",
        "python3 -uc 'print(1)'",
        "perl -0777 -nle 'exit 0'",
        f"python3 {HOOKS}/package",
        f"{HOOKS}/guard.sh 2>/dev/null || bash {HOOKS}/guard.sh",
    ],
)
def test_a_word_that_is_no_script(project, command):
    assert project.write(FILES).hook(command).failing() == []


@pytest.mark.parametrize("start", ["uv run --quiet", "python3 -u", "bun run --silent", "node --no-warnings"])
def test_a_missing_script_after_an_option(project, start):
    suffix = "py" if start.startswith(("uv", "python")) else "js"
    assert project.hook(f"{start} {HOOKS}/gone.{suffix}").failing() == ["missing-script"]


@pytest.mark.parametrize(
    ("dead", "other"),
    [
        ("Bash(curl * | sh:*)", "Bash(curl:*)"),
        ("Bash(* && rm -rf *)", "Bash(rm:*)"),
        ("WebFetch(https://example.com)", "WebFetch"),
    ],
)
def test_a_dead_rule_beside_a_wider_one_is_a_note(project, dead, other):
    assert project.write({SETTINGS: json.dumps({"permissions": {"deny": [dead]}})}).failing() != []
    assert project.write({SETTINGS: json.dumps({"permissions": {"deny": [dead, other]}})}).failing() == []


def test_a_matcher_for_the_end_of_an_mcp_tools_name(project):
    assert project.hook("date", matcher="create_pull_request$").failing() == []


def test_each_tool_has_its_condition_in_a_group_of_its_own(project):
    groups = [
        group(handler("date", **{"if": f"{tool}(*.lock)"}), matcher="Edit|Write")
        for tool in ("Edit", "Write", "MultiEdit")
    ]
    assert project.write({SETTINGS: json.dumps({"hooks": {"PreToolUse": groups}})}).failing() == []


def test_a_stray_copy_of_the_local_settings(project):
    text = json.dumps({"hooks": {"SessionEnd": [group("date")]}})
    assert project.write({".claude/settings.local.json": text, ".claude/hooks.json": text}).failing() == []


def test_in_a_command_dollar_0_is_the_shell(project):
    project.write({".claude/hooks/guard.sh": GUARD}).hook('bash "$(dirname "$0")/../../.claude/hooks/guard.sh"')
    (finding,) = project.findings()
    assert (finding.rule, finding.message.partition(":")[0]) == (
        "missing-script",
        "in a command, `$0` is the shell and no file of the project",
    )


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".js", 'if (process.platform === "PLATFORM") require("child_process").exec("play (sound)");'),
        (".js", 'require("child_process").exec(process.platform === "PLATFORM" ? "play (sound)" : "date");'),
        (".py", 'import subprocess, sys\nif sys.platform == "PLATFORM": subprocess.run("play (sound)", shell=True)'),
    ],
)
@pytest.mark.parametrize(("platform", "rules"), [("win32", []), ("darwin", ["script-syntax-error"])])
def test_on_windows_a_command_line_goes_to_cmd(project, suffix, text, platform, rules):
    assert project.script(text.replace("PLATFORM", platform), suffix, event="Stop").failing() == rules


@pytest.mark.parametrize(
    ("line", "rules"),
    [("(set -o pipefail) 2>/dev/null && set -o pipefail", []), ("set -o pipefail || true", ["bashism-in-sh"])],
)
def test_an_option_that_sh_is_first_asked_for(project, line, rules):
    project.write({".claude/hooks/hook.sh": f"#!/bin/sh\n{line}\ndate\n"}).hook(f"{HOOKS}/hook.sh", event="Stop")
    assert project.failing() == rules


@pytest.mark.parametrize(("test", "rules"), [("[ -f docs/tasks.json ]", []), ("true", ["relative-script-path"])])
def test_a_relative_script_behind_a_relative_file_test(project, test, rules):
    project.write({".claude/hooks/summary.py": "pass\n", "docs/tasks.json": "{}"})
    assert project.script(f"if {test}; then python3 .claude/hooks/summary.py; fi\n", event="Stop").failing() == rules
