"""The life of a shell: its start, its subshells and pipelines, `set -e`, traps and its end."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy

from hooklint.core.source import Source, Span, per_source
from hooklint.scripts import ir
from hooklint.scripts.domain.effects import Bashism, How, NeedsBash4, SyntaxFault
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.process import Cells, Stream
from hooklint.scripts.domain.template import HOLE
from hooklint.scripts.domain.values import ABSENT, FALSE, TRUE, ZERO, Cell, List, Value, has_words, wording
from hooklint.scripts.interpreter.machine import Machine, Program, Thunk, evaluates
from hooklint.scripts.interpreter.streams import connected, may_be, write
from hooklint.scripts.ir import Node
from hooklint.scripts.languages.shell import nodes
from hooklint.scripts.languages.shell.registry import fatal_in_sh
from hooklint.scripts.languages.shell.runtime import (
    bashism,
    complain,
    inexact,
    lose_track,
    needs_bash_4,
    option,
    shell,
    with_state,
)
from hooklint.scripts.languages.shell.switches import apply_switches
from hooklint.scripts.languages.shell.variables import assign
from hooklint.scripts.launch.programs import embedded, load
from hooklint.scripts.library.syntax import rejected_by

_SELF_FILLING = ("PIPESTATUS", "BASH_REMATCH")


def main(m: Machine, program: Program, source: Source) -> Value:
    invocation = m.process.invocation
    m.context.unarmed = False  # a shell has no exceptions
    shell(m).given = m.process.arguments.initial
    if invocation.program not in ("bash", "sh"):
        inexact(m, source.first_line, f"{invocation.program} is analysed as if it were bash")
    if "\0" in source.text[:80]:
        inexact(m, source.first_line, "the shell may take this for a binary file")
    apply_switches(m, invocation.switches, source.first_line)
    return _to_the_end(m, lambda: run_program(m, program, source), source.whole.after, "last")


def run_program(m: Machine, program: Program, source: Source) -> Value:
    """Gives the status. The arrays that bash fills by itself are unknown in a shell that has not met their names."""
    shell(m).wanted.update(name for name in _SELF_FILLING if name in source.text)
    m.running.append(source)
    is_empty = type(program.body) is ir.Block and not program.body.body
    m.run(program.body)
    m.running.pop()
    return ZERO if is_empty else m.get(m.process.status)


@evaluates(nodes.Remarks)
def _remarks(m: Machine, node: nodes.Remarks) -> Value:
    for note in node.notes:
        if type(note) is NeedsBash4:
            needs_bash_4(m, note.span, note.what)
        elif type(note) is not Bashism:
            m.note(copy(note))
        elif bashism(m, note.span, note.what, is_modelled=note.what in nodes.DASH_REJECTS):
            m.exit(complain(m, note.span, 2), note.span, "last")
    return ABSENT


@per_source
def _bash_rejects(source: Source) -> bool:
    return rejected_by(["bash", "-O", "extglob", "-n"], source.text) is not None


@evaluates(nodes.Unparsed)
def _unparsed(m: Machine, node: nodes.Unparsed) -> Value:
    is_bash = m.process.invocation.program in ("bash", "sh") and HOLE not in node.source.text
    if is_bash and _bash_rejects(node.source):
        m.note(SyntaxFault(node.span, node.reason, 2))
        if m.host.is_exact:
            m.set(m.process.status, fatal_in_sh(m, node.span, 2))
            return ABSENT
    m.gap(node.span, f"it cannot be parsed: {node.reason}")
    m.set(m.process.status, lose_track(m, node.span, None))
    return ABSENT


def evaluate_text(m: Machine, text: Value, span: Span) -> Value:
    """Runs text in the current shell, as `eval` and traps do."""
    source, holes = embedded(text, span)
    is_literal = not holes or has_words(wording(text, 1))
    program = load(m, source, "shell") if is_literal and source not in m.running and len(m.running) < 30 else None
    if program is None:
        m.trace.used |= text.sources
        return lose_track(m, span, "`eval` runs computed text")
    if holes:
        inexact(m, span, "`eval` runs text that is partly computed")
    outer, m.process.holes = m.process.holes, holes
    status = run_program(m, program, source)
    m.process.holes = outer
    return status


def _to_the_end(m: Machine, body: Thunk, end: Span, how: How | None = None) -> Value:
    """Runs a shell or a subshell until it exits, through its EXIT trap. `body` gives the status."""
    mark = m.state.mark()

    def whole() -> Value:
        status = m.until("return", body)
        return m.exit(status, end, how) if how else m.leave("exit", status)

    _, (exits,) = m.collect(("exit",), whole)
    trap = m.process.traps["EXIT"]
    if all(state.get(trap) is ABSENT for state, _ in exits):
        m.release("exit", exits)
        return ABSENT
    status = m.join(mark, exits, keep_cause=False)
    run_trap(m, trap, status, end)
    return m.leave("exit", status)


def run_trap(m: Machine, trap: Cell, status: Value, span: Span) -> None:
    text = m.get(trap)
    m.set(trap, ABSENT)
    m.set(m.process.status, status)
    with with_state(m, before_trap=status):
        m.each(text, lambda each: ABSENT if each is ABSENT else evaluate_text(m, each, span))
    m.set(m.process.status, status)
    m.set(trap, text)


def subshell(m: Machine, body: Thunk, span: Span) -> Value:
    """`body` gives the status."""
    process = m.process
    outer, process.traps = process.traps, Cells(ABSENT)
    if option(m, "errtrace") is TRUE:
        process.traps["ERR"] = Cell(m.get(outer["ERR"]))
    with with_state(m, loops=0, in_subshell=True):
        status = m.isolate(lambda: _to_the_end(m, body, span.after))
    process.traps = outer
    return status


def racing(m: Machine, job: Thunk, span: Span) -> Value:
    """Runs what the shell does not wait for. When that prints is left to chance."""
    if not m.host.is_exact or not may_be(m, 1, "stdout", "pipe"):
        return job()
    pipe = Stream("pipe")
    with connected(m, {1: pipe}):
        status = job()
    output = m.state.take(pipe.buffer)
    if m.decided(output) is not False:
        m.gap(span, "it is not known when this prints")
        write(m, 1, output, span)
    return status


def status_after(m: Machine, node: Node) -> Value:
    m.run(node)
    return m.get(m.process.status)


def finish(m: Machine, status: Value, span: Span, stages: Sequence[Value] = ()) -> Value:
    """Records a command's status, and obeys `set -e` and an ERR trap."""
    m.set(m.process.status, status)
    if "PIPESTATUS" in shell(m).wanted:
        assign(m, "PIPESTATUS", List(stages or [status]), span)
    if status is ZERO or m.context.in_condition:
        return ABSENT
    trap, stops = m.process.traps["ERR"], FALSE if span == m.host.world.survives else option(m, "errexit")
    if stops is FALSE and m.get(trap) is ABSENT:
        return ABSENT

    def failed() -> Value:
        if m.get(trap) is not ABSENT:
            m.state.assume({}, frozenset([Tag.FAILURE]))
            run_trap(m, trap, status, span)
        return m.branch(stops, lambda: m.exit(status, span, "errexit"), lambda: ABSENT, is_test=False)

    return m.branch(status, failed, lambda: ABSENT, is_test=False)
