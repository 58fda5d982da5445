"""What each trial gets from a table."""

import pickle
import subprocess
import sys

import numpy as np
import pytest

from overfit.core.errors import InputError
from overfit.core.streams import Streams
from overfit.data.splits import Validation

TRIALS, ONE = Streams(0, range(5)), Streams(0, range(1))
NUMBERED = [["x", "g", "y"], *([i, i // 4, "ab"[i < 10]] for i in range(40))]


def row_sets(rows):
    return [set(trial[:, 0].tolist()) for trial in rows.x]


def test_trials_share_one_copy_of_the_table(read):
    source = read(NUMBERED)
    draw = source.draw(TRIALS)
    assert (source.given, source.grouped, source.rows) == (True, False, 40)
    assert draw.batch.x.shape == (5, 40, 2)
    assert np.shares_memory(draw.batch.x, source.table.x)
    assert draw.test is None


def test_subsets_are_nested_in_proportion_and_apart_from_the_test_rows(read):
    small, large = (read(NUMBERED, n=n, test_fraction=0.2).draw(TRIALS) for n in (8, 20))
    test_set = large.test(None)
    assert (test_set.x == small.test(None).x).all()
    for few, many, test in zip(*map(row_sets, (small.batch, large.batch, test_set)), strict=True):
        assert (len(few), len(many), len(test)) == (8, 20, 8)
        assert few < many and not many & test
    for rows in (small.batch, large.batch, test_set):
        assert ((rows.y > 0).mean(1) == 0.25).all()
        assert ((rows.y > 0) == (rows.x[..., :1] < 10)).all()
    assert row_sets(small.batch)[0] != row_sets(small.batch)[1]


def test_groups_are_drawn_whole(read):
    source = read(NUMBERED, group="g", n=13, test_fraction=0.2)
    draw = source.draw(ONE)
    assert (source.grouped, source.rows) == (True, 12)
    for rows in (draw.batch, draw.test(None)):
        assert (rows.groups == rows.x[..., 0] // 4).all()
        assert (rows.groups.reshape(-1, 4) == rows.groups[0, ::4, None]).all()


def test_time_takes_the_latest_rows(read):
    draw = read([NUMBERED[0], *NUMBERED[:0:-1]], time="g", n=8, test_fraction=0.1).draw(TRIALS)
    assert row_sets(draw.batch) == [set(range(28, 36))] * 5
    assert row_sets(draw.test(None)) == [set(range(36, 40))]


@pytest.mark.parametrize("columns", [2, 31])
def test_copies_that_cannot_be_chance_stay_together(read, columns):
    rows = np.tile(np.random.default_rng(0).normal(size=(20, columns)), (3, 1)).tolist()
    source = read(rows, test_fraction=0.25)
    draw = source.draw(ONE)
    assert source.table.groups.tolist() == [list(range(20)) * 3]
    assert "Found 40 repeated rows" in source.notes[-1]
    assert not row_sets(draw.batch)[0] & row_sets(draw.test(None))[0]


@pytest.mark.parametrize(("values", "columns"), [(2, 12), (3, 3), (12, 2), (30, 3)])
def test_copies_among_few_values_are_left_alone(read, values, columns):
    rows = np.random.default_rng(0).integers(values, size=(400, columns))
    assert len(np.unique(rows, axis=0)) < 400
    assert not read(rows.tolist()).grouped


def test_copies_in_a_test_file_warn(read, save):
    lines = [f"{x},{y}\n" for x, y in np.random.default_rng(0).normal(size=(20, 2))]
    source = read("".join(lines), test_file=str(save("".join(lines[:3]), "test.csv")))
    assert not source.grouped
    assert "copies of training rows in 3 test rows" in source.warnings[0]


def test_a_rare_class_is_named_with_its_count(read):
    rows = [[i, "cat" if i else "dog"] for i in range(10)]
    read(rows).check_classes(None)
    with pytest.raises(InputError, match="'dog' has 1 row, and needs 2"):
        read(rows).check_classes(Validation())
    with pytest.raises(InputError, match="'dog' has 1 row, and needs 2"):
        read(rows, test_fraction=0.3).check_classes(None)
    read([*rows, [10, "dog"]]).check_classes(Validation())
    with pytest.raises(InputError, match="'dog' has 2 rows, and needs 3"):
        read([*rows, [10, "dog"]]).check_classes(Validation(nested=5))
    with pytest.raises(InputError, match="'b' has 1 group,"):
        read(NUMBERED, group="g", where="x > 7").check_classes(Validation())
    with pytest.raises(InputError, match=r"data\.n: .* 1 row among the 4 to train on"):
        read(NUMBERED, n=4).check_classes(Validation())


def test_a_worker_draws_without_pandas(read):
    script = """
import pickle, sys
source, streams = pickle.load(sys.stdin.buffer)
print(source.draw(streams).batch.x.shape, "pandas" in sys.modules)
"""
    sent = pickle.dumps((read(NUMBERED, n=8), TRIALS))
    answer = subprocess.check_output([sys.executable, "-c", script], input=sent)
    assert answer.strip() == b"(5, 8, 2) False"
