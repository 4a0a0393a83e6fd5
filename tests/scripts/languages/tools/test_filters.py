"""What the rules learn from the text tools when the input is not known."""

import pytest

from hooklint.scripts.analysis import PatternTest, known_text
from tests.scripts.analyses import analyse, results


@pytest.mark.parametrize(
    ("options", "dialect", "flags", "anchoring"),
    [("-q", "basic", "m", "search"), ("-qiE", "extended", "mil", "search"), ("-qxF", "fixed", "m", "whole")],
)
def test_grep_keeps_its_pattern_as_it_was_given(project, options, dialect, flags, anchoring):
    (test,) = analyse(project, f"jq -r .tool_input.command | grep {options} 'a|b'").effects(PatternTest)
    pattern = test.pattern
    assert (known_text(pattern.text), pattern.dialect, pattern.flags, test.anchoring) == (
        "a|b",
        dialect,
        flags,
        anchoring,
    )


def test_a_pattern_that_grep_refuses_never_matches(project):
    assert results(analyse(project, "jq -r .tool_input.command | grep -qE 'rm (-rf'")) == {(2, "")}


def test_a_grep_that_fails_has_printed_nothing(project):
    script = """n=$(jq -r '.n // 0' state.json | grep '^[0-9]' || echo 0); echo "<$n>" """
    assert (0, "<0\n0>\n") not in results(analyse(project, script))


@pytest.mark.parametrize("command", ["sed --version", "awk 'BEGIN { print 1 }'", "jq -n 1", "jq --version"])
def test_a_tool_that_needs_no_input_leaves_it(project, command):
    assert not analyse(project, f"{command} >/dev/null").trace.reads_stdin


def test_uname_names_each_platform(project):
    assert results(analyse(project, "uname -s")) == {(0, "Linux\n"), (0, "Darwin\n"), (0, None)}
