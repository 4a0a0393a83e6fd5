"""`logging` as the script configures it, and the other ways of reporting on stderr."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from hooklint.core.source import Span
from hooklint.scripts.domain.choices import has_items
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.values import (
    FALSE,
    NEWLINE,
    NULL,
    TRUE,
    ZERO,
    Cell,
    Const,
    List,
    Object,
    Unknown,
    Value,
    concat,
    known_text,
    lasting,
    wording,
)
from hooklint.scripts.interpreter.comparisons import judge
from hooklint.scripts.interpreter.machine import Machine, Thunk
from hooklint.scripts.interpreter.objects import elements
from hooklint.scripts.interpreter.streams import unfollowed
from hooklint.scripts.languages.python.attributes import library_name
from hooklint.scripts.languages.python.formatting import as_text, percent
from hooklint.scripts.languages.python.iteration import items_of
from hooklint.scripts.languages.python.known import after_first, is_set, known_or
from hooklint.scripts.languages.python.opening import open_file
from hooklint.scripts.languages.python.printing import STDERR, write_text
from hooklint.scripts.languages.python.runtime import (
    FUNCTIONS,
    METHODS,
    VARIABLES,
    Model,
    does_nothing,
    invoke_method,
    python,
    singleton,
)
from hooklint.scripts.languages.python.values import Native, field, is_none, set_field, type_name
from hooklint.scripts.library.common import Method

_LEVELS = {"NOTSET": 0, "DEBUG": 10, "INFO": 20, "WARNING": 30, "WARN": 30, "ERROR": 40, "CRITICAL": 50, "FATAL": 50}
_BASIC_FORMAT = Const("%(levelname)s:%(name)s:%(message)s")
_MESSAGE_ONLY = Const("%(message)s")


def _logger(m: Machine, name: str) -> Value:
    def make() -> Value:
        level = Const(_LEVELS["WARNING"] if name == "root" else 0)
        fields = {"level": level, "handlers": lasting(List([])), "propagate": TRUE, "disabled": FALSE}
        return Native("logger", name=Const(name), is_filtered=FALSE, **fields).from_the_start()

    return singleton(m, f"logger {name}", make)


@FUNCTIONS("logging.getLogger")
def _get_logger(m: Machine, a: Arguments) -> Value:
    return _logger(m, str(known_or(m, a.get(0, "name"), "\u2026") or "root"))


def _lineage(m: Machine, logger: Value) -> list[Value]:
    steps = wording(field(m, logger, "name")).split(".")
    names = [".".join(steps[:end]) for end in range(len(steps), 0, -1)]
    return [_logger(m, name) for name in dict.fromkeys([*names, "root"])]


def _level(m: Machine, given: Value) -> Value:
    return m.map(given, lambda each: Const(_LEVELS[name]) if (name := known_text(each) or "") in _LEVELS else each)


def _handler(stream: Value) -> Value:
    return Native("handler", stream=stream, level=ZERO, layout=_MESSAGE_ONLY, is_filtered=FALSE)


@FUNCTIONS("logging.StreamHandler")
def _stream_handler(m: Machine, a: Arguments) -> Value:
    stream = a.get(0, "stream", NULL)
    return _handler(library_name(m, "sys.stderr", a.span) if is_none(stream) else stream)


@FUNCTIONS("FileHandler handlers.RotatingFileHandler handlers.TimedRotatingFileHandler", prefix="logging.")
def _file_handler(m: Machine, a: Arguments) -> Value:
    return _handler(open_file(m, a.get(0, "filename"), Arguments([Const("a")], {}, a.span)))


@FUNCTIONS("logging.Formatter")
def _formatter(m: Machine, a: Arguments) -> Value:
    layout = Unknown(kind="string") if "style" in a.keywords else a.get(0, "fmt", _MESSAGE_ONLY)
    return Native("formatter", layout=layout)


@FUNCTIONS("logging.basicConfig")
def _configure(m: Machine, a: Arguments) -> Value:
    root, options = _logger(m, "root"), a.keywords

    def configure() -> Value:
        if "handlers" in options:
            handlers = items_of(m, options["handlers"], a.span)
        else:
            handlers = List([(_file_handler if "filename" in options else _stream_handler)(m, a)])
        layout = Unknown(kind="string") if "style" in options else options.get("format", _BASIC_FORMAT)
        for handler in (leaf for item in handlers.items for leaf in m.leaves(item)):
            if field(m, handler, "layout") is _MESSAGE_ONLY:
                set_field(m, handler, "layout", layout)
        set_field(m, root, "handlers", Cell(handlers))
        return set_field(m, root, "level", _level(m, options["level"])) if "level" in options else NULL

    is_done = FALSE if is_set(m, a, "force") else field(m, root, "handlers")
    return m.branch(is_done, does_nothing, configure, is_test=False)


def _if_reaches(m: Machine, level: Value, threshold: Value, span: Span, action: Thunk) -> Value:
    return m.branch(judge(m, "less", level, threshold, span), does_nothing, action, is_test=False)


def _threshold(m: Machine, logger: Value) -> Value:
    threshold: Value = ZERO
    for each in reversed(_lineage(m, logger)):
        threshold = m.choose(field(m, each, "level"), field(m, each, "level"), threshold)
    return threshold


def _log(m: Machine, logger: Value, level: Value, a: Arguments, has_trace: bool = False) -> Value:
    def emit(handler: Value) -> Value:
        if type_name(m, handler) != "handler":
            return unfollowed(m, a.span, "a logging handler is not followed")
        stream = field(m, handler, "stream")
        if is_none(stream):
            return NULL
        name = next((name for name, number in _LEVELS.items() if number == known_or(m, level)), None)
        record = {
            "message": _message(m, a),
            "name": field(m, logger, "name"),
            "levelname": Const(name) if name else Unknown(),
        }
        line = percent(m, a.span, field(m, handler, "layout"), Object(record, None, Unknown(kind="string")))
        trace = [Unknown(kind="string")] if has_trace or is_set(m, a, "exc_info") else []

        def send() -> Value:
            write_text(m, stream, concat([line, *trace, NEWLINE]), a.span)
            return invoke_method(m, stream, "flush", a.span)

        is_filtered = m.any_of([field(m, handler, "is_filtered"), field(m, logger, "is_filtered")])
        is_dropped = m.choose(is_filtered, Unknown(), FALSE)
        return _if_reaches(
            m, level, field(m, handler, "level"), a.span, lambda: m.branch(is_dropped, does_nothing, send, False)
        )

    def pass_on(loggers: list[Value], is_handled: Value) -> Value:
        handlers = field(m, loggers[0], "handlers")
        found = elements(m, handlers)
        for handler in found.items:
            is_added = m.derive(found) if found.filled and found.items[1:] else has_items(found)
            m.branch(is_added, partial(m.each, handler, emit), does_nothing, False)
        is_handled = m.any_of([is_handled, handlers])

        def finish() -> Value:
            last_resort = _stream_handler(m, Arguments([], {}, a.span))
            set_field(m, last_resort, "level", Const(_LEVELS["WARNING"]))
            return m.branch(is_handled, does_nothing, lambda: emit(last_resort), is_test=False)

        goes_on = field(m, loggers[0], "propagate") if loggers[1:] else FALSE
        return m.branch(goes_on, lambda: pass_on(loggers[1:], is_handled), finish, is_test=False)

    def handle() -> Value:
        is_off = m.any_of([field(m, logger, "disabled"), m.get(python(m).cells["<logging is off>"])])
        return m.branch(is_off, does_nothing, lambda: pass_on(_lineage(m, logger), FALSE), is_test=False)

    _if_reaches(m, level, _threshold(m, logger), a.span, handle)
    return NULL


def _message(m: Machine, a: Arguments) -> Value:
    """A template that does not fit its values is reported, and raises nothing."""
    text = as_text(m, a.get(0, "msg"), a.span)
    if not a.values[1:]:
        return text
    fits = len(re.findall(r"%[^%(]", (known_text(text) or "").replace("%%", ""))) == len(a.values) - 1
    return (
        percent(m, a.span, text, List(a.values[1:])) if fits and not a.is_open else m.derive(*a.values, kind="string")
    )


def _at_level(name: str) -> Method:
    level = Const(_LEVELS.get(name.upper(), _LEVELS["ERROR"]))
    return lambda m, logger, a: _log(m, logger, level, a, has_trace=name == "exception")


def _of_root(method: Method) -> Model:
    def log(m: Machine, a: Arguments) -> Value:
        _configure(m, Arguments([], {}, a.span))
        return method(m, _logger(m, "root"), a)

    return log


def _number(value: int) -> Callable[[Machine, Span], Value]:
    return lambda m, span: Const(value)


def _disable(m: Machine, a: Arguments) -> Value:
    level = known_or(m, a.get(0, "level", Const(50)))
    m.set(python(m).cells["<logging is off>"], TRUE if level == 50 else FALSE if level == 0 else Unknown())
    return NULL


for _name, _value in _LEVELS.items():
    VARIABLES.add(f"logging.{_name}", _number(_value))
for _name in ("debug", "info", "warning", "warn", "error", "exception", "critical", "fatal"):
    FUNCTIONS.add(f"logging.{_name}", _of_root(METHODS.add(f"logger.{_name}", _at_level(_name))))
FUNCTIONS.add(
    "logging.log", _of_root(METHODS.add("logger.log", lambda m, logger, a: _log(m, logger, a.get(0), after_first(a))))
)
VARIABLES.add("logging.root", lambda m, span: _logger(m, "root"))
FUNCTIONS.add("logging.NullHandler", lambda m, a: _handler(NULL))
FUNCTIONS.add("logging.disable", _disable)
METHODS.add("logger.setLevel handler.setLevel", lambda m, own, a: set_field(m, own, "level", _level(m, a.get(0))))
METHODS.add("logger.addFilter handler.addFilter", lambda m, own, a: set_field(m, own, "is_filtered", TRUE))
METHODS.add("handler.setFormatter", lambda m, own, a: set_field(m, own, "layout", _layout_of(m, a.get(0))))
METHODS.add(
    "logger.addHandler", lambda m, own, a: invoke_method(m, field(m, own, "handlers"), "append", a.span, a.get(0))
)
METHODS.add(
    "logger.removeHandler", lambda m, own, a: invoke_method(m, field(m, own, "handlers"), "remove", a.span, a.get(0))
)
METHODS.add("logger.hasHandlers", lambda m, own, a: m.any_of(field(m, each, "handlers") for each in _lineage(m, own)))
METHODS.add("logger.getChild", lambda m, own, a: _logger(m, f"{wording(field(m, own, 'name'))}.{wording(a.get(0))}"))


def _layout_of(m: Machine, formatter: Value) -> Value:
    return field(m, formatter, "layout") if type_name(m, formatter) == "formatter" else Unknown(kind="string")


@FUNCTIONS("traceback.print_exc traceback.print_exception traceback.print_stack warnings.warn")
def _report(m: Machine, a: Arguments) -> Value:
    return write_text(m, a.keywords.get("file", STDERR), m.derive(*a.values, kind="string"), a.span)


FUNCTIONS.add("traceback.format_exc", lambda m, a: Unknown(kind="string", truthy=True))
FUNCTIONS.add("warnings.filterwarnings warnings.simplefilter", does_nothing)
