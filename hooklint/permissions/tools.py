"""What the rules ask of a call, for every tool."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator

from hooklint.core.bundle import Bundle, Json
from hooklint.core.text import code
from hooklint.permissions.names import skills
from hooklint.permissions.paths import guards, read_ruling, write_ruling
from hooklint.permissions.policy import GUARDS, Entry, ListName, Policy
from hooklint.permissions.ruling import Need, Ruling, by_rule, maybe, strictest, sure
from hooklint.permissions.wildcards import wildcard_matches
from hooklint.project.condition import ToolRule


def names_tool(entry: Entry, tool: str) -> bool:
    """Whether a rule covers every call of a tool."""
    name, pattern = entry.rule
    if name.startswith("mcp__") or "*" in name:
        if pattern is not None:
            return False
        if re.fullmatch(r"mcp__(?:(?!__)[^*])+", name):
            return tool.startswith(name + "__")
        return (entry.is_guard or bool(re.match(r"mcp__[^*]+?__", name))) and wildcard_matches(name, tool)
    if entry.text == "Read(*)" and not entry.is_guard:
        return False
    return name == tool and pattern in (None, "*")


def whole_tool_rule(policy: Policy, kind: ListName, tool: str) -> Entry | None:
    return next((each for each in policy.entries if each.kind == kind and names_tool(each, tool)), None)


def _tested_parameter(rule: ToolRule, bundle: Bundle) -> tuple[str, str] | None:
    """The parameter and value that a `deny` or `ask` rule tests, if the client reads it so."""
    tools = bundle.permissions["tools"]
    if rule.parameter is None or rule.tool == "WebFetch":
        return None
    name, value = rule.parameter
    if rule.tool in (*tools["reads"], *tools["writes"]) and value.startswith("*"):
        return None
    if rule.tool == "WebSearch" and "*" in value:
        return None
    is_main = name == tools["mainField"].get(rule.tool) and rule.tool not in ("Agent", "Skill", "WebSearch")
    return None if is_main else (name, value)


def parameters_of(tool: str, bundle: Bundle) -> Json:
    found: Json = bundle.tools.get(tool, {}).get("input", {}).get("properties", {})
    return found


def tests_a_real_parameter(rule: ToolRule, bundle: Bundle) -> bool:
    """Where the bundle does not describe a tool's input, any name may be real."""
    tested, known = _tested_parameter(rule, bundle), parameters_of(rule.tool, bundle)
    return tested is not None and (tested[0] in known or not known)


def _parameter_rulings(policy: Policy, tool: str, given: Json) -> Iterator[Ruling]:
    for entry in (each for kind in GUARDS for each in policy.with_pattern(kind, tool)):
        name, pattern = _tested_parameter(entry.rule, policy.bundle) or ("", "")
        value = given.get(name)
        if isinstance(value, str | int | float):
            text = value if isinstance(value, str) else json.dumps(value)
            if wildcard_matches(pattern, text):
                yield by_rule(entry)
            elif wildcard_matches(pattern, text.strip()):
                yield by_rule(entry).unsure(f"the client may trim `{name}` before it tries {entry.label}")


def call_ruling(policy: Policy, tool: str, given: Json) -> Ruling:
    """All but the effect of the mode, of hooks, and of an `allow` rule for the whole tool."""
    names = [tool, "Bash"] if tool == "Monitor" and "command" in given else [tool]
    whole = (whole_tool_rule(policy, kind, name) for kind in GUARDS for name in names)
    rulings = [by_rule(entry) for entry in whole if entry and tool != "EndConversation"]
    return strictest([*rulings, *_parameter_rulings(policy, tool, given), *_own_rulings(policy, tool, given)])


