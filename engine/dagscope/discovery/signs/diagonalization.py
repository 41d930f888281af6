"""Find W such that W Sₑ Wᵀ has the same off-diagonal entries for all covariance matrices Sₑ.

That diagonalizes every difference Sₑ − S_f. Each step solves a small weighted regression for each
pair of rows, in the manner of FFDiag (Ziehe et al. 2004) and WEDGE (Tichavský & Yeredor 2009).
All functions take stacks of problems.
"""

import numpy as np
from scipy.linalg import eigh

from dagscope.arrays import Floats

_STARTS = 8
_PULL = 1.0
"""Towards uncorrelated noises, with the weight of one row. It decides only what the data leave."""


def transformed(unmixing: Floats, covariances: Floats) -> Floats:
    return unmixing[..., None, :, :] @ covariances @ unmixing.swapaxes(-1, -2)[..., None, :, :]


def refine(
    unmixing: Floats, covariances: Floats, sizes: Floats, steps: int
) -> tuple[Floats, Floats]:
    """Return better matrices W, and their misfits on the scale of χ²."""
    identity = np.eye(unmixing.shape[-1])
    for _ in range(steps):
        now = transformed(unmixing, covariances)
        scale = np.sqrt(np.einsum("e,...eii->...i", sizes / sizes.sum(), now))
        unmixing = unmixing / scale[..., None]
        now /= (scale[..., None] * scale[..., None, :])[..., None, :, :]
        step, misfit = _step(now, sizes)
        step *= 1 - identity
        longest = np.sqrt(np.square(step).sum(axis=-1).max(axis=-1))[..., None, None]
        unmixing = unmixing - step * 0.4 / np.maximum(longest, 0.4) @ unmixing
        if longest.max() < 1e-4:
            break
    return unmixing, misfit


def _step(now: Floats, sizes: Floats) -> tuple[Floats, Floats]:
    """Regress entry (i, j), over the environments, on a constant and on entries (j, j), (i, i)."""
    variances = np.einsum("...ii->...i", now)
    of_j = variances[..., None, :]
    weights = sizes[:, None, None] / (variances[..., None] * of_j)
    total = weights.sum(axis=-3) + _PULL

    def moment(a: Floats, b: Floats) -> Floats:
        weighted = weights * a
        means = weighted.sum(axis=-3) * (weights * b).sum(axis=-3) / total
        centred: Floats = (weighted * b).sum(axis=-3) - means
        return centred

    own, shared, target = moment(of_j, of_j), moment(of_j, variances[..., None]), moment(of_j, now)
    own += 1e-3 * _PULL
    other = own.swapaxes(-1, -2)
    step = (other * target - shared * target.swapaxes(-1, -2)) / (own * other - shared**2)
    return step, np.triu(moment(now, now), 1).sum(axis=(-1, -2))


def diagonalize(covariances: Floats, sizes: Floats) -> Floats:
    """Return the best W from several starts, each exact for two contrasts of the environments."""
    random, shares = np.random.default_rng(0), sizes / sizes.sum()
    pooled = np.tensordot(shares, covariances, 1)
    starts = [np.eye(len(pooled))]
    for number in range(_STARTS):
        mixes = random.standard_normal((2, len(sizes))) * np.sqrt(shares)
        first, second = np.tensordot(mixes, covariances - pooled, 1)
        if number < 2:
            starts.append(eigh(first, pooled)[1].T)
        else:
            values, vectors = np.linalg.eig(np.linalg.lstsq(second, first)[0])
            vectors = np.where(values.imag < 0, vectors.imag, vectors.real).T
            starts += [vectors] if np.linalg.cond(vectors) < 1e8 else []
    found, misfits = refine(np.array(starts), covariances, sizes, 60)
    # Two rows that have run together fit well, and explain nothing.
    conditions = np.linalg.eigvalsh(transformed(found, pooled[None])[:, 0])[:, 0]
    best = np.argmin(misfits + 1e9 * (conditions < 1e-3))
    return refine(found[best], covariances, sizes, 200)[0]
