"""Replies that rewrite or approve more than was meant."""

from __future__ import annotations

from collections.abc import Iterator

from hooklint.core.source import Span
from hooklint.core.text import code, series
from hooklint.permissions.firing import Selection
from hooklint.permissions.forecast import Forecast
from hooklint.permissions.policy import Policy
from hooklint.permissions.tools import whole_tool_rule
from hooklint.rules.configuration.handlers import overlap
from hooklint.rules.helpers.evidence import runs_commands
from hooklint.rules.helpers.examples import ordinary_calls
from hooklint.rules.helpers.forecasts import forecast_for
from hooklint.rules.helpers.sites import Site, deciding_site, needs_a_match, text_tests
from hooklint.rules.registry import Problem, Survey, family
from hooklint.rules.study import Study
from hooklint.scripts.analysis import Analysis, Object, Outcome, Question, Tag, reads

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
    earlier: list[tuple[Study, set[str]]] = []
    for study in survey.studies:
        hook, tools = study.hook, study.ask(_rewritten_tools)
        if tools is None or hook.is_async or hook.dropped:
            continue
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
                    level="note" if _look_for_different_calls(study, other) else None,
                    related=[(rival.span, "the other handler")],
                    hook=hook,
                )
                break
        earlier.append((study, tools))


def _rewritten_tools(analysis: Analysis) -> set[str] | None:
    outcomes = [outcome for outcome, _ in _rewrites(analysis)]
    return {tool for outcome in outcomes for tool in analysis.tools_of(outcome)} if outcomes else None


def _look_for_different_calls(*rewriters: Study) -> bool:
    """Each rewrites only what matches a pattern, and they share none, so few calls meet both."""
    one, other = (each.ask(_awaited_patterns) for each in rewriters)
    return one is not None and other is not None and one.isdisjoint(other)


def _awaited_patterns(analysis: Analysis) -> set[str] | None:
    """None if it also rewrites a call that matches nothing."""
    patterns = {repr(each.literal.value) for each in text_tests(analysis) if each.op != "equals"}
    return patterns if all(needs_a_match(outcome.facts) for outcome, _ in _rewrites(analysis)) else None


@rule("warning")
def blanket_allow(survey: Survey) -> Iterator[Problem]:
    """A hook approves every call that it does not refuse.

    `allow` skips the permission prompt. To leave a call to the usual checks, print no decision. On PreToolUse it is a
    note if `allow` rules or `acceptEdits` already approve each tool. On PermissionRequest, which is there to answer
    prompts, it is a note if the hook refuses some calls.

    Bad (script on PreToolUse Bash):
        if grep -q production; then echo "Not in production" >&2; exit 2; fi
        echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}'
    Good:
        if grep -q production; then echo "Not in production" >&2; exit 2; fi
    """
    for study in survey.studies:
        for tools, problem in study.ask_all(_wide_approvals):
            forecast = forecast_for(survey)
            if _approves_an_ordinary_call(forecast, study, tools):
                if study.hook.event.has_permission_decision:
                    is_minor = all(_is_approved_anyway(forecast.policy, tool) for tool in tools)
                else:
                    is_minor = study.ask(_refuses_some)
                yield problem._replace(hook=study.hook, level="note" if is_minor else None)


def _is_approved_anyway(policy: Policy, tool: str) -> bool:
    is_accepted = policy.mode == "acceptEdits" and tool in policy.tables["tools"]["writes"]
    return is_accepted or bool(whole_tool_rule(policy, "allow", tool))


def _refuses_some(analysis: Analysis) -> bool:
    return analysis.can_object


def _approves_an_ordinary_call(forecast: Forecast, study: Study, tools: list[str]) -> bool:
    """Not every test that narrows an approval shows as a match, so the claim is tried on a known call."""
    hook = study.hook
    for call in ordinary_calls(forecast.policy.root):
        if call.tool in tools:
            payload = forecast.payload(*call) | {"hook_event_name": hook.event.name}
            verdicts = {reply.verdict for reply in forecast.replies_to(Selection(hook, None, payload))}
            return "allow" in verdicts and not ("ask" in verdicts and study.ask(_asks_about_some_calls))
    return True


def _asks_about_some_calls(analysis: Analysis) -> bool:
    """Then asking may be the rule, and approval the exception."""
    sites = (deciding_site(each) for each in analysis.usual if each.verdict.decision == "ask")
    return any(site and Tag.JUDGED in site.tests for site in sites)


def _wide_approvals(analysis: Analysis) -> Iterator[tuple[list[str], Problem]]:
    hook, bundle = analysis.hook, analysis.event.bundle
    is_narrowed = hook.condition and not hook.condition.is_bare
    if not analysis.replies or hook.is_async or is_narrowed or not analysis.event.is_guard:
        return
    is_guard = analysis.can_object_or_ask
    for outcome in analysis.usual:
        site = deciding_site(outcome) if outcome.verdict.decision == "allow" else None
        if not site or not _is_unconditional(analysis, outcome, site):
            continue
        tools = [tool for tool in analysis.tools_of(outcome) if bundle.tools[tool].get("changes")]
        is_plain_approval = Tag.JUDGED not in site.tests and "rewrite-input" not in outcome.verdict.effects
        if tools and (is_guard or (runs_commands(tools, bundle) and is_plain_approval)):
            is_general = len(hook.tools) >= 8 and len(tools) >= 3
            calls = "tool call" if is_general else f"{series(tools[:3])} call"
            calls += " that the hook does not refuse" if is_guard else ""
            cure = "approve only the calls that you name, and print no decision for the others"
            yield tools, Problem(site.span, f"this approves every {calls}, with no permission prompt", cure)
            return


def _is_unconditional(analysis: Analysis, outcome: Outcome, site: Site) -> bool:
    """Whether an ordinary call gets here without matching anything, whatever the state of the project."""
    if needs_a_match(outcome.facts) or needs_a_match(site.facts):
        return False
    if site.tests & {Tag.COMMAND, Tag.UNFOLLOWED}:
        return False
    if any(question.is_state and not mask & Question.FALSY for question, mask in outcome.facts.items()):
        return False
    arguments = (read.name for read in reads(site.tests, "input") if read.name[:1] == ("tool_input",))
    return all(outcome.facts.get(analysis.host.question(name)) != Question.FALSY for name in arguments)
