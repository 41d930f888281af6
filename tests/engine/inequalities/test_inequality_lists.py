import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import linprog

import dagscope as ds
from dagscope.constraints.constraint import Gap, Scope
from dagscope.constraints.families import FAMILIES
from dagscope.constraints.inequalities.cones import Cone
from definitions import separated, subsets
from inequality_data import BELL, FORK, INSTRUMENT, TRIANGLE
from model_data import VERMA, factor_model, graph_of


def found(source, family, **scope):
    return list(FAMILIES[family].constraints(graph_of(source), Scope(**scope)))


def texts(source, family, **scope):
    return [
        each.formula.text for each in found(source, family, **scope) if not isinstance(each, Gap)
    ]


def gaps(source, family, **scope):
    return [each.sentence for each in found(source, family, **scope) if isinstance(each, Gap)]


def test_the_instrument_has_the_inequalities_of_pearl_and_bonet():
    assert texts(INSTRUMENT, "instrumental") == ["Σ_{Y} max_{Z} P(X, Y | Z) ≤ 1"]
    assert texts(INSTRUMENT, "bonet") == [
        "P(X, Y | Z) + P(X′, Y′ | Z) + P(X, Y | Z′) + P(X′, Y | Z′) + P(X, Y′ | Z′′) ≤ 2"
    ]
    assert texts(INSTRUMENT, "entropic") == ["I(Z : X, Y) ≤ H(X)"]
    assert found(INSTRUMENT, "response")[0].parents == (("X", ("Z",)), ("Y", ("X",)))


@pytest.mark.parametrize(
    ("edges", "chances"),
    [
        ("Z <-> X -> Y  X <-> Y", ["P(X, Y | Z)"]),
        ("Z -> X -> Y  X <-> Y  Z <- W -> Y", ["P(X, Y | Z, W)"]),
        ("Z -> X -> Y  X <-> Y  Z -> M -> Y", ["P(X, Y | Z, M)"]),
        ("Z -> X -> M -> Y  X <-> Y", ["P(M, Y | Z)", "P(X, Y | Z)"]),
        ("Z -> X -> Y  W -> X <-> Y", ["P(X, Y | Z)", "P(X, Y | W)", "P(X, Y | W, Z)"]),
        ("V -> Z -> X -> Y -> W  X <-> Y", ["P(X, Y | Z)"]),
        ("S [selected] Z -> X -> Y  X <-> Y  Z -> S", ["P(X, Y | Z)"]),
        ("S [selected] Z -> X -> Y  X <-> Y  X -> S", []),
        ("Z -> X -> Y  X <-> Y  Z -> Y", []),
        ("Z -> X -> Y  X <-> Y  Z <-> Y", []),
    ],
)
def test_instruments_are_found_wherever_the_graph_implies_them(edges, chances):
    listed = texts(f"dag {{ {edges} }}", "instrumental")
    assert {text[text.index("P(") : -4] for text in listed} == set(chances)


def test_the_witness_is_the_part_that_causes_it():
    graph = INSTRUMENT.replace(
        nodes=[*INSTRUMENT.nodes, "V", "W"],
        edges=[*INSTRUMENT.edges, ("V", "-->", "Z"), ("Y", "-->", "W")],
    )
    for family in ("instrumental", "entropic", "response"):
        assert found(graph, family)[0].witness.edges == set(INSTRUMENT.edges)


def test_a_fork_with_separate_confounders_has_only_the_symmetric_form():
    assert texts(FORK, "e-separation") == ["√P(A, B, D) + √P(A′, B′, D) ≤ 1"]
    assert texts(FORK, "entropic") == ["I(A : B | D) ≤ H(D)"]
    assert not texts(FORK, "instrumental")


def test_chsh_has_one_minus_sign():
    assert texts(BELL, "chsh") == [
        "|E(X Y | S, T) + E(X Y | S, T′) + E(X Y | S′, T) − E(X Y | S′, T′)| ≤ 2"
    ]


@pytest.mark.parametrize(
    ("edges", "given"),
    [
        ("S <-> X <-> Y <-> T", [()]),
        ("S -> X <-> Y <- T  S -> T", [()]),
        ("S -> X <-> Y <- T  S <- W -> Y", [("W",)]),
        ("S -> X <-> W <-> Y <- T", [("W",)]),
        ("S -> X <-> V <-> W <-> Y <- T", [("V", "W")]),
        ("S -> X <-> B <-> Y <- T <- C <-> X  Y <- B <-> T", [("C",)]),
        ("W [selected] S -> X <-> W <-> Y <- T", [()]),
        ("S -> X <-> Y <- T  X -> Y", []),
        ("S -> X <-> Y <- T  S -> Y", []),
        ("S -> X <- W -> Y <- T", []),
    ],
)
def test_chsh_is_found_wherever_the_graph_implies_it(edges, given):
    listed = found(f"dag {{ {edges} }}", "chsh")
    assert [each.given for each in listed if set(each.variables[:4]) == set("STXY")] == given


