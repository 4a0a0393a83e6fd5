"""Walks a document's hooks as the client loads them: what it keeps, and what each error takes with it."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from hooklint.core.bundle import Event
from hooklint.core.text import respelling
from hooklint.core.validation import KeyPath, Violation, violations
from hooklint.project.document import Document
from hooklint.project.hook import Group, Hook
from hooklint.project.root import Root
from hooklint.project.shapes import (
    OPAQUE,
    groups_in,
    handlers_in,
    has_handlers,
    holds_a_group,
    is_group,
    members,
    records_in,
)

Loss = Literal["file", "key", "hooks", "event", "group", "handler", "nothing"]
_ENTRY_FIELDS = ("event", "matcher", "type", "command")
_SEARCHED_FOR_GROUPS = ("user", "settings", "local", "plugin-hooks", "manifest")


class Defect(NamedTuple):
    kind: Literal["structure", "setting", "unknown-event", "misplaced", "unread-file"]
    path: KeyPath
    loss: Loss
    violation: Violation | None = None


class Contents:
    """The hooks and the defects of one document. `unread` says why the client never opens it, if so.

    In a marketplace these are the contents of one entry, which stands at `base`.
    """

    def __init__(self, project: Root, document: Document, unread: str | None = None, base: KeyPath = ()) -> None:
        self.project = project
        self.document = document
        self.unread = unread
        self.bundle = project.bundle
        self.groups: list[Group] = []
        self.defects: list[Defect] = []
        self.named_files: list[KeyPath] = []
        self.extra_events: list[KeyPath] = []
        if document.kind == "manifest":
            self._read_manifest()
        elif document.kind == "marketplace":
            self._read_listing(base)
        elif "hooks" in document.data:
            self._read_events(("hooks",), document.data["hooks"])
        elif unread and not document.data.keys().isdisjoint(self.bundle.events):
            self._read_events((), {name: value for name, value in document.data.items() if name in self.bundle.events})
        if document.is_settings and not unread:
            self._check_settings()
        if not unread and (base or document.kind != "marketplace"):
            outside = {key: value for key, value in document.get(base).items() if key not in ("hooks", "env")}
            if not self._find_misplaced(base, outside) and document.kind in _SEARCHED_FOR_GROUPS:
                self._find_stray_groups(outside)
        self.hooks = [hook for group in self.groups for hook in group.hooks]
        self.lost_keys: set[str | int] = set()
        if document.kind == "managed":
            self._lose_keys_only()
        self.skipped = document.error is not None or any(defect.loss == "file" for defect in self.defects)

    @property
    def fails_plugin(self) -> bool:
        return (
            self.skipped
            and not self.document.is_frontmatter
            and (self.document.kind == "manifest" or not self.document.error)
        )

    def _lose_keys_only(self) -> None:
        """What would cost any other settings file costs a managed one only the top-level key."""
        for index, defect in enumerate(self.defects):
            if defect.loss == "file":
                self.defects[index] = defect._replace(loss="hooks" if defect.path[0] == "hooks" else "key")
                self.lost_keys.add(defect.path[0])
        for hook in self.hooks:
            hook.dropped |= "hooks" in self.lost_keys

    def _read_manifest(self) -> None:
        data, schema = self.document.data, self.bundle.schema
        if self.document.error:
            return
        for path, source in _hook_sources((), data):
            if isinstance(source, str):
                self.named_files.append(path)
                self._note("structure", path, violations(schema("plugin/path"), source), "file")
            elif isinstance(source, dict):
                self._read_events(path, source)
            else:
                self._note("structure", path, [Violation((), "type", ["string", "object"], source)], "file")
        others = {key: value for key, value in data.items() if key != "hooks"}
        self._note("structure", (), violations(schema("plugin"), others), "file")

    def _read_listing(self, base: KeyPath) -> None:
        for path, source in _hook_sources(base, self.document.get(base)):
            if isinstance(source, str):
                self.defects.append(Defect("unread-file", path, "hooks"))
            else:
                self._read_events(path, source)

    def _note(self, kind: Literal["structure", "setting"], base: KeyPath, found: list[Violation], loss: Loss) -> None:
        for violation in found:
            path = (*base, *violation.path)
            self.defects.append(Defect(kind, path, loss, violation._replace(path=path)))

    def _check_settings(self) -> None:
        tolerated = self.bundle.client["settings"]["tolerated"]
        for name, value in self.document.data.items():
            if name == "hooks" or name not in self.bundle.settings:
                continue
            if name == "permissions" and isinstance(value, dict):  # a bad rule is dropped alone
                lists = [key for key in ("allow", "deny", "ask") if isinstance(value.get(key), list)]
                value = value | {key: [] for key in lists}
            schema = (
                self.bundle.schema(f"settings/{name}")
                if "$ref" in self.bundle.settings[name]
                else self.bundle.settings[name]
            )
            for violation in violations(schema, value):
                is_tolerated = name in tolerated or ".".join(map(str, (name, *violation.path))) in tolerated
                self._note("setting", (name,), [violation], "nothing" if is_tolerated else "file")

    def _read_events(self, path: KeyPath, events: Any) -> None:
        if not isinstance(events, dict):
            fatal = isinstance(events, list) and any(isinstance(each, dict) for each in events)
            kind = self.document.kind
            fatal |= events is not None and (kind == "plugin-hooks" or (kind == "agent" and events is not False))
            if fatal or events not in (None, []):
                self._note("structure", path, [Violation((), "type", "object", events)], "file" if fatal else "hooks")
            for index, name, record in records_in(events):
                if name in self.bundle.events:
                    self._add_group((*path, index), self.bundle.events[name], record)
                elif name not in self.project.options.extra_events:
                    self.defects.append(Defect("unknown-event", (*path, index, "event"), "event"))
            return
        for name, groups in self._apart_from_an_entry(path, events).items():
            here = (*path, name)
            if name in self.bundle.events:
                self._read_groups(here, self.bundle.events[name], groups, dropped=False)
            elif name in self.project.options.extra_events:
                self.extra_events.append(here)
            elif not self._find_misplaced(here, groups):
                self.defects.append(Defect("unknown-event", here, "file" if is_group(groups) else "event"))
                is_table = isinstance(groups, list | dict) and not is_group(groups)
                if (meant := respelling(name, self.bundle.events)) and is_table:
                    self._read_groups(here, self.bundle.events[meant], groups, dropped=True)
                elif meant := meant or self.bundle.event_meant_by(name):
                    for at, data in groups_in(groups):
                        self._add_group((*here, *at), self.bundle.events[meant], data)

    def _apart_from_an_entry(self, path: KeyPath, table: dict[str, Any]) -> dict[str, Any]:
        """A group or a handler may stand in place of the table of events. Its fields are no misspelt events."""
        is_listed = self.document.kind in ("manifest", "marketplace")
        is_one_group = has_handlers(table) and ("matcher" in table or is_listed)
        events = {name: value for name, value in table.items() if self._may_be_an_event(name, value)}
        is_in_a_list = any(isinstance(step, int) for step in path[-1:])
        has_fields = any(isinstance(table.get(name), str) for name in (table if is_in_a_list else _ENTRY_FIELDS))
        if not is_one_group and (events or not has_fields):
            return table
        is_fatal = is_one_group or (self.document.kind == "plugin-hooks" and {"type", "command"} <= table.keys())
        loss: Loss = "file" if is_fatal else "handler" if is_listed else "hooks"
        self._note("structure", path, [Violation((), "events", None, table)], loss)
        for _, name, record in records_in([table]):
            if name in self.bundle.events:
                self._add_group(path, self.bundle.events[name], record)
        return events

    def _may_be_an_event(self, name: str, value: Any) -> bool:
        inner = value if isinstance(value, list) else [value]
        has_objects = any(isinstance(each, dict) for each in inner) and name not in ("hooks", "matcher", *OPAQUE)
        return has_objects or name in self.bundle.events

    def _read_groups(self, path: KeyPath, event: Event, groups: Any, dropped: bool) -> None:
        if self.document.kind == "agent" and "inAgent" in event.facts:
            event = self.bundle.events[event.facts["inAgent"]]
        broken: set[KeyPath] = set()
        nested = self._find_misplaced(path, groups, guards_only=True)
        for violation in [] if nested else violations(self.bundle.schema("hooks/groups"), groups):
            at = violation.path
            part: KeyPath = at[:3] if at[1:2] == ("hooks",) and len(at) > 2 else at[:1]
            loss: Loss = "handler" if len(part) == 3 else "group" if part else "event"
            if violation.keyword != "required" or part not in broken:
                self._note("structure", path, [violation], "file" if event.is_guard and not dropped else loss)
            broken.add(part)
        for at, data in groups_in(groups):
            is_lost = dropped or () in broken or at in broken
            for hook in self._add_group((*path, *at), event, data):
                hook.dropped = is_lost or hook.path[len(path) :] in broken

    def _add_group(self, path: KeyPath, event: Event, data: dict[str, Any] | str) -> list[Hook]:
        group = Group(self.project, self.document, path, event, data if isinstance(data, dict) else {})
        group.hooks = [Hook(group, (*path, *at), handler) for at, handler in handlers_in(data)]
        self.groups.append(group)
        return group.hooks

    def _find_stray_groups(self, outside: dict[str, Any]) -> None:
        """The client takes a `hooks` list under a key that it does not know for a guard that would be lost."""
        depth = self.bundle.client["limits"]["strayGroupDepth"]
        known = self.bundle.schema("plugin")["properties"] if self.document.kind == "manifest" else ()
        known = self.bundle.settings if self.document.is_settings else known
        for key, value in outside.items():
            if key not in known and holds_a_group(key, value, depth, self.bundle.events):
                self._note("structure", (key,), [Violation((), "stray", None, value)], "file")

    def _find_misplaced(self, path: KeyPath, value: Any, guards_only: bool = False) -> bool:
        """Notes event keys below `path`, where the client expects none."""
        found = False
        for key, inner in members(value):
            event = self.bundle.events.get(key) if isinstance(key, str) else None
            if event and inner and (event.is_guard or (not guards_only and isinstance(inner, list | dict))):
                self.defects.append(Defect("misplaced", (*path, key), "file" if event.is_guard else "event"))
                found = True
            elif isinstance(inner, dict | list) and key not in OPAQUE:
                found |= self._find_misplaced((*path, key), inner, guards_only)
        return found


def _hook_sources(base: KeyPath, holder: dict[str, Any]) -> list[tuple[KeyPath, Any]]:
    """A plugin's `hooks` is a path, a table of events, or a list of those."""
    sources = holder.get("hooks", [])
    if isinstance(sources, list):
        return [((*base, "hooks", index), source) for index, source in enumerate(sources)]
    return [((*base, "hooks"), sources)]
