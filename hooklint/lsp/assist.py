"""Completion, hover and go to definition, from the bundle."""

from __future__ import annotations

from hooklint.core.bundle import Event, Json
from hooklint.core.text import code, series
from hooklint.engine.inspection import Inspection
from hooklint.lsp.cursor import Cursor
from hooklint.lsp.permission_rules import describe_rule, list_at, rule_choices
from hooklint.project.document import Document
from hooklint.project.root import Root

_EXIT_2 = {
    "block": "**Can block:** exit 2 stops {action}.",
    "continue": "**Can block:** exit 2 keeps the turn going, and the model reads stderr.",
    "feedback": "**Cannot block:** exit 2 gives stderr to the model after the fact.",
    "ignored": "**Cannot block** with exit 2.",
}


def describe_event(event: Event) -> str:
    common = event.bundle.schema("input/common")["properties"]
    own = [name for name in event.input_schema["properties"] if name not in (*common, "hook_event_name")]
    returned = [*map(code, event.fields), *["plain stdout as context"] * (event.stdout == "context")]
    return "\n\n".join(
        [
            f"**{event.name}**: {event.facts['description']}",
            _EXIT_2[event.exit2].format(action=event.action),
            f"**Matcher:** {'compared with ' + code(event.matcher['field']) if event.matcher else 'none'}.",
            f"**Receives:** {series([*map(code, own), 'the common fields'])}.",
            f"**May return:** {series(returned)}.",
        ]
    )


def _described(properties: Json) -> dict[str, str]:
    return {name: schema.get("description", "") for name, schema in properties.items()}


def meaning(cursor: Cursor, project: Root, document: Document) -> str:
    """The documentation of what stands at the cursor."""
    if kind := list_at(cursor, document):
        return describe_rule(kind, cursor, project, document)
    return choices(cursor, project, document).get(cursor.word.text, "")


def choices(cursor: Cursor, project: Root, document: Document) -> dict[str, str]:
    """What may stand at the cursor, each with its documentation."""
    if kind := list_at(cursor, document):
        return rule_choices(kind, project, document)
    bundle = project.bundle
    keys = cursor.keys[:-1] if cursor.in_value else cursor.keys
    event = bundle.events.get(keys[1]) if len(keys) > 1 else None
    fields: Json = {}
    if keys == ["hooks"] and not cursor.in_value:
        return {name: describe_event(each) for name, each in bundle.events.items()}
    if keys[:1] != ["hooks"] and document.is_settings:
        fields = bundle.settings_in(keys)
    elif keys[:1] == ["hooks"] and len(keys) == 2:
        fields = bundle.schema("hooks/group")["properties"]
    elif keys[:1] == ["hooks"] and keys[2:] == ["hooks"]:
        fields = {name: schema for each in reversed(bundle.handler_fields.values()) for name, schema in each.items()}
    if not cursor.in_value:
        return _described(fields)
    if event and cursor.keys[2:] == ["matcher"]:
        return dict.fromkeys(event.matcher.get("values", bundle.tools if event.has_tool else ()), "")
    if event and cursor.keys[3:] == ["type"]:
        return {kind: bundle.schema(f"hooks/{kind}")["description"] for kind in event.facts["handlers"]}
    return dict.fromkeys(fields.get(cursor.keys[-1], {}).get("enum", ()), "")


def scripts_at(inspection: Inspection, document: Document, offset: int) -> list[str]:
    """The files that the command at this offset starts."""
    for hook, analysis in inspection.analyses.items():
        spans = (
            [hook.value(field) for field in ("command", "args") if field in hook.data]
            if hook.document is document
            else []
        )
        if any(span.start <= offset <= span.end for span in spans):
            launches = [
                each
                for each in analysis.trace.launches
                if each.in_command and each.real and hook.project.files.is_file(each.real)
            ]
            here = [each for each in launches if (span := each.span.in_file()).start <= offset <= span.end]
            return list(dict.fromkeys(each.real for each in here or launches if each.real))
    return []
