"""`util.parseArgs`, for known arguments in their plain long forms."""

from __future__ import annotations

from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.values import ABSENT, TRUE, Cell, Const, External, List, Object, Value, known_text
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import elements, member
from hooklint.scripts.interpreter.streams import unfollowed
from hooklint.scripts.languages.javascript.runtime import LIBRARY
from hooklint.scripts.library.known import NotKnown


def _fields(m: Machine, value: Value, *allowed: str) -> dict[str, Value]:
    content = m.look(value)
    if type(content) is not Object or content.rest or (allowed and not content.fields.keys() <= {*allowed}):
        raise NotKnown
    return {name: m.look(field) for name, field in content.fields.items()}


def _parsed(m: Machine, a: Arguments) -> Value:
    config = _fields(m, a.get(0), "args", "options", "allowPositionals", "strict")
    declared = _fields(m, config["options"]) if "options" in config else {}
    options = {name: _fields(m, each, "type", "short", "default") for name, each in declared.items()}
    given = elements(m, config.get("args") or member(m, External("process"), Const("argv"), a.span))
    if given.filled:
        raise NotKnown
    words = list(given.items[0 if "args" in config else 1 + bool(m.process.globals.path) :])
    values = {name: option["default"] for name, option in options.items() if "default" in option}
    positionals: list[Value] = []
    while words:
        word = words.pop(0)
        text = known_text(word)
        name, equals, attached = (text or "").removeprefix("--").partition("=")
        kind = known_text(options.get(name, {}).get("type", ABSENT)) if text and text.startswith("--") else None
        if text is not None and not text.startswith("-") and m.decided(config.get("allowPositionals", ABSENT)):
            positionals.append(word)
        elif kind == "boolean" and not equals:
            values[name] = TRUE
        elif kind == "string" and equals:
            values[name] = Const(attached, None, word.sources)
        elif kind == "string" and words and not (known_text(words[0]) or "-").startswith("-"):
            values[name] = words.pop(0)
        else:
            raise NotKnown
    return Cell(Object({"values": Cell(Object(values)), "positionals": Cell(List(positionals))}))


def _parse_arguments(m: Machine, a: Arguments) -> Value:
    try:
        return _parsed(m, a)
    except NotKnown:
        return m.derive(*a.values, unfollowed(m, a.span, "`parseArgs` is not followed with these arguments"))


LIBRARY.define("util.parseArgs", _parse_arguments)
