"""Generated patterns, held against the programs that really read them."""

import fnmatch
import json
import os
import random
import re
import shutil
import subprocess
import warnings

import pytest

from hooklint.scripts.library.regexes import Invalid, Undecided, compile_pattern, escape

SEED = int(os.environ.get("HOOKLINT_SEED", "0"))
COUNT = int(os.environ.get("HOOKLINT_CASES", "300"))
INVALID = "invalid"

COMMON = [*"aaabbbcA1 -/._", r"\.", r"\s", r"\w", r"\S", r"\W", r"\d", "[ab]", "[^a]", "[a-c]", "[^ /]", r"[\s.]"]
COMMON += [r"\b", "^", "$", "[[:space:]]", "[[:alpha:]_]", "[]a]", "[a-]"]
ODD = [*"()[]{}*+?|\\é", r"\1", r"\<", r"\>", r"\B", "[b-a]", r"[\w-.]", "{,2}", r"\n", r"\A", r"\Z", r"\z", r"\x41"]
REPEATS = ["*", "+", "?", "{2}", "{1,2}", "{2,}"]
PERL_GROUPS = ["(", "(", "(", "(?:", "(?:", "(?=", "(?!", "(?<=", "(?<!", "(?<n>", "(?P<n>"]
GLOBS = [*"aaabbc**??./ -A", "[ab]", "[!a]", "[^a]", "[a-c]", "[[:space:]]", r"\*", "@(a|b)", "+(a|bc)", "?(a)", "*(b)"]


def regular(chance, groups, mark="", depth=0):
    parts = []
    for _ in range(chance.randint(1, 3)):
        if depth < 2 and chance.random() < 0.25:
            inner = [regular(chance, groups, mark, depth + 1) for _ in range(chance.randint(1, 2))]
            part = mark + chance.choice(groups) + f"{mark}|".join(inner) + mark + ")"
        else:
            part = chance.choice(ODD if chance.random() < 0.04 else COMMON)
        if part not in ("^", "$", r"\b") and chance.random() < 0.3:
            part += re.sub("[+?{}]", lambda sign: mark + sign[0], chance.choice(REPEATS))
            part += "?" if len(groups) > 1 and chance.random() < 0.2 else ""
        parts.append(part)
    return "".join(parts)


def wildcard(chance):
    return "".join(chance.choice(ODD[:11] if chance.random() < 0.05 else GLOBS) for _ in range(chance.randint(1, 3)))


def cases(pattern, flags=("", "", "i"), rare="\né😀"):
    chance = random.Random(SEED)

    def text():
        letters = "aaaabbbcA1 -/.d" + (rare if chance.random() < 0.25 else "")
        return "".join(chance.choices(letters, k=chance.randint(0, chance.choice([3, 8]))))

    return [(pattern(chance), chance.choice(flags), text()) for _ in range(COUNT)]


def output(command, given, locale="C.UTF-8"):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    environment = {"PATH": os.environ["PATH"], "LC_ALL": locale}
    ran = subprocess.run(command, input=given.encode(), capture_output=True, env=environment, check=True)
    return ran.stdout.decode(errors="replace")


def bash(body, rows, locale="C.UTF-8"):
    """What the body prints for each pattern `p`, flags `f` and text `t`."""
    if "GNU" not in output(["bash", "-c", "sed --version || true"], ""):
        pytest.skip("the model is of GNU's programs")
    loop = "while IFS= read -rd '' p && IFS= read -rd '' f && IFS= read -rd '' t"
    script = f"shopt -s extglob; {loop}; do {body}; printf '\\0'; done"
    return output(["bash", "-c", script], "".join(f"{p}\0{f}\0{t}\0" for p, f, t in rows), locale).split("\0")[:-1]


def compare(dialect, rows, real, ask, least=0.75):
    wrong, exact = [], 0
    for (pattern, flags, text), expected in zip(rows, real, strict=True):
        compiled = compile_pattern(pattern, dialect, flags)
        if compiled is None:
            continue
        try:
            predicted = INVALID if isinstance(compiled, Invalid) else ask(compiled, text)
        except Undecided:
            continue
        exact += 1
        if predicted != expected:
            wrong.append((pattern, flags, text, predicted, expected))
    assert not wrong, "\n".join(map(repr, [len(wrong), *sorted(wrong, key=lambda row: len(row[0]))[:12]]))
    assert exact >= least * len(rows)


def every_group(compiled, text):
    return [list(found.groups) for found in compiled.find_all(text)]


def first_groups(compiled, text):
    found = compiled.find(text)
    return [list(found.groups)] if found else []


