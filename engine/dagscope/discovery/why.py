"""Why a search drew an edge, set a mark or left a gap, and the caveats of its result."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from math import nan
from operator import or_
from typing import TYPE_CHECKING

from dagscope.discovery.result import Discovery, Separation
from dagscope.discovery.settings import COLLIDER_RULES
from dagscope.errors import DataError, QueryError
from dagscope.graph.edge import Edge, Mark, Statement, Witness
from dagscope.graph.legality import faults
from dagscope.graph.member import joining
from dagscope.graph.orientation import Step
from dagscope.graph.reasons import MARK_NAMES, chain_of, step_pairs, step_sentence
from dagscope.prose import counted, listed, p_value_text
from dagscope.queries.readings import edge_reading, mark_reading, read_toward
from dagscope.queries.separators import minimal_separators

if TYPE_CHECKING:
    from dagscope.data.dataset import Data

MAX_STEPS = 12
_KNOWN = {
    "tiers": "{b} is in a later tier than {a}, so it does not cause {a}.",
    "forbidden": "You forbade {b} → {a}.",
    "required": "You required {a} → {b}.",
    "exogenous": "You marked {a} as exogenous, so neither {b} nor anything hidden causes it.",
}


class _Doubt(Statement):
    """A reason that the data do not bear out."""


@dataclass(frozen=True)
class Why:
    """The meaning in plain words, and the evidence in the order of the argument."""

    sentence: str
    witness: Witness
    reasons: tuple[Statement, ...]


def why(found: Discovery, a: str, b: str, at: str | None = None, data: "Data | None" = None) -> Why:
    """Explain the edge between `a` and `b`, its mark at `at`, or the absence of an edge.

    The guided search removes most edges by its score. Given the run's `data`, a set that the PAG
    implies is tested then and there.
    """
    found.pag.require((a, b))
    if a == b:
        raise QueryError("Choose two different variables.")
    joined, selection = found.pag.edges_between(a, b), found.settings.selection
    if not joined:
        test = found.separation(a, b) or _tested(found, a, b, data)
        meaning = Statement(
            f"No edge joins {a} and {b}{_gap_reading(found, test)}", Witness.of((a, b))
        )
        reasons = [_gap(found, a, b, test), *_how_often(found, a, b)]
    elif at is None:
        edge = joined[0].canonical()
        reading = edge_reading(found.pag, edge, selection)
        marks = [*_marks(found, [edge.mirrored(), edge], data)]
        hedge = _hedge(found, [edge.mirrored(), edge], marks)
        meaning = Statement(f"{edge}: {reading}{hedge}", reading.witness)
        reasons = [_kept(found, edge), *marks, *_how_often(found, a, b)]
    else:
        end = read_toward(joined[0], at)
        marks = [*_marks(found, [end], data)]
        sentence = mark_reading(found.pag, end, at, selection) + _hedge(found, [end], marks)
        meaning = Statement(sentence, Witness.of([at], [end]))
        reasons = [*marks, *_how_often(found, end.a, at, end.mark_b)]
    witness = reduce(or_, (reason.witness for reason in reasons), meaning.witness)
    return Why(meaning.sentence, witness, tuple(reasons))


def caveats(found: Discovery) -> tuple[Statement, ...]:
    """Return a few lines to show beside the PAG: columns set aside, conflicts and bounds.

    `conflict` words each conflict, and `why` includes those of its edge.
    """
    from dagscope.discovery.untested import untested_notes  # It loads NumPy.

    statements, pag = list(found.set_aside), found.pag
    if disputed := sorted(joining(pag, ((s.other, s.at) for s in found.conflicts)).edges):
        sentence = (
            f"The evidence conflicts on {counted(len(disputed), 'edge')}, whose marks may be "
            f"wrong: {listed(map(str, disputed))}."
        )
        statements.append(Statement(sentence, Witness.of(edges=disputed)))
    if middles := {b for _, b, _ in found.ambiguous}:
        pairs = [pair for a, b, c in found.ambiguous for pair in ((a, b), (b, c))]
        sentence = f"The separating sets disagree on possible colliders at {listed(middles)}."
        statements.append(Statement(sentence, joining(pag, pairs)))
    statements += found.settings.knowledge.breaches(pag)
    statements += [*untested_notes(found), *found.notes]
    complete = not (found.settings.knowledge or found.ambiguous or found.conflicts)
    if complete and (broken := faults(pag)):
        sentence = f"No causal structure gives exactly these marks, so a test erred. {broken[0]}"
        statements.append(Statement(sentence, broken[0].witness))
    return tuple(statements)


def conflict(found: Discovery, step: Step) -> Statement:
    """Say what a rule asked for in vain."""
    edge = found.pag.edges_between(step.other, step.at)[0]
    wanted = "an arrowhead" if step.mark is Mark.ARROW else "a tail"
    was_set = any((done.other, done.at) == (step.other, step.at) for done in found.steps)
    obstacle = "the opposite mark was set first" if was_set else "that would close a cycle"
    argument = argue(found, step)
    return _Doubt(
        f"Conflict on {edge.canonical()}: there is a case for {wanted} at {step.at}, but "
        f"{obstacle}. {argument}",
        argument.witness,
    )


def argue(found: Discovery, step: Step, data: "Data | None" = None) -> Statement:
    """Return the argument of one step, after the test that it rests on."""
    witness = joining(found.pag, step_pairs(step)) | Witness.of(step.path)
    if step.rule in _KNOWN:
        return Statement(_KNOWN[step.rule].format(a=step.path[0], b=step.path[1]), witness)
    if step.rule == "Meek 4":
        a, d, c, b = step.path
        sentence = f"With {d} → {c} → {b}, {b} → {a} would make a cycle or a new collider at {a}."
        return Statement(sentence, witness)
    sentence, doubt = step_sentence(step), ""
    if step.rule in ("R0", "R1", "R4", "R7"):
        ends, collider = (step.path[0], step.path[-1]), step.path[-2]
        test = found.separation(*ends) or _tested(found, *ends, data)
        wants_out = step.rule == "R0" or (step.rule == "R4" and not _directs(found, step))
        if test and (test.untested or test.p_value <= found.settings.alpha):
            doubt = f" But {evidence(found, test)}"
        elif test:
            if (collider in test.given) != wants_out:
                sentence = f"{evidence(found, test)} {sentence}"
                doubt = _either_way(found, test, collider, data)
            elif found.settings.method != "guided":
                rule = COLLIDER_RULES[found.settings.collider_rule].title.lower()
                sentence += (
                    f" One test says otherwise, but the {rule} rule follows other sets: "
                    f"{evidence(found, test)}"
                )
    label = f" (Rule {step.rule}.)" if step.rule[1:].isdigit() else ""
    return (_Doubt if doubt else Statement)(sentence + label + doubt, witness)


def evidence(found: Discovery, test: Separation) -> str:
    given = f" given {listed(test.given)}" if test.given else ""
    if test.untested:
        return (
            f"{test.x} and {test.y} were not tested{given}: their common rows are too few or too "
            "alike."
        )
    independent = test.p_value > found.settings.alpha
    if found.choice is None:
        return f"{test.x} and {test.y} are {'' if independent else 'not '}separated{given}."
    verdict = "look independent" if independent else "are related"
    return f"{test.x} and {test.y} {verdict}{given} ({p_value_text(test.p_value)})."


def _hedge(found: Discovery, ends: list[Edge], reasons: list[Statement]) -> str:
    """Say how far to trust the marks at the `ends`, if they were read from data."""
    known = {(step.other, step.at) for step in found.steps if step.rule in _KNOWN}
    guessed = [end for end in ends if end.mark_b is not Mark.CIRCLE and (end.a, end.b) not in known]
    if found.choice is None or not guessed:
        return ""
    if any(isinstance(reason, _Doubt) for reason in reasons):
        return " But this is doubtful: the tests do not bear out every step."
    if stability := found.stability:
        share = min(stability.of_mark(end.a, end.b, end.mark_b) for end in guessed)
        return f" This is the search's best guess, and {share:.0%} of resamples agree."
    return " This is the search's best guess, not a proof."


def _either_way(found: Discovery, test: Separation, middle: str, data: "Data | None") -> str:
    """A mark rests on `middle` making a difference to the test. A score search never checked."""
    if found.settings.method != "guided":
        return ""
    other = _tested(found, test.x, test.y, data, tuple(sorted({*test.given} ^ {middle})))
    if other is None or other.untested or other.p_value <= found.settings.alpha:
        return ""
    way = "without" if middle in test.given else "with"
    return f" But they look independent {way} {middle} too ({p_value_text(other.p_value)})."


def _directs(found: Discovery, step: Step) -> bool:
    return any(s.path == step.path and s.mark is Mark.TAIL for s in (step, *found.steps))


def _marks(found: Discovery, ends: list[Edge], data: "Data | None") -> Iterator[Statement]:
    used = {step for end in ends for step in chain_of(found.steps, end.a, end.b)}
    chain = [*{(s.rule, frozenset(s.path)): s for s in found.steps if s in used}.values()]
    if (skipped := len(chain) - MAX_STEPS) > 0:
        yield Statement(f"{counted(skipped, 'earlier step')} led up to these.")
    yield from (argue(found, step, data) for step in chain[-MAX_STEPS:])
    for end in ends:
        if not any((step.other, step.at) == (end.a, end.b) for step in used):
            yield Statement(f"No rule decides the mark at {end.b}.", Witness.of([end.b], [end]))
        for step in found.conflicts:
            if (step.other, step.at) == (end.a, end.b):
                yield conflict(found, step)
        for triple in found.ambiguous:
            if triple[1] == end.b and end.a in triple:
                yield _ambiguous(found, triple)


def _ambiguous(found: Discovery, triple: tuple[str, str, str]) -> Statement:
    a, b, c = triple
    return Statement(
        f"Some sets that separate {a} and {c} hold {b} and some do not, so it stays open whether "
        f"{b} causes either.",
        joining(found.pag, [(a, b), (b, c)]),
    )


def _kept(found: Discovery, edge: Edge) -> Statement:
    pair, settings = {edge.a, edge.b}, found.settings
    if any(set(required) == pair for required in settings.knowledge.required):
        sentence = "The edge is there because you required it."
    elif settings.method == "guided":
        sentence = f"In the graph that fits the data best, nothing separates {edge.a} and {edge.b}."
    else:
        limit = "" if settings.depth is None else f" of up to {counted(settings.depth, 'variable')}"
        sentence = f"{edge.a} and {edge.b} stayed related given every set{limit} that was tried."
        if any(set(bounded) == pair for bounded in found.bounded):
            sentence += " There were too many sets to try them all."
    return Statement(sentence, Witness.of(edges=[edge]))


def _gap_reading(found: Discovery, test: Separation | None) -> str:
    if test and test.untested:
        return ", but the pair was not tested. They may or may not be linked."
    if test and test.p_value <= found.settings.alpha:
        return ", but a test still finds them related. A weak link may be missing."
    return (
        ": as far as the data show, neither causes the other directly, and no hidden cause acts "
        "on both."
    )


def _gap(found: Discovery, a: str, b: str, test: Separation | None) -> Statement:
    if test and (test.untested or found.separation(a, b)):
        return Statement(evidence(found, test), Witness.of((a, b, *test.given)))
    given = _separator(found, a, b) or ()
    sentence = "An edge would not improve the fit by enough to pay for itself."
    if test:
        erring = "" if test.p_value > found.settings.alpha else "Still, "
        sentence += f" {erring}{evidence(found, test)}"
    elif given:
        sentence += f" In the PAG they are separated given {listed(given)}."
    return Statement(sentence, Witness.of((a, b, *given)))


def _separator(found: Discovery, a: str, b: str) -> tuple[str, ...] | None:
    given = next(minimal_separators(found.pag, a, b), None)
    return None if given is None else tuple(sorted(given))


def _tested(
    found: Discovery, a: str, b: str, data: "Data | None", given: tuple[str, ...] | None = None
) -> Separation | None:
    """Test the pair now, by default given a set that separates it in the PAG."""
    if data is None or found.choice is None:
        return None
    if given is None and (given := _separator(found, a, b)) is None:
        return None
    from dagscope.data.independence import fewest_rows, independence_test

    try:
        test = independence_test(data, a, b, given, found.choice.test, found.settings.alpha)
    except DataError:  # The table has changed since the run; the argument stands without a figure.
        return None
    trusted = test.reliable and test.rows >= fewest_rows(found.rows)
    return Separation(a, b, given, test.p_value if trusted or not test.independent else nan)


def _how_often(found: Discovery, a: str, b: str, mark: Mark | None = None) -> Iterator[Statement]:
    if (stability := found.stability) is None:
        return
    runs = counted(stability.resamples, "resample")
    if mark is not None:
        share = stability.of_mark(a, b, mark)
        yield Statement(f"This {MARK_NAMES[mark]} came back in {share:.0%} of {runs}.")
        return
    shares = sorted(stability.shares(a, b).items(), key=lambda item: -item[1])
    forms = listed([f"{edge.canonical()} in {share:.0%}" for edge, share in shares], most=4)
    detail = f": {forms}" if shares else ""
    yield Statement(f"An edge joined them in {stability.of_edge(a, b):.0%} of {runs}{detail}.")
