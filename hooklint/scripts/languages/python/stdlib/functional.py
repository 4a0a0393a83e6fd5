"""The library's helpers for functions, contexts, iterators, containers and coroutines."""

from __future__ import annotations

from hooklint.core.source import Span
from hooklint.scripts import ir
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.scopes import Closure
from hooklint.scripts.domain.values import (
    ABSENT,
    FALSE,
    NULL,
    TRUE,
    Cell,
    Const,
    External,
    List,
    Object,
    Unknown,
    Value,
    identity,
    wording,
)
from hooklint.scripts.interpreter.calls import call, callback
from hooklint.scripts.interpreter.exceptions import finally_run
from hooklint.scripts.interpreter.machine import End, Machine
from hooklint.scripts.interpreter.objects import elements, is_present
from hooklint.scripts.interpreter.streams import unfollowed
from hooklint.scripts.languages.python.attributes import tied
from hooklint.scripts.languages.python.built_ins import sleep
from hooklint.scripts.languages.python.containers import merged_arguments, shallow_copy
from hooklint.scripts.languages.python.errors import attempt, required
from hooklint.scripts.languages.python.functions import await_value, make_generator
from hooklint.scripts.languages.python.iteration import for_each, generator_of, items_of
from hooklint.scripts.languages.python.known import after_first, all_of, computed_from
from hooklint.scripts.languages.python.printing import STDERR, STDOUT
from hooklint.scripts.languages.python.runtime import (
    CONTEXTS,
    FUNCTIONS,
    METHODS,
    VARIABLES,
    Body,
    does_nothing,
    invoke_method,
    python,
)
from hooklint.scripts.languages.python.subscripts import sliced, subscript
from hooklint.scripts.languages.python.values import (
    Native,
    container,
    family,
    field,
    for_arms,
    is_absent,
    is_none,
    set_field,
    style_of,
    type_name,
    without,
)

_JUMPS: tuple[ir.Exit, ...] = ("return", "break", "continue")


def _itself(m: Machine, a: Arguments) -> Value:
    return a.get(0)


FUNCTIONS.add("typing.final typing.overload typing.override typing.runtime_checkable <itself>", _itself)
FUNCTIONS.add("typing.cast", lambda m, a: a.get(1))
FUNCTIONS.add("functools.wraps typing.NewType", lambda m, a: External("<itself>"))
FUNCTIONS.add("typing.TypeVar typing.ParamSpec", lambda m, a: Unknown())
VARIABLES.add("typing.TYPE_CHECKING", lambda m, span: FALSE)


# functools


@FUNCTIONS("functools.partial")
def _partial(m: Machine, a: Arguments) -> Value:
    return Native("partial", func=a.get(0), args=List(a.values[1:]), keywords=Object(a.keywords))


@FUNCTIONS("functools.cache functools.lru_cache")
def _cache(m: Machine, a: Arguments) -> Value:
    return Native("cached", function=a.get(0)) if type(a.get(0)) is Closure else External("functools.cache")


@METHODS("cached.__call__")
def _call_cached(m: Machine, cached: Value, a: Arguments) -> Value:
    memory = python(m).cells[cached, tuple(a.keywords), tuple(map(identity, all_of(a)))]

    def compute() -> Value:
        result = call(m, field(m, cached, "function"), a)
        m.set(memory, result)
        return result

    return m.branch(is_present(m, m.get(memory)), lambda: without(m, m.get(memory), is_absent) or NULL, compute, False)


METHODS.add("cached.__get__", lambda m, cached, a: cached if a.get(0) is a.get(1) else tied(cached, a.get(0)))
FUNCTIONS.add("functools.cached_property", lambda m, a: Native("cached_property", function=a.get(0)))


@METHODS("cached_property.__get__")
def _read_cached(m: Machine, described: Value, a: Arguments) -> Value:
    function = field(m, described, "function")
    value = callback(m, function, a.span, a.get(0))
    if type(function) is Closure:
        set_field(m, a.get(0), function.function.name, value)
    return value


@FUNCTIONS("functools.reduce")
def _reduce(m: Machine, a: Arguments) -> Value:
    total = Cell(a.get(2))

    def step(item: Value) -> Value:
        m.set(
            total, m.each(m.get(total), lambda old: item if old is ABSENT else callback(m, a.get(0), a.span, old, item))
        )
        return NULL

    for_each(m, a.get(1), step, a.span)
    return required(m, m.state.take(total), "TypeError", a.span)


