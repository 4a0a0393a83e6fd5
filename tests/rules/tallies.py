"""Generates sound guards that tally their finds in a variable, and then test it twice in different words."""

import random
from typing import NamedTuple


class Tally(NamedTuple):
    start: str
    add: list[str]
    some: list[str]
    none: list[str]


class Spelling(NamedTuple):
    head: str
    tests: list[str]  # of a letter
    negation: str
    joins: list[str]
    branch: tuple[str, str, str]
    loops: list[tuple[str, str, str]]  # the start, a test of the item, the end
    reply: str
    say: str
    complain: str
    exit: str
    tallies: list[Tally]


SHELL = Spelling(
    "line=$(jq -r .tool_input.command)",
    ["[[ $line == *%s* ]]", 'grep -q %s <<<"$line"', "[ -f /tmp/%s ]", "git diff --quiet %s"],
    "! ",
    ["&&", "||"],
    ("if %s; then", "elif %s; then", "fi"),
    [("for w in a b c; do", "[[ $line == *$w* ]]", "done"), ("for w in $(git ls-files); do", 'grep -q z "$w"', "done")],
    """echo '{"systemMessage": "Checked"}'""",
    "echo fine",
    'echo "Blocked: use CI" >&2',
    "exit %d",
    [
        Tally(
            "found=()",
            ['found+=("w")'],
            ["[ ${#found[@]} -gt 0 ]", "[ ${#found[@]} -ne 0 ]", "(( ${#found[@]} ))", "[ ${#found[@]} -ge 1 ]"],
            ["[ ${#found[@]} -eq 0 ]", "(( ${#found[@]} == 0 ))"],
        ),
        Tally(
            'found=""',
            ['found="$found w"', "found+=w", "found=w"],
            ['[ -n "$found" ]', '[ "$found" != "" ]'],
            ['[ -z "$found" ]', '[ "$found" = "" ]'],
        ),
        Tally(
            "found=false",
            ["found=true"],
            ["$found", "[ $found = true ]", "[ $found != false ]"],
            ["! $found", "[ $found = false ]", "[ $found != true ]"],
        ),
        Tally(
            "found=0",
            ["found=$((found + 1))", "((found++))", "found=1"],
            ["[ $found -gt 0 ]", "[ $found -ne 0 ]", "(( found ))", "[ $found != 0 ]"],
            ["[ $found -eq 0 ]", "[ $found = 0 ]", "(( found == 0 ))"],
        ),
    ],
)
PYTHON = Spelling(
    'import json, sys\nline = json.load(sys.stdin)["tool_input"]["command"]\nstate = json.load(open("/tmp/s.json"))',
    ['"%s" in line', 'state.get("%s")'],
    "not ",
    ["and", "or"],
    ("if %s:", "elif %s:", ""),
    [('for w in ("a", "b", "c"):', "w in line", ""), ('for w in line.split(";"):', '"z" in w', "")],
    'print(json.dumps({"systemMessage": "Checked"}))',
    'print("fine")',
    'print("Blocked: use CI", file=sys.stderr)',
    "sys.exit(%d)",
    [
        Tally(
            "found = []",
            ['found.append("w")'],
            ["found", "len(found) > 0", "found != []", "len(found) >= 1"],
            ["not found", "len(found) == 0", "found == []"],
        ),
        Tally("found = None", ['found = "w"'], ["found", "found is not None"], ["not found", "found is None"]),
        Tally("found = False", ["found = True"], ["found", "found is True"], ["not found", "found is False"]),
        Tally("found = 0", ["found += 1"], ["found", "found > 0", "found >= 1"], ["not found", "found == 0"]),
    ],
)
JAVASCRIPT = Spelling(
    'const fs = require("fs"), line = JSON.parse(fs.readFileSync(0, "utf8")).tool_input.command;',
    ['line.includes("%s")', "/%s/.test(line)", 'fs.existsSync("/tmp/%s")'],
    "!",
    ["&&", "||"],
    ("if (%s) {", "} else if (%s) {", "}"),
    [
        ('for (const w of ["a", "b", "c"]) {', "line.includes(w)", "}"),
        ('for (const w of line.split(";")) {', 'w.includes("z")', "}"),
    ],
    'console.log(JSON.stringify({systemMessage: "Checked"}));',
    'console.log("fine");',
    'console.error("Blocked: use CI");',
    "process.exit(%d);",
    [
        Tally(
            "let found = [];",
            ['found.push("w");'],
            ["found.length", "found.length > 0", "found.length !== 0"],
            ["!found.length", "found.length === 0", "found.length < 1"],
        ),
        Tally('let found = "";', ['found += "w";'], ["found", 'found !== ""'], ["!found", "found.length === 0"]),
        Tally("let found = false;", ["found = true;"], ["found", "found === true"], ["!found", "found === false"]),
        Tally("let found = 0;", ["found++;"], ["found", "found > 0", "found !== 0"], ["!found", "found === 0"]),
    ],
)
SPELLINGS = {".sh": SHELL, ".py": PYTHON, ".js": JAVASCRIPT}


def _indented(lines):
    return [f"    {line}" for line in lines]


def sound_guard(suffix, seed):
    chance, words = random.Random(seed), SPELLINGS[suffix]
    pick = chance.choice
    tally, test = pick(words.tallies), pick(words.tests)
    complains_at_once = chance.random() < 0.3
    note = [*[words.complain] * complains_at_once, pick(tally.add)]

    def when(condition, *body):
        return [words.branch[0] % condition, *_indented(body), words.branch[2]]

    def condition():
        one, other = (pick(["", "", words.negation]) + test % pick("abcde") for _ in range(2))
        return one if chance.random() < 0.7 else f"{one} {pick(words.joins)} {other}"

    def statement(depth):
        if depth == 2 or (depth and chance.random() < 0.45):
            return note
        if chance.random() < 0.3:
            start, matches, end = pick(words.loops)
            return [start, *_indented(when(matches, *note, *pick([[], ["break"]]))), end]
        *first, end = when(condition(), *block(depth + 1))
        return [*first, *pick([[], [words.branch[1] % condition(), *_indented(block(depth + 1))]]), end]

    def block(depth):
        return [line for _ in range(chance.randint(1, 2 if depth else 4)) for line in statement(depth)]

    some, none, allow, refuse = pick(tally.some), pick(tally.none), words.exit % 0, words.exit % 2
    endings = [when(some, refuse), [*when(none, allow), refuse]]
    if not complains_at_once:
        endings = [
            [*when(some, words.reply), *when(none, words.reply)],
            [*when(none, words.say), *when(some, words.reply)],
            *([*when(pick(tally.some), words.complain), *ending] for ending in endings),
        ]
    return "\n".join(filter(str.strip, [words.head, tally.start, *block(0), *pick(endings)])) + "\n"
