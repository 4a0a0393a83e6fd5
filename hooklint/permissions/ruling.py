"""What one check asks of a call, and how sure it is.

The client's behaviour is known from observation only. Where a check meets a form that was not observed, it gives a
range instead of one need. The decision is still known if every need in the range leads to the same one.
"""

from __future__ import annotations

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from hooklint.permissions.policy import Entry


class Need(IntEnum):
    NOTHING = 0
    APPROVAL = 1  # a prompt, which a rule for the whole tool or a hook's `allow` skips
    PROTECTED = 2  # a prompt that only `bypassPermissions` skips
    CONSENT = 3  # a prompt that nothing skips
    REFUSAL = 4


class Ruling(NamedTuple):
    """`reason` and `entry` account for `least`, and `doubt` for the distance to `most`."""

    least: Need
    most: Need
    reason: str
    entry: Entry | None = None
    doubt: str = ""

    def unsure(self, doubt: str) -> Ruling:
        """The same, for a check that the client may not make."""
        return self if self.most is Need.NOTHING else maybe(self.most, doubt)


def sure(need: Need, reason: str, entry: Entry | None = None) -> Ruling:
    return Ruling(need, need, reason, entry)


def maybe(need: Need, doubt: str) -> Ruling:
    return Ruling(Need.NOTHING, need, "", None, doubt)


def by_rule(entry: Entry) -> Ruling:
    need = {"allow": Need.NOTHING, "ask": Need.CONSENT, "deny": Need.REFUSAL}[entry.kind]
    return sure(need, f"{entry.label} matches", entry)


def strictest(rulings: Iterable[Ruling]) -> Ruling:
    """What several checks ask together. Among equals, one that names a rule explains best."""
    every = list(rulings) or [sure(Need.NOTHING, "")]
    floor = max(every, key=lambda each: (each.least, each.entry is not None, bool(each.reason)))
    ceiling = max(every, key=lambda each: each.most)
    return floor._replace(most=ceiling.most, doubt=ceiling.doubt if ceiling.most > floor.least else "")
