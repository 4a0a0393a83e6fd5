"""Other ways in which a hook ends badly."""

from __future__ import annotations

from collections.abc import Iterator

from hooklint.core.finding import Severity
from hooklint.core.source import Span
from hooklint.rules.exit_status.blocking import KEEP_THE_STATUS, approves, stops_before_status_test
from hooklint.rules.exit_status.gates import lost_reports
from hooklint.rules.helpers.advice import step
from hooklint.rules.helpers.evidence import encloses, reads_of_status_0
from hooklint.rules.helpers.intent import has_letters, refuses
from hooklint.rules.helpers.rewrites import to_stderr
from hooklint.rules.helpers.sites import Site, deeds_of
from hooklint.rules.registry import Problem, Survey, family
from hooklint.scripts.analysis import (
    Analysis,
    Effect,
    Ending,
    Outcome,
    Piped,
    Predicate,
    ProgramRun,
    Read,
    StderrDiscarded,
    StrayOutput,
    Tag,
    Write,
    parts_of,
    span_of,
    wording,
)

rule = family("Exit status")
_BEFORE_THE_TEST = "on a failure `set -e` ends the hook {}, before the status is tested"


@rule("warning")
def block_reason_on_stdout(analysis: Analysis) -> Iterator[Problem]:
    """A hook exits 2, but prints its reason on stdout.

    With exit 2 the client reads stderr and drops plain stdout. The model is told "No stderr output" and has to guess.
    With `asyncRewake` this is a note: the client's documents promise stdout there, but under `-p` it was dropped. So
    is a checker's report on stdout, where stderr says only that it failed.

    Bad (script on PreToolUse Bash):
        if grep -q publish; then echo "Publish from CI"; exit 2; fi
    Good:
        if grep -q publish; then echo "Publish from CI" >&2; exit 2; fi
    """
    if analysis.event.facts.get("reasonFor") == "nobody" or analysis.hook.is_async:
        return
    reported = set()
    explained = [each.ending for each in analysis.usual if each.ending and each.objects_on_stderr]
    stray = {stray.span: stray.cure for stray in analysis.effects(StrayOutput)}
    with_messages = [(outcome, _said_at_the_source(outcome)) for outcome in analysis.outcomes]
    for outcome, messages in sorted(with_messages, key=lambda pair: not pair[1]):
        ending = outcome.ending if outcome.status == 2 and outcome.verdict.because == "status" else None
        if not ending or not outcome.stdout.texts or outcome.stdout.replies:
            continue
        if outcome.is_impossible or _has_reason_otherwise(outcome, ending, explained):
            continue
        decided = [write for write in messages or outcome.said(ending.cause) if write.span not in stray]
        beside = [
            write
            for write in decided or outcome.stdout.texts
            if write.span.source.path == ending.span.source.path and write.span not in stray
        ]
        said = beside or decided
        is_relayed = any(not hasattr(part, "span") for write in outcome.stderr.writes for part in parts_of(write.value))
        if (
            is_relayed
            or not said
            or id(ending.cause) in reported
            or any(write.channel == "stderr" for write in decided)
            or (outcome.stderr.texts and not decided)
            or _is_explained(outcome, ending)
        ):
            continue
        spans = list(dict.fromkeys(write.span for write in said))
        reported.add(id(ending.cause))
        message = "with exit 2 the client drops stdout, so this reason is never shown"
        shown_elsewhere = {write.span for each in analysis.outcomes if each.status != 2 for write in each.stdout.writes}
        repair = to_stderr(spans, analysis) if shown_elsewhere.isdisjoint(spans) else None
        lines = [*spans, *(write.span for write in outcome.stdout.texts if has_letters(wording(write.value)))]
        place = next((span for span in lines if decided and span not in shown_elsewhere), spans[-1])
        level: Severity | None = "note" if analysis.hook.rewakes else None
        cure = f"print it {step('stderr', analysis, place)}"
        if place in analysis.places(StderrDiscarded):
            cure, repair = f"{cure}, and remove the redirection that discards stderr here", None
        yield Problem(place, message, cure, repair, level, [(ending.span, "exit 2 is given here")])
    yield from lost_reports(analysis) if not reported else ()


def _said_at_the_source(outcome: Outcome) -> list[Write]:
    """The messages where status 2 was decided, which may be a function's `return`."""
    ending = outcome.ending if outcome.status == 2 else None
    return outcome.said(Site(ending.span, ending).deciding_cause) if ending else []


def _has_reason_otherwise(outcome: Outcome, ending: Ending, explained: list[Ending]) -> bool:
    """This run has nothing on stderr, but the same exit usually has."""
    same = (other for other in explained if other.span == ending.span)
    return not outcome.stderr.texts and any(outcome.is_unusual or other.cause is ending.cause for other in same)


def _is_explained(outcome: Outcome, ending: Ending) -> bool:
    """The check that set the verdict has given its reason on stderr, so what follows only sums up."""
    grounds = {each for each in Site(ending.span, ending).last_test if type(each) is Read}
    on_the_way = set(map(id, ending.cause.chain()))  # a line that is printed there may only tell of progress
    tests = ((write, Site(write.span, write).innermost) for write in outcome.stderr.texts)
    return any(
        grounds & test.sources and (id(test) not in on_the_way or refuses(wording(write.value)))
        for write, test in tests
    )