# contextlib


@CONTEXTS("suppress")
def _suppress(m: Machine, manager: Value, body: Body, span: Span) -> Value:
    return attempt(m, lambda: body(NULL), field(m, manager, "kinds"), does_nothing, span)


@CONTEXTS("redirect")
def _redirect(m: Machine, manager: Value, body: Body, span: Span) -> Value:
    cell, target = python(m).cells[wording(field(m, manager, "name"))], field(m, manager, "target")
    before = m.get(cell)

    def restore() -> Value:
        m.set(cell, before)
        return NULL

    m.set(cell, target)
    return finally_run(m, lambda: body(target), restore)


@FUNCTIONS("unittest.mock.patch")
def _patch(m: Machine, a: Arguments) -> Value:
    return _patched(m, wording(a.get(0, "target")), a.get(1, "new"), a.span)


@FUNCTIONS("unittest.mock.patch.object")
def _patch_member(m: Machine, a: Arguments) -> Value:
    module = a.get(0, "target")
    name = f"{module.name}.{wording(a.get(1, 'attribute'))}" if type(module) is External else ""
    return _patched(m, name, a.get(2, "new"), a.span)


def _patched(m: Machine, name: str, replacement: Value, span: Span) -> Value:
    if name not in VARIABLES or replacement is ABSENT:
        return unfollowed(m, span, "a mock is not followed")
    return Native("redirect", name=Const(name), target=replacement)


@METHODS("redirect.start")
def _start_patch(m: Machine, patch: Value, a: Arguments) -> Value:
    m.set(python(m).cells[wording(field(m, patch, "name"))], field(m, patch, "target"))
    return field(m, patch, "target")


METHODS.add("redirect.stop redirect.__call__", lambda m, _, a: unfollowed(m, a.span, "a mock is not followed"))


@CONTEXTS("generated")
def _generated(m: Machine, manager: Value, body: Body, span: Span) -> Value:
    """The body runs at the generator's `yield`. A jump out of it waits until the generator has ended."""
    generator, scope, jump, result = (
        generator_of(m.look(field(m, manager, "generator"))),
        m.scope,
        Cell(ABSENT),
        Cell(ABSENT),
    )

    def consume(entered: Value) -> Value:
        inner, m.scope, mark = m.scope, scope, m.state.mark()
        _, left = m.collect(_JUMPS, lambda: body(entered))
        ends: list[End] = [(m.state, ABSENT)]
        for kind, paths in zip(_JUMPS, left, strict=True):
            for state, value in paths:
                state.set(jump, Const(kind))
                state.set(result, value)
                ends.append((state, ABSENT))
        m.scope = inner
        return m.join(mark, ends)

    def resume(kind: Value) -> Value:
        return m.leave(kind.value, m.state.take(result)) if type(kind) is Const and kind.value else NULL

    if generator is None:
        return body(unfollowed(m, span, "a context manager is not followed"))
    generator.run(consume)
    return m.each(m.state.take(jump), resume)


FUNCTIONS.add("contextlib.suppress", lambda m, a: Native("suppress", kinds=List(a.values)))
FUNCTIONS.add("contextlib.redirect_stdout", lambda m, a: Native("redirect", name=STDOUT, target=a.get(0)))
FUNCTIONS.add("contextlib.redirect_stderr", lambda m, a: Native("redirect", name=STDERR, target=a.get(0)))
FUNCTIONS.add("contextlib.nullcontext", lambda m, a: Native("holder", value=a.get(0, default=NULL)))
CONTEXTS.add("holder", lambda m, manager, body, span: body(field(m, manager, "value")))
FUNCTIONS.add("contextlib.closing", lambda m, a: Native("closing", value=a.get(0)))
CONTEXTS.add(
    "closing",
    lambda m, manager, body, span: finally_run(
        m, lambda: body(field(m, manager, "value")), lambda: invoke_method(m, field(m, manager, "value"), "close", span)
    ),
)
FUNCTIONS.add(
    "contextlib.contextmanager contextlib.asynccontextmanager", lambda m, a: Native("manager", function=a.get(0))
)
METHODS.add("manager.__call__", lambda m, own, a: Native("generated", generator=call(m, field(m, own, "function"), a)))
METHODS.add("manager.__get__", METHODS["cached.__get__"])


