"""Seeded programs: typed expressions over Python's built-in values, inside statements that branch, loop and raise."""

import random
import re

WORDS = ["''", "'a'", "'rm -rf /'", "' Git Push '", "'a,b,,c'", "'x.env'", "'12'", "'é'", "'a\\nb\\n'"]
PATTERNS = [r"r'\w+'", r"r'^\s*git'", "'(a)|(b)'", r"r'\.env$'", "','", r"r'-[rf]+\b'"]
FORMS = {
    "S": """
        S + S; S * SMALL; S.strip(); S.lower(); S.title(); S.replace(S, S); S[I:]; S[::-1]; S[I]; S.join(L);
        str(ANY); repr(ANY); 'x%sy' % S; '{}-{!r}'.format(ANY, ANY); (S or S); (S and S); (S if B else S); L[I];
        D.get(S, S); json.dumps(ANY); re.sub(PATTERN, '_', S); os.path.basename(S); S.partition(',')[2]; max(L); s;
        format(I, '03d'); str(Path(S) / S); S.encode().decode(); next((w for w in L if w), S); D[S]""",
    "I": """
        I + I; I - I; I * SMALL; I // I; I % I; len(S); len(L); len(D); int(S); S.find(S); L.index(S);
        sum(map(len, L)); n""",
    "B": """
        S in S; S in L; S not in D; S == S; ANY == ANY; ANY != ANY; I < I <= I; S > S; not ANY; bool(ANY); (B or B);
        (B and B); S.startswith(S); S.endswith(tuple(L)); any(w in S for w in L); all(L); ANY is None; S.isdigit();
        bool(re.search(PATTERN, S, re.I)); isinstance(ANY, (str, list)); set(L) <= set(L);
        fnmatch.fnmatch(S, '*.e*')""",
    "L": """
        [S, S]; L + L; L[I:I]; S.split(); S.split(','); S.splitlines(); sorted(L); sorted(set(L) - set(L)); list(D);
        items; [w.upper() for w in L if B]; [*L, S]; list(reversed(L)); shlex.split(S); list(D.values());
        re.findall('[a-z]', S)""",
    "D": """
        {S: S}; {**D, S: S}; dict(zip(L, L)); (D | D); {k: v for k, v in D.items() if B}; table;
        json.loads(json.dumps(D))""",
}
LEAVES = {
    "S": [*WORDS, "s"],
    "I": ["0", "1", "2", "-1", "n"],
    "B": ["True", "False"],
    "L": ["[]", "items"],
    "D": ["table"],
}
STATEMENTS = """
        print(ANY); print(ANY, ANY); s = S; n = I; items.append(S); items += L; table[S] = S; table.pop(S, None);
        n += I; items = L; s, n = S, I; sys.stdout.write(S); print(helper(S, I)); items.insert(I, S)"""
START = """import fnmatch, json, os, re, shlex, sys
from pathlib import Path
s, n, items, table = 'a', 1, ['b', 'a'], {'a': 'x'}
def helper(text, count=0):
    try:
        return text[count]
    except IndexError:
        return None
    finally:
        items.append(text)
"""


def _options(text):
    return [each.strip() for each in text.split(";")]


def _filled(form, depth, chance):
    def fill(found):
        kind = chance.choice("SIBLD") if found[0] == "ANY" else found[0]
        if kind in ("SMALL", "PATTERN"):
            return chance.choice(PATTERNS if kind == "PATTERN" else "012")
        if depth == 0 or chance.random() < 0.3:
            return f"({chance.choice(LEAVES[kind])})"
        return f"({_filled(chance.choice(_options(FORMS[kind])), depth - 1, chance)})"

    return re.sub(r"(?<![.\w])(?:ANY|SMALL|PATTERN|[SIBLD])\b", fill, form)


def _block(depth, chance):
    lines = []
    for _ in range(chance.randint(1, 3)):
        if depth == 0 or chance.random() < 0.5:
            lines.append(_filled(chance.choice(_options(STATEMENTS)), 2, chance))
            continue
        heads = chance.choice(
            [
                ("if B:", "else:"),
                ("for s in list(L):", "else:"),
                ("try:", "except (LookupError, ValueError):", "finally:"),
            ]
        )
        for head in heads:
            lines += [_filled(head, 2, chance), *(f"    {line}" for line in _block(depth - 1, chance))]
    return lines


def generated(seed):
    chance = random.Random(seed)
    return START + "\n".join([*_block(2, chance), *_block(1, chance), "print(s, n, items, table)", "sys.exit(n % 3)\n"])
