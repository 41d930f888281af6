"""A check as it is shown: the worst tests of each family, written out. It loads no statistics."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_

from dagscope.constraints.constraint import Entry, Gap
from dagscope.constraints.verdict import REPAIRABLE, Check, ModelCheck
from dagscope.graph.edge import Witness
from dagscope.prose import capitalised, listed

_MOST_DRAWN = 5


@dataclass(frozen=True)
class Outcome:
    entry: Entry
    violated: bool
    effect: float
    interval: tuple[float, float]
    figures: str
    sentence: str
    witness: Witness


@dataclass(frozen=True)
class Outcomes:
    """Of one family: `failed` of `count` tests. `axis` says what their effects measure."""

    family: str
    worst: tuple[Outcome, ...]
    count: int
    failed: int
    axis: str
    gaps: tuple[Gap, ...]

    @property
    def note(self) -> str:
        chance = any(not o.violated and o.interval[0] * o.interval[1] > 0 for o in self.worst)
        return "Among many tests, some intervals miss 0 by chance. Only a ✗ fails." * chance

    @property
    def status(self) -> str:
        if not self.count:
            return "not tested"
        if self.count == 1:
            return "fails" if self.failed else "passes"
        if not self.failed:
            return f"{self.count:,} pass"
        return f"{self.failed:,} of {self.count:,} {'fails' if self.failed == 1 else 'fail'}"


@dataclass(frozen=True)
class Report:
    sentence: str
    reason: str
    rejected: bool
    repairable: bool
    tests: int
    witness: Witness  # The worst violations.
    gaps: tuple[Gap, ...]
    outcomes: tuple[Outcomes, ...]


def report(check: ModelCheck, about: Sequence[str], lengths: Mapping[str, int | None]) -> Report:
    """Show so many tests of each family in `lengths`, of those that speak of `about`, if given.

    The verdict is always that of all tests.
    """
    checks = check.about(about)
    families = (
        _outcomes(name, [c for c in checks if c.family == name], shown, check.gaps.get(name, ()))
        for name, shown in lengths.items()
    )
    lines = [each.witness.absent for each in check.violations[:_MOST_DRAWN]]
    return Report(
        check.sentence,
        check.reason,
        check.rejected,
        check.rejected and check.graph.kind in REPAIRABLE,
        len(check.checks),
        Witness(absent=reduce(or_, lines)) if any(lines) else check.witness,
        check.gaps.get("", ()),
        tuple(each for each in families if each.count or each.gaps),
    )


def _outcomes(
    family: str, checks: list[Check], shown: int | None, gaps: tuple[Gap, ...]
) -> Outcomes:
    worst = tuple(
        Outcome(
            Entry.of(family, c.constraint),
            c.violated,
            c.effect,
            c.interval,
            c.figures,
            c.sentence,
            c.witness,
        )
        for c in checks[:shown]
    )
    names = {c.effect_name for c in checks[:shown]}
    names -= {name.removeprefix("partial ") for name in names if name.startswith("partial ")}
    axis = f"{listed(names, '').replace(' and ', ' or ')} (95% interval)"
    failed = sum(each.violated for each in checks)
    return Outcomes(family, worst, len(checks), failed, capitalised(axis), gaps)
