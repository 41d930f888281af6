"""The columns of a graph's variables as numbers, and the rows that have them all."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, reduce
from math import prod

import numpy as np
import pandas as pd

from dagscope.arrays import Flags, Floats, Ints
from dagscope.data.columns import categories, is_numeric, numbers
from dagscope.data.dataset import Dataset
from dagscope.errors import DataError, LimitError, QueryError
from dagscope.estimation.contrast import MEASURES, Contrast, Level, label
from dagscope.estimation.findings import Term, Variable
from dagscope.prose import counted, listed

GROUPS = 1_000
MOST_COLUMNS, MOST_CELLS = 1_000, 300_000_000
_GLANCE = 64
_ABSENCE = re.compile(
    r"(no|non|not|never)([ _-].*)?|none|absent|negative|controls?|placebo|un(exposed|treated)",
    re.IGNORECASE,
)


class Table:
    """`columns` maps each name to its column; by default the columns go by their own names."""

    def __init__(self, dataset: Dataset, columns: Mapping[str, str] | None = None) -> None:
        if dataset.covariance is not None:
            raise DataError("An estimate needs the rows of the data, and only a matrix was given.")
        self.dataset, self._columns = dataset, columns or {}
        self._read: dict[str, tuple[Variable, Floats, Flags | None]] = {}

    def variable(self, name: str) -> Variable:
        return self._column(name)[0]

    def rows(self, names: Iterable[str]) -> "Rows":
        """Return the rows in which none of `names` is missing."""
        read = {name: self._column(name) for name in names}
        masks = {name: mask for name, (*_, mask) in read.items() if mask is not None}
        kept = reduce(np.logical_and, masks.values()) if masks else slice(None)
        rows = Rows(self, {name: values[kept] for name, (_, values, _) in read.items()}, kept)
        if rows.count < 4:
            having = f" with values for {listed(masks)}" if masks else ""
            raise DataError(f"The data have {counted(rows.count, 'row')}{having}, too few to use.")
        return rows

    def settled(self, asked: Contrast) -> Contrast:
        """Fill in the defaults: the second level against the first, and the second as the event.

        A word for absence, such as "placebo", counts as the first level wherever it is sorted.
        """
        if asked.measure not in MEASURES:
            raise QueryError(f"There is no measure {asked.measure}, only {listed(MEASURES)}.")
        x, y = self.variable(asked.exposure), self.variable(asked.outcome)
        for each in (x, y):
            if len(each.levels) == 1:
                raise DataError(f"{each.name} is {label(each.levels[0])} in every row.")
        level, reference = _level(x, asked.level), _level(x, asked.reference)
        if x.levels and reference is None:
            reference = next(each for each in _absence_first(x) if each != level)
        if x.levels and level is None:
            level = next(each for each in _absence_first(x) if each != reference)
        if x.levels and level == reference:
            raise QueryError(f"{x.name} = {label(level)} cannot be compared with itself.")
        event = _level(y, asked.event)
        if event is None and y.is_event:
            event = _absence_first(y)[1]
        if event is None and asked.ratio:
            raise QueryError(f"The {asked.measure} is for an event, and {y.name} is a quantity.")
        return replace(asked, level=level, reference=reference, event=event)

    def _column(self, name: str) -> tuple[Variable, Floats, Flags | None]:
        if name not in self._read:
            column = self._columns.get(name, name)
            self.dataset.require(column)
            if (kind := self.dataset.types[column]) == "ignored":
                raise DataError(f"{column} cannot be used: {self.dataset.why_ignored(column)}.")
            levels, values = _coded(self.dataset.frame[column], kind == "categorical")
            present = None if np.isfinite(values.sum()) else ~np.isnan(values)
            if present is not None and np.isinf(values).any():
                raise DataError(f"{column} has infinite values. Filter those rows out.")
            if not len(values) or (present is not None and not present.any()):
                raise DataError(f"{column} has no values.")
            self._read[name] = Variable(name, column, levels), values, present
        return self._read[name]


class Rows:
    """Matrices here hold a column of the model in each row, so that its values lie together."""

    def __init__(self, table: Table, values: dict[str, Floats], kept: Flags | slice) -> None:
        self.table, self._values, self._kept = table, values, kept
        self._widths = {name: len(self.levels(name) or (0, 1)) - 1 for name in values}
        self._factors: dict[Term, Floats] = {}
        self.count = len(next(iter(values.values())))

    @property
    def variables(self) -> tuple[Variable, ...]:
        return tuple(map(self.table.variable, self._values))

    @property
    def groups(self) -> Ints:
        return _dealt(self.table.dataset.rows)[self._kept]

    def sample(self, places: Ints) -> "Rows":
        """Return some of the rows, to fit a model to. They have no `groups`."""
        values = {name: column[places] for name, column in self._values.items()}
        return Rows(self.table, values, slice(0))

    def levels(self, name: str) -> tuple[Level, ...]:
        return self.table.variable(name).levels

    def codes(self, name: str) -> Floats:
        """Return the place of each row's level, or the values of a quantity."""
        return self._values[name]

    def number(self, name: str) -> Floats:
        """Return the values on their own scale. Two words count as 0 and 1."""
        variable = self.table.variable(name)
        if variable.levels and variable.numeric:
            return np.array(variable.levels)[self._values[name].astype(np.intp)]
        if len(variable.levels) > 2:
            raise DataError(f"{name} has {len(variable.levels)} categories, which are not numbers.")
        return self._values[name]

    def where(self, name: str, level: Level | None) -> Flags:
        found: Flags = self._values[name] == self.levels(name).index(level)
        if not found.any():
            raise DataError(f"No row that has all the variables has {name} = {label(level)}.")
        return found

    def arms(self, contrast: Contrast) -> tuple[Flags, Flags]:
        name = contrast.exposure
        return self.where(name, contrast.reference), self.where(name, contrast.level)

    def compared(self, contrast: Contrast) -> tuple[Floats, Flags | None]:
        """Return the exposure for one slope, and which rows that is among, if not all."""
        if contrast.level is None:
            return self.exposure(contrast), None
        reference, level = self.arms(contrast)
        return level.astype(float), reference | level

    def outcome(self, contrast: Contrast) -> Floats:
        if contrast.event is None:
            values = self.number(contrast.outcome)
        else:
            values = self.where(contrast.outcome, contrast.event).astype(float)
        if _constant(values):
            raise DataError(f"{contrast.outcome} is the same in every row that can be used.")
        return values

    def exposure(self, contrast: Contrast) -> Floats:
        """Return it as a number, for a linear model: one unit is the step that is asked about."""
        values, name = self.number(contrast.exposure), contrast.exposure
        if _constant(values):
            raise DataError(f"{name} is the same in every row that can be used.")
        if contrast.level is None:
            return values
        level, reference = (
            values[self.where(name, each).argmax()] for each in (contrast.level, contrast.reference)
        )
        steps: Floats = (values - reference) / (level - reference)
        return steps

    def width(self, term: Term) -> int:
        return prod(map(self._widths.__getitem__, term))

    def block(self, term: Term) -> Floats:
        """Return a quantity centred, a 0/1 column for each level but the first, or products."""
        matrix = np.empty((self.width(term), self.count))
        self._fill(matrix, term)
        return matrix

    def design(self, terms: Sequence[Term], *extra: Floats) -> Floats:
        """Return a constant, the `terms`, and then the `extra` columns."""
        extras = [np.atleast_2d(each) for each in extra]
        widths = [*map(self.width, terms), *map(len, extras)]
        if (size := 1 + sum(widths)) > MOST_COLUMNS or size * self.count > MOST_CELLS:
            widest = max(terms, key=self.width, default=("",))[0]
            raise LimitError(
                f"The model would have {size:,} columns for {self.count:,} rows, which is too "
                f"large. {widest} takes the most: merge its levels, or make it continuous."
            )
        matrix, start = np.empty((size, self.count)), 1
        matrix[0] = 1
        for place, width in enumerate(widths):
            if place < len(terms):
                self._fill(matrix[start : start + width], terms[place])
            else:
                matrix[start : start + width] = extras[place - len(terms)]
            start += width
        return matrix

    def _fill(self, matrix: Floats, term: Term) -> None:
        values = self._values[term[-1]]
        if len(term) > 1:
            before, last = self._factor(term[:-1]), self._factor(term[-1:])
            np.multiply(before[:, None], last, matrix.reshape(len(before), *last.shape))
        elif levels := self.levels(term[0]):
            matrix[:] = values == np.arange(1, len(levels))[:, None]
        else:
            np.subtract(values, _middle(values), matrix[0])

    def _factor(self, term: Term) -> Floats:
        if term not in self._factors:
            self._factors[term] = self.block(term)
        return self._factors[term]


