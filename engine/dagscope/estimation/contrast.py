"""What is compared with what, on which scale, and how to say it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import isfinite

from dagscope.prose import figure, p_value_text

Level = str | float
DIFFERENCE, RISK_RATIO, ODDS_RATIO = MEASURES = ("difference", "risk ratio", "odds ratio")
Interval = tuple[float, float]


@dataclass(frozen=True)
class Contrast:
    """The effect of `exposure` at `level` against `reference`; with no levels, of one unit more.

    It acts on the chance that `outcome` is `event` or, with no event, on its mean. In a request,
    what is left blank takes its default.
    """

    exposure: str = ""
    outcome: str = ""
    level: Level | None = None
    reference: Level | None = None
    event: Level | None = None
    measure: str = DIFFERENCE

    def renamed(self, new_names: Mapping[str, str]) -> "Contrast":
        x, y = (new_names.get(name, name) for name in (self.exposure, self.outcome))
        return replace(self, exposure=x, outcome=y)

    def about(self, exposures: frozenset[str], outcomes: frozenset[str]) -> "Contrast":
        """Return it for these variables, less what was chosen for others."""
        kept = self
        if self.exposure not in exposures:
            kept = replace(kept, exposure=min(exposures, default=""), level=None, reference=None)
        if self.outcome not in outcomes:
            measure = DIFFERENCE if self.outcome else self.measure
            kept = replace(kept, outcome=min(outcomes, default=""), event=None, measure=measure)
        return kept

    @property
    def ratio(self) -> bool:
        return self.measure != DIFFERENCE

    @property
    def null(self) -> float:
        """The value that means no effect."""
        return 1.0 if self.ratio else 0.0

    @property
    def factor(self) -> int:
        """What values are multiplied by for people, who read a chance in percentage points."""
        return 100 if self.event is not None and not self.ratio else 1

    @property
    def cause(self) -> str:
        if self.level is None:
            return f"One unit more of {self.exposure}"
        return f"{self.exposure} = {label(self.level)}, against {label(self.reference)},"

    @property
    def target(self) -> str:
        if self.event is None:
            return self.outcome
        chance = "odds" if self.measure == ODDS_RATIO else "chance"
        return f"the {chance} of {self.outcome} = {label(self.event)}"

    @property
    def scale(self) -> str:
        """The title of an axis of effects."""
        if self.ratio:
            return self.measure.capitalize()
        return f"Difference in {self.outcome}" if self.event is None else "Percentage points"

    @property
    def unit(self) -> str:
        return " percentage points" if self.factor > 1 else ""

    def say(self, value: float, near: Interval | None = None) -> str:
        """Write a value to the digits that an interval `near` it can bear."""
        width = (near[1] - near[0]) * self.factor if near else 0
        return figure(value * self.factor, width)

    def span(self, interval: Interval) -> str:
        return " to ".join(self.say(end, interval) for end in interval)

    def sentence(self, value: float, interval: Interval) -> str:
        if not (self.ratio or all(map(isfinite, interval))):
            return f"These data are too weak to say how {self.exposure} affects {self.outcome}."
        sure = not interval[0] <= self.null <= interval[1]
        if self.ratio:
            verb, amount = "multiplies" if sure else "may multiply", value
        else:
            verb, amount = "lower" if value < 0 else "raise", abs(value)
            verb = f"{verb}s" if sure else f"may {verb}"
        return f"{self.cause} {verb} {self.target} by {self.say(amount, interval)}{self.unit}."


def label(level: Level | None) -> str:
    return f"{level:.12g}" if isinstance(level, float) else str(level)


def p_is(p_value: float) -> str:
    return p_value_text(p_value, least=0.001)
