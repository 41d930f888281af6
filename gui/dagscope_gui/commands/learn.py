"""The Learn menu. It names the lessons itself, so that none is read at the start."""

import sys
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from dagscope_gui.commands.command import Command
from dagscope_gui.data.errand import run_errand
from dagscope_resources import resource

if TYPE_CHECKING:
    from dagscope_gui.window import Window

# By topic: each file's name, and the title that the file has.
LESSONS = {
    "Basics": {
        "junctions": "Chain, fork and collider",
        "confounding": "Confounding and M-bias",
        "spam": "Factorization and the spam filter",
        "guinea-pigs": "Wright’s guinea pigs",
        "covid": "Smoking and COVID",
        "segmentation": "Image segmentation",
        "proteins": "Learning a protein network",
    },
    "Hidden causes and effects": {
        "sufficiency": "Two kinds of sufficiency",
        "simpson": "Kidney stones and Simpson’s paradox",
        "instruments": "Instruments, weak ones, and bounds",
        "front-door": "The front door",
    },
    "Hidden causes in graphs": {
        "projections": "From DAG to ADMG, MAG and PAG",
        "pc-misleads": "Why PC misleads",
        "y-structure": "The Y-structure",
        "fci": "FCI step by step",
    },
    "Testing hidden causes": {
        "verma": "The Verma constraint",
        "instrumental-inequality": "The instrumental inequality",
        "bell": "Bell and CHSH",
        "triangle": "The triangle",
        "tetrads": "Tetrads",
    },
    "Signs beyond independence": {
        "additive-noise": "Additive noise",
        "simple-confounders": "Low-complexity confounders",
        "environments": "Environments",
    },
}
PRACTICE = {
    "separation": "Which variables are independent?",
    "adjustment": "What should you adjust for?",
    "projection": "What is left when causes are hidden?",
}


def bundled(name: str) -> Path:
    return resource(f"lessons/{name}.lesson")


def _later(name: str, *args: object) -> Callable[["Window"], object]:
    return lambda window: start(window, name, *args)


def start(window: "Window", name: str, *args: object) -> None:
    """Call a function of the lessons, as "module:function". Their code loads on a thread."""
    name = f"dagscope_gui.lessons.{name}"
    if name.partition(":")[0] in sys.modules:
        resolve_name(name)(window, *args)
        return

    def call(function: Callable[..., object]) -> None:
        function(window, *args)
        window.update_actions()

    run_errand(window, call, resolve_name, name)


COMMANDS = [
    Command("tour", "Learn", 0, "Two-minute tour", _later("opening:open_bundled", "tour")),
    Command("gallery", "Learn", 0, "All lessons…", _later("gallery:show_gallery")),
    *(
        Command(f"lesson:{name}", f"Learn/{topic}", 1, title, _later("opening:open_bundled", name))
        for topic, lessons in LESSONS.items()
        for name, title in lessons.items()
    ),
    *(
        Command(
            f"practice:{subject}:{level}", "Learn/Practice", 2,
            f"{subject.title()}, level {level}", _later("opening:open_practice", subject, level),
        )
        for subject in PRACTICE
        for level in (1, 2, 3)
    ),
    Command(
        "present", "Learn", 3, "Present", _later("presenting:toggle"), ["F5", "Shift+F5"],
        checked=lambda w: w.presenter is not None,
        tip="Full screen, with large type and thick lines",
    ),
    Command("open_lesson", "Learn", 4, "Open a lesson file…", _later("opening:choose_lesson")),
    Command(
        "record", "Learn", 4, "Make a lesson…", _later("recorder:record"),
        enabled=lambda w: w.guide is None,
        tip="Save a sequence of states of this window as a lesson",
    ),
]  # fmt: skip
