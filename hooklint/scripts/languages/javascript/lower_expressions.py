"""Lowers expressions. Each `on_` method takes the nodes of that type."""

from __future__ import annotations

from hooklint.core.source import Span
from hooklint.scripts import ir
from hooklint.scripts.domain.values import ABSENT, FALSE, Const, Value
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.operations import either, literal_text, make_list, opaque, template
from hooklint.scripts.ir import Node
from hooklint.scripts.languages.javascript import forms
from hooklint.scripts.languages.javascript.bindings import if_declared, iterated
from hooklint.scripts.languages.javascript.functions import CallSite, run_call, run_new, super_value
from hooklint.scripts.languages.javascript.operators import BINARY, UNARY, as_string, logical_and
from hooklint.scripts.languages.javascript.primitives import is_number, number_of
from hooklint.scripts.languages.javascript.promises import await_value
from hooklint.scripts.languages.javascript.properties import Link, read_property
from hooklint.scripts.languages.javascript.regexps import new_pattern
from hooklint.scripts.languages.javascript.runtime import Position
from hooklint.scripts.languages.javascript.syntax import WRAPPERS, Reader, Tree, has_token, parts_in, unescape
from hooklint.scripts.languages.javascript.values import SETTER, SPARSE

_CHAINED = {"member_expression": "object", "subscript_expression": "object", "call_expression": "function"}


def _is_optional(tree: Tree) -> bool:
    return tree.child(1).type in ("optional_chain", "?.")


def _link_of(tree: Tree) -> Link:
    if _is_optional(tree):
        return "optional"
    while (tree := tree.child_by_field_name(_CHAINED[tree.type])).type in _CHAINED:
        if _is_optional(tree):
            return "later"
    return "plain"


def _tested(test: Node) -> Node:
    return ir.Form(forms.tested_variable, (test,), test.span) if type(test) is ir.Name else test


def _read(m: Machine, span: Span, holder: Node, key: Node, link: Link) -> Value:
    value = m.run(holder)
    return read_property(m, span, value, m.run(key), link) if m.state.alive else ABSENT


