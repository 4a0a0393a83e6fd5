"""Parses sh and bash straight into the statement language."""

from __future__ import annotations

import re

from hooklint.core.source import Source, new_span, rewrite
from hooklint.scripts import ir
from hooklint.scripts.domain.effects import Effect
from hooklint.scripts.domain.origins import NOTHING
from hooklint.scripts.domain.values import TRUE, Const
from hooklint.scripts.interpreter.comparisons import negate
from hooklint.scripts.interpreter.machine import Program
from hooklint.scripts.interpreter.operations import both, either, opaque
from hooklint.scripts.ir import Node, ParseError
from hooklint.scripts.languages.shell.nodes import (
    DECLARERS,
    Case,
    Command,
    Definition,
    For,
    Parameter,
    Pipeline,
    Redirect,
    Redirected,
    Setting,
    Status,
    Subshell,
    Succeeds,
    Test,
    WordNode,
)
from hooklint.scripts.languages.shell.scanner import Scanner
from hooklint.scripts.library.syntax import rejected_by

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
_SETTING = re.compile(r"([A-Za-z_]\w*)(\[[^]\n]*\])?(\+)?=", re.ASCII)
_FUNCTION = re.compile(r"([\w:.-]++)[ \t]*+\([ \t]*\)")
_BASH_COMMANDS = frozenset(("source", "declare", "typeset", "mapfile", "readarray", "shopt", "pushd", "popd", "let"))
_BASH_WORDS = {"[": "==", "test": "==", "set": "pipefail", "trap": "ERR"}
_BINARY = re.compile(r"(==|=~|!=|=|<|>|-(?:eq|ne|lt|le|gt|ge|nt|ot|ef))(?=\s)")


def parse(source: Source) -> Program:
    if "\r\n" in source.text:  # reported by its own rule; the rest is analysed as it was meant
        source = rewrite(source.whole, "\r\n", lambda found: "\n")
    notes: list[Effect] = []
    try:
        return Program(Parser(source, notes).commands(""), notes)
    except ParseError as error:
        is_other = re.match(r"#!.*\b[zk]sh", source.text)
        error.certain = not is_other and rejected_by(["bash", "-O", "extglob", "-n"], source.text) is not None
        raise


