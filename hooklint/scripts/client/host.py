"""The world that the client puts around one hook: its input, its environment and its folders.

Paths are virtual, so that results do not depend on where a project lies and nothing outside it can be named. Only the
analysis of one known run has real ones.
"""

from __future__ import annotations

import json
import posixpath
import re
from functools import cache, lru_cache
from typing import Any, NamedTuple

from hooklint.core.bundle import Bundle, Event
from hooklint.core.errors import MAX_SCRIPT_BYTES
from hooklint.core.source import Source, Span
from hooklint.project.hook import Hook
from hooklint.project.paths import ancestors, is_users_own, is_within, native, user_folder
from hooklint.scripts.client.world import PLATFORMS, Platform, World
from hooklint.scripts.domain.choices import choice, yes_or_no
from hooklint.scripts.domain.effects import FileTest
from hooklint.scripts.domain.origins import Read, Sources, Tag
from hooklint.scripts.domain.trace import Trace
from hooklint.scripts.domain.values import (
    FALSE,
    MISSING,
    TRUE,
    Choice,
    Const,
    Facts,
    Input,
    Json,
    Question,
    Unknown,
    Value,
    Variable,
    known_text,
)

VIRTUAL, VIRTUAL_FOLDER = "/@/", r"/@/\d/\w+/?"
_TOP, _PLUGIN, _HOME, EXPORTS, _DATA = "/@/1/project", "/@/2/plugin", "/@/3/home", "/@/4/exports", "/@/5/data"
_SYSTEM = frozenset(
    ("PATH", "USER", "LOGNAME", "SHELL", "TMPDIR", "OSTYPE", "RANDOM", "SECONDS", "PPID", "UID", "EUID", "HOSTNAME",
     "LINENO", "LANG")
)  # fmt: skip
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
def input_schema(event: Event, tool: str | None, path: tuple[str, ...]) -> dict[str, Any] | None:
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


def _lacks(event: Event, field: str) -> bool:
    return input_schema(event, None, (field,)) is None


