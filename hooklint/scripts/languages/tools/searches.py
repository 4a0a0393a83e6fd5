"""What grep and ripgrep make of text that is not known: a test against a pattern, which rules can see."""

from __future__ import annotations

from hooklint.scripts.domain.process import Word
from hooklint.scripts.domain.values import (
    EMPTY,
    NEWLINE,
    Const,
    Input,
    Pattern,
    Sample,
    Unknown,
    Value,
    concat,
    known_text,
)
from hooklint.scripts.interpreter.comparisons import negate, test_sources
from hooklint.scripts.interpreter.machine import Machine, Tool
from hooklint.scripts.interpreter.operations import trim
from hooklint.scripts.interpreter.streams import may_be, read_stdin, write
from hooklint.scripts.languages.tools.common import TOOLS, Command, tool
from hooklint.scripts.languages.tools.exact import grep
from hooklint.scripts.languages.tools.exact.arguments import UNKNOWN, NotCovered, Refused, Syntax
from hooklint.scripts.languages.tools.filters import GREP, anchoring_of, is_one_line, is_raw, patterns_of, text_filter
from hooklint.scripts.launch.options import may_fail, status_of
from hooklint.scripts.library import disk
from hooklint.scripts.library.patterns import matches


@text_filter("grep", GREP)
def _grep(m: Machine, command: Command, content: Value) -> tuple[Value, Value]:
    arguments, span = command.arguments, command.span
    line, is_single = trim(m, content, "\n"), is_one_line(content)
    is_computed = arguments.has("f") or any(UNKNOWN in pattern.text for pattern in grep.patterns(arguments))
    is_declined = any(known_text(arm) is not None for arm in m.leaves(line))  # by the exact model: no other may decide
    is_valid = True
    try:
        patterns = patterns_of(m, command, is_runnable=not is_declined and not arguments.has("f"))
        if not is_computed:
            grep.compiled_patterns(arguments)
    except Refused:
        return EMPTY, Const(2, span)
    except NotCovered:
        is_valid = False
    tests = [matches(m, line, pattern, span, anchoring_of(command)) for pattern in patterns]
    listed = [disk.read(m, command.word(file).value, span) for file in arguments.values("f")]
    found = m.any_of([*tests, *(m.derive(line, each, tags=test_sources(m, line, each, span)) for each in listed)])
    found = tests[0] if len(tests) == 1 and not listed else found
    if arguments.has("v") and is_single and m.decided(line):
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
    elif is_one_line(content) and not arguments.has("Llnoz"):
        return m.choose(found, concat([trim(m, content, "\n"), NEWLINE]), EMPTY)
    lines = Sample(m.derive(found))
    is_edited_file = any(type(file) is Input and file.path[-1:] == ("file_path",) for file in files)
    lines.raw = (is_raw(content) or is_edited_file) and not arguments.has("ol")
    return m.choose(found, lines, EMPTY)


def _grep_with(option: str) -> Tool:
    return lambda m, words, span: TOOLS["grep"](m, [Word(Const(option), span), *words], span)


TOOLS |= {"egrep": _grep_with("-E"), "fgrep": _grep_with("-F")}


@tool("rg", Syntax("FNPScinoqvwx", "em", refusal_status=2))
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
