"""The jq command: its input, how it prints and how it ends."""

from __future__ import annotations

from functools import partial

from hooklint.core.source import Span
from hooklint.scripts.domain.choices import one_of, yes_or_no
from hooklint.scripts.domain.effects import ParsedPipe, SyntaxFault
from hooklint.scripts.domain.origins import NOTHING, Sources, Tag
from hooklint.scripts.domain.process import Word
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    NEWLINE,
    NULL,
    ZERO,
    Const,
    Json,
    List,
    Object,
    Question,
    Unknown,
    Value,
    concat,
    known_text,
    parts_of,
)
from hooklint.scripts.interpreter.comparisons import mentioned_fields
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.streams import may_be, peek_stdin, unfollowed, write
from hooklint.scripts.ir import ParseError
from hooklint.scripts.languages.jq import assignments  # noqa: F401 - registers its functions
from hooklint.scripts.languages.jq.builtins import builtin_for
from hooklint.scripts.languages.jq.data import NotCovered
from hooklint.scripts.languages.jq.filters import Run
from hooklint.scripts.languages.jq.kinds import as_string, is_true, kind
from hooklint.scripts.languages.jq.nodes import Program
from hooklint.scripts.languages.jq.options import Options, Refused, read_options
from hooklint.scripts.languages.jq.parser import parse
from hooklint.scripts.languages.jq.parts import ENVIRONMENT
from hooklint.scripts.languages.jq.streams import Stop, Stream, each_output, first_present, has_stopped, one, origins
from hooklint.scripts.languages.jq.texts import documents, json_text, lines, printed
from hooklint.scripts.launch.options import input_of, may_fail, status_of
from hooklint.scripts.launch.programs import embedded, locate

USAGE_ERROR, COMPILE_ERROR, NO_RESULT, RUNTIME_ERROR = 2, 3, 4, 5


def run_jq(m: Machine, words: list[Word], span: Span) -> Value:
    try:
        options = read_options(words)
    except Refused:
        return _fail(m, Const(USAGE_ERROR, span), span)
    except NotCovered:
        is_idle = any(known_text(word.value) in ("--version", "--help", "-V", "-h") for word in words)
        if is_idle:
            write(m, 1, Unknown(kind="string", truthy=True), span)
            return ZERO
        return _not_followed(m, words, span)
    text = options.program.value if options.program else Const(".")
    if "f" in options.flags:
        source = locate(m, options.program, "interpreter", "jq") if options.program else None
        text = Const(source.text, source.whole) if source else Unknown(text.sources)
    command = _Command(m, options, span)
    outer, m.language = m.language, m.installed.language("jq")
    status = m.each(text, lambda each: command.run(each) or _not_followed(m, words, span))
    m.language = outer
    return status


def _fail(m: Machine, status: Value, span: Span, said: Value = EMPTY) -> Value:
    write(m, 2, concat([Unknown(status.sources, "string", truthy=True), said, NEWLINE]), span)  # not the hook's words
    return status


def _not_followed(m: Machine, words: list[Word], span: Span) -> Value:
    m.gap(span, "this jq command is not followed")
    content = peek_stdin(m)
    program = concat([word.value for word in words])
    result = m.derive(
        content, program, kind="string", tags={Tag.UNFOLLOWED, *mentioned_fields(m, content, program, span)}
    )
    write(m, 1, result, span)
    return m.derive(result, kind="number")


