"""The rules' documentation, from their docstrings."""

from __future__ import annotations

import re

from hooklint.rules import RULES
from hooklint.rules.registry import FAMILIES, Example, Rule

_PREAMBLE = """# Rules

<!-- Generated from the rules' docstrings by `python -m tools.write_rules_page`. -->

- **error**: the files prove that the hook does not do what is written.
- **warning**: it fails in ordinary conditions, or the intent is plain but inferred.
- **note**: a cost, or a likely slip. Notes do not fail a run.

`hooklint explain RULE` prints one entry. In the examples, `guard.sh` is a script that works and exits 2 for `publish`.
"""
_LANGUAGES = {"script": "sh", "command": "sh", ".py": "python", ".js": "js", ".mjs": "js"}


def level_of(rule: Rule) -> str:
    return rule.level if rule.is_default else "off"


def _example(example: Example) -> str:
    language = _LANGUAGES.get(example.place.split()[0], "yaml" if example.place.endswith(".md") else "json")
    place = re.sub(r"( on \w+) ", r"\1, matcher ", example.place)
    return f"{'Bad' if example.is_bad else 'Good'} ({place}):\n\n```{language}\n{example.text}```"


def explain_rule(rule: Rule) -> str:
    parts = [
        f"### {rule.name}",
        f"*{level_of(rule)}* \u00b7 {rule.summary}",
        rule.explanation,
        *map(_example, rule.examples),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def rules_page() -> str:
    sections = [_PREAMBLE]
    for family in FAMILIES:
        rules = [rule for rule in RULES.values() if rule.family == family]
        rows = "".join(f"| [`{rule.name}`](#{rule.name}) | {level_of(rule)} |\n" for rule in rules)
        sections += [f"## {family}\n\n| Rule | Level |\n| --- | --- |\n{rows}", *map(explain_rule, rules)]
    return "\n".join(sections)
