"""`isinstance`."""

from __future__ import annotations

from hooklint.core.source import Span
from hooklint.scripts.domain.values import FALSE, Const, External, Input, List, Unknown, Value, identity
from hooklint.scripts.interpreter.comparisons import ask
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import is_never_sent
from hooklint.scripts.languages.python.errors import inherits
from hooklint.scripts.languages.python.values import (
    CODE,
    Class,
    Native,
    class_of,
    family,
    for_arms,
    is_none,
    style_of,
    type_name,
)

_SUPERTYPES = {
    "bool": "int numbers.Number",
    "int": "numbers.Number",
    "float": "numbers.Number",
    "dict": "Mapping MutableMapping Dict Iterable Collection Sized",
    "list": "Sequence MutableSequence List Iterable Collection Sized",
    "tuple": "Sequence Tuple Iterable Collection Sized",
    "str": "Sequence Iterable Collection Sized",
    "set": "Set Iterable Collection Sized",
    "Path": "pathlib.Path pathlib.PurePath os.PathLike",
    "Pattern": "re.Pattern",
    "Match": "re.Match",
    "function": "Callable",
    "type": "Callable",
    "bytes": "Sequence Iterable",
    "NoneType": "types.NoneType",
}


def is_instance(m: Machine, value: Value, wanted: Value, span: Span) -> Value:
    wanted = m.look(wanted)
    if type(wanted) is List and wanted.filled is None:
        return m.any_of(is_instance(m, value, each, span) for each in wanted.items)

    def test(each: Value) -> Value:
        answer = _is_instance(m, each, External("NoneType") if is_none(wanted) else wanted)
        if answer is not None:
            return Const(answer, None, each.sources - CODE)
        key = ("isinstance", identity(each), wanted.name if type(wanted) is External else wanted)
        answer_if_sent = ask(m, key, m.derive(each, kind="boolean").sources)
        return m.choose(each, answer_if_sent, FALSE) if is_never_sent(each) else answer_if_sent

    return for_arms(m, value, test)


def _is_instance(m: Machine, value: Value, wanted: Value) -> bool | None:
    kind, name = class_of(m, value), family(m, value)
    if type(wanted) is External and wanted.name == "object":
        return True
    if kind:
        if type(wanted) is External and wanted.name.startswith(("collections.abc.", "typing.")):
            return None
        return (style_of(m, value) == "tuple" and getattr(wanted, "name", "") == "tuple") or inherits(m, kind, wanted)
    if type(wanted) is Class:
        return False if name or type(value) is Input else None
    if type(wanted) is not External:
        return None
    if type(value) is Native:
        return True if wanted.name == value.kind else None if "." in wanted.name else False
    if isinstance(value, Unknown) and value.kind in ("number", "integer"):
        return None if wanted.name in ("int", "float") or "." in wanted.name else False
    if name not in _SUPERTYPES:
        return None
    exact = type_name(m, value)
    own = [exact, f"collections.{exact}", *([name] if name == "dict" else []), *_SUPERTYPES[str(name)].split()]
    return wanted.name.removeprefix("collections.abc.").removeprefix("typing.") in own
