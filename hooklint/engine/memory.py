"""Studies from earlier: of this process, or of another run. One is handed out only if its record still holds."""

from __future__ import annotations

import io
import os
import pickle
import re
import sys
from collections.abc import Hashable
from typing import Any

from hooklint.core.errors import MAX_CONFIG_BYTES
from hooklint.core.observation import BY_CHANCE, Record
from hooklint.core.secrets import MIN_KNOWN, credentials_of, mask_secrets
from hooklint.core.source import Source
from hooklint.engine.store import Store
from hooklint.project.dependencies import path_of
from hooklint.project.hook import Hook
from hooklint.project.project import Project
from hooklint.rules.study import Study

Packed = tuple[Record, bytes]
Studies = dict[bytes, Study]  # of one project, by their keys


class _Packer(pickle.Pickler):
    def persistent_id(self, value: object) -> str | None:
        return value.path if type(value) is Source else None


class _Unpacker(pickle.Unpickler):
    study: Study

    def persistent_load(self, path: str) -> Source:
        if path not in self.study.sources:
            self.study.sources[path] = self.study.hook.project.files.read(path, MAX_CONFIG_BYTES)
        return self.study.sources[path]

    def find_class(self, module: str, name: str) -> Any:
        """Only our own named tuples, so that no entry can run code."""
        found = getattr(sys.modules.get(module), name, None) if module.startswith("hooklint.") else None
        if not isinstance(found, type) or not issubclass(found, tuple):
            raise pickle.UnpicklingError(name)
        return found


def pack(study: Study) -> Packed:
    buffer = io.BytesIO()
    _Packer(buffer, pickle.HIGHEST_PROTOCOL).dump(study.answers)
    return study.record, buffer.getvalue()


def unpack(hook: Hook, packed: Packed) -> Study | None:
    """None if a file has changed since."""
    unpacker = _Unpacker(io.BytesIO(packed[1]))
    study = unpacker.study = Study(hook)
    if not hook.project.files.observer.into(study.record, lambda: hook.project.discovery.holds(packed[0])):
        return None
    study.answers = unpacker.load()
    return study


class Memory:
    def __init__(self, store: Store | None = None) -> None:
        self.store = store
        self._studies: dict[Hashable, Studies] = {}
        self._stored: dict[Hashable, dict[bytes, Packed]] = {}
        self._sizes: dict[Study, int] = {}  # how many answers each one came from the store with

    def branch(self) -> Memory:
        """For a view with edits laid over it, of which nothing is to be kept."""
        other = Memory()
        other._studies = {**self._studies}
        return other

    def recall(self, project: Project, hooks: dict[bytes, Hook]) -> Studies:
        """A study for each hook: an earlier one where that still holds, or else a blank one."""
        earlier, stored = self._studies.get(project.identity, {}), self._stored_for(project) if hooks else {}
        studies: Studies = {}
        for key, hook in hooks.items():
            study = earlier[key].passed_to(hook) if key in earlier else None
            if study and project.discovery.holds(study.record) and study.has_current_sources(study.sources.values()):
                studies[key] = study
            elif key in stored and (study := unpack(hook, stored[key])):
                studies[key], self._sizes[study] = study, len(study.answers)
            else:
                studies[key] = Study(hook)
        self._studies[project.identity] = studies
        return studies

    def _stored_for(self, project: Project) -> dict[bytes, Packed]:
        if project.identity not in self._stored:
            self._stored[project.identity] = (self.store and self.store.load(project.identity)) or {}
        return self._stored[project.identity]

    def save(self) -> None:
        for identity, stored in self._stored.items() if self.store else ():
            entry = {}
            for key, study in self._studies[identity].items():
                if self._sizes.get(study) == len(study.answers):
                    entry[key] = stored[key]
                elif study.answers and _may_be_stored(study):
                    entry[key] = pack(study)
            if self.store and entry != stored:
                self.store.save(identity, entry)


def _may_be_stored(study: Study) -> bool:
    """Not if it holds a credential. One in a path that was tested keeps the whole run out of the cache."""
    files = study.hook.project.files
    tested = (path for path in map(path_of, study.record) if path)
    odd_names = {name for path in tested if re.search(r"\d", name := os.path.basename(path)) and not files.exists(path)}
    if _shows_a_secret(study, odd_names):
        files.observer.everything[BY_CHANCE] = True
        return False
    texts = set(_texts_in(list(study.answers.values()))) - study.sources.keys() - study.hook.event.bundle.tools.keys()
    return BY_CHANCE not in study.record and not _shows_a_secret(study, texts)


def _shows_a_secret(study: Study, texts: set[str]) -> bool:
    text = "\n".join(each for each in texts if len(each) >= MIN_KNOWN)
    if not text:  # as in most studies, which spares the search of their files
        return False
    documents = (study.hook.document, *study.hook.project.settings)
    sources = {*study.sources.values(), *(each.source for each in documents)}
    return mask_secrets(text, credentials_of(sources)) != text


def _texts_in(value: object) -> list[str]:
    if isinstance(value, tuple | list | set | frozenset | dict):
        members = value.items() if isinstance(value, dict) else value
        return [text for each in members for text in _texts_in(each)]
    return [value] if isinstance(value, str) else []
