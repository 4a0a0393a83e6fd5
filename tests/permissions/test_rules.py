"""The rules about permissions and other settings: each form that they report, and its look-alikes."""

import json

import pytest

from tests.needs import MODES, require
from tests.projects import HOOKS, SETTINGS, group, handler, settings

SCENERY = {
    "package.json": '{"scripts": {"test": "a", "test:unit": "a", "db:reset": "a"}}',
    ".mcp.json": '{"mcpServers": {"my-db": {}, "tracker": {}}}',
    ".claude/agents/reviewer.md": "---\nname: code-reviewer\ndescription: Reviews\n---\n",
    ".claude/output-styles/short.md": "---\nname: Terse\n---\n",
    "home/page.tsx": "",
    "vault/key": "",
}
ANCHOR, DEAD, INVALID = "wrong-path-anchor", "dead-command-pattern", "invalid-permission-rule"
SHADOWED, LEAKY = "shadowed-permission-rule", "leaky-deny-rule"


def found(project, data, name=SETTINGS):
    project.write(SCENERY | {name: json.dumps(data, indent=2)})
    return [f"{each.rule} {each.severity}" for each in project.findings()]


@pytest.mark.parametrize(
    ("kind", "rule", "expected"),
    [
        ("deny", "Read(/Users/me/keys/**)", f"{ANCHOR} error"),
        ("allow", "Edit(/tmp/**)", f"{ANCHOR} warning"),
        ("deny", "Read(../other/**)", f"{ANCHOR} error"),
        ("deny", "Read(.aws/credentials)", f"{ANCHOR} warning"),
        ("deny", "Edit(/home/**)", None),
        ("deny", "Bash(./scripts/:*)", f"{DEAD} error"),
        ("allow", "Bash(git commit -m ':*)", f"{DEAD} warning"),
        ("allow", "Bash(curl https://example.com:*)", f"{DEAD} warning"),
        ("deny", "Bash(git:push)", f"{DEAD} error"),
        ("deny", "Bash(git push:*--force*)", f"{DEAD} error"),
        ("deny", "Bash(--no-verify)", f"{DEAD} error"),
        ("deny", "Bash(curl | sh)", f"{DEAD} error"),
        ("deny", "Bash(cd * && rm *)", f"{DEAD} error"),
        ("ask", "Bash(npm run db:*)", f"{DEAD} error"),
        ("allow", "Bash(npm run test:*)", None),
        ("allow", "Bash(cd app && npm test)", None),
        ("allow", "Bash(pytest tests/:*)", None),
        ("allow", "Bash(python -c 'a; b' *)", None),
        ("allow", "Bash(curl http://localhost:* -s)", None),
        ("deny", "Bash(rm -rf /:*)", None),
        ("deny", "Bash(rm -rf /*:*)", None),
        ("deny", "Bash(rm -rf *:*)", None),
        ("deny", "Bash(git push *:main)", None),
        ("deny", "Bash(truncate *)", None),
        ("deny", "Bash(run_in_background:true)", None),
        ("deny", "mcp__tracker__close(state:done*)", None),
        ("deny", "Cd(~/private/**)", None),
        ("ask", "Agent(subagent_type:Explore)", None),
        ("ask", "Agent(Explore)", f"{INVALID} error"),
        ("deny", "Agent(code-*)", f"{INVALID} error"),
        ("deny", "WebFetch(domain:example.com/admin)", f"{INVALID} error"),
        ("deny", "WebFetch(domain:localhost:3000)", f"{INVALID} error"),
        ("deny", "Write(content:*SECRET*)", f"{INVALID} error"),
        ("deny", "Edit(!src/**)", f"{INVALID} error"),
        ("deny", "mcp__tracker(state:done)", f"{INVALID} error"),
        ("deny", "Read(app/[id]/**)", None),
        ("deny", "Bash(timeout:*)", "overbroad-deny-rule note"),
        ("allow", "Edit(.git/hooks/*)", "protected-path-allow warning"),
        ("allow", "Edit(.npmrc)", "protected-path-allow warning"),
        ("allow", "Edit(.claude/worktrees/**)", None),
        ("allow", "Edit(**)", None),
        ("allow", "Edit(.github/**)", None),
        ("deny", "mcp__my_db__drop", "unknown-name warning"),
        ("deny", "Agent(explore)", "unknown-name warning"),
        ("deny", "mcp__github", None),
        ("deny", "mcp__tracker2", None),
        ("deny", "Bash(cat .env)", f"{LEAKY} warning"),
    ],
)
def test_one_rule(project, kind, rule, expected):
    assert found(project, {"permissions": {kind: [rule]}}) == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("permissions", "expected"),
    [
        ({"deny": ["Read(**/.ssh/**)", "Read(~/.ssh)"]}, None),
        ({"deny": ["Read(/etc/**)", "Read(//etc/**)"]}, None),
        ({"deny": ["Bash(dd if=:*)", "Bash(dd *)"]}, f"{DEAD} note"),
        ({"deny": ["Read(!.env.example)", "Read(.env.*)"]}, f"{INVALID} error"),
        ({"deny": ["Read(/.env.*)", "Read(!.env.example)"]}, f"{INVALID} error"),
        ({"deny": ["Read(vault/**)", "Read(!vault/readme)"]}, f"{INVALID} error"),
        ({"deny": ["Read(vault/*)", "Read(!vault/readme)"]}, None),
        ({"allow": ["Edit(/src/gen/*.ts)"], "deny": ["Read(src/**)"]}, f"{SHADOWED} warning"),
        ({"allow": ["Edit(src/**)"], "deny": ["Edit(*.ts)"]}, None),
        ({"allow": ["Read(*.key)"], "deny": ["Read(/*.key)"]}, None),
        ({"allow": ["mcp__tracker__get"], "ask": ["mcp__tracker"]}, f"{SHADOWED} warning"),
        ({"allow": ["WebFetch(domain:a.example.com)"], "deny": ["WebFetch(domain:*)"]}, f"{SHADOWED} warning"),
        ({"allow": ["WebFetch(domain:*.example.com)"], "deny": ["WebFetch(domain:a.example.com)"]}, None),
        ({"allow": ["Bash(make *)"], "deny": ["Bash(make)"]}, None),
        ({"allow": ["Bash(make a)", "Bash(make b)"], "ask": ["Bash"]}, f"{SHADOWED} warning"),
        ({"allow": ["Bash(rm *)"], "deny": ["Bash(rm -rf *)"]}, f"{LEAKY} warning"),
        ({"allow": ["Bash(git *)"], "deny": ["Bash(git push --force *)", "Bash(git push -f *)"]}, f"{LEAKY} warning"),
        ({"allow": ["Bash(git *)"], "deny": ["Bash(git push*--force*)", "Bash(git push* -f*)"]}, None),
        ({"deny": ["Bash(rm -rf *)", "Bash(cat .env)", "Read(.env)"]}, None),
        ({"deny": ["Edit", "Write"]}, None),
    ],
)
def test_rules_together(project, permissions, expected):
    assert found(project, {"permissions": permissions}) == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ({"permissions": {"denny": ["Bash(rm *)"]}}, "unknown-setting error"),
        ({"permissions": {"alow": ["Bash(rm *)"]}}, "unknown-setting note"),
        ({"sandbox": {"enable": True}}, "unknown-setting error"),
        ({"sandbox": {"enabled": True, "filesystem": {"denyread": ["~/.ssh"]}}}, "unknown-setting error"),
        ({"deny": []}, "unknown-setting note"),
        ({"_comment": "a", "permissions": {"_comment": "a", "reviewedBy": "me"}, "env": {"denny": "a"}}, None),
        ({"env": {"OTEL_METRICS_EXPORTER": "otlp"}}, "ignored-in-project warning"),
        ({"allowManagedHooksOnly": True}, "ignored-in-project warning"),
        ({"sandbox": {"enabled": True, "network": {"strictAllowlist": True}}}, "ignored-in-project warning"),
        ({"outputStyle": "short"}, "unknown-name warning"),
        ({"outputStyle": "Terse", "agent": "mine"}, None),
        ({"disabledMcpjsonServers": ["my_db"]}, "unknown-name warning"),
        ({"autoMemoryDirectory": "memory"}, "ineffective-setting warning"),
        ({"sandbox": {"enabled": True, "filesystem": {"denyRead": ["/vault"]}}}, "ineffective-setting warning"),
        ({"sandbox": {"enabled": True, "filesystem": {"denyRead": ["/etc", "./vault"]}}}, None),
        ({"env": {"PATH": "bin:$PATH"}}, "unexpanded-variable error"),
        ({"env": {"CACHE": "~/cache"}}, "unexpanded-variable warning"),
        ({"env": {"PS1": "$PWD> ", "PASS": "pa$SWORD", "GIT_SSH_COMMAND": "ssh -i $HOME/key"}}, None),
        ({"permissions": {"additionalDirectories": ["$HOME/notes"]}}, "unexpanded-variable error"),
        ({"statusLine": {"type": "command", "command": f"bash {HOOKS}/line.sh"}}, "missing-script error"),
        ({"statusLine": {"type": "command", "command": "~/.claude/line.sh"}}, None),
        ({"apiKeyHelper": "vault/key"}, "script-not-executable error"),
        ({"permissions": {"allow": ["Bash(KEY=glpat-m4Zq7Lw2Rc9Xb5Vt8Nd3 make)"]}}, "hardcoded-secret warning"),
    ],
)
def test_other_settings(project, data, expected):
    if expected == "script-not-executable error":
        require(MODES)
    assert found(project, data) == ([expected] if expected else [])


