"""What works on an event, in the words of a finding's help. Advice must not lead into another fault."""

from __future__ import annotations

from hooklint.core.bundle import EVENT_NAME, NESTED, Event
from hooklint.core.source import Span
from hooklint.rules.helpers.evidence import tests_field
from hooklint.scripts.analysis import Analysis, FileChange, Outcome

# Each step as most languages take it, and as PowerShell does, where `Write-Error` may end the script and jq is rare.
_STEPS = {
    "stderr": ("to stderr", "to stderr, with `[Console]::Error.WriteLine(...)`"),
    "serialise": ("serialise it with `json.dumps` or `JSON.stringify`", "pipe it to `ConvertTo-Json -Depth 10`"),
    "build": (
        "build the reply with `jq -n --arg`, or a JSON library",
        "pipe a hashtable to `ConvertTo-Json -Depth 10`",
    ),
    "take": ("take the value with `jq -r`", "take it from `[Console]::In.ReadToEnd() | ConvertFrom-Json`"),
    "gate": (
        "send its output to stderr, and add `|| exit 2`",
        "keep its output, and if `$LASTEXITCODE` is not 0, pass that to `[Console]::Error.WriteLine` and exit 2",
    ),
    "exit": (
        "exit outside any subshell or pipe, and let no trap or handler change the status",
        "after the call or the dot that runs this, add `if ($LASTEXITCODE -eq 2) { exit 2 }`",
    ),
}


def step(name: str, analysis: Analysis, span: Span) -> str:
    """In the language of the code at this place."""
    return _STEPS[name][analysis.language_at(span) == "powershell"]


def effect_of_exit_2(analysis: Analysis) -> str:
    event = analysis.event
    if event.exit2 == "feedback":
        return f"the model never sees this: only exit 2 sends it stderr on {event.name}"
    return f"{event.action} goes ahead anyway: only exit 2 blocks {event.name}"


def with_loop_guard(cure: str, analysis: Analysis) -> str:
    """For advice that makes a hook continue the turn."""
    field = analysis.event.loop_guard
    if not field or tests_field(analysis, field):
        return cure
    unless = " unless its own state ends the loop," * bool(analysis.effects(FileChange))
    return f"{cure}; and{unless} exit 0 first when `{field}` is true"


def permission_reply(event: Event, verdict: str) -> str:
    """The whole of a permission's place, since that differs by event."""
    field = event.field_for("permission")
    return f'set `{field}` to `{verdict}`, with `"{EVENT_NAME}": "{event.name}"` in `{NESTED}`'


def how_to_refuse(analysis: Analysis) -> str:
    event = analysis.event
    if analysis.hook.is_async:
        return "an async hook cannot refuse"
    if event.field_for("permission"):
        return f"to refuse, {permission_reply(event, 'deny')}"
    if event.exit2 == "ignored":
        return f"{event.name} cannot refuse"
    aim = {"block": "refuse", "feedback": "tell the model", "continue": "keep the turn going"}[event.exit2]
    means = (
        'print `"decision": "block"` with a `reason`' if event.context_field else "exit 2, with the reason on stderr"
    )
    return with_loop_guard(f"to {aim}, {means}", analysis)


def how_to_tell_the_model(analysis: Analysis) -> str:
    event = analysis.event
    if event.loop_guard:
        return with_loop_guard(
            f"text for the model goes in `{event.context_field}`, which continues the turn", analysis
        )
    if event.context_field:
        return f"text for the model goes in `{event.context_field}`"
    if instead := event.facts.get("contextInstead"):
        return f"give the model text from a {instead['event']} hook with the matcher `{instead['matcher']}`"
    if event.exit2 == "block" and "reasonFor" not in event.facts:
        return "the model reads only the reason of a refusal here"
    return f"no text of {event.name} reaches the model, so that needs another event"


def where_text_goes(analysis: Analysis) -> str:
    is_shown = analysis.event.tells_user
    for_the_user = "text for the user goes in `systemMessage`" if is_shown else "the user sees no reply of this event"
    return f"{for_the_user}; {how_to_tell_the_model(analysis)}"


def alone_on_stdout(cure: str, outcome: Outcome) -> str:
    """For advice on a reply, which the client parses only if nothing else is printed."""
    return f"{cure}; and keep other text off stdout" if outcome.stdout.texts else cure
