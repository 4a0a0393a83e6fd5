"""Starting a program, and loading the modules that it imports."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from hooklint.core.record import record
from hooklint.core.source import Source, Span
from hooklint.scripts import ir
from hooklint.scripts.domain.effects import ImportFault
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.scopes import Scope
from hooklint.scripts.domain.state import changed_cells
from hooklint.scripts.domain.values import (
    ABSENT,
    FALSE,
    NEWLINE,
    NULL,
    Cell,
    Const,
    External,
    Object,
    Unknown,
    Value,
    concat,
    known_text,
    lasting,
    serials,
)
from hooklint.scripts.interpreter.environment import resolve
from hooklint.scripts.interpreter.machine import Machine, Program
from hooklint.scripts.interpreter.objects import combine, member, update
from hooklint.scripts.interpreter.operations import to_text
from hooklint.scripts.interpreter.streams import unfollowed, write
from hooklint.scripts.languages.javascript.bindings import declare_name
from hooklint.scripts.languages.javascript.errors import fail
from hooklint.scripts.languages.javascript.loop import run_apart, run_until
from hooklint.scripts.languages.javascript.packages import library_module
from hooklint.scripts.languages.javascript.paths import file_url, path_of_url
from hooklint.scripts.languages.javascript.printing import format_values, json_value
from hooklint.scripts.languages.javascript.process import process_events
from hooklint.scripts.languages.javascript.promises import promise_of_task
from hooklint.scripts.languages.javascript.properties import read_property, require_object
from hooklint.scripts.languages.javascript.resolution import aliased_file, declared_type, find_file
from hooklint.scripts.languages.javascript.runtime import LIBRARY, inexact, is_node, node, note_registration, while_busy
from hooklint.scripts.languages.javascript.values import HOLDS_CODE, Handle, map_arms, some_object
from hooklint.scripts.launch.programs import load, module_source
from hooklint.scripts.launch.termination import crash, run_to_exit
from hooklint.scripts.library import disk
from hooklint.scripts.library.common import unknown_module
from hooklint.scripts.library.paths import flatten

_TYPED = (".ts", ".mts", ".cts", ".tsx")


@record
class Script(Program):
    exports: dict[str, str] | None = None  # the variable behind each exported name
    has_module_syntax: bool = False


class Module(Handle):
    """As `import * as name` sees it."""

    def __init__(self, scope: Scope, script: Script) -> None:
        self.scope, self.script = scope, script
        self.sources = HOLDS_CODE
        self.object = Cell(Object({"exports": Cell(Object({})), "filename": Const(scope.path)}, rest=Unknown()))
        self.stars: list[Value] = []  # the modules of `export * from`

    def required(self, m: Machine, span: Span) -> Value:
        return self if self.script.notes else member(m, self.object, Const("exports"), span)

    def variable(self, name: str) -> Cell | None:
        if local := (self.script.exports or {}).get(name):
            return self.scope.names.setdefault(local, Cell(ABSENT))  # in a circle of imports it is not declared yet
        return next(filter(None, (star.variable(name) for star in self.stars if isinstance(star, Module))), None)

    def is_listed(self) -> bool:
        """Whether all that it exports is known."""
        return bool(self.script.notes) and all(isinstance(star, Module) and star.is_listed() for star in self.stars)

    def attribute(self, m: Machine, name: str, span: Span) -> Value:
        if not self.script.notes:
            exports = self.required(m, span)
            return exports if name == "default" else read_property(m, span, exports, Const(name))
        cell = self.variable(name)
        return m.get(cell) if cell else ABSENT if self.is_listed() else unknown_module()

    def method(self, name: str) -> None:
        return None


def run_main(m: Machine, program: Program, source: Source) -> Value:
    assert isinstance(program, Script)
    module, end = Module(m.process.globals, program), source.whole.after
    switches = m.process.invocation.switches

    def body() -> Value:
        for option, name in pairwise(switches):
            if option in ("-r", "--require", "--import", "--preload") and name.split("/")[0] not in ("tsx", "ts-node"):
                import_module(m, source.whole.before, Const(name), "", is_strict=False)
        if module.scope.path:
            node(m).modules[module.scope.path] = Cell(module)
        value = _run_module(m, module, is_main=bool(module.scope.path))
        if m.state.alive and not {"-p", "--print"}.isdisjoint(switches):
            write(m, 1, concat([format_values(m, Arguments([value], {}, source.whole)), NEWLINE]), source.whole)
        return ABSENT

    def whole() -> Value:
        run_apart(m, body, end)
        run_until(m, Cell(FALSE), end)
        process_events(m).emit(m, "beforeExit", end, m.get(m.process.status))
        return run_until(m, Cell(FALSE), end)

    return run_to_exit(m, whole, end, lambda error: crash(m, m.look(error), end))


def _run_module(m: Machine, module: Module, is_main: bool) -> Value:
    scope, script = module.scope, module.script
    path, is_strict = scope.path, is_node(m) and not scope.path.endswith(_TYPED)
    kind = declared_type(m, path) if is_strict and path else None
    if kind == "commonjs" and script.notes:
        m.note(script.notes[0])
    if kind == "commonjs" and script.has_module_syntax:
        inexact(m, script.notes[0].span if script.notes else m.host.hook.words[0].whole, "CommonJS lacks this syntax")
    folder = Const(posixpath.dirname(path) or ".")
    meta = {"url": file_url(m, Const(path)).text(m), "filename": Const(path), "dirname": folder, "dir": folder}
    # Node has `main` from version 22.18.
    meta["main"] = Unknown() if is_strict and is_main and m.host.is_exact else Const(is_main)
    names: dict[str, Value] = {
        "import": External("import", path),
        "import.meta": Object(meta, rest=Unknown()),
        "this": ABSENT,
    }
    if not is_strict or not (kind == "module" or (kind is None and script.has_module_syntax)):
        exports = member(m, module.object, Const("exports"), m.host.hook.words[0].whole)
        names |= {"__filename": Const(path or "[eval]"), "__dirname": folder, "require": External("require", path)}
        names |= {"module": module.object, "exports": exports, "this": exports}
        update(m, module.object, lambda own: combine(m, own, Object({"parent": NULL if is_main else some_object()})))
        if is_main:
            m.set(node(m).main_module, module.object)
    if not path:
        names |= {name: External(name) for name in ("fs", "path", "os", "child_process", "util", "url", "readline")}
    scope.names |= {name: Cell(value) for name, value in names.items()} | {"<module>": Cell(module)}
    outer, m.scope = m.scope, scope
    value = m.until("return", lambda: m.run(script.body))
    m.scope = outer
    return value


def import_module(
    m: Machine, span: Span, specifier: Value, importer: str, is_strict: bool, is_lazy: bool = False
) -> Value:
    """With `is_strict`, the file's name has to be spelt out."""
    specifier = flatten(m, to_text(m, require_object(m, specifier, span), span))

    def one(each: Value) -> Value:
        name = known_text(each)
        if name is None:
            return m.derive(unfollowed(m, span, "the imported path is computed"), tags=[Tag.CODE])
        name = known_text(path_of_url(m, each, span)) or name if name.startswith("file://") else name
        if not name.startswith((".", "/")):
            alias = aliased_file(m, name, importer)
            return _load(m, alias, span) if alias else library_module(m, name, span, is_lazy)
        base = posixpath.dirname(importer) or known_text(m.look(m.process.cwd)) or "?"
        stem = posixpath.normpath(posixpath.join(base, name))
        path = find_file(m, stem)
        if path is None or (is_strict and path != stem):
            _note_missing(m, span, name, stem, path, is_certain=specifier.size == 1 and bool(importer), is_lazy=is_lazy)
        if path is None:
            return Unknown() if name.endswith(".json") else unknown_module()
        return _load(m, path, span) if m.state.alive else ABSENT

    return m.each(specifier, one) if m.state.alive else ABSENT


