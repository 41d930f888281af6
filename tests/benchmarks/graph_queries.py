"""Time the graph queries beside networkx and ciflypy: python graph_queries.py SHARED_FOLDER

CPU seconds, the best of a few runs. Each program gets its graph ready made. Ours is a new one for
every run, so that building its search tables is timed too, except in the row marked "again".
"""

import argparse
import json
from itertools import combinations, islice
from pathlib import Path
from random import Random

import ciflypy
import networkx as nx
from measuring import heading, random_dag, row, timed

import dagscope as ds
from dagscope.queries.separation_overview import first_paths, first_separators, overview
from dagscope.queries.separation_question import Question

RUNS = 7
CONNECTION = """
EDGES --> <--
SETS X, Z
START <-- AT X
OUTPUT ...

--> | <-- | current in Z
... | ... | current not in Z
"""


def best(job, prepare=lambda: None):
    results, seconds = zip(*(timed(job, prepare()) for _ in range(RUNS)), strict=True)
    return min(seconds), results[-1]


class Case:
    def __init__(self, spec):
        self.spec = spec
        self.graph = self.fresh()
        self.network = nx.DiGraph()
        self.network.add_nodes_from(self.graph.nodes)
        self.network.add_edges_from((a, b) for a, _, b in self.graph.edges)

    def fresh(self):
        return ds.Graph(**self.spec)

    def row(self, job, ours, networkx=None, cifly=None, target=""):
        peers = [f"{t:.4f} ({t / ours:.1f}x ours)" if t else "" for t in (networkx, cifly)]
        row(job, f"{len(self.graph.nodes):,}", f"{ours:.4f}", *peers, target)


def separations(case, questions, target):
    asked = [(each["x"], each["y"], set(each["given"])) for each in questions]
    index, table = case.graph.index, ciflypy.Ruletable(CONNECTION, table_as_string=True)
    arrows = ciflypy.Graph({"-->": [(index[a], index[b]) for a, _, b in case.graph.edges]}, table)
    numbered = [({"X": [index[x]], "Z": [index[z] for z in zs]}, index[y]) for x, y, zs in asked]

    def ask(graph):
        return [ds.is_separated(graph, *each) for each in asked]

    runs = [
        best(ask, case.fresh),
        best(ask, lambda: case.graph),
        best(lambda _: [nx.is_d_separator(case.network, *each) for each in asked]),
        best(lambda _: [y not in ciflypy.reach(arrows, sets, table) for sets, y in numbered]),
    ]
    assert all(answers == [each["expect"] for each in questions] for _, answers in runs)
    new, again, *peers = (time for time, _ in runs)
    case.row(f"{len(asked)} separations", new, *peers, target)
    case.row("the same again", again, *peers)


def independences(case, target):
    def networkx_list(_):
        observed = set(case.graph.observed)
        for x, y in combinations(case.graph.observed, 2):
            if not case.network.has_edge(x, y) and not case.network.has_edge(y, x):
                found = nx.find_minimal_d_separator(case.network, x, y, restricted=observed)
                yield from [found] * (found is not None)

    peer, theirs = best(lambda _: list(islice(networkx_list(_), 1000)))
    for basis, job in (
        (False, f"first {len(theirs):,} independences"),
        (True, "the same, one a pair"),
    ):
        time, found = best(
            lambda g, basis=basis: list(islice(ds.implied_independences(g, basis), len(theirs))),
            case.fresh,
        )
        assert len(found) == len(theirs)
        assert all(nx.is_minimal_d_separator(case.network, e.x, e.y, e.given) for e in found[::20])
        case.row(job, time, peer, target=target)


def adjustment(case, question, target):
    x, y = question["x"], question["y"]
    time, found = best(lambda graph: list(islice(ds.adjustment_sets(graph, x, y), 100)), case.fresh)
    assert len(set(found)) == question["sets_up_to_100"]
    case.row(f"first {len(found)} minimal adjustment sets", time, target=target)


def explained_answers(size, edges):
    """All that the Separation tab shows first, for the slowest of 20 random questions."""
    random, case = Random(size), Case(random_dag(size, edges, size // 10).arguments())

    def answer(graph, x, y, *given):
        question = Question((x,), (y,), given)
        overview(graph, question)
        list(first_paths(graph, question, False, "lwf", 5))
        list(first_separators(graph, question, "lwf", 5))

    questions = [random.sample(case.graph.observed, 5) for _ in range(20)]
    time = max(best(lambda graph, q=q: answer(graph, *q), case.fresh)[0] for q in questions)
    job = f"verdict, fix, shading, 5 paths and 5 separators, {edges:,} edges"
    case.row(job, time, target="0.1" * (size == 100))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    folder = parser.parse_args().shared / "bench" / "graphs"
    heading("CPU seconds", "job", "nodes", "DAGscope", "networkx", "ciflypy", "target")
    for size in (50, 200, 1000):
        stored = json.loads((folder / f"dag{size}.json").read_text(encoding="utf-8"))
        case, large = Case(stored["graph"]), size == 1000
        separations(case, stored["separation"], "5x networkx" * large)
        independences(case, "5x networkx" * large)
        adjustment(case, stored["adjustment"], "0.05" * large)
        case.row("DAG to MAG", best(ds.to_mag, case.fresh)[0], target="0.15" * large)
        target = {200: "0.05", 1000: "1"}.get(size, "")
        case.row("DAG to PAG", best(ds.to_pag, case.fresh)[0], target=target)
    for size, edges in ((15, 25), (100, 300), (1000, 3000)):
        explained_answers(size, edges)


if __name__ == "__main__":
    main()
