"""A record of accepted findings. docs/options.md describes the format."""

from __future__ import annotations

import json
import os
import posixpath
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

from hooklint.core.errors import UsageError, require_version
from hooklint.core.finding import Finding
from hooklint.engine.inspection import enabled_rules
from hooklint.engine.targets import Target, Workspace
from hooklint.engine.writing import refuse_escape, write_atomically
from hooklint.project.files import Files
from hooklint.project.landmarks import find_top, up_to_top
from hooklint.project.options import Options, read_text_file
from hooklint.project.paths import absolute, is_within, relative, shown

DEFAULT_NAME = ".hooklint-baseline.json"
VERSION = 1


class Key(NamedTuple):
    path: str
    rule: str
    fingerprint: str
    context: str  # empty in an entry that excuses its line wherever that stands


class Stale(NamedTuple):
    """An entry that excuses more findings than there are."""

    baseline: str
    key: Key


def is_checked(files: Files, checked: Collection[str], examined: Collection[str], path: str) -> bool:
    """Whether a finding in this file would have been seen."""
    return any(is_within(path, each) for each in checked) and (path in examined or not files.may_exist(path))


def _digest(text: str) -> str:
    from hashlib import sha256

    return sha256(text.encode("utf-8", "replace")).hexdigest()[:20]


def fingerprint(finding: Finding) -> str:
    return _digest(f"{finding.rule}\0{finding.anchor}")


def _key_in(entry: dict[str, Any]) -> Key:
    key = Key(entry["path"], entry["rule"], entry["fingerprint"], entry.get("context", ""))
    if not all(isinstance(each, str) for each in key):
        raise TypeError
    return key


def baseline_for(options: Options, folder: str, files: Files) -> str | None:
    """The file that the options name, or else the nearest one with the default name in the repository."""
    if options.baseline:
        return absolute(options.baseline)
    for each in up_to_top(folder, files):
        if files.is_file(f"{each}/{DEFAULT_NAME}"):
            return f"{each}/{DEFAULT_NAME}"
    return None


class Baseline:
    def __init__(self, path: str, files: Files, must_exist: bool = True) -> None:
        self.path = path
        self.counts = self._read(files) if must_exist or files.exists(path) else Counter[Key]()

    def _read(self, files: Files) -> Counter[Key]:
        name, text = shown(self.path), read_text_file(files, self.path).text
        try:
            data = json.loads(text)
            require_version(name, data["version"], VERSION)
            return Counter({_key_in(each): int(each["count"]) for each in data["findings"]})
        except (ValueError, KeyError, TypeError, RecursionError, OverflowError) as error:
            reason = error if isinstance(error, json.JSONDecodeError | RecursionError) else "a value has the wrong type"
            reason = f"{error} is missing" if isinstance(error, KeyError) else reason
            raise UsageError(
                f"{name}: not a hooklint baseline ({reason}); mend it, or delete it and write it again"
            ) from None

    def _key(self, finding: Finding) -> Key:
        path = relative(absolute(finding.path), posixpath.dirname(self.path))
        return Key(path, finding.rule, fingerprint(finding), _digest(finding.context))

    def absorbs(self, finding: Finding) -> bool:
        """Each recorded finding excuses one that is found."""
        exact = self._key(finding)
        for key in (exact, exact._replace(context="")):
            if self.counts[key] > 0:
                self.counts[key] -= 1
                return True
        return False

    def stale(self, was_checked: Callable[[str], bool], rules: Collection[str]) -> list[Stale]:
        """Once it has absorbed the findings. Nothing is known of files that were not checked, or of other `rules`."""
        folder = posixpath.dirname(self.path)
        left = (key for key, count in self.counts.items() if count > 0 and key.rule in rules)
        return [Stale(self.path, key) for key in left if was_checked(absolute(f"{folder}/{key.path}"))]

    def write(self, findings: Iterable[Finding], was_checked: Callable[[str], bool], rules: Collection[str]) -> None:
        """Entries of which nothing is known are kept."""
        folder, replaced = posixpath.dirname(self.path), {each.key for each in self.stale(was_checked, rules)}
        kept = {key: count for key, count in self.counts.items() if count > 0 and key not in replaced}
        counts = kept | Counter(map(self._key, findings))
        entries = [
            {name: value for name, value in key._asdict().items() if value or name != "context"} | {"count": count}
            for key, count in sorted(counts.items())
        ]
        os.makedirs(folder, exist_ok=True)
        write_atomically(self.path, (json.dumps({"version": VERSION, "findings": entries}, indent=2) + "\n").encode())


def _refuse_steering(options: Options, files: Files) -> None:
    """Only the user may send a baseline out of the project, with the flag."""
    assert options.baseline
    home = find_top(options.folder, files) or options.folder
    if not files.lies_in(options.baseline, [files.real(home)]):
        raise UsageError(
            f"{shown(options.baseline)}: not written, since the option `baseline` leads out of the project; "
            "name it with --baseline if you mean it"
        )


def write_baselines(
    workspace: Workspace,
    targets: list[Target],
    findings: Iterable[Finding],
    roots: Collection[str],
    examined: Collection[str],
) -> Iterator[tuple[str, int]]:
    """Each finding goes where a check of its project will look for it. Yields each file, and its count."""
    checked = [path for target in targets for path in target.paths]
    was_checked = partial(is_checked, workspace.files, checked, examined)
    recorded: dict[str, list[Finding]] = {}
    rules: dict[str, set[str]] = {}
    homes = {}
    for root in sorted(roots or set(map(workspace.files.folder_at, checked))):
        options, repository = workspace.options_for(root), workspace.discovery.repository(root)
        around = [root, *(path for path in checked if is_within(root, path))]
        top = repository.top if repository else min(around, key=len)
        homes[root] = path = baseline_for(options, root, workspace.files) or f"{top}/{DEFAULT_NAME}"
        if options.baseline and "baseline" not in workspace.setup.flags:
            _refuse_steering(options, workspace.files)
        refuse_escape(path, checked)
        rules.setdefault(path, set()).update(rule.name for rule in enabled_rules(options))
    for finding in findings:
        recorded.setdefault(homes[finding.root], []).append(finding)
        rules[homes[finding.root]].add(finding.rule)
    wanted = [path for path in rules if path in recorded or workspace.files.exists(path) or len(rules) == 1]
    for baseline in [Baseline(path, workspace.files, must_exist=False) for path in wanted]:
        own = recorded.get(baseline.path, [])
        baseline.write(own, was_checked, rules[baseline.path])
        yield baseline.path, len(own)