def test_a_status_lines_script_is_checked_but_not_as_a_hook(project):
    project.write({".claude/hooks/line.sh": "#!/bin/bash\njq -r .model.display_name || exit 1\n"})
    line = {"statusLine": {"type": "command", "command": f"{HOOKS}/line.sh"}}
    assert found(project, line) == []
    project.write({".claude/hooks/line.sh": "#!/bin/bash\nif true; then\n"})
    assert found(project, line) == ["script-syntax-error error"]


def test_one_slash_in_user_settings(project):
    data = {"permissions": {"deny": ["Read(/secrets/**)", "Edit(/settings.json)"], "defaultMode": "bypassPermissions"}}
    project.write({"../home/.claude/settings.json": json.dumps(data)})
    assert [each["rule"] for each in project.json("check", "--user")["findings"]] == [ANCHOR]


@pytest.mark.parametrize("name", ["policy/managed-settings.json", "policy/managed-settings.d/10-team.json"])
@pytest.mark.parametrize("is_committed", [False, True])
def test_managed_settings_are_found_and_judged_as_such(project, name, is_committed):
    data = {"allowManagedHooksOnly": True, "cleanupPeriodDays": "7", "permissions": {"deny": ["Bash(dd if=:*)"]}}
    project.write({name: json.dumps(data, indent=2)})
    findings = (project.commit() if is_committed else project).findings()
    assert [each.rule for each in findings] == ["invalid-setting", DEAD]
    assert findings[0].message.endswith("the client drops all of `cleanupPeriodDays`")
    assert [each["rule"] for each in project.json("check", name)["findings"]] == ["invalid-setting", DEAD]


