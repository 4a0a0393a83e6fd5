"""Reading and writing one path, through a file tool or a command."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Sequence
from itertools import groupby

from hooklint.core.text import code
from hooklint.permissions.path_patterns import Anchor, deciding_pattern, path_pattern
from hooklint.permissions.policy import Entry, ListName, Policy
from hooklint.permissions.ruling import Need, Ruling, by_rule, maybe, strictest, sure
from hooklint.project.paths import is_within, relative


def anchor_folders(policy: Policy, entry: Entry, anchor: Anchor) -> list[str]:
    if anchor == "//":
        return ["/"]
    if anchor == "~/":
        return [policy.home]
    if anchor == "/":
        return [posixpath.dirname(entry.document.source.path) if entry.document.kind == "user" else policy.root]
    return policy.folders if entry.is_guard else [policy.root]


def below(path: str, folder: str) -> str | None:
    """The path from the folder, if it lies there. From the root, `C:/x` is `C/x`."""
    if folder == "/":
        return (path[0] + path[2:] if path[1:2] == ":" else path).lstrip("/") or None
    return relative(path, folder) if is_within(path, folder) and path != folder else None


def covering(policy: Policy, entries: Sequence[Entry], path: str) -> Entry | None:
    """The rule that covers a path. An exception acts only on the relative patterns of its own file."""
    for _, of_file in groupby(entries, key=lambda each: each.document):
        by_anchor: dict[Anchor, list[Entry]] = {}
        for entry in of_file:
            by_anchor.setdefault(path_pattern(entry.pattern, entry.is_guard).anchor, []).append(entry)
        for anchor, group in by_anchor.items():
            patterns = [path_pattern(each.pattern, each.is_guard) for each in group]
            for folder in anchor_folders(policy, group[0], anchor):
                inner = below(path, folder)
                if inner and (index := deciding_pattern(patterns, inner)) is not None:
                    return group[index]
    return None


def _forms(policy: Policy, path: str) -> list[str]:
    """The path as written and where its links lead. A link above the project is no part of the question."""
    real, real_root = policy.files.real(path), policy.files.real(policy.root)
    if is_within(real, real_root):
        real = policy.root + real[len(real_root) :]
    return list(dict.fromkeys([path, real]))


def _as_ruling(entry: Entry) -> Ruling:
    if entry.document.kind == "managed" and path_pattern(entry.pattern, entry.is_guard).anchor == "/":
        need = Need.APPROVAL if entry.kind == "allow" else by_rule(entry).most
        return maybe(need, f"it is not documented where {entry.label} is anchored in managed settings")
    return by_rule(entry)


def guards(policy: Policy, kind: ListName, tool: str, path: str) -> Iterator[Ruling]:
    """The `deny` or `ask` rules for `Read` or `Edit` that cover a path."""
    for form in _forms(policy, path):
        if entry := covering(policy, policy.with_pattern(kind, tool), form):
            yield _as_ruling(entry)


def allowed_by(policy: Policy, tool: str, path: str) -> Ruling | None:
    entries = [covering(policy, policy.with_pattern("allow", tool), form) for form in _forms(policy, path)]
    return _as_ruling(entries[0]) if entries[0] and all(entries) else None


def shown_from_root(policy: Policy, path: str) -> str:
    if is_within(path, policy.root):
        return code(relative(path, policy.root))
    return code("~" + path[len(policy.home) :] if is_within(path, policy.home) else path)


def is_protected(policy: Policy, path: str) -> bool:
    """Whether no rule can approve a write there."""
    facts = policy.tables["protected"]
    text = f"/{relative(path, policy.root) if is_within(path, policy.root) else path}/".lower()
    for exception in facts["except"]:
        text = text.replace(f"/{exception}/", "/", 1)
    return text.split("/")[-2] in facts["files"] or any(f"/{folder}/" in text for folder in facts["folders"])


def protection(policy: Policy, path: str) -> Iterator[Ruling]:
    if any(is_protected(policy, form) for form in _forms(policy, path)):
        yield sure(Need.PROTECTED, f"{shown_from_root(policy, path)} is a protected path, which no rule can approve")


def outside(policy: Policy, path: str) -> Ruling:
    return sure(Need.APPROVAL, f"{shown_from_root(policy, path)} lies outside the working folders")


def read_approval(policy: Policy, path: str) -> Ruling:
    if policy.is_inside(path):
        return sure(Need.NOTHING, "reading in a working folder needs no approval")
    if allowed := allowed_by(policy, "Read", path) or allowed_by(policy, "Edit", path):
        return allowed
    if is_within(path, f"{policy.home}/.claude/projects"):
        return maybe(Need.APPROVAL, "the client lets a session read some of its own files")
    return outside(policy, path)


def write_approval(policy: Policy, path: str) -> Ruling:
    if policy.mode == "acceptEdits" and policy.is_inside(path):
        return sure(Need.NOTHING, "the mode `acceptEdits` approves edits in a working folder")
    if allowed := allowed_by(policy, "Edit", path):
        return allowed
    if "/.claude/agent-memory/" in path:
        return maybe(Need.APPROVAL, "the client lets an agent write its own memory")
    return sure(Need.APPROVAL, f"no `allow` rule covers an edit of {shown_from_root(policy, path)}")


def _boundary(policy: Policy, path: str, setting: str) -> Iterator[Ruling]:
    if policy.setting("permissions", "workingDirectoriesExclude"):
        yield maybe(Need.REFUSAL, "hooklint does not model `workingDirectoriesExclude`")
    if policy.setting("permissions", setting) and not policy.is_inside(path):
        refusal = sure(Need.REFUSAL, f"`{setting}` is set, and {shown_from_root(policy, path)} lies outside them")
        has_exemptions = policy.setting("permissions", "blockReadsExemptPaths") and "Reads" in setting
        yield refusal.unsure("hooklint does not model `blockReadsExemptPaths`") if has_exemptions else refusal


def read_ruling(policy: Policy, path: str) -> Ruling:
    """For Read, Grep and Glob."""
    return strictest(
        [
            *guards(policy, "deny", "Read", path),
            *guards(policy, "ask", "Read", path),
            *_boundary(policy, path, "blockReadsOutsideWorkingDirectories"),
            read_approval(policy, path),
        ]
    )


def write_ruling(policy: Policy, path: str) -> Ruling:
    """For Edit, Write and NotebookEdit, apart from what `Read` rules do to them."""
    rulings = [
        *guards(policy, "deny", "Edit", path),
        *guards(policy, "ask", "Edit", path),
        *_boundary(policy, path, "blockWritesOutsideWorkingDirectories"),
        *protection(policy, path),
        write_approval(policy, path),
    ]
    if is_within(path, f"{policy.home}/.claude/projects") or is_within(path, f"{policy.home}/.claude/plans"):
        refusals = [each for each in rulings if each.least is Need.REFUSAL]
        return strictest([*refusals, maybe(Need.CONSENT, "the client lets a session write its own plans and memory")])
    if policy.mode == "plan":
        rulings.append(sure(Need.CONSENT, "the mode `plan` asks before every edit"))
        rulings += (
            maybe(Need.REFUSAL, "a model judges protected paths in the mode `plan`") for _ in protection(policy, path)
        )
    return strictest(rulings)
