"""Refusals that end with the wrong status."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from hooklint.core.source import Span
from hooklint.rules.exit_status.bounds import is_of_own_marker
from hooklint.rules.exit_status.gates import passed_on_status
from hooklint.rules.exit_status.status_fix import exit_2
from hooklint.rules.helpers.advice import effect_of_exit_2, step, with_loop_guard
from hooklint.rules.helpers.arguments import awaited_argument
from hooklint.rules.helpers.checkers import checkers_in, fails_with_2, is_of_own_work, only_judges
from hooklint.rules.helpers.evidence import runs_commands
from hooklint.rules.helpers.intent import announces_refusal, declares_notice, refuses, says
from hooklint.rules.helpers.sites import Site, deeds_of, follows_a_block, matches_the_call, message_at
from hooklint.rules.registry import Problem, family
from hooklint.scripts.analysis import (
    NO_CAUSE,
    NOTHING,
    Analysis,
    Cause,
    Comparison,
    Ending,
    FileRead,
    FileTest,
    Outcome,
    ProgramRun,
    Question,
    Read,
    Sources,
    StatusRead,
    Tag,
    World,
    has_words,
    reads,
    sources_of,
    span_of,
    wording,
)

rule = family("Exit status")
KEEP_THE_STATUS = "write `status=0; COMMAND || status=$?`, and test `$status` in place of `$?`"
_STATUS = re.compile(r"\$\?|\$\{PIPESTATUS")


class _Failure(NamedTuple):
    """An outcome that ends with a status which decides nothing."""

    outcome: Outcome
    ending: Ending
    site: Site

    @property
    def literal(self) -> Span:
        return span_of(self.ending.status) or self.ending.span

    @property
    def message(self) -> str:
        return message_at(self.outcome, self.site)

    @property
    def has_words(self) -> bool:
        """Whether the message holds anything that the author wrote."""
        return has_words(self.message)


@rule("warning")
def exit_1_does_not_block(analysis: Analysis) -> Iterator[Problem]:
    """A refusal, or feedback for the model, ends with a status other than 0 or 2.

    Only exit 2 blocks, and only then does the model read stderr. Any other failure is a notice for the user, and the
    action goes ahead. The rule reports a hook that tests the call or runs a checker, fails on the result, and has no
    way to block. In a hook that can block, it reports only a failure whose message says that it refuses. Set-up
    errors, crash handlers, approval hooks and messages that call themselves a warning are left alone.

    A checker's own status counts as a refusal in a gate, and where the hook hands it to `exit`. It is a note where the
    status may be 2, and where a checker only happens to end a hook on PostToolUse or Stop.

    Bad (script on PreToolUse Bash):
        if jq -r .tool_input.command | grep -q 'push --force'; then
          echo "Blocked: force pushes rewrite history" >&2
          exit 1
        fi
    Good:
        if jq -r .tool_input.command | grep -q 'push --force'; then
          echo "Blocked: force pushes rewrite history" >&2
          exit 2
        fi
    """
    if analysis.event.exit2 == "ignored" or analysis.hook.is_async:
        return
    if awaited_argument(analysis):  # mending that fault must not uncover this one
        analysis = analysis.supposing(World(gives_arguments=True))
    by_literal: dict[Span, list[_Failure]] = {}
    for failure in _failures(analysis):
        if lost := _verdict_lost_to_errexit(analysis, failure.outcome):
            when = "so" if failure.outcome.status else "and unless that status is 2,"
            message = f"`set -e` ends the script here, before the status is tested, {when} {effect_of_exit_2(analysis)}"
            yield Problem(lost, message, KEEP_THE_STATUS)
        elif _is_deliberate(failure):
            by_literal.setdefault(failure.literal, []).append(failure)
        else:
            yield from passed_on_status(analysis, failure.outcome, failure.site)
    for failures in by_literal.values():
        meant = [each for each in failures if _means_to_object(analysis, each) and not _is_a_mode(analysis, each)]
        if meant:
            yield _problem(analysis, meant[0], is_sure=len(meant) == len(failures))


def _failures(analysis: Analysis) -> Iterator[_Failure]:
    for outcome in analysis.outcomes:
        is_heard = analysis.event.exit2 == "feedback" and "context" in outcome.verdict.effects
        if outcome.status in (0, 2) or outcome.verdict.decision or is_heard or outcome.is_guess or not outcome.ending:
            continue
        failure = _Failure(outcome, outcome.ending, Site(outcome.ending.span, outcome.ending))
        ends_a_loop = follows_a_block(analysis, failure.site.facts) and analysis.can_object
        if not (ends_a_loop or _may_have_answered(failure)):
            yield failure


def _may_have_answered(failure: _Failure) -> bool:
    """Code that was not followed may have refused, unless it came before the hook's own test of the call."""
    stdout, test = failure.outcome.stdout, failure.site.innermost
    if not stdout.may_hold_reply or stdout.replies or Tag.JUDGED not in test.sources:
        return stdout.may_hold_reply
    return any(
        not write.value.sources.isdisjoint({Tag.PAYLOAD, Tag.EVENT_DATA})
        or any(each is test for each in write.cause.chain())
        for write in stdout.writes
        if not has_words(wording(write.value))
    )


