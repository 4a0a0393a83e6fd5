"""What a finding says becomes of the hook, when one of its scripts cannot start."""

import pytest

from tests.projects import GUARD, HOOKS

ALLOWS = "the hook never runs, and allows everything"
BLOCKS = "the hook fails with exit 2 and blocks the tool call every time"
ALONE = "that script does not run"


def messages(project, rule):
    return [(each.severity, each.message) for each in project.findings() if each.rule == rule]


@pytest.mark.parametrize(
    ("command", "cost"),
    [
        ("bash .claude/hooks/guard.sh", ALLOWS),
        ("bash .claude/hooks/guard.sh || exit 2", BLOCKS),
        ("python3 .claude/hooks/guard.py", BLOCKS),
        ("python3 .claude/hooks/guard.py || true", "the hook never runs"),
        (f"python3 .claude/hooks/guard.py; {HOOKS}/guard.sh", ALONE),
        ("if [ -f .claude/hooks/guard.py ]; then python3 .claude/hooks/guard.py; fi", ALLOWS),
        ("[ -f .claude/hooks/guard.sh ] || exit 2; .claude/hooks/guard.sh", BLOCKS),
        ("date >> /tmp/calls.log; .claude/hooks/guard.sh", ALONE),
        ("if grep -q commit; then python3 .claude/hooks/guard.py; fi", BLOCKS.removesuffix(" every time")),
    ],
)
def test_the_command_decides_what_a_lost_script_costs(project, command, cost):
    project.write({".claude/hooks/guard.sh": GUARD, ".claude/hooks/guard.py": "exit(2)\n"}).hook(command)
    [(_, message)] = messages(project, "relative-script-path")
    assert message.endswith(cost)


def test_a_plugins_python_script_that_is_not_found_blocks(project):
    hooks = '{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "python hooks/route.py"}]}]}}'
    project.write({".claude-plugin/plugin.json": '{"name": "p"}', "hooks/hooks.json": hooks, "hooks/route.py": "pass"})
    [(level, message)] = messages(project, "relative-script-path")
    assert (level, message.endswith(BLOCKS)) == ("error", True)


@pytest.mark.parametrize(
    ("load", "level"), [(". {0}", "warning"), ("[ -f {0} ] && . {0}", "note"), (". {0} || :", "note")]
)
def test_a_relative_library_is_only_not_loaded(project, load, level):
    project.write({".claude/hooks/lib.sh": "limit=3\n"}).script(f"{load.format('.claude/hooks/lib.sh')}\n{GUARD}")
    cost = "this path is relative: once the model has run `cd`, that file is not loaded"
    assert messages(project, "relative-script-path") == [(level, cost)]


def test_a_helper_that_cannot_be_parsed_leaves_the_guard_working(project):
    project.write({".claude/hooks/log.py": "def (\n"}).script(f"python3 {HOOKS}/log.py </dev/null\n{GUARD}")
    [(_, message)] = messages(project, "script-syntax-error")
    assert message.endswith(ALONE)


def test_a_hook_that_never_refuses_allows_nothing_more(project):
    project.write({".claude/hooks/log.sh": "cat >> /tmp/calls.log\n"}).hook("bash .claude/hooks/log.sh")
    [(_, message)] = messages(project, "relative-script-path")
    assert message.endswith("the hook never runs")


def test_a_script_under_another_languages_interpreter(project):
    [finding] = project.write({".claude/hooks/guard.sh": GUARD}).hook(f"node {HOOKS}/guard.sh").findings()
    assert finding.help.startswith("the shebang names `bash`, but `node` reads the script")


def test_a_library_whose_absence_blocks(project):
    project.write({".claude/hooks/lib.sh": "limit=3\n"}).script(f". .claude/hooks/lib.sh || exit 2\n{GUARD}")
    [(level, message)] = messages(project, "relative-script-path")
    assert (level, message.endswith(BLOCKS)) == ("warning", True)


def test_sh_ends_at_a_library_that_is_not_there(project):
    project.write({".claude/hooks/hook.sh": f"#!/bin/sh\n. {HOOKS}/lib.sh\nexit 0\n"}).hook(f"{HOOKS}/hook.sh")
    [(_, message)] = messages(project, "missing-script")
    assert message.endswith(BLOCKS.removesuffix(" every time"))


@pytest.mark.parametrize(
    ("command", "cost"),
    [
        ("python3 -c 'print(1'", "the hook never runs, and allows everything"),
        ("name=$(python3 -c 'print(1'); logger \"$name\"", "this embedded program never runs"),
    ],
)
def test_a_broken_program_in_a_longer_command_costs_only_itself(project, command, cost):
    [(_, message)] = messages(project.hook(command), "script-syntax-error")
    assert message.endswith(cost)


@pytest.mark.parametrize(
    ("suffix", "text", "rule", "cost"),
    [
        (".sh", 'grep -q push || exit 0\necho "open\n', "script-syntax-error", "fails, and blocks the tool call"),
        (".mjs", 'if (process.env.DEBUG) require("fs");\n', "module-type-mismatch", "a run that gets this far fails"),
        (".mjs", 'require("fs");\nprocess.exit(2);\n', "module-type-mismatch", ALLOWS),
    ],
)
def test_a_fault_further_down_spares_the_runs_that_end_before_it(project, suffix, text, rule, cost):
    [(_, message)] = messages(project.script(text, suffix), rule)
    assert message.endswith(cost)


@pytest.mark.parametrize(
    ("text", "cost"),
    [
        ("""echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "decision": "block"}}'""", "is blocked"),
        ("""echo '{"permissionDecision": "deny"}'; exit 2""", "it has no effect"),
        ("""echo '{"decision": "deny"}'""", "the client drops this reply as a hook error"),
        ("""echo '{"decision": "deny"}'; exit 2""", "the client drops this reply, though exit 2 still counts"),
    ],
)
def test_a_spoilt_reply_costs_less_beside_an_exit_2(project, text, cost):
    [finding] = [each for each in project.script(f"{text}\n").findings() if each.severity == "error"]
    assert finding.message.endswith(cost)
