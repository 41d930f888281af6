"""Beliefs, joint and conditional tables, and most probable configurations.

Evidence counts after the intervention `do`. A selected variable counts as seen in its highest
state, unless the question is about the whole `population`.
"""

from dataclasses import replace
from itertools import product
from math import inf, prod
from typing import Any

from dagscope.errors import LimitError, QueryError
from dagscope.graph.edge import Witness
from dagscope.graph.graph import Names
from dagscope.models.inference import gaussian, solving
from dagscope.models.inference.question import Question, asked, label
from dagscope.models.model import MarkovField, Model, Settings
from dagscope.models.results import Accuracy, Beliefs, Configuration, Joint, magnitude
from dagscope.prose import listed

MAX_JOINT = 1 << 16  # Cells.
_MOST_SUSPECTS = 200


def beliefs(
    model: Model,
    evidence: Settings | None = None,
    do: Settings | None = None,
    population: bool = False,
) -> Beliefs:
    """Return every variable's distribution, and the probability of the evidence."""
    question = asked(model, evidence, do, population)
    solution = solving.solve(question)
    if solution.log_total == -inf:
        return Beliefs(**_impossible(question, solution.accuracy))
    log_evidence = _log_evidence(question, solution.log_total)
    if not question.evidence:
        sentence = f"Beliefs{question.setting or ' with nothing observed'}."
    else:
        sentence = f"Beliefs{_conditions(question)}."
        if log_evidence is not None:
            discrete = all(model.states[name] for name in question.evidence)
            about = "" if solution.accuracy.exact else "about "
            size = f"{'probability' if discrete else 'density'} {about}{magnitude(log_evidence)}"
            sentence += f" This evidence has {size}."
    plain = replace(question, selection={})
    return Beliefs(
        sentence=sentence,
        accuracy=solution.accuracy,
        log_evidence=log_evidence,
        variables={name: solution.beliefs[name] for name in model.graph.nodes},
        log_partition=_baseline(plain) if isinstance(model, MarkovField) else None,
    )


def joint(
    model: Model,
    targets: Names,
    given: Names = (),
    evidence: Settings | None = None,
    do: Settings | None = None,
    population: bool = False,
) -> Joint:
    """Return P(targets | given, evidence) for all states of these discrete variables."""
    question = asked(model, evidence, do, population)
    targets, given = model.graph.require(targets), model.graph.require(given)
    if not targets:
        raise QueryError("Name at least one variable to ask about.")
    if both := set(targets).intersection(given):
        raise QueryError(f"{listed(both)} cannot be both asked about and given.")
    names = (*given, *targets)
    if continuous := [name for name in names if not model.states[name]]:
        raise QueryError(f"A table needs variables with states, and {listed(continuous)} has none.")
    if len(names) > 32 or prod(len(model.states[name]) for name in names) > MAX_JOINT:
        raise LimitError(f"A table may have {MAX_JOINT:,} cells. Ask about fewer variables.")
    solution = solving.solve(question.about(names), names)
    if solution.log_total == -inf or solution.joint is None:
        return Joint(**_impossible(question, solution.accuracy))
    columns = list(product(*(model.states[name] for name in targets)))
    table = solution.joint.reshape(-1, len(columns))
    rows = {
        states: dict(zip(columns, (row / row.sum()).tolist(), strict=True))
        for states, row in zip(product(*(model.states[n] for n in given)), table, strict=True)
        if row.any()
    }
    accuracy = solution.accuracy
    if given and not accuracy.exact:  # A row rests on its own share of the cases.
        rarest = min(total for total in table.sum(axis=1) if total)
        error = min(1.0, accuracy.error / rarest)
        accuracy = replace(accuracy, error=error, detail=f"each row within ±{error:.2g}, at 95%")
    each = f" for each value of {listed(given)}" * bool(given)
    return Joint(
        sentence=f"The distribution of {listed(targets)}{each}{_conditions(question)}.",
        accuracy=accuracy,
        log_evidence=_log_evidence(question, solution.log_total),
        witness=Witness.of(names),
        targets=targets,
        given=given,
        rows=rows,
    )


