"""Turning a found graph into a DAG to draw on."""

import random
from itertools import product

import pytest

import dagscope as ds
from dagscope.discovery.redrawing import redrawn
from linear_data import edges, random_dag


@pytest.mark.parametrize(
    ("text", "pairs", "words"),
    [
        ("pag { A @-> C  B @-> C  C -> D }", ["AC", "BC"], "fit the data equally well"),
        ("cpdag { A -- B }", ["AB"], "is a guess: the data left the direction open"),
        ("pag { A -> B }", [], "fit the data equally well"),  # As knowledge would mark it.
        ("pag { A @-> B  C @-> B  B @-@ D }", ["AB", "BC", "BD"], "only comes close"),
        ("cpdag { A -- B -- C -- D -- A }", ["AB", "AD", "BC", "CD"], "only comes close"),
    ],
)
def test_what_a_drawing_adds_to_its_class_is_named_and_lit(text, pairs, words):
    _, said = redrawn(ds.parse_graph(text))
    assert sorted("".join(sorted((a, b))) for a, _, b in said.witness.edges) == pairs
    assert words in said.sentence


def leads_back(dag, tiers):
    bits = dag.bits
    return any(
        bits.ancestors(bits.mask(early)) & bits.mask(late)
        for number, early in enumerate(tiers)
        for late in tiers[number + 1 :]
    )


def test_no_chain_of_guesses_leads_back_in_time():
    naive = 0
    for seed, method in product(range(60), ("pc", "classic")):
        chance, truth = random.Random(seed), random_dag(8, seed)
        truth = truth.renamed(dict(zip(truth.nodes, chance.sample("ABCDEFGH", 8), strict=True)))
        truth = truth.replace(latent=()) if method == "pc" else truth
        order = [name for n in truth.bits.order if (name := truth.nodes[n]) in truth.observed]
        tiers = [[order[n]] for n in sorted(chance.sample(range(len(order)), 3))]
        found = ds.fci_oracle(truth, method, knowledge=ds.Knowledge(tiers))
        dag, said = redrawn(found.pag, found)
        assert not leads_back(dag, tiers)
        assert ds.markov_equivalent(dag, truth) and "equally well" in said.sentence
        naive += leads_back(redrawn(found.pag)[0], tiers)
    assert naive  # Without the tiers, some do.


def test_a_mark_that_the_threshold_took_away_is_still_the_best_guess():
    found = ds.fci_oracle(ds.parse_graph("dag { A -> C <- B  C -> D -> E }"))
    shown = ds.parse_graph("pag { A @-@ C  B @-@ C  C @-@ D  E }")
    dag, said = redrawn(shown, found)
    assert edges(dag) == {"A --> C", "B --> C", "C --> D"}
    assert len(said.witness.edges) == 3 and "leaves out the edges" in said.sentence
