"""The parts of Node, Bun and Deno that matter to a hook."""

from __future__ import annotations

import posixpath
from collections.abc import Callable

from hooklint.core.source import Span
from hooklint.scripts import disk
from hooklint.scripts.children import command_words, run_child, shell_words
from hooklint.scripts.comparisons import judge
from hooklint.scripts.host import HOME
from hooklint.scripts.javascript.forms import regex
from hooklint.scripts.machine import Machine
from hooklint.scripts.methods import callback, entries, join_items
from hooklint.scripts.objects import argument_list, combine, elements, member, update
from hooklint.scripts.operations import nothing, parse_json, serialise, to_text, transform, type_of
from hooklint.scripts.paths import join_path
from hooklint.scripts.process import NOWHERE, Arguments, Closure, Library, Stream, Word
from hooklint.scripts.values import (
    ABSENT,
    EMPTY,
    NEWLINE,
    ZERO,
    Cell,
    Const,
    External,
    Input,
    List,
    Unknown,
    Value,
    concat,
    known_text,
    wording,
)

FUNCTIONS: dict[str, Callable[..., Value]] = {}
_STDIN = External("process.stdin")
_SOON = 250  # milliseconds; a longer timer is a fallback for input that never comes


def _console(descriptor: int) -> Callable[..., Value]:
    def log(m: Machine, a: Arguments) -> Value:
        parts = [part for value in a.values for part in (Const(" "), to_text(m, value, a.span))][1:]
        return m.write(descriptor, concat([*parts, NEWLINE]), a.span)

    return log


def _writer(descriptor: int) -> Callable[..., Value]:
    def write(m: Machine, a: Arguments) -> Value:
        m.write(descriptor, to_text(m, a.get(0), a.span), a.span)
        return callback(m, a.values[-1], a.span) if len(a.values) > 1 and type(a.values[-1]) is Closure else ABSENT

    return write


def _descriptor(value: Value) -> int | None:
    if type(value) is External:
        return next((at for at, name in enumerate(("stdin", "stdout", "stderr")) if name in value.name), None)
    return value.value if type(value) is Const and type(value.value) is int else None


def _stdin(m: Machine, a: Arguments) -> Value:
    return m.read_input(a.span)


def _read_file(m: Machine, a: Arguments) -> Value:
    return m.each(a.get(0), lambda file: _stdin(m, a) if _descriptor(file) == 0 else disk.read(m, file, a.span))


def _write_file(m: Machine, a: Arguments) -> Value:
    descriptor = _descriptor(a.get(0))
    if "wx" in a.span.text[-30:]:
        disk.lock(m, a.get(0), a.span)
    stream = (
        disk.open_for_writing(m, a.get(0), a.span) if descriptor is None else m.process.streams.get(descriptor, NOWHERE)
    )
    return m.write_to(stream, to_text(m, a.get(1), a.span), a.span)


def _exit(m: Machine, a: Arguments) -> Value:
    status = m.map(a.get(0), lambda each: m.state.get(m.process.status) if each is ABSENT else each)
    return m.exit(m.map(status, lambda each: ZERO if type(each) is Const and not each.value else each), a.span)


def _listen(m: Machine, a: Arguments) -> Value:
    """Listeners run once the code that registers them is done: those for data first."""
    event = wording(a.get(0))
    waiting = elements(m, m.process.deferred).items
    if event in ("data", "line", "readable"):
        m.state.set(m.process.deferred, List([List([a.get(1), Const(event)]), *waiting]))
    elif event in ("end", "close") and not any(wording(member(m, each, Const(1), a.span)) == "end" for each in waiting):
        m.state.set(m.process.deferred, List([*waiting, List([a.get(1), Const("end")])]))
    return _STDIN


def _set_timeout(m: Machine, a: Arguments) -> Value:
    delay = getattr(a.get(1, default=ZERO), "value", None)
    if type(delay) is int and type(a.get(0)) is External and not m.in_background:
        m.trace.remark("sleep", a.span, delay / 1000)
    if type(delay) is int and delay <= _SOON and "promise" not in m.process.flags:
        m.state.set(
            m.process.deferred, List([*elements(m, m.process.deferred).items, List([a.get(0), Const("timer")])])
        )
    return Unknown(truthy=True)


def run_deferred(m: Machine, span: Span) -> Value:
    for _ in range(3):
        waiting = elements(m, m.process.deferred).items
        m.state.set(m.process.deferred, List([]))
        events = [wording(member(m, each, Const(1), span)) for each in waiting]
        for each, event in zip(waiting, events, strict=True):
            listener = member(m, each, ZERO, span)
            place = listener.function.span if type(listener) is Closure else span
            if event != "timer" or "end" not in events:
                chunk = (
                    [m.read_stdin(place)]
                    if event in ("data", "line") and events.index(event) == waiting.index(each)
                    else []
                )
                callback(m, listener, span, *chunk or [Unknown()] * (event != "end"))
    return ABSENT


