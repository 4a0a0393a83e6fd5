"""Commands, pipelines, redirections and subshells."""

from __future__ import annotations

import re
from collections.abc import Sequence

from hooklint.core.source import Source, Span
from hooklint.scripts.domain.effects import Change, How, LiteralVariable, PayloadStored, QuotedTilde, StrayOutput
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.process import NOWHERE, Cells, Stream, Word
from hooklint.scripts.domain.scopes import Closure
from hooklint.scripts.domain.values import (
    ABSENT,
    FALSE,
    NEWLINE,
    TRUE,
    ZERO,
    Cell,
    Const,
    External,
    Json,
    List,
    Value,
    concat,
    known_text,
    lasting,
)
from hooklint.scripts.interpreter.comparisons import is_payload, negate
from hooklint.scripts.interpreter.environment import with_variables
from hooklint.scripts.interpreter.invoking import invoke
from hooklint.scripts.interpreter.loops import iterate
from hooklint.scripts.interpreter.machine import Machine, Program, Thunk, evaluates
from hooklint.scripts.interpreter.operations import trim
from hooklint.scripts.interpreter.streams import (
    connected,
    is_unheard,
    read_stdin,
    redirect,
    stream_at,
    unfollowed,
    write,
)
from hooklint.scripts.ir import Node
from hooklint.scripts.languages.shell import nodes
from hooklint.scripts.languages.shell.builtins import BUILTINS, declare, evaluate_text, run_for_status, run_program
from hooklint.scripts.languages.shell.conditions import matches_pattern
from hooklint.scripts.languages.shell.runtime import option, set_option, shell
from hooklint.scripts.languages.shell.words import assign, expand, expand_list, expand_one, lookup, setting_value
from hooklint.scripts.launch.commands import start
from hooklint.scripts.launch.interpreters import INTERPRETERS
from hooklint.scripts.launch.options import status_of
from hooklint.scripts.library import disk
from hooklint.scripts.library.paths import flatten


def main(m: Machine, program: Program, source: Source) -> Value:
    if any(re.fullmatch(r"-[a-z]*e[a-z]*", switch) for switch in m.process.invocation.switches):
        set_option(m, "errexit")
    return _to_the_end(m, lambda: run_program(m, program), source.whole.after, "last")


def _to_the_end(m: Machine, body: Thunk, end: Span, how: How | None = None) -> Value:
    """Runs a shell or a subshell until it exits, through its EXIT trap."""
    mark = m.state.mark()

    def whole() -> Value:
        m.until("return", body)
        status = m.get(m.process.status)
        return m.exit(status, end, how) if how else m.leave("exit", status)

    _, (exits,) = m.collect(("exit",), whole)
    trap = m.process.traps["EXIT"]
    if all(state.get(trap) is ABSENT for state, _ in exits):
        m.release("exit", exits)
        return ABSENT
    status = m.join(mark, exits, keep_cause=False)
    m.set(m.process.status, status)
    _run_trap(m, trap, end)
    return m.leave("exit", status)


def _run_trap(m: Machine, trap: Cell, span: Span) -> None:
    text = m.get(trap)
    m.set(trap, ABSENT)
    m.each(
        text, lambda each: evaluate_text(m, each, span) if known_text(each) != "-" and each is not ABSENT else ABSENT
    )
    m.set(trap, text)


def subshell(m: Machine, body: Thunk, span: Span) -> Value:
    process = m.process
    outer, process.traps = process.traps, Cells(ABSENT)
    status = m.isolate(lambda: _to_the_end(m, body, span.after))
    process.traps = outer
    return status


def finish(m: Machine, status: Value, span: Span) -> Value:
    """Records a command's status, and obeys `set -e` and an ERR trap."""
    m.set(m.process.status, status)
    if status is ZERO or m.context.in_condition:
        return ABSENT
    trap, stops = m.process.traps["ERR"], FALSE if span == m.host.world.survives else option(m, "errexit")
    if stops is FALSE and m.get(trap) is ABSENT:
        return ABSENT

    def failed() -> Value:
        if m.get(trap) is not ABSENT:
            m.state.assume({}, frozenset([Tag.FAILURE]))
            _run_trap(m, trap, span)
        return m.branch(stops, lambda: m.exit(status, span, "errexit"), lambda: ABSENT, is_test=False)

    return m.branch(status, failed, lambda: ABSENT, is_test=False)


@evaluates(nodes.Succeeds)
def _succeeds(m: Machine, node: nodes.Succeeds) -> Value:
    outer, m.context.in_condition = m.context.in_condition, True
    m.run(node.body)
    m.context.in_condition = outer
    return negate(m, m.host.hook.words[0].whole, m.get(m.process.status))


