"""The files that a command names, checked against path rules, working folders and protected paths."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence

from hooklint.core.bundle import Json
from hooklint.core.text import code
from hooklint.permissions.command_line import Form, Line, Target, Word
from hooklint.permissions.command_operands import file_operands, name_and_arguments
from hooklint.permissions.command_patterns import innermost
from hooklint.permissions.paths import allowed_by, guards, outside, protection, read_approval, write_approval
from hooklint.permissions.policy import Policy
from hooklint.permissions.read_only import is_read_only
from hooklint.permissions.ruling import Need, Ruling, maybe, sure
from hooklint.project.paths import is_within

_GLOB = re.compile(r"[*?[]")


def file_rulings(policy: Policy, line: Line) -> Iterator[Ruling]:
    """The client skips most of these checks in a line that it does not follow."""
    walk = _Walk(policy, line)
    for ruling in walk.files():
        is_sure = line.is_followed or ruling.least is Need.APPROVAL
        yield ruling if is_sure else ruling.unsure(f"the client may not check the files of a line with {line.oddity}")
    yield from walk.removals


class _Walk:
    """Goes through a line from left to right, following `cd`."""

    def __init__(self, policy: Policy, line: Line) -> None:
        self.policy = policy
        self.line = line
        self.facts: Json = policy.tables["bash"]
        self.folder = policy.root
        self.moves = 0
        self.has_cd = any(word.text == "cd" for part in line.parts for word in part.words)
        self.wary_of_cd: list[str] = []  # programs that the client asks about wherever the `cd` stands
        self.removals: list[Ruling] = []

    def files(self) -> Iterator[Ruling]:
        for count in range(len(self.line.parts) + 1):
            if count:
                part = self.line.parts[count - 1]
                words = innermost(part.words, self.facts["wrappers"], self.facts["filesSeenBehind"])
                yield from self._command(words)
            for before, target in self.line.targets:
                if before == count:
                    yield from self._redirection(target)
        if self.moves and self.wary_of_cd:
            yield maybe(Need.APPROVAL, f"the client may ask about {code(self.wary_of_cd[0])} beside `cd`")

    def _command(self, words: Sequence[Word]) -> Iterator[Ruling]:
        name, arguments = name_and_arguments(words)
        writes = name in self.facts["writes"]
        is_surely_writing = writes
        if name == "sed":
            read_only = is_read_only(words, self.facts)
            writes, is_surely_writing = not read_only, read_only is False
        reads = name in self.facts["reads"] or name in self.facts["readsAfterProgram"]
        yield from self._beside_cd(name, reads, writes, is_surely_writing)
        if name in ("cp", "mv") and any(word.text.startswith("-") for word in arguments):
            yield sure(Need.APPROVAL, f"`{name}` with flags needs approval")
        if name == "cd" and not arguments:
            arguments = [Word("~", "~")]
        for word, is_sure in file_operands(name, arguments, self.facts) if reads or writes else ():
            doubt = f"the client may not take {code(word.text)} for a file"
            if reads and not (name in ("cp", "mv") and word is arguments[-1]):
                yield from (each if is_sure else each.unsure(doubt) for each in self._read(word))
            if writes:
                rulings = self._write(word, is_redirection=False)
                yield from (each if is_sure and is_surely_writing else each.unsure(doubt) for each in rulings)
            if name in ("rm", "rmdir"):
                self.removals += self._removal(word)
        if self.line.has_loop and (reads or writes):
            yield maybe(Need.APPROVAL, "the client may ask about files in a loop")
        if name in ("cp", "mv") and len(arguments) > 1:
            yield from self._into_folder(arguments)
        if name == "cd":
            yield from self._move(arguments[-1])

    def _beside_cd(self, name: str, reads: bool, writes: bool, is_surely_writing: bool) -> Iterator[Ruling]:
        is_search = name.endswith(("grep", "rg"))
        may_read_elsewhere = reads and name != "cd" and not self.line.is_chain
        has_read_guards = bool(self.policy.with_pattern("deny", "Read"))
        if name.startswith("git") or writes or (has_read_guards and (is_search or may_read_elsewhere)):
            self.wary_of_cd.append(name)
        if self.moves and name.startswith("git"):
            yield sure(Need.APPROVAL, "`git` after `cd` needs approval")
        elif self.moves and is_surely_writing:
            yield sure(Need.APPROVAL, "a write after `cd` needs approval")

    def _into_folder(self, arguments: Sequence[Word]) -> Iterator[Ruling]:
        """The last operand of `cp` or `mv` may be a folder."""
        *sources, destination = (word.value or word.text for word in arguments)
        for source in sources:
            path = self.policy.resolve(f"{destination}/{posixpath.basename(source)}", self.folder)
            for ruling in (*guards(self.policy, "deny", "Edit", path), *protection(self.policy, path)):
                yield ruling.unsure(f"the client may take {code(destination)} for a folder")

    def _move(self, word: Word) -> Iterator[Ruling]:
        folder = self.policy.resolve(word.value or ".", self.folder)
        if word.value in (None, "-") or (self.line.has_pipe and self.line.joined.startswith(f"cd {word.text} | ")):
            yield maybe(
                Need.REFUSAL if self._has_path_guards() else Need.APPROVAL, "the folder after `cd` is not known"
            )
        elif self.moves:
            yield maybe(Need.APPROVAL, "the client may ask about a second `cd`")
        self.moves += folder != self.folder
        self.folder = folder

    def _has_path_guards(self) -> bool:
        return any(self.policy.with_pattern("deny", tool) for tool in ("Read", "Edit"))

    def _redirection(self, target: Target) -> Iterator[Ruling]:
        if not target.is_output:
            yield from self._read(target.word)
            if target.word.has_glob or self.has_cd:
                yield maybe(Need.APPROVAL, "the client may ask about input from a glob, or beside `cd`")
            return
        self.wary_of_cd.append(">")
        if self.line.has_loop:
            yield maybe(Need.APPROVAL, "the client may ask about files in a loop")
        yield from self._write(target.word, is_redirection=True)

    def _unknown(self, word: Word) -> Iterator[Ruling]:
        """The client knows some variables that hooklint does not, such as `$PWD`."""
        may_be_refused = self.line.form is not Form.COMPLEX and self._has_path_guards()
        yield maybe(Need.REFUSAL if may_be_refused else Need.APPROVAL, f"the path {code(word.text)} is not known")

    def _read(self, word: Word) -> Iterator[Ruling]:
        if word.value is None:
            yield from self._unknown(word)
            return
        policy, text = self.policy, _before_glob(word.value)
        path, unmoved = policy.resolve(text, self.folder), policy.resolve(text)
        yield from guards(policy, "deny", "Read", path)
        approval = read_approval(policy, path)
        is_by_edit_rule = approval.entry is not None and approval.entry.rule.tool == "Edit"
        yield maybe(Need.APPROVAL, "an `Edit` rule may not let a command read") if is_by_edit_rule else approval
        if approval.most and policy.setting("permissions", "blockReadsOutsideWorkingDirectories"):
            yield sure(Need.CONSENT, "`blockReadsOutsideWorkingDirectories` is set")
        if unmoved != path:
            doubt = "the client also reads the path from the folder before `cd`"
            yield from (each.unsure(doubt) for each in guards(policy, "deny", "Read", unmoved))
            yield read_approval(policy, unmoved).unsure(doubt)
        if text != word.value and not word.has_glob:
            literal = guards(policy, "deny", "Read", policy.resolve(word.value, self.folder))
            yield from (each.unsure("the client may take the quoted path for a glob") for each in literal)
        if re.search(r"[^./]/+\.\.(?:/|$)", word.value):
            yield maybe(Need.CONSENT if word.has_glob else Need.APPROVAL, "the client distrusts `..` inside a path")

    def _write(self, word: Word, is_redirection: bool) -> Iterator[Ruling]:
        if word.value is None:
            yield from self._unknown(word)
            return
        policy = self.policy
        path = policy.resolve(word.value, self.folder)
        if word.has_glob:
            yield sure(Need.APPROVAL, "a write to a glob needs approval")
            if not is_redirection:
                return
        checks = [*guards(policy, "deny", "Edit", path), *protection(policy, path)]
        if _GLOB.search(word.value):
            checks.append(sure(Need.APPROVAL, ""))
            checks = [each.unsure("the client may take the path for a glob") for each in checks]
        for each in checks:
            is_sure = not self.moves or each.least is Need.REFUSAL
            yield each if is_sure else each.unsure("the client may miss a protected path after `cd`")
        if self.moves:
            unmoved = guards(policy, "deny", "Edit", policy.resolve(word.value))
            yield from (each.unsure("the client also reads the path from the folder before `cd`") for each in unmoved)
        if is_redirection:
            yield write_approval(policy, path)
        elif not policy.is_inside(path):
            yield allowed_by(policy, "Edit", path) or outside(policy, path)
        if word.value.startswith("~") or re.search(r"[^./]/+\.\.(?:/|$)|\$", word.value) or path in policy.folders:
            yield maybe(Need.APPROVAL, f"the client may distrust the path {code(word.text)}")

    def _removal(self, word: Word) -> Iterator[Ruling]:
        reason = f"{code(word.text)} is a critical path, whose removal always asks"
        if word.value is None:
            if re.fullmatch(r'"?\$\{?\w+\}?"?/\*?"?', word.text):
                yield sure(Need.CONSENT, reason)
            elif not re.fullmatch(r'"?\$\w+"?(?:/[\w./-]+"?)?', word.text) or self.line.form is not Form.COMPLEX:
                yield maybe(Need.CONSENT, f"{code(word.text)} may be a critical path")
            return
        policy = self.policy
        is_everything = posixpath.basename(word.value) == "*"
        path = policy.resolve(_before_glob(word.value) if is_everything else word.value, self.folder)
        if path == policy.home or is_within(policy.root, path) or (path.count("/") == 1 and not _GLOB.search(path)):
            yield sure(Need.CONSENT, reason)
        elif (word.has_glob and (self.has_cd or not policy.is_inside(path))) or path == self.folder:
            yield maybe(Need.CONSENT, f"{code(word.text)} may be a critical path")


def _before_glob(path: str) -> str:
    """The client checks the folder that a glob starts in, and not what it expands to."""
    glob = _GLOB.search(path)
    return (posixpath.dirname(path[: glob.start()]) or ".") if glob else path
