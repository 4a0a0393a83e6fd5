"""Pipelines, their commands, and assignments."""

from __future__ import annotations

from typing import Literal, NamedTuple

from hooklint.core.source import Span
from hooklint.scripts import ir
from hooklint.scripts.domain.effects import SyntaxFault
from hooklint.scripts.domain.values import Const
from hooklint.scripts.ir import Node
from hooklint.scripts.languages.powershell.commands import Redirection, Stage, Written, run_pipeline
from hooklint.scripts.languages.powershell.conversions import make_array
from hooklint.scripts.languages.powershell.errors import succeeded
from hooklint.scripts.languages.powershell.operators import SHORT_CIRCUITS, binary_operator
from hooklint.scripts.languages.powershell.output import captured, emit_result
from hooklint.scripts.languages.powershell.statements import assignment, step
from hooklint.scripts.languages.powershell.syntax.expressions import NUMBER, Expressions
from hooklint.scripts.languages.powershell.syntax.scanner import WORD_END, token
from hooklint.scripts.languages.powershell.syntax.strings import VARIABLE

_EXPRESSION_START = token(r"""[$("'\[{,!+]|@[({"']|-(?![a-z])|-(?:b?not|join|[ic]?split)(?![a-z])""")
_BARE_PATH = token(r"\$(?:\{[\w:]+\}|[\w:]+)[/\\]\.?[a-z][\w./\\-]*\.ps1\b")
_WHOLE_NUMBER = token(rf"{NUMBER.pattern}(?=[\s;|&(){{}},=!<>+*%-]|\.\.|/(?![a-z])|$)")
_PRIMARY_START = token(r"""[$("'{]|@[({"']""")
_PLAIN_NUMBER = token(r"-?(?:0|[1-9]\d{0,17})(\.\d*[1-9])?")  # one that prints as it was written
_VARIABLE_IN_WORD = token(rf"(?>{VARIABLE.pattern})(?![\s;|&(){{}},.\[>]|::|$)")
_CALL_OPERATOR = token(r"""&(?!&)|\.(?=[\s$("'{])""")
_PARAMETER = token(rf"-([a-z_?]\w*)(?:(:)|{WORD_END})")
_SPLAT = token(r"@(\w+(?::\w+)?)")
_REDIRECTION = token(r"([1-6*]?)(>>?)(&\d)?")
_COMMAND_END = token(r"[\r\n;|&)}]|$")
_ASSIGNMENT = token(r"(\?\?|[-+*/%])?=")
_PIPE, _CHAIN, _COMMA = map(token, (r"\|(?!\|)", r"&&|\|\|", ","))


class Parsed(NamedTuple):
    """The node gives a `value`, gives one that a statement does not print (`quiet`), or writes its own `output`."""

    node: Node
    gives: Literal["value", "quiet", "output"]
    span: Span

    @property
    def as_statement(self) -> Node:
        return ir.Op(emit_result, [self._settled], self.span) if self.gives == "value" else self.node

    @property
    def as_value(self) -> Node:
        return ir.Form(captured, (self.node,), self.span) if self.gives == "output" else self.node

    @property
    def as_assigned(self) -> Node:
        return self._settled if self.gives == "value" else self.as_value

    @property
    def _settled(self) -> Node:
        """An expression sets `$?`, unless it is only brackets around commands."""
        return self.node if type(self.node) in (ir.Block, ir.Form) else ir.Op(succeeded, [self.node], self.span)


