"""`test`, `[`, `[[` and the patterns of `case`."""

from __future__ import annotations

import re
from contextlib import suppress

from hooklint.core.source import Span
from hooklint.scripts.domain.effects import FileKind, Predicate
from hooklint.scripts.domain.process import Word
from hooklint.scripts.domain.values import (
    ABSENT,
    FALSE,
    TRUE,
    Const,
    List,
    Pattern,
    Unknown,
    Value,
    identity,
    known_text,
    sources_of,
    span_of,
    wording,
)
from hooklint.scripts.interpreter.comparisons import COMPARISONS, ask, mentioned_fields, negate
from hooklint.scripts.interpreter.machine import Machine, evaluates
from hooklint.scripts.interpreter.objects import is_present
from hooklint.scripts.languages.shell.arithmetic import calculate, decimal, has_two_numbers, note_two_zeros
from hooklint.scripts.languages.shell.nodes import Test, WordNode
from hooklint.scripts.languages.shell.parameters import as_nonempty, named
from hooklint.scripts.languages.shell.runtime import bashism, complain, needs_bash_4, option, shell
from hooklint.scripts.languages.shell.variables import assign, is_set
from hooklint.scripts.languages.shell.words import Piece, case_flags, expand_one, joined, pattern_text, pieces_of
from hooklint.scripts.launch.installed import Located
from hooklint.scripts.launch.options import status_of
from hooklint.scripts.library import disk
from hooklint.scripts.library.known import NotKnown
from hooklint.scripts.library.paths import flatten
from hooklint.scripts.library.patterns import matches, run_pattern

_NUMERIC = {"-eq": "==", "-ne": "!=", "-lt": "<", "-le": "<=", "-gt": ">", "-ge": ">="}
_BINARY = frozenset(("=", "==", "!=", "<", ">", "-nt", "-ot", "-ef", *_NUMERIC))
_UNARY = frozenset(f"-{letter}" for letter in "abcdefghknoprstuvwxzGLNORS")
_KINDS: dict[str, FileKind] = {"-e": "any", "-a": "any", "-r": "any", "-f": "file", "-d": "folder", "-x": "executable"}


class _Misuse(Exception):
    """`test` complains, and ends with 2."""


def unary(m: Machine, operator: str, operand: Value, span: Span) -> Value:
    if operator in ("-n", "-z"):
        is_filled = as_nonempty(m, operand)
        return is_filled if operator == "-n" else negate(m, span, is_filled)
    if operator == "-t":
        return FALSE
    if operator == "-o" and (name := known_text(operand)):
        return option(m, name)
    if operator == "-v":
        needs_bash_4(m, span, "the test `-v`")
        found = named(m, known_text(m.look(operand)) or "", span)
        return is_set(m, *found) if found else m.derive(operand, kind="boolean")
    return m.map(flatten(m, operand), lambda path: _file_test(m, operator, path, span))


def _file_test(m: Machine, operator: str, path: Value, span: Span) -> Value:
    if type(path) is Located and operator in _KINDS:
        return FALSE if operator == "-d" else TRUE
    is_there = disk.exists(m, path, span, _KINDS.get(operator, "any"))
    if operator in _KINDS or m.decided(is_there) is False:
        return is_there
    if operator == "-s" and m.host.is_exact and m.decided(disk.exists(m, path, span, "file")):
        return m.truth(disk.read(m, path, span))
    if operator in ("-s", "-w") and not m.host.is_exact:  # to the rules, a file that is no use is as good as absent
        return is_there
    return m.choose(is_there, ask(m, (operator, identity(path), m.trace.world_changes), is_there.sources), FALSE)


