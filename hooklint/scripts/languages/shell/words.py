"""The expansion of a word into pieces, and into one text or pattern. fields.py splits them into arguments."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from hooklint.core.source import Span
from hooklint.scripts.domain.values import (
    EMPTY,
    SPACE,
    TRUE,
    Choice,
    Const,
    Dialect,
    List,
    Text,
    Unknown,
    Value,
    concat,
    sources_of,
)
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.operations import to_text
from hooklint.scripts.ir import Node
from hooklint.scripts.languages.shell.nodes import Parameter, WordNode
from hooklint.scripts.languages.shell.runtime import option
from hooklint.scripts.languages.shell.variables import field_separators, is_unassigned, lookup
from hooklint.scripts.library.lists import join_items
from hooklint.scripts.library.paths import flatten

_SPECIAL: dict[Dialect, str] = {"glob": r"[][\\*?()|!@+^-]", "extended": r"[\\.*[^$+?(){|]"}


class Piece(NamedTuple):
    """A quoted piece is only text, a `written` one may be a pattern, and an `expanded` one is also split."""

    value: Value  # text, or a list of texts
    kind: Literal["quoted", "written", "expanded"]
    node: Node


class Spliced(Value):
    """The word in `${name:-word}`, which keeps its own quotes."""

    __slots__ = ("pieces",)

    def __init__(self, pieces: list[Piece]) -> None:
        self.pieces = pieces
        self.sources = sources_of(piece.value for piece in pieces)


def text_of(m: Machine, value: Value, span: Span, separator: Value = SPACE) -> Value:
    if type(value) is Text or (type(value) is Const and type(value.value) is str):
        return value

    def convert(each: Value) -> Value:
        if type(each) is Spliced:
            return joined(m, each.pieces, span)
        return join_items(m, each, separator, span) if type(each) is List else to_text(m, each, span)

    return m.map(value, convert)


def joined(m: Machine, pieces: list[Piece], span: Span) -> Value:
    texts = [piece_text(m, piece, span) for piece in pieces]
    return texts[0] if len(texts) == 1 else concat(texts)


def is_starred(node: Node) -> bool:
    return type(node) is Parameter and (node.name == "*" or node.subscript == "*")


def piece_text(m: Machine, piece: Piece, span: Span) -> Value:
    if not is_starred(piece.node):
        return text_of(m, piece.value, span)
    separators = field_separators(m)
    return text_of(m, piece.value, span, Unknown(kind="string") if separators is None else Const(separators[:1]))


def pieces_of(m: Machine, word: WordNode, in_assignment: bool = False) -> list[Piece]:
    pieces: list[Piece] = []
    for index, (node, is_quoted) in enumerate(word.parts):
        if type(node) is not Const:
            value = m.run(node)
            pieces += value.pieces if type(value) is Spliced else [_expanded(value, is_quoted, node)]
        elif is_quoted:
            pieces.append(Piece(node, "quoted", node))
        elif "~" in node.value:
            pieces += _with_home(m, node, index == 0, index == len(word.parts) - 1, in_assignment)
        else:
            pieces.append(Piece(node, "written", node))
    return pieces


def _expanded(value: Value, is_quoted: bool, node: Node) -> Piece:
    return Piece(value, "quoted" if is_quoted else "expanded", node)


def _with_home(m: Machine, literal: Const, is_first: bool, is_last: bool, in_assignment: bool) -> list[Piece]:
    """Expands `~` at the start of a word, and in an assignment also after each colon."""
    pieces, position, text = [], 0, literal.value
    for found in re.finditer(r"(?<![^:])~([\w+-]*)(?![^/:])" if in_assignment else r"^~([\w+-]*)(?![^/])", text):
        if (found.start() or is_first) and (found.end() < len(text) or is_last):
            pieces.append(Piece(excerpt(literal, position, found.start()), "written", literal))
            pieces.append(Piece(_home(m, found[1], literal), "quoted", literal))
            position = found.end()
    return [*pieces, Piece(excerpt(literal, position, len(text)), "written", literal)]


def _home(m: Machine, user: str, literal: Const) -> Value:
    if user:
        return m.get(m.process.cwd) if user == "+" else Unknown(kind="string", truthy=True)
    if is_unassigned(m, "HOME") or not literal.span:
        return Const(m.host.home)
    return text_of(m, lookup(m, "HOME", literal.span), literal.span)


def excerpt(text: Const, start: int, end: int) -> Const:
    """It keeps its own place if the text stands in the source as it is."""
    if start == 0 and end == len(text.value):
        return text
    span = text.span
    is_verbatim = span and span.end - span.start == len(text.value)
    return Const(
        text.value[start:end], span.part(start, end) if span and is_verbatim else span, text.sources, text.quoting
    )


def expand_one(m: Machine, word: WordNode | None, in_assignment: bool = False) -> Value:
    """A word where nothing is split: an assignment, a test, a redirection."""
    return joined(m, pieces_of(m, word, in_assignment), word.span) if word else EMPTY


def cut_at(word: WordNode, mark: str) -> tuple[WordNode, WordNode | None]:
    """The word before the first unquoted `mark`, and after it."""
    for index, (node, is_quoted) in enumerate(word.parts):
        if type(node) is Const and not is_quoted and (at := node.value.find(mark)) >= 0:
            before = [*word.parts[:index], (excerpt(node, 0, at), False)]
            after = [(excerpt(node, at + 1, len(node.value)), False), *word.parts[index + 1 :]]
            return WordNode(before, word.span), WordNode(after, word.span)
    return word, None


def pattern_text(m: Machine, pieces: list[Piece], dialect: Dialect, span: Span) -> Value:
    """What is quoted stands for itself."""

    def escaped(text: Value) -> Value:
        if type(text) is Const:
            return Const(re.sub(_SPECIAL[dialect], r"\\\g<0>", text.value), text.span, text.sources, text.quoting)
        if type(text) is Text:
            return concat(map(escaped, text.parts))
        return m.map(text, escaped) if type(text) is Choice else text

    texts = [(piece_text(m, piece, span), piece.kind) for piece in pieces]
    return flatten(m, concat(escaped(text) if kind == "quoted" else text for text, kind in texts))


def require_extglob(m: Machine, word: WordNode) -> None:
    """Outside `[[`, a list such as `@(a|b)` is a pattern only with this option."""
    if not m.host.is_exact:
        return
    written = "".join(node.value if type(node) is Const and not is_quoted else " " for node, is_quoted in word.parts)
    if re.search(r"[?*+@!]\(", written) and option(m, "extglob") is not TRUE:
        m.gap(word.span, "this pattern needs `shopt -s extglob`")


def case_flags(m: Machine) -> str | None:
    """Those of a pattern under `nocasematch`."""
    ignores_case = m.decided(option(m, "nocasematch"))
    return None if ignores_case is None else "i" if ignores_case else ""
