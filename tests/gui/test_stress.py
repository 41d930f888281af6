"""Random use of the whole window. DAGSCOPE_STRESS="SEEDS,STEPS" makes it longer."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from dagscope.formats.project_file import read_project, write_project
from dagscope_gui.document.examples import example
from dagscope_gui.jobs.pool import MOST_WORKERS, heavy_pool, model_pool, quick_pool
from driver import wait_until
from monkey import Monkey

SEEDS, STEPS = map(int, os.environ.get("DAGSCOPE_STRESS", "2,200").split(","))
BETWEEN_CHECKS = 25


@pytest.fixture
def tables(tmp_path):
    rng = np.random.default_rng(0)
    names = ["Region", "Near college", "Schooling", "Wage", "Parents", "A"]
    frame = pd.DataFrame(rng.normal(size=(300, 6)).cumsum(axis=1), columns=names)
    frame.to_csv(tmp_path / "numbers.csv", index=False)
    (frame > 0).to_csv(tmp_path / "answers.csv", index=False)
    return [tmp_path / "numbers.csv", tmp_path / "answers.csv"]


def answers(u):
    """What is drawn, and the verdict or the belief bars of the tab that is open."""
    picture, title = u.settle().canvas.picture, u.window.side.tabs.title
    panel = u.window.side.tabs.panel(title)
    verdict = panel.banner.headline.text() if title in ("Effect", "Separation") else ""
    bars = {name: node.look.bars for name, node in picture.nodes.items() if node.look.bars}
    return picture.drawing.graph, verdict, {name: each.held for name, each in bars.items()}


def assert_a_reopened_copy_agrees(u, user, path):
    if u.stage.blocked or u.stage.preview or u.window.board.active.number or u.window.presenter:
        return 0
    write_project(u.editor.project, path)
    fresh = user(read_project(path))
    fresh.window.show_panel(u.window.side.tabs.title)
    fresh.settle().window.board.set_view(fresh.window.board.active, u.stage.view)
    if "Ask your drawing" in u.words():  # This choice is not saved.
        fresh.press(f"Ask the {u.stage.view.upper()} alone")
    assert answers(u) == answers(fresh)
    fresh.window.files.saved = fresh.editor.project
    fresh.window.close()
    u.activate()
    return 1


def children():
    """The processes that this one has started and that still exist. It needs Linux to see any."""
    listings = Path("/proc/self/task").glob("*/children")
    return {int(pid) for listing in listings for pid in listing.read_text().split()}


@pytest.mark.parametrize("seed", range(SEEDS))
def test_any_use_leaves_true_answers_and_can_be_undone(user, tables, tmp_path, seed):
    start, others = example("Schooling and wages"), children()
    u = user(start)
    u.window.files.path = tmp_path / "work.dagscope"
    monkey, compared = Monkey(u, seed, tables), 0
    try:
        for _ in range(STEPS // BETWEEN_CHECKS):
            monkey.run(BETWEEN_CHECKS)
            compared += assert_a_reopened_copy_agrees(u, user, tmp_path / "copy.dagscope")
    finally:
        print("The last actions:", *monkey.log, sep="\n  ")
    assert compared

    u.editor.history.setIndex(0)
    assert u.settle().editor.project is start
    pools = quick_pool(), heavy_pool(), model_pool()
    assert all(len(pool.workers) <= MOST_WORKERS for pool in pools)
    wait_until(lambda: children() - others <= {w.process.pid for p in pools for w in p.workers}, 10)
