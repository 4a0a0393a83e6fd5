"""The command line of jq."""

from __future__ import annotations

from hooklint.scripts.domain.process import Word
from hooklint.scripts.domain.values import known_text, wording
from hooklint.scripts.languages.jq.data import NotCovered

_FLAGS = "acefjnrsMRS"
_LONG = {
    "--ascii-output": "a",
    "--compact-output": "c",
    "--exit-status": "e",
    "--from-file": "f",
    "--join-output": "j",
    "--monochrome-output": "M",
    "--null-input": "n",
    "--raw-input": "R",
    "--raw-output": "r",
    "--slurp": "s",
    "--sort-keys": "S",
    "--unbuffered": "",
}
_NAMING = ("--arg", "--argjson", "--rawfile", "--slurpfile")


class Refused(Exception):
    """jq complains of its arguments, with status 2."""


class Options:
    def __init__(self) -> None:
        self.flags: set[str] = set()
        self.indent: str | None = "  "
        self.program: Word | None = None
        self.files: list[Word] = []
        self.named: list[tuple[str, str, Word]] = []  # the option, the name and the value
        self.positional: list[Word] = []


def read_options(words: list[Word]) -> Options:
    options, waiting = Options(), list(words)
    operands, layouts, has_ended = options.files, [], False
    while waiting:
        word = waiting.pop(0)
        text = wording(word.value)
        if has_ended or not (text.startswith("--") or (text.startswith("-") and text[1:2].isalpha())):
            if options.program:
                operands.append(word)
            else:
                options.program = word
        elif text in _NAMING:
            if len(waiting) < 2:
                raise Refused
            name, value = known_text(waiting.pop(0).value), waiting.pop(0)
            if name is None or any(name == earlier for _, earlier, _ in options.named):
                raise NotCovered
            options.named.append((text, name, value))
        elif text == "--":
            has_ended = True
        elif text == "--args":
            operands = options.positional
        elif text == "--tab":
            layouts.append("\t")
        elif text == "--indent" and waiting and known_text(waiting[0].value) in tuple("1234567"):
            layouts.append(" " * int(wording(waiting.pop(0).value)))
        elif text in _LONG or set(text[1:]) <= set(_FLAGS):
            options.flags |= set(_LONG.get(text, text[1:]))
        else:
            raise NotCovered
    if len(layouts) + ("c" in options.flags) > 1:
        raise NotCovered
    options.indent = None if "c" in options.flags else next(iter(layouts), options.indent)
    return options
