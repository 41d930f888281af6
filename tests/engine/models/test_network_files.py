import gzip

import pytest
from pytest import approx

import dagscope as ds
from dagscope.drawing.drawing import Drawing, Point
from dagscope.errors import FileError, LimitError
from dagscope.formats import networks
from dagscope.formats.networks import open_network
from dagscope.models import examples
from dagscope_gui.jobs.work import open_project
from enumeration import binary, distribution, network, random_field, random_network, worlds

DECLARED = """network "Garden" { property made by hand; }
/* The grass is wet. */
variable Rain { type discrete [2] { yes, no }; property position = (10, 20); }
variable "Wet" { type discrete[3] { "dry" "damp" "very wet" }; }  // No commas.
probability ( Rain ) { table 0.2, 0.8; }
"""
XML = """<bif><network><variable><name>Rain</name><outcome>yes</outcome><outcome>no</outcome>
</variable><variable><name>Wet</name><outcome>dry</outcome><outcome>damp</outcome>
<outcome>very wet</outcome></variable><definition><for>Rain</for><table>.2 .8</table></definition>
<definition><for>Wet</for><given>Rain</given><table>.1 .2 .7
.6 .3 .1</table></definition></network></bif>"""
NET = """net { name = "a } b"; } % A comment
node Rain { states = ("yes" "no"); label = "100% rain"; }
discrete node Wet { states = ("dry" "damp" "very wet"); }
potential (Wet|Rain) { data = ((.1 .2 .7) % Rain=yes
 (6E-001 .3 .1)); experience = (3 4); }
potential (Rain |) { data = (2 8); }"""
GENIE = """<smile><nodes><cpt id="Rain"><state id="yes"/><state id="no"/>
<probabilities>.2 .8</probabilities></cpt>{}</nodes></smile>"""
WET = '<{0} id="Wet"><state id="a"/><state id="b"/><state id="c"/><parents>Rain</parents>{1}</{0}>'


@pytest.fixture
def read(tmp_path):
    def read(text, name="a.bif", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return ds.read_network(tmp_path / name)

    return read


@pytest.mark.parametrize(
    "text",
    [
        DECLARED + "probability (Wet | Rain) { (no) .6, .3, .1; (yes) .1, .2, .7; }",
        DECLARED + "probability (Wet | Rain) { default .6 .3 .1; (yes) .1 .2 .7; }",
        DECLARED + 'probability ("Wet" "Rain") { table .1 .6 .2 .3 .7 .1; }',
        DECLARED + "probability (Wet | Rain) { table .1 .2 .7 .6 .3 .1; }",
        XML,
        NET,
        GENIE.format(WET.format("cpt", "<probabilities>.1 .2 .7 .6 .3 .1</probabilities>")),
        "BAYES\n2\n2 3\n2\n2 0 1\n1 0\n6\n.1 .2 .7 .6 .3 .1\n2 .2 .8 # Rain",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_each_spelling_of_a_network_is_read_whatever_its_name(read, text, encoding):
    _, wet = read(text.replace("\n", "\r\n"), "a.txt", encoding).marginals().values()
    assert list(wet.values()) == approx([0.5, 0.28, 0.22])


def test_genies_other_nodes(read):
    fixed = read(
        GENIE.format(WET.format("deterministic", "<resultingstates>c a</resultingstates>"))
    )
    assert fixed.marginals()["Wet"] == approx({"a": 0.8, "b": 0, "c": 0.2})
    parts = "<strengths>1 0</strengths><parameters>.5 .3 .2 0 0 1 0 .1 .9</parameters>"
    rows = read(GENIE.format(WET.format("noisymax", parts))).mechanisms["Wet"].rows
    assert [*rows[0], *rows[1]] == approx([0, 0.1, 0.9, 0.5, 0.32, 0.18])
    unordered = WET.format("noisymax", parts.partition("</strengths>")[2])  # The schema allows it.
    assert read(GENIE.format(unordered)).mechanisms["Wet"].rows == rows[::-1]


def test_rounded_rows_are_rescaled_with_a_note(read):
    model = read("variable A { type discrete [2] {x, y}; } probability (A) { table .333, .666; }")
    assert model.marginals()["A"]["x"] == approx(1 / 3)
    assert model.notes == ("A row of A summed to 0.999; rescaled to sum to 1.",)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "is empty"),
        (DECLARED, "no table for Wet"),
        (DECLARED + "probability (Wet | Rain) { (no) .6, .3, .1; }", r"lacks a row \(yes\)"),
        (DECLARED + "probability (Wet | Rain) { (No) .6, .3, .1; }", r"no states \(No\)"),
        (DECLARED + "probability (Wet | rain) { }", "Did you mean Rain"),
        (DECLARED + "probability (Wet) { table 0,6 0,3 0,1; }", "with decimal points"),
        (DECLARED + "probability (Wet) { table .6 x .1; }", "x, which is no number"),
        (DECLARED.replace("[2]", "[3]"), "Line 3, column 32: Rain should have 3 states, not 2"),
        (XML.replace(".2 .8", "0,2 0,8"), "decimals with a point"),
        (XML.replace(" .7", ""), "5 numbers, and needs 6"),
        (NET.replace("discrete", "continuous"), "not continuous nodes"),
        (GENIE.format('<utility id="U"/>'), "type utility"),
        ("MARKOV 2 2 2 1 2 0 2", "Line 1, column 20: A variable should come here"),
    ],
)
def test_faults_are_named(read, text, reason):
    with pytest.raises(FileError, match=reason):
        read(text)


