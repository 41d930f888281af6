"""A polyhedral cone of whole numbers, by the double description method (Motzkin et al. 1953)."""

import numpy as np

from dagscope.arrays import Ints

_MOST_RAYS, _LARGEST_ENTRY = 500, 1 << 20


class Cone:
    """The points with `walls @ x >= 0`, which are the sums of `rays`. It starts as x ≥ 0."""

    def __init__(self, dimension: int) -> None:
        self.walls: Ints = np.eye(dimension, dtype=np.int64)
        self.rays: Ints = np.eye(dimension, dtype=np.int64)

    @property
    def unwieldy(self) -> bool:
        """Whether another cut could take long, or overflow."""
        return len(self.rays) > _MOST_RAYS or bool(self.rays.max() > _LARGEST_ENTRY)

    def cut(self, wall: Ints) -> None:
        """Keep the part with `wall @ x >= 0`."""
        side = self.rays @ wall
        if (side >= 0).all():
            return
        on = (self.rays @ self.walls.T == 0).astype(np.float32)
        inside, outside = np.flatnonzero(side > 0), np.flatnonzero(side < 0)
        near, far = np.nonzero(on[inside] @ on[outside].T >= len(wall) - 2)
        near, far = inside[near], outside[far]
        # Two rays span an edge if no third lies on all the walls that they share.
        edge = ((on[near] * on[far]) @ (1 - on).T == 0).sum(axis=1) == 2
        near, far = near[edge], far[edge]
        crossings = side[near, None] * self.rays[far] - side[far, None] * self.rays[near]
        crossings //= np.gcd.reduce(crossings, axis=1, keepdims=True)
        self.rays = np.r_[self.rays[side >= 0], crossings]
        self.walls = np.r_[self.walls, wall[None]]

    def is_facet(self, wall: Ints) -> bool:
        """Return whether `wall`, one of the cone's, does not follow from the others."""
        touching = self.rays[self.rays @ wall == 0]
        return len(touching) > 0 and bool(np.linalg.matrix_rank(touching) == len(wall) - 1)
