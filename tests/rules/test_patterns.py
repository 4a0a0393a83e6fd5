import pytest

from hooklint.rules.matching.pattern_flaws import dialect_flaw


@pytest.mark.parametrize(
    ("dialect", "pattern", "cause"),
    [
        ("basic", "rm -rf|git push --force", "without `-E`"),
        ("basic", r"git\s+push", "without `-E`"),
        ("basic", r"\.env$|\.pem$", "without `-E`"),
        ("basic", "AKIA[0-9A-Z]{16}", "without `-E`"),
        ("extended", r"v\d+", "as the letter d"),
        ("extended", r"rm [^\n]*-rf", "the letter n"),
        ("extended", r"""key=["\x27]""", "the letter x"),
        ("extended", "(?i)drop table", "no `(?`"),
        ("extended", r"git push\.\*--force", "quoted or escaped"),
        ("python", r"dropdb\|flushall", "literal bar"),
        ("python", "\bdropdb\b", "backspace"),
        ("javascript", r"\Agit push", "the letter A"),
        ("text", r"rm\s+-rf", "plain text"),
        ("glob", "*push.\\*--force*", "plain text"),
    ],
)
def test_flaw(dialect, pattern, cause):
    assert cause in dialect_flaw(pattern, dialect).what


@pytest.mark.parametrize(
    ("dialect", "pattern"),
    [
        ("basic", "curl .*| *sh"),
        ("basic", "install|bash"),
        ("basic", r"a\|b|c"),
        ("basic", "c++"),
        ("basic", ":(){ :|:& };:"),
        ("extended", r"[ \t]+x"),
        ("extended", r"[/\\s]"),
        ("extended", r"curl.*\|\s*sh"),
        ("extended", r"rm -rf \.\*"),
        ("extended", r"\(?x"),
        ("perl", r"(?i)\d+[^\s][[:alpha:]]"),
        ("python", r"(;|\|)sudo"),
        ("fixed", "rm -rf .*"),
        ("fixed", "a | b"),
        ("glob", "*/@(vendor|dist)/*"),
    ],
)
def test_look_alike(dialect, pattern):
    assert dialect_flaw(pattern, dialect) is None


def test_the_fix_writes_posix_classes(project):
    project.script(r"if jq -r .tool_input.command | grep -Eq 'kill [^\s]+ \d+'; then echo No >&2; exit 2; fi")
    (finding,) = project.findings(select=["dead-pattern"])
    assert [each.text for each in finding.fix.replacements] == ["kill [^[:space:]]+ [0-9]+"]


def test_a_pattern_that_is_also_tried_in_its_own_dialect_is_left_alone(project):
    start = "import json, re, sys\ncommand = json.load(sys.stdin)['tool_input']['command']\np = 'push.*--force'\n"
    assert project.script(f"{start}if p in command: sys.exit(2)\n", ".py").rules(select=["dead-pattern"])
    both = f"{start}if p in command or re.search(p, command): sys.exit(2)\n"
    assert project.script(both, ".py").rules(select=["dead-pattern"]) == []
