"""The small programs of coreutils on known text."""

import base64
import re
import string
from itertools import groupby, pairwise

from hooklint.scripts.languages.tools.exact.arguments import (
    Arguments,
    NotCovered,
    Result,
    count,
    lines_of,
    require_ascii,
    text_of,
)

_CLASSES = {
    "alnum": string.digits + string.ascii_uppercase + string.ascii_lowercase,
    "alpha": string.ascii_uppercase + string.ascii_lowercase,
    "blank": "\t ",
    "cntrl": "".join(map(chr, [*range(32), 127])),
    "digit": string.digits,
    "graph": "".join(map(chr, range(33, 127))),
    "lower": string.ascii_lowercase,
    "print": "".join(map(chr, range(32, 127))),
    "punct": string.punctuation,
    "space": "\t\n\v\f\r ",
    "upper": string.ascii_uppercase,
}
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_SET_CHARACTER = r"\\[0-7]{1,3}|\\.|."


def _only(inputs: list[str]) -> str:
    if len(inputs) != 1:
        raise NotCovered
    return inputs[0]


def _units(arguments: Arguments, text: str) -> tuple[list[str], str]:
    """The lines or bytes that head and tail count, and how many they are asked for."""
    if len(arguments.options) > 1:
        raise NotCovered
    if (size := arguments.value("c")) is not None:
        require_ascii(text)
        return list(text), size
    amount = arguments.value("n")
    return re.findall(r".*\n|.+", text), "10" if amount is None else amount


def head(arguments: Arguments, inputs: list[str]) -> Result:
    units, amount = _units(arguments, _only(inputs))
    kept = max(len(units) - count(amount[1:]), 0) if amount.startswith("-") else count(amount)
    return Result("".join(units[:kept]))


def tail(arguments: Arguments, inputs: list[str]) -> Result:
    units, amount = _units(arguments, _only(inputs))
    skipped = count(amount[1:]) - 1 if amount.startswith("+") else len(units) - count(amount.removeprefix("-"))
    return Result("".join(units[max(skipped, 0) :]))


def _positions(listed: str | None) -> list[range]:
    ranges = []
    for item in (listed or "").split(","):
        low, dash, high = item.partition("-")
        first = count(low or "1")
        last = count(high or "999999999") if dash else first
        if not (low or high) or not 0 < first <= last:
            raise NotCovered
        ranges.append(range(first, last + 1))
    return ranges


def cut(arguments: Arguments, inputs: list[str]) -> Result:
    modes = [letter for letter, _ in arguments.options if letter in "bcf"]
    if len(modes) != 1 or (modes != ["f"] and arguments.has("ds")):
        raise NotCovered
    ranges = _positions(arguments.value(modes[0]))

    def chosen(parts: list[str]) -> list[str]:
        return [part for number, part in enumerate(parts, 1) if any(number in each for each in ranges)]

    lines = lines_of(_only(inputs))
    if modes != ["f"]:
        require_ascii(*lines)
        return Result(text_of(["".join(chosen(list(line))) for line in lines]))
    delimiter = arguments.value("d") if arguments.has("d") else "\t"
    if not delimiter or len(delimiter.encode()) != 1 or delimiter == "\n":
        raise NotCovered
    kept = [line for line in lines if delimiter in line or not arguments.has("s")]
    return Result(
        text_of([delimiter.join(chosen(line.split(delimiter))) if delimiter in line else line for line in kept])
    )


def _set_character(written: str) -> str:
    if len(written) == 1:
        return written
    return chr(int(written[1:], 8)) if written[1] in "01234567" else _CONTROLS.get(written[1], written[1])


def _expand_set(written: str) -> str:
    if re.search(r"\[(=|\\?.\*)", written):
        raise NotCovered
    members = ""
    for name, low, high in re.findall(rf"(?s)\[:(\w*):\]|({_SET_CHARACTER})(?:-({_SET_CHARACTER}))?", written):
        if not low and name in _CLASSES:
            members += _CLASSES[name]
            continue
        if not low or _set_character(low) > _set_character(high or low):
            raise NotCovered
        members += "".join(map(chr, range(ord(_set_character(low)), ord(_set_character(high or low)) + 1)))
    require_ascii(members)
    return members


def tr(arguments: Arguments, inputs: list[str]) -> Result:
    written = [operand.text for operand in arguments.operands]
    sets = [_expand_set(each) for each in written]
    deletes, squeezes, inverts = arguments.has("d"), arguments.has("s"), arguments.has("cC")
    allowed_counts = ([2] if squeezes else [1]) if deletes else ([1, 2] if squeezes else [2])
    if len(sets) not in allowed_counts:
        raise NotCovered
    text = _only(inputs).encode(errors="surrogatepass").decode("latin-1")  # tr works on bytes
    if inverts:
        sets[0] = "".join(chr(code) for code in range(256) if chr(code) not in sets[0])
    if deletes:
        text = text.translate(dict.fromkeys(map(ord, sets[0])))
    elif len(sets) == 2:
        changes_case = set(written) == {"[:upper:]", "[:lower:]"} and not inverts
        if not sets[1] or ("[:" in written[1] and not changes_case) or (inverts and len(sets[1]) > 1):
            raise NotCovered
        text = text.translate(dict(zip(map(ord, sets[0]), sets[1].ljust(len(sets[0]), sets[1][-1]), strict=False)))
    if squeezes:
        text = "".join(key if key in sets[-1] else "".join(run) for key, run in groupby(text))
    try:
        return Result(text.encode("latin-1").decode())
    except UnicodeDecodeError:
        raise NotCovered from None


