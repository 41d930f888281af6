from itertools import product

import numpy as np
import pytest

from dagscope.constraints.inequalities.response_types import ResponseProgram
from dagscope.errors import DataError, LimitError, QueryError

INSTRUMENT = {"X": ["Z"], "Y": ["X"]}


def instrument(z=2, x=2, y=2):
    return ResponseProgram(INSTRUMENT, {"Z": z, "X": x, "Y": y})


def effect(program):
    return program.response("Y", {"X": 1}) - program.response("Y", {"X": 0})


def bounds_of(program, table, values):
    return [bound for bound, _ in program.priced_bounds(table, values)]


def mixture(program, shares):
    table = np.zeros(program.shape)
    for z in range(program.shape[0]):
        cells = tuple(program.response(name, {"Z": z}) for name in "XY")
        np.add.at(table[z], cells, shares)
    return table


def test_the_vitamin_a_trial_has_the_published_bounds():
    program = instrument()
    counts = np.array([[[74, 11514], [0, 0]], [[34, 2385], [12, 9663]]])
    bounds = bounds_of(program, program.conditional(counts), effect(program))
    assert bounds == pytest.approx((-0.1946, 0.0054), abs=5e-5)


def test_binary_tables_fit_exactly_when_they_meet_pearls_inequality():
    program, random, seen = instrument(), np.random.default_rng(0), set()
    for _ in range(60):
        table = random.dirichlet([0.4] * 4, 2).reshape(2, 2, 2)
        nearest = program.nearest(table)
        assert nearest.compatible == (table.max(axis=0).sum(axis=1).max() <= 1)
        excess = (nearest.coefficients * table).sum() - nearest.bound
        assert excess == pytest.approx(nearest.distance, abs=1e-6)
        assert program.nearest(nearest.table).compatible
        seen.add(nearest.compatible)
    assert seen == {True, False}


def test_the_dual_finds_chsh_in_quantum_data():
    program = ResponseProgram({"X": ["S"], "Y": ["T"]}, dict.fromkeys("STXY", 2))
    wins = np.zeros(program.shape)
    for s, t, x, y in product(range(2), repeat=4):
        wins[s, t, x, y] = x ^ y == s & t
    nearest = program.nearest((1 + (2 * wins - 1) / np.sqrt(2)) / 4)
    assert (nearest.coefficients == wins).all()
    assert nearest.bound == 3
    assert 2 + 2 * nearest.distance == pytest.approx(2 * np.sqrt(2))


@pytest.mark.parametrize("levels", [(2, 2, 2), (3, 2, 3), (4, 3, 3), (3, 4, 4)])
def test_bounds_hold_the_true_effect(levels):
    program = instrument(*levels)
    shares = np.random.default_rng(1).dirichlet(np.full(program.types, 5 / program.types))
    low, high = bounds_of(program, mixture(program, shares), effect(program))
    assert low - 1e-6 <= effect(program) @ shares <= high + 1e-6
    assert high - low < 2 * (levels[2] - 1)


def test_full_compliance_leaves_no_doubt_and_an_unseen_setting_says_nothing():
    program = instrument(z=3)
    counts = np.array([[[7, 3], [0, 0]], [[0, 0], [2, 8]], [[0, 0], [0, 0]]])
    assert bounds_of(program, program.conditional(counts), effect(program)) == pytest.approx(
        (0.5, 0.5)
    )


def test_bad_questions_are_refused():
    program = instrument()
    with pytest.raises(DataError, match="Z, X and Y"):
        bounds_of(program, np.array([[[1.0, 0], [0, 0]], [[0, 1], [0, 0]]]), effect(program))
    with pytest.raises(QueryError, match="Z"):
        program.response("Y", {})
    with pytest.raises(LimitError, match="Fewer categories"):
        instrument(1000, 1000, 1000)
