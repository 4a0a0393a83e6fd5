"""The programs that filter text. On known text they are exact, and what they make of other text keeps its origins."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache

from hooklint.core.source import Span
from hooklint.scripts.client.host import VIRTUAL
from hooklint.scripts.domain.effects import InputCapped, PatternTest
from hooklint.scripts.domain.origins import Read
from hooklint.scripts.domain.process import Word
from hooklint.scripts.domain.template import HOLE
from hooklint.scripts.domain.values import (
    EMPTY,
    NEWLINE,
    ZERO,
    Anchoring,
    Const,
    Pattern,
    Unknown,
    Value,
    concat,
    known_text,
    parts_of,
    sources_of,
    wording,
)
from hooklint.scripts.interpreter.comparisons import is_payload, mentioned_fields, specimen_for
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.operations import trim
from hooklint.scripts.interpreter.streams import may_be, peek_stdin, read_stdin, write
from hooklint.scripts.languages.tools.common import TOOLS, Command, tool
from hooklint.scripts.languages.tools.exact import FILTERS, Filter, grep
from hooklint.scripts.languages.tools.exact.arguments import UNKNOWN, Arguments, Refused, Result
from hooklint.scripts.launch.options import input_of, is_within_a_line, may_fail, unreadable
from hooklint.scripts.library import disk
from hooklint.scripts.library.paths import flatten

_LEAST_WHOLE_INPUT = 65_536  # bytes: a cap of this size or more is there only against a runaway input

GREP, _SED = FILTERS["grep"], FILTERS["sed"]
_KEEPING = [FILTERS[name] for name in ("grep", "head", "tail", "tr")]  # which may pass unknown text on as it is

# What a tool prints and its status, given text that it cannot be run on.
_Estimate = Callable[[Machine, Command, Value], tuple[Value, Value]]


def text_filter(names: str, model: Filter) -> Callable[[_Estimate], _Estimate]:
    def register(estimate: _Estimate) -> _Estimate:
        tool(names, model.syntax)(lambda m, command: _run(m, command, model, estimate))
        return estimate

    return register


def _run(m: Machine, command: Command, model: Filter, estimate: _Estimate) -> Value:
    arguments, span = command.arguments, command.span
    files = [command.word(file) for file in model.files(arguments)]
    if model is _SED and arguments.has("i"):
        changed = [disk.change(m, file.value, span) for file in files if known_text(file.value) != ""]
        return m.choose(may_fail(m, sources_of(changed)), Const(1, span), ZERO)
    if model is GREP and arguments.has("rR") and not files:
        files = [Word(Const("."), span)]
    inputs = [input_of(m, [file], span) for file in files] or [_stdin(m, command, model)]
    output, status = _output_and_status(m, command, model, estimate, inputs)

    def finish(result: Value) -> Value:
        if known_text(output) != "" or output.sources:
            write(m, 1, output, span)
        return result

    def fail() -> Value:
        if len(files) > 1 and known_text(output) != "":
            write(m, 1, m.derive(output, kind="string"), span)
        failed = Const(model.unreadable_status, span)
        return m.choose(status, failed, ZERO) if model is GREP and arguments.has("q") and len(files) > 1 else failed

    def succeed() -> Value:
        is_found_or_not = {getattr(leaf, "value", None) for leaf in m.leaves(status)} == {0, 1}
        if model is GREP and status.depth > 1 and is_found_or_not and not arguments.has("Lcq"):
            # One fork, so that a later test of the status still tells whether there was output.
            return m.branch(status, lambda: Const(1, span), lambda: finish(ZERO), is_test=False)
        return finish(status)

    return m.branch(unreadable(m, files, inputs), fail, succeed, is_test=False)


def _stdin(m: Machine, command: Command, model: Filter) -> Value:
    arguments = command.arguments
    if not model.reads_stdin(arguments):
        return EMPTY
    reads_part = model is FILTERS["head"] and arguments.has("c") and not _is_past_any_input(arguments)
    return read_stdin(m, command.span, m.derive(peek_stdin(m), kind="string") if reads_part else EMPTY)


def _output_and_status(
    m: Machine, command: Command, model: Filter, estimate: _Estimate, inputs: list[Value]
) -> tuple[Value, Value]:
    content = flatten(m, concat(inputs))
    if model in (GREP, _SED) and (result_for_any := _on_a_specimen(m, command, model, content)):
        return result_for_any
    if model not in _KEEPING and any(known_text(arm) is None for arm in m.leaves(content)):
        return estimate(m, command, content)

    @cache
    def result(arm: Value) -> tuple[Value, Value]:
        return _exact(m, command, model, inputs if len(inputs) > 1 else [arm]) or estimate(m, command, arm)

    return m.map(content, lambda arm: result(arm)[0]), m.map(content, lambda arm: result(arm)[1])


def _on_a_specimen(m: Machine, command: Command, model: Filter, content: Value) -> tuple[Value, Value] | None:
    program = " ".join(command.texts)
    specimen = specimen_for(m, m.look(trim(m, content, "\n")), program) if UNKNOWN not in program else None
    result = model.result(command.arguments, [f"{specimen}\n"]) if specimen else None
    if result is None or HOLE in result.output:
        return None
    sources = m.host.note_read(Read("input", ("hook_event_name",), command.span), m.state.facts)
    return Const(result.output, None, sources), Const(result.status, command.span, sources)


def _exact(m: Machine, command: Command, model: Filter, inputs: list[Value]) -> tuple[Value, Value] | None:
    texts = [text for text in map(known_text, inputs) if text is not None]
    if len(texts) < len(inputs) or any(VIRTUAL in text for text in (*texts, *command.texts)):
        return None  # a virtual folder stands for any real one
    result = model.result(command.arguments, texts)
    if result is None:
        return None
    if model is GREP:
        _note_patterns(m, command, concat(inputs))
    sources = sources_of([*inputs, *(word.value for word in command.words)])
    return Const(result.output, None, sources), Const(result.status, command.span, sources)


def _some_text(m: Machine, command: Command, content: Value) -> Unknown:
    given = concat([word.value for word in command.words])
    fields = mentioned_fields(m, trim(m, content, "\n"), given, command.span) if command.arguments.operands else ()
    return m.derive(content, given, kind="string", tags=fields)


def is_raw(content: Value) -> bool:
    return any(isinstance(part, Unknown) and part.raw for part in parts_of(content))


def is_one_line(content: Value) -> bool:
    *parts, last = parts_of(content) or (EMPTY,)
    ending = [Const(last.value.removesuffix("\n"))] if type(last) is Const else [last]
    return all(is_within_a_line(part) for part in (*parts, *ending))


def _status_if_covered(m: Machine, command: Command, content: Value, model: Filter) -> Value:
    """Arguments that the model can run on other text are good or bad whatever the text. Others may be either."""
    on_nothing = model.result(command.arguments, [""])
    if model is FILTERS["awk"]:  # which can fail on the way
        on_nothing = None if m.host.is_exact or not on_nothing else Result("")
    if on_nothing:
        return Const(on_nothing.status, command.span)
    return m.choose(may_fail(m, content.sources), m.derive(content, kind="number"), ZERO)


def _opaque(model: Filter) -> _Estimate:
    return lambda m, command, content: (_some_text(m, command, content), _status_if_covered(m, command, content, model))


for _name in ("cut", "paste", "rev", "sort", "uniq", "base64"):
    text_filter(_name, FILTERS[_name])(_opaque(FILTERS[_name]))


@text_filter("wc", FILTERS["wc"])
@text_filter("shasum sha1sum sha256sum md5sum md5 cksum", FILTERS["checksum"])
def _summary(m: Machine, command: Command, content: Value) -> tuple[Value, Value]:
    summary = _some_text(m, command, content)
    summary.truthy = True
    return concat([summary, NEWLINE]), ZERO


def _amount(arguments: Arguments) -> int:
    """How much head or tail keeps; 0 if that is not a plain number."""
    amount = arguments.options[-1][1].text if arguments.options else "10"
    return int(amount) if re.fullmatch("[0-9]{1,12}", amount) else 0


def _is_past_any_input(arguments: Arguments) -> bool:
    return _amount(arguments) >= _LEAST_WHOLE_INPUT


@text_filter("head", FILTERS["head"])
@text_filter("tail", FILTERS["tail"])
def _ends(m: Machine, command: Command, content: Value) -> tuple[Value, Value]:
    arguments = command.arguments
    count = _amount(arguments)
    keeps_all = _is_past_any_input(arguments) and is_payload(content) if arguments.has("c") else count > 0
    if keeps_all and is_one_line(content):
        if arguments.has("c") and may_be(m, 1, "pipe"):
            m.note(InputCapped(command.span, count))
        return content, ZERO
    kept = _some_text(m, command, content)
    kept.raw = is_raw(content) and (arguments.has("c") or count != 1)
    return kept, _status_if_covered(m, command, content, FILTERS["tail"])


@text_filter("tr", FILTERS["tr"])
def _tr(m: Machine, command: Command, content: Value) -> tuple[Value, Value]:
    visible = "".join(map(chr, range(32, 127))) + "\xe9"
    kept = FILTERS["tr"].result(command.arguments, [visible * 2 + "  "])
    deletes_controls = command.arguments.has("d") and not command.arguments.has("s")
    if deletes_controls and kept and kept.output == visible * 2 + "  " and is_payload(m.look(trim(m, content, "\n"))):
        return content, ZERO  # JSON holds no bare control characters
    return _opaque(FILTERS["tr"])(m, command, content)


@text_filter("sed gsed", _SED)
def _sed(m: Machine, command: Command, content: Value) -> tuple[Value, Value]:
    output, status = _opaque(_SED)(m, command, content)
    may_give_status = any(re.search(r"[qQ] *[1-9]\d*\s*(?:[;}]|$)", text) for text in command.texts)
    return output, m.derive(output, kind="number") if may_give_status else status


@text_filter("awk gawk mawk", FILTERS["awk"])
def _awk(m: Machine, command: Command, content: Value) -> tuple[Value, Value]:
    output, status = _opaque(FILTERS["awk"])(m, command, content)
    program = UNKNOWN if command.arguments.has("f") else "".join(each.text for each in command.arguments.operands[:1])
    is_hidden = program == UNKNOWN
    if command.arguments.has("f"):
        m.gap(command.span, "an awk program in a file is not analysed")
    if is_hidden or re.search(r"/dev/(?:stderr|fd/2)|>&2|\bsystem\s*\(", program):
        write(m, 2, m.derive(output), command.span)
    gives_status = is_hidden or re.search(r"\bexit\b[ \t]*[^\s;}]", program)
    return output, m.derive(output, kind="number") if gives_status else status


# grep's patterns


def patterns_of(m: Machine, command: Command, is_runnable: bool) -> Sequence[Pattern]:
    """A pattern that is not runnable has unknown flags."""
    arguments = command.arguments
    flags = f"m{grep.flags(arguments)}" if is_runnable and not arguments.has("wz") else None
    words = [command.word(pattern) for pattern in grep.patterns(arguments)]
    return [
        Pattern(word.value, grep.dialect(arguments), None if "\n" in wording(word.value) else flags, word.span)
        for word in words
    ]


def anchoring_of(command: Command) -> Anchoring:
    return "whole" if command.arguments.has("x") else "search"


def _note_patterns(m: Machine, command: Command, content: Value) -> None:
    with suppress(Refused):
        for pattern in patterns_of(m, command, is_runnable=True):
            m.note(PatternTest(command.span, trim(m, content, "\n"), pattern, anchoring_of(command)))
    m.trace.tested |= content.sources


def _jq(m: Machine, words: list[Word], span: Span) -> Value:
    from hooklint.scripts.languages.jq.command import run_jq  # loaded on first use

    return run_jq(m, words, span)


TOOLS["jq"] = _jq
