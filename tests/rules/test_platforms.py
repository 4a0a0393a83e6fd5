import pytest

from tests.projects import GUARD, HOOKS, handler, settings

TAC = 'tac "$CLAUDE_PROJECT_DIR/a"\ntac "$CLAUDE_PROJECT_DIR/b"\n'


def levels(project, rule, **options):
    return [finding.severity for finding in project.findings(select=[rule, "internal-error"], **options)]


def test_a_named_platform_gets_each_warning_and_an_unnamed_one_a_note_for_each_cause(project):
    project.script(TAC + "nproc\n", event="SessionStart")
    assert levels(project, "gnu-only-tool", platforms=["macos"]) == ["warning"] * 3
    assert levels(project, "gnu-only-tool") == ["note"] * 2
    assert levels(project, "gnu-only-tool", platforms=["linux", "windows"]) == []


def test_windows_is_noted_only_where_it_is_likely_in_use(project):
    rule = "guard-needs-unchecked-tool"
    assert levels(project.script(GUARD), rule) == []
    assert levels(project.script(GUARD, matcher="Bash|PowerShell"), rule) == ["note"]
    assert levels(project, rule, platforms=["linux"]) == []


def test_a_plugin_may_be_used_on_windows(project):
    hooks = settings('bash "${CLAUDE_PLUGIN_ROOT}/guard.sh"')
    project.write({".claude-plugin/plugin.json": '{"name": "p"}', "hooks/hooks.json": hooks, "guard.sh": GUARD})
    assert levels(project, "guard-needs-unchecked-tool") == ["note"]


def test_the_flag_replaces_the_option(project):
    project.script(TAC, event="SessionStart").write({"hooklint.toml": 'platforms = ["macos"]\n'})
    assert project.cli("check").returncode == 1
    assert project.cli("check", "--platforms", "linux,windows").returncode == 0


@pytest.mark.parametrize("value", ['["osx"]', "[]", '"macos"'])
def test_a_bad_list_of_platforms_is_refused(project, value):
    done = project.script(TAC).write({"hooklint.toml": f"platforms = {value}\n"}).cli("check")
    assert done.returncode == 2
    assert "`platforms` must" in done.stderr


@pytest.mark.parametrize(
    ("script", "is_reported"),
    [
        ("if grep -qP '\\d+'; then exit 2; fi", True),
        ("grep -oP 'a\\Kb' log || grep -o b log", False),
        ("grep -e -P log", False),
        ("timeout 5 make lint || exit 2", True),
        ("timeout 5 make lint || make lint", False),
        ("if command -v gtimeout; then gtimeout 5 make; else timeout 5 make; fi", False),
        ("sed -i -e s/a/b/ log", True),
        ("sed -i '' s/a/b/ log", False),
        ("if sed --version 2> /dev/null; then sed -i s/a/b/ log; fi", False),
        ('[ "$(uname)" = Darwin ] && exit 0\nstat -c %s log', False),
        ('[ "$(uname)" = Linux ] && exit 0\nstat -c %s log', True),
        ("find . -printf '%p'", True),
        ("ls | xargs ls -d", False),
    ],
)
def test_gnu_tools(project, script, is_reported):
    assert levels(project.script(script), "gnu-only-tool", platforms=["macos"]) == ["warning"] * is_reported


@pytest.mark.parametrize(
    ("script", "is_reported"),
    [
        ("#!/usr/bin/env bash\ndeclare -A seen\n", True),
        ("#!/opt/homebrew/bin/bash\ndeclare -A seen\n", False),
        ('#!/bin/bash\n[ "${BASH_VERSINFO[0]}" -ge 4 ] || exit 0\ndeclare -A seen\n', False),
        ('#!/bin/bash\nif [ "$(uname)" = Linux ]; then mapfile -t lines < log; fi\n', False),
    ],
)
def test_newer_bash(project, script, is_reported):
    project.write({".claude/hooks/hook.sh": script}).hook(f"{HOOKS}/hook.sh")
    assert levels(project, "needs-bash-4", platforms=["macos"]) == ["warning"] * is_reported


