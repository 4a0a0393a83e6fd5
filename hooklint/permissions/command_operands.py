"""Which words of a command the client takes for files."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from hooklint.core.bundle import Json
from hooklint.permissions.command_line import Word

_FIND_TESTS = ("-name", "-iname", "-type", "-path", "-maxdepth")  # whose values are no files


def name_and_arguments(words: Sequence[Word]) -> tuple[str, Sequence[Word]]:
    """For git the name has the subcommand too."""
    name, rest = words[0].value or "", words[1:]
    if name != "git":
        return name, rest
    while rest and rest[0].text.startswith("-"):
        rest = rest[2 if rest[0].text in ("-C", "-c") else 1 :]
    return (f"git {rest[0].value}", rest[1:]) if rest else (name, rest)


def file_operands(name: str, arguments: Sequence[Word], facts: Json) -> Iterator[tuple[Word, bool]]:
    """The words that may be files, each with whether the client surely takes it for one."""
    awaits_program = name in facts["readsAfterProgram"]  # such as grep's pattern
    valued = [*facts["readsAfterProgram"][name].split(), "-e"] if awaits_program else []
    valued += _FIND_TESTS if name == "find" else ()
    is_sure, previous = True, ""
    for word in arguments:
        text = word.value or word.text
        if text.startswith("-") and text != "-":
            flag, equals, value = text.partition("=")
            is_unknown_long_flag = text.startswith("--") and flag not in valued
            if is_unknown_long_flag and equals:
                yield word._replace(value=value), False
            elif name == "find" or (is_unknown_long_flag and awaits_program):
                is_sure = False
            awaits_program = awaits_program and text not in ("-e", "-f")
        elif previous not in valued:
            may_be_a_value = name in ("cut", "paste", "column") and previous.startswith("-") and len(previous) == 2
            if not (awaits_program and is_sure):
                yield word, is_sure and not may_be_a_value
            awaits_program = False
        previous = text
