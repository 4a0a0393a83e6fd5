"""Scripts that can really end with 0 and with 2, in ways that take more than one value or one round."""

import pytest

from tests.scripts.analyses import analyse, results

STARTS = {
    ".sh": "line=$(jq -r .tool_input.command)\n",
    ".py": 'import collections, sys\nlines = open("/srv/log").readlines()\n',
}
BOTH = "\nif first and second: sys.exit(2)"


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".sh", 'for word in $line; do case $word in push) seen=1;; -f) [ "$seen" = 1 ] && exit 2;; esac; done'),
        (".sh", 'read -ra words <<<"$line"; [ "${words[0]}" = git ] && [ "${words[1]}" = push ] && exit 2'),
        (".sh", 'set -- $line; [ "$1" = git ] && [ "$2" = push ] && exit 2'),
        (".sh", "if [ ! -f dist ]; then make; [ -f dist ] && exit 2; fi"),
        (".sh", "if [ -f lock ]; then sleep 1; [ -f lock ] || exit 2; fi"),
        (".py", "first, second = [], []\nfor x in lines:\n if 'a' in x: first += [x]\n else: second += [x]" + BOTH),
        (".py", "first = second = None\nfor x in lines:\n if 'a' in x: first = x\n else: second = x" + BOTH),
        (".py", "by = collections.defaultdict(list)\nfor x in lines: by[x[:3]].append(x)\nif by: sys.exit(2)"),
        (".py", "count = [0]\nfor x in lines: count[0] += 1\nif count[0] > 4: sys.exit(2)"),
    ],
)
def test_both_statuses(project, suffix, text):
    ending = "\nexit 0\n" if suffix == ".sh" else "\n"
    assert {outcome.status for outcome in analyse(project, STARTS[suffix] + text + ending, suffix).usual} == {0, 2}


def test_a_file_stays_as_it_was_found_across_other_work(project):
    text = '[ -f config ] && found=1\ngit fetch\nif [ -f config ] && [ "$found" != 1 ]; then exit 2; fi\n'
    assert {outcome.status for outcome in analyse(project, "found=0\n" + text).usual} == {0}


def test_a_reply_on_the_side_where_no_program_prints(project):
    text = "ran=0; if [ -f Makefile ]; then make >&2; ran=1; fi\nif [ $ran = 0 ]; then echo '{}'; fi\n"
    assert results(analyse(project, text)) == {(0, ""), (0, "{}\n")}
