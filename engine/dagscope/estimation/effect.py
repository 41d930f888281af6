"""From a graph and data to an estimate: by the best strategy, or by all of them side by side."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from dagscope.data.dataset import Data, as_dataset
from dagscope.data.matching import match
from dagscope.data.threads import one_blas_thread
from dagscope.errors import DagscopeError, DataError, LimitError, QueryError
from dagscope.estimation.adjustment import by_adjustment, by_odds_ratio
from dagscope.estimation.agreement import doubt
from dagscope.estimation.contrast import DIFFERENCE, MEASURES, Contrast, Level
from dagscope.estimation.findings import Bounds, EffectEstimate, Estimate, Plan, Variable
from dagscope.estimation.instrumental import STRENGTH, by_instruments
from dagscope.estimation.plans import adjusting, plans
from dagscope.estimation.possible import possible_effects
from dagscope.estimation.sensitivity import sensitivity
from dagscope.estimation.simpson import reversals
from dagscope.estimation.table import Table
from dagscope.graph.graph import Graph, Names, as_names
from dagscope.progress import Progress, part_of, silent
from dagscope.prose import listed
from dagscope.queries.adjustment_cards import adjustment_verdict
from dagscope.queries.effect import effect_parts
from dagscope.queries.effect_findings import (
    ADJUSTMENT,
    DIRECT_COEFFICIENT,
    SELECTION,
    Answer,
    Verdict,
)
from dagscope.queries.effect_options import EffectOptions
from dagscope.queries.effect_question import TOTAL_EFFECT, Question
from dagscope.queries.strategy_cards import mediators

_NO_NUMBER = (Answer.IMPOSSIBLE, Answer.UNKNOWN, Answer.RESTRICTED)
_ROWS_WORTH_KEEPING = 0.9


def estimate_effect(
    graph: Graph,
    data: Data,
    x: Names,
    y: Names,
    options: EffectOptions = TOTAL_EFFECT,
    *,
    measure: str = DIFFERENCE,
    level: Level | None = None,
    reference: Level | None = None,
    event: Level | None = None,
    compare: bool = False,
    progress: Progress = silent,
) -> EffectEstimate:
    """Estimate the effect of `x` on `y` by the best strategy that the graph and the columns allow.

    It is per unit of a quantity, or of `level` against `reference`: by default the second level
    against the first. Of several exposures it is the first's, with the others held fixed. With
    `compare`, every other strategy is tried too, and sensitivity and reversals are added.
    Raises `DataError` if the graph determines the effect but these data cannot give it.
    """
    xs, ys = as_names(x), as_names(y)
    question = Question.of(graph, xs, ys, options)
    if len(ys) > 1:
        raise QueryError(f"An estimate is for one outcome at a time, not {listed(ys)}.")
    study = Study(question, data, Contrast(xs[0], ys[0], level, reference, event, measure))
    found = study.report(compare, progress)
    if found.refusals and not found.estimates and found.estimate is None:
        raise DataError(found.refusals[0][1])
    return found


def still_applying(saved: Contrast, graph: Graph, data: Data) -> Contrast:
    """Return earlier choices for the graph's question, less the levels that the data have lost."""
    asked, dataset = saved.about(graph.exposure, graph.outcome), as_dataset(data)
    if asked == Contrast(asked.exposure, asked.outcome):
        return asked
    try:
        table = Table(dataset, match(dataset, graph).columns)
        x, y = table.variable(asked.exposure), table.variable(asked.outcome)
    except DagscopeError:  # The estimate itself will name the cause.
        return asked
    if asked.level == asked.reference or not {asked.level, asked.reference} <= {None, *x.levels}:
        asked = replace(asked, level=None, reference=None)
    if asked.event not in y.levels:
        asked = replace(asked, event=None)
    has_event = asked.event is not None or y.is_event
    return asked if has_event and asked.measure in MEASURES else replace(asked, measure=DIFFERENCE)


