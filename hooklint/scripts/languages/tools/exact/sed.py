"""GNU sed on known text: substitution, printing, deletion, quitting and blocks."""

import re

from hooklint.scripts.domain.values import Dialect
from hooklint.scripts.languages.tools.exact.arguments import (
    LONGEST_OUTPUT,
    Argument,
    Arguments,
    NotCovered,
    Refused,
    Result,
    Syntax,
    count,
    regex,
)
from hooklint.scripts.library.regexes import Found, Regex

SYNTAX = Syntax(
    flags="Enru",
    valued="ef",
    attached="i",
    long={"quiet": "n", "silent": "n", "regexp-extended": "E", "expression": "e", "file": "f", "in-place": "i"},
)
_CONTROLS = {"n": "\n", "t": "\t", "r": "\r"}

Address = int | Regex | None  # a line's number, a pattern, or None for the last line


class Command:
    def __init__(self, addresses: list[Address], is_negated: bool, name: str) -> None:
        self.addresses = addresses
        self.is_negated = is_negated
        self.name = name
        self.block: list[Command] = []
        self.status = 0
        self.pattern: Regex | None = None
        self.replacement: list[str | int] = []  # text, and the numbers of groups
        self.flags = ""
        self.occurrence = 1
        self.is_in_range = False
        self.has_opened = False


def scripts(arguments: Arguments) -> list[Argument]:
    return arguments.values("e") if arguments.has("ef") else arguments.operands[:1]


def files(arguments: Arguments) -> list[Argument]:
    return arguments.operands[0 if arguments.has("ef") else 1 :]


def parse(arguments: Arguments) -> list[Command]:
    if arguments.has("f") or not scripts(arguments):
        raise NotCovered
    text = "\n".join(script.text for script in scripts(arguments))
    if text.startswith("#n"):
        raise NotCovered
    return _Parser(text, "extended" if arguments.has("Er") else "basic").commands(is_block=False)


class _Parser:
    def __init__(self, text: str, dialect: Dialect) -> None:
        self.rest = text
        self.dialect = dialect

    def take(self, syntax: str) -> str | None:
        found = re.match(syntax, self.rest)
        if found:
            self.rest = self.rest[found.end() :]
        return found[0] if found else None

    def commands(self, is_block: bool) -> list[Command]:
        commands: list[Command] = []
        while True:
            self.take(r"(?:[\s;]|#.*)*")
            if self.take(r"\}" if is_block else r"\Z") is not None:
                return commands
            commands.append(self.command())
            if self.take(r"[ \t]*(?=[;\n}#]|\Z)") is None:
                raise NotCovered

    def command(self) -> Command:
        addresses = []
        if re.match(r"[0-9$/\\]", self.rest):
            addresses.append(self.address())
            if self.take(" *, *"):
                addresses.append(self.address())
        command = Command(addresses, bool(self.take(" *!")), (self.take(" *[{spdqQt=]") or "").strip())
        if not command.name or (command.name in "qQ" and len(addresses) > 1):
            raise NotCovered
        if command.name == "{":
            command.block = self.commands(is_block=True)
        elif command.name == "s":
            self.substitution(command)
        elif command.name in "qQ":
            command.status = count((self.take(" *[0-9]+") or "0").strip())
        return command

    def address(self) -> Address:
        if number := self.take("[1-9][0-9]*"):
            return count(number)
        if self.take(r"\$"):
            return None
        opening = self.take(r"/|\\[^\n\\]")
        if not opening:
            raise NotCovered
        text = self.pattern_text(opening[-1])
        return regex(text, self.dialect, "i" if self.take("I") else "")

    def delimited(self, delimiter: str, in_brackets: str = "") -> str:
        end = re.escape(delimiter)
        text = self.take(rf"(?:\\[\s\S]|{in_brackets}[^\\\n{end}])*+{end}")
        if text is None:
            raise Refused("a command is not ended")
        return text[:-1]

    def pattern_text(self, delimiter: str) -> str:
        text = self.delimited(delimiter, in_brackets=r"\[\^?+\]?+(?:\[:\w+:\]|[^]\n])*+\]|")
        if not text:
            raise NotCovered

        def unescape(found: re.Match[str]) -> str:
            escaped = found[1]
            if escaped == delimiter and escaped not in "/#@,:;!%~=_" and (escaped, self.dialect) != ("|", "basic"):
                raise NotCovered  # versions differ on whether it becomes an operator
            if escaped == delimiter:
                return escaped
            return _character(escaped) or found[0]

        if re.search(rf"\[[^]]*\\{re.escape(delimiter)}", text):
            raise NotCovered  # between brackets, versions differ on whether the backslash stays
        return re.sub(r"\\(x[0-9a-fA-F]{2}|[\s\S])", unescape, text)

    def substitution(self, command: Command) -> None:
        delimiter = self.take(r"[!-%*-/:-@^_|~]")
        if not delimiter:
            raise NotCovered
        text, replacement = self.pattern_text(delimiter), self.delimited(delimiter)
        command.flags = self.take("[gpiI0-9]*") or ""
        numbers = re.findall("[0-9]+", command.flags)
        if len(numbers) > 1 or len(set(command.flags)) < len(command.flags) or command.flags.startswith("0"):
            raise NotCovered
        command.occurrence = count(numbers[0]) if numbers else 1
        command.pattern = regex(text, self.dialect, "i" if "i" in command.flags.lower() else "")
        for token in re.findall(r"\\(?:x[0-9a-fA-F]{2}|[\s\S])|[\s\S]", replacement):
            command.replacement.append(_replacement_part(token, command.pattern))


