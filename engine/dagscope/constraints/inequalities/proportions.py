"""The test that independent proportions add up to no more than a bound.

The instrumental, Bonet and CHSH inequalities all have this form, with a term for each setting.
Each has many variants, and the data choose one; every figure here allows for that (Bonferroni).
"""

from math import exp

import numpy as np
from scipy.optimize import brentq
from scipy.special import log_ndtr, ndtri_exp, rel_entr

from dagscope.arrays import Floats
from dagscope.constraints.inequalities.measuring import Finding

METHOD = "likelihood ratio"


def critical(log_variants: float) -> float:
    """Return how many standard errors make 95% intervals for all the variants at once."""
    return float(-ndtri_exp(np.log(0.025) - log_variants))


def tail(z: float, log_variants: float) -> float:
    """Return the chance that any variant lies `z` standard errors beyond its bound, at most."""
    return exp(min(float(log_ndtr(-z)) + log_variants, 0))


def shares(hits: Floats, totals: Floats) -> Floats:
    """A setting that was never seen counts as 0, which can only hide a violation."""
    return hits / np.maximum(totals, 1)


def worst(hits: Floats, totals: Floats, bound: float, log_variants: float) -> tuple[int, Finding]:
    """Return which variant is surest to be high, and its test. Each has a row of terms.

    The interval joins Wilson's for the terms (Newcombe 1998).
    """
    z, share = critical(log_variants), shares(hits, totals)
    centre = (hits + z**2 / 2) / (totals + z**2)
    reach = z * np.sqrt(np.maximum(hits * (1 - share), 0) + z**2 / 4) / (totals + z**2)
    excess = share.sum(axis=1) - bound
    low = excess - np.linalg.norm(share - centre + reach, axis=1)
    best = int(low.argmax())
    high = excess[best] + np.linalg.norm((centre + reach - share)[best])
    p_value = tail(_signed_root(hits[best], totals[best], bound), log_variants)
    interval = float(low[best]), float(high)
    return best, Finding(p_value, float(excess[best]), interval, int(totals[best].sum()))


def _signed_root(hits: Floats, totals: Floats, bound: float) -> float:
    """Return the root of the likelihood ratio statistic, with half a case off for continuity.

    A term may also be the mean of scores between 0 and 1, which varies less than a proportion.
    """
    k, n = hits[hits > 0.5] - 0.5, totals[hits > 0.5]
    if (k / n).sum() <= bound:
        return -np.inf

    def fitted(multiplier: float) -> Floats:
        both = multiplier + n
        chances: Floats = 2 * k / (both + np.sqrt(both**2 - 4 * multiplier * k))
        return chances

    chances = fitted(brentq(lambda each: fitted(each).sum() - bound, 0, 2 * k.sum() / bound))
    ratio = (rel_entr(k, n * chances) + rel_entr(n - k, n * (1 - chances))).sum()
    return float(np.sqrt(2 * max(ratio, 0)))
