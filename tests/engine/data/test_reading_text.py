"""Text as people save it gives the clean table, or a message that names the cause."""

import gzip
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dagscope import DagscopeError, read_table
from dagscope.data import limits
from dagscope.data.read_options import ChoiceNeededError
from dagscope.data.reading import Pasted, understand
from dagscope.errors import LimitError
from dagscope.files import decode

CLEAN = """age,weight,income,town
34,61.5,1250.5,Köln
51,,-980.25,Paris
47,80.1,43565.64,Köln
29,72.4,2100,New York
62,90.3,15000.75,Paris
45,66.6,310.1,Köln
"""
EXPECTED = {
    "age": [34, 51, 47, 29, 62, 45],
    "weight": [61.5, None, 80.1, 72.4, 90.3, 66.6],
    "income": [1250.5, -980.25, 43565.64, 2100, 15000.75, 310.1],
    "town": ["Köln", "Paris", "Köln", "New York", "Paris", "Köln"],
}
HEADER, *ROWS = CLEAN.splitlines()
BODY = "\n".join(ROWS) + "\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def values(dataset):
    return {
        name: [None if pd.isna(cell) else cell for cell in column]
        for name, column in dataset.frame.items()
    }


def read(text, **choices):
    return read_table(Pasted(text), **choices)


def column(cells, separator=",", **choices):
    """Read the cells as the column x, beside a column of whole numbers."""
    rows = [f"{cell}{separator}{7 * place + 3}" for place, cell in enumerate(cells)]
    return read("\n".join([f"x{separator}y", *rows]), **choices)


def each_line(change):
    return "".join(change(place, line) + "\n" for place, line in enumerate(CLEAN.splitlines()))


MESSES = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": GERMAN,
    "declared separator": "sep=;\n" + GERMAN,
    "thousands points": GERMAN.replace("43565", "43.565").replace("2100", "2.100"),
    "thousands spaces": GERMAN.replace("43565", "43\u202f565").replace("2100", "2 100"),
    "thousands commas": CLEAN.replace("43565.64", '"43,565.64"').replace("2100", '"2,100"'),
    "thousands apostrophes": CLEAN.replace("43565", "43'565"),
    "accountant's minus": CLEAN.replace("-980.25", "(980.25)"),
    "typographer's minus": CLEAN.replace("-980", "−980"),
    "currency": CLEAN.replace("1250.5", "$1250.50").replace("-980", "-$980"),
    "spaces": CLEAN.replace(",", " , "),
    "all quoted": each_line(lambda _, line: '"' + line.replace(",", '","') + '"'),
    "trailing separators": each_line(lambda _, line: line + ",,"),
    "trailing separators below": each_line(lambda place, line: line + "," * bool(place)),
    "old line ends": CLEAN.replace("\n", "\r"),
    "titles": "Study of towns, 2019\nExported 3 March\n\n" + CLEAN,
    "a title as wide as the table": "Age, weight, income, 2019\n" + CLEAN,
    "padded title": "Table 2,,,\n,,,\n" + CLEAN,
    "metadata": "Author:,Lab 3\nRows:,6\n\n" + CLEAN,
    "comments": f"# made by hand, twice, or, so\n{HEADER}\n# first\n{BODY}",
    "commented header": "# " + CLEAN,
    "units": f"{HEADER}\nyears,kg,EUR,\n{BODY}",
    "units as signs": f"{HEADER}\n-,-,$,\n{BODY}",
    "padding of NULs": CLEAN.replace("town", "town\0\0"),
    "group names": f"Body,,Life,\n{CLEAN}",
    "empty rows": CLEAN.replace("Paris\n", "Paris\n\n,,,\n  \n"),
    "header again": CLEAN.replace("York\n", f"York\n{HEADER}\n"),
    "total": CLEAN + "Total,370.9,61246.74,\n",
    "footnotes": CLEAN + "\nSource: our survey, 2019\nAll rights reserved,,,\n",
    "unnamed row numbers": each_line(lambda place, line: f"{place or ''},{line}"),
    "R's row names": each_line(lambda place, line: f'"r{place}",' * bool(place) + line),
    "pandas' index": each_line(lambda place, line: f"{place or 'Unnamed: 0'},{line}"),
    "case and spaces": CLEAN.replace("310.1,Köln", "310.1, KO\u0308LN "),
    "markdown": each_line(
        lambda place, line: f"| {line.replace(',', ' | ')} |" + "\n|---|---|---|---|" * (not place)
    ),
    "aligned with gaps": each_line(
        lambda _, line: "{:>4}  {:>6}  {:>9}  {}".format(*line.split(","))
    ),
    **{
        f"missing as {marker}": CLEAN.replace(",,", f",{marker},")
        for marker in ("NA", "n/a", "*", "?", ".", "-", "NaN", "NULL", "#DIV/0!", " Na ")
    },
}