class Parser(Scanner):
    def keyword(self) -> str:
        found = _KEYWORD.match(self.text, self.at)
        return found[0] if found else ""

    def expect(self, keyword: str, opened: int) -> None:
        self.skip(newlines=True)
        if self.keyword() != keyword:
            raise self.fail(f"`{keyword}` is missing", opened)
        self.at += len(keyword)

    def commands(self, closing: str) -> Node:
        body = []
        while True:
            self.skip(newlines=True)
            if _END_OF_LIST.match(self.text, self.at):
                break
            start = self.at
            node = self.and_or()
            following = self.text[self.at : self.at + 2]
            if following[:1] == "&":
                self.at += 1
                node = Subshell(node, self.since(start), background=True)
            elif following[:1] == ";" and following not in (";;", ";&"):
                self.at += 1
            body.append(node)
        if not closing and self.at < len(self.text):
            raise self.fail("this has nothing to close")
        return body[0] if len(body) == 1 else ir.Block(body)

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
            sides = (right, None) if operator == "&&" else (Status(TRUE, self.since(self.at)), right)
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
                self.bashism(span.start, 2, "`|&`")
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
            self.bashism(start, 2, "`(( ))`")
            return Status(arithmetic, arithmetic.span, checked=bool(re.fullmatch(r" *\w+\+\+ *", arithmetic.text)))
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
            test: Node = Succeeds(self.block(start))
            endless = re.fullmatch(r"while\s+(?:true|:)[\s;]*", self.since(start).text)
            test = TRUE if endless else test if keyword == "while" else ir.Op(negate, [test], self.since(start))
            return self.loop(test, start)
        self.skip()
        if keyword == "[[":
            self.bashism(start, 2, "`[[`")
            test = self.disjunction()
            self.expect("]]", start)
            return Status(test, self.since(start))
        if keyword == "function":
            self.bashism(start, 8, "the `function` keyword")
            named = re.compile(r"([^\s(){]+)(?:[ \t]*\([ \t]*\))?").match(self.text, self.at)
            if not named:
                raise self.fail("the function has no name", start)
            self.at = named.end()
            return self.definition(named[1], start)
        return self.case(start) if keyword == "case" else self.for_loop(start)

    def conditional(self, start: int) -> Node:
        test = Succeeds(self.block(start))
        self.expect("then", start)
        then = self.block(start)
        if self.keyword() == "elif":
            self.at += 4
            return ir.Branch(test, then, self.conditional(start))
        otherwise: Node = Status(TRUE, self.since(start))
        if self.keyword() == "else":
            self.at += 4
            otherwise = self.block(start)
        self.expect("fi", start)
        return ir.Branch(test, then, otherwise)

    def loop(self, test: Node, start: int) -> Node:
        span = self.since(start)
        return ir.While(test, self.loop_body(start), span, otherwise=Status(TRUE, span))

    def loop_body(self, start: int) -> Node:
        self.expect("do", start)
        body = self.block(start)
        self.expect("done", start)
        return body

    def for_loop(self, start: int) -> Node:
        if self.text.startswith("((", self.at) and (header := self.arithmetic(2)):
            self.bashism(header.span.start, 2, "`for (( ))`")
            self.skip()
            self.take(";")
            return self.loop(ir.Op(opaque, [header], header.span), start)
        name = self.required_word()
        self.skip(newlines=True)
        words = [WordNode([(Parameter("@", name.span), True)], name.span)]
        if self.take("in"):
            words = self.words()
        self.take(";")
        return For(name.span.text, words, self.loop_body(start))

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
            arms.append((patterns, self.commands("}")))
            if not (self.take(";;&") or self.take(";;") or self.take(";&")):
                break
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
        descriptor = None if not found[1] else int(found[1]) if found[1].isdigit() else 99
        redirects.append(Redirect(descriptor, operator, target, self.since(found.start())))
        if operator in ("<<", "<<-"):
            delimiter = re.sub(r"""["'\\]""", "", target.span.text)
            self.heredocs.append((redirects[-1], delimiter, delimiter != target.span.text))
            redirects[-1].target = WordNode([], target.span)
        elif operator in ("<<<", "&>", "&>>"):
            self.bashism(found.start(2), len(operator), f"`{operator}`")
        return True

    def simple(self) -> Node:
        start = end = self.at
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
                may_assign = not kind and (not words or words[0].span.text in DECLARERS)
                if may_assign and (setting := self.setting()):
                    (words if words else settings).append(setting)
                elif word := self.word():
                    words.append(word)
                else:
                    break
            end = self.at
        if end == start or self.text[self.at : self.at + 1] == "(":
            raise self.fail("a command is missing here" if end == start else "this `(` is out of place")
        name = words[0].span.text if words else ""
        if name in _BASH_COMMANDS:
            self.bashism(words[0].span.start, len(name), f"`{name}`")
        elif name in _BASH_WORDS and _BASH_WORDS[name] in self.text[start:end]:
            self.note_bash_word(words, _BASH_WORDS[name], name)
        command = Command(name, settings, words, new_span((self.source, start, end)))
        return Redirected(command, redirects) if redirects else command

    def note_bash_word(self, words: list[WordNode | Setting], text: str, command: str) -> None:
        for word in words:
            if word.span.text == text:
                self.bashism(word.span.start, len(text), f"`{text}` in `{command}`")

    def setting(self) -> Setting | None:
        found = _SETTING.match(self.text, self.at)
        if not found:
            return None
        self.at = found.end()
        value: WordNode | list[WordNode]
        if self.take("("):
            self.bashism(found.start(), self.at - found.start(), "an array")
            value = self.words(newlines=True)
            if not self.take(")"):
                raise self.fail("an array is never closed", found.start())
        else:
            value = self.word() or WordNode([], self.since(self.at))
            value = [value] if found[2] else value
        return Setting(found[1], value, bool(found[2] or found[3]), self.since(found.start()))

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
        if re.fullmatch(r"-[a-zA-Z]", first.span.text) and self.keyword() != "]]":
            return Test(first.span.text, [self.required_word()], self.since(start))
        return Test("-n", [first], first.span)