def _own_rulings(policy: Policy, tool: str, given: Json) -> Iterator[Ruling]:
    facts = policy.tables["tools"]
    subject = str(given.get(facts["mainField"].get(tool)) or "")
    if tool in ("Bash", "Monitor") and "command" in given:
        from hooklint.permissions.bash import bash_ruling  # which brings the shell parser

        yield bash_ruling(policy, subject)
    elif tool in facts["reads"]:
        yield read_ruling(policy, _searched_path(policy, subject, given) if tool == "Glob" else policy.resolve(subject))
    elif tool in facts["writes"]:
        yield from _write(policy, tool, policy.resolve(subject))
    elif tool == "WebFetch":
        yield _fetch(policy, subject)
    elif tool == "Skill":
        yield _skill(policy, subject.strip().removeprefix("/"))
    elif tool in facts["neverAsk"]:
        yield sure(Need.NOTHING, f"{tool} needs no approval")
        if tool == "Agent":
            named = subject or facts["builtInAgents"][0]
            yield from (by_rule(each) for each in policy.with_pattern("deny", tool) if each.pattern == named)
    elif tool in facts["ask"] or tool.startswith("mcp__"):
        yield sure(Need.APPROVAL, f"no `allow` rule covers {code(tool)}")
    else:
        has_guards = any(policy.with_pattern(kind, tool) for kind in GUARDS)
        yield maybe(
            Need.REFUSAL if has_guards else Need.CONSENT, f"the client's checks for {code(tool)} were not observed"
        )


def _searched_path(policy: Policy, folder: str, given: Json) -> str:
    fixed = re.split(r"[*?[{]", str(given.get("pattern", "")))[0]
    return policy.resolve(posixpath.dirname(fixed), policy.resolve(folder))


def _write(policy: Policy, tool: str, path: str) -> Iterator[Ruling]:
    """What may not be read may not be written."""
    yield write_ruling(policy, path)
    unreadable = list(guards(policy, "deny", "Read", path))
    if (entry := whole_tool_rule(policy, "deny", "Read")) and entry.rule.tool == "Read":
        unreadable.append(by_rule(entry))
    for ruling in unreadable:
        yield ruling.unsure("a notebook cannot be edited before it is read") if tool == "NotebookEdit" else ruling


def domain_matches(pattern: str, host: str) -> bool:
    if not pattern.startswith("domain:"):
        return False
    wanted, labels = pattern.removeprefix("domain:").lower().removesuffix(".").split("."), host.split(".")
    if wanted == ["*"]:
        return True
    if wanted[0] == "*" and len(labels) > len(wanted):
        labels = labels[-len(wanted) :]
    return len(wanted) == len(labels) and all(map(wildcard_matches, wanted, labels))


def _fetch(policy: Policy, url: str) -> Ruling:
    from urllib.parse import urlsplit

    try:
        host = (urlsplit(url).hostname or "").removesuffix(".")
    except ValueError:
        host = ""
    if not re.fullmatch(r"[a-z\d._-]+", host) or "\\" in url:
        return maybe(Need.REFUSAL, f"hooklint cannot tell the host of {code(url)}")
    for kind in ("deny", "ask", "allow"):
        for entry in policy.with_pattern(kind, "WebFetch"):
            if domain_matches(entry.pattern, host):
                is_skipped = kind == "ask" and policy.setting("permissions", "webFetchAllowRulesSkipAsk")
                return by_rule(entry).unsure("`webFetchAllowRulesSkipAsk` is set") if is_skipped else by_rule(entry)
    need = sure(Need.APPROVAL, f"no `allow` rule covers {code(host)}")
    if re.fullmatch(policy.tables["tools"]["privateHosts"], host):
        return need
    return need.unsure(f"{need.reason}, but the client has an unpublished list of documentation sites that never ask")


def skill_matches(pattern: str, name: str) -> bool:
    pattern = pattern.removeprefix("/")
    return name.startswith(pattern[:-2]) if pattern.endswith((":*", " *")) else name == pattern


def _skill(policy: Policy, name: str) -> Ruling:
    """`ask` rules with a name are never consulted."""
    for kind in ("deny", "allow"):
        for entry in policy.with_pattern(kind, "Skill"):
            if skill_matches(entry.pattern, name):
                return by_rule(entry)
    known = [each for project in policy.projects if not project.is_plugin for each in skills(project)]
    found = [each for each in known if each.file_name == name]
    if len(found) != 1:
        return maybe(Need.APPROVAL, f"hooklint does not know the skill {code(name)}")
    fields = found[0].fields
    if fields.get("disable-model-invocation") == "true":
        return sure(Need.REFUSAL, "the skill has `disable-model-invocation`")
    if any(fields.get(key, "") not in ("", "[]", "{}") for key in ("allowed-tools", "hooks")):
        return sure(Need.APPROVAL, "the skill brings tools or hooks, and no `allow` rule covers it")
    return sure(Need.NOTHING, "a skill that brings no tools or hooks needs no approval")