def test_the_triangle_has_seven_entropic_inequalities_and_a_semidefinite_condition():
    listed = texts(TRIANGLE, "entropic")
    assert len(listed) == 7
    assert listed[:3] == [
        "I(X : Y) + I(X : Z) ≤ H(X)",
        "I(X : Y) + I(Y : Z) ≤ H(Y)",
        "I(X : Z) + I(Y : Z) ≤ H(Z)",
    ]
    assert not gaps(TRIANGLE, "entropic")
    assert texts(TRIANGLE, "semidefinite") == [
        "cov(X, Y, Z) = C(X, Y) + C(X, Z) + C(Y, Z), each C ⪰ 0"
    ]


def test_an_admg_may_stand_for_one_cause_of_all_three():
    assert not ds.list_constraints(ds.to_admg(TRIANGLE), "inequality").sections
    assert len(found("dag { A <-> B <-> C <-> D <-> A }", "semidefinite")) == 1


def test_a_triangle_is_found_behind_a_mediator_and_given_a_common_cause():
    hidden = "U [latent] V [latent] W [latent] V -> Y  V -> Z  W -> Z  W -> X  U -> Y"
    behind = f"dag {{ {hidden}  U -> M -> X }}"
    assert "I(Y : Z) + I(Z : X) ≤ H(Z)" in texts(behind, "entropic")
    common = f"dag {{ {hidden}  U -> X  C -> X  C -> Y  C -> Z }}"
    assert "I(Y : Z | C) + I(Z : X | C) ≤ H(Z | C)" in texts(common, "entropic")
    assert found(common, "semidefinite")[0].margin.given == ("C",)


def shannon_rows(graph):
    """Shannon's inequalities and the graph's equalities, over the entropies of all sets."""
    sets = [frozenset(each) for each in subsets(graph.nodes)]
    h = dict(zip(sets, np.eye(len(sets)), strict=True))
    everything = sets[-1]
    walls, equalities = [h[everything] - h[everything - {v}] for v in graph.nodes], [h[sets[0]]]
    for a, b in combinations(graph.nodes, 2):
        for rest in map(frozenset, subsets(everything - {a, b})):
            row = h[rest | {a}] + h[rest | {b}] - h[rest | {a, b}] - h[rest]
            (equalities if separated(graph, a, b, rest) else walls).append(row)
    return h, np.array(walls), np.array(equalities)


@pytest.mark.parametrize("source", [TRIANGLE, INSTRUMENT, FORK, VERMA])
def test_the_entropic_inequalities_are_exactly_the_shadow_of_shannons_cone(source):
    graph, random = graph_of(source), np.random.default_rng(0)
    h, walls, equalities = shannon_rows(graph)
    seen = np.array([each <= set(graph.observed) for each in h])
    derived = [
        sum(-n * h[frozenset(each.margin.named(s))] for t in each.terms for s, n in t.entropies())
        for each in found(graph, "entropic")
    ]
    everything = frozenset(graph.observed)
    plain = [h[everything] - h[everything - {v}] for v in everything]
    plain += [row for row in walls if not row[~seen].any()]
    visible = np.array([row for row in equalities if not row[~seen].any()])

    def least(costs, walls, equalities):
        fixed = np.r_[equalities, [h[everything]]]
        return linprog(costs, -walls, 0 * walls[:, 0], fixed, np.eye(len(fixed))[-1]).fun

    for _ in range(8):
        costs = (
            random.dirichlet([0.3] * len(derived)) @ derived + random.normal(0, 0.1, len(h))
        ) * seen
        shadow = least(costs, np.array(plain + derived), visible)
        assert shadow == pytest.approx(least(costs, walls, equalities), abs=1e-7)


def test_a_cone_keeps_only_its_extreme_rays_and_knows_its_facets():
    cone = Cone(3)
    for wall in ([-1, 0, 1], [0, -1, 1], [-1, -1, 2]):
        cone.cut(np.array(wall))
    assert sorted(cone.rays.tolist()) == [[0, 0, 1], [0, 1, 1], [1, 0, 1], [1, 1, 1]]
    assert cone.is_facet(np.array([-1, 0, 1]))
    assert not cone.is_facet(np.array([-1, -1, 2]))


def test_what_is_too_large_is_named_and_choosing_a_variable_reaches_it():
    (gap,) = gaps("dag { A <-> B <-> C <-> D <-> E <-> A }", "entropic")
    assert "four or more of A, B, C, D and E" in gap
    genes = "dag { X -> Y  X <-> Y " + " ".join(f"g{n} -> X" for n in range(150)) + " }"
    assert "not searched" in gaps(genes, "instrumental")[0]
    assert "Σ_{Y} max_{g149} P(X, Y | g149) ≤ 1" not in texts(genes, "instrumental")
    assert "Σ_{Y} max_{g149} P(X, Y | g149) ≤ 1" in texts(genes, "instrumental", about=("g149",))


@pytest.mark.parametrize("source", ["dag { A -> B -> C  A -> C }", factor_model(4, 4), "dag {}"])
def test_most_graphs_have_none(source):
    assert not ds.list_constraints(graph_of(source), "inequality").sections


def test_only_deriving_entropies_loads_numpy():
    light = [name for name, family in FAMILIES.items() if family.kind == "inequality"]
    light.remove("entropic")
    script = (
        "import sys, dagscope as ds\n"
        "g = ds.parse_graph('dag { H [latent] Z -> X -> Y  H -> X  H -> Y }')\n"
        f"assert ds.list_constraints(g, {light}).entries and 'numpy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
