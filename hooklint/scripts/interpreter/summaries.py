"""Summaries of calls, so that a dear function is not run again for the same thing.

A summary is made by running the function with nothing known about the path, on copies of its arguments. So it holds for
every call whose arguments have the same shape, and that finds the same content in the cells which the run read. Each
use gets new questions and new objects, so two calls are not tied together. What is given up is the link between a
result and the caller's other tests; that can add a path, and never loses one. A call that speaks to the client, changes
a file or works on the event's data gets no summary.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable

from hooklint.scripts.domain.choices import learn, leaves
from hooklint.scripts.domain.effects import FileChange
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.scopes import Scope
from hooklint.scripts.domain.state import Mark, changed_cells
from hooklint.scripts.domain.values import (
    ABSENT,
    FALSE,
    TRUE,
    Cell,
    Choice,
    Const,
    External,
    Json,
    List,
    Object,
    Pattern,
    Text,
    Unknown,
    Value,
    identity,
    sources_of,
)
from hooklint.scripts.interpreter.history import History, Summary
from hooklint.scripts.interpreter.machine import End, Machine
from hooklint.scripts.interpreter.objects import CLASS
from hooklint.scripts.interpreter.reasoning import Watch
from hooklint.scripts.interpreter.renewal import Renewal, another
from hooklint.scripts.ir import Exit

_DEPARTURES: tuple[Exit, ...] = ("throw", "exit", "break", "continue")
_MAX_DEPTH = 12


def key_of(m: Machine, parent: Scope, arguments: list[Value]) -> Hashable:
    """All that a call can depend on, apart from cells. A new name in a scope may hide another."""
    process, context = m.process, m.context
    return (
        tuple(map(_shape, arguments)),
        tuple((scope, len(scope.names)) for scope in parent.chain()),
        (process, process.cwd, process.streams[0], process.streams[1], process.streams[2], process.environment.serial),
        (context.in_try, context.unarmed, context.in_condition, context.in_background, context.handling),
        tuple(m.state.facts.get(question) for question in m.host.facts),
        m.trace.world_changes if m.host.is_exact else None,
    )


def _shape(value: Value) -> Hashable:
    if type(value) is Unknown:
        return value.kind, value.truthy, value.raw, Tag.CODE in value.sources
    if type(value) is Choice:
        return frozenset(_shape(leaf) for leaf in leaves(value, {}))
    if type(value) is External and value.detail is None:
        return value.name
    if type(value) is List:
        return tuple(map(_shape, value.items)), value.filled and _shape(value.filled)
    if type(value) is Object and not value.rest:
        return tuple(value.fields), tuple(map(_shape, value.fields.values()))
    return tuple(map(_shape, value.parts)) if type(value) is Text else identity(value)


def is_about_the_event(values: list[Value]) -> bool:
    return any(Tag.EVENT_DATA in value.sources or Tag.PAYLOAD in value.sources for value in values)


def holds(m: Machine, summary: Summary) -> bool:
    return all(m.get(cell) is value for cell, value in summary.read.items())


def replay(m: Machine, summary: Summary, arguments: list[Value]) -> Value:
    renewed = Renewal(m, summary.objects, summary.given, sources_of(arguments))
    m.trace.used |= renewed.new
    if summary.may_fail:
        m.risk()
    for cell, value in summary.written.items():
        m.set(cell, renewed(value))
    return _return_or_throw(m, renewed(summary.ending))


def _return_or_throw(m: Machine, ending: Value) -> Value:
    assert type(ending) is List
    has_thrown, result, error = ending.items
    return m.branch(has_thrown, lambda: m.each(error, lambda each: m.leave("throw", each)), lambda: result, False)


def summarise(m: Machine, history: History, key: Hashable, arguments: list[Value], run: Callable[..., Value]) -> Value:
    """Runs the call in general form, and keeps a summary if it turns out to be quiet."""
    mark, known, changes = m.state.mark(), m.state.facts, len(m.trace.every(FileChange))
    m.state.facts = {question: known[question] for question in m.host.facts if question in known}
    general = [another(m, value) for value in arguments]
    results: list[tuple[Value, list[list[End]]]] = []
    watch = m.watching(lambda: results.append(m.collect(_DEPARTURES, lambda: run(general))))
    ((result, departed),) = results
    ends = [(m.state, result), *(end for each in departed for end in each)]
    is_quiet = all(state.log is mark.log for state, _ in ends if state.alive) and not any(departed[1:])
    for state, _ in ends:
        state.alive &= learn(state.facts, known)
    if not is_quiet or changes < len(m.trace.every(FileChange)):
        history.is_quiet = False
        for kind, each in zip(_DEPARTURES, departed, strict=True):
            m.release(kind, each)
        return result
    supposed = [end for end in departed[0] if type(end[1]) is Unknown and Tag.FAILURE in end[1].sources]
    thrown = [(state, List([TRUE, ABSENT, error])) for state, error in departed[0] if (state, error) not in supposed]
    m.release("throw", supposed)
    ending = m.join(mark, [(m.state, List([FALSE, result, ABSENT])), *thrown], keep_cause=False)
    if not m.state.alive:
        return ABSENT
    _keep(m, history, key, watch, Summary({}, {}, {}, ending, sources_of(arguments), bool(supposed)), mark)
    return _return_or_throw(m, ending)


def _keep(m: Machine, history: History, key: Hashable, watch: Watch, summary: Summary, mark: Mark) -> None:
    changed = [cell for cell in changed_cells([m.state], mark) if watch.is_older(cell)]
    summary.written = {cell: m.state.get(cell) for cell in changed}
    untouched = {cell: watch.at_start(cell) for cell in changed if cell is not m.process.status}  # on some path
    summary.read = untouched | watch.grown | watch.read
    values = [summary.ending, *summary.written.values()]
    can_be_copied = all(_gather(m, value, watch, summary.objects, _MAX_DEPTH) for value in values)
    if can_be_copied and not is_about_the_event([*values, *summary.objects.values()]):
        history.summaries[key] = summary
    else:
        history.is_quiet = False


def _gather(m: Machine, value: Value, watch: Watch, objects: dict[Cell, Value], depth: int) -> bool:
    """Finds the objects that the call has made. False if it has made something that cannot be copied."""
    inner: list[Value]
    if type(value) is Cell:
        if watch.is_older(value) or value in objects:
            return True
        objects[value] = m.state.get(value)
        inner, depth = [objects[value]], depth - 1
    elif type(value) is Choice:
        inner = leaves(value, {})
    elif type(value) is List:
        inner = list(value.items)
    elif type(value) is Object:
        inner = [field for name, field in value.fields.items() if name != CLASS]
    else:
        return isinstance(value, Const | Text | Unknown | Json | Pattern)
    return depth > 0 and all(_gather(m, each, watch, objects, depth) for each in inner)
