import json
import re
from dataclasses import replace

import pytest
from click.testing import CliRunner

from dagscope.cli.main import main
from dagscope.data.bundled import kidney_stones
from dagscope.drawing.drawing import Drawing, Note, Point
from dagscope.drawing.layout import placed
from dagscope.errors import FileError
from dagscope.formats.project import Project
from dagscope.formats.project_file import read_project
from dagscope.graph.edge import Edge
from dagscope.graph.graph import Graph
from dagscope.lessons.evaluation import Span, filled, plain
from dagscope.lessons.lesson import Data, Step
from dagscope.lessons.lesson_file import parse_lesson, read_lesson
from dagscope.lessons.playing import Shown, judge, prepare, prepare_all, with_clicked
from dagscope.lessons.recording import Recording, Snapshot, read_recording, save_recording
from dagscope.lessons.values import FUNCTIONS, State, function
from dagscope.models import examples
from dagscope.models.scenario import Scenario
from dagscope.queries.separation_question import Question
from dagscope_resources import manual, resource

FORK = 'graph = "X [exposure] Y [outcome] X <- C -> Y  X -> M -> Y"\n'
COINS = 'model = { C = "bernoulli(0.5)", X = "C", M = "X", Y = "M" }\n'


def steps(*tables, folder=None):
    text = 'title = "T"\n' + "".join(f"[[step]]\n{table}\n" for table in tables)
    return list(prepare_all(parse_lesson(text, folder)))


def snapshot(project, tab="none", views=("drawn",), **words):
    return Snapshot(Shown(State(project, views), tab=tab), Step(**words))


def said(name, number):
    ready = prepare(read_lesson(resource(f"lessons/{name}.lesson")), number - 1)
    return f"{plain(ready.first.text)} {plain(ready.answer.text)}"


@pytest.mark.parametrize(
    ("name", "number", "figures"),
    [
        ("simpson", 1, ["78.0%", "82.6%", "93% to 87%", "73% to 69%"]),
        ("simpson", 2, ["5.4 percentage points"]),
        ("instruments", 4, ["−19.5% and 0.5%"]),
        ("bell", 3, ["2.83"]),
        ("spam", 1, ["31 numbers", "20 numbers"]),
        ("spam", 2, ["9 numbers"]),
        ("sufficiency", 3, ["2.5 and 2.5"]),
        ("covid", 1, ["22% of smokers have it, against 36%", "10% for both"]),
        ("covid", 3, ["22% of smokers have COVID, and 36%"]),
    ],
)
def test_lessons_show_the_known_figures(name, number, figures):
    text = said(name, number)
    assert [each for each in figures if each not in text] == []


# The prose of each answer was written for these, so the engine may not drift to another.
ANSWERS = {
    "junctions": "No, nothing more; Sunshine; Dependent; Season",
    "confounding": "Age; It goes wrong; ; A C",
    "spam": "Still more than half; It rises; Independent",
    "guinea-pigs": "Independent; 0.18; Nothing; Darker than average",
    "covid": "Neither; Health worker; Less COVID",
    "proteins": "They do not; Yes",
    "sufficiency": "M W; Different; The same; No",
    "simpson": "With neither; Stone size; The pooled ones; Z1 Z2 Z3",
    "instruments": "Voucher; Too high; No; No",
    "front-door": "No; Tar; The second",
    "projections": "Both; impossible; Z → Y; X o–o Y; C",
    "pc-misleads": "B ← C; B ←o C; None does",
    "y-structure": "X o–o Y; X → Y; Dependent; Yes",
    "fci": "A to C; U V Z; Of neither",
    "verma": "impossible; No, nothing; They pass; The same ones; It fails",
    "instrumental-inequality": "Yes, some could; It passes; It fails",
    "bell": "No; Exactly 2; No",
    "triangle": "X ↔ Y; No",
    "tetrads": "The same; Two of them; It fails",
    "additive-noise": "From X to Y; Undecided; X ↔ Y",
    "simple-confounders": "2; No, it could not; Pure; 3",
    "environments": "Dose; It differs; Within 0.1",
}


@pytest.mark.parametrize("name", ANSWERS)
def test_the_engine_finds_the_answers_that_the_theory_gives(name):
    found = []
    for ready in prepare_all(read_lesson(resource(f"lessons/{name}.lesson"))):
        found += [choice.label for choice in ready.choices if choice.right]
        if ready.step.click:
            clicks = " ".join(sorted(ready.answer.state.clicked))
            found.append("impossible" if ready.obstacle else clicks)
    assert "; ".join(found) == ANSWERS[name]


