import pytest

from dagscope import parse_graph
from dagscope.errors import ModelError
from dagscope.models.editing import with_mechanism, with_states
from dagscope.models.filling import blank_model
from dagscope.models.mechanisms import Linear, Logistic, NoisyOr, Potential, values_of
from dagscope.models.model import MarkovField
from dagscope.models.scenario import Scenario
from dagscope.models.sheets import pasted_cells, read_number, sheet_of, with_cells
from dagscope.prose import as_typed

PAIR = blank_model(parse_graph("dag { A -> B }"))
WORDS = with_states(with_states(PAIR, "A", ["no", "yes"]), "B", ["low", "mid", "high"])
WANTED = [pytest.approx(row) for row in ((0.1, 0.2, 0.7), (0.5, 0.25, 0.25))]


def typed(model, name, cells):
    return with_cells(model, sheet_of(model, (name,)), cells)


def pasted(model, text, at=(0, 0)):
    return typed(model, "B", pasted_cells(sheet_of(model, ("B",)), text, [at]))


@pytest.mark.parametrize("row", [(0.1, 0.2, 0.7), (0.9, 0.1, 0), (0, 0, 1), (1, 0, 0)])
def test_a_row_typed_from_left_to_right_is_what_was_typed(row):
    model = WORDS
    for column, value in enumerate(row):
        model = typed(model, "B", {(1, column): value})
        assert sum(model.mechanisms["B"].rows[1]) == pytest.approx(1)
    assert model.mechanisms["B"].rows == (WORDS.mechanisms["B"].rows[0], pytest.approx(row))
    assert not model.notes


def test_the_last_cell_takes_from_the_others_in_proportion():
    model = typed(pasted(WORDS, "0.1\t0.3\t0.6"), "B", {(0, 2): 0.2})
    assert model.mechanisms["B"].rows[0] == pytest.approx((0.2, 0.6, 0.2))


@pytest.mark.parametrize(
    "text",
    [
        "0.1\t0.2\t0.7\n0.5\t0.25\t0.25\n",
        "0,1\t0,2\t0,7\r\n\t\t\r\n0,5\t0,25\t0,25\r\n",
        "0,1;0,2;0,7\n0,5;0,25;0,25",
        "0,1 0,2 0,7\n0,5 0,25 0,25",
        ".1,.2,.7\n.5, .25, .25",
        "10% 20% 70%\n1/2 1/4 1/4",
        "10,20,70\n2,1,1",
        "A\tlow\tmid\thigh\nno\t0.1\t0.2\t0.7\nyes\t0.5\t0.25\t0.25",
        "\tHigh\tLow\tMid\nYes\t0.25\t0.5\t0.25\nNo\t0.7\t0.1\t0.2",
        "mid,low,high\n0.2,0.1,0.7\n0.25,0.5,0.25",
    ],
)
def test_a_table_pastes_as_people_have_it_from_any_cell(text):
    assert list(pasted(WORDS, text, (1, 1)).mechanisms["B"].rows) == WANTED


def test_labels_that_are_numbers_are_not_taken_for_probabilities():
    model = pasted(PAIR, "A\t1\t0\n1\t0.9\t0.1\n0\t0.3\t0.7")
    assert model.mechanisms["B"].rows == ((0.7, 0.3), (0.1, 0.9))


def test_one_column_of_a_yes_or_no_table_fills_the_other():
    assert pasted(PAIR, "0.2\n0.7", (0, 1)).mechanisms["B"].rows == ((0.8, 0.2), (0.3, 0.7))


def test_a_rounded_row_is_rescaled_with_a_note():
    assert "0.999" in pasted(PAIR, ".333\t.666").notes[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no numbers"),
        ("0.1\tmuch\t0.2", "“much” is not a number"),
        ("1.5", "between 0 and 1"),
        ("0.7\t0.7", "over 1"),
        ("1\t1\t1\n" * 3, "3 rows and 3 columns"),
        ("maybe\t1\t1\t1\nno\t1\t1\t1", "labels must be those of this table"),
    ],
)
def test_what_cannot_be_pasted_is_named(text, cause):
    with pytest.raises(ModelError, match=cause):
        pasted(WORDS, text)


@pytest.mark.parametrize("text", ["nan", "inf", "1/0", "", "%", "1e999"])
def test_only_finite_numbers_are_read(text):
    with pytest.raises(ModelError, match="not a number" if text else "number is needed"):
        read_number(text)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (Linear({"A": 1}), Linear({"A": 0.1}, 0.2, 0.3)),
        (Logistic({"A": 1}, 0, (1,)), Logistic({"A": 0.1}, 0.2, (0.3,))),
        (NoisyOr({"A": 1}), NoisyOr({"A": 0.1}, 0.2)),
    ],
)
def test_each_row_of_a_weighted_mechanism_is_one_of_its_numbers(before, after):
    model = with_mechanism(PAIR, "B", before)
    rows = range(len(sheet_of(model, ("B",)).values))
    assert typed(model, "B", {(row, 0): (row + 1) / 10 for row in rows}).mechanisms["B"] == after


def test_a_potential_is_found_and_changed_from_either_end():
    field = blank_model(parse_graph("graph { A -- B }"))
    changed = with_cells(field, sheet_of(field, ("B", "A")), {(0, 1): 5})
    assert [p.values for p in changed.potentials if len(p.variables) == 2] == [(1, 5, 1, 1)]


def test_a_scenario_follows_the_model():
    scenario = Scenario().holding("A", "yes").holding("B", "gone").holding("A", "no", True)
    assert scenario.within(WORDS) == Scenario(do={"A": "no"})
    assert scenario.renamed({"A": "B"}) == Scenario(do={"B": "no"})
    assert Scenario({"A": 0.5}).within(WORDS) == Scenario()


def test_a_comma_that_may_group_thousands_is_never_guessed_at():
    texts = "0,125", "1,25", "1,250.5", "1,250,000", "1250,125"
    assert [read_number(text) for text in texts] == [0.125, 1.25, 1250.5, 1250000, 1250.125]
    with pytest.raises(ModelError, match=r"may mean 1250 or 1\.250"):
        read_number("1,250")


def test_a_short_number_reads_as_typed_and_a_long_one_is_rounded():
    values = 1.0, -0.5, 1234.5678, 0.1 + 0.2, 2 / 3, -0.0, 1e-9
    assert list(map(as_typed, values)) == ["1", "−0.5", "1,234.5678", "0.3", "0.667", "0", "1e−09"]


@pytest.mark.parametrize(
    "states", [("very low", "low"), ("high", "very high"), ("Low", "High"), ("no", "yes")]
)
def test_the_higher_of_two_states_stands_for_one(states):
    assert values_of(states) == (0, 1)


def test_several_potentials_on_one_pair_are_edited_as_their_product():
    both = [Potential(("A", "B"), (1, 2, 3, 4)), Potential(("B", "A"), (1, 10, 100, 1000))]
    field = MarkovField(parse_graph("graph { A -- B }"), both)
    edited = with_cells(field, sheet_of(field, ("A", "B")), {(0, 0): 7})
    assert edited.potentials == (Potential(("A", "B"), (7, 200, 30, 4000)),)
