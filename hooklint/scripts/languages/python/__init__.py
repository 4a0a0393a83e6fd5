"""The front end for Python."""

from __future__ import annotations

import builtins

from hooklint.core.source import Source, Span
from hooklint.scripts.domain.edits import Edits
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.process import Arguments, LanguageName, Stream
from hooklint.scripts.domain.scopes import Closure, Namespace
from hooklint.scripts.domain.values import (
    MISSING,
    NULL,
    Cell,
    Const,
    External,
    Input,
    Json,
    List,
    Object,
    Text,
    Value,
    known_text,
)
from hooklint.scripts.interpreter.calls import call_closure
from hooklint.scripts.interpreter.environment import export
from hooklint.scripts.interpreter.machine import Language, Machine, Program
from hooklint.scripts.interpreter.objects import CLASS, freeze, length
from hooklint.scripts.interpreter.operations import to_text
from hooklint.scripts.interpreter.streams import read_stdin, redirect, stream_at
from hooklint.scripts.languages.python import library as models
from hooklint.scripts.languages.python.edits import PythonEdits
from hooklint.scripts.languages.python.lower import parse
from hooklint.scripts.languages.python.modules import main
from hooklint.scripts.languages.python.runtime import python
from hooklint.scripts.library.common import (
    Common,
    bound,
    environment_member,
    instance_member,
    instantiate,
    unknown_module,
)
from hooklint.scripts.library.paths import PATH_PARTS, path_part


class Python(Common):
    name: LanguageName = "python"
    nothing = NULL
    edits: Edits = PythonEdits()
    library = models.LIBRARY

    def parse(self, source: Source) -> Program:
        return parse(source)

    def main(self, m: Machine, program: Program, source: Source) -> Value:
        return main(m, program, source)

    def truth(self, m: Machine, content: Value) -> Value:
        if type(content) is List or (type(content) is Object and CLASS not in content.fields):
            return m.truth(length(m, content))
        return super().truth(m, content)

    def text(self, m: Machine, content: Value, span: Span) -> Value:
        if type(content) is Const:
            is_lost = content.value in (None, MISSING)  # and likely tested for
            return (
                Const("None", None, content.sources | {Tag.GUESSED})
                if is_lost
                else Const(str(content.value), content.span, content.sources)
            )
        if type(content) is Object and CLASS in content.fields:
            message = content.fields.get("message")
            return to_text(m, message, span) if message else m.derive(content, kind="string")
        if type(content) is Object or type(content) is Input:
            return Json(freeze(m, content), span, is_json=False)
        return m.derive(content, kind="string")

    def elements(self, m: Machine, content: Value) -> List:
        if type(content) is External and content.name == "sys.stdin":
            return List([read_stdin(m, python(m).stdin_span or m.host.hook.words[0].whole)])
        return super().elements(m, content)

    def assign(self, m: Machine, name: str, value: Value, declare: bool) -> None:
        function = m.scope.function
        if declare or name in function.outer:
            super().assign(m, name, value, declare)
        elif name in function.names:
            m.set(function.names[name], value)
        else:
            function.names[name] = Cell(value)

    def member(self, m: Machine, holder: Value, content: Value, key: Value, span: Span) -> Value:
        name = known_text(key)
        if type(content) is External and content.name == "os.environ":
            return environment_member(m, key, span)
        if type(content) is External and name == "stdin":
            python(m).stdin_span = span
        if type(content) is Object and name == "__dict__":
            return Object(
                {key: value for key, value in content.fields.items() if key != CLASS}, content.keys, None, span
            )
        if type(content) is Object and (inherited := instance_member(m, holder, content, key, span)):
            return inherited
        if type(content) is Namespace and name:
            cell = content.find(name)
            found = m.get(cell) if cell else unknown_module()
            return found if content.bases is None else bound(m, found, content, span)
        if (text := known_text(content)) is not None and name in PATH_PARTS:
            return path_part(text, str(name), content)
        if name == "value" and type(content) in (Const, Text):  # of an enumeration's member
            return content
        return super().member(m, holder, content, key, span)

    def set_member(self, m: Machine, holder: Value, key: Value, value: Value, span: Span) -> None:
        name = known_text(m.look(key))
        if type(holder) is not External:
            super().set_member(m, holder, key, value, span)
        elif holder.name == "os.environ" and name:
            export(m, name, value)
        elif (holder.name, name) == ("sys", "stdout") and getattr(value, "name", "") == "sys.stderr":
            redirect(m, 1, stream_at(m, 2))
        elif (holder.name, name) == ("sys", "stdin") and isinstance(stream := getattr(value, "detail", None), Stream):
            redirect(m, 0, stream)
        elif (holder.name, name) == ("sys", "excepthook"):
            m.set(m.process.traps["ERR"], value)

    def call(self, m: Machine, callee: Value, arguments: Arguments) -> Value:
        if type(callee) is Closure and callee.this is not None:
            given = Arguments([callee.this, *arguments.values], arguments.keywords, arguments.span, arguments.is_open)
            return call_closure(m, callee, given)
        if type(callee) is Namespace and callee.bases is not None:
            return instantiate(m, callee, "__init__", arguments)
        if type(callee) is External and callee.name.endswith(("Error", "Exception")):
            return Object({"message": arguments.get(0), CLASS: callee})
        return super().call(m, callee, arguments)

    def defines(self, content: Value, name: str) -> bool:
        is_environment = type(content) is External and content.name == "os.environ" and name in self.library.methods
        return not is_environment and super().defines(content, name)

    def catches(self, m: Machine, kinds: Value | None, error: Value) -> bool | None:
        wanted = {name for kind in _listed(m, kinds) for name in _class_names(kind)[:1]} if kinds else {"BaseException"}
        kind = error.fields.get(CLASS) if type(error) is Object else None
        if kind is None:
            return True if wanted & {"Exception", "BaseException"} else None if wanted != {"SystemExit"} else False
        return not wanted.isdisjoint(_class_names(kind))


def _listed(m: Machine, kinds: Value) -> tuple[Value, ...]:
    content = m.look(kinds)
    return content.items if type(content) is List else (content,)


def _class_names(kind: Value) -> list[str]:
    own = getattr(kind, "name", "").rpartition(".")[2]
    if type(kind) is Namespace:
        return [own, *(name for base in kind.bases or () for name in _class_names(base))]
    built_in = getattr(builtins, own, None)
    return (
        [each.__name__ for each in built_in.__mro__]
        if isinstance(built_in, type)
        else [own, "Exception", "BaseException"]
    )


LANGUAGE: Language = Python()
