"""`with`, `match`, and the small statements that need a form of their own."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from hooklint.core.source import Span
from hooklint.scripts import ir
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.values import ABSENT, FALSE, NULL, TRUE, Cell, Input, List, Object, Unknown, Value
from hooklint.scripts.interpreter.exceptions import finally_run
from hooklint.scripts.interpreter.machine import Machine, Thunk
from hooklint.scripts.interpreter.objects import elements, is_present
from hooklint.scripts.interpreter.operations import discard
from hooklint.scripts.interpreter.statements import bind
from hooklint.scripts.interpreter.streams import unfollowed
from hooklint.scripts.languages.python.attributes import find_attribute
from hooklint.scripts.languages.python.containers import make_dictionary
from hooklint.scripts.languages.python.errors import attempt, raise_again
from hooklint.scripts.languages.python.functions import assign, await_value
from hooklint.scripts.languages.python.instances import is_instance
from hooklint.scripts.languages.python.runtime import CONTEXTS, Body, does_nothing, invoke_method
from hooklint.scripts.languages.python.subscripts import entry, set_item
from hooklint.scripts.languages.python.values import (
    Class,
    Native,
    class_of,
    family,
    for_arms,
    type_name,
    underlying,
    unknown_list,
)


def with_block(
    m: Machine, span: Span, manager: ir.Node, target: ir.Node | None, block: ir.Node, is_async: bool
) -> Value:
    def body(entered: Value) -> Value:
        bind(m, target, entered, False)
        return m.run(block)

    def enter(each: Value) -> Value:
        kind = type_name(m, each)
        if kind in CONTEXTS:
            return CONTEXTS[str(kind)](m, each, body, span)
        if kind == "instance":
            return _managed(m, each, body, "__a" if is_async else "__", span)
        if Tag.CODE in each.sources and type(each) is not Native:
            unfollowed(m, span, "a context manager is not followed")
        return body(each)

    return m.each(m.run(manager), enter)


def _managed(m: Machine, manager: Value, body: Body, prefix: str, span: Span) -> Value:
    has_left = Cell(FALSE)

    def run(name: str, *values: Value) -> Value:
        return await_value(m, span, invoke_method(m, manager, f"{prefix}{name}__", span, *values))

    def failed() -> Value:
        error = m.context.handling or Unknown()
        m.set(has_left, TRUE)
        kind = for_arms(m, error, lambda each: class_of(m, each) or Unknown(each.sources, truthy=True))
        return m.branch(
            run("exit", kind, caught(m, error), Unknown(truthy=True)), does_nothing, lambda: raise_again(m, span)
        )

    def finish() -> Value:
        return m.branch(m.get(has_left), does_nothing, lambda: run("exit", NULL, NULL, NULL), is_test=False)

    entered = run("enter")
    return finally_run(m, lambda: attempt(m, lambda: body(entered), None, failed, span), finish)


def caught(m: Machine, error: Value) -> Value:
    """An exception travels as its content, and is an object again in a handler."""

    def revive(each: Value) -> Value:
        return Cell(each) if type(each) is Object else Unknown(each.sources, truthy=True)

    return for_arms(m, error, revive)


def assign_error(m: Machine, span: Span, name: str, error: Value) -> Value:
    assign(m, name, caught(m, error), False)
    return ABSENT


def dropped_result(m: Machine, span: Span, value: Value) -> Value:
    """Notes a blocking status that a main function returns to nobody."""
    return discard(m, span, underlying(m, value)) if m.scope.parent is None else ABSENT


def not_followed(m: Machine, span: Span, reason: str) -> Value:
    m.gap(span, reason)
    return ABSENT


def matches_pattern(m: Machine, span: Span, subject: ir.Node, pattern: CasePattern) -> Value:
    return m.each(m.run(subject), lambda value: pattern(m, value))


# A pattern of `match` tests a value, and binds its names.
CasePattern = Callable[[Machine, Value], Value]


def _all_match(m: Machine, tests: Sequence[Thunk]) -> Value:
    if len(tests) <= 1:
        return tests[0]() if tests else TRUE
    return m.branch(tests[0](), lambda: _all_match(m, tests[1:]), lambda: FALSE)


def value_pattern(test: Callable[[Machine, Span, Value, Value], Value], wanted: ir.Node, span: Span) -> CasePattern:
    return lambda m, value: test(m, span, value, m.run(wanted))


def capture_pattern(name: str | None, inner: CasePattern | None) -> CasePattern:
    def test(m: Machine, value: Value) -> Value:
        def keep() -> Value:
            if name:
                assign(m, name, value, False)
            return TRUE

        return m.branch(inner(m, value), keep, lambda: FALSE) if inner else keep()

    return test


def either_pattern(options: Sequence[CasePattern]) -> CasePattern:
    def test(m: Machine, value: Value, at: int = 0) -> Value:
        answer = options[at](m, value)
        return m.branch(answer, lambda: TRUE, lambda: test(m, value, at + 1)) if options[at + 1 :] else answer

    return test


def sequence_pattern(parts: Sequence[CasePattern], star: int | None, span: Span) -> CasePattern:
    def test(m: Machine, value: Value) -> Value:
        value = underlying(m, value)
        kind = family(m, value)
        if kind not in ("list", "tuple", None):
            return FALSE
        found = elements(m, value)
        items, fits = list(found.items), TRUE
        if found.filled:
            unknown = [unknown_list(m, found) if at == star else m.derive(found) for at in range(len(parts))]
            return _all_match(m, [lambda: m.derive(found, kind="boolean"), *_tests(m, parts, unknown)])
        if star is not None and len(items) >= len(parts) - 1:
            end = star + len(items) - len(parts) + 1
            items[star:end] = [Cell(List(items[star:end]))]
        return _all_match(m, [lambda: fits, *_tests(m, parts, items)]) if len(items) == len(parts) else FALSE

    return test


def _tests(m: Machine, parts: Sequence[CasePattern], values: Sequence[Value]) -> list[Thunk]:
    return [partial(m.each, value, partial(part, m)) for part, value in zip(parts, values, strict=True)]


def mapping_pattern(keys: Sequence[ir.Node], parts: Sequence[CasePattern], rest: str | None, span: Span) -> CasePattern:
    def test(m: Machine, value: Value) -> Value:
        if family(m, value) not in ("dict", None):
            return FALSE
        wanted = [m.run(key) for key in keys]
        found = [entry(m, value, key, span) for key in wanted]
        if rest:
            others = make_dictionary(m, span, value)
            for key in wanted:
                set_item(m, others, key, ABSENT, span)
            assign(m, rest, others, False)
        are_there: list[Thunk] = [partial(_is_there, m, each) for each in found]
        return _all_match(m, [*are_there, *_tests(m, parts, found)])

    return test


def _is_there(m: Machine, found: Value) -> Value:
    return (
        m.truth(found) if type(found) is Input else m.derive(found) if type(found) is Unknown else is_present(m, found)
    )


def class_pattern(
    wanted: ir.Node, positional: Sequence[CasePattern], named: dict[str, CasePattern], span: Span
) -> CasePattern:
    def test(m: Machine, value: Value) -> Value:
        kind = m.run(wanted)

        def has_parts() -> Value:
            if type(kind) is Class and (len(positional) > len(kind.fields) or kind.find("__match_args__")):
                return unfollowed(m, span, "this pattern is not followed")
            names = list(kind.fields)[: len(positional)] if type(kind) is Class else []
            values = [find_attribute(m, value, name, span) for name in [*names, *named]]
            values = values if type(kind) is Class else [*[value] * len(positional), *values]
            return FALSE if ABSENT in values else _all_match(m, _tests(m, [*positional, *named.values()], values))

        return m.branch(is_instance(m, value, kind, span), has_parts, lambda: FALSE)

    return test
