"""The chapters on the effect: whether the graph determines it, and what the data make of it."""

from collections.abc import Iterator
from dataclasses import replace

from dagscope.drawing.page import FigureOptions
from dagscope.estimation.findings import CRUDE, EffectEstimate, Section
from dagscope.plots.chart import chart
from dagscope.plots.forest import side_by_side
from dagscope.plots.svg import plot_svg
from dagscope.prose import counted, listed
from dagscope.queries.effect_findings import Answer, Card, EffectReport
from dagscope.queries.effect_options import EffectOptions
from dagscope.report.analysis import Analysis, Missing
from dagscope.report.document import (
    Banner,
    Block,
    Figure,
    Formula,
    Heading,
    Paragraph,
    bullets,
    figure,
    is_drawable,
    table,
)

_FOREST_WIDTH, _CHART_WIDTH = 520, 400
_TONES = {
    **dict.fromkeys((Answer.NONE_NEEDED, Answer.ADJUSTED, Answer.FRONT_DOOR), "good"),
    **dict.fromkeys((Answer.MISADJUSTED, Answer.IMPOSSIBLE), "bad"),
    Answer.FORMULA: "good",
    Answer.NO_EFFECT: "",
}


def question(analysis: Analysis) -> str:
    graph = analysis.subject.graph
    kind = "controlled direct" if analysis.options.direct else "total"
    return f"the {kind} effect of {listed(graph.exposure)} on {listed(graph.outcome)}"


def verdict_banner(effect: EffectReport) -> Banner:
    verdict = effect.verdict
    return Banner(verdict.sentence, verdict.reason, _TONES.get(verdict.answer, "warning"))


def estimate_banner(found: EffectEstimate) -> Banner:
    if found.doubt:
        return Banner(found.sentence, f"{found.reason} {found.doubt.title}.", "bad")
    shaky = found.estimate is None or bool(found.best and found.best.concerns)
    return Banner(found.sentence, found.reason, "warning" * shaky)


def effect(analysis: Analysis) -> Iterator[Block]:
    if isinstance(found := analysis.effect, Missing):
        yield Paragraph(found.sentence)
        return
    drawing, verdict = analysis.subject, found.verdict
    words = [f"The question is {question(analysis)}.", *_choices(analysis.options)]
    if drawing is not analysis.drawing:
        words.append("It is put to the graph from data, whose errors the answer inherits.")
    if analysis.subgroup:
        words.append(f"The formula is for a subgroup, given {listed(analysis.subgroup, most=50)}.")
    if drawing.graph.adjusted:
        words.append(f"Marked as adjusted: {listed(drawing.graph.adjusted, most=50)}.")
    yield Paragraph(" ".join(words))
    yield verdict_banner(found)
    if verdict.fix:
        yield Paragraph(f"Smallest fix: {verdict.fix.sentence}")
    if verdict.witness and is_drawable(drawing):
        caption = "The reason for the verdict, in orange."
        yield figure(replace(drawing, notes=()), caption, FigureOptions(lit=verdict.witness))
    for card in found.cards:
        yield from _card(card)


def _choices(options: EffectOptions) -> Iterator[str]:
    if options.include:
        yield f"Every set must hold {listed(options.include, most=50)}."
    if options.exclude:
        yield f"No set may hold any of {listed(options.exclude, most=50)}."
    if options.costs:
        costs = (f"{name} {cost:g}" for name, cost in options.costs.items())
        yield f"Costs, where they are not 1: {listed(costs, most=50)}."


def _card(card: Card) -> Iterator[Block]:
    yield Heading(card.title, card.badge)
    lines = [each.sentence + f" ({each.label})" * bool(each.label) for each in card.findings]
    yield from bullets(lines) if len(lines) != 1 else [Paragraph(lines[0])]
    if card.findings and (details := card.findings[0].details):
        lead = "Of the first: " * (len(lines) > 1)
        yield Paragraph(lead + " ".join(map(str, details)), muted=True)
    if equation := card.formula:
        yield (
            Formula(equation.text, equation.mathml)
            if equation.printable
            else Paragraph(str(equation))
        )
    if note := f"{card.note}{' The list goes on.' * card.more}".strip():
        yield Paragraph(note, muted=True)


def estimates(analysis: Analysis) -> Iterator[Block]:
    if isinstance(found := analysis.estimate, Missing):
        if not isinstance(analysis.effect, Missing):
            yield Paragraph(found.sentence)
        return
    contrast, best = found.contrast, found.best
    yield estimate_banner(found)
    if found.doubt:
        yield Paragraph(found.doubt.sentence)
    if others := analysis.subject.graph.outcome - {contrast.outcome}:
        yield Paragraph(f"An estimate is for one outcome. Not estimated: {listed(others)}.")
    if best:
        rows = counted(best.rows, "row")
        yield Paragraph(f"{best.basis} {best.how} It uses {rows}. {best.outcomes}".rstrip())
        if any(each.plan.label != best.plan.label for each in found.estimates):
            yield Paragraph("The graph allows several ways, which should agree.", muted=True)
        yield from bullets(best.cautions)
    if entries := found.entries:
        yield from _side_by_side(found)
    for section in (*found.reversals, *(best.checks if best else ()), *found.bounds):
        yield from _section(section)
    doubts = [
        f"{entry.label}: {check.sentence}"
        for entry in entries
        if entry.source and entry.source is not best
        for check in entry.source.checks
        if check.tone in ("warning", "bad") and not (best and check in best.checks)
    ]
    refusals = [f"{way}: {why}" for way, why in found.why_not.items()]
    if doubts or refusals:
        yield Heading("The other strategies")
        yield from bullets(doubts + refusals)
    yield Paragraph(found.treatment, muted=True)


def _side_by_side(found: EffectEstimate) -> Iterator[Block]:
    contrast, entries = found.contrast, found.entries
    caption = "Estimates with their 95% intervals."
    if found.crude:
        caption += f" {CRUDE}"
    if any(entry.value is None for entry in entries):
        caption += " A bar without a dot spans bounds."
    yield Figure(plot_svg(side_by_side(found, found.best).whole(_FOREST_WIDTH)), caption)
    rows = (
        (
            entry.label,
            entry.figures,
            "" if entry.value is None else contrast.span(entry.interval),
            f"{entry.source.rows:,}" if entry.source else "",
        )
        for entry in entries
    )
    yield from table(("Strategy", contrast.scale, "95% interval", "Rows"), rows, len(entries))


def _section(section: Section) -> Iterator[Block]:
    yield Heading(section.title, section.badge)
    yield Paragraph(section.sentence)
    if plot := section.chart:
        yield Figure(plot_svg(chart(plot, _CHART_WIDTH)), plot.caption or f"{section.title}.")
