"""Every case, scored as conformance/score.py does, but in this process."""

import os

import pytest

import hooklint
from hooklint.rules import RULES
from tests.conformance.casefile import load
from tests.needs import require
from tests.projects import REPOSITORY

CASES = load([REPOSITORY / "tests/conformance/cases"])
FAULTS = [case for case in CASES if "fixed" in case.data]
# Without git these faults do not show; on Windows, neither do execute bits and the line ends that others get.
NEED_GIT = ("untracked-script/", *(["script-not-executable/", "bad-shebang/"] if os.name == "nt" else []))


def lint(case, variant, monkeypatch):
    with case.project(variant) as root, monkeypatch.context() as patch:
        patch.chdir(root)
        return hooklint.check()


@pytest.mark.parametrize("case", FAULTS, ids=lambda case: case.name)
def test_fault_is_caught(case, monkeypatch):
    if case.name.startswith(NEED_GIT):
        require("git")
    found = [each for each in lint(case, "broken", monkeypatch) if each.rule == case.data["rule"]]
    counted = [each for each in found if each.severity != "note" or case.data.get("severity") == "note"]
    assert {place for each in counted for place in (each.path, f"{each.path}:{each.line}")} & set(case.data["at"])


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_working_form_passes(case, monkeypatch):
    assert [each for each in lint(case, case.variants[-1], monkeypatch) if each.severity != "note"] == []


def test_every_rule_about_the_client_has_a_case():
    expected = {rule.name for rule in RULES.values() if rule.family != "hooklint itself"}
    assert {case.data["rule"] for case in FAULTS} == expected
