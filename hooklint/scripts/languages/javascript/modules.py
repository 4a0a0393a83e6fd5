"""Starting a JavaScript program, and its imports."""

from __future__ import annotations

import posixpath
import re
from functools import partial

from hooklint.core.source import Source, Span
from hooklint.scripts import ir
from hooklint.scripts.domain.effects import ImportFault, ModuleTypeFault
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.scopes import Namespace, Scope
from hooklint.scripts.domain.values import (
    ABSENT,
    NEWLINE,
    Cell,
    Const,
    External,
    Object,
    Unknown,
    Value,
    concat,
    known_text,
)
from hooklint.scripts.interpreter.calls import callback
from hooklint.scripts.interpreter.machine import Machine, Program
from hooklint.scripts.interpreter.objects import member
from hooklint.scripts.interpreter.operations import to_text
from hooklint.scripts.interpreter.streams import write
from hooklint.scripts.languages.javascript.events import run_deferred
from hooklint.scripts.languages.javascript.methods import LIBRARY
from hooklint.scripts.languages.javascript.runtime import is_node, node
from hooklint.scripts.launch.packages import manifest
from hooklint.scripts.launch.programs import load, script_source
from hooklint.scripts.launch.termination import crash, run_to_exit
from hooklint.scripts.library.common import unknown_module
from hooklint.scripts.library.paths import flatten

_SUFFIXES = ("", ".js", ".ts", ".cjs", ".mjs", ".json", "/index.js", "/index.ts")


def main(m: Machine, program: Program, source: Source) -> Value:
    _prepare(m, m.process.globals, program, is_main=True)

    def body() -> Value:
        value = m.run(program.body)
        if not {"-p", "--print"}.isdisjoint(m.process.invocation.switches):
            write(m, 1, concat([to_text(m, value, source.whole), NEWLINE]), source.whole)
        return run_deferred(m, source.whole)

    return run_to_exit(m, body, source.whole.after, partial(_uncaught, m, source.whole.after))


def _uncaught(m: Machine, end: Span, error: Value) -> Value:
    listener = m.get(m.process.traps["ERR"])
    if listener is ABSENT:
        return crash(m, error, end)
    callback(m, listener, end, error)
    return m.exit(m.get(m.process.status), end, "last")


def _declared_type(m: Machine, path: str) -> str | None:
    """`module` or `commonjs`, if the file's name or the nearest package.json says so."""
    if path.endswith((".mjs", ".cjs")):
        return "module" if path.endswith(".mjs") else "commonjs"
    while path.count("/") > 3:
        path = posixpath.dirname(path)
        if (package := manifest(m, path)) is not None:
            kind = package.get("type")
            return kind if isinstance(kind, str) else None
    return None


def _prepare(m: Machine, scope: Scope, program: Program, is_main: bool) -> None:
    path = scope.path
    folder = Const(posixpath.dirname(path)) if path else m.look(m.process.cwd)
    is_strict = is_node(m) and path.endswith((".js", ".mjs", ".cjs"))
    kind = _declared_type(m, path) if is_strict else None
    syntax = [note.span for note in program.notes]
    if kind == "commonjs" and syntax:
        m.note(ModuleTypeFault(syntax[0], "import", "commonjs"))
    exports = Cell(Object({}))
    meta = {
        "url": Const(f"file://{path}"),
        "filename": Const(path),
        "dirname": folder,
        "dir": folder,
        "main": Const(is_main),
    }
    is_module = kind == "module" or (is_strict and bool(syntax))
    names: dict[str, Value] = {
        "__filename": Const(path),
        "__dirname": folder,
        "exports": exports,
        "module": Cell(Object({"exports": exports, "parent": Const(not is_main)})),
        "require": External("require", "module" if is_module else "commonjs"),
        "import": External("import", "module" if is_strict else "commonjs"),
        "import.meta": Object(meta),
        "<is main>": Const(is_main),
    }
    scope.names |= {name: Cell(value) for name, value in names.items()}


def import_module(m: Machine, span: Span, specifier: Value, exact: bool | None = None) -> Value:
    specifier = flatten(m, specifier)
    is_certain = specifier.size == 1
    return m.each(specifier, lambda each: _import(m, span, known_text(each), exact, is_certain))


def _import(m: Machine, span: Span, name: str | None, exact: bool | None, is_certain: bool) -> Value:
    if name is None:
        m.gap(span, "the imported path is computed")
        return unknown_module()
    name = name.removeprefix("file://")
    if not name.startswith((".", "/")):
        is_framework = re.search(r"hook|^[@~#]/|^#", name) and "async_hooks" not in name
        return unknown_module() if is_framework else External(re.sub(r"^node:|/promises$|/posix$", "", name))
    base = posixpath.dirname(m.scope.path) or known_text(m.look(m.process.cwd)) or "?"
    stem = posixpath.normpath(posixpath.join(base, name))
    candidates = [*(stem + suffix for suffix in _SUFFIXES), stem[:-2] + "ts" if stem.endswith("js") else stem]
    path = next(filter(m.host.is_file, candidates), None)
    is_exact = is_node(m) and m.scope.path.endswith("js") if exact is None else exact
    is_needed = is_certain and m.scope.path and not m.context.in_try
    if (path is None or (is_exact and path != stem)) and is_needed:
        reason = (
            f"`{name}` does not exist"
            if path is None
            else f"an ES module must spell out the file's name, `{posixpath.basename(path)}`"
        )
        m.note(ImportFault(span, reason, stem))
    if path is None:
        m.risk()
    if path is None or path.endswith(".json"):
        return Unknown() if name.endswith(".json") or path else unknown_module()
    return node(m).modules.get(path) or _load_module(m, path, span)


def _load_module(m: Machine, path: str, span: Span) -> Value:
    source = script_source(m, path, span)
    program = load(m, source, "javascript") if source else None
    if program is None:
        return unknown_module()
    module = node(m).modules[path] = Namespace(Scope(None, path=path))
    _prepare(m, module.scope, program, is_main=False)
    outer, m.scope = m.scope, module.scope
    m.until("return", lambda: m.run(program.body))
    m.scope = outer
    if not program.notes:  # CommonJS: only `module.exports` is visible
        own, module.scope = module.scope, Scope(None, path=path)
        module.scope.names["module"] = own.names["module"]
    return module


def _exports(m: Machine, module: Value, span: Span) -> Value:
    if type(module) is not Namespace or len(module.scope.names) > 1:
        return module
    return member(m, m.get(module.scope.names["module"]), Const("exports"), span)


def _require(m: Machine, a: Arguments, kind: str) -> Value:
    if kind == "module":
        m.note(ModuleTypeFault(a.span.find("require"), "require", "module"))
    return _exports(m, import_module(m, a.span, a.get(0), exact=False), a.span)


def bind_imports(m: Machine, span: Span, source: ir.Node, names: list[tuple[str, str]], reexports: bool) -> Value:
    module = m.run(source)
    if reexports and not names and type(module) is Namespace:
        m.scope.names = {**module.scope.names, **m.scope.names}
    for original, alias in names:
        is_whole = original == "*" or (
            original == "default" and not (type(module) is Namespace and module.find("default"))
        )
        m.scope.names[alias] = Cell(_exports(m, module, span) if is_whole else member(m, module, Const(original), span))
    return ABSENT


LIBRARY.define("require", _require)
LIBRARY.define("import", lambda m, a, kind: import_module(m, a.span, a.get(0), exact=kind == "module"))
LIBRARY.define("module.createRequire", lambda m, a: External("require", "commonjs"))
