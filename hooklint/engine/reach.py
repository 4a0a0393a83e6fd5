"""Whether an edited file has any bearing on the hooks around it."""

from __future__ import annotations

from hooklint.core.observation import BY_CHANCE, Record
from hooklint.engine.store import Store
from hooklint.project.dependencies import View, path_of
from hooklint.project.files import Files
from hooklint.project.landmarks import roots_around
from hooklint.project.paths import ancestors, config_folder, is_within

_FOR_RULES_ALONE = ("tracks", "lacks_execute_bit", "shares_crlf")  # git's answers, on which no hook's reach depends


class Reach:
    """`folder` is the session's project."""

    def __init__(self, path: str, folder: str, store: Store | None) -> None:
        self._files = files = Files()  # not those of a check, whose record would then name the file
        # The client may name the project through a link, and the file by its real path, or the other way round.
        linked = next((each for each in ancestors(path) if files.real(each) == files.real(folder)), None)
        self.folder = folder = files.real(folder)
        self.path = path = folder + path[len(linked) :] if linked else path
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
        if self.store and BY_CHANCE not in record:
            kept = {question: answer for question, answer in record.items() if question[1] not in _FOR_RULES_ALONE}
            self.store.save(self._key, {"paths": paths, "record": kept})
        return self._files.real(self.path) in paths
