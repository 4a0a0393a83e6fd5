"""Splits expanded words into the arguments of a command.

Where the number of arguments depends on a choice, the path forks. Unquoted text that is not known stands for any
number of words, except that the rules take it for one argument of a command, as it was meant.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, cast

from hooklint.core.source import Span
from hooklint.scripts import ir
from hooklint.scripts.client.host import VIRTUAL
from hooklint.scripts.domain.effects import SplitInput, SplitPath
from hooklint.scripts.domain.origins import reads
from hooklint.scripts.domain.process import Word, list_of_words
from hooklint.scripts.domain.values import (
    ABSENT,
    MISSING,
    TRUE,
    Choice,
    Const,
    Input,
    List,
    Text,
    Unknown,
    Value,
    concat,
    known_text,
    parts_of,
    sources_of,
    wording,
)
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.ir import Node
from hooklint.scripts.languages.shell.arrays import as_list
from hooklint.scripts.languages.shell.braces import expand_braces, has_braces
from hooklint.scripts.languages.shell.globbing import expand_glob, is_wild
from hooklint.scripts.languages.shell.nodes import Parameter, WordNode
from hooklint.scripts.languages.shell.runtime import is_dash, option
from hooklint.scripts.languages.shell.variables import field_separators
from hooklint.scripts.languages.shell.words import (
    Piece,
    Spliced,
    excerpt,
    is_starred,
    pattern_text,
    piece_text,
    pieces_of,
    require_extglob,
    text_of,
)

Purpose = Literal["arguments", "printed", "listed"]  # the last is for the items of a loop, an array or `$@`
Expanded = list[tuple[list[Piece], Span]]

_MAX_FORKS = 3
_MAX_ARMS = 8
_SPECIAL = frozenset("~{*?[(")


def with_fields(
    m: Machine, words: Sequence[WordNode], purpose: Purpose, action: Callable[[list[Word]], Value]
) -> Value:
    """Runs `action` on the arguments that the words give."""
    expanded: Expanded = []
    for word in words:
        if len(word.parts) == 1 and _is_plain(word.parts[0]):
            expanded.append(([Piece(cast("Const", word.parts[0][0]), "quoted", word)], word.span))
            continue
        require_extglob(m, word)
        variants = expand_braces(word) if has_braces(word) and not is_dash(m) else [word]
        if variants is None:
            expanded.append(([Piece(List([Unknown(kind="string")], TRUE), "quoted", word)], word.span))
        for variant in variants or ():
            pieces = pieces_of(m, variant)
            if purpose != "printed":
                _note_unquoted(m, pieces, word.span)
            expanded.append((pieces, word.span))
    return _resolved(m, expanded, purpose, action, _MAX_FORKS) if m.state.alive else ABSENT


def with_items(m: Machine, words: Sequence[WordNode], action: Callable[[List], Value]) -> Value:
    """Runs `action` on the items of a loop or an array."""
    if len(words) == 1 and is_whole_array(words[0]):
        return m.each(m.run(words[0].parts[0][0]), lambda items: action(as_list(items)))
    return with_fields(m, words, "listed", lambda fields: action(list_of_words(fields)))


def is_whole_array(word: WordNode) -> bool:
    """Whether it is `"$@"` or `"${name[@]}"`."""
    node, is_quoted = word.parts[0] if len(word.parts) == 1 else (None, False)
    is_listing = type(node) is Parameter and not node.operator and node.prefix != "#"
    return is_quoted and is_listing and isinstance(node, Parameter) and "@" in (node.name, node.subscript)


def _is_plain(part: tuple[Node, bool]) -> bool:
    node, is_quoted = part
    return type(node) is Const and (is_quoted or node.value == "[" or _SPECIAL.isdisjoint(node.value))


def _resolved(
    m: Machine, expanded: Expanded, purpose: Purpose, action: Callable[[list[Word]], Value], forks: int
) -> Value:
    choice = next(_deciding_choices(m, expanded), None) if forks else None
    if choice is None:
        splitter = _Splitter(m, purpose)
        for pieces, span in expanded:
            splitter.add_word(pieces, span)
        return action(splitter.words)
    return m.each(choice, lambda _: _resolved(m, expanded, purpose, action, forks - 1))


def _deciding_choices(m: Machine, expanded: Expanded) -> Iterator[Value]:
    for pieces, _ in expanded:
        for piece in pieces:
            if piece.value.depth and piece.kind != "written":
                for part in map(m.look, _parts(m, piece)):
                    if type(part) is Choice and part.size <= _MAX_ARMS and not _is_one_field(m, part, piece):
                        yield part


def _parts(m: Machine, piece: Piece) -> Sequence[Value]:
    value = m.look(piece.value)
    return value.parts if type(value) is Text and piece.kind == "expanded" else [value]


def _is_one_field(m: Machine, value: Value, piece: Piece) -> bool:
    """Whether nothing that is known of the value makes it several words, or none."""
    leaves = m.leaves(value)
    if any(type(leaf) in (List, Spliced) for leaf in leaves):
        return is_starred(piece.node) and piece.kind == "quoted"
    if piece.kind == "quoted":
        return True
    special = {*(field_separators(m) or ""), "*", "?"}
    return not any(type(leaf) is Const and leaf.value in ("", MISSING) for leaf in leaves) and all(
        special.isdisjoint(wording(leaf)) for leaf in leaves
    )


class _Splitter:
    def __init__(self, m: Machine, purpose: Purpose) -> None:
        self.m = m
        self.purpose = purpose
        self.words: list[Word] = []
        self.field: list[Piece] = []
        self.has_begun = False
        self.span: Span
        self.is_open = False
        self.after_blank = False  # blanks have ended a field, and belong to a separator that may follow

    def add_word(self, pieces: list[Piece], span: Span) -> None:
        if len(pieces) == 1 and pieces[0].kind == "quoted" and known_text(pieces[0].value) is not None:
            self.words.append(Word(pieces[0].value, span))
            return
        self.span, self.after_blank = span, False
        for piece in pieces:
            self.add(piece)
        self.end_field()

    def add(self, piece: Piece) -> None:
        m, value = self.m, self.m.look(piece.value)
        if type(value) is Spliced:
            for inner in value.pieces:
                self.add(inner)
        elif type(value) is List and not (piece.kind == "quoted" and is_starred(piece.node)):
            self.add_items(value, piece)
        elif piece.kind != "expanded":
            self.is_open |= type(value) is Choice and not _is_one_field(m, value, piece)
            text = piece_text(m, piece._replace(value=value), self.span)
            self.extend(piece._replace(value=text), begins=piece.kind == "quoted" or known_text(text) != "")
        else:
            text = text_of(m, value, self.span)
            for part in parts_of(text) or [text]:
                self.split(piece._replace(value=m.look(part)))

    def add_items(self, items: List, piece: Piece) -> None:
        if items.filled is not None and self.purpose != "listed":
            if self.purpose == "arguments" and not self.words and _names_a_program(self.m, items):
                self.add(Piece(items.items[0], piece.kind, piece.node))
                self.end_field()
            self.is_open = True
            self.extend(Piece(text_of(self.m, items, self.span), "quoted", piece.node))
            return
        for index, item in enumerate(items.items):
            if index:
                self.end_field()
            self.is_open |= items.filled is not None
            self.add(Piece(text_of(self.m, item, self.span), piece.kind, piece.node))

    def split(self, piece: Piece) -> None:
        m, value, separators = self.m, piece.value, field_separators(self.m)
        if type(value) is Text:
            for part in value.parts:
                self.split(piece._replace(value=m.look(part)))
        elif type(value) is not Const:
            is_number = type(value) is Unknown and value.kind == "number"
            is_known = all(known_text(leaf) is not None for leaf in m.leaves(value))
            may_split = not (is_number or is_known or separators == "") and (
                m.host.is_exact or self.purpose == "listed"
            )
            self.is_open |= may_split or not _is_one_field(m, value, piece)
            is_free_text = may_split and type(value) is Input and value.raw  # whose words differ from each other
            self.extend(piece._replace(value=m.derive(value, kind="string")) if is_free_text else piece)
        elif separators is None:
            self.is_open = True
            self.extend(piece._replace(value=m.derive(value, kind="string")))
        else:
            self.split_text(value, piece, separators)

    def split_text(self, text: Const, piece: Piece, separators: str) -> None:
        position = 0
        for found in re.finditer(f"[{re.escape(separators)}]", text.value) if separators else ():
            if found.start() > position:
                self.extend(piece._replace(value=excerpt(text, position, found.start())))
            position = found.end()
            if found[0] in " \t\n":
                self.after_blank |= self.has_begun
            else:
                self.has_begun |= not self.after_blank
                self.after_blank = False
            self.end_field()
        rest = excerpt(text, position, len(text.value))
        self.extend(piece._replace(value=rest), begins=bool(rest.value))

    def extend(self, piece: Piece, begins: bool = True) -> None:
        self.field.append(piece)
        if begins:
            self.has_begun, self.after_blank = True, False

    def end_field(self) -> None:
        m, field = self.m, self.field
        if self.has_begun:
            text = field[0].value if len(field) == 1 else concat(piece.value for piece in field)
            if self.is_open:
                self.words.append(Word(m.derive(text, kind="string") if m.host.is_exact else text, self.span, True))
            elif (pattern := self.pattern()) is not None:
                is_written = any(piece.kind == "written" and is_wild(wording(piece.value)) for piece in field)
                self.words += expand_glob(m, text, pattern, self.span, self.purpose == "listed" and is_written)
            else:
                self.words.append(Word(text, self.span))
        elif field:  # what gave nothing may still be missed by the rules
            m.trace.used |= sources_of(piece.value for piece in field)
        self.field, self.has_begun, self.is_open = [], False, False

    def pattern(self) -> Value | None:
        m = self.m
        if all(piece.kind == "quoted" or _SPECIAL.isdisjoint(wording(piece.value)) for piece in self.field):
            return None
        if option(m, "noglob") is TRUE or (self.purpose == "printed" and not m.host.is_exact):
            return None
        pattern = pattern_text(m, self.field, "glob", self.span)
        return pattern if is_wild(wording(pattern)) else None


def _names_a_program(m: Machine, command: List) -> bool:
    """One that does not answer the client, whatever its options. The model of a tool would need to know those."""
    return command.is_led and known_text(command.items[0]) in m.host.bundle.programs["ordinary"]


def is_path_field(m: Machine, value: Value) -> bool:
    """Whether it is the field of the input that names a tool's file, which the client makes absolute."""
    if type(value) is not Input or not value.path:
        return False
    roles = (tool.get("pattern", {}) for tool in m.host.bundle.tools.values())
    return any(role.get("kind") == "path" and role["field"] == value.path[-1] for role in roles)


def _note_unquoted(m: Machine, pieces: list[Piece], word: Span) -> None:
    for piece in pieces:
        if piece.kind != "expanded" or " " not in (field_separators(m) or ""):
            continue
        value, span = m.look(piece.value), getattr(piece.node, "span", None) or word
        if is_path_field(m, value):
            m.note(SplitInput(span))
        elif VIRTUAL in (known_text(value) or ""):
            names = [read.name[0] for read in reads(value.sources, "env") if read.name[0] in m.host.bundle.variables]
            is_direct = any(_names_folder(node, names) for node in ir.walk(piece.node))
            m.note(SplitPath(span, names, is_direct, " " in wording(value).strip()))


def _names_folder(node: Node, variables: list[str]) -> bool:
    return (type(node) is Parameter and node.name in variables) or (
        type(node) is Const and node.value == "--show-toplevel"
    )
