"""From the bytes of a file to names and numbers."""

import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from overfit.core import limits

PLAIN = "a,b,y\n1.5,2,3\n-4,5.25,6\n7,8,1900.5\n"
VALUES = [[1.5, 2, 3], [-4, 5.25, 6], [7, 8, 1900.5]]
SHOPS = "shop,a,y\n" + "".join(f"s{i},{i}.5,{i * i}\n" for i in range(1, 7))

# Every example overwrites the same file, so the fixtures can be shared.
quick = settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])


def values(source):
    return np.hstack([source.table.x[0], source.table.y[0]]).tolist()


def names(source):
    return [*source.layout.names, source.layout.target]


FORMS = {
    "commas": PLAIN,
    "tabs": PLAIN.replace(",", "\t"),
    "bars": PLAIN.replace(",", "|"),
    "blanks": "  a   b \ty\n  1.5 2\t3\n -4   5.25  6 \n7 8 1900.5",
    "semicolons": PLAIN.replace(",", ";"),
    "decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": 'a,b,y\n"1,5",2,3\n-4,"5,25",6\n7,8,"1900,5"\n',
    "thousands commas": PLAIN.replace("1900.5", '"1,900.5"'),
    "thousands points": "a;b;y\n1,5;2;3\n-4;5,25;6\n7;8;1.900,5\n",
    "thousands blanks": "a;b;y\n1,5;2;3\n-4;5,25;6\n7;8;1\xa0900,5\n",
    "currency": 'a,b,y\n$1.50,2,3 €\n-$4,5.25,6 €\n$7,8,"1,900.50 €"\n',
    "minus sign": PLAIN.replace("-", "−"),
    "padding": PLAIN.replace(",", " , "),
    "windows": PLAIN.replace("\n", "\r\n"),
    "old mac": PLAIN.replace("\n", "\r"),
    "trailing separators": PLAIN.replace("\n", ",\n"),
    "trailing separator in the header": PLAIN.replace("y\n", "y,\n"),
    "empty rows": "\n\na,b,y\n\n1.5,2,3\n,,\n-4,5.25,6\n  \n7,8,1900.5\n,,\n\n",
    "title": "Sales, by month\n\n" + PLAIN,
    "padded title": "Sales,,\nExported:,2024-01-31,\n,,\n" + PLAIN,
    "group names": "inputs,,output\n" + PLAIN,
    "sep line": "sep=,\n" + PLAIN,
    "numpy": "# " + PLAIN.replace(",", " "),
    "labelled header": "Some notes on the data\nRuns 3\n\nData: " + PLAIN.replace(",", " "),
    "pandas index": ",a,b,y\n0,1.5,2,3\n1,-4,5.25,6\n2,7,8,1900.5\n",
    "R": '"a" "b" "y"\n"1" 1.5 2 3\n"2" -4 5.25 6\n"3" 7 8 1900.5\n',
    "totals": PLAIN + "Total,15.25,1909.5\n",
    "footnote": PLAIN + "\nSource: the ledger\n",
    "totals and footnote": PLAIN + "Total,15.25,1909.5\n,,\n* provisional,,\n",
}


@pytest.mark.parametrize("content", FORMS.values(), ids=FORMS)
def test_every_form_gives_the_same_table(read, content):
    source = read(content)
    assert (names(source), values(source)) == (["a", "b", "y"], VALUES)


@pytest.mark.parametrize("above", ["", "\ufeff", "My data\n\n", "sep=,\n"])
def test_without_a_header_columns_are_numbered(read, above):
    source = read(above + PLAIN.partition("\n")[2])
    assert (names(source), values(source)) == (["x1", "x2", "y"], VALUES)
    assert "no header" in source.notes[0]


@pytest.mark.parametrize("header", ["0,1,2", "2021,2022,2023"])
def test_numbers_that_count_up_are_names(read, header):
    source = read(PLAIN.replace("a,b,y", header))
    assert (names(source), values(source)) == (header.split(","), VALUES)


def test_a_first_row_that_counts_up_among_whole_numbers_is_data(read):
    assert values(read("0,1,2\n5,3,4\n"))[0] == [0, 1, 2]


