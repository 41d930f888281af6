"""Makes the pictures of the manual. Usage: python tests/screenshots.py"""

import os
import tempfile
from pathlib import Path

os.environ.update(QT_QPA_PLATFORM="offscreen", DAGSCOPE_HOME=tempfile.mkdtemp())

from PIL import Image
from PySide6.QtWidgets import QApplication

from dagscope.models.filling import blank_model, random_model
from dagscope_gui.desk import Desk
from dagscope_gui.document.examples import example
from dagscope_gui.jobs.pool import close_pools
from driver import SHIFT, Driver, pause
from first_analysis import steps
from model_driver import poke

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def keep(u, name):
    u.settle()
    pause(600)  # The status bar counts after a pause.
    path = IMAGES / f"{name}.png"
    u.settle().window.grab().save(str(path))
    picture = Image.open(path).convert("RGB")
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, 2, dither=Image.Dither.NONE).save(
        path, optimize=True
    )


def window(desk):
    u = Driver.open(desk, example("Schooling and wages"))
    u.window.resize(1400, 800)
    u.command("side_by_side")
    u.click(("Near college", "-->", "Wage"), canvas=u.window.board.panes[1].canvas)
    keep(u, "window")


def model_tab(desk):
    u = Driver.open(desk, example("Schooling and wages"))
    u.editor.update("Fill", numbers=random_model(blank_model(u.graph, coin=("no", "yes")), seed=1))
    u.tab("Model")
    poke(u, "Wage", 1)
    poke(u, "Schooling", 0, SHIFT)
    u.key("Esc")
    u.hover((-200, 0))
    keep(u, "model-tab")


def first_analysis(desk):
    for stage, u in steps(Driver.open(desk, "dag {}")):
        if stage in ("drawn", "estimated", "tested"):
            keep(u, f"first-{stage}")


if __name__ == "__main__":
    application = QApplication([])
    window(Desk())
    model_tab(Desk())
    first_analysis(Desk())
    close_pools()
