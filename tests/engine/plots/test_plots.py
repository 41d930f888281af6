from itertools import combinations
from math import inf
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from dagscope.charts import Axis, Chart, Mark, axis, log_axis
from dagscope.data.plots import pair_plot
from dagscope.discovery.signs.answer import Bar, Bars, Grid, Scatter, Simplex
from dagscope.drawing.shapes import Bounds, Circle, Text, bounds
from dagscope.plots.chart import chart
from dagscope.plots.forest import Estimate, Forest
from dagscope.plots.pair import pair
from dagscope.plots.sheet import Dots, Trace
from dagscope.plots.signs import evidence
from dagscope.plots.svg import plot_svg

LONG = "<b>Household income & transfers</b> before_taxes_in_the_year_of_birth"
RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        LONG: RNG.normal(size=300),
        "tail": np.exp(4 * RNG.normal(size=300)),
        "group": RNG.choice([f"{LONG} {n}" for n in range(5)], 300),
        "answer": RNG.choice(["yes", "no"], 300),
        "day": pd.date_range("2020-01-01", periods=300),
    }
)
LINES = Chart(
    Axis(LONG, (), 0, 1, ((0, f"{LONG} 0"), (1, f"{LONG} 1"))),
    axis(LONG, (0, 1), shares=True),
    tuple(Mark("line", ((0, 0), (1, 1 - n / 99)), "main", LONG, f"{LONG} {n}") for n in range(3)),
)
ROWS = Forest(
    [
        Estimate(LONG, 1.5, 0, inf, figures="1.5"),
        Estimate("", None, 0.2, 30, figures="0.2 to 30", heading=LONG, indented=True),
    ],
    LONG, 1, True,
)  # fmt: skip
EVIDENCE = [
    Scatter("", LONG, LONG, [*zip(TABLE[LONG], TABLE["tail"], strict=True)], [(0, 0), (1e9, 1)]),
    Bars("", [Bar(LONG, 3, "3.0", chosen=True), Bar("b", 1, "p = 0.2", -2, 5)], 0),
    Simplex("", [LONG] * 3, [(LONG, (0.1, 0.8, 0.1)), ("b", (0.1, 0.79, 0.11))]),
    Grid("", [LONG, "b"], [LONG] * 9, [[-0.00123] * 9] * 2, [[0.5] * 9] * 2),
]
PAIRS = [(LONG, "tail"), ("group", LONG), ("answer", "group"), ("day", LONG, "group")]


def texts(sheet):
    return [shape for shape in sheet.shapes if isinstance(shape, Text)]


@pytest.mark.parametrize("width", [310, 560])
def test_all_stays_on_the_sheet_and_no_words_cover_each_other(width):
    sheets = [chart(LINES, width), ROWS.whole(width), ROWS.foot(124)]
    sheets += [evidence(plot, width) for plot in EVIDENCE]
    sheets += [pair(pair_plot(TABLE, *names), width, 220) for names in PAIRS]
    for sheet in sheets:
        page = Bounds(0, 0, sheet.width, sheet.height).padded(1)
        boxes = [bounds(text).padded(-1.5) for text in texts(sheet)]
        places = [at for s in sheet.shapes if isinstance(s, Trace | Dots) for at in s.points]
        for x, y in [*places, *(b[:2] for b in boxes), *(b[2:] for b in boxes)]:
            assert page.left <= x <= page.right and page.top <= y <= page.bottom
        assert not [(a, b) for a, b in combinations(boxes, 2) if a.meets(b)]


@pytest.mark.parametrize(("sheet", "times"), [(chart(LINES, 310), 10), (ROWS.whole(310), 3)])
def test_what_goes_in_a_report_cuts_no_name_and_keeps_it_text(sheet, times):
    words = "".join(ElementTree.fromstring(plot_svg(sheet)).itertext())
    assert "".join(words.split()).count("".join(LONG.split())) == times


@pytest.mark.parametrize(
    ("value", "logarithmic"), [(10, False), (-0.002, False), (1.2, True), (5, True), (1000, True)]
)
def test_an_estimate_stands_over_the_tick_of_its_value(value, logarithmic):
    row = Estimate("", value, value, value)
    sheet = Forest([row], "", int(logarithmic), logarithmic).whole(900)
    (dot,) = (shape for shape in sheet.shapes if isinstance(shape, Circle))
    (tick,) = (text for text in texts(sheet) if text.text == f"{value:g}".replace("-", "−"))
    assert tick.at.x == pytest.approx(dot.centre.x, abs=0.5)


def test_one_vague_estimate_runs_off_the_axis_unless_it_is_the_marked_one():
    sharp = [Estimate("", 8, 5, 11)] * 2
    for tone, fits in (("", False), ("outcome", True)):
        scale = Forest([*sharp, Estimate("", -9, -50, 30, tone=tone)], "").axis
        assert scale.low < -9 and scale.high > 11 and (scale.low < -50) == fits


def test_a_narrow_axis_drops_every_other_label_but_never_zero():
    rows = [Estimate("", 0, -3000, 2000)]
    wide, narrow = ([t.text for t in texts(Forest(rows, "").foot(w))] for w in (600, 124))
    assert wide == ["−3000", "−2000", "−1000", "0", "1000", "2000"]
    assert narrow == ["−2000", "0", "2000"]


def test_a_log_scale_has_round_ticks_at_any_range():
    def labels(low, high):
        return [label for _, label in log_axis("", low, high).ticks]

    assert labels(0.9, 1.25) == ["0.9", "1", "1.1", "1.2"]
    assert labels(0.4, 12) == ["0.5", "1", "2", "5", "10"]
    assert labels(0.005, 200) == ["0.01", "0.1", "1", "10", "100"]
