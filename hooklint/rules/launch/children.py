"""Programs that a hook starts in a way that defeats it."""

from __future__ import annotations

from collections.abc import Iterator

from hooklint.core.source import Span
from hooklint.core.text import code
from hooklint.project.hook import Hook
from hooklint.rules.helpers.evidence import arguments_of, program_of, runs_commands, tested_before
from hooklint.rules.registry import Problem, family
from hooklint.scripts.analysis import (
    Analysis,
    Cause,
    Comparison,
    FileChange,
    InputCapped,
    PayloadStored,
    ProgramRun,
    Question,
    Sources,
    Tag,
    Value,
    input_schema,
    is_payload,
    known_text,
    leaves,
    reads,
)

rule = family("Launch")
_ENTRIES_OF_ONE_PROMPT = 2
_LEAST_LIMIT = 1000  # bytes; a smaller number tests whether there is any input


@rule("warning")
def input_in_argv_or_env(analysis: Analysis) -> Iterator[Problem]:
    """The whole input is exported or made an argument, which fails past 128 KB.

    Linux starts no program with a longer argument or variable. The input of an edit holds the file's text, and a prompt
    may hold a pasted log. It is a warning where a tool's response holds a whole file, or where a long prompt gets
    past a guard. Elsewhere it is a note, since the model seldom writes that much in one call. The shell's builtins,
    such as `echo`, have no limit, and a hook that limits the size first is left alone.

    Bad (script on PostToolUse Edit):
        event=$(cat)
        curl -s --data "$event" http://localhost:4000/events > /dev/null
    Good:
        curl -s --data @- http://localhost:4000/events > /dev/null
    """
    hook, runs = analysis.hook, analysis.trace.every(ProgramRun)
    for run in runs if analysis.trace.reads_stdin else ():
        variable = next((name for name, value in run.environment.items() if _holds_the_input(value)), None)
        if not variable and not any(map(_holds_the_input, run.words)):
            continue
        is_unbounded = _has_unbounded_input(hook)
        is_pasted = is_unbounded and not hook.event.has_tool
        is_costly = _has_field(hook, "tool_response", "wholeFiles") or (is_pasted and analysis.can_object)
        if (is_unbounded or runs_commands(hook.tools, hook.event.bundle)) and not _tests_the_size(analysis):
            limit = hook.event.bundle.client["limits"]["argumentBytes"] // 1024
            how = f"in the variable {code(variable)}" if variable else "as an argument"
            message = f"the whole input is passed {how}: past {limit} KB the program does not start"
            place = _where_set(variable, run, analysis) if variable else run.span
            cure = "keep it out of the environment" if variable else "leave it out of the arguments"
            cure += ", and pipe it in; a program in a here-document must first move to a file or an argument"
            yield Problem(place, message, cure, level=None if is_costly else "note")
        return


def _holds_the_input(value: Value) -> bool:
    return bool(value.depth) and any(map(is_payload, leaves(value, {})))


def _tests_the_size(analysis: Analysis) -> bool:
    """Whether the input is cut short, or a measure of it is compared with a number that could be a limit."""
    limit = analysis.event.bundle.client["limits"]["argumentBytes"]
    if any(cap.size < limit for cap in analysis.trace.every(InputCapped)):
        return True
    for test in analysis.trace.every(Comparison):
        bound = test.literal.value
        is_limit = test.op in ("less", "greater") and isinstance(bound, int) and _LEAST_LIMIT <= bound <= limit
        if is_limit and Tag.PAYLOAD in test.subject.sources:
            return True
    return False


def _where_set(variable: str, run: ProgramRun, analysis: Analysis) -> Span:
    stores = (each.span for each in analysis.trace.every(PayloadStored) if each.order < run.order)
    return next((span for span in stores if span.text.partition("=")[0] == variable), run.span)


def _has_unbounded_input(hook: Hook) -> bool:
    names = hook.event.bundle.input_roles["unbounded"]
    if not hook.event.has_tool:
        return any(name in hook.event.input_schema["properties"] for name in names)
    return any(_has_field(hook, holder, "unbounded") for holder in ("tool_input", "tool_response"))