@pytest.mark.parametrize("mess", MESSES)
def test_a_messy_file_reads_as_the_clean_one(mess):
    dataset = read(MESSES[mess])
    assert values(dataset) == EXPECTED
    assert list(dataset.types.values()) == ["continuous"] * 3 + ["categorical"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_usual_encodings_need_no_option(tmp_path, encoding, pack):
    (path := tmp_path / "a.csv").write_bytes(pack(CLEAN.replace("\n", "\r\n").encode(encoding)))
    assert values(read_table(path)) == EXPECTED


def test_utf8_rich_in_symbols_is_not_taken_for_another_encoding(tmp_path):
    (path := tmp_path / "a.csv").write_text(CLEAN + "30,−1.5,−2.5,Köln\n" * 9, "utf-8")
    assert values(read_table(path))["town"][-1] == "Köln"


@pytest.mark.parametrize("text", ["X → b", "a -> ½", "§", "× ™ ® ™", "°", "dag { Größe -> µ }"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_short_texts_with_symbols_keep_their_letters(text, encoding):
    assert decode(text.encode(encoding), "a.txt") == text


def test_short_windows_text_keeps_its_letters():
    assert decode("±5 °C, ½ €".encode("cp1252"), "a.txt") == "±5 °C, ½ €"


def test_types_can_be_chosen():
    types = {"age": "ignored", "town": ("Paris", "New York", "Köln")}
    dataset = read(CLEAN, types=types)
    assert (dataset.types["age"], dataset.types["town"]) == ("ignored", "ordinal")
    assert dataset.frame.town.cat.codes.tolist() == [2, 0, 2, 1, 0, 2]
    assert "Köln < New York < Paris" in read(CLEAN, types={"town": "ordinal"}).notes[0]
    for types, cause in (({"town": "continuous"}, "holds text"), ({"x": "ignored"}, "no column x")):
        with pytest.raises(ChoiceNeededError, match=cause):
            read(CLEAN, types=types)


def test_a_slip_among_codes_is_pointed_out():
    assert "also “about 2”" in column([1, 2, 3] * 9 + ["about 2"]).notes[0]


def test_other_encodings_are_an_option(tmp_path):
    (path := tmp_path / "a.csv").write_text("年齢,b\n1,2\n3,4\n", "shift_jis")
    assert read_table(path, encoding="shift_jis").columns == ("年齢", "b")
    with pytest.raises(ChoiceNeededError, match="not utf-8 text"):
        read_table(path, encoding="utf-8")
    with pytest.raises(ChoiceNeededError, match="klingon"):
        read_table(path, encoding="klingon")


def test_an_unnamed_first_column_is_row_labels():
    text = ",dose,pain\na,1.5,3\nb,2.5,4\nc,3.5,9\n"
    assert read(text).columns == ("dose", "pain")
    assert read(text, row_labels=False).columns == ("Column 1", "dose", "pain")


def test_names_that_look_like_markup_stay_intact():
    names = ("BMI<a30", "Air & dust", "=1+1", "a_b%", "年齢", "{}")
    assert read(",".join(names) + "\n1,2,3,4,5,6\n7,8,9,1,2,3\n").columns == names


def test_duplicate_names_are_told_apart():
    reading = understand(Pasted("x,x,x (2),y\n1,2,3,4\n5,6,7,9\n"))
    assert reading.dataset.columns == ("x", "x (3)", "x (2)", "y")
    assert "x (3)" in reading.doubts[0]


def test_two_header_rows_are_joined_where_names_repeat():
    text = "patient,Before,,After,\n,pain,mood,pain,mood\n4,1,2,3,4\n9,5,6,7,9\n2,5,1,7,9\n"
    assert read(text).columns == (
        "patient",
        "Before pain",
        "Before mood",
        "After pain",
        "After mood",
    )


def test_a_file_without_names_loses_no_row():
    assert values(read(BODY)) == dict(zip(["V1", "V2", "V3", "V4"], EXPECTED.values(), strict=True))
    assert read("a,b\nyes,no\n", header_row=0).rows == 2
    assert read("yes,no\nno,no\n" * 10).rows == 20


def test_years_can_be_names():
    assert read("2001,2002,2003\n1.5,2.5,7\n3.5,4.5,8\n").columns == ("2001", "2002", "2003")
    assert read("land,2001,2010\nx,1.5,2.5\ny,3.5,4.5\n", header_row=1).columns[1] == "2001"


def test_a_category_may_share_its_columns_name():
    dataset = read("smoker,sex\n" + "smoker,f\nnever,m\n" * 10)
    assert (dataset.columns, dataset.rows) == (("smoker", "sex"), 20)


def test_a_second_table_below_does_not_replace_the_first():
    dataset = read("a,b\n1,2\n4,5\n3,3\n\nd,e\n7,8\n1,2\n")
    assert (dataset.columns, dataset.types["a"]) == (("a", "b"), "ignored")


def test_one_column_is_a_table():
    assert values(read("dose\n1.5\n2\n\n4\n")) == {"dose": [1.5, 2, 4]}


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["007", "010", "007", "7"], ["007", "010", "007", "7"]),
        (["12345678901234567890", "12345678901234567891"], None),
        (["DE", "NA", "ZA"], None),
        (["NY", "NA", "TX"], ["NY", None, "TX"]),
        (["AG", "NA", "GG"], ["AG", None, "GG"]),
        (["yes", "NA", "no"], ["yes", None, "no"]),
        (["None", "Low", "-", "+"], None),
        (["AA", "Aa", "aa"], None),
        (["TRUE", "FALSE", "true", "TRUE"], ["TRUE", "FALSE", "TRUE", "TRUE"]),
        (["1 low", "2 high", "1 low"], None),
        (["# 1", "#ff0000", "# 1"], None),
        (["1st", "2nd", "3rd"], None),
        (["0", "1", "2", "3+"] * 3, None),
        (["5%", "7.5 %", "10%"], [5, 7.5, 10]),
        (["5 kg", "7.5kg", ""], [5, 7.5, None]),
        (["1.5", "inf", "-Infinity", "2"], [1.5, None, None, 2]),
        (['5" disk', '"a ""b"""', '"two\nlines"'], ['5" disk', 'a "b"', "two\nlines"]),
    ],
)
def test_cells_mean_what_their_column_suggests(cells, expected):
    assert values(column(cells))["x"] == (expected or cells)


