"""Working hooks that look faulty until one more fact is known, such as that two tests agree."""

import json

import pytest

from hooklint.scripts.analysis import wording
from tests.projects import HOOKS, SETTINGS, group
from tests.scripts.analyses import analyse

READ = 'import json, re, sys\ncall = json.load(sys.stdin)["tool_input"]\n'


def test_a_reason_that_was_tested_is_not_null(project):
    text = f"""{READ}
def objection(command):
    if "git" in command:
        return "No push" if "push" in command else None
    if "npm" in command:
        return "No publish" if "publish" in command else None
    return None

reason = objection(call["command"]) if call["command"] else None
if reason:
    answer = {{"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason}}
    print(json.dumps({{"hookSpecificOutput": answer}}))
"""
    assert project.script(text, ".py").failing() == []
    assert project.script(text.replace("if reason:", "if True:"), ".py").failing() == ["invalid-output"]


def test_two_tests_of_one_list_agree(project):
    text = f"""{READ}
found = []
for word in "npm yarn npx pip curl wget sed awk".split():
    if word in call["command"]:
        found.append(word)
is_refused = len(found) > 0
if found or "todo" in call["command"]:
    if found:
        print("Command blocked", file=sys.stderr)
    if is_refused:
        sys.exit(2)
    else:
        sys.exit(1)
"""
    assert project.script(text, ".py").failing() == []


def test_a_variable_for_a_field_that_the_event_lacks_stays_unset(project):
    text = 'case "$CLAUDE_TOOL_NAME" in Bash) echo "Blocked: no shell" >&2; exit 1 ;; esac\n'
    assert project.script(text, event="UserPromptSubmit").failing() == ["unknown-env-var"]


@pytest.mark.parametrize(
    ("wildcards", "rules"), [('|| (p.endsWith("/*") && f.includes(p.slice(0, -1)))', []), ("", ["dead-pattern"])]
)
def test_a_script_that_handles_the_star_itself(project, wildcards, rules):
    text = f"""const f = JSON.parse(require("fs").readFileSync(0)).tool_input.file_path.slice(process.cwd().length + 1);
for (const p of ["secrets/*"]) if (f === p {wildcards}) {{ console.error("Protected"); process.exit(2) }}
"""
    assert project.script(text, ".js", matcher="Edit|Write").failing() == rules


def test_a_test_of_the_state_files_shape_is_no_counter(project):
    text = """import os, pathlib, sys
path = pathlib.Path(os.environ["CLAUDE_PROJECT_DIR"], "loop")
parts = path.read_text().split()
if len(parts) >= 2:
    if int(parts[0]) < int(parts[1]):
        path.write_text(f"{int(parts[0]) + 1} {parts[1]} rounds")
        print("Go on", file=sys.stderr)
        sys.exit(2)
"""
    assert project.script(text, ".py", event="Stop").failing() == []


def test_context_for_several_keywords_is_not_fixed_context(project):
    blocks = "".join(f'if [[ $prompt == *w{n}* ]]; then echo "{"note " * 80}"; fi\n' for n in range(8))
    assert project.script(f"prompt=$(jq -r .prompt)\n{blocks}", event="UserPromptSubmit").rules() == []


def test_a_hook_that_is_on_the_failure_event_too(project):
    project.write(
        {".claude/hooks/a.sh": "if jq -r .tool_response | grep -q 'command not found'; then echo x >&2; exit 2; fi\n"}
    )
    entry = [group(f"bash {HOOKS}/a.sh", matcher="Bash")]
    for events, is_reported in ((["PostToolUse"], True), (["PostToolUse", "PostToolUseFailure"], False)):
        project.write({SETTINGS: json.dumps({"hooks": dict.fromkeys(events, entry)})})
        assert ("failure-hook-on-success-event" in project.rules()) == is_reported


def test_commands_that_start_on_windows(project):
    project.write({".claude/hooks/a.py": "print()\n", ".claude/hooks/a.ps1": "#!/usr/bin/env pwsh\nexit 0\n"})
    project.hook(f"pythonw {HOOKS}/a.py || python3 {HOOKS}/a.py", f"{HOOKS}/a.ps1", event="SessionStart")
    assert project.rules(platforms=["windows"]) == []


def test_an_assertion_without_words_is_no_refusal(project):
    text = f"""{READ}import os
folder = None
if call["command"].startswith("task"):
    print(os.path.basename(call["command"]), file=sys.stderr)
    folder = os.environ.get(call["command"])
if call["command"] == "task run":
    assert folder is not None
"""
    assert project.script(text, ".py").failing() == []


def test_a_handler_with_an_empty_name_is_no_missing_script(project):
    text = 'for name in $(cat "$CLAUDE_PROJECT_DIR/handlers") ""; do\n'
    text += f'  path={HOOKS}/$name\n  [[ -x $path ]] || continue\n  "$path"\ndone\n'
    assert "missing-script" not in project.script(text).rules()


def test_what_jq_says_is_not_the_hooks_message(project):
    analysis = analyse(project, 'jq . "$HOME/state.json" || exit 1\n')
    said = [wording(write.value) for outcome in analysis.outcomes for write in outcome.stderr.writes]
    assert said
    assert not any(character.isalpha() for character in "".join(said))