def _is_deliberate(failure: _Failure) -> bool:
    """A shell function's `return 1` after a message counts as an exit, and so does a `false` after a refusal."""
    outcome, how = failure.outcome, failure.ending.how
    if how in ("last", "errexit"):
        is_own = bool(outcome.status) and outcome.endings[0] is failure.ending  # and not what became of an exit 2
        return is_own and Tag.JUDGED in failure.site.last_test and announces_refusal(failure.message)
    is_failure = bool(outcome.status or getattr(outcome.status_value, "truthy", False))
    return is_failure and (
        how in ("exit", "throw")
        or (how == "return" and bool(outcome.said(failure.site.deciding_cause)) and failure.has_words)
    )


def approves(analysis: Analysis) -> bool:
    return any(outcome.verdict.decision == "allow" for outcome in analysis.outcomes)


def _means_to_object(analysis: Analysis, failure: _Failure) -> bool:
    outcome, site, message = failure.outcome, failure.site, failure.message
    test = _deciding_test(analysis, site)
    if _is_crash_handler(failure, test.sources) and not announces_refusal(message):
        return False
    if any(reply.plain(place) in ("block", "deny") for reply in outcome.stdout.replies for place in reply.places()):
        return True
    if declares_notice(message) or _only_seeks_a_program(test.sources):
        return False
    if says(message, "trouble") and _lacks_a_program(site):
        return False
    if failure.ending.how == "return" and (_is_about_the_set_up(site) or _has_judged_nothing(site, message)):
        return False
    if is_of_own_work(analysis, test.sources) and not refuses(message):
        return False
    is_verdict = _rests_on_a_verdict(analysis, failure, test)
    if announces_refusal(message) or (refuses(message) and (is_verdict or _may_have_grounds(analysis, failure, test))):
        return True
    if analysis.can_object_or_ask or (approves(analysis) and not message):
        return False
    if failure.ending.how == "throw":
        return matches_the_call(site) and failure.has_words and not says(message, "trouble")
    return is_verdict or _is_past_a_loop_guard(analysis, failure, test)


def _may_have_grounds(analysis: Analysis, failure: _Failure, test: Cause) -> bool:
    """The last test is not followed, or is for a way out of what an earlier one has found, and not for a setting."""
    names = {read.name for read in reads(test.sources, "env") if read.name[0] not in analysis.host.bundle.variables}
    is_of_a_setting = not reads(test.sources, "file") and any(
        read.name in names for read in reads(analysis.trace.used, "env")
    )
    has_found = matches_the_call(failure.site) or Tag.COMMAND in failure.site.tests
    return test.sources <= {Tag.UNFOLLOWED} or (has_found and not (is_of_a_setting or says(failure.message, "trouble")))


def _is_a_mode(analysis: Analysis, failure: _Failure) -> bool:
    """The very same message also comes with a block, so the other status is for another caller or a milder case."""
    runs = analysis.outcomes if failure.outcome.is_unusual else analysis.usual
    return failure.has_words and any(each.verdict.objects and _lines(each) == _lines(failure.outcome) for each in runs)


def _lines(outcome: Outcome) -> list[tuple[Span, str]]:
    return [(write.span, wording(write.value)) for write in outcome.writes]


def _lacks_a_program(site: Site) -> bool:
    """Since the hook looked for a program, it has neither run one nor tested the call."""
    kinds = {Tag.AVAILABLE, Tag.COMMAND, Tag.JUDGED}
    last = next((test.sources for test in site.passed() if test.sources & kinds), NOTHING)
    return _only_seeks_a_program(last)


