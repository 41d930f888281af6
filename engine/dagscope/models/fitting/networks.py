"""Fitting a Bayesian network part by part: directly, or by EM from several starts."""

from collections.abc import Iterable, Mapping
from heapq import nlargest
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from dagscope.data.threads import one_blas_thread
from dagscope.graph.graph import Graph
from dagscope.models import laws
from dagscope.models.editing import neutral
from dagscope.models.filling import random_model
from dagscope.models.fitting.climbing import Climb
from dagscope.models.fitting.expectation import step_for
from dagscope.models.fitting.observations import Observations
from dagscope.models.fitting.parts import Part, parts
from dagscope.models.mechanisms import Equation, Linear, Logistic, Mechanism, NoisyOr, States, Table
from dagscope.models.model import BayesianNetwork, parents_in, states_for
from dagscope.progress import Progress, part_of
from dagscope.prose import listed

_STARTS = 5
_HEATS = (4, 3), (8, 2), (60, 1)  # After so many steps, so many of the starts go on.


class Fitted(NamedTuple):
    model: BayesianNetwork
    log_likelihood: float
    steps: int  # Of EM, in the part that took the most.
    starts: int
    exact: bool
    notes: list[str]


def shaped(
    graph: Graph, old: BayesianNetwork | None, states: Mapping[str, States]
) -> BayesianNetwork:
    """Return a model with these states, and with the old kinds of mechanism where they suit."""
    mechanisms: dict[str, Mechanism] = {}
    for name, parents in parents_in(graph).items():
        own, mechanism = states[name], neutral(states[name], parents, states)
        if old:
            before = old.mechanisms[name]
            if isinstance(before, Equation):
                fits = states_for(name, before, own, states) == own
            elif isinstance(before, Table):
                fits = all(states[each] == old.states[each] for each in (name, *before.parents))
                fits &= len(before.parents) == len(parents) or name in graph.selected
            else:
                fits = len(own) == len(old.states[name])
                if name not in graph.selected:  # All starts need the same parents, in one order.
                    before = replace(
                        before, weights=dict.fromkeys(parents, 0.0) | {**before.weights}
                    )
            mechanism = before if fits else mechanism
        mechanisms[name] = mechanism
    return BayesianNetwork(graph, mechanisms, states)


def fixed_in(model: BayesianNetwork) -> list[str]:
    """Return the variables that keep their numbers: an equation has none that are free, and the
    selected cases alone do not tell how they were selected."""
    pairs = model.mechanisms.items()
    return [n for n, each in pairs if isinstance(each, Equation) or n in model.graph.selected]


def fit_network(
    model: BayesianNetwork, seen: Observations, smoothing: float, progress: Progress
) -> Fitted:
    starts = [_start(model, seen, seed) for seed in range(_STARTS if model.graph.latent else 1)]
    mechanisms, unseen = dict(model.mechanisms), set[str]()
    total, steps, tries, exact, settled, done = 0.0, 0, 1, True, True, 0
    with one_blas_thread():
        for part in parts(starts[0], seen):
            report = part_of(
                progress, done / len(mechanisms), (done + len(part.names)) / len(mechanisms)
            )
            # The present numbers may be the best start.
            tried = [*starts, model] if part.model.graph.latent else starts[:1]
            climb, exactly = _fit_part(part, tried, smoothing, report)
            mechanisms |= {name: climb.model.mechanisms[name] for name in part.names}
            unseen.update(name for name in climb.free if _has_unseen_rows(climb, name))
            total, done = total + climb.filled.log_likelihood, done + len(part.names)
            steps, tries = max(steps, climb.steps), max(tries, len(tried))
            exact, settled = exact and exactly, settled and climb.settled
    guessed = listed([name for name in mechanisms if name in unseen])
    notes = [f"Some rows of {guessed} match no case, and have equal probabilities."] * bool(unseen)
    notes += ["EM had not quite settled when it stopped."] * (not settled)
    fitted = BayesianNetwork(model.graph, mechanisms, model.states)
    return Fitted(fitted, total, steps, tries, exact, notes)


def _fit_part(
    part: Part, starts: list[BayesianNetwork], smoothing: float, progress: Progress
) -> tuple[Climb, bool]:
    """Return the best climb, and whether its steps were exact."""
    step, exact = step_for(part)
    fixed = fixed_in(part.model)
    free = [name for name in part.names if name not in fixed]
    climbs: Iterable[Climb] = (
        Climb(part.having(start.mechanisms), free, step, smoothing) for start in starts
    )
    if part.complete:
        progress("Fitting the numbers", 0)
        return next(iter(climbs)).at_once(), exact
    most, tolerance = (1000, 1e-8) if exact else (100, 1e-5)
    tolerance *= part.seen.weights.sum()

    def trying(stage: str, done: float) -> None:
        progress("Trying starting points", 0)

    for steps, kept in _HEATS if len(starts) > 1 else ():
        heat = (climb.on(steps, tolerance, trying) for climb in climbs)
        climbs = nlargest(kept, heat, key=lambda climb: climb.filled.log_likelihood)
    return next(iter(climbs)).on(most, tolerance, progress), exact


def _start(model: BayesianNetwork, seen: Observations, seed: int) -> BayesianNetwork:
    """Return random numbers on the scale of the data. Only hidden causes have an effect yet."""
    free = model.states.keys() - fixed_in(model)
    drawn, hidden = random_model(model, seed, only=free), model.graph.latent
    assert isinstance(drawn, BayesianNetwork)
    mechanisms = dict(drawn.mechanisms)
    for name in free:
        mechanism, parents = mechanisms[name], model.parents[name]
        if isinstance(mechanism, Linear | Logistic):
            column = seen.columns.get(name, np.array([-1.0, 1.0]))
            sd = float(np.nanstd(column)) or 1.0 if isinstance(mechanism, Linear) else 1.0
            weights = {p: sd * w * (p in hidden) / 2 for p, w in mechanism.weights.items()}
            if isinstance(mechanism, Linear):
                mechanisms[name] = Linear(weights, float(np.nanmean(column)), sd)
            else:
                mechanisms[name] = Logistic(weights, 0.0, mechanism.cuts)
        elif not isinstance(mechanism, NoisyOr) and not hidden.intersection((name, *parents)):
            assert isinstance(mechanism, Table)
            flat = (1 / len(mechanism.rows[0]),) * len(mechanism.rows[0])
            mechanisms[name] = Table(mechanism.parents, (flat,) * len(mechanism.rows))
    return BayesianNetwork(model.graph, mechanisms, model.states)


def _has_unseen_rows(climb: Climb, name: str) -> bool:
    table = climb.model.mechanisms[name]
    if not (isinstance(table, Table) and table.parents):
        return False
    columns, weights = climb.filled.family(name)
    rows = laws.row_numbers(table.parents, climb.model.states, columns)
    return not np.bincount(rows, weights, len(table.rows)).all()
