"""Comments, docstrings, names, padding and the move into a library change no finding."""

from collections import Counter
from pathlib import PurePosixPath

import pytest

import hooklint
from hooklint.rules import RULES
from tests.rules.rewordings import MARKS, REWORDINGS
from tests.test_conformance import CASES

# The other families are about files as such: their names, modes, first lines and syntax.
FAMILIES = ("Exit status", "Output", "Input", "Token cost")


def _only_script(case):
    scripts = [(name, text) for name, text in case.data["files"].items() if PurePosixPath(name).suffix in MARKS]
    is_plain = len(scripts) == 1 and isinstance(scripts[0][1], str) and "hooklint" not in scripts[0][1]
    is_about_behaviour = "rule" not in case.data or RULES[case.data["rule"]].family in FAMILIES
    return scripts[0] if is_plain and is_about_behaviour else None


def _findings(root):
    found = hooklint.check(root)
    return Counter((each.rule, each.severity) for each in found if RULES[each.rule].family in FAMILIES)


@pytest.mark.parametrize("case", list(filter(_only_script, CASES)), ids=lambda case: case.name)
def test_rewording_changes_no_finding(case):
    name, text = _only_script(case)
    with case.project(case.variants[0]) as root:
        expected = _findings(root)
        for reword in REWORDINGS:
            for path, content in (files := reword(name, text) or {}).items():
                (root / path).write_text(content, "utf-8")
            assert not files or _findings(root) == expected, f"{reword.__name__}:\n{files}"


def test_each_rewording_applies_to_many_cases():
    scripts = list(filter(None, map(_only_script, CASES)))
    for reword in REWORDINGS:
        assert sum(bool(reword(*script)) for script in scripts) > 50, reword.__name__
