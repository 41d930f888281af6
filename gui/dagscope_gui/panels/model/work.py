"""What the Model tab asks of the engine. It runs in a worker, so it imports no Qt.

The heavy imports are inside the functions, and results whose classes would bring them along are
copied into plain ones, so that the window itself never loads them.
"""

from collections.abc import Generator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from dagscope.drawing.beliefs import belief_emphasis
from dagscope.drawing.drawing import Drawing
from dagscope.drawing.spread import Spread, room_for
from dagscope.errors import DagscopeError
from dagscope.formats.project import Project
from dagscope.graph.edge import Statement, Witness
from dagscope.graph.graph import Graph
from dagscope.models.filling import blank_model, random_model
from dagscope.models.mechanisms import NO_YES, Mechanism
from dagscope.models.model import BayesianNetwork, Model
from dagscope.models.results import Accuracy, Beliefs, Configuration, Joint
from dagscope.models.scenario import Scenario
from dagscope.progress import Progress

if TYPE_CHECKING:
    from dagscope.data.dataset import Dataset

Reply = Joint | Configuration | DagscopeError


class Query(NamedTuple):
    """The table of `targets` by `given`, or their `likeliest` states; with none, those of all."""

    likeliest: bool = False
    targets: tuple[str, ...] = ()
    given: tuple[str, ...] = ()


class Sampling(NamedTuple):
    rows: int = 1000
    seed: int | None = None
    keep_hidden: bool = False
    experiments: tuple[str, ...] = ()  # Each gets an environment in which it is changed.
    shifted: bool = False  # Else it is randomized there.


class Verdict(NamedTuple):
    sufficient: bool | None
    sentence: str
    accuracy: Accuracy
    witness: Witness
    failures: tuple[Statement, ...]


class Remainder(NamedTuple):
    model: Model
    equations: Mapping[str, str]
    sentence: str


class Figure(NamedTuple):
    value: float | None
    error: float
    is_true: bool


class Comparison(NamedTuple):
    figures: tuple[Figure, ...]  # True, crude and adjusted.
    measure: str
    sentence: str
    accuracy: Accuracy


def answers(
    model: Model, scenario: Scenario, query: Query, crowded: Drawing | None, kept: Spread | None
) -> Generator[Spread | Beliefs | Reply, None, None]:
    """Yield room for the bars if a drawing is `crowded`, the beliefs, and the reply to a query."""
    if crowded:
        yield room_for(crowded, belief_emphasis(model).bars, kept)
    from dagscope.models.inference.queries import beliefs, joint, most_probable

    asked: dict[str, Any] = {
        "evidence": scenario.observed, "do": scenario.do, "population": scenario.population,
    }  # fmt: skip
    yield (found := beliefs(model, **asked))
    try:
        if found.possible and query.likeliest:
            yield most_probable(model, over=query.targets or None, **asked)
        elif found.possible and query.targets:
            yield joint(model, query.targets, query.given, **asked)
    except DagscopeError as error:
        yield error


def at_random(source: Graph | Model, continuous: bool, only: tuple[str, ...] | None) -> Model:
    model = blank_model(source, continuous, NO_YES) if isinstance(source, Graph) else source
    return random_model(model, only=only)


def converted(model: BayesianNetwork, name: str, kind: type[Mechanism]) -> Model:
    from dagscope.models import conversion

    return conversion.converted(model, name, kind)


def fitted(source: Graph | Model, data: "Dataset", progress: Progress) -> tuple[Model, str]:
    from dagscope.models.fitting import fit

    result = fit(source, data, progress=progress)
    return result.model, " ".join([result.sentence, *result.notes])


def simulated(model: Model, scenario: Scenario, sampling: Sampling) -> "Dataset":
    from dagscope.models.mechanisms import Randomized, Shift
    from dagscope.models.simulation import simulate

    environments: dict[str, Any] = {"untouched": {}}
    for name in sampling.experiments:
        if sampling.shifted and not model.states[name]:
            environments[f"{name} shifted"] = {name: Shift(1.0, 1.0)}
        else:
            environments[f"{name} randomized"] = {name: Randomized()}
    return simulate(
        model,
        sampling.rows,
        sampling.seed,
        do=scenario.do,
        environments=environments if sampling.experiments else None,
        keep_hidden=sampling.keep_hidden,
        population=scenario.population,
    )


def sufficiency(model: BayesianNetwork, progress: Progress) -> Verdict:
    from dagscope.models.sufficiency import interventional_sufficiency

    found = interventional_sufficiency(model, progress)
    return Verdict(found.sufficient, found.sentence, found.accuracy, found.witness, found.failures)


def marginalized(model: BayesianNetwork) -> Remainder:
    from dagscope.models.marginalizing import marginalize

    found = marginalize(model)
    return Remainder(found.model, found.equations, found.sentence)


def project_of(model: Model, like: Drawing) -> Project:
    """Draw a model, with its variables where they are in another drawing."""
    from dagscope.drawing.layout import placed

    return Project(placed(like.with_graph(model.graph)), numbers=model)


def example(title: str) -> Project:
    from dagscope.models.examples import EXAMPLES

    return project_of(EXAMPLES[title](), Drawing())


def effects(model: BayesianNetwork) -> Comparison:
    from dagscope.models.effects import compare_effects

    found = compare_effects(model)
    each = found.true, found.crude, found.adjusted
    figures = tuple(Figure(*effect, effect.agrees_with(found.true)) for effect in each)
    return Comparison(figures, found.measure, found.sentence, found.accuracy)


def exported(model: Model, drawing: Drawing, path: Path) -> list[str]:
    from dagscope.formats.networks import write_network

    return write_network(model, path, drawing)
