"""Lowers the statements, functions and classes of tree-sitter's JavaScript and TypeScript trees."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from hooklint.core.source import Span
from hooklint.scripts import ir
from hooklint.scripts.domain.effects import ModuleTypeFault
from hooklint.scripts.domain.values import ABSENT, TRUE, ZERO, Const
from hooklint.scripts.interpreter.machine import Program
from hooklint.scripts.interpreter.operations import opaque
from hooklint.scripts.ir import Node, ParseError
from hooklint.scripts.languages.javascript import forms
from hooklint.scripts.languages.javascript.bindings import Declaration, declare_name, hoist_variables, unpack_array
from hooklint.scripts.languages.javascript.emitters import await_stream
from hooklint.scripts.languages.javascript.errors import throw_value
from hooklint.scripts.languages.javascript.functions import ClassMember, define_class
from hooklint.scripts.languages.javascript.globals import own_keys
from hooklint.scripts.languages.javascript.loop import run_top_level
from hooklint.scripts.languages.javascript.lower_expressions import Expressions
from hooklint.scripts.languages.javascript.modules import Script, bind_imports
from hooklint.scripts.languages.javascript.promises import await_value, drop_result
from hooklint.scripts.languages.javascript.runtime import Position
from hooklint.scripts.languages.javascript.syntax import Body, Tree, has_token, parts_in
from hooklint.scripts.languages.javascript.values import Routine

_IGNORED = frozenset(
    (
        *("comment", "hash_bang_line", "empty_statement", "interface_declaration", "type_alias_declaration"),
        *("ambient_declaration", "function_signature"),
    )
)
_FUNCTIONS = ("function_declaration", "generator_function_declaration")
_LOOPS = ("for_statement", "for_in_statement", "while_statement", "do_statement")
_DETACHABLE = ("expression_statement", "if_statement", "try_statement")


def _declaration_in(tree: Tree) -> Tree:
    return (tree.type == "export_statement" and tree.child_by_field_name("declaration")) or tree


def _rank(tree: Tree) -> int:
    """Functions are hoisted, and imports come next."""
    if _declaration_in(tree).type in _FUNCTIONS:
        return 0
    is_import = tree.type == "import_statement" or (
        tree.type == "export_statement" and tree.child_by_field_name("source")
    )
    return 1 if is_import else 2


def _in_order(trees: Sequence[Tree]) -> list[Tree]:
    return sorted((tree for tree in trees if _declaration_in(tree).type not in _IGNORED), key=_rank)


class Lowerer(Expressions):
    labels: tuple[str, ...] = ()  # of the statement that comes next

    def lower(self, tree: Tree, position: Position = "busy") -> Node:
        method = _METHODS.get(tree.type)
        return method(self, tree, position) if method else ir.Op(forms.unsupported, [], self.span(tree))

    def program(self, root: Tree) -> Program:
        trees, span = _in_order(root.named_children), self.span(root)
        self._refuse_redeclarations(trees)
        self.exports: dict[str, str] = {}
        statements, detachable = [], set()
        for index, tree in enumerate(trees):
            awaits = self.body.awaits
            statements.append(self.lower(tree, "dropped" if tree.type in _DETACHABLE else "busy"))
            if tree.type in _DETACHABLE and self.body.awaits == awaits:
                detachable.add(index)
        first = next(
            (tree for tree in root.named_children if tree.type in ("import_statement", "export_statement")), None
        )
        body = ir.Block([self._hoisted(span), ir.Form(run_top_level, (statements, frozenset(detachable)), span)])
        notes = [ModuleTypeFault(self.span(first), "import", "commonjs")] if first else []
        return Script(body, notes, self.exports, bool(first or self.body.awaits or self.is_module))

    def _refuse_redeclarations(self, trees: Sequence[Tree]) -> None:
        """The grammar allows what the language does not."""
        seen = set()
        for tree in map(_declaration_in, trees):
            for name in self._names_declared(tree) if tree.type in ("lexical_declaration", "class_declaration") else ():
                if self.text(name) in seen:
                    raise ParseError(self.span(name), f"`{self.text(name)}` has already been declared", certain=True)
                seen.add(self.text(name))

    def _names_declared(self, tree: Tree) -> list[Tree]:
        if tree is None or "identifier" in tree.type:
            return [tree] if tree else []
        for field in ("name", "left", "value"):
            if inner := tree.child_by_field_name(field):
                return self._names_declared(inner)
        return [name for child in parts_in(tree) for name in self._names_declared(child)]

    def _hoisted(self, span: Span) -> Node | None:
        return ir.Form(hoist_variables, self.body.variables, span) if self.body.variables else None

    def statements(self, trees: Sequence[Tree], position: Position = "busy", scoped: bool = False) -> Node:
        ordered = _in_order(trees)
        for tree in ordered:
            if tree.type == "lexical_declaration":
                self.body.unborn.update(map(self.text, self._names_declared(tree)))
        return ir.Block([self.lower(tree, position if tree is ordered[-1] else "busy") for tree in ordered], scoped)

    # Statements

    def on_statement_block(self, tree: Tree, position: Position) -> Node:
        return self.statements(tree.named_children, position, scoped=True)

    def on_expression_statement(self, tree: Tree, position: Position) -> Node:
        inner = parts_in(tree)[0]
        value = self.lower(inner, position)
        while inner.type == "await_expression":
            inner = parts_in(inner)[0]
        function = inner.child_by_field_name("function")
        while (
            function
            and function.type == "member_expression"
            and self.text(function.children[-1]) in ("catch", "finally")
        ):
            function = function.child_by_field_name("object").child_by_field_name("function")
        return ir.Op(drop_result, [value], self.span(tree)) if function and function.type == "identifier" else value

    def on_lexical_declaration(self, tree: Tree, _: Position) -> Node:
        kind: Declaration = tree.child(0).type
        declarations: list[Node] = []
        for each in parts_in(tree):
            value = self.field(each, "value")
            target = self.target(each.child_by_field_name("name"), kind)
            if kind != "var" or each.child_by_field_name("value"):
                declarations.append(ir.Assign(target, value))
        return declarations[0] if len(declarations) == 1 else ir.Block(declarations)

    on_variable_declaration = on_lexical_declaration
    on_if_statement = Expressions.on_ternary_expression
    on_else_clause = on_finally_clause = Expressions.on_parenthesized_expression

    def _within(self, kind: str, lower: Callable[[], Node]) -> Node:
        """Lowers the body of something that `break` can leave."""
        self.body.jumps.append((kind, self.labels))
        self.labels = ()
        lowered = lower()
        self.body.jumps.pop()
        return lowered

    def on_for_in_statement(self, tree: Tree, _: Position) -> Node:
        span, kind = self.span(tree), tree.child_by_field_name("kind")
        source, target = self.field(tree, "right"), self.target(tree.child_by_field_name("left"), kind and kind.type)
        body = self._within("loop", lambda: self.field(tree, "body"))
        if tree.child_by_field_name("operator").type == "in":
            source = ir.Op(own_keys, [source], span)
        elif has_token(tree, "await"):
            self.body.awaits += 1
            item = ir.Name("<item>", span)
            source = ir.Op(await_stream, [source], self.span(tree.child_by_field_name("right")))
            body = ir.Block([ir.Assign(target, ir.Op(await_value, [item], span)), body])
            target = ir.Form(declare_name, (item.name, "let"), span)
        return ir.Form(forms.loop_over, (target, source, body), span)

    def on_while_statement(self, tree: Tree, _: Position) -> Node:
        span, start, functions = self.span(tree), self.field(tree, "initializer"), self.body.functions
        body = self._within("loop", lambda: self.field(tree, "body"))
        if tree.type == "for_statement" and self.body.functions > functions:
            body = ir.Form(forms.own_variables, (body,), span)
        test = self.field(tree, "condition")
        loop = ir.While(
            TRUE if test is ABSENT else test,
            body,
            span,
            self.field(tree, "increment"),
            None,
            tree.type != "do_statement",
        )
        return ir.Block([start, loop], scoped=True)

    on_for_statement = on_do_statement = on_while_statement

    def on_switch_statement(self, tree: Tree, position: Position) -> Node:
        def lower_case(case: Tree) -> tuple[Node | None, Node, Span]:
            test = self.field(case, "value") if case.type == "switch_case" else None
            return test, self.statements(case.children_by_field_name("body")), self.span(case)

        def lower_cases() -> Node:
            cases = [lower_case(case) for case in parts_in(tree.child_by_field_name("body"))]
            return ir.Form(forms.run_switch, (self.field(tree, "value"), cases), self.span(tree))

        return ir.Block(
            [ir.Form(forms.breakable, (self._within("switch", lower_cases),), self.span(tree))], scoped=True
        )

    def on_labeled_statement(self, tree: Tree, _: Position) -> Node:
        self.labels = (*self.labels, self.text(tree.child_by_field_name("label")))
        body = tree.child_by_field_name("body")
        if body.type in (*_LOOPS, "labeled_statement"):
            return self.lower(body)
        return ir.Form(forms.breakable, (self._within("block", lambda: self.lower(body)),), self.span(tree))

    def on_break_statement(self, tree: Tree, _: Position) -> Node:
        is_break, label = tree.type == "break_statement", tree.child_by_field_name("label")
        levels = 0
        for kind, labels in reversed(self.body.jumps):
            if is_break or kind == "loop":
                levels += 1
                if self.text(label) in labels if label else kind != "block":
                    return ir.Jump("break" if is_break else "continue", Const(levels), self.span(tree))
        return ir.Op(forms.unsupported, [], self.span(tree))

    on_continue_statement = on_break_statement

    def on_try_statement(self, tree: Tree, position: Position) -> Node:
        handlers, final = [], tree.child_by_field_name("finalizer")
        position = "busy" if final else position
        if clause := tree.child_by_field_name("handler"):
            parameter = clause.child_by_field_name("parameter")
            target = parameter and self.target(parameter, "let")
            handlers.append(ir.Handler(None, target, self.field(clause, "body", position)))
        return ir.Block(
            [ir.Try(self.field(tree, "body", position), handlers, None, final and self.lower(final))], scoped=True
        )

    def on_return_statement(self, tree: Tree, _: Position) -> Node:
        inner = parts_in(tree)
        return ir.Jump("return", self.lower(inner[0], "returned") if inner else None, self.span(tree))

    def on_throw_statement(self, tree: Tree, _: Position) -> Node:
        return ir.Op(throw_value, self.items(tree), self.span(tree))

    # Modules

    def on_import_statement(self, tree: Tree, _: Position) -> Node:
        if has_token(tree, "type"):
            return ABSENT
        source, names = tree.child_by_field_name("source"), []
        if source is None:  # import name = require("...")
            return ir.Op(forms.unsupported, [], self.span(tree))
        pending = parts_in(tree)
        while pending:
            each = pending.pop()
            if each.type in ("import_specifier", "export_specifier"):
                name, alias = each.child_by_field_name("name"), each.child_by_field_name("alias")
                names.append((self.text(name), self.text(alias or name), self.span(name)))
            elif each.type == "identifier":
                names.append(
                    ("default" if each.parent.type == "import_clause" else "*", self.text(each), self.span(each))
                )
            elif each.type != "import_attribute":
                pending += each.named_children
        if tree.type == "export_statement":
            self.exports |= {alias: f"<export {alias}>" for _, alias, _ in names}
            names = [(name, f"<export {alias}>", place) for name, alias, place in names]
        is_star = tree.type == "export_statement" and not names
        return ir.Form(bind_imports, (self.lower(source), names, is_star), self.span(source))

    def on_export_statement(self, tree: Tree, position: Position) -> Node:
        if tree.child_by_field_name("source"):
            return self.on_import_statement(tree, position)
        if declaration := tree.child_by_field_name("declaration"):
            for name in map(self.text, self._names_declared(declaration)):
                self.exports["default" if has_token(tree, "default") else name] = name
            return self.lower(declaration)
        if tree.child_by_field_name("value"):
            self.exports["default"] = "<default>"
            return ir.Assign(ir.Form(declare_name, ("<default>", "const"), self.span(tree)), self.field(tree, "value"))
        if has_token(tree, "="):
            return ir.Op(forms.unsupported, [], self.span(tree))
        for each in (each for clause in parts_in(tree) for each in parts_in(clause)):
            local = each.child_by_field_name("name")
            self.exports[self.text(each.child_by_field_name("alias") or local)] = self.text(local)
        return ABSENT

    # Functions and classes

    def _routine(self, tree: Tree, lower: Callable[[], tuple[list[ir.Part], Node]]) -> Routine:
        span = self.span(tree)

        def lower_apart() -> tuple[ir.Unpack, Node]:
            self.body = Body()  # the function around it has been lowered by now
            parts, body = lower()
            if self.body.uses_arguments and routine.binds_self:
                body = ir.Block([ir.Assign(ir.Form(unpack_array, (parts,), span), ir.Name("arguments", span)), body])
                parts = [(None, ir.Form(declare_name, ("arguments", "let"), span), None)]
            return ir.Unpack(parts, span), ir.Block([self._hoisted(span), body]) if self.body.variables else body

        self.body.functions += 1
        routine = Routine(lower_apart, span, binds_self=tree.type != "arrow_function")
        tokens = {child.type for child in tree.children}
        routine.is_async, routine.is_generator, routine.is_property = "async" in tokens, "*" in tokens, "get" in tokens
        return routine

    def on_arrow_function(self, tree: Tree, _: Position) -> Node:
        def lower() -> tuple[list[ir.Part], Node]:
            single, listed, body = map(tree.child_by_field_name, ("parameter", "parameters", "body"))
            parts = [(ZERO, self.target(single, "let"), None)] if single else self.pattern_parts(listed, "let")
            if body.type != "statement_block":
                return list(parts), ir.Jump("return", self.lower(body, "returned"), self.span(tree))
            stores = self._parameter_properties(listed) if self.is_typed and listed else []
            return list(parts), ir.Block([*stores, self.statements(body.named_children, "dropped")])

        return self._routine(tree, lower)

    on_method_definition = on_arrow_function

    def _parameter_properties(self, parameters: Tree) -> list[Node]:
        """TypeScript's `constructor(private name)`."""
        marked = (
            each
            for each in parts_in(parameters)
            if has_token(each, "accessibility_modifier") or has_token(each, "readonly")
        )
        names = [each.child_by_field_name("pattern") for each in marked]
        return [self._set_field(name, self.lower(name)) for name in names]

    def _set_field(self, name: Tree, value: Node) -> Node:
        span = self.span(name)
        return ir.Assign(ir.Member(ir.Name("this", span), self.key(name), span), value)

    def on_function_declaration(self, tree: Tree, position: Position) -> Node:
        value = self.on_class(tree, position) if "class" in tree.type else self.on_arrow_function(tree, position)
        name = tree.child_by_field_name("name")
        return ir.Assign(self.target(name, "function" if tree.type in _FUNCTIONS else "let"), value)

    on_generator_function_declaration = on_class_declaration = on_abstract_class_declaration = on_function_declaration

    def on_function_expression(self, tree: Tree, position: Position) -> Node:
        if tree.child_by_field_name("name"):
            return ir.Block([self.on_function_declaration(tree, position)], scoped=True)
        return self.on_arrow_function(tree, position)

    on_generator_function = on_function_expression

    def on_class(self, tree: Tree, _: Position) -> Node:
        body, name = tree.child_by_field_name("body"), tree.child_by_field_name("name")
        members = parts_in(body)

        def set_fields(are_static: bool) -> tuple[list[ir.Part], Node]:
            statements = []
            for each in members:
                if each.type == "class_static_block" and are_static:
                    statements.append(self.field(each, "body"))
                elif (
                    "field_definition" in each.type
                    and has_token(each, "static") == are_static
                    and not has_token(each, "declare")
                ):
                    key = each.child_by_field_name("name") or each.child_by_field_name("property")
                    statements.append(self._set_field(key, self.field(each, "value")))
            return [], ir.Block(statements)

        methods = [
            ClassMember(self.method_key(each), self.lower(each), has_token(each, "static"))
            for each in members
            if each.type == "method_definition"
        ]
        heritage = next((parts_in(child)[0] for child in tree.children if child.type == "class_heritage"), None)
        parent = None
        if heritage and heritage.type != "implements_clause":
            parent = self.field(heritage, "value") if heritage.type == "extends_clause" else self.lower(heritage)
        setters = self._routine(body, lambda: set_fields(False)), self._routine(body, lambda: set_fields(True))
        return ir.Form(define_class, (self.text(name) if name else "", parent, methods, *setters), self.span(tree))

    def on_enum_declaration(self, tree: Tree, _: Position) -> Node:
        entries: list[tuple[Node, Node]] = []
        value: Node = Const(-1)
        for each in parts_in(tree.child_by_field_name("body")):
            is_counted = type(value) is Const and type(value.value) is int
            following = (
                Const(getattr(value, "value", 0) + 1, self.span(each))
                if is_counted
                else ir.Op(opaque, [], self.span(each))
            )
            given = self.field(each, "value")
            value = (
                following if given is ABSENT else given if type(given) is Const else ir.Op(opaque, [], self.span(each))
            )
            entries.append((self.key(each.child_by_field_name("name") or each), value))
            if type(value) is Const and type(value.value) is int:
                entries.append((value, entries[-1][0]))
        made = ir.Form(forms.object_literal, entries, self.span(tree))
        return ir.Assign(self.target(tree.child_by_field_name("name"), "let"), made)


_METHODS: dict[str, Callable[[Lowerer, Tree, Position], Node]] = {
    name[3:]: getattr(Lowerer, name) for name in dir(Lowerer) if name.startswith("on_")
}
