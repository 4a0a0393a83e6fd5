"""The parts of Node, Bun and Deno that matter to a hook."""

from __future__ import annotations

import posixpath
from collections.abc import Callable

from hooklint.scripts.domain.effects import EarlyRead, InputChanged
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.scopes import Closure
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    NEWLINE,
    SPACE,
    ZERO,
    Cell,
    Const,
    External,
    Input,
    List,
    Value,
    concat,
    known_text,
    wording,
)
from hooklint.scripts.interpreter.calls import callback
from hooklint.scripts.interpreter.comparisons import judge
from hooklint.scripts.interpreter.environment import change_folder, resolve
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import argument_list, combine, elements, member, update
from hooklint.scripts.interpreter.operations import nothing, parse_json, serialise, to_text, transform, type_of
from hooklint.scripts.interpreter.streams import read_stdin, stream_at, write, write_to
from hooklint.scripts.languages.javascript import children, events
from hooklint.scripts.languages.javascript.events import STDIN
from hooklint.scripts.languages.javascript.forms import regex
from hooklint.scripts.languages.javascript.methods import LIBRARY
from hooklint.scripts.languages.javascript.runtime import is_node, node
from hooklint.scripts.library import disk
from hooklint.scripts.library.common import descriptor_of
from hooklint.scripts.library.lists import entries, join_items
from hooklint.scripts.library.paths import join_path

__all__ = ["LIBRARY"]
LIBRARY.attributes |= {
    "process.argv": lambda m, span: argument_list(
        m, [Const("node"), *[m.process.invocation.script] * bool(m.process.globals.path)], span
    ),
    "process.execPath": lambda m, span: Const("node"),
    "process.platform": lambda m, span: m.host.by_platform(Const("linux"), Const("darwin"), Const("win32")),
    **dict.fromkeys(
        ("process.stdin.isTTY", "process.stdout.isTTY", "process.stdin.readableEnded", "process.stdin.destroyed"),
        lambda m, span: ABSENT,
    ),
    "process.exitCode": lambda m, span: m.get(m.process.status),
    "path.sep": lambda m, span: Const("/"),
    "Bun.env": lambda m, span: External("process.env"),
}
_define = LIBRARY.define


def _console(descriptor: int) -> Callable[..., Value]:
    def log(m: Machine, a: Arguments) -> Value:
        parts = [part for value in a.values for part in (SPACE, to_text(m, value, a.span))][1:]
        return write(m, descriptor, concat([*parts, NEWLINE]), a.span)

    return log


def _writer(descriptor: int) -> Callable[..., Value]:
    def put(m: Machine, a: Arguments) -> Value:
        write(m, descriptor, to_text(m, a.get(0), a.span), a.span)
        return callback(m, a.values[-1], a.span) if len(a.values) > 1 and type(a.values[-1]) is Closure else ABSENT

    return put


def _stdin(m: Machine, a: Arguments) -> Value:
    return read_stdin(m, a.span)


def _read_buffered(m: Machine, a: Arguments) -> Value:
    if is_node(m) and not node(m).has_waited:
        m.note(EarlyRead(a.span))
    return m.derive(_stdin(m, a)) if m.context.loops else _stdin(m, a)


def _read_file(m: Machine, a: Arguments) -> Value:
    return m.each(a.get(0), lambda file: _stdin(m, a) if descriptor_of(file) == 0 else disk.read(m, file, a.span))


def _write_file(m: Machine, a: Arguments) -> Value:
    descriptor = descriptor_of(a.get(0))
    if "wx" in a.span.text[-30:]:
        disk.lock(m, a.get(0), a.span)
    stream = disk.open_for_writing(m, a.get(0), a.span) if descriptor is None else stream_at(m, descriptor)
    return write_to(m, stream, to_text(m, a.get(1), a.span), a.span)


def _exit(m: Machine, a: Arguments) -> Value:
    status = m.map(a.get(0), lambda each: m.get(m.process.status) if each is ABSENT else each)
    return m.exit(m.map(status, lambda each: ZERO if type(each) is Const and not each.value else each), a.span)


def _pipe_stdin(m: Machine, a: Arguments) -> Value:
    return m.language.call_method(m, a.get(0), "write", Arguments([_stdin(m, a)], a.keywords, a.span))


def _stringify(m: Machine, a: Arguments) -> Value:
    has_replacer = type(a.get(1)) is not Const
    return serialise(m, m.derive(a.get(0), kind="object") if has_replacer else a.get(0), a.span)


def _parse(m: Machine, a: Arguments) -> Value:
    parsed = parse_json(m, a.get(0), a.span)
    return m.derive(parsed) if len(a.values) > 1 else parsed


def _on_process(m: Machine, a: Arguments, listener: Value) -> Value:
    kind = {"exit": "EXIT", "uncaughtException": "ERR", "unhandledRejection": "ERR"}.get(wording(a.get(0)))
    if kind:
        m.set(m.process.traps[kind], listener)
    return ABSENT


def _assign(m: Machine, a: Arguments) -> Value:
    if type(a.get(0)) is Input:
        m.note(InputChanged(a.span, None))
    for extra in a.values[1:]:
        update(m, a.get(0), lambda content, extra=extra: combine(m, content, extra))  # type: ignore[misc]
    return a.get(0)


def _url(m: Machine, a: Arguments) -> Value:
    base, name = known_text(a.get(1)), known_text(a.get(0))
    return (
        Const(f"file://{posixpath.normpath(posixpath.join(posixpath.dirname(base[7:]), name))}")
        if base and name
        else m.derive(*a.values)
    )