def _only_seeks_a_program(test: Sources) -> bool:
    return Tag.AVAILABLE in test and not test & {Tag.COMMAND, Tag.JUDGED}


def _is_about_the_set_up(site: Site) -> bool:
    """The last test is of variables alone, and no earlier one has found anything in the call."""
    looked_at = {each.kind for each in site.last_test if type(each) is Read}
    is_of_variables = looked_at == {"env"} and site.last_test.isdisjoint({Tag.EVENT_DATA, Tag.PAYLOAD, Tag.COMMAND})
    return is_of_variables and not matches_the_call(site)


def _has_judged_nothing(site: Site, message: str) -> bool:
    """A helper gives up, with neither the call nor a program's answer behind it."""
    is_answer = not site.last_test.isdisjoint({Tag.JUDGED, Tag.COMMAND})
    return not (refuses(message) or is_answer or matches_the_call(site))


def _is_past_a_loop_guard(analysis: Analysis, failure: _Failure, test: Cause) -> bool:
    """Only a hook that means to block has a reason to bound its loop, and this one fails with a program."""
    guard, site = (analysis.event.loop_guard,), failure.site
    is_guarded = any(read.name == guard for read in reads(site.tests, "input"))
    is_guarded |= is_of_own_marker(analysis, site.last_test)
    return (
        is_guarded
        and (bool(reads(test.sources, "program")) or test.sources == {Tag.UNFOLLOWED})
        and failure.has_words
        and not says(failure.message, "trouble")
    )


def _deciding_test(analysis: Analysis, site: Site) -> Cause:
    """The innermost test, apart from those of a mode that the environment picks, and of a Stop hook's own marker."""
    compared = (each for each in analysis.trace.every(Comparison) if each.op == "equals" and each.literal.value)
    modes = NOTHING.union(*(reads(each.subject.sources, "env") for each in compared))
    tests = (test for test in site.passed() if not is_of_own_marker(analysis, test.sources))
    return next((test for test in tests if not test.sources or not test.sources <= modes), NO_CAUSE)


def _is_crash_handler(failure: _Failure, test: Sources) -> bool:
    tells_of_a_crash = Tag.FAILURE in test and Tag.JUDGED not in test and says(failure.message, "failure")
    is_after_a_crash = tells_of_a_crash or (failure.outcome.is_unusual and Tag.FAILURE in failure.site.tests)
    is_judged = Tag.JUDGED in test and Tag.FAILURE not in test  # or else the crash is only one of several, merged
    return is_after_a_crash and not is_judged and Tag.COMMAND not in test


def _rests_on_a_verdict(analysis: Analysis, failure: _Failure, test: Cause) -> bool:
    """Whether the test judged the call or the project, and not whether the hook can do its work."""
    message, sources, has_match = failure.message, test.sources, matches_the_call(failure.site)
    is_heard = bool(failure.outcome.writes) or analysis.event.exit2 != "feedback"
    is_trouble = says(message, "trouble") and not ((has_match or _has_found(test)) and says(message, "instruction"))
    only_seems_to_judge = Tag.JUDGED in sources and not has_match and not analysis.trace.reads_stdin
    is_trouble |= only_seems_to_judge and says(message, "failure")
    if checkers := checkers_in(analysis, sources):
        return is_heard and (not is_trouble or any(map(only_judges, checkers)))
    if Tag.COMMAND in sources or reads(sources, "file"):
        return bool(message) and not is_trouble and _judges_the_project(analysis, failure, test, has_match)
    if Tag.JUDGED in sources:
        return is_heard and (has_match or not (is_trouble or _lacks_a_variable(analysis, test)))
    return (not sources or bool(reads(sources, "input"))) and says(message, "instruction") and not is_trouble


def _lacks_a_variable(analysis: Analysis, test: Cause) -> bool:
    """The test has only found that a variable, in which the hook expects the input, is empty."""
    questions = {analysis.host.question(read.name[0]) for read in reads(test.sources, "env")}
    return any(test.learned.get(question) == Question.FALSY for question in questions)


def _judges_the_project(analysis: Analysis, failure: _Failure, test: Cause, has_match: bool) -> bool:
    """A file that is absent, or a program that fails, may also be the hook's own trouble."""
    message, is_about_the_call = failure.message, has_match or Tag.JUDGED in test.sources
    is_absence = any(question.is_state and mask == Question.FALSY for question, mask in test.learned.items())
    if is_about_the_call and analysis.event.exit2 == "block" and not (is_absence and _is_for_context(analysis, test)):
        return True
    if analysis.event.exit2 == "feedback" and not (is_about_the_call and _has_news(failure, test)):
        return False
    has_failed = Tag.COMMAND in test.sources and says(message, "failure")
    return not (is_absence or has_failed) or says(message, "instruction")


