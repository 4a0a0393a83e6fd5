"""What a filter gives: a stream of outputs, each present on some runs, and perhaps an error that ends it.

A stream describes all runs at once. Where runs part, the streams of the arms are merged position by position, so
`if` gives one output that is a choice and the cost of a program stays linear.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from hooklint.core.source import Span
from hooklint.scripts.domain.origins import NOTHING, Sources, Tag, reads
from hooklint.scripts.domain.values import ABSENT, FALSE, TRUE, Const, Input, Unknown, Value, sources_of
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.streams import may_be

MAX_OUTPUTS = 2000


class Output(NamedTuple):
    value: Value
    when: Value = TRUE
    is_many: bool = False  # it stands for one or more values like this one
    in_try: bool = False  # in jq 1.6, the `try` that gave it also catches what happens to it later


class Stop(Value):
    """An error, or else a halt with a `status`. jq's own errors have no `message`: their words differ by version."""

    __slots__ = ("span", "message", "status")

    def __init__(self, span: Span, message: Value | None = None, status: Value | None = None) -> None:
        self.span = span
        self.message = message
        self.status = status
        self.sources = NOTHING


class Stream(Value):
    """It is a value only so that the machine can merge it into a choice."""

    __slots__ = ("outputs", "stop", "doubt", "is_lost")

    def __init__(
        self, outputs: Sequence[Output] = (), stop: Value = ABSENT, doubt: Sources | None = None, is_lost: bool = False
    ) -> None:
        self.outputs = outputs
        self.stop = stop  # a tree of choices between stops, and ABSENT
        self.doubt = doubt  # the origins of values that may be of a kind on which it fails
        self.is_lost = is_lost
        self.sources = NOTHING

    @property
    def only(self) -> Value | None:
        """The value, if there is just one on every run."""
        if len(self.outputs) != 1 or self.stop is not ABSENT:
            return None
        return self.outputs[0].value if self.outputs[0].when is TRUE and not self.outputs[0].is_many else None

    def giving(self, outputs: Sequence[Output]) -> Stream:
        return Stream(outputs, self.stop, self.doubt, self.is_lost)


NO_OUTPUT = Stream()
Later = Callable[[], Stream]


def one(value: Value, doubt: Sources | None = None) -> Stream:
    return Stream([Output(value)], doubt=doubt)


def failure(span: Span, message: Value | None = None) -> Stream:
    return Stream(stop=Stop(span, message))


def lost(m: Machine, span: Span, *given: Value) -> Stream:
    anything = m.derive(*given, tags=[Tag.UNFOLLOWED])
    # What it does with other data, out of the client's sight, is as unknown as any program's output and no more.
    if may_be(m, 1, "stdout") or reads(anything.sources, "input") or any(type(value) is Input for value in given):
        m.gap(span, "this part of a jq program is not followed")
    return Stream([Output(anything, m.truth(m.derive(anything)), is_many=True)], is_lost=True)


def _combined(streams: Sequence[Stream], outputs: Sequence[Output], stop: Value) -> Stream:
    doubts = [stream.doubt for stream in streams if stream.doubt is not None]
    return Stream(outputs, stop, NOTHING.union(*doubts) if doubts else None, any(each.is_lost for each in streams))


def merged(m: Machine, tree: Value) -> Stream:
    """One stream from a choice of streams."""
    tree = m.look(tree)
    if isinstance(tree, Stream):
        return tree
    streams = [leaf for leaf in m.leaves(tree) if isinstance(leaf, Stream)]
    if len(streams) < len(m.leaves(tree)):  # the choice grew too large to keep
        anything = Unknown(tree.sources | {Tag.UNFOLLOWED})
        return Stream([Output(anything, m.truth(m.derive(anything)), is_many=True)], is_lost=True)

    def part(read: Callable[[Stream], Value]) -> Value:
        return m.map(tree, lambda leaf: read(leaf) if isinstance(leaf, Stream) else leaf)

    def column(at: int) -> Output:
        given = {stream: stream.outputs[at] for stream in streams if at < len(stream.outputs)}
        first = next(iter(given.values()))
        if len(stand_ins := {output.value.sources for output in given.values() if output.value.sources}) > 1:
            m.trace.alternatives.append(NOTHING.union(*stand_ins))
        return Output(
            part(lambda stream: given.get(stream, first).value),
            part(lambda stream: given[stream].when if stream in given else FALSE),
            any(output.is_many for output in given.values()),
            any(output.in_try for output in given.values()),
        )

    outputs = [column(at) for at in range(max(len(stream.outputs) for stream in streams))]
    return _combined(streams, outputs, part(lambda stream: stream.stop))


