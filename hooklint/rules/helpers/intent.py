"""What a hook's own messages say about what it means to do.

Structure comes first, in every rule. Words only settle what structure leaves open, and they are matched against what
the hook prints: never against its comments or its names.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from hooklint.rules.helpers.words import IN_MESSAGES
from hooklint.scripts.analysis import Value, Write, wording

_SENTENCE = 20  # characters of literal text
_COLOUR = r"(?:\x1b|\\(?:033|e|x1[bB]))\[[\d;]*m"


def says(text: str, meaning: str) -> bool:
    return bool(re.search(IN_MESSAGES[meaning], re.sub(_COLOUR, "", text), re.IGNORECASE))


def words_of(writes: Iterable[Write]) -> str:
    return "\n".join(wording(write.value) for write in writes)


def has_letters(text: str) -> bool:
    """And is more than a ruler."""
    return any(map(str.isalpha, text))


def is_a_sentence(value: Value | None) -> bool:
    text = wording(value).replace("\u2026", "").strip() if value else ""
    return len(text) >= _SENTENCE and has_letters(text)


def _without_look_alikes(text: str) -> str:
    return re.sub(IN_MESSAGES["no refusal"], "", text, flags=re.IGNORECASE)


def _goes_ahead(text: str) -> bool:
    """After a refusal, the next lines explain it and tell how to get past it. Only the last can take it back."""
    lines = [line for line in text.splitlines() if has_letters(line)]
    is_refusal = bool(lines) and says(_without_look_alikes(lines[0]), "announcement")
    return says(f"{lines[0]}\n{lines[-1]}" if is_refusal else text, "goes ahead")


def refuses(text: str) -> bool:
    return says(_without_look_alikes(text), "refusal") and not _goes_ahead(text)


def announces_refusal(text: str) -> bool:
    lines = _without_look_alikes(text).replace("\u2026", " ").splitlines()
    return any(says(line, "announcement") for line in lines) and not _goes_ahead(text)


def declares_notice(text: str) -> bool:
    """The hook says that it only tells, and does not refuse."""
    return _goes_ahead(text) or (says(text.replace("\u2026", " "), "notice") and not refuses(text))
