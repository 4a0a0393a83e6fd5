"""`decide`, and the decision in `run` and `test`."""

import json

import pytest

from hooklint.dryrun.payload import Call
from hooklint.dryrun.runner import run_event
from hooklint.dryrun.session import Session
from tests.projects import GUARD, HOOKS, SETTINGS, group, handler, settings

MANAGED = "policy/managed-settings.json"


def rules(**lists):
    return json.dumps({"permissions": lists}, indent=2)


def says(event, **fields):
    return f"echo '{json.dumps({'hookSpecificOutput': {'hookEventName': event, **fields}})}'"


def bash(command):
    return Call("PreToolUse", {"tool_name": "Bash", "tool_input": {"command": command}})


def decision(command, **options):
    session = Session(".", **options)
    return session.decision(bash(command), session.payload(bash(command)))


def test_it_names_the_rule_and_its_file(project):
    project.write({SETTINGS: rules(allow=["Bash(git *)"]), ".claude/settings.local.json": rules(deny=["Read(.env)"])})
    answer = project.json("decide", "Read", ".env")
    assert answer["decision"] == "deny"
    assert answer["source"] == {"kind": "deny", "path": ".claude/settings.local.json", "line": 4, "text": "Read(.env)"}
    assert project.cli("decide", "Bash", "git push -f").stdout.splitlines() == [
        "allow: the `allow` rule `Bash(git *)` matches",
        f"  {SETTINGS}:4  Bash(git *)",
    ]


def test_it_names_the_line_of_a_hook_and_runs_nothing(project):
    project.script(GUARD.replace("\nif", "\ntouch ran\nif"), permissions={"allow": ["Bash"]})
    answer = project.json("decide", "Bash", "--input", '{"command": "npm publish"}')
    assert (answer["decision"], answer["source"]["line"], answer["source"]["text"]) == ("deny", 5, "exit 2")
    assert decision("npm test").answer == "allow"
    assert not (project.root / "ran").exists()


@pytest.mark.parametrize(
    "other",
    [
        handler("checker"),
        {"type": "prompt", "prompt": "Is this safe?"},
        {"type": "http", "url": "https://example.com/check"},
        handler('[ -z "$HOOKLINT_TEST_SWITCH" ] || [ "$HOOKLINT_TEST_SWITCH" = a ] || exit 2'),
    ],
)
def test_a_hook_that_cannot_be_foreseen_leaves_it_unknown_unless_another_blocks(project, monkeypatch, other):
    monkeypatch.setenv("HOOKLINT_TEST_SWITCH", "b")
    project.write({".claude/hooks/guard.sh": GUARD}).hook(other, f"{HOOKS}/guard.sh", permissions={"allow": ["Bash"]})
    assert decision("npm test").answer == "unknown"
    assert decision("npm publish").answer == "deny"


def test_an_async_hook_has_no_say(project):
    project.hook(handler("exit 2", **{"async": True}))
    assert decision("ls").answer == "allow"


@pytest.mark.parametrize(("behavior", "answer"), [("allow", "allow"), ("deny", "deny")])
def test_a_permission_request_hook_answers_a_prompt_but_lifts_no_denial(project, behavior, answer):
    reply = says("PermissionRequest", decision={"behavior": behavior})
    project.hook(reply, event="PermissionRequest", permissions={"ask": ["Bash(make *)"], "deny": ["Bash(rm *)"]})
    assert [decision(each).answer for each in ("make", "rm a", "ls")] == [answer, "deny", "allow"]


@pytest.mark.parametrize(
    ("mode", "answers"),
    [
        ("bypassPermissions", ["allow", "ask", "deny", "allow"]),
        ("dontAsk", ["deny", "deny", "deny", "deny"]),
        ("auto", ["unknown", "ask", "deny", "unknown"]),
    ],
)
def test_modes_from_the_users_settings(project, mode, answers):
    project.write({SETTINGS: rules(ask=["Bash(git push *)"], deny=["Bash(rm *)"])})
    project.write({"../home/.claude/settings.json": rules(defaultMode=mode)})
    commands = ("make", "git push", "rm a", "touch .npmrc")
    assert [decision(each, user=True).answer for each in commands] == answers
    assert project.json("decide", "Bash", "make", "--mode", mode)["decision"] == answers[0]


