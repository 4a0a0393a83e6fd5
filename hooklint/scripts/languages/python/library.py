"""The parts of Python's standard library that matter to a hook."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable
from typing import Any

from hooklint.core.source import Span
from hooklint.scripts.domain.choices import one_of
from hooklint.scripts.domain.effects import Sleep
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.process import NOWHERE, Arguments, Stream
from hooklint.scripts.domain.scopes import Closure, Namespace, Scope
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    FALSE,
    NEWLINE,
    NULL,
    SPACE,
    TRUE,
    Anchoring,
    Cell,
    Const,
    External,
    List,
    Object,
    Pattern,
    Unknown,
    Value,
    concat,
    known_text,
    span_of,
    wording,
)
from hooklint.scripts.interpreter.calls import call
from hooklint.scripts.interpreter.comparisons import judge
from hooklint.scripts.interpreter.defaults import fallback
from hooklint.scripts.interpreter.environment import change_folder, resolve
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import CLASS, argument_list, combine, elements, length, member
from hooklint.scripts.interpreter.operations import nothing, parse_json, serialise, to_text, transform, type_of
from hooklint.scripts.interpreter.streams import read_from, read_stdin, stream_at, write, write_to
from hooklint.scripts.languages.python.forms import exit_with
from hooklint.scripts.languages.python.methods import LIBRARY, get, method, search
from hooklint.scripts.languages.python.runtime import python
from hooklint.scripts.launch.children import command_words, run_child, shell_words
from hooklint.scripts.library import disk
from hooklint.scripts.library.common import descriptor_of, unknown_module
from hooklint.scripts.library.paths import home_path, join_path
from hooklint.scripts.library.patterns import matches

__all__ = ["LIBRARY"]
LIBRARY.attributes |= {
    "sys.argv": lambda m, span: argument_list(m, [m.process.invocation.script], span),
    "sys.executable": lambda m, span: Const("python3"),
    "sys.platform": lambda m, span: m.host.by_platform(Const("linux"), Const("darwin"), Const("win32")),
    "os.name": lambda m, span: m.host.by_platform(Const("posix"), Const("posix"), Const("nt")),
    "os.sep": lambda m, span: Const("/"),
    "typing.TYPE_CHECKING": lambda m, span: FALSE,
}
_define = LIBRARY.define
_LEVELS = ("debug", "info", "warning", "error", "exception", "critical")
_TYPES = {"dict": "object", "str": "string", "list": "array", "bool": "boolean", "int": "number"}


def _stream(m: Machine, file: Value) -> Value:
    if type(file) is not External:
        return stream_at(m, 1) if type(file) is Const else NOWHERE
    if isinstance(file.detail, Value):
        return file.detail
    descriptor = descriptor_of(file)
    return NOWHERE if descriptor is None else stream_at(m, descriptor)


def _write(m: Machine, file: Value, text: Value, span: Span) -> Value:
    return m.each(file, lambda each: write_to(m, _stream(m, each), text, span))


def _read(m: Machine, file: Value, span: Span) -> Value:
    def content(each: Value) -> Value:
        stream = _stream(m, each)
        if stream is stream_at(m, 0):
            return read_stdin(m, span)
        return m.derive(each) if stream is NOWHERE else read_from(m, stream, span)

    return m.each(file, content)


def _print(m: Machine, a: Arguments) -> Value:
    separator = to_text(m, a.keywords.get("sep", SPACE), a.span)
    parts = [part for value in a.values for part in (separator, to_text(m, value, a.span))][1:]
    ending = to_text(m, a.keywords.get("end", NEWLINE), a.span)
    return _write(m, a.keywords.get("file", ABSENT), concat([*parts, ending]), a.span)


def _open(m: Machine, path: Value, mode: Value, span: Span) -> Value:
    if type(path) is Const and type(path.value) is int:
        return External("<file>", stream_at(m, path.value))
    if "x" in wording(mode):
        disk.lock(m, path, span)
    if set(wording(mode)) & set("wax+"):
        return External("<file>", disk.open_for_writing(m, path, span))
    return External("<file>", disk.device(m, path, span) or Stream("pipe", disk.read(m, path, span)))


@method("open")
def _open_path(m: Machine, path: Value, a: Arguments) -> Value:
    return _open(m, path, a.get(0, "mode"), a.span)


def _subprocess(returns: str | None = None, checks: bool = False, waits: bool = True) -> Callable[..., Value]:
    def run(m: Machine, a: Arguments) -> Value:
        command, options = a.get(0, "args"), a.keywords
        is_line = getattr(options.get("shell"), "value", False) or (
            type(m.look(command)) is not List and wording(command).count(" ")
        )
        words = shell_words(m, command, a.span) if is_line else command_words(m, command, a.span)
        streams: dict[int, Value] = {0: Stream("pipe", options["input"])} if "input" in options else {}
        for descriptor, name in enumerate(("stdin", "stdout", "stderr")):
            target = options.get(name, NULL)
            if getattr(target, "name", "") == "subprocess.STDOUT":
                streams[2] = streams.get(1) or stream_at(m, 1)
            elif type(target) is External and not target.name.startswith("subprocess."):
                streams[descriptor] = _stream(m, target)
            elif type(target) is not Const or (descriptor and "capture_output" in options) or returns == name:
                streams[descriptor] = Stream("pipe", EMPTY if descriptor else Unknown())
        done = run_child(m, words, streams, options.get("cwd", ABSENT), a.span, in_background=not waits)
        if (checks or getattr(options.get("check"), "value", False)) and m.context.in_try:
            m.branch(done.status, lambda: m.leave("throw", m.derive(done.status, tags=[Tag.COMMAND])), lambda: ABSENT)
        else:
            m.risk()
        result = Object({"returncode": done.status, "stdout": done.stdout, "stderr": done.stderr}, rest=Unknown())
        return m.derive(result) if not waits else result.fields[returns] if returns else result

    return run


def _any(m: Machine, a: Arguments) -> Value:
    found = elements(m, a.get(0))
    result: Value = FALSE
    for item in found.items:
        result = m.choose(item, TRUE, result)
    m.trace.tested |= result.sources
    return (
        m.choose(found.filled, m.truth(m.derive(result)) if result is not FALSE else FALSE, FALSE)
        if found.filled
        else result
    )


def _isinstance(m: Machine, a: Arguments) -> Value:
    kind = _TYPES.get(getattr(a.get(1), "name", ""))
    return judge(m, "equals", type_of(m, a.get(0)), Const(kind), a.span) if kind else m.derive(a.get(0))


def _dict(m: Machine, a: Arguments) -> Value:
    keywords = Object(a.keywords, {name: a.span.find(name) for name in a.keywords}, None, a.span)
    return Cell(combine(m, a.get(0), keywords))


def _as_list(m: Machine, a: Arguments) -> Value:
    return Cell(elements(m, a.get(0)))


def _enumerate(m: Machine, a: Arguments) -> Value:
    found = elements(m, a.get(0))
    return List((List([Unknown(kind="number"), item]) for item in found.items), found.filled)


def _next(m: Machine, a: Arguments) -> Value:
    found = elements(m, a.get(0))
    if not found.items:
        return a.get(1)
    return m.choose(found.filled, one_of(found.items), a.get(1, default=Unknown())) if found.filled else found.items[0]


def _int(m: Machine, a: Arguments) -> Value:
    def convert(each: Value) -> Value:
        plain = getattr(each, "value", None) if type(each) is Const else None
        is_number = isinstance(plain, int) or (isinstance(plain, str) and plain.isdecimal() and len(plain) < 18)
        return Const(int(plain or 0), getattr(each, "span", None), each.sources) if is_number else m.derive(each)

    return m.map(a.get(0), convert)


def _add_to_path(m: Machine, a: Arguments) -> Value:
    folders = [known_text(leaf) for leaf in m.leaves(resolve(m, a.values[-1]))] if a.values else []
    python(m).search_path[:0] = folders
    return ABSENT


def _named_tuple(m: Machine, a: Arguments) -> Value:
    text, kind = known_text(a.get(1)), Namespace(Scope(None), wording(a.get(0)), [])
    names = List(map(Const, text.replace(",", " ").split())) if text else elements(m, a.get(1))
    kind.scope.names["__fields__"] = Cell(names)
    return kind if len(a.values) == 2 and not a.keywords else m.derive(*a.values)


@method("_asdict")
def _as_dict(m: Machine, instance: Value, a: Arguments) -> Value:
    def fields(instance: Value) -> Value:
        if type(instance) is not Object:
            return m.derive(instance)
        names = [
            *(wording(each) for each in elements(m, member(m, instance, Const("__fields__"), a.span)).items),
            *instance.fields,
        ]
        own = {name: member(m, instance, Const(name), a.span) for name in names if name != CLASS}
        return Object(own, dict.fromkeys(own, a.span), None, a.span)

    return Cell(m.map(instance, fields))


def _configure_logging(m: Machine, a: Arguments) -> Value:
    if re.search(r"sys\.std(?:out|err)", a.span.text):
        python(m).log_stream = 1 if "sys.stdout" in a.span.text else 2
        level = getattr(a.keywords.get("level"), "name", "warning").rpartition(".")[2].lower()
        python(m).log_levels = _LEVELS[_LEVELS.index(level) if level in _LEVELS else 2 :]
    return ABSENT


def _add_handler(m: Machine, a: Arguments) -> Value:
    """Only the plainest case is followed: the file's one handler, for stdout, added on every path."""
    text = a.span.source.text
    is_alone = text.count("Handler(") == 2 and "Filter" not in text and "basicConfig" not in text
    is_certain = not any(cause.tested for cause in m.state.cause.chain())
    if getattr(a.get(0), "name", "") == "<handler for stdout>" and is_alone and is_certain:
        python(m).log_stream, python(m).log_levels = 1, _LEVELS[2:]
    return ABSENT


