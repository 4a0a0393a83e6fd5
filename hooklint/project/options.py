"""A team's options, from hooklint.toml, .hooklint.toml or pyproject.toml."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from hooklint.core.errors import MAX_CONFIG_BYTES, LimitError, UsageError
from hooklint.core.finding import SEVERITIES
from hooklint.core.source import Source
from hooklint.core.text import code, series, suggestion
from hooklint.project.files import Files
from hooklint.project.globs import glob_matcher
from hooklint.project.landmarks import find_top, up_to_top
from hooklint.project.paths import absolute, is_within, relative, shown

OPTION_FILES = ("hooklint.toml", ".hooklint.toml", "pyproject.toml")
PLATFORM_NAMES = ("linux", "macos", "windows")
_RULE_LISTS = ("select", "extend-select", "ignore")
_LISTS = (*_RULE_LISTS, "exclude", "extra-events", "extra-tools", "user-settings")
_NAMES = (
    *_LISTS,
    "levels",
    "per-file-ignores",
    "suppress",
    "fail-on",
    "fail-on-unchecked",
    "client-version",
    "platforms",
    "baseline",
)


class Suppression(NamedTuple):
    rule: str
    file: str
    reason: str
    event: str | None = None
    command: str | None = None
    text: str | None = None


class Options(NamedTuple):
    folder: str  # patterns and paths are relative to this
    source: Source | None = None
    select: tuple[str, ...] | None = None
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    levels: Mapping[str, str] = MappingProxyType({})
    per_file_ignores: Mapping[str, tuple[str, ...]] = MappingProxyType({})
    suppress: tuple[Suppression, ...] = ()
    fail_on: str = "warning"
    fail_on_unchecked: bool = False
    client_version: str | None = None
    platforms: tuple[str, ...] | None = None  # None if the team has not said where its hooks run
    extra_events: tuple[str, ...] = ()
    extra_tools: tuple[str, ...] = ()
    user_settings: tuple[str, ...] = ()
    baseline: str | None = None

    def covers(self, patterns: tuple[str, ...], path: str) -> bool:
        return bool(patterns) and is_within(path, self.folder) and glob_matcher(patterns)(relative(path, self.folder))

    def excludes(self, path: str) -> bool:
        return self.covers(self.exclude, path)


class OptionsFinder:
    """Each folder obeys the nearest options file at or above it, within its repository; flags win over it."""

    def __init__(self, files: Files, rules: Collection[str], flags: Mapping[str, Any], config: str | None) -> None:
        self.files = files
        self.rules = rules
        self.flags = _Reader(rules, "the given options").read(_with_forward_slashes(flags))
        self._by_folder: dict[str, Options | None] = {}
        self._forced = self._load(absolute(config), required=True) if config else None

    def options_for(self, folder: str) -> Options:
        options = self._forced or self._nearest(folder) or Options(absolute("."))
        adding = ("extend_select", "ignore", "exclude", "extra_events", "extra_tools")
        flags = {
            name: getattr(options, name) + value if name in adding else value for name, value in self.flags.items()
        }
        if "exclude" in flags:
            flags["exclude"] = tuple(_anchored(pattern, options.folder) for pattern in flags["exclude"])
        return options._replace(**flags)

    def _nearest(self, start: str) -> Options | None:
        for folder in up_to_top(start, self.files):
            if folder not in self._by_folder:
                paths = (f"{folder}/{name}" for name in OPTION_FILES)
                loaded = (self._load(path, required=False) for path in paths if self._is_there(path))
                self._by_folder[folder] = next(filter(None, loaded), None)
            if self._by_folder[folder]:
                return self._by_folder[folder]
        return None

    def _is_there(self, path: str) -> bool:
        """A file of our own name that cannot be read is an error."""
        return self.files.is_file(path) if path.endswith("/pyproject.toml") else self.files.may_exist(path)

    def _load(self, path: str, required: bool) -> Options | None:
        home = find_top(os.path.dirname(path), self.files) or os.path.dirname(path)
        is_outside = not required and not self.files.lies_in(path, [self.files.real(home)])
        try:
            options = self._read(path, required)
        except UsageError:
            if not is_outside:
                raise
            raise UsageError(
                f"{shown(path)}: a link to bad options elsewhere; name it with --config for details"
            ) from None
        if options and options.source:
            options.source.private |= is_outside
        return options

    def _read(self, path: str, required: bool) -> Options | None:
        is_shared = path.endswith("/pyproject.toml")
        source = read_text_file(self.files, path)
        if is_shared and not required and not re.search(r"tool\.hooklint|(?m:^hooklint\b)", source.text):
            return None
        table: Any = parse_toml(source)
        if is_shared:
            tools = table.get("tool")
            table = tools.get("hooklint") if isinstance(tools, dict) else None
            if table is None and not required:
                return None
        values = _Reader(self.rules, shown(path)).read(table or {})
        if "baseline" in values:
            values["baseline"] = absolute(os.path.join(os.path.dirname(path), values["baseline"]))
        return Options(os.path.dirname(path), source, **values)


def _anchored(pattern: str, folder: str) -> str:
    """An absolute path becomes a pattern that is anchored in the folder."""
    is_below = os.path.normcase(pattern).startswith(os.path.normcase(folder + "/"))
    return pattern[len(folder) :] if is_below else pattern


def _with_forward_slashes(flags: Mapping[str, Any]) -> dict[str, Any]:
    """On Windows a backslash in `--exclude` separates folders. In an options file it escapes, on every system."""
    patterns = flags.get("exclude")
    if not isinstance(patterns, list | tuple):
        return dict(flags)
    return {**flags, "exclude": [each.replace(os.sep, "/") if isinstance(each, str) else each for each in patterns]}


def read_text_file(files: Files, path: str) -> Source:
    """Reads a file that the user pointed us to."""
    try:
        return files.read(path, MAX_CONFIG_BYTES)
    except (OSError, UnicodeError, LimitError) as error:
        reason = (getattr(error, "strerror", None) or error) if files.may_exist(path) else "no such file"
        raise UsageError(f"{shown(path)}: {reason}") from None


def parse_toml(source: Source) -> dict[str, Any]:
    import tomli

    try:
        return tomli.loads(source.text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{shown(source.path)}: not valid TOML: {error}") from None


class _Reader:
    def __init__(self, rules: Collection[str], where: str) -> None:
        self.rules = rules
        self.where = where

    def expect(self, holds: object, message: str) -> None:
        if not holds:
            raise UsageError(f"{self.where}: {message}")

    def known(self, name: str, names: Collection[str], what: str) -> str:
        if name not in names:
            self.expect(False, f"unknown {what} {code(name)}{suggestion(str(name), names)}")
        return name

    def strings(self, name: str, value: Any) -> tuple[str, ...]:
        holds = isinstance(value, list | tuple) and all(isinstance(each, str) for each in value)
        self.expect(holds, f"{code(name)} must be a list of strings")
        return tuple(value)

    def rule_names(self, name: str, value: Any) -> tuple[str, ...]:
        return tuple(self.known(rule, self.rules, "rule") for rule in self.strings(name, value))

    def globs(self, patterns: tuple[str, ...]) -> tuple[str, ...]:
        try:
            glob_matcher(patterns)
        except (ValueError, re.error) as error:
            self.expect(False, f"bad pattern: {error}")
        return patterns

    def choice(self, name: str, value: Any, choices: tuple[str, ...]) -> Any:
        self.expect(value in choices, f"{code(name)} must be {series(map(code, choices), 'or')}")
        return value

    def read(self, table: Any) -> dict[str, Any]:
        self.expect(isinstance(table, dict), "the options must be a table")
        return {self.known(name, _NAMES, "option").replace("-", "_"): self.value(name, table[name]) for name in table}

    def value(self, name: str, value: Any) -> Any:
        if name in _LISTS:
            strings = self.rule_names(name, value) if name in _RULE_LISTS else self.strings(name, value)
            return self.globs(strings) if name == "exclude" else strings
        if name == "platforms":
            self.expect(self.strings(name, value), "`platforms` must name at least one platform")
            return tuple(self.choice(name, each, PLATFORM_NAMES) for each in value)
        if name == "fail-on":
            return self.choice(name, value, (*SEVERITIES, "never"))
        if name == "fail-on-unchecked":
            self.expect(isinstance(value, bool), f"`{name}` must be true or false")
            return value
        if name == "suppress":
            self.expect(isinstance(value, list), "write each suppression as `[[suppress]]`")
            return tuple(map(self.suppression, value))
        if name in ("levels", "per-file-ignores"):
            self.expect(isinstance(value, dict), f"`{name}` must be a table")
            if name == "levels":
                levels = (*SEVERITIES, "off")
                return {self.known(rule, self.rules, "rule"): self.choice(rule, value[rule], levels) for rule in value}
            return {self.globs((pattern,))[0]: self.rule_names(pattern, value[pattern]) for pattern in value}
        self.expect(isinstance(value, str), f"`{name}` must be a string")
        if name == "client-version":
            self.expect(re.fullmatch(r"\d{1,6}(\.\d{1,6}){0,2}", value), '`client-version` must look like "2.1.100"')
        return value

    def suppression(self, entry: Any) -> Suppression:
        self.expect(isinstance(entry, dict), "write each suppression as `[[suppress]]`")
        for key, value in entry.items():
            self.known(key, Suppression._fields, "suppression key")
            self.expect(isinstance(value, str), f"a suppression's `{key}` must be a string")
        for key in ("rule", "file", "reason"):
            self.expect(entry.get(key, "").strip(), f"a suppression needs a `{key}`")
        self.known(entry["rule"], self.rules, "rule")
        self.globs((entry["file"],))
        return Suppression(**entry)
