"""What lies beside a hook's main path: fallbacks, logs, set-up checks and code for other callers."""

import pytest

from tests.needs import POSIX, require
from tests.projects import HOOKS, SETTINGS, WEAK_GUARD
from tests.rules.test_false_alarms import READ_PY

READ_JS = 'const fs = require("fs"), event = JSON.parse(fs.readFileSync(0, "utf8"));\n'


def levels(project, rule):
    return [each.severity for each in project.findings() if each.rule == rule]


@pytest.mark.parametrize(("other", "found"), [("event.tool_input.content", []), ('""', ["error"])])
def test_a_part_of_an_unknown_field_in_a_fallback_chain(project, other, found):
    text = f"""{READ_JS}const content = event.tool_result?.content || {other};
if (/debugger/.test(content)) console.log(JSON.stringify({{systemMessage: "A debugger is left"}}));
"""
    assert levels(project.script(text, ".js", event="PostToolUse", matcher="Write"), "unknown-input-field") == found


@pytest.mark.parametrize(("more", "level"), [("", "warning"), ("$(jq -r .tool_response.stdout <<<$input)", "note")])
def test_a_log_that_gets_nothing_of_the_call(project, more, level):
    project.script(
        f'input=$(cat)\necho "$(jq -r .tool_params.command <<<$input) {more}" >> /tmp/commands.log\n',
        event="PostToolUse",
    )
    assert levels(project, "unknown-input-field") == [level]


@pytest.mark.parametrize(("gate", "found"), [("if (!process.env.OTHER_AGENT) return null;", []), ("", ["error"])])
def test_a_long_function_for_another_agent(project, gate, found):
    checks = "".join(f'if (fs.existsSync("/tmp/skip{n}")) return null;\n' for n in range(20))
    text = f"""{READ_JS}function verdict() {{ {gate}\n{checks} return {{permissionDecision: "deny"}}; }}
const reply = verdict();
if (reply) console.log(JSON.stringify(reply));
"""
    assert levels(project.script(text, ".js"), "misplaced-output-field") == found


def test_the_lost_reason_is_the_one_beside_the_status(project):
    text = f"""{READ_JS}const path = event.tool_input.file_path;
function advise() {{ if (path.endsWith(".css")) console.log("Mind the colours"); }}
function check() {{
  if (!path.includes("vendor")) return 0;
  console.log("That file is vendored");
  return 2;
}}
if (!path) process.exit(0);
advise();
process.exit(check());
"""
    project.script(text, ".js", event="PostToolUse", matcher="Write")
    assert [each.line for each in project.findings() if each.rule == "block-reason-on-stdout"] == [6]


@pytest.mark.parametrize(
    ("read", "level"), [("head /dev/stdin >/dev/null", "note"), ("x=$(cat /dev/stdin)", "warning")]
)
def test_an_input_that_is_only_drained_before_a_gap(project, read, level):
    project.script(f"{read} || true\nsource /opt/team.sh\n", event="Stop")
    assert levels(project, "stdio-device-path") == [level]


@pytest.mark.parametrize(("path", "rules"), [("/usr/bin/grep", []), ("/opt/checker", ["missing-stop-guard"])])
def test_a_usual_program_is_also_there_by_its_path(project, path, rules):
    text = f'[ -x {path} ] || {{ echo "No tool" >&2; exit 2; }}\n'
    assert project.script(text, event="Stop").failing() == rules


@pytest.mark.parametrize(("test", "rules"), [('grep -q selfcheck "$each"', []), ("true", ["stdin-read-twice"])])
def test_a_script_that_is_picked_by_its_text(project, test, rules):
    project.write({f".claude/checks/{name}.sh": "#!/bin/bash\njq -r .cwd >> /tmp/log\n" for name in "abc"})
    text = f"""jq -r .cwd >> /tmp/log
for each in "$CLAUDE_PROJECT_DIR"/.claude/checks/*.sh; do {test} || continue; "$each"; done
"""
    assert set(project.script(text, event="Stop").failing()) == set(rules)


def test_refusals_and_tips_in_one_list(project):
    text = f"""{READ_PY}import re
def validate(line):
    messages, blocked = [], False
    for pattern in [{", ".join(f'"bad{n}"' for n in range(12))}]:
        if re.search(pattern, line):
            messages.append(f"BLOCKED: {{pattern}}")
            blocked = True
    for pattern in [{", ".join(f'"slow{n}"' for n in range(12))}]:
        if re.search(pattern, line):
            messages.append(f"TIP: {{pattern}}")
    return not blocked, messages
is_allowed, messages = validate(event["tool_input"]["command"])
if not is_allowed:
    print(json.dumps({{"decision": "block", "reason": "; ".join(messages)}}))
else:
    for message in messages:
        print(message, file=sys.stderr)
"""
    assert project.script(text, ".py").failing() == []


@pytest.mark.parametrize(("label", "rules"), [("STYLE WARNING", []), ("STYLE", ["exit-1-does-not-block"])])
def test_a_notice_with_the_hooks_name_before_its_label(project, label, rules):
    text = f'if jq -r .tool_input.command | grep -q sudo; then echo "{label}: it uses sudo" >&2; exit 1; fi\n'
    assert project.script(text).failing() == rules


@pytest.mark.parametrize(("otherwise", "level"), [("report done Formatted", "note"), ("true", "warning")])
def test_a_message_in_a_record_that_every_run_prints(project, otherwise, level):
    text = f"""report() {{ echo "{{\\"status\\": \\"$1\\", \\"message\\": \\"$2\\", \\"tool\\": \\"prettier\\"}}"; }}
if npx prettier --write . >/dev/null; then {otherwise}; else report error Failed; fi
"""
    assert levels(project.script(text, event="PostToolUse", matcher="Edit"), "unknown-output-field") == [level]


def test_a_require_that_fails_inside_a_try(project):
    project.script('try { require("fs"); } catch {}\n', ".mjs", event="Stop")
    assert project.findings()[0].message.endswith("the rest of this `try` never runs")


@pytest.mark.parametrize("key", ["", '"statusLine": '])
def test_a_commented_handler_is_not_among_the_lost(project, key):
    project.hook("date", event="Stop")
    project.write({SETTINGS: project.read(SETTINGS) + f'// {key}{{"type": "command", "command": "pwd"}}\n'})
    assert "its 1 hook " in project.findings()[0].message


def test_a_command_that_awaits_the_prompt_in_a_variable(project):
    project.hook('[ -n "$PROMPT" ] && route --task "$PROMPT" || true', event="UserPromptSubmit")
    assert project.failing() == ["unknown-env-var"]


def test_a_script_that_is_also_reached_through_a_link(project):
    require(POSIX)
    project.write({".claude/hooks/guard.sh": WEAK_GUARD})
    (project.root / "linked").symlink_to(".claude/hooks")
    project.hook(f"{HOOKS}/guard.sh", '"$CLAUDE_PROJECT_DIR"/linked/guard.sh')
    found = [each.path for each in project.findings() if each.rule == "exit-1-does-not-block"]
    assert [path.endswith(".claude/hooks/guard.sh") for path in found] == [True]


def test_a_mistaken_field_in_another_spelling(project):
    project.script('jq -r .userPrompt | grep -q secret && echo "Mind the secret"\nexit 0\n', event="UserPromptSubmit")
    assert [each.help for each in project.findings()] == ["read `prompt`"]
