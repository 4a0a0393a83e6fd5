"""`read` and `mapfile`."""

from __future__ import annotations

import re
from functools import partial
from typing import NamedTuple

from hooklint.core.source import Span
from hooklint.scripts.domain.process import Word
from hooklint.scripts.domain.values import (
    EMPTY,
    NEWLINE,
    ZERO,
    Const,
    Input,
    Json,
    List,
    Unknown,
    Value,
    known_text,
    parts_of,
    span_of,
    wording,
)
from hooklint.scripts.interpreter.comparisons import is_payload
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.operations import trim
from hooklint.scripts.interpreter.streams import connected, peek_stdin, read_stdin, stream_at
from hooklint.scripts.languages.shell.assignments import store_at
from hooklint.scripts.languages.shell.registry import BUILTINS, builtin, count_of, leading_options
from hooklint.scripts.languages.shell.runtime import bashism, complain, needs_bash_4
from hooklint.scripts.languages.shell.variables import field_separators
from hooklint.scripts.launch.options import is_within_a_line, status_of
from hooklint.scripts.library.paths import flatten

_MORE = Const("")  # left in the client's stream, where it says that another read is no mistake


class _Record(NamedTuple):
    text: Value
    rest: Value
    status: Value


@builtin("read")
def _read(m: Machine, words: list[Word], span: Span) -> Value:
    options, names = leading_options(words, "adinNptu")
    for letter in options.keys() - {"r", "p"}:
        if bashism(m, span.find(f"-{letter}"), f"`read -{letter}`", is_modelled=True):
            return complain(m, span, 2)
    if "N" in options or "." in wording(options.get("t", EMPTY)):
        needs_bash_4(m, span, "`read -N`" if "N" in options else "a fraction in `read -t`")
    if known_text(options.get("t", EMPTY)) == "0":
        return status_of(m, Unknown(), span)

    def take(content: Value) -> Value:
        record = _first_record(m, content, options, span)
        read_stdin(m, span, record.rest)
        _distribute(m, record.text, names, options, span)
        return record.status

    with connected(m, _input(m, options)):
        return m.each(flatten(m, peek_stdin(m)), take)


def _input(m: Machine, options: dict[str, Value]) -> dict[int, Value]:
    if "u" not in options:
        return {}
    descriptor = count_of(m, options["u"])
    return {0: Unknown() if descriptor is None else stream_at(m, descriptor)}


def _delimiter(options: dict[str, Value]) -> str | None:
    given = known_text(options.get("d", NEWLINE))
    return None if given is None else given[:1] or "\0"


def _first_record(m: Machine, content: Value, options: dict[str, Value], span: Span) -> _Record:
    delimiter, text = _delimiter(options), known_text(content)
    limit = options.get("n") or options.get("N")
    if delimiter is not None and text is not None:
        size = count_of(m, limit) if limit else None
        if not limit or (size is not None and text.isascii() and "\\" not in text):
            return _known_record(content, text, "" if "N" in options else delimiter, size, "r" in options, span)
    elif delimiter == "\0" and not limit and not _is_from_a_program(content):
        return _Record(content, EMPTY, Const(1, span))
    elif delimiter == "\n" and not limit:
        line = trim(m, content, "\n")
        if all(map(is_within_a_line, parts_of(line))) and (line is not content or is_payload(line)):
            return _Record(line, _MORE, ZERO)
    line = m.derive(content, kind="string")
    return _Record(line, m.derive(content, kind="string"), m.choose(m.derive(content), ZERO, Const(1)))


def _is_from_a_program(content: Value) -> bool:
    """Only a program's output, or a file, can hold a NUL."""
    return any(
        "\0" in part.value if type(part) is Const else type(part) not in (Input, Json) for part in parts_of(content)
    )


def _known_record(content: Value, text: str, delimiter: str, size: int | None, is_raw: bool, span: Span) -> _Record:
    other = f"[^{re.escape(delimiter)}]" if delimiter else "."
    end = re.match(f"(?s){other}*" if is_raw else rf"(?s)(?:\\.|{other})*", text).end()  # type: ignore[union-attr]
    is_full = size is not None and size <= end
    end = size if size is not None and is_full else end
    status = ZERO if is_full or end < len(text) else Const(1, span)
    record = text[:end].replace("\0", "")
    rest = Const(text[end + (not is_full) :], None, content.sources)
    return _Record(Const(record, span_of(content), content.sources), rest, status)


def _distribute(m: Machine, record: Value, names: list[Word], options: dict[str, Value], span: Span) -> None:
    separators = "" if "N" in options or not (names or "a" in options) else field_separators(m)
    text, targets = known_text(record), names or [Word(Const("REPLY"), span)]
    if "a" in options:
        targets = [Word(options["a"], span)]
    if text is not None and separators is not None:
        fields = _fields(text, separators, 0 if "a" in options else len(targets), "r" in options)
        values: list[Value] = [Const(field, span_of(record), record.sources) for field in fields]
        values = [List(values)] if "a" in options else values
    elif "a" in options:
        values = [List([m.derive(record, kind="string")], m.derive(record))]
    elif len(targets) == 1 and (separators == "" or not m.host.is_exact):
        values = [record if separators == "" else trim(m, record)]
    else:
        values = [m.derive(record, kind="string") for _ in targets]
    for index, target in enumerate(targets):
        store_at(m, target, values[index] if index < len(values) else EMPTY)


def _fields(text: str, separators: str, count: int, is_raw: bool) -> list[str]:
    """The last of `count` fields takes all that is left; with a count of 0, there is no last."""
    blanks = re.escape("".join(each for each in separators if each in " \t\n"))
    others = re.escape("".join(each for each in separators if each not in " \t\n"))
    blank, other = (f"[{each}]" if each else "(?!)" for each in (blanks, others))
    escape = "(?!)" if is_raw else r"\\."
    field = re.compile(
        f"(?s)((?:{escape}|(?!{blank}|{other}).)*){blank}*{other}?{blank}*" if separators else "(?s)(.*)"
    )
    text = re.sub(f"^(?:{blank})+", "", text if is_raw else re.sub(r"(?s)(\\[^\n])|\\\n", r"\1", text))
    fields: list[str] = []
    while text and (found := field.match(text)):
        if len(fields) + 1 == count and found.end() < len(text):
            fields.append(re.sub(rf"(?s)({escape})|(?:{blank})+\Z", r"\1", text))
            break
        fields.append(found[1])
        text = text[found.end() :]
    return fields if is_raw else [re.sub(r"(?s)\\(.?)", r"\1", each) for each in fields]


def _mapfile(name: str, m: Machine, words: list[Word], span: Span) -> Value:
    needs_bash_4(m, span.find(name), f"`{name}`")
    options, names = leading_options(words, "dnOsuCc")
    delimiter = _delimiter(options)

    def lines(content: Value) -> Value:
        text = known_text(content)
        if text is None or delimiter is None or options.keys() - {"t", "d", "u"}:
            return List([m.derive(content, kind="string")], m.truth(content))
        *ended, last = text.split(delimiter)
        ending = "" if "t" in options or delimiter == "\0" else delimiter
        return List(
            Const(line, None, content.sources) for line in [*(each + ending for each in ended), *filter(None, [last])]
        )

    if "C" in options:
        m.gap(span, "the callback is not followed")
    with connected(m, _input(m, options)):
        items = m.map(flatten(m, read_stdin(m, span)), lines)
    store_at(m, names[0] if names else Word(Const("MAPFILE"), span), items)
    return ZERO


BUILTINS.update({name: partial(_mapfile, name) for name in ("mapfile", "readarray")})
