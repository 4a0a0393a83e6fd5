"""The static methods and the constructors of .NET that hooks use, by the last part of their type's name."""

from __future__ import annotations

import math
import posixpath
import re
from collections.abc import Callable
from typing import Any

from hooklint.scripts.domain.choices import has_items
from hooklint.scripts.domain.effects import Change
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    FALSE,
    NEWLINE,
    NULL,
    ZERO,
    Cell,
    Const,
    External,
    List,
    Object,
    Pattern,
    Unknown,
    Value,
    known_text,
    span_of,
)
from hooklint.scripts.interpreter.calls import foreign_call
from hooklint.scripts.interpreter.comparisons import is_payload, negate
from hooklint.scripts.interpreter.environment import resolve
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import CLASS, each_span
from hooklint.scripts.interpreter.operations import template, to_text, trim
from hooklint.scripts.interpreter.streams import peek_stdin, read_stdin, streams_at, write, write_to
from hooklint.scripts.languages.powershell.conversions import (
    as_array,
    as_path,
    items_of,
    lines_of,
    new_collection,
    whole_number,
)
from hooklint.scripts.languages.powershell.members import get_item, has_key
from hooklint.scripts.languages.powershell.operators import formatted, joined
from hooklint.scripts.languages.powershell.regular import group_object, match_objects, regex, replaced, split_by
from hooklint.scripts.languages.powershell.runtime import (
    BUILDER,
    DICTIONARY,
    ERROR,
    FILE,
    ORDERED,
    REGEX,
    TEXT,
    VOID,
    library_object,
    powershell,
)
from hooklint.scripts.languages.powershell.variables import environment_variable
from hooklint.scripts.library import disk
from hooklint.scripts.library.known import NotKnown, compute
from hooklint.scripts.library.paths import join_path
from hooklint.scripts.library.patterns import matches

Model = Callable[[Machine, Arguments], Value]
_MODELS: dict[str, Model] = {}
_REGEX_OPTIONS = {"ignorecase": (1, "i"), "multiline": (2, "m"), "singleline": (16, "s"), "compiled": (8, "")}
_MATH: dict[str, Callable[..., Any]] = {
    "min": min,
    "max": max,
    "abs": abs,
    "floor": math.floor,
    "ceiling": math.ceil,
    "round": lambda number: round(number),  # not to a number of digits, where .NET rounds otherwise
}
_OUT_OF_SIGHT = ("process", "scriptblock", "powershell", "console", "host.ui", "pscmdlet", "processstartinfo")
_SILENT = ("console.beep", "console.resetcolor", "array.reverse", "array.sort", "thread.sleep", "gc.collect")


def _model(names: str) -> Callable[[Model], Model]:
    def register(model: Model) -> Model:
        _MODELS.update(dict.fromkeys(names.split(), model))
        return model

    return register


def call_library(m: Machine, owner: External, name: str, arguments: Arguments) -> Value:
    """Raises Failure."""
    dotted = f"{owner.name}.{name}"
    if name == "new":
        return construct(m, owner.name, arguments)
    if owner.name == "properties" and name in ("match", "item"):
        return get_item(m, arguments.span, owner, arguments.get(0), FALSE)
    if owner.name == "keys" and name == "contains":
        return has_key(m, owner.detail, arguments.get(0), arguments.span)
    if dotted in _MODELS:
        return _MODELS[dotted](m, arguments)
    if name in ("dispose", "close", "flush") and owner.name.startswith("console."):
        return VOID
    if (owner.name.startswith(_OUT_OF_SIGHT) and dotted not in _SILENT) or owner.name == "executioncontext":
        return foreign_call(m, owner, arguments, "this call may print, or run other code")
    result = m.derive(*arguments.values, owner.detail or VOID)
    if owner.name == "array" and arguments.values and name in ("reverse", "sort") and m.host.is_exact:
        m.gap(arguments.span, "this changes an array in place")
    if dotted in _SILENT:
        return VOID
    m.risk()
    return result


