"""Rows to predict for."""

import pytest

from overfit.core.errors import InputError
from overfit.core.layout import Column, Layout
from overfit.data.tables.encoding import read_new_rows

LAYOUT = Layout((Column("a"), Column("code", levels=("007", "x"))))


@pytest.fixture
def new_rows(save):
    return lambda content: read_new_rows(save(content), LAYOUT, ["a", "code", "y"])


@pytest.mark.parametrize(
    "content",
    [
        "a,code\n1.5,007\n",
        "CODE;other;A\n007;z;1,5\n",
        "a,code,y\n1.5,007,\n",
        "1.5,007\n",
        "1.5 007 9\n",
    ],
)
def test_columns_are_matched_by_name_or_else_by_position(new_rows, content):
    rows = new_rows(content)
    assert (rows.x.tolist(), rows.warnings) == ([[1.5, 1, 0]], [[]])


def test_every_row_gets_an_entry(new_rows):
    rows = new_rows("a,code\n,x\n1,new\n?,?\n2,x\n3,Total\nSource: the ledger\n")
    assert rows.usable.tolist() == [False, True, False, True, True, False]
    assert rows.x[rows.usable].tolist() == [[1, 0, 0], [2, 0, 1], [3, 0, 0]]
    assert rows.warnings[:4] == [
        ["missing value in column a"],
        ["unseen category 'new' in column code"],
        ["missing value in column a", "missing value in column code"],
        [],
    ]
    assert "totals or a note" in rows.warnings[-1][0]


def test_a_single_column_with_decimal_commas(save):
    rows = read_new_rows(save('a\n1,5\n""\n2,25\n'), Layout((Column("a"),)), ["a", "y"])
    assert rows.usable.tolist() == [True, False, True]
    assert rows.x[rows.usable].ravel().tolist() == [1.5, 2.25]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,codes\n1,x\n", "lacks 1 column of the training table: code. .* it has a, codes"),
        ("b,c\n1,x\n", "lacks 2 columns of the training table: a, code"),
        ("1,2,3,4\n", "no header and 4 columns"),
        ("a,code\n1,x\nten,x\n", "line 3, column 'a': 'ten'"),
    ],
)
def test_a_file_that_does_not_fit(new_rows, content, message):
    with pytest.raises(InputError, match=message):
        new_rows(content)
