import json
import os
import shutil
import subprocess

import pytest
from ruamel.yaml import YAML

from hooklint.report.sarif import LineHashes
from tests.needs import POSIX, require
from tests.projects import HOOKS, REPOSITORY, SETTINGS, WEAK_GUARD, Project

SCRIPT = ".claude/hooks/hook.sh"


def paths(project, *arguments, **options):
    github, gitlab, sarif = (
        project.cli("check", *arguments, "--format", name, **options).stdout for name in ("github", "gitlab", "sarif")
    )
    [result] = json.loads(sarif)["runs"][0]["results"]
    return {
        github.partition("file=")[2].partition(",")[0],
        json.loads(gitlab)[0]["location"]["path"],
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
    }


def test_paths_start_at_the_repositorys_root(project):
    Project(project.root / "app").script(WEAK_GUARD)
    wanted = {f"app/{SCRIPT}"}
    assert paths(project, cwd=project.root / "app", env={"CI_PROJECT_DIR": str(project.root)}) == wanted
    project.commit()
    assert paths(project) == paths(project, cwd=project.root / "app") == wanted
    assert paths(project, project.root.name, cwd=project.root.parent) == wanted


def test_a_link_is_resolved(project):
    require(POSIX)
    project.write({"tools/hook.sh": WEAK_GUARD}).hook(f"{HOOKS}/hook.sh")
    os.symlink("../tools", ".claude/hooks")
    assert paths(project.commit()) == {"tools/hook.sh"}


def test_sarif_has_what_code_scanning_requires(project):
    [run] = json.loads(project.script(WEAK_GUARD).cli("--format", "sarif").stdout)["runs"]
    for rule in run["tool"]["driver"]["rules"]:
        assert rule["help"]["text"]
        assert 0 < len(rule["shortDescription"]["text"]) <= len(rule["fullDescription"]["text"]) <= 1024
    [result] = run["results"]
    [related] = result["relatedLocations"]
    assert result["message"]["text"].endswith(f"[registered here for PreToolUse on `Bash`]({related['id']})")
    assert related["physicalLocation"]["artifactLocation"]["uri"] == SETTINGS
    assert result["partialFingerprints"]["primaryLocationLineHash"] == LineHashes(WEAK_GUARD).of_line(4)


@pytest.mark.parametrize(
    "text, line, wanted",
    [
        ("", 1, "c129715d7a2bc9a3:1"),
        (" a\nb\n  \t\tc\n d", 1, "271789c17abda88f:1"),
        (" a\r\nb\r\n  \t\tc\r\n d", 2, "54703d4cd895b18:1"),
    ],
)
def test_line_hashes_are_those_that_github_publishes(text, line, wanted):
    assert LineHashes(text).of_line(line) == wanted


def test_equal_lines_are_numbered():
    hashes = LineHashes("exit 1\n" * 50)
    assert hashes.of_line(2) == hashes.of_line(1).replace(":1", ":2")


def test_the_action_finds_libpython_and_trusts_the_checkout(project, tmp_path):
    require(POSIX)
    recorder = '#!/bin/sh\nmkdir -p "$RUNNER_TEMP/hooklint/bin"\ncp -n "$0" "$RUNNER_TEMP/hooklint/bin/python"\n'
    recorder += 'echo "$LD_LIBRARY_PATH $(git config safe.directory | tail -1) $*"\n'
    Project(tmp_path / "tool").write({"bin/python": recorder})
    step = YAML(typ="safe").load(REPOSITORY / "action.yml")["runs"]["steps"][-1]
    env = dict.fromkeys(step["env"], "") | {
        "PYTHON": f"{tmp_path}/tool/bin/python",
        "PATHS": "a b\n-c",
        "FORMAT": "github",
    }
    env |= {"RUNNER_TEMP": str(tmp_path), "GITHUB_WORKSPACE": "/checkout", "PATH": os.environ["PATH"]}
    done = subprocess.run([shutil.which("bash"), "-ec", step["run"]], env=env, capture_output=True, text=True)
    last = f"{tmp_path}/tool/lib /checkout -I -m hooklint check --no-cache --format github -- a b -c"
    assert done.stdout.splitlines()[-1] == last
