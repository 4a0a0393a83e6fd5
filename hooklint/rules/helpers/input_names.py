"""The field of the input that a wrong name stands for."""

from __future__ import annotations

import re

from hooklint.core.bundle import Event
from hooklint.core.text import nearest, respelling
from hooklint.scripts.analysis import input_schema

Path = tuple[str, ...]


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"(?=[A-Z])", "_", name).lower())


def _is_shortened(name: str, real: str) -> bool:
    """Two or more of a name's words, with the others left out."""
    return len(_words(name)) > 1 and set(_words(name)) < set(real.split("_"))


def meant_field(event: Event, tools: list[str | None], path: Path) -> Path | None:
    """The real field that a wrong one most likely stands for."""
    *parent, name = path
    for holder in (tuple(parent), ("tool_input",), ()):
        names = [each for tool in tools[:8] for each in (input_schema(event, tool, holder) or {}).get("properties", ())]
        found = respelling(name, names) or (_neighbour(event, holder, name, names) if holder == tuple(parent) else None)
        if found:
            return (*holder, found)
    return None


def _neighbour(event: Event, holder: Path, name: str, names: list[str]) -> str | None:
    """Another word for a field at the same depth. What every event has only inside an agent is no such field."""
    mistaken, required = event.bundle.client["mistakenInput"], event.input_schema["required"]
    usual = [each for each in names if holder or each in required or not each.startswith("agent_")]
    is_argument = holder == ("tool_input",) and bool(respelling(name, event.common_input))
    return (
        next((each for each in usual if respelling(name, mistaken.get(each, ()))), None)
        or nearest(name, names, 0.88)
        or next((each for each in usual if _is_shortened(name, each)), None)
        or next((each for each in usual if is_argument and [each] == _words(name)[-1:] and each != "path"), None)
    )


def where_failures_go(event: Event, name: str) -> str | None:
    """The advice for a hook that seeks the call's status under this name, on an event that only a success fires."""
    other = event.facts.get("failureEvent")
    is_status = re.search(r"(?i)exit|error|status|code$", name)
    return f"a failed call fires {other} instead" if other and is_status else None
