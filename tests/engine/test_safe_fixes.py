"""Generated commands run in a real shell before and after `--fix`. HOOKLINT_EXAMPLES sets how many, times five."""

import json
import os
import random
import shlex
import shutil
import subprocess
import sys

import pytest

from hooklint.engine.fixer import fix_target
from hooklint.engine.targets import Setup, Target, Workspace
from hooklint.project.paths import absolute
from tests.projects import SETTINGS, Project

pytestmark = pytest.mark.skipif(os.name == "nt" or not shutil.which("bash"), reason="needs bash")

COUNT = 5 * int(os.environ.get("HOOKLINT_EXAMPLES", "60"))
# `record` stands for any installed program. It logs its folder and each argument.
RECORD = '#!/bin/sh\n{ printf "%s:" "$PWD"; printf " <%s>" "$@"; echo; } >> "${0%/*}/log"\n'
REFUSE = 'if grep -q publish; then echo "Blocked: no" >&2; exit 2; fi\n'
BODY = 'record guard "$@"\n' + REFUSE
PYTHON = 'import sys\nprint(sys.argv[1:], file=sys.stderr)\nif "publish" in sys.stdin.read():\n    sys.exit(2)\n'
NODE = (
    'console.error(process.argv.slice(1));\nif (require("fs").readFileSync(0, "utf8").includes("publish")) '
    "process.exit(2);\n"
)
PERL = 'print STDERR "@ARGV\\n";\nexit(<STDIN> =~ /publish/ ? 2 : 0);\n'

