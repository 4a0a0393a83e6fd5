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
    constant,
)
from hooklint.scripts.languages.jq import nodes, operations, paths
from hooklint.scripts.languages.jq.filters import Builtin, Run, Scope
from hooklint.scripts.languages.jq.functions import FUNCTIONS
from hooklint.scripts.languages.jq.nodes import Call, Node
from hooklint.scripts.languages.jq.operations import is_true, kind
from hooklint.scripts.languages.jq.streams import (
    MAX_OUTPUTS,
    NO_OUTPUT,
    Output,
    Stop,
    Stream,
    each_output,
    failure,
    first_present,
    in_turn,
    lost,
    merged,
    one,
    origins,
    summed_up,
)

_BUILTINS: dict[tuple[str, int], Builtin] = {}
_OPERATORS = ("+", "-", "*", "/", "%", "==", "!=", "<", "<=", ">", ">=")
_OnValues = Callable[[Run, Call, Value, list[Value]], Stream]
_MAX_PATH_DEPTH = 60


def builtin_for(node: Call) -> Builtin:
    signature = (node.name, len(node.arguments))
    if signature in _BUILTINS:
        return _BUILTINS[signature]
    if node.name in _OPERATORS:
        return _on_values(lambda run, node, subject, sides: operations.call(run.m, node.name, sides, node.span))
    if signature in FUNCTIONS:
        return _on_values(_function)
    return lambda run, node, subject, scope: lost(run.m, node.span, subject, *run.given.values())


def _builtin(count: int, *names: str) -> Callable[[Builtin], Builtin]:
    def register(function: Builtin) -> Builtin:
        _BUILTINS.update({(name, count): function for name in names})
        return function

    return register


def _on_values(action: _OnValues) -> Builtin:
    def evaluate(run: Run, node: Call, subject: Value, scope: Scope) -> Stream:
        return run.with_values(node.arguments, subject, scope, partial(action, run, node, subject), node.span)

    return evaluate


def _function(run: Run, node: Call, subject: Value, arguments: list[Value]) -> Stream:
    return operations.call(run.m, node.name, [subject, *arguments], node.span)


def _whole_number(run: Run, value: Value) -> int | None:
    content = run.m.look(value)
    return content.value if type(content) is Const and type(content.value) is int else None


_builtin(0, "empty")(lambda *_: NO_OUTPUT)
_builtin(0, "now")(lambda *_: one(Unknown(frozenset([Tag.CLOCK]), "number", truthy=True)))
_builtin(0, "halt")(lambda run, node, subject, scope: Stream(stop=Stop(node.span, NULL, ZERO)))


@_builtin(0, "error")
def _error(run: Run, node: Call, subject: Value, scope: Scope) -> Stream:
    if any(kind(leaf) == "null" for leaf in run.m.leaves(subject)):
        return lost(run.m, node.span, subject)  # no error at all in jq 1.6
    return failure(node.span, subject)


@_builtin(1, "halt_error")
@_on_values
def _halt_error(run: Run, node: Call, subject: Value, arguments: list[Value]) -> Stream:
    status = _whole_number(run, arguments[0])
    if status is None or not 0 <= status < 256:
        return lost(run.m, node.span, subject, *arguments)
    return Stream(stop=Stop(node.span, subject, arguments[0]))


@_builtin(0, "inputs")
def _inputs(run: Run, node: Call, subject: Value, scope: Scope) -> Stream:
    # Outputs are worked out eagerly, so only a program that reads them all, and once, sees them as jq would.
    stream, run.inputs = run.inputs, None
    return stream or lost(run.m, node.span, subject)


@_builtin(2, "range")
def _range(run: Run, node: Call, subject: Value, scope: Scope) -> Stream:
    def count(bounds: list[Value]) -> Stream:
        end, start = (_whole_number(run, bound) for bound in bounds)
        if start is None or end is None or end - start > MAX_OUTPUTS:
            sample = run.m.derive(*bounds, kind="number")
            return Stream([Output(sample, run.m.truth(run.m.derive(sample)), is_many=True)], doubt=sample.sources)
        return Stream([Output(Const(number)) for number in range(start, end)])

    return run.with_values(node.arguments[::-1], subject, scope, count, node.span)


@_builtin(2, "limit")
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


@_builtin(2, "any")
def _any(run: Run, node: Call, subject: Value, scope: Scope) -> Stream:
    m, (source, test) = run.m, node.arguments
    answers = run.filter(nodes.Pipe(node.span, source, test), subject, scope)
    found = m.any_of(m.choose(output.when, is_true(m, output.value), FALSE) for output in answers.outputs)
    m.trace.tested |= origins(answers)
    may_end_early = answers.stop is not ABSENT or any(output.in_try for output in answers.outputs)
    if may_end_early and m.decided(found) is not False:
        return lost(m, node.span, Unknown(origins(answers)))  # versions go on for a different time
    return summed_up(m, answers, found)


@_builtin(0, "paths")
def _every_path(run: Run, node: Call, subject: Value, scope: Scope) -> Stream:
    listed = _function(run, node, subject, [])
    return each_output(run.m, listed, lambda value: operations.access(run.m, value, [], node.span), node.span)


@_builtin(3, "sub")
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


# Paths


