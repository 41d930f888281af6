"""`dagscope estimate`: an effect from a graph and a table, as a number with its interval."""

from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dagscope.cli.options import FILE, direct_option, graph_argument, together
from dagscope.cli.output import json_option, progress_bar, show
from dagscope.cli.table import data_argument
from dagscope.errors import DataError, QueryError
from dagscope.estimation.contrast import DIFFERENCE, MEASURES
from dagscope.estimation.findings import TABLE_FILE, EffectEstimate, Estimate, Section
from dagscope.formats.graph_files import read_graph
from dagscope.queries.effect_options import EffectOptions

if TYPE_CHECKING:
    from dagscope.data.dataset import Dataset

contrast_options = together(
    click.option("--measure", type=click.Choice([m.replace(" ", "-") for m in MEASURES], False)),
    click.option("--level", help="The exposure's level whose effect is wanted."),
    click.option("--reference", help="The level to compare it with."),
    click.option("--event", help="The outcome's level whose chance is wanted."),
)


@click.command("estimate")
@graph_argument
@click.option(
    "-x", "--exposure", multiple=True, metavar="NAME",
    help="By default the file's. Any after the first are held fixed.",
)  # fmt: skip
@click.option("-y", "--outcome", metavar="NAME", help="By default the file's.")
@click.option("-z", "--adjusted", multiple=True, metavar="NAME", help="A valid set to prefer.")
@direct_option
@contrast_options
@click.option("--best", is_flag=True, help="Only the best strategy, which is quicker.")
@click.option(
    "--code", type=click.Choice(["r", "python"], False),
    help="Print a script that repeats the best estimate.",
)  # fmt: skip
@click.option("--save-rows", type=FILE, help="Write the CSV file that the script reads.")
@json_option
@data_argument
def command(
    file: Path,
    data: "Dataset",
    exposure: tuple[str, ...],
    outcome: str | None,
    adjusted: tuple[str, ...],
    direct: bool,
    measure: str | None,
    best: bool,
    code: str | None,
    save_rows: Path | None,
    as_json: bool,
    **levels: str | None,
) -> None:
    """Estimate an effect from data, by every strategy that the graph allows."""
    from dagscope.estimation.effect import estimate_effect
    from dagscope.estimation.scripts import write_table
    from dagscope.queries.adjustment_check import check_adjustment

    graph, options = read_graph(file), EffectOptions(direct)
    x, y = exposure or graph.exposure, outcome or graph.outcome
    if not (x and y):
        raise QueryError("Name an exposure with -x and an outcome with -y, or in the file.")
    if adjusted:
        if not (check := check_adjustment(graph, x, y, adjusted, options)).valid:
            raise QueryError(f"That set does not give the effect. {check.sentence}")
        graph = graph.replace(adjusted=adjusted, exposure=(), outcome=())
    if save_rows and save_rows.exists():
        raise QueryError(f"{save_rows} exists already. Name a new file for the rows.")
    with progress_bar() as progress:
        found = estimate_effect(
            graph, data, x, y, options, measure=(measure or DIFFERENCE).replace("-", " "),
            level=levels["level"], reference=levels["reference"], event=levels["event"],
            compare=not (best or code), progress=progress,
        )  # fmt: skip
    if not (code or save_rows):
        show(as_json, _plain(found), _lines(found))
        return
    if not (chosen := found.first()):
        raise DataError(f"There is no estimate to repeat. {found.sentence}")
    if save_rows:
        write_table(data, chosen.recipe.variables, save_rows)
    if code:
        click.echo(chosen.code(code, str(save_rows or TABLE_FILE)), nl=False)
    else:
        show(as_json, _plain(found), _lines(found))


def _lines(found: EffectEstimate) -> Iterator[str]:
    yield from (found.sentence, found.reason)
    if found.doubt:
        yield f"\n{found.doubt.title}. {found.doubt.sentence}"
    if best := found.best:
        yield f"\n{best.plan.label}, {best.rows:,} rows. {best.how} {best.outcomes}".rstrip()
        yield from (f"Caution. {caution}" for caution in best.cautions)
    if len(entries := found.entries) > bool(best):
        yield f"\n{found.contrast.scale}:"
        width = max(len(entry.label) for entry in entries)
        digits = max(len(entry.figures) for entry in entries)
        for entry in entries:
            span = "" if entry.value is None else f"  ({found.contrast.span(entry.interval)})"
            yield f"  {entry.label:{width}}  {entry.figures:>{digits}}{span}"
    for section in (*found.reversals, *(best.checks if best else ()), *found.bounds):
        yield f"\n{section.title.rstrip('?')}: {section.sentence}"
    for strategy, why in found.why_not.items():
        yield f"\n{strategy}, not estimated: {why}"
    yield f"\n{found.treatment}"


def _plain(value: object) -> object:
    """Keep what a program would read: no plots, and none of the means of fitting."""
    if isinstance(value, tuple):
        return [*map(_plain, value)]
    if isinstance(value, Estimate):
        plan, kept = value.plan, ("estimate", "interval", "std_error", "rows", "means", "cautions")
        return {
            "method": value.recipe.method,
            **{
                name: getattr(plan, name)
                for name in ("strategy", "given", "instruments", "mediators")
            },
            **{name: _plain(getattr(value, name)) for name in (*kept, "sentence", "how", "checks")},
        }
    if isinstance(value, EffectEstimate | Section):
        names = (each.name for each in fields(value) if each.name not in ("chart", "witness"))
        return {name: _plain(getattr(value, name)) for name in names}
    return value