@pytest.mark.parametrize(
    ("written", "is_reported"),
    [
        (handler("${CLAUDE_PROJECT_DIR}/node_modules/.bin/biome", args=["check"]), True),
        (handler("${CLAUDE_PROJECT_DIR}/guard.cmd", args=[]), True),
        (handler("node", args=["guard.js"]), False),
        (handler('& "$env:CLAUDE_PROJECT_DIR/guard.ps1"'), True),
        (handler('"Use pnpm."', shell="powershell"), False),
        (handler('"C:/tools/meter.exe" --quiet', shell="bash"), False),
        (handler('pwsh -Command "Get-Date"'), False),
    ],
)
def test_shells_on_windows(project, written, is_reported):
    assert levels(project.hook(written), "wrong-shell-on-windows", platforms=["windows"]) == ["warning"] * is_reported


@pytest.mark.parametrize(
    ("script", "is_reported"),
    [
        ("python3 -c 'print(1)' || true", True),
        ("uv run python3 -c 'print(1)'", False),
        ("python3 --version && name=python3 || name=py\n$name -c 'print(1)'", False),
    ],
)
def test_python3_on_windows(project, script, is_reported):
    found = levels(project.script(script), "interpreter-missing-on-windows", platforms=["windows"])
    assert found == ["warning"] * is_reported


@pytest.mark.parametrize(
    ("code", "is_reported"),
    [
        ('print("\u2705 Done")', True),
        ('print("Caf\u00e9")', False),
        ('print("\u2705 Done", file=sys.stderr)', False),
        ('sys.stdout.reconfigure(encoding="utf-8")\nprint("\u2705 Done")', False),
        ('sys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding="utf-8")\nprint("\u2705 Done")', False),
        ('if sys.platform == "win32":\n    sys.stdout.reconfigure(encoding="utf-8")\nprint("\u2705 Done")', False),
        ('if "\u79d8\u5bc6" in sys.stdin.read():\n    sys.exit(2)', True),
    ],
)
def test_python_and_the_code_page(project, code, is_reported):
    project.script(f"import io\nimport sys\n{code}\n", ".py", event="UserPromptSubmit")
    assert levels(project, "python-stdio-encoding", platforms=["windows"]) == ["warning"] * is_reported


@pytest.mark.parametrize(
    ("test", "is_reported"),
    [
        ('"/vendor/" in path', True),
        ('re.search(r"(^|/)\\.env$", path)', True),
        ('re.search(r"[/\\\\]vendor[/\\\\]", path)', False),
        ('"/vendor/" in path or "\\\\vendor\\\\" in path', False),
        ('"/vendor/" in Path(path).as_posix()', False),
        ('"/vendor/" in path.replace(os.sep, "/")', False),
        ('path.startswith("/etc/")', False),
    ],
)
def test_slashes_in_the_path(project, test, is_reported):
    start = (
        "import json, os, re, sys\nfrom pathlib import Path\npath = json.load(sys.stdin)['tool_input']['file_path']\n"
    )
    project.script(f"{start}if {test}:\n    sys.exit(2)\n", ".py", matcher="Write")
    assert levels(project, "posix-only-code", platforms=["windows"]) == ["warning"] * is_reported


def test_an_import_for_other_platforms_is_left_alone(project):
    project.script("import os\nif os.name != 'nt':\n    import fcntl\n", ".py")
    assert levels(project, "posix-only-code", platforms=["windows"]) == []


def test_a_guard_that_gives_up_without_jq_is_reported(project):
    project.script(f"command -v jq > /dev/null || exit 0\n{GUARD}")
    assert levels(project, "guard-needs-unchecked-tool", platforms=["windows"]) == ["warning"]


def test_python_that_starts_itself_again_needs_no_python3(project):
    project.write({"check.py": "import subprocess, sys\nsubprocess.run([sys.executable, '-m', 'pytest'])\n"})
    project.hook('py "$CLAUDE_PROJECT_DIR/check.py"')
    assert levels(project, "interpreter-missing-on-windows", platforms=["windows"]) == []