def binary(m: Machine, left: Value, operator: str, right: Value, span: Span) -> Value:
    """A comparison of texts or of files."""
    if operator in ("-nt", "-ot", "-ef"):
        return m.derive(disk.exists(m, left, span), disk.exists(m, right, span), kind="boolean")
    if operator in ("<", ">"):
        texts = [known_text(m.look(each)) for each in (left, right)]
        if None in texts or not re.fullmatch(r"[a-z0-9]*|[A-Z0-9]*", "".join(filter(None, texts))):
            return m.derive(left, right, kind="boolean")  # the order is the locale's
    elif any(type(leaf) is Unknown and leaf.kind == "number" for leaf in m.leaves(left)):
        number = decimal(m, right)
        left, right = (left, right) if number is ABSENT else (decimal(m, left), number)
    return COMPARISONS["==" if operator == "=" else operator](m, span, flatten(m, left), flatten(m, right))


def run_test(m: Machine, words: list[Word], span: Span) -> Value:
    """The status of `test`."""
    m.note(Predicate(span, "test"))
    try:
        if m.host.is_exact and any(word.is_open for word in words):
            raise NotKnown
        test = _TestReader(m, span).by_count([word.value for word in words])
    except _Misuse:
        return complain(m, span, 2)
    except NotKnown:
        unknown = m.derive(*(word.value for word in words), kind="number")
        m.trace.tested |= unknown.sources
        return unknown if m.host.is_exact else status_of(m, unknown, span)
    m.trace.tested |= test.sources
    return status_of(m, test, span)


class _TestReader:
    """Up to four arguments are told apart by their number, and more by precedence."""

    def __init__(self, m: Machine, span: Span) -> None:
        self.m = m
        self.span = span
        self.rest: list[Value] = []

    def by_count(self, values: list[Value]) -> Value:
        m, texts, count = self.m, [known_text(self.m.look(value)) for value in values], len(values)
        if count <= 1:
            return as_nonempty(m, values[0]) if values else FALSE
        if count == 3 and texts[1] in _BINARY:
            return self.compare(*values)
        if count <= 4 and texts[0] == "!" and not (count == 3 and texts[1] in ("-a", "-o")):
            return negate(m, self.span, self.by_count(values[1:]))
        if count in (3, 4) and (texts[0], texts[-1]) == ("(", ")"):
            return self.by_count(values[1:-1])
        self.rest = values[::-1]
        try:
            result = self.either()
            if self.rest:
                raise _Misuse
        except _Misuse:
            if None in texts:
                raise NotKnown from None
            raise
        return result

    def ahead(self, distance: int = 0) -> str | None:
        return known_text(self.m.look(self.rest[-1 - distance])) if distance < len(self.rest) else None

    def take(self, text: str) -> bool:
        return self.ahead() == text and bool(self.rest.pop())

    def either(self) -> Value:
        left = self.both()
        return self.m.choose(left, TRUE, self.either()) if self.take("-o") else left

    def both(self) -> Value:
        left = self.term()
        return self.m.choose(left, self.both(), FALSE) if self.take("-a") else left

    def term(self) -> Value:
        rest = self.rest
        if not rest:
            raise _Misuse
        if len(rest) > 2 and self.ahead(1) in _BINARY:
            return self.compare(rest.pop(), rest.pop(), rest.pop())
        if self.take("!"):
            return negate(self.m, self.span, self.term())
        if self.take("("):
            inner = self.either()
            if not self.take(")"):
                raise _Misuse
            return inner
        if len(rest) > 1 and (operator := self.ahead()) in _UNARY:
            rest.pop()
            return unary(self.m, operator, rest.pop(), self.span)
        return as_nonempty(self.m, rest.pop())

    def compare(self, left: Value, middle: Value, right: Value) -> Value:
        m, operator = self.m, wording(self.m.look(middle))
        if operator == "==" and bashism(m, span_of(middle) or self.span, "`==` in `[`", is_modelled=True):
            raise _Misuse
        if operator not in _NUMERIC:
            return binary(m, left, operator, right, self.span)
        _note_lost_zero(m, left, operator, right, self.span)
        left, right = decimal(m, left), decimal(m, right)
        are_numbers = m.choose(is_present(m, left), is_present(m, right), FALSE)
        if m.decided(are_numbers) is False:
            m.trace.tested |= sources_of([left, right])
            raise _Misuse
        if m.host.is_exact and m.decided(are_numbers) is None:
            raise NotKnown
        return m.choose(are_numbers, COMPARISONS[_NUMERIC[operator]](m, self.span, left, right), FALSE)


