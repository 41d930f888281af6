"""`dagscope fci`: the PAG of a table."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dagscope.cli.independence import alpha_option, offer_lines, test_option
from dagscope.cli.options import FILE
from dagscope.cli.output import json_option, progress_bar, show
from dagscope.cli.saving import output_option, save
from dagscope.cli.table import data_argument
from dagscope.discovery.disagreements import against_drawing
from dagscope.discovery.findings import (
    BEST_GUESS,
    GROUPS,
    Finding,
    disputed_edges,
    findings,
    stable_pag,
)
from dagscope.discovery.knowledge import Knowledge
from dagscope.discovery.result import Discovery, Frame
from dagscope.discovery.settings import COLLIDER_RULES, METHODS, Settings
from dagscope.discovery.why import caveats, why
from dagscope.drawing.drawing import Drawing
from dagscope.drawing.page import FigureOptions
from dagscope.drawing.picture import Emphasis
from dagscope.formats.graph_files import read_graph
from dagscope.graph.edge import Statement
from dagscope.graph.graph import Graph
from dagscope.graph.visibility import visible_edges
from dagscope.prose import listed

if TYPE_CHECKING:
    from dagscope.data.dataset import Dataset


@click.command("fci", context_settings={"show_default": True})
@alpha_option
@click.option(
    "--method",
    type=click.Choice(list(METHODS), case_sensitive=False),
    default=Settings.method,
    help="The search.",
)
@test_option
@output_option
@json_option
@click.option("--penalty", default=Settings.penalty, help="For guided: larger gives fewer edges.")
@click.option("--depth", type=int, metavar="N", help="The most variables that a test is given.")
@click.option(
    "--colliders",
    "collider_rule",
    default=Settings.collider_rule,
    type=click.Choice(list(COLLIDER_RULES), case_sensitive=False),
    help="For all but guided: how separating sets decide a collider.",
)
@click.option(
    "--selection/--no-selection",
    default=Settings.selection,
    help="Allow for selection bias, or rule it out.",
)
@click.option(
    "--tier", multiple=True, metavar="A,B,...", help="A time tier; repeat, earliest first."
)
@click.option("--forbid", multiple=True, nargs=2, metavar="A B", help="Rule out A -> B.")
@click.option("--require", multiple=True, nargs=2, metavar="A B", help="Keep A -> B.")
@click.option("--exogenous", multiple=True, metavar="A", help="A variable that nothing causes.")
@click.option("--resamples", default=0, metavar="N", help="Bootstrap samples, for stability.")
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    metavar="SHARE",
    help="Keep only the edges and marks that this share of the resamples has.",
)
@click.option(
    "--cluster", metavar="ADDRESS", help="Send the data to this Dask scheduler to resample."
)
@click.option("--why", "pair", nargs=2, metavar="A B", help="Explain this edge, or its absence.")
@click.option(
    "--against",
    metavar="GRAPH",
    type=FILE,
    help="List the disagreements with the PAG of this graph.",
)
@click.option("--replay", "slowly", is_flag=True, help="Print each test and rule of classic FCI.")
@data_argument
def command(
    data: "Dataset", output: Path | None, as_json: bool, tier: Sequence[str],
    forbid: tuple[tuple[str, str], ...], require: tuple[tuple[str, str], ...],
    exogenous: tuple[str, ...], threshold: float | None, cluster: str | None,
    pair: tuple[str, str] | None, against: Path | None, slowly: bool, **options: Any,
) -> None:  # fmt: skip
    """Find the PAG of a table: what its independences say about causes, hidden ones included."""
    from dagscope.data.matching import for_graph
    from dagscope.discovery.fci import discover

    if not options["resamples"] and (threshold is not None or cluster):
        raise click.UsageError("--threshold and --cluster need --resamples.")
    guided = options["method"] == "guided" and not slowly
    if guided and options["collider_rule"] != Settings.collider_rule:
        raise click.UsageError("The guided search has no --colliders rule. Add --method classic.")
    if not guided and options["penalty"] != Settings.penalty:
        raise click.UsageError("--penalty is for the guided search. The others go by --alpha.")
    if slowly and (pair or against or options["resamples"]):
        raise click.UsageError("--replay does not go with --why, --against or --resamples.")
    drawn = read_graph(against) if against else None
    if drawn is not None:
        data = for_graph(data, drawn, keep_spare=True)
    data.require(*pair or ())
    tiers = tuple(_names(text, data.columns) for text in tier)
    settings = Settings(**options, knowledge=Knowledge(tiers, forbid, require, exogenous))
    if slowly:
        from dagscope.discovery.replay import replay

        frames = replay(data, settings)
        pag, emphasis, tell = frames[-1].graph, Emphasis(), partial(_narrate, frames, as_json)
    else:
        with progress_bar() as progress:
            found = discover(data, settings, progress, cluster)
        pag = found.pag if threshold is None else stable_pag(found, threshold)
        stability = found.stability
        weights = {e: stability.of_edge(e.a, e.b) for e in pag.edges} if stability else {}
        emphasis = Emphasis(disputed=disputed_edges(found, pag), weights=weights)
        tell = partial(_report, found, pag, data, pair, drawn, as_json)
    if output:  # First, since printing ends the command if its reader, such as `head`, has left.
        emphasis |= Emphasis(visible=visible_edges(pag))
        save(Drawing(pag), output, options=FigureOptions(emphasis=emphasis))
    tell()


def _narrate(frames: Sequence[Frame], as_json: bool) -> None:
    steps = [{"stage": frame.stage, "sentence": frame.sentence} for frame in frames]
    stages = groupby(frames, lambda frame: frame.stage)
    sections = (_section(stage, [frame.sentence for frame in group]) for stage, group in stages)
    show(as_json, steps, [line for section in sections for line in section][1:])


def _names(text: str, columns: Sequence[str]) -> tuple[str, ...]:
    return (text,) if text in columns else tuple(filter(None, map(str.strip, text.split(","))))


def _report(
    found: Discovery,
    pag: Graph,
    data: "Dataset",
    pair: tuple[str, str] | None,
    drawn: Graph | None,
    as_json: bool,
) -> None:
    results, warnings = findings(found, pag), caveats(found)
    record = {f.name: getattr(found, f.name) for f in fields(found) if f.name != "marginal"}
    record |= {"pag": pag, "sentence": found.sentence, "findings": results, "caveats": warnings}
    lines = list(_summary(found, pag, results, warnings))
    if pair:
        record["why"] = answer = why(found, *pair, data=data)
        lines = [answer.sentence, *(f"  {reason}" for reason in answer.reasons)]
    if drawn is not None:
        record["against"] = overlay = against_drawing(drawn, found)
        lines += ["", overlay.sentence, *(f"  {each.sentence}" for each in overlay.disagreements)]
    show(as_json, record, lines)


def _summary(
    found: Discovery, pag: Graph, results: Sequence[Finding], warnings: Sequence[Statement]
) -> Iterator[str]:
    assert found.choice is not None
    yield f"{found.sentence} {found.choice.sentence}"
    if weak := len(found.pag.edges) - len(pag.edges):
        yield f"Below the threshold, and left out: {weak:,} of them."
    for group, members in groupby(results, lambda finding: finding.group):
        yield from _section(GROUPS[group], [_row(finding) for finding in members])
    alone = [name for name in pag.nodes if not pag.incident(name)]
    yield from _section("Linked to nothing", [listed(alone, most=len(alone))] if alone else [])
    notes = [str(warning) for warning in warnings]
    yield from _section("To bear in mind", [*notes, *offer_lines(found.choice)])
    if any(finding.group != "undecided" for finding in results):
        yield from ("", BEST_GUESS)


def _row(finding: Finding) -> str:
    remarks = [] if finding.share is None else [f"{finding.share:.0%}"]
    remarks += ["disputed"] * finding.disputed
    return f"{finding.edge}  ({', '.join(remarks)})" if remarks else str(finding.edge)


def _section(title: str, rows: Sequence[str]) -> Iterator[str]:
    if rows:
        yield from ("", f"{title}:", *(f"  {row}" for row in rows))
