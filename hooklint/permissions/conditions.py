"""Whether a handler's `if` holds for one call. It is matched much as a `deny` rule is."""

from __future__ import annotations

from hooklint.core.bundle import Json
from hooklint.permissions.command_patterns import command_pattern, guarded_spellings
from hooklint.permissions.path_patterns import deciding_pattern, path_pattern
from hooklint.permissions.paths import below
from hooklint.permissions.policy import Policy
from hooklint.permissions.wildcards import wildcard_matches
from hooklint.project.hook import Hook


def condition_holds(policy: Policy, hook: Hook, payload: Json) -> bool | None:
    """None where the client may not follow a command. It then runs the hook, to be safe."""
    rule, bundle = hook.condition, hook.event.bundle
    if not hook.text("if"):
        return True
    if rule is None or not hook.event.facts.get("condition"):
        return False
    tool = bundle.current_name(rule.tool)
    if tool != payload.get("tool_name"):
        return False
    facts = bundle.tools.get(tool, {}).get("pattern")
    if rule.pattern is None or rule.is_bare or not facts:
        return rule.is_bare
    subject = str(payload["tool_input"].get(facts["field"], ""))
    if facts["kind"] == "command":
        return _command_matches(policy, rule.pattern, subject)
    if facts["kind"] == "path":
        return _path_matches(policy, rule.pattern, subject, str(payload.get("cwd") or policy.root))
    return wildcard_matches(rule.pattern, subject)


def _command_matches(policy: Policy, text: str, command: str) -> bool | None:
    from hooklint.permissions.command_line import Line  # which brings the shell parser

    facts, pattern = policy.tables["bash"], command_pattern(text)
    try:
        line = Line(command, facts, policy.home)
    except ValueError:
        return None
    if any(pattern.matches(each) for part in line.parts for each in guarded_spellings(part, facts, by_name=False)):
        return True
    if line.is_followed:
        return False
    names_only_the_program = pattern.takes_arguments and " " not in pattern.pieces[0]
    deciding = (word for part in line.parts for word in (part.words[:1] if names_only_the_program else part.words))
    has_unknown = any(word.value is None for word in deciding)
    return None if has_unknown or line.has_loop or "<<" in command or "{" in command else False


def _path_matches(policy: Policy, text: str, path: str, working_folder: str) -> bool:
    pattern = path_pattern(text, is_guard=False)
    folder = {"//": "/", "~/": policy.home, "/": policy.root, "": working_folder}[pattern.anchor]
    inner = below(policy.resolve(path, working_folder), folder)
    return inner is not None and deciding_pattern([pattern], inner) is not None