class Expressions(Reader):
    def items(self, tree: Tree) -> list[Node]:
        return [self.lower(child) for child in parts_in(tree)]

    def on_parenthesized_expression(self, tree: Tree, position: Position) -> Node:
        return self.lower(parts_in(tree)[0], position)

    on_as_expression = on_satisfies_expression = on_non_null_expression = on_parenthesized_expression
    on_computed_property_name = on_template_substitution = on_instantiation_expression = on_parenthesized_expression

    def on_type_assertion(self, tree: Tree, position: Position) -> Node:
        return self.lower(parts_in(tree)[-1], position)

    def on_spread_element(self, tree: Tree, _: Position) -> Node:
        return ir.Spread(ir.Op(iterated, self.items(tree), self.span(tree)))

    def on_identifier(self, tree: Tree, _: Position) -> Node:
        name = self.text(tree)
        if name in self.body.unborn:
            return ir.Op(forms.used_too_early, [], self.span(tree))
        self.body.uses_arguments |= name == "arguments"
        return ir.Name(name, self.span(tree))

    on_this = on_import = on_shorthand_property_identifier = on_identifier

    def on_super(self, tree: Tree, _: Position, *key: Node) -> Node:
        span = self.span(tree)
        return ir.Op(super_value, [ir.Name("<class>", span), ir.Name("this", span), *key], span)

    def on_meta_property(self, tree: Tree, _: Position) -> Node:
        if not has_token(tree, "import"):
            return ir.Op(opaque, [], self.span(tree))
        self.is_module = True
        return ir.Name("import.meta", self.span(tree))

    # Literals

    def on_undefined(self, tree: Tree, _: Position) -> Node:
        return ABSENT

    on_empty_statement = on_debugger_statement = on_undefined

    def on_null(self, tree: Tree, _: Position) -> Node:
        return Const({"true": True, "false": False}.get(tree.type), self.span(tree))

    on_true = on_false = on_null

    def on_number(self, tree: Tree, _: Position) -> Node:
        digits = self.text(tree).replace("_", "")
        if digits.endswith("n") or (digits[0] == "0" and digits[1:2].isdigit()):  # a BigInt, or an old octal number
            return ir.Op(opaque, [], self.span(tree))
        return Const(number_of(digits), self.span(tree))

    def on_string(self, tree: Tree, _: Position) -> Node:
        return literal_text(unescape(self.text(tree)[1:-1]), self.span(tree))

    def template_parts(self, tree: Tree, is_raw: bool = False) -> list[Node]:
        """Texts and substitutions in turn."""
        parts, start = [], tree.start_byte + 1
        for child in [*(each for each in tree.named_children if each.type == "template_substitution"), None]:
            place = Span(self.source, start, child.start_byte if child else tree.end_byte - 1)
            text = self.source.text[place.start : place.end].replace("\r\n", "\n")
            parts.append(literal_text(text if is_raw else unescape(text), place))
            if child:
                parts.append(self.lower(child))
                start = child.end_byte
        return parts

    def on_template_string(self, tree: Tree, _: Position) -> Node:
        return ir.Op(as_string, self.template_parts(tree), self.span(tree))

    def on_regex(self, tree: Tree, _: Position) -> Node:
        pattern, _slash, flags = self.text(tree)[1:].rpartition("/")
        return ir.Op(new_pattern, [literal_text(pattern, self.span(tree)), Const(flags)], self.span(tree))

    def on_array(self, tree: Tree, _: Position) -> Node:
        items: list[Node] = []
        commas = 0
        for child in tree.children:
            if child.type == ",":
                commas += 1
                items += [SPARSE] * (commas - len(items))
            elif child.is_named and not child.is_extra:
                items.append(self.lower(child))
        return ir.Form(make_list, items, self.span(tree))

    def method_key(self, tree: Tree) -> Node:
        key = self.key(tree.child_by_field_name("name"))
        return Const(f"{SETTER}{key.value}") if type(key) is Const and has_token(tree, "set") else key

    def on_object(self, tree: Tree, _: Position) -> Node:
        entries: list[tuple[Node | None, Node]] = []
        for each in parts_in(tree):
            if each.type == "pair":
                entries.append((self.key(each.child_by_field_name("key")), self.field(each, "value")))
            elif each.type == "spread_element":
                entries.append((None, self.lower(parts_in(each)[0])))
            else:
                entries.append(
                    (self.method_key(each) if each.type == "method_definition" else self.key(each), self.lower(each))
                )
        return ir.Form(forms.object_literal, entries, self.span(tree))

    # Members and calls

    def misread_await(self, tree: Tree) -> Node | None:
        """The grammar can take `await (a).b()` for a chain that starts with a call of a function named `await`."""
        start, first = tree.start_byte, tree
        if not self.source.text.startswith("await", start) or start in self.mended:
            return None
        while first.type in _CHAINED:
            first = first.child(0)
        if first.type != "identifier" or self.text(first) != "await":
            return None
        self.mended.add(start)
        self.body.awaits += 1
        value = self.lower(tree, "awaited")
        self.mended.remove(start)
        return ir.Op(await_value, [value], self.span(tree))

    def on_member_expression(self, tree: Tree, position: Position) -> Node:
        if awaited := self.misread_await(tree):
            return awaited
        holder, key = tree.child_by_field_name("object"), self.member_key(tree)
        if holder.type == "super":
            return self.on_super(holder, position, key)
        return ir.Form(_read, (self.lower(holder), key, _link_of(tree)), self.span(tree))

    on_subscript_expression = on_member_expression

    def on_call_expression(self, tree: Tree, position: Position, is_awaited: bool = False) -> Node:
        span, function, given = (
            self.span(tree),
            tree.child_by_field_name("function"),
            tree.child_by_field_name("arguments"),
        )
        if awaited := self.misread_await(tree):
            return awaited
        if tree.start_byte in self.mended and function.type == "identifier":
            return ir.Block(self.items(given))
        if function.type == "await_expression":  # as the grammar reads `await f<T>()`
            self.body.awaits += 1
            return ir.Op(
                await_value, [self._call(tree, parts_in(function)[0], self.items(given), "awaited", True)], span
            )
        if given.type == "arguments":
            return self._call(tree, function, self.items(given), position, is_awaited)
        if self.text(function) == "String.raw":
            return ir.Op(template, self.template_parts(given, is_raw=True), span)
        parts = self.template_parts(given)
        return self._call(tree, function, [ir.Form(make_list, parts[::2], span), *parts[1::2]], position, is_awaited)

    def _call(self, tree: Tree, function: Tree, arguments: list[Node], position: Position, is_awaited: bool) -> Node:
        span = self.span(tree)
        site = CallSite(
            ABSENT, None, ir.Call(ABSENT, arguments, [], span), "plain", _link_of(tree), position, is_awaited
        )
        while function.type in WRAPPERS:
            function = parts_in(function)[0]
        holder = function.child_by_field_name("object")
        if holder is None or holder.type == "super":
            site.callee = self.lower(function)
            return ir.Form(run_call, (site,), span)
        site.key, site.link = self.member_key(function), _link_of(function)
        name = site.key.value if type(site.key) is Const else None
        # To add a reaction to a promise is no work that would have to come before the promise's own.
        waits: dict[object, Position] = {"then": "awaited", "finally": "awaited", "catch": "returned"}
        site.callee = self.lower(holder, waits.get(name, "busy"))
        if name in waits:
            site.callee = ir.Form(forms.chain_start, (site.callee, position), span)
        if name == "catch" or (name == "then" and len(arguments) > 1):
            site.callee = ir.Form(forms.with_handler, (site.callee,), span)
        return ir.Form(run_call, (site,), span)

    def on_new_expression(self, tree: Tree, _: Position) -> Node:
        span, given = self.span(tree), tree.child_by_field_name("arguments")
        return ir.Form(
            run_new, (ir.Call(self.field(tree, "constructor"), self.items(given) if given else [], [], span),), span
        )

    def on_await_expression(self, tree: Tree, _: Position) -> Node:
        self.body.awaits += 1
        inner = parts_in(tree)[0]
        is_call = inner.type == "call_expression"
        value = self.on_call_expression(inner, "awaited", is_awaited=True) if is_call else self.lower(inner, "awaited")
        return ir.Op(await_value, [value], self.span(tree))

    def on_yield_expression(self, tree: Tree, _: Position) -> Node:
        span, values = self.span(tree), self.items(tree) or [ABSENT]
        items = ir.Op(iterated, values, span) if has_token(tree, "*") else ir.Form(make_list, values, span)
        return ir.Op(forms.yield_items, [ir.Name("<yielded>", span), items], span)

    # Operators

    def on_ternary_expression(self, tree: Tree, position: Position) -> Node:
        sides = (self.field(tree, name, position) for name in ("consequence", "alternative"))
        return ir.Branch(_tested(self.field(tree, "condition")), *sides)

    def on_assignment_expression(self, tree: Tree, _: Position) -> Node:
        return ir.Assign(self.target(tree.child_by_field_name("left")), self.field(tree, "right"))

    def on_augmented_assignment_expression(self, tree: Tree, _: Position) -> Node:
        target, symbol = self.target(tree.child_by_field_name("left")), tree.child_by_field_name("operator").type[:-1]
        return ir.Form(forms.assign_with, (target, symbol, self.field(tree, "right")), self.span(tree))

    def on_update_expression(self, tree: Tree, _: Position) -> Node:
        target, symbol = self.target(tree.child_by_field_name("argument")), tree.child_by_field_name("operator").type[0]
        return ir.Form(forms.step_by_one, (target, symbol, tree.child(0).is_named), self.span(tree))

    def on_sequence_expression(self, tree: Tree, _: Position) -> Node:
        return ir.Block(self.items(tree))

    def on_unary_expression(self, tree: Tree, position: Position) -> Node:
        symbol, span = tree.child_by_field_name("operator").type, self.span(tree)
        if symbol == "delete":
            target = self.target(tree.child_by_field_name("argument"))
            return ir.Op(forms.delete_member, [target.holder, target.key], span) if type(target) is ir.Member else FALSE
        operand = self.field(tree, "argument", "dropped" if symbol == "void" and position != "busy" else "busy")
        if symbol == "-" and type(operand) is Const and is_number(operand.value) and operand.value:
            return Const(-operand.value, span)
        if symbol == "!":
            operand = _tested(operand)
        if symbol == "typeof" and type(operand) is ir.Name:
            operand = ir.Form(if_declared, (operand,), span)
        return ir.Op(UNARY[symbol], [operand], span)

    def on_binary_expression(self, tree: Tree, position: Position) -> Node:
        symbol, span = tree.child_by_field_name("operator").type, self.span(tree)
        if symbol in BINARY:
            return ir.Op(BINARY[symbol], [self.field(tree, "left"), self.field(tree, "right")], span)
        sides = _tested(self.field(tree, "left")), self.field(tree, "right", position)
        return ir.Form(logical_and, sides, span) if symbol == "&&" else ir.Form(either, (*sides, symbol == "??"), span)
