"""Fits of one hidden variable to columns of levels: as classes, or as a quantity."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from dagscope.arrays import Floats, Ints
from dagscope.progress import Progress

MOST_CLASSES = 8
_QUANTITY = np.linspace(-3.5, 3.5, 21)


@dataclass(frozen=True)
class Fit:
    likelihood: float
    shares: Floats
    chances: Floats
    """By class, the chance of each level of each column."""


def indicators(codes: Ints, sizes: list[int]) -> Floats:
    marks = [codes[:, n] == np.arange(size)[:, None] for n, size in enumerate(sizes)]
    return np.vstack(marks).astype(float)


def posterior(fit: Fit, marks: Floats) -> tuple[Floats, Floats]:
    logs = np.log(fit.chances) @ marks + np.log(fit.shares)[:, None]
    top = logs.max(axis=0)
    beliefs = np.exp(logs - top)
    total = beliefs.sum(axis=0)
    return beliefs / total, top + np.log(total)


def choose(codes: Ints, sizes: list[int], progress: Progress) -> tuple[Fit, list[float]]:
    """Return the fit with the least BIC, largest class first, and the BIC of each number."""
    patterns, counts = np.unique(codes, axis=0, return_counts=True)
    marks, random = indicators(patterns, sizes), np.random.default_rng(0)
    starts = np.cumsum([0, *sizes[:-1]])

    def normalised(totals: Floats) -> Floats:
        return totals / np.add.reduceat(totals, starts, axis=1).repeat(sizes, axis=1)

    def improve(fit: Fit, rounds: int) -> Fit:
        for _ in range(rounds):
            beliefs, logs = posterior(fit, marks)
            beliefs *= counts
            mass, before = beliefs.sum(axis=1) + 0.01, fit.likelihood
            chances = normalised(beliefs @ marks.T + 0.02)
            fit = Fit(float(logs @ counts), mass / mass.sum(), chances)
            if abs(fit.likelihood - before) < 1e-3:
                break
        return fit

    def split(fit: Fit, which: int) -> Fit:
        chances = np.vstack([fit.chances, fit.chances[which]])
        chances[[which, -1]] *= random.uniform(0.5, 1.5, (2, len(marks)))
        shares = np.append(fit.shares, fit.shares[which])
        shares[[which, -1]] /= 2
        return Fit(-np.inf, shares, normalised(chances))

    def fresh(count: int) -> Fit:
        seeds = marks.T[random.choice(len(counts), count, p=counts / counts.sum())]
        chances = normalised(seeds + fits[0].chances * random.uniform(0.5, 1.5, seeds.shape))
        return Fit(-np.inf, np.full(count, 1 / count), chances)

    fits = [improve(Fit(-np.inf, np.ones(1), normalised(np.ones((1, len(marks))))), 3)]
    price = (sum(sizes) - len(sizes) + 1) * np.log(len(codes))
    scores = [float(price - 2 * fits[0].likelihood)]
    while (count := len(fits) + 1) <= min(MOST_CLASSES + 1, int(np.argmin(scores)) + 3):
        progress(f"Fitting {count} classes", 1 - 0.75 ** (count - 1))
        tries = [split(fits[-1], n) for n in range(count - 1)] + [fresh(count) for _ in range(6)]
        fits.append(improve(max((improve(t, 25) for t in tries), key=lambda f: f.likelihood), 400))
        scores.append(float(count * price - 2 * fits[-1].likelihood))
    best = fits[np.argmin(scores)]
    order = np.argsort(-best.shares)
    return Fit(best.likelihood, best.shares[order], best.chances[order]), scores


def quantity_score(codes: Ints, sizes: list[int], classes: Fit) -> float:
    """Return the BIC of one Gaussian hidden quantity, in which each level's logit is linear."""
    patterns, counts = np.unique(codes, axis=0, return_counts=True)
    marks, starts = indicators(patterns, sizes), np.cumsum([0, *sizes[:-1]])
    shares, design = softmax(-(_QUANTITY**2) / 2), np.array([_QUANTITY**0, _QUANTITY])

    def by_column(values: Floats) -> Floats:
        return np.add.reduceat(values, starts, axis=1).repeat(sizes, axis=1)

    def loss(parameters: Floats) -> tuple[float, Floats]:
        odds = np.exp(np.clip(design.T @ parameters.reshape(2, -1), -60, 60))
        fit = Fit(0, shares, odds / by_column(odds))
        beliefs, logs = posterior(fit, marks)
        seen = beliefs * counts @ marks.T
        gradient = design @ (seen - by_column(seen) * fit.chances)
        return float(-logs @ counts) / len(codes), -gradient.ravel() / len(codes)

    average = classes.shares @ classes.chances
    contrasts = np.sqrt(classes.shares)[:, None] * (classes.chances - average) / np.sqrt(average)
    _, strengths, axes = np.linalg.svd(contrasts, full_matrices=False)
    start = np.r_[np.log(average), strengths[0] * axes[0] / np.sqrt(average)]
    found = minimize(loss, start, method="L-BFGS-B", jac=True, options={"maxiter": 150})
    return float(2 * (sum(sizes) - len(sizes)) * np.log(len(codes)) + 2 * len(codes) * found.fun)