def most_probable(
    model: Model,
    evidence: Settings | None = None,
    do: Settings | None = None,
    over: Names | None = None,
    population: bool = False,
) -> Configuration:
    """Return the likeliest states of all variables together, or of `over` with the rest summed out.

    Unless the whole model is linear Gaussian, "all" leaves out the continuous variables.
    """
    question = asked(model, evidence, do, population)
    known = question.known
    if over is None:
        linear = gaussian.gaussian(question) is not None
        names = tuple(n for n in model.graph.nodes if linear or model.states[n] or n in known)
    else:
        names = model.graph.require(over)
    if not names and model.states:
        raise QueryError("A most probable configuration needs a variable with states.")
    unknown = [name for name in names if name not in known]
    best = solving.best(question.about(names), unknown)
    if best.log_total == -inf:
        return Configuration(**_impossible(question, best.accuracy))
    total = None if best.log_total is None else solving.total(question.about(()))
    chance = None if total is None or best.log_total is None else min(0, best.log_total - total)
    found = {**known, **best.states}
    states = {n: label(model, n, found[n]) if model.states[n] else found[n] for n in names}
    sentence = f"Most probable{_conditions(question)}: {question.spelled(best.states)}"
    if not best.accuracy.exact:
        sentence = sentence.replace("Most probable", "The most probable found", 1)
    if chance is not None and total != -inf:
        sentence += f", with probability {magnitude(chance)}"
    return Configuration(
        sentence=f"{sentence}." if unknown else "Every variable is known already.",
        accuracy=best.accuracy,
        log_evidence=None if total == -inf else _log_evidence(question, total),
        states=states,
        log_probability=None if total == -inf else chance,
    )


def _conditions(question: Question) -> str:
    given = f" given {question.spelled(question.evidence)}" * bool(question.evidence)
    return ",".join(filter(None, (given, question.setting)))


def _baseline(question: Question) -> float | None:
    """Return the log total without the evidence. The last is kept: clicks seldom change it."""
    model, key = question.model, (question.do, question.selection)
    if not (question.selection or isinstance(model, MarkovField)):
        return 0.0
    if model.cache.get("baseline", (None,))[0] != key:
        model.cache["baseline"] = key, solving.total(replace(question, evidence={}).about(()))
    found: float | None = model.cache["baseline"][1]
    return found


def _log_evidence(question: Question, total: float | None) -> float | None:
    if not question.evidence:
        return 0.0
    baseline = None if total is None else _baseline(question)
    return None if total is None or baseline in (None, -inf) else total - (baseline or 0.0)


def _impossible(question: Question, accuracy: Accuracy) -> dict[str, Any]:
    """Say so, naming a part of the evidence that is impossible with nothing to spare."""
    evidence = dict(question.evidence)
    for name in list(evidence) if accuracy.exact and len(evidence) <= _MOST_SUSPECTS else ():
        rest = {other: at for other, at in evidence.items() if other != name}
        fewer = solving.solve(replace(question, evidence=rest).about(()))
        if fewer.log_total == -inf and fewer.accuracy.exact:
            evidence = rest
    what = f"{question.spelled(evidence)} {'never occurs' if len(evidence) < 2 else 'never occur'}"
    what = f"{what}{' together' * (len(evidence) > 1)}{question.setting}"
    if not evidence:
        what = "no case is ever selected" if question.selection else "the potentials rule out all"
    verdict = "Impossible evidence" if accuracy.exact else "Impossible, or too rare to sample"
    return {
        "sentence": f"{verdict}: {what}.",
        "accuracy": accuracy,
        "log_evidence": -inf,
        "witness": Witness.of(evidence or question.selection),
    }
