"""DataFrames, which are read by the same rules as files."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import run

from overfit.core.block import PythonObject
from overfit.core.errors import InputError
from overfit.data.tables.source import TableData, load

FRAME = pd.DataFrame(
    {
        "day": pd.date_range("2024-01-01", periods=6, tz="Europe/Oslo")[::-1],
        "count": pd.array([1, None, 3, 4, -999, 6], "Int64"),
        "paid": pd.array([True, False, None, True, True, False], "boolean"),
        "town": pd.Categorical(["north", "North", None, "east", "north", "east"]),
        "price": ["$1.50", "$2", None, "($3)", "$4", "$5"],
        7: np.array([0.5, 1.5, 2.5, np.nan, 4.5, 5.5], "float32"),
        "y": [1.5, 2.5, 3.5, 4.5, None, 6.5],
    }
)


def from_frame(frame, **keys):
    return load(TableData(rows=PythonObject("frame", frame), **keys), classes=False, needed=None)


@pytest.mark.parametrize("index", [None, list("aabbcc"), [9, 7, 5, 3, 1, 0]])
@pytest.mark.parametrize("dtype", [None, object])
def test_a_frame_gives_the_table_of_its_file(read, index, dtype):
    frame = FRAME.set_axis(index or range(6)).astype(dtype or FRAME.dtypes)
    before = frame.copy()
    ours, theirs = from_frame(frame, time="day"), read(FRAME.to_csv(index=False), time="day")
    assert ours.layout == theirs.layout and ours.filled.missing == {"count": ["-999"]}
    for name in ("x", "y", "times"):
        assert_array_equal(getattr(ours.table, name), getattr(theirs.table, name))
    pd.testing.assert_frame_equal(frame, before)


def test_a_named_index_is_no_input_but_can_tie_rows():
    index = pd.MultiIndex.from_product([[2**60, 2**60 + 1], [3, 2, 1]], names=["shop", "week"])
    frame = FRAME[[7, "y"]].set_axis(index).fillna(0)
    assert from_frame(frame).layout.names == ("7",)
    assert from_frame(frame, group="shop").table.groups.tolist() == [[0, 0, 0, 1, 1, 1]]
    assert from_frame(frame, time="week").table.times.tolist() == [[2, 1, 0, 2, 1, 0]]


def test_other_names_and_types():
    frame = pd.DataFrame(
        {
            ("a", "code"): pd.Categorical([10, 2, 2]),
            ("a", "took"): pd.to_timedelta([90, 30, 90000], "s"),
            ("b", "month"): pd.period_range("2024-01", periods=3, freq="M"),
            ("b", "list"): [[1], [2], [3]],
            ("y", ""): [1.0, 2.0, 4.0],
        }
    )
    source = from_frame(frame)
    assert source.layout.names == ("a code=2", "a code=10", "a took")
    assert source.table.x[0, :, 2].tolist() == [90, 30, 90000]
    assert (source.layout.target, source.dates) == ("y", ["b month"])


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pd.DataFrame({"a": [1.5, "tbc", 2], "y": 1}), "the DataFrame, row 1, column 'a': 'tbc'"),
        (FRAME[:0], "is empty"),
        (FRAME["y"], "Give a pandas DataFrame"),
    ],
)
def test_a_frame_that_cannot_be_used(frame, message):
    with pytest.raises(InputError, match=message):
        from_frame(frame)


def test_new_rows_are_read_as_the_training_rows_were(save):
    zips, ages, towns = ["01234", "90210"] * 6, [20, 30, -999] * 4, ["east", "west"]
    rows = (f"{zips[i]},{i}:30,{ages[i]},{towns[i // 6]},{i + 1}\n" for i in range(12))
    table = "zip,lap,age,town,y\n" + "".join(rows)
    data = {"type": "table", "file": str(save(table)), "target": "log(y)"}
    results = run(data=data, model={"type": "linear"}, regularizer={"lambda": 1})
    answers = results.predict(save("zip,lap,age,town\n01234,2:30,-999,EAST\n", "new.csv"))
    same = pd.DataFrame({"town": ["east"], "zip": "01234", "lap": 150, "age": None})
    assert_allclose(answers["prediction"], results.predict(same)["prediction"])
    assert (answers["prediction_of"].item(), answers["warning"].item()) == ("log(y)", None)


@pytest.mark.parametrize(
    "cells",
    [
        [1, "2", 3.5, None],
        ["01234", "90210", "90210", None],
        [" u", "u", "NA", "v"],
        ["p\nq", "r", "r", "p q"],
        ["5%", "6%", "N/A", "0"],
    ],
)
def test_a_column_of_objects_is_read_as_in_a_file(read, cells):
    frame = pd.DataFrame({"a": cells, "y": [1.5, 2, 4, 5]})
    ours, theirs = from_frame(frame), read(frame.to_csv(index=False))
    assert ours.layout == theirs.layout
    assert_array_equal(ours.table.x, theirs.table.x)


@pytest.mark.parametrize("stray", ["tbc", "inf", "3 kg", "€3"])
def test_a_stray_word_costs_one_new_row_its_value(save, stray):
    frame = pd.DataFrame({"a": [1, 2, 3, 4, 9], "b": [1, 0, 0, 1, 1]}).eval("y = 2 * a + b")
    results = run(data={"type": "table", "rows": frame}, model={"type": "linear"})
    answers = results.predict(save(f"a,b\n$1,0\n{stray},1\n$4,1\n"))
    assert_allclose(answers["prediction"], [2, 2 * 3 + 1, 9])
    first, second, third = answers["warning"]
    assert first is third is None and second.startswith(f"taken as missing in column a: '{stray}'")


def test_a_stray_among_truths_leaves_the_other_rows_alone(save):
    frame = pd.DataFrame({"paid": [True, False, True], "y": [3, 1, 3]})
    results = run(data={"type": "table", "rows": frame}, model={"type": "linear"})
    answers = results.predict(save("paid\nfalse\n1\nmaybe\n"))
    assert_allclose(answers["prediction"], [1, 3, 3])


def test_warnings_on_a_row_are_few_and_short():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(9, 500)))
    frame.insert(0, "c", list("uvw" * 3))
    results = run(data={"type": "table", "rows": frame}, model={"type": "linear"})
    warning = results.predict((frame.iloc[:1, 1:] + 99).assign(c="z" * 999))["warning"].item()
    assert len(warning) < 250 and warning.endswith("; and 497 more")
