"""Guards that stop one spelling of a call and let another through."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hooklint.core.text import code
from hooklint.permissions.command_patterns import command_pattern
from hooklint.permissions.decision import decide
from hooklint.permissions.forecast import Forecast
from hooklint.permissions.policy import GUARDS, Entry, policy_of
from hooklint.permissions.spellings import ToolCall, bash, change_spellings, command_spellings
from hooklint.permissions.tools import whole_tool_rule
from hooklint.rules.helpers.examples import command_matching
from hooklint.rules.helpers.forecasts import forecast_for
from hooklint.rules.permissions.permission_rules import is_sound
from hooklint.rules.registry import Problem, Survey, family

rule = family("Permissions")


def _is_allowed(forecast: Forecast, call: ToolCall) -> bool:
    """The hooks cost more, so they are evaluated only for a call that the rules let through."""
    if decide(forecast.policy, *call).answer != "allow":
        return False
    return forecast.decision(forecast.payload(*call)).answer == "allow"


@rule("warning")
def leaky_deny_rule(survey: Survey) -> Iterator[Problem]:
    """A plain respelling gets past a `deny` or `ask` rule, and then runs with no prompt.

    Flags are not reordered, a wildcard rule against a pipe is skipped when both commands are allowed, and a bare
    `Edit` does not cover Write. The message gives the call that gets through. Deliberate evasion is out of scope.

    Bad (.claude/settings.json):
        {"permissions": {"allow": ["Bash(git *)"], "deny": ["Bash(git push --force *)"]}}
    Good:
        {"permissions": {"allow": ["Bash(git *)"], "ask": ["Bash(git push *)"], "deny": ["Bash(git push --force *)"]}}
    """
    policy = policy_of(survey.project)
    if not any(entry.is_guard for entry in policy.entries):
        return
    forecast = forecast_for(survey)
    guards = [entry for kind in GUARDS for entry in policy.with_pattern(kind, "Bash")]
    yield from _respelt_flags(forecast, guards)
    for entry in guards:
        found = _allowed_pipe(forecast, entry) or _other_reader(forecast, entry)
        if found and is_sound(entry, survey.project):
            yield found
    yield from _write_beside_edit(forecast)


def _leak(entry: Entry, call: ToolCall, cure: str) -> Problem:
    return Problem(entry.span, f"{call.label} gets past this `{entry.kind}` rule, and runs with no prompt", cure)


def _respelt_flags(forecast: Forecast, guards: list[Entry]) -> Iterator[Problem]:
    about_flags = [entry for entry in guards if " -" in entry.pattern.replace("*", " ")]
    for _, spellings in command_spellings(forecast.policy.bundle, [command_matching(entry) for entry in about_flags]):
        for calls in spellings:
            commands = [call.input["command"] for call in calls]
            entry = next(
                (each for each in about_flags if any(map(command_pattern(each.pattern).matches, commands))), None
            )
            passing = entry and next((call for call in calls if _is_allowed(forecast, call)), None)
            if entry and passing:
                program = commands[0].partition(" -")[0]
                yield _leak(entry, passing, f"add a rule for that spelling, or put `Bash({program} *)` in `ask`")
                break


def _allowed_pipe(forecast: Forecast, entry: Entry) -> Problem | None:
    if not re.fullmatch(r"\w[^|]*\|[ *]*\w[^|]*", entry.pattern):
        return None
    left, right = (side.replace("*", " ").split() for side in entry.pattern.split("|"))
    call = bash(f"{' '.join(left)} https://example.com/x | {' '.join(right)}")
    if not command_pattern(entry.pattern).matches(call.input["command"]) or not _is_allowed(forecast, call):
        return None
    return _leak(entry, call, f"the rule is skipped when both commands are allowed: write {code(f'Bash({right[0]})')}")


def _other_reader(forecast: Forecast, entry: Entry) -> Problem | None:
    named = re.fullmatch(r"cat ([\w.*/-]*\.[\w*/-]+)(?::\*)?", entry.pattern)
    if not named or entry.kind != "deny":
        return None
    name = re.sub(r"^\*+/?(?=\.env)|\*$", "", named[1]).replace("*", "x")
    call = ToolCall("Read", {"file_path": forecast.policy.resolve(name)})
    is_open = _is_allowed(forecast, call)
    pattern = re.sub(r"^\*/", "**/", named[1])
    return _leak(entry, call, f"write {code(f'Read({pattern})')}, which also stops `cat`") if is_open else None


def _write_beside_edit(forecast: Forecast) -> Iterator[Problem]:
    """Whoever denies `Edit` means to stop changes, so here a prompt is a leak too."""
    policy = forecast.policy
    entry = whole_tool_rule(policy, "deny", "Edit") or whole_tool_rule(policy, "ask", "Edit")
    if entry is None:
        return
    _, write = change_spellings(f"{policy.root}/notes.txt", "text")
    decision = forecast.decision(forecast.payload(*write))
    cure = "write `Edit(**)`, which covers every tool that edits"
    if decision.answer == "allow":
        yield _leak(entry, write, cure)
    elif decision.answer == "ask" and entry.kind == "deny" and decision.span is None:
        yield Problem(entry.span, "this rule removes the Edit tool only: Write can still overwrite any file", cure)
