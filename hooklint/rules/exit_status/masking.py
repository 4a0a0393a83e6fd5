"""Verdicts that are given, and then lost."""

from __future__ import annotations

from collections.abc import Iterator

from hooklint.core.source import Span
from hooklint.rules.exit_status.lost_failures import unreached_refusals
from hooklint.rules.helpers.advice import effect_of_exit_2, permission_reply, step, with_loop_guard
from hooklint.rules.helpers.checkers import checkers_in
from hooklint.rules.helpers.evidence import is_nested_powershell
from hooklint.rules.helpers.intent import refuses, says, words_of
from hooklint.rules.helpers.sites import Site, deciding_site, has_just_matched, message_at, needs_a_match
from hooklint.rules.registry import Problem, family
from hooklint.scripts.analysis import (
    Analysis,
    Ending,
    FileRead,
    InstalledRun,
    Launch,
    Outcome,
    Piped,
    StatusRead,
    StdinRead,
    Tag,
    reads,
    wording,
)

rule = family("Exit status")


@rule("error")
def masked_exit_code(analysis: Analysis) -> Iterator[Problem]:
    """An exit 2 is lost on its way to the client.

    It vanishes behind `|| true`, in a pipe, a subshell, `xargs`, `run-parts` or `go run`, in Python's bare `except:`,
    and when the value of `main()` is dropped. It is never reached if it waits for the failure of a checker whose status
    is gone, as in `npm test | tail || exit 2`. A helper's usage error that its caller handles is left alone.

    Bad (command on PreToolUse Bash):
        "$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh || true
    Good:
        "$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh
    """
    if analysis.event.exit2 == "ignored" or analysis.hook.is_async:
        return
    yield from _behind_go_run(analysis)
    yield from unreached_refusals(analysis)
    by_place: dict[Span, list[tuple[Outcome, Ending]]] = {}
    for outcome in analysis.outcomes:
        for ending in outcome.endings:
            if getattr(ending.status, "value", 0) == 2 and ending.how in ("exit", "dropped"):
                by_place.setdefault(ending.span, []).append((outcome, ending))
    for uses in by_place.values():
        if any(_is_passed_on(*use) and not _refuses_anew(analysis, *use) for use in uses):
            continue
        sure = [use for use in uses if not (use[0].verdict.is_unsure or _is_passed_on(*use))]
        if refusal := next((use for use in sure if _is_refusal(analysis, *use)), None):
            problem = _lost(analysis, *refusal)
            yield problem._replace(help=with_loop_guard(problem.help, analysis))


def _is_passed_on(outcome: Outcome, ending: Ending) -> bool:
    """The caller may also take the message, and hand it on in a reply."""
    reply, later = outcome.verdict.reply, outcome.entries[outcome.entries.index(ending) :]
    is_relayed = bool(outcome.verdict.effects and reply and reply.write in later) and not outcome.stderr.texts
    return outcome.status in (2, None) or bool(outcome.verdict.decision) or is_relayed


def _refuses_anew(analysis: Analysis, outcome: Outcome, lost: Ending) -> bool:
    """The same script goes on to another test of the call, which has its own message and its own exit 2."""
    last = outcome.ending
    if not last or last.span == lost.span or last.span.source is not lost.span.source or lost.how != "exit":
        return False
    is_heeded = any(
        read.source is lost.span.source and read.start > lost.span.start for read in analysis.places(StatusRead)
    )
    if is_heeded or analysis.language_at(lost.span) != "shell" or not outcome.said(lost.cause):  # or else captured
        return False
    later = outcome.entries[outcome.entries.index(lost) :]
    return has_just_matched(Site(last.span, last)) and any(write in later for write in outcome.said(last.cause))


def _launch_of(analysis: Analysis, span: Span) -> Launch | None:
    """The start of the process that holds this place, also if it is in a library that was sourced."""
    launches, path = analysis.trace.launches, span.source.path
    for launch in reversed(launches):
        if launch.how == "source" and launch.real == path:
            path = launch.span.source.path
    return next((each for each in launches if each.real == path and each.how != "source"), None)


