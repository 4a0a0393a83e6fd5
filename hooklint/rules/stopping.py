"""Hooks that keep a turn from ever ending."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hooklint.core.edits import Edit, Repair
from hooklint.rules.intent import all_tests, code_of, deciding_site
from hooklint.rules.registry import Problem, family
from hooklint.scripts.analysis import (
    Analysis,
    FileChange,
    InstalledRun,
    PayloadStored,
    Question,
    Sources,
    Tag,
    known_text,
    reads,
    wording,
)

rule = family("Exit status")
_WORKS_ON_FILES = r"test|lint|check|build|\b(?:git|make|tsc|ruff|mypy|cargo|go|prettier|black|ls|find|diff|cmp)\b"


@rule("warning")
def missing_stop_guard(analysis: Analysis) -> Iterator[Problem]:
    """A Stop or SubagentStop hook can continue the turn, and has no working test of `stop_hook_active`.

    If the model cannot satisfy the hook, that costs eight more model requests, and a tool call in between starts the
    count again. Loops that a marker, a counter or a state file bounds are left alone.

    Bad (script on Stop):
        npm test >&2 || exit 2
    Good:
        [ "$(jq -r .stop_hook_active)" = true ] && exit 0
        npm test >&2 || exit 2
    """
    event, field = analysis.event, analysis.event.loop_guard
    if not field or analysis.hook.is_async or analysis.hook.data.get("once"):
        return
    if _may_test_unseen(analysis, field):
        return
    for outcome in analysis.usual:
        answer = outcome.facts.get(analysis.host.looping, -1)
        site = deciding_site(outcome) if outcome.verdict.decision == "continue" and answer & Question.OTHER else None
        if site is None:
            continue
        tests = all_tests(site[1])
        if any(Tag.UNFOLLOWED in write.value.sources for write in outcome.writes):
            continue  # what ran before may have made the test
        is_tested = any(read.name == (field,) for read in reads(tests, "input"))
        if (is_tested and answer & Question.FALSY) or Tag.UNFOLLOWED in tests or _is_bounded(analysis, tests):
            continue
        is_read = _tries_to_test(analysis, field)
        flaw = f"its test of `{field}` does not stop that" if is_read else f"it never tests `{field}`"
        limit = event.bundle.client["limits"]["stopBlocks"]
        message = f"this can block every stop in a row, for {limit} or more model requests: {flaw}"
        yield Problem(
            site[0],
            message,
            f"exit 0 first when the input's `{field}` is true",
            None if is_read else _guard(analysis, field),
        )
        return


def _may_test_unseen(analysis: Analysis, field: str) -> bool:
    """The code names the field, and neither this registration nor one for another event is seen to read it."""
    hook, scripts = analysis.hook, [source for source in analysis.trace.scripts.values() if field in source.text]
    is_named = any(re.search(rf"[.\"']{field}", code_of(source)) for source in scripts)
    if analysis.reads_of("input", field) or not is_named:
        return False
    guarded = (other for other in hook.siblings if other.event.loop_guard and other.event is not hook.event)
    sibling = next((other for other in guarded if other.words and other.summary == hook.summary), None)
    return not (sibling and analysis.is_complete and Analysis(sibling).reads_of("input", field))


def _tries_to_test(analysis: Analysis, field: str) -> bool:
    own = analysis.reads_of("input", field)
    return any(read in analysis.trace.tested or re.search(r"\bif\b", read.span.line.text) for read in own)


def _is_bounded(analysis: Analysis, tests: Sources) -> bool:
    """Whether the decision rests on something that the hook itself changes, or on the conversation so far."""
    if any(change.how == "lock" for change in analysis.trace.every(FileChange)):
        return True
    is_untraced = not tests and any(not outcome.verdict.decision for outcome in analysis.usual)
    if any(
        read.name == ("transcript_path",) for read in reads(analysis.trace.reads if is_untraced else tests, "input")
    ):
        texts = (source.text for source in analysis.trace.scripts.values())
        if any(re.search("user|tool_use", text) for text in texts):
            return True
    consulted = {read.name[0] for read in reads(tests, "file")}
    for path in (change.path for change in analysis.trace.every(FileChange) if consulted):
        name = known_text(path)
        if (
            name in consulted
            or (name is None and ("" in consulted or "\u2026" in wording(path)[-1:]))
            or (name and any(each and name.startswith(each) for each in consulted))
        ):
            return True
    return False


def _guard(analysis: Analysis, field: str) -> Repair | None:
    """Inserts the test right after the input is stored, or at the very start if it is never read."""
    edits = next(filter(None, _ways_to_guard(analysis, field)), None)
    return Repair(f"Exit early when `{field}` is true", edits) if edits else None


def _ways_to_guard(analysis: Analysis, field: str) -> Iterator[list[Edit] | None]:
    trace, hook = analysis.trace, analysis.hook
    if trace.reads_stdin:
        for span in analysis.places(PayloadStored):
            yield analysis.edits_at(span).exit_if_set(span, field)
        for read in analysis.reads_of("input", field):
            yield analysis.edits_at(read.span).exit_if_variable(read.span, field)
        return
    heirs = (run for run in analysis.effects(InstalledRun) if run.inherits_stdin)
    if not analysis.is_complete or any(not re.search(_WORKS_ON_FILES, run.span.text) for run in heirs):
        return  # the test would use up an input that they may need
    script = trace.scripts.get(trace.launches[0].real or "") if trace.launches else None
    if script and not re.search(r"[;|&]", hook.summary):
        yield analysis.edits_at(script.whole).exit_first_if_set(script, field)
    if not hook.is_exec_form:
        yield analysis.edits_at(hook.words[0].whole).exit_first_if_set(hook.words[0], field)