class Study:
    """A question with its data. A variable without a usable column counts as hidden."""

    def __init__(self, question: Question, data: Data, asked: Contrast) -> None:
        dataset, graph = as_dataset(data), question.graph
        self._matching = matching = match(dataset, graph)
        for name in (*question.exposures, *question.outcomes):
            if name in matching.without_data:
                raise DataError(matching.advice(name).sentence.split(", or mark")[0] + ".")
        self.table = Table(dataset, matching.columns)
        self.contrast = self.table.settled(asked)
        ignored = (
            n for n, column in matching.columns.items() if dataset.types[column] == "ignored"
        )
        self._lacking = {*matching.without_data, *ignored}.difference(question.exposures)
        self._drawn, self.question = question, question.hiding(self._lacking)
        self._refusals: list[tuple[str, str]] = []

    def report(self, compare: bool, progress: Progress = silent) -> EffectEstimate:
        with one_blas_thread():
            estimates = self._estimates(compare, part_of(progress, 0, 0.7))
            found = self._headline(estimates)
            if found.estimate is None:
                return self._without_number(found, part_of(progress, 0.1, 1))
            bounds = self._bounds() if found.best and found.best.plan.instruments else ()
            doubted = doubt(estimates, bounds, bool(self.question.causal))
            found = replace(found, bounds=bounds, doubt=doubted)
            return self._compared(found, part_of(progress, 0.7, 1)) if compare else found

    def _estimates(self, compare: bool, progress: Progress) -> list[Estimate]:
        """Without `compare`, stop at the first that is not weak and keeps most of the rows."""
        found: list[Estimate] = []
        for number, plan in enumerate(plans(self.question, self.contrast.exposure)):
            if found and not compare and not _same_kind(found[0].plan, plan):
                break
            share = part_of(progress, number / (number + 3), (number + 1) / (number + 4))
            share(plan.label, 0)
            try:
                for estimate in self.by(plan, share):
                    found.append(estimate)
                    if not (compare or _weak(estimate)):
                        break
            except (DataError, LimitError) as error:
                self._refusals.append((plan.strategy, str(error)))
            if found and not compare and self._settles(found[-1]):
                break
        if compare or not found:
            served = {each.plan.strategy for each in found}.union(dict(self._refusals))
            self._refusals += self._lacks(served)
        return found

    def _settles(self, estimate: Estimate) -> bool:
        full = estimate.rows >= _ROWS_WORTH_KEEPING * self.table.dataset.rows
        return not _weak(estimate) and (full or estimate.plan.strategy != ADJUSTMENT)

    def by(self, plan: Plan, progress: Progress) -> Iterator[Estimate]:
        """Yield the estimates that one plan gives, the one to prefer first."""
        if plan.formula:
            from dagscope.estimation.plug_in import by_formula

            return by_formula(self.table, self.contrast, plan, progress)
        method = by_odds_ratio if plan.strategy == SELECTION else by_adjustment
        return (by_instruments if plan.instruments else method)(self.table, self.contrast, plan)

    def _headline(self, estimates: list[Estimate]) -> EffectEstimate:
        contrast, question = self.contrast, self.question
        ends = map(self.table.variable, (contrast.exposure, contrast.outcome))
        used = dict.fromkeys([*ends, *(v for each in estimates for v in each.recipe.variables)])
        if question.causal and not estimates:
            return self._why_not(tuple(used))
        best = self._best(estimates) if question.causal else None
        if best:
            said = best.estimate, best.interval, best.sentence, best.precision, best.plan.witness
        else:
            verdict, null = adjustment_verdict(question), contrast.null
            reason = "That is what the graph assumes, not something that the data have shown."
            said = null, (null, null), verdict.sentence, reason, verdict.witness
        refusals = tuple(self._refusals)
        return EffectEstimate(contrast, *said, tuple(used), best, tuple(estimates), refusals)

    def _best(self, estimates: list[Estimate]) -> Estimate:
        """The first, unless it is weak or a variable with many empty cells costs it rows."""
        sound = [each for each in estimates if not _weak(each)] or estimates
        alike = [each for each in sound if _same_kind(each.plan, sound[0].plan)]
        if sound[0].plan.given and self.question.graph.adjusted == set(sound[0].plan.given):
            return sound[0]
        most = max(each.rows for each in alike)
        return next(each for each in alike if each.rows >= _ROWS_WORTH_KEEPING * most)

    def _why_not(self, variables: tuple[Variable, ...]) -> EffectEstimate:
        verdict = _verdict(self._drawn)
        sentence, reason = verdict.sentence, verdict.reason
        if self._refusals:
            sentence, reason = "These data cannot give the effect.", self._refusals[0][1]
        elif verdict.answer not in _NO_NUMBER:
            sentence = "These data cannot give the effect."
            reason = "No instruments serve all the outcome's causes at once, as 2SLS needs."
            self._refusals.append((DIRECT_COEFFICIENT, reason))
        refusals = tuple(self._refusals)
        said = sentence, reason, verdict.witness
        return EffectEstimate(self.contrast, None, None, *said, variables, refusals=refusals)

    def _lacks(self, served: set[str]) -> Iterator[tuple[str, str]]:
        """Name a missing column for each strategy of the drawing that is not `served`."""
        for plan in plans(self._drawn, self.contrast.exposure) if self._lacking else ():
            used = plan.formula.variables if plan.formula else {*plan.given, *plan.instruments}
            if plan.strategy not in served and (names := self._lacking & {*used, *plan.held}):
                served.add(plan.strategy)
                if column := self._matching.columns.get(name := min(names)):
                    why = self.table.dataset.why_ignored(column)
                    yield plan.strategy, f"{column} is needed, but {why}."
                else:
                    yield plan.strategy, self._matching.advice(name).sentence

    def _without_number(self, found: EffectEstimate, progress: Progress) -> EffectEstimate:
        found = replace(found, bounds=self._bounds())
        if found.refusals:
            return found
        if self.question.graph.kind in ("dag", "admg"):
            words = "" if found.bounds else f" {self._why_no_bounds()}"
            return replace(found, reason=found.reason + words)
        possible, words = possible_effects(self.question, self.table, self.contrast, progress)
        return replace(found, possible=possible, reason=f"{found.reason} {words}".strip())

    def _compared(self, found: EffectEstimate, progress: Progress) -> EffectEstimate:
        progress("Sensitivity", 0)
        estimates = [self._with_sensitivity(each) for each in found.estimates]
        best = found.best and estimates[found.estimates.index(found.best)]
        crude = None
        if not any(each.plan.strategy == ADJUSTMENT and not each.plan.given for each in estimates):
            with suppress(DataError):
                plan = replace(adjusting(()), label="Crude")
                crude = next(by_adjustment(self.table, self.contrast, plan))
        turned = reversals(self.question, self.table, self.contrast, part_of(progress, 0.4, 1))
        return replace(found, best=best, estimates=tuple(estimates), crude=crude, reversals=turned)

    def _with_sensitivity(self, estimate: Estimate) -> Estimate:
        if estimate.plan.strategy != ADJUSTMENT:
            return estimate
        return replace(estimate, checks=(*estimate.checks, *sensitivity(self.table, estimate)))

    def _bounds(self) -> tuple[Bounds, ...]:
        if self._why_no_bounds():
            return ()
        from dagscope.estimation.bounds import all_bounds

        ways = [plan for plan in plans(self.question, self.contrast.exposure) if plan.instruments]
        return all_bounds(self.table, self.contrast, ways)

    def _why_no_bounds(self) -> str:
        question, contrast = self.question, self.contrast
        edges = question.graph.edges if question.graph.kind in ("mag", "pag") else ()
        if question.selected or any(edge.symbol in ("---", "--o") for edge in edges):
            return "Selected rows set no bounds on it either."
        if contrast.level is None:
            return f"{contrast.exposure} is a quantity, so the data set no bounds on it either."
        if len(question.exposures) > 1 or (question.options.direct and mediators(question)):
            return "There are bounds only for the total effect of one exposure."
        return "There are bounds only for the difference." * contrast.ratio


def _verdict(question: Question) -> Verdict:
    verdict = adjustment_verdict(question)
    if verdict.answer is not Answer.PENDING:
        return verdict
    parts = effect_parts(question.graph, question.exposures, question.outcomes, question.options)
    return next(p for p in parts if isinstance(p, Verdict) and p.answer is not Answer.PENDING)


def _weak(estimate: Estimate) -> bool:
    return any(check.title == STRENGTH and check.tone != "good" for check in estimate.checks)


def _same_kind(one: Plan, other: Plan) -> bool:
    return (one.strategy, bool(one.caveat)) == (other.strategy, bool(other.caveat))
