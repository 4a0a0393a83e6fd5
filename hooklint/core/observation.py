"""The record of what a result depends on: each question that was put to the disk or to git, with its answer.

A result stands for as long as every answer in its record does. The cache, the language server and the gate all go by
this. Like all that a run from the cache needs, this module imports nothing dear: not even `typing` or `re`.
"""

from __future__ import annotations

from _blake2 import blake2b  # hashlib would load OpenSSL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    Method = TypeVar("Method", bound=Callable[..., Any])
    Result = TypeVar("Result")

Question = tuple[str, str, "Any"]  # whom it was put to, the method's name, and the arguments
Record = dict[Question, object]
BY_CHANCE: Question = ("", "", ())  # in a record that never holds


def digest(data: bytes) -> bytes:
    return blake2b(data, digest_size=16).digest()


class Observer:
    """Keeps the records of one view of the disk."""

    mishaps = 0  # in this process: things that may go otherwise next time, such as a time limit that was reached

    def __init__(self) -> None:
        self.everything: Record = {}  # with the first answer to each question
        self.current: Record = {}

    def into(self, record: Record, action: Callable[[], Result]) -> Result:
        """Adds all that `action` asks to `record`."""
        outer, self.current, mishaps = self.current, record, Observer.mishaps
        try:
            return action()
        finally:
            self.current = outer
            if Observer.mishaps != mishaps:
                record[BY_CHANCE] = self.everything[BY_CHANCE] = True


def note_mishap() -> None:
    Observer.mishaps += 1


def observed(method: Method) -> Method:
    """For an object with an `observer` and an `address`. Arguments and answers must be plain and never change."""
    name = method.__name__

    def asking(self: Any, *arguments: object) -> object:
        answer, question, observer = method(self, *arguments), (self.address, name, arguments), self.observer
        observer.current[question] = answer
        observer.everything.setdefault(question, answer)
        return answer

    return asking  # type: ignore[return-value]
