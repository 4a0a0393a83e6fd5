"""Working hooks that get at their script or their input in a less usual way, each with the fault beside it."""

import pytest

from tests.projects import HOOKS

REPLAYED = """import io, json, sys
from unittest import mock
raw = sys.stdin.read()
def main():
    if "publish" in json.load(sys.stdin)["tool_input"]["command"]:
        print("Use CI", file=sys.stderr)
        sys.exit(2)
"""


@pytest.mark.parametrize("patch", ['patch("sys.stdin", ', 'patch.object(sys, "stdin", new='])
def test_a_patched_stdin_lasts_for_its_block(project, patch):
    block = f"{REPLAYED}with mock.{patch}io.StringIO(raw)):\n"
    assert project.script(f"{block}    main()\n", ".py").failing() == []
    assert project.script(f"{block}    pass\nmain()\n", ".py").failing() == ["stdin-read-twice"]


@pytest.mark.parametrize(("size", "rules"), [(65536, []), (1048576, ["input-in-argv-or-env"])])
def test_an_input_that_is_cut_short_fits_an_argument(project, size, rules):
    text = f'event=$(head -c {size})\ncurl -s --data "$event" http://localhost:4000 >/dev/null\n'
    assert project.script(text, event="PostToolUse", matcher="Edit").failing() == rules


@pytest.mark.parametrize(("program", "rules"), [("bun", []), ("npx tsx", []), ("node", ["missing-script"])])
def test_a_js_name_for_a_typescript_file(project, program, rules):
    project.write({".claude/hooks/log.ts": "const count: number = 1;\n"})
    assert project.hook(f"{program} {HOOKS}/log.js", event="Notification").failing() == rules
