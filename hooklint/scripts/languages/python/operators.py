"""Arithmetic, and what its signs mean for texts, containers and paths."""

from __future__ import annotations

import ast
import operator
from functools import partial
from typing import Any

from hooklint.core.source import Span
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.values import Cell, Choice, Const, External, List, Unknown, Value, concat
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import combine, elements, update
from hooklint.scripts.interpreter.operations import joined_lists
from hooklint.scripts.languages.python.attributes import has_method
from hooklint.scripts.languages.python.errors import fail
from hooklint.scripts.languages.python.formatting import as_text, percent
from hooklint.scripts.languages.python.known import MAX_SIZE, computed_from, known_or
from hooklint.scripts.languages.python.models import load_models
from hooklint.scripts.languages.python.runtime import FUNCTIONS, METHODS, invoke_method
from hooklint.scripts.languages.python.values import (
    Class,
    bare_text,
    family,
    is_absent,
    make_bytes,
    settled,
    type_name,
    underlying,
    usable,
)
from hooklint.scripts.library.known import NotKnown

_NAMES: dict[type[ast.AST], str] = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.FloorDiv: "floordiv", ast.Mod: "mod",
    ast.Pow: "pow", ast.LShift: "lshift", ast.RShift: "rshift", ast.BitOr: "or", ast.BitAnd: "and", ast.BitXor: "xor",
    ast.MatMult: "matmul", ast.USub: "neg", ast.UAdd: "pos", ast.Invert: "invert",
}  # fmt: skip
_OF_SETS = {"or": "union", "and": "intersection", "sub": "difference", "xor": "symmetric_difference"}
_MAX_BITS = 4096


def operator_name(sign: ast.AST) -> Const:
    return Const(_NAMES[type(sign)])


def calculate(name: str, left: Any, right: Any) -> Any:
    """Python's own operator, unless the result would be huge."""
    if name == "mul":
        sizes = [len(each) if hasattr(each, "__len__") else each for each in (left, right)]
        if all(type(size) is int for size in sizes) and sizes != [left, right] and sizes[0] * sizes[1] > MAX_SIZE:
            raise NotKnown
    is_whole = type(left) is int and type(right) is int
    if is_whole and name in ("pow", "lshift") and max(left.bit_length(), 1) * right > _MAX_BITS:
        raise NotKnown
    if name == "mod" and isinstance(left, str | bytes):
        raise NotKnown
    return getattr(operator, f"__{name}__")(left, right)


def unary(m: Machine, span: Span, sign: Const, value: Value) -> Value:
    if has_method(m, value, f"__{sign.value}__"):
        return invoke_method(m, value, f"__{sign.value}__", span)
    return computed_from(m, getattr(operator, sign.value), span, underlying(m, value))


def binary(m: Machine, span: Span, sign: Const, left: Value, right: Value) -> Value:
    name = sign.value
    if has_method(m, left, f"__{name}__"):
        return invoke_method(m, left, f"__{name}__", span, right)
    if has_method(m, right, f"__r{name}__"):
        return invoke_method(m, right, f"__r{name}__", span, left)
    left = underlying(m, usable(m, left))
    kinds = _kinds(m, left)
    if name == "mod" and "str" in kinds:
        return m.each(left, lambda layout: percent(m, span, layout, right))
    if name == "or" and any(type(each) in (Class, External) for each in (left, right)) and "environ" not in kinds:
        return _either_type(m, left, right)
    right = underlying(m, usable(m, right))
    kinds |= _kinds(m, right)
    if name == "truediv" and ("Path" in kinds or (kinds == {"str"} and None in (family(m, left), family(m, right)))):
        load_models("pathlib")
        return FUNCTIONS["pathlib.Path"](m, Arguments([left, right], {}, span))
    if name in _OF_SETS and kinds and kinds <= {"set", "view"}:
        return METHODS[f"set.{_OF_SETS[name]}"](m, left, Arguments([right], {}, span))
    if name == "or" and kinds and kinds <= {"dict", "environ"}:
        return Cell(combine(m, left, right))
    if name == "add" and (added := _added(m, span, left, right, kinds)):
        return added
    if name == "mul" and kinds == {"list", "int"} and (repeated := _repeated(m, left, right)):
        return repeated
    return _arithmetic(m, span, name, left, right, kinds)


def _kinds(m: Machine, value: Value) -> set[str]:
    return {kind for leaf in m.leaves(value) if not is_absent(leaf) and (kind := family(m, leaf))}


def _either_type(m: Machine, left: Value, right: Value) -> Value:
    """`int | None` serves as a tuple of classes. Other names of the library are flags."""
    kinds = [kind for side in (left, right) for kind in (side.items if type(side) is List else [side])]
    return List(kinds)


def _added(m: Machine, span: Span, left: Value, right: Value, kinds: set[str]) -> Value | None:
    if kinds == {"str"}:
        return concat([as_text(m, left, span), as_text(m, right, span)])
    if kinds == {"bytes"}:
        return make_bytes(concat([bare_text(m, left), bare_text(m, right)]))
    if kinds in ({"list"}, {"tuple"}):
        items = joined_lists(m, elements(m, left), elements(m, right))
        return Cell(items) if kinds == {"list"} else items
    if len(kinds) > 1 and not kinds <= {"int", "float", "bool"} and family(m, left) and family(m, right):
        return None if "instance" in kinds else fail(m, "TypeError", span)
    return None


def _repeated(m: Machine, left: Value, right: Value) -> Value | None:
    """The items stay the same objects."""
    items, count = m.look(left), known_or(m, right)
    if type(items) is List and items.filled is None and type(count) is int and len(items.items) * count < 2000:
        return Cell(List(items.items * count))
    return None


def _arithmetic(m: Machine, span: Span, name: str, left: Value, right: Value, kinds: set[str]) -> Value:
    right = settled(m, right)
    if type(right) is Choice and type(left) is Const and right.is_constant and name in ("add", "sub", "mul", "or"):
        return computed_from(m, lambda other, one: calculate(name, one, other), span, right, left)
    if name in ("truediv", "floordiv", "mod") and m.host.is_exact and m.decided(right) is None:
        m.risk()
    is_number = all(
        family(m, each) in ("int", "float") or getattr(each, "kind", "") == "number" for each in (left, right)
    )
    kind = "number" if is_number else "string" if name == "mul" and "str" in kinds else None
    result = computed_from(m, partial(calculate, name), span, left, right, kind=kind)
    step = known_or(m, right)
    if type(result) is Unknown and name == "add" and type(step) is int and step > 0 and not m.host.is_exact:
        result.kind, result.truthy = "number", True  # a counter
    return result


def in_place(m: Machine, span: Span, sign: Const, left: Value, right: Value) -> Value:
    """`+=` and its kin change a mutable object, and else give a new value."""
    if has_method(m, left, f"__i{sign.value}__"):
        return invoke_method(m, left, f"__i{sign.value}__", span, right)
    kind = type_name(m, left)
    if kind == "list" and sign.value == "add":
        invoke_method(m, left, "extend", span, right)
        return left
    result = binary(m, span, sign, left, right)
    if kind == "frozenset" or family(m, left) not in ("list", "set", "dict") or isinstance(left, Unknown):
        return result
    update(m, left, lambda _: m.look(result))
    return left
