"""Parses the part of jq that hooks use into the statement language. The input is the variable `.`."""

from __future__ import annotations

import json
import re

from hooklint.core.source import Source, Span, new_span
from hooklint.scripts import ir
from hooklint.scripts.domain.template import HOLE
from hooklint.scripts.domain.values import FALSE, NULL, TRUE, Const
from hooklint.scripts.interpreter.comparisons import COMPARISONS
from hooklint.scripts.interpreter.machine import Program
from hooklint.scripts.interpreter.operations import (
    add,
    both,
    either,
    literal_text,
    make_object,
    opaque,
    pasted,
    template,
)
from hooklint.scripts.ir import Node, ParseError
from hooklint.scripts.languages.jq import filters

_TOKEN = re.compile(
    r"(?:\s+|#[^\n]*)*(\?//|//=?|[|+*/%=!<>-]=|\.\.|[.$@]?[A-Za-z_][\w:]*(?<!:)|\d+(?:\.\d+)?|.|\Z)", re.DOTALL
)
_STRING = re.compile(r'([^"\\]*(?:\\[^(][^"\\]*)*)("|\\\()')
_LEVELS = (
    ("//",),
    ("=", "|=", "+=", "-=", "*=", "/=", "//="),
    ("or",),
    ("and",),
    ("==", "!=", "<", "<=", ">", ">="),
    ("+", "-"),
    ("*", "/", "%"),
)
_LEVEL_OF = {operator: level for level, operators in enumerate(_LEVELS) for operator in operators}
_FIELD = re.compile(r"\.\w")
_WORDS = {"true": TRUE, "false": FALSE, "null": NULL}


def parse(source: Source) -> Program:
    parser = _Parser(source)
    body = parser.pipe() if parser.token else parser.dot(0)
    if parser.token:
        raise parser.fail()
    return Program(body)


