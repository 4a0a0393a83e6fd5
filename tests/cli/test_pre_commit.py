"""Both pre-commit hooks, built from this tree and installed by the real pre-commit."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.projects import GUARD, HOOKS, REPOSITORY, WEAK_GUARD, Project

SHIPPED = ("hooklint", "schemas", "pyproject.toml", "README.md", ".pre-commit-hooks.yaml")
LIBRARY = 'refuse() {\n  echo "Blocked: $1" >&2\n  exit 2\n}\n'
USER = '#!/bin/bash\n. "$(dirname "$0")/lib.sh"\njq -r .tool_input.command | grep -q rm && refuse rm\nexit 0\n'


@pytest.fixture(scope="module")
def pre_commit(tmp_path_factory):
    """Runs a hook on a project's staged changes. PRE_COMMIT_RUNNER can name another runner, such as prek."""
    folder = tmp_path_factory.mktemp("pre-commit")
    source = Project(folder / "source")
    for name in SHIPPED:
        (shutil.copytree if (REPOSITORY / name).is_dir() else shutil.copy)(REPOSITORY / name, source.root / name)
    revision = source.write({".gitignore": "__pycache__\n"}).commit().git("rev-parse", "HEAD").strip()
    hooks = "[{id: hooklint}, {id: hooklint-fix}]"
    (folder / "config.yaml").write_text(f"repos: [{{repo: '{source.root}', rev: '{revision}', hooks: {hooks}}}]\n")
    runner = os.environ.get("PRE_COMMIT_RUNNER", "").split() or [sys.executable, "-m", "pre_commit"]
    environment = os.environ | dict.fromkeys(("PRE_COMMIT_HOME", "PREK_HOME"), str(folder / "cache"))

    def run(project, hook="hooklint"):
        project.git("add", "-A")
        command = [*runner, "run", hook, "--config", folder / "config.yaml"]
        done = subprocess.run(command, cwd=project.root, env=environment, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    return run


def test_both_hooks(project, pre_commit):
    """One test, so that parallel runs build the environment once."""
    project.script(USER).write({".claude/hooks/lib.sh": LIBRARY}).commit()
    status, output = pre_commit(project.write({"notes.txt": "Unrelated\n"}))
    assert status == 0, output

    project.commit().write({".claude/hooks/lib.sh": LIBRARY.replace("exit 2", "exit 1")})
    status, output = pre_commit(project)
    assert status == 1
    assert all(line in output for line in project.cli("check").stdout.splitlines())

    project.script(GUARD).commit().git("mv", ".claude/hooks/hook.sh", ".claude/hooks/guard.sh")
    assert "missing-script" in pre_commit(project)[1]

    project.hook(f"bash {HOOKS}/guard.sh").commit().git("rm", "-q", ".claude/hooks/guard.sh")
    assert "missing-script" in pre_commit(project)[1]

    project.script(WEAK_GUARD).hook("bash $CLAUDE_PROJECT_DIR/.claude/hooks/hook.sh")
    assert pre_commit(project, "hooklint-fix")[0] == 1
    assert project.rules() == ["exit-1-does-not-block"]