@evaluates(nodes.Status)
def _status(m: Machine, node: nodes.Status) -> Value:
    test = m.run(node.test)
    m.trace.tested |= test.sources
    status = ZERO if test is TRUE else status_of(m, test, node.span)
    if node.checked:
        return finish(m, status, node.span)
    m.set(m.process.status, status)
    return ABSENT


@evaluates(nodes.Subshell)
def _subshell(m: Machine, node: nodes.Subshell) -> Value:
    if not node.background:
        return finish(m, subshell(m, lambda: m.run(node.body), node.span), node.span)
    outer, m.context.in_background = m.context.in_background, True
    body, redirects = (node.body.body, node.body.redirects) if type(node.body) is nodes.Redirected else (node.body, ())
    with connected(m, {0: NOWHERE} | _open(m, redirects)):
        if not is_unheard(m) or type(body) is nodes.Command:
            shell(m).jobs.append(subshell(m, lambda: m.run(body), node.span))
    m.context.in_background = outer
    return finish(m, ZERO, node.span)


@evaluates(nodes.Capture)
def _capture(m: Machine, node: nodes.Capture) -> Value:
    def body() -> Value:
        set_option(m, "errexit", False)
        if type(node.body) is nodes.Redirected and not getattr(node.body.body, "words", True):  # $(<file)
            with connected(m, _open(m, node.body.redirects)):
                return write(m, 1, read_stdin(m, node.span), node.span)
        return m.run(node.body)

    pipe = Stream("pipe")
    with connected(m, {1: pipe}):
        status = _run_tools(m, node.body) if _is_only_tools(m, node.body) else subshell(m, body, node.span)
    output = m.state.take(pipe.buffer)
    if node.as_file:
        return External("process substitution", output)
    shell(m).captured = status
    return trim(m, output, "\n")


@evaluates(nodes.Pipeline)
def _pipeline(m: Machine, node: nodes.Pipeline) -> Value:
    status: Value = ZERO
    streams: dict[int, Value] = {}
    for index, stage in enumerate(node.stages, 1):
        pipe = Stream("pipe")
        with connected(m, streams | ({1: pipe} if index < len(node.stages) else {})):
            if _is_only_tools(m, stage) or (index == len(node.stages) and option(m, "lastpipe") is TRUE):
                latest = _run_tools(m, stage)
            else:
                latest = subshell(m, _unchecked(m, stage), node.span)
        streams = {0: Stream("pipe", m.state.take(pipe.buffer))}
        status = latest if status is ZERO else m.choose(option(m, "pipefail"), m.choose(latest, latest, status), latest)
    return finish(m, status, node.span)


def _is_only_tools(m: Machine, node: Node) -> bool:
    """Whether a subshell for this would make no difference, as for most of them."""
    node = node.body if type(node) is nodes.Redirected else node
    if type(node) is nodes.Pipeline:
        return True
    if type(node) is not nodes.Command:
        return False
    name = node.name
    return (
        (name in ("echo", "printf") or bool(m.installed.tool(name)))
        and f"{name}()" not in m.process.globals.names
        and " -v" not in node.span.text
    )


def _run_tools(m: Machine, node: Node) -> Value:
    process = m.process
    status = process.status
    stops = m.get(process.options["errexit"])
    traps, process.traps, process.status = process.traps, Cells(ABSENT), Cell(m.get(status))
    set_option(m, "errexit", False)
    m.run(node)
    m.set(process.options["errexit"], stops)
    result = m.state.take(process.status)
    process.traps, process.status = traps, status
    return result


def _unchecked(m: Machine, stage: Node) -> Thunk:
    def run() -> Value:
        if type(stage.body if type(stage) is nodes.Redirected else stage) is nodes.Command:
            set_option(m, "errexit", False)
        return m.run(stage)

    return run


@evaluates(nodes.Redirected)
def _redirected(m: Machine, node: nodes.Redirected) -> Value:
    streams = _open(m, node.redirects)
    if type(node.body) is nodes.Command and len(node.body.words) == 1 and node.body.name == "exec":
        for descriptor, stream in streams.items():
            redirect(m, descriptor, stream)
        return ABSENT
    with connected(m, streams):
        return m.run(node.body)


