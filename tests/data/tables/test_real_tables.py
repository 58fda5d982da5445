"""Tables as people have them: spreadsheet formats, guesses, and the keys that overrule them."""

import bz2
import datetime
import gzip
import lzma
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import run

from overfit.data.tables.source import load

PLAIN = "a,b,y\n1.5,2,3\n-4,5.25,6\n7,8,1900.5\n"


def numbers(source):
    return np.hstack([source.table.x[0], source.table.y[0]])


def said(source):
    return " ".join(source.notes)


def column(*cells):
    """A table whose one input, c, has these cells."""
    return "c;y\n" + "".join(f"{cell};{row}.5\n" for row, cell in enumerate(cells))


@pytest.fixture
def clean(case):
    """The numbers a, b and y, which several cases spell in their own ways."""
    return np.loadtxt(case("numeric-header.csv"), delimiter=",", skiprows=1)


@pytest.mark.parametrize("name", ["brackets", "row-names", "units", "repeated-header"])
def test_formats_and_extra_rows_leave_the_numbers_alone(read, case, clean, name):
    source = read(case(f"{name}.csv"))
    assert source.layout.names == ("a", "b")
    assert_array_equal(numbers(source), clean)


def test_a_percentage_is_a_hundredth(read, case, clean):
    assert_allclose(numbers(read(case("percent.csv"))), clean * [1, 0.01, 1])


def test_negative_numbers_as_accountants_write_them(read):
    assert read(column("(1.5)", "2.5-", "−3", "(1,234.5)")).table.x.ravel().tolist() == [
        *(-1.5, -2.5, -3, -1234.5)
    ]


@pytest.mark.parametrize("keys", [{"target": "fat"}, {"header": 1}])
def test_a_header_of_numbers(read, refusal, case, clean, keys):
    source = read(case("numeric-header.csv"), **keys)
    assert source.layout.names == ("900", "902")
    assert_array_equal(numbers(source), clean)
    assert "set `header: 1`" in refusal(case("numeric-header.csv"))


def test_the_header_can_be_placed_or_denied(read, refusal):
    assert read("old,names,here\nsome,more,words\n" + PLAIN, header=3).layout.names == ("a", "b")
    assert read("2021,2022,2023\n1,2,3\n", header=False).rows == 2
    assert read(PLAIN, header=1, columns=["p", "q", "r"]).layout.target == "r"
    assert "data.header: t.csv has nothing in line 9" in refusal(PLAIN, header=9)


@pytest.mark.parametrize("name", ["dot.csv", "minus-999.csv"])
def test_markers_are_the_same_as_empty_cells(read, case, name):
    emptied = read(case("dot.csv").read_text().replace(",.,", ",,"))
    assert_array_equal(numbers(read(case(name))), numbers(emptied))
    assert np.isnan(numbers(emptied)).sum() == 3


@pytest.mark.parametrize(
    ("cells", "gaps"),
    [
        ([18, 999, 45, 70, 999], 2),
        ([18, 999, 45, 70], 0),
        ([500, 999, 999, 700], 0),
        ([0, 5000, -999], 1),
        ([-999, -600, 800], 0),
        ([1, 2, 5, 99, 99], 2),
        ([9, 19, 29, 99, 99], 0),
        ([1, 2, 5, 99.99, 99.99], 0),
        ([18, 45, 70, -99], 1),
        ([0, 500, 2000, -99], 0),
        ([0, 500, 2000, -99, -99], 2),
    ],
)
def test_nines_are_missing_only_far_from_the_other_values(read, cells, gaps):
    assert np.isnan(read(column(*cells)).table.x).sum() == gaps


def test_more_markers(read):
    table = "a,b,y\n0,0,1\n1.5,tbc,2\n2.5,3.5,0\n"
    assert np.isnan(read(table, missing="tbc").table.x[0, :, :2]).sum(0).tolist() == [0, 1]
    source = read(table, missing={"A": 0, "b": ["tbc"]})
    assert np.isnan(source.table.x[0, :, :2]).sum(0).tolist() == [1, 1] and source.rows == 3


def test_na_is_no_class(read, case):
    source = read(case("na-target.csv"))
    assert (source.layout.classes, source.rows) == (("no", "yes"), 35)


@pytest.mark.parametrize(
    ("name", "levels"),
    [("top-coded.csv", ("1", "2", "3", "4+")), ("zip.csv", ("01234", "10001", "60614", "90210"))],
)
def test_numbers_that_are_categories(read, case, name, levels):
    source = read(case(name))
    assert source.layout.columns[1].levels == levels
    assert np.linalg.lstsq(source.table.x[0], source.table.y[0])[0][0] == pytest.approx(1)


