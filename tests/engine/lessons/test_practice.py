from itertools import combinations

import pytest

from dagscope.lessons.playing import judge, with_clicked
from dagscope.lessons.practice import exercise
from dagscope.queries.adjustment import is_adjustment_set
from dagscope.queries.separation import is_separated


@pytest.mark.parametrize(
    ("subject", "level"),
    [("separation", 2), ("separation", 3), ("adjustment", 1), ("adjustment", 2), ("adjustment", 3)],
)
def test_clicks_are_judged_by_the_criterion_and_all_of_them_never_do(subject, level):
    sizes = set()
    for seed in range(14 if level == 3 else 5):
        ready = exercise(subject, level, seed)
        state, graph = ready.first.state, ready.first.state.project.drawing.graph
        question = state.project.separation
        x, y = question[:2] if question else (graph.exposure, graph.outcome)
        valid = is_separated if subject == "separation" else is_adjustment_set
        others = tuple(name for name in graph.observed if name not in (*x, *y))
        sets = [z for size in range(len(others) + 1) for z in combinations(others, size)]
        right = [z for z in sets if judge(ready.step, with_clicked(ready.step, state, z))[0]]
        assert right == [z for z in sets if valid(graph, x, y, z)]
        assert bool(ready.obstacle) == (not right)
        assert level == 1 or others not in right
        assert not right or ready.answer.state.clicked == right[0]
        sizes.add(len(right[0]) if right else None)
    assert (None in sizes) == (level == 3)


@pytest.mark.parametrize(
    ("subject", "level"), [("separation", 1), *(("projection", level) for level in (1, 2, 3))]
)
def test_every_choice_is_sometimes_the_right_one(subject, level):
    found = [
        exercise(subject, level, seed).choices
        for seed in range(36 if (subject, level) == ("projection", 3) else 24)
    ]
    places = {[choice.right for choice in choices].index(True) for choices in found}
    assert places == set(range(len(found[0])))


def test_a_seed_fixes_the_exercise():
    one, again, other = (exercise("adjustment", 2, seed).step for seed in (1, 1, 2))
    assert one == again != other
