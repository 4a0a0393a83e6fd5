"""What a hook's own messages say about what it means to do.

Structure comes first, in every rule. These words only settle what structure leaves open, and they are matched against
what the hook prints: never against its comments or its names.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from hooklint.scripts.analysis import Write, wording

_WORDS = {
    "refusal": (
        r"\b(?:block(?:ed|ing)|den(?:y|ied|ying)|refus\w+|reject\w*|forbid\w*|prohibit\w*|disallow\w*|violation"
        r"|not (?:allowed|permitted)|must not|may not|off[- ]limits"
        r"|cannot (?:stop|finish|commit|edit|modify|write|push)"
        r"|bloque\w+|interdit\w*|blockiert|verboten|bloccat\w|vietat\w|negad\w|denegad\w|заблокир\w+|запрещ\w+)\b"
        r"|(?-i:\bBLOCK\b)|[\U0001f6ab\u26d4\U0001f6d1]|禁止|阻止|拦截|拒绝|拒否|ブロック|차단|금지"
    ),
    # The message leads with the refusal.
    "announcement": (
        r"^\W*(?:[\w -]{1,24}[]:]\W*)?(?:\w+ )?(?:blocked|blocking|(?-i:BLOCK)|denied|refused|refusing|rejected"
        r"|bloqu[eé]\w*|blockiert|bloccato|denegado|заблокировано)\b(?! by:| tasks)"
        r"|^\W*(?:已?阻止|已?拦截|已?拒绝|ブロック|차단)"
    ),
    # Words of refusal that are none.
    "no refusal": (
        r"permission denied|connection refused|non-?blocking|not block\w*|would (?:be|have(?: been)?) \w+"
        r"|would (?:block|deny|refuse|reject)"
    ),
    # The hook says that the action goes ahead.
    "goes ahead": (
        r"\bcontinuing\b|\bproceeding\b|non-?blocking|not block\w*|dry[- ]run|advisory|\banyway\b|\bfyi\b"
        r"|would (?:be|have been) (?:blocked|denied|refused|rejected)|would (?:block|deny|refuse|reject)"
        r"|\btrotzdem\b|quand même|de todos modos|mesmo assim|続行|继续执行|계속"
    ),
    # The message leads with a label that makes it a notice.
    "notice": (
        r"^\W*(?:\[[\w -]{1,24}\]\W*)?(?:warn(?:ing)?|note|notice|info|hint|tip|reminder|heads[- ]up|hinweis|warnung"
        r"|aviso|advertencia|nota|avertissement|remarque|avviso|предупреждение|警告|注意|提示|경고|참고)\s*[]:\uff1a!-]"
    ),
    # The hook itself could not do its work.
    "trouble": (
        r"\busage\b|not (?:found|installed|available|set|a git|running)|no such|is required|\brequires\b|\binstall\b"
        r"|invalid (?:json|input|arg|payload|event|hook)|unknown (?:arg|option|event|command|mode|hook|action)"
        r"|unexpected|unsupported|(?:failed|unable) to|could ?n[o']t|permission denied|\bmissing\b|does not exist"
        r"|cannot (?:find|read|open|parse|access|determine|locate)|\bno (?:\w+ ){0,2}(?:input|provided|given|specified"
        r"|found|received)|timed? ?out|hook (?:\w+ )?(?:error|failed)|\bexpected\b"
    ),
    "failure": r"\bfail(?:ed|ure)\b|\berror\b|失敗|失败|실패",
    "instruction": (
        r"\bClaude[,:]|\byou (?:must|should|need|have to|cannot|can't)|\b(?:please|before|first|instead)\b"
        r"|(?:^|[.:!\n])[^\w.:!\n]*+(?:fix|remove|run|use|add|update|write|apply|remember|make sure|do not|don't|never"
        r"|always)\b"
    ),
    "to the model": r"\bClaude[,:] |\byou (?:must|should|need to|have to)\b|\bfix\b.{0,60} before (?:finish|stopp)ing",
    "advice": (
        r"(?m:^)[^\w\n]*+(?:\w+: *)?(?:apply|remember|reminder|consider|make sure|do not|don't|always|never|please"
        r"|before \w+ing|use \w+ instead|next steps?)\b|[.!] (?:Remember|Make sure|Do not|Remove|Consider) "
    ),
    # The message claims that something has been kept from happening.
    "prevention": (
        r"refusing|prevent|will not be"
        r"|^\W*(?:(?:write|edit|command|call|operation|change|access) )?(?:blocked|denied)\b"
        r"|(?:is|was|been) (?:blocked|denied)|not (?:allowed|permitted) to|ブロック|阻止|차단"
    ),
    "abort": r"\b(?:abort\w*|block|cannot (?:start|continue))\b",
    "usage": r"\busage\b",
    "limit": r"budget|limit|session",
    "failed command": r"fatal:|command not found|exit (?:code|status)|no such file|npm ERR|permission denied",
    # In a Go file, which is not analysed: a line of code that exits 2.
    "exit 2 in Go": r"(?m:^)[^/\n]*\bos\.Exit\(2\)",
}


def says(text: str, meaning: str) -> bool:
    return bool(re.search(_WORDS[meaning], text, re.IGNORECASE))


def words_of(writes: Iterable[Write]) -> str:
    return "\n".join(wording(write.value) for write in writes)


def _without_look_alikes(text: str) -> str:
    return re.sub(_WORDS["no refusal"], "", text, flags=re.IGNORECASE)


def refuses(text: str) -> bool:
    return says(_without_look_alikes(text), "refusal") and not says(text, "goes ahead")


def announces_refusal(text: str) -> bool:
    lines = _without_look_alikes(text).replace("\u2026", " ").splitlines()
    return any(says(line, "announcement") for line in lines) and not says(text, "goes ahead")


def declares_notice(text: str) -> bool:
    """The hook says that it only tells, and does not refuse."""
    return says(text, "goes ahead") or (says(text.replace("\u2026", " "), "notice") and not refuses(text))
