"""Loops are exact until they fork, and lose no path after that."""

import pytest

from tests.scripts.analyses import analyse, gaps, results

READ = "import json, sys\nwords = json.load(sys.stdin)['tool_input']['command'].split()\n"


def statuses(project, text, suffix=".py"):
    analysis = analyse(project, text, suffix)
    assert gaps(analysis) == []
    return {status for status, _ in results(analysis)}


def test_a_long_known_loop_is_exact(project):
    text = "n = 0\nfor each in [1, 2, 3, 4, 5, 6, 7, 8]:\n    n = n + each\nwhile n < 100:\n    n = n + 7\nprint(n)\n"
    assert results(analyse(project, text, ".py")) == {(0, "106\n")}


@pytest.mark.parametrize(
    "loop",
    [
        "n = 0\nfor word in words:\n    n = n + 1\n    if n == 50:\n        sys.exit(2)",
        "armed = False\nfor word in words:\n    if armed:\n        sys.exit(2)\n    armed = word == 'push'",
        "a = b = False\nfor word in words:\n    if word == 'a':\n        a = True\n    elif word == 'b':\n"
        "        b = True\nif a and b:\n    sys.exit(2)",
        "armed = False\nfor word in words:\n    if word == 'push':\n        armed = True\n        continue\n"
        "    if armed:\n        sys.exit(2)",
        "found = []\nfor word in words:\n    found.append(word)\nif len(found) > 5:\n    sys.exit(2)",
        "n = 0\nwhile n < len(words):\n    n = n + 1\nif n == 9:\n    sys.exit(2)",
    ],
    ids=["a counter", "a flag from the round before", "two flags", "another item", "a list", "while"],
)
def test_a_later_round_can_do_what_the_first_cannot(project, loop):
    assert statuses(project, f"{READ}{loop}\n") == {0, 2}


def test_else_runs_only_without_a_break(project):
    text = f"{READ}for word in words:\n    if word == 'a':\n        break\nelse:\n    sys.exit(2)\nsys.exit(1)\n"
    assert statuses(project, text) == {1, 2}


def test_a_loop_with_no_way_out_is_a_gap(project):
    assert gaps(analyse(project, "while True:\n    pass\n", ".py")) == ["no way out of this loop was found"]
