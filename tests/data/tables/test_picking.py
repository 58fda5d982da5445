"""Which columns and rows of a table are used, and for what."""

import numpy as np
import pandas as pd
import pytest

from overfit.core.errors import InputError
from overfit.core.streams import Streams
from overfit.data.splits import Validation
from overfit.data.tables.source import load

VISITS = """\
,ID,name,day,ward,town,age,fee,y
1,11,Al,2024-01-01,7,north,30,1,2.5
2,12,Bo,2024-01-02,7,south,40,2,3.5
3,13,Cy,2024-01-03,7b,north,50,NA,4.5
4,14,Di,2024-01-04,8,?,60,4,5.5
5,15,Ed,2024-01-05,8,south,70,5,6.5
6,16,Fi,2024-01-06,9,east,80,6,7.5
"""
# x is the row's number, in groups of four rows. A quarter of the groups are of the rare class.
FORTY = [["x", "g", "t", "y"], *([i, i // 4, -i, "ab"[i % 20 < 4]] for i in range(40))]


def draw(source, trial=0):
    drawn = source.draw(Streams(0, range(trial, trial + 1)))
    return drawn.batch, drawn.test and drawn.test(None)


def test_the_default_columns_and_rows_are_reported(read):
    source = read(VISITS, group="ward", incomplete="drop")
    assert source.table.x[0].tolist() == [
        [0, 1, 0, 30, 1],
        [0, 0, 1, 40, 2],
        [0, 0, 1, 70, 5],
        [1, 0, 0, 80, 6],
    ]
    assert source.notes == [
        "Read 6 rows and 9 columns from t.csv (utf-8, separated by commas, with a header).",
        "Left out unnamed1, ID, name: names or numbers of rows. "
        "To keep one, list it in `categories` or `numbers`.",
        "Left out day: dates. To split by them, set `time`.",
        "Left out 2 rows with missing values in town (1), fee (1): lines 4, 5 of t.csv.",
        "Predicting y from town (text, 3 values), age, fee.",
        "ward gives 3 groups, which are never split.",
    ]
    assert source.warnings[0].startswith("33% of the rows")
    assert source.warnings[0].endswith("in town. Remove `incomplete: drop`, or list it in `drop`.")


def test_gaps_and_faults_in_other_columns_do_not_matter(read):
    assert read(VISITS, use=["AGE"]).table.x.ravel().tolist() == [30, 40, 50, 60, 70, 80]
    assert read(VISITS, needed=["log(age)"]).layout.names == ("age",)


def test_a_footer_stays_out_when_groups_are_read_as_text(read):
    rows = "".join(f"s{i},{2**60 + i},{i},{i}\n" for i in range(4))
    source = read(f"shop,g,a,y\n{rows}Total,0,6,6\n", group="g")
    assert source.table.groups.tolist() == [[0, 1, 2, 3]]


def test_formulas_make_the_target_and_pick_the_rows(read):
    source = read(VISITS, target="age > 45", use=["y"], where='town != "south"')
    assert source.layout.classes == ("false", "true")
    assert source.table.x.ravel().tolist() == [2.5, 4.5, 7.5]
    assert source.table.y.ravel().tolist() == [-1, 1, 1]


def test_inline_rows_and_given_names(read):
    rows = [[1, 5, 2], [3, None, 4], [0.1, 6, 7]]
    source = read(rows, columns=["y", "p", "q"], target="y", incomplete="drop")
    assert source.table.x[0].tolist() == [[5, 2], [6, 7]]
    assert source.table.y.ravel().tolist() == [1, 0.1]
    assert read("1 2\n3 4\n", columns=["p", "q"]).layout.target == "q"


def test_numbers_are_classes_only_when_asked(read):
    rows = [[0, 10], [1, 2], [2, 10]]
    assert read(rows).layout.classes == ()
    source = read(rows, classes=True)
    assert source.layout.classes == ("2", "10")
    assert source.table.y.ravel().tolist() == [1, -1, 1]


@pytest.mark.parametrize("key", ["test_file", "test_where"])
def test_nothing_is_learnt_from_the_test_rows(read, save, key):
    train = "t,name,c,b,y\n0,p,u,0,1\n0,q,v,1,2\n0,r,u,0,3\n"
    if key == "test_file":
        source = read(train, test_file=str(save("y;b;c;t\n4;7;w;1\n", "test.csv")), where="t < 2")
    else:
        source = read(train + "1,p,w,7,4\n", test_where="t == 1")
    assert source.layout.names == ("c=u", "c=v", "b")
    assert source.layout.columns[1].two_valued and source.box[-1].tolist() == [0, 1]
    test_set = draw(source)[1]
    assert (test_set.x.tolist(), test_set.y.tolist()) == ([[[0, 0, 7]]], [[[4]]])
    assert any("values that no training row has, in c (1)" in note for note in source.notes)


@pytest.mark.parametrize("group", [None, "g"])
def test_drawn_rows_keep_groups_and_classes(read, group):
    source = read(FORTY, use=["x"], group=group, test_fraction=0.5)
    draws = [draw(source, trial) for trial in range(5)]
    for train, test in draws:
        assert sorted([*train.x.ravel(), *test.x.ravel()]) == list(range(40))
        assert (train.y > 0).sum() == (test.y > 0).sum() == 4
        assert not group or not set(train.x.ravel() // 4) & set(test.x.ravel() // 4)
    assert len({frozenset(test.x.ravel()) for _, test in draws}) > 1


@pytest.mark.parametrize("group", [None, "g"])
def test_n_keeps_groups_and_classes(read, group):
    train = draw(read(FORTY, use=["x"], group=group, n=20))[0]
    assert (train.rows, (train.y > 0).sum()) == (20, 4)
    assert not group or len(set(train.x.ravel() // 4)) == 5


def test_n_never_takes_test_rows_or_changes_them(read):
    few, test = draw(read(FORTY, use=["x"], n=10, test_fraction=0.25))
    assert few.rows == 10 and not set(few.x.ravel()) & set(test.x.ravel())
    assert (draw(read(FORTY, use=["x"], test_fraction=0.25))[1].x == test.x).all()


def test_with_time_the_latest_rows_test_and_those_before_them_train(read):
    train, test = draw(read(FORTY, use=["x"], time="t", test_fraction=0.1, n=3))
    assert (train.x.ravel().tolist(), test.x.ravel().tolist()) == ([6, 5, 4], [3, 2, 1, 0])


def test_copies_that_cannot_be_chance_are_grouped(read):
    source = read(np.random.default_rng(0).normal(size=(20, 31)).repeat(3, 0).tolist())
    assert source.table.groups.ravel().tolist() == np.arange(20).repeat(3).tolist()
    assert "Found 40 repeated rows" in source.notes[-1]


def test_copies_among_a_few_discrete_values_are_left_alone(read):
    assert read(np.random.default_rng(0).integers(3, size=(60, 3)).tolist()).table.groups is None


def test_copies_in_the_test_rows_warn(read, save):
    lines = [f"{x},{y}\n" for x, y in np.random.default_rng(0).normal(size=(20, 2))]
    source = read("".join(lines), test_file=str(save("".join(lines[:3]), "test.csv")))
    assert source.table.groups is None
    assert "copies of training rows in 3 test rows" in source.warnings[0]


def test_a_rare_class_is_named_with_its_count(read):
    source = read([[i, "rare" if i == 9 else "common"] for i in range(10)])
    source.check_classes(None)
    with pytest.raises(InputError, match="'rare' has 1 row, and needs 2"):
        source.check_classes(Validation(method="kfold", nested=0))


@pytest.mark.parametrize(
    "keys",
    [
        {"group": "WARD", "time": "day"},
        {"target": "log(fee)", "group": "ward", "n": 3},
        {"needed": ["age^2"], "test_where": "age > 60"},
    ],
)
def test_the_filled_in_block_loads_the_same_data(read, keys):
    source = read(VISITS, **keys)
    again = load(source.filled, classes=False, needed=None)
    assert (again.layout, again.filled) == (source.layout, source.filled)
    np.testing.assert_array_equal(draw(again)[0].x, draw(source)[0].x)
    assert (draw(again)[0].y == draw(source)[0].y).all()


def test_tune_parses_its_table_once(cli, save, monkeypatch):
    calls, read_csv = [], pd.read_csv
    monkeypatch.setattr(pd, "read_csv", lambda *a, **k: calls.append(a) or read_csv(*a, **k))
    path = save("a,c,y\n" + "".join(f"{i},{'uvw'[i % 3]},{i % 2}\n" for i in range(12)))
    options = ("--no-plots", "--jobs", 1, "--trials", 1, "--set", "nested=0", "--set", "folds=2")
    assert cli("tune", path, "--target", "y", *options)[0] == 0
    assert len(calls) == 1


def test_an_edited_file_is_read_again(read):
    first, second = read("1,2\n3,4\n"), read("1,2\n3,5\n")
    assert second.table.y.ravel().tolist() == [2, 5]
    assert first.hashes != second.hashes


@pytest.mark.parametrize(
    ("keys", "key", "message"),
    [
        ({"target": "fees"}, "target", "Did you mean 'fee'?"),
        ({"target": "day"}, "target", "holds dates"),
        ({"target": "log(age - 30)"}, "target", "undefined at age = 30"),
        ({"target": "age > 0"}, "target", "only the class 'true'"),
        ({"target": "town", "test_where": "age > 70"}, "target", "no training row has: 'east'"),
        ({"use": ["y"]}, "use", "is the target"),
        ({"use": ["day"]}, "use", "holds dates"),
        ({"use": ["ward"]}, "file", "line 4, column 'ward': '7b'"),
        ({"columns": ["a", "b"]}, "columns", "has a header already"),
        ({"where": "age"}, "where", "not true or false"),
        ({"where": "age > 99"}, "where", "true for no row"),
        ({"test_where": "age > 0"}, "test_where", "no complete row to train on"),
        ({"test_where": "age > 60", "group": "ward"}, "test_where", "The group '8' has both"),
        ({"test_where": "age < 40", "time": "day"}, "test_where", "not later in day"),
        ({"test_where": "age > 60", "test_fraction": 0.5}, "test_where", "Remove one"),
        ({"test_file": "none.csv"}, "test_file", "There is no file"),
        ({"group": "wart"}, "group", "Did you mean 'ward'?"),
        ({"time": "name"}, "file", "line 2, column 'name': 'Al' is not a date"),
        ({"n": 7}, "n", "only 6 rows"),
    ],
)
def test_a_mistake_names_its_key(refusal, keys, key, message):
    said = refusal(VISITS, **{"use": ["id"]} | keys)
    assert said.startswith(f"data.{key}: ") and message in said


def test_too_many_levels_are_refused_by_name(refusal):
    said = refusal("code,y\n" + "".join(f"c{i},{i}\n" for i in range(5001)), use=["code"])
    assert "limit of 5,000: 'code' takes an input for each of its 5,001 values" in said
