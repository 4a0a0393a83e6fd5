"""Variables and functions. Names ignore case. A read also sees the callers' scopes, but a write stays in its own."""

from __future__ import annotations

import posixpath

from hooklint.core.source import Span
from hooklint.scripts.domain.effects import LiteralVariable, StatusRead
from hooklint.scripts.domain.origins import Read, Tag, reads
from hooklint.scripts.domain.process import INHERITED
from hooklint.scripts.domain.scopes import Scope
from hooklint.scripts.domain.values import (
    ABSENT,
    FALSE,
    NULL,
    TRUE,
    ZERO,
    Cell,
    Choice,
    Const,
    External,
    Unknown,
    Value,
    Variable,
    known_text,
    lasting,
)
from hooklint.scripts.interpreter.comparisons import negate
from hooklint.scripts.interpreter.environment import export, variable
from hooklint.scripts.interpreter.machine import Machine, Thunk
from hooklint.scripts.interpreter.operations import to_text
from hooklint.scripts.languages.powershell.conversions import whole_number
from hooklint.scripts.languages.powershell.runtime import (
    OTHER,
    VOID,
    each_arm,
    is_null,
    is_windows_powershell,
    library_object,
    or_null,
    powershell,
)

_UNSET = External("unset")
_ON_WINDOWS = ("APPDATA", "LOCALAPPDATA", "TEMP", "TMP", "USERNAME", "COMPUTERNAME", "SYSTEMROOT", "WINDIR", "COMSPEC")
_PLATFORM_TESTS = ("islinux", "ismacos", "iswindows")
_PREFERENCES = {
    **dict.fromkeys(("erroractionpreference", "warningpreference", "progresspreference"), "Continue"),
    **dict.fromkeys(("verbosepreference", "debugpreference", "informationpreference"), "SilentlyContinue"),
}
_UNKNOWN = ("psversiontable", "pid", "error", "profile", "psculture", "pshome", "outputencoding", "psstyle")
STRICT = "<strict>"  # the variable that holds the level of `Set-StrictMode`
CALLED_AS = "<called as>"  # and the one for `$MyInvocation.InvocationName`
_UNFOLLOWED = "<unfollowed>"
NOT_PIPED = External("input")  # `$input` in a script that nothing is piped into


def _cell(scope: Scope, name: str) -> Cell:
    """Its key has a `$`, so that the machine finds no name by itself, and always asks `read_variable`."""
    key = f"${name}"
    if key not in scope.names:
        scope.names[key] = lasting(_UNSET)
    return scope.names[key]


def _scoped(m: Machine, written: str) -> tuple[Scope, str]:
    prefix, _, name = written.lower().rpartition(":")
    name = "_" if name == "psitem" else name
    if prefix == "global":
        return m.process.globals, name
    if prefix == "script":
        return powershell(m).script_scope or m.process.globals, name
    return m.scope, name if prefix in ("", "local", "private", "variable") else written.lower()


def find(m: Machine, name: str, otherwise: Thunk, scope: Scope | None = None) -> Value:
    """The value under a name in lower case."""
    scope = scope or m.scope

    def inherited() -> Value:
        return find(m, name, otherwise, scope.parent) if scope.parent else otherwise()

    value = m.get(_cell(scope, name))
    if type(value) is not Choice:
        return inherited() if value is _UNSET else value
    if not any(leaf is _UNSET for leaf in m.leaves(value)):
        return value
    return each_arm(m, value, lambda each: inherited() if each is _UNSET else each)


def store(m: Machine, name: str, value: Value, scope: Scope | None = None) -> None:
    m.set(_cell(scope or m.scope, name), value)


def read_variable(m: Machine, written: str, span: Span) -> Value:
    if written[:4].lower() == "env:":
        return environment_variable(m, written[4:], span)
    if written == "?":
        status = m.get(m.process.status)
        m.note(StatusRead(span, status))
        return negate(m, span, status)
    scope, name = _scoped(m, written)
    value = find(m, name, lambda: _automatic(m, written, name, span), scope)
    if name == "lastexitcode":
        m.note(StatusRead(span, value))
    if value is NOT_PIPED:
        powershell(m).empty_inputs.append(span)
        return VOID
    return value


def write_variable(m: Machine, written: str, value: Value) -> None:
    if written[:4].lower() == "env:":
        text = to_text(m, value, m.host.hook.words[0].whole)
        export(m, _environment_name(m, written[4:]), ABSENT if is_null(value) else text)
        return
    scope, name = _scoped(m, written)
    if type(old := m.state.get(_cell(scope, name))) is Const:
        m.trace.defaulted.update(reads(old.sources, "argument"))  # a parameter that was not passed gets a value
    store(m, name, value, scope)