def _log(m: Machine, a: Arguments, *_: Any) -> Value:
    """Logging goes to stderr or to a file, unless it is pointed at a stream."""
    if a.span.text.partition("(")[0].rpartition(".")[2] in python(m).log_levels:
        return write(m, python(m).log_stream, concat([to_text(m, a.get(0), a.span), NEWLINE]), a.span)
    return write(m, 2, m.derive(*a.values), a.span)


def _call_cached(m: Machine, a: Arguments, detail: tuple[Closure, Cell]) -> Value:
    function, memory = detail
    if a.values or a.keywords:
        return call(m, function, a)
    m.set(memory, fallback(m, m.get(memory), lambda: call(m, function, a), "absent"))
    return m.get(memory)


def _compile(m: Machine, a: Arguments, flags: Value) -> Pattern:
    return Pattern(a.get(0), "python", "" if flags is ABSENT else None, span_of(a.get(0)) or a.span)


def _matcher(anchoring: Anchoring) -> Callable[..., Value]:
    return lambda m, a: search(
        m,
        m.map(
            a.get(0),
            lambda each: (
                each if type(each) is Pattern else _compile(m, Arguments([each], {}, a.span), a.get(2, "flags"))
            ),
        ),
        a.get(1),
        a.span,
        anchoring,
    )


