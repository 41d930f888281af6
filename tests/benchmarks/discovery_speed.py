"""Time every search beside causal-learn and flopsearch: python discovery_speed.py SHARED_FOLDER

Three tables: the API on data in memory, the command line on a CSV file, and the first command after
an install. Seconds on the clock; with --cpu, CPU seconds of all threads, for a busy machine.
"""

import argparse
import io
import os
import subprocess
import sys
import time
from contextlib import redirect_stdout
from functools import partial
from importlib import import_module
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import flopsearch
from causallearn.search.ConstraintBased.FCI import fci as causal_learn
from measuring import DAGSCOPE, heading, row, times

import dagscope as ds
from dagscope.data.bundled import sachs

METHODS = ("rfci", "fci+", "classic", "guided")
TARGETS = {
    "gauss-50": (0.01, 0.01, 0.2, 0.22),
    "gauss-100": (0.09, 0.09, 0.9, 1.3),
    "gauss-1000": (0.9, 0.9, None, 4),
    "discrete-50": (2, 2, 3, 5),
    "mixed-30": (None,) * 4,
}
# A child's peak memory starts at its parent's, so a small process stands between the two.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""


def seconds(job, clock):
    """The median of as many runs as fit in a second, and at least one."""
    return median(times(job, runs=25, clock=clock, budget=1))


def peers(name, table, clock):
    """causal-learn has no test for mixed data, and is too slow for 1,000 variables."""
    values, test = table.to_numpy(), {"gauss": "fisherz", "discrete": "gsq"}.get(name.split("-")[0])
    tested = scored = None
    if test and name != "gauss-1000":
        with redirect_stdout(io.StringIO()):
            tested = seconds(partial(causal_learn, values, test, 0.01, show_progress=False), clock)
    if test == "fisherz":
        scored = seconds(partial(flopsearch.flop, values, 2.0, restarts=0), clock)
    return tested, scored


def through_the_api(tables, clock):
    title = "API, warm: seconds (times faster than causal-learn; target)"
    heading(title, "workload", "causal-learn", "flopsearch", *METHODS)
    for name, table in tables.items():
        tested, scored = peers(name, table, clock)
        cells = [f"{peer:.3g}" if peer else "" for peer in (tested, scored)]
        for method, target in zip(METHODS, TARGETS.get(name, (None,) * 4), strict=True):
            ds.fci(table.iloc[:, :20], method=method)  # Loads the kernels.
            ours = seconds(partial(ds.fci, table, method=method), clock)
            remarks = [f"{tested / ours:,.0f}x"] if tested else []
            remarks += [f"{target}"] if target else []
            cells.append(f"{ours:.2g}" + f" ({'; '.join(remarks)})" * bool(remarks))
        row(name, *cells)


def command(words, environment, cpu):
    measured = [sys.executable, "-c", MEASURE, DAGSCOPE, "fci", *words]
    printed = subprocess.run(measured, env=environment, stdout=subprocess.PIPE, check=True).stdout
    wall, used, megabytes = map(float, printed.split())
    return f"{used if cpu else wall:.1f} s, {megabytes:.0f} MB"


def through_the_command_line(tables, small, folder, cpu):
    # As after `pip install`: Python's bytecode is there, and no kernel is compiled.
    environment = os.environ | {"PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    for name, table in (tables | small).items():
        table.to_csv(folder / f"{name}.csv", index=False)
    figure = ["-o", folder / "pag.svg"]
    command([folder / "sachs.csv", *figure], environment, cpu)

    heading("Command line, default method, with an SVG figure", "table", "first run", "later")
    for name in small:
        fresh = environment | {"NUMBA_CACHE_DIR": str(folder / f"kernels-{name}")}
        row(name, *(command([folder / f"{name}.csv", *figure], fresh, cpu) for _ in range(2)))
    row("target", "20 s", "2.5 s")

    heading("Command line, from start to exit", "workload", *METHODS)
    for name in tables:
        runs = ([folder / f"{name}.csv", "--method", method] for method in METHODS)
        row(name, *(command(words, environment, cpu) for words in runs))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--workloads", nargs="+", default=list(TARGETS))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cpu", action="store_true")
    options = parser.parse_args()
    sys.path.append(str(options.shared / "bench"))
    make = import_module("workloads").make
    tables = {name: make(name, options.seed)[0] for name in options.workloads}
    small = {name: make(name, options.seed)[0] for name in ("gauss-20", "discrete-20", "mixed-30")}
    through_the_api(tables, time.process_time if options.cpu else time.perf_counter)
    with TemporaryDirectory() as folder:
        small = {"sachs": sachs().frame} | small
        through_the_command_line(tables, small, Path(folder), options.cpu)


if __name__ == "__main__":
    main()
