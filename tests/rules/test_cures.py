"""Advice fits the event, the language and the rest of the hook, so that following it brings on no other fault."""

import json

import pytest

from tests.projects import HOOKS, SETTINGS, group, handler

COMMAND = "command=$(jq -r .tool_input.command)\n"
GUARD = '[ "$(jq -r .stop_hook_active)" = true ] && exit 0\n'
LOOP = "exit 0 first when `stop_hook_active` is true"


def helps(project, rule):
    return " / ".join(each.help for each in project.findings() if each.rule == rule)


def echo(reply):
    return f"echo '{json.dumps(reply)}'\n"


def nested(**fields):
    return {"hookSpecificOutput": fields}


@pytest.mark.parametrize(
    "event, reply, rule, wanted",
    [
        ("PreToolUse", {"decision": "warn"}, "invalid-output", "leave the field out; to refuse, set"),
        ("PreToolUse", {"decision": "allow"}, "invalid-output", "to skip the permission prompt"),
        ("PreToolUse", {"decision": "deny", "message": "No"}, "invalid-output", "put the text in `reason`"),
        ("PreToolUse", {"permissionDecision": "block"}, "misplaced-output-field", "to `deny`"),
        ("PermissionRequest", {"decision": "ask"}, "invalid-output", "print nothing, and the user is asked"),
        ("PermissionRequest", nested(permissionDecision="deny"), "invalid-output", "decision.behavior` to `deny`"),
        ("PreToolUse", nested(hookEventName="PreToolUse", permissionDecision="prompt"), "invalid-output", "`ask`"),
        ("PostToolUse", nested(permissionDecision="allow", additionalContext="Hi"), "invalid-output", "add `"),
        ("SessionStart", {"decision": "deny"}, "invalid-output", "SessionStart cannot refuse"),
        ("SessionEnd", nested(additionalContext="Bye"), "invalid-output", "no text of SessionEnd reaches the model"),
        ("Stop", nested(additionalContext="Saved"), "invalid-output", LOOP),
        ("Stop", {"additionalContext": "Saved"}, "misplaced-output-field", LOOP),
        ("TaskCompleted", {"ok": False}, "unknown-output-field", "exit 2, with the reason on stderr"),
        (
            "UserPromptSubmit",
            nested(hookEventName="UserPromptSubmit", permissionDecision="ask"),
            "ignored-output",
            "UserPromptSubmit cannot ask",
        ),
    ],
)
def test_a_reply(project, event, reply, rule, wanted):
    assert wanted in helps(project.script(echo(reply), event=event), rule)


def test_a_valid_allow_would_approve_every_other_call(project):
    text = COMMAND + "[[ $command == *publish* ]] && { echo No >&2; exit 2; }\n"
    assert "leave `allow` out" in helps(
        project.script(text + echo(nested(permissionDecision="allow"))), "invalid-output"
    )


@pytest.mark.parametrize("guard, is_added", [("", True), (GUARD, False)])
def test_exit_2_on_stop_needs_a_guard(project, guard, is_added):
    project.script(guard + 'npm test >&2 || { echo "Mend the tests" >&2; exit 1; }\n', event="Stop")
    assert helps(project, "exit-1-does-not-block") == "use exit 2" + f"; and {LOOP}" * is_added


def test_exit_2_would_block_every_command_of_a_hook_that_never_looks(project):
    project.script('[ "$(git branch --show-current)" = main ] && { echo "Blocked: on main" >&2; exit 1; }\nexit 0\n')
    [finding] = project.findings()
    assert finding.help.startswith("test for the calls that this is meant for")


@pytest.mark.parametrize(
    "caller",
    [
        'out=$("$tidy" "$file" 2>&1)\nstatus=$?\n[ $status = 1 ] || exit 0\necho "$out" >&2\nexit 2\n',
        '"$tidy" "$file" || true\n',
    ],
)
def test_a_helpers_own_status_2_is_no_refusal(project, caller):
    helper = '#!/bin/bash\ncase "$1" in *.c) astyle "$1";; *) echo "Nothing tidies $1" >&2; exit 2;; esac\n'
    start = 'file=$(jq -r .tool_input.file_path)\ntidy="$CLAUDE_PROJECT_DIR/tidy"\n'
    project.write({"tidy": helper}).script(start + caller, event="PostToolUse", matcher="Edit")
    assert project.failing() == []


