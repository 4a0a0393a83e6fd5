"""Between jq's values and the text that it reads and prints."""

from __future__ import annotations

from collections.abc import Sequence

from hooklint.core.source import Span
from hooklint.scripts.domain.origins import reads
from hooklint.scripts.domain.template import parse_template
from hooklint.scripts.domain.values import (
    EMPTY,
    FALSE,
    NEWLINE,
    TRUE,
    Choice,
    Const,
    Json,
    Object,
    Sample,
    Text,
    Unknown,
    Value,
    concat,
    known_text,
    parts_of,
)
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.operations import trim
from hooklint.scripts.languages.jq import data
from hooklint.scripts.languages.jq.data import Failed, NotCovered
from hooklint.scripts.languages.jq.kinds import for_each_arm, kind, known, lifted, may_be_null
from hooklint.scripts.languages.jq.options import Options
from hooklint.scripts.languages.jq.streams import MAX_OUTPUTS, Output, Stop, Stream, one
from hooklint.scripts.launch.options import is_within_a_line
from hooklint.scripts.library.known import NotKnown


def documents(m: Machine, text: Value, span: Span) -> Stream:
    """Text that is not known is taken for one value, in doubt, unless it is from a file of JSON lines."""

    def read(content: Value) -> Stream:
        if (whole := known_text(content)) is not None:
            return _known_documents(m, content, whole, span)
        parts = [part for part in parts_of(content) if (known_text(part) or "x").strip()]
        if all(type(part) is Json and part.is_json for part in parts):
            return Stream([Output(getattr(part, "value", part)) for part in parts])
        if len(parts) == 1 and type(parts[0]) is Choice:
            return documents(m, parts[0], span)
        m.trace.used |= content.sources
        parsed = parse_template(parts, span).value if type(parts[0]) is Const else None
        value = parsed or m.derive(content)
        return Stream([Output(value, is_many=not parsed and _is_of_many_lines(content))], doubt=content.sources)

    return for_each_arm(m, [text], lambda arms: read(arms[0]))


def _is_of_many_lines(content: Value) -> bool:
    files = (read.name[0] for read in reads(content.sources, "file"))
    fields = (read.name[0] for read in reads(content.sources, "input") if read.name)
    return any(name.endswith(".jsonl") for name in files) or any(name.endswith("transcript_path") for name in fields)


def _known_documents(m: Machine, content: Value, text: str, span: Span) -> Stream:
    outputs: list[Output] = []
    try:
        for document in data.documents(text):
            outputs.append(Output(lifted(document, content.sources)))
            if len(outputs) > MAX_OUTPUTS:
                raise NotCovered
    except Failed:
        return Stream(outputs, Stop(span))
    except (NotCovered, RecursionError):
        return Stream([Output(m.derive(content), m.truth(m.derive(content)), is_many=True)], is_lost=True)
    is_one_object = len(outputs) == 1 and type(outputs[0].value) is Object
    if is_one_object and not m.host.is_exact and (placed := parse_template(parts_of(content), span).value):
        return one(placed)  # the same, but it knows where its keys were written
    return Stream(outputs)


def lines(m: Machine, text: Value) -> Stream:
    def read(content: Value) -> Stream:
        if (whole := known_text(content)) is not None:
            each_line = whole.removesuffix("\n").split("\n") if whole else []
            return Stream([Output(Const(line, None, content.sources)) for line in each_line])
        line = trim(m, content, "\n")
        if all(is_within_a_line(part) for part in parts_of(line)):
            return one(Text(parts_of(line)))
        sample = m.derive(content, kind="string")
        return Stream([Output(sample, m.truth(content), is_many=True)])

    return for_each_arm(m, [text], lambda arms: read(arms[0]))


def json_text(m: Machine, value: Value, span: Span, is_raw: bool, options: Options | None = None) -> Value:
    flags = options.flags if options else set()

    def convert(content: Value) -> Value:
        if is_raw and kind(content) in ("string", None):
            return m.derive(content, kind="string") if "a" in flags else concat([content])
        if is_raw and isinstance(content, Unknown) and kind(content) not in ("array", "object"):
            return content if may_be_null(content) else Unknown(content.sources, "string", truthy=True)
        if type(content) is Object and content.span and not m.host.is_exact:
            return Json(content, span)  # a reply keeps the places where its keys were written
        try:
            text = data.dumped(known(m, content), options.indent if options else None, "S" in flags, "a" in flags)
        except (NotKnown, NotCovered):
            return Json(concat([content]) if type(content) is Text else content, span)
        return Const(text, getattr(content, "span", None), content.sources)

    return m.map(value, convert)


def printed(m: Machine, outputs: Sequence[Output], options: Options, span: Span) -> Value:
    end = EMPTY if "j" in options.flags else NEWLINE

    def show(output: Output) -> Value:
        text = json_text(m, output.value, span, bool(options.flags & {"r", "j"}), options)
        if output.is_many:
            return m.choose(output.when, Sample(concat([text, end])), EMPTY)
        if type(text) is Choice:
            return m.choose(output.when, m.map(text, lambda each: concat([each, end])), EMPTY)
        if may_be_null(text) and _is_same_test(m, text, output.when):  # as after `// empty`
            return concat([text, m.choose(output.when, end, EMPTY)])
        return m.choose(output.when, concat([text, end]), EMPTY)

    return concat([show(output) for output in outputs])


def _is_same_test(m: Machine, one: Value, other: Value) -> bool:
    return m.decided(m.choose(one, other, m.choose(other, FALSE, TRUE))) is True