def _promise(m: Machine, a: Arguments) -> Value:
    """Promises are taken to settle at once."""
    result, process = Cell(ABSENT), m.process
    outer = process.deferred, process.flags
    process.deferred, process.flags = Cell(List([])), process.flags | {"promise"}
    callback(m, a.get(0), a.span, External("<resolve>", result), External("<reject>"))
    run_deferred(m, a.span)
    process.deferred, process.flags = outer
    return (
        m.map(m.state.get(result), lambda each: Unknown() if each is ABSENT else each)
        if _is_plain(m, result)
        else m.state.get(result)
    )


def _is_plain(m: Machine, result: Cell) -> bool:
    return all(type(leaf) is not Cell for leaf in m.leaves(m.state.get(result)))


def _resolve(m: Machine, a: Arguments, result: Cell) -> Value:
    if m.state.get(result) is ABSENT:
        m.state.set(result, a.get(0))
    return ABSENT


def _child(takes_line: bool, returns_output: bool, waits: bool = True) -> Callable[..., Value]:
    def run(m: Machine, a: Arguments) -> Value:
        has_list = not takes_line and type(m.look(a.get(1))) is List
        options = a.get(2 if has_list else 1)

        def option(name: str) -> Value:
            return m.look(member(m, options, Const(name), a.span))

        words = shell_words(m, a.get(0), a.span) if takes_line else [Word(to_text(m, a.get(0), a.span), a.span)]
        words += command_words(m, a.get(1), a.span) if has_list else []
        modes = option("stdio")
        chosen = [*modes.items, ABSENT, ABSENT, ABSENT][:3] if type(modes) is List else [modes] * 3
        streams = {}
        for descriptor, mode in enumerate(chosen):
            if (target := _descriptor(mode)) is not None:
                streams[descriptor] = m.process.streams.get(target, NOWHERE)
            elif wording(mode) != "inherit" and not (descriptor == 2 and returns_output and modes is ABSENT):
                streams[descriptor] = Stream(
                    "pipe",
                    EMPTY if descriptor else to_text(m, m.choose(option("input"), option("input"), EMPTY), a.span),
                )
        outer, m.in_background = m.in_background, m.in_background or not waits
        result = run_child(m, words, streams, option("cwd"), returns_output, a.span)
        m.in_background = outer
        if not waits:
            return m.derive(result)
        return result.fields["stdout"] if returns_output else result.with_field("error", ABSENT, a.span)

    return run


def _stringify(m: Machine, a: Arguments) -> Value:
    has_replacer = type(a.get(1)) is not Const
    return serialise(m, m.derive(a.get(0), kind="object") if has_replacer else a.get(0), a.span)


def _parse(m: Machine, a: Arguments) -> Value:
    parsed = parse_json(m, a.get(0), a.span)
    return m.derive(parsed) if len(a.values) > 1 else parsed


def _on_process(m: Machine, a: Arguments) -> Value:
    kind = {"exit": "EXIT", "uncaughtException": "ERR", "unhandledRejection": "ERR"}.get(wording(a.get(0)))
    return m.set_trap(kind, a.get(1)) if kind else ABSENT


def _assign(m: Machine, a: Arguments) -> Value:
    if type(a.get(0)) is Input:
        m.trace.remark("assigned-input", a.span)
    for extra in a.values[1:]:
        update(m, a.get(0), lambda content, extra=extra: combine(m, content, extra))  # type: ignore[misc]
    return a.get(0)


def _chdir(m: Machine, a: Arguments) -> Value:
    m.state.set(m.process.cwd, m.resolve(a.get(0)))
    return ABSENT


def _url(m: Machine, a: Arguments) -> Value:
    base, name = known_text(a.get(1)), known_text(a.get(0))
    return (
        Const(f"file://{posixpath.normpath(posixpath.join(posixpath.dirname(base[7:]), name))}")
        if base and name
        else m.derive(*a.values)
    )


def _alias(names: str, function: Callable[..., Value]) -> None:
    FUNCTIONS.update(dict.fromkeys(names.split(), function))


def _file_system(names: str, function: Callable[..., Value]) -> None:
    for name in names.split():
        _alias(f"fs.{name} fs.{name}Sync fs.promises.{name}", function)


