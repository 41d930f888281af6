"""What a report needs to know beyond the project. Free of heavy imports."""

from dataclasses import dataclass, field

from dagscope.data.read_options import ReadOptions
from dagscope.estimation.contrast import Contrast


@dataclass(frozen=True)
class Request:
    """`data_file` names the table or project from which the script reads the rows, by `reading`.

    A `contrast` or an `alpha` that is None is the project's own. `search` says whether to search
    the data if the project shows no current run.
    """

    title: str = "Causal analysis"
    data_file: str = "data.csv"
    reading: ReadOptions = field(default_factory=ReadOptions)
    contrast: Contrast | None = None
    alpha: float | None = None  # Of the constraints' tests.
    search: bool = True
