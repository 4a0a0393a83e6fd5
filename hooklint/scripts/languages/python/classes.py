"""Classes: defining them, making instances, `super`, and the descriptors that Python has built in."""

from __future__ import annotations

from collections.abc import Sequence

from hooklint.core.source import Span
from hooklint.scripts import ir
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.scopes import Closure, Scope
from hooklint.scripts.domain.values import (
    NULL,
    TRUE,
    Cell,
    Const,
    External,
    List,
    Object,
    Unknown,
    Value,
    known_text,
    lasting,
    sources_of,
    wording,
)
from hooklint.scripts.interpreter.calls import call, callback, foreign_call
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import CLASS, elements
from hooklint.scripts.interpreter.widening import hand_over
from hooklint.scripts.languages.python.attributes import inherited, is_closed, tied
from hooklint.scripts.languages.python.errors import fail, is_exception_class, make_error
from hooklint.scripts.languages.python.functions import SPREAD, ClassScope
from hooklint.scripts.languages.python.known import all_of, with_first
from hooklint.scripts.languages.python.runtime import BASES, FUNCTIONS, METHODS, does_nothing, python
from hooklint.scripts.languages.python.values import Class, Native, class_of, field, set_field, settled
from hooklint.scripts.library.common import unknown_module


def define_class(
    m: Machine,
    span: Span,
    name: str,
    bases: Sequence[ir.Node],
    keywords: dict[str, ir.Node],
    declared: list[tuple[Const, ir.Node]],
    body: ir.Node,
) -> Value:
    parents = [settled(m, m.run(base)) for base in bases]
    outer, scope = m.scope, ClassScope(m.scope)
    made = Class(name, scope)
    made.order += _linearised(parents)
    made.declared = declared
    made.keywords = {keyword: m.run(node) for keyword, node in keywords.items()}
    scope.inner = Scope(outer.inner if type(outer) is ClassScope else outer, is_function=False)
    scope.inner.names[CLASS] = Cell(made)
    m.closures += 1
    m.scope = scope
    m.run(body)
    m.scope = outer
    python(m).method_names.update(scope.names)
    if parent := next((each for each in made.order[1:] if type(each) is Class), None):
        made.style, made.construct, made.is_frozen = parent.style, parent.construct, parent.is_frozen
        made.fields = dict(parent.fields)
    if "metaclass" in made.keywords and getattr(made.keywords["metaclass"], "name", "") != "abc.ABCMeta":
        m.gap(span, "a metaclass is not followed")
    if complete := next((BASES[base] for base in made.library_bases if base in BASES), None):
        complete(m, made, span)
    if cell := made.find("__init_subclass__", after=made):
        call(m, m.get(cell), Arguments([made], made.keywords, span))
    return made


def _linearised(parents: list[Value]) -> list[Value]:
    """The order in which Python searches the bases (C3)."""
    lines = [*(list(each.order) if type(each) is Class else [each] for each in parents), list(parents)]
    order: list[Value] = []
    while lines := [line for line in lines if line]:
        heads = (line[0] for line in lines if not any(line[0] in other[1:] for other in lines))
        order.append(next(heads, lines[0][0]))
        lines = [[each for each in line if each is not order[-1]] for line in lines]
    return order


def new_instance(kind: Class, fields: dict[str, Value] | None = None, keys: dict[str, Span] | None = None) -> Cell:
    return Cell(Object({CLASS: kind, **(fields or {})}, keys))


def make_instance(m: Machine, kind: Class, a: Arguments) -> Value:
    if kind.construct and not kind.find("__init__"):
        return kind.construct(m, kind, a)
    if "abc.ABC" in kind.library_bases and _is_abstract(m, kind):
        return fail(m, "TypeError", a.span)
    made: Value = new_instance(kind, _error_fields(a) if is_exception_class(kind) else None)
    if new := kind.find("__new__"):
        made = call(m, m.get(new), with_first(kind, a))
    if kind.find("__init__"):
        m.language.call_method(m, made, "__init__", a)
    elif not is_closed(kind):
        foreign_call(m, kind, a, "a class inherits from one that is not followed")
    elif all_of(a) and not (a.is_open or new or is_exception_class(kind)):
        return fail(m, "TypeError", a.span)
    return made


def _is_abstract(m: Machine, kind: Class) -> bool:
    names = {name for each in kind.order if type(each) is Class for name in each.scope.names}
    methods = [m.get(cell) for name in names if (cell := kind.find(name))]
    return any(type(each) is Closure and python(m).cells[each.function, "abstract"].initial is TRUE for each in methods)


