"""Small awk programs on known text. Numbers are whole, or the program is not covered."""

import operator
import re
from contextlib import suppress
from itertools import accumulate

from hooklint.scripts.languages.tools.exact.arguments import (
    LONGEST_OUTPUT,
    Argument,
    Arguments,
    NotCovered,
    Refused,
    Result,
    Syntax,
    lines_of,
    regex,
    require_ascii,
)
from hooklint.scripts.languages.tools.exact.awk_syntax import Node, Rule, parse, unescape
from hooklint.scripts.languages.tools.exact.sed import replaced
from hooklint.scripts.library.regexes import Regex

SYNTAX = Syntax(valued="Fvf", ends_at_operand=True, refusal_status=2)
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    ">=": operator.ge,
}
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "%": operator.mod}
_SPECIAL_NAMES = re.compile("ARG[CV]|CONVFMT|ENVIRON|FILENAME|FNR|IGNORECASE|OFMT|RLENGTH|RS|RSTART|RT|SUBSEP")
_NUMERIC = re.compile(r"(?i)[-+]?((0x[0-9a-f]+|[0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?|inf|nan)")
# A whole number, and what would make another kind of number of it.
_WHOLE_PREFIX = re.compile(r"(?i)[ \t]*([-+]?[0-9]{1,9})?([0-9]|[-+]?\.[0-9]|e[-+0-9]|x[0-9a-f]|[-+]?(?:inf|nan))?")
_WHOLE_LINE = Node("$", (Node("number", text="0"),))


class _Field(str):
    """Text from outside the program, which counts as a number if it looks like one."""


_Value = int | str | None  # None is a variable that was never set


class _Next(Exception):
    pass


class _Exit(Exception):
    pass


def files(arguments: Arguments) -> list[Argument]:
    return arguments.operands[0 if arguments.has("f") else 1 :]


def rules_of(arguments: Arguments) -> list[Rule]:
    if arguments.has("f") or not arguments.operands or any("=" in file.text for file in files(arguments)):
        raise NotCovered
    return parse(arguments.operands[0].text)


def reads_stdin(arguments: Arguments) -> bool:
    try:
        return any(rule.when != "BEGIN" for rule in rules_of(arguments))
    except (NotCovered, RecursionError):
        return not (arguments.operands and _is_one_begin_block(arguments.operands[0].text))


def _is_one_begin_block(program: str) -> bool:
    code = re.sub(r'"(?:\\.|[^"\\])*"', "", program).strip()
    depths = list(accumulate({"{": 1, "}": -1}[brace] for brace in re.findall("[{}]", code)))
    return bool(re.fullmatch(r"(?s)BEGIN\s*\{.*\}", code)) and depths.count(0) == 1 and "getline" not in code


def run(arguments: Arguments, inputs: list[str]) -> Result:
    rules = rules_of(arguments)
    awk = _Awk()
    for letter, value in arguments.options:
        name, equals, text = (f"FS={value.text}" if letter == "F" else value.text).partition("=")
        if not equals or not name.isidentifier() or (letter, text) == ("F", "t"):
            raise NotCovered
        awk.assign(Node("name", text=name), _Field(unescape(text)))
    with suppress(_Exit):
        awk.run_rules(rules, "BEGIN")
        for line in (line for text in inputs for line in lines_of(text)):
            awk.variables["NR"] = _number(awk.variables["NR"]) + 1
            awk.set_line(line)
            awk.run_rules(rules, "line")
    with suppress(_Exit):
        awk.run_rules(rules, "END")
    return Result(awk.output, awk.status)


def _text(value: _Value) -> str:
    return "" if value is None else str(value)


def _number(value: _Value) -> int:
    if isinstance(value, int):
        return value
    found = _WHOLE_PREFIX.match(value or "")
    if not found or found[2]:
        raise NotCovered
    return int(found[1] or 0)


