"""The programs that filter text. On known text they are exact, and what they make of other text keeps its origins."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress

from hooklint.core.source import Span
from hooklint.scripts.client.host import VIRTUAL
from hooklint.scripts.domain.effects import PatternTest
from hooklint.scripts.domain.process import Word
from hooklint.scripts.domain.values import (
    EMPTY,
    NEWLINE,
    ZERO,
    Anchoring,
    Const,
    Input,
    Pattern,
    Sample,
    Unknown,
    Value,
    concat,
    known_text,
    parts_of,
    sources_of,
    wording,
)
from hooklint.scripts.interpreter.comparisons import is_payload, mentioned_fields, negate, test_sources
from hooklint.scripts.interpreter.machine import Machine, Tool
from hooklint.scripts.interpreter.operations import trim
from hooklint.scripts.interpreter.streams import may_be, read_stdin, write
from hooklint.scripts.languages.tools.common import TOOLS, Command, tool
from hooklint.scripts.languages.tools.exact import FILTERS, Filter, grep
from hooklint.scripts.languages.tools.exact.arguments import UNKNOWN, NotCovered, Refused
from hooklint.scripts.launch.options import input_of, is_within_a_line, may_fail, status_of, unreadable
from hooklint.scripts.library import disk
from hooklint.scripts.library.paths import flatten
from hooklint.scripts.library.patterns import matches

_LEAST_WHOLE_INPUT = 65_536  # bytes: a cap of this size or more is there only against a runaway input

# What a tool prints and its status, given text that it cannot be run on.
_Estimate = Callable[[Machine, Command, Value], tuple[Value, Value]]


def _filter(names: str, model: Filter) -> Callable[[_Estimate], _Estimate]:
    def register(estimate: _Estimate) -> _Estimate:
        tool(names, model.syntax)(lambda m, command: _run(m, command, model, estimate))
        return estimate

    return register


def _run(m: Machine, command: Command, model: Filter, estimate: _Estimate) -> Value:
    arguments, span = command.arguments, command.span
    files = [command.word(file) for file in model.files(arguments)]
    if model is FILTERS["sed"] and arguments.has("i"):
        changed = [disk.change(m, file.value, span) for file in files if known_text(file.value) != ""]
        return m.choose(may_fail(m, sources_of(changed)), Const(1, span), ZERO)
    if model is FILTERS["grep"] and arguments.has("rR") and not files:
        files = [Word(Const("."), span)]
    inputs = [input_of(m, [file], span) for file in files]
    if not files:
        inputs = [read_stdin(m, span) if model.reads_stdin(arguments) else EMPTY]
    is_virtual = any(VIRTUAL in text for text in command.texts)
    results: dict[Value, tuple[Value, Value]] = {}

    def result(content: Value) -> tuple[Value, Value]:
        if content not in results:
            texts = [known_text(each) for each in (inputs if len(inputs) > 1 else [content])]
            known = [text for text in texts if text is not None and VIRTUAL not in text]
            exact = model.result(arguments, known) if len(known) == len(texts) and not is_virtual else None
            if exact is None:
                results[content] = estimate(m, command, content)
            else:
                sources = content.sources | sources_of(word.value for word in command.words)
                results[content] = Const(exact.output, None, sources), Const(exact.status, span, sources)
                if model is FILTERS["grep"]:
                    _note_patterns(m, command, content)
        return results[content]

    content = flatten(m, concat(inputs))
    output, status = m.map(content, lambda each: result(each)[0]), m.map(content, lambda each: result(each)[1])
    fails = unreadable(m, files, inputs)
    if known_text(output) != "" or output.sources:
        write(m, 1, m.choose(fails, m.derive(output, kind="string") if len(files) > 1 else EMPTY, output), span)
    return m.choose(fails, Const(model.unreadable_status, span), status)


def _some_text(m: Machine, command: Command, content: Value) -> Unknown:
    given = concat([word.value for word in command.words])
    fields = mentioned_fields(m, trim(m, content, "\n"), given, command.span) if command.arguments.operands else ()
    return m.derive(content, given, kind="string", tags=fields)


def _is_raw(content: Value) -> bool:
    return any(isinstance(part, Unknown) and part.raw for part in parts_of(content))


def _is_one_line(content: Value) -> bool:
    *parts, last = parts_of(content) or (EMPTY,)
    ending = [Const(last.value.removesuffix("\n"))] if type(last) is Const else [last]
    return all(is_within_a_line(part) for part in (*parts, *ending))


def _status_if_covered(m: Machine, command: Command, content: Value, model: Filter) -> Value:
    """Success, if the arguments are ones that the model can run on other text. Or else they may be wrong."""
    if model.result(command.arguments, [""]):
        return ZERO
    return m.choose(may_fail(m, content.sources), m.derive(content, kind="number"), ZERO)


def _opaque(model: Filter) -> _Estimate:
    return lambda m, command, content: (_some_text(m, command, content), _status_if_covered(m, command, content, model))


for _name in ("cut", "paste", "rev", "sort", "uniq", "base64"):
    _filter(_name, FILTERS[_name])(_opaque(FILTERS[_name]))


@_filter("wc", FILTERS["wc"])
@_filter("shasum sha1sum sha256sum md5sum md5 cksum", FILTERS["checksum"])
def _summary(m: Machine, command: Command, content: Value) -> tuple[Value, Value]:
    summary = _some_text(m, command, content)
    summary.truthy = True
    return concat([summary, NEWLINE]), ZERO


@_filter("head", FILTERS["head"])
@_filter("tail", FILTERS["tail"])
def _ends(m: Machine, command: Command, content: Value) -> tuple[Value, Value]:
    arguments = command.arguments
    amount = arguments.options[-1][1].text if arguments.options else "10"
    count = int(amount) if re.fullmatch("[0-9]{1,12}", amount) else 0
    keeps_all = count >= _LEAST_WHOLE_INPUT and is_payload(content) if arguments.has("c") else count > 0
    if keeps_all and _is_one_line(content):
        return content, ZERO
    kept = _some_text(m, command, content)
    kept.raw = _is_raw(content) and (arguments.has("c") or count != 1)
    return kept, _status_if_covered(m, command, content, FILTERS["tail"])


@_filter("tr", FILTERS["tr"])
def _tr(m: Machine, command: Command, content: Value) -> tuple[Value, Value]:
    visible = "".join(map(chr, range(32, 127))) + "\xe9"
    kept = FILTERS["tr"].result(command.arguments, [visible * 2 + "  "])
    deletes_controls = command.arguments.has("d") and not command.arguments.has("s")
    if deletes_controls and kept and kept.output == visible * 2 + "  " and is_payload(m.look(trim(m, content, "\n"))):
        return content, ZERO  # JSON holds no bare control characters
    return _opaque(FILTERS["tr"])(m, command, content)


@_filter("sed gsed", FILTERS["sed"])
def _sed(m: Machine, command: Command, content: Value) -> tuple[Value, Value]:
    output, status = _opaque(FILTERS["sed"])(m, command, content)
    may_give_status = any(re.search(r"[qQ] *[1-9]\d*\s*(?:[;}]|$)", text) for text in command.texts)
    return output, m.derive(output, kind="number") if may_give_status else status


@_filter("awk gawk mawk", FILTERS["awk"])
def _awk(m: Machine, command: Command, content: Value) -> tuple[Value, Value]:
    output, status = _opaque(FILTERS["awk"])(m, command, content)
    program = UNKNOWN if command.arguments.has("f") else "".join(each.text for each in command.arguments.operands[:1])
    is_hidden = program == UNKNOWN
    if is_hidden or re.search(r"/dev/(?:stderr|fd/2)|>&2|\bsystem\s*\(", program):
        write(m, 2, m.derive(output), command.span)
    gives_status = is_hidden or re.search(r"\bexit\b[ \t]*[^\s;}]", program)
    return output, m.derive(output, kind="number") if gives_status else status


# grep


def _patterns(m: Machine, command: Command, is_runnable: bool) -> Sequence[Pattern]:
    """A pattern that is not runnable has unknown flags."""
    arguments = command.arguments
    flags = ("mi" if arguments.has("i") else "m") if is_runnable and not arguments.has("wz") else None
    words = [command.word(pattern) for pattern in grep.patterns(arguments)]
    return [
        Pattern(word.value, grep.dialect(arguments), None if "\n" in wording(word.value) else flags, word.span)
        for word in words
    ]


def _anchoring(command: Command) -> Anchoring:
    return "whole" if command.arguments.has("x") else "search"


def _note_patterns(m: Machine, command: Command, content: Value) -> None:
    with suppress(Refused):
        for pattern in _patterns(m, command, is_runnable=True):
            m.note(PatternTest(command.span, trim(m, content, "\n"), pattern, _anchoring(command)))
    m.trace.tested |= content.sources


@_filter("grep", FILTERS["grep"])
def _grep(m: Machine, command: Command, content: Value) -> tuple[Value, Value]:
    arguments, span = command.arguments, command.span
    line, is_one_line = trim(m, content, "\n"), _is_one_line(content)
    is_computed = arguments.has("f") or any(UNKNOWN in pattern.text for pattern in grep.patterns(arguments))
    is_valid = True
    try:
        patterns = _patterns(m, command, is_runnable=is_one_line and not arguments.has("f"))
        if not is_computed:
            grep.compiled_patterns(arguments)
    except Refused:
        return EMPTY, Const(2, span)
    except NotCovered:
        is_valid = False
    tests = [matches(m, line, pattern, span, _anchoring(command)) for pattern in patterns]
    listed = [disk.read(m, command.word(file).value, span) for file in arguments.values("f")]
    found = m.any_of([*tests, *(m.derive(line, each, tags=test_sources(m, line, each, span)) for each in listed)])
    found = tests[0] if len(tests) == 1 and not listed else found
    if arguments.has("v") and is_one_line and m.decided(line):
        found = negate(m, span, found)
    elif arguments.has("vLm") or (type(found) is Const and known_text(line) == ""):
        found = m.truth(m.derive(found))
    m.trace.tested |= found.sources
    status = status_of(m, found, span)
    if m.host.is_exact and (is_computed or not is_valid):
        status = m.choose(may_fail(m, found.sources), Const(2, span), status)
    return _grep_output(m, command, content, found), status


def _grep_output(m: Machine, command: Command, content: Value, found: Value) -> Value:
    arguments = command.arguments
    if arguments.has("q"):
        return EMPTY
    files = [command.word(file).value for file in grep.files(arguments)]
    if len(files) > 1 or arguments.has("rRH"):
        if arguments.has("cL"):
            return m.derive(found, kind="string")
    elif arguments.has("c"):
        return concat([m.choose(found, Unknown(found.sources, "string", truthy=True), Const("0")), NEWLINE])
    elif _is_one_line(content) and not arguments.has("Llnoz"):
        return m.choose(found, concat([trim(m, content, "\n"), NEWLINE]), EMPTY)
    lines = Sample(m.derive(found))
    is_edited_file = any(type(file) is Input and file.path[-1:] == ("file_path",) for file in files)
    lines.raw = (_is_raw(content) or is_edited_file) and not arguments.has("ol")
    return m.choose(found, lines, EMPTY)


def _grep_with(option: str) -> Tool:
    return lambda m, words, span: TOOLS["grep"](m, [Word(Const(option), span), *words], span)


TOOLS |= {"egrep": _grep_with("-E"), "fgrep": _grep_with("-F")}


@tool("rg", grep.SYNTAX._replace(flags="FNPScinoqvwx", valued="em"))
def _ripgrep(m: Machine, command: Command) -> Value:
    """Its patterns are close to Perl's, but are not run."""
    arguments, span = command.arguments, command.span
    if grep.files(arguments) or not may_be(m, 0, "pipe", "stdin"):
        raise NotCovered
    content = read_stdin(m, span)
    patterns = [Pattern(command.word(each).value, "perl", None, span) for each in grep.patterns(arguments)]
    found = m.any_of([matches(m, trim(m, content, "\n"), pattern, span) for pattern in patterns])
    found = m.truth(m.derive(found)) if arguments.has("v") else found
    m.trace.tested |= found.sources
    if not arguments.has("q"):
        write(m, 1, m.choose(found, Sample(m.derive(found)), EMPTY), span)
    return status_of(m, found, span)


def _jq(m: Machine, words: list[Word], span: Span) -> Value:
    from hooklint.scripts.languages.jq.command import run_jq  # loaded on first use

    return run_jq(m, words, span)


TOOLS["jq"] = _jq
