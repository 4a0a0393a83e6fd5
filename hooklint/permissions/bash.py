"""What the client asks of a Bash command."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from hooklint.core.bundle import Json
from hooklint.core.text import code
from hooklint.permissions.command_files import file_rulings
from hooklint.permissions.command_line import Form, Line, Part
from hooklint.permissions.command_patterns import (
    command_pattern,
    guarded_spellings,
    possibly_guarded_spellings,
    unwrapped,
    without_safe_prefixes,
)
from hooklint.permissions.policy import GUARDS, Entry, Policy
from hooklint.permissions.read_only import is_plain_substitution, is_read_only
from hooklint.permissions.ruling import Need, Ruling, by_rule, maybe, strictest, sure


def bash_ruling(policy: Policy, command: str) -> Ruling:
    facts = policy.tables["bash"]
    try:
        if len(command) > facts["maxLength"]:
            raise ValueError(f"the command is longer than the {facts['maxLength']:,} characters that the client parses")
        line = Line(command, facts, policy.home)
    except ValueError as error:
        return maybe(Need.REFUSAL, str(error))
    return _Check(policy, line).ruling()


class _Check:
    def __init__(self, policy: Policy, line: Line) -> None:
        self.policy = policy
        self.line = line
        self.facts: Json = policy.tables["bash"]
        self.guards = [entry for kind in GUARDS for entry in policy.with_pattern(kind, "Bash")]
        self.allows = policy.with_pattern("allow", "Bash")

    def ruling(self) -> Ruling:
        guarded = [ruling for part in self.line.parts for ruling in self._guards_on(part)]
        guarded += map(by_rule, self._matching(self.line.bare_redirections))
        approval = self._approval()
        return strictest([*guarded, *self._guards_on_the_line(approval), approval, *self._circumstances()])

    def _matching(self, spellings: Iterable[str]) -> Iterator[Entry]:
        texts = list(spellings)
        return (each for each in self.guards if any(map(command_pattern(each.pattern).matches, texts)))

    def _guards_on(self, part: Part) -> Iterator[Ruling]:
        has_variable = any(word.has_variable for word in part.words)
        written = part._replace(words=[word._replace(value=None) if word.has_variable else word for word in part.words])
        is_substituted = self.line.form is not Form.COMPLEX or not has_variable
        yield from map(by_rule, self._matching(guarded_spellings(part if is_substituted else written, self.facts)))
        possible = possibly_guarded_spellings(part, self.facts) | guarded_spellings(part, self.facts)
        possible |= {f"{part.text} {text}" for text in self.line.hidden_text}
        for entry in self._matching(possible):
            yield by_rule(entry).unsure(f"{entry.label} may or may not see {code(part.text)}")

    def _guards_on_the_line(self, approval: Ruling) -> Iterator[Ruling]:
        """A wildcard reaches across a pipe, but only in a line that would otherwise ask."""
        line = self.line
        for entry in self.guards:
            if command_pattern(entry.pattern).is_whole(line.text):
                yield by_rule(entry)
        is_followed = line.form <= Form.DECORATED
        if is_followed and not line.has_pipe:
            return
        doubt = "{} may be tried on the whole line"
        for entry in self._matching([line.joined]):
            if is_followed and approval.least:
                yield by_rule(entry)
            elif not is_followed or approval.most:
                yield by_rule(entry).unsure(doubt.format(entry.label))
        if approval.most:
            inner = (
                without_safe_prefixes(line.parts[0], self.facts, self.facts["safeVariables"])[-1] if line.parts else ""
            )
            rest = line.joined[len(line.parts[0].text) :] if line.parts else ""
            spellings = [inner + rest, re.sub(r"^(?:\w+=\S* )+", "", line.joined)]
            if not is_followed:
                spellings += [line.text, re.sub(r" *\| *", " | ", line.text)]
            yield from (by_rule(each).unsure(doubt.format(each.label)) for each in self._matching(spellings))

    def _approval(self) -> Ruling:
        line = self.line
        whole = next((each for each in self.allows if command_pattern(each.pattern).is_whole(line.text)), None)
        files = list(file_rulings(self.policy, line))
        if whole and not line.has_pipe:
            doubt = f"{whole.label} spells out the line, which the client may or may not accept"
            if line.form > Form.DECORATED:
                files.append(sure(Need.APPROVAL, ""))
            if len(line.parts) > 1 or line.form > Form.DECORATED:
                files = [each if each.least is Need.REFUSAL else each.unsure(doubt) for each in files]
            return strictest([by_rule(whole), *files])
        rulings = [*map(self._part_approval, line.parts), *files]
        if line.form is Form.COMPLEX:
            rulings.insert(0, sure(Need.APPROVAL, f"a line with {line.oddity} needs approval"))
        elif line.form is Form.UNOBSERVED or not line.parts:
            rulings.append(maybe(Need.APPROVAL, f"the client may ask about a line with {line.oddity or 'no command'}"))
        return strictest(rulings)

    def _part_approval(self, part: Part) -> Ruling:
        """The most lenient of three ways: a rule, a read-only command, and the mode."""
        ways = [self._by_allow_rule(part), self._as_read_only(part), self._by_mode(part)]
        possible = [way for way in ways if way]
        if possible:
            return min(possible, key=lambda way: way.most)
        need = sure(Need.APPROVAL, f"no `allow` rule covers {code(part.text)}")
        if any(word.has_variable and word.value is not None and "HOME" not in word.text for word in part.words):
            return need.unsure("the client may put in the variable's value")
        return need

    def _allow_rule_for(self, part: Part, texts: Iterable[str]) -> Entry | None:
        matching = []
        for text in texts:
            for entry in self.allows:
                pattern = command_pattern(entry.pattern)
                if pattern.shape == "exact" and not part.is_single_spaced:
                    continue
                behind_xargs = pattern.shape != "exact" and pattern.matches(re.sub("^xargs (?!-)", "", text))
                if behind_xargs or pattern.matches(text):
                    matching.append(entry)
        return min(matching, key=lambda each: command_pattern(each.pattern).shape != "exact", default=None)

    def _by_allow_rule(self, part: Part) -> Ruling | None:
        facts = self.facts
        stages = without_safe_prefixes(part, facts, facts["safeVariables"])
        entry = self._allow_rule_for(part, {part.text, stages[0], stages[-1]})
        if entry is None:
            loosely = without_safe_prefixes(part, facts, [*facts["safeVariables"], *facts["maybeSafeVariables"]])
            if loosely[-1].partition(" ")[0] in facts["safeWrappers"]:
                loosely += (
                    " ".join(word.text for word in words)
                    for words in unwrapped(part.words, facts["wrappers"], facts["safeWrappers"])
                )
            entry = self._allow_rule_for(part, loosely)
            return entry and maybe(Need.APPROVAL, f"{entry.label} may or may not see {code(part.text)}")
        is_exact = command_pattern(entry.pattern).shape == "exact"
        *_, words = unwrapped(part.words, facts["wrappers"], facts["filesSeenBehind"])
        name, arguments = words[0].value, [word.value or word.text for word in words[1:]]
        runs_programs = name == "find" and not set(arguments).isdisjoint(facts["readOnly"]["find"]["refused"].split())
        if name in facts["exactOnly"] or runs_programs:
            return maybe(Need.APPROVAL, f"`{name}` may need approval inside a longer line") if is_exact else None
        has_code = name in ("awk", "gawk", "jq") and re.search(
            r"system|getline|@|^-f|--from-file|[|>] *\"", " ".join(arguments)
        )
        may_expand_to_a_flag = name in ("find", "sed", "awk") and any(word.has_glob for word in words)
        if name in facts["unsureByPattern"] or has_code or may_expand_to_a_flag:
            return maybe(Need.APPROVAL, f"the client may ask about `{name}` in spite of {entry.label}")
        if len(self.line.parts) > 1 and (part.assignments or part.words[0].text == "time"):
            return maybe(Need.APPROVAL, f"the client may ask about {code(part.text)} inside a longer line")
        if (
            name == "xargs"
            and not entry.pattern.startswith(name)
            and set(arguments[:1]) & {*facts["writes"], *facts["reads"]}
        ):
            return maybe(Need.APPROVAL, "the client may ask about files that `xargs` supplies")
        if self.policy.mode in ("plan", "auto") and not is_exact:
            return maybe(Need.APPROVAL, f"the mode `{self.policy.mode}` sets broad `allow` rules aside")
        return by_rule(entry)

    def _as_read_only(self, part: Part) -> Ruling | None:
        *_, words = unwrapped(part.words, self.facts["wrappers"], self.facts["safeWrappers"])
        names = [each.partition("=")[0] for each in part.assignments]
        if any(name not in (*self.facts["safeVariables"], *self.facts["maybeSafeVariables"]) for name in names):
            return None
        verdict = is_read_only(words, self.facts)
        if verdict is False:
            return None
        if verdict and self.line.form is Form.PLAIN and not names and len(words) == len(part.words):
            return sure(Need.NOTHING, f"{code(part.text)} is a read-only command")
        return maybe(Need.APPROVAL, f"it is not known whether the client takes {code(part.text)} for read-only")

    def _by_mode(self, part: Part) -> Ruling | None:
        *_, words = unwrapped(part.words, self.facts["wrappers"], self.facts["filesSeenBehind"])
        name = words[0].text
        if self.policy.mode != "acceptEdits" or words[0].value not in self.facts["acceptEdits"]:
            return None
        is_observed = name in ("mkdir", "touch", "rm", "rmdir", "cp") or (
            name == "sed" and is_plain_substitution(words)
        )
        if is_observed and part.text.startswith(name):
            return sure(Need.NOTHING, f"the mode `acceptEdits` approves `{name}` in a working folder")
        return maybe(Need.APPROVAL, f"it is not known whether `acceptEdits` approves {code(part.text)}")

    def _circumstances(self) -> Iterator[Ruling]:
        line = self.line
        if line.has_background and any(is_read_only(part.words, self.facts) is not False for part in line.parts):
            yield maybe(Need.CONSENT, "the client asks about some read-only commands in the background")
        if len(line.parts) > 1 and line.targets and " ~" in line.text:
            yield maybe(Need.APPROVAL, "the client may ask about `~` beside a redirection")
        if line.form > Form.DECORATED and self.policy.setting("permissions", "blockReadsOutsideWorkingDirectories"):
            yield maybe(
                Need.CONSENT, "with `blockReadsOutsideWorkingDirectories` the client asks about what it cannot follow"
            )
