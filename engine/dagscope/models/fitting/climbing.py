"""EM with momentum, which is dropped whenever the likelihood falls."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from dagscope.arrays import Floats
from dagscope.errors import DataError
from dagscope.models import laws
from dagscope.models.fitting.estimates import estimated
from dagscope.models.fitting.expectation import Step
from dagscope.models.mechanisms import Linear, Logistic, Mechanism, NoisyOr, Table
from dagscope.models.model import BayesianNetwork
from dagscope.progress import Progress


class Climb:
    """The way up from one start, on which only the `free` variables' numbers change."""

    def __init__(
        self, model: BayesianNetwork, free: Sequence[str], step: Step, smoothing: float
    ) -> None:
        self.model, self.free, self.step, self.smoothing = model, free, step, smoothing
        self.filled, self.steps, self.settled = step(model), 0, False
        self._last, self._run = dict[str, Mechanism](), 0

    def at_once(self) -> Self:
        """Complete data need no EM."""
        self.model = self._having(self._maximized(roughly=False))
        self.filled, self.settled = self.step(self.model), True
        return self

    def on(self, most: int, tolerance: float, progress: Progress) -> Self:
        """Go on until a plain step gains less than `tolerance`, or there have been `most`."""
        while self.steps < most and not self.settled:
            progress(f"EM, step {self.steps + 1}", 1 - 0.97**self.steps)
            best, before = self._maximized(roughly=True), self.filled.log_likelihood
            pushed = self._run > 0 and self._pushed(best)
            if not pushed:
                self.model = self._having(best)
                self.filled = self.step(self.model)
            gain, self.steps = self.filled.log_likelihood - before, self.steps + 1
            self.settled = self.steps > 1 and not pushed and not abs(gain) >= tolerance
            self._run = self._run * pushed + 1 if gain >= tolerance else 0
            self._last = best
        return self

    def _pushed(self, best: dict[str, Mechanism]) -> bool:
        """Move past `best`, the further the longer the run has been, if that is uphill."""
        share = self._run / (self._run + 2)
        model = self._having({n: _beyond(self._last[n], new, share) for n, new in best.items()})
        try:
            filled = self.step(model)
        except DataError:  # So far out, next to no case is selected.
            return False
        if uphill := filled.log_likelihood > self.filled.log_likelihood:
            self.model, self.filled = model, filled
        return uphill

    def _maximized(self, roughly: bool) -> dict[str, Mechanism]:
        model, best = self.model, {}
        for name in self.free:
            new = old = model.mechanisms[name]
            columns, weights = self.filled.family(name)
            if weights.any():
                new = estimated(
                    type(old), name, old.parents, model.states, columns, weights, self.smoothing,
                    old if roughly else None,
                )  # fmt: skip
            if isinstance(new, Linear) and name in model.graph.latent:
                new = Linear(new.weights, new.intercept if new.weights else 0.0)  # It has no unit.
            best[name] = new
        return best

    def _having(self, mechanisms: dict[str, Mechanism]) -> BayesianNetwork:
        model = self.model
        return BayesianNetwork(model.graph, {**model.mechanisms, **mechanisms}, model.states)


def _beyond(old: Mechanism, new: Mechanism, share: float) -> Mechanism:
    """Carry on from `old` through `new`, by this share of the way between them."""

    def line(a: float, b: float) -> float:
        return b + share * (b - a)

    def positive(a: object, b: object) -> Floats:
        """By ratios, so as never to reach 0, from which EM cannot come back."""
        first, second = np.asarray(a, float), np.asarray(b, float)
        return np.asarray(second * (second / first.clip(1e-300)).clip(0.5, 2) ** share)

    if isinstance(old, Table) and isinstance(new, Table):
        rows = positive(old.rows, new.rows)
        return laws.as_table(new.parents, rows / rows.sum(axis=1, keepdims=True))
    if isinstance(old, NoisyOr) and isinstance(new, NoisyOr):
        hazards = [laws.hazard([each.leak, *each.weights.values()]) for each in (old, new)]
        leak, *strengths = (-np.expm1(-positive(*hazards))).tolist()
        return NoisyOr(dict(zip(new.weights, strengths, strict=True)), leak)
    if isinstance(old, Linear | Logistic) and isinstance(new, Linear | Logistic):
        weights = {name: line(old.weights[name], w) for name, w in new.weights.items()}
        base = line(laws.base_score(old), laws.base_score(new))
        if isinstance(old, Linear) and isinstance(new, Linear):
            return Linear(weights, base, float(positive(old.sd, new.sd)))
        if isinstance(old, Logistic) and isinstance(new, Logistic):
            gaps = positive(np.diff([0, *old.cuts]), np.diff([0, *new.cuts]))
            return Logistic(weights, base, tuple(np.cumsum(gaps).tolist()))
    return new
