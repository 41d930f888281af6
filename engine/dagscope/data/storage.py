"""A dataset as files for the project's zip: `table.json`, and a NumPy array per column.

Numbers are kept bit for bit. Text is kept as codes into a list of its distinct values.
"""

import io
import zlib
import zoneinfo
from collections.abc import Mapping
from dataclasses import replace
from hashlib import sha256
from tokenize import TokenError
from typing import Any, Literal

import msgspec
import numpy as np
import pandas as pd

from dagscope.data.columns import ColumnType, categories
from dagscope.data.dataset import Dataset, frame_of
from dagscope.data.limits import check_size
from dagscope.data.steps import Step
from dagscope.errors import DataError, FileError

_INDEX = "table.json"
_MATRIX = "covariance.npy"
_NULLABLE_KINDS: dict[str, Any] = {
    "i": pd.arrays.IntegerArray,
    "u": pd.arrays.IntegerArray,
    "f": pd.arrays.FloatingArray,
    "b": pd.arrays.BooleanArray,
}


class _Column(msgspec.Struct, omit_defaults=True):
    name: str
    type: ColumnType
    form: Literal["array", "nullable", "text", "category"] = "array"
    levels: list[str] | None = None
    """None for a category whose levels are no texts: they have an array of their own."""
    ordered: bool = False
    zone: str = ""


class _Index(msgspec.Struct, omit_defaults=True):
    rows: int
    columns: list[_Column]
    origin: str
    steps: tuple[Step, ...] = ()
    name: str = ""
    notes: tuple[str, ...] = ()
    credit: str = ""
    reasons: dict[str, str] = {}
    matches: dict[str, str] = {}
    sample_size: int = 0


def dump(dataset: Dataset) -> dict[str, bytes | memoryview]:
    """Return file name -> content. The names are plain, with no folders."""
    files: dict[str, bytes | memoryview] = {}
    columns = []
    for place, (name, kind) in enumerate(dataset.source_types.items()):
        column, arrays = _split(name, kind, dataset.source[name])
        columns.append(column)
        files |= {f"{place}{part}.npy": _npy(array) for part, array in arrays.items()}
    if dataset.covariance is not None:
        files[_MATRIX] = _npy(dataset.covariance.to_numpy().ravel())
    index = _Index(
        len(dataset.source), columns, dataset.origin, dataset.steps, dataset.name, dataset.notes,
        dataset.credit, dict(dataset.reasons), dict(dataset.matches), dataset.sample_size,
    )  # fmt: skip
    return {_INDEX: msgspec.json.encode(index), **files}


def dump_choices(dataset: Dataset) -> bytes:
    """Return all that can differ between datasets of one origin, which is little."""
    about = dataset.name, dataset.notes, dataset.credit
    return msgspec.json.encode((dataset.origin, dataset.steps, dict(dataset.matches), *about))


def with_choices(dataset: Dataset, choices: bytes) -> Dataset:
    """Undo `dump_choices`. Those of another origin change nothing."""
    kinds = tuple[str, tuple[Step, ...], dict[str, str], str, tuple[str, ...], str]
    origin, steps, matches, name, notes, credit = msgspec.json.decode(choices, type=kinds)
    if origin != dataset.origin:
        return dataset
    bare = replace(dataset, steps=(), matches=matches, name=name, notes=notes, credit=credit)
    return bare.then(*steps)


def digest(dataset: Dataset) -> str:
    """Return an `origin` that follows from the source alone: its names, types and values."""
    types, matrix = dataset.source_types, dataset.covariance
    parts = [_split(str(name), types[str(name)], cells) for name, cells in dataset.source.items()]
    arrays = [array for _, named in parts for array in named.values()]
    arrays += [] if matrix is None else [matrix.to_numpy().ravel()]
    # A checksum is enough against chance, and much quicker than to hash a large table.
    sums = [(array.dtype.str, zlib.crc32(array.ravel().view(np.uint8).data)) for array in arrays]
    whole = [column for column, _ in parts], len(dataset.source), dataset.sample_size, sums
    return sha256(msgspec.json.encode(whole)).hexdigest()[:32]


