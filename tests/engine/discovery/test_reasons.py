"""Why this, findings, disagreements, the replay and stability."""

import gc
import json
from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pytest
from click.testing import CliRunner

from dagscope import DagscopeError, Dataset, Edge, fci, fci_oracle, parse_graph, read_graph
from dagscope.cli.main import main
from dagscope.discovery import bootstrap
from dagscope.discovery.disagreements import against_drawing, between_runs
from dagscope.discovery.findings import findings, stable_pag
from dagscope.discovery.knowledge import Knowledge
from dagscope.discovery.replay import replay
from dagscope.discovery.result import Stability
from dagscope.discovery.settings import METHODS, Settings
from dagscope.discovery.why import caveats, why
from linear_data import D_SEP_LINK, d_sep_link_sample, edges, random_dag, sample

Y = "dag { A -> C <- B  C -> D }"


@pytest.fixture(scope="module")
def found():
    return fci(sample(Y), method="classic")


def test_a_mark_has_its_chain_of_tests_and_rules(found):
    answer = why(found, "C", "D", at="C")
    assert answer.sentence.startswith("The tail at C says that C causes D")
    collider, onward = map(str, answer.reasons)
    assert "look independent (p = " in collider
    assert collider.endswith("(Rule R0.)")
    assert "look independent given C (p = " in onward
    assert onward.endswith("(Rule R1.)")
    assert answer.witness.edges == set(found.pag.edges)


def test_a_circle_and_a_gap_are_explained(found):
    assert "No rule decides the mark at A" in str(why(found, "A", "C", at="A").reasons[0])
    gap = why(found, "D", "A")
    assert f"given C (p = {found.separation('A', 'D').p_value:.2g})" in str(gap.reasons[0])
    assert gap.witness.nodes == {"A", "C", "D"}


def test_a_gap_without_a_recorded_test_is_tested_on_demand(found):
    bare = replace(found, separations=(), marginal=b"")
    assert "separated given C" in str(why(bare, "A", "D").reasons[0])
    assert "look independent given C (p" in str(why(bare, "A", "D", data=sample(Y)).reasons[0])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("lack", ["too alike", "too few"])
def test_a_pair_that_cannot_be_tested_is_never_called_independent(method, lack):
    table = sample("dag { a  b -> c }", 200)
    table.loc[100:, "b"] = np.nan
    table.loc[:87, "a"] = np.nan
    if lack == "too alike":
        table.loc[:99, "a"] = 0.0
    found = fci(table, method=method)
    assert [{edge.a, edge.b} for edge in found.pag.edges] == [{"b", "c"}]
    assert any("not tested" in str(each) and "a with b." in str(each) for each in caveats(found))
    for answer in why(found, "a", "b"), why(found, "b", "a", data=table):
        assert "the pair was not tested" in answer.sentence
        assert "were not tested" in str(answer.reasons[0])
    assert "look independent" in str(why(found, "a", "c", data=table).reasons[0])
    (missing,) = against_drawing(parse_graph("dag { a -> b }"), found).disagreements
    assert "were not tested" in missing.sentence
    assert any("a and b were not tested" in frame.sentence for frame in replay(table))


def test_a_mark_from_data_is_a_guess_unless_it_was_known(found):
    assert why(found, "C", "D").sentence.endswith("best guess, not a proof.")
    half = replace(found, stability=Stability(10, ((Edge("C", "-->", "D"), 5),)))
    assert why(half, "C", "D", at="C").sentence.endswith("50% of resamples agree.")
    known = fci(sample("dag { A -> B }"), method="classic", knowledge=Knowledge(tiers=["A", "B"]))
    for sure in why(known, "A", "B"), why(fci_oracle(parse_graph(Y)), "C", "D"):
        assert "guess" not in sure.sentence


@pytest.mark.parametrize(
    ("truth", "doubt"),
    [
        (Y, None),
        ("dag { A -> C <- B  C -> D <- A  B -> D }", "are related given C"),
        ("dag { A  B  C -> D }", "look independent without C too"),
    ],
)
def test_a_step_that_the_data_do_not_bear_out_is_doubted(found, truth, doubt):
    scored = replace(found, settings=Settings(), separations=(), marginal=b"")
    answer = why(scored, "C", "D", data=sample(truth))
    assert ("doubtful" in answer.sentence) == bool(doubt)
    if doubt:
        assert doubt in str(answer.reasons[-1])
    gap = why(scored, "A", "D", data=sample(truth)).sentence
    assert ("still finds them related" in gap) == (doubt == "are related given C")


