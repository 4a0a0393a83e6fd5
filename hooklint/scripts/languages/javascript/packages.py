"""The modules that are not the project's own: Node's, packages known to be quiet, and zod."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from hooklint.core.source import Span
from hooklint.scripts.domain.choices import yes_or_no
from hooklint.scripts.domain.effects import ModuleImport
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.values import ABSENT, FALSE, TRUE, Cell, Const, External, Input, Object, Question, Value
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import combine, member
from hooklint.scripts.languages.javascript.errors import fail
from hooklint.scripts.languages.javascript.operators import BINARY
from hooklint.scripts.languages.javascript.runtime import LIBRARY, inexact
from hooklint.scripts.languages.javascript.values import Handle, no_value, some_object, word_set
from hooklint.scripts.library.common import unknown_module

_BUILT_IN = word_set(
    """assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns
    domain events fs http http2 https inspector module net os path perf_hooks process punycode querystring
    readline repl stream string_decoder timers tls tty url util v8 vm worker_threads zlib"""
)
_ALIASES = {
    "assert/strict": "assert.strict",
    "fs/promises": "fs.promises",
    "path/posix": "path",
    "bun": "Bun",
    "fs-extra": "fs",
    "graceful-fs": "fs",
}
# They neither print nor exit, nor read the input.
_QUIET = word_set(
    """@anthropic-ai/claude-agent-sdk @anthropic-ai/claude-code @anthropic-ai/sdk @babel/parser @iarna/toml acorn
    ajv ansi-colors axios better-sqlite3 chalk date-fns dayjs diff fast-glob glob globby gray-matter ignore
    js-yaml json5 jsonc-parser kleur lodash micromatch minimatch minimist nanoid node-fetch openai picocolors
    picomatch prettier semver shell-quote smol-toml strip-ansi toml typescript uuid which yaml"""
)


def library_module(m: Machine, name: str, span: Span, is_lazy: bool) -> Value:
    """With `is_lazy`, the import is dropped unless a value of it is used, as TypeScript has it."""
    bare = name.removeprefix("node:")
    package = "/".join(bare.split("/")[: 2 if bare.startswith("@") else 1])
    is_built_in = bare != name or package in _BUILT_IN or name.partition(":")[0] == "bun"
    if is_built_in:
        return External(_ALIASES.get(bare, bare))
    m.note(ModuleImport(span, package, m.context.in_try))
    if not is_lazy:
        inexact(m, span, f"the package `{package}` may not be installed")
        m.risk()
    if package == "zod":
        return _Zod()
    if package in _QUIET or package in _ALIASES:
        return External(_ALIASES.get(package, f"package {package}"))
    if not is_lazy:
        m.gap(span, "a package that has no model is loaded")
    return unknown_module()


def _assertion(test: Callable[[Machine, Arguments], Value], m: Machine, a: Arguments) -> Value:
    return m.branch(test(m, a), no_value, lambda: fail(m, "Error", a.span, code=Const("ERR_ASSERTION")))


def _some_answer(m: Machine, a: Arguments) -> Value:
    return m.derive(*a.values, kind="boolean")


def _comparing(symbol: str) -> Callable[[Machine, Arguments], Value]:
    return lambda m, a: BINARY[symbol](m, a.span, a.get(0), a.get(1))


def _define_assertions(module: str, is_strict: bool) -> None:
    tests: dict[str, Callable[[Machine, Arguments], Value]] = {
        **dict.fromkeys(("", ".ok"), lambda m, a: a.get(0)),
        **dict.fromkeys((".deepEqual", ".deepStrictEqual", ".notDeepEqual", ".match", ".doesNotMatch"), _some_answer),
        ".fail": lambda m, a: FALSE,
        ".equal": _comparing("===" if is_strict else "=="),
        ".notEqual": _comparing("!==" if is_strict else "!="),
        ".strictEqual": _comparing("==="),
        ".notStrictEqual": _comparing("!=="),
    }
    for name, test in tests.items():
        LIBRARY.define(module + name, partial(_assertion, test))


_define_assertions("assert", is_strict=False)
_define_assertions("assert.strict", is_strict=True)


class _Schema(Handle):
    """What a schema demands is read from the value that it checks. Optional fields are read when they are used."""

    def __init__(self, shape: Value = ABSENT, is_optional: bool = False, is_changing: bool = False) -> None:
        self.shape = shape
        self.is_optional = is_optional
        self.is_changing = is_changing  # its result is not the value that it was given

    def fields(self, m: Machine) -> dict[str, tuple[_Schema, Span | None]]:
        shape = m.look(self.shape)
        if type(shape) is not Object:
            return {}
        return {name: (each, shape.keys.get(name)) for name, each in shape.fields.items() if isinstance(each, _Schema)}

    def checked(self, m: Machine, value: Value, span: Span) -> Value:
        changed: dict[str, Value] = {}
        for name, (field, place) in self.fields(m).items():
            if not field.is_optional:
                given = member(m, value, Const(name, place), place or span)
                m.trace.used |= given.sources
                if (result := field.checked(m, given, span)) is not given:
                    changed[name] = result
            elif field.is_changing and type(m.look(value)) is not Input:
                changed[name] = m.derive(value)
        if self.is_changing and not (self.is_optional and type(value) is Input):
            return m.derive(value)
        return Cell(combine(m, value, Object(changed))) if changed else value

    def get_shape(self, m: Machine) -> Value:
        return self.shape

    def method(self, name: str) -> Callable[[Machine, Arguments], Value] | None:
        return super().method(name) or partial(self.derived, name)

    def derived(self, name: str, m: Machine, a: Arguments) -> Value:
        shape = self.shape
        if name in ("extend", "merge", "and"):
            shape = combine(m, shape, getattr(a.get(0), "shape", a.get(0)))
        elif name in ("partial", "deepPartial", "pick", "omit", "or", "array", "keyof"):
            shape = ABSENT
        is_optional = name in ("optional", "nullish", "default", "catch", "prefault")
        is_changing = name in (
            "default",
            "catch",
            "prefault",
            "transform",
            "pipe",
            "trim",
            "toLowerCase",
            "toUpperCase",
        )
        return _Schema(shape, self.is_optional or is_optional, self.is_changing or is_changing)

    def do_parse(self, m: Machine, a: Arguments) -> Value:
        inexact(m, a.span, "schemas are not checked")
        result = self.checked(m, a.get(0), a.span)
        m.risk()
        return result

    def do_safe_parse(self, m: Machine, a: Arguments) -> Value:
        inexact(m, a.span, "schemas are not checked")
        fails = yes_or_no(Question(unusual=True), Question.OTHER, frozenset([Tag.FAILURE]))
        fields = {"success": m.choose(fails, FALSE, TRUE), "error": m.choose(fails, some_object(fails.sources), ABSENT)}
        return Cell(Object({**fields, "data": self.checked(m, a.get(0), a.span)}))

    do_parse_async, do_safe_parse_async = do_parse, do_safe_parse


class _Zod(Handle):
    def attribute(self, m: Machine, name: str, span: Span) -> Value:
        return self if name in ("z", "default", "coerce", "iso") else super().attribute(m, name, span)

    def method(self, name: str) -> Callable[[Machine, Arguments], Value] | None:
        if name in ("object", "looseObject", "strictObject"):
            return lambda m, a: _Schema(a.get(0))
        is_optional = name in ("optional", "nullish", "any", "unknown", "undefined", "preprocess", "lazy")
        return lambda m, a: _Schema(is_optional=is_optional)