def _is_numeric(value: _Value) -> bool:
    if isinstance(value, _Field):
        return bool(_NUMERIC.fullmatch(value.strip(" \t")))
    return not isinstance(value, str)


def _is_true(value: _Value) -> bool:
    return bool(_number(value) if _is_numeric(value) else value)


def _compile(text: str) -> Regex:
    # gawk and mawk differ on counted repeats, on escapes of their own and on backslashes between brackets.
    plain = re.sub(r"\\[\\t/]", lambda found: {"t": "\t", "/": "/"}.get(found[0][1], found[0]), text)
    if not text or re.search(r"[{}]|\\[\w<>`']|\[[^]]*\\|\(\)|\(\||\|\)|\|\||^\||\|$", plain):
        raise NotCovered
    try:
        return regex(plain, "extended")
    except Refused:
        raise NotCovered from None


class _Awk:
    def __init__(self) -> None:
        self.variables: dict[str, _Value] = {"FS": " ", "OFS": " ", "ORS": "\n", "NR": 0}
        self.fields: list[_Value] = [""]  # the first is the whole line
        self.open_ranges: set[int] = set()
        self.output = ""
        self.status = 0

    def set_line(self, line: str) -> None:
        separator = _text(self.variables["FS"])
        if separator == " ":
            fields = re.findall(r"[^ \t\n]+", line)
        elif len(separator) == 1:
            fields = line.split(separator)
        else:
            matches = _compile(separator).find_all(line)
            if any(found.start == found.end for found in matches):
                raise NotCovered
            fields = replaced(line, matches, ["\0"]).split("\0")
        self.fields = [_Field(line), *map(_Field, fields if line else [])]

    def run_rules(self, rules: list[Rule], when: str) -> None:
        try:
            for number, rule in enumerate(rules):
                if rule.when == when and self.selects(number, rule):
                    self.execute(rule.action)
        except _Next:
            if when != "line":
                raise NotCovered from None

    def selects(self, number: int, rule: Rule) -> bool:
        if number not in self.open_ranges and rule.patterns and not self.test(rule.patterns[0]):
            return False
        if len(rule.patterns) == 2:
            self.open_ranges.add(number)
            if self.test(rule.patterns[1]):
                self.open_ranges.remove(number)
        return True

    def execute(self, node: Node) -> None:
        match node.kind:
            case "block":
                for statement in node.parts:
                    self.execute(statement)
            case "if":
                for branch in node.parts[1:2] if self.test(node.parts[0]) else node.parts[2:]:
                    self.execute(branch)
            case "print":
                texts = [self.text(part) for part in node.parts or [_WHOLE_LINE]]
                self.output += _text(self.variables["OFS"]).join(texts) + _text(self.variables["ORS"])
            case "printf":
                self.output += _formatted([self.value(part) for part in node.parts])
            case "next":
                raise _Next
            case "exit":
                if node.parts:
                    self.status = _number(self.value(node.parts[0])) % 256
                raise _Exit
            case _:
                self.value(node.parts[0])
        if len(self.output) > LONGEST_OUTPUT:
            raise NotCovered

    def test(self, node: Node) -> bool:
        return _is_true(self.value(node))

    def text(self, node: Node) -> str:
        return _text(self.value(node))

    def pattern(self, node: Node) -> Regex:
        return _compile(node.text if node.kind == "pattern" else self.text(node))

    def value(self, node: Node) -> _Value:
        match node.kind, node.parts:
            case "number", _:
                return int(node.text)
            case "text", _:
                return node.text
            case "pattern", _:
                return self.value(Node("~", (_WHOLE_LINE, node)))
            case "name", _:
                if _SPECIAL_NAMES.fullmatch(node.text):
                    raise NotCovered
                return len(self.fields) - 1 if node.text == "NF" else self.variables.get(node.text)
            case "$", [index]:
                position = self.position(index)
                return self.fields[position] if position < len(self.fields) else ""
            case "group", [inner]:
                return self.value(inner)
            case "=", [target, source]:
                return self.assign(target, self.value(source))
            case "step", [target]:
                before = _number(self.value(target))
                self.assign(target, before + (1 if node.text == "++" else -1))
                return before
            case "?", [test, then, otherwise]:
                return self.value(then if self.test(test) else otherwise)
            case "!", [inner]:
                return int(not self.test(inner))
            case "call", _:
                return self.call(node.text, node.parts)
        return self.binary(node.kind, *node.parts)

    def binary(self, sign: str, left: Node, right: Node) -> _Value:
        if sign == "&&":
            return int(self.test(left) and self.test(right))
        if sign == "||":
            return int(self.test(left) or self.test(right))
        if sign in ("~", "!~"):
            subject = self.text(left)
            return int((self.pattern(right).find(subject) is not None) == (sign == "~"))
        one, other = self.value(left), self.value(right)
        if sign == " ":
            return _text(one) + _text(other)
        if sign in _COMPARISONS:
            if _is_numeric(one) and _is_numeric(other):
                return int(_COMPARISONS[sign](_number(one), _number(other)))
            return int(_COMPARISONS[sign](_text(one), _text(other)))
        first, second = _number(one), _number(other)
        if sign in "*%" and (first < 0 or second <= 0):
            raise NotCovered  # a zero may get a sign
        result: int = _ARITHMETIC[sign](first, second)
        if abs(result) >= 2**31:
            raise NotCovered  # mawk prints it with an exponent
        return result

    def position(self, index: Node) -> int:
        position = _number(self.value(index))
        if not 0 <= position < 1000:
            raise NotCovered
        return position

    def assign(self, target: Node, value: _Value) -> _Value:
        is_large = len(_text(value)) > LONGEST_OUTPUT
        if is_large or target.kind not in ("name", "$") or target.text == "NF" or _SPECIAL_NAMES.fullmatch(target.text):
            raise NotCovered
        if target.kind == "name":
            self.variables[target.text] = value
        elif position := self.position(target.parts[0]):
            self.fields += [""] * (position + 1 - len(self.fields))
            self.fields[position] = value
            self.fields[0] = _text(self.variables["OFS"]).join(map(_text, self.fields[1:]))
        else:
            self.set_line(_text(value))
        return value

    def call(self, name: str, parts: tuple[Node, ...]) -> _Value:
        if name in ("sub", "gsub") and len(parts) in (2, 3):
            target = parts[2] if len(parts) == 3 else _WHOLE_LINE
            text, replacement = self.text(target), self.text(parts[1])
            matches = self.pattern(parts[0]).find_all(text)[: 1 if name == "sub" else None]
            if "\\" in replacement or (len(matches) > 1 and any(found.start == found.end for found in matches)):
                raise NotCovered
            if matches:
                self.assign(target, replaced(text, matches, [0 if each == "&" else each for each in replacement]))
            return len(matches)
        text, *others = map(self.text, parts)
        require_ascii(text)
        match name, others:
            case "length", []:
                return len(text)
            case "tolower", []:
                return text.lower()
            case "toupper", []:
                return text.upper()
            case "index", [wanted] if wanted:
                return text.find(wanted) + 1
            case "substr", [start] if _number(start) > 0:
                return text[_number(start) - 1 :]
            case "substr", [start, length] if _number(start) > 0:
                return text[_number(start) - 1 :][: max(_number(length), 0)]
        raise NotCovered


def _formatted(values: list[_Value]) -> str:
    def convert(found: re.Match[str]) -> str:
        if found[0] == "%%":
            return "%"
        if not values or found[0] == "%":
            raise NotCovered
        value = values.pop(0)
        require_ascii(_text(value))
        return found[0] % (_number(value) if found[0].endswith("d") else _text(value))

    if not values:
        raise NotCovered
    return re.sub(r"%%|%-?(?:[1-9][0-9]?)?[sd]|%", convert, _text(values.pop(0)))
