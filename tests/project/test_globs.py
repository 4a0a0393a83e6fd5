import subprocess

import pytest

from hooklint.project.globs import glob_matcher

PATHS = ["a", "b.sh", "x/a", "x/b.sh", "x/y/a/c", "x/y/b.sh", "z/x/b.sh", "*", "x/[a]", ".hidden/a", "#c"]
PATTERNS = r"a /a a/ x/ x/* x/** **/a x/**/b.sh x/**/ *.sh /*.sh x/*.sh ?.sh [ab]* [!a] [^a] \* \[a\] * ** */ \#c #c"


@pytest.mark.parametrize("pattern", PATTERNS.split())
def test_a_pattern_means_what_it_means_to_git(project, pattern):
    project.write({**dict.fromkeys(PATHS, ""), ".gitignore": pattern}).git("init", "-q")
    done = subprocess.run(["git", "check-ignore", "--stdin"], input="\n".join(PATHS), capture_output=True, text=True)
    assert list(filter(glob_matcher((pattern,)), PATHS)) == done.stdout.split()


def test_a_later_pattern_lets_paths_in_again():
    matches = glob_matcher(("old/", "*.js", "!old/keep/", "!b.js"))
    assert list(filter(matches, ["old/a", "old/keep/a", "old/keep/a.js", "b.js"])) == ["old/a", "old/keep/a.js"]


@pytest.mark.parametrize("pattern", ["*a" * 30 + "b", "**/a*/" * 30 + "b"])
def test_many_stars_do_not_backtrack(pattern):
    assert not glob_matcher((pattern,))("/".join(["a" * 60] * 60))