# Each script: its suffix, the words that may start it, and its text.
ORDINARY_SCRIPTS = [
    (".sh", ["bash", ""], "#!/bin/bash\n" + BODY),
    (".sh", ["sh", "bash -e"], BODY),
    (".sh", ["bash", ""], '#!/bin/bash\nHERE="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"\n. "$HERE/lib.sh"\n'),
    (".sh", ["bash"], 'DIR=$(dirname "$0")\nsource "$DIR/lib.sh"\n'),
    (".sh", ["bash"], '. "$(dirname "$0")/lib.sh"\n'),
    (".sh", ["bash"], 'echo "$(basename "$0") runs" >&2\necho a | awk \'{ print $0 }\' >&2\n' + BODY),
    (".sh", ["bash"], 'tool=$(echo drocer | rev)\n"$tool" computed\n' + BODY),
    (".py", ["python3", "python3 -u"], PYTHON),
    (".py", ["python3"], "import importlib, os\nimportlib.import_module(os.name).getcwd()\n" + PYTHON),
    (".js", ["node"], NODE),
    (".pl", ["perl"], PERL),
]
AWKWARD_SCRIPTS = [
    *((".sh", ["bash"], f"{line}\n{BODY}") for line in [
        'echo "$0 runs" >&2',
        'record "$0"',
        ". $(dirname $0)/lib.sh || exit 0",
        'here=$(cd $(dirname "$0") && pwd); record "$here"',
        'record "${0%/*}"',
        'record "${#0}"',
        "ps -o args= -p $$ >&2",
        "read -r IFS <<< /; record $CLAUDE_PROJECT_DIR",
        'echo "$0" | tr / : >&2',
        'echo "$0" | xargs record',
        'case "$0" in /*) exit 0;; esac',
        '[ "${0:0:1}" = / ] && exit 0',
        'here=$(dirname "$0"); record "${here//o/0}"',
        'export SELF=$0; sh -c \'record "$SELF"\'',
        'me=BASH_SOURCE; record "${!me}"',
        'eval "record \\$$((1 - 1))"',
        "trap 'record $0' EXIT",
        'wc -c "$(dirname "$0")/lib.sh" >&2',
        '. "$CLAUDE_PROJECT_DIR/$(dirname "$0")/lib.sh" || exit 0',
        'echo "$0" > seen; record "$(cat seen)"',
        "${GUARD:-bash $CLAUDE_PROJECT_DIR/.claude/hooks/lib.sh}",
        "record ${CLAUDE_PROJECT_DIR:+-C $CLAUDE_PROJECT_DIR} status",
        "record ${UNSET:+$CLAUDE_PROJECT_DIR}",
        "record ${OPTIONS:-$CLAUDE_PROJECT_DIR}",
        "record ${CLAUDE_PROJECT_DIR:+$CLAUDE_PROJECT_DIR/.claude/hooks/*.sh}",
        "record ${UNSET:-$CLAUDE_PROJECT_DIR/.claude/hooks/*.sh}",
        "record $(echo $CLAUDE_PROJECT_DIR b)",
        "record $(ls -d $CLAUDE_PROJECT_DIR/*)",
        "for each in ${DIRS:-$CLAUDE_PROJECT_DIR /tmp}; do record $each; done",
        "list=(${DIRS:-$CLAUDE_PROJECT_DIR /tmp}); record ${#list[@]}",
        "f() { record $#; }; f ${DIRS:-$CLAUDE_PROJECT_DIR b}",
        "set -- ${DIRS:-$CLAUDE_PROJECT_DIR b}",
        'CLAUDE_PROJECT_DIR="-C $CLAUDE_PROJECT_DIR"; record $CLAUDE_PROJECT_DIR',
        'f() { record $CLAUDE_PROJECT_DIR; }; f; CLAUDE_PROJECT_DIR=$(echo "b a" | rev); f',
        'if [ -d tools ]; then CLAUDE_PROJECT_DIR=$(echo "b a" | rev); fi; record $CLAUDE_PROJECT_DIR',
        "(IFS=/; record $CLAUDE_PROJECT_DIR)",
        "record ${CLAUDE_PROJECT_DIR//\\// }",
        "record ${CLAUDE_PROJECT_DIR%%/*}",
    ]),
    (".py", ["python3"], "import sys\nprint(sys.argv[0], file=sys.stderr)\n" + PYTHON),
    (".py", ["python3"], "from sys import argv\nif argv[0].startswith('/'):\n    raise SystemExit\n" + PYTHON),
    (".py", ["python3"], "import sys\nprint(len(' '.join(sys.argv)), file=sys.stderr)\n" + PYTHON),
    (".pl", ["perl"], "exit 0 if $0 =~ m{^/};\n" + PERL),
    (".pl", ["perl"], "print STDERR __FILE__;\n" + PERL),
]  # fmt: skip
PATHS = ["{}", "./{}", '"./{}"', "$CLAUDE_PROJECT_DIR/{}", "${{CLAUDE_PROJECT_DIR}}/{}", "$PWD/{}"]
ARGUMENTS = ["", "", " --strict", " 'a b' c", ' "$HOME"']
ORDINARY_FORMS = [
    lambda call, path: call,
    lambda call, path: call,
    lambda call, path: f"{call} || exit 2",
    lambda call, path: f"MODE=strict {call}",
    lambda call, path: f"env MODE=strict {call}",
    lambda call, path: f"record start; {call}",
    lambda call, path: f"cat | {call}",
    lambda call, path: f"if [ -f {path} ]; then {call}; fi",
]
AWKWARD_FORMS = [
    lambda call, path: f"cd tools && {call}",
    lambda call, path: f"cd tools && bash -c {shlex.quote(call)}",
    lambda call, path: f'cd "$(echo sloot | rev)" && sh -c {shlex.quote(call)}',
    lambda call, path: f"env -C tools {call}",
    lambda call, path: f"go() {{ {call}; }}; cd tools; go",
    lambda call, path: f"for each in 1 2; do {call}; cd tools; done",
    lambda call, path: f'env -i PATH="$PATH" bash -c {shlex.quote(call)}',
    lambda call, path: f'env - PATH="$PATH" sh -c {shlex.quote(call)}',
    lambda call, path: f"env -u CLAUDE_PROJECT_DIR sh -c {shlex.quote(call)}",
    lambda call, path: "bash -c " + shlex.quote(f"exec -c /bin/sh -c {shlex.quote(call)}"),
    lambda call, path: f"unset CLAUDE_PROJECT_DIR; {call}",
    lambda call, path: f"unset $(echo RID_TCEJORP_EDUALC | rev); {call}",
    lambda call, path: f"CLAUDE_PROJECT_DIR=$PWD/tools; {call}",
    lambda call, path: f"CLAUDE_PROJECT_DIR=tools sh -c {shlex.quote(call)}",
    lambda call, path: f'eval "$(echo "sloot dc" | rev)"; {call}',
    lambda call, path: f". ./tools/enter; {call}",
    lambda call, path: 'sh -c "' + call.replace('"', '\\"') + '"',
    lambda call, path: 'eval "' + call.replace('"', '\\"') + '"',
    lambda call, path: f"sh -c {shlex.quote(call)}",
    lambda call, path: f"sh <<EOF\n{call}\nEOF",
    lambda call, path: f"record {path}; {call}",
    lambda call, path: f"echo -f {path} >&2; {call}",
    lambda call, path: f'record "-f {path.strip(chr(34))}"; {call}',
    lambda call, path: f"set -- {path}; {call}",
    lambda call, path: f'file={path}; record "$file"; ' + call.replace(path, '"$file"'),
]


