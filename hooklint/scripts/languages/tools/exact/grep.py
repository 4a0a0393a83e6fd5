"""GNU grep on known text."""

from hooklint.scripts.domain.values import Dialect
from hooklint.scripts.languages.tools.exact.arguments import (
    Argument,
    Arguments,
    NotCovered,
    Refused,
    Result,
    Syntax,
    count,
    lines_of,
    regex,
    text_of,
)
from hooklint.scripts.library.regexes import Found, Regex

SYNTAX = Syntax(
    flags="EFGPHILRachilnoqrsvwxz",
    valued="ABCefm*",
    bare_number="C",
    refusal_status=2,
    other_long="""binary binary-files byte-offset colour decompress dereference-recursive devices directories
        exclude-from files-without-match fixed-regexp group-separator help include-dir initial-tab label lzma mmap
        no-group-separator no-ignore-case null unix-byte-offsets version xz bz2decompress""",
    long={
        "extended-regexp": "E",
        "fixed-strings": "F",
        "basic-regexp": "G",
        "perl-regexp": "P",
        "regexp": "e",
        "ignore-case": "i",
        "invert-match": "v",
        "word-regexp": "w",
        "line-regexp": "x",
        "count": "c",
        "quiet": "q",
        "silent": "q",
        "only-matching": "o",
        "line-number": "n",
        "max-count": "m",
        "file": "f",
        "no-messages": "s",
        "no-filename": "h",
        "with-filename": "H",
        "files-with-matches": "l",
        "text": "a",
        "recursive": "r",
        "after-context": "A",
        "before-context": "B",
        "context": "C",
        "null-data": "z",
        **dict.fromkeys(["include", "exclude", "exclude-dir"], "*"),
        **dict.fromkeys(["color", "color=never", "color=auto", "line-buffered"], ""),
    },
)
_DIALECTS: dict[str, Dialect] = {"E": "extended", "F": "fixed", "G": "basic", "P": "perl"}


def patterns(arguments: Arguments) -> list[Argument]:
    return arguments.values("e") if arguments.has("ef") else arguments.operands[:1]


def files(arguments: Arguments) -> list[Argument]:
    return arguments.operands[0 if arguments.has("ef") else 1 :]


def dialect(arguments: Arguments) -> Dialect:
    given = {_DIALECTS[letter] for letter, _ in arguments.options if letter in _DIALECTS}
    if len(given) > 1:
        raise Refused("more than one dialect is given")
    return given.pop() if given else "basic"


def flags(arguments: Arguments) -> str:
    return ("i" if arguments.has("i") else "") + ("l" if arguments.has("E") else "")


def compiled_patterns(arguments: Arguments) -> list[Regex]:
    texts = [line for pattern in patterns(arguments) for line in pattern.text.split("\n")]
    if not texts or arguments.has("f") or (arguments.has("P") and len(texts) > 1):
        raise NotCovered
    if arguments.has("P") and arguments.has("xw"):
        layout = "^(?:{})$" if arguments.has("x") else r"(?<!\w)(?:{})(?!\w)"
        regex(texts[0], "perl")
        texts = [layout.format(texts[0])]
    return [regex(text, dialect(arguments), flags(arguments)) for text in texts]


def run(arguments: Arguments, inputs: list[str]) -> Result:
    compiled = compiled_patterns(arguments)
    most = arguments.value("m")
    is_plain = len(inputs) == 1 or (arguments.has("qh") and not arguments.has("ABC"))
    if not is_plain or arguments.has("HLRlr*") or (arguments.has("z") and not arguments.has("q")) or most == "0":
        raise NotCovered
    if arguments.has("v") and any(not each.text for each in compiled):
        raise NotCovered  # grep may see that nothing can match, and print no count
    output, is_found = [], False
    for text in inputs:
        if arguments.has("z") and any(sign in each.text for each in compiled for sign in "^$"):
            raise NotCovered
        lines = lines_of(text, "\0" if arguments.has("z") else "\n")
        selected = [at for at, line in enumerate(lines) if _matches(arguments, compiled, line) != arguments.has("v")]
        selected = selected if most is None else selected[: count(most)]
        is_found |= bool(selected)
        if not arguments.has("q"):
            output += _report(arguments, compiled, lines, selected)
    return Result(text_of(output), 0 if is_found else 1)


def _matches(arguments: Arguments, compiled: list[Regex], line: str) -> bool:
    if not arguments.has("xw"):
        return any(each.is_found(line) for each in compiled)
    return any(_next_match(arguments, each, line, 0) for each in compiled)


def _next_match(arguments: Arguments, pattern: Regex, line: str, start: int) -> Found | None:
    if pattern.dialect == "perl" or not arguments.has("xw"):
        return pattern.find(line, start=start)
    if arguments.has("x"):
        return pattern.find(line, "whole") if start == 0 else None
    while found := pattern.find(line, start=start):
        before, after = line[: found.start][-1:], line[found.end :][:1]
        if found.start == found.end:
            raise NotCovered
        if not _is_in_word(before):
            if not _is_in_word(after):
                return found
            if not all(map(_is_in_word, found.groups[0] or "")) and pattern.dialect != "fixed":
                raise NotCovered  # grep goes on to try shorter matches
            if pattern.find("", "start"):
                raise NotCovered
        elif pattern.find("", "start"):
            raise NotCovered
        start = found.start + 1
    return None


def _is_in_word(character: str) -> bool:
    if not character.isascii():
        raise NotCovered
    return character.isalnum() or character == "_"


def _report(arguments: Arguments, compiled: list[Regex], lines: list[str], selected: list[int]) -> list[str]:
    if arguments.has("c"):
        return [str(len(selected))]

    def label(at: int, mark: str) -> str:
        return f"{at + 1}{mark}" if arguments.has("n") else ""

    if arguments.has("o"):
        if arguments.has("ABC") or (arguments.has("w") and arguments.has("x")):
            raise NotCovered
        return [label(at, ":") + part for at in selected for part in _parts(arguments, compiled, lines[at])]
    around = arguments.value("C") or "0"
    before, after = count(arguments.value("B") or around), count(arguments.value("A") or around)
    shown = {near for at in selected for near in range(max(at - before, 0), min(at + after + 1, len(lines)))}
    matching = set(selected)
    output: list[str] = []
    for at in sorted(shown):
        if output and at - 1 not in shown and arguments.has("ABC"):
            output.append("--")
        output.append(label(at, ":" if at in matching else "-") + lines[at])
    return output


def _parts(arguments: Arguments, compiled: list[Regex], line: str) -> list[str]:
    parts, position = [], 0
    while matches := [found for each in compiled if (found := _next_match(arguments, each, line, position))]:
        first = min(matches, key=lambda found: (found.start, -found.end))
        if first.end > first.start:
            parts.append(line[first.start : first.end])
        position = max(first.end, first.start + 1)
    return parts
