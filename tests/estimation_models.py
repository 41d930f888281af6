"""Models with a known effect of X on Y, one or more for each way of estimating it."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import expit

import dagscope as ds
from dagscope.data.threads import one_blas_thread
from dagscope.estimation.contrast import Contrast
from dagscope.estimation.effect import Study
from dagscope.estimation.plans import plans
from dagscope.progress import silent
from dagscope.queries.effect_question import Question

CONFOUNDED = "X -> Y  X <- A -> Y  X <- B -> Y"
INSTRUMENTED = "H [latent] Z -> X -> Y  X <- H -> Y"
CONDITIONAL = f"{INSTRUMENTED}  Z <- A -> Y  A -> X"
FRONT_DOOR = "H [latent] X -> M -> Y  X <- H -> Y"
NAPKIN = "U [latent] V [latent] W -> R -> X -> Y  W <- U -> X  W <- V -> Y"


def graph(statements):
    return ds.parse_graph(f"dag {{ {statements} }}")


class Draw:
    """Noise for one table. `set` replaces X by what an experiment would make it."""

    def __init__(self, seed, rows, act=None):
        self.rng, self.rows, self.set = np.random.default_rng(seed), rows, act or (lambda x: x)

    def normal(self):
        return self.rng.normal(size=self.rows)

    def coin(self, chance):
        self.chance = chance
        return (self.rng.random(self.rows) < chance).astype(int)

    def pick(self, count):
        return self.rng.integers(count, size=self.rows)


@dataclass(frozen=True)
class Model:
    statements: str
    method: str
    columns: object
    rows: int = 1000
    asked: dict = field(default_factory=dict)
    x: tuple = ("X",)

    def sample(self, seed, rows=None):
        return pd.DataFrame(self.columns(Draw(seed, rows or self.rows)))

    def fit(self, data, **more):
        return ds.estimate_effect(graph(self.statements), data, self.x, "Y", **self.asked, **more)

    def truth(self, rows=400_000):
        """By experiment on the model itself, with the same noise in both arms."""
        discrete = self.sample(0)["X"].dtype.kind == "i"
        step = 1 if discrete else 1e-3
        means = []
        for side in (0, 1):
            draw = Draw(0, rows, lambda x, s=side: 0 * x + s if discrete else x + s * step)
            y = self.columns(draw)["Y"]
            means.append(np.mean(draw.chance if y.dtype.kind == "i" else y))
        measure = self.asked.get("measure")
        if not measure:
            return (means[1] - means[0]) / step
        low, high = (m / (1 - m) if measure == "odds ratio" else m for m in means)
        return (high / low) ** (1 / step)


def linear(d):
    a, b = d.normal(), d.normal()
    x = d.set(a - b + d.normal())
    return {"A": a, "B": b, "X": x, "Y": 0.5 * x + a + b + d.normal() * (0.5 + abs(a))}


def curved(d):
    a, b = d.normal(), d.normal()
    x = d.set(a**2 + a * b + d.normal())
    return {"A": a, "B": b, "X": x, "Y": 0.5 * x + a**2 + a * b + d.normal()}


def treated(d):
    a, b = d.normal(), d.pick(3)
    x = d.set(d.coin(expit(0.7 * a - 0.4 * b)))
    return {"A": a, "B": b, "X": x, "Y": x * (1 + a) + a + b + d.normal()}


def three_doses(d):
    a, b = d.normal(), d.normal()
    x = d.set(d.coin(expit(0.6 * a)) + d.coin(expit(0.6 * b)))
    return {"A": a, "B": b, "X": x, "Y": x**2 + a + b + d.normal()}


def risk(d):
    a, b = d.normal(), d.pick(3)
    x = d.set(d.coin(expit(0.7 * a - 0.4 * b)))
    return {"A": a, "B": b, "X": x, "Y": d.coin(expit(x + a + 0.3 * b - 1))}


def strata(d):
    a, b = d.coin(0.5), d.coin(0.4)
    x = d.set(d.coin(0.3 + 0.4 * (a ^ b)))
    return {"A": a, "B": b, "X": x, "Y": d.coin(0.2 + 0.4 * (a ^ b) + 0.2 * x * a)}


def dose_risk(d):
    a, b = d.normal(), d.normal()
    x = d.set(a - b + d.normal())
    return {"A": a, "B": b, "X": x, "Y": d.coin(expit(0.5 * x + a + b - 0.5))}


def instrumented(d, strength=1.0):
    z, h = d.normal(), d.normal()
    x = d.set(strength * z + h + 0.5 * d.normal())
    return {"Z": z, "X": x, "Y": 0.5 * x + h + d.normal() * (0.3 + 0.5 * abs(z))}


def two_weak(d, strength=0.05):
    z, w, h = d.normal(), d.normal(), d.normal()
    x = d.set(strength * z + strength * w + h + 0.5 * d.normal())
    return {"Z": z, "W": w, "X": x, "Y": 0.5 * x + h + 0.5 * d.normal()}


def two_exposures(d, strength=1.0):
    z, w, h = d.normal(), d.normal(), d.normal()
    x, v = d.set(strength * z + 0.3 * w + h + d.normal()), w - h + d.normal()
    return {"Z": z, "W": w, "X": x, "V": v, "Y": 0.5 * x - v + h + d.normal()}


def u_shaped(d):
    z, h = d.normal(), d.normal()
    x = d.set(z**2 + h + d.normal())
    return {"Z": z, "X": x, "Y": 0.5 * x + h + d.normal()}


def bent_effect(d):
    z, h = d.normal(), d.normal()
    x = d.set(1 + 2 * z + h + 0.5 * d.normal())
    return {"Z": z, "X": x, "Y": 0.3 * x**2 + h + d.normal()}


def encouraged(d, continuous=False):
    """Where A is high the effect is large and few comply, so 2SLS is not the average effect."""
    a, h = d.rng.random(d.rows) if continuous else d.coin(0.5), d.coin(0.5)
    z = d.coin(0.4 + 0.2 * a)
    x = d.set(d.coin(0.1 + z * (0.7 - 0.3 * a) + 0.15 * h))
    return {"A": a, "Z": z, "X": x, "Y": d.coin(0.1 + x * (0.1 + 0.4 * a) + 0.3 * h)}


def front_door(d, amount=False):
    h = d.coin(0.5)
    x = d.set(d.coin(0.2 + 0.6 * h))
    m = d.coin(0.2 + 0.6 * x)
    y = 2.0 * m * (1 + h) + h + d.normal() if amount else d.coin(0.1 + 0.4 * m + 0.4 * h)
    return {"X": x, "M": m, "Y": y}


def linear_door(d):
    h = d.normal()
    x = d.set(h + d.normal())
    m = 0.8 * x + d.normal()
    return {"X": x, "M": m, "Y": 0.5 * m + h + d.normal()}


def mixed_door(d):
    h = d.normal()
    x = d.set(d.coin(expit(2 * h)))
    m = x + d.normal()
    return {"X": x, "M": m, "Y": m + 0.3 * m**2 + h + d.normal()}


def napkin(d):
    u, v = d.coin(0.5), d.coin(0.5)
    w = d.coin(np.array([0.1, 0.6, 0.7, 0.9])[2 * u + v])
    r = d.coin(0.1 + 0.8 * w)
    x = d.set(d.coin(np.array([0.1, 0.3, 0.8, 0.9])[2 * r + u]))
    return {"W": w, "R": r, "X": x, "Y": d.coin(np.array([0.1, 0.7, 0.3, 0.9])[2 * x + v])}


def linear_napkin(d):
    u, v = d.normal(), d.normal()
    w = u + v + d.normal()
    r = w + d.normal()
    x = d.set(r + u + d.normal())
    return {"W": w, "R": r, "X": x, "Y": 0.5 * x + v + d.normal()}


_TWO = "H [latent] Z -> X -> Y  W -> X  W -> V -> Y  H -> X  H -> V  H -> Y"
RATIO, ODDS = {"measure": "risk ratio"}, {"measure": "odds ratio"}
MODELS = {
    "linear": Model(CONFOUNDED, "regression", linear),
    "curved confounders": Model(CONFOUNDED, "regression", curved),
    "two groups": Model(CONFOUNDED, "doubly robust", treated),
    "two groups, 60 rows": Model(CONFOUNDED, "regression", treated, 60),
    "three doses": Model(CONFOUNDED, "doubly robust", three_doses),
    "risk difference": Model(CONFOUNDED, "doubly robust", risk),
    "risk ratio": Model(CONFOUNDED, "doubly robust", risk, asked=RATIO),
    "odds ratio": Model(CONFOUNDED, "regression", risk, asked=ODDS),
    "strata": Model(CONFOUNDED, "regression", strata),
    "risk per unit": Model(CONFOUNDED, "regression", dose_risk),
    "risk ratio per unit": Model(CONFOUNDED, "regression", dose_risk, asked=RATIO),
    "odds ratio per unit": Model(CONFOUNDED, "regression", dose_risk, asked=ODDS),
    "instrument": Model(INSTRUMENTED, "2SLS", instrumented),
    "middling instrument": Model(INSTRUMENTED, "2SLS", lambda d: instrumented(d, 0.15)),
    "weak instrument": Model(INSTRUMENTED, "2SLS", lambda d: instrumented(d, 0.05)),
    "two weak instruments": Model(f"{INSTRUMENTED}  W -> X", "2SLS", two_weak),
    "two middling instruments": Model(
        f"{INSTRUMENTED}  W -> X", "2SLS", lambda d: two_weak(d, 0.17)
    ),
    "two exposures": Model(_TWO, "2SLS", two_exposures, x=("X", "V")),
    "two exposures, weak": Model(_TWO, "2SLS", lambda d: two_exposures(d, 0.08), x=("X", "V")),
    "curved first stage": Model(INSTRUMENTED, "spline 2SLS", u_shaped),
    "curved effect": Model(INSTRUMENTED, "series 2SLS", bent_effect),
    "Wald in strata": Model(CONDITIONAL, "averaged Wald", encouraged),
    "Wald by regression": Model(CONDITIONAL, "averaged Wald", lambda d: encouraged(d, True), 2000),
    "front door": Model(FRONT_DOOR, "plug-in", front_door),
    "front door, ratio": Model(FRONT_DOOR, "plug-in", front_door, asked=RATIO),
    "front door, mean": Model(FRONT_DOOR, "plug-in", lambda d: front_door(d, True)),
    "front door, linear": Model(FRONT_DOOR, "linear plug-in", linear_door),
    "front door, mixed": Model(FRONT_DOOR, "regression plug-in", mixed_door),
    "napkin": Model(NAPKIN, "plug-in", napkin, 3000),
    "napkin, linear": Model(NAPKIN, "linear plug-in", linear_napkin),
}


def by_method(model, data):
    """Return the model's own method, of all that the first plan gives."""

    question = Question.of(graph(model.statements), model.x, "Y")
    study = Study(question, data, Contrast("X", "Y", **model.asked))
    with one_blas_thread():
        found = study.by(next(plans(question, "X")), silent)
        return next((each for each in found if each.recipe.method == model.method), None)
