"""jq's functions that take a pattern, on fully known values."""

from __future__ import annotations

from hooklint.scripts.languages.jq.data import (
    Data,
    Failed,
    NotCovered,
)
from hooklint.scripts.languages.jq.functions import function
from hooklint.scripts.library.regexes import Found, Invalid, Regex, compile_pattern


def pattern_flags(flags: str | None) -> str | None:
    """jq's flags as those of a pattern, or None if they are not covered."""
    return (flags or "").replace("g", "") if set(flags or "") <= set("gix") else None


def compiled(pattern: Data, flags: Data) -> Regex:
    own_flags = pattern_flags(flags) if flags is None or isinstance(flags, str) else None
    regex = compile_pattern(pattern, "oniguruma", own_flags) if own_flags is not None else None
    if regex is None:
        raise NotCovered
    if isinstance(regex, Invalid):
        raise Failed
    return regex


def matches(text: str, pattern: Data, flags: Data) -> list[Found]:
    regex = compiled(pattern, flags)
    if "g" not in (flags or ""):
        return [found] if (found := regex.find(text)) else []
    every = regex.find_all(text)
    if any(found.start == found.end for found in every):
        raise NotCovered  # each version steps over an empty match in its own way
    return every


def _text_pattern(pattern: Data) -> str:
    if not isinstance(pattern, str):
        raise NotCovered  # an array holds the flags too
    return pattern


@function("test", "string any any -> boolean")
def _test(text: str, pattern: Data, flags: Data) -> bool:
    return compiled(_text_pattern(pattern), flags).find(text) is not None


@function("_matches", "string any any -> array")
def _match_objects(text: str, pattern: Data, flags: Data) -> Data:
    described = []
    for found in matches(text, _text_pattern(pattern), flags):
        if not text.isascii() or (len(found.groups) > 1 and found.start == found.end):
            raise NotCovered  # jq 1.6 miscounts offsets, and leaves out the groups of an empty match
        names = {number: name for name, number in found.names.items()}
        captures = [_capture(found, number, names.get(number)) for number in range(1, len(found.groups))]
        described.append({**_capture(found, 0, None), "captures": captures})
        del described[-1]["name"]
    return described


def _capture(found: Found, number: int, name: str | None) -> dict[str, Data]:
    start, text = found.starts[number], found.groups[number]
    if text or number == 0:
        return {"offset": start, "length": len(text or ""), "string": text, "name": name}
    return {"offset": start, "string": text, "length": 0, "name": name}


@function("_captures", "object -> object")
def _captures(match: Data) -> Data:
    return {each["name"]: each["string"] for each in match["captures"] if each["name"]}


@function("split", "string string any -> array")
def _split_at_pattern(text: str, pattern: str, flags: str | None) -> list[str]:
    if not (flags is None or isinstance(flags, str)):
        raise NotCovered
    return between(text, matches(text, pattern, f"{flags or ''}g"))


def between(text: str, found: list[Found]) -> list[str]:
    starts, ends = [0, *(each.end for each in found)], [*(each.start for each in found), len(text)]
    return [text[start:end] for start, end in zip(starts, ends, strict=True)]


@function("_replaced", "string string any -> array")
def _replaced(text: str, pattern: str, flags: Data) -> Data:
    """For `sub`: the text around the matches, and the named groups of each."""
    found = matches(text, pattern, flags)
    if any(each.start == each.end and each.names for each in found):
        raise NotCovered
    if "g" in (flags or ""):
        # jq 1.6 searches what is left after each match, where anchors see a new start.
        for earlier, later in zip(found, [*found[1:], None], strict=False):
            again = compiled(pattern, flags).find(text[earlier.end :]) if earlier.end < len(text) else None
            if (again and (again.start + earlier.end, again.groups)) != (later and (later.start, later.groups)):
                raise NotCovered
    groups = [{name: each.groups[number] for name, number in each.names.items()} for each in found]
    return [between(text, found), groups]