def _open(m: Machine, redirects: Sequence[nodes.Redirect]) -> dict[int, Value]:
    streams: dict[int, Value] = {}
    for each in redirects:
        operator, span = each.operator, each.span
        descriptor = int(operator[0] != "<") if each.descriptor is None else each.descriptor
        substituted = each.target.parts and type(each.target.parts[0][0]) is nodes.Capture
        first = m.run(each.target.parts[0][0]) if substituted and each.target.span.text[0] in "<>" else None
        target = first.detail if type(first) is External else expand_one(m, each.target)
        name = known_text(target) or ""
        if operator in (">&", "<&") and (name.isdecimal() or name == "-"):
            source = int(name[:4]) if name != "-" else -1
            stream = streams.get(source) or stream_at(m, source)
            if descriptor == 2 and type(stream) is Stream and stream.kind == "stdout":
                stream = Stream("stdout")
                stream.joined_at = span
                m.note(StrayOutput(span, "remove this redirection"))
        elif operator.startswith("<<") or (first and operator == "<"):
            stream = Stream("pipe", concat([target, NEWLINE]) if operator == "<<<" else target)
        elif operator == "<":
            stream = disk.device(m, target, span) or Stream("pipe", disk.read(m, target, span))
        else:
            how: Change = "append" if ">>" in operator else "write" if option(m, "noclobber") is FALSE else "lock"
            stream = Stream("pipe") if first else disk.open_for_writing(m, target, span, how)
        if name.startswith("~/") and not operator.startswith("<<"):
            m.note(QuotedTilde(each.target.span))
        streams[descriptor] = stream
        if operator[0] == "&" or (operator == ">&" and not name.isdecimal() and name != "-"):
            streams[2] = stream
    return streams


@evaluates(nodes.For)
def _for(m: Machine, node: nodes.For) -> Value:
    def body(item: Value) -> Value:
        assign(m, node.name, item, m.host.hook.words[0].whole)
        return m.run(node.body)

    items = expand_list(m, node.words)
    m.trace.tested |= items.sources
    m.set(m.process.status, ZERO)
    return iterate(m, items, body)


@evaluates(nodes.Case)
def _case(m: Machine, node: nodes.Case) -> Value:
    subject = expand_one(m, node.subject)

    def from_arm(index: int) -> Value:
        m.set(m.process.status, ZERO)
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
    cell = m.process.globals.names.setdefault(f"{node.name}()", lasting(ABSENT))
    m.set(cell, Closure(node.function, m.process.globals))
    return ABSENT


@evaluates(nodes.Command)
def _command(m: Machine, node: nodes.Command) -> Value:
    if not node.words:
        shell(m).captured = ZERO
        for setting in node.settings:
            value = setting_value(m, setting)
            assign(m, setting.name, value, setting.span)
            if type(value) is Json and is_payload(value):
                m.note(PayloadStored(setting.span, is_text=True))
        return finish(m, shell(m).captured, node.span)
    name, text = node.name, node.span.text
    if name in nodes.DECLARERS:
        return finish(m, declare(m, node.words), node.span)
    is_printed = name in ("echo", "printf", "eval")
    words: list[Word] = []
    for each in node.words:
        words += expand(m, each, is_printed) if type(each) is nodes.WordNode else ()
    if ("'$" in text or "\\$" in text) and not is_printed:
        _note_literal_variables(m, words)
    with with_variables(m, {setting.name: setting_value(m, setting) for setting in node.settings}):
        status = _run_words(m, words, node.span) if words else ZERO
    return finish(m, status, node.span)


def _note_literal_variables(m: Machine, words: list[Word]) -> None:
    for before, word in zip([words[0], *words], words, strict=False):
        found = re.fullmatch(r"\$\{?(\w+)\}?(?:/\S*)?", known_text(word.value) or "")
        if found and found[1] in m.host.bundle.variables and not re.fullmatch(r"-\w*[ce]|grep", before.span.text):
            m.note(LiteralVariable(word.span, found[1]))


def _run_words(m: Machine, words: list[Word], span: Span) -> Value:
    if type(words[0].value) is Const:
        return _dispatch(m, words[0].value, words, span)
    return m.each(flatten(m, words[0].value), lambda first: _dispatch(m, first, words, span))


def _dispatch(m: Machine, first: Value, words: list[Word], span: Span) -> Value:
    name = known_text(first) or ""

    def run(function: Value) -> Value:
        if type(function) is Closure:
            return _call(m, function, words[1:], span)
        if name in BUILTINS:
            return BUILTINS[name](m, words[1:], span)
        if name and option(m, "incomplete") is not FALSE and not m.installed.tool(name):
            is_program = name in m.host.bundle.programs["ordinary"] or name in INTERPRETERS or "/" in name
            if not is_program:
                return unfollowed(m, span, "this may be a function of a file that was not followed")
        return start(m, [Word(first, words[0].span), *words[1:]], span)

    cell = m.process.globals.names.get(f"{name}()")
    return m.each(m.get(cell) if cell else ABSENT, run)


def _call(m: Machine, closure: Closure, words: list[Word], span: Span) -> Value:
    process, function = m.process, closure.function
    forwards_nothing = not words and "$@" in span.text

    def body(values: list[Value]) -> Value:
        outer = process.arguments, shell(m).in_function
        process.arguments, shell(m).in_function = Cell(lookup(m, "@", span) if forwards_nothing else List(values)), True
        status = run_for_status(m, lambda: m.run(function.lowered[1]))
        process.arguments, shell(m).in_function = outer
        return status

    return invoke(m, function, m.scope, [word.value for word in words], body, span)