def declared_type(m: Machine, written: str) -> str | None:
    """The type to which each value of this variable is converted."""
    scope, name = _scoped(m, written)
    cell = scope.names.get(f"$type:{name}")
    return known_text(m.look(cell)) if cell else None


def declare_type(m: Machine, written: str, kind: str) -> None:
    scope, name = _scoped(m, written)
    store(m, f"type:{name}", Const(kind), scope)


class with_item:
    """Sets `$_` for the length of a `with` block."""

    def __init__(self, m: Machine, item: Value) -> None:
        self.names = m.scope.names
        self.outer = _cell(m.scope, "_")
        self.names["$_"] = Cell(item)

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self.names["$_"] = self.outer


def define_function(m: Machine, span: Span, written: Const, block: Value) -> Value:
    scope, name = _scoped(m, written.value)
    store(m, f"function:{name}", block, scope)
    return VOID


def function_named(m: Machine, name: str) -> Value:
    """Void if there is none."""
    return find(m, f"function:{name.lower()}", lambda: VOID)


def preference(m: Machine, name: str) -> Value:
    return find(m, name, lambda: Const(_PREFERENCES[name]))


def strictness(m: Machine) -> int:
    return whole_number(m, find(m, STRICT, lambda: ZERO)) or 0


def _environment_name(m: Machine, name: str) -> str:
    """These names ignore case on Windows only."""
    is_known = name.upper() in m.host.bundle.variables or name.upper() in (*_ON_WINDOWS, "PATH", "USERPROFILE")
    return name.upper() if is_known and "windows" in m.host.world.platforms else name


def environment_variable(m: Machine, written: str, span: Span) -> Value:
    name = _environment_name(m, written)
    value = or_null(m, variable(m, name, span))
    if m.get(m.process.environment[name]) is not INHERITED:
        return value
    if name == "OS":
        return m.host.by_platform(NULL, NULL, Const("Windows_NT"))
    if name in _ON_WINDOWS and type(value) is Variable:
        return Unknown(value.sources, "string")
    return value


def location(path: Value) -> Value:
    return library_object(OTHER, path, Path=path, ProviderPath=path)


def _automatic(m: Machine, written: str, name: str, span: Span) -> Value:
    """A variable that the script has not set."""
    if name in _PREFERENCES:
        return Const(_PREFERENCES[name])
    if name in _PLATFORM_TESTS:
        answers = (TRUE if name == each else FALSE for each in _PLATFORM_TESTS)
        return NULL if is_windows_powershell(m) else m.host.by_platform(*answers)
    if name in ("psscriptroot", "pscommandpath", "myinvocation"):
        return _about_the_script(m, name, span)
    if name in ("home", "pwd"):
        return Const(m.host.home) if name == "home" else location(m.get(m.process.cwd))
    if name in ("host", "pscmdlet", "executioncontext"):
        return External(name)
    if name in _UNKNOWN or ":" in name:
        return Unknown(kind="object" if name != "error" else None, truthy=name in _UNKNOWN and name != "error")
    return _unset(m, written, name, span)


def _about_the_script(m: Machine, name: str, span: Span) -> Value:
    path = powershell(m).paths.get(span.source, "")
    if name == "myinvocation":
        command = library_object(
            OTHER, Const(posixpath.basename(path)), Path=Const(path), Definition=Const(path), Source=Const(path)
        )
        called_as = find(m, CALLED_AS, lambda: Unknown(kind="string"))
        return library_object(OTHER, Unknown(kind="string"), MyCommand=command, InvocationName=called_as)
    return Const(posixpath.dirname(path) if name == "psscriptroot" else path)


def _unset(m: Machine, written: str, name: str, span: Span) -> Value:
    hook = m.host.hook
    if "path" in m.host.bundle.variables.get(written, {}):
        is_rewritten = span.source is hook.words[0] and span.text.startswith("${") and written != "CLAUDE_ENV_FILE"
        if is_rewritten:  # by the client, to `${env:NAME}`
            return environment_variable(m, written, span)
        m.note(LiteralVariable(span, written))
    elif written.isupper() and m.host.imagined(Read("env", (written,), span)) is not None:
        return environment_variable(m, written, span)
    if find(m, _UNFOLLOWED, lambda: FALSE) is not FALSE:
        return Unknown(frozenset([Tag.UNFOLLOWED]))
    if m.host.is_exact and strictness(m):
        m.gap(span, "in strict mode a variable that is not set is an error")
    return NULL


def forget_variables(m: Machine) -> None:
    """Code that was not followed has run in this scope, and may have set any variable."""
    store(m, _UNFOLLOWED, TRUE)


def export_functions(m: Machine, module: Scope) -> None:
    for key, cell in module.names.items():
        if key.startswith("$function:") and m.get(cell) is not _UNSET:
            store(m, key.removeprefix("$"), m.get(cell), m.process.globals)
