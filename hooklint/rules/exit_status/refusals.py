"""Refusals that leave no way forward."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hooklint.core.text import code
from hooklint.rules.helpers.arguments import rejected_arguments
from hooklint.rules.helpers.evidence import runs_commands
from hooklint.rules.helpers.sites import deciding_site, text_tests
from hooklint.rules.helpers.words import AT_START_UP, IN_FRONT
from hooklint.rules.registry import Problem, family
from hooklint.scripts.analysis import INTERPRETERS, Analysis, Outcome, span_of, wording

rule = family("Exit status")


@rule("warning")
def unconditional_block(analysis: Analysis) -> Iterator[Problem]:
    """Every path blocks an event, and no matcher or `if` narrows it.

    The event then never goes through. A PreCompact hook that blocks to ask for a save stops all compaction.

    Bad (script on PreCompact):
        echo "Save your notes first" >&2
        exit 2
    Good:
        [ -s "$CLAUDE_PROJECT_DIR/NOTES.md" ] || { echo "Save your notes first" >&2; exit 2; }
    """
    hook = analysis.hook
    is_narrowed = hook.text("if") or (hook.event.matcher and not hook.group.matcher.matches_everything)
    if is_narrowed or hook.is_async or hook.document.is_frontmatter or not analysis.is_complete:
        return
    outcomes = [each for each in analysis.outcomes if not (each.ending and each.ending.how == "throw")]
    if not outcomes or rejected_arguments(analysis) or not all(map(_blocks_on_purpose, outcomes)):
        return
    site = deciding_site(outcomes[0])
    message = f"this hook blocks {hook.event.action} every time"
    cure = "block only under a test" + "; to say something, use `systemMessage`" * hook.event.tells_user
    yield Problem(site.span if site else hook.span, message, cure)


def _blocks_on_purpose(outcome: Outcome) -> bool:
    """An interpreter's own status 2, for a script that it cannot run, has other rules."""
    verdict, ending = outcome.verdict, outcome.ending
    is_written = ending is not None and ending.how == "exit" and span_of(outcome.status_value) is not None
    return (
        verdict.decision == "block" and verdict.because != "onFailure" and (verdict.because != "status" or is_written)
    )


@rule("note")
def unreachable_bypass(analysis: Analysis) -> Iterator[Problem]:
    """The refusal advises `VAR=1 command`, but the hook tests its own environment.

    A hook gets the client's environment. A variable in front of the command is only text in the hook's input, so the
    model follows the advice and is refused again.

    Bad (script on PreToolUse Bash):
        [ "$ALLOW" = 1 ] && exit 0
        if grep -q publish; then echo "If you are sure: ALLOW=1 npm publish" >&2; exit 2; fi
    Good:
        command=$(jq -r .tool_input.command)
        [[ $command == "ALLOW=1 "* ]] && exit 0
        if [[ $command == *publish* ]]; then echo "If you are sure: ALLOW=1 npm publish" >&2; exit 2; fi
    """
    if not runs_commands(analysis.hook.tools, analysis.event.bundle):
        return
    reasons = {
        wording(each.verdict.reason, 6) for each in analysis.usual if each.verdict.objects and each.verdict.reason
    }
    advised = {name for reason in reasons for name in _advised_variables(reason, analysis)}
    for name in sorted(advised):
        tested = [read for read in analysis.reads_of("env", name) if read in analysis.trace.tested]
        if tested and analysis.is_complete and not any(name in wording(test.literal) for test in text_tests(analysis)):
            message = f"the refusal advises {code(name)} before the command, but this tests the hook's environment"
            yield Problem(
                tested[0].span, message, "look for it in the command's text, or advise starting the client with it"
            )


def _advised_variables(reason: str, analysis: Analysis) -> Iterator[str]:
    bundle = analysis.event.bundle
    for line in reason.split("\n"):
        for found in re.finditer(r"(?<!export )\b([A-Z][A-Z0-9_]++)=\S++(?: ++(\S++))?", line):
            following = found[2] or ""
            is_command = following in (*bundle.programs["ordinary"], *bundle.programs["expected"], *INTERPRETERS)
            is_command |= following.startswith(("\u2026", "<", "./", "..."))
            is_in_front = re.search(IN_FRONT, line) and not re.search(AT_START_UP, line)
            if following != bundle.client["program"]["name"] and (is_command or is_in_front):
                yield found[1]