def test_a_helper_that_has_found_something_refuses(project):
    project.write({"scan": '#!/bin/bash\nif grep -q AKIA "$1"; then echo "A key is in $1" >&2; exit 2; fi\n'})
    project.script(
        '"$CLAUDE_PROJECT_DIR/scan" "$(jq -r .tool_input.file_path)" || true\n', event="PostToolUse", matcher="Edit"
    )
    assert project.failing() == ["masked-exit-code"]


@pytest.mark.parametrize(
    "command, files, rule, wanted",
    [
        (f"bash {HOOKS}/g.sh", {"g.js": ""}, "missing-script", "start it with its own interpreter"),
        (r"node .claude\hooks\g.js", {"g.js": ""}, "missing-script", "write the path with `/`"),
        (handler("node", args=[r".claude\hooks\gaurd.js"]), {}, "missing-script", "mend the path"),
        (handler("node", args=[".claude/hooks/g.js"]), {"g.js": ""}, "relative-script-path", "`${CLAUDE_PROJECT_DIR}`"),
        (f"{HOOKS}/g.py", {"g.py": "#!/usr/bin/env python3\r\npass\r\n"}, "bad-shebang", "`*.py text eol=lf`"),
        (f"node {HOOKS}/g.mjs", {"g.mjs": "console.error(__dirname);\n"}, "module-type-mismatch", "`import.meta`"),
        ("logger done &>/dev/null", {}, "bashism-in-sh", "`>FILE 2>&1`"),
    ],
)
def test_a_start(project, command, files, rule, wanted):
    project.write({f".claude/hooks/{name}": text for name, text in files.items()})
    assert wanted in helps(project.hook(command), rule)


@pytest.mark.parametrize(
    "text",
    [
        'const folder = typeof __dirname === "undefined" ? import.meta.dirname : __dirname;\n',
        "let folder;\ntry { folder = __dirname; } catch { folder = import.meta.dirname; }\n",
    ],
)
def test_a_test_for_the_kind_of_module_is_no_fault(project, text):
    assert project.script(text, ".mjs").rules() == []


@pytest.mark.parametrize(
    "event, matcher, name, wanted",
    [
        ("PreToolUse", "Agent", "CLAUDE_SUBAGENT_TYPE", "`tool_input.subagent_type`"),
        ("SubagentStop", None, "CLAUDE_SUBAGENT_TYPE", "`agent_type`"),
        ("Notification", None, "CLAUDE_MESSAGE", "`message`"),
        ("PostToolUseFailure", "Bash", "CLAUDE_TOOL_OUTPUT", "`error`"),
        ("PostToolUse", "NotebookEdit", "CLAUDE_FILE_PATH", "`tool_input.notebook_path`"),
        ("PostToolUse", "Bash", "CLAUDE_FILE_PATH", "in another way"),
    ],
)
def test_an_invented_variable(project, event, matcher, name, wanted):
    assert wanted in helps(project.hook(f'logger "${name}"', event=event, matcher=matcher), "unknown-env-var")


def test_the_field_of_the_other_tool_has_the_same_role(project):
    project.script(
        "jq -r .tool_input.content | grep -q secret && { echo No >&2; exit 2; }\nexit 0\n", matcher="Edit|Write"
    )
    assert helps(project, "unknown-input-field") == "also read `new_string`"


