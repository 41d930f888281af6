"""Working an equation out: on columns of values, over all its outcomes, or as a straight line."""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dagscope.arrays import Floats
from dagscope.errors import ModelError
from dagscope.models.equations.grammar import COMPARISONS, Call, Expression, lifted, mentions
from dagscope.models.equations.noises import NOISES

Values = Mapping[str, Any]
MAX_OUTCOMES = 1 << 20
_MAX_SPAN = 100


def sigmoid(x: Any) -> Any:
    return np.exp(-np.logaddexp(0, -x))


def _pick(index: Floats, *choices: Floats) -> Any:
    return np.select([index == place for place in range(len(choices))], choices, np.nan)


def _equal(a: Floats, b: Floats) -> Any:
    return np.isclose(a, b, rtol=1e-12, atol=1e-12)  # So that 0.1 + 0.2 == 0.3.


_OPERATIONS: Mapping[str, Callable[..., Any]] = {
    "+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "mod": np.mod, "^": np.power,
    "neg": np.negative, "<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal,
    "==": _equal, "!=": lambda a, b: ~_equal(a, b), "and": np.logical_and, "or": np.logical_or,
    "xor": np.logical_xor, "not": np.logical_not, "abs": np.abs, "sign": np.sign, "sqrt": np.sqrt,
    "exp": np.exp, "log": np.log, "sigmoid": sigmoid, "floor": np.floor, "ceil": np.ceil,
    "round": np.round, "sin": np.sin, "cos": np.cos, "tanh": np.tanh, "if": np.where,
    "pick": _pick, "min": lambda *x: reduce(np.minimum, x), "max": lambda *x: reduce(np.maximum, x),
}  # fmt: skip
_TRUTHS = (*COMPARISONS, "and", "or", "xor", "not")


def value(tree: Expression, values: Values) -> Floats:
    """Work out a tree that has no noise. What is undefined, such as log(-1), comes out as NaN."""
    if not isinstance(tree, Call):
        return np.asarray(values[tree] if isinstance(tree, str) else tree, float)
    arguments = [value(each, values) for each in tree.arguments]
    with np.errstate(all="ignore"):
        result = np.asarray(_OPERATIONS[tree.name](*arguments), float)
    if tree.name in (*_TRUTHS, "if"):  # These would otherwise swallow a NaN.
        for each in arguments[: 1 if tree.name == "if" else None]:
            result = np.where(np.isnan(each), np.nan, result)
    return result


def _arguments(noise: Call, values: Values) -> list[Floats]:
    arguments = [value(each, values) for each in noise.arguments]
    if not np.all(NOISES[noise.name].allows(*arguments)):
        raise ModelError(f"{noise.name} needs {NOISES[noise.name].needs}")
    return arguments


def _with_noise(
    noises: Mapping[str, Call], values: Values, size: int, rng: np.random.Generator
) -> dict[str, Any]:
    known = dict(values)
    for name, noise in noises.items():
        known[name] = NOISES[noise.name].draw(rng, size, *_arguments(noise, known))
    return known


def _defined(result: Floats, size: int) -> Floats:
    if not np.isfinite(result).all():
        raise ModelError("it can be undefined or infinite, as after log(-1) or a division by 0")
    return np.broadcast_to(result, size)


def drawn(tree: Expression, values: Values, size: int, rng: np.random.Generator) -> Floats:
    body, noises = lifted(tree)
    return _defined(value(body, _with_noise(noises, values, size, rng)), size)


def log_density(
    tree: Expression, values: Values, at: Any, size: int, rng: np.random.Generator
) -> Floats | None:
    """Return the density of `at`, given a draw of all noises but one that is added on.

    None if there is no such noise.
    """
    body, noises = lifted(tree)
    for name, noise in noises.items():
        if (density := NOISES[noise.name].log_density) and _is_added(name, body):
            known = _with_noise(noises, values, size, rng)
            start, end = (_defined(value(body, known | {name: x}), size) for x in (0, 1))
            with np.errstate(all="ignore"):
                found = density((at - start) / (end - start), *_arguments(noise, known))
                found = found - np.log(np.abs(end - start))
            return None if np.isnan(found).any() else found
    return None


def _is_added(name: str, tree: Expression) -> bool:
    if not isinstance(tree, Call):
        return tree == name
    parts = tree.arguments[:1] if tree.name == "/" else tree.arguments
    return tree.name in ("+", "-", "*", "/", "neg") and any(_is_added(name, p) for p in parts)


