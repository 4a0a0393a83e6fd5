"""Seeded shell programs: random statements over a few variables, for bash or for dash."""

import random

TEXTS = ["''", "a", "'a b'", "' a  b '", "a:b::c", "ab.cd.ef", "3", "-2", "'x y:z'", "/p/q.r", "A1", "'a\\b'"]
PATTERNS = ["*", "a*", "*.", ".*", "?", "[a-c]", "[!a]*", "*:", "' '", "*b", '"$c"', "$c"]
OPERANDS = ["w", "$b", "v w", '"$c"']
REGEXES = ["^a", "b$", "[0-9]+", "(a|x).", '"."']


class Generator:
    def __init__(self, seed, is_bash):
        self.pick = random.Random(seed).choice
        self.is_bash = is_bash

    def either(self, shared, only_bash=()):
        return self.pick([*shared, *(only_bash if self.is_bash else ())])()

    def name(self):
        return self.pick("abc")

    def parameter(self):
        name, pick = self.name(), self.pick
        return self.either(
            [
                lambda: f"${name}",
                lambda: pick(["$1", "$#", "$@", "$*", "$?", f"${{#{name}}}"]),
                lambda: f"${{{name}{pick(['-', ':-', '+', ':+', ':='])}{pick(OPERANDS)}}}",
                lambda: f"${{{name}{pick(['#', '##', '%', '%%'])}{pick(PATTERNS)}}}",
                lambda: f"$(({self.number()}))",
                lambda: f"$(echo ${name})",
            ],
            [
                lambda: f"${{{name}{pick(['/', '//', '/#', '/%'])}{pick(PATTERNS[1:-2])}/_}}",
                lambda: f"${{{name}{pick([':1', ':1:2', ': -2', '^^', ',', ':0:0'])}}}",
                lambda: pick(["${l[@]}", "${l[*]}", "${l[1]}", "${#l[@]}", "${!l[@]}", "${l[@]:1}", "${l[@]%b}"]),
            ],
        )

    def number(self, depth=2):
        if not depth:
            return self.pick(["n", "$n", "1", "2", "7", "0", "$#"])
        operator = self.pick(["+", "-", "*", "<", "==", "&&", "||", "&", "^", ">=", "% 3 +", "/ 2 -"])
        return self.pick(["{} {} {}", "({} {} {})", "!({} {} {})"]).format(
            self.number(depth - 1), operator, self.number(0)
        )

    def word(self):
        return self.pick(["{}", '"{}"', '"{}"', "p{}q", '"p{}"q']).format(self.parameter())

    def condition(self):
        pick = self.pick
        return self.either(
            [
                lambda: pick(["true", "false", "f", "! f a", "(exit 3)"]),
                lambda: f"[ {self.word()} {pick(['=', '!='])} {pick(TEXTS)} ]",
                lambda: f'[ {pick(["-n", "-z", "! -n"])} "${self.name()}" ]',
                lambda: f"[ $n {pick(['-lt', '-ge', '-eq'])} 2 ]",
            ],
            [
                lambda: f"[[ ${self.name()} {pick(['==', '!='])} {pick(PATTERNS)} ]]",
                lambda: f"[[ ${self.name()} =~ {pick(REGEXES)} ]]",
                lambda: f"(( {self.number()} ))",
            ],
        )

    def simple(self):
        pick = self.pick
        return self.either(
            [
                lambda: f"printf '<%s>' {self.word()} {self.word()}",
                lambda: f"printf '<%s>' {self.word()} {self.word()}",
                lambda: f"{self.name()}={pick([self.word(), pick(TEXTS)])}",
                lambda: f"n=$(({self.number()}))",
                lambda: f"set -- {self.word()} {pick(TEXTS)}",
                lambda: pick(["IFS=:", "IFS=' :'", "unset IFS", "set -e", "set +e", "set -u", "unset b", "echo $?"]),
                lambda: f"f {self.word()}",
                self.condition,
            ],
            [
                lambda: f"l{pick(['=', '+='])}({self.word()} {pick(TEXTS)})",
                lambda: f'read {pick(["", "-r"])} {pick(["a", "a b", "-a l"])} <<< "${self.name()}"',
                lambda: pick(["set -o pipefail", "trap 'echo E' ERR", "((n++))", "a+=z"]),
            ],
        )

    def statement(self, depth=2):
        if not depth:
            return self.simple()

        def inner():
            return f"{self.statement(depth - 1)}; {self.simple()}"

        return self.either(
            [
                self.simple,
                self.simple,
                lambda: f"if {self.condition()}; then {inner()}; else {self.simple()}; fi",
                lambda: f"{self.condition()} {self.pick(['&&', '||'])} {self.simple()}",
                lambda: f"for c in {self.word()} z; do {inner()}; {self.pick([':', 'break', 'continue'])}; done",
                lambda: f"case ${self.name()} in {self.pick(PATTERNS)}) {inner()};; *) {self.simple()};; esac",
                lambda: f"( {inner()} )",
                lambda: f"a=$( {inner()} )",
                lambda: f"printf '%s\\n' {self.word()} | while read -r b c; do {inner()}; done",
            ]
        )

    def program(self):
        values = [f"{name}={self.pick(TEXTS)}" for name in "abc"]
        start = ["set -f", *values, "n=1", 'f() { local a="${1-}"; printf "(%s)" $a; [ $# -gt 0 ]; }']
        start += ["l=(a 'b c' ab)"] * self.is_bash
        return "\n".join([*start, *(self.statement() for _ in range(6))]) + "\n"
