"""Open files and the standard streams, and their encoding.

A file has a `descriptor` if it is one of the standard three, and else a `stream`.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Literal

from hooklint.core.source import Span
from hooklint.scripts.domain.choices import consequences
from hooklint.scripts.domain.effects import DefaultEncoding
from hooklint.scripts.domain.process import INHERITED
from hooklint.scripts.domain.values import Choice, Const, Json, Text, Value, concat, known_text, parts_of
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.streams import stream_at
from hooklint.scripts.languages.python.known import known_or
from hooklint.scripts.languages.python.runtime import VARIABLES, python, singleton
from hooklint.scripts.languages.python.values import Native, field, is_absent


def standard_file(m: Machine, descriptor: int, is_binary: bool = False) -> Native:
    switches = "".join(m.process.invocation.switches)
    is_encoded = "-Xutf8" in switches or _is_configured(m, "PYTHONUTF8") or _is_configured(m, "PYTHONIOENCODING")
    is_unbuffered = _is_configured(m, "PYTHONUNBUFFERED") or bool(re.search(r"-[BEIOsS]*u", switches))
    return Native(
        "file",
        descriptor=Const(descriptor),
        is_binary=Const(is_binary),
        is_encoded=Const(is_binary or is_encoded),
        is_unbuffered=Const(is_unbuffered),
    )


def _is_configured(m: Machine, name: str) -> bool:
    value = m.look(m.process.environment[name])
    if value is INHERITED:
        return (
            m.host.project.env.get(name, "0") != "0"
            or name in m.host.project.private_env
            or name in m.host.world.variables
        )
    return known_text(value) not in ("", "0") and not is_absent(value)


def _original(descriptor: int) -> Callable[[Machine, Span], Value]:
    return lambda m, span: singleton(m, f"file {descriptor}", lambda: standard_file(m, descriptor).from_the_start())


for _descriptor, _name in enumerate(("stdin", "stdout", "stderr")):
    VARIABLES.add(f"sys.{_name} sys.__{_name}__", _original(_descriptor))


def file_on(stream: Value, is_binary: bool = False, **fields: Value) -> Value:
    return Native("file", stream=stream, is_binary=Const(is_binary), **fields)


def has_flag(m: Machine, file: Value, name: str) -> bool:
    return bool(m.decided(field(m, file, name)))


def descriptor_number(m: Machine, file: Value) -> int | None:
    number: int | None = known_or(m, field(m, file, "descriptor"))
    return number


def stream_of(m: Machine, file: Value) -> Value:
    descriptor = descriptor_number(m, file)
    return field(m, file, "stream") if descriptor is None else stream_at(m, descriptor)


def note_encoding(m: Machine, file: Value, direction: Literal["read", "write"], text: Value, span: Span) -> None:
    """Only where the encoding is surely the default on Windows, since that is where hooks set it."""
    host = m.host
    on_windows = m.state.facts | {host.platform: host.platform.bit("windows")}
    if consequences(m.truth(field(m, file, "is_encoded")), on_windows)[0] is None:
        exposed = [part for part in parts_of(text) if direction == "read" or _may_be_wide(m, part)]
        if exposed:
            m.note(DefaultEncoding(span, direction, concat(exposed)))


def _may_be_wide(m: Machine, text: Value) -> bool:
    """Whether it may hold a character outside ASCII."""
    if type(text) is Const:
        return not str(text.value).isascii()
    if type(text) is Json:
        return not text.is_json or text in python(m).unescaped
    if type(text) is Text or type(text) is Choice:
        return any(_may_be_wide(m, part) for part in (text.parts if type(text) is Text else m.leaves(text)))
    return getattr(text, "kind", None) not in ("number", "boolean")
