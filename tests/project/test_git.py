"""What hooklint asks git, and the one change that it makes to the index."""

import os
import subprocess
from collections import Counter

import pytest

from hooklint.core.observation import Observer
from hooklint.project.git import Repository
from tests.projects import GUARD, HOOKS, Project

SCRIPT = ".claude/hooks/a.sh"


def test_the_index_mode_counts(project):
    project.write({".claude/hooks/a.sh": GUARD}).hook(f"{HOOKS}/a.sh").commit()
    project.git("update-index", "--chmod=-x", ".claude/hooks/a.sh")
    [finding] = project.findings()
    assert (finding.rule, "index" in finding.message) == ("script-not-executable", True)


@pytest.mark.parametrize("name", ["a.sh", "a-b.sh", "a/b.sh", "\u00e9.sh", "z\U0001f600.sh", "A b.sh"])
def test_the_index_is_searched_in_gits_order(project, name):
    others = ["a.sh", "a-b.sh", "a/b.sh", "a0.sh", "\u00e9.sh", "z\U0001f600.sh", "z\uff21.sh", "A b.sh"]
    project.write(dict.fromkeys(others, "#!/bin/sh\n")).hook(f'"$CLAUDE_PROJECT_DIR/{name}"').commit()
    project.write({"zz\tuntracked": ""})
    assert project.rules() == []
    project.git("update-index", "--chmod=-x", name)
    assert project.rules() == ["script-not-executable"]


def test_git_is_asked_about_many_paths_at_once(project, monkeypatch):
    names = [f"{folder}/{n}.sh" for folder in ("ignored", "missing", ":odd") for n in range(40)]
    project.hook(*(f'bash "$CLAUDE_PROJECT_DIR"/{name}' for name in names))
    project.write({".gitignore": "ignored/\n", **dict.fromkeys(names[:20], "true\n")}).commit()
    calls, run = [], Repository.run
    monkeypatch.setattr(Repository, "run", lambda *given, **named: calls.append(given) or run(*given, **named))
    assert Counter(project.rules()) == {"untracked-script": 40, "missing-script": 80}
    assert len(calls) < 10


def test_a_path_that_git_refuses_spoils_no_other_answer(project):
    project.hook(*(f'bash "$CLAUDE_PROJECT_DIR"/{name}' for name in ("a.sh", "link/b.sh")))
    project.write({".gitignore": "a.sh\n", "a.sh": "true\n", "real/b.sh": "true\n"})
    os.symlink("real", "link")
    assert project.commit().rules() == ["untracked-script"]


def test_the_parent_does_not_ignore_a_file_of_its_submodule(project):
    Project(project.root / "inner").write({"a.sh": "true\n"}).commit()
    project.write({".gitignore": "*.sh\n"}).hook('bash "$CLAUDE_PROJECT_DIR"/inner/a.sh')
    assert project.commit().rules() == []


def mend_mode(project):
    """The index before and after, with each entry's flags."""
    os.chmod(SCRIPT, 0o644)
    before = project.git("ls-files", "-sv")
    project.cli("check", "--fix", "--unsafe-fixes")
    assert os.access(SCRIPT, os.X_OK)
    assert "script-not-executable" not in project.rules()
    return before, project.git("ls-files", "-sv")


@pytest.mark.parametrize("flag", ["--skip-worktree", "--assume-unchanged"])
def test_the_execute_bit_keeps_the_flags_of_an_entry(project, flag):
    project.write({SCRIPT: "true\n"}).hook(f"{HOOKS}/a.sh").commit().git("update-index", flag, SCRIPT)
    before, after = mend_mode(project)
    assert after == before.replace("100644", "100755", 1)


def test_the_execute_bit_leaves_an_intent_to_add(project):
    project.hook(f"{HOOKS}/a.sh").commit().write({SCRIPT: "true\n"}).git("add", "-N", SCRIPT)
    before, after = mend_mode(project)
    assert after == before
    assert project.git("status", "-s").startswith(" A")


def test_the_execute_bit_leaves_a_conflict(project):
    project.write({SCRIPT: "# base\n"}).hook(f"{HOOKS}/a.sh").commit().git("checkout", "-qb", "other")
    project.write({SCRIPT: "# theirs\n"}).commit().git("checkout", "-q", "-")
    with pytest.raises(subprocess.CalledProcessError):
        project.write({SCRIPT: "# ours\n"}).commit().git("merge", "other")
    before, after = mend_mode(project.write({SCRIPT: "# both\n"}))
    assert after == before
    assert before.count(SCRIPT) == 3


def test_a_locked_index_is_an_error(project):
    project.write({SCRIPT: "true\n"}).commit().write({".git/index.lock": ""})
    with pytest.raises(OSError, match=r"index\.lock"):
        Repository(str(project.root), Observer()).mark_executable([str(project.root / SCRIPT)])
