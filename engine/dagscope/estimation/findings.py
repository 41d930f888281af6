"""What estimation hands to the window and the command line. Nothing here holds rows of data."""

from dataclasses import dataclass, field, replace
from math import inf

from dagscope.charts import Chart
from dagscope.estimation.contrast import Contrast, Interval, Level, label
from dagscope.graph.edge import Witness
from dagscope.prose import figure, listed
from dagscope.queries.effect_findings import SELECTION
from dagscope.queries.formula.tree import Formula

REGRESSION, DOUBLY_ROBUST, WITHIN_STRATA = "regression", "doubly robust", "logistic regression"
TWO_STAGE, CURVED_FIRST, SERIES, WALD = "2SLS", "spline 2SLS", "series 2SLS", "averaged Wald"
FREQUENCIES, LINEAR, TWO_MODELS = "plug-in", "linear plug-in", "regression plug-in"
NO_ASSUMPTION = "No-assumption bounds"
CRUDE = "The crude figure is the plain association, which need not be the effect."
LEAST_CHANCE = 0.005
"""Doubly robust weights stop at its inverse."""
TABLE_FILE = "data-for-estimate.csv"

Term = tuple[str, ...]
"""A product of variables in a model; a name that comes twice is a square."""


@dataclass(frozen=True)
class Variable:
    """A quantity has no `levels`. Those of a column of numbers are floats, and others are text."""

    name: str
    column: str
    levels: tuple[Level, ...] = ()

    @property
    def numeric(self) -> bool:
        return not (self.levels and isinstance(self.levels[0], str))

    @property
    def is_event(self) -> bool:
        """Whether, as an outcome, it has a chance by default, and not a mean."""
        return len(self.levels) == 2 or not self.numeric


@dataclass(frozen=True)
class Plan:
    """One way to the effect that the graph allows. `strategy` is the title of its card.

    `held` are the other exposures of a joint effect; `fixed` adds the mediators of a direct one.
    A `caveat` says that the answer is for the selected only, and `merit` why this set was taken.
    """

    strategy: str
    label: str
    given: tuple[str, ...] = ()
    held: tuple[str, ...] = ()
    fixed: tuple[str, ...] = ()
    instruments: tuple[str, ...] = ()
    mediators: tuple[str, ...] = ()
    formula: Formula | None = None
    caveat: str = ""
    merit: str = ""
    witness: Witness = field(default_factory=Witness)


@dataclass(frozen=True)
class Recipe:
    """All that was chosen in fitting, so that a script can do the same.

    `terms` model the outcome, in each group of the exposure if `separate`; `exposure_terms` model
    the exposure. `knots` are those of an instrument's spline. With `anderson_rubin`, the
    interval is not the usual one.
    """

    method: str
    variables: tuple[Variable, ...]
    terms: tuple[Term, ...] = ()
    exposure_terms: tuple[Term, ...] = ()
    separate: tuple[bool, ...] = ()
    knots: tuple[tuple[str, tuple[float, ...]], ...] = ()
    degree: int = 1
    anderson_rubin: bool = False


@dataclass(frozen=True)
class Section:
    """A check on an estimate, or a further finding. `tone` is "good", "warning", "bad" or ""."""

    title: str
    badge: str
    tone: str
    sentence: str
    chart: Chart | None = None
    witness: Witness = field(default_factory=Witness)


@dataclass(frozen=True)
class Estimate:
    """One number with its 95% interval. The `std_error` of a ratio is that of its logarithm.

    `wobble` is how far each of a fixed set of random groups of rows moves it, which gives the
    covariance of any two estimates. It is empty where that would mislead.
    """

    contrast: Contrast
    plan: Plan
    recipe: Recipe
    estimate: float
    interval: Interval
    std_error: float
    rows: int
    how: str
    cautions: tuple[str, ...] = ()
    checks: tuple[Section, ...] = ()
    means: tuple[float, ...] = ()
    """The outcome's mean under the reference and under the level, where the method gives them."""
    wobble: tuple[float, ...] = field(default=(), repr=False)

    @property
    def label(self) -> str:
        return f"{self.plan.label} ({self.recipe.method})"

    @property
    def sentence(self) -> str:
        whose = "Among the selected: " * bool(self.plan.caveat)
        return whose + self.contrast.sentence(self.estimate, self.interval)

    @property
    def precision(self) -> str:
        words = f"95% interval of the {self.contrast.measure}: {self.contrast.span(self.interval)}."
        if self.recipe.method in (TWO_STAGE, CURVED_FIRST):
            words += " It takes the effect to be the same for everyone."
        if self.recipe.method == LINEAR:
            words += " It takes all the relations to be linear."
        if self.plan.fixed:
            words += f" It holds {listed(self.plan.fixed)} fixed."
        if self.plan.strategy == SELECTION and self.plan.given:
            words += f" It is the odds ratio at fixed {listed(self.plan.given)}."
        if self.interval[0] <= self.contrast.null <= self.interval[1]:
            words += " The data leave open whether there is any effect."
        return words

    @property
    def basis(self) -> str:
        return (
            f"{self.plan.label}, {self.plan.merit}." if self.plan.merit else f"{self.plan.label}."
        )

    @property
    def concerns(self) -> str:
        """Say what should be read before the number is used; "" if nothing."""
        flagged = [f"“{check.title}”" for check in self.checks if check.tone in ("warning", "bad")]
        return " ".join([*self.cautions, *[f"See {listed(flagged)} below."] * bool(flagged)])

    @property
    def outcomes(self) -> str:
        """Say what the outcome would be if everyone had the one exposure, or the other."""
        contrast = self.contrast
        if not self.means:
            return ""
        low, high = (
            figure(mean) if contrast.event is None else f"{figure(100 * mean)}%"
            for mean in self.means
        )
        return (
            f"{'The mean' if contrast.event is None else 'The chance'} is {high} with "
            f"{contrast.exposure} = {label(contrast.level)}, and {low} with "
            f"{label(contrast.reference)}."
        )

    def code(self, language: str, file: str = TABLE_FILE) -> str:
        """Return a script in "python" or "r" that gives this estimate with the usual packages.

        It reads the CSV `file`, as `scripts.write_table` writes it.
        """
        from dagscope.estimation.scripts import script

        return script(self, language, file)


