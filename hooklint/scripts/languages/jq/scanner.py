"""The tokens of a jq program, and the names that are in scope at each."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TypeVar

from hooklint.core.source import Source, Span
from hooklint.scripts.domain.template import HOLE
from hooklint.scripts.ir import ParseError
from hooklint.scripts.languages.jq.nodes import (
    Binding,
    Call,
    Definition,
    Node,
    Unfollowed,
    Variable,
)

NAME = r"[A-Za-z_][A-Za-z0-9_]*"
NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_TOKEN = re.compile(
    rf"(?:\s+|#[^\n]*)*(\?//|//=?|[|+*/%=!<>-]=|\.\.|\.{NAME}|@\w+|\$?{NAME}(?:::{NAME})*|{NUMBER}|.|\Z)", re.DOTALL
)

COMPOUND = ("if", "try", "reduce", "foreach", "-")  # which are terms only from 1.8 on
KEYWORDS = frozenset(
    [*COMPOUND, "then", "elif", "else", "end", "as", "def", "catch", "label", "break", "and", "or", "__loc__"]
)
MODULE_WORDS = ("import", "include", "module")


_Result = TypeVar("_Result")
Names = dict[tuple[str, int], Definition | Binding]


class Scanner:
    def __init__(self, source: Source, text: str | None = None, place: Span | None = None) -> None:
        """A function of the prelude is parsed from its own `text`, and stands at the `place` of its call."""
        self.source = source
        self.text = source.text if text is None else text
        self.place = place
        self.start = self.end = self.consumed = 0
        self.token = ""
        self.scope: Names = {}
        self.is_portable = True
        self.reads_inputs = False
        self.owner: Definition | None = None
        # What each function, or the main program, calls or leaves undefined. jq drops a function that nothing calls.
        self.uses: dict[Definition | None, list[Definition | Call | Variable]] = {}
        self.advance()

    # Tokens

    def advance(self) -> str:
        taken, self.consumed = self.token, self.end
        found = _TOKEN.match(self.text, self.end)
        assert found
        self.token, (self.start, self.end) = found[1], found.span(1)
        return taken

    def take(self, token: str) -> bool:
        return self.token == token and bool(self.advance())

    def expect(self, token: str) -> None:
        if not self.take(token):
            raise self.unexpected(token)

    def error(self, span: Span, message: str) -> ParseError:
        return ParseError(span, message, certain=HOLE not in self.text)

    def unexpected(self, wanted: str = "") -> ParseError:
        if not self.token:
            last = Span(self.source, max(self.consumed - 1, 0), self.consumed)
            return self.error(last, f"`{wanted}` is missing" if wanted else "the program ends too early")
        return self.error(Span(self.source, self.start, self.end), f"`{self.token}` is unexpected")

    def since(self, start: int) -> Span:
        return self.place or Span(self.source, start, max(start, self.consumed))

    # Names

    def within(self, names: Names, read: Callable[[], _Result]) -> _Result:
        outer, self.scope = self.scope, self.scope | names
        result = read()
        self.scope = outer
        return result

    def use(self, used: Definition | Call | Variable) -> None:
        self.uses.setdefault(self.owner, []).append(used)

    def reachable(self, owner: Definition | None, seen: set[Definition]) -> list[Call | Variable]:
        undefined: list[Call | Variable] = []
        for used in self.uses.get(owner, []):
            if not isinstance(used, Definition):
                undefined.append(used)
            elif used not in seen:
                seen.add(used)
                undefined += self.reachable(used, seen)
        return undefined

    def variable_name(self) -> str:
        name = self.advance() if self.token.startswith("$") else ""
        if name == "$" and re.fullmatch(NAME, self.token):
            name, self.is_portable = name + self.advance(), False
        if len(name) < 2:
            raise self.unexpected()
        self.is_portable &= name[1:] not in (*KEYWORDS, *MODULE_WORDS) or name == "$__loc__"
        return name

    def variable(self, name: str, span: Span) -> Node:
        if name == "$__loc__":
            return Unfollowed(span)
        binding = self.scope.get((name, 0))
        node = Variable(span, name, binding if isinstance(binding, Binding) else None)
        if not binding:
            self.use(node)
        return node
