"""Reads the words of a shell program: quotes, expansions and here-documents."""

from __future__ import annotations

import re
from typing import Literal

from hooklint.core.errors import MAX_NESTING
from hooklint.core.source import Quoting, Source, Span, new_span, rewrite
from hooklint.scripts import ir
from hooklint.scripts.domain.effects import BadSubstitution, Bashism, Effect, NeedsBash4
from hooklint.scripts.domain.origins import NOTHING
from hooklint.scripts.domain.template import HOLE, HOLE_NAME
from hooklint.scripts.domain.values import Const
from hooklint.scripts.interpreter.operations import pasted
from hooklint.scripts.ir import Node, ParseError
from hooklint.scripts.languages.shell.escapes import unescape
from hooklint.scripts.languages.shell.nodes import SUBSTITUTION, Arithmetic, Capture, Parameter, Redirect, WordNode

Parts = list[tuple[Node, bool]]
_BLANK = re.compile(r"[ \t]*+(?:(?:\\\n|#[^\n]*+)[ \t]*+)*")
_BLANK_LINES = re.compile(r"[ \t\n]*+(?:(?:\\\n|#[^\n]*+)[ \t\n]*+)*")
_BARE = re.compile(r"""[^ \t\n|&;()<>\\'"$`]+""")
_IN_BRACES = re.compile(r"""[^}\\'"$`]+""")
_IN_QUOTED_BRACES = re.compile(r'[^}\\"$`]+')
_IN_QUOTES = re.compile(r'[^"\\$`]+')
_IN_HEREDOC = re.compile(r"[^\\$`]+")
_NAME = re.compile(r"[A-Za-z_]\w*|[\d@*#?$!-]", re.ASCII)
_IN_BRACKETS = re.compile(r"""(?:[^][\\'"$`\n]|\[[^][$\n]*\])+""")
_BRACED = re.compile(r"([#!](?=[\w@*]))?([A-Za-z_]\w*|\d+|[@*#?$!-])", re.ASCII)
_OPERATOR = re.compile(r":?[-=+?]|##?|%%?|/[/#%]?|\^\^?|,,?|[:@*]|")
# Bash 3.2 looks for the end of `$(` without knowing of here-documents, so their quotes have to pair up.
_PAIRED_QUOTES = r"""(?s)(?:\\.|(?<!\S)#[^\n]*+|[^'"\\]|'[^']*+'|"(?:\\.|[^"\\])*+")*+"""


