"""Scripts that can really end with 0 and with 2, in ways that take more than one value or one round."""

import pytest

from tests.scripts.analyses import analyse, results

STARTS = {
    ".sh": "line=$(jq -r .tool_input.command)\n",
    ".py": 'import collections, sys\nlines = open("/srv/log").readlines()\n',
}
BOTH = "\nif first and second: sys.exit(2)"
LINES = 'const text = require("fs").readFileSync("/tmp/log", "utf8"), counts = new Map();\n'
COUNT = 'for (const line of text.split("\\n")) counts.set(KEY, (counts.get(KEY) || 0) + 1);\n'
CHILD = 'const child = require("child_process").spawn("make");\nlet spoke = false;\n'
PROGRAMS = {
    "one count in a map": (
        ".js",
        LINES + COUNT.replace("KEY", '"all"') + 'if (counts.get("all") > 5) process.exit(2);',
    ),
    "counts in a map": (
        ".js",
        LINES + COUNT.replace("KEY", "line") + "for (const [, n] of counts) if (n > 5) process.exit(2);",
    ),
    "a silent child": (
        ".js",
        CHILD
        + 'child.stdout.on("data", () => { spoke = true; });\nchild.on("close", () => process.exit(spoke ? 0 : 2));',
    ),
    "the place of a match": (
        ".js",
        LINES + "const word = /a/g;\nif (word.test(text) && word.lastIndex > 3) process.exit(2);",
    ),
    "lines of a transcript": (
        ".sh",
        """turns=$(jq 'select(.type == "user") | 1' "$(jq -r .transcript_path)" | wc -l)\n"""
        """[ "$turns" -gt 3 ] && exit 2\nexit 0""",
    ),
    "an answer from a pipe": (".sh", "exec 3<>/tmp/answers\nif read -r -t 9 word <&3; then exit 2; fi"),
    "seconds": (".sh", "SECONDS=0\nmake\n[ $SECONDS -gt 9 ] && exit 2\nexit 0"),
}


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


@pytest.mark.parametrize("suffix, text", PROGRAMS.values(), ids=PROGRAMS)
def test_both_statuses_of_a_whole_program(project, suffix, text):
    assert {outcome.status for outcome in analyse(project, text + "\n", suffix).usual} == {0, 2}


def test_a_file_stays_as_it_was_found_across_other_work(project):
    text = '[ -f config ] && found=1\ngit fetch\nif [ -f config ] && [ "$found" != 1 ]; then exit 2; fi\n'
    assert {outcome.status for outcome in analyse(project, "found=0\n" + text).usual} == {0}


def test_a_reply_on_the_side_where_no_program_prints(project):
    text = "ran=0; if [ -f Makefile ]; then make >&2; ran=1; fi\nif [ $ran = 0 ]; then echo '{}'; fi\n"
    assert results(analyse(project, text)) == {(0, ""), (0, "{}\n")}
