"""Generated command lines for the text tools, and text for them to read."""

import shutil
import subprocess

WORDS = [
    "git",
    "push",
    "rm",
    "-rf",
    "a",
    "ab",
    "b",
    "Main",
    "10",
    "9",
    "0",
    "x=1",
    "/tmp/a.py",
    ".env",
    "a:b:c",
    '"q r"',
]
BASIC = ["a", "^git", "b$", r"\.py$", r"a\|b", r"\(a\)b*", "[0-9][0-9]*", ".*", " *", "[^ ]*", r"\s\+", r"\bab", "a|b"]
BASIC += ["git push", "-rf", "[[:upper:]]", r'"\([^"]*\)"', "^$", r"\(", r"\d", "[^/]*", r"\t", "x*", r"\/tmp", "^"]
EXTENDED = [
    "a|b",
    "^(git|rm) ",
    "(a)(b)?",
    "[0-9]+",
    r"rm\s+-rf",
    r"\.(py|env)$",
    "(a|ab)(:|$)",
    "[a-z]{2,}",
    "(",
    "a?",
]
EXTENDED += ["[[:space:]]+", r"(^|/)\.env", r'"([^"\\]|\\.)*"', r"\w+=", ".", "main"]
PERL = [r"\d+", r"(?<=x=)\d", r"git\s+\K\w+", r"a(?!b)", r'".*?"', "^a|b$"]
AWK_TESTS = [
    "",
    "",
    "/a/",
    "!/^git/",
    "NR==1",
    "NR>1",
    "NF>1",
    "NF",
    '$1=="git"',
    "$2~/^[a-z]+$/",
    "$1>9",
    "$1",
    "/a/,/b/",
]
AWK_TESTS += ["n++<1", "length>5", '$0!~"b"&&NR<3', "END", "BEGIN", "$2==0", "$1<$2", 'index($0,"a")']
AWK_ACTIONS = [
    "print",
    "print $1",
    "print $NF",
    "print $2, $1",
    'print NR": "$0',
    "print $1; exit",
    "exit 2",
    "print NF",
]
AWK_ACTIONS += [
    'gsub(/a/,"<&>"); print',
    'sub(/^[^ ]+ /,""); print $1',
    "print tolower($0)",
    "s+=$1; print s",
    "print v",
]
AWK_ACTIONS += ['printf "%s-%d\\n", $1, $2', '$2="z"; print', "print substr($0,2,3)", "if ($2) print $2; else print 0"]
AWK_ACTIONS += ["print $(NF-1)", "print length($1)", "$1=$1; print", 'print ($1>v ? "y" : "n")', "exit !n", "print -$1"]
SETS = [
    "a-z",
    "A-Z",
    "[:upper:]",
    "[:lower:]",
    "[:space:]",
    "\\n",
    " ",
    '"',
    "ab",
    "[a-z]",
    "[:alnum:]_-",
    "\\000-\\037",
]


def has_gnu_tools():
    is_installed = shutil.which("bash") and shutil.which("sed")
    return is_installed and b"GNU" in subprocess.run(["sed", "--version"], capture_output=True).stdout


def text(chance):
    words = WORDS + (["é", "\t", "", "1.5"] if chance.random() < 0.2 else [])
    lines = [" ".join(chance.choices(words, k=chance.randint(0, 4))) for _ in range(chance.choice([0, 1, 1, 2, 3, 6]))]
    lines += lines[-1:] if chance.random() < 0.2 else []
    return "\n".join(lines) + ("\n" if lines and chance.random() < 0.8 else "")


def some(chance, options, most=2):
    return [word for option in chance.sample(options, chance.randint(0, most)) for word in option.split("\0")]


def grep(chance):
    dialect, patterns = chance.choice([([], BASIC), (["-E"], EXTENDED), (["-F"], WORDS), (["-P"], PERL)])
    options = ["-q", "-i", "-v", "-c", "-o", "-w", "-x", "-n", "-m1", "-A\0001", "-B1", "-1", "--quiet", "-qi", "-s"]
    second = ["-e", chance.choice(patterns)] if chance.random() < 0.15 and patterns is not PERL else []
    return ["grep", *dialect, *some(chance, options), *second, "-e" if second else "--", chance.choice(patterns)]


def sed(chance):
    dialect, patterns = chance.choice([([], BASIC), (["-E"], EXTENDED)])

    def command():
        place = chance.choice(["", "", "", "", "1", "$", "2,3", "2,$", "/a/", "/^git/!", "/a/,/b/", "/b/,2", "1,/a/"])
        mark = chance.choice("///#|")
        replacement = chance.choice(["", "", "X", "<&>", r"\1", r"\n", r"\&", r"\\"])
        substitution = mark.join(["s", chance.choice(patterns), replacement, chance.choice(["", "g", "p", "2", "gI"])])
        return place + chance.choice([substitution] * 8 + ["p", "d", "q", "=", "t", "{p;d}", f"{{{substitution};p;}}"])

    commands = [command() for _ in range(chance.choice([1, 1, 2]))]
    script = ["; ".join(commands)] if chance.random() < 0.7 else [word for each in commands for word in ("-e", each)]
    return ["sed", *dialect, *some(chance, ["-n"], 1), *script]


def awk(chance):
    rules = [f"{chance.choice(AWK_TESTS)} {{{chance.choice(AWK_ACTIONS)}}}" for _ in range(chance.choice([1, 1, 2]))]
    separator = chance.choice([[], [], ["-F:"], ["-F", "/"], ['-F"'], ["-F", "[:=]"], ["-F\\t"], ["-F."]])
    return ["awk", *separator, *some(chance, ["-v\0v=9", "-v\0OFS=,"]), " ".join(rules)]


def tr(chance):
    one, other = chance.choice(SETS), chance.choice(["_", " ", "A-Z", "\\n", "xy"])
    forms = [[one, other], ["-d", one], ["-s", one], ["-cd", one], ["-s", one, other], ["-c", one, "_"]]
    return ["tr", *chance.choice([*forms, ["[:upper:]", "[:lower:]"]])]


def cut(chance):
    listed = chance.choice(["1", "2", "2-", "-2", "1,3", "3,1-2", "2-4"])
    fields = [f"-d{chance.choice(' :/=')}", f"-f{listed}", *some(chance, ["-s"], 1)]
    return ["cut", *chance.choice([fields, fields, ["-c", listed], ["-f", listed]])]


def ends(chance):
    name = chance.choice(["head", "tail"])
    amounts = [
        "-1",
        "-n\0002",
        "-n1",
        "-c\0005",
        "-n\0000",
        "--lines=3",
        "-n\0-1",
        "-n\0+2" if name == "tail" else "-3",
    ]
    return [name, *some(chance, amounts, 1)]


def others(chance):
    return chance.choice(
        [
            ["sort", *some(chance, ["-u", "-r", "-n"])],
            ["uniq", *some(chance, ["-c", "-d", "-u"])],
            ["wc", chance.choice(["-l", "-c", "-w", "-m"])],
            ["rev"],
            ["paste", "-sd,", *some(chance, ["-s"], 1)],
        ]
    )


GENERATORS = [grep, sed, awk, tr, cut, ends, others]
