"""Every feature through the API, the command line and the window, at several sizes.

Usage: python tests/benchmarks/features.py [SEED [SIZE...]]

Each seed gives other graphs and data. Times are on the clock. The API is timed warm, on objects
in memory; a command from its start to its exit; the window as `features_window.py` says.
"""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import pandas as pd
from measuring import DAGSCOPE, heading, random_dag, row, timed, times

import dagscope as ds
from dagscope.drawing.layout import placed
from dagscope.errors import LimitError
from dagscope.lessons.lesson_file import read_lesson
from dagscope.lessons.playing import prepare_all
from dagscope_resources import resource
from model_data import linear_rows

# Variables, rows, and whether some columns are categories or have gaps.
SIZES = {
    "small": (8, 300, False), "usual": (30, 5000, False), "survey": (30, 5000, True),
    "tenfold": (300, 50_000, False),
}  # fmt: skip
LESSON = resource("lessons") / "simpson.lesson"


def coarsen(frame, names, seed):
    """Cut a quarter of the columns in two and a quarter in four, and give a fifth 3% of gaps."""
    rng = np.random.default_rng(seed)
    for start, labels in enumerate((["no", "yes"], ["red", "blue", "green", "pink"])):
        for name in names[start::4]:
            frame[name] = pd.qcut(frame[name], len(labels), labels=labels)
    for name in names[::5]:
        frame[name] = frame[name].mask(rng.random(len(frame)) < 0.03)


class Study:
    """A random graph with an effect that can be estimated, and data from it, also as files."""

    def __init__(self, variables, rows, survey, seed, folder):
        graph = random_dag(variables, 3 * variables // 2, variables // 10, seed)
        self.x, _, self.y = next(
            edge
            for edge in reversed(graph.edges)
            if not graph.latent & {edge.a, edge.b} and any(self._adjustable(graph, edge))
        )
        self.folder, self._graph = folder, graph.replace(exposure=self.x, outcome=self.y)
        self._drawing, self.model = placed(ds.Drawing(self.graph)), ds.random_model(graph, seed)
        ds.write_graph(self.graph, folder / "graph.dagitty")
        ds.write_drawing(self.drawing, folder / "laid.dagitty")
        ds.write_network(self.model, folder / "model.bif")
        frame = linear_rows(graph, rows, seed).round(4)
        if survey:
            coarsen(frame, frame.columns.difference([self.x, self.y]), seed)
        frame.to_csv(folder / "data.csv", index=False)
        self._data = ds.read_table(folder / "data.csv")

    @staticmethod
    def _adjustable(graph, edge):
        return (True for _ in ds.adjustment_sets(graph, edge.a, edge.b))

    # New objects each time, so that nothing is cached on them.
    graph = property(lambda self: self._graph.replace())
    drawing = property(lambda self: replace(self._drawing, graph=self.graph))
    data = property(lambda self: ds.Dataset(self._data.frame))


# The call, and the words of the command.
FEATURES = {
    "open and lay out a graph": (
        lambda s: placed(ds.read_drawing(s.folder / "graph.dagitty")),
        "convert graph.dagitty graph.svg",
    ),
    "effect": (lambda s: ds.analyse_effect(s.graph, s.x, s.y), "effect graph.dagitty"),
    "separation": (lambda s: ds.explain_separation(s.graph, s.x, s.y), "separate graph.dagitty"),
    "list constraints": (lambda s: ds.list_constraints(s.graph), "constraints graph.dagitty"),
    "PAG": (lambda s: ds.to_pag(s.graph), "project graph.dagitty --to pag"),
    "summary": (lambda s: ds.summarize(s.graph), "summary graph.dagitty"),
    "compare": (lambda s: ds.compare(s.graph, s.graph), "compare graph.dagitty graph.dagitty"),
    "figure": (
        lambda s: ds.write_drawing(s.drawing, s.folder / "graph.svg"),
        "convert laid.dagitty graph.svg",
    ),
    "load a table": (lambda s: ds.read_table(s.folder / "data.csv"), "table data.csv"),
    "independence test": (
        lambda s: ds.independence_test(s.data, s.x, s.y), "independence data.csv -x {x} -y {y}",
    ),
    "estimate": (
        lambda s: ds.estimate_effect(s.graph, s.data, s.x, s.y, compare=True),
        "estimate graph.dagitty data.csv",
    ),
    "test the graph": (
        lambda s: ds.check_model(s.graph, s.data), "constraints graph.dagitty --data data.csv",
    ),
    "fit the graph": (
        lambda s: ds.fit_model(s.graph, s.data), "fit graph.dagitty --data data.csv",
    ),
    "discovery": (lambda s: ds.fci(s.data), "fci data.csv"),
    "direction of a pair": (
        lambda s: ds.additive_noise_direction(s.data, s.x, s.y),
        "signs direction data.csv -x {x} -y {y}",
    ),
    "report": (
        lambda s: ds.write_report(s.drawing, s.folder / "report.html", s.data),
        "report laid.dagitty --data data.csv -o report.html",
    ),
    "fit numbers": (lambda s: ds.fit(s.graph, s.data), "model graph.dagitty --fit data.csv"),
    "beliefs": (
        lambda s: ds.beliefs(ds.read_network(s.folder / "model.bif")), "infer model.bif",
    ),
    "simulate": (lambda s: ds.simulate(s.model), "simulate model.bif -o simulated.csv"),
    "a lesson": (lambda s: list(prepare_all(read_lesson(LESSON))), "lesson {lesson}"),
}  # fmt: skip


def measure(size, seed, folder):
    study = Study(*SIZES[size], seed, folder)
    script = Path(__file__).with_name("features_window.py")
    window = json.loads(subprocess.check_output([sys.executable, script, folder]))
    title = "{}: {} variables and {:,} rows".format(size, *SIZES[size])
    heading(title, "feature", "API, s", "command, s", "window, s", "longest stall, ms")

    def run(words):
        words = [word.format(x=study.x, y=study.y, lesson=LESSON) for word in words.split()]
        subprocess.run([DAGSCOPE, *words], cwd=folder, check=True, capture_output=True)

    for name, (seconds, stall) in window.items():
        api = command = ""
        if name in FEATURES:
            call, words = FEATURES[name]
            try:
                api = f"{min(times(call, study, runs=3, clock=perf_counter)):.3f}"
                command = f"{timed(run, words, clock=perf_counter)[1]:.2f}"
            except LimitError as error:
                api = command = str(error)
        row(name, api, command, f"{seconds:.2f}", f"{stall:.0f}")
    assert window.keys() >= FEATURES.keys()


if __name__ == "__main__":
    for size in sys.argv[2:] or SIZES:
        with TemporaryDirectory() as folder:
            measure(size, int(sys.argv[1]) if sys.argv[1:] else 0, Path(folder))