def test_a_skipped_file_gives_no_rules_and_says_so(project):
    project.write({SETTINGS: rules(deny=["Bash(ls *)"]).replace("]", ",]")})
    answer = project.json("decide", "Bash", "ls")
    assert (answer["decision"], answer["skipped_files"][0]["path"]) == ("allow", SETTINGS)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["Bsh", "ls"], "did you mean `Bash`"),
        (["Bash"], "needs its `command`"),
        (["mcp__db__drop", "users"], "give its input as JSON"),
        (["Bash", "ls", "--mode", "accept"], "unknown mode"),
        (["Bash", "ls", "--managed", "nowhere"], "holds no managed settings"),
    ],
)
def test_bad_arguments(project, arguments, complaint):
    done = project.cli("decide", *arguments)
    assert done.returncode == 2
    assert complaint in done.stderr


@pytest.mark.parametrize("command", ["a" * 20_000, "echo " + "$(" * 3000, "f() { rm a; }; f", "'", ""])
def test_a_command_that_is_not_followed_is_unknown(project, command):
    project.write({SETTINGS: rules(deny=["Bash(rm *)", "Bash(" + "*a" * 200 + "*b)"])})
    assert decision(command).answer == "unknown"


def test_managed_settings_and_their_drop_ins_are_a_layer(project):
    project.hook("exit 2", permissions={"allow": ["Bash(make *)"], "deny": ["Bash(ls *)"]})
    project.write(
        {MANAGED: rules(deny=["Bash(curl *)"]), "policy/managed-settings.d/.hidden.json": rules(deny=["Bash"])}
    )
    locks = {"allowManagedHooksOnly": True, "allowManagedPermissionRulesOnly": "yes"}
    project.write({"policy/managed-settings.d/10-locks.json": json.dumps(locks)})
    assert [decision(each, managed="policy").answer for each in ("curl a", "ls", "make")] == ["deny", "deny", "allow"]
    project.write({"policy/managed-settings.d/20-more.json": '{"allowManagedPermissionRulesOnly": true}'})
    assert [decision(each, managed=MANAGED).answer for each in ("curl a", "ls", "make")] == ["deny", "allow", "ask"]
    [listed] = project.json("list", "--managed", "policy")["hooks"]
    assert listed["why_not_loaded"] == "`allowManagedHooksOnly` is set"


def test_only_managed_settings_switch_off_managed_hooks(project):
    project.write({SETTINGS: '{"disableAllHooks": true}', MANAGED: settings("exit 2")})
    assert (decision("ls").answer, decision("ls", managed="policy").answer) == ("allow", "deny")


def test_run_gives_the_decision_beside_the_verdict(project):
    project.hook(says("PreToolUse", permissionDecision="allow"), permissions={"deny": ["Bash(rm *)"]})
    ran = project.json("run", "PreToolUse", "--tool", "Bash", "--input", '{"command": "rm a"}')
    assert (ran["verdict"], ran["decision"], ran["source"]["text"]) == ("allow", "deny", "Bash(rm *)")
    assert project.json("run", "Stop")["decision"] is None


def test_a_case_expects_a_decision_for_each_of_its_calls(project):
    cases = """
        [[test]]
        name = "secrets"
        decision = "deny"
        calls = ["Read .env", "Bash cat .env", { tool = "Bash", input = { command = "grep -r KEY ." } }]

        [[test]]
        tool = "Bash"
        input = ["ls", { command = "pwd" }]
        decision = "allow"
    """
    project.write({SETTINGS: rules(deny=["Read(.env)"]), "hooklint-tests.toml": cases})
    results = project.json("test")["tests"]
    assert [each["passed"] for each in results] == [True, True, False, True, True]
    assert (results[1]["name"], results[2]["mismatches"]) == (
        "secrets: Bash cat .env",
        ["the decision is allow, not deny"],
    )


