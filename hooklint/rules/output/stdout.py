"""Output that does not arrive as it was written."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hooklint.core.bundle import Event
from hooklint.core.edits import Repair
from hooklint.core.finding import Severity
from hooklint.rules.helpers.checkers import checkers_in
from hooklint.rules.helpers.intent import says
from hooklint.rules.helpers.rewrites import to_stderr
from hooklint.rules.helpers.sites import Site, needs_a_match
from hooklint.rules.output.meeting import can_meet, must_meet
from hooklint.rules.registry import Problem, family
from hooklint.scripts.analysis import (
    Analysis,
    FileChange,
    InstalledRun,
    Json,
    Object,
    Outcome,
    PatternTest,
    Question,
    Reply,
    StrayOutput,
    Tag,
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
_SENTENCE = 20  # characters of literal text


def _matters(event: Event, reply: Reply) -> bool:
    places = (
        place for place in event.fields if reply.get(place) is not None and place not in ("suppressOutput", "reason")
    )
    return any(reply.plain(place) not in (True, "approve", "") for place in places)


@rule("error")
def polluted_json(analysis: Analysis) -> Iterator[Problem]:
    """Other text, or a second object, is on stdout with the reply.

    The client parses stdout only if all of it is one JSON object. One progress line turns a denial into plain text. If
    each of the two prints has a test of its own, no run is proven to reach both, and this is a warning.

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
            repair = to_stderr(spans, analysis) if event.stdout == "dropped" and len(replies) == 1 else None
            level = _level_of_meeting(texts, lost.write)
            message = "this text is on stdout with the JSON reply, so the client does not parse the reply"
            yield Problem(spans[0], message, stray.get(spans[0], "print it to stderr"), repair, level, related)
        elif other := next(
            (each for each in others if each.write.span != lost.write.span or each.write.span in stray), None
        ):
            message = "this is a second JSON object on stdout, so the client drops both"
            cure = "exit after the first reply, or merge the two"
            yield Problem(other.write.span, message, cure, None, _level_of_meeting([other.write], lost.write), related)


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
                cure = (
                    "serialise it with `json.dumps` or `JSON.stringify`"
                    if shown
                    else "build it with `jq -n`, or mend the text"
                )
                message = f"this reply is not JSON ({reason}): the client drops it as a hook error"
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
            yield Problem(reply.write.span, message, "build the reply with `jq -n --arg`, or a JSON library")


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


@rule("note")
def message_misses_model(analysis: Analysis) -> Iterator[Problem]:
    """Text that is meant for the model goes where the model never reads.

    That is plain stdout on most events, stderr with exit 0, `systemMessage`, and the `reason` of an approval. The rule
    goes by structure: a checker's complaints, or a sentence that is all that the hook does about a call. Progress and
    log lines are left alone.

    Bad (script on PostToolUse Edit):
        echo "Claude: run make proto after editing a schema."
    Good:
        echo "Claude: run make proto after editing a schema." >&2
        exit 2
    """
    event, hook = analysis.event, analysis.hook
    is_briefing = event.matcher.get("domain") == "agent" and not event.loop_guard  # context is all that it can give
    if not event.context_field or not ("decision" in event.fields or event.stdout == "context" or is_briefing):
        return
    cure = "print it to stdout" if event.stdout == "context" else f"put it in `{event.context_field}`"
    cure += f", which continues the turn, so test `{event.loop_guard}` first" if event.loop_guard else ""
    for outcome in analysis.usual:
        verdict = outcome.verdict
        if outcome.status != 0 or outcome.has_failure or verdict.decision or "context" in verdict.effects:
            continue
        for write in (*(outcome.stdout.texts if not outcome.stdout.replies else ()), *outcome.stderr.texts):
            if _is_for_the_model(analysis, write) or (is_briefing and _is_a_text(analysis, write)):
                where = "stderr with exit 0" if write.channel == "stderr" else f"plain stdout on {event.name}"
                yield Problem(write.span, f"the model never reads {where}", cure)
                return
        if write := _complaints_of_a_checker(analysis, outcome):
            yield Problem(write.span, "with exit 0 the model never reads what the checker found", cure)
            return
        if verdict.reply and not hook.is_async and (problem := _unread_field(event, verdict.reply, cure)):
            yield problem
            return


def _is_for_the_model(analysis: Analysis, write: Write) -> bool:
    text = wording(write.value)
    if says(text, "to the model") or says(text, "advice"):
        return True
    site = Site(write.span, write)
    is_answer = Tag.JUDGED in site.last_test and needs_a_match(write.cause.learned)
    return is_answer and analysis.event.exit2 == "feedback" and _is_a_text(analysis, write)


def _is_a_text(analysis: Analysis, write: Write) -> bool:
    """A sentence on stdout, from a hook that does no work for it to report on."""
    is_long = len(wording(write.value).replace("\u2026", "").strip()) >= _SENTENCE
    site = Site(write.span, write)
    work = (*analysis.trace.every(InstalledRun), *analysis.trace.every(FileChange))
    return write.channel == "stdout" and is_long and not any(map(site.allows, work))


def _complaints_of_a_checker(analysis: Analysis, outcome: Outcome) -> Write | None:
    """The hook has captured a checker's output, found that it failed, and prints that output."""
    if analysis.event.exit2 != "feedback" or outcome.stdout.replies or analysis.can_object:
        return None
    for write in outcome.writes:
        runs = checkers_in(analysis, write.value.sources)
        is_relayed = all(run.span != write.span for run in runs)
        if runs and is_relayed and checkers_in(analysis, Site(write.span, write).last_test):
            return write
    return None


def _unread_field(event: Event, reply: Reply, cure: str) -> Problem | None:
    notice, reason = reply.get("systemMessage"), reply.get("reason")
    if notice and says(wording(notice), "to the model"):
        return Problem(reply.key_span("systemMessage"), "`systemMessage` is shown to the user, not to the model", cure)
    if event.loop_guard and reason and reply.plain("decision") == "approve" and len(wording(reason)) >= _SENTENCE:
        return Problem(reply.key_span("reason"), "nobody reads the `reason` of an approval", cure)
    return None