def test_the_simpson_machine_reverses_with_every_covariate():
    slopes = re.findall(r"(−?)\d\.\d\d", said("simpson", 4).partition("goes")[2])
    assert slopes == ["−", ""] * 3


def test_values_follow_the_graph_and_scenes_carry_over():
    text = 'text = "{adjustment(X, Y)}; {separated(X, Y | C, M)}"\n'
    first, second, third = steps(
        FORK + text + 'tab = "Effect"\nat = { C = [5, 7] }',
        'latent = "C"\ntext = "{adjustment(X, Y)}"',
        'graph = "X -> C"',
    )  # fmt: skip
    assert plain(first.first.text) == "C; independent"
    assert (plain(second.first.text), second.first.tab) == ("no set", "none")
    drawing = third.first.state.project.drawing
    assert (drawing.positions["C"], drawing.graph.latent) == ((5, 7), set())


def test_text_keeps_awkward_names_and_marks_values():
    graph = Graph(None, [("BMI<a30", "-->", 'say "hi", (x)'), ("{年齢}", "-->", "BMI<a30")])
    state = State(Project(Drawing(graph)))
    text = filled('**A**\n{{b}}\n\n{edge(drawn, "{年齢}", BMI<a30)} {1 - 2 * 0.6:%}', state)
    assert plain(text) == "A {b}\n{年齢} → BMI<a30 −20%"
    assert text[0] == Span("A", "bold") and text[-1].look == "value"
    assert plain(filled('{joined(drawn, BMI<a30, "say ""hi"", (x)")}', state)) == "joined"


def test_a_wrong_try_gets_the_open_path_and_the_answer_is_found():
    (ready,) = steps(FORK + 'ask = "?"\nclick = "adjusted"\ngoal = "adjusts(X, Y | *)"')
    right, reason = judge(ready.step, ready.first.state)
    assert not right
    assert reason.witness.edges == {Edge("C", "-->", "X"), Edge("C", "-->", "Y")}
    assert not judge(ready.step, with_clicked(ready.step, ready.first.state, ("C", "M")))[0]
    assert ready.answer.state.project.drawing.graph.adjusted == {"C"}


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ('tilte = "x"', "no key `tilte`. Did you mean `title`?"),
        ("text = 3", "Expected `str`"),
        ('text = "{separatd(X, Y)}"', "Try separated"),
        ('text = "{separated(X, Y}"', "a closing bracket"),
        ('text = "a { b"', "has no partner"),
        ('text = "{separated(X)}"', "does not fit separated(x, y)"),
        ('text = "{separated(X, y)}"', "Did you mean Y?"),
        ('text = "{P(X = 1)}"', "There is no model"),
        ('text = "{rows()}"', "There are no data"),
        (COINS + 'text = "{P(X = yes)}"', "never yes"),
        (COINS + "observe = { X = 2 }", "never 2"),
        ('text = "{separated(X, Y | C = 1)}"', "separated cannot take C = 1"),
        ('text = "{adjustment(X, Y | M)}"', "adjustment cannot take M"),
        (COINS + 'text = "{mean(Y | X)}"', "mean cannot take X"),
        (COINS + 'text = "{P(Y = 1, do(X = 1))}"', "P cannot take do(X = 1)"),
        (COINS + 'text = "{belief(Y = 1 | X = 1, C = 0)}"', "mpossible"),
        ('plot = ["X", "Y"]', "`plot` needs `data`"),
        ('model = { X = "bernoulli(0.5)" }', "no mechanism for"),
        ("text = \"{__import__('os')}\"", "no function __import__"),
        ('text = "{edge.__globals__(X)}"', "an opening bracket"),
        ('graph = "A -> B -> A"', "cycle"),
        ('view = "mug"', "no view called mug"),
        ('tab = "effekt"', "Invalid enum value"),
        ("at = { X = [nan, 0] }", "Expected `float`"),
        ('goal = "fits()"', "needs `ask`"),
        ('ask = "?"\nchoices = { a = "separated(X, Y)", b = "separated(X, C)" }', "finds 0"),
        ('ask = "?"\nchoices = { a = "variables()" }', "neither true nor false"),
        ('ask = "?"\nclick = "picked"\ngoal = "separated(X, M | *)"', "no set of variables"),
        ('ask = "?"\ngoal = "separated(X, Y)"\nthen = {}', "does not reach the goal"),
        ('data = { file = "../outside.csv" }', "not in the lesson's own folder"),
        ('project = "../outside.dagscope"', "not in the lesson's own folder"),
        ("data = { simulate = 9000000000 }", "<= 1000000"),
        ("search = {}", "needs `data`"),
    ],
)
def test_a_slip_is_named_with_its_step(table, cause, tmp_path):
    (tmp_path / "outside.csv").write_text("a,b\n1,2\n")
    with pytest.raises(FileError, match=rf"^Step 2: .*{re.escape(cause)}"):
        steps(FORK, table, folder=tmp_path / "lesson")


