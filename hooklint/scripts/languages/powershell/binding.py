"""Matches a command's arguments with its parameters, whose names ignore case and may be cut short."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from hooklint.core.source import Span
from hooklint.scripts.domain.values import TRUE, Const, Value
from hooklint.scripts.languages.powershell.runtime import VOID, ScriptBlock

_COMMON = {
    "erroraction": "erroraction",
    "ea": "erroraction",
    "warningaction": "warningaction",
    "wa": "warningaction",
    "informationaction": "informationaction",
    "verbose": "verbose",
    "debug": "debug",
}
_COMMON_SWITCHES = ("verbose", "debug")


class Argument(NamedTuple):
    """`-Name`, `-Name:value` or a value. `is_open` stands for any arguments at all."""

    name: str | None
    value: Value | None
    span: Span
    is_open: bool = False

    @property
    def as_value(self) -> Value:
        return self.value or Const(f"-{self.name}", self.span)


class Signature(NamedTuple):
    names: dict[str, str]  # the parameter that each name or alias stands for
    positional: Sequence[str]
    switches: Collection[str]
    is_advanced: bool = True


class Call:
    """`named` has the parameters that were given, and `rest` the arguments that fit none. `piped` may be None."""

    def __init__(self, span: Span, piped: Value | None) -> None:
        self.span = span
        self.piped = piped
        self.named: dict[str, Value] = {}
        self.places: dict[str, Span] = {}
        self.rest: list[Argument] = []
        self.is_open = False

    def get(self, name: str, default: Value = VOID) -> Value:
        return self.named.get(name, default)

    def has(self, switch: str) -> bool:
        value = self.named.get(switch)
        return value is not None and not (type(value) is Const and not value.value)

    def input(self, name: str) -> Value:
        """What is piped in, or else the parameter that takes its place."""
        return self.get(name) if self.piped is None else self.piped

    def give(self, name: str, value: Value, span: Span) -> None:
        self.named[name], self.places[name] = value, span


def _parameter_named(signature: Signature, written: str) -> str | None:
    for names in (signature.names, _COMMON if signature.is_advanced else {}):
        if written in names:
            return names[written]
        fitting = {name for alias, name in names.items() if alias.startswith(written)}
        if fitting:
            return fitting.pop() if len(fitting) == 1 else None
    return None


def bind_arguments(signature: Signature, arguments: Sequence[Argument], span: Span, piped: Value | None) -> Call:
    call = Call(span, piped)
    waiting = list(arguments)
    unnamed: list[Argument] = []
    while waiting:
        argument = waiting.pop(0)
        call.is_open |= argument.is_open
        name = _parameter_named(signature, argument.name.lower()) if argument.name else None
        if name is None:
            unnamed += [] if argument.is_open else [argument]
        elif argument.value is not None:
            call.give(name, argument.value, argument.span)
        elif name in signature.switches or (name in _COMMON_SWITCHES and name not in signature.names) or not waiting:
            call.give(name, TRUE, argument.span)
        else:
            following = waiting.pop(0)
            call.give(name, following.as_value, following.span)
    free = [name for name in signature.positional if name not in call.named]
    follows_a_name = False
    for argument in unnamed:
        if free and argument.name is None and not follows_a_name:
            call.give(free.pop(0), argument.as_value, argument.span)
        else:
            call.rest.append(argument)
        follows_a_name = argument.name is not None and argument.value is None
    return call


def signature_of(block: ScriptBlock) -> Signature:
    names: dict[str, str] = {}
    positions: dict[str, int] = {}
    for parameter in block.parameters:
        name = parameter.name.lower()
        aliases = parameter.attributes["alias"].values if "alias" in parameter.attributes else []
        names |= {str(alias).lower(): name for alias in (name, *aliases)}
        if type(parameter.setting("position")) is int:
            positions[name] = parameter.setting("position")
    switches = [each.name.lower() for each in block.parameters if each.kind == "switch"]
    in_order = [
        each.name.lower()
        for each in block.parameters
        if each.kind != "switch" and not each.setting("valuefromremainingarguments")
    ]
    return Signature(names, sorted(positions, key=positions.__getitem__) or in_order, switches, block.is_advanced)
