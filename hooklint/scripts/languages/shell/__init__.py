"""The front end for sh and bash."""

from __future__ import annotations

from hooklint.core.source import Source
from hooklint.scripts.domain.edits import Edits
from hooklint.scripts.domain.process import LanguageName
from hooklint.scripts.domain.values import Value
from hooklint.scripts.interpreter.machine import Language, Machine, Program
from hooklint.scripts.languages.shell import (  # noqa: F401 (they add nodes and builtins)
    arguments,
    builtins,
    control,
    finding,
    navigation,
    pipelines,
    printing,
    reading,
    sourcing,
)
from hooklint.scripts.languages.shell.edits import ShellEdits
from hooklint.scripts.languages.shell.parser import parse
from hooklint.scripts.languages.shell.processes import main
from hooklint.scripts.library.common import Common


class Shell(Common):
    name: LanguageName = "shell"
    syntax_error_status = 2
    edits: Edits = ShellEdits()

    def parse(self, source: Source) -> Program:
        return parse(source)

    def main(self, m: Machine, program: Program, source: Source) -> Value:
        return main(m, program, source)


LANGUAGE: Language = Shell()
