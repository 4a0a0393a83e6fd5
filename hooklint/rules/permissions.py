"""Replies that rewrite or approve more than was meant."""

from __future__ import annotations

from collections.abc import Iterator

from hooklint.core.source import Span
from hooklint.core.text import code, series
from hooklint.project.condition import pattern_kind
from hooklint.rules.handlers import overlap
from hooklint.rules.intent import all_tests, deciding_site, text_tests
from hooklint.rules.registry import Problem, Survey, family
from hooklint.scripts.analysis import Analysis, Facts, Object, Outcome, Question, Tag, reads

rule = family("Output")


def _rewrites(analysis: Analysis) -> Iterator[tuple[Outcome, Span]]:
    field = analysis.event.field_for("rewrite-input")
    for outcome, reply in analysis.replies:
        if field and "rewrite-input" in outcome.verdict.effects:
            yield outcome, reply.key_span(field)


@rule("error")
def partial_updated_input(analysis: Analysis) -> Iterator[Problem]:
    """`updatedInput` lacks fields that the tool requires.

    It replaces the whole input and is not merged, so the call fails.

    Bad (script on PreToolUse Bash):
        jq '{hookSpecificOutput: {hookEventName: "PreToolUse", updatedInput: {timeout: 300000}}}'
    Good:
        jq '{hookSpecificOutput: {hookEventName: "PreToolUse", updatedInput: (.tool_input + {timeout: 300000})}}'
    """
    for outcome, span in _rewrites(analysis):
        given, tools = outcome.verdict.effects["rewrite-input"], analysis.tools_of(outcome)
        if type(given) is not Object or given.rest or not 0 < len(tools) < 6:
            continue
        required = (analysis.event.bundle.tools[tool].get("input", {}).get("required", ()) for tool in tools)
        missing = [[name for name in names if name not in given.fields] for names in required]
        if all(missing):
            message = (
                f"this replaces the whole input, which then lacks {series(map(code, missing[0]))}: "
                f"the {tools[0]} call fails"
            )
            yield Problem(span, message, "start from a copy of `tool_input`")


@rule("warning")
def competing_updated_input(survey: Survey) -> Iterator[Problem]:
    """Two handlers rewrite the same tool's input.

    They run side by side on the original input, and only one result is used. If they look for different
    patterns, this is a note.

    Bad (group on PreToolUse):
        {"matcher": "Bash", "hooks": [
          {"type": "command", "command": "bash \\"$CLAUDE_PROJECT_DIR/.claude/hooks/rewrite.sh\\" timeout"},
          {"type": "command", "command": "bash \\"$CLAUDE_PROJECT_DIR/.claude/hooks/rewrite.sh\\" description"}
        ]}
    Good:
        {"matcher": "Bash", "hooks": [
          {"type": "command", "command": "bash \\"$CLAUDE_PROJECT_DIR/.claude/hooks/rewrite.sh\\" timeout"}
        ]}
    """
    earlier: list[tuple[Analysis, set[str]]] = []
    for analysis in survey.analyses:
        outcomes = [outcome for outcome, _ in _rewrites(analysis)]
        hook = analysis.hook
        if not outcomes or hook.is_async or hook.dropped:
            continue
        tools = {tool for outcome in outcomes for tool in analysis.tools_of(outcome)}
        for other, others_tools in earlier[-20:]:
            rival = other.hook
            is_apart = hook.condition and rival.condition and hook.condition != rival.condition
            is_together = rival.document is hook.document or not (
                rival.document.is_frontmatter and hook.document.is_frontmatter
            )
            if (
                rival.event is hook.event
                and tools & others_tools
                and rival.identity != hook.identity
                and overlap(rival, hook)
                and is_together
                and not is_apart
            ):
                message = (
                    f"another handler also rewrites the input of {min(tools & others_tools)}, "
                    "and only one result is used"
                )
                yield Problem(
                    hook.span,
                    message,
                    "do both rewrites in one script",
                    level="note" if _look_for_different_calls(analysis, other) else None,
                    related=[(rival.span, "the other handler")],
                    hook=hook,
                )
                break
        earlier.append((analysis, tools))


def _look_for_different_calls(*rewriters: Analysis) -> bool:
    """Each rewrites only what matches a pattern, and they share none, so few calls meet both."""
    one, other = (
        {each.literal.value for each in text_tests(rewriter) if each.op != "equals"} for rewriter in rewriters
    )
    return one.isdisjoint(other) and all(
        _needs_a_match(outcome.facts, each) for each in rewriters for outcome, _ in _rewrites(each)
    )


def _needs_a_match(facts: Facts, analysis: Analysis, depth: int = 4) -> bool:
    """Whether the input had to match or equal something for these facts to hold."""
    for question, mask in facts.items():
        if question.implies is not None:
            paths = [implied for index, implied in enumerate(question.implies) if mask >> index & 1]
            if depth and all(_needs_a_match(implied, analysis, depth - 1) for implied in paths[:40]):
                return True
        elif not mask & Question.FALSY and (
            question.judges or (not mask & Question.OTHER and question.options and question not in analysis.host.facts)
        ):
            return True
    return False


@rule("warning")
def blanket_allow(analysis: Analysis) -> Iterator[Problem]:
    """A hook approves every call that it does not refuse.

    `allow` skips the permission prompt. To leave a call to the usual checks, print no decision.

    Bad (script on PreToolUse Bash):
        if grep -q production; then echo "Not in production" >&2; exit 2; fi
        echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}'
    Good:
        if grep -q production; then echo "Not in production" >&2; exit 2; fi
    """
    hook, bundle = analysis.hook, analysis.event.bundle
    is_narrowed = hook.condition and not hook.condition.is_bare
    if not analysis.replies or hook.is_async or is_narrowed or not analysis.event.is_guard:
        return
    refuses = any(outcome.verdict.objects or outcome.verdict.decision == "ask" for outcome in analysis.outcomes)
    for outcome in analysis.usual:
        site = (
            deciding_site(outcome)
            if outcome.verdict.decision == "allow"
            and (refuses or "rewrite-input" not in outcome.verdict.effects)
            and not _needs_a_match(outcome.facts, analysis)
            else None
        )
        tests = all_tests(site[1]) if site else frozenset()
        if (
            not site
            or tests & {Tag.COMMAND, Tag.UNFOLLOWED}
            or any(not mask & Question.FALSY for question, mask in outcome.facts.items() if question.is_state)
        ):
            continue
        needs_no_input = any(
            read.name[:1] == ("tool_input",) and outcome.facts.get(analysis.host.question(read.name)) == Question.FALSY
            for read in reads(tests, "input")
        )
        tools = [tool for tool in analysis.tools_of(outcome) if bundle.tools[tool].get("changes")]
        is_broad = refuses or any(pattern_kind(tool, bundle) == "command" for tool in tools)
        if tools and is_broad and not needs_no_input and (refuses or Tag.JUDGED not in tests):
            calls = f"{series(tools[:3])} call" if len(hook.tools) < 8 else "tool call"
            message = (
                f"this approves every {calls}{' that the hook does not refuse' * refuses}, with no permission prompt"
            )
            yield Problem(site[0], message, "print no decision, so that the usual checks apply")
            return
