"""Regular expressions, and the methods of strings that take one."""

from __future__ import annotations

import re
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from hooklint.core.source import Span
from hooklint.scripts.domain.origins import Sources
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.values import (
    FALSE,
    MISSING,
    TRUE,
    ZERO,
    Cell,
    Const,
    List,
    Object,
    Pattern,
    Unknown,
    Value,
    concat,
    known_text,
)
from hooklint.scripts.interpreter.calls import callback
from hooklint.scripts.interpreter.comparisons import is_payload
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import member
from hooklint.scripts.interpreter.operations import to_text
from hooklint.scripts.languages.javascript.containers import Sequencer
from hooklint.scripts.languages.javascript.errors import fail
from hooklint.scripts.languages.javascript.primitives import MAX_SAFE_INTEGER, code_units, integer_of
from hooklint.scripts.languages.javascript.properties import properties_of, write_property
from hooklint.scripts.languages.javascript.runtime import LIBRARY, METHODS, may_fail, note_registration
from hooklint.scripts.languages.javascript.values import (
    UNDEFINED,
    Count,
    is_function,
    is_undefined,
    kind_of,
    new_array,
    no_value,
)
from hooklint.scripts.library.known import NotKnown, plain
from hooklint.scripts.library.patterns import matches

if TYPE_CHECKING:
    from hooklint.scripts.library.regexes import Regex

_LAST_INDEX = Const("lastIndex")
_BYTE_ORDER_MARK = r"(?i)\^?(?:\\ufeff|\ufeff)\+?"


class _Match(NamedTuple):
    start: int
    end: int
    groups: tuple[str | None, ...]
    names: dict[str, int]


def new_pattern(m: Machine, span: Span, source: Value, flags: Value) -> Value:
    letters = "" if is_undefined(flags) else known_text(m.look(flags))
    return Pattern(source, "javascript", letters, span)


def _construct(m: Machine, a: Arguments) -> Value:
    source = m.look(a.get(0, default=Const("(?:)")))
    if type(source) is Pattern:
        return new_pattern(
            m, a.span, source.text, a.get(1, default=Unknown() if source.flags is None else Const(source.flags))
        )
    made = new_pattern(m, a.span, to_text(m, source, a.span), a.get(1))
    if m.host.is_exact and type(made) is Pattern:
        try:
            _compiled(made)
        except NotKnown:
            may_fail(m)
    return made


def _compiled(pattern: Pattern) -> Regex:
    from hooklint.scripts.library.regexes import Regex, compile_pattern  # slow to load

    source = known_text(pattern.text)
    compiled = (
        None
        if source is None or pattern.flags is None
        else compile_pattern(source, "javascript", pattern.flags.replace("g", ""))
    )
    if not isinstance(compiled, Regex):
        raise NotKnown
    return compiled


def _find(pattern: Value, subject: Value, every: bool, start: int = 0) -> list[_Match]:
    """The pattern may also be a plain string. Raises NotKnown."""
    text = known_text(subject)
    if text is None:
        raise NotKnown
    if type(pattern) is not Pattern:
        if (part := known_text(pattern)) is None or (not part and not text.isascii()):
            raise NotKnown
        found = [_Match(each.start(), each.end(), (part,), {}) for each in re.finditer(re.escape(part), text)]
        return found if every else found[:1]
    from hooklint.scripts.library.regexes import Undecided

    compiled = _compiled(pattern)
    try:
        results = compiled.find_all(text) if every else [compiled.find(text, start=start)]
    except Undecided:
        raise NotKnown from None
    return [_Match(each.start, each.end, each.groups, each.names) for each in results if each]


def _is_global(pattern: Value) -> bool:
    return type(pattern) is Pattern and "g" in (pattern.flags or "")


def _group(text: str | None, sources: Sources) -> Value:
    return Const(MISSING if text is None else text, None, sources)


def _index(subject: Value, offset: int) -> Value:
    return Const(len(code_units((known_text(subject) or "")[:offset])))