@dataclass(frozen=True, kw_only=True)
class Bounds(Section):
    """The least and the greatest difference that fit the data. Both are None if `violated`.

    `interval` widens them for chance, so as to hold the effect 95% of the time.
    """

    lower: float | None
    upper: float | None
    interval: Interval | None
    violated: bool = False
    """Whether the data break the instrumental inequality, by more than chance explains."""


@dataclass(frozen=True, kw_only=True)
class Sensitivity(Section):
    """The least share of both the exposure's and the outcome's leftover variance that a hidden
    cause must explain to bring the estimate to 0, or its interval to include 0."""

    robustness: float
    robustness_of_interval: float


@dataclass(frozen=True, kw_only=True)
class Reversal(Section):
    """The association `pooled`, given `given`, has the other sign once `by` is adjusted for too.

    `causal` says which the graph takes for the effect: "pooled", "stratified", "both" or "neither".
    """

    given: tuple[str, ...]
    by: tuple[str, ...]
    pooled: float
    stratified: float
    causal: str


@dataclass(frozen=True)
class Entry:
    """A row of the comparison. Bounds have no `value`, and only a valid estimate has a `source`."""

    label: str
    value: float | None
    interval: Interval
    figures: str
    sentence: str
    witness: Witness = field(default_factory=Witness)
    source: Estimate | None = None

    @staticmethod
    def of(estimate: Estimate, name: str, valid: bool) -> "Entry":
        value, interval = estimate.estimate, estimate.interval
        sentence = f"{estimate.sentence} {estimate.precision}"
        figures, witness = estimate.contrast.say(value, interval), estimate.plan.witness
        if not valid:
            sentence = f"95% interval: {estimate.contrast.span(interval)}."
        return Entry(name, value, interval, figures, sentence, witness, estimate if valid else None)


@dataclass(frozen=True)
class EffectEstimate:
    """What the graph and the data say of an effect together.

    `estimate` and `interval` are those of the `best` of the `estimates`. They are None where the
    graph does not determine the effect, and exactly the null where it has no causal path.
    `refusals` say why a strategy that the graph allows gave no number, by strategy.
    """

    contrast: Contrast
    estimate: float | None
    interval: Interval | None
    sentence: str
    reason: str
    witness: Witness
    variables: tuple[Variable, ...]
    best: Estimate | None = None
    estimates: tuple[Estimate, ...] = ()
    refusals: tuple[tuple[str, str], ...] = ()
    crude: Estimate | None = None
    doubt: Section | None = None
    bounds: tuple[Bounds, ...] = ()
    possible: tuple[Entry, ...] = ()
    reversals: tuple[Reversal, ...] = ()

    @property
    def why_not(self) -> dict[str, str]:
        """The first refusal of each strategy."""
        reasons: dict[str, str] = {}
        for strategy, why in self.refusals:
            reasons.setdefault(strategy, why)
        return reasons

    def first(self, strategy: str = "", name: str = "") -> Estimate | None:
        """Return the estimate labelled `name`, or the best of a strategy; None if that failed."""
        ranked = [*filter(None, [self.best]), *self.estimates]
        wanted = [each for each in ranked if each.label == name]
        wanted += [each for each in ranked if each.plan.strategy == strategy]
        refused = strategy in self.why_not
        return next(iter(wanted or ([] if refused else ranked)), None)

    @property
    def entries(self) -> tuple[Entry, ...]:
        """The crude figure, each estimate, the possible effects, and the bounds."""
        found = []
        if self.crude:
            crude = Entry.of(self.crude, "Crude", valid=False)
            found.append(replace(crude, sentence=f"{CRUDE} {crude.sentence}"))
        for each in self.estimates:
            alone = sum(other.plan.label == each.plan.label for other in self.estimates) == 1
            found.append(Entry.of(each, each.plan.label if alone else each.label, valid=True))
        found += self.possible
        if finite := sorted(w for e in found if 0 < (w := e.interval[1] - e.interval[0]) < inf):
            usual = 0, finite[len(finite) // 2]  # So that all have the same digits.
            found = [replace(e, figures=self.contrast.say(e.value or 0, usual)) for e in found]
        for bounds in self.bounds:
            # Beside an estimate, the widest bounds would squeeze all else into a point.
            dwarfs = self.estimates and bounds.title == NO_ASSUMPTION
            if bounds.lower is not None and bounds.upper is not None and not dwarfs:
                ends, words = (bounds.lower, bounds.upper), bounds.sentence
                found.append(Entry(bounds.title, None, ends, bounds.badge, words, bounds.witness))
        return tuple(found)

    @property
    def treatment(self) -> str:
        """Say how each column was read."""
        averaged = self.contrast.outcome if self.contrast.event is None else None
        coded = [each.name for each in self.variables if each.levels and each.name != averaged]
        others = [each.name for each in self.variables if each.name not in coded]
        groups = ("quantities", others), ("categories", coded)
        return " ".join(f"As {kind}: {listed(names, most=12)}." for kind, names in groups if names)
