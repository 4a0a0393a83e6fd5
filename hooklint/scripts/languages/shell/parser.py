"""Parses sh and bash straight into the statement language."""

from __future__ import annotations

import re

from hooklint.core.source import Source, Span, new_span, rewrite
from hooklint.scripts import ir
from hooklint.scripts.domain.origins import NOTHING
from hooklint.scripts.domain.values import TRUE, Const
from hooklint.scripts.interpreter.comparisons import negate
from hooklint.scripts.interpreter.machine import Program
from hooklint.scripts.interpreter.operations import both, either
from hooklint.scripts.ir import Node, ParseError
from hooklint.scripts.languages.shell.nodes import (
    ARRAY,
    COUNTING_LOOP,
    DECLARERS,
    HERE_STRING,
    NAMED_DESCRIPTOR,
    Arithmetic,
    Arm,
    BashOnly,
    Case,
    Command,
    Definition,
    For,
    Loop,
    Parameter,
    Pipeline,
    Redirect,
    Redirected,
    Remarks,
    Setting,
    Status,
    Subshell,
    Succeeds,
    Test,
    Unparsed,
    WordNode,
)
from hooklint.scripts.languages.shell.scanner import Scanner

_KEYWORD = re.compile(
    r"(?:if|then|elif|else|fi|for|select|while|until|do|done|case|esac|function|time|[{}!]|\[\[|\]\])(?![^\s;&|()<>])"
)
_CLOSERS = frozenset(("then", "elif", "else", "fi", "do", "done", "esac", "}"))
_END_OF_LIST = re.compile(rf"\Z|\)|;[;&]|(?:{'|'.join(sorted(_CLOSERS))})(?![^\s;&|()<>])")
_REDIRECT = re.compile(r"(\d{1,3}|\{\w+\})?(<<<|<<-?|&>>?|>>|>&|<&|>\||<>|[<>](?!\())")
# What most often comes next in a command, so that it needs no closer look: its end, a word with nothing to expand (an
# underscore may be part of a hole), or some other word that is neither a redirection nor an assignment.
_AHEAD = re.compile(
    r"""[ \t]*+(?:(?P<plain>[^\s|&;()<>\\'"$`#=_]++)(?![^ \t\n;|)])|(?P<end>)(?=[\n;|)]|&&|\Z)|(?P<word>)(?=["'$])|)"""
)
_SETTING = re.compile(r"[A-Za-z_]\w*+(?=\[|\+?=)", re.ASCII)
_FUNCTION = re.compile(r"([\w:.-]++)[ \t]*+\([ \t]*\)")
_BINARY = re.compile(r"(==|=~|!=|=|<|>|-(?:eq|ne|lt|le|gt|ge|nt|ot|ef))(?=\s)")


def parse(source: Source) -> Program:
    """Never fails, since a shell runs the lines before one that it cannot parse."""
    if "\r\n" in source.text:  # reported by its own rule; the rest is analysed as it was meant
        source = rewrite(source.whole, "\r\n", lambda found: "\n")
    if "\0" in source.text:  # which both shells skip
        source = rewrite(source.whole, "\0", lambda found: "")
    parser = Parser(source, [])
    body: list[Node] = []
    try:
        while line := parser.line():
            body += [Remarks(parser.notes.copy()), *line] if parser.notes else line
            parser.notes.clear()
    except ParseError as error:
        body.append(Unparsed(str(error), source, error.span))
    return Program(ir.Block(body))


def _is_endless(test: Node) -> bool:
    return type(test) is Command and test.name in ("true", ":") and len(test.words) == 1