def _match_array(m: Machine, found: _Match, subject: Value) -> Value:
    groups = [_group(text, subject.sources) for text in found.groups]
    named = Cell(Object({name: groups[number] for name, number in found.names.items()})) if found.names else UNDEFINED
    array = new_array(groups)
    note_registration(m)
    properties_of(m, array).initial = Object({"index": _index(subject, found.start), "input": subject, "groups": named})
    return array


def _test(m: Machine, pattern: Value, subject: Value, span: Span) -> Value:
    def one(each: Value) -> Value:
        if isinstance(each, Unknown):
            return m.truth(m.derive(each, subject, kind="boolean"))
        return matches(m, subject, each if type(each) is Pattern else Pattern(each, "javascript", "", span), span)

    return m.map(pattern, one)


def _execute(m: Machine, pattern: Value, subject: Value, span: Span, every: bool = False) -> Value:
    """The array of one match, or of the text of all; null if there is none."""
    pattern, subject = m.look(pattern), m.look(to_text(m, subject, span))
    is_found = _test(m, pattern, subject, span)
    try:
        if type(pattern) is not Pattern or type(is_found) is not Const:
            raise NotKnown
        keeps_place = _is_global(pattern) and not every
        start = plain(m, member(m, pattern, _LAST_INDEX, span)) if keeps_place else 0
        if start and not (known_text(subject) or "").isascii():
            raise NotKnown
        found = _find(pattern, subject, every, integer_of(start))
    except NotKnown:
        if _is_global(pattern) and not every:
            if type(is_found) is Const and is_found.value:
                is_found = m.truth(m.derive(is_found))
            write_property(m, pattern, _LAST_INDEX, m.derive(subject, kind="number"), span)
        return m.choose(is_found, Unknown(is_found.sources, "array", truthy=True), Const(None, None, is_found.sources))
    if _is_global(pattern):
        write_property(m, pattern, _LAST_INDEX, _index(subject, found[0].end) if found and keeps_place else ZERO, span)
    if not found:
        return Const(None, None, is_found.sources)
    return (
        new_array([_group(each.groups[0], subject.sources) for each in found])
        if every
        else _match_array(m, found[0], subject)
    )


def _test_method(m: Machine, pattern: Value, a: Arguments) -> Value:
    if _is_global(m.look(pattern)):
        return m.choose(_execute(m, pattern, a.get(0), a.span), TRUE, FALSE)
    return _test(m, pattern, to_text(m, a.get(0), a.span), a.span)


def _as_pattern(m: Machine, a: Arguments) -> Value:
    given = m.look(a.get(0))
    return Pattern(given, "javascript", "", a.span) if kind_of(given) == "string" else given


def _match(m: Machine, text: Value, a: Arguments) -> Value:
    return _execute(m, _as_pattern(m, a), text, a.span, every=_is_global(m.look(a.get(0))))


def _needs_global(pattern: Value) -> bool:
    return type(pattern) is Pattern and pattern.flags is not None and not _is_global(pattern)


def _match_all(m: Machine, text: Value, a: Arguments) -> Value:
    if _needs_global(m.look(a.get(0))):
        return fail(m, "TypeError", a.span)
    pattern, subject = _as_pattern(m, a), m.look(text)
    is_found = _test(m, pattern, subject, a.span)
    try:
        return Sequencer(new_array([_match_array(m, found, subject) for found in _find(pattern, subject, every=True)]))
    except NotKnown:
        return Sequencer(new_array([Unknown(is_found.sources, "array", truthy=True)], is_found))


def _search(m: Machine, text: Value, a: Arguments) -> Value:
    pattern, subject = _as_pattern(m, a), m.look(text)
    is_found = _test(m, pattern, subject, a.span)
    try:
        found = _find(pattern, subject, every=False)
    except NotKnown:
        return m.choose(is_found, Count(is_found.sources, "number"), Const(-1))
    return _index(subject, found[0].start) if found else Const(-1)


