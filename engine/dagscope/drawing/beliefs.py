"""A model on the page: beliefs as bars, coefficients on edges, and the edges that do() cuts."""

from collections.abc import Mapping
from typing import Literal

from dagscope.drawing.bars import MOST_ROWS, Bars
from dagscope.drawing.picture import Emphasis
from dagscope.graph.edge import Edge
from dagscope.models.mechanisms import Linear, Logistic, NoisyOr, States
from dagscope.models.model import BayesianNetwork, Model, Setting
from dagscope.models.results import Belief, Beliefs
from dagscope.models.scenario import Scenario
from dagscope.prose import as_typed, percent

MOST_BARRED = 2_000  # With more variables, only those that are held get bars.


def belief_emphasis(
    model: Model,
    scenario: Scenario | None = None,
    beliefs: Beliefs | None = None,
    starred: Mapping[str, Setting] | None = None,
) -> Emphasis:
    """Without `beliefs`, only what is held has a bar. `starred` states are outlined."""
    scenario, starred = scenario or Scenario(), starred or {}
    known, bars = beliefs.variables if beliefs else {}, {}
    for name, states in model.states.items():
        if name in scenario.do:
            bars[name] = _held(states, scenario.do[name], "set")
        elif name in scenario.observed:
            bars[name] = _held(states, scenario.observed[name], "observed")
        elif len(model.states) <= MOST_BARRED:
            bars[name] = _free(states, known.get(name), starred.get(name))
    cut = frozenset(edge for edge in model.graph.edges if edge.b in scenario.do)
    tags = dict.fromkeys(scenario.observed, "observed") | dict.fromkeys(scenario.do, "set by do")
    return Emphasis(labels=_coefficients(model), tags=tags, bars=bars, cut=cut)


def _held(states: States, setting: Setting, how: Literal["observed", "set"]) -> Bars:
    if 0 < len(states) <= MOST_ROWS:
        return Bars(states, tuple(float(state == setting) for state in states), held=how)
    return Bars(caption=f"= {setting if isinstance(setting, str) else as_typed(setting)}", held=how)


def _free(states: States, belief: Belief | None, starred: Setting | None) -> Bars:
    shares = tuple(map(_visible, belief.probabilities)) if belief else ()
    if 0 < len(states) <= MOST_ROWS:
        return Bars(states, shares, starred=states.index(starred) if starred in states else None)
    if belief is None:
        return Bars()
    if belief.mean is not None and belief.sd is not None and not states:
        mean = belief.mean if abs(belief.mean) > belief.sd * 1e-9 else 0  # Else rounding shows.
        return Bars((), shares, f"{as_typed(mean, most=3)} ± {as_typed(belief.sd, most=3)}")
    share, state = max(zip(shares, states, strict=True), key=lambda pair: pair[0])
    return Bars((), shares, f"{state}: {percent(share)}")


def _visible(share: float) -> float:
    """Drop the last digits, so that a belief that has not changed is not drawn anew."""
    return round(share, 9) if 1e-6 < share < 1 - 1e-6 else share


def _coefficients(model: Model) -> dict[Edge, str]:
    mechanisms = model.mechanisms if isinstance(model, BayesianNetwork) else {}
    return {
        Edge(parent, "-->", name): as_typed(weight)
        for name, mechanism in mechanisms.items()
        if isinstance(mechanism, Linear | Logistic | NoisyOr)
        for parent, weight in mechanism.weights.items()
    }
