"""A check starts no program that a project supplies or configures."""

import os
import shutil

import pytest

from hooklint.core.programs import ProgramError, ask
from tests.needs import require
from tests.projects import HOOKS, WEAK_GUARD, Project


@pytest.fixture
def marker(tmp_path):
    return tmp_path / "ran"


def telltale(marker, ending="exit 1"):
    return f"#!/bin/sh\n: > {marker}\n{ending}\n"


@pytest.mark.parametrize("entry", ["bin", "{root}/bin", "{root}/../link"])
def test_no_entry_of_path_leads_into_the_project(project, marker, entry):
    project.script("if then fi (\n").write({f"bin/{name}": telltale(marker) for name in ("git", "bash", "node")})
    os.symlink(project.commit().root / "bin", "../link")
    path = entry.format(root=project.root) + os.pathsep + os.environ["PATH"]
    findings = project.json("check", env={"PATH": path})["findings"]
    assert [each["rule"] for each in findings] == ["script-syntax-error"]
    assert not marker.exists()


def test_a_home_folder_under_git_still_has_its_programs(project):
    project.hook("true").commit().write({"bin/x": ""})
    os.symlink(shutil.which("git"), "bin/git")
    assert project.json("check", env={"HOME": str(project.root), "PATH": f"{project.root}/bin"})["unchecked"] == []


@pytest.mark.parametrize("kind", ["clean", "process"])
def test_the_index_is_written_without_filters(project, marker, kind):
    project.write({".claude/hooks/a.sh": "true\n"}).hook(f"{HOOKS}/a.sh")
    os.utime(".claude/settings.json", (2**32 - 9, 2**32 - 9))  # so that git looks at it again
    project.commit().write({"filter": telltale(marker), ".gitattributes": "* filter=x\n"})
    project.git("config", f"filter.x.{kind}", str(project.root / "filter"))
    project.git("config", "filter.x.required", "true")
    project.cli("check", "--fix", "--unsafe-fixes")
    assert not marker.exists()
    assert project.git("ls-files", "-s", ".claude/hooks").startswith("100755")


def test_a_partial_clone_fetches_nothing(project, marker):
    project.script(WEAK_GUARD).write({"other/.gitignore": "*.x\n"}).commit()
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("clone", "-q", "--filter=blob:none", "--sparse", project.root.as_uri(), "../clone")
    clone = Project(project.root.parent / "clone")
    clone.git("sparse-checkout", "set", ".claude")
    clone.write({"other/a.x": "", "upload": telltale(marker)})
    clone.git("config", "remote.origin.uploadpack", str(clone.root / "upload"))
    assert clone.cli("check").returncode == 1
    assert not marker.exists()


@pytest.mark.parametrize(("words", "reason"), [(["sleep", "9"], "did not answer"), (["no-such-x"], "not installed")])
def test_a_program_that_gives_no_answer(words, reason):
    if reason == "did not answer":
        require(words[0])
    with pytest.raises(ProgramError, match=reason):
        ask(words, seconds=0.05)