def _character(escaped: str) -> str | None:
    """The character that sed makes of an escape before it compiles a pattern."""
    if len(escaped) == 3 and "01" <= escaped[1:] < "20":
        return chr(int(escaped[1:], 16))
    if escaped[0] in "acdfovx\n":
        raise NotCovered
    return _CONTROLS.get(escaped)


def _replacement_part(token: str, pattern: Regex) -> str | int:
    if token == "&":
        return 0
    if len(token) == 1 or token == "\\\n":
        return token[-1]
    if token[1] in "0123456789":
        if int(token[1]) > pattern.group_count:
            raise Refused("a replacement names a group that is not there")
        return int(token[1])
    if token[1] in "LUluE":
        raise NotCovered
    return _character(token[1:]) or token[1]


def run(arguments: Arguments, inputs: list[str]) -> Result:
    commands = parse(arguments)
    if arguments.has("i") or not all(text.endswith("\n") for text in inputs[:-1]):
        raise NotCovered
    lines = re.findall(r".*\n|.+", "".join(inputs))
    editor = _Editor(len(lines))
    for line in lines:
        editor.start(line)
        ending = editor.run(commands)
        if not arguments.has("n") and not (ending and ending.name in "dQ"):
            editor.print(editor.text, editor.line_end)
        if ending and ending.name in "qQ":
            if not editor.line_end:
                raise NotCovered  # versions differ on whether the last line gains a newline
            return Result(editor.output, ending.status % 256)
    return Result(editor.output)


class _Editor:
    def __init__(self, last_line: int) -> None:
        self.last_line = last_line
        self.number = 0
        self.text = ""
        self.line_end = ""
        self.has_replaced = False
        self.output = ""
        self.owes_newline = False

    def start(self, line: str) -> None:
        self.number += 1
        self.text = line.removesuffix("\n")
        self.line_end = line[len(self.text) :]
        self.has_replaced = False

    def print(self, text: str, end: str) -> None:
        self.output += ("\n" if self.owes_newline else "") + text + end
        self.owes_newline = not end
        if len(self.output) > LONGEST_OUTPUT:
            raise NotCovered

    def run(self, commands: list[Command]) -> Command | None:
        """Returns the command that ended the work on this line early, if one did."""
        for command in commands:
            if self.selects(command) == command.is_negated:
                continue
            if command.name in "dqQ" or (command.name == "t" and self.has_replaced):
                return command
            if command.name == "{" and (ending := self.run(command.block)):
                return ending
            if command.name == "p":
                self.print(self.text, self.line_end)
            elif command.name == "=":
                self.print(str(self.number), "\n")
            elif command.pattern:
                self.substitute(command, command.pattern)
        return None

    def is_at(self, address: Address) -> bool:
        if isinstance(address, Regex):
            return address.find(self.text) is not None
        return self.number == (address or self.last_line)

    def selects(self, command: Command) -> bool:
        if len(command.addresses) < 2:
            return all(map(self.is_at, command.addresses))
        first, last = command.addresses
        if command.is_in_range:
            if isinstance(last, int) and self.number > last:
                raise NotCovered  # an earlier command kept the last line from this one
            command.is_in_range = not self.is_at(last)
            return True
        if isinstance(first, int) and self.number > first and not command.has_opened:
            raise NotCovered  # or the first line
        if not self.is_at(first):
            return False
        command.is_in_range = not (isinstance(last, int) and last <= self.number)
        command.has_opened = True
        return True

    def substitute(self, command: Command, pattern: Regex) -> None:
        matches = pattern.find_all(self.text)[command.occurrence - 1 :]
        matches = matches if "g" in command.flags else matches[:1]
        self.text = replaced(self.text, matches, command.replacement)
        self.has_replaced |= bool(matches)
        if matches and "p" in command.flags:
            self.print(self.text, self.line_end)


def replaced(text: str, matches: list[Found], replacement: list[str | int]) -> str:
    result, position = "", 0
    for found in matches:
        result += text[position : found.start]
        result += "".join(part if isinstance(part, str) else found.groups[part] or "" for part in replacement)
        position = found.end
        if len(result) > LONGEST_OUTPUT:
            raise NotCovered
    return result + text[position:]