@lru_cache(maxsize=1)
def _dealt(count: int) -> Ints:
    """Deal the rows into groups at random, the same way for every estimate."""
    rng = np.random.default_rng(0)
    if count > 10 * GROUPS:  # The groups come out even enough without the cost of a shuffle.
        return rng.integers(GROUPS, size=count, dtype=np.intp)
    return rng.permutation(count) % GROUPS


def centred(values: Floats) -> Floats:
    return values - _middle(values)


def _middle(values: Floats) -> float:
    """The mean, but for a constant the constant itself, so that nothing is left of it."""
    return float(values[0] if _constant(values) else values.mean())


def _constant(values: Floats) -> bool:
    return bool((values[:_GLANCE] == values[0]).all() and not np.ptp(values))


def require_distinct(parts: Sequence[str]) -> None:
    if twice := {name for name in parts if parts.count(name) > 1}:
        raise QueryError(f"{listed(twice)} cannot play two parts at once.")


def singly(names: Iterable[str]) -> tuple[Term, ...]:
    return tuple((name,) for name in names)


def _coded(column: pd.Series, categorical: bool) -> tuple[tuple[Level, ...], Floats]:
    """Numbers with just two values, one apart, are two levels: both readings then agree."""
    if is_numeric(column) and not categorical:
        values = np.ascontiguousarray(numbers(column))
        glance = values[:_GLANCE]
        if not len(values) or len(set(glance[glance == glance].tolist())) > 2:
            return (), values
        low = float(np.fmin.reduce(values))
        codes = values - low if np.isfinite(low) else values
        two = ((codes == 0) | (codes == 1) | np.isnan(codes)).all() and (codes == 1).any()
        return ((low, low + 1), codes) if two else ((), values)
    coded = categories(column)
    used = np.bincount(coded.codes + 1, minlength=len(coded.categories) + 1)[1:] > 0
    spell = float if coded.categories.dtype.kind in "iuf" else str
    places = np.append(np.cumsum(used) - 1.0, np.nan)
    return tuple(map(spell, coded.categories[used])), places[coded.codes]


def _absence_first(variable: Variable) -> list[Level]:
    return sorted(variable.levels, key=lambda level: not _ABSENCE.fullmatch(str(level)))


def _level(variable: Variable, wanted: Level | None) -> Level | None:
    if wanted is None:
        return None
    for level in variable.levels:
        if wanted == level or str(wanted) in (label(level), str(level)):
            return level
    if not variable.levels:
        raise QueryError(f"{variable.name} is a quantity, so it has no level {label(wanted)}.")
    known = listed(map(label, variable.levels))
    raise QueryError(f"{variable.name} is never {label(wanted)}, only {known}.")
