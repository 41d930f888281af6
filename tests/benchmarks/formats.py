"""Files, layouts, figures and the text pane. Usage: python tests/benchmarks/formats.py

Peers, where installed, read the same files. Times are the best of three, in seconds.
"""

from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from measuring import Stalls, fresh_desk, random_dag, times

import dagscope as ds
from dagscope.drawing.layout import STYLES
from dagscope_gui.export_dialog import ExportDialog
from dagscope_gui.rendering import render_file
from driver import Driver, pause, wait_until

FILES = {
    "dagitty": "g.dagitty", "tetrad": "g.txt", "dot": "g.dot", "graphml": "g.graphml",
    "edges": "g.csv", "matrix": "m.csv",
}  # fmt: skip
PEERS = {
    "tetrad": ("causallearn.utils.TXT2GeneralGraph", "txt2generalgraph", 100),
    "dot": ("pydot", "graph_from_dot_file", 100),
    "graphml": ("networkx", "read_graphml", 10_000),
}  # With the most nodes that each reads in reasonable time.


def best(function, *args):
    return min(times(function, *args, runs=3, clock=perf_counter))


def peer(key, path, nodes):
    module, name, most = PEERS.get(key, ("", "", 0))
    try:
        read = getattr(import_module(module), name) if nodes <= most else None
    except ImportError:
        return ""
    return f"  {module.split('.')[0]} reads it in {best(read, str(path)):.3f}" if read else ""


def engine(nodes, folder):
    graph = random_dag(nodes, 2 * nodes, 0)
    print(f"{nodes:,} nodes, {2 * nodes:,} edges")
    layouts = (
        f"{style or 'auto'} {best(ds.tidied, graph, style):.2f}" for style in (None, *STYLES)
    )
    print("  layout:", ", ".join(layouts))
    drawing = ds.tidied(graph)
    for key, name in FILES.items():
        if key != "matrix" or nodes <= 1000:
            path = Path(folder, name)
            write, read = best(ds.write_drawing, drawing, path, key), best(ds.read_drawing, path)
            print(f"  {key:8} write {write:.3f}  read {read:.3f}{peer(key, path, nodes)}")
    for suffix in ("svg", "tex", "pdf", "png")[: 4 if nodes <= 1000 else 3]:  # Else a minute more.
        arguments = drawing, Path(folder, f"g.{suffix}"), None, None, render_file, 40
        print(f"  {suffix:8} write {best(ds.write_drawing, *arguments):.3f}")


def window(desk, folder):
    path = Path(folder, "bare.dagitty")
    ds.write_graph(random_dag(1000, 2000, 100), path)
    me = Driver.open(desk, "dag {}")

    def timed(what, act, done):
        with Stalls() as stalls:
            act()
            wait_until(done)
            me.canvas.repaint()
        print(f"  {what}: {stalls.seconds:.2f}, longest stall {stalls.longest_ms:.0f} ms")
        me.settle()

    def type_slowly():
        for letter in "v1 -> fresh":
            me.type(letter)
            pause(60)

    print("the window, 1,000 nodes")
    timed("open, with no positions", lambda: me.window.open(path), lambda: me.graph.nodes)
    timed("show the text", lambda: me.key("Ctrl+T"), lambda: True)
    pane = me.window.drawer.panel("Text")
    for key in ("Ctrl+End", "Up", "Return", "Up"):
        me.key(key)
    wait_until(lambda: not pane.pending)
    timed("type 11 keys, until drawn", type_slowly, lambda: "fresh" in me.graph.index)
    timed("last key to drawing", lambda: me.type("r"), lambda: "freshr" in me.graph.index)
    export = me.window.action["export"].trigger
    timed("export preview", export, lambda: me.window.findChild(ExportDialog).preview)


if __name__ == "__main__":
    with TemporaryDirectory() as folder, fresh_desk() as desk:
        window(desk, folder)
        for size in (100, 1000, 10_000):
            engine(size, folder)
