"""To JSON and back."""

from __future__ import annotations

import re
from functools import partial

from hooklint.core.source import Span
from hooklint.scripts.domain.effects import StrayOutput
from hooklint.scripts.domain.values import (
    FALSE,
    MISSING,
    TRUE,
    Cell,
    Const,
    Input,
    Json,
    List,
    Object,
    Text,
    Unknown,
    Value,
    known_text,
)
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import CLASS
from hooklint.scripts.interpreter.operations import parse_json, serialise
from hooklint.scripts.languages.powershell.conversions import text_of, whole_number
from hooklint.scripts.languages.powershell.errors import fail
from hooklint.scripts.languages.powershell.output import WARNINGS, may_be_one, tell
from hooklint.scripts.languages.powershell.runtime import (
    DICTIONARY,
    TABLES,
    VOID,
    is_windows_powershell,
    kind_of,
    own_fields,
)
from hooklint.scripts.languages.powershell.variables import preference

_DEFAULT_DEPTH = 2


def to_json(m: Machine, value: Value, depth: Value | None, span: Span) -> Value:
    """What lies deeper than `depth` is turned into a string."""
    limit = _DEFAULT_DEPTH if depth is None else whole_number(m, depth)
    if limit is None:
        m.gap(span, "the depth of this JSON is computed")

    def copy(content: Value, level: int) -> Value:
        m.steps += 1
        if type(content) is List and may_be_one(content):
            return m.derive(content)
        is_container = type(content) in (Object, List) or (type(content) is Input and content.kind == "object")
        if is_container and level > (100 if limit is None else limit):
            return text_of(m, content, span)
        if type(content) is List:
            return List([m.map(item, partial(copy, level=level + 1)) for item in content.items], content.filled)
        if type(content) is Object and kind_of(content) in (None, *TABLES):
            fields = {name: m.map(field, partial(copy, level=level + 1)) for name, field in own_fields(content).items()}
            return Object(fields, content.keys, content.rest, content.span)
        return content if isinstance(content, Const | Unknown | Json | Text) else Unknown(content.sources)

    cut = m.map(value, lambda content: _is_deeper(m, content, limit)) if limit is not None else FALSE
    if not is_windows_powershell(m):
        m.branch(cut, lambda: _warn(m, limit or 0, span), lambda: VOID, is_test=False)
    return serialise(m, m.map(value, partial(copy, level=0)), span)


def _is_deeper(m: Machine, content: Value, levels: int | None) -> Value:
    if levels is None or (type(content) not in (Object, List) and getattr(content, "kind", None) != "object"):
        return FALSE
    if type(content) is List and may_be_one(content):
        return FALSE
    if levels < 0:
        return TRUE if type(content) is not Unknown else FALSE
    inner = own_fields(content).values() if type(content) is Object else getattr(content, "items", ())
    return m.any_of(m.map(each, lambda arm: _is_deeper(m, arm, levels - 1)) for each in inner)


def _warn(m: Machine, limit: int, span: Span) -> Value:
    if known_text(m.look(preference(m, "warningpreference"))) == "Continue":
        m.note(StrayOutput(span, "give `ConvertTo-Json` a greater `-Depth`"))
        text = f"Resulting JSON is truncated as serialization has exceeded the set depth of {limit}."
        tell(m, WARNINGS, Const(text, span), span, "WARNING: ")
    return VOID


def from_json(m: Machine, text: Value, as_tables: bool, span: Span) -> Value:
    """Blank text gives nothing. .NET's parser also takes comments, single quotes and bare keys, which we do not."""

    def parse(content: Value) -> Value:
        known = known_text(content)
        if known is not None and not known.strip():
            m.trace.used |= content.sources
            return Const(MISSING, None, content.sources)
        if known is not None and re.match(r"\s*(?!true|false|null|NaN|Infinity|undefined|new )[A-Za-z]", known):
            return fail(m, span)
        return _retyped(m, parse_json(m, content, span), as_tables)

    return m.each(text, parse) if text.size <= 8 else parse_json(m, text, span)


def _retyped(m: Machine, value: Value, as_tables: bool) -> Value:
    """Arrays do not grow, and a string that spells a time becomes one."""
    content = m.look(value)
    if type(content) is List:
        return List([_retyped(m, item, as_tables) for item in content.items], content.filled)
    if type(content) is Object:
        fields = {name: _retyped(m, field, as_tables) for name, field in content.fields.items()}
        return Cell(
            Object({**fields, CLASS: DICTIONARY} if as_tables else fields, content.keys, content.rest, content.span)
        )
    is_time = re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:.+Z-]+", known_text(content) or "")
    return Unknown(content.sources, truthy=True) if is_time else value
