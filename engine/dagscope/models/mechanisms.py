"""How one variable depends on its parents, or on its neighbours. Plain numbers, and no more."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import isfinite

from msgspec import Struct

from dagscope.models.equations.grammar import Expression, mentions, parse

States = tuple[str, ...]
"""The names of a variable's states. A continuous variable has none."""
BINARY: States = ("0", "1")
NO_YES: States = ("no", "yes")
MAX_STATES = 1_000
MAX_TABLE = 1 << 20  # Cells of one table.

_YES = frozenset({"yes", "y", "true", "t", "present", "on", "positive"})
_NO = frozenset({"no", "n", "false", "f", "absent", "off", "negative", "none"})


class Table(Struct, frozen=True, tag="table"):
    """A row of probabilities for each combination of the parents' states, the first slowest."""

    parents: tuple[str, ...]
    rows: tuple[tuple[float, ...], ...]


class _Weighted(Struct, frozen=True):
    weights: Mapping[str, float]

    @property
    def parents(self) -> tuple[str, ...]:
        return tuple(self.weights)


class Logistic(_Weighted, frozen=True, tag="logistic"):
    """The log odds of the higher state are `bias` + Σ weight × the parent's value.

    With more than two states it is an ordered logit: the log odds of reaching the third lowest
    state, the fourth and so on are less by the rising `cuts`.
    """

    bias: float = 0.0
    cuts: tuple[float, ...] = ()


class NoisyOr(_Weighted, frozen=True, tag="noisy-or"):
    """Each parent that is not 0 turns the variable on with the probability of its weight.

    `leak` is the probability that it comes on without them.
    """

    leak: float = 0.0


class Linear(_Weighted, frozen=True, tag="linear"):
    """`intercept` + Σ weight × the parent's value + normal noise."""

    intercept: float = 0.0
    sd: float = 1.0


class Equation(Struct, frozen=True, tag="equation"):
    """Such as `(Z >= 2) + normal(0, 1)`. A model fills in the `parents`: those that it names."""

    text: str
    parents: tuple[str, ...] = ()

    @property
    def tree(self) -> Expression:
        return parse(self.text, frozenset(self.parents))

    def among(self, variables: Sequence[str]) -> "Equation":
        named = mentions(parse(self.text, frozenset(variables)))
        return Equation(self.text, tuple(dict.fromkeys(named)))


class Potential(Struct, frozen=True):
    """A weight for each combination of the variables' states, the first slowest."""

    variables: tuple[str, ...]
    values: tuple[float, ...]


class Shift(Struct, frozen=True):
    """An intervention that leaves a continuous variable's causes, and adds normal noise to it."""

    mean: float = 0.0
    sd: float = 0.0


class Randomized(Struct, frozen=True):
    """An intervention that assigns states with equal chances, or deals the values out afresh."""


Mechanism = Table | Logistic | NoisyOr | Linear | Equation
Weighted = Logistic | NoisyOr | Linear
TITLES: Mapping[type[Mechanism], str] = {
    Table: "Table",
    Logistic: "Logistic",
    NoisyOr: "Noisy-OR",
    Linear: "Linear Gaussian",
    Equation: "Equation",
}


@lru_cache(maxsize=4096)
def values_of(states: States) -> tuple[float, ...]:
    """Return the number that each state stands for in sums and equations.

    States that are numbers stand for themselves, yes and no for 1 and 0, others for 0, 1, 2...
    """
    try:
        numbers = tuple(map(float, states))
        if all(map(isfinite, numbers)) and len(set(numbers)) == len(numbers):
            return numbers
    except ValueError:
        pass
    words = tuple(map(str.casefold, states))
    if len(words) == 2 and (words[0] in _YES or words[1] in _NO or words == ("high", "low")):
        return 1.0, 0.0
    return tuple(map(float, range(len(states))))


def ranked(states: States) -> list[int]:
    """Return the states' places, from the lowest value to the highest."""
    return sorted(range(len(states)), key=values_of(states).__getitem__)
