"""Runs a jq program on a partly known value."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from hooklint.core.source import Span
from hooklint.scripts.domain.values import (
    ABSENT,
    FALSE,
    TRUE,
    Const,
    List,
    Object,
    Unknown,
    Value,
    concat,
    constant,
)
from hooklint.scripts.interpreter.defaults import fallback
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.languages.jq import nodes
from hooklint.scripts.languages.jq.kinds import as_string, is_true, kind, may_be_null
from hooklint.scripts.languages.jq.nodes import Binding, Definition, Node
from hooklint.scripts.languages.jq.parts import access
from hooklint.scripts.languages.jq.streams import (
    NO_OUTPUT,
    Later,
    Output,
    Stop,
    Stream,
    any_present,
    chain,
    each_combination,
    each_output,
    failure,
    fork,
    in_turn,
    lost,
    merged,
    one,
    origins,
    summed_up,
)

_MAX_DEPTH = 24  # of calls of functions that are written in jq
_MAX_STEPS = 50_000
_MAX_WEIGHT = 50_000
_MAX_OPTIONAL_ITEMS = 3  # for which an array is spelled out both with and without each


class Closure(NamedTuple):
    """A filter that is passed to a function."""

    body: Node
    scope: Scope


Scope = Mapping[Binding, Value | Closure]
Builtin = Callable[["Run", nodes.Call, Value, Scope], Stream]


class Run:
    """One run of a program. `inputs` are the documents that it has not read yet, if it is known which they are."""

    def __init__(
        self, m: Machine, builtins: Callable[[nodes.Call], Builtin], given: Mapping[str, Value], holes: Sequence[Value]
    ) -> None:
        self.m = m
        self.builtins = builtins
        self.given = given
        self.holes = holes
        self.inputs: Stream | None = None
        self.calling: list[Definition] = []
        self.steps = 0
        self.weights: dict[Value, int] = {}

    def main(self, program: nodes.Program, subject: Value) -> Stream:
        return self.filter(program.body, subject, {})

    def later(self, node: Node, subject: Value, scope: Scope) -> Later:
        return partial(self.filter, node, subject, scope)

    def with_values(
        self, parts: Sequence[Node], subject: Value, scope: Scope, action: Callable[[list[Value]], Stream], span: Span
    ) -> Stream:
        """For each combination of what the parts give. As with jq's operators, the last part varies slowest."""
        streams = [self.later(part, subject, scope) for part in reversed(parts)]
        return each_combination(self.m, streams, lambda values: action(values[::-1]), span)

    def filter(self, node: Node, subject: Value, scope: Scope) -> Stream:
        if self.steps > _MAX_STEPS:
            return lost(self.m, node.span, subject)
        stream = self.evaluate(node, subject, scope)
        self.steps += max(len(stream.outputs), 1)
        if any(self.weight(output.value) > _MAX_WEIGHT for output in stream.outputs):
            return lost(self.m, node.span, subject)
        return stream

    def weight(self, value: Value) -> int:
        """How many values it holds when written out. A part may stand in it many times over."""
        if not value.depth:
            return 1
        if value not in self.weights:
            match value:
                case List():
                    parts = list(value.items)
                case Object():
                    parts = list(value.fields.values())
                case _:
                    parts = [leaf for leaf in self.m.leaves(value) if leaf is not value]
            self.weights[value] = 1 + sum(map(self.weight, parts))
        return self.weights[value]

    def evaluate(self, node: Node, subject: Value, scope: Scope) -> Stream:
        m, span = self.m, node.span
        match node:
            case nodes.Identity():
                return one(subject)
            case nodes.Literal():
                return one(Const(node.value, span))
            case nodes.Pasted():
                return one(self.holes[node.index] if node.index < len(self.holes) else Unknown())
            case nodes.Variable():
                value = scope[node.binding] if node.binding else self.given[node.name]
                assert isinstance(value, Value)
                return one(value)
            case nodes.String():
                return self.with_values(
                    node.parts, subject, scope, lambda texts: one(as_string(m, concat(texts))), span
                )
            case nodes.Pipe():
                left = self.filter(node.left, subject, scope)
                return each_output(m, left, lambda value: self.filter(node.right, value, scope), span)
            case nodes.Comma():
                return chain(m, [self.later(part, subject, scope) for part in node.parts], span)
            case nodes.Access():
                return self.part(node, subject, scope)
            case nodes.If():
                yes, no = self.later(node.then, subject, scope), self.later(node.otherwise, subject, scope)
                test = self.filter(node.test, subject, scope)
                return each_output(m, test, lambda value: fork(m, is_true(m, value), yes, no, is_test=True), span)
            case nodes.Alternative():
                return self.alternative(node, subject, scope)
            case nodes.Try():
                return self.attempt(node, subject, scope)
            case nodes.ArrayOf():
                return self.array(self.filter(node.body, subject, scope))
            case nodes.ObjectOf():
                parts = [self.later(part, subject, scope) for entry in node.entries for part in entry]
                return each_combination(m, parts, partial(self.object, span), span)
            case nodes.Bind():
                source = self.filter(node.source, subject, scope)
                return each_output(
                    m, source, lambda value: self.filter(node.body, subject, {**scope, node.binding: value}), span
                )
            case nodes.Fold():
                start = self.filter(node.start, subject, scope)
                return each_output(m, start, partial(self.fold, node, subject, scope), span)
            case nodes.Call():
                return self.call(node, subject, scope)
        return lost(m, span, subject, *self.given.values())

    def part(self, node: nodes.Access, subject: Value, scope: Scope) -> Stream:
        def read(values: list[Value]) -> Stream:
            return access(self.m, values[-1], values[:-1], node.span, node.is_optional)

        parts = [self.later(part, subject, scope) for part in (*node.keys, node.holder)]
        return each_combination(self.m, parts, read, node.span)

    def callee(self, node: nodes.Call, scope: Scope) -> Closure | None:
        """The body of a function that is written in jq, or of a filter that was passed in."""
        if isinstance(node.target, Definition):
            passed = [Closure(argument, scope) for argument in node.arguments]
            return Closure(node.target.body, {**scope, **dict(zip(node.target.parameters, passed, strict=True))})
        closure = scope[node.target] if node.target else None
        return closure if isinstance(closure, Closure) else None

    def call(self, node: nodes.Call, subject: Value, scope: Scope) -> Stream:
        callee = self.callee(node, scope)
        if callee is None:
            return self.builtins(node)(self, node, subject, scope)
        if not isinstance(node.target, Definition):
            return self.filter(callee.body, subject, callee.scope)
        is_recursive = node.target in self.calling
        is_unknown = any(isinstance(leaf, Unknown) for leaf in self.m.leaves(subject))
        if len(self.calling) > _MAX_DEPTH or (is_recursive and is_unknown):
            return lost(self.m, node.span, subject)
        self.calling.append(node.target)
        stream = self.filter(callee.body, subject, callee.scope)
        self.calling.pop()
        return stream

    def alternative(self, node: nodes.Alternative, subject: Value, scope: Scope) -> Stream:
        m, left = self.m, self.filter(node.left, subject, scope)
        m.trace.defaulted |= origins(left)
        value = left.only and m.look(left.only)
        if value and may_be_null(value) and type(node.right) is nodes.Literal:
            default = Const(node.right.value, node.right.span)
            return left.giving([left.outputs[0]._replace(value=fallback(m, value, lambda: default))])
        otherwise = self.later(node.right, subject, scope)
        if len(left.outputs) == 1 and left.stop is ABSENT and not left.outputs[0].is_many:
            (output,) = left.outputs
            is_kept = m.choose(output.when, is_true(m, output.value), FALSE)
            chosen = fork(m, is_kept, lambda: Stream([output._replace(when=TRUE)]), otherwise)
            return in_turn(m, [chosen, left.giving(())], node.span)
        kept = each_output(m, left, lambda each: fork(m, is_true(m, each), lambda: one(each)), node.span)
        present = any_present(m, kept.outputs)
        return chain(m, [lambda: kept, lambda: fork(m, present, lambda: NO_OUTPUT, otherwise)], node.span)

    def attempt(self, node: nodes.Try, subject: Value, scope: Scope) -> Stream:
        m, body = self.m, self.filter(node.body, subject, scope)

        def handle(message: Value) -> Stream:
            return self.filter(node.handler, message, scope) if node.handler else NO_OUTPUT

        def catch(stop: Value) -> Stream:
            if type(stop) is not Stop or stop.status:
                return Stream(stop=stop)
            return handle(stop.message or Unknown(subject.sources, "string", truthy=True))

        def as_followed() -> Stream:
            outputs = Stream([output._replace(in_try=True) for output in body.outputs], is_lost=body.is_lost)
            return chain(m, [lambda: outputs, lambda: merged(m, m.each(body.stop, catch))], node.span)

        if body.doubt is None and not body.is_lost:
            return as_followed()
        fails = Unknown(body.doubt or origins(body))
        return fork(m, m.truth(fails), lambda: handle(Unknown(fails.sources, "string", truthy=True)), as_followed)

    def array(self, stream: Stream) -> Stream:
        m, outputs = self.m, stream.outputs
        optional = [output for output in outputs if output.when is not TRUE]
        if any(output.is_many for output in outputs) or len(optional) > _MAX_OPTIONAL_ITEMS:
            return summed_up(m, stream, List([output.value for output in outputs], any_present(m, outputs)))

        def spelled(before: list[Value], rest: Sequence[Output]) -> Value:
            at = next((at for at, output in enumerate(rest) if output.when is not TRUE), len(rest))
            items = [*before, *(output.value for output in rest[:at])]
            if at == len(rest):
                return List(items)
            return m.choose(
                rest[at].when, spelled([*items, rest[at].value], rest[at + 1 :]), spelled(items, rest[at + 1 :])
            )

        return summed_up(m, stream, spelled([], outputs))

    def object(self, span: Span, values: list[Value]) -> Stream:
        m, made, doubt = self.m, Object({}, None, None, span), None
        for key, value in zip(map(m.look, values[::2]), values[1::2], strict=True):
            text = constant(key)
            if kind(key) not in ("string", None):
                return failure(span)
            if text:
                made = made.with_field(text.value, value, text.span or span)
            else:
                made = Object(made.fields, made.keys, m.derive(key, value, made.rest or ABSENT), span)
                doubt = None if kind(key) else key.sources
        return one(made, doubt)

    def fold(self, node: nodes.Fold, subject: Value, scope: Scope, state: Value) -> Stream:
        m, source = self.m, self.filter(node.source, subject, scope)
        parts: list[Stream] = []
        for output in source.outputs:
            inner = {**scope, node.binding: output.value}
            if output.is_many or output.when is not TRUE:  # one round on an unknown state stands for them all
                sample = self.filter(node.update, m.derive(state), inner)
                if node.extract or sample.stop is not ABSENT or sample.is_lost:
                    return lost(m, node.span, state, output.value)
                state = Unknown(state.sources | origins(sample) | origins(source))
                parts.append(Stream(doubt=sample.doubt))
                continue
            updated = self.filter(node.update, state, inner)
            if not updated.outputs and updated.stop is not ABSENT and not output.in_try:
                parts.append(updated)
                break
            if updated.only is None or updated.outputs[0].in_try or (output.in_try and node.extract):
                return lost(m, node.span, state, output.value)  # versions keep different states
            state = updated.only
            parts.append(updated.giving(()))
            if node.extract:
                parts.append(self.filter(node.extract, state, inner))
        parts += [source.giving(()), NO_OUTPUT if node.extract else one(state)]
        return in_turn(m, parts, node.span)
