"""Every call is run or replayed, and whatever is not is a gap."""

from tests.scripts.analyses import analyse, gaps, results

READ = "import json, sys\ncommand = json.load(sys.stdin)['tool_input']['command']\n"
BUSY = "    for step in range(40):\n        spare = step + 1\n"


def test_a_tree_of_equal_calls_is_replayed(project):
    levels = "".join(f"def f{n}(x):\n    return f{n - 1}(x) + f{n - 1}(x) + f{n - 1}(x)\n" for n in range(1, 16))
    analysis = analyse(project, f"def f0(x):\n    return x\n{levels}print(f15(1))\n", ".py")
    assert (results(analysis), gaps(analysis)) == ({(0, f"{3**15}\n")}, [])


def test_a_summary_is_not_used_once_what_it_read_has_changed(project):
    text = f"level = 1\ndef get():\n{BUSY}    return level\nprint(get(), get(), get())\nlevel = 2\nprint(get())\n"
    assert results(analyse(project, text, ".py")) == {(0, "1 1 1\n2\n")}


def test_a_summary_repeats_what_the_call_wrote(project):
    text = f"n = 0\ndef reset():\n    global n\n{BUSY}    n = 7\n" + "n = 0\nreset()\nprint(n)\n" * 4
    assert results(analyse(project, text, ".py")) == {(0, "7\n" * 4)}


def test_two_calls_do_not_share_a_new_object(project):
    text = f"def make():\n{BUSY}    return []\nmake()\na, b = make(), make()\na.append(1)\nprint(len(b))\n"
    assert results(analyse(project, text, ".py")) == {(0, "0\n")}


def test_a_call_that_speaks_is_run_every_time(project):
    assert results(analyse(project, f"def say():\n{BUSY}    print('a')\n" + "say()\n" * 4, ".py")) == {(0, "a\n" * 4)}


def test_a_recursion_on_known_values_is_exact(project):
    text = "def f(n):\n    return 0 if n == 5 else 2 + f(n + 1)\nprint(f(0))\n"
    assert results(analyse(project, text, ".py")) == {(0, "10\n")}


def test_a_deeper_call_can_take_a_path_that_the_first_cannot(project):
    text = f"{READ}def f(depth):\n    if depth == 9:\n        sys.exit(2)\n    if 'a' in command:\n        f(depth + 1)\nf(0)\n"
    assert {status for status, _ in results(analyse(project, text, ".py"))} == {0, 2}


def test_an_endless_recursion_is_a_gap(project):
    assert "calls itself" in gaps(analyse(project, "f() { f; }\nf\n"))[0]


def test_a_function_that_was_lost_on_the_way_is_a_gap(project):
    text = "import pickle, sys\ndef refuse():\n    sys.exit(2)\npickle.loads(pickle.dumps([refuse]))[0]()\n"
    assert gaps(analyse(project, text, ".py"))
