"""Tests on data that an analysis cannot know: it must leave room for each answer that the real interpreter gives.

The tables leave out what the analysis assumes, such as that a field has the type of its blank default.
"""

import json
import subprocess
import sys
from typing import NamedTuple

import pytest

from tests.needs import require
from tests.scripts.analyses import analyse

VALUES = (None, True, False, 0, 1, 3, -1, "", " ", "a", "A", "a b", "0", "3", "a\nb", [], ["a"], [0], [""], ["a", "b"])
VALUES += ({}, {"a": 1}, {"a": 0}, {"a": None})
DATA = [{}, *({"k": value} for value in VALUES)]
STATE = "/srv/state.json"


class Dialect(NamedTuple):
    """A program gives `v` a value from the data `d`, changes it in steps, and tests it."""

    suffix: str
    hook: str  # which exits 2 if the test holds
    runner: tuple[str, ...]  # which prints, for each program on stdin, the answers that any of the data gives
    starts: tuple[str, ...]
    steps: tuple[str, ...]
    tests: tuple[str, ...]


def lines(text):
    return tuple(line.strip().replace(" ;; ", "\n") for line in text.strip().splitlines())


PYTHON = Dialect(
    ".py",
    f"import json, os, re, sys\nd = json.load(open('{STATE}'))\nBODY\nif TEST: sys.exit(2)\n",
    (
        sys.executable,
        "-c",
        """
import copy, json, os, re, sys
data, programs = json.load(sys.stdin)
def answers(body, test):
    for d in copy.deepcopy(data):
        names = {"d": d, "re": re, "os": os, "json": json}
        try:
            exec(body, names)
            yield bool(eval(test, names))
        except Exception:
            pass
print(json.dumps([list({*answers(*each)}) for each in programs]))
""",
    ),
    lines("""
        v = d["k"]
        v = d.get("k")
        v = d.get("k", True)
        v = d.get("k", "a")
        v = d.get("k", 3)
        v = d.get("k", 0)
        v = d.get("k", ["a"])
        v = d.get("k") or "a"
        v = (d if len(d) else {"k": True}).get("k", True)
        v = d.get("k", {}).get("a", True)
        v = d.pop("k", True)
        v = d.setdefault("k", True)
        v = {"k": True, **d}["k"]
        v = ({"k": True} | d)["k"]
        v = dict({"k": True}, **d)["k"]
        c = {"k": True} ;; c.update(d) ;; v = c["k"]
        c = {"k": True} ;; for n in d: c[n] = d[n] ;; v = c["k"]
        c = {"k": True} ;; for n in d: c.pop(n) ;; v = c.get("k")
        c = {"k": True} ;; v = {n: d.get(n, w) for n, w in c.items()}["k"]
        v = (lambda k=True: k)(**d)
        v = d["k"] if "k" in d else True
        v = next(iter(d.values()), True)
        v = "k" in d
        v = list(d)
        d.setdefault("k", "a") ;; v = d["k"]
        w = d.get("k") ;; d["k"] = 0 ;; v = w and not d["k"]
    """),
    lines("""
        v = v.strip()
        v = v.lower()
        v = v.split()
        v = v.splitlines()
        v = v.replace("a", "")
        v = v[0]
        v = v[-1]
        v = v[1:]
        v = v[:1]
        v = str(v)
        v = f"{v}"
        v = int(v)
        v = bool(v)
        v = len(v)
        v = v - 1
        v = len(v) - 1
        v = v * 0
        v = v % 3
        v = max(v, 0)
        v = min(v, 1)
        v = v.find("a")
        v = v.count("a")
        v = "".join(v)
        v = " ".join(v)
        v = [x for x in v if x]
        v = [x for x in v if x != "a"]
        v = list(filter(None, v))
        v = sorted(v)
        v = set(v) - {"a"}
        v = set(v) & {"a"}
        v = sum(1 for x in v if x)
        v = any(v)
        v = all(v)
        v = json.dumps(v)
        v = re.sub("a", "", v)
        v = re.findall("a", v)
        v = re.match("a?", v).group()
        v = os.path.dirname(v)
        v = v.partition(" ")[2]
        v = "a" if v is None else v
        v = v if isinstance(v, str) else "a"
        v = v if isinstance(v, (int, list)) else 1
        v = list(v) ;; v.pop()
        v = list(v) ;; v.remove("a")
        v = ["a", *v][1:]
    """),
    lines("""
        v
        v is None
        v is False
        v is True
        v == ""
        v == 0
        v == 1
        v == "a"
        v == []
        v == ["a"]
        v > 0
        v < 0
        v >= 3
        v in ("a", "")
        "a" in v
        len(v) == 0
        len(v) == 1
        len(v) > 1
        v.startswith("a")
        v is not None and not v
        v and v != "a"
        isinstance(v, bool) and not v
        isinstance(v, list) and not v
        v == 1 and v is True
    """),
)

