"""Advice on a permission rule, followed through: the rule that it leads to has no further fault."""

from __future__ import annotations

from hooklint.core.text import code
from hooklint.permissions.policy import GUARDS
from hooklint.project.condition import parse_rule
from hooklint.project.root import Root
from hooklint.rules.helpers.flaws import Flaw, advice
from hooklint.rules.helpers.tool_rules import from_the_root, permission_flaw
from hooklint.rules.permissions.dead_commands import Miss, command_miss

_MAX_STEPS = 5


def as_flaw(miss: Miss) -> Flaw:
    return Flaw(miss.what, miss.cure) if miss.cure else advice(miss.what, f"Bash({miss.mended})")


def full_cure(flaw: Flaw, kind: str, project: Root) -> str:
    for _ in range(_MAX_STEPS):
        further = _flaw_of(flaw.twins[0], kind, project) if flaw.twins else None
        if not further:
            break
        flaw = further._replace(cure=f"write {code(further.twins[0], 90)}") if further.is_touch_up else further
    return flaw.cure


def _flaw_of(text: str, kind: str, project: Root) -> Flaw | None:
    rule = parse_rule(text, project.bundle)
    if (flaw := permission_flaw(text, kind, project)) or not rule or not rule.pattern:
        return flaw
    if rule.tool in ("Read", "Edit") and ".." in rule.pattern.split("/"):
        return Flaw("", f"use `{rule.tool}`, and start the path with `//` or `~/`: `..` is not resolved")
    if rule.tool in ("Read", "Edit") and (anchored := from_the_root(rule.pattern, project)):
        return advice("", f"{rule.tool}({anchored})")
    miss = command_miss(rule.pattern, kind in GUARDS, project) if rule.tool == "Bash" else None
    return as_flaw(miss) if miss else None