def test_knowledge_is_cited():
    found = fci_oracle(parse_graph("dag { A -> B -> C }"), knowledge=Knowledge(tiers=["A", "B"]))
    assert "B is in a later tier than A" in str(why(found, "B", "C", at="B").reasons[0])


@pytest.mark.parametrize("method", METHODS)
def test_all_of_a_noisy_result_can_be_explained(method):
    table = sample(random_dag(14, 3), 150)
    found = fci(table, alpha=0.1, method=method, knowledge=Knowledge(exogenous="X5"))
    answers = [why(found, a, b) for a, b in combinations(found.pag.nodes, 2)]
    answers += [why(found, a, b, at) for a, _, b in found.pag.edges for at in (a, b)]
    assert all(answer.reasons for answer in answers)
    for said in (*answers, *findings(found), *caveats(found)):
        assert said.witness.edges <= set(found.pag.edges)


def test_findings_are_grouped_by_what_they_claim():
    graph = parse_graph("dag { H [latent] A -> C <- B  C -> D <- H -> E <- F }")
    results = findings(fci_oracle(graph))
    assert [(each.group, str(each.edge)) for each in results[:3]] == [
        ("unconfounded", "C → D"),
        ("hidden", "D ↔ E"),
        ("undecided", "A o→ C"),
    ]
    assert "With A and B it forms a Y-structure" in results[0].sentence


@pytest.mark.parametrize(
    ("drawn", "kinds"),
    [
        (Y, []),
        ("dag { A -> C <- B  C -> M -> D }", []),
        ("dag { A -> C -> D }", []),
        ("dag { A -> C <- B  D -> C }", ["opposite"]),
        ("dag { A -> C <- B  D }", ["only second"]),
        ("dag { A -> B -> C <- A  C -> D }", ["only first", *["less decided"] * 3]),
    ],
)
def test_disagreements_with_a_drawing(found, drawn, kinds):
    overlay = against_drawing(parse_graph(drawn), found)
    assert [each.kind for each in overlay.disagreements] == kinds
    assert ("agree on every edge" in overlay.sentence) == (not kinds)
    if "only first" in kinds:
        assert "look independent (p = " in overlay.disagreements[0].sentence


def test_a_disputed_finding_says_so():
    graph = parse_graph("dag { H [latent] A -> B <- H -> C <- D }")
    (disputed,) = (each for each in findings(fci_oracle(graph, "pc")) if each.disputed)
    assert {disputed.edge.a, disputed.edge.b} == {"B", "C"}
    assert "the evidence conflicts" in disputed.sentence


def test_disagreements_between_runs(found):
    shallow = fci(sample(Y), method="classic", depth=0)
    extra = [d for d in between_runs(found, shallow).disagreements if d.kind == "only second"]
    assert [(each.second.a, each.second.b) for each in extra] == [("A", "D"), ("B", "D")]
    with pytest.raises(DagscopeError, match="two measured variables in common"):
        against_drawing(parse_graph("dag { P -> Q }"), found)


@pytest.mark.parametrize("oracle", [True, False])
def test_a_replay_goes_from_the_complete_graph_to_the_pag(oracle):
    graph = parse_graph(D_SEP_LINK)
    table = d_sep_link_sample()
    frames = replay(graph if oracle else table)
    expected = fci_oracle(graph).pag if oracle else fci(table, method="classic").pag
    assert len(frames[0].graph.edges) == 10
    assert frames[-2].graph == frames[-1].graph == expected
    for before, after in pairwise(frames):
        assert after.changed == (after.graph != before.graph)
    removals = [frame for frame in frames if frame.sentence.endswith("The edge goes.")]
    assert len(removals) == 4
    assert "Possible-D-SEP" in removals[-1].stage


def test_a_replay_has_a_limit():
    with pytest.raises(DagscopeError, match="up to 15 variables"):
        replay(random_dag(20, 0), Settings())


@pytest.mark.parametrize("as_matrix", [False, True])
def test_strong_edges_are_stable_and_absent_ones_rare(as_matrix):
    table = sample(Y, 1000)
    data = Dataset.from_covariance(table.cov(), 1000) if as_matrix else table
    found = fci(data, method="rfci", resamples=40)
    assert all(found.stability.of_edge(a, b) == 1 for a, _, b in found.pag.edges)
    assert 0 < sum(found.stability.of_edge(a, b) for a, b in ("AB", "AD", "BD")) < 0.8
    assert "100% of 40 resamples" in str(why(found, "C", "D").reasons[-1])


