"""Why a permission rule or an `if` condition cannot do what it says."""

from __future__ import annotations

import re

from hooklint.core.bundle import Bundle
from hooklint.core.text import code, nearest, respelling
from hooklint.permissions.tools import parameters_of, tests_a_real_parameter
from hooklint.project.condition import MCP_TOOL, ToolRule, parse_rule, pattern_kind
from hooklint.project.root import Root
from hooklint.rules.helpers.flaws import Flaw, advice
from hooklint.rules.helpers.rule_patterns import syntax_flaw


def is_tool(name: str, project: Root) -> bool:
    return name in project.bundle.tools or name in project.bundle.former_names or name in project.options.extra_tools


def unknown_tool(name: str, project: Root) -> Flaw:
    """Explains a name that is no tool. Only a slip of spelling has a twin."""
    bundle, table = project.bundle, project.bundle.tool_table
    if name in table["removed"]:
        return Flaw(f"the tool {code(name)} no longer exists", f"use `{table['removed'][name]}`", is_unsure=True)
    slip = respelling(name, [*bundle.tools, *bundle.former_names]) or nearest(name, bundle.tools, 0.86)
    if slip:
        meant = bundle.current_name(slip)
        return Flaw(f"there is no tool {code(name)}", f"did you mean `{meant}`?", (meant,), is_touch_up=True)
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
        return Flaw("it has a space at one end", "remove the space", (text.strip(),), is_touch_up=True)
    if rule is None:
        return Flaw("it is not of the form `Tool` or `Tool(pattern)`", "check the parentheses")
    if rule.tool.endswith(" ") and rule.tool.strip().isalnum():
        twin = f"{rule.tool.strip()}({rule.pattern})"
        return Flaw("a space stands before the parenthesis", "remove the space", (twin,), is_touch_up=True)
    return None


def permission_flaw(entry: object, kind: str, project: Root) -> Flaw | None:
    if not isinstance(entry, str):
        return Flaw("a rule must be a string", "write it as `Tool(pattern)`")
    if entry.startswith(("//", "#", "_")):
        return None
    rule = parse_rule(entry, project.bundle)
    if (flaw := _malformed(entry, rule)) or rule is None:
        return flaw
    tool = rule.tool
    if tool.startswith("mcp__"):
        return _mcp_flaw(rule, kind)
    if "*" in tool and re.fullmatch(r"[\w*]+", tool):
        return Flaw("`allow` takes no wildcard in a tool's name", "name the tools") if kind == "allow" else None
    if enclosed := _in_parentheses(entry, project):
        return advice("its pattern is not in parentheses", enclosed)
    if not re.fullmatch(r"[\w-]+", tool):
        return Flaw("it is not one tool's name, alone or with a pattern", "write one `Tool(pattern)` in each rule")
    if tool == "Cd":  # no tool, but the `/cd` command
        return None
    is_path_rule = tool in project.bundle.client["permissionRules"]["pathRulesUse"] and not rule.is_bare
    if not is_tool(tool, project) and not is_path_rule:
        return _with_tool(unknown_tool(tool, project), rule)
    if rule.pattern in ("", ":*"):
        return Flaw("its pattern is empty", f"write `{tool}` alone", (tool,))
    if rule.is_bare or tool in project.options.extra_tools:
        return None
    rule = rule._replace(tool=project.bundle.current_name(tool))
    if kind != "allow" and tests_a_real_parameter(rule, project.bundle):
        return None
    return _parameter_flaw(rule, kind, project.bundle) or _pattern_flaw(rule, kind, project)


def _in_parentheses(entry: str, project: Root) -> str | None:
    """For a tool's name and a pattern after it. After a file tool, plain words are prose, as in "Read only"."""
    bare = re.fullmatch(r"(\w+)[ :]++([^(),\s][^(),]*)", entry)
    if not bare or not is_tool(bare[1], project) or is_tool(bare[2].split()[0], project):
        return None
    is_prose = pattern_kind(bare[1], project.bundle) == "path" and re.fullmatch(r"[a-z ]+", bare[2])
    return None if is_prose and not project.files.exists(f"{project.root}/{bare[2]}") else f"{bare[1]}({bare[2]})"


