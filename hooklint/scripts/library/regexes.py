"""Patterns in the dialects that hooks use, run on known text as the real programs run them.

A pattern is translated for the `regex` package, which can stop a match that takes too long. Text outside ASCII is
matched under every reading that a locale or a version may give it, and has an answer only when they all agree.
"""

import re
from functools import lru_cache
from itertools import accumulate
from math import prod
from typing import Any, Literal, NamedTuple

from hooklint.core.observation import note_mishap
from hooklint.scripts.domain.values import Anchoring, Dialect
from hooklint.scripts.library import regex_descendants, regex_glob, regex_perl, regex_posix
from hooklint.scripts.library.regex_reader import Reader, Rejected, Untranslatable

__all__ = ["Dialect", "Found", "Invalid", "Regex", "Undecided", "compile_pattern", "escape"]

TIME_LIMIT = 0.25  # seconds for one match
_MAX_UNTIMED_STEPS = 10**7
_SIMPLE_REPEAT = re.compile(r"\(\?:[^(){}|]*\)\{[0-9,]*\}")

_READERS: dict[Dialect, type[Reader]] = {
    "fixed": regex_posix.Fixed,
    "basic": regex_posix.Basic,
    "extended": regex_posix.Extended,
    "perl": regex_perl.Perl,
    "python": regex_descendants.Python,
    "javascript": regex_descendants.JavaScript,
    "oniguruma": regex_descendants.Oniguruma,
    "dotnet": regex_descendants.DotNet,
    "glob": regex_glob.Glob,
    "fnmatch": regex_glob.Fnmatch,
}
_How = Anchoring | Literal["all"]
_LONGEST_MATCH = ("basic", "extended", "glob")


class Undecided(Exception):
    """The real program's answer is not certain: it depends on the locale or the version, or the match timed out."""


class Invalid(NamedTuple):
    """A pattern that the real program rejects."""

    reason: str


class Found(NamedTuple):
    """A match. Offsets count code points, and group 0 is the whole."""

    start: int
    end: int
    groups: tuple[str | None, ...]
    names: dict[str, int]
    starts: tuple[int, ...]  # of each group, or -1


class _Reading(NamedTuple):
    """One way in which a program may see text: in which units, and whether classes and case reach past ASCII."""

    units: Literal["characters", "utf-8", "utf-16"]
    unicode: bool

    def view(self, text: str) -> str:
        """The text with one character for each unit."""
        if self.units == "characters" or text.isascii():
            return text
        if self.units == "utf-8":
            return text.encode("utf-8", "surrogatepass").decode("latin-1")
        return re.sub("[\U00010000-\U0010ffff]", lambda found: _surrogates(found[0]), text)


def _surrogates(character: str) -> str:
    high, low = divmod(ord(character) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)


def _readings(dialect: Dialect, flags: str) -> list[_Reading]:
    if dialect in ("python", "fnmatch"):
        return [_Reading("characters", unicode=True)]
    if dialect == "javascript":
        plain = _Reading("characters" if "u" in flags else "utf-16", unicode=False)
        return [plain, _Reading(plain.units, unicode=True)] if "i" in flags else [plain]
    if dialect == "dotnet":
        return [_Reading("utf-16", unicode=False), _Reading("utf-16", unicode=True)]
    in_characters = [_Reading("characters", unicode=False), _Reading("characters", unicode=True)]
    if dialect == "oniguruma":
        return in_characters
    return [*in_characters, _Reading("utf-8", unicode=False)]


class Regex(NamedTuple):
    """A pattern that can be run. Get one from `compile_pattern`."""

    text: str
    dialect: Dialect
    flags: str
    group_count: int
    names: dict[str, int]

    def find(self, text: str, anchoring: Anchoring = "search", start: int = 0) -> Found | None:
        """The first match at or after `start`. Anchors and look-behinds still see the text before it."""
        if start > len(text):
            return None
        matches = self._agreed(text, anchoring, start)
        return matches[0] if matches else None

    def is_found(self, text: str, anchoring: Anchoring = "search") -> bool:
        """Cheaper than `find`, since any match will do."""
        return bool(self._agreed(text, anchoring, 0, is_test=True))

    def find_all(self, text: str) -> list[Found]:
        """The matches that a global substitution in this dialect replaces."""
        if self.dialect in ("python", "perl"):
            return self._agreed(text, "all", 0)
        matches: list[Found] = []
        position = 0
        while found := self.find(text, start=position):
            is_empty = found.start == found.end
            touches_last = bool(matches) and matches[-1].end == found.start
            if not (is_empty and touches_last and self.dialect in _LONGEST_MATCH):
                matches.append(found)
            if is_empty and not text[found.end : found.end + 1].isascii():
                raise Undecided  # the next step may be a byte, a code unit or a character
            position = found.end + 1 if is_empty else found.end
        return matches

    def _agreed(self, text: str, how: _How, start: int, is_test: bool = False) -> list[Found]:
        readings = _readings(self.dialect, self.flags)
        if text.isascii() and self.text.isascii():
            readings = [_Reading("characters", unicode=False)]
        first, *others = (self._run(reading, text, how, start, is_test) for reading in readings)
        if any(other != first for other in others):
            raise Undecided
        return first

    def _run(self, reading: _Reading, text: str, how: _How, start: int, is_test: bool) -> list[Found]:
        try:
            reader, source = _translate(self.text, self.dialect, self.flags, reading)
        except (Rejected, Untranslatable):
            raise Undecided from None
        if (reader.unsure_of_newlines and "\n" in text) or (reader.unsure_past_ascii and not text.isascii()):
            raise Undecided
        view = reading.view(text)
        position = len(reading.view(text[:start]))
        is_timed = reading.unicode or bool(reader.forgotten_by) or not _is_quick(source, len(view))
        program: Any = _program(source, reading.unicode, longest=False) if is_timed else re.compile(source, re.ASCII)
        limit = {"timeout": TIME_LIMIT} if is_timed else {}
        try:
            if how == "all":
                matches = list(program.finditer(view, **limit))
            else:
                method = {"search": program.search, "start": program.match, "whole": program.fullmatch}[how]
                match = method(view, position, **limit)
                may_be_longer = self.dialect in _LONGEST_MATCH and not is_test and re.search("[|{*]", source)
                if match and may_be_longer and match.end() < len(view):
                    longest = _program(source, reading.unicode, longest=True)
                    match = longest.match(view, match.start(), timeout=TIME_LIMIT)
                matches = [match] if match else []
        except (TimeoutError, MemoryError):
            note_mishap()
            raise Undecided from None
        if is_test:
            return [self._found("", [(0, 0)]) for _ in matches]
        spans = [_spans(match, reader) for match in matches]
        if len(view) != len(text):
            spans = _in_characters(spans, text, reading)
        return [self._found(text, groups) for groups in spans]

    def _found(self, text: str, spans: list[tuple[int, int]]) -> Found:
        groups = tuple(text[start:end] if start >= 0 else None for start, end in spans)
        return Found(*spans[0], groups, self.names, tuple(start for start, _ in spans))


