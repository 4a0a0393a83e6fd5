"""Statements, functions and whole scripts."""

from __future__ import annotations

from collections.abc import Sequence

from hooklint.core.source import Source, Span
from hooklint.scripts import ir
from hooklint.scripts.domain.values import TRUE, Const
from hooklint.scripts.interpreter.comparisons import negate
from hooklint.scripts.interpreter.machine import Program
from hooklint.scripts.ir import Node
from hooklint.scripts.languages.powershell.dotnet.calls import declare_class
from hooklint.scripts.languages.powershell.errors import handle, run_statement, run_throw, run_trap, try_finally
from hooklint.scripts.languages.powershell.runtime import VOID, Attribute, Parameter, ScriptBlock, short_type
from hooklint.scripts.languages.powershell.scripts import use_module
from hooklint.scripts.languages.powershell.statements import Clause, loop_items, run_exit, run_switch
from hooklint.scripts.languages.powershell.syntax.pipelines import Parsed, Pipelines
from hooklint.scripts.languages.powershell.syntax.scanner import token
from hooklint.scripts.languages.powershell.variables import define_function

_KEYWORD = token(
    r"(?::(\w+)\s+)?(if|foreach|for|while|do|switch|try|trap|function|filter|return|exit|throw|break|continue"
    r"""|using|class|enum|data|workflow|configuration)(?=[\s;|&(){}]|$)"""
)
_STATEMENT_END = token(r"[\r\n;)}]|$")
_NAMED_BLOCK = token(r"(begin|process|end|clean|dynamicparam)\s*(?=\{)")
_ATTRIBUTE = token(r"\[\s*([\w.]+)\s*\(")
_NAMED_ARGUMENT = token(r"([a-z]\w*)\s*(=)?")
_FUNCTION_NAME = token(r"[^\s;|&(){},]+")
_CLASS_HEADER = token(r"(\w+)[^{]*")
_SWITCH_OPTION = token(r"-(\w+)")
_LABEL, _REST_OF_LINE, _ENUM = map(token, (r"\w+", r"[^\r\n;]*", r"[^{]*\{[^{}]*\}"))
_ELSEIF, _ELSE, _CATCH, _FINALLY = (token(rf"{word}(?=[\s{{(\[]|$)") for word in ("elseif", "else", "catch", "finally"))
_IN = token(r"in\b")
_WHILE_OR_UNTIL, _PARAM, _DEFAULT = map(token, (r"(?:while|until)\b", r"param\s*(?=\()", r"default(?=[\s{])"))
_COMMA, _EQUALS, _BRACKET, _PARENTHESIS = map(token, (",", "=", r"(?=\[)", r"(?=\()"))


def parse(source: Source) -> Program:
    parser = Parser(source)
    script = parser.block_content(0, [])
    if parser.next:
        raise parser.error(f"this `{parser.next}` closes nothing", certain=parser.next in ")}")
    script.needs_7 = parser.needs_7
    return Program(script, parser.faults)


