"""The tested rank of P(Y | X): the fewest values that a hidden variable between them can have."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from dagscope.arrays import Floats
from dagscope.data.choices import require_alpha
from dagscope.data.dataset import Data
from dagscope.discovery.signs.answer import Answer, Bar, Bars, Plot, Simplex
from dagscope.discovery.signs.inputs import (
    as_levels,
    cross_table,
    rows_used,
    table_with,
)
from dagscope.prose import counted, p_value_text

_ROWS_A_CELL = 5
_ASSUMPTIONS = (
    "If a variable with k values makes the two independent, P(Y | X) has rank k at most. So the "
    "rank is a lower bound. That variable may be a common cause or a step between them."
)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Rank(Answer):
    """`rank` is the least that the data do not reject, and `most` the table's smaller side.
    `p_values` test a rank of 1, of 2, and so on up to `rank`."""

    rank: int
    most: int
    p_values: tuple[float, ...]


def conditional_rank(data: Data, x: str, y: str, alpha: float = 0.01) -> Rank:
    """Test the rank of P(`y` | `x`), upwards from 1. Continuous columns are cut into ranges.

    The statistic is the sum of the squared canonical correlations that the rank leaves over. Its
    distribution is a weighted sum of χ² variables, as in Robin & Smith (2000), "Tests of rank".
    """
    require_alpha(alpha)
    dataset = table_with(data, x, y)
    bins = int(np.clip(np.sqrt(dataset.rows / 25), 3, 10))
    sides = [as_levels(dataset, name, bins, rarest=2 * _ROWS_A_CELL) for name in (x, y)]
    table = cross_table(*sides)
    seen = table.any(axis=1), table.any(axis=0)
    labels = [np.array(side.labels)[kept].tolist() for side, kept in zip(sides, seen, strict=True)]
    table = table[np.ix_(*seen)]
    rows, most = int(table.sum()), min(table.shape)
    strengths, p_values = _tests(table, alpha) if most > 1 else ([], [])
    rank = 1 + sum(p < alpha for p in p_values)
    decided, values = False, counted(rank, "value")
    if most < 2 <= rows:
        sentence = f"Undecided: {x if len(table) < 2 else y} takes only one value."
    elif rows < max(_ROWS_A_CELL * table.size, 30):
        sentence = (
            f"Undecided: too few rows, {rows:,}, for a table of {counted(table.size, 'cell')}."
        )
    elif rank == 1:
        sentence, decided = f"No hidden variable is needed: {x} and {y} look independent.", True
    elif rank == most:
        smaller = x if len(table) == most else y
        sentence = (
            f"Undecided: a hidden variable would need at least {values}, as many as {smaller} has "
            "here. A direct effect looks the same."
        )
    elif any(dataset.types[name] != "categorical" for name in (x, y)):
        # Each rank of a smooth effect adds less than the last, so the tests stop short of `most`.
        sentence = (
            f"Undecided: a hidden variable would need at least {values}. In numbers and scales, "
            "a direct effect can look the same."
        )
    else:
        decided = True
        sentence = (
            f"A hidden variable with {values} could be behind {x} and {y}: their table has rank "
            f"{rank} of a possible {most}, so fewer values would not do. If the values are steps "
            "of a scale, a direct effect can look the same."
        )
    tests = [f"rank {n}, {p_value_text(p)}" for n, p in enumerate(p_values, 1)]
    bars = [Bar(f"Rank {n}", r, f"{r:.2f}", chosen=n <= rank) for n, r in enumerate(strengths, 2)]
    plots: list[Plot] = [Bars("The correlation that each rank adds", bars[: rank + 3])]
    return Rank(
        method="Rank",
        assumptions=_ASSUMPTIONS,
        sentence=sentence,
        decided=decided,
        details=(
            *([f"Tests: {'; '.join(tests)}."] if tests else []),
            *(side.note for side in sides if side.note),
            rows_used(rows, dataset),
        ),
        plots=(*simplex(table, x, y, *labels), *plots) if bars else (),
        hidden_behind=(x, y) if decided and rank > 1 else (),
        rank=rank,
        most=most,
        p_values=tuple(p_values),
    )


def simplex(table: Floats, x: str, y: str, of_x: list[str], of_y: list[str]) -> list[Plot]:
    """Return the picture of P(`y` | `x`), if `y` has three values."""
    if len(of_y) != 3:
        return []
    seen = [(name, row) for name, row in zip(of_x, table, strict=True) if row.any()]
    shares = [(name, (row / row.sum()).tolist()) for name, row in seen]
    return [Simplex(f"{y} for each value of {x}. Points in a line mean rank 2", of_y, shares)]


def _tests(table: Floats, alpha: float) -> tuple[list[float], list[float]]:
    rows, joint = table.sum(), table / table.sum()
    down, across = np.sqrt(joint.sum(axis=1))[:, None], np.sqrt(joint.sum(axis=0))
    left, strengths, right = np.linalg.svd(joint / down / across)
    p_values: list[float] = []
    for rank in range(1, len(strengths)):
        fitted = down * (left[:, :rank] * strengths[:rank] @ right[:rank]) * across
        fitted = np.maximum(fitted, 0.5 / rows * down**2 * across**2)
        spare = left[:, rank:] / down, (right[rank:] / across).T
        a, b = (vectors @ vectors.T for vectors in spare)
        mean = a.diagonal() @ fitted @ b.diagonal()
        half_variance = (fitted * (a**2 @ fitted @ b**2)).sum()
        statistic = rows * np.square(strengths[rank:]).sum()
        p_values.append(float(chdtrc(mean**2 / half_variance, statistic * mean / half_variance)))
        if p_values[-1] >= alpha:
            break
    return strengths[1:].tolist(), p_values
