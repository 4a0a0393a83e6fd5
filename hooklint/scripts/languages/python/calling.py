"""What a call does, by the kind of its callee."""

from __future__ import annotations

from hooklint.core.source import Span
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.scopes import Closure
from hooklint.scripts.domain.values import ABSENT, TRUE, Cell, Choice, External, Unknown, Value, wording
from hooklint.scripts.interpreter.calls import call, foreign_call, opaque_call
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.widening import hand_over
from hooklint.scripts.languages.python.attributes import find_attribute, has_method
from hooklint.scripts.languages.python.classes import make_instance, make_library_error
from hooklint.scripts.languages.python.errors import exception_names, fail, required
from hooklint.scripts.languages.python.functions import OPEN_SCOPE, SPREAD, call_function, spread_keywords
from hooklint.scripts.languages.python.iteration import items_of
from hooklint.scripts.languages.python.known import after_first, all_of
from hooklint.scripts.languages.python.models import load_models
from hooklint.scripts.languages.python.runtime import FUNCTIONS, METHODS, python
from hooklint.scripts.languages.python.values import (
    CODE,
    Class,
    Native,
    family,
    field,
    is_absent,
    make_path,
    type_name,
    underlying,
    usable,
)
from hooklint.scripts.library.common import unknown_module

# Parts of the standard library that may print, read stdin, exit or run code, and that have no model.
_LOUD = """eval exec compile breakpoint help locals __build_class__ code cmd pdb doctest unittest optparse
    getpass fileinput pty multiprocessing pickle marshal ctypes.CDLL ctypes.cdll timeit cProfile profile pydoc
    dis runpy importlib pkgutil pprint logging.config os.fork os.abort os.dup2 os.popen os.spawnl os.spawnlp
    os.spawnv os.spawnvp os.posix_spawn os.execle os.execlpe os.killpg signal.raise_signal sys.settrace
    contextlib site asyncio.create_subprocess_exec asyncio.create_subprocess_shell asyncio.get_event_loop
    asyncio.new_event_loop cchooks pydantic""".split()  # noqa: SIM905
# Methods of library objects that we hold as unknown, and that cannot fail.
_SAFE_METHODS = frozenset(
    """isoformat strftime timestamp total_seconds astimezone date time weekday hexdigest digest group groups groupdict
    start end span""".split()  # noqa: SIM905
)
_OF_UNKNOWN = ("str", "dict", "list", "bytes", "set")  # where the method of an unknown value is looked for
_ONLY_OF_PATHS = (
    "exists",
    "is_file",
    "is_dir",
    "read_text",
    "read_bytes",
    "write_text",
    "write_bytes",
    "unlink",
    "touch",
    "mkdir",
    "stat",
)
# They take no keywords, and at most so many arguments.
_MOST_ARGUMENTS = {
    "sys.exit": 1,
    "len": 1,
    "file.write": 1,
    "list.append": 1,
    "list.extend": 1,
    "set.add": 1,
    "dict.get": 2,
    "str.join": 1,
}


def call_value(m: Machine, callee: Value, a: Arguments) -> Value:
    if SPREAD in a.keywords:
        a = spread_keywords(m, a)
    if type(callee) is Closure:
        return call_function(m, callee, a)
    if type(callee) is External:
        return _call_library(m, callee, a)
    if type(callee) is Class:
        return make_instance(m, callee, a)
    kind = type_name(m, callee)
    if kind == "instance" or f"{kind}.__call__" in METHODS:
        return call_method(m, callee, "__call__", a)
    if kind and type(callee) is not Native and not isinstance(callee, Unknown):
        return fail(m, "TypeError", a.span)
    return unmodelled_call(m, callee, a)


def _fits(name: str, a: Arguments) -> bool:
    most = _MOST_ARGUMENTS.get(name)
    return most is None or a.is_open or (len(a.values) <= most and not a.keywords.keys() - {SPREAD})


def _call_library(m: Machine, callee: External, a: Arguments) -> Value:
    name = callee.name
    if name in FUNCTIONS:
        return FUNCTIONS[name](m, a) if _fits(name, a) else fail(m, "TypeError", a.span)
    if exception_names(name):
        return make_library_error(callee, a)
    owner, _, method = name.rpartition(".")
    model = f"{'Exception' if exception_names(owner) else owner.removeprefix('pathlib.')}.{method}"
    if model in METHODS and a.values:  # `str.lower`
        return METHODS[model](m, a.get(0), after_first(a))
    if name in _LOUD or name.partition(".")[0] in _LOUD or owner in _LOUD:
        if name in ("exec", "locals"):
            m.scope.function.names.setdefault(OPEN_SCOPE, Cell(TRUE))
        return foreign_call(m, unknown_module(), a, f"`{name}` is not followed")
    return unmodelled_call(m, callee, a)


