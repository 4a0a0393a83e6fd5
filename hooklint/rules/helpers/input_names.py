"""The field of the input that a wrong name stands for."""

from __future__ import annotations

import re

from hooklint.core.bundle import Event
from hooklint.core.text import nearest, respelling
from hooklint.scripts.analysis import input_schema

Path = tuple[str, ...]


def _is_shortened(name: str, real: str) -> bool:
    """Two or more of a name's words, with the others left out."""
    words = re.findall(r"[a-z]+", re.sub(r"(?=[A-Z])", "_", name).lower())
    return len(words) > 1 and set(words) < set(real.split("_"))


def meant_field(event: Event, tools: list[str | None], path: Path) -> Path | None:
    """The real field that a wrong one most likely stands for."""
    *parent, name = path
    mistaken = event.bundle.client["mistakenInput"]
    for holder in (tuple(parent), ("tool_input",), ()):
        names = [each for tool in tools[:8] for each in (input_schema(event, tool, holder) or {}).get("properties", ())]
        found = respelling(name, names)
        if holder == tuple(parent):
            found = (
                found
                or next((each for each in names if respelling(name, mistaken.get(each, ()))), None)
                or nearest(name, names, 0.88)
                or next((each for each in names if _is_shortened(name, each)), None)
            )
        if found:
            return (*holder, found)
    return None


def where_failures_go(event: Event, name: str) -> str | None:
    """The advice for a hook that seeks the call's status under this name, on an event that only a success fires."""
    other = event.facts.get("failureEvent")
    is_status = re.search(r"(?i)exit|error|status|code$", name)
    return f"a failed call fires {other} instead" if other and is_status else None
