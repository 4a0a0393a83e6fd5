"""Truth, and the operators that give it."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from hooklint.core.source import Span
from hooklint.scripts import ir
from hooklint.scripts.domain.choices import yes_or_no
from hooklint.scripts.domain.origins import NOTHING, Tag, reads
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.scopes import Closure, Namespace
from hooklint.scripts.domain.values import (
    FALSE,
    TRUE,
    Cell,
    Choice,
    Const,
    External,
    Json,
    List,
    Object,
    Question,
    Text,
    Unknown,
    Value,
    identity,
    sources_of,
)
from hooklint.scripts.interpreter.comparisons import COMPARISONS, ask, judge, negate, tainted
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import is_present, length, member
from hooklint.scripts.languages.python.attributes import has_method, is_closed
from hooklint.scripts.languages.python.errors import fail
from hooklint.scripts.languages.python.iteration import items_of
from hooklint.scripts.languages.python.known import computed, known_or
from hooklint.scripts.languages.python.runtime import FUNCTIONS, invoke_method
from hooklint.scripts.languages.python.values import (
    CODE,
    Class,
    Native,
    bare_text,
    class_of,
    family,
    field,
    for_arms,
    is_absent,
    is_none,
    stored_key,
    type_name,
    underlying,
    usable,
)

_SCALARS = ("str", "int", "float", "bool", "NoneType")
_NUMBERS = ("int", "float", "bool")
_ORDERS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_FOREIGN = frozenset([Tag.UNFOLLOWED, Tag.CODE])
_MAX_PAIRS = 200


def truth(m: Machine, content: Value) -> Value:
    """Of what is neither a constant, a text nor unknown."""
    kind, name = class_of(m, content), type_name(m, content)
    for method in ("__bool__", "__len__"):
        if has_method(m, content, method):
            return m.truth(invoke_method(m, content, method, m.host.hook.words[0].whole))
    if type(kind) is Class:
        plain = underlying(m, content)
        return m.truth(plain) if plain is not content else TRUE if is_closed(kind) else m.truth(Unknown())
    if name in ("tuple", "dict"):
        return m.truth(length(m, content))
    if name == "bytes":
        return m.truth(field(m, content, "text"))
    if type(content) is External and "." in content.name and content.name not in FUNCTIONS and not name:
        return yes_or_no(m.host.question(content.name), ~Question.FALSY, NOTHING)
    return m.truth(m.derive(content)) if type(content) is Object and not name else TRUE


def and_also(m: Machine, span: Span, left: ir.Node, right: ir.Node) -> Value:
    """`and`, where its value is used and not only its truth."""
    first = m.run(left)
    return m.branch(first, lambda: m.run(right), lambda: first)


def _is_scalar(m: Machine, value: Value) -> bool:
    return all(isinstance(leaf, Const | Text | Unknown | Json) for leaf in m.leaves(value))


def _answer(answer: bool, *operands: Value) -> Value:
    return Const(answer, None, sources_of(operands) - CODE)


def _open(m: Machine, *operands: Value) -> Value:
    return m.truth(m.derive(*operands, kind="boolean"))


def _pairwise(m: Machine, left: Value, right: Value, test: Callable[[Value, Value], Value]) -> Value:
    if left.size * right.size > _MAX_PAIRS:
        return _open(m, left, right)
    return for_arms(m, left, lambda one: for_arms(m, right, partial(test, one)))


def every(m: Machine, tests: Iterable[Value], span: Span) -> Value:
    return negate(m, span, m.any_of(negate(m, span, test) for test in tests))


def equals(m: Machine, span: Span, left: Value, right: Value, depth: int = 6) -> Value:
    if type(left) is Unknown and left.sources >= _FOREIGN:  # its own `==` may give anything, such as a table
        return m.derive(left, right)
    if _is_scalar(m, left) and _is_scalar(m, right):
        return _scalars_equal(m, span, left, right)
    return _pairwise(m, left, right, lambda one, other: _equals(m, span, one, other, depth))


def _scalars_equal(m: Machine, span: Span, left: Value, right: Value) -> Value:
    answer = judge(m, "equals", left, right, span)
    for one, other in ((left, right), (right, left)):  # to be false is not yet to equal one of the false constants
        if type(one) is Const and not one.value and type(other) is Unknown:
            if not (m.host.is_exact or (is_none(one) and other.kind is None and reads(other.sources, "key"))):
                break  # a field of unknown data may be false and set; other values seldom are
            kind = type_name(m, other)
            if (kind is None and other.kind is None) or (kind == "str" and not _is_never_none(other)):
                return m.choose(answer, ask(m, ("is", repr(one.value), identity(other)), other.sources), FALSE)
            if (kind == "str") != (one.value == "") or is_none(one):
                return FALSE
    return answer


def _equals(m: Machine, span: Span, left: Value, right: Value, depth: int) -> Value:
    for one, other in ((left, right), (right, left)):
        if has_method(m, one, "__eq__"):
            return m.truth(invoke_method(m, one, "__eq__", span, other))
    left, right = underlying(m, left), underlying(m, right)
    kinds, one, other = (family(m, left), family(m, right)), m.look(left), m.look(right)
    if _is_scalar(m, left) and _is_scalar(m, right):
        return _scalars_equal(m, span, left, right)
    if left is right:
        return TRUE
    if type(left) is External or type(right) is External:
        return _identical(m, span, left, right)
    if None in kinds or "view" in kinds or not depth:
        is_foreign = kinds[0] in ("list", "tuple", "dict") or kinds[1] in ("list", "tuple", "dict")
        if is_foreign and not m.host.is_exact and False in (m.decided(left), m.decided(right)):
            return negate(m, span, m.any_of([left, right]))
        return _open(m, left, right)
    if kinds[0] != kinds[1]:
        is_open = any(type(kind) is Class and not is_closed(kind) for kind in (class_of(m, left), class_of(m, right)))
        return _open(m, left, right) if is_open else _answer(False, one, other)
    if kinds[0] in ("Path", "bytes"):
        return _scalars_equal(m, span, bare_text(m, left), bare_text(m, right))
    if kinds[0] in ("list", "tuple") and type(one) is List and type(other) is List:
        if one.filled or other.filled:
            return judge(m, "equals", one, other, span)
        if len(one.items) != len(other.items):
            return _answer(False, one, other)
        return every(m, (equals(m, span, *pair, depth - 1) for pair in zip(one.items, other.items, strict=True)), span)
    if kinds[0] in ("list", "tuple", "dict", "set"):
        return m.truth(computed(m, operator.eq, Arguments([left, right], {}, span), "boolean", with_sets=True))
    kind = class_of(m, left)
    if type(kind) is Class and kind is class_of(m, right) and kind.style in ("dataclass", "model"):
        pairs = ((field(m, left, name), field(m, right, name)) for name in kind.fields)
        return every(m, (equals(m, span, *pair, depth - 1) for pair in pairs), span)
    return _identical(m, span, left, right)


def _is_never_none(value: Value) -> bool:
    """A variable of the environment is a text only if it is set."""
    return type(value) is Unknown and (value.truthy or bool(value.kind and not reads(value.sources, "env")))


def is_same(m: Machine, span: Span, left: Value, right: Value) -> Value:
    return _pairwise(m, left, right, partial(_identical, m, span))


def _identical(m: Machine, span: Span, left: Value, right: Value) -> Value:
    if left is right:
        return TRUE
    if type(left) is External and type(right) is External:
        is_class = any("." not in each.name for each in (left, right))
        return Const(left.name == right.name) if is_class or left.name == right.name else _open(m)
    kinds = type_name(m, left), type_name(m, right)
    for one, other, kind in ((left, right, kinds[1]), (right, left, kinds[0])):
        if is_none(one) and (type(other) is External or _is_never_none(other)):
            return _answer(False, other)
        if isinstance(other, Unknown) and type(one) is Const and (kind is None or is_none(one) or kinds[0] == kinds[1]):
            return _scalars_equal(m, span, other, one)
    if None in kinds:
        return _open(m, left, right)
    if kinds[0] != kinds[1] or type(left) in (Cell, Class, Namespace, Native):
        return _answer(False, left, right)
    if kinds[0] in ("NoneType", "bool"):
        return judge(m, "equals", left, right, span)
    if type(left) is Closure and type(right) is Closure:
        return Const((left.function, left.scope, left.this) == (right.function, right.scope, right.this))
    is_small = kinds[0] == "int" and -5 <= known_or(m, left, 1000) <= 256
    is_equal = equals(m, span, left, right) if kinds[0] in _SCALARS else TRUE
    return is_equal if is_small else m.choose(is_equal, _open(m, left, right), FALSE)


def contains(m: Machine, span: Span, item: Value, holder: Value) -> Value:
    holder = underlying(m, usable(m, holder))
    kind = family(m, holder)
    if type(holder) is Choice and kind != "str" and not _is_scalar(m, holder):
        return m.each(holder, lambda each: contains(m, span, item, each))
    if has_method(m, holder, "__contains__"):
        return m.truth(invoke_method(m, holder, "__contains__", span, item))
    if kind in (*_NUMBERS, "Path") or (kind == "NoneType" and not is_absent(holder)):
        return fail(m, "TypeError", span)
    if kind == "str" and type_name(m, underlying(m, item)) not in ("str", None) and not is_absent(item):
        return fail(m, "TypeError", span)
    if kind == "environ":
        found = member(m, holder, item, span)
        return m.map(
            found, lambda each: m.truth(each) if isinstance(each, Unknown) else tainted(is_present(m, each), each)
        )
    if kind == "dict":
        return judge(m, "contains", holder, stored_key(m, item), span)
    if kind in ("str", "bytes", "NoneType", None):
        return judge(m, "contains", bare_text(m, holder), bare_text(m, underlying(m, item)), span)
    found = items_of(m, holder, span, any_order=True)
    if found.filled or (_is_scalar(m, item) and all(_is_scalar(m, each) for each in found.items)):
        return judge(m, "contains", found, item, span)
    return m.any_of(equals(m, span, item, each) for each in found.items)


def _ordering(sign: str) -> ir.Operation:
    name = _ORDERS[sign]

    def compare(m: Machine, span: Span, left: Value, right: Value) -> Value:
        if has_method(m, left, f"__{name}__"):
            return invoke_method(m, left, f"__{name}__", span, right)
        left, right = underlying(m, usable(m, left)), underlying(m, usable(m, right))
        kinds = {type_name(m, left), type_name(m, right)}
        if "version_info" in kinds:
            return _is_recent(m, sign, right)
        is_mixed = len(kinds) == 2 and kinds <= {*_SCALARS} and not kinds <= {*_NUMBERS}
        if is_mixed and not (is_absent(left) or is_absent(right)):
            return fail(m, "TypeError", span)
        if _is_scalar(m, left) and _is_scalar(m, right):
            return COMPARISONS[sign](m, span, left, right)
        given = Arguments([left, right], {}, span)
        return m.truth(computed(m, getattr(operator, name), given, "boolean", with_sets=True))

    compare.__name__ = sign
    return compare


def _is_recent(m: Machine, sign: str, wanted: Value) -> Value:
    """The version is not known, but it is at least 3.8."""
    version = known_or(m, wanted)
    is_known = type(version) is tuple and all(type(each) is int for each in version)
    if is_known and version <= (3, 8):
        return Const(sign[0] == ">")
    is_older = yes_or_no(m.host.question(("older Python", str(version)), unusual=True), ~Question.FALSY, NOTHING)
    return is_older if sign[0] == "<" else m.choose(is_older, FALSE, TRUE)


def _negated(test: Callable[[Machine, Span, Value, Value], Value]) -> ir.Operation:
    def opposite(m: Machine, span: Span, left: Value, right: Value) -> Value:
        return negate(m, span, test(m, span, left, right))

    opposite.__name__ = f"not {test.__name__}"
    return opposite


TESTS: dict[type[ast.cmpop], ir.Operation] = {
    ast.Eq: equals,
    ast.NotEq: _negated(equals),
    ast.Is: is_same,
    ast.IsNot: _negated(is_same),
    ast.In: contains,
    ast.NotIn: _negated(contains),
    ast.Lt: _ordering("<"),
    ast.LtE: _ordering("<="),
    ast.Gt: _ordering(">"),
    ast.GtE: _ordering(">="),
}


def chained(m: Machine, span: Span, first: ir.Node, links: Sequence[tuple[ir.Operation, ir.Node]]) -> Value:
    """`a < b < c`, in which `b` is computed once."""

    def test(left: Value, at: int) -> Value:
        right = m.run(links[at][1])
        answer = links[at][0](m, span, left, right)
        assert isinstance(answer, Value)
        return m.branch(answer, lambda: test(right, at + 1), lambda: FALSE) if at + 1 < len(links) else answer

    return test(m.run(first), 0)
