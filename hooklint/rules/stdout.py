"""Output that does not arrive as it was written."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hooklint.core.bundle import Event
from hooklint.core.edits import Repair
from hooklint.rules.registry import Problem, family
from hooklint.rules.rewrites import to_stderr
from hooklint.scripts.analysis import Analysis, Json, Object, Reply, StrayOutput, parts_of, wording

rule = family("Output")
_ADDRESSED = r"(?i)\bClaude[,:] |\byou (?:must|should|need to|have to)\b|\bfix\b.{0,60} before (?:finish|stopp)ing"
_IMPERATIVE = (
    r"(?im)^[^\w\n]*+(?:\w+: *)?(?:apply|remember|reminder|consider|make sure|do not|don't|always|never|please"
    r"|before \w+ing|use \w+ instead|next steps?)\b|[.!] (?:Remember|Make sure|Do not|Remove|Consider) "
)


def _matters(event: Event, reply: Reply) -> bool:
    places = (
        place for place in event.fields if reply.get(place) is not None and place not in ("suppressOutput", "reason")
    )
    return any(reply.plain(place) not in (True, "approve", "") for place in places)


@rule("error")
def polluted_json(analysis: Analysis) -> Iterator[Problem]:
    """Other text, or a second object, is on stdout with the reply.

    The client parses stdout only if all of it is one JSON object. One progress line turns a denial into plain text.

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
        others = (reply for reply in replies if reply is not lost)
        if stdout.texts:
            spans = list(dict.fromkeys(write.span for write in stdout.texts))
            repair = to_stderr(spans, analysis) if event.stdout == "dropped" and len(replies) == 1 else None
            message = "this text is on stdout with the JSON reply, so the client does not parse the reply"
            yield Problem(spans[0], message, stray.get(spans[0], "print it to stderr"), repair, related=related)
        elif other := next(
            (each for each in others if each.write.span != lost.write.span or each.write.span in stray), None
        ):
            message = "this is a second JSON object on stdout, so the client drops both"
            yield Problem(other.write.span, message, "exit after the first reply, or merge the two", related=related)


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


@rule("warning")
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
            any(getattr(hole, "raw", False) for hole in reply.pasted)
            and _matters(analysis.event, reply)
            and outcome.status != 2
        ):
            message = "text is pasted into this JSON unescaped: a quote or a line end in it voids the reply"
            yield Problem(reply.write.span, message, "build the reply with `jq -n --arg`, or a JSON library")


@rule("note")
def message_misses_model(analysis: Analysis) -> Iterator[Problem]:
    """Text that is meant for the model goes where the model never reads.

    That is plain stdout on most events, stderr with exit 0, and `systemMessage`.

    Bad (script on PostToolUse Edit):
        echo "Claude: run make proto after editing a schema."
    Good:
        echo "Claude: run make proto after editing a schema." >&2
        exit 2
    """
    event, hook = analysis.event, analysis.hook
    if not event.context_field or ("decision" not in event.fields and event.stdout != "context"):
        return
    cure = "print it to stdout" if event.stdout == "context" else f"put it in `{event.context_field}`"
    cure += f", which continues the turn, so test `{event.loop_guard}` first" if event.loop_guard else ""
    for outcome in analysis.usual:
        verdict = outcome.verdict
        if outcome.status != 0 or outcome.endings or verdict.decision or "context" in verdict.effects:
            continue
        for write in (*(outcome.stdout.texts if not outcome.stdout.replies else ()), *outcome.stderr.texts):
            if re.search(_ADDRESSED, text := wording(write.value)) or re.search(_IMPERATIVE, text):
                where = "stderr with exit 0" if write.channel == "stderr" else f"plain stdout on {event.name}"
                yield Problem(write.span, f"the model never reads {where}", cure)
                return
        notice = verdict.reply.get("systemMessage") if verdict.reply and not hook.is_async else None
        if verdict.reply and notice and re.search(_ADDRESSED, wording(notice)):
            yield Problem(
                verdict.reply.key_span("systemMessage"), "`systemMessage` is shown to the user, not to the model", cure
            )
            return