@pytest.mark.parametrize(
    "permissions, rule, wanted",
    [
        ({"allow": ["Bash(lint:js:*)"]}, "dead-command-pattern", ""),
        ({"deny": ["Bash(npm:run:db:reset)"]}, "dead-command-pattern", "write `Bash(npm run db:reset)`"),
        ({"deny": ["Bash(git push:* main:*)"]}, "invalid-permission-rule", "write `Bash(git push* main*)`"),
        ({"deny": ["Write(../**)"]}, "invalid-permission-rule", "use `Edit`, and start the path with `//`"),
        ({"deny": ["Bash(chmod:777)"]}, "dead-command-pattern", "write `Bash(chmod 777)`"),
        ({"deny": ["Bash(git push --force :*)"]}, "invalid-permission-rule", "use a space and `*`"),
        ({"deny": ["Bash(git * -f:*)", "Bash(git * -f)"]}, "invalid-permission-rule", "write `Bash(git * -f)`, and"),
        ({"deny": ["Bash(cd * && rm *)"]}, "dead-command-pattern", "guard the one harmful command"),
        ({"allow": ["Bash(DEBUG=:*)"]}, "dead-command-pattern", "name the value and the program"),
        (
            {"allow": ["Bash(curl http://localhost:*)"]},
            "dead-command-pattern",
            "write `Bash(curl http://localhost:**)`",
        ),
        ({"deny": ["Read(./keys/**)"], "allow": ["Read(./keys/a.md)"]}, "shadowed-permission-rule", "remove it"),
        ({"deny": ["Read(*.pem)"], "allow": ["Read(public.pem)"]}, "shadowed-permission-rule", "for an exception"),
        ({"deny": ["mcp__db__query(DROP*)"]}, "invalid-permission-rule", "for all its calls"),
        ({"deny": ["WebFetch(domain:example.com/private)"]}, "invalid-permission-rule", "for the whole host"),
    ],
)
def test_a_permission_rule(project, permissions, rule, wanted):
    found = helps(project.write({SETTINGS: json.dumps({"permissions": permissions})}), rule)
    assert found.startswith(wanted) and bool(found) == bool(wanted)


def test_a_leak_past_the_matcher_is_mended_there(project):
    project.script(
        "[[ $(jq -r .tool_input.file_path) == *.env ]] && { echo No >&2; exit 2; }\nexit 0\n", matcher="Edit"
    )
    assert helps(project, "leaky-guard").startswith("add Write to the matcher")


@pytest.mark.parametrize(
    "event, entry, rule, wanted",
    [
        ("PreToolUse", group(handler("date", env={"A": "1"})), "unknown-field", "`NAME=value COMMAND`"),
        ("PreToolUse", group(handler("date", timeout_ms=3000)), "unknown-field", "in seconds"),
        ("PreToolUse", group("date") | {"matchers": ["Edit"]}, "unknown-field", "joined by `|`"),
        ("PreToolUse", group("date") | {"if": "Bash(a *) || Bash(b *)"}, "unknown-field", "one `Tool(pattern)`"),
        ("PreToolUse", group("date", matcher="mcp__a|mcp__b"), "dead-matcher", "`mcp__a__.*|mcp__b__.*`"),
        ("PostToolCall", group("date"), "unknown-event", "use `PostToolUse`"),
        ("OnStop", group("date"), "unknown-event", "use `Stop`"),
        ("Stop", group("date", matcher="Edit|Write"), "ignored-matcher", "use PreToolUse or PostToolUse"),
        ("SessionStart", group({"type": "prompt", "prompt": "Hi"}), "unsupported-handler", "use `command`, or"),
    ],
)
def test_a_registration(project, event, entry, rule, wanted):
    assert wanted in helps(project.write({SETTINGS: json.dumps({"hooks": {event: [entry]}})}), rule)


def test_no_notebook_has_the_suffix_of_a_condition(project):
    handlers = [handler("date", **{"if": f"{tool}(*.ts)"}) for tool in ("Edit", "Write")]
    assert project.hook(*handlers, matcher="Edit|Write|NotebookEdit").rules() == []


def test_a_secret_is_not_to_be_written_out(project):
    project.write({SETTINGS: json.dumps({"env": {"API_TOKEN": "${API_TOKEN}"}})})
    assert helps(project, "unexpanded-variable") == "remove it: the variable is inherited"


