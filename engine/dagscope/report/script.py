"""The Python script that repeats a report. Users' text enters it only as string literals."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from dagscope.constraints.listing import Listing
from dagscope.constraints.verdict import ModelCheck
from dagscope.discovery.result import Discovery
from dagscope.estimation.findings import EffectEstimate
from dagscope.formats.project_file import SUFFIX
from dagscope.graph.graph import Graph
from dagscope.queries.effect_findings import EffectReport
from dagscope.report.analysis import LONGER, MOST_ANSWERS, MOST_CONSTRAINTS, Analysis
from dagscope.report.document import Block, Code, Paragraph

if TYPE_CHECKING:
    from dagscope.data.dataset import Dataset

_COLUMNS = 88
_MOST_SHOWN = 200_000  # Characters: some sixty pages.


def chapter(analysis: Analysis, text: str) -> Iterator[Block]:
    if len(text) > _MOST_SHOWN:
        yield Paragraph("The script is too long to show. dagscope report --script writes it.")
        return
    words = "This Python script repeats the analysis, and prints its results."
    if analysis.data is not None:
        words += (
            f" The rows are not in this report: keep {analysis.request.data_file} in the folder "
            "where the script runs. It warns if the data there are not those that were used here."
        )
    yield Paragraph(words)
    yield Code(text)


def script(analysis: Analysis) -> str:
    parts = [f"# Written by DAGscope {version('dagscope')}.\nimport dagscope as ds"]
    if analysis.graph.nodes:
        parts.append(_graph("graph", analysis.graph))
    if analysis.data is not None:
        parts.append("\n".join(_data(analysis, analysis.data)))
    search = "\n".join(_search(analysis))
    found_first = analysis.subject is not analysis.drawing
    steps = ["\n".join(lines(analysis)) for lines in (_effect, _estimate, _constraints, _check)]
    parts += [search, *steps] if found_first else [*steps, search]
    return "\n\n".join(filter(None, parts)) + "\n"


def _graph(name: str, graph: Graph) -> str:
    arguments = {key: value for key, value in graph.arguments().items() if value}
    return _call(f"{name} = ds.Graph", **arguments)


def _data(analysis: Analysis, data: "Dataset") -> Iterator[str]:
    request = analysis.request
    if request.data_file.lower().endswith(SUFFIX):
        yield f"data = ds.read_project({_literal(request.data_file)}).data"
    else:
        yield _call("data = ds.read_table", request.data_file, **_changed(request.reading))
        if data.steps:
            kinds = sorted({type(step).__name__ for step in data.steps})
            yield f"from dagscope.data.steps import {', '.join(kinds)}"
            yield from (f"data = data.then({step!r})" for step in data.steps)
        if data.matches:
            yield _call("data = data.with_matches", data.matches)
    yield f"if data is None or data.fingerprint != {_literal(data.fingerprint)}:"
    yield '    print("Warning: these are not the data of the report.")'


def _subject(analysis: Analysis) -> "_Name":
    return _Name("graph" if analysis.subject is analysis.drawing else "asked")


def _effect(analysis: Analysis) -> Iterator[str]:
    if not isinstance(analysis.effect, EffectReport):
        return
    graph, name = analysis.subject.graph, _subject(analysis)
    if name != "graph":
        roles = {role: names for role, names in graph.roles.items() if names}
        yield _call("asked = pag.replace", **roles)
    yield f"options = {_literal(analysis.options)}"
    ends = graph.exposure, graph.outcome
    choices = {"given": analysis.subgroup, "most": MOST_ANSWERS, "lacking": analysis.lacking}
    chosen = {key: value for key, value in choices.items() if value} | {"longer": LONGER}
    yield _call("effect = ds.analyse_effect", name, *ends, _Name("options"), **chosen)
    yield "print(effect.sentence)"
    yield "for card in effect.cards:"
    yield '    print(card.title, *(each.sentence for each in card.findings), sep="\\n  ")'


def _estimate(analysis: Analysis) -> Iterator[str]:
    if not isinstance(analysis.estimate, EffectEstimate):
        return
    choices = _changed(analysis.contrast)
    ends = analysis.exposures, choices.pop("outcome")
    del choices["exposure"]
    yield _call(
        "estimate = ds.estimate_effect", _subject(analysis), _Name("data"), *ends,
        _Name("options"), **choices, compare=True,
    )  # fmt: skip
    yield "print(estimate.sentence, estimate.reason)"
    yield "for entry in estimate.entries:"
    yield '    print(entry.label, entry.figures, sep="\\n  ")'


def _reading(analysis: Analysis) -> dict[str, str]:
    return {"reading": analysis.project.reading} if analysis.graph.kind == "chain" else {}


def _constraints(analysis: Analysis) -> Iterator[str]:
    if isinstance(analysis.constraints, Listing):
        call = "constraints = ds.list_constraints"
        yield _call(call, _Name("graph"), limit=MOST_CONSTRAINTS, **_reading(analysis))
        yield "print(constraints.sentence)"


def _check(analysis: Analysis) -> Iterator[str]:
    if not isinstance(check := analysis.check, ModelCheck):
        return
    inputs = _Name("graph"), _Name("data")
    choices = {"alpha": check.alpha, "test": analysis.project.search.test, **_reading(analysis)}
    yield _call("check = ds.check_model", *inputs, **choices)
    yield "print(check.sentence, check.reason)"
    yield f"for each in check.checks[:{MOST_CONSTRAINTS}]:"
    yield '    print(each.constraint.label, each.figures, sep="\\n  ")'
    if analysis.repairs and isinstance(analysis.repairs, list):
        yield _call("repairs = ds.suggest_repairs", *inputs, **choices)
        yield 'print(*(repair.sentence for repair in repairs), sep="\\n")'


def _search(analysis: Analysis) -> Iterator[str]:
    if not isinstance(run := analysis.run, Discovery):
        return
    columns = {column: name for name, column in analysis.searched.items()}
    same = all(column == name for column, name in columns.items())
    yield f"columns = {_literal([*columns] if same else columns)}"
    yield _call("settings = ds.Settings", **_basics(run) | _changed(run.settings))
    yield "found = ds.discover(data.select(columns), settings)"
    threshold = analysis.threshold
    yield f"pag = ds.stable_pag(found, {threshold})" if threshold else "pag = found.pag"
    yield 'print(found.sentence, *pag.edges, sep="\\n  ")'


def _basics(run: Discovery) -> dict[str, object]:
    """These are spelled out even at their defaults, which a later version may change."""
    return {name: getattr(run.settings, name) for name in ("method", "alpha", "penalty", "test")}


class _Name(str):
    """A variable of the script, as opposed to a text."""


def _changed(value: Any) -> dict[str, Any]:
    """Return the fields of a dataclass that are not at their defaults."""
    usual = type(value)()
    pairs = ((each.name, getattr(value, each.name)) for each in fields(value))
    return {name: given for name, given in pairs if given != getattr(usual, name)}


def _call(function: str, /, *arguments: object, **keywords: object) -> str:
    parts = [_literal(each, 4) for each in arguments]
    parts += [f"{key}={_literal(each, 4)}" for key, each in keywords.items()]
    return _enclosed(f"{function}(", parts, ")", 0)


def _literal(value: object, indent: int = 0) -> str:
    if isinstance(value, _Name):
        return str(value)
    if isinstance(value, str):
        text = repr(str(value))
        return text if '"' in value or "'" in value else f'"{text[1:-1]}"'
    if is_dataclass(value):
        return _call(f"ds.{type(value).__name__}", **_changed(value))
    if isinstance(value, Mapping):
        pairs = [f"{_literal(key)}: {_literal(each)}" for key, each in value.items()]
        return _enclosed("{", pairs, "}", indent)
    if isinstance(value, frozenset | list | tuple):
        items = sorted(value) if isinstance(value, frozenset) else value
        return _enclosed("[", [_literal(each, indent + 4) for each in items], "]", indent)
    return repr(value)


def _enclosed(opening: str, parts: list[str], closing: str, indent: int) -> str:
    """Put the parts on one line if they fit, or else fill indented lines with them."""
    whole = f"{opening}{', '.join(parts)}{closing}"
    if 3 * indent + len(whole) <= _COLUMNS and "\n" not in whole:
        return whole
    margin, lines = " " * (indent + 4), list[str]()
    for part in parts:
        if lines and "\n" not in lines[-1] + part and len(lines[-1] + part) + 2 <= _COLUMNS:
            lines[-1] += f" {part},"
        else:
            lines.append(f"{margin}{part},")
    return "\n".join([opening, *lines, " " * indent + closing])
