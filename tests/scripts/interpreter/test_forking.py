"""What one branch changes does not reach another."""

import pytest

from hooklint.scripts.analysis import World
from tests.scripts.analyses import analyse, gaps, results


@pytest.mark.parametrize(
    ("change", "rest", "expected"),
    [
        ("set -e", "false\necho went on", "went on\n"),
        ("exec 1>&2", "echo heard", "heard\n"),
        ("export MODE=a", 'MODE=b\nsh -c \'echo "${MODE:+set}"\' | grep -c x >/dev/null\necho "$MODE"', "b\n"),
        ("trap 'exit 3' EXIT", "echo plain", "plain\n"),
        ("cd /", '[ "$PWD" = / ] && exit 4\necho here', "here\n"),
    ],
)
def test_a_change_in_a_branch_that_exits(project, change, rest, expected):
    analysis = analyse(project, f"if grep -q x; then {change}; exit 2; fi\n{rest}\n")
    assert {result for result in results(analysis) if result[1]} == {(0, expected)}


def test_an_option_that_only_one_branch_sets_holds_only_after_that_branch(project):
    analysis = analyse(project, "if grep -q x; then set -e; echo strict; fi\nfalse\necho went on\n")
    assert results(analysis) == {(1, "strict\n"), (0, "went on\n")}


def test_the_platform_is_not_known(project):
    text = "import sys\nsys.exit(2 if sys.platform == 'darwin' else 0)\n"
    assert results(analyse(project, text, ".py")) == {(0, ""), (2, "")}
    assert results(analyse(project, text, ".py", World(platforms=("macos",)))) == {(2, "")}


def test_a_known_payload_decides_the_tests(project):
    world = World(payload={"tool_input": {"command": "npm publish"}})
    analysis = analyse(project, "jq -r .tool_input.command | grep -q publish && exit 2\nexit 0\n", world=world)
    assert (results(analysis), gaps(analysis)) == ({(2, "")}, [])


def test_many_guards_each_get_an_outcome(project):
    guards = "".join(f"[[ $c == *a{n}b* ]] && {{ echo {n}; exit 2; }}\n" for n in range(1000))
    analysis = analyse(project, f"c=$(jq -r .tool_input.command)\n{guards}exit 0\n")
    assert (len(results(analysis)), gaps(analysis)) == (1001, [])
