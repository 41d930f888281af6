"""Pure edits of a model. Each keeps as much of the other numbers as it can."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, product
from math import prod
from typing import TypeVar, cast

from msgspec.structs import replace

from dagscope.errors import ModelError
from dagscope.graph.graph import Graph
from dagscope.models.checking import checked_mechanism, checked_states, require_parents
from dagscope.models.equations.grammar import respelled, spelled
from dagscope.models.mechanisms import (
    BINARY,
    NO_YES,
    Equation,
    Linear,
    Logistic,
    Mechanism,
    NoisyOr,
    Potential,
    States,
    Table,
)
from dagscope.models.model import BayesianNetwork, MarkovField, Model, parents_in, states_for

SomeModel = TypeVar("SomeModel", bound=Model)
Mix = list[tuple[int, float]]
"""Old states, by place, with the share that each has in a new one."""
WIDEST_TABLE = 4096  # Cells. A new arrow that would take a table past this is left without effect.


def following(model: SomeModel, graph: Graph) -> SomeModel | None:
    """Return the model on an edited graph, or None if that is of another kind.

    A new arrow has no effect yet, and a new variable is a fair coin or standard normal.
    Asked twice for one graph, it returns the same object.
    """
    if graph is model.graph:
        return model
    if graph.kind != model.graph.kind:
        return None
    last = model.cache.get("following")
    if last is None or last.graph is not graph:
        last = model.cache["following"] = _rebuilt(model, graph, {}, {})
    return cast(SomeModel, last)


def renamed(model: SomeModel, new_names: Mapping[str, str]) -> SomeModel:
    """A variable of the model that already has one of the new names gives way."""
    if taken := set(new_names.values()).intersection(model.states).difference(new_names):
        model = _rebuilt(model, model.graph.subgraph(model.states.keys() - taken), {}, {})

    def names(old: Iterable[str]) -> tuple[str, ...]:
        return tuple([new_names.get(name, name) for name in old])

    graph = model.graph.renamed(new_names)
    states = dict(zip(names(model.states), model.states.values(), strict=True))
    if isinstance(model, BayesianNetwork):
        carried = [with_parents_renamed(each, new_names) for each in model.mechanisms.values()]
        pairs = zip(names(model.mechanisms), carried, strict=True)
        return cast(SomeModel, BayesianNetwork(graph, dict(pairs), states))
    assert isinstance(model, MarkovField)
    potentials = [Potential(names(each.variables), each.values) for each in model.potentials]
    return cast(SomeModel, MarkovField(graph, potentials, states))


def with_parents_renamed(old: Mechanism, new_names: Mapping[str, str]) -> Mechanism:
    parents = tuple([new_names.get(name, name) for name in old.parents])
    if isinstance(old, Table):
        return Table(parents, old.rows)
    if isinstance(old, Equation):
        words = {name: spelled(new_names[name]) for name in old.parents if name in new_names}
        return Equation(respelled(old.text, words))
    return replace(old, weights=dict(zip(parents, old.weights.values(), strict=True)))


def with_states(model: SomeModel, name: str, states: Iterable[str]) -> SomeModel:
    """Rename, reorder, add or remove states. With none, the variable becomes continuous."""
    model.graph.require(name)
    wanted = checked_states(name, states)
    changed = _rebuilt(model, model.graph, {name: wanted}, {})
    if changed.states[name] != wanted:
        raise ModelError(f"The states of {name} must cover the values of its equation.")
    return changed


def with_mechanism(model: BayesianNetwork, name: str, mechanism: Mechanism) -> BayesianNetwork:
    """The variable's states, and its children's numbers, change if the mechanism needs it."""
    model.graph.require(name)
    own, parents = model.states[name], model.parents[name]
    if isinstance(mechanism, Equation):
        mechanism = mechanism.among(parents)
        require_parents(name, mechanism.parents, parents)
        return _rebuilt(model, model.graph, {}, {name: mechanism})
    needed, notes = states_for(name, mechanism, None, {}), list[str]()
    own = own if len(own) == len(needed) else needed
    mechanism = checked_mechanism(name, mechanism, parents, {**model.states, name: own}, notes)
    return _rebuilt(model, model.graph, {name: own}, {name: mechanism}, notes)


def with_weight(model: BayesianNetwork, parent: str, child: str, weight: float) -> BayesianNetwork:
    """Set the coefficient on an arrow."""
    mechanism = model.mechanisms[model.graph.require(child)[0]]
    if isinstance(mechanism, Table | Equation):
        raise ModelError(f"The mechanism of {child} has no coefficients.")
    weights = {**mechanism.weights, parent: weight}
    return with_mechanism(model, child, replace(mechanism, weights=weights))


def with_potential(model: MarkovField, potential: Potential) -> MarkovField:
    """Put `potential` in place of those on the same variables, or add it."""
    scope = set(potential.variables)
    same = [set(each.variables) == scope for each in model.potentials]
    kept = [each for each, gone in zip(model.potentials, same, strict=True) if not gone]
    kept.insert([*same, True].index(True), potential)
    return MarkovField(model.graph, kept, model.states)


def neutral(states: States, parents: Sequence[str], every: Mapping[str, States]) -> Mechanism:
    """Return a mechanism of the simplest kind that suits, in which nothing has any effect."""
    weights, width = dict.fromkeys(parents, 0.0), len(states)
    if not states:
        return Linear(weights)
    height = prod([len(every[parent]) for parent in parents])
    if width == 1 or not parents or 0 < height * width <= WIDEST_TABLE:
        return Table(tuple(parents) * (width > 1), ((1 / width,) * width,) * height ** (width > 1))
    return Logistic(weights, 0.0, tuple(map(float, range(1, width - 1))))


def next_blank(model: BayesianNetwork, after: str | None = None) -> str | None:
    """Return the first variable past `after`, causes first, whose numbers are still `neutral`."""
    names = list(model.mechanisms)
    for name in names[0 if after is None else names.index(after) + 1 :]:
        if model.mechanisms[name] == neutral(model.states[name], model.parents[name], model.states):
            return name
    return None


def _rebuilt(
    model: SomeModel,
    graph: Graph,
    new_states: Mapping[str, States],
    new_mechanisms: Mapping[str, Mechanism],
    notes: Sequence[str] = (),
) -> SomeModel:
    if isinstance(model, MarkovField):
        return cast(SomeModel, _rebuilt_field(model, graph, new_states))
    assert isinstance(model, BayesianNetwork)
    coin = _coin(model)
    usual = coin if 2 * sum(map(bool, model.states.values())) >= len(model.states) else ()
    states: dict[str, States] = {}
    mechanisms = {}
    for name, parents in parents_in(graph).items():
        own = new_states.get(name, model.states.get(name))
        if own is None:
            own = coin if name in graph.selected else usual
        old = new_mechanisms.get(name, model.mechanisms.get(name))
        states[name] = own
        if old is None:
            mechanisms[name] = neutral(own, parents, states)
        elif isinstance(old, Equation):
            chosen = own if name in new_states or not _has_implied_states(model, name) else None
            mechanisms[name], states[name] = _adapted_equation(name, old, parents, chosen, states)
        elif name in new_mechanisms:
            mechanisms[name] = old
        else:
            mechanisms[name] = _adapted(model, name, parents, states)
    return cast(SomeModel, BayesianNetwork(graph, mechanisms, states, tuple(notes)))


def _coin(model: Model) -> States:
    """Return the two states of a new variable: no and yes in a model that has them."""
    return NO_YES if NO_YES in model.states.values() else BINARY


def _has_implied_states(model: BayesianNetwork, name: str) -> bool:
    """Whether its states are just those of its equation, and so should change with that."""
    old = model.mechanisms[name]
    return (
        isinstance(old, Equation)
        and states_for(name, old, None, model.states) == model.states[name]
    )


def _adapted_equation(
    name: str,
    old: Equation,
    parents: Sequence[str],
    own: States | None,
    states: Mapping[str, States],
) -> tuple[Equation, States]:
    """A parent that has gone becomes 0, or 1 where 0 would leave the equation undefined."""
    gone = [parent for parent in old.parents if parent not in parents]
    for stand_in in "01" if gone else "":
        try:
            new = Equation(respelled(old.text, dict.fromkeys(gone, stand_in))).among(parents)
            return new, states_for(name, new, own, states)
        except ModelError:
            continue
    new = Equation("normal(0, 1)") if gone else old
    return new, states_for(name, new, own, states)


def _adapted(
    model: BayesianNetwork, name: str, parents: Sequence[str], states: Mapping[str, States]
) -> Mechanism:
    old, own = model.mechanisms[name], states[name]
    assert not isinstance(old, Equation)
    if isinstance(old, Table):
        return (
            _adapted_table(model, name, old, parents, states) if own else neutral((), parents, {})
        )
    weights = {parent: old.weights.get(parent, 0.0) for parent in parents}
    if len(own) == len(model.states[name]):
        return replace(old, weights=weights)
    if len(own) == 1 or isinstance(old, NoisyOr):
        return neutral(own, parents, states)
    base = old.intercept if isinstance(old, Linear) else old.bias
    cuts = tuple(map(float, range(1, len(own) - 1)))
    return Logistic(weights, base, cuts) if own else Linear(weights, base)


def _adapted_table(
    model: BayesianNetwork,
    name: str,
    old: Table,
    parents: Sequence[str],
    states: Mapping[str, States],
) -> Table:
    kept = [parent for parent in old.parents if parent in parents and states[parent]]
    cells = prod([len(states[each]) for each in (*kept, name)])
    for parent in parents:
        if parent not in kept and 0 < cells * len(states[parent]) <= WIDEST_TABLE:
            kept.append(parent)
            cells *= len(states[parent])
    if tuple(kept) == old.parents and all(states[v] == model.states[v] for v in (*kept, name)):
        return old
    shares = {parent: _usual_shares(model, parent) for parent in old.parents}
    flat = [p for row in old.rows for p in row]
    shares[name] = []  # A new state of its own starts at probability 0.
    values = _regridded(flat, (*old.parents, name), (*kept, name), model.states, states, shares)
    width = len(states[name])
    rows = [values[start : start + width] for start in range(0, cells, width)]
    return Table(tuple(kept), tuple(_scaled(row) for row in rows))


def _scaled(row: Sequence[float]) -> tuple[float, ...]:
    total = sum(row)
    if abs(total - 1) < 1e-12:
        return tuple(row)
    return tuple([p / total if total else 1 / len(row) for p in row])


def _usual_shares(model: BayesianNetwork, name: str, depth: int = 4) -> Mix:
    """Return how often each state occurs, were the parents in the nearest tables independent."""
    mechanism, width = model.mechanisms[name], len(model.states[name])
    if not (depth and isinstance(mechanism, Table)):
        return [(place, 1 / width) for place in range(width)]
    if ("shares", name, depth) not in model.cache:
        above = [_usual_shares(model, parent, depth - 1) for parent in mechanism.parents]
        weights = [prod([share for _, share in row]) for row in product(*above)]
        model.cache["shares", name, depth] = [
            (place, sum(weight * p for weight, p in zip(weights, column, strict=True)))
            for place, column in enumerate(zip(*mechanism.rows, strict=True))
        ]
    return cast(Mix, model.cache["shares", name, depth])


def _regridded(
    values: Sequence[float],
    old_axes: Sequence[str],
    new_axes: Sequence[str],
    old_states: Mapping[str, States],
    new_states: Mapping[str, States],
    shares: Mapping[str, Mix],
) -> list[float]:
    """Carry a table to other variables and states. What is new or gone takes the `shares`."""
    strides = {
        name: prod([len(old_states[later]) for later in old_axes[place + 1 :]])
        for place, name in enumerate(old_axes)
    }

    def sources(name: str) -> list[Mix]:
        if name not in strides:
            return [[(0, 1.0)]] * len(new_states[name])
        places = _old_places(old_states[name], new_states[name]) if name in new_axes else [None]
        mixes = [shares[name] if place is None else [(place, 1.0)] for place in places]
        return [[(place * strides[name], share) for place, share in mix] for mix in mixes]

    cells: list[Mix] = [[(0, 1.0)]]
    for name in (*[gone for gone in old_axes if gone not in new_axes], *new_axes):
        mixes = sources(name)
        cells = [[(a + b, p * q) for a, p in c for b, q in mix] for c in cells for mix in mixes]
    return [sum([values[place] * share for place, share in cell], 0.0) for cell in cells]


def _old_places(old: States, new: States) -> list[int | None]:
    """A state is the old one of its name, or else the one whose place it has taken."""
    return [
        old.index(state) if state in old else (at if at < len(old) and old[at] not in new else None)
        for at, state in enumerate(new)
    ]


def _rebuilt_field(model: MarkovField, graph: Graph, changed: Mapping[str, States]) -> MarkovField:
    coin = _coin(model)
    states = {name: changed.get(name, model.states.get(name, coin)) for name in graph.nodes}
    if not all(states.values()):
        raise ModelError("In a Markov field, every variable must have states.")
    lines = {(a, b) for a, _, b in graph.edges}
    potentials = []
    for old in model.potentials:
        kept: list[str] = []
        for name in old.variables:
            if name in states and all((min(name, k), max(name, k)) in lines for k in kept):
                kept.append(name)
        if len(kept) < min(2, len(old.variables)):
            continue
        sizes = {name: len(model.states[name]) for name in old.variables}
        shares = {name: [(at, 1 / size) for at in range(size)] for name, size in sizes.items()}
        values = _regridded(old.values, old.variables, kept, model.states, states, shares)
        potentials.append(Potential(tuple(kept), tuple(values if any(values) else _scaled(values))))
    covered = {pair for each in potentials for pair in combinations(sorted(each.variables), 2)}
    fresh: list[tuple[str, ...]] = [(name,) for name in graph.nodes if name not in model.states]
    fresh += [(a, b) for a, _, b in graph.edges if (a, b) not in covered]
    potentials += [Potential(s, (1.0,) * prod(len(states[name]) for name in s)) for s in fresh]
    return MarkovField(graph, potentials, states)
