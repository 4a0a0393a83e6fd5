"""Commands, pipelines, redirections and subshells."""

from __future__ import annotations

import re
from collections.abc import Sequence

from hooklint.core.source import Source, Span
from hooklint.scripts.domain.process import NOWHERE, Closure, Scope, Stream, Word
from hooklint.scripts.domain.values import (
    ABSENT,
    FAILURE,
    FALSE,
    NEWLINE,
    TRUE,
    ZERO,
    Cell,
    Const,
    External,
    List,
    Unknown,
    Value,
    concat,
    known_text,
)
from hooklint.scripts.interpreter.calls import invoke
from hooklint.scripts.interpreter.comparisons import negate
from hooklint.scripts.interpreter.machine import Machine, Thunk, evaluates
from hooklint.scripts.interpreter.operations import trim
from hooklint.scripts.interpreter.statements import iterate, repeat
from hooklint.scripts.ir import Node, Program
from hooklint.scripts.languages.shell import nodes
from hooklint.scripts.languages.shell.builtins import BUILTINS, declare, run_program, run_text
from hooklint.scripts.languages.shell.conditions import matches_pattern, status_of
from hooklint.scripts.languages.shell.tools import TOOLS
from hooklint.scripts.languages.shell.words import assign, expand, expand_list, expand_one, lookup, setting_value
from hooklint.scripts.launch.commands import start
from hooklint.scripts.library import disk
from hooklint.scripts.library.paths import flatten


def main(m: Machine, program: Program, source: Source) -> Value:
    return _to_the_end(m, lambda: run_program(m, program), source.whole.after, "last")


def _to_the_end(m: Machine, body: Thunk, end: Span, how: str | None = None) -> Value:
    """Runs a shell or a subshell until it exits, through its EXIT trap."""
    mark = m.state.mark()

    def whole() -> Value:
        m.until("return", body)
        return m.exit(m.state.get(m.process.status), end, how)

    _, (exits,) = m.collect(("exit",), whole)
    trap = m.process.traps.get("EXIT")
    if trap is None or all(state.get(trap) is ABSENT for state, _ in exits):
        m.pending["exit"] += exits
        return ABSENT
    status = m.join(mark, exits, keep_cause=False)
    m.state.set(m.process.status, status)
    _run_trap(m, trap, end)
    return m.leave("exit", status)


def _run_trap(m: Machine, trap: Cell, span: Span) -> None:
    text = m.state.get(trap)
    m.state.set(trap, ABSENT)
    m.each(text, lambda each: run_text(m, each, span) if known_text(each) != "-" and each is not ABSENT else ABSENT)
    m.state.set(trap, text)


def subshell(m: Machine, body: Thunk, span: Span) -> Value:
    process = m.process
    saved = process.streams, process.flags, process.traps, process.environment, m.loops
    process.streams, process.flags, process.environment = dict(saved[0]), set(saved[1]), dict(saved[3])
    process.traps, m.loops = {}, 0
    status = m.isolate(lambda: _to_the_end(m, body, span.after))
    process.streams, process.flags, process.traps, process.environment, m.loops = saved
    return status


def finish(m: Machine, status: Value, span: Span) -> Value:
    """Records a command's status, and obeys `set -e` and an ERR trap."""
    process = m.process
    m.state.set(process.status, status)
    if status is ZERO or m.in_condition or not ("errexit" in process.flags or "ERR" in process.traps):
        return ABSENT

    def failed() -> Value:
        if "ERR" in process.traps:
            m.state.assume({}, frozenset([FAILURE]))
            _run_trap(m, process.traps["ERR"], span)
        return m.exit(status, span, "errexit") if "errexit" in process.flags else ABSENT

    return m.branch(status, failed, lambda: ABSENT, is_test=False)


class connected:
    """Lays streams over the process's own for the length of a `with` block."""

    def __init__(self, m: Machine, streams: dict[int, Stream]) -> None:
        self.process, self.outer = m.process, m.process.streams
        self.process.streams = self.outer | streams

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self.process.streams = self.outer


@evaluates(nodes.Succeeds)
def _succeeds(m: Machine, node: nodes.Succeeds) -> Value:
    outer, m.in_condition = m.in_condition, True
    m.run(node.body)
    m.in_condition = outer
    return negate(m, m.host.hook.words[0].whole, m.state.get(m.process.status))


@evaluates(nodes.Status)
def _status(m: Machine, node: nodes.Status) -> Value:
    test = m.run(node.test)
    m.trace.tested |= test.sources
    status = ZERO if test is TRUE else status_of(m, test, node.span)
    if node.checked:
        return finish(m, status, node.span)
    m.state.set(m.process.status, status)
    return ABSENT


