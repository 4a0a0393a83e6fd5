"""What a shell keeps besides its variables, and which shell it is."""

from __future__ import annotations

from hooklint.core.source import Span
from hooklint.scripts.domain.effects import Bashism, NeedsBash4
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.values import FALSE, TRUE, ZERO, Cell, Const, List, Unknown, Value, lasting
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.streams import unfollowed, write
from hooklint.scripts.library.common import Runtime

# Two options of our own: code that was not followed may have set variables, or also have defined functions.
UNSEEN_VARIABLES, UNSEEN_FUNCTIONS = "unseen variables", "unseen functions"

ONE = Const(1)


class ShellState:
    """Each attribute is a cell, only ever grows, or is put back when the construct that changed it ends."""

    def __init__(self) -> None:
        self.pid = Unknown(kind="number", truthy=True)
        self.jobs: dict[Value, Value] = {}  # the status of each background job, by its process number
        self.sourced: dict[str, Value] = {}  # how each sourced file was named
        self.wanted: set[str] = set()  # of the arrays that the shell fills by itself, those that are worth keeping
        self.functions: list[str] = []  # that are running
        self.may_return = False
        self.in_subshell = False
        self.lone_command: Span | None = None  # that is all of the innermost `( )`
        self.loops = 0  # that `break` can leave
        self.given: Value | None = None  # the arguments that the process was started with
        self.captured: Cell | None = None  # within an assignment, the status of its last command substitution
        self.before_trap: Value | None = None  # within a trap, the status that set it off
        self.folders = lasting(List([]))  # of `pushd`
        self.letter = lasting(ZERO)  # how many options `getopts` has taken from the current argument


shell = Runtime(ShellState)


class with_state:
    """Changes attributes of the shell's state for the length of a `with` block."""

    def __init__(self, m: Machine, **values: object) -> None:
        self.attributes = vars(shell(m))
        self.outer = {name: self.attributes[name] for name in values}
        self.attributes.update(values)

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self.attributes.update(self.outer)


def option(m: Machine, name: str) -> Value:
    """Whether an option of `set -o` or `shopt` is on."""
    return m.look(m.process.options[name])


def set_option(m: Machine, name: str, is_on: bool = True) -> None:
    m.set(m.process.options[name], TRUE if is_on else FALSE)


def is_sh(m: Machine) -> bool:
    """That is dash on Linux, and bash in POSIX mode elsewhere."""
    return m.process.invocation.program == "sh"


def is_dash(m: Machine) -> bool:
    """Only in a known run. For the rules, a script is analysed as it was meant, and its bashisms are noted."""
    return m.host.is_exact and is_sh(m) and m.host.platforms_in(m.state.facts) == ["linux"]


def bashism(m: Machine, span: Span, what: str, is_modelled: bool = False) -> bool:
    """Notes what dash lacks. True if this is dash and the caller has a model of what it does instead."""
    if not is_sh(m) or "linux" not in m.host.platforms_in(m.state.facts):
        return False
    m.note(Bashism(span, what))
    if is_modelled and is_dash(m):
        return True
    inexact(m, span, f"{what} needs bash, but sh runs it")
    return False


def needs_bash_4(m: Machine, span: Span, what: str) -> None:
    if m.process.invocation.program in ("bash", "sh") and "macos" in m.host.platforms_in(m.state.facts):
        m.note(NeedsBash4(span, what))
        inexact(m, span, f"{what} needs a newer bash than that of macOS")


def inexact(m: Machine, span: Span, reason: str) -> None:
    """The analysis goes on as the script was meant. That serves the rules, but not a known run."""
    if m.host.is_exact:
        m.gap(span, reason)


def lose_track(m: Machine, span: Span, reason: str | None) -> Value:
    """Code that we cannot see runs in this very shell."""
    set_option(m, UNSEEN_VARIABLES)
    set_option(m, UNSEEN_FUNCTIONS)
    return unfollowed(m, span, reason)


def complain(m: Machine, span: Span, status: int) -> Value:
    """The shell reports an error in words of its own. Gives the status."""
    write(m, 2, Unknown(frozenset([Tag.COMMAND]), "string", truthy=True), span)
    return Const(status, span)


def function_cell(m: Machine, name: str) -> Cell | None:
    return m.process.globals.names.get(f"{name}()")
