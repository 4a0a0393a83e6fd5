"""What the server knows between edits. It keeps whatever a change has not touched."""

from __future__ import annotations

import posixpath

from hooklint.core.finding import Finding
from hooklint.engine.baseline import DEFAULT_NAME
from hooklint.engine.check import surviving, with_room
from hooklint.engine.inspection import Inspection, Located
from hooklint.engine.targets import Setup, Target, Workspace
from hooklint.lsp.offers import Offers
from hooklint.project.document import Document
from hooklint.project.landmarks import CLAUDE, find_top, roots_around
from hooklint.project.options import OPTION_FILES
from hooklint.project.paths import is_within
from hooklint.scripts.analysis import SCRIPT_SUFFIXES

Findings = dict[str, list[tuple[Located, Finding]]]  # by absolute path
_GOVERNING = (*OPTION_FILES, DEFAULT_NAME, ".gitignore")
_CANDIDATES = ("", ".json", ".md", *SCRIPT_SUFFIXES)


class Site:
    """The projects rooted in one folder."""

    def __init__(self, workspace: Workspace, root: str) -> None:
        self.workspace = workspace
        self.root = root
        self.inspections: list[Inspection] = []
        self.needs_loading = True
        self.findings: Findings = {}
        self.is_current = False
        self.dependencies = self._dependencies()
        for path in self.dependencies:
            workspace.files.exists(path)  # so that a later change is noticed

    def configures(self, path: str) -> bool:
        """Whether the file is, or could become, part of this site's configuration."""
        if any(path in each.project.watched for each in self.inspections) or posixpath.basename(path) in _GOVERNING:
            return True
        below = path[len(self.root) :].removeprefix(f"/{CLAUDE}") if is_within(path, self.root) else ""
        is_frontmatter = path.endswith(".md") and below.startswith(("/skills/", "/commands/", "/agents/"))
        is_own = path.endswith(".json") and (
            is_within(path, f"{self.root}/{CLAUDE}") or below.startswith(("/hooks/", "/.claude-plugin/", "/.mcp"))
        )
        return is_frontmatter or is_own

    def concerns(self, path: str) -> bool:
        return path in self.dependencies or self.configures(path) or self.needs_loading

    def changed(self, path: str) -> None:
        forgotten = [inspection.forget(path) for inspection in self.inspections]
        self.needs_loading |= self.configures(path)
        self.is_current &= not (any(forgotten) or self.needs_loading)

    def _dependencies(self) -> set[str]:
        paths = {
            f"{folder}/{name}"
            for folder in {self.root, find_top(self.root, self.workspace.files) or self.root}
            for name in _GOVERNING
        }
        for inspection in self.inspections:
            project = inspection.project
            paths.update(project.watched, *(analysis.trace.touched for analysis in inspection.analyses.values()))
            paths.update([project.options.source.path] if project.options.source else [])
        return paths

    def refresh(self) -> None:
        if self.is_current:
            return
        if self.needs_loading:
            earlier = {each.project.scope: each for each in self.inspections}
            projects = self.workspace.projects_rooted_at(self.root)
            self.inspections = with_room(
                lambda: [Inspection(project, earlier.get(project.scope)) for project in projects]
            )
        pairs, _, _ = with_room(lambda: surviving(self.workspace, self.inspections, Target.at(self.root)))
        self.findings, self.dependencies = {}, self._dependencies()
        for pair in pairs:
            self.findings.setdefault(pair[0].span.source.path, []).append(pair)
        self.needs_loading, self.is_current = False, True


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
        if self.is_concerned(path):
            return None
        known = (each for site in self.sites.values() for each in site.dependencies)
        return min((each for each in known if self.files.real(each) == self.files.real(path)), default=None)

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
        if posixpath.basename(path) in _GOVERNING:
            self.workspace.forget_options()
        if posixpath.basename(path) == ".gitignore":
            self._forget_git()
        for site in self.sites.values():
            site.changed(path)

    def notice_disk(self) -> bool:
        """Looks for files that were made, changed, removed or given another mode. Says whether there were any."""
        indexes = {f"{top}/.git/index" for top in self.workspace.discovery.repositories}
        stale = [
            path
            for path in set().union(*(site.dependencies for site in self.sites.values()))
            if self.files.is_stale(path)
        ]
        for path in stale:
            self.changed(path)
        if moved := [path for path in indexes if self.files.is_stale(path)]:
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
