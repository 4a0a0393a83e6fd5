"""Which programs hooklint finds on Windows, and how `run` starts and ends a hook there."""

import json
import os
import shutil
import subprocess
import sys
import time

import pytest

from hooklint.core.programs import find_program
from hooklint.dryrun.process import Launcher, shell_words
from tests.projects import WEAK_GUARD, Project, handler

CALL = ("run", "PreToolUse", "--tool", "Bash")


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """A folder that stands for the disk, with no program installed."""
    made = Project(tmp_path / "machine")
    monkeypatch.delenv("CLAUDE_CODE_GIT_BASH_PATH", raising=False)
    for name in ("PATH", "PROGRAMFILES", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(made.root / name))
    return made


def install(machine, monkeypatch, on_path, elsewhere=()):
    machine.write(dict.fromkeys([*on_path, *elsewhere], ""))
    monkeypatch.setenv("PATH", os.pathsep.join(str((machine.root / name).parent) for name in on_path))


def test_a_program_in_the_current_folder_is_never_started(project, monkeypatch):
    project.script("if then fi (\n").write(dict.fromkeys(["git.exe", "bash.exe", "git.bat", ".git/HEAD"], ""))
    monkeypatch.setenv("PATH", os.pathsep.join([".", "", str(project.root).lower()]))
    started = []
    monkeypatch.setattr(subprocess, "run", lambda words, **_: started.append(words[0]))
    monkeypatch.delenv("PROGRAMFILES", raising=False)
    monkeypatch.delenv("LOCALAPPDATA", raising=False)
    project.findings()
    assert started == []


@pytest.mark.parametrize(
    ("on_path", "bash"),
    [
        (["Git/cmd/git.exe"], "Git/bin/bash.exe"),
        (["Git/mingw64/bin/git.exe"], "Git/bin/bash.exe"),
        (["shims/git.exe", "msys/bash.exe"], "msys/bash.exe"),
        ([], "PROGRAMFILES/Git/bin/bash.exe"),
        ([], "LOCALAPPDATA/Programs/Git/bin/bash.exe"),
    ],
)
def test_git_bash_is_found_and_never_wsl(machine, monkeypatch, on_path, bash):
    install(machine, monkeypatch, ["System32/bash.exe", "WindowsApps/bash.exe", *on_path], [bash])
    assert find_program("bash") == str(machine.root / bash)
    assert shell_words("true", None) == [str(machine.root / bash), "-c", "true"]


@pytest.mark.parametrize(
    ("named", "chosen"), [("own/sh.exe", "own/sh.exe"), ("own/zsh.exe", "a/bash.exe"), ("gone/bash.exe", "a/bash.exe")]
)
def test_the_variable_names_git_bash(machine, monkeypatch, named, chosen):
    install(machine, monkeypatch, ["a/bash.exe"], ["own/sh.exe", "own/zsh.exe"])
    monkeypatch.setenv("CLAUDE_CODE_GIT_BASH_PATH", str(machine.root / named))
    assert shell_words("true", None)[0] == str(machine.root / chosen)


def test_without_git_bash_the_shell_is_powershell(machine, monkeypatch):
    install(machine, monkeypatch, ["System32/bash.exe", "old/powershell.exe", "new/pwsh.exe"])
    assert shell_words("exit 2", None)[0] == str(machine.root / "new/pwsh.exe")


def test_without_a_shell_there_is_no_verdict(project, machine):
    done = project.script(WEAK_GUARD).cli(*CALL)
    assert (done.returncode, done.stdout) == (2, "")
    assert "neither Git Bash nor PowerShell" in done.stderr


def test_settings_may_name_git_bash(project):
    bash = find_program("bash") or pytest.skip("needs bash")
    project.hook("echo 'a \"b\" →' >&2; exit 2", env={"CLAUDE_CODE_GIT_BASH_PATH": bash})
    result = project.json(*CALL, env={"PATH": "", "PROGRAMFILES": "", "LOCALAPPDATA": ""})
    assert result["verdict"] == "block"
    assert 'a "b" →' in result["hooks"][0]["stderr"]


@pytest.mark.parametrize(
    ("program", "suffix", "text"), [("bash", ".sh", "if then fi (\n"), ("node", ".js", "const a = (;\n")]
)
def test_a_syntax_error_is_confirmed(project, program, suffix, text):
    if not find_program(program):
        pytest.skip(f"needs {program}")
    assert project.script(text, suffix).failing() == ["script-syntax-error"]


def test_a_hook_gets_utf_8_and_native_paths(project):
    echo = "import sys; sys.stderr.buffer.write(sys.stdin.buffer.read()); sys.exit(2)"
    project.hook(handler(sys.executable, args=["-c", echo]), matcher="Read")
    result = project.json("run", "PreToolUse", "--tool", "Read", "--set", "tool_input.file_path=src/日本.txt")
    sent = json.loads(result["hooks"][0]["stderr"])
    assert result["verdict"] == "block"
    assert (sent["cwd"], sent["tool_input"]["file_path"]) == (str(project.root), str(project.root / "src/日本.txt"))


def execute(words, folder, timeout=60, **env):
    return Launcher().execute(words, b"", str(folder), os.environ | env, timeout)


def test_a_program_is_looked_for_from_the_hooks_folder_and_on_its_path(tmp_path):
    (tmp_path / "bin").mkdir()
    shutil.copy(os.environ["COMSPEC"], tmp_path / "bin/python.exe")  # the name of a program beside our own
    assert execute(["bin/python", "/c", "exit 7"], tmp_path).status == 7
    assert execute(["python", "/c", "exit 7"], tmp_path, Path=str(tmp_path / "bin")).status == 7
    assert "cannot start" in execute(["python", "-V"], tmp_path, Path="").failure


@pytest.mark.parametrize("name", ["npx", "npx.cmd"])
def test_a_batch_file_does_not_start_without_a_shell(tmp_path, name):
    Project(tmp_path).write({"npx": "#!/bin/sh\n", "npx.cmd": "exit 2\r\n"})
    assert "a batch file needs a shell" in execute([name], tmp_path, PATH=str(tmp_path)).failure


def test_a_timeout_ends_a_process_whose_parent_has_gone(tmp_path):
    start = "import subprocess, sys; subprocess.Popen([sys.executable, '{}.py'])\n"
    files = {
        "hook.py": start.format("middle") + "import time; time.sleep(60)",
        "middle.py": start.format("last"),
        "last.py": "import time; held = open('held', 'w'); time.sleep(60)",
    }
    execution = execute([sys.executable, "hook.py"], Project(tmp_path).write(files).root, timeout=8)
    assert "timed out" in execution.failure
    time.sleep(1)
    os.unlink(tmp_path / "held")  # which Windows refuses while a process has the file open
    assert not (tmp_path / "held").exists()
