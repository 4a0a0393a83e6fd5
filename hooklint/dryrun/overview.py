"""What a hook can do and what it costs, from its analysis alone."""

from __future__ import annotations

from typing import Any

from hooklint.core.secrets import mask_secrets
from hooklint.core.text import displayable
from hooklint.dryrun.session import Session
from hooklint.engine.publish import place
from hooklint.project.hook import Hook
from hooklint.project.paths import absolute, relative
from hooklint.rules.token_cost.tokens import CHARACTERS_PER_TOKEN, context_size
from hooklint.scripts.analysis import Analysis, Tag, known_text

_ABILITIES = {
    "block": "block",
    "continue": "block",
    "feedback": "give feedback",
    "ask": "ask",
    "allow": "allow",
    "defer": "defer",
    "rewrite-input": "rewrite input",
    "replace-output": "replace output",
    "context": "add context",
    "stop": "end the turn",
}


def describe(session: Session, hook: Hook) -> dict[str, Any]:
    """One entry of `hooklint list --format json`."""
    cwd, why_not = absolute("."), session.why_not_loaded(hook)
    analysis = Analysis(hook) if hook.words else None
    path, line, *_ = place(hook.span, cwd)
    is_private = hook.document.source.private
    launches = analysis.trace.launches if analysis and not is_private else []
    scripts = [relative(each.real, cwd) for each in launches if each.real and each.in_command and each.how != "source"]
    can = _abilities(hook, analysis)
    is_known = hook.type in hook.event.bundle.client["modelHandlers"] or bool(analysis and _is_known(analysis))
    return {
        "event": hook.event.name,
        "path": path,
        "line": line,
        "type": "?" if is_private and hook.type not in hook.event.bundle.handler_fields else hook.type,
        "matcher": None if is_private else hook.group.matcher.text or None,
        "if": None if is_private else hook.text("if"),
        "runs": "(outside the project)" if is_private else mask_secrets(hook.summary),
        "scripts": list(dict.fromkeys(scripts)),
        "loads": why_not is None,
        "why_not_loaded": why_not,
        "only_in": session.only_in(hook),
        "plugin": displayable(hook.project.name) if hook.project.is_plugin and not is_private else None,
        "can": can,
        "complete": is_known,
        "cost": _cost(hook, analysis, can, is_known),
    }


def _is_known(analysis: Analysis) -> bool:
    """Not if another program gives the exit status."""
    return analysis.is_complete and not any(
        outcome.status is None and Tag.COMMAND in outcome.status_value.sources for outcome in analysis.usual
    )


def _abilities(hook: Hook, analysis: Analysis | None) -> list[str]:
    if analysis is None:
        asks_model = hook.type in hook.event.bundle.client["modelHandlers"]
        return [_ABILITIES[hook.event.exit2]] if asks_model and hook.event.exit2 in _ABILITIES else []
    found = {name for outcome in analysis.outcomes for name in (outcome.verdict.decision, *outcome.verdict.effects)}
    names = found & {"context", "feedback"} if hook.is_async else found
    return list(dict.fromkeys(ability for name, ability in _ABILITIES.items() if name in names))


def _cost(hook: Hook, analysis: Analysis | None, can: list[str], is_known: bool) -> dict[str, Any]:
    event = hook.event
    effects = ["calls a model"] * (hook.type in event.bundle.client["modelHandlers"])
    effects += ["adds context"] * ("add context" in can or "give feedback" in can)
    effects += ["removes context"] * ("replace output" in can and event.has_tool)
    effects += ["forces another turn"] * ("block" in can and event.exit2 == "continue")
    outcomes = [each for each in analysis.outcomes if "context" in each.verdict.effects] if analysis else []
    size = max(map(context_size, outcomes), default=0)
    limits = event.bundle.client["limits"]
    size = limits["contextPreview"] if size > limits["contextCharacters"] else size
    return {
        "fires": event.facts["fires"],
        "effects": effects or ["nothing" if is_known else "unknown"],
        "characters": size or None,
        "is_exact": bool(size) and all(known_text(each.verdict.effects["context"]) for each in outcomes),
        "estimated_tokens": -(-size // CHARACTERS_PER_TOKEN) or None,
    }
