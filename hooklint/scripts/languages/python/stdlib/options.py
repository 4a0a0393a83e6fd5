"""`argparse`. The calls that build a parser are recorded, and replayed on the real one when it has to parse."""

from __future__ import annotations

import argparse
from functools import partial
from typing import Any, NoReturn

from hooklint.core.record import record
from hooklint.core.source import Span
from hooklint.scripts.domain.effects import RejectedArguments
from hooklint.scripts.domain.origins import Sources, Tag
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.template import HOLE
from hooklint.scripts.domain.values import (
    EMPTY,
    NULL,
    ZERO,
    Cell,
    Const,
    External,
    List,
    Object,
    Unknown,
    Value,
    concat,
    known_text,
)
from hooklint.scripts.interpreter.calls import callback
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import elements
from hooklint.scripts.languages.python.attributes import library_name
from hooklint.scripts.languages.python.classes import simple_namespace
from hooklint.scripts.languages.python.errors import exit_with
from hooklint.scripts.languages.python.formatting import as_text
from hooklint.scripts.languages.python.functions import SPREAD
from hooklint.scripts.languages.python.iteration import items_of
from hooklint.scripts.languages.python.known import from_python, known_or, to_python
from hooklint.scripts.languages.python.models import load_models
from hooklint.scripts.languages.python.printing import STDERR, STDOUT, write_text
from hooklint.scripts.languages.python.runtime import FUNCTIONS, METHODS
from hooklint.scripts.languages.python.values import Native, field, is_none
from hooklint.scripts.library.common import Method
from hooklint.scripts.library.known import NotKnown
from hooklint.scripts.library.lists import extend

_BUILDERS = "add_argument add_subparsers add_parser add_argument_group add_mutually_exclusive_group set_defaults"
_COSMETIC = ("help", "description", "epilog", "usage", "prog", "formatter_class", "metavar", "title", "version")
_OPTIONS = """action nargs const default type choices required dest aliases add_help allow_abbrev argument_default
    prefix_chars exit_on_error""".split()  # noqa: SIM905
_CONVERTERS = {"int": int, "float": float, "str": str, "str.lower": str.lower, "str.upper": str.upper}


@record
class _Step:
    target: Value | None  # None for the parser's own construction
    name: str
    arguments: Arguments
    result: Native


@record
class _Converted:
    """A word that one of the script's own functions has yet to convert."""

    function: Value
    word: str


class _Exit(Exception):
    pass


class _Parser(argparse.ArgumentParser):
    def _print_message(self, message: str, file: object = None) -> None:
        pass

    def exit(self, status: int = 0, message: str | None = None) -> NoReturn:
        raise _Exit(status, message)


def _recorded(m: Machine, steps: Value, target: Value | None, name: str, a: Arguments) -> Value:
    made = Native("parser", steps=steps)
    extend(m, steps, List([External("<step>", _Step(target, name, a, made))]))
    return made


def _builder(name: str) -> Method:
    return lambda m, parser, a: _recorded(m, field(m, parser, "steps"), parser, name, a)


FUNCTIONS.add("argparse.ArgumentParser", lambda m, a: _recorded(m, Cell(List([])), None, "", a))
for _name in _BUILDERS.split():
    METHODS.add(f"parser.{_name}", _builder(_name))


def _option(m: Machine, name: str, value: Value) -> Any:
    """Raises NotKnown."""
    special = value.name if type(value) is External else ""
    if name == "type":
        return _CONVERTERS.get(special) or partial(_Converted, value)
    if special in ("argparse.REMAINDER", "argparse.SUPPRESS", "argparse.BooleanOptionalAction"):
        return getattr(argparse, special.removeprefix("argparse."))
    if name == "choices":
        return to_python(m, items_of(m, value, m.host.hook.words[0].whole, any_order=True))
    if name in ("default", "const") or name not in _OPTIONS:
        return known_or(m, value, value)
    return to_python(m, value)


def _rebuilt(m: Machine, parser: Value) -> Any:
    """Raises NotKnown."""
    steps = elements(m, field(m, parser, "steps"))
    real: dict[Value, Any] = {}
    for item in steps.items:
        if steps.filled or type(item) is not External:
            raise NotKnown
        step: _Step = item.detail
        given = {
            name: each
            for name, each in step.arguments.keywords.items()
            if name not in _COSMETIC or step.name == "set_defaults"
        }
        if step.arguments.is_open or SPREAD in given or (step.name != "set_defaults" and given.keys() - {*_OPTIONS}):
            raise NotKnown
        options = {
            name: _option(m, name if step.name != "set_defaults" else "default", each) for name, each in given.items()
        }
        if "choices" in options and type(options.get("type")) is partial:  # they apply to the converted word
            raise NotKnown
        if options.get("action") == "version":
            options["version"] = "-"
        values = [to_python(m, each) for each in step.arguments.values] if step.target else []
        real[step.result] = (getattr(real[step.target], step.name) if step.target else _Parser)(*values, **options)
        for name, value in _assigned(m, step.result).items():
            setattr(real[step.result], name, value)
    return real[parser]


