"""Why a well-formed `Bash` pattern misses the commands that it was written for."""

from __future__ import annotations

import re
from typing import NamedTuple

from hooklint.core.text import code
from hooklint.permissions.command_patterns import command_pattern
from hooklint.project.condition import outside_quotes
from hooklint.project.root import Root

_SQL = r"(?:DROP|TRUNCATE|ALTER|DELETE|GRANT|REVOKE)\b|(?i:drop (?:table|database|schema)|delete from|truncate table)\b"
_PACKAGE_SCRIPT = r"(?:(?:npm|pnpm|yarn|bun) run|pnpm|yarn) ([\w:-]+)"


class Miss(NamedTuple):
    what: str
    cure: str = ""
    mended: str | None = None  # a pattern that does the job
    is_partial: bool = False  # it does match something that may have been meant


class _Written(NamedTuple):
    pattern: str
    is_guard: bool


def command_miss(pattern: str, is_guard: bool, project: Root) -> Miss | None:
    entry = _Written(pattern, is_guard)
    return _colon_for_space(entry, project) or _operator(entry) or _not_a_program(entry) or _cut_word(entry, project)


def _colon_for_space(entry: _Written, project: Root) -> Miss | None:
    text = entry.pattern.removesuffix(":*")
    programs = "|".join(project.bundle.permissions["patterns"]["hasSubcommands"])
    # In `allow`, a name such as `lint:js` may well be a program's.
    program = (
        r"[a-z][\w.-]+(?=:(?!//))" if entry.is_guard else rf"(?:{programs}|curl|wget)(?=:(?!//))|[a-z][\w.-]+(?=:[-* ])"
    )
    found = re.match(rf"{program}|(?:{programs}) [a-z-]+(?=:[-*])", text)
    if not found:
        return None
    before, run, script = text[found.end() :].partition("run:")  # a script's own name may have colons
    rest = re.sub(r":(?!//)\s*", " ", before + run) + script
    return Miss("a colon does not stand for a space", mended=found[0] + rest + entry.pattern[len(text) :])


def _operator(entry: _Written) -> Miss | None:
    pattern, bare = command_pattern(entry.pattern), outside_quotes(entry.pattern)
    if entry.is_guard and (download := re.match(r"(curl|wget) ?\| ?(\w+)", bare)):
        return Miss(
            f"it matches only a `{download[1]}` with no URL",
            f"write `Bash({download[1]} * | {download[2]})`, and the same with ` *` at its end",
            f"{download[1]} * | {download[2]}",
        )
    if pattern.shape == "exact" or re.search(r"""["']|\$\(|<<""", bare):
        return None
    if joiner := re.search(r"&&|\|\||;", bare):
        cure = (
            "guard the one harmful command, or test the line in a hook"
            if entry.is_guard
            else "write a rule for each command"
        )
        if pattern.shape == "prefix":
            return Miss(f"with `{joiner[0]}` in it, `:*` stands for nothing", cure, is_partial=True)
        return Miss(f"a wildcard is tried on each side of `{joiner[0]}`, never on both", cure)
    if bare.startswith(">"):
        return Miss("it matches only a redirection with no command before it", "use an `Edit` rule", is_partial=True)
    if re.search(r"(?<![-=])>", bare):
        cure = "use an `Edit` rule for the file" if entry.is_guard else "leave the redirection out"
        return Miss(
            "redirections are taken off a command before a wildcard is tried",
            cure,
            is_partial=pattern.shape == "prefix",
        )
    if "|" in bare and not entry.is_guard:
        return Miss("each command of a pipe must be allowed by itself", "write a rule for each command")
    if re.search(r"[^\s*]\||\|[^\s*]", bare):
        return Miss("a pipe is compared with a space on each side", mended=re.sub(r" *\| *", " | ", entry.pattern))
    return None


def _not_a_program(entry: _Written) -> Miss | None:
    if not entry.is_guard or not re.match(rf"--?\w|{_SQL}", entry.pattern):
        return None
    text = re.sub(r"[: ]?\*$", "", entry.pattern)
    return Miss(
        f"a pattern starts at the program's name, and {code(text)} is an argument",
        f"start with the program: {code(f'Bash(PROGRAM *{text}*)', 90)}",
        f"*{text}*",
    )


def _cut_word(entry: _Written, project: Root) -> Miss | None:
    """`:*` needs a space after the prefix."""
    if command_pattern(entry.pattern).shape != "prefix":
        return None
    prefix = entry.pattern[:-2]
    last = prefix.rpartition(" ")[2]
    miss = Miss(f"`:*` needs a space after {code(last)}", mended=prefix + "*")
    if not entry.is_guard and re.fullmatch(r"\w+=", prefix):  # a star there would allow any program
        return Miss(miss.what, f"name the value and the program, as in {code(f'Bash({prefix}VALUE PROGRAM *)')}")
    has_open_quote = last in ("'", '"') and last in outside_quotes(prefix)
    if has_open_quote or re.search(r"\w[=:]$|^\S+ -$", prefix):
        return miss
    if re.match(r"(?:curl|wget) ", prefix) and re.fullmatch(r"(?:https?://[\w.:-]*|localhost(?::\d+)?)", last):
        is_local = last.endswith(("localhost", "127.0.0.1"))  # a bare star would admit longer names of hosts
        mended = miss.mended if entry.is_guard or last.endswith("//") else prefix + (":**" if is_local else "/*")
        return Miss(f"{miss.what}, so it misses every URL with a path", mended=mended, is_partial=True)
    if prefix.endswith("/") and last not in ("/", "~/", "./", "../", "$HOME/"):
        programs = project.bundle.permissions["patterns"]["takesNoFolder"]
        if last == prefix or (prefix.startswith(tuple(f"{each} " for each in programs)) and " -m " not in prefix):
            return miss._replace(is_partial="://" in last)
        return (
            miss._replace(what=f"{miss.what}, so it misses all that is inside", is_partial=True)
            if entry.is_guard
            else None
        )
    if script := re.fullmatch(_PACKAGE_SCRIPT, prefix):
        scripts = project.read_data(f"{project.root}/package.json").get("scripts")
        is_own_command = " run " not in prefix and script[1] in (
            "install",
            "add",
            "remove",
            "publish",
            "update",
            "audit",
        )
        if isinstance(scripts, dict) and script[1] not in scripts and not is_own_command:
            meant = next((name for name in scripts if name.startswith(script[1] + ":")), None)
            return Miss(f"{miss.what}, so it misses the script {code(meant)}", mended=prefix + ":**") if meant else None
    return None