@cache
def _is_another_events(event: Event, field: str) -> bool:
    return _lacks(event, field) and not all(_lacks(other, field) for other in event.bundle.events.values())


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
    is_of_known_tools = not (has_other_tools or tools[8:])
    is_absent = all(each is None for each in schemas) and (is_of_known_tools or _lacks(event, path[0]))
    is_truthy = len(path) == 1 and path[0] in event.input_schema["required"] and kind != "boolean"
    tags = frozenset([Tag.EVENT_DATA] * (path[0] not in event.common_input))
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
    def __init__(self, hook: Hook, trace: Trace, world: World) -> None:
        self.world = world
        self.is_exact = world.payload is not None
        self.hook = hook
        self.event = hook.event
        self.project = hook.project
        self.bundle = hook.event.bundle
        self.trace = trace
        self._questions: dict[object, Question] = {}
        self.tool, self.looping, self.platform = Question(), Question(), Question()
        self.tools = world.tools or hook.tools
        self.tool.options = dict(_tool_bits(self.tools))
        tools = sum(self.tool.options.values()) | (Question.OTHER if hook.sees_other_tools and not world.tools else 0)
        platforms = sum(map(self.platform.bit, world.platforms))
        self.facts: Facts = {self.tool: tools or -1, self.looping: -1, self.platform: platforms}
        self.mounts: dict[str, str] = {}  # the real folder behind each virtual one
        self.root, self.plugin, self.home = self._real_folders() if self.is_exact else self._virtual_folders()

    def _virtual_folders(self) -> tuple[str, str, str]:
        project, root = self.project, _TOP
        if self.hook.plugin_root:
            self.mounts[_PLUGIN] = self.hook.plugin_root
        if not project.is_plugin and project.scope == "project":
            self.mounts[_TOP] = project.top if is_within(project.root, project.top) else project.root
            root += project.root[len(self.mounts[_TOP]) :]
        if not project.is_plugin:
            self.mounts[f"{_HOME}/.claude"] = project.folder
        return root, _PLUGIN, _HOME

    def _real_folders(self) -> tuple[str, str, str]:
        root, plugin = self.world.folder or self.project.root, self.hook.plugin_root
        self.mounts = {folder: folder for folder in (root, self.project.top, plugin, self.project.folder) if folder}
        return root, plugin or _PLUGIN, posixpath.dirname(user_folder())

    @property
    def repository_top(self) -> str:
        """What git calls the top, if the project is a repository."""
        if not self.is_exact:
            return _TOP
        return self.project.repository.top if self.project.repository else self.root

    @property
    def start_folder(self) -> Const:
        folder = self.world.payload.get("cwd") if self.world.payload else None
        return Const(folder or self.root, None, frozenset([Tag.CWD]))

    @property
    def payload(self) -> Value:
        """What stdin holds."""
        if self.is_exact:
            return Const(json.dumps(self.world.payload, ensure_ascii=False, separators=(",", ":")) + "\n")
        whole = Input(frozenset([Tag.PAYLOAD]), "object", truthy=True)
        whole.path = ()
        return Json(whole, self.hook.words[0].whole)

    def by_platform(self, linux: Value, macos: Value, windows: Value) -> Value:
        arms = zip(map(self.platform.bit, PLATFORMS), (linux, macos, windows), strict=True)
        possible = [(bit, value) for bit, value in arms if bit & self.facts[self.platform]]
        return choice(self.platform, possible, frozenset([Tag.PLATFORM]))

    def has_program(self, name: str) -> Value:
        """The interpreters and the tools that hooks cannot do without are taken to be installed."""
        if name in self.world.missing or name in self.bundle.programs["expected"]:
            return FALSE if name in self.world.missing else TRUE
        return yes_or_no(self.question((Tag.AVAILABLE, name)), ~Question.FALSY, frozenset([Tag.AVAILABLE]))

    def platforms_in(self, facts: Facts) -> list[Platform]:
        return [name for name in self.world.platforms if self.platform.bit(name) & facts.get(self.platform, -1)]

    def shown(self, path: str) -> str:
        """A virtual path as the user knows it."""
        if is_within(path, self.home):
            return "~" + path[len(self.home) :]
        return posixpath.relpath(path, self.root if is_within(path, _TOP) else self.plugin) if VIRTUAL in path else path

    def may_read(self, real: str) -> bool:
        folder = self.world.folder
        return self.project.may_read(real) or bool(folder and self.project.files.lies_in(real, [folder]))

    def real(self, path: str) -> str | None:
        path = native(path)
        for virtual, folder in self.mounts.items():
            if is_within(path, virtual):
                return folder + path[len(virtual) :]
        if self.project.scope == "user" and is_within(path, self.home) and self.project.root == user_folder():
            return posixpath.dirname(self.project.root) + path[len(self.home) :]
        if is_within(path, self.project.root):
            return path
        _, mark, tail = path.rpartition("/.claude/")  # an absolute path to this project, on its author's machine
        own = f"{self.project.folder}/{tail}"
        is_foreign = mark and not path.startswith(_TOP) and not self.is_exact
        return own if is_foreign and self.project.files.is_file(own) else None

    def is_file(self, path: str) -> bool:
        real = self.real(path)
        if real and self.project.repository:
            self.project.repository.of_interest.add(real)
        return real is not None and self.project.files.is_file(real)

    def may_appear(self, path: str) -> bool:
        """Whether a file that is absent here may well be there when the hook runs, or is tested for."""
        real = self.real(path)
        if real is None or (is_within(path, self.home) and not is_users_own(self.project.root)) or self.is_probed(path):
            return True
        repository = self.project.repository
        if is_built(path) or any(self._is_submodule(folder) for folder in ancestors(real)[1:4]):
            return True
        return bool(repository and repository.ignores(real))

    def is_probed(self, path: str) -> bool:
        """Whether the hook tests for this file, or for a folder that holds it below the project's root."""
        roots = (self.root, self.plugin, self.home)
        tested = (name for name in self._tested() if not any(is_within(root, name) for root in roots))
        return any(is_within(path, name) for name in tested)

    def plugins_own(self, path: str) -> str | None:
        """The plugin's file for a path that seeks it in the user's project."""
        is_template = self.hook.document.source.path.endswith("/settings.json")  # to be copied into a project
        if not self.project.is_plugin or is_template or not is_within(path, self.root) or self.is_tested(path):
            return None
        own = self.plugin + path.removeprefix(self.root)
        return own if self.is_file(own) else None

    def is_tested(self, path: str) -> bool:
        """Whether the hook tests for this very file."""
        return path in self._tested()

    def _tested(self) -> set[str]:
        return {name for test in self.trace.every(FileTest) if (name := known_text(test.path))}

    def tools_in(self, mask: int) -> tuple[str, ...]:
        return _tools_in(self.tools, mask)

    def _is_submodule(self, folder: str) -> bool:
        files, repository = self.project.files, self.project.repository
        return bool(repository and files.is_folder(folder) and repository.is_submodule(folder))

    def source(self, path: str) -> Source | None:
        """The text of a project file. Raises LimitError."""
        real = self.real(path)
        if not real or not self.is_file(path) or not self.may_read(real):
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
        if path in self.world.absent:
            return Const(MISSING, None, sources)
        shape = _shape(self.event, self.tools_in(facts.get(self.tool, -1)), self.hook.sees_other_tools, path)
        sources |= shape.tags
        if path == (self.event.loop_guard,):
            arms = ((Question.OTHER, Const(True, None, sources)), (Question.FALSY, Const(False, None, sources)))
            return Choice(self.looping, arms, sources)
        value = Input(sources, shape.kind, shape.is_free_text, shape.is_truthy)
        value.path = path
        is_tool = self.event.has_tool and path == (self.event.matcher["field"],)
        value.question = self.tool if is_tool else self.question(path, unusual=shape.is_absent)
        return value

    def is_of_another_event(self, sources: Sources) -> bool:
        """Whether a value is made only of input fields that this event lacks, and another has."""
        origins = [each for each in sources if type(each) is Read]
        return bool(origins) and all(
            each.kind == "input" and each.name and _is_another_events(self.event, each.name[0]) for each in origins
        )

    def variable(self, name: str, span: Span, facts: Facts) -> Value:
        sources = self.note_read(Read("env", (name,), span), facts)
        known = self.bundle.variables.get(name)
        if name in self.project.private_env:
            return Unknown(sources, "string")
        if name in self.project.env:
            return Const(self.project.env[name], None, sources)
        if name in ("HOME", "USERPROFILE"):
            return Const(self.home, None, sources)
        is_never_set = known or name in self.world.unset or name in self.bundle.environment["neverSet"]
        if is_never_set and not self.hook.is_given(name):
            return Const(MISSING, None, sources)
        if known and ("path" in known or "value" in known):
            return self._given(known, sources)
        if self.is_exact and not known:
            is_set = name in self.world.variables or name in _SYSTEM
            return Unknown(sources, "string", truthy=is_set) if is_set else Const(MISSING, None, sources)
        is_set = name in _SYSTEM or bool(known and not known.get("optional"))
        field = self.imagined(Read("env", (name,), span))
        if field and _lacks(self.event, field.partition(".")[0]):
            return Const(MISSING, None, sources)  # reading the input instead would give nothing either
        is_imagined = field is not None
        expected = is_set or is_imagined
        value = (Unknown if expected else Variable)(
            sources | {Tag.EVENT_DATA} if is_imagined else sources, "string", truthy=is_set
        )
        value.question = self.question(name, unusual=not expected)
        if is_imagined and self.event.has_tool and field == self.event.matcher["field"]:
            # As its author means it, it names one of the matcher's tools.
            tool = Unknown(value.sources, "string", truthy=True)
            tool.question = self.tool
            return Choice(value.question, ((~Question.FALSY, tool), (Question.FALSY, value)), value.sources)
        return value

    def _given(self, known: dict[str, Any], sources: Sources) -> Value:
        folders = {"project": self.root, "plugin": self.plugin, "data": _DATA, "exports": EXPORTS}
        return Const(known.get("value") or folders[known["path"]], None, sources)

    def imagined(self, read: Read) -> str | None:
        """The input field that a read of a variable is after, if the client never sets that variable."""
        name = read.name[0]
        if name in self.project.env or name in self.bundle.variables:
            return None
        return imagined_field(name, self.bundle, read.span.source is self.hook.words[0])
