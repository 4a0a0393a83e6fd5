"""The parts of Python's standard library that matter to a hook."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable
from typing import Any

from hooklint.core.source import Span
from hooklint.scripts.client.host import HOME
from hooklint.scripts.domain.choices import one_of
from hooklint.scripts.domain.process import NOWHERE, Arguments, Library, Namespace, Scope, Stream, descriptor_of
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    FALSE,
    NEWLINE,
    NULL,
    SPACE,
    TRUE,
    Cell,
    Const,
    External,
    List,
    Object,
    Unknown,
    Value,
    concat,
    known_text,
    unknown_module,
    wording,
)
from hooklint.scripts.interpreter.comparisons import judge
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import CLASS, argument_list, combine, elements, length, member
from hooklint.scripts.interpreter.operations import nothing, parse_json, serialise, to_text, transform, type_of
from hooklint.scripts.languages.python.forms import exit_with
from hooklint.scripts.launch.children import command_words, run_child, shell_words
from hooklint.scripts.library import disk
from hooklint.scripts.library.methods import get, method, search
from hooklint.scripts.library.paths import home_path, join_path

LIBRARY = Library(
    {},
    {
        "sys.argv": lambda m, span: argument_list(m, [m.process.script], span),
        "sys.executable": lambda m, span: Const("python3"),
        "sys.platform": lambda m, span: Const("linux"),
        "os.name": lambda m, span: Const("posix"),
        "os.sep": lambda m, span: Const("/"),
        "typing.TYPE_CHECKING": lambda m, span: FALSE,
    },
)
_define = LIBRARY.define
_LEVELS = ("debug", "info", "warning", "error", "exception", "critical")
_TYPES = {"dict": "object", "str": "string", "list": "array", "bool": "boolean", "int": "number"}


def _stream(m: Machine, file: Value) -> Stream:
    if type(file) is not External:
        return m.process.streams[1] if type(file) is Const else NOWHERE
    if isinstance(file.detail, Stream):
        return file.detail
    descriptor = descriptor_of(file)
    return NOWHERE if descriptor is None else m.process.streams[descriptor]


def _write(m: Machine, file: Value, text: Value, span: Span) -> Value:
    return m.each(file, lambda each: m.write_to(_stream(m, each), text, span))


def _read(m: Machine, file: Value, span: Span) -> Value:
    def content(each: Value) -> Value:
        stream = _stream(m, each)
        if stream is not m.process.streams.get(0):
            return m.derive(each) if stream is NOWHERE else stream.buffer.initial
        return m.read_input(span)

    return m.each(file, content)


def _print(m: Machine, a: Arguments) -> Value:
    separator = to_text(m, a.keywords.get("sep", SPACE), a.span)
    parts = [part for value in a.values for part in (separator, to_text(m, value, a.span))][1:]
    ending = to_text(m, a.keywords.get("end", NEWLINE), a.span)
    return _write(m, a.keywords.get("file", ABSENT), concat([*parts, ending]), a.span)


def _open(m: Machine, path: Value, mode: Value, span: Span) -> Value:
    if type(path) is Const and type(path.value) is int:
        return External("<file>", m.process.streams.get(path.value, NOWHERE))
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
        streams = {0: Stream("pipe", options["input"])} if "input" in options else {}
        for descriptor, name in enumerate(("stdin", "stdout", "stderr")):
            target = options.get(name, NULL)
            if getattr(target, "name", "") == "subprocess.STDOUT":
                streams[2] = streams.get(1) or m.process.streams[1]
            elif type(target) is External and not target.name.startswith("subprocess."):
                streams[descriptor] = _stream(m, target)
            elif type(target) is not Const or (descriptor and "capture_output" in options) or returns == name:
                streams[descriptor] = Stream("pipe", EMPTY if descriptor else Unknown())
        outer, m.in_background = m.in_background, m.in_background or not waits
        raises = checks or bool(getattr(options.get("check"), "value", False))
        result = run_child(m, words, streams, options.get("cwd", ABSENT), raises, a.span)
        m.in_background = outer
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
    folders = [known_text(leaf) for leaf in m.leaves(m.resolve(a.values[-1]))] if a.values else []
    m.process.search_path[:0] = folders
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
        m.process.log_stream = 1 if "sys.stdout" in a.span.text else 2
        level = getattr(a.keywords.get("level"), "name", "warning").rpartition(".")[2].lower()
        m.process.log_levels = _LEVELS[_LEVELS.index(level) if level in _LEVELS else 2 :]
    return ABSENT


def _add_handler(m: Machine, a: Arguments) -> Value:
    """Only the plainest case is followed: the file's one handler, for stdout, added on every path."""
    text = a.span.source.text
    is_alone = text.count("Handler(") == 2 and "Filter" not in text and "basicConfig" not in text
    is_certain = not any(cause.tested for cause in m.state.cause.chain())
    if getattr(a.get(0), "name", "") == "<handler for stdout>" and is_alone and is_certain:
        m.process.log_stream, m.process.log_levels = 1, _LEVELS[2:]
    return ABSENT


