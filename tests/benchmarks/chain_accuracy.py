"""Gibbs chains and annealing against exact answers, on photographs small enough for a tree.

python tests/benchmarks/chain_accuracy.py [SEED]
"""

import sys
from pathlib import Path

import numpy as np
import skimage

import dagscope as ds
from dagscope.models.inference.chains import Chains
from dagscope.models.inference.factors import field_factors
from dagscope.models.inference.tree import tree_for

PICTURES = (
    "astronaut camera cell chelsea coffee coins horse ihc moon motorcycle_right retina rocket"
)


def fields(name, rng):
    """Two pairs of random strokes, each at the default contrast and at twice that."""
    regions = ds.superpixels(next(Path(skimage.__file__).with_name("data").glob(f"{name}.*")), 400)
    size = regions.labels.shape[::-1]
    for _ in range(2):
        inside = regions.under(list(map(tuple, rng.uniform(0.3, 0.7, (2, 2)) * size)), 3)
        outside = regions.under([(5, y * size[1]) for y in (rng.uniform(0, 0.3), 0.9)], 3)
        known = {str(number): int(number in inside) for number in inside | outside}
        for times in (1, 2):
            yield field_factors(regions.field(times * regions.contrast)).given(known)


def compared(factors):
    """The largest error, the widest stated margin, and how far annealing falls short."""
    if not (tree := tree_for(factors, most=1 << 25)):
        return None
    true, sample = tree.run(factors, tree.case({})).marginals, Chains(factors).sample()
    found = {name: sample.shares(sample.columns[name], 2) for name in true}
    tree = tree_for(factors, factors.sizes, 1 << 25)
    return (
        len(true),
        max(abs(found[name][0][1] - true[name][1]) for name in true),
        max(margin for _, margin in found.values()),
        tree.run(factors, tree.case({})).totals[0] - Chains(factors).best().log_total,
    )


if __name__ == "__main__":
    rng = np.random.default_rng(int(sys.argv[1]) if sys.argv[1:] else 7)
    rows = [compared(each) for name in PICTURES.split() for each in fields(name, rng)]
    sizes, errors, margins, gaps = np.array([row for row in rows if row]).T
    print(f"{len(sizes)} fields of {sizes.min():.0f} to {sizes.max():.0f} free superpixels")
    print(f"largest error of a field: median {np.median(errors):.3f}, worst {errors.max():.3f}")
    print(f"stated margin: median {np.median(margins):.3f}, worst {margins.max():.3f}")
    print(f"past it in {np.sum(errors > margins)}, by at most {max(errors - margins):.3f}")
    print(f"annealing found the best in {np.sum(gaps < 1e-6)}")
