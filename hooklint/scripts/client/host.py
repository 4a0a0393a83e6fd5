"""The world that the client puts around one hook: its input, its environment and its folders.

Paths are virtual, so that results do not depend on where a project lies and nothing outside it can be named.
"""

from __future__ import annotations

import posixpath
import re
from functools import cache, lru_cache
from typing import NamedTuple

from hooklint.core.bundle import Bundle, Event, Json
from hooklint.core.errors import MAX_SCRIPT_BYTES
from hooklint.core.source import Source, Span
from hooklint.project.files import ancestors, is_within, user_folder
from hooklint.project.hook import Hook
from hooklint.scripts.domain.trace import Trace
from hooklint.scripts.domain.values import (
    EVENT_DATA,
    FALSE,
    MISSING,
    TRUE,
    Choice,
    Const,
    Facts,
    Input,
    Question,
    Read,
    Sources,
    Unknown,
    Value,
    Variable,
)

PROJECT, PLUGIN, HOME, EXPORTS = "/@/1/project", "/@/2/plugin", "/@/3/home", "/@/4/exports"
_FOLDERS = {"project": PROJECT, "plugin": PLUGIN, "data": "/@/5/data", "exports": EXPORTS}
_SYSTEM = frozenset(
    [
        "PATH",
        "USER",
        "LOGNAME",
        "SHELL",
        "TMPDIR",
        "OSTYPE",
        "RANDOM",
        "SECONDS",
        "PPID",
        "UID",
        "EUID",
        "HOSTNAME",
        "LINENO",
        "LANG",
    ]
)
_BUILT = r"/(?:dist|build|out|target|node_modules|\.?venv|vendor)/"
_FREE_TEXT = r"command|prompt|content|_string|_source|message|std(?:out|err)|error|description|plan|query"


def is_absolute(path: str) -> bool:
    return path.startswith(("/", "\\\\")) or path[1:3] in (":/", ":\\")


def is_built(path: str) -> bool:
    return bool(re.search(_BUILT, path))


@cache
def imagined_field(name: str, bundle: Bundle, in_command: bool) -> str | None:
    """The input field that people expect in this variable; an empty name means the whole input."""
    if not in_command and not name.startswith(tuple(bundle.environment["imaginedPrefixes"])):
        return None
    fields: dict[str, str] = bundle.environment["imagined"] | (
        bundle.environment["imaginedInCommands"] if in_command else {}
    )
    return next((field for pattern, field in fields.items() if re.fullmatch(pattern, name)), None)


@lru_cache(16384)
def input_schema(event: Event, tool: str | None, path: tuple[str, ...]) -> Json | None:
    """The schema of the input at `path`: empty if nothing is known, None if there is no such field."""
    schema = event.input_schema
    for depth, step in enumerate(path):
        if "properties" not in schema and schema.get("type") != "string":
            return {}
        if step not in schema.get("properties", {}):
            return {} if "additionalProperties" in schema else None
        schema = schema["properties"][step]
        if depth == 0 and step in ("tool_input", "tool_response") and "values" not in event.matcher:
            schema = event.bundle.tools.get(tool or "", {}).get(step.removeprefix("tool_"), {})
    return schema


class _Shape(NamedTuple):
    kind: str | None
    is_free_text: bool
    is_truthy: bool
    is_absent: bool
    tags: Sources


@lru_cache(4096)
def _shape(event: Event, tools: tuple[str, ...], has_other_tools: bool, path: tuple[str, ...]) -> _Shape:
    schemas = [input_schema(event, tool, path) for tool in tools[:8] or [None]]
    schema = next(filter(None, schemas), {})
    kind = "object" if path == ("tool_input",) else schema.get("type")
    is_absent = all(each is None for each in schemas) and (len(path) == 1 or not (has_other_tools or tools[8:]))
    is_truthy = len(path) == 1 and path[0] in event.input_schema["required"] and kind != "boolean"
    tags = frozenset([EVENT_DATA] * (path[0] not in event.bundle.schema("input/common")["properties"]))
    return _Shape(
        kind if isinstance(kind, str) and None not in schemas else None,  # `typeof` may be how it tells tools apart
        kind == "string" and bool(re.search(_FREE_TEXT, path[-1])),
        is_truthy,
        is_absent,
        tags,
    )


@cache
def _tool_bits(tools: tuple[str, ...]) -> dict[str, int]:
    question = Question()
    return {name: question.bit(name) for name in tools}


@lru_cache(4096)
def _tools_in(tools: tuple[str, ...], mask: int) -> tuple[str, ...]:
    return tuple(name for name, bit in _tool_bits(tools).items() if bit & mask)