def construct(m: Machine, kind: str, arguments: Arguments) -> Value:
    first, span = arguments.get(0), arguments.span
    if kind in ("arraylist", "list", "hashset"):
        is_filled = type(m.look(first)) is List
        made = new_collection(m, kind, first if is_filled else VOID)
        return m.derive(first) if kind == "hashset" and arguments.values else made
    if kind in ("hashtable", "dictionary", "ordereddictionary"):
        return Cell(Object({CLASS: ORDERED if kind == "ordereddictionary" else DICTIONARY}, None, None, span))
    if kind in ("psobject", "pscustomobject", "object"):
        return Cell(Object({}, None, None, span))
    if kind == "stringbuilder":
        return Cell(Object({TEXT: EMPTY if whole_number(m, first) is not None else first, CLASS: BUILDER}))
    if kind == "regex":
        return library_object(REGEX, to_text(m, first, span), Options=arguments.get(1, default=ZERO))
    if kind in ("streamreader", "streamwriter") and type(first) is External:
        return first
    if kind == "utf8encoding":
        return External("encoding.utf8")
    if kind.endswith("exception"):
        message = to_text(m, first, span) if arguments.values else Unknown(kind="string")
        return library_object(ERROR, message, Message=message)
    if kind in _OUT_OF_SIGHT:
        m.gap(span, "this object may run other code")
    m.risk()
    return Unknown(m.derive(*arguments.values).sources, "object", truthy=True)


# The console


@_model("console.in.readtoend")
def _read_all(m: Machine, arguments: Arguments) -> Value:
    return read_stdin(m, arguments.span)


@_model("console.in.readline console.readline host.ui.readline")
def read_line(m: Machine, arguments: Arguments) -> Value:
    """The input is one line, so a second read finds its end."""
    waiting = m.look(peek_stdin(m))
    text = known_text(waiting)
    if text is not None:
        line, _, rest = text.partition("\n")
        read_stdin(m, arguments.span, Const(rest) if rest else EMPTY, is_discarded=not text)
        return Const(line.removesuffix("\r"), None, waiting.sources) if text else NULL
    used_up = [span_of(m.look(m.get(stream.read_at))) for stream in streams_at(m, 0)]
    if arguments.span in used_up:
        return NULL
    return trim(m, read_stdin(m, arguments.span), "\r\n")


@_model("console.in.peek")
def _peek(m: Machine, arguments: Arguments) -> Value:
    if not m.host.is_exact and any(m.look(m.get(stream.read_at)) is not ABSENT for stream in streams_at(m, 0)):
        return Const(-1)
    waiting = m.look(peek_stdin(m))
    text = "{" if is_payload(waiting) else known_text(waiting)
    return m.derive(waiting, kind="number") if text is None else Const(ord(text[0]) if text else -1)


def _writer(descriptor: int, end: Value) -> Model:
    def model(m: Machine, arguments: Arguments) -> Value:
        value, span = arguments.get(0), arguments.span
        if type(value) is External and value.name == "bytes":
            value = value.detail
        elif arguments.values[1:]:
            is_format = known_text(m.look(value)) is not None
            value = formatted(m, span, value, List(arguments.values[1:])) if is_format else m.derive(value)
        elif type(m.look(value)) is List:
            value = m.derive(value, kind="string")
        return write(m, descriptor, template(m, span, value, end), span)

    return model


for _owner, _descriptor in {"console": 1, "console.out": 1, "console.error": 2, "host.ui": 1}.items():
    _MODELS[f"{_owner}.write"] = _writer(_descriptor, EMPTY)
    _MODELS[f"{_owner}.writeline"] = _writer(_descriptor, NEWLINE)
_MODELS["host.ui.writeerrorline"] = _writer(2, NEWLINE)
_MODELS["console.openstandardinput"] = lambda m, arguments: External("console.in")
_MODELS["console.openstandardoutput"] = lambda m, arguments: External("console.out")
_MODELS["console.openstandarderror"] = lambda m, arguments: External("console.error")
# Bytes are modelled as the text that they encode.
_MODELS["encoding.utf8.getbytes"] = lambda m, arguments: External("bytes", to_text(m, arguments.get(0), arguments.span))


