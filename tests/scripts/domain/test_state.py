from hooklint.scripts.domain.choices import leaves
from hooklint.scripts.domain.origins import NOTHING
from hooklint.scripts.domain.process import Cells
from hooklint.scripts.domain.state import State, join_states
from hooklint.scripts.domain.values import ABSENT, Cell, Const, Question


def test_a_fork_does_not_see_the_others_changes():
    state, cell = State(), Cell(Const(0))
    other = state.fork()
    other.set(cell, Const(1))
    assert (state.get(cell).value, other.get(cell).value) == (0, 1)


def test_a_join_keeps_each_value_with_its_path_and_forgets_the_test():
    start, cell, question = State(), Cell(Const(0)), Question()
    mark = start.mark()
    yes, no = (start.fork().assume({question: mask}, NOTHING) for mask in (Question.OTHER, Question.FALSY))
    yes.set(cell, Const(1))
    merged, _ = join_states(mark, [(yes, ABSENT), (no, ABSENT)], False, [])
    value = merged.get(cell)
    assert [leaf.value for leaf in leaves(value, merged.facts)] == [1, 0]
    assert value.question.implies == [{question: Question.OTHER}, {question: Question.FALSY}]
    assert merged.facts[question] == Question.OTHER | Question.FALSY


def test_a_contradiction_ends_the_path():
    question = Question()
    assert not State().assume({question: 1}, NOTHING).assume({question: 2}, NOTHING).alive


def test_an_overlay_shares_all_other_cells():
    below = Cells(ABSENT)
    above = below.overlaid({"own": Const(1)})
    assert above["shared"] is below["shared"]
    assert above["own"] is not below["own"]
