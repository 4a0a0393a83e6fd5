"""Variables, and the strings that may hold them."""

from __future__ import annotations

import re

from hooklint.core.source import Span
from hooklint.scripts import ir
from hooklint.scripts.domain.values import Const
from hooklint.scripts.interpreter.operations import literal_text, template
from hooklint.scripts.ir import Node
from hooklint.scripts.languages.powershell.syntax.scanner import Scanner, token

VARIABLE = token(r"\$(?:\{([^}`{]+)\}|([\w?]+(?::(?!:)[\w?]*)*|[$^]))")
STRING_START = token(r"""@?["']""")
_SINGLE = token(r"'((?:[^']|'')*+)'")
_HERE_START = token(r"""@(["'])[^\S\r\n]*\r?\n""")
_IN_QUOTES = token(r'[^"`$]+|\$')
_IN_HERE = token(r"[^`$]+|\$")
_IN_WORD = token(r"""[^\s;|&(){},"'`$]+|\$""")
_ESCAPE = re.compile(r"`(?:u\{([0-9a-fA-F]{1,5})\}|([\s\S]))")
_ESCAPES = {"0": "\0", "a": "\a", "b": "\b", "e": "\x1b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}


class Strings(Scanner):
    input_at: Span | None = None  # the first mention of `$input` in the current script block

    def subexpression(self) -> Node:
        """Reads `$(...)`."""
        raise NotImplementedError

    def variable(self) -> ir.Name | None:
        start = self.at
        if self.take("$?"):
            return ir.Name("?", self.span(start))
        found = self.match(VARIABLE)
        if not found:
            return None
        name = found[1] or found[2]
        if name.endswith(":") and name.count(":") == 1:
            raise self.error(f"`${name}` is no variable: write `${{{name[:-1]}}}:`", start, certain=bool(found[2]))
        if name.lower() == "input":
            self.input_at = self.input_at or self.span(start)
        return ir.Name(name, self.span(start))

    def string(self) -> Node:
        start = self.at
        if self.next == "@":
            return self._here_string()
        if self.next == "'":
            if not self.match(_SINGLE):
                raise self.error("this string does not end", certain=True)
            span = self.span(start)
            return literal_text(span.text[1:-1].replace("''", "'"), span)
        self.at += 1
        parts: list[Node] = []
        while True:
            if not self.next:
                raise self.error("this string does not end", start, certain=True)
            if self.take('""'):
                parts.append(Const('"', self.span(self.at - 2), quoting="bare"))
            elif self.take('"'):
                break
            else:
                parts.append(self._part(_IN_QUOTES, len(self.text)))
        return self._joined(parts, start)

    def _here_string(self) -> Node:
        start = self.at
        opening = self.match(_HERE_START)
        if not opening:
            raise self.error("a here-string's text has to start on the next line", certain=True)
        closing = re.compile(rf"\r?\n{opening[1]}@").search(self.text, self.at - 1)
        if not closing:
            raise self.error(f"`{opening[1]}@` is missing at the start of a line", start, certain=True)
        end = max(closing.start(), self.at)
        parts: list[Node] = []
        if opening[1] == "'":
            inside = Span(self.source, self.at, end)
            parts.append(literal_text(inside.text, inside))
            self.at = end
        while self.at < end:
            parts.append(self._part(_IN_HERE, end))
        if self.at > end:
            raise self.error("a here-string ends inside an expression", start)
        self.at = closing.end()
        return parts[0] if len(parts) == 1 and type(parts[0]) is Const else ir.Op(template, parts, self.span(start))

    def word(self) -> Node:
        """An argument without quotes around it. It may hold variables, and quotes inside."""
        start = self.at
        parts: list[Node] = []
        while self.sees(_IN_WORD) or (self.next and self.next in "\"'`"):
            if self.text.startswith(("`\n", "`\r"), self.at):
                break
            parts.append(self.string() if self.next in "\"'" else self._part(_IN_WORD, len(self.text)))
        if not parts:
            raise self.error(f"`{self.next}` is not expected here" if self.next else "the text ends too early")
        return self._joined(parts, start)

    def _part(self, plain: re.Pattern[str], end: int) -> Node:
        start = self.at
        if self.text.startswith("$(", start):
            return self.subexpression()
        if name := self.variable():
            return name
        if escape := self.match(_ESCAPE):
            text = chr(int(escape[1], 16)) if escape[1] else _ESCAPES.get(escape[2], self.source.text[self.at - 1])
            return Const(text, self.span(start), quoting="bare")
        found = plain.match(self.text, start, end)
        self.at = found.end() if found else start + 1
        span = self.span(start)
        literal = literal_text(span.text, span)
        if type(literal) is Const and plain is not _IN_HERE:
            literal.quoting = "bare"  # a fix cannot put quotes here as they are
        return literal

    def _joined(self, parts: list[Node], start: int) -> Node:
        if not parts:
            return Const("", self.span(start))
        if len(parts) == 1 and type(parts[0]) is Const:
            return Const(parts[0].value, self.span(start))
        return ir.Op(template, parts, self.span(start))
