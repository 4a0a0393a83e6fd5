"""What a shell keeps besides its variables."""

from __future__ import annotations

from hooklint.scripts.domain.values import FALSE, TRUE, ZERO, Value
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.library.common import Runtime


class ShellState:
    def __init__(self) -> None:
        self.jobs: list[Value] = []  # the statuses of background jobs
        self.folded: set[str] = set()  # variables that change their letter case
        self.sourced: dict[str, Value] = {}  # how each sourced file was named
        self.in_function = False
        self.captured: Value = ZERO  # the status of the last command substitution


shell = Runtime(ShellState)


def is_sh(m: Machine) -> bool:
    return m.process.invocation.program == "sh"


def option(m: Machine, name: str) -> Value:
    """Whether an option of `set -o` or `shopt` is on."""
    return m.look(m.process.options[name])


def set_option(m: Machine, name: str, is_on: bool = True) -> None:
    m.set(m.process.options[name], TRUE if is_on else FALSE)