def _note_missing(
    m: Machine, span: Span, name: str, stem: str, path: str | None, is_certain: bool, is_lazy: bool
) -> None:
    """Outside `try` that has its own rule, and the rest is analysed as it was meant."""
    if is_certain and not m.context.in_try:
        reason = (
            f"an ES module must spell out the file's name, `{posixpath.basename(path)}`"
            if path
            else f"`{name}` does not exist"
        )
        m.note(ImportFault(span, reason, "mend the path of the import", stem))
    is_absent = m.host.real(stem) is not None if m.host.is_exact else m.context.in_try and not m.host.may_appear(stem)
    if is_absent and not is_lazy:
        fail(m, "Error", span, code=Unknown(kind="string", truthy=True))
    m.risk()
    if path is None and not (is_lazy or name.endswith(".json")):
        m.gap(span, "the file is not part of the project")


def _load(m: Machine, path: str, span: Span, is_main: bool = False) -> Value:
    """A module runs once on each path."""
    cell = node(m).modules.setdefault(path, lasting(ABSENT))
    return m.each(m.get(cell), lambda known: _load_anew(m, cell, path, span, is_main) if known is ABSENT else known)


def _load_anew(m: Machine, cell: Cell, path: str, span: Span, is_main: bool) -> Value:
    if path.endswith(".json"):
        m.set(cell, json_value(m, span, disk.read(m, Const(path), span)))
        return m.get(cell)
    source = module_source(m, path, span)
    script = load(m, source, "javascript") if source else None
    if not isinstance(script, Script):
        return m.derive(unfollowed(m, span, None), tags=[Tag.CODE])
    mark, start, departures, tasks = m.state.mark(), next(serials), m.departures, len(node(m).tasks)
    module = Module(Scope(None, path=path), script)
    m.set(cell, module)
    note_registration(m)
    _run_module(m, module, is_main)
    changed = changed_cells([m.state], mark) - {node(m).registrations}
    caches = set(node(m).modules.values()) | set(node(m).properties.values())
    is_quiet = m.state.alive and m.state.log is mark.log and len(node(m).tasks) == tasks
    is_quiet &= m.departures == departures or not m.host.is_exact
    if is_quiet and all(each.serial > start or each in caches for each in changed):
        for each in changed:  # so other paths need not load it again
            each.initial = m.state.get(each)
    return module