def test_markers_and_case_are_the_users_to_set():
    assert values(column(["1", "-999", "3"], missing=("-999",)))["x"] == [1, None, 3]
    assert values(column(["DE", "NA", "ZA"], missing=("NA",)))["x"] == ["DE", None, "ZA"]
    assert values(column(["K", "Na", "Ca"], not_missing=("Na",)))["x"] == ["K", "Na", "Ca"]
    assert values(column(["A", "a", "A"], keep_case=True))["x"] == ["A", "a", "A"]


@pytest.mark.parametrize(
    ("cells", "marker"),
    [
        ([31, 45, 52, 38, 61], -999),
        (list(range(30, 60)), 999),
        (list(range(-15, 15)), -999),
        (list(range(0, 300, 10)), -99),
        (["statin", "aspirin"] * 3, "-"),
        (["yes", "no"] * 6, "missing"),
    ],
)
def test_a_likely_marker_is_pointed_out_and_kept(cells, marker):
    dataset = column([*cells, marker])
    assert f"“{marker}” is unlike" in dataset.notes[0]
    assert values(dataset)["x"] == [*cells, marker]


@pytest.mark.parametrize(
    ("cells", "marker"),
    [(list(range(20, 45)), -999), ([1, 2, 3, 4, 5] * 5, -9), (["yes", "no"] * 3, "-")],
)
def test_an_unmistakable_marker_counts_as_missing(cells, marker):
    dataset = column([*cells, marker])
    assert values(dataset)["x"] == [*cells, None]
    assert "counts as missing" in " ".join(dataset.notes)
    assert values(column([*cells, marker], not_missing=(str(marker),)))["x"] == [*cells, marker]


