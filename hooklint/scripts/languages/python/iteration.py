"""Loops, comprehensions and unpacking."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from hooklint.core.record import record
from hooklint.core.source import Span
from hooklint.scripts import ir
from hooklint.scripts.client.host import VIRTUAL
from hooklint.scripts.domain.choices import has_items
from hooklint.scripts.domain.origins import Origin, Tag
from hooklint.scripts.domain.scopes import Scope
from hooklint.scripts.domain.trace import Gap
from hooklint.scripts.domain.values import (
    ABSENT,
    FALSE,
    TRUE,
    Cell,
    Choice,
    Const,
    External,
    List,
    Object,
    Unknown,
    Value,
    known_text,
)
from hooklint.scripts.interpreter.comparisons import tainted
from hooklint.scripts.interpreter.loops import iterate
from hooklint.scripts.interpreter.machine import End, Machine, Thunk
from hooklint.scripts.interpreter.objects import elements, is_present, member, update
from hooklint.scripts.interpreter.statements import bind
from hooklint.scripts.interpreter.streams import unfollowed
from hooklint.scripts.languages.python.errors import fail
from hooklint.scripts.languages.python.functions import Generator, consumer, make_generator
from hooklint.scripts.languages.python.runtime import Body, does_nothing, invoke_method
from hooklint.scripts.languages.python.values import (
    CODE,
    afresh,
    family,
    for_arms,
    is_absent,
    is_none,
    original_key,
    type_name,
    underlying,
    unknown_list,
    usable,
    without,
)
from hooklint.scripts.library.lists import extend

_HELD: tuple[ir.Exit, ...] = ("break", "return", "throw")
_NOT_ITERABLE = ("NoneType", "int", "float", "bool", "function", "module", "Path", "Pattern", "Match")
_WITH_OWN_ITEMS = ("instance", "type", "file", "lexer")
_MAX_CHARACTERS = 5000


def items_of(m: Machine, value: Value, span: Span, any_order: bool = False) -> List:
    """All that a loop would get. The order of a set is not known, unless the caller says that it does not matter."""
    value = underlying(m, usable(m, value))
    kind, content = family(m, value), m.look(value)
    if kind in _NOT_ITERABLE:
        fail(m, "TypeError", span)
        return List([])
    if kind == "set" and type(content) is List and len(content.items) > 1 and not any_order:
        return List(content.items, has_items(content))
    if kind in _WITH_OWN_ITEMS:
        iterator = invoke_method(m, value, "__iter__", span)
        if type_name(m, iterator) == "instance":
            return elements(m, unfollowed(m, span, "a class with its own `__next__` is not followed"))
        return items_of(m, iterator, span, any_order) if m.state.alive else List([])
    if Tag.CODE in content.sources and kind == "iterator" and type(content) is not List and not generator_of(content):
        unfollowed(m, span, "a generator is resumed")
    found = _drained(m, generator, any_order) if (generator := generator_of(content)) else elements(m, content)
    if kind == "iterator":
        update(m, value, lambda _: List([]))
    return found


def contents(m: Machine, content: Value) -> List:
    """The items of what is not a list."""
    if generator := generator_of(content):
        return _drained(m, generator, False)
    kind, span = type_name(m, content), m.host.hook.words[0].whole
    if kind == "dict" and type(content) is Object:
        return pairs_of(m, content, lambda key, value: key)
    if kind in _WITH_OWN_ITEMS:
        return items_of(m, content, span)
    if (text := known_text(content)) is not None and len(text) <= _MAX_CHARACTERS and VIRTUAL not in text:
        return List(Const(character, None, content.sources) for character in text)
    if is_none(content):
        return List([])
    item = m.derive(content, kind="string" if kind == "str" else None)
    return List([item], content if isinstance(content, Unknown) else m.derive(content))


def pairs_of(m: Machine, holder: Value, pick: Callable[[Value, Value], Value]) -> List:
    """`pick(key, value)` for each entry of a dictionary."""
    content = m.look(holder)
    if type(content) is not Object:
        return List([pick(m.derive(content), m.derive(content))], m.derive(content))
    items, tests = [], []
    for name, value in content.fields.items():
        if there := without(m, value, is_absent) if type(value) is Choice else None if is_absent(value) else value:
            items.append(pick(original_key(m, content, name), there))
            tests.append(is_present(m, value))
    if content.rest:
        items.append(pick(m.derive(content.rest), m.derive(content.rest)))
        tests.append(m.derive(content.rest))
    return List(items, None if all(test is TRUE for test in tests) else m.any_of(tests))


def generator_of(content: Value) -> Generator | None:
    return content.detail if type(content) is External and isinstance(content.detail, Generator) else None


def _drained(m: Machine, generator: Generator, any_order: bool) -> List:
    made = Cell(List([]))
    _drive(m, generator, lambda item: extend(m, made, List([item])), does_nothing, any_order)
    found = elements(m, made)
    m.state.take(made)
    return found


def for_each(
    m: Machine, items: Value, body: Body, span: Span, otherwise: Thunk = does_nothing, any_order: bool = False
) -> Value:
    """Runs `body` for each item, and then `otherwise` unless the loop was broken."""
    items = usable(m, items)
    if type(items) is Choice and m.host.is_exact:
        return m.each(items, lambda each: for_each(m, each, body, span, otherwise, any_order))
    kind, content = type_name(m, items), m.look(items)
    generator = generator_of(content)
    found = List([]) if generator else items_of(m, items, span, any_order)

    def finish() -> Value:
        if kind == "iterator":
            update(m, items, lambda _: List([]))
        elif m.host.is_exact and kind == "list" and m.look(items) is not content:
            m.gap(span, "a list is changed by the loop over it")
        return otherwise()

    if kind == "iterator":  # what is left of it, as seen from the body or after a `break`
        update(m, items, lambda _: Unknown(content.sources))
    if generator:
        return _drive(m, generator, body, finish, any_order)
    return iterate(m, found, (lambda item: body(for_arms(m, item, afresh))) if found.filled else body, finish)


def _drive(m: Machine, generator: Generator, body: Body, otherwise: Thunk, any_order: bool) -> Value:
    """Paths that leave the body are held back until the generator has ended, or its own loops would take them."""
    scope, handling = m.scope, m.context.handling
    held: list[tuple[ir.Exit, list[End]]] = []

    def consume(item: Value) -> Value:
        inner = m.scope, m.context.handling
        m.scope, m.context.handling = scope, handling
        _, left = m.collect(_HELD, lambda: m.until("continue", lambda: body(item)))
        held.extend(zip(_HELD, left, strict=True))
        m.departures += sum(map(len, left))
        m.scope, m.context.handling = inner
        return ABSENT

    def whole() -> Value:
        generator.run(_InAnyOrder(consume) if any_order else consume)
        otherwise()
        for kind, ends in held:
            m.departures -= len(ends)
            m.release(kind, ends)
        return ABSENT

    m.until("break", whole)
    if generator.has_finally and any(ends for _, ends in held):
        m.trace.gaps.append(Gap(generator.span, "a generator with a final part is left early"))
    return ABSENT


@record
class _InAnyOrder:
    """A consumer that does not mind in which order it gets the items."""

    consume: Body

    def __call__(self, item: Value) -> Value:
        return self.consume(item)


def first_of(m: Machine, items: Value, span: Span, is_wanted: Body | None = None) -> Value:
    """The first item, absent if there is none. With `is_wanted`, whether there is such an item."""
    found, seen = Cell(FALSE if is_wanted else ABSENT), set[Origin]()

    def take(value: Value) -> Value:
        m.set(found, value)
        return m.leave("break")

    def visit(item: Value) -> Value:
        seen.update(item.sources)
        return m.branch(is_wanted(item), lambda: take(TRUE), does_nothing) if is_wanted else take(item)

    for_each(m, items, visit, span, any_order=is_wanted is not None)
    result = m.state.take(found)
    return tainted(result, Unknown(frozenset(seen) - CODE)) if is_wanted else result


def loop(m: Machine, span: Span, target: ir.Node, items: ir.Node, body: ir.Node, otherwise: ir.Node | None) -> Value:
    def visit(item: Value) -> Value:
        bind(m, target, item, False)
        return m.run(body)

    return for_each(m, m.run(items), visit, span, lambda: m.run(otherwise))


def yield_all(m: Machine, span: Span, items: Value) -> Value:
    for_each(m, items, consumer(m), span)
    return Unknown()


@record
class Clause(ir.Node):
    """One `for` of a comprehension, with its `if`s."""

    target: ir.Node
    items: ir.Node
    test: ir.Node


def comprehension(m: Machine, span: Span, clauses: Sequence[Clause], item: ir.Node, may_outlive: bool) -> Value:
    """A generator. With `may_outlive`, the variables that it sees have to be kept after their function returns."""
    outermost, around = m.run(clauses[0].items), m.scope
    m.closures += may_outlive

    def run(consume: Body) -> Value:
        def nest(depth: int) -> Value:
            if depth == len(clauses):
                value = m.run(item)
                return consume(value) if m.state.alive else ABSENT
            clause = clauses[depth]

            def visit(each: Value) -> Value:
                bind(m, clause.target, each, True)
                return m.branch(m.run(clause.test), lambda: nest(depth + 1), does_nothing)

            items = m.run(clause.items) if depth else outermost
            return for_each(m, items, visit, span, any_order=type(consume) is _InAnyOrder)

        outer, closures = m.scope, m.closures
        m.scope = scope = Scope(around, is_function=False)
        nest(0)
        m.scope = outer
        if m.closures == closures:
            for cell in scope.names.values():
                m.state.take(cell)
        return ABSENT

    return make_generator(m, run, span)


def unpack(m: Machine, span: Span, targets: Sequence[ir.Node], star: int | None, declare: bool, value: Value) -> Value:
    value, count = usable(m, value), len(targets)
    if type(value) is Choice and star is None and all(_has_length(m, leaf, count) for leaf in m.leaves(value)):
        parts = [member(m, value, Const(at), span) for at in range(count)]
    elif type(value) is Choice and m.host.is_exact:
        return m.each(value, lambda each: unpack(m, span, targets, star, declare, each))
    elif (found := items_of(m, value, span)).filled:
        m.risk()
        parts = [unknown_list(m, found) if at == star else m.derive(found) for at in range(count)]
    else:
        parts = list(found.items)
        if star is not None and len(parts) >= count - 1:
            end = star + len(parts) - count + 1
            parts[star:end] = [Cell(List(parts[star:end]))]
        if len(parts) != count:
            return fail(m, "ValueError", span)
    for target, part in zip(targets, parts, strict=True):
        bind(m, target, part, declare)
    return ABSENT


def _has_length(m: Machine, value: Value, count: int) -> bool:
    content = m.look(value)
    return type(content) is List and content.filled is None and len(content.items) == count


def spread_items(m: Machine, span: Span, value: Value) -> Value:
    return items_of(m, value, span)
