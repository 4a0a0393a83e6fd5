"""The front end for JavaScript and TypeScript."""

from __future__ import annotations

from hooklint.core.source import Source, Span
from hooklint.scripts.domain.edits import Edits
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.process import Arguments, LanguageName
from hooklint.scripts.domain.scopes import Closure, Namespace
from hooklint.scripts.domain.values import (
    MISSING,
    Const,
    External,
    Input,
    Json,
    List,
    Object,
    Text,
    Value,
    known_text,
    lasting,
)
from hooklint.scripts.interpreter.calls import call_closure
from hooklint.scripts.interpreter.environment import export
from hooklint.scripts.interpreter.machine import Language, Machine, Program
from hooklint.scripts.interpreter.objects import CLASS, field_of, freeze, length, member
from hooklint.scripts.interpreter.operations import to_text
from hooklint.scripts.interpreter.streams import read_stdin
from hooklint.scripts.languages.javascript import library as models
from hooklint.scripts.languages.javascript.edits import JavaScriptEdits
from hooklint.scripts.languages.javascript.lower import parse
from hooklint.scripts.languages.javascript.modules import main
from hooklint.scripts.languages.javascript.runtime import node
from hooklint.scripts.library.common import (
    Common,
    bound,
    environment_member,
    instance_member,
    instantiate,
    unknown_module,
)
from hooklint.scripts.library.paths import path_part


class JavaScript(Common):
    name: LanguageName = "javascript"
    edits: Edits = JavaScriptEdits()
    library = models.LIBRARY

    def parse(self, source: Source) -> Program:
        return parse(source)

    def main(self, m: Machine, program: Program, source: Source) -> Value:
        return main(m, program, source)

    def text(self, m: Machine, content: Value, span: Span) -> Value:
        if type(content) is Const and content.value in (None, MISSING):  # likely tested for
            return Const("null" if content.value is None else "undefined", None, content.sources | {Tag.GUESSED})
        if type(content) is Object and CLASS in content.fields:
            message = content.fields.get("message")
            return to_text(m, message, span) if message else m.derive(content, kind="string")
        if type(content) is Object or type(content) is Input:
            return Json(freeze(m, content), span, is_json=False)
        return super().text(m, content, span)

    def elements(self, m: Machine, content: Value) -> List:
        if type(content) is External and content.name == "process.stdin":
            return List([read_stdin(m, node(m).stdin_span or m.host.hook.words[0].whole)])
        return super().elements(m, content)

    def member(self, m: Machine, holder: Value, content: Value, key: Value, span: Span) -> Value:
        name = known_text(key)
        if type(content) is External:
            if content.name == "process.env":
                return environment_member(m, key, span)
            if name == "stdin":
                node(m).stdin_span = span
            if f"{content.name}.{name}" in node(m).patched:
                return m.get(node(m).patched[f"{content.name}.{name}"])
        elif type(content) is Object:
            found = instance_member(m, holder, content, key, span)
            return found or bound(m, field_of(m, content, key, span), holder, span)
        elif type(content) is Namespace and name:
            cell = content.find(name)
            if cell is None and (exports := content.find("module")):
                return member(m, member(m, m.get(exports), Const("exports"), span), key, span)
            found = m.get(cell) if cell else unknown_module()
            return found if content.bases is None else bound(m, found, content, span)
        elif name == "length":
            return length(m, content)
        elif name in ("href", "pathname") and type(content) in (Const, Text):
            text = known_text(content)
            return content if text is None else path_part(text, str(name), content)
        return super().member(m, holder, content, key, span)

    def set_member(self, m: Machine, holder: Value, key: Value, value: Value, span: Span) -> None:
        name = known_text(m.look(key))
        if type(holder) is not External:
            super().set_member(m, holder, key, value, span)
        elif holder.name == "process.env" and name:
            export(m, name, value)
        elif (holder.name, name) == ("process", "exitCode"):
            m.set(m.process.status, value)
            m.ending("exit", value, span)
        elif holder.name == "console" and name:
            m.set(node(m).patched.setdefault(f"console.{name}", lasting(External(f"console.{name}"))), value)

    def call(self, m: Machine, callee: Value, arguments: Arguments) -> Value:
        if type(callee) is Closure and callee.this is not None:
            return call_closure(m, callee, arguments, {"this": callee.this})
        if type(callee) is Namespace and callee.bases is not None:
            return instantiate(m, callee, "constructor", arguments)
        if type(callee) is External and callee.name.endswith("Error"):
            return Object({"message": arguments.get(0), CLASS: callee})
        return super().call(m, callee, arguments)

    def defines(self, content: Value, name: str) -> bool:
        return (type(content) is Object and name in content.fields) or super().defines(content, name)


LANGUAGE: Language = JavaScript()
