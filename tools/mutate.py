"""Plants one fault at a time in real hook scripts, and counts how many hooklint reports.

usage: python -m tools.mutate [--missed] [--min-caught SHARE] CORPUS...

A CORPUS holds one folder for each repository. A script is taken if a hook's command names it, which is
judged from the text alone, so that hooklint's own blind spots stay in the count. A mutant is caught if it
draws an error or a warning that the original does not. Nothing is written and nothing is executed.

A few mutants are harmless (an `exit 2` for wrong usage, a branch for another agent), so 100% is out of reach.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from hooklint.engine.check import check_target, combine
from hooklint.engine.targets import Setup, Workspace
from hooklint.project.paths import absolute

LANGUAGES = {
    ".sh": "shell", ".bash": "shell", ".py": "python", ".js": "javascript", ".mjs": "javascript",
    ".cjs": "javascript", ".ts": "typescript", ".mts": "typescript", ".ps1": "powershell", ".rb": "ruby",
}  # fmt: skip
SKIPPED = {"node_modules", "vendor", "test", "tests", "fixtures", "templates", "template", "examples"}
STOPS = {"Stop", "SubagentStop"}
BLOCKING = {"PreToolUse", "UserPromptSubmit", *STOPS}
TOOL_EVENTS = {"PreToolUse", "PostToolUse", "PermissionRequest"}
NOT_A_CATCH = {"script-syntax-error", "limit-exceeded", "internal-error"}
SCRIPTS_PER_REPOSITORY = 12  # so that one large collection does not decide the score


def replacing(pattern: str, new: str) -> Callable[[str, str], str]:
    """An edit of every match that is not on a comment's line."""
    return lambda text, _: "".join(
        line if re.match(r"\s*(#|//|\*(\s|/))", line) else re.sub(pattern, new, line) for line in text.splitlines(True)
    )


def exit_1(text: str, language: str) -> str:
    if re.search(r"ecision\W{1,8}(block|deny)\b", text):  # such a reply blocks with any status
        return text
    is_call = language in ("python", "javascript", "typescript")
    before = r"\bexit\(|SystemExit\(|exitCode\s*[=:]\s*|^\s*return " if is_call else r"\bexit[ (]"
    return replacing(rf"({before})2\b(?! *[*+.-])", r"\g<1>1")(text, language)


def flatten(text: str, language: str) -> str:
    """Moves the fields of each `hookSpecificOutput` literal to the top level."""
    for found in reversed(list(re.finditer(r"""\\?["']?hookSpecificOutput\\?["']?\s*(?::|=>?)\s*@?\{""", text))):
        head, tail = text[: found.start()], text[found.end() :]
        if not head.rstrip().endswith(("{", ",", ";")) and language != "powershell":
            continue
        if language in ("python", "ruby", "javascript", "typescript"):
            text = head + ("**{" if language in ("python", "ruby") else "...{") + tail
            continue
        depth = 1
        for brace in re.finditer(r"[{}]", tail):
            depth += 1 if brace[0] == "{" else -1
            if not depth:
                text = head + tail[: brace.start()] + tail[brace.end() :]
                break
    return text


class Mutation(NamedTuple):
    name: str
    events: set[str]
    edit: Callable[[str, str], str]
    needs: str = ""  # a pattern that the script must hold


class Trial(NamedTuple):
    mutation: str
    language: str
    script: Path
    is_caught: bool


MUTATIONS = [
    Mutation("exit 1 for exit 2", BLOCKING, exit_1),
    Mutation("fields at the top level", BLOCKING | TOOL_EVENTS | {"SessionStart"}, flatten),
    Mutation("no stop guard", STOPS, replacing("stop_hook_active", "stop_active"), r"""exit\W+2|["']block\\?["']"""),
    Mutation("wrong input field", TOOL_EVENTS, replacing(r"""(?<=[."'])tool_input\b""", "tool_params")),
    Mutation("wrong decision", {"PreToolUse"}, replacing(r"""(permissionDecision\W{1,8})deny""", r"\1block")),
]