def _parameter_flaw(rule: ToolRule, kind: str, bundle: Bundle) -> Flaw | None:
    """A file tool's rule that tests a parameter must not be taken for a path, nor mended as one."""
    tools = bundle.permissions["tools"]
    file_tools = [*tools["reads"], *tools["writes"]]
    name, value = rule.parameter or ("", "")
    owners = [tool for tool in file_tools if name in parameters_of(tool, bundle)]
    if rule.tool not in file_tools or not owners:
        return None
    if name in (tools["mainField"][tool] for tool in owners):
        right = "Edit" if rule.tool in tools["writes"] else "Read"
        return advice("a path takes no parameter name", f"{right}({value})")
    if kind == "allow":
        return Flaw("only `deny` and `ask` can test a parameter", "give a path instead")
    if rule.tool not in owners:
        twin = f"{owners[0]}({rule.pattern})"
        return advice(f"`{rule.tool}` has no parameter `{name}`, and covers other tools only by path", twin)
    return Flaw("the client skips a file tool's rule whose value starts with `*`", "test the input in a hook")


def _pattern_flaw(rule: ToolRule, kind: str, project: Root) -> Flaw | None:
    tool, pattern = rule.tool, rule.pattern or ""
    facts = project.bundle.client["permissionRules"]
    if right := facts["pathRulesUse"].get(tool):
        mended = from_the_root(pattern, project) or pattern
        twins = (f"{right}({mended})", f"{right}({pattern})", f"Read({pattern})", tool, f"{tool}(*)")
        what = f"paths are never checked against `{tool}` rules"
        if pattern in ("**", "./**", "**/*") and kind != "allow" and is_tool(tool, project):
            return Flaw(what, f"write `{tool}` alone, or {code(twins[0])} to cover its kin too", twins, has_fix=False)
        return Flaw(what, f"write {code(twins[0])}", twins[: 2 if kind == "allow" else None])
    if tool == "WebFetch":
        return _domain_flaw(pattern)
    if tool in ("Agent", "Skill"):
        return _name_flaw(tool, pattern, kind, project.bundle)
    if tool in facts["noWildcards"] and ("*" in pattern or pattern.startswith("domain:")):
        return Flaw(f"`{tool}` takes no wildcard and no domain", _all_or_a_hook(tool))
    if tool == "Monitor":
        return advice("Monitor's command is checked against `Bash` rules", f"Bash({pattern})")
    compared_with = pattern_kind(tool, project.bundle) or ""
    if compared_with == "path" and (flaw := _path_flaw(tool, pattern, kind, project)):
        return flaw
    return syntax_flaw(tool, pattern, compared_with, kind)


def from_the_root(pattern: str, project: Root) -> str | None:
    """The pattern with two slashes, if its one slash stands before a folder of the system and not of the project."""
    facts = project.bundle.permissions["patterns"]
    first = pattern.split("/")[1] if pattern.startswith("/") else ""
    if first not in (*facts["systemFolders"], *facts["systemOrProjectFolders"]):
        return None
    own, repository = f"{project.root}/{first}", project.repository
    if project.files.exists(own) or (repository and repository.ignores(f"{own}/file")):
        return None
    return "/" + pattern


def _path_flaw(tool: str, pattern: str, kind: str, project: Root) -> Flaw | None:
    if pattern.endswith(":*"):
        return Flaw("`:*` is for commands, not paths", "use a glob such as `src/**`")
    if pattern.startswith("!") and kind == "allow":
        return Flaw("`!` makes exceptions only in `deny` and `ask`", "move the path to one of those, without `!`")
    for found in re.finditer(r"(?<!\\)\[[^]/]+\]+[^/]*", pattern):
        path = re.sub(r"^\.?/", "", pattern[: found.end()])
        if "*" not in path and project.files.exists(f"{project.root}/{path}"):
            twin = tool + "(" + re.sub(r"[][]", r"\\\g<0>", pattern) + ")"
            what = f"brackets make a character class, so it misses {code(path)}"
            return advice(what, twin, "write {}, with each backslash doubled in JSON")
    return None


