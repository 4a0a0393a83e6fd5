"""Output that does not arrive as it was written."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hooklint.core.bundle import Event
from hooklint.core.edits import Repair
from hooklint.core.finding import Severity
from hooklint.core.source import Span
from hooklint.rules.helpers.advice import step
from hooklint.rules.helpers.checkers import checkers_in, reports_on_stdout
from hooklint.rules.helpers.rewrites import to_stderr
from hooklint.rules.helpers.sites import Site
from hooklint.rules.output.meeting import can_meet, must_meet
from hooklint.rules.registry import Problem, family
from hooklint.scripts.analysis import (
    Analysis,
    Json,
    Object,
    Outcome,
    PatternTest,
    Question,
    Reply,
    StrayOutput,
    Unknown,
    Value,
    Write,
    identity,
    parts_of,
    run_pattern,
    wording,
)

rule = family("Output")
_PLAIN_WORDS = r"\^(?:\[[\w ./:@-]+][*+]?|[\w /-])+\$"  # a pattern that admits nothing else


def _matters(event: Event, reply: Reply) -> bool:
    places = (
        place for place in event.fields if reply.get(place) is not None and place not in ("suppressOutput", "reason")
    )
    return any(reply.plain(place) not in (True, "approve", "") for place in places)


@rule("error")
def polluted_json(analysis: Analysis) -> Iterator[Problem]:
    """Other text, or a second object, is on stdout with the reply.

    The client parses stdout only if all of it is one JSON object. One progress line turns a denial into plain text. If
    each of the two prints has a test of its own, no run is proven to reach both, and this is a warning. So is the
    report of a checker that fails before a refusal.

    Bad (script on PreToolUse Bash):
        echo "Checking..."
        echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "ask"}}'
    Good:
        echo "Checking..." >&2
        echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "ask"}}'
    """
    event = analysis.event
    stray = {stray.span: stray.cure for stray in analysis.effects(StrayOutput)}
    for outcome in analysis.usual:
        stdout = outcome.stdout
        replies = [reply for reply in stdout.replies if reply.plain("async") is not True]
        lost = next((reply for reply in replies if _matters(event, reply)), None)
        if lost is None or outcome.objects_on_stderr or event.stdout == "path":
            continue
        related = [(lost.write.span, "the reply is printed here")]
        others = (reply for reply in replies if reply is not lost and can_meet(reply.write, lost.write))
        if texts := [write for write in stdout.texts if can_meet(write, lost.write)]:
            spans = list(dict.fromkeys(write.span for write in texts))
            is_for_nobody = event.stdout == "dropped" and len(replies) == 1
            repair = to_stderr(spans, analysis) if is_for_nobody else None
            level = _level_of_meeting(texts, lost.write)
            message = "this text is on stdout with the JSON reply, so the client does not parse the reply"
            cure = f"print it {step('stderr', analysis, spans[0])}"
            cure += f", or put it in `{event.context_field}`" if event.stdout == "context" else ""
            yield Problem(spans[0], message, stray.get(spans[0], cure), repair, level, related)
        elif other := next(
            (each for each in others if each.write.span != lost.write.span or each.write.span in stray), None
        ):
            message = "this is a second JSON object on stdout, so the client drops both"
            cure = "print one reply in a run: gather the messages, and print them with the decision"
            yield Problem(other.write.span, message, cure, None, _level_of_meeting([other.write], lost.write), related)
        elif checker := _report_before_refusal(analysis, outcome, lost):
            message = "this checker's report is on stdout with the JSON reply, so the client does not parse the reply"
            yield Problem(checker, message, "send it to stderr, or capture it for the reason", None, "warning", related)


def _report_before_refusal(analysis: Analysis, outcome: Outcome, reply: Reply) -> Span | None:
    """The hook refuses because of a checker, whose output it has neither captured nor sent elsewhere."""
    if outcome.status == 2 or not (outcome.verdict.objects or reply.plain("continue") is False):
        return None
    runs = checkers_in(analysis, Site(reply.write.span, reply.write).last_test)
    heard = [write.value for write in outcome.stdout.writes]
    is_heard = [any(run.output is value for value in heard) and reports_on_stdout(analysis, run) for run in runs]
    return runs[0].span if runs and all(is_heard) else None


def _level_of_meeting(writes: list[Write], reply: Write) -> Severity | None:
    return None if any(must_meet(write, reply) for write in writes) else "warning"


@rule("error")
def malformed_json_output(analysis: Analysis) -> Iterator[Problem]:
    r"""A reply that is not JSON.

    The client drops it as a hook error. The usual causes are an object printed without being serialised, and a `\n`
    that `printf` or the `echo` of `/bin/sh` turns into a raw line end.

    Bad (.py script on UserPromptSubmit):
        print({"decision": "block", "reason": "Not today"})
    Good:
        import json
        print(json.dumps({"decision": "block", "reason": "Not today"}))
    """
    known = analysis.event.bundle.output_fields
    for outcome in analysis.usual:
        for write, reason in outcome.stdout.malformed if outcome.status != 2 or not outcome.stderr.texts else ():
            shown = next(
                (part.value for part in parts_of(write.value) if type(part) is Json and not part.is_json), None
            )
            names = shown.fields if type(shown) is Object else re.findall(r"\w+", wording(write.value))
            if any(name in known for name in names):
                cure = step("serialise" if shown else "build", analysis, write.span)
                is_a_table = shown and analysis.language_at(write.span) == "powershell"
                fate = "does not parse it" if outcome.stdout.texts or is_a_table else "drops it as a hook error"
                message = f"this reply is not JSON ({reason}): the client {fate}"
                edits = analysis.edits_at(write.span).serialise(write.span) if shown else None
                yield Problem(write.span, message, cure, Repair("Print it as JSON", edits) if edits else None)


@rule("warning", hardens=True)
def unescaped_json_output(analysis: Analysis) -> Iterator[Problem]:
    r"""Input or file text is pasted into a JSON string.

    One quote or line end in it breaks the reply, so a guard fails on exactly the commands that have quotes.

    Bad (script on UserPromptSubmit):
        prompt=$(jq -r .prompt)
        echo "{\"decision\": \"block\", \"reason\": \"Refused: $prompt\"}"
    Good:
        jq '{decision: "block", reason: "Refused: \(.prompt)"}'
    """
    for outcome, reply in analysis.replies:
        if (
            any(_may_hold_quotes(analysis, outcome, hole) for hole in reply.pasted)
            and _matters(analysis.event, reply)
            and outcome.status != 2
        ):
            message = "text is pasted into this JSON unescaped: a quote or a line end in it voids the reply"
            yield Problem(reply.write.span, message, step("build", analysis, reply.write.span))


def _may_hold_quotes(analysis: Analysis, outcome: Outcome, text: Value) -> bool:
    """Not if the tests on the way have shown it to be a known word, or free of quotes."""
    if not isinstance(text, Unknown) or not text.raw or not outcome.facts.get(text.ask(), -1) & Question.OTHER:
        return False
    for test in (each for each in analysis.trace.every(PatternTest) if each.subject is text):
        answer = outcome.facts.get(analysis.host.question((test.anchoring, identity(text), identity(test.pattern))), -1)
        if _rules_out_quotes(test, answer):
            return False
    return True


def _rules_out_quotes(test: PatternTest, answer: int) -> bool:
    if answer == Question.FALSY:
        found = [run_pattern(test.pattern, f"a{sign}a", test.anchoring) for sign in 'a"\\\n']
        return found == [False, True, True, True]
    is_by_line = "m" in (test.pattern.flags or "")
    return not (is_by_line or answer & Question.FALSY) and bool(re.fullmatch(_PLAIN_WORDS, wording(test.pattern.text)))