def _paths(run: Run, node: Node, subject: Value, scope: Scope, depth: int = 0) -> list[paths.Path] | None:
    """The paths that a filter selects, if they are the same on every run and it does not fail."""
    m, inner = run.m, partial(_paths, run, depth=depth + 1)

    def below(
        found: list[paths.Path] | None, step: Callable[[Value], list[paths.Path] | None]
    ) -> list[paths.Path] | None:
        longer: list[paths.Path] = []
        for path in found or []:
            value = paths.value_at(m, subject, path, node.span)
            rests = step(m.look(value)) if value else None
            if rests is None or len(longer) > MAX_OUTPUTS:
                return None
            longer += [[*path, *rest] for rest in rests]
        return None if found is None else longer

    if depth > _MAX_PATH_DEPTH:
        return None
    match node:
        case nodes.Identity():
            return [[]]
        case nodes.Access(keys=[]):
            return below(inner(node.holder, subject, scope), _children)
        case nodes.Access(keys=[key_node]):
            key = constant(m.look(run.filter(key_node, subject, scope).only or Unknown()))
            if key is None or type(key.value) not in (str, int):
                return None
            wanted = ("object" if type(key.value) is str else "array", "null", None)
            return below(inner(node.holder, subject, scope), lambda value: [[key]] if kind(value) in wanted else None)
        case nodes.Pipe():
            return below(inner(node.left, subject, scope), lambda value: inner(node.right, value, scope))
        case nodes.Comma():
            parts = [inner(part, subject, scope) for part in node.parts]
            return None if None in parts else [path for part in parts for path in part or []]
        case nodes.If():
            test = run.filter(node.test, subject, scope).only
            answer = m.decided(is_true(m, test)) if test else None
            return None if answer is None else inner(node.then if answer else node.otherwise, subject, scope)
        case nodes.Call():
            if callee := run.callee(node, scope):
                return inner(callee.body, subject, callee.scope)
            return [] if node.name == "empty" else None
    return None


def _children(holder: Value) -> list[paths.Path] | None:
    keys = paths.keys_of(holder)
    return None if keys is None else [[key] for key in keys]


def _changed_somehow(run: Run, *given: Value) -> Stream:
    result = run.m.derive(*given)
    return one(result, result.sources)


@_builtin(1, "path")
def _path(run: Run, node: Call, subject: Value, scope: Scope) -> Stream:
    found = _paths(run, node.arguments[0], subject, scope)
    return lost(run.m, node.span, subject) if found is None else Stream([Output(List(path)) for path in found])


@_builtin(1, "del")
def _delete(run: Run, node: Call, subject: Value, scope: Scope) -> Stream:
    found = _paths(run, node.arguments[0], subject, scope)
    result = None if found is None else paths.without(run.m, subject, found)
    return one(result) if result else _changed_somehow(run, subject)


@_builtin(1, "getpath")
@_builtin(2, "setpath")
@_on_values
def _at_path(run: Run, node: Call, subject: Value, arguments: list[Value]) -> Stream:
    m, listed = run.m, run.m.look(arguments[0])
    keys = [constant(m.look(key)) for key in listed.items] if type(listed) is List and not listed.filled else [None]
    path = [key for key in keys if key]
    if len(path) < len(keys):
        return _changed_somehow(run, subject, *arguments)
    if node.name == "getpath":
        result = paths.value_at(m, subject, path, node.span)
    else:
        result = paths.with_value(m, subject, path, arguments[1], node.span)
    return one(result) if result else _changed_somehow(run, subject, *arguments)


@_builtin(2, "=", "|=", "+=", "-=", "*=", "/=", "%=", "//=")
def _assign(run: Run, node: Call, subject: Value, scope: Scope) -> Stream:
    m, span, (target, source) = run.m, node.span, node.arguments

    def new_value(old: Value, given: Value) -> Stream:
        if node.name == "=":
            return one(given)
        if node.name == "|=":
            return run.filter(source, old, scope)
        if node.name == "//=":
            return one(m.choose(is_true(m, old), old, given))
        return operations.call(m, node.name[0], [old, given], span)

    def change(whole: Value, given: Value) -> Stream:
        found = _paths(run, target, whole, scope)
        if found is None:
            return _changed_somehow(run, subject, given, *run.given.values())
        doubts = []
        for path in found:
            old = NULL if node.name == "=" else paths.value_at(m, whole, path, span)
            if old is None:
                return _changed_somehow(run, subject, given)
            new = new_value(old, given)
            if not new.outputs and type(new.stop) is Stop:
                return new
            if new.is_lost or new.stop is not ABSENT:
                return lost(m, span, subject, given)
            changed = (
                paths.with_value(m, whole, path, new.only, span) if new.only and not new.outputs[0].in_try else None
            )
            if changed is None:  # versions differ on an update that gives nothing, or several values
                return _changed_somehow(run, subject, given, Unknown(origins(new)))
            whole = changed
            doubts.append(new.giving(()))
        return in_turn(m, [*doubts, one(whole)], span)

    def change_each_arm(given: Value) -> Stream:
        return merged(m, m.each(subject, lambda whole: change(whole, given)))

    if node.name == "|=":
        return change_each_arm(NULL)
    return each_output(m, run.filter(source, subject, scope), change_each_arm, span)
