"""Handlers that ask a model."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hooklint.project.hook import Hook
from hooklint.rules.helpers.words import ASKS_FOR_VERDICT, ENGLISH, GIVES_ADVICE, SETS_CRITERIA
from hooklint.rules.registry import Problem, family

rule = family("Token cost")


def _asks_a_model(hook: Hook) -> bool:
    return hook.type in hook.event.bundle.client["modelHandlers"] and hook.type in hook.event.facts["handlers"]


@rule("note")
def model_call_per_turn(hook: Hook) -> Iterator[Problem]:
    """A plugin's prompt or agent handler runs on every turn of every session.

    All who enable the plugin wait and pay for it, whatever they work on. Hooks in a skill's frontmatter run only once
    that skill is in use.

    Bad (.claude-plugin/plugin.json):
        {"name": "audit", "hooks": {"UserPromptSubmit": [
          {"hooks": [{"type": "prompt", "prompt": "Is this audit in scope? $ARGUMENTS"}]}
        ]}}
    Good:
        {"name": "audit", "hooks": {"UserPromptExpansion": [
          {"matcher": "audit", "hooks": [{"type": "prompt", "prompt": "Is this audit in scope? $ARGUMENTS"}]}
        ]}}
    """
    is_plugin_wide = hook.project.is_plugin and not hook.document.is_frontmatter
    if _asks_a_model(hook) and is_plugin_wide and hook.event.facts["fires"] == "turn":
        message = "this makes a model request on every turn of every session that has the plugin"
        yield Problem(hook.value("type"), message, "move it into the frontmatter of the skill that needs it")


@rule("note")
def prompt_hook_is_not_a_question(hook: Hook) -> Iterator[Problem]:
    """A prompt handler on a blocking event holds advice, though its answer is a verdict.

    The text goes to a second model, which must answer yes or no. The session's own model never reads it, and a no
    blocks whatever was under way. Only English prompts are judged.

    Bad (handler on PreToolUse Bash):
        {"type": "prompt", "prompt": "Remember to use pnpm in this project."}
    Good:
        {"type": "prompt", "prompt": "Does this command leave npm alone? $ARGUMENTS"}
    """
    text = hook.text("prompt") or ""
    if not _asks_a_model(hook) or hook.event.exit2 not in ("block", "continue") or not re.search(ENGLISH, text):
        return
    is_advice = re.search(GIVES_ADVICE, text) or not re.search(SETS_CRITERIA, text)
    if is_advice and not re.search(ASKS_FOR_VERDICT, text):
        message = (
            f"this asks nothing, but a second model must answer it with a verdict that can block {hook.event.action}"
        )
        yield Problem(hook.span, message, "ask a question, or give the advice as context from a command handler")
