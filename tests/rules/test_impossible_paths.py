"""No finding rests on a run that an earlier test has ruled out."""

import pytest

from tests.rules.tallies import SPELLINGS, sound_guard
from tests.rules.test_false_alarms import READ_PY

LINE = READ_PY + 'line = event["tool_input"]["command"]\n'
DENY = """print(json.dumps({"hookSpecificOutput": {
    "hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason}}))
"""


@pytest.mark.parametrize("count", [2, 12])
@pytest.mark.parametrize(
    ("check", "rules"), [("if not reason: exit()", []), ("if reason is None: exit()", []), ("", ["invalid-output"])]
)
def test_a_value_that_one_of_several_tests_has_set(project, count, check, rules):
    tests = "".join(f'if "word{n}" in line: reason = "No {n}"\n' for n in range(count))
    assert project.script(f"{LINE}reason = None\n{tests}{check}\n{DENY}", ".py").failing() == rules


@pytest.mark.parametrize(("second", "rules"), [("-eq 0", []), ("-gt 0", ["polluted-json"])])
def test_a_count_that_is_tested_twice(project, second, rules):
    text = f"""line=$(jq -r .tool_input.command); found=0
[[ $line == *publish* ]] && found=$((found + 1))
[[ $line == *deploy* ]] && found=$((found + 1))
if [ $found -gt 0 ]; then echo '{{"decision": "block", "reason": "Use CI"}}'; fi
if [ $found {second} ]; then echo '{{"systemMessage": "Checked"}}'; fi
"""
    assert project.script(text).failing() == rules


def test_lines_that_are_gathered_need_not_all_be_printed(project):
    text = f"""{LINE}found = [word for word in line.split() if word.startswith("--force")]
lines = []
if found:
    lines.append("Blocked: no force")
    lines.extend(found)
if "sudo" in line:
    lines.append("Mind sudo")
if found:
    print("\\n".join(lines), file=sys.stderr)
    exit(2)
if "sudo" in line:
    print("\\n".join(lines), file=sys.stderr)
"""
    assert project.script(text, ".py").failing() == []


@pytest.mark.parametrize(
    "gathering",
    [
        'found = [each for each in (check("sudo"), check("force")) if each]\nif not found: exit()\nreason = found[0]',
        'known = {"sudo": "No sudo"}\nif line not in known: exit()\nreason = known.get(line)',
    ],
)
def test_a_null_that_a_test_of_the_same_data_keeps_away(project, gathering):
    text = f'{LINE}def check(word):\n    return "No " + word if word in line else None\n{gathering}\n{DENY}'
    assert project.script(text, ".py").failing() == []


def test_a_flag_and_a_list_that_one_loop_sets(project):
    text = f"""{LINE}is_bad, reasons = False, []
for word in ("sudo", "publish", "mkfs", "force"):
    if word in line:
        is_bad = True
        reasons.append("No " + word)
if not reasons:
    print("All is well")
if is_bad:
    print("; ".join(reasons), file=sys.stderr)
    exit(2)
"""
    assert project.script(text, ".py").failing() == []


@pytest.mark.parametrize(("check", "rules"), [("if not found: exit()", []), ("", ["invalid-output"])])
def test_a_test_that_a_helper_repeats(project, check, rules):
    text = f"""{LINE}found = []
state = json.load(open("/tmp/state.json"))
if "tasks" in state:
    if state.get("open"): found.append("tasks")
elif state.get("task"):
    if state.get("paused"): found.append("task")
def explain(found):
    if not found: return None
    return "Use CI"
{check}
reason = explain(found)
{DENY}"""
    assert project.script(text, ".py").failing() == rules


@pytest.mark.parametrize("suffix", SPELLINGS)
def test_generated_guards_that_keep_a_tally(project, suffix):
    for text in (sound_guard(suffix, seed) for seed in range(150)):
        assert project.script(text, suffix).failing() == [], text