def test_a_folder_inside_a_plugin_is_no_plugin_without_a_manifest(project):
    hooks = json.dumps({"hooks": {"Stop": [group('"${CLAUDE_PLUGIN_ROOT}"/hooks/gone.sh')]}})
    assert project.write({"skills/loop/hooks/hooks.json": hooks}).commit().failing() == ["missing-script"]
    assert project.write({".claude-plugin/plugin.json": '{"name": "kit"}'}).failing() == []


def test_a_file_in_the_projects_folder_that_its_manifest_names(project):
    project.write({".claude/hooks/hooks.json": json.dumps({"hooks": {"Stop": [group("logger done")]}})})
    assert project.failing() == ["misplaced-hooks"]
    manifest = json.dumps({"name": "kit", "hooks": "./.claude/hooks/hooks.json"})
    assert project.write({".claude-plugin/plugin.json": manifest}).failing() == []


def test_a_mended_reply_must_also_stand_alone(project):
    project.script("echo Checking\n" + echo({"additionalContext": "Use tabs"}))
    assert helps(project, "misplaced-output-field").endswith("and keep other text off stdout")


def test_no_tool_reports_its_status(project):
    project.script('[ "$(jq -r .tool_result.exit_code)" = 1 ] && exit 2\nexit 0\n', event="PostToolUse", matcher="*")
    assert helps(project, "unknown-input-field") == "a failed call fires PostToolUseFailure instead"


def test_powershell_has_read_stdin_for_a_script_that_names_its_variable(project):
    project.script("$input = [Console]::In.ReadToEnd() | ConvertFrom-Json\nWrite-Output $input.cwd\n", ".ps1")
    assert helps(project, "stdin-read-twice").startswith("give that variable another name")


READ_PS = "$call = [Console]::In.ReadToEnd() | ConvertFrom-Json\n"
PUBLISH_PS = READ_PS + "if ($call.tool_input.command -match 'publish') { %s }\n"


@pytest.mark.parametrize(
    "text, rule, wanted",
    [
        (PUBLISH_PS % "Write-Host 'Use CI'; exit 2", "block-reason-on-stdout", "[Console]::Error.WriteLine"),
        (PUBLISH_PS % "dotnet test; exit $LASTEXITCODE", "exit-1-does-not-block", "`$LASTEXITCODE` is not 0"),
        (PUBLISH_PS % "@{ decision = 'block'; reason = 'No' }", "malformed-json-output", "ConvertTo-Json"),
    ],
)
def test_a_powershell_script(project, text, rule, wanted):
    assert wanted in helps(project.script(text, ".ps1"), rule)


@pytest.mark.parametrize(
    "command, rule, wanted",
    [
        ("[console]::beep(800,200)", "script-syntax-error", '"shell": "powershell"'),
        ("pwsh -c (Get-Date).Day", "script-syntax-error", "put the PowerShell code in quotes"),
        ("""pwsh -Command "& './.claude/hooks/g.ps1'" """, "relative-script-path", "start it with `-File`"),
        ('pwsh -Command "Write-Output $env:CLAUDE_PROJECT_DIR"', "unexpanded-variable", "give the code itself"),
        ('pwsh -File "$env:USERPROFILE/g.ps1"', "unexpanded-variable", "write `$USERPROFILE`"),
    ],
)
def test_powershell_under_a_posix_shell(project, command, rule, wanted):
    assert wanted in helps(project.write({".claude/hooks/g.ps1": "exit 0\n"}).hook(command), rule)


def test_powershell_falls_back_on_its_own_variable(project):
    text = "$raw = [Console]::In.ReadToEnd()\nif (-not $raw) { $raw = $input | Out-String }\n"
    text += "if ($raw -match 'publish') { [Console]::Error.WriteLine('Use CI'); exit 2 }\n"
    assert project.script(text, ".ps1").failing() == []


def test_what_a_function_returns_is_not_sent_to_stderr(project):
    text = "function Note { return 'noted' }\nNote\n@{ decision = 'block'; reason = 'No' } | ConvertTo-Json\n"
    assert "polluted-json" in project.script(text, ".ps1").failing()
    project.cli("check", "--fix", "--unsafe-fixes")
    assert project.read(".claude/hooks/hook.ps1") == text
