"""A table of data as the cases of a model's variables."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from dagscope.arrays import Floats
from dagscope.data.columns import categories, numbers
from dagscope.data.dataset import Data, as_dataset
from dagscope.data.matching import match
from dagscope.errors import DataError, QueryError
from dagscope.graph.graph import Graph
from dagscope.models.equations.grammar import numeral
from dagscope.models.inference.question import resolved
from dagscope.models.mechanisms import States
from dagscope.models.model import Model
from dagscope.prose import counted


@dataclass(frozen=True)
class Observations:
    """A column holds places among the states, or values; NaN is a missing cell."""

    states: Mapping[str, States]
    columns: Mapping[str, Floats]
    weights: Floats
    notes: tuple[str, ...]

    @cached_property
    def gaps(self) -> int:
        return sum(int(np.isnan(column).sum()) for column in self.columns.values())


def observations(source: Graph | Model, data: Data) -> Observations:
    """A variable keeps the model's states if they cover its column, and else takes the column's."""
    graph, dataset = source if isinstance(source, Graph) else source.graph, as_dataset(data)
    matching = match(dataset, graph)
    if matching.without_data or not matching.columns:
        missing = matching.without_data
        raise DataError(matching.advice(missing[0]).sentence if missing else matching.sentence)
    if not dataset.rows:
        raise DataError("The data have no rows.")
    if dataset.covariance is not None:
        hidden = [source.states[name] for name in graph.latent] if isinstance(source, Model) else []
        if graph.selected or any(hidden):
            raise DataError("A matrix can fit only a model in which every variable is continuous.")
        held = list(matching.columns.values())
        points = sigma_points(np.zeros(len(held)), dataset.covariance.loc[held, held].to_numpy())
        return Observations(
            dict.fromkeys(matching.columns, ()),
            dict(zip(matching.columns, points.T, strict=True)),
            np.full(len(points), dataset.rows / len(points)),
            ("A matrix has no means, so they are taken to be 0.",),
        )
    states, columns, notes = {}, {}, []
    for name, title in matching.columns.items():
        column, kind = dataset.frame[title], dataset.types[title]
        if kind == "ignored":
            raise DataError(f"The column {title} is ignored: {dataset.why_ignored(title)}.")
        if not column.count():
            raise DataError(f"The column {title} is empty. Mark {name} as hidden instead.")
        if isinstance(source, Model) and (kept := _in_states(source, name, column)) is not None:
            states[name], columns[name] = source.states[name], kept
            continue
        if kind == "continuous":
            states[name], columns[name] = (), numbers(column)
            if np.isinf(columns[name]).any():
                raise DataError(f"The column {title} has an infinite value.")
        else:
            levels = categories(column).remove_unused_categories()
            states[name] = tuple(map(_label, levels.categories))
            columns[name] = np.where(levels.codes < 0, np.nan, levels.codes)
        if isinstance(source, Model) and states[name] != source.states[name]:
            now = f"has {counted(len(states[name]), 'state')}" if states[name] else "is continuous"
            notes.append(f"{name} now {now}, as in its column.")
    return Observations(states, columns, np.ones(dataset.rows), tuple(notes))


def _label(level: object) -> str:
    return numeral(level) if isinstance(level, float) else str(level)


def _in_states(model: Model, name: str, column: pd.Series) -> Floats | None:
    if not 0 < column.nunique() <= len(model.states[name]):
        return None
    levels = categories(column).remove_unused_categories()
    try:
        places = [resolved(model, name, _label(level)) for level in levels.categories]
    except QueryError:
        return None
    return np.take(np.array([*places, np.nan], float), levels.codes)


def sigma_points(means: Floats, covariance: Floats) -> Floats:
    """Return a few equally weighted cases that have exactly these moments."""
    scales = np.sqrt(covariance.diagonal().clip(1e-300))
    values, vectors = np.linalg.eigh(covariance / np.outer(scales, scales))
    steps = (vectors * np.sqrt(values.clip(0) * len(means))).T * scales
    return np.asarray(means + np.concatenate([steps, -steps]))
