"""Commands that run beside the shell: subshells, substitutions, pipelines and jobs."""

from __future__ import annotations

from functools import partial

from hooklint.core.source import Span
from hooklint.scripts.domain.effects import Backticks, StatusHidden
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.process import NOWHERE, Stream
from hooklint.scripts.domain.values import FALSE, TRUE, ZERO, Const, Unknown, Value, known_text, sources_of
from hooklint.scripts.interpreter.machine import Machine, evaluates
from hooklint.scripts.interpreter.operations import transform, trim
from hooklint.scripts.interpreter.streams import connected, read_stdin, unfollowed, write
from hooklint.scripts.ir import Node
from hooklint.scripts.languages.shell import nodes
from hooklint.scripts.languages.shell.commands import unchecked
from hooklint.scripts.languages.shell.processes import finish, racing, status_after, subshell
from hooklint.scripts.languages.shell.redirections import Substituted, redirected
from hooklint.scripts.languages.shell.registry import BUILTINS
from hooklint.scripts.languages.shell.runtime import (
    bashism,
    function_cell,
    is_dash,
    is_sh,
    option,
    set_option,
    shell,
    with_state,
)
from hooklint.scripts.languages.shell.variables import assign


@evaluates(nodes.Subshell)
def _subshell(m: Machine, node: nodes.Subshell) -> Value:
    if not node.background:
        inner = node.body.body if type(node.body) is nodes.Redirected else node.body
        with with_state(m, lone_command=inner.span if type(inner) is nodes.Command else None):
            status = subshell(m, partial(status_after, m, node.body), node.span)
        return finish(m, status, node.span)
    outer, m.context.in_background = m.context.in_background, True
    with connected(m, {0: NOWHERE}):
        status = racing(m, partial(_apart, m, node.body, node.span), node.span)
    m.context.in_background = outer
    job = Unknown(kind="number", truthy=True)
    shell(m).jobs[job] = status
    assign(m, "!", job, node.span)
    return finish(m, ZERO, node.span)


@evaluates(nodes.Capture)
def _capture(m: Machine, node: nodes.Capture) -> Value:
    """For `<(body)`, it gives the file with all that it holds."""
    if node.spelling:
        name = node.spelling[0]
        m.note(Backticks(node.span, node.spelling, name in BUILTINS or function_cell(m, name) is not None))
    if node.reads:
        return unfollowed(m, node.span, "what is written to this process substitution is not followed")
    if node.as_file:
        return Substituted(output_of(m, node))
    output = trim(m, output_of(m, node), "\n")
    return transform(m, output, lambda text: text.replace("\0", "")) if "\0" in (known_text(output) or "") else output


def output_of(m: Machine, node: nodes.Capture) -> Value:
    body, pipe = node.body, Stream("pipe")

    def copy_input() -> Value:
        write(m, 1, read_stdin(m, node.span), node.span)
        return ZERO

    def run() -> Value:
        if not (is_sh(m) or node.as_file or option(m, "inherit_errexit") is TRUE):
            set_option(m, "errexit", False)
        if type(body) is nodes.Redirected and _is_only_input(body) and not bashism(m, node.span, "`$(<file)`", True):
            return redirected(m, body, copy_input)
        return status_after(m, body)

    is_tested = m.context.in_condition
    m.context.in_condition = is_tested and not is_dash(m)
    with connected(m, {1: pipe}):
        status = _apart(m, body, node.span) if _leaves_no_trace(m, body) else subshell(m, run, node.span)
    m.context.in_condition = is_tested
    if not node.as_file:
        if captured := shell(m).captured:
            m.set(captured, status)
        if not is_dash(m):  # a `$?` later in the same command sees it
            m.set(m.process.status, status)
    return m.state.take(pipe.buffer)


def _is_only_input(node: nodes.Redirected) -> bool:
    is_empty = type(node.body) is nodes.Command and not (node.body.words or node.body.settings)
    return is_empty and [each.operator for each in node.redirects] == ["<"]


@evaluates(nodes.Pipeline)
def _pipeline(m: Machine, node: nodes.Pipeline) -> Value:
    stages = _run_stages(m, node, keeps_last=option(m, "lastpipe") is TRUE)
    return finish(m, _status_of_all(m, stages, node.span), node.span, stages)


def _run_stages(m: Machine, node: nodes.Pipeline, keeps_last: bool = False) -> list[Value]:
    statuses = []
    streams: dict[int, Value] = {}
    for stage in node.stages:
        pipe, is_last = Stream("pipe"), stage is node.stages[-1]
        with connected(m, streams if is_last else streams | {1: pipe}):
            statuses.append(unchecked(m, stage) if is_last and keeps_last else _apart(m, stage, node.span))
        streams = {0: Stream("pipe", m.state.take(pipe.buffer))}
    return statuses


def _status_of_all(m: Machine, stages: list[Value], span: Span) -> Value:
    any_counts = TRUE if span == m.host.world.pipefail else option(m, "pipefail")
    if any_counts is FALSE:
        if Tag.COMMAND in (dropped := sources_of(stages[:-1])):
            m.note(StatusHidden(span, dropped))
        return stages[-1]
    status: Value = ZERO
    for latest in stages:
        status = latest if status is ZERO else m.choose(latest, latest, status)
    return m.choose(any_counts, status, stages[-1])


def _apart(m: Machine, node: Node, span: Span) -> Value:
    """The status of a command that runs in a process of its own."""
    if not _leaves_no_trace(m, node):
        return subshell(m, partial(unchecked, m, node), span)
    if type(node) is nodes.Pipeline:
        return _status_of_all(m, _run_stages(m, node), node.span)
    with with_state(m, in_subshell=True):
        return m.until("exit", partial(unchecked, m, node))


def _leaves_no_trace(m: Machine, node: Node) -> bool:
    """Whether a subshell for this would make no difference, as for most of them."""
    if type(node) is nodes.Pipeline:
        return True
    node = node.body if type(node) is nodes.Redirected else node
    if type(node) is not nodes.Command or function_cell(m, node.name):
        return False
    is_tool = node.name in ("echo", "printf") or (node.name not in BUILTINS and m.installed.tool(node.name))
    return bool(is_tool) and not any(_assigns(part) for word in node.words for part, _ in getattr(word, "parts", ()))


def _assigns(part: Node) -> bool:
    if type(part) is nodes.Parameter:
        return part.operator.endswith("=")
    return type(part) is nodes.Arithmetic or (type(part) is Const and part.value == "-v")
