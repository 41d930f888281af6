"""Wrong edge ends beside causal-learn and flopsearch: python discovery_accuracy.py SHARED_FOLDER

An end is wrong if its mark is not that of the true PAG; a missing or extra edge counts 2. Name
some of the tables to print only those. All of them take several minutes.
"""

import argparse
import io
import json
import sys
from contextlib import redirect_stdout
from functools import partial
from importlib import import_module
from pathlib import Path

import flopsearch
import numpy as np
from causallearn.search.ConstraintBased.FCI import fci as causal_learn_fci
from discovery_families import FAMILIES, from_network, make
from measuring import heading, row

import dagscope as ds
from dagscope.data.bundled import sachs
from dagscope.graph.legality import faults
from dagscope.graph.member import member_edges
from exact_covariance import exact

TARGETS = {
    "gauss-20": 12,
    "gauss-50": 30,
    "gauss-100": 68,
    "gauss-dense-30": 90,
    "discrete-20": 19,
    "mixed-30": 33,
}
NETWORKS = ("alarm", "child", "insurance", "hepar2", "win95pts")
COLUMNS = "true ends", "guided", "its arrowhead precision", "classic", "flopsearch"
SACHS_NAMES = "raf mek plc pip2 pip3 erk akt pka pkc p38 jnk"


def marks(pag):
    return {(a, b): symbol[2] for edge in pag.edges for a, symbol, b in (edge, edge.mirrored())}


def wrong(truth, found):
    return sum(truth.get(end) != found.get(end) for end in truth.keys() | found.keys())


def numeric(table):
    return all(kind.kind == "f" for kind in table.dtypes) and table.notna().all(axis=None)


def flop(table):
    """Its DAG, read as a PAG. It takes only complete numeric data."""
    if not numeric(table):
        return None
    matrix, names = flopsearch.flop(table.to_numpy(), 2.0, restarts=10), list(table)
    edges = [(names[a], "-->", names[b]) for a, b in np.argwhere(matrix == 1)]
    edges += [(names[a], "---", names[b]) for a, b in np.argwhere(np.triu(matrix == 2))]
    return marks(ds.to_pag(ds.Graph(names, member_edges(ds.Graph(names, edges, "cpdag")))))


def causal_learn(table):
    """Its FCI. It has no test for mixed data."""
    if not numeric(table) and any(kind.kind != "i" for kind in table.dtypes):
        return None
    test, names = "fisherz" if numeric(table) else "gsq", list(table)
    with redirect_stdout(io.StringIO()):
        matrix = causal_learn_fci(table.to_numpy(), test, 0.01, show_progress=False)[0].graph
    symbols = {-1: "-", 1: ">", 2: "o"}
    return {
        (names[other], names[at]): symbols[matrix[at, other]] for at, other in np.argwhere(matrix)
    }


def scores(source, seeds, test="auto", peers=(flop,)):
    """Return the cells of one row: means over the seeds."""
    rows, right, arrowheads = [], 0, 0
    for seed in seeds:
        table, dag = source(seed)
        truth, pag = marks(ds.to_pag(dag)), ds.fci(table, test=test, method="guided").pag
        assert not faults(pag), f"an illegal PAG at seed {seed}"
        heads = [end for end, mark in marks(pag).items() if mark == ">"]
        right, arrowheads = (
            right + sum(truth.get(end) == ">" for end in heads),
            arrowheads + len(heads),
        )
        classic = ds.fci(table, test=test, method="classic").pag
        results = marks(pag), marks(classic), *(peer(table) for peer in peers)
        rows.append([len(truth), *(np.nan if r is None else wrong(truth, r) for r in results)])
    ends, guided, *others = ("" if np.isnan(mean) else f"{mean:.1f}" for mean in np.mean(rows, 0))
    return ends, guided, f"{right / max(arrowheads, 1):.2f}", *others


def workload(name, seed):
    table, dag = import_module("workloads").make(name, seed)
    return table, ds.Graph(dag.nodes, [(a, "-->", b) for a, b in dag.edges], latent=dag.latents)


def standard(shared, seeds):
    heading("Standard workloads, seeds 0-4", "workload", *COLUMNS, "causal-learn", "target")
    for name, target in TARGETS.items():
        peers = flop, causal_learn if name != "gauss-100" else lambda table: None  # Takes minutes.
        row(name, *scores(partial(workload, name), range(5), peers=peers), target)


def other_seeds(shared, seeds):
    heading(f"Standard workloads, {len(seeds)} other seeds", "workload", *COLUMNS)
    for name in TARGETS:
        row(name, *scores(partial(workload, name), seeds))


def families(shared, seeds):
    heading(f"Other families, {len(seeds)} seeds", "family", *COLUMNS)
    for name, family in FAMILIES.items():
        row(name, *scores(partial(make, family), seeds, family.test))


def networks(shared, seeds):
    heading("Bayesian networks, 5,000 rows, 3 seeds", "network", *COLUMNS[:-1])
    for name in NETWORKS:
        path = shared / "conformance/statistics/data/networks" / f"{name}.bif.gz"
        row(name, *scores(partial(from_network, path), seeds[:3], peers=()))


def covariances(shared, seeds):
    lines = (shared / "conformance/graphs/to_pag.jsonl").read_text().splitlines()
    graphs = [ds.Graph(**json.loads(line)["graph"]) for line in lines]
    heading(
        f"True PAGs from the exact covariances of {len(graphs)} graphs", "n", "guided", "classic"
    )
    for power in (6, 9, 12):
        cases = [(exact(g, 10**power, [seeds[0], n]), ds.to_pag(g)) for n, g in enumerate(graphs)]
        shares = (
            np.mean([marks(ds.fci(data, method=method).pag) == marks(pag) for data, pag in cases])
            for method in ("guided", "classic")
        )
        row(f"1e{power}", *(f"{share:.1%}" for share in shares))


def proteins(shared, seeds):
    consensus = ds.read_graph(shared / "conformance/statistics/data/graphs/sachs-consensus.txt")
    data, arrows = sachs(), marks(consensus)
    names = dict(zip(data.frame, SACHS_NAMES.split(), strict=True))
    table = data.frame.rename(columns=names)
    found = {m: marks(ds.fci(data, method=m).pag.renamed(names)) for m in ("guided", "classic")}
    found |= {"flopsearch, on logs": flop(np.log(table))}
    found |= {"causal-learn, on logs": causal_learn(np.log(table))}
    title = f"Sachs, against the {len(consensus.edges)} edges of the consensus"
    heading(title, "method", "edges", "in the consensus", "arrowheads on those", "that agree")
    for method, ends in found.items():
        shared_ends = ends.keys() & arrows.keys()
        heads = [arrows[end] == ">" for end in shared_ends if ends[end] == ">"]
        row(method, len(ends) // 2, len(shared_ends) // 2, len(heads), sum(heads))


def main():
    tables = standard, other_seeds, families, networks, covariances, proteins
    by_name = {table.__name__: table for table in tables}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("tables", nargs="*", help=", ".join(by_name))
    parser.add_argument("--seeds", type=int, default=10, help="how many, counted from 1000")
    arguments = parser.parse_args()
    sys.path.append(str(arguments.shared / "bench"))
    for name in arguments.tables or by_name:
        by_name[name](arguments.shared, range(1000, 1000 + arguments.seeds))


if __name__ == "__main__":
    main()
