"""The pure models of the text tools, held against the real programs."""

import os
import random
import shlex
import subprocess

import pytest

from hooklint.scripts.languages.tools.exact import FILTERS, lines
from hooklint.scripts.languages.tools.exact.arguments import NotCovered, Refused, Result
from tests.scripts.languages.tools import commands

SEED = int(os.environ.get("HOOKLINT_SEED", "0"))
COUNT = int(os.environ.get("HOOKLINT_CASES", "200"))


def run_filter(words, stdin):
    """What a command that names no file does with its input."""
    tool = FILTERS[words[0]]
    try:
        arguments = tool.syntax.read(words[1:])
    except Refused:
        return Result("", tool.syntax.refusal_status)
    except NotCovered:
        return None
    return None if tool.files(arguments) else tool.result(arguments, [stdin])


def real(rows):
    """The output and status of each command with its input."""
    if not commands.has_gnu_tools():
        pytest.skip("the models are of GNU's programs")
    script = "".join(
        f"printf %s {shlex.quote(text)} | {shlex.join(words)}; printf '\\1%s\\1' $?\n" for words, text in rows
    )
    environment = {"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8"}
    ran = subprocess.run(["bash"], input=script.encode(), capture_output=True, env=environment)
    parts = ran.stdout.decode(errors="replace").split("\1")
    return list(zip(parts[::2], map(int, parts[1::2]), strict=False))


@pytest.mark.parametrize("generator", commands.GENERATORS, ids=lambda generator: generator.__name__)
def test_a_filter_is_exact_or_unknown(generator):
    chance = random.Random(SEED)
    rows = [(generator(chance), commands.text(chance)) for _ in range(COUNT)]
    predicted = [(row, run_filter(*row), expected) for row, expected in zip(rows, real(rows), strict=True)]
    exact = [(row, (result.output, result.status), expected) for row, result, expected in predicted if result]
    wrong = [each for each in exact if each[1] != each[2]]
    assert not wrong, "\n".join(map(repr, [len(wrong), *wrong[:10]]))
    assert len(exact) >= 0.85 * len(rows)


def test_names_of_paths_are_those_of_basename_and_dirname():
    paths = ["", "/", "///", "a", "a/", "/a", "a/b.py", "a//b//", "/a/.py", ".", "../a"]
    rows = [(words, "") for path in paths for words in (["basename", path, ".py"], ["dirname", path])]
    predicted = [name for path in paths for name in (lines.base_name(path, ".py"), lines.folder_name(path))]
    assert [(f"{name}\n", 0) for name in predicted] == real(rows)


@pytest.mark.parametrize("by_line", [False, True])
def test_items_are_those_of_xargs(by_line):
    chance = random.Random(SEED)
    pieces = ["a", "b", " ", " ", "\n", "\t", "'c d'", '"e"', "\\ ", "''", "'"]
    texts = ["".join(chance.choices(pieces, k=chance.randint(1, 6))) for _ in range(COUNT // 4)]
    texts = [text for text in texts if lines.split_items(text, by_line) is not None]
    words = ["xargs", "-I{}", "printf", "<%s>", "{}"] if by_line else ["xargs", "-r", "printf", "<%s>"]
    predicted = [("".join(f"<{item}>" for item in lines.split_items(text, by_line)), 0) for text in texts]
    assert list(zip(texts, predicted, strict=True)) == list(zip(texts, real([(words, t) for t in texts]), strict=True))
