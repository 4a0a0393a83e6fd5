"""The front end for jq. It is no process of its own: the tool in command.py runs a filter."""

from __future__ import annotations

from hooklint.core.source import Source, Span
from hooklint.scripts.domain.process import LanguageName
from hooklint.scripts.domain.values import External, Value
from hooklint.scripts.interpreter.machine import Language, Machine, Program
from hooklint.scripts.interpreter.streams import unfollowed
from hooklint.scripts.languages.jq.parser import parse
from hooklint.scripts.library.common import Common, environment_member


class Jq(Common):
    name: LanguageName = "jq"
    syntax_error_status = 3

    def parse(self, source: Source) -> Program:
        return parse(source)

    def main(self, m: Machine, program: Program, source: Source) -> Value:
        return m.exit(unfollowed(m, source.first_line, "a jq program is run as a script"), source.whole, "last")

    def member(self, m: Machine, holder: Value, content: Value, key: Value, span: Span) -> Value:
        if type(content) is External and content.name == "process.env":
            return environment_member(m, key, span)
        return super().member(m, holder, content, key, span)


LANGUAGE: Language = Jq()