class Scanner:
    def __init__(self, source: Source, notes: list[Effect]) -> None:
        self.source = source
        self.text = source.text
        self.at = 0
        self.notes = notes
        self.has_holes = HOLE in self.text
        self.heredocs: list[tuple[Redirect, str, bool]] = []
        self.heredoc_bodies: list[Span] = []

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

    def needs_bash_4(self, start: int, length: int, name: str) -> None:
        """For what bash 3.2 cannot parse, nor dash."""
        self.bashism(start, length, name)
        self.notes.append(NeedsBash4(Span(self.source, start, start + length), name))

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
        self.heredoc_bodies.append(body)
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
                self.escaped(
                    parts, "double" if plain is _IN_QUOTED_BRACES and text[self.at + 1 : self.at + 2] != "}" else "bare"
                )
            elif character in "$`":
                self.expansion(parts, quoted=False, in_quotes=plain is _IN_QUOTED_BRACES)
            elif character in "<>" and text.startswith("(", self.at + 1) and not regex:
                self.bashism(self.at, 2, SUBSTITUTION)
                parts.append((self.capture(2, as_file=True), True))
            elif plain is not _BARE:
                break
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
        before = len(parts)
        in_backticks: list[Capture] = []
        while self.at < len(self.text):
            character = self.text[self.at]
            if character == '"' and quoting == "double":
                break
            if character == "`":
                in_backticks.append(self.backticks(quoting))
                parts.append((in_backticks[-1], True))
            elif character == "$":
                self.expansion(parts, quoted=True, in_quotes=True)
            elif found := plain.match(self.text, self.at):
                self.literal(parts, self.at, found.end(), quoting)
                self.at = found.end()
            else:
                self.escaped(parts, quoting)
        if in_backticks and any(type(node) is Const and node.value.strip() for node, _ in parts[before:]):
            for capture in in_backticks:
                capture.spelling = self.text[capture.span.start + 1 : capture.span.end - 1].split()

    def expansion(self, parts: Parts, quoted: bool, in_quotes: bool) -> None:
        """The operand of a `${...}` may stand `in_quotes` without being `quoted` itself."""
        start, text = self.at, self.text
        node: Node
        opening = text[start : start + 2]
        if text[start] == "`":
            node = self.backticks("bare")
        elif opening == "$(":
            node = (text.startswith("$((", start) and self.arithmetic(3)) or self.capture(2)
        elif opening == "${":
            node = self.braced(in_quotes)
        elif opening == "$'" and not quoted and (ansi := re.compile(r"(?s)\$'((?:\\.|[^'\\])*)'").match(text, start)):
            self.bashism(start, 2, "`$'...'`")
            self.at = ansi.end()
            node, quoted = Const(unescape(ansi[1], "string").text, self.since(start), quoting="bare"), True
        elif opening == '$"' and not in_quotes:  # to be translated, which hooks have no catalogue for
            self.at += 1
            return
        elif name := _NAME.match(text, start + 1):
            self.at = name.end()
            node = Parameter(name[0], self.since(start), in_quotes)
        else:
            self.at += 1
            node = Const("$", self.since(start), quoting="double" if quoted else "bare")
        parts.append((node, quoted))

    def capture(self, opening: int, as_file: bool = False) -> Capture:
        start = self.at
        self.at += opening
        waiting, self.heredocs = self.heredocs, []
        earlier = len(self.heredoc_bodies)
        body = self.commands(")")
        self.heredocs = waiting + self.heredocs
        if not self.take(")"):
            raise self.fail("a `$(` is never closed", start)
        self.note_lone_apostrophe(start, self.heredoc_bodies[earlier:])
        return Capture(body, self.since(start), as_file, reads=self.text[start] == ">")

    def note_lone_apostrophe(self, start: int, bodies: list[Span]) -> None:
        if not any(self.text.find("'", body.start, body.end) >= 0 for body in bodies):
            return
        paired = re.compile(_PAIRED_QUOTES).match(self.text, start, self.at)
        if paired and self.text[paired.end() : self.at].startswith("'"):
            place = Span(self.source, paired.end(), paired.end() + 1)
            self.notes.append(NeedsBash4(place, "a lone apostrophe in a here-document inside `$( )`"))

    def backticks(self, quoting: Quoting) -> Capture:
        found = re.compile(r"`((?:\\.|[^`\\])*)`", re.DOTALL).match(self.text, self.at)
        if not found:
            raise self.fail("a backtick is never closed")
        self.at = found.end()
        escapes = r'\\([`$\\"])' if quoting == "double" else r"\\([`$\\])"
        inner = rewrite(Span(self.source, *found.span(1)), escapes, lambda escape: escape[1], "heredoc")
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
                return Arithmetic([node for node, _ in parts], self.since(start))
        return None

    def subscript(self) -> WordNode | None:
        """Reads `[...]`, if that is what follows."""
        start = self.at
        if self.take("[") and (index := self.word(_IN_BRACKETS)) and self.take("]"):
            return index
        self.at = start
        return None

    def braced(self, in_quotes: bool) -> Parameter:
        start = self.at
        named = _BRACED.match(self.text, start + 2)
        self.at = named.end() if named else start + 2
        subscript: WordNode | Literal["@", "*"] | None
        subscript = "@" if self.take("[@]") else "*" if self.take("[*]") else self.subscript()
        operator = _OPERATOR.match(self.text, self.at)[0]  # type: ignore[index]
        self.at += len(operator)
        has_pattern = operator.startswith(("#", "%", "/"))
        operand = self.word(_IN_QUOTED_BRACES if in_quotes and not has_pattern else _IN_BRACES)
        if not self.take("}"):
            raise self.fail("a `${` is never closed", start)
        span = self.since(start)
        if not named or (operand and not operator):
            self.notes.append(BadSubstitution(span))
            return Parameter("", span)
        return Parameter(named[2], span, in_quotes, subscript, operator, operand, named[1] or "")
