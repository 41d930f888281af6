"""Values that follow from the numbers on the graph."""

from dagscope.errors import QueryError
from dagscope.graph.edge import Statement, Witness
from dagscope.lessons.values import Asked, Value, number, verdict, words
from dagscope.models import factorization as factors
from dagscope.models.effects import Effect, compare_effects
from dagscope.models.inference.queries import beliefs, joint, most_probable
from dagscope.models.marginalizing import marginalize
from dagscope.models.results import Belief
from dagscope.models.scenario import spoken
from dagscope.models.sufficiency import interventional_sufficiency
from dagscope.prose import listed


def P(asked: Asked) -> Value:
    return _probability(asked, population=False)


def P_all(asked: Asked) -> Value:
    """In the whole population, selected or not."""
    return _probability(asked, population=True)


def _probability(asked: Asked, population: bool) -> Value:
    if not asked.event or asked.given:
        raise QueryError("In a probability each variable needs a state, as in P(Y = 1 | X = 0).")
    for name, state in asked.event.items():
        _require_state(asked, name, state)
    found = joint(asked.model, asked.event, (), *_held(asked), population)
    if not found.possible:
        raise QueryError(found.sentence)
    states = tuple(asked.event[name] for name in found.targets)
    return number(found.rows[()].get(states, 0), "1%")


def belief(asked: Asked) -> Value:
    """Given whatever is observed or set in the Model tab, and then what follows the bar."""
    scenario = asked.state.project.scenario.within(asked.model)
    for settings, by_force in zip(_held(asked), (False, True), strict=True):
        for held in settings.items():
            scenario = scenario.holding(*held, by_force)
    if len(asked.event) != 1:
        raise QueryError("A belief is in one state of one variable, as in belief(Y = 1).")
    ((name, state),) = asked.event.items()
    _require_state(asked, name, state)
    found = beliefs(asked.model, scenario.observed, scenario.do, scenario.population)
    if not found.possible:
        raise QueryError(found.sentence)
    return number(found.labelled()[name][state], "1%")


def observed(asked: Asked) -> Value:
    now = asked.state.project.scenario.observed
    missing = [spoken(name, state) for name, state in asked.event.items() if now.get(name) != state]
    reason = f"Still to observe: {listed(missing)}." if missing else "That is observed."
    return verdict(not missing, "observed", "not observed", Statement(reason))


def mean(asked: Asked, name: str) -> Value:
    found = _belief(asked, name)
    if found.states:
        pairs = zip(asked.model.values(name), found.probabilities, strict=True)
        return number(sum(value * share for value, share in pairs))
    return number(found.mean or 0)


def _belief(asked: Asked, name: str) -> Belief:
    found = beliefs(asked.model, *_held(asked))
    if not found.possible:
        raise QueryError(found.sentence)
    return found.variables[asked.graph.require(name)[0]]


def likeliest(asked: Asked, *names: str) -> Value:
    found = most_probable(asked.model, *_held(asked), over=names or None).labelled()
    return words(", ".join(spoken(name, found[name]) for name in names or found))


def factorization(asked: Asked) -> Value:
    found = _factorization(asked)
    return words(found.equation.text, Statement(found.sentence))


def parameters(asked: Asked) -> Value:
    found = _factorization(asked)
    return number(found.parameters, "0", Statement(found.sentence))


def full_parameters(asked: Asked) -> Value:
    if (full := _factorization(asked).full) is None:
        raise QueryError("With a continuous variable, there is no full table.")
    return Value(full, f"{full:,}")


def _factorization(asked: Asked) -> factors.Factorization:
    return factors.factorization(asked.state.project.model or asked.graph)


def true_effect(asked: Asked, x: str, y: str) -> Value:
    found = compare_effects(asked.model, x, y, ())
    return _effect(found.true, Statement(found.sentence, found.witness))


def association(asked: Asked, x: str, y: str) -> Value:
    """What an analysis of unlimited data finds, adjusted for the given variables."""
    found = compare_effects(asked.model, x, y, asked.given)
    effect = found.adjusted if asked.given else found.crude
    return _effect(effect, Statement(found.sentence, found.witness))


def _effect(effect: Effect, reason: Statement) -> Value:
    if effect.value is None:
        raise QueryError(reason.sentence)
    return number(effect.value, "2", reason)


def sufficient(asked: Asked) -> Value:
    found = interventional_sufficiency(asked.model)
    reason = Statement(found.sentence, found.witness)
    if found.sufficient is None:
        raise QueryError(found.sentence)
    return verdict(found.sufficient, "sufficient", "not sufficient", reason)


def equation(asked: Asked, name: str) -> Value:
    """Once the hidden variables are substituted away."""
    found = marginalize(asked.model)
    if name not in found.equations:
        raise QueryError(f"No hidden variable enters the equation of {name}.")
    return words(found.equations[name], Statement(found.sentence, Witness.of([name])))


def _require_state(asked: Asked, name: str, state: str) -> None:
    states = asked.model.states[asked.graph.require(name)[0]]
    if state not in states:
        raise QueryError(f"{name} is {' or '.join(states) or 'continuous'}, and never {state}.")


def _held(asked: Asked) -> tuple[dict[str, str | float], dict[str, str | float]]:
    def setting(name: str, state: str) -> str | float:
        try:
            return state if asked.model.states[asked.graph.require(name)[0]] else float(state)
        except ValueError:
            raise QueryError(f"{name} is a number, and never {state}.") from None

    seen, forced = ({n: setting(n, s) for n, s in p.items()} for p in (asked.observed, asked.do))
    return seen, forced
