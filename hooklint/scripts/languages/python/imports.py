"""Finding and loading modules."""

from __future__ import annotations

import posixpath
import sys

from hooklint.core.source import Span
from hooklint.scripts.domain.effects import ImportFault, ModuleImport
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.scopes import Namespace, Scope
from hooklint.scripts.domain.state import changed_cells
from hooklint.scripts.domain.values import (
    ABSENT,
    TRUE,
    Cell,
    Const,
    External,
    List,
    Object,
    Unknown,
    Value,
    known_text,
    lasting,
    serials,
)
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.streams import is_unheard
from hooklint.scripts.languages.python.attributes import find_attribute, library_name
from hooklint.scripts.languages.python.distributions import QUIET
from hooklint.scripts.languages.python.errors import fail
from hooklint.scripts.languages.python.functions import OPEN_SCOPE, assign
from hooklint.scripts.languages.python.known import known_or
from hooklint.scripts.languages.python.models import load_models
from hooklint.scripts.languages.python.runtime import FUNCTIONS, VARIABLES, does_nothing, python, singleton
from hooklint.scripts.languages.python.search_path import LIBRARY_FOLDER, file_of, folders_in, portions_of
from hooklint.scripts.languages.python.values import is_absent, without
from hooklint.scripts.launch.programs import load, module_source
from hooklint.scripts.library.common import unknown_module

_LOADED_AT_START = (*sys.builtin_module_names, "os", "io", "abc", "codecs", "site", "stat", "encodings", "__future__")
_MODELLED = ("cchooks", "pydantic", "orjson", "typing_extensions")


def name_module(scope: Scope, name: str, file: Value | None, package: str) -> None:
    names = {"__name__": Const(name), "__package__": Const(package or None), "__file__": file}
    scope.names |= {key: Cell(value) for key, value in names.items() if value}


@VARIABLES("sys.modules")
def _loaded_modules(m: Machine, span: Span) -> Value:
    """Holds only what the script puts there."""
    main = Namespace(m.process.globals, "__main__")
    return singleton(m, "sys.modules", lambda: lasting(Object({"__main__": main}, None, unknown_module())))


def find_module(m: Machine, name: str, span: Span) -> Value:
    """Imports a module by its full name, after the packages above it."""
    if "sys.modules" in python(m).singletons:
        placed = m.look(_loaded_modules(m, span))
        if type(placed) is Object and name in placed.fields and (found := without(m, placed.fields[name], is_absent)):
            return found
    parent, _, last = name.rpartition(".")
    if parent:
        return m.each(find_module(m, parent, span), lambda package: _submodule(m, package, name, last, span))
    is_installed = name in sys.stdlib_module_names or name in _MODELLED or name in QUIET
    folders = [] if name in _LOADED_AT_START else folders_in(m, library_name(m, "sys.path", span))
    if name in sys.stdlib_module_names and LIBRARY_FOLDER.value in folders:
        folders = folders[: folders.index(LIBRARY_FOLDER.value)]
    if path := file_of(m, folders, name):
        return load_module(m, path, name, span)
    if not is_installed and (portions := portions_of(m, folders, name)):
        return _package_without_file(m, name, portions)
    return _installed(m, name, span) if is_installed else _unresolved(m, name, folders, span)


def _submodule(m: Machine, package: Value, name: str, last: str, span: Span, is_needed: bool = True) -> Value:
    if type(package) is External:
        return library_name(m, f"{package.name}.{last}", span)
    if type(package) is not Namespace:
        return package
    listed = package.scope.names.get("__path__")
    folders = folders_in(m, m.get(listed)) if listed else []
    if path := file_of(m, folders, last):
        module = load_module(m, path, name, span)
    elif portions := portions_of(m, folders, last):
        module = _package_without_file(m, name, portions)
    elif not is_needed:
        return ABSENT
    elif None in folders or not package.scope.path:  # a bare folder gives way to an installed package of its name
        return _unseen(m, name, span)
    else:
        return _missing(
            m,
            f"Python does not find `{name}` on this script's search path",
            span,
            f"{folders[0]}/{last}.py" if folders else None,
        )
    m.set(package.scope.names.setdefault(last, lasting(module)), module)
    return module


def _package_without_file(m: Machine, name: str, portions: list[str]) -> Value:
    def make() -> Value:
        scope = Scope(None)
        scope.names["__path__"] = lasting(lasting(List(map(Const, portions))))
        return Namespace(scope, name)

    return singleton(m, f"package {portions}", make)


