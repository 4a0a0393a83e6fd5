"""What a baseline excuses, and what rewriting it keeps."""

import json
import re

import pytest

from hooklint.engine.baseline import DEFAULT_NAME
from tests.projects import WEAK_GUARD, Project

EXIT_1 = "exit-1-does-not-block"
PYTHON = """import json, sys
command = json.load(sys.stdin)["tool_input"]["command"]
if (
    "publish" in command
):
    print("Blocked: no", file=sys.stderr)
    sys.exit(1)
"""
GUARDS = [
    (".sh", WEAK_GUARD),
    (".sh", WEAK_GUARD.replace("  ", "")),
    (".sh", 'if ! grep -q publish\nthen\n  exit 0\nelse\n  echo "Blocked: no" >&2\n  exit 1\nfi\n'),
    (".py", PYTHON),
]


@pytest.mark.parametrize(("suffix", "guard"), GUARDS)
def test_another_guard_with_the_same_last_line_is_new(project, suffix, guard):
    project.script(guard, suffix).cli("check", "--write-baseline")
    remarked = "\n\n" + re.sub(r"(?m)(publish.*)$", r"\1  # why\n# more", guard)
    assert project.script(remarked, suffix).rules() == []
    assert project.script(guard.replace("publish", "deploy"), suffix).rules() == [EXIT_1]


def test_the_new_one_of_two_equal_lines_is_reported(project):
    project.script('i=$(cat)\nif [[ $i == *a* ]]; then\n  echo "Blocked" >&2\n  exit 1\nfi\n').cli(
        "check", "--write-baseline"
    )
    first, rest = project.read(".claude/hooks/hook.sh").split("\n", 1)
    assert [each.line for each in project.script(f"{first}\n{rest.replace('*a*', '*b*')}{rest}").findings()] == [4]


def test_the_stored_hashes_never_change(project):
    project.script(WEAK_GUARD).cli("check", "--write-baseline")
    [entry] = json.loads(project.read(DEFAULT_NAME))["findings"]
    assert (entry["fingerprint"], entry["context"]) == ("cedf71a0fd493a73ec55", "2e84a06d4f990fb5bba0")


def test_entries_without_a_context_excuse_as_before_and_outlive_a_partial_rewrite(project):
    old = [
        {"path": f"{name}/.claude/hooks/hook.sh", "rule": EXIT_1, "fingerprint": "cedf71a0fd493a73ec55", "count": 1}
        for name in "ab"
    ]
    for name in "ab":
        Project(project.root / name).script(WEAK_GUARD.replace("publish", name))
    project.write({DEFAULT_NAME: json.dumps({"version": 1, "findings": old})}).commit()
    assert project.rules() == []
    project.cli("check", "--write-baseline", "a")
    rewritten, kept = json.loads(project.read(DEFAULT_NAME))["findings"]
    assert ("context" in rewritten, kept, project.rules()) == (True, old[1], [])


@pytest.mark.parametrize(("folder", "flags"), [("b", ["--exclude", "b/"]), ("tests/b", [])])
def test_the_entries_of_files_that_were_not_checked_are_kept(project, folder, flags):
    Project(project.root / folder).script(WEAK_GUARD)
    project.script(WEAK_GUARD).commit().cli("check", "--write-baseline", ".", folder)
    before = project.read(DEFAULT_NAME)
    project.cli("check", "--write-baseline", *flags)
    assert (project.read(DEFAULT_NAME), before.count(EXIT_1)) == (before, 2)


def test_the_entries_of_a_deleted_file_go(project):
    project.script(WEAK_GUARD).cli("check", "--write-baseline")
    (project.root / ".claude/hooks/hook.sh").unlink()
    project.hook("true").cli("check", "--write-baseline")
    assert json.loads(project.read(DEFAULT_NAME))["findings"] == []
