"""Hooks that keep a turn from ever ending."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hooklint.core.edits import Edit, Repair
from hooklint.core.text import code
from hooklint.project.hook import Hook
from hooklint.rules.exit_status.bounds import is_bounded
from hooklint.rules.helpers.arguments import rejected_arguments
from hooklint.rules.helpers.checkers import checkers_in, is_checker
from hooklint.rules.helpers.evidence import tests_field
from hooklint.rules.helpers.project_files import finds_file, looks_of, name_in_project, project_has
from hooklint.rules.helpers.sites import Site, deciding_site, follows_a_block
from hooklint.rules.registry import Problem, also, family
from hooklint.scripts.analysis import (
    Analysis,
    Comparison,
    Const,
    FileChange,
    FileRead,
    FileTest,
    InstalledRun,
    Outcome,
    PayloadStored,
    ProgramRun,
    Question,
    Tag,
    Value,
    leaves,
    program_name,
    reads,
    span_of,
    wording,
)

rule = family("Exit status")


@rule("warning")
def missing_stop_guard(analysis: Analysis) -> Iterator[Problem]:
    """A Stop or SubagentStop hook can continue the turn, and has no working test of `stop_hook_active`.

    If the model cannot satisfy the hook, that costs eight more model requests, and a tool call in between starts the
    count again. A loop is left alone if the deciding test reads a marker, a counter or a state file that the hook
    changes, or the turns of the transcript. A prompt handler has to be told about the field.

    A loop that looks meant is a note: one that runs no checker and is switched on by a state file or a skill, or one
    that blocks again on a further test once it has seen that the field is true. A checker that runs only when the
    field is true is a warning: the test is the wrong way round, and the first stop passes.

    Bad (script on Stop):
        npm test >&2 || exit 2
    Good:
        [ "$(jq -r .stop_hook_active)" = true ] && exit 0
        npm test >&2 || exit 2
    """
    field = analysis.event.loop_guard
    if not field or analysis.hook.is_async or analysis.hook.data.get("once") or rejected_arguments(analysis):
        return
    meant: Site | None = None
    for outcome in analysis.usual:
        site = deciding_site(outcome) if outcome.verdict.decision == "continue" else None
        if site and not _is_a_tools_failure(analysis, outcome) and _may_repeat(analysis, outcome, site, field):
            is_block = outcome.verdict.because in ("status", "decision")  # and not context, which continues unasked
            if not (is_block and (_is_switched_on(analysis, site) or _insists(analysis, site, field))):
                yield _unguarded(analysis, site, field)
                return
            meant = meant or site
    if meant and checkers_in(analysis, meant.tests) and _never_blocks_first(analysis):
        message = f"this blocks only when `{field}` is true, which takes an earlier block: the first stop goes ahead"
        yield Problem(meant.span, message, "turn the test around: exit 0 when it is true")
    elif meant:
        yield _unguarded(analysis, meant, field)._replace(level="note", repair=None)


def _never_blocks_first(analysis: Analysis) -> bool:
    blocks = (outcome for outcome in analysis.outcomes if outcome.verdict.decision == "continue")
    return analysis.is_complete and all(follows_a_block(analysis, each.facts) for each in blocks)


def _unguarded(analysis: Analysis, site: Site, field: str) -> Problem:
    is_read = tests_field(analysis, field)
    flaw = f"its test of `{field}` does not stop that" if is_read else f"it never tests `{field}`"
    cure = f"unless the loop is meant, exit 0 first when the input's `{field}` is true"
    if mismatch := _mismatch(analysis, field):
        given, wanted = (f"the text {code(each)}" if isinstance(each, str) else "a boolean" for each in mismatch)
        flaw, cure = f"`{field}` arrives as {given}, and is compared with {wanted}", f"compare it with {given}"
    return Problem(site.span, f"{_cost(analysis.hook)}: {flaw}", cure, None if is_read else _guard(analysis, field))


def _mismatch(analysis: Analysis, field: str) -> tuple[object, object] | None:
    """Two spellings of true: the one that the field arrives in, and the one that it is compared with."""
    own = set(analysis.reads_of("input", field))
    tests = (each for each in analysis.trace.every(Comparison) if own & each.subject.sources)
    pairs = [(each.subject.value, each.literal.value) for each in tests if type(each.subject) is Const]
    truths = [pair for pair in pairs if all(str(value).lower() == "true" for value in pair)]
    return truths[0] if truths and all(given != wanted for given, wanted in truths) else None


def _is_switched_on(analysis: Analysis, site: Site) -> bool:
    """A work loop: it runs no checker, and rests on a state file, or on one that the hook keeps up."""
    if checkers_in(analysis, site.tests):
        return False
    if site.tests and analysis.hook.document.kind in ("skill", "command"):  # which the user has switched on
        return True
    consulted = {read.span for read in reads(site.tests, "file")}
    for look in (look for look in looks_of(analysis) if look.span in consulted and not _is_made(analysis, look)):
        is_found = type(look) is FileRead or any(finds_file(test, look.span) for test in site.passed())
        paths = leaves(look.path, {})
        if is_found and (_changes_of(analysis, look) or all(_is_state(analysis, path) for path in paths)):
            return True
    return False


def _is_state(analysis: Analysis, path: Value) -> bool:
    name = name_in_project(path, analysis)
    if not name:
        return any(read.name == ("CLAUDE_PLUGIN_DATA",) for read in reads(path.sources, "env"))
    return not project_has(analysis, name) or bool(re.fullmatch(r"\.claude/(?!settings).*\.json", name))


def _is_made(analysis: Analysis, look: FileTest | FileRead) -> bool:
    """Whether the hook may write the file without having found it."""
    changes = (change for change in _changes_of(analysis, look) if change.how != "remove")
    return any(not any(finds_file(test, look.span) for test in change.cause.chain()) for change in changes)


def _changes_of(analysis: Analysis, look: FileTest | FileRead) -> list[FileChange]:
    return [change for change in analysis.trace.every(FileChange) if wording(change.path) == wording(look.path)]


def _insists(analysis: Analysis, site: Site, field: str) -> bool:
    """The hook has seen that it blocked before, and blocks again on a further test."""
    return follows_a_block(analysis, site.facts) and site.last_test.isdisjoint(analysis.reads_of("input", field))


@also(missing_stop_guard)
def _in_a_prompt(hook: Hook) -> Iterator[Problem]:
    field, prompt = hook.event.loop_guard, hook.text("prompt")
    is_asked = hook.type in hook.event.bundle.client["modelHandlers"] and not hook.data.get("once")
    if field and prompt and is_asked and field not in prompt:
        cure = f"tell it to answer ok when the input's `{field}` is true"
        yield Problem(hook.span, f"{_cost(hook)}: the prompt does not mention `{field}`", cure)


def _cost(hook: Hook) -> str:
    limit = hook.event.bundle.client["limits"]["stopBlocks"]
    return f"this can block every stop in a row, for {limit} or more model requests"


def _is_a_tools_failure(analysis: Analysis, outcome: Outcome) -> bool:
    """A status 2 that the author never wrote, such as jq's for a file that it cannot read."""
    return outcome.verdict.because == "status" and span_of(outcome.status_value) in analysis.places(ProgramRun)


def _may_repeat(analysis: Analysis, outcome: Outcome, site: Site, field: str) -> bool:
    answer = outcome.facts.get(analysis.host.looping, -1)
    if not answer & Question.OTHER:
        return False
    if Tag.UNFOLLOWED in site.tests or any(Tag.UNFOLLOWED in write.value.sources for write in outcome.writes):
        return False  # what we did not follow may have made the test
    is_lost = site.tests_unknown_field or any(read.name == (field,) for read in reads(site.tests, "input"))
    return not (is_lost and answer & Question.FALSY) and not is_bounded(analysis, outcome, site)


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
    if not analysis.is_complete or not all(map(_works_on_files, heirs)):
        return  # the test would use up an input that they may need
    script = trace.scripts.get(trace.launches[0].real or "") if trace.launches else None
    if script and not re.search(r"[;|&]", hook.summary):
        yield analysis.edits_at(script.whole).exit_first_if_set(script, field)
    if not hook.is_exec_form:
        yield analysis.edits_at(hook.words[0].whole).exit_first_if_set(hook.words[0], field)


def _works_on_files(run: InstalledRun) -> bool:
    return is_checker(run) or program_name(wording(run.words[0])) in ("git", "ls", "find", "diff", "cmp")
