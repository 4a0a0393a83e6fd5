import pytest

from hooklint.engine.fixer import check_with_tried_fixes
from hooklint.engine.targets import Setup, Target
from hooklint.project.files import absolute
from tests.projects import GUARD


@pytest.mark.parametrize(("start", "is_offered"), [("", True), ('case "$0" in /*) exit 0;; esac\n', False)])
def test_only_a_fix_that_passes_the_gate_is_offered(project, start, is_offered):
    project.write({"guard.sh": start + GUARD}).hook("bash ./guard.sh")
    findings = check_with_tried_fixes(Setup(), Target.at(absolute(project.root))).findings
    assert [bool(each.fix) for each in findings if each.rule == "relative-script-path"] == [is_offered]