def unmodelled_call(m: Machine, callee: Value, a: Arguments) -> Value:
    """Of a library function that is quiet by itself. It may use what it is given."""
    values = [_drained(m, value, a.span) for value in a.values]
    for value in all_of(a):
        kind = family(m, value)
        if kind == "file" and field(m, value, "descriptor") is not ABSENT:
            return foreign_call(m, callee, a, "a library is given a standard stream")
        if type(value) is not Closure and Tag.CODE in value.sources and kind in ("partial", "cached", "coroutine"):
            return foreign_call(m, callee, a, "a library decides when this function runs")
    result = opaque_call(m, callee, Arguments(values, a.keywords, a.span, a.is_open))
    if type(callee) is External and callee.name.startswith(("heapq.", "bisect.", "random.shuffle", "operator.")):
        hand_over(m, a.get(0))
    return result


def _drained(m: Machine, value: Value, span: Span) -> Value:
    return items_of(m, value, span) if type_name(m, value) == "iterator" else value


def call_method(m: Machine, receiver: Value, name: str, a: Arguments) -> Value:
    if SPREAD in a.keywords:
        a = spread_keywords(m, a)
    receiver = usable(m, receiver)
    if type(receiver) is Choice:
        kinds = {type_name(m, leaf) for leaf in m.leaves(receiver)} - {None}
        kind: str | None = "dict" if name == "get" else "Pattern" if kinds == {"Pattern"} else "str"
        is_pure = kinds <= {kind} and f"{kind}.{name}" in METHODS  # these take a choice as it is
        if is_pure and not any(
            isinstance(leaf, Unknown | External) and leaf.sources & CODE for leaf in m.leaves(receiver)
        ):
            return METHODS[f"{kind}.{name}"](m, receiver, a)
        return m.each(receiver, lambda each: call_method(m, each, name, a))
    kind = family(m, receiver)
    if (model := f"{kind}.{name}") in METHODS:
        return METHODS[model](m, receiver, a) if _fits(model, a) else fail(m, "TypeError", a.span)
    if isinstance(receiver, Unknown) or (kind is None and type(receiver) is not External):
        return _of_unknown(m, receiver, name, a)
    if is_absent(receiver) and not m.host.is_exact:
        return receiver
    plain = underlying(m, receiver)
    if plain is not receiver and f"{family(m, plain)}.{name}" in METHODS and not has_method(m, receiver, name):
        return call_method(m, plain, name, a)
    found = find_attribute(m, receiver, name, a.span)
    error = (
        "TypeError" if name in ("__iter__", "__getitem__", "__setitem__", "__call__", "__len__") else "AttributeError"
    )
    return call(m, required(m, found, error, a.span), a) if m.state.alive else ABSENT


def _of_unknown(m: Machine, receiver: Value, name: str, a: Arguments) -> Value:
    content = m.look(receiver)
    if Tag.CODE in content.sources:
        return unmodelled_call(m, content, a)
    is_of_a_thread = name == "join" and (not a.values or type_name(m, a.get(0)) in ("int", "float"))
    for kind in _OF_UNKNOWN:
        if f"{kind}.{name}" in METHODS and not is_of_a_thread:
            if type(content) is Unknown and content.kind is None and Tag.CLOCK not in content.sources:
                m.risk()  # it may be of another type
            return METHODS[f"{kind}.{name}"](m, receiver, a)
    if name in _ONLY_OF_PATHS:
        load_models("pathlib")
        return METHODS[f"Path.{name}"](m, make_path(receiver), a)
    if name in _SAFE_METHODS:
        return m.derive(receiver, *all_of(a))
    if name in python(m).method_names and name not in ("close", "write", "read") and Tag.COMMAND not in content.sources:
        return foreign_call(m, receiver, a, "a method is called on an object that was lost track of")
    hand_over(m, receiver)
    return unmodelled_call(m, content, a)


@METHODS("method.__call__")
def _call_bound(m: Machine, method: Value, a: Arguments) -> Value:
    receiver, model = field(m, method, "receiver"), wording(field(m, method, "model"))
    if model in METHODS:
        return METHODS[model](m, receiver, a)
    if Tag.CODE in m.look(receiver).sources and type_name(m, receiver) == "iterator":
        return foreign_call(m, receiver, a, "a generator is resumed")
    hand_over(m, receiver)
    return unmodelled_call(m, m.derive(receiver), a)
