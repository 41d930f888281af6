"""Every inequality that is listed holds in the exact distribution of models of its graph."""

import random
from collections import Counter
from itertools import combinations, permutations, product

import numpy as np
import pytest

from dagscope import Graph, to_admg, to_mag
from dagscope.constraints.constraint import Gap, Scope
from dagscope.constraints.families import chosen
from dagscope.constraints.inequalities.chsh import Chsh, listed_chsh
from dagscope.constraints.inequalities.deletions import deletions
from dagscope.constraints.inequalities.response_types import ResponseProgram
from dagscope.errors import LimitError
from definitions import descendants, separated, subsets

LEVELS = {"A": 3}


def random_graph(rng, selection):
    names = "ABCDEF"[: rng.choice([4, 5, 5, 6])]
    edges = [(a, "-->", b) for a, b in combinations(names, 2) if rng.random() < 0.3]
    hidden = [f"H{n}" for n in range(rng.choice([1, 2, 3, 4]))]
    for cause in hidden:
        edges += [(cause, "-->", name) for name in rng.sample(names, rng.choice([2, 2, 2, 3]))]
    special = rng.sample(names[1:], 2)
    latent = hidden + special[: rng.random() < 0.2]
    return Graph([*hidden, *names], edges, "dag", latent, special[1 : 1 + selection])


class Joint:
    """Roots are fair, and the rest all but fixed by their parents, so that bounds are reached."""

    def __init__(self, graph, seed):
        rng, self.nodes = np.random.default_rng(seed), graph.nodes
        self.p = np.ones([LEVELS.get(node, 2) for node in self.nodes])
        for axis, node in enumerate(self.nodes):
            causes = {a for a, _, b in graph.edges if b == node}
            shape = [n if v in causes else 1 for v, n in zip(self.nodes, self.p.shape, strict=True)]
            values = np.indices(self.p.shape, sparse=True)[axis]
            table = 0.001 + (values == rng.integers(values.size, size=shape)) if causes else 1
            self.p = self.p * table / (table + 0 * values).sum(axis, keepdims=True)
            if node in graph.selected:
                self.p = self.p * (values == 1)
        self.p /= self.p.sum()

    def table(self, *groups):
        places = [self.nodes.index(name) for group in groups for name in group]
        sizes = [int(np.prod([LEVELS.get(name, 2) for name in group])) for group in groups]
        return np.einsum(self.p, range(self.p.ndim), places).reshape(sizes)

    def given(self, conditions, *groups):
        table = self.table(*groups)
        return table / table.sum(tuple(range(conditions, table.ndim)), keepdims=True)

    def entropy(self, names):
        p = self.table(names)
        return -(p * np.log2(p)).sum()


def instrumental(each, joint):
    e = each.deletion
    return joint.given(2, e.given, e.a, e.deleted, e.b).max(axis=1).sum(axis=-1).max() - 1


def bonet(each, joint):
    e = each.deletion
    p = joint.given(2, e.given, e.a, e.deleted, e.b)
    sums = [
        np.maximum(p[:, z, x] + p[:, v, x] + p[:, v, u], p[:, z, u] + p[:, w, x]).sum(axis=1).max()
        for z, v, w in permutations(range(min(p.shape[1], 3)), 3)
        for x, u in permutations(range(min(p.shape[2], 3)), 2)
    ]
    return max(sums, default=0) - 2


def e_separation(each, joint):
    e = each.deletion
    p = joint.given(1, e.given, e.deleted, e.a, e.b)
    pairs = product(*(permutations(range(n), 2) for n in p.shape[2:]))
    return max((p[..., a, b] ** 0.5 + p[..., c, d] ** 0.5).max() for (a, c), (b, d) in pairs) - 1


def chsh(each, joint):
    p = joint.given(3, each.given, [each.s], [each.t], [each.x], [each.y])
    x, y = (np.where(np.arange(n) == 0, 1, -1) for n in p.shape[3:])
    e = (x @ p @ y)[:, :2, :2].reshape(-1, 4)
    return abs(e.sum(axis=1, keepdims=True) - 2 * e).max() - 2


def response(each, joint):
    try:
        program = ResponseProgram(dict(each.parents), {v: LEVELS.get(v, 2) for v in each.variables})
    except LimitError:
        return -1
    if program.types > 2000:
        return -1
    table = program.conditional(joint.table(*([name] for name in program.variables)))
    return program.nearest(table).distance


def entropic(each, joint):
    def h(nodes):
        return joint.entropy(each.margin.named(nodes) + each.margin.given)

    return sum(
        n * (h(a | c) + h(b | c) - h(a | b | c) - h(c) if b else h(a) - h(0))
        for n, a, b, c in each.terms
    )


