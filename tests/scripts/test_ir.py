from hooklint.core.source import Source
from hooklint.scripts import ir
from hooklint.scripts.analysis import language_named


def lowered(text):
    return language_named("python").parse(Source("hook.py", text)).body


def test_a_tree_can_be_walked():
    names = [node.name for node in ir.walk(lowered("if a:\n    b = c\n")) if type(node) is ir.Name]
    assert names == ["a", "b", "c"]


def test_a_tree_can_be_printed():
    span = Source("hook.py", "").whole
    tree = ir.Branch(ir.Op(max, [ir.Name("a", span)], span), ir.Jump("return", None, span), None)
    assert ir.show(tree) == "Branch\n  Op max\n    Name 'a'\n  Jump 'return'"
