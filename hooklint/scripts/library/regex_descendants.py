"""The patterns of Python, JavaScript, Oniguruma and .NET, each as its differences from PCRE."""

from __future__ import annotations

import re
import warnings
from typing import ClassVar

from hooklint.scripts.library.regex_perl import BEFORE_LAST_NEWLINE, Perl
from hooklint.scripts.library.regex_reader import (
    ANY,
    Piece,
    Rejected,
    Untranslatable,
)


class Python(Perl):
    classes: ClassVar = {"d": r"\d", "w": r"\p{L}\p{N}_", "s": r"\s\x1c-\x1f"}
    assertions: ClassVar = {"A": r"\A", "Z": r"\Z"}
    character_code = r"x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}"
    has_named_classes = False
    has_possessive_repeats = False  # new in 3.11
    has_any_lookbehind = True  # `re` has checked it

    def translate(self) -> str:
        try:
            with warnings.catch_warnings(action="ignore"):
                re.compile(self.text, re.VERBOSE if "x" in self.flags else 0)
        except re.error as error:
            if "global flags" in error.msg or "\\z" in error.msg:
                raise Untranslatable from None  # other versions of Python accept these
            raise Rejected(error.msg) from None
        except (OverflowError, ValueError):
            raise Untranslatable from None
        return super().translate()

    def line_start(self) -> str:
        return r"(?<![^\n])"

    def members(self, letter: str) -> str:
        return r"\w" if letter == "w" and not self.unicode else self.classes[letter]

    def word_boundary(self, wanted: bool) -> str:
        if not wanted:
            raise Untranslatable  # matches the empty text from 3.14 on
        word = f"[{self.members('w')}]"
        if not self.unicode:
            return r"\b"
        return f"(?:(?<={word})(?!{word})|(?<!{word})(?={word}))"


class JavaScript(Perl):
    classes: ClassVar = {
        "d": "0-9",
        "w": "A-Za-z0-9_",
        "s": r"\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff",
    }
    assertions: ClassVar[dict[str, str]] = {}
    line_ends = r"\n\r\u2028\u2029"
    end_of_text = r"\Z"
    character_code = r"x[0-9a-fA-F]{2}|u(?![dD][89a-fA-F])[0-9a-fA-F]{4}"
    has_named_classes = False
    has_possessive_repeats = False
    has_any_lookbehind = True

    def translate(self) -> str:
        if "(?i:" in self.text:
            raise Untranslatable  # new in Node 23
        source = super().translate() if not re.match(r"\(\?[imsx]+\)", self.text) else None
        if source is not None and "u" not in self.flags and not re.search(r"\(\?[>P]", self.text):
            return source
        import regress  # which knows what else JavaScript refuses

        try:
            regress.Regex(re.sub("[\ud800-\udfff]", "\uffff", self.text), "u" if "u" in self.flags else "")
        except regress.RegressError as error:
            raise Rejected(str(error)) from None
        if source is None:
            raise Untranslatable
        return source

    def line_start(self) -> str:
        return f"(?<![^{self.line_ends}])"

    def loop(self, piece: Piece, bounds: tuple[int, int | None], first_group: int) -> Piece:
        if piece.can_be_empty or "(?(" in piece.source:
            raise Untranslatable  # a round that takes nothing does not count
        self.loop_count += 1
        name = f"loop{self.loop_count}"
        inner = range(first_group, self.group_count + 1)
        if inner:
            if re.search(r"\\[1-9]|\(\?<?[=!]", self.text) and bounds[1] != 1 and len(inner) > 1:
                raise Untranslatable
            self.forgotten_by.extend((number, name) for number in inner if bounds[1] != 1)
            piece = Piece(f"(?P<{name}>{piece.source})", copies=piece.copies)
        return super().loop(piece, bounds, first_group)

    def back_reference(self, number: str) -> str:
        if self.forgotten_by or "(?<" in self.text:
            raise Untranslatable
        return f"(?(g{number})(?P=g{number}))"

    def escaped_character(self) -> str:
        if found := self.take_match("[AZzhe]"):
            return found[0]
        return super().escaped_character()

    def brackets(self) -> Piece:
        if self.take("]"):
            return Piece("(?!)")
        if self.take("^]"):
            return Piece(ANY)
        return super().brackets()

    def dash_after_class(self) -> None:
        if not re.match(r"-(\\?.)[^-]", self.text[self.position :]):
            raise Untranslatable


class Oniguruma(Perl):
    """With the Perl syntax that jq asks for."""

    assertions: ClassVar = {"A": r"\A", "z": r"\Z", "Z": BEFORE_LAST_NEWLINE}
    group_name = r"\?<([A-Za-z_]\w*)>"

    def repeat(self) -> tuple[int, int | None] | None:
        if re.match(r"\{[0-9]+\}\?|\{[0-9,]+\}\+", self.text[self.position :]):
            raise Untranslatable  # may be a second repeat
        return super().repeat()

    def group(self) -> Piece:
        start = self.position
        looks_behind = self.sees("?<=", "?<!")
        piece = super().group()
        if looks_behind and re.search(r"[|$]|\\[zZ]|\[:", self.text[max(start - 2, 0) : self.position]):
            raise Untranslatable  # refused or misread by some versions
        return piece

    def loop(self, piece: Piece, bounds: tuple[int, int | None], first_group: int) -> Piece:
        if piece.can_be_empty and piece.source.startswith("(?:"):
            raise Untranslatable  # refused if a branch is only an assertion
        return super().loop(piece, bounds, first_group)

    def bracket_character(self) -> str:
        if self.sees("[") or self.sees("&&"):
            raise Untranslatable  # may be an operation on sets
        return super().bracket_character()


class DotNet(Perl):
    assertions: ClassVar = {"A": r"\A", "z": r"\Z", "Z": BEFORE_LAST_NEWLINE}
    group_name = r"\?<([A-Za-z_]\w*)>"
    character_code = r"x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}"
    has_named_classes = False
    has_possessive_repeats = False
    has_any_lookbehind = True

    def translate(self) -> str:
        if "-[" in re.sub(r"\\.", "", "".join(re.findall(r"\[(?:\\.|[^]])*", self.text))) or "[[:" in self.text:
            raise Untranslatable  # the subtraction of sets
        if re.search(r"(?<!\\)(\\\\)*\\_", self.text):
            raise Untranslatable
        source = super().translate()
        if sorted(self.names.values()) != list(range(self.group_count - len(self.names) + 1, self.group_count + 1)):
            raise Untranslatable  # named groups are numbered after all the others
        return source

    def line_start(self) -> str:
        return r"(?<![^\n])"