class _Parser:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.start = self.end = self.consumed = 0
        self.token = ""
        self.advance()

    def advance(self) -> str:
        taken, self.consumed = self.token, self.end
        found = _TOKEN.match(self.source.text, self.end)
        assert found
        self.token, (self.start, self.end) = found[1], found.span(1)
        return taken

    def take(self, token: str) -> bool:
        return self.token == token and bool(self.advance())

    def expect(self, token: str) -> None:
        if not self.take(token):
            raise self.fail()

    def fail(self) -> ParseError:
        return ParseError(Span(self.source, self.start, self.end), "this part of jq is not modelled", certain=False)

    def since(self, start: int) -> Span:
        return new_span((self.source, start, max(start, self.consumed)))

    def dot(self, start: int) -> Node:
        return ir.Name(".", self.since(start))

    def pipe(self, commas: bool = True) -> Node:
        start = self.start
        if self.take("def"):
            return self.definition(start)
        items = [self.binary(0)]
        while commas and self.take(","):
            items.append(self.binary(0))
        left = items[0] if len(items) == 1 else ir.Op(filters.several, items, self.since(start))
        name = "."
        if self.take("as"):
            name = self.advance()
            if not name.startswith("$") or self.token != "|":
                raise self.fail()
        return ir.Form(filters.piped, (name, left, self.pipe(commas)), self.since(start)) if self.take("|") else left

    def definition(self, start: int) -> Node:
        name, parameters = self.advance(), []
        while self.token in ("(", ";"):
            self.advance()
            parameters.append(self.advance())
        self.take(")")
        self.expect(":")
        body = self.pipe()
        self.expect(";")
        return ir.Form(filters.define, (name, parameters, body, self.pipe()), self.since(start))

    def binary(self, lowest: int) -> Node:
        start, left = self.start, self.postfix()
        while (level := _LEVEL_OF.get(self.token, -1)) >= lowest:
            operator, right = self.advance(), self.binary(level + 1)
            span = self.since(start)
            if operator == "//":
                left = ir.Form(filters.alternative, (left, right), span)
            elif operator in ("and", "or"):
                sides = [ir.Op(filters.is_true, [side], span) for side in (left, right)]
                left = ir.Op(filters.is_true, [ir.Form(both if operator == "and" else either, sides, span)], span)
            elif level == 1:
                left = ir.Form(filters.assigned, (left, operator, right), span)
            else:
                left = ir.Op(COMPARISONS.get(operator, add if operator in "+*" else opaque), [left, right], span)
        return left

    def postfix(self) -> Node:
        start, node = self.start, self.primary()
        while True:
            if _FIELD.match(self.token):
                key = Const(self.token[1:], Span(self.source, self.start + 1, self.end))
                self.advance()
                node = ir.Member(node, key, self.since(start))
            elif self.token == "." and self.source.text.startswith(('"', "["), self.end):
                self.advance()
                node = ir.Member(node, self.string(), self.since(start)) if self.token == '"' else node
            elif self.take("["):
                parts = [] if self.token in ("]", ":") else [self.pipe()]
                sliced = self.take(":")
                parts += [self.pipe()] if sliced and self.token != "]" else []
                self.expect("]")
                span = self.since(start)
                node = ir.Member(node, parts[0], span) if parts and not sliced else ir.Op(opaque, [node], span)
            elif not self.take("?"):
                return node

    def primary(self) -> Node:
        start, token = self.start, self.token
        if _FIELD.match(token) or (token == "." and self.source.text.startswith(('"', "["), self.end)):
            return self.dot(start)
        if token == '"':
            return self.string()
        self.advance()
        if token == ".":
            return self.dot(start)
        if token in ("(", "["):
            inner = self.pipe() if self.token != "]" else None
            self.expect(")" if token == "(" else "]")
            return (
                inner if inner and token == "(" else ir.Op(filters.array, [inner] if inner else [], self.since(start))
            )
        if token == "{":
            return self.object(start)
        if token == "if":
            return self.conditional(start)
        if token == "try":
            body = self.postfix()
            if self.take("catch"):
                self.postfix()
            return body
        if token == "-":
            return ir.Op(opaque, [self.postfix()], self.since(start))
        return self.named(token, start)

    def named(self, token: str, start: int) -> Node:
        if token in _WORDS:
            return Const(_WORDS[token].value, self.since(start))
        if token[:1].isdecimal() and len(token) < 20:
            return Const(float(token) if "." in token else int(token), self.since(start))
        if token.startswith(HOLE):
            return ir.Op(opaque, [ir.Form(pasted, (0,), self.since(start))], self.since(start))
        if token.startswith("$") and len(token) > 1:
            return ir.Name(token, self.since(start))
        if not re.match(r"@?[A-Za-z_]|\.\.", token) or token in ("def", "reduce", "foreach", "label", "import"):
            raise self.fail()
        arguments = [self.string()] if token[0] == "@" and self.token == '"' else []
        if self.take("("):
            arguments.append(self.pipe())
            while self.take(";"):
                arguments.append(self.pipe())
            self.expect(")")
        return ir.Form(filters.function, (token, arguments), self.since(start))

    def conditional(self, start: int) -> Node:
        test = ir.Op(filters.is_true, [self.pipe()], self.since(start))
        self.expect("then")
        then = self.pipe()
        if self.take("elif"):
            return ir.Branch(test, then, self.conditional(start))
        otherwise = self.pipe() if self.take("else") else self.dot(start)
        self.expect("end")
        return ir.Branch(test, then, otherwise)

    def object(self, start: int) -> Node:
        entries = []
        while not self.take("}"):
            begin, name = self.start, self.token
            if name in ('"', "("):
                key = self.primary()
            elif re.match(r"\$?\w", self.advance()):
                key = Const(name.lstrip("$"), self.since(begin))
            else:
                raise self.fail()
            span = self.since(begin)
            short = ir.Name(name, span) if name[0] == "$" else ir.Member(self.dot(begin), key, span)
            entries.append((key, self.pipe(commas=False) if self.take(":") else short))
            if self.token != "}":
                self.expect(",")
        return ir.Form(make_object, entries, self.since(start))

    def string(self) -> Node:
        start, parts = self.start, []
        while found := _STRING.match(self.source.text, self.end):
            try:
                text = json.loads(f'"{found[1]}"', strict=False)
            except ValueError:
                break
            self.end = found.end()
            parts.append(literal_text(text, Span(self.source, start, self.end)))
            self.advance()
            if found[2] == '"':
                return parts[0] if len(parts) == 1 else ir.Op(template, parts, self.since(start))
            parts.append(self.pipe())
            if self.token != ")":
                break
        raise self.fail()
