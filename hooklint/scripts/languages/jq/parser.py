"""Parses jq. It takes what any version from 1.6 to 1.8 takes, so a program that it refuses compiles in none."""

from __future__ import annotations

import json
import re

from hooklint.core.source import Source, Span
from hooklint.scripts.domain.template import HOLE, HOLE_NAME
from hooklint.scripts.ir import ParseError
from hooklint.scripts.languages.jq import prelude
from hooklint.scripts.languages.jq.data import number
from hooklint.scripts.languages.jq.nodes import (
    Access,
    Alternative,
    ArrayOf,
    Bind,
    Binding,
    Call,
    Comma,
    Definition,
    Fold,
    Identity,
    If,
    Literal,
    Node,
    ObjectOf,
    Pasted,
    Pipe,
    Program,
    String,
    Try,
    Unfollowed,
    Variable,
)
from hooklint.scripts.languages.jq.scanner import COMPOUND, KEYWORDS, MODULE_WORDS, NAME, NUMBER, Names, Scanner

_STRING = re.compile(r'([^"\\]*(?:\\[^(][^"\\]*)*)("|\\\()')
_ASSIGNMENTS = ("=", "|=", "+=", "-=", "*=", "/=", "%=", "//=")
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_LEVELS = (("//",), _ASSIGNMENTS, ("or",), ("and",), _COMPARISONS, ("+", "-"), ("*", "/", "%"))
_LEVEL_OF = {operator: level for level, operators in enumerate(_LEVELS) for operator in operators}
_WORDS = {"true": True, "false": False, "null": None}
_Parts = list[tuple[Binding, Node]]  # how the variables of a pattern are taken from the whole


def parse(source: Source) -> Program:
    parser = _Parser(source)
    if parser.token in MODULE_WORDS or re.search(r"#.*(\\\r?\n|\r[^\n])", source.text):
        raise ParseError(source.whole, "modules and continued comments are not followed", certain=False)
    try:
        body = parser.pipe()
    except RecursionError:
        raise ParseError(source.whole, "it is nested too deeply", certain=False) from None
    if parser.token:
        raise parser.unexpected()
    undefined = parser.reachable(None, set())
    for node in undefined:
        if type(node) is Call:
            raise parser.error(node.span, f"`{node.name}/{len(node.arguments)}` is not defined")
    return Program(
        body, [node for node in undefined if type(node) is Variable], parser.is_portable, parser.reads_inputs
    )


