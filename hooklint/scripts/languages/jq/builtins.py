"""The built-in functions that take filters, give several outputs or end the program, and the assignments."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.values import (
    ABSENT,
    FALSE,
    NULL,
    TRUE,
    ZERO,
    Const,
    List,
    Unknown,
    Value,
    concat,
)
from hooklint.scripts.languages.jq import nodes, operations
from hooklint.scripts.languages.jq.filters import Builtin, Run, Scope
from hooklint.scripts.languages.jq.functions import FUNCTIONS
from hooklint.scripts.languages.jq.kinds import is_true, kind
from hooklint.scripts.languages.jq.nodes import Call
from hooklint.scripts.languages.jq.parts import access
from hooklint.scripts.languages.jq.streams import (
    MAX_OUTPUTS,
    NO_OUTPUT,
    Output,
    Stop,
    Stream,
    each_output,
    failure,
    first_present,
    lost,
    one,
    origins,
    summed_up,
)

_BUILTINS: dict[tuple[str, int], Builtin] = {}
_OPERATORS = ("+", "-", "*", "/", "%", "==", "!=", "<", "<=", ">", ">=")
_OnValues = Callable[[Run, Call, Value, list[Value]], Stream]


def builtin_for(node: Call) -> Builtin:
    signature = (node.name, len(node.arguments))
    if signature in _BUILTINS:
        return _BUILTINS[signature]
    if node.name in _OPERATORS:
        return on_values(lambda run, node, subject, sides: operations.call(run.m, node.name, sides, node.span))
    if signature in FUNCTIONS:
        return on_values(_function)
    return lambda run, node, subject, scope: lost(run.m, node.span, subject, *run.given.values())


def builtin(count: int, *names: str) -> Callable[[Builtin], Builtin]:
    def register(function: Builtin) -> Builtin:
        _BUILTINS.update({(name, count): function for name in names})
        return function

    return register


def on_values(action: _OnValues) -> Builtin:
    def evaluate(run: Run, node: Call, subject: Value, scope: Scope) -> Stream:
        return run.with_values(node.arguments, subject, scope, partial(action, run, node, subject), node.span)

    return evaluate


def _function(run: Run, node: Call, subject: Value, arguments: list[Value]) -> Stream:
    return operations.call(run.m, node.name, [subject, *arguments], node.span)


def _whole_number(run: Run, value: Value) -> int | None:
    content = run.m.look(value)
    return content.value if type(content) is Const and type(content.value) is int else None


builtin(0, "empty")(lambda *_: NO_OUTPUT)
builtin(0, "now")(lambda *_: one(Unknown(frozenset([Tag.CLOCK]), "number", truthy=True)))
builtin(0, "halt")(lambda run, node, subject, scope: Stream(stop=Stop(node.span, NULL, ZERO)))


@builtin(0, "error")
def _error(run: Run, node: Call, subject: Value, scope: Scope) -> Stream:
    if any(kind(leaf) == "null" for leaf in run.m.leaves(subject)):
        return lost(run.m, node.span, subject)  # no error at all in jq 1.6
    return failure(node.span, subject)


@builtin(1, "halt_error")
@on_values
def _halt_error(run: Run, node: Call, subject: Value, arguments: list[Value]) -> Stream:
    status = _whole_number(run, arguments[0])
    if status is None or not 0 <= status < 256:
        return lost(run.m, node.span, subject, *arguments)
    return Stream(stop=Stop(node.span, subject, arguments[0]))


@builtin(0, "inputs")
def _inputs(run: Run, node: Call, subject: Value, scope: Scope) -> Stream:
    # Outputs are worked out eagerly, so only a program that reads them all, and once, sees them as jq would.
    stream, run.inputs = run.inputs, None
    return stream or lost(run.m, node.span, subject)


@builtin(2, "range")
def _range(run: Run, node: Call, subject: Value, scope: Scope) -> Stream:
    def count(bounds: list[Value]) -> Stream:
        end, start = (_whole_number(run, bound) for bound in bounds)
        if start is None or end is None or end - start > MAX_OUTPUTS:
            sample = run.m.derive(*bounds, kind="number")
            return Stream([Output(sample, run.m.truth(run.m.derive(sample)), is_many=True)], doubt=sample.sources)
        return Stream([Output(Const(number)) for number in range(start, end)])

    return run.with_values(node.arguments[::-1], subject, scope, count, node.span)


@builtin(2, "limit")
def _limit(run: Run, node: Call, subject: Value, scope: Scope) -> Stream:
    m, inputs = run.m, run.inputs
    count = _whole_number(run, run.filter(node.arguments[0], subject, scope).only or NULL)
    stream = run.filter(node.arguments[1], subject, scope)
    outputs = stream.outputs
    # In jq 1.6 a `try` catches the jump with which `limit` ends.
    if count is None or count < 1 or any(output.in_try for output in outputs) or run.inputs is not inputs:
        return lost(m, node.span, subject, Unknown(origins(stream)))
    if all(output.when is TRUE and not output.is_many for output in outputs[:count]):
        return stream if len(outputs) < count else Stream(outputs[:count], ABSENT, stream.doubt, stream.is_lost)
    if count > 1:
        return lost(m, node.span, Unknown(origins(stream)))
    first = first_present(m, outputs)
    return Stream([first], m.choose(first.when, ABSENT, stream.stop), stream.doubt, stream.is_lost)


@builtin(2, "any")
def _any(run: Run, node: Call, subject: Value, scope: Scope) -> Stream:
    m, (source, test) = run.m, node.arguments
    answers = run.filter(nodes.Pipe(node.span, source, test), subject, scope)
    found = m.any_of(m.choose(output.when, is_true(m, output.value), FALSE) for output in answers.outputs)
    m.trace.tested |= origins(answers)
    may_end_early = answers.stop is not ABSENT or any(output.in_try for output in answers.outputs)
    if may_end_early and m.decided(found) is not False:
        return lost(m, node.span, Unknown(origins(answers)))  # versions go on for a different time
    return summed_up(m, answers, found)


@builtin(0, "paths")
def _every_path(run: Run, node: Call, subject: Value, scope: Scope) -> Stream:
    listed = _function(run, node, subject, [])
    return each_output(run.m, listed, lambda value: access(run.m, value, [], node.span), node.span)


@builtin(3, "sub")
def _substitute(run: Run, node: Call, subject: Value, scope: Scope) -> Stream:
    m, (pattern, replacement, flags) = run.m, node.arguments

    def replace(found: Value) -> Stream:
        found = m.look(found)
        if type(found) is not List:
            sample = run.filter(replacement, m.derive(found, kind="object"), scope)
            return one(Unknown(found.sources | origins(sample), "string"), sample.doubt)
        between, groups = (part.items if type(part) is List else () for part in found.items)
        parts = [between[0]]
        for named, after in zip(groups, between[1:], strict=True):
            text = run.filter(replacement, named, scope)
            if text.only is None or text.doubt is not None or kind(m.look(text.only)) != "string":
                return lost(m, node.span, found)
            parts += [text.only, after]
        return one(concat(parts))

    def search(values: list[Value]) -> Stream:
        return each_output(m, operations.call(m, "_replaced", [subject, *values], node.span), replace, node.span)

    return run.with_values([pattern, flags], subject, scope, search, node.span)
