"""A record of accepted findings. docs/options.md describes the format."""

from __future__ import annotations

import json
import os
import posixpath
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from hooklint.core.errors import UsageError
from hooklint.core.finding import Finding
from hooklint.engine.inspection import enabled_rules
from hooklint.engine.targets import Target, Workspace
from hooklint.engine.writing import write_atomically
from hooklint.project.files import Files, absolute, is_within, relative
from hooklint.project.git import up_to_top
from hooklint.project.options import Options, read_text_file

DEFAULT_NAME = ".hooklint-baseline.json"
VERSION = 1
Key = tuple[str, str, str]  # path, rule, fingerprint


def fingerprint(finding: Finding) -> str:
    from hashlib import sha256

    return sha256(f"{finding.rule}\0{finding.anchor}".encode("utf-8", "replace")).hexdigest()[:20]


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
        name, text = relative(self.path, absolute(".")), read_text_file(files, self.path).text
        try:
            data = json.loads(text)
            if data["version"] != VERSION:
                raise UsageError(f"{name}: this hooklint reads baselines of version {VERSION} only; upgrade it")
            return Counter(
                {(each["path"], each["rule"], each["fingerprint"]): int(each["count"]) for each in data["findings"]}
            )
        except (ValueError, KeyError, TypeError, RecursionError, OverflowError) as error:
            reason = error if isinstance(error, json.JSONDecodeError | RecursionError) else "a value has the wrong type"
            reason = f"{error} is missing" if isinstance(error, KeyError) else reason
            raise UsageError(
                f"{name}: not a hooklint baseline ({reason}); mend it, or delete it and write it again"
            ) from None

    def _key(self, finding: Finding) -> Key:
        return relative(absolute(finding.path), posixpath.dirname(self.path)), finding.rule, fingerprint(finding)

    def absorbs(self, finding: Finding) -> bool:
        """Each recorded finding excuses one that is found."""
        key = self._key(finding)
        self.counts[key] -= 1
        return self.counts[key] >= 0

    def write(self, findings: Iterable[Finding], checked: list[str], rules: Collection[str]) -> None:
        """Entries for files outside the `checked` paths, or for other `rules`, are kept."""
        folder = posixpath.dirname(self.path)
        kept = {
            key: count
            for key, count in self.counts.items()
            if key[1] not in rules or not any(is_within(absolute(f"{folder}/{key[0]}"), path) for path in checked)
        }
        counts = kept | Counter(map(self._key, findings))
        entries = [
            {"path": key[0], "rule": key[1], "fingerprint": key[2], "count": counts[key]} for key in sorted(counts)
        ]
        os.makedirs(folder, exist_ok=True)
        write_atomically(self.path, (json.dumps({"version": VERSION, "findings": entries}, indent=2) + "\n").encode())


def write_baselines(
    workspace: Workspace, targets: list[Target], findings: Iterable[Finding], roots: Collection[str]
) -> Iterator[tuple[str, int]]:
    """Each finding goes where a check of its project will look for it. Yields each file, and its count."""
    checked = [path for target in targets for path in target.paths]
    recorded: dict[str, list[Finding]] = {}
    rules: dict[str, set[str]] = {}
    homes = {}
    for root in sorted(roots or set(map(workspace.files.folder_at, checked))):
        options, repository = workspace.options_for(root), workspace.discovery.repository(root)
        around = [root, *(path for path in checked if is_within(root, path))]
        top = repository.top if repository else min(around, key=len)
        homes[root] = path = baseline_for(options, root, workspace.files) or f"{top}/{DEFAULT_NAME}"
        rules.setdefault(path, set()).update(rule.name for rule in enabled_rules(options))
    for finding in findings:
        recorded.setdefault(homes[finding.root], []).append(finding)
        rules[homes[finding.root]].add(finding.rule)
    wanted = [path for path in rules if path in recorded or workspace.files.exists(path) or len(rules) == 1]
    for baseline in [Baseline(path, workspace.files, must_exist=False) for path in wanted]:
        own = recorded.get(baseline.path, [])
        baseline.write(own, checked, rules[baseline.path])
        yield baseline.path, len(own)
