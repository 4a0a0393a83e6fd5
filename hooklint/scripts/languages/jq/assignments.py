"""The filters that select paths, and change a value there."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from hooklint.scripts.domain.values import (
    ABSENT,
    NULL,
    List,
    Unknown,
    Value,
    constant,
)
from hooklint.scripts.languages.jq import nodes, operations, paths
from hooklint.scripts.languages.jq.builtins import builtin, on_values
from hooklint.scripts.languages.jq.filters import Run, Scope
from hooklint.scripts.languages.jq.kinds import is_true, kind
from hooklint.scripts.languages.jq.nodes import Call, Node
from hooklint.scripts.languages.jq.streams import (
    MAX_OUTPUTS,
    Output,
    Stop,
    Stream,
    each_output,
    in_turn,
    lost,
    merged,
    one,
    origins,
)

_MAX_PATH_DEPTH = 60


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


@builtin(1, "path")
def _path(run: Run, node: Call, subject: Value, scope: Scope) -> Stream:
    found = _paths(run, node.arguments[0], subject, scope)
    return lost(run.m, node.span, subject) if found is None else Stream([Output(List(path)) for path in found])


@builtin(1, "del")
def _delete(run: Run, node: Call, subject: Value, scope: Scope) -> Stream:
    found = _paths(run, node.arguments[0], subject, scope)
    result = None if found is None else paths.without(run.m, subject, found)
    return one(result) if result else _changed_somehow(run, subject)


@builtin(1, "getpath")
@builtin(2, "setpath")
@on_values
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


@builtin(2, "=", "|=", "+=", "-=", "*=", "/=", "%=", "//=")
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
