"""Ranges of files, by which things in a draft are matched with those in the next."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import Generic, NamedTuple, TypeVar

from hooklint.core.edits import Shift

Item = TypeVar("Item")


class Place(NamedTuple):
    path: str  # the real one, since links can give a file several
    start: int
    end: int

    def moved(self, shifts: Mapping[str, Shift]) -> Place:
        return Place(self.path, *shifts[self.path].moved(self.start, self.end)) if self.path in shifts else self

    def meets(self, other: Place) -> bool:
        return self.path == other.path and self.start <= other.end and other.start <= self.end


class PlaceIndex(Generic[Item]):
    """Finds what stands at a place among thousands of items."""

    def __init__(self, entries: Iterable[tuple[Place, Item]]) -> None:
        self._entries: dict[str, list[tuple[Place, Item]]] = {}
        for entry in sorted(entries, key=lambda entry: entry[0]):
            self._entries.setdefault(entry[0].path, []).append(entry)
        self._furthest_end = {
            path: list(accumulate((place.end for place, _ in entries), max)) for path, entries in self._entries.items()
        }

    def at(self, place: Place) -> list[Item]:
        entries, found = self._entries.get(place.path, []), []
        index = bisect_right(entries, place.end, key=lambda entry: entry[0].start) - 1
        while index >= 0 and self._furthest_end[place.path][index] >= place.start:
            if entries[index][0].meets(place):
                found.append(entries[index][1])
            index -= 1
        return found

    def in_file(self, path: str) -> list[Item]:
        return [item for _, item in self._entries.get(path, [])]
