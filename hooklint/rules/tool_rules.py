"""Why a permission rule or an `if` condition cannot do what it says."""

from __future__ import annotations

import re
from typing import NamedTuple

from hooklint.core.text import code, nearest, respelling
from hooklint.project.condition import MCP_TOOL, ToolRule, parse_rule, pattern_flaw, pattern_kind
from hooklint.project.root import Root


class Flaw(NamedTuple):
    what: str
    cure: str
    twins: tuple[str, ...] = ()  # texts that would do the job, the best first
    is_unsure: bool = False


def is_tool(name: str, project: Root) -> bool:
    return name in project.bundle.tools or name in project.bundle.former_names or name in project.options.extra_tools


def unknown_tool(name: str, project: Root) -> Flaw:
    """Explains a name that is no tool. Only a slip of spelling has a twin."""
    bundle, table = project.bundle, project.bundle.tool_table
    if name in table["removed"]:
        return Flaw(f"the tool {code(name)} no longer exists", f"use `{table['removed'][name]}`", is_unsure=True)
    slip = respelling(name, [*bundle.tools, *bundle.former_names]) or nearest(name, bundle.tools, 0.86)
    if slip:
        return Flaw(
            f"there is no tool {code(name)}",
            f"did you mean `{bundle.current_name(slip)}`?",
            (bundle.current_name(slip),),
        )
    if name in table["lookAlikes"]:
        return Flaw(f"there is no tool {code(name)}", f"Claude Code calls it `{table['lookAlikes'][name]}`")
    cure = "if your client is newer and has this tool, list it under `extra-tools`"
    return Flaw(f"client {bundle.version} has no tool {code(name)}", cure, is_unsure=True)


def _with_tool(flaw: Flaw, rule: ToolRule) -> Flaw:
    return flaw._replace(
        twins=tuple(tool + (f"({rule.pattern})" if rule.pattern is not None else "") for tool in flaw.twins)
    )


def _malformed(text: str, rule: ToolRule | None) -> Flaw | None:
    if text != text.strip():
        return Flaw("it has a space at one end", "remove the space", (text.strip(),))
    if rule is None:
        return Flaw("it is not of the form `Tool` or `Tool(pattern)`", "check the parentheses")
    if rule.tool.endswith(" ") and rule.tool.strip().isalnum():
        return Flaw(
            "a space stands before the parenthesis", "remove the space", (f"{rule.tool.strip()}({rule.pattern})",)
        )
    return None


def _tests_a_parameter(rule: ToolRule, project: Root) -> bool:
    if rule.parameter is None or rule.tool == "WebFetch":
        return False
    if rule.tool.startswith("mcp__"):
        return bool(re.fullmatch(MCP_TOOL, rule.tool))
    facts = project.bundle.tools.get(project.bundle.current_name(rule.tool), {})
    name, value = rule.parameter
    is_main_field = name == facts.get("pattern", {}).get("field")
    is_skipped = value.startswith("*") and pattern_kind(rule.tool, project.bundle) == "path"
    return name in facts.get("input", {}).get("properties", {}) and not is_main_field and not is_skipped


def permission_flaw(entry: object, kind: str, project: Root) -> Flaw | None:
    if not isinstance(entry, str):
        return Flaw("a rule must be a string", "write it as `Tool(pattern)`")
    if entry.startswith(("//", "#", "_")):
        return None
    rule = parse_rule(entry, project.bundle)
    if (flaw := _malformed(entry, rule)) or rule is None:
        return flaw
    tool, pattern = rule
    if tool == "Cd" or (kind != "allow" and _tests_a_parameter(rule, project)):
        return None
    if tool.startswith("mcp__"):
        return _mcp_flaw(rule, kind)
    if "*" in tool and re.fullmatch(r"[\w*]+", tool):
        return Flaw("`allow` takes no wildcard in a tool's name", "name the tools") if kind == "allow" else None
    if not re.fullmatch(r"[\w-]+", tool):
        return Flaw("it does not start with one tool's name", "write one `Tool(pattern)` in each rule")
    facts = project.bundle.client["permissionRules"]
    if tool in facts["pathRulesUse"] and not rule.is_bare:
        if rule.parameter:
            return Flaw(f"`{tool}` cannot be tested for {code(pattern or '')} here", "test the input in a hook")
        right = facts["pathRulesUse"][tool]
        twins = (f"{right}({pattern})", f"Read({pattern})", tool, f"{tool}(*)")
        return Flaw(
            f"paths are never checked against `{tool}` rules",
            f"write {code(twins[0])}",
            twins[: 1 if kind == "allow" else 4],
        )
    if not is_tool(tool, project):
        return _with_tool(unknown_tool(tool, project), rule)
    if pattern in ("", ":*"):
        return Flaw("its pattern is empty", f"write `{tool}` alone", (tool,))
    if pattern is None or pattern == "*":
        return None
    prefix = facts["patternPrefix"].get(tool, "")
    if not pattern.startswith(prefix) or (prefix and "://" in pattern):
        return Flaw(f"`{tool}` takes `{prefix}HOST`, and no URL", f"write `{tool}({prefix}example.com)`")
    if tool in facts["noWildcards"] and "*" in pattern:
        return Flaw(f"`{tool}` takes no wildcard", f"write `{tool}` alone")
    if pattern_kind(tool, project.bundle) == "path" and pattern.endswith(":*"):
        return Flaw("`:*` is for commands, not paths", "use a glob such as `src/**`")
    found = pattern_flaw(pattern, pattern_kind(tool, project.bundle) or "")
    return Flaw(*found) if found else None


def _mcp_flaw(rule: ToolRule, kind: str) -> Flaw | None:
    if rule.pattern is not None:
        return Flaw("MCP tools take no pattern", f"write {code(rule.tool)} alone", (rule.tool,))
    if whole := re.fullmatch(r"(mcp__[\w-]+?)(?:__\.\*|:\*)", rule.tool):
        return Flaw(
            "a rule is not a regular expression", f"write {code(whole[1] + '__*')}", (f"{whole[1]}__*", whole[1])
        )
    if kind == "allow" and "*" in rule.tool and not re.match(r"mcp__[\w-]+?__", rule.tool):
        return Flaw("`allow` takes no wildcard in a server's name", "name the server")
    return None


def condition_flaw(text: str, project: Root) -> Flaw | None:
    """An `if` is narrower than a permission rule."""
    rule = parse_rule(text, project.bundle)
    if (flaw := _malformed(text, rule)) or rule is None:
        return flaw
    tool, pattern = rule
    if not re.fullmatch(r"[\w-]+", tool) or (tool.startswith("mcp__") and not re.fullmatch(MCP_TOOL, tool)):
        return Flaw(
            "it must start with the exact name of one tool", "write `Tool(pattern)`, in one handler for each tool"
        )
    if not tool.startswith("mcp__") and not is_tool(tool, project):
        return _with_tool(unknown_tool(tool, project), rule)
    if pattern is None or rule.is_bare or tool in project.options.extra_tools:
        return None
    kind = pattern_kind(tool, project.bundle)
    if kind is None:
        return Flaw(f"{code(tool)} takes no pattern in `if`", "drop the pattern, and test the input in the script")
    if found := pattern_flaw(pattern, kind):
        return Flaw(found[0], found[1].replace("rule", "handler"))
    if kind == "command" and re.search(r" \|\|? | && ", pattern):
        return Flaw("each part of a compound command is matched alone", "match one of the commands")
    if kind == "path" and pattern.startswith("!"):
        return Flaw("a pattern cannot be negated", "test the path in the script")
    return None
