"""The front end for PowerShell."""

from __future__ import annotations

from hooklint.core.source import Source, Span
from hooklint.scripts.domain.edits import Edits
from hooklint.scripts.domain.process import LanguageName
from hooklint.scripts.domain.values import List, Value
from hooklint.scripts.interpreter.machine import Language, Machine, Program
from hooklint.scripts.languages.powershell.conversions import items_of, text_of, truth_of
from hooklint.scripts.languages.powershell.edits import PowerShellEdits
from hooklint.scripts.languages.powershell.errors import catches
from hooklint.scripts.languages.powershell.members import property_of
from hooklint.scripts.languages.powershell.process import main
from hooklint.scripts.languages.powershell.runtime import VOID
from hooklint.scripts.languages.powershell.syntax.parser import parse
from hooklint.scripts.languages.powershell.variables import read_variable, write_variable
from hooklint.scripts.library.common import Common


class PowerShell(Common):
    name: LanguageName = "powershell"
    nothing = VOID
    edits: Edits = PowerShellEdits()

    def parse(self, source: Source) -> Program:
        return parse(source)

    def main(self, m: Machine, program: Program, source: Source) -> Value:
        return main(m, program, source)

    def truth(self, m: Machine, content: Value) -> Value:
        return truth_of(m, content)

    def text(self, m: Machine, content: Value, span: Span) -> Value:
        return text_of(m, content, span)

    def elements(self, m: Machine, content: Value) -> List:
        return items_of(m, content)

    def lookup(self, m: Machine, name: str, span: Span) -> Value:
        return read_variable(m, name, span)

    def assign(self, m: Machine, name: str, value: Value, declare: bool) -> None:
        write_variable(m, name, value)

    def member(self, m: Machine, holder: Value, content: Value, key: Value, span: Span) -> Value:
        return property_of(m, holder, content, key, span)

    def catches(self, m: Machine, kinds: Value | None, error: Value) -> bool | None:
        return catches(kinds)


LANGUAGE: Language = PowerShell()
