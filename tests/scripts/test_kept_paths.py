"""A test that some run passes is not ruled out."""

import pytest

from tests.scripts.analyses import analyse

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


@pytest.mark.parametrize("suffix, text", PROGRAMS.values(), ids=PROGRAMS)
def test_both_answers_are_kept(project, suffix, text):
    assert {outcome.status for outcome in analyse(project, text + "\n", suffix).usual} == {0, 2}