def _is_quick(source: str, length: int) -> bool:
    """Whether `re` can run it with no time limit, which spares the import of `regex`.

    Literals are written as codes, so every sign in the source is an operator.
    """
    rest, repeats = _SIMPLE_REPEAT.subn("", source)
    rest = rest.replace("{0,1}", "|")
    if "{" in rest or r"\K" in source or "(?<" in source or "(?P=" in source or source.count("|") > 200:
        return False
    ways = prod(group.count("|") + 1 for group in re.split("[()]", rest))
    steps: int = ways * (length + 1) ** (repeats + rest.count("*") + 1)
    return steps <= _MAX_UNTIMED_STEPS


def _spans(match: Any, reader: Reader) -> list[tuple[int, int]]:
    spans = [match.span(), *(match.span(f"g{number + 1}") for number in range(reader.group_count))]
    for number, loop in reader.forgotten_by:
        start, end = spans[number]
        if start == end == match.start(loop) >= 0 and len(match.spans(loop)) > 1:
            raise Undecided  # caught at the end of one round, or at the start of the next
        if start < match.start(loop):
            spans[number] = (-1, -1)
    return spans


def _in_characters(matches: list[list[tuple[int, int]]], text: str, reading: _Reading) -> list[list[tuple[int, int]]]:
    offsets = accumulate((len(reading.view(character)) for character in text), initial=0)
    index = {offset: number for number, offset in enumerate(offsets)} | {-1: -1}
    try:
        return [[(index[start], index[end]) for start, end in spans] for spans in matches]
    except KeyError:
        raise Undecided from None  # the match splits a character


@lru_cache(maxsize=4096)
def _translate(text: str, dialect: Dialect, flags: str, reading: _Reading) -> tuple[Reader, str]:
    reader = _READERS[dialect](reading.view(text), flags, reading.unicode)
    try:
        source = reader.translate()
    except RecursionError:
        raise Untranslatable from None
    return reader, f"(?i:{source})" if "i" in reader.flags else source


@lru_cache(maxsize=4096)
def _program(source: str, unicode: bool, longest: bool) -> Any:
    import regex

    flags = regex.VERSION0 | (regex.UNICODE if unicode else regex.ASCII) | (regex.POSIX if longest else 0)
    try:
        return regex.compile(source, flags)
    except (regex.error, RecursionError):
        raise Undecided from None


@lru_cache(maxsize=4096)
def compile_pattern(text: str, dialect: Dialect, flags: str = "") -> Regex | Invalid | None:
    """The pattern, or None if it has no exact translation.

    Flags: `i` ignores case, `m` lets anchors match at each line, `s` lets a dot match a newline, `x` ignores layout
    and `u` is JavaScript's. In POSIX patterns a dot matches a newline unless `m` is given, and `l` reads an
    extended one as leniently as grep does.
    """
    if not set(flags) <= set("ilmsxu"):
        return None
    try:
        reader, _ = _translate(text, dialect, flags, _readings(dialect, flags)[0])
    except Rejected as error:
        return Invalid(str(error))
    except Untranslatable:
        return None
    return Regex(text, dialect, flags, reader.group_count, reader.names)


def escape(text: str, dialect: Dialect) -> str:
    """The pattern that matches exactly this text."""
    if dialect == "fixed":
        return text
    if dialect == "python":
        return re.escape(text)
    if dialect == "fnmatch":
        return re.sub(r"[*?[]", r"[\g<0>]", text)
    special = {
        "basic": r"[\\.*[^$]",
        "extended": r"[\\.*[^$+?(){|]",
        "glob": r"[][\\*?()|!@+^-]",
        "javascript": r"[][\\.*^$+?(){}|]",
    }
    return re.sub(special.get(dialect, r"[][\\.*^$+?(){}|#\s]"), r"\\\g<0>", text)
