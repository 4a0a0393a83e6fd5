"""`importlib` and `runpy`, for names and paths that are known."""

from __future__ import annotations

from collections.abc import Callable

from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.scopes import Namespace, Scope
from hooklint.scripts.domain.values import NULL, Cell, Const, Object, Unknown, Value, known_text, wording
from hooklint.scripts.interpreter.calls import foreign_call, opaque_call
from hooklint.scripts.interpreter.environment import resolve
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.languages.python.attributes import library_name
from hooklint.scripts.languages.python.imports import find_module, new_module, run_module
from hooklint.scripts.languages.python.runtime import FUNCTIONS, METHODS, Model, invoke_method
from hooklint.scripts.languages.python.search_path import module_file
from hooklint.scripts.languages.python.values import Native, bare_text, field, for_arms, type_name, usable
from hooklint.scripts.library.common import unknown_module
from hooklint.scripts.library.paths import flatten


def _not_known(m: Machine, a: Arguments) -> Value:
    return foreign_call(m, unknown_module(), a, "the module to load is computed")


def _with_text(
    action: Callable[[Machine, str, Arguments], Value], index: int = 0, keyword: str = "", is_path: bool = False
) -> Model:
    def run(m: Machine, a: Arguments) -> Value:
        given = flatten(m, bare_text(m, usable(m, a.get(index, keyword))))

        def act(each: Value) -> Value:
            text = known_text(each)
            return action(m, text, a) if text else _not_known(m, a)

        return m.each(resolve(m, given) if is_path else given, act)

    return run


def _import(m: Machine, name: str, a: Arguments) -> Value:
    if not name.startswith("."):
        return find_module(m, name, a.span)
    package = known_text(a.get(1, "package"))
    return find_module(m, package + name, a.span) if package and not name.startswith("..") else _not_known(m, a)


def _specification(m: Machine, path: str, a: Arguments) -> Value:
    return Native("spec", name=a.get(0, "name"), origin=Const(path), loader=Native("loader"))


@FUNCTIONS("importlib.util.module_from_spec")
def _from_specification(m: Machine, a: Arguments) -> Value:
    def make(spec: Value) -> Value:
        path = known_text(field(m, spec, "origin")) if type_name(m, spec) == "spec" else None
        return new_module(wording(field(m, spec, "name")), path) if path else unknown_module()

    return for_arms(m, usable(m, a.get(0)), make)


@METHODS("loader.exec_module")
def _execute(m: Machine, loader: Value, a: Arguments) -> Value:
    def run(module: Value) -> Value:
        if type(module) is not Namespace:
            return _not_known(m, a)
        run_module(m, module, a.span)
        return NULL

    return m.each(a.get(0), run)


def _run_path(m: Machine, path: str, a: Arguments) -> Value:
    module = new_module(wording(a.get(2, "run_name", Const("<run_path>"))), path)
    if any(source.path == m.host.real(path) for source in m.running) or "init_globals" in a.keywords:
        return _not_known(m, a)
    run_module(m, module, a.span)
    return Cell(Object({name: m.get(cell) for name, cell in module.scope.names.items()}))


def _run_by_name(m: Machine, name: str, a: Arguments) -> Value:
    path = module_file(m, f"{name}.__main__", a.span) or module_file(m, name, a.span)
    if path is None:
        return _not_known(m, a)
    module = new_module(wording(a.get(2, "run_name", Const(name))), path)
    package = name if path.endswith("/__main__.py") else name.rpartition(".")[0]
    module.scope.names["__package__"] = Cell(Const(package))
    if package:
        find_module(m, package, a.span)
    run_module(m, module, a.span)
    return m.derive(module)


@FUNCTIONS("site.addsitedir")
def _add_folder(m: Machine, a: Arguments) -> Value:
    return invoke_method(m, library_name(m, "sys.path", a.span), "append", a.span, bare_text(m, a.get(0)))


FUNCTIONS.add("importlib.import_module", _with_text(_import, 0, "name"))
FUNCTIONS.add("importlib.util.spec_from_file_location", _with_text(_specification, 1, "location", is_path=True))
FUNCTIONS.add("importlib.util.find_spec", lambda m, a: Unknown(frozenset([Tag.AVAILABLE])))
FUNCTIONS.add("importlib.metadata.version", lambda m, a: opaque_call(m, Unknown(), a))
FUNCTIONS.add("runpy.run_path", _with_text(_run_path, 0, "path_name", is_path=True))
FUNCTIONS.add("runpy.run_module", _with_text(_run_by_name, 0, "mod_name"))
FUNCTIONS.add("types.ModuleType", lambda m, a: Namespace(Scope(None), wording(a.get(0))))