class _Command:
    def __init__(self, m: Machine, options: Options, span: Span) -> None:
        self.m = m
        self.options = options
        self.flags = options.flags
        self.span = span

    def run(self, text: Value) -> Value | None:
        """The status, or None if the program is not followed."""
        m = self.m
        source, holes = embedded(text, self.span)
        m.trace.languages[source] = "jq"
        try:
            if "jq" not in source.parsed:
                source.parsed["jq"] = parse(source)
            program: Program = source.parsed["jq"]
            names = {"$ENV", "$ARGS", *(f"${name}" for _, name, _ in self.options.named)}
            for variable in program.free_variables:
                if variable.name not in names:
                    raise ParseError(variable.span, f"`{variable.name}` is not defined", certain=not holes)
        except ParseError as error:
            if not error.certain:
                return None
            m.note(SyntaxFault(error.span, f"for jq, {error}", COMPILE_ERROR))
            return _fail(m, Const(COMPILE_ERROR, self.span), self.span)
        if program.is_portable:
            return self.start(program, holes)
        is_too_old = yes_or_no(m.host.question("an older jq", unusual=True), Question.OTHER, frozenset([Tag.FAILURE]))
        refuse = partial(_fail, m, Const(COMPILE_ERROR, self.span), self.span)
        return m.branch(is_too_old, refuse, lambda: self.start(program, holes), is_test=False)

    def start(self, program: Program, holes: list[Value]) -> Value:
        m, span = self.m, self.span
        named: dict[str, Value] = {}
        doubt: Sources | None = None
        for option, name, word in self.options.named:
            content = word.value if option.startswith("--arg") else input_of(m, [word], span)
            if option in ("--arg", "--rawfile"):
                named[name] = as_string(m, content)
                continue
            parsed = documents(m, content, span)
            if option == "--argjson" and not parsed.outputs and parsed.stop is not ABSENT:
                return _fail(m, Const(USAGE_ERROR, span), span)
            named[name] = (parsed.only if option == "--argjson" else None) or m.derive(content)
            doubt = doubt if parsed.only and parsed.doubt is None else content.sources
        positional = List(as_string(m, word.value) for word in self.options.positional)
        given = {f"${name}": value for name, value in named.items()}
        given |= {"$ENV": ENVIRONMENT, "$ARGS": Object({"positional": positional, "named": Object(named)})}
        run = Run(m, builtin_for, given, holes)
        if "n" not in self.flags:
            inputs = self.inputs(run)
        else:
            run.inputs = self.inputs(run) if program.reads_inputs else None
            inputs = one(NULL)
        results = [each_output(m, Stream([each]), partial(run.main, program), span) for each in inputs.outputs]
        return self.finish(results, inputs, doubt)

    def inputs(self, run: Run) -> Stream:
        m, span = self.m, self.span
        content = input_of(m, self.options.files, span)
        if "R" in self.flags:
            return one(as_string(m, content)) if "s" in self.flags else lines(m, content)
        if may_be(m, 0, "pipe") and any(type(part) is Json for part in parts_of(content)):
            m.note(ParsedPipe(span))
        stream = documents(m, content, span)
        if not stream.outputs and content.sources:
            write(m, 1, Const("", None, content.sources), span)  # so that the empty input can be traced to its use
        if "s" not in self.flags:
            return stream
        is_counted = stream.doubt is None
        return run.array(stream.giving([each._replace(is_many=not is_counted) for each in stream.outputs]))

    def finish(self, results: list[Stream], inputs: Stream, doubt: Sources | None) -> Value:
        m = self.m
        doubts = [each for each in (doubt, *(stream.doubt for stream in (*results, inputs))) if each is not None]
        if not doubts:
            return self.report(results, inputs)
        fails = may_fail(m, NOTHING.union(*doubts))  # what is not known may be of the wrong kind
        is_from_file = self.options.files or doubt is not None
        statuses = [RUNTIME_ERROR, *([USAGE_ERROR] if is_from_file else []), *([NO_RESULT] if inputs.doubt else [])]
        fail = partial(_fail, m, one_of([Const(status, self.span) for status in statuses]), self.span)
        return m.branch(fails, fail, lambda: self.report(results, inputs), is_test=False)

    def report(self, results: list[Stream], inputs: Stream) -> Value:
        """Prints what each input gave. Only the last one decides the status."""
        m, span = self.m, self.span
        status: Value = one_of([ZERO, Const(NO_RESULT, span)]) if "e" in self.flags else ZERO  # by version
        for result in results:
            if result is not results[-1] and any(getattr(stop, "status", None) for stop in m.leaves(result.stop)):
                return unfollowed(m, span, "versions of jq differ on whether a halt skips the rest of the input")
            write(m, 1, printed(m, result.outputs, self.options, span), span)
            stopped = partial(m.each, result.stop, self.stopped)
            status = m.branch(has_stopped(m, result), stopped, partial(self.completed, result, len(results) > 1))
        if any(stream.is_lost for stream in (*results, inputs)):
            return Unknown(NOTHING.union([Tag.UNFOLLOWED], *map(origins, results)), "number")
        bad_input = one_of([Const(NO_RESULT, span), Const(RUNTIME_ERROR, span)])  # by version
        return m.branch(has_stopped(m, inputs), lambda: _fail(m, bad_input, span), lambda: status, is_test=False)

    def stopped(self, stop: Value) -> Value:
        m = self.m
        if type(stop) is not Stop:
            return m.derive(stop, kind="number")
        if stop.status is None:
            said = json_text(m, stop.message, stop.span, is_raw=True) if stop.message else EMPTY
            return _fail(m, Const(RUNTIME_ERROR, stop.span), stop.span, said)

        def message(value: Value) -> Value:
            text = json_text(m, value, stop.span, is_raw=True)
            return {"null": EMPTY, "string": text}.get(kind(value) or "string", concat([text, NEWLINE]))

        write(m, 2, m.map(stop.message or NULL, message), stop.span)
        m.ending("exit", stop.status, stop.span)
        return stop.status

    def completed(self, result: Stream, follows_others: bool) -> Value:
        m, span = self.m, self.span
        if "e" not in self.flags:
            return ZERO
        m.trace.tested |= origins(result)
        nothing = Unknown(origins(result), "number") if follows_others else Const(NO_RESULT, span)  # by version
        if not result.outputs:
            return nothing
        last = first_present(m, result.outputs[::-1])
        return m.choose(last.when, status_of(m, is_true(m, last.value), span), nothing)
