from hypothesis import given
from hypothesis import strategies as st

from guji_ner.tags import TagRun, may_follow, read_runs, tag_names, write_tags

GRAMMAR = """
     O B-X M-X E-X S-X B-Y M-Y E-Y S-Y
O    +  +   .   .   +   +   .   .   +
B-X  .  .   +   +   .   .   .   .   .
M-X  .  .   +   +   .   .   .   .   .
E-X  +  +   .   .   +   +   .   .   +
S-X  +  +   .   .   +   +   .   .   +
B-Y  .  .   .   .   .   .   +   +   .
M-Y  .  .   .   .   .   .   +   +   .
E-Y  +  +   .   .   +   +   .   .   +
S-Y  +  +   .   .   +   +   .   .   +
"""


def test_the_grammar_is_the_written_table():
    header, *rows = (line.split() for line in GRAMMAR.strip().splitlines())
    assert tag_names(["X", "Y"]) == header
    for previous, *marks in rows:
        assert [may_follow(previous, tag) for tag in header] == [mark == "+" for mark in marks]


def test_touching_entities_stay_apart_and_broken_runs_are_marked():
    tags = ["S-X", "S-X", "M-X", "E-X", "B-X", "B-X", "E-X", "B-X", "E-Y", "O", "B-X", "M-X"]
    assert list(read_runs(tags)) == [
        TagRun(0, 1, "X", True),
        TagRun(1, 2, "X", True),
        TagRun(2, 4, "X", False),
        TagRun(4, 5, "X", False),
        TagRun(5, 7, "X", True),
        TagRun(7, 9, "X", False),
        TagRun(10, 12, "X", False),
    ]


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(1, 4), st.sampled_from(["X", "X-Y"]))))
def test_entities_survive_being_tags(steps):
    entities, at = [], 0
    for gap, length, label in steps:
        entities.append((at + gap, at := at + gap + length, label))
    assert list(read_runs(write_tags(at, entities))) == [TagRun(*e, True) for e in entities]
