"""Reads the words of a shell program: quotes, expansions and here-documents."""

from __future__ import annotations

import re

from hooklint.core.errors import MAX_NESTING
from hooklint.core.source import Quoting, Source, Span, new_span, rewrite
from hooklint.scripts import ir
from hooklint.scripts.domain.effects import BadSubstitution, Bashism, Effect
from hooklint.scripts.domain.origins import NOTHING
from hooklint.scripts.domain.template import HOLE, HOLE_NAME
from hooklint.scripts.domain.values import Const
from hooklint.scripts.interpreter.operations import pasted
from hooklint.scripts.ir import Node, ParseError
from hooklint.scripts.languages.shell.nodes import Arithmetic, Capture, Parameter, Redirect, WordNode

Parts = list[tuple[Node, bool]]
_BLANK = re.compile(r"[ \t]*+(?:(?:\\\n|#[^\n]*+)[ \t]*+)*")
_BLANK_LINES = re.compile(r"[ \t\n]*+(?:(?:\\\n|#[^\n]*+)[ \t\n]*+)*")
_BARE = re.compile(r"""[^ \t\n|&;()<>\\'"$`]+""")
_IN_BRACES = re.compile(r"""[^}\\'"$`]+""")
_IN_QUOTED_BRACES = re.compile(r'[^}\\"$`]+')
_IN_QUOTES = re.compile(r'[^"\\$`]+')
_IN_HEREDOC = re.compile(r"[^\\$`]+")
_NAME = re.compile(r"[A-Za-z_]\w*|[\d@*#?$!-]", re.ASCII)
_BRACED = re.compile(
    r"([#!](?=[\w@*]))?([A-Za-z_]\w*|\d+|[@*#?$!-])(?:\[((?:[^][\n]|\[[^][]*\])*)\])?(:?[-=+?]|##?|%%?|//?|\^\^?|,,?|:|@)?"
)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "e": "\x1b", "E": "\x1b", "a": "\a", "b": "\b", "f": "\f", "v": "\v"}


def unescape(text: str, quotes: str = "") -> str:
    """Backslash escapes, as in printf, `echo -e` and `$'...'`."""

    def character(found: re.Match[str]) -> str:
        if found[1]:
            return chr(int(found[1], 8) % 256)
        if found[2]:
            return chr(int(found[2][1:], 16))
        return _ESCAPES.get(found[3], found[3] if found[3] in "\\" + quotes else found[0])

    return re.sub(r"\\(?:(0[0-7]{0,3}|[1-3][0-7]{2})|(x[\da-fA-F]{2}|u[\da-fA-F]{4})|(.))", character, text)


