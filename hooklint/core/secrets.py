"""Finds credentials in text: by a known shape, by the label before them, and by looking random.

To mask too much costs a reader little, so masking is generous. Only the known shapes are sure enough to report.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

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
_VALUE = (
    rf"""(?:{_QUOTE}(?P<quoted>[^"'\\\n]{{1,200}})(?={_QUOTE})|(?:{_QUOTE})?(?P<bare>[^\s"'`\\;|&,<>)}}]{{1,300}}))"""
)
_ASSIGNS = rf"(?:{_QUOTE})?\]?[ \t]{{0,9}}(?::-|:=|=>|[:=])[ \t]{{0,9}}"
_SURE_NAME = r"(?:pass(?:word|wd|phrase)?|pwd?|secret|token|credentials?|(?:api|access|private|secret)[_-]?key)"
_LIKELY_NAME = r"(?:pass|secret|token|credential|key|auth|sig|cookie|session\b|webhook|pat\b|dsn)[\w-]{0,30}+"
# After these any literal is a credential, even a plain word.
_SURE_LABELS = (
    rf"(?:(?<![a-z])|(?<=pg)|(?<=ssh)|(?-i:(?=[A-Z][a-z]))|(?=password)){_SURE_NAME}{_ASSIGNS}",
    rf"--(?:[a-z]{{1,20}}-){{0,3}}{_SURE_NAME} +(?!-)",
    rf"authorization{_ASSIGNS}(?:{_QUOTE})?[\w-]{{1,20}} +",
    rf"(?<![\w-])(?:-u|--user|--proxy-user)[ =]?(?:{_QUOTE})?[\w.@-]{{0,60}}:",
    r"(?:sshpass -p|redis-cli [^|;&\n]{0,100}?-a|login [^|;&\n]{0,100}?-p) +",
    r"(?:mysql|mariadb)\w{0,9} [^|;&\n]{0,100}?(?<= )-p",
)
# After these a value is one if it has a digit.
_LIKELY_LABELS = (rf"{_LIKELY_NAME}{_ASSIGNS}", rf"--{_LIKELY_NAME} +", r"(?:bearer|basic|token) +")
_MASKED_WHOLE = (
    r"://[^\s/:@]{0,100}:([^\s/@$]{1,200})@",
    r"PRIVATE KEY-----((?:[\w+/=\s]|\\n){20,})",
    r"(?i)(?:bearer|basic) ([\w+/=.-]{16,})",
    r"(?i)(?<![\w-])(?!0{8})([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{32,})(?!\w)",
)
# Runs of characters that a generated token may be. Each pattern is tried, since a name or a path may adjoin it.
_RUNS = (r"[A-Za-z0-9+/]{32,}", r"[A-Za-z0-9+_-]{20,}", r"[A-Za-z0-9]{16,}")
_SWITCH = r"[a-z](?=[A-Z0-9])|[A-Z](?=[0-9]|[A-Z][a-z])|[0-9](?=[A-Za-z])"
_SWITCHES_IN_RANDOM = 0.25  # for each character: base 62 has about 0.45, hex 0.47, a camelCase name under 0.2


def mask_secrets(text: str) -> str:
    """Hides credentials without moving any column or line."""
    if re.fullmatch(r"[a-z .,'`]*", text):  # most of hooklint's own wording, for which nothing need be compiled
        return text
    parts, position = [], 0
    for start, end in sorted(secret_ranges(text)):
        if end > position:
            start = max(start, position)
            parts += [text[position:start], re.sub(r"[^\r\n]", "*", text[start:end])]
            position = end
    return "".join([*parts, text[position:]])


def secret_ranges(text: str) -> Iterator[tuple[int, int]]:
    """They may overlap."""
    yield from (found.span() for found in re.finditer(SECRET, text))
    for pattern in _MASKED_WHOLE:
        yield from (found.span(1) for found in re.finditer(pattern, text))
    for pattern in _RUNS:
        yield from (found.span() for found in re.finditer(pattern, text) if _looks_random(found[0]))
    for labels, is_sure in ((_SURE_LABELS, True), (_LIKELY_LABELS, False)):
        for found in re.finditer(f"(?i)(?:{'|'.join(labels)})(?={_VALUE})", text):
            group = "quoted" if found["quoted"] else "bare"
            if _is_literal(found[group], found[0], group == "quoted") and (is_sure or _has_digit(found[group])):
                yield found.span(group)


def _looks_random(run: str) -> bool:
    switches = len(re.findall(_SWITCH, run))
    return switches >= 5 and switches >= _SWITCHES_IN_RANDOM * len(run)


def _has_digit(value: str) -> bool:
    return len(value) >= 8 and " " not in value and any(map(str.isdigit, value))


def _is_literal(value: str, label: str, is_quoted: bool) -> bool:
    """Not a variable, a path, a truth value, or the code that fetches the credential."""
    if len(value) < 4 or re.match(r"(?i)\$|\{|%\w+%|~/|\.\.?/|/[a-z]+/|(?:true|false|null|none)$", value):
        return False
    if is_quoted:
        return True
    is_call = re.match(r"[A-Za-z_][\w.]*[(\[]|(?:process|os|self|this)\.", value)
    is_name_in_code = re.search(r"\s=\s*$", label) and re.fullmatch(r"[A-Za-z_.]+", value)
    return not is_call and not is_name_in_code