@FUNCTIONS("abc.abstractmethod")
def _abstract(m: Machine, a: Arguments) -> Value:
    function = a.get(0)
    if type(function) is Closure:
        python(m).cells[function.function, "abstract"] = lasting(TRUE)
    return function


def _error_fields(a: Arguments) -> dict[str, Value]:
    return {"args": List(a.values)}


def make_library_error(kind: External, a: Arguments) -> Value:
    fields = {"code": a.get(0, default=NULL)} if kind.name == "SystemExit" else {}
    is_reworded = "." in kind.name and len(a.values) > 1
    return make_error(kind, [Unknown(sources_of(a.values), "string")] if is_reworded else a.values, **fields)


@FUNCTIONS("super")
def _super(m: Machine, a: Arguments) -> Value:
    cell, variables = m.scope.find(CLASS), list(m.scope.function.names.values())
    if a.values:
        return Native("super", after=a.get(0), holder=a.get(1))
    if not cell or not variables:
        return fail(m, "RuntimeError", a.span)
    return Native("super", after=m.get(cell), holder=m.get(variables[0]))


@METHODS("super.__getattr__")
def _of_super(m: Machine, proxy: Value, a: Arguments) -> Value:
    def find(holder: Value) -> Value:
        kind = holder if type(holder) is Class else class_of(m, holder)
        if type(kind) is not Class:
            return unknown_module()
        return inherited(m, kind, holder, wording(a.get(0)), a.span, field(m, proxy, "after"))

    return m.each(field(m, proxy, "holder"), find)


def _new(m: Machine, a: Arguments) -> Value:
    kind = a.get(0)
    return new_instance(kind) if type(kind) is Class else unknown_module()


def _set_plainly(m: Machine, holder: Value, a: Arguments) -> Value:
    name = known_text(a.get(0))
    if name is None:
        hand_over(m, holder)
    return NULL if name is None else set_field(m, holder, name, a.get(1))


FUNCTIONS.add("object.__new__", _new)
METHODS.add("object.__new__", lambda m, holder, a: _new(m, a))
METHODS.add("object.__setattr__", _set_plainly)
METHODS.add("object.__init__ object.__init_subclass__", does_nothing)
METHODS.add("Exception.__init__", lambda m, error, a: set_field(m, error, "args", List(a.values)))
METHODS.add("Exception.with_traceback", lambda m, error, a: error)


# Descriptors. Each `__get__` gets the instance, or else the class, and the class.


@METHODS("property.__get__")
def _read_property(m: Machine, described: Value, a: Arguments) -> Value:
    return described if a.get(0) is a.get(1) else callback(m, field(m, described, "fget"), a.span, a.get(0))


FUNCTIONS.add("property", lambda m, a: Native("property", fget=a.get(0, "fget"), fset=a.get(1, "fset")))
METHODS.add("property.setter", lambda m, old, a: Native("property", fget=field(m, old, "fget"), fset=a.get(0)))
FUNCTIONS.add("staticmethod", lambda m, a: Native("staticmethod", function=a.get(0)))
METHODS.add("staticmethod.__get__", lambda m, described, a: field(m, described, "function"))
METHODS.add("staticmethod.__call__", lambda m, described, a: call(m, field(m, described, "function"), a))
FUNCTIONS.add("classmethod", lambda m, a: Native("classmethod", function=a.get(0)))
METHODS.add("classmethod.__get__", lambda m, described, a: tied(field(m, described, "function"), a.get(1)))


@METHODS("partial.__call__")
def _call_partial(m: Machine, given: Value, a: Arguments) -> Value:
    values, keywords = elements(m, field(m, given, "args")), field(m, given, "keywords")
    named = (keywords.fields if type(keywords) is Object else {}) | a.keywords
    return call(m, field(m, given, "func"), Arguments([*values.items, *a.values], named, a.span, a.is_open))


def decorated(m: Machine, span: Span, decorator: Value, function: Value) -> Value:
    """After a decorator that was not followed, which is a gap, the function is more use to the rules than nothing."""
    result = callback(m, decorator, span, function)
    if isinstance(result, Unknown):
        m.gap(span, "a decorator is not followed")
        return function
    return result


_NAMESPACE = Class("namespace", Scope(None))


def simple_namespace(keywords: dict[str, Value]) -> Value:
    fields = {name: value for name, value in keywords.items() if name != SPREAD}
    return Cell(Object({CLASS: _NAMESPACE, **fields}, None, keywords.get(SPREAD)))