def _log(m: Machine, a: Arguments, *_: Any) -> Value:
    """Logging goes to stderr or to a file, unless it is pointed at a stream."""
    if a.span.text.partition("(")[0].rpartition(".")[2] in m.process.log_levels:
        return m.write(m.process.log_stream, concat([to_text(m, a.get(0), a.span), NEWLINE]), a.span)
    return m.write(2, m.derive(*a.values), a.span)


def _sleep(m: Machine, a: Arguments) -> Value:
    seconds = getattr(a.get(0), "value", None)
    if isinstance(seconds, int | float) and not m.in_background:
        m.trace.remark("sleep", a.span, seconds)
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
_define("sys.exit exit quit os._exit", lambda m, a: exit_with(m, a.get(0), a.span))
_define("SystemExit", lambda m, a: Object({"code": a.get(0), CLASS: External("SystemExit")}))
_define("json.load", lambda m, a: parse_json(m, _read(m, a.get(0), a.span), a.span))
_define("json.loads orjson.loads", lambda m, a: parse_json(m, a.get(0), a.span))
_define("json.dumps orjson.dumps", lambda m, a: serialise(m, a.get(0), a.span))
_define("json.dump", lambda m, a: _write(m, a.get(1, "fp"), serialise(m, a.get(0), a.span), a.span))
_define("os.getenv os.environ.get", lambda m, a: get(m, External("os.environ"), a))
_define("os.getcwd pathlib.Path.cwd", lambda m, a: m.state.get(m.process.cwd))
_define("os.chdir", lambda m, a: m.change_folder(a.get(0)))
_define("pathlib.Path.home", lambda m, a: Const(HOME))
_define(
    "pathlib.Path pathlib.PurePath pathlib.PurePosixPath os.path.join",
    lambda m, a: join_path(m, a.span, *a.values or [Const(".")]),
)
_define("os.path.abspath os.path.realpath", lambda m, a: m.resolve(a.get(0)))
_define("os.path.dirname", lambda m, a: transform(m, a.get(0), posixpath.dirname))
_define("os.path.basename", lambda m, a: transform(m, a.get(0), posixpath.basename))
_define("os.path.normpath os.fspath textwrap.dedent", lambda m, a: a.get(0))
_define("os.path.expanduser", lambda m, a: home_path(m, a.get(0), a.span))
_define("os.path.exists os.path.isfile os.path.isdir os.access", lambda m, a: disk.exists(m, a.get(0), a.span))
_define("os.path.getmtime os.stat", lambda m, a: m.derive(disk.exists(m, a.get(0), a.span)))
_define(
    "os.remove os.unlink os.rename os.replace shutil.move",
    lambda m, a: m.derive(*(disk.change(m, each) for each in a.values[:2])),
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
_define("os.system", lambda m, a: m.derive(run_child(m, shell_words(m, a.get(0), a.span), {}, ABSENT, False, a.span)))
_define(
    "re.search re.match re.fullmatch",
    lambda m, a: search(m, a.get(0) if len(a.values) < 3 and not a.keywords else m.derive(a.get(0)), a.get(1), a.span),
)
_define(
    "re.compile",
    lambda m, a: External("<regex>", a.get(0) if len(a.values) == 1 and not a.keywords else m.derive(a.get(0))),
)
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
_define("getattr", lambda m, a: m.fallback(member(m, a.get(0), a.get(1), a.span), lambda: a.get(2), only_null=True))
_define(
    "importlib.import_module importlib.util.module_from_spec __import__ runpy.run_path runpy.run_module",
    lambda m, a: m.derive(*a.values, unknown_module()),
)
_define("os.listdir os.scandir glob.glob", lambda m, a: disk.listing(m, a.get(0), a.span))
_define("atexit.register", lambda m, a: m.set_trap("EXIT", a.get(0)) if len(a.values) == 1 else a.get(0))
_define("fnmatch.fnmatch fnmatch.fnmatchcase", lambda m, a: judge(m, "glob", a.get(0), a.get(1), a.span))
_define("time.sleep", _sleep)
_define("logging.getLogger", lambda m, a: External("logger"))
_define("traceback.print_exc", _log)
_define("argparse.ArgumentParser", lambda m, a: External("<parser>", {}))
_define("<parser>.add_argument", _add_argument)
_define("<parser>.parse_args", _parse_arguments)
