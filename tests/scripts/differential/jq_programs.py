"""Generated jq commands, most of which fit the kinds of the values that they read."""

import json
import re
import shlex

INPUTS = [
    {
        "tool_name": "Bash",
        "tool_input": {"command": "git push -f 'x'\nls", "timeout": 5},
        "list": ["b", "a", "b"],
        "rows": [{"k": "x", "n": 2}, {"k": "y", "n": 1}, {"k": "x", "n": 3}],
        "flag": False,
    },
    {"tool_name": "Edit", "tool_input": {"file_path": "/src/É a.PY"}, "list": [], "rows": [{"n": 0}], "flag": True},
]

# Capital words are holes for a filter that gives that kind: Text, Number, Boolean, List, Object, Value or Stream.
FORMS = {
    "T": r""".tool_name ¦ (.tool_input.command // "") ¦ .tool_input.file_path ¦ "a" ¦ "" ¦ "x\ty\"" ¦ $v ¦ (T + T)
        ¦ "<\(V)>" ¦ (T | ascii_downcase) ¦ (T | ascii_upcase) ¦ (L | join(",")) ¦ (V | tostring) ¦ (V | tojson)
        ¦ (V | type) ¦ T[1:3] ¦ T[-2:] ¦ (T | ltrimstr("git ")) ¦ (T | rtrimstr(".PY")) ¦ (T | gsub("\\s+"; "_"))
        ¦ (T | sub("(?<w>[a-z]+)"; "[\(.w)]")) ¦ (T | gsub("^\\s+|\\s+$"; "")) ¦ (T | @sh) ¦ (L | @tsv) ¦ (L | @csv)
        ¦ @sh "x=\(T)" ¦ (T | @uri) ¦ (T | @base64) ¦ (T | split("/") | last) ¦ .["tool_name"] ¦ @json "v\(V)"
        ¦ (T | capture("(?<c>\\w+) ").c) ¦ (T | match("s.").string) ¦ (T * 2)""",
    "N": """1 ¦ 0 ¦ 2.5 ¦ $n ¦ .tool_input.timeout ¦ (N + N) ¦ (N - N) ¦ (N * 3) ¦ (N / 4) ¦ (N % 2) ¦ (L | length)
        ¦ (T | length) ¦ ([.rows[].n] | add) ¦ ([.rows[].n] | max) ¦ (N | floor) ¦ (N | round) ¦ ("12" | tonumber)
        ¦ (L | index("a")) ¦ (reduce .rows[] as $r (0; . + $r.n)) ¦ (O | length) ¦ (-N)""",
    "B": r""".flag ¦ true ¦ (V == V) ¦ (V != V) ¦ (N < N) ¦ (V >= V) ¦ (B and B) ¦ (B or B) ¦ (V | not) ¦ (T == "Bash")
        ¦ (T | test("push|\\.py$"; "i")) ¦ (T | test("^git\\b")) ¦ (T | startswith("git")) ¦ (T | endswith("a"))
        ¦ (T | contains("sh")) ¦ (O | has("command")) ¦ (L | any(. == "a")) ¦ (L | all(length > 0)) ¦ (V == null)
        ¦ (T | IN("Bash", "a")) ¦ (L | contains(["a"])) ¦ any(S; . == 1) ¦ isempty(S) ¦ (T | in({a: 1}))""",
    "L": """.list ¦ [] ¦ [S] ¦ [V, V] ¦ (L + L) ¦ (L - ["a"]) ¦ (L | map(tostring)) ¦ (L | map(select(. != "a")))
        ¦ (L | sort) ¦ (L | unique) ¦ (L | reverse) ¦ (O | keys) ¦ (T | split(" ")) ¦ L[1:] ¦ ([L, L] | flatten)
        ¦ (.rows | sort_by(.n)) ¦ (.rows | group_by(.k)) ¦ (.rows | unique_by(.k)) ¦ (O | to_entries)
        ¦ [T | scan("[a-z]+")] ¦ [T | splits(" +")] ¦ (L | del(.[0])) ¦ (L | .[1] = 1) ¦ [O | paths]""",
    "O": """.tool_input ¦ {} ¦ {a: V} ¦ {a: V, "b c": S} ¦ {(T): V} ¦ {tool_name, $v} ¦ (O + O) ¦ (O * {a: {b: 1}})
        ¦ (O | .a = 1) ¦ (O | .x.y = "z") ¦ (O | del(.command, .a)) ¦ (O | .timeout += 1) ¦ (O | .a //= 2)
        ¦ (O | with_entries(select(.value != 5))) ¦ (O | map_values(tostring)) ¦ (O | .command |= tojson)
        ¦ (.rows | max_by(.n)) ¦ (O | tojson | fromjson) ¦ (.rows[].n |= . + 1) ¦ (O | setpath(["p", 0]; 1))""",
    "V": """T ¦ T ¦ N ¦ B ¦ L ¦ O ¦ null ¦ .missing ¦ (V // V) ¦ (if B then V else V end) ¦ L[0] ¦ L[-1] ¦ O.command
        ¦ (if V then 1 elif B then 2 else 3 end) ¦ (try V catch "e") ¦ first(S) ¦ (V as $x | [$x, V]) ¦ V.a?
        ¦ getpath(["tool_input", "command"]) ¦ (def f(g): [g]; f(V)) ¦ (def f($p): $p; f(V)) ¦ (V + V)
        ¦ (. as {tool_name: $t, list: [$l]} | [$t, $l]) ¦ (try error(T) catch .) ¦ (V | length) ¦ $ENV.NOT_SET""",
    "S": """V ¦ V ¦ V ¦ L[] ¦ V[]? ¦ (S, S) ¦ empty ¦ (V // empty) ¦ (select(B) | V) ¦ (S | strings) ¦ range(3)
        ¦ limit(2; S) ¦ (S // V) ¦ (O | .. | numbers) ¦ (S | values) ¦ (foreach .rows[] as $r (0; . + $r.n))
        ¦ (if B then error("no") else V end) ¦ (if B then (T | halt_error(2)) else empty end) ¦ (S)?""",
}
HOLE = re.compile(r"\b[TNBLOVS]\b")
FLAGS = ["", "-r", "-r", "-r", "-c", "-c", "-j", "-e", "-er", "-cS", "--tab", "-rc", "--indent 1", "-ac"]


def filter_of(chance, kind, depth):
    forms = [form.strip() for form in FORMS[kind].split("¦")]
    if depth <= 0 and kind in "VS":
        return filter_of(chance, chance.choice("TNBLO"), depth)
    form = chance.choice([form for form in forms if depth > 0 or not HOLE.search(form)])
    inner = depth if form in FORMS else depth - 1
    return HOLE.sub(lambda hole: filter_of(chance, hole[0], inner), form)


def broken(chance, program):
    at = chance.randrange(len(program))
    return program[:at] + chance.choice(["", "", "(", "|", "$w", "?", " end ", "."]) + program[at + 1 :]


def command(chance, value="'a b'"):
    """A command line and its input. `value` is the shell word behind `$v`."""
    program = filter_of(chance, "S", chance.randint(1, 3))
    program = broken(chance, program) if chance.random() < 0.1 else program
    documents = [json.dumps(chance.choice(INPUTS)) for _ in range(1 if chance.random() < 0.95 else 2)]
    return f"jq {chance.choice(FLAGS)} --arg v {value} --argjson n 3 {shlex.quote(program)}", "\n".join(documents)