def test_a_leading_zero_is_seen_far_down(read):
    assert read(column(*[10001, 90210] * 200, "01234")).layout.names[0] == "c=01234"


@pytest.mark.parametrize(
    "cells", [["1.5", "2.5", "3", "tbc", "tbc"], [*range(20), "tbc", "tbc"], [1, 2, 1, 2, "tbc"]]
)
def test_a_stray_word_among_measurements_is_an_error(read, refusal, cells):
    message = refusal(column(*cells))
    assert f"line {cells.index('tbc') + 2}, column 'c': 'tbc'" in message
    assert "`missing`" in message and "`categories`" in message
    assert "tbc" in read(column(*cells), categories="c").layout.columns[0].levels


def test_words_that_begin_with_numbers_are_categories(read):
    styles = ["1Story", "2Story", "1.5Fin", "2.5Fin", "1.5Unf", "SLvl"]
    assert len(read(column(*styles * 2)).layout.names) == 6


def test_numbers_takes_off_a_unit_that_all_share(read, refusal):
    assert read(column("1.5 kg", "2kg", "3"), numbers="c").table.x.ravel().tolist() == [1.5, 2, 3]
    assert "`numbers`" in refusal(column("1.5 kg", "2 kg"))
    assert "'1.5 kg'" in refusal(column("1.5 kg", "800 g"), numbers="c")


def test_codes_can_be_classes_and_sort_as_numbers(read):
    source = read("a,y\n1,10\n2,2.0\n3,NA\n4,2\n", categories=["y"])
    assert source.layout.classes == ("2", "10")
    assert source.table.y.ravel().tolist() == [1, -1, -1]


def test_case_is_ignored_in_words_but_not_in_codes(read):
    assert read(column("north", "North", "north", "east")).layout.names == ("c=east", "c=north")
    assert len(read(column("AA", "Aa", "aa", "AA")).layout.names) == 3


def test_counters_and_identifiers_are_left_out_and_named(read):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "Order": np.sort(rng.choice(np.arange(1, 80), 40, replace=False)),
            "PID": rng.integers(1e8, 1e9, 40),
            "row": rng.permutation(40),
            "ticket": [f"A/{i}" if i % 4 == 0 else str(1000 + i - i % 3) for i in range(40)],
            "year": np.arange(1980, 2020),
            "ACID": rng.integers(1, 9, 40),
            "y": rng.normal(size=40),
        }
    )
    source = read(table := frame.to_csv(index=False))
    assert source.layout.names == ("year", "ACID")
    assert "Left out Order, PID, row, ticket: names or numbers of rows" in said(source)
    assert read(table, numbers="order", drop=["year"]).layout.names == ("Order", "ACID")
    assert read(frame[["Order", "y"]].to_csv(index=False)).layout.names == ("Order",)


GUESSED = {
    "missing": (column(1, 2, 3, -999), {"missing": {"c": []}}),
    "categories": (column("01234", 90210, 90210), {"numbers": ["c"]}),
    "numbers": (column("1:30", "2:00", "2:00"), {"categories": ["c"]}),
    "ignore_case": (column("north", "North", "north", "east"), {"ignore_case": []}),
}


@pytest.mark.parametrize("key", GUESSED)
def test_a_guess_is_reported_and_recorded_and_can_be_undone(read, key):
    table, undo = GUESSED[key]
    source, literal = read(table), read(table, **undo)
    assert f"To undo that, set `{next(iter(undo))}" in said(source)
    assert source.layout != literal.layout and "undo" not in said(literal)

    again = load(source.filled, classes=False, needed=None)
    assert getattr(source.filled, key) and again.filled == source.filled
    assert (again.layout, again.warnings) == (source.layout, [])
    assert_array_equal(numbers(again), numbers(source))


@pytest.mark.parametrize("key", GUESSED)
def test_a_config_that_names_its_inputs_is_only_warned(read, key):
    table, undo = GUESSED[key]
    source = read(table, use=["c"], target="y")
    assert_array_equal(numbers(source), numbers(read(table, **undo)))
    assert source.warnings[0].startswith(f"Set `{key}`")


def test_gaps_stay_in_with_an_indicator_or_a_level(read):
    source = read("a,c,g,y\n1,u,p,1\n,v,,2\n3,,,3\n4,u,q,\n", group="g")
    assert source.layout.names == ("a", "c=(missing)", "c=u", "c=v", "a=(missing)")
    assert_array_equal(source.table.x[0], [[1, 0, 1, 0, 0], [np.nan, 0, 0, 1, 1], [3, 1, 0, 0, 0]])
    assert source.table.groups.tolist() == [[0, 1, 1]]
    assert "in a (1), c (1). To leave such rows out, set `incomplete: drop`" in said(source)


