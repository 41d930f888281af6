"""A table with its column types, and the steps that led to it from the table as read."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields
from functools import cached_property
from hashlib import sha256
from typing import Any
from uuid import uuid4

import msgspec
import numpy as np
import pandas as pd

from dagscope.data.columns import COLUMN_TYPES, ColumnType, guess_type, is_numeric, plain
from dagscope.data.limits import check_size
from dagscope.data.steps import Condition, Filter, Retype, Step
from dagscope.errors import DataError
from dagscope.prose import counted, listed

_MANY_COLUMNS = 500


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Immutable: treat its frames and mappings as read-only. Compared by identity.

    `frame` and `types` are `source` and `source_types` after the `steps`. A continuous column is
    numeric, an ordinal one numeric or an ordered category, and a categorical one of any dtype.
    Given only a matrix, `frame` has the columns and no rows, and `rows` is the sample size.
    """

    source: pd.DataFrame
    source_types: Mapping[str, ColumnType] = field(default_factory=dict)
    """Types that are left out are guessed."""
    steps: tuple[Step, ...] = ()
    name: str = ""
    notes: tuple[str, ...] = ()
    """What the reader understood, in sentences."""
    credit: str = ""
    reasons: Mapping[str, str] = field(default_factory=dict)
    """Why a column of the source is ignored, such as "it is an identifier"."""
    matches: Mapping[str, str] = field(default_factory=dict)
    """Column -> node, as chosen by hand; "" keeps a column from matching any node."""
    covariance: pd.DataFrame | None = None
    sample_size: int = 0
    origin: str = field(default_factory=lambda: uuid4().hex)
    """Names the source, and is the same whenever it is read. Steps, matches and saving keep it."""

    def __post_init__(self) -> None:
        source = _tidy(self.source)
        names = source.columns.tolist()
        if unknown := set(self.source_types).difference(names):
            raise DataError(f"The data have no column {listed(unknown)}.")
        types: dict[str, ColumnType] = {}
        reasons = dict(self.reasons)
        for name, dtype in zip(names, source.dtypes.tolist(), strict=True):
            kind = self.source_types.get(name, "continuous" if dtype.kind == "f" else None)
            if kind is None:
                kind, reason = guess_type(name, source[name])
                reasons |= {name: reason} if reason else {}
            elif kind not in COLUMN_TYPES or (
                dtype.kind not in "iuf" and kind in ("continuous", "ordinal")
            ):
                source[name] = Retype(name, kind).apply(source[name])
            types[name] = kind
        vars(self).update(source=source, source_types=types, reasons=reasons)

    @classmethod
    def from_covariance(cls, matrix: pd.DataFrame, rows: int, name: str = "") -> "Dataset":
        """Return the dataset known only by its covariance or correlation matrix over `rows`."""
        names = [str(column) for column in matrix.columns]
        if len(matrix) != len(names) or not all(is_numeric(c) for _, c in matrix.items()):
            raise DataError("A covariance matrix must be a square table of numbers.")
        if set(matrix.index) == set(matrix.columns):
            matrix = matrix.loc[matrix.columns]
        values = _checked_covariance(matrix.to_numpy(float), names)
        if not 4 <= rows <= 10**12 or rows != int(rows):
            raise DataError(f"The sample size must be a whole number of 4 or more, not {rows}.")
        return cls(
            pd.DataFrame(np.empty((0, len(names))), columns=names),
            name=name,
            covariance=pd.DataFrame(values, names, names),
            sample_size=int(rows),
        )

    @cached_property
    def frame(self) -> pd.DataFrame:
        return self._after(self.source, self.steps)

    @cached_property
    def types(self) -> Mapping[str, ColumnType]:
        changed = {step.column: step.type for step in self.steps if not isinstance(step, Condition)}
        return {**self.source_types, **changed}

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.source_types)

    @cached_property
    def rows(self) -> int:
        if self.covariance is not None:
            return self.sample_size
        filtered = any(isinstance(step, Filter) for step in self.steps)
        return len(self.frame if filtered else self.source)

    @cached_property
    def version(self) -> str:
        """Equal versions have equal frames and types."""
        return f"{self.origin}-{sha256(msgspec.json.encode(self.steps)).hexdigest()[:16]}"

    @property
    def fingerprint(self) -> str:
        """Unlike `version`, it goes by the table after the steps, and covers the matches."""
        values = self.frame if self.covariance is None else self.covariance
        # Single precision forgives a trip through a text file.
        with np.errstate(over="ignore"):
            values = values.astype({name: "f4" for name in values if is_numeric(values[name])})
        digest = sha256(pd.util.hash_pandas_object(values, index=False).to_numpy().tobytes())
        digest.update(
            repr([self.rows, *self.types.items(), *sorted(self.matches.items())]).encode()
        )
        return digest.hexdigest()[:16]

    @property
    def sentence(self) -> str:
        if self.covariance is not None:
            size = counted(len(self.columns), "variable")
            return f"A matrix of {size}, from a sample of {self.rows:,}."
        among = f" of {len(self.source):,}" if self.rows < len(self.source) else ""
        rows = f"{self.rows:,}{among} rows" if among else counted(self.rows, "row")
        return f"{rows} and {counted(len(self.columns), 'column')}."

    @property
    def restriction(self) -> str:
        """Say which rows the filters keep; "" if there are none."""
        kept = [f"{step.column} {step.clause}" for step in self.steps if isinstance(step, Filter)]
        return f"Only rows where {listed(kept)} are used." if kept else ""

    def why_ignored(self, column: str) -> str:
        chosen = any(isinstance(step, Retype) and step.column == column for step in self.steps)
        return (not chosen and self.reasons.get(column)) or "its type is set to ignored"

    def require(self, *columns: str) -> None:
        """Raise `DataError` unless the data have all of these columns."""
        if unknown := [name for name in columns if name not in self.source_types]:
            raise DataError(
                f"The data have no column {listed(unknown)}. They have {listed(self.columns)}."
            )

    def then(self, *steps: Step) -> "Dataset":
        """Return the dataset after further steps. Raises `DataError` if one does not apply."""
        frame = self._after(self.frame, steps)
        rows = self.sample_size or len(frame)
        return self._with(self._given, steps=self.steps + steps, frame=frame, rows=rows)

    def without_step(self, index: int) -> "Dataset":
        """Raises `DataError` if a later step cannot do without this one."""
        steps = list(self.steps)
        del steps[index]
        return self._with(self._given, steps=()).then(*steps)

    def following(self, earlier: "Dataset") -> "Dataset":
        """Return this table with the matches of the one that it replaces, for the same columns.

        The same file, corrected or not, also takes each of the earlier steps that still applies.
        """
        kept = {name: node for name, node in earlier.matches.items() if name in self.source_types}
        result = self.with_matches(kept)
        if self.origin == earlier.origin or self.name == earlier.name:
            for step in earlier.steps:
                # A type that was chosen in loading is the later choice.
                if self.source_types.get(step.column) == earlier.source_types[step.column]:
                    with suppress(DataError):
                        result = result.then(step)
        return result

    def with_matches(self, matches: Mapping[str, str]) -> "Dataset":
        return self._with(vars(self), matches=matches)

    def release(self) -> None:
        """Free the memory of `frame`, which is worked out again if it is needed."""
        vars(self).pop("frame", None)

    def select(self, columns: Iterable[str] | Mapping[str, str]) -> "Dataset":
        """Return only these columns, as they are now. A mapping also renames them, old to new."""
        new = dict(columns) if isinstance(columns, Mapping) else {name: name for name in columns}
        self.require(*new)
        old, matrix = list(new), self.covariance
        return Dataset(
            self.frame[old].rename(columns=new),
            {new[name]: self.types[name] for name in old},
            name=self.name,
            credit=self.credit,
            reasons={new[c]: self.why_ignored(c) for c in old if self.types[c] == "ignored"},
            covariance=None
            if matrix is None
            else matrix.loc[old, old].rename(new, axis=0).rename(new, axis=1),
            sample_size=self.sample_size,
        )

    @property
    def _given(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @staticmethod
    def _with(state: dict[str, Any], **changes: Any) -> "Dataset":
        """Unlike `replace`, this does not go over the source again."""
        changed = object.__new__(Dataset)
        vars(changed).update(state, **changes)
        return changed

    def _after(self, frame: pd.DataFrame, steps: Iterable[Step]) -> pd.DataFrame:
        frame = frame.copy(deep=False)
        for step in steps:
            self.require(step.column)
            if self.covariance is not None and not (
                isinstance(step, Retype) and step.type in ("continuous", "ignored")
            ):
                raise DataError("That needs the rows of the data, and only a matrix was given.")
            if isinstance(step, Filter):
                frame = frame[step.passes(frame[step.column])].reset_index(drop=True)
                if not len(frame):
                    raise DataError(f"“{step.sentence}” would leave no rows.")
            else:
                frame[step.column] = step.apply(frame[step.column])
        return frame

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).copy().items() if name != "frame"}

    def __repr__(self) -> str:
        return f"<Dataset {self.name}: {self.sentence}>"


