import re

from tests.projects import GUARD, HOOKS, SETTINGS, WEAK_GUARD

UNQUOTED = [f"cat $CLAUDE_PROJECT_DIR/{number}" for number in range(3)]


def test_a_repeated_finding_is_shown_once_with_its_other_places(project):
    output = project.hook(*UNQUOTED, f"{HOOKS}/one.sh", f"{HOOKS}/two.sh").cli().stdout
    assert output.count("[unquoted-path-variable]") == output.count("[missing-script]") == 1
    assert f"also: {SETTINGS}:13:29, 17:29\n" in output
    assert re.search(rf"also: {SETTINGS}:25:\d+  `.claude/hooks/two.sh`\n", output)
    assert "5 findings" in output
    assert len(project.cli("--format", "concise").stdout.splitlines()) == 5


def test_what_breaks_a_hook_comes_first(project):
    project.write({"z.sh": WEAK_GUARD, "zz.json": ""}).hook(*UNQUOTED, '"$CLAUDE_PROJECT_DIR"/z.sh', f"{HOOKS}/no.sh")
    order = re.findall(r"(?m)^\w+\[(.*?)\]", project.cli().stdout)
    assert order == ["missing-script", "exit-1-does-not-block", "unquoted-path-variable"]


def test_statistics(project):
    done = project.hook(f"{HOOKS}/no.sh", *UNQUOTED).cli("--statistics")
    assert done.returncode == 1
    assert done.stdout.startswith("3  warning  unquoted-path-variable  3 with a fix\n1  error    missing-script\n")
    last = {"rule": "missing-script", "severity": "error", "count": 1, "fixable": 0}
    assert project.json("--statistics")["statistics"][-1] == last
    assert project.cli("--statistics", "--format", "sarif").returncode == 2


def test_stale_baseline_entries_are_counted(project):
    project.script(WEAK_GUARD).write({"app/notes.md": ""}).commit().cli("--write-baseline")
    assert "stale" not in project.cli().stdout
    done = project.script(GUARD).cli("--verbose")
    assert done.returncode == 0
    assert "exit-1-does-not-block in .claude/hooks/hook.sh\n1 baseline entry is stale" in done.stdout
    assert "stale" in project.cli("--format", "json").stderr
    for partial in (["--ignore", "exit-1-does-not-block"], ["app"], ["--no-baseline"]):
        assert "stale" not in project.cli(*partial).stdout
    project.cli("--write-baseline")
    assert "stale" not in project.cli().stdout
