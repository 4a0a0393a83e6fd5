"""What a name means: a rule, an event, a setting or a field of a handler."""

from __future__ import annotations

from collections.abc import Iterator

from hooklint.core.bundle import Bundle, Event, Json
from hooklint.core.errors import UsageError
from hooklint.core.text import code, respelling, series, suggestion
from hooklint.core.validation import Violation
from hooklint.report.reference import explain_rule
from hooklint.rules import RULES

_SCOPES = {
    "managedOnly": "only managed settings can set it",
    "userOnly": "a project's settings cannot set it",
    "notShared": "a project can set it only in settings.local.json",
}
_EXIT_2 = {
    "block": "**Can block:** exit 2 stops {action}.",
    "continue": "**Can block:** exit 2 keeps the turn going, and the model reads stderr.",
    "feedback": "**Cannot block:** exit 2 gives stderr to the model after the fact.",
    "ignored": "**Cannot block** with exit 2.",
}


def describe_event(event: Event) -> str:
    returned = [*map(code, event.fields), *["plain stdout as context"] * (event.stdout == "context")]
    return "\n\n".join(
        [
            f"**{event.name}**: {event.facts['description']}",
            _EXIT_2[event.exit2].format(action=event.action),
            f"**Matcher:** {'compared with ' + code(event.matcher['field']) if event.matcher else 'none'}.",
            f"**Receives:** {series([*map(code, event.own_input), 'the common fields'])}.",
            f"**May return:** {series(returned)}.",
        ]
    )


def explain(name: str, bundle: Bundle) -> str:
    """Markdown. Raises UsageError for an unknown name."""
    if name in RULES:
        return explain_rule(RULES[name]).removeprefix("### ").rstrip()
    if event := bundle.events.get(respelling(name, bundle.events) or "") if name not in bundle.settings else None:
        handlers = series(map(code, event.facts["handlers"]))
        schemas = f"`hooklint schema input/{event.name}` and `hooklint schema output/{event.name}`"
        return f"{describe_event(event)}\n\n**Handlers:** {handlers}.\n\nFor each field, see {schemas}."
    fields = dict(_settings_below((), bundle))
    for kind, own in bundle.handler_fields.items():
        for field, schema in own.items():
            fields.setdefault(
                f"hooks.{field}" if field in bundle.handler_fields["command"] else f"hooks.{kind}.{field}", schema
            )
    meant = [name] if name in fields else [each for each in fields if each.endswith(f".{name}")]
    if not meant:
        known = [*RULES, *bundle.events, *fields]
        raise UsageError(f"{code(name)} is no rule, event or setting{suggestion(name, known)}")
    return "\n\n".join(_describe_setting(each, fields[each], bundle) for each in meant)


def _settings_below(path: tuple[str, ...], bundle: Bundle) -> Iterator[tuple[str, Json]]:
    known = bundle.settings_in(path) if path else bundle.schema("settings")["properties"]
    for key, schema in known.items():
        yield ".".join((*path, key)), schema
        if key != "hooks":
            yield from _settings_below((*path, key), bundle)


def _describe_setting(name: str, schema: Json, bundle: Bundle) -> str:
    kind = "A field of a hook's handler." if name.startswith("hooks.") else "A setting."
    parts = [f"**{name}**: {schema.get('description', kind)}"]
    if keyword := next((each for each in ("const", "enum", "type") if each in schema), None):
        parts.append(f"**Takes:** {Violation((), keyword, schema[keyword], None).wanted}.")
    if "properties" in schema:
        parts.append(f"**Keys:** {series(map(code, schema['properties']))}.")
    parts += (
        f"**Scope:** {words}." for table, words in _SCOPES.items() if name in bundle.permissions["settings"][table]
    )
    return "\n\n".join(parts)
