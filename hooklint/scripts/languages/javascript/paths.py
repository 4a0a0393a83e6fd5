"""`path` and `url`, as they are on POSIX systems."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable
from typing import Any

from hooklint.core.source import Span
from hooklint.scripts.client.host import VIRTUAL
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    MISSING,
    Cell,
    Choice,
    Const,
    External,
    Value,
    concat,
    known_text,
    sources_of,
    span_of,
)
from hooklint.scripts.interpreter.comparisons import judge
from hooklint.scripts.interpreter.environment import resolve
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.operations import to_text, transform
from hooklint.scripts.languages.javascript.errors import fail
from hooklint.scripts.languages.javascript.globals import define_constants
from hooklint.scripts.languages.javascript.properties import require_object
from hooklint.scripts.languages.javascript.runtime import LIBRARY
from hooklint.scripts.languages.javascript.values import Handle, kind_of, some_object
from hooklint.scripts.library.known import NotKnown, compute
from hooklint.scripts.library.paths import flatten, join_path

_WEB_ADDRESS = (
    r"(?P<origin>(?P<protocol>https?:)//(?P<host>(?P<hostname>(?:[a-z0-9-]+\.)*[a-z][a-z0-9-]*)"
    r"(?::(?!80\b|443\b)(?P<port>[1-9][0-9]{0,3}))?))"
    r"(?P<pathname>(?:/(?!\.\.?(?:[/?#]|$))[\w.~+,=@:-]*)*)(?P<search>\?[\w.~+,=&%/:-]+)?(?P<hash>#[\w.~/-]+)?"
)


def _normal(path: str) -> str:
    normal = posixpath.normpath(re.sub(r"^/+", "/", path))
    return normal + "/" if path.endswith("/") and normal != "/" else normal


def _dirname(path: str) -> str:
    head, slash, _ = (path.rstrip("/") or path[:1]).rpartition("/")
    return head or slash or "."


def _basename(path: str, suffix: Any = MISSING) -> str:
    base = path.rstrip("/").rpartition("/")[2]
    if suffix == base:
        raise NotKnown
    return base.removesuffix(suffix) if type(suffix) is str else base


def _extname(path: str) -> str:
    stem, dot, ending = _basename(path).rpartition(".")
    return dot + ending if stem and _basename(path) != ".." else ""


def _parse(path: str) -> dict[str, str]:
    base, ending = _basename(path), _extname(path)
    folder = _dirname(path) if "/" in path.rstrip("/") or path.startswith("/") else ""
    return {
        "root": "/" if path.startswith("/") else "",
        "dir": folder,
        "base": base,
        "ext": ending,
        "name": base.removesuffix(ending),
    }


def checked_paths(m: Machine, a: Arguments, count: int) -> list[Value]:
    """The first arguments, which have to be strings."""
    paths = [require_object(m, a.get(at), a.span) for at in range(count)]
    if any(
        kind_of(m.look(path)) not in ("string", None) and type(path) in (Const, Cell)
        for path in paths
        if type(m.look(path)) is not Choice
    ):
        fail(m, "TypeError", a.span)
    return paths


def _of_text(function: Callable[..., Any], kind: str, count: int = 1) -> Callable[[Machine, Arguments], Value]:
    def apply(path: Any, *others: Any) -> Any:
        if type(path) is not str:
            raise NotKnown
        return function(path, *others)

    return lambda m, a: compute(m, apply, flatten(m, checked_paths(m, a, 1)[0]), *a.values[1:count], kind=kind)


def _join(m: Machine, a: Arguments) -> Value:
    steps = [step for step in checked_paths(m, a, len(a.values)) if known_text(step) != "" or step.sources]
    if m.host.is_exact:
        steps = [step for step in steps if known_text(step) != ""]

    def tidy(path: Value) -> Value:
        text = known_text(path)
        return path if text is None or _normal(text) == text else Const(_normal(text), span_of(path), path.sources)

    return m.map(join_path(m, a.span, *steps, restart=False), tidy)


def _resolve(m: Machine, a: Arguments) -> Value:
    steps = [step for step in checked_paths(m, a, len(a.values)) if known_text(step) != ""]
    if m.host.is_exact and any(known_text(m.look(step)) is None for step in steps):
        return m.derive(*steps, kind="string")
    return resolve(m, join_path(m, a.span, *steps or [Const(".")]))


def _relative(m: Machine, a: Arguments) -> Value:
    def apply(start: str, end: str) -> str:
        if start.startswith(VIRTUAL) != end.startswith(VIRTUAL):
            raise NotKnown
        return "" if start == end else posixpath.relpath(end, start)

    start, end = (_resolve(m, Arguments([a.get(at)], {}, a.span)) for at in (0, 1))
    return compute(m, apply, start, end, kind="string") if m.state.alive else ABSENT


class Url(Handle):
    type_name = "URL"

    def __init__(self, parts: dict[str, Value]) -> None:
        self.parts = parts
        self.sources = parts["href"].sources

    def attribute(self, m: Machine, name: str, span: Span) -> Value:
        return self.parts.get(name) or super().attribute(m, name, span)

    def text(self, m: Machine) -> Value:
        return self.parts["href"]

    def do_to_string(self, m: Machine, a: Arguments) -> Value:
        return self.text(m)


def file_url(m: Machine, path: Value) -> Url:
    quoted = transform(m, path, lambda text: re.sub(r'[%#? "<>`{}]|[^ -~]', _percent_encoded, text))
    return Url({"href": concat([Const("file://"), quoted]), "pathname": quoted, "protocol": Const("file:")})


def _percent_encoded(found: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in found[0].encode("utf-8", "replace"))


def _path_in(url: str) -> str:
    path = re.split(r"[?#]", url.removeprefix("file://"))[0]
    return re.sub(
        r"(?:%[0-9A-Fa-f]{2})+", lambda run: bytes.fromhex(run[0].replace("%", "")).decode("utf-8", "replace"), path
    )


def path_of_url(m: Machine, url: Value, span: Span) -> Value:
    return transform(m, flatten(m, to_text(m, url, span)), _path_in)


def _new_url(m: Machine, a: Arguments) -> Value:
    name, base = (known_text(m.look(to_text(m, a.get(at, default=EMPTY), a.span))) for at in (0, 1))
    sources = sources_of(a.values)
    if name is not None and base is not None:
        if name.startswith("file:///") or (base.startswith("file:///") and ":" not in name):
            path = posixpath.join(posixpath.dirname(_path_in(base)), _path_in(name))
            return file_url(
                m, Const(_normal(path + "/" if name.rpartition("/")[2] in (".", "..") else path), None, sources)
            )
        if found := re.fullmatch(_WEB_ADDRESS, name, re.ASCII):
            parts = found.groupdict("") | {"pathname": found["pathname"] or "/"}
            parts["href"] = parts["origin"] + parts["pathname"] + parts["search"] + parts["hash"]
            return Url({key: Const(text, None, sources) for key, text in parts.items()})
        if not base and ":" not in name:
            return fail(m, "TypeError", a.span)
    m.risk()
    return some_object(sources)


define_constants(
    {"path.sep": Const("/"), "path.delimiter": Const(":"), "path.posix": External("path"), "url.URL": External("URL")}
)
LIBRARY.define("path.join", _join)
LIBRARY.define("path.resolve", _resolve)
LIBRARY.define("path.relative", _relative)
LIBRARY.define("path.normalize", lambda m, a: _join(m, Arguments([a.get(0)], {}, a.span)))
LIBRARY.define("path.dirname", _of_text(_dirname, "string"))
LIBRARY.define("path.basename", _of_text(_basename, "string", count=2))
LIBRARY.define("path.extname", _of_text(_extname, "string"))
LIBRARY.define("path.parse", _of_text(_parse, "object"))
LIBRARY.define("path.isAbsolute", lambda m, a: judge(m, "prefix", checked_paths(m, a, 1)[0], Const("/"), a.span))
LIBRARY.define("url.fileURLToPath", lambda m, a: path_of_url(m, a.get(0), a.span))
LIBRARY.define("url.pathToFileURL", lambda m, a: file_url(m, resolve(m, a.get(0))))
LIBRARY.define("URL", _new_url)
