"""cchooks: a context that holds the input, and an `output` whose methods reply."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from hooklint.core.source import Span
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    FALSE,
    NEWLINE,
    NULL,
    TRUE,
    ZERO,
    Const,
    Object,
    Unknown,
    Value,
    concat,
    known_text,
)
from hooklint.scripts.interpreter.calls import foreign_call
from hooklint.scripts.interpreter.environment import variable
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import member
from hooklint.scripts.languages.python.attributes import library_name
from hooklint.scripts.languages.python.errors import exit_with, fail
from hooklint.scripts.languages.python.formatting import as_text
from hooklint.scripts.languages.python.functions import match_arguments, or_default
from hooklint.scripts.languages.python.printing import STDERR, STDOUT, write_text
from hooklint.scripts.languages.python.runtime import FUNCTIONS, METHODS, PROPERTIES, Model, does_nothing
from hooklint.scripts.languages.python.stdlib.serialising import dumps, load_file
from hooklint.scripts.languages.python.values import Native, field, for_arms, is_none
from hooklint.scripts.library.common import Method, unknown_module

# The fields that each event's context offers, beside the common ones.
_COMMON = "session_id transcript_path hook_event_name"
_FIELDS = {
    "PreToolUse": "tool_name tool_input cwd",
    "PostToolUse": "tool_name tool_input tool_response cwd",
    "UserPromptSubmit": "prompt cwd",
    "Notification": "message cwd notification_type",
    "Stop": "stop_hook_active",
    "SubagentStop": "stop_hook_active",
    "PreCompact": "trigger custom_instructions",
    "SessionStart": "source",
    "SessionEnd": "reason cwd",
}


class _Reply(NamedTuple):
    """What a method prints. Its first parameter is `text`, which fills each field that is None."""

    text: str = ""
    top: tuple[tuple[str, str | None], ...] = ()
    specific: tuple[tuple[str, str | None], ...] | None = None
    halts: bool = False
    exits: bool = False


def _permission(decision: str) -> _Reply:
    return _Reply("reason", specific=(("permissionDecision", decision), ("permissionDecisionReason", None)))


_BLOCK = (("decision", "block"), ("reason", None))
_CONTEXT = _Reply("context", specific=(("additionalContext", None),))
_OF_STOP = {"allow": _Reply(), "prevent": _Reply("reason", _BLOCK), "halt": _Reply("stop_reason", halts=True)}
_REPLIES = {
    "PreToolUse": {
        **{name: _permission(name) for name in ("allow", "deny", "ask")},
        "halt": _Reply("reason", halts=True),
    },
    "PostToolUse": {
        "accept": _Reply(),
        "ignore": _Reply(),
        "challenge": _Reply("reason", _BLOCK),
        "add_context": _CONTEXT,
        "halt": _Reply("reason", (("decision", "block"), ("reason", "")), halts=True),
    },
    "UserPromptSubmit": {
        "allow": _Reply(specific=()),
        "block": _Reply("reason", _BLOCK, (), exits=True),
        "add_context": _CONTEXT,
        "halt": _Reply("stop_reason", specific=(), halts=True),
    },
    "Stop": _OF_STOP,
    "SubagentStop": _OF_STOP,
    "SessionStart": {"add_context": _CONTEXT},
}


@FUNCTIONS("cchooks.read_json_from_stdin")
def _read_input(m: Machine, a: Arguments) -> Value:
    return load_file(m, Arguments([a.get(0, "stdin", library_name(m, "sys.stdin", a.span))], {}, a.span))


@FUNCTIONS("cchooks.create_context cchooks.safe_create_context")
def _create_context(m: Machine, a: Arguments) -> Value:
    data = _read_input(m, a)
    event = known_text(m.look(member(m, data, Const("hook_event_name"), a.span)))
    if event is None:
        return foreign_call(m, unknown_module(), a, "the event that cchooks is given is not known")
    if event not in _FIELDS:
        return fail(m, "cchooks.InvalidHookTypeError", a.span, Const(f"Unknown hook event type: {event}"))
    return Native(f"cchooks.{event}Context", _input_data=data, output=Native(f"cchooks.{event}Output"))


def _input_field(name: str) -> Callable[[Machine, Value, Span], Value]:
    def read(m: Machine, context: Value, span: Span) -> Value:
        return or_default(m, member(m, field(m, context, "_input_data"), Const(name), span), NULL)

    return read


def _variable(name: str) -> Callable[[Machine, Value, Span], Value]:
    return lambda m, context, span: or_default(m, variable(m, name, span), NULL)


def _replying(event: str, reply: _Reply) -> Method:
    names = [*filter(None, [reply.text]), "suppress_output", "system_message"]
    decides = any(key == "permissionDecision" for key, _ in reply.specific or ())
    names += ["updated_input"] if decides else []
    defaults = {"suppress_output": FALSE, "system_message": NULL, "updated_input": NULL}
    defaults |= {"reason": EMPTY} if reply == _permission("allow") else {}

    def method(m: Machine, output: Value, a: Arguments) -> Value:
        matched = match_arguments(m, names, names, lambda name: defaults.get(name, ABSENT), a)
        if matched is None or matched[1] or matched[2]:
            return fail(m, "TypeError", a.span)
        given = matched[0]

        def optional(name: str) -> Value:
            return for_arms(m, given.get(name, NULL), lambda each: ABSENT if is_none(each) else each)

        def filled(pairs: Iterable[tuple[str, str | None]]) -> dict[str, Value]:
            return {key: given[reply.text] if value is None else Const(value, a.span) for key, value in pairs}

        def placed(fields: dict[str, Value]) -> Object:
            return Object(
                {key: each for key, each in fields.items() if each is not ABSENT},
                dict.fromkeys(fields, a.span),
                None,
                a.span,
            )

        fields = {
            "continue": Const(not reply.halts, a.span),
            "stopReason": given[reply.text] if reply.halts else ABSENT,
        }
        fields |= {"suppressOutput": given["suppress_output"], "systemMessage": optional("system_message")}
        fields |= filled(reply.top)
        if reply.specific is not None:
            specific = filled([("hookEventName", event), *reply.specific])
            fields["hookSpecificOutput"] = placed(specific | {"updatedInput": optional("updated_input")})
        _print(m, STDOUT, dumps(m, Arguments([placed(fields)], {}, a.span)), a.span)
        return exit_with(m, ZERO, a.span) if reply.exits else NULL

    return method


def _print(m: Machine, file: Value, message: Value, span: Span) -> Value:
    return write_text(m, file, concat([as_text(m, message, span), NEWLINE]), span)


def _exiting(status: int) -> Model:
    def leave(m: Machine, a: Arguments) -> Value:
        message, file = (
            a.get(0, "reason", a.get(0, "message", NULL)),
            a.keywords.get("file", STDERR if status else STDOUT),
        )
        m.branch(TRUE if status else message, lambda: _print(m, file, message, a.span), does_nothing, is_test=False)
        code = Const(status, a.span)
        return exit_with(m, a.get(1, "exit_code", code) if status == 1 else code, a.span)

    return leave


def _as_method(model: Model) -> Method:
    return lambda m, output, a: model(m, a)


@FUNCTIONS("cchooks.output_json")
def _output_json(m: Machine, a: Arguments) -> Value:
    text = dumps(m, Arguments([a.get(0, "data")], {"ensure_ascii": FALSE}, a.span))
    return _print(m, a.get(1, "file", STDOUT), text, a.span)


@FUNCTIONS(
    "handle_context_error handle_parse_error handle_validation_error handle_invalid_hook_type", prefix="cchooks."
)
def _handle_error(m: Machine, a: Arguments) -> Value:
    return _exiting(1)(m, Arguments([m.derive(a.get(0), kind="string")], {}, a.span))


_EXITS = {"exit_success": 0, "exit_non_block": 1, "exit_block": 2}
for _name, _status in _EXITS.items():
    FUNCTIONS.add(f"cchooks.{_name}", _exiting(_status))
for _event, _fields in _FIELDS.items():
    _context, _output = f"cchooks.{_event}Context.", f"cchooks.{_event}Output."
    for _name in f"{_COMMON} {_fields}".split():
        PROPERTIES.add(_name, _input_field(_name), _context)
    for _name in ("claude_project_dir", "claude_plugin_root"):
        PROPERTIES.add(_name, _variable(_name.upper()), _context)
    PROPERTIES.add("claude_code_remote", lambda m, context, span: Unknown(kind="boolean"), _context)
    for _name, _reply in _REPLIES.get(_event, {}).items():
        METHODS.add(_name, _replying(_event, _reply), _output)
    for _name, _status in _EXITS.items():
        _is_renamed = not _status and _event in ("Notification", "PreCompact")
        METHODS.add("acknowledge" if _is_renamed else _name, _as_method(_exiting(_status)), _output)
    # Other versions have other methods.
    for _prefix in (_context, _output):
        METHODS.add("__getattr__", lambda m, own, a: unknown_module(), _prefix)