def test_a_row_is_a_total_only_if_its_numbers_are(read, case):
    assert read(case("films.csv")).rows == 31
    assert "Kept line 5 of t.csv, 'Total'" in said(read("s,a,y\np,1,2\nq,3,4\nr,5,7\nTotal,7,8\n"))


def test_short_years_and_months(read, refusal, case):
    assert read(case("short-years.csv"), time="day").table.times.tolist() == [list(range(40))]
    header, *rows = case("short-years.csv").read_text().splitlines()
    shuffled = "\n".join([header, *rows[1::2], *rows[::2]])
    assert "could have the year or the day first" in refusal(shuffled, time="day")

    months = case("months.csv")
    assert_array_equal(read(months, time="month").table.times[0], np.arange(60) // 2)
    assert (read(months).dates, read(months).layout.names) == (["month"], ("area", "rooms"))
    assert len(read(months, use=["month"]).layout.names) == 30


def test_the_ends_of_quarters_keep_their_year_last(read):
    days = ["31/03/20", "30/06/20", "31/12/20", "31/03/21", "30/06/21", "31/12/23"]
    table = "day,a,y\n" + "".join(f"{day},1.5,2\n" for day in days)
    assert read(table, time="day").table.times.tolist() == [list(range(6))]


def test_the_visible_sheet_is_read_unless_another_is_named(read, refusal, case):
    path = case("hidden.xlsx")
    assert numbers(read(path))[0].tolist() == [89.4, 5, 997.3]
    assert numbers(read(path, sheet="old"))[0].tolist() == [39.4, 1, 413.3]
    assert refusal(path, sheet="Dat").endswith("no sheet 'Dat'. Did you mean 'Data'?")


def test_merged_cells_and_times_in_a_workbook(read, case, tmp_path):
    assert_array_equal(read(case("merged.xlsx"), group="shop").table.groups[0], np.arange(60) // 3)
    assert read(case("time.xlsx")).table.x[0, :2, 0].tolist() == [44 * 60, 38 * 60]
    book = openpyxl.Workbook()
    for row in (["took", "y"], [datetime.timedelta(hours=26), 1], [datetime.time(0, 1, 2), 2]):
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    assert read(tmp_path / "t.xlsx").table.x.ravel().tolist() == [26 * 3600, 62]


def test_a_workbook_that_cannot_be_used_says_why(read, refusal, case):
    assert "Formulas have none" in said(read(case("formula.xlsx"), target="rent"))
    assert "'per' has no values. Formulas have none" in refusal(case("formula.xlsx"))
    assert "formatted as a date" in refusal(case("bad-date.xlsx"))


def test_another_code_page_is_read_alike_everywhere(read, refusal, save):
    table = column("Řež", "Brno", "Brno")
    assert read(table.encode("cp1250")).layout.names[1] == "c=Øež"
    keys = {"encoding": "cp1250", "test_file": str(save(table, "test.csv"))}
    source = read(table.encode("cp1250"), **keys)
    assert source.layout.names[1] == "c=Řež" and source.test.x[0, 0].tolist() == [0, 1]
    assert "Set `encoding`" in refusal(column("Šťáhlavy").encode("cp1250"))


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("XZ", lzma)])
def test_compressed_files(read, refusal, save, suffix, module):
    packed, plain = module.compress(PLAIN.encode("utf-16")), numbers(read(PLAIN))
    assert_array_equal(numbers(read(save(packed, f"t.csv.{suffix}"))), plain)
    assert "Cannot unpack" in refusal(save(packed[:-9], f"t.csv.{suffix}"))


def test_a_zip_archive_of_one_table(read, refusal, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "t.zip", "w") as archive:
        archive.writestr("t.csv", PLAIN)
    assert read(path).rows == 3
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("u.csv", PLAIN)
    assert "it holds 2 files" in refusal(path)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"drop": ["aa"]}, "data.drop: t.csv has no column 'aa'"),
        ({"drop": ["a"], "use": ["a"]}, "data.drop: It leaves no input"),
        ({"missing": {"z": [0]}}, "data.missing: t.csv has no column 'z'"),
        ({"numbers": ["a"], "categories": ["A"]}, "data.numbers: 'a' is in `categories` too"),
    ],
)
def test_a_mistake_in_a_key(refusal, keys, message):
    assert refusal(PLAIN, **keys).startswith(message)


