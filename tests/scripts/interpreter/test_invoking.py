"""Every call is run or replayed, and whatever is not is a gap."""

from tests.scripts.analyses import analyse, gaps, results

READ = "import json, sys\ncommand = json.load(sys.stdin)['tool_input']['command']\n"
BUSY = "    spare = len('work') + 1\n" * 300  # enough to be worth a summary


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
    text = f"""{READ}def f(depth):
    if depth == 9:
        sys.exit(2)
    if "a" in command:
        f(depth + 1)
f(0)
"""
    assert {status for status, _ in results(analyse(project, text, ".py"))} == {0, 2}


def test_an_endless_recursion_is_a_gap(project):
    assert [gap.is_limit for gap in analyse(project, "f() { f; }\nf\n").trace.gaps] == [True]


def test_a_function_that_was_lost_on_the_way_is_a_gap(project):
    text = "import pickle, sys\ndef refuse():\n    sys.exit(2)\npickle.loads(pickle.dumps([refuse]))[0]()\n"
    assert gaps(analyse(project, text, ".py"))


def test_two_replays_can_give_different_answers(project):
    text = f"""import os, sys
def is_set(path):
{BUSY}    return os.path.exists(path)
is_set(os.getlogin())
first, second = is_set(os.getlogin()), is_set(os.getlogin())
sys.exit(2 if first and not second else 0)
"""
    assert {status for status, _ in results(analyse(project, text, ".py"))} == {0, 2}


def test_a_replay_can_throw(project):
    text = f"""import os, sys
def check(path):
{BUSY}    if os.path.exists(path):
        raise ValueError("there")
for attempt in (1, 2, 3):
    try:
        check(os.getlogin())
    except ValueError:
        if attempt == 3:
            sys.exit(2)
"""
    assert {status for status, _ in results(analyse(project, text, ".py"))} == {0, 2}
