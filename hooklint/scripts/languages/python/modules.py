"""Starting a Python program, and its imports."""

from __future__ import annotations

import posixpath
import re
import sys
from functools import partial

from hooklint.core.source import Source, Span
from hooklint.scripts import ir
from hooklint.scripts.domain.effects import ImportFault, SyntaxFault
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.scopes import Namespace, Scope
from hooklint.scripts.domain.values import ABSENT, Cell, Const, External, Object, Unknown, Value, known_text
from hooklint.scripts.interpreter.calls import callback
from hooklint.scripts.interpreter.environment import exported
from hooklint.scripts.interpreter.machine import Machine, Program
from hooklint.scripts.interpreter.objects import CLASS, member
from hooklint.scripts.interpreter.statements import bind
from hooklint.scripts.languages.python.runtime import python
from hooklint.scripts.launch.programs import load, script_source
from hooklint.scripts.launch.termination import crash, run_to_exit
from hooklint.scripts.library.common import unknown_module

_FRAMEWORKS = ("hook", "claude")  # in the name of a package that may answer for the script


def main(m: Machine, program: Program, source: Source) -> Value:
    process = m.process
    python(m).search_path = [posixpath.dirname(process.globals.path) or known_text(m.look(process.cwd))]
    if "PYTHONPATH" in exported(m):
        python(m).search_path += (known_text(exported(m)["PYTHONPATH"]) or "?").split(":")
    _name_module(process.globals, "__main__", process.invocation.script)
    if undecodable := _undecodable(source):
        m.note(SyntaxFault(undecodable, "the file is not UTF-8, and declares no encoding", 1))
    return run_to_exit(m, lambda: m.run(program.body), source.whole.after, partial(_uncaught, m, source.whole.after))


def _uncaught(m: Machine, end: Span, error: Value) -> Value:
    if type(error) is Object and getattr(error.fields.get(CLASS), "name", "") == "SystemExit":
        return m.leave("exit", error.fields["code"])
    hook = m.get(m.process.traps["ERR"])
    if hook is ABSENT:
        return crash(m, error, end)
    _, (exits,) = m.collect(("throw",), lambda: callback(m, hook, end, Unknown(), error, Unknown()))
    m.exit(Const(1), getattr(error, "span", None) or end, "throw")
    for m.state, inner in exits:
        m.leave("exit", inner.fields.get("code", Const(1)) if type(inner) is Object else Const(1))
    return ABSENT


def _undecodable(source: Source) -> Span | None:
    if source.data is None or source.encoding != "utf-8" or source.text.isascii():
        return None
    found = re.search("[\udc80-\udcff]", source.text)
    is_declared = re.match(r"(?:.*\n)?[ \t]*#.*coding[:=]", source.text)
    return Span(source, *found.span()) if found and not is_declared else None


def _name_module(scope: Scope, name: str, file: Value) -> None:
    scope.names |= {"__name__": Cell(Const(name)), "__file__": Cell(file)}


def _find(m: Machine, folder: str, name: str) -> str | None:
    stem = posixpath.normpath(f"{folder}/{name.replace('.', '/')}")
    found = next((path for path in (f"{stem}.py", f"{stem}/__init__.py") if m.host.is_file(path)), None)
    real = m.host.real(stem)
    return found or (f"{stem}/__init__.py" if real and m.host.project.files.is_folder(real) else None)


def _module(m: Machine, name: str, level: int, span: Span) -> Value:
    top = name.partition(".")[0]
    if not level and top in sys.stdlib_module_names:
        return External(name)
    own = posixpath.dirname(m.scope.path) + "/.." * (level - 1)
    folders = [own] if level else python(m).search_path
    path = next(filter(None, (_find(m, folder, name) for folder in folders if folder)), None)
    if path is None:
        return _unresolved(m, name, level, span)
    if (
        level
        and m.scope.function is m.process.globals
        and m.process.invocation.source != "module"
        and not m.context.in_try
    ):
        m.note(ImportFault(span, "a relative import fails in a file that is run as a script", None))
    if path not in python(m).modules:
        module = python(m).modules[path] = Namespace(Scope(None, path=path), name)
        _name_module(module.scope, name, Const(path))
        source = script_source(m, path, span) if m.host.is_file(path) else None
        if source and (program := load(m, source, "python")):
            outer, m.scope = m.scope, module.scope
            m.run(program.body)
            m.scope = outer
    return python(m).modules[path]


def _is_a_distribution(m: Machine, folder: str) -> bool:
    """Whether `pip install -e` may have put this folder of a project on the search path."""
    names = (posixpath.normpath(f"{folder}/{name}") for name in ("pyproject.toml", "setup.py"))
    return folder.startswith(m.host.root) and any(map(m.host.is_file, names))


def _unresolved(m: Machine, name: str, level: int, span: Span) -> Value:
    m.risk()
    top, _, rest = name.partition(".")
    own = posixpath.dirname(m.scope.path)
    nearby = (
        [own, f"{own}/lib", f"{own}/utils", f"{own}/..", m.host.plugin, f"{m.host.root}/.claude/hooks"] if own else []
    )
    elsewhere = any(m.host.is_file(_find(m, folder, name) or "") for folder in nearby)
    is_plugin_name = top.replace("_", "-") == m.host.project.name.replace("_", "-") and m.host.project.is_plugin
    renamed = is_plugin_name and bool(rest and _find(m, m.host.plugin, rest))
    partly = bool(rest) and any(
        folder and m.host.is_file(f"{folder}/{top}/__init__.py") for folder in python(m).search_path
    )
    is_own = bool(level) or elsewhere or renamed or partly
    searched = all(folder and m.host.real(folder) for folder in python(m).search_path)
    may_be_installed = not level and any(_is_a_distribution(m, folder) and _find(m, folder, name) for folder in nearby)
    if is_own and searched and not may_be_installed and not m.context.in_try and not m.process.invocation.runner:
        reason = f"Python does not find `{'.' * level}{name}` on this script's search path"
        m.note(ImportFault(span, reason, None))
    if is_own or not searched or any(word in name for word in _FRAMEWORKS):
        return unknown_module()
    return External(name)


def import_module(m: Machine, span: Span, name: str, alias: str | None) -> Value:
    module = _module(m, name, 0, span)
    steps = name.split(".")
    while not alias and len(steps) > 1:
        child, last = module, steps.pop()
        module = _module(m, ".".join(steps), 0, span) if type(child) is not Unknown else child
        if type(module) is Namespace:
            module.scope.names[last] = Cell(child)
    bind(m, ir.Name(alias or steps[0], span), module, False)
    return ABSENT


def import_names(m: Machine, span: Span, name: str, level: int, names: list[tuple[str, str]]) -> Value:
    module = _module(m, name, level, span)
    for original, alias in names:
        if original == "*":
            if type(module) is Namespace:
                m.scope.names = {**module.scope.names, **m.scope.names}
            elif Tag.UNFOLLOWED in module.sources:
                m.gap(span, "names come from a module that was not followed")
            continue
        value = member(m, module, Const(original), span)
        is_package = type(module) is Namespace and module.scope.path.endswith("/__init__.py")
        if is_package and Tag.UNFOLLOWED in value.sources and _find(m, posixpath.dirname(module.scope.path), original):  # type: ignore[attr-defined]
            value = _module(m, f"{name}.{original}".lstrip("."), level, span)
        bind(m, ir.Name(alias, span), value, False)
    return ABSENT
