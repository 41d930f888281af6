"""The numbers of a model, from data."""

from dataclasses import dataclass
from math import inf

from dagscope.data.dataset import Data
from dagscope.errors import DataError, QueryError
from dagscope.graph.graph import Graph
from dagscope.models.editing import with_states
from dagscope.models.filling import blank_model
from dagscope.models.fitting.fields import fit_field
from dagscope.models.fitting.networks import fit_network, fixed_in, shaped
from dagscope.models.fitting.observations import observations
from dagscope.models.model import BayesianNetwork, MarkovField, Model
from dagscope.progress import Progress, silent
from dagscope.prose import counted, listed


@dataclass(frozen=True)
class Fit:
    model: Model
    log_likelihood: float
    sentence: str
    notes: tuple[str, ...]


def fit(
    source: Graph | Model, data: Data, smoothing: float = 0.0, progress: Progress = silent
) -> Fit:
    """Return the numbers of greatest likelihood, by EM if variables are hidden or cells missing.

    A model keeps its kinds of mechanism, and its states where they suit the data. `smoothing` is
    a count added to each cell of a table, and a penalty on logistic weights and log potentials.
    """
    if not 0 <= smoothing < inf:
        raise QueryError("Smoothing is a count of 0 or more.")
    seen = observations(source, data)
    continuous = [name for name, states in seen.states.items() if not states]
    mostly = 2 * len(continuous) > len(seen.states)
    model = blank_model(source, mostly) if isinstance(source, Graph) else source
    graph, notes, how = model.graph, list(seen.notes), ""
    if isinstance(model, MarkovField):
        if continuous:
            raise DataError(f"A Markov field needs categories, and {listed(continuous)} has none.")
        for name, states in seen.states.items():
            model = model if states == model.states[name] else with_states(model, name, states)
        model, log_likelihood = fit_field(model, seen, smoothing, progress)
    else:
        old = source if isinstance(source, BayesianNetwork) else None
        start = shaped(graph, old, {**model.states, **seen.states})
        model, log_likelihood, steps, starts, exact, remarks = fit_network(
            start, seen, smoothing, progress
        )
        if steps:
            how = f" by {'EM' if exact else 'sampled, approximate EM'} in {counted(steps, 'step')}"
            how += f", from the best of {starts} starts" * (starts > 1)
        notes += remarks
        notes += [f"Kept as they were: {listed(fixed)}."] if (fixed := fixed_in(start)) else []
        if graph.selected:
            notes.append("The numbers describe the population, if selection works as modelled.")
    if graph.latent:
        notes.append(f"Other numbers for the hidden {listed(graph.latent)} may fit just as well.")
    if seen.gaps:
        notes.append(f"{counted(seen.gaps, 'cell')} missing, taken to be missing at random.")
    if log_likelihood == -inf:
        notes.append("Some rows are impossible under the mechanisms that were kept.")
    rows = counted(round(seen.weights.sum()), "row")
    sentence = f"Fitted to {rows}{how}. The log likelihood is {log_likelihood:,.1f}."
    return Fit(model, float(log_likelihood), sentence, tuple(notes))
