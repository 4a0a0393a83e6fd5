"""One permission rule in plain words, as the client reads it."""

from __future__ import annotations

from hooklint.core.text import code
from hooklint.permissions.command_patterns import command_pattern
from hooklint.permissions.containment import stronger_rule
from hooklint.permissions.path_patterns import path_pattern
from hooklint.permissions.policy import Entry, Policy
from hooklint.permissions.tools import tests_a_real_parameter

_EFFECTS = {"allow": "**Runs with no prompt:**", "ask": "**Always asks for:**", "deny": "**Refuses:**"}
_PATH_TOOLS = {
    ("Read", "deny"): "It also stops Grep, Glob, Edit and Write there, and commands such as `cat`, but not a script.",
    ("Read", "ask"): "It covers the file tools, not commands such as `cat`.",
    ("Read", "allow"): "Reading inside the working folders needs no rule.",
    ("Edit", "deny"): "It covers Edit, Write and NotebookEdit, and `>`, `rm`, `mv` and the like, but not a script.",
    ("Edit", "ask"): "It covers Edit, Write and NotebookEdit, not commands.",
    ("Edit", "allow"): "It covers Edit, Write, NotebookEdit and `>`, except on protected paths such as `.claude`.",
}


def explain(policy: Policy, entry: Entry) -> str:
    """Markdown, for a rule that is well formed."""
    subject, *remarks = _subject(policy, entry)
    is_exception = entry.is_guard and entry.pattern.startswith("!") and entry.rule.tool in ("Read", "Edit")
    effect = "**Takes out of the rules before it:**" if is_exception else _EFFECTS[entry.kind]
    if stronger := stronger_rule(policy, entry):
        remarks.append(f"It never applies, since {stronger.label} beats it.")
    return "\n\n".join([f"{effect} {subject}.", *remarks])


def _subject(policy: Policy, entry: Entry) -> list[str]:
    """What the rule matches, and then any remarks."""
    tool, pattern = entry.rule.tool, entry.pattern
    if entry.rule.is_bare:
        if "*" in tool:
            return [f"every tool whose name fits {code(tool)}"]
        if tool.startswith("mcp__") and tool.count("__") == 1:
            return [f"every tool of the MCP server {code(tool.removeprefix('mcp__'))}"]
        remarks = ["Write is another tool; `Edit(**)` covers both."] if tool == "Edit" else []
        return [f"every call of {code(tool)}", *remarks]
    if entry.is_guard and entry.rule.parameter and tests_a_real_parameter(entry.rule, policy.bundle):
        name, value = entry.rule.parameter
        return [f"a call of {code(tool)} whose {code(name)} is {code(value)}"]
    if tool in ("Bash", "PowerShell"):
        return _command(entry)
    if tool in ("Read", "Edit"):
        return [_path(entry), _PATH_TOOLS[tool, entry.kind]]
    if tool == "WebFetch":
        return [f"a fetch from the host {code(pattern.removeprefix('domain:'))}", "It does not affect `curl`."]
    if tool == "Skill" and pattern.endswith((":*", " *")):
        return [f"every skill whose name starts with {code(pattern[:-2])}"]
    return [f"the {tool.lower()} {code(pattern)}" if tool in ("Agent", "Skill") else f"{code(tool)} on {code(pattern)}"]


def _command(entry: Entry) -> list[str]:
    pattern = command_pattern(entry.pattern)
    if pattern.takes_arguments:
        subject = f"{code(pattern.pieces[0])} alone, or followed by a space and anything"
    elif pattern.shape == "exact":
        subject = f"exactly {code(pattern.pieces[0])}"
    else:
        subject = f"a command that fits {code(entry.pattern)}, where `*` is any text"
    if entry.is_guard:
        return [
            subject,
            "It holds in any part of a compound command, and behind `sudo` or `env`. Flags are not reordered.",
        ]
    return [subject, "Every part of a compound command must be allowed."]


def _path(entry: Entry) -> str:
    pattern = path_pattern(entry.pattern, entry.is_guard)
    settings_folder = "`~/.claude`" if entry.document.kind == "user" else "the project's root"
    anchors = {
        "//": "the root of the file system",
        "~/": "the home folder",
        "/": settings_folder,
        "": "the working folder",
    }
    depth = "at any depth below" if pattern.steps[:1] == ("**",) else "from"
    written = entry.pattern.removeprefix("!").removeprefix(pattern.anchor or "./")
    return (
        f"{'reading' if entry.rule.tool == 'Read' else 'changing'} {code(written)}, {depth} {anchors[pattern.anchor]}"
    )
