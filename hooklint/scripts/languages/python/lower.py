"""Lowers Python's statements to the statement language."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import Any

from hooklint.core.source import Source
from hooklint.scripts import ir
from hooklint.scripts.domain.values import ABSENT, Const
from hooklint.scripts.interpreter.machine import Program
from hooklint.scripts.interpreter.operations import both, opaque
from hooklint.scripts.languages.python.classes import decorated, define_class
from hooklint.scripts.languages.python.comparisons import equals, is_same
from hooklint.scripts.languages.python.errors import raise_again, raise_error
from hooklint.scripts.languages.python.expressions import ExpressionLowerer
from hooklint.scripts.languages.python.functions import (
    SPREAD,
    Definition,
    declare_outer,
    declare_unbound,
    define,
    delete_name,
)
from hooklint.scripts.languages.python.imports import import_names, import_statement
from hooklint.scripts.languages.python.iteration import loop
from hooklint.scripts.languages.python.operators import in_place, operator_name
from hooklint.scripts.languages.python.parser import parse_module
from hooklint.scripts.languages.python.statements import (
    CasePattern,
    assign_error,
    capture_pattern,
    class_pattern,
    dropped_result,
    either_pattern,
    mapping_pattern,
    matches_pattern,
    not_followed,
    sequence_pattern,
    value_pattern,
    with_block,
)
from hooklint.scripts.languages.python.subscripts import delete_item

_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


def parse_program(source: Source) -> Program:
    tree, places = parse_module(source)
    return Program(_Lowerer(places).block(tree.body))


class _Lowerer(ExpressionLowerer):
    has_finally = False

    def block(self, body: Sequence[ast.stmt]) -> ir.Node:
        return ir.Block(self.all(body))

    def on_Expr(self, node: ast.Expr) -> ir.Node:
        value = self.lower(node.value)
        return ir.Op(dropped_result, [value], self.span(node)) if isinstance(node.value, ast.Call) else value

    def on_Pass(self, node: ast.AST) -> ir.Node:
        return ABSENT

    def on_TypeAlias(self, node: Any) -> ir.Node:
        return ir.Assign(self.target(node.name), ir.Op(opaque, [], self.span(node)))

    def on_Assign(self, node: ast.Assign) -> ir.Node:
        value = self.lower(node.value)
        for target in node.targets:
            value = ir.Assign(self.target(target), value)
        return value

    def on_AnnAssign(self, node: ast.AnnAssign) -> ir.Node:
        value = node.value and self.lower(node.value)
        return ir.Assign(self.target(node.target), value) if value else ABSENT

    def on_AugAssign(self, node: ast.AugAssign) -> ir.Node:
        span, target, first = self.span(node), node.target, list[ir.Node]()

        def held(part: ast.expr, name: str) -> ast.expr:
            """The holder and the key are computed once."""
            if isinstance(part, ast.Name | ast.Constant | ast.Slice):
                return part
            first.append(ir.Assign(self.name(name, span), self.lower(part)))
            return ast.copy_location(ast.Name(name), part)

        if isinstance(target, ast.Attribute):
            target = ast.copy_location(ast.Attribute(held(target.value, "<holder>"), target.attr), target)
        elif isinstance(target, ast.Subscript):
            target = ast.copy_location(
                ast.Subscript(held(target.value, "<holder>"), held(target.slice, "<key>")), target
            )
        value = ir.Op(in_place, [operator_name(node.op), *self.all([target, node.value])], span)
        return ir.Block([*first, ir.Assign(self.target(target), value)])

    def on_Delete(self, node: ast.Delete) -> ir.Node:
        return ir.Block([self.deletion(target) for target in node.targets])

    def deletion(self, node: ast.expr) -> ir.Node:
        if isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Slice):
            return ir.Op(delete_item, self.all([node.value, node.slice]), self.span(node))
        if isinstance(node, ast.Tuple | ast.List):
            return ir.Block([self.deletion(each) for each in node.elts])
        if isinstance(node, ast.Name):
            return ir.Form(delete_name, (node.id,), self.span(node))
        return ir.Assign(self.target(node), ABSENT)

    def on_If(self, node: ast.If) -> ir.Node:
        return ir.Branch(self.test(node.test), self.block(node.body), self.block(node.orelse) if node.orelse else None)

    def on_For(self, node: ast.For | ast.AsyncFor) -> ir.Node:
        items, target = self.lower(node.iter), self.target(node.target)
        return ir.Form(loop, (target, items, self.block(node.body), self.block(node.orelse)), self.span(node.iter))

    def on_While(self, node: ast.While) -> ir.Node:
        return ir.While(self.test(node.test), self.block(node.body), self.span(node), None, self.block(node.orelse))

    def on_With(self, node: ast.With | ast.AsyncWith) -> ir.Node:
        managers = [
            (self.lower(item.context_expr), item.optional_vars and self.target(item.optional_vars))
            for item in node.items
        ]
        body = self.block(node.body)
        for item, manager in zip(node.items[::-1], managers[::-1], strict=True):
            body = ir.Form(with_block, (*manager, body, isinstance(node, ast.AsyncWith)), self.span(item.context_expr))
        return body

    def on_Try(self, node: ast.Try | ast.TryStar) -> ir.Node:
        body, handlers = self.block(node.body), []
        for handler in node.handlers:
            self.assigned.add(handler.name or "")
            target = ir.Form(assign_error, (handler.name,), self.span(handler)) if handler.name else None
            handlers.append(
                ir.Handler(self.lower(handler.type) if handler.type else None, target, self.block(handler.body))
            )
        self.has_finally |= bool(node.finalbody)
        return ir.Try(body, handlers, self.block(node.orelse), self.block(node.finalbody) if node.finalbody else None)

    def on_TryStar(self, node: ast.TryStar) -> ir.Node:
        return ir.Block([ir.Form(not_followed, ("`except*` is not followed",), self.span(node)), self.on_Try(node)])

    on_AsyncFor, on_AsyncWith = on_For, on_With

    def on_Match(self, node: ast.Match) -> ir.Node:
        subject = ir.Name(f"<subject {node.lineno}>", self.span(node.subject))
        value, cases = self.lower(node.subject), []
        for case in node.cases:
            test: ir.Node = ir.Form(matches_pattern, (subject, self.pattern(case.pattern)), self.span(case.pattern))
            if case.guard:
                test = ir.Form(both, (test, self.test(case.guard)), subject.span)
            cases.append((test, self.block(case.body)))
        chain = None
        for test, body in reversed(cases):
            chain = ir.Branch(test, body, chain)
        return ir.Block([ir.Assign(subject, value), chain])

    def pattern(self, node: ast.pattern) -> CasePattern:
        span = self.span(node)
        if isinstance(node, ast.MatchValue):
            return value_pattern(equals, self.lower(node.value), span)
        if isinstance(node, ast.MatchSingleton):
            return value_pattern(is_same, Const(node.value), span)
        if isinstance(node, ast.MatchAs | ast.MatchStar):
            self.assigned.add(node.name or "")
            inner = getattr(node, "pattern", None)
            return capture_pattern(node.name, inner and self.pattern(inner))
        assert isinstance(node, ast.MatchOr | ast.MatchSequence | ast.MatchMapping | ast.MatchClass)
        parts = [self.pattern(each) for each in node.patterns]
        if isinstance(node, ast.MatchSequence):
            star = next((at for at, each in enumerate(node.patterns) if isinstance(each, ast.MatchStar)), None)
            return sequence_pattern(parts, star, span)
        if isinstance(node, ast.MatchMapping):
            self.assigned.add(node.rest or "")
            return mapping_pattern(self.all(node.keys), parts, node.rest, span)
        if isinstance(node, ast.MatchClass):
            named = dict(zip(node.kwd_attrs, map(self.pattern, node.kwd_patterns), strict=True))
            return class_pattern(self.lower(node.cls), parts, named, span)
        return either_pattern(parts)

    def on_Return(self, node: ast.Return) -> ir.Node:
        return ir.Jump("return", self.or_none(node.value), self.span(node))

    def on_Break(self, node: ast.Break) -> ir.Node:
        return ir.Jump("break", None, self.span(node))

    def on_Continue(self, node: ast.Continue) -> ir.Node:
        return ir.Jump("continue", None, self.span(node))

    def on_Raise(self, node: ast.Raise) -> ir.Node:
        if node.exc is None:
            return ir.Form(raise_again, (), self.span(node))
        return ir.Op(raise_error, [self.lower(node.exc), self.or_none(node.cause)], self.span(node))

    def on_Assert(self, node: ast.Assert) -> ir.Node:
        span = self.span(node)
        error = ir.Call(ir.Name("AssertionError", span), self.all([node.msg] if node.msg else []), [], span)
        return ir.Branch(self.test(node.test), None, ir.Op(raise_error, [error], span))

    def on_Global(self, node: ast.Global | ast.Nonlocal) -> ir.Node:
        self.declared.update(node.names)
        return ir.Form(declare_outer, (node.names, isinstance(node, ast.Global)), self.span(node))

    on_Nonlocal = on_Global

    def on_Import(self, node: ast.Import) -> ir.Node:
        self.assigned.update(each.asname or each.name.partition(".")[0] for each in node.names)
        return ir.Block([ir.Form(import_statement, (each.name, each.asname), self.span(each)) for each in node.names])

    def on_ImportFrom(self, node: ast.ImportFrom) -> ir.Node:
        names = [(each.name, each.asname or each.name) for each in node.names]
        self.assigned.update(alias for _, alias in names)
        return ir.Form(import_names, (node.module or "", node.level, names), self.span(node))

    def named(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef, value: ir.Node) -> ir.Node:
        for decorator in reversed(node.decorator_list):
            value = ir.Op(decorated, [self.lower(decorator), value], self.span(decorator))
        return ir.Assign(self.name(node.name, self.span(node)), value)

    def on_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> ir.Node:
        return self.named(node, self.on_Lambda(node))

    on_AsyncFunctionDef = on_FunctionDef

    def on_Lambda(self, node: _Function) -> ir.Node:
        span, given = self.span(node), node.args

        def lower() -> tuple[ir.Unpack, ir.Node]:
            inner = _Lowerer(self.places)
            body = inner.function_body(node)
            if unsure := sorted((inner.read_first & inner.assigned) - inner.declared):
                again = _Lowerer(self.places, unsure).function_body(node)
                body = ir.Block([ir.Form(declare_unbound, (unsure,), span), again])
            made.is_generator, made.has_finally = inner.has_yield, inner.has_finally
            return ir.Unpack((), span), body

        made = Definition(lower, span, name=getattr(node, "name", "<lambda>"))
        made.parameters, made.is_async = given, isinstance(node, ast.AsyncFunctionDef)
        with_default = (given.posonlyargs + given.args)[-len(given.defaults) :] if given.defaults else []
        defaults = zip(with_default + given.kwonlyargs, [*given.defaults, *given.kw_defaults], strict=True)
        made.defaults = {each.arg: self.lower(default) for each, default in defaults if default}
        return ir.Form(define, (made,), span)

    def function_body(self, node: _Function) -> ir.Node:
        given = node.args
        parameters = [*given.posonlyargs, *given.args, *given.kwonlyargs, given.vararg, given.kwarg]
        self.assigned.update(each.arg for each in parameters if each)
        if isinstance(node, ast.Lambda):
            return ir.Jump("return", self.lower(node.body), self.span(node))
        return self.block(node.body)

    def on_ClassDef(self, node: ast.ClassDef) -> ir.Node:
        inner = _Lowerer(self.places)
        declared = [
            (Const(each.target.id, self.span(each.target)), inner.lower(each.annotation))
            for each in node.body
            if isinstance(each, ast.AnnAssign) and isinstance(each.target, ast.Name)
        ]
        keywords = {each.arg or SPREAD: self.lower(each.value) for each in node.keywords}
        operands = (node.name, self.all(node.bases), keywords, declared, inner.block(node.body))
        return self.named(node, ir.Form(define_class, operands, self.span(node)))
