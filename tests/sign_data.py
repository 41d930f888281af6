"""Simulations with a known truth, for the signs of hidden causes."""

import numpy as np
import pandas as pd

NOISES = {
    "gaussian": lambda random, n: random.standard_normal(n),
    "uniform": lambda random, n: random.uniform(-1, 1, n) * 3**0.5,
    "laplace": lambda random, n: random.laplace(size=n) / 2**0.5,
    "exponential": lambda random, n: random.exponential(size=n) - 1,
    "student": lambda random, n: random.standard_t(4, n) / 2**0.5,
    "two humps": lambda random, n: random.choice([-0.9, 0.9], n) + random.normal(0, 0.43, n),
}
FAR_FROM_GAUSSIAN = ("uniform", "laplace", "exponential", "two humps")
CURVES = (
    lambda x: x**3 + x,
    lambda x: np.tanh(2 * x),
    lambda x: x**2,
    lambda x: np.sin(2 * x) + x / 2,
    lambda x: np.exp(0.7 * np.minimum(x, 4)),
    lambda x: np.abs(x - 0.3),
    lambda x: np.sin(3 * x),
)


def noise(random, n, kinds=tuple(NOISES)):
    return NOISES[random.choice(kinds)](random, n)


def bent(random, x):
    values = CURVES[random.integers(len(CURVES))](x)
    return random.choice([-1, 1]) * values / values.std()


def slope(random, size=None):
    return random.choice([-1, 1], size) * random.uniform(0.6, 1.2, size)


def pair(kind, seed, n=1000):
    """Return columns x and y, in arbitrary units."""
    random = np.random.default_rng(seed)
    x, level = noise(random, n), random.uniform(0.2, 0.6)
    a, b, h = (noise(random, n, FAR_FROM_GAUSSIAN) for _ in range(3))
    if kind == "curved":
        y = bent(random, x) + level * noise(random, n)
    elif kind == "linear":
        x, y = a, slope(random) * a + b
    elif kind == "gaussian":
        x = random.standard_normal(n)
        y = slope(random) * x + random.standard_normal(n)
    elif kind == "independent":
        y = noise(random, n)
    elif kind == "hidden curve":
        h, level = noise(random, n, ("uniform", "gaussian")), level / 2 + 0.05
        x = (h if random.random() < 0.5 else bent(random, h) + h) + level * noise(random, n)
        y = bent(random, h) + level * noise(random, n)
    elif kind == "hidden line":
        x, y = slope(random) * h + 0.7 * a, slope(random) * h + 0.7 * b
    elif kind == "line and hidden":
        x, effect = h + a, slope(random)
        y = effect * x - np.sign(effect) * random.uniform(1.5, 2.5) * abs(effect) * h + 0.7 * b
    elif kind == "growing noise":
        size = 0.15 + 1 / (1 + np.exp(-2 * x)) if random.random() < 0.5 else 0.2 + np.abs(x) / 2
        y = bent(random, x) + level * size * noise(random, n)
    elif kind == "stretched gaussian":
        x = random.standard_normal(n)
        y = slope(random) * x + 2 * level * random.standard_normal(n)
        x, y = np.exp(random.uniform(0.1, 0.6) * x), np.exp(random.uniform(0.2, 0.6) * y)
    elif kind == "stretched effect":
        y = np.exp(0.6 * np.clip(bent(random, x) + level * noise(random, n), -6, 6))
    else:
        raise ValueError(kind)
    units = 10 ** random.uniform(-3, 3, 2)
    return pd.DataFrame({"x": (x + 5) * units[0], "y": (y - 2) * units[1]})


UNRULY = ("amounts", "counts", "ceiling", "own slopes", "clumps", "changing skew", "any function")


def unruly_pair(kind, seed, n=1000):
    """x causes y and nothing is hidden, but the noise is not additive, as in most real data."""
    random = np.random.default_rng(seed)
    x, e, level = noise(random, n), noise(random, n), random.uniform(0.2, 0.7)
    trend = bent(random, x) if random.random() < 0.4 else slope(random) * x
    if kind == "amounts":
        x = np.exp(random.uniform(0.3, 1) * np.clip(x, -4, 4))
        y = x ** random.uniform(-1, 1.5) * np.exp(0.7 * level * np.clip(e, -4, 4))
    elif kind == "counts":
        y = random.poisson(np.exp(2 + 0.6 * np.clip(trend + level * e, -4, 4))).astype(float)
    elif kind == "ceiling":
        y = 100 / (1 + np.exp(-random.uniform(1, 2) * (trend + level * e) - random.uniform(0, 2)))
    elif kind == "own slopes":
        y = (1 + 0.6 * level * noise(random, n)) * (trend + random.uniform(0, 3)) + level * e / 2
    elif kind == "clumps":
        x = 2.5 * random.choice(3, n, p=random.dirichlet([4] * 3)) + 0.6 * x
        size = np.interp(x, [0, 2.5, 5], random.uniform(0.3, 1.5, 3))
        y = np.interp(x, [-3, 0, 2.5, 5, 8], random.normal(1, 1.2, 5).cumsum()) + size * e
    elif kind == "changing skew":
        lean = 0.7 * np.tanh(x + random.normal()) * random.choice([-1, 1])
        y = trend + 1.5 * level * np.expm1(lean * random.standard_normal(n)) / lean
    elif kind == "any function":
        waves = random.normal(0, [[0.6], [0.4]], (2, 30))
        y = np.cos(np.c_[x, level * e] @ waves + random.uniform(0, 7, 30)).sum(axis=1) / 4 + x / 3
    else:
        raise ValueError(kind)
    return pd.DataFrame({"x": x, "y": y})