def _assigned(m: Machine, made: Native) -> dict[str, Any]:
    """The attributes that the script has set, as in `subparsers.required = False`. Raises NotKnown."""
    state = m.get(made.state)
    if type(state) is not Object:
        raise NotKnown
    return {name: to_python(m, each) for name, each in state.fields.items() if name not in ("steps", *_COSMETIC)}


def _parsing(name: str) -> Method:
    def parse(m: Machine, parser: Value, a: Arguments) -> Value:
        given = a.get(0, "args", NULL)
        if is_none(given):
            load_models("sys")
            whole = elements(m, library_name(m, "sys.argv", a.span))
            given = List(whole.items[1:], whole.filled)
            given.sources = whole.sources
        words = elements(m, given)
        # A word that is not known goes through as a name for itself.
        unknown = {f"{HOLE}{at}": word for at, word in enumerate(words.items) if known_text(word) is None}
        texts = [f"{HOLE}{at}" if f"{HOLE}{at}" in unknown else known_text(word) for at, word in enumerate(words.items)]
        if words.filled:  # the samples are parsed as they stand, since any flag would else seem to be given
            m.gap(a.span, "it is not known how many arguments argparse gets")
        try:
            if a.values[1:] or "namespace" in a.keywords:
                raise NotKnown
            result = getattr(_rebuilt(m, parser), name)(texts)
        except _Exit as ending:
            if not unknown and not words.filled:
                return _end(m, ending.args[0], ending.args[1], a.span)
        except (NotKnown, ValueError, TypeError, AttributeError, LookupError, argparse.ArgumentError):
            pass
        else:
            options, rest = result if name == "parse_known_args" else (result, None)
            fields = {key: _restored(m, each, unknown, words.sources, a.span) for key, each in vars(options).items()}
            made = simple_namespace(fields)
            return made if rest is None else List([made, _restored(m, rest, unknown, words.sources, a.span)])
        m.gap(a.span, "what argparse makes of the arguments is not known")
        return m.derive(words, tags=[Tag.ARGUMENTS])

    return parse


def _restored(m: Machine, data: Any, unknown: dict[str, Value], sources: Sources, span: Span) -> Value:
    if type(data) is _Converted:
        return callback(m, data.function, span, _restored(m, data.word, unknown, sources, span))
    if type(data) is list:
        return Cell(List(_restored(m, each, unknown, sources, span) for each in data))
    return unknown[data] if type(data) is str and data in unknown else from_python(m, data, sources & {Tag.ARGUMENTS})


def _end(m: Machine, status: int, message: str | None, span: Span) -> Value:
    """The usage goes to stderr after an error, and else to stdout."""
    reason = (message or "").partition("error: ")[2]
    complaint = Const(f"error: {reason}" if message else "")
    if status and message:
        m.note(RejectedArguments(span, reason.strip()))
    write_text(m, STDERR if status else STDOUT, concat([Unknown(kind="string"), complaint]), span)
    return exit_with(m, Const(status, span), span)


@METHODS("parser.error")
def _error(m: Machine, parser: Value, a: Arguments) -> Value:
    write_text(m, STDERR, concat([Const("usage: "), Unknown(kind="string"), as_text(m, a.get(0), a.span)]), a.span)
    return exit_with(m, Const(2, a.span), a.span)


@METHODS("parser.exit")
def _exit(m: Machine, parser: Value, a: Arguments) -> Value:
    write_text(m, STDERR, a.get(1, "message", EMPTY), a.span)
    return exit_with(m, a.get(0, "status", ZERO), a.span)


@METHODS("parser.print_help parser.print_usage")
def _help(m: Machine, parser: Value, a: Arguments) -> Value:
    return write_text(m, a.get(0, "file", STDOUT), concat([Const("usage: "), Unknown(kind="string")]), a.span)


METHODS.add("parser.parse_args", _parsing("parse_args"))
METHODS.add("parser.parse_known_args", _parsing("parse_known_args"))
FUNCTIONS.add("argparse.Namespace", lambda m, a: simple_namespace(a.keywords))