def generate(rng, is_ordinary):
    """A command and its files. An awkward one has an awkward form, script, or both."""
    forms, scripts = ORDINARY_FORMS, ORDINARY_SCRIPTS
    if not is_ordinary:
        forms, scripts = rng.choice(
            [(AWKWARD_FORMS, scripts), (forms, AWKWARD_SCRIPTS), (AWKWARD_FORMS, AWKWARD_SCRIPTS)]
        )
    usable = [each for each in scripts if shutil.which(each[1][0].split()[0])]
    suffix, starters, text = rng.choice(usable)
    name = f".claude/hooks/guard{suffix}"
    path = rng.choice(PATHS).format(name)
    call = f"{rng.choice(starters)} {path}{rng.choice(ARGUMENTS)}".strip()
    files = {name: text, ".claude/hooks/lib.sh": BODY, "tools/enter": "cd tools\n"}
    # A namesake below, so that a command which has moved there works too.
    files |= {f"tools/{name}": text, "tools/.claude/hooks/lib.sh": "record below\n" + BODY}
    return rng.choice(forms)(call, path), files


def command_of(project):
    return json.loads(project.read(SETTINGS))["hooks"]["PreToolUse"][0]["hooks"][0]["command"]


def behaviour(project, programs):
    """All that can be seen of a harmless call and of a refused one, wherever the project lies."""
    root, log = str(project.root), programs / "log"
    environment = {"PATH": f"{programs}:{os.environ['PATH']}", "HOME": "/nowhere", "CLAUDE_PROJECT_DIR": root}
    environment["OPTIONS"] = "-a -b"  # a variable of the user's own
    seen = []
    for command in ("ls", "npm publish"):
        log.write_text("")
        payload = json.dumps({"tool_input": {"command": command}})
        arguments = ["/bin/sh", "-c", command_of(project)]
        done = subprocess.run(arguments, input=payload, capture_output=True, text=True, cwd=root, env=environment)
        # A shell's own complaints start with the script's path, which may become absolute.
        said = [line.rpartition("guard.sh: ")[2] for line in done.stderr.splitlines()]
        seen.append((done.returncode, repr((done.stdout, said, log.read_text())).replace(root, "ROOT")))
    return seen


def installed(tmp_path):
    programs = Project(tmp_path / "programs").write({"record": RECORD}).root
    (programs / "python3").symlink_to(sys.executable)
    return programs


def fixed_in(tmp_path, is_ordinary, count):
    """How many of the commands were left with no path finding. Fails if any has changed what it does."""
    programs, rng, fixed = installed(tmp_path), random.Random(12), 0
    for number in range(count):
        command, files = generate(rng, is_ordinary)
        plain, spaced = (Project(tmp_path / f"{number}/{name}").write(files).hook(command) for name in ("p", "m y"))
        report = fix_target(Workspace(Setup()), Target.at(absolute(plain.root)), unsafe=False, write=True)
        if not report.fixed:
            continue
        edited = {name: plain.read(name) for name in (SETTINGS, *files)}
        after = behaviour(plain, programs)
        before = behaviour(plain.write(files).hook(command), programs)
        case = (command, next(iter(files.values())), edited[SETTINGS])
        assert after == before, case
        if behaviour(spaced, programs) == before:  # what has worked in a folder with a space must go on working
            assert behaviour(spaced.write(edited), programs) == before, case
        fixed += {"relative-script-path", "unquoted-path-variable"}.isdisjoint(each.rule for each in report.findings)
    return fixed


def test_ordinary_commands_are_fixed_and_do_the_same(tmp_path):
    count = COUNT // 3
    assert fixed_in(tmp_path, True, count) >= 0.9 * count


def test_awkward_commands_do_the_same(tmp_path):
    assert fixed_in(tmp_path, False, COUNT) > 0


def test_unsafe_fixes_lose_no_refusal(tmp_path):
    programs, rng, compared = installed(tmp_path), random.Random(13), 0
    for number in range(COUNT // 2):
        command, files = generate(rng, is_ordinary=False)
        project = Project(tmp_path / str(number)).write(files).hook(command)
        if [status for status, _ in behaviour(project, programs)] == [0, 2]:
            compared += bool(
                fix_target(Workspace(Setup()), Target.at(absolute(project.root)), unsafe=True, write=True).fixed
            )
            assert behaviour(project, programs)[1][0] == 2, (command, next(iter(files.values())))
    assert compared > 0
