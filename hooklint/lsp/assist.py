"""Completion, hover and go to definition, from the bundle."""

from __future__ import annotations

from functools import partial

from hooklint.core.bundle import Json
from hooklint.engine.check import with_room
from hooklint.engine.inspection import Inspection
from hooklint.lsp.cursor import Cursor
from hooklint.lsp.permission_rules import describe_rule, list_at, rule_choices
from hooklint.project.document import Document
from hooklint.project.root import Root
from hooklint.report.glossary import describe_event
from hooklint.rules.study import Study
from hooklint.scripts.analysis import Launch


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
    for hook, study in inspection.studies.items():
        spans = (
            [hook.value(field) for field in ("command", "args") if field in hook.data]
            if hook.document is document
            else []
        )
        if any(span.start <= offset <= span.end for span in spans):
            launches = [
                each
                for each in with_room(partial(_launches, study))
                if each.in_command and each.real and hook.project.files.is_file(each.real)
            ]
            here = [each for each in launches if (span := each.span.in_file()).start <= offset <= span.end]
            return list(dict.fromkeys(each.real for each in here or launches if each.real))
    return []


def _launches(study: Study) -> list[Launch]:
    return study.analyse().trace.launches
