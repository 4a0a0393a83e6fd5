import json

import pytest

from tests.projects import GUARD, SETTINGS


@pytest.mark.parametrize("flags", [[], ["--stdin-filename", SETTINGS]])
@pytest.mark.parametrize(("start", "is_offered"), [("", True), ('case "$0" in /*) exit 0;; esac\n', False)])
def test_sarif_carries_only_a_fix_that_passes_the_gate(project, start, is_offered, flags):
    project.write({"guard.sh": start + GUARD}).hook("bash ./guard.sh")
    done = project.cli("check", "--format", "sarif", *flags, input=project.read(SETTINGS))
    results = json.loads(done.stdout)["runs"][0]["results"]
    assert ["fixes" in each for each in results if each["ruleId"] == "relative-script-path"] == [is_offered]


@pytest.mark.parametrize("option", ["-C tools", "-Ctools", "--chdir=tools", "--unset=CLAUDE_PROJECT_DIR"])
def test_a_wrapper_with_an_attached_value_keeps_its_command(project, option):
    project.write({"guard.sh": GUARD, "tools/guard.sh": GUARD}).hook(f"env {option} sh -c 'bash ./guard.sh'")
    before = project.read(SETTINGS)
    project.cli("check", "--fix")
    assert project.read(SETTINGS) == before