def bind_imports(
    m: Machine, span: Span, specifier: ir.Node, names: Sequence[tuple[str, str, Span]], is_star: bool
) -> Value:
    """`names` has the exported name, the local one and the place of each."""
    importer = m.scope.path
    is_typed = importer.endswith(_TYPED)
    is_strict = is_node(m) and not is_typed
    run = partial(import_module, m, span, m.run(specifier), importer, is_strict, is_typed and bool(names))
    module = while_busy(m, run)
    own = m.run(ir.Name("<module>", span))
    if is_star and isinstance(own, Module) and module is not own:
        own.stars.append(module)
    for exported, local, place in names if m.state.alive else ():
        if isinstance(module, Module) and (cell := module.variable(exported)):
            m.scope.names[local] = cell
            continue
        is_whole = exported == "*" or (exported == "default" and not isinstance(module, Module))
        if is_strict and not is_whole and isinstance(module, Module) and module.is_listed():
            m.note(
                ImportFault(
                    place,
                    f"`{posixpath.basename(module.scope.path)}` does not export `{exported}`",
                    "export it there, or import another name",
                    None,
                )
            )
            declare_name(
                m, place, local, "const", fail(m, "SyntaxError", place) if m.host.is_exact else unknown_module()
            )
        else:
            declare_name(m, place, local, "const", module if is_whole else member(m, module, Const(exported), place))
    return ABSENT


def _require(m: Machine, a: Arguments, importer: str) -> Value:
    module = import_module(m, a.span, a.get(0), importer, is_strict=False)
    return map_arms(m, module, lambda each: each.required(m, a.span) if isinstance(each, Module) else each)


def _import_later(m: Machine, a: Arguments, importer: str) -> Value:
    is_strict = is_node(m) and not importer.endswith(_TYPED)
    return promise_of_task(m, a, partial(import_module, m, a.span, a.get(0), importer, is_strict))


def _resolve(m: Machine, a: Arguments, importer: str) -> Value:
    name = known_text(m.look(a.get(0))) or ""
    stem = posixpath.normpath(posixpath.join(posixpath.dirname(importer), name))
    if name.startswith((".", "/")) and (path := find_file(m, stem)):
        return Const(path)
    m.risk()
    return m.derive(a.get(0), kind="string")


def _run_as_main(m: Machine, a: Arguments) -> Value:
    script = a.get(0, default=member(m, LIBRARY.attributes["process.argv"](m, a.span), Const(1), a.span))
    path = find_file(m, known_text(m.look(resolve(m, script))) or "")
    return _load(m, path, a.span, is_main=True) if path else unfollowed(m, a.span, "the script's path is computed")


LIBRARY.define("require", _require)
LIBRARY.define("require.resolve", _resolve)
LIBRARY.define("import", _import_later)
LIBRARY.define(
    "module.createRequire", lambda m, a: External("require", known_text(path_of_url(m, a.get(0), a.span)) or "")
)
LIBRARY.define("module.runMain module.Module.runMain", _run_as_main)
LIBRARY.attributes |= dict.fromkeys(("require.main", "process.mainModule"), lambda m, span: m.get(node(m).main_module))