JAVASCRIPT = Dialect(
    ".js",
    f"const d = JSON.parse(require('fs').readFileSync('{STATE}', 'utf8'));\nlet v;\nBODY;\nif (TEST) process.exit(2);",
    (
        "node",
        "-e",
        """
const [data, programs] = JSON.parse(require("fs").readFileSync(0, "utf8"));
const answers = ([body, test]) => structuredClone(data).flatMap((d) => {
  try { return [new Function("d", `let v; ${body}; return !!(${test})`)(d)]; } catch { return []; }
});
console.log(JSON.stringify(programs.map((each) => [...new Set(answers(each))])));
""",
    ),
    lines("""
        v = d.k
        v = d.k ?? true
        v = d.k ?? "a"
        v = d.k ?? 3
        v = d.k || "a"
        v = d.k?.a ?? true
        v = d.k; v ??= true
        const {k = true} = d; v = k
        const [k = true] = d.k; v = k
        v = ((k = true) => k)(d.k)
        v = {k: true, ...d}.k
        v = {k: true, ...{...d, z: 1}}.k
        v = Object.assign({k: true}, d).k
        const c = {k: true}; for (const n in d) c[n] = d[n]; v = c.k
        const c = {k: true}; for (const n of Object.keys(d)) delete c[n]; v = c.k
        v = "k" in d ? d.k : true
        v = d.k === undefined ? true : d.k
        v = Object.hasOwn(d, "k") ? d.k : true
        v = Object.values(d)[0]
        v = Object.keys(d)
    """),
    lines("""
        v = v.trim()
        v = v.toLowerCase()
        v = v.split(" ").filter(Boolean)
        v = v.replace("a", "")
        v = v.replace(/a/g, "")
        v = v[0]
        v = v.at(-1)
        v = v.slice(1)
        v = v.slice(0, 1)
        v = String(v)
        v = `${v}`
        v = v + ""
        v = Number(v)
        v = parseInt(v)
        v = !!v
        v = v.length - 1
        v = v - 1
        v = v % 3
        v = Math.max(v, 0)
        v = v.indexOf("a")
        v = v.findIndex((x) => x === "a")
        v = v.find((x) => x !== "a")
        v = v.join("")
        v = v.filter((x) => x !== "a")
        v = v.map((x) => x.length)
        v = v.flatMap((x) => (x ? [x] : []))
        v = v.reduce((n, x) => n + (x ? 1 : 0), 0)
        v = v.some(Boolean)
        v = v.every(Boolean)
        v = new Set(v).size
        v = v.match(/a?/)[0]
        v = typeof v === "string" ? v : "a"
        v = Array.isArray(v) ? v : ["a"]
        v = [...v]; v.shift()
        v = ["a", ...v].slice(1)
    """),
    lines("""
        v
        v === null
        v === undefined
        v == null
        v === false
        v === true
        v === ""
        v === 0
        v === -1
        v == 1
        v === "a"
        v > 0
        v < 0
        v >= 3
        v.includes("a")
        v.length
        v.length === 0
        v.length > 1
        /^a/.test(v)
        v != null && !v
        v && v.length === 0
        v && !v.length
        typeof v === "boolean" && !v
        v !== "" && !v
        Number.isNaN(v)
    """),
)