class Parser(Pipelines):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.loops: list[str | None] = []  # the labels of those around the current statement
        self.traps: list[ir.Handler] = []  # of the current list of statements

    def statements(self) -> Node:
        outer, self.traps = self.traps, []
        found: list[tuple[Node, Span]] = []
        self.separators()
        while self.next not in ("", "}", ")"):
            parsed = self.statement()
            found.append((parsed.as_statement, parsed.span))
            self._end_statement(parsed)
        traps, self.traps = self.traps, outer
        if traps:
            found = [(ir.Try(node, traps), span) for node, span in found]
        return ir.Block([ir.Form(run_statement, (node,), span) for node, span in found])

    def _end_statement(self, parsed: Parsed) -> None:
        self.blanks()
        if not self.sees(_STATEMENT_END) and not parsed.span.text.endswith("}"):
            hint = ": a path needs `&` in front to be run" if parsed.span.text[:1] in "\"'" else ""
            raise self.error(f"`{self.next}` is not expected after a value{hint}", certain=self.is_stray)
        self.separators()

    def statement(self) -> Parsed:
        start = self.at
        found = self.match(_KEYWORD)
        if not found:
            return self.chain()
        keyword = found[2].lower()
        is_loop = keyword in ("foreach", "for", "while", "do", "switch")
        if is_loop:
            self.loops.append(found[1] and found[1].lower())
        node = self._keyword_statement(keyword, start)
        if is_loop:
            self.loops.pop()
        return Parsed(node, "output", self.span(start))

    def _keyword_statement(self, keyword: str, start: int) -> Node:
        if keyword in ("return", "exit", "throw"):
            return self._leaving(keyword, start)
        if keyword in ("break", "continue"):
            return ir.Jump("break" if keyword == "break" else "continue", Const(self._levels()), self.span(start))
        if keyword in ("function", "filter"):
            return self._function(keyword == "filter", start)
        if keyword == "enum" and self.match(_ENUM):
            return VOID
        readers = {
            "if": self._if,
            "foreach": self._foreach,
            "for": self._for,
            "while": self._while,
            "do": self._do,
            "switch": self._switch,
            "try": self._try,
            "trap": self._trap,
            "using": self._using,
            "class": self._class,
        }
        if keyword not in readers:
            raise self.error(f"`{keyword}` is not read", start)
        return readers[keyword](start)

    def _body(self) -> Node:
        opened = self.open("{")
        body = self.statements()
        self.close("}", opened)
        return body

    def _condition(self) -> Node:
        opened = self.open("(")
        self.lines()
        test = self.value_of_pipeline()
        self.close(")", opened)
        return test

    def _if(self, start: int) -> Node:
        test, then = self._condition(), self._body()
        if self.ahead(_ELSEIF, across_lines=True):
            return ir.Branch(test, then, self._if(start))
        return ir.Branch(test, then, self._body() if self.ahead(_ELSE, across_lines=True) else None)

    def _foreach(self, start: int) -> Node:
        opened = self.open("(")
        self.lines()
        target = self.variable()
        if not target or not self.ahead(_IN, across_lines=True):
            raise self.error("a variable and `in` are expected here")
        self.lines()
        items = ir.Op(loop_items, [self.value_of_pipeline()], self.span(opened))
        self.close(")", opened)
        return ir.Each(target, items, self._body())

    def _for(self, start: int) -> Node:
        opened = self.open("(")
        parts: list[Parsed | None] = []
        for _ in range(3):
            self.lines()
            parts.append(None if self.next in ";)" else self.chain())
            self.blanks()
            self.take(";")
        self.close(")", opened)
        first, test, last = (part.as_value if part else None for part in parts)
        return ir.Block([first, ir.While(test or TRUE, self._body(), self.span(start), last)])

    def _while(self, start: int) -> Node:
        return ir.While(self._condition(), self._body(), self.span(start))

    def _do(self, start: int) -> Node:
        body = self._body()
        found = self.ahead(_WHILE_OR_UNTIL, across_lines=True)
        if not found:
            raise self.error("`while` or `until` is missing", certain=True)
        test = self._condition()
        if found[0].lower() == "until":
            test = ir.Op(negate, [test], self.span(start))
        return ir.While(test, body, self.span(start), tests_first=False)

    def _switch(self, start: int) -> Node:
        operator, case = "eq", "i"
        while found := self.ahead(_SWITCH_OPTION):
            option = found[1].lower()
            if "casesensitive".startswith(option):
                case = "c"
            elif option[0] in "rwe":
                operator = {"r": "match", "w": "like", "e": "eq"}[option[0]]
            else:
                raise self.error(f"`switch -{found[1]}` is not read")
        subject = self._condition()
        opened = self.open("{")
        clauses: list[Clause] = []
        default = None
        self.separators()
        while self.next not in ("}", ""):
            at = self.at
            if self.match(_DEFAULT):
                default = self._body()
            else:
                clauses.append(Clause(self.element(), self.span(at), self._body()))
            self.separators()
        self.close("}", opened)
        return ir.Form(run_switch, (subject, f"-{case}{operator}", clauses, default), self.span(start))

    def _try(self, start: int) -> Node:
        body = self._body()
        handlers = []
        while self.ahead(_CATCH, across_lines=True):
            handlers.append(ir.Handler(self._caught_types(), None, ir.Form(handle, (self._body(),), self.span(start))))
        if self.ahead(_FINALLY, across_lines=True):
            return ir.Form(try_finally, (ir.Try(body, handlers), self._body()), self.span(start))
        if not handlers:
            raise self.error("this `try` has neither `catch` nor `finally`", start, certain=True)
        return ir.Try(body, handlers)

    def _caught_types(self) -> Node | None:
        names = []
        while self.ahead(_BRACKET, across_lines=True):
            names.append(self.type_name())
            self.ahead(_COMMA)
        return Const(" ".join(names)) if names else None

    def _trap(self, start: int) -> Node:
        handler = ir.Handler(self._caught_types(), None, ir.Form(run_trap, (self._body(),), self.span(start)))
        self.traps.append(handler)
        return VOID

    def _using(self, start: int) -> Node:
        kind = self.ahead(_LABEL)
        self.blanks()
        if kind and kind[0].lower() == "module":
            return ir.Op(use_module, [self.element()], self.span(start))
        self.match(_REST_OF_LINE)
        return VOID

    def _leaving(self, keyword: str, start: int) -> Node:
        end = self.at
        self.blanks()
        operand = None if self.sees(_STATEMENT_END) else self.chain()
        if operand is None:
            self.at = end
        span = self.span(start)
        if keyword == "return":
            return ir.Block([operand.as_statement if operand else None, ir.Jump("return", None, span)])
        return ir.Op(run_exit if keyword == "exit" else run_throw, [operand.as_value if operand else VOID], span)

    def _levels(self) -> int:
        label = self.ahead(_LABEL)
        if not label:
            return 1
        if label[0].lower() not in self.loops:
            raise self.error("no loop around this has that label")
        return self.loops[::-1].index(label[0].lower()) + 1

    # Functions and script blocks

    def _function(self, is_filter: bool, start: int) -> Node:
        name = self.ahead(_FUNCTION_NAME, across_lines=True)
        if not name:
            raise self.error("the function's name is missing")
        parameters = self._parameters() if self.ahead(_PARENTHESIS, across_lines=True) else []
        block = self.script_block(parameters)
        if is_filter:
            block.process, block.end = block.end, None
        return ir.Op(define_function, (Const(name[0]), block), self.span(start))

    def _class(self, start: int) -> Node:
        """Its members are only passed over."""
        header = self.ahead(_CLASS_HEADER)
        if not header:
            raise self.error("the class's name is missing")
        opened = self.open("{")
        self.separators()
        while self.next not in ("}", ""):
            if self.next == "[":
                if not self._attribute():
                    self.type_name()
            elif self.next == "$":
                self._parameter()
            elif self.next == "{":
                self.script_block()
            elif self.next == "(":
                self._parameters()
            elif not self.match(_LABEL):
                raise self.error("this part of a class is not read")
            self.separators()
        self.close("}", opened)
        return ir.Op(declare_class, [Const(header[1].lower())], self.span(start))

    def script_block(self, parameters: Sequence[Parameter] = ()) -> ScriptBlock:
        opened = self.open("{")
        outer = self.input_at, self.loops
        self.input_at, self.loops = None, []
        block = self.block_content(opened, parameters)
        self.input_at, self.loops = outer
        self.close("}", opened)
        return block

    def block_content(self, start: int, parameters: Sequence[Parameter]) -> ScriptBlock:
        self.separators()
        usings = []
        while (found := self.sees(_KEYWORD)) and found[2].lower() == "using":
            usings.append(self.statement().node)
            self.separators()
        is_advanced = False
        while attribute := self._attribute():
            is_advanced |= attribute[0] == "cmdletbinding"
            self.lines()
        if self.match(_PARAM):
            parameters = self._parameters()
        self.separators()
        parts: dict[str, Node] = {}
        while found := self.match(_NAMED_BLOCK):
            if found[1].lower() in ("clean", "dynamicparam"):
                raise self.error(f"`{found[1]}` is not read", found.start())
            parts[found[1].lower()] = self._body()
            self.separators()
        parts = parts or {"end": self.statements()}
        begin = ir.Block([*usings, parts.get("begin")])
        block = ScriptBlock(parameters, begin, parts.get("process"), parts.get("end"), self.span(start))
        block.is_advanced = is_advanced or any("parameter" in each.attributes for each in parameters)
        block.input_at = self.input_at
        return block

    def _parameters(self) -> list[Parameter]:
        opened = self.open("(")
        parameters = []
        self.lines()
        while self.next not in (")", ""):
            parameters.append(self._parameter())
            if not self.ahead(_COMMA, across_lines=True):
                break
            self.lines()
        self.close(")", opened)
        return parameters

    def _parameter(self) -> Parameter:
        kind = None
        attributes: dict[str, Attribute] = {}
        while self.next == "[":
            if attribute := self._attribute():
                attributes[attribute[0]] = attribute[1]
            else:
                kind = self.type_name()
            self.lines()
        name = self.variable()
        if not name:
            raise self.error("a parameter is expected here")
        default = None
        if self.ahead(_EQUALS, across_lines=True):
            self.lines()
            default = self.expression(commas=False)
        return Parameter(name.name, kind, default, attributes, name.span)

    def _attribute(self) -> tuple[str, Attribute] | None:
        """Such as `[Parameter(Mandatory, Position = 0)]`. Only constant arguments are kept."""
        start = self.at
        found = self.match(_ATTRIBUTE)
        if not found:
            return None
        attribute = Attribute([], {})
        self.lines()
        while self.next not in (")", ""):
            named = self.match(_NAMED_ARGUMENT)
            self.lines()
            node = self.expression(commas=False) if not named or named[2] else TRUE
            if type(node) is Const and named:
                attribute.named[named[1].lower()] = node.value
            elif type(node) is Const:
                attribute.values.append(node.value)
            self.ahead(_COMMA, across_lines=True)
            self.lines()
        self.close(")", start)
        self.close("]", start)
        return short_type(found[1]), attribute
