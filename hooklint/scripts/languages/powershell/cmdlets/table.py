"""The table of cmdlets, and how one is run."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from hooklint.core.source import Span
from hooklint.scripts.domain.values import Value, known_text
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.streams import unfollowed
from hooklint.scripts.languages.powershell.binding import Argument, Call, Signature, bind_arguments
from hooklint.scripts.languages.powershell.errors import error_record, is_supposed
from hooklint.scripts.languages.powershell.output import emit_result
from hooklint.scripts.languages.powershell.runtime import VOID

Model = Callable[[Machine, Call], Value]
_ON_WINDOWS_ONLY = ("cat", "ls", "rm", "cp", "mv", "sort", "sleep", "tee", "mkdir", "rmdir", "ps", "kill", "write")


class Cmdlet(NamedTuple):
    model: Model  # gives what it writes
    signature: Signature
    takes_rest: bool


CMDLETS: dict[str, Cmdlet] = {}


def cmdlet(names: str, positional: str = "", named: str = "", switches: str = "") -> Callable[[Model], Model]:
    """`path|literalpath` gives one parameter two names. `...` among the positional ones takes any other arguments."""
    groups = [[each.split("|") for each in text.split() if each != "..."] for text in (positional, named, switches)]
    spellings = {alias: aliases[0] for group in groups for aliases in group for alias in aliases}
    signature = Signature(spellings, [each[0] for each in groups[0]], [each[0] for each in groups[2]])

    def register(model: Model) -> Model:
        CMDLETS.update(dict.fromkeys(names.split(), Cmdlet(model, signature, "..." in positional)))
        return model

    return register


def cmdlet_named(m: Machine, name: str) -> Cmdlet | None:
    """Elsewhere than on Windows, some aliases are left to the system's programs."""
    is_program = name in _ON_WINDOWS_ONLY and "windows" not in m.host.world.platforms
    return None if is_program else CMDLETS.get(name)


def run_cmdlet(m: Machine, found: Cmdlet, arguments: Sequence[Argument], piped: Value | None, span: Span) -> Value:
    call = bind_arguments(found.signature, arguments, span, piped)
    if call.is_open or (call.rest and not found.takes_rest):
        unknown = unfollowed(m, span, "this cmdlet gets arguments that are not modelled")
        return emit_result(m, span, m.derive(unknown, piped or VOID, *call.named.values()))
    action = (known_text(m.look(call.get("erroraction"))) or "").lower()
    was_unarmed = m.context.unarmed
    if action not in ("", "stop"):  # its errors reach no handler
        m.context.unarmed = False
    result, (thrown,) = m.collect(("throw",), lambda: found.model(m, call))
    if action not in ("", "stop"):
        m.context.unarmed = was_unarmed
    if action == "stop" and m.host.is_exact and not m.context.in_try:  # no statement may pass over them
        thrown = [(state, error_record(m, error, span) if is_supposed(error) else error) for state, error in thrown]
    m.release("throw", thrown)
    return emit_result(m, span, result)
