"""A Bash call as the client sees it: simple commands, and how they are put together. The one user of the parser."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import pairwise
from typing import Any, NamedTuple

from hooklint.core.bundle import Json
from hooklint.core.source import Source, Span
from hooklint.scripts.domain.values import Const
from hooklint.scripts.ir import ParseError
from hooklint.scripts.languages.shell import nodes
from hooklint.scripts.languages.shell.parser import Parser

_FOLLOWED_KEYWORDS = frozenset(["if", "then", "elif", "else", "fi", "do", "done", "!"])


class Form(IntEnum):
    """How far the client follows a line."""

    PLAIN = 0  # simple commands joined by `&&`, `||`, `;`, `|` or newlines
    DECORATED = 1  # rules allow it part by part, but it may not count as read-only
    UNOBSERVED = 2  # it may or may not be allowed part by part
    COMPLEX = 3  # it is never allowed part by part


class Word(NamedTuple):
    text: str  # as written
    value: str | None  # without quotes, if it is known
    has_variable: bool = False
    has_glob: bool = False


class Target(NamedTuple):
    """The file of a redirection."""

    word: Word
    is_output: bool


class Part(NamedTuple):
    assignments: list[str]
    words: list[Word]
    is_single_spaced: bool = True

    @property
    def text(self) -> str:
        """As written, without its redirections."""
        return " ".join([*self.assignments, *(word.text for word in self.words)])


class Line:
    """Raises ValueError for a line that cannot be taken apart."""

    def __init__(self, text: str, facts: Json, home: str) -> None:
        if len(text) > facts["maxLength"]:
            raise ValueError(f"the command is longer than the {facts['maxLength']:,} characters that the client parses")
        self.text = text.strip()
        self.parts: list[Part] = []
        self.targets: list[tuple[int, Target]] = []  # each with the number of parts before it
        self.form = Form.PLAIN
        self.oddity = ""  # what gives it that form
        self.bare_redirections: list[str] = []  # commands that consist of nothing else
        self.hidden_text: list[str] = []  # here-strings, which a rule may or may not see
        self._facts = facts
        self._variables: dict[str, str | None] = {"HOME": home}
        self._source = Source("", self.text)
        self._taken: list[Span] = []
        try:
            self._visit(Parser(self._source, []).commands(""), is_nested=False)
        except (ParseError, RecursionError):
            raise ValueError("hooklint cannot parse the command") from None
        self._glue = self._text_between_commands()
        self._read_glue()

    @property
    def is_followed(self) -> bool:
        """Whether the client is known to judge it part by part."""
        return self.form <= Form.DECORATED

    @property
    def has_pipe(self) -> bool:
        return bool(re.search(r"(?<!\|)\|(?!\|)", self._glue))

    @property
    def has_background(self) -> bool:
        return bool(re.search(r"(?<![&|])&(?!&)", self._glue))

    @property
    def has_loop(self) -> bool:
        return bool(re.search(r"\bfor ", self._glue))

    @property
    def is_chain(self) -> bool:
        """Whether each part runs only after the one before it has succeeded, or beside it in a pipe."""
        return not re.search(r"[;\n]|\|\|", self._glue)

    @property
    def joined(self) -> str:
        """The parts with one space around each operator, and without redirections."""
        operators = re.findall(r"&&|\|\||[;|\n]", self._glue)
        if len(operators) != len(self.parts) - 1:
            return self.text
        pairs = zip(self.parts, [*operators, ""], strict=True)
        return " ".join(f"{part.text} {operator}" for part, operator in pairs).strip()

    def _mark(self, form: Form, oddity: str) -> None:
        if form > self.form:
            self.form, self.oddity = form, oddity

    def _visit(self, node: Any, is_nested: bool) -> None:
        if type(node) is nodes.Command:
            self._command(node, is_nested)
        elif type(node) is nodes.Redirect:
            self._redirect(node, is_nested)
        elif type(node) is nodes.Definition:
            raise ValueError("the command defines a function")
        elif type(node) is nodes.WordNode:
            self._word(node)
        else:
            if type(node) is nodes.Redirected and type(node.body) is nodes.Command and not node.body.words:
                self.bare_redirections.append(node.body.span.text)
            if type(node) is nodes.For:
                self._variables[node.name] = None
            for child in _children(node):
                self._visit(child, is_nested)

    def _command(self, command: nodes.Command, is_nested: bool) -> None:
        assigned = {setting.name: self._setting(setting).value for setting in command.settings}
        words = [self._setting(each) if type(each) is nodes.Setting else self._word(each) for each in command.words]
        assignments = [setting.span.text for setting in command.settings]
        if not is_nested:
            self._taken += (each.span for each in (*command.settings, *command.words))
        if command.span.source is self._source and re.search(r"\btime +$", self.text[: command.span.start]):
            words.insert(0, Word("time", "time"))  # the parser takes it for a keyword
        if words:
            spans = [each.span for each in (*command.settings, *command.words)]
            gaps = (command.span.source.text[left.end : right.start] for left, right in pairwise(spans))
            self.parts.append(Part(assignments, words, not any(gap != " " and gap.isspace() for gap in gaps)))
        elif assigned:
            self._variables |= assigned
            self._mark(Form.UNOBSERVED, "an assignment")
        for each in command.words:
            if type(each) is nodes.Setting:
                self._variables[each.name] = None

    def _setting(self, setting: nodes.Setting) -> Word:
        """Its value is that of the right side."""
        if isinstance(setting.value, list) or setting.appends:
            self._mark(Form.UNOBSERVED, "an array")
            self._visit(setting.value, is_nested=True)
            return Word(setting.span.text, None)
        return self._word(setting.value, in_assignment=True)._replace(text=setting.span.text)

    def _word(self, word: Any, in_assignment: bool = False) -> Word:
        pieces: list[str | None] = []
        bare = ""  # the text that the shell may expand
        for node, is_quoted in word.parts:
            if type(node) is Const:
                pieces.append(str(node.value))
                bare += "_" if is_quoted else str(node.value)
            elif type(node) is nodes.Parameter:
                pieces.append(self._parameter(node, is_quoted))
            elif type(node) is nodes.Capture:
                is_embedded = in_assignment or (is_quoted and len(word.parts) > 1 and not node.as_file)
                pieces.append(self._capture(node, is_quoted, is_embedded))
            else:
                pieces.append(None)
                self._mark(Form.UNOBSERVED, "arithmetic")
                self._visit(node, is_nested=True)
        text = word.span.text
        if re.search(r"\{[^{}]*(?:,|\.\.)[^{}]*\}", bare):
            self._mark(Form.COMPLEX, "a brace expansion")
        elif re.search(r"""\\\s|\$['"]|^=|\n\s*#|[\x00-\x08\x0b-\x1f\xa0]""", text) and "<<" not in text:
            self._mark(Form.UNOBSERVED, "unusual quoting")
        value = None if None in pieces else "".join(filter(None, pieces))
        has_variable = any(type(node) is not Const for node, _ in word.parts)
        return Word(text, value, has_variable, bool(re.search(r"[*?[]", bare)) and text != "[")

    def _parameter(self, parameter: nodes.Parameter, is_quoted: bool) -> str | None:
        name, text = parameter.name, parameter.span.text
        self._visit(parameter.operand, is_nested=True)
        is_known = name in self._variables or name in self._facts["shellVariables"] or not name[:1].isalpha()
        if not is_known:
            self._mark(Form.COMPLEX, "a variable of unknown value")
        elif text == "$HOME" or (text == "$USER" and is_quoted):
            self._mark(Form.DECORATED, "a variable")
        else:
            self._mark(Form.UNOBSERVED, "a variable")
        return self._variables.get(name) if text == f"${name}" else None

    def _capture(self, capture: nodes.Capture, is_quoted: bool, is_embedded: bool) -> str | None:
        literal = re.fullmatch(r"\$\(cat <<'(\w+)'\n(.*)\n\1\n\s*\)", capture.span.text, re.DOTALL)
        if literal and is_quoted and f"\n{literal[1]}\n" not in f"\n{literal[2]}\n":
            self._mark(Form.UNOBSERVED if re.search(r"(?m)^\s*#", literal[2]) else Form.DECORATED, "a here-document")
            return literal[2]
        self._mark(Form.UNOBSERVED if is_embedded else Form.COMPLEX, "a substitution")
        self._visit(capture.body, is_nested=True)
        return None

    def _redirect(self, redirect: nodes.Redirect, is_nested: bool) -> None:
        operator, word = redirect.operator, self._word(redirect.target)
        if not is_nested and redirect.span.text != "|&":
            self._taken.append(redirect.span)
        if operator in ("<<", "<<-"):
            is_literal = bool(re.search(r"""['"\\]""", redirect.span.text))
            self._mark(Form.DECORATED if is_literal else Form.COMPLEX, "a here-document")
        elif operator == "<<<":
            self._mark(Form.DECORATED, "a here-string")
            self.hidden_text.append(redirect.span.text)
        elif not (operator in (">&", "<&") and re.fullmatch(r"\d|-", word.text)):
            if operator not in (">", ">>", "<"):
                self._mark(Form.DECORATED, f"the redirection `{operator}`")
            if word.value != "/dev/null":
                self.targets.append((len(self.parts), Target(word, operator != "<")))

    def _text_between_commands(self) -> str:
        """The line with `_` for each word, and without comments and here-documents."""
        characters = list(self.text)
        for span in self._taken:
            characters[span.start : span.end] = "_" * (span.end - span.start)
        text = "".join(characters)
        for span in self._taken:
            if opened := re.fullmatch(r"""\d*<<-? *["'\\]?([^<\s"']+)["']?""", span.text):
                body = rf"(?ms)(?<=.{{{span.end}}})\n.*?^\t*{re.escape(opened[1])}$"
                text = re.sub(body, lambda found: " " * len(found[0]), text, count=1)
        if "#" in text or "\\\n" in text:
            has_redirection = "<" in self.text or ">" in self.text
            self._mark(Form.UNOBSERVED if has_redirection else Form.DECORATED, "a comment or a continued line")
        text = re.sub(r"#.*|\\\n", " ", text).strip()
        return re.sub(r"(&&|\||;|\n)\s+", r"\1", text)

    def _read_glue(self) -> None:
        """What stands between the commands, besides plain operators, tells the form."""
        rest = re.sub(r"\bfor \w+ in[\w ./-]*", " do ", self._glue.replace("_", " "))
        rest = re.sub(r"&&|[;|]|\btime\b", " ", rest)
        tokens = set(rest.split())
        has_own_parentheses = "((" in rest or not tokens.isdisjoint(("case", "[[", "for"))
        if re.search(r"[(){]", rest) and not has_own_parentheses:
            self._mark(Form.COMPLEX, "a subshell or a group")
        elif "|&" in self._glue:
            self._mark(Form.UNOBSERVED, "`|&`")
        elif self.has_background:
            self._mark(Form.COMPLEX, "a background command")
        elif not tokens <= _FOLLOWED_KEYWORDS or (self.has_loop and len(self.parts) > 1):
            self._mark(Form.UNOBSERVED, "a loop or a test")
        elif tokens or self._glue.endswith(";"):
            self._mark(Form.DECORATED, "a keyword")


def _children(node: Any) -> Iterator[Any]:
    if type(node) in (tuple, list):
        yield from node
    elif type(node).__module__.endswith((".nodes", ".ir")):
        yield from (getattr(node, name) for name in node.__slots__)