def _at_exit(m: Machine, a: Arguments) -> Value:
    if len(a.values) == 1:
        m.set(m.process.traps["EXIT"], a.get(0))
    return a.get(0)


def _sleep(m: Machine, a: Arguments) -> Value:
    seconds = getattr(a.get(0), "value", None)
    if isinstance(seconds, int | float) and not m.context.in_background:
        m.note(Sleep(a.span, seconds))
    return ABSENT


def _parse_arguments(m: Machine, a: Arguments, parser: dict[str, Value]) -> Value:
    given = elements(m, m.process.arguments)
    words = [known_text(each) for each in given.items]
    fields = dict(parser)
    for name, default in parser.items():
        option = "--" + name.replace("_", "-")
        if option in words:
            following = given.items[words.index(option) + 1 :]
            fields[name] = (
                TRUE if getattr(default, "value", None) is False else following[0] if following else Unknown()
            )
        elif any(word and re.match(r"-\w|--.*=", word) for word in words):
            fields[name] = m.derive(given)
    return Cell(Object(fields, rest=m.derive(given)))


def _add_argument(m: Machine, a: Arguments, parser: dict[str, Value]) -> Value:
    name = next((text[2:] for value in a.values if (text := wording(value)).startswith("--")), None)
    action = wording(a.keywords.get("action", EMPTY))
    if name and "dest" not in a.keywords and action in ("", "store_true"):
        parser[name.replace("-", "_")] = FALSE if action else a.keywords.get("default", NULL)
    return ABSENT


for _name in (
    "sys.stdin",
    "sys.stdin.buffer",
    "sys.stdout",
    "sys.stdout.buffer",
    "sys.stderr",
    "sys.stderr.buffer",
    "<file>",
):
    _define(
        f"{_name}.read {_name}.readline", lambda m, a, stream=None, name=_name: _read(m, External(name, stream), a.span)
    )
    _define(
        f"{_name}.write",
        lambda m, a, stream=None, name=_name: _write(m, External(name, stream), to_text(m, a.get(0), a.span), a.span),
    )
    _define(f"{_name}.flush {_name}.close {_name}.reconfigure", nothing)
    _define(f"{_name}.isatty", lambda *_: FALSE)
for _level in _LEVELS:
    _define(f"logging.{_level} logger.{_level}", _log)
