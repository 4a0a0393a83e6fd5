"""Parses the part of awk that one-line programs use, where gawk and mawk agree."""

import re
from typing import NamedTuple

from hooklint.scripts.languages.tools.exact.arguments import NotCovered

_TOKEN = re.compile(
    r"""(?:[ \t]|\\\n|\#.*)*+ ( "(?:\\.|[^"\\\n])*" | [0-9]+(?![.\w]) | [A-Za-z_]\w*\(? """
    r"""| \+\+ | -- | && | \|\| | [-+=!<>]= | !~ | [\s\S] | \Z )""",
    re.VERBOSE,
)
_PATTERN = re.compile(r"((?:\\.|[^/\\\n])+)/")
_LEVELS = [["||"], ["&&"], ["~", "!~"], ["<", "<=", "==", "!=", ">", ">="], [" "], ["+", "-"], ["*", "%"]]
_KEYWORDS = frozenset(
    """BEGIN END and atan2 break close continue cos delete do else exit exp fflush for func function getline gsub if
    in index int log match next nextfile or print printf rand return sin split sprintf sqrt srand sub substr system
    tolower toupper while""".split()  # noqa: SIM905
)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", '"': '"', "\\": "\\"}


class Node(NamedTuple):
    """An operator, a statement or a leaf: "number", "text", "pattern" or "name", with its `text`."""

    kind: str
    parts: tuple["Node", ...] = ()
    text: str = ""


class Rule(NamedTuple):
    when: str  # BEGIN, END or "line"
    patterns: tuple[Node, ...]
    action: Node


def unescape(text: str) -> str:
    def character(found: re.Match[str]) -> str:
        if found[1] not in _ESCAPES:
            raise NotCovered
        return _ESCAPES[found[1]]

    return re.sub(r"\\(.?)", character, text)


def parse(text: str) -> list[Rule]:
    parser = _Parser(text)
    rules = []
    while parser.skip("\n", ";"):
        rules.append(parser.rule())
    return rules


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.end = 0
        self.token = ""
        self.in_print = False
        self.advance()

    def advance(self) -> str:
        taken = self.token
        found = _TOKEN.match(self.text, self.end)
        assert found
        self.token, self.end = found[1], found.end()
        if self.token in ("if(", "print(", "printf(", "exit("):
            self.token, self.end = self.token[:-1], self.end - 1
        return taken

    def take(self, *tokens: str) -> str:
        return self.advance() if self.token in tokens else ""

    def expect(self, token: str) -> None:
        if not self.take(token):
            raise NotCovered

    def skip(self, *tokens: str) -> bool:
        """Whether anything is left after these."""
        while self.take(*tokens):
            pass
        return bool(self.token)

    def rule(self) -> Rule:
        if when := self.take("BEGIN", "END"):
            return Rule(when, (), self.block())
        patterns = () if self.token == "{" else self.expressions()
        if len(patterns) > 2 or self.token not in ("{", "\n", ";", ""):
            raise NotCovered
        return Rule("line", patterns, self.block() if self.token == "{" else Node("print"))

    def block(self) -> Node:
        self.expect("{")
        statements = []
        while self.skip("\n", ";") and self.token != "}":
            statements.append(self.statement())
        self.expect("}")
        return Node("block", tuple(statements))

    def statement(self) -> Node:
        if self.token == "{":
            return self.block()
        if self.take("if"):
            self.expect("(")
            parts = [self.expression()]
            self.expect(")")
            self.skip("\n")
            parts.append(self.statement())
            self.skip("\n")
            if self.take("else") and self.skip("\n"):
                parts.append(self.statement())
            return Node("if", tuple(parts))
        if kind := self.take("print", "printf", "exit", "next"):
            self.in_print = True
            node = Node(kind, () if self.token in (";", "\n", "}") else self.expressions())
            self.in_print = False
        else:
            node = Node("do", (self.expression(),))
        if not self.take(";", "\n") and self.token != "}":
            raise NotCovered
        return node

    def expressions(self) -> tuple[Node, ...]:
        found = [self.expression()]
        while self.take(","):
            self.skip("\n")
            found.append(self.expression())
        return tuple(found)

    def expression(self) -> Node:
        left = self.binary(0)
        if left.kind in ("name", "$") and (operator := self.take("=", "+=", "-=")):
            right = self.expression()
            return Node("=", (left, right if operator == "=" else Node(operator[0], (left, right))))
        if self.take("?"):
            then = self.expression()
            self.expect(":")
            return Node("?", (left, then, self.expression()))
        return left

    def operator(self, level: int) -> str:
        if _LEVELS[level] == [" "]:
            return " " if re.match(r'[\w"$(]', self.token) and self.token not in _KEYWORDS else ""
        if self.token == ">" and self.in_print:
            raise NotCovered  # a redirection
        return self.take(*_LEVELS[level])

    def binary(self, level: int) -> Node:
        if level == len(_LEVELS):
            return self.unary()
        left = self.binary(level + 1)
        while operator := self.operator(level):
            if operator in ("&&", "||"):
                self.skip("\n")
            left = Node(operator, (left, self.binary(level + 1)))
        return left

    def unary(self) -> Node:
        if self.take("!"):
            return Node("!", (self.unary(),))
        if self.take("-"):
            return Node("-", (Node("number", text="0"), self.unary()))
        node = self.primary()
        if node.kind == "name" and (step := self.take("++", "--")):
            return Node("step", (node,), step)
        return node

    def primary(self) -> Node:
        if self.token == "/" and (found := _PATTERN.match(self.text, self.end)):
            self.end = found.end()
            self.advance()
            return Node("pattern", text=found[1])
        token = self.advance()
        if token == "$":
            return Node("$", (self.primary(),))
        if token.endswith("("):
            was_in_print, self.in_print = self.in_print, False
            inner = self.expressions()
            self.in_print = was_in_print
            self.expect(")")
            if token != "(":
                if token[:-1] not in ("length", "tolower", "toupper", "substr", "index", "sub", "gsub"):
                    raise NotCovered
                return Node("call", inner, token[:-1])
            if len(inner) == 1:
                return Node("group", inner)
        elif token.startswith('"') and len(token) > 1:
            return Node("text", text=unescape(token[1:-1]))
        elif re.fullmatch("0|[1-9][0-9]{0,8}", token):
            return Node("number", text=token)
        elif token == "length" and self.token != "(":
            return Node("call", (Node("$", (Node("number", text="0"),)),), token)
        elif token.isidentifier() and token not in _KEYWORDS and token != "length":
            return Node("name", text=token)
        raise NotCovered