@pytest.mark.parametrize(
    "text", ["", "title = ", 'title = "T"', "a = " + "[" * 5000, 'title = "T"' + "\n[[step]]" * 201]
)
def test_other_files_are_refused(text):
    with pytest.raises(FileError, match="This is no lesson"):
        parse_lesson(text)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_notepad_saves_it(tmp_path, encoding):
    (tmp_path / "t.csv").write_text("a;b\n1,5;2\n2,5;3\n")
    text = 'title = "Café"\r\n[[step]]\r\ndata = { file = "t.csv" }\r\ntext = "{rows()} rows"\r\n'
    (tmp_path / "a.lesson").write_bytes(text.encode(encoding))
    printed = CliRunner().invoke(main, ["lesson", str(tmp_path / "a.lesson"), "--json"])
    assert json.loads(printed.output) == {"title": "Café", "steps": [{"text": "2 rows"}]}


def test_the_manual_has_every_key_and_function_and_its_example_plays():
    page = (manual() / "lesson-format.md").read_text(encoding="utf-8")
    keys = [*Step.__struct_fields__, *Data.__struct_fields__]
    assert [key for key in keys if f"`{key}`" not in page] == []
    assert [name for name in FUNCTIONS if f"`{name}(" not in page or not function(name)] == []
    first, second = prepare_all(parse_lesson(re.search(r"```toml\n(.+?)```", page, re.S)[1]))
    assert [choice.right for choice in first.choices] == [False, True]
    assert second.answer.state.clicked == ("Age",)


def test_saved_states_come_back_whole(tmp_path):
    names = ["BMI<a30", 'a "b" \\ {c}', "年齢"]
    graph = Graph(names, [(names[0], "-->", names[1])], latent=names[2], exposure=names[0])
    awkward = replace(placed(Drawing(graph)), notes=(Note("'''\n\"\"\"", Point(1, 2)),))
    model = examples.kidney_stones()
    rich = Project(placed(Drawing(model.graph)), kidney_stones(), numbers=model)
    seen = replace(rich, scenario=Scenario({"Size": "small"}))
    question = Question((names[0],), (names[1],))
    snapshots = (
        snapshot(Project(awkward, separation=question), "Separation", title="One"),
        snapshot(rich, "Effect", ("drawn", "pag"), text="{rows()}", ask="Why?"),
        snapshot(seen, "Model"),
        snapshot(replace(seen, reading="amp")),
        snapshot(Project()),
    )
    save_recording(Recording(snapshots), path := tmp_path / "Mine.lesson")
    one, two, three, four, five = prepare_all(read_lesson(path))
    first = one.first.state.project
    assert (first.drawing.graph, first.drawing.notes) == (graph, awkward.notes)
    assert first.separation == question
    assert (plain(two.first.text), two.first.tab, two.answer.tab) == ("700", "none", "Effect")
    assert two.answer.state.views == ("drawn", "pag")
    assert three.first.state.project.scenario == seen.scenario
    assert three.first.state.project.model == model
    assert (four.first.state.project.data.rows, four.first.state.project.reading) == (700, "amp")
    assert five.first.state.project.data is None
    files = sorted((tmp_path / "Mine files").iterdir())
    assert sum(read_project(file).data is not None for file in files) == 1

    before = sorted(tmp_path.rglob("*")), path.read_bytes()
    save_recording(read_recording(path), path)
    assert (sorted(tmp_path.rglob("*")), path.read_bytes()) == before
    slip = snapshot(replace(rich, reading="amp"), text="{separated(Nobody, Size)}")
    with pytest.raises(FileError, match=r"Step 2: .*Nobody"):
        save_recording(Recording((snapshots[0], slip)), path)
    assert (sorted(tmp_path.rglob("*")), path.read_bytes()) == before


