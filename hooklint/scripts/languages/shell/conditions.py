"""`test`, `[`, `[[` and `case` patterns."""

from __future__ import annotations

import re
from collections.abc import Sequence

from hooklint.core.source import Span
from hooklint.scripts.domain.effects import FileKind
from hooklint.scripts.domain.process import Word
from hooklint.scripts.domain.values import FALSE, TRUE, Const, Pattern, Unknown, Value, known_text
from hooklint.scripts.interpreter.comparisons import COMPARISONS, negate
from hooklint.scripts.interpreter.machine import Machine, evaluates
from hooklint.scripts.languages.shell.nodes import Test, WordNode
from hooklint.scripts.languages.shell.runtime import option
from hooklint.scripts.languages.shell.words import expand_one, number
from hooklint.scripts.library import disk
from hooklint.scripts.library.patterns import matches

_NUMERIC = {"-eq": "==", "-ne": "!=", "-lt": "<", "-le": "<=", "-gt": ">", "-ge": ">="}
_KINDS: dict[str, FileKind] = {"-f": "file", "-d": "folder", "-x": "executable"}


def unary(m: Machine, operator: str, operand: Value, span: Span) -> Value:
    if operator in ("-n", "-z"):
        return operand if operator == "-n" else negate(m, span, operand)
    if operator == "-t":
        return FALSE
    return (
        disk.exists(m, operand, span, _KINDS.get(operator, "any")) if operator[1:] in "efdxrswLh" else m.derive(operand)
    )


def binary(m: Machine, left: Value, operator: str, right: Value, span: Span) -> Value:
    is_count = any(isinstance(leaf, Unknown) and leaf.kind == "number" for leaf in m.leaves(left))
    if operator in _NUMERIC or is_count:
        left, right = number(m, left), number(m, right)
    compare = COMPARISONS.get(_NUMERIC.get(operator, "==" if operator == "=" else operator))
    return compare(m, span, left, right) if compare else m.derive(left, right)


def test_words(m: Machine, words: Sequence[Word], span: Span) -> Value:
    """The arguments of `test`."""
    texts = [known_text(word.value) for word in words]
    for joiner in ("-o", "-a"):
        if len(words) > 3 and joiner in texts[1:-1]:
            at = texts.index(joiner, 1)
            left, right = test_words(m, words[:at], span), test_words(m, words[at + 1 :], span)
            return m.choose(left, TRUE, right) if joiner == "-o" else m.choose(left, right, FALSE)
    if len(words) == 3 and texts[1] in ("=", "==", "!=", *_NUMERIC):
        return binary(m, words[0].value, texts[1] or "", words[2].value, span)
    if len(words) > 1 and texts[0] == "!":
        return negate(m, span, test_words(m, words[1:], span))
    if len(words) == 2 and re.fullmatch(r"-\w", texts[0] or ""):
        return unary(m, texts[0] or "", words[1].value, span)
    return words[0].value if len(words) == 1 else m.derive(*(word.value for word in words)) if words else FALSE


def matches_pattern(m: Machine, subject: Value, pattern: WordNode) -> Value:
    value = expand_one(m, pattern)
    if option(m, "nocasematch") is not FALSE:
        subject = m.derive(subject, kind="string")
    wild = any(
        not quoted and type(node) is Const and re.search(r"[*?[(]", node.value) for node, quoted in pattern.parts
    )
    if wild:
        return matches(m, subject, Pattern(value, "glob", "", pattern.span), pattern.span, "whole")
    return binary(m, subject, "=", value, pattern.span)


@evaluates(Test)
def _test(m: Machine, node: Test) -> Value:
    first = expand_one(m, node.operands[0])
    if len(node.operands) == 1:
        return unary(m, node.operator, first, node.span)
    if node.operator in ("=", "==", "!="):
        result = matches_pattern(m, first, node.operands[1])
        return negate(m, node.span, result) if node.operator == "!=" else result
    second = expand_one(m, node.operands[1])
    if node.operator == "=~":
        return matches(m, first, Pattern(second, "extended", "", node.operands[1].span), node.span)
    return binary(m, first, node.operator, second, node.span)