def test_default_folds_shrink_to_fit_the_first_outer_fold(case):
    data = {"type": "table", "file": str(case("forty-days.csv")), "time": "day"}
    config = {"data": data, "model": {"type": "linear"}, "sweep": {"lambda": [0.1, 10]}}
    results = run(config, validation={"method": "kfold"})
    assert np.isfinite(results.selection["nested"]).all()
    assert_array_equal(run(results.config).selection["nested"], results.selection["nested"])


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("dose", range(1, 31)),
        ("dose", [7 * i % 30 + 1 for i in range(30)]),
        ("depth", range(0, 90, 3)),
        ("year", range(1990, 2020)),
        ("bearing", [f"{degrees:03}" for degrees in range(0, 360, 12)]),
        ("index", range(100, 130)),
        ("COVID", range(5000, 8000, 100)),
        ("BID", range(5000, 8000, 100)),
    ],
)
def test_a_real_input_is_not_taken_for_a_counter(read, name, values):
    frame = pd.DataFrame({name: values, "b": np.arange(30) / 7 % 1, "y": 0.5})
    assert read(frame.to_csv(index=False)).layout.names == (name, "b")


def test_a_counter_that_is_not_named_as_one_is_pointed_out(read):
    table = "visit,b,y\n" + "".join(f"{i + 1},{i % 3},{i}.5\n" for i in range(30))
    assert "Kept visit. If that only numbers the rows, list it in `drop`." in said(read(table))


def test_nines_in_the_target_cost_no_row_unless_they_are_negative(read):
    source = read("a,y\n1.5,1\n2.5,2\n3.5,5\n4.5,99\n5.5,99\n")
    assert source.rows == 5 and source.warnings[0].startswith("Set `missing` to take 99 in y")
    assert read("a,y\n1.5,1\n2.5,2\n3.5,5\n4.5,-999\n").rows == 3


def test_of_mixed_units_the_odd_one_is_named(refusal):
    assert "line 4, column 'c': '€7'" in refusal(column("$5", "$6", "€7", "$8"))


@pytest.mark.parametrize(
    "form",
    ["%b-%d-%Y", "%Y %b", "%Y-%b-%d", "%d%b%Y", "%A, %B %d, %Y", "%dth %b %Y", "%Y Q#", "Q#-%Y"],
)
def test_dates_in_words_order_the_rows_and_can_be_categories(read, form):
    days = pd.to_datetime(["2021-04-05", "2020-12-06", "2021-01-07"] * 2)
    table = pd.DataFrame({"day": [d.strftime(form).replace("#", str(d.quarter)) for d in days]})
    table = table.assign(a=np.arange(6) / 4, y=0.5).to_csv(index=False)
    assert read(table, time="day").table.times.tolist() == [[2, 0, 1] * 2]
    assert read(table).layout.names == ("a",)
    assert len(read(table, use=["day"]).layout.names) == 3


def test_words_that_begin_like_months_are_categories(read):
    assert len(read(column(*["Decile 10", "Market 12"] * 2)).layout.names) == 2


@pytest.mark.parametrize("target", ["b", "'b'", "2*b", "2*`'b'`"])
def test_names_match_with_or_without_their_single_quotes(read, target):
    layout = read(PLAIN.replace("a,b,y", "'a','b',y'"), target=target).layout
    assert layout.names == ("'a'", "y'")


def test_row_names_are_no_input_however_far_apart(read):
    assert read("rownames,a,y\n4,1,2\n1750,2,3\n90210,2,5\n").layout.names == ("a",)


@pytest.mark.parametrize("name", ["id", "shop_id", "Subject"])
def test_an_identifier_that_repeats_suggests_groups(read, name):
    table = f"{name},a,y\n" + "".join(f"{i // 2},{i}.5,{i % 3}\n" for i in range(8))
    assert f"Values repeat in {name}. If such rows belong together" in said(read(table))
    assert "repeat" not in said(read(table, group=name))


@pytest.mark.parametrize(
    ("rows", "note"),
    [
        ('"p,1,2\nq,3,4\n"r,5,6\n', "A quoted cell runs on below line 3 of t.csv."),
        (",,\n", "Left out line 3 of t.csv: empty."),
        ("North Total,1,2\nSubtotal,1,2\nTotal Recall,1,2\n", "Kept lines 3, 4 of t.csv."),
    ],
)
def test_doubtful_rows_inside_a_table_are_pointed_out(read, rows, note):
    assert note in said(read(f"s,a,y\np,1,2\n{rows}" + "q,7,8\n" * 9))
