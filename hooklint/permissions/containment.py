"""Whether all that one rule matches is matched by another. A wildcard is tried as text that no pattern spells out."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import product

from hooklint.permissions.command_patterns import command_pattern
from hooklint.permissions.path_patterns import path_pattern
from hooklint.permissions.paths import anchor_folders, covering
from hooklint.permissions.policy import GUARDS, LISTS, Entry, ListName, Policy
from hooklint.permissions.tools import domain_matches, skill_matches, whole_tool_rule
from hooklint.project.condition import outside_quotes

_ANYTHING = "\x01" * 9
_MAX_WILD_STEPS = 4


def typical_paths(policy: Policy, entry: Entry) -> list[str]:
    """Paths that together stand for all that a path rule matches; none if there is no such short list."""
    pattern = path_pattern(entry.pattern, entry.is_guard)
    if pattern.is_exception or not pattern.steps or sum("*" in step for step in pattern.steps) > _MAX_WILD_STEPS:
        return []
    choices = []
    for step in pattern.steps:
        if "?" in step or "[" in step:
            return []
        if step == "**":
            choices.append(["", _ANYTHING, f"{_ANYTHING}/{_ANYTHING}"])
        else:
            choices.append([step.replace("*", _ANYTHING), *filter(None, [step.replace("*", "")])])
    if entry.pattern.endswith(("/", "/**")):
        choices.append([_ANYTHING])
    folder = anchor_folders(policy, entry, pattern.anchor)[0].rstrip("/")
    inner = ("/".join(filter(None, steps)) for steps in product(*choices))
    return [_in_true_case(policy, f"{folder}/{each}") for each in dict.fromkeys(inner) if each]


def _in_true_case(policy: Policy, path: str) -> str:
    """Patterns are held in lower case, but the folders that they are anchored at are not."""
    for folder in (policy.root, policy.home):
        if path.lower().startswith(folder.lower() + "/"):
            return folder + path[len(folder) :]
    return path


def _typical_commands(entry: Entry) -> list[str]:
    pattern = command_pattern(entry.pattern)
    text = _ANYTHING.join(pattern.pieces)
    if re.search(r"[|&;<>]", outside_quotes(text)):
        return []
    return [text, f"{text} {_ANYTHING}"] if pattern.takes_arguments else [text]


def stronger_rule(policy: Policy, entry: Entry) -> Entry | None:
    """A rule of a stronger list that leaves nothing to this one."""
    kinds = GUARDS[: LISTS.index(entry.kind)]
    return next((found for kind in kinds for found in _covering_rules(policy, entry, kind)), None)


def _covering_rules(policy: Policy, entry: Entry, kind: ListName) -> Iterator[Entry]:
    tool = entry.rule.tool
    is_server = re.fullmatch(r"mcp__(?:(?!__)[^*])+", tool)
    whole = whole_tool_rule(policy, kind, f"{tool}__{_ANYTHING}" if is_server else tool.replace("*", _ANYTHING))
    serves_other_tools = tool in ("Edit", "Read") and not entry.rule.is_bare
    if whole and not serves_other_tools:
        yield whole
    rivals = policy.with_pattern(kind, tool)
    if entry.rule.is_bare:
        return
    if tool == "Bash" and rivals and (commands := _typical_commands(entry)):
        for rival in rivals:
            matches = command_pattern(rival.pattern).matches
            if matches(commands[0]) and matches(commands[-1]):
                yield rival
    elif tool in ("Read", "Edit"):
        unreadable = (
            policy.with_pattern("deny", "Read") if (kind, tool, entry.kind) == ("deny", "Edit", "allow") else []
        )
        for rules in filter(None, (rivals, unreadable)):
            found = [covering(policy, rules, path) for path in typical_paths(policy, entry)]
            if found and found[0] and all(found):
                yield found[0]
    elif tool == "WebFetch":
        host = entry.pattern.removeprefix("domain:").lower()
        hosts = [host.replace("*", _ANYTHING), re.sub(r"^\*", f"{_ANYTHING}.{_ANYTHING}", host)]
        yield from (rival for rival in rivals if all(domain_matches(rival.pattern, each) for each in hosts))
    elif tool == "Skill" and kind == "deny":
        name = re.sub(r"[: ]\*$", _ANYTHING, entry.pattern.removeprefix("/"))
        yield from (rival for rival in rivals if skill_matches(rival.pattern, name))
    elif kind == "deny":
        yield from (rival for rival in rivals if rival.pattern == entry.pattern)
