"""What every method of inference returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from dagscope.arrays import Floats
from dagscope.models.mechanisms import States
from dagscope.models.results import Accuracy, Belief

BINS = 24


@lru_cache(maxsize=256)
def certain(states: States, at: float) -> Belief:
    return Belief(states, tuple(float(place == at) for place in range(len(states))))


@dataclass(frozen=True)
class Solution:
    accuracy: Accuracy
    log_total: float | None
    """Of the model's product of factors over all that agrees with what was seen; -inf if none."""
    beliefs: Mapping[str, Belief] = field(default_factory=dict)
    joint: Floats | None = None  # With an axis for each target.


@dataclass(frozen=True)
class Best:
    accuracy: Accuracy
    log_total: float | None  # As above, with the states fixed too.
    states: Mapping[str, float] = field(default_factory=dict)
