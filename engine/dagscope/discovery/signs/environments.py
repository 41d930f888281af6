"""A table's rows, grouped by the column that names the site, period or experiment."""

from dataclasses import dataclass

import numpy as np

from dagscope.arrays import Floats
from dagscope.data.columns import MOST_CATEGORIES, categories
from dagscope.data.dataset import Dataset
from dagscope.discovery.signs.inputs import complete, rows_used
from dagscope.errors import DataError
from dagscope.prose import counted, listed


@dataclass(frozen=True)
class Environments:
    """Each of `blocks` has a row for each variable, and a column for each complete case."""

    names: list[str]
    blocks: list[Floats]
    small: list[str]
    """Those left out for having too few rows."""
    notes: tuple[str, ...]

    def lack(self, needed: int, words: str) -> str:
        """Return why they are too few, or nothing."""
        if len(self.names) >= needed:
            return ""
        if len(self.names) + len(self.small) >= needed:
            few = listed(self.small, most=4)
            return f"too few rows in {few}, and it takes {words} environments."
        return f"fewer than {words} environments. The data have {len(self.names) or 'none'}."


def split(dataset: Dataset, environment: str, values: Floats, fewest: int) -> Environments:
    """Group the cases of `values`. Environments with under `fewest` complete rows are left out."""
    found = categories(dataset.frame[environment]).remove_unused_categories()
    if len(found.categories) > MOST_CATEGORIES:
        raise DataError(
            f"{environment} has {len(found.categories):,} different values, and environments are "
            f"limited to {MOST_CATEGORIES}. Cut it into bins first."
        )
    names = [f"{v:g}" if isinstance(v, float) else str(v) for v in found.categories]
    blocks = [complete(values[:, found.codes == code]) for code in range(len(names))]
    ample = np.array([block.shape[1] >= fewest for block in blocks], bool)
    kept, small = np.flatnonzero(ample), [names[n] for n in np.flatnonzero(~ample)]
    used = rows_used(sum(blocks[n].shape[1] for n in kept), dataset)
    notes = [f"{counted(len(kept), 'environment')}: {listed([names[n] for n in kept], 'none')}."]
    if small:
        notes.append(f"Left out for having fewer than {fewest} complete rows: {listed(small)}.")
    return Environments([names[n] for n in kept], [blocks[n] for n in kept], small, (*notes, used))
