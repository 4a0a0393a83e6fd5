"""Variables: declaring them, finding them, and taking values apart into them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Literal

from hooklint.core.source import Span
from hooklint.scripts import ir
from hooklint.scripts.domain.effects import ModuleTypeFault, PayloadStored
from hooklint.scripts.domain.template import HOLE
from hooklint.scripts.domain.values import ABSENT, Cell, Choice, Const, External, Input, Object, Value, known_text
from hooklint.scripts.interpreter.defaults import fallback
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import CLASS, each_span, elements, member
from hooklint.scripts.interpreter.statements import bind
from hooklint.scripts.languages.javascript.errors import fail
from hooklint.scripts.languages.javascript.properties import as_object, read_property, require_object, write_property
from hooklint.scripts.languages.javascript.runtime import inexact, is_node, node
from hooklint.scripts.languages.javascript.values import Handle, word_set
from hooklint.scripts.library.common import unknown_module
from hooklint.scripts.library.lists import slice_of

Declaration = Literal["const", "let", "var", "function"]
_GLOBAL_OBJECT = External("")
_GLOBALS = word_set(
    """AbortController AbortSignal AggregateError Array ArrayBuffer Atomics BigInt BigInt64Array BigUint64Array
    Blob Boolean BroadcastChannel Buffer CompressionStream CustomEvent DOMException DataView Date
    DecompressionStream Error EvalError Event EventTarget File FinalizationRegistry Float32Array Float64Array
    FormData Function Headers Infinity Int16Array Int32Array Int8Array Intl Iterator JSON Map Math
    MessageChannel MessageEvent MessagePort NaN Number Object PerformanceObserver Promise Proxy RangeError
    ReadableStream ReferenceError Reflect RegExp Request Response Set SharedArrayBuffer String Symbol
    SyntaxError Temporal TextDecoder TextDecoderStream TextEncoder TextEncoderStream TransformStream TypeError
    URIError URL URLPattern URLSearchParams Uint16Array Uint32Array Uint8Array Uint8ClampedArray WeakMap WeakRef
    WeakSet WebAssembly WebSocket WritableStream atob btoa clearImmediate clearInterval clearTimeout console
    crypto decodeURI decodeURIComponent encodeURI encodeURIComponent escape eval fetch global globalThis
    isFinite isNaN navigator parseFloat parseInt performance process queueMicrotask setImmediate setInterval
    setTimeout structuredClone unescape"""
)


class Constant(Cell):
    """A variable that cannot be assigned."""

    __slots__ = ()


def declare_name(m: Machine, span: Span, name: str, kind: Declaration, value: Value) -> Value:
    scope = m.scope.function if kind == "var" else m.scope
    if kind == "function" and scope is not scope.function and not scope.find(name):
        scope.function.names[name] = Cell(unknown_module())  # only code that is not strict sees it outside its block
    if cell := scope.names.get(name):
        m.set(cell, value)
    else:
        scope.names[name] = Constant(value) if kind == "const" else Cell(value)
    if type(value) is Input and not value.path:
        m.note(PayloadStored(span, is_text=False))
    return value


def hoist_variables(m: Machine, span: Span, *names: str) -> Value:
    for name in names:
        m.scope.names.setdefault(name, Cell(ABSENT))
    return ABSENT


def assign_name(m: Machine, name: str, value: Value, span: Span) -> None:
    cell = m.scope.find(name)
    if type(cell) is Constant:
        fail(m, "TypeError", span)
    elif cell:
        m.set(cell, value)
    else:
        inexact(m, span, "an assignment without a declaration fails in strict code only")
        write_property(m, _GLOBAL_OBJECT, Const(name), value, span)


def _is_global(m: Machine, name: str) -> bool:
    program = m.process.invocation.program
    return name in _GLOBALS or name in node(m).patched or (name, program) in (("Bun", "bun"), ("Deno", "deno"))


def global_value(m: Machine, name: str, span: Span) -> Value:
    """Of a name that no scope has."""
    if _is_global(m, name):
        return member(m, _GLOBAL_OBJECT, Const(name), span)
    if name == "require" and not m.host.is_exact:  # it has its own rule, and the rest is analysed as it was meant
        m.note(ModuleTypeFault(span, "require", "module", m.context.in_try))
        return External("require", m.scope.path)
    if name in ("__dirname", "__filename", "module") and is_node(m) and not (m.host.is_exact or m.context.in_try):
        m.note(ModuleTypeFault(span, name, "module"))
    if name in ("Bun", "Deno") and not m.host.is_exact:
        return External(name)
    if is_node(m) and name != "arguments" and HOLE not in name and not node(m).has_run_ahead:
        return fail(m, "ReferenceError", span)
    m.gap(span, "this name is not known")
    return unknown_module()


def if_declared(m: Machine, span: Span, name: ir.Name) -> Value:
    """The operand of `typeof`."""
    return m.run(name) if m.scope.find(name.name) or _is_global(m, name.name) else ABSENT


def iterated(m: Machine, span: Span, value: Value) -> Value:
    """What a loop, a spread or an array pattern gets."""
    value = require_object(m, value, span)
    content = m.look(value)
    if isinstance(content, Handle):
        return content.items(m, span)
    is_plain_object = type(content) is Object and not content.rest and CLASS not in content.fields
    if is_plain_object or (type(content) is Const and type(content.value) is not str):
        return fail(m, "TypeError", span)
    if type(content) is Choice and any(isinstance(leaf, Handle) for leaf in m.leaves(content)):
        return m.each(content, lambda each: iterated(m, span, each))
    if type(content) is Object:
        m.gap(span, "the object's own iterator is not followed")
    return content if type(content) is Choice else elements(m, content)


def unpack_object(m: Machine, span: Span, parts: Sequence[ir.Part], value: Value) -> Value:
    value = require_object(m, value, span)
    taken: list[str | None] = []
    for key_node, target, default in parts:
        if key_node is None:
            part: Value = Cell(m.map(value, partial(_other_fields, m, taken)))
        else:
            key = m.run(key_node)
            taken.append(known_text(key))
            part = read_property(m, each_span(key, span), value, key)
        _bind_part(m, target, part, default)
    return value


def _other_fields(m: Machine, taken: list[str | None], content: Value) -> Value:
    whole = as_object(m, content)
    if type(whole) is not Object or None in taken:
        return m.derive(whole, kind="object")
    fields = {name: field for name, field in whole.fields.items() if name not in taken}
    return Object(fields, whole.keys, whole.rest, whole.span)


def unpack_array(m: Machine, span: Span, parts: Sequence[ir.Part], value: Value) -> Value:
    items = iterated(m, span, value)
    for index, (key, target, default) in enumerate(parts):
        if key is None:
            part = slice_of(m, span, items, Const(index), ABSENT)
        else:
            part = member(m, items, Const(index), getattr(target, "span", span))
        _bind_part(m, target, part, default)
    return value


def _bind_part(m: Machine, target: ir.Node | None, value: Value, default: ir.Node | None) -> None:
    if default is not None:
        value = fallback(m, value, partial(m.run, default), "absent")
    if m.state.alive:
        bind(m, target, value, False)
