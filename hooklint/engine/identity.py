"""What makes a finding the same one from one run to the next, when lines have moved and messages changed.

Stored baselines hold hashes of these texts, so they rest on the files alone and must never change.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from hooklint.core.source import Span
from hooklint.engine.inspection import Located

_MAX_LINES = 200  # above a finding
_GOES_ON = r"(?:else|elif|then|do|except|catch|finally)\b|[{}]"  # a statement that began on an earlier line
_BARE_ENDING = r"(?:\w+\.)?(?:exit|return)[ (]*\d*\)?;?"


def anchor_of(located: Located) -> str:
    """In a script, the line's text; in a configuration file, the value and the hook that it belongs to."""
    span, hook = located.span, next(iter(located.hooks), None)
    if span.source.private:
        return ""
    if _is_in_script(located):
        return _squeezed([span.line.text])
    return _squeezed([span.text, *([hook.event.name, hook.summary] if hook else [])])


def context_of(located: Located) -> str:
    """What tells equal anchors apart: in a script, the test that the line stands under; else the hook's matcher."""
    if located.span.source.private or not located.hooks:
        return ""
    if _is_in_script(located):
        return _squeezed(_heading(located.span.line))
    return _squeezed([located.hooks[0].group.matcher.text])


def _is_in_script(located: Located) -> bool:
    return bool(located.hooks) and located.hooks[0].document.source is not located.span.source


def _squeezed(texts: list[str]) -> str:
    return "\0".join("".join(text[:300].split()) for text in texts)


def _heading(line: Span) -> list[str]:
    """The lines that open the block around this one, by their indentation."""
    depth = len(line.indent)
    if depth == 0:  # the line speaks for itself, unless all it does is end the script
        is_bare = re.fullmatch(_BARE_ENDING, _without_comment(line.text))
        return [text for _, text in _code_above(line)][:3] if is_bare else []
    heading: list[str] = []
    is_in_brackets = False
    for indent, text in _code_above(line):
        if indent >= depth:
            if is_in_brackets:
                heading.append(text)
            continue
        heading.append(text)
        depth, is_in_brackets = indent + 1, text.startswith((")", "]"))
        if not is_in_brackets and not re.match(_GOES_ON, text):
            break
    return heading


def _code_above(line: Span) -> Iterator[tuple[int, str]]:
    """The indentation and text of each line of code, upwards."""
    number = line.source.position(line.start)[0]
    for above in range(number - 1, max(number - _MAX_LINES, 0), -1):
        span = line.source.line(above)
        start = span.part(0, min(span.end - span.start, 400)).text
        if text := _without_comment(start):
            yield len(start) - len(start.lstrip(" \t")), text


def _without_comment(text: str) -> str:
    return re.sub(r"(?:^|\s)(?:#|//).*", "", text).strip()
