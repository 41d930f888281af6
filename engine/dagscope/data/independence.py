"""Are two columns independent, given others? And the tester that every search uses."""

from dataclasses import dataclass

import numpy as np

from dagscope.data.choices import TESTS, Choice, require_alpha
from dagscope.data.counts import CountTester
from dagscope.data.dataset import Data, Dataset, as_dataset
from dagscope.data.diagnosis import choose
from dagscope.data.encoding import Encoded, encode
from dagscope.data.linear import FisherZ
from dagscope.data.mixed import MixedTester
from dagscope.data.scales import rank_tester
from dagscope.data.tester import Tester, padded
from dagscope.data.threads import one_blas_thread
from dagscope.errors import DataError, QueryError
from dagscope.graph.edge import Witness
from dagscope.graph.graph import Names, as_names
from dagscope.prose import counted, listed, p_value_text

_EFFECTS = {"fisher-z": "correlation", "rank": "rank correlation", "g2": "Cramér's V"}
_EFFECTS["chi2"] = _EFFECTS["g2"]


@dataclass(frozen=True)
class Independence:
    """What one test found. `effect` runs from 0 to 1, or from -1 for a correlation."""

    x: str
    y: str
    given: tuple[str, ...]
    statistic: float
    p_value: float
    freedom: float  # Degrees of freedom; 0 for Fisher's z, which is standard normal.
    rows: int  # Those with no missing cell in these columns.
    effect: float
    reliable: bool  # False if the rows are too few for a large p-value to mean much.
    alpha: float
    choice: Choice
    types: dict[str, str]

    @property
    def test(self) -> str:
        return self.choice.test

    @property
    def independent(self) -> bool:
        return self.p_value > self.alpha

    @property
    def effect_name(self) -> str:
        name = _EFFECTS.get(self.test, "association")
        return f"partial {name}" if self.given and "correlation" in name else name

    @property
    def sentence(self) -> str:
        pair = f"{self.x} and {self.y}"
        given = f" given {listed(self.given)}" if self.given else ""
        figures = (
            f"({self.effect_name} {self.effect:.2f}, {p_value_text(self.p_value)}, "
            f"{counted(self.rows, 'row')})"
        )
        if not self.independent:
            size = abs(self.effect)
            strength = "weakly" if size < 0.2 else "moderately" if size < 0.5 else "strongly"
            return f"In the data, {pair} are {strength} related{given} {figures}."
        if not self.reliable:
            return f"There are too few rows to tell whether {pair} are related{given} {figures}."
        return f"The data show no relation between {pair}{given} {figures}."

    @property
    def witness(self) -> Witness:
        return Witness.of((self.x, self.y, *self.given))


def independence_test(
    data: Data, x: Names, y: Names, given: Names = (), test: str = "auto", alpha: float = 0.01
) -> Independence:
    """Test whether the columns `x` and `y` are independent given those in `given`.

    Rows that miss one of these cells are left out. `alpha` decides only the wording. Raises
    `DataError`, naming the columns, where the data cannot answer.
    """
    xs, ys, given = as_names(x), as_names(y), as_names(given)
    if len(xs) != 1 or len(ys) != 1:
        raise QueryError("A test of independence compares one variable with one other.")
    names = (xs[0], ys[0], *given)
    if twice := {name for name in names if names.count(name) > 1}:
        raise QueryError(f"{listed(twice)} cannot take two parts in one test.")
    require_alpha(alpha)
    encoded = encode(_usable(as_dataset(data), names), test).complete_rows()
    if encoded.rows < len(given) + 4:
        raise DataError(
            f"{listed(names)} have only {counted(encoded.rows, 'row')} in common, too few to test."
        )
    for name, values in zip(encoded.names, encoded.values, strict=True):
        if np.isinf(values).any():
            raise DataError(f"{name} cannot be tested: it holds infinite values.")
        if name not in given and len(values) and (values == values[0]).all():
            raise DataError(f"{name} cannot be tested: it has the same value in every row used.")
    types = dict(zip(encoded.names, encoded.types, strict=True))
    with one_blas_thread():
        encoded, tester, choice = prepare(encoded, test)
        found = tester.outcomes(padded([[encoded.names.index(name) for name in names]]))
    statistic, p_value, freedom, rows, effect, reliable = (each[0].item() for each in found)
    if not reliable and not freedom:
        fixed = f"{listed(given)} {'is' if len(given) == 1 else 'are'} fixed"
        cause = f", or {names[0]} or {names[1]} does not vary once {fixed}" if given else ""
        raise DataError(
            f"The {TESTS[choice.test].title} test has nothing to compare: "
            f"{counted(encoded.rows, 'row')} are too few for it{cause}."
        )
    figures = statistic, p_value, freedom, int(rows), effect, reliable
    return Independence(names[0], names[1], given, *figures, alpha, choice, types)


def _usable(dataset: Dataset, names: tuple[str, ...]) -> Dataset:
    dataset.require(*names)
    for name in names:
        if dataset.types[name] == "ignored":
            raise DataError(f"{name} cannot be tested: {dataset.why_ignored(name)}.")
    return dataset.select(names)


def prepare(data: Encoded, test: str = "auto") -> tuple[Encoded, Tester, Choice]:
    """Return the data as the test sees them, their tester, and which test it is."""
    choice = choose(data, test)
    if choice.test == "rank":
        data = data.ranked
    return data, tester_for(data, choice.test), choice


def tester_for(data: Encoded, test: str) -> Tester:
    """Return a tester for data that `prepare` returned, or for a resample of them."""
    tester = _tester(data, test)
    tester.fewest_rows = fewest_rows(data.rows)
    return tester


def fewest_rows(rows: int) -> int:
    """Return how many of a table's `rows` a test needs to separate a pair.

    With fewer, one mostly empty column would seem to explain the links between full ones.
    """
    return min(rows // 4, 100)


def _tester(data: Encoded, test: str) -> Tester:
    if test == "nonlinear":
        from dagscope.data.nonlinear import NonlinearTester

        return NonlinearTester(data)
    if test == "rank":
        return rank_tester(data)
    if test in ("g2", "chi2"):
        return CountTester(data, pearson=test == "chi2")
    return MixedTester(data) if test == "mixed" else FisherZ(data)
