import os
import signal
import subprocess
import sys

import pytest

from hooklint.engine.writing import write_atomically
from tests.needs import POSIX, require
from tests.projects import WEAK_GUARD


@pytest.mark.parametrize("content", [b"", b"new", b"new, and longer"])
def test_a_hard_link_stays_one_file(tmp_path, content):
    (tmp_path / "a").write_bytes(b"the old")
    os.link(tmp_path / "a", tmp_path / "b")
    write_atomically(str(tmp_path / "a"), content)
    assert (tmp_path / "b").read_bytes() == content


def test_mode_and_attributes_stay(tmp_path):
    path = tmp_path / "a"
    path.write_bytes(b"old")
    path.chmod(0o750)
    os.utime(path, (1, 1))
    try:
        os.setxattr(path, "user.note", b"kept")
    except (OSError, AttributeError):
        pytest.skip("no extended attributes here")
    write_atomically(str(path), b"new")
    assert (os.getxattr(path, "user.note"), path.stat().st_mode & 0o777) == (b"kept", 0o750)
    assert path.stat().st_mtime > 1


def write_in_child(folder, preparation):
    program = f"import os; {preparation}; from hooklint.engine.writing import *; write_atomically('a', b'new' * 99)"
    return subprocess.run([sys.executable, "-B", "-c", program], cwd=folder, capture_output=True).returncode


@pytest.mark.parametrize(("name", "content"), [("SIGTERM", b"new" * 99), ("SIGKILL", b"old")])
def test_a_signal_leaves_one_whole_file(tmp_path, name, content):
    require(POSIX)
    number = signal.Signals[name]
    if number == signal.SIGKILL and sys.platform != "linux":
        pytest.skip("needs files without a name")
    (tmp_path / "a").write_bytes(b"old")
    assert write_in_child(tmp_path, f"os.fsync = lambda _: os.kill(os.getpid(), {int(number)})") == -number
    assert {each.name: each.read_bytes() for each in tmp_path.iterdir()} == {"a": content}


@pytest.mark.parametrize("has_twin", [False, True])
def test_a_write_that_does_not_fit_loses_nothing(tmp_path, has_twin):
    require(POSIX)
    (tmp_path / "a").write_bytes(b"old")
    if has_twin:
        os.link(tmp_path / "a", tmp_path / "b")
    assert write_in_child(tmp_path, "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (9, 9))") == 1
    assert {each.read_bytes() for each in tmp_path.iterdir()} == {b"old"}


@pytest.mark.parametrize("with_git", [True, False])
@pytest.mark.parametrize("flags", [["--output-file"], ["--write-baseline", "--baseline"]])
@pytest.mark.parametrize(("target", "named"), [("../made", "link"), ("..", "link/made"), (".git", "link/made")])
def test_a_link_steers_no_file_out(project, with_git, flags, target, named):
    project.script(WEAK_GUARD)
    if with_git:
        project.commit()
    os.symlink(target, "link")
    done = project.cli("check", *flags, named)
    assert (done.returncode, "a link leads out" in done.stderr) == (2, True)
    assert not list(project.root.parent.rglob("made"))


@pytest.mark.parametrize("flags", [["--output-file"], ["--write-baseline", "--baseline"]])
def test_a_link_steers_no_file_into_another_repository(project, flags):
    project.script(WEAK_GUARD).commit()
    os.makedirs("../other/.git")
    os.symlink("../other", "link")
    assert project.cli("check", *flags, "link/made").returncode == 2
    assert os.listdir("../other") == [".git"]


def test_only_the_user_sends_a_file_elsewhere(project):
    project.script(WEAK_GUARD).write({"hooklint.toml": 'baseline = "../made/b.json"'}).commit()
    assert project.cli("check", "--write-baseline").returncode == 2
    assert not os.path.exists("../made")
    assert project.cli("check", "--write-baseline", "--baseline", "../made/b.json").returncode == 0
    project.cli("check", "--no-baseline", "--output-file", "../made/out")
    assert sorted(os.listdir("../made")) == ["b.json", "out"]
    assert "use exit 2" in project.cli("check", "--no-baseline", "--output-file", "/dev/stdout").stdout


def test_a_diff_writes_no_baseline(project):
    assert project.script(WEAK_GUARD).cli("check", "--fix", "--write-baseline", "--diff").returncode == 2
    assert os.listdir() == [".claude"]
