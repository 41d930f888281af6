"""The chapter on the graph from data: how it was sought, and how it compares with the drawing."""

from collections.abc import Iterator
from dataclasses import replace

from dagscope.data.choices import TESTS
from dagscope.discovery.disagreements import against_drawing
from dagscope.discovery.findings import BEST_GUESS, GROUPS, disputed_edges, findings, stable_pag
from dagscope.discovery.result import Discovery
from dagscope.discovery.settings import COLLIDER_RULES, METHODS
from dagscope.discovery.why import caveats
from dagscope.drawing.page import FigureOptions
from dagscope.drawing.picture import Emphasis
from dagscope.graph.graph import Graph
from dagscope.graph.visibility import visible_edges
from dagscope.prose import listed, percent
from dagscope.report.analysis import MOST_TESTED, Analysis, Missing, attempt
from dagscope.report.document import Banner, Block, Heading, Paragraph, bullets, figure, table

_MOST_NAMED = 100


def run_banner(run: Discovery) -> Banner:
    return Banner(run.sentence, run.choice.sentence if run.choice else "")


def discovery(analysis: Analysis) -> Iterator[Block]:
    if analysis.project.outdated:
        yield Paragraph("The project's own run was made on other data, so it is left out.")
    if isinstance(run := analysis.run, Missing):
        yield Paragraph(run.sentence)
        return
    if not analysis.kept_run:
        yield Paragraph("This search was run for the report. It does not see the drawn edges.")
    yield run_banner(run)
    pag = stable_pag(run, analysis.threshold) if analysis.threshold else run.pag
    yield _figure(analysis, run, pag)
    yield Heading("Settings")
    settings = list(_settings(run, analysis.threshold))
    yield from table(("Setting", "Value"), settings, len(settings))
    if results := findings(run, pag):
        rows = (
            (str(each.edge), GROUPS[each.group], _percent(each.share), each.sentence)
            for each in results
        )
        yield Heading("Edges")
        yield Paragraph(BEST_GUESS)
        yield from table(("Edge", "Kind", "Resamples", "Meaning"), rows, len(results))
    offers = [offer.sentence for offer in run.choice.offers] if run.choice else []
    if doubts := [*caveats(run), *offers]:
        yield Heading("To bear in mind")
        yield from bullets(doubts)
    if analysis.graph.edges and len(analysis.graph.nodes) <= MOST_TESTED:
        yield Heading("Against the drawing")
        overlay = attempt("They were not compared.", lambda: against_drawing(analysis.graph, run))
        yield Paragraph(overlay.sentence)
        if not isinstance(overlay, Missing):
            yield from bullets([each.sentence for each in overlay.disagreements])


def _percent(share: float | None) -> str:
    return "" if share is None else percent(share)


def _figure(analysis: Analysis, run: Discovery, pag: Graph) -> Block:
    drawing = analysis.project.found if analysis.kept_run else None
    drawing = drawing or replace(analysis.drawing, notes=(), bends={})
    stability, disputed = run.stability, disputed_edges(run, pag)
    weights = {edge: stability.of_edge(edge.a, edge.b) for edge in pag.edges} if stability else {}
    caption = "The graph from data."
    caption += " Thicker edges came back in more resamples." * bool(weights)
    caption += " The evidence conflicts on the dashed edges." * bool(disputed)
    emphasis = Emphasis(visible=visible_edges(pag), disputed=disputed, weights=weights)
    return figure(drawing.with_graph(pag), caption, FigureOptions(legend=True, emphasis=emphasis))


def _settings(run: Discovery, threshold: float) -> Iterator[tuple[str, str]]:
    settings, known = run.settings, run.settings.knowledge
    yield "Method", METHODS[settings.method].title
    if run.choice:
        yield (
            "Test",
            TESTS[run.choice.test].title + ", picked automatically" * (settings.test == "auto"),
        )
    yield "Alpha", f"{settings.alpha:g}"
    if settings.method == "guided":
        yield "Penalty", f"{settings.penalty:g}"
    else:
        yield "Colliders", COLLIDER_RULES[settings.collider_rule].title
    yield "Depth", "No limit" if settings.depth is None else str(settings.depth)
    if settings.method != "pc":
        yield "Selection bias", "Allowed for" if settings.selection else "Ruled out"
    if run.stability:
        yield "Resamples", f"{run.stability.resamples:,}"
    if threshold:
        yield "Threshold", f"Edges and marks in under {threshold:.0%} of resamples are left out"
    for number, tier in enumerate(known.tiers, 1):
        yield f"Time tier {number}", listed(tier, most=_MOST_NAMED)
    for title, pairs in (("Forbidden", known.forbidden), ("Required", known.required)):
        if pairs:
            yield title, listed((f"{a} → {b}" for a, b in pairs), most=_MOST_NAMED)
    if known.exogenous:
        yield "Caused by nothing", listed(known.exogenous, most=_MOST_NAMED)