def commands(repository: Path) -> Iterator[tuple[Path, str, str]]:
    """The root, event and command text of each synchronous hook in settings and plugin files."""
    for file in sorted([*repository.glob("**/.claude/settings.json"), *repository.glob("**/hooks/hooks.json")]):
        root = file.parents[1]
        parts = root.relative_to(repository).parts
        if SKIPPED.intersection(parts) or any(part.startswith(".") for part in parts):
            continue
        if file.name == "hooks.json" and not (root / ".claude-plugin").is_dir():
            continue
        try:
            for event, groups in json.loads(file.read_bytes())["hooks"].items():
                for handler in (handler for group in groups for handler in group["hooks"]):
                    if not handler.get("async"):
                        yield root, event, " ".join([handler.get("command", ""), *handler.get("args", [])])
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            continue


def registered(repository: Path) -> dict[Path, set[str]]:
    """Each script that a command names, with its events."""
    events: dict[Path, set[str]] = defaultdict(set)
    for root, event, command in commands(repository):
        for word in re.findall(r"[$~]?[\w./-]+", re.sub(r"""["'{}]""", "", command).replace("\\", "/")):
            path = root / re.sub(r"^\$CLAUDE_(PROJECT_DIR|PLUGIN_ROOT)/", "", word)
            if path.suffix in LANGUAGES and path.is_relative_to(root) and os.path.isfile(path):
                events[path].add(event)
    return events


def reported(workspace: Workspace, repository: Path) -> Counter[tuple[str, str, str]]:
    reports = (check_target(workspace, target) for target in workspace.targets([repository]))
    failing = (each for each in combine(reports).findings if each.severity != "note")
    return Counter((each.rule, each.path, each.severity) for each in failing)


def with_text(original: Workspace, path: Path, text: str) -> Workspace:
    """Only the hooks that reach the file are analysed again."""
    return original.viewing(original.files.with_texts({original.files.real(absolute(path)): text}))


def trials(repository: Path) -> list[Trial]:
    original = Workspace(Setup())
    results, before = [], reported(original, repository)
    for path, events in sorted(registered(repository).items())[:SCRIPTS_PER_REPOSITORY]:
        text, language = path.read_bytes().decode("utf-8-sig", "replace"), LANGUAGES[path.suffix]
        for mutation in MUTATIONS:
            mutant = mutation.edit(text, language)
            if mutant != text and events & mutation.events and re.search(mutation.needs, text):
                new = reported(with_text(original, path, mutant), repository) - before
                results.append(Trial(mutation.name, language, path, any(rule not in NOT_A_CATCH for rule, *_ in new)))
    return results


def score(label: str, results: list[Trial]) -> str:
    caught = sum(result.is_caught for result in results)
    return f"{label:26}{caught:4} of {len(results):4}  {caught / len(results):.0%}"


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("corpus", type=Path, nargs="+", help="a folder that holds one folder for each repository")
    parser.add_argument("--missed", action="store_true", help="list the mutants that were not caught")
    parser.add_argument("--min-caught", type=float, default=0, metavar="SHARE", help="exit 1 below this, such as 0.95")
    args = parser.parse_args()
    for corpus in args.corpus:
        if not corpus.is_dir():
            parser.error(f"{corpus} is not a folder")
    folders = sorted(each.resolve() for corpus in args.corpus for each in corpus.iterdir() if each.is_dir())
    with ProcessPoolExecutor() as pool:
        results = [result for found in pool.map(trials, folders) for result in found]
    if not results:
        parser.error("no repository in the corpus has a hook script to plant a fault in")
    for result in results:
        if args.missed and not result.is_caught:
            print(f"missed  {result.mutation}: {result.script}")
    for name in sorted({result.mutation for result in results}):
        print(score(name, [result for result in results if result.mutation == name]))
    for language in sorted({result.language for result in results}):
        print(score(language, [result for result in results if result.language == language]))
    print(score("all", results))
    return int(sum(result.is_caught for result in results) < args.min_caught * len(results))


if __name__ == "__main__":
    sys.exit(main())
