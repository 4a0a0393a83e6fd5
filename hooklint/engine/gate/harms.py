"""What is worse in a draft than in the one before it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hooklint.core.source import Span
from hooklint.engine.gate.draft import Draft, Proposal
from hooklint.engine.gate.places import Place, PlaceIndex
from hooklint.engine.gate.refusals import is_heard, is_narrower, lost_refusals, lost_rules, may_refuse
from hooklint.engine.gate.sameness import UNSURE, Comparison
from hooklint.engine.inspection import Located
from hooklint.project.hook import Hook
from hooklint.project.structure import Contents
from hooklint.scripts.analysis import Analysis

# No fix may lead to one of these, whatever its level, and even if the fix only uncovers it.
_NEVER = frozenset(
    [
        "duplicate-key",
        "duplicate-handler",
        "script-syntax-error",
        "malformed-json-output",
        "competing-updated-input",
        "blanket-allow",
        "internal-error",
    ]
)
_LOSES_REFUSAL = "the hook might no longer refuse all that it does now"


class Harm(NamedTuple):
    reason: str  # ends the sentence "not fixed, since ..."
    suspects: list[Proposal]
    is_doubt: bool = False  # nothing was seen to change, so the fix is only not safe


class Trial:
    """Some proposals, made together."""

    def __init__(self, before: Draft, proposals: list[Proposal]) -> None:
        self.before = before
        self.proposals = proposals
        self.after = before.after(proposals)
        self._by_place = PlaceIndex(
            (place.moved(self.after.shifts), proposal) for proposal in proposals for place, _ in proposal.edits
        )
        self._by_hook: dict[Hook, list[Proposal]] = {}
        for proposal in proposals:
            for hook in {hook for located, _ in proposal.findings for hook in located.hooks}:
                self._by_hook.setdefault(hook, []).append(proposal)
        self._order = {proposal: index for index, proposal in enumerate(proposals)}
        self._concerned: dict[Hook, list[Proposal]] = {}
        self._compared: set[Proposal] = set()
        self._earlier: dict[Hook, Hook] = {}  # for each hook of the new draft, what it was

    def harms(self, must_be_safe: bool) -> list[Harm]:
        harms: list[Harm] = []
        for key, versions in self.before.contents.items():
            heirs = iter(self.after.contents.get(key, []))
            for old in versions:
                harms += self._to_contents(old, next(heirs, None), must_be_safe)
        if must_be_safe:  # only a change to a command or a script can be shown to change nothing
            harms += (
                Harm(UNSURE, [each], is_doubt=True)
                for each in self.proposals
                if each.findings and each not in self._compared
            )
        return [*self._new_errors(), *harms, *self._not_done()]

    def _moved(self, span: Span) -> Place:
        return self.before.place(span).moved(self.after.shifts)

    def _suspects(self, place: Place | None, hooks: Iterable[Hook] = ()) -> list[Proposal]:
        """The proposals nearest to a harm: at its place, or else for its hooks, in their scripts, or in its file."""
        found = self._by_place.at(place) if place else []
        if not found:
            found = [proposal for hook in hooks for proposal in self._concerning(hook)]
        if not found and place:
            found = self._by_place.in_file(place.path)
        return sorted(set(found), key=self._order.__getitem__) or self.proposals

    def _concerning(self, hook: Hook) -> list[Proposal]:
        if hook not in self._concerned:
            found = self._by_hook.get(hook, []) + self._by_place.at(self._moved(hook.value()))
            found += (each for path in self.before.files_of(hook) for each in self._by_place.in_file(path))
            self._concerned[hook] = list(dict.fromkeys(found))
        return self._concerned[hook]

    def _to_contents(self, old: Contents, new: Contents | None, must_be_safe: bool) -> Iterator[Harm]:
        for span in lost_rules(old, new):
            yield Harm(
                "a permission rule might no longer refuse all that it does now", self._suspects(self._moved(span))
            )
        for hook, heir in _paired(old.hooks, new.hooks if new else []):
            study = self.before.studies.get(hook)
            if heir:
                self._earlier[heir] = hook
            is_weaker = not (new and heir and is_heard(heir, new) and not is_narrower(hook, heir))
            is_edited = heir in self.after.studies and self._is_edited(hook, heir)
            if not (is_weaker or is_edited):
                continue
            is_guard = is_heard(hook, old) and may_refuse(hook, study.analyse() if study else None)
            if is_guard and is_weaker:
                yield Harm(_LOSES_REFUSAL, self._suspects(None, [hook]))
            elif study and heir and is_edited:
                analysis, next_analysis = study.analyse(), self.after.studies[heir].analyse()
                for site in lost_refusals(self.before, analysis, self.after, next_analysis) if is_guard else ():
                    yield Harm(_LOSES_REFUSAL, self._suspects(site and self._moved(site), [hook]))
                if must_be_safe:
                    yield from self._differences(analysis, next_analysis, is_guard)

    def _differences(self, old: Analysis, new: Analysis, is_guard: bool) -> Iterator[Harm]:
        own = self._places(self._by_hook.get(old.hook, []))
        self._compared.update(self._by_hook.get(old.hook, []))
        edits = self._places(each for each in self._concerning(old.hook) if each.findings)  # a comment has no value
        for each in Comparison(self.before, old, self.after, new).differences(edits, own):
            # What is in doubt for a guard may be a refusal, which not even an unsafe fix may lose.
            yield Harm(each.reason, self._suspects(each.place, [old.hook]), each.is_doubt and not is_guard)

    def _places(self, proposals: Iterable[Proposal]) -> set[Place]:
        return {place.moved(self.after.shifts) for proposal in proposals for place, _ in proposal.edits}

    def _is_edited(self, old: Hook, new: Hook) -> bool:
        is_same = (old.data, old.group.matcher.text, old.project.env) == (
            new.data,
            new.group.matcher.text,
            new.project.env,
        )
        return not is_same or any(path in self.after.shifts for path in self.before.files_of(old))

    def _new_errors(self) -> Iterator[Harm]:
        earlier = PlaceIndex(
            (self._moved(each.span), each.rule.name) for each in self.before.problems if _is_grave(each)
        )
        was_read = {path for hook in self.before.studies for path in self.before.files_of(hook)}
        for versions in self.before.contents.values():
            documents = (each.document for each in versions if not each.document.error)
            was_read.update(self.before.files.real(document.source.path) for document in documents)
        for located in filter(_is_grave, self.after.problems):
            place, name = self.after.place(located.span), located.rule.name
            hooks = [self._earlier[hook] for hook in located.hooks if hook in self._earlier]
            # An error in a file or a hook that could not be read before was there all along.
            is_uncovered = place.path not in was_read or (bool(located.hooks) and not hooks)
            if name not in earlier.at(place) and (name in _NEVER or not is_uncovered):
                yield Harm(f"the fix would bring on `{name}`", self._suspects(place, hooks))

    def _not_done(self) -> Iterator[Harm]:
        left = PlaceIndex((self.after.place(each.span), _complaint(each)) for each in self.after.problems)
        for proposal in self.proposals:
            if any(_complaint(located) in left.at(self._moved(located.span)) for located, _ in proposal.findings):
                yield Harm("the finding would still stand after the fix", [proposal])


def _complaint(located: Located) -> tuple[str, str]:
    return located.rule.name, located.problem.message


def _is_grave(located: Located) -> bool:
    own_level = located.problem.level or located.rule.level
    return "error" in (own_level, located.severity) or located.rule.name in _NEVER


def _paired(old: list[Hook], new: list[Hook]) -> list[tuple[Hook, Hook | None]]:
    """Each hook of a file with what it has become. No fix changes their order, but one may uncover or hide some."""
    if len(old) == len(new):
        return list(zip(old, new, strict=True))
    by_summary: dict[str, list[Hook]] = {}
    for hook in reversed(new):
        by_summary.setdefault(hook.summary, []).append(hook)
    return [(hook, by_summary[hook.summary].pop() if by_summary.get(hook.summary) else None) for hook in old]
