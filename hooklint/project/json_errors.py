"""Names the mistake behind a JSON syntax error, and mends the common ones."""

from __future__ import annotations

import json
import re

from hooklint.core.edits import Edit, Repair
from hooklint.core.source import Source, Span
from hooklint.project.document import Unreadable

STRING = r'"(?<!\\")[^"\\]*(?:\\.[^"\\]*)*"'
_COMMENT = r"//[^\r\n]*|#[^\r\n]*|/\*[\s\S]*?(?:\*/|\Z)"
_WORDS = {"True": "true", "False": "false", "None": "null"}


def explain(source: Source, failure: json.JSONDecodeError) -> Unreadable:
    text, at = source.text, failure.pos
    rest, previous = text[at : at + 2000], len(text[:at].rstrip()) - 1
    here = Span(source, at, min(at + 1, len(text)))

    def mistake(span: Span, message: str, cure: str, *edits: Edit) -> Unreadable:
        return Unreadable("json", span, message, cure, Repair(cure.capitalize(), edits) if edits else None)

    if rest.startswith(("<<<<<<<", "=======", ">>>>>>>")):
        return mistake(here.line, "the file has an unresolved merge conflict", "resolve the conflict")
    if comment := re.match(_COMMENT, rest):
        span = here.part(0, comment.end())
        return mistake(span, "JSON has no comments", "remove the comment", *_removals(source, "comment"))
    if "trailing comma" in failure.msg or (rest[:1] in ("]", "}") and text[previous : previous + 1] == ","):
        span = here if "trailing comma" in failure.msg else Span(source, previous, previous + 1)
        return mistake(span, "JSON allows no trailing comma", "remove the comma", *_removals(source, "comma"))
    if quoted := re.match("'([^'\\\\\n]*)'|[\u201c\u201d]([^\u201c\u201d\\\\\n]*)[\u201c\u201d]", rest):
        span, kind = here.part(0, quoted.end()), "single" if rest[0] == "'" else "curly"
        edit = Edit(span, json.dumps(quoted[quoted.lastindex or 0], ensure_ascii=False))
        return mistake(span, f"JSON strings take no {kind} quotes", "use straight double quotes", edit)
    if "\\escape" in failure.msg or "\\uXXXX" in failure.msg:
        slash = text.rindex("\\", 0, at + 1)
        span = Span(source, slash, slash + 1)
        return mistake(span, "this backslash starts no JSON escape", "double the backslash", Edit(span, "\\\\"))
    if "control character" in failure.msg:
        if rest[0] in "\r\n":
            return mistake(here, "a string is still open at the end of the line", "close it, or write `\\n`")
        edit = Edit(here, json.dumps(rest[0])[1:-1])
        return mistake(here, "a string holds a raw control character", "escape it", edit)
    if "Expecting ','" in failure.msg and rest.strip():
        if "\n" in text[previous:at] and rest[0] in '"{[':
            span = Span(source, previous, previous + 1)
            return mistake(span, "a comma is missing after this", "add the comma", Edit(span.after, ","))
        if text[previous] == '"' and rest[0] not in "]}":
            span = Span(source, previous, previous + 1)
            return mistake(span, "an unescaped quote ends this string early", "escape the quote", *_escapes(span))
    if (word := re.match(r"\w+", rest)) and (word[0] in _WORDS or "property name" in failure.msg):
        span = here.part(0, word.end())
        right = _WORDS.get(word[0], f'"{word[0]}"')
        return mistake(span, "this bare word is not JSON", "write it as JSON does", Edit(span, right))
    if not rest.strip():
        last = Span(source, max(previous, 0), previous + 1)
        return mistake(last, "the file ends before its JSON does", "add what is missing, such as a `}` or `]`")
    if "Extra data" in failure.msg:
        return mistake(here, "there is more after the end of the object", "look for a `}` too many above")
    if rest[0].isspace() or not rest[0].isprintable():
        return mistake(here, f"JSON does not allow the character U+{ord(rest[0]):04X} here", "use a plain space")
    return mistake(here, f"this is not JSON ({failure.msg.lower().removesuffix(' at')})", "mend the syntax")


def is_all_comments(source: Source) -> bool:
    return bool(source.text.strip()) and not re.sub(_COMMENT, "", source.text).strip()


def _removals(source: Source, kind: str) -> list[Edit]:
    """Edits that remove every comment, or every trailing comma."""
    alone = r"^[ \t]*(?://|#)[^\n]*\n"
    pattern = rf"(?m){STRING}|(?P<comment>{alone}|[ \t]{{0,80}}(?:{_COMMENT}))|(?P<comma>,)(?=\s*[\]}}])"
    return [Edit(Span(source, *found.span()), "") for found in re.finditer(pattern, source.text) if found[kind]]


def _escapes(quote: Span) -> list[Edit]:
    """Edits for the inner quotes of a line that holds one key and one string."""
    line = quote.line
    member = re.fullmatch(r'\s*"\w+"\s*:\s*"(.*)"\s*,?\s*', line.text)
    if not member or re.search(r'"\s*+,?\s*+"\w+"\s*:', member[1]):
        return []
    value = line.part(*member.span(1))
    return [Edit(value.part(*found.span()), '\\"') for found in re.finditer(r'\\.|"', member[1]) if found[0] == '"']
