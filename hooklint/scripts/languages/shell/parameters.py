"""`$name` and `${...}`."""

from __future__ import annotations

import re

from hooklint.core.source import Span
from hooklint.scripts.client.host import VIRTUAL
from hooklint.scripts.domain.effects import Expansion, StatusRead
from hooklint.scripts.domain.values import (
    EMPTY,
    MISSING,
    TRUE,
    ZERO,
    Const,
    List,
    Object,
    Unknown,
    Value,
    Variable,
    known_text,
    wording,
)
from hooklint.scripts.interpreter.defaults import fallback
from hooklint.scripts.interpreter.machine import Machine, evaluates
from hooklint.scripts.interpreter.objects import length
from hooklint.scripts.languages.shell.arithmetic import calculate
from hooklint.scripts.languages.shell.arrays import item_at, items_of, keys_of
from hooklint.scripts.languages.shell.nodes import ARRAY, Parameter, WordNode
from hooklint.scripts.languages.shell.runtime import bashism, complain, inexact, is_dash, is_sh, needs_bash_4
from hooklint.scripts.languages.shell.substrings import editor, sliced
from hooklint.scripts.languages.shell.variables import (
    abort,
    assign,
    attributes,
    is_set,
    is_unassigned,
    lookup,
    require_set,
)
from hooklint.scripts.languages.shell.words import (
    Spliced,
    expand_one,
    joined,
    pieces_of,
    text_of,
)
from hooklint.scripts.library.paths import flatten

_POSIX_OPERATORS = frozenset(("", "-", ":-", "=", ":=", "+", ":+", "?", ":?", "#", "##", "%", "%%"))


@evaluates(Parameter)
def _parameter(m: Machine, node: Parameter) -> Value:
    if not node.name or (is_sh(m) and _needs_bash(m, node)):
        if is_dash(m):
            return m.exit(complain(m, node.span, 2), node.span, "unset")
        inexact(m, node.span, "the shell rejects this substitution")
        return Unknown()
    operator = node.operator
    if node.prefix == "!" and operator in ("*", "@") and not node.operand:  # the names that start like this
        return List([Unknown(kind="string")], Unknown())
    name, value = (
        _indirect(m, node) if node.prefix == "!" else (node.name, content_of(m, node.name, node.subscript, node.span))
    )
    if operator[-1:] in ("-", "=", "+", "?"):
        return _conditional(m, node, name, value)
    if node.in_quotes and not (operator or node.prefix or node.subscript):
        _note_expansion(m, node, value)
    if not _is_listing(node):
        require_set(m, name, value, node.span)
    if node.prefix == "#":
        return _length(m, node, value)
    if not operator:
        return value
    if operator == ":":
        return sliced(m, node, value)
    edit = editor(m, node)

    def apply(each: Value) -> Value:
        if type(each) is List:
            return List((m.map(text_of(m, item, node.span), edit) for item in each.items), each.filled)
        return m.map(flatten(m, text_of(m, each, node.span)), edit)

    return m.map(value, apply)


def _is_listing(node: Parameter) -> bool:
    return node.name in ("@", "*") or node.subscript in ("@", "*")


def _needs_bash(m: Machine, node: Parameter) -> bool:
    if node.subscript is not None:
        return bashism(m, node.span, ARRAY, is_modelled=True)
    is_posix = node.prefix != "!" and node.operator in _POSIX_OPERATORS
    return not is_posix and bashism(m, node.span, "this form of `${...}`", is_modelled=True)


def _note_expansion(m: Machine, node: Parameter, value: Value) -> None:
    is_missing = type(value) is Const and value.value is MISSING
    if is_missing if node.name.isdigit() else is_unassigned(m, node.name):
        m.note(Expansion(node.span, node.name))


def key_for(m: Machine, name: str, subscript: Value, span: Span) -> Value:
    """What an expanded subscript means for this array."""
    if "A" in attributes(m, name) or type(m.look(lookup(m, name, span))) is Object:
        return flatten(m, subscript)
    index = m.look(calculate(m, [subscript], span))
    if type(index) is Const and index.value < 0 and wording(subscript).lstrip().startswith("-"):
        needs_bash_4(m, span, "a negative subscript")
    return index


def content_of(m: Machine, name: str, subscript: WordNode | str | None, span: Span) -> Value:
    """Text, something that is missing, or the list that `@` and `*` stand for."""
    content = lookup(m, name, span)
    if name == "PIPESTATUS":
        content = List([Const(1)]) if span == m.host.world.failed_at else content
        have_worked = type(content) is List and all(m.decided(status) is False for status in content.items)
        m.note(StatusRead(span, ZERO if have_worked else content))
    if name in ("@", "*") or (subscript is None and type(content) is Const):
        return content
    if isinstance(subscript, str):
        return m.map(content, lambda each: items_of(m, each))
    key = key_for(m, name, expand_one(m, subscript), span) if subscript else ZERO
    return m.map(content, lambda each: item_at(m, each, key, span))


