"""What the analysis of an effect hands to the window and the command line."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from dagscope.graph.edge import Edge, Statement, Witness
from dagscope.queries.formula.printing import Equation
from dagscope.queries.pages import Page


class Status(StrEnum):
    """How a strategy fares. `NONE`: no variable can play the part. `UNKNOWN`: none was found."""

    FOUND = "found"
    NONE_NEEDED = "none needed"
    PARTLY = "partly"
    IMPOSSIBLE = "impossible"
    NONE = "none"
    STOPPED = "stopped early"
    UNKNOWN = "not known"
    LACKING = "not in the data"
    NOTE = ""


class Answer(StrEnum):
    """The verdict across all strategies."""

    NO_EFFECT = "no causal path"
    NONE_NEEDED = "no adjustment needed"
    ADJUSTED = "adjusted"
    NEEDS_ADJUSTING = "needs adjusting"
    MISADJUSTED = "wrongly adjusted"
    AMONG_SELECTED = "among the selected only"
    RESTRICTED = "ruled out by the options"
    PENDING = "pending"
    FRONT_DOOR = "front door"
    FORMULA = "formula"
    ODDS_RATIO = "odds ratio only"
    LINEAR = "if linear"
    LACKING = "not in the data"
    IMPOSSIBLE = "impossible"
    UNKNOWN = "not known"


@dataclass(frozen=True)
class Finding:
    """A sentence about the variables `names`, `given` others. `details` are its small print.

    `brief` says it at a glance, in words and tuples of names. To act on it is to measure
    `measure`, remove `without` or draw `drawn`, and adjust for `adjusted`.
    """

    sentence: str
    witness: Witness = field(default_factory=Witness)
    names: tuple[str, ...] = ()
    given: tuple[str, ...] = ()
    label: str = ""
    brief: tuple[str | tuple[str, ...], ...] = ()
    adjusted: frozenset[str] | None = None
    measure: frozenset[str] = frozenset()
    without: Edge | None = None
    drawn: Edge | None = None
    details: tuple[Statement, ...] = ()

    @property
    def variables(self) -> frozenset[str]:
        return frozenset((*self.names, *self.given, *(self.adjusted or ())))


@dataclass(frozen=True)
class Card:
    """One strategy. `more` says that its list goes on, and `note` closes it.

    `lacking` names the variables without which the data cannot serve it.
    """

    title: str
    status: Status
    badge: str
    findings: tuple[Finding, ...]
    more: bool = False
    note: str = ""
    formula: Equation | None = None
    lacking: tuple[str, ...] = ()

    @property
    def gives_effect(self) -> bool:
        return self.status in (Status.FOUND, Status.NONE_NEEDED, Status.PARTLY)


@dataclass(frozen=True)
class Verdict:
    answer: Answer
    sentence: str
    reason: str
    witness: Witness = field(default_factory=Witness)
    fix: Finding | None = None


@dataclass(frozen=True)
class EffectReport:
    verdict: Verdict
    cards: tuple[Card, ...]

    @property
    def sentence(self) -> str:
        return f"{self.verdict.sentence} {self.verdict.reason}"


DATA = "Data"
ADJUSTMENT = "Adjustment"
SELECTION = "Selection"
FRONT_DOOR = "Front door"
FORMULA = "General formula"
INSTRUMENTS = "Instruments"
DIRECT_COEFFICIENT = "Linear model"
COEFFICIENTS = "Linear coefficients"
PARTS = "Each variable's part"
HELP = "What would help"
ASSUMPTION = "What this rests on"
TITLES = (
    DATA,
    ADJUSTMENT,
    SELECTION,
    FRONT_DOOR,
    FORMULA,
    INSTRUMENTS,
    DIRECT_COEFFICIENT,
    HELP,
    ASSUMPTION,
)


def listing(title: str, page: Page[Any], findings: Iterable[Finding], note: str = "") -> Card:
    """Return the card for the start of a list, which never passes for the whole."""
    if page.stopped:
        return Card(title, Status.STOPPED, Status.STOPPED, tuple(findings), note=page.stopped)
    badge = f"first {len(page.items):,}" if page.more else f"{len(page.items):,} found"
    return Card(title, Status.FOUND, badge, tuple(findings), page.more, note)