def _is_refusal(analysis: Analysis, outcome: Outcome, ending: Ending) -> bool:
    site, launch = Site(ending.span, ending), _launch_of(analysis, ending.span)
    message = message_at(outcome, site) if ending.how == "exit" else words_of(outcome.writes)
    is_after_a_crash = Tag.FAILURE in site.last_test and (
        outcome.is_unusual or not checkers_in(analysis, site.last_test)
    )
    if is_after_a_crash or outcome.is_guess:
        return False
    if refuses(message):
        return True
    if launch and not launch.in_command and _is_only_a_helper(analysis, launch, site, message):
        return False
    is_asked_for_a_value = any(span.source is ending.span.source for span in analysis.places(Piped))
    is_handled = launch and launch.is_tried and not launch.in_command
    judges_nothing = site.tests.isdisjoint({Tag.EVENT_DATA, Tag.PAYLOAD, Tag.COMMAND})
    if says(message, "trouble") or (is_asked_for_a_value and (is_handled or judges_nothing)):
        return False
    return bool(message) or bool(
        launch and Tag.JUDGED in site.last_test and (launch.in_command or needs_a_match(site.facts))
    )


def _is_only_a_helper(analysis: Analysis, launch: Launch, site: Site, message: str) -> bool:
    """It has found nothing itself, and either its caller reads the status, or no checker's verdict is behind it."""
    has_found = needs_a_match(site.innermost.learned) and Tag.COMMAND not in site.last_test
    reads_stdin = any(read.span.source is site.span.source for read in analysis.trace.every(StdinRead))
    if has_found or reads_stdin or says(message, "instruction"):
        return False
    next_line = launch.span.line.end + 1
    is_read = any(
        read.source is launch.span.source and launch.span.line.start <= read.line.start <= next_line
        for read in analysis.places(StatusRead)
    )
    is_feedback = analysis.event.exit2 == "feedback"
    return (is_read and analysis.can_object) or (is_feedback and not checkers_in(analysis, site.last_test))


def _lost(analysis: Analysis, outcome: Outcome, ending: Ending) -> Problem:
    span, effect, language = ending.span, effect_of_exit_2(analysis), analysis.language_at(ending.span)
    if ending.how == "dropped":
        cure = "exit with that value" + ", once it is awaited if the function is async" * (language == "javascript")
        return Problem(span, f"the 2 that this call returns is dropped: {effect}", cure)
    message = f"exit 2 is lost, and the hook ends with {outcome.status}: {effect}"
    if launch := _launch_that_loses(analysis, outcome, ending):
        return Problem(
            launch.span, message, _how_to_pass_on(analysis, launch), related=[(span, "exit 2 is given here")]
        )
    if language == "python":
        return Problem(span, message, "let no handler catch `SystemExit`: write `except Exception`")
    return Problem(span, message, step("exit", analysis, span))


def _how_to_pass_on(analysis: Analysis, launch: Launch) -> str:
    if not launch.in_command:
        return "when it ends with 2, exit 2 here too, with its message on stderr"
    if is_nested_powershell(analysis, launch.span):
        return "start the script with `-File`"
    return "let the script's status and its stderr be the command's"


def _launch_that_loses(analysis: Analysis, outcome: Outcome, ending: Ending) -> Launch | None:
    """The start of the outermost script that did end with the 2."""
    launches = (_launch_of(analysis, each.span) for each in outcome.exits if each.status is ending.status)
    return next(reversed([launch for launch in launches if launch]), None)


def _behind_go_run(analysis: Analysis) -> Iterator[Problem]:
    """Go is not analysed, but `go run` ends with 1 whatever the program's status."""
    if analysis.can_object:
        return
    for launch in analysis.trace.launches:
        source = analysis.trace.scripts.get(launch.real or "")
        if launch.program == "go" and source and says(source.text, "exit 2 in Go"):
            message = f"`go run` turns the program's exit 2 into 1: {effect_of_exit_2(analysis)}"
            yield Problem(launch.span, message, "build the program and run that, or answer in JSON")


