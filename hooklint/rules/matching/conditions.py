"""A handler's `if` that does not hold when it should."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hooklint.core.text import code, series
from hooklint.project.condition import ToolRule, pattern_kind
from hooklint.project.hook import Hook
from hooklint.project.matcher import matched_tools
from hooklint.rules.helpers.evidence import follows_the_model
from hooklint.rules.helpers.tool_rules import condition_flaw
from hooklint.rules.registry import Problem, family, replace

rule = family("Matching")


@rule("error")
def dead_condition(hook: Hook) -> Iterator[Problem]:
    """An `if` that can never hold, or that misses a tool which its matcher names.

    An `if` holds one exact tool name, optionally with one pattern, and works on tool events only. Unlike in
    permissions, `Edit(path)` does not cover Write. A relative path such as `src/**` follows the working directory, and
    so stops holding after the model's `cd`; that is a note. So is an unknown tool, where another handler runs the same
    command.

    Bad (handler on PreToolUse Bash):
        {"type": "command", "if": "Bash(git push *) || Bash(git commit *)", "command": "date"}
    Good:
        {"type": "command", "if": "Bash(git *)", "command": "date"}
    """
    text, event = hook.text("if"), hook.event
    if not text:
        return
    span, never = hook.string("if").whole, "this handler never runs"
    if not event.facts.get("condition"):
        yield Problem(
            span,
            f"{never}: {event.name} has no tool call for `if` to test",
            "move the handler to PreToolUse or PostToolUse; or, to run it every time, remove `if`",
        )
    elif flaw := condition_flaw(text, hook.project):
        repair = replace(span, flaw.twins[0]) if flaw.twins and flaw.has_fix else None
        is_left_over = flaw.is_unsure and len(_with_the_same_command(hook)) > 1
        yield Problem(span, f"{never} as meant: {flaw.what}", flaw.cure, repair, "note" if is_left_over else None)
    elif hook.condition:
        yield from _missed_tools(hook, hook.condition)
        yield from _relative_path(hook, hook.condition)


def _with_the_same_command(hook: Hook) -> list[Hook]:
    return [other for other in hook.siblings if other.event is hook.event and other.summary == hook.summary]


def _missed_tools(hook: Hook, condition: ToolRule) -> Iterator[Problem]:
    bundle, matcher, span = hook.event.bundle, hook.group.matcher, hook.string("if").whole
    if matcher.kind not in ("list", "regex"):
        return
    tool, matched = bundle.current_name(condition.tool), matched_tools(matcher, bundle)
    if matched and tool not in matched and not matcher.matches(tool):
        message = f"this handler never runs: the matcher does not select {code(tool)}"
        yield Problem(span, message, "make the two name the same tool")
    elif matcher.kind == "list":
        others = (*hook.group.hooks, *_with_the_same_command(hook))
        named = {bundle.current_name(each.condition.tool) for each in others if each.condition}
        kind = pattern_kind(tool, bundle)
        kin = (each for each in matched if each not in named and pattern_kind(each, bundle) == kind)
        if missed := [each for each in kin if _may_take(bundle.tools[each].get("onlyFor"), condition.pattern or "")]:
            message = (
                f"this handler never runs for {series(missed)}, although the matcher names it: `if` covers one tool"
            )
            yield Problem(span, message, f"add a handler with {code(span.text.replace(condition.tool, missed[0], 1))}")


def _may_take(only_suffix: str | None, pattern: str) -> bool:
    """Whether a tool that is for one kind of file can meet a path of this pattern."""
    return not only_suffix or not re.search(r"\*\.\w+$", pattern) or pattern.endswith(only_suffix)


def _relative_path(hook: Hook, condition: ToolRule) -> Iterator[Problem]:
    pattern = condition.pattern or ""
    is_relative = "/" in pattern and not pattern.startswith(("/", "~", "**/", "../"))
    if is_relative and pattern_kind(condition.tool, hook.event.bundle) == "path" and follows_the_model(hook):
        anchor = "**/" if hook.project.scope == "user" else "/"
        anchored = f"{condition.tool}({anchor}{pattern.removeprefix('./')})"
        message = "this path follows the working directory: once the model has run `cd`, the handler no longer runs"
        yield Problem(hook.string("if").whole, message, f"write {code(anchored)}", level="note")
