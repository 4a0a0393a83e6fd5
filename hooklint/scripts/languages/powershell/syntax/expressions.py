"""Expressions."""

from __future__ import annotations

import re

from hooklint.scripts import ir
from hooklint.scripts.domain.values import Const
from hooklint.scripts.ir import Node
from hooklint.scripts.languages.powershell.conversions import make_array, make_table
from hooklint.scripts.languages.powershell.errors import cast_to
from hooklint.scripts.languages.powershell.members import get_item, get_property, reference_to, type_named
from hooklint.scripts.languages.powershell.methods import call_if_there, call_method
from hooklint.scripts.languages.powershell.operators import SHORT_CIRCUITS, UNARY_OPERATORS, binary_operator
from hooklint.scripts.languages.powershell.output import captured, captured_array
from hooklint.scripts.languages.powershell.runtime import ScriptBlock
from hooklint.scripts.languages.powershell.statements import step
from hooklint.scripts.languages.powershell.syntax.scanner import token
from hooklint.scripts.languages.powershell.syntax.strings import STRING_START, Strings

_COMPARISONS = "eq|ne|gt|ge|lt|le|like|notlike|match|notmatch|contains|notcontains|in|notin|replace|split"
_OPERATOR = token(
    rf"-(?:[ic]?(?:{_COMPARISONS})|and|or|xor|band|bor|bxor|shl|shr|isnot|is|as|join|f)(?![a-z])"
    r"|\?\?(?!=)|\.\.|\+(?![+=])|-(?![-=a-z])|\*(?![=>])|[/%](?!=)"
)
_COMPARING = 3
_PRECEDENCE = {
    **dict.fromkeys(("-and", "-or", "-xor"), 1),
    **dict.fromkeys(("-band", "-bor", "-bxor"), 2),
    "??": 4,
    **dict.fromkeys("+-", 5),
    **dict.fromkeys("*/%", 6),
    "-f": 7,
    "..": 8,
}
_UNARY = token(r"-(?:not|bnot|join|[ic]?split)(?![a-z])|\+\+|--|[-+!]")
_DIGITS = r"(0x[\da-f]{1,15}|(?:\d{1,18}(?:\.(?!\.)\d*)?|\.\d+)(?:e[-+]?\d{1,2})?)[ld]?([kmgtp]b)?"
NUMBER = token(rf"{_DIGITS}(?!\w)")
_MEMBER = token(r"\??\.(?!\.)|::")
_INDEX = token(r"\??\[")
_NAME = token(r"\w+")
_KEY = token(r"[^\W\d][\w.-]*")
_OPERAND = token(r"""[$("'\[{!\d]|@[({"']|-(?:not|bnot|\d|[$(])""")
_COMMA, _QUESTION, _COLON, _EQUALS, _STEP = map(token, (",", r"\?(?![?.\[])", ":", "=", r"\+\+|--"))
_CONSTANTS = {"true": True, "false": False, "null": None}


def number_of(found: re.Match[str]) -> int | float:
    digits = found[1].lower()
    number = int(digits, 16) if digits.startswith("0x") else int(digits) if digits.isdecimal() else float(digits)
    factor: int = 1024 ** ("kmgtp".index(found[2][0].lower()) + 1) if found[2] else 1
    return number * factor