_define("print", _print)
_define("input", lambda m, a: _read(m, External("sys.stdin"), a.span))
_define("open io.open os.fdopen", lambda m, a: _open(m, a.get(0, "file"), a.get(1, "mode"), a.span))
_define("io.TextIOWrapper asyncio.run", lambda m, a: a.get(0))
_define("functools.wraps", nothing)
_define("typing.cast", lambda m, a: a.get(1))
_define("io.StringIO", lambda m, a: External("<file>", Stream("pipe", to_text(m, a.get(0, default=EMPTY), a.span))))
_define("sys.exit exit quit", lambda m, a: exit_with(m, a.get(0), a.span))
_define("os._exit", lambda m, a: m.exit(a.get(0), a.span))
_define("<cached>", _call_cached)
_define("SystemExit", lambda m, a: Object({"code": a.get(0), CLASS: External("SystemExit")}))
_define("json.load", lambda m, a: parse_json(m, _read(m, a.get(0), a.span), a.span))
_define("json.loads orjson.loads", lambda m, a: parse_json(m, a.get(0), a.span))
_define("json.dumps orjson.dumps", lambda m, a: serialise(m, a.get(0), a.span))
_define("json.dump", lambda m, a: _write(m, a.get(1, "fp"), serialise(m, a.get(0), a.span), a.span))
_define("os.getenv os.environ.get", lambda m, a: get(m, External("os.environ"), a))
_define("os.getcwd pathlib.Path.cwd", lambda m, a: m.get(m.process.cwd))
_define("os.chdir", lambda m, a: change_folder(m, a.get(0), a.span))
_define("pathlib.Path.home", lambda m, a: Const(m.host.home))
_define(
    "pathlib.Path pathlib.PurePath pathlib.PurePosixPath os.path.join",
    lambda m, a: join_path(m, a.span, *a.values or [Const(".")]),
)
_define("os.path.abspath os.path.realpath", lambda m, a: resolve(m, a.get(0)))
_define("os.path.dirname", lambda m, a: transform(m, a.get(0), posixpath.dirname))
_define("os.path.basename", lambda m, a: transform(m, a.get(0), posixpath.basename))
_define("os.path.normpath os.fspath textwrap.dedent", lambda m, a: a.get(0))
_define("os.path.expanduser", lambda m, a: home_path(m, a.get(0), a.span))
_define("os.path.exists os.path.isfile os.path.isdir os.access", lambda m, a: disk.exists(m, a.get(0), a.span))
_define("os.path.getmtime os.stat", lambda m, a: m.derive(disk.exists(m, a.get(0), a.span)))
_define(
    "os.remove os.unlink os.rename os.replace shutil.move",
    lambda m, a: m.derive(*(disk.change(m, each, a.span) for each in a.values[:2])),
)
_define("os.open os.mkdir", lambda m, a: disk.lock(m, a.get(0), a.span))
_define("dataclasses.asdict vars", lambda m, a: _as_dict(m, a.get(0), a))
_define("collections.namedtuple", _named_tuple)
_define(
    "logging.StreamHandler",
    lambda m, a: External("<handler for stdout>") if descriptor_of(a.get(0, "stream")) == 1 else Unknown(truthy=True),
)
_define("logger.addHandler", _add_handler)
_define("logging.basicConfig", _configure_logging)
_define("contextlib.redirect_stdout", lambda m, a: a.get(0))
_define("sys.path.insert sys.path.append", _add_to_path)
_define("subprocess.run", _subprocess())
_define("subprocess.call", _subprocess("returncode"))
_define("subprocess.check_call", _subprocess("returncode", checks=True))
_define("subprocess.check_output", _subprocess("stdout", checks=True))
_define("subprocess.Popen", _subprocess(waits=False))
_define("os.system", lambda m, a: m.derive(run_child(m, shell_words(m, a.get(0), a.span), {}, ABSENT, a.span).status))
_define("re.search", _matcher("search"))
_define("re.match", _matcher("start"))
_define("re.fullmatch", _matcher("whole"))
_define("re.compile", lambda m, a: _compile(m, a, a.get(1, "flags")))
_define("str", lambda m, a: to_text(m, a.get(0, default=EMPTY), a.span))
_define("bool", lambda m, a: m.truth(a.get(0)))
_define("len", lambda m, a: length(m, a.get(0)))
_define("int", _int)
_define("any", _any)
_define("isinstance", _isinstance)
_define("dict copy.deepcopy copy.copy", _dict)
_define("list tuple set frozenset sorted reversed iter", _as_list)
_define("enumerate", _enumerate)
_define("next", _next)
_define("getattr", lambda m, a: fallback(m, member(m, a.get(0), a.get(1), a.span), lambda: a.get(2), "null"))
_define(
    "importlib.import_module importlib.util.module_from_spec __import__ runpy.run_path runpy.run_module",
    lambda m, a: m.derive(*a.values, unknown_module()),
)
_define("os.listdir os.scandir glob.glob", lambda m, a: disk.listing(m, a.get(0), a.span))
_define("atexit.register", _at_exit)
_define(
    "fnmatch.fnmatch fnmatch.fnmatchcase",
    lambda m, a: matches(m, a.get(0), Pattern(a.get(1), "fnmatch", "", a.span), a.span, "whole"),
)
_define("time.sleep", _sleep)
_define("logging.getLogger", lambda m, a: External("logger"))
_define("traceback.print_exc", _log)
_define("argparse.ArgumentParser", lambda m, a: External("<parser>", {}))
_define("<parser>.add_argument", _add_argument)
_define("<parser>.parse_args", _parse_arguments)
