"""The patterns of `Bash` rules, and the spellings of a command that they are tried on."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from hooklint.core.bundle import Json
from hooklint.permissions.wildcards import pieces_match
from hooklint.project.condition import unescape

if TYPE_CHECKING:  # most checks need patterns, and no parser
    from hooklint.permissions.command_line import Part, Word

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=")


class CommandPattern(NamedTuple):
    """`pieces` is the text around the wildcards. With `takes_arguments`, a space and anything may follow it."""

    shape: Literal["exact", "prefix", "wildcard"]
    pieces: tuple[str, ...]
    takes_arguments: bool = False

    def matches(self, command: str) -> bool:
        if self.shape == "exact":
            return command == self.pieces[0]
        command = _single_spaced(command)
        if self.takes_arguments:
            return command == self.pieces[0] or command.startswith(self.pieces[0] + " ")
        return pieces_match(self.pieces, command)

    def is_whole(self, line: str) -> bool:
        """Whether it spells out this line, operators and all."""
        return self.shape != "wildcard" and line == self.pieces[0]


def _single_spaced(text: str) -> str:
    return re.sub(r"[ \t]{2,}|\t", " ", text) if "  " in text or "\t" in text else text


@lru_cache(4096)
def command_pattern(text: str) -> CommandPattern:
    text = unescape(text)
    if text.endswith(":*") and text != ":*":
        return CommandPattern("prefix", (_single_spaced(text[:-2]),), takes_arguments=True)
    pieces = [each.replace("\\*", "*") for each in re.split(r"(?<!\\)\*", _single_spaced(text.strip()))]
    if len(pieces) == 1 or text == ":*":
        return CommandPattern("exact", (text,))
    if len(pieces) == 2 and pieces[0].endswith(" ") and not pieces[1]:
        return CommandPattern("wildcard", (pieces[0][:-1],), takes_arguments=True)
    return CommandPattern("wildcard", tuple(pieces))


def unwrapped(words: Sequence[Word], wrappers: Json, only: Container[str] | None = None) -> Iterator[Sequence[Word]]:
    """The command, then what each wrapper around it runs."""
    while words:
        yield words
        name = posixpath.basename(words[0].value or "")
        if name not in wrappers or (only is not None and name not in only):
            return
        valued, rest = wrappers[name].get("valued", "").split(), list(words[1:])
        if name == "command" and rest and rest[0].text in ("-v", "-V"):
            return
        while rest and (rest[0].text.startswith("-") or _ASSIGNMENT.match(rest[0].text)):
            del rest[: 2 if rest[0].text in valued else 1]
        words = rest[wrappers[name].get("operands", 0) :]


def innermost(words: Sequence[Word], wrappers: Json, only: Container[str]) -> Sequence[Word]:
    return list(unwrapped(words, wrappers, only))[-1]


def _spellings(words: Sequence[Word], by_name: bool = True) -> Iterator[str]:
    written = [word.text for word in words]
    plain = [word.text if word.value is None else word.value for word in words]
    unexpanded = [word.text.replace('"', "") if word.has_variable else word.value or "" for word in words]
    for program in (written[0], plain[0], posixpath.basename(plain[0]) if by_name else plain[0]):
        yield " ".join([program, *written[1:]])
        yield " ".join([program, *plain[1:]])
        yield " ".join([program, *unexpanded[1:]])


def guarded_spellings(part: Part, facts: Json, by_name: bool = True) -> set[str]:
    """A `deny` or `ask` rule sees through quotes, assignments, wrappers and, with `by_name`, the program's folder."""
    inner = unwrapped(part.words, facts["wrappers"])
    return {part.text, *(spelling for words in inner for spelling in _spellings(words, by_name))}


def possibly_guarded_spellings(part: Part, facts: Json) -> set[str]:
    """Behind a wrapper's flags, the command may start at another word than hooklint takes it to."""
    has_flags = len(part.words) > 1 and any(word.text.startswith("-") for word in part.words[1:3])
    if posixpath.basename(part.words[0].text) not in facts["wrappers"] or not has_flags:
        return set()
    if part.text.startswith("command -v"):
        return set()
    return {spelling for start in range(1, min(len(part.words), 8)) for spelling in _spellings(part.words[start:])}


def without_safe_prefixes(part: Part, facts: Json, variables: Container[str]) -> list[str]:
    """The command with its program unquoted, and again after each prefix that an `allow` rule sees through."""
    program = part.words[0].text if part.words[0].has_variable else part.words[0].value or ""
    stages = [" ".join([*part.assignments, program, *(word.text for word in part.words[1:])])]
    while (found := re.match(r"(\w+)=[\w./:-]+ ", stages[-1])) and found[1] in variables:
        stages.append(stages[-1][found.end() :])
    while True:
        name, _, rest = stages[-1].partition(" ")
        options = re.match(facts["safeWrappers"][name], rest) if name in facts["safeWrappers"] else None
        if not options or rest[options.end() :][:1] in ("", "-"):
            return stages
        stages.append(rest[options.end() :])