@pytest.mark.parametrize("cells", [["+", "-", "++"], ["x", "-", "x"]])
def test_a_dash_that_is_an_answer_raises_no_doubt(cells):
    dataset = column(cells)
    assert values(dataset)["x"] == cells and "missing" not in " ".join(dataset.notes)


@pytest.mark.parametrize(
    "order", [["Low", "medium", "HIGH"], ["never", "sometimes", "often"], ["high", "low", "odd"]]
)
def test_a_usual_scale_keeps_its_order_and_other_texts_are_sorted(order):
    assert list(column(order[::-1] * 2).frame["x"].cat.categories) == order


@pytest.mark.parametrize("stray", ["n.d.", "<0.5", "12 months"])
def test_a_stray_text_among_numbers_is_named_and_never_coerced(stray):
    cells = [1.5, 2.5, stray, 4.5, 5.5, 6.5]
    dataset = column(cells)
    assert dataset.types["x"] == "ignored"
    assert f"“{stray}” in data row 3" in dataset.why_ignored("x")
    assert values(column(cells, missing=(stray,)))["x"] == [1.5, 2.5, None, 4.5, 5.5, 6.5]


@pytest.mark.parametrize(("cell", "separator"), [("1,234", "\t"), ("1,234", ";"), ("1.234", ";")])
def test_an_ambiguous_number_asks_for_the_decimal_mark(cell, separator):
    with pytest.raises(ChoiceNeededError, match=r"in x could be 1\.234 or 1234") as caught:
        column([cell, cell], separator)
    assert pickle.loads(pickle.dumps(caught.value)).option == "decimal"
    read_as = {column([cell, cell], separator, decimal=mark).frame.x[0] for mark in ".,"}
    assert read_as == {1.234, 1234}


@pytest.mark.parametrize(
    "cells",
    [
        ["2020-02-01", "2020-03-25"],
        ["01.02.2020", "25.03.2020"],
        ["1/2/2020", "25/3/2020"],
        ["2/1/2020", "3/25/2020"],
        ["1 Feb 2020", "25-Mar-2020"],
        ["2020/02/01", "2020-03-25T01:00+01:00"],
    ],
)
def test_dates_in_any_spelling(cells):
    dataset = column(cells)
    assert values(dataset)["x"] == [pd.Timestamp(2020, 2, 1), pd.Timestamp(2020, 3, 25)]
    assert dataset.types["x"] == "ignored"


def test_an_ambiguous_date_is_not_guessed():
    cells = ["01/02/2020", "03/04/2020"]
    assert "day or the month first" in column(cells).why_ignored("x")
    assert values(column(cells, day_first=True))["x"][0].month == 2


def test_ragged_rows_are_named_by_line():
    with pytest.raises(DagscopeError, match="Line 4 has 5 cells, but the table has 4"):
        read(CLEAN.replace("80.1", "80,1"))
    short = CLEAN.replace(",New York", "")
    with pytest.raises(DagscopeError, match="Line 5 has 3 cells"):
        read(short)
    assert values(read(short, short_rows=True))["town"][3] is None
    with pytest.raises(DagscopeError, match="Line 3 has 2 cells"):
        read("a b c\n1 22 3\n4 5\n777 8 9\n10 1 22\n")