@_model("environment.exit")
def _exit(m: Machine, arguments: Arguments) -> Value:
    if powershell(m).script_scope is not None:
        m.gap(arguments.span, "this ends the whole process, and not only the script")
    return m.exit(arguments.get(0), arguments.span)


@_model("host.setshouldexit")
def _exit_later(m: Machine, arguments: Arguments) -> Value:
    m.gap(arguments.span, "this sets the exit status")
    return VOID


@_model("environment.getenvironmentvariable")
def _variable(m: Machine, arguments: Arguments) -> Value:
    name = known_text(m.look(arguments.get(0)))
    if name is None or arguments.values[1:]:
        return m.derive(*arguments.values, kind="string")
    return environment_variable(m, name, each_span(arguments.get(0), arguments.span))


# Text


@_model("string.isnullorempty")
def _is_empty(m: Machine, arguments: Arguments) -> Value:
    return negate(m, arguments.span, to_text(m, arguments.get(0), arguments.span))


@_model("string.isnullorwhitespace")
def _is_blank(m: Machine, arguments: Arguments) -> Value:
    return negate(m, arguments.span, trim(m, to_text(m, arguments.get(0), arguments.span)))


@_model("string.join")
def _join(m: Machine, arguments: Arguments) -> Value:
    items = arguments.get(1) if len(arguments.values) == 2 else List(arguments.values[1:])
    return joined(m, arguments.span, items, arguments.get(0))


@_model("string.format")
def _format(m: Machine, arguments: Arguments) -> Value:
    items = arguments.get(1) if len(arguments.values) == 2 else List(arguments.values[1:])
    return formatted(m, arguments.span, arguments.get(0), items)


def _pattern(m: Machine, arguments: Arguments, options_at: int) -> Pattern:
    options = m.look(arguments.get(options_at, default=ZERO))
    number, names = whole_number(m, options), re.findall(r"\w+", (known_text(options) or "?").lower())
    flags: str | None = None
    if number is not None and not number & ~sum(bit for bit, _ in _REGEX_OPTIONS.values()):
        flags = "".join(flag for bit, flag in _REGEX_OPTIONS.values() if number & bit)
    elif names and all(name in _REGEX_OPTIONS for name in names):
        flags = "".join(_REGEX_OPTIONS[name][1] for name in names)
    return regex(m, arguments.get(1), flags, arguments.span)


@_model("regex.ismatch")
def _is_match(m: Machine, arguments: Arguments) -> Value:
    return matches(m, to_text(m, arguments.get(0), arguments.span), _pattern(m, arguments, 2), arguments.span)


@_model("regex.matches")
def _matches(m: Machine, arguments: Arguments) -> Value:
    return match_objects(m, arguments.span, arguments.get(0), _pattern(m, arguments, 2))


@_model("regex.match")
def _match(m: Machine, arguments: Arguments) -> Value:
    found = items_of(m, _matches(m, arguments))
    return m.choose(has_items(found), found.items[0] if found.items else NULL, group_object(None, found.sources))


@_model("regex.replace")
def _replace(m: Machine, arguments: Arguments) -> Value:
    return replaced(m, arguments.span, arguments.get(0), _pattern(m, arguments, 3), arguments.get(2))


@_model("regex.split")
def _split(m: Machine, arguments: Arguments) -> Value:
    return split_by(m, arguments.span, arguments.get(0), _pattern(m, arguments, 2))


def _escaped(text: str) -> str:
    names = {"\n": "n", "\r": "r", "\t": "t", "\f": "f"}
    return re.sub(r"[\\*+?|{[()^$.# \n\r\t\f]", lambda found: "\\" + names.get(found[0], found[0]), text)


