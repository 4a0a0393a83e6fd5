"""xargs: a command whose arguments come from stdin."""

from __future__ import annotations

from collections.abc import Sequence

from hooklint.core.source import Span
from hooklint.scripts.client.host import VIRTUAL
from hooklint.scripts.domain.effects import SplitInput
from hooklint.scripts.domain.process import NOWHERE, Word
from hooklint.scripts.domain.values import SPACE, ZERO, Const, Input, Value, concat, known_text, parts_of, wording
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.operations import trim
from hooklint.scripts.interpreter.streams import connected, read_stdin
from hooklint.scripts.languages.tools.common import Command, say, tool
from hooklint.scripts.languages.tools.exact.arguments import UNKNOWN, NotCovered, Syntax, count, lines_of
from hooklint.scripts.languages.tools.exact.lines import split_items
from hooklint.scripts.launch.commands import start
from hooklint.scripts.launch.options import may_fail

_SYNTAX = Syntax("0r", "ILPdn", {"null": "0", "no-run-if-empty": "r", "max-args": "n"}, ends_at_operand=True)
_MAX_RUNS = 20


@tool("xargs", _SYNTAX)
def _xargs(m: Machine, command: Command) -> Value:
    arguments, span = command.arguments, command.span
    placeholder, delimiter, most = arguments.value("I"), arguments.value("d"), arguments.value("n")
    size = 1 if placeholder else most and count(most)
    if size == 0 or UNKNOWN in (placeholder or "") or (placeholder and most):
        raise NotCovered

    def run(content: Value) -> Value:
        items = _items(command, known_text(content), delimiter)
        if items is None or (size and len(items) > size * _MAX_RUNS):
            return _run_on_unknown(m, command, content)
        values = [Const(item, None, content.sources) for item in items]
        batches = [values[at : at + (size or len(values))] for at in range(0, len(values), size or len(values) or 1)]
        return _run_batches(m, command, batches or ([] if arguments.has("rI") else [[]]))

    return m.each(read_stdin(m, span), run)


def _items(command: Command, text: str | None, delimiter: str | None) -> list[str] | None:
    arguments = command.arguments
    if text is None or VIRTUAL in text or arguments.has("LP"):
        return None
    if arguments.has("0"):
        return lines_of(text, "\0")
    if delimiter is None:
        return split_items(text, by_line=arguments.has("I"))
    end = "\n" if delimiter == r"\n" else delimiter
    return lines_of(text, end) if len(end) == 1 and end != UNKNOWN else None


def _run_on_unknown(m: Machine, command: Command, content: Value) -> Value:
    """One run stands for all."""
    item = trim(m, content, "\n")
    if (
        type(item) is Input
        and item.path[-1:] == ("file_path",)
        and command.operands
        and not command.arguments.has("0dI")
    ):
        m.note(SplitInput(command.span.find("xargs")))
    if m.host.is_exact and command.operands:
        m.gap(command.span, "it is not known how often xargs runs its command")
    is_kept = type(item) is Input and command.operands
    status = _run_batches(m, command, [[item if is_kept else m.derive(item, kind="string")]])
    return m.choose(may_fail(m, content.sources), Const(1, command.span), status) if m.host.is_exact else status


def _run_batches(m: Machine, command: Command, batches: Sequence[Sequence[Value]]) -> Value:
    if not batches:
        return ZERO
    span = command.span
    with connected(m, {0: NOWHERE}):
        status = _start(m, _command_line(command, batches[0]), span)

    def go_on(each: Value) -> Value:
        code = each.value if type(each) is Const else None
        if code in (126, 127, 255):
            return Const(124, span) if code == 255 else each
        later = _run_batches(m, command, batches[1:])
        return later if code == 0 else m.choose(each, Const(123, span.find("xargs"), each.sources), later)

    return m.each(status, go_on)


def _command_line(command: Command, items: Sequence[Value]) -> list[Word]:
    span, placeholder = command.span, command.arguments.value("I")
    program, *words = command.operands or [Word(Const("echo"), span)]
    if not placeholder:
        return [program, *words, *(Word(item, span) for item in items)]

    def replaced(part: Value) -> Value:
        if type(part) is not Const or placeholder not in part.value:
            return part
        pieces = [Const(piece, part.span, part.sources) for piece in part.value.split(placeholder)]
        return concat([each for piece in pieces for each in (items[0], piece)][1:])

    return [program, *(Word(concat(map(replaced, parts_of(word.value))), word.span) for word in words)]


def _start(m: Machine, words: list[Word], span: Span) -> Value:
    is_plain_echo = known_text(words[0].value) == "echo" and not any(
        wording(word.value).startswith("-") for word in words[1:2]
    )
    if is_plain_echo:
        return say(m, concat([part for word in words[1:] for part in (SPACE, word.value)][1:]), span)
    return start(m, words, span)
