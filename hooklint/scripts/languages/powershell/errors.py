"""The three kinds of error: one that is only reported, one that ends its statement, and one that ends the script."""

from __future__ import annotations

from collections.abc import Callable

from hooklint.core.source import Span
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.scopes import Scope
from hooklint.scripts.domain.values import NULL, ZERO, Const, External, Object, Unknown, Value, known_text, wording
from hooklint.scripts.interpreter.exceptions import finally_run
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.operations import to_text
from hooklint.scripts.ir import Node
from hooklint.scripts.languages.powershell.conversions import Failure, cast, whole_number
from hooklint.scripts.languages.powershell.output import ERRORS, tell
from hooklint.scripts.languages.powershell.runtime import ERROR, VOID, is_void, kind_of, library_object
from hooklint.scripts.languages.powershell.variables import preference, with_item

FAILED = Const(1)
_ABANDONED = External("abandoned")  # thrown as far as the end of the statement
_SILENT = ("silentlycontinue", "ignore")
_ACTIONS = ("silentlycontinue", "stop", "continue", "inquire", "ignore")  # by number
_ANY_ERROR = {"exception", "systemexception", "runtimeexception"}


def error_record(m: Machine, thrown: Value, span: Span) -> Value:
    content = m.look(thrown)
    if kind_of(content) is ERROR and type(content) is Object and "Exception" in content.fields:
        return Object(content.fields, None, content.rest, span)
    message = to_text(m, thrown, span)
    exception = library_object(ERROR, message, Message=message)
    made = library_object(ERROR, message, Exception=exception, TargetObject=thrown)
    made.span = span
    return made


def with_action(m: Machine, action: Value | None, then: Callable[[str], Value], span: Span) -> Value:
    """Takes a path for each possible `-ErrorAction`; without one, for each `$ErrorActionPreference`."""

    def named(content: Value) -> Value:
        number = whole_number(m, content)
        name = _ACTIONS[number] if number is not None and 0 <= number < len(_ACTIONS) else known_text(content)
        if name is None:
            m.gap(span, "the error preference is computed")
        return then((name or "continue").lower())

    return m.each(action or preference(m, "erroractionpreference"), named)


def _show(m: Machine, message: Value, span: Span, action: str) -> None:
    if action not in _SILENT:
        tell(m, ERRORS, to_text(m, message, span), span, "Error: ")
    m.set(m.process.status, Const(1, span))


def report(m: Machine, message: Value, span: Span, action: Value | None = None) -> Value:
    """A cmdlet's error, after which it goes on."""

    def act(name: str) -> Value:
        if name == "stop":
            return m.leave("throw", error_record(m, message, span))
        _show(m, message, span, name)
        return VOID

    return with_action(m, action, act, span)


def fail(m: Machine, span: Span, message: Value | None = None) -> Value:
    """An error that ends the statement. Without a message it is PowerShell's own, whose words we do not know."""
    error = message or Unknown(kind="string", truthy=True)

    def act(name: str) -> Value:
        if name == "stop" or m.context.in_try:
            return m.leave("throw", error_record(m, error, span))
        _show(m, error, span, name)
        return m.leave("throw", _ABANDONED)

    return with_action(m, None, act, span)


def run_throw(m: Machine, span: Span, thrown: Value) -> Value:
    if is_void(thrown):
        thrown = m.context.handling or Const("ScriptHalted")

    def act(name: str) -> Value:
        is_passed_over = name in _SILENT and not m.context.in_try
        return m.leave("throw", _ABANDONED if is_passed_over else error_record(m, thrown, span))

    return with_action(m, None, act, span)


def is_supposed(error: Value) -> bool:
    return isinstance(error, Unknown) and Tag.FAILURE in error.sources


def run_statement(m: Machine, span: Span, body: Node) -> Value:
    """Runs a statement, and goes on after it on the paths where an error has ended it."""
    mark, departures, scope = m.state.mark(), m.departures, m.scope
    _, (thrown,) = m.collect(("throw",), lambda: m.run(body))
    if not thrown:
        return VOID
    m.scope = scope
    ends = [(m.state, VOID)]
    for m.state, error in thrown:
        if is_supposed(error) and not m.context.in_try and not _stops(m):
            m.context.unarmed = m.host.is_exact
            m.set(m.process.status, FAILED)
        elif error is not _ABANDONED:
            m.release("throw", [(m.state, error)])
            continue
        ends.append((m.state, VOID))
    return m.join(mark, list(ends), m.departures > departures)


def _stops(m: Machine) -> bool:
    return (known_text(m.look(preference(m, "erroractionpreference"))) or "").lower() == "stop"


def catches(kinds: Value | None) -> bool | None:
    return True if kinds is None or not _ANY_ERROR.isdisjoint(wording(kinds).split()) else None


def handle(m: Machine, span: Span, body: Node) -> Value:
    m.set(m.process.status, FAILED)
    with with_item(m, m.context.handling or NULL):
        return m.run(body)


def run_trap(m: Machine, span: Span, body: Node) -> Value:
    """`continue` passes over the error, `break` lets it go on, and otherwise it is printed."""
    error, outer = m.context.handling or NULL, m.scope

    def whole() -> Value:
        handle(m, span, body)
        tell(m, ERRORS, to_text(m, error, span), span, "Error: ")
        return VOID

    m.scope = Scope(outer)
    _, (broken,) = m.collect(("break",), lambda: m.until("continue", whole))
    m.scope = outer
    m.release("throw", [(state, error) for state, _ in broken])
    return VOID


def try_finally(m: Machine, span: Span, body: Node, final: Node) -> Value:
    """Unlike other languages, PowerShell runs the final part after `exit` too."""
    mark = m.state.mark()
    _, (exits,) = m.collect(("exit",), lambda: finally_run(m, lambda: m.run(body), lambda: m.run(final)))
    normal = m.state
    for state, status in exits:
        m.join(mark, [(state, status)])
        m.run(final)
        m.leave("exit", status)
    m.state = normal
    return VOID


def succeeded(m: Machine, span: Span, value: Value) -> Value:
    m.set(m.process.status, ZERO)
    return value


def cast_to(m: Machine, span: Span, value: Value, kind: Const) -> Value:
    try:
        return cast(m, value, kind.value, span)
    except Failure:
        return fail(m, span)
