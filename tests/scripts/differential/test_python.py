"""The model of Python against the real one."""

import json
from pathlib import Path

from tests.scripts.differential.harness import Program, corners, hold
from tests.scripts.differential.python_programs import generated

HERE = Path(__file__).parent
PACKAGE = {
    "lib/rules/__init__.py": "from .base import Rule\nprint('loaded')\n",
    "lib/rules/base.py": "class Rule:\n    code = 2\n",
    "lib/rules/git.py": "from . import Rule\n__all__ = ['CODE']\nCODE = Rule.code\nHIDDEN = 1\n",
    "lib/tool.py": "import sys\nif __name__ == '__main__':\n    sys.exit(3)\nNAME = __name__\n",
}
IMPORTS = [
    "sys.path.insert(0, str(Path(__file__).parent / 'lib'))\nimport rules.git, rules\nsys.exit(rules.git.CODE)",
    "sys.path[:0] = [os.path.join(os.path.dirname(__file__), 'lib')]\nfrom rules.git import *\nprint(CODE)\nHIDDEN",
    "sys.path += ['lib']\nfrom rules import git as g\nprint(g.CODE, g.__name__)",
    "sys.path = ['lib', *sys.path]\nimport importlib\nprint(importlib.import_module('tool').NAME)",
    "from lib.rules import Rule\nsys.exit(Rule.code)",
    "from lib.tool import missing",
    "sys.path.append(Path('lib'))\nimport tool",
    "try:\n    from .lib import tool\nexcept ImportError:\n    from lib import tool\nprint(tool.NAME)",
    "import runpy\nrunpy.run_path('lib/tool.py', run_name='__main__')",
    "import importlib.util as u\ns = u.spec_from_file_location('t', Path('lib/tool.py'))\nt = u.module_from_spec(s)\n"
    "sys.modules['t'] = t\ns.loader.exec_module(t)\nimport t as again\nprint(again.NAME)",
]


def test_corners(project):
    hold(project, corners("python"), 0.95)


def test_written_programs(project):
    texts = (HERE / "python_programs.txt").read_text("utf-8").split("\n---\n")
    hold(project, [Program("python3", f"{text}\n") for text in texts], 1)


def test_imports(project):
    start = "import os, sys\nfrom pathlib import Path\n"
    hold(project, [Program("python3", f"{start}{text}\n", PACKAGE) for text in IMPORTS], 1)


def test_generated_programs(project):
    hold(project, [Program("python3", generated(seed)) for seed in range(40)], 0.95)


def test_guards(project):
    programs = []
    for guard in map(json.loads, (HERE / "python_guards.jsonl").read_text("utf-8").splitlines()):
        for call in guard["calls"]:
            payload = json.dumps({"hook_event_name": "PreToolUse", "cwd": "@PROJECT@", **call})
            programs.append(
                Program("python3", guard["text"], guard["files"], payload.replace("@PROJECT@", str(project.root)))
            )
    hold(project, programs, 0.95)
