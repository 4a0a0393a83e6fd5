"""Buffers, which are modelled as the UTF-8 text that they hold."""

from __future__ import annotations

from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.values import EMPTY, Cell, Const, External, Unknown, Value, known_text
from hooklint.scripts.interpreter.comparisons import is_payload, judge
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import elements, length
from hooklint.scripts.interpreter.operations import to_text
from hooklint.scripts.languages.javascript.operators import instance_of
from hooklint.scripts.languages.javascript.primitives import code_points
from hooklint.scripts.languages.javascript.runtime import LIBRARY
from hooklint.scripts.languages.javascript.values import Handle, is_nullish, is_undefined, kind_of
from hooklint.scripts.library.lists import join_items


def is_utf8(encoding: Value) -> bool:
    return (known_text(encoding) or "").lower() in ("utf8", "utf-8")


class Buffer(Handle):
    type_name = "Buffer"

    def __init__(self, text: Value) -> None:
        self.content = Cell(text)
        self.sources = text.sources

    def text(self, m: Machine) -> Value:
        return m.get(self.content)

    def get_length(self, m: Machine) -> Value:
        return byte_length(m, self.text(m))

    get_byte_length = get_length

    def do_to_string(self, m: Machine, a: Arguments) -> Value:
        text = self.do_subarray(m, Arguments(a.values[1:], {}, a.span)).text(m)
        return decoded(m, text, a.get(0))

    def do_subarray(self, m: Machine, a: Arguments) -> Buffer:
        """The part of a buffer that a read has filled is taken to be all that was read."""
        text = self.text(m)
        is_whole = not a.values or (any(map(is_payload, m.leaves(text))) and getattr(a.get(0), "value", None) == 0)
        return Buffer(text if is_whole else m.derive(text, kind="string"))

    do_slice = do_subarray

    def do_includes(self, m: Machine, a: Arguments) -> Value:
        return judge(m, "contains", self.text(m), to_text(m, a.get(0), a.span), a.span)


def decoded(m: Machine, text: Value, encoding: Value) -> Value:
    return text if is_undefined(encoding) or is_utf8(encoding) else m.derive(text, kind="string")


def as_read(m: Machine, text: Value, encoding: Value) -> Value:
    """A buffer, unless an encoding is asked for."""
    encoding = m.look(encoding)
    return Buffer(text) if is_nullish(encoding) or known_text(encoding) == "buffer" else decoded(m, text, encoding)


def byte_length(m: Machine, text: Value) -> Value:
    known = known_text(m.look(text))
    return length(m, text) if known is None else Const(len(code_points(known).encode("utf-8", "surrogatepass")))


def _from(m: Machine, a: Arguments) -> Value:
    is_text = all(isinstance(leaf, Buffer) or kind_of(leaf) == "string" for leaf in m.leaves(a.get(0)))
    return Buffer(decoded(m, to_text(m, a.get(0), a.span), a.get(1)) if is_text else m.derive(a.get(0), kind="string"))


class Decoder(Handle):
    def do_decode(self, m: Machine, a: Arguments) -> Value:
        return to_text(m, a.get(0, default=EMPTY), a.span)

    do_write = do_end = do_decode


def _is_buffer(m: Machine, a: Arguments) -> Value:
    return instance_of(m, a.span, a.get(0), External("Buffer"))


LIBRARY.define("Buffer.from", _from)
LIBRARY.define("Buffer.concat", lambda m, a: Buffer(join_items(m, elements(m, a.get(0)), EMPTY, a.span)))
LIBRARY.define("Buffer.alloc Buffer.allocUnsafe", lambda m, a: Buffer(Unknown(kind="string", truthy=True)))
LIBRARY.define("Buffer.byteLength", lambda m, a: byte_length(m, to_text(m, a.get(0), a.span)))
LIBRARY.define("Buffer.isBuffer", _is_buffer)
LIBRARY.define("TextDecoder string_decoder.StringDecoder", lambda m, a: Decoder())
LIBRARY.attributes["buffer.Buffer"] = lambda m, span: External("Buffer")
