"""Classic FCI's second search (Spirtes, Glymour & Scheines 2000, section 6.7).

With hidden causes, the only sets that separate a pair may hold variables adjacent to neither.
"""

import numpy as np

from dagscope.arrays import Flags
from dagscope.discovery.skeleton import Skeleton, as_masks
from dagscope.graph.bits import closure, members
from dagscope.progress import Progress


def possible_d_sep(skeleton: Skeleton) -> Flags:
    """Return in each row all that the node reaches through colliders and triangles, itself aside.

    The search runs over the edges, once in each direction: bit `i` stands for `edges[i]`.
    """
    adjacent, heads = skeleton.masks(), [0] * skeleton.size
    for a, b, c in skeleton.unshielded_triples():
        if b not in skeleton.separator(a, c):
            heads[b] |= 1 << a | 1 << c
    edges = np.argwhere(skeleton.adjacent)
    bit = {(a, b): 1 << number for number, (a, b) in enumerate(edges.tolist())}
    onward = []
    for a, b in bit:
        beyond = adjacent[a] | (heads[b] if heads[b] >> a & 1 else 0)
        onward.append(sum(bit[b, c] for c in members(adjacent[b] & beyond & ~(1 << a))))
    pools = np.zeros_like(skeleton.adjacent)
    for node, around in enumerate(adjacent):
        leaving = sum(bit[node, other] for other in members(around))
        returning = sum(bit[other, node] for other in members(around))
        followed = closure(onward, leaving, ~returning).to_bytes(len(edges) // 8 + 1, "little")
        flags = np.unpackbits(np.frombuffer(followed, np.uint8), bitorder="little")
        pools[node, edges[flags.nonzero()[0], 1]] = True
    return pools


def search_possible_d_sep(skeleton: Skeleton, progress: Progress) -> None:
    progress("Finding Possible-D-SEP", 0)
    pools = possible_d_sep(skeleton)
    adjacent, masks = skeleton.masks(), as_masks(pools)

    def offers_more(x: int, y: int) -> bool:
        ours, theirs = masks[x] & ~(1 << y), masks[y] & ~(1 << x)
        return masks[x] != adjacent[x] and (x < y or ours != theirs or masks[y] == adjacent[y])

    pairs = [pair for pair in np.argwhere(skeleton.adjacent).tolist() if offers_more(*pair)]
    table, budget = np.array(pairs, np.int64).reshape(-1, 2), skeleton.tester.budget
    skeleton.search(table, lambda: pools, budget, "Possible-D-SEP variable", progress)
