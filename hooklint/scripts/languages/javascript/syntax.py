"""What the two halves of the lowerer share: reading tree-sitter's nodes, literals, and the targets of assignments."""

from __future__ import annotations

import re
from typing import Any

from hooklint.core.source import Source, Span, new_span
from hooklint.scripts import ir
from hooklint.scripts.domain.values import ABSENT, Const
from hooklint.scripts.ir import Node
from hooklint.scripts.languages.javascript.bindings import Declaration, declare_name, unpack_array, unpack_object
from hooklint.scripts.languages.javascript.primitives import code_points
from hooklint.scripts.languages.javascript.runtime import Position
from hooklint.scripts.languages.javascript.values import HIDDEN

Tree = Any
_ESCAPE = r"\\(?:u([\da-fA-F]{4})|u\{([\da-fA-F]{1,6})\}|x([\da-fA-F]{2})|([0-3][0-7]{0,2})|(\r\n|.))"
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "\n": "", "\r\n": ""}
WRAPPERS = frozenset(("parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"))


def _character(escape: re.Match[str]) -> str:
    if digits := escape[1] or escape[2] or escape[3]:
        return chr(min(int(digits, 16), 0x10FFFF))
    return chr(int(escape[4], 8)) if escape[4] else _ESCAPES.get(escape[5], escape[5])


def unescape(text: str) -> str:
    return code_points(re.sub(_ESCAPE, _character, text, flags=re.DOTALL)) if "\\" in text else text


def parts_in(tree: Tree) -> list[Tree]:
    return [child for child in tree.named_children if not child.is_extra]


def has_token(tree: Tree, kind: str) -> bool:
    return any(child.type == kind for child in tree.children)


class Body:
    """What has been met so far in one function, or at a file's top level."""

    def __init__(self) -> None:
        self.variables: list[str] = []  # declared with `var`
        self.jumps: list[tuple[str, tuple[str, ...]]] = []  # each loop, switch or block that is open, with its labels
        self.unborn: set[str] = set()  # names whose declaration is still to come in a block that is open
        self.awaits = 0
        self.functions = 0
        self.uses_arguments = False


class Reader:
    def __init__(self, source: Source, is_typed: bool) -> None:
        self.source = source
        self.is_typed = is_typed
        self.body = Body()
        self.is_module = False
        self.mended: set[int] = set()  # where each misread `await` starts that is being lowered

    def lower(self, tree: Tree, position: Position = "busy") -> Node:
        raise NotImplementedError

    def span(self, tree: Tree) -> Span:
        start, end = tree.byte_range
        return new_span((self.source, start, end))

    def text(self, tree: Tree) -> str:
        start, end = tree.byte_range
        return self.source.text[start:end]

    def field(self, tree: Tree, name: str, position: Position = "busy") -> Node:
        child = tree.child_by_field_name(name)
        return ABSENT if child is None else self.lower(child, position)

    def key(self, tree: Tree) -> Node:
        if "identifier" not in tree.type:
            return self.lower(tree)
        name = self.text(tree)
        return Const(HIDDEN + name if name.startswith("#") else name, self.span(tree))

    def target(self, tree: Tree, declaration: Declaration | None = None) -> Node | None:
        kind, span = tree.type, self.span(tree)
        if "identifier" in kind or kind == "undefined":
            if declaration == "var":
                self.body.variables.append(self.text(tree))
            name = self.text(tree)
            if declaration:
                self.body.unborn.discard(name)
            return ir.Form(declare_name, (name, declaration), span) if declaration else ir.Name(name, span)
        if kind in WRAPPERS:
            return self.target(parts_in(tree)[0], declaration)
        if kind in ("member_expression", "subscript_expression"):
            return ir.Member(self.field(tree, "object"), self.member_key(tree), span)
        if kind in ("object_pattern", "array_pattern"):
            unpack = unpack_object if kind == "object_pattern" else unpack_array
            return ir.Form(unpack, (self.pattern_parts(tree, declaration),), span)
        return None

    def member_key(self, tree: Tree) -> Node:
        name = tree.child_by_field_name("property")
        return self.key(name) if name else self.field(tree, "index")

    def pattern_parts(self, tree: Tree, declaration: Declaration | None) -> list[ir.Part]:
        parts: list[ir.Part] = []
        index = 0
        for child in tree.children:
            if not child.is_named:
                index += child.type == ","
            elif not child.is_extra and getattr(child.child_by_field_name("pattern"), "type", None) != "this":
                if tree.type == "array_pattern":
                    parts += [(Const(hole), None, None) for hole in range(len(parts), index)]
                parts.append(self._part(child, None if tree.type == "object_pattern" else Const(index), declaration))
        return parts

    def _part(self, tree: Tree, key: Node | None, declaration: Declaration | None) -> ir.Part:
        default = None
        if tree.type == "pair_pattern":
            key, tree = self.key(tree.child_by_field_name("key")), tree.child_by_field_name("value")
        if tree.type in ("required_parameter", "optional_parameter"):
            default, tree = tree.child_by_field_name("value"), tree.child_by_field_name("pattern")
        elif tree.type in ("assignment_pattern", "object_assignment_pattern"):
            default, tree = tree.child_by_field_name("right"), tree.child_by_field_name("left")
        if tree.type == "rest_pattern":
            return None, self.target(parts_in(tree)[0], declaration), None
        return key or self.key(tree), self.target(tree, declaration), default and self.lower(default)
