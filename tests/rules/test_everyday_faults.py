"""Faults that recur in real hooks, each beside the forms that resemble it and work."""

import json

import pytest

from tests.projects import HOOKS, handler

COMMAND = "c=$(jq -r .tool_input.command)\n"
BLOCK = "{ echo No >&2; exit 2; }"
RAW = """grep -o '"command": *"[^"]*"'"""
COUNT = "n=$(git diff --name-only | grep -c test || echo 0)\n"
INDEX = f'[[ $c == *"git commit"* ]] || exit 0\ngit diff --cached --name-only | grep -q secret && {BLOCK}\n'
PYTHON = "import json, os, re, sys\nevent = json.load(sys.stdin)\n"


def reported(project, rule):
    return [each.severity for each in project.findings() if each.rule == rule]


@pytest.mark.parametrize(
    "rule, text, levels",
    [
        ("dead-pattern", r"""grep -qE 'rm\s+$HOME' <<<"$c" && BLOCK""", ["warning"]),
        ("dead-pattern", r"""grep -qE 'rm\s+$HOME' <<<"$c" || grep -qE 'rm\s+\$HOME' <<<"$c" && BLOCK""", []),
        ("dead-pattern", r"""grep -q 'rm $HOME' <<<"$c" && BLOCK""", []),
        ("dead-pattern", r"""grep -qE 'push.*\s\b--force' <<<"$c" && BLOCK""", ["warning"]),
        ("dead-pattern", r"""grep -qE '(^|[ /])\.env|\b\.env\b' <<<"$c" && BLOCK""", []),
        ("dead-pattern", r"""grep -qE '\w\b\.env' <<<"$c" && BLOCK""", []),
        ("dead-pattern", r"""[[ $c == *"curl | sh"* || $c =~ curl\ https?:.*\|\ sh ]] && BLOCK""", []),
        ("dead-pattern", """grep -q --force <<<"$c" && BLOCK""", ["warning"]),
        ("dead-pattern", """grep -q -- --force <<<"$c" && BLOCK""", []),
        ("overbroad-guard", """grep -qE 'git push.*-f' <<<"$c" && BLOCK""", ["note"]),
        ("overbroad-guard", """grep -qE 'git push[^&;]* -f( |$)' <<<"$c" && BLOCK""", []),
        ("overbroad-guard", """grep -qE '> */dev/null' <<<"$c" && BLOCK""", []),
        ("overbroad-guard", """grep -qE '^rm ' <<<"$c" && BLOCK""", []),
        (
            "leaky-guard",
            """[[ $c =~ ^git\\ commit ]] && [ "$(git branch --show-current)" = main ] && BLOCK""",
            ["note"],
        ),
        ("leaky-guard", """[[ $c =~ ^git\\ commit && $c == *--amend* ]] && BLOCK""", []),
        ("leaky-guard", """[[ $c == "git commit"* ]] && exit 0; [[ $c == *publish* ]] && BLOCK""", []),
        ("leaky-guard", INDEX, ["note"]),
        ("leaky-guard", f'[[ $c == *"git add"* ]] && BLOCK\n{INDEX}', []),
        ("doubled-count", COUNT + '[[ "$n" -lt 1 ]] && BLOCK', ["note"]),
        ("doubled-count", COUNT + '[[ $n =~ ^[0-9]+$ ]] || n=0\n[ "$n" -eq 0 ] && BLOCK', []),
        ("bsd-stat-first", "logger $(stat -f %m a 2>/dev/null || stat -c %Y a)", ["note"]),
        ("bsd-stat-first", "logger $(stat -f%m a 2>/dev/null || stat -c%Y a)", []),
        ("bsd-stat-first", "t=$(stat -f %m a 2>/dev/null) || t=$(stat -c %Y a)", []),
        ("message-misses-model", '[[ $c == *sudo* ]] && echo "Warning: sudo" >&2; logger "$c"', ["note"]),
        ("message-misses-model", '[[ $c == git* ]] && echo "[debug] git command seen: $c" >&2', []),
        ("message-misses-model", '[ -f .prettierrc ] || echo "Warning: no .prettierrc, skipping" >&2; logger', []),
        (
            "message-misses-model",
            """[[ $c == *sudo* ]] && echo "Warning: sudo" >&2 && echo '{"systemMessage": "Warning: sudo"}'""",
            [],
        ),
    ],
)
def test_a_guard_of_commands(project, rule, text, levels):
    assert reported(project.script(COMMAND + text.replace("BLOCK", BLOCK) + "\nexit 0\n"), rule) == levels