@pytest.mark.parametrize(
    "case", ['decision = "block"', 'decision = "deny"\nevent = "Stop"', 'decision = "deny"\ncalls = []', "calls = [1]"]
)
def test_a_bad_case_is_refused(project, case):
    assert project.write({"hooklint-tests.toml": f"[[test]]\n{case}"}).cli("test").returncode == 2


@pytest.mark.parametrize(
    ("condition", "fields", "fires"),
    [
        ("Bash(touch *)", {"tool_input.command": "timeout 5 env A=1 touch a"}, True),
        ("Bash(touch *)", {"tool_input.command": "X=touch; $X a"}, True),
        ("Bash(touch *)", {"tool_input.command": "cat <<E\na\nE"}, True),
        ("Bash(touch *)", {"tool_input.command": "/bin/touch a"}, False),
        ("Bash(touch *)", {"tool_input.command": "bash -c 'touch a'"}, False),
        ("Bash(touch *)", {"tool_input.command": "ls $A"}, False),
        ("Bash(git push *)", {"tool_input.command": "ls $A"}, True),
        ("Write(src/**)", {"tool_input.file_path": "SRC/a"}, True),
        ("Write(src/**)", {"tool_input.file_path": "pkg/src/a"}, False),
        ("Write(src/**)", {"tool_input.file_path": "a", "cwd": "src"}, False),
        ("Write(/src/**)", {"tool_input.file_path": "a", "cwd": "src"}, True),
    ],
)
def test_conditions_hold_as_in_the_client(project, condition, fields, fires):
    project.hook(handler("date", **{"if": condition}), matcher="*")
    session, call = Session("."), Call("PreToolUse", {"tool_name": condition.partition("(")[0], **fields})
    [selection] = session.select(call, session.payload(call))
    assert (selection.why_not is None) == fires


def test_run_takes_env_only_from_files_that_the_client_loads(project):
    project.hook('echo "$A $B $TMPDIR" >&2; exit 2', env={"A": None, "TMPDIR": "/nowhere"})
    project.write({".claude/settings.local.json": '{"env": {"B": "b"}, "includeCoAuthoredBy": "no"}'})
    [seen] = run_event(Session("."), bash("ls")).model_sees
    assert seen.split()[0] == "null"
    assert not {"b", "/nowhere"} & set(seen.split())


def test_a_plugins_timeout_does_not_raise_the_budget_at_the_end_of_a_session(project):
    hooks = {"hooks": {"SessionEnd": [group(handler("sleep 1.7", timeout=30))]}}
    project.write({"kit/.claude-plugin/plugin.json": '{"name": "kit"}', "kit/hooks/hooks.json": json.dumps(hooks)})

    def crash():
        return run_event(Session(".", plugins=["kit"]), Call("SessionEnd", {})).hooks[0].crash

    assert crash()
    project.write({SETTINGS: '{"env": {"CLAUDE_CODE_SESSIONEND_HOOKS_TIMEOUT_MS": "30000"}}'})
    assert crash() is None


def test_exec_form_gets_a_plugins_option_that_has_a_value(project):
    hooks = {"hooks": {"PreToolUse": [group(handler("echo", args=["${user_config.team}"]))]}}
    project.write({"kit/.claude-plugin/plugin.json": '{"name": "kit"}', "kit/hooks/hooks.json": json.dumps(hooks)})
    configs = {"pluginConfigs": {"kit@inline": {"options": {"team": "shop"}}}}
    project.write({"../home/.claude/settings.json": json.dumps(configs)})
    runs = [run_event(Session(".", user, ["kit"]), bash("ls")).hooks[0].execution for user in (True, False)]
    assert (runs[0].stdout, bool(runs[1].failure)) == ("shop\n", True)
