"""Reading and writing variables.

A variable's cell holds text, a number, an array (see arrays.py), `ABSENT`, or `INHERITED` while the script has not
assigned it. Its attributes, as the letters of `declare`, are in a second cell of the same scope.
"""

from __future__ import annotations

from collections.abc import Callable

from hooklint.core.source import Span
from hooklint.scripts.domain.choices import has_items
from hooklint.scripts.domain.effects import How, StatusRead
from hooklint.scripts.domain.origins import NOTHING, Tag
from hooklint.scripts.domain.process import INHERITED, Cells
from hooklint.scripts.domain.scopes import Scope
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    FALSE,
    MISSING,
    TRUE,
    Cell,
    Choice,
    Const,
    List,
    Object,
    Unknown,
    Value,
    Variable,
    known_text,
    lasting,
)
from hooklint.scripts.interpreter.environment import export, variable
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import argument_list, length, member
from hooklint.scripts.interpreter.operations import to_text
from hooklint.scripts.languages.shell.runtime import UNSEEN_VARIABLES, complain, inexact, is_dash, is_sh, option, shell

DEFAULT_IFS = Const(" \t\n")

_PRESET: dict[str, Value] = {"IFS": DEFAULT_IFS, "OPTIND": Const("1"), "OPTARG": ABSENT, "REPLY": ABSENT}
_NUMBERS = frozenset(("RANDOM", "SRANDOM", "SECONDS", "EPOCHSECONDS", "LINENO", "BASHPID", "SHLVL", "UID", "EUID"))
_TEXTS = frozenset(
    ("_", "-", "BASH_COMMAND", "BASH_LINENO", "BASH_SUBSHELL", "BASHOPTS", "SHELLOPTS", "EPOCHREALTIME", "HOSTTYPE",
     "MACHTYPE", "GROUPS", "PS4", "OPTERR", "PIPESTATUS", "BASH_REMATCH")
)  # fmt: skip
_OF_OTHER_SHELLS = frozenset(("ZSH_VERSION", "KSH_VERSION"))
_MAX_REFERENCES = 8


def lookup(m: Machine, name: str, span: Span) -> Value:
    """The content of a variable or a special parameter."""
    if name in _COMPUTED:
        return _COMPUTED[name](m, span)
    if name.isdigit():
        return m.map(positional(m, span), lambda given: _argument(m, given, int(name) - 1, span))
    name = _referent(m, name, span)
    content = m.get(_cell(m, name, INHERITED))
    if content is not INHERITED and type(content) is not Choice:
        return content
    return m.map(content, lambda each: _initial(m, name, span) if each is INHERITED else each)


def is_unassigned(m: Machine, name: str) -> bool:
    """Whether neither this shell nor the hook's process that started it has given the variable a value."""
    if name in _COMPUTED or name in _PRESET:
        return False
    return m.look(_cell(m, name, INHERITED)) is INHERITED and not _is_passed_down(m, name)


def is_set(m: Machine, name: str, value: Value) -> Value:
    """Whether the parameter, whose content is `value`, is set. A variable of the user's own is set or not empty."""
    is_outside = name.isidentifier() and is_unassigned(m, name)

    def test(each: Value) -> Value:
        if type(each) is Const:
            return FALSE if each.value is MISSING else TRUE
        if type(each) is List:
            return has_items(each)
        if is_outside and isinstance(each, Unknown) and each.kind != "number":
            return m.truth(each)
        return TRUE

    return m.map(value, test)


def positional(m: Machine, span: Span) -> Value:
    given = m.get(m.process.arguments)
    return argument_list(m, [], span) if given is shell(m).given else given


def _argument(m: Machine, given: Value, index: int, span: Span) -> Value:
    """Where the number of arguments is lost, no rule may rest on a subcommand other than the one that was written."""
    found = member(m, given, Const(index), span)
    written = given.items[: index + 1] if type(given) is List and given.filled else ()
    if len(written) <= index or m.host.is_exact or not all(map(known_text, written)):
        return found
    return m.presume(("order", given), written[index], found)


def _status(m: Machine, span: Span) -> Value:
    status = Const(1) if span == m.host.world.failed_at else m.get(m.process.status)
    m.note(StatusRead(span, status, option(m, "errexit") is TRUE))
    return status


