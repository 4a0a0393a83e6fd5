"""The field of the input that a wrong name stands for."""

from __future__ import annotations

import re

from hooklint.core.bundle import Bundle, Event
from hooklint.core.text import code, nearest, respelling, series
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
    if (
        not parent
        and event.has_tool
        and all(tool and input_schema(event, tool, ("tool_input", name)) for tool in tools)
    ):
        return ("tool_input", name)
    for holder in (tuple(parent), ("tool_input",), ()):
        names = [each for tool in tools[:8] for each in (input_schema(event, tool, holder) or {}).get("properties", ())]
        found = respelling(name, names) or (_neighbour(event, holder, name, names) if holder == tuple(parent) else None)
        if found:
            return (*holder, found)
    return None


def _neighbour(event: Event, holder: Path, name: str, names: list[str]) -> str | None:
    """Another word for a field at the same depth. Apart from a tool call, the name of an agent is seldom there."""
    mistaken, required = event.bundle.client["mistakenInput"], event.input_schema["required"]
    usual = [each for each in names if event.has_tool or each in required or not each.startswith("agent_")]
    is_argument = holder == ("tool_input",) and bool(respelling(name, event.common_input))
    return (
        next((each for each in usual if respelling(name, mistaken.get(each, ()))), None)
        or nearest(name, names, 0.88)
        or next((each for each in usual if _is_shortened(name, each)), None)
        or next((each for each in usual if is_argument and [each] == _words(name)[-1:] and each != "path"), None)
    )


def counterparts(bundle: Bundle, name: str, tool: str) -> list[str]:
    """The arguments of a tool that stand for another tool's argument."""
    own = bundle.tools.get(tool, {}).get("input", {}).get("properties", ())
    return [each for kin in bundle.client["kindredInput"] if name in kin for each in kin if each in own]


def how_to_read(event: Event, tools: list[str | None], wrong: Path, meant: Path, parts: list[Path]) -> str:
    """`parts` are what the hook takes from the wrong field. A new name alone may not do."""
    owners = [tool for tool in tools if input_schema(event, tool, meant)]
    owners = owners or [tool for tool in tools if input_schema(event, tool, meant) is not None]
    schema, shown = (input_schema(event, owners[0], meant) if owners else None) or {}, code(".".join(meant))
    if parts and (joined := respelling("".join((*wrong, parts[0][0])), event.input_schema["properties"])):
        return f"read {code('.'.join((joined, *parts[0][1:])))}"
    found = [input_schema(event, tool, (*meant, *part)) for tool in owners for part in parts]
    if parts and not any(found) and (elsewhere := where_failures_go(event, parts[0][-1])):
        return elsewhere
    if parts and all(each is None for each in found) and schema.get("type") == "string":
        return f"read {shown}, which is a text and has no fields"
    if parts and all(each is None for each in found):
        return f"the nearest field is {shown}, but it has no {code(parts[0][0])}"
    if meant[-1].endswith("transcript_path") and not {"path", "file"} & set(_words(wrong[-1])):
        return f"read the file of JSON lines that {shown} names"
    if meant == ("tool_response",) and not parts and schema.get("type") != "string":
        return f"read {shown}, which is an object and no text"
    if len(wrong) == 1 and len(tools) > 8 and len(owners) < 3 and None not in owners:
        return f"{what_is_sent(event)}. Only for {series([*filter(None, owners)])} is there a {shown}"
    return f"read {shown}" + _for_some_tools(event, [*filter(None, tools)], [*filter(None, owners)], meant)


def _for_some_tools(event: Event, tools: list[str], owners: list[str], meant: Path) -> str:
    if not owners or len(owners) == len(tools) or len(owners) > 4:
        return ""
    others = [tool for tool in tools if tool not in owners and meant[0] == "tool_input" and len(tools) < 6]
    kin = [f", {code(name)} for {tool}" for tool in others for name in counterparts(event.bundle, meant[-1], tool)[:1]]
    return f" for {series(owners)}" + ("".join(kin) or "; other tools have other fields")


def where_failures_go(event: Event, name: str) -> str | None:
    """The advice for a hook that seeks the call's status under this name, on an event that only a success fires."""
    other = event.facts.get("failureEvent")
    is_status = re.search(r"(?i)exit|error|status|code$", name)
    return f"a failed call fires {other} instead" if other and is_status else None


def what_is_sent(event: Event, tools: list[str | None] | None = None, holder: Path = ()) -> str:
    """The advice where no field is known to be meant."""
    listing = f"see `hooklint schema input/{event.name}`"
    names = (
        (input_schema(event, tools[0], holder) or {}).get("properties", ())
        if holder and tools and not tools[1:]
        else ()
    )
    own = [*names] if holder else event.own_input
    beside = "" if holder else "beside the common fields, "
    return f"{beside}it may have {series([f'`{name}`' for name in own])}; {listing}" if 0 < len(own) < 7 else listing
