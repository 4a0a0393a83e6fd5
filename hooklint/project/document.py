"""A configuration file as data, with the way back from a key path to its text."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any, Literal, NamedTuple

from hooklint.core.edits import Repair
from hooklint.core.record import record
from hooklint.core.source import Embedded, Quoting, Source, Span, align
from hooklint.core.validation import KeyPath

Kind = Literal[
    "settings", "local", "user", "managed", "plugin-hooks", "manifest", "marketplace", "skill", "command", "agent"
]
SETTINGS_KINDS = ("user", "settings", "local", "managed")  # a later one overrides an earlier one
FRONTMATTER_KINDS = ("skill", "command", "agent")


@record
class Place:
    key: Span | None
    value: Span
    quoting: Quoting = "json"


class Layout(NamedTuple):
    places: dict[KeyPath, Place]
    repeats: list[tuple[KeyPath, Place, Place]]  # a key's path, its discarded place and its later one


class Unreadable(NamedTuple):
    """Why the client, or hooklint, cannot read a file."""

    cause: Literal["json", "frontmatter", "limit"]
    span: Span
    message: str
    help: str
    repair: Repair | None = None


class Document:
    def __init__(
        self,
        source: Source,
        kind: Kind,
        data: Any = None,
        layout: Callable[[], Layout] = lambda: Layout({}, []),
        error: Unreadable | None = None,
        has_repeats: bool = False,
    ) -> None:
        self.source = source
        self.kind = kind
        self.data: dict[str, Any] = data if isinstance(data, dict) else {}
        self.error = error
        self.has_repeats = has_repeats
        self._find_layout = layout
        self.is_settings = kind in SETTINGS_KINDS
        self.is_frontmatter = kind in FRONTMATTER_KINDS

    @cached_property
    def layout(self) -> Layout:
        return self._find_layout()

    def place(self, path: KeyPath) -> Place:
        """The place of `path`, or of the nearest thing around it that has one."""
        places = self.layout.places
        while path and path not in places:
            path = path[:-1]
        return places.get(path) or Place(None, self.source.first_line)

    def value(self, path: KeyPath) -> Span:
        return self.place(path).value

    def key(self, path: KeyPath) -> Span:
        place = self.place(path)
        return place.key or place.value

    def get(self, path: KeyPath) -> Any:
        value: Any = self.data
        for step in path:
            value = value[step]
        return value

    def string(self, path: KeyPath) -> Embedded:
        """A string value as a source of its own."""
        text = self.get(path)
        return Embedded(self.source.path, text, lambda: align(self._inside(path), text, self.place(path).quoting))

    def _inside(self, path: KeyPath) -> Span:
        place = self.place(path)
        span, quoting = place.value, place.quoting
        length = span.end - span.start
        if quoting == "block":
            return span.part(span.text.find("\n") + 1, length)
        return span if quoting == "yaml-plain" else span.part(1, length - 1)
