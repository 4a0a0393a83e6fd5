"""The jq command: its options, its input and how it prints."""

from __future__ import annotations

from hooklint.core.source import Span
from hooklint.scripts.domain.effects import ParsedPipe
from hooklint.scripts.domain.process import Word
from hooklint.scripts.domain.scopes import Scope
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    MISSING,
    NEWLINE,
    NULL,
    ZERO,
    Cell,
    Const,
    External,
    Json,
    Object,
    Unknown,
    Value,
    concat,
    known_text,
    parts_of,
)
from hooklint.scripts.interpreter.comparisons import mentioned_fields
from hooklint.scripts.interpreter.machine import Machine, Program
from hooklint.scripts.interpreter.operations import parse_json, serialise, to_text
from hooklint.scripts.interpreter.streams import may_be, write
from hooklint.scripts.ir import ParseError
from hooklint.scripts.languages.jq.filters import is_true, with_name
from hooklint.scripts.languages.jq.parser import parse
from hooklint.scripts.launch.options import input_of, split_options, status_of
from hooklint.scripts.launch.programs import embedded, locate

_LONG = {"--null-input": "-n", "--raw-output": "-r", "--raw-input": "-R", "--exit-status": "-e", "--slurp": "-s"}


def run_jq(m: Machine, words: list[Word], span: Span) -> Value:
    scope = Scope(None)
    scope.names["$ENV"] = Cell(External("process.env"))
    given, operands = split_options(_bind_arguments(m, words, scope, span), ("-f", "--indent"))
    options = {_LONG.get(name, name) for name in given}
    if "-f" in given:
        file = next((word for word in words if word.value is given["-f"]), words[0])
        source = locate(m, file, "interpreter", "jq")
        text: Value = Const(source.text, source.whole) if source else Const("def")  # which is not followed
    else:
        text = operands.pop(0).value if operands else Const(".")
    content = NULL if "-n" in options else input_of(m, operands, span)
    subject = content if options & {"-n", "-R"} else parse_json(m, content, span)
    if any(type(part) is Json for part in parts_of(content)) and may_be(m, 0, "pipe"):
        m.note(ParsedPipe(span))

    outer = m.scope, m.language, m.process.holes
    m.scope, m.language = scope, m.installed.language("jq")
    subject = m.derive(subject) if "-s" in options and "-R" not in options else subject
    result = m.each(text, lambda each: _evaluate(m, each, content, subject, span))
    printed = m.map(result, lambda each: _printed(m, each, bool(options & {"-r", "-j"}), span))
    may_fail = type(subject) is Unknown and m.context.in_condition and "-e" not in options
    status = Unknown(subject.sources, "number") if may_fail else ZERO
    write(m, 1, m.choose(status, EMPTY, printed), span)
    m.scope, m.language, m.process.holes = outer
    if "-e" in options:
        m.trace.tested |= result.sources
        return status_of(m, is_true(m, span, result), span)
    return status


def _bind_arguments(m: Machine, words: list[Word], scope: Scope, span: Span) -> list[Word]:
    rest = []
    remaining = iter(words)
    for word in remaining:
        option = known_text(word.value)
        if option not in ("--arg", "--argjson", "--rawfile", "--slurpfile"):
            rest.append(word)
            continue
        name, value = next(remaining, word).value, next(remaining, word).value
        if value is word.value:  # jq stops at a missing value, before it reads anything
            rest.append(Word(Const("-n"), word.span))
        if option == "--argjson":
            value = parse_json(m, value, span)
        elif option != "--arg":
            value = input_of(m, [Word(value, word.span)], span)
        scope.names[f"${known_text(name)}"] = Cell(value if option != "--slurpfile" else m.derive(value))
    return rest


def _evaluate(m: Machine, text: Value, content: Value, subject: Value, span: Span) -> Value:
    source, m.process.holes = embedded(text, span)
    m.trace.languages[source] = "jq"
    if "jq" not in source.parsed:
        try:
            source.parsed["jq"] = parse(source)
        except ParseError:
            source.parsed["jq"] = None
    program: Program | None = source.parsed["jq"]
    if program is None:
        if may_be(m, 1, "stdout"):
            m.gap(span, "this jq program is not followed")
        given = [cell.initial for cell in m.scope.names.values()]
        return m.derive(subject, *given, tags=mentioned_fields(m, content, text, span))
    return with_name(m, ".", subject, program.body)


def _printed(m: Machine, value: Value, raw: bool, span: Span) -> Value:
    if value is ABSENT:
        return EMPTY
    if type(value) is Const and value.value is MISSING:
        value = Const(None, None, value.sources)
    text = to_text(m, value, span) if raw and type(value) is not Object else serialise(m, value, span)
    return concat([text, NEWLINE])