FORCE = 'case "$(jq -r .tool_input.command)" in *"git push --force"*) echo No >&2; exit 2;; esac\n'


@pytest.mark.parametrize(
    ("permissions", "levels"),
    [({}, ["note"]), ({"allow": ["Bash(git *)"]}, ["warning"]), ({"ask": ["Bash(git push *)"]}, [])],
)
def test_a_leaky_guard_is_as_grave_as_what_follows(project, permissions, levels):
    findings = project.script(FORCE, permissions=permissions).findings()
    assert [each.severity for each in findings] == levels
    assert all("`git push -f origin main` gets through" in each.message for each in findings)


def test_a_hook_may_close_the_leak_of_a_rule(project):
    guard = FORCE.replace('"git push --force"*', '" -f"*|*--force*')
    assert project.script(guard, permissions={"allow": ["Bash"], "deny": ["Bash(git push --force *)"]}).rules() == []


@pytest.mark.parametrize(("matcher", "leaks"), [("Bash", True), ("Bash|PowerShell", False)])
def test_powershell_passes_a_bash_guard_by_where_windows_is_named(project, matcher, leaks):
    guard = "jq -r .tool_input.command | grep -q publish && { echo No >&2; exit 2; }; exit 0"
    project.write({SETTINGS: settings(guard, matcher=matcher)})
    assert ("leaky-guard" in project.rules(platforms=["windows"])) == leaks
    assert "leaky-guard" not in project.rules()


@pytest.mark.parametrize(
    ("allowed", "is_called"), [("https://Hooks.example.com", True), ("https://hooks.example.com/a", False)]
)
def test_an_allowed_url_with_no_path_covers_every_path(project, allowed, is_called):
    hooks = {"Stop": [group({"type": "http", "url": "https://hooks.example.com/a?b=c"}, handler("date"))]}
    assert (
        "hooks-disabled warning" not in found(project, {"allowedHttpHookUrls": [allowed], "hooks": hooks})
    ) == is_called


@pytest.mark.parametrize(
    ("other", "level"), [("Edit(.env)", "note"), ("Edit(.env*)", "note"), ("Edit(/.env)", "error")]
)
def test_a_dead_rule_whose_paths_another_spelling_covers(project, other, level):
    project.write({SETTINGS: json.dumps({"permissions": {"deny": [other, "Write(**/.env)"]}})})
    assert [each.severity for each in project.findings() if each.rule == "invalid-permission-rule"] == [level]
