"""Lowers Python's syntax tree to the statement language."""

from __future__ import annotations

import ast
import io
import warnings
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from hooklint.core.source import Source, Span, new_span
from hooklint.scripts import ir
from hooklint.scripts.domain.values import ABSENT, NULL, TRUE, Const
from hooklint.scripts.interpreter import operations as ops
from hooklint.scripts.interpreter.comparisons import COMPARISONS, negate
from hooklint.scripts.interpreter.machine import Program
from hooklint.scripts.ir import Node, ParseError
from hooklint.scripts.languages.python import forms, modules
from hooklint.scripts.library.lists import slice_of
from hooklint.scripts.library.syntax import parse_tree

_COMPARISONS = {
    ast.Eq: "==", ast.Is: "==", ast.NotEq: "!=", ast.IsNot: "!=", ast.Lt: "<", ast.LtE: "<=",
    ast.Gt: ">", ast.GtE: ">=", ast.In: "in", ast.NotIn: "not in",
}  # fmt: skip
_YIELDED = "<yielded>"
_OPERATORS = {
    ast.Add: ops.add,
    ast.Div: forms.divide,
    ast.Mod: forms.percent,
    ast.BitOr: forms.union,
    ast.Mult: forms.times,
}


def parse(source: Source) -> Program:
    text = source.text.encode(errors="replace").decode()  # without lone surrogates
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
    except (SyntaxError, ValueError) as error:
        if "too many" in str(error):
            raise RecursionError from None
        raise _parse_error(source, error) from None
    except MemoryError:  # how the parser says that its stack is full
        raise RecursionError from None
    return Program(_Lowerer(source, text).block(tree.body))


def _parse_error(source: Source, error: Any) -> ParseError:
    """The script may be for a newer Python than ours, so a grammar that knows all versions must agree."""
    line = source.line(min(getattr(error, "lineno", None) or 1, len(source.line_starts)))
    start = min(max((getattr(error, "offset", None) or 1) - 1, 0), max(len(line.text) - 1, 0))
    message = getattr(error, "msg", str(error))
    is_old_error = isinstance(error, IndentationError) or "Missing parentheses" in message
    certain = is_old_error or ("f-string" not in message and parse_tree("python", source.text).has_error)
    return ParseError(line.part(start, min(start + 1, len(line.text))), message, certain)


