"""What the rules learn from jq when the input is not known."""

import os
import random
import shlex

import pytest

from hooklint.scripts.analysis import SyntaxFault
from tests.scripts.analyses import analyse, gaps, results
from tests.scripts.differential import jq_programs


def jq(program, options="-r"):
    return f"jq {options} {shlex.quote(program)}\n"


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        ('if .tool_input.command | test("rm") then "no" else empty end', {(0, "no\n"), (0, "")}),
        ('select(.tool_input.command == "ls") | "why" | halt_error(2)', {(2, ""), (0, "")}),
        (".hook_event_name | ascii_downcase", {(0, "pretooluse\n")}),
        ('[.tool_input.command, "a"] | length', {(0, "2\n")}),
        ('.tool_input | .x = "y" | .x', {(0, "y\n")}),
        ("[.tool_input] | .name", {(5, "")}),
        ('try error(.tool_input.command + "x") catch "caught"', {(0, "caught\n")}),
    ],
)
def test_what_does_not_depend_on_the_input_stays_exact(project, program, expected):
    analysis = analyse(project, jq(program))
    assert (results(analysis), gaps(analysis)) == (expected, [])


def test_the_status_of_a_test_follows_its_output(project):
    analysis = analyse(project, jq('.tool_input.command | startswith("git")', "-e"))
    assert results(analysis) == {(0, "true\n"), (1, "false\n")}


@pytest.mark.parametrize("program", ["(.a", ".a | nope", "$missing", "{a: 1 b: 2}", ".file-path", "'a'", "1 == 1 == 1"])
def test_a_program_that_no_version_compiles_is_a_fault(project, program):
    analysis = analyse(project, jq(program))
    assert [fault.status for fault in analysis.effects(SyntaxFault)] == [3]
    assert results(analysis) == {(3, "")}


@pytest.mark.parametrize("program", ["if true then 1 end", "{a: 1 + 0}.a", "[[1]].[0][0]", "[1].[0]"])
def test_a_program_that_only_later_versions_compile_may_run_or_fail(project, program):
    analysis = analyse(project, jq(program, "-n"))
    assert not analysis.effects(SyntaxFault)
    assert results(analysis) == {(0, "1\n"), (3, "")}


@pytest.mark.parametrize("command", ['jq ".a | $(whoami) ("', "jq 'import \"a\" as a; a::f'", "jq 'label $a | 1'"])
def test_a_program_that_is_not_followed_is_a_gap_and_no_fault(project, command):
    analysis = analyse(project, command)
    assert gaps(analysis)
    assert not analysis.effects(SyntaxFault)


def test_many_tests_in_one_reply_cost_no_more_than_their_number(project):
    fields = ", ".join(f'k{n}: (if .tool_input.command | test("{n}") then 1 else 2 end)' for n in range(100))
    assert gaps(analyse(project, jq(f"{{{fields}}}", "-c") + "exit 0\n")) == []


@pytest.mark.parametrize(
    "program",
    ["[., ., ., .] | " * 30 + ".", "[range(2000) | [range(2000)]]", "def f: f, f; f", "1 | until(false; . + 1)"],
)
def test_a_program_that_grows_without_bound_is_a_gap(project, program):
    assert gaps(analyse(project, jq(program, "-n")))


def test_generated_programs_leave_room_for_some_outcome(project):
    chance = random.Random(0)
    for _ in range(int(os.environ.get("HOOKLINT_CASES", "60"))):
        line, _ = jq_programs.command(chance, '"$USER"')
        assert analyse(project, line).outcomes, line