def named(m: Machine, reference: str, span: Span) -> tuple[str, Value] | None:
    """The name and the content of the parameter that a text such as `list[1]` refers to."""
    found = re.fullmatch(r"(\w+|[@*#?])(?:\[([^$]+)\])?", reference, re.ASCII)
    if not found:
        return None
    subscript = found[2] if found[2] in (None, "@", "*") else WordNode([(Const(found[2]), True)], span)
    return found[1], content_of(m, found[1], subscript, span)


def _indirect(m: Machine, node: Parameter) -> tuple[str, Value]:
    if node.subscript in ("@", "*"):
        return node.name, m.map(lookup(m, node.name, node.span), lambda each: keys_of(m, each))
    reference = text_of(m, content_of(m, node.name, node.subscript, node.span), node.span)
    if found := named(m, known_text(m.look(reference)) or "", node.span):
        return found
    inexact(m, node.span, "it is not known which variable this refers to")
    return "", m.derive(reference)


def _length(m: Machine, node: Parameter, value: Value) -> Value:
    if node.subscript in ("@", "*"):
        return length(m, m.map(lookup(m, node.name, node.span), lambda each: items_of(m, each, is_ordered=False)))
    if _is_listing(node):
        return length(m, value)

    def measure(text: Value) -> Value:
        depends_on_locale = not (known_text(text) or "").isascii() or VIRTUAL in (known_text(text) or "")
        return Unknown(text.sources, "number", truthy=True) if depends_on_locale else length(m, text)

    return m.map(text_of(m, value, node.span), measure)


# Defaults and alternatives


def _conditional(m: Machine, node: Parameter, name: str, value: Value) -> Value:
    kind, span = node.operator[-1], node.span
    is_listing = _is_listing(node)
    text = text_of(m, value, span)
    is_there = as_nonempty(m, text) if node.operator[0] == ":" else is_set(m, name, value)
    if kind == "+":
        return m.branch(is_there, lambda: _operand(m, node), lambda: List([]) if is_listing else EMPTY)
    if kind == "?":
        return m.branch(_as_meant(m, text, is_there), lambda: value, lambda: abort(m, span, "unset"), is_test=False)

    def default() -> Value:
        if kind == "-":
            return _operand(m, node)
        given = expand_one(m, node.operand)
        if node.subscript:
            inexact(m, span, "an item of an array is given a default")
        else:
            assign(m, name, given, span)
        return given

    looked = m.look(text)
    is_outside = type(looked) is Variable and is_unassigned(m, name)
    if not is_listing and (is_there is text or is_outside):
        result = fallback(m, text, default)
        if kind == "=" and not node.subscript:
            assign(m, name, result, span)
        return result
    m.trace.defaulted |= text.sources
    return m.branch(is_there, lambda: value, default, is_test=False)


def as_nonempty(m: Machine, text: Value) -> Value:
    """The same text for a test of emptiness: a number has digits, even if it is 0."""
    leaves = m.leaves(text)
    if not any(type(leaf) is Unknown and leaf.kind == "number" for leaf in leaves):
        return text
    return m.map(text, lambda each: TRUE if type(each) is Unknown and each.kind == "number" else each)


def _as_meant(m: Machine, text: Value, is_there: Value) -> Value:
    """A variable that a script insists on is one that its user sets."""
    return TRUE if type(m.look(text)) is Variable else is_there


def _operand(m: Machine, node: Parameter) -> Value:
    """Plain text, unless the operand's own quotes decide how it is split."""
    pieces = pieces_of(m, node.operand) if node.operand and not node.in_quotes else None
    if pieces is None:
        parts = [(part, True) for part, _ in node.operand.parts] if node.operand else []
        pieces = pieces_of(m, WordNode(parts, node.span))
        has_list = any(type(piece.value) is List for piece in pieces)
        return Spliced(pieces) if has_list else joined(m, pieces, node.span)
    if not any(piece.kind == "quoted" and _quotes_matter(m, piece.value) for piece in pieces):
        return joined(m, pieces, node.span)
    return Spliced([piece._replace(kind="expanded") if piece.kind == "written" else piece for piece in pieces])


def _quotes_matter(m: Machine, value: Value) -> bool:
    return m.host.is_exact or type(value) is List or bool(re.search(r"[\s*?[]|/@/", wording(value)))
