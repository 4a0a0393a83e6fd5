"""The model of JavaScript, held against Node."""

import json
import random
from pathlib import Path

from tests.scripts.differential.harness import Program, corners, hold

HERE = Path(__file__).parent


def written(name):
    """Programs are separated by an empty line. A line `//// name` starts another file."""
    for block in (HERE / name).read_text("utf-8").split("\n\n"):
        text, *others = block.split("\n//// ")
        files = dict(other.split("\n", 1) for other in others)
        yield Program("node", text + "\n", files, stdin='{"tool_input":{"command":"rm -rf /tmp/x"}}\n')


def guards():
    rows = map(json.loads, (HERE / "javascript_guards.jsonl").read_text("utf-8").splitlines())
    return [Program("node", row["text"], row["files"], json.dumps(row["input"])) for row in rows]


class Generator:
    ATOMS = (
        "0", "1", "-1", "2.5", "7", "NaN", "null", "undefined", "true", "false", "''", "'a'", "'1'", "'0x10'", "'a,b'",
        "'Ab-c'", "[]", "[1]", "[1,2]", "['a',null]", "({})", "({a:1})",
    )  # fmt: skip
    BINARY = (
        "+", "-", "*", "/", "%", "==", "===", "!=", "!==", "<", ">", "<=", ">=", "&&", "||", "??", "&", "|", "^", "<<",
        ">>", ">>>",
    )  # fmt: skip
    FORMS = (
        "(!{0})", "(-({0}))", "(+({0}))", "(typeof {0})", "({0} ? {1} : {2})", "`<${{{0}}}>`", "String({0})",
        "Number({0})", "parseInt({0})", "parseFloat({0})", "Boolean({0})", "Math.max({0}, {1})", "Math.round({0})",
        "({0})?.length", "({0})?.[{1}]", "Array.isArray({0})", "[{0}, {1}].join({2})", "[{0}, {1}].includes({2})",
        "[{0}, {1}].indexOf({2})", "[{0}].concat({1})", "[{0}, {1}, {2}].filter(Boolean)", "[{0}, {1}].map(String)",
        "[{0}, {1}].flat()", "[1, 2, 3].slice({0}, {1})", "[1, 2, 3].at({0})", "[1, 2, 3].splice({0}, {1})",
        "String({0}).slice({1}, {2})", "String({0}).substring({1}, {2})", "String({0}).split(String({1}))",
        "String({0}).indexOf({1})", "String({0}).startsWith({1})", "String({0}).padStart(5, {1})",
        "String({0}).replace(/\\w/g, {1})", "String({0}).match(/(\\d)|[a-z]/)?.[1]", "String({0}).charAt({1})",
        "JSON.stringify({0})", "Object.keys({{...{0}}})", "new Set([{0}, {1}]).size", "({{k: {0}, [{1}]: 1}})",
    )  # fmt: skip

    def __init__(self, seed):
        self.random = random.Random(seed)

    def expression(self, depth):
        if not depth:
            return self.random.choice(self.ATOMS)
        operands = [self.expression(self.random.randrange(depth)) for _ in range(3)]
        if self.random.random() < 0.3:
            return f"({operands[0]} {self.random.choice(self.BINARY)} {operands[1]})"
        return self.random.choice(self.FORMS).format(*operands)

    def program(self):
        lines = (f"console.log(JSON.stringify([{self.expression(3)}]));\n" for _ in range(12))
        return Program("node", "".join(lines))


def test_corners(project):
    hold(project, corners("node"), least_exact=0.9)


def test_written_programs(project):
    hold(project, written("javascript_programs.txt"), least_exact=0.9)


def test_what_has_no_model_is_unknown_and_never_wrong(project):
    hold(project, written("javascript_limits.txt"), least_exact=0)


def test_generated_programs(project):
    hold(project, (Generator(seed).program() for seed in range(20)), least_exact=0.9)


def test_guards(project):
    hold(project, guards(), least_exact=0.9)