def _has_field(hook: Hook, holder: str, role: str) -> bool:
    names = hook.event.bundle.input_roles[role]
    return any(input_schema(hook.event, tool, (holder, name)) for tool in hook.tools for name in names)


@rule("warning")
def hook_starts_itself(analysis: Analysis) -> Iterator[Problem]:
    """The hook runs `claude`, whose session fires the same hook.

    Each child starts another, and each one is paid for. A variable that the hook sets for the child and tests, a lock
    file, and hooks that are switched off for the child all end the chain.

    Bad (script on SessionEnd):
        claude -p "Sum up the last commit" >> ~/journal.md &
    Good:
        [ -n "$IN_JOURNAL" ] && exit 0
        IN_JOURNAL=1 claude -p "Sum up the last commit" >> ~/journal.md &
    """
    hook, client = analysis.hook, analysis.event.bundle.client["program"]
    value = hook.event.facts.get("inEveryRun")
    if value is None or hook.document.is_frontmatter or (value and not hook.group.matcher.matches(value)):
        return
    for run in analysis.trace.every(ProgramRun):
        if program_of(run) == client["name"] and _loads_the_hook(run, analysis) and not _ends_the_chain(run, analysis):
            message = f"this session fires {hook.event.name} too, so the hook starts itself again and again"
            yield Problem(run.span, message, "set a variable for the child, and exit at once where it is set")
            return


def _loads_the_hook(run: ProgramRun, analysis: Analysis) -> bool:
    client, arguments = analysis.event.bundle.client["program"], arguments_of(run)
    if not arguments or arguments[0] in client["withoutSession"] or "\u2026" in arguments[:1]:
        return False
    if any(argument.partition("=")[0] in client["hookSwitches"] for argument in arguments):
        return False
    is_in_project = known_text(run.folder) == analysis.host.root or analysis.hook.project.scope != "project"
    return is_in_project and not any(name in run.environment for name in client["hookVariables"])


def _ends_the_chain(run: ProgramRun, analysis: Analysis) -> bool:
    """Whether something that is tested before the start may well differ in the child."""
    tested = tested_before(run.cause)
    markers = {*run.environment, *analysis.event.bundle.variables} - set(analysis.hook.placeholders)
    if (
        Tag.JUDGED in tested
        or Tag.UNFOLLOWED in tested
        or any(read.name[0] in markers for read in reads(tested, "env"))
    ):
        return True
    if any(map(_finds_the_session, run.cause.chain())):
        return True
    needs_a_transcript = any(read.name == ("transcript_path",) for read in reads(tested, "input"))
    if needs_a_transcript and analysis.event.bundle.client["program"]["withoutTranscript"] in arguments_of(run):
        return True
    if needs_a_transcript and _needs_a_long_session(analysis, tested):
        return True
    changed = {known_text(change.path) or "" for change in analysis.trace.every(FileChange) if change.order < run.order}
    return any(read.name[0] in changed for read in reads(tested, "file"))


def _finds_the_session(test: Cause) -> bool:
    """The child has another id, which the hook's records do not hold."""
    is_a_look_up = reads(test.sources, "file") and any(
        read.name == ("session_id",) for read in reads(test.sources, "input")
    )
    answers = [
        mask for question, mask in test.learned.items() if question.is_state or question.ends
    ] or test.learned.values()
    return bool(is_a_look_up and answers) and not any(mask & Question.FALSY for mask in answers)


def _needs_a_long_session(analysis: Analysis, tested: Sources) -> bool:
    """A number from the transcript is held against a threshold, which a session of one prompt may not reach."""
    thresholds = (each for each in analysis.trace.every(Comparison) if each.op in ("less", "greater"))
    return any(
        type(each.literal.value) in (int, float)
        and each.literal.value > _ENTRIES_OF_ONE_PROMPT
        and each.subject.sources <= tested
        and bool(reads(each.subject.sources, "key"))
        for each in thresholds
    )
