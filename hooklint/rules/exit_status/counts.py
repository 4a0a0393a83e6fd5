"""Counts that hold two numbers."""

from __future__ import annotations

from collections.abc import Iterator

from hooklint.rules.registry import Problem, family
from hooklint.scripts.analysis import Analysis, PatternTest, TwoNumbers, wording

rule = family("Exit status")


@rule("note")
def doubled_count(analysis: Analysis) -> Iterator[Problem]:
    """A count is `0` on two lines, and so a numeric test of it fails.

    `grep -c` prints 0 and also fails when nothing matches, so `|| echo 0` adds a second 0. A test that fails for 0 in
    any case, such as `-gt 0`, is left alone, and so is a count that is first held against a pattern.

    Bad (script on PreToolUse Bash):
        tests=$(git diff --cached --name-only | grep -c test || echo 0)
        if [ "$tests" -eq 0 ]; then echo "Stage a test first" >&2; exit 2; fi
    Good:
        tests=$(git diff --cached --name-only | grep -c test || true)
        if [ "$tests" -eq 0 ]; then echo "Stage a test first" >&2; exit 2; fi
    """
    uses = analysis.effects(TwoNumbers)
    is_tidied = uses and any(wording(test.subject).endswith("\n0") for test in analysis.trace.every(PatternTest))
    for use in uses if not is_tidied else ():
        message = "where nothing is counted this gets two lines, `0` and `0`, which are no number: it fails"
        cure = "write `|| true` after the count; where its file may be missing, use the count as `${count:-0}`"
        yield Problem(use.span, message, cure, is_habit=True)
