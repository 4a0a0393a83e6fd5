"""A field that jq prints without `-r`."""

import pytest


@pytest.mark.parametrize(
    ("use", "is_at_fault"),
    [
        ('[ "$file" = /etc/hosts ]', True),
        ("[[ $file == /etc/* ]]", True),
        ("grep -qE '[.](ts|js)$' <<<$file", True),
        ('[ -f "$file" ]', True),
        ('ruff check "$file"', True),
        ("[[ $file == */etc/* ]]", False),
        ('[ "$file" = null ]', False),
        ('[ -z "$file" ]', False),
        ('[ "$file" = false ]', False),
        ('eval "ruff check $file"', False),
        ('bash -c "ruff check $file"', False),
        ("grep -qE '^(sudo )?.*rm' <<<$file", False),
        ("""[[ $file == *.lock || $file == *'.lock"' ]]""", False),
        ("grep -qE 'secret|[.]pem$' <<<$file", False),
        ('[ "$(echo "$file" | xargs)" = /etc/hosts ]', False),
        ('curl -d "$file" localhost', False),
    ],
)
def test_use(project, use, is_at_fault):
    project.script(f"file=$(jq .tool_input.file_path)\n{use} && exit 2\nexit 0\n", matcher="Write")
    assert ("field-keeps-quotes" in project.failing()) == is_at_fault


def test_the_tools_name(project):
    project.script('[ "$(jq .tool_name)" = Bash ] || exit 0\ntest -f /srv/hold && exit 2\nexit 0\n')
    assert [each.message for each in project.findings() if each.rule == "field-keeps-quotes"] == [
        "this gives the field in double quotes, so it never matches `Bash`"
    ]


def test_json_as_quoting_for_a_shell(project):
    text = """const file = JSON.parse(require("fs").readFileSync(0, "utf8")).tool_input.file_path;
require("child_process").execSync(`npx prettier --write ${JSON.stringify(file)}`);
"""
    assert project.script(text, ".js", event="PostToolUse", matcher="Write").failing() == []
