"""Ways in which a pattern is written for another dialect than the one that reads it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from hooklint.core.text import code
from hooklint.rules.helpers.words import PIPE_READERS

POSIX = ("basic", "extended")
PLAIN = ("text", "fixed")  # a comparison; `grep -F`, or `=~` before quotes
GLOBS = ("glob", "fnmatch")
_POSIX_TOKEN = r"(?s)\\.|\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|."
_PERL_TOKEN = r"(?s)\\.|\[\^?(?:\\.|\[:\w+:\]|[^\]\\])*\]|."
_IN_BRACKETS = {r"\s": "[:space:]", r"\d": "0-9", r"\w": "[:alnum:]_"}
_DIGITS = {r"\d": "[0-9]", r"\D": "[^0-9]"}
# What no one looks for as plain text: `.*` between words, a class or a group that repeats, or alternatives in a group.
_REGEX_SYNTAX = (
    r"[\w ]\.[*+][\w|(\\>-]|\\[sdw][*+{]|\w \+(?:[(-]|\w+ \+)|\([\w -]+\|[\w |-]+\)|\[\w-\w[\w-]*\][*+{]|\[\[:\w+:\]\]"
)
_UNQUOTED = "after `=~`, use a variable that holds the pattern, with no quotes around the variable"
# Before an option, or a name that starts with a dot.
_BOUNDARY_AFTER_A_SPACE = r"(?:^|(?<!\\)\||\\s[+*]?| )\\b(--?[a-z]+|\\\.(?:env|ssh|aws)\b)"
_ANCHORS = r"^\^[\w(]|\\\.\w+\$$|^\\b\w"


class Flaw(NamedTuple):
    what: str
    cure: str
    mended: str | None = None  # the whole pattern
    missed: str | None = None  # a text that it was written for


@lru_cache(4096)
def dialect_flaw(pattern: str, dialect: str) -> Flaw | None:
    if flaw := _pipe_without_a_url(pattern, dialect):
        return flaw
    if dialect == "fixed" and (plain_text_flaw(pattern) or _joins_words(list(pattern), "|")):
        return Flaw("this regular expression is taken as plain text", f"{_UNQUOTED}; with grep, use `-E` for `-F`")
    if dialect in PLAIN:
        return plain_text_flaw(pattern)
    tokens = re.findall(_POSIX_TOKEN if dialect in (*POSIX, *GLOBS) else _PERL_TOKEN, pattern)
    if dialect in GLOBS:
        wild = {"*", "?", "(", ")", "|", *(token for token in tokens if dialect == "glob" and "[:" in token)}
        pieces = "".join("\n" if token in wild else token.removeprefix("\\") for token in tokens).split("\n")
        return next(filter(None, map(plain_text_flaw, pieces)), None)
    flaws = _posix_flaws(tokens, dialect) if dialect in POSIX else _perl_flaws(tokens, dialect)
    return next(flaws, None) or _escaped_flaw(tokens, dialect) or _misplaced_anchor(tokens, dialect)


def _pipe_without_a_url(pattern: str, dialect: str) -> Flaw | None:
    """The download into a shell, copied into a list of dangers as people speak of it."""
    text = pattern.replace("\\", "") if dialect == "glob" else pattern
    found = re.fullmatch(r"\*?(curl|wget) ?\| ?((?:ba)?sh)\*?", text)
    if not found or dialect not in (*PLAIN, *GLOBS, "basic"):
        return None
    cure = "allow for text between the two, with a test that takes a pattern"
    return Flaw(
        "a real command has a URL before the pipe", cure, missed=f"{found[1]} https://example.com/a | {found[2]}"
    )


def plain_text_flaw(text: str) -> Flaw | None:
    """For text that is searched for or compared as it stands."""
    if re.search(_REGEX_SYNTAX, text) or re.search(_ANCHORS, text):
        return Flaw(
            "this regular expression is compared as plain text",
            "give it a test of its own that takes one, and write a literal bar as `[|]`",
        )
    return None


def _joins_words(tokens: list[str], bar: str) -> bool:
    """Whether a bar stands between alternatives, and not for the shell's pipe."""
    for at in range(1, len(tokens) - 1):
        if tokens[at] == bar and re.search(r"[\w/)$]$", tokens[at - 1]):
            after = "".join(tokens[at + 1 : at + 12])
            if re.match(r"\\[.b]|\.\w|[\w^-]", after) and not re.match(PIPE_READERS, after):
                return True
    return False


def _escaped_flaw(tokens: list[str], dialect: str) -> Flaw | None:
    """Operators that stand for themselves, since they are escaped by hand or by the shell's quotes."""
    if dialect == "basic" or "|" in tokens:
        return None
    is_all_text = not any(token[0] in "[.*+?^$({" or re.fullmatch(r"\\\w", token) for token in tokens)
    text = "".join(token[-1] for token in tokens)
    if is_all_text and dialect == "extended" and (plain_text_flaw(text) or _joins_words(list(text), "|")):
        what = "the operators of this regular expression are quoted or escaped, and so stand for themselves"
        return Flaw(what, f"{_UNQUOTED}; in `grep -E`, leave out the backslashes")
    if _joins_words(tokens, r"\|"):
        return Flaw(r"here `\|` is a literal bar, and joins no alternatives", "write `|`")
    return None


