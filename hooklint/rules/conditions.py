"""A handler's `if` that does not hold when it should."""

from __future__ import annotations

from collections.abc import Iterator

from hooklint.core.text import code, series
from hooklint.project.condition import pattern_kind
from hooklint.project.hook import Hook
from hooklint.project.matcher import matched_tools
from hooklint.rules.registry import Problem, family, replace
from hooklint.rules.tool_rules import condition_flaw

rule = family("Matching")


@rule("error")
def dead_condition(hook: Hook) -> Iterator[Problem]:
    """An `if` that can never hold, or that misses a tool which its matcher names.

    An `if` holds one exact tool name, optionally with one pattern, and works on tool events only. Unlike in
    permissions, `Edit(path)` does not cover Write.

    Bad (handler on PreToolUse Bash):
        {"type": "command", "if": "Bash(git push *) || Bash(git commit *)", "command": "date"}
    Good:
        {"type": "command", "if": "Bash(git *)", "command": "date"}
    """
    text, event, matcher = hook.text("if"), hook.event, hook.group.matcher
    if not text:
        return
    span, never = hook.string("if").whole, "this handler never runs"
    if not event.facts.get("condition"):
        yield Problem(span, f"{never}: {event.name} has no tool call for `if` to test", "remove `if`")
    elif flaw := condition_flaw(text, hook.project):
        yield Problem(
            span, f"{never} as meant: {flaw.what}", flaw.cure, replace(span, flaw.twins[0]) if flaw.twins else None
        )
    elif hook.condition and matcher.kind in ("list", "regex"):
        tool, matched = event.bundle.current_name(hook.condition.tool), matched_tools(matcher, event.bundle)
        if matched and tool not in matched and not matcher.matches(tool):
            yield Problem(span, f"{never}: the matcher does not select {code(tool)}", "make the two name the same tool")
        elif matcher.kind == "list":
            named = {event.bundle.current_name(each.condition.tool) for each in hook.group.hooks if each.condition}
            kind = pattern_kind(tool, event.bundle)
            missed = [each for each in matched if each not in named and pattern_kind(each, event.bundle) == kind]
            if missed:
                message = (
                    f"this handler never runs for {series(missed)}, although the matcher names it: `if` covers one tool"
                )
                yield Problem(
                    span, message, f"add a handler with {code(text.replace(hook.condition.tool, missed[0], 1))}"
                )
