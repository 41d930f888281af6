"""Columns that are independent within hidden classes: a mixture of product distributions.

Continuous columns are cut into ranges, so no shape is assumed for them, and a skewed column does
not pass for one more class.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import combinations
from uuid import uuid4

import numpy as np
import pandas as pd
from scipy.special import chdtrc, xlogy

from dagscope.arrays import Floats, Ints
from dagscope.data.dataset import Data, Dataset, as_dataset
from dagscope.data.threads import one_blas_thread
from dagscope.discovery.signs.answer import Answer, Bar, Bars, Grid
from dagscope.discovery.signs.inputs import (
    Levels,
    as_levels,
    check_width,
    chosen,
    cross_table,
    rows_used,
    some,
    table_with,
)
from dagscope.discovery.signs.latent_classes import (
    MOST_CLASSES,
    Fit,
    choose,
    indicators,
    posterior,
    quantity_score,
)
from dagscope.errors import DataError, QueryError
from dagscope.progress import Progress, silent
from dagscope.prose import counted, listed, p_value_text

MOST_COLUMNS = 60
_FEWEST_ROWS, _FITTED_ROWS = 100, 10_000
_ASSUMPTIONS = (
    "The columns are independent within each class, and at least three of them differ between "
    "classes. Each row belongs to one class."
)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Mixture(Answer):
    """`classes` is None if undecided. `labels` has each row's likeliest class, from 1 by size,
    or 0 for a row with no values. `scores` are the BIC of 1, 2, ... classes."""

    classes: int | None = None
    shares: tuple[float, ...] = ()
    labels: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    scores: tuple[float, ...] = ()


def hidden_classes(
    data: Data, columns: Iterable[str] | None = None, progress: Progress = silent
) -> Mixture:
    """Fit 1, 2, ... hidden classes to `columns` by EM, choose by BIC, and check the choice."""
    dataset = table_with(data)
    names = sorted(chosen(dataset, columns, ("continuous", "ordinal", "categorical")))
    check_width(names, MOST_COLUMNS, "The mixture")
    bins = int(np.clip(dataset.rows ** (1 / 3) / 2, 3, 8))
    cut = {name: as_levels(dataset, name, bins, rarest=5) for name in names}
    cut = {name: levels for name, levels in cut.items() if len(levels.labels) > 1}
    answer = Mixture(method="Hidden classes", assumptions=_ASSUMPTIONS, sentence="")
    if len(cut) < 3:
        return replace(answer, sentence="Undecided: it takes three or more columns that vary.")
    codes = np.array([levels.codes for levels in cut.values()]).T
    codes = codes[present := (codes >= 0).any(axis=1)]
    if len(codes) < _FEWEST_ROWS:
        return replace(answer, sentence=f"Undecided: too few rows. It takes {_FEWEST_ROWS}.")
    sizes = [len(levels.labels) for levels in cut.values()]
    with one_blas_thread():
        sample = codes[np.lexsort(codes.T)[some(len(codes), _FITTED_ROWS)]]
        fit, scores = choose(sample, sizes, progress)
        quantity = quantity_score(sample, sizes, fit) if len(fit.shares) > 1 else np.inf
        blocks = np.array_split(codes, len(codes) // _FITTED_ROWS + 1)
        beliefs = np.hstack([posterior(fit, indicators(block, sizes))[0] for block in blocks])
    labels = np.zeros(dataset.rows, np.int64)
    labels[present] = beliefs.argmax(axis=0) + 1
    count, sure = len(fit.shares), float(beliefs.max(axis=0).mean())
    tables = dict(zip(cut, np.split(fit.chances, np.cumsum(sizes)[:-1], axis=1), strict=True))
    doubt = _doubt(fit, tables, sample, cut, labels, sure)
    telling = tuple(name for name, table in tables.items() if _tells(fit, table, len(sample)))
    if not doubt and quantity + np.log(len(sample)) + 2 < min(scores):
        doubt = "one hidden quantity explains these columns better than any classes do."
    if not doubt and count > 1 and len(telling) < 3:
        doubt = "fewer than three columns differ between the classes, which cannot fix them."
    sentence = (
        f"A hidden variable with {count} classes is enough: within each class, the columns are "
        f"independent. They hold {listed(f'{share:.0%}' for share in fit.shares)} of the rows."
    )
    if count == 1:
        sentence = "No hidden classes are needed: these columns look independent."
    details = [f"A row's likeliest class is right about {sure:.0%} of the time."] * (count > 1)
    if measured := [name for name, levels in cut.items() if levels.cut]:
        details.append(f"Cut into ranges: {listed(measured)}.")
    bars = [
        Bar(counted(n, "class", "classes"), gap, f"{gap:,.0f}", chosen=n == count)
        for n, gap in enumerate((score - min(scores) for score in scores), 1)
    ]
    if count > 1:
        bars.append(Bar("A quantity", gap := quantity - min(scores), f"{gap:,.0f}"))
    choice = Bars("Misfit plus complexity (BIC); least is best", bars)
    answer = replace(answer, scores=tuple(scores), plots=(choice,))
    if doubt:
        return replace(answer, sentence=f"Undecided: {doubt}")
    return replace(
        answer,
        sentence=sentence,
        decided=True,
        details=(*details, rows_used(len(codes), dataset)),
        plots=(choice, _profiles(dataset, telling, cut, labels)) if count > 1 else (choice,),
        hidden_behind=telling if count > 1 else (),
        classes=count,
        shares=tuple(fit.shares.tolist()),
        labels=labels,
    )


def with_classes(data: Data, labels: Ints, name: str = "class") -> Dataset:
    """Return the data with the `labels` of a `Mixture` as a new column. Its steps are kept."""
    dataset = as_dataset(data)
    if name in dataset.columns:
        raise DataError(f"The data already have a column {name}.")
    if len(labels) != dataset.rows:
        raise QueryError("These classes were not found in this table.")
    numbered = dataset.source.assign(**{name: np.arange(len(dataset.source), dtype=float)})
    codes = np.full(len(numbered), -1)
    codes[replace(dataset, source=numbered).frame[name].to_numpy(int)] = labels - 1
    column = pd.Categorical.from_codes(
        codes, pd.Index([f"class {n + 1}" for n in range(labels.max())])
    )
    return replace(dataset, source=dataset.source.assign(**{name: column}), origin=uuid4().hex)


def _tells(fit: Fit, table: Floats, rows: int) -> bool:
    """Whether a column differs between the classes by more than BIC would charge for it."""
    information = fit.shares @ xlogy(table, table / (fit.shares @ table)).sum(axis=1)
    return bool(2 * rows * information > (len(table) - 1) * (table.shape[1] - 1) * np.log(rows))


def _doubt(
    fit: Fit,
    tables: dict[str, Floats],
    sample: Ints,
    cut: dict[str, Levels],
    labels: Ints,
    sure: float,
) -> str:
    """Return why the classes are not to be believed, or nothing."""
    count, p_values = len(fit.shares), {}
    drawn = {name: replace(cut[name], codes=sample[:, n]) for n, name in enumerate(cut)}
    for a, b in combinations(cut, 2):
        seen = cross_table(drawn[a], drawn[b])
        expected = seen.sum() * (tables[a].T * fit.shares) @ tables[b]
        misfit = (np.square(seen - expected) / (expected + 1)).sum()
        p_values[a, b] = float(chdtrc((seen.shape[0] - 1) * (seen.shape[1] - 1), misfit))
    (a, b), worst = min(p_values.items(), key=lambda item: item[1])
    if count > MOST_CLASSES:
        return f"it would take more than {MOST_CLASSES} classes, which is no simple variable."
    if worst * len(p_values) < 0.005:
        within = f" within the best {count} classes" if count > 1 else ", yet no classes fit"
        return f"{a} and {b} are related{within} ({p_value_text(worst)})."
    if count == 1:
        return ""
    # Kruskal's condition, as it holds for all but exceptional tables (Allman et al. 2009).
    groups = [1, 1, 1]
    for size in sorted((table.shape[1] for table in tables.values()), reverse=True):
        groups[groups.index(min(groups))] *= size
    if sum(min(size, count) for size in groups) < 2 * count + 2:
        return f"the columns have too few values to fix {count} classes."
    found = Levels(labels - 1, ("",) * count)
    for name, levels in cut.items():
        table = cross_table(levels, found)
        if not levels.note and table.max(axis=1).sum() > 0.97 * table.sum() > 0:
            return f"the classes only repeat {name}, which may itself link the others."
    if sure < 0.7:
        return f"the best {count} classes overlap too much to tell the rows apart."
    return ""


def _profiles(dataset: Dataset, names: Iterable[str], cut: dict[str, Levels], labels: Ints) -> Grid:
    """Return each class's median of a measurement, or its share of the most telling level."""
    found, rows, values = Levels(labels - 1, ("",) * labels.max()), [], []
    for name in list(names)[:12]:
        if dataset.types[name] == "continuous":
            middles = dataset.frame[name].groupby(labels).median()
            row = middles.reindex(range(1, labels.max() + 1)).to_numpy(float, na_value=np.nan)
        else:
            table = cross_table(cut[name], found)
            table /= np.maximum(table.sum(axis=0), 1)
            level = len(table) - 1 - int(np.ptp(table, axis=1).round(9)[::-1].argmax())
            name, row = f"{name} = {cut[name].labels[level]}", table[level]
        rows.append(name)
        values.append(np.nan_to_num(row))
    shades = [((row - row.min()) / (np.ptp(row) or 1)).tolist() for row in values]
    columns = [str(n + 1) for n in range(labels.max())]
    return Grid("Each class's medians or shares", rows, columns, np.array(values).tolist(), shades)
