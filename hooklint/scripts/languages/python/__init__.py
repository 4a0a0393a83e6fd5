"""The front end for Python.

`lower` turns the syntax tree into calls of the operations in this package. The library is a set of tables (`runtime`),
which `stdlib` and `packages` fill when a script first imports one of their modules.
"""

from __future__ import annotations

from hooklint.core.source import Source, Span
from hooklint.scripts.domain.edits import Edits
from hooklint.scripts.domain.process import Arguments, LanguageName
from hooklint.scripts.domain.values import ABSENT, NULL, External, List, Value
from hooklint.scripts.interpreter.machine import Language, Machine, Program
from hooklint.scripts.languages.python import opening, strings  # noqa: F401 (they fill the tables)
from hooklint.scripts.languages.python.built_ins import global_name
from hooklint.scripts.languages.python.calling import call_method, call_value
from hooklint.scripts.languages.python.comparisons import truth
from hooklint.scripts.languages.python.edits import PythonEdits
from hooklint.scripts.languages.python.errors import catches
from hooklint.scripts.languages.python.formatting import as_text
from hooklint.scripts.languages.python.functions import assign
from hooklint.scripts.languages.python.iteration import contents
from hooklint.scripts.languages.python.lower import parse_program
from hooklint.scripts.languages.python.program import run_main
from hooklint.scripts.library.common import Common, environment_member


class Python(Common):
    name: LanguageName = "python"
    nothing = NULL
    edits: Edits = PythonEdits()

    def parse(self, source: Source) -> Program:
        return parse_program(source)

    def main(self, m: Machine, program: Program, source: Source) -> Value:
        return run_main(m, program, source)

    def truth(self, m: Machine, content: Value) -> Value:
        return truth(m, content)

    def text(self, m: Machine, content: Value, span: Span) -> Value:
        return m.derive(content, kind="string") if type(content) is List else as_text(m, content, span)

    def elements(self, m: Machine, content: Value) -> List:
        return contents(m, content)

    def lookup(self, m: Machine, name: str, span: Span) -> Value:
        return global_name(m, name, span)

    def assign(self, m: Machine, name: str, value: Value, declare: bool) -> None:
        assign(m, name, value, declare)

    def member(self, m: Machine, holder: Value, content: Value, key: Value, span: Span) -> Value:
        """An item, never an attribute."""
        if type(content) is External:
            return environment_member(m, key, span) if content.name == "os.environ" else m.derive(key)
        return super().member(m, holder, content, key, span)

    def call(self, m: Machine, callee: Value, arguments: Arguments) -> Value:
        return call_value(m, callee, arguments) if m.state.alive else ABSENT

    def call_method(self, m: Machine, receiver: Value, name: str, arguments: Arguments) -> Value:
        return call_method(m, receiver, name, arguments) if m.state.alive else ABSENT

    def catches(self, m: Machine, kinds: Value | None, error: Value) -> bool | None:
        return catches(m, kinds, error)


LANGUAGE: Language = Python()
