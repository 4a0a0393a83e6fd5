"""Lowers tree-sitter's JavaScript and TypeScript trees to the statement language."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from hooklint.core.errors import MAX_NESTING
from hooklint.core.source import Embedded, Source, Span, new_span
from hooklint.scripts import ir
from hooklint.scripts.domain.effects import ModuleTypeFault
from hooklint.scripts.domain.values import ABSENT, TRUE, Const
from hooklint.scripts.interpreter import operations as ops
from hooklint.scripts.interpreter.comparisons import COMPARISONS, negate
from hooklint.scripts.interpreter.machine import Program
from hooklint.scripts.ir import Node, ParseError
from hooklint.scripts.languages.javascript import forms, modules
from hooklint.scripts.library.syntax import parse_tree, rejected_by

Tree = Any
_IGNORED = frozenset(
    ("comment", "hash_bang_line", "interface_declaration", "type_alias_declaration", "ambient_declaration")
)
_FUNCTIONS = ("function_declaration", "generator_function_declaration")
_IS_MAIN = re.compile(r"require\.main|import\.meta\.(?:url|filename)|process\.argv\[1\]")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}


def parse(source: Source) -> Program:
    is_typed = source.path.endswith((".ts", ".mts", ".cts", ".tsx")) and not isinstance(source, Embedded)
    root = parse_tree("typescript" if is_typed else "javascript", source.text)
    if root.has_error:
        raise _parse_error(source, root, is_typed)
    lowerer, nodes = _Lowerer(source), root.named_children
    first = next((node for node in nodes if node.type in ("import_statement", "export_statement")), None)
    return Program(
        lowerer.statements(nodes), [ModuleTypeFault(lowerer.span(first), "import", "commonjs")] if first else []
    )


def _parse_error(source: Source, node: Tree, is_typed: bool) -> ParseError:
    while inner := next((child for child in node.children if child.has_error or child.is_missing), None):
        node = inner
    span = Span(source, node.start_byte, node.end_byte)
    complaints = []
    for kind in () if is_typed else ("module", "commonjs"):
        complaints.append(rejected_by(["node", "--check", f"--input-type={kind}"], source.text))
        if complaints[-1] is None:
            break
    if not complaints or not all(complaints):
        if sum(map(source.text.count, "([{")) - sum(map(source.text.count, ")]}")) > MAX_NESTING:
            raise RecursionError
        return ParseError(span, "hooklint's grammar does not know this syntax", certain=False)
    complaint = complaints[0 if re.search(r"(?m)^(?:import|export)\b", source.text) else 1] or ""
    line = re.search(r"\[stdin\]:(\d+)", complaint)
    if line and source.position(span.start)[0] != int(line[1]):
        span = source.line(min(int(line[1]), len(source.line_starts)))
    reason = re.search(r"SyntaxError: (.*)", complaint)
    return ParseError(span, reason[1] if reason else "unexpected text", certain=True)


def _character(escape: re.Match[str]) -> str:
    digits = escape[1] or escape[2] or escape[3]
    return chr(min(int(digits, 16), 0x10FFFF)) if digits else _ESCAPES.get(escape[4], escape[4])


def _unescape(text: str) -> str:
    pattern = r"\\(?:u([\da-fA-F]{4})|u\{([\da-fA-F]{1,6})\}|x([\da-fA-F]{2})|(.))"
    return re.sub(pattern, _character, text, flags=re.DOTALL) if "\\" in text else text


class _Lowerer:
    def __init__(self, source: Source) -> None:
        self.source = source

    def span(self, node: Tree) -> Span:
        start, end = node.byte_range
        return new_span((self.source, start, end))

    def text(self, node: Tree) -> str:
        start, end = node.byte_range
        return self.source.text[start:end]

    def inner(self, node: Tree) -> list[Tree]:
        return [child for child in node.named_children if not child.is_extra]

    def lower(self, node: Tree | None) -> Any:
        return node and _METHODS.get(node.type, _Lowerer.unknown)(self, node)

    def unknown(self, node: Tree) -> Node:
        operands = [self.lower(child) for child in self.inner(node) if "type" not in child.type]
        return ir.Op(ops.opaque, operands, self.span(node))

    def field(self, node: Tree, name: str) -> Any:
        return self.lower(node.child_by_field_name(name))

    def items(self, node: Tree) -> list[Node]:
        return [self.lower(child) for child in node.named_children if not child.is_extra]

    def statements(self, nodes: Sequence[Tree], scoped: bool = False) -> Node:
        """Function declarations are hoisted."""
        first: list[ir.Node] = []
        rest: list[ir.Node] = []
        for node in nodes:
            kind = node.type
            if kind == "export_statement":
                kind = (node.child_by_field_name("declaration") or node).type
            if kind not in _IGNORED:
                (first if kind in _FUNCTIONS else rest).append(self.lower(node))
        return ir.Block(first + rest, scoped)

    def key(self, node: Tree) -> Any:
        if "identifier" not in node.type:
            return self.lower(node)
        start, end = node.byte_range
        return Const(self.source.text[start:end], new_span((self.source, start, end)))

    def target(self, node: Tree) -> Any:
        kind = node.type
        if "identifier" in kind:
            return self.on_identifier(node)
        if kind not in ("object_pattern", "array_pattern", "formal_parameters"):
            lowered = self.lower(node)
            return lowered if type(lowered) in (ir.Name, ir.Member) else None
        parts: list[ir.Part] = []
        index = 0
        for child in node.children:
            if not child.is_named:
                index += child.type == ","
            elif not child.is_extra:
                if kind == "array_pattern":
                    parts += [(Const(hole), None, None) for hole in range(len(parts), index)]
                parts.append(self.part(child, None if kind == "object_pattern" else Const(index)))
        return ir.Unpack(parts, self.span(node))

    def part(self, node: Tree, key: Node | None) -> ir.Part:
        default = None
        if node.type == "pair_pattern":
            key, node = self.key(node.child_by_field_name("key")), node.child_by_field_name("value")
        if node.type in ("required_parameter", "optional_parameter"):
            default, node = self.field(node, "value"), node.child_by_field_name("pattern")
        elif node.type in ("assignment_pattern", "object_assignment_pattern"):
            default, node = self.field(node, "right"), node.child_by_field_name("left")
        if node.type == "rest_pattern":
            return None, self.target(self.inner(node)[0]), None
        return key or self.key(node), self.target(node), default

    # Statements

    def on_statement_block(self, node: Tree) -> Node:
        return self.statements(node.named_children, scoped=True)

    def on_expression_statement(self, node: Tree) -> Node:
        value = self.on_parenthesized_expression(node)
        call = value.body if type(value) is ir.Try else value
        return (
            ir.Op(ops.discard, [value], self.span(node))
            if type(call) is ir.Call and type(call.callee) is ir.Name
            else value
        )

    def on_lexical_declaration(self, node: Tree) -> Node:
        declarations = []
        for each in self.inner(node):
            value = self.field(each, "value") or ABSENT
            declarations.append(ir.Assign(self.target(each.child_by_field_name("name")), value, declare=True))
        return declarations[0] if len(declarations) == 1 else ir.Block(declarations)

    def on_variable_declaration(self, node: Tree) -> Node:
        return ir.Form(forms.in_function_scope, (self.on_lexical_declaration(node),), self.span(node))

    def on_if_statement(self, node: Tree) -> Node:
        return ir.Branch(
            self.field(node, "condition"), self.field(node, "consequence"), self.field(node, "alternative")
        )

    on_ternary_expression = on_if_statement

    def on_for_in_statement(self, node: Tree) -> Node:
        target = self.target(node.child_by_field_name("left")) or ir.Name("_", self.span(node))
        return ir.Block(
            [ir.Each(target, self.field(node, "right"), self.field(node, "body"), declare=True)], scoped=True
        )

    def on_while_statement(self, node: Tree) -> Node:
        test = self.field(node, "condition")
        test = test if test is not None and self.text(node.child_by_field_name("condition")) != ";" else TRUE
        step, tests_first = self.field(node, "increment"), node.type != "do_statement"
        loop = ir.While(test, self.field(node, "body"), self.span(node), step, None, tests_first)
        return ir.Block([self.field(node, "initializer"), loop], scoped=True)

    on_for_statement = on_do_statement = on_while_statement

    def on_switch_statement(self, node: Tree) -> Node:
        span = self.span(node)
        subject = ir.Name("<subject>", span)
        cases = self.inner(node.child_by_field_name("body"))
        bodies = [self.statements(case.children_by_field_name("body")) for case in cases]
        tests = [self.field(case, "value") for case in cases]
        chain: Node | None = next((ir.Block(bodies[at:]) for at, test in enumerate(tests) if test is None), None)
        for at, test in reversed(list(enumerate(tests))):
            if test is not None:
                chain = ir.Branch(
                    ir.Op(COMPARISONS["=="], [subject, test], self.span(cases[at])), ir.Block(bodies[at:]), chain
                )
        return ir.Block(
            [ir.Assign(subject, self.field(node, "value"), True), ir.Form(forms.breakable, (chain,), span)], True
        )

    def on_try_statement(self, node: Tree) -> Node:
        handlers = []
        if clause := node.child_by_field_name("handler"):
            parameter = clause.child_by_field_name("parameter")
            handlers.append(ir.Handler(None, parameter and self.target(parameter), self.field(clause, "body")))
        return ir.Block([ir.Try(self.field(node, "body"), handlers, None, self.field(node, "finalizer"))], scoped=True)

    def on_return_statement(self, node: Tree) -> Node:
        kind = node.type.removesuffix("_statement")
        inner = self.inner(node) if kind in ("return", "throw") else []
        return ir.Jump(kind, self.lower(inner[0]) if inner else None, self.span(node))

    on_throw_statement = on_break_statement = on_continue_statement = on_return_statement

    def on_labeled_statement(self, node: Tree) -> Any:
        return self.field(node, "body")

    def on_import_statement(self, node: Tree) -> Node:
        span, source = self.span(node), node.child_by_field_name("source")
        if source is None or re.match(r"(?:im|ex)port\s+type\b", self.text(node)):
            return ABSENT
        module = ir.Op(modules.import_module, [self.lower(source)], self.span(source))
        parts: list[Any] = []
        pending = self.inner(node)
        while pending:
            each = pending.pop()
            if each.type in ("import_specifier", "export_specifier"):
                name, alias = each.child_by_field_name("name"), each.child_by_field_name("alias")
                parts.append((self.text(name), self.text(alias or name)))
            elif each.type == "identifier":
                parts.append(("default" if each.parent.type == "import_clause" else "*", self.text(each)))
            else:
                pending += each.named_children
        return ir.Form(modules.bind_imports, (module, parts, node.type == "export_statement"), span)

    def on_export_statement(self, node: Tree) -> Node:
        span = self.span(node)
        if node.child_by_field_name("source"):
            return self.on_import_statement(node)
        exported = self.field(node, "declaration") or self.field(node, "value")
        if exported is not None:
            is_default = re.match(r"export\s+default\b", self.text(node))
            return ir.Assign(ir.Name("default", span), exported, True) if is_default else exported
        pairs = [
            (each.child_by_field_name("alias"), each) for clause in self.inner(node) for each in self.inner(clause)
        ]
        return ir.Block(
            [ir.Assign(self.target(alias), self.field(each, "name"), True) for alias, each in pairs if alias]
        )

    def on_function_declaration(self, node: Tree) -> Node:
        value = self.on_class(node) if "class" in node.type else self.on_function_expression(node)
        return ir.Assign(self.target(node.child_by_field_name("name")), value, declare=True)

    on_generator_function_declaration = on_class_declaration = on_abstract_class_declaration = on_function_declaration

    def on_function_expression(self, node: Tree) -> Node:
        span, kind = self.span(node), node.type

        def lower() -> tuple[ir.Unpack, Node]:
            single, body = node.child_by_field_name("parameter"), node.child_by_field_name("body")
            given = (
                ir.Unpack([(Const(0), self.target(single), None)], span)
                if single
                else self.target(node.child_by_field_name("parameters"))
            )
            if body is None or "generator" in kind:
                return given, ir.Jump("return", ir.Op(ops.opaque, [], span), span)
            is_block = body.type == "statement_block"
            return given, self.statements(body.named_children) if is_block else ir.Jump(
                "return", self.lower(body), span
            )

        function = ir.Function(lower, span, kind != "arrow_function")
        function.is_property = kind == "method_definition" and self.text(node).startswith("get ")
        return function

    on_arrow_function = on_generator_function = on_method_definition = on_function_expression

    def on_class(self, node: Tree) -> Node:
        span, members = self.span(node), []
        for each in self.inner(node.child_by_field_name("body")):
            name = each.child_by_field_name("name") or each.child_by_field_name("property")
            value = self.lower(each) if each.type == "method_definition" else self.field(each, "value")
            if name is not None and value is not None:
                members.append(ir.Assign(ir.Name(self.text(name), span), value, declare=True))
        heritage = re.search(r"\bextends\s+(\w+)", self.text(node).partition("{")[0])
        name = node.child_by_field_name("name")
        return ir.Form(
            ops.make_class,
            (self.text(name) if name else "", [ir.Name(heritage[1], span)] if heritage else [], ir.Block(members)),
            span,
        )

    def on_enum_declaration(self, node: Tree) -> Node:
        entries = []
        for index, each in enumerate(self.inner(node.child_by_field_name("body"))):
            entries.append(
                (self.key(each.child_by_field_name("name") or each), self.field(each, "value") or Const(index))
            )
        return ir.Assign(
            self.target(node.child_by_field_name("name")), ir.Form(ops.make_object, entries, self.span(node)), True
        )

    # Expressions

    def on_parenthesized_expression(self, node: Tree) -> Any:
        for child in node.named_children:
            if not child.is_extra:
                return self.lower(child)
        return self.unknown(node)

    on_await_expression = on_as_expression = on_satisfies_expression = on_parenthesized_expression
    on_non_null_expression = on_computed_property_name = on_template_substitution = on_parenthesized_expression
    on_else_clause = on_finally_clause = on_parenthesized_expression

    def on_spread_element(self, node: Tree) -> Node:
        return ir.Spread(self.on_parenthesized_expression(node))

    def on_identifier(self, node: Tree) -> Node:
        start, end = node.byte_range
        return ir.Name(self.source.text[start:end], new_span((self.source, start, end)))

    on_this = on_super = on_identifier

    def on_meta_property(self, node: Tree) -> Node:
        return ir.Name("import.meta", self.span(node))

    def on_import(self, node: Tree) -> Node:
        return ir.Name("import", self.span(node))

    def on_undefined(self, node: Tree) -> Node:
        return ABSENT

    def on_null(self, node: Tree) -> Node:
        return Const({"true": True, "false": False}.get(node.type), self.span(node))

    on_true = on_false = on_null

    def on_number(self, node: Tree) -> Node:
        digits = self.text(node).replace("_", "")
        return (
            Const(int(digits), self.span(node))
            if digits.isdecimal() and len(digits) < 18
            else ir.Op(ops.opaque, [], self.span(node))
        )

    def on_string(self, node: Tree) -> Node:
        span = self.span(node)
        return ops.literal_text(_unescape(self.source.text[span.start + 1 : span.end - 1]), span)

    def on_template_string(self, node: Tree) -> Node:
        parts, position = [], node.start_byte + 1
        for child in [*(each for each in node.named_children if each.type == "template_substitution"), None]:
            literal = Span(self.source, position, child.start_byte if child else node.end_byte - 1)
            parts.append(ops.literal_text(_unescape(literal.text), literal))
            if child:
                parts.append(self.lower(child))
                position = child.end_byte
        return ir.Op(ops.template, parts, self.span(node))

    def on_regex(self, node: Tree) -> Node:
        pattern, flags = self.text(node)[1:].rpartition("/")[::2]
        return ir.Op(forms.regex, [Const(pattern, self.span(node)), Const(flags)], self.span(node))

    def on_array(self, node: Tree) -> Node:
        return ir.Form(ops.make_list, self.items(node), self.span(node))

    def on_object(self, node: Tree) -> Node:
        entries: list[tuple[Node | None, Node]] = []
        for each in self.inner(node):
            if each.type == "pair":
                entries.append((self.key(each.child_by_field_name("key")), self.field(each, "value")))
            elif each.type == "spread_element":
                entries.append((None, self.lower(each).value))
            elif each.type == "method_definition":
                entries.append((self.key(each.child_by_field_name("name")), self.lower(each)))
            else:
                entries.append((self.key(each), self.on_identifier(each)))
        return ir.Form(ops.make_object, entries, self.span(node))

    def on_member_expression(self, node: Tree) -> Node:
        return ir.Member(self.field(node, "object"), self.key(node.child_by_field_name("property")), self.span(node))

    def on_subscript_expression(self, node: Tree) -> Node:
        return ir.Member(self.field(node, "object"), self.field(node, "index"), self.span(node))

    def on_call_expression(self, node: Tree) -> Node:
        span, given = self.span(node), node.child_by_field_name("arguments")
        callee = self.field(node, "function") or self.field(node, "constructor")
        arguments = [] if given is None else self.items(given) if given.type == "arguments" else [self.lower(given)]
        method = callee.key.value if type(callee) is ir.Member and type(callee.key) is Const else None
        if method == "then" and len(arguments) == 2:
            method, callee = "catch", ir.Member(ir.Call(callee, [arguments.pop(0)], [], span), callee.key, span)
        if method in ("catch", "finally") and arguments:
            error = ir.Name("<error>", span)
            reaction = ir.Call(arguments[0], [error] * (method == "catch"), [], span)
            handlers = [ir.Handler(None, error, reaction)] if method == "catch" else []
            return ir.Try(callee.holder, handlers, None, None if handlers else reaction)
        return ir.Call(callee, arguments, [], span)

    on_new_expression = on_call_expression

    def on_assignment_expression(self, node: Tree) -> Node:
        return ir.Assign(self.target(node.child_by_field_name("left")), self.field(node, "right"))

    def on_augmented_assignment_expression(self, node: Tree) -> Node:
        return ir.Assign(self.target(node.child_by_field_name("left")), self.on_binary_expression(node))

    def on_update_expression(self, node: Tree) -> Node:
        argument, span = node.child_by_field_name("argument"), self.span(node)
        value = ir.Op(forms.counted, [self.lower(argument), Const("++" in span.text)], span)
        return ir.Assign(self.target(argument), value)

    def on_sequence_expression(self, node: Tree) -> Node:
        return ir.Block(self.items(node))

    def on_unary_expression(self, node: Tree) -> Node:
        operator, span = node.child_by_field_name("operator").type, self.span(node)
        argument = node.child_by_field_name("argument")
        if operator == "delete":
            return ir.Assign(self.target(argument), ABSENT)
        if re.fullmatch(r"-\d{1,9}", span.text):
            return Const(int(span.text), span)
        function = {"!": negate, "typeof": forms.typeof, "void": ops.nothing}.get(operator, ops.opaque)
        return ir.Op(function, [self.lower(argument)], span)

    def on_binary_expression(self, node: Tree) -> Node:
        operator, span = node.child_by_field_name("operator").type, self.span(node)
        operator = operator[:-1] if node.type != "binary_expression" or len(operator) == 3 else operator
        if operator in ("==", "!=") and span.end - span.start < 200 and _IS_MAIN.search(span.text):
            is_main = ir.Name("<is main>", span)
            return is_main if operator == "==" else ir.Op(negate, [is_main], span)
        left, right = self.field(node, "left"), self.field(node, "right")
        if operator in ("&&", "||", "??"):
            return (
                ir.Form(ops.both, (left, right), span)
                if operator == "&&"
                else ir.Form(ops.either, (left, right, operator == "??"), span)
            )
        return ir.Op(COMPARISONS.get(operator, ops.add if operator == "+" else ops.opaque), [left, right], span)


_METHODS = {name[3:]: method for name, method in vars(_Lowerer).items() if name.startswith("on_")}
