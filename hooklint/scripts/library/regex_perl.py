"""Perl's patterns, from which the other backtracking dialects descend."""

from __future__ import annotations

import re
from typing import ClassVar

from hooklint.scripts.library.regex_reader import (
    ANY,
    Piece,
    Reader,
    Rejected,
    Untranslatable,
    assertion,
    joined,
    literal,
    repeated,
)

_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "f": "\f"}
_REPEATS = {"*": (0, None), "+": (1, None), "?": (0, 1)}
BEFORE_LAST_NEWLINE = r"(?=\n?\Z)"


class Perl(Reader):
    """PCRE, as `grep -P` uses it. The other dialects are written as their differences from it."""

    classes: ClassVar = {"d": r"\d", "w": r"\w", "s": r"\s"}
    assertions: ClassVar = {"A": r"\A", "z": r"\Z", "Z": BEFORE_LAST_NEWLINE, "K": r"\K"}
    line_ends = r"\n"
    end_of_text = BEFORE_LAST_NEWLINE
    group_name = r"\?P?<([A-Za-z_]\w*)>"
    character_code = r"x([0-7][0-9a-fA-F])"
    has_named_classes = True
    has_possessive_repeats = True
    has_any_lookbehind = False
    loop_count = 0

    def translate(self) -> str:
        while found := self.take_match(r"\(\?([imsx]+)\)"):
            self.flags += found[1]
        whole = self.alternatives()
        if not self.at_end():
            raise Rejected("a parenthesis is not opened")
        return whole.source

    def alternatives(self) -> Piece:
        branches = [self.branch()]
        while self.take("|"):
            branches.append(self.branch())
        return joined(branches)

    def skip_layout(self) -> None:
        if "x" in self.flags:
            self.take_match(r"(?:[ \t\n\r\f]|#[^\n]*)*")

    def branch(self) -> list[Piece]:
        pieces = []
        self.skip_layout()
        while not self.at_end() and not self.sees("|", ")"):
            first_group = self.group_count + 1
            piece = self.atom()
            self.skip_layout()
            if bounds := self.repeat():
                piece = self.loop(piece, bounds, first_group)
                self.skip_layout()
                if self.repeat():
                    raise Untranslatable
            pieces.append(piece)
        return pieces

    def repeat(self) -> tuple[int, int | None] | None:
        for sign, bounds in _REPEATS.items():
            if self.take(sign):
                return bounds
        if found := self.take_match(r"\{([0-9]{1,5})(?:(,)([0-9]{1,5})?)?\}"):
            least = int(found[1])
            if not found[2]:
                return least, least
            if found[3] and int(found[3]) < least:
                raise Untranslatable
            return least, int(found[3]) if found[3] else None
        if re.match(r"\{[ ,]*[0-9,][0-9, ]*\}", self.text[self.position :]):
            raise Untranslatable  # `{,3}` and `{1, 3}` are repeats in some versions and text in others
        return None

    def loop(self, piece: Piece, bounds: tuple[int, int | None], first_group: int) -> Piece:
        manner = self.take_match(r"[?+]" if self.has_possessive_repeats else r"\?")
        return repeated(piece, *bounds, manner[0] if manner else "")

    def atom(self) -> Piece:
        if self.sees("*", "+", "?"):
            raise Rejected("a repeat follows nothing")
        if self.repeat():
            raise Untranslatable
        character = self.next("")
        if character == "(":
            return self.group()
        if character == "[":
            return self.brackets()
        if character == "\\":
            return self.escape()
        if character == ".":
            return Piece(ANY if "s" in self.flags else f"[^{self.line_ends}]")
        if character == "^":
            return assertion(self.line_start() if "m" in self.flags else r"\A")
        if character == "$":
            return assertion(f"(?![^{self.line_ends}])" if "m" in self.flags else self.end_of_text)
        return Piece(literal(character))

    def line_start(self) -> str:
        return r"(?:\A|(?<=\n)(?!\Z))"

    def group(self) -> Piece:
        if found := self.take_match(r"\?(:|>|<?[=!])"):
            start = self.position
            body = self.group_body()
            if found[1] in (":", ">"):
                return Piece(f"(?{found[1]}{body.source})", body.can_be_empty, copies=body.copies)
            written = re.sub(r"\\.|\[[^]]*\]", "", self.text[start : self.position])
            if found[1].startswith("<") and not self.has_any_lookbehind and re.search(r"[*+?{(]", written):
                raise Untranslatable  # versions differ on a look-behind of varying length
            return Piece(f"(?{found[1]}{body.source})", can_be_empty=True, is_assertion=True, copies=body.copies)
        if self.take("?i:"):
            body = self.group_body()
            return Piece(f"(?i:{body.source})", body.can_be_empty, copies=body.copies)
        self.group_count += 1
        number = self.group_count
        named = self.take_match(self.group_name)
        if self.sees("?", "*") or (named and named[1] in self.names):
            raise Untranslatable
        if named:
            self.names[named[1]] = number
        body = self.group_body()
        self.closed_groups.add(number)
        return Piece(f"(?P<g{number}>{body.source})", body.can_be_empty, copies=body.copies)

    def group_body(self) -> Piece:
        body = self.alternatives()
        self.next("a parenthesis is not closed")
        return body

    def escape(self) -> Piece:
        if found := self.take_match("[bB]"):
            return assertion(self.word_boundary(found[0] == "b"))
        for letter, source in self.assertions.items():
            if self.take(letter):
                return assertion(source)
        if found := self.take_match("[1-9](?![0-9])"):
            if int(found[0]) not in self.closed_groups or self.names:
                raise Untranslatable
            return Piece(self.back_reference(found[0]), can_be_empty=True)
        return Piece(self.escaped_class() or literal(self.escaped_character()))

    def word_boundary(self, wanted: bool) -> str:
        return r"\b" if wanted else r"\B"

    def back_reference(self, number: str) -> str:
        return f"(?P=g{number})"

    def escaped_class(self) -> str | None:
        found = self.take_match("[dwsDWS]")
        if not found:
            return None
        self.unsure_past_ascii |= type(self) is Perl and found[0].isupper()  # grep 3.8 matches nothing there
        return f"[{'^' if found[0].isupper() else ''}{self.members(found[0].lower())}]"

    def members(self, letter: str) -> str:
        return self.classes[letter]

    def escaped_character(self) -> str:
        if found := self.take_match(self.character_code):
            return chr(int(found[0][1:], 16))
        character = self.next("it ends in a backslash")
        if character in _CONTROLS:
            return _CONTROLS[character]
        if character.isalnum() or not character.isascii():
            raise Untranslatable
        return character

    def brackets(self) -> Piece:
        if (
            self.has_named_classes
            and self.sees(":", ".", "=")
            and re.match(r"(.)[^]]*\1\]", self.text[self.position :])
        ):
            raise Untranslatable
        negated = self.take("^")
        singles: list[str] = []
        sets: list[str] = []
        while not (singles or sets) or not self.take("]"):
            if members := self.bracket_class():
                if self.sees("-") and not self.sees("-]"):
                    self.dash_after_class()
                    singles.append(literal(self.next("")))
                sets.append(members)
            else:
                singles.append(self.bracket_range())
        if not sets:
            return Piece(f"[{'^' if negated else ''}{''.join(singles)}]")
        if singles:
            sets.append(f"[{''.join(singles)}]")
        # A look-ahead takes the union, so that no set is nested and a character matches in only one way.
        union = "|".join(sets)
        return Piece(f"(?:(?{'!' if negated else '='}{union}){ANY})")

    def dash_after_class(self) -> None:
        raise Untranslatable

    def bracket_class(self) -> str | None:
        if self.has_named_classes and (named := self.named_class()):
            return f"[{named}]"
        if self.take_match(r"\\(?=[dwsDWS])"):
            return self.escaped_class()
        return None

    def bracket_range(self) -> str:
        low = self.bracket_character()
        if self.sees("-]") or not self.take("-"):
            return literal(low)
        if self.sees("[:"):
            raise Untranslatable
        high = self.bracket_character()
        if low > high:
            raise Rejected("a range is the wrong way round")
        return f"{literal(low)}-{literal(high)}"

    def bracket_character(self) -> str:
        if self.take("\\"):
            return self.escaped_character()
        return self.next("a bracket is not closed")