def load_module(m: Machine, path: str, name: str, span: Span) -> Value:
    """A module whose loading does nothing but define things is loaded once for all paths."""
    state = python(m)
    if path in state.modules:
        return state.modules[path]
    loaded = state.cells["<module>", path]

    def first_load() -> Value:
        mark, start = m.state.mark(), next(serials)
        module = state.modules[path] = new_module(name, path)
        run_module(m, module, span)
        changed = changed_cells([m.state], mark) if m.state.alive else set()
        if m.state.alive and m.state.log is mark.log and all(cell.serial > start for cell in changed):
            for cell in (*changed, *module.scope.names.values()):
                cell.initial, cell.serial = m.state.take(cell), 0
        else:
            del state.modules[path]
            m.set(loaded, module)
        return module

    return m.each(m.get(loaded), lambda module: first_load() if module is ABSENT else module)


def new_module(name: str, path: str) -> Namespace:
    scope, is_package = Scope(None, path=path), path.endswith("/__init__.py")
    name_module(scope, name, Const(path), name if is_package else name.rpartition(".")[0])
    if is_package:
        scope.names["__path__"] = Cell(Cell(List([Const(posixpath.dirname(path))])))
    return Namespace(scope, name)


def run_module(m: Machine, module: Namespace, span: Span) -> None:
    source = module_source(m, module.scope.path, span)
    program = load(m, source, "python") if source else None
    if program is None:
        m.risk()
        module.scope.names[OPEN_SCOPE] = Cell(TRUE)
        return
    outer, m.scope = m.scope, module.scope
    m.run(program.body)
    m.scope = outer


def _installed(m: Machine, name: str, span: Span) -> Value:
    load_models(name)
    m.note(ModuleImport(span, name, m.context.in_try))
    if name not in sys.stdlib_module_names:
        _check_header(m, name, span)
        m.risk()
    elif name in ("fcntl", "termios", "pwd", "grp", "resource", "tty", "msvcrt", "winreg", "winsound"):
        is_for_windows = name in ("msvcrt", "winreg", "winsound")
        is_there = m.host.by_platform(*map(Const, (not is_for_windows, not is_for_windows, is_for_windows)))
        if m.host.is_exact or m.context.in_try:  # else a rule of its own tells of it
            m.branch(is_there, does_nothing, lambda: fail(m, "ModuleNotFoundError", span), is_test=False)
    return library_name(m, name, span)


def _check_header(m: Machine, name: str, span: Span) -> None:
    provided = python(m).provided
    if provided is not None and name not in provided:
        reason = f"uv installs only what the script's header lists, which does not provide `{name}`"
        _missing(m, reason, span, cure="add its package to the header's `dependencies`")


def _unresolved(m: Machine, name: str, folders: list[str | None], span: Span) -> Value:
    """It is a fault if the module is the project's own, and nothing may put it on the search path."""
    host, own = m.host, posixpath.dirname(m.scope.path)
    nearby = [own, f"{own}/lib", f"{own}/utils", f"{own}/..", host.plugin, f"{host.root}/.claude/hooks"] if own else []
    homes = [folder for folder in nearby if file_of(m, [folder], name) or _holds_modules(m, folder, name)]
    if host.project.is_plugin and name.replace("_", "-") == host.project.name.replace("_", "-"):
        homes.append(host.plugin)  # taken for a package of the plugin's name
    is_searched = all(folder == LIBRARY_FOLDER.value or (folder and host.real(folder)) for folder in folders)
    may_be_installed = m.process.invocation.runner or any(_is_a_distribution(m, folder) for folder in homes)
    if homes and is_searched and not may_be_installed:
        cure = f"before the import, add the folder that holds `{name}` to `sys.path`"
        return _missing(m, f"Python does not find `{name}` on this script's search path", span, cure=cure)
    if not homes:
        m.note(ModuleImport(span, name, m.context.in_try))
    if (
        is_searched
        and not homes
        and not any(host.may_appear(f"{folder}/{name}.py") for folder in folders if folder != LIBRARY_FOLDER.value)
    ):
        _check_header(m, name, span)
    return _unseen(m, name, span)


