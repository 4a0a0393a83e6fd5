"""The model of jq. It is no process of its own: the tool in command.py runs a filter on partly known values."""

from __future__ import annotations

from hooklint.core.source import Source
from hooklint.scripts.domain.process import LanguageName
from hooklint.scripts.domain.values import Value
from hooklint.scripts.interpreter.machine import Language, Machine, Program
from hooklint.scripts.interpreter.streams import unfollowed
from hooklint.scripts.ir import ParseError
from hooklint.scripts.library.common import Common


class Jq(Common):
    """What shared code and fixes ask of the language in which a span lies."""

    name: LanguageName = "jq"
    syntax_error_status = 3

    def parse(self, source: Source) -> Program:
        raise ParseError(source.first_line, "a jq program is run as a script", certain=False)

    def main(self, m: Machine, program: Program, source: Source) -> Value:
        return m.exit(unfollowed(m, source.first_line, "a jq program is run as a script"), source.whole, "last")


LANGUAGE: Language = Jq()