def _is_for_context(analysis: Analysis, test: Cause) -> bool:
    """The test is for a file that the hook would read, in order to tell the model."""
    places = {read.span for read in reads(test.sources, "file")}
    sought = {wording(each.path) for each in analysis.trace.every(FileTest) if each.span in places}
    is_read = any(wording(each.path) in sought for each in analysis.trace.every(FileRead))
    return is_read and analysis.event.stdout == "context" and not analysis.can_object


def _has_news(failure: _Failure, test: Cause) -> bool:
    """The test looked at the call or found a pattern, or the hook tells what it found or what to do."""
    told = sources_of(write.value for write in failure.outcome.writes)
    has_looked = not test.sources.isdisjoint({Tag.EVENT_DATA, Tag.PAYLOAD})
    is_told = not told.isdisjoint({Tag.EVENT_DATA, *test.sources}) or says(failure.message, "instruction")
    return has_looked or _has_found(test) or is_told or refuses(failure.message)


def _has_found(test: Cause) -> bool:
    """Whether passing the test shows that a text holds a pattern."""
    return any(asked.ends and not mask & Question.FALSY for asked, mask in test.learned.items())


def stops_before_status_test(analysis: Analysis, outcome: Outcome) -> tuple[Span, Analysis] | None:
    """Where `set -e` ends the hook although the next thing is a test of `$?`, and what it would do without that."""
    for ending in outcome.endings:
        span = ending.span
        mention = ending.how == "errexit" and _STATUS.search(span.source.text, span.end)  # only spares an analysis
        if mention and _follows_at_once(analysis, span, mention.start()):
            spared = analysis.supposing(World(survives=span))
            failures = (read for read in spared.trace.every(StatusRead) if getattr(read.status, "value", 1))
            later = (read.span for read in failures if read.span.source is span.source and read.span.start >= span.end)
            if any(_follows_at_once(spared, span, read.start) for read in later):
                return span, spared
    return None


def _follows_at_once(analysis: Analysis, command: Span, position: int) -> bool:
    """Whether no other program is started between a command and a later position in its file."""
    others = (run.span for run in analysis.effects(ProgramRun) if run.span.source is command.source)
    return not any(command.end <= span.start and span.end <= position for span in others)


def _verdict_lost_to_errexit(analysis: Analysis, outcome: Outcome) -> Span | None:
    found = stops_before_status_test(analysis, outcome)
    if not found or any(fails_with_2(analysis, run) for run in checkers_in(analysis, outcome.status_value.sources)):
        return None
    return found[0] if deeds_of(found[1]).objections - deeds_of(analysis).objections else None


def _problem(analysis: Analysis, failure: _Failure, is_sure: bool) -> Problem:
    outcome, ending, literal = failure.outcome, failure.ending, failure.literal
    is_inside = literal.source is ending.span.source and ending.span.start <= literal.start < ending.span.end
    repair = exit_2(analysis, literal, ending) if is_sure and not outcome.stdout.replies else None
    is_on_stderr = outcome.stderr.texts and not outcome.stdout.writes and literal.text.removeprefix("-").isdecimal()
    cure = (
        "use exit 2" if is_on_stderr else f"print the whole reason {step('stderr', analysis, literal)}, and use exit 2"
    )
    if _would_block_every_call(analysis, failure.site):
        cure, repair = f"test for the calls that this is meant for, and for those {cure}", None
    elif not is_sure:
        cure = f"where this is a refusal, {cure}; other failures end here too"
    place = ending.span if is_inside and ending.how != "return" else literal
    return Problem(place, effect_of_exit_2(analysis), with_loop_guard(cure, analysis), repair)


def _would_block_every_call(analysis: Analysis, site: Site) -> bool:
    """Also the calls that would put things right. For the tools that edit, that is often what is meant."""
    hook, looked_at = analysis.hook, analysis.trace.tested | site.tests
    is_blind = not analysis.trace.reads_stdin and Tag.EVENT_DATA not in looked_at
    is_wide = hook.event.has_tool and not hook.condition and runs_commands(hook.tools, hook.event.bundle)
    return hook.event.exit2 == "block" and is_wide and is_blind
