import json

import pytest

from hooklint.report.reference import rules_page
from hooklint.rules import RULES
from tests.projects import GUARD, HOOKS, INTERPRETERS, REPOSITORY, SETTINGS, group

# The files that the examples take for granted.
SCENERY = {
    ".gitignore": "*.local.sh\nsettings.local.json\n",
    ".claude/hooks/guard.sh": GUARD,
    ".claude/hooks/mine.local.sh": GUARD,
    ".claude/hooks/not-executable.sh": "date\n",
    ".claude/hooks/no-shebang.py": "print()\n",
    ".claude/hooks/helper.mjs": 'export const greeting = "Hello";\n',
    ".claude/hooks/rewrite.sh": (
        """jq '{hookSpecificOutput: {hookEventName: """ """"PreToolUse", updatedInput: .tool_input}}'\n"""
    ),
}
EXAMPLES = [(rule, example) for rule in RULES.values() for example in rule.examples]


def files_of(example):
    kind, _, registration = example.place.partition(" on ")
    if not registration:
        return {example.place: example.text}
    event, _, matcher = registration.partition(" ")
    files, handler = {}, example.text.strip()
    if kind.endswith("script"):
        suffix = kind.removesuffix("script").strip() or ".sh"
        files[f".claude/hooks/example{suffix}"] = example.text
        handler = f"{INTERPRETERS[suffix]} {HOOKS}/example{suffix}"
    elif kind != "command":
        handler = json.loads(example.text)
    entry = handler if kind == "group" else group(handler, matcher=matcher or None)
    return files | {SETTINGS: json.dumps({"hooks": {event: [entry]}})}


@pytest.mark.parametrize(("rule", "example"), EXAMPLES, ids=[f"{rule.name}-{each.is_bad}" for rule, each in EXAMPLES])
def test_example_does_what_it_claims(project, rule, example):
    project.write(SCENERY | files_of(example))
    (project.root / ".claude/hooks/no-shebang.py").chmod(0o755)
    project.commit()
    options = {"client_version": "2.1.50"} if rule.name == "needs-newer-client" else {}
    if rule.family == "Platforms":
        options |= {"platforms": ["linux", "macos", "windows"], "select": [rule.name]}
    if rule.name != "unconditional-block":  # an example of a reply needs no test around it
        options["ignore"] = ["unconditional-block"]
    found = project.findings(extend_select=[rule.name], **options)
    if example.is_bad:
        assert rule.name in [each.rule for each in found]
    else:
        assert [each.rule for each in found if each.severity != "note" or each.rule == rule.name] == []


def test_every_rule_has_a_bad_and_a_good_example():
    lacking = [rule.name for rule in RULES.values() if [each.is_bad for each in rule.examples] != [True, False]]
    assert lacking == ["internal-error"]


def test_the_reference_page_is_current():
    assert (REPOSITORY / "docs/rules.md").read_text("utf-8") == rules_page(), "run python -m tools.write_rules_page"