@pytest.mark.parametrize("text", [NET, XML, DECLARED + "probability (Wet) { table 1 0 0; }"])
def test_a_file_cut_short_is_never_read_as_another_network(read, text):
    for end in range(0, len(text) - 1, 5):
        with pytest.raises(FileError):
            read(text[:end])


def test_a_packed_file_cannot_outgrow_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(networks, "MAX_BYTES", 1000)
    (tmp_path / "a.bif.gz").write_bytes(gzip.compress(b" " * 2000))
    with pytest.raises(LimitError):
        ds.read_network(tmp_path / "a.bif.gz")


@pytest.mark.parametrize(
    "suffix", [".bif", ".xml", ".net", ".xdsl", ".uai", ".bif.gz", ".dagscope"]
)
def test_what_is_written_is_read_back(tmp_path, suffix):
    model, path = random_network(7), tmp_path / f"a{suffix}"
    ds.write_network(model, path)
    back = ds.read_network(path)
    found = ds.joint(back, back.graph.nodes if suffix == ".uai" else model.graph.nodes).rows[()]
    assert list(found.values()) == approx([weight for _, weight in _in_order(model)])
    assert len(ds.read_graph(path).edges) == len(model.graph.edges)


def _in_order(model):
    def places(pair):
        return [model.states[name].index(pair[0][name]) for name in model.graph.nodes]

    return sorted(worlds(model), key=places)


def test_only_uai_holds_a_field(tmp_path):
    field = random_field(1)
    ds.write_network(field, tmp_path / "a.uai")
    back = ds.read_network(tmp_path / "a.uai")
    assert distribution(worlds(back), "012") == approx(distribution(worlds(field), "ABC"))
    with pytest.raises(FileError, match="cannot hold a Markov field"):
        ds.write_network(field, tmp_path / "a.bif")
    with pytest.raises(FileError, match="none can be made for X and Y"):
        ds.write_network(examples.harmless_confounder(), tmp_path / "a.bif")


@pytest.mark.parametrize("suffix", [".bif", ".xml", ".net", ".xdsl"])
def test_odd_names_survive_or_are_reported_and_open_as_a_project(tmp_path, suffix):
    a, b = 'BMI<a30, "high"', "年齢 // =1+1"
    states = {a: ("<5", "5; 12"), b: (",", "a\\b")}
    model = network({a: binary("", 0.2), b: binary([a], 0.1, 0.6)}, states, latent=a)
    drawing = Drawing(model.graph, {a: Point(0, 0), b: Point(0, 200)}, descriptions={b: "Age"})
    remarks = " ".join(ds.write_network(model, tmp_path / f"a{suffix}", drawing))
    project, _ = open_project(tmp_path / f"a{suffix}")
    first, second = project.model.graph.nodes
    assert "is hidden" in remarks
    assert ("changes" in remarks) != (project.model.states == states)
    assert list(project.model.marginals()[second].values()) == approx([0.8, 0.2])
    assert project.drawing.positions[first].y < project.drawing.positions[second].y
    assert open_network(tmp_path / f"a{suffix}").drawing.descriptions[second] == "Age"
