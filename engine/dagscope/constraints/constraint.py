"""The one shape that every constraint has, whatever its family. Free of heavy imports."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from typing import ClassVar

from dagscope.constraints.maths import Maths
from dagscope.graph.edge import Statement, Witness
from dagscope.graph.graph import Graph

_BRIEF = 45  # Letters.
ASSUMPTIONS = {
    "nothing": "Assumes only the graph.",
    "linear": "Assumes linear relations.",
    "discrete": "Assumes that the measured variables are categories.",
}


class Constraint(ABC):
    """Something that holds in the data of every model of a graph."""

    assumes: ClassVar[str] = "nothing"  # A key of ASSUMPTIONS.

    @property
    @abstractmethod
    def variables(self) -> tuple[str, ...]:
        """The measured variables that it speaks of."""

    @property
    @abstractmethod
    def formula(self) -> Maths: ...

    @property
    @abstractmethod
    def sentence(self) -> str: ...

    @property
    @abstractmethod
    def witness(self) -> Witness:
        """The part of the graph that causes it."""

    @abstractmethod
    def implied_by(self, graph: Graph) -> bool:
        """Return whether it still holds in `graph`, which is its own with an edge more."""

    @property
    def label(self) -> str:
        """A line short enough for a plot."""
        return self.formula.text

    @property
    def suspects(self) -> Iterable[tuple[str, str]]:
        """The pairs between which a missing edge would break it."""
        return combinations(self.variables, 2)

    def __str__(self) -> str:
        return self.formula.text


@dataclass(frozen=True)
class Gap(Statement):
    """What a list or a check did not cover, and why."""


@dataclass(frozen=True)
class Scope:
    """Which constraints are wanted. A family may use `about` to save work; it need not filter."""

    about: tuple[str, ...] = ()
    every: bool = False  # Also those that follow from the others.
    reading: str = "lwf"


@dataclass(frozen=True)
class Measurement:
    """One test of one constraint, before any correction for the number of tests.

    `effect` is 0 where an equality holds, and at most 0 where an inequality does; `interval` is
    its 95% interval. Within a family, tests share the chance of a false alarm by `weight`.
    """

    constraint: Constraint
    p_value: float
    effect: float
    interval: tuple[float, float]
    effect_name: str  # "partial correlation"
    method: str  # "Fisher-z"
    rows: int
    weight: float = 1


@dataclass(frozen=True)
class Entry:
    """A constraint written out. It holds no algorithm, so showing it loads none."""

    family: str
    variables: tuple[str, ...]
    formula: Maths
    sentence: str
    label: str
    assumes: str
    witness: Witness

    @property
    def brief(self) -> str:
        """The label for a narrow column: an independence counts what is given, if that is long."""
        if self.family != "independence" or len(self.variables) < 4 or len(self.label) <= _BRIEF:
            return self.label
        x, y, *given = self.variables
        return f"{x} and {y} given {len(given)} others"

    @staticmethod
    def of(family: str, each: Constraint) -> "Entry":
        return Entry(
            family,
            each.variables,
            each.formula,
            each.sentence,
            each.label,
            each.assumes,
            each.witness,
        )
