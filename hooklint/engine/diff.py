"""Unified diffs of fixes. difflib alone takes quadratic time on a long file with many edits."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import Match, SequenceMatcher

from hooklint.core.secrets import mask_secrets
from hooklint.core.source import Source, per_source
from hooklint.core.text import without_controls

_WINDOW = 200  # lines


class _WindowMatcher(SequenceMatcher[str]):
    """Fixes are local, so each stretch of the old text is sought only in the next stretch of the new."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__(None, old, new)
        self.old, self.new = old, new

    def get_matching_blocks(self) -> list[Match]:
        blocks: list[Match] = []
        a = b = 0
        while a < len(self.old) and b < len(self.new):
            window = SequenceMatcher(None, self.old[a : a + _WINDOW], self.new[b : b + _WINDOW], autojunk=False)
            found = [Match(a + each.a, b + each.b, each.size) for each in window.get_matching_blocks()[:-1]]
            found = [each for each in found if each.a < a + _WINDOW // 2] or found[:1]  # the rest may be cut off
            for block in found:
                if blocks and (block.a, block.b) == _end(blocks[-1]):
                    blocks[-1] = blocks[-1]._replace(size=blocks[-1].size + block.size)
                else:
                    blocks.append(block)
            a, b = _end(blocks[-1]) if found else (a + _WINDOW, b + _WINDOW)
        return [*blocks, Match(len(self.old), len(self.new), 0)]


def _end(block: Match) -> tuple[int, int]:
    return block.a + block.size, block.b + block.size


def _lines(text: str) -> list[str]:
    *lines, last = text.split("\n")
    return [line + "\n" for line in lines] + [last + "\n\\ No newline at end of file\n"] * bool(last)


def _range(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"


def _hunks(old: list[str], new: list[str], context: int) -> Iterator[str]:
    for group in _WindowMatcher(old, new).get_grouped_opcodes(context):
        yield f"@@ -{_range(group[0][1], group[-1][2])} +{_range(group[0][3], group[-1][4])} @@\n"
        for tag, start, end, new_start, new_end in group:
            yield from (("-" if tag != "equal" else " ") + line for line in old[start:end])
            yield from ("+" + line for line in new[new_start:new_end] if tag != "equal")


def unified_diff(name: str, old: str, new: str, context: int = 2) -> str:
    """Secrets are masked."""
    hunks = "".join(_hunks(_lines(mask_secrets(old)), _lines(mask_secrets(new)), context))
    return hunks and f"--- a/{name}\n+++ b/{name}\n{hunks}"


def file_diff(name: str, old: Source, new: str) -> str:
    """With the least context that `git apply` takes, if more could show a line that is not printed as it is."""
    mark = _byte_order_mark(old)
    return unified_diff(name, mark + old.text, mark + new, 1 if _unprintable_lines(old) else 2)


def mode_diff(name: str) -> str:
    return f"diff --git a/{name} b/{name}\nold mode 100644\nnew mode 100755\n"


def can_be_shown(source: Source, start: int, end: int) -> bool:
    """Whether a printed diff of this range would apply."""
    first, last = source.position(start)[0], source.position(end)[0]
    return _unprintable_lines(source).isdisjoint(range(first - 1, last + 2))


def _byte_order_mark(source: Source) -> str:
    return "\ufeff" if source.encoding == "utf-8-sig" else ""


@per_source
def _unprintable_lines(source: Source) -> frozenset[int]:
    """The numbers of the lines with a secret, which is masked, or a control character, which is escaped."""
    text = (_byte_order_mark(source) + source.text).replace("\r\n", "\n")
    pairs = zip(text.replace("\t", " ").split("\n"), mask_secrets(text).replace("\t", " ").split("\n"), strict=False)
    return frozenset(number for number, (line, masked) in enumerate(pairs, 1) if line != without_controls(masked))