class _Parser(Scanner):
    def call(self, name: str, arguments: list[Node], span: Span) -> Node:
        signature = (name, len(arguments))
        target = self.scope.get(signature)
        if not target and name in _WORDS and not arguments:
            return Literal(span, _WORDS[name])
        if not target and signature in prelude.DEFINITIONS:
            target = _Parser(self.source, prelude.DEFINITIONS[signature], span).definition()
        node = Call(span, name, arguments, target)
        self.reads_inputs |= name in ("input", "inputs")
        if isinstance(target, Definition):
            self.use(target)
        elif not target and not name.startswith("@") and not prelude.is_everywhere(*signature):
            self.is_portable = False
            if not prelude.is_somewhere(*signature):
                self.use(node)
        return node

    def definition(self) -> Definition:
        start = self.start
        if not re.fullmatch(f"@?{NAME}" if self.place else NAME, self.token) or self.token in KEYWORDS:
            raise self.unexpected()
        name = self.advance()
        parameters: list[Binding] = []
        while self.take(";" if parameters else "("):
            is_filter = re.fullmatch(NAME, self.token) and self.token not in KEYWORDS
            parameters.append(Binding(self.advance() if is_filter else self.variable_name()))
        if parameters:
            self.expect(")")
        self.expect(":")
        span = self.since(start)
        made = Definition(name, parameters, Identity(span))
        # A `$name` parameter is a filter `name`, whose outputs the body is run with.
        variables = {each: Binding(each.name) for each in parameters if each.name.startswith("$")}
        names: Names = {(name, len(parameters)): made}
        names |= {(each.name.lstrip("$"), 0): each for each in parameters}
        names |= {(each.name, 0): each for each in variables.values()}
        outer, self.owner = self.owner, made
        made.body = self.within(names, self.pipe)
        self.owner = outer
        for parameter, variable in reversed(variables.items()):
            made.body = Bind(span, Call(span, parameter.name, (), parameter), variable, made.body)
        self.expect(";")
        return made

    # Expressions

    def pipe(self) -> Node:
        start = self.start
        if not self.token and self.at_top_level():
            self.is_portable = False  # jq 1.6 takes no program for `.`
            return Identity(self.since(start))
        parts = [self.binary(0)]
        while self.take(","):
            parts.append(self.binary(0))
        left = parts[0] if len(parts) == 1 else Comma(self.since(start), parts)
        if not self.take("|"):
            return left
        right = self.pipe()
        return Pipe(self.since(start), left, right)

    def at_top_level(self) -> bool:
        return self.consumed == 0 or (self.owner is None and self.text[self.consumed - 1] == ";")

    def binary(self, lowest: int, is_operand: bool = False) -> Node:
        start = self.start
        if self.token in ("def", "label"):
            self.is_portable &= not is_operand
            return self.declaration()
        is_term = self.token not in COMPOUND
        left = self.postfix()
        if self.token == "as":
            bound = self.binding(start, left)
            # From 1.8 on, `as` binds the whole of `a + b`, and before only `b`.
            return bound if is_term and not is_operand else Unfollowed(bound.span)
        return self.operations(start, left, lowest)

    def operations(self, start: int, left: Node, lowest: int) -> Node:
        while (level := _LEVEL_OF.get(self.token, -1)) >= lowest:
            operator = self.advance()
            right = self.binary(level if operator == "//" else level + 1, is_operand=True)
            if _LEVEL_OF.get(self.token) == level and _LEVELS[level] in (_ASSIGNMENTS, _COMPARISONS):
                raise self.unexpected()
            span = self.since(start)
            left = Unfollowed(span) if type(right) is Unfollowed else _operation(span, operator, left, right)
        return left

    def declaration(self) -> Node:
        start = self.start
        if self.take("def"):
            made = self.definition()
            return self.within({(made.name, len(made.parameters)): made}, self.pipe)
        self.expect("label")
        self.variable_name()
        self.expect("|")
        self.pipe()
        return Unfollowed(self.since(start))

    def binding(self, start: int, source: Node) -> Node:
        whole, parts, is_followed = self.patterns()
        self.expect("|")
        body = _unpacked(parts, self.within(_names(whole, parts), self.pipe))
        return Bind(self.since(start), source, whole, body) if is_followed else Unfollowed(self.since(start))

    def patterns(self) -> tuple[Binding, _Parts, bool]:
        self.expect("as")
        parts: _Parts = []
        whole, is_only = self.pattern(parts), True
        while self.take("?//"):
            parts.append((self.pattern(parts), Identity(self.since(self.start))))
            is_only = False
        return whole, parts, is_only

    def pattern(self, parts: _Parts) -> Binding:
        if self.token not in ("[", "{"):
            return Binding(self.variable_name())
        start, whole = self.start, Binding("")
        closing = "]" if self.advance() == "[" else "}"
        position = 0
        while position == 0 or self.take(","):
            name = self.variable_name() if closing == "}" and self.token.startswith("$") else None
            span = self.since(start)
            key = Literal(span, name[1:] if name else position) if name or closing == "]" else self.key()
            taken = Access(span, Variable(span, "", whole), [key])
            if name:
                parts.append((Binding(name), taken))
            if closing == "}" and not name:
                self.expect(":")
            if not name or self.take(":"):
                inner: _Parts = []
                parts += [(self.pattern(inner), taken), *inner]
            position += 1
        self.expect(closing)
        return whole

    def postfix(self) -> Node:
        start, is_term = self.start, self.token not in COMPOUND
        node = self.primary()
        while True:
            span = self.since(start)
            if self.take("?"):
                node, is_term = Try(span, node, None), False
                continue
            keys = self.keys()
            if keys is None:
                return node
            self.is_portable &= is_term
            node = Access(self.since(start), node, keys, self.take("?"))

    def keys(self) -> list[Node] | None:
        """Of the access that follows, if one does."""
        if re.match(r"\.[A-Za-z_]", self.token):
            start, name = self.start + 1, self.advance()[1:]
            return [_text(name, self.since(start))]
        if self.take("."):
            if self.token != "[":
                return [self.string()]
            self.is_portable = False
        if not self.take("["):
            return None
        nothing = Literal(self.since(self.start), None)
        keys = [] if self.token in ("]", ":") else [self.pipe()]
        if self.take(":"):
            keys = [keys[0] if keys else nothing, nothing if keys and self.token == "]" else self.pipe()]
        self.expect("]")
        return keys

    def primary(self) -> Node:
        start, token = self.start, self.token
        if re.match(r"\.[A-Za-z_]", token) or (token == "." and self.text[self.end :].lstrip().startswith('"')):
            return Identity(self.since(start))
        if token == '"' or (token.startswith("@") and self.text[self.end :].lstrip().startswith('"')):
            return self.string()
        if token.startswith("$"):
            return self.variable(self.variable_name(), self.since(start))
        if token in COMPOUND:
            return self.compound()
        if token in ("(", "[", "{"):
            return self.bracketed()
        if token in KEYWORDS - {"break"} or not re.fullmatch(rf"\.\.?|{NUMBER}|@\w+|{NAME}(::{NAME})*", token):
            raise self.unexpected()
        self.advance()
        if token == ".":
            return Identity(self.since(start))
        if re.fullmatch(NUMBER, token):
            self.is_portable &= not self.text.startswith(".", self.consumed)  # jq 1.6 takes the dot for the number's
            return Literal(self.since(start), number(token))
        if token == "break":
            self.variable_name()
        if token == "break" or HOLE in token:
            return Unfollowed(self.since(start))
        arguments = []
        if token[0] not in ".@" and self.take("("):
            arguments.append(self.pipe())
            while self.take(";"):
                arguments.append(self.pipe())
            self.expect(")")
        return self.call("recurse" if token == ".." else token, arguments, self.since(start))

    def bracketed(self) -> Node:
        start, opening = self.start, self.advance()
        if opening == "{":
            entries = []
            while not self.take("}"):
                entries.append(self.entry())
                if self.token != "}" and not self.take(","):
                    raise self.unexpected("}")
            return ObjectOf(self.since(start), entries)
        inner = Comma(self.since(start), []) if opening + self.token == "[]" else self.pipe()
        self.expect(")" if opening == "(" else "]")
        return inner if opening == "(" else ArrayOf(self.since(start), inner)

    def compound(self) -> Node:
        start, word = self.start, self.advance()
        if word == "if":
            return self.conditional(start)
        is_term = self.token not in COMPOUND
        body = self.operand()
        if word == "-":
            return Pipe(self.since(start), body, Call(self.since(start), "_negate"))
        if word == "try":
            handler = self.operand() if self.take("catch") else None
            return Try(self.since(start), body, handler)
        self.is_portable &= is_term and self.token == "as"
        while self.token in _LEVEL_OF:  # from 1.8 on, any expression may stand here
            self.advance()
            body = Unfollowed(self.operand().span)
        whole, parts, is_followed = self.patterns()
        self.expect("(")
        first = self.pipe()
        self.expect(";")
        update = _unpacked(parts, self.within(_names(whole, parts), self.pipe))
        extract: Node | None = Identity(first.span) if word == "foreach" else None
        if extract and self.take(";"):
            extract = _unpacked(parts, self.within(_names(whole, parts), self.pipe))
        self.expect(")")
        span = self.since(start)
        return Fold(span, body, whole, first, update, extract) if is_followed else Unfollowed(span)

    def operand(self) -> Node:
        return Unfollowed(self.declaration().span) if self.token in ("def", "label") else self.postfix()

    def conditional(self, start: int) -> Node:
        test = self.pipe()
        self.expect("then")
        then = self.pipe()
        if self.take("elif"):
            otherwise = self.conditional(start)
        else:
            self.is_portable &= self.token == "else"
            otherwise = self.pipe() if self.take("else") else Identity(self.since(start))
            self.expect("end")
        return If(self.since(start), test, then, otherwise)

    # Objects and strings

    def key(self) -> Node:
        start = self.start
        if self.token == "(":
            return self.bracketed()
        if re.fullmatch(NAME, self.token):
            return _text(self.advance(), self.since(start))
        return self.string()

    def entry(self) -> tuple[Node, Node]:
        start, first = self.start, self.token
        if first.startswith("$"):
            name = self.variable_name()
            key = self.variable(name, self.since(start))
            if self.token != ":":
                return Literal(key.span, name[1:]), key
            self.is_portable = False
        else:
            key = self.key()
            if self.token != ":" and first != "(":
                self.is_portable &= first not in (*KEYWORDS, *MODULE_WORDS)
                return key, Access(key.span, Identity(key.span), [key])
        self.expect(":")
        if type(key) is Literal and not isinstance(key.value, str):
            raise self.error(key.span, "a key is not a string")
        value = self.entry_value()
        while self.take("|"):
            right = self.entry_value()
            value = Pipe(self.since(start), value, right)
        return key, value

    def entry_value(self) -> Node:
        """Before 1.8, an operator or an `if` needs parentheses here."""
        start, is_term = self.start, self.token not in COMPOUND or self.token == "-"
        value = self.postfix()
        if self.token in _LEVEL_OF:
            value = self.operations(start, value, 0)
            is_term = False
        self.is_portable &= is_term and not (type(value) is Try and self.text[self.consumed - 1] == "?")
        return value

    def string(self) -> Node:
        start = self.start
        format_name = self.advance() if self.token.startswith("@") else ""
        if self.token != '"':
            raise self.unexpected()
        parts: list[Node] = []
        while found := _STRING.match(self.text, self.end):
            try:
                text = json.loads(f'"{found[1]}"', strict=False)
            except ValueError:
                raise self.error(Span(self.source, self.end, found.end()), "a string holds a bad escape") from None
            self.end = found.end()
            self.advance()
            parts += _pieces(text, self.since(start))
            if found[2] == '"':
                is_plain = len(parts) == 1 and type(parts[0]) is Literal
                return parts[0] if is_plain else String(self.since(start), parts)
            inner = self.pipe()
            parts.append(Pipe(inner.span, inner, self.call(format_name or "tostring", [], inner.span)))
            if self.token != ")":
                raise self.unexpected(")")
        raise self.error(Span(self.source, start, start + 1), "a string is not closed")


def _pieces(text: str, span: Span) -> list[Node]:
    if re.search("[\ud800-\udfff]", text):
        return [Unfollowed(span)]
    pieces = re.split(HOLE_NAME, text)
    return [Pasted(span, int(piece)) if at % 2 else Literal(span, piece) for at, piece in enumerate(pieces)]


def _text(text: str, span: Span) -> Node:
    return String(span, _pieces(text, span)) if HOLE in text else Literal(span, text)


def _operation(span: Span, operator: str, left: Node, right: Node) -> Node:
    if operator == "//":
        return Alternative(span, left, right)
    if operator not in ("and", "or"):
        return Call(span, operator, [left, right])
    yes, no = Literal(span, True), Literal(span, False)
    answer = If(span, right, yes, no)
    return If(span, left, answer, no) if operator == "and" else If(span, left, yes, answer)


def _names(whole: Binding, parts: _Parts) -> Names:
    return {(binding.name, 0): binding for binding in (whole, *(binding for binding, _ in parts))}


def _unpacked(parts: _Parts, body: Node) -> Node:
    for binding, taken in reversed(parts):
        body = Bind(taken.span, taken, binding, body)
    return body
