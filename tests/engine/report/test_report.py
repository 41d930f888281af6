import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import dagscope as ds
from dagscope.cli.main import main
from dagscope.constraints.families import FAMILIES
from dagscope.data import bundled
from dagscope.data.choices import TESTS
from dagscope.data.steps import Bin, Filter
from dagscope.discovery.settings import METHODS
from dagscope.estimation.contrast import Contrast
from dagscope.formats.project import Project
from dagscope.formats.project_file import write_project
from dagscope.graph.kinds import KINDS
from dagscope.report import analysis, methods, references
from dagscope.report.request import Request
from dagscope.report.writing import compose
from report_reading import AWKWARD, LONG, Read, study

PLAIN = ["X", "C", "Z", "M", "Y", "P"]
OUT = Path("report.html")


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    yield
    assert not caplog.get_records("call"), "a part of the report crashed"


def report(*arguments, status=0):
    result = CliRunner().invoke(main, ["report", *arguments], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def written(source, data=None):
    ds.write_report(source, OUT, data)
    return Read(OUT)


def rerun(page, capsys):
    """Run the script in the page. All that it prints must stand in the page too."""
    capsys.readouterr()
    names = {}
    exec(page.script, names)
    printed = capsys.readouterr().out
    pieces = [piece.strip() for piece in re.split(r"\n|(?<=\.) ", printed)]
    assert len(pieces) > 2
    assert [piece for piece in pieces if piece not in page.prose] == []
    return names


def with_run(graph, table, **settings):
    data = ds.Dataset(table, name="survey.csv")
    run = replace(ds.fci(data, **settings), data_version=data.version)
    found = ds.tidied(run.pag)
    return Project(ds.Drawing(graph), data, runs=(run,), shown_run=0, found=found)


def test_awkward_names_are_intact_and_the_script_gives_the_same_numbers(capsys):
    graph, table = study()
    ds.write_graph(graph, "graph.dagitty")
    table.to_csv("table.csv", index=False)
    said = report("graph.dagitty", "--data", "table.csv", "-o", "report.html", "--script", "a.py")
    page = Read(OUT)
    assert "adjust for Air & dust" in said
    assert f"Adjusted for {LONG} and Air & dust, the valid set" in said
    assert "Guided" not in said
    assert set(AWKWARD) <= set(page.within["td"])
    assert set(AWKWARD) - {LONG} <= set(page.within["text"])
    assert LONG in " ".join(page.within["text"])
    assert {"BMI<a30", "年齢"} <= set(page.within["mtext"])
    assert Path("a.py").read_text("utf-8") == page.script
    names = rerun(page, capsys)
    assert names["graph"] == graph
    expected = ds.estimate_effect(graph, table, "BMI<a30", "年齢")
    assert names["estimate"].interval == pytest.approx(expected.interval)
    assert expected.interval[0] < 1 < expected.interval[1]
    assert names["pag"] == ds.to_pag(graph).replace(exposure=(), outcome=())


def test_markup_in_any_text_stays_text_and_nothing_is_fetched(capsys):
    names = ["<script>a()</script>", "</pre><img src=x>", "it's", 'say "\\n"', "'\"", "&amp; {0}"]
    graph, table = study(names)
    texts = [f"</td><a href='//x'>{number}</a>" for number in range(4)]
    drawing = ds.Drawing(
        graph, descriptions={names[0]: texts[0]}, edge_notes={graph.edges[-1]: texts[1]}
    )
    table.to_csv("it's.csv", index=False)
    ds.write_report(drawing, OUT, "it's.csv", title=texts[2])
    page = Read(OUT)
    assert {*names, *texts[:2]} <= set(page.within["td"])
    assert page.within["title"] == page.within["h1"] == [texts[2]]
    assert not page.tags & {"script", "img", "link", "iframe", "object", "image"}
    targets = [value for name, value in page.attributes if name in ("href", "src")]
    assert targets
    assert all(("id", target[1:]) in page.attributes for target in targets)
    assert rerun(page, capsys)["graph"] == graph


def test_the_script_reads_the_table_as_the_command_did_and_notices_another(capsys):
    graph, table = study(PLAIN)
    ds.write_graph(graph.replace(exposure=(), outcome=()), "graph.dagitty")
    table["X"] = np.select([table.X > 1, table.X > -1], ["high", "mid"], "low")
    table["Y"] = np.where(table.Y > 0, "ill", "well")
    table.loc[:20, "C"] = -999
    table.to_csv("table.csv", index=False)
    line = (
        "graph.dagitty --data table.csv -o report.html -x X -y Y --missing -999 --level high "
        "--reference low --event ill --measure risk-ratio --alpha 0.01 --no-search"
    )
    report(*line.split())
    page = Read(OUT)
    names = rerun(page, capsys)
    assert (names["estimate"].best.rows, names["check"].alpha) == (579, 0.01)
    assert "X = high, against low, multiplies the chance of Y = ill" in page.prose
    assert "The data were not searched" in page.prose
    table[1:].to_csv("table.csv", index=False)
    exec(page.script, {})
    assert capsys.readouterr().out.startswith("Warning: these are not the data")


def test_a_project_brings_its_steps_matches_options_and_run(capsys):
    graph, table = study(PLAIN)
    data = ds.Dataset(table.rename(columns={"X": "dose"})).with_matches({"dose": "X"})
    data = data.then(Filter("P", ">", ("-1",)), Bin("Z", 2))
    columns = {name: "dose" if name == "X" else name for name in PLAIN}
    known = ds.Knowledge(tiers=[["C", "Z"], ["X"]], forbidden=[("Y", "M")])
    table = data.select({column: name for name, column in columns.items()})
    run = ds.fci(table, 0.05, method="rfci", resamples=5, knowledge=known)
    run = replace(run, data_version=data.version, columns=columns)
    options = ds.EffectOptions(exclude=["P"], costs={"C": 2.5})
    project = Project(ds.Drawing(graph), data, options, runs=(run,), shown_run=0, threshold=0.7)
    write_project(project, "study.dagscope")
    report("study.dagscope", "-o", "report.html")
    page = Read(OUT)
    for words in ("Keep rows where P > -1.", "Time tier 2", "Y → M", "5 bootstrap samples", "dose"):
        assert words in page.prose
    names = rerun(page, capsys)
    assert (names["options"], names["found"].stability) == (options, run.stability)
    assert names["pag"] == ds.stable_pag(run, 0.7)
    data.source.to_csv("data.csv", index=False)
    steps = rerun(written(project), capsys)
    assert (steps["data"].steps, steps["data"].matches) == (data.steps, data.matches)


def test_a_question_put_only_to_the_graph_from_data_is_answered_there(capsys):
    project = with_run(ds.Graph(), study(PLAIN)[1])
    found = project.found.with_graph(project.found.graph.replace(exposure="M", outcome="Y"))
    write_project(replace(project, found=found), "study.dagscope")
    report("study.dagscope", "-o", "report.html")
    page = Read(OUT)
    assert "It is put to the graph from data" in page.prose
    assert rerun(page, capsys)["estimate"].estimate == pytest.approx(1, abs=0.15)


def test_a_run_on_other_data_is_not_shown_as_current():
    project = with_run(*study(PLAIN), method="pc")
    assert "PC found" in written(project).prose
    prose = written(replace(project, data=project.data.then(Filter("P", ">", ("0",))))).prose
    assert "PC found" not in prose
    assert "was made on other data" in prose


def test_what_is_assumed_absent_is_every_pair_without_an_arrow():
    graph = ds.parse_graph("dag { X [e] Y [o] H [u] Z -> X -> Y  X <- H -> Y  W <-> Z }")
    blocks = compose(Project(ds.Drawing(graph)), Request()).chapters[1].blocks
    rows = next(b.rows for b in blocks if "Has no arrow to or from" in getattr(b, "header", ()))
    pairs = [a + b for a, others in rows for b in re.findall("[A-Z]", others)]
    assert sorted("".join(sorted(pair)) for pair in pairs) == ["HW", "HZ", "WX", "WY", "WZ", "YZ"]


def test_a_refuted_graph_says_so_first_and_offers_the_repair(capsys):
    graph, table = study(PLAIN)
    table.to_csv("data.csv", index=False)
    wrong = graph.replace(edges=[edge for edge in graph.edges if edge.a != "P"])
    page = written(wrong, "data.csv")
    assert page.within["b"][2].startswith("The data refute the graph")
    assert "✗ fails" in page.within["td"]
    assert rerun(page, capsys)["repairs"][0].witness.nodes == {"P", "Y"}


def test_references_are_those_of_the_methods_used():
    def cited(page):
        paragraph = next(p for p in page.within["p"] if p.startswith("The analysis was done"))
        years = re.findall(r"\b(?:19|20)\d\d\b(?=[;)])", paragraph)
        works = [item for item in page.within["li"] if re.search(r"\. \(\d{4}\)\. ", item)]
        assert {re.search(r"\((\d{4})\)", work)[1] for work in works} == set(years)
        return {work.split(",")[0] for work in works}

    assert cited(written(ds.parse_graph("dag { A -> B }"))) == {"Pearl"}
    trial = ds.parse_graph(
        'dag { "Vitamin A" [e] Survived [o] Assigned -> "Vitamin A" -> Survived '
        '"Vitamin A" <-> Survived }'
    )
    authors = cited(written(trial, bundled.vitamin_a()))
    assert {"Balke", "Angrist", "Holm", "Zhang"} <= authors
    assert not authors & {"Cinelli", "Claassen", "Bollen", "Robins"}


def test_every_method_has_its_words_and_every_citation_its_reference():
    assert methods._FAMILIES.keys() == FAMILIES.keys()
    assert methods._SEARCHES.keys() == METHODS.keys()
    assert methods._TESTS.keys() == TESTS.keys() - {"auto"}
    source = re.sub(r'"\n\s*"', "", Path(methods.__file__).read_text("utf-8"))
    citations = re.findall(r'(?<=[(";])\s?([^(";\n]+ \d{4})(?=[)";])', source)
    assert set(citations) == references._WORKS.keys()


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_graph_has_a_report(kind, capsys):
    symbol, table = KINDS[kind].symbols[0], study(PLAIN)[1]
    table.to_csv("data.csv", index=False)
    edges = [("Z", symbol, "X"), ("X", symbol, "M")]
    graph = ds.Graph(edges=edges, kind=kind, exposure="X", outcome="M")
    assert ds.write_report(graph, OUT, "data.csv").omissions == ()
    assert not rerun(Read(OUT), capsys)["check"].rejected


def test_a_part_that_fails_says_why_and_the_others_stand(capsys):
    graph, table = study(PLAIN)
    ds.write_graph(graph, "graph.dagitty")
    table.drop(columns="Y").to_csv("table.csv", index=False)
    said = json.loads(report("graph.dagitty", "--data", "table.csv", "-o", str(OUT), "--json"))
    assert said["omissions"][0].startswith("The effect was not estimated. Y has no column")
    page = Read(OUT)
    assert said["omissions"][0] in page.prose
    assert "estimate" not in rerun(page, capsys)
    assert "The data do not refute the graph." in page.prose


def test_even_a_fault_of_ours_leaves_the_rest(monkeypatch, caplog):
    monkeypatch.setattr(analysis, "list_constraints", lambda *_, **__: 1 / 0)
    prose = written(study(PLAIN)[0]).prose
    assert "The constraints were not listed. DAGscope met an unexpected ZeroDivision" in prose
    assert "To get the effect, adjust for C." in prose
    assert "ZeroDivisionError" in caplog.text
    caplog.clear()


def test_identifiers_and_unused_columns_stay_out():
    graph, table = study(PLAIN)
    table["patient"] = [f"Secret {row}" for row in table.index]
    table["clinic"] = ["Secret north", "Secret south"] * (len(table) // 2)
    ds.write_report(graph, OUT, table)
    assert "Secret" not in OUT.read_text("utf-8")


def test_the_readers_notes_are_given_without_what_may_name_a_person():
    graph, table = study(PLAIN)
    table["clinic"] = ["Secret north", "secret north", "Secret south"] * (len(table) // 3)
    table["C"] = table.C.map("{:.2f} kg".format)
    rows = table.to_csv(index=False, sep=";")
    Path("data.csv").write_text(f"Secret cohort\n\n{rows}# Secret Smith withdrew\n")
    assert sum("ecret" in note for note in ds.read_table("data.csv").notes) == 3
    prose = written(graph, "data.csv").prose
    for words in ("semicolons", "Skipped 1 title row", "unit “kg”", "In clinic"):
        assert words in prose
    assert "ecret" not in OUT.read_text("utf-8")


def test_a_projects_own_choices_are_reported_unless_the_command_makes_others(capsys):
    graph, table = study(PLAIN)
    table["Y"] = np.where(table.Y > 0, "ill", "well")
    data, saved = ds.Dataset(table.drop(columns="C")), Contrast("X", "Y", event="ill")
    saved = replace(saved, level="gone", reference="too")
    project = Project(ds.Drawing(graph), data, subgroup=("C", "X"), contrast=saved, alpha=0.01)
    write_project(project, "a.dagscope")
    report("a.dagscope", "-o", "report.html", "--no-search")
    page = Read(OUT)
    assert "the chance of Y = ill" in page.prose and "for a subgroup, given C." in page.prose
    assert 'lacking=["C"]' in page.script and "alpha=0.01" in page.script.split("check_model")[1]
    assert rerun(page, capsys)["estimate"].contrast.event == "ill"
    report("a.dagscope", "-o", "report.html", "--no-search", "--event", "well")
    assert "the chance of Y = well" in Read(OUT).prose


def test_a_large_graph_gives_a_bounded_report_that_says_what_is_cut():
    edges = [(f"V{n // 2}", "-->", f"V{n}") for n in range(1, 400)]
    page = written(ds.Graph(edges=edges, exposure="V1", outcome="V399"))
    assert OUT.stat().st_size < 200_000
    assert "svg" not in page.tags
    for words in ("is not drawn", "first 200 of 399", "further pairs are not", "there are more"):
        assert words in page.prose


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("-o graph.dagitty", "must end in .html"),
        ("-o nowhere/report.html", "there is no folder nowhere"),
        ("-o report.html --script graph.dagitty", "must end in .py"),
        ("-o report.html --data absent.csv", "Cannot open absent.csv"),
        ("-o report.html -x Q", "Q"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(arguments, cause):
    Path("graph.dagitty").write_text("dag { A -> B }")
    assert cause in report("graph.dagitty", *arguments.split(), status=1)
    assert [path.read_text() for path in Path().iterdir()] == ["dag { A -> B }"]
