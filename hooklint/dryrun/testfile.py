"""The cases of `hooklint test`. docs/dry-runs.md describes the format."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

from hooklint.core.bundle import default_bundle
from hooklint.core.errors import UsageError, require_version
from hooklint.core.text import code, series, suggestion
from hooklint.dryrun.payload import Call, short_input
from hooklint.dryrun.runner import RunResult
from hooklint.dryrun.session import location
from hooklint.permissions.decision import VERDICTS
from hooklint.project.files import Files
from hooklint.project.options import parse_toml, read_text_file
from hooklint.project.paths import absolute

DEFAULT_NAME = "hooklint-tests.toml"
VERSION = 1
_TEXTS = ("model-sees", "model-never-sees", "user-sees")
_DECISIONS = ("allow", "ask", "deny")
_TYPES: dict[str, type] = {
    "name": str,
    "event": str,
    "tool": str,
    "input": dict,
    "set": dict,
    "env": dict,
    "verdict": str,
    "decision": str,
    "loops": bool,
    "hook-fails": bool,
}


class Case(NamedTuple):
    name: str
    call: Call
    expected: dict[str, Any]

    def mismatches(self, result: RunResult) -> list[str]:
        found = []
        if self.expected.get("verdict", result.verdict) != result.verdict:
            found.append(f"the verdict is {result.verdict}, not {self.expected['verdict']}")
        if result.decision and self.expected.get("decision", result.decision.answer) != result.decision.answer:
            found.append(f"the decision is {result.decision.answer}, not {self.expected['decision']}")
        if self.expected.get("loops", bool(result.loops)) != bool(result.loops):
            found.append("the hooks block again" if result.loops else "the hooks do not block again")
        for key in _TEXTS:
            reader, seen = (
                key.partition("-")[0],
                "\n".join(result.user_sees if key == "user-sees" else result.model_sees),
            )
            for text in self.expected.get(key, ()):
                if (text in seen) == ("never" in key):
                    found.append(f"the {reader} {'sees' if text in seen else 'does not see'} {code(text)}")
        return [*found, *self._unexpected_crashes(result)]

    def _unexpected_crashes(self, result: RunResult) -> list[str]:
        """A case expects a crash by `hook-fails`, or by a `user-sees` that quotes that hook's error."""
        crashed = [each for each in result.hooks if each.crash]
        if self.expected.get("hook-fails"):
            return [] if crashed else ["no hook fails"]
        quoted = [] if "hook-fails" in self.expected else self.expected.get("user-sees", [])
        return [
            f"the hook at {location(each.hook)} fails: {each.crash}"
            for each in crashed
            if not any(text in "\n".join(each.user_sees) for text in quoted)
        ]


def read_cases(path: str) -> list[Case]:
    """Raises UsageError."""
    table = parse_toml(read_text_file(Files(), absolute(path)))
    for key in table.keys() - {"version", "test"}:
        raise UsageError(f"{path}: unknown key {code(key)}; each case is a `[[test]]` table")
    require_version(path, table.get("version", VERSION), VERSION)
    entries = table.get("test")
    if not entries or not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise UsageError(f"{path}: there is no `[[test]]` table")
    return [case for number, entry in enumerate(entries, 1) for case in _cases(entry, f"{path}, test {number}")]


def _cases(entry: dict[str, Any], where: str) -> list[Case]:
    """One for each of its calls."""
    if "decision" in entry or "calls" in entry:
        entry = {"event": default_bundle().call_event} | entry
    if "calls" in entry:
        calls, shared = entry["calls"], {key: value for key, value in entry.items() if key != "calls"}
        if "input" in entry:
            raise UsageError(f"{where}: give either `calls` or `input`")
    elif isinstance(entry.get("input"), list):
        calls, shared = [{"input": each} for each in entry["input"]], entry
    else:
        return [_case(entry, where)]
    if not calls or not isinstance(calls, list):
        raise UsageError(f"{where}: it needs a list with at least one call")
    cases = []
    for call in calls:
        if isinstance(call, str):
            tool, _, argument = call.partition(" ")
            call = {"tool": tool, "input": argument or {}}
        if not isinstance(call, dict) or not call.keys() <= {"tool", "input"}:
            raise UsageError(f'{where}: each call is a text such as "Read .env", or a table with `tool` and `input`')
        case = _case(shared | call, where)
        given = call.get("input", "")
        label = given if isinstance(given, str) else json.dumps(case.call.fields.get("tool_input"))
        cases.append(case._replace(name=f"{case.name}: {case.call.fields.get('tool_name')} {label}".strip()))
    return cases


def _case(entry: dict[str, Any], where: str) -> Case:
    known = (*_TYPES, *_TEXTS, "active", "calls")
    if isinstance(entry.get("input"), str) and isinstance(entry.get("tool"), str):
        try:
            entry = entry | {"input": short_input(entry["tool"], entry["input"], default_bundle())}
        except UsageError as error:
            raise UsageError(f"{where}: {error}") from None
    entry = {key: [value] if key not in _TYPES and isinstance(value, str) else value for key, value in entry.items()}
    for key, value in entry.items():
        if key not in known:
            raise UsageError(f"{where}: unknown key {code(key)}{suggestion(key.replace('expect', 'verdict'), known)}")
        kind = _TYPES.get(key, list)
        if not isinstance(value, kind) or (kind is list and not all(isinstance(each, str) for each in value)):  # type: ignore[attr-defined]
            wanted = {str: "a string", dict: "a table", bool: "true or false", list: "a string or a list of strings"}
            raise UsageError(f"{where}: `{key}` must be {wanted[kind]}")
    if "event" not in entry:
        raise UsageError(f"{where}: `event` is missing")
    if entry.get("verdict", VERDICTS[0]) not in VERDICTS:
        raise UsageError(f"{where}: `verdict` must be {series(map(code, VERDICTS), 'or')}")
    if entry.get("decision", _DECISIONS[0]) not in _DECISIONS:
        raise UsageError(f"{where}: `decision` must be {series(map(code, _DECISIONS), 'or')}")
    if "decision" in entry and entry["event"] != (event := default_bundle().call_event):
        raise UsageError(f"{where}: `decision` is about a tool call, so the event must be {event}")
    expected = {key: entry[key] for key in ("verdict", "decision", "loops", "hook-fails", *_TEXTS) if key in entry}
    if not expected:
        raise UsageError(f"{where}: it expects nothing; add `decision`, `verdict` or `model-sees`")
    fields = {name: entry[key] for key, name in (("tool", "tool_name"), ("input", "tool_input")) if key in entry}
    try:
        as_json = json.dumps(fields | entry.get("set", {}), default=lambda date: date.isoformat())
    except (ValueError, RecursionError):
        raise UsageError(f"{where}: a number is too long, or a value nests too deeply") from None
    call = Call(
        entry["event"], json.loads(as_json), tuple(entry.get("active", ())), _variables(entry.get("env", {}), where)
    )
    return Case(entry.get("name") or where, call, expected)


def _variables(table: dict[str, Any], where: str) -> tuple[tuple[str, str], ...]:
    for name, value in table.items():
        if not name or "=" in name or "\0" in f"{name}{value}":
            raise UsageError(f"{where}: {code(name)} cannot be an environment variable")
        if not isinstance(value, str):
            raise UsageError(f"{where}: the value of {code(name)} under `env` must be a string")
        if default_bundle().variables.get(name, {}).keys() & {"path", "value", "field"}:
            raise UsageError(f"{where}: the client sets {code(name)} itself")
    return tuple(table.items())
