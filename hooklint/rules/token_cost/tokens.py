"""What hooks cost in tokens, and one stricter rule for guards."""

from __future__ import annotations

from collections.abc import Iterator

from hooklint.core.source import Span
from hooklint.project.hook import Hook
from hooklint.rules.registry import Problem, family
from hooklint.scripts.analysis import Analysis, Outcome, least_length

rule = family("Token cost")
CHARACTERS_PER_TOKEN = 4  # a rule of thumb for English


def context_size(outcome: Outcome) -> int:
    context = outcome.verdict.effects.get("context")
    return least_length(context) if context else 0


def _least_context(outcomes: list[Outcome]) -> int:
    """Outcomes are not every combination, so what some of them leave out may be left out together."""
    always = set.intersection(*({write.span for write in outcome.stdout.writes} for outcome in outcomes))

    def optional(outcome: Outcome) -> int:
        return sum(least_length(write.value) for write in outcome.stdout.texts if write.span not in always)

    return min(context_size(outcome) - optional(outcome) for outcome in outcomes)


def _largest_write(outcome: Outcome) -> Span:
    return max(outcome.stdout.writes, key=lambda write: least_length(write.value)).span


@rule("warning")
def oversized_context(analysis: Analysis) -> Iterator[Problem]:
    """Context that is known to pass 10,000 characters.

    The model then gets about the first 2,000 characters and the path of a file with the rest.

    Bad (.py script on SessionStart):
        print("Mind the conventions. " * 500)
    Good:
        print("The conventions are in docs/style.md.")
    """
    limits = analysis.event.bundle.client["limits"]
    for outcome in analysis.usual:
        if (size := context_size(outcome)) > limits["contextCharacters"]:
            message = (
                f"this adds at least {size:,} characters of context, "
                f"of which the model gets about {limits['contextPreview']:,}"
            )
            yield Problem(
                _largest_write(outcome),
                message,
                f"stay within {limits['contextCharacters']:,} characters, or point to the file",
            )
            return


@rule("note")
def repeated_context(analysis: Analysis) -> Iterator[Problem]:
    """1,000 or more fixed characters are injected on every prompt or tool call.

    Each copy stays in the context and is paid for in every later request.

    Bad (.py script on UserPromptSubmit):
        print("Mind the conventions. " * 50)
    Good (.py script on SessionStart):
        print("Mind the conventions. " * 50)
    """
    fires, limit = analysis.event.facts["fires"], analysis.event.bundle.client["limits"]["contextCharacters"]
    outcomes = [outcome for outcome in analysis.usual if outcome.status == 0]
    if (
        fires in ("turn", "tool call")
        and outcomes
        and not analysis.hook.condition
        and 1000 <= (size := _least_context(outcomes)) <= limit
    ):
        message = (
            f"this adds the same {size:,} characters (about {size // CHARACTERS_PER_TOKEN:,} tokens) on every {fires}"
        )
        yield Problem(_largest_write(outcomes[0]), message, "say it once, on SessionStart or in CLAUDE.md")


@rule("note")
def model_call_per_tool(hook: Hook) -> Iterator[Problem]:
    """A prompt or agent handler runs on every tool call.

    Each call then waits for, and pays for, a model request.

    Bad (handler on PreToolUse):
        {"type": "prompt", "prompt": "Is this call safe? $ARGUMENTS"}
    Good (handler on PreToolUse Bash):
        {"type": "prompt", "if": "Bash(git push *)", "prompt": "Is this call safe? $ARGUMENTS"}
    """
    event = hook.event
    is_frequent = event.facts["fires"] == "tool call" and (not event.matcher or hook.group.matcher.matches_everything)
    if hook.type in event.bundle.client["modelHandlers"] and is_frequent and not hook.text("if"):
        yield Problem(
            hook.value("type"), "this makes a model request for every tool call", "narrow it with a matcher or `if`"
        )


@rule("off", hardens=True)
def guard_fails_open(analysis: Analysis) -> Iterator[Problem]:
    """A guard without `"onFailure": "block"`: a crash or a timeout lets the call through.

    Failing closed is safer for a security guard, and more annoying for any other, so this rule is off by default.

    Bad (handler on PreToolUse Bash):
        {"type": "command", "command": "bash \\"$CLAUDE_PROJECT_DIR/.claude/hooks/guard.sh\\""}
    Good:
        {"type": "command", "command": "bash \\"$CLAUDE_PROJECT_DIR/.claude/hooks/guard.sh\\"", "onFailure": "block"}
    """
    hook = analysis.hook
    if (
        hook.event.is_guard
        and not hook.fails_closed
        and not hook.is_async
        and any(each.verdict.decision == "block" for each in analysis.outcomes)
    ):
        yield Problem(
            hook.span,
            f"if this guard crashes or times out, {hook.event.action} goes ahead",
            'add `"onFailure": "block"`',
        )