class Expressions(Strings):
    def statements(self) -> Node:
        """Up to a closing bracket."""
        raise NotImplementedError

    def value_of_statement(self) -> Node:
        raise NotImplementedError

    def value_of_pipeline(self) -> Node:
        raise NotImplementedError

    def script_block(self) -> ScriptBlock:
        raise NotImplementedError

    def expression(self, commas: bool = True) -> Node:
        test = self._binary(1, commas)
        question = self.ahead(_QUESTION)
        if not question:
            return test
        self.note_newer(question)
        self.lines()
        yes = self.expression(commas)
        if not self.ahead(_COLON, across_lines=True):
            raise self.error("`:` is expected here")
        self.lines()
        return ir.Branch(test, yes, self.expression(commas))

    def _binary(self, least: int, commas: bool) -> Node:
        start = self.at
        left = self._array() if commas else self._unary()
        while True:
            before = self.at
            found = self.ahead(_OPERATOR)
            name = found[0].lower() if found else ""
            precedence = _PRECEDENCE.get(name, _COMPARING)
            if not found or precedence < least:
                self.at = before
                return left
            if name == "??":
                self.note_newer(found)
            self.lines()
            right = self._binary(precedence + 1, commas)
            if name in SHORT_CIRCUITS:
                left = ir.Form(SHORT_CIRCUITS[name], (left, right), self.span(start))
            else:
                left = ir.Op(binary_operator(name), (left, right), self.span(start))

    def _array(self) -> Node:
        start = self.at
        items = [self._unary()]
        while self.ahead(_COMMA):
            self.lines()
            items.append(self._unary())
        return items[0] if len(items) == 1 else ir.Op(make_array, items, self.span(start))

    def _unary(self) -> Node:
        start = self.at
        if self.take(","):
            self.lines()
            return ir.Op(make_array, [self._unary()], self.span(start))
        if found := self.match(_UNARY):
            self.lines()
            operand, name = self._unary(), found[0].lower()
            if name in ("++", "--"):
                return ir.Form(step, (operand, name[0], False), self.span(start))
            if name == "-" and type(operand) is Const and type(operand.value) in (int, float):
                return Const(-operand.value, self.span(start))
            return ir.Op(UNARY_OPERATORS[name], [operand], self.span(start))
        if self.next == "[":
            return self._cast_or_type()
        operand = self.postfix(self.primary(), start)
        found = self.ahead(_STEP)
        return ir.Form(step, (operand, found[0][0], True), self.span(start)) if found else operand

    def _cast_or_type(self) -> Node:
        start = self.at
        name = self.type_name()
        end = self.at
        self.blanks()
        if self.sees(_OPERAND):
            operand = self._unary()
            if name == "ref" and type(operand) is ir.Name:
                return ir.Op(reference_to, [Const(operand.name)], self.span(start))
            return ir.Op(cast_to, [operand, Const(name)], self.span(start))
        self.at = end
        return self.postfix(ir.Op(type_named, [Const(name)], self.span(start)), start)

    def primary(self) -> Node:
        start = self.at
        if self.text.startswith("$(", start):
            return self.subexpression()
        if name := self.variable():
            lowered = name.name.lower()
            return Const(_CONSTANTS[lowered], name.span) if lowered in _CONSTANTS else name
        if self.sees(STRING_START):
            return self.string()
        if found := self.match(NUMBER):
            return Const(number_of(found), self.span(start))
        if self.take("("):
            self.lines()
            inner = self.value_of_pipeline()
            self.close(")", start)
            return ir.Block([inner])
        if self.take("@("):
            body = self.statements()
            self.close(")", start)
            return ir.Form(captured_array, (body,), self.span(start))
        if self.take("@{"):
            return self._hashtable(start)
        if self.next == "{":
            return self.script_block()
        is_plain_text = not self.next or self.next.isalpha() or self.next in ")};.\\/|="
        raise self.error("a value is expected here", certain=is_plain_text)

    def subexpression(self) -> Node:
        start = self.at
        self.at += len("$(")
        body = self.statements()
        self.close(")", start)
        return ir.Form(captured, (body,), self.span(start))

    def _hashtable(self, start: int) -> Node:
        entries: list[Node] = []
        seen: set[str] = set()
        self.separators()
        while self.next not in ("}", ""):
            at = self.at
            key = Const(self.span(at).text, self.span(at)) if self.match(_KEY) else self._unary()
            if not self.ahead(_EQUALS):
                raise self.error("`=` is missing after this key", at, certain=self.next == ":")
            if type(key) is Const and type(key.value) is str:
                if key.value.lower() in seen:
                    raise self.error("this key is given twice", at, certain=True)
                seen.add(key.value.lower())
            self.lines()
            entries += key, self.value_of_statement()
            self.separators()
        self.close("}", start)
        return ir.Op(make_table, entries, self.span(start))

    def postfix(self, holder: Node, start: int, in_command: bool = False) -> Node:
        """Members, calls of methods, and indices."""
        while True:
            before = self.at
            if found := self.match(_INDEX):
                self.lines()
                index = self.expression()
                self.close("]", before)
                holder = ir.Op(get_item, (holder, index, Const(found[0] == "?[")), self.span(start))
            elif found := self.match(_MEMBER):
                if not in_command:
                    self.lines()
                elif not (self.sees(_NAME) or self.sees(_OPERAND)):
                    self.at = before
                    return holder
                holder = self._member(holder, start, is_optional=found[0] == "?.")
            else:
                return holder

    def _member(self, holder: Node, start: int, is_optional: bool) -> Node:
        at = self.at
        name = Const(self.span(at).text, self.span(at)) if self.match(_NAME) else self.primary()
        if self.next == "{":  # `$list.Where{...}` needs no parentheses
            return ir.Op(call_method, (holder, name, self.script_block()), self.span(start))
        if not self.take("("):
            return ir.Op(get_property, (holder, name), self.span(start))
        opened = self.at - 1
        arguments = []
        self.lines()
        while self.next not in (")", ""):
            arguments.append(self.expression(commas=False))
            if not self.ahead(_COMMA, across_lines=True):
                break
            self.lines()
        self.close(")", opened)
        return ir.Op(call_if_there if is_optional else call_method, (holder, name, *arguments), self.span(start))