def _of_text(function: Callable[[str], Any], kind: str = "string") -> Model:
    return lambda m, arguments: compute(m, function, to_text(m, arguments.get(0), arguments.span), kind=kind)


def _of_numbers(function: Callable[..., Any]) -> Model:
    def apply(*numbers: Any) -> Any:
        if len(numbers) > 2 or any(type(number) not in (int, float) for number in numbers):
            raise NotKnown
        try:
            return function(*numbers)
        except TypeError:
            raise NotKnown from None

    return lambda m, arguments: compute(m, apply, arguments.get(0), *arguments.values[1:], kind="number")


def _on_one_platform(function: Callable[[str], Any]) -> Callable[[str], Any]:
    """Only Windows takes a backslash for a separator here."""

    def apply(path: str) -> Any:
        if "\\" in path or path.endswith((".", "/")):
            raise NotKnown
        return function(path)

    return apply


def extension_of(path: str) -> str:
    _, dot, extension = posixpath.basename(path).rpartition(".")
    return dot and dot + extension


def stem_of(path: str) -> str:
    return posixpath.basename(path).removesuffix(extension_of(path))


_MODELS["regex.escape"] = _of_text(_escaped)
_MODELS |= {f"math.{name}": _of_numbers(function) for name, function in _MATH.items()}
_MODELS["path.getextension"] = _of_text(_on_one_platform(extension_of))
_MODELS["path.getfilename"] = _of_text(_on_one_platform(posixpath.basename))
_MODELS["path.getfilenamewithoutextension"] = _of_text(_on_one_platform(stem_of))
_MODELS["path.getdirectoryname"] = _of_text(_on_one_platform(posixpath.dirname))
_MODELS["path.ispathrooted"] = _of_text(_on_one_platform(posixpath.isabs), "boolean")
_MODELS["path.combine"] = lambda m, arguments: join_path(m, arguments.span, *arguments.values)


# Files


def _path(m: Machine, arguments: Arguments, position: int = 0) -> Value:
    return as_path(m, arguments.get(position), arguments.span)


def _file_writer(how: Change) -> Model:
    def model(m: Machine, arguments: Arguments) -> Value:
        file = disk.open_for_writing(m, _path(m, arguments), arguments.span, how)
        return write_to(m, file, to_text(m, arguments.get(1), arguments.span), arguments.span)

    return model


@_model("file.delete directory.delete")
def _delete(m: Machine, arguments: Arguments) -> Value:
    disk.change(m, _path(m, arguments), arguments.span, "remove")
    return VOID


@_model("file.copy file.move file.replace file.writeallbytes")
def _put(m: Machine, arguments: Arguments) -> Value:
    disk.change(m, m.derive(*arguments.values, kind="string"), arguments.span)
    return VOID


@_model("directory.createdirectory")
def _make_folder(m: Machine, arguments: Arguments) -> Value:
    return file_object(m, disk.change(m, _path(m, arguments), arguments.span))


def file_object(m: Machine, path: Value) -> Object:
    name = compute(m, posixpath.basename, path, kind="string")
    extension = compute(m, extension_of, path, kind="string")
    return library_object(FILE, path, FullName=path, Name=name, Extension=extension)


_MODELS["path.getfullpath"] = lambda m, arguments: resolve(m, _path(m, arguments))
_MODELS["file.exists"] = lambda m, arguments: disk.exists(m, _path(m, arguments), arguments.span, "file")
_MODELS["directory.exists"] = lambda m, arguments: disk.exists(m, _path(m, arguments), arguments.span, "folder")
_MODELS["file.readalltext"] = lambda m, arguments: disk.read(m, _path(m, arguments), arguments.span)
_MODELS["file.readalllines"] = lambda m, arguments: as_array(m, lines_of(m, _MODELS["file.readalltext"](m, arguments)))
_MODELS |= dict.fromkeys(("file.writealltext", "file.writealllines"), _file_writer("write"))
_MODELS |= dict.fromkeys(("file.appendalltext", "file.appendalllines"), _file_writer("append"))
