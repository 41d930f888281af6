"""A methods paragraph for a paper. It names only what was done, and no user's text is in it."""

from collections.abc import Iterator
from importlib.metadata import version

from dagscope.constraints.listing import Listing
from dagscope.constraints.verdict import ModelCheck
from dagscope.discovery.result import Discovery
from dagscope.estimation import findings as fits
from dagscope.estimation.findings import EffectEstimate, Sensitivity
from dagscope.graph.kinds import KINDS
from dagscope.prose import counted, listed
from dagscope.queries import effect_findings as cards
from dagscope.queries.effect_findings import EffectReport
from dagscope.report.analysis import Analysis
from dagscope.report.document import Block, Bullets, Heading, Paragraph
from dagscope.report.references import cited_in

_GRAPHS = {
    "dag": " (Pearl 2009)", "admg": " (Pearl 2009)", "mag": " (Richardson & Spirtes 2002)",
    "pag": " (Zhang 2008)", "cpdag": " (Meek 1995)",
}  # fmt: skip
_STRATEGIES = {
    cards.ADJUSTMENT: "the generalized adjustment criterion (Perković et al. 2018; van der Zander "
    "et al. 2019)",
    cards.SELECTION: "adjustment under selection (Correa et al. 2018)",
    cards.FRONT_DOOR: "the front-door criterion (Pearl 2009)",
    cards.FORMULA: "the ID algorithm (Shpitser & Pearl 2006)",
    cards.INSTRUMENTS: "conditional instruments (van der Zander et al. 2015)",
}
_PRECISE = {"most precise": "Henckel et al. 2022", "for precision": "Runge 2021"}
_ESTIMATORS = {
    fits.REGRESSION: "regression",
    fits.DOUBLY_ROBUST: "doubly robust estimation (Robins et al. 1994)",
    fits.WITHIN_STRATA: "logistic regression",
    fits.TWO_STAGE: "two-stage least squares (Angrist et al. 1996)",
    fits.CURVED_FIRST: "two-stage least squares with a spline in the first stage",
    fits.SERIES: "series two-stage least squares (Newey & Powell 2003)",
    fits.WALD: "the covariate-averaged Wald ratio (Wang & Tchetgen Tchetgen 2018)",
    fits.FREQUENCIES: "the identifying formula with observed frequencies",
    fits.LINEAR: "the identifying formula with linear regressions",
    fits.TWO_MODELS: "the front-door formula with a regression of the outcome",
}
_FAMILIES = {
    "independence": "conditional independences",
    "verma": "Verma constraints (Tian & Pearl 2002)",
    "tetrad": "vanishing tetrads (Sullivant et al. 2010)",
    "instrumental": "instrumental inequalities (Pearl 1995)",
    "bonet": "further instrumental inequalities (Bonet 2001)",
    "e-separation": "e-separation inequalities (Evans 2012)",
    "chsh": "CHSH inequalities (Clauser et al. 1969)",
    "response": "response-type conditions (Balke & Pearl 1997)",
    "entropic": "entropic inequalities (Chaves et al. 2014)",
    "semidefinite": "semidefinite conditions (Kela et al. 2020)",
}
_TETRAD_TESTS = {
    "bollen": "a distribution-free test (Bollen 1990)",
    "wishart": "a test for Gaussian data (Wishart 1928)",
    "joint": "a joint test (Bollen & Ting 1993)",
}
_SEARCHES = {
    "guided": "DAGscope's guided search, a score search followed by targeted tests (Ogarrio et "
    "al. 2016; Andrews et al. 2023) with complete orientation rules (Zhang 2008)",
    "classic": "FCI (Spirtes et al. 2000; Zhang 2008) on an order-independent skeleton (Colombo & "
    "Maathuis 2014)",
    "fci+": "FCI+ (Claassen et al. 2013; Zhang 2008)",
    "rfci": "RFCI (Colombo et al. 2012; Zhang 2008)",
    "pc": "PC (Spirtes et al. 2000; Meek 1995) on an order-independent skeleton (Colombo & "
    "Maathuis 2014)",
}
_TESTS = {
    "fisher-z": "Fisher's z test",
    "rank": "Fisher's z test on ranks",
    "g2": "the G² test",
    "chi2": "Pearson's χ² test",
    "mixed": "a likelihood-ratio test for mixed data",
    "nonlinear": "an approximate kernel test (Strobl et al. 2019)",
}


def methods(analysis: Analysis) -> Iterator[Block]:
    text = " ".join(_sentences(analysis))
    yield Paragraph(text)
    if references := cited_in(text):
        yield Heading("References")
        yield Bullets(tuple(references))


