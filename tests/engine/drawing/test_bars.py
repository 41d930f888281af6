import random
from itertools import combinations

import pytest

from dagscope import Graph, parse_graph
from dagscope.drawing.bars import Bars
from dagscope.drawing.beliefs import belief_emphasis
from dagscope.drawing.drawing import Drawing
from dagscope.drawing.layout import placed
from dagscope.drawing.page import FigureOptions
from dagscope.drawing.picture import Emphasis, picture
from dagscope.drawing.shapes import Rectangle, bounds, union
from dagscope.drawing.spread import room_for
from dagscope.formats.graph_files import to_text
from dagscope.models.filling import blank_model
from dagscope.models.scenario import Scenario
from dagscope.prose import percent


def barred(seed):
    rng, names = random.Random(seed), [f"v{'x' * (n % 19)}{n}" for n in range(30)]
    edges = [(a, "-->", b) for a, b in combinations(names, 2) if rng.random() < 0.08]
    bars = {}
    for name in names:
        states = tuple("state " * rng.randint(1, 5) + str(n) for n in range(rng.randint(0, 6)))
        bars[name] = Bars(states, (1 / 7,) * (len(states) or 7), "12.3 ± 4.5")
    return placed(Drawing(Graph(names, edges, latent=names[:3]))), bars


def overlapping(shown):
    boxes = [node.bounds for node in shown.nodes.values()]
    return any(
        a.left < b.right and b.left < a.right and a.top < b.bottom and b.top < a.bottom
        for a, b in combinations(boxes, 2)
    )


@pytest.mark.parametrize("seed", range(5))
def test_grown_nodes_keep_apart_and_hold_their_bars(seed):
    drawing, bars = barred(seed)
    assert overlapping(picture(drawing, Emphasis(bars=bars)))
    shown = picture(drawing, Emphasis(bars=bars, spread=room_for(drawing, bars)))
    assert not overlapping(shown)
    assert shown.drawing is drawing
    for node in shown.nodes.values():
        assert union([node.bounds, *map(bounds, node.shapes)]) == pytest.approx(node.bounds)


def test_room_that_is_enough_stays_as_it_is():
    drawing, bars = barred(0)
    first = room_for(drawing, bars)
    again = room_for(drawing, bars, first).applied(drawing).positions
    assert all(
        at == pytest.approx(again[name]) for name, at in first.applied(drawing).positions.items()
    )


def test_a_bar_is_as_long_as_its_probability():
    drawing = placed(Drawing(Graph(["A"])))
    node = picture(drawing, Emphasis(bars={"A": Bars(("a", "b"), (0.2, 0.8))})).nodes["A"]
    drawn = [
        bounds(s).width for s in node.shapes if isinstance(s, Rectangle) and s.fill == "belief"
    ]
    assert drawn == pytest.approx([0.2 * node.rows[0].width, 0.8 * node.rows[0].width])


def test_only_the_impossible_reads_0_and_the_certain_100():
    shares = 0, 1e-9, 0.004, 0.3, 0.996, 0.99999, 1
    assert [*map(percent, shares)] == ["0%", "<0.1%", "0.4%", "30%", "99.6%", ">99.9%", "100%"]


@pytest.mark.parametrize("format", ["svg", "tikz"])
def test_figures_show_the_bars(format):
    model = blank_model(parse_graph("dag { A -> B }"))
    emphasis = belief_emphasis(model, Scenario(do={"B": "1"}))
    assert emphasis.cut == {("A", "-->", "B")}
    text = to_text(Drawing(model.graph), format, FigureOptions(emphasis=emphasis))
    assert "SET BY DO" in text
    assert "100" in text