def _all_or_a_hook(tool: str) -> str:
    return f"for all its calls write {code(tool)} alone; for some, test the input in a hook"


def _domain_flaw(pattern: str) -> Flaw | None:
    host = pattern.removeprefix("domain:")
    if host == pattern or "://" in pattern:
        return Flaw("`WebFetch` takes `domain:HOST`, and no URL", "write `WebFetch(domain:example.com)`")
    if host.startswith("["):  # an IPv6 address
        return None
    if "," in host or " " in host.strip():
        return Flaw("`domain:` takes one host", "write one rule for each host")
    mended = re.sub(r"^\.", "*.", re.split(r"[/:]", host.strip())[0])
    if mended == host:
        return None
    twin = f"WebFetch(domain:{mended})"
    cure = (
        "for the whole host write {}; for a part of it, test the URL in a hook"
        if re.search(r"[/:]\w", host)
        else "write {}"
    )
    return advice("only the host is compared, without a port, a path, a space or a leading dot", twin, cure)


def _name_flaw(tool: str, pattern: str, kind: str, bundle: Bundle) -> Flaw | None:
    is_prefix = tool == "Skill" and pattern.endswith((":*", " *"))
    name = pattern[:-2] if is_prefix else pattern
    if "," in name:
        return Flaw(f"`{tool}` takes one name", "write one rule for each name")
    if kind == "ask":
        value = name.removeprefix("/") + "*" * is_prefix
        twin = f"{tool}({bundle.permissions['tools']['mainField'][tool]}:{value})"
        return advice(f"the client never asks about `{tool}` by name", twin, "test the parameter: {}")
    if "*" not in name:
        return None
    if tool == "Skill" and "*" not in name[:-1]:
        twin = f"Skill({name[:-1]}:*)"
        return advice("a skill's name takes no glob", twin, "write the prefix as {}")
    if kind == "allow":
        return Flaw(f"`{tool}` takes no glob", "write one rule for each name")
    twin = f"{tool}({bundle.permissions['tools']['mainField'][tool]}:{name})"
    return advice(f"`{tool}` takes no glob", twin, "test the parameter: {}")


def _mcp_flaw(rule: ToolRule, kind: str) -> Flaw | None:
    if rule.parameter and kind != "allow":
        is_one_tool = re.fullmatch(MCP_TOOL, rule.tool)
        return None if is_one_tool else Flaw("a parameter can be tested for one tool only", "name the tool in full")
    if rule.pattern is not None:
        if rule.pattern != "*" and kind != "allow":
            return Flaw("MCP tools take no pattern", _all_or_a_hook(rule.tool), (rule.tool,), has_fix=False)
        return Flaw("MCP tools take no pattern", f"write {code(rule.tool)} alone", (rule.tool,))
    if whole := re.fullmatch(r"(mcp__[\w-]+?)(?:__\.\*|:\*|__)", rule.tool):
        what = "it names no tool" if rule.tool.endswith("_") else "a rule is not a regular expression"
        return Flaw(what, f"write {code(whole[1] + '__*')}", (f"{whole[1]}__*", whole[1]))
    if kind == "allow" and "*" in rule.tool and not re.match(r"mcp__[\w-]+?__", rule.tool):
        return Flaw("`allow` takes no wildcard in a server's name", "name the server")
    if re.search(r"(?<=\w)[. ](?=\w)", rule.tool):
        twin = re.sub(r"(?<=\w)[. ](?=\w)", "_", rule.tool)
        return advice("a dot or a space in a server's name becomes `_`", twin)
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
    if flaw := syntax_flaw(tool, pattern, kind, "if"):
        return flaw
    if kind == "command" and re.search(r" \|\|? | && ", pattern):
        return Flaw("each part of a compound command is matched alone", "match one of the commands")
    if kind == "path" and pattern.startswith("!"):
        return Flaw("a pattern cannot be negated", "test the path in the script")
    return None