def _sentences(analysis: Analysis) -> Iterator[str]:
    graph = analysis.graph
    yield f"The analysis was done with DAGscope {version('dagscope')}."
    if graph.nodes:
        hidden = f", {len(graph.latent):,} of them unmeasured" * bool(graph.latent)
        yield (
            f"The assumptions were stated as {KINDS[graph.kind].noun}{_GRAPHS.get(graph.kind, '')} "
            f"of {counted(len(graph.nodes), 'variable')}{hidden}."
        )
    if isinstance(analysis.effect, EffectReport):
        yield from _identification(analysis, analysis.effect)
    if isinstance(analysis.estimate, EffectEstimate):
        yield from _estimation(analysis.estimate)
    if isinstance(analysis.check, ModelCheck) and analysis.check.checks:
        yield from _testing(analysis.check)
    elif isinstance(analysis.constraints, Listing) and (entries := analysis.constraints.entries):
        families = _all(_FAMILIES[entry.family] for entry in entries)
        yield f"The graph's {families} were derived, but not tested."
    if isinstance(analysis.run, Discovery):
        yield from _search(analysis.run, analysis.threshold)


def _all(phrases: Iterator[str]) -> str:
    return listed(dict.fromkeys(phrases), most=20)


def _identification(analysis: Analysis, effect: EffectReport) -> Iterator[str]:
    graph, tried = analysis.subject.graph, dict(_STRATEGIES)
    if len(graph.exposure) > 1:
        tried[cards.INSTRUMENTS] = "instrumental sets (Brito & Pearl 2002)"
    if graph.kind not in ("dag", "admg"):
        tried[cards.FORMULA] = "a search for an identifying formula"
    used = [tried[card.title] for card in effect.cards if card.title in tried]
    kind = "controlled direct" if analysis.options.direct else "total"
    where = " in the graph found in the data" * (analysis.subject is not analysis.drawing)
    if used:
        yield f"Identification of the {kind} effect{where} was assessed by {listed(used)}."
    labels = " ".join(each.label for card in effect.cards for each in card.findings)
    for label, source in _PRECISE.items():
        if label in labels:
            yield f"An adjustment set was also chosen for precision ({source})."


def _estimation(found: EffectEstimate) -> Iterator[str]:
    if best := found.best:
        method = best.recipe.method
        yield (
            f"The effect was estimated as {'an' if found.contrast.measure[0] == 'o' else 'a'} "
            f"{found.contrast.measure}, with a 95% confidence interval, by {_ESTIMATORS[method]} "
            f"on the {counted(best.rows, 'row')} that had all the variables used."
        )
        if others := [e.recipe.method for e in found.estimates if e.recipe.method != method]:
            yield f"It was compared with {_all(_ESTIMATORS[other] for other in others)}."
        if best.recipe.anderson_rubin:
            yield "The interval is robust to weak instruments (Anderson & Rubin 1949)."
        if any(isinstance(check, Sensitivity) for check in best.checks):
            yield "Sensitivity to an omitted confounder was assessed (Cinelli & Hazlett 2020)."
    if found.possible:
        yield "The effects that the graph leaves possible were estimated one by one."
    if found.bounds:
        ways = (
            "without assumptions (Manski 1990)"
            if each.title == fits.NO_ASSUMPTION
            else "by an instrument (Balke & Pearl 1997)"
            for each in found.bounds
        )
        yield f"The effect was bounded {_all(ways)}."


def _testing(check: ModelCheck) -> Iterator[str]:
    tested = {each.family for each in check.checks}
    families = _all(words for family, words in _FAMILIES.items() if family in tested)
    size = len(check.checks)
    corrected = " in all, by a weighted step-down correction (Holm 1979)" * (size > 1)
    yield (
        f"The graph's {families} were checked against the data in {counted(size, 'test')}, at a "
        f"level of {check.alpha:g}{corrected}."
    )
    used = " ".join({each.method.lower() for each in check.checks if each.family == "tetrad"})
    if used:
        yield f"Tetrads took {_all(words for key, words in _TETRAD_TESTS.items() if key in used)}."


def _search(run: Discovery, threshold: float) -> Iterator[str]:
    settings = run.settings
    test = _TESTS[run.choice.test] if run.choice else "separation in a known graph"
    penalty = f" and a penalty of {settings.penalty:g}" * (settings.method == "guided")
    yield (
        f"{KINDS[run.pag.kind].noun.replace('a', 'A', 1)} was learned from the data by "
        f"{_SEARCHES[settings.method]}, using {test} at α = {settings.alpha:g}{penalty}."
    )
    if settings.depth is not None:
        yield f"Tests were given at most {counted(settings.depth, 'variable')}."
    if settings.knowledge:
        yield "The search was given background knowledge."
    if run.stability:
        kept = f", and edges found in under {threshold:.0%} of them were dropped" * bool(threshold)
        yield f"It was repeated on {counted(run.stability.resamples, 'bootstrap sample')}{kept}."