def outcomes(
    tree: Expression, values: Values, size: int
) -> tuple[NDArray[np.intp], Floats, Floats] | None:
    """Return the row, result and probability of each way in which the noises can fall.

    None if there are too many ways.
    """
    body, noises = lifted(tree)
    known = {name: np.broadcast_to(column, size) for name, column in values.items()}
    rows, chances = np.arange(size), np.ones(size)
    for name, noise in noises.items():
        law = NOISES[noise.name]
        if not (law.span and law.chance):
            return None
        arguments = _arguments(noise, known)
        low, high = map(int, law.span(*arguments))
        if high - low > _MAX_SPAN or (high - low + 1) * len(rows) > MAX_OUTCOMES:
            return None
        each = np.stack([chances * law.chance(k, *arguments) for k in range(low, high + 1)])
        fell, row = np.nonzero(each)
        known = {key: column[row] for key, column in known.items()} | {name: fell + low}
        rows, chances = rows[row], each[fell, row]
    return rows, _defined(value(body, known), len(rows)), chances


def grid(levels: Sequence[Sequence[float]]) -> list[Floats]:
    """Return a column for each list of levels, with all combinations; the first varies slowest."""
    sizes = [len(each) for each in levels]
    return [
        np.tile(np.repeat(each, prod(sizes[place + 1 :])), prod(sizes[:place]))
        for place, each in enumerate(levels)
    ]


def possible_values(tree: Expression, levels: Mapping[str, Sequence[float]]) -> Floats | None:
    """Return all that `tree` can come to, and perhaps more, or None if there is no short list.

    A variable without `levels` is continuous.
    """
    names = list(dict.fromkeys(mentions(tree)))
    size = prod(len(levels[name]) for name in names)
    if 0 < size <= 4096:
        columns = dict(zip(names, grid([levels[name] for name in names]), strict=True))
        if found := outcomes(tree, columns, size):
            return np.unique(found[1].round(10))
    return _reachable(tree, levels)


def _reachable(tree: Expression, levels: Mapping[str, Sequence[float]]) -> Floats | None:
    if not isinstance(tree, Call):
        found = levels[tree] if isinstance(tree, str) else [tree]
        return np.unique(found) if found else None
    if tree.name in (*_TRUTHS, "bernoulli"):
        return np.arange(2.0)
    if tree.name == "categorical":
        return np.arange(float(len(tree.arguments)))
    used = {"if": slice(1, None), "pick": slice(1, None), "binomial": slice(1)}
    found_each = [_reachable(p, levels) for p in tree.arguments[used.get(tree.name, slice(None))]]
    parts = [part for part in found_each if part is not None]
    if len(parts) < len(found_each) or prod(map(len, parts)) > MAX_OUTCOMES:
        return None
    if tree.name in ("if", "pick"):
        return np.unique(np.concatenate(parts))
    if tree.name in ("binomial", "randint"):
        low, high = parts[0][0] * (tree.name == "randint"), parts[-1][-1]
        return np.arange(low, high + 1) if 0 <= high - low <= _MAX_SPAN else None
    if tree.name in NOISES:
        return None
    result = value(Call(tree.name, tuple(grid([p.tolist() for p in parts]))), {})  # type: ignore[arg-type]
    return np.unique(result[np.isfinite(result)].round(10)) if np.isfinite(result).any() else None


def as_line(tree: Expression) -> tuple[dict[str, float], float, float] | None:
    """Return the weights, intercept and noise variance of a linear Gaussian equation, if it is."""
    if not isinstance(tree, Call):
        return ({tree: 1.0}, 0.0, 0.0) if isinstance(tree, str) else ({}, tree, 0.0)
    parts = [part for each in tree.arguments if (part := as_line(each))]
    if len(parts) < len(tree.arguments):
        return None
    fixed = [not weights and not variance for weights, _, variance in parts]
    numbers, extra = [part[1] for part in parts], 0.0
    if tree.name in ("+", "-", "neg"):
        scales = {"+": [1.0, 1.0], "-": [1.0, -1.0], "neg": [-1.0]}[tree.name]
    elif tree.name == "*" and any(fixed):
        scales = [0.0, numbers[0]] if fixed[0] else [numbers[1], 0.0]
    elif tree.name == "/" and fixed[1] and numbers[1]:
        scales = [1 / numbers[1], 0.0]
    elif tree.name == "normal" and fixed[1] and numbers[1] >= 0:
        scales, extra = [1.0, 0.0], numbers[1] * numbers[1]
    elif all(fixed) and tree.name not in NOISES:
        constant = float(value(Call(tree.name, tuple(numbers)), {}))
        return ({}, constant, 0.0) if np.isfinite(constant) else None
    else:
        return None
    total: dict[str, float] = {}
    for scale, (weights, _, _) in zip(scales, parts, strict=True):
        for name, weight in weights.items():
            total[name] = total.get(name, 0.0) + scale * weight
    variance = sum(scale * scale * part[2] for scale, part in zip(scales, parts, strict=True))
    return total, sum(s * n for s, n in zip(scales, numbers, strict=True)), variance + extra
