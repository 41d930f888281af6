"""Setting aside, by name, the columns that would mislead an analysis."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dagscope.arrays import Floats
from dagscope.data.collinearity import Dependence, dependences_in_matrix, dependences_in_rows
from dagscope.data.columns import numbers
from dagscope.data.dataset import Data, Dataset, as_dataset
from dagscope.errors import DataError
from dagscope.graph.edge import Statement, Witness
from dagscope.prose import counted, listed

FEWEST_ROWS = 4
FEWEST_IN_COMMON = 10
"""Rows that two columns must share, or half of all rows if that is less."""
_GLANCE = 64
_BLOCK = 256

_Finding = tuple[int, str, tuple[int, ...]]
"""A column, why it must go, and the other columns that the reason names."""


@dataclass(frozen=True)
class Screening:
    """`dataset` has the columns fit for analysis, in their order. Of each of the `excluded`
    columns, the matching statement of `set_aside` says why."""

    dataset: Dataset
    set_aside: tuple[Statement, ...] = ()
    excluded: tuple[str, ...] = ()


def screen(data: Data, faults: dict[str, Statement] | None = None) -> Screening:
    """Set aside ignored, identifier, constant, duplicate, collinear and too sparse columns.

    The order of the columns never matters. Raises `DataError` if fewer than two remain.
    `faults` is the result of `faulty_columns`, for a caller that has it already.
    """
    dataset = as_dataset(data)
    found = faulty_columns(dataset) if faults is None else faults
    kept = [name for name in dataset.columns if name not in found]
    if dataset.rows < FEWEST_ROWS:
        rows = counted(dataset.rows, "row")
        raise DataError(f"The data have {rows}; an analysis needs at least {FEWEST_ROWS}.")
    if len(kept) < 2:
        usable = f"only {kept[0]} is" if kept else "none is"
        reasons = "".join(f" {statement}" for statement in list(found.values())[:8])
        raise DataError(f"An analysis needs two columns, but {usable} usable.{reasons}")
    return Screening(dataset.select(kept) if found else dataset, (*found.values(),), (*found,))


def faulty_columns(dataset: Dataset) -> dict[str, Statement]:
    """Return the columns that `screen` sets aside, each with the reason."""
    types = dataset.types
    found = {
        name: Statement(f"{name} is set aside: {dataset.why_ignored(name)}.", Witness.of([name]))
        for name in sorted(types)
        if types[name] == "ignored"
    }
    # Among equals the last one goes, so "dose" stays and "dose (2)" does not.
    names = sorted((name for name in types if name not in found), key=lambda n: (len(n), n))
    if names and dataset.rows >= FEWEST_ROWS:
        check = _check_rows if dataset.covariance is None else _check_matrix
        for column, reason, others in check(dataset, names):
            witness = Witness.of(names[i] for i in (column, *others))
            found[names[column]] = Statement(f"{names[column]} is set aside: {reason}.", witness)
    return found


def _check_matrix(dataset: Dataset, names: list[str]) -> Iterator[_Finding]:
    assert dataset.covariance is not None
    matrix = dataset.covariance.loc[names, names].to_numpy()
    varies = matrix.diagonal() > 0
    for column in np.flatnonzero(~varies).tolist():
        yield column, "it does not vary", ()
    live = np.flatnonzero(varies)
    for found in dependences_in_matrix(matrix[np.ix_(live, live)], dataset.rows):
        yield _dependent(found, live, names)


def _check_rows(dataset: Dataset, names: list[str]) -> Iterator[_Finding]:
    frame = dataset.frame
    columns = _columns(frame, names)
    live = np.ones(len(names), bool)
    with np.errstate(invalid="ignore", over="ignore"):
        gappy = np.flatnonzero(~np.isfinite([column.sum() for column in columns]))
    enough = max(FEWEST_ROWS, min(FEWEST_IN_COMMON, len(frame) // 2))
    head = np.array([column[:_GLANCE] for column in columns])
    doubtful = np.union1d(gappy, np.flatnonzero((head == head[:, :1]).all(axis=1)))
    for i in doubtful:
        if reason := _unfit(columns[i], enough):
            live[i] = False
            yield i, reason, ()
    for finding in _sparse_pairs(columns, gappy[live[gappy]], enough, names):
        live[finding[0]] = False
        yield finding
    discrete = [i for i in np.flatnonzero(live).tolist() if dataset.types[names[i]] != "continuous"]
    for finding in _recodings(columns, discrete, names):
        live[finding[0]] = False
        yield finding
    for i in discrete:  # Codes given to three or more unordered texts are no quantities.
        if dataset.types[names[i]] == "categorical" and frame[names[i]].dtype.kind == "O":
            live[i] &= frame[names[i]].nunique() == 2
    linear = np.flatnonzero(live)
    for found in dependences_in_rows([columns[i] for i in linear]):
        yield _dependent(found, linear, names)


def _columns(frame: pd.DataFrame, names: list[str]) -> list[Floats]:
    # One pandas call for a small frame of floats; a large one is not worth copying.
    if frame.size < 5_000_000 and set(frame.dtypes.tolist()) == {np.dtype(np.float64)}:
        by_name = dict(zip(frame.columns.tolist(), frame.to_numpy().T, strict=True))
        return [by_name[name] for name in names]
    return [numbers(frame[name]) for name in names]


def _unfit(column: Floats, enough: int) -> str:
    present = column[~np.isnan(column)]
    if not len(present):
        return "it is empty"
    if len(present) < enough:
        return f"it has values in only {counted(len(present), 'row')}"
    if np.isinf(present).any():
        return "it holds infinite values"
    return "it has the same value in every row" if (present == present[0]).all() else ""


def _sparse_pairs(
    columns: list[Floats], gappy: np.ndarray, enough: int, names: list[str]
) -> Iterator[_Finding]:
    present = [~np.isnan(columns[i]) for i in gappy]
    counts = np.array([np.count_nonzero(mask) for mask in present])
    if len(gappy) < 2 or 2 * counts.min() - len(columns[0]) >= enough:
        return
    common = np.zeros((len(gappy), len(gappy)))
    for start in range(0, len(columns[0]), 50_000):
        block = np.array([mask[start : start + 50_000] for mask in present], np.float32)
        common += block @ block.T
    scarce = common < enough
    while (clashes := scarce.sum(axis=1)).any():
        worst = np.lexsort((-counts, clashes))[-1]
        others = gappy[scarce[worst]]
        shared = int(common[worst, scarce[worst]].max())
        rows = f"only {counted(shared, 'row')}" if shared else "no rows"
        rows += " or fewer" if shared and len(others) > 1 else ""
        reason = f"it has {rows} in common with {listed(names[i] for i in others)}"
        yield gappy[worst], f"{reason}, too few to test them", tuple(others)
        scarce[worst] = scarce[:, worst] = False


def _recodings(columns: list[Floats], discrete: list[int], names: list[str]) -> Iterator[_Finding]:
    """Find columns of categories that split the rows exactly as an earlier one does."""
    if len(discrete) < 2:
        return
    # A column can recode another only if both change value between the same two rows.
    rows = np.linspace(0, len(columns[0]) - 1, min(len(columns[0]), 512)).astype(int)
    sample = np.array([columns[i][rows] for i in discrete])
    jumps = np.diff(sample, axis=1)
    changes, stays = (np.abs(jumps) > 0).astype(np.float32), (jumps == 0).astype(np.float32)
    gone: set[int] = set()
    for start in range(0, len(discrete), _BLOCK):  # All pairs at once could dwarf the table.
        part = slice(start, start + _BLOCK)
        conflicts = changes[part] @ stays.T + stays[part] @ changes.T
        for later, earlier in np.argwhere(np.tril(conflicts == 0, start - 1)):
            a, b = discrete[earlier], discrete[start + later]
            if a not in gone and b not in gone and _same_split(columns[a], columns[b]):
                gone.add(b)
                yield b, f"it repeats {names[a]}", (a,)


def _same_split(a: Floats, b: Floats) -> bool:
    both = ~np.isnan(a + b)
    first, second = pd.factorize(a[both])[0], pd.factorize(b[both])[0]
    return bool(first.any() and (first == second).all())


def _dependent(found: Dependence, places: np.ndarray, names: list[str]) -> _Finding:
    others = tuple(places[list(found.on)])
    words = listed(sorted(names[i] for i in others))
    if len(others) == 1:
        return places[found.column], f"it repeats {words}, apart from any change of unit", others
    reason = f"it can be computed from {words} (they are collinear), so it would hide their links"
    return places[found.column], reason, others