def fork(m: Machine, test: Value, yes: Later, no: Later = lambda: NO_OUTPUT, is_test: bool = False) -> Stream:
    return yes() if test is TRUE else merged(m, m.branch(test, yes, no, is_test))


def has_stopped(m: Machine, stream: Stream) -> Value:
    return m.map(stream.stop, lambda stop: FALSE if stop is ABSENT else TRUE)


def chain(m: Machine, parts: Iterable[Later], span: Span) -> Stream:
    """Each part in turn, on the runs where no earlier one has stopped."""
    outputs: list[Output] = []
    streams: list[Stream] = []
    stop: Value = ABSENT
    for part in parts:
        if stop is ABSENT:
            stream = part()
            stop = stream.stop
        else:
            stopped = has_stopped(m, Stream(stop=stop))
            stream = fork(m, stopped, lambda: NO_OUTPUT, part)
            stop = m.choose(stopped, stop, stream.stop)
        streams.append(stream)
        outputs += stream.outputs
        if len(outputs) > MAX_OUTPUTS:
            return lost(m, span, *(output.value for output in outputs))
    return streams[0] if len(streams) == 1 else _combined(streams, outputs, stop)


def in_turn(m: Machine, streams: Sequence[Stream], span: Span) -> Stream:
    result = chain(m, [partial(stream.giving, stream.outputs) for stream in streams], span)
    return _combined([*streams, result], result.outputs, result.stop)


def each_output(m: Machine, stream: Stream, action: Callable[[Value], Stream], span: Span) -> Stream:
    """What `stream | action` gives."""

    def act(output: Output) -> Stream:
        result = fork(m, output.when, lambda: action(output.value))
        if output.in_try and any(type(stop) is Stop and stop.status is None for stop in m.leaves(result.stop)):
            return lost(m, span, output.value, *(each.value for each in result.outputs))
        if not (output.is_many or output.in_try):
            return result
        is_many, in_try = output.is_many, output.in_try
        return result.giving(
            [Output(each.value, each.when, each.is_many or is_many, each.in_try or in_try) for each in result.outputs]
        )

    parts: list[Later] = [partial(act, output) for output in stream.outputs]
    if stream.stop is not ABSENT:
        parts.append(lambda: Stream(stop=stream.stop))
    result = chain(m, parts, span)
    return _combined([stream, result], result.outputs, result.stop)


def each_combination(m: Machine, parts: Sequence[Later], action: Callable[[list[Value]], Stream], span: Span) -> Stream:
    """The first part varies slowest."""

    def extended(values: list[Value]) -> Stream:
        while len(values) < len(parts):
            stream = parts[len(values)]()
            if stream.only is None or stream.doubt is not None or stream.is_lost or stream.outputs[0].in_try:
                return each_output(m, stream, partial(with_next, values), span)
            values = [*values, stream.only]
        return action(values)

    def with_next(values: list[Value], value: Value) -> Stream:
        return extended([*values, value])

    return extended([])


def summed_up(m: Machine, stream: Stream, value: Value) -> Stream:
    """One value that is made of all the outputs, on the runs that reach their end."""
    reaches_end = m.choose(has_stopped(m, stream), FALSE, TRUE)
    return stream.giving([] if type(reaches_end) is Const and not reaches_end.value else [Output(value, reaches_end)])


def any_present(m: Machine, outputs: Sequence[Output]) -> Value:
    return m.any_of(output.when for output in outputs)


def first_present(m: Machine, outputs: Sequence[Output]) -> Output:
    value = outputs[-1].value
    for output in reversed(outputs[:-1]):
        value = m.choose(output.when, output.value, value)
    return Output(value, any_present(m, outputs))


def origins(stream: Stream) -> Sources:
    return sources_of(part for output in stream.outputs for part in (output.value, output.when))
