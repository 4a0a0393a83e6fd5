"""Lowers Python's expressions."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Sequence

from hooklint.core.source import Span, new_span
from hooklint.scripts import ir
from hooklint.scripts.domain.values import EMPTY, NULL, TRUE, Const, Value
from hooklint.scripts.interpreter.comparisons import negate
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.operations import (
    both,
    either,
    literal_text,
    make_list,
    make_object,
    make_tuple,
    opaque,
)
from hooklint.scripts.languages.python.attributes import assign_attribute, attribute
from hooklint.scripts.languages.python.comparisons import TESTS, and_also, chained
from hooklint.scripts.languages.python.containers import collected, dictionary_key, make_dictionary, make_set
from hooklint.scripts.languages.python.formatting import formatted, joined_parts
from hooklint.scripts.languages.python.functions import SPREAD, await_value, bound_local, yield_value
from hooklint.scripts.languages.python.iteration import Clause, comprehension, spread_items, unpack, yield_all
from hooklint.scripts.languages.python.operators import binary, operator_name, unary
from hooklint.scripts.languages.python.parser import Places
from hooklint.scripts.languages.python.subscripts import assign_item, assign_slice, sliced, subscript
from hooklint.scripts.languages.python.values import make_bytes

# These use up a generator before they return.
_EAGER = ("any", "all", "next", "sum", "sorted", "list", "set", "tuple", "min", "max", "dict", "join", "extend")
_Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp


class ExpressionLowerer:
    """One for each function or module. On its way it notes how names are used."""

    def __init__(self, places: Places, unsure: Sequence[str] = ()) -> None:
        self.places = places
        self.span = places.span
        self.unsure = unsure  # local names that may be read before they are assigned
        self.assigned: set[str] = set()
        self.read_first: set[str] = set()
        self.declared: set[str] = set()  # `global`, `nonlocal`, or the variable of a comprehension
        self.has_yield = False

    def lower(self, node: ast.AST) -> ir.Node:
        method: Callable[[ast.AST], ir.Node] | None = getattr(self, f"on_{type(node).__name__}", None)
        if method:
            return method(node)
        return ir.Op(
            opaque, self.all(each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)), self.span(node)
        )

    def all(self, nodes: Iterable[ast.AST]) -> list[ir.Node]:
        return [self.lower(node) for node in nodes]

    def or_none(self, node: ast.AST | None) -> ir.Node:
        return NULL if node is None else self.lower(node)

    def test(self, node: ast.expr) -> ir.Node:
        """An expression of which only the truth is used."""
        if isinstance(node, ast.BoolOp):
            operation = both if isinstance(node.op, ast.And) else either
            return self.chain(operation, [self.test(each) for each in node.values], self.span(node))
        return self.lower(node)

    def name(self, name: str, span: Span) -> ir.Name:
        """As a target."""
        self.assigned.add(name)
        return ir.Name(name, span)

    def target(self, node: ast.expr, declare: bool = False) -> ir.Node:
        span = self.span(node)
        if isinstance(node, ast.Starred):
            return self.target(node.value, declare)
        if isinstance(node, ast.Tuple | ast.List):
            star = next((at for at, each in enumerate(node.elts) if isinstance(each, ast.Starred)), None)
            return ir.Form(unpack, ([self.target(each, declare) for each in node.elts], star, declare), span)
        if isinstance(node, ast.Attribute):
            return ir.Form(assign_attribute, (self.lower(node.value), self.key(node)), span)
        if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice):
            return ir.Form(assign_slice, (self.lower(node.value), self.bounds(node.slice)), span)
        if isinstance(node, ast.Subscript):
            return ir.Form(assign_item, (self.lower(node.value), self.lower(node.slice)), span)
        assert isinstance(node, ast.Name)
        if declare:
            self.declared.add(node.id)
        return self.name(node.id, span)

    def key(self, node: ast.Attribute) -> Const:
        span = self.span(node)
        return Const(node.attr, new_span((span.source, span.end - len(node.attr), span.end)))

    def bounds(self, node: ast.Slice) -> list[ir.Node]:
        return [self.or_none(each) for each in (node.lower, node.upper, node.step)]

    def chain(self, operation: ir.Operation, operands: Sequence[ir.Node], span: Span) -> ir.Node:
        if len(operands) == 1:
            return operands[0]
        return ir.Form(operation, (operands[0], self.chain(operation, operands[1:], span)), span)

    def on_Constant(self, node: ast.Constant) -> ir.Node:
        value, span = node.value, self.span(node)
        if isinstance(value, str):
            return literal_text(value, span)
        if isinstance(value, bytes):
            return ir.Op(_bytes_literal, [literal_text(value.decode(errors="surrogateescape"), span)], span)
        if value is ...:
            return ir.Name("Ellipsis", span)
        is_plain = value is None or isinstance(value, float) or (isinstance(value, int) and value.bit_length() < 4096)
        return Const(value, span) if is_plain else ir.Op(opaque, [], span)

    def on_JoinedStr(self, node: ast.JoinedStr, place: Span | None = None) -> ir.Node:
        span = place or self.span(node)  # before 3.12 the parts have no positions of their own
        parts: list[ir.Node] = []
        for each in node.values:
            if isinstance(each, ast.FormattedValue):
                conversion = Const(chr(each.conversion)) if each.conversion > 0 else NULL
                layout = (
                    self.on_JoinedStr(each.format_spec, span) if isinstance(each.format_spec, ast.JoinedStr) else EMPTY
                )
                parts.append(ir.Op(formatted, [self.lower(each.value), conversion, layout], span))
            elif isinstance(each, ast.Constant):
                parts.append(literal_text(str(each.value), span))
        return ir.Op(joined_parts, parts, span)

    def on_Name(self, node: ast.Name) -> ir.Node:
        name = ir.Name(node.id, self.span(node))
        if node.id not in self.assigned:
            self.read_first.add(node.id)
        return ir.Op(bound_local, [name], name.span) if node.id in self.unsure else name

    def on_NamedExpr(self, node: ast.NamedExpr) -> ir.Node:
        value = self.lower(node.value)
        return ir.Assign(self.target(node.target), value)

    def on_Attribute(self, node: ast.Attribute) -> ir.Node:
        return ir.Op(attribute, [self.lower(node.value), self.key(node)], self.span(node))

    def on_Subscript(self, node: ast.Subscript) -> ir.Node:
        if isinstance(node.slice, ast.Slice):
            return ir.Op(sliced, [self.lower(node.value), *self.bounds(node.slice)], self.span(node))
        return ir.Op(subscript, self.all([node.value, node.slice]), self.span(node))

    def on_Call(self, node: ast.Call) -> ir.Node:
        span, function = self.span(node), node.func
        if isinstance(function, ast.Attribute):
            callee: ir.Node = ir.Member(self.lower(function.value), self.key(function), self.span(function))
        else:
            callee = self.lower(function)
        is_eager = (function.attr if isinstance(function, ast.Attribute) else getattr(function, "id", "")) in _EAGER
        values = [
            self.generator(each, may_outlive=False)
            if is_eager and isinstance(each, ast.GeneratorExp)
            else self.lower(each)
            for each in node.args
        ]
        keywords = [(each.arg, self.lower(each.value)) for each in node.keywords if each.arg]
        mappings = [(None, self.lower(each.value)) for each in node.keywords if not each.arg]
        if mappings:
            keywords.append((SPREAD, ir.Form(make_object, mappings, span) if mappings[1:] else mappings[0][1]))
        return ir.Call(callee, values, keywords, span)

    def on_Starred(self, node: ast.Starred) -> ir.Node:
        return ir.Spread(ir.Op(spread_items, [self.lower(node.value)], self.span(node)))

    def on_Await(self, node: ast.Await) -> ir.Node:
        return ir.Op(await_value, [self.lower(node.value)], self.span(node))

    def on_Yield(self, node: ast.Yield | ast.YieldFrom) -> ir.Node:
        self.has_yield = True
        return ir.Op(
            yield_value if isinstance(node, ast.Yield) else yield_all, [self.or_none(node.value)], self.span(node)
        )

    on_YieldFrom = on_Yield

    def on_IfExp(self, node: ast.IfExp) -> ir.Node:
        return ir.Branch(self.test(node.test), self.lower(node.body), self.lower(node.orelse))

    def on_BoolOp(self, node: ast.BoolOp) -> ir.Node:
        return self.chain(and_also if isinstance(node.op, ast.And) else either, self.all(node.values), self.span(node))

    def on_UnaryOp(self, node: ast.UnaryOp) -> ir.Node:
        if isinstance(node.op, ast.Not):
            return ir.Op(negate, [self.test(node.operand)], self.span(node))
        operand = self.lower(node.operand)
        if isinstance(node.op, ast.USub) and type(operand) is Const and type(operand.value) is int:
            return Const(-operand.value, self.span(node))
        return ir.Op(unary, [operator_name(node.op), operand], self.span(node))

    def on_BinOp(self, node: ast.BinOp) -> ir.Node:
        return ir.Op(binary, [operator_name(node.op), *self.all([node.left, node.right])], self.span(node))

    def on_Compare(self, node: ast.Compare) -> ir.Node:
        first, *others = self.all([node.left, *node.comparators])
        tests = [TESTS[type(sign)] for sign in node.ops]
        if len(tests) == 1:
            return ir.Op(tests[0], [first, *others], self.span(node))
        return ir.Form(chained, (first, list(zip(tests, others, strict=True))), self.span(node))

    def on_List(self, node: ast.List) -> ir.Node:
        return ir.Form(make_list, self.all(node.elts), self.span(node))

    def on_Tuple(self, node: ast.Tuple | ast.Set) -> ir.Node:
        return ir.Form(make_tuple, self.all(node.elts), self.span(node))

    def on_Set(self, node: ast.Set) -> ir.Node:
        return ir.Op(make_set, [self.on_Tuple(node)], self.span(node))

    def on_Dict(self, node: ast.Dict) -> ir.Node:
        entries = [
            (key and self.dictionary_key(key), self.lower(value))
            for key, value in zip(node.keys, node.values, strict=True)
        ]
        return ir.Form(make_object, entries, self.span(node))

    def dictionary_key(self, node: ast.expr) -> ir.Node:
        key = self.lower(node)
        return key if type(key) is Const and type(key.value) is str else ir.Op(dictionary_key, [key], self.span(node))

    def generator(self, node: _Comprehension, may_outlive: bool) -> ir.Node:
        span, clauses = self.span(node), []
        for each in node.generators:
            items, target = self.lower(each.iter), self.target(each.target, declare=True)
            clauses.append(Clause(target, items, self.chain(both, [*map(self.test, each.ifs)] or [TRUE], span)))
        is_pair = isinstance(node, ast.DictComp)
        parts = self.all([node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt])
        return ir.Form(
            comprehension, (clauses, ir.Form(make_tuple, parts, span) if is_pair else parts[0], may_outlive), span
        )

    def on_GeneratorExp(self, node: ast.GeneratorExp) -> ir.Node:
        return self.generator(node, may_outlive=True)

    def on_ListComp(self, node: _Comprehension) -> ir.Node:
        gather: dict[type, ir.Operation] = {
            ast.ListComp: collected,
            ast.SetComp: make_set,
            ast.DictComp: make_dictionary,
        }
        return ir.Op(gather[type(node)], [self.generator(node, may_outlive=False)], self.span(node))

    on_SetComp = on_DictComp = on_ListComp


def _bytes_literal(m: Machine, span: Span, text: Value) -> Value:
    return make_bytes(text)