def semidefinite(each, joint):
    from dagscope.constraints.inequalities.semidefinite_checks import tightest_dual

    names = each.margin.names
    p = joint.table(each.margin.given, *([name] for name in names))
    values = np.indices(p.shape[1:]).reshape(len(names), -1)
    parts = [w.sum() * np.cov(values, aweights=w.ravel(), ddof=0) for w in p]
    groups = np.array([[name in group for name in names] for group in each.groups])
    return -(tightest_dual(sum(parts), groups) * sum(parts)).sum()


EXCESS = {
    "instrumental": instrumental, "bonet": bonet, "e-separation": e_separation, "chsh": chsh,
    "response": response, "entropic": entropic, "semidefinite": semidefinite,
}  # fmt: skip


def inequalities(graph, slow):
    for family in chosen("inequality"):
        if slow or family.name not in ("entropic", "response"):
            found = family.constraints(graph, Scope(every=True))
            yield from ((family.name, each) for each in found if not isinstance(each, Gap))


def sweep(seeds, selection, slow):
    """Check each graph, its ADMG, and an arrow more where the inequality is said to survive it."""
    rng, held, broken = random.Random(seeds[0]), Counter(), Counter()
    for seed in seeds:
        graph = random_graph(rng, selection)
        a, b = sorted(rng.sample(range(len(graph.nodes)), 2))
        wider = graph.replace(edges=[*graph.edges, (graph.nodes[a], "-->", graph.nodes[b])])
        joint, other = Joint(graph, seed), Joint(wider, seed)
        for family, each in inequalities(graph, slow(seed)):
            assert EXCESS[family](each, joint) < 1e-6, (graph, each)
            assert each.implied_by(graph)
            assert set(each.variables) <= set(graph.observed)
            assert each.witness.edges <= set(graph.edges)
            assert each.sentence.endswith(".") and each.formula.text and each.label
            held[family] += 1
            if EXCESS[family](each, other) > 1e-6:
                assert not each.implied_by(wider), (wider, each)
                broken[family] += 1
        for family, each in inequalities(to_admg(graph), False):
            assert EXCESS[family](each, joint) < 1e-6, (graph, each)
    return held, broken


@pytest.mark.parametrize("selection", [False, True])
def test_listed_inequalities_hold_in_random_models(selection):
    held, broken = sweep(range(150), selection, slow=lambda seed: seed % 10 == 0)
    assert set(held) >= set(EXCESS) - ({"response", "chsh"} if selection else set())
    assert broken or selection  # These models do break an inequality that their graph lacks.


def test_every_pair_with_an_e_separation_is_found():
    rng, forms = random.Random(1), Counter()
    for _ in range(60):
        graph = to_admg(random_graph(rng, selection=False))
        found = [each for up in (True, False) for each in deletions(graph, Scope(), up)]
        for a, b in combinations(graph.nodes, 2):
            rest, truth = set(graph.nodes) - {a, b}, set()
            for deleted in subsets(sorted(rest)):
                below = {node for each in deleted for node in descendants(graph, each)}
                without = graph.subgraph(set(graph.nodes) - set(deleted))
                free = sorted(rest - below - set(deleted))
                if any(separated(without, a, b, given) for given in subsets(free)):
                    truth.add("none" if not deleted else not {a, b} <= below)
            listed = {each.upstream for each in found if {*each.a, *each.b} == {a, b}}
            assert listed == (set() if "none" in truth or not truth else {max(truth)}), graph
            forms.update(listed)
    assert forms[True] > 10 and forms[False] > 0


def test_chsh_is_found_if_any_set_of_given_variables_makes_it_hold():
    rng, sizes = random.Random(2), Counter()
    for _ in range(500):
        graph = random_graph(rng, selection=rng.random() < 0.2)
        joined = {frozenset((a, b)) for a, _, b in to_mag(graph).edges}
        listed = {each.variables[:4]: each for each in listed_chsh(graph, Scope())}
        assert all(each.implied_by(graph) for each in listed.values())
        for s, t, x, y in permutations(graph.observed, 4):
            if x < y and joined >= set(map(frozenset, [(s, x), (x, y), (y, t)])):
                sets = subsets(sorted(set(graph.observed) - {s, t, x, y}))
                holds = any(Chsh(s, t, x, y, z, graph).implied_by(graph) for z in sets)
                assert holds == ((s, t, x, y) in listed), graph
        sizes.update(len(each.given) for each in listed.values())
    assert sizes[0] > 20 and sizes[1] > 5
