"""Does X cause Y, or does something hidden cause both? The verdict from the fitted models."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from dagscope.arrays import Floats
from dagscope.data.choices import require_alpha
from dagscope.data.dataset import Data
from dagscope.data.encoding import standardise
from dagscope.data.threads import one_blas_thread
from dagscope.discovery.signs.answer import Answer, Plot, Scatter
from dagscope.discovery.signs.curve import HiddenCurve, fit_hidden_curve
from dagscope.discovery.signs.dependence import Features, independence
from dagscope.discovery.signs.direct import Direct
from dagscope.discovery.signs.inputs import (
    complete,
    measurements,
    points,
    rows_used,
    table_with,
)
from dagscope.discovery.signs.overcomplete import CLEAR_GAIN, Sources, fit_sources
from dagscope.graph.edge import Edge
from dagscope.progress import Progress, silent
from dagscope.prose import counted, p_value_text, percent

Symbol = Literal["-->", "<--", "<->"]
FEWEST_ROWS, FEWEST_VALUES = 50, 6
_ROWS_FOR_HIDDEN = 150
_EASE = 0.2
"""The p-value that a hidden cause needs. Its test is lenient, since the cause is fitted to pass."""
_ARROWS: tuple[Symbol, Symbol] = ("-->", "<--")
_ADDITIVE = (
    "An effect is a smooth function of its cause plus noise that does not depend on the cause. "
    "There is no feedback, at most one hidden cause, and rows were not selected by their values."
)
_LINEAR = (
    "All effects are straight lines, and the noises and any hidden cause are independent and not "
    "Gaussian. There is no feedback, and at most one hidden cause."
)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Direction(Answer):
    """`verdict` reads from x to y, and is None if undecided. `confounded` says that a hidden
    cause was found, alone or beside a direct effect. `p_values` are those of independent
    residuals, from x to y and from y to x."""

    verdict: Symbol | None = None
    confounded: bool = False
    p_values: tuple[float, ...] = ()


class _Finding(NamedTuple):
    verdict: Symbol | None
    reason: str
    hidden: HiddenCurve | Sources | None = None


def additive_noise_direction(
    data: Data, x: str, y: str, alpha: float = 0.01, progress: Progress = silent
) -> Direction:
    """Tell `x` → `y` from `x` ← `y` and from a hidden cause of both, by independent residuals.

    Additive noise is fitted both ways, and set against a hidden cause with curved or straight
    effects. A verdict needs one account that holds while the others fail, even if their effect is
    put on another scale. Linear time.
    """
    return _decide(data, x, y, alpha, progress, straight=False)


def linear_direction(
    data: Data, x: str, y: str, alpha: float = 0.01, progress: Progress = silent
) -> Direction:
    """The same for straight lines and non-Gaussian noise only."""
    return _decide(data, x, y, alpha, progress, straight=True)


def _decide(
    data: Data, x: str, y: str, alpha: float, progress: Progress, straight: bool
) -> Direction:
    require_alpha(alpha)
    dataset = table_with(data, x, y)
    names = sorted([x, y])  # So that swapping the two only mirrors the verdict.
    values = complete(measurements(dataset, names))
    method = "Linear non-Gaussian pair" if straight else "Additive noise"
    assumptions, used = _LINEAR if straight else _ADDITIVE, rows_used(values.shape[1], dataset)
    if lack := _lack(values, names):
        return Direction(
            method=method, assumptions=assumptions, sentence=f"Undecided: {lack}", details=(used,)
        )
    with one_blas_thread():
        case = _Case(values, names, alpha, progress, straight)
        verdict, reason, hidden = case.finding()
        plots, details = case.plots(hidden), (*case.figures(hidden), used)
    a, b = names
    edges = [Edge(a, verdict, b).canonical()] if verdict else []
    claim = f"The data suggest that {edges[0].a} causes {edges[0].b}" if verdict else "Undecided"
    if verdict == "<->":
        claim = f"Something hidden may cause both {x} and {y}"
    elif verdict and hidden:
        claim += ", and that something hidden may cause both"
        edges.append(Edge(a, "<->", b))
    if hidden:
        reason += " A direct effect with irregular noise can look the same."
    if a != x:
        verdict = _ARROWS[verdict == "-->"] if verdict in _ARROWS else verdict
    return Direction(
        method=method,
        assumptions=assumptions,
        sentence=f"{claim}: {reason}",
        decided=verdict is not None,
        details=details,
        plots=plots,
        edges=tuple(edges),
        verdict=verdict,
        confounded=bool(verdict and hidden),
        p_values=case.p_values[:: 1 if a == x else -1],
    )


def _lack(values: Floats, names: list[str]) -> str:
    if (rows := values.shape[1]) < FEWEST_ROWS:
        return f"too few rows. It takes {FEWEST_ROWS} with both values, and there are {rows}."
    for name, column in zip(names, values, strict=True):
        counts = np.unique(column, return_counts=True)[1]
        if len(counts) < FEWEST_VALUES:
            return f"{name} takes only {counted(len(counts), 'value')}, too few to fit a curve."
        if counts.max() > rows / 3:  # As an effect, it would fail whatever the truth.
            return f"{percent(counts.max() / rows)} of the rows have one and the same {name}."
    return ""


def _lead(first: Floats, second: Floats, allowance: float = 0) -> float:
    """Return by how many standard errors one log-likelihood is ahead of another (Vuong)."""
    gaps = first - second
    return float((gaps.sum() - allowance) / (gaps.std() * np.sqrt(len(gaps)) + 1e-9))


class _Case:
    """The models of one pair, each fitted when the argument comes to need it."""

    def __init__(
        self, values: Floats, names: list[str], alpha: float, progress: Progress, straight: bool
    ) -> None:
        self.values, self.names, self.alpha, self.straight = values, names, alpha, straight
        self.pair, self._progress = standardise(values), progress
        progress("Fitting both directions", 0)
        self.ways = [Direct(Features(a), b) for a, b in (self.pair, self.pair[::-1])]
        self.p_values = tuple(w.line_p_value if straight else w.p_value for w in self.ways)

    @cached_property
    def curve(self) -> HiddenCurve:
        self._progress("Fitting a hidden cause with curved effects", 0.6)
        return fit_hidden_curve(self.pair)

    @cached_property
    def sources(self) -> Sources:
        self._progress("Fitting a hidden cause with straight effects", 0.25)
        return fit_sources(self.pair)

    def finding(self) -> _Finding:
        ways, alpha = self.ways, self.alpha
        if independence(ways[0].cause, ways[1].cause) > alpha / 10 and not self._correlated:
            return _Finding(None, "the two show no clear dependence to explain.")
        if any(way.noiseless for way in ways):
            return _Finding(None, "one is a function of the other, with no noise to learn from.")
        if all(way.gaussian for way in ways):
            return _Finding(None, "the data look linear and Gaussian, which every account fits.")
        holding = [n for n in (0, 1) if self.p_values[n] >= alpha]
        for n in holding:
            other, straight = ways[1 - n], ways[n].line_p_value >= alpha
            if min(self.p_values[1 - n], other.line_p_value if straight else 1) < alpha / 10:
                return self._against_hidden(n)
        if holding:
            return _Finding(None, "neither direction is clearly ruled out. More rows may tell.")
        if self.pair.shape[1] < _ROWS_FOR_HIDDEN:
            return _Finding(None, "neither direction fits; too few rows to seek a hidden cause.")
        return self._hidden()

    @property
    def _correlated(self) -> bool:
        return self.ways[0].slope ** 2 * len(self.pair[0]) > 25

    @property
    def _luck(self) -> float:
        """The log-likelihood that a model with a hidden cause, being freer, gains by chance."""
        return 8 + 3000 / len(self.pair[0])

    def _against_hidden(self, n: int) -> _Finding:
        """Direction `n` passes its test, but a weak hidden cause could pass it too."""
        cause, effect = self.names[n], self.names[1 - n]
        reason = f"the noise in {effect} is independent of {cause}, and not the other way round."
        if self.ways[1 - n].stretched[0].p_value >= self.alpha:
            doubt = f"the reverse fits too, with {cause} on another scale."
            return _Finding(None, f"{cause} may cause {effect}, but {doubt}")
        if self.pair.shape[1] < _ROWS_FOR_HIDDEN:
            return _Finding(_ARROWS[n], reason)
        way, sources = self.ways[n], self.sources
        own = way.likelihoods(sources.rows, spreading=False)
        for model in (sources,) if self.straight else (sources, self.curve):
            if model.p_value >= self.alpha and _lead(model.conditionals[n], own, self._luck) > 2:
                return self._hidden()
        rival = sources.p_value >= 0.05 and sources.symbol != _ARROWS[n]
        if rival and way.line_p_value < 0.05 and _lead(own, sources.conditionals[n]) < 2:
            return _Finding(None, f"{cause} may cause {effect}, but a hidden cause fits as well.")
        return _Finding(_ARROWS[n], reason)

    def _hidden(self) -> _Finding:
        sources, curve = self.sources, self.curve
        bends = _lead(curve.conditionals.mean(axis=0), sources.conditionals.mean(axis=0), 10)
        most, least = max(sources.gains), min(sources.gains)
        if bends < 2.5 and self._stands_out(sources):
            if most < CLEAR_GAIN * 0.7:
                reason = "they are mixtures of three independent sources, of which one moves both."
                return _Finding("<->", reason, sources)
            if most < CLEAR_GAIN or most - least < CLEAR_GAIN / 2:
                return _Finding(None, "a hidden cause fits, but a direct effect may come on top.")
            n = _ARROWS.index(sources.symbol)
            reason = f"of three independent sources, none moves {self.names[n]} alone."
            return _Finding(_ARROWS[n], reason, sources)
        if self.straight:
            return _Finding(None, "no linear model fits. The effects may be curved.")
        direct_too = bends < 2.5 and sources.p_value >= self.alpha and most >= CLEAR_GAIN * 0.7
        if not direct_too and self._stands_out(curve):
            reason = "they scatter around one curve, with noises independent of the place on it."
            return _Finding("<->", reason, curve)
        return _Finding(
            None, "no account stands out. The noise may not be additive, or more may be hidden."
        )

    def _stands_out(self, model: HiddenCurve | Sources) -> bool:
        """A stretched scale, or noise that grows with the cause, fails the tests of both directions
        too, with nothing hidden. So a hidden cause must fit clearly better than those."""
        if model.p_value < _EASE:
            return False
        for n, plain in enumerate(self.ways):
            stretched, slopes = plain.stretched
            for way, change_of_scale in ((plain, 0), (stretched, slopes[model.rows])):
                holds = way.p_value >= 5 * self.alpha
                own = way.likelihoods(model.rows, spreading=not holds) + change_of_scale
                luck, needed = (self._luck, 2.5) if holds else (3000 / len(own), 1.65)
                if _lead(model.conditionals[n], own, luck) < needed:
                    return False
        return True

    def figures(self, hidden: HiddenCurve | Sources | None) -> list[str]:
        a, b = self.names
        accounts = {f"{a} → {b}": self.p_values[0], f"{b} → {a}": self.p_values[1]}
        if hidden:
            accounts["a hidden cause"] = hidden.p_value
        tests = "; ".join(f"{name}, {p_value_text(p)}" for name, p in accounts.items())
        return [f"Tests that the noise is independent: {tests}."]

    def _fit(self, p_value: float) -> str:
        """A small p-value speaks against an account, which a bare figure would not tell."""
        return f"{'fits' if p_value >= self.alpha else 'does not fit'} ({p_value_text(p_value)})"

    def plots(self, hidden: HiddenCurve | Sources | None) -> tuple[Plot, ...]:
        names, centre, scale = self.names, self.values.mean(axis=1), self.values.std(axis=1)
        made: list[Plot] = []
        for n in sorted((0, 1), key=lambda n: -self.p_values[n]):
            way, cause, effect = self.ways[n], names[n], names[1 - n]
            left = way.line_residuals if self.straight else way.residuals
            title = f"If {cause} → {effect}: {self._fit(self.p_values[n])}"
            dots = points(self.values[n], left * scale[1 - n])
            made.append(Scatter(title, cause, f"noise in {effect}", dots))
        if hidden is None:
            return tuple(made)
        if isinstance(hidden, HiddenCurve):
            path, place, noises = hidden.path.T, hidden.hidden, hidden.residuals
        else:
            *own, place = hidden.drawn
            path = np.outer(np.quantile(place, [0.005, 0.995]) - place.mean(), hidden.directions[2])
            noises = np.array(own)
        line = [(a, b) for a, b in (path * scale + centre).tolist()]
        title = f"If something hidden causes both: {self._fit(hidden.p_value)}"
        both = Scatter(title, names[0], names[1], points(*self.values), line)
        each = [
            Scatter(f"Noise in {name}", "hidden cause", "noise", points(place, noise * size))
            for name, noise, size in zip(names, noises, scale, strict=True)
        ]
        return both, *each, *made