class Scanner:
    def __init__(self, source: Source, notes: list[Effect]) -> None:
        self.source = source
        self.text = source.text
        self.at = 0
        self.notes = notes
        self.has_holes = HOLE in self.text
        self.heredocs: list[tuple[Redirect, str, bool]] = []

    def commands(self, closing: str) -> Node:
        """The commands up to `closing`, which is left unread."""
        raise NotImplementedError

    def since(self, start: int) -> Span:
        return new_span((self.source, start, self.at))

    def fail(self, message: str, start: int | None = None) -> ParseError:
        start = min(self.at if start is None else start, max(len(self.text.rstrip()) - 1, 0))
        word = re.compile(r"\w+|.?", re.DOTALL).match(self.text, start)
        return ParseError(Span(self.source, start, word.end() if word else start), message, certain=False)

    def bashism(self, start: int, length: int, name: str) -> None:
        self.notes.append(Bashism(Span(self.source, start, start + length), name))

    def take(self, token: str) -> bool:
        end = self.at + len(token)
        if self.text[self.at : end] != token:
            return False
        self.at = end
        return True

    def skip(self, newlines: bool = False) -> None:
        blank = _BLANK_LINES if newlines and not self.heredocs else _BLANK
        self.at = blank.match(self.text, self.at).end()  # type: ignore[union-attr]
        if newlines and self.heredocs and self.take("\n"):
            while self.heredocs:
                self.read_heredoc(*self.heredocs.pop(0))
            self.skip(newlines)

    def read_heredoc(self, redirect: Redirect, delimiter: str, quoted: bool) -> None:
        tabs = r"\t*" if redirect.operator == "<<-" else ""
        end = re.compile(rf"(?m)^{tabs}{re.escape(delimiter)}(?:$|(?=\)))").search(self.text, self.at)
        body = Span(self.source, self.at, end.start() if end else len(self.text))
        self.at = end.end() if end else len(self.text)
        self.take("\n")
        inner = rewrite(body, r"(?m)^\t+" if tabs else r"(?!)", lambda found: "")
        parts: Parts = [(Const(inner.text, inner.whole), True)]
        if not quoted:
            parts = []
            type(self)(inner, self.notes).quoted(parts, _IN_HEREDOC, "heredoc")
        redirect.target = WordNode(parts, body)

    def literal(self, parts: Parts, start: int, end: int, quoting: Quoting) -> None:
        text = self.text[start:end]
        if not self.has_holes:
            parts.append((Const(text, new_span((self.source, start, end)), NOTHING, quoting), quoting != "bare"))
            return
        for index, piece in enumerate(re.split(HOLE_NAME, text)):
            span = Span(self.source, start, start + len(f"{HOLE}{piece}_" if index % 2 else piece))
            hole = index % 2 and ir.Form(pasted, (int(piece),), span)
            parts.append((hole or Const(piece, span, quoting=quoting), quoting != "bare" or bool(hole)))
            start = span.end

    def word(self, plain: re.Pattern[str] = _BARE, regex: bool = False) -> WordNode | None:
        """`regex` reads the right side of `=~`, where parentheses and bars are text."""
        start, text = self.at, self.text
        parts: Parts = []
        depth = 0
        while self.at < len(text):
            character = text[self.at]
            if character in " \n;" and plain is _BARE and not depth:
                break
            if character == '"':
                self.double_quoted(parts)
            elif found := plain.match(text, self.at):
                self.literal(parts, self.at, found.end(), "bare")
                self.at = found.end()
            elif character == "'":
                end = text.find("'", self.at + 1)
                if end < 0:
                    raise self.fail("a single quote is never closed")
                self.literal(parts, self.at + 1, end, "single")
                self.at = end + 1
            elif character == "\\":
                self.escaped(parts, "bare")
            elif character in "$`":
                self.expansion(parts, quoted=False)
            elif character in "<>" and text.startswith("(", self.at + 1) and not regex:
                self.bashism(self.at, 2, "process substitution")
                parts.append((self.capture(2, as_file=True), True))
            elif (character == "(" and (regex or (parts and text[self.at - 1] in "@!?*+"))) or (
                character != "\n" and (depth or (regex and character in "|<>"))
            ):
                depth += {"(": 1, ")": -1}.get(character, 0)
                self.at += 1
                self.literal(parts, self.at - 1, self.at, "bare")
            else:
                break
        return WordNode(parts, self.since(start)) if self.at > start else None

    def escaped(self, parts: Parts, quoting: Quoting) -> None:
        start, character = self.at, self.text[self.at + 1 : self.at + 2]
        self.at = min(self.at + 2, len(self.text))
        special = {"bare": character, "double": '$`"\\', "heredoc": "$`\\"}[quoting]
        if character != "\n":
            text = character if character in special else "\\" + character
            parts.append((Const(text, self.since(start), quoting=quoting), True))

    def double_quoted(self, parts: Parts) -> None:
        start = self.at
        self.at += 1
        before = len(parts)
        self.quoted(parts, _IN_QUOTES, "double")
        if len(parts) == before:
            parts.append((Const("", self.since(self.at), quoting="double"), True))
        if not self.take('"'):
            raise self.fail("a double quote is never closed", start)

    def quoted(self, parts: Parts, plain: re.Pattern[str], quoting: Quoting) -> None:
        while self.at < len(self.text):
            character = self.text[self.at]
            if character == '"' and quoting == "double":
                return
            if character in "$`":
                self.expansion(parts, quoted=True)
            elif found := plain.match(self.text, self.at):
                self.literal(parts, self.at, found.end(), quoting)
                self.at = found.end()
            else:
                self.escaped(parts, quoting)

    def expansion(self, parts: Parts, quoted: bool) -> None:
        start, text = self.at, self.text
        node: Node
        opening = text[start : start + 2]
        if text[start] == "`":
            node = self.backticks()
        elif opening == "$(":
            node = (text.startswith("$((", start) and self.arithmetic(3)) or self.capture(2)
        elif opening == "${":
            node = self.braced(quoted)
        elif opening == "$'" and not quoted and (ansi := re.compile(r"(?s)\$'((?:\\.|[^'\\])*)'").match(text, start)):
            self.bashism(start, 2, "`$'...'`")
            self.at = ansi.end()
            node, quoted = Const(unescape(ansi[1], "'\""), self.since(start), quoting="bare"), True
        elif name := _NAME.match(text, start + 1):
            self.at = name.end()
            node = Parameter(name[0], self.since(start))
        else:
            self.at += 1
            node = Const("$", self.since(start), quoting="double" if quoted else "bare")
        parts.append((node, quoted))

    def capture(self, opening: int, as_file: bool = False) -> Capture:
        start = self.at
        self.at += opening
        waiting, self.heredocs = self.heredocs, []
        body = self.commands(")")
        self.heredocs = waiting + self.heredocs
        if not self.take(")"):
            raise self.fail("a `$(` is never closed", start)
        return Capture(body, self.since(start), as_file)

    def backticks(self) -> Capture:
        found = re.compile(r"`((?:\\.|[^`\\])*)`", re.DOTALL).match(self.text, self.at)
        if not found:
            raise self.fail("a backtick is never closed")
        self.at = found.end()
        inner = rewrite(Span(self.source, *found.span(1)), r"\\([`$\\])", lambda escape: escape[1], "heredoc")
        return Capture(type(self)(inner, self.notes).commands(""), self.since(found.start()))

    def arithmetic(self, opening: int) -> Arithmetic | None:
        """None if the parentheses turn out to be nested subshells."""
        start, depth = self.at, 0
        for token in re.compile(r"[()]").finditer(self.text, start + opening):
            depth += 1 if token[0] == "(" else -1
            if depth > MAX_NESTING:
                raise RecursionError
            if depth < 0:
                if not self.text.startswith("))", token.start()):
                    return None
                inner = rewrite(Span(self.source, start + opening, token.start()), r"(?!)", lambda found: "")
                parts: Parts = []
                type(self)(inner, self.notes).quoted(parts, _IN_HEREDOC, "heredoc")
                self.at = token.end() + 1
                return Arithmetic(inner.text, [node for node, _ in parts if type(node) is not Const], self.since(start))
        return None

    def braced(self, quoted: bool) -> Parameter:
        start = self.at
        found = _BRACED.match(self.text, start + 2)
        self.at = found.end() if found else start + 2
        patterned = found and found[4] and found[4][0] in "#%/"
        literal_quotes = _IN_QUOTED_BRACES if quoted and not patterned else _IN_BRACES
        operand = self.word(literal_quotes)
        if not self.take("}"):
            raise self.fail("a `${` is never closed", start)
        span = self.since(start)
        if not found or (operand and not found[4]):
            self.notes.append(BadSubstitution(span))
            return Parameter("", span, operator="other")
        prefix, name, index, operator = found.groups("")
        if prefix == "!" or found[3] is not None or (operator and operator[0] in "/^,@") or operator == ":":
            self.bashism(start, self.at - start, "an array" if found[3] is not None else "this form of `${...}`")
        operator = {"#": "length", "!": "other"}.get(prefix, operator)
        return Parameter(name, span, index or None, operator, operand)