def test_repeated_and_empty_names_are_told_apart(read):
    assert names(read("a,a,,y\n1,2,3,4\n5,6,7,8\n")) == ["a", "a.2", "unnamed3", "y"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_spreadsheet_export(read, encoding):
    text = "Übersicht €\r\n\r\nx;région;y\r\n1,5;NA;2,25\r\n;;\r\n2,5;EU;3,75\r\n"
    source = read(text.encode(encoding))
    assert names(source) == ["x", "région=EU", "région=NA", "y"]
    assert values(source) == [[1.5, 0, 1, 2.25], [2.5, 1, 0, 3.75]]
    assert "separated by semicolons, decimal commas, with a header" in source.notes[0]
    assert source.notes[-3].startswith("Skipped line 1 of t.csv, above the data.")
    assert ("set `encoding`" in source.notes[1]) == (encoding == "cp1252")


def test_a_workbook(read, refusal, tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "t.xlsx"
    sheet = book.create_sheet("Sales")
    for row in (["Report"], [], ["day", "paid", "a", "y"]):
        sheet.append(row)
    for day, a in ((3, 1 / 3), (1, 1.234), (2, 5)):
        sheet.append([datetime.date(2024, 1, day), day > 1, a, day])
    sheet.append(["Total", None, 6.567, 6])
    book.save(path)
    source = read(path, time="day")
    assert values(source) == [[1, 1 / 3, 3], [0, 1.234, 1], [1, 5, 2]]
    assert source.table.times.tolist() == [[2, 0, 1]]
    assert "sheet 'Sales'" in source.notes[0]
    sheet["C5"] = "tbc"
    book.save(path)
    assert "t.xlsx, row 5, column 'a': 'tbc'" in refusal(path)


@pytest.mark.parametrize("separator", ",;\t")
def test_an_empty_cell_stays_in_its_column(read, separator):
    content = "a,b,c,y\n1,,3,4\n,6,7,8\n9,10,11,12\n".replace(",", separator)
    assert values(read(content, use=["a", "c"], incomplete="drop")) == [[1, 3, 4], [9, 11, 12]]


@pytest.mark.parametrize(
    "footer", ["Total,24,91", "Average,4,15.2", ",24,91", "Total,24,91\nMean,4,15.2\n\nIn euros"]
)
def test_a_footer_is_left_out_and_reported(read, footer):
    source = read(SHOPS + footer)
    assert source.table.y.ravel().tolist() == [1, 4, 9, 16, 25, 36]
    assert any(note.startswith("Left out line") and " 8" in note for note in source.notes)


def test_rows_that_only_resemble_totals_are_data(read):
    assert read("".join(f"{2**i},{3 * 2**i}\n" for i in range(14))).rows == 14
    assert read("mark,y\naverage,1\ngood,2\ngood,3\naverage,1.5\n").rows == 4


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PLAIN + "1,oops,3\n", "line 5, column 'b': 'oops' is not a plain number"),
        ("1,oops,3\n4,5,6\n7,8,9\n", "line 1, column 'x2': 'oops'"),
        ("a,y\n1,1\n2,2\n-,3\n-,4\n-,5\n", "line 4, column 'a': '-'"),
        ('a,b,y\n"p\nq",1,2\n\np,3,4\np,#DIV/0!,6\n', "line 6, column 'b': '#DIV/0!'"),
        (PLAIN + "1,inf,3\n", "line 5, column 'b': 'inf'"),
        ("a,y\n5%,1\n6,2\n5%,3\n", "line 2, column 'a': '5%'"),
        ("a,y\n$5,1\n€6,2\n", "line 2, column 'a': '$5'"),
        ("a;y\n1.234;1\n2.345;2\n", "Write it as 1.2340 or as 1234"),
        (PLAIN + "1,2,3,4\n", "line 5: there are more cells"),
        ("a,y\n" + "1,2\n" * 300 + "1,2,3\n", "line 302: there are more cells"),
        (PLAIN + "1,3\n4,5,6\n", "line 5: there are fewer cells"),
        ("a b y\n1 2 3\n4   6\n7 8 9\n1 2 4\n", "line 3: there are fewer cells"),
        ("a,y\n1,2,3\n4,5,6\n", "line 2: there are 3 cells, but 2 in the line above"),
        (PLAIN + '1,"2,3\n', "line 5: a quote is not closed"),
        ("", "is empty"),
        ("a,b,y\n", "has a header but no rows"),
        (b"PK\3\4\0\0\x81", "is not plain text"),
    ],
    ids=lambda value: repr(value)[-30:],
)
def test_a_faulty_file_is_refused_at_its_place(refusal, content, message):
    said = refusal(content)
    assert said.startswith("data.file: t.csv") and message in said


