"""Whether a command line needs no prompt: each part by an `allow` rule, as a read-only command, or by the mode."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from hooklint.core.bundle import Json
from hooklint.core.text import code
from hooklint.permissions.command_files import file_rulings
from hooklint.permissions.command_line import Form, Line, Part, Word
from hooklint.permissions.command_patterns import command_pattern, innermost, unwrapped, without_safe_prefixes
from hooklint.permissions.policy import Entry, Policy
from hooklint.permissions.read_only import is_plain_substitution, is_read_only
from hooklint.permissions.ruling import Need, Ruling, by_rule, maybe, strictest, sure


def approval_of(policy: Policy, line: Line) -> Ruling:
    files = list(file_rulings(policy, line))
    allows = policy.with_pattern("allow", "Bash")
    whole = next((entry for entry in allows if command_pattern(entry.pattern).is_whole(line.text)), None)
    if whole and not line.has_pipe:
        return _spelt_out(whole, line, files)
    rulings = [*(_of_part(policy, line, part) for part in line.parts), *files]
    if line.form is Form.COMPLEX:
        rulings.insert(0, sure(Need.APPROVAL, f"a line with {line.oddity} needs approval"))
    elif line.form is Form.UNOBSERVED or not line.parts:
        rulings.append(maybe(Need.APPROVAL, f"the client may ask about a line with {line.oddity or 'no command'}"))
    return strictest(rulings)


def _spelt_out(entry: Entry, line: Line, files: list[Ruling]) -> Ruling:
    """A rule for the very line lifts some of the checks of a compound command, but never a refusal."""
    doubt = f"{entry.label} spells out the line, which the client may or may not accept"
    if not line.is_followed:
        files = [*files, maybe(Need.APPROVAL, doubt)]
    if len(line.parts) > 1 or not line.is_followed:
        files = [each if each.least is Need.REFUSAL else each.unsure(doubt) for each in files]
    return strictest([by_rule(entry), *files])


def _of_part(policy: Policy, line: Line, part: Part) -> Ruling:
    ways = [_by_allow_rule(policy, line, part), _as_read_only(policy, line, part), _by_mode(policy, part)]
    if possible := [way for way in ways if way]:
        return min(possible, key=lambda way: way.most)
    if line.form is Form.UNOBSERVED and any(word.has_variable and word.value is not None for word in part.words):
        return maybe(Need.APPROVAL, "the client may put in the variable's value")
    return sure(Need.APPROVAL, f"no `allow` rule covers {code(part.text)}")


def _is_exact(entry: Entry) -> bool:
    return command_pattern(entry.pattern).shape == "exact"


def _allow_rule_for(policy: Policy, part: Part, texts: Iterable[str]) -> Entry | None:
    """An exact rule if there is one. Only the others see through doubled spaces and a bare `xargs`."""
    plain = set(texts)
    loose = plain | {re.sub("^xargs (?!-)", "", text) for text in plain}
    found = None
    for entry in policy.with_pattern("allow", "Bash"):
        matches = command_pattern(entry.pattern).matches
        if not _is_exact(entry):
            found = found or (entry if any(map(matches, loose)) else None)
        elif part.is_single_spaced and any(map(matches, plain)):
            return entry
    return found


def _by_allow_rule(policy: Policy, line: Line, part: Part) -> Ruling | None:
    facts = policy.tables["bash"]
    stages = without_safe_prefixes(part, facts, facts["safeVariables"])
    entry = _allow_rule_for(policy, part, [part.text, stages[0], stages[-1]])
    if entry is None:
        entry = _allow_rule_for(policy, part, _possibly_seen(part, facts))
        return entry and maybe(Need.APPROVAL, f"{entry.label} may or may not see {code(part.text)}")
    words = innermost(part.words, facts["wrappers"], facts["filesSeenBehind"])
    if _runs_other_programs(words, facts):
        return maybe(Need.APPROVAL, f"{code(part.text)} may ask inside a longer line") if _is_exact(entry) else None
    is_prefixed_in_a_list = len(line.parts) > 1 and (part.assignments or part.words[0].text == "time")
    if is_prefixed_in_a_list or _may_be_distrusted(words, entry, facts):
        return maybe(Need.APPROVAL, f"the client may ask about {code(part.text)} in spite of {entry.label}")
    if policy.mode in ("plan", "auto") and not _is_exact(entry):
        return maybe(Need.APPROVAL, f"the mode `{policy.mode}` sets broad `allow` rules aside")
    return by_rule(entry)


def _possibly_seen(part: Part, facts: Json) -> list[str]:
    """The command behind prefixes of which the client may strip only some, or only with certain options."""
    texts = without_safe_prefixes(part, facts, [*facts["safeVariables"], *facts["maybeSafeVariables"]])
    if texts[-1].partition(" ")[0] in facts["safeWrappers"]:
        for words in unwrapped(part.words, facts["wrappers"], facts["safeWrappers"]):
            texts.append(" ".join(word.text for word in words))
    return texts


def _runs_other_programs(words: Sequence[Word], facts: Json) -> bool:
    """No wildcard allows these."""
    if words[0].value == "find":
        return any(word.value in facts["readOnly"]["find"]["refused"].split() for word in words)
    return words[0].value in facts["exactOnly"]


def _may_be_distrusted(words: Sequence[Word], entry: Entry, facts: Json) -> bool:
    name, *arguments = (word.value or word.text for word in words)
    if name in ("find", "sed", "awk") and any(word.has_glob for word in words):  # which may expand to a flag
        return True
    if name in ("awk", "gawk", "jq"):
        return bool(re.search(r'system|getline|@|^-f|--from-file|[|>] *"', " ".join(arguments)))
    if name == "xargs" and arguments and not entry.pattern.startswith(name):  # whose files cannot be checked
        return arguments[0] in (*facts["writes"], *facts["reads"])
    return name in facts["unsureByPattern"]


def _as_read_only(policy: Policy, line: Line, part: Part) -> Ruling | None:
    facts = policy.tables["bash"]
    words = innermost(part.words, facts["wrappers"], facts["safeWrappers"])
    harmless = (*facts["safeVariables"], *facts["maybeSafeVariables"])
    verdict = is_read_only(words, facts)
    if verdict is False or any(each.partition("=")[0] not in harmless for each in part.assignments):
        return None
    if verdict and line.form is Form.PLAIN and not part.assignments and len(words) == len(part.words):
        return sure(Need.NOTHING, f"{code(part.text)} is a read-only command")
    return maybe(Need.APPROVAL, f"it is not known whether the client takes {code(part.text)} for read-only")


def _by_mode(policy: Policy, part: Part) -> Ruling | None:
    facts = policy.tables["bash"]
    words = innermost(part.words, facts["wrappers"], facts["filesSeenBehind"])
    name = words[0].value
    if policy.mode != "acceptEdits" or name not in facts["acceptEdits"]:
        return None
    is_observed = is_plain_substitution(words) if name == "sed" else name != "mv"
    if is_observed and part.text.startswith(f"{name} "):
        return sure(Need.NOTHING, f"the mode `acceptEdits` approves `{name}` in a working folder")
    return maybe(Need.APPROVAL, f"it is not known whether `acceptEdits` approves {code(part.text)}")
