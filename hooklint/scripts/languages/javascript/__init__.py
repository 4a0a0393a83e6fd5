"""The front end for JavaScript and TypeScript, on Node and on Bun and Deno where they agree with it."""

from __future__ import annotations

from hooklint.core.source import Source, Span
from hooklint.scripts.domain.edits import Edits
from hooklint.scripts.domain.process import Arguments, LanguageName
from hooklint.scripts.domain.values import TRUE, Const, External, List, Unknown, Value, known_text
from hooklint.scripts.interpreter.machine import Language, Machine, Program
from hooklint.scripts.languages.javascript import arrays, children, options, regexps, strings  # noqa: F401 (for tables)
from hooklint.scripts.languages.javascript.bindings import assign_name, global_value
from hooklint.scripts.languages.javascript.edits import JavaScriptEdits
from hooklint.scripts.languages.javascript.functions import call_named, call_value
from hooklint.scripts.languages.javascript.modules import run_main
from hooklint.scripts.languages.javascript.operators import text_of
from hooklint.scripts.languages.javascript.parse import parse_program
from hooklint.scripts.languages.javascript.properties import property_of, write_property
from hooklint.scripts.languages.javascript.runtime import LIBRARY
from hooklint.scripts.languages.javascript.values import Handle, as_field
from hooklint.scripts.library.common import Common


class JavaScript(Common):
    name: LanguageName = "javascript"
    edits: Edits = JavaScriptEdits()
    library = LIBRARY

    def parse(self, source: Source) -> Program:
        return parse_program(source)

    def main(self, m: Machine, program: Program, source: Source) -> Value:
        return run_main(m, program, source)

    def truth(self, m: Machine, content: Value) -> Value:
        return TRUE if type(content) is External and content.name == "process.env" else super().truth(m, content)

    def text(self, m: Machine, content: Value, span: Span) -> Value:
        return text_of(m, content, span)

    def elements(self, m: Machine, content: Value) -> List:
        if isinstance(content, Handle):
            return content.items(m, m.host.hook.words[0].whole)
        if (text := known_text(content)) is not None:
            return List(Const(character, None, content.sources) for character in text)
        if type(content) is Unknown and content.kind != "string":  # an empty array is true
            return List([m.derive(content)], m.derive(content, kind="boolean"))
        return super().elements(m, content)

    def lookup(self, m: Machine, name: str, span: Span) -> Value:
        return global_value(m, name, span)

    def assign(self, m: Machine, name: str, value: Value, declare: bool) -> None:
        assign_name(m, name, value, m.host.hook.words[0].whole)

    def member(self, m: Machine, holder: Value, content: Value, key: Value, span: Span) -> Value:
        return property_of(m, holder, content, key, span)

    def set_member(self, m: Machine, holder: Value, key: Value, value: Value, span: Span) -> None:
        write_property(m, holder, key, as_field(m, value), span)

    def call(self, m: Machine, callee: Value, arguments: Arguments) -> Value:
        return call_value(m, callee, arguments)

    def call_method(self, m: Machine, receiver: Value, name: str, arguments: Arguments) -> Value:
        return call_named(m, receiver, name, arguments)


LANGUAGE: Language = JavaScript()