def test_a_question_can_hold_back_the_new_evidence(tmp_path):
    model = examples.kidney_stones()
    small = Scenario({"Size": "small"})
    first = Project(placed(Drawing(model.graph)), numbers=model, scenario=small)
    second = replace(first, scenario=Scenario({"Size": "large"}, population=True))
    third = replace(first, scenario=Scenario())
    asking = (snapshot(each, "Model", ask="And now?") for each in (first, second, third))
    steps = tuple(replace(each, holds_back=True) for each in asking)
    save_recording(Recording(steps), path := tmp_path / "a.lesson")
    seen = [
        (shown.tab, shown.state.project.scenario)
        for ready in prepare_all(read_lesson(path))
        for shown in (ready.first, ready.answer)
    ]
    wanted = [Scenario(), small, small, second.scenario, second.scenario, Scenario()]
    assert seen == [("Model", each) for each in wanted]
    again = read_recording(path).snapshots
    assert [(each.opening, each.holds_back) for each in again] == [(None, True)] * 3


def fame(**observed):
    equations = 'T = "bernoulli(0.2)", L = "bernoulli(0.3)", F = "max(T, L)"'
    (ready,) = steps(f'graph = "T -> F <- L"\nmodel = {{ {equations} }}')
    return replace(ready.first.state.project, scenario=Scenario(observed))


def test_a_question_does_not_change_the_values_in_the_text(tmp_path):
    step = snapshot(fame(F="1"), "Model", text="{belief(T = 1)}", ask="And with looks?")
    save_recording(Recording((step,)), path := tmp_path / "a.lesson")
    (ready,) = prepare_all(read_lesson(path))
    assert plain(ready.first.text) == f"{0.2 / 0.44:.1%}"
    assert not read_recording(path).snapshots[0].holds_back


@pytest.mark.parametrize(
    ("held", "chance"), [("L = 1", "20.0%"), ("L = 0", "100.0%"), ("do(F = 1)", "20.0%")]
)
def test_a_belief_heeds_what_follows_the_bar(held, chance):
    assert plain(filled(f"{{belief(T = 1 | {held})}}", State(fame(F="1")))) == chance


def test_saving_keeps_a_typed_file_and_drops_only_its_own_spare_files(tmp_path):
    path, folder = tmp_path / "a.lesson", tmp_path / "a files"
    with pytest.raises(FileError):
        save_recording(Recording((snapshot(fame(), text="{rows()}"),)), path)
    assert not list(tmp_path.iterdir())
    for name in ("a (as typed).lesson", "a (as typed 2).lesson"):
        path.write_text(typed := f'title = "T"\n[[step]]  # {name}\n{FORK}{COINS}')
        assert save_recording(read_recording(path), path) == tmp_path / name
        assert (tmp_path / name).read_text() == typed
    (shared,) = folder.iterdir()
    (tmp_path / "copy.lesson").write_bytes(path.read_bytes())
    (own := folder / "mine.dagscope").touch()
    assert save_recording(Recording((snapshot(fame()),)), path) is None
    assert len(list(folder.iterdir())) == 3
    save_recording(Recording((snapshot(Project()),)), path)
    assert set(folder.iterdir()) == {shared, own}


def test_a_draft_may_have_half_a_value(tmp_path):
    recording = Recording((snapshot(Project(), text="See {adjustm"),), "Title", "Summary")
    save_recording(recording, path := tmp_path / "a.lesson", draft=True)
    again = read_recording(path)
    assert (again.title, again.summary) == ("Title", "Summary")
    assert again.snapshots[0].words == recording.snapshots[0].words


@pytest.mark.parametrize("name", ["junctions", "confounding", "simpson", "spam", "projections"])
def test_a_written_lesson_says_the_same_after_the_maker_has_had_it(name, tmp_path):
    def played(path):
        for ready in prepare_all(read_lesson(path)):
            yield ready.ask, ready.choices, ready.step.watch, ready.step.goal, ready.step.cover
            for shown in filter(None, (ready.first, ready.answer)):
                project = shown.state.project
                yield shown.text, shown.lit, shown.tab, shown.drawer, shown.state.views
                yield project.drawing.graph, project.scenario, project.separation

    source = resource(f"lessons/{name}.lesson")
    save_recording(read_recording(source), copy := tmp_path / "copy.lesson")
    assert list(played(copy)) == list(played(source))


def test_shares_and_slopes_leave_out_rows_without_a_value():
    table = 'data = { table = "x,y,ill\\n1.5,3,yes\\n2.5,5,no\\n3.5,7,\\n90.5,,\\n" }'
    (ready,) = steps(f'{table}\ntext = "{{share(ill = yes)}} {{slope(x, y)}}"')
    assert plain(ready.first.text) == "50.0% 2.00"


def test_an_equation_takes_in_its_hidden_parents():
    model = 'model = { M = "normal(3, 1)", Y = "2 * M" }\ntext = "{equation(Y)}"'
    (ready,) = steps(f'graph = "M [latent] M -> Y"\n{model}')
    assert plain(ready.first.text) == "6 + normal(0, 2)"