def _holds_modules(m: Machine, folder: str, name: str) -> bool:
    files = m.host.project.files
    reals = [m.host.real(portion) or "" for portion in portions_of(m, [posixpath.normpath(folder)], name)]
    return any(files.is_folder(real) and any(each.endswith(".py") for each in files.names(real)) for real in reals)


def _is_a_distribution(m: Machine, folder: str) -> bool:
    """Whether `pip install -e` may have put this folder of a project on the search path."""
    names = (posixpath.normpath(f"{folder}/{name}") for name in ("pyproject.toml", "setup.py"))
    return folder.startswith(m.host.root) and any(map(m.host.is_file, names))


def _unseen(m: Machine, name: str, span: Span) -> Value:
    m.risk()
    if not is_unheard(m):
        m.gap(span, f"the module `{name}` is not part of the project, or was not found")
    return unknown_module()


def _missing(
    m: Machine,
    reason: str,
    span: Span,
    path: str | None = None,
    error: str = "ModuleNotFoundError",
    cure: str = "import what is there, by a name that Python finds",
) -> Value:
    """For the rules, what follows an import that fails is analysed as it was meant."""
    if path and not m.host.is_exact and m.host.may_appear(path):
        return _unseen(m, posixpath.basename(path), span)
    if not m.context.in_try:
        m.note(ImportFault(span, reason, cure, path))
    if m.context.in_try or m.host.is_exact:
        return fail(m, error, span)
    m.gap(span, "an import fails")
    return unknown_module()


def import_statement(m: Machine, span: Span, name: str, alias: str | None) -> Value:
    module, top = find_module(m, name, span), name.partition(".")[0]
    if m.state.alive:
        is_whole = alias or top == name or isinstance(module, Unknown)
        assign(m, alias or top, module if is_whole else find_module(m, top, span), False)
    return ABSENT


def relative_module(m: Machine, name: str, level: int, span: Span) -> Value:
    cell = m.scope.find("__package__")
    package = known_or(m, m.get(cell), "?") if cell else None
    if package == "?":
        return _unseen(m, name, span)
    steps = package.split(".") if package else []
    if len(steps) >= level:
        return find_module(m, ".".join([*steps[: len(steps) - level + 1], *filter(None, [name])]), span)
    where = (
        "above its top package"
        if package
        else "in a file that is run as a script"
        if m.scope.path == m.process.globals.path
        else "outside a package"
    )
    return _missing(m, f"a relative import fails {where}", span, error="ImportError")


def import_names(m: Machine, span: Span, name: str, level: int, names: list[tuple[str, str]]) -> Value:
    def take(module: Value) -> Value:
        for original, alias in names:
            if original == "*":
                _import_all(m, module, span)
            elif m.state.alive:
                assign(m, alias, _imported_name(m, module, original, span), False)
        return ABSENT

    module = relative_module(m, name, level, span) if level else find_module(m, name, span)
    return m.each(module, take) if m.state.alive else ABSENT


def _imported_name(m: Machine, module: Value, name: str, span: Span) -> Value:
    found = find_attribute(m, module, name, span)
    if type(module) is not Namespace or name in module.scope.names:
        return found
    if (inner := _submodule(m, module, f"{module.name}.{name}", name, span, is_needed=False)) is not ABSENT:
        return inner
    if found is not ABSENT:
        return found
    if not module.scope.path:
        return _unseen(m, f"{module.name}.{name}", span)
    return _missing(m, f"`{module.name}` has no `{name}` at this point", span, error="ImportError")


def _import_all(m: Machine, module: Value, span: Span) -> None:
    if type(module) is External:
        for dotted in (*FUNCTIONS, *VARIABLES):
            if dotted.rpartition(".")[0] == module.name:
                assign(m, dotted.rpartition(".")[2], library_name(m, dotted, span), False)
    if type(module) is not Namespace:
        assign(m, OPEN_SCOPE, TRUE, False)
        return
    names = module.scope.names
    listed = known_or(m, m.get(names["__all__"])) if "__all__" in names else None
    for name in listed or [name for name in names if not name.startswith("_")]:
        assign(m, name, _imported_name(m, module, name, span), False)


@FUNCTIONS("__import__")
def _import_function(m: Machine, a: Arguments) -> Value:
    name = known_text(m.look(a.get(0)))
    if name is None or a.values[1:] or a.keywords:
        return _unseen(m, name or "\u2026", a.span)
    find_module(m, name, a.span)
    return find_module(m, name.partition(".")[0], a.span)