_file_system("readFile", _read_file)
_file_system("writeFile appendFile write", _write_file)
_file_system("exists", lambda m, a: disk.exists(m, a.get(0), a.span))
_file_system("readdir", lambda m, a: disk.listing(m, a.get(0), a.span))
_file_system("stat access", lambda m, a: m.derive(disk.read(m, a.get(0), a.span), disk.exists(m, a.get(0), a.span)))
_file_system("unlink rm rename copyFile open", lambda m, a: m.derive(*(disk.change(m, each) for each in a.values[:2])))
_file_system("mkdir", lambda m, a: disk.lock(m, a.get(0), a.span) if len(a.values) == 1 and m.in_try else ABSENT)
_file_system("realpath", lambda m, a: m.resolve(a.get(0)))
_alias("console.log console.info console.debug", _console(1))
_alias("console.error console.warn", _console(2))
_alias("process.stdout.write", _writer(1))
_alias("process.stderr.write", _writer(2))
_alias("process.exit Deno.exit", _exit)
_alias("process.cwd Deno.cwd", lambda m, a: m.state.get(m.process.cwd))
_alias("process.chdir", _chdir)
_alias("process.stdin.on process.stdin.once", _listen)
_alias("process.stdin.setEncoding process.stdin.resume Bun.stdin.stream", lambda m, a: _STDIN)
_alias("readline.createInterface", lambda m, a: _STDIN if "stdin" in a.span.text else m.derive(*a.values))
_alias("process.on process.once", _on_process)
_alias("clearTimeout <reject> process.stdin.destroy process.stdin.removeAllListeners", nothing)
_alias("Bun.stdin.text stream/consumers.text", _stdin)
_alias("process.stdin.read process.stdin.text", lambda m, a: m.derive(_stdin(m, a)) if m.loops else _stdin(m, a))
_alias("Bun.stdin.json stream/consumers.json process.stdin.json", lambda m, a: parse_json(m, _stdin(m, a), a.span))
_alias("Response", lambda m, a: _STDIN if _descriptor(a.get(0)) == 0 else m.derive(*a.values))
_alias("Bun.write", _write_file)
_alias("JSON.parse", _parse)
_alias("JSON.stringify", _stringify)
_alias("Buffer.concat", lambda m, a: join_items(m, a.get(0), EMPTY, a.span))
_alias("Buffer.from Object.freeze Promise.resolve path.normalize structuredClone", lambda m, a: a.get(0))
_alias("Promise", _promise)
_alias("Promise.race", lambda m, a: member(m, a.get(0), ZERO, a.span))
_alias("<resolve>", _resolve)
_alias("setTimeout setImmediate process.nextTick", _set_timeout)
_alias("path.join", lambda m, a: join_path(m, a.span, *a.values, restart=False))
_alias("path.resolve", lambda m, a: m.resolve(join_path(m, a.span, *a.values or [Const(".")])))
_alias("path.dirname", lambda m, a: transform(m, a.get(0), posixpath.dirname))
_alias(
    "path.basename",
    lambda m, a: transform(m, a.get(0), posixpath.basename) if len(a.values) == 1 else m.derive(*a.values),
)
_alias("url.fileURLToPath", lambda m, a: transform(m, a.get(0), lambda text: text.removeprefix("file://")))
_alias("url.pathToFileURL", lambda m, a: transform(m, m.resolve(a.get(0)), lambda text: f"file://{text}"))
_alias("URL", _url)
_alias("os.homedir", lambda m, a: Const(HOME))
_alias("child_process.execSync", _child(takes_line=True, returns_output=True))
_alias("child_process.execFileSync", _child(takes_line=False, returns_output=True))
_alias("child_process.spawnSync", _child(takes_line=False, returns_output=False))
_alias("child_process.spawn", _child(takes_line=False, returns_output=False, waits=False))
_alias("String", lambda m, a: to_text(m, a.get(0, default=EMPTY), a.span))
_alias("Boolean", lambda m, a: m.truth(a.get(0)))
_alias("RegExp", lambda m, a: regex(m, a.span, a.get(0), a.get(1)))
_alias("Set Array.from", lambda m, a: Cell(elements(m, a.get(0))))
_alias("Array.isArray", lambda m, a: judge(m, "equals", type_of(m, a.get(0)), Const("array"), a.span))
_alias("Object.assign", _assign)
_alias("Object.entries", lambda m, a: entries(m, a.get(0), lambda key, value: List([key, value])))
_alias("Object.keys", lambda m, a: entries(m, a.get(0), lambda key, value: key))
_alias("Object.values", lambda m, a: entries(m, a.get(0), lambda key, value: value))
_alias("Deno.env.get", lambda m, a: member(m, External("process.env"), a.get(0), a.span))

LIBRARY = Library(
    FUNCTIONS,
    {
        "process.argv": lambda m, span: argument_list(
            m, [Const("node"), *[m.process.script] * bool(m.process.globals.path)], span
        ),
        "process.execPath": lambda m, span: Const("node"),
        "process.platform": lambda m, span: Const("linux"),
        **dict.fromkeys(
            ("process.stdin.isTTY", "process.stdout.isTTY", "process.stdin.readableEnded", "process.stdin.destroyed"),
            lambda m, span: ABSENT,
        ),
        "process.exitCode": lambda m, span: m.state.get(m.process.status),
        "path.sep": lambda m, span: Const("/"),
        "Bun.env": lambda m, span: External("process.env"),
    },
)