def test_a_threshold_drops_edges_and_weakens_marks(found):
    counts = {"A o-> C": 4, "B o-> C": 6, "B o-o C": 4, "C --> D": 7, "C o-> D": 2, "C o-o D": 1}
    stability = Stability(10, tuple((Edge(*text.split()), n) for text, n in counts.items()))
    found = replace(found, stability=stability)
    assert stable_pag(found, 0) == found.pag
    assert edges(stable_pag(found, 0.6)) == {"B o-> C", "C --> D"}
    assert edges(stable_pag(found, 0.9)) == {"B o-o C", "C o-> D"}
    assert edges(stable_pag(found, 1)) == {"B o-o C", "C o-o D"}


def test_resamples_are_the_same_in_other_processes(monkeypatch):
    table = sample(Y, 100)
    here = fci(table, method="rfci", resamples=6).stability
    monkeypatch.setattr(bootstrap, "_WORTH_PROCESSES", 0)
    assert fci(table, method="rfci", resamples=6).stability == here


def test_cancelled_resamples_leave_no_warning(monkeypatch, recwarn):
    def cancel(stage, done):
        if stage.startswith("Resample 2 "):
            raise InterruptedError

    monkeypatch.setattr(bootstrap, "_WORTH_PROCESSES", 0)
    with pytest.raises(InterruptedError):
        fci(sample(Y, 100), method="rfci", resamples=500, progress=cancel)
    gc.collect()
    assert not [each for each in recwarn if "joblib" in each.filename]


def test_resamples_are_the_same_on_a_cluster():
    distributed = pytest.importorskip("distributed")
    table, options = sample(Y, 100), {"method": "rfci", "resamples": 6}
    with distributed.LocalCluster(
        n_workers=1,
        processes=False,
        protocol="tcp://",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        there = fci(table, cluster=cluster.scheduler_address, **options)
        assert cluster.scheduler.n_tasks >= 6
    assert there.stability == fci(table, **options).stability
    with pytest.raises(DagscopeError, match="Cannot use the cluster"):
        fci(table, cluster="nonsense://127.0.0.1:0", **options)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sample(Y).to_csv("y.csv", index=False)
    return lambda words: CliRunner().invoke(main, ["fci", "y.csv", *words.split()])


def test_the_command_prints_findings_and_writes_files(run, tmp_path, found):
    assert "Causes, with no hidden confounder:\n  C → D\n" in run("-o y.dagitty").output
    assert read_graph("y.dagitty") == found.pag
    assert run("--method rfci -o y.svg").exit_code == 0
    assert "<svg" in (tmp_path / "y.svg").read_text(encoding="utf-8")


def test_the_file_is_written_even_if_nobody_reads_the_output(run, tmp_path, monkeypatch):
    def closed(*_, **__):
        raise BrokenPipeError

    monkeypatch.setattr("dagscope.cli.fci.show", closed)
    assert run("-o pag.svg").exit_code != 0
    assert (tmp_path / "pag.svg").exists()


def test_the_command_shows_conflicts_in_words_and_in_the_figure(run, tmp_path):
    assert "disputed" not in run("--method classic -o plain.svg").output
    assert "C → A  (disputed)" in run("--method classic --exogenous C -o torn.svg").output
    plain, torn = ((tmp_path / name).read_text("utf-8") for name in ("plain.svg", "torn.svg"))
    assert torn.count("dasharray") > plain.count("dasharray")


def test_the_command_takes_all_settings(run):
    words = "--method fci+ --tier A,B --tier C,D --exogenous A --resamples 5 --threshold 0.5 --json"
    answer = json.loads(run(words).output)
    assert ["A", "-->", "C"] in answer["pag"]["edges"]
    assert answer["settings"]["knowledge"]["tiers"] == [["A", "B"], ["C", "D"]]
    assert answer["stability"]["resamples"] == 5


def test_the_command_explains_compares_and_replays(run, tmp_path):
    (tmp_path / "g.dagitty").write_text("dag { a -> c <- b  d -> c }")
    assert "(Rule R1.)" in run("--method classic --why C D").output
    assert "implies d o→ c, but the data give c → d" in run("--against g.dagitty").output
    assert run("--replay").output.count("The edge goes.") == 3


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--alpha 2", "Alpha must"),
        ("--threshold 0.5", "need --resamples"),
        ("--tier Q", "names Q"),
        ("--method pc --penalty 2", "for the guided search"),
        ("--colliders max-p", "no --colliders rule"),
        ("--replay --why A B", "does not go with"),
    ],
)
def test_the_command_names_bad_input(run, words, message):
    result = run(words)
    assert result.exit_code
    assert message in result.output