class Host:
    def __init__(self, hook: Hook, trace: Trace, gives_arguments: bool) -> None:
        self.gives_arguments = gives_arguments
        self.hook = hook
        self.event = hook.event
        self.project = hook.project
        self.bundle = hook.event.bundle
        self.trace = trace
        self.tool = Question()
        self.looping = Question()
        self._questions: dict[object, Question] = {}
        self.tool.options = dict(_tool_bits(hook.tools))
        tools = sum(self.tool.options.values())
        self.facts: Facts = {self.tool: tools | (Question.OTHER if hook.sees_other_tools else 0) or -1}
        self.mounts = self._mounts()

    def _mounts(self) -> dict[str, str]:
        project, plugin = self.project, self.hook.plugin_root
        mounts = {PLUGIN: plugin} if plugin else {}
        if project.is_plugin:
            return mounts
        return (
            mounts
            | ({PROJECT: project.root} if project.scope == "project" else {})
            | {f"{HOME}/.claude": project.folder}
        )

    def real(self, path: str) -> str | None:
        for virtual, folder in self.mounts.items():
            if is_within(path, virtual):
                return folder + path[len(virtual) :]
        if self.project.scope == "user" and is_within(path, HOME) and self.project.root == user_folder():
            return posixpath.dirname(self.project.root) + path[len(HOME) :]
        if is_within(path, self.project.root):
            return path
        _, mark, tail = path.rpartition("/.claude/")  # an absolute path to this project, on its author's machine
        own = f"{self.project.folder}/{tail}"
        return own if mark and not path.startswith(PROJECT) and self.project.files.is_file(own) else None

    def is_file(self, path: str) -> bool:
        real = self.real(path)
        if real:
            self.trace.touched.add(real)
            if self.project.repository:
                self.project.repository.of_interest.add(real)
        return real is not None and self.project.files.is_file(real)

    def may_appear(self, path: str) -> bool:
        """Whether a file that is absent here may well be there when the hook runs, or is tested for."""
        real = self.real(path)
        if real is None or (is_within(path, HOME) and self.project.root != user_folder()) or self.is_probed(path):
            return True
        repository = self.project.repository
        if is_built(path) or any(self._is_submodule(folder) for folder in ancestors(real)[1:4]):
            return True
        return bool(repository and repository.ignores(real))

    def is_probed(self, path: str) -> bool:
        """Whether the hook tests for this file, or for a folder that holds it below the project's root."""
        return any(is_within(path, each) for each in self.trace.probed if each.count("/") > 3)

    def tools_in(self, mask: int) -> tuple[str, ...]:
        return _tools_in(self.hook.tools, mask)

    def _is_submodule(self, folder: str) -> bool:
        files, repository = self.project.files, self.project.repository
        return bool(repository and files.is_folder(folder) and repository.index_entry(folder)[:1] == ["160000"])

    def source(self, path: str) -> Source | None:
        """The text of a project file. Raises LimitError."""
        real = self.real(path)
        if not real or not self.is_file(path) or not self.project.may_read(real):
            return None
        try:
            return self.project.files.read(real, MAX_SCRIPT_BYTES)
        except (OSError, UnicodeError):
            return None

    def question(self, key: object, unusual: bool = False) -> Question:
        """The same question for the same key, so that a repeated test gets the same answer."""
        if key not in self._questions:
            self._questions[key] = Question(unusual=unusual)
        return self._questions[key]

    def note_read(self, read: Read, facts: Facts) -> Sources:
        self.trace.reads[read] = self.trace.reads.get(read, 0) | facts.get(self.tool, -1)
        return frozenset([read])

    def input(self, path: tuple[str, ...], span: Span, facts: Facts) -> Value:
        sources = self.note_read(Read("input", path, span), facts)
        if path == ("hook_event_name",):
            return Const(self.event.name, None, sources)
        shape = _shape(self.event, self.tools_in(facts.get(self.tool, -1)), self.hook.sees_other_tools, path)
        sources |= shape.tags
        if path == (self.event.loop_guard,):
            return Choice(self.looping, ((Question.OTHER, TRUE), (Question.FALSY, FALSE)), sources)
        value = Input(sources, shape.kind, shape.is_free_text, shape.is_truthy)
        value.path = path
        is_tool = self.event.has_tool and path == (self.event.matcher["field"],)
        value.question = self.tool if is_tool else self.question(path, unusual=shape.is_absent)
        return value

    def variable(self, name: str, span: Span, facts: Facts) -> Value:
        sources = self.note_read(Read("env", (name,), span), facts)
        known = self.bundle.variables.get(name)
        if name in self.project.private_env:
            return Unknown(sources, "string")
        if name in self.project.env:
            return Const(self.project.env[name], None, sources)
        if name in ("HOME", "USERPROFILE"):
            return Const(HOME, None, sources)
        if not self.hook.is_given(name) and (known or name in self.bundle.environment["neverSet"]):
            return Const(MISSING, None, sources)
        if known and ("path" in known or "value" in known):
            return Const(known.get("value") or _FOLDERS[known["path"]], None, sources)
        is_set = name in _SYSTEM or bool(known and not known.get("optional"))
        is_imagined = self.imagined(Read("env", (name,), span)) is not None
        expected = is_set or is_imagined
        value = (Unknown if expected else Variable)(
            sources | {EVENT_DATA} if is_imagined else sources, "string", truthy=is_set
        )
        value.question = self.question(name, unusual=not expected)
        return value

    def imagined(self, read: Read) -> str | None:
        """The input field that a read of a variable is after, if the client never sets that variable."""
        name = read.name[0]
        if name in self.project.env or name in self.bundle.variables:
            return None
        return imagined_field(name, self.bundle, read.span.source is self.hook.words[0])