def _bash_source(m: Machine, span: Span) -> Value:
    invocation = m.process.invocation
    if span.source.path in shell(m).sourced:
        return List([shell(m).sourced[span.source.path], Unknown(kind="string"), Unknown(kind="string")])
    if invocation.source != "file" or is_dash(m):
        return ABSENT
    return List([invocation.script] * (len(shell(m).functions) + 1))


def _function_names(m: Machine, span: Span) -> Value:
    names = shell(m).functions
    return List([*map(Const, reversed(names)), Unknown(kind="string")]) if names and not is_dash(m) else ABSENT


_COMPUTED: dict[str, Callable[[Machine, Span], Value]] = {
    "?": _status,
    "0": lambda m, span: m.process.invocation.script,
    "@": positional,
    "*": positional,
    "#": lambda m, span: length(m, positional(m, span)),
    "$": lambda m, span: shell(m).pid,
    "PWD": lambda m, span: m.get(m.process.cwd),
    "BASH_SOURCE": _bash_source,
    "FUNCNAME": _function_names,
}


def _initial(m: Machine, name: str, span: Span) -> Value:
    """What a variable holds until the script assigns it."""
    if name in _OF_OTHER_SHELLS or name == "!":
        return Unknown(kind="string", truthy=True) if name[:3].lower() == m.process.invocation.program else ABSENT
    if name in ("BASH", "BASH_VERSION", "BASH_VERSINFO", "OSTYPE"):
        return _about_bash(m, name)
    if name in _NUMBERS or name in _TEXTS:
        if is_dash(m) and name not in ("_", "-", "LINENO", "PS4"):
            return ABSENT
        is_chance = name.endswith(("RANDOM", "SECONDS", "TIME"))
        return Unknown(frozenset([Tag.CLOCK]) if is_chance else NOTHING, "number" if name in _NUMBERS else None)
    if option(m, UNSEEN_VARIABLES) is not FALSE and name not in m.host.bundle.variables and name != "HOME":
        return _unseen(m, name)
    return variable(m, name, span)


def _unseen(m: Machine, name: str) -> Value:
    value = Unknown()
    value.question = m.host.question((UNSEEN_VARIABLES, name))
    return value


def _about_bash(m: Machine, name: str) -> Value:
    """Bash is 3.2 on macOS and 5 elsewhere. For the rules, usual releases stand in for the rest of each version."""
    linux, macos = _BASH[name]
    windows = Const("msys") if name == "OSTYPE" else linux
    if m.host.is_exact:
        linux, macos = _vague(name, linux), Unknown(kind="string", truthy=True)
        windows = _vague(name, windows)
    is_other_shell = m.process.invocation.program not in ("bash", "sh") and name != "OSTYPE"
    return ABSENT if is_other_shell else m.host.by_platform(ABSENT if is_sh(m) else linux, macos, windows)


def _vague(name: str, usual: Value) -> Value:
    if type(usual) is List:
        return List([usual.items[0], *(Unknown() for _ in usual.items[1:])])
    return Unknown(kind="string", truthy=True) if name == "BASH_VERSION" else usual


_BASH: dict[str, tuple[Value, Value]] = {
    "BASH": (Const("/bin/bash"), Const("/bin/bash")),
    "BASH_VERSION": (Const("5.2.15(1)-release"), Const("3.2.57(1)-release")),
    "BASH_VERSINFO": (List(map(Const, ("5", "2", "15"))), List(map(Const, ("3", "2", "57")))),
    "OSTYPE": (Const("linux-gnu"), Const("darwin24")),
}


def _is_passed_down(m: Machine, name: str) -> bool:
    table: Cells[str] | None = m.process.environment
    while table is not None:
        if name in table:
            return m.state.get(table[name]) is not INHERITED
        if table.default is not INHERITED:
            return True
        table = table.below
    return False


def _cell(m: Machine, name: str, otherwise: Value) -> Cell:
    """`otherwise` is what a new variable starts with, unless it is known to come from the environment."""
    if cell := m.scope.find(name):
        return cell
    host, names = m.host, m.process.globals.names
    is_exported = name in ("HOME", "PATH") or host.hook.is_given(name) or name in host.project.env
    if is_exported or name in host.world.variables or _is_passed_down(m, name):
        names[f"{name}="], otherwise = lasting(Const("x")), INHERITED
    names[name] = lasting(_PRESET.get(name, otherwise))
    return names[name]