class _Lowerer:
    def __init__(self, source: Source, text: str) -> None:
        self.source = source
        self.lines = ["", *io.StringIO(text, newline=""), ""]  # numbered from 1
        self.starts = [0, *accumulate(map(len, self.lines))]
        self.offsets: dict[int, list[int]] = {}  # of each character, in lines that are not ASCII

    def column(self, line: int, offset: int) -> int:
        """The tree counts bytes."""
        if line not in self.offsets:
            self.offsets[line] = list(accumulate(map(len, map(str.encode, self.lines[line])), initial=0))
        return bisect_left(self.offsets[line], offset)

    def span(self, node: Any) -> Span:
        first, last, start, end = node.lineno, node.end_lineno, node.col_offset, node.end_col_offset
        if not (self.lines[first].isascii() and self.lines[last].isascii()):
            start, end = self.column(first, start), self.column(last, end)
        return new_span((self.source, self.starts[first] + start, self.starts[last] + end))

    def lower(self, node: Any) -> Any:
        if node is None:
            return None
        if method := _METHODS.get(type(node)):
            return method(self, node)
        inner = [self.lower(child) for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
        return ir.Op(ops.opaque, inner, self.span(node))

    def all(self, nodes: Sequence[Any]) -> list[Node]:
        return [self.lower(node) for node in nodes]

    def block(self, body: Sequence[ast.stmt]) -> Node:
        return ir.Block(self.all(body))

    def target(self, node: Any) -> Node | None:
        if type(node) in (ast.Tuple, ast.List):
            star = next((at for at, each in enumerate(node.elts) if isinstance(each, ast.Starred)), len(node.elts))
            parts = [(Const(at) if at < star else None, self.target(each), None) for at, each in enumerate(node.elts)]
            return ir.Unpack(parts, self.span(node))
        lowered = self.lower(node.value if isinstance(node, ast.Starred) else node)
        return lowered if type(lowered) in (ir.Name, ir.Member) else None

    # Statements

    def on_Expr(self, node: ast.Expr) -> Node:
        value = self.lower(node.value)
        is_main = isinstance(node.value, ast.Call) and isinstance(node.value.func, ast.Name)
        return ir.Op(ops.discard, [value], self.span(node)) if is_main else value

    def on_Assign(self, node: ast.Assign) -> Any:
        value = self.lower(node.value)
        for target in node.targets:
            value = ir.Assign(self.target(target), value)
        return value

    def on_AnnAssign(self, node: ast.AnnAssign) -> Node:
        return ir.Assign(self.target(node.target), self.lower(node.value)) if node.value else ABSENT

    def on_AugAssign(self, node: ast.AugAssign) -> Node:
        operation = ir.Op(
            _OPERATORS.get(type(node.op), ops.opaque), self.all([node.target, node.value]), self.span(node)
        )
        return ir.Assign(self.target(node.target), operation)

    def on_NamedExpr(self, node: ast.NamedExpr) -> Node:
        return ir.Assign(self.target(node.target), self.lower(node.value))

    def on_Delete(self, node: ast.Delete) -> Node:
        return ir.Block([ir.Assign(self.target(target), ABSENT) for target in node.targets])

    def on_If(self, node: ast.If) -> Node:
        return ir.Branch(self.lower(node.test), self.block(node.body), self.block(node.orelse) if node.orelse else None)

    def on_For(self, node: ast.For | ast.AsyncFor) -> Node:
        return ir.Each(self.target(node.target), self.lower(node.iter), self.block(node.body), self.block(node.orelse))

    def on_While(self, node: ast.While) -> Node:
        return ir.While(self.lower(node.test), self.block(node.body), self.span(node), None, self.block(node.orelse))

    def on_With(self, node: ast.With | ast.AsyncWith) -> Node:
        opened = [
            ir.Assign(self.target(item.optional_vars) if item.optional_vars else None, self.lower(item.context_expr))
            for item in node.items
        ]
        body = self.block(node.body)
        if "suppress(" in (opener := self.span(node.items[0].context_expr).text) and isinstance(
            node.items[0].context_expr, ast.Call
        ):
            body = ir.Try(
                body,
                [
                    ir.Handler(
                        ir.Form(ops.make_tuple, self.all(node.items[0].context_expr.args), self.span(node)), None, None
                    )
                ],
            )
        if "redirect_stdout(" in opener:
            return ir.Form(forms.redirected, (opened[0], ir.Block([*opened[1:], body])), self.span(node))
        return ir.Block([*opened, body])

    def on_Try(self, node: ast.Try | ast.TryStar) -> Node:
        handlers = []
        for handler in node.handlers:
            target = ir.Name(handler.name, self.span(handler)) if handler.name else None
            handlers.append(ir.Handler(self.lower(handler.type), target, self.block(handler.body)))
        final = self.block(node.finalbody) if node.finalbody else None
        return ir.Try(self.block(node.body), handlers, self.block(node.orelse), final)

    on_AsyncFor, on_AsyncWith, on_TryStar = on_For, on_With, on_Try

    def on_Match(self, node: ast.Match) -> Node:
        subject = ir.Name("<subject>", self.span(node.subject))
        chain = None
        for case in reversed(node.cases):
            test = self.pattern(subject, case.pattern)
            test = ir.Form(ops.both, (test, self.lower(case.guard)), subject.span) if case.guard else test
            chain = ir.Branch(test, self.block(case.body), chain)
        return ir.Block([ir.Assign(subject, self.lower(node.subject)), chain])

    def pattern(self, subject: Node, node: ast.pattern) -> Node:
        span = self.span(node)
        if isinstance(node, ast.MatchValue):
            return ir.Op(COMPARISONS["=="], [subject, self.lower(node.value)], span)
        if isinstance(node, ast.MatchOr):
            return self.chain(ops.either, [self.pattern(subject, each) for each in node.patterns], span)
        if isinstance(node, ast.MatchMapping) and node.keys:
            members = [ir.Member(subject, self.lower(key), self.span(key)) for key in node.keys]
            tests = [
                test for pair in zip(members, node.patterns, strict=True) for test in (pair[0], self.pattern(*pair))
            ]
            return self.chain(ops.both, tests, span)
        if isinstance(node, ast.MatchClass) and self.span(node.cls).text == "str" and node.patterns:
            return self.pattern(subject, node.patterns[0])
        if isinstance(node, ast.MatchAs):
            test = self.pattern(subject, node.pattern) if node.pattern else TRUE
            return ir.Block([ir.Assign(ir.Name(node.name or "_", span), subject), test])
        return ir.Op(ops.opaque, [subject], span)

    def on_Return(self, node: ast.Return) -> Node:
        return ir.Jump("return", self.lower(node.value) or NULL, self.span(node))

    def on_Break(self, node: ast.Break) -> Node:
        return ir.Jump("break", None, self.span(node))

    def on_Continue(self, node: ast.Continue) -> Node:
        return ir.Jump("continue", None, self.span(node))

    def on_Raise(self, node: ast.Raise) -> Node:
        return ir.Op(forms.raise_error, self.all([node.exc] if node.exc else []), self.span(node))

    def on_Assert(self, node: ast.Assert) -> Node:
        span = self.span(node)
        error = ir.Call(ir.Name("AssertionError", span), self.all([node.msg] if node.msg else []), [], span)
        return ir.Branch(self.lower(node.test), None, ir.Jump("throw", error, span))

    def on_Global(self, node: ast.Global | ast.Nonlocal) -> Node:
        return ir.Form(forms.outer_names, (node.names,), self.span(node))

    on_Nonlocal = on_Global

    def on_Import(self, node: ast.Import) -> Node:
        return ir.Block(
            [ir.Form(modules.import_module, (each.name, each.asname), self.span(each)) for each in node.names]
        )

    def on_ImportFrom(self, node: ast.ImportFrom) -> Node:
        names = [(each.name, each.asname or each.name) for each in node.names]
        return ir.Form(modules.import_names, (node.module or "", node.level, names), self.span(node))

    def on_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> Node:
        span = self.span(node)
        decorators = [self.span(each).text for each in node.decorator_list]
        function = self.function(node, lambda: self.function_body(node))
        arguments = node.args.posonlyargs + node.args.args
        function.binds_self = bool(arguments) and arguments[0].arg in ("self", "cls")
        function.is_property = any(text.endswith("property") for text in decorators)
        value: Node = function
        for decorator in reversed(node.decorator_list):
            value = ir.Op(forms.decorate, [self.lower(decorator), value], span)
        return ir.Assign(ir.Name(node.name, span), value)

    on_AsyncFunctionDef = on_FunctionDef

    def function_body(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> Node:
        span = self.span(node)
        if "yield" not in span.text or not any(isinstance(each, ast.Yield | ast.YieldFrom) for each in ast.walk(node)):
            return self.block(node.body)
        if node.decorator_list:  # a context manager, whose halves run at different times
            return ir.Jump(
                "return", ir.Op(ops.opaque, [ir.Name(each.arg, span) for each in node.args.args], span), span
            )
        yielded = ir.Name(_YIELDED, span)
        start = ir.Assign(yielded, ir.Form(ops.make_list, [], span))
        return ir.Block([start, ir.Form(forms.run_generator, (self.block(node.body), yielded), span)])

    def on_Yield(self, node: ast.Yield | ast.YieldFrom) -> Node:
        """A generator is run at once, into a list."""
        span = self.span(node)
        method = Const("append" if isinstance(node, ast.Yield) else "extend")
        return ir.Call(ir.Member(ir.Name(_YIELDED, span), method, span), [self.lower(node.value) or NULL], [], span)

    on_YieldFrom = on_Yield

    def on_Lambda(self, node: ast.Lambda) -> Node:
        return self.function(node, lambda: ir.Jump("return", self.lower(node.body), self.span(node)))

    def function(self, node: Any, body: Any) -> ir.Function:
        span, given = self.span(node), node.args

        def lower() -> tuple[ir.Unpack, Node]:
            positional = given.posonlyargs + given.args
            defaults = [None] * (len(positional) - len(given.defaults)) + given.defaults + given.kw_defaults
            named = zip(positional + given.kwonlyargs, defaults, strict=True)
            parts: list[Any] = [
                (Const(each.arg), ir.Name(each.arg, span), self.lower(default)) for each, default in named
            ]
            if given.vararg:
                parts.insert(len(positional), (None, ir.Name(given.vararg.arg, span), None))
            if given.kwarg:
                parts.append((Const("**"), ir.Name(given.kwarg.arg, span), None))
            return ir.Unpack(parts, span), body()

        return ir.Function(lower, span, name=getattr(node, "name", ""))

    def on_ClassDef(self, node: ast.ClassDef) -> Node:
        span = self.span(node)
        fields = [
            each.target.id
            for each in node.body
            if isinstance(each, ast.AnnAssign) and isinstance(each.target, ast.Name)
        ]
        listed = ir.Assign(ir.Name("__fields__", span), ir.Form(ops.make_list, list(map(Const, fields)), span))
        made = ir.Form(
            ops.make_class, (node.name, self.all(node.bases), ir.Block([listed, *self.all(node.body)])), span
        )
        return ir.Assign(ir.Name(node.name, span), made)

    # Expressions

    def on_Constant(self, node: ast.Constant) -> Node:
        value = node.value.decode("latin-1") if isinstance(node.value, bytes) else node.value
        if isinstance(value, str):
            return ops.literal_text(value, self.span(node))
        is_plain = value is None or isinstance(value, float) or (isinstance(value, int) and abs(value) < 2**63)
        return Const(value, self.span(node)) if is_plain else ir.Op(ops.opaque, [], self.span(node))

    def on_JoinedStr(self, node: ast.JoinedStr) -> Node:
        span = self.span(node)  # before 3.12 the parts have no positions of their own
        parts = [
            ops.literal_text(str(each.value), span) if isinstance(each, ast.Constant) else self.lower(each)
            for each in node.values
        ]
        return ir.Op(ops.template, parts, span)

    def on_FormattedValue(self, node: ast.FormattedValue) -> Node:
        value = self.lower(node.value)
        return ir.Op(ops.opaque, [value], self.span(node)) if node.format_spec or node.conversion == ord("r") else value

    def on_Name(self, node: ast.Name) -> Node:
        return ir.Name(node.id, self.span(node))

    def on_Attribute(self, node: ast.Attribute) -> Node:
        span = self.span(node)
        return ir.Member(
            self.lower(node.value), Const(node.attr, new_span((self.source, span.end - len(node.attr), span.end))), span
        )

    def on_Subscript(self, node: ast.Subscript) -> Node:
        holder, part = self.lower(node.value), node.slice
        if isinstance(part, ast.Slice):
            return ir.Op(
                slice_of,
                [holder, self.lower(part.lower), self.lower(part.upper), self.lower(part.step)],
                self.span(node),
            )
        return ir.Member(holder, self.lower(part), self.span(node))

    def on_Call(self, node: ast.Call) -> Node:
        keywords = [(each.arg, self.lower(each.value)) for each in node.keywords] if node.keywords else ()
        return ir.Call(self.lower(node.func), self.all(node.args), keywords, self.span(node))

    def on_Starred(self, node: ast.Starred) -> Node:
        return ir.Spread(self.lower(node.value))

    def on_Await(self, node: ast.Await) -> Any:
        return self.lower(node.value)

    def on_IfExp(self, node: ast.IfExp) -> Node:
        return ir.Branch(*self.all([node.test, node.body, node.orelse]))

    def chain(self, operation: Any, operands: Sequence[Node], span: Span) -> Node:
        return (
            ir.Form(operation, (operands[0], self.chain(operation, operands[1:], span)), span)
            if operands[1:]
            else operands[0]
        )

    def on_BoolOp(self, node: ast.BoolOp) -> Node:
        return self.chain(
            ops.both if isinstance(node.op, ast.And) else ops.either, self.all(node.values), self.span(node)
        )

    def on_UnaryOp(self, node: ast.UnaryOp) -> Node:
        operand = self.lower(node.operand)
        if isinstance(node.op, ast.USub) and type(operand) is Const and type(operand.value) is int:
            return Const(-operand.value, self.span(node))
        return ir.Op(negate if isinstance(node.op, ast.Not) else ops.opaque, [operand], self.span(node))

    def on_BinOp(self, node: ast.BinOp) -> Node:
        return ir.Op(_OPERATORS.get(type(node.op), ops.opaque), self.all([node.left, node.right]), self.span(node))

    def on_Compare(self, node: ast.Compare) -> Node:
        span, operands = self.span(node), self.all([node.left, *node.comparators])
        tests = [
            ir.Op(COMPARISONS[_COMPARISONS[type(op)]], operands[at : at + 2], span) for at, op in enumerate(node.ops)
        ]
        return self.chain(ops.both, tests, span)

    def on_List(self, node: ast.List | ast.Tuple | ast.Set) -> Node:
        return ir.Form(
            ops.make_tuple if isinstance(node, ast.Tuple) else ops.make_list, self.all(node.elts), self.span(node)
        )

    on_Tuple = on_Set = on_List

    def on_Dict(self, node: ast.Dict) -> Node:
        return ir.Form(
            ops.make_object, list(zip(self.all(node.keys), self.all(node.values), strict=True)), self.span(node)
        )

    def on_ListComp(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp) -> Node:
        span = self.span(node)
        result = ir.Name(f"<list {span.start}>", span)
        item = (
            ir.Op(ops.opaque, self.all([node.key, node.value]), span)
            if isinstance(node, ast.DictComp)
            else self.lower(node.elt)
        )
        body: Node = ir.Call(ir.Member(result, Const("append"), span), [item], [], span)
        for generator in reversed(node.generators):
            for test in reversed(generator.ifs):
                body = ir.Branch(self.lower(test), body, None)
            body = ir.Each(self.target(generator.target), self.lower(generator.iter), body)
        made = ir.Block([ir.Assign(result, ir.Form(ops.make_list, [], span), declare=True), body, result])
        return ir.Op(ops.opaque, [made], span) if isinstance(node, ast.DictComp) else made

    on_SetComp = on_GeneratorExp = on_DictComp = on_ListComp


_METHODS = {getattr(ast, name[3:]): method for name, method in vars(_Lowerer).items() if name.startswith("on_")}
