"""Lets fixes through, as many at once as it can, and singles out those to hold back."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from hooklint.core.edits import Edit
from hooklint.engine.check import with_room
from hooklint.engine.gate.draft import Draft, Proposal
from hooklint.engine.gate.harms import Trial
from hooklint.engine.gate.places import Place
from hooklint.engine.inspection import Located
from hooklint.project.paths import is_within

MAX_TRIALS = 64  # each analyses the projects once
_DEPENDENCIES = frozenset(["node_modules", "vendor", "third_party", "site-packages", ".venv", "venv"])


class Hold(NamedTuple):
    reason: str  # ends the sentence "not fixed, since ..."
    is_doubt: bool = False  # the fix may still pass as an unsafe one


class Keeper:
    """`draft` has the fixes that have passed so far. `veto` gives a front end's own reason against a proposal."""

    def __init__(self, draft: Draft, veto: Callable[[Draft, Proposal], str | None] = lambda *_: None) -> None:
        self.draft = draft
        self.veto = veto
        self.passed: list[Proposal] = []
        self._holds: dict[tuple[str, Place], Hold] = {}  # by a finding's rule and place
        self._trials = 0

    def admit(self, unsafe: bool, wants: Callable[[Proposal], bool] = lambda _: True) -> None:
        """Goes on until no fix is left, since one may make way for another."""
        with_room(lambda: self._converge(unsafe, wants))

    def admit_one(self, proposal: Proposal) -> Literal["safe", "unsafe"] | None:
        """How a proposal passes on its own, if it does."""
        if proposal.claims_safety:
            with_room(lambda: self._try([proposal], must_be_safe=True))
            if self.passed:
                return "safe"
        if self._is_open(proposal):
            with_room(lambda: self._try([proposal], must_be_safe=False))
        return "unsafe" if self.passed else None

    def hold(self, located: Located) -> Hold | None:
        """Why a finding of the present draft was not fixed."""
        return self._holds.get((located.rule.name, self.draft.place(located.span)))

    def _is_safe(self, proposal: Proposal) -> bool:
        return proposal.claims_safety and self._hold_on(proposal) is None

    def _hold_on(self, proposal: Proposal) -> Hold | None:
        holds = (self.hold(located) for located, _ in proposal.findings)
        return min(filter(None, holds), key=lambda hold: hold.is_doubt, default=None)

    def _is_open(self, proposal: Proposal) -> bool:
        hold = self._hold_on(proposal)
        return hold is None or hold.is_doubt

    def _hold_back(self, proposal: Proposal, hold: Hold) -> None:
        for located, _ in proposal.findings:
            self._holds[located.rule.name, self.draft.place(located.span)] = hold

    def _converge(self, unsafe: bool, wants: Callable[[Proposal], bool]) -> None:
        """Safe fixes go first and apart, since beside an unsafe one nothing would stay the same."""
        while True:
            waiting = [each for each in self.draft.proposals if wants(each) and self._is_open(each)]
            safe = list(filter(self._is_safe, waiting))
            if not safe and not (unsafe and waiting):
                return
            if self._trials >= MAX_TRIALS:
                for proposal in waiting if unsafe else safe:
                    self._hold_back(proposal, Hold(f"{MAX_TRIALS} trials of other fixes came first; run again"))
                return
            self._try(safe or waiting, must_be_safe=bool(safe))

    def _try(self, proposals: list[Proposal], must_be_safe: bool) -> None:
        """Passes some proposals or holds some back. Of several suspects of one harm, half wait for a later call."""
        batch = _compatible(filter(self._may_be_tried, proposals))
        while batch and self._trials < MAX_TRIALS:
            self._trials += 1
            trial = Trial(self.draft, batch)
            harms = trial.harms(must_be_safe)
            if not harms:
                self._accept(trial)
                return
            # A doubt lets a fix on as an unsafe one, so it counts only once nothing worse is left.
            harms = [harm for harm in harms if not harm.is_doubt] or harms
            culprits: dict[Proposal, Hold] = {}
            for harm in harms:
                if len(harm.suspects) == 1:
                    culprits.setdefault(harm.suspects[0], Hold(harm.reason, harm.is_doubt))
            for proposal, hold in culprits.items():
                self._hold_back(proposal, hold)
            left_out = set(culprits)
            for harm in harms:
                if culprits.keys().isdisjoint(harm.suspects):
                    left_out.update(harm.suspects[len(harm.suspects) // 2 :])
            batch = [each for each in batch if each not in left_out]

    def _may_be_tried(self, proposal: Proposal) -> bool:
        reason = _in_dependency(self.draft, proposal) or self.veto(self.draft, proposal)
        if reason:
            self._hold_back(proposal, Hold(reason))
        return not reason

    def _accept(self, trial: Trial) -> None:
        self.draft = trial.after
        self.passed += trial.proposals
        self._holds = {(rule, place.moved(self.draft.shifts)): hold for (rule, place), hold in self._holds.items()}


def changes_nothing(draft: Draft, comment: Edit) -> bool:
    """Whether a new line is a comment in its place, and not part of a string, say."""
    proposal = Proposal(((draft.place(comment.span), comment.text),), None)
    return not with_room(lambda: Trial(draft, [proposal]).harms(must_be_safe=True))


def _in_dependency(draft: Draft, proposal: Proposal) -> str | None:
    """The next installation would undo the edit, and a package manager may share the file between projects."""
    project = proposal.findings[0][0].project
    folders = (project.root, project.repository.top if project.repository else project.root)
    for path in proposal.paths:
        home = next((real for real in map(draft.files.real, folders) if is_within(path, real)), path)
        if names := _DEPENDENCIES.intersection(path[len(home) :].split("/")[:-1]):
            return f"the file belongs to a dependency, in `{min(names)}`"
    return None


def _compatible(proposals: Iterable[Proposal]) -> list[Proposal]:
    """As many as can be made together."""
    taken: list[Place] = []
    chosen = []
    for proposal in proposals:
        places = [place for place, _ in proposal.edits]
        if not any(_collides(taken, place) for place in places):
            chosen.append(proposal)
            for place in places:
                insort(taken, place)
    return chosen


def _collides(taken: list[Place], place: Place) -> bool:
    index = bisect_left(taken, place)
    return any(map(place.meets, taken[max(index - 1, 0) : index + 1]))