NOCASE = "if [[ $f ]]; then shopt -s nocasematch; else shopt -u nocasematch; fi"


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_extended_patterns_match_as_in_bash(locale):
    rows = cases(lambda chance: regular(chance, ["("]))
    body = f"""{NOCASE}; [[ $t =~ $p ]]; case $? in 0) printf '<%s>' "${{BASH_REMATCH[@]}}";; 2) printf invalid; esac"""

    def ask(compiled, text):
        return "".join(f"<{group or ''}>" for groups in first_groups(compiled, text) for group in groups)

    compare("extended", rows, bash(body, rows, locale), ask)


@pytest.mark.parametrize(("dialect", "option"), [("basic", "G"), ("extended", "E"), ("perl", "P"), ("fixed", "F")])
def test_patterns_match_as_in_grep(dialect, option):
    groups = {"perl": PERL_GROUPS, "extended": [*"((((((", "(?:"]}.get(dialect, ["("])
    rows = cases(lambda chance: regular(chance, groups, "\\" if dialect == "basic" else ""), rare="é")
    body = f"""grep -o{option}$f -e "$p" <<<"$t"; case $? in 0) printf found;; 2) printf invalid; esac"""

    def ask(compiled, text):
        parts, position = [], 0
        while found := compiled.find(text, start=position):
            parts.append(f"{found.groups[0]}\n" if found.groups[0] else "")
            position = max(found.end, found.start + 1)
        return "".join(parts) + "found" if parts else ""

    lenient = [(pattern, f"{flags}l", text) for pattern, flags, text in rows]
    compare(dialect, lenient, bash(body, rows), ask)


def test_wildcards_match_as_in_bash():
    rows = cases(wildcard)
    body = f"{NOCASE}; [[ $t == $p ]] && printf found"
    compare("glob", rows, bash(body, rows), lambda compiled, text: "found" if compiled.find(text, "whole") else "")


def test_wildcards_match_as_in_python():
    rows = cases(wildcard, flags=[""])
    real = [fnmatch.fnmatchcase(text, pattern) for pattern, _, text in rows]
    compare("fnmatch", rows, real, lambda compiled, text: bool(compiled.find(text, "whole")))


def test_patterns_match_as_in_python():
    rows = cases(lambda chance: regular(chance, PERL_GROUPS), flags=["", "", "i", "m", "s", "x"])

    def real(pattern, flags, text):
        try:
            with warnings.catch_warnings(action="ignore"):
                matches = re.finditer(pattern, text, re.RegexFlag[flags.upper()] if flags else 0)
        except re.error:
            return INVALID
        return [[match[0], *match.groups()] for match in matches]

    compare("python", rows, [real(*row) for row in rows], every_group)


def test_patterns_match_as_in_node():
    rows = cases(lambda chance: regular(chance, PERL_GROUPS), flags=["", "", "i", "m", "s", "u"])
    program = """console.log(JSON.stringify(JSON.parse(require("fs").readFileSync(0)).map(([p, f, t]) => {
        try { return [...t.matchAll(new RegExp(p, f + "g"))] } catch { return "invalid" } })))"""
    compare("javascript", rows, json.loads(output(["node", "-e", program], json.dumps(rows))), every_group, 0.7)


def test_patterns_match_as_in_jq():
    rows = cases(lambda chance: regular(chance, PERL_GROUPS), flags=["", "", "i", "x"])
    program = 'map(. as [$p, $f, $t] | try [$t | match($p; $f) | .string] catch "invalid")'

    def ask(compiled, text):
        return [groups[0] for groups in first_groups(compiled, text)]

    compare("oniguruma", rows, json.loads(output(["jq", program], json.dumps(rows))), ask, 0.7)


@pytest.mark.parametrize(
    "dialect", ["fixed", "basic", "extended", "perl", "python", "javascript", "oniguruma", "dotnet", "glob", "fnmatch"]
)
def test_escaped_text_matches_itself_alone(dialect):
    text = "a.*b [c-d] \\d ^$ (e|f)+? {2} @(g) !(h) #\n"
    compiled = compile_pattern(escape(text, dialect), dialect)
    assert compiled.find(text, "whole")
    assert not compiled.find(text.replace(".", "x"), "whole")


def test_a_match_that_backtracks_without_end_is_undecided():
    with pytest.raises(Undecided):
        compile_pattern(r"^(a|aa)+\1$", "python").find("a" * 200 + "b")


def test_an_answer_that_depends_on_the_locale_is_undecided():
    assert compile_pattern(r"rm\s+-rf", "extended").find("echo é; rm -rf x").start == 8
    with pytest.raises(Undecided):
        compile_pattern("^.$", "extended").find("é")


def test_dotnet_names_its_groups_and_ends_before_a_last_newline():
    found = compile_pattern(r"(git) (?<verb>\w+)$", "dotnet", "i").find("GIT push\n")
    assert (found.groups, found.names) == (("GIT push", "GIT", "push"), {"verb": 2})
