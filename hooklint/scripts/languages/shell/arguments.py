"""`shift` and `getopts`."""

from __future__ import annotations

from collections.abc import Sequence

from hooklint.core.source import Span
from hooklint.scripts.domain.origins import Tag, reads
from hooklint.scripts.domain.process import Word, list_of_words
from hooklint.scripts.domain.values import ABSENT, ZERO, Const, List, Value, known_text
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.languages.shell.assignments import store_at
from hooklint.scripts.languages.shell.registry import builtin, count_of, fatal_in_sh
from hooklint.scripts.languages.shell.runtime import complain, inexact, is_dash, is_sh, shell
from hooklint.scripts.languages.shell.variables import assign, lookup, positional
from hooklint.scripts.launch.options import status_of


@builtin("shift")
def _shift(m: Machine, words: list[Word], span: Span) -> Value:
    count = count_of(m, words[0].value) if words else 1

    def shift(given: Value) -> Value:
        if type(given) is not List or given.filled or count is None:
            rest = m.derive(given, kind="string", tags=[Tag.ARGUMENTS])
            m.set(m.process.arguments, List([rest], m.derive(given)))
            return m.derive(given, kind="number") if m.host.is_exact or m.context.in_condition else ZERO
        if not 0 <= count <= len(given.items):
            is_awaited = bool(reads(given.sources, "argument")) and not m.host.is_exact  # which has its own rule
            return ZERO if is_awaited else fatal_in_sh(m, span, 1) if is_dash(m) else Const(1, span)
        m.set(m.process.arguments, List(given.items[count:]))
        return ZERO

    return m.each(positional(m, span), shift)


@builtin("getopts")
def _getopts(m: Machine, words: list[Word], span: Span) -> Value:
    if len(words) < 2:
        return complain(m, span, 2)
    given = m.look(list_of_words(words[2:]) if words[2:] else positional(m, span))
    letters, index = known_text(words[0].value), count_of(m, lookup(m, "OPTIND", span))
    taken = count_of(m, m.get(shell(m).letter))
    rest = given.items[index - 1 :] if type(given) is List and not given.filled and index else None
    text = known_text(m.look(rest[0])) if rest else ""
    if letters is None or index is None or taken is None or rest is None or text is None:
        for target in (words[1], *(Word(Const(name), span) for name in ("OPTARG", "OPTIND"))):
            store_at(m, target, m.derive(given, kind="string", tags=[Tag.ARGUMENTS]))
        return status_of(m, m.derive(given), span)
    if text[:1] != "-" or text in ("-", "--"):
        assign(m, "OPTIND", Const(str(index + (text == "--"))), span)
        store_at(m, words[1], Const("?"))
        return Const(1, span)
    letter, attached = text[taken + 1 : taken + 2], text[taken + 2 :]
    name, argument, step = _read_option(letters, letter, attached, rest[1:])
    if name == "?" and not letters.startswith(":"):
        complain(m, span, 0)
    if is_sh(m) and not step:
        inexact(m, span, "shells differ on `OPTIND` within an argument")
    assign(m, "OPTARG", argument, span)
    assign(m, "OPTIND", Const(str(index + step)), span)
    m.set(shell(m).letter, ZERO if step else Const(taken + 1))
    store_at(m, words[1], Const(name))
    return ZERO


def _read_option(letters: str, letter: str, attached: str, following: Sequence[Value]) -> tuple[str, Value, int]:
    """The option's name, its argument, and how many words are used up."""
    is_silent, step = letters.startswith(":"), 0 if attached else 1
    if letter == ":" or letter not in letters:
        return "?", Const(letter) if is_silent else ABSENT, step
    if f"{letter}:" not in letters:
        return letter, ABSENT, step
    if attached:
        return letter, Const(attached), 1
    if following:
        return letter, following[0], 2
    return (":", Const(letter), 1) if is_silent else ("?", ABSENT, 1)
