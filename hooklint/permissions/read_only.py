"""The commands that the client runs without asking."""

from __future__ import annotations

import re
from collections.abc import Sequence

from hooklint.core.bundle import Json
from hooklint.permissions.command_line import Word

_PRINTED_LINES = r"\d+(?:,\d+)?p"
_SUBSTITUTION = r"s/[\w ,.:=-]*/[\w ,.:=-]*/g?"


def is_read_only(words: Sequence[Word], facts: Json) -> bool | None:
    """None where the client's answer for this form was not observed."""
    values = [word.value or word.text for word in words]
    if " ".join(values) in facts["readOnlyLines"]:
        return True
    if values[0] == "sed":
        return False if any(word.has_glob for word in words) else _is_read_only_sed(values[1:])
    if values[0] == "cd":
        return True if len(values) <= 2 and "-" not in values else None
    if values[0] == "xargs":
        return None if any(value in facts["readOnly"] for value in values[1:]) else False
    length = next((count for count in (3, 2, 1) if " ".join(values[:count]) in facts["readOnly"]), 0)
    if not length:
        return False
    form = facts["readOnly"][" ".join(values[:length])]
    form = facts["readOnly"][form["like"]] if "like" in form else form
    arguments = words[length:]
    if any(word.has_variable and word.value is None for word in arguments) or "$HOME" in (w.text for w in arguments):
        return False
    verdict = _fits(values[length:], form)
    is_odd = any(re.search(r"[$`\n]|^~", value) for value in values) or any(word.has_variable for word in words)
    has_risky_glob = not form.get("globs") and any(word.has_glob for word in arguments)
    return None if verdict and (is_odd or has_risky_glob) else verdict


def _fits(arguments: list[str], form: Json) -> bool | None:
    if any(each.partition("=")[0] in form.get("refused", "").split() for each in arguments):
        return False
    operands = _operands(arguments, form)
    if operands is None:
        return None
    rule = form.get("operands")
    if operands and rule == "listed":
        return True if {"--list", "-l"} & set(arguments) else False if arguments == operands else None
    if operands and rule:
        return False if rule == "never" and arguments == operands else None
    return all(re.fullmatch(form.get("operandForm", "(?s).*"), each) for each in operands) or None


def _operands(arguments: list[str], form: Json) -> list[str] | None:
    """None if a flag is not known to be harmless."""
    if "flags" not in form:
        return [each for each in arguments if not each.startswith("-")]
    flags, valued = form["flags"].split(), form.get("valued", "").split()
    operands: list[str] = []
    rest = iter(arguments)
    for argument in rest:
        name, equals, _ = argument.partition("=")
        if argument == "--":
            operands += rest
        elif not argument.startswith("-"):
            operands.append(argument)
        elif argument in valued:
            if not _is_plain_value(argument, next(rest, "-")):
                return None
        elif equals and name in (*valued, *form.get("attached", "").split()):
            if not _is_plain_value(name, argument[len(name) + 1 :]):
                return None
        elif argument not in flags and not all(f"-{letter}" in flags for letter in argument[1:]):
            is_count = argument[1:].isdigit() and "--max-count" in valued and "--oneline" in flags
            if not is_count:
                return None
    return operands


def _is_plain_value(flag: str, value: str) -> bool:
    """Flags that count something take numbers only."""
    takes_number = flag in ("-A", "-B", "-C", "-m", "-n", "--max-count", "--context", "--max-depth")
    return value.isdigit() if takes_number else not value.startswith("-") and value != ""


def _is_read_only_sed(arguments: list[str]) -> bool | None:
    if arguments[:1] == ["-n"] and len(arguments) > 1 and re.fullmatch(_PRINTED_LINES, arguments[1]):
        return not any(each.startswith("-") for each in arguments[2:]) or None
    if arguments and re.fullmatch(_SUBSTITUTION, arguments[0]):
        return len(arguments) == 1
    return False if any(each.startswith(("-i", "--in-place")) for each in arguments) else None


def is_plain_substitution(words: Sequence[Word]) -> bool:
    """Whether a `sed` command is one that `acceptEdits` is known to approve."""
    arguments = [word.value or "-" for word in words[1:] if word.text != "-i"]
    has_flags = any(each.startswith("-") for each in arguments)
    return bool(arguments and not has_flags and re.fullmatch(_SUBSTITUTION, arguments[0]))
