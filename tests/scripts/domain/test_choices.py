from hooklint.scripts.domain.choices import consequences, leaves, merge, narrow, sampled, settle, yes_or_no
from hooklint.scripts.domain.origins import NOTHING
from hooklint.scripts.domain.values import TRUE, Choice, Const, Object, Question, Text, Unknown, concat, known_text


def test_a_test_teaches_both_of_its_answers():
    question = Question()
    bit = question.bit("Bash")
    assert consequences(yes_or_no(question, bit, NOTHING), {}) == ({question: bit}, {question: ~bit})


def test_a_known_answer_rules_out_the_other():
    question = Question()
    bit = question.bit("Bash")
    assert consequences(yes_or_no(question, bit, NOTHING), {question: bit}) == ({question: bit}, None)


def test_a_merged_path_implies_what_was_known_on_it():
    test = Question()
    path = Question([{test: Question.FALSY}, {test: Question.OTHER}])
    assert narrow(path, 1, {}) == {test: Question.FALSY, path: 1}
    assert narrow(path, 1, {test: Question.OTHER}) is None


def test_facts_settle_a_choice():
    question, one, other = Question([{}, {}]), Const(1), Const(2)
    value = merge(question, [(1, one), (2, other)], NOTHING)
    assert leaves(value, {}) == [one, other]
    assert settle(value, {question: 2}) is other


def test_a_merge_goes_inside_objects_and_texts():
    question, start = Question([{}, {}]), Const("a")
    merged = merge(question, [(1, Object({"x": start, "y": Const(1)})), (2, Object({"x": start}))], NOTHING)
    assert merged.fields["x"] is start
    assert type(merged.fields["y"]) is Choice
    text = merge(question, [(1, start), (2, concat([start, Const("b")]))], NOTHING)
    assert type(text) is Text
    assert [known_text(leaf) for leaf in leaves(text.parts[1], {})] == ["", "b"]


def test_samples_that_are_too_many_leave_an_unknown():
    items = sampled([Const(number) for number in range(100)], TRUE).items
    assert len(items) < 100
    assert type(items[-1]) is Unknown