def _is_ordered_in_every_locale(lower: str, higher: str) -> bool:
    for one, other in zip(lower, higher, strict=False):
        if one != other:
            return (one + other).isalnum() and (one + other).isascii() and one.lower() < other.lower()
    return True


def _leading_number(line: str) -> int:
    found = re.match(r"[ \t]*(-?[0-9]{1,30})?([.,0-9]|-[.,])?", line)
    if not found or found[2]:
        raise NotCovered  # the locale says what a point and a comma mean
    return int(found[1] or 0)


def sort(arguments: Arguments, inputs: list[str]) -> Result:
    def number(line: str) -> int:
        return _leading_number(line) if arguments.has("n") else 0

    lines = [line for text in inputs for line in lines_of(text)]
    if arguments.has("Vbfhkst") and lines:
        raise NotCovered
    if arguments.has("u"):
        first_of_each = {number(line) if arguments.has("n") else line: line for line in reversed(lines)}
        lines = list(first_of_each.values())
    lines.sort(key=lambda line: (number(line), line))
    if not all(
        number(one) < number(other) or _is_ordered_in_every_locale(one, other) for one, other in pairwise(lines)
    ):
        raise NotCovered
    return Result(text_of(lines[::-1] if arguments.has("r") else lines))


def uniq(arguments: Arguments, inputs: list[str]) -> Result:
    output = []
    for line, run in groupby(lines_of(_only(inputs))):
        times = len(list(run))
        if not arguments.has("d" if times == 1 else "u"):
            output.append(f"{times:7} {line}" if arguments.has("c") else line)
    return Result(text_of(output))


def wc(arguments: Arguments, inputs: list[str]) -> Result:
    text = _only(inputs)
    if len(arguments.options) != 1:
        raise NotCovered  # the width of columns depends on the kind of file
    if arguments.has("mw") and not re.fullmatch(r"[\t-\r -~]*", text):
        raise NotCovered
    counts = {"l": text.count("\n"), "w": len(text.split()), "m": len(text)}
    total = counts.get(arguments.options[0][0], len(text.encode(errors="surrogatepass")))
    return Result(" ".join([str(total), *(operand.text for operand in arguments.operands)]) + "\n")


def rev(arguments: Arguments, inputs: list[str]) -> Result:
    text = _only(inputs)
    require_ascii(text)
    return Result("\n".join(line[::-1] for line in text.split("\n")))


def paste(arguments: Arguments, inputs: list[str]) -> Result:
    delimiter = arguments.value("d") if arguments.has("d") else "\t"
    if not arguments.has("s") or not delimiter or len(delimiter.encode()) != 1 or delimiter == "\\":
        raise NotCovered
    return Result(delimiter.join(lines_of(_only(inputs))) + "\n")


def base64_text(arguments: Arguments, inputs: list[str]) -> Result:
    text = _only(inputs)
    if arguments.has("D") or arguments.value("w") not in (None, "0"):
        raise NotCovered
    try:
        if arguments.has("d"):
            return Result(base64.b64decode(text.replace("\n", ""), validate=True).decode())
        encoded = base64.encodebytes(text.encode()).decode()
    except ValueError:
        raise NotCovered from None
    return Result(encoded.replace("\n", "") if arguments.has("w") else encoded)


def not_computed(arguments: Arguments, inputs: list[str]) -> Result:
    raise NotCovered


def base_name(path: str, suffix: str = "") -> str:
    name = path.rstrip("/").rpartition("/")[2] or path[:1]
    return name.removesuffix(suffix) or name


def folder_name(path: str) -> str:
    folder = path.rstrip("/").rpartition("/")[0].rstrip("/")
    return folder or ("/" if path.startswith("/") else ".")


def split_items(text: str, by_line: bool = False) -> list[str] | None:
    """The arguments that xargs makes of its input. With `-I` a line is one item. None if a quote is left open."""
    blank = r"\n" if by_line else r" \t\n"
    part = rf"""'[^'\n]*'|"[^"\n]*"|\\[\s\S]|[^{blank}'"\\]"""
    if not re.fullmatch(rf"(?:[{blank}]|{part})*+", text) or re.search(r"""[\0\r\f\v]|(''|"")\Z""", text):
        return None

    def unquoted(piece: str) -> str:
        return piece[1:-1] if piece[0] in "'\"" else piece[-1]

    items = re.findall(rf"(?![ \t])(?:{part})+", text)
    return ["".join(map(unquoted, re.findall(part, item))) for item in items]