class Parser(Scanner):
    def keyword(self) -> str:
        found = _KEYWORD.match(self.text, self.at)
        return found[0] if found else ""

    def expect(self, keyword: str, opened: int) -> None:
        self.skip(newlines=True)
        if self.keyword() != keyword:
            raise self.fail(f"`{keyword}` is missing", opened)
        self.at += len(keyword)

    def line(self) -> list[Node]:
        """The commands up to the end of a line at the top level; none at the end of the text."""
        self.skip(newlines=True)
        body = []
        while self.at < len(self.text) and self.text[self.at] != "\n":
            if _END_OF_LIST.match(self.text, self.at):
                raise self.fail("this has nothing to close")
            body.append(self.statement())
            self.skip()
        self.skip(newlines=True)
        return body

    def commands(self, closing: str) -> Node:
        body = []
        self.skip(newlines=True)
        while not _END_OF_LIST.match(self.text, self.at):
            body.append(self.statement())
            self.skip(newlines=True)
        if not closing and self.at < len(self.text):
            raise self.fail("this has nothing to close")
        return body[0] if len(body) == 1 else ir.Block(body)

    def statement(self) -> Node:
        start = self.at
        node = self.and_or()
        following = self.text[self.at : self.at + 2]
        if following[:1] == "&":
            self.at += 1
            return Subshell(node, self.since(start), background=True)
        if following[:1] == ";" and following not in (";;", ";&"):
            self.at += 1
        return node

    def block(self, opened: int) -> Node:
        body = self.commands("}")
        if type(body) is ir.Block and not body.body:
            raise self.fail("a block has no command", opened)
        return body

    def and_or(self) -> Node:
        node = self.pipeline()
        while True:
            operator = self.text[self.at : self.at + 2]
            if operator not in ("&&", "||"):
                return node
            self.at += 2
            self.skip(newlines=True)
            right = self.pipeline()
            sides = (right, None) if operator == "&&" else (Status(TRUE, self.since(self.at), checked=False), right)
            node = ir.Branch(Succeeds(node), *sides)

    def pipeline(self) -> Node:
        start, keyword = self.at, self.keyword()
        if keyword in ("!", "time"):
            self.at += len(keyword)
            self.skip()
            inner, span = self.pipeline(), self.since(start)
            return Status(ir.Op(negate, [Succeeds(inner)], span), span, checked=False) if keyword == "!" else inner
        stages = [self.command(keyword)]
        while self.text[self.at : self.at + 2] != "||" and self.take("|"):
            if self.take("&"):
                span = self.since(self.at - 2)
                self.needs_bash_4(span.start, 2, "`|&`")
                stages[-1] = Redirected(stages[-1], [Redirect(2, ">&", WordNode([(Const("1"), True)], span), span)])
            self.skip(newlines=True)
            stages.append(self.command(self.keyword()))
        return stages[0] if len(stages) == 1 else Pipeline(stages, self.since(start))

    def command(self, keyword: str) -> Node:
        """Reads on to the next token."""
        start = self.at
        if keyword in _CLOSERS or keyword == "]]":
            raise self.fail(f"`{keyword}` is out of place")
        if keyword and keyword not in ("!", "time"):
            self.at += len(keyword)
            node = self.compound(keyword, start)
        elif self.text[start : start + 1] == "(":
            node = self.parenthesised(start)
        elif named := _FUNCTION.match(self.text, start):
            self.at = named.end()
            return self.definition(named[1], start)
        else:
            return self.simple()
        redirects: list[Redirect] = []
        while self.redirect(redirects):
            pass
        return Redirected(node, redirects) if redirects else node

    def parenthesised(self, start: int) -> Node:
        if self.text.startswith("((", start) and (arithmetic := self.arithmetic(2)):
            return BashOnly(Status(arithmetic, arithmetic.span), "`(( ))`", arithmetic.span.part(0, 2))
        self.at += 1
        body = self.block(start)
        if not self.take(")"):
            raise self.fail("a `(` is never closed", start)
        return Subshell(body, self.since(start))

    def compound(self, keyword: str, start: int) -> Node:
        if keyword == "if":
            return self.conditional(start)
        if keyword == "{":
            body = self.block(start)
            self.expect("}", start)
            return body
        if keyword in ("while", "until"):
            condition = self.block(start)
            span = self.since(start)
            test: Node = Succeeds(condition)
            if keyword == "until":
                test = ir.Op(negate, [test], span)
            elif _is_endless(condition):
                test = TRUE
            return Loop(test, self.loop_body(start), span)
        self.skip()
        if keyword == "[[":
            test = self.disjunction()
            self.expect("]]", start)
            return BashOnly(Status(test, self.since(start)), "`[[`", Span(self.source, start, start + 2))
        if keyword == "function":
            self.bashism(start, 8, "the `function` keyword")
            named = re.compile(r"([^\s(){]+)(?:[ \t]*\([ \t]*\))?").match(self.text, self.at)
            if not named:
                raise self.fail("the function has no name", start)
            self.at = named.end()
            return self.definition(named[1], start)
        return self.case(start) if keyword == "case" else self.for_loop(start, is_menu=keyword == "select")

    def conditional(self, start: int) -> Node:
        test = Succeeds(self.block(start))
        self.expect("then", start)
        then = self.block(start)
        if self.keyword() == "elif":
            self.at += 4
            return ir.Branch(test, then, self.conditional(start))
        otherwise: Node = Status(TRUE, self.since(start), checked=False)
        if self.keyword() == "else":
            self.at += 4
            otherwise = self.block(start)
        self.expect("fi", start)
        return ir.Branch(test, then, otherwise)

    def loop_body(self, start: int) -> Node:
        self.skip(newlines=True)
        opening, closing = ("{", "}") if self.keyword() == "{" else ("do", "done")
        self.expect(opening, start)
        body = self.block(start)
        self.expect(closing, start)
        return body

    def for_loop(self, start: int, is_menu: bool) -> Node:
        if self.text.startswith("((", self.at) and (header := self.arithmetic(2)):
            return self.counting_loop(header, start)
        name = self.required_word().span
        self.skip(newlines=True)
        words = [WordNode([(Parameter("@", name), True)], name)]
        if self.take("in"):
            words = self.words()
            if re.compile(r"\d*[<>]").match(self.text, self.at):
                raise self.fail("the list of a `for` takes no redirection")
        self.take(";")
        return For(self.text[name.start : name.end], words, self.loop_body(start), name, is_menu)

    def counting_loop(self, header: Arithmetic, start: int) -> Node:
        span = header.span
        self.bashism(span.start, 2, COUNTING_LOOP)
        clauses: list[list[Node]] = [[]]
        for part in header.parts:
            if type(part) is Const:
                first, *others = part.value.split(";")
                clauses[-1] += [Const(first)] if first.strip() else []
                clauses += ([Const(text)] if text.strip() else [] for text in others)
            else:
                clauses[-1].append(part)
        if len(clauses) != 3:
            raise self.fail("this loop needs three expressions", span.start)
        self.skip()
        self.take(";")
        setup, test, step = (Arithmetic(parts, span) for parts in clauses)
        return ir.Block([setup, Loop(test if test.parts else TRUE, self.loop_body(start), span, step)])

    def words(self, newlines: bool = False) -> list[WordNode]:
        found = []
        self.skip(newlines)
        while word := self.word():
            found.append(word)
            self.skip(newlines)
        return found

    def required_word(self, regex: bool = False) -> WordNode:
        self.skip()
        word = self.word(regex=regex)
        if word is None:
            raise self.fail("a word is missing here")
        return word

    def case(self, start: int) -> Node:
        subject = self.required_word()
        self.skip(newlines=True)
        if not self.take("in"):
            raise self.fail("`in` is missing", start)
        arms = []
        self.skip(newlines=True)
        while self.at < len(self.text) and self.keyword() != "esac":
            self.take("(")
            patterns = self.words()
            while self.take("|"):
                patterns += self.words()
            if not patterns or not self.take(")"):
                raise self.fail("a pattern and `)` are missing")
            body = self.commands("}")
            ending = next((each for each in (";;&", ";;", ";&") if self.take(each)), None)
            arms.append(Arm(patterns, body, ending or ";;"))
            if ending is None:
                break
            if ending != ";;":
                self.needs_bash_4(self.at - len(ending), len(ending), f"`{ending}`")
            self.skip(newlines=True)
        self.expect("esac", start)
        return Case(subject, arms)

    def definition(self, name: str, start: int) -> Node:
        self.skip(newlines=True)
        body = self.command(self.keyword())
        span = self.since(start)
        return Definition(name, ir.Function(lambda: (ir.Unpack([], span), body), span, name=name))

    def redirect(self, redirects: list[Redirect]) -> bool:
        self.skip()
        found = _REDIRECT.match(self.text, self.at)
        if not found:
            return False
        self.at = found.end()
        operator, target = found[2], self.required_word()
        descriptor = None if not found[1] else int(found[1]) if found[1].isdigit() else NAMED_DESCRIPTOR
        redirects.append(Redirect(descriptor, operator, target, self.since(found.start())))
        if operator in ("<<", "<<-"):
            written = self.text[target.span.start : target.span.end]
            delimiter = re.sub(r"""["'\\]""", "", written)
            self.heredocs.append((redirects[-1], delimiter, delimiter != written))
            redirects[-1].target = WordNode([], target.span)
        elif operator == "<<<":
            self.bashism(found.start(2), 3, HERE_STRING)
        elif operator == "&>>":
            self.needs_bash_4(found.start(2), 3, "`&>>`")
        return True

    def simple(self) -> Node:
        start = end = self.at
        name = ""
        settings: list[Setting] = []
        words: list[WordNode | Setting] = []
        redirects: list[Redirect] = []
        while True:
            ahead = _AHEAD.match(self.text, self.at)
            assert ahead
            self.at, kind = ahead.end(), ahead.lastgroup
            if kind == "end":
                break
            if kind == "plain":
                text = ahead["plain"]
                span = new_span((self.source, self.at - len(text), self.at))
                words.append(WordNode([(Const(text, span, NOTHING, "bare"), False)], span))
            elif kind or not self.redirect(redirects):
                may_assign = not kind and (not words or name in DECLARERS)
                if may_assign and (setting := self.setting()):
                    (words if words else settings).append(setting)
                elif word := self.word():
                    words.append(word)
                else:
                    break
            end = self.at
            if words and not name:
                name = self.text[words[0].span.start : end]
        if end == start or self.text[self.at : self.at + 1] == "(":
            raise self.fail("a command is missing here" if end == start else "this `(` is out of place")
        command = Command(name, settings, words, new_span((self.source, start, end)))
        return Redirected(command, redirects) if redirects else command

    def setting(self) -> Setting | None:
        found = _SETTING.match(self.text, self.at)
        return self.assignment(found[0]) if found else None

    def assignment(self, name: str) -> Setting | None:
        """Reads nothing if this turns out to be an ordinary word."""
        start = self.at
        self.at += len(name)
        subscript = self.subscript()
        appends = self.take("+")
        if not self.take("="):
            self.at = start
            return None
        value: WordNode | list[WordNode | Setting]
        if name and self.take("("):
            self.bashism(start, self.at - start, ARRAY)
            value = self.elements(start)
        else:
            value = self.word() or WordNode([], self.since(self.at))
        return Setting(name, value, appends, self.since(start), subscript)

    def elements(self, start: int) -> list[WordNode | Setting]:
        found: list[WordNode | Setting] = []
        self.skip(newlines=True)
        while element := (self.text.startswith("[", self.at) and self.assignment("")) or self.word():
            found.append(element)
            self.skip(newlines=True)
        if not self.take(")"):
            raise self.fail("an array is never closed", start)
        return found

    def disjunction(self) -> Node:
        start, left = self.at, self.conjunction()
        return ir.Form(either, (left, self.disjunction()), self.since(start)) if self.take("||") else left

    def conjunction(self) -> Node:
        start, left = self.at, self.primary()
        self.skip(newlines=True)
        return ir.Form(both, (left, self.conjunction()), self.since(start)) if self.take("&&") else left

    def primary(self) -> Node:
        self.skip(newlines=True)
        start = self.at
        if self.keyword() == "!":
            self.at += 1
            return ir.Op(negate, [self.primary()], self.since(start))
        if self.take("("):
            inner = self.disjunction()
            if not self.take(")"):
                raise self.fail("a `(` is never closed", start)
            return inner
        first = self.required_word()
        self.skip(newlines=True)
        if binary := _BINARY.match(self.text, self.at):
            self.at = binary.end()
            return Test(binary[1], [first, self.required_word(regex=binary[1] == "=~")], self.since(start))
        written = self.text[first.span.start : first.span.end]
        if re.fullmatch(r"-[a-zA-Z]", written) and self.keyword() != "]]":
            return Test(written, [self.required_word()], self.since(start))
        return Test("-n", [first], first.span)