def cell_for(m: Machine, name: str) -> Cell:
    """A variable that the script assigns before it reads it is its own, and does not come from the user."""
    return _cell(m, name, ABSENT)


def _attribute_cell(m: Machine, name: str) -> Cell | None:
    scope: Scope | None = m.scope
    while scope and name not in scope.names:
        scope = scope.parent
    return scope.names.get(f"{name}=") if scope else None


def attributes(m: Machine, name: str) -> str:
    """Those that the variable has on any path."""
    cell = _attribute_cell(m, name)
    return "".join(known_text(leaf) or "" for leaf in m.leaves(m.get(cell))) if cell else ""


def set_attributes(m: Machine, name: str, added: str, removed: str = "") -> None:
    cell_for(m, name)
    scope = next(each for each in m.scope.chain() if name in each.names)
    letters = sorted({*attributes(m, name), *added} - {*removed})
    m.set(scope.names.setdefault(f"{name}=", lasting(EMPTY)), Const("".join(letters)))


def _referent(m: Machine, name: str, span: Span) -> str:
    """The variable that a name reference stands for."""
    for _ in range(_MAX_REFERENCES):
        if "n" not in attributes(m, name):
            break
        target = known_text(m.look(cell_for(m, name))) or ""
        if not target.isidentifier():
            m.gap(span, "it is not known which variable this refers to")
            break
        name = target
    return name


def assign(m: Machine, name: str, value: Value, span: Span) -> None:
    """Stores the value as it is."""
    name = _referent(m, name, span)
    cell, letters = cell_for(m, name), attributes(m, name)
    if "r" in letters:
        inexact(m, span, "a read-only variable is assigned")
    elif name in ("SECONDS", "RANDOM") and not is_dash(m):  # they go on changing
        m.set(cell, INHERITED)
    elif "x" in letters or option(m, "allexport") is TRUE:
        m.set(cell, value if value is ABSENT or type(value) in (List, Object) else to_text(m, value, span))
        export(m, name, cell)
    else:
        m.set(cell, value)


def make_local(m: Machine, name: str) -> None:
    """On a path that does not declare it, the new cell shows what the outer one holds."""
    names = m.scope.function.names
    if name not in names:
        outer = m.scope.find(name)
        is_exported = "x" in attributes(m, name)
        names[name] = Cell(m.state.get(outer) if outer else _PRESET.get(name, INHERITED))
        if is_exported:
            names[f"{name}="] = Cell(Const("x"))
        if not is_dash(m):
            m.set(names[name], ABSENT)


def field_separators(m: Machine) -> str | None:
    """`IFS`; None if it is not known."""
    cell = m.scope.find("IFS")
    content = m.look(cell) if cell else DEFAULT_IFS
    return known_text(DEFAULT_IFS if content is ABSENT else content)


def require_set(m: Machine, name: str, value: Value, span: Span) -> None:
    """Obeys `set -u`.

    The rules see it only for a variable of the user's own, or one that no path has set. Where some path has, we may
    have lost track of which. What a hook wrongly expects of the client has rules of its own.
    """
    stops = option(m, "nounset")
    if stops is FALSE:
        return
    if not m.host.is_exact and not all(leaf is ABSENT or type(leaf) is Variable for leaf in m.leaves(value)):
        return
    goes_on = m.choose(stops, is_set(m, name, value), TRUE)
    m.branch(goes_on, lambda: ABSENT, lambda: abort(m, span, "unset"), is_test=False)


def abort(m: Machine, span: Span, how: How) -> Value:
    """Ends the shell on a parameter that has to be set."""
    is_whole_text = m.process.invocation.source == "text" and not shell(m).in_subshell
    keeps_127 = m.choose(option(m, "errexit"), FALSE, TRUE) if is_whole_text else FALSE
    status = m.choose(keeps_127, Const(127, span), Const(1, span))
    complain(m, span, 1)
    return m.exit(m.host.by_platform(Const(2, span), status, status) if is_sh(m) else status, span, how)
