"""The text tools as pure functions of known text, with GNU's behaviour. Each is exact or gives None."""

from collections.abc import Callable
from operator import attrgetter
from typing import NamedTuple

from hooklint.scripts.languages.tools.exact import awk, grep, lines, sed
from hooklint.scripts.languages.tools.exact.arguments import (
    UNKNOWN,
    Argument,
    Arguments,
    NotCovered,
    Refused,
    Result,
    Syntax,
)
from hooklint.scripts.library.regexes import Undecided


class Filter(NamedTuple):
    """A program that reads files, or else stdin, and prints."""

    syntax: Syntax
    run: Callable[[Arguments, list[str]], Result]
    files: Callable[[Arguments], list[Argument]] = attrgetter("operands")
    unreadable_status: int = 1
    reads_stdin: Callable[[Arguments], bool] = lambda _: True

    def result(self, arguments: Arguments, inputs: list[str]) -> Result | None:
        """What it does with these inputs, one for each file."""
        given = [*arguments.operands, *(value for _, value in arguments.options)]
        if any(UNKNOWN in text for text in [*inputs, *(argument.text for argument in given)]):
            return None
        try:
            return self.run(arguments, inputs)
        except Refused:
            return Result("", self.syntax.refusal_status)
        except (NotCovered, Undecided, RecursionError):
            return None


_COUNTED = Syntax(valued="cn", long={"lines": "n", "bytes": "c"}, bare_number="n")
FILTERS = {
    "awk": Filter(awk.SYNTAX, awk.run, awk.files, unreadable_status=2, reads_stdin=awk.reads_stdin),
    "base64": Filter(Syntax("Dd", "w", {"decode": "d"}), lines.base64_text),
    "checksum": Filter(Syntax("q", "a"), lines.not_computed),
    "cut": Filter(Syntax("s", "bcdf", {"delimiter": "d", "fields": "f", "characters": "c"}), lines.cut),
    "grep": Filter(grep.SYNTAX, grep.run, grep.files, unreadable_status=2),
    "head": Filter(_COUNTED, lines.head),
    "paste": Filter(Syntax("s", "d"), lines.paste),
    "rev": Filter(Syntax(), lines.rev),
    "sed": Filter(sed.SYNTAX, sed.run, sed.files, unreadable_status=2),
    "sort": Filter(
        Syntax("Vbfhnrsu", "kt", {"unique": "u", "reverse": "r", "numeric-sort": "n"}, refusal_status=2),
        lines.sort,
        unreadable_status=2,
    ),
    "tail": Filter(_COUNTED, lines.tail),
    "tr": Filter(Syntax("Ccds", long={"delete": "d"}, ends_at_operand=True), lines.tr, files=lambda _: []),
    "uniq": Filter(Syntax("cdu", long={"count": "c"}), lines.uniq),
    "wc": Filter(Syntax("clmw", long={"lines": "l", "words": "w", "bytes": "c", "chars": "m"}), lines.wc),
}