def linear_table(seed, n=2000, size=6, hidden=1, noises=FAR_FROM_GAUSSIAN):
    """Return a table and its edges. Hidden causes join pairs of which neither is an ancestor."""
    random = np.random.default_rng(seed)
    effects = np.triu(random.random((size, size)) < 2 / size, 1) * slope(random, (size, size)) * 0.8
    total = np.linalg.inv(np.eye(size) - effects)
    names = [f"v{number}" for number in random.permutation(size)]
    edges = {(names[a], "-->", names[b]) for a, b in np.argwhere(effects)}
    sources = np.array([noise(random, n, noises) for _ in names]).T
    free = np.argwhere(np.triu(np.abs(total) < 1e-9, 1))
    for ends in random.permutation(free)[:hidden]:
        sources[:, ends] += noise(random, n, noises)[:, None] * slope(random, 2)
        a, b = sorted(names[end] for end in ends)
        edges.add((a, "<->", b))
    return pd.DataFrame(sources @ total * 10 ** random.uniform(-2, 2, size), columns=names), edges


def _draw(random, chances):
    return (chances.cumsum(axis=1)[:, :-1] < random.random((len(chances), 1))).sum(axis=1)


def _distinct(random, count, levels):
    """Return `count` distributions over `levels` values, each with a favourite of its own."""
    favourites = np.eye(levels)[np.resize(random.permutation(levels), count)]
    return 0.55 * favourites + 0.45 * random.dirichlet(np.full(levels, 3), count)


def classes(seed, count, n=3000, columns=2, levels=5, measured=False):
    """Return columns that are independent given a class with `count` values, and that class."""
    random = np.random.default_rng(seed)
    hidden, table = random.choice(count, n, p=random.dirichlet(np.full(count, 12))), {}
    for name in "xyzuvwst"[:columns]:
        if measured:
            table[name] = 2.5 * random.permutation(count)[hidden] + noise(random, n)
        else:
            table[name] = _draw(random, _distinct(random, count, levels)[hidden])
    return pd.DataFrame(table), hidden


def marker(seed, kind, n=3000):
    """A three-valued x shifts y itself ("direct", "faint"), or through a binary "hidden" cause."""
    random = np.random.default_rng(seed)
    x = random.integers(3, size=n)
    hidden = random.random(n) < np.array([0.2, 0.5, 0.8])[x]
    centre = {"direct": 3.0 * x, "faint": 0.4 * x, "hidden": 4.0 * hidden}[kind]
    return pd.DataFrame({"x": x, "y": centre + random.standard_normal(n)})


def sites(seed, n=1000, count=3, hidden=0.0, on_y=0.0, bystanders=1):
    """a and b cause y, which causes c. Sites shift all but y, unless `on_y`."""
    random = np.random.default_rng(seed)
    effects, kind, tables = slope(random, 4), random.choice(list(NOISES)), []
    for site in range(count):

        def own(site=site):
            shift = random.uniform(-2, 2) + random.uniform(0.5, 2) * random.standard_normal(n)
            return NOISES[kind](random, n) + shift * bool(site)

        h = hidden * random.standard_normal(n)
        a = own() + h
        b = effects[0] * a / 2 + own()
        y = effects[1] * a + effects[2] * b + h + NOISES[kind](random, n) * (1 + on_y * site)
        others = {f"d{number}": own() for number in range(bystanders)}
        table = {"a": a, "b": b, "y": y + on_y * site, "c": effects[3] * y + own(), **others}
        tables.append(pd.DataFrame(table).assign(site=f"site {site + 1}"))
    return pd.concat(tables, ignore_index=True)


def shifted(seed, size=5, n=3000, count=5, strength=1.0, hidden_changes=False):
    """Return a table with feedback, a hidden cause and shifts, and its coefficients."""
    random = np.random.default_rng(seed)
    effects = (random.random((size, size)) < 1.2 / size) * slope(random, (size, size)) * 0.55
    effects[[0, 1, 2], [1, 2, 0]] = 0.6, -0.5, 0.5
    np.fill_diagonal(effects, 0)
    effects *= min(1, 0.8 / np.abs(np.linalg.eigvals(np.abs(effects))).max())
    names, loadings, tables = [f"v{k}" for k in range(size)], random.normal(0, 0.7, size), []
    kind = NOISES[random.choice(list(NOISES))]
    for site in range(count):
        shifts = random.standard_normal((n, size)) * strength * random.uniform(0, 2.5, size)
        if hidden_changes:
            loadings = random.normal(0, 0.7, size)
        inputs = kind(random, (n, size)) + kind(random, (n, 1)) * loadings + shifts * bool(site)
        values = inputs @ np.linalg.inv(np.eye(size) - effects)
        tables.append(pd.DataFrame(values, columns=names).assign(site=f"site {site + 1}"))
    return pd.concat(tables, ignore_index=True), pd.DataFrame(effects, names, names)
