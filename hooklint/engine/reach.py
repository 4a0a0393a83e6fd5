"""Whether an edited file has any bearing on the hooks around it."""

from __future__ import annotations

from hooklint.core.observation import Record
from hooklint.engine.store import Store
from hooklint.project.dependencies import View, path_of
from hooklint.project.files import Files
from hooklint.project.landmarks import roots_around
from hooklint.project.paths import config_folder, is_within

_FOR_RULES_ALONE = ("tracks", "lacks_execute_bit", "shares_crlf")  # git's answers, on which no hook's reach depends


class Reach:
    """`folder` is the session's project."""

    def __init__(self, path: str, folder: str, store: Store | None) -> None:
        self.path = path
        self.folder = folder
        self._files = files = Files()  # not those of a check, whose record would then name the file
        self.store = store
        self.roots = sorted({folder, *roots_around(path, files), *roots_around(folder, files)})
        self.is_in_config = is_within(path, config_folder())
        self._key = ("reach", folder, self.roots, self.is_in_config)

    def is_known_to_miss(self) -> bool:
        """The last check of these projects asked nothing about the file, and would go the same way now."""
        entry = self.store and self.store.load(self._key)
        if not entry or self._files.real(self.path) in entry["paths"]:
            return False
        return View(self._files).holds(entry["record"])

    def includes_file(self, record: Record) -> bool:
        """By the record of a check that has just been made, which is kept for the next edit."""
        paths = {self._files.real(path) for path in set(map(path_of, record)) if path}
        if self.store:
            kept = {question: answer for question, answer in record.items() if question[1] not in _FOR_RULES_ALONE}
            self.store.save(self._key, {"paths": paths, "record": kept})
        return self._files.real(self.path) in paths
