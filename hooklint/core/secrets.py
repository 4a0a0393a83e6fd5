"""Finds credentials in text: by a known shape, by the label before them, and by looking random.

To mask too much costs a reader little, so masking is generous. Only the known shapes are sure enough to report.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache

from hooklint.core.source import Source, per_source

_TOKENS = (
    r"sk-(?:ant-|proj-)[\w-]{20,} sk-[A-Za-z0-9]{32,} gh[pousr]_[A-Za-z0-9]{30,} github_pat_\w{40,} glpat-[\w-]{20,} "
    r"xox[abprs]-[A-Za-z0-9-]{20,} A[KS]IA[A-Z0-9]{16} AIza[\w-]{35} sk_live_\w{20,} rk_live_\w{20,} "
    r"npm_[A-Za-z0-9]{36} hf_[A-Za-z0-9]{30,} pypi-[\w-]{50,} eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,} "
    r"hooks\.slack\.com/services/T\w+/B\w+/\w{20,} discord(?:app)?\.com/api/webhooks/\d+/[\w-]{40,}"
)
# The start of a word is tested after its first letter, since a search that leads with literals is four times as fast.
SECRET = "|".join(rf"{token[0]}(?<![\w-].){token[1:]}" for token in _TOKENS.split())

_QUOTE = r"""\\{0,3}["']"""  # perhaps escaped, as in JSON
# A value is quoted, or else runs to the next character that ends a word in a shell, a URL or JSON.
_QUOTED = rf"(?P<quote>{_QUOTE})(?P<quoted>(?:(?!(?P=quote))\\?+.){{1,200}}+)(?P=quote)"
_BARE = rf"""(?:{_QUOTE})?(?P<bare>(?:[^\s"'`\\;|&,<>)}}]|,(?=\w)){{1,300}})"""
_ASSIGNS = rf"(?:{_QUOTE})?\]?(?:: str(?:ing)?)?[ \t]{{0,9}}(?::-|:=|=>|[:=])[ \t]{{0,9}}(?:\(\s{{0,40}}(?={_QUOTE}))?"
_NEXT_WORD = rf"(?: +|{_QUOTE},\s{{0,40}}(?={_QUOTE}(?!-)))"  # in a command, or in a list of arguments
_OR_ELSE = rf"(?:{_QUOTE}[)\]])? (?:\|\||\?\?|or) (?={_QUOTE})"
# `pass` and `pwd` also end other words, such as `bypass` and `OLDPWD`.
_SURE_NAME = (
    r"(?:pass(?:word|wd|phrase)|secret|token|credentials?|(?:api|access|private|secret)[_-]?key(?:_base)?"
    r"|(?:(?<![a-z])|(?<=db)|(?<=pg)|(?<=ssh)|(?-i:(?=[A-Z][a-z])))(?:pass|pwd?))\d{0,2}"
)
_LIKELY_NAME = r"(?:pass|secret|token|credential|key|auth|sig|cookie|session\b|webhook|pat\b|dsn)[\w-]{0,30}+"
# After these any literal is a credential, even a plain word.
_SURE_LABELS = (
    rf"{_SURE_NAME}(?:{_ASSIGNS}|{_OR_ELSE})",
    rf"(?:environ\.get|getenv)\({_QUOTE}\w{{0,40}}?{_SURE_NAME}{_NEXT_WORD}",
    rf"(?:--(?:[a-z]{{1,20}}-){{0,3}}{_SURE_NAME}|(?<!\S)-password){_NEXT_WORD}(?!-)",
    rf"authorization{_ASSIGNS}(?:{_QUOTE})?[\w-]{{1,20}} +",
    rf"(?<![\w-])(?:-u|--user|--proxy-user)[ =]?(?:{_QUOTE})?[\w.@-]{{0,60}}:",
    rf"(?:auth ?= ?|login|BasicAuth)\({_QUOTE}[\w.@-]{{1,60}}{_NEXT_WORD}",
    r"(?:redis-cli [^|;&\n]{0,100}?-a|(?:login|mongo\w{0,9}) [^|;&\n]{0,100}?(?<= )-p|ConvertTo-SecureString) +(?!-)",
    r"(?:mysql|mariadb)\w{0,9} [^|;&\n]{0,100}?(?<= )-p|sshpass -p *",
    r"echo (?=[^|;&\n]{1,200}\| *(?:sudo -S|[^|;&\n]{0,100}--(?:password-stdin|with-token)))",
    rf"apiKeyHelper{_ASSIGNS}{_QUOTE}echo ",
)
# After these a value is one if it has a digit.
_LIKELY_LABELS = (
    rf"{_LIKELY_NAME}(?:{_ASSIGNS}|{_OR_ELSE})",
    rf"--{_LIKELY_NAME}{_NEXT_WORD}",
    r"(?:bearer|basic|token|password) +",
)
_MASKED_WHOLE = (
    r"""://(?!\[\^)[^\s/:@]{0,100}:(?![$%{]|\d+/)([^\s"']{1,200})@""",
    r"https?://([\w-]{12,200})@",
    r"""(?i)cookie: ?[\w-]{1,60}=(?![${])([^"'\\\n]{1,1000})""",
    r"(?<![\w-])(?:[rs]k_test_|whsec_|xapp-|ya29\.|SG\.|lin_api_|bot\d{6,12}:)([\w.-]{20,})",
    r"PRIVATE KEY-----((?:[\w+/=\s]|\\n){20,})",
    r"(?i)(?:bearer|basic) ([\w+/=.-]{16,})",
    r"(?i)(?<![\w-])(?!0{8})([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{32,})(?!\w)",
)
# Runs of characters that a generated token may be. Each pattern is tried, since a name or a path may adjoin it.
_RUNS = (r"[A-Za-z0-9+/]{32,}", r"[A-Za-z0-9+_-]{20,}", r"[A-Za-z0-9]{16,}")
_SWITCH = r"[a-z](?=[A-Z0-9])|[A-Z](?=[0-9]|[A-Z][a-z])|[0-9](?=[A-Za-z])"
_SWITCHES_IN_RANDOM = 0.25  # for each character: base 62 has about 0.45, hex 0.47, a camelCase name under 0.2
_ONE_CASE = r"[a-z]{20,}|[A-Z2-7]{16,}"  # too few switches to tell by
_VOWELS_IN_RANDOM = 0.28  # for each character: letters by chance have about 0.2, words 0.4
_MAX_LINE = 1000
MIN_KNOWN = 8  # characters; a shorter value may well stand elsewhere by chance


def mask_secrets(text: str, known: Collection[str] = ()) -> str:
    """Hides credentials without moving any column or line. The `known` ones need no label."""
    for value in sorted((each for each in known if each in text), key=len, reverse=True):
        text = text.replace(value, "*" * len(value))
    if re.fullmatch(r"(?:[a-z]{0,19}[ .,'`])*+[a-z]{0,19}", text):  # most of our own wording: nothing need be compiled
        return text
    parts, position = [], 0
    for start, end in _ranges_in_line(text) if len(text) < _MAX_LINE else sorted(secret_ranges(text)):
        if end > position:
            start = max(start, position)
            parts += [text[position:start], re.sub(r"[^\r\n]", "*", text[start:end])]
            position = end
    return "".join([*parts, text[position:]])


@lru_cache(2048)
def _ranges_in_line(text: str) -> list[tuple[int, int]]:
    """The same messages come again and again, in a large project and in an editor."""
    return sorted(secret_ranges(text))


def credentials_in(text: str) -> frozenset[str]:
    """The values that a label gives away. A hook may pass one on, and then nothing else would."""
    found = set()
    for label, group in _labelled(text):
        is_prose = group == "bare" and label[0].rstrip().endswith(":") and label[group].isalpha()  # "first pass: count"
        if len(label[group]) >= MIN_KNOWN and not is_prose:
            found.add(label[group])
    return frozenset(found)


def credentials_of(sources: Iterable[Source]) -> frozenset[str]:
    return frozenset[str]().union(*map(_credentials_of_one, sources))


@per_source
def _credentials_of_one(source: Source) -> frozenset[str]:
    return credentials_in(source.text)


def secret_ranges(text: str) -> Iterator[tuple[int, int]]:
    """They may overlap."""
    yield from (found.span() for found in re.finditer(SECRET, text))
    for pattern in _MASKED_WHOLE:
        yield from (found.span(1) for found in re.finditer(pattern, text))
    for pattern in _RUNS:
        yield from (found.span() for found in re.finditer(pattern, text) if _looks_random(found[0]))
    yield from (found.span() for found in re.finditer(_ONE_CASE, text) if _is_unspeakable(found[0]))
    yield from (found.span(group) for found, group in _labelled(text))


def _labelled(text: str) -> Iterator[tuple[re.Match[str], str]]:
    """Each label of a credential, with the name of the group that holds the value."""
    for labels, is_sure in ((_SURE_LABELS, True), (_LIKELY_LABELS, False)):
        for found in re.finditer(f"(?i)(?:{'|'.join(labels)})(?={_QUOTED}|{_BARE})", text):
            group = "quoted" if found["quoted"] else "bare"
            if _is_literal(found[group], found[0], found["quote"]) and (is_sure or _has_digit(found[group])):
                yield found, group


def _looks_random(run: str) -> bool:
    switches = len(re.findall(_SWITCH, run))
    return switches >= 5 and switches >= _SWITCHES_IN_RANDOM * len(run)


def _is_unspeakable(run: str) -> bool:
    letters = run.lower()
    return len(set(letters)) >= 8 and sum(map(letters.count, "aeiou")) < _VOWELS_IN_RANDOM * len(run)


def _has_digit(value: str) -> bool:
    return len(value) >= 8 and " " not in value and any(map(str.isdigit, value))


def _is_literal(value: str, label: str, quote: str | None) -> bool:
    """Not a variable, a path, a truth value, or the code that fetches the credential."""
    if quote == "'" and re.match(r"\$\w*[a-z]", value):  # nothing expands there, and it is no name of the environment
        return True
    if len(value) < 4 or re.match(r"(?i)\$|\{|%\w+%|~/|\.\.?/|/[a-z]+/|(?:true|false|null|none)$", value):
        return False
    if quote:
        return True
    is_call = re.match(r"[A-Za-z_][\w.]*[(\[]|(?:process|os|self|this)\.", value)
    is_name_in_code = re.search(r"\s=\s*$", label) and re.fullmatch(r"[A-Za-z_.]+", value)
    return not is_call and not is_name_in_code