def _note_lost_zero(m: Machine, left: Value, operator: str, right: Value, span: Span) -> None:
    bound = known_text(m.look(right)) or ""
    if bound.isdecimal() and operator in (("-eq", "-le", "-ge") if bound == "0" else ("-ne", "-lt", "-le")):
        note_two_zeros(m, left, span)


def matches_pattern(m: Machine, subject: Value, word: WordNode) -> Value:
    pieces, flags, span = pieces_of(m, word), case_flags(m), word.span
    if flags == "" and not any(_may_be_wild(m, piece) for piece in pieces):
        return binary(m, subject, "=", joined(m, pieces, span), span)
    pattern = Pattern(pattern_text(m, pieces, "glob", span), "glob", flags, span)
    return matches(m, flatten(m, subject), pattern, span, "whole")


def _may_be_wild(m: Machine, piece: Piece) -> bool:
    if piece.kind == "quoted":
        return False
    texts = [str(leaf.value) if type(leaf) is Const else known_text(leaf) for leaf in m.leaves(piece.value)]
    return any(text is None or not set(text).isdisjoint("*?[(\\") for text in texts)


def _matches_regex(m: Machine, subject: Value, word: WordNode, span: Span) -> Value:
    pieces = pieces_of(m, word)
    if all(piece.kind == "quoted" for piece in pieces):
        pattern = Pattern(flatten(m, joined(m, pieces, span)), "fixed", case_flags(m), word.span)
    else:
        pattern = Pattern(pattern_text(m, pieces, "extended", span), "extended", case_flags(m), word.span)
    found = matches(m, subject, pattern, span)
    if m.host.is_exact and known_text(pattern.text) and run_pattern(pattern, "") is None:
        m.gap(word.span, "the system may reject this regular expression")
    if "BASH_REMATCH" in shell(m).wanted:
        groups = m.map(subject, lambda text: _groups(m, text, pattern))
        assign(m, "BASH_REMATCH", m.choose(found, groups, List([])), span)
    return found


def _groups(m: Machine, subject: Value, pattern: Pattern) -> Value:
    from hooklint.scripts.library.regexes import Regex, Undecided, compile_pattern  # loaded on first use

    text, spelling = known_text(subject), known_text(pattern.text)
    is_known = spelling is not None and pattern.flags is not None
    compiled = compile_pattern(spelling or "", pattern.dialect, pattern.flags or "") if is_known else None
    sources = subject.sources | pattern.sources | mentioned_fields(m, subject, pattern.text, pattern.span)
    if not isinstance(compiled, Regex):
        return List([Unknown(sources, "string")], TRUE)
    with suppress(Undecided):
        if text is not None and (found := compiled.find(text)):
            return List(Const(group or "", None, sources) for group in found.groups)
    return List(Unknown(sources, "string") for _ in range(compiled.group_count + 1))


@evaluates(Test)
def _test(m: Machine, node: Test) -> Value:
    operator, span = node.operator, node.span
    first = expand_one(m, node.operands[0])
    if len(node.operands) == 1:
        return unary(m, operator, first, span)
    if operator in ("=", "==", "!="):
        result = matches_pattern(m, first, node.operands[1])
        return negate(m, span, result) if operator == "!=" else result
    if operator == "=~":
        return _matches_regex(m, flatten(m, first), node.operands[1], span)
    second = expand_one(m, node.operands[1])
    if operator in _NUMERIC:
        _note_lost_zero(m, first, operator, second, span)
        result = COMPARISONS[_NUMERIC[operator]](m, span, calculate(m, [first], span), calculate(m, [second], span))
        return m.choose(has_two_numbers(m, first), FALSE, result)
    return binary(m, first, operator, second, span)