class Pipelines(Expressions):
    def statement(self) -> Parsed:
        raise NotImplementedError

    def value_of_statement(self) -> Node:
        return self.statement().as_value

    def value_of_pipeline(self) -> Node:
        return self.chain().as_value

    def chain(self) -> Parsed:
        """Pipelines with `&&` or `||` between them."""
        start = self.at
        left = self._pipeline()
        while found := self.ahead(_CHAIN):
            self.note_newer(found)
            self.lines()
            right = self._pipeline().as_statement
            sides = (right, None) if found[0] == "&&" else (None, right)
            test = ir.Branch(ir.Name("?", self.span(start)), *sides)
            left = Parsed(ir.Block([left.as_statement, test]), "output", self.span(start))
        return left

    def _pipeline(self) -> Parsed:
        start = self.at
        stages: list[Stage] = []
        is_open = True
        if found := self.sees(_BARE_PATH):  # it is read as it was meant, so that the script's own faults are found too
            reason = "a path that starts with a variable needs `&` in front, and quotes"
            self.faults.append(SyntaxFault(Span(self.source, *found.span()), reason, 1))
        elif self.sees(_EXPRESSION_START) or self.sees(_WHOLE_NUMBER):
            value = self.expression()
            if found := self.ahead(_ASSIGNMENT):
                return self._assignment(value, found[1], start)
            first = Stage(None, value, [], [], self.span(start))
            while self._redirection(first.redirections):
                pass
            is_open = self._pipe()
            if not is_open and not first.redirections:
                is_step = type(value) is ir.Form and value.operation is step
                return Parsed(value, "quiet" if is_step else "value", first.span)
            stages.append(first)
        while is_open:
            stages.append(self._command(is_first=not stages))
            is_open = self._pipe()
        return Parsed(ir.Form(run_pipeline, stages, self.span(start)), "output", self.span(start))

    def _pipe(self) -> bool:
        if not self.ahead(_PIPE, across_lines=True):
            return False
        self.lines()
        return True

    def _assignment(self, target: Node, operator: str | None, start: int) -> Parsed:
        self.lines()
        value = self.statement().as_assigned
        span = self.span(start)
        if operator == "??":
            value = ir.Form(SHORT_CIRCUITS["??"], (target, value), span)
        elif operator:
            value = ir.Op(binary_operator(operator), (target, value), span)
        return Parsed(ir.Form(assignment, (target, value), span), "quiet", span)

    def _command(self, is_first: bool) -> Stage:
        start = self.at
        if self.sees(_COMMAND_END) and not self.sees(_CALL_OPERATOR):
            raise self.error("a command is missing here", certain=not is_first and self.next not in ("\r", "\n"))
        if self.next == ":":
            raise self.error("a label is only read in front of a loop")
        operator = self.match(_CALL_OPERATOR)
        if operator:
            self.blanks()
        elif not is_first and self.sees(_PRIMARY_START):
            raise self.error("only a pipeline's first element can be an expression", certain=True)
        at = self.at
        name = self.element() if operator else self.word()
        arguments = [Written(None, name, self.span(at))]
        redirections: list[Redirection] = []
        while True:
            end = self.at
            self.blanks()
            if self.sees(_COMMAND_END):
                self.at = end
                break
            if not self._redirection(redirections):
                arguments.append(self._argument())
        return Stage("." if operator and operator[0] == "." else "&", name, arguments, redirections, self.span(start))

    def _redirection(self, redirections: list[Redirection]) -> bool:
        found = self.ahead(_REDIRECTION)
        if not found:
            return False
        if found[3] and (found[3] != "&1" or found[1] in ("", "1")):
            raise self.error(f"PowerShell has no `{found[0]}`", found.start(), certain=True)
        target = None
        if not found[3]:
            self.blanks()
            target = self.element()
        streams = range(1, 7) if found[1] == "*" else [int(found[1] or 1)]
        redirections.append(Redirection(streams, target, found[2] == ">>", self.span(found.start())))
        return True

    def _argument(self) -> Written:
        start = self.at
        if self.next == "<":
            raise self.error("PowerShell has no `<`", certain=True)
        if self.text.startswith("--%", start):
            raise self.error("what follows `--%` is not read")
        if found := self.match(_SPLAT):
            return Written(None, ir.Name(found[1], self.span(start)), self.span(start), is_splat=True)
        parameter = self.match(_PARAMETER)
        if parameter and not parameter[2]:
            return Written(parameter[1], None, self.span(start))
        self.blanks()
        items = [self.element()]
        while self.ahead(_COMMA):
            self.lines()
            items.append(self.element())
        value = items[0] if len(items) == 1 else ir.Op(make_array, items, self.span(start))
        return Written(parameter[1] if parameter else None, value, self.span(start))

    def element(self) -> Node:
        start = self.at
        if self.take(","):
            self.lines()
            return ir.Op(make_array, [self.element()], self.span(start))
        if self.sees(_PRIMARY_START) and not self.sees(_VARIABLE_IN_WORD):
            return self.postfix(self.primary(), start, in_command=True)
        word = self.word()
        found = _PLAIN_NUMBER.fullmatch(self.text, start, self.at)
        return Const(float(found[0]) if found[1] else int(found[0]), self.span(start)) if found else word
