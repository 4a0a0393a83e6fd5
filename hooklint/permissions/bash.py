"""What the client asks of a Bash command: its `deny` and `ask` rules first, then whether it is approved."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from hooklint.core.text import code
from hooklint.permissions.command_approval import approval_of
from hooklint.permissions.command_line import Form, Line, Part
from hooklint.permissions.command_patterns import (
    command_pattern,
    guarded_spellings,
    possibly_guarded_spellings,
    without_safe_prefixes,
)
from hooklint.permissions.policy import GUARDS, Entry, Policy
from hooklint.permissions.read_only import is_read_only
from hooklint.permissions.ruling import Need, Ruling, by_rule, maybe, strictest


def bash_ruling(policy: Policy, command: str) -> Ruling:
    try:
        line = Line(command, policy.tables["bash"], policy.home)
    except ValueError as error:
        return maybe(Need.REFUSAL, str(error))
    approval = approval_of(policy, line)
    return strictest(
        [
            *(ruling for part in line.parts for ruling in _guards_on_a_part(policy, line, part)),
            *map(by_rule, _matching(policy, line.bare_redirections)),
            *_guards_on_the_line(policy, line, approval),
            approval,
            *_circumstances(policy, line),
        ]
    )


def _guards(policy: Policy) -> Iterator[Entry]:
    return (entry for kind in GUARDS for entry in policy.with_pattern(kind, "Bash"))


def _matching(policy: Policy, spellings: Iterable[str]) -> Iterator[Entry]:
    texts = list(spellings)
    return (entry for entry in _guards(policy) if any(map(command_pattern(entry.pattern).matches, texts)))


def _guards_on_a_part(policy: Policy, line: Line, part: Part) -> Iterator[Ruling]:
    facts, seen = policy.tables["bash"], part
    if line.form is Form.COMPLEX:  # where the client may not put in the values of variables
        seen = part._replace(words=[word._replace(value=None) if word.has_variable else word for word in part.words])
    yield from map(by_rule, _matching(policy, guarded_spellings(seen, facts)))
    possible = guarded_spellings(part, facts) | possibly_guarded_spellings(part, facts)
    possible |= {f"{part.text} {text}" for text in line.hidden_text}
    for entry in _matching(policy, possible):
        yield by_rule(entry).unsure(f"{entry.label} may or may not see {code(part.text)}")


def _guards_on_the_line(policy: Policy, line: Line, approval: Ruling) -> Iterator[Ruling]:
    """A wildcard reaches across a pipe, but only in a line that would otherwise ask."""
    yield from (by_rule(entry) for entry in _guards(policy) if command_pattern(entry.pattern).is_whole(line.text))
    if approval.most is Need.NOTHING or (line.is_followed and not line.has_pipe):
        return
    if line.is_followed and approval.least:
        yield from map(by_rule, _matching(policy, [line.joined]))
    spellings = [line.joined, re.sub(r"^(?:\w+=\S* )+", "", line.joined)]
    for first in line.parts[:1]:
        facts = policy.tables["bash"]
        spellings.append(
            without_safe_prefixes(first, facts, facts["safeVariables"])[-1] + line.joined[len(first.text) :]
        )
    if not line.is_followed:
        spellings += [line.text, re.sub(r" *\| *", " | ", line.text)]
    for entry in _matching(policy, spellings):
        yield by_rule(entry).unsure(f"{entry.label} may be tried on the whole line")


def _circumstances(policy: Policy, line: Line) -> Iterator[Ruling]:
    """Prompts that were seen now and then, with no rule to be found in them."""
    facts = policy.tables["bash"]
    if line.has_background and any(is_read_only(part.words, facts) is not False for part in line.parts):
        yield maybe(Need.CONSENT, "the client asks about some read-only commands in the background")
    if len(line.parts) > 1 and line.targets and " ~" in line.text:
        yield maybe(Need.APPROVAL, "the client may ask about `~` beside a redirection")
    if not line.is_followed and policy.setting("permissions", "blockReadsOutsideWorkingDirectories"):
        yield maybe(Need.CONSENT, "`blockReadsOutsideWorkingDirectories` asks about what the client cannot follow")
