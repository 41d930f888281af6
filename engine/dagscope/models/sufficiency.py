"""Whether some model of the observed variables alone gets every intervention right.

Such a model must give each variable the mechanism P(v | do(its observed causes)), which is what
the true one would have if each variable had a private copy of its hidden causes. It is right iff
those copies change nothing for any set of variables that hidden causes connect, with all the rest
held by intervention: every interventional distribution is a product over such sets (Tian & Pearl
2002).
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import prod

import numpy as np

from dagscope.arrays import Floats
from dagscope.graph.edge import Statement, Witness
from dagscope.graph.graph import Graph
from dagscope.models.editing import neutral, with_parents_renamed
from dagscope.models.inference import exact
from dagscope.models.inference.gaussian import gaussian
from dagscope.models.inference.queries import MAX_JOINT
from dagscope.models.inference.question import asked
from dagscope.models.model import BayesianNetwork, Model, require_directed
from dagscope.models.results import Accuracy
from dagscope.models.sampling import Cases, forward
from dagscope.progress import Progress, silent
from dagscope.prose import counted, listed

MOST_SETS = 500
CASES = 100_000
_COST_OF_SIMULATING = 10  # Sets.
_LEVEL = 1e-6  # Of each simulated comparison.
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Sufficiency:
    """`sufficient` is None if the check stopped early without a failure."""

    sufficient: bool | None
    causally_sufficient: bool
    failures: tuple[Statement, ...]  # The smallest sets that fail.
    accuracy: Accuracy
    sentence: str
    witness: Witness


def interventional_sufficiency(model: Model, progress: Progress = silent) -> Sufficiency:
    """Check the observed variables in the whole population, before any selection."""
    check = _Check(require_directed(model, "Interventional sufficiency"))
    common = frozenset().union(*(check.behind[a] & check.behind[b] for a, b in check.pairs))
    failures, stopped = [], False
    for members in check.sets():
        if stopped := check.cost >= MOST_SETS:
            break
        progress("Comparing interventions", check.cost / MOST_SETS)
        if difference := check.difference(members):
            failures.append(check.failure(members, difference))
    accuracy = Accuracy("comparing distributions")
    if check.simulated:
        detail = "a difference as slight as a correlation of 0.03 can be missed"
        accuracy = Accuracy(f"{CASES:,} simulated cases a set", False, 0.03, detail)
    cause = f"{listed(common)} {'is a' if len(common) == 1 else 'are'} hidden common cause"
    cause += "s" * (len(common) > 1)
    if not common:
        sentence = "Causally sufficient, and so interventionally too: no common cause is hidden."
    elif failures:
        more = f" It fails for {counted(len(failures) - 1, 'more set')}." * (len(failures) > 1)
        sentence = f"Not interventionally sufficient. {failures[0].sentence}{more}"
    elif stopped:
        sentence = f"Stopped early: {cause}, and none of the smallest sets that it joins fails."
    else:
        sure = "" if accuracy.exact else " as far as simulation shows"
        sentence = (
            f"Interventionally sufficient{sure}, though not causally: {cause}, yet a model of the "
            "observed variables alone gets every intervention right."
        )
    witness = failures[0].witness if failures else Witness.of(common)
    verdict = None if stopped and not failures else not failures
    return Sufficiency(verdict, not common, tuple(failures), accuracy, sentence, witness)


class _Check:
    def __init__(self, network: BayesianNetwork) -> None:
        self.network, self.cost, self.simulated = network, 0, False
        self.behind: dict[str, frozenset[str]] = {}  # Hidden causes, by way of hidden ones only.
        for name, parents in network.parents.items():
            hidden = network.graph.latent.intersection(parents)
            self.behind[name] = hidden.union(*(self.behind[each] for each in hidden))
        reached = [name for name in network.graph.observed if self.behind[name]]
        self.pairs = [
            (a, b) for a, b in combinations(reached, 2) if self.behind[a] & self.behind[b]
        ]
        self._failed: list[frozenset[str]] = []
        self._usual: Cases = {}

    def sets(self) -> Iterator[tuple[str, ...]]:
        """Yield the connected sets with no failure inside, smallest first."""
        level: list[tuple[str, ...]] = list(self.pairs)
        yield from level
        if gaussian(asked(self.network, None, None, population=True)):
            return  # Normal noises that are independent in pairs are independent.
        while level:
            grown: dict[frozenset[str], tuple[str, ...]] = {}
            for members in level:
                for a, b in self.pairs:
                    larger = frozenset((*members, a, b))
                    fresh = len(larger) == len(members) + 1 and larger not in grown
                    if fresh and not any(failed <= larger for failed in self._failed):
                        grown[larger] = (*members, b if a in members else a)
                        yield grown[larger]
            level = list(grown.values())

    def failure(self, members: tuple[str, ...], difference: str) -> Statement:
        self._failed.append(frozenset(members))
        shared = {h for a, b in combinations(members, 2) for h in self.behind[a] & self.behind[b]}
        on_way = {*members}.union(*(self.behind[name] for name in members))
        below = {name for name in on_way if name in shared or self.behind[name] & shared}
        hidden = self.network.graph.latent
        edges = [e for e in self.network.graph.edges if e.a in below & hidden and e.b in below]
        sentence = f"{listed(members)} cannot do without {listed(shared)}: {difference}."
        return Statement(sentence, Witness.of([*members, *shared], edges))

    def difference(self, members: tuple[str, ...]) -> str:
        """Say how private copies of the hidden causes change these variables; "" if they do not."""
        self.cost += 1
        inside = {*members}.union(*(self.behind[name] for name in members))
        causes = {parent for name in inside for parent in self.network.parents[name]}
        held = [name for name in self.network.states if name in causes - inside]
        names = [*held, *members]
        both = self._part(members, held, False), self._part(members, held, True)
        questions = [asked(each, None, None) for each in both]
        if (true := gaussian(questions[0])) and (apart := gaussian(questions[1])):
            return _of_covariances(true.covariance([*members]), apart.covariance([*members]))
        states = self.network.states
        if 0 < prod(len(states[name]) for name in names) <= MAX_JOINT:
            joints = [
                solution.joint
                for question in questions
                if (tabular := exact.tabulated(question, names))
                and (solution := exact.solve(question, tabular, names))
                and solution.joint is not None
            ]
            if len(joints) == 2:
                return _of_tables(joints, held, members, states)
        self.cost += _COST_OF_SIMULATING
        self.simulated, rng = True, np.random.default_rng(self.cost)
        self._usual = self._usual or forward(self.network, CASES, rng, {})
        do = {name: rng.permutation(self._usual[name]) for name in held if not states[name]}
        one, other = (forward(each, CASES, rng, do) for each in both)
        if not _differ(one, other, held, members):
            return ""
        return "their joint distribution is not what their responses to intervention add up to"

    def _part(self, members: Sequence[str], held: Sequence[str], apart: bool) -> BayesianNetwork:
        """Return the members with their hidden causes, below roots that stand for the rest."""
        network = self.network
        states = {name: network.states[name] for name in held}
        mechanisms = {name: neutral(own, (), {}) for name, own in states.items()}
        edges = []
        for member in members:
            copies = {name: f"{name}\0{member}" for name in self.behind[member] if apart}
            for old in (*sorted(self.behind[member]), member):
                name = copies.get(old, old)
                states[name] = network.states[old]
                mechanisms[name] = with_parents_renamed(network.mechanisms[old], copies)
                edges += [(copies.get(p, p), "-->", name) for p in network.parents[old]]
        return BayesianNetwork(Graph(states, edges), mechanisms, states)


def _of_covariances(true: Floats, apart: Floats) -> str:
    if np.abs(true - apart).max() <= _ROUNDING * np.abs(true).max():
        return ""
    return (
        f"with their other causes held, their covariance is {true[0, 1]:.3g}, and a model without "
        f"it that gets interventions right has {apart[0, 1]:.3g}"
    )


def _of_tables(
    joints: list[Floats],
    held: Sequence[str],
    members: Sequence[str],
    states: Mapping[str, Sequence[str]],
) -> str:
    true, apart = (joint * prod(len(states[name]) for name in held) for joint in joints)
    cell = np.unravel_index(np.abs(true - apart).round(12).argmax(), true.shape)
    if abs(true[cell] - apart[cell]) <= _ROUNDING:
        return ""
    words = [f"{n} = {states[n][int(at)]}" for n, at in zip((*held, *members), cell, strict=True)]
    setting = f" | do({', '.join(words[: len(held)])})" * bool(held)
    return (
        f"P({', '.join(words[len(held) :])}{setting}) is {true[cell]:.3g}, and a model without it "
        f"that gets interventions right has {apart[cell]:.3g}"
    )


def _differ(one: Cases, other: Cases, held: Sequence[str], members: Sequence[str]) -> bool:
    """Compare two samples on coarse and fine grids, of the members alone and with their causes."""
    from scipy.special import chdtrc

    pooled = {name: np.concatenate([one[name], other[name]]) for name in (*held, *members)}
    for names in {tuple(members), tuple(pooled)}:
        for bins in {2, max(2, round(400 ** (1 / len(names))))}:
            cells = np.zeros(2 * CASES, np.int64)
            for name in names:
                column = pooled[name]
                if column.dtype == float:
                    cuts = np.quantile(column[::20], np.arange(1, bins) / bins)
                    column = np.searchsorted(cuts, column)
                cells = cells * (int(column.max()) + 1) + column
                if cells.max() > CASES:
                    cells = np.unique(cells, return_inverse=True)[1]
            a, b = (np.bincount(half, minlength=cells.max() + 1) for half in np.split(cells, 2))
            used = a + b >= 20
            statistic = np.sum((a - b)[used] ** 2 / (a + b)[used])
            if used.any() and chdtrc(used.sum(), statistic) < _LEVEL:
                return True
    return False
