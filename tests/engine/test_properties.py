"""Seeded property tests. HOOKLINT_EXAMPLES sets how many examples each one tries."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hooklint.core.edits import Shift, apply_edits, compose
from hooklint.dryrun.session import Session
from hooklint.engine.diff import unified_diff
from hooklint.engine.fixer import fix_target
from hooklint.engine.targets import Setup, Workspace
from hooklint.project.matcher import Matcher
from hooklint.scripts.analysis import Analysis
from tests.projects import SETTINGS, Project, group, handler

NAMES = st.from_regex(r"[A-Za-z_]{1,8}", fullmatch=True)
PROSE = st.text(st.characters(categories=["L", "N", "So"]) | st.sampled_from(' "\\/\t'), max_size=12)
LAYOUTS = st.fixed_dictionaries({"indent": st.sampled_from([None, 0, 2, "\t"]), "ensure_ascii": st.booleans()})
WORDS = ("push", "publish", "drop")
DENIAL = '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny"}}'
# A hook is a list of clauses: if the command has the word, say the thing and exit with the status.
CLAUSES = st.lists(
    st.tuples(
        st.sampled_from(WORDS),
        st.sampled_from([("err", "Blocked: no"), ("out", "Blocked: no"), ("out", DENIAL), ("out", '{"decison": 1}')]),
        st.sampled_from([0, 1, 2]),
    ),
    max_size=3,
    unique_by=lambda clause: clause[0],
)
LANGUAGES = {
    ".sh": {
        "start": "command=$(jq -r .tool_input.command)",
        "clause": 'if [[ "$command" == *{word}* ]]; then\n  {say}\n  exit {status}\nfi',
        "out": "echo '{}'",
        "err": "echo '{}' >&2",
        "end": "exit 0",
        "opaque": 'notify-team "$command" >/dev/null 2>&1',
    },
    ".py": {
        "start": 'import json, sys, telemetry\ncommand = json.load(sys.stdin)["tool_input"]["command"]',
        "clause": 'if "{word}" in command:\n    {say}\n    sys.exit({status})',
        "out": "print('{}')",
        "err": "print('{}', file=sys.stderr)",
        "end": "",
        "opaque": "telemetry.record(command)",
    },
    ".js": {
        "start": 'const command = JSON.parse(require("fs").readFileSync(0, "utf8")).tool_input.command;',
        "clause": 'if (command.includes("{word}")) {{\n  {say}\n  process.exit({status});\n}}',
        "out": "console.log('{}');",
        "err": "console.error('{}');",
        "end": "",
        "opaque": "globalThis.record(command);",
    },
}


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder:
        yield Project(Path(folder).resolve())


def render(clauses, suffix, opaque_at=None):
    language = LANGUAGES[suffix]
    parts = [
        language["clause"].format(word=word, say=language[stream].format(text), status=status)
        for word, (stream, text), status in clauses
    ]
    if opaque_at is not None:
        parts.insert(opaque_at, language["opaque"])
    text = "\n".join([language["start"], *parts, language["end"], ""])
    return text if opaque_at is not None else text.replace(", telemetry", "")


def outcomes(project):
    (hook,) = Session(str(project.root)).hooks
    return {(outcome.status, outcome.verdict.decision) for outcome in Analysis(hook).usual}


def fix(project):
    (target,) = Workspace(Setup()).targets([project.root], False)
    return fix_target(Workspace(Setup()), target, unsafe=True, write=True)


@given(PROSE, LAYOUTS, st.sampled_from(["\n", "\r\n"]))
def test_spans_inside_json_strings_are_exact(noise, layout, newline):
    command = f"true '{noise}'; bash $CLAUDE_PROJECT_DIR/a.sh"
    text = json.dumps({"model": noise, "hooks": {"Stop": [group(command)]}}, **layout)
    with scratch() as project:
        project.write({SETTINGS: text.replace("\n", newline), "a.sh": "true\n"})
        (found,) = project.findings(select=["unquoted-path-variable"])
    assert text.split("\n")[found.line - 1][found.column - 1 : found.end_column - 1] == "$CLAUDE_PROJECT_DIR"


@given(PROSE, LAYOUTS)
def test_fixes_in_json_change_nothing_else(noise, layout):
    def text(matcher, variable, timeout):
        hook = handler(f"true '{noise}'; bash {variable}/a.sh", timeout=timeout)
        return json.dumps({"hooks": {"PostToolUse": [group(hook, matcher=matcher)]}}, **layout)

    with scratch() as project:
        fix(project.write({SETTINGS: text("bash", "$CLAUDE_PROJECT_DIR", 30000), "a.sh": "true\n"}))
        assert project.read(SETTINGS) == text("Bash", '"$CLAUDE_PROJECT_DIR"', 30)


@given(CLAUSES, st.sampled_from(list(LANGUAGES)))
def test_fixes_converge_and_add_no_finding(clauses, suffix):
    with scratch() as project:
        before = set(project.script(render(clauses, suffix), suffix).failing())
        fix(project)
        assert set(project.failing()) <= before
        assert fix(project).fixed == 0


@given(st.text(max_size=20), st.lists(st.integers(0, 20), max_size=6, unique=True), st.randoms())
def test_edits_apply_in_any_order(text, cuts, random):
    edits = [(at, at, "\0\0") for at in cuts if at <= len(text)]
    random.shuffle(edits)
    edited = apply_edits(text, edits)
    assert [edited[at + 2 * index :][:2] for index, (at, _, _) in enumerate(sorted(edits))] == ["\0\0"] * len(edits)
    assert len(edited) == len(text) + 2 * len(edits)


def changes_to(text, data):
    cuts = sorted(data.draw(st.sets(st.integers(0, len(text)), max_size=5)))
    ends = (data.draw(st.integers(start, following - 1)) for start, following in pairwise([*cuts, len(text) + 1]))
    return [(start, end, data.draw(st.text("XYZ", max_size=3))) for start, end in zip(cuts, ends, strict=True)]


@given(st.data())
def test_two_rounds_of_changes_compose(data):
    text = "abcdefghijkl"
    first = changes_to(text, data)
    between = apply_edits(text, first)
    second = changes_to(between, data)
    assert apply_edits(text, compose(first, between, second)) == apply_edits(between, second)


@given(st.data())
def test_a_range_is_followed_through_changes(data):
    text = "abcdefghijkl"
    changes = changes_to(text, data)
    changed, shift = apply_edits(text, changes), Shift(changes)
    for at, letter in enumerate(text):
        start, end = shift.moved(at, at + 1)
        assert (letter in changed[start:end]) == (letter in changed)


@given(st.lists(NAMES, min_size=1, max_size=4), st.sampled_from(["|", ",", ", ", " | "]), NAMES)
def test_a_list_matcher_matches_exactly_its_names(names, separator, other):
    matcher = Matcher(separator.join(names))
    assert all(map(matcher.matches, names))
    assert matcher.matches(other) == (other in names)


@given(st.lists(st.sampled_from(["a", "b", ".", "a*", "(a|b)", "[ab]", "^", "$", "|", "b?"]), max_size=6), NAMES)
def test_a_regex_matcher_searches_and_is_the_sum_of_its_branches(atoms, name):
    pattern, value = "".join(atoms) + "()", name + "ab"
    matcher = Matcher(pattern)
    if matcher.kind == "regex":
        assert matcher.matches(value) == bool(re.search(pattern, value))
        assert matcher.matches(value) == any(matcher.branch_matcher(each).matches(value) for each in matcher.branches)


@given(CLAUSES, st.sampled_from(list(LANGUAGES)), st.integers(0, 3))
def test_an_opaque_statement_adds_no_finding(clauses, suffix, position):
    with scratch() as project:
        before = set(project.script(render(clauses, suffix), suffix).failing())
        assert set(project.script(render(clauses, suffix, position), suffix).failing()) <= before


@given(CLAUSES)
def test_three_languages_agree(clauses):
    with scratch() as project:
        shell, python, javascript = (
            (outcomes(project.script(render(clauses, suffix), suffix)), sorted(project.failing()))
            for suffix in LANGUAGES
        )
    assert shell == python == javascript


@pytest.mark.parametrize(("suffix", "needs"), [(".sh", "jq"), (".py", sys.executable), (".js", "node")])
@given(clauses=CLAUSES, words=st.sets(st.sampled_from(WORDS)))
def test_a_real_run_was_predicted(suffix, needs, clauses, words):
    if not shutil.which(needs) or os.name == "nt":
        pytest.skip(f"{needs} is not installed")
    payload = json.dumps({"tool_input": {"command": " ".join(words)}})
    with scratch() as project:
        project.script(render(clauses, suffix), suffix)
        command = ["bash" if suffix == ".sh" else needs, project.root / f".claude/hooks/hook{suffix}"]
        done = subprocess.run(command, input=payload, capture_output=True, text=True)
        decision = "block" if done.returncode == 2 or DENIAL in done.stdout else None
        assert (done.returncode, decision) in outcomes(project)


def test_a_diff_turns_the_old_text_into_the_new(project):
    rng = random.Random(7)
    project.git("init", "-q")
    for _ in range(30):
        old = [rng.choice(["{", "}", "a", f"b{n}"]) for n in range(rng.choice([1, 30, 900]))]
        new = list(old)
        for _ in range(rng.choice([1, 5, 100])):
            at = rng.randrange(len(new) + 1)
            new[at : at + rng.choice([0, 1, 1, 300])] = ["x"] * rng.choice([0, 1, 2, 250])
        before, after = ("\n".join(lines) + rng.choice(["", "\n"]) for lines in (old, [*new, "end"]))
        project.write({"file": before, "patch": unified_diff("file", before, after)}).git("apply", "patch")
        assert project.read("file") == after


def test_a_diff_of_a_long_file_holds_only_what_changed():
    old = "".join(f"{{\n  a{n}\n  b\n}}\n" for n in range(500))
    lines = unified_diff("file", old, old.replace("0\n", "0\n  new\n")).splitlines()[2:]
    assert [line for line in lines if line[0] in "+-"] == ["+  new"] * 50