# itertools, operator, collections and copy


def _chained(m: Machine, lists: Value, span: Span) -> Value:
    return make_generator(
        m, lambda consume: for_each(m, lists, lambda each: for_each(m, each, consume, span), span), span
    )


@FUNCTIONS("itertools.islice")
def _slice(m: Machine, a: Arguments) -> Value:
    if m.host.is_exact and type_name(m, a.get(0)) in ("iterator", "file"):
        m.gap(a.span, "an iterator is used in part")
    bounds = [NULL, a.get(1), NULL] if len(a.values) == 2 else [a.get(1), a.get(2), a.get(3, default=NULL)]
    return container("iterator", elements(m, sliced(m, a.span, items_of(m, a.get(0), a.span), *bounds)))


FUNCTIONS.add("itertools.chain", lambda m, a: _chained(m, List(a.values, TRUE if a.is_open else None), a.span))
FUNCTIONS.add("itertools.chain.from_iterable", lambda m, a: _chained(m, a.get(0), a.span))
FUNCTIONS.add(
    "operator.itemgetter", lambda m, a: Native("itemgetter", key=a.get(0)) if len(a.values) == 1 else Unknown()
)
METHODS.add("itemgetter.__call__", lambda m, getter, a: subscript(m, a.span, a.get(0), field(m, getter, "key")))


@FUNCTIONS("collections.defaultdict")
def _default_dictionary(m: Machine, a: Arguments) -> Value:
    return container("defaultdict", merged_arguments(m, after_first(a)), None if is_none(a.get(0)) else a.get(0))


@FUNCTIONS("collections.Counter")
def _counter(m: Machine, a: Arguments) -> Value:
    if family(m, a.get(0)) == "dict" or not a.values:
        counts = merged_arguments(m, a)
    else:
        counts = computed_from(
            m,
            lambda items: {item: items.count(item) for item in items},
            a.span,
            items_of(m, a.get(0), a.span),
            kind="object",
        )
    return container("Counter", m.look(counts), External("int"))


@FUNCTIONS("collections.deque")
def _deque(m: Machine, a: Arguments) -> Value:
    found = items_of(m, a.get(0, default=List([])), a.span)
    return container("deque", found if is_none(a.get(1, "maxlen")) else m.derive(found, kind="array"))


def _deep_copy(m: Machine, value: Value, span: Span, depth: int = 8) -> Value:
    def copy_content(content: Value) -> Value:
        if type(content) is Object:
            fields = {name: _deep_copy(m, each, span, depth - 1) for name, each in content.fields.items()}
            return Object(fields, content.keys, content.rest, content.span)
        if type(content) is List:
            return List([_deep_copy(m, item, span, depth - 1) for item in content.items], content.filled)
        return content

    def copy(each: Value) -> Value:
        if not depth:
            return m.derive(each)
        made = _copy(m, each, span)
        if type(made) is Cell and made is not each:
            m.set(made, m.map(made, copy_content))
        return copy_content(made) if type(made) is List else made

    return for_arms(m, value, copy)


def _copy(m: Machine, value: Value, span: Span) -> Value:
    return value if style_of(m, value) == "enum" else shallow_copy(m, value, Arguments([], {}, span))


FUNCTIONS.add("collections.OrderedDict", lambda m, a: container("OrderedDict", merged_arguments(m, a)))
FUNCTIONS.add("copy.copy", lambda m, a: for_arms(m, a.get(0), lambda each: _copy(m, each, a.span)))
FUNCTIONS.add("copy.deepcopy", lambda m, a: _deep_copy(m, a.get(0), a.span))


# asyncio. Coroutines run one after the other.


def _concurrently(m: Machine, a: Arguments) -> Value:
    log = m.state.log
    results = List([await_value(m, a.span, each) for each in a.values], TRUE if a.is_open else None)
    if m.host.is_exact or m.state.log is not log or a.keywords:
        m.gap(a.span, "coroutines run side by side")
    return Cell(results)


FUNCTIONS.add("asyncio.run", lambda m, a: await_value(m, a.span, a.get(0)))
FUNCTIONS.add("asyncio.wait_for", _itself)
FUNCTIONS.add("asyncio.gather", _concurrently)
FUNCTIONS.add("asyncio.to_thread", lambda m, a: call(m, a.get(0), after_first(a)))
FUNCTIONS.add("asyncio.sleep", sleep)