def load(files: Mapping[str, bytes]) -> Dataset:
    """Undo `dump`. Raises `FileError` for anything that it could not have written."""
    try:
        index = msgspec.json.decode(files[_INDEX], type=_Index)
        check_size(index.rows, len(index.columns))
        types = {column.name: column.type for column in index.columns}
        if len(types) < len(index.columns) or not types.keys() >= index.matches.keys():
            raise ValueError("the columns' names do not agree")
        matrix = None
        if index.sample_size:
            square = _array(files[_MATRIX], "f").reshape(len(types), len(types))
            given = pd.DataFrame(square, columns=list(types))
            matrix = Dataset.from_covariance(given, index.sample_size).covariance
        values = {c.name: _joined(c, str(place), files) for place, c in enumerate(index.columns)}
        if any(len(column) != index.rows for column in values.values()):
            raise ValueError("the columns differ in length")
        return Dataset(
            frame_of(values), types, (), index.name, index.notes, index.credit,
            index.reasons, index.matches, matrix, index.sample_size, index.origin,
        ).then(*index.steps)  # fmt: skip
    except zoneinfo.ZoneInfoNotFoundError as error:
        raise FileError(f"The project's data are damaged: {error.args[0]}.") from error
    except KeyError as error:
        raise FileError(f"The project's data are damaged: {error.args[0]} is missing.") from error
    except (
        ValueError,
        TypeError,
        SyntaxError,
        TokenError,
        DataError,
        msgspec.DecodeError,
    ) as error:
        raise FileError(f"The project's data are damaged: {str(error).rstrip('.')}.") from error


def _split(name: str, kind: ColumnType, values: pd.Series) -> tuple[_Column, dict[str, np.ndarray]]:
    dtype = values.dtype
    if isinstance(dtype, np.dtype):
        return _Column(name, kind), {"": values.to_numpy()}
    if isinstance(dtype, pd.DatetimeTZDtype):
        return _Column(name, kind, zone=str(dtype.tz)), {"": values.dt.tz_convert(None).to_numpy()}
    if dtype.kind in _NULLABLE_KINDS:
        plain: Any = getattr(dtype, "numpy_dtype", np.dtype(float))
        filled = values.to_numpy(plain, na_value=plain.type(0))
        return _Column(name, kind, "nullable"), {"": filled, "-missing": values.isna().to_numpy()}
    coded = categories(values)
    form: Any = "category" if isinstance(dtype, pd.CategoricalDtype) else "text"
    column = _Column(name, kind, form, ordered=bool(coded.ordered))
    if (levels := coded.categories.to_numpy()).dtype.kind != "O":
        return column, {"": coded.codes, "-levels": levels}
    column.levels = [str(level) for level in levels]
    return column, {"": coded.codes}


def _joined(column: _Column, place: str, files: Mapping[str, bytes]) -> pd.Series:
    raw = files[f"{place}.npy"]
    if column.form == "array":
        values = pd.Series(_array(raw, "M" if column.zone else "iufbcmM"), copy=False)
        if column.zone:
            return pd.Series(values.dt.tz_localize("UTC").dt.tz_convert(column.zone))
        return values
    if column.form == "nullable":
        filled, missing = _array(raw, "iufb"), _array(files[f"{place}-missing.npy"], "b")
        return pd.Series(_NULLABLE_KINDS[filled.dtype.kind](filled, missing))
    if column.levels is None:
        levels = pd.Index(_array(files[f"{place}-levels.npy"], "iufbmM"))
    else:
        levels = pd.Index(column.levels, dtype="str")
    coded = pd.Series(pd.Categorical.from_codes(_array(raw, "i"), levels, column.ordered))
    return coded if column.form == "category" else coded.astype("str")


def _npy(array: np.ndarray) -> memoryview:
    header = io.BytesIO()
    array = np.ascontiguousarray(array)
    np.lib.format.write_array_header_1_0(header, np.lib.format.header_data_from_array_1_0(array))
    # Unlike joining bytes, this copy lets the window's thread run.
    return np.concatenate((np.frombuffer(header.getvalue(), np.uint8), array.view(np.uint8))).data


def _array(raw: bytes, kinds: str) -> np.ndarray:
    """Unlike `numpy.load`, this copies nothing, and allocates nothing on the header's word."""
    stream = io.BytesIO(raw)
    np.lib.format.read_magic(stream)
    shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
    if dtype.kind not in kinds or len(shape) != 1:
        raise ValueError("a column holds values of the wrong kind")
    array = np.frombuffer(raw, dtype, offset=stream.tell())
    if array.shape != shape:
        raise ValueError("a column is cut short")
    return array.astype(dtype.newbyteorder("="), copy=False)
