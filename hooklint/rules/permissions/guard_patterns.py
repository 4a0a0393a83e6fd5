"""Guards whose patterns fit the command that the author had in mind, and not the everyday ones around it."""

from __future__ import annotations

from collections.abc import Iterator

from hooklint.core.text import code, series
from hooklint.permissions.spellings import bash
from hooklint.rules.helpers.evidence import field_in, refusal_sites
from hooklint.rules.helpers.forecasts import guard_trials
from hooklint.rules.permissions.leaky_hooks import leaky_guard
from hooklint.rules.registry import Problem, Survey, also, family
from hooklint.scripts.analysis import (
    Analysis,
    Comparison,
    PatternTest,
    Question,
    known_text,
    reads,
    run_pattern,
    wording,
)

rule = family("Permissions")
Test = Comparison | PatternTest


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
            for harmless, *controls in (trial.study.ask(_suspects) if "Bash" in trial.tools else ())
            if (span := trial.refusal(bash(harmless))) and all(trial.passes(bash(each)) for each in controls)
        }
        if refused:
            message = f"this guard also refuses {series([code(each, 60) for each in refused][:3])}"
            cure = "unless that is meant, end each pattern where its word ends, and let it stay within one command"
            yield Problem(next(iter(refused.values())), message, cure, hook=trial.hook)


def _suspects(analysis: Analysis) -> list[list[str]]:
    """The commands that some test singles out from their likes. Each costs an evaluation of the hook."""
    tests, suspects = _tests_of_the_command(analysis), []
    for row in analysis.event.bundle.permissions["harmless"]:
        about = (test for test in tests if row["word"] in _text_of(test))
        if any(_holds(test, row["command"]) and not any(_holds(test, each) for each in row["likes"]) for test in about):
            suspects.append([row["command"], *row["likes"]])
    return suspects


@also(leaky_guard)
def _only_at_the_start(analysis: Analysis) -> Iterator[Problem]:
    if analysis.event.name != analysis.event.bundle.call_event or analysis.hook.condition or not analysis.is_complete:
        return
    tests, sites = _tests_of_the_command(analysis), refusal_sites(analysis)
    for row in analysis.event.bundle.permissions["chained"] if sites else ():
        about = [test for test in tests if row["word"] in _text_of(test)]
        if any(not field_in(test.subject) or _holds(test, row["chain"]) is not False for test in about):
            continue
        for test in (test for test in about if _holds(test, row["command"])):
            answers = (site.facts.get(analysis.host.question(test.key), -1) for site in sites)
            if any(not answer & Question.FALSY for answer in answers):
                message = f"this guard looks only at the start of the command, so {code(row['chain'], 60)} gets through"
                yield Problem(test.span, message, "also match after `&&` and `;`", topic="chain")
                return


def _tests_of_the_command(analysis: Analysis) -> list[Test]:
    tests: list[Test] = [*analysis.trace.every(Comparison), *analysis.trace.every(PatternTest)]
    names = analysis.event.bundle.input_roles["commands"]
    return [
        test
        for test in tests
        if any(read.name[-1:] and read.name[-1] in names for read in reads(test.subject.sources, "input"))
    ]


def _text_of(test: Test) -> str:
    return wording(test.pattern.text if isinstance(test, PatternTest) else test.literal)


def _holds(test: Test, command: str) -> bool | None:
    if isinstance(test, PatternTest):
        return run_pattern(test.pattern, command, test.anchoring)
    text = known_text(test.literal) or ""
    return {"equals": command == text, "prefix": command.startswith(text), "contains": text in command}.get(test.op)