def test_a_missing_or_broken_file(refusal, save, tmp_path):
    assert "There is no file" in refusal(tmp_path / "none.csv")
    assert "not a readable workbook" in refusal(save(PLAIN, "t.xlsx"))


def test_too_many_cells_are_refused_before_parsing(refusal, monkeypatch):
    monkeypatch.setattr(limits, "CELLS", 10)
    monkeypatch.delattr(pd, "read_csv")
    assert "the limit is 10" in refusal(PLAIN)


@pytest.mark.parametrize(
    "days",
    [
        ("2024-03-02", "2023-12-31", "2024-02-13"),
        ("02/03/2024", "31/12/2023", "13/02/2024"),
        ("3/2/24", "12/31/23", "2/13/24"),
        ("02.03.2024", "01.12.2023", "03.02.2024"),
        ("2 Mar 2024", "31 Dec 2023", "13 Feb 2024"),
        ("2024-01-01T09:00-05:00", "2024-01-01T10:00Z", "2024-01-01T11:00Z"),
    ],
)
def test_dates_sort_by_time(read, days):
    content = "day,a,y\n" + "".join(f"{day},{i},{i}\n" for i, day in enumerate(days))
    assert read(content, time="day").table.times.tolist() == [[2, 0, 1]]
    assert names(read(content)) == ["a", "y"]


def test_an_ambiguous_date_is_refused(refusal):
    said = refusal("day,a,y\n01/02/2024,1,2\n02/01/2024,3,4\n", time="day")
    assert "line 2, column 'day': '01/02/2024' could have the day or the month first" in said


@quick
@given(
    st.lists(st.tuples(*[st.floats(-1e300, 1e300)] * 3), min_size=1, max_size=5),
    st.sampled_from([(",", "."), (";", ","), ("\t", "."), ("  ", ".")]),
    st.sampled_from([[], [("a", "b", "y")]]),
)
def test_floats_come_back_exactly(read, rows, marks, header):
    separator, decimal = marks
    lines = [
        separator.join(str(cell).replace(".", decimal) for cell in row) for row in header + rows
    ]
    assert values(read("\n".join(lines))) == [list(row) for row in rows]


@quick
@given(
    st.lists(
        st.from_regex(r'[a-cé][a-c,;"|]{0,4}( [a-c])?', fullmatch=True), min_size=1, max_size=6
    ),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-16", "cp1252"]),
)
def test_text_comes_back_as_levels(read, words, separator, encoding):
    frame = pd.DataFrame({"word": words, "x": 0.5, "y": range(len(words))})
    source = read(frame.to_csv(sep=separator, index=False).encode(encoding), use=["word"])
    levels = source.layout.columns[0].levels
    assert [levels[index] for index in source.table.x[0].argmax(1)] == words


@pytest.mark.parametrize(
    ("name", "above", "header"),
    [
        *(
            (name, 0, "x1 x2 y")
            for name in ("in.dta", "out.dta", "features.train", "features.test")
        ),
        ("curvefitting.txt", 0, "x1 y"),
        ("diabetes.data", 1, "AGE SEX BMI BP S1 S2 S3 S4 S5 S6 Y"),
        ("Longley.dat", 60, "y x1 x2 x3 x4 x5 x6"),
        *((f"{name}.dat", 60, "y x") for name in ("Filip", "Pontius", "Wampler1", "Wampler4")),
    ],
)
def test_published_numbers(read, reference_data, name, above, header):
    source = read(reference_data / name)
    assert names(source) == header.split()
    assert values(source) == np.loadtxt(reference_data / name, skiprows=above).tolist()


def test_published_tables_with_text_and_row_numbers(read, reference_data):
    keys = {"target": "mpg", "use": ["horsepower", "weight"], "incomplete": "drop"}
    auto = read(reference_data / "Auto.data", **keys)
    assert (auto.rows, values(auto)[0]) == (392, [130, 3504, 18])
    prostate = read(reference_data / "prostate.data", target="lpsa", test_where="train == 0")
    assert (prostate.rows, prostate.test.rows) == (67, 30)
    assert " ".join(prostate.layout.names) == "lcavol lweight age lbph svi lcp gleason pgg45"


def test_measurements_with_a_unit_are_no_categories(read, refusal):
    assert "'1.5 kg'" in refusal("mass,y\n1.5 kg,1\n2 kg,2\n2 kg,3\n")
    terms = read("term,y\n36 months,1\n60 months,2\n36 months,3\n").layout.names
    assert terms == ("term=36 months", "term=60 months")
