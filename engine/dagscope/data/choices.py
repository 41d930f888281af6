"""The independence tests by name, and the record of which one ran. Free of heavy imports."""

from dataclasses import dataclass
from typing import NamedTuple

from dagscope.errors import QueryError
from dagscope.prose import listed


class Option(NamedTuple):
    """One entry of a menu."""

    title: str
    meaning: str


TESTS = {
    "auto": Option("Automatic", "Picks the test that fits the columns."),
    "fisher-z": Option("Fisher-z", "For numbers that are related along straight lines."),
    "rank": Option("Rank-based Fisher-z", "For skewed numbers, outliers and ordered categories."),
    "g2": Option("G²", "For categories: the likelihood ratio of their table of counts."),
    "chi2": Option("χ²", "For categories: Pearson's statistic of their table of counts."),
    "mixed": Option("Mixed likelihood ratio", "For numbers and categories together."),
    "nonlinear": Option("Nonlinear", "For relations of any smooth shape. Much slower."),
}


@dataclass(frozen=True)
class Offer:
    """Something noticed in the data. To accept, run again with this `test`."""

    sentence: str
    label: str  # For a button.
    test: str
    columns: tuple[str, ...] = ()


@dataclass(frozen=True)
class Choice:
    """The test that ran, which is never "auto", and why."""

    test: str
    sentence: str
    offers: tuple[Offer, ...] = ()


def require_option(value: str, options: dict[str, Option], noun: str) -> None:
    if value not in options:
        raise QueryError(f"There is no {noun} called {value!r}. There are {listed(options)}.")


def require_alpha(alpha: float) -> None:
    if not 0 < alpha < 1:
        raise QueryError(f"Alpha must lie between 0 and 1; it is {alpha}.")