@rule("warning")
def event_cannot_block(analysis: Analysis) -> Iterator[Problem]:
    """An attempt to block on an event that cannot.

    PermissionRequest ignores exit 2, and so do SessionStart and the events that only report. After a tool has run,
    exit 2 is feedback; it is reported only if its message claims to prevent the call.

    Bad (script on SessionStart):
        [ -f .env ] || { echo "Refusing to start without .env" >&2; exit 2; }
    Good (script on UserPromptSubmit):
        [ -f .env ] || { echo "Refusing to start without .env" >&2; exit 2; }
    """
    event = analysis.event
    if event.exit2 not in ("ignored", "feedback") or analysis.hook.rewakes:
        return
    instead = event.facts.get("blockInstead")
    cure = f"register the guard on {instead}" if instead else "remove it, or use an event that can block"
    if event.field_for("permission"):
        cure = permission_reply(event, "deny")
    elif event.matcher.get("domain") == "agent":
        cure += ", for the Agent tool, and test `tool_input.subagent_type`"
    for outcome in analysis.usual:
        found = _refusal_after_the_fact(analysis, outcome) if event.exit2 == "feedback" else _ignored_refusal(outcome)
        if found:
            yield Problem(*found, cure, unless_shared=True)


def _refusal_after_the_fact(analysis: Analysis, outcome: Outcome) -> tuple[Span, str] | None:
    site, reason = deciding_site(outcome), outcome.verdict.reason
    if not (site and reason and outcome.verdict.objects and says(wording(reason), "prevention")):
        return None
    test, opened = site.last_test, analysis.places(FileRead)
    only_the_call = (
        Tag.JUDGED in test
        and Tag.COMMAND not in test
        and all(read.name[0] for read in reads(test, "file"))  # fixed files, and not the one just written
        and all(read.name[0] for read in reads(site.tests, "file") if read.span in opened)
        and all(
            read.name[-1] in ("file_path", "notebook_path", "command", "tool_name") for read in reads(test, "input")
        )
    )
    given = (word for run in analysis.trace.every(InstalledRun) if run.cause is site.entry.cause for word in run.words)
    may_undo = any(Tag.EVENT_DATA in word.sources and " " not in wording(word) for word in given)
    message = f"the tool has already run when {outcome.hook.event.name} fires, so this prevents nothing"
    return (site.span, message) if only_the_call and not may_undo else None


def _ignored_refusal(outcome: Outcome) -> tuple[Span, str] | None:
    event, reply, ending = outcome.hook.event, outcome.verdict.reply, outcome.ending
    if outcome.verdict.decision:
        return None
    if reply and reply.plain("decision") == "block":
        return reply.key_span("decision"), f"{event.name} ignores `decision`: nothing is blocked"
    if outcome.status != 2 or not ending or ending.how != "exit":
        return None
    message = words_of(outcome.said(ending.cause))
    is_refusal = event.is_guard or refuses(message) or says(message, "abort")
    return (ending.span, f"exit 2 blocks nothing on {event.name}") if is_refusal else None


@rule("warning")
def async_cannot_block(analysis: Analysis) -> Iterator[Problem]:
    """An async hook gives a verdict, but the action has already gone ahead.

    A hook is also async if the first line that it prints is `{"async": true}`.

    Bad (handler on PreToolUse Bash):
        {"type": "command", "command": "bash \\"$CLAUDE_PROJECT_DIR/.claude/hooks/guard.sh\\"", "async": true}
    Good:
        {"type": "command", "command": "bash \\"$CLAUDE_PROJECT_DIR/.claude/hooks/guard.sh\\""}
    """
    if analysis.event.facts.get("anyFailureBlocks"):
        return
    message = "the client does not wait for an async hook, so its verdict is ignored"
    for outcome in analysis.usual:
        verdict, site = outcome.verdict, deciding_site(outcome)
        decision = verdict.too_late or (verdict.decision if analysis.hook.is_async else None)
        arrives_later = (decision == "feedback" and verdict.because == "status") or "Context" in verdict.because
        if site and decision in ("block", "continue", "feedback", "ask") and not arrives_later:
            related = [(site.span, "the verdict is given here")]
            if analysis.hook.is_async:
                yield Problem(analysis.hook.key("async"), message, "remove `async`", related=related)
            else:
                yield Problem(outcome.stdout.writes[0].span, message, "do not print this line", related=related)
            return
