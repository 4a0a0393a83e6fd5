"""A first test file, from what the project's guards and rules are sure to do. Nothing is executed."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any

from hooklint.core.errors import UsageError
from hooklint.core.text import displayable
from hooklint.dryrun.payload import Call
from hooklint.dryrun.session import Session, location, owner_name
from hooklint.dryrun.testfile import VERSION
from hooklint.engine.check import with_room
from hooklint.permissions.decision import Decision
from hooklint.permissions.firing import select
from hooklint.permissions.policy import Entry
from hooklint.permissions.replies import replies_of
from hooklint.permissions.spellings import ToolCall, bash, change_spellings, command_spellings
from hooklint.project.hook import Hook
from hooklint.rules.helpers.examples import (
    command_matching,
    commands_named,
    file_names_among,
    stopped_tools,
    texts_sought,
)
from hooklint.scripts.analysis import Analysis, World

_MAX_TRIED = 40  # calls for each guard
_MAX_KEPT = 6
_ORDINARY = (ToolCall("Bash", {"command": "ls"}), ToolCall("Write", {"file_path": "notes.txt", "content": "text"}))
_HEADING = "# What the guards and rules do today. Delete what is not meant, and add what else must be refused."


def starter_file(session: Session) -> tuple[str, int]:
    """The text, and how many tests it has. Raises UsageError if there is nothing to test."""
    starter = _Starter(session)
    for hook in session.hooks:
        if hook.words and not (hook.is_async or hook.document.source.private or session.why_not_loaded(hook)):
            with_room(partial(starter.add_hook, hook))
    starter.add_rules()
    starter.add_ordinary()
    if not starter.tests:
        reason = "no guard or rule is sure to refuse a call that hooklint can think of"
        raise UsageError(f"nothing was written: {reason}; `hooklint check` shows guards that do not work")
    return "\n".join([f"{_HEADING}\nversion = {VERSION}\n", *starter.tests, *starter.remarks]), len(starter.tests)


class _Starter:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.tests: list[str] = []
        self.remarks: list[str] = []
        self._tools: set[str] = set()
        self._looping: set[str] = set()

    def add_hook(self, hook: Hook) -> None:
        event, active = hook.event, (owner_name(hook),) if hook.document.is_frontmatter else ()
        if event.name != event.bundle.call_event and not event.loop_guard:
            return
        analysis = Analysis(hook)
        if event.loop_guard:
            if analysis.can_object and not active and event.name not in self._looping:
                self._looping.add(event.name)
                self._add({"name": f"{event.name} hooks do not loop", "event": event.name, "loops": False})
            return
        label = " ".join(os.path.basename(path) for path in list(analysis.trace.scripts)[:1]) or location(hook)
        refused = self._add_refusals(label, _calls_for(analysis), active, partial(self._answer_by_hook, hook, active))
        if analysis.can_object and not refused:
            self._tools |= stopped_tools(analysis)
            self.remarks.append(f"# Add a call that {displayable(label)} must refuse: hooklint found none.\n")

    def add_rules(self) -> None:
        entries = [each for each in self.session.policy.entries if each.is_guard and not each.document.source.private]
        calls = (call for entry in entries for call in _calls_matching(entry))
        self._add_refusals("a permission rule", calls, (), self._answer_by_rule, len(entries))

    def add_ordinary(self) -> None:
        for call in (each for each in _ORDINARY if each.tool in self._tools):
            decision = self._decision(call, ())
            if decision.answer == "allow" or (decision.answer == "ask" and decision.span is None):
                name = f"an ordinary {call.tool} call is not refused"
                self._add({"name": name, "decision": decision.answer, "calls": [call]})

    def _add_refusals(
        self,
        label: str,
        calls: Iterable[ToolCall],
        active: tuple[str, ...],
        answer_to: Callable[[ToolCall], str | None],
        most: int = _MAX_KEPT,
    ) -> bool:
        found: dict[str, list[ToolCall]] = {"deny": [], "ask": []}
        for call in islice(filter(_can_be_written, calls), max(_MAX_TRIED, 2 * most)):
            kept = found.get(answer_to(call) or "")
            if kept is not None and call not in kept and len(kept) < most:
                kept.append(call)
                self._tools.add(call.tool)
        for answer, kept in found.items():
            if kept:
                name = f"{label} {'refuses' if answer == 'deny' else 'asks'}"
                self._add({"name": name, "decision": answer, "active": list(active), "calls": kept})
        return any(found.values())

    def _answer_by_hook(self, hook: Hook, active: tuple[str, ...], tool_call: ToolCall) -> str | None:
        """A block is final. After an `ask`, another hook or a rule may still refuse."""
        policy, payload = self.session.policy, self.session.payload(self._call(tool_call, active))
        replies = replies_of(policy, select(policy, hook, payload), World(variables=frozenset(os.environ)))
        verdicts = {reply.verdict for reply in replies}
        if verdicts == {"block"}:
            return "deny"
        return self._decision(tool_call, active).answer if verdicts == {"ask"} else None

    def _answer_by_rule(self, tool_call: ToolCall) -> str | None:
        decision = self._decision(tool_call, ())
        return decision.answer if decision.entry else None

    def _decision(self, tool_call: ToolCall, active: tuple[str, ...]) -> Decision:
        call = self._call(tool_call, active)
        return self.session.decision(call, self.session.payload(call))

    def _call(self, tool_call: ToolCall, active: tuple[str, ...]) -> Call:
        fields = {"tool_name": tool_call.tool, "tool_input": tool_call.input}
        return Call(self.session.workspace.bundle.call_event, fields, active)

    def _add(self, test: dict[str, Any]) -> None:
        text = "[[test]]\n" + "".join(f"{key} = {_toml(value)}\n" for key, value in test.items() if value != [])
        self.tests += [text] * (text not in self.tests)


def _calls_for(analysis: Analysis) -> Iterator[ToolCall]:
    tools, texts = stopped_tools(analysis), texts_sought(analysis)
    if "Bash" in tools:
        named, rows = commands_named(analysis), command_spellings(analysis.event.bundle)
        yield from (calls[0] for word, spellings in rows if word in named for calls in spellings[:1])
    for tool in sorted(tools & {"Edit", "Read", "Write"}):
        for name in file_names_among(texts):
            yield _on_file(tool, name)
    if "Bash" in tools:
        yield from (bash(text.strip()) for text in texts if re.fullmatch(r" ?\w[^][(){}<>\\]+", text))


def _on_file(tool: str, name: str) -> ToolCall:
    changes = (call for call in change_spellings(name, "text") if call.tool == tool)
    return next(changes, ToolCall(tool, {"file_path": name}))


def _calls_matching(entry: Entry) -> Iterator[ToolCall]:
    tool = entry.rule.tool
    if tool == "Bash" and entry.pattern:
        yield bash(command_matching(entry) or "x")
    elif tool in ("Edit", "Read") and not entry.pattern.startswith(("~", "//")):
        name = re.sub(r"\*+", "x", entry.pattern.replace("**/", "")).removeprefix("./").lstrip("/")
        yield _on_file(tool, name or "x")


def _can_be_written(call: ToolCall) -> bool:
    return all(displayable(text) == text for text in call.input.values())


def _toml(value: object) -> str:
    if isinstance(value, ToolCall):
        if len(value.input) == 1:
            return _toml(" ".join([value.tool, *value.input.values()]))
        fields = ", ".join(f"{name} = {_toml(each)}" for name, each in value.input.items())
        return f"{{ tool = {_toml(value.tool)}, input = {{ {fields} }} }}"
    if isinstance(value, list):
        return (
            f"[{_toml(value[0])}]"
            if len(value) == 1
            else "".join(["[\n", *(f"  {_toml(each)},\n" for each in value), "]"])
        )
    return json.dumps(displayable(value) if isinstance(value, str) else value, ensure_ascii=False)
