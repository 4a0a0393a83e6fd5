"""What the server knows between edits. It keeps whatever a change has not touched."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable

from hooklint.core.finding import Finding
from hooklint.core.observation import Question, Record
from hooklint.engine.baseline import DEFAULT_NAME
from hooklint.engine.check import surviving, with_room
from hooklint.engine.inspection import Inspection, Located
from hooklint.engine.targets import Setup, Target, Workspace
from hooklint.lsp.offers import Offers
from hooklint.project.dependencies import answer_to, path_of, path_read_by
from hooklint.project.document import Document
from hooklint.project.landmarks import roots_around
from hooklint.project.options import OPTION_FILES
from hooklint.project.paths import ancestors
from hooklint.scripts.analysis import SCRIPT_SUFFIXES

Findings = dict[str, list[tuple[Located, Finding]]]  # by absolute path
_GOVERNING = (*OPTION_FILES, DEFAULT_NAME, ".gitignore")
_CANDIDATES = ("", ".json", ".md", *SCRIPT_SUFFIXES)


def _inputs_of_git(workspace: Workspace) -> set[str]:
    return set().union(*(each.inputs() for each in workspace.discovery.repositories.values()))


class Site:
    """The projects rooted in one folder."""

    def __init__(self, workspace: Workspace, root: str) -> None:
        self.workspace = workspace
        self.root = root
        self.inspections: list[Inspection] = []
        self.needs_loading = True
        self.findings: Findings = {}
        self.is_current = False
        self._record: Record = {}  # of what was asked outside the inspections
        self.dependencies: dict[str, list[Question]] = {}  # by the path that they are about

    def concerns(self, path: str) -> bool:
        return path in self.dependencies or self.needs_loading

    def changed(self, paths: Iterable[str]) -> None:
        """Gives up all that rests on an answer about these paths which is no longer true."""
        for question in (each for path in paths for each in self.dependencies.get(path, ())):
            answer = answer_to(question, self.workspace.files)
            records = (self._record, *(each.record for each in self.inspections))
            if any(record.get(question, answer) != answer for record in records):
                self.needs_loading, self.is_current = True, False
            for inspection in self.inspections:
                for study in inspection.studies.values():
                    if study.record.get(question, answer) != answer:
                        inspection.start_over(study)
                        self.is_current = False

    def refresh(self) -> None:
        if self.is_current:
            return
        if self.needs_loading:
            self._record = {}
            self.workspace.forget_options()
        try:
            pairs = self.workspace.files.observer.into(self._record, lambda: with_room(self._check))
        finally:  # bad options, too, are looked at again when they change
            self._note_dependencies()
        self.findings = {}
        for pair in pairs:
            self.findings.setdefault(pair[0].span.source.path, []).append(pair)
        self.needs_loading, self.is_current = False, True

    def _check(self) -> list[tuple[Located, Finding]]:
        if self.needs_loading:
            self.inspections = self.workspace.inspect(self.workspace.projects_rooted_at(self.root))
        return surviving(self.workspace, self.inspections, Target.at(self.root)).pairs

    def _note_dependencies(self) -> None:
        questions = set(self._record)
        for inspection in self.inspections:
            questions.update(inspection.record, *(study.record for study in inspection.studies.values()))
        for path in _inputs_of_git(self.workspace):
            self.workspace.files.exists(path)  # so that a later change is noticed
        self.dependencies = {}
        for question in questions:
            if subject := path_of(question):
                self.dependencies.setdefault(subject, []).append(question)


class EditorState:
    def __init__(self) -> None:
        self.workspace = Workspace(Setup())
        self.files = self.workspace.files
        self.sites: dict[str, Site] = {}
        self._offers: dict[tuple[str, ...], Offers] = {}  # by the roots of their sites, until anything changes

    def is_concerned(self, path: str) -> bool:
        """Whether the file has anything to do with hooks. Raises UsageError for bad options."""
        name = posixpath.basename(path)
        if posixpath.splitext(name)[1] not in _CANDIDATES and name not in _GOVERNING:
            return False
        for root in roots_around(path, self.files):
            if root not in self.sites:
                site = self.sites[root] = Site(self.workspace, root)
                site.refresh()
                # A folder that `check` passes over, such as one of tests, counts once one of its hook files is open.
                if not (self.workspace.discovery.is_reached(root) or site.concerns(path)):
                    del self.sites[root]
        return any(site.concerns(path) for site in self.sites.values())

    def link_to(self, path: str) -> str | None:
        """The path through a symbolic link by which alone the hooks know this file."""
        self.is_concerned(path)  # loads the projects around it
        questions = (each for site in self.sites.values() for asked in site.dependencies.values() for each in asked)
        read = set(map(path_read_by, questions))
        aliases = (each for each in read if each and self.files.real(each) == self.files.real(path))
        return None if path in read else min(aliases, default=None)

    def set_text(self, path: str, text: str | None) -> None:
        """Lays an editor's text over the file; None goes back to the disk."""
        if self.files.overlay.get(path) != text:
            is_new = path not in self.files.overlay
            if text is None:
                del self.files.overlay[path]
            else:
                self.files.overlay[path] = text
            self.changed(path, may_be_new=is_new)

    def changed(self, path: str, may_be_new: bool = True) -> None:
        self._offers.clear()
        self.files.forget(path, and_folders=may_be_new)
        if posixpath.basename(path) == ".gitignore":
            self._forget_git()
        for site in self.sites.values():
            site.changed(ancestors(path) if may_be_new else [path])

    def notice_disk(self) -> bool:
        """Looks for files that were made, changed, removed or given another mode. Says whether there were any."""
        stale = [
            path
            for path in set().union(*(site.dependencies for site in self.sites.values()))
            if self.files.is_stale(path)
        ]
        for path in stale:
            self.changed(path)
        if moved := [path for path in _inputs_of_git(self.workspace) if self.files.is_stale(path)]:
            self._forget_git()
        return bool(stale or moved)

    def _forget_git(self) -> None:
        self._offers.clear()
        self.workspace.discovery.repositories.clear()
        for site in self.sites.values():
            site.inspections, site.needs_loading, site.is_current = [], True, False

    def findings(self) -> Findings:
        merged: Findings = {}
        for site in self.sites.values():
            site.refresh()
            for path, pairs in site.findings.items():
                merged[path] = merged.get(path, []) + pairs
        return merged

    def offers(self, path: str) -> Offers:
        """For a file with findings. Every site that uses the file has a say."""
        sites = [site for site in self.sites.values() if path in site.findings or path in site.dependencies]
        roots = tuple(site.root for site in sites)
        if roots not in self._offers:
            inspections = [inspection for site in sites for inspection in site.inspections]
            self._offers[roots] = with_room(lambda: Offers(self.workspace, list(roots), inspections))
        return self._offers[roots]

    def document(self, path: str) -> tuple[Inspection, Document] | None:
        inspections = (each for site in self.sites.values() for each in site.inspections)
        found = ((each, contents.document) for each in inspections for contents in each.project.contents)
        return next((pair for pair in found if pair[1].source.path == path), None)
