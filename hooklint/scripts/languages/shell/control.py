"""Conditions, loops and `case`."""

from __future__ import annotations

from functools import partial

from hooklint.core.source import Span
from hooklint.scripts import ir
from hooklint.scripts.domain.effects import Predicate
from hooklint.scripts.domain.process import Word
from hooklint.scripts.domain.values import ABSENT, FALSE, TRUE, ZERO, Cell, Const, List, Unknown, Value
from hooklint.scripts.interpreter.comparisons import negate
from hooklint.scripts.interpreter.loops import iterate
from hooklint.scripts.interpreter.machine import Machine, evaluates
from hooklint.scripts.languages.shell import nodes
from hooklint.scripts.languages.shell.arithmetic import decimal
from hooklint.scripts.languages.shell.assignments import store
from hooklint.scripts.languages.shell.conditions import matches_pattern
from hooklint.scripts.languages.shell.fields import with_items
from hooklint.scripts.languages.shell.processes import finish
from hooklint.scripts.languages.shell.registry import BUILTINS, builtin, count_of
from hooklint.scripts.languages.shell.runtime import bashism, complain, inexact, is_dash, is_sh, shell, with_state
from hooklint.scripts.languages.shell.words import expand_one, require_extglob, text_of
from hooklint.scripts.launch.options import status_of


@evaluates(nodes.Succeeds)
def _succeeds(m: Machine, node: nodes.Succeeds) -> Value:
    outer, m.context.in_condition = m.context.in_condition, True
    m.run(node.body)
    m.context.in_condition = outer
    return negate(m, m.host.hook.words[0].whole, m.get(m.process.status))


@evaluates(nodes.Status)
def _status(m: Machine, node: nodes.Status) -> Value:
    test = m.run(node.test)
    m.trace.tested |= test.sources
    if node.checked:
        m.note(Predicate(node.span, "arithmetic" if type(node.test) is nodes.Arithmetic else "test"))
    status = ZERO if test is TRUE else status_of(m, test, node.span)
    if node.checked:
        return finish(m, status, node.span)
    m.set(m.process.status, status)
    return ABSENT


@evaluates(nodes.BashOnly)
def _bash_only(m: Machine, node: nodes.BashOnly) -> Value:
    is_one_command = (
        type(node.body) is nodes.Status
        and type(test := node.body.test) is nodes.Test
        and test.operator not in ("<", ">", "=~")
    )
    if bashism(m, node.span, node.what, is_modelled=is_one_command):
        return finish(m, complain(m, node.span, 127), node.span)
    return m.run(node.body)


@evaluates(nodes.Loop)
def _loop(m: Machine, node: nodes.Loop) -> Value:
    """Its status is that of the last round's body."""
    status, last = m.process.status, Cell(ZERO)

    def remember(m: Machine, span: Span) -> Value:
        m.set(last, m.get(status))
        return m.run(node.step)

    def restore(m: Machine, span: Span) -> Value:
        m.set(status, m.state.get(last))
        return ABSENT

    loop = ir.While(node.test, node.body, node.span, ir.Form(remember, (), node.span), ir.Form(restore, (), node.span))
    with with_state(m, loops=shell(m).loops + 1):
        m.run(loop)
    m.state.take(last)
    return ABSENT


@evaluates(nodes.For)
def _for(m: Machine, node: nodes.For) -> Value:
    def body(item: Value) -> Value:
        store(m, node.name, text_of(m, item, node.span), node.span)
        return m.run(node.body)

    def over(items: List) -> Value:
        m.trace.tested |= items.sources
        if items.filled or not items.items:
            m.set(m.process.status, ZERO)
        with with_state(m, loops=shell(m).loops + 1):
            return iterate(m, items, body)

    if node.is_menu:
        m.gap(node.span, "`select` is not followed")
    return with_items(m, node.words, over)


@evaluates(nodes.Case)
def _case(m: Machine, node: nodes.Case) -> Value:
    subject, arms = expand_one(m, node.subject), node.arms

    def test_from(index: int, has_matched: bool) -> Value:
        if index == len(arms):
            return ABSENT if has_matched else _succeed(m)
        test: Value = FALSE
        for pattern in arms[index].patterns:
            require_extglob(m, pattern)
            matched = matches_pattern(m, subject, pattern)
            m.trace.tested |= matched.sources
            test = matched if test is FALSE else m.choose(matched, TRUE, test)
        if arms[index].ending != ";;&":
            return m.branch(test, lambda: run_from(index), lambda: test_from(index + 1, has_matched))
        m.branch(test, lambda: m.run(arms[index].body), lambda: ABSENT if has_matched else _succeed(m))
        return test_from(index + 1, has_matched=True)

    def run_from(index: int) -> Value:
        arm = arms[index]
        if type(arm.body) is ir.Block and not arm.body.body:
            _succeed(m)
        m.run(arm.body)
        if arm.ending == ";;" or index + 1 == len(arms):
            return ABSENT
        return run_from(index + 1) if arm.ending == ";&" else test_from(index + 1, has_matched=True)

    return test_from(0, has_matched=False)


def _succeed(m: Machine) -> Value:
    m.set(m.process.status, ZERO)
    return ABSENT


def _status_argument(m: Machine, words: list[Word], span: Span, otherwise: Value) -> Value:
    def in_range(number: Value) -> Value:
        if number is ABSENT or (type(number) is Const and number.value < 0 and is_dash(m)):
            return Const(2, span)
        is_beyond = type(number) is Const and not 0 <= number.value < 256
        return (
            Const(number.value % 256, number.span, number.sources)
            if is_beyond and isinstance(number, Const)
            else number
        )

    if len(words) > 1:
        inexact(m, span, "bash refuses more than one status")
    return m.map(decimal(m, words[0].value), in_range) if words else otherwise


@builtin("exit")
def _exit(m: Machine, words: list[Word], span: Span) -> Value:
    return m.exit(_status_argument(m, words, span, shell(m).before_trap or m.get(m.process.status)), span)


@builtin("return")
def _return(m: Machine, words: list[Word], span: Span) -> Value:
    status = _status_argument(m, words, span, m.get(m.process.status))
    if not shell(m).may_return and not is_sh(m):
        return (
            complain(m, span, 2) if m.host.is_exact or m.context.in_condition else Unknown(kind="number", truthy=True)
        )
    if words:
        m.ending("return", status, span)
    return m.leave("return", status)


def _leave_loop(kind: ir.Exit, m: Machine, words: list[Word], span: Span) -> Value:
    levels = count_of(m, words[0].value) if words else 1
    if levels is None or levels < 1:
        m.gap(span, "it is not known how many loops this leaves")
    if not shell(m).loops:
        if m.context.loops:
            inexact(m, span, "shells differ on whether this leaves the loop")
        return ZERO
    m.set(m.process.status, ZERO)
    return m.leave(kind, Const(min(levels or 1, shell(m).loops)))


BUILTINS["break"] = partial(_leave_loop, "break")
BUILTINS["continue"] = partial(_leave_loop, "continue")
