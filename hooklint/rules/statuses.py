"""Other ways in which a hook ends badly."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hooklint.rules.registry import Problem, family
from hooklint.rules.rewrites import to_stderr
from hooklint.scripts.analysis import Analysis, StrayOutput, parts_of, span_of

rule = family("Exit status")


@rule("warning")
def block_reason_on_stdout(analysis: Analysis) -> Iterator[Problem]:
    """A hook exits 2, but prints its reason on stdout.

    With exit 2 the client reads stderr and drops plain stdout. The model is told "No stderr output" and has to guess.

    Bad (script on PreToolUse Bash):
        if grep -q publish; then echo "Publish from CI"; exit 2; fi
    Good:
        if grep -q publish; then echo "Publish from CI" >&2; exit 2; fi
    """
    if analysis.event.facts.get("reasonFor") == "nobody" or analysis.hook.is_async:
        return
    reported = set()
    stray = {stray.span: stray.cure for stray in analysis.effects(StrayOutput)}
    for outcome in analysis.outcomes:
        ending = outcome.ending if outcome.status == 2 and outcome.verdict.because == "status" else None
        if not ending or not outcome.stdout.texts or outcome.stdout.replies:
            continue
        decided = [write for write in outcome.said(ending.cause) if write.span not in stray]
        beside = [
            write
            for write in decided or outcome.stdout.texts
            if write.span.source.path == ending.span.source.path and write.span not in stray
        ]
        said = beside or decided
        is_relayed = any(not hasattr(part, "span") for write in outcome.stderr.writes for part in parts_of(write.value))
        if (
            is_relayed
            or not said
            or id(ending.cause) in reported
            or any(write.channel == "stderr" for write in decided)
            or (outcome.stderr.texts and not decided)
        ):
            continue
        spans = list(dict.fromkeys(write.span for write in said))
        reported.add(id(ending.cause))
        message = "with exit 2 the client drops stdout, so this reason is never shown"
        shown_elsewhere = {write.span for each in analysis.outcomes if each.status != 2 for write in each.stdout.writes}
        repair = to_stderr(spans, analysis) if shown_elsewhere.isdisjoint(spans) else None
        place = spans[0] if decided else spans[-1]
        yield Problem(place, message, "print it to stderr", repair, related=[(ending.span, "exit 2 is given here")])


@rule("note")
def accidental_exit_status(analysis: Analysis) -> Iterator[Problem]:
    """`set -e`, or a last test that fails, ends the hook with status 1.

    The user sees a hook error, and what the hook printed is dropped.

    Bad (script on SessionStart):
        echo "Use pnpm."
        [ -f TODO.md ] && echo "Read TODO.md."
    Good:
        echo "Use pnpm."
        if [ -f TODO.md ]; then echo "Read TODO.md."; fi
    """
    for outcome in analysis.usual:
        if outcome.status != 1 or outcome.verdict.decision:
            continue
        origin, ending = span_of(outcome.status_value), outcome.ending
        if not origin or not ending:
            continue
        if ending.how == "errexit" and re.match(r"e?grep ", origin.text) and re.match(r"\w+=", ending.span.text):
            yield Problem(origin, "when grep finds nothing, `set -e` ends the hook here with status 1", "add `|| true`")
        elif ending.how == "errexit" and (counter := re.fullmatch(r"\(\( *(\w+)\+\+ *\)\)", origin.text)):
            message = "while the counter is 0 this counts as a failure, and `set -e` ends the hook with status 1"
            yield Problem(origin, message, f"write `{counter[1]}=$(({counter[1]} + 1))`")
        elif (
            ending.how == "last"
            and re.match(r"\[|test |e?grep ", origin.text)
            and re.match(r"[^\n;]*&&", origin.source.text[origin.end :])
        ):
            yield Problem(
                origin, "when this last test fails, the hook ends with status 1", "use `if`, or end with `exit 0`"
            )


@rule("error")
def worktree_hook_prints_no_path(analysis: Analysis) -> Iterator[Problem]:
    """A WorktreeCreate hook can never print a path.

    Such a hook replaces `git worktree add`. It has to make the worktree and print its path, or else every attempt to
    make one fails.

    Bad (script on WorktreeCreate):
        jq -r .name >> "$CLAUDE_PROJECT_DIR/worktrees.log"
    Good:
        tree="$CLAUDE_PROJECT_DIR/.claude/worktrees/$(jq -r .name)"
        git worktree add "$tree" >&2 && echo "$tree"
    """
    if analysis.event.stdout != "path" or not analysis.is_complete or not analysis.outcomes:
        return
    others = [hook for hook in analysis.hook.siblings if hook.event is analysis.event and hook is not analysis.hook]
    if not others and not any(outcome.stdout.texts or outcome.stdout.has_unknown for outcome in analysis.outcomes):
        message = "this hook replaces git's own worktree creation and prints no path, so creation always fails"
        yield Problem(analysis.hook.span, message, "make the worktree and print its path, or remove the hook")