Data = Dataset | pd.DataFrame


def as_dataset(data: Data) -> Dataset:
    if isinstance(data, Dataset):
        return data
    if not isinstance(data, pd.DataFrame):
        raise DataError(f"Expected a DataFrame or a Dataset, not {type(data).__name__}.")
    return Dataset(data)


def frame_of(columns: Mapping[str, pd.Series]) -> pd.DataFrame:
    """Thousands of columns are joined into blocks: to send them singly would stall the window."""
    return pd.DataFrame(dict(columns), copy=len(columns) > _MANY_COLUMNS)


def _tidy(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a copy, sharing the values, with text for names and rows numbered from 0."""
    check_size(*frame.shape)
    given = frame.columns.tolist()
    names = [str(name) for name in given]
    if len(set(names)) < len(names):
        twice = [name for name, count in Counter(names).items() if count > 1]
        raise DataError(f"More than one column is called {listed(twice)}.")
    frame = frame.reset_index(drop=True)
    if names != given:
        frame.columns = pd.Index(names)
    for name, dtype in zip(names, frame.dtypes.tolist(), strict=True):
        if dtype.kind == "O" and isinstance(dtype, np.dtype):
            frame[name] = plain(frame[name])
    return frame


def _checked_covariance(values: np.ndarray, names: list[str]) -> np.ndarray:
    def cell(faulty: np.ndarray) -> str:
        return " and ".join(dict.fromkeys(names[i] for i in np.argwhere(faulty)[0]))

    if (absent := ~np.isfinite(values)).any():
        raise DataError(f"The matrix has no number for {cell(absent)}.")
    if (negative := values.diagonal() < 0).any():
        raise DataError(f"The matrix gives {cell(negative)} a negative variance.")
    scale = np.sqrt(np.where(values.diagonal() > 0, values.diagonal(), 1))
    correlation = values / np.outer(scale, scale)
    if (uneven := np.abs(correlation - correlation.T) > 1e-3).any():
        raise DataError(f"The matrix gives two different numbers for {cell(uneven)}.")
    if (beyond := np.abs(correlation) > 1 + 1e-6).any():
        raise DataError(f"The matrix implies a correlation beyond 1 between {cell(beyond)}.")
    lowest, vectors = np.linalg.eigh(correlation)
    if len(names) and lowest[0] < -1e-6:
        weights = np.abs(vectors[:, 0])
        culprits = [name for name, w in zip(names, weights, strict=True) if w > weights.max() / 3]
        raise DataError(
            "No data could give this matrix (it is not positive semi-definite). "
            f"Check the entries for {listed(culprits)}."
        )
    symmetric: np.ndarray = (values + values.T) / 2
    return symmetric
