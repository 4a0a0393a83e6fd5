"""Hooks that refuse more than their author had in mind, shown by evaluating them on everyday commands."""

from __future__ import annotations

from collections.abc import Iterator

from hooklint.core.text import code, series
from hooklint.permissions.spellings import bash
from hooklint.rules.helpers.forecasts import guard_trials
from hooklint.rules.permissions.command_tests import singled_out
from hooklint.rules.registry import Problem, Survey, family

rule = family("Permissions")


@rule("note")
def overbroad_guard(survey: Survey) -> Iterator[Problem]:
    """A hook refuses a harmless everyday command, and passes its like.

    hooklint evaluates the hook on both. `> /dev/` is also in `> /dev/null`, `| sh` in `| shasum`, and `rm -rf .` in
    `rm -rf .next`. A `.*` reaches past `&&`, into the next command.

    Bad (script on PreToolUse Bash):
        case "$(jq -r .tool_input.command)" in *"> /dev/"*) echo "No writes to devices" >&2; exit 2 ;; esac
    Good:
        case "$(jq -r .tool_input.command)" in *"> /dev/sd"*) echo "No writes to devices" >&2; exit 2 ;; esac
    """
    for trial in guard_trials(survey):
        refused = {
            harmless: span
            for harmless, *controls in (trial.study.ask_all(singled_out) if "Bash" in trial.tools else ())
            if (span := trial.refusal(bash(harmless))) and all(trial.passes(bash(each)) for each in controls)
        }
        if refused:
            message = f"this guard also objects to {series([code(each, 60) for each in refused][:3])}"
            cure = "unless that is meant, narrow the pattern to whole words of one command, or make an exception"
            yield Problem(next(iter(refused.values())), message, cure, hook=trial.hook)
