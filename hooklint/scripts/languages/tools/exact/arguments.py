"""Options as GNU programs read them, and what the exact models have in common."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from hooklint.scripts.domain.values import Dialect
from hooklint.scripts.library.regexes import Invalid, Regex, compile_pattern

UNKNOWN = "\0"  # stands for an unknown part of an argument, where no real NUL can be
LONGEST_OUTPUT = 400_000


class NotCovered(Exception):
    """The model cannot say what the real program does."""


class Refused(Exception):
    """The real program complains of its arguments and stops."""


class UnknownOption(Refused):
    """No version of it has this long option."""


class Result(NamedTuple):
    output: str
    status: int = 0


class Argument(NamedTuple):
    """An operand or the value of an option. `position` is that of the word in which it stands."""

    text: str
    position: int


class Arguments:
    def __init__(self) -> None:
        self.options: list[tuple[str, Argument]] = []
        self.operands: list[Argument] = []

    def has(self, letters: str) -> bool:
        """Whether any of the options is given."""
        return any(letter in letters for letter, _ in self.options)

    def values(self, letter: str) -> list[Argument]:
        return [value for each, value in self.options if each == letter]

    def value(self, letter: str) -> str | None:
        """The value of an option that may be given once."""
        values = self.values(letter)
        if len(values) > 1:
            raise NotCovered
        return values[0].text if values else None


class Syntax(NamedTuple):
    """The options that a model knows. A long option stands for a letter, or for nothing if it changes nothing."""

    flags: str = ""
    valued: str = ""
    long: Mapping[str, str] = {}
    bare_number: str = ""  # the option that `-5` is short for
    attached: str = ""  # options whose value, if they have one, is in the same word
    ends_at_operand: bool = False
    refusal_status: int = 1
    other_long: str = ""  # all the other long options of any version, if they are listed

    def read(self, words: list[str]) -> Arguments:
        arguments = Arguments()
        waiting = [Argument(text, index) for index, text in enumerate(words)]
        while waiting:
            word = waiting.pop(0)
            if word.text == "--":
                break
            if word.text.startswith("--"):
                arguments.options += self._long_option(word, waiting)
            elif self.bare_number and re.fullmatch(f"-[0-9{UNKNOWN}]+", word.text):
                arguments.options.append((self.bare_number, Argument(word.text[1:], word.position)))
            elif word.text.startswith("-") and word.text != "-":
                arguments.options += self._short_options(word, waiting)
            else:
                arguments.operands.append(word)
                if self.ends_at_operand:
                    break
        arguments.operands += waiting
        return arguments

    def _long_option(self, word: Argument, waiting: list[Argument]) -> list[tuple[str, Argument]]:
        name, equals, value = word.text[2:].partition("=")
        letter = self.long.get(name if not equals or word.text[2:] not in self.long else word.text[2:])
        if letter is None:
            may_exist = any(other.startswith(name) for other in (*self.long, *self.other_long.split()))
            raise NotCovered if may_exist or UNKNOWN in name or not self.other_long else UnknownOption
        if not letter:
            return []
        if letter in self.valued and not equals:
            return [(letter, _next(waiting))]
        if equals and letter in self.flags:
            raise NotCovered
        return [(letter, Argument(value, word.position))]

    def _short_options(self, word: Argument, waiting: list[Argument]) -> list[tuple[str, Argument]]:
        options: list[tuple[str, Argument]] = []
        for end, letter in enumerate(word.text[1:], start=2):
            rest = Argument(word.text[end:], word.position)
            if letter in self.valued or letter in self.attached:
                return [*options, (letter, rest if rest.text or letter in self.attached else _next(waiting))]
            if letter not in self.flags:
                raise NotCovered
            options.append((letter, Argument("", word.position)))
        return options


def _next(waiting: list[Argument]) -> Argument:
    if not waiting:
        raise Refused("an option has no value")
    return waiting.pop(0)


def lines_of(text: str, end: str = "\n") -> list[str]:
    return text.removesuffix(end).split(end) if text else []


def text_of(lines: list[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def count(text: str) -> int:
    if not re.fullmatch("[0-9]{1,9}", text):
        raise NotCovered
    return int(text)


def require_ascii(*texts: str) -> None:
    """For work that counts bytes in one locale and characters in another."""
    if not all(text.isascii() for text in texts):
        raise NotCovered


def regex(text: str, dialect: Dialect, flags: str = "") -> Regex:
    compiled = compile_pattern(text, dialect, flags)
    if compiled is None:
        raise NotCovered
    if isinstance(compiled, Invalid):
        raise Refused(compiled.reason)
    return compiled
