"""Whether the answers in a record still hold."""

from __future__ import annotations

from hooklint.core.observation import BY_CHANCE, Question, Record
from hooklint.project.files import Files
from hooklint.project.git import Repository


class View:
    """The disk and its repositories, as one run sees them."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self.repositories: dict[str, Repository] = {}

    def repository_at(self, top: str) -> Repository:
        if top not in self.repositories:
            self.repositories[top] = Repository(top, self.files.observer)
        repository = self.repositories[top]
        if left_out := repository.not_checked_out():
            self.files.not_checked_out.update(left_out)
        return repository

    def holds(self, record: Record) -> bool:
        """The questions are put in their first order, so none leads further than the run itself would go."""
        if BY_CHANCE in record:
            return False
        asked: dict[str, object] = {Files.address: self.files}
        for question, answer in record.items():
            address = question[0]
            if address not in asked:
                asked[address] = repository = self.repository_at(address)
                repository.of_interest.update(given[0] for _, name, given in record if name == "ignores")
            if answer_to(question, asked[address]) != answer:
                return False
        return True


def answer_to(question: Question, asked: object) -> object:
    _, method, arguments = question
    return getattr(asked, method)(*arguments)


def path_of(question: Question) -> str | None:
    """The file or folder that a question to the disk is about."""
    address, _, arguments = question
    return arguments[0] if address == Files.address and arguments else None


def path_read_by(question: Question) -> str | None:
    return path_of(question) if question[1] == "version" else None
