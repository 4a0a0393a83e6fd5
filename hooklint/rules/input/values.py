"""Scripts that wait for a value which a real field never has."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hooklint.core.text import code
from hooklint.rules.helpers.intent import says
from hooklint.rules.helpers.sites import text_tests
from hooklint.rules.registry import Problem, Survey, family
from hooklint.scripts.analysis import (
    Analysis,
    Input,
    Json,
    PatternTest,
    known_text,
    reads,
)

rule = family("Input")


@rule("note")
def relative_path_comparison(analysis: Analysis) -> Iterator[Problem]:
    """The input's `file_path` is compared with a relative path.

    It always arrives absolute, so the test never holds.

    Bad (script on PreToolUse Write):
        case "$(jq -r .tool_input.file_path)" in dist/*) echo "Generated" >&2; exit 2;; esac
    Good:
        case "$(jq -r .tool_input.file_path)" in */dist/*) echo "Generated" >&2; exit 2;; esac
    """
    tests = [
        each
        for each in text_tests(analysis)
        if type(each.subject) is Input and each.subject.path == ("tool_input", "file_path")
    ]
    derived = (each.subject for each in text_tests(analysis) if type(each.subject) is not Input)
    if not tests or any(
        read.name == ("tool_input", "file_path") for each in derived for read in reads(each.sources, "input")
    ):
        return  # the hook also tests a path that it has worked on, such as a relative one
    if any(known_text(each.pattern.text) is None for each in analysis.trace.every(PatternTest)):
        return
    texts = [each.literal.value for each in tests if isinstance(each.literal.value, str)]
    for op, _, literal, span in tests:
        anchored = {"prefix": "", "equals": "", "glob": "", "regex": r"\^"}.get(op)
        found = anchored is not None and re.match(
            rf"{anchored}((?:\\?\.)?[A-Za-z_][\w.-]*)(/|$)(?![^(]*\|)", str(literal.value)
        )
        is_path = found and (found[2] or "." in found[1]) and isinstance(literal.value, str)
        if not (found and is_path):
            continue
        if not any(f"/{found[1]}" in text or f"*{found[1]}" in text for text in texts):
            test = (
                f"equals {code(str(literal.value))}" if op == "equals" else f"starts with {code(found[1] + found[2])}"
            )
            yield Problem(span, f"`file_path` is absolute, so it never {test}", "make it relative to the project first")
            return


@rule("note")
def failure_hook_on_success_event(survey: Survey) -> Iterator[Problem]:
    """A PostToolUse hook waits for a failed command.

    PostToolUse fires only after a success. A command that fails fires PostToolUseFailure.

    Bad (script on PostToolUse Bash):
        if grep -q 'command not found'; then echo "Run make setup" >&2; exit 2; fi
    Good (script on PostToolUseFailure Bash):
        if grep -q 'command not found'; then echo "Run make setup" >&2; exit 2; fi
    """
    able = [study for study in survey.studies if "failureEvent" in study.hook.event.facts]
    registered = {(hook.event.name, hook.summary) for hook in survey.project.hooks} if able else set()
    for study in able:
        other = study.hook.event.facts["failureEvent"]
        if (other, study.hook.summary) not in registered:
            yield from (each._replace(hook=study.hook) for each in study.ask_all(_tests_for_failure, other))


def _tests_for_failure(analysis: Analysis, other: str) -> Iterator[Problem]:
    for _, subject, literal, span in text_tests(analysis):
        is_result = type(subject) is Json or any(
            read.name[0] == "tool_response" for read in reads(subject.sources, "input")
        )
        if is_result and says(str(literal.value), "failed command"):
            yield Problem(
                span,
                f"{analysis.event.name} fires only for calls that succeed",
                f"register the hook on {other}",
                unless_shared=True,
            )
            return
