"""The choices in reading a table, and the error that asks for one."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from dagscope.errors import DataError

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "spaces": " ", "bar": "|"}
DECIMAL_MARKS = {"point": ".", "comma": ","}
IGNORED = "Ignored in analyses"  # How the reader's note on such a column begins.
TABLE_SUFFIXES = (
    ".csv", ".tsv", ".tab", ".txt", ".dat", ".cov", ".gz", ".xlsx", ".xlsm", ".xlsb", ".xls",
    ".ods", ".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt", ".parquet",
)  # fmt: skip


@dataclass(frozen=True)
class ReadOptions:
    """None leaves a choice to the reader. Choices that a format has no use for are ignored."""

    sheet: str | None = None
    separator: str | None = None
    """One character; a space stands for any run of spaces and tabs."""
    decimal: str | None = None
    header_row: int | None = None
    """The line or row with the columns' names, from 1; 0 if there is none."""
    encoding: str | None = None
    missing: tuple[str, ...] = ()
    """What else marks a missing value, such as "-999"."""
    not_missing: tuple[str, ...] = ()
    """Usual markers that are real categories here, such as "NA"."""
    row_labels: bool | None = None
    """Whether the first column only names the rows."""
    frequency: str | None = None
    """The column that says how often each row occurs; "" if there is none."""
    matrix: bool | None = None
    """Whether the table is a covariance or correlation matrix."""
    sample_size: int | None = None
    day_first: bool | None = None
    keep_case: bool = False
    """Whether "Yes" and "yes" are different categories."""
    short_rows: bool = False
    """Whether a row may stop early, its last cells being missing."""
    types: Mapping[str, str | tuple[str, ...]] = field(default_factory=dict)
    """Column -> its type, or the texts of an ordinal column from low to high."""


class ChoiceNeededError(DataError):
    """A table that can be read once the user sets the field `option` of `ReadOptions`."""

    def __init__(self, message: str, option: str) -> None:
        super().__init__(message, option)
        self.message, self.option = message, option

    def __str__(self) -> str:
        return self.message
