"""Findings of a hook that reach nobody."""

import pytest

COMMAND = "command=$(jq -r .tool_input.command)\n"
REMARK = '[[ $command == *publish* ]] && echo "Ce paquet se publie par la CI" >&2\n'
GUARD = '[ "$(jq -r .stop_hook_active)" = true ] && exit 0\n'


@pytest.mark.parametrize(
    "more, is_reported",
    [
        ("", True),
        ('echo "$command" >> "$HOME/log"\n', False),
        ("npm run badges || true\n", False),
        ("ruff check . >> log || true\n", False),
        ("[[ $command == *deploy* ]] && { echo No >&2; exit 2; }\n", False),
    ],
)
def test_a_remark_on_the_call_that_is_all_that_a_hook_does(project, more, is_reported):
    assert ("message-misses-model" in project.script(f"{COMMAND}{REMARK}{more}exit 0\n").rules()) is is_reported


def test_a_checkers_complaints_at_a_stop(project):
    project.script('if ! found=$(mypy .); then echo "$found"; fi\n', event="Stop")
    assert project.rules() == ["message-misses-model"]


@pytest.mark.parametrize("tail, wanted", [("", []), (" | tail -20", ["masked-exit-code"])])
def test_one_of_several_checkers_loses_its_status(project, tail, wanted):
    text = f"""{GUARD}errors=""
types=$(mypy . 2>&1)
if [ $? -ne 0 ]; then errors="$errors $types"; fi
lint=$(ruff check . 2>&1{tail})
if [ $? -ne 0 ]; then errors="$errors $lint"; fi
if [ -n "$errors" ]; then echo "Mend these: $errors" >&2; exit 2; fi
"""
    assert project.script(text, event="Stop").failing() == wanted


@pytest.mark.parametrize("pattern, wanted", [("^(main|next)$", []), ('"^(main|next)$"', ["dead-pattern"])])
def test_quotes_around_a_pattern_for_what_a_program_prints(project, pattern, wanted):
    text = f"if [[ $(git branch --show-current) =~ {pattern} ]]; then echo Make a branch >&2; exit 2; fi\n"
    assert project.script(text).failing() == wanted


@pytest.mark.parametrize(
    "check, is_reported",
    [
        ("pytest", True),
        ("cargo clippy 2>&1", True),
        ("ruff check . && mypy .", True),
        ("cargo clippy", False),
        ("pytest >&2", False),
        ("found=$(pytest)", False),
        ("pytest > /dev/null 2>&1", False),
        ("eslint -o report.txt .", False),
    ],
)
def test_a_checkers_report_comes_before_the_refusal(project, check, is_reported):
    text = f"""{GUARD}if ! {{ {check}; }}; then echo '{{"decision": "block", "reason": "Mend it"}}'; fi\n"""
    assert project.script(text, event="Stop").failing() == ["polluted-json"] * is_reported


def test_a_log_makes_up_for_a_lost_status(project):
    text = """pytest 2>&1 | tee /tmp/tests.log >&2
if [ $? -ne 0 ] || grep -q FAILED /tmp/tests.log; then echo "Mend the tests" >&2; exit 2; fi
"""
    assert project.script(GUARD + text, event="Stop").failing() == []


def test_joined_streams_do_not_reach_what_is_captured(project):
    text = 'exec 2>&1\necho "{\\"systemMessage\\": \\"Node $(node --version)\\"}"\n'
    assert project.script(text, event="SessionStart").failing() == []


def test_an_announced_refusal_is_one_finding(project):
    text = COMMAND + '[[ $command == *publish* ]] && echo "Blocked: only CI publishes this" >&2\nexit 0\n'
    assert project.script(text).rules() == ["refusal-exits-0"]
