import pytest

from tests.permissions.decisions.tables import answers, read
from tests.projects import REPOSITORY

TABLES = REPOSITORY / "tests/permissions/decisions"


@pytest.mark.parametrize(
    ("table", "least_right"),
    [("permissions", 0.99), ("corners", 0.88), ("generated", 0.94), ("guards", 0.97), ("programs", 0.9)],
)
def test_no_answer_is_wrong_and_most_are_known(table, least_right):
    answered = list(answers(read(TABLES / f"{table}.jsonl")))
    wrong = [(row, given.reason) for row, given in answered if given.answer not in (row["decision"], "unknown")]
    assert wrong == []
    assert sum(given.answer == row["decision"] for row, given in answered) >= least_right * len(answered)