def _expand(replacement: str, found: _Match, text: str) -> str:
    def one(reference: re.Match[str]) -> str:
        name = reference[1]
        if name[0] == "<":
            number = found.names.get(name[1:-1])
            return reference[0] if not found.names else (found.groups[number] or "") if number else ""
        if not name.isdigit():
            return {"$": "$", "&": found.groups[0] or "", "`": text[: found.start], "'": text[found.end :]}[name]
        digits = name if int(name) < len(found.groups) else name[0]
        if not 0 < int(digits) < len(found.groups):
            return reference[0]
        return (found.groups[int(digits)] or "") + name[len(digits) :]

    return re.sub(r"\$([$&`']|[0-9]{1,2}|<[^>]*>)", one, replacement)


def _replace(is_all: bool, m: Machine, text: Value, a: Arguments) -> Value:
    pattern, replacement = m.look(a.get(0)), m.look(a.get(1))
    if is_all and _needs_global(pattern):
        return fail(m, "TypeError", a.span)
    is_computed = is_function(replacement)
    source = known_text(pattern.text if type(pattern) is Pattern else pattern)

    def substitute(found: _Match, subject: Value) -> Value:
        if is_computed:
            groups = [_group(group, subject.sources) for group in found.groups]
            named = [member(m, _match_array(m, found, subject), Const("groups"), a.span)] if found.names else []
            return callback(m, replacement, a.span, *groups, _index(subject, found.start), subject, *named)
        spelt = known_text(to_text(m, replacement, a.span))
        if spelt is None:
            return m.derive(replacement, kind="string")
        return Const(_expand(spelt, found, known_text(subject) or ""), None, replacement.sources)

    def replace(subject: Value) -> Value:
        if is_payload(subject) and re.fullmatch(_BYTE_ORDER_MARK, source or ""):
            return subject
        try:
            found = _find(pattern, subject, is_all or _is_global(pattern))
        except NotKnown:
            unknown = m.derive(subject, pattern, kind="string")
            if is_computed:
                answer = partial(m.language.call, m, replacement, Arguments([unknown], {}, a.span, is_open=True))
                return m.derive(unknown, m.branch(Unknown(), answer, no_value, is_test=False), kind="string")
            return m.derive(unknown, replacement, kind="string")
        whole, position = known_text(subject) or "", 0
        parts: list[Value] = []
        for each in found:
            parts += [
                Const(whole[position : each.start], None, subject.sources),
                to_text(m, substitute(each, subject), a.span),
            ]
            position = each.end
        return concat([*parts, Const(whole[position:], None, subject.sources)]) if found else subject

    return m.each(text, replace) if is_computed else m.map(text, replace)


def _pieces(subject: Value, separator: Value) -> list[str | None]:
    text = known_text(subject)
    if text is None or is_undefined(separator):
        raise NotKnown
    found = _find(separator, subject, every=True)
    if not text:
        return [] if found else [""]
    pieces: list[str | None] = []
    position = 0
    for each in found:
        if each.end > position and each.start < len(text):
            pieces += [text[position : each.start], *each.groups[1:]]
            position = each.end
    return [*pieces, text[position:]]


def _split(m: Machine, text: Value, a: Arguments) -> Value:
    separator = m.look(a.get(0))

    def split(subject: Value) -> Value:
        try:
            limit = integer_of(plain(m, a.get(1)), MAX_SAFE_INTEGER) % 2**32
            return List(_group(piece, subject.sources) for piece in _pieces(subject, separator)[:limit])
        except NotKnown:
            piece = m.derive(subject, separator, kind="string")
            return List([piece], TRUE if known_text(separator) != "" else m.truth(subject))

    return Cell(m.map(text, split))


METHODS["regexp"] |= {"test": _test_method, "exec": lambda m, pattern, a: _execute(m, pattern, a.get(0), a.span)}
METHODS["string"] |= {
    "match": _match,
    "matchAll": _match_all,
    "search": _search,
    "replace": partial(_replace, False),
    "replaceAll": partial(_replace, True),
    "split": _split,
}
LIBRARY.define("RegExp", _construct)
