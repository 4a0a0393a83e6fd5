"""Calls that a guard or a rule may be about. Each is a guess, which is only ever tried and never believed."""

from __future__ import annotations

import re

from hooklint.permissions.command_patterns import command_pattern
from hooklint.permissions.policy import Entry
from hooklint.permissions.spellings import ToolCall, bash, change_spellings, command_spellings
from hooklint.rules.helpers.sites import text_tests
from hooklint.scripts.analysis import Analysis, known_text

_MAX_PATHS = 6  # each costs one evaluation of the hook


def commands_named(analysis: Analysis) -> list[str]:
    """Only the rows are tried whose command the hook has a word of, since each try is an evaluation."""
    hook = analysis.hook
    texts = [source.text for source in (*hook.words, *analysis.trace.scripts.values())]
    texts += [hook.text("if") or "", *(known_text(test.literal) or "" for test in text_tests(analysis))]
    words = (word for word, _ in command_spellings(hook.event.bundle))
    return [word for word in words if any(re.search(rf"{word}\b", text) for text in texts if word in text)]


def ordinary_calls(root: str) -> list[ToolCall]:
    """Calls that no hook has a reason to single out."""
    return [bash("frobnicate now"), *change_spellings(f"{root}/misc/sample.xyz", "text")]


def texts_sought(analysis: Analysis) -> list[str]:
    return list(dict.fromkeys(example_of(test.op, known_text(test.literal) or "") for test in text_tests(analysis)))


def stopped_tools(analysis: Analysis) -> set[str]:
    stopping = (each for each in analysis.usual if each.verdict.decision in ("block", "ask"))
    return {tool for outcome in stopping for tool in analysis.tools_of(outcome)}


def example_of(kind: str, pattern: str) -> str:
    """A text that may pass a test."""
    if kind == "glob":
        return pattern.strip("*").replace("*", "x")
    if kind != "regex":
        return pattern
    pattern = re.sub(r"\((?:\?:)?\^?\|?([^()|]*)[^()]*\)", r"\1", pattern).partition("|")[0]
    pattern = re.sub(r"\\s[*+]?|\[\[:space:\]\][*+]?", " ", pattern)
    pattern = re.sub(r"(?<!\\)(?:\.|\[[^]]*\])[*+]|\\[wS][*+]?", "x", pattern)
    return re.sub(r"\\b|\\(.)|[$^?*+]", lambda found: found[1] or "", pattern)


def file_names_among(texts: list[str]) -> list[str]:
    paths = (each for each in texts if re.fullmatch(r"[\w./-]*[./][\w./-]*", each))
    names = (each.strip("/") + "/x" * each.endswith("/") for each in paths)
    whole = [f"x{name}" if re.fullmatch(r"\.(?!env)\w{1,4}", name) else name for name in names if name]
    return [*whole[:_MAX_PATHS], ".env"]


def command_matching(entry: Entry) -> str:
    """A command that a rule matches. A star at the end stands for nothing."""
    pieces = command_pattern(entry.pattern).pieces
    return " ".join("x".join(pieces[:-1] if len(pieces) > 1 and not pieces[-1] else pieces).split())
