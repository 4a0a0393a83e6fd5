"""The fixes that the gate lets the editor offer."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from hooklint.core.edits import Edit
from hooklint.core.source import Span
from hooklint.engine.gate.draft import Draft, Proposal
from hooklint.engine.gate.keeper import Keeper, changes_nothing
from hooklint.engine.inspection import Inspection, Located
from hooklint.engine.targets import Target, Workspace
from hooklint.project.project import Project


class Offer(NamedTuple):
    is_safe: bool
    edits: list[Edit]
    executable: str | None


class Offers:
    """For one state of the projects. An editor asks at every move of the cursor, so each answer is kept."""

    def __init__(self, workspace: Workspace, roots: list[str], inspections: list[Inspection]) -> None:
        self.draft = Draft(workspace, Target(frozenset(roots)), partial(_projects, roots), inspections)
        self._by_finding = {
            self._key(located): proposal for proposal in self.draft.proposals for located, _ in proposal.findings
        }
        self._single: dict[Proposal, Offer | None] = {}
        self._whole: dict[str, list[Edit]] = {}
        self._comments: dict[Edit, bool] = {}

    @staticmethod
    def _key(located: Located) -> tuple[str, Span, str]:
        return located.rule.name, located.span, located.problem.message

    def for_finding(self, located: Located) -> Offer | None:
        proposal = self._by_finding.get(self._key(located))
        if proposal is None:
            return None
        if proposal not in self._single:
            keeper = Keeper(self.draft)
            passed = keeper.admit_one(proposal)
            self._single[proposal] = passed and Offer(passed == "safe", _edits(keeper.draft), proposal.executable)
        return self._single[proposal]

    def allows_comment(self, comment: Edit) -> bool:
        if comment not in self._comments:
            self._comments[comment] = changes_nothing(self.draft, comment)
        return self._comments[comment]

    def for_file(self, path: str) -> list[Edit]:
        """The safe fixes that lie wholly in one file."""
        if path not in self._whole:
            keeper, own = Keeper(self.draft), {self.draft.files.real(path)}
            keeper.admit(unsafe=False, wants=lambda proposal: proposal.paths == own)
            self._whole[path] = _edits(keeper.draft)
        return self._whole[path]


def _projects(roots: list[str], workspace: Workspace) -> list[Project]:
    return [project for root in roots for project in workspace.projects_rooted_at(root)]


def _edits(draft: Draft) -> list[Edit]:
    files = draft.edited.values()
    return [Edit(Span(file.original, start, end), text) for file in files for start, end, text in file.changes]