@rule("note")
def accidental_exit_status(analysis: Analysis) -> Iterator[Problem]:
    """`set -e`, `set -u` or a last test that fails ends the hook with status 1.

    The user sees a hook error, what the hook printed is dropped, and a guard allows the call. The same holds for an
    approval hook that exits 1 when it has no opinion.

    Bad (script on SessionStart):
        echo "Use pnpm."
        [ -f TODO.md ] && echo "Read TODO.md."
    Good:
        echo "Use pnpm."
        if [ -f TODO.md ]; then echo "Read TODO.md."; fi
    """
    for outcome in analysis.usual:
        if outcome.status not in (0, 2) and not outcome.verdict.decision and outcome.ending:
            yield from _accident(analysis, outcome, outcome.ending)
    yield from _dead_status_tests(analysis)


def _dead_status_tests(analysis: Analysis) -> Iterator[Problem]:
    """`$?` is always 0 after a program that the analysis takes to work, and `set -e` would stop it otherwise."""
    stops = [each.span for outcome in analysis.outcomes for each in outcome.endings if each.how == "errexit"]
    for read in reads_of_status_0(analysis, only_strict=True):
        run = max(
            (each for each in analysis.trace.every(ProgramRun) if each.order < read.order), key=_order, default=None
        )
        is_just_before = run and run.cause is read.cause and run.span.source is read.span.source and not run.is_tried
        if (
            run
            and is_just_before
            and run.span.end <= read.span.start
            and not any(encloses(stop, run.span) for stop in stops)
        ):
            yield Problem(read.span, _BEFORE_THE_TEST.format("at the command before"), KEEP_THE_STATUS)


def _order(effect: Effect) -> int:
    return effect.order


def _accident(analysis: Analysis, outcome: Outcome, ending: Ending) -> Iterator[Problem]:
    origin = span_of(outcome.status_value) or ending.span
    kind = _kind_of_test(analysis, origin) if outcome.status == 1 else None
    if ending.how == "unset":
        if any(encloses(ending.span, read.span) for read in analysis.reads_of("env")):
            yield Problem(
                ending.span, "where this variable is not set, `set -u` ends the hook here", "write `${NAME:-}`"
            )
    elif ending.how == "exit" and outcome.status == 1 and not outcome.writes and _only_approves(analysis, ending):
        yield Problem(ending.span, "every call that the hook does not approve shows a hook error", "exit 0 instead")
    elif ending.how == "errexit" and (found := stops_before_status_test(analysis, outcome)):
        if deeds_of(found[1]).objections <= deeds_of(analysis).objections:  # or else a refusal is lost
            yield Problem(found[0], _BEFORE_THE_TEST.format("here"), KEEP_THE_STATUS)
    elif ending.how == "errexit" and kind == "search" and origin != ending.span and origin in analysis.places(Piped):
        yield Problem(origin, "when grep finds nothing, `set -e` ends the hook here with status 1", "add `|| true`")
    elif ending.how == "errexit" and kind == "arithmetic":
        message = "while the counter is 0 this counts as a failure, and `set -e` ends the hook with status 1"
        yield Problem(origin, message, "write `n=$((n + 1))`")
    elif (
        (ending.how == "last" or (ending.how == "errexit" and origin != ending.span))
        and kind
        and Site(origin, ending).last_test
    ):
        message = "when this last test fails, the hook ends with status 1"
        yield Problem(origin, message, "use `if`, or end with `exit 0`")


def _only_approves(analysis: Analysis, ending: Ending) -> bool:
    return approves(analysis) and not analysis.can_object and Tag.JUDGED in Site(ending.span, ending).last_test


def _kind_of_test(analysis: Analysis, span: Span) -> str | None:
    """For a command whose status 1 means "no", and not that it has failed."""
    names = (wording(run.words[0]) for run in analysis.effects(ProgramRun) if run.span == span)
    if any(name in ("grep", "egrep", "rg") for name in names):
        return "search"
    return next((each.kind for each in analysis.effects(Predicate) if each.span == span), None)


@rule("error")
def worktree_hook_prints_no_path(survey: Survey) -> Iterator[Problem]:
    """A WorktreeCreate hook can never print a path.

    Such a hook replaces `git worktree add`. It has to make the worktree and print its path, or else every attempt to
    make one fails.

    Bad (script on WorktreeCreate):
        jq -r .name >> "$CLAUDE_PROJECT_DIR/worktrees.log"
    Good:
        tree="$CLAUDE_PROJECT_DIR/.claude/worktrees/$(jq -r .name)"
        git worktree add "$tree" >&2 && echo "$tree"
    """
    for study in (study for study in survey.studies if study.hook.event.stdout == "path"):
        is_alone = sum(hook.event is study.hook.event for hook in survey.project.hooks) == 1
        if is_alone and study.ask(_prints_nothing):
            message = "this hook replaces git's own worktree creation and prints no path, so creation always fails"
            yield Problem(
                study.hook.span, message, "make the worktree and print its path, or remove the hook", hook=study.hook
            )


def _prints_nothing(analysis: Analysis) -> bool:
    may_print = any(outcome.stdout.texts or outcome.stdout.has_unknown for outcome in analysis.outcomes)
    return analysis.is_complete and bool(analysis.outcomes) and not may_print