def _misplaced_anchor(tokens: list[str], dialect: str) -> Flaw | None:
    text, knows_dollars = "".join(tokens), dialect == "basic" or not {"[$]", r"\$"}.isdisjoint(tokens)
    if not knows_dollars and any(
        token == "$" and after.isupper() and len(after) == 1 for token, after in pairwise(tokens)
    ):
        cure, missed = "write `[$]` for a dollar sign", re.sub(r"(?:\\s|\[\[:space:]])[+*]?", " ", text)
        return Flaw("here `$` stands for the end of the text, so nothing can follow it", cure, missed=missed)
    if found := re.search(_BOUNDARY_AFTER_A_SPACE, text):
        word = found[1].removeprefix("\\")
        what = f"`\\b` needs a letter or a digit straight before {code(word)}"
        return Flaw(what, "leave out that `\\b`", missed=f"run {word}")
    return None


def _posix_flaws(tokens: list[str], dialect: str) -> Iterator[Flaw]:
    if dialect == "basic" and not any(token in (r"\|", r"\(", r"\+", r"\{", r"\?") for token in tokens):
        repeats = any(re.fullmatch(r"(?:\\[sSwW]|\[.+\]|\.)[+{]", before + token) for before, token in pairwise(tokens))
        if _joins_words(tokens, "|") or (repeats and "++" not in "".join(tokens)):
            yield Flaw(
                "without `-E`, the signs `|`, `+`, `?`, `(` and `{` stand for themselves",
                "add `-E`"
                + ", and write the shell's pipe as `[|]`" * ("|" in tokens and not _joins_words(tokens, "|")),
            )
    if digit := next((token for token in tokens if token in _DIGITS), None):
        what = f"GNU grep, sed and bash read `{digit}` as the letter {digit[1]}"
        yield Flaw(what, f"write `{_DIGITS[digit]}`", _with_posix_classes(tokens))
    for bracket in (token for token in tokens if token.startswith("[")):
        if escape := _misread_escape(bracket):
            what = f"in POSIX brackets {code(escape)} is a backslash and the letter {escape[1]}"
            if escape in _IN_BRACKETS:
                yield Flaw(what, f"write `{_IN_BRACKETS[escape]}` inside the brackets", _with_posix_classes(tokens))
            else:
                yield Flaw(what, "write the character itself, or use `.` for any but a line end")
    if dialect == "extended" and any(tokens[at : at + 2] == ["(", "?"] for at in range(len(tokens))):
        yield Flaw("POSIX patterns have no `(?`", "use a plain group, `-i`, or a second test")


def _misread_escape(bracket: str) -> str | None:
    """A stray `n` or `t` harms only where it is excluded, and a stray `s` not beside a space."""
    for escape in re.findall(r"\\.", bracket):
        is_excluded = bracket.startswith("[^")
        if escape in (r"\d", r"\w", r"\S", r"\x") or (is_excluded and escape in (r"\s", r"\n", r"\t", r"\r")):
            return str(escape)
        if escape == r"\s" and " " not in bracket and "[:space:]" not in bracket:
            return str(escape)
    return None


def _with_posix_classes(tokens: list[str]) -> str:
    def mended(token: str) -> str:
        if token.startswith("["):
            return re.sub(r"\\.", lambda escape: _IN_BRACKETS.get(escape[0], escape[0]), token)
        return _DIGITS.get(token, token)

    return "".join(map(mended, tokens))


def _perl_flaws(tokens: list[str], dialect: str) -> Iterator[Flaw]:
    if "\b" in tokens:
        yield Flaw(r"in this kind of string `\b` is a backspace", r"write `\\b`, or use a raw string or a literal")
    named = (found[0] for token in tokens if token.startswith("[") and (found := re.search(r"\[:\w+:\]", token)))
    if dialect in ("python", "javascript", "dotnet") and (name := next(named, None)):
        yield Flaw(f"this language has no classes such as {code(name)}", r"use `\s`, `\d`, `\w` or a range")
    if dialect == "javascript" and (anchor := next((each for each in tokens if each in (r"\A", r"\Z", r"\z")), None)):
        cure = r"write `(?<![\s\S])`" if anchor == r"\A" else r"write `(?![\s\S])`"  # also under the flag `m`
        yield Flaw(f"JavaScript reads `{anchor}` as the letter {anchor[1]}", cure)


def alternatives(pattern: str, dialect: str) -> list[str]:
    """The branches at the top level of a regular expression."""
    opening, bar, closing = (r"\(", r"\|", r"\)") if dialect == "basic" else ("(", "|", ")")
    branches, depth = [""], 0
    for token in re.findall(_POSIX_TOKEN if dialect in POSIX else _PERL_TOKEN, pattern):
        depth += (token == opening) - (token == closing)
        if token == bar and not depth:
            branches.append("")
        else:
            branches[-1] += token
    return branches
