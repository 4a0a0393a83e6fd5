"""The input that the client would send."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from hooklint.core.bundle import Bundle, Event, Json
from hooklint.core.errors import UsageError
from hooklint.core.text import code, nearest, series, suggestion
from hooklint.core.validation import violations
from hooklint.permissions.forecast import SAMPLE_IDS
from hooklint.project.files import Files
from hooklint.project.options import Options, read_text_file
from hooklint.project.paths import absolute, native
from hooklint.rules.helpers.input_names import meant_field
from hooklint.scripts.analysis import input_schema

_SAMPLES: dict[str, Any] = SAMPLE_IDS | {"permission_mode": "default", "last_assistant_message": "Done."}
_BLANK: dict[str, Any] = {"string": "", "number": 0, "boolean": False, "array": [], "object": {}}


class Call(NamedTuple):
    """An event with the input fields that the user gave. Keys may have dots."""

    event: str
    fields: Json
    active: tuple[str, ...] = ()  # the skills, commands and agents that are in use
    env: tuple[tuple[str, str], ...] = ()  # variables for the hooks, which override those of the settings

    @classmethod
    def from_flags(
        cls,
        event: str | None,
        tool: str | None,
        tool_input: str | None,
        assignments: list[str],
        active: list[str],
        file: str | None = None,
    ) -> Call | None:
        if event is None:
            if tool or tool_input or assignments:
                raise UsageError("--tool, --input and --set need an event, such as PreToolUse")
            return None
        fields = _object(read_text_file(Files(), absolute(file)).text, file) if file else {}
        fields |= {"tool_name": tool} if tool else {}
        fields |= {"tool_input": _object(tool_input, "--input")} if tool_input else {}
        for assignment in assignments:
            key, sign, text = assignment.partition("=")
            if not sign or not key:
                raise UsageError(f"--set takes KEY=VALUE, not {code(assignment)}")
            fields[key] = _Typed(text)
        return cls(event, fields, tuple(active))


def short_input(tool: str, argument: str, bundle: Bundle) -> Json:
    """The input that one argument stands for: a command, a path, a URL or a name."""
    field = bundle.permissions["tools"]["mainField"].get(bundle.current_name(tool))
    if field is None:
        is_known = bundle.current_name(tool) in bundle.tools or tool.startswith("mcp__")
        problem = (
            f"{code(tool)} has no main argument; give its input as JSON" if is_known else f"unknown tool {code(tool)}"
        )
        raise UsageError(problem + ("" if is_known else suggestion(tool, bundle.tools)))
    return {field: argument}


def call_to_decide(call: Call, argument: str | None, mode: str | None, bundle: Bundle) -> Call:
    """Adds what only `decide` takes."""
    fields, tool = dict(call.fields), call.fields.get("tool_name", "")
    if argument is not None:
        fields["tool_input"] = fields.get("tool_input", {}) | short_input(tool, argument, bundle)
    main = bundle.permissions["tools"]["mainField"].get(bundle.current_name(tool))
    is_needed = main in bundle.tools.get(bundle.current_name(tool), {}).get("input", {}).get("required", ())
    if is_needed and main not in fields.get("tool_input", {}) and f"tool_input.{main}" not in fields:
        raise UsageError(f"{tool} needs its `{main}`, as an argument or in --input")
    return call._replace(fields=fields | ({"permission_mode": mode} if mode else {}))


class _Typed(str):
    """A value from the command line: text if the field is text, else JSON."""


def _object(text: str, where: str) -> Json:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{where} is not JSON: {error}") from None
    if not isinstance(data, dict):
        raise UsageError(f"{where} must be a JSON object")
    return data


def find_event(name: str, bundle: Bundle) -> Event:
    if name not in bundle.events:
        raise UsageError(f"unknown event {code(name)}{suggestion(name, bundle.events)}")
    return bundle.events[name]


def _sample(schema: Json) -> Any:
    if "const" in schema or "enum" in schema:
        return schema.get("const") or schema["enum"][0]
    if "properties" in schema:
        return {name: _sample(schema["properties"].get(name, {})) for name in schema.get("required", ())}
    return _sample(schema["anyOf"][0]) if "anyOf" in schema else _BLANK.get(str(schema.get("type")))


def build_payload(call: Call, bundle: Bundle, root: str, options: Options) -> Json:
    """Fields that the client always sends get a plain value if none is given. Raises UsageError."""
    event = find_event(call.event, bundle)
    schema = event.input_schema
    tool = _tool(call, event, options)
    payload = _sample(schema) | {name: value for name, value in _SAMPLES.items() if name in schema["properties"]}
    payload["cwd"] = root
    for name in ("tool_input", "tool_response") if tool else ():
        if name in schema["properties"]:
            payload[name] = _sample(input_schema(event, tool, (name,)) or {"type": "object"}) or {}
    for key, value in call.fields.items():
        _assign(payload, tuple(key.split(".")), value, event, tool)
    if tool:
        payload["tool_name"] = tool
        _check(input_schema(event, tool, ("tool_input",)) or {}, payload["tool_input"], f"the input of {tool}")
        path_field = bundle.tools.get(tool, {}).get("pattern", {})
        if path_field.get("kind") == "path" and payload["tool_input"][path_field["field"]]:
            named = payload["tool_input"][path_field["field"]]
            payload["tool_input"][path_field["field"]] = os.path.normpath(
                os.path.join(root, str(payload["cwd"]), native(os.path.expanduser(named)))
            )
    _check(schema, payload, f"the input of {event.name}")
    payload["cwd"] = absolute(os.path.join(root, payload["cwd"]))
    return dict(payload)


def _tool(call: Call, event: Event, options: Options) -> str | None:
    tool, bundle = call.fields.get("tool_name"), event.bundle
    if not event.has_tool:
        if tool is not None:
            raise UsageError(f"{event.name} is not about one tool call, so it takes no tool")
        return None
    if not isinstance(tool, str):
        raise UsageError(f"{event.name} needs a tool, such as Bash")
    if bundle.current_name(tool) not in (*bundle.tools, *options.extra_tools) and not tool.startswith("mcp__"):
        raise UsageError(
            f"unknown tool {code(tool)}{suggestion(tool, bundle.tools) or '; a newer one can go under `extra-tools`'}"
        )
    return bundle.current_name(str(tool))


def _assign(payload: Json, path: tuple[str, ...], value: Any, event: Event, tool: str | None) -> None:
    schema = input_schema(event, tool, path)
    if schema is None:
        sender = tool if len(path) > 1 and tool else event.name
        raise UsageError(f"{sender} sends no {code('.'.join(path))}{_advice(event, tool, path)}")
    if isinstance(value, _Typed):
        try:
            value = str(value) if schema.get("type") == "string" else json.loads(value)
        except (ValueError, RecursionError):
            value = str(value)
    holder = payload
    for step in path[:-1]:
        if not isinstance(holder.get(step), dict):
            holder[step] = {}
        holder = holder[step]
    if isinstance(value, dict) and "properties" in schema:
        for name, inner in value.items():
            _assign(payload, (*path, name), inner, event, tool)
    else:
        holder[path[-1]] = value


def _advice(event: Event, tool: str | None, path: tuple[str, ...]) -> str:
    """The field that was meant, at whatever depth it really stands; or else those that there are."""
    fields = list(_fields_below(event, tool, ()))
    by_name = {field[-1]: field for field in reversed(fields)}
    meant = meant_field(event, [tool], path) if input_schema(event, tool, path[:-1]) else None
    meant = meant or by_name.get(nearest(path[-1], by_name, 0.7) or "")
    if meant:
        return f"; did you mean {code('.'.join(meant))}?"
    depth = len(path) if any(field[:-1] == path[:-1] for field in fields) else 1
    beside = [".".join(field) for field in fields if field[:-1] == path[: depth - 1] and field[0] in event.own_input]
    return f"; it has {series(map(code, beside))}" if beside else ""


def _fields_below(event: Event, tool: str | None, path: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    own = [(*path, name) for name in (input_schema(event, tool, path) or {}).get("properties", ())]
    yield from own
    for field in own:
        yield from _fields_below(event, tool, field)


def _check(schema: Json, data: Any, what: str) -> None:
    for violation in violations(schema, data) if schema else ():
        raise UsageError(f"in {what}, {violation}")