SHELL = Dialect(
    ".sh",
    f"d=$(cat {STATE})\nBODY\nif TEST; then exit 2; fi\n",
    (
        sys.executable,
        "-c",
        """
import json, shlex, subprocess, sys
data, programs = json.load(sys.stdin)
answers = [set() for _ in programs]
for body in {body for body, _ in programs}:
    own = [(at, test) for at, (other, test) in enumerate(programs) if other == body]
    tests = [f"if {test}; then echo {at} 1; else echo {at} 0; fi" for at, test in own]
    text = "\\n".join([f"for d in {shlex.join(map(json.dumps, data))}; do (", body, *tests, ") done"])
    for line in subprocess.run(["bash", "-c", text], capture_output=True, text=True).stdout.splitlines():
        answers[int(line[:-2])].add(line.endswith("1"))
print(json.dumps(list(map(list, answers))))
""",
    ),
    lines("""
        v=$(sed -En 's/.*: "?([^"}]*).*/\\1/p' <<<"$d")
        v=$(jq -r '.k // empty' <<<"$d")
        v=$(jq -r .k <<<"$d")
        v=$(jq -r '.k == false' <<<"$d")
        v=$(jq -r '.k != null and (.k | not)' <<<"$d")
        v=$(jq -r 'if .k == null then true else .k end' <<<"$d")
        v=$(jq -r 'if has("k") then .k else true end' <<<"$d")
        v=$(jq -r 'if .k then .k else "a" end' <<<"$d")
        v=$(jq -r '{k: true} + . | .k' <<<"$d")
        v=$(jq -r '{k: true} * . | .k' <<<"$d")
        v=$(jq -r '[.k[]? | select(. != "a")] | length' <<<"$d")
        v=$(jq -r '.k | select(. != null)' <<<"$d")
        v=$(jq -r '.k + 1' <<<"$d" || echo 0)
    """),
    lines("""
        v=${v:-a}
        v=${v-a}
        v=${v:+a}
        v=${v#a}
        v=${v%% *}
        v=${v##*a}
        v=${v//a/}
        v=${v// /}
        v=${v:1}
        v=${v:0:1}
        v=${v,,}
        v=${#v}
        v=$((v - 1))
        v=$((v % 3))
        v=$((v > 0))
        v=$(echo $v)
        v=$(echo "$v" | xargs)
        v=$(echo "$v" | tr -d 'a ')
        v=$(echo "$v" | head -1)
        v=$(echo "$v" | tail -n +2)
        v=$(echo "$v" | wc -l)
        v=$(echo "$v" | wc -w | tr -d ' ')
        v=$(echo "$v" | grep -c .)
        v=$(echo "$v" | grep -c a || echo 0)
        v=$(echo "$v" | grep -v a)
        v=$(echo "$v" | grep -o a)
        v=$(echo "$v" | sed 's/a//')
        v=$(echo "$v" | sed -n 2p)
        v=$(echo "$v" | cut -s -d' ' -f2)
        v=$(echo "$v" | awk '{print $2}')
        v=$(echo "$v" | sort -u)
        v=$(basename "$v")
        read -r v <<<"$v"
        read -r _ v <<<"$v"
        w=($v); v=${#w[@]}
        w=($v); v=${w[1]}
        set -- $v; v=$#
        w=; for x in $v; do w=$x; done; v=$w
        w=0; while read -r x; do [ -n "$x" ] && w=$((w + 1)); done <<<"$v"; v=$w
        mapfile -t w <<<"$v"; v=${w[0]}
        [[ $v =~ ^(a?) ]] && v=${BASH_REMATCH[1]}
    """),
    lines("""
        [ -n "$v" ]
        [ "$v" = a ]
        [ "$v" = 0 ]
        [ "$v" = 1 ]
        [ "$v" = true ]
        [ "$v" = false ]
        [ "$v" = null ]
        [ "$v" -gt 0 ]
        [ "$v" -eq 0 ]
        [ "$v" -ge 2 ]
        [[ $v == a* ]]
        [[ $v =~ ^[0-9]+$ ]]
        [ -n "$v" ] && [ "$v" != null ]
        [ -n "$v" ] && [ "$v" -eq 0 ]
        [ -n "$v" ] && ! [ "$v" -gt 0 ]
    """),
)


def lost_answers(project, dialect, programs):
    """The programs, each a body and a test, for which some data gives an answer that the analysis rules out."""
    given = json.dumps([DATA, programs])
    real = json.loads(subprocess.run(dialect.runner, input=given, text=True, capture_output=True, check=True).stdout)
    assert sum(len(answers) == 2 for answers in real) > len(programs) / 3
    for (body, test), answers in zip(programs, real, strict=True):
        if answers:  # or else all of the data makes it fail
            text = dialect.hook.replace("BODY", body).replace("TEST", test)
            statuses = {outcome.status for outcome in analyse(project, text, dialect.suffix).usual}
            yield from ((body, test, each) for each in answers if statuses.isdisjoint({None, 2 * each}))


@pytest.mark.parametrize("dialect", [PYTHON, JAVASCRIPT, SHELL], ids=lambda dialect: dialect.suffix)
def test_no_answer_is_lost(project, dialect):
    if dialect is SHELL:
        require("bash", "jq")
    bodies = [*dialect.starts, *(f"{dialect.starts[0]};\n{step}" for step in dialect.steps)]
    assert list(lost_answers(project, dialect, [(body, test) for body in bodies for test in dialect.tests])) == []
