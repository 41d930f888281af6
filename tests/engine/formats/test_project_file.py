import json
import random
from dataclasses import fields
from pathlib import Path
from zipfile import ZipFile

import pandas as pd
import pytest

import dagscope as ds
from dagscope.data.storage import digest
from dagscope.discovery.knowledge import Knowledge
from dagscope.discovery.settings import Settings
from dagscope.drawing.drawing import Drawing, Note, Point
from dagscope.errors import FileError
from dagscope.formats.project import Project
from dagscope.formats.project_file import VERSION, read_project, write_project
from dagscope.queries.effect_options import EffectOptions
from dagscope.queries.separation_question import Question

NAMES = ["BMI<a30", "Air & dust", "=1+1", "年齢"]


@pytest.fixture(scope="module")
def project():
    a, b, c, d = NAMES
    graph = ds.Graph(NAMES, [(a, "-->", b), (a, "<->", b), (c, "-->", b)], "admg", d, (), a, b, c)
    drawing = Drawing(
        graph,
        {name: Point(100.5 * number, -7) for number, name in enumerate(NAMES)},
        {graph.edges[1]: -40.0},
        {a: 'Two\nlines, "quoted"'},
        {graph.edges[0]: "A trial"},
        (Note("Draft", Point(1, 2)),),
    )
    rng = random.Random(0)
    frame = pd.DataFrame({name: [rng.gauss(0, 1) for _ in range(200)] for name in (a, b, c)})
    frame[b] += frame[a] + frame[c]
    frame.loc[3, a] = None
    run = ds.fci(frame, method="classic")
    return Project(
        drawing,
        ds.Dataset(frame),
        EffectOptions(direct=True, include={c}, costs={c: 2.5}),
        Settings(alpha=0.05, knowledge=Knowledge(tiers=((a,), (b,)))),
        (run,),
        0,
        Drawing(run.pag, {name: drawing.positions[name] for name in run.pag.nodes}),
        subgroup=(c,),
        separation=Question((a,), (), (b, c)),
        kept={"version 10": drawing, "old.dagitty": Drawing(run.pag)},
    )


def assert_same(one, other):
    pd.testing.assert_frame_equal(one.data.frame, other.data.frame)
    for field in fields(Project):
        assert field.name == "data" or getattr(one, field.name) == getattr(other, field.name)


def test_all_of_a_project_comes_back(project, tmp_path):
    write_project(project, tmp_path / "a.dagscope")
    assert_same(read_project(tmp_path / "a.dagscope"), project)


def test_a_damaged_file_is_refused_by_name_or_read_whole(project, tmp_path):
    path, rng = tmp_path / "a.dagscope", random.Random(0)
    write_project(project, path)
    whole, refused = path.read_bytes(), 0
    for _ in range(300):
        at = rng.randrange(len(whole))
        flipped = whole[:at] + bytes([whole[at] ^ 1 << rng.randrange(8)]) + whole[at + 1 :]
        path.write_bytes(rng.choice([whole[:at], flipped, flipped]))
        try:
            assert_same(read_project(path), project)
        except FileError as error:
            assert str(error).startswith("a.dagscope is damaged")
            refused += 1
    assert refused > 200


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": VERSION + 1}, "saved by a newer DAGscope"),
        ({"shown_run": 3}, "no search number 3"),
        (
            {"drawing": {"kind": "dag", "nodes": [], "edges": [{"edge": ["A", "-->", "B"]}]}},
            "called A",
        ),
        ({"drawing": 3}, "drawing"),
    ],
)
def test_a_wrong_manifest_is_refused_with_its_cause(tmp_path, change, cause):
    path = tmp_path / "a.dagscope"
    write_project(Project(), path)
    changed = manifest(path) | change
    with ZipFile(path, "w") as archive:
        archive.writestr("project.json", json.dumps(changed))
    with pytest.raises(FileError, match=cause):
        read_project(path)


def test_an_interrupted_save_leaves_the_earlier_file_and_nothing_else(
    project, tmp_path, monkeypatch
):
    path = tmp_path / "a.dagscope"
    write_project(project, path)

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(FileError, match="No space left"):
        write_project(Project(), path)
    assert_same(read_project(path), project)
    assert list(tmp_path.iterdir()) == [path]


def manifest(path):
    with ZipFile(path) as archive:
        return json.loads(archive.read("project.json"))


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_the_sample_of_each_version_opens_whole(version, tmp_path):
    sample = Path(__file__).with_name("samples") / f"version-{version}.dagscope"
    project = read_project(sample)
    assert project.drawing.descriptions == {"Dose": "mg a day"}
    assert (project.data.frame.shape, len(project.data.steps)) == ((120, 4), 1)
    assert (project.run.stability.resamples, project.outdated) == (5, False)
    assert sorted(project.model.marginals()["Smoker"].values()) == pytest.approx([0.3, 0.7])
    assert project.data.origin == digest(project.data)
    if version >= 2:
        assert (project.separation.given, project.subgroup) == (("Dose",), ("Smoker",))
        assert (project.contrast.level, project.alpha) == (2, 0.01)
        assert project.kept["Earlier"].graph.nodes == ("Dose", "Pain")
        assert project.inquiry.picks["x"] == ("Dose",)
        assert project.brushwork.picture.startswith(b"\x89PNG")
        assert project.brushwork.strokes[0].points == ((2, 2), (9, 3))
    if version == VERSION:  # Any change to what is written needs a new version.
        write_project(project, tmp_path / "again.dagscope")
        assert manifest(tmp_path / "again.dagscope") == manifest(sample)
