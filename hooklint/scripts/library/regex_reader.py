"""What the translators of patterns share. Each writes the syntax of the `regex` package."""

import re
from typing import NamedTuple

LARGEST_COUNT = 1000  # the engine unrolls counted repeats
ANY = r"[\s\S]"
ASCII_CLASSES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "blank": r"\t\x20",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": r"\x21-\x7e",
    "lower": "a-z",
    "print": r"\x20-\x7e",
    "punct": r"\x21-\x2f\x3a-\x40\x5b-\x60\x7b-\x7e",
    "space": r"\t-\r\x20",
    "upper": "A-Z",
    "xdigit": "0-9A-Fa-f",
}


class Rejected(Exception):
    """The real program refuses the pattern."""


class Untranslatable(Exception):
    """The pattern has no exact translation, or programs that speak its dialect disagree about it."""


class Piece(NamedTuple):
    """A translated part of a pattern."""

    source: str
    can_be_empty: bool = False
    is_assertion: bool = False
    copies: int = 1  # how often counted repeats unroll its innermost part


def assertion(source: str) -> Piece:
    return Piece(source, can_be_empty=True, is_assertion=True)


def literal(character: str) -> str:
    """The character as it is written both inside and outside a set."""
    if character.isascii() and character.isalnum():
        return character
    return f"\\U{ord(character):08x}"


def joined(branches: list[list[Piece]]) -> Piece:
    return Piece(
        "|".join("".join(piece.source for piece in branch) for branch in branches),
        can_be_empty=any(all(piece.can_be_empty for piece in branch) for branch in branches),
        copies=max((piece.copies for branch in branches for piece in branch), default=1),
    )


def repeated(piece: Piece, least: int, most: int | None, manner: str = "") -> Piece:
    copies = piece.copies * max(least, 1)
    loops_on_nothing = piece.can_be_empty and most != 1  # every engine ends such a loop in its own way
    if piece.is_assertion or loops_on_nothing or copies > LARGEST_COUNT or (most or 0) > LARGEST_COUNT * 30:
        raise Untranslatable
    limit = "" if most is None else most
    return Piece(f"(?:{piece.source}){{{least},{limit}}}{manner}", piece.can_be_empty or least == 0, copies=copies)


class Reader:
    """A cursor in a pattern, and what has been learnt of its groups."""

    def __init__(self, text: str, flags: str, unicode: bool) -> None:
        self.text = text
        self.flags = flags
        self.unicode = unicode  # whether classes and case reach past ASCII
        self.position = 0
        self.group_count = 0
        self.closed_groups: set[int] = set()
        self.names: dict[str, int] = {}
        # Pairs of a group and a loop around it, where each round of the loop forgets what the group caught before.
        self.forgotten_by: list[tuple[int, str]] = []
        self.unsure_of_newlines = False
        self.unsure_past_ascii = False

    def translate(self) -> str:
        raise NotImplementedError

    def at_end(self) -> bool:
        return self.position >= len(self.text)

    def sees(self, *options: str) -> bool:
        return self.text.startswith(options, self.position)

    def take(self, expected: str) -> bool:
        found = self.sees(expected)
        if found:
            self.position += len(expected)
        return found

    def take_match(self, syntax: str) -> re.Match[str] | None:
        found = re.compile(syntax).match(self.text, self.position)
        if found:
            self.position = found.end()
        return found

    def next(self, otherwise: str) -> str:
        """The next character. A pattern that ends here is rejected for the reason given."""
        if self.at_end():
            raise Rejected(otherwise)
        self.position += 1
        return self.text[self.position - 1]

    def named_class(self) -> str | None:
        """A class such as `[:alpha:]` inside brackets."""
        found = self.take_match(r"\[:([a-z]+):\]")
        if found and found[1] in ASCII_CLASSES:
            if "i" in self.flags and found[1] in ("lower", "upper"):
                raise Untranslatable
            return found[0] if self.unicode else ASCII_CLASSES[found[1]]
        if found or self.sees("[:", "[.", "[="):
            raise Untranslatable
        return None

    def collated_range(self, low: str, high: str) -> str:
        """A range as the C library reads it: a locale may sort other characters in between."""
        if not (low + high).isascii():
            raise Untranslatable
        same_kind = any(kind(low) and kind(high) for kind in (str.islower, str.isupper, str.isdigit))
        if "i" in self.flags and not same_kind:
            raise Untranslatable
        between = r"\P{ASCII}" if self.unicode else ""
        return f"{literal(low)}-{literal(high)}{between}"