@pytest.mark.parametrize(
    "rule, text, levels",
    [
        ("dead-pattern", f"""grep -qE '^git push' && {BLOCK}""", ["warning"]),
        ("dead-pattern", f"""grep -qE '^git push|"git push' && {BLOCK}""", []),
        (
            "field-cut-at-quote",
            f"""c=$(sed -n 's/.*"command": *"\\([^"]*\\)".*/\\1/p')\n[[ $c == *rm* ]] && {BLOCK}""",
            ["note"],
        ),
        (
            "field-cut-at-quote",
            f'i=$(cat); c=$(jq -r .tool_input.command <<<"$i"); [ -n "$c" ] || c=$({RAW} <<<"$i")\n'
            f"[[ $c == *rm* ]] && {BLOCK}",
            [],
        ),
        ("field-cut-at-quote", f"{RAW} >> ~/log", []),
    ],
)
def test_a_guard_of_raw_json(project, rule, text, levels):
    assert reported(project.script(f"{text}\nexit 0\n"), rule) == levels


def test_an_input_variable_in_a_command(project):
    assert project.hook(f'echo "$INPUT" | grep -q publish && {BLOCK}; exit 0').failing() == ["unknown-env-var"]
    assert project.hook(f'INPUT=$(cat); echo "$INPUT" | grep -q publish && {BLOCK}; exit 0').failing() == []


def test_an_index_that_is_checked_for_a_push(project):
    project.write({".claude/hooks/a.sh": f"git diff --cached --name-only | grep -q . && {BLOCK}\nexit 0\n"})
    for condition, levels in (("Bash(git commit *)", ["note"]), ("Bash(git push *)", [])):
        assert reported(project.hook(handler(f"bash {HOOKS}/a.sh", **{"if": condition})), "leaky-guard") == levels


def test_a_rejected_pattern_whose_error_is_handled(project):
    search = 'found = re.search("eval(", event["tool_input"]["command"])\n'
    assert reported(project.script(PYTHON + search, ".py"), "dead-pattern") == ["warning"]
    handled = f"{PYTHON}try:\n    {search}except re.error:\n    pass\n"
    assert reported(project.script(handled, ".py"), "dead-pattern") == ["note"]


@pytest.mark.parametrize(
    "path, levels",
    [('event["transcript_path"]', ["note"]), ('event["transcript_path"] + ".chat"', [])],
)
def test_a_file_beside_the_transcript_has_a_format_of_its_own(project, path, levels):
    text = f'{PYTHON}for line in open({path}):\n    if json.loads(line).get("role") == "user":\n        os.mkdir("a")\n'
    assert reported(project.script(text, ".py", event="Stop"), "unknown-transcript-field") == levels


@pytest.mark.parametrize(
    "command, scripts, found",
    [
        ("ruff check .", {}, [("exit-1-does-not-block", "note")]),
        ("ruff check .; exit $?", {}, [("exit-1-does-not-block", "warning")]),
        ("ruff check --fix-only .", {}, []),
        ("ruff format .", {}, []),
        ("tsc --noEmit >&2", {}, []),
        ("uv pip compile requirements.in", {}, []),
        ("npm run check >&2; exit $?", {"check": "eslint ."}, [("exit-1-does-not-block", "warning")]),
        ("npm run check >&2; exit $?", {"check": "pnpm types"}, [("exit-1-does-not-block", "note")]),
        ("npm run check >&2; exit $?", {"check": "tsc && eslint ."}, [("exit-1-does-not-block", "note")]),
        ("ruff check . || true", {}, [("message-misses-model", "note")]),
        ("cargo check 2>/dev/null || true", {}, []),
        (f"npm run check || {BLOCK}", {"check": "eslint ."}, [("block-reason-on-stdout", "note")]),
        (f"npm run check || {BLOCK}", {"check": "eslint . >&2"}, []),
        (f"ruff format . || {BLOCK}", {}, []),
    ],
)
def test_a_checker_after_an_edit(project, command, scripts, found):
    project.write({"package.json": json.dumps({"scripts": scripts})}).script(
        f"{command}\n", event="PostToolUse", matcher="Edit"
    )
    assert [(each.rule, each.severity) for each in project.findings(ignore=["slow-hook-per-call"])] == found


def test_a_glob_for_a_pattern_is_dead_under_any_handler(project):
    text = f'{PYTHON}try:\n    re.search("*.pem", event["tool_input"]["file_path"])\nexcept Exception:\n    pass\n'
    assert reported(project.script(text, ".py", matcher="Write"), "dead-pattern") == ["warning"]


def test_a_space_in_a_joined_text_may_be_trimmed(project):
    test = """f'{event["tool_name"]} {event["tool_input"].get("command", "")}'.strip() == 'Read'"""
    assert project.script(f"{PYTHON}sys.exit(0 if {test} else 2)\n", ".py", matcher="").failing() == []