@evaluates(nodes.Subshell)
def _subshell(m: Machine, node: nodes.Subshell) -> Value:
    if not node.background:
        return finish(m, subshell(m, lambda: m.run(node.body), node.span), node.span)
    outer, m.in_background = m.in_background, True
    body, redirects = (node.body.body, node.body.redirects) if type(node.body) is nodes.Redirected else (node.body, ())
    with connected(m, {0: NOWHERE} | _open(m, redirects)):
        if not m.is_unheard or type(body) is nodes.Command:
            m.process.jobs.append(subshell(m, lambda: m.run(body), node.span))
    m.in_background = outer
    return finish(m, ZERO, node.span)


@evaluates(nodes.Capture)
def _capture(m: Machine, node: nodes.Capture) -> Value:
    def body() -> Value:
        m.process.flags.discard("errexit")
        if type(node.body) is nodes.Redirected and not getattr(node.body.body, "words", True):  # $(<file)
            with connected(m, _open(m, node.body.redirects)):
                return m.write(1, m.read_stdin(node.span), node.span)
        return m.run(node.body)

    pipe = Stream("pipe")
    with connected(m, {1: pipe}):
        status = _run_tools(m, node.body) if _is_only_tools(m, node.body) else subshell(m, body, node.span)
    output = m.state.take(pipe.buffer)
    if node.as_file:
        return External("process substitution", output)
    m.process.captured = status
    return trim(m, output, "\n")


@evaluates(nodes.Pipeline)
def _pipeline(m: Machine, node: nodes.Pipeline) -> Value:
    status: Value = ZERO
    streams: dict[int, Stream] = {}
    for index, stage in enumerate(node.stages, 1):
        pipe = Stream("pipe")
        with connected(m, streams | ({1: pipe} if index < len(node.stages) else {})):
            if _is_only_tools(m, stage) or (index == len(node.stages) and "lastpipe" in m.process.flags):
                latest = _run_tools(m, stage)
            else:
                latest = subshell(m, _unchecked(m, stage), node.span)
        streams = {0: Stream("pipe", m.state.take(pipe.buffer))}
        status = m.choose(latest, latest, status) if "pipefail" in m.process.flags and status is not ZERO else latest
    return finish(m, status, node.span)


def _is_only_tools(m: Machine, node: Node) -> bool:
    """Whether a subshell for this would make no difference, as for most of them."""
    node = node.body if type(node) is nodes.Redirected else node
    if type(node) is nodes.Pipeline:
        return True
    name = node.name if type(node) is nodes.Command else ""
    return name in TOOLS and f"{name}()" not in m.process.globals.names and " -v" not in node.span.text


def _run_tools(m: Machine, node: Node) -> Value:
    process = m.process
    flags, traps, status = process.flags, process.traps, process.status
    process.flags, process.traps, process.status = flags - {"errexit"}, {}, Cell(m.state.get(status))
    m.run(node)
    result = m.state.take(process.status)
    process.flags, process.traps, process.status = flags, traps, status
    return result


def _unchecked(m: Machine, stage: Node) -> Thunk:
    def run() -> Value:
        if type(stage.body if type(stage) is nodes.Redirected else stage) is nodes.Command:
            m.process.flags.discard("errexit")
        return m.run(stage)

    return run


@evaluates(nodes.Redirected)
def _redirected(m: Machine, node: nodes.Redirected) -> Value:
    streams = _open(m, node.redirects)
    if type(node.body) is nodes.Command and len(node.body.words) == 1 and node.body.name == "exec":
        m.process.streams.update(streams)
        return ABSENT
    with connected(m, streams):
        return m.run(node.body)


def _open(m: Machine, redirects: Sequence[nodes.Redirect]) -> dict[int, Stream]:
    streams: dict[int, Stream] = {}
    for redirect in redirects:
        operator, span = redirect.operator, redirect.span
        descriptor = int(operator[0] != "<") if redirect.descriptor is None else redirect.descriptor
        substituted = redirect.target.parts and type(redirect.target.parts[0][0]) is nodes.Capture
        first = m.run(redirect.target.parts[0][0]) if substituted and redirect.target.span.text[0] in "<>" else None
        target = first.detail if type(first) is External else expand_one(m, redirect.target)
        name = known_text(target) or ""
        if operator in (">&", "<&") and (name.isdecimal() or name == "-"):
            stream = (m.process.streams | streams).get(int(name[:4]) if name != "-" else -1, NOWHERE)
            if descriptor == 2 and stream.kind == "stdout":
                stream = Stream("stdout")
                stream.joined_at = span
                m.trace.remark("stray-output", span, "remove this redirection")
        elif operator.startswith("<<") or (first and operator == "<"):
            stream = Stream("pipe", concat([target, NEWLINE]) if operator == "<<<" else target)
        elif operator == "<":
            stream = disk.device(m, target, span) or Stream("pipe", disk.read(m, target, span))
        else:
            stream = Stream("pipe") if first else disk.open_for_writing(m, target, span)
        if name.startswith("~/") and not operator.startswith("<<"):
            m.trace.remark("quoted-tilde", redirect.target.span)
        streams[descriptor] = stream
        if operator[0] == "&" or (operator == ">&" and stream.kind == "file"):
            streams[2] = stream
    return streams