def test_a_stray_quote_swallows_no_rows():
    text = 'kind\ttext\na\t"open\nb\tplain\na\tshut"\nb\t"half" way\n'
    assert values(read(text))["text"] == ['"open', "plain", 'shut"', "half way"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\n , \n", "empty"),
        (b"a,b\n", "no rows of data"),
        (b'[{"a": 1, "b": 2}]', "JSON"),
        (bytes(range(256)) * 9, "no known table format"),
        (b"PK\x03\x04 and no more", "damaged"),
        (gzip.compress(CLEAN.encode())[:-20], "damaged"),
    ],
)
def test_what_is_no_table_says_why(tmp_path, content, cause):
    (path := tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(DagscopeError, match=cause):
        read_table(path)


def test_a_missing_file_or_a_folder_is_named(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(DagscopeError, match=f"Cannot open .*{path.name}"):
            read_table(path)


def test_limits_are_stated(monkeypatch):
    with pytest.raises(LimitError, match="limit is 20,000"):
        read("a," * 30_000 + "\n" + "1," * 30_000)
    monkeypatch.setattr(limits, "MOST_ROWS", 5)
    with pytest.raises(LimitError, match="rows"):
        read(CLEAN)


LONG = HEADER + "\n" + BODY * 2_200
LATE = {
    "nothing": "",
    "a marker": "30,missing,1.5,Paris\n",
    "a stray text": "30,heavy,1.5,Paris\n",
    "a quoted separator": '30,1.5,"1,000.5","Paris, Texas"\n',
    "empty rows": "\n,,,\n",
    "a footnote": "\nSource: survey\n",
    "a short row": "30,1.5,Paris\n",
    "a long row": "30,1,5,1.5,Paris\n",
    "a long and a short row": "30,1,5,1.5,Paris\n30,1.5,Paris\n",
}


@pytest.mark.parametrize("late", LATE)
def test_a_large_file_reads_as_a_small_one_does(tmp_path, late):
    """Large files take a quicker path than pasted text."""

    def outcome(source):
        try:
            dataset = read_table(source)
        except DagscopeError as error:
            return str(error)
        return dataset.frame.to_csv(), dataset.types

    text = "A title\n" + LONG + LATE[late]
    (path := tmp_path / "long.csv").write_text(text, "utf-8")
    assert path.stat().st_size > 2**18
    assert outcome(path) == outcome(Pasted(text))
    assert isinstance(outcome(path), str) == late.endswith(" row")


def test_a_quick_look_says_that_there_is_more():
    reading = understand(Pasted(LONG), most_rows=100)
    assert (reading.dataset.rows, reading.partial) == (100, True)
    assert not understand(Pasted(CLEAN), most_rows=100).partial


@pytest.mark.parametrize("style", [{}, {"sep": ";", "decimal": ","}, {"sep": " ", "na_rep": "NA"}])
def test_a_wide_table_of_numbers_comes_back(tmp_path, style):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(150, 120))).add_prefix("x")
    frame = frame.mask(rng.random(frame.shape) < 0.05)
    frame.to_csv(path := tmp_path / "wide.csv", **style, index=False)
    pd.testing.assert_frame_equal(read_table(path).frame, frame, rtol=1e-12)


def test_a_rare_marker_late_in_a_very_wide_table_is_missing_too(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(320, 310)).round(3)).add_prefix("x")
    frame["answer"] = ["None", "some"] * 160
    written = frame.astype(object)
    for row, name, marker in ((2, "x1", "."), (318, "x2", "n/a"), (319, "x3", ".")):
        written.loc[row, name], frame.loc[row, name] = marker, np.nan
    written.to_csv(path := tmp_path / "wide.csv", index=False)
    pd.testing.assert_frame_equal(read_table(path).frame.astype({"answer": "str"}), frame)


PIECES = [
    *',;\t |"#-\0',
    "\n",
    "\n",
    "\n",
    "1",
    "0",
    "2.5",
    "1,234",
    "a",
    "b",
    "NA",
    "count",
    "1/2/20",
]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_text_gives_a_table_or_a_message(text):
    try:
        assert read(text).columns
    except DagscopeError as error:
        assert str(error)