def _file_system(names: str, function: Callable[..., Value]) -> None:
    for name in names.split():
        _define(f"fs.{name} fs.{name}Sync fs.promises.{name}", function)


_file_system("readFile", _read_file)
_file_system("writeFile appendFile write", _write_file)
_file_system("exists", lambda m, a: disk.exists(m, a.get(0), a.span))
_file_system("readdir", lambda m, a: disk.listing(m, a.get(0), a.span))
_file_system("stat access", lambda m, a: m.derive(disk.read(m, a.get(0), a.span), disk.exists(m, a.get(0), a.span)))
_file_system(
    "unlink rm rename copyFile open", lambda m, a: m.derive(*(disk.change(m, each, a.span) for each in a.values[:2]))
)
_file_system(
    "mkdir", lambda m, a: disk.lock(m, a.get(0), a.span) if len(a.values) == 1 and m.context.in_try else ABSENT
)
_file_system("realpath", lambda m, a: resolve(m, a.get(0)))
_define("console.log console.info console.debug", _console(1))
_define("console.error console.warn", _console(2))
_define("process.stdout.write", _writer(1))
_define("process.stderr.write", _writer(2))
_define("process.exit Deno.exit", _exit)
_define("process.cwd Deno.cwd", lambda m, a: m.get(m.process.cwd))
_define("process.chdir", lambda m, a: change_folder(m, a.get(0), a.span))
_define("process.stdin.on process.stdin.once", events.on_stdin)
_define("process.stdin.setEncoding process.stdin.resume Bun.stdin.stream", lambda m, a: STDIN)
_define("readline.createInterface", lambda m, a: STDIN if "stdin" in a.span.text else m.derive(*a.values))
_define("process.on process.once", lambda m, a: _on_process(m, a, a.get(1)))
_define("process.off process.removeListener", lambda m, a: _on_process(m, a, ABSENT))
_define("clearTimeout <reject> process.stdin.destroy process.stdin.removeAllListeners", nothing)
_define("process.stdin.text Bun.stdin.text stream/consumers.text", _stdin)
_define("process.stdin.read", _read_buffered)
_define("Bun.stdin.json stream/consumers.json process.stdin.json", lambda m, a: parse_json(m, _stdin(m, a), a.span))
_define("Response", lambda m, a: STDIN if descriptor_of(a.get(0)) == 0 else m.derive(*a.values))
_define("Bun.write", _write_file)
_define("JSON.parse", _parse)
_define("JSON.stringify", _stringify)
_define("Buffer.concat", lambda m, a: join_items(m, a.get(0), EMPTY, a.span))
_define("Buffer.from Object.freeze Promise.resolve path.normalize structuredClone", lambda m, a: a.get(0))
_define("Promise", events.promise)
_define("Promise.race", lambda m, a: member(m, a.get(0), ZERO, a.span))
_define("<resolve>", events.settle_promise)
_define("setTimeout setImmediate process.nextTick", events.set_timeout)
_define("path.join", lambda m, a: join_path(m, a.span, *a.values, restart=False))
_define("path.resolve", lambda m, a: resolve(m, join_path(m, a.span, *a.values or [Const(".")])))
_define("path.dirname", lambda m, a: transform(m, a.get(0), posixpath.dirname))
_define(
    "path.basename",
    lambda m, a: transform(m, a.get(0), posixpath.basename) if len(a.values) == 1 else m.derive(*a.values),
)
_define("url.fileURLToPath", lambda m, a: transform(m, a.get(0), lambda text: text.removeprefix("file://")))
_define("url.pathToFileURL", lambda m, a: transform(m, resolve(m, a.get(0)), lambda text: f"file://{text}"))
_define("URL", _url)
_define("os.homedir", lambda m, a: Const(m.host.home))
_define("child_process.execSync", lambda m, a: children.output_of(m, a, takes_line=True))
_define("child_process.execFileSync", children.output_of)
_define("child_process.spawnSync", children.spawn_and_wait)
_define("child_process.spawn", children.spawn)
_define("child_process.exec", lambda m, a: children.execute(m, a, takes_line=True))
_define("child_process.execFile", children.execute)
_define("<child>.on <child>.once", children.on_end)
_define("<child>.finish", lambda m, a, child: children.finish(m, child))
_define("<child>.stdin.write <child>.stdin.end", children.feed)
_define(
    "<child>.stdout.on <child>.stdout.once <child>.stdout.pipe",
    lambda m, a, child: children.on_output(m, a, child, "stdout"),
)
_define(
    "<child>.stderr.on <child>.stderr.once <child>.stderr.pipe",
    lambda m, a, child: children.on_output(m, a, child, "stderr"),
)
_define("process.stdin.pipe", _pipe_stdin)
_define("String", lambda m, a: to_text(m, a.get(0, default=EMPTY), a.span))
_define("Boolean", lambda m, a: m.truth(a.get(0)))
_define("RegExp", lambda m, a: regex(m, a.span, a.get(0), a.get(1)))
_define("Set Array.from", lambda m, a: Cell(elements(m, a.get(0))))
_define("Array.isArray", lambda m, a: judge(m, "equals", type_of(m, a.get(0)), Const("array"), a.span))
_define("Object.assign", _assign)
_define("Object.entries", lambda m, a: entries(m, a.get(0), lambda key, value: List([key, value])))
_define("Object.keys", lambda m, a: entries(m, a.get(0), lambda key, value: key))
_define("Object.values", lambda m, a: entries(m, a.get(0), lambda key, value: value))
_define("Deno.env.get", lambda m, a: member(m, External("process.env"), a.get(0), a.span))
