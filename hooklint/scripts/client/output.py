"""Reads what a hook printed on stdout as the client would."""

from __future__ import annotations

import re
from typing import Any

from hooklint.core.source import Span
from hooklint.project.json_errors import STRING
from hooklint.scripts.domain.effects import Write
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.template import parse_template
from hooklint.scripts.domain.values import (
    MISSING,
    Const,
    Input,
    Json,
    List,
    Object,
    Sample,
    Text,
    Value,
    known_text,
    parts_of,
)

SOME_TEXT = "\u2026"
_ANNOUNCEMENT = re.compile(r'\{\s*"async"\s*:\s*true\b[^{}\n]*\}')


class Reply:
    """A JSON object on a stream. `pasted` are the holes inside its strings that nothing has escaped."""

    __slots__ = ("value", "write", "pasted", "_present")

    def __init__(self, value: Object, write: Write, pasted: tuple[Value, ...] = ()) -> None:
        self.value = value
        self.write = write
        self.pasted = pasted
        top = {name: each for name, each in _present_fields(value).items() if "." not in name}
        below = ((f"{name}.{key}", each) for name in top for key, each in _present_fields(top[name]).items())
        self._present = top | {place: each for place, each in below if place.count(".") == 1}

    def get(self, place: str) -> Value | None:
        """The value at a dotted path, unless it is absent."""
        if place.count(".") < 2:
            return self._present.get(place)
        holder, _, name = place.rpartition(".")
        return _present_fields(self.get(holder)).get(name)

    def plain(self, place: str) -> Any:
        value = self.get(place)
        return value.value if type(value) is Const else known_text(value) if value else None

    def key_span(self, place: str) -> Span:
        """Where the last key of a dotted path was written, or else the nearest thing to it."""
        holder: Value | None = self.value
        span = self.value.span or self.write.span
        for name in place.split("."):
            if type(holder) is Object and name in holder.fields:
                span, holder = holder.keys.get(name, span), holder.fields[name]
        return span

    def places(self) -> list[str]:
        """The dotted path of each key that is present, two levels deep."""
        return list(self._present)


def _present_fields(holder: Value | None) -> dict[str, Value]:
    fields = holder.fields.items() if type(holder) is Object else ()
    return {name: each for name, each in fields if type(each) is not Const or each.value is not MISSING}


class Output:
    """The writes to one stream, sorted by what they are."""

    __slots__ = ("writes", "replies", "texts", "malformed", "may_hold_reply", "has_unknown", "goes_async")

    def __init__(self, writes: list[Write]) -> None:
        self.writes = writes
        self.replies: list[Reply] = []
        self.texts: list[Write] = []  # sure not to be JSON objects
        self.malformed: list[tuple[Write, str]] = []
        self.may_hold_reply = False
        self.has_unknown = False
        pending = list(writes)
        announcement = _ANNOUNCEMENT.match(known_text(writes[0].value) or "") if writes else None
        self.goes_async = bool(announcement)
        if announcement:
            pending[0] = writes[0].saying(Const(announcement.string[announcement.end() :]))
        while pending:
            self._classify(pending.pop(0), pending)

    @property
    def reply(self) -> Reply | None:
        """The object that the client parses, if nothing else is sure to be printed with it."""
        return self.replies[0] if len(self.replies) == 1 and not self.texts and not self.malformed else None

    def _classify(self, write: Write, later: list[Write]) -> None:
        parts = _stripped(parts_of(write.value))
        if not parts:
            return
        first = parts[0]
        if type(first) is Json and len(parts) == 1:
            self._add_serialised(first, write)
        elif type(first) is Const and first.value.lstrip("\ufeff \t\r\n").startswith("{"):
            self._add_template(parts, write, later)
        elif any(map(_is_wording, parts)):
            self.texts.append(write)
        elif all(type(part) is Json for part in parts if type(part) is not Const):
            for part in parts:
                if type(part) is Json:
                    self._add_serialised(part, write)
        else:
            self.has_unknown = True
            self.may_hold_reply |= any(
                Tag.UNFOLLOWED in part.sources or not (self.texts or Tag.COMMAND in part.sources) for part in parts
            )

    def _add_serialised(self, text: Json, write: Write) -> None:
        value = text.value
        if type(value) is Object and not text.is_json:
            if _present_fields(value):
                self.malformed.append((write, "it is printed in the language's own notation"))
        elif type(value) is Object:
            self.replies.append(Reply(value, write))
        elif type(value) is Input and not value.path:
            self.replies.append(Reply(Object({}, rest=value), write))
        elif type(value) in (Const, Text, List):
            self.texts.append(write)
        else:
            self.has_unknown = self.may_hold_reply = True

    def _add_template(self, parts: list[Value], write: Write, later: list[Write]) -> None:
        taken = 0
        while _depth(parts) > 0 and taken < len(later):  # one object, printed line by line
            parts = [*parts, *parts_of(later[taken].value)]
            taken += 1
        parts = _stripped(tuple(parts))
        if type(head := parts[0]) is Const and head.value.lstrip().startswith("\ufeff"):
            parts[0] = Const(head.value.lstrip()[1:], head.span)
        parsed = parse_template(parts, write.span)
        closes = type(last := parts[-1]) is Const and last.value.rstrip().endswith("}")
        if type(parsed.value) is Object:
            self.replies.append(Reply(parsed.value, write, tuple(parsed.pasted)))
            del later[:taken]
        elif taken or not parsed.error or type(last) is not Const:
            self.has_unknown = self.may_hold_reply = True
            del later[:taken]
        elif closes:
            self.malformed.append((write, parsed.error.lower().removesuffix(" at")))
        else:
            self.texts.append(write)


class Outputs(dict[tuple[Write, ...], Output]):
    """Reads each run of writes once, since many outcomes have the same."""

    def __missing__(self, writes: tuple[Write, ...]) -> Output:
        return self.setdefault(writes, Output(list(writes)) if writes else _SILENCE)


_SILENCE = Output([])


def _is_wording(part: Value) -> bool:
    return type(part) is Sample or (type(part) is Const and bool(str(part.value).strip()))


def _stripped(parts: tuple[Value, ...]) -> list[Value]:
    solid = list(parts)
    for at in (-1, 0):
        while solid and type(solid[at]) is Const and not _is_wording(solid[at]):
            del solid[at]
    return solid


def _depth(parts: list[Value]) -> int:
    text = re.sub(STRING, "", "".join(str(part.value) for part in parts if type(part) is Const))
    return text.count("{") - text.count("}") + text.count('"')


def as_data(value: Value, holes: set[tuple[Any, ...]], path: tuple[Any, ...] = ()) -> Any:
    """Plain JSON data for a validator. The paths of whatever is not fully known are added to `holes`."""
    if type(value) is Const:
        return None if value.value is MISSING else value.value
    if type(value) is List:
        return [as_data(item, holes, (*path, at)) for at, item in enumerate(value.items) if type(item) is Const]
    if type(value) is not Object:
        text = known_text(value)
        if text is None:
            holes.add(path)
        return SOME_TEXT if text is None else text
    if value.rest:
        holes.add((*path, "*"))
    return {name: as_data(each, holes, (*path, name)) for name, each in _present_fields(value).items()}
