"""What kind of variable a column holds."""

import re
from itertools import pairwise
from typing import Literal, get_args

import numpy as np
import pandas as pd

from dagscope.arrays import Floats

ColumnType = Literal["continuous", "ordinal", "categorical", "ignored"]
COLUMN_TYPES: tuple[ColumnType, ...] = get_args(ColumnType)

FEW_VALUES = 10
"""Whole numbers with at most this many distinct values are taken for codes of categories."""
MOST_CATEGORIES = 100
_GLANCE = 256
_IN_CACHE = 2**15
_IDENTIFIER = re.compile(
    r"(?i:(.*[\s_.-])?(id|uuid|identifier)|id[\s_.-].*|row[\s_.]?(names?|number)"
    r"|(case|subject|patient|person|record|respondent|participant|sample)[\s_.-]?(id|no|nr|number))"
    r"|.*[a-z](ID|Id)"
)


def is_numeric(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def plain(column: pd.Series) -> pd.Series:
    """Return a column of Python objects as numbers, dates or text; any other as it is."""
    if column.dtype != object:
        return column
    kind = pd.api.types.infer_dtype(column)
    if kind in ("integer", "floating", "mixed-integer-float", "integer-na", "decimal", "empty"):
        return pd.to_numeric(column) if kind == "integer" else column.fillna(np.nan).astype(float)
    if kind in ("date", "datetime"):
        return pd.to_datetime(column, utc=True).dt.tz_convert(None)
    return column.map(str, na_action="ignore").astype("str")


def numbers(column: pd.Series) -> Floats:
    """Return the values as floats, NaN where missing. Categories become 0, 1, ... in order."""
    if column.dtype.kind in "iufb":
        return column.to_numpy(np.float64, na_value=np.nan)
    codes = categories(column).codes
    return np.where(codes < 0, np.nan, codes)


def categories(column: pd.Series) -> pd.Categorical:
    """Return the column as categories: in their own order if they have one, else sorted."""
    values = column.array
    return values if isinstance(values, pd.Categorical) else pd.Categorical(values)


def guess_type(name: str, column: pd.Series, coded: bool = False) -> tuple[ColumnType, str]:
    """Return the likely type and, for "ignored", the reason.

    Floats are continuous unless `coded`: a file cannot tell whole numbers with gaps from floats.
    """
    kind = column.dtype.kind
    if kind in "mM":
        return "ignored", "it holds dates or times"
    if kind == "c":
        return "ignored", "it holds complex numbers"
    if kind == "b":
        return "categorical", ""
    if kind == "f" and not (coded and is_whole(column)):
        return "continuous", ""
    if kind in "iuf":
        return _guess_whole(name, column)
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype) and (
        dtype.ordered or len(dtype.categories) <= FEW_VALUES
    ):
        return "ordinal" if dtype.ordered else "categorical", ""
    distinct, present = column.nunique(), column.count()
    if distinct > FEW_VALUES and (distinct > 0.9 * present or _IDENTIFIER.fullmatch(name)):
        return "ignored", "it is an identifier or free text"
    if distinct > MOST_CATEGORIES or distinct > max(2 * FEW_VALUES, present / 2):
        return "ignored", f"it has {distinct:,} different texts, too many for categories"
    return "categorical", ""


def is_whole(column: pd.Series) -> bool:
    values = numbers(column)
    starts = (0, *range(_GLANCE, len(values), _IN_CACHE), len(values))
    return not any((np.floor(values[a:b]) < values[a:b]).any() for a, b in pairwise(starts))


def _has_few(whole: np.ndarray) -> bool:
    glance = whole[:_GLANCE]
    if np.count_nonzero(glance == glance) > 2 * FEW_VALUES:  # NaN differs from itself.
        if float(np.fmax.reduce(whole)) - float(np.fmin.reduce(whole)) < FEW_VALUES:
            return True
        if len(np.unique(glance)) > FEW_VALUES + 1:
            return False
    present = whole[whole == whole]
    return len(pd.unique(present)) <= min(FEW_VALUES, max(2, len(present) // 2))


def _guess_whole(name: str, column: pd.Series) -> tuple[ColumnType, str]:
    values = column.to_numpy() if isinstance(column.dtype, np.dtype) else numbers(column)
    if _has_few(values):
        return "categorical", ""
    if _IDENTIFIER.fullmatch(name):
        return "ignored", "it is an identifier"
    counts_up = len(values) > FEW_VALUES and values[0] in (0, 1)
    if counts_up and (np.diff(values[:_GLANCE]) == 1).all() and (np.diff(values) == 1).all():
        return "ignored", "it only numbers the rows"
    return "continuous", ""