@evaluates(nodes.For)
def _for(m: Machine, node: nodes.For) -> Value:
    def body(item: Value) -> Value:
        assign(m, node.name, item, m.host.hook.words[0].whole)
        return m.run(node.body)

    items = expand_list(m, node.words)
    m.trace.tested |= items.sources
    m.state.set(m.process.status, ZERO)
    return iterate(m, items, body)


@evaluates(nodes.While)
def _while(m: Machine, node: nodes.While) -> Value:
    test = m.run(node.test)
    m.state.set(m.process.status, ZERO)
    return repeat(m, test, lambda: m.run(node.body), forever=node.test is TRUE)


@evaluates(nodes.Case)
def _case(m: Machine, node: nodes.Case) -> Value:
    subject = expand_one(m, node.subject)

    def from_arm(index: int) -> Value:
        m.state.set(m.process.status, ZERO)
        if index == len(node.arms):
            return ABSENT
        patterns, body = node.arms[index]
        test: Value = FALSE
        for pattern in patterns:
            matched = matches_pattern(m, subject, pattern)
            m.trace.tested |= matched.sources
            test = matched if test is FALSE else m.choose(matched, TRUE, test)
        return m.branch(test, lambda: m.run(body), lambda: from_arm(index + 1))

    return from_arm(0)


@evaluates(nodes.Definition)
def _definition(m: Machine, node: nodes.Definition) -> Value:
    cell = m.process.globals.names.setdefault(f"{node.name}()", Cell(ABSENT))
    closure = Closure(node.function, m.process.globals)
    if cell.initial is ABSENT:
        cell.initial = closure
    else:
        m.state.set(cell, closure)
    return ABSENT


@evaluates(nodes.Command)
def _command(m: Machine, node: nodes.Command) -> Value:
    process = m.process
    if not node.words:
        process.captured = ZERO
        for setting in node.settings:
            assign(m, setting.name, setting_value(m, setting), setting.span)
        return finish(m, process.captured, node.span)
    name, text = node.name, node.span.text
    if name in nodes.DECLARERS:
        return finish(m, declare(m, node.words), node.span)
    is_printed = name in ("echo", "printf", "eval")
    words: list[Word] = []
    for each in node.words:
        words += expand(m, each, is_printed) if type(each) is nodes.WordNode else ()
    if ("'$" in text or "\\$" in text) and not is_printed:
        _note_literal_variables(m, words)
    outer = process.environment
    if node.settings:
        process.environment = outer | {setting.name: Cell(setting_value(m, setting)) for setting in node.settings}
    status = _run_words(m, words, node.span) if words else ZERO
    process.environment = outer if node.settings else process.environment
    return finish(m, status, node.span)


def _note_literal_variables(m: Machine, words: list[Word]) -> None:
    for before, word in zip([words[0], *words], words, strict=False):
        found = re.fullmatch(r"\$\{?(\w+)\}?(?:/\S*)?", known_text(word.value) or "")
        if found and found[1] in m.host.bundle.variables and not re.fullmatch(r"-\w*[ce]|grep", before.span.text):
            m.trace.remark("single-quoted", word.span, found[1])


def _run_words(m: Machine, words: list[Word], span: Span) -> Value:
    if type(words[0].value) is Const:
        return _dispatch(m, words[0].value, words, span)
    return m.each(flatten(m, words[0].value), lambda first: _dispatch(m, first, words, span))


def _dispatch(m: Machine, first: Value, words: list[Word], span: Span) -> Value:
    name = known_text(first) or ""
    if cell := m.process.globals.names.get(f"{name}()"):
        return m.each(m.state.get(cell), lambda closure: _call(m, closure, words[1:], span))
    builtin = BUILTINS.get(name) or TOOLS.get(name)
    return builtin(m, words[1:], span) if builtin else start(m, [Word(first, words[0].span), *words[1:]], span)


def _call(m: Machine, closure: Value, words: list[Word], span: Span) -> Value:
    if type(closure) is not Closure:
        return Unknown()
    process, function = m.process, closure.function
    outer = process.arguments, process.in_function
    forwards_nothing = not words and "$@" in span.text
    given = lookup(m, "@", span) if forwards_nothing else List(word.value for word in words)
    process.arguments, process.in_function = Cell(given), True

    def body() -> Value:
        m.run(function.lowered[1])
        return m.state.get(process.status)

    def skipped() -> Value:
        result = m.derive(*(word.value for word in words), kind="number")
        if process.streams[1].kind == "pipe":
            m.write(1, Unknown(result.sources, "string"), span)
        return result

    status = invoke(m, function, Scope(m.scope), body, skipped)
    process.arguments, process.in_function = outer
    return status
