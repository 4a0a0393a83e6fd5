"""Scripts and modules, which run in the process of their caller."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence

from hooklint.core.source import Span
from hooklint.scripts.domain.effects import ModuleImport, Start, SyntaxFault
from hooklint.scripts.domain.process import NOWHERE, Word
from hooklint.scripts.domain.scopes import Scope
from hooklint.scripts.domain.template import HOLE
from hooklint.scripts.domain.values import EMPTY, ZERO, Const, Value, known_text
from hooklint.scripts.interpreter.environment import resolve
from hooklint.scripts.interpreter.machine import Machine, Program
from hooklint.scripts.interpreter.streams import unfollowed
from hooklint.scripts.languages.powershell.binding import Argument, bind_arguments, signature_of
from hooklint.scripts.languages.powershell.blocks import run_block
from hooklint.scripts.languages.powershell.conversions import as_path
from hooklint.scripts.languages.powershell.output import SUCCESS, routed
from hooklint.scripts.languages.powershell.runtime import VOID, ScriptBlock, is_windows_powershell, powershell
from hooklint.scripts.languages.powershell.variables import (
    CALLED_AS,
    export_functions,
    find,
    forget_variables,
    store,
)
from hooklint.scripts.launch.programs import load, locate


def script_of(m: Machine, program: Program) -> ScriptBlock:
    assert type(program.body) is ScriptBlock
    faults, newer = list(program.notes), program.body.needs_7
    if newer and is_windows_powershell(m):
        faults.append(SyntaxFault(newer, f"`{newer.text}` needs `pwsh`: `powershell` is version 5.1", 1))
    for fault in faults:
        if HOLE not in fault.span.source.text:
            m.note(fault)
        if m.host.is_exact:
            m.gap(fault.span, "it cannot be parsed")
    return program.body


def run_script(
    m: Machine, path: Word, arguments: Sequence[Argument], piped: Value | None, span: Span, how: Start
) -> Value:
    """A script runs in this process. Its `exit` ends only the script, and sets `$LASTEXITCODE`."""
    source = locate(m, path, how, "pwsh")
    program = load(m, source, "powershell") if source else None
    if source is None or program is None or m.running.count(source) > 1:
        if how == "source":
            forget_variables(m)
        unknown = unfollowed(m, span, "the script keeps starting itself" if program else None)
        return set_exit_code(m, unknown) if how != "source" else VOID
    block, state = script_of(m, program), powershell(m)
    state.paths[source] = known_text(m.look(resolve(m, path.value))) or ""
    call = bind_arguments(signature_of(block), arguments, span, piped)
    outer = m.scope, state.script_scope, m.process.in_command
    if how != "source":
        m.scope = state.script_scope = Scope(m.scope)
    called_as = find(m, CALLED_AS, lambda: EMPTY)
    store(m, CALLED_AS, Const("." if how == "source" else "&"))
    m.process.in_command = False
    m.running.append(source)
    mark, departures = m.state.mark(), m.departures
    _, (exits,) = m.collect(("exit",), lambda: run_block(m, block, call, from_command=outer[2]))
    m.running.pop()
    m.scope, state.script_scope, m.process.in_command = outer
    m.set(m.process.status, ZERO)
    ends = [(m.state, VOID)]
    for m.state, status in exits:
        if any(status is final for final in state.final_statuses):
            m.release("exit", [(m.state, status)])
            continue
        if how != "source":
            m.ending("ended", status, source.whole)
        set_exit_code(m, status)
        ends.append((m.state, VOID))
    m.join(mark, list(ends), m.departures > departures)
    store(m, CALLED_AS, called_as)
    return VOID


def set_exit_code(m: Machine, status: Value) -> Value:
    store(m, "lastexitcode", status, m.process.globals)
    m.set(m.process.status, status)
    return VOID


def use_module(m: Machine, span: Span, name: Value) -> Value:
    """`using module`, whose path starts at the script's own folder."""
    path = known_text(m.look(as_path(m, name, span))) or ""
    folder = posixpath.dirname(powershell(m).paths.get(span.source, ""))
    return import_module(m, Word(Const(posixpath.join(folder, path)) if "/" in path else name, span), span)


def import_module(m: Machine, name: Word, span: Span) -> Value:
    """A module has a scope of its own below the global one. All its functions are taken to be exported."""
    path = m.look(as_path(m, name.value, span))
    text = known_text(path)
    if text is not None and "/" not in text and not text.endswith(".psm1"):
        m.note(ModuleImport(span, text, m.context.in_try))
        m.risk()
        return VOID
    if text is not None and not text.endswith((".psm1", ".ps1")):
        stem = text.removesuffix(".psd1")
        names = (f"{stem}.psm1", f"{stem}/{posixpath.basename(stem)}.psm1")
        found = [each for each in names if m.host.is_file(known_text(m.look(resolve(m, Const(each)))) or "")]
        if not found:
            return unfollowed(m, span, "this module's code was not found")
        path = Const(found[0], None, path.sources)
    state, module = powershell(m), Scope(m.process.globals)
    outer, known = (m.scope, state.script_scope), set(state.paths)
    m.scope = state.script_scope = module
    with routed(m, {SUCCESS: NOWHERE}):
        run_script(m, Word(path, name.span), [], None, span, "source")
    m.scope, state.script_scope = outer
    for source in state.paths.keys() - known:
        state.modules.setdefault(source, module)
    export_functions(m, module)
    return VOID
